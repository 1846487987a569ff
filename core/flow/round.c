/* A round of tasks: each pushes its batches through the stages that follow, on its own thread. */
#include "flow/run.h"

#include "batch/document.h"
#include "batch/internal.h"
#include "flow/crash.h"

#include <ingot/interrupt.h>

/* Past this a task stops and waits for its turn: the back-pressure on a parallel source. */
enum {
    MOST_WAITING_BYTES = 16 << 20
};

typedef struct {
    const IngotNode *from;
    Document *document;
} Waiting;

typedef struct {
    Graph *graph;
    Round round;
    TaskBody body;
    void *context;
} Launch;

static IngotError *dispatch(IngotWork *work, Call call, size_t *number)
{
    const IngotPlugin *descriptor = &work->node->plugin->descriptor;
    switch (call) {
    case CALL_START:
        return descriptor->start(work);
    case CALL_PROCESS:
        return descriptor->process(work, work->input);
    case CALL_ADVANCE:
        return descriptor->advance(work, number);
    default:
        return descriptor->produce(work, *number);
    }
}

IngotError *task_call(Task *task, IngotNode *node, Call call, const IngotBatch *batch,
                      size_t *number)
{
    IngotWork *work = &node->run->works[node->flags & INGOT_PARALLEL ? pool_worker() : 0];
    uint64_t first_sequence = (task->round->first_number + task->index) << INGOT_SEQUENCE_BITS;
    work->sequence = MAX(first_sequence, work->sequence + 1);
    work->task = task;
    work->input = batch;
    if (batch && node->run->port == 0) {
        work->ledger.in += ingot_batch_rows(batch);
    }

    if (batch && node->observers) {
        observe_enter(work, batch);
    }

    int64_t outer_nanos = task->nested_nanos;
    int64_t start = timeline_now();
    task->nested_nanos = 0;
    const Plugin *caller = crash_blame(node->plugin);
    IngotError *error = dispatch(work, call, number);
    crash_blame(caller);
    int64_t elapsed = timeline_now() - start;
    work->ledger.nanos += elapsed - task->nested_nanos;
    task->nested_nanos = outer_nanos + elapsed;

    const GraphRun *settings = &task->graph->settings;
    timeline_add(settings->timeline, node->plugin->descriptor.name, settings->label, start);
    work->task = NULL;
    return error ? node_error(node, error) : NULL;
}

static IngotError *hand_over(Task *task, const IngotNode *from, Document *document)
{
    g_autoptr(IngotBatch) batch = NULL;
    const IngotSchema *schema = from->stand_in ? from->stand_in->schema : from->output;
    IngotError *malformed = document_unpack(document, schema, &batch);
    if (malformed) {
        return ingot_error_prefix(malformed, "the plugin \"%s\" emitted",
                                  from->plugin->descriptor.name);
    }
    IngotNode *target = from->run->target;
    if (target) {
        return target->run->satisfied ? NULL : task_call(task, target, CALL_PROCESS, batch, NULL);
    }
    const GraphRun *settings = &task->graph->settings;
    int64_t start = timeline_now();
    IngotError *error = settings->visit ? settings->visit(batch, settings->visit_context) : NULL;
    task->nested_nanos += timeline_now() - start;
    return error_in_stage(error, "");
}

/* Waits for the task's turn, then delivers what it held back, unless a task has failed. */
static IngotError *take_turn(Task *task, bool deliver)
{
    Round *round = task->round;
    if (deliver && round->turn != task->index) {
        int64_t start = timeline_now();
        pthread_mutex_lock(&round->lock);
        while (round->turn != task->index) {
            pthread_cond_wait(&round->turned, &round->lock);
        }
        pthread_mutex_unlock(&round->lock);
        task->nested_nanos += timeline_now() - start;
    }
    GQueue held = task->waiting;
    g_queue_init(&task->waiting);
    task->waiting_bytes = 0;
    IngotError *error = NULL;
    for (Waiting *waiting; (waiting = g_queue_pop_head(&held)); g_free(waiting)) {
        if (deliver && !error && round->failed == SIZE_MAX) {
            error = hand_over(task, waiting->from, waiting->document);
        }
        document_unref(waiting->document);
    }
    return error;
}

static Document *pack_as_bytes(const IngotBatch *batch)
{
    size_t bytes = 0;
    void *block = ingot_batch_pack(batch, &bytes);
    return document_of_bytes(block, bytes);
}

IngotError *task_deliver(Task *task, const IngotNode *from, const IngotBatch *batch)
{
    g_autoptr(Document) document =
        task->graph->settings.wire ? pack_as_bytes(batch) : document_pack(batch);
    const IngotNode *target = from->run->target;
    bool serial = target ? !(target->flags & INGOT_PARALLEL) : task->graph->settings.visit != NULL;
    if (!serial) {
        return hand_over(task, from, document);
    }
    Waiting waiting = {from, g_steal_pointer(&document)};
    g_queue_push_tail(&task->waiting, g_memdup2(&waiting, sizeof waiting));
    if (task->round->turn != task->index) {
        task->waiting_bytes += ingot_batch_bytes(batch);
        if (task->waiting_bytes < MOST_WAITING_BYTES && !ingot_memory_tight(0)) {
            return NULL;
        }
    }
    return take_turn(task, true);
}

static bool run_task(size_t index, void *context)
{
    Launch *launch = context;
    Round *round = &launch->round;
    Task task = {.graph = launch->graph, .round = round, .index = index};
    g_autoptr(IngotError) error = launch->body(&task, launch->context);
    IngotError *late = task.waiting.length ? take_turn(&task, !error) : NULL;
    error = error ? error : late ? late : ingot_check_interrupt();

    pthread_mutex_lock(&round->lock);
    if (error && index < round->failed) {
        ingot_error_free(round->error);
        round->error = g_steal_pointer(&error);
        round->failed = index;
    }
    round->ended[index] = true;
    while (round->turn < round->count && round->ended[round->turn]) {
        round->turn++;
    }
    pthread_cond_broadcast(&round->turned);
    pthread_mutex_unlock(&round->lock);
    return round->failed == SIZE_MAX;
}

IngotError *round_run(Graph *graph, size_t count, bool parallel, TaskBody body, void *context)
{
    ingot_autofree bool *ended = ingot_alloc_zeroed(count);
    Launch launch = {
        .graph = graph,
        .round = {.failed = SIZE_MAX, .ended = ended, .count = count, .first_number = graph->tasks},
        .body = body,
        .context = context,
    };
    graph->tasks += count;
    pthread_mutex_init(&launch.round.lock, NULL);
    pthread_cond_init(&launch.round.turned, NULL);
    if (parallel) {
        pool_run(graph->settings.pool, count, run_task, &launch);
    }
    for (size_t task = 0; !parallel && task < count && run_task(task, &launch);) {
        task++;
    }
    pthread_cond_destroy(&launch.round.turned);
    pthread_mutex_destroy(&launch.round.lock);
    return launch.round.error;
}
