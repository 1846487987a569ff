/* Loading a pipeline file, and checking its shape. */
#include "pipeline/project.h"

#include <ingot/host/inspect.h>
#include <ingot/zone.h>

Pipeline *pipeline_new(void)
{
    Pipeline *pipeline = g_new0(Pipeline, 1);
    pipeline->document = ingot_value_new(INGOT_VALUE_MAP);
    pipeline->texts = ingot_value_new(INGOT_VALUE_MAP);
    pipeline->parameters = ingot_value_new(INGOT_VALUE_MAP);
    pipeline->secrets = ingot_value_new(INGOT_VALUE_MAP);
    pipeline->switched = ingot_value_new(INGOT_VALUE_MAP);
    pipeline->broken = ingot_value_new(INGOT_VALUE_MAP);
    pipeline->typed =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ingot_column_unref);
    return pipeline;
}

Pipeline *pipeline_at(const char *path, const char *environment)
{
    Pipeline *pipeline = pipeline_new();
    pipeline->path = g_file_test(path, G_FILE_TEST_IS_DIR)
                         ? g_build_filename(path, "pipeline.yaml", NULL)
                         : g_strdup(path);
    pipeline->environment = g_strdup(environment);
    return pipeline;
}

void ingot_pipeline_free(Pipeline *pipeline)
{
    if (!pipeline) {
        return;
    }
    plugin_set_free(pipeline->plugins);
    g_hash_table_unref(pipeline->typed);
    ingot_value_free(pipeline->secrets);
    ingot_value_free(pipeline->switched);
    ingot_value_free(pipeline->broken);
    g_clear_pointer(&pipeline->mistakes, g_ptr_array_unref);
    ingot_value_free(pipeline->report);
    ingot_value_free(pipeline->parameters);
    ingot_value_free(pipeline->texts);
    ingot_value_free(pipeline->document);
    g_free(pipeline->environment);
    g_free(pipeline->time_zone);
    g_free(pipeline->lake);
    g_free(pipeline->name);
    g_free(pipeline->path);
    g_free(pipeline);
}

IngotError *check_table_name(const char *name)
{
    INGOT_TRY(ingot_lake_check_name(name));
    if (strchr(name, '.') != strrchr(name, '.') || !g_ascii_strncasecmp(name, "metadata.", 9)) {
        return ingot_error_hint(ingot_error("the name \"%s\" is reserved", name),
                                "name a table layer.table, in any layer but metadata");
    }
    return NULL;
}

static IngotError *check_tags(const IngotValue *tags)
{
    if (!ingot_value_text(tags)) {
        INGOT_TRY(require_kind(tags, INGOT_VALUE_LIST, "tags"));
    }
    for (size_t i = 0; i < (ingot_value_text(tags) ? 1 : ingot_value_count(tags)); i++) {
        const IngotValue *tag = ingot_value_text(tags) ? tags : ingot_value_item(tags, i);
        const char *text = ingot_value_text(tag);
        if (!text || !*text || strpbrk(text, " ,+")) {
            return ingot_error_at(ingot_error_hint(ingot_error("a tag is one word, with no , or +"),
                                                   "write tags: [finance, month-end]"),
                                  tag, 0);
        }
    }
    return NULL;
}

static IngotError *check_table(const Pipeline *pipeline, const char *name, const IngotValue *table)
{
    GPtrArray *mistakes = pipeline->mistakes;
    static const char *const KEYS[] = {
        "stages",        "description", "grain", "quarantine", "max_rejected",
        "warn_rejected", "conserve",    "tags",  "view",       "columns",
        "renamed_from",  "measures",    NULL};
    const IngotValue *stages = ingot_value_get(table, "stages");
    const IngotValue *quarantine = ingot_value_get(table, "quarantine");
    INGOT_TRY(check_table_name(name));
    INGOT_TRY(mistakes_of_keys(mistakes, table, "table key", KEYS));
    INGOT_TRY(
        mistakes_take(mistakes, ingot_error_usage(check_tags(ingot_value_get(table, "tags")))));
    INGOT_TRY(require_kind(stages, INGOT_VALUE_LIST, "stages"));
    INGOT_TRY(require_kind(quarantine, INGOT_VALUE_TEXT, "quarantine"));
    if (ingot_value_text(quarantine)) {
        INGOT_TRY(ingot_error_at(check_table_name(ingot_value_text(quarantine)), quarantine, 0));
    }
    if (!stages && ingot_value_get(pipeline->document, "models")) {
        g_autofree char *file = g_strdelimit(g_strdup(name), ".", '/');
        return ingot_error_hint(
            ingot_error("%s has no stages, and no folder of `models` has %s.sql", name, file),
            "restore that file, list the stages under `stages`, or remove this entry");
    }
    if (ingot_value_count(stages) == 0) {
        return ingot_error_hint(ingot_error("%s has no stages", name),
                                "list them under `stages`, from a source to a sink");
    }
    return NULL;
}

static IngotError *check_tables(const Pipeline *pipeline)
{
    const IngotValue *tables = ingot_value_get(pipeline->document, "tables");
    if (ingot_value_count(tables) == 0 && !(pipeline->mistakes && pipeline->mistakes->len)) {
        IngotError *error = ingot_error("the pipeline has no tables");
        return error_place(ingot_error_hint(error, "define them under `tables`"), pipeline->path, 1,
                           1, NULL);
    }
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        const IngotValue *table = ingot_value_item(tables, i);
        GPtrArray *mistakes = pipeline->mistakes;
        guint earlier = mistakes ? mistakes->len : 0;
        g_autoptr(IngotError) error = check_table(pipeline, ingot_value_key(tables, i), table);
        if (error) {
            value_set_boolean(pipeline->broken, ingot_value_key(tables, i), true);
        }
        /* What it lacks may stand under the key that is misspelt. */
        if (!mistakes || mistakes->len == earlier) {
            ingot_error_usage(ingot_error_at_key(error, table));
            INGOT_TRY(mistakes_take(mistakes, g_steal_pointer(&error)));
        }
    }
    return NULL;
}

static IngotError *read_setting(const Pipeline *pipeline, const IngotValue *value, const char *what,
                                bool is_path, char **setting)
{
    g_autofree char *filled = NULL;
    INGOT_TRY(require_kind(value, INGOT_VALUE_TEXT, what));
    if (ingot_value_text(value)) {
        INGOT_TRY(parameters_fill(pipeline, value, &filled));
        *setting = is_path ? ingot_value_path(value, filled) : g_steal_pointer(&filled);
    }
    return NULL;
}

static IngotError *read_plugin_folders(Pipeline *pipeline)
{
    const IngotValue *given = ingot_value_get(pipeline->document, "plugins");
    size_t count = ingot_value_text(given) ? 1 : ingot_value_count(given);
    g_auto(GStrv) folders = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const IngotValue *folder = ingot_value_text(given) ? given : ingot_value_item(given, i);
        INGOT_TRY(read_setting(pipeline, folder, "a plugin folder", true, &folders[i]));
    }
    plugin_set_search_first(pipeline->plugins, (const char *const *)folders);
    return NULL;
}

static IngotError *read_settings(Pipeline *pipeline)
{
    const IngotValue *document = pipeline->document;
    const IngotValue *zone = ingot_value_get(document, "time_zone");
    INGOT_TRY(read_setting(pipeline, ingot_value_get(document, "pipeline"), "the pipeline's name",
                           false, &pipeline->name));
    INGOT_TRY(
        read_setting(pipeline, ingot_value_get(document, "lake"), "lake", true, &pipeline->lake));
    INGOT_TRY(read_setting(pipeline, zone, "time_zone", false, &pipeline->time_zone));
    pipeline->name = pipeline->name ? pipeline->name : g_path_get_basename(pipeline->path);
    IngotZone *known = NULL;
    INGOT_TRY(pipeline->time_zone
                  ? ingot_error_at(ingot_zone_new(pipeline->time_zone, &known), zone, 0)
                  : NULL);
    ingot_zone_free(known);
    return read_plugin_folders(pipeline);
}

IngotError *pipeline_read(Pipeline *pipeline, const char *const *settings, PluginSet *known)
{
    pipeline->plugins = plugin_set_copy(known);
    INGOT_TRY(include_read(pipeline));
    INGOT_TRY(parameters_resolve(pipeline, settings));
    INGOT_TRY(template_expand(pipeline));
    INGOT_TRY(read_settings(pipeline));
    INGOT_TRY(PROJECT(load, pipeline));
    conceal_commands(pipeline);
    return check_tables(pipeline);
}

IngotError *pipeline_load(const char *path, const char *const *settings, const char *environment,
                          PluginSet *known, Pipeline **pipeline)
{
    g_autoptr(Pipeline) loaded = pipeline_at(path, environment);
    INGOT_TRY(ingot_error_usage(pipeline_read(loaded, settings, known)));
    *pipeline = g_steal_pointer(&loaded);
    return NULL;
}

const char *ingot_pipeline_name(const Pipeline *pipeline)
{
    return pipeline->name;
}

const char *ingot_pipeline_lake(const Pipeline *pipeline)
{
    return pipeline->lake;
}

IngotValue *ingot_pipeline_table(const Pipeline *pipeline, const char *name)
{
    return (IngotValue *)get_by_name(ingot_value_get(pipeline->document, "tables"), name);
}

IngotError *ingot_pipeline_unknown_table(const Pipeline *pipeline, const char *name)
{
    return ingot_error_usage(suggest_key(ingot_error("the pipeline has no table \"%s\"", name),
                                         name, ingot_value_get(pipeline->document, "tables")));
}
