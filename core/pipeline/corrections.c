/* The record of what SQL statements did to a table that a pipeline builds: each row as it was and
 * as it is. patch.c applies it to what the source sends later. */
#include "lake/key_set.h"
#include "pipeline/kept.h"

#define CORRECTIONS "corrections"
#define MOST_CORRECTIONS 1000000 /* a run holds them in memory */

static const char *const OWN[CORRECTION_COLUMNS] = {
    "_correction_kind",  "_correction_width", "_correction_next_load", "_correction_waiting",
    "_correction_ended", "_correction_told",  "_correction_first"};

void corrections_clear(Corrections *corrections)
{
    ingot_schema_unref(corrections->schema);
    g_clear_pointer(&corrections->batches, g_ptr_array_unref);
    g_clear_pointer(&corrections->items, g_array_unref);
}

IngotError *corrections_exist(Lake *lake, const char *table, bool *exist)
{
    g_autoptr(IngotTable) state = NULL;
    INGOT_TRY(own_state(lake, table, CORRECTIONS, &state));
    *exist = state != NULL;
    return NULL;
}

IngotError *corrections_drop(Lake *lake, const char *table)
{
    return own_state_drop(lake, table, CORRECTIONS);
}

IngotError *corrections_start_days(const Session *session, const char *table,
                                   const IngotSchema *schema)
{
    g_autoptr(IngotTable) state = NULL;
    INGOT_TRY(own_state(session->lake, table, CORRECTIONS, &state));
    return state ? days_start(session, ingot_table_name(state), schema) : NULL;
}

/* The state has two rows for each correction: as it was, and as it is. */
IngotError *corrections_read(Lake *lake, const IngotTable *table, Corrections *corrections)
{
    g_autoptr(IngotTable) state = NULL;
    g_autoptr(IngotSchema) wanted = ingot_schema_new();
    const IngotSchema *own = ingot_table_schema(table);
    for (size_t i = 0; i < CORRECTION_COLUMNS; i++) {
        ingot_schema_add(wanted, OWN[i], ingot_type(INGOT_INT));
    }
    for (size_t i = 0; i < ingot_schema_count(own); i++) {
        ingot_schema_add(wanted, ingot_schema_name(own, i), ingot_schema_type(own, i));
    }
    INGOT_TRY(own_state(lake, ingot_table_name(table), CORRECTIONS, &state));
    g_autoptr(IngotError) retyped = schema_evolve(state, wanted, false, NULL, &corrections->schema);
    if (retyped) {
        return ingot_error_hint(
            ingot_error("%s was corrected by hand, and a column has had another type since",
                        ingot_table_name(table)),
            "to throw the corrections away, pass --rebuild %s", ingot_table_name(table));
    }
    g_autoptr(IngotBatch) stored = state ? NULL : ingot_batch_new(wanted, 0);
    IngotBatch *rows = NULL;
    INGOT_TRY(state ? ingot_table_read(state, &stored) : NULL);
    INGOT_TRY(ingot_batch_conform(stored, corrections->schema, &rows));
    corrections->batches = batches_new();
    corrections->items = g_array_new(false, false, sizeof(Correction));
    g_ptr_array_add(corrections->batches, rows);
    for (uint32_t row = 0; row < ingot_batch_rows(rows); row += 2) {
        int64_t cells[CORRECTION_COLUMNS];
        for (size_t i = 0; i < CORRECTION_COLUMNS; i++) {
            cells[i] = ingot_column_int(ingot_batch_coded(rows, i), row);
        }
        Correction correction = {{0, row},         {0, row + 1}, (CorrectionKind)cells[0],
                                 (size_t)cells[1], cells[2],     cells[3],
                                 cells[4],         cells[5],     (size_t)cells[6]};
        g_array_append_val(corrections->items, correction);
    }
    return NULL;
}

IngotError *corrections_write(Lake *lake, const char *table, const Corrections *corrections)
{
    size_t count = 2 * (size_t)corrections->items->len;
    ingot_autofree IngotRowRef *sides = ingot_alloc(count * sizeof *sides);
    IngotColumn *own[CORRECTION_COLUMNS];
    for (size_t i = 0; i < CORRECTION_COLUMNS; i++) {
        own[i] = ingot_column_new(ingot_type(INGOT_INT), count, 0);
    }
    for (size_t row = 0; row < count; row++) {
        const Correction *item = &g_array_index(corrections->items, Correction, row / 2);
        int64_t cells[] = {item->kind,  (int64_t)item->width, item->next_load,     item->waiting,
                           item->ended, item->told,           (int64_t)item->first};
        sides[row] = row % 2 ? item->is : item->was;
        for (size_t i = 0; i < CORRECTION_COLUMNS; i++) {
            ((int64_t *)own[i]->values)[row] = cells[i];
        }
    }
    g_autoptr(IngotBatch) rows =
        ingot_batch_gather((const IngotBatch *const *)corrections->batches->pdata, sides, count);
    for (size_t i = 0; i < CORRECTION_COLUMNS; i++) {
        ingot_batch_set(rows, i, own[i]);
    }
    return own_state_write(lake, table, CORRECTIONS, rows, true);
}

IngotSchema *columns_named_in(const IngotSchema *schema, const IngotValue *names)
{
    IngotSchema *named = ingot_schema_new();
    for (size_t i = 0; i < ingot_value_count(names); i++) {
        size_t column = ingot_schema_find(schema, ingot_value_text(ingot_value_item(names, i)));
        if (column != INGOT_NO_COLUMN) {
            ingot_schema_add(named, ingot_schema_name(schema, column),
                             ingot_schema_type(schema, column));
        }
    }
    return named;
}

/* What tells one row from another: the key, or in a table with none the origin. */
static IngotError *identities_of(const IngotBatch *rows, const IngotSchema *key,
                                 IngotBatch **result)
{
    if (ingot_schema_count(key) > 0) {
        return ingot_batch_conform(rows, key, result);
    }
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "origin", ingot_type(INGOT_INT));
    *result = ingot_batch_new(schema, ingot_batch_rows(rows));
    ingot_batch_set(*result, 0, ingot_column_ref(ingot_batch_origins(rows)));
    return NULL;
}

/* Adds a correction for each row that went or came, and gives the keys that are gone. */
static IngotError *pair_rows(Corrections *corrections, const IngotSchema *key, int64_t next_load,
                             IngotBatch **gone)
{
    enum {
        REMOVED = 1,
        ADDED
    };
    const IngotBatch *removed = corrections->batches->pdata[REMOVED];
    const IngotBatch *added = corrections->batches->pdata[ADDED];
    g_autoptr(IngotBatch) old_keys = NULL;
    g_autoptr(IngotBatch) new_keys = NULL;
    INGOT_TRY(identities_of(removed, key, &old_keys));
    INGOT_TRY(identities_of(added, key, &new_keys));
    g_autoptr(KeySet) set = key_set_new(new_keys);
    ingot_autofree uint32_t *successors = key_set_find(set, old_keys);
    ingot_autofree bool *paired = ingot_alloc_zeroed(ingot_batch_rows(added));
    size_t width = ingot_schema_count(corrections->schema);
    size_t deleted = 0;
    for (uint32_t row = 0; row < ingot_batch_rows(removed); row++) {
        uint32_t next = successors[row];
        Correction item = {{REMOVED, row},
                           {REMOVED, row},
                           CORRECTION_DELETE,
                           .width = width,
                           .next_load = next_load};
        if (next != INGOT_NO_ROW && !paired[next] &&
            (ingot_schema_count(key) > 0 || batch_origin(removed, row))) {
            item.kind = CORRECTION_UPDATE;
            item.is = (IngotRowRef){ADDED, next};
            paired[next] = true;
        } else {
            successors[deleted++] = row;
        }
        g_array_append_val(corrections->items, item);
    }
    for (uint32_t row = 0; row < ingot_batch_rows(added); row++) {
        Correction item = {
            {ADDED, row}, {ADDED, row}, CORRECTION_INSERT, .width = width, .next_load = next_load};
        g_array_append_vals(corrections->items, &item, !paired[row]);
    }
    *gone = ingot_batch_take(old_keys, successors, deleted);
    return NULL;
}

static IngotError *add_rows(Corrections *corrections, const IngotBatch *rows)
{
    IngotBatch *conformed = NULL;
    INGOT_TRY(ingot_batch_conform(rows, corrections->schema, &conformed));
    g_ptr_array_add(corrections->batches, conformed);
    return NULL;
}

static IngotError *follow_in_log(Lake *lake, const IngotTable *before, const IngotBatch *removed,
                                 const IngotBatch *gone)
{
    const char *name = ingot_table_name(before);
    g_autoptr(IngotTable) log = NULL;
    g_auto(Ids) origins = {0};
    INGOT_TRY(arrivals_find(lake, name, &log));
    if (!log) {
        return NULL;
    }
    add_origins(removed, &origins);
    ids_sort(&origins);
    INGOT_TRY(arrivals_forget(lake, name, &origins, gone));
    return arrivals_add(lake, name, lake_table_next_id(before), false);
}

static IngotError *refuse(const IngotTable *table, const char *why)
{
    return ingot_error_hint(
        ingot_error("the next run could undo this in %s: %s", ingot_table_name(table), why),
        "nothing was changed; make that change in the pipeline");
}

IngotError *corrections_add(Lake *lake, const IngotTable *before, const IngotTable *after,
                            Notes *notes)
{
    bool keyed = lake_table_index(before) != NULL;
    bool same_columns = ingot_schema_equal(ingot_table_schema(before), ingot_table_schema(after));
    LakeCounts counts = lake_table_counts(after);
    g_auto(Corrections) corrections = {0};
    INGOT_TRY(corrections_read(lake, before, &corrections));
    bool fits = corrections.items->len + counts.inserted + counts.updated + counts.deleted <=
                MOST_CORRECTIONS;
    if (keyed && !same_columns) {
        return refuse(before, "it gives the table other columns");
    }
    if (keyed && !fits) {
        return refuse(before,
                      "a table keeps up to " G_STRINGIFY(MOST_CORRECTIONS) " corrected rows");
    }
    /* No source sends such a row again, so it is enough that no run recomputes the table. */
    if (!keyed && (!same_columns || !fits || table_ingests(before))) {
        notes->corrected = true;
        return NULL;
    }
    g_autoptr(IngotBatch) removed = NULL;
    g_autoptr(IngotBatch) added = NULL;
    INGOT_TRY(scan_changes(before, after, &removed, &added));
    INGOT_TRY(add_rows(&corrections, removed));
    INGOT_TRY(add_rows(&corrections, added));
    g_autoptr(IngotSchema) key =
        columns_named_in(ingot_table_schema(before), lake_table_index(before));
    g_autoptr(IngotBatch) gone = NULL;
    INGOT_TRY(pair_rows(&corrections, key, lake_reserve_loads(lake, 0), &gone));
    INGOT_TRY(follow_in_log(lake, before, removed, gone));
    notes->patched = true;
    return corrections_write(lake, ingot_table_name(before), &corrections);
}
