/* ROLLUP, CUBE and GROUPING SETS: one aggregate for each set of keys, over the same rows. */
#include "planner.h"

#include <string.h>

#define MAX_SETS 4096

static List *only_empty_set(Planner *planner)
{
    return list_of(planner, list_new(planner));
}

static bool too_many(Planner *planner, size_t sets)
{
    if (sets > MAX_SETS) {
        planner_fail(planner, planner->offset,
                     ingot_error("this makes more than %d grouping sets", MAX_SETS));
    }
    return planner->error != NULL;
}

static List *product(Planner *planner, List *left, const List *right)
{
    if (too_many(planner, (size_t)left->len * right->len)) {
        return left;
    }
    List *sets = list_new(planner);
    FOR_EACH (List, first, left) {
        FOR_EACH (List, second, right) {
            List *both = list_copy(planner, first);
            list_add_all(both, second);
            list_add(sets, both);
        }
    }
    return sets;
}

List *grouping_sets(Planner *planner, const IngotSyntax *group)
{
    if (group->kind != INGOT_SYNTAX_LIST) {
        return list_of(planner, list_of(planner, group));
    }
    bool listed = g_strcmp0(group->text, "sets") == 0;
    List *sets = listed ? list_new(planner) : only_empty_set(planner);
    for (size_t i = 0; i < group->count && !too_many(planner, sets->len); i++) {
        List *own = grouping_sets(planner, group->items[i]);
        if (listed) {
            list_add_all(sets, own);
        } else if (!group->text) {
            sets = product(planner, sets, own);
        } else if (strcmp(group->text, "cube") == 0) {
            list_add(own, list_new(planner));
            sets = product(planner, sets, own);
        } else {
            List *longer = product(planner, list_of(planner, sets->pdata[0]), own);
            g_ptr_array_insert(sets, 0, longer->pdata[0]);
        }
    }
    return sets;
}

bool is_grouping_call(const IngotSyntax *node)
{
    return node->kind == INGOT_SYNTAX_CALL && !node->over &&
           (strcmp(node->text, "grouping") == 0 || strcmp(node->text, "grouping_id") == 0);
}

/* A bit for each argument, the first one's highest, that is set if the key is rolled up. */
static const IngotSyntax *grouping_bits(Planner *planner, const IngotSyntax *call, const List *set)
{
    int64_t bits = 0;
    for (size_t i = 0; i < call->count; i++) {
        Slot *key = tree_as_slot(planner, call->items[i]);
        bits = bits * 2 + !g_ptr_array_find((List *)set, key, NULL);
    }
    return tree_number(planner, bits);
}

static Plan *plan_one_set(Planner *planner, const Plan *aggregate, const List *set,
                          const List *groupings, const Measuring *measuring)
{
    Plan *own = plan_copy(planner, aggregate);
    own->keys = list_new(planner);
    List *constants = list_new(planner);
    FOR_EACH (Item, key, aggregate->keys) {
        if (g_ptr_array_find((List *)set, key->slot, NULL)) {
            list_add(own->keys, key);
        } else {
            const IngotSyntax *null = tree_of(planner, INGOT_SYNTAX_NULL, 0);
            list_add(constants,
                     item_new(planner, key->slot, tree_cast(planner, null, key->slot->type)));
        }
    }
    if (own->keys->len + own->items->len == 0) {
        list_add(own->items,
                 typed_item(planner, NULL, tree_call(planner, "count", list_new(planner))));
    }
    FOR_EACH (Item, grouping, groupings) {
        list_add(constants,
                 item_new(planner, grouping->slot, grouping_bits(planner, grouping->value, set)));
    }
    if (measuring->picks->len > 0) {
        plan_picks(planner, own, measuring);
    }
    return plan_add(planner, PLAN_EXTEND, plan_finish(planner, own), constants);
}

Plan *plan_sets(Planner *planner, const Plan *aggregate, const List *sets, const List *groupings,
                const Measuring *measuring)
{
    if (sets->len == 1) {
        return plan_one_set(planner, aggregate, sets->pdata[0], groupings, measuring);
    }
    Plan *all = plan_new(planner, PLAN_UNION, NULL);
    List *made = list_copy(planner, aggregate->keys);
    list_add_all(made, aggregate->items);
    list_add_all(made, groupings);
    List *slots = list_new(planner);
    FOR_EACH (Item, item, made) {
        list_add(slots, item->slot);
        list_add(all->items, item_new(planner, item->slot, NULL));
    }
    FOR_EACH (List, set, sets) {
        list_add(all->children, plan_one_set(planner, aggregate, set, groupings, measuring));
        list_add(all->arms, slots);
    }
    return plan_finish(planner, all);
}
