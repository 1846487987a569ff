/* Binds each step of a plan as the stage that a pipeline would name for it. */
#include "planner.h"

#include <ingot/measures.h>
#include <ingot/upkeep.h>
#include <string.h>

static IngotNode *lower(Planner *planner, Plan *plan);

static IngotNode *bind_with(Planner *planner, const char *stage, const IngotValue *options,
                            IngotNode *const *inputs, size_t count)
{
    IngotNode *node = NULL;
    if (!planner->error) {
        planner_fail(planner, planner->offset,
                     ingot_bind_stage(planner->bind, stage, ingot_value_copy(options), inputs,
                                      count, &node));
    }
    if (planner->error) {
        return NULL;
    }
    ingot_node_allow_narrowing(node);
    return node;
}

IngotNode *bind_stage(Planner *planner, const char *stage, const IngotValue *options,
                      IngotNode *input)
{
    return bind_with(planner, stage, options, &input, input != NULL);
}

static IngotValue *text_of(const IngotSyntax *node)
{
    g_autofree char *text = ingot_syntax_print(node);
    return ingot_value_new_text(text);
}

static void append_item(Planner *planner, IngotValue *list, const IngotSyntax *value,
                        const char *name)
{
    IngotSyntax *item = tree_of(planner, INGOT_SYNTAX_ITEM, 1, value);
    item->text = value->kind == INGOT_SYNTAX_COLUMN && strcmp(value->text, name) == 0 ? NULL : name;
    ingot_value_append(list, text_of(item));
}

static IngotValue *add_list(IngotValue *options, const char *key)
{
    return ingot_value_set(options, key, ingot_value_new(INGOT_VALUE_LIST));
}

static void append_items(Planner *planner, IngotValue *list, const List *items)
{
    FOR_EACH (Item, item, items) {
        append_item(planner, list, item->value, item->slot->name);
    }
}

static IngotValue *condition_of(Planner *planner, const List *terms)
{
    return terms->len ? text_of(tree_new(planner, INGOT_SYNTAX_AND, terms))
                      : ingot_value_new_text("true");
}

/* The columns named in `from`, alone, under the names in `to`. */
static IngotNode *choose_columns(Planner *planner, IngotNode *node, const List *from,
                                 const List *to)
{
    if (!node) {
        return NULL;
    }
    const IngotSchema *schema = ingot_node_schema(node);
    bool unchanged = ingot_schema_count(schema) == to->len;
    IngotValue *options = planner_options(planner);
    IngotValue *columns = add_list(options, "columns");
    for (size_t i = 0; i < to->len; i++) {
        unchanged = unchanged && strcmp(ingot_schema_name(schema, i), from->pdata[i]) == 0 &&
                    strcmp(from->pdata[i], to->pdata[i]) == 0;
        append_item(planner, columns, tree_literal(planner, INGOT_SYNTAX_COLUMN, from->pdata[i]),
                    to->pdata[i]);
    }
    return unchanged ? node : bind_stage(planner, "select", options, node);
}

static List *slot_names(Planner *planner, const List *slots)
{
    List *names = list_new(planner);
    FOR_EACH (Slot, slot, slots) {
        list_add(names, slot->name);
    }
    return names;
}

IngotNode *lower_columns(Planner *planner, Plan *plan, const List *slots, const List *as)
{
    return choose_columns(planner, lower(planner, plan), slot_names(planner, slots),
                          slot_names(planner, as));
}

static IngotNode *lower_source(Planner *planner, const Plan *plan)
{
    IngotNode *node = plan->node;
    if (plan->options) {
        IngotValue *ranges =
            ingot_value_set(plan->options, "ranges", ranges_of(planner, plan, plan->terms));
        node = ingot_value_count(ranges) ? bind_stage(planner, "read", plan->options, NULL) : node;
    }
    List *stored = list_new(planner);
    for (size_t i = 0; i < plan->slots->len; i++) {
        list_add(stored, ingot_schema_name(ingot_node_schema(plan->node), i));
    }
    return choose_columns(planner, node, stored, slot_names(planner, plan->slots));
}

static const char *as_filter(Planner *planner, const Plan *plan, IngotValue *options)
{
    ingot_value_set(options, "condition", condition_of(planner, plan->terms));
    return "filter";
}

static const char *as_extend(Planner *planner, const Plan *plan, IngotValue *options)
{
    IngotValue *columns = add_list(options, "columns");
    ingot_value_append(columns, ingot_value_new_text("*"));
    append_items(planner, columns, plan->items);
    return "select";
}

static const char *as_aggregate(Planner *planner, const Plan *plan, IngotValue *options)
{
    if (plan->keys->len) {
        append_items(planner, add_list(options, "by"), plan->keys);
    }
    if (plan->items->len) {
        append_items(planner, add_list(options, "values"), plan->items);
    }
    return "aggregate";
}

static const char *as_window(Planner *planner, const Plan *plan, IngotValue *options)
{
    append_items(planner, add_list(options, "columns"), plan->items);
    if (plan->rows != ALL_ROWS) {
        ingot_value_set_int(options, "top", plan->rows);
    }
    return "window";
}

static const char *as_series(Planner *planner G_GNUC_UNUSED, const Plan *plan, IngotValue *options)
{
    if (plan->terms->len == 1) {
        generator_options(plan, options);
        return "explode";
    }
    ingot_value_set_text(options, "column", ((Item *)plan->items->pdata[0])->slot->name);
    ingot_value_set(options, "from", text_of(plan->terms->pdata[0]));
    ingot_value_set(options, "to", text_of(plan->terms->pdata[1]));
    if (plan->terms->len > 2) {
        ingot_value_set(options, "step", text_of(plan->terms->pdata[2]));
    }
    return "series";
}

static const char *as_sort(Planner *planner G_GNUC_UNUSED, const Plan *plan, IngotValue *options)
{
    IngotValue *by = add_list(options, "by");
    FOR_EACH (const IngotSyntax, key, plan->terms) {
        ingot_value_append(by, text_of(key));
    }
    if (plan->rows != ALL_ROWS) {
        ingot_value_set_int(options, "limit", plan->rows);
    }
    return "sort";
}

static const char *as_limit(Planner *planner G_GNUC_UNUSED, const Plan *plan, IngotValue *options)
{
    if (plan->rows != ALL_ROWS) {
        ingot_value_set_int(options, "rows", plan->rows);
    }
    if (plan->skip) {
        ingot_value_set_int(options, "offset", plan->skip);
    }
    return "limit";
}

static uint64_t estimate_of(Planner *planner, Plan *plan)
{
    return (uint64_t)(expected_rows(planner, plan) + 0.5);
}

static const char *as_join(Planner *planner, const Plan *plan, IngotValue *options)
{
    bool cross = plan->join == JOIN_INNER && plan->terms->len == 0;
    ingot_value_set_text(options, "type", cross ? "cross" : join_names[plan->join]);
    if (plan->terms->len || (!cross && plan->join < JOIN_SEMI)) {
        ingot_value_set(options, "on", condition_of(planner, plan->terms));
    }
    /* Left to itself the stage holds the smaller side, and rows come in the order of the other. */
    if (plan->order == ORDER_AS_WRITTEN && plan->join < JOIN_SEMI &&
        ingot_holds_left(estimate_of(planner, plan_child(plan, 0)),
                         estimate_of(planner, plan_child(plan, 1)))) {
        ingot_value_set_text(options, "build", "right");
    }
    FOR_EACH (Item, mark, plan->items) {
        ingot_value_set_text(options, "mark", mark->slot->name);
        if (mark->value) {
            ingot_value_set(options, "mark_in", text_of(mark->value));
        }
    }
    return "join";
}

static const char *as_union(Planner *planner G_GNUC_UNUSED, const Plan *plan G_GNUC_UNUSED,
                            IngotValue *options)
{
    ingot_value_set_text(options, "match", "position");
    return "union";
}

/* Each fills in its stage's options, and gives the stage's name. */
static const char *(*const stages[])(Planner *planner, const Plan *plan, IngotValue *options) = {
    [PLAN_FILTER] = as_filter, [PLAN_EXTEND] = as_extend, [PLAN_AGGREGATE] = as_aggregate,
    [PLAN_WINDOW] = as_window, [PLAN_SERIES] = as_series, [PLAN_SORT] = as_sort,
    [PLAN_LIMIT] = as_limit,   [PLAN_JOIN] = as_join,     [PLAN_UNION] = as_union,
};

static IngotNode *lower_step(Planner *planner, const Plan *plan)
{
    IngotNode **inputs = planner_alloc(planner, plan->children->len * sizeof *inputs);
    for (size_t i = 0; i < plan->children->len; i++) {
        Plan *child = plan_child(plan, i);
        inputs[i] = plan->kind == PLAN_UNION
                        ? lower_columns(planner, child, plan->arms->pdata[i], plan->slots)
                        : lower(planner, child);
    }
    if (planner->error || (plan->kind == PLAN_UNION && plan->children->len == 1) ||
        (plan->kind == PLAN_FILTER && plan->terms->len == 0)) {
        return inputs[0];
    }
    if (plan->kind == PLAN_NUMBER) {
        return lower_number(planner, plan, inputs[0]);
    }
    IngotValue *options = planner_options(planner);
    const char *stage = stages[plan->kind](planner, plan, options);
    planner->offset = plan->offset;
    return bind_with(planner, stage, options, inputs, plan->children->len);
}

static void tell_node(Planner *planner, Plan *plan, IngotNode *node)
{
    if (planner->estimates) {
        ingot_bind_set_estimate(ingot_node_bind(node), estimate_of(planner, plan));
    }
    if (plan->kind == PLAN_AGGREGATE && plan->order == ORDER_ANY) {
        ingot_node_set_unordered(node);
    } else if (plan->by_keys) {
        ingot_node_set_by_keys(node);
    } else if (plan->restores) {
        /* Upkeep, which moves rows anyway, may run it on just those that changed. */
        ingot_bind_flags(ingot_node_bind(node), INGOT_ROW_BY_ROW, 0);
    }
}

static IngotNode *lower(Planner *planner, Plan *plan)
{
    if (!plan->lowered && !planner->error) {
        planner->offset = plan->offset;
        plan->lowered = plan->kind == PLAN_SOURCE    ? lower_source(planner, plan)
                        : plan->kind == PLAN_RECURSE ? lower_recursion(planner, plan)
                                                     : lower_step(planner, plan);
        if (!planner->error) {
            tell_node(planner, plan, plan->lowered);
        }
    }
    return plan->lowered;
}

IngotNode *lower_relation(Planner *planner, Relation relation)
{
    return lower_in_order(planner, relation, ORDER_AS_WRITTEN);
}

IngotNode *lower_in_order(Planner *planner, Relation relation, Order order)
{
    forbid_intervals(planner, relation.names);
    planner->estimates |= relation.plan->joins;
    IngotNode *node = lower(planner, optimise(planner, relation.plan, order));
    List *names = list_new(planner);
    FOR_EACH (Name, name, relation.names) {
        list_add(names, name->name);
        if (name->format) {
            ingot_bind_format(planner->bind, name->name, name->format);
        }
    }
    return choose_columns(planner, node, slot_names(planner, name_slots(planner, relation.names)),
                          names);
}
