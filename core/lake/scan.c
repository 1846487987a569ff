/* Scans: which parts of a table may hold the wanted rows, and those rows as batches. */
#include "lake/key_hint.h"

#define READ_ALL_ROWS 8192
#define PARTS_AHEAD ((size_t)32) /* that an object store is asked for early */

typedef struct {
    bool used;
    Ids list;
    IdSet set;
} Filter;

struct IngotScan {
    IngotTable *table;
    IngotTable *newer;
    size_t first_part;
    size_t end_part;
    bool *skipped;
    bool origins;
    bool row_ids;
    bool stored;
    int64_t after_version;
    int64_t through_version;
    int64_t first_id;
    int64_t last_id;
    Filter only_ids;
    Filter only_origins;
    int64_t first_origin;
    int64_t last_origin; /* 0: no such filter */
    GPtrArray *hints;    /* a row must pass each */
    KeyHint *keys;       /* the one that ingot_scan_hint_keys adds to */
    GArray *ranges;
    pthread_mutex_t key_lock;
    /* Set by ingot_scan_open. */
    IngotSchema *schema;
    GPtrArray *parts;
    bool is_remote;
    /* Under `key_lock`: the parts before these have had their directories and chunks asked for. */
    size_t directories_asked;
    size_t chunks_asked;
};

static void filter_clear(Filter *filter)
{
    ids_clear(&filter->list);
    id_set_clear(&filter->set);
    *filter = (Filter){0};
}

IngotScan *ingot_scan_new(const IngotTable *table)
{
    IngotScan *scan = g_new0(IngotScan, 1);
    scan->table = ingot_table_ref(table);
    scan->end_part = table->parts->len;
    scan->skipped = g_new0(bool, ingot_schema_count(table->schema) + 1);
    scan->origins = true;
    scan->after_version = INT64_MIN;
    scan->through_version = INT64_MAX;
    scan->last_id = INT64_MAX;
    scan->ranges = g_array_new(false, false, sizeof(Range));
    g_array_set_clear_func(scan->ranges, (GDestroyNotify)range_clear);
    scan->hints = g_ptr_array_new_with_free_func((GDestroyNotify)key_hint_free);
    scan->parts = g_ptr_array_new();
    pthread_mutex_init(&scan->key_lock, NULL);
    return scan;
}

IngotScan *ingot_scan_new_removed(const IngotTable *older, const IngotTable *newer)
{
    IngotScan *scan = ingot_scan_new(older);
    scan->newer = ingot_table_ref(newer);
    scan->after_version = newer->numbers.retired; /* retired rows still count downstream */
    return scan;
}

IngotScan *scan_new_stored(const IngotTable *table, size_t first_part, size_t end_part)
{
    IngotScan *scan = ingot_scan_new(table);
    scan->first_part = first_part;
    scan->end_part = end_part;
    scan->stored = true;
    return scan;
}

void ingot_scan_free(IngotScan *scan)
{
    if (!scan) {
        return;
    }
    ingot_table_unref(scan->table);
    ingot_table_unref(scan->newer);
    ingot_schema_unref(scan->schema);
    filter_clear(&scan->only_ids);
    filter_clear(&scan->only_origins);
    g_ptr_array_unref(scan->hints);
    g_array_unref(scan->ranges);
    g_ptr_array_unref(scan->parts);
    pthread_mutex_destroy(&scan->key_lock);

    g_free(scan->skipped);
    g_free(scan);
}

const IngotTable *scan_table(const IngotScan *scan)
{
    return scan->table;
}

void ingot_scan_skip_column(IngotScan *scan, size_t column)
{
    scan->skipped[column] = true;
}

void ingot_scan_skip_origins(IngotScan *scan)
{
    scan->origins = false;
}

void ingot_scan_add_row_ids(IngotScan *scan)
{
    scan->row_ids = true;
}

void ingot_scan_only_added(IngotScan *scan, int64_t after_version, int64_t through_version)
{
    scan->after_version = MAX(scan->after_version, after_version);
    scan->through_version = through_version;
}

static void filter_set(Filter *filter, const int64_t *items, size_t count)
{
    filter_clear(filter);
    filter->used = true;
    ids_append(&filter->list, items, count);
}

void ingot_scan_only_row_ids(IngotScan *scan, const int64_t *row_ids, size_t count)
{
    filter_set(&scan->only_ids, row_ids, count);
}

void ingot_scan_only_origins(IngotScan *scan, const int64_t *origins, size_t count)
{
    filter_set(&scan->only_origins, origins, count);
}

void scan_only_row_ids_from(IngotScan *scan, int64_t first)
{
    scan->first_id = first;
    scan->first_part = table_find_part(scan->table, first);
}

void scan_only_origins_between(IngotScan *scan, int64_t first, int64_t last)
{
    scan->first_origin = first;
    scan->last_origin = last;
}

static IngotColumn *range_end(const IngotColumn *end)
{
    return end && !ingot_column_is_null(end, 0) ? ingot_column_ref(end) : NULL;
}

void ingot_scan_hint_range(IngotScan *scan, size_t column, const IngotColumn *low,
                           const IngotColumn *high)
{
    Range range = {.column = column, .low = range_end(low), .high = range_end(high)};
    if (range.low || range.high) {
        g_array_append_val(scan->ranges, range);
    }
}

static bool is_indexed_by(const IngotTable *table, size_t column)
{
    const char *name = ingot_value_text(ingot_value_item(table->index, 0));
    return ingot_value_count(table->index) == 1 && ingot_schema_find(table->schema, name) == column;
}

void ingot_scan_hint_keys(IngotScan *scan, const size_t *columns, const IngotBatch *keys)
{
    size_t count = ingot_schema_count(ingot_batch_schema(keys));
    HOLD(&scan->key_lock);
    if (!scan->keys && count) {
        scan->keys = key_hint_new(columns, count);
        g_ptr_array_add(scan->hints, scan->keys);
    }
    if (scan->keys && key_hint_is_on(scan->keys, columns, count)) {
        g_autofree const IngotColumn **values = g_new(const IngotColumn *, count);
        for (size_t i = 0; i < count; i++) {
            values[i] = ingot_batch_coded(keys, i);
        }
        key_hint_add(scan->keys, values, is_indexed_by(scan->table, columns[0]));
    }
}

bool scan_hint_values(IngotScan *scan, size_t column, const IngotColumn *values)
{
    Range range;
    if (values->rows > ingot_table_rows(scan->table) / 2) {
        return false;
    }
    IngotSpread spread = table_spread(scan->table, column);
    if (range_of_values(column, values, &range)) {
        bool worthwhile = range_is_worthwhile(&range, spread);
        g_array_append_val(scan->ranges, range);
        g_array_set_size(scan->ranges, scan->ranges->len - !worthwhile);
        return worthwhile;
    }
    if ((double)values->rows > spread.distinct / 2) {
        return false;
    }
    KeyHint *hint = key_hint_new(&column, 1);
    key_hint_add(hint, &values, is_indexed_by(scan->table, column));
    g_ptr_array_add(scan->hints, hint);
    return true;
}

/* The same row group in the newer version, or NULL if it was rewritten or is gone. */
static const Part *newer_twin(const IngotScan *scan, const Part *part)
{
    size_t index = table_find_part(scan->newer, part->first_id);
    const Part *twin = index < scan->newer->parts->len ? table_part(scan->newer, index) : NULL;
    return twin && twin->first_id == part->first_id && twin->last_id == part->last_id &&
                   twin->rows == part->rows
               ? twin
               : NULL;
}

static bool may_hold_by_layout(const IngotScan *scan, const Part *part)
{
    const Part *twin = scan->newer ? newer_twin(scan, part) : NULL;
    return part->last_version > scan->after_version &&
           part->first_version <= scan->through_version &&
           !(twin && twin->deleted <= part->deleted) &&

           (!scan->only_ids.used ||
            ids_between(&scan->only_ids.list, part->first_id, part->last_id).count);
}

static uint64_t rows_wanted(const IngotScan *scan, const Part *part)
{
    if (!part->segment || !may_hold_by_layout(scan, part)) {
        return 0;
    }
    const Part *twin = scan->newer ? newer_twin(scan, part) : NULL;
    return (twin ? twin->deleted : part->rows) - part->deleted;
}

static uint64_t rows_in_parts(const IngotScan *scan)
{
    uint64_t rows = 0;
    for (size_t i = scan->first_part; i < scan->end_part; i++) {
        rows += rows_wanted(scan, table_part(scan->table, i));
    }
    return rows;
}

uint64_t scan_rows_at_most(const IngotScan *scan)
{
    const Filter *filter = scan->only_ids.used ? &scan->only_ids : &scan->only_origins;
    uint64_t rows = rows_in_parts(scan);
    return filter->used ? MIN(rows, filter->list.count) : rows;
}

/* The row id that about so many of its rows come before. */
static int64_t id_after(const IngotScan *scan, uint64_t rows)
{
    for (size_t i = scan->first_part; i < scan->end_part; i++) {
        const Part *part = table_part(scan->table, i);
        uint64_t wanted = rows_wanted(scan, part);
        if (rows < wanted) {
            return part->first_id +
                   (int64_t)((uint64_t)(part->last_id - part->first_id + 1) * rows / wanted);
        }
        rows -= wanted;
    }
    return 0;
}

void scan_share(IngotScan *scan, size_t index, size_t count)
{
    uint64_t rows = rows_in_parts(scan);
    int64_t first = index ? id_after(scan, rows * index / count) : 0;
    if (index + 1 < count) {
        scan->last_id = id_after(scan, rows * (index + 1) / count) - 1;
        scan->end_part = MIN(scan->end_part, table_find_part(scan->table, scan->last_id) + 1);
    }
    if (first > scan->first_id) {
        scan_only_row_ids_from(scan, first);
    }
}

static bool may_hold_by_bounds(const IngotScan *scan, const Part *part)
{
    for (size_t i = 0; i < scan->ranges->len; i++) {
        if (!part_may_hold(scan->table, part, &g_array_index(scan->ranges, Range, i))) {
            return false;
        }
    }

    IngotType type;
    size_t column = ingot_schema_count(scan->table->schema) + HIDDEN_ORIGIN;
    const IngotValue *origins = part_column(scan->table, part, column, &type);
    int64_t least = ingot_value_get_int(origins, "min");
    int64_t most = ingot_value_get_int(origins, "max");
    return (!scan->last_origin || (least <= scan->last_origin && most >= scan->first_origin)) &&
           (!scan->only_origins.used || ids_between(&scan->only_origins.list, least, most).count);
}

IngotError *ingot_scan_open(IngotScan *scan, size_t *parts)
{
    const IngotSchema *schema = scan->table->schema;
    scan->schema = scan->stored    ? schema_with_hidden(schema)
                   : scan->row_ids ? ingot_schema_copy(schema)
                                   : ingot_schema_ref(schema);
    if (scan->row_ids) {
        ingot_schema_add(scan->schema, "_row_id", ingot_type(INGOT_INT));
    }
    bool has_bounds = scan->ranges->len || scan->only_origins.used || scan->last_origin;
    for (size_t i = scan->first_part; i < scan->end_part; i++) {
        Part *part = table_part(scan->table, i);
        scan->is_remote |= part->segment && part->segment->remote;
        if (scan->is_remote && has_bounds && may_hold_by_layout(scan, part)) {
            segment_expect_directory(part->segment);
        }
    }
    for (size_t i = scan->first_part; i < scan->end_part; i++) {
        Part *part = table_part(scan->table, i);
        bool wanted = may_hold_by_layout(scan, part);
        if (wanted && part->segment && has_bounds) {
            INGOT_TRY(segment_load(part->segment));
            wanted = may_hold_by_bounds(scan, part);
        }
        if (wanted) {
            g_ptr_array_add(scan->parts, part);
        }
    }
    for (size_t i = 0; scan->parts->len && i < scan->hints->len; i++) {
        key_hint_seal(scan->hints->pdata[i]);
    }
    if (scan->only_origins.used && scan->parts->len) {
        scan->only_origins.set = id_set_of(&scan->only_origins.list);
    }
    *parts = scan->parts->len;
    return NULL;
}

static IngotError *filter_removed(const IngotScan *scan, Reader *reader)
{
    const IngotTable *newer = scan->newer;
    if (newer_twin(scan, reader->part)) {
        g_auto(Ids) deleted = {0};
        INGOT_TRY(table_deleted(newer, reader->part, &deleted));
        return reader_filter_ids(reader, &deleted, true);
    }
    for (size_t i = table_find_part(newer, reader->part->first_id);
         i < newer->parts->len && table_part(newer, i)->first_id <= reader->part->last_id; i++) {
        g_auto(Reader) other = reader_of(newer, table_part(newer, i));
        g_autoptr(IngotColumn) alive = NULL;
        INGOT_TRY(reader_drop_deleted(&other));
        INGOT_TRY(reader_read_hidden(&other, HIDDEN_ROW_ID, &alive));
        INGOT_TRY(reader_filter_ids(reader, &(Ids){alive->values, alive->rows, 0}, false));
    }
    return NULL;
}

static IngotError *filter_rows(const IngotScan *scan, Reader *reader)
{
    if (scan->only_ids.used) {
        INGOT_TRY(reader_filter_ids(reader, &scan->only_ids.list, true));
    }
    if (scan->first_id > reader->part->first_id || scan->last_id < reader->part->last_id) {
        INGOT_TRY(reader_filter_between(reader, HIDDEN_ROW_ID, scan->first_id - 1, scan->last_id));
    }
    if (scan->newer) {
        INGOT_TRY(filter_removed(scan, reader));
    }
    INGOT_TRY(reader_filter_versions(reader, scan->after_version, scan->through_version));
    for (size_t i = 0; i < scan->hints->len; i++) {
        INGOT_TRY(key_hint_filter(scan->hints->pdata[i], reader));
    }
    if (scan->last_origin) {
        INGOT_TRY(reader_filter_between(reader, HIDDEN_ORIGIN, scan->first_origin - 1,
                                        scan->last_origin));
    }
    if (scan->only_origins.used && reader->count) {
        size_t column = ingot_schema_count(scan->table->schema) + HIDDEN_ORIGIN;
        INGOT_TRY(reader_filter_numbers(reader, column, &scan->only_origins.set));
    }
    INGOT_TRY(reader_drop_deleted(reader));
    return reader_narrow(reader, scan->ranges);
}

/* What is read for each column of the scan's schema, and then for the origins; or INGOT_NO_COLUMN.
 */
static size_t stored_column(const IngotScan *scan, size_t i)
{
    size_t own = ingot_schema_count(scan->table->schema);
    size_t count = ingot_schema_count(scan->schema);
    bool wanted = i < own      ? !scan->skipped[i]
                  : i == count ? scan->origins && !scan->stored
                               : i != own + HIDDEN_KEY_HASH;
    size_t column = i == count                  ? own + HIDDEN_ORIGIN
                    : i == own && scan->row_ids ? own + HIDDEN_ROW_ID
                                                : i;
    return wanted ? column : INGOT_NO_COLUMN;
}

/* A decoder, or NULL, for each of those. */
static IngotError *open_decoders(const IngotScan *scan, Reader *reader, GPtrArray *decoders)
{
    for (size_t i = 0; i <= ingot_schema_count(scan->schema); i++) {
        Decoder *decoder = NULL;
        if (stored_column(scan, i) != INGOT_NO_COLUMN) {
            INGOT_TRY(reader_open_column(reader, stored_column(scan, i), &decoder));
        }
        g_ptr_array_add(decoders, decoder);
    }
    return NULL;
}

static Segment *segment_at(const IngotScan *scan, size_t part)
{
    return ((const Part *)scan->parts->pdata[part])->segment;
}

/* Of those parts that share the first one's segment: what the hint reads first, or without one all
 * that the scan gives. */
static IngotError *expect_chunks(const IngotScan *scan, size_t first, size_t end,
                                 const KeyHint *hint)
{
    Segment *segment = segment_at(scan, first);
    if (!segment || !segment->remote) {
        return NULL;
    }
    INGOT_TRY(segment_load(segment));
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(IngotRange));
    for (size_t i = first; i < end; i++) {
        const Part *part = scan->parts->pdata[i];
        if (part->segment != segment) {
            continue;
        }
        for (size_t j = 0; j <= (hint ? 0 : ingot_schema_count(scan->schema)); j++) {
            size_t column =
                hint ? key_hint_first_column(hint, scan->table, part) : stored_column(scan, j);
            IngotType type;
            if (column != INGOT_NO_COLUMN) {
                description_add_chunks(part_column(scan->table, part, column, &type), ranges);
            }
        }
    }
    segment_expect(segment, ranges);
    return NULL;
}

/* Directories go twice as far ahead as chunks, whose places they give. */
static IngotError *read_ahead(IngotScan *scan, size_t part)
{
    HOLD(&scan->key_lock);
    size_t count = scan->parts->len;
    size_t from = part - MIN(part, PARTS_AHEAD); /* this worker may have overtaken others */
    for (size_t i = MAX(scan->directories_asked, from); i < MIN(part + 2 * PARTS_AHEAD, count);
         scan->directories_asked = ++i) {
        segment_expect_directory(segment_at(scan, i));
    }
    for (size_t first = MAX(scan->chunks_asked, from), end = first;
         first < MIN(part + PARTS_AHEAD, count); scan->chunks_asked = first = end) {
        while (end < count && segment_at(scan, end) == segment_at(scan, first)) {
            end++;
        }
        /* Segments that were filled side by side take turns in the table's order. */
        size_t reach = CLAMP(first + PARTS_AHEAD, end, count);
        INGOT_TRY(
            expect_chunks(scan, first, reach, scan->hints->len ? scan->hints->pdata[0] : NULL));
    }
    return NULL;
}

static IngotBatch *decode_batch(const IngotScan *scan, const GPtrArray *decoders, Selection rows)
{
    IngotBatch *batch = ingot_batch_new(scan->schema, rows.count);
    size_t count = decoders->len - 1;
    for (size_t i = 0; i < count; i++) {
        if (decoders->pdata[i]) {
            IngotType type = ingot_schema_type(scan->schema, i);
            ingot_batch_set(batch, i, decoder_read(decoders->pdata[i], rows, type));
        }
    }
    g_autoptr(IngotColumn) origins =
        decoders->pdata[count] ? decoder_read(decoders->pdata[count], rows, ingot_type(INGOT_INT))
                               : NULL;
    if (origins && (origins->form == INGOT_FLAT ||
                    (!ingot_column_is_null(origins, 0) && ingot_column_int(origins, 0)))) {
        ingot_batch_set_origins(batch, ingot_column_flatten(origins));
    }
    return batch;
}

IngotError *ingot_scan_read(IngotScan *scan, size_t part, size_t batch_rows, IngotVisit visit,
                            void *context)
{
    g_auto(Reader) reader = reader_of(scan->table, scan->parts->pdata[part]);
    if (scan->is_remote) {
        INGOT_TRY(read_ahead(scan, part));
    }
    INGOT_TRY(filter_rows(scan, &reader));
    if (!reader.count) {
        return NULL;
    }
    if (scan->is_remote && scan->hints->len) {
        INGOT_TRY(expect_chunks(scan, part, part + 1, NULL));
    }
    g_autoptr(GPtrArray) decoders = g_ptr_array_new_with_free_func((GDestroyNotify)decoder_free);
    INGOT_TRY(open_decoders(scan, &reader, decoders));
    /* However many workers are in the middle of a part, none holds a file open. */
    chunk_source_close(&reader.source);
    for (size_t first = 0, count = 0; first < reader.count; first += count) {
        count = MIN(batch_rows, reader.count - first);
        g_autoptr(IngotBatch) batch =
            decode_batch(scan, decoders, (Selection){reader.rows, first, count});
        INGOT_TRY(visit(batch, context));
    }
    return NULL;
}

IngotError *scan_read_all(IngotScan *scan, IngotVisit visit, void *context)
{
    size_t parts = 0;
    INGOT_TRY(ingot_scan_open(scan, &parts));
    for (size_t part = 0; part < parts; part++) {
        INGOT_TRY(ingot_scan_read(scan, part, READ_ALL_ROWS, visit, context));
    }
    return NULL;
}
