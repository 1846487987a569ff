/* Queries: SQL, a list of stages, or stages that the caller feeds. */
#include "internal.h"

#define FEED "feed"

IngotValue *ingot_stages_add(IngotValue *stages, const char *name)
{
    g_autofree char *shipped = g_strconcat(INGOT_SHIPPED, name, NULL);
    return value_child(value_append_map(stages), shipped, INGOT_VALUE_MAP);
}

IngotValue *shipped_sql_engine(SqlKind kind, const IngotValue *text)
{
    IngotValue *stages = ingot_value_new(INGOT_VALUE_LIST);
    IngotValue *options = ingot_stages_add(stages, "sql");
    value_set_copy(options, kind == SQL_CONDITION ? "check" : "query", text);
    ingot_value_copy_place(options, kind == SQL_STATEMENT ? NULL : text);
    if (kind == SQL_NO_ROWS) {
        ingot_value_set_text(ingot_stages_add(stages, "aggregate"), "values", "count(*) AS found");
        IngotValue *row =
            value_child(ingot_stages_add(stages, "select"), "columns", INGOT_VALUE_LIST);
        value_append_text(row, "found = 0 AS passed");
        value_append_text(row, "found");
    }
    return stages;
}

struct IngotBrake {
    Context *branch;
};

IngotBrake *ingot_brake_new(IngotHost *host)
{
    return g_memdup2(&(IngotBrake){context_branch(host->context)}, sizeof(IngotBrake));
}

void ingot_brake_pull(IngotBrake *brake)
{
    context_interrupt(brake->branch, true);
}

void ingot_brake_free(IngotBrake *brake)
{
    if (brake) {
        context_unref(brake->branch);
        g_free(brake);
    }
}

static IngotError *run(IngotLake *lake, PluginSet *plugins, const IngotValue *given,
                       const IngotQueryOptions *options, GArray *parameters)
{
    CONTEXT_ENTER(options->brake ? options->brake->branch : lake->host->context);
    g_autoptr(IngotValue) of_sql =
        ingot_value_text(given) ? sql_stages(SQL_STATEMENT, given) : NULL;
    INGOT_TRY(statement_run(lake, plugins, of_sql ? of_sql : given, given, options, parameters));
    return lake_check_reads(lake->reader);
}

IngotError *ingot_query_run(IngotLake *lake, const IngotValue *query,
                            const IngotQueryOptions *options)
{
    CONTEXT_ENTER(lake->host->context);
    IngotQueryOptions own;
    INGOT_TRY(options_take(options, &own, sizeof own));
    bool listed = ingot_value_kind(query) == INGOT_VALUE_LIST && ingot_value_count(query);
    if (!listed && !ingot_value_text(query)) {
        return ingot_error_usage(ingot_error("a query is SQL, or a list of one or more stages"));
    }
    return run(lake, host_plugins(lake->host, own.pipeline), query, &own, NULL);
}

IngotError *ingot_query_sql(IngotLake *lake, const char *sql, const IngotQueryOptions *options)
{
    g_autoptr(IngotValue) text = ingot_value_new_typed("statement", sql);
    return ingot_query_run(lake, text, options);
}

static IngotError *start_collecting(const IngotSchema *schema, void *batches)
{
    g_ptr_array_add(batches, ingot_batch_new(schema, 0));
    return NULL;
}

IngotError *ingot_query_collect(IngotLake *lake, const char *sql, const IngotQueryOptions *options,
                                IngotBatch **rows)
{
    CONTEXT_ENTER(lake->host->context);
    g_autoptr(GPtrArray) batches = batches_new();
    IngotQueryOptions own;
    INGOT_TRY(options_take(options, &own, sizeof own));
    own.size = sizeof own;
    own.begin = start_collecting;
    own.visit = batches_collect;
    own.context = batches;
    INGOT_TRY(ingot_query_sql(lake, sql, &own));
    *rows = batches_join(batches);
    return NULL;
}

static IngotError *keep_schema(const IngotSchema *schema, void *kept)
{
    *(IngotSchema **)kept = ingot_schema_copy(schema);
    return NULL;
}

IngotError *ingot_query_describe(IngotLake *lake, const char *sql, const IngotQueryOptions *options,
                                 IngotSchema **columns, IngotSchema **parameters)
{
    CONTEXT_ENTER(lake->host->context);
    g_autoptr(IngotSchema) result = NULL;
    IngotQueryOptions own;
    INGOT_TRY(options_take(options, &own, sizeof own));
    own.begin = keep_schema;
    own.context = &result;
    g_autoptr(GArray) types = g_array_new(false, false, sizeof(IngotType));
    const IngotSchema *given = own.arguments ? ingot_batch_schema(own.arguments) : NULL;
    for (size_t i = 0; given && i < ingot_schema_count(given); i++) {
        IngotType type = ingot_schema_type(given, i);
        g_array_append_val(types, type);
    }
    g_autoptr(IngotValue) text = ingot_value_new_typed("statement", sql);
    INGOT_TRY(run(lake, host_plugins(lake->host, own.pipeline), text, &own, types));
    *columns = g_steal_pointer(&result);
    *parameters = ingot_schema_new();
    for (size_t i = 0; i < types->len; i++) {
        g_autofree char *name = g_strdup_printf("$%zu", i + 1);
        ingot_schema_add(*parameters, name, g_array_index(types, IngotType, i));
    }
    return NULL;
}

/* ---- Feeding ---- */

typedef struct {
    const IngotBatch *const *batches;
    size_t count;
} Feed;

static IngotError *bind_feed(IngotBind *bind, void *plan)
{
    Feed *feed = plan;
    *feed = *(const Feed *)ingot_bind_context(bind);
    bind_add_all(bind, ingot_batch_schema(feed->batches[0]));
    return NULL;
}

static IngotError *count_batches(IngotWork *work, size_t *tasks)
{
    const Feed *feed = ingot_work_plan(work);
    *tasks = ingot_work_round(work) ? 0 : feed->count;
    return NULL;
}

static IngotError *feed_batch(IngotWork *work, size_t task)
{
    const Feed *feed = ingot_work_plan(work);
    const IngotBatch *batch = feed->batches[task];
    size_t rows = ingot_batch_rows(batch);
    size_t step = ingot_work_batch_rows(work);
    for (size_t first = 0; first < rows; first += step) {
        INGOT_TRY(ingot_emit(work, ingot_batch_slice(batch, first, MIN(step, rows - first))));
    }
    return NULL;
}

static const IngotPlugin FEEDER = {.name = FEED,
                                   .inputs = "",
                                   .flags = INGOT_PARALLEL,
                                   .plan_size = sizeof(Feed),
                                   .bind = bind_feed,
                                   .advance = count_batches,
                                   .produce = feed_batch};

IngotError *ingot_query_feed(IngotLake *lake, const IngotBatch *const *batches, size_t count,
                             const IngotValue *stages, const IngotQueryOptions *options)
{
    CONTEXT_ENTER(lake->host->context);
    IngotQueryOptions own;
    INGOT_TRY(options_take(options, &own, sizeof own));
    if (ingot_value_kind(stages) != INGOT_VALUE_LIST) {
        return ingot_error_usage(ingot_error("the stages to feed must be a list"));
    }
    if (count == 0) {
        return ingot_error_usage(ingot_error_hint(ingot_error("there is no batch to feed"),
                                                  "give one with no rows, for its schema"));
    }
    for (size_t i = 0; i < count; i++) {
        IngotError *error = batch_check(batches[i], ingot_batch_schema(batches[0]), true);
        INGOT_TRY(ingot_error_usage(ingot_error_prefix(error, "batch %zu", i + 1)));
    }
    Feed feed = {batches, count};
    g_autoptr(PluginSet) plugins = plugin_set_copy(host_plugins(lake->host, own.pipeline));
    plugin_set_add(plugins, &FEEDER, &feed);
    g_autoptr(IngotValue) fed = ingot_value_new(INGOT_VALUE_LIST);
    value_append_text(fed, FEED);
    for (size_t i = 0; i < ingot_value_count(stages); i++) {
        ingot_value_append(fed, ingot_value_copy(ingot_value_item(stages, i)));
    }
    return run(lake, plugins, fed, &own, NULL);
}
