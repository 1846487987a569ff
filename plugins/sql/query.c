/* Plans what surrounds a SELECT: VALUES, set operations and LIMIT. */
#include "planner.h"

#include <string.h>

static Name *name_at(Relation relation, size_t index)
{
    return relation.names->pdata[index];
}

/* The type of a column that holds each of `values`. */
static Slot common_type(Planner *planner, const List *values, size_t column)
{
    List *distinct = list_new(planner);
    GHashTable *seen = planner_table(planner, NULL, NULL);
    FOR_EACH (const IngotSyntax, value, values) {
        const Slot *slot = tree_as_slot(planner, value);
        if (!slot || is_interval(*slot) ||
            g_hash_table_add(seen, (void *)ingot_type_name(slot->type))) {
            list_add(distinct, value);
        }
    }
    bool failed_before = planner->error;
    Slot result = type_of(planner, distinct->len == 1 ? distinct->pdata[0]
                                                      : tree_call(planner, "coalesce", distinct));
    result.narrow = planner->postgres;
    FOR_EACH (const IngotSyntax, value, values) {
        result.narrow = result.narrow && is_narrow(planner, value);
    }
    if (!failed_before) {
        ingot_error_prefix(planner->error, "column %zu: ", column + 1);
    }
    return result;
}

void align_arms(Planner *planner, Relation *arms, size_t count)
{
    List *casts = list_new(planner);
    for (size_t arm = 0; arm < count; arm++) {
        list_add(casts, list_new(planner));
    }
    for (size_t column = 0; column < arms[0].names->len && !planner->error; column++) {
        List *values = list_new(planner);
        for (size_t arm = 0; arm < count; arm++) {
            const Slot *slot = name_at(arms[arm], column)->slot;
            list_add(values, slot->open ? slot->open : tree_value(planner, slot));
        }
        Slot common = common_type(planner, values, column);
        for (size_t arm = 0; arm < count && !common.untyped; arm++) {
            Name *name = name_at(arms[arm], column);
            if (name->slot->untyped || !ingot_type_equal(name->slot->type, common.type)) {
                const IngotSyntax *value = tree_value(planner, name->slot);
                const IngotSyntax *cast =
                    is_interval(*name->slot) ? value : tree_cast(planner, value, common.type);
                name->slot = slot_new(planner, name->name, common.type);
                name->slot->ratio = common.ratio;
                name->slot->narrow = common.narrow;
                list_add(casts->pdata[arm], item_new(planner, name->slot, cast));
            }
        }
    }
    for (size_t arm = 0; arm < count; arm++) {
        arms[arm].plan = plan_add(planner, PLAN_EXTEND, arms[arm].plan, casts->pdata[arm]);
    }
}

Relation plan_union(Planner *planner, const Relation *arms, size_t count)
{
    Relation all = {plan_new(planner, PLAN_UNION, NULL), list_new(planner)};
    for (size_t arm = 0; arm < count; arm++) {
        list_add(all.plan->children, arms[arm].plan);
        list_add(all.plan->arms, name_slots(planner, arms[arm].names));
    }
    FOR_EACH (Name, name, arms[0].names) {
        Slot *slot = slot_new(planner, name->name, name->slot->type);
        slot->untyped = name->slot->untyped;
        slot->ratio = name->slot->ratio;
        slot->narrow = name->slot->narrow;
        for (size_t arm = 1; arm < count && !planner->error; arm++) {
            const Slot *other = ((Name *)arms[arm].names->pdata[all.names->len])->slot;
            slot->ratio &= other->ratio;
            slot->narrow &= other->narrow;
        }
        list_add(all.plan->items, item_new(planner, slot, NULL));
        Name *united = name_new(planner, NULL, name->name, slot);
        united->declared = planner->error ? NULL : shared_declaration(arms, count, all.names->len);
        list_add(all.names, united);
    }
    plan_finish(planner, all.plan);
    return all;
}

static Relation distinct_rows(Planner *planner, Relation rows)
{
    rows.plan = plan_group(planner, rows.plan, name_slots(planner, rows.names), list_new(planner));
    return rows;
}

/* What a row is matched by: its columns, and with ALL its number among its equals. */
static List *identity(Planner *planner, Relation *rows, bool all)
{
    List *slots = name_slots(planner, rows->names);
    if (all) {
        const IngotSyntax *any_order =
            tree_of(planner, INGOT_SYNTAX_SORT, 1, tree_slot(planner, slots->pdata[0]));
        list_add(slots, plan_number_rows(planner, &rows->plan, slots, list_of(planner, any_order)));
    }
    return slots;
}

static Relation match_rows(Planner *planner, JoinType type, Relation left, Relation right, bool all)
{
    const List *ours = identity(planner, &left, all);
    const List *theirs = identity(planner, &right, all);
    List *terms = list_new(planner);
    for (size_t i = 0; i < ours->len; i++) {
        list_add(terms, tree_compare(planner, INGOT_SYNTAX_SAME, ours->pdata[i], theirs->pdata[i]));
    }
    left.plan = plan_join(planner, type, left.plan, right.plan, terms);
    return left;
}

void check_arm(Planner *planner, const char *operation, const IngotSyntax *typed, Relation arm,
               Relation first)
{
    if (arm.names->len != first.names->len) {
        planner_fail(planner, typed->start,
                     ingot_error("this side of %s has %u columns, but the first has %u", operation,
                                 arm.names->len, first.names->len));
    }
}

static Relation plan_set(Planner *planner, Scope *outer, const IngotSyntax *set)
{
    Relation *arms = planner_alloc(planner, set->count * sizeof *arms);
    for (size_t i = 0; i < set->count && (i == 0 || !planner->error); i++) {
        arms[i] = plan_query(planner, outer, set->items[i]);
        check_arm(planner, set->text, set->items[i], arms[i], arms[0]);
    }
    if (planner->error) {
        return arms[0];
    }
    planner->offset = set->offset;
    align_arms(planner, arms, set->count);
    bool all = set->flags & INGOT_SYNTAX_ALL;
    bool unite = strcmp(set->text, "UNION") == 0;
    Relation rows = unite ? plan_union(planner, arms, set->count) : arms[0];
    for (size_t i = 1; i < set->count && !unite; i++) {
        JoinType type = strcmp(set->text, "EXCEPT") == 0 ? JOIN_ANTI : JOIN_SEMI;
        rows = match_rows(planner, type, rows, arms[i], all);
    }
    return all ? rows : distinct_rows(planner, rows);
}

static const char *values_column(Planner *planner, size_t index)
{
    return planner_keep(planner,
                        g_strdup_printf("%s%zu", planner->postgres ? "column" : "col", index + 1));
}

/* With subqueries or outer columns in them, the rows are one SELECT each. */
static Relation plan_computed_values(Planner *planner, Scope *outer, const IngotSyntax *values)
{
    List *selects = list_new(planner);
    for (size_t row = 0; row < values->count; row++) {
        List *items = list_new(planner);
        for (size_t column = 0; column < values->items[row]->count; column++) {
            const IngotSyntax *value = values->items[row]->items[column];
            forbid_summaries(planner, value, "VALUES");
            IngotSyntax *item = tree_of(planner, INGOT_SYNTAX_ITEM, 1, value);
            item->text = values_column(planner, column);
            list_add(items, item);
        }
        List *clauses = list_of(planner, tree_new(planner, INGOT_SYNTAX_LIST, items));
        g_ptr_array_set_size(clauses, INGOT_CLAUSES);
        list_add(selects, tree_new(planner, INGOT_SYNTAX_SELECT, clauses));
    }
    IngotSyntax *set = tree_new(planner, INGOT_SYNTAX_SET, selects);
    set->text = "UNION";
    set->flags = INGOT_SYNTAX_ALL;
    return plan_set(planner, outer, set);
}

static Relation plan_constant_values(Planner *planner, const IngotSyntax *values)
{
    size_t width = values->items[0]->count;
    g_autofree Slot *commons = g_new0(Slot, width);
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t column = 0; column < width; column++) {
        List *cells = list_new(planner);
        for (size_t row = 0; row < values->count; row++) {
            list_add(cells, values->items[row]->items[column]);
        }
        Slot common = common_type(planner, cells, column);
        if (is_interval(common)) {
            return plan_computed_values(planner, NULL, values);
        }
        commons[column] = common;
        ingot_schema_add(schema, values_column(planner, column), common.type);
    }
    IngotValue *rows = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t row = 0; row < values->count; row++) {
        IngotValue *cells = ingot_value_append(rows, ingot_value_new(INGOT_VALUE_LIST));
        for (size_t column = 0; column < width; column++) {
            const IngotSyntax *cell = values->items[row]->items[column];
            const char *text;
            planner_fail(planner, cell->start,
                         constant_text(planner, cell, ingot_schema_type(schema, column), &text));
            ingot_value_append(cells, ingot_value_new_text(text));
        }
    }
    Relation relation = plan_rows(planner, schema, rows);
    for (size_t column = 0; column < relation.names->len; column++) {
        name_at(relation, column)->slot->untyped = commons[column].untyped;
        name_at(relation, column)->slot->narrow = commons[column].narrow;
    }
    return relation;
}

static Relation plan_values(Planner *planner, Scope *outer, const IngotSyntax *values)
{
    size_t width = values->items[0]->count;
    for (size_t row = 1; row < values->count; row++) {
        if (values->items[row]->count != width) {
            planner_fail(planner, values->items[row]->start,
                         ingot_error("this row has %zu values, but the first has %zu",
                                     values->items[row]->count, width));
            return plan_source(planner, NULL, NULL);
        }
    }
    return tree_is_constant(planner, values) ? plan_constant_values(planner, values)
                                             : plan_computed_values(planner, outer, values);
}

/* To PostgreSQL, LIMIT NULL is no limit. */
static const IngotSyntax *unless_null(Planner *planner, const IngotSyntax *count)
{
    const char *text = "";
    if (count && count->postgres && tree_is_constant(planner, count)) {
        planner_fail(planner, count->start,
                     constant_text(planner, count, ingot_type(INGOT_INT), &text));
    }
    return text ? count : NULL;
}

static Relation plan_whole_query(Planner *planner, Scope *outer, const IngotSyntax *query)
{
    const IngotSyntax *body = query->items[1];
    const IngotSyntax *order = query->items[2];
    const IngotSyntax *rows = unless_null(planner, query->items[3]);
    const IngotSyntax *skip = unless_null(planner, query->items[4]);
    Scope *scope = define_tables(planner, outer, query->items[0]);
    Relation result;
    if (body->kind == INGOT_SYNTAX_SELECT) {
        result = plan_select(planner, scope, body, order);
    } else {
        result = plan_query(planner, scope, body);
        result = order ? plan_order(planner, scope, result, order) : result;
    }
    if (rows || skip) {
        Plan *limit = plan_new(planner, PLAN_LIMIT, result.plan);
        limit->rows = rows ? constant_count(planner, rows, "LIMIT") : ALL_ROWS;
        limit->skip = skip ? constant_count(planner, skip, "OFFSET") : 0;
        result.plan = plan_finish(planner, limit);
    }
    return result;
}

static Relation plan_by_kind(Planner *planner, Scope *outer, const IngotSyntax *query)
{
    switch (query->kind) {
    case INGOT_SYNTAX_SELECT:
        return plan_select(planner, outer, query, NULL);
    case INGOT_SYNTAX_VALUES:
        return plan_values(planner, outer, query);
    case INGOT_SYNTAX_SET:
        return plan_set(planner, outer, query);
    default:
        return plan_whole_query(planner, outer, query);
    }
}

Relation plan_query(Planner *planner, Scope *outer, const IngotSyntax *query)
{
    size_t expansion = planner->expansion;
    bool postgres = planner->postgres;
    planner->offset = query->start;
    planner->expansion = query->expansion;
    planner->postgres = query->postgres;
    Relation rows = plan_by_kind(planner, outer, query);
    planner->postgres = postgres;
    planner->expansion = expansion;
    return rows;
}
