/* Where a conserved amount is in the rows of each stage. */
#ifndef FLOW_TAPS_H
#define FLOW_TAPS_H

#include "flow/money.h"

#include <ingot/trace.h>

#define SCALE 10 /* of all sums, as each stage may have its own */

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
} Tap;

typedef struct MoneyTaps {
    size_t by_count;
    Tap output;
    Tap *inputs;
    bool regroups;
    /* It pairs rows, takes the amount from its second input, and repeats none of those. What it
     * does not emit of them is filtered. */
    bool from_second;
} MoneyTaps;

bool is_exact_number(IngotType type);

#endif
