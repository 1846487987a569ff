/* A task's sorted rows: chunks that readers share, and two bits a row that mark where partitions
 * and groups of peers start. */
#include "window.h"

typedef struct {
    int64_t first;
    IngotBatch *batch; /* while a reader is on it */
    size_t readers;
} Chunk;

struct Sorted {
    IngotSpool *spool;
    GArray *chunks;
    int64_t rows;
    uint64_t *partition_marks, *peer_marks;
};

static inline void mark(uint64_t *marks, int64_t position, bool set)
{
    marks[position / 64] |= (uint64_t)set << (position % 64);
}

static void mark_changes(const IngotColumn *column, uint64_t *marks, int64_t first)
{
    bool plain = column->form == INGOT_FLAT && !column->validity;
    size_t width = ingot_type_width(column->type);
    if (plain && width == sizeof(int64_t) && column->type.id != INGOT_DOUBLE) {
        const int64_t *values = column->values;
        for (size_t row = 1; row < column->rows; row++) {
            mark(marks, first + row, values[row] != values[row - 1]);
        }
    } else if (column->form == INGOT_CODED || (plain && width == sizeof(uint32_t))) {
        const uint32_t *codes = column->values;
        for (size_t row = 1; row < column->rows; row++) {
            mark(marks, first + row,
                 codes[row] != codes[row - 1] &&
                     (plain || ingot_column_compare(column, row, column, row - 1) != 0));
        }
    } else if (column->form == INGOT_FLAT) {
        for (size_t row = 1; row < column->rows; row++) {
            mark(marks, first + row, ingot_column_compare(column, row, column, row - 1) != 0);
        }
    }
}

/* Marks the rows of a new chunk whose keys differ from the row before. */
static uint64_t *extend_marks(uint64_t *marks, int64_t first, IngotOrder keys,
                              const IngotBatch *before, const IngotBatch *batch)
{
    size_t used = (first + 63) / 64, words = (first + ingot_batch_rows(batch) + 63) / 64;
    marks = ingot_realloc(marks, words * sizeof *marks);
    memset(marks + used, 0, (words - used) * sizeof *marks);
    mark(marks, first, !before || ingot_sort_compare(keys, before, 0, batch, 0) != 0);
    for (size_t i = 0; i < keys.count; i++) {
        mark_changes(ingot_batch_coded(batch, keys.keys[i].column), marks, first);
    }
    return marks;
}

IngotError *sorted_load(IngotSorter *sorter, size_t part, const Pass *pass, Sorted **loaded)
{
    g_autoptr(Sorted) sorted = g_new0(Sorted, 1);
    g_autoptr(IngotBatch) last_row = NULL;
    IngotOrder partition = {pass->order.keys, pass->partition_keys};
    IngotOrder order = {pass->order.keys + pass->partition_keys, pass->order_keys};
    sorted->chunks = g_array_new(false, false, sizeof(Chunk));
    if (ingot_sorter_continues_group(sorter, part + 1)) {
        sorted->spool = ingot_spool_new();
    }
    do {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_sorter_read(sorter, part, &batch));
        Chunk chunk = {.first = sorted->rows};
        if (sorted->spool) {
            INGOT_TRY(ingot_spool_add(sorted->spool, 0, batch));
        } else {
            chunk = (Chunk){.batch = ingot_batch_ref(batch), .readers = 1};
        }
        g_array_append_val(sorted->chunks, chunk);
        sorted->partition_marks =
            extend_marks(sorted->partition_marks, sorted->rows, partition, last_row, batch);
        sorted->peer_marks = extend_marks(sorted->peer_marks, sorted->rows, order, last_row, batch);
        sorted->rows += ingot_batch_rows(batch);
        ingot_batch_unref(last_row);
        last_row = ingot_batch_take(batch, &(uint32_t){ingot_batch_rows(batch) - 1}, 1);
    } while (ingot_sorter_continues_group(sorter, ++part));
    for (int64_t word = 0; word * 64 < sorted->rows; word++) {
        sorted->peer_marks[word] |= sorted->partition_marks[word];
    }
    *loaded = g_steal_pointer(&sorted);
    return NULL;
}

void sorted_free(Sorted *sorted)
{
    for (size_t i = 0; i < sorted->chunks->len; i++) {
        ingot_batch_unref(g_array_index(sorted->chunks, Chunk, i).batch);
    }
    g_array_unref(sorted->chunks);
    ingot_spool_free(sorted->spool);
    ingot_free(sorted->partition_marks);
    ingot_free(sorted->peer_marks);
    g_free(sorted);
}

int64_t sorted_rows(const Sorted *sorted)
{
    return sorted->rows;
}

static Extent until_mark(const Sorted *sorted, const uint64_t *marks, int64_t first)
{
    for (int64_t next = first + 1; next < sorted->rows; next = (next | 63) + 1) {
        uint64_t ahead = marks[next / 64] >> (next % 64);
        if (ahead) {
            return (Extent){first, next + __builtin_ctzll(ahead)};
        }
    }
    return (Extent){first, sorted->rows};
}

Extent sorted_partition_from(const Sorted *sorted, int64_t position)
{
    return until_mark(sorted, sorted->partition_marks, position);
}

Extent sorted_peers_from(const Sorted *sorted, int64_t position)
{
    return until_mark(sorted, sorted->peer_marks, position);
}

Reader reader_new(Sorted *sorted, const size_t *inputs, size_t count)
{
    return (Reader){.sorted = sorted,
                    .inputs = inputs,
                    .input_count = count,
                    .columns = g_new0(const IngotColumn *, count)};
}

static void leave_chunk(Reader *reader)
{
    if (reader->batch) {
        Chunk *chunk = &g_array_index(reader->sorted->chunks, Chunk, reader->chunk);
        if (--chunk->readers == 0) {
            g_clear_pointer(&chunk->batch, ingot_batch_unref);
        }
    }
    reader->batch = NULL;
    reader->first = reader->end = 0;
}

void reader_clear(Reader *reader)
{
    leave_chunk(reader);
    g_free(reader->columns);
}

IngotError *reader_move(Reader *reader, int64_t position)
{
    GArray *chunks = reader->sorted->chunks;
    leave_chunk(reader);
    Chunk *chunk = &g_array_index(chunks, Chunk, reader->chunk);
    for (; chunk->first > position; chunk--) {
        reader->chunk--;
    }
    for (; reader->chunk + 1 < chunks->len && chunk[1].first <= position; chunk++) {
        reader->chunk++;
    }
    if (!chunk->batch) {
        INGOT_TRY(ingot_spool_get(reader->sorted->spool, reader->chunk, &chunk->batch));
    }
    chunk->readers++;
    reader->batch = chunk->batch;
    reader->first = chunk->first;
    reader->end = chunk->first + ingot_batch_rows(chunk->batch);
    for (size_t i = 0; i < reader->input_count; i++) {
        reader->columns[i] = ingot_batch_column(chunk->batch, reader->inputs[i]);
    }
    return NULL;
}

IngotError *reader_gather(Reader *reader, const int64_t *positions, size_t count, IngotType type,
                          const IngotColumn *defaults, IngotColumn **result)
{
    size_t row;
    if (!reader->sorted->spool && !defaults) {
        ingot_autofree uint32_t *rows = ingot_alloc(count * sizeof *rows);
        for (size_t i = 0; i < count; i++) {
            rows[i] = positions[i] == NO_POSITION ? INGOT_NO_ROW : (uint32_t)positions[i];
        }
        INGOT_TRY(reader_seek(reader, 0, &row));
        *result = ingot_column_take(reader->columns[0], rows, count);
        return NULL;
    }
    g_autoptr(IngotBuilder) builder = ingot_builder_new(type);
    for (size_t i = 0; i < count; i++) {
        if (positions[i] != NO_POSITION) {
            INGOT_TRY(reader_seek(reader, positions[i], &row));
            ingot_builder_copy(builder, reader->columns[0], row);
        } else if (defaults) {
            ingot_builder_copy(builder, defaults, i);
        } else {
            ingot_builder_null(builder);
        }
    }
    *result = ingot_builder_finish(g_steal_pointer(&builder));
    return NULL;
}
