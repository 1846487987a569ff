/* A SELECT while it is planned. */
#ifndef SQL_SELECT_H
#define SQL_SELECT_H

#include "planner.h"

typedef struct {
    Site site;
    Resolver resolver;
    Measuring measuring;
    List *outputs;
    List *order; /* SORTs */
    const IngotSyntax *having, *qualify;
    /* The step being built: its items, and the slot of each expression that it computes. */
    List *items;
    GHashTable *computed;
    /* While grouping. */
    Plan *ungrouped;
    bool rolls_up;
    List *keys;      /* their slots */
    List *groupings; /* an item for each call of grouping() */
    Slot *place;     /* numbers the ungrouped rows, once `first` or `last` needs that */
} Select;

/* select.c */
void select_begin_step(Planner *planner, Select *select);
/* The slot in which the step being built holds `value`. */
Slot *select_compute(Planner *planner, Select *select, const char *name, const IngotSyntax *value);
/* Applies to the select list and every clause after GROUP BY. */
void select_rewrite(Planner *planner, Select *select, Rewrite rewrite);
const IngotSyntax *in_place_of(Planner *planner, const Slot *slot, const IngotSyntax *node);

/* postgres.c */
/* Repeats the rows for the calls of unnest and its kin in those lists of values, and replaces the
 * calls, there and in every clause. */
void plan_row_functions(Planner *planner, Select *select, const List *lists);
void keep_first_of_each(Planner *planner, Select *select, const List *keys);

/* grouping.c. `sets` holds lists of resolved keys. */
void plan_grouping(Planner *planner, Select *select, const List *sets);

#endif
