/* See cursor.h. */
#include "cursor.h"

#include <ingot/kit/sort.h>

/* A piece of each of this many sides may be in memory at once. */
#define SIDES 3

IngotError *cursor_open(Cursor *cursor, IngotWork *work, IngotSpool *spool, size_t time)
{
    *cursor = (Cursor){.time = time, .sorted = ingot_spool_new()};
    IngotSortKey key = {.column = time};
    g_autoptr(IngotSorter) sorter =
        ingot_sorter_new((IngotOrder){&key, 1}, 0, ingot_work_workers(work) * SIDES);
    for (size_t i = 0; i < ingot_spool_count(spool); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_take(spool, i, &batch));
        INGOT_TRY(ingot_sorter_add(sorter, 0, batch));
    }
    size_t parts;
    INGOT_TRY(ingot_sorter_sort(sorter, &parts));
    for (size_t part = 0; part < parts; part++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_sorter_read(sorter, part, &batch));
        INGOT_TRY(ingot_spool_add(cursor->sorted, 0, batch));
    }
    return cursor_rewind(cursor);
}

static IngotError *next_batch(Cursor *cursor)
{
    g_clear_pointer(&cursor->batch, ingot_batch_unref);
    cursor->row = 0;
    return cursor->next < ingot_spool_count(cursor->sorted)
               ? ingot_spool_get(cursor->sorted, cursor->next++, &cursor->batch)
               : NULL;
}

IngotError *cursor_rewind(Cursor *cursor)
{
    cursor->next = 0;
    return next_batch(cursor);
}

void cursor_clear(Cursor *cursor)
{
    g_clear_pointer(&cursor->sorted, ingot_spool_free);
    g_clear_pointer(&cursor->batch, ingot_batch_unref);
}

int64_t cursor_time(const Cursor *cursor, size_t row)
{
    const IngotColumn *times = ingot_batch_coded(cursor->batch, cursor->time);
    return ingot_column_is_null(times, row) ? INT64_MIN : ingot_column_int(times, row);
}

bool cursor_within(const Cursor *cursor, int64_t last)
{
    return cursor->batch && cursor_time(cursor, cursor->row) <= last;
}

IngotError *cursor_take(Cursor *cursor, int64_t last, IngotBatch **piece)
{
    size_t first = cursor->row, end = ingot_batch_rows(cursor->batch);
    while (cursor->row < end && cursor_within(cursor, last)) {
        cursor->row++;
    }
    *piece = ingot_batch_slice(cursor->batch, first, cursor->row - first);
    return cursor->row == end ? next_batch(cursor) : NULL;
}
