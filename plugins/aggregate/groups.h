/* Groups in memory, and the grouping that spreads them over workers and partitions. */
#ifndef AGGREGATE_GROUPS_H
#define AGGREGATE_GROUPS_H

#include <ingot/autoptr.h>
#include <ingot/kit/aggregates.h>
#include <ingot/kit/keys.h>
#include <stdatomic.h>

/* Rows come in feeds, whose batches all start with the key columns. Feed 0 is the stage's input;
 * each other holds the distinct or the ordered arguments of one aggregate. */
typedef struct {
    const IngotAggregate *aggregate;
    size_t feed;
    size_t *arguments; /* columns of the feed */
    size_t filter;     /* likewise, or INGOT_NO_COLUMN */
    size_t output;
    size_t words; /* the first column of its state in a part, or 0 if it has none */
} Measure;

typedef struct {
    const IngotType *types; /* of the keys */
    size_t keys;
    Measure *measures;
    size_t count;
    size_t feeds;
    /* Groups remember their first row. Feed 0 then ends with a column for its rows' places. */
    bool placed;
    const bool *unwanted; /* keys to leave out of the result; may be NULL */
    /* The rows of feed 0 and the groups that any table took in, less the groups that it began. So
     * it never looks at the result, and a group that is lost shows in the ledger. May be NULL. */
    atomic_int_least64_t *folded;
    bool gives_parts; /* see <ingot/cluster.h> */
    bool takes_parts; /* as feed 0 */
} Layout;

/* A row's place is its batch's ticket above its row, until the input ends and `starts` can give
 * each ticket's first row in the whole. */
#define TICKET_SHIFT 32
#define NO_PLACE UINT64_MAX

static inline uint64_t place_resolve(const uint64_t *starts, uint64_t place)
{
    return place == NO_PLACE ? place : starts[place >> TICKET_SHIFT] + (uint32_t)place;
}

typedef struct {
    const Layout *layout;
    IngotKeyTable *table;
    IngotAccumulator **accumulators;
    uint64_t *places; /* of each group's first row */
    size_t count, capacity;
    uint64_t rows;
    uint64_t text_bytes; /* in those rows, of the arguments that extremes keep */
    uint64_t list_bytes; /* and of those that listagg does */
} Groups;

Groups *groups_new(const Layout *layout);
void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)
size_t groups_bytes(const Groups *groups); /* roughly */

/* Adds rows in the order of the input; `place` is the first one's. */
IngotError *groups_add(Groups *groups, size_t feed, const IngotBatch *batch, uint64_t place);
/* Adds rows that carry their places. With `strangers`, makes no new group, and gives the rows that
 * would need one. */
IngotError *groups_add_placed(Groups *groups, size_t feed, const IngotBatch *batch,
                              const uint64_t *starts, IngotBatch **strangers);
void groups_resolve(Groups *groups, const uint64_t *starts);
/* Adds the groups `ids` of another worker, whose places are resolved. */
IngotError *groups_combine(Groups *groups, const Groups *other, const uint32_t *ids, size_t count);
/* `count` groups from `first`: the keys, each measure at its output, and last any places. */
IngotError *groups_finish(Groups *groups, size_t first, size_t count, const IngotSchema *schema,
                          IngotBatch **batch);
/* The keys of the groups `ids` alone. */
IngotBatch *groups_keys(const Groups *groups, const uint32_t *ids, size_t count);

/* Lists the rows where a boolean column is true, and gives their number. */
size_t select_true(const IngotColumn *column, uint32_t *rows);

typedef struct Grouping Grouping;
typedef IngotError *(*GroupSink)(IngotWork *work, const IngotBatch *groups);

/* `sink` gets every group once, in no set order, under `schema`. */
Grouping *grouping_new(IngotWork *work, const Layout *layout, const IngotSchema *schema,
                       GroupSink sink);
void grouping_free(Grouping *grouping);
IngotError *grouping_add(Grouping *grouping, IngotWork *work, size_t feed, const IngotBatch *batch,
                         uint64_t place);
/* After the last add, these take the stage's rounds until there are no more tasks. */
IngotError *grouping_advance(Grouping *grouping, const uint64_t *starts, size_t *tasks);
IngotError *grouping_produce(Grouping *grouping, IngotWork *work, size_t task);

/* queue.c. `sink` gets the rows in `order`, whose columns count from `first`. Its rounds are like a
 * grouping's. */
typedef struct Queue Queue;

Queue *queue_new(IngotWork *work, IngotOrder order, size_t first, GroupSink sink);
void queue_free(Queue *queue);
IngotError *queue_add(Queue *queue, IngotWork *work, const IngotBatch *batch);
size_t queue_advance(Queue *queue);
IngotError *queue_produce(Queue *queue, IngotWork *work, size_t task);

#endif
