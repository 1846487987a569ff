/* For the files of this folder. */
#ifndef CONSERVE_INTERNAL_H
#define CONSERVE_INTERNAL_H

#include "flow/follow.h"
#include "flow/observer.h"

#define SCALE 10 /* of all sums, as each stage may have its own */

/* The sums of one table, which may take several graphs, one after another. */
typedef struct Money Money;

/* A stage that computes one column from another, on an amount's way from text to a number. */
typedef struct Conversion {
    const IngotNode *node;
    IngotCompute compute;
    size_t input, output;
    const struct Conversion *next;
} Conversion;

/* The amount and its groups in the rows of one input. */
typedef struct {
    size_t amount;                /* INGOT_NO_COLUMN: this input is not followed */
    size_t *by;                   /* INGOT_NO_COLUMN where a later stage makes it */
    bool is_read;                 /* the amount is counted as read here */
    const Conversion *conversion; /* NULL once it is a number */
} Place;

/* How the amount passes one stage. */
typedef struct {
    Money *money;
    size_t by_count;
    Place output;
    Place *inputs;
    bool regroups;
    /* It pairs rows, takes the amount from its second input, and repeats none of those. What it
     * does not emit of them is filtered. */
    bool from_second;
} Passage;

/* route.c */
bool is_exact_number(IngotType type);
/* Before graph_prepare: follows these output columns of the sink back through the stages. */
IngotError *route_find(Graph *graph, Money *money, size_t amount, const size_t *by,
                       size_t by_count);

/* sums.c */
Money *money_new(void);
void money_free(Money *money);
extern const Observer ADDING_UP; /* its context is a Passage */
/* A map for each group: `group`, then read, written, quarantined, superseded and filtered, as
 * exact decimals. */
IngotValue *money_describe(const Money *money);
IngotValue *money_leave(const Money *money);
void money_adopt(Money *money, const IngotValue *left);
IngotError *money_check(const Money *money, const char *amount);

#endif
