/* Given rows become a `values` stage with the columns of what they replace. */
#include "command/given.h"
#include "command/rows.h"

typedef struct {
    IngotPipeline *pipeline;
    IngotLake *lake;
    const IngotValue *loads;
    size_t load;
    const char *key; /* TABLE, or TABLE:STAGE */
    const char *table;
    size_t replaced; /* of its first stages; SIZE_MAX for all */
    bool ingests;    /* the rows are a load's arrivals, and not all that the table holds */
} Giving;

static IngotError *is_ingesting(IngotHost *host, IngotPipeline *pipeline, const IngotValue *stage,
                                bool *ingests)
{
    const IngotPlugin *plugin = NULL;
    INGOT_TRY(ingot_host_stage(host, pipeline, stage_name(stage), &plugin, NULL));
    *ingests = plugin->flags & INGOT_INGESTS ||
               value_get_boolean(ingot_value_get(stage, "values"), "ingest");
    return NULL;
}

/* Those of the table, or of its source. A source that cannot be bound, as when its files are not
 * there, has none, and the given header stands alone. */
static IngotError *add_own_columns(const Giving *giving, IngotValue *columns)
{
    g_autoptr(IngotSchema) schema = NULL;
    g_autoptr(IngotError) unbound = ingot_pipeline_schema(giving->pipeline, giving->lake,
                                                          giving->table, giving->replaced, &schema);
    for (size_t i = 0; !unbound && i < ingot_schema_count(schema); i++) {
        ingot_value_set_text(columns, ingot_schema_name(schema, i),
                             ingot_type_name(ingot_schema_type(schema, i)));
    }
    return giving->ingests ? NULL : g_steal_pointer(&unbound);
}

static size_t place_in(const IngotValue *header, const char *name)
{
    size_t i = 0;
    while (i < ingot_value_count(header) &&
           !same_name(ingot_value_text(ingot_value_item(header, i)), name)) {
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
            ingot_value_copy_place(ingot_value_append(cells, cell), text);
        }
    }
    return arranged;
}

static const IngotValue *given_in(const Giving *giving, size_t load)
{
    return get_by_name(ingot_value_get(ingot_value_item(giving->loads, load), "given"),
                       giving->key);
}

/* A source may bring columns that the pipeline does not name; they are text unless recorded. */
static IngotError *add_further_columns(const Giving *giving, const IngotValue *text,
                                       IngotValue *columns)
{
    g_autoptr(IngotValue) rows = NULL;
    g_autoptr(IngotBatch) recorded = NULL;
    INGOT_TRY(rows_parse(text, &rows));
    INGOT_TRY(rows_recorded(text, &recorded));
    const IngotValue *header = ingot_value_item(rows, 0);
    for (size_t i = 0; i < ingot_value_count(header); i++) {
        const char *name = ingot_value_text(ingot_value_item(header, i));
        if (get_by_name(columns, name)) {
            continue;
        }
        if (!giving->ingests) {
            IngotError *error = ingot_error("%s has no column \"%s\"", giving->table, name);
            return ingot_error_at(suggest_key(error, name, columns), text, 0);
        }
        IngotType type = recorded ? ingot_schema_type(ingot_batch_schema(recorded), i)
                                  : ingot_type(INGOT_STRING);
        ingot_value_set_text(columns, name, ingot_type_name(type));
    }
    return NULL;
}

static IngotError *fill_values(const Giving *giving, IngotValue *options)
{
    IngotValue *columns = value_child(options, "columns", INGOT_VALUE_MAP);
    INGOT_TRY(add_own_columns(giving, columns));
    const IngotValue *text = NULL;
    for (size_t load = 0; load < ingot_value_count(giving->loads); load++) {
        const IngotValue *given = given_in(giving, load);
        INGOT_TRY(given ? add_further_columns(giving, given, columns) : NULL);
        if (given && (load == giving->load || (load < giving->load && !giving->ingests))) {
            text = given;
        }
    }
    g_autoptr(IngotValue) rows = NULL;
    INGOT_TRY(text ? rows_parse(text, &rows) : NULL);
    ingot_value_set(options, "rows", arrange_rows(rows, text, columns, giving->load));
    ingot_value_set_text(options, "ingest", giving->ingests ? "true" : "false");
    return NULL;
}

static IngotError *replace_stages(const Giving *giving)
{
    const IngotValue *own =
        ingot_value_get(ingot_pipeline_table(giving->pipeline, giving->table), "stages");
    g_autoptr(IngotValue) stages = ingot_value_new(INGOT_VALUE_LIST);
    INGOT_TRY(fill_values(giving, ingot_stages_add(stages, "values")));
    for (size_t i = giving->replaced; i < ingot_value_count(own); i++) {
        ingot_value_append(stages, ingot_value_copy(ingot_value_item(own, i)));
    }
    if (!giving->ingests) {
        value_append_text(stages, "overwrite");
        /* Given rows are stored, and need only the columns that the test is about. */
        ingot_value_set(ingot_pipeline_table(giving->pipeline, giving->table), "view", NULL);
        ingot_value_set(ingot_pipeline_table(giving->pipeline, giving->table), "columns", NULL);
        value_set_boolean(ingot_pipeline_table(giving->pipeline, giving->table), "given", true);
    }
    ingot_value_set(ingot_pipeline_table(giving->pipeline, giving->table), "stages",
                    g_steal_pointer(&stages));
    return NULL;
}

static IngotError *find_given(IngotHost *host, const GArray *earlier, Giving *giving)
{
    if (strchr(giving->key, ':')) {
        INGOT_TRY(ingot_pipeline_find_stage(giving->pipeline, giving->key, &giving->table,
                                            &giving->replaced));
        giving->replaced++;
        giving->ingests = true;
    } else if (ingot_pipeline_table(giving->pipeline, giving->key)) {
        const IngotValue *own =
            ingot_value_get(ingot_pipeline_table(giving->pipeline, giving->key), "stages");
        INGOT_TRY(is_ingesting(host, giving->pipeline, ingot_value_item(own, 0), &giving->ingests));
        giving->table = giving->key;
        giving->replaced = giving->ingests ? 1 : SIZE_MAX;
    } else {
        return ingot_pipeline_unknown_table(giving->pipeline, giving->key);
    }
    for (guint i = 0; i < earlier->len; i++) {
        const Giving *other = &g_array_index(earlier, Giving, i);
        if (same_name(other->table, giving->table)) {
            giving->table = NULL;
            return same_name(other->key, giving->key)
                       ? NULL
                       : ingot_error("this test gives rows at %s already", other->key);
        }
    }
    return NULL;
}

IngotError *give_rows(IngotHost *host, IngotPipeline *pipeline, IngotLake *lake,
                      const IngotValue *loads, size_t load)
{
    g_autoptr(GArray) givings = g_array_new(FALSE, FALSE, sizeof(Giving));
    for (size_t i = 0; i < ingot_value_count(loads); i++) {
        const IngotValue *given = ingot_value_get(ingot_value_item(loads, i), "given");
        for (size_t j = 0; j < ingot_value_count(given); j++) {
            Giving giving = {pipeline, lake, loads, load, .key = ingot_value_key(given, j)};
            INGOT_TRY(
                ingot_error_at_key(find_given(host, givings, &giving), ingot_value_item(given, j)));
            g_array_append_vals(givings, &giving, giving.table != NULL);
        }
    }
    /* Sources go first, as the columns of other tables come from theirs. */
    for (int ingests = true; ingests >= false; ingests--) {
        for (guint i = 0; i < givings->len; i++) {
            if (g_array_index(givings, Giving, i).ingests == ingests) {
                INGOT_TRY(replace_stages(&g_array_index(givings, Giving, i)));
            }
        }
    }
    return NULL;
}
