/* Each worker gathers groups in a table of its own until that is too large, and from then on passes
 * its rows to hash partitions. At the end, each partition gets the workers' groups that belong to
 * it, and then its rows. If it outgrows memory in turn, the rows of further groups go a level down.
 * So no group's state is ever written to disk. */
#include "groups.h"

#include <ingot/kit/held.h>
#include <ingot/kit/partitions.h>
#include <stdatomic.h>

/* A worker's table stops at the larger size, or at the smaller if its rows hardly repeat a key. */
#define MOST_GROUPS (5 << 17)
#define ENOUGH_GROUPS (1 << 17)
/* Up to this many groups of other workers are combined with the largest table by one task. */
#define FEW_GROUPS (1 << 18)
#define STEP 4096
#define DELIVERED_IN_A_TASK ((size_t)4 * STEP)

typedef struct {
    Groups *groups;
    bool full;
    uint32_t *ids; /* its groups, by partition */
    size_t starts[INGOT_PARTITIONS + 1];
} Worker;

struct Grouping {
    const Layout *layout;
    const IngotSchema *schema;
    GroupSink sink;
    Worker *workers;
    size_t count;
    GPtrArray *overflow; /* IngotPartitions for each feed */
    Groups *all;         /* the worker's that the others were combined with */
    const uint64_t *starts;
    atomic_size_t usual_groups; /* of a partition: they are all much alike */
    enum {
        ADDING,
        SPLITTING,
        COMBINING_PARTITIONS,
        COMBINING_ALL,
        DELIVERING,
    } phase;
};

static GPtrArray *overflow_new(const Layout *layout, size_t workers, unsigned depth)
{
    GPtrArray *overflow = g_ptr_array_new_with_free_func((GDestroyNotify)ingot_partitions_free);
    for (size_t feed = 0; feed < layout->feeds; feed++) {
        g_ptr_array_add(overflow, ingot_partitions_new(workers, depth));
    }
    return overflow;
}

static IngotError *overflow_finish(GPtrArray *overflow)
{
    for (size_t feed = 0; feed < overflow->len; feed++) {
        INGOT_TRY(ingot_partitions_finish(overflow->pdata[feed]));
    }
    return NULL;
}

Grouping *grouping_new(IngotWork *work, const Layout *layout, const IngotSchema *schema,
                       GroupSink sink)
{
    size_t count = ingot_work_workers(work);
    Grouping *grouping = g_new(Grouping, 1);
    *grouping = (Grouping){.layout = layout,
                           .schema = schema,
                           .sink = sink,
                           .workers = g_new0(Worker, count),
                           .count = count,
                           .overflow = overflow_new(layout, count, 0)};
    for (size_t i = 0; i < count; i++) {
        grouping->workers[i].groups = groups_new(layout);
    }
    return grouping;
}

void grouping_free(Grouping *grouping)
{
    if (!grouping) {
        return;
    }
    for (size_t i = 0; i < grouping->count; i++) {
        groups_free(grouping->workers[i].groups);
        ingot_free(grouping->workers[i].ids);
    }
    g_ptr_array_unref(grouping->overflow);
    g_free(grouping->workers);
    g_free(grouping);
}

static bool outgrows_memory(IngotWork *work, const Groups *groups)
{
    size_t bytes = groups_bytes(groups);
    return groups->layout->keys > 0 && !ingot_partition_fits(work, bytes) &&
           ingot_memory_tight(bytes);
}

IngotError *grouping_add(Grouping *grouping, IngotWork *work, size_t feed, const IngotBatch *batch,
                         uint64_t place)
{
    Worker *worker = &grouping->workers[ingot_work_worker(work)];
    Groups *groups = worker->groups;
    if (!worker->full) {
        INGOT_TRY(groups_add(groups, feed, batch, place));
        worker->full = groups->count > MOST_GROUPS || outgrows_memory(work, groups) ||
                       (groups->count > ENOUGH_GROUPS && groups->count > groups->rows / 10 * 9);
        return NULL;
    }
    const IngotSchema *schema = ingot_batch_schema(batch);
    g_autoptr(IngotBatch) placed = ingot_batch_extend(batch, schema);
    if (place != NO_PLACE) {
        ingot_batch_set(placed, ingot_schema_count(schema) - 1,
                        ingot_places_new(place, NULL, ingot_batch_rows(batch)));
    }
    return ingot_partitions_add_by(grouping->overflow->pdata[feed], ingot_work_worker(work), 0,
                                   placed, NULL, grouping->layout->keys);
}

static void count_from(size_t first, size_t count, uint32_t *ids)
{
    for (size_t i = 0; i < count; i++) {
        ids[i] = first + i;
    }
}

static void split_worker(Worker *worker)
{
    const Groups *groups = worker->groups;
    size_t keys = groups->layout->keys;
    g_autofree const IngotColumn **room = g_new(const IngotColumn *, keys);
    ingot_autofree uint8_t *targets = ingot_alloc(groups->count);
    size_t counts[INGOT_PARTITIONS] = {0};
    for (size_t first = 0; first < groups->count; first += STEP) {
        uint32_t ids[STEP];
        uint64_t hashes[STEP];
        size_t count = MIN(STEP, groups->count - first);
        count_from(first, count, ids);
        g_autoptr(IngotBatch) batch = groups_keys(groups, ids, count);
        ingot_keys_hash(ingot_keys_of(batch, NULL, keys, room), hashes);
        for (size_t i = 0; i < count; i++) {
            counts[targets[first + i] = ingot_partition_of(hashes[i], 0)]++;
        }
    }
    for (size_t i = 0; i < INGOT_PARTITIONS; i++) {
        worker->starts[i + 1] = worker->starts[i] + counts[i];
        counts[i] = worker->starts[i];
    }
    worker->ids = ingot_alloc(groups->count * sizeof *worker->ids);
    for (size_t id = 0; id < groups->count; id++) {
        worker->ids[counts[targets[id]]++] = id;
    }
}

static IngotError *deliver(Grouping *grouping, IngotWork *work, Groups *groups, size_t from,
                           size_t end)
{
    for (size_t first = from; first < end && !ingot_work_cancelled(work); first += STEP) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(groups_finish(groups, first, MIN(STEP, end - first), grouping->schema, &batch));
        INGOT_TRY(grouping->sink(work, batch));
    }
    return NULL;
}

/* Adds a spool's rows to `groups`; once they are too many, to `*deeper` those of other groups. */
static IngotError *add_spool(Grouping *grouping, IngotWork *work, Groups *groups, size_t feed,
                             IngotSpool *spool, unsigned depth, GPtrArray **deeper)
{
    for (size_t i = 0; i < ingot_spool_count(spool) && !ingot_work_cancelled(work); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        g_autoptr(IngotBatch) strangers = NULL;
        INGOT_TRY(ingot_spool_take(spool, i, &batch));
        INGOT_TRY(
            groups_add_placed(groups, feed, batch, grouping->starts, *deeper ? &strangers : NULL));
        if (strangers) {
            INGOT_TRY(ingot_partitions_add_by((*deeper)->pdata[feed], 0, 0, strangers, NULL,
                                              grouping->layout->keys));
        } else if (depth < INGOT_PARTITION_DEPTH && outgrows_memory(work, groups)) {
            *deeper = overflow_new(grouping->layout, 1, depth + 1);
        }
    }
    return NULL;
}

static IngotError *combine_partition(Grouping *grouping, IngotWork *work, GPtrArray *overflow,
                                     size_t partition, unsigned depth)
{
    g_autoptr(Groups) groups = groups_new(grouping->layout);
    ingot_key_table_reserve(groups->table, depth == 0 ? grouping->usual_groups / 16 * 17 : 0);
    for (size_t i = 0; depth == 0 && i < grouping->count; i++) {
        const Worker *worker = &grouping->workers[i];
        const size_t *range = worker->starts + partition;
        INGOT_TRY(
            groups_combine(groups, worker->groups, worker->ids + range[0], range[1] - range[0]));
    }
    g_autoptr(GPtrArray) deeper = NULL;
    for (size_t feed = 0; feed < overflow->len; feed++) {
        IngotSpool *spool = ingot_partitions_spool(overflow->pdata[feed], partition);
        INGOT_TRY(add_spool(grouping, work, groups, feed, spool, depth, &deeper));
    }
    if (depth == 0 && !deeper) {
        grouping->usual_groups = groups->count;
    }
    INGOT_TRY(deliver(grouping, work, groups, 0, groups->count));
    g_clear_pointer(&groups, groups_free);
    if (deeper) {
        INGOT_TRY(overflow_finish(deeper));
        for (size_t i = 0; i < INGOT_PARTITIONS; i++) {
            INGOT_TRY(combine_partition(grouping, work, deeper, i, depth + 1));
        }
    }
    return NULL;
}

static Groups *largest(const Grouping *grouping)
{
    Groups *found = grouping->workers[0].groups;
    for (size_t i = 1; i < grouping->count; i++) {
        Groups *groups = grouping->workers[i].groups;
        found = groups->count > found->count ? groups : found;
    }
    return found;
}

static IngotError *combine_all(Grouping *grouping)
{
    Groups *all = grouping->all = largest(grouping);
    for (size_t i = 0; i < grouping->count; i++) {
        const Groups *other = grouping->workers[i].groups;
        for (size_t first = 0; other != all && first < other->count; first += STEP) {
            uint32_t ids[STEP];
            size_t count = MIN(STEP, other->count - first);
            count_from(first, count, ids);
            INGOT_TRY(groups_combine(all, other, ids, count));
        }
        if (other != all) {
            g_clear_pointer(&grouping->workers[i].groups, groups_free);
        }
    }
    return NULL;
}

IngotError *grouping_advance(Grouping *grouping, const uint64_t *starts, size_t *tasks)
{
    if (grouping->phase == COMBINING_ALL) {
        grouping->phase = DELIVERING;
        *tasks = (grouping->all->count + DELIVERED_IN_A_TASK - 1) / DELIVERED_IN_A_TASK;
        return NULL;
    }
    if (grouping->phase != ADDING) {
        *tasks = grouping->phase == SPLITTING ? INGOT_PARTITIONS : 0;
        grouping->phase = COMBINING_PARTITIONS;
        return NULL;
    }
    grouping->starts = starts;
    bool overflowed = false;
    size_t total = 0;
    for (size_t i = 0; i < grouping->count; i++) {
        groups_resolve(grouping->workers[i].groups, starts);
        overflowed |= grouping->workers[i].full;
        total += grouping->workers[i].groups->count;
    }
    bool few = !overflowed && total - largest(grouping)->count <= FEW_GROUPS;
    grouping->phase = few ? COMBINING_ALL : SPLITTING;
    *tasks = few ? 1 : grouping->count;
    return overflow_finish(grouping->overflow);
}

IngotError *grouping_produce(Grouping *grouping, IngotWork *work, size_t task)
{
    if (grouping->phase == SPLITTING) {
        split_worker(&grouping->workers[task]);
        return NULL;
    }
    if (grouping->phase == DELIVERING) {
        size_t first = task * DELIVERED_IN_A_TASK;
        return deliver(grouping, work, grouping->all, first,
                       MIN(first + DELIVERED_IN_A_TASK, grouping->all->count));
    }
    return grouping->phase == COMBINING_ALL
               ? combine_all(grouping)
               : combine_partition(grouping, work, grouping->overflow, task, 0);
}
