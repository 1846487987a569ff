/* One mistyped date, or an extract that was cut short, is a snapshot that lacks nearly every key.
 * Each time is judged by itself, against the keys that outlast it, so neither keys that were closed
 * long ago nor the number of nights in a run has a bearing. */
#include "scd.h"

#include <ingot/hooks.h>
#include <inttypes.h>
#include <pthread.h>

#define FEWEST_TO_STOP 10

typedef struct {
    int64_t time;
    uint64_t keys;
    uint64_t published; /* of them */
} Closing;

struct Closings {
    pthread_mutex_t lock;
    uint64_t open;
    GTree *by_time; /* of Closing, whose key is its time */
};

static int latest_first(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return (*(const int64_t *)a < *(const int64_t *)b) -
           (*(const int64_t *)a > *(const int64_t *)b);
}

Closings *closings_new(void)
{
    Closings *closings = g_new0(Closings, 1);
    pthread_mutex_init(&closings->lock, NULL);
    closings->by_time = g_tree_new_full(latest_first, NULL, NULL, g_free);
    return closings;
}

void closings_free(Closings *closings)
{
    g_tree_unref(closings->by_time);
    pthread_mutex_destroy(&closings->lock);
    g_free(closings);
}

void closings_add(Closings *closings, const Period *periods, size_t count)
{
    pthread_mutex_lock(&closings->lock);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && periods[i + 1].key == periods[i].key) {
            continue;
        }
        if (periods[i].open) {
            closings->open++;
            continue;
        }
        Closing *closing = g_tree_lookup(closings->by_time, &periods[i].end);
        if (!closing) {
            closing = g_memdup2(&(Closing){.time = periods[i].end}, sizeof *closing);
            g_tree_insert(closings->by_time, &closing->time, closing);
        }
        closing->keys++;
    }
    pthread_mutex_unlock(&closings->lock);
}

static IngotError *too_many(const Plan *plan, int64_t time, uint64_t closed, uint64_t keys)
{
    g_autoptr(IngotBuilder) cell =
        ingot_builder_new(ingot_schema_type(plan->entry, plan->key.count));
    ingot_builder_int(cell, time);
    char buffer[INGOT_FORMAT_BYTES];
    size_t length;
    const char *text = ingot_column_format(ingot_builder_peek(cell), 0, buffer, &length);
    IngotError *error =
        ingot_error("the snapshot of %.*s would delete %" PRIu64 " of %" PRIu64 " keys",
                    (int)length, text, closed, keys);
    return ingot_error_hint(error,
                            "look for a wrong \"%s\" or an extract that was cut short; if the keys "
                            "are really gone, set `max_deleted: %" PRIu64 "`",
                            ingot_schema_name(plan->entry, plan->key.count), closed);
}

static IngotError *find_objection(const Closings *closings, const Plan *plan)
{
    uint64_t outlasting = closings->open;
    for (GTreeNode *at = g_tree_node_first(closings->by_time); at; at = g_tree_node_next(at)) {
        const Closing *closing = g_tree_node_value(at);
        uint64_t closed = closing->keys - MIN(closing->published, closing->keys);
        uint64_t most = MAX((closed + outlasting) / 2, FEWEST_TO_STOP - 1);
        if (plan->max_deleted) {
            ingot_parse_limit(plan->max_deleted, closed + outlasting, &most);
        }
        if (closed > most) {
            return too_many(plan, closing->time, closed, closed + outlasting);
        }
        outlasting += closing->keys;
    }
    return NULL;
}

/* The published log, and its columns that tell a deletion. */
typedef struct {
    GTree *by_time;
    size_t time, deleted;
    const IngotSchema *times; /* that one column, as it is now */
    IngotWork *work;
} Log;

static IngotError *count_deletions(const IngotBatch *entries, void *context)
{
    const Log *log = context;
    g_autoptr(IngotBatch) widened = NULL;
    INGOT_TRY(ingot_work_conform(log->work, entries, log->times, &widened));
    const IngotColumn *times = ingot_batch_column(widened, 0);
    const IngotColumn *deleted = ingot_batch_coded(entries, log->deleted);
    for (size_t row = 0; row < times->rows; row++) {
        if (!ingot_column_is_null(deleted, row) && ingot_column_int(deleted, row)) {
            Closing *closing =
                g_tree_lookup(log->by_time, &(int64_t){ingot_column_int(times, row)});
            if (closing) {
                closing->published++;
            }
        }
    }
    return NULL;
}

/* A log whose time has another name or a type that does not widen tells nothing. */
static IngotError *count_published(const Closings *closings, IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(ingot_work_published_state(work, CHANGES_STATE, &table));
    if (!table) {
        return NULL;
    }
    const IngotSchema *schema = ingot_table_schema(table);
    IngotType type = ingot_schema_type(plan->entry, plan->key.count);
    g_autoptr(IngotSchema) times = ingot_schema_new();
    ingot_schema_add(times, ingot_schema_name(plan->entry, plan->key.count), type);
    Log log = {closings->by_time,
               ingot_schema_find(schema, ingot_schema_name(plan->entry, plan->key.count)),
               ingot_schema_find(schema, ingot_schema_name(plan->entry, plan->deleted)), times,
               work};
    IngotType wider;
    if (log.time == INGOT_NO_COLUMN ||
        !ingot_type_widen(ingot_schema_type(schema, log.time), type, &wider) ||
        !ingot_type_equal(wider, type)) {
        return NULL;
    }
    g_autoptr(IngotScan) scan = ingot_scan_new(table);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        if (i != log.time && i != log.deleted) {
            ingot_scan_skip_column(scan, i);
        }
    }
    size_t parts = 0;
    INGOT_TRY(ingot_scan_open(scan, &parts));
    for (size_t part = 0; part < parts; part++) {
        INGOT_TRY(ingot_scan_read(scan, part, ingot_work_batch_rows(work), count_deletions, &log));
    }
    return NULL;
}

IngotError *closings_judge(const Closings *closings, IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    const Shared *shared = ingot_work_shared(work);
    if (shared->snapshots->len == 0) {
        return NULL; /* with no rows, nothing was counted or changed */
    }
    /* An ordinary night has no need of the published log. */
    g_autoptr(IngotError) suspicion = find_objection(closings, plan);
    if (suspicion) {
        INGOT_TRY(count_published(closings, work));
    }
    ingot_work_object(work, find_objection(closings, plan));
    return NULL;
}
