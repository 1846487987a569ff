/* Turns the subqueries in an expression into joins. */
#include "planner.h"

#include <ingot/sqlstate.h>
#include <string.h>

typedef struct {
    Plan **outer; /* the plan of the site that it is joined to */
    Plan *plan;
    Slot *value;
    const char *declared;
    const IngotSyntax *operand; /* of IN */
    List *equalities;           /* in its place if it is a row: with each column of the subquery */
} Subquery;

static bool is_subquery(const IngotSyntax *node)
{
    return node->kind == INGOT_SYNTAX_SUBQUERY || node->kind == INGOT_SYNTAX_EXISTS ||
           node->kind == INGOT_SYNTAX_IN_QUERY;
}

static bool holds_any(Planner *planner, Plan *plan, const List *slots)
{
    FOR_EACH (Slot, slot, slots) {
        if (plan_has(planner, plan, slot)) {
            return true;
        }
    }
    return false;
}

static Plan **choose_side(Planner *planner, Site *site, const Subquery *subquery)
{
    List *needed = tree_slots(planner, subquery->operand);
    list_add_all(needed, subquery->plan->outer);
    if (!site->other || !holds_any(planner, site->other, needed)) {
        return &site->plan;
    }
    if (holds_any(planner, site->plan, needed)) {
        planner_fail(planner, planner->offset,
                     ingot_error("a subquery that reads both sides of an outer, semi or anti join "
                                 "is not supported"));
    }
    return &site->other;
}

static void check_grouped(Planner *planner, const Site *site, const Plan *inner)
{
    for (size_t i = 0; i < site->scope->names->len && inner->outer->len && !site->other; i++) {
        const Name *name = site->scope->names->pdata[i];
        if (!plan_has(planner, site->plan, name->slot) &&
            g_ptr_array_find(inner->outer, name->slot, NULL)) {
            planner_fail(planner, planner->offset,
                         ingot_sql_error(INGOT_NOT_GROUPED,
                                         "the subquery reads \"%s\", which is not in GROUP BY",
                                         name->name));
        }
    }
}

static List *equalities_with(Planner *planner, const IngotSyntax *row, const List *names)
{
    List *equalities = list_new(planner);
    FOR_EACH (Name, name, names) {
        const IngotSyntax *equal =
            tree_of(planner, INGOT_SYNTAX_EQUAL, 2, row->items[equalities->len],
                    tree_value(planner, name->slot));
        check_condition(planner, equal);
        list_add(equalities, equal);
    }
    return equalities;
}

static Subquery plan_subquery(Planner *planner, Site *site, const IngotSyntax *node)
{
    Subquery subquery = {0};
    if (node->kind == INGOT_SYNTAX_IN_QUERY) {
        subquery.operand = site_join_subqueries(planner, site, node->items[0]);
    }
    const IngotSyntax *query = node->items[node->count - 1];
    Relation inner = plan_query(planner, site->scope, query);
    planner->offset = node->offset;
    const IngotSyntax *row =
        subquery.operand && subquery.operand->kind == INGOT_SYNTAX_LIST ? subquery.operand : NULL;
    if (row && inner.names->len != row->count) {
        planner_fail(planner, query->start,
                     ingot_error("this subquery must give %zu columns, not %u", row->count,
                                 inner.names->len));
    } else if (!row && node->kind != INGOT_SYNTAX_EXISTS && inner.names->len != 1) {
        planner_fail(planner, query->start,
                     ingot_error("this subquery must give one column, not %u", inner.names->len));
    }
    subquery.plan = inner.plan;
    subquery.value = planner->error ? NULL : ((Name *)inner.names->pdata[0])->slot;
    subquery.declared = planner->error ? NULL : ((Name *)inner.names->pdata[0])->declared;
    subquery.outer = choose_side(planner, site, &subquery);
    check_grouped(planner, site, inner.plan);
    if (row && !planner->error) {
        subquery.operand = NULL;
        subquery.equalities = equalities_with(planner, row, inner.names);
    }
    return subquery;
}

static bool at_most_one_row(const Plan *plan)
{
    switch (plan->kind) {
    case PLAN_SOURCE:
        return plan->rows == 1;
    case PLAN_AGGREGATE:
        return plan->keys->len == 0;
    case PLAN_LIMIT:
        return plan->rows == 1;
    case PLAN_JOIN:
    case PLAN_SERIES:
        return false;
    default:
        return plan->children->len == 1 && at_most_one_row(plan_child(plan, 0));
    }
}

static bool is_total(const Plan *plan)
{
    return plan->kind == PLAN_EXTEND ? is_total(plan_child(plan, 0))
                                     : plan->kind == PLAN_AGGREGATE && plan->keys->len == 0;
}

/* What is computed from the aggregates comes after the join, so it also sees empty groups. */
static Plan *join_total(Planner *planner, Plan *outer, Plan *inner)
{
    if (inner->kind == PLAN_AGGREGATE) {
        return decorrelate_total(planner, outer, inner);
    }
    return plan_add(planner, PLAN_EXTEND, join_total(planner, outer, plan_child(inner, 0)),
                    inner->items);
}

static const IngotSyntax *join_scalar(Planner *planner, const Subquery *subquery)
{
    Plan *outer = *subquery->outer;
    const IngotSyntax *value = tree_value(planner, subquery->value);
    List *terms = list_new(planner);
    if (is_total(subquery->plan)) {
        *subquery->outer = plan_depends(planner, subquery->plan, outer)
                               ? join_total(planner, outer, subquery->plan)
                               : plan_join(planner, JOIN_INNER, outer, subquery->plan, terms);
        return value;
    }
    List *keys = list_new(planner);
    Plan *inner = decorrelate_groups(planner, outer, subquery->plan, terms, keys);
    if (!at_most_one_row(subquery->plan)) {
        Item *count = typed_item(planner, "rows", tree_call(planner, "count", list_new(planner)));
        Item *only = typed_item(
            planner, subquery->value->name,
            tree_call(planner, "min", list_of(planner, tree_slot(planner, subquery->value))));
        only->slot->untyped = subquery->value->untyped;
        List *items = list_of(planner, count);
        list_add(items, only);
        inner = plan_group(planner, inner, keys, items);
        const IngotSyntax *rows = tree_slot(planner, count->slot);
        List *message = list_of(planner, tree_literal(planner, INGOT_SYNTAX_STRING,
                                                      "a subquery used as one value gave "));
        list_add(message, rows);
        list_add(message, tree_literal(planner, INGOT_SYNTAX_STRING, " rows"));
        value = tree_guard(planner,
                           tree_of(planner, INGOT_SYNTAX_GREATER, 2, rows, tree_number(planner, 1)),
                           INGOT_TOO_MANY_ROWS, message, tree_value(planner, only->slot));
    }
    *subquery->outer = plan_join(planner, JOIN_LEFT, outer, inner, terms);
    (*subquery->outer)->adds_value = true;
    return value;
}

static Slot *hold_in(Planner *planner, Plan **plan, const IngotSyntax *value)
{
    List *items = list_new(planner);
    Slot *slot = plan_hold(planner, *plan, items, NULL, value);
    *plan = plan_add(planner, PLAN_EXTEND, *plan, items);
    return slot;
}

/* The comparison of IN, between a column of each side. Constants take their type first. */
static const IngotSyntax *membership(Planner *planner, Subquery *subquery)
{
    const IngotSyntax *a = subquery->operand;
    const IngotSyntax *b = tree_value(planner, subquery->value);
    check_condition(planner, tree_of(planner, INGOT_SYNTAX_EQUAL, 2, a, b));
    if ((tree_is_constant(planner, a) && !is_interval(*subquery->value)) ||
        subquery->value->untyped) {
        IngotType type = type_of(planner, tree_coalesce(planner, a, b)).type;
        if (subquery->value->type.id == INGOT_DATE && type_of(planner, a).type.id == INGOT_STRING) {
            type = subquery->value->type; /* even if the text has a time */
        }
        a = tree_is_constant(planner, a) ? tree_cast(planner, a, type) : a;
        b = subquery->value->untyped ? tree_cast(planner, b, type) : b;
    }
    const IngotSyntax *equal =
        settle_comparisons(planner, tree_of(planner, INGOT_SYNTAX_EQUAL, 2, a, b));
    const Slot *left = hold_in(planner, subquery->outer, equal->items[0]);
    const Slot *right = hold_in(planner, &subquery->plan, equal->items[1]);
    return tree_compare(planner, INGOT_SYNTAX_EQUAL, left, right);
}

/* Joins EXISTS or IN. A mark join gives its answer; the others only keep or drop rows. */
static const IngotSyntax *join_test(Planner *planner, Subquery *subquery, JoinType type)
{
    const IngotSyntax *comparison = subquery->operand ? membership(planner, subquery) : NULL;
    Plan *join = plan_new(planner, PLAN_JOIN, *subquery->outer);
    join->join = type;
    list_add(join->children,
             decorrelate_rows(planner, *subquery->outer, subquery->plan, join->terms));
    Slot *mark = slot_new(planner, comparison ? "in" : "exists", ingot_type(INGOT_BOOLEAN));
    if (type == JOIN_MARK) {
        list_add(join->items, item_new(planner, mark, comparison));
    } else if (comparison) {
        list_add(join->terms, comparison);
    }
    *subquery->outer = plan_finish(planner, join);
    return tree_slot(planner, mark);
}

static const IngotSyntax *join_where(Planner *planner, Subquery subquery, List *terms,
                                     JoinType type)
{
    subquery.plan = plan_filter(planner, subquery.plan, terms);
    return join_test(planner, &subquery, type);
}

/* Whether a row is neither equal nor unequal to ours, because of a NULL on that side. Asking for
 * each side's NULLs in turn keeps the pairs that are tried few. */
static const IngotSyntax *join_unknown(Planner *planner, const Subquery *subquery, size_t side)
{
    const IngotSyntax *no = tree_literal(planner, INGOT_SYNTAX_BOOLEAN, "false");
    List *nulls = list_new(planner);
    List *terms = list_new(planner);
    FOR_EACH (const IngotSyntax, equal, subquery->equalities) {
        list_add(nulls, tree_of(planner, INGOT_SYNTAX_IS_NULL, 1, equal->items[side]));
        list_add(terms, tree_of(planner, INGOT_SYNTAX_NOT, 1,
                                tree_of(planner, INGOT_SYNTAX_SAME, 2, equal, no)));
    }
    g_ptr_array_insert(terms, 0, tree_new(planner, INGOT_SYNTAX_OR, nulls));
    return join_where(planner, *subquery, terms, JOIN_MARK);
}

static const IngotSyntax *join_row_test(Planner *planner, const Subquery *subquery)
{
    const IngotSyntax *found = join_where(planner, *subquery, subquery->equalities, JOIN_MARK);
    const IngotSyntax *ours = join_unknown(planner, subquery, 0);
    const IngotSyntax *theirs = join_unknown(planner, subquery, 1);
    const IngotSyntax *unknown = tree_of(planner, INGOT_SYNTAX_OR, 2, ours, theirs);
    return tree_of(
        planner, INGOT_SYNTAX_OR, 2, found,
        tree_of(planner, INGOT_SYNTAX_AND, 2, unknown, tree_of(planner, INGOT_SYNTAX_NULL, 0)));
}

static const IngotSyntax *add_total(Planner *planner, List *totals, const char *function,
                                    const IngotSyntax *value)
{
    List *arguments = value ? list_of(planner, value) : list_new(planner);
    Item *total = typed_item(planner, function, tree_call(planner, function, arguments));
    list_add(totals, total);
    return tree_slot(planner, total->slot);
}

/* Whether `a` compares so with the least or the greatest `b`, which are added to `totals`. */
static const IngotSyntax *compare_extremes(Planner *planner, const char *comparison,
                                           const IngotSyntax *a, const IngotSyntax *b, List *totals)
{
    if (strcmp(comparison, "<>") == 0) {
        const IngotSyntax *least = add_total(planner, totals, "min", b);
        const IngotSyntax *greatest = add_total(planner, totals, "max", b);
        return tree_of(planner, INGOT_SYNTAX_NOT, 1,
                       tree_of(planner, INGOT_SYNTAX_BETWEEN, 3, a, greatest, least));
    }
    IngotSyntaxKind kind = comparison[1] ? INGOT_SYNTAX_LESS_EQUAL : INGOT_SYNTAX_LESS;
    return comparison[0] == '<'
               ? tree_of(planner, kind, 2, a, add_total(planner, totals, "max", b))
               : tree_of(planner, kind, 2, add_total(planner, totals, "min", b), a);
}

/* `a < ANY (...)` is false for no rows, and else NULL where only a NULL could make it true. */
static const IngotSyntax *join_any(Planner *planner, Subquery *subquery, const char *comparison)
{
    const IngotSyntax *a = subquery->operand;
    const IngotSyntax *b = tree_value(planner, subquery->value);
    check_condition(planner, tree_of(planner, INGOT_SYNTAX_LESS, 2, a, b));
    if (subquery->value->untyped) {
        b = tree_cast(planner, b, type_of(planner, a).type);
    }
    List *totals = list_new(planner);
    const IngotSyntax *rows = add_total(planner, totals, "count", NULL);
    const IngotSyntax *values = add_total(planner, totals, "count", b);
    const IngotSyntax *found = compare_extremes(planner, comparison, a, b, totals);
    subquery->plan = plan_group(planner, subquery->plan, list_new(planner), totals);
    join_scalar(planner, subquery);
    const IngotSyntax *unknown =
        tree_of(planner, INGOT_SYNTAX_AND, 2, tree_of(planner, INGOT_SYNTAX_LESS, 2, values, rows),
                tree_of(planner, INGOT_SYNTAX_NULL, 0));
    return tree_of(planner, INGOT_SYNTAX_AND, 2,
                   tree_of(planner, INGOT_SYNTAX_GREATER, 2, rows, tree_number(planner, 0)),
                   tree_of(planner, INGOT_SYNTAX_OR, 2, found, unknown));
}

static const IngotSyntax *join_part(Planner *planner, const IngotSyntax *node, void *context)
{
    Site *site = context;
    if (!is_subquery(node)) {
        return declare_type(planner, tree_map(planner, node, join_part, site));
    }
    site->joined = site->joined ? site->joined : tree_table(planner);
    const IngotSyntax *known = g_hash_table_lookup(site->joined, node);
    if (known) {
        return known;
    }
    Subquery subquery = plan_subquery(planner, site, node);
    if (planner->error) {
        return tree_of(planner, INGOT_SYNTAX_NULL, 0);
    }
    IngotSyntax *result = planner_alloc(planner, sizeof *result);
    *result = node->kind == INGOT_SYNTAX_SUBQUERY ? *join_scalar(planner, &subquery)
              : node->text                        ? *join_any(planner, &subquery, node->text)
              : subquery.equalities               ? *join_row_test(planner, &subquery)
                                                  : *join_test(planner, &subquery, JOIN_MARK);
    result->declared = node->kind == INGOT_SYNTAX_SUBQUERY ? subquery.declared : NULL;
    result->start = node->start;
    result->end = node->end;
    g_hash_table_insert(site->joined, (void *)node, result);
    return result;
}

const IngotSyntax *site_join_subqueries(Planner *planner, Site *site, const IngotSyntax *node)
{
    return ingot_syntax_has_subquery(node) ? join_part(planner, node, site) : node;
}

static void filter_by_subquery(Planner *planner, Site *site, const IngotSyntax *term)
{
    bool absent = term->kind == INGOT_SYNTAX_NOT && term->items[0]->kind == INGOT_SYNTAX_EXISTS;
    if (absent || term->kind == INGOT_SYNTAX_EXISTS ||
        (term->kind == INGOT_SYNTAX_IN_QUERY && !term->text)) {
        Subquery subquery = plan_subquery(planner, site, absent ? term->items[0] : term);
        if (!planner->error) {
            join_where(planner, subquery,
                       subquery.equalities ? subquery.equalities : list_new(planner),
                       absent ? JOIN_ANTI : JOIN_SEMI);
        }
        return;
    }
    term = site_join_subqueries(planner, site, term);
    check_condition(planner, term);
    site->plan = plan_filter(planner, site->plan, list_of(planner, term));
}

/* Plain terms come first, so subqueries are joined to fewer rows. */
void site_filter(Planner *planner, Site *site, const IngotSyntax *condition)
{
    List *terms = list_new(planner);
    List *plain = list_new(planner);
    List *nested = list_new(planner);
    if (condition) {
        planner->offset = condition->start;
        tree_split(condition, terms);
    }
    FOR_EACH (const IngotSyntax, term, terms) {
        if (term->postgres &&
            (term->kind == INGOT_SYNTAX_STRING || term->kind == INGOT_SYNTAX_PARAMETER)) {
            term = tree_cast(planner, term, ingot_type(INGOT_BOOLEAN));
        }
        /* As a column, a random condition cannot move to where the rows are fewer. */
        if (tree_find(planner, term, is_random_call)) {
            const IngotSyntax *value = site_join_subqueries(planner, site, term);
            term = tree_slot(planner, hold_in(planner, &site->plan, value));
        }
        list_add(ingot_syntax_has_subquery(term) ? nested : plain, term);
    }
    FOR_EACH (const IngotSyntax, term, plain) {
        check_condition(planner, term);
    }
    site->plan = plan_filter(planner, site->plan, plain);
    FOR_EACH (const IngotSyntax, term, nested) {
        filter_by_subquery(planner, site, term);
    }
}
