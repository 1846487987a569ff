/* Aggregates that need all their values at once, over whole partitions: percentiles and DISTINCT.
 */
#include "window.h"

typedef struct {
    IngotColumn *results; /* by partition */
    uint32_t started;     /* partitions so far */
} Totals;

static IngotError *start_totals(void *state, const IngotWork *work, Sorted *sorted,
                                const Function *function)
{
    const IngotAggregate *aggregate = function->aggregate;
    g_autoptr(IngotAccumulator) accumulator = ingot_accumulator_new(aggregate);
    g_autoptr(Distinct) distinct =
        aggregate->distinct ? distinct_new(aggregate, accumulator, work) : NULL;
    g_auto(Reader) reader = reader_new(sorted, function->inputs, function->input_count);
    Extent partition = {0, 0};
    size_t partitions = 0;
    while (reader.end < sorted_rows(sorted)) {
        INGOT_TRY(reader_move(&reader, reader.end));
        size_t all = reader.end - reader.first, count = 0;
        ingot_autofree uint32_t *groups = ingot_alloc(all * sizeof *groups);
        ingot_autofree uint32_t *rows = ingot_alloc(all * sizeof *rows);
        for (size_t row = 0; row < all; row++) {
            if (reader.first + (int64_t)row == partition.end) {
                partition = sorted_partition_from(sorted, partition.end);
                partitions++;
            }
            groups[row] = partitions - 1;
            rows[count] = row;
            count += !aggregate->filter || ingot_is_true(reader.columns[aggregate->count], row);
        }
        ingot_accumulator_grow(accumulator, partitions);
        INGOT_TRY(distinct
                      ? distinct_add(distinct, reader.columns, groups, rows, count)
                      : ingot_accumulator_update(accumulator, reader.columns, groups, rows, count));
    }
    INGOT_TRY(distinct ? distinct_finish(distinct) : NULL);
    return ingot_accumulator_finish(accumulator, 0, partitions, &((Totals *)state)->results);
}

static IngotError *compute_totals(void *state, G_GNUC_UNUSED const Function *function,
                                  const Span *span, const Extent *frames, IngotColumn **result)
{
    Totals *self = state;
    ingot_autofree uint32_t *rows = ingot_alloc(span->count * sizeof *rows);
    for (size_t i = 0; i < span->count; i++) {
        self->started += frames[i].first == span->first + (int64_t)i;
        rows[i] = self->started - 1;
    }
    *result = ingot_column_take(self->results, rows, span->count);
    return NULL;
}

static void stop_totals(void *state)
{
    ingot_column_unref(((Totals *)state)->results);
}

const Family totals = {sizeof(Totals), start_totals, compute_totals, stop_totals};
