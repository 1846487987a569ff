/* Keeps one row of each key.
 *
 * Most keys occur once, so the held rows go twice past Bloom filters, which single out the keys
 * that may repeat. Only those are partitioned and compared. The losers are marked by their place,
 * and the held batches go on without them. */
#include <ingot/autoptr.h>
#include <ingot/cluster.h>
#include <ingot/kit/held.h>
#include <ingot/kit/matching.h>
#include <ingot/trace.h>
#include <inttypes.h>
#include <pthread.h>

typedef struct {
    IngotColumnList key, order;
    IngotKeyGuard guard;
    bool fails_on_repeat, already_unique;
    IngotSchema *ranking; /* the key, the order, then the row's place */
    size_t *inputs;       /* the input column behind each */
} Plan;

/* Two rows of one load with the same key. */
typedef struct {
    char *key;
    int64_t places[2], origins[2];
} Repeat;

typedef struct {
    IngotHeld *rankings;
    IngotHeld *rows; /* the other columns: apart, so that comparing does not read them back */
    IngotKeyFilter *seen, *seen_twice;
    IngotMatcher *matcher;
    uint8_t *losers;
    pthread_mutex_t lock;
    Repeat repeat; /* the first in the input */
    enum {
        HOLDING,
        FILTERING,
        SELECTING,
        COMPARING,
        EMITTING,
    } phase;
} Shared;

static const IngotOption options[] = {
    {"key", INGOT_OPTION_LIST, INGOT_REQUIRED | INGOT_MAIN, NULL,
     "The columns that identify a row.", NULL},
    {"order", INGOT_OPTION_LIST, 0, NULL,
     "Columns whose greatest values win; NULL is least. Ties go to the last arrival.", NULL},
    {"null_keys", INGOT_OPTION_CHOICE, 0, "reject",
     "Whether a row with a NULL in its key is rejected as `null_key`, or NULLs are equal.",
     "reject|equal"},
    INGOT_BLANK_KEYS_OPTION,
    {"within_load", INGOT_OPTION_CHOICE, 0, "last",
     "With `fail`, a key that occurs twice in one load stops the run.", "last|fail"},
    {0},
};

static const int64_t *places_of(const Plan *plan, const IngotBatch *ranking)
{
    return ingot_batch_column(ranking, plan->key.count + plan->order.count)->values;
}

static IngotError *filter_keys(IngotWork *work, const IngotBatch *ranking,
                               G_GNUC_UNUSED uint64_t first_place)
{
    Shared *shared = ingot_work_shared(work);
    const Plan *plan = ingot_work_plan(work);
    ingot_autofree uint64_t *hashes = ingot_batch_hashes(ranking, NULL, plan->key.count);
    size_t repeats = ingot_key_filter_add(shared->seen, hashes, ingot_batch_rows(ranking));
    ingot_key_filter_add(shared->seen_twice, hashes, repeats);
    return NULL;
}

static IngotError *select_repeats(IngotWork *work, const IngotBatch *ranking, uint64_t first_place)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    size_t count = ingot_batch_rows(ranking);
    ingot_autofree uint64_t *hashes = ingot_batch_hashes(ranking, NULL, plan->key.count);
    ingot_autofree uint32_t *rows = ingot_alloc(count * sizeof *rows);
    count = ingot_key_filter_select(shared->seen_twice, hashes, count, rows);
    g_autoptr(IngotBatch) taken = ingot_batch_take(ranking, rows, count);
    g_autoptr(IngotBatch) placed = ingot_batch_extend(taken, plan->ranking);
    ingot_batch_set(placed, plan->key.count + plan->order.count,
                    ingot_places_new(first_place, rows, count));
    return ingot_matcher_add(shared->matcher, work, placed);
}

static void note_repeat(IngotWork *work, IngotKeys keys, const IngotBatch *ranking, size_t first,
                        size_t second)
{
    Shared *shared = ingot_work_shared(work);
    const int64_t *places = places_of(ingot_work_plan(work), ranking);
    const IngotColumn *origins = ingot_batch_origins(ranking);
    pthread_mutex_lock(&shared->lock);
    if (!shared->repeat.key || places[second] < shared->repeat.places[1]) {
        ingot_free(shared->repeat.key);
        shared->repeat =
            (Repeat){ingot_keys_describe(keys, first),
                     {places[first], places[second]},
                     {ingot_origin_at(origins, first), ingot_origin_at(origins, second)}};
    }
    pthread_mutex_unlock(&shared->lock);
}

/* Notes the rows that repeat a key within a load, and gives the others. */
static IngotBatch *check_loads(IngotWork *work, const IngotBatch *ranking)
{
    size_t keys = ((const Plan *)ingot_work_plan(work))->key.count;
    size_t rows = ingot_batch_rows(ranking);
    const IngotColumn *origins = ingot_batch_origins(ranking);
    g_autoptr(IngotColumn) loads = ingot_column_new(ingot_type(INGOT_INT), rows, 0);
    for (size_t row = 0; row < rows; row++) {
        ((int64_t *)loads->values)[row] = ingot_origin_at(origins, row) >> INGOT_ORIGIN_BITS;
    }
    g_autofree const IngotColumn **room = g_new(const IngotColumn *, keys + 1);
    g_autofree IngotType *types = g_new(IngotType, keys + 1);
    IngotKeys key = ingot_keys_of(ranking, NULL, keys, room);
    room[keys] = loads;
    for (size_t i = 0; i <= keys; i++) {
        types[i] = room[i]->type;
    }
    g_autoptr(IngotKeyTable) table = ingot_key_table_new(types, keys + 1);
    ingot_autofree uint32_t *ids = ingot_alloc(rows * sizeof *ids);
    ingot_autofree uint32_t *firsts = ingot_alloc(rows * sizeof *firsts);
    ingot_key_table_add(table, (IngotKeys){room, keys + 1, rows}, ids);
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        if (ids[row] == count) {
            firsts[count++] = row;
        } else {
            note_repeat(work, key, ranking, firsts[ids[row]], row);
        }
    }
    return ingot_batch_take(ranking, firsts, count);
}

/* Marks the losers, and lists each key's winner. A key's rows come in the order of the input. */
static uint32_t *find_winners(IngotWork *work, const IngotBatch *ranking, size_t *count,
                              IngotError **error)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    ingot_autofree uint32_t *ids = NULL;
    *count = ingot_number_keys(&ranking, 1, 1, plan->key.count, &ids);
    size_t ranked = plan->key.count + plan->order.count;
    const IngotColumn *origins = ingot_batch_origins(ranking);
    const int64_t *places = places_of(plan, ranking);
    uint32_t *winners = ingot_alloc(*count * sizeof *winners);
    for (size_t row = 0, known = 0; row < ingot_batch_rows(ranking); row++) {
        if (ids[row] == known) {
            winners[known++] = row;
            continue;
        }
        size_t rival = winners[ids[row]];
        int later = ingot_rows_rank(ranking, row, ranking, rival, plan->key.count, ranked, error);
        bool wins =
            later ? later > 0 : ingot_origin_at(origins, row) >= ingot_origin_at(origins, rival);
        ingot_mark(shared->losers, places[wins ? rival : row]);
        winners[ids[row]] = wins ? row : rival;
    }
    return winners;
}

static IngotError *shrink(IngotWork *work, const IngotBatch *ranking, IngotBatch **rest)
{
    if (((const Plan *)ingot_work_plan(work))->fails_on_repeat) {
        *rest = check_loads(work, ranking); /* a loser may yet turn out to be repeated */
        return NULL;
    }
    size_t count;
    IngotError *error = NULL;
    ingot_autofree uint32_t *winners = find_winners(work, ranking, &count, &error);
    INGOT_TRY(error);
    *rest = ingot_batch_take(ranking, winners, count);
    return NULL;
}

static IngotError *compare(IngotWork *work, const IngotBatch *const *sides)
{
    if (((const Plan *)ingot_work_plan(work))->fails_on_repeat) {
        ingot_batch_unref(check_loads(work, sides[0]));
    }
    size_t count;
    IngotError *error = NULL;
    ingot_free(find_winners(work, sides[0], &count, &error));
    return error;
}

static IngotError *repeat_error(IngotWork *work, const Repeat *repeat)
{
    IngotError *error;
    if (repeat->origins[0] == repeat->origins[1] && repeat->origins[0]) {
        error = ingot_error("the key %s occurs twice in one load, both times made from %s",
                            repeat->key, ingot_work_describe_origin(work, repeat->origins[0]));
    } else if (repeat->origins[0] && repeat->origins[1]) {
        error = ingot_error("the key %s occurs twice in one load: %s and %s", repeat->key,
                            ingot_work_describe_origin(work, repeat->origins[0]),
                            ingot_work_describe_origin(work, repeat->origins[1]));
    } else {
        error = ingot_error("the key %s occurs twice in one load: rows %" PRId64 " and %" PRId64
                            " of the input",
                            repeat->key, repeat->places[0] + 1, repeat->places[1] + 1);
    }
    return ingot_error_hint(error, "name the column that says which is newer in `order`, or put a "
                                   "dedupe stage first to keep the last");
}

static IngotError *emit_winners(IngotWork *work, const IngotBatch *rest, uint64_t first_place)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    g_autoptr(IngotBatch) ranking = NULL;
    INGOT_TRY(ingot_held_take(shared->rankings, first_place, &ranking));
    g_autoptr(IngotBatch) batch = ingot_batch_extend(rest, ingot_batch_schema(rest));
    for (size_t i = 0; i < plan->key.count + plan->order.count; i++) {
        ingot_batch_share(batch, plan->inputs[i], ranking, i);
    }
    ingot_batch_set_origins(batch, ingot_column_ref(ingot_batch_origins(ranking)));

    return ingot_emit(work, ingot_drop_superseded(work, batch, shared->losers, first_place));
}

static void add_ranking_columns(Plan *plan, const IngotSchema *input, IngotColumnList list)
{
    for (size_t i = 0; i < list.count; i++) {
        size_t column = list.columns[i];
        plan->inputs[ingot_schema_add(plan->ranking, ingot_schema_name(input, column),
                                      ingot_schema_type(input, column))] = column;
    }
}

static IngotError *dedupe_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    INGOT_TRY(ingot_option_key(bind, "key", &plan->key));
    INGOT_TRY(ingot_option_key(bind, "order", &plan->order));
    plan->fails_on_repeat = g_str_equal(ingot_option_text(bind, "within_load"), "fail");
    bool refuses_nulls = g_str_equal(ingot_option_text(bind, "null_keys"), "reject");
    plan->guard = ingot_key_guard(bind, plan->key, refuses_nulls);
    plan->already_unique = ingot_bind_is_unique(bind, 0, plan->key.columns, plan->key.count);
    ingot_bind_pass_all(bind, 0);
    ingot_bind_set_unique(bind, plan->key.columns, plan->key.count);
    ingot_bind_partition(bind, plan->key.columns, plan->key.count);
    ingot_bind_shares(bind, &(IngotSharing){.kind = INGOT_SHARES_KEYS});
    ingot_bind_order(bind, plan->order.columns, plan->order.count);
    for (size_t i = 0; refuses_nulls && i < plan->key.count; i++) {
        ingot_bind_set_not_null(bind, plan->key.columns[i]);
    }
    ingot_bind_flags(bind, 0, plan->guard.nulls || plan->guard.blanks ? 0 : INGOT_REJECTS);
    ingot_bind_need_origins(bind);
    plan->ranking = ingot_bind_keep(bind, ingot_schema_new(), (GDestroyNotify)ingot_schema_unref);
    plan->inputs =
        ingot_bind_alloc(bind, (plan->key.count + plan->order.count + 1) * sizeof(size_t));
    add_ranking_columns(plan, ingot_bind_input(bind, 0), plan->key);
    add_ranking_columns(plan, ingot_bind_input(bind, 0), plan->order);
    plan->inputs[ingot_schema_add(plan->ranking, "_place", ingot_type(INGOT_INT))] =
        INGOT_NO_COLUMN;
    return NULL;
}

static IngotError *dedupe_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    pthread_mutex_init(&shared->lock, NULL);
    shared->rows = ingot_held_new();
    shared->rankings = ingot_held_new();
    shared->matcher = ingot_matcher_new(
        work, &(IngotMatching){plan->ranking, plan->key.count, compare, shrink, false});
    return NULL;
}

static IngotError *dedupe_process(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    g_autoptr(IngotBatch) keyed = NULL;
    INGOT_TRY(ingot_reject_keyless(work, batch, &plan->guard, &keyed));
    if (plan->already_unique) {
        return ingot_emit(work, g_steal_pointer(&keyed));
    }
    g_autoptr(IngotBatch) ranking = ingot_batch_project(keyed, plan->inputs, plan->ranking);
    g_autoptr(IngotBatch) rest = ingot_work_trim(work, keyed);
    for (size_t i = 0; i < plan->key.count + plan->order.count; i++) {
        ingot_batch_set(rest, plan->inputs[i], NULL);
    }
    ingot_batch_set_origins(rest, NULL);
    INGOT_TRY(ingot_held_add(shared->rankings, work, ranking));
    return ingot_held_add(shared->rows, work, rest);
}

static IngotError *dedupe_advance(IngotWork *work, size_t *tasks)
{
    Shared *shared = ingot_work_shared(work);
    uint64_t rows = ingot_held_rows(shared->rows);
    *tasks = 0;
    if (shared->phase == HOLDING) {
        shared->phase = FILTERING;
        shared->seen = ingot_key_filter_new(rows);
        shared->seen_twice = ingot_key_filter_new(rows / 8);
        shared->losers = ingot_marks_new(rows);
        *tasks = ingot_held_finish(shared->rankings);
    } else if (shared->phase == FILTERING) {
        shared->phase = SELECTING;
        g_clear_pointer(&shared->seen, ingot_key_filter_free);
        *tasks = ingot_held_finish(shared->rankings);
    } else if (shared->phase != EMITTING) {
        shared->phase = COMPARING;
        g_clear_pointer(&shared->seen_twice, ingot_key_filter_free);
        INGOT_TRY(ingot_matcher_advance(shared->matcher, work, tasks));
        if (*tasks == 0) {
            shared->phase = EMITTING;
            *tasks = ingot_held_finish(shared->rows);
        }
    }
    return shared->repeat.key ? repeat_error(work, &shared->repeat) : NULL;
}

static IngotError *dedupe_produce(IngotWork *work, size_t task)
{
    Shared *shared = ingot_work_shared(work);
    switch (shared->phase) {
    case FILTERING:
        return ingot_held_visit(shared->rankings, work, task, filter_keys);
    case SELECTING:
        return ingot_held_visit(shared->rankings, work, task, select_repeats);
    case COMPARING:
        return ingot_matcher_produce(shared->matcher, work, task);
    default:
        return ingot_held_drain(shared->rows, work, task, emit_winners);
    }
}

static void dedupe_stop(IngotWork *work)
{
    Shared *shared = ingot_work_shared(work);
    ingot_held_free(shared->rows);
    ingot_held_free(shared->rankings);
    ingot_key_filter_free(shared->seen);
    ingot_key_filter_free(shared->seen_twice);
    ingot_matcher_free(shared->matcher);
    ingot_free(shared->losers);
    ingot_free(shared->repeat.key);
    pthread_mutex_destroy(&shared->lock);
}

INGOT_PLUGIN(.name = "dedupe", .summary = "Keeps the latest row of each key",
             .help = "Of the rows that share a key, the last by `order` is kept, and among equals "
                     "the last to arrive. The others are counted as superseded. The rows that stay "
                     "keep their order.",
             .example = "- dedupe: {key: [customer_id], order: [updated_at]}", .options = options,
             .flags = INGOT_PARALLEL | INGOT_BALANCED | INGOT_KEEPS_ORIGINS | INGOT_REJECTS |
                      INGOT_PRUNES | INGOT_OVER_ALL_ROWS,
             .plan_size = sizeof(Plan), .shared_size = sizeof(Shared), .bind = dedupe_bind,
             .start = dedupe_start, .process = dedupe_process, .advance = dedupe_advance,
             .produce = dedupe_produce, .stop = dedupe_stop, .revision = 1);
