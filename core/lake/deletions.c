/* A table's deletion mask: the ids of deleted rows, in a few sorted segments. A new segment takes
 * in the earlier ones that are not much larger, so they stay few and an id is rarely rewritten. */
#include "lake/table.h"

#define SMALL_LIST 4096

static IngotError *merge_segment(Segment *segment, Ids *ids)
{
    g_auto(ChunkSource) source = {0};
    g_auto(Ids) own = {0};
    INGOT_TRY(segment_open(segment, &source));
    for (size_t group = 0; group < segment_groups(segment); group++) {
        Selection all = {.count = segment_group_rows(segment, group)};
        g_autoptr(Decoder) decoder = NULL;
        INGOT_TRY(decoder_open(&source, segment_column(segment, group, 0), ingot_type(INGOT_INT),
                               all.count, all, &decoder));
        g_autoptr(IngotColumn) column = decoder_read(decoder, all, ingot_type(INGOT_INT));
        g_autoptr(IngotColumn) flat = ingot_column_flatten(column);
        ids_append(&own, flat->values, all.count);
    }
    ids_merge(ids, &own);
    return NULL;
}

IngotError *table_deleted(const IngotTable *table, const Ids **deleted)
{
    IngotTable *cache = (IngotTable *)table;
    HOLD(&cache->lock);
    if (!table->deleted_known) {
        ids_clear(&cache->deleted);
        for (size_t i = table->deletions->len; i-- > 0;) {
            INGOT_TRY(merge_segment(table->deletions->pdata[i], &cache->deleted));
        }
        cache->deleted_known = true;
    }
    *deleted = &table->deleted;
    return NULL;
}

IngotError *table_delete(IngotTable *table, Ids *ids)
{
    const Ids *deleted = NULL;
    INGOT_TRY(table_deleted(table, &deleted));
    ids_subtract(ids, deleted);
    size_t found = 0;
    for (size_t i = 0; i < table->parts->len; i++) {
        Part *part = table_part(table, i);
        size_t count = ids_between(ids, part->first_id, part->last_id).count;
        part->deleted += count;
        found += part->deleted <= part->rows ? count : 0;
    }
    if (found != ids->count) {
        return ingot_error("cannot delete rows that %s does not hold", table->name);
    }
    ids_merge(&table->deleted, ids);
    table->numbers.rows -= (int64_t)found;
    return NULL;
}

static IngotError *write_list(IngotTable *table, Store *store, const Ids *ids)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "deleted_row_id", ingot_type(INGOT_INT));
    g_autofree char *folder = table_folder(table->name);
    g_autoptr(Packer) packer = packer_new(store, folder, schema, NULL);
    for (size_t first = 0; first < ids->count; first += GROUP_ROWS) {
        size_t count = MIN(GROUP_ROWS, ids->count - first);
        IngotColumn *column = ingot_column_new(ingot_type(INGOT_INT), count, 0);
        memcpy(column->values, ids->items + first, count * sizeof(int64_t));
        IngotBatch *batch = ingot_batch_new(schema, count);
        ingot_batch_set(batch, 0, column);
        g_auto(Pile) pile = {0};
        pile_add(&pile, batch);
        Part part = {0};
        IngotError *error = pile_pack(&pile, packer, &part);
        if (part.group == 0) {
            g_ptr_array_add(table->deletions, segment_ref(part.segment));
        }
        segment_unref(part.segment);
        INGOT_TRY(error);
    }
    return packer_flush(packer);
}

static IngotError *store_remaining(IngotTable *table, Store *store)
{
    const Ids *deleted = NULL;
    INGOT_TRY(table_deleted(table, &deleted));
    Ids remaining = {0};
    for (size_t i = 0; i < table->parts->len; i++) {
        const Part *part = table_part(table, i);
        Ids own = ids_between(deleted, part->first_id, part->last_id);
        ids_append(&remaining, own.items, part->deleted ? own.count : 0);
    }
    ids_clear(&table->deleted);
    table->deleted = remaining;
    g_ptr_array_set_size(table->deletions, 0);
    return write_list(table, store, &remaining);
}

IngotError *table_store_deletions(IngotTable *table, Store *store, const Ids *added)
{
    if (!added) {
        return store_remaining(table, store);
    }
    g_auto(Ids) ids = {0};
    ids_append(&ids, added->items, added->count);
    while (ids.count && table->deletions->len) {
        Segment *last = table->deletions->pdata[table->deletions->len - 1];
        if ((size_t)ingot_value_get_int(last->reference, "rows") > MAX(2 * ids.count, SMALL_LIST)) {
            break;
        }
        INGOT_TRY(merge_segment(last, &ids));
        g_ptr_array_remove_index(table->deletions, table->deletions->len - 1);
    }
    return write_list(table, store, &ids);
}
