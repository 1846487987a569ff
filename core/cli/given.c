/* Given rows become a `values` stage with the columns of what they replace. */
#include "cli/given.h"
#include "cli/rows.h"

static const IngotValue *get_in_any_case(const IngotValue *map, const char *key)
{
    for (size_t i = 0; i < ingot_value_count(map); i++) {
        if (g_ascii_strcasecmp(ingot_value_key(map, i), key) == 0) {
            return ingot_value_item(map, i);
        }
    }
    return NULL;
}

const IngotValue *find_definition(const Pipeline *pipeline, const char *table)
{
    return get_in_any_case(ingot_value_get(pipeline_document(pipeline), "tables"), table);
}

static IngotError *is_ingesting(Pipeline *pipeline, const IngotValue *stage, bool *ingests)
{
    const char *name = ingot_value_kind(stage) == INGOT_VALUE_MAP ? ingot_value_key(stage, 0)
                                                                  : ingot_value_text(stage);
    const Plugin *plugin = NULL;
    INGOT_TRY(plugin_set_load(pipeline_plugins(pipeline), name ? name : "", &plugin));
    *ingests = plugin->descriptor.flags & INGOT_INGESTS;
    return NULL;
}

/* The columns that a table has after `count` of its stages. NULL if they cannot be bound, as when
 * a source's files are not there: the given header then stands alone. */
static IngotValue *columns_after(Pipeline *pipeline, Lake *lake, const char *table, size_t count)
{
    g_autoptr(IngotSchema) schema = NULL;
    g_autoptr(IngotError) unbound = pipeline_schema_after(pipeline, lake, table, count, &schema);
    IngotValue *columns = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; !unbound && i < ingot_schema_count(schema); i++) {
        ingot_value_set_text(columns, ingot_schema_name(schema, i),
                             ingot_type_name(ingot_schema_type(schema, i)));
    }
    return columns;
}

static size_t place_in(const IngotValue *header, const char *name)
{
    size_t i = 0;
    while (i < ingot_value_count(header) &&
           g_ascii_strcasecmp(ingot_value_text(ingot_value_item(header, i)), name) != 0) {
        i++;
    }
    return i;
}

static IngotValue *default_cell(const char *column, size_t load, size_t row)
{
    g_autofree char *text = g_str_equal(column, "_source_file")
                                ? g_strdup_printf("load %zu", load + 1)
                            : g_str_equal(column, "_source_line") ? g_strdup_printf("%zu", row + 1)
                                                                  : NULL;
    return ingot_value_new_text(text);
}

static IngotValue *arrange_rows(const IngotValue *rows, const IngotValue *text,
                                const IngotValue *columns, size_t load)
{
    const IngotValue *header = ingot_value_item(rows, 0);
    IngotValue *arranged = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t row = 1; row < ingot_value_count(rows); row++) {
        IngotValue *cells = ingot_value_append(arranged, ingot_value_new(INGOT_VALUE_LIST));
        for (size_t i = 0; i < ingot_value_count(columns); i++) {
            const char *name = ingot_value_key(columns, i);
            size_t place = place_in(header, name);
            IngotValue *cell =
                place < ingot_value_count(header)
                    ? ingot_value_copy(ingot_value_item(ingot_value_item(rows, row), place))
                    : default_cell(name, load, row);
            value_copy_place(ingot_value_append(cells, cell), text);
        }
    }
    return arranged;
}

static const IngotValue *given_in(const IngotValue *loads, size_t load, const char *table)
{
    return get_in_any_case(ingot_value_get(ingot_value_item(loads, load), "given"), table);
}

/* Any load may bring a column that the pipeline does not name; it is text. */
static IngotError *add_further_columns(const IngotValue *loads, const char *table,
                                       IngotValue *columns)
{
    for (size_t load = 0; load < ingot_value_count(loads); load++) {
        g_autoptr(IngotValue) rows = NULL;
        if (!given_in(loads, load, table)) {
            continue;
        }
        INGOT_TRY(rows_parse(given_in(loads, load, table), &rows));
        const IngotValue *header = ingot_value_item(rows, 0);
        for (size_t i = 0; i < ingot_value_count(header); i++) {
            const char *name = ingot_value_text(ingot_value_item(header, i));
            if (!get_in_any_case(columns, name)) {
                ingot_value_set_text(columns, name, "string");
            }
        }
    }
    return NULL;
}

static IngotError *given_stages(Pipeline *pipeline, Lake *lake, const IngotValue *loads,
                                size_t load, const char *table, IngotValue *stages)
{
    const IngotValue *own = ingot_value_get(find_definition(pipeline, table), "stages");
    bool ingests = false;
    INGOT_TRY(is_ingesting(pipeline, ingot_value_item(own, 0), &ingests));
    IngotValue *options = value_child(ingot_value_append(stages, ingot_value_new(INGOT_VALUE_MAP)),
                                      "values", INGOT_VALUE_MAP);
    IngotValue *columns =
        ingot_value_set(options, "columns",
                        columns_after(pipeline, lake, table, ingests ? 1 : ingot_value_count(own)));
    INGOT_TRY(add_further_columns(loads, table, columns));

    while (!ingests && load > 0 && !given_in(loads, load, table)) {
        load--;
    }
    const IngotValue *text = given_in(loads, load, table);
    g_autoptr(IngotValue) rows = NULL;
    if (text) {
        INGOT_TRY(rows_parse(text, &rows));
    }
    ingot_value_set(options, "rows",
                    rows ? arrange_rows(rows, text, columns, load)
                         : ingot_value_new(INGOT_VALUE_LIST));
    ingot_value_set_text(options, "ingest", ingests ? "true" : "false");
    for (size_t i = 1; ingests && i < ingot_value_count(own); i++) {
        ingot_value_append(stages, ingot_value_copy(ingot_value_item(own, i)));
    }
    if (!ingests) {
        ingot_value_append(stages, ingot_value_new_text("overwrite"));
    }
    return NULL;
}

static IngotError *check_given(const Pipeline *pipeline, const IngotValue *given)
{
    const IngotValue *tables = ingot_value_get(pipeline_document(pipeline), "tables");
    g_autofree const char **names = g_new(const char *, ingot_value_count(tables));
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        names[i] = ingot_value_key(tables, i);
    }
    for (size_t i = 0; i < ingot_value_count(given); i++) {
        const char *name = ingot_value_key(given, i);
        if (!find_definition(pipeline, name)) {
            IngotError *error = ingot_error("the pipeline has no table \"%s\"", name);
            ingot_error_suggest(error, name, names, ingot_value_count(tables));
            return error_usage(error_at_key(error, ingot_value_item(given, i)));
        }
    }
    return NULL;
}

IngotError *give_rows(Pipeline *pipeline, Lake *lake, const IngotValue *loads, size_t load)
{
    g_autoptr(IngotValue) replaced = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < ingot_value_count(loads); i++) {
        const IngotValue *given = ingot_value_get(ingot_value_item(loads, i), "given");
        INGOT_TRY(check_given(pipeline, given));
        for (size_t j = 0; j < ingot_value_count(given); j++) {
            const char *table = ingot_value_key(given, j);
            if (!get_in_any_case(replaced, table)) {
                INGOT_TRY(given_stages(pipeline, lake, loads, load, table,
                                       value_child(replaced, table, INGOT_VALUE_LIST)));
            }
        }
    }
    for (size_t i = 0; i < ingot_value_count(replaced); i++) {
        INGOT_TRY(pipeline_replace_stages(pipeline, ingot_value_key(replaced, i),
                                          ingot_value_copy(ingot_value_item(replaced, i))));
    }
    return NULL;
}
