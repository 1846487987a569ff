/* Makes a subquery that reads its outer query's columns into a plan that runs once.
 *
 * Where it can, it lifts the conditions on those columns out, to be the join's. Otherwise it
 * computes the subquery for every distinct outer value at once, the domain, whose columns become
 * extra keys of each grouping, window, limit and join on the way up (Neumann and Kemper, "Unnesting
 * Arbitrary Queries"). A filter that equates all of them with inner values needs no domain. */
#include "planner.h"

#include <string.h>

typedef struct {
    Plan *outer;
    List *slots; /* those of `outer` that the subquery reads */
} Domain;

typedef struct {
    Plan *plan;
    List *slots; /* where it holds the domain's */
} Unnested;

static Unnested unnest(Planner *planner, const Domain *domain, Plan *plan);

static List *slots_in(Planner *planner, Plan *outer, const List *slots)
{
    List *found = list_new(planner);
    FOR_EACH (Slot, slot, slots) {
        if (plan_has(planner, outer, slot)) {
            list_add(found, slot);
        }
    }
    return found;
}

bool plan_depends(Planner *planner, const Plan *inner, Plan *outer)
{
    return slots_in(planner, outer, inner->outer)->len > 0;
}

static bool reads(Planner *planner, const IngotSyntax *node, Plan *outer)
{
    return slots_in(planner, outer, tree_slots(planner, node))->len > 0;
}

static List *fresh_slots(Planner *planner, const Domain *domain)
{
    List *slots = list_new(planner);
    FOR_EACH (Slot, slot, domain->slots) {
        Slot *copy = slot_new(planner, slot->label, slot->type);
        copy->ratio = slot->ratio;
        list_add(slots, copy);
    }
    return slots;
}

static void add_matches(Planner *planner, const List *left, const List *right, List *terms)
{
    for (size_t i = 0; i < left->len; i++) {
        list_add(terms, tree_compare(planner, INGOT_SYNTAX_SAME, left->pdata[i], right->pdata[i]));
    }
}

/* One side of a cross join has the same values, and leaves the join free to get its conditions. */
static Plan *holder_of(Planner *planner, Plan *plan, const List *slots)
{
    bool cross = plan->kind == PLAN_JOIN && plan->join == JOIN_INNER && plan->terms->len == 0;
    for (size_t side = 0; cross && side < 2; side++) {
        if (slots_in(planner, plan_child(plan, side), slots)->len == slots->len) {
            return holder_of(planner, plan_child(plan, side), slots);
        }
    }
    return plan;
}

static Unnested distinct_values(Planner *planner, const Domain *domain)
{
    Unnested values = {
        plan_new(planner, PLAN_AGGREGATE, holder_of(planner, domain->outer, domain->slots)),
        fresh_slots(planner, domain)};
    for (size_t i = 0; i < values.slots->len; i++) {
        list_add(values.plan->keys, item_new(planner, values.slots->pdata[i],
                                             tree_slot(planner, domain->slots->pdata[i])));
    }
    plan_finish(planner, values.plan);
    return values;
}

static void rename_items(Planner *planner, List *items, GHashTable *names)
{
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        items->pdata[i] = item_new(planner, item->slot, tree_rename(planner, item->value, names));
    }
}

/* An unfinished copy that reads `slots` in place of the domain's. */
static Plan *renamed(Planner *planner, const Domain *domain, const Plan *plan, const List *slots)
{
    GHashTable *names = planner_table(planner, NULL, NULL);
    for (size_t i = 0; i < slots->len; i++) {
        g_hash_table_insert(names, domain->slots->pdata[i], slots->pdata[i]);
    }
    Plan *copy = plan_copy(planner, plan);
    for (size_t i = 0; i < copy->terms->len; i++) {
        copy->terms->pdata[i] = (void *)tree_rename(planner, copy->terms->pdata[i], names);
    }
    rename_items(planner, copy->keys, names);
    rename_items(planner, copy->items, names);
    return copy;
}

static const IngotSyntax *equated(Planner *planner, const Plan *filter, const Slot *slot)
{
    FOR_EACH (const IngotSyntax, term, filter->terms) {
        bool equality = term->kind == INGOT_SYNTAX_EQUAL || term->kind == INGOT_SYNTAX_SAME;
        for (size_t side = 0; equality && side < 2; side++) {
            const IngotSyntax *other = term->items[!side];
            if (tree_as_slot(planner, term->items[side]) == slot &&
                plan_covers(planner, plan_child(filter, 0), other) && !is_interval(*slot) &&
                ingot_type_equal(type_of(planner, other).type, slot->type)) {
                return other;
            }
        }
    }
    return NULL;
}

static Unnested unnest_child(Planner *planner, const Domain *domain, const Plan *plan)
{
    Plan *child = plan_child(plan, 0);
    if (plan->kind != PLAN_FILTER || plan_depends(planner, child, domain->outer)) {
        return unnest(planner, domain, child);
    }
    List *slots = fresh_slots(planner, domain);
    List *items = list_new(planner);
    for (size_t i = 0; i < slots->len; i++) {
        const IngotSyntax *value = equated(planner, plan, domain->slots->pdata[i]);
        if (!value) {
            return unnest(planner, domain, child);
        }
        list_add(items, item_new(planner, slots->pdata[i], value));
    }
    return (Unnested){plan_add(planner, PLAN_EXTEND, child, items), slots};
}

/* Where the domain's column is a copy of an inner value, their equality only keeps NULLs out. */
static void simplify_copies(Planner *planner, Plan *filter, const Plan *extend)
{
    for (size_t i = 0; i < filter->terms->len; i++) {
        const IngotSyntax *term = filter->terms->pdata[i];
        bool equality = term->kind == INGOT_SYNTAX_EQUAL || term->kind == INGOT_SYNTAX_SAME;
        FOR_EACH (Item, copy, extend->items) {
            for (size_t side = 0; equality && side < 2; side++) {
                if (tree_as_slot(planner, term->items[side]) == copy->slot &&
                    ingot_syntax_equal(term->items[!side], copy->value)) {
                    filter->terms->pdata[i] =
                        term->kind == INGOT_SYNTAX_SAME
                            ? (void *)tree_literal(planner, INGOT_SYNTAX_BOOLEAN, "true")
                            : tree_of(planner, INGOT_SYNTAX_NOT, 1,
                                      tree_of(planner, INGOT_SYNTAX_IS_NULL, 1, copy->value));
                }
            }
        }
    }
}

Item *partitioned(Planner *planner, const Item *item, const List *slots)
{
    const IngotSyntax *over = item->value->over;
    List *partition = tree_items(planner, over->items[0]);
    FOR_EACH (Slot, slot, slots) {
        list_add(partition, tree_slot(planner, slot));
    }
    IngotSyntax *window =
        tree_of(planner, INGOT_SYNTAX_WINDOW, 4, tree_new(planner, INGOT_SYNTAX_LIST, partition),
                over->items[1], over->items[2], over->items[3]);
    window->flags = over->flags;
    IngotSyntax *call = planner_alloc(planner, sizeof *call);
    *call = *item->value;
    call->over = window;
    return item_new(planner, item->slot, call);
}

static Unnested unnest_step(Planner *planner, const Domain *domain, const Plan *plan)
{
    Unnested child = unnest_child(planner, domain, plan);
    Plan *copy = renamed(planner, domain, plan, child.slots);
    copy->children = list_of(planner, child.plan);
    if (plan->kind == PLAN_FILTER && child.plan->kind == PLAN_EXTEND) {
        simplify_copies(planner, copy, child.plan);
    }
    for (size_t i = 0; plan->kind == PLAN_WINDOW && i < copy->items->len; i++) {
        copy->items->pdata[i] = partitioned(planner, copy->items->pdata[i], child.slots);
    }
    for (size_t i = 0; plan->kind == PLAN_AGGREGATE && i < child.slots->len; i++) {
        Slot *slot = child.slots->pdata[i];
        list_add(copy->keys, item_new(planner, slot, tree_slot(planner, slot)));
    }
    return (Unnested){plan_finish(planner, copy), child.slots};
}

/* An aggregate with no keys gives a row even for no rows, in which counts are 0 and lists empty. */
static Plan *join_totals(Planner *planner, const Domain *domain, Unnested base, const Plan *total)
{
    Plan *grouped = plan_copy(planner, total);
    List *counts = list_new(planner);
    for (size_t i = 0; i < grouped->items->len; i++) {
        const Item *item = grouped->items->pdata[i];
        const char *function = item->value->text;
        if (ingot_bind_function(planner->bind, function)) {
            planner_fail(planner, item->value->start,
                         ingot_error("a plugin's aggregate in a correlated subquery without GROUP "
                                     "BY is not supported"));
        }
        bool collects = strcmp(function, "collect_list") == 0 ||
                        strcmp(function, "collect_set") == 0 || strcmp(function, "array_agg") == 0;
        if (collects || strcmp(function, "count") == 0 || strcmp(function, "count_if") == 0 ||
            strcmp(function, "regr_count") == 0) {
            Slot *found = slot_new(planner, function, item->slot->type);
            grouped->items->pdata[i] = item_new(planner, found, item->value);
            const IngotSyntax *none =
                collects ? tree_call(planner, "array", list_new(planner)) : tree_number(planner, 0);
            list_add(counts, item_new(planner, item->slot,
                                      tree_coalesce(planner, tree_slot(planner, found), none)));
        }
    }
    Unnested groups = unnest_step(planner, domain, grouped);
    List *terms = list_new(planner);
    add_matches(planner, base.slots, groups.slots, terms);
    return plan_add(planner, PLAN_EXTEND,
                    plan_join(planner, JOIN_LEFT, base.plan, groups.plan, terms), counts);
}

static Unnested unnest_limit(Planner *planner, const Domain *domain, const Plan *limit)
{
    Plan *child = plan_child(limit, 0);
    bool sorted = child->kind == PLAN_SORT;
    Unnested rows = unnest(planner, domain, sorted ? plan_child(child, 0) : child);
    const IngotSyntax *any_order =
        tree_of(planner, INGOT_SYNTAX_SORT, 1, tree_slot(planner, rows.slots->pdata[0]));
    const IngotSyntax *number =
        tree_slot(planner, plan_number_rows(planner, &rows.plan, rows.slots,
                                            sorted ? child->terms : list_of(planner, any_order)));
    List *terms = list_of(planner, tree_of(planner, INGOT_SYNTAX_GREATER, 2, number,
                                           tree_number(planner, limit->skip)));
    if (limit->rows != ALL_ROWS && limit->rows < INT64_MAX - limit->skip) {
        list_add(terms, tree_of(planner, INGOT_SYNTAX_LESS_EQUAL, 2, number,
                                tree_number(planner, limit->skip + limit->rows)));
    }
    rows.plan = plan_filter(planner, rows.plan, terms);
    return rows;
}

static Unnested unnest_union(Planner *planner, const Domain *domain, const Plan *plan)
{
    Unnested all = {plan_copy(planner, plan), fresh_slots(planner, domain)};
    for (size_t i = 0; i < plan->children->len; i++) {
        Unnested arm = unnest(planner, domain, plan_child(plan, i));
        all.plan->children->pdata[i] = arm.plan;
        all.plan->arms->pdata[i] = list_copy(planner, plan->arms->pdata[i]);
        list_add_all(all.plan->arms->pdata[i], arm.slots);
    }
    FOR_EACH (Slot, slot, all.slots) {
        list_add(all.plan->items, item_new(planner, slot, NULL));
    }
    plan_finish(planner, all.plan);
    return all;
}

static Unnested unnest_both_sides(Planner *planner, const Domain *domain, const Plan *plan)
{
    Unnested left = unnest(planner, domain, plan_child(plan, 0));
    Unnested right = unnest(planner, domain, plan_child(plan, 1));
    Plan *join = renamed(planner, domain, plan, left.slots);
    join->children->pdata[0] = left.plan;
    join->children->pdata[1] = right.plan;
    add_matches(planner, left.slots, right.slots, join->terms);
    plan_finish(planner, join);
    if (plan->join != JOIN_FULL) {
        return (Unnested){join, plan->join == JOIN_RIGHT ? right.slots : left.slots};
    }
    List *slots = fresh_slots(planner, domain);
    List *items = list_new(planner);
    for (size_t i = 0; i < slots->len; i++) {
        list_add(items, item_new(planner, slots->pdata[i],
                                 tree_coalesce(planner, tree_slot(planner, left.slots->pdata[i]),
                                               tree_slot(planner, right.slots->pdata[i]))));
    }
    return (Unnested){plan_add(planner, PLAN_EXTEND, join, items), slots};
}

/* True if each output row has a row of that side. */
static bool follows_side(const Plan *join, size_t side)
{
    return join->join == JOIN_INNER ||
           (join->join != JOIN_FULL && side == (join->join == JOIN_RIGHT));
}

static Unnested unnest_join(Planner *planner, const Domain *domain, const Plan *plan)
{
    for (size_t side = 0; side < 2; side++) {
        if (follows_side(plan, side) &&
            !plan_depends(planner, plan_child(plan, !side), domain->outer)) {
            Unnested child = unnest(planner, domain, plan_child(plan, side));
            Plan *join = renamed(planner, domain, plan, child.slots);
            join->children->pdata[side] = child.plan;
            return (Unnested){plan_finish(planner, join), child.slots};
        }
    }
    return unnest_both_sides(planner, domain, plan);
}

static Unnested unnest(Planner *planner, const Domain *domain, Plan *plan)
{
    if (planner->error || !plan_depends(planner, plan, domain->outer)) {
        Unnested values = distinct_values(planner, domain);
        values.plan = plan_join(planner, JOIN_INNER, plan, values.plan, list_new(planner));
        return values;
    }
    if (plan->kind == PLAN_AGGREGATE && plan->keys->len == 0) {
        Unnested values = distinct_values(planner, domain);
        values.plan = join_totals(planner, domain, values, plan);
        return values;
    }
    switch (plan->kind) {
    case PLAN_LIMIT:
        return unnest_limit(planner, domain, plan);
    case PLAN_UNION:
        return unnest_union(planner, domain, plan);
    case PLAN_JOIN:
        return unnest_join(planner, domain, plan);
    default:
        return unnest_step(planner, domain, plan);
    }
}

Plan *decorrelate_groups(Planner *planner, Plan *outer, Plan *inner, List *terms, List *keys)
{
    Domain domain = {outer, slots_in(planner, outer, inner->outer)};
    if (domain.slots->len == 0) {
        return inner;
    }
    Unnested rows = unnest(planner, &domain, inner);
    add_matches(planner, domain.slots, rows.slots, terms);
    list_add_all(keys, rows.slots);
    return rows.plan;
}

Plan *decorrelate_total(Planner *planner, Plan *outer, Plan *aggregate)
{
    Domain domain = {outer, slots_in(planner, outer, aggregate->outer)};
    return join_totals(planner, &domain, (Unnested){outer, domain.slots}, aggregate);
}

/* The plan without its conditions on `outer`, which go to `terms`; NULL if they cannot move. */
static Plan *lift(Planner *planner, Plan *outer, Plan *plan, List *terms)
{
    if (!plan_depends(planner, plan, outer)) {
        return plan;
    }
    bool by_row = plan->kind == PLAN_FILTER || plan->kind == PLAN_EXTEND ||
                  plan->kind == PLAN_SORT || (plan->kind == PLAN_JOIN && follows_side(plan, 0));
    Plan *child = by_row ? lift(planner, outer, plan_child(plan, 0), terms) : NULL;
    if (!child) {
        return NULL;
    }
    if (plan->kind == PLAN_FILTER) {
        List *own = list_new(planner);
        FOR_EACH (const IngotSyntax, term, plan->terms) {
            list_add(reads(planner, term, outer) ? terms : own, term);
        }
        return plan_filter(planner, child, own);
    }
    Plan *copy = plan_copy(planner, plan);
    copy->children->pdata[0] = child;
    return plan_depends(planner, plan_finish(planner, copy), outer) ? NULL : copy;
}

Plan *decorrelate_rows(Planner *planner, Plan *outer, Plan *inner, List *terms)
{
    List *lifted = list_new(planner);
    Plan *plan = lift(planner, outer, inner, lifted);
    if (!plan) {
        return decorrelate_groups(planner, outer, inner, terms, list_new(planner));
    }
    list_add_all(terms, lifted);
    return plan;
}
