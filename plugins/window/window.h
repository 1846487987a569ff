/* Each distinct PARTITION BY and ORDER BY is one pass, which sorts the rows. A task then takes some
 * whole partitions and walks through them a span at a time. Frames only move forward, so each
 * function needs a few readers, and only the chunks under those are in memory. */
#ifndef WINDOW_H
#define WINDOW_H

#include <ingot/autoptr.h>
#include <ingot/kit/aggregates.h>
#include <ingot/kit/syntax.h>
#include <ingot/kit/time.h>
#include <ingot/kit/windows.h>
#include <ingot/kit/working.h>

#define NO_POSITION (-1)

typedef enum {
    EDGE_PARTITION,
    EDGE_PEERS,
    EDGE_ROWS,
    EDGE_RANGE,
} EdgeKind;

/* One end of a frame. Distances are negative for PRECEDING. */
typedef struct {
    EdgeKind kind;
    IngotWide distance; /* in rows, in units of the key's last digit, or in microseconds */
    double real_distance;
    int64_t months, days;  /* on the wall clock */
    const IngotZone *zone; /* for those, from a timestamp */
} Edge;

typedef struct {
    IngotWindowKind kind;
    const IngotAggregate *aggregate;
    IngotType type;
    size_t *inputs; /* working columns: the arguments, then any default or filter */
    size_t input_count;
    int64_t number; /* an offset, a number of buckets, or nth_value's n */
    bool ignore_nulls;
    Edge start, end;
    size_t pass;
    size_t column; /* the working column of its results */
} Function;

typedef struct {
    const IngotSyntax *over;
    IngotOrder order; /* partition keys, order keys, then arrival */
    size_t partition_keys, order_keys;
} Pass;

typedef struct {
    IngotWorking *working;
    Function *functions;
    size_t function_count;
    Pass *passes; /* run from the last to the first */
    size_t pass_count;
    size_t input_order; /* with several passes, the first of two columns that record it */
    int64_t top;        /* negative: all rows */
    bool sifts;         /* rows below the top may go before they are sorted */
} Plan;

/* bind.c */

IngotError *window_bind(IngotBind *bind, void *state);

/* sorted.c: a task's rows, numbered by position from 0. */

typedef struct Sorted Sorted;

/* Reads that part, and those that continue its last partition. */
IngotError *sorted_load(IngotSorter *sorter, size_t part, const Pass *pass, Sorted **loaded);
void sorted_free(Sorted *sorted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sorted, sorted_free)
int64_t sorted_rows(const Sorted *sorted);

typedef struct {
    Sorted *sorted;
    const size_t *inputs;
    size_t input_count;
    /* The chunk that it is on. */
    size_t chunk;
    int64_t first, end;
    const IngotBatch *batch;
    const IngotColumn **columns; /* the inputs, flat */
} Reader;

Reader reader_new(Sorted *sorted, const size_t *inputs, size_t count);
void reader_clear(Reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)
IngotError *reader_move(Reader *reader, int64_t position);

/* Gives the position's row in the reader's columns. */
static inline IngotError *reader_seek(Reader *reader, int64_t position, size_t *row)
{
    IngotError *error =
        position < reader->first || position >= reader->end ? reader_move(reader, position) : NULL;
    *row = position - reader->first;
    return error;
}

/* The reader's first input at each position, or NULL at NO_POSITION. `defaults` may be NULL. */
IngotError *reader_gather(Reader *reader, const int64_t *positions, size_t count, IngotType type,
                          const IngotColumn *defaults, IngotColumn **result);

typedef struct {
    int64_t first, end;
} Extent;

/* The partition, or the group of rows with equal order keys, that starts at `position`. */
Extent sorted_partition_from(const Sorted *sorted, int64_t position);
Extent sorted_peers_from(const Sorted *sorted, int64_t position);

/* Rows that are computed together. */
typedef struct {
    int64_t first;
    size_t count;
    const IngotBatch *batch;
    Extent *partitions, *peers; /* each row's */
} Span;

/* frames.c */

IngotError *frame_bind(const IngotScope *scope, const IngotSyntax *over, IngotType key_type,
                       Function *function);

typedef struct {
    const Function *function;
    const IngotSortKey *key;
    Reader current, edges[2];
    int64_t positions[2];
} Framer;

Framer framer_new(Sorted *sorted, const Pass *pass, const Function *function);
void framer_clear(Framer *framer);
IngotError *framer_frames(Framer *framer, const Span *span, Extent *frames);

/* ranks.c, offsets.c, sums.c, folds.c, lists.c and totals.c each compute one family of functions.
 */

typedef struct {
    size_t state_size;
    IngotError *(*start)(void *state, const IngotWork *work, Sorted *sorted,
                         const Function *function);
    /* `frames` has one for each row of the span; spans come in order. */
    IngotError *(*compute)(void *state, const Function *function, const Span *span,
                           const Extent *frames, IngotColumn **result);
    void (*stop)(void *state);
} Family;

extern const Family ranks, offsets, sliding_sums, sliding_folds, sliding_lists, totals;

const Family *family_of(const Function *function);

/* A batch of those rows' arguments, and then their groups. */
IngotBatch *grouped_arguments(const IngotAggregate *aggregate, const IngotColumn *const *arguments,
                              const uint32_t *groups, const uint32_t *rows, size_t count);

/* distinct.c: gives an accumulator each partition's distinct arguments, once. */

typedef struct Distinct Distinct;

Distinct *distinct_new(const IngotAggregate *aggregate, IngotAccumulator *accumulator,
                       const IngotWork *work);
void distinct_free(Distinct *distinct);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Distinct, distinct_free)
/* As ingot_accumulator_update, with flat arguments. */
IngotError *distinct_add(Distinct *distinct, const IngotColumn *const *arguments,
                         const uint32_t *groups, const uint32_t *rows, size_t count);
IngotError *distinct_finish(Distinct *distinct);

/* sieve.c: drops rows that `top` others of their partition are known to beat. */

typedef struct Sieve Sieve;

Sieve *sieve_new(const Plan *plan);
void sieve_free(Sieve *sieve);
/* Fills `rows` with those that may be in the top, and gives their number. */
size_t sieve_sift(Sieve *sieve, const IngotBatch *batch, uint32_t *rows);

#endif
