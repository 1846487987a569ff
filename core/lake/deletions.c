/* A table's deletion mask: the ids of deleted rows, in a few sorted segments. A new segment takes
 * in the earlier ones that are not much larger, so they stay few and an id is rarely rewritten. */
#include "lake/table.h"

#define SMALL_LIST 4096

static IngotError *add_segment(Segment *segment, Mask *mask)
{
    g_auto(ChunkSource) source = {0};
    INGOT_TRY(segment_open(segment, &source));
    for (size_t group = 0; group < segment_groups(segment); group++) {
        Selection all = {.count = segment_group_rows(segment, group)};
        g_autoptr(Decoder) decoder = NULL;
        INGOT_TRY(decoder_open(&source, segment_column(segment, group, 0), ingot_type(INGOT_INT),
                               all.count, all, &decoder));
        ingot_autofree int64_t *ids = ingot_alloc(all.count * sizeof *ids);
        decoder_read_numbers(decoder, all, ids);
        for (size_t i = 0; i < all.count; i++) {
            mask_add(mask, ids[i]);
        }
    }
    return NULL;
}

static IngotError *load_mask(const IngotTable *table)
{
    IngotTable *cache = (IngotTable *)table;
    HOLD(&cache->lock);
    for (size_t i = 0; !table->deleted_known && i < table->deletions->len; i++) {
        INGOT_TRY(add_segment(table->deletions->pdata[i], &cache->deleted));
    }
    cache->deleted_known = true;
    return NULL;
}

IngotError *table_deleted(const IngotTable *table, const Part *part, Ids *deleted)
{
    INGOT_TRY(load_mask(table));
    mask_list(&table->deleted, part->first_id, part->last_id, deleted);
    return NULL;
}

IngotError *table_delete(IngotTable *table, const Mask *ids, Mask *added)
{
    INGOT_TRY(ids->count ? load_mask(table) : NULL);
    size_t found = 0;
    g_auto(Ids) own = {0};
    for (size_t i = 0; ids->count && i < table->parts->len; i++) {
        Part *part = table_part(table, i);
        own.count = 0;
        mask_list(ids, part->first_id, part->last_id, &own);
        for (size_t j = 0; j < own.count; j++) {
            if (mask_add(&table->deleted, own.items[j])) {
                mask_add(added, own.items[j]);
                part->deleted++;
                table->numbers.rows--;
            }
        }
        found += part->deleted <= part->rows ? own.count : 0;
    }
    return found == ids->count ? NULL : table_lacks_rows(table);
}

IngotError *table_lacks_rows(const IngotTable *table)
{
    return ingot_error("cannot delete rows that %s does not hold", table->name);
}

/* Empties `ids` into a row group. */
static IngotError *write_group(IngotTable *table, Packer *packer, const IngotSchema *schema,
                               Ids *ids)
{
    IngotColumn *column = ingot_column_new(ingot_type(INGOT_INT), ids->count, 0);
    memcpy(column->values, ids->items, ids->count * sizeof(int64_t));
    IngotBatch *batch = ingot_batch_new(schema, ids->count);
    ingot_batch_set(batch, 0, column);
    ids->count = 0;
    g_auto(Pile) pile = {0};
    pile_add(&pile, batch);
    Part part = {0};
    IngotError *error = pile_pack(&pile, packer, &part);
    if (part.group == 0) {
        g_ptr_array_add(table->deletions, segment_ref(part.segment));
    }
    segment_unref(part.segment);
    return error;
}

static IngotError *write_mask(IngotTable *table, Store *store, const Mask *mask)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "deleted_row_id", ingot_type(INGOT_INT));
    g_autofree char *folder = table_folder(table->name);
    g_autoptr(Packer) packer = packer_new(store, folder, schema, NULL);
    g_auto(Ids) ids = {0};
    for (size_t page = 0; page < mask->page_count; page++) {
        int64_t first = (int64_t)page * MASK_PAGE_IDS;
        mask_list(mask, first, first + MASK_PAGE_IDS - 1, &ids);
        if (ids.count >= GROUP_ROWS / 2 || (ids.count && page + 1 == mask->page_count)) {
            INGOT_TRY(write_group(table, packer, schema, &ids));
        }
    }
    return packer_flush(packer);
}

static IngotError *store_remaining(IngotTable *table, Store *store)
{
    g_auto(Mask) remaining = {0};
    for (size_t i = 0; i < table->parts->len; i++) {
        const Part *part = table_part(table, i);
        g_auto(Ids) own = {0};
        INGOT_TRY(part->deleted ? table_deleted(table, part, &own) : NULL);
        for (size_t j = 0; j < own.count; j++) {
            mask_add(&remaining, own.items[j]);
        }
    }
    mask_clear(&table->deleted);
    table->deleted = remaining;
    table->deleted_known = true;
    remaining = (Mask){0};
    g_ptr_array_set_size(table->deletions, 0);
    return write_mask(table, store, &table->deleted);
}

IngotError *table_store_deletions(IngotTable *table, Store *store, Mask *added)
{
    if (!added) {
        return store_remaining(table, store);
    }
    while (added->count && table->deletions->len) {
        Segment *last = table->deletions->pdata[table->deletions->len - 1];
        if ((size_t)ingot_value_get_int(last->reference, "rows") >
            MAX(2 * added->count, SMALL_LIST)) {
            break;
        }
        INGOT_TRY(add_segment(last, added));
        g_ptr_array_remove_index(table->deletions, table->deletions->len - 1);
    }
    return write_mask(table, store, added);
}
