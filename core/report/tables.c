/* What the report says of each table as it now stands. */
#include "report/report.h"

#define SAMPLE_ROWS "50"

IngotValue *copy_keys(IngotValue *into, const IngotValue *from, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    for (char **name = names; *name; name++) {
        if (ingot_value_kind(ingot_value_get(from, *name)) != INGOT_VALUE_NULL) {
            ingot_value_set(into, *name, ingot_value_copy(ingot_value_get(from, *name)));
        }
    }
    return into;
}

IngotValue *append_map(IngotValue *list)
{
    return ingot_value_append(list, ingot_value_new(INGOT_VALUE_MAP));
}

static void append_name(GString *sql, const char *name, size_t length)
{
    g_autoptr(GString) doubled = g_string_new_len(name, (gssize)length);
    g_string_replace(doubled, "`", "``", 0);
    g_string_append_printf(sql, "`%s`", doubled->str);
}

static IngotError *select_from(Lake *lake, const QueryOptions *options, const char *columns,
                               const IngotTable *table, IngotBatch **rows)
{
    const char *name = ingot_table_name(table);
    const char *dot = strchr(name, '.');
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT %s FROM ", columns);
    append_name(sql, name, (size_t)(dot - name));
    append_name(g_string_append_c(sql, '.'), dot + 1, strlen(dot + 1));
    g_string_append(sql, " LIMIT " SAMPLE_ROWS);
    return ingot_error_prefix(query_collect(lake, sql->str, options, rows), "%s", name);
}

static IngotError *add_columns(Lake *lake, const QueryOptions *options, const IngotTable *table,
                               IngotValue *columns)
{
    const IngotSchema *schema = ingot_table_schema(table);
    g_autoptr(GString) counts = g_string_new("count(*)");
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        const char *name = ingot_schema_name(schema, i);
        append_name(g_string_append(counts, ", count("), name, strlen(name));
        g_string_append_printf(counts, ") AS c%zu", i);
    }
    g_autoptr(IngotBatch) counted = NULL;
    INGOT_TRY(select_from(lake, options, counts->str, table, &counted));
    const IngotValue *lineage = ingot_value_get(lake_table_notes(table), "lineage");
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        IngotValue *column = append_map(columns);
        const char *name = ingot_schema_name(schema, i);
        ingot_value_set_text(column, "name", name);
        ingot_value_set_text(column, "type", ingot_type_name(ingot_schema_type(schema, i)));
        ingot_value_set_int(column, "nulls",
                            (int64_t)ingot_table_rows(table) -
                                ingot_column_int(ingot_batch_coded(counted, i + 1), 0));
        ingot_value_set(column, "sources", ingot_value_copy(ingot_value_get(lineage, name)));
    }
    return NULL;
}

static void describe(const IngotTable *table, IngotValue *shown)
{
    const IngotValue *notes = lake_table_notes(table);
    ingot_value_set_text(shown, "name", ingot_table_name(table));
    ingot_value_set_int(shown, "version", ingot_table_version(table));
    ingot_value_set_int(shown, "rows", (int64_t)ingot_table_rows(table));
    ingot_value_set_int(shown, "bytes", (int64_t)lake_table_bytes(table));
    copy_keys(shown, notes,
              "description grain pipeline load_type stages quarantine written_with corrected");
    const IngotValue *read = ingot_value_get(notes, "inputs");
    IngotValue *inputs = value_child(shown, "inputs", INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(read); i++) {
        ingot_value_append(inputs, ingot_value_new_text(ingot_value_key(read, i)));
    }
}

IngotError *report_tables(Lake *lake, const ReportOptions *options, IngotValue *document)
{
    g_auto(GStrv) names = lake_table_names(lake, false);
    g_autoptr(PluginSet) plugins = plugin_set_new(NULL);
    QueryOptions query = {.tuning = options->tuning, .plugins = plugins};
    IngotValue *tables = value_child(document, "tables", INGOT_VALUE_LIST);
    for (char **name = names; *name; name++) {
        g_autoptr(IngotTable) table = NULL;
        INGOT_TRY(lake_table(lake, *name, &table));
        IngotValue *shown = append_map(tables);
        describe(table, shown);
        INGOT_TRY(
            add_columns(lake, &query, table, value_child(shown, "columns", INGOT_VALUE_LIST)));
        if (options->rows) {
            g_autoptr(IngotBatch) sample = NULL;
            INGOT_TRY(select_from(lake, &query, "*", table, &sample));
            report_rows(sample, value_child(shown, "sample", INGOT_VALUE_MAP));
        }
    }
    return NULL;
}
