/* Collects a table's new and deleted rows, and stages them as its next version. */
#include "lake/retype.h"
#include "lake/sorter.h"
#include "lake/state.h"

#include <stdatomic.h>

struct IngotWriter {
    Lake *lake;
    IngotTable *previous; /* NULL for a new table */
    IngotTable *base;
    IngotSchema *stored;
    IngotColumn *zero;
    IngotValue *index;
    atomic_uint_least64_t *nulls;
    pthread_mutex_t lock;
    Sorter *sorter;  /* from the first row on */
    GArray *adopted; /* parts, or NULL */
    Mask deleted;
    Mask replaced;
    bool has_strays; /* ids that the table never gave */
    bool cleared;
    bool reindexed;
};

static IngotError *check_readable(const IngotTable *table, const IngotSchema *schema)
{
    for (size_t i = 0; table->parts->len && i < ingot_schema_count(table->schema); i++) {
        const char *name = ingot_schema_name(table->schema, i);
        size_t column = ingot_schema_find(schema, name);
        if (column == INGOT_NO_COLUMN) {
            return ingot_error("cannot keep the rows of %s without column \"%s\"", table->name,
                               name);
        }
        IngotType stored = ingot_schema_type(table->schema, i);
        IngotType wanted = ingot_schema_type(schema, column);
        IngotType wider = stored;
        bool fits = ingot_type_widen(stored, wanted, &wider) && ingot_type_equal(wider, wanted);
        if (!fits) {
            INGOT_TRY(table_column_fits(table, i, wanted, &fits));
        }
        if (!fits) {
            return ingot_error("column \"%s\" of %s holds %s, which %s cannot hold", name,
                               table->name, ingot_type_name(stored), ingot_type_name(wanted));
        }
    }
    return NULL;
}

static bool has_columns(const IngotSchema *schema, const IngotValue *names)
{
    for (size_t i = 0; i < ingot_value_count(names); i++) {
        if (ingot_schema_find(schema, ingot_value_text(ingot_value_item(names, i))) ==
            INGOT_NO_COLUMN) {
            return false;
        }
    }
    return true;
}

IngotError *lake_writer_new(Lake *lake, const char *name, const IngotSchema *schema, bool replace,
                            IngotWriter **writer)
{
    g_autoptr(IngotTable) previous = NULL;
    INGOT_TRY(state_check_writable(lake, name));
    INGOT_TRY(state_table(lake, name, &previous));
    if (previous && !replace) {
        INGOT_TRY(check_readable(previous, schema));
    }
    IngotWriter *self = *writer = g_new0(IngotWriter, 1);
    self->lake = lake;
    self->base = previous ? table_copy(previous) : table_new(name, schema);
    self->previous = g_steal_pointer(&previous);
    table_set_schema(self->base, schema);
    if (replace) {
        table_remove_rows(self->base);
    }
    self->cleared = replace;
    self->index =
        has_columns(schema, self->base->index) ? ingot_value_copy(self->base->index) : NULL;
    self->stored = schema_with_hidden(schema);
    self->zero = ingot_column_new(ingot_type(INGOT_INT), 1, 0);
    *(int64_t *)self->zero->values = 0;
    self->nulls = g_new0(atomic_uint_least64_t, ingot_schema_count(self->stored));
    pthread_mutex_init(&self->lock, NULL);
    return NULL;
}

void lake_writer_discard(IngotWriter *writer)
{
    if (!writer) {
        return;
    }
    sorter_free(writer->sorter);
    g_clear_pointer(&writer->adopted, g_array_unref);
    ingot_table_unref(writer->previous);
    ingot_table_unref(writer->base);
    ingot_schema_unref(writer->stored);
    ingot_column_unref(writer->zero);
    ingot_value_free(writer->index);
    mask_clear(&writer->deleted);
    mask_clear(&writer->replaced);
    pthread_mutex_destroy(&writer->lock);
    g_free((void *)writer->nulls);
    g_free(writer);
}

const IngotTable *ingot_writer_base(const IngotWriter *writer)
{
    return writer->base;
}

const IngotSchema *ingot_writer_schema(const IngotWriter *writer)
{
    return writer->base->schema;
}

uint64_t lake_writer_nulls(const IngotWriter *writer, size_t column)
{
    return writer->nulls[column];
}

void ingot_writer_index(IngotWriter *writer, const size_t *columns, size_t count)
{
    ingot_value_free(writer->index);
    writer->index = count ? ingot_value_new(INGOT_VALUE_LIST) : NULL;
    writer->reindexed = true;
    for (size_t i = 0; i < count; i++) {
        const char *name = ingot_schema_name(writer->base->schema, columns[i]);
        ingot_value_append(writer->index, ingot_value_new_text(name));
    }
}

static size_t count_nulls(const IngotColumn *column)
{
    if (column->form == INGOT_CONSTANT) {
        return ingot_column_is_null(column, 0) ? column->rows : 0;
    }
    size_t nulls = 0;
    size_t row = 0;
    bool flat = column->form == INGOT_FLAT;
    if (!(flat ? column : column->dictionary)->validity) {
        return 0;
    }
    for (; flat && row + 64 <= column->rows; row += 64) {
        uint64_t valid;
        memcpy(&valid, column->validity + row / 8, sizeof valid);
        nulls += (size_t)__builtin_popcountll(~valid);
    }
    for (; row < column->rows; row++) {
        nulls += ingot_column_is_null(column, row);
    }
    return nulls;
}

static Sorter *writer_sorter(IngotWriter *writer)
{
    HOLD(&writer->lock);
    if (!writer->sorter) {
        g_autofree char *folder = table_folder(writer->base->name);
        writer->sorter = sorter_new(
            packer_new(writer->lake->store, folder, writer->base->schema, writer->index));
    }
    return writer->sorter;
}

IngotError *ingot_writer_append(IngotWriter *writer, uint64_t sequence, const IngotBatch *batch)
{
    size_t rows = ingot_batch_rows(batch);
    size_t own = ingot_schema_count(writer->base->schema);
    if (rows == 0) {
        return NULL;
    }
    g_autoptr(IngotBatch) conformed = NULL;
    INGOT_TRY(ingot_batch_conform(batch, writer->base->schema, &conformed));
    g_autoptr(IngotBatch) stored = ingot_batch_new(writer->stored, rows);
    for (size_t i = 0; i < own; i++) {
        const IngotColumn *column = ingot_batch_coded(conformed, i);
        writer->nulls[i] += count_nulls(column);
        ingot_batch_set(stored, i, ingot_column_ref(column));
    }
    const IngotColumn *origins = ingot_batch_origins(batch);
    ingot_batch_set(stored, own + HIDDEN_ORIGIN,
                    origins ? ingot_column_ref(origins)
                            : ingot_column_new_constant(writer->zero, 0, rows));
    Sorter *sorter = writer_sorter(writer);
    /* A reader decodes a row group at once, so no batch may make one that is too long or wide. */
    size_t fitting = rows * pile_full_bytes() / ingot_batch_bytes(stored);
    if (rows <= MIN(GROUP_ROWS, fitting)) {
        return sorter_add(sorter, sequence, g_steal_pointer(&stored));
    }
    size_t step = CLAMP(fitting / 2, 1, GROUP_ROWS / 2);
    for (size_t first = 0; first < rows; first += step) {
        size_t count = MIN(step, rows - first);
        INGOT_TRY(sorter_add(sorter, sequence, ingot_batch_slice(stored, first, count)));
    }
    return NULL;
}

void ingot_writer_delete(IngotWriter *writer, const int64_t *row_ids, size_t count, bool replaced)
{
    HOLD(&writer->lock);
    for (size_t i = 0; i < count; i++) {
        if (row_ids[i] >= 0 && row_ids[i] < writer->base->numbers.next_row_id) {
            mask_add(replaced ? &writer->replaced : &writer->deleted, row_ids[i]);
        } else {
            writer->has_strays = true;
        }
    }
}

void ingot_writer_clear(IngotWriter *writer)
{
    HOLD(&writer->lock);
    writer->cleared = true;
}

static IngotError *remove_rows(const IngotWriter *writer, IngotTable *table, LakeCounts *counts,
                               Mask *removed)
{
    if (writer->cleared) {
        counts->deleted = writer->previous ? writer->previous->numbers.rows : 0;
        table_remove_rows(table);
        table->numbers.retired = 0;
        return NULL;
    }
    INGOT_TRY(table_delete(table, &writer->replaced, removed));
    counts->updated = (int64_t)removed->count;
    INGOT_TRY(table_delete(table, &writer->deleted, removed));
    counts->deleted = (int64_t)removed->count - counts->updated;
    return writer->has_strays ? table_lacks_rows(table) : NULL;
}

static void move_parts(GArray *from, GArray *to)
{
    gsize count = 0;
    g_autofree Part *parts = g_array_steal(from, &count);
    g_array_append_vals(to, parts, (guint)count);
}

static IngotError *add_rows(IngotWriter *writer, IngotTable *table, LakeCounts *counts)
{
    size_t first = table->parts->len;
    if (writer->adopted) {
        move_parts(writer->adopted, table->parts);
    }
    if (writer->sorter) {
        INGOT_TRY(sorter_finish(writer->sorter, table->parts));
    }
    int64_t added = 0;
    for (size_t i = first; i < table->parts->len; i++) {
        Part *part = table_part(table, i);
        part->first_id = table->numbers.next_row_id + added;
        part->last_id = part->first_id + (int64_t)part->rows - 1;
        part->first_version = part->last_version = table->numbers.version;
        part->renames = ingot_value_count(table->renames);
        added += (int64_t)part->rows;
    }
    table->numbers.next_row_id += added;
    table->numbers.rows += added;
    /* Several rows may give way to one. */
    counts->deleted += MAX(counts->updated - added, 0);
    counts->updated = MIN(counts->updated, added);
    counts->inserted = added - counts->updated;
    return NULL;
}

static IngotError *stage_changes(IngotWriter *writer, const char *operation, bool *changed)
{
    const IngotTable *previous = writer->previous;
    g_autoptr(IngotTable) table = table_copy(writer->base);
    LakeCounts counts = {0};
    g_auto(Mask) removed = {0};
    table_begin_version(table, operation);
    INGOT_TRY(remove_rows(writer, table, &counts, &removed));
    INGOT_TRY(add_rows(writer, table, &counts));
    *changed = !previous || previous->dropped || counts.inserted || counts.updated ||
               counts.deleted || !ingot_schema_equal(previous->schema, table->schema);
    if (!*changed) {
        return NULL;
    }
    table->numbers.inserted += counts.inserted;
    table->numbers.updated += counts.updated;
    table->numbers.deleted += counts.deleted;
    if (counts.updated || counts.deleted) {
        table->numbers.last_removal = table->numbers.version;
    }
    ingot_value_free(table->index);
    table->index = g_steal_pointer(&writer->index);
    INGOT_TRY(table_finish(table, writer->lake->store, &removed));
    state_stage(writer->lake, table);
    return NULL;
}

IngotError *lake_writer_finish(IngotWriter *writer, const char *operation, bool *changed)
{
    bool made = false;
    IngotError *error = stage_changes(writer, operation, &made);
    if (changed) {
        *changed = made && !error;
    }
    lake_writer_discard(writer);
    return error;
}

IngotError *lake_writer_take(const IngotBatch *batch, void *writer)
{
    return ingot_writer_append(writer, 0, batch);
}

IngotError *lake_writer_leave(IngotWriter *writer, IngotValue **left)
{
    Store *store = writer->lake->store;
    g_autoptr(IngotTable) added = table_new(writer->base->name, writer->base->schema);
    if (writer->sorter) {
        INGOT_TRY(sorter_finish(writer->sorter, added->parts));
    }
    Entry entry = {0};
    table_to_entry(added, &entry);
    g_autoptr(GHashTable) files = text_set_new();
    IngotError *error = add_entry_files(store, &entry, files);
    g_autoptr(IngotValue) value = record_pack(&ENTRY, &entry);
    record_clear(&ENTRY, &entry);
    INGOT_TRY(error);
    INGOT_TRY(store_sync(store, files));
    store_keep(store, files);

    g_autofree const char **names = (void *)g_hash_table_get_keys_as_array(files, NULL);
    for (size_t i = 0; names[i]; i++) {
        value_append_text(value_child(value, "files", INGOT_VALUE_LIST), names[i]);
    }
    IngotValue *nulls = value_child(value, "nulls", INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_schema_count(writer->base->schema); i++) {
        ingot_value_append(nulls, ingot_value_new_int((int64_t)writer->nulls[i]));
    }
    value_set_copy(value, "new_index", writer->index);
    value_set_boolean(value, "reindexed", writer->reindexed);
    value_set_boolean(value, "cleared", writer->cleared);
    value_set_boolean(value, "has_strays", writer->has_strays);
    ingot_value_set_int(value, "base", writer->base->numbers.next_row_id);
    *left = g_steal_pointer(&value);
    return NULL;
}

IngotError *lake_writer_adopt(IngotWriter *writer, const IngotValue *left)
{
    Lake *lake = writer->lake;
    HOLD(&lake->lock);
    g_autoptr(IngotValue) document = ingot_value_copy(left);
    g_autoptr(IngotTable) added = NULL;
    Entry entry = {0};
    record_unpack(&ENTRY, document, &entry);
    IngotError *error = table_from_entry(lake->store, lake->segments, &entry, &added);
    record_clear(&ENTRY, &entry);
    INGOT_TRY(error);
    if (ingot_value_get_int(left, "base") != writer->base->numbers.next_row_id ||
        !ingot_schema_equal(added->schema, writer->base->schema)) {
        return ingot_error("a task wrote to another version of %s", writer->base->name);
    }
    writer->adopted = writer->adopted ? writer->adopted : parts_new();
    move_parts(added->parts, writer->adopted);
    const IngotValue *nulls = ingot_value_get(left, "nulls");
    for (size_t i = 0; i < ingot_value_count(nulls); i++) {
        writer->nulls[i] += (uint64_t)ingot_value_int(ingot_value_item(nulls, i));
    }
    if (value_get_boolean(left, "reindexed")) {
        const IngotValue *index = ingot_value_get(left, "new_index");
        set_tree(&writer->index, ingot_value_count(index) ? ingot_value_copy(index) : NULL);
    }
    writer->cleared |= value_get_boolean(left, "cleared");
    writer->has_strays |= value_get_boolean(left, "has_strays");
    return NULL;
}

void lake_writer_removed(const IngotWriter *writer, bool replaced, Ids *row_ids)
{
    mask_list(replaced ? &writer->replaced : &writer->deleted, 0, writer->base->numbers.next_row_id,
              row_ids);
}
