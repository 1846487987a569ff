/* Reads one key's rows of a side in the order of their times, a piece at a time. */
#ifndef SCD_CURSOR_H
#define SCD_CURSOR_H

#include <ingot/autoptr.h>

typedef struct {
    size_t time; /* the column */
    IngotSpool *sorted;
    size_t next;       /* of its batches */
    IngotBatch *batch; /* NULL at the end */
    size_t row;
} Cursor;

/* Empties `spool`. Ties keep their order. */
IngotError *cursor_open(Cursor *cursor, IngotWork *work, IngotSpool *spool, size_t time);
IngotError *cursor_rewind(Cursor *cursor);
void cursor_clear(Cursor *cursor);

/* The time of a row of its batch. The unknown row has none, and comes first. */
int64_t cursor_time(const Cursor *cursor, size_t row);
/* Whether the next row is from `last` or earlier. */
bool cursor_within(const Cursor *cursor, int64_t last);
/* Those rows of its batch. */
IngotError *cursor_take(Cursor *cursor, int64_t last, IngotBatch **piece);

#endif
