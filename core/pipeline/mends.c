/* Rejected rows that were mended or dismissed by hand. The table that holds them as they arrived
 * stays as it is; the record of the changed cells is laid over it whenever it is read. */
#include "flow/parts.h"
#include "pipeline/kept.h"

#include <ingot/zone.h>

#define MENDS "mends"

enum {
    COLUMN,
    WAS,
    IS,
    BY,
    AT,
    EDITION,
    ORIGIN
};

#define SCHEMA "column, was, is, by, at timestamp, edition int, origin int"

void mends_free(Mends *mends)
{
    if (mends) {
        g_array_unref(mends->items);
        ids_clear(&mends->origins);
        id_set_clear(&mends->set);
        g_string_chunk_free(mends->texts);
        g_free(mends);
    }
}

IngotError *mends_find(Lake *lake, const char *table, IngotTable **state)
{
    return own_state(lake, table, MENDS, state);
}

IngotError *mends_drop(Lake *lake, const char *table)
{
    return own_state_drop(lake, table, MENDS);
}

static int64_t number_at(const IngotBatch *rows, size_t column, size_t row)
{
    return ingot_column_int(ingot_batch_coded(rows, column), row);
}

static const char *text_at(Mends *mends, const IngotBatch *rows, size_t column, size_t row)
{
    g_autofree char *text = cell_to_string(ingot_batch_coded(rows, column), row);
    return text ? g_string_chunk_insert_const(mends->texts, text) : NULL;
}

/* The rows of a replacement have the origins of those that they replace. So a mend is of one
 * edition of its row: the last withdrawal of that origin before a load, or 0. */
static int64_t edition_of(int64_t origin, const IngotBatch *withdrawn, int64_t next_load)
{
    int64_t edition = 0;
    for (size_t row = 0; withdrawn && row < ingot_batch_rows(withdrawn); row++) {
        int64_t load = number_at(withdrawn, 2, row);
        if (number_at(withdrawn, 0, row) <= origin && origin <= number_at(withdrawn, 1, row) &&
            load < next_load) {
            edition = MAX(edition, load);
        }
    }
    return edition;
}

static int by_origin(const void *a, const void *b)
{
    return (((const Mend *)a)->origin > ((const Mend *)b)->origin) -
           (((const Mend *)a)->origin < ((const Mend *)b)->origin);
}

IngotError *mends_read(Lake *lake, const char *table, Mends **result)
{
    g_autoptr(IngotTable) state = NULL;
    g_autoptr(IngotBatch) rows = NULL;
    g_autoptr(IngotBatch) withdrawn = NULL;
    INGOT_TRY(table ? mends_find(lake, table, &state) : own_states_read(lake, MENDS, &rows));
    if (state) {
        INGOT_TRY(ingot_table_read(state, &rows));
    }
    if (!rows) {
        return NULL;
    }
    INGOT_TRY(loads_withdrawn(lake, &withdrawn));
    Mends *mends = *result = g_new0(Mends, 1);
    mends->items = g_array_new(false, false, sizeof(Mend));
    mends->texts = g_string_chunk_new(4096);
    for (size_t row = 0; row < ingot_batch_rows(rows); row++) {
        Mend mend = {number_at(rows, ORIGIN, row),   text_at(mends, rows, COLUMN, row),
                     text_at(mends, rows, WAS, row), text_at(mends, rows, IS, row),
                     text_at(mends, rows, BY, row),  number_at(rows, AT, row)};
        if (number_at(rows, EDITION, row) == edition_of(mend.origin, withdrawn, INT64_MAX)) {
            g_array_append_val(mends->items, mend);
        }
    }
    g_array_sort(mends->items, by_origin);
    for (size_t i = 0; i < mends->items->len; i++) {
        *ids_extend(&mends->origins, 1) = g_array_index(mends->items, Mend, i).origin;
    }
    mends->set = id_set_of(&mends->origins);
    return NULL;
}

const Mend *mends_of(const Mends *mends, int64_t origin, size_t *count)
{
    Ids found = mends ? ids_between(&mends->origins, origin, origin) : (Ids){0};
    *count = found.count;
    return found.count ? &g_array_index(mends->items, Mend, found.items - mends->origins.items)
                       : NULL;
}

bool mend_dismisses(const Mend *mend)
{
    return !mend->column || strcmp(mend->column, PART_COLUMN) == 0;
}

void mend_describe(const Mend *mend, IngotValue *row)
{
    g_autofree char *change = mend_dismisses(mend) ? g_strjoin(" ", "dismissed", mend->was, NULL)
                                                   : g_strdup_printf("%s = %s", mend->column,
                                                                     mend->is ? mend->is : "NULL");
    value_append_text(value_child(row, "_mend", INGOT_VALUE_LIST), change);
    ingot_value_set_text(row, "_mended_by", mend->by);
    ingot_value_set_int(row, "_mended_at", mend->at);
}

/* ---- Reading mended rows ---- */

/* The text of a cell as it is spelt now, since the column may have become wider after the mend. */
static char *respell(const IngotZone *zone, IngotType type, const char *text)
{
    if (!text) {
        return NULL;
    }
    g_autoptr(IngotColumn) day =
        type.id == INGOT_TIMESTAMP ? column_parse(ingot_type(INGOT_DATE), text) : NULL;
    g_autoptr(IngotColumn) cell =
        day ? ingot_column_widen_in(zone, day, type) : column_parse(type, text);
    return cell ? cell_to_string(cell, 0) : g_strdup(text);
}

/* A mend holds only while the cell is as it was then. */
static void add_cell(IngotBuilder *cells, const IngotZone *zone, const IngotColumn *column,
                     size_t row, const char *name, const Mend *mends, size_t count)
{
    g_autofree char *text = cell_to_string(column, row);
    bool is_mended = false;
    for (const Mend *mend = mends; mend < mends + count; mend++) {
        if (!mend->column || !same_name(mend->column, name)) {
            continue;
        }
        g_autofree char *was = respell(zone, column->type, mend->was);
        if (g_strcmp0(was, text) == 0) {
            g_free(text);
            text = respell(zone, column->type, mend->is);
            is_mended = true;
        }
    }
    if (!text) {
        ingot_builder_null(cells);
    } else if (!is_mended || !ingot_builder_parse(cells, text, strlen(text))) {
        ingot_builder_copy(cells, column, row);
    }
}

/* `hits` are the rows that have mends. */
static IngotBatch *with_mends(const Mends *mends, const IngotZone *zone, const IngotBatch *batch,
                              const uint32_t *hits, size_t count)
{
    const IngotColumn *origins = ingot_batch_origins(batch);
    size_t rows = ingot_batch_rows(batch);
    const IngotSchema *schema = ingot_batch_schema(batch);
    g_autoptr(IngotBatch) mended = ingot_batch_take(batch, hits, count);
    for (size_t column = 0; column < ingot_schema_count(schema); column++) {
        IngotBuilder *cells = ingot_builder_new(ingot_schema_type(schema, column));
        for (size_t i = 0, own = 0; i < count; i++) {
            const Mend *first = mends_of(mends, ingot_column_int(origins, hits[i]), &own);
            add_cell(cells, zone, ingot_batch_coded(batch, column), hits[i],
                     ingot_schema_name(schema, column), first, own);
        }
        ingot_batch_set(mended, column, ingot_builder_finish(cells));
    }
    ingot_autofree IngotRowRef *kept = ingot_alloc(rows * sizeof *kept);
    size_t total = 0;
    for (uint32_t row = 0, hit = 0; row < rows; row++) {
        if (hit == count || hits[hit] != row) {
            kept[total++] = (IngotRowRef){0, row};
            continue;
        }
        size_t own = 0;
        const Mend *first = mends_of(mends, ingot_column_int(origins, row), &own);
        kept[total] = (IngotRowRef){1, hit++};
        total += first[own - 1].column != NULL;
    }
    return ingot_batch_gather((const IngotBatch *[]){batch, mended}, kept, total);
}

static IngotError *amend(void *context, const IngotWork *work, IngotBatch **batch)
{
    const Mends *mends = context;
    const IngotColumn *origins = ingot_batch_origins(*batch);
    size_t rows = ingot_batch_rows(*batch);
    ingot_autofree uint32_t *hits = ingot_alloc(rows * sizeof *hits);
    size_t count = origins ? id_set_find(&mends->set, origins->values, rows, false, hits) : 0;
    if (count == 0) {
        return NULL;
    }
    IngotZone *zone = NULL;
    INGOT_TRY(ingot_zone_new(session_time_zone(build_of_work(work)->session), &zone));
    g_autoptr(IngotBatch) stored = *batch;
    *batch = with_mends(mends, zone, stored, hits, count);
    ingot_zone_free(zone);
    return NULL;
}

static bool is_dismissed(const Mends *mends, const IngotNode *splitter, const IngotBatch *batch,
                         size_t row, GString *part)
{
    size_t count = 0;
    const Mend *own = mends_of(mends, batch_origin(batch, row), &count);
    if (count > 0) {
        part_describe(splitter, batch, false, row, part);
    }
    for (size_t i = 0; i < count; i++) {
        if (mend_dismisses(&own[i]) && g_strcmp0(own[i].was, part->str) == 0) {
            return true;
        }
    }
    return false;
}

static IngotError *dismiss_parts(void *mends, const IngotWork *work, IngotBatch **batch)
{
    g_autoptr(IngotBatch) all = *batch;
    g_autoptr(GString) part = g_string_new(NULL);
    ingot_autofree uint32_t *kept = ingot_alloc(ingot_batch_rows(all) * sizeof *kept);
    size_t count = 0;
    for (uint32_t row = 0; row < ingot_batch_rows(all); row++) {
        kept[count] = row;
        count += !is_dismissed(mends, work_node(work), all, row, part);
    }
    *batch =
        count < ingot_batch_rows(all) ? ingot_batch_take(all, kept, count) : ingot_batch_ref(all);
    return NULL;
}

static void attach_to_stream(const Mends *mends, IngotNode *node, bool at_sources)
{
    static const Observer MENDING = {.amend = amend};
    static const Observer DISMISSING = {.needs_all_columns = true, .amend = dismiss_parts};
    for (size_t port = 0; port < node->inputs->len; port++) {
        if (node_input(node, port) && node_passes_rows(node, port)) {
            attach_to_stream(mends, node_input(node, port), at_sources);
        }
    }
    if (node->source && at_sources) {
        node_observe(node, &MENDING, (void *)mends);
        node->origins_needed = true;
    } else if (node->flags & INGOT_SPLITS) {
        parts_find(node);
        node_observe(node, &DISMISSING, (void *)mends);
    }
}

void mends_attach(const Mends *mends, Graph *graph, bool at_sources)
{
    if (mends && mends->items->len > 0) {
        attach_to_stream(mends, graph->last, at_sources);
    }
}

/* ---- Typing them ---- */

static IngotError *refuse(const IngotTable *quarantine, const char *why, const char *cure)
{
    return ingot_error_hint(
        ingot_error("this cannot stand in %s: %s", ingot_table_name(quarantine), why),
        "nothing was changed; %s", cure);
}

/* The table that holds each of these rows as it was read, and no other row of their origins. */
static IngotError *find_source(Lake *lake, const IngotTable *owner, const Ids *origins,
                               const char *column, bool *found)
{
    const Keyed *inputs = &lake_table_notes(owner)->inputs;
    g_auto(Ids) missing = {0};
    ids_append(&missing, origins->items, origins->count);
    for (size_t i = 0; i < inputs->count; i++) {
        g_autoptr(IngotTable) input = NULL;
        g_auto(Ids) held = {0};
        INGOT_TRY(lake_table(lake, ((const Consumed *)inputs->items[i])->key, &input));
        if (!input ||
            (column && ingot_schema_find(ingot_table_schema(input), column) == INGOT_NO_COLUMN)) {
            continue;
        }
        IngotScan *scan = ingot_scan_new(input);
        ingot_scan_only_origins(scan, origins->items, origins->count);
        INGOT_TRY(scan_origins(input, scan, &held));
        size_t rows = held.count;
        ids_sort(&held);
        if (held.count == rows) {
            ids_subtract(&missing, &held);
        }
    }
    *found = missing.count == 0 || table_ingests(owner);
    return NULL;
}

typedef struct {
    Session *session;
    const IngotTable *owner;
    const IngotTable *quarantine;
    IngotBatch *removed;
    IngotBatch *added;
    IngotBatch *left; /* all the rows that their records now have in the quarantine */
    GHashTable *rows; /* by origin: the row of `removed`, from 1 */
    IngotValue *mends;
    const IngotBatch *withdrawn;
} Typing;

static IngotValue *add_mend(const Typing *typing, int64_t origin)
{
    /* The quarantine shows the row as it was when its table last ran. */
    int64_t next_load = lake_table_notes(typing->owner)->next_load;
    IngotValue *mend = value_append_map(typing->mends);
    ingot_value_set_text(mend, "by", g_get_user_name());
    ingot_value_set_int(mend, "at", typing->session->now);
    ingot_value_set_int(mend, "edition", edition_of(origin, typing->withdrawn, next_load));
    ingot_value_set_int(mend, "origin", origin);
    return mend;
}

/* A cell with its row's origin, as a key. The column may be INGOT_NO_COLUMN. */
static char *cell_key(const IngotBatch *rows, size_t column, size_t row)
{
    g_autofree char *text =
        column == INGOT_NO_COLUMN ? NULL : cell_to_string(ingot_batch_coded(rows, column), row);
    return g_strdup_printf("%jd%s%s", (intmax_t)batch_origin(rows, row), text ? " " : "",
                           text ? text : "");
}

static GHashTable *cell_keys(const IngotBatch *rows, size_t column)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < ingot_batch_rows(rows); row++) {
        g_hash_table_add(keys, cell_key(rows, column, row));
    }
    return keys;
}

static IngotError *add_changed_cells(const Typing *typing, size_t column)
{
    const char *name = ingot_schema_name(ingot_batch_schema(typing->added), column);
    g_auto(Ids) origins = {0};
    g_autoptr(GHashTable) known = cell_keys(typing->removed, column);
    for (size_t row = 0; row < ingot_batch_rows(typing->added); row++) {
        int64_t origin = batch_origin(typing->added, row);
        size_t old =
            GPOINTER_TO_SIZE(g_hash_table_lookup(typing->rows, GSIZE_TO_POINTER(origin))) - 1;
        if (g_hash_table_add(known, cell_key(typing->added, column, row))) {
            g_autofree char *was = cell_to_string(ingot_batch_coded(typing->removed, column), old);
            g_autofree char *is = cell_to_string(ingot_batch_coded(typing->added, column), row);
            IngotValue *mend = add_mend(typing, origin);
            ingot_value_set_text(mend, "column", name);
            ingot_value_set_text(mend, "was", was);
            ingot_value_set_text(mend, "is", is);
            *ids_extend(&origins, 1) = origin;
        }
    }
    bool found = true;
    ids_sort(&origins);
    if (origins.count > 0) {
        INGOT_TRY(find_source(typing->session->lake, typing->owner, &origins, name, &found));
        found &= !quarantine_adds_column(name);
    }
    g_autofree char *why = g_strdup_printf("%s is no field of the record that was read", name);
    if (!found) {
        return refuse(typing->quarantine, why, "set the fields themselves");
    }
    g_autoptr(GHashTable) values = origins.count ? cell_keys(typing->left, column) : NULL;
    g_autoptr(GHashTable) records = values ? cell_keys(typing->left, INGOT_NO_COLUMN) : NULL;
    if (values && g_hash_table_size(values) > g_hash_table_size(records)) {
        return refuse(typing->quarantine, "the rows of one record would differ in its fields",
                      "make the same change in all of them");
    }
    return NULL;
}

/* Whether rows that only their rules tell apart, as a join's, are deleted all or none. */
static bool goes_whole(const Typing *typing, size_t part)
{
    g_autoptr(GHashTable) left = cell_keys(typing->left, part);
    size_t kept = 0;
    for (size_t row = 0; row < ingot_batch_rows(typing->removed); row++) {
        g_autofree char *key = cell_key(typing->removed, part, row);
        kept += g_hash_table_contains(left, key);
    }
    return kept == ingot_batch_rows(typing->added);
}

static IngotError *add_dismissals(const Typing *typing)
{
    size_t column = ingot_schema_find(ingot_batch_schema(typing->removed), PART_COLUMN);
    g_autoptr(GHashTable) known = cell_keys(typing->left, column);
    g_auto(Ids) whole = {0};
    for (size_t row = 0; row < ingot_batch_rows(typing->removed); row++) {
        if (!g_hash_table_add(known, cell_key(typing->removed, column, row))) {
            continue;
        }
        IngotValue *mend = add_mend(typing, batch_origin(typing->removed, row));
        g_autofree char *part =
            column == INGOT_NO_COLUMN
                ? NULL
                : cell_to_string(ingot_batch_coded(typing->removed, column), row);
        if (part) {
            ingot_value_set_text(mend, "column", PART_COLUMN);
            ingot_value_set_text(mend, "was", part);
        } else {
            *ids_extend(&whole, 1) = batch_origin(typing->removed, row);
        }
    }
    ids_sort(&whole);
    uint64_t accepted = 0;
    if (whole.count > 0) {
        IngotScan *scan = ingot_scan_new(typing->owner);
        ingot_scan_only_origins(scan, whole.items, whole.count);
        INGOT_TRY(scan_count(typing->owner, scan, &accepted));
    }
    if (accepted > 0 || !goes_whole(typing, column)) {
        return refuse(typing->quarantine,
                      "a join has made other rows of that record, which would go too",
                      "mend the record, or filter those rows out before the rule");
    }
    return NULL;
}

static IngotError *list_mends(Typing *typing, const IngotTable *after)
{
    g_auto(Ids) origins = {0};
    for (size_t row = 0; row < ingot_batch_rows(typing->removed); row++) {
        *ids_extend(&origins, 1) = batch_origin(typing->removed, row);
        g_hash_table_insert(typing->rows, GSIZE_TO_POINTER(origins.items[row]),
                            GSIZE_TO_POINTER(row + 1));
    }
    ids_sort(&origins);
    bool found = false;
    INGOT_TRY(find_source(typing->session->lake, typing->owner, &origins, NULL, &found));
    if (!found || (origins.count && !origins.items[0])) {
        return refuse(typing->quarantine,
                      "its rows were computed, and are not records as they were read",
                      "correct the table that they were computed from");
    }
    for (size_t row = 0; row < ingot_batch_rows(typing->added); row++) {
        if (!g_hash_table_contains(typing->rows,
                                   GSIZE_TO_POINTER(batch_origin(typing->added, row)))) {
            return refuse(typing->quarantine, "a quarantine holds only what a run has rejected",
                          "use UPDATE to mend a row, or DELETE to dismiss it");
        }
    }
    g_autoptr(IngotScan) scan = ingot_scan_new(after);
    g_autoptr(IngotBatch) left = NULL;
    ingot_scan_only_origins(scan, origins.items, origins.count);
    INGOT_TRY(scan_collect(after, scan, &left));
    typing->left = left;
    for (size_t i = 0; i < ingot_schema_count(ingot_batch_schema(typing->added)); i++) {
        INGOT_TRY(add_changed_cells(typing, i));
    }
    return add_dismissals(typing);
}

IngotError *mends_add(Session *session, const IngotTable *owner, const IngotTable *before,
                      const IngotTable *after)
{
    if (table_ingests(owner) && table_is_overwritten(session, owner)) {
        return refuse(before, "the next delivery takes the place of all its rows", "mend the file");
    }
    if (!ingot_schema_equal(ingot_table_schema(before), ingot_table_schema(after))) {
        return refuse(before, "a quarantine has the columns of what was rejected",
                      "use UPDATE to mend a row, or DELETE to dismiss it");
    }
    g_autoptr(IngotBatch) removed = NULL;
    g_autoptr(IngotBatch) added = NULL;
    INGOT_TRY(scan_changes(before, after, &removed, &added));
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    g_autoptr(IngotValue) mends = ingot_value_new(INGOT_VALUE_LIST);
    g_autoptr(IngotBatch) withdrawn = NULL;
    INGOT_TRY(loads_withdrawn(session->lake, &withdrawn));
    INGOT_TRY(list_mends(
        &(Typing){session, owner, before, removed, added, NULL, rows, mends, withdrawn}, after));
    g_autoptr(IngotBatch) state = ingot_batch_from_values(SCHEMA, mends);
    return own_state_write(session->lake, ingot_table_name(owner), MENDS, state, false);
}
