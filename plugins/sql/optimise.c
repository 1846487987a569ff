/* Moves each condition as near to its source as it can go, orders inner joins so that none is a
 * needless cross join, and tells sorts and windows when only their first rows are wanted.
 *
 * No expression is ever put in place of a column: that could change a decimal's type. */
#include "planner.h"

#include <string.h>

static Plan *push(Planner *planner, Plan *plan, List *terms);

static void count_consumers(Plan *plan, int time)
{
    if (plan->counted != time) {
        plan->counted = time;
        plan->consumers = 0;
        FOR_EACH (Plan, child, plan->children) {
            count_consumers(child, time);
        }
    }
    plan->consumers++;
}

/* Inner conditions stay ahead of outer ones, which they may guard. */
static List *inner_first(Planner *planner, const List *inner, const List *outer)
{
    List *terms = list_copy(planner, inner);
    list_add_all(terms, outer);
    return terms;
}

static bool partitions_by(Planner *planner, const IngotSyntax *call, const Slot *slot)
{
    const IngotSyntax *partition = call->over->items[0];
    bool found = false;
    for (size_t i = 0; i < partition->count && !found; i++) {
        found = tree_as_slot(planner, partition->items[i]) == slot;
    }
    return found;
}

static bool passes_below(Planner *planner, Plan *plan, const IngotSyntax *term)
{
    if (plan->kind == PLAN_LIMIT || (plan->kind == PLAN_AGGREGATE && plan->keys->len == 0) ||
        !plan_covers(planner, plan_child(plan, 0), term)) {
        return false;
    }
    const List *slots = tree_slots(planner, term);
    for (size_t i = 0; plan->kind == PLAN_WINDOW && i < plan->items->len; i++) {
        FOR_EACH (Slot, slot, slots) {
            if (!partitions_by(planner, ((Item *)plan->items->pdata[i])->value, slot)) {
                return false;
            }
        }
    }
    return true;
}

/* For `rank <= 3`, `rank < 4` or `rank = 3`. The stage wants that column first. */
static void limit_ranking(Planner *planner, Plan *window, const IngotSyntax *term)
{
    static const char *const rankings[] = {"row_number", "rank", "dense_rank", NULL};
    guint64 top;
    bool less = term->kind == INGOT_SYNTAX_LESS;
    if (!(less || term->kind == INGOT_SYNTAX_LESS_EQUAL || term->kind == INGOT_SYNTAX_EQUAL) ||
        term->items[1]->kind != INGOT_SYNTAX_NUMBER ||
        !g_ascii_string_to_unsigned(term->items[1]->text, 10, 1 + less, G_MAXINT32, &top, NULL)) {
        return;
    }
    for (size_t i = 0; i < window->items->len; i++) {
        Item *item = window->items->pdata[i];
        if (item->slot == tree_as_slot(planner, term->items[0]) &&
            g_strv_contains(rankings, item->value->text)) {
            window->items->pdata[i] = window->items->pdata[0];
            window->items->pdata[0] = item;
            window->rows = (int64_t)top - less;
        }
    }
}

static Plan *push_through(Planner *planner, Plan *plan, const List *terms)
{
    List *below = list_new(planner);
    List *implied = list_new(planner);
    List *above = list_new(planner);
    FOR_EACH (const IngotSyntax, term, terms) {
        bool passes = passes_below(planner, plan, term);
        list_add(passes ? below : above, term);
        if (!passes) {
            add_implied_for(planner, term, plan_child(plan, 0), implied);
        }
    }
    FOR_EACH (const IngotSyntax, term, implied) {
        if (passes_below(planner, plan, term)) {
            list_add(below, term);
        }
    }
    Plan *child = plan_child(plan, 0);
    if (plan->kind == PLAN_LIMIT && child->kind == PLAN_SORT && child->consumers == 1 &&
        plan->rows > 0 && plan->rows < INT64_MAX - plan->skip) {
        child->rows = plan->rows + plan->skip;
    }
    for (size_t i = 0; plan->kind == PLAN_WINDOW && i < above->len; i++) {
        limit_ranking(planner, plan, above->pdata[i]);
    }
    plan->children->pdata[0] = push(planner, child, below);
    return plan_filter(planner, plan, above);
}

static Plan *push_into_arms(Planner *planner, Plan *plan, const List *terms)
{
    for (size_t arm = 0; arm < plan->children->len; arm++) {
        const List *slots = plan->arms->pdata[arm];
        g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
        for (size_t i = 0; i < slots->len; i++) {
            g_hash_table_insert(names, ((Item *)plan->items->pdata[i])->slot, slots->pdata[i]);
        }
        List *renamed = list_new(planner);
        FOR_EACH (const IngotSyntax, term, terms) {
            list_add(renamed, tree_rename(planner, term, names));
        }
        plan->children->pdata[arm] = push(planner, plan_child(plan, arm), renamed);
    }
    return plan;
}

/* Conditions from above may go to the side whose rows are all kept, and the join's own to the
 * other side. A full join takes neither. */
static Plan *push_into_sides(Planner *planner, Plan *join, const List *terms)
{
    size_t kept = join->join == JOIN_RIGHT;
    bool full = join->join == JOIN_FULL;
    List *sides[] = {list_new(planner), list_new(planner)};
    List *above = list_new(planner);
    List *own = list_new(planner);
    FOR_EACH (const IngotSyntax, term, terms) {
        bool moves = !full && plan_covers(planner, plan_child(join, kept), term);
        list_add(moves ? sides[kept] : above, term);
        if (!full && !moves) {
            add_implied_for(planner, term, plan_child(join, kept), sides[kept]);
        }
    }
    const List *conditions = with_implied(planner, join->terms);
    FOR_EACH (const IngotSyntax, term, conditions) {
        bool moves = !full && plan_covers(planner, plan_child(join, !kept), term) &&
                     !tree_find(planner, term, is_random_call);
        list_add(moves ? sides[!kept] : own, term);
        if (!full && !moves) {
            add_implied_for(planner, term, plan_child(join, !kept), sides[!kept]);
        }
    }
    join->terms = own;
    if (!full) {
        add_carried(planner, own, sides[kept], plan_child(join, !kept), sides[!kept]);
    }
    for (size_t side = 0; side < 2; side++) {
        join->children->pdata[side] = push(planner, plan_child(join, side), sides[side]);
    }
    return plan_filter(planner, join, above);
}

/* One input of a run of inner joins. */
typedef struct {
    Plan *plan;
    List *terms;
    size_t place;
    bool joined;
} Input;

/* A condition on several inputs. */
typedef struct {
    const IngotSyntax *term;
    List *inputs;
} Link;

static void flatten(Planner *planner, Plan *plan, List *inputs, List *terms)
{
    if (plan->kind == PLAN_FILTER || (plan->kind == PLAN_JOIN && plan->join == JOIN_INNER)) {
        FOR_EACH (Plan, child, plan->children) {
            if (child->consumers == 1) {
                flatten(planner, child, inputs, terms);
            } else {
                list_add(inputs, child);
            }
        }
        list_add_all(terms, plan->terms);
    } else {
        list_add(inputs, plan);
    }
}

static List *link_inputs(Planner *planner, const List *inputs, const List *terms)
{
    GHashTable *owners = planner_table(planner, NULL, NULL);
    FOR_EACH (Input, input, inputs) {
        FOR_EACH (Slot, slot, input->plan->slots) {
            g_hash_table_insert(owners, slot, input);
        }
    }
    List *links = list_new(planner);
    FOR_EACH (const IngotSyntax, term, terms) {
        Link *link = planner_alloc(planner, sizeof *link);
        *link = (Link){term, list_new(planner)};
        const List *slots = tree_slots(planner, term);
        FOR_EACH (Slot, slot, slots) {
            Input *owner = g_hash_table_lookup(owners, slot);
            if (!g_ptr_array_find(link->inputs, owner, NULL)) {
                list_add(link->inputs, owner);
            }
        }
        if (link->inputs->len > 1) {
            list_add(links, link);
            FOR_EACH (Input, input, link->inputs) {
                add_implied_for(planner, term, input->plan, input->terms);
            }
        } else {
            list_add(((Input *)(link->inputs->len ? link->inputs : inputs)->pdata[0])->terms, term);
        }
    }
    return links;
}

/* The one input that the link still waits for, if it is one. */
static Input *awaited(const Link *link)
{
    Input *missing = NULL;
    FOR_EACH (Input, input, link->inputs) {
        if (!input->joined && missing) {
            return NULL;
        }
        missing = input->joined ? missing : input;
    }
    return missing;
}

/* The first one, as written, with an equality to those joined; or with any condition; or at all. */
static Input *next_input(const List *inputs, const List *links)
{
    Input *best = NULL;
    size_t best_cost = SIZE_MAX;
    FOR_EACH (Link, link, links) {
        Input *input = awaited(link);
        IngotSyntaxKind kind = link->term->kind;
        size_t penalty = kind == INGOT_SYNTAX_EQUAL || kind == INGOT_SYNTAX_SAME ? 0 : inputs->len;
        if (input && input->place + penalty < best_cost) {
            best = input;
            best_cost = input->place + penalty;
        }
    }
    FOR_EACH (Input, input, inputs) {
        best = best || input->joined ? best : input;
    }
    return best;
}

/* The first input stays first, since rows keep its origins. */
static Plan *order_joins(Planner *planner, Plan *join, const List *outer_terms)
{
    List *plans = list_new(planner);
    List *terms = list_new(planner);
    flatten(planner, join, plans, terms);
    List *inputs = list_new(planner);
    FOR_EACH (Plan, plan, plans) {
        Input *input = planner_alloc(planner, sizeof *input);
        *input = (Input){plan, list_new(planner), inputs->len, false};
        list_add(inputs, input);
    }
    const List *links = link_inputs(
        planner, inputs, with_implied(planner, inner_first(planner, terms, outer_terms)));
    Plan *joined = NULL;
    for (Input *input = inputs->pdata[0]; input; input = next_input(inputs, links)) {
        List *conditions = list_new(planner);
        FOR_EACH (Link, link, links) {
            if (awaited(link) == input) {
                list_add(conditions, link->term);
            }
        }
        input->joined = true;
        Plan *rows = push(planner, input->plan, input->terms);
        planner->offset = join->offset;
        joined = joined ? plan_join(planner, JOIN_INNER, joined, rows, conditions) : rows;
    }
    return joined;
}

/* Whether it is NULL wherever the columns of `plan` are. */
static bool is_null_without(Planner *planner, const IngotSyntax *value, Plan *plan)
{
    bool passes_null = value->kind == INGOT_SYNTAX_NEGATE || value->kind == INGOT_SYNTAX_CAST ||
                       value->kind == INGOT_SYNTAX_NOT ||
                       (value->kind >= INGOT_SYNTAX_EQUAL && value->kind <= INGOT_SYNTAX_MODULO &&
                        value->kind != INGOT_SYNTAX_SAME);
    bool by_first = value->kind == INGOT_SYNTAX_BETWEEN || value->kind == INGOT_SYNTAX_IN;
    for (size_t i = 0; i < (passes_null ? value->count : by_first); i++) {
        if (is_null_without(planner, value->items[i], plan)) {
            return true;
        }
    }
    return tree_as_slot(planner, value) && plan_covers(planner, plan, value);
}

/* Whether a left join gives `terms` no padded row that passes, and so is an inner one. */
static bool pads_in_vain(Planner *planner, const Plan *join, const List *terms)
{
    Plan *right = plan_child(join, 1);
    bool vain = join->terms->len == 0 && right->kind == PLAN_AGGREGATE && right->keys->len == 0;
    FOR_EACH (const IngotSyntax, term, terms) {
        bool not_null =
            term->kind == INGOT_SYNTAX_NOT && term->items[0]->kind == INGOT_SYNTAX_IS_NULL;
        vain = vain || is_null_without(planner, not_null ? term->items[0]->items[0] : term, right);
    }
    FOR_EACH (const IngotSyntax, term, join->terms) {
        vain = vain && !tree_find(planner, term, is_random_call);
    }
    return vain;
}

static bool is_safe_on(Planner *planner, Plan *plan, const IngotSyntax *value)
{
    return plan_covers(planner, plan, value) && risk_of(planner, value) != RISK_REAL;
}

/* A generator that repeats the rows of a cross join by the columns of its right side. */
static bool repeats_right_side(Planner *planner, const Plan *series, const Plan *join)
{
    const IngotSyntax *call = series->terms->pdata[0];
    return join->join == JOIN_INNER && join->terms->len == 0 && series->terms->len == 1 &&
           is_generator(planner, call) && is_safe_on(planner, plan_child(join, 1), call->items[0]);
}

/* Columns of a left join's right side that are NULL in a padded row anyway. */
static bool extends_right_side(Planner *planner, const Plan *extend, const Plan *join)
{
    bool fits = join->join == JOIN_LEFT;
    FOR_EACH (Item, item, extend->items) {
        fits = fits && is_safe_on(planner, plan_child(join, 1), item->value) &&
               is_null_without(planner, item->value, plan_child(join, 1));
    }
    return fits;
}

/* Whether a step gives the same rows from the right side of the join below it. It then no longer
 * stands between that join and the conditions on its columns. */
static bool fits_right_side(Planner *planner, const Plan *step)
{
    bool series = step->kind == PLAN_SERIES;
    const Plan *join = series || step->kind == PLAN_EXTEND ? plan_child(step, 0) : NULL;
    if (!join || join->kind != PLAN_JOIN || join->consumers > 1) {
        return false;
    }
    return series ? repeats_right_side(planner, step, join)
                  : extends_right_side(planner, step, join);
}

static Plan *sunk(Planner *planner, const Plan *step)
{
    Plan *join = plan_copy(planner, plan_child(step, 0)), *lower = plan_copy(planner, step);
    lower->children->pdata[0] = plan_child(join, 1);
    join->children->pdata[1] = plan_finish(planner, lower);
    join->consumers = lower->consumers = 1;
    return plan_finish(planner, join);
}

static Plan *push_unshared(Planner *planner, Plan *plan, List *terms)
{
    if (fits_right_side(planner, plan)) {
        return push(planner, sunk(planner, plan), terms);
    }
    switch (plan->kind) {
    case PLAN_SOURCE:
        plan->terms = terms;
        return plan_filter(planner, plan, terms);
    case PLAN_FILTER:
        return push(planner, plan_child(plan, 0),
                    inner_first(planner, with_implied(planner, plan->terms), terms));
    case PLAN_UNION:
        return push_into_arms(planner, plan, terms);
    case PLAN_RECURSE:
        /* A row that the terms drop may still lead to one that they keep. */
        return plan_filter(planner, push_into_arms(planner, plan, list_new(planner)), terms);
    case PLAN_JOIN:
        if (plan->join == JOIN_LEFT && pads_in_vain(planner, plan, terms)) {
            plan->join = JOIN_INNER;
        }
        return plan->join == JOIN_INNER ? order_joins(planner, plan, terms)
                                        : push_into_sides(planner, plan, terms);
    default:
        return push_through(planner, plan, terms);
    }
}

/* What every consumer of a shared plan asks of it, as far as that cannot fail. */
static List *common_wishes(Planner *planner, Plan *plan)
{
    GHashTable *seen = tree_table(planner);
    List *choices = list_new(planner);
    List *common = list_new(planner);
    FOR_EACH (List, terms, plan->wishes) {
        if (terms->len == 0) {
            return common;
        }
        const IngotSyntax *all = tree_chain(planner, INGOT_SYNTAX_AND, terms);
        if (g_hash_table_add(seen, (void *)all)) {
            list_add(choices, all);
        }
    }
    add_implied_for(planner, tree_new(planner, INGOT_SYNTAX_OR, choices), plan, common);
    return common;
}

/* The rows of `plan` that meet `terms`. A plan with several consumers waits for them all, behind a
 * filter with no terms. */
static Plan *push(Planner *planner, Plan *plan, List *terms)
{
    if (planner->error) {
        return plan;
    }
    if (plan->consumers == 1) {
        return push_unshared(planner, plan, terms);
    }
    if (!plan->optimised) {
        plan->optimised = plan_finish(planner, plan_new(planner, PLAN_FILTER, plan));
        plan->wishes = list_new(planner);
    }
    list_add(plan->wishes, terms);
    if (plan->wishes->len == plan->consumers) {
        plan->optimised->children->pdata[0] =
            push_unshared(planner, plan, common_wishes(planner, plan));
    }
    return plan_filter(planner, plan->optimised, terms);
}

Plan *optimise(Planner *planner, Plan *plan, Order order)
{
    if (planner->error) {
        return plan;
    }
    count_consumers(plan, 1);
    plan = push(planner, plan, list_new(planner));
    count_consumers(plan, 2);
    require_order(planner, plan, order);
    return arrange(planner, plan);
}
