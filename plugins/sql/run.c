/* Takes a run of joins apart, and finds the conditions by which any two of its parts are joined. */
#include "joins.h"

#include <math.h>

typedef struct {
    const IngotSyntax *term;
    List *inputs;
    bool used;
} Link;

static bool needs_guard(Planner *planner, const Plan *plan)
{
    FOR_EACH (const IngotSyntax, term, plan->terms) {
        if (risk_of(planner, term) == RISK_REAL) {
            return true;
        }
    }
    return false;
}

bool starts_run(Planner *planner, const Plan *plan)
{
    if (plan->kind == PLAN_FILTER) {
        return plan_child(plan, 0)->consumers == 1 && starts_run(planner, plan_child(plan, 0)) &&
               !needs_guard(planner, plan);
    }
    return plan->kind == PLAN_JOIN && plan->join != JOIN_RIGHT && plan->join != JOIN_FULL &&
           !tree_find(planner, tree_new(planner, INGOT_SYNTAX_LIST, plan->terms), is_random_call);
}

static Input *add_input(Planner *planner, Run *run, Plan *parent, size_t child)
{
    Input *input = planner_alloc(planner, sizeof *input);
    input->plan = parent->children->pdata[child] = arrange(planner, plan_child(parent, child));
    input->place = run->inputs->len;
    input->tree = planner_alloc(planner, sizeof *input->tree);
    *input->tree = (Tree){input->plan, list_of(planner, input)};
    list_add(run->inputs, input);
    return input;
}

static void own(Run *run, Input *input, const List *slots)
{
    FOR_EACH (Slot, slot, slots) {
        g_hash_table_insert(run->owners, slot, input);
    }
}

static void add_owners(Planner *planner, const Run *run, const IngotSyntax *term, List *inputs)
{
    const List *slots = tree_slots(planner, term);
    FOR_EACH (Slot, slot, slots) {
        Input *owner = g_hash_table_lookup(run->owners, slot);
        if (owner && !g_ptr_array_find(inputs, owner, NULL)) {
            list_add(inputs, owner);
        }
    }
}

static void add_dependent(Planner *planner, Run *run, Plan *join, Input *first_on_left)
{
    Input *input = add_input(planner, run, join, 1);
    input->join = join;
    input->needs = list_new(planner);
    FOR_EACH (const IngotSyntax, term, join->terms) {
        add_owners(planner, run, term, input->needs);
    }
    FOR_EACH (Item, mark, join->items) {
        add_owners(planner, run, mark->value, input->needs);
        own(run, input, list_of(planner, mark->slot));
    }
    if (input->needs->len == 0) {
        list_add(input->needs, first_on_left);
    }
    if (join->join == JOIN_LEFT) {
        own(run, input, input->plan->slots);
    }
}

static void take_apart(Planner *planner, Run *run, Plan *plan)
{
    size_t first = run->inputs->len;
    bool dependent = plan->kind == PLAN_JOIN && plan->join != JOIN_INNER;
    bool guarded = needs_guard(planner, plan); /* then the joins below stay below */
    for (size_t i = 0; i < plan->children->len - dependent; i++) {
        Plan *child = plan_child(plan, i);
        if (!guarded && child->consumers == 1 && starts_run(planner, child)) {
            take_apart(planner, run, child);
        } else {
            Input *input = add_input(planner, run, plan, i);
            own(run, input, input->plan->slots);
        }
    }
    if (dependent) {
        add_dependent(planner, run, plan, run->inputs->pdata[first]);
        return;
    }
    FOR_EACH (const IngotSyntax, term, plan->terms) {
        Link *link = planner_alloc(planner, sizeof *link);
        *link = (Link){term, list_new(planner), false};
        add_owners(planner, run, term, link->inputs);
        list_add(run->links, link);
    }
}

/* ---- Equalities ---- */

static bool equates(Planner *planner, const Run *run, const IngotSyntax *term, Slot *slots[2])
{
    for (size_t i = 0; i < 2; i++) {
        slots[i] = term->kind == INGOT_SYNTAX_EQUAL ? tree_as_slot(planner, term->items[i]) : NULL;
        const Input *owner = g_hash_table_lookup(run->owners, slots[i]);
        if (!owner || owner->join) {
            return false;
        }
    }
    return slots[0] != slots[1] && ingot_type_equal(slots[0]->type, slots[1]->type) &&
           slots[0]->ratio == slots[1]->ratio;
}

static Slot *leader_of(GHashTable *leaders, Slot *slot)
{
    for (Slot *next; (next = g_hash_table_lookup(leaders, slot));) {
        slot = next;
    }
    return slot;
}

/* False if they were equal already. */
static bool make_equal(GHashTable *leaders, Slot *const slots[2])
{
    Slot *first = leader_of(leaders, slots[0]), *second = leader_of(leaders, slots[1]);
    return first != second && g_hash_table_insert(leaders, second, first);
}

static void find_classes(Planner *planner, Run *run)
{
    GHashTable *leaders = planner_table(planner, NULL, NULL);
    List *members = list_new(planner);
    FOR_EACH (Link, link, run->links) {
        Slot *slots[2];
        if (equates(planner, run, link->term, slots)) {
            make_equal(leaders, slots);
            list_add(members, slots[0]);
            list_add(members, slots[1]);
        }
    }
    FOR_EACH (Slot, slot, members) {
        Slot *leader = leader_of(leaders, slot);
        List *class = g_hash_table_lookup(run->class_of, leader);
        if (!class) {
            list_add(run->classes, class = list_of(planner, leader));
            g_hash_table_insert(run->class_of, leader, class);
        }
        if (g_hash_table_insert(run->class_of, slot, class)) {
            list_add(class, slot);
        }
    }
}

Run run_of(Planner *planner, Plan *plan)
{
    Run run = {list_new(planner),
               list_new(planner),
               list_new(planner),
               planner_table(planner, NULL, NULL),
               planner_table(planner, NULL, NULL),
               planner_table(planner, NULL, NULL)};
    take_apart(planner, &run, plan);
    find_classes(planner, &run);
    return run;
}

/* ---- Two parts ---- */

static bool lie_in(const List *inputs, const Tree *a, const Tree *b)
{
    FOR_EACH (Input, input, inputs) {
        if (input->tree != a && input->tree != b) {
            return false;
        }
    }
    return true;
}

static const Input *dependent_in(const Tree *tree)
{
    const Input *first = tree->inputs->pdata[0];
    return first->join ? first : NULL;
}

/* An equality of a slot on each side, which the text may only imply; or NULL. */
static const IngotSyntax *bridge(Planner *planner, const Run *run, const List *class,
                                 const Tree *left, const Tree *right)
{
    Slot *ends[2] = {NULL, NULL};
    FOR_EACH (Slot, slot, class) {
        const Tree *tree = ((const Input *)g_hash_table_lookup(run->owners, slot))->tree;
        if ((tree == left || tree == right) && !ends[tree == right]) {
            ends[tree == right] = slot;
        }
    }
    return ends[0] && ends[1] ? tree_compare(planner, INGOT_SYNTAX_EQUAL, ends[0], ends[1]) : NULL;
}

/* With `commits` they are used up, and only those are left out that others imply. */
static List *terms_between(Planner *planner, const Run *run, const Tree *left, const Tree *right,
                           bool commits)
{
    List *terms = list_new(planner);
    Slot *slots[2];
    FOR_EACH (Link, link, run->links) {
        if (link->used || !lie_in(link->inputs, left, right)) {
            continue;
        }
        link->used = commits;
        if (!equates(planner, run, link->term, slots) ||
            (commits && make_equal(run->made_equal, slots))) {
            list_add(terms, link->term);
        }
    }
    FOR_EACH (List, class, run->classes) {
        const IngotSyntax *term = bridge(planner, run, class, left, right);
        if (term && (!commits ||
                     (equates(planner, run, term, slots) && make_equal(run->made_equal, slots)))) {
            list_add(terms, term);
        }
    }
    return terms;
}

double run_try(Planner *planner, const Run *run, Tree *left, Tree *right, bool cross)
{
    const Input *dependent = dependent_in(right);
    if (dependent_in(left) || (dependent && !lie_in(dependent->needs, left, NULL))) {
        return INFINITY;
    }
    if (dependent) {
        return expected_pairs(planner, dependent->join->join, left->plan, right->plan,
                              dependent->join->terms);
    }
    const List *terms = terms_between(planner, run, left, right, false);
    return terms->len || cross ? expected_pairs(planner, JOIN_INNER, left->plan, right->plan, terms)
                               : INFINITY;
}

void run_join(Planner *planner, Run *run, Tree *left, Tree *right, bool swap)
{
    List *terms = terms_between(planner, run, left, right, true);
    const Input *dependent = dependent_in(right);
    if (dependent) {
        Plan *join = plan_copy(planner, dependent->join);
        join->children->pdata[0] = left->plan;
        join->children->pdata[1] = right->plan;
        left->plan = plan_filter(planner, plan_finish(planner, join), terms);
    } else {
        left->plan = plan_join(planner, JOIN_INNER, swap ? right->plan : left->plan,
                               swap ? left->plan : right->plan, terms);
    }
    FOR_EACH (Input, input, right->inputs) {
        input->tree = left;
        list_add(left->inputs, input);
    }
}
