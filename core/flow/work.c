/* What a stage asks of the runtime while it works, and the edge that its batches cross. */
#include "flow/run.h"

#include "batch/internal.h"
#include "flow/parts.h"
#include <ingot/outside.h>

IngotNode *work_node(const IngotWork *work)
{
    return work->node;
}

const void *ingot_work_plan(const IngotWork *work)
{
    return work->node->plan;
}

void *ingot_work_shared(const IngotWork *work)
{
    return work->node->run->shared;
}

void *ingot_work_local(const IngotWork *work)
{
    return work->local;
}

size_t ingot_work_workers(const IngotWork *work)
{
    return work->node->run->workers;
}

size_t ingot_work_threads(const IngotWork *work)
{
    return pool_size(work->node->graph->settings.pool);
}

size_t ingot_work_worker(const IngotWork *work)
{
    return work->worker;
}

void *ingot_work_local_of(const IngotWork *work, size_t worker)
{
    return work->node->run->works[worker].local;
}

size_t ingot_work_port(const IngotWork *work)
{
    return work->node->run->port;
}

size_t ingot_work_round(const IngotWork *work)
{
    return work->node->run->round;
}

uint64_t ingot_work_sequence(const IngotWork *work)
{
    return work->sequence;
}

size_t ingot_work_batch_rows(const IngotWork *work)
{
    return work->node->graph->settings.batch_rows;
}

const IngotSchema *ingot_work_output(const IngotWork *work)
{
    return work->node->output;
}

bool ingot_work_needed(const IngotWork *work, size_t output)
{
    return work->node->needed[output];
}

bool ingot_work_origins_needed(const IngotWork *work)
{
    return work->node->origins_needed;
}

int64_t ingot_work_origin_base(const IngotWork *work)
{
    return work->node->graph->settings.origin_base;
}

bool ingot_work_cancelled(const IngotWork *work)
{
    g_autoptr(IngotError) ended = ingot_check_interrupt();
    return ended || work->node->run->satisfied ||
           (work->task && work->task->round->failed < work->task->index);
}

bool node_may_skip_rows(const IngotNode *node)
{
    return node && node->consumers <= 1 && !node->all_rows_needed &&
           !(node->flags & (INGOT_REJECTS | INGOT_INGESTS));
}

static void satisfy(IngotNode *node)
{
    if (!node_may_skip_rows(node) || atomic_exchange(&node->run->satisfied, true)) {
        return;
    }
    for (size_t port = 0; port < node->inputs->len; port++) {
        satisfy(node_input(node, port));
    }
}

void ingot_work_enough(IngotWork *work)
{
    if (!work->node->all_rows_needed) {
        satisfy(node_input(work->node, work->node->run->port));
    }
}

const IngotShare *ingot_work_share(const IngotWork *work)
{
    return work->node->share;
}

static IngotBatch *prune(const IngotNode *node, const IngotBatch *batch, const bool *needed,
                         bool origins)
{
    g_autoptr(IngotBatch) pruned = batch_prune(batch, needed, origins, node->record_needed);
    if (!node->carries_place || node->record_needed || batch_carried_count(batch) == 0) {
        return g_steal_pointer(&pruned);
    }
    const IngotColumn *places = batch_carried(batch, batch_carried_count(batch) - 1);
    return batch_with_carried(pruned, &places, 1);
}

IngotBatch *ingot_work_trim(const IngotWork *work, const IngotBatch *batch)
{
    const IngotNode *node = work->node;
    return prune(node, batch, NULL, node->origins_needed || node->needs_origins);
}

static IngotError *check_emitted(const IngotWork *work, const IngotBatch *batch)
{
    const IngotNode *node = work->node;
    IngotError *error = batch_check_shape(batch, node->output);
    if (!error && !node->plugin->shipped) {
        error = batch_check_new_columns(batch, work->input, true);
    }
    if (!error && (!work->task || node->flags & INGOT_SINK)) {
        error = ingot_error("only `process` and `produce` of a stage that is no sink may emit");
    }
    if (error) {
        ingot_error_prefix(error, "the plugin \"%s\" emitted a malformed batch",
                           node->plugin->descriptor.name);
    }
    return ingot_error_hint(error, "this is a fault in %s", node->plugin->path);
}

void work_number_rows(IngotWork *work, IngotBatch *batch)
{
    if (!(work->node->flags & INGOT_INGESTS) || ingot_batch_origins(batch)) {
        return;
    }
    size_t rows = ingot_batch_rows(batch);
    int64_t before = atomic_fetch_add(&work->node->graph->last_origin, (int64_t)rows);
    IngotColumn *origins = ingot_column_new(ingot_type(INGOT_INT), rows, 0);
    for (size_t row = 0; row < rows; row++) {
        ((int64_t *)origins->values)[row] = before + 1 + (int64_t)row;
    }
    ingot_batch_set_origins(batch, origins);
}

/* The batch as the next stage gets it: with what is needed from here on, and no more. */
static IngotBatch *dress(IngotWork *work, const IngotBatch *batch)
{
    IngotNode *node = work->node;
    g_autoptr(IngotBatch) named = ingot_batch_extend(batch, node->output);
    work_number_rows(work, named);
    if (node->captures_record || node->record == node || node->counts_loads) {
        ledger_count_records(node, named);
    }
    if (node->record_width > 0) {
        g_autoptr(IngotBatch) bare = named;
        named = parts_carry(node, bare);
    }
    if (!node->captures_record) {
        return prune(node, named, node->needed, node->origins_needed);
    }
    size_t count = ingot_schema_count(node->output);
    g_autofree const IngotColumn **record = g_new(const IngotColumn *, count);
    for (size_t i = 0; i < count; i++) {
        record[i] = ingot_batch_coded(named, i);
    }
    return batch_with_carried(named, record, count);
}

IngotError *ingot_emit(IngotWork *work, IngotBatch *batch)
{
    g_autoptr(IngotBatch) emitted = batch;
    IngotNode *node = work->node;
    const GraphRun *settings = &node->graph->settings;
    INGOT_TRY(check_emitted(work, emitted));
    INGOT_TRY(ingot_check_interrupt());
    size_t rows = ingot_batch_rows(emitted);
    if (rows == 0) {
        return NULL;
    }
    work->ledger.out += rows;
    if (settings->rows_read && !node_input(node, 0)) {
        atomic_fetch_add_explicit(settings->rows_read, rows, memory_order_relaxed);
    }
    INGOT_TRY(observe_amend(work, &emitted));
    if (ingot_batch_rows(emitted) == 0) {
        return NULL;
    }
    g_autoptr(IngotBatch) outgoing = dress(work, emitted);
    g_clear_pointer(&emitted, ingot_batch_unref);
    INGOT_TRY(observe_emit(work, outgoing));
    if (node->run->spool) {
        return ingot_spool_add(node->run->spool, work->sequence, outgoing);
    }
    return task_deliver(work->task, node, outgoing);
}
