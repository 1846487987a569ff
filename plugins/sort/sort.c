/* Orders the rows; with a limit, keeps only those that can still be among the first. */
#include <ingot/autoptr.h>
#include <ingot/kit/syntax.h>
#include <ingot/kit/working.h>
#include <ingot/trace.h>

#define NO_LIMIT UINT64_MAX

typedef struct {
    IngotWorking *working;
    IngotOrder order;
    uint64_t limit;
} Plan;

typedef struct {
    IngotSorter *sorter;
    size_t parts;
} Shared;

typedef struct {
    IngotBatch *bound; /* a row that `limit` rows precede or equal */
    uint64_t bound_sequence;
    uint64_t bound_word;
} Local;

static const IngotOption options[] = {
    {"by", INGOT_OPTION_LIST, INGOT_REQUIRED | INGOT_MAIN | INGOT_HOLDS_SQL,
     .help = "The keys, each `expression [ASC|DESC] [NULLS FIRST|LAST]`"},
    {"limit", INGOT_OPTION_INT, .help = "Keeps only this many rows"},
    {0},
};

static void first_words(const Plan *plan, const IngotBatch *batch, uint64_t *words)
{
    ingot_sort_words(ingot_batch_coded(batch, plan->order.keys[0].column), plan->order.keys[0],
                     words);
}

static IngotBatch *rows_before_bound(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    const Local *local = ingot_work_local(work);
    if (!local->bound || ingot_work_sequence(work) < local->bound_sequence) {
        return ingot_batch_ref(batch);
    }
    size_t all = ingot_batch_rows(batch), count = 0;
    ingot_autofree uint64_t *words = ingot_alloc(all * sizeof *words);
    ingot_autofree uint32_t *rows = ingot_alloc(all * sizeof *rows);
    first_words(plan, batch, words);
    for (size_t row = 0; row < all; row++) {
        if (words[row] < local->bound_word ||
            (words[row] == local->bound_word &&
             ingot_sort_compare(plan->order, batch, row, local->bound, 0) < 0)) {
            rows[count++] = row;
        }
    }
    return ingot_keep_rows(work, batch, rows, count);
}

static IngotBatch *contenders(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    Local *local = ingot_work_local(work);
    g_autoptr(IngotBatch) rows = rows_before_bound(work, batch);
    if (ingot_batch_rows(rows) < plan->limit) {
        return g_steal_pointer(&rows);
    }
    g_autoptr(IngotBatch) sorted = ingot_sort_batch(rows, plan->order);
    ingot_drop_outside(work, sorted, 0, plan->limit);
    ingot_batch_unref(local->bound);
    local->bound = ingot_batch_slice(sorted, plan->limit - 1, 1);
    local->bound_sequence = ingot_work_sequence(work);
    first_words(plan, local->bound, &local->bound_word);
    return ingot_batch_slice(sorted, 0, plan->limit);
}

static IngotError *bind_key(IngotBind *bind, Plan *plan, const IngotValue *text, IngotSortKey *key)
{
    IngotScope scope = ingot_expr_scope(bind, text);
    const IngotSyntax *syntax;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_SORT, &syntax));
    if (syntax->items[0]->kind == INGOT_SYNTAX_NUMBER) {
        return ingot_error_hint(ingot_error_at(ingot_error("cannot sort by a number"), text, 0),
                                "name the column");
    }
    return ingot_working_key(plan->working, &scope, syntax, key);
}

static IngotError *sort_bind(IngotBind *bind, void *state)
{
    Plan *plan = state;
    const IngotValue *by = ingot_option(bind, "by"), *limit = ingot_option(bind, "limit");
    size_t count = ingot_value_count(by);
    if (count == 0) {
        return ingot_error_at(ingot_error("\"by\" names no key"), by, 0);
    }
    if (ingot_value_int(limit) < 0) {
        return ingot_error_at(ingot_error("\"limit\" cannot be negative"), limit, 0);
    }
    IngotSortKey *keys = ingot_bind_alloc(bind, (count + 1) * sizeof *keys);
    *plan = (Plan){ingot_working_new(bind), {keys, count + 1}, NO_LIMIT};
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(bind_key(bind, plan, ingot_value_item(by, i), &keys[i]));
    }
    /* A table's own order depends on when its rows last changed. */
    keys[count].column = INGOT_BY_ORIGIN;
    ingot_bind_need_origins(bind);
    ingot_bind_pass_all(bind, 0);
    for (size_t i = 0; !limit && i < ingot_schema_count(ingot_bind_input(bind, 0)); i++) {
        ingot_bind_partition(bind, &i, 1);
    }
    ingot_bind_shares_order(bind, (IngotOrder){keys, limit ? 0 : count},
                            limit ? "it has a limit" : "its first key is computed");
    if (limit) {
        plan->limit = ingot_value_int(limit);
        ingot_bind_set_estimate(bind, MIN(plan->limit, ingot_bind_estimate(bind, 0)));
    }
    return NULL;
}

static IngotError *sort_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    shared->sorter = ingot_sorter_new(plan->order, 0, ingot_work_workers(work));
    return NULL;
}

static IngotError *sort_process(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    if (plan->limit == 0) {
        ingot_account(work, INGOT_FILTERED, batch, NULL, ingot_batch_rows(batch));
        return NULL;
    }
    g_autoptr(IngotBatch) trimmed = ingot_work_trim(work, batch);
    g_autoptr(IngotBatch) keyed = NULL;
    INGOT_TRY(ingot_working_evaluate(plan->working, trimmed, &keyed));
    g_autoptr(IngotBatch) kept = contenders(work, keyed);
    return ingot_sorter_add(shared->sorter, ingot_work_sequence(work), kept);
}

static IngotError *sort_advance(IngotWork *work, size_t *tasks)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    *tasks = 0;
    if (ingot_work_round(work) == 0) {
        *tasks = ingot_sorter_plan_runs(shared->sorter);
    } else if (ingot_work_round(work) == 1) {
        shared->parts = ingot_sorter_plan_parts(shared->sorter);
        *tasks = plan->limit == NO_LIMIT ? shared->parts : 1;
    }
    return NULL;
}

/* With a limit one task reads all parts, as only it knows how many rows came before each. */
static IngotError *sort_produce(IngotWork *work, size_t task)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    if (ingot_work_round(work) == 0) {
        return ingot_sorter_sort_run(shared->sorter, task);
    }
    uint64_t wanted = plan->limit;
    for (size_t part = task; part < (plan->limit == NO_LIMIT ? task + 1 : shared->parts); part++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_sorter_read(shared->sorter, part, &batch));
        size_t count = MIN(wanted, ingot_batch_rows(batch));
        INGOT_TRY(ingot_emit_rows(work, batch, 0, count));
        ingot_drop_outside(work, batch, 0, count);
        wanted -= count;
    }
    return NULL;
}

static void sort_stop(IngotWork *work)
{
    Shared *shared = ingot_work_shared(work);
    ingot_sorter_free(shared->sorter);
    for (size_t worker = 0; worker < ingot_work_workers(work); worker++) {
        Local *local = ingot_work_local_of(work, worker);
        ingot_batch_unref(local->bound);
    }
}

INGOT_PLUGIN(.name = "sort", .summary = "Orders the rows",
             .help = "NULLs come first when ascending and last when descending, text sorts by code "
                     "point, and ties go by arrival, then by their input order. Rows spill to disk "
                     "when they "
                     "outgrow `--memory`.",
             .example = "- sort: {by: [amount DESC, id], limit: 100}", .options = options,
             .flags = INGOT_PARALLEL | INGOT_BALANCED | INGOT_KEEPS_ORIGINS | INGOT_PRUNES,
             .plan_size = sizeof(Plan), .shared_size = sizeof(Shared), .local_size = sizeof(Local),
             .bind = sort_bind, .start = sort_start, .process = sort_process,
             .advance = sort_advance, .produce = sort_produce, .stop = sort_stop);
