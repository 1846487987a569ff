/* What an aggregate stage has bound. Its output columns are the keys, then the values. */
#ifndef AGGREGATE_PLAN_H
#define AGGREGATE_PLAN_H

#include <ingot/kit/aggregates.h>
#include <ingot/upkeep.h>

typedef struct {
    const IngotExpr **keys;
    size_t key_count;
    const IngotAggregate **values;
    size_t value_count;
    const IngotAggregate *first_place; /* see `has_places` in <ingot/cluster.h> */
} Plan;

extern const IngotUpkeep aggregate_upkeep;

#endif
