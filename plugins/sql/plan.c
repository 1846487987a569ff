/* The steps of the logical plan. */
#include "planner.h"

/* A batch passes through a chain of stages on one stack. */
#define MAX_DEPTH 2000
#define MAX_STEPS 100000

const char *const join_names[JOIN_TYPES] = {"inner", "left", "right", "full",
                                            "semi",  "anti", "mark"};

Plan *plan_new(Planner *planner, PlanKind kind, Plan *child)
{
    Plan *plan = planner_alloc(planner, sizeof *plan);
    plan->kind = kind;
    plan->offset = planner->offset;
    plan->rows = ALL_ROWS;
    plan->children = child ? list_of(planner, child) : list_new(planner);
    plan->terms = list_new(planner);
    plan->keys = list_new(planner);
    plan->items = list_new(planner);
    plan->arms = list_new(planner);
    return plan;
}

Plan *plan_copy(Planner *planner, const Plan *plan)
{
    Plan *copy = planner_alloc(planner, sizeof *copy);
    *copy = *plan;
    copy->children = list_copy(planner, plan->children);
    copy->terms = list_copy(planner, plan->terms);
    copy->keys = list_copy(planner, plan->keys);
    copy->items = list_copy(planner, plan->items);
    copy->arms = list_copy(planner, plan->arms);
    copy->index = copy->values = NULL;
    copy->arranged = NULL;
    copy->consumers = 0;
    copy->expected = 0;
    copy->order = ORDER_UNKNOWN;
    return copy;
}

Plan *plan_child(const Plan *plan, size_t index)
{
    return plan->children->pdata[index];
}

bool plan_has(Planner *planner, Plan *plan, const Slot *slot)
{
    if (!plan->index) {
        plan->index = planner_table(planner, NULL, NULL);
        FOR_EACH (Slot, own, plan->slots) {
            g_hash_table_add(plan->index, own);
        }
    }
    return g_hash_table_contains(plan->index, slot);
}

bool keeps_left_rows(const Plan *plan)
{
    return plan->kind == PLAN_JOIN && (plan->join >= JOIN_SEMI || plan->adds_value);
}

bool plan_covers(Planner *planner, Plan *plan, const IngotSyntax *node)
{
    const List *slots = tree_slots(planner, node);
    FOR_EACH (Slot, slot, slots) {
        if (!plan_has(planner, plan, slot)) {
            return false;
        }
    }
    return true;
}

bool plan_reads(Plan *plan, const Plan *source, GHashTable *known)
{
    if (!g_hash_table_contains(known, plan)) {
        bool found = plan == source;
        FOR_EACH (Plan, child, plan->children) {
            found = found || plan_reads(child, source, known);
        }
        g_hash_table_insert(known, plan, found ? plan : NULL);
    }
    return g_hash_table_lookup(known, plan) != NULL;
}

static size_t children_passed(const Plan *plan)
{
    if (plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_UNION || plan->kind == PLAN_RECURSE) {
        return 0;
    }
    return plan->kind == PLAN_JOIN && plan->join >= JOIN_SEMI ? 1 : plan->children->len;
}

static void note_outer_slots(Planner *planner, Plan *plan, const IngotSyntax *node, List *found)
{
    const List *slots = tree_slots(planner, node);
    FOR_EACH (Slot, slot, slots) {
        bool supplied = false;
        FOR_EACH (Plan, child, plan->children) {
            supplied = supplied || plan_has(planner, child, slot);
        }
        if (!supplied) {
            list_add(found, slot);
        }
    }
}

Plan *plan_finish(Planner *planner, Plan *plan)
{
    List *outer = list_new(planner);
    plan->slots = list_new(planner);
    plan->outer = list_new(planner);
    plan->depth = 1;
    plan->joins = plan->kind == PLAN_JOIN;
    if (planner->error) {
        return plan;
    }
    for (size_t i = 0; i < plan->children->len; i++) {
        const Plan *child = plan_child(plan, i);
        plan->depth = MAX(plan->depth, child->depth + 1);
        plan->joins |= child->joins;
        list_add_all(outer, child->outer);
        if (i < children_passed(plan)) {
            list_add_all(plan->slots, child->slots);
        }
    }
    List *made = list_copy(planner, plan->keys);
    list_add_all(made, plan->items);
    FOR_EACH (Item, item, made) {
        list_add(plan->slots, item->slot);
        note_outer_slots(planner, plan, item->value, outer);
    }
    for (size_t i = 0; i < plan->terms->len; i++) {
        plan->terms->pdata[i] = (void *)settle_comparisons(planner, plan->terms->pdata[i]);
        note_outer_slots(planner, plan, plan->terms->pdata[i], outer);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (Slot, slot, outer) {
        if (g_hash_table_add(seen, slot)) {
            list_add(plan->outer, slot);
        }
    }
    if (plan->depth > MAX_DEPTH || ++planner->steps > MAX_STEPS) {
        IngotError *error = ingot_error("the query needs more than %d steps in a row, or %d in all",
                                        MAX_DEPTH, MAX_STEPS);
        planner_fail(planner, plan->offset, ingot_error_hint(error, "split it into tables"));
    }
    return plan;
}

Relation plan_source(Planner *planner, IngotNode *node, const char *table)
{
    Relation source = {plan_new(planner, PLAN_SOURCE, NULL), list_new(planner)};
    source.plan->node = node;
    for (size_t i = 0; node && i < ingot_schema_count(ingot_node_schema(node)); i++) {
        const char *name = ingot_schema_name(ingot_node_schema(node), i);
        Slot *slot = slot_new(planner, name, ingot_schema_type(ingot_node_schema(node), i));
        list_add(source.plan->items, item_new(planner, slot, NULL));
        list_add(source.names, name_new(planner, table, name, slot));
    }
    plan_finish(planner, source.plan);
    return source;
}

Relation plan_stage(Planner *planner, const char *stage, IngotValue *options, const char *table)
{
    return plan_source(planner, bind_stage(planner, stage, options, NULL), table);
}

Relation plan_rows(Planner *planner, const IngotSchema *schema, IngotValue *rows)
{
    IngotValue *options = planner_options(planner);
    IngotValue *columns = ingot_value_set(options, "columns", ingot_value_new(INGOT_VALUE_MAP));
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        ingot_value_set_text(columns, ingot_schema_name(schema, i),
                             ingot_type_name(ingot_schema_type(schema, i)));
    }
    ingot_value_set(options, "rows", rows);
    Relation relation = plan_stage(planner, "values", options, NULL);
    relation.plan->rows = (int64_t)ingot_value_count(rows);
    return relation;
}

Plan *plan_one_row(Planner *planner)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "_row", ingot_type(INGOT_INT));
    IngotValue *rows = ingot_value_new(INGOT_VALUE_LIST);
    ingot_value_append(ingot_value_append(rows, ingot_value_new(INGOT_VALUE_LIST)),
                       ingot_value_new_text("1"));
    return plan_rows(planner, schema, rows).plan;
}

Plan *plan_filter(Planner *planner, Plan *child, List *terms)
{
    if (terms->len == 0) {
        return child;
    }
    Plan *filter = plan_new(planner, PLAN_FILTER, child);
    filter->terms = terms;
    return plan_finish(planner, filter);
}

Plan *plan_add(Planner *planner, PlanKind kind, Plan *child, List *items)
{
    if (items->len == 0) {
        return child;
    }
    Plan *plan = plan_new(planner, kind, child);
    plan->items = items;
    return plan_finish(planner, plan);
}

Plan *plan_group(Planner *planner, Plan *child, const List *slots, List *items)
{
    Plan *aggregate = plan_new(planner, PLAN_AGGREGATE, child);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (Slot, slot, slots) {
        if (g_hash_table_add(seen, slot)) {
            list_add(aggregate->keys, item_new(planner, slot, tree_slot(planner, slot)));
        }
    }
    aggregate->items = items;
    return plan_finish(planner, aggregate);
}

Plan *plan_join(Planner *planner, JoinType type, Plan *left, Plan *right, List *terms)
{
    Plan *join = plan_new(planner, PLAN_JOIN, left);
    list_add(join->children, right);
    join->join = type;
    join->terms = terms;
    return plan_finish(planner, join);
}

Slot *plan_hold(Planner *planner, Plan *plan, List *items, const char *name,
                const IngotSyntax *value)
{
    Slot *slot = tree_as_slot(planner, value);
    if (slot && plan_has(planner, plan, slot)) {
        return slot;
    }
    Item *item = typed_item(planner, name, value);
    list_add(items, item);
    return item->slot;
}

Slot *plan_number_rows(Planner *planner, Plan **plan, const List *partition, const List *order)
{
    Slot *number = slot_new(planner, "row_number", ingot_type(INGOT_INT));
    Item *item = item_new(planner, number, tree_over(planner, "row_number", partition, order));
    *plan = plan_add(planner, PLAN_WINDOW, *plan, list_of(planner, item));
    return number;
}
