/* Gives a table other columns or another name. Its row groups stay in the files where they are. */
#include "statement.h"

#include "lake/reader.h"
#include "lake/state.h"

static IngotError *find_unowned(Lake *lake, const char *name, IngotTable **table)
{
    INGOT_TRY(check_table_name(name));
    INGOT_TRY(require_table(lake, name, table));
    const Notes *notes = lake_table_notes(*table);
    if (!notes->pipeline && !notes->written_with) {
        return NULL;
    }
    return ingot_error_hint(
        ingot_error("%s is built by a pipeline, so a later run would undo this", name),
        "change it in the pipeline, or copy it with CREATE TABLE ... AS SELECT");
}

IngotError *alter_columns(Lake *lake, const IngotEdit *edit, IngotValue *result)
{
    g_autoptr(IngotTable) before = NULL;
    INGOT_TRY(find_unowned(lake, edit->name, &before));
    g_autoptr(IngotTable) table = table_copy(before);
    table_begin_version(table, operation_on(before, "alter"));
    table_set_schema(table, edit->schema);
    for (size_t i = 0; i < ingot_value_count(edit->value); i++) {
        ingot_value_append(tree_of(&table->renames, INGOT_VALUE_LIST),
                           ingot_value_copy(ingot_value_item(edit->value, i)));
        /* What a table downstream took from the stored rows no longer holds. */
        table->numbers.altered = table->numbers.last_removal = table->numbers.version;
    }
    state_stage(lake, table);
    describe_change(result, table->name, table, (LakeCounts){0});
    return NULL;
}

/* The name may have been another table's, whose ids and versions are never used again. So the rows
 * get new ones, which cost no rewrite: those that run on without a gap are not read from the file.
 */
static IngotError *adopt_part(IngotTable *table, const IngotTable *from, const Part *old,
                              Mask *deleted)
{
    Part part = *old;
    part.deleted = 0;
    part.first_id = table->numbers.next_row_id;
    part.last_id = part.first_id + (int64_t)part.rows - 1;
    part.first_version = part.last_version = table->numbers.version;
    segment_ref(part.segment);
    g_array_append_val(table->parts, part);
    table->numbers.next_row_id = part.last_id + 1;
    table->numbers.rows += (int64_t)part.rows;
    if (!old->deleted) {
        return NULL;
    }
    g_auto(Ids) ids = {0};
    g_auto(Reader) reader = reader_of(from, old);
    INGOT_TRY(table_deleted(from, old, &ids));
    INGOT_TRY(reader_filter_ids(&reader, &ids, true));
    for (size_t i = 0; i < reader.count; i++) {
        mask_add(deleted, part.first_id + reader.rows[i]);
    }
    return NULL;
}

static IngotError *adopt_rows(IngotTable *table, const IngotTable *from, Store *store)
{
    g_auto(Mask) deleted = {0};
    g_auto(Mask) added = {0};
    table_set_schema(table, from->schema);
    set_tree(&table->renames, ingot_value_copy(from->renames));
    if (table->renames) {
        table->numbers.altered = table->numbers.version;
    }
    for (size_t i = 0; i < from->parts->len; i++) {
        INGOT_TRY(adopt_part(table, from, table_part(from, i), &deleted));
    }
    INGOT_TRY(table_delete(table, &deleted, &added));
    table->numbers.inserted += table->numbers.rows;
    INGOT_TRY(table_store_deletions(table, store, &added));
    return table_seal(table, store);
}

IngotError *alter_name(Lake *lake, const IngotEdit *edit, IngotValue *result)
{
    g_autoptr(IngotTable) from = NULL;
    g_autoptr(IngotTable) former = NULL;
    INGOT_TRY(find_unowned(lake, edit->name, &from));
    INGOT_TRY(check_table_name(edit->new_name));
    INGOT_TRY(catalog_refuse_view(lake, edit->new_name, NULL));
    INGOT_TRY(state_table(lake, edit->new_name, &former));
    if (former && !former->dropped) {
        return ingot_error_hint(ingot_error("the table %s exists already", former->name),
                                "drop or rename that one first");
    }
    g_autoptr(IngotTable) table =
        former ? table_copy(former) : table_new(edit->new_name, from->schema);
    set_text(&table->name, edit->new_name);
    table_begin_version(table, "rename");
    INGOT_TRY(adopt_rows(table, from, lake->store));
    set_tree(&table->notes.declared, ingot_value_copy(from->notes.declared));
    state_stage(lake, table);
    describe_change(result, table->name, table, (LakeCounts){.inserted = table->numbers.rows});
    return lake_drop(lake, edit->name);
}
