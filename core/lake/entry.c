/* A table's entry in a commit record. A long list of row groups goes to a file of its own, so the
 * record stays small however large the table is. */
#include "lake/table.h"

#include "batch/internal.h"

#define INLINE_PARTS 24

static IngotValue *part_to_value(const Part *part, size_t segment)
{
    const int64_t fields[] = {(int64_t)segment,       (int64_t)part->group, (int64_t)part->rows,
                              (int64_t)part->deleted, part->first_id,       part->last_id,
                              part->first_version,    part->last_version};
    IngotValue *list = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        ingot_value_append(list, ingot_value_new_int(fields[i]));
    }
    if (part->renames) {
        ingot_value_append(list, ingot_value_new_int((int64_t)part->renames));
    }
    return list;
}

static Part part_from_value(const IngotValue *list, const GPtrArray *segments)
{
    int64_t fields[9];
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        fields[i] = ingot_value_int(ingot_value_item(list, i));
    }
    return (Part){.segment = segment_ref(segments->pdata[fields[0]]),
                  .group = (size_t)fields[1],
                  .rows = (size_t)fields[2],
                  .deleted = (size_t)fields[3],
                  .first_id = fields[4],
                  .last_id = fields[5],
                  .first_version = fields[6],
                  .last_version = fields[7],
                  .renames = (size_t)fields[8]};
}

static IngotValue *layout_of(const IngotTable *table)
{
    IngotValue *layout = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *segments = value_child(layout, "segments", INGOT_VALUE_LIST);
    IngotValue *parts = value_child(layout, "parts", INGOT_VALUE_LIST);
    IngotValue *deletions = value_child(layout, "deletions", INGOT_VALUE_LIST);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < table->parts->len; i++) {
        const Part *part = table_part(table, i);
        if (!g_hash_table_contains(places, part->segment)) {
            g_hash_table_insert(places, part->segment,
                                GSIZE_TO_POINTER(ingot_value_count(segments)));
            ingot_value_append(segments, ingot_value_copy(part->segment->reference));
        }
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, part->segment));
        ingot_value_append(parts, part_to_value(part, place));
    }
    for (size_t i = 0; i < table->deletions->len; i++) {
        const Segment *segment = table->deletions->pdata[i];
        ingot_value_append(deletions, ingot_value_copy(segment->reference));
    }
    return layout;
}

IngotError *table_seal(IngotTable *table, Store *store)
{
    g_clear_pointer(&table->layout_file, ingot_value_free);
    if (table->parts->len <= INLINE_PARTS) {
        return NULL;
    }
    g_autoptr(IngotValue) layout = layout_of(table);
    g_autoptr(GBytes) packed = value_pack(layout);
    g_autofree char *folder = table_folder(table->name);
    size_t size = g_bytes_get_size(packed);
    void *data = memcpy(ingot_alloc(size), g_bytes_get_data(packed, NULL), size);
    return store_add(store, folder, ".layout", data, size, &table->layout_file);
}

void table_to_entry(const IngotTable *table, Entry *entry)
{
    set_text(&entry->name, table->name);
    set_text(&entry->operation, table->operation);
    set_text(&entry->stamp, table->stamp);
    entry->numbers = table->numbers;
    entry->new_version = table->new_version;
    entry->new_notes = table->new_notes;
    entry->dropped = table->dropped;
    entry->columns = schema_to_value(table->schema);
    entry->index = ingot_value_copy(table->index);
    entry->renames = ingot_value_copy(table->renames);
    entry->formerly = ingot_value_copy(table->formerly);
    entry->layout_file = ingot_value_copy(table->layout_file);
    entry->layout = table->layout_file ? NULL : layout_of(table);
    record_copy(&NOTES, &table->notes, &entry->notes);
}

static IngotError *read_layout(const Store *store, const Entry *entry, IngotValue **layout)
{
    const IngotValue *reference = entry->layout_file;
    if (!reference) {
        *layout = ingot_value_copy(entry->layout);
        return NULL;
    }
    ingot_autofree void *data = NULL;
    size_t size = 0;
    INGOT_TRY(store_load(store, reference, &data, &size));
    return value_unpack(data, size, layout);
}

static void add_segments(const Store *store, GHashTable *known, const IngotValue *references,
                         GPtrArray *segments)
{
    for (size_t i = 0; i < ingot_value_count(references); i++) {
        const IngotValue *reference = ingot_value_item(references, i);
        Segment *segment = g_hash_table_lookup(known, ingot_value_get_text(reference, "file"));
        if (!segment) {
            segment = segment_new(store, reference);
            g_hash_table_insert(known, (char *)segment_file(segment), segment);
        }
        g_ptr_array_add(segments, segment_ref(segment));
    }
}

IngotError *table_from_entry(const Store *store, GHashTable *segments, const Entry *entry,
                             IngotTable **table)
{
    g_autoptr(IngotValue) layout = NULL;
    g_autoptr(IngotSchema) schema = NULL;
    INGOT_TRY(read_layout(store, entry, &layout));
    INGOT_TRY(schema_from_value(entry->columns, &schema));
    IngotTable *self = *table = table_new(entry->name, schema);
    self->numbers = entry->numbers;
    self->operation = g_strdup(entry->operation);
    self->stamp = g_strdup(entry->stamp);
    self->dropped = entry->dropped;
    self->index = ingot_value_copy(entry->index);
    self->renames = ingot_value_copy(entry->renames);
    self->formerly = ingot_value_copy(entry->formerly);
    record_copy(&NOTES, &entry->notes, &self->notes);
    self->layout_file = ingot_value_copy(entry->layout_file);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func((GDestroyNotify)segment_unref);
    add_segments(store, segments, ingot_value_get(layout, "segments"), own);
    add_segments(store, segments, ingot_value_get(layout, "deletions"), self->deletions);
    const IngotValue *parts = ingot_value_get(layout, "parts");
    for (size_t i = 0; i < ingot_value_count(parts); i++) {
        Part part = part_from_value(ingot_value_item(parts, i), own);
        g_array_append_val(self->parts, part);
    }
    return NULL;
}

IngotError *entry_files(const Store *store, const Entry *entry, IngotValue **files)
{
    g_autoptr(IngotValue) layout = NULL;
    INGOT_TRY(read_layout(store, entry, &layout));
    *files = ingot_value_copy(ingot_value_get(layout, "segments"));
    const IngotValue *deletions = ingot_value_get(layout, "deletions");
    for (size_t i = 0; i < ingot_value_count(deletions); i++) {
        ingot_value_append(*files, ingot_value_copy(ingot_value_item(deletions, i)));
    }
    if (entry->layout_file) {
        ingot_value_append(*files, ingot_value_copy(entry->layout_file));
    }
    return NULL;
}
