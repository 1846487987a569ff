/* Finds the tables below a SELECT, and brings up the columns that their measures read.
 *
 * A plan is changed in place, and only gains columns. So a query with no measure pays nothing, and
 * a table of WITH is still computed once. */
#include "facts.h"

#include <ingot/host/shorthand.h>

/* Tables of WITH that join each other may double the routes each time. */
#define MOST_STEPS 20000

void mark_fact(Planner *planner, Relation relation, const char *table, const IngotNode *scan)
{
    Fact *fact = planner_alloc(planner, sizeof *fact);
    *fact = (Fact){.table = table, .scan = scan, .names = relation.names};
    relation.plan->fact = fact;
    relation.plan->alias = table;
}

typedef struct {
    List *routes;
    GHashTable *seen; /* below a break, where one route is enough to say so */
    size_t steps;
} Search;

static void find_routes(Planner *planner, Search *search, Route route)
{
    Plan *plan = route.plan;
    if (planner->error || (route.is_broken && !g_hash_table_add(search->seen, plan))) {
        return;
    }
    if (++search->steps > MOST_STEPS) {
        IngotError *error =
            ingot_error("the measure's table is to be found among over %d steps", MOST_STEPS);
        planner_fail(planner, planner->offset, ingot_error_hint(error, "split the query"));
    }
    Route *here = planner_alloc(planner, sizeof *here);
    *here = route;
    here->alias = route.alias ? route.alias : plan->alias;
    if (plan->fact) {
        here->alias = here->alias ? here->alias : plan->fact->table;
        list_add(search->routes, here);
        return;
    }
    bool breaks = plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_RECURSE ||
                  (plan->kind == PLAN_UNION && plan->children->len > 1);
    for (size_t i = 0; i < (keeps_left_rows(plan) ? 1 : plan->children->len); i++) {
        find_routes(planner, search,
                    (Route){plan_child(plan, i), here, here->alias, route.is_broken || breaks});
    }
}

List *routes_to_facts(Planner *planner, Plan *rows)
{
    Search search = {list_new(planner), planner_table(planner, NULL, NULL), 0};
    find_routes(planner, &search, (Route){.plan = rows});
    return search.routes;
}

static bool has_column(const Fact *fact, const char *column)
{
    FOR_EACH (Name, name, fact->scope->names) {
        if (same_name(name->name, column)) {
            return true;
        }
    }
    return false;
}

/* An old version may lack a column, and a role may not see one. */
static bool has_columns(const Fact *fact, const IngotValue *measure)
{
    const IngotValue *columns = ingot_value_get(measure, "columns");
    bool all = true;
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        all = all && has_column(fact, ingot_value_text(ingot_value_item(columns, i)));
    }
    return all;
}

static void find_measures(Planner *planner, Fact *fact)
{
    IngotMeasures found = {0};
    planner_fail(planner, planner->offset,
                 ingot_bind_measures(planner->bind, fact->table, fact->scan, &found));
    fact->scope = scope_new(planner, NULL, NULL);
    fact->scope->expansion = 0;
    fact->columns_read = list_new(planner);
    FOR_EACH (Name, name, fact->names) {
        const IngotValue *other = ingot_value_get(found.renamed, name->name);
        if (!other || ingot_value_text(other)) {
            list_add(
                fact->scope->names,
                name_new(planner, NULL, other ? ingot_value_text(other) : name->name, name->slot));
        }
    }
    IngotValue *usable = planner_options(planner);
    for (size_t i = 0; i < ingot_value_count(found.defined); i++) {
        if (has_columns(fact, ingot_value_item(found.defined, i))) {
            value_set_copy(usable, ingot_value_key(found.defined, i),
                           ingot_value_item(found.defined, i));
        }
    }
    fact->measures = usable;
}

const IngotValue *fact_measure(Planner *planner, Fact *fact, const char *name, const char **spelt)
{
    if (!fact->measures) {
        find_measures(planner, fact);
    }
    for (size_t i = 0; i < ingot_value_count(fact->measures); i++) {
        if (same_name(ingot_value_key(fact->measures, i), name)) {
            *spelt = ingot_value_key(fact->measures, i);
            return ingot_value_item(fact->measures, i);
        }
    }
    return NULL;
}

/* A use of a table of WITH has slots of its own. */
static Slot *slot_in_use(Planner *planner, Plan *use, Slot *slot)
{
    guint place;
    if (g_ptr_array_find(use->arms->pdata[0], slot, &place)) {
        return ((Item *)use->items->pdata[place])->slot;
    }
    Slot *own = slot_new(planner, slot->label, slot->type);
    own->untyped = slot->untyped;
    own->ratio = slot->ratio;
    use->arms->pdata[0] = list_copy(planner, use->arms->pdata[0]);
    list_add(use->arms->pdata[0], slot);
    list_add(use->items, item_new(planner, own, NULL));
    return own;
}

Slot *route_carry(Planner *planner, const Route *route, Slot *slot)
{
    for (route = route->above; route && !planner->error; route = route->above) {
        Plan *plan = route->plan;
        slot = plan->kind == PLAN_UNION ? slot_in_use(planner, plan, slot) : slot;
        if (!plan_has(planner, plan, slot)) {
            plan->index = NULL;
            plan_finish(planner, plan);
        }
    }
    return slot;
}

/* `plan` becomes `step`, which is on top of a copy of it. */
static void put_in_place(Plan *plan, Plan *step)
{
    step->fact = plan->fact;
    step->alias = plan->alias;
    *plan = *step;
}

/* Row ids would do, but a view has none, and a role does not get them. */
Slot *route_number(Planner *planner, const Route *route)
{
    Fact *fact = route->plan->fact;
    if (!fact->number) {
        Plan *numbered = plan_copy(planner, route->plan);
        fact->number = plan_number(planner, &numbered);
        put_in_place(route->plan, numbered);
    }
    return route_carry(planner, route, fact->number);
}

static bool is_padded(const Route *route)
{
    bool padded = false;
    for (; route->above; route = route->above) {
        const Plan *join = route->above->plan;
        JoinType pads = plan_child(join, 0) == route->plan ? JOIN_RIGHT : JOIN_LEFT;
        padded |= join->kind == PLAN_JOIN && (join->join == JOIN_FULL || join->join == pads);
    }
    return padded;
}

Slot *route_presence(Planner *planner, const Route *route)
{
    Fact *fact = route->plan->fact;
    if (!is_padded(route)) {
        return NULL;
    }
    if (!fact->present) {
        Item *item =
            typed_item(planner, "present", tree_literal(planner, INGOT_SYNTAX_BOOLEAN, "true"));
        fact->present = item->slot;
        put_in_place(route->plan, plan_add(planner, PLAN_EXTEND, plan_copy(planner, route->plan),
                                           list_of(planner, item)));
    }
    return route_carry(planner, route, fact->present);
}
