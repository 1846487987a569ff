/* An aggregate's states for many groups, and the method that keeps them. */
#include "method.h"

struct IngotAccumulator {
    const IngotAggregate *aggregate;
    Method method;
    char *states;
    size_t count, capacity;
};

static size_t plugin_state_size(const IngotFunction *function)
{
    return (function->state_size + 15) / 16 * 16;
}

static IngotError *plugin_update(const Update *update)
{
    const IngotFunction *function = update->aggregate->function;
    size_t size = plugin_state_size(function);
    for (size_t i = 0; i < update->count; i++) {
        size_t row = update->rows ? update->rows[i] : i;
        size_t group = update->groups ? update->groups[row] : 0;
        INGOT_TRY(function->update(update->states + group * size, update->arguments, row));
    }
    return NULL;
}

static IngotError *plugin_combine(const IngotAggregate *aggregate, void *state, const void *other)
{
    return aggregate->function->combine(state, other);
}

static IngotError *plugin_finish(const IngotAggregate *aggregate, void *state, IngotBuilder *result)
{
    size_t before = ingot_builder_peek(result)->rows;
    INGOT_TRY(aggregate->function->finish(state, result));
    size_t added = ingot_builder_peek(result)->rows - before;
    return added == 1 ? NULL
                      : ingot_error("the plugin function %s gave %zu values for one group",
                                    aggregate->name, added);
}

static Method method_of(const IngotAggregate *aggregate)
{
    IngotType type =
        aggregate->count ? ingot_expr_type(aggregate->arguments[0]) : ingot_type(INGOT_INT);
    size_t width = ingot_type_width(type);
    switch (aggregate->kind) {
    case INGOT_COUNT:
        return count_method;
    case INGOT_COUNT_IF:
        return count_if_method;
    case INGOT_SUM:
    case INGOT_AVG:
        return type.id == INGOT_DOUBLE ? moments_method(aggregate)
               : width == 16           ? wide_sum_method
                                       : narrow_sum_method;
    case INGOT_MIN:
    case INGOT_MAX:
    case INGOT_BOOL_AND:
    case INGOT_BOOL_OR:
        if (aggregate->count > 1) {
            return extreme_by_method;
        }
        return width == 0 || width == 16 ? extreme_method : narrow_extreme_method;
    case INGOT_MIN_BY:
    case INGOT_MAX_BY:
        return extreme_by_method;
    case INGOT_MEDIAN:
    case INGOT_PERCENTILE:
    case INGOT_PERCENTILE_APPROX:
        return percentile_method;
    case INGOT_MODE:
        return mode_method;
    case INGOT_LISTAGG: {
        Method method = list_method;
        method.nulls_until = aggregate->order.count;
        return method;
    }
    case INGOT_PLUGIN_AGGREGATE:
        return (Method){plugin_state_size(aggregate->function),
                        true,
                        SIZE_MAX,
                        plugin_update,
                        plugin_combine,
                        plugin_finish,
                        NULL};
    default:
        return moments_method(aggregate);
    }
}

IngotAccumulator *ingot_accumulator_new(const IngotAggregate *aggregate)
{
    IngotAccumulator *accumulator = g_new0(IngotAccumulator, 1);
    accumulator->aggregate = aggregate;
    accumulator->method = method_of(aggregate);
    return accumulator;
}

size_t ingot_accumulator_width(const IngotAccumulator *accumulator)
{
    return accumulator->method.size;
}

static void *state_of(const IngotAccumulator *accumulator, size_t group)
{
    return accumulator->states + group * accumulator->method.size;
}

void ingot_accumulator_free(IngotAccumulator *accumulator)
{
    if (!accumulator) {
        return;
    }
    for (size_t i = 0; accumulator->method.release && i < accumulator->count; i++) {
        accumulator->method.release(state_of(accumulator, i));
    }
    ingot_free(accumulator->states);
    g_free(accumulator);
}

void ingot_accumulator_grow(IngotAccumulator *accumulator, size_t groups)
{
    size_t size = accumulator->method.size;
    if (groups > accumulator->capacity) {
        accumulator->capacity = MAX(groups, accumulator->capacity * 2);
        accumulator->states = ingot_realloc(accumulator->states, accumulator->capacity * size);
    }
    if (groups > accumulator->count) {
        memset(state_of(accumulator, accumulator->count), 0, (groups - accumulator->count) * size);
        accumulator->count = groups;
    }
}

/* Narrows the update to the rows where `column` is not NULL, listing them in `*room`. */
static void leave_out_nulls(Update *update, const IngotColumn *column, uint32_t **room)
{
    if (!(column->form == INGOT_FLAT ? column : column->dictionary)->validity) {
        return;
    }
    if (!*room) {
        *room = ingot_alloc(update->count * sizeof **room);
    }
    size_t kept = 0;
    for (size_t i = 0; i < update->count; i++) {
        size_t row = update->rows ? update->rows[i] : i;
        (*room)[kept] = row;
        kept += !ingot_column_is_null(column, row);
    }
    update->rows = *room;
    update->count = kept;
}

IngotError *ingot_accumulator_update(IngotAccumulator *accumulator,
                                     const IngotColumn *const *arguments, const uint32_t *groups,
                                     const uint32_t *rows, size_t count)
{
    const IngotAggregate *aggregate = accumulator->aggregate;
    const Method *method = &accumulator->method;
    g_autoptr(GPtrArray) held =
        g_ptr_array_new_full(aggregate->count, (GDestroyNotify)ingot_column_unref);
    for (size_t i = 0; i < aggregate->count; i++) {
        g_ptr_array_add(held, method->flat ? ingot_column_flatten(arguments[i])
                                           : ingot_column_ref(arguments[i]));
    }
    Update update = {
        aggregate, (const IngotColumn *const *)held->pdata, accumulator->states, groups, rows,
        count};
    ingot_autofree uint32_t *valid = NULL;
    for (size_t i = method->nulls_until; i < aggregate->count; i++) {
        leave_out_nulls(&update, update.arguments[i], &valid);
    }
    return method->update(&update);
}

IngotError *ingot_accumulator_combine(IngotAccumulator *accumulator, const uint32_t *to,
                                      const IngotAccumulator *other, const uint32_t *from,
                                      size_t count)
{
    enum {
        AHEAD = 16
    };
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(state_of(other, from[MIN(i + AHEAD, count - 1)]));
        INGOT_TRY(accumulator->method.combine(accumulator->aggregate, state_of(accumulator, to[i]),
                                              state_of(other, from[i])));
    }
    return NULL;
}

size_t ingot_aggregate_words(const IngotAggregate *aggregate)
{
    Method method = method_of(aggregate);
    bool is_plain = !method.release && !aggregate->distinct &&
                    !ingot_takes_order(aggregate->kind) && method.size % sizeof(int64_t) == 0;
    return is_plain ? method.size / sizeof(int64_t) : 0;
}

void ingot_accumulator_give(const IngotAccumulator *accumulator, size_t first, IngotBatch *batch,
                            size_t column)
{
    for (size_t word = 0; word < accumulator->method.size / sizeof(int64_t); word++) {
        IngotColumn *words = ingot_column_new(ingot_type(INGOT_INT), ingot_batch_rows(batch), 0);
        for (size_t row = 0; row < words->rows; row++) {
            memcpy((int64_t *)words->values + row,
                   (const int64_t *)state_of(accumulator, first + row) + word, sizeof(int64_t));
        }
        ingot_batch_set(batch, column + word, words);
    }
}

IngotError *ingot_accumulator_take(IngotAccumulator *accumulator, const IngotBatch *batch,
                                   size_t column, const uint32_t *groups)
{
    size_t rows = ingot_batch_rows(batch);
    size_t width = accumulator->method.size / sizeof(int64_t);
    ingot_autofree int64_t *states = ingot_alloc(rows * accumulator->method.size);
    for (size_t word = 0; word < width; word++) {
        const int64_t *words = ingot_column_ints(ingot_batch_column(batch, column + word));
        for (size_t row = 0; row < rows; row++) {
            memcpy(&states[row * width + word], &words[row], sizeof *words);
        }
    }
    for (size_t row = 0; row < rows; row++) {
        INGOT_TRY(accumulator->method.combine(accumulator->aggregate,
                                              state_of(accumulator, groups ? groups[row] : 0),
                                              &states[row * width]));
    }
    return NULL;
}

IngotError *ingot_accumulator_finish(IngotAccumulator *accumulator, size_t first, size_t count,
                                     IngotColumn **result)
{
    g_autoptr(IngotBuilder) builder = ingot_builder_new(accumulator->aggregate->type);
    for (size_t i = first; i < first + count; i++) {
        INGOT_TRY(
            accumulator->method.finish(accumulator->aggregate, state_of(accumulator, i), builder));
    }
    *result = ingot_builder_finish(g_steal_pointer(&builder));
    return NULL;
}
