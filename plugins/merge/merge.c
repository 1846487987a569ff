/* Merges a load into a table by key.
 *
 * The input is unique on the key, or goes through a dedupe first. Into an empty table it is written
 * as it comes. Otherwise it is held while its keys are matched with the stored rows and the deleted
 * keys: the stored rows that lose are deleted, and the held rows that lose are marked and left out.
 *
 * Matching reads the key, the order and the origin alone. Rows that tie in those are matched again
 * with every column, so that a row which has not changed is not written again. */
#include <ingot/autoptr.h>
#include <ingot/cluster.h>
#include <ingot/kit/expr.h>
#include <ingot/kit/held.h>
#include <ingot/kit/matching.h>
#include <ingot/trace.h>
#include <stdatomic.h>

#define DELETED_KEYS "deleted"

enum {
    LOAD,
    STORED,
    DELETED,
    SIDES,
};

/* What a pass compares: the key, the order, and in the second pass the other columns. */
typedef struct {
    IngotSchema *compared;
    IngotSchema *load; /* those, then whether the row deletes, and its place */
    size_t *inputs;    /* the input column behind each, if there is one */
} Pass;

typedef struct {
    IngotColumnList key;
    size_t ranked; /* columns of the key and the order */
    const IngotExpr *delete_when;
    IngotKeyGuard guard;
    bool has_deleted_keys;
    Pass passes[2];
} Plan;

typedef struct {
    IngotWriter *writers[SIDES];
    IngotHeld *rows; /* NULL when there is nothing to match with */
    IngotMatcher *matcher;
    uint8_t *losers, *ties;
    atomic_bool any_ties;
    size_t pass;
    enum {
        HOLDING,
        KEYING,
        MATCHING,
        WRITING,
    } phase;
} Shared;

static const IngotOption options[] = {
    {"key", INGOT_OPTION_LIST, INGOT_REQUIRED | INGOT_MAIN, NULL,
     "The columns that identify a row. A row with a NULL there is rejected as `null_key`.", NULL},
    {"order", INGOT_OPTION_LIST, 0, NULL,
     "Columns whose greatest values mark a key's newest row; NULL is least.", NULL},
    {"delete_when", INGOT_OPTION_SQL, 0, NULL, "A condition for rows that delete their key.", NULL},
    INGOT_BLANK_KEYS_OPTION,
    {0},
};

static IngotError *write_rows(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    ingot_autofree uint32_t *rows = ingot_alloc(ingot_batch_rows(batch) * sizeof *rows);
    size_t count = 0;
    if (plan->delete_when) {
        INGOT_TRY(ingot_expr_select(plan->delete_when, batch, rows, &count));
    }
    if (count > 0) {
        const Pass *pass = &plan->passes[0];
        g_autoptr(IngotBatch) deletes = ingot_batch_take(batch, rows, count);
        g_autoptr(IngotBatch) keys = ingot_batch_project(deletes, pass->inputs, pass->compared);
        ingot_account(work, INGOT_FILTERED, batch, rows, count);
        INGOT_TRY(ingot_writer_append(shared->writers[DELETED], ingot_work_sequence(work), keys));
    }
    g_autoptr(IngotBatch) kept = ingot_batch_without(batch, rows, count);
    ingot_account(work, INGOT_WRITTEN, kept, NULL, ingot_batch_rows(kept));
    return ingot_writer_append(shared->writers[STORED], ingot_work_sequence(work), kept);
}

static IngotError *write_winners(IngotWork *work, const IngotBatch *batch, uint64_t first_place)
{
    Shared *shared = ingot_work_shared(work);
    g_autoptr(IngotBatch) winners = ingot_drop_superseded(work, batch, shared->losers, first_place);
    return write_rows(work, winners);
}

static IngotError *add_keys(IngotWork *work, const IngotBatch *batch, uint64_t first_place)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    const Pass *pass = &plan->passes[shared->pass];
    size_t count = ingot_batch_rows(batch);
    size_t compared = ingot_schema_count(pass->compared);
    g_autoptr(IngotBatch) keys = ingot_batch_project(batch, pass->inputs, pass->load);
    if (plan->delete_when) {
        IngotColumn *deletes;
        INGOT_TRY(ingot_expr_evaluate(plan->delete_when, batch, &deletes));
        ingot_batch_set(keys, compared, deletes);
    }
    ingot_batch_set(keys, compared + 1, ingot_places_new(first_place, NULL, count));
    if (shared->pass == 0) {
        return ingot_matcher_add(shared->matcher, work, keys);
    }
    ingot_autofree uint32_t *rows = ingot_alloc(count * sizeof *rows);
    count = ingot_marks_select(shared->ties, first_place, count, true, rows);
    g_autoptr(IngotBatch) tied = ingot_batch_take(keys, rows, count);
    return ingot_matcher_add(shared->matcher, work, tied);
}

/* A row of the load gets the last of these that any stored row gives it. */
typedef enum {
    WINS,
    UNDECIDED,
    LOSES,
} Verdict;

typedef struct {
    const Plan *plan;
    size_t pass;
    const IngotBatch *const *sides;
    const IngotColumn *deletes;
    IngotError *error;
} Contest;

static bool deletes(const Contest *contest, size_t row)
{
    return !ingot_column_is_null(contest->deletes, row) && ingot_column_int(contest->deletes, row);
}

static Verdict judge(Contest *contest, size_t row, size_t side, size_t rival)
{
    const Plan *plan = contest->plan;
    const IngotBatch *load = contest->sides[LOAD];
    const IngotBatch *stored = contest->sides[side];
    int newer =
        ingot_rows_rank(load, row, stored, rival, plan->key.count, plan->ranked, &contest->error);
    int64_t origin = ingot_origin_at(ingot_batch_origins(load), row);
    int64_t stored_origin = ingot_origin_at(ingot_batch_origins(stored), rival);
    if (newer == 0 && origin != stored_origin) {
        /* A row with no origin is arriving now. */
        newer = origin == 0 || origin > stored_origin ? 1 : -1;
    }
    if (newer != 0) {
        return newer > 0 ? WINS : LOSES;
    }
    if (side == DELETED || deletes(contest, row)) {
        return side == DELETED && deletes(contest, row) ? LOSES : WINS;
    }
    if (contest->pass == 0) {
        return UNDECIDED;
    }
    size_t end = ingot_schema_count(plan->passes[1].compared);
    return ingot_rows_compare(load, row, stored, rival, plan->ranked, end) ? WINS : LOSES;
}

static void delete_beaten(const Contest *contest, IngotWriter *writer, size_t side,
                          const uint32_t *rivals, const uint8_t *verdicts)
{
    size_t rows = ingot_batch_rows(contest->sides[side]);
    ingot_autofree uint32_t *beaten = ingot_alloc(rows * sizeof *beaten);
    for (int replaced = 0; replaced < 2; replaced++) {
        size_t count = 0;
        for (size_t i = 0; i < rows; i++) {
            if (rivals[i] != INGOT_NO_ROW && verdicts[rivals[i]] == WINS &&
                deletes(contest, rivals[i]) == (side == DELETED ? replaced : !replaced)) {
                beaten[count++] = i;
            }
        }
        ingot_delete_matched(writer, contest->sides[side], beaten, count, replaced);
    }
}

static IngotError *match(IngotWork *work, const IngotBatch *const *sides)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    size_t count = shared->writers[DELETED] ? SIDES : DELETED;
    size_t compared = ingot_schema_count(plan->passes[shared->pass].compared);
    Contest contest = {plan, shared->pass, sides, ingot_batch_coded(sides[LOAD], compared), NULL};
    uint32_t *rivals[SIDES]; /* the load's keys are unique, so a key's number is its row */
    size_t rows = ingot_number_keys(sides, 1, count, plan->key.count, rivals);
    ingot_autofree uint8_t *verdicts = ingot_alloc_zeroed(rows);
    for (size_t side = STORED; side < count; side++) {
        for (size_t i = 0; i < ingot_batch_rows(sides[side]); i++) {
            uint32_t row = rivals[side][i];
            if (row != INGOT_NO_ROW) {
                Verdict verdict = judge(&contest, row, side, i);
                verdicts[row] = MAX(verdicts[row], verdict);
            }
        }
    }
    for (size_t side = LOAD; side < count; side++) {
        if (side != LOAD) {
            delete_beaten(&contest, shared->writers[side], side, rivals[side], verdicts);
        }
        ingot_free(rivals[side]);
    }
    const int64_t *places = ingot_batch_column(sides[LOAD], compared + 1)->values;
    for (size_t row = 0; row < rows; row++) {
        if (verdicts[row] == UNDECIDED) {
            atomic_store_explicit(&shared->any_ties, true, memory_order_relaxed);
            ingot_mark(shared->ties, places[row]);
        } else if (verdicts[row] == LOSES) {
            ingot_mark(shared->losers, places[row]);
        }
    }
    return contest.error;
}

/* Puts a dedupe before the stage, which also rejects rows with no key. */
static IngotError *bind_dedupe(IngotBind *bind, bool ordered)
{
    IngotValue *given = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set(given, "key", ingot_value_copy(ingot_option(bind, "key")));
    ingot_value_set_text(given, "blank_keys", ingot_refuses_blank_keys(bind) ? "reject" : "keep");
    if (ordered) {
        ingot_value_set(given, "order", ingot_value_copy(ingot_option(bind, "order")));
    } else {
        ingot_value_set_text(given, "within_load", "fail");
    }
    IngotNode *input = ingot_bind_input_node(bind, 0);
    IngotNode *dedupe;
    INGOT_TRY(ingot_bind_stage(bind, "dedupe", given, &input, 1, &dedupe));
    ingot_bind_connect(bind, 0, dedupe);
    return NULL;
}

static void compare_column(Pass *pass, const IngotSchema *stored, const char *name)
{
    if (ingot_schema_find(pass->compared, name) == INGOT_NO_COLUMN) {
        size_t column = ingot_schema_find(stored, name);
        ingot_schema_add(pass->compared, name, ingot_schema_type(stored, column));
    }
}

static void bind_pass(IngotBind *bind, Pass *pass, IngotColumnList key, IngotColumnList order,
                      bool every_column)
{
    const IngotSchema *input = ingot_bind_input(bind, 0);
    const IngotSchema *stored = ingot_bind_output(bind);
    pass->compared = ingot_bind_keep(bind, ingot_schema_new(), (GDestroyNotify)ingot_schema_unref);
    for (size_t i = 0; i < key.count + order.count; i++) {
        size_t column = i < key.count ? key.columns[i] : order.columns[i - key.count];
        compare_column(pass, stored, ingot_schema_name(input, column));
    }
    for (size_t i = 0; every_column && i < ingot_schema_count(stored); i++) {
        compare_column(pass, stored, ingot_schema_name(stored, i));
    }
    size_t count = ingot_schema_count(pass->compared);
    pass->inputs = ingot_bind_alloc(bind, (count + 2) * sizeof *pass->inputs);
    for (size_t i = 0; i < count; i++) {
        pass->inputs[i] = ingot_schema_find(input, ingot_schema_name(pass->compared, i));
    }
    pass->inputs[count] = pass->inputs[count + 1] = INGOT_NO_COLUMN;
    pass->load = ingot_bind_keep(bind, ingot_schema_copy(pass->compared),
                                 (GDestroyNotify)ingot_schema_unref);
    ingot_schema_add(pass->load, "_deletes", ingot_type(INGOT_BOOLEAN));
    ingot_schema_add(pass->load, "_place", ingot_type(INGOT_INT));
}

static void declare_key(IngotBind *bind, const Plan *plan)
{
    g_autofree size_t *stored = g_new(size_t, plan->key.count);
    for (size_t i = 0; i < plan->key.count; i++) {
        stored[i] = ingot_schema_find(ingot_bind_output(bind),
                                      ingot_schema_name(plan->passes[0].compared, i));
        ingot_bind_set_not_null(bind, stored[i]);
    }
    ingot_bind_set_unique(bind, stored, plan->key.count);
    ingot_bind_partition(bind, plan->key.columns, plan->key.count);
    ingot_bind_shares(bind, &(IngotSharing){.kind = INGOT_SHARES_KEYS});
    ingot_bind_key_log(bind, DELETED_KEYS, INGOT_NO_COLUMN);
}

static IngotError *merge_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    IngotColumnList order;
    INGOT_TRY(ingot_option_key(bind, "key", &plan->key));
    INGOT_TRY(ingot_option_key(bind, "order", &order));
    if (ingot_bind_is_unique(bind, 0, plan->key.columns, plan->key.count)) {
        plan->guard = ingot_key_guard(bind, plan->key, true);
    } else {
        INGOT_TRY(bind_dedupe(bind, order.count > 0));
    }
    ingot_bind_flags(bind, 0, plan->guard.nulls || plan->guard.blanks ? 0 : INGOT_REJECTS);
    ingot_bind_need_origins(bind);
    const IngotValue *condition = ingot_option(bind, "delete_when");
    if (condition) {
        INGOT_TRY(ingot_expr_parse_condition(bind, condition, &plan->delete_when));
    }
    const IngotTable *deleted;
    INGOT_TRY(ingot_bind_state(bind, DELETED_KEYS, &deleted));
    plan->has_deleted_keys = deleted || condition;
    INGOT_TRY(ingot_bind_target(bind, NULL, "merge", INGOT_TARGET_ADDS, ingot_bind_input(bind, 0)));
    bind_pass(bind, &plan->passes[0], plan->key, order, false);
    bind_pass(bind, &plan->passes[1], plan->key, order, true);
    plan->ranked = ingot_schema_count(plan->passes[0].compared);
    declare_key(bind, plan);
    ingot_bind_order(bind, order.columns, order.count);
    ingot_bind_flags(bind, plan->has_deleted_keys ? 0 : INGOT_FILTERS_NOTHING, 0);
    return NULL;
}

static IngotError *merge_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    const IngotSchema *ranked = plan->passes[0].compared;
    shared->writers[STORED] = ingot_work_writer(work);
    if (plan->has_deleted_keys) {
        INGOT_TRY(ingot_work_state(work, DELETED_KEYS, ranked, &shared->writers[DELETED]));
    }
    for (size_t side = STORED; side < SIDES && shared->writers[side]; side++) {
        ingot_index_by_name(shared->writers[side], ranked, plan->key.count);
        if (!shared->rows && ingot_table_rows(ingot_writer_base(shared->writers[side])) > 0) {
            shared->rows = ingot_held_new();
        }
    }
    return NULL;
}

static IngotError *merge_process(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    g_autoptr(IngotBatch) keyed = NULL;
    INGOT_TRY(ingot_reject_keyless(work, batch, &plan->guard, &keyed));
    g_autoptr(IngotBatch) trimmed = ingot_work_trim(work, keyed);
    return shared->rows ? ingot_held_add(shared->rows, work, trimmed) : write_rows(work, trimmed);
}

static void start_pass(IngotWork *work, size_t pass)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    shared->pass = pass;
    shared->phase = KEYING;
    shared->matcher = ingot_matcher_new(
        work, &(IngotMatching){plan->passes[pass].load, plan->key.count, match, NULL, false});
    for (size_t side = STORED; side < SIDES && shared->writers[side]; side++) {
        ingot_matcher_add_table(shared->matcher, ingot_writer_base(shared->writers[side]),
                                plan->passes[side == STORED ? pass : 0].compared);
    }
}

static IngotError *merge_advance(IngotWork *work, size_t *tasks)
{
    Shared *shared = ingot_work_shared(work);
    *tasks = 0;
    if (!shared->rows || shared->phase == WRITING) {
        return NULL;
    }
    if (shared->phase == HOLDING) {
        shared->losers = ingot_marks_new(ingot_held_rows(shared->rows));
        shared->ties = ingot_marks_new(ingot_held_rows(shared->rows));
        start_pass(work, 0);
    } else {
        shared->phase = MATCHING;
        INGOT_TRY(ingot_matcher_advance(shared->matcher, work, tasks));
        if (*tasks > 0) {
            return NULL;
        }
        g_clear_pointer(&shared->matcher, ingot_matcher_free);
        shared->phase = WRITING;
        if (shared->pass == 0 && shared->any_ties) {
            start_pass(work, 1);
        }
    }
    *tasks = ingot_held_finish(shared->rows);
    return NULL;
}

static IngotError *merge_produce(IngotWork *work, size_t task)
{
    Shared *shared = ingot_work_shared(work);
    switch (shared->phase) {
    case KEYING:
        return ingot_held_visit(shared->rows, work, task, add_keys);
    case MATCHING:
        return ingot_matcher_produce(shared->matcher, work, task);
    default:
        return ingot_held_drain(shared->rows, work, task, write_winners);
    }
}

static void merge_stop(IngotWork *work)
{
    Shared *shared = ingot_work_shared(work);
    ingot_held_free(shared->rows);
    ingot_matcher_free(shared->matcher);
    ingot_free(shared->losers);
    ingot_free(shared->ties);
}

INGOT_PLUGIN(.name = "merge", .summary = "Keeps the newest row of each key in the table",
             .help = "A row replaces the stored row of its key unless that is newer: by `order`, "
                     "and then by arrival. Without `order`, a key that occurs twice in one load "
                     "stops the run. Deleted keys are remembered, so an older row never revives "
                     "one.",
             .example = "- merge: {key: [account_id], order: [updated_at], delete_when: op = 'D'}",
             .options = options,
             .flags = INGOT_PARALLEL | INGOT_BALANCED | INGOT_REJECTS | INGOT_SINK,
             .plan_size = sizeof(Plan), .shared_size = sizeof(Shared), .bind = merge_bind,
             .start = merge_start, .process = merge_process, .advance = merge_advance,
             .produce = merge_produce, .stop = merge_stop, .revision = 1);
