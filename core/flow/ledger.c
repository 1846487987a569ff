/* The row ledger: what became of the rows that a stage did not pass on. */
#include "flow/run.h"

#include "batch/internal.h"
#include "flow/parts.h"

#include <inttypes.h>

void ingot_account(IngotWork *work, IngotFate fate, const IngotBatch *batch, const uint32_t *rows,
                   size_t count)
{
    work->ledger.fates[fate] += rows || !batch ? count : ingot_batch_rows(batch);
    if (batch) {
        observe_drop(work, (Fate)fate, batch, rows, count);
    }
}

void ingot_account_split(IngotWork *work, uint64_t rows)
{
    work->ledger.split += rows > 0;
    work->ledger.made += rows;
}

void ingot_account_folded(IngotWork *work, uint64_t rows)
{
    work->ledger.folded += rows;
}

void ingot_account_added(IngotWork *work, uint64_t rows)
{
    work->ledger.added += rows;
}

static void add_ledger(Ledger *sum, const Ledger *part)
{
    sum->in += part->in;
    sum->out += part->out;
    sum->split += part->split;
    sum->made += part->made;
    sum->added += part->added;
    sum->folded += part->folded;
    sum->left_out += part->left_out;
    sum->quarantined += part->quarantined;
    sum->nanos += part->nanos;
    for (size_t fate = 0; fate < G_N_ELEMENTS(sum->fates); fate++) {
        sum->fates[fate] += part->fates[fate];
    }
}

Ledger node_ledger(const IngotNode *node)
{
    Ledger sum = {0};
    for (size_t i = 0; node->run && i < node->run->workers; i++) {
        add_ledger(&sum, &node->run->works[i].ledger);
    }
    return sum;
}

IngotError *ledger_check(const IngotNode *node)
{
    bool splits = node->flags & INGOT_SPLITS;
    if (!(splits || node_is_balanced(node)) || !node_input(node, 0) || node->run->satisfied) {
        return NULL;
    }
    Ledger ledger = node_ledger(node);
    uint64_t dropped =
        ledger.fates[INGOT_FILTERED] + ledger.fates[INGOT_SUPERSEDED] - ledger.left_out;
    uint64_t given = ledger.out + ledger.left_out + ledger.fates[INGOT_WRITTEN];
    uint64_t passed = splits ? ledger.split : given;
    IngotError *error = NULL;
    if (ledger.in != passed + ledger.quarantined + dropped) {
        error = ingot_error("%" PRIu64 " came in, but %" PRIu64 " went on, %" PRIu64
                            " were quarantined and %" PRIu64 " were dropped",
                            ledger.in, passed, ledger.quarantined, dropped);
    } else if (splits && given != ledger.made) {
        error = ingot_error("%" PRIu64 " were to become %" PRIu64 ", but %" PRIu64 " came out",
                            ledger.split, ledger.made, given);
    }
    ingot_error_prefix(error, "the rows of \"%s\" do not balance", node->plugin->descriptor.name);
    return node_error(node, ingot_error_hint(error, "this is a fault in the plugin, which must "
                                                    "emit, reject or account for every row"));
}

/* With the node's lock held. A rule that has rejected a row is no warning. */
static void count_rule(NodeRun *run, const char *rule, uint64_t rows, const char *action)
{
    run->rules = run->rules ? run->rules : ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *entry = value_child(run->rules, rule, INGOT_VALUE_MAP);
    ingot_value_set_int(entry, "rows", ingot_value_get_int(entry, "rows") + (int64_t)rows);
    if (rows > 0) {
        ingot_value_set_text(entry, "action", action);
    }
}

void ingot_work_warn(IngotWork *work, const char *rule, uint64_t rows)
{
    NodeRun *run = work->node->run;
    HOLD(&run->lock);
    count_rule(run, rule, rows, "warn");
}

/* Gives each row's first rule, and counts the rows of every rule. */
static IngotColumn *count_rules(NodeRun *run, const IngotColumn *rules)
{
    IngotBuilder *reasons = ingot_builder_new(rules->type);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    g_autoptr(GString) joined = g_string_new(NULL);
    for (size_t row = 0; row < rules->rows; row++) {
        size_t length;
        const char *text = ingot_column_text(rules, row, &length);
        g_string_append_len(g_string_truncate(joined, 0), text, (gssize)length);
        ingot_builder_text(reasons, text, strcspn(joined->str, ","));
        void *key = NULL;
        void *seen = NULL;
        if (!g_hash_table_steal_extended(counts, joined->str, &key, &seen)) {
            g_ptr_array_add(in_order, key = g_strdup(joined->str));
        }
        g_hash_table_insert(counts, key, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(seen) + 1));
    }
    for (size_t i = 0; i < in_order->len; i++) {
        g_auto(GStrv) names = g_strsplit(in_order->pdata[i], ",", -1);
        size_t rows = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, in_order->pdata[i]));
        for (char **name = names; *name; name++) {
            count_rule(run, *name, rows, "quarantine");
        }
    }
    return ingot_builder_finish(reasons);
}

static void count_load(NodeRun *run, int64_t load, size_t rows)
{
    run->records = run->records ? run->records : g_hash_table_new(NULL, NULL);
    size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(run->records, GSIZE_TO_POINTER(load)));
    g_hash_table_insert(run->records, GSIZE_TO_POINTER(load), GSIZE_TO_POINTER(before + rows));
}

void ledger_count_records(IngotNode *node, const IngotBatch *batch)
{
    NodeRun *run = node->run;
    const IngotColumn *origins = ingot_batch_origins(batch);
    const int64_t *values = origins ? origins->values : NULL;
    size_t rows = ingot_batch_rows(batch);
    int64_t differing = 0;
    for (size_t row = 0; values && row < rows; row++) {
        differing |= values[row] ^ values[0];
    }
    size_t step = differing >> INGOT_ORIGIN_BITS ? 1 : rows;
    HOLD(&run->lock);
    for (size_t row = 0, end = 0; row < rows; row = end) {
        int64_t load = values ? values[row] >> INGOT_ORIGIN_BITS : 0;
        for (end = row + step; end < rows && values[end] >> INGOT_ORIGIN_BITS == load;) {
            end++;
        }
        count_load(run, load, end - row);
    }
}

uint64_t node_rows_of_load(const IngotNode *node, int64_t load)
{
    GHashTable *counts = node->run ? node->run->records : NULL;
    return counts ? GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(load))) : 0;
}

uint64_t graph_records_of_load(const Graph *graph, int64_t load)
{
    uint64_t most = 0;
    for (size_t i = 0; i < graph->order->len; i++) {
        const IngotNode *node = graph->order->pdata[i];
        most = node->counts_loads ? most : MAX(most, node_rows_of_load(node, load));
    }
    return most;
}

static void open_rejected(IngotNode *node)
{
    NodeRun *run = node->run;
    if (run->rejected) {
        return;
    }
    run->rejected = ingot_spool_new();
    run->rejected_schema = ingot_schema_copy(node->record->output);
    for (size_t i = 0; i < REJECTED_EXTRA_COLUMNS; i++) {
        ingot_schema_add(run->rejected_schema, "", ingot_type(INGOT_STRING));
    }
}

static IngotError *check_rejection(const IngotNode *node, const IngotBatch *taken,
                                   const IngotColumn *rules)
{
    const char *fault = NULL;
    if (!node->record) {
        fault = "its descriptor lacks INGOT_REJECTS";
    } else if (rules->type.id != INGOT_STRING || rules->rows != ingot_batch_rows(taken)) {
        fault = "it gave no rule for each of them";
    } else if (node->record != node && batch_carried_count(taken) !=
                                           ingot_schema_count(node->record->output) +
                                               node->carries_place +
                                               (node->splitter ? node->splitter->parts->len : 0)) {
        fault = "they have lost their record: reject rows of the input batch, and set "
                "INGOT_KEEPS_ORIGINS only where output is made with derive, extend or take";
    }
    return fault ? ingot_error("the plugin \"%s\" rejected rows, but %s",
                               node->plugin->descriptor.name, fault)
                 : NULL;
}

static IngotColumn *describe_parts(const IngotNode *splitter, const IngotBatch *rows)
{
    IngotBuilder *texts = ingot_builder_new(ingot_type(INGOT_STRING));
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < ingot_batch_rows(rows); row++) {
        part_describe(splitter, rows, true, row, text);
        ingot_builder_text(texts, text->str, text->len);
    }
    return ingot_builder_finish(texts);
}

static IngotError *reject(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                          size_t count, const IngotColumn *rules, const IngotColumn *raw)
{
    IngotNode *node = work->node;
    NodeRun *run = node->run;
    if (node->graph->settings.discards_rejected) {
        work->ledger.quarantined += rows ? count : ingot_batch_rows(batch);
        return NULL;
    }
    g_autoptr(IngotBatch) taken =
        rows ? ingot_batch_take(batch, rows, count) : batch_prune(batch, NULL, true, true);
    INGOT_TRY(check_rejection(node, taken, rules));
    work_number_rows(work, taken);
    work->ledger.quarantined += ingot_batch_rows(taken);
    if (node->record == node) {
        ledger_count_records(node, taken);
    }
    observe_drop(work, FATE_QUARANTINED, taken, NULL, 0);

    pthread_mutex_lock(&run->lock);
    open_rejected(node);
    IngotColumn *reasons = count_rules(run, rules);
    pthread_mutex_unlock(&run->lock);

    g_autoptr(IngotBatch) rejected = ingot_batch_new(run->rejected_schema, ingot_batch_rows(taken));
    size_t width = ingot_schema_count(node->record->output);
    for (size_t i = 0; i < width; i++) {
        const IngotColumn *column =
            node->record == node ? ingot_batch_coded(taken, i) : batch_carried(taken, i);
        ingot_batch_set(rejected, i, ingot_column_ref(column));
    }
    ingot_batch_set(rejected, width + REJECTED_REASON, reasons);
    ingot_batch_set(rejected, width + REJECTED_RULES, ingot_column_slice(rules, 0, rules->rows));
    ingot_batch_set(rejected, width + REJECTED_RAW, ingot_column_ref(raw));
    if (node->splitter) {
        ingot_batch_set(rejected, width + REJECTED_PART, describe_parts(node->splitter, taken));
    }
    ingot_batch_set_origins(rejected, ingot_column_ref(ingot_batch_origins(taken)));
    if (node->carries_place) {
        const IngotColumn *places = batch_carried(taken, batch_carried_count(taken) - 1);
        g_autoptr(IngotBatch) bare = rejected;
        rejected = batch_with_carried(bare, &places, 1);
    }
    return ingot_spool_add(run->rejected, work->sequence, rejected);
}

IngotError *ingot_reject(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                         size_t count, const IngotColumn *rules)
{
    return rules->rows ? reject(work, batch, rows, count, rules, NULL) : NULL;
}

IngotError *ingot_reject_for(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                             size_t count, const char *rule)
{
    g_autoptr(IngotColumn) rules = column_of_text(rule, rows ? count : ingot_batch_rows(batch));
    return ingot_reject(work, batch, rows, count, rules);
}

IngotError *ingot_reject_raw(IngotWork *work, const IngotBatch *row, const char *raw, size_t length,
                             const char *rule)
{
    g_autoptr(IngotColumn) rules = column_of_text(rule, 1);
    g_autofree char *valid = g_utf8_make_valid(raw, (gssize)length);
    g_autoptr(IngotColumn) text = column_of_text(valid, 1);
    return reject(work, row, NULL, 1, rules, text);
}

IngotSpool *node_rejected(const IngotNode *node)
{
    return node->run ? node->run->rejected : NULL;
}

const IngotValue *node_rules(const IngotNode *node)
{
    return node->run ? node->run->rules : NULL;
}

IngotValue *node_leave_counts(const IngotNode *node)
{
    IngotValue *counts = ingot_value_new(INGOT_VALUE_MAP);
    Ledger ledger = node_ledger(node);
    /* Parts are no rows or records, and count where they are taken. */
    bool gave_parts = node->share && node->share->role == INGOT_GIVES_PARTS;
    if (gave_parts) {
        ledger.in -= ledger.out;
        ledger.out = 0;
    }
    ingot_value_set(counts, "ledger", ingot_value_of_bytes(&ledger, sizeof ledger));
    value_set_copy(counts, "rules", node->run->rules);
    value_set_boolean(counts, "satisfied", node->run->satisfied);
    g_autoptr(GList) loads = node->run->records ? g_hash_table_get_keys(node->run->records) : NULL;
    for (const GList *at = gave_parts ? NULL : loads; at; at = at->next) {
        int64_t load = (int64_t)GPOINTER_TO_SIZE(at->data);
        IngotValue *item = value_append_map(value_child(counts, "loads", INGOT_VALUE_LIST));
        ingot_value_set_int(item, "load", load);
        ingot_value_set_int(item, "rows", (int64_t)node_rows_of_load(node, load));
    }
    return counts;
}

void node_adopt_counts(IngotNode *node, const IngotValue *counts)
{
    NodeRun *run = node->run;
    ingot_autofree Ledger *ledger =
        ingot_value_to_bytes(ingot_value_get(counts, "ledger"), &(size_t){0});
    add_ledger(&run->works[0].ledger, ledger);
    run->satisfied |= value_get_boolean(counts, "satisfied");
    const IngotValue *rules = ingot_value_get(counts, "rules");
    for (size_t i = 0; i < ingot_value_count(rules); i++) {
        const IngotValue *rule = ingot_value_item(rules, i);
        count_rule(run, ingot_value_key(rules, i), (uint64_t)ingot_value_get_int(rule, "rows"),
                   ingot_value_get_text(rule, "action"));
    }
    const IngotValue *loads = ingot_value_get(counts, "loads");
    for (size_t i = 0; i < ingot_value_count(loads); i++) {
        const IngotValue *item = ingot_value_item(loads, i);
        count_load(run, ingot_value_get_int(item, "load"),
                   (size_t)ingot_value_get_int(item, "rows"));
    }
}

IngotError *node_adopt_rejected(const IngotBatch *rows, void *node)
{
    open_rejected(node);
    return ingot_spool_add(node_rejected(node), 0, rows);
}
