/* Rewrites small and partly deleted row groups. Rows keep their order, ids, versions and origins,
 * so no reader can tell. */
#include "lake/table.h"

#define SMALL_ROWS (GROUP_ROWS / 4)
#define SMALL_BYTES ((int64_t)256 << 10)
#define SMALL_PARTS 12 /* side by side, before an ordinary write joins them */

typedef struct {
    Packer *packer;
    GArray *parts;
    Pile pile;
    size_t renames;
} Rewrite;

static size_t live_rows(const Part *part)
{
    return part->rows - part->deleted;
}

/* Few rows are not small if they are wide. */
static bool is_small(const Part *part)
{
    const IngotValue *file = part->segment->reference;
    double row_bytes =
        (double)ingot_value_get_int(file, "size") / (double)ingot_value_get_int(file, "rows");
    return live_rows(part) < SMALL_ROWS && (double)live_rows(part) * row_bytes < SMALL_BYTES;
}

static void mark_small_runs(const IngotTable *table, size_t least, bool *due)
{
    for (size_t first = 0, end = 0; first < table->parts->len; first = ++end) {
        while (end < table->parts->len && is_small(table_part(table, end))) {
            end++;
        }
        for (size_t i = first; end - first >= least && i < end; i++) {
            due[i] = true;
        }
    }
}

/* In an object store each file costs a request, however full its row groups are. */
static void mark_small_files(const IngotTable *table, bool *due)
{
    int64_t small = (int64_t)packer_segment_bytes() / 4;
    for (size_t first = 0, end = 0; first < table->parts->len; first = ++end) {
        size_t files = 0;
        for (const Segment *last = NULL; end < table->parts->len; end++) {
            const Segment *segment = table_part(table, end)->segment;
            if (ingot_value_get_int(segment->reference, "size") >= small) {
                break;
            }
            files += segment != last;
            last = segment;
        }
        for (size_t i = first; files >= SMALL_PARTS && i < end; i++) {
            due[i] = true;
        }
    }
}

/* A file goes only with the last of its row groups, so those that hold on to much else move. */
static void mark_stragglers(const IngotTable *table, bool fully, bool *due)
{
    g_autoptr(GHashTable) staying = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < table->parts->len; i++) {
        const Part *part = table_part(table, i);
        size_t rows = GPOINTER_TO_SIZE(g_hash_table_lookup(staying, part->segment));
        rows += due[i] ? 0 : part->rows;
        g_hash_table_insert(staying, part->segment, GSIZE_TO_POINTER(rows));
    }
    for (size_t i = 0; i < table->parts->len; i++) {
        const Segment *segment = table_part(table, i)->segment;
        size_t rows = (size_t)ingot_value_get_int(segment->reference, "rows");
        due[i] |=
            GPOINTER_TO_SIZE(g_hash_table_lookup(staying, segment)) < (fully ? rows : rows / 2);
    }
}

static int64_t hidden_value(const IngotBatch *batch, Hidden column, size_t row)
{
    size_t own = ingot_schema_count(ingot_batch_schema(batch)) - HIDDEN_COUNT;
    return ingot_column_int(ingot_batch_coded(batch, own + column), row);
}

static IngotError *pack_pile(Rewrite *rewrite)
{
    const GPtrArray *batches = rewrite->pile.batches;
    if (!batches) {
        return NULL;
    }
    const IngotBatch *last = batches->pdata[batches->len - 1];
    Part part = {
        .first_id = hidden_value(batches->pdata[0], HIDDEN_ROW_ID, 0),
        .last_id = hidden_value(last, HIDDEN_ROW_ID, ingot_batch_rows(last) - 1),
        .first_version = hidden_value(batches->pdata[0], HIDDEN_VERSION, 0),
        .last_version = hidden_value(last, HIDDEN_VERSION, ingot_batch_rows(last) - 1),
        .renames = rewrite->renames,
    };
    IngotError *error = pile_pack(&rewrite->pile, rewrite->packer, &part);
    g_array_append_val(rewrite->parts, part);
    return error;
}

static IngotError *rewrite_batch(const IngotBatch *batch, void *context)
{
    Rewrite *rewrite = context;
    pile_add(&rewrite->pile, ingot_batch_ref(batch));
    return pile_is_full(&rewrite->pile, 1) ? pack_pile(rewrite) : NULL;
}

static IngotError *rewrite_parts(const IngotTable *table, const bool *due, Rewrite *rewrite)
{
    for (size_t i = 0; i < table->parts->len; i++) {
        Part part = *table_part(table, i);
        if (!due[i]) {
            INGOT_TRY(pack_pile(rewrite));
            segment_ref(part.segment);
            g_array_append_val(rewrite->parts, part);
        } else if (live_rows(&part)) {
            g_autoptr(IngotScan) scan = scan_new_stored(table, i, i + 1);
            INGOT_TRY(scan_read_all(scan, rewrite_batch, rewrite));
        }
    }
    INGOT_TRY(pack_pile(rewrite));
    return packer_flush(rewrite->packer);
}

/* `*purged` tells whether deleted rows went. */
static IngotError *compact(IngotTable *table, Store *store, bool fully, bool *rewritten,
                           bool *purged)
{
    g_autofree bool *due = g_new0(bool, table->parts->len + 1);
    for (size_t i = 0; i < table->parts->len; i++) {
        const Part *part = table_part(table, i);
        due[i] = part->deleted > (fully ? 0 : part->rows / 4);
        due[i] |= fully && part->renames < ingot_value_count(table->renames);
    }
    mark_small_runs(table, fully ? 2 : SMALL_PARTS, due);
    if (store_remote(store)) {
        mark_small_files(table, due);
    }
    mark_stragglers(table, fully, due);
    *rewritten = *purged = false;
    for (size_t i = 0; i < table->parts->len; i++) {
        *rewritten |= due[i];
        *purged |= due[i] && table_part(table, i)->deleted;
    }
    if (!*rewritten) {
        return NULL;
    }
    g_autofree char *folder = table_folder(table->name);
    g_autoptr(Packer) packer = packer_new(store, folder, table->schema, table->index);
    Rewrite rewrite = {
        .packer = packer, .parts = parts_new(), .renames = ingot_value_count(table->renames)};
    IngotError *error = rewrite_parts(table, due, &rewrite);
    pile_clear(&rewrite.pile);
    g_array_unref(table->parts);
    table->parts = rewrite.parts;
    return error;
}

IngotError *table_finish(IngotTable *table, Store *store, Mask *deleted)
{
    bool rewritten = false;
    bool purged = false;
    INGOT_TRY(compact(table, store, false, &rewritten, &purged));
    INGOT_TRY(table_store_deletions(table, store, purged ? NULL : deleted));
    return table_seal(table, store);
}

IngotError *table_compact_fully(IngotTable *table, Store *store, bool *rewritten)
{
    bool purged = false;
    INGOT_TRY(compact(table, store, true, rewritten, &purged));
    INGOT_TRY(purged ? table_store_deletions(table, store, NULL) : NULL);
    return *rewritten ? table_seal(table, store) : NULL;
}
