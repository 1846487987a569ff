/* Uses <ingot/host.h> as a program would, and prints what it gets: `api SCENE`. See api.t. */
#include <ingot/host.h>
#include <ingot/host/documents.h>
#include <ingot/host/history.h>
#include <ingot/host/inspect.h>
#include <ingot/host/trace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ENDLESS "SELECT * FROM range(1000000000000)"

static void must(IngotError *error)
{
    if (error) {
        printf("unexpected: %s\n", ingot_error_text(error));
        abort();
    }
}

static void show_error(IngotError *error)
{
    const char *kind = !error ? "no error" : ingot_error_is_usage(error) ? "usage: " : "failed: ";
    printf("%s%s\n", kind, error ? ingot_error_text(error) : "");
    ingot_error_free(error);
}

static void show_value(IngotValue *value)
{
    char *text = ingot_value_to_cell(value);
    puts(text);
    free(text);
    ingot_value_free(value);
}

static IngotError *show_names(const IngotSchema *schema, void *context)
{
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        fprintf(context, "%s%s", i ? "|" : "", ingot_schema_name(schema, i));
    }
    fputc('\n', context);
    return NULL;
}

static IngotError *show_rows(const IngotBatch *batch, void *context)
{
    for (size_t row = 0; row < ingot_batch_rows(batch); row++) {
        for (size_t i = 0; i < ingot_schema_count(ingot_batch_schema(batch)); i++) {
            char buffer[INGOT_FORMAT_BYTES];
            size_t length = 0;
            const char *text =
                ingot_column_format(ingot_batch_coded(batch, i), row, buffer, &length);
            fprintf(context, "%s%.*s", i ? "|" : "", (int)length, text ? text : "");
        }
        fputc('\n', context);
    }
    return NULL;
}

#define SHOWN                                                                                      \
    (&(IngotQueryOptions){sizeof(IngotQueryOptions), .begin = show_names, .visit = show_rows,      \
                          .context = stdout})

static IngotError *query(IngotHost *host, const char *sql, const IngotQueryOptions *options)
{
    IngotLake *lake = NULL;
    must(ingot_lake_open(host, "lake", &lake));
    IngotError *error = ingot_query_sql(lake, sql, options);
    ingot_lake_close(lake);
    return error;
}

static IngotError *run(IngotHost *host, const char *path, const IngotRunOptions *options,
                       IngotValue **summary)
{
    IngotPipeline *pipeline = NULL;
    INGOT_TRY(ingot_pipeline_load(host, path, NULL, NULL, &pipeline));
    IngotError *error = ingot_pipeline_run(pipeline, "lake", options, summary);
    ingot_pipeline_free(pipeline);
    return error;
}

static void show_table(const IngotValue *table, void *context)
{
    fprintf(context, "%s %s\n", ingot_value_get_text(table, "name"),
            ingot_value_get_text(table, "status"));
}

static void scene_run(IngotHost *host)
{
    IngotPipeline *pipeline = NULL;
    IngotLake *before = NULL;
    IngotValue *plan = NULL;
    IngotValue *summary = NULL;
    const char *const settings[] = {"least=2", NULL};
    must(ingot_pipeline_load(host, "pipeline.yaml", settings, NULL, &pipeline));
    must(ingot_lake_open(host, "lake", &before));
    must(ingot_pipeline_check(pipeline, before, &plan));
    printf("%s has %zu tables\n", ingot_pipeline_name(pipeline),
           ingot_value_count(ingot_value_get(plan, "tables")));
    IngotRunOptions options = {sizeof options, .report = show_table, .context = stdout};
    must(ingot_pipeline_run(pipeline, "lake", &options, &summary));
    printf("%s; the lake that was open has commit %d\n", ingot_value_get_text(summary, "status"),
           (int)ingot_lake_head(before));
    must(query(host, "SELECT * FROM gold.totals ORDER BY account", SHOWN));
    ingot_value_free(summary);
    ingot_value_free(plan);
    ingot_lake_close(before);
    ingot_pipeline_free(pipeline);
}

static IngotError *refuse(const IngotBatch *batch, void *context)
{
    return ingot_error("%s, at %zu rows", (const char *)context, ingot_batch_rows(batch));
}

static void scene_errors(IngotHost *host)
{
    IngotValue *summary = NULL;
    show_error(run(host, "absent.yaml", NULL, NULL));
    show_error(run(host, "failing.yaml", NULL, &summary));
    puts(ingot_value_get_text(summary, "status"));
    ingot_value_free(summary);
    show_error(query(host, "SELECT * FROM gold.total", NULL));
    IngotQueryOptions refusing = {sizeof refusing, .visit = refuse, .context = "enough"};
    show_error(query(host, "SELECT 1", &refusing));
    IngotLake *lake = NULL;
    must(ingot_lake_open(host, "lake", &lake));
    show_error(ingot_query_run(lake, NULL, NULL));
    ingot_lake_close(lake);
    show_error(ingot_lake_tag(host, "elsewhere", "first", NULL));
}

static void scene_sizes(IngotHost *host)
{
    show_error(ingot_host_configure(host, &(IngotHostOptions){.threads = 1}));
    IngotHostOptions earlier = {offsetof(IngotHostOptions, memory), .memory = 4096};
    must(ingot_host_configure(host, &earlier));
    puts(ingot_host_memory_limit(host) == earlier.memory ? "read past its size"
                                                         : "read to its size");
    struct {
        IngotHostOptions known;
        size_t more;
    } later;
    memset(&later, 0, sizeof later);
    later.known.size = sizeof later;
    show_error(ingot_host_configure(host, &later.known));
    later.more = 1;
    show_error(ingot_host_configure(host, &later.known));
}

static void cancel_on_progress(const char *table, uint64_t rows, void *host)
{
    if (rows > 0 && strcmp(table, "gold.sum") == 0) {
        ingot_host_cancel(host);
    }
}

static void scene_cancel(IngotHost *host)
{
    IngotRunOptions options = {sizeof options, .progress = cancel_on_progress, .context = host};
    show_error(run(host, "endless.yaml", &options, NULL));
    show_error(ingot_host_check_cancel(host));
    ingot_host_resume(host);
    must(query(host, "SELECT 1 AS resumed", SHOWN));
}

static IngotError *bind_counter(IngotBind *bind, void *plan)
{
    *(size_t **)plan = ingot_bind_context(bind);
    ingot_bind_pass_all(bind, 0);
    return NULL;
}

static IngotError *count_rows(IngotWork *work, const IngotBatch *batch)
{
    **(size_t *const *)ingot_work_plan(work) += ingot_batch_rows(batch);
    return ingot_emit(work, ingot_batch_ref(batch));
}

static const IngotPlugin COUNTER = {.size = sizeof COUNTER,
                                    .name = "counter",
                                    .plan_size = sizeof(size_t *),
                                    .bind = bind_counter,
                                    .process = count_rows};

static IngotBatch *batch_of(const char *columns, const char *yaml)
{
    IngotValue *rows = NULL;
    must(ingot_yaml_parse("rows", yaml, &rows));
    IngotBatch *batch = ingot_batch_from_values(columns, rows);
    ingot_value_free(rows);
    return batch;
}

static void scene_feed(IngotHost *host)
{
    size_t counted = 0;
    must(ingot_host_add_stage(host, &COUNTER, &counted));
    IngotBatch *batches[] = {batch_of("n int", "[{n: 1}, {n: 20}, {}]"),
                             batch_of("n int", "[{n: 30}]"), batch_of("n", "[{n: x}]")};
    const IngotBatch *const *fed = (const IngotBatch *const *)batches;
    IngotLake *lake = NULL;
    IngotValue *stages = NULL;
    must(ingot_lake_open(host, "lake", &lake));
    must(ingot_yaml_parse("stages", "[counter, filter: n > 10]", &stages));
    must(ingot_query_feed(lake, fed, 2, stages, SHOWN));
    printf("counted %zu\n", counted);
    show_error(ingot_query_feed(lake, fed, 3, stages, NULL));
    show_error(ingot_query_feed(lake, fed, 0, stages, NULL));
    show_error(ingot_host_add_stage(host, &(IngotPlugin){.name = "sizeless"}, NULL));
    for (size_t i = 0; i < 3; i++) {
        ingot_batch_unref(batches[i]);
    }
    ingot_value_free(stages);
    ingot_lake_close(lake);
}

static IngotError *meet(const IngotSchema *schema, void *barrier)
{
    pthread_barrier_wait(barrier);
    return ingot_schema_count(schema) ? NULL : ingot_error("no columns");
}

typedef struct {
    IngotHost *host;
    pthread_barrier_t begun;
} Other;

static void *query_endlessly(void *context)
{
    Other *other = context;
    IngotQueryOptions options = {sizeof options, .begin = meet, .context = &other->begun};
    return query(other->host, ENDLESS, &options);
}

static void scene_two(IngotHost *host)
{
    Other other = {.host = ingot_host_new()};
    IngotHostOptions small = {sizeof small, .threads = 1, .memory = 1 << 20};
    IngotHostOptions large = {sizeof large, .memory = 1 << 30};
    must(ingot_host_configure(other.host, &small));
    must(ingot_host_configure(host, &large));
    printf("%zu and %zu\n", ingot_host_memory_limit(other.host), ingot_host_memory_limit(host));
    const IngotPlugin *stage = NULL;
    must(ingot_host_add_stage(other.host, &COUNTER, NULL));
    show_error(ingot_host_stage(host, NULL, "counter", &stage, NULL));

    pthread_t thread;
    pthread_barrier_init(&other.begun, NULL, 2);
    pthread_create(&thread, NULL, query_endlessly, &other);
    pthread_barrier_wait(&other.begun);
    must(query(host, "SELECT count(*) AS beside FROM range(1000)", SHOWN));
    ingot_host_cancel(other.host);
    void *error = NULL;
    pthread_join(thread, &error);
    must(query(host, "SELECT count(*) AS unharmed FROM range(1000)", SHOWN));
    ingot_host_free(other.host);
    show_error(error);
    pthread_barrier_destroy(&other.begun);
}

static void scene_history(IngotHost *host)
{
    IngotLake *lake = NULL;
    IngotValue *value = NULL;
    must(ingot_lake_tag(host, "lake", "whole", NULL));
    must(query(host, "DELETE FROM silver.payments WHERE account = 'a'", SHOWN));
    must(ingot_lake_open(host, "lake", &lake));
    show_value(ingot_lake_tables(lake));
    must(ingot_lake_history(lake, "silver.payments", &value));
    printf("%zu versions\n", ingot_value_count(value));
    ingot_value_free(value);
    show_error(ingot_lake_read_commit(lake, 4, &value));
    must(ingot_lake_rewind(lake, "whole"));
    must(ingot_query_sql(lake, "SELECT count(*) AS tagged FROM silver.payments", SHOWN));
    show_error(ingot_query_sql(lake, "DELETE FROM silver.payments", NULL));
    ingot_lake_close(lake);

    show_error(ingot_lake_restore(host, "lake", "silver.payments", NULL, 9, &value));
    must(ingot_lake_restore(host, "lake", "silver.payments", NULL, 1, &value));
    printf("restored %s rows\n",
           ingot_value_get_text(ingot_value_get(value, "silver.payments"), "rows"));
    ingot_value_free(value);
    must(ingot_lake_verify(host, "lake", NULL, &value));
    printf("%zu faults\n", ingot_value_count(ingot_value_get(value, "faults")));
    ingot_value_free(value);
}

static void scene_trace(IngotHost *host)
{
    IngotLake *lake = NULL;
    IngotTable *table = NULL;
    IngotValue *outcome = NULL;
    must(ingot_lake_open(host, "lake", &lake));
    must(ingot_lake_table(lake, "gold.totals", INGOT_LATEST, &table));
    must(ingot_trace_back(lake, table, "account = 'a'", NULL, false, SHOWN, &outcome));
    printf("%s row, %zu stops\n", ingot_value_get_text(outcome, "rows"),
           ingot_value_count(ingot_value_get(outcome, "stops")));
    ingot_value_free(outcome);
    ingot_table_unref(table);
    ingot_lake_close(lake);
}

static void scene_statements(IngotHost *host)
{
    const char *count = "SELECT count(*) AS n FROM t.copy";
    IngotQueryOptions options = *SHOWN;
    show_error(query(host, "SELECT * FROM 'a.csv'", &options));
    options.allow_files = true;
    must(query(host, "SELECT count(*) AS n FROM 'a.csv'", &options));
    show_error(query(host, "BEGIN", &options));

    options.connection = ingot_connection_new(host);
    IngotQueryOptions quiet = {sizeof quiet, .connection = options.connection};
    must(query(host, "BEGIN", &quiet));
    must(query(host, "DELETE FROM t.copy", &quiet));
    must(query(host, count, SHOWN));
    must(query(host, count, &options));
    show_error(query(host, "SELECT nothing", &quiet));
    show_error(query(host, "DELETE FROM t.copy", &quiet));
    show_error(query(host, "COMMIT", &quiet));
    must(query(host, count, &options));
    ingot_connection_free(options.connection);
}

static void show_schema(IngotSchema *schema, const char *end)
{
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        printf("%s%s %s", i ? ", " : "", ingot_schema_name(schema, i),
               ingot_type_name(ingot_schema_type(schema, i)));
    }
    fputs(end, stdout);
    ingot_schema_unref(schema);
}

static void show_description(IngotLake *lake, const char *sql)
{
    IngotSchema *columns, *parameters;
    IngotQueryOptions options = {sizeof options, .postgres = true};
    must(ingot_query_describe(lake, sql, &options, &columns, &parameters));
    show_schema(columns, " <- ");
    show_schema(parameters, "\n");
}

/* A plan's last line is the scan's, which ends in "(3 rows, ...)". */
static IngotError *show_rows_read(const IngotBatch *plan, void *context)
{
    size_t length = 0;
    const char *line =
        ingot_column_text(ingot_batch_coded(plan, 0), ingot_batch_rows(plan) - 1, &length);
    while (line[length - 1] != '(') {
        length--;
    }
    fprintf(context, "read %ld of 20000\n", strtol(line + length, NULL, 10));
    return NULL;
}

/* See sql/postgres/dialect.t. */
static void scene_postgres(IngotHost *host)
{
    const char *sql =
        "SELECT id, day + 1 AS later FROM gold.sales WHERE id IN ($1, $3) AND day > $2 LIMIT $4";
    IngotLake *lake = NULL;
    IngotBatch *arguments = NULL;
    must(ingot_lake_open(host, "lake", &lake));
    must(ingot_query_collect(lake, "SELECT '2', '2024-02-01', 1, '{5,6}'", NULL, &arguments));
    IngotQueryOptions options = *SHOWN;
    options.postgres = true;
    options.arguments = arguments;
    options.untyped = (const bool[]){true, true, false, true};
    show_description(lake, sql);
    must(query(
        host,
        "SELECT id, day + 1 AS later FROM gold.sales WHERE id IN ($1, $3) AND day > $2 LIMIT $1",
        &options));
    show_description(lake, "SELECT amount * $1, date_trunc($2, at), at::timestamp FROM gold.sales "
                           "WHERE ($3 IS NULL OR at < $3) AND id = ANY ($4) AND $5");
    IngotQueryOptions other = options;
    other.untyped = NULL;
    show_error(query(host, "SELECT 1 = $1", &other));
    show_error(query(host, "SELECT $5", &options));

    other = options;
    other.begin = NULL;
    other.visit = show_rows_read;
    must(query(host, "EXPLAIN ANALYZE SELECT id FROM other.sales WHERE day = $2", &other));
    must(query(host, "EXPLAIN ANALYZE SELECT day FROM other.sales WHERE id = ANY ($4)", &other));

    IngotValue *facts = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(facts, "user", "ann");
    ingot_value_set_text(facts, "database", "close");
    ingot_value_set_text(facts, "process", "7");
    ingot_value_set_text(facts, "DateStyle", "ISO");
    options.session = options.settings = facts;
    options.search_path = (const char *const[]){"other", NULL};
    must(query(host, "SELECT count(*) FROM sales JOIN close.other.sales USING (id)", &options));
    show_error(query(host, "TABLE regions", &options));
    must(query(host,
               "SELECT current_user, current_database(), pg_backend_pid(), current_schema, "
               "current_setting('datestyle')",
               &options));
    ingot_value_free(facts);
    ingot_batch_unref(arguments);
    ingot_lake_close(lake);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(IngotHost *host);
    } SCENES[] = {
        {"run", scene_run},          {"errors", scene_errors}, {"sizes", scene_sizes},
        {"cancel", scene_cancel},    {"feed", scene_feed},     {"two", scene_two},
        {"history", scene_history},  {"trace", scene_trace},   {"statements", scene_statements},
        {"postgres", scene_postgres}};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argc == 2 && i < sizeof SCENES / sizeof *SCENES; i++) {
        if (strcmp(argv[1], SCENES[i].name) == 0) {
            IngotHost *host = ingot_host_new();
            SCENES[i].play(host);
            ingot_host_free(host);
            return 0;
        }
    }
    return 2;
}
