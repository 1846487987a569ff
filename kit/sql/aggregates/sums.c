/* Counts, and sums and averages of ints and decimals. */
#include "method.h"

#include <ingot/sqlstate.h>

static inline void count_step(void *restrict state, G_GNUC_UNUSED const void *restrict values,
                              G_GNUC_UNUSED size_t row)
{
    ++*(int64_t *)state;
}

static inline void count_if_step(void *restrict state, const void *restrict values, size_t row)
{
    *(int64_t *)state += ((const uint8_t *)values)[row];
}

static IngotError *count_update(const Update *update)
{
    return sweep(update, sizeof(int64_t), NULL, count_step);
}

static IngotError *count_if_update(const Update *update)
{
    return sweep(update, sizeof(int64_t), update->arguments[0]->values, count_if_step);
}

static IngotError *count_combine(G_GNUC_UNUSED const IngotAggregate *aggregate, void *state,
                                 const void *other)
{
    *(int64_t *)state += *(const int64_t *)other;
    return NULL;
}

static IngotError *count_finish(G_GNUC_UNUSED const IngotAggregate *aggregate, void *state,
                                IngotBuilder *result)
{
    ingot_builder_int(result, *(int64_t *)state);
    return NULL;
}

const Method count_method = {sizeof(int64_t), false,        0,   count_update,
                             count_combine,   count_finish, NULL};
const Method count_if_method = {sizeof(int64_t), true,         0,   count_if_update,
                                count_combine,   count_finish, NULL};

IngotError *add_exact(const IngotAggregate *aggregate, IngotWide value, bool overflowed,
                      IngotBuilder *result)
{
    IngotType type = aggregate->type;
    IngotWide limit = ingot_power_of_ten(type.precision);
    bool fits = type.id == INGOT_INT ? value == (int64_t)value : value > -limit && value < limit;
    if (overflowed || !fits) {
        IngotError *error = ingot_sql_error(INGOT_NUMBER_OUT_OF_RANGE,
                                            "overflow: the result of %s does not fit in %s",
                                            aggregate->name, ingot_type_name(type));
        return type.precision == INGOT_MAX_PRECISION
                   ? error
                   : ingot_error_hint(error, "cast the value to decimal(%d,%d) first",
                                      INGOT_MAX_PRECISION, type.scale);
    }
    ingot_builder_wide(result, value);
    return NULL;
}

/* The sum's magnitude over its count, by long division; false if that passes 128 bits. */
static bool divide(const IngotSum *sum, bool *negative, Unsigned *quotient, uint64_t *remainder)
{
    Unsigned low = sum->low;
    int64_t high = sum->wraps - (sum->low < 0);
    uint64_t divisor = sum->values;
    *negative = high < 0;
    if (*negative) {
        low = -low;
        high = ~high + (low == 0);
    }
    Unsigned upper = (Unsigned)high << 64 | (uint64_t)(low >> 64);
    Unsigned lower = upper % divisor << 64 | (uint64_t)low;
    *quotient = upper / divisor << 64 | lower / divisor;
    *remainder = lower % divisor;
    return (uint64_t)high < divisor;
}

IngotError *ingot_sum_finish(const IngotAggregate *aggregate, const IngotSum *sum,
                             IngotBuilder *result)
{
    if (sum->values == 0) {
        ingot_builder_null(result);
        return NULL;
    }
    if (aggregate->kind == INGOT_SUM) {
        return add_exact(aggregate, sum->low, sum->wraps != 0, result);
    }
    IngotWide factor =
        ingot_power_of_ten(aggregate->type.scale - ingot_expr_type(aggregate->arguments[0]).scale);
    bool negative;
    Unsigned quotient;
    uint64_t remainder;
    bool fits = divide(sum, &negative, &quotient, &remainder);
    IngotWide places = (remainder * factor + sum->values / 2) / sum->values;
    IngotWide mean = 0;
    fits = fits && !__builtin_mul_overflow(quotient, factor, &mean) &&
           !__builtin_add_overflow(mean, places, &mean);
    return add_exact(aggregate, fits && negative ? -mean : mean, !fits, result);
}

/* As IngotSum, in steps of 2^64. */
typedef struct {
    int64_t low, wraps, values;
} NarrowSum;

static inline void narrow_add(NarrowSum *sum, int64_t value)
{
    if (G_UNLIKELY(__builtin_add_overflow(sum->low, value, &sum->low))) {
        sum->wraps += value < 0 ? -1 : 1;
    }
}

static inline void narrow_step(void *restrict state, const void *restrict values, size_t row)
{
    narrow_add(state, ((const int64_t *)values)[row]);
    ((NarrowSum *)state)->values++;
}

static IngotError *narrow_update(const Update *update)
{
    return sweep(update, sizeof(NarrowSum), update->arguments[0]->values, narrow_step);
}

static IngotError *narrow_combine(G_GNUC_UNUSED const IngotAggregate *aggregate, void *state,
                                  const void *other)
{
    NarrowSum *sum = state;
    const NarrowSum *more = other;
    narrow_add(sum, more->low);
    sum->wraps += more->wraps;
    sum->values += more->values;
    return NULL;
}

static IngotError *narrow_finish(const IngotAggregate *aggregate, void *state, IngotBuilder *result)
{
    const NarrowSum *narrow = state;
    IngotSum sum = {narrow->low + narrow->wraps * ((IngotWide)1 << 64), 0, narrow->values};
    return ingot_sum_finish(aggregate, &sum, result);
}

const Method narrow_sum_method = {sizeof(NarrowSum), true,          0,   narrow_update,
                                  narrow_combine,    narrow_finish, NULL};

static inline void wide_step(void *restrict state, const void *restrict values, size_t row)
{
    ingot_sum_add(state, ((const IngotWide *)values)[row]);
}

static IngotError *wide_update(const Update *update)
{
    return sweep(update, sizeof(IngotSum), update->arguments[0]->values, wide_step);
}

static IngotError *wide_combine(G_GNUC_UNUSED const IngotAggregate *aggregate, void *state,
                                const void *other)
{
    IngotSum *sum = state;
    const IngotSum *more = other;
    ingot_sum_add(sum, more->low);
    sum->wraps += more->wraps;
    sum->values += more->values - 1;
    return NULL;
}

static IngotError *wide_finish(const IngotAggregate *aggregate, void *state, IngotBuilder *result)
{
    return ingot_sum_finish(aggregate, state, result);
}

const Method wide_sum_method = {sizeof(IngotSum), true,        0,   wide_update,
                                wide_combine,     wide_finish, NULL};
