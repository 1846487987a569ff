/* Finds the equalities that a join's OR hides, so that they can be hashed. */
#include "planner.h"

static bool is_null_test(Planner *planner, const IngotSyntax *term, const Slot *slot)
{
    return term->kind == INGOT_SYNTAX_IS_NULL && tree_as_slot(planner, term->items[0]) == slot;
}

static bool equates(Planner *planner, const IngotSyntax *term, const Slot **a, const Slot **b)
{
    bool equality = term->kind == INGOT_SYNTAX_EQUAL || term->kind == INGOT_SYNTAX_SAME;
    *a = equality ? tree_as_slot(planner, term->items[0]) : NULL;
    *b = equality ? tree_as_slot(planner, term->items[1]) : NULL;
    return *a && *b;
}

/* Whether `a <=> b` wherever all of `terms` are true. */
static bool implies_same(Planner *planner, const List *terms, const Slot *a, const Slot *b)
{
    bool a_null = false;
    bool b_null = false;
    FOR_EACH (const IngotSyntax, term, terms) {
        const Slot *first;
        const Slot *second;
        if (equates(planner, term, &first, &second) &&
            ((first == a && second == b) || (first == b && second == a))) {
            return true;
        }
        a_null |= is_null_test(planner, term, a);
        b_null |= is_null_test(planner, term, b);
    }
    return a_null && b_null;
}

static void add_implied(Planner *planner, const IngotSyntax *either, List *implied)
{
    List *branches = list_new(planner);
    List *candidates = list_new(planner);
    for (size_t i = 0; i < either->count; i++) {
        List *terms = list_new(planner);
        tree_split(either->items[i], terms);
        list_add(branches, terms);
        if (i < 2) { /* the first may only test for NULLs */
            list_add_all(candidates, terms);
        }
    }
    GHashTable *seen = tree_table(planner);
    FOR_EACH (const IngotSyntax, candidate, candidates) {
        const Slot *a;
        const Slot *b;
        bool holds =
            equates(planner, candidate, &a, &b) && g_hash_table_add(seen, (void *)candidate);
        for (size_t i = 0; holds && i < branches->len; i++) {
            holds = implies_same(planner, branches->pdata[i], a, b);
        }
        if (holds) {
            list_add(implied, tree_compare(planner, INGOT_SYNTAX_SAME, a, b));
        }
    }
}

List *with_implied(Planner *planner, const List *terms)
{
    List *all = list_new(planner);
    FOR_EACH (const IngotSyntax, term, terms) {
        if (term->kind == INGOT_SYNTAX_OR) {
            add_implied(planner, term, all);
        }
        list_add(all, term);
    }
    return all;
}
