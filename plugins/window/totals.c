/* Aggregates that need all their values at once, over whole partitions: percentiles and DISTINCT.
 */
#include "window.h"
#include <ingot/kit/keys.h>

typedef struct {
    IngotColumn *results; /* by partition */
    uint32_t started;     /* partitions so far */
} Totals;

/* Narrows `rows` to those whose arguments are new in their partition. */
static size_t keep_distinct(IngotKeyTable **seen, const Reader *reader, size_t arguments,
                            const uint32_t *groups, uint32_t *rows, size_t count)
{
    size_t all = reader->end - reader->first, kept = 0;
    g_autoptr(IngotColumn) partitions = ingot_column_new(ingot_type(INGOT_INT), all, 0);
    for (size_t row = 0; row < all; row++) {
        ((int64_t *)partitions->values)[row] = groups[row];
    }
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
    g_autofree IngotType *types = g_new(IngotType, arguments + 1);
    for (size_t i = 0; i <= arguments; i++) {
        const IngotColumn *column = i < arguments ? reader->columns[i] : partitions;
        types[i] = column->type;
        g_ptr_array_add(keys, ingot_column_take(column, rows, count));
    }
    if (!*seen) {
        *seen = ingot_key_table_new(types, keys->len);
    }
    size_t next_id = ingot_key_table_count(*seen);
    ingot_autofree uint32_t *ids = ingot_alloc(count * sizeof *ids);
    ingot_key_table_add(
        *seen, (IngotKeys){(const IngotColumn *const *)keys->pdata, keys->len, count}, ids);
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == next_id + kept) {
            rows[kept++] = rows[i];
        }
    }
    return kept;
}

static IngotError *start_totals(void *state, Sorted *sorted, const Function *function)
{
    const IngotAggregate *aggregate = function->aggregate;
    g_autoptr(IngotAccumulator) accumulator = ingot_accumulator_new(aggregate);
    g_autoptr(IngotKeyTable) seen = NULL;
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
        if (aggregate->distinct) {
            count = keep_distinct(&seen, &reader, aggregate->count, groups, rows, count);
        }
        ingot_accumulator_grow(accumulator, partitions);
        INGOT_TRY(ingot_accumulator_update(accumulator, reader.columns, groups, rows, count));
    }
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
