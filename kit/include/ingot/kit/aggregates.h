/* Aggregate functions: their names and types, their arithmetic, and their state for many groups.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_AGGREGATES_H
#define INGOT_KIT_AGGREGATES_H

#include <ingot/kit/expr.h>
#include <ingot/kit/sort.h>

INGOT_BEGIN_DECLS

typedef enum {
    INGOT_COUNT, /* with no argument, count(*) */
    INGOT_COUNT_IF,
    INGOT_SUM,
    INGOT_AVG,
    INGOT_MIN,
    INGOT_MAX,
    INGOT_MIN_BY,
    INGOT_MAX_BY,
    INGOT_BOOL_AND,
    INGOT_BOOL_OR,
    INGOT_STDDEV,
    INGOT_STDDEV_POP,
    INGOT_VARIANCE,
    INGOT_VAR_POP,
    INGOT_MEDIAN,
    INGOT_PERCENTILE,
    INGOT_PERCENTILE_APPROX,
    INGOT_MODE,
    INGOT_LISTAGG,
    INGOT_COLLECT_LIST, /* these two are bound as a listagg of JSON, whose type is an array */
    INGOT_COLLECT_SET,
    INGOT_CORR, /* from here on, the built-in ones take pairs */
    INGOT_COVAR_POP,
    INGOT_COVAR_SAMP,
    INGOT_REGR_COUNT,
    INGOT_REGR_AVGX,
    INGOT_REGR_AVGY,
    INGOT_REGR_SXX,
    INGOT_REGR_SYY,
    INGOT_REGR_SXY,
    INGOT_REGR_SLOPE,
    INGOT_REGR_INTERCEPT,
    INGOT_REGR_R2,
    INGOT_PLUGIN_AGGREGATE,
} IngotAggregateKind;

/* Built in or from a plugin, in any letter case. */
bool ingot_is_aggregate(IngotBind *bind, const char *name);

/* Whether that aggregate gives the same for its rows in any order. */
bool ingot_aggregate_ignores_order(IngotBind *bind, const char *name);

/* A bound call. It lives as long as the plan. */
typedef struct {
    IngotAggregateKind kind;
    const char *name;
    IngotType type; /* of the result */
    /* The arguments that vary by row, so without a percentile's fraction. Pairs are
     * cast to double, and listagg has its sort keys before its text. The min or max of a
     * nested value has its rank after it. */
    const IngotExpr *const *arguments;
    size_t count;
    const IngotExpr *filter; /* may be NULL */
    bool distinct;           /* false where it makes no difference, as for min */
    int64_t fraction;        /* of a percentile: fraction / 10^fraction_scale */
    int fraction_scale;
    const IngotFunction *function; /* of a plugin's */
    uint32_t ratio;                /* of the result, as ingot_expr_ratio gives */
    IngotOrder order;              /* whose columns are places in `arguments` */
    const char *separator;         /* of listagg */
    size_t separator_length;
    bool skips_repeats; /* its DISTINCT, which it sees to itself */
} IngotAggregate;

static inline bool ingot_takes_pairs(IngotAggregateKind kind)
{
    return kind >= INGOT_CORR && kind < INGOT_PLUGIN_AGGREGATE;
}

/* Such an aggregate must get a group's rows in its `order`, with ties in the order of the input,
 * and of two states that are combined one must be empty. */
static inline bool ingot_takes_order(IngotAggregateKind kind)
{
    return kind == INGOT_MODE || kind == INGOT_LISTAGG;
}

static inline bool ingot_is_percentile(IngotAggregateKind kind)
{
    return kind >= INGOT_MEDIAN && kind <= INGOT_PERCENTILE_APPROX;
}

/* Binds `name([DISTINCT] arguments) [FILTER (WHERE ...)]`, and ignores any OVER. */
IngotError *ingot_aggregate_bind(const IngotScope *scope, const IngotSyntax *call,
                                 const IngotAggregate **aggregate);

/* One aggregate's state for groups that are numbered from 0. DISTINCT and FILTER are left to the
 * caller. */
typedef struct IngotAccumulator IngotAccumulator;

IngotAccumulator *ingot_accumulator_new(const IngotAggregate *aggregate);
void ingot_accumulator_free(IngotAccumulator *accumulator);
size_t ingot_accumulator_width(const IngotAccumulator *accumulator); /* of a state, in bytes */
void ingot_accumulator_grow(IngotAccumulator *accumulator, size_t groups); /* to that many in all */
/* Adds `count` rows of `arguments`, which are in any form: those in `rows`, or with NULL the first.
 * Row r goes to group `groups[r]`, or with NULL `groups` to group 0. */
IngotError *ingot_accumulator_update(IngotAccumulator *accumulator,
                                     const IngotColumn *const *arguments, const uint32_t *groups,
                                     const uint32_t *rows, size_t count);
/* Adds group `from[i]` of `other` to group `to[i]`. */
IngotError *ingot_accumulator_combine(IngotAccumulator *accumulator, const uint32_t *to,
                                      const IngotAccumulator *other, const uint32_t *from,
                                      size_t count);
/* A state that holds no pointer goes to another process as so many int columns; else this is 0. */
size_t ingot_aggregate_words(const IngotAggregate *aggregate);
/* Sets those columns of `batch`, from `column` on, to the states of the groups from `first`. */
void ingot_accumulator_give(const IngotAccumulator *accumulator, size_t first, IngotBatch *batch,
                            size_t column);
/* Adds each row's state to its group; NULL `groups` are all 0. */
IngotError *ingot_accumulator_take(IngotAccumulator *accumulator, const IngotBatch *batch,
                                   size_t column, const uint32_t *groups);
/* The results of `count` groups from `first`. More rows may be added afterwards. */
IngotError *ingot_accumulator_finish(IngotAccumulator *accumulator, size_t first, size_t count,
                                     IngotColumn **result);

/* An exact sum of ints or unscaled decimals, in 192 bits, so that no order of adding overflows. */
typedef struct {
    IngotWide low;  /* wraps */
    int64_t wraps;  /* the sum is low + wraps * 2^128 */
    int64_t values; /* how many were added */
} IngotSum;

static inline void ingot_sum_add(IngotSum *sum, IngotWide value)
{
    if (__builtin_add_overflow(sum->low, value, &sum->low)) {
        sum->wraps += value < 0 ? -1 : 1;
    }
    sum->values++;
}

static inline void ingot_sum_remove(IngotSum *sum, IngotWide value)
{
    ingot_sum_add(sum, -value);
    sum->values -= 2;
}

/* Adds the result of an exact sum or avg: NULL for no values, an error where it doesn't fit. */
IngotError *ingot_sum_finish(const IngotAggregate *aggregate, const IngotSum *sum,
                             IngotBuilder *result);

/* The state of a sum or avg of doubles, a spread, or corr and its family. It is exact, so neither
 * the order of the rows nor those that came and went leave a trace. */
typedef struct IngotMoments IngotMoments;

IngotMoments *ingot_moments_new(void);
void ingot_moments_free(IngotMoments *moments);
/* The arguments are flat. A `sign` of -1 takes the row out again. One with a NULL does not count.
 */
void ingot_moments_add(const IngotAggregate *aggregate, IngotMoments *moments,
                       const IngotColumn *const *arguments, size_t row, int sign);
void ingot_moments_finish(const IngotAggregate *aggregate, const IngotMoments *moments,
                          IngotBuilder *result);

/* The text of listagg so far. Release `text` with ingot_free. */
typedef struct {
    char *text;
    size_t length, room, values;
} IngotJoined;

IngotError *ingot_joined_add(const IngotAggregate *aggregate, IngotJoined *joined, const char *text,
                             size_t length);
void ingot_joined_finish(const IngotJoined *joined, IngotBuilder *result);

#ifdef G_DEFINE_AUTOPTR_CLEANUP_FUNC
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotAccumulator, ingot_accumulator_free)
#endif

INGOT_END_DECLS

#endif
