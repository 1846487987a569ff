/* Binds a statement, and reads, writes or edits as it asks. */
#include "statement.h"

#include <ingot/sqlstate.h>

typedef struct {
    Session *session;
    const IngotValue *stages;
    const IngotValue *given;
    const char *read_only; /* the flag that forbids any change, or NULL */
} Request;

IngotError *query_begin(const IngotQueryOptions *options, const IngotSchema *schema)
{
    return options->begin ? options->begin(schema, options->context) : NULL;
}

IngotError *query_visit(const IngotQueryOptions *options, const IngotBatch *batch)
{
    return options->visit ? options->visit(batch, options->context) : NULL;
}

static IngotError *deliver(const IngotQueryOptions *options, IngotBatch *batch)
{
    g_autoptr(IngotBatch) consumed = batch;
    INGOT_TRY(query_begin(options, ingot_batch_schema(batch)));
    return query_visit(options, batch);
}

static IngotError *deliver_nothing(const IngotQueryOptions *options)
{
    g_autoptr(IngotSchema) none = ingot_schema_new();
    return query_begin(options, none);
}

static void pass_notices(const Build *build, const IngotQueryOptions *options)
{
    const IngotValue *notices = ingot_value_get(build->records, "notices");
    for (size_t i = 0; options->notices && i < ingot_value_count(notices); i++) {
        ingot_value_append(options->notices, ingot_value_copy(ingot_value_item(notices, i)));
    }
}

static IngotError *explain(Build *build, const Statement *statement)
{
    if (statement->edits->len) {
        return ingot_error_usage(ingot_error("this statement moves no rows, so it has no plan"));
    }
    if (build->graph->analyze && build->session->viewer) {
        return ingot_error_denied("use EXPLAIN ANALYZE"); /* its counts tell of hidden rows */
    }
    if (build->graph->analyze && build->target) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("EXPLAIN ANALYZE would change a table"),
                             "use EXPLAIN, or analyze its query alone"));
    }
    if (build->graph->analyze) {
        INGOT_TRY(build_run(build, NULL, NULL));
    }
    return deliver(statement->options, graph_describe(build->graph));
}

static IngotError *describe(const Build *build, const Statement *statement)
{
    if (statement->edits->len || build->target) {
        return deliver_nothing(statement->options);
    }
    g_autoptr(IngotBatch) plan = build->graph->explain ? graph_describe(build->graph) : NULL;
    return query_begin(statement->options,
                       plan ? ingot_batch_schema(plan) : build->graph->last->output);
}

static IngotError *give_rows(Build *build, const IngotQueryOptions *options)
{
    Graph *graph = build->graph;
    INGOT_TRY(query_begin(options, graph->last->output));
    IngotError *error = build_run(build, options->visit, options->context);
    error = error ? error : files_judge_records(build);
    for (size_t i = 0; !error && options->rejected && i < graph->order->len; i++) {
        *options->rejected += node_ledger(graph->order->pdata[i]).quarantined;
    }
    pass_notices(build, options);
    g_autoptr(IngotError) unpublished = graph_publish(graph, !error);
    return error ? error : g_steal_pointer(&unpublished);
}

static IngotError *edit_lake(const Session *session, const IngotEdit *edit, IngotValue *result)
{
    g_autoptr(IngotTable) dropped = NULL;
    switch (edit->kind) {
    case INGOT_EDIT_VIEW:
        return declare_view(session->lake, edit->name, edit->value);
    case INGOT_EDIT_LAYER:
        return declare_layer(session->lake, edit->name, edit->value);
    case INGOT_EDIT_RENAME:
        INGOT_TRY(alter_name(session->lake, edit, result));
        return by_hand_altered(session, edit);
    case INGOT_EDIT_COLUMNS:
        INGOT_TRY(alter_columns(session->lake, edit, result));
        return by_hand_altered(session, edit);
    default:
        INGOT_TRY(require_table(session->lake, edit->name, &dropped));
        INGOT_TRY(refuse_ingested(session, dropped));
        return lake_drop(session->lake, edit->name);
    }
}

/* Stages the statement's changes, and commits them unless the transaction is the connection's. */
static IngotError *change(const Request *request, Build *build, Transaction *transaction)
{
    const Statement *statement = request->session->statement;
    const IngotQueryOptions *options = statement->options;
    g_autoptr(IngotValue) rows = ingot_value_new(INGOT_VALUE_LIST);
    IngotValue *result = value_append_map(rows);
    bool changed = statement->edits->len > 0;
    if (!changed) {
        INGOT_TRY(correct_table(build, result, &changed));
        if (changed) {
            INGOT_TRY(by_hand_written(build));
        }
    }
    for (size_t i = 0; i < statement->edits->len; i++) {
        const IngotEdit *edit = &g_array_index(statement->edits, IngotEdit, i);
        INGOT_TRY(ingot_error_usage(edit_lake(request->session, edit, result)));
    }
    if (changed) {
        ingot_value_append(transaction->statements, ingot_value_copy(request->given));
    }
    if (!options->connection || transaction != options->connection->transaction) {
        INGOT_TRY(transaction_commit(transaction));
    }
    pass_notices(build, options);
    if (!ingot_value_count(result)) {
        return deliver_nothing(options);
    }
    return deliver(options,
                   ingot_batch_from_values(
                       "table, version int, inserted int, updated int, deleted int", rows));
}

/* `transaction` is NULL while the session has a reader's lake. */
static IngotError *execute(const Request *request, Transaction *transaction)
{
    Session *session = request->session;
    const Statement *statement = session->statement;
    IngotConnection *connection = statement->options->connection;
    g_autoptr(Build) build = NULL;
    g_array_set_size(statement->edits, 0);
    IngotError *unbound = build_query(session, request->stages, false, &build);
    const IngotEdit *edit = statement->edits->len ? (IngotEdit *)statement->edits->data : NULL;
    bool ends = edit && (edit->kind == INGOT_EDIT_COMMIT || edit->kind == INGOT_EDIT_ROLLBACK);
    if (connection && connection->failed && !ends) {
        ingot_error_free(unbound);
        return ingot_error_hint(ingot_error("an error has undone this transaction"),
                                "end it with ROLLBACK");
    }
    INGOT_TRY(unbound);
    if (statement->parameters) {
        return describe(build, statement);
    }
    if (build->graph->explain) {
        return explain(build, statement);
    }
    bool writes = edit ? edit->kind >= INGOT_EDIT_VIEW : build->target != NULL;
    if (session->viewer && (writes || (edit && edit->kind != INGOT_EDIT_REMEMBER))) {
        return ingot_error_denied("change the lake");
    }
    if (request->read_only && (writes || (edit && edit->kind == INGOT_EDIT_BEGIN))) {
        return ingot_error_usage(ingot_error_hint(
            ingot_sql_error(INGOT_READ_ONLY, "%s is for reading", request->read_only),
            "leave it out to change the lake as it is now"));
    }
    if (edit && !writes) {
        INGOT_TRY(connection_edit(connection, session, edit));
        return deliver_nothing(statement->options);
    }
    if (!writes) {
        INGOT_TRY(give_rows(build, statement->options));
        return lake_check_reads(session->lake);
    }
    if (transaction) {
        return change(request, build, transaction);
    }
    /* It is bound again once this is the only writer, as the lake may have moved on. */
    g_clear_pointer(&build, build_free);
    g_autoptr(Transaction) own = NULL;
    INGOT_TRY(transaction_begin(session, &own));
    session->lake = own->lake;
    return execute(request, own);
}

static IngotError *execute_timed(const Request *request, IngotConnection *connection)
{
    Session *session = request->session;
    INGOT_TRY(connection_lake(connection, &session->lake));
    INGOT_TRY(timeline_open(session->tuning.trace, &session->timeline));
    IngotError *error = execute(request, connection ? connection->transaction : NULL);
    g_autoptr(IngotError) untraced = timeline_close(session->timeline);
    return error ? error : g_steal_pointer(&untraced);
}

IngotError *statement_run(IngotLake *lake, PluginSet *plugins, const IngotValue *stages,
                          const IngotValue *given, const IngotQueryOptions *options,
                          GArray *parameters)
{
    g_autoptr(GArray) edits = g_array_new(false, false, sizeof(IngotEdit));
    Statement statement = {options, edits, ingot_value_text(given), parameters};
    g_autoptr(Session) session = session_new(options->pipeline, lake->reader, &lake->host->tuning);
    session->plugins = plugins;
    session->allow_ingested = options->allow_ingested;
    session->statement = &statement;
    session->pool = pool_new(session->tuning.threads);
    g_autoptr(Viewer) viewer = NULL;
    if (options->viewer && !options->viewer->exports && !ingot_value_text(given)) {
        return ingot_error_denied("run a list of stages");
    }
    INGOT_TRY(viewer_enter(session, lake, options->viewer, &viewer));
    IngotError *error =
        execute_timed(&(Request){session, stages, given, lake->read_only}, options->connection);
    if (error && options->connection) {
        connection_fail(options->connection);
    }
    return error;
}

IngotError *ingot_bind_edit(IngotBind *bind, IngotEdit edit)
{
    const Statement *statement = build_of(bind)->session->statement;
    if (!statement) {
        return ingot_error_hint(ingot_error("a pipeline takes only queries"),
                                "run this statement with `ingot sql`");
    }
    if (edit.kind < INGOT_EDIT_VIEW && !statement->options->connection) {
        return ingot_error_hint(
            ingot_error("this statement is for later ones, and each of these stands alone"),
            "run them with `ingot sql`, or from C on one IngotConnection");
    }
    g_array_append_val(statement->edits, edit);
    return NULL;
}
