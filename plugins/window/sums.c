/* Counts, and exact sums and averages: a row that leaves the frame is subtracted again. */
#include "window.h"

typedef struct {
    Reader head, tail;
    Extent held;
    IngotSum sum;
} Sums;

static IngotError *start_sums(void *state, G_GNUC_UNUSED const IngotWork *work, Sorted *sorted,
                              const Function *function)
{
    size_t inputs = MIN(function->input_count, 1);
    *(Sums *)state = (Sums){.head = reader_new(sorted, function->inputs, inputs),
                            .tail = reader_new(sorted, function->inputs, inputs)};
    return NULL;
}

static void stop_sums(void *state)
{
    Sums *self = state;
    reader_clear(&self->head);
    reader_clear(&self->tail);
}

/* With a FILTER, count(*) reads that as count_if would. */
static inline IngotError *apply(const IngotAggregate *aggregate, Reader *reader, Extent rows,
                                bool remove, IngotSum *sum)
{
    bool counts_values = aggregate->kind == INGOT_COUNT && aggregate->count > 0;
    for (int64_t position = rows.first; position < rows.end; position++) {
        size_t row;
        INGOT_TRY(reader_seek(reader, position, &row));
        if (reader->input_count > 0 && ingot_column_is_null(reader->columns[0], row)) {
            continue;
        }
        IngotWide value = reader->input_count == 0 || counts_values
                              ? 1
                              : ingot_column_wide(reader->columns[0], row);
        if (remove) {
            ingot_sum_remove(sum, value);
        } else {
            ingot_sum_add(sum, value);
        }
    }
    return NULL;
}

static IngotError *slide(Sums *self, const IngotAggregate *aggregate, Extent frame)
{
    Extent held = self->held;
    if (frame.first >= held.end || frame.first < held.first || frame.end < held.end) {
        held = (Extent){frame.first, frame.first};
        self->sum = (IngotSum){0};
    }
    self->held = frame;
    INGOT_TRY(apply(aggregate, &self->tail, (Extent){held.first, frame.first}, true, &self->sum));
    return apply(aggregate, &self->head, (Extent){held.end, frame.end}, false, &self->sum);
}

static IngotError *compute_sums(void *state, const Function *function, const Span *span,
                                const Extent *frames, IngotColumn **result)
{
    Sums *self = state;
    const IngotAggregate *aggregate = function->aggregate;
    g_autoptr(IngotBuilder) builder = ingot_builder_new(function->type);
    for (size_t i = 0; i < span->count; i++) {
        INGOT_TRY(slide(self, aggregate, frames[i]));
        if (aggregate->kind == INGOT_SUM || aggregate->kind == INGOT_AVG) {
            INGOT_TRY(ingot_sum_finish(aggregate, &self->sum, builder));
        } else {
            ingot_builder_int(builder, (int64_t)self->sum.low);
        }
    }
    *result = ingot_builder_finish(g_steal_pointer(&builder));
    return NULL;
}

const Family sliding_sums = {sizeof(Sums), start_sums, compute_sums, stop_sums};
