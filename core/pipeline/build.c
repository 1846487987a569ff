/* Binding a list of stages into a graph, running it, and what its stages put on record. */
#include "pipeline/analyses.h"
#include "pipeline/kept.h"
#include "pipeline/project.h"

#include <ingot/hooks.h>

static void input_free(Input *input)
{
    ingot_table_unref(input->table);
    g_free(input->name);
    g_free(input);
}

static IngotError *fill(void *context, const IngotValue *text, char **filled)
{
    return parameters_fill(((Build *)context)->session->pipeline, text, filled);
}

static IngotError *guard(IngotNode *node)
{
    return build_of(&node->bind)->session->viewer ? PROJECT(guard, node) : NULL;
}

Build *build_new(Session *session, Table *table, bool planning, Pass pass)
{
    Build *build = g_new0(Build, 1);
    build->session = session;
    build->table = table;
    build->planning = planning;
    build->pass = pass;
    build->graph = graph_new(session->plugins, (GraphHost){build, .fill = fill, .guard = guard});
    if (session->pipeline && ingot_value_count(session->pipeline->secrets)) {
        build->graph->host.conceal = conceal_fill;
    }
    build->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    build->outputs = g_ptr_array_new_with_free_func((GDestroyNotify)output_free);
    build->date_readers = g_ptr_array_new();
    build->clock_readers = g_ptr_array_new();
    build->column_names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    build->moved = g_ptr_array_new();
    build->load_dated = g_ptr_array_new();
    build->run_dated = g_ptr_array_new();
    build->rejected = rejections_new();
    build->withdrawals = g_array_new(false, false, sizeof(OriginRange));
    build->rules = g_array_new(false, false, sizeof(Rule));
    build->used = ingot_value_new(INGOT_VALUE_MAP);
    build->files = ingot_value_new(INGOT_VALUE_MAP);
    build->states = g_ptr_array_new_with_free_func(g_free);
    build->parcels = g_ptr_array_new();
    build->records = ingot_value_new(INGOT_VALUE_MAP);
    build->texts = g_string_chunk_new(256);
    pthread_mutex_init(&build->lock, NULL);
    return build;
}

Build *build_aside(const Build *build)
{
    Build *aside = build_new(build->session, build->table, false, build->pass);
    aside->mode = build->mode;
    for (size_t i = 0; i < build->outputs->len; i++) {
        Output *output = g_memdup2(build->outputs->pdata[i], sizeof *output);
        output->name = g_strdup(output->name);
        output->schema = ingot_schema_ref(output->schema);
        output->writer = NULL;
        g_ptr_array_add(aside->outputs, output);
        aside->target = build->outputs->pdata[i] == build->target ? output : aside->target;
    }
    return aside;
}

void build_free(Build *build)
{
    if (!build) {
        return;
    }
    graph_free(build->graph);
    graph_free(build->bound);
    g_ptr_array_unref(build->outputs);
    g_ptr_array_unref(build->inputs);
    g_ptr_array_unref(build->date_readers);
    g_ptr_array_unref(build->clock_readers);
    g_hash_table_unref(build->column_names);
    g_ptr_array_unref(build->moved);
    g_ptr_array_unref(build->load_dated);
    g_ptr_array_unref(build->run_dated);
    g_tree_unref(build->rejected);
    g_array_unref(build->withdrawals);
    g_array_unref(build->rules);
    ingot_value_free(build->used);
    ingot_value_free(build->files);
    g_ptr_array_unref(build->states);
    g_ptr_array_unref(build->parcels);
    ingot_error_free(build->refusal);
    ingot_value_free(build->records);
    g_string_chunk_free(build->texts);
    if (build->watched) {
        g_string_free(build->watched, TRUE);
    }
    pthread_mutex_destroy(&build->lock);
    g_free(build->operation);
    g_free(build);
}

Build *build_of(const IngotBind *bind)
{
    return bind->node->graph->host.context;
}

Build *build_of_work(const IngotWork *work)
{
    return build_of(&work_node(work)->bind);
}

bool build_has(const Build *build, uint32_t flag)
{
    for (size_t i = 0; i < build->graph->order->len; i++) {
        if (((const IngotNode *)build->graph->order->pdata[i])->flags & flag) {
            return true;
        }
    }
    return false;
}

bool build_reads(const Build *build, Reading reading)
{
    for (size_t i = 0; i < build->inputs->len; i++) {
        if (((const Input *)build->inputs->pdata[i])->reading == reading) {
            return true;
        }
    }
    return false;
}

bool build_reads_new(const Build *build)
{
    return build_reads(build, READS_NEW) || build_reads(build, READS_CHANGES);
}

const Input *build_sole_stream(const Build *build)
{
    const Input *stream = NULL;
    for (size_t i = 0; i < build->inputs->len; i++) {
        const Input *input = build->inputs->pdata[i];
        if (input->reading == READS_CHANGES ||
            (input->reading == READS_NEW && stream && strcmp(stream->name, input->name) != 0)) {
            return NULL;
        }
        stream = input->reading == READS_NEW ? input : stream;
    }
    return stream;
}

bool build_accumulates(const Build *build)
{
    return build->target && build->mode == INGOT_TARGET_ADDS && !build_reads_new(build);
}

bool build_takes_snapshots(const Build *build)
{
    return build_accumulates(build) && !build->graph->last->unique;
}

bool build_is_dated(const Build *build)
{
    return build->load_dated->len || any_reader(build, build->run_dated, false) ||
           any_reader(build, build->date_readers, false) ||
           any_reader(build, build->clock_readers, false);
}

bool build_publishes(const Build *build)
{
    const Graph *graph = build->graph;
    for (size_t i = 0; i < graph->order->len; i++) {
        if (node_publishes(graph->order->pdata[i])) {
            return true;
        }
    }
    return false;
}

/* A source that fails once its options are read has met a missing or wrong file. */
static bool failed_in_source(const Graph *graph)
{
    const IngotNode *last = graph->nodes->len ? graph->nodes->pdata[graph->nodes->len - 1] : NULL;
    return last && last != graph->last && last->flags & INGOT_INGESTS && last->options;
}

static void bind_in_place_of_source(Build *build)
{
    const IngotTable *rows = build->pass.rows;
    const IngotNode *source = build->table->plan->graph->nodes->pdata[0];
    /* It never runs, but the stages stay on record as they were written. */
    IngotNode *written = node_new(build->graph, source->plugin, NULL, 0);
    written->written = written;
    written->place = ingot_value_copy(source->place);
    written->options = ingot_value_copy(source->options);
    build->graph->last =
        bind_scan(&written->bind, rows, ingot_scan_new(rows), ingot_table_rows(rows));
}

IngotError *build_bind(Build *build, const IngotValue *stages, size_t count)
{
    if (build->pass.rows) {
        bind_in_place_of_source(build);
    }
    for (size_t i = build->pass.rows != NULL; i < MIN(count, ingot_value_count(stages)); i++) {
        IngotError *error = graph_append(build->graph, ingot_value_item(stages, i));
        if (build->refusal) {
            ingot_error_free(error);
            error = g_steal_pointer(&build->refusal);
        }
        if (error) {
            build->outside_fault |= failed_in_source(build->graph);
            return build->outside_fault ? error : ingot_error_usage(error);
        }
    }
    if (!build->graph->last) {
        return ingot_error_usage(ingot_error("there are no stages"));
    }
    if (build->table) {
        INGOT_TRY(ingot_error_usage(analyses_observe(build->table, build->graph)));
    }
    mends_attach(build->mends, build->graph, !build->pass.rows);
    graph_prepare(build->graph);
    return files_of_stages(build);
}

IngotError *build_query(Session *session, const IngotValue *stages, bool planning, Build **build)
{
    *build = build_new(session, NULL, planning, (Pass){0});
    (*build)->graph->host.fill = NULL;
    return build_bind(*build, stages, SIZE_MAX);
}

IngotError *build_run_graph(const Build *build, Graph *graph, IngotVisit visit, void *context)
{
    Session *session = build->session;
    Table *table = build->table;
    GraphRun settings = {
        .pool = session->pool,
        .batch_rows = session->tuning.batch_rows,
        .wire = session->tuning.wire,
        .timeline = session->timeline,
        .label = table ? table->name : "query",
        .origin_base = table ? (table->load + (int64_t)table->loads_taken) << INGOT_ORIGIN_BITS : 0,
        .visit = visit,
        .visit_context = context,
        .rows_read = table ? &table->rows_read : NULL,
    };
    return graph_run(graph, &settings);
}

IngotError *build_run(Build *build, IngotVisit visit, void *context)
{
    INGOT_TRY(states_unshare(build));
    INGOT_TRY(build_open_writers(build));
    return build_run_graph(build, build->graph, visit, context);
}

IngotError *build_collect(Build *build, IngotBatch **rows)
{
    g_autoptr(GPtrArray) batches = batches_new();
    g_ptr_array_add(batches, ingot_batch_new(build->graph->last->output, 0));
    INGOT_TRY(build_run(build, batches_collect, batches));
    *rows = batches_join(batches);
    return NULL;
}

void build_record(Build *build, const char *list, IngotValue *item)
{
    HOLD(&build->lock);
    ingot_value_append(value_child(build->records, list, INGOT_VALUE_LIST), item);
}

void ingot_work_record(IngotWork *work, const char *list, IngotValue *item)
{
    work_node(work)->remembers = true;
    build_record(build_of_work(work), list, item);
}

void ingot_work_notice(IngotWork *work, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!work_node(work)->veiled) {
        ingot_work_record(work, "notices", ingot_value_new_text(text));
    }
}

void ingot_bind_notice(IngotBind *bind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Build *build = build_of(bind);
    const IngotValue *notices = ingot_value_get(build->records, "notices");
    for (size_t i = 0; i < ingot_value_count(notices); i++) {
        if (g_str_equal(ingot_value_text(ingot_value_item(notices, i)), text)) {
            return;
        }
    }
    build_record(build, "notices", ingot_value_new_text(text));
}

void warning_add(IngotValue *entry, const char *event, const char *text)
{
    IngotValue *warnings = value_child(entry, "warnings", INGOT_VALUE_LIST);
    IngotValue *warning = value_append_map(warnings);
    ingot_value_set_text(warning, "event", event);
    ingot_value_set_text(warning, "text", text);
}

void ingot_work_alert(IngotWork *work, const char *event, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Build *build = build_of_work(work);
    work_node(work)->remembers = true;
    HOLD(&build->lock);
    warning_add(build->records, event, text);
}
