/* Exact percentiles: a group keeps the rank of every value, and selects among them at the end. */
#include "method.h"

/* IngotWide for wide decimals, else int64_t. */
typedef struct {
    char *ranks;
    size_t count, capacity;
} Ranks;

static size_t width_of(const IngotAggregate *aggregate)
{
    return ingot_type_width(ingot_expr_type(aggregate->arguments[0]));
}

SPECIALISED IngotWide rank_at(const char *ranks, size_t width, size_t index)
{
    return width == 8 ? ((const int64_t *)ranks)[index] : ((const IngotWide *)ranks)[index];
}

SPECIALISED void set_rank(char *ranks, size_t width, size_t index, IngotWide rank)
{
    if (width == 8) {
        ((int64_t *)ranks)[index] = (int64_t)rank;
    } else {
        ((IngotWide *)ranks)[index] = rank;
    }
}

static inline void make_room(Ranks *list, size_t width, size_t more)
{
    if (list->count + more > list->capacity) {
        list->capacity = MAX(list->count + more, list->capacity + list->capacity / 2 + 4);
        list->ranks = ingot_realloc(list->ranks, list->capacity * width);
    }
}

static inline void percentile_step(void *restrict state, const void *restrict values, size_t row)
{
    const IngotColumn *column = values;
    Ranks *list = state;
    size_t width = ingot_type_width(column->type);
    make_room(list, width, 1);
    set_rank(list->ranks, width, list->count++, cell_rank(column, row));
}

static IngotError *percentile_update(const Update *update)
{
    return sweep(update, sizeof(Ranks), update->arguments[0], percentile_step);
}

static IngotError *percentile_combine(const IngotAggregate *aggregate, void *state,
                                      const void *other)
{
    Ranks *list = state;
    const Ranks *more = other;
    size_t width = width_of(aggregate);
    if (more->count > 0) {
        make_room(list, width, more->count);
        memcpy(list->ranks + list->count * width, more->ranks, more->count * width);
        list->count += more->count;
    }
    return NULL;
}

/* Hoare's selection: puts the rank of place `wanted` there, with none less after it. */
SPECIALISED void select_rank(char *ranks, size_t width, ptrdiff_t count, ptrdiff_t wanted)
{
    uint64_t random = count;
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        random = random * UINT64_C(6364136223846793005) + 1;
        IngotWide pivot = rank_at(ranks, width, low + (random >> 16) % (high - low + 1));
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (rank_at(ranks, width, left) < pivot) {
                left++;
            }
            while (rank_at(ranks, width, right) > pivot) {
                right--;
            }
            if (left <= right) {
                IngotWide moved = rank_at(ranks, width, left);
                set_rank(ranks, width, left++, rank_at(ranks, width, right));
                set_rank(ranks, width, right--, moved);
            }
        }
        low = wanted > right ? left : low;
        high = wanted < left ? right : high;
    }
}

/* The ranks at `place` and after it in sorted order; at the end, the last twice. */
SPECIALISED void select_pair(Ranks *list, size_t width, size_t place, IngotWide pair[2])
{
    select_rank(list->ranks, width, list->count, place);
    pair[0] = rank_at(list->ranks, width, place);
    pair[1] = rank_at(list->ranks, width, list->count - 1);
    for (size_t i = place + 1; i < list->count; i++) {
        pair[1] = MIN(pair[1], rank_at(list->ranks, width, i));
    }
}

static IngotError *percentile_finish(const IngotAggregate *aggregate, void *state,
                                     IngotBuilder *result)
{
    Ranks *list = state;
    if (list->count == 0) {
        ingot_builder_null(result);
        return NULL;
    }
    IngotWide one = ingot_power_of_ten(aggregate->fraction_scale);
    IngotWide place = (IngotWide)(list->count - 1) * aggregate->fraction;
    IngotWide beyond = place % one;
    IngotWide pair[2];
    if (width_of(aggregate) == 8) {
        select_pair(list, 8, place / one, pair);
    } else {
        select_pair(list, 16, place / one, pair);
    }
    if (aggregate->type.id == INGOT_DECIMAL) {
        IngotWide low = 0;
        IngotWide high = 0;
        bool overflowed = __builtin_mul_overflow(pair[0], one - beyond, &low) ||
                          __builtin_mul_overflow(pair[1], beyond, &high) ||
                          __builtin_add_overflow(low, high, &low);
        return add_exact(aggregate, low, overflowed, result);
    }
    if (ingot_expr_type(aggregate->arguments[0]).id == INGOT_INT) {
        IngotWide scaled = pair[0] * (one - beyond) + pair[1] * beyond;
        ingot_builder_double(result, (double)((long double)scaled / (long double)one));
        return NULL;
    }
    double low = rank_double(pair[0]);
    double high = rank_double(pair[1]);
    double share = (double)beyond / (double)one;
    ingot_builder_double(result, beyond && low != high ? low * (1 - share) + high * share : low);
    return NULL;
}

static void percentile_release(void *state)
{
    ingot_free(((Ranks *)state)->ranks);
}

const Method percentile_method = {
    sizeof(Ranks),     true, 0, percentile_update, percentile_combine, percentile_finish,
    percentile_release};
