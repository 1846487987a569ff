/* The tables whose measures a SELECT may use, and how their rows reach it. */
#ifndef SQL_FACTS_H
#define SQL_FACTS_H

#include "planner.h"

#include <ingot/measures.h>

/* A table or a pipeline's view, as one FROM names it. */
typedef struct Fact {
    const char *table;
    const IngotNode *scan; /* NULL for a view */
    const List *names;
    /* The rest comes when a measure first needs it. */
    const IngotValue *measures;
    Scope *scope;       /* its columns, as the measures call them */
    List *columns_read; /* the names of those that any has used */
    Slot *number;       /* tells its rows apart */
    Slot *present;      /* true, until an outer join pads it */
} Fact;

/* The steps from a fact up to the rows of a SELECT. One in WITH has a route for each use. */
typedef struct Route {
    Plan *plan;
    const struct Route *above;
    const char *alias; /* by which the SELECT knows it */
    bool is_broken;    /* by a step that makes other rows of them, such as a grouping */
} Route;

/* facts.c */
List *routes_to_facts(Planner *planner, Plan *rows);
/* Its entry among the fact's measures, or NULL. `spelt` gets its name as defined. */
const IngotValue *fact_measure(Planner *planner, Fact *fact, const char *name, const char **spelt);
/* These give slots of the SELECT's rows. The first takes one of the fact's own. */
Slot *route_carry(Planner *planner, const Route *route, Slot *slot);
Slot *route_number(Planner *planner, const Route *route);
Slot *route_presence(Planner *planner, const Route *route); /* NULL if no join pads the fact */

/* measures.c */
const IngotSyntax *parse_measure(Planner *planner, const IngotValue *measure);

/* repeats.c */
bool route_may_repeat(Planner *planner, const Route *route);

#endif
