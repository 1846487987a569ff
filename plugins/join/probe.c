/* Finds one batch's matches. Candidates come from the index, wait in a bounded list for the rest of
 * the condition, and are then output in bounded batches. */
#include "join.h"

#include <ingot/interrupt.h>
#include <ingot/sqlstate.h>
#include <ingot/trace.h>

#define PREFETCH_ROWS 12

typedef struct {
    uint32_t *probe, *build;
    size_t count;
} Pairs;

typedef struct {
    const Joiner *joiner;
    const Plan *plan;
    const Index *index;
    const IngotBatch *batch;
    const Operands *operands;
    uint8_t *matched;
    bool pads;       /* unmatched rows are output, with NULLs */
    size_t settled;  /* rows before this have been padded if need be */
    size_t capacity; /* of each list */
    Pairs candidates, results;
    uint32_t *found; /* one row's matches by range */
    size_t found_room;
    uint64_t added; /* results beyond one for each left row */
} Probe;

static IngotError *flush_results(Probe *probe)
{
    Pairs results = probe->results;
    bool whole = results.count == ingot_batch_rows(probe->batch);
    for (size_t i = 0; i < results.count; i++) {
        whole &= results.probe[i] == i;
    }
    probe->results.count = 0;
    Picked picked = {probe->batch, probe->operands, whole ? NULL : results.probe};
    return results.count > 0 ? output_pairs(probe->joiner, picked, results.build, results.count)
                             : NULL;
}

static inline size_t add_pair(Pairs *pairs, uint32_t row, uint32_t build_row)
{
    pairs->probe[pairs->count] = row;
    pairs->build[pairs->count] = build_row;
    return ++pairs->count;
}

static inline IngotError *add_result(Probe *probe, uint32_t row, uint32_t build_row)
{
    return add_pair(&probe->results, row, build_row) == probe->capacity ? flush_results(probe)
                                                                        : NULL;
}

static inline IngotError *pad_before(Probe *probe, size_t end)
{
    for (; probe->pads && probe->settled < end; probe->settled++) {
        if (!probe->matched[probe->settled]) {
            INGOT_TRY(add_result(probe, probe->settled, probe->index->count));
        }
    }
    return NULL;
}

IngotError *matched_twice_unnamed(Side side)
{
    return ingot_sql_error(INGOT_TOO_MANY_ROWS, "a row matches more than one row on the %s",
                           side == LEFT ? "right" : "left");
}

static IngotError *matched_twice(const Probe *probe, size_t row, Side side)
{
    const char *other = side == LEFT ? "right" : "left";
    IngotKeys keys = probe->operands->keys;
    if (keys.count == 0) {
        return matched_twice_unnamed(side);
    }
    ingot_autofree char *key = ingot_keys_describe(keys, row);
    const char *names = probe->plan->condition->key_names->str;
    return ingot_error_hint(
        ingot_sql_error(INGOT_TOO_MANY_ROWS,
                        keys.count > 1 ? "(%s) = %s matches more than one row on the %s"
                                       : "%s = %s matches more than one row on the %s",
                        names, key, other),
        "the row would be counted twice: remove the duplicate, or join on more columns");
}

static inline IngotError *accept_match(Probe *probe, uint32_t row, uint32_t build_row)
{
    const Plan *plan = probe->plan;
    bool probe_again = probe->matched[row], build_again = false;
    if (probe_again && plan->once[plan->probe]) {
        return matched_twice(probe, row, plan->probe);
    }
    probe->matched[row] = true;
    if (probe->index->matched) {
        _Atomic uint8_t *mark = &probe->index->matched[build_row];
        build_again = atomic_load(mark) || atomic_exchange(mark, true);
        if (build_again && plan->once[plan->build]) {
            return matched_twice(probe, row, plan->build);
        }
    }
    if (plan->type >= JOIN_SEMI) {
        return NULL;
    }
    probe->added += plan->probe == LEFT ? probe_again : build_again;
    INGOT_TRY(pad_before(probe, row));
    return add_result(probe, row, build_row);
}

/* The candidates side by side, with only the columns that the residual conditions read. */
static IngotBatch *pair_up(const Probe *probe, Pairs pairs)
{
    const Plan *plan = probe->plan;
    const Condition *condition = plan->condition;
    IngotBatch *batch = ingot_batch_new(condition->pair_schema, pairs.count);
    for (size_t i = 0; i < condition->residual_inputs->len; i++) {
        size_t input = g_array_index(condition->residual_inputs, size_t, i);
        Side side = input < plan->left_count ? LEFT : RIGHT;
        const IngotColumn *column =
            ingot_batch_coded(side == plan->probe ? probe->batch : probe->index->rows,
                              input - side * plan->left_count);
        ingot_batch_set(batch, input,
                        ingot_column_take(column, side == plan->probe ? pairs.probe : pairs.build,
                                          pairs.count));
    }
    return batch;
}

static IngotError *judge_candidates(Probe *probe)
{
    Pairs pairs = probe->candidates;
    if (pairs.count == 0) {
        return NULL;
    }
    INGOT_TRY(ingot_check_interrupt()); /* one row may have millions, of which none passes */
    probe->candidates.count = 0;
    g_autoptr(IngotBatch) batch = pair_up(probe, pairs);
    ingot_autofree uint32_t *passed = ingot_alloc(pairs.count * sizeof *passed);
    for (size_t i = 0; i < pairs.count; i++) {
        passed[i] = i;
    }
    INGOT_TRY(condition_narrow(probe->plan->condition->residuals, batch, passed, &pairs.count));
    for (size_t i = 0; i < pairs.count; i++) {
        INGOT_TRY(accept_match(probe, pairs.probe[passed[i]], pairs.build[passed[i]]));
    }
    return NULL;
}

/* `offered` counts the row's candidates. Where one match is enough they are judged at each
 * doubling, so that a row with many stops soon after its first. */
static inline IngotError *offer(Probe *probe, uint32_t row, uint32_t build_row, size_t offered)
{
    if (probe->plan->condition->residuals->len == 0) {
        return accept_match(probe, row, build_row);
    }
    bool doubled = offered >= 16 && (offered & (offered - 1)) == 0;
    if (add_pair(&probe->candidates, row, build_row) == probe->capacity ||
        (doubled && probe->plan->type >= JOIN_SEMI)) {
        return judge_candidates(probe);
    }
    return NULL;
}

static inline IngotError *offer_all(Probe *probe, uint32_t row, const uint32_t *rows, size_t count)
{
    bool one_will_do = probe->plan->type >= JOIN_SEMI;
    for (size_t i = 0; i < count && !(one_will_do && probe->matched[row]); i++) {
        INGOT_TRY(offer(probe, row, rows[i], i + 1));
    }
    return NULL;
}

static int compare_rows(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static IngotError *offer_range(Probe *probe, uint32_t row, RangeScan scan)
{
    size_t count = 0;
    uint32_t build_row;
    if (probe->plan->type >= JOIN_SEMI) {
        while (!probe->matched[row] && (build_row = range_scan_next(&scan)) != INGOT_NO_ROW) {
            INGOT_TRY(offer(probe, row, build_row, ++count));
        }
        return NULL;
    }
    while ((build_row = range_scan_next(&scan)) != INGOT_NO_ROW) {
        if (count == probe->found_room) {
            probe->found_room = 2 * count + 16;
            probe->found = ingot_realloc(probe->found, probe->found_room * sizeof *probe->found);
        }
        probe->found[count++] = build_row;
    }
    if (count > 1) {
        qsort(probe->found, count, sizeof *probe->found, compare_rows);
    }
    return offer_all(probe, row, probe->found, count);
}

static IngotError *match_rows(Probe *probe, const uint32_t *groups, const uint64_t *words)
{
    const Index *index = probe->index;
    size_t all = ingot_batch_rows(probe->batch);
    size_t second = probe->plan->condition->bound_count > 1 ? all : 0;
    for (size_t row = 0; row < all; row++) {
        uint32_t group = groups[row];
        if (row % 256 == 0 && ingot_work_cancelled(probe->joiner->work)) {
            break;
        }
        if (index->entries && row + PREFETCH_ROWS < all &&
            groups[row + PREFETCH_ROWS] != INGOT_NO_ROW) {
            const uint32_t *ahead = &index->starts[groups[row + PREFETCH_ROWS]];
            __builtin_prefetch(&index->entries[ahead[0]]);
            __builtin_prefetch(&index->entries[(ahead[0] + (size_t)ahead[1]) / 2]);
            __builtin_prefetch((const char *)&index->entries[ahead[1]] - 1);
        }
        if (group == INGOT_NO_ROW) {
            continue;
        }
        if (index->entries) {
            INGOT_TRY(
                offer_range(probe, row, index_scan(index, group, words[row], words[second + row])));
        } else {
            INGOT_TRY(offer_all(probe, row, index->members + index->starts[group],
                                index->starts[group + 1] - index->starts[group]));
        }
    }
    INGOT_TRY(judge_candidates(probe));
    return pad_before(probe, all);
}

/* The common case, where the key alone finds the one match. */
static void match_unique(Probe *probe, const uint32_t *groups)
{
    const uint32_t *members = probe->index->members;
    uint32_t *rows = probe->results.probe, *build_rows = probe->results.build;
    uint32_t nulls = probe->index->count;
    uint8_t *matched = probe->matched;
    size_t all = ingot_batch_rows(probe->batch), count = 0;
    bool pads = probe->pads;
    for (size_t row = 0; row < all; row++) {
        bool found = groups[row] != INGOT_NO_ROW;
        matched[row] = found;
        rows[count] = row;
        build_rows[count] = found ? members[groups[row]] : nulls;
        count += found | pads;
    }
    _Atomic uint8_t *marks = probe->index->matched;
    for (size_t i = 0; marks && i < count; i++) {
        if (build_rows[i] != nulls &&
            !atomic_load_explicit(&marks[build_rows[i]], memory_order_relaxed)) {
            atomic_store_explicit(&marks[build_rows[i]], true, memory_order_relaxed);
        }
    }
    probe->results.count = probe->plan->type < JOIN_SEMI ? count : 0;
}

static IngotError *match_batch(Probe *probe)
{
    const Index *index = probe->index;
    const Condition *condition = probe->plan->condition;
    size_t all = ingot_batch_rows(probe->batch);
    ingot_autofree uint32_t *groups = ingot_alloc(all * sizeof *groups);
    ingot_autofree uint64_t *words = ingot_alloc(condition->bound_count * all * sizeof *words);
    index_locate(probe->plan, index, probe->operands, groups, words);
    if (index->unique && !index->entries && !probe->plan->once[probe->plan->build] &&
        condition->residuals->len == 0 && !probe->joiner->sorter) {
        match_unique(probe, groups);
    } else {
        INGOT_TRY(match_rows(probe, groups, words));
    }
    return flush_results(probe);
}

IngotError *probe_batch(const Joiner *joiner, const IngotBatch *batch, uint8_t *matched, bool last)
{
    const Plan *plan = joiner->plan;
    g_auto(Operands) operands = {0};
    INGOT_TRY(operands_evaluate(plan->condition, plan->probe, batch, &operands));
    size_t capacity = MAX(ingot_batch_rows(batch), ingot_work_batch_rows(joiner->work));
    ingot_autofree uint32_t *lists = ingot_alloc(4 * capacity * sizeof *lists);
    Probe probe = {.joiner = joiner,
                   .plan = plan,
                   .index = joiner->index,
                   .batch = batch,
                   .operands = &operands,
                   .matched = matched,
                   .pads = last && plan->keeps[plan->probe],
                   .capacity = capacity,
                   .results = {lists, lists + capacity, 0},
                   .candidates = {lists + 2 * capacity, lists + 3 * capacity, 0}};
    IngotError *error = match_batch(&probe);
    ingot_free(probe.found);
    for (size_t row = 0; probe.pads && plan->probe == RIGHT && row < ingot_batch_rows(batch);
         row++) {
        probe.added += !matched[row];
    }
    ingot_account_added(joiner->work, probe.added);
    if (error || !last) {
        return error;
    }
    if (plan->type >= JOIN_SEMI) {
        return output_existence(joiner, batch, matched);
    }
    if (plan->probe == LEFT && !plan->keeps[LEFT]) {
        account_unmatched(joiner->work, batch, matched);
    }
    return NULL;
}
