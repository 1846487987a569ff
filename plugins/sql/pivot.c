/* PIVOT, as a SELECT with a filtered aggregate for each value, grouped by the columns left over. */
#include "planner.h"

static const IngotSyntax *filtered(Planner *planner, const IngotSyntax *node, void *condition)
{
    if (!is_aggregate_call(planner, node)) {
        return tree_map(planner, node, filtered, condition);
    }
    IngotSyntax *call = planner_alloc(planner, sizeof *call);
    *call = *node;
    call->filter =
        node->filter ? tree_of(planner, INGOT_SYNTAX_AND, 2, condition, node->filter) : condition;
    call->depth = MAX(call->depth, call->filter->depth + 1);
    return call;
}

static const char *label_of(Planner *planner, const IngotSyntax *item)
{
    return !item->text && item->items[0]->kind == INGOT_SYNTAX_STRING
               ? item->items[0]->text
               : planner_keep(planner, ingot_syntax_item_name(item, planner->source));
}

static List *other_columns(Planner *planner, Relation rows, const IngotSyntax *used)
{
    Resolver resolver = {.scope = scope_new(planner, NULL, rows.names)};
    List *slots = tree_slots(planner, resolve(planner, &resolver, used));
    List *columns = list_new(planner);
    FOR_EACH (Name, name, rows.names) {
        if (!name->hidden && !g_ptr_array_find(slots, name->slot, NULL)) {
            list_add(columns, tree_literal(planner, INGOT_SYNTAX_COLUMN, name->name));
        }
    }
    return columns;
}

Relation plan_pivot(Planner *planner, Scope *outer, const IngotSyntax *pivot)
{
    const IngotSyntax *measures = pivot->items[1];
    const IngotSyntax *column = pivot->items[2];
    const IngotSyntax *values = pivot->items[3];
    Relation rows = plan_from(planner, outer, pivot->items[0]);
    planner->offset = pivot->offset;
    List *keys =
        other_columns(planner, rows, tree_of(planner, INGOT_SYNTAX_LIST, 2, measures, column));
    List *items = list_new(planner);
    FOR_EACH (const IngotSyntax, key, keys) {
        list_add(items, tree_of(planner, INGOT_SYNTAX_ITEM, 1, key));
    }
    for (size_t i = 0; i < values->count * measures->count && !planner->error; i++) {
        const IngotSyntax *value = values->items[i / measures->count];
        const IngotSyntax *measure = measures->items[i % measures->count];
        if (!tree_find(planner, measure, is_aggregate_call)) {
            planner_fail(planner, measure->start, ingot_error("PIVOT needs an aggregate here"));
        }
        IngotSyntax *condition = tree_of(planner, INGOT_SYNTAX_SAME, 2, column, value->items[0]);
        IngotSyntax *item =
            tree_of(planner, INGOT_SYNTAX_ITEM, 1, filtered(planner, measure->items[0], condition));
        item->text = label_of(planner, value);
        if (measures->count > 1) {
            item->text = planner_keep(
                planner, g_strconcat(item->text, "_", label_of(planner, measure), NULL));
        }
        list_add(items, item);
    }
    List *clauses = list_of(planner, tree_new(planner, INGOT_SYNTAX_LIST, items));
    g_ptr_array_set_size(clauses, INGOT_CLAUSES);
    clauses->pdata[INGOT_CLAUSE_GROUP] = tree_new(planner, INGOT_SYNTAX_LIST, keys);
    return plan_select_from(planner, outer, rows, tree_new(planner, INGOT_SYNTAX_SELECT, clauses),
                            NULL);
}
