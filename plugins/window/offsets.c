/* Functions that give another row's value: the nth of a stretch, from its start or from its end. */
#include "window.h"

typedef struct {
    Reader values, head, tail;
    /* For IGNORE NULLS: a stretch that moves forward, and how many values it holds. */
    Extent held;
    int64_t count;
} Offsets;

static IngotError *start_offsets(void *state, G_GNUC_UNUSED const IngotWork *work, Sorted *sorted,
                                 const Function *function)
{
    *(Offsets *)state = (Offsets){.values = reader_new(sorted, function->inputs, 1),
                                  .head = reader_new(sorted, function->inputs, 1),
                                  .tail = reader_new(sorted, function->inputs, 1)};
    return NULL;
}

static void stop_offsets(void *state)
{
    Offsets *self = state;
    reader_clear(&self->values);
    reader_clear(&self->head);
    reader_clear(&self->tail);
}

static IngotError *has_value(Reader *reader, int64_t position, bool *present)
{
    size_t row;
    INGOT_TRY(reader_seek(reader, position, &row));
    *present = !ingot_column_is_null(reader->columns[0], row);
    return NULL;
}

static IngotError *grow(Offsets *self)
{
    bool present;
    INGOT_TRY(has_value(&self->head, self->held.end++, &present));
    self->count += present;
    return NULL;
}

static IngotError *shrink_to(Offsets *self, int64_t first)
{
    bool present;
    while (self->held.first < first) {
        INGOT_TRY(has_value(&self->tail, self->held.first++, &present));
        self->count -= present;
    }
    return NULL;
}

static void restart(Offsets *self, int64_t position)
{
    self->held = (Extent){position, position};
    self->count = 0;
}

static IngotError *nth_from_start(Offsets *self, Extent within, int64_t n, int64_t *position)
{
    if (within.first < self->held.first || within.first >= self->held.end) {
        restart(self, within.first);
    }
    INGOT_TRY(shrink_to(self, within.first));
    while (self->count < n && self->held.end < within.end) {
        INGOT_TRY(grow(self));
    }
    *position = self->count == n && self->held.end <= within.end ? self->held.end - 1 : NO_POSITION;
    return NULL;
}

static IngotError *nth_from_end(Offsets *self, Extent within, int64_t n, int64_t partition_first,
                                int64_t *position)
{
    if (within.end < self->held.end || self->held.first < partition_first) {
        restart(self, partition_first);
    }
    while (self->held.end < within.end) {
        INGOT_TRY(grow(self));
    }
    while (self->count >= n) {
        bool present;
        INGOT_TRY(has_value(&self->tail, self->held.first, &present));
        if (present && self->count == n) {
            break;
        }
        INGOT_TRY(shrink_to(self, self->held.first + 1));
    }
    *position =
        self->count == n && self->held.first >= within.first ? self->held.first : NO_POSITION;
    return NULL;
}

static IngotError *compute_offsets(void *state, const Function *function, const Span *span,
                                   const Extent *frames, IngotColumn **result)
{
    Offsets *self = state;
    ingot_autofree int64_t *positions = ingot_alloc(span->count * sizeof *positions);
    bool from_end = function->kind == INGOT_LAG || function->kind == INGOT_LAST_VALUE;
    int64_t n = function->number;
    for (size_t i = 0; i < span->count; i++) {
        int64_t current = span->first + (int64_t)i;
        Extent partition = span->partitions[i];
        Extent within = function->kind == INGOT_LAG    ? (Extent){partition.first, current}
                        : function->kind == INGOT_LEAD ? (Extent){current + 1, partition.end}
                                                       : frames[i];
        if (n == 0) {
            positions[i] = current;
        } else if (n > within.end - within.first) {
            positions[i] = NO_POSITION;
        } else if (!function->ignore_nulls) {
            positions[i] = from_end ? within.end - n : within.first + n - 1;
        } else {
            INGOT_TRY(from_end ? nth_from_end(self, within, n, partition.first, &positions[i])
                               : nth_from_start(self, within, n, &positions[i]));
        }
    }
    const IngotColumn *defaults =
        function->input_count > 1 ? ingot_batch_coded(span->batch, function->inputs[1]) : NULL;
    return reader_gather(&self->values, positions, span->count, function->type, defaults, result);
}

const Family offsets = {sizeof(Offsets), start_offsets, compute_offsets, stop_offsets};
