/* The step of a SELECT that groups: its keys and aggregates give way to their slots. */
#include "select.h"

#include <ingot/kit/manual.h>
#include <ingot/measures.h>
#include <ingot/sqlstate.h>
#include <string.h>

#define MAX_GROUPING_BITS 63

static void check_aggregate(Planner *planner, Select *select, const IngotSyntax *call)
{
    forbid_summaries(planner, call->filter, "FILTER");
    for (size_t i = 0; i < call->count; i++) {
        forbid_summaries(planner, call->items[i], "another aggregate");
    }
    const List *slots = tree_slots(planner, call);
    bool local = slots->len == 0 || ingot_syntax_has_subquery(call);
    FOR_EACH (Slot, slot, slots) {
        local =
            local || slot == select->measuring.place || plan_has(planner, select->ungrouped, slot);
    }
    if (!local) {
        planner_fail(planner, call->start,
                     ingot_error("an aggregate of an outer query's columns is not supported"));
    }
}

static Slot *hold_grouping(Planner *planner, Select *select, const IngotSyntax *call)
{
    List *keys = list_new(planner);
    for (size_t i = 0; i < (call->count ? call->count : select->keys->len); i++) {
        Slot *key = call->count ? g_hash_table_lookup(select->computed, call->items[i])
                                : select->keys->pdata[i];
        if (!g_ptr_array_find(select->keys, key, NULL)) {
            planner_fail(planner, call->items[i]->start,
                         ingot_error("%s takes only keys of GROUP BY", call->text));
            break;
        }
        list_add(keys, tree_slot(planner, key));
    }
    size_t most = strcmp(call->text, "grouping") == 0 ? 1 : MAX_GROUPING_BITS;
    if (keys->len == 0 || keys->len > most || call->filter || call->flags) {
        planner_fail(
            planner, call->start,
            ingot_error("expected grouping(key), or grouping_id(key, ...) with up to %d keys",
                        MAX_GROUPING_BITS));
    }
    Slot *slot = slot_new(planner, call->text, ingot_type(INGOT_INT));
    list_add(select->groupings, item_new(planner, slot, tree_call(planner, call->text, keys)));
    g_hash_table_insert(select->computed, (void *)call, slot);
    return slot;
}

/* first(value[, ignore_nulls]) is min_by(value, the row's place), and last is max_by. */
static const IngotSyntax *by_place(Planner *planner, Select *select, const IngotSyntax *call)
{
    if (call->count != 1 && (call->count != 2 || call->items[1]->kind != INGOT_SYNTAX_BOOLEAN)) {
        planner_fail(planner, call->start,
                     ingot_error("expected %s(value[, true to ignore NULLs])", call->text));
        return call;
    }
    if (!select->place) {
        select->place =
            plan_number_rows(planner, &select->site.plan, list_new(planner), list_new(planner));
    }
    const IngotSyntax *place = tree_slot(planner, select->place);
    if (call->flags & INGOT_SYNTAX_IGNORE_NULLS ||
        (call->count == 2 && strcmp(call->items[1]->text, "true") == 0)) {
        const IngotSyntax *none = NULL;
        place = tree_of(planner, INGOT_SYNTAX_CASE, 4, none,
                        tree_of(planner, INGOT_SYNTAX_IS_NULL, 1, call->items[0]),
                        tree_of(planner, INGOT_SYNTAX_NULL, 0), place);
    }
    IngotSyntax *extreme = tree_of(planner, INGOT_SYNTAX_CALL, 2, call->items[0], place);
    extreme->text = call->text[0] == 'l' ? "max_by" : "min_by";
    extreme->filter = call->filter;
    extreme->depth = MAX(extreme->depth, call->depth);
    return extreme;
}

/* An unknown function may be meant as an aggregate, so its arguments are not to blame. */
static void check_known(Planner *planner, const IngotSyntax *call)
{
    const char *family;
    bool known = call->over || call->postgres || g_str_equal(call->text, INGOT_IN_ZONE);
    for (size_t i = 0; !known && ingot_scalar_manual(i, &family); i++) {
        known = ingot_manual_has_name(ingot_scalar_manual(i, &family), call->text);
    }
    if (!known && !ingot_bind_function(planner->bind, call->text)) {
        IngotSyntax bare = *call;
        bare.count = 0;
        type_of(planner, &bare);
    }
}

static const IngotSyntax *after_grouping(Planner *planner, const IngotSyntax *node, void *context)
{
    Select *select = context;
    const Slot *slot = g_hash_table_lookup(select->computed, node);
    /* A constant stays one, unless it is the very key that a set may roll up. */
    if (slot && (!tree_is_constant(planner, node) ||
                 (select->rolls_up && g_hash_table_lookup(select->resolver.keys, node) == node))) {
        return in_place_of(planner, slot, node);
    }
    if (is_grouping_call(node)) {
        return in_place_of(planner, hold_grouping(planner, select, node), node);
    }
    if (is_aggregate_call(planner, node)) {
        check_aggregate(planner, select, node);
        const IngotSyntax *call = is_positional(node) ? by_place(planner, select, node) : node;
        return in_place_of(planner, select_compute(planner, select, NULL, call), node);
    }
    if (node->kind == INGOT_SYNTAX_CALL) {
        check_known(planner, node);
    }
    slot = tree_as_slot(planner, node);
    FOR_EACH (Name, name, select->site.scope->names) {
        if (!slot || planner->error) {
            break;
        }
        if (name->slot == slot) {
            IngotError *error = ingot_sql_error(INGOT_NOT_GROUPED,
                                                "the column \"%s\" is not in GROUP BY", name->name);
            planner_fail(planner, node->start,
                         ingot_error_hint(error, "add it there, or aggregate it, as in max(%s)",
                                          name->name));
        }
    }
    return tree_map(planner, node, after_grouping, select);
}

static Slot *hold_key(Planner *planner, Select *select, Plan *aggregate, const IngotSyntax *key)
{
    size_t computed = select->items->len;
    Slot *slot = select_compute(planner, select, NULL, key);
    if (!g_ptr_array_find(select->keys, slot, NULL)) {
        list_add(select->keys, slot);
        list_add(aggregate->keys, select->items->len > computed
                                      ? select->items->pdata[computed]
                                      : item_new(planner, slot, tree_slot(planner, slot)));
    }
    return slot;
}

void plan_grouping(Planner *planner, Select *select, const List *sets)
{
    select->ungrouped = select->site.plan;
    select->rolls_up = sets->len > 1;
    select->keys = list_new(planner);
    select->groupings = list_new(planner);
    select_begin_step(planner, select);
    Plan *aggregate = plan_new(planner, PLAN_AGGREGATE, NULL);
    List *held = list_new(planner);
    FOR_EACH (List, set, sets) {
        List *slots = list_new(planner);
        FOR_EACH (const IngotSyntax, key, set) {
            list_add(slots, hold_key(planner, select, aggregate, key));
        }
        list_add(held, slots);
    }
    select->items = aggregate->items;
    select_rewrite(planner, select, after_grouping);
    if (aggregate->keys->len + aggregate->items->len == 0) {
        select_compute(planner, select, NULL, tree_call(planner, "count", list_new(planner)));
    }
    list_add(aggregate->children, select->site.plan);
    select->site.plan = plan_sets(planner, aggregate, held, select->groupings, &select->measuring);
    select->site.joined = NULL;
}
