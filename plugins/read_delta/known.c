/* Rows are known by their digests, since the files that had them may be vacuumed. Of equal rows,
 * the first that waits is the first to be found. Both sides wait in spools, which are split until
 * the rows that have gone fit in memory. */
#include "position.h"

#include <ingot/kit/keys.h>
#include <ingot/kit/partitions.h>
#include <string.h>

/* A part that is still too large then is made of equal rows, which no split would part. */
#define DEEPEST_SPLIT 3

enum {
    LOW,
    HIGH,
    FILE_NUMBER,
    ORIGIN, /* of a row that is offered: its place in its file */
    FIELDS
};

struct Known {
    IngotWork *work;
    IngotSchema *schema;
    IngotWriter *writer;
    GHashTable *released; /* the numbers of files */
    GHashTable *found;    /* the DeltaMarks of the files that are offered, by their numbers */
    IngotSpool *gone, *offered;
    GArray *missing;
};

IngotError *known_open(IngotWork *work, Known **result)
{
    static const char *const NAMES[FIELDS] = {"low", "high", "file", "origin"};
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < FIELDS; i++) {
        ingot_schema_add(schema, NAMES[i], ingot_type(INGOT_INT));
    }
    IngotWriter *writer = NULL;
    INGOT_TRY(ingot_work_state(work, "delta_rows", schema, &writer));
    if (writer) {
        *result = g_new(Known, 1);
        **result = (Known){work,
                           g_steal_pointer(&schema),
                           writer,
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new(NULL, NULL),
                           ingot_spool_new(),
                           ingot_spool_new(),
                           g_array_new(false, false, sizeof(int64_t))};
    }
    return NULL;
}

void known_free(Known *known)
{
    if (known) {
        ingot_schema_unref(known->schema);
        g_hash_table_unref(known->released);
        g_hash_table_unref(known->found);
        ingot_spool_free(known->gone);
        ingot_spool_free(known->offered);
        g_array_unref(known->missing);
        g_free(known);
    }
}

void known_clear(Known *known)
{
    ingot_writer_clear(known->writer);
}

/* ---- Rows whose files have gone ---- */

static IngotColumn *ints_new(size_t rows)
{
    return ingot_column_new(ingot_type(INGOT_INT), rows, 0);
}

static IngotError *stop_if_cancelled(const Known *known)
{
    return ingot_work_cancelled(known->work) ? ingot_error("the run has stopped") : NULL;
}

static IngotError *release_rows(const IngotBatch *read, void *context)
{
    Known *known = context;
    ingot_autofree uint32_t *chosen = ingot_alloc(ingot_batch_rows(read) * sizeof *chosen);
    g_autoptr(IngotColumn) files = ingot_column_flatten(ingot_batch_coded(read, FILE_NUMBER));
    size_t count = 0;
    for (uint32_t row = 0; row < files->rows; row++) {
        chosen[count] = row;
        count +=
            g_hash_table_contains(known->released, GSIZE_TO_POINTER(ingot_column_ints(files)[row]));
    }
    g_autoptr(IngotBatch) batch = ingot_batch_take(read, chosen, count);
    ingot_writer_delete(known->writer, ingot_column_ints(ingot_batch_column(batch, FIELDS)), count,
                        false);
    g_autoptr(IngotBatch) entries = ingot_batch_extend(batch, known->schema);
    INGOT_TRY(ingot_spool_add(known->gone, 0, entries));
    return stop_if_cancelled(known);
}

IngotError *known_release(Known *known, const GArray *numbers)
{
    if (numbers->len == 0) {
        return NULL;
    }
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "file", ingot_type(INGOT_INT));
    g_autoptr(IngotBatch) keys = ingot_batch_new(schema, numbers->len);
    IngotColumn *files = ints_new(numbers->len);
    for (guint i = 0; i < numbers->len; i++) {
        ingot_column_ints(files)[i] = g_array_index(numbers, int64_t, i);
        g_hash_table_add(known->released, GSIZE_TO_POINTER(ingot_column_ints(files)[i]));
    }
    ingot_batch_set(keys, 0, files);
    g_autoptr(IngotScan) scan = ingot_scan_new(ingot_writer_base(known->writer));
    ingot_scan_skip_origins(scan);
    ingot_scan_add_row_ids(scan);
    ingot_scan_hint_keys(scan, (size_t[]){FILE_NUMBER}, keys);
    size_t parts = 0;
    INGOT_TRY(ingot_scan_open(scan, &parts));
    for (size_t part = 0; part < parts; part++) {
        INGOT_TRY(
            ingot_scan_read(scan, part, ingot_work_batch_rows(known->work), release_rows, known));
    }
    return NULL;
}

/* ---- Rows of new files ---- */

/* The origins are left to set. */
static IngotBatch *entries_of(const Known *known, const DeltaFile *file, int64_t number,
                              const IngotBatch *batch)
{
    size_t rows = ingot_batch_rows(batch);
    ingot_autofree DeltaDigest *digests = delta_digests(file->root, batch);
    IngotColumn *columns[ORIGIN] = {ints_new(rows), ints_new(rows), ints_new(rows)};
    for (size_t row = 0; row < rows; row++) {
        ingot_column_ints(columns[LOW])[row] = (int64_t)digests[row];
        ingot_column_ints(columns[HIGH])[row] = (int64_t)(digests[row] >> 64);
        ingot_column_ints(columns[FILE_NUMBER])[row] = number;
    }
    IngotBatch *entries = ingot_batch_new(known->schema, rows);
    for (size_t i = 0; i < ORIGIN; i++) {
        ingot_batch_set(entries, i, columns[i]);
    }
    return entries;
}

IngotError *known_offer(Known *known, const DeltaFile *file, int64_t number,
                        const IngotBatch *batch, uint64_t before, DeltaMarks *found)
{
    g_hash_table_insert(known->found, GSIZE_TO_POINTER(number), found);
    g_autoptr(IngotBatch) entries = entries_of(known, file, number, batch);
    IngotColumn *places = ints_new(ingot_batch_rows(batch));
    for (size_t row = 0; row < places->rows; row++) {
        ingot_column_ints(places)[row] = (int64_t)(before + row);
    }
    ingot_batch_set(entries, ORIGIN, places);
    g_autoptr(IngotBatch) live = delta_marks_take(&file->deleted, false, entries, before);
    INGOT_TRY(ingot_spool_add(known->offered, 0, live));
    return stop_if_cancelled(known);
}

IngotError *known_add(Known *known, size_t task, const DeltaFile *file, int64_t number,
                      const IngotBatch *batch, IngotColumn *origins, const DeltaMarks *skipped,
                      uint64_t before)
{
    g_autoptr(IngotBatch) entries = entries_of(known, file, number, batch);
    ingot_batch_set(entries, ORIGIN, origins);
    g_autoptr(IngotBatch) added = delta_marks_take(skipped, false, entries, before);
    return ingot_writer_append(known->writer, (uint64_t)(task + 1) << INGOT_SEQUENCE_BITS, added);
}

/* ---- Pairing ---- */

/* The gone rows of one part. */
typedef struct {
    IngotKeyTable *digests;
    size_t count;
    int64_t *origins; /* 0 once it is found */
    uint32_t *nexts;  /* with the same digest, or INGOT_NO_ROW */
    uint32_t *firsts; /* likewise, for each of `digests` */
} Waiting;

static void waiting_clear(Waiting *waiting)
{
    ingot_key_table_free(waiting->digests);
    ingot_free(waiting->origins);
    ingot_free(waiting->nexts);
    ingot_free(waiting->firsts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Waiting, waiting_clear)

static IngotError *waiting_load(Waiting *waiting, IngotSpool *gone)
{
    size_t rows = ingot_spool_rows(gone);
    if (rows >= INGOT_NO_ROW) {
        return ingot_error("one commit rewrites over 2^32 equal rows");
    }
    IngotType types[] = {ingot_type(INGOT_INT), ingot_type(INGOT_INT)};
    waiting->digests = ingot_key_table_new(types, G_N_ELEMENTS(types));
    waiting->origins = ingot_alloc(rows * sizeof *waiting->origins);
    waiting->nexts = ingot_alloc(rows * sizeof *waiting->nexts);
    for (size_t i = 0; i < ingot_spool_count(gone); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_take(gone, i, &batch));
        const IngotColumn *room[FILE_NUMBER];
        /* Until all are in, `nexts` holds the numbers of the digests. */
        ingot_key_table_add(waiting->digests, ingot_keys_of(batch, NULL, FILE_NUMBER, room),
                            waiting->nexts + waiting->count);
        memcpy(waiting->origins + waiting->count, ingot_batch_column(batch, ORIGIN)->values,
               ingot_batch_rows(batch) * sizeof *waiting->origins);
        waiting->count += ingot_batch_rows(batch);
    }
    size_t bytes = ingot_key_table_count(waiting->digests) * sizeof *waiting->firsts;
    waiting->firsts = memset(ingot_alloc(bytes), 0xFF, bytes);
    for (size_t row = rows; row-- > 0;) {
        uint32_t *first = &waiting->firsts[waiting->nexts[row]];
        waiting->nexts[row] = *first;
        *first = row;
    }
    return NULL;
}

static IngotError *move_found(Known *known, Waiting *waiting, const IngotBatch *offered)
{
    size_t rows = ingot_batch_rows(offered);
    ingot_autofree uint32_t *ids = ingot_alloc(rows * sizeof *ids);
    const IngotColumn *room[FILE_NUMBER];
    ingot_key_table_find(waiting->digests, ingot_keys_of(offered, NULL, FILE_NUMBER, room), ids);
    const int64_t *files = ingot_column_ints(ingot_batch_column(offered, FILE_NUMBER));
    const int64_t *places = ingot_column_ints(ingot_batch_column(offered, ORIGIN));
    IngotColumn *origins = ints_new(rows);
    DeltaMarks *found = NULL;
    for (size_t row = 0; row < rows; row++) {
        if (row == 0 || files[row] != files[row - 1]) {
            found = g_hash_table_lookup(known->found, GSIZE_TO_POINTER(files[row]));
        }
        uint32_t first = ids[row] == INGOT_NO_ROW ? INGOT_NO_ROW : waiting->firsts[ids[row]];
        if (first != INGOT_NO_ROW) {
            ingot_column_ints(origins)[row] = waiting->origins[first];
            waiting->origins[first] = 0;
            waiting->firsts[ids[row]] = waiting->nexts[first];
            delta_mark(found, (uint64_t)places[row]);
        }
        ids[row] = first;
    }
    g_autoptr(IngotBatch) entries = ingot_batch_extend(offered, known->schema);
    ingot_batch_set(entries, ORIGIN, origins);
    g_autoptr(IngotBatch) moved = ingot_batch_take_found(entries, ids);
    return ingot_writer_append(known->writer, 0, moved);
}

static IngotError *split(IngotSpool *spool, IngotPartitions *parts)
{
    for (size_t i = 0; i < ingot_spool_count(spool); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_take(spool, i, &batch));
        INGOT_TRY(ingot_partitions_add_by(parts, 0, 0, batch, NULL, FILE_NUMBER));
    }
    return ingot_partitions_finish(parts);
}

static IngotError *pair(Known *known, IngotSpool *gone, IngotSpool *offered, unsigned depth)
{
    if (depth < DEEPEST_SPLIT && !ingot_partition_fits(known->work, ingot_spool_bytes(gone))) {
        g_autoptr(IngotPartitions) gone_parts = ingot_partitions_new(1, depth);
        g_autoptr(IngotPartitions) offered_parts = ingot_partitions_new(1, depth);
        INGOT_TRY(split(gone, gone_parts));
        INGOT_TRY(split(offered, offered_parts));
        for (size_t i = 0; i < INGOT_PARTITIONS; i++) {
            INGOT_TRY(pair(known, ingot_partitions_spool(gone_parts, i),
                           ingot_partitions_spool(offered_parts, i), depth + 1));
        }
        return NULL;
    }
    g_auto(Waiting) waiting = {0};
    INGOT_TRY(waiting_load(&waiting, gone));
    for (size_t i = 0; i < ingot_spool_count(offered); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_take(offered, i, &batch));
        INGOT_TRY(move_found(known, &waiting, batch));
    }
    for (size_t row = 0; row < waiting.count; row++) {
        g_array_append_vals(known->missing, &waiting.origins[row], waiting.origins[row] != 0);
    }
    return stop_if_cancelled(known);
}

IngotError *known_pair(Known *known)
{
    return pair(known, known->gone, known->offered, 0);
}

const GArray *known_missing(const Known *known)
{
    return known->missing;
}
