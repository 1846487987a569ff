/* How a stage's work is shared among the tasks of a cluster. Each task is a process that binds the
 * same stages, and runs some of them on a part of the rows, maybe more than once.
 *
 * A stage with INGOT_ROW_BY_ROW that has no rounds needs none of this. Any other runs on the
 * driver, unless it says here how its rows may be parted.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_CLUSTER_H
#define INGOT_CLUSTER_H

#include <ingot/stage.h>

INGOT_BEGIN_DECLS

typedef enum {
    INGOT_SHARES_AS_FLAGGED,
    INGOT_SHARES_NOTHING,
    /* A task may take any stretch of the first input, with all of the others. A source finds its
     * own stretch by ingot_work_share. */
    INGOT_SHARES_ROWS,
    /* It needs all rows of a key of ingot_bind_partition, and keeps their order and origins. */
    INGOT_SHARES_KEYS,
    /* It needs all rows that agree in `keys`, and gives or stores its own in the order of those. */
    INGOT_SHARES_RANGES,
    /* It makes a row of each group, with the keys as its unique columns. They come in the order of
     * their first rows, unless <ingot/planning.h> or <ingot/upkeep.h> asked for another. See
     * `has_places`. */
    INGOT_SHARES_GROUPS,
} IngotSharingKind;

typedef struct {
    size_t column; /* of the first input */
    bool descending;
    bool nulls_last;
} IngotRangeKey;

/* This struct never grows. */
typedef struct {
    IngotSharingKind kind;
    const char *why_not; /* for the summary, if it shares nothing or has no `keys`; not copied */
    bool runs_once;      /* two runs may differ, or it acts outside: tasks must not repeat it */
    const IngotRangeKey *keys;
    size_t key_count;
    bool surveys; /* a source that has the role INGOT_SURVEYS first */
    bool ends;    /* it has the role INGOT_ENDS last */
    /* Of groups: it has the two roles for parts. A part is a row of the output, and after it so
     * many int columns. */
    bool has_parts;
    size_t part_words;
    /* Of a source: what tasks get from ingot_bind_brief, so that they need not look outside. */
    IngotValue *(*brief)(const void *plan);
} IngotSharing;

/* In `bind`; `sharing` and its keys are copied. */
void ingot_bind_shares(IngotBind *bind, const IngotSharing *sharing);
const IngotValue *ingot_bind_brief(IngotBind *bind); /* NULL unless this is a task */

typedef enum {
    INGOT_SURVEYS,     /* it emits nothing, and leaves what tasks need to find their stretches */
    INGOT_WORKS,       /* on its share of the rows */
    INGOT_ENDS,        /* on the driver, with no rows: it does what needs a view of them all */
    INGOT_GIVES_PARTS, /* in place of whole groups */
    INGOT_TAKES_PARTS, /* in place of its input's rows */
} IngotRole;

typedef struct {
    IngotRole role;
    size_t index;
    size_t count;
    const IngotValue *found; /* a list of what each task left in the role before, or NULL */
    IngotValue *leaves;      /* a map, to fill in `advance` */
    /* Of groups: the input and the output each end with one more int column, which rises. A group
     * gets the value of its first row. */
    bool has_places;
} IngotShare;

const IngotShare *ingot_work_share(const IngotWork *work); /* NULL if it has all the rows */

/* Orders a sequence number that a task has left among those of all tasks. */
static inline uint64_t ingot_shared_sequence(size_t task, uint64_t sequence)
{
    return ((uint64_t)task << 54) + sequence;
}

/* For what a task leaves. The bytes come back in a block for ingot_free. */
IngotValue *ingot_value_of_bytes(const void *bytes, size_t size);
void *ingot_value_to_bytes(const IngotValue *value, size_t *size);
IngotValue *ingot_value_of_error(const IngotError *error);
IngotError *ingot_value_to_error(const IngotValue *value); /* both give NULL for NULL */

INGOT_END_DECLS

#endif
