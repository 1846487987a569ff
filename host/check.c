/* Checking a pipeline: every mistake that can be found without a row, in one go. */
#include "internal.h"

#include "flow/options.h"
#include "project/access.h"
#include "project/project.h"
#include "report_items.h"

static GPtrArray *mistakes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ingot_error_free);
}

/* A mistake's text starts with its file, line and column. The pipeline's own file comes first. */
static int by_place(gconstpointer a, gconstpointer b, gpointer path)
{
    const char *one = *(char *const *)a;
    const char *other = *(char *const *)b;
    int rank = g_str_has_prefix(other, path) - g_str_has_prefix(one, path);
    return rank ? rank : strverscmp(one, other);
}

/* One error with a line for each that loading and `found` have, or NULL. */
static IngotError *join(const Pipeline *pipeline, const GPtrArray *found, bool with_sources)
{
    const GPtrArray *lists[] = {pipeline->mistakes, found};
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    bool is_usage = false;
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; lists[list] && i < lists[list]->len; i++) {
            IngotError *mistake = lists[list]->pdata[i];
            is_usage |= ingot_error_is_usage(mistake);
            if (with_sources || ingot_error_is_usage(mistake)) {
                g_ptr_array_add(texts, g_strdup(ingot_error_text(mistake)));
            }
        }
    }
    g_ptr_array_sort_with_data(texts, by_place, pipeline->path);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < texts->len; i++) {
        /* A template makes the same mistake for each of its tables. */
        if (i == 0 || !g_str_equal(texts->pdata[i], texts->pdata[i - 1])) {
            g_string_append_printf(lines, "%s%s", i ? "\n" : "", (char *)texts->pdata[i]);
        }
    }
    IngotError *error = texts->len ? ingot_error("%s", lines->str) : NULL;
    return is_usage ? ingot_error_usage(error) : error;
}

IngotError *ingot_pipeline_examine(IngotHost *host, const char *path, const char *const *settings,
                                   const char *environment, IngotPipeline **pipeline)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Pipeline) loaded = pipeline_at(path, environment);
    loaded->host = host;
    loaded->mistakes = mistakes_new();
    IngotError *fatal = pipeline_read(loaded, settings, host->plugins);
    if (fatal) {
        mistakes_take(loaded->mistakes, ingot_error_usage(fatal));
        return join(loaded, NULL, true);
    }
    mistakes_take(loaded->mistakes, ingot_error_usage(report_check_keys(loaded)));
    *pipeline = g_steal_pointer(&loaded);
    return NULL;
}

static IngotError *check_options(const Build *build, const IngotValue *stage)
{
    const IngotValue *options = ingot_value_key(stage, 0) ? ingot_value_item(stage, 0) : NULL;
    const Plugin *plugin = NULL;
    g_autoptr(IngotValue) parsed = NULL;
    g_autoptr(IngotValue) concealed = NULL;
    IngotError *error = plugin_set_load(build->session->plugins, stage_name(stage), &plugin);
    if (!error) {
        error = error_in_stage(options_parse(plugin->descriptor.options, options,
                                             &build->graph->host, &parsed, &concealed),
                               plugin->descriptor.name);
    }
    return ingot_error_usage(ingot_error_at_key(error, options ? options : stage));
}

/* Stages that were not bound, for want of their input's columns, still have names and options. */
static void check_unbound(Table *table)
{
    const IngotValue *stages = ingot_value_get(table->definition, "stages");
    g_autoptr(Build) build = build_new(table->session, table, true, (Pass){0});
    for (size_t i = 0;
         ingot_value_kind(stages) == INGOT_VALUE_LIST && i < ingot_value_count(stages); i++) {
        const IngotValue *stage = ingot_value_item(stages, i);
        if (*stage_name(stage) && ingot_value_count(stage) <= 1) {
            mistakes_take(table->session->mistakes, check_options(build, stage));
        }
    }
}

static IngotError *describe_table(const Table *table, IngotValue *entry)
{
    ingot_value_set_text(entry, "name", table->name);
    IngotValue *inputs = value_child(entry, "inputs", INGOT_VALUE_LIST);
    for (size_t i = 0; i < table->upstream->len; i++) {
        value_append_text(inputs, ((Table *)table->upstream->pdata[i])->name);
    }
    g_autoptr(IngotTable) stored = NULL;
    if (!table->plan) {
        INGOT_TRY(require_table(table->session->lake, table->name, &stored));
        value_set_boolean(entry, "as_stored", true);
    }
    IngotValue *columns = value_child(entry, "columns", INGOT_VALUE_MAP);
    const IngotSchema *schema =
        table->plan ? table->plan->graph->last->output : ingot_table_schema(stored);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        ingot_value_set_text(columns, ingot_schema_name(schema, i),
                             ingot_type_name(ingot_schema_type(schema, i)));
    }
    IngotValue *stages = value_child(entry, "stages", INGOT_VALUE_LIST);
    for (size_t i = 0; table->plan && i < table->plan->graph->nodes->len; i++) {
        const IngotNode *node = table->plan->graph->nodes->pdata[i];
        if (node->written == node) {
            value_append_text(stages, node->plugin->descriptor.name);
        }
    }
    return NULL;
}

static IngotError *describe(const Session *session, IngotValue **result)
{
    g_autoptr(IngotValue) plan = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *tables = value_child(plan, "tables", INGOT_VALUE_LIST);
    for (size_t i = 0; i < session->order->len; i++) {
        INGOT_TRY(describe_table(session->order->pdata[i], value_append_map(tables)));
    }
    IngotValue *checks = value_child(plan, "checks", INGOT_VALUE_LIST);
    for (size_t i = 0; i < session->checks->len; i++) {
        value_append_text(checks, g_array_index(session->checks, Check, i).name);
    }
    *result = g_steal_pointer(&plan);
    return NULL;
}

Session *check_tables_offline(Pipeline *pipeline, Lake *lake)
{
    Session *session = session_new(pipeline, lake, NULL);
    session->offline = true;
    session->mistakes = mistakes_new();
    mistakes_take(session->mistakes, plan_tables(session));
    return session;
}

/* Without `plan`, a source that fails is no mistake. */
static IngotError *check(Pipeline *pipeline, Lake *lake, IngotValue **plan)
{
    CONTEXT_ENTER(pipeline->host->context);
    G_GNUC_UNUSED g_auto(Supposition) renames = suppose_in(lake);
    g_autoptr(Session) session = check_tables_offline(pipeline, lake);
    for (size_t i = 0; i < session->tables->len; i++) {
        Table *table = session->tables->pdata[i];
        if (!table->plan) {
            check_unbound(table);
        }
    }
    mistakes_take(session->mistakes, checks_plan(session));
    mistakes_take(session->mistakes, policies_plan(session));
    report_plan(session);
    INGOT_TRY(join(pipeline, session->mistakes, plan != NULL));
    return plan ? describe(session, plan) : NULL;
}

IngotError *ingot_pipeline_check(IngotPipeline *pipeline, IngotLake *lake, IngotValue **plan)
{
    return check(pipeline, lake->reader, plan);
}

IngotError *ingot_pipeline_mistakes(IngotPipeline *pipeline, IngotLake *lake)
{
    return check(pipeline, lake->reader, NULL);
}
