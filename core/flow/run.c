/* Running a graph. Control is pulled from the last node back to the sources, one input at a time;
 * rows are pushed forward. */
#include "flow/run.h"

#include "batch/internal.h"
#include "flow/crash.h"

enum {
    DEFAULT_BATCH_ROWS = 8192, /* with its stages' results, it stays in a core's cache */
    BATCHES_IN_A_REPLAY = 8,
};

typedef struct {
    IngotNode *node;
    Call call;
    size_t tasks;
} Request;

/* A stage that forgot to state a size then crashes at once, by name, and spoils no memory. */
static void *state_new(size_t bytes)
{
    return bytes ? ingot_alloc_zeroed(bytes) : NULL;
}

static void node_run_new(IngotNode *node)
{
    const IngotPlugin *descriptor = &node->plugin->descriptor;
    NodeRun *run = node->run = g_new0(NodeRun, 1);
    pthread_mutex_init(&run->lock, NULL);
    run->shared = state_new(descriptor->shared_size);
    run->workers = node->flags & INGOT_PARALLEL ? pool_size(node->graph->settings.pool) : 1;
    run->works = g_new0(IngotWork, run->workers);
    for (size_t i = 0; i < run->workers; i++) {
        run->works[i] =
            (IngotWork){.node = node, .worker = i, .local = state_new(descriptor->local_size)};
    }
}

void node_run_free(IngotNode *node)
{
    NodeRun *run = node->run;
    if (!run) {
        return;
    }
    for (size_t i = 0; i < run->workers; i++) {
        ingot_free(run->works[i].local);
    }
    ingot_free(run->shared);
    ingot_spool_free(run->spool);
    ingot_spool_free(run->rejected);
    ingot_schema_unref(run->rejected_schema);
    ingot_value_free(run->rules);
    g_clear_pointer(&run->records, g_hash_table_unref);
    pthread_mutex_destroy(&run->lock);
    g_free(run->works);
    g_free(run);
}

static IngotError *make_call(Task *task, void *context)
{
    Request *request = context;
    if (request->call != CALL_PRODUCE) {
        return task_call(task, request->node, request->call, NULL, &request->tasks);
    }
    size_t number = task->index;
    return task_call(task, request->node, CALL_PRODUCE, NULL, &number);
}

static IngotError *run_rounds(IngotNode *node, bool after_last_input)
{
    const IngotPlugin *descriptor = &node->plugin->descriptor;
    NodeRun *run = node->run;
    for (run->round = 0; !run->satisfied; run->round++) {
        Request request = {node, CALL_ADVANCE, 0};
        if (descriptor->advance) {
            INGOT_TRY(round_run(node->graph, 1, false, make_call, &request));
        } else {
            request.tasks = after_last_input && run->round == 0;
        }
        if (request.tasks == 0 || !descriptor->produce) {
            break;
        }
        request.call = CALL_PRODUCE;
        INGOT_TRY(round_run(node->graph, request.tasks, node->flags & INGOT_PARALLEL, make_call,
                            &request));
    }
    return NULL;
}

static void stop(IngotNode *node)
{
    NodeRun *run = node->run;
    if (run->started && !run->stopped && node->plugin->descriptor.stop) {
        const Plugin *caller = crash_blame(node->plugin);
        node->plugin->descriptor.stop(&run->works[0]);
        crash_blame(caller);
    }
    run->stopped = true;
}

static IngotError *feed(IngotNode *node, IngotNode *target);

/* Tasks have had its rows. */
static bool only_ends(const IngotNode *node)
{
    return node->share && node->share->role == INGOT_ENDS;
}

static IngotError *run_node(IngotNode *node)
{
    NodeRun *run = node->run;
    run->started = true;
    if (node->plugin->descriptor.start) {
        INGOT_TRY(round_run(node->graph, 1, false, make_call, &(Request){node, CALL_START, 0}));
    }
    size_t connected = 0;
    for (size_t port = 0; port < node->inputs->len; port++) {
        connected += node_input(node, port) != NULL;
    }
    if (connected == 0) {
        INGOT_TRY(run_rounds(node, true));
    }
    for (size_t i = 0; i < node->inputs->len; i++) {
        run->port = i == 0 ? node->first_port : i - (i <= node->first_port);
        if (node_input(node, run->port)) {
            if (!only_ends(node)) {
                INGOT_TRY(feed(node_input(node, run->port), node));
            }
            INGOT_TRY(run_rounds(node, --connected == 0));
        }
    }
    stop(node);
    run->finished = true;
    return ledger_check(node);
}

static IngotError *replay(Task *task, void *context)
{
    const IngotNode *node = context;
    const NodeRun *run = node->run;
    size_t end = MIN((task->index + 1) * BATCHES_IN_A_REPLAY, ingot_spool_count(run->spool));
    for (size_t i = task->index * BATCHES_IN_A_REPLAY; i < end; i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_get(run->spool, i, &batch));
        INGOT_TRY(task_deliver(task, node, batch));
    }
    return NULL;
}

typedef struct {
    Task *task;
    const IngotNode *node;
} Sender;

static IngotError *send_on(const IngotBatch *batch, void *context)
{
    const Sender *sender = context;
    return task_deliver(sender->task, sender->node, batch);
}

static IngotError *stand_in(Task *task, void *context)
{
    const IngotNode *node = context;
    return node->stand_in->read(node->stand_in->context, task->index,
                                task->graph->settings.batch_rows, send_on, &(Sender){task, node});
}

/* Sends all of a node's rows to one of its consumers. */
static IngotError *feed(IngotNode *node, IngotNode *target)
{
    NodeRun *run = node->run;
    if (node->stand_in) {
        run->target = target;
        return round_run(node->graph, node->stand_in->steps, true, stand_in, node);
    }
    if (node->consumers == 1) {
        run->target = target;
        return run_node(node);
    }
    if (!run->finished) {
        run->spool = ingot_spool_new();
        INGOT_TRY(run_node(node));
        ingot_spool_sort(run->spool);
    }
    run->target = target;
    size_t tasks = (ingot_spool_count(run->spool) + BATCHES_IN_A_REPLAY - 1) / BATCHES_IN_A_REPLAY;
    INGOT_TRY(round_run(node->graph, tasks, true, replay, node));
    if (++run->replays == node->consumers) {
        g_clear_pointer(&run->spool, ingot_spool_free);
    }
    return NULL;
}

IngotError *graph_run(Graph *graph, const GraphRun *settings)
{
    graph->settings = *settings;
    graph->settings.batch_rows = settings->batch_rows ? settings->batch_rows : DEFAULT_BATCH_ROWS;
    graph->last_origin = settings->origin_base;
    graph->tasks = 1;
    for (size_t i = 0; i < graph->order->len; i++) {
        node_run_new(graph->order->pdata[i]);
    }
    IngotError *error = NULL;
    for (size_t i = 0; !error && i < graph->order->len; i++) {
        error = only_ends(graph->order->pdata[i]) ? run_node(graph->order->pdata[i]) : NULL;
    }
    error = error ? error : feed(graph->last, NULL);
    for (size_t i = 0; i < graph->order->len; i++) {
        stop(graph->order->pdata[i]);
    }
    for (size_t i = 0; !error && i < graph->order->len; i++) {
        error = observe_end(graph->order->pdata[i]);
    }
    return error;
}

IngotError *graph_publish(Graph *graph, bool committed)
{
    IngotError *first = NULL;
    for (size_t i = 0; i < graph->order->len; i++) {
        IngotNode *node = graph->order->pdata[i];
        if (node->run && node->run->started && node->plugin->descriptor.publish) {
            const Plugin *caller = crash_blame(node->plugin);
            g_autoptr(IngotError) error =
                node->plugin->descriptor.publish(&node->run->works[0], committed);
            crash_blame(caller);
            first = first ? first : node_error(node, g_steal_pointer(&error));
        }
    }
    return first;
}
