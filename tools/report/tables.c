/* What the report says of each table as it now stands. */
#include "report/report.h"

#define SAMPLE_ROWS "50"

static IngotError *select_from(IngotLake *lake, const ReportOptions *options, const char *columns,
                               const IngotValue *shown, IngotBatch **rows)
{
    const char *name = ingot_value_get_text(shown, "name");
    g_autofree char *quoted = ingot_sql_table_name(name);
    g_autofree char *sql = g_strdup_printf("SELECT %s FROM %s LIMIT " SAMPLE_ROWS, columns, quoted);
    IngotQueryOptions query = {.size = sizeof query, .viewer = options->viewer};
    return ingot_error_prefix(ingot_query_collect(lake, sql, &query, rows), "%s", name);
}

static IngotValue *add_column(IngotValue *columns, const IngotValue *about, const char *name,
                              const char *type)
{
    IngotValue *column = value_append_map(columns);
    ingot_value_set_text(column, "name", name);
    ingot_value_set_text(column, "type", type);
    value_set_copy(column, "sources", ingot_value_get(ingot_value_get(about, "lineage"), name));
    return value_copy_keys(column, ingot_value_get(ingot_value_get(about, "columns"), name),
                           "description tests");
}

/* Gives a table that has its `columns` the count of its `rows`, their `nulls`, and a `sample`. */
static IngotError *add_contents(IngotLake *lake, const ReportOptions *options, IngotValue *shown)
{
    const IngotValue *columns = ingot_value_get(shown, "columns");
    g_autoptr(GString) counts = g_string_new("count(*)");
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        g_autofree char *name =
            ingot_sql_name(ingot_value_get_text(ingot_value_item(columns, i), "name"));
        g_string_append_printf(counts, ", count(%s) AS c%zu", name, i);
    }
    g_autoptr(IngotBatch) counted = NULL;
    INGOT_TRY(select_from(lake, options, counts->str, shown, &counted));
    int64_t rows = ingot_column_int(ingot_batch_coded(counted, 0), 0);
    ingot_value_set_int(shown, "rows", rows);
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        ingot_value_set_int((IngotValue *)ingot_value_item(columns, i), "nulls",
                            rows - ingot_column_int(ingot_batch_coded(counted, i + 1), 0));
    }
    if (options->rows) {
        g_autoptr(IngotBatch) sample = NULL;
        INGOT_TRY(select_from(lake, options, "*", shown, &sample));
        ingot_value_add_rows(value_child(shown, "sample", INGOT_VALUE_MAP), sample);
    }
    return NULL;
}

/* Runs may reject a row more than once, and it may have left since. So the quarantine is asked. */
static IngotError *add_rejections(IngotLake *lake, const char *quarantine, IngotValue *rejections)
{
    g_autofree char *quoted = ingot_sql_table_name(quarantine);
    g_autofree char *sql =
        g_strdup_printf("SELECT rule, count(*) FROM (SELECT explode(split(_failed_rules, ',')) AS "
                        "rule FROM %s) GROUP BY rule ORDER BY 2 DESC, 1",
                        quoted);
    g_autoptr(IngotBatch) counted = NULL;
    INGOT_TRY(ingot_error_prefix(ingot_query_collect(lake, sql, NULL, &counted), "%s", quarantine));
    ingot_value_add_rows(rejections, counted);
    return NULL;
}

static IngotError *add_views(IngotLake *lake, IngotValue *list)
{
    g_autoptr(IngotValue) views = NULL;
    INGOT_TRY(ingot_lake_describe_views(lake, &views));
    for (size_t i = 0; i < ingot_value_count(views); i++) {
        const IngotValue *about = ingot_value_item(views, i);
        const IngotValue *schema = ingot_value_get(about, "schema");
        IngotValue *shown = value_copy_keys(value_append_map(list), about,
                                            "name description pipeline stages sql views");
        for (size_t j = 0; j < ingot_value_count(schema); j++) {
            const IngotValue *column = ingot_value_item(schema, j);
            add_column(value_child(shown, "columns", INGOT_VALUE_LIST), about,
                       ingot_value_get_text(column, "name"), ingot_value_get_text(column, "type"));
        }
    }
    return NULL;
}

/* A viewer learns nothing of how a table is built, or from what. */
static IngotError *add_visible(IngotLake *lake, const ReportOptions *options, IngotValue *document)
{
    g_autoptr(IngotValue) visible = NULL;
    INGOT_TRY(ingot_lake_visible(lake, options->viewer, &visible));
    IngotValue *tables = value_child(document, "tables", INGOT_VALUE_LIST);
    IngotValue *views = value_child(document, "views", INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(visible); i++) {
        const IngotValue *about = ingot_value_item(visible, i);
        bool is_view = value_get_boolean(about, "is_view");
        IngotValue *shown = value_copy_keys(value_append_map(is_view ? views : tables), about,
                                            "name version description grain columns");
        if (!is_view) {
            value_child(shown, "inputs", INGOT_VALUE_LIST);
            INGOT_TRY(add_contents(lake, options, shown));
        }
    }
    return NULL;
}

IngotError *report_tables(IngotLake *lake, const ReportOptions *options, IngotValue *document)
{
    if (options->viewer) {
        return add_visible(lake, options, document);
    }
    g_autoptr(IngotValue) names = ingot_lake_tables(lake);
    IngotValue *tables = value_child(document, "tables", INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(names); i++) {
        const char *name = ingot_value_text(ingot_value_item(names, i));
        g_autoptr(IngotTable) table = NULL;
        INGOT_TRY(ingot_lake_table(lake, name, INGOT_LATEST, &table));
        g_autoptr(IngotValue) about = ingot_table_describe(table);
        IngotValue *shown =
            value_copy_keys(value_append_map(tables), about,
                            "name version rows bytes description grain pipeline load_type stages "
                            "sql views quarantine written_with corrected inputs");
        const IngotSchema *schema = ingot_table_schema(table);
        IngotValue *columns = value_child(shown, "columns", INGOT_VALUE_LIST);
        for (size_t j = 0; j < ingot_schema_count(schema); j++) {
            add_column(columns, about, ingot_schema_name(schema, j),
                       ingot_type_name(ingot_schema_type(schema, j)));
        }
        INGOT_TRY(add_contents(lake, options, shown));
        if (ingot_value_get(about, "written_with") &&
            ingot_schema_find(ingot_table_schema(table), "_failed_rules") != INGOT_NO_COLUMN) {
            INGOT_TRY(
                add_rejections(lake, name, value_child(shown, "rejections", INGOT_VALUE_MAP)));
        }
    }
    return add_views(lake, value_child(document, "views", INGOT_VALUE_LIST));
}
