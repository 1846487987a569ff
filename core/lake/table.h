/* The inside of a table version: its row groups in order, and the rows deleted from them.
 *
 * A row gets an id and a version when it is added, and keeps both for good. Ids rise in the table's
 * order and are never used again, so two versions are compared by their ids alone. */
#ifndef LAKE_TABLE_H
#define LAKE_TABLE_H

#include "lake/lake.h"
#include "lake/mask.h"
#include "lake/segment.h"

#include <ingot/planning.h>

#define GROUP_ROWS 65536

/* A row group's place in a table. */
typedef struct {
    Segment *segment; /* NULL in a table in memory */
    size_t group;
    size_t rows;
    size_t deleted;
    int64_t first_id;
    int64_t last_id;
    int64_t first_version;
    int64_t last_version;
    size_t renames; /* how many of the table's had been made when it was written */
} Part;

/* Only its maker changes one, before it is staged. */
struct IngotTable {
    char *name;
    IngotSchema *schema;
    TableNumbers numbers;
    char *stamp;
    char *operation;
    Notes notes;
    IngotValue *index;   /* the names of its key columns, or NULL */
    IngotValue *renames; /* of columns, oldest first: `from`, and `to` unless it was dropped */
    /* What `renamed_from` has changed. `columns`: as `renames`, but kept for good. `tables`, oldest
     * first: its `name` up to version `through`, and the `first` version that it had under the
     * next. */
    IngotValue *formerly;
    bool dropped;
    bool new_version; /* it is staged as one */
    bool new_notes;
    GArray *parts;
    GPtrArray *deletions;    /* segments of sorted row ids */
    IngotValue *layout_file; /* where parts and deletions are listed, if not in the entry */
    IngotBatch *memory;
    pthread_mutex_t lock;
    bool deleted_known;
    Mask deleted; /* loaded when it is first needed */
};

static inline Part *table_part(const IngotTable *table, size_t index)
{
    return &g_array_index(table->parts, Part, index);
}

IngotTable *table_new(const char *name, const IngotSchema *schema);
IngotTable *table_copy(const IngotTable *table);
/* Gives it a new stamp, and the next number unless it is already staged as a new version. */
void table_begin_version(IngotTable *table, const char *operation);
void table_set_schema(IngotTable *table, const IngotSchema *schema);
void table_remove_rows(IngotTable *table); /* all of them, and counts nothing */
GArray *parts_new(void);                   /* releases their segments */
/* The first part whose last id is at least `row_id`; there may be none. */
size_t table_find_part(const IngotTable *table, int64_t row_id);
char *table_folder(const char *name);

/* renames.c. The first two tell whether they changed it: it must have `from` and lack `to`. */
bool table_rename_column(IngotTable *table, const char *from, const char *to);
/* Gives its columns the names that `renamed_from` has given them in a later version. */
bool table_follow_renames(IngotTable *table, const IngotTable *later);
const char *table_first_name(const IngotTable *table, const char *column);
bool table_was_called(const IngotTable *table, const char *name);

/* entry.c: a table to and from its entry in a commit. */
IngotError *table_seal(IngotTable *table, Store *store); /* after its parts have changed */
void table_to_entry(const IngotTable *table, Entry *entry);
/* `segments` maps files to the segments met so far, so that versions share their directories. */
IngotError *table_from_entry(const Store *store, GHashTable *segments, const Entry *entry,
                             IngotTable **table);
/* The references of the entry's files, as a list. */
IngotError *entry_files(const Store *store, const Entry *entry, IngotValue **files);

/* deletions.c */
/* Appends the ids in the part's range that the table has deleted. */
IngotError *table_deleted(const IngotTable *table, const Part *part, Ids *deleted);
/* Marks `ids` as deleted; those that were not already are `added`. */
IngotError *table_delete(IngotTable *table, const Mask *ids, Mask *added);
IngotError *table_lacks_rows(const IngotTable *table);
/* Stores what table_delete has `added`, and may add to it; with NULL all that compaction has left.
 */
IngotError *table_store_deletions(IngotTable *table, Store *store, Mask *added);

/* compact.c. Both leave the table ready to be staged. */
/* Compacts what is due after a write, and stores the ids that it `deleted`. */
IngotError *table_finish(IngotTable *table, Store *store, Mask *deleted);
IngotError *table_compact_fully(IngotTable *table, Store *store, bool *rewritten);

/* scan.c: a scan of some parts whose batches have the hidden columns too. */
IngotScan *scan_new_stored(const IngotTable *table, size_t first_part, size_t end_part);
const IngotTable *scan_table(const IngotScan *scan);
/* As ingot_scan_hint_keys for one column, but a row must pass each call's hint. False if the values
 * are too many to be of use. */
bool scan_hint_values(IngotScan *scan, size_t column, const IngotColumn *values);
/* Exact filters, as ingot_scan_only_origins. */
void scan_only_row_ids_from(IngotScan *scan, int64_t first);
void scan_only_origins_between(IngotScan *scan, int64_t first, int64_t last);
/* A bound on the stored rows that it gives, by its exact filters. */
uint64_t scan_rows_at_most(const IngotScan *scan);
/* Keeps one of `count` stretches of about equal length. Hints do not move them. */
void scan_share(IngotScan *scan, size_t index, size_t count);
IngotError *scan_read_all(IngotScan *scan, IngotVisit visit, void *context); /* opens it too */

/* spread.c */
IngotSpread table_spread(const IngotTable *table, size_t column);

/* scan_whole.c */
/* Reads a scan of `table`, which is consumed, with one column or INGOT_NO_COLUMN. */
IngotError *scan_column(const IngotTable *table, IngotScan *scan, size_t column, IngotVisit visit,
                        void *context);
/* These consume a scan of `table`, and add to the list or the count. */
IngotError *scan_origins(const IngotTable *table, IngotScan *scan, Ids *origins);
IngotError *scan_count(const IngotTable *table, IngotScan *scan, uint64_t *count);
IngotError *scan_collect(const IngotTable *table, IngotScan *scan, IngotBatch **rows);
/* The rows that a later version has taken out and put in, each as one batch. */
IngotError *scan_changes(const IngotTable *before, const IngotTable *after, IngotBatch **removed,
                         IngotBatch **added);
void add_origins(const IngotBatch *batch, Ids *origins); /* all but 0; `batch` may be NULL */
const int64_t *batch_row_ids(const IngotBatch *batch);   /* after ingot_scan_add_row_ids */

/* The rows that a version added from one load. */
typedef struct {
    int64_t version;
    int64_t load;
} TableLoad;

/* Adds those that the table holds of the versions past `after`, by version and then by load. Unless
 * `by_load`, there is one for each version, with 0 for its load. */
IngotError *lake_table_loads(const IngotTable *table, int64_t after, bool by_load, GArray *loads);

/* Batches that wait to become a row group. */
typedef struct {
    GPtrArray *batches;
    size_t rows;
    size_t bytes;
} Pile;

void pile_add(Pile *pile, IngotBatch *batch); /* consumed */
size_t pile_full_bytes(void);
bool pile_is_full(const Pile *pile, double share);
void pile_clear(Pile *pile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pile, pile_clear)
/* Empties it into a row group, and sets the part's segment, group and rows. */
IngotError *pile_pack(Pile *pile, Packer *packer, Part *part);

#endif
