/* Plans FROM: tables, table functions and joins. */
#include "planner.h"

#include <ingot/sqlstate.h>
#include <string.h>

static Relation no_relation(Planner *planner)
{
    return plan_source(planner, NULL, NULL);
}

static Relation qualified(Planner *planner, Relation relation, const char *table)
{
    Relation result = {relation.plan, list_new(planner)};
    relation.plan->alias = table;
    FOR_EACH (Name, name, relation.names) {
        if (!name->hidden) {
            list_add(result.names, name_like(planner, table, name));
        }
    }
    return result;
}

Relation relation_alias(Planner *planner, Relation relation, const IngotSyntax *alias)
{
    Relation result = qualified(planner, relation, alias->text);
    const IngotSyntax *columns = alias->items[1];
    if (columns && columns->count != result.names->len &&
        !(alias->postgres && columns->count < result.names->len)) {
        planner_fail(planner, columns->start,
                     ingot_error("%s has %u columns, but %zu names are given", alias->text,
                                 result.names->len, columns->count));
    }
    for (size_t i = 0; columns && i < columns->count && !planner->error; i++) {
        ((Name *)result.names->pdata[i])->name = columns->items[i]->text;
    }
    return result;
}

static Relation plan_table(Planner *planner, Scope *outer, const IngotSyntax *table)
{
    if (strchr(table->text, '.') || table->items[0] || table->items[1]) {
        return plan_named(planner, table, list_new(planner));
    }
    const char *key = planner_fold(planner, table->text);
    List *known = list_new(planner);
    for (const Scope *scope = outer; scope; scope = scope->outer) {
        const Relation *common = scope->tables ? g_hash_table_lookup(scope->tables, key) : NULL;
        if (common && scope->expansion == table->expansion) {
            return qualified(planner, plan_union(planner, common, 1), table->text);
        }
    }
    IngotNode *input =
        planner->view || table->expansion ? NULL : ingot_bind_input_node(planner->bind, 0);
    if (input && strcmp(key, "input") == 0) {
        return plan_source(planner, input, table->text);
    }
    for (const Scope *scope = outer; scope; scope = scope->outer) {
        g_autoptr(GList) keys = scope->tables ? g_hash_table_get_keys(scope->tables) : NULL;
        for (const GList *link = keys; link; link = link->next) {
            list_add(known, link->data);
        }
    }
    if (input) {
        list_add(known, "input");
    }
    return plan_named(planner, table, known);
}

static bool takes(Planner *planner, const IngotSyntax *call, size_t least, const char *usage)
{
    if (call->count < least || call->count > 3 || call->flags || call->filter || call->over) {
        planner_fail(planner, call->start, ingot_error("expected %s", usage));
    }
    return !planner->error;
}

static Relation plan_changes(Planner *planner, Scope *outer G_GNUC_UNUSED, const IngotSyntax *call)
{
    if (!takes(planner, call, 2, "table_changes('layer.table', first_version[, last_version])")) {
        return no_relation(planner);
    }
    const IngotSyntax *name = call->items[0];
    const char *table =
        name->kind == INGOT_SYNTAX_COLUMN && name->qualifier
            ? planner_keep(planner, g_strjoin(".", name->qualifier, name->text, NULL))
            : required_text(planner, name, INGOT_STRING);
    IngotValue *options = planner_options(planner);
    ingot_value_set_text(options, "rows", "changes");
    for (size_t i = 1; i < call->count; i++) {
        ingot_value_set_int(options, i == 1 ? "from" : "to",
                            constant_count(planner, call->items[i], "a version"));
    }
    return read_with(planner, full_name(planner, table, name->start), options);
}

Slot *plan_series(Planner *planner, Plan **plan, const char *name, List *terms)
{
    List *ends = list_new(planner);
    for (size_t i = 0; i < terms->len; i++) {
        const IngotSyntax *term = terms->pdata[i];
        if (i < 2) {
            list_add(ends, term);
        } else if (term->kind != INGOT_SYNTAX_INTERVAL && is_interval(type_of(planner, term))) {
            planner_fail(planner, term->start,
                         ingot_error("an interval that is a step must be written out"));
        }
    }
    Slot common = type_of(planner, tree_call(planner, "coalesce", ends));
    if (is_interval(common)) {
        planner_fail(planner, planner->offset, ingot_interval_is_no_column());
    }
    IngotType type = common.type;
    const IngotSyntax *step = terms->len > 2 ? terms->pdata[2] : NULL;
    bool has_instants = step && step->postgres && step->kind == INGOT_SYNTAX_INTERVAL &&
                        type.id != INGOT_TIMESTAMP && type.id != INGOT_INT;
    if (has_instants || (type.id == INGOT_DATE && step && step->micros % INGOT_MICROS_PER_DAY)) {
        type = ingot_type(INGOT_TIMESTAMP);
    } else if (planner->postgres && type.id == INGOT_STRING) {
        type = ingot_type(INGOT_INT);
    }
    Slot *slot = slot_new(planner, name, type);
    Plan *series = plan_new(planner, PLAN_SERIES, *plan);
    for (size_t i = 0; i < terms->len; i++) {
        list_add(series->terms,
                 i < 2 ? tree_cast(planner, terms->pdata[i], type) : terms->pdata[i]);
    }
    list_add(series->items, item_new(planner, slot, NULL));
    *plan = plan_finish(planner, series);
    return slot;
}

static Relation one_column(Planner *planner, Plan *plan, const char *name, Slot *slot)
{
    return (Relation){plan, list_of(planner, name_new(planner, NULL, name, slot))};
}

static const IngotSyntax *prepare_call(Planner *planner, Site *site, const IngotSyntax *call)
{
    site->plan = plan_one_row(planner);
    call = resolve_plain(planner, site->scope, call, "FROM");
    return site_join_subqueries(planner, site, call);
}

/* Both count up by default. generate_series includes its end, and range stops before it. */
static Relation plan_numbers(Planner *planner, Scope *outer, const IngotSyntax *call)
{
    bool range = strcmp(call->text, "range") == 0;
    const char *name = range ? "id" : call->text;
    Site site = {.scope = scope_new(planner, outer, NULL)};
    takes(planner, call, range ? 1 : 2,
          range ? "range([first, ]end[, step])" : "generate_series(first, last[, step])");
    List *terms = tree_items(planner, prepare_call(planner, &site, call));
    if (planner->error) {
        return no_relation(planner);
    }
    if (terms->len == 1) {
        g_ptr_array_insert(terms, 0, (void *)tree_number(planner, 0));
    }
    if (terms->len == 2) {
        list_add(terms, tree_number(planner, 1));
    }
    planner->offset = call->start;
    Slot *slot = plan_series(planner, &site.plan, name, terms);
    slot->narrow = planner->postgres && is_narrow(planner, terms->pdata[0]) &&
                   is_narrow(planner, terms->pdata[1]);
    if (range) {
        const IngotSyntax *before_end =
            tree_of(planner, INGOT_SYNTAX_NOT_EQUAL, 2, tree_slot(planner, slot), terms->pdata[1]);
        site.plan = plan_filter(planner, site.plan, list_of(planner, before_end));
    }
    return one_column(planner, site.plan, name, slot);
}

static Relation plan_function(Planner *planner, Scope *outer, const IngotSyntax *call)
{
    static const struct {
        const char *name;
        Relation (*plan)(Planner *planner, Scope *outer, const IngotSyntax *call);
    } functions[] = {
        {"table_changes", plan_changes},
        {"range", plan_numbers},
        {"generate_series", plan_numbers},
    };
    if (is_generator(planner, call)) {
        Site site = {.scope = scope_new(planner, outer, NULL), .plan = plan_one_row(planner)};
        return plan_generated(planner, site, call);
    }
    Relation rows;
    if (call->count == 0 && plan_catalog(planner, call, &rows)) {
        return rows;
    }
    const char *names[G_N_ELEMENTS(functions) + 1] = {[G_N_ELEMENTS(functions)] = "explode"};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        names[i] = functions[i].name;
        if (strcmp(names[i], call->text) == 0) {
            return functions[i].plan(planner, outer, call);
        }
    }
    planner_fail(
        planner, call->start,
        ingot_error_suggest(ingot_sql_error(INGOT_UNKNOWN_FUNCTION,
                                            "there is no table function \"%s\"", call->text),
                            call->text, names, G_N_ELEMENTS(names)));
    return no_relation(planner);
}

Relation relation_join(Planner *planner, Scope *outer, JoinType type, Relation left, Relation right,
                       const IngotSyntax *on)
{
    List *terms = list_new(planner);
    const char *alias = right.plan->alias;
    right.plan = decorrelate_rows(planner, left.plan, right.plan, terms); /* if it is LATERAL */
    right.plan->alias = alias;
    List *names = list_copy(planner, left.names);
    list_add_all(names, right.names);
    Site site = {.scope = scope_new(planner, outer, names), .plan = left.plan};
    on = on ? resolve_plain(planner, site.scope, on, "ON") : NULL;
    if (type == JOIN_INNER) {
        site.plan = plan_join(planner, type, left.plan, right.plan, terms);
        site_filter(planner, &site, on);
        return (Relation){site.plan, names};
    }
    site.other = right.plan;
    if (on) {
        on = site_join_subqueries(planner, &site, on);
        check_condition(planner, on);
        tree_split(on, terms);
    }
    return (Relation){plan_join(planner, type, site.plan, site.other, terms),
                      type >= JOIN_SEMI ? left.names : names};
}

static List *shared_columns(Planner *planner, Relation left, Relation right)
{
    GHashTable *on_right = planner_table(planner, g_str_hash, g_str_equal);
    FOR_EACH (Name, name, right.names) {
        if (!name->hidden) {
            g_hash_table_add(on_right, (void *)planner_fold(planner, name->name));
        }
    }
    List *columns = list_new(planner);
    FOR_EACH (Name, name, left.names) {
        if (!name->hidden && g_hash_table_remove(on_right, planner_fold(planner, name->name))) {
            list_add(columns, tree_literal(planner, INGOT_SYNTAX_COLUMN, name->name));
        }
    }
    return columns;
}

/* Each key comes first and once. Its two sides stay within reach of their tables' names. */
static Relation join_using(Planner *planner, JoinType type, Relation left, Relation right,
                           const List *columns)
{
    Scope *left_scope = scope_new(planner, NULL, left.names);
    Scope *right_scope = scope_new(planner, NULL, right.names);
    List *terms = list_new(planner);
    List *merged = list_new(planner);
    List *names = list_new(planner);
    FOR_EACH (const IngotSyntax, column, columns) {
        Name *a = scope_require(planner, left_scope, column);
        Name *b = scope_require(planner, right_scope, column);
        if (!a || !b) {
            return left;
        }
        planner->offset = column->start;
        const IngotSyntax *first = tree_value(planner, a->slot);
        const IngotSyntax *second = tree_value(planner, b->slot);
        list_add(terms, tree_of(planner, INGOT_SYNTAX_EQUAL, 2, first, second));
        check_condition(planner, terms->pdata[terms->len - 1]);
        Slot *key = type == JOIN_RIGHT ? b->slot : a->slot;
        if (type == JOIN_FULL) {
            Item *either = typed_item(planner, a->name, tree_coalesce(planner, first, second));
            list_add(merged, either);
            key = either->slot;
        }
        Name *name = name_new(planner, NULL, a->name, key);
        name->declared = g_strcmp0(a->declared, b->declared) == 0 ? a->declared : NULL;
        list_add(names, name);
        a->hidden = b->hidden = true;
    }
    list_add_all(names, left.names);
    if (type < JOIN_SEMI) {
        list_add_all(names, right.names);
    }
    Plan *join = plan_join(planner, type, left.plan, right.plan, terms);
    return (Relation){plan_add(planner, PLAN_EXTEND, join, merged), names};
}

/* The generator on the right of a join that can just repeat the rows on its left, or NULL. */
static const IngotSyntax *lateral_generator(Planner *planner, const IngotSyntax *join)
{
    const IngotSyntax *right = join->items[1], *on = join->items[2];
    const IngotSyntax *call = right->kind == INGOT_SYNTAX_ALIAS ? right->items[0] : right;
    bool always = !on || (on->kind == INGOT_SYNTAX_BOOLEAN && *on->text == 't');
    bool is_left = strcmp(join->text, "left") == 0;
    if (!is_generator(planner, call) || !always || join->items[3] ||
        join->flags != INGOT_SYNTAX_LATERAL ||
        !(is_left || strcmp(join->text, "cross") == 0 || strcmp(join->text, "inner") == 0)) {
        return NULL;
    }
    IngotSyntax *copy = planner_alloc(planner, sizeof *copy);
    *copy = *call;
    if (is_left && !g_str_has_suffix(call->text, "_outer")) {
        copy->text = planner_keep(planner, g_strconcat(call->text, "_outer", NULL));
    }
    return copy;
}

static Relation join_generated(Planner *planner, Scope *outer, Relation left,
                               const IngotSyntax *call, const IngotSyntax *alias)
{
    Site site = {.scope = scope_new(planner, outer, left.names), .plan = left.plan};
    Relation right = plan_generated(planner, site, call);
    if (alias->kind == INGOT_SYNTAX_ALIAS) {
        right = relation_alias(planner, right, alias);
        right.plan->alias = NULL; /* it has the rows on the left too */
    }
    List *names = list_copy(planner, left.names);
    list_add_all(names, right.names);
    return (Relation){right.plan, names};
}

static Relation plan_joined(Planner *planner, Scope *outer, const IngotSyntax *join)
{
    Relation left = plan_from(planner, outer, join->items[0]);
    const IngotSyntax *generator = lateral_generator(planner, join);
    if (generator) {
        return join_generated(planner, outer, left, generator, join->items[1]);
    }
    bool lateral = join->flags & INGOT_SYNTAX_LATERAL;
    Relation right =
        plan_from(planner, lateral ? scope_new(planner, outer, left.names) : outer, join->items[1]);
    JoinType type = JOIN_ANTI;
    while (type > JOIN_INNER && strcmp(join_names[type], join->text) != 0) {
        type--;
    }
    planner->offset = join->offset;
    if (lateral && (type > JOIN_LEFT || join->flags & INGOT_SYNTAX_NATURAL || join->items[3])) {
        planner_fail(
            planner, join->offset,
            ingot_error("LATERAL needs an inner, cross or left join, with no USING or NATURAL"));
    }
    if (planner->error) {
        return left;
    }
    if (join->flags & INGOT_SYNTAX_NATURAL) {
        return join_using(planner, type, left, right, shared_columns(planner, left, right));
    }
    return join->items[3]
               ? join_using(planner, type, left, right, tree_items(planner, join->items[3]))
               : relation_join(planner, outer, type, left, right, join->items[2]);
}

Relation plan_from(Planner *planner, Scope *outer, const IngotSyntax *from)
{
    planner->offset = from->start;
    switch (from->kind) {
    case INGOT_SYNTAX_TABLE:
        return plan_table(planner, outer, from);
    case INGOT_SYNTAX_FILE:
        return plan_file(planner, from);
    case INGOT_SYNTAX_CALL:
        return plan_function(planner, outer, from);
    case INGOT_SYNTAX_JOIN:
        return plan_joined(planner, outer, from);
    case INGOT_SYNTAX_ALIAS:
        return relation_alias(planner, plan_from(planner, outer, from->items[0]), from);
    case INGOT_SYNTAX_PIVOT:
        return plan_pivot(planner, outer, from);
    case INGOT_SYNTAX_UNPIVOT:
        return plan_unpivot(planner, outer, from);
    case INGOT_SYNTAX_HISTORY:
        return plan_source(planner, lower_statement(planner, from), NULL);
    default:
        return plan_query(planner, outer, from);
    }
}
