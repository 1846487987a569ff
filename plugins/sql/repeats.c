/* Proves that the joins above a table repeat none of its rows.
 *
 * Take one of them as given. A step is *fixed* if at most one of its rows can then reach the
 * result, and so are its columns, and any column that is equated with those. A table whose grain is
 * fixed is fixed itself. Whatever this cannot tell counts as repeated, which only costs time. */
#include "facts.h"

#define MOST_STEPS 10000

typedef struct {
    Planner *planner;
    GHashTable *fixed; /* steps and slots */
    size_t *steps;
} Proof;

/* `route` lists the steps from this one down to the table. It is NULL beside them. */
static bool prove(Proof proof, Plan *plan, Plan **route);

static bool is_exact(IngotType type)
{
    return type.id == INGOT_INT || type.id == INGOT_DECIMAL;
}

/* A key that is converted may equal the value in several ways, as '1' and '01' do. */
static bool fixes(Proof proof, const IngotSyntax *value, const Slot *key)
{
    const List *slots = tree_slots(proof.planner, value);
    FOR_EACH (Slot, slot, slots) {
        if (!g_hash_table_contains(proof.fixed, slot)) {
            return false;
        }
    }
    IngotType type = type_of(proof.planner, value).type;
    return !tree_find(proof.planner, value, is_random_call) &&
           (ingot_type_equal(type, key->type) || (is_exact(type) && is_exact(key->type)) ||
            value->kind == INGOT_SYNTAX_STRING);
}

static bool is_fixed(Proof proof, const Slot *slot, const List *terms)
{
    bool fixed = g_hash_table_contains(proof.fixed, slot);
    FOR_EACH (const IngotSyntax, term, terms) {
        bool equality = term->kind == INGOT_SYNTAX_EQUAL || term->kind == INGOT_SYNTAX_SAME;
        for (size_t side = 0; equality && !fixed && side < 2; side++) {
            fixed = tree_as_slot(proof.planner, term->items[side]) == slot &&
                    fixes(proof, term->items[!side], slot);
        }
    }
    return fixed;
}

static bool fix_table(Proof proof, const Plan *source, const List *terms)
{
    bool is_table = source->options && source->node && !ingot_value_get(source->options, "rows");
    const IngotValue *grain = is_table ? ingot_node_grain(source->node) : NULL;
    bool fixed = ingot_value_count(grain) > 0;
    for (size_t i = 0; fixed && i < ingot_value_count(grain); i++) {
        size_t column = ingot_schema_find(ingot_node_schema(source->node),
                                          ingot_value_text(ingot_value_item(grain, i)));
        fixed = column != INGOT_NO_COLUMN && is_fixed(proof, source->slots->pdata[column], terms);
    }
    return fixed;
}

static bool fix_groups(Proof proof, const Plan *aggregate, const List *terms)
{
    bool fixed = true;
    FOR_EACH (Item, key, aggregate->keys) {
        fixed = fixed && is_fixed(proof, key->slot, terms);
    }
    return fixed;
}

/* Each use of a table of WITH has a proof of its own, as they share their steps. */
static bool fix_use(Proof proof, const Plan *use, const List *terms, Plan **route)
{
    Proof inner = {proof.planner, planner_table(proof.planner, NULL, NULL), proof.steps};
    for (size_t i = 0; i < use->items->len; i++) {
        if (is_fixed(proof, ((Item *)use->items->pdata[i])->slot, terms)) {
            g_hash_table_add(inner.fixed, ((List *)use->arms->pdata[0])->pdata[i]);
        }
    }
    return prove(inner, plan_child(use, 0), route);
}

static bool fix(Proof proof, Plan *plan, const List *terms, Plan **route);

/* An outer join's own terms say nothing of a row that it pads. */
static bool fix_sides(Proof proof, const Plan *join, const List *terms, Plan **route)
{
    if (join->join == JOIN_FULL && !route) {
        return false;
    }
    size_t first = route ? *route == plan_child(join, 1) : join->join == JOIN_RIGHT;
    bool matched = join->join == JOIN_INNER || join->join == (first ? JOIN_LEFT : JOIN_RIGHT);
    List *all = list_copy(proof.planner, terms);
    list_add_all(all, join->terms);
    bool fixed = fix(proof, plan_child(join, first), matched ? all : terms, route);
    return (matched || fixed) && fix(proof, plan_child(join, !first), all, NULL) && fixed;
}

static bool fix_step(Proof proof, const Plan *plan, const List *terms, Plan **route)
{
    switch (plan->kind) {
    case PLAN_SOURCE:
        return plan->rows == 1 || fix_table(proof, plan, terms);
    case PLAN_AGGREGATE:
        return fix_groups(proof, plan, terms);
    case PLAN_UNION:
        return plan->children->len == 1 && fix_use(proof, plan, terms, route);
    case PLAN_SERIES:
    case PLAN_RECURSE:
        return false;
    case PLAN_JOIN:
        return keeps_left_rows(plan) ? fix(proof, plan_child(plan, 0), terms, route)
                                     : fix_sides(proof, plan, terms, route);
    case PLAN_FILTER: {
        List *all = list_copy(proof.planner, terms);
        list_add_all(all, plan->terms);
        return fix(proof, plan_child(plan, 0), all, route);
    }
    default:
        return fix(proof, plan_child(plan, 0), terms, route);
    }
}

/* `terms` are true of each of its rows that reaches the result. */
static bool fix(Proof proof, Plan *plan, const List *terms, Plan **route)
{
    if (g_hash_table_contains(proof.fixed, plan)) {
        return true;
    }
    bool is_given = route && !route[1];
    if (!is_given &&
        (++*proof.steps > MOST_STEPS || !fix_step(proof, plan, terms, route ? route + 1 : NULL))) {
        return false;
    }
    g_hash_table_add(proof.fixed, plan);
    FOR_EACH (Slot, slot, plan->slots) {
        g_hash_table_add(proof.fixed, slot);
    }
    return true;
}

/* A table may be fixed by one that is named after it. */
static bool prove(Proof proof, Plan *plan, Plan **route)
{
    for (guint known = G_MAXUINT; known != g_hash_table_size(proof.fixed);) {
        known = g_hash_table_size(proof.fixed);
        if (fix(proof, plan, list_new(proof.planner), route)) {
            return true;
        }
    }
    return false;
}

bool route_may_repeat(Planner *planner, const Route *route)
{
    List *steps = list_of(planner, NULL);
    for (; route; route = route->above) {
        g_ptr_array_insert(steps, 0, route->plan);
    }
    Proof proof = {planner, planner_table(planner, NULL, NULL), &(size_t){0}};
    return !planner->error && !prove(proof, steps->pdata[0], (Plan **)steps->pdata);
}
