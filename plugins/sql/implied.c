/* Finds the conditions that an OR hides, so that they can be a join's keys or a scan's filters. */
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

/* Adds `a <=> b` for the columns that each branch equates in its own way. */
static void add_equated(Planner *planner, const List *branches, List *implied)
{
    /* The first branch may only test for NULLs. */
    List *candidates = list_copy(planner, branches->pdata[0]);
    list_add_all(candidates, branches->pdata[1]);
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

/* The terms of each branch, also of an OR within the OR. */
static void add_branches(Planner *planner, const IngotSyntax *node, List *branches)
{
    if (node->kind == INGOT_SYNTAX_OR) {
        for (size_t i = 0; i < node->count; i++) {
            add_branches(planner, node->items[i], branches);
        }
    } else {
        List *terms = list_new(planner);
        tree_split(node, terms);
        list_add(branches, terms);
    }
}

/* Adds to `all` the terms that every branch has, and gives them as a set. One that can fail stays,
 * since a join or another term may keep it from the rows on which it would. */
static GHashTable *add_common(Planner *planner, const List *branches, List *all)
{
    GHashTable *counts = tree_table(planner); /* how many branches from the first on have it */
    for (size_t i = 0; i < branches->len; i++) {
        FOR_EACH (IngotSyntax, term, (List *)branches->pdata[i]) {
            if (GPOINTER_TO_SIZE(g_hash_table_lookup(counts, term)) == i) {
                g_hash_table_insert(counts, term, GSIZE_TO_POINTER(i + 1));
            }
        }
    }
    GHashTable *common = tree_table(planner);
    FOR_EACH (IngotSyntax, term, (List *)branches->pdata[0]) {
        if (GPOINTER_TO_SIZE(g_hash_table_lookup(counts, term)) == branches->len &&
            risk_of(planner, term) == RISK_NONE && g_hash_table_add(common, term)) {
            list_add(all, term);
        }
    }
    return common;
}

/* (a AND b) OR (a AND c) is a AND (b OR c), also where they are NULL. */
static void add_factored(Planner *planner, const IngotSyntax *either, List *all)
{
    List *branches = list_new(planner);
    add_branches(planner, either, branches);
    GHashTable *common = add_common(planner, branches, all);
    List *rests = list_new(planner);
    List *choices = list_new(planner);
    FOR_EACH (List, terms, branches) {
        List *rest = list_new(planner);
        FOR_EACH (const IngotSyntax, term, terms) {
            if (!g_hash_table_contains(common, term)) {
                list_add(rest, term);
            }
        }
        if (rest->len == 0) {
            return;
        }
        list_add(rests, rest);
        list_add(choices, tree_chain(planner, INGOT_SYNTAX_AND, rest));
    }
    add_equated(planner, rests, all);
    list_add(all, tree_new(planner, INGOT_SYNTAX_OR, choices));
}

List *with_implied(Planner *planner, const List *terms)
{
    List *all = list_new(planner);
    FOR_EACH (const IngotSyntax, term, terms) {
        if (term->kind == INGOT_SYNTAX_OR) {
            add_factored(planner, term, all);
        } else {
            list_add(all, term);
        }
    }
    return all;
}

/* A condition on the columns of `plan` that is true wherever `node` is, or NULL. */
static const IngotSyntax *implied_for(Planner *planner, const IngotSyntax *node, Plan *plan)
{
    if (node->kind != INGOT_SYNTAX_AND && node->kind != INGOT_SYNTAX_OR) {
        bool own = plan_covers(planner, plan, node) && !tree_is_constant(planner, node);
        return own && risk_of(planner, node) == RISK_NONE ? node : NULL;
    }
    GHashTable *seen = tree_table(planner);
    List *parts = list_new(planner);
    for (size_t i = 0; i < node->count; i++) {
        const IngotSyntax *part = implied_for(planner, node->items[i], plan);
        if (!part && node->kind == INGOT_SYNTAX_OR) {
            return NULL;
        }
        if (part && g_hash_table_add(seen, (void *)part)) {
            list_add(parts, part);
        }
    }
    return parts->len ? tree_chain(planner, node->kind, parts) : NULL;
}

void add_implied_for(Planner *planner, const IngotSyntax *term, Plan *plan, List *terms)
{
    const IngotSyntax *own =
        term->kind == INGOT_SYNTAX_OR ? implied_for(planner, term, plan) : NULL;
    if (own) {
        list_add(terms, own);
    }
}

void add_carried(Planner *planner, const List *equalities, const List *known, Plan *plan,
                 List *terms)
{
    GHashTable *twins = planner_table(planner, NULL, NULL);
    FOR_EACH (const IngotSyntax, equality, equalities) {
        const Slot *pair[2];
        if (equates(planner, equality, &pair[0], &pair[1]) &&
            ingot_type_equal(pair[0]->type, pair[1]->type) && pair[0]->ratio == pair[1]->ratio &&
            !pair[0]->untyped && !pair[1]->untyped) {
            size_t own = plan_has(planner, plan, pair[1]);
            g_hash_table_insert(twins, (void *)pair[!own], (void *)pair[own]);
        }
    }
    FOR_EACH (const IngotSyntax, term, known) {
        const IngotSyntax *carried = tree_rename(planner, term, twins);
        if (plan_covers(planner, plan, carried) && !tree_is_constant(planner, carried) &&
            risk_of(planner, carried) == RISK_NONE) {
            list_add(terms, carried);
        }
    }
}
