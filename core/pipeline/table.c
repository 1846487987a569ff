/* Bringing one table up to date. */
#include "pipeline/analyses.h"
#include "pipeline/kept.h"
#include "pipeline/outbox.h"

/* Saving costs some syncs, so only a table that was slow to build is saved against a kill. */
#define SAVED_AFTER_MICROS (2 * G_USEC_PER_SEC)

typedef struct {
    Table *table;
    Decision decision;
    Incremental incremental;
    Mends *mends;
    bool corrected; /* by hand */
    bool logs;      /* its arrivals */
    bool changed;
    size_t passes;
    Build *last; /* borrowed from `owned`, the plan or the publishers */
    Build *owned;
} Update;

static void update_clear(Update *update)
{
    build_free(update->owned);
    mends_free(update->mends);
    decision_clear(&update->decision);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Update, update_clear)

/* The plan of a table that reads no other is as good as a new one, and has listed its files. */
static IngotError *bind_pass(Update *update, Pass pass)
{
    Table *table = update->table;
    g_clear_pointer(&update->owned, build_free);
    if (table->plan->inputs->len == 0 && table->plan->pass.first == pass.first &&
        !states_follow_input(table->plan) && !build_publishes(table->plan) && !pass.rows &&
        !pass.one_load && !pass.redefined && update->passes == 1) {
        update->last = table->plan;
        return NULL;
    }
    update->last = update->owned = build_new(table->session, table, false, pass);
    update->last->outside_fault = true;
    update->last->mends = table->ingests && !pass.rows ? NULL : update->mends;
    INGOT_TRY(build_bind(update->last, ingot_value_get(table->definition, "stages"), SIZE_MAX));
    if (build_publishes(update->last)) {
        outbox_watch(update->last, update->decision.notes.fingerprint);
        g_ptr_array_add(table->publishers, g_steal_pointer(&update->owned));
    }
    return NULL;
}

void table_notice(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *notice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    value_append_text(value_child(table->entry, "notices", INGOT_VALUE_LIST), notice);
}

static bool is_kept_up(const Update *update)
{
    return update->decision.withdraws ||
           (update->passes > 0 && update->incremental.way == INCREMENTAL_CHANGES);
}

static IngotError *run_stages(Update *update, Pass pass)
{
    Table *table = update->table;
    g_autoptr(IngotError) failure = NULL;
    for (;;) {
        INGOT_TRY(bind_pass(update, incremental_pass(&update->incremental, pass)));
        IngotError *error = incremental_prepare(update->last, &update->incremental);
        error = error ? error : analyses_run(update->last, &update->incremental);
        if (!error && failure) {
            table_notice(table, "recomputed, as keeping it up failed: %s",
                         ingot_error_text(failure));
        }
        if (!error || !incremental_gives_way(&update->incremental)) {
            tally_add(table->entry, update->last);
            return error;
        }
        ingot_error_free(failure);
        failure = error;
        analyses_forget(table);
    }
}

typedef struct {
    Update *update;
    bool keeps_target;
    bool replaces_quarantine;
} Ending;

static IngotError *end_pass(size_t step, void *context)
{
    const Ending *ending = context;
    Update *update = ending->update;
    return step == 0 ? build_finish_writers(update->last, ending->keeps_target, &update->changed)
                     : quarantine_write(update->last, ending->replaces_quarantine);
}

/* The rows from `first_id` on have just been written. Corrections by hand are laid over them, and
 * then they go into the log of arrivals. */
static IngotError *follow_up(Update *update, int64_t first_id, bool anew, bool last)
{
    Table *table = update->table;
    if (update->corrected) {
        Patching patching = {table, update->last ? update->last : table->plan,  first_id, anew,
                             last,  update->decision.reason == REASON_REDEFINED};
        INGOT_TRY(patch_rows(&patching, &update->changed));
    }
    return update->logs ? arrivals_add(table->session->lake, table->name, first_id, anew) : NULL;
}

static IngotError *next_row_id(const Table *table, int64_t *id)
{
    g_autoptr(IngotTable) staged = NULL;
    INGOT_TRY(lake_table(table->session->lake, table->name, &staged));
    *id = lake_table_next_id(staged);
    return NULL;
}

/* The loads before this one were published, so their rejected rows are no news. */
static int64_t first_new_load(const Update *update, const Pass *pass)
{
    const Session *session = update->table->session;
    int64_t noted = lake_table_notes(update->decision.stored)->next_load;
    if (!update->decision.stored || update->table->ingests || pass->arrives) {
        return 0;
    }
    int64_t first = noted ? noted : lake_reserve_loads(session->lake, 0);
    return MIN(first, session->first_load);
}

static IngotError *run_pass(Update *update, Pass pass)
{
    Table *table = update->table;
    Decision *decision = &update->decision;
    int64_t first_id = 0;
    pass.fresh = decision_is_fresh(decision);
    pass.first = pass.fresh && update->passes == 0;
    pass.before = lake_table_notes(decision->stored);
    update->passes++;
    INGOT_TRY(next_row_id(table, &first_id));
    INGOT_TRY(run_stages(update, pass));
    Build *build = update->last;

    uint64_t read = 0;
    uint64_t rejected = 0;
    tally_rows(build, &read, &rejected);
    if (pass.fresh && decision->stored) {
        g_free(build->operation);
        build->operation = g_strdup("recompute");
    }
    /* A source with no news must not empty a table that it overwrites. A snapshot with no rows
     * is news. */
    bool no_news =
        table->ingests && read == 0 && !pass.first && !build->withdrawals->len && !build->is_whole;
    bool reads_whole = !table->ingests && !build_reads_new(build);
    /* One that adds to its table may still bring a column, which later tables need. */
    bool adds = build->target && !build->target->replaces;
    Ending ending = {update, !no_news || adds, pass.first || reads_whole};
    INGOT_TRY(pool_try(table->session->pool, no_news ? 1 : 2, end_pass, &ending));
    if (!pass.origins) {
        INGOT_TRY(rejections_judge(build, first_new_load(update, &pass)));
    }
    if (build->withdrawals->len) {
        decision->undone = true;
        INGOT_TRY(loads_note_withdrawals(build));
    }
    INGOT_TRY(incremental_finish(build, &update->incremental));
    return build->target ? follow_up(update, first_id, pass.first, false) : NULL;
}

/* A quarantine has a record once for each of its rows that was rejected. */
static IngotBatch *each_record_once(const IngotBatch *rows, Ids *origins)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    ingot_autofree uint32_t *firsts = ingot_alloc(ingot_batch_rows(rows) * sizeof *firsts);
    for (uint32_t row = 0; row < ingot_batch_rows(rows); row++) {
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(batch_origin(rows, row)))) {
            firsts[origins->count] = row;
            *ids_extend(origins, 1) = batch_origin(rows, row);
        }
    }
    ids_sort(origins);
    return ingot_batch_take(rows, firsts, origins->count);
}

static IngotError *withdraw_accepted(Update *update, const Ids *records)
{
    const Table *table = update->table;
    Decision *decision = &update->decision;
    g_auto(Accepted) accepted = {0};
    INGOT_TRY(rejudge_find_accepted(table, decision->stored, records, &accepted));
    if (accepted.corrected) {
        return ingot_error_hint(
            ingot_error("a mended record has a row in %s that was corrected by hand", table->name),
            "undo the mend with `ingot restore`, and replace the file");
    }
    rejudge_withdraw(table, &accepted, true, decision);
    return decision->withdraws ? withdraw_rows(table, decision, &update->changed) : NULL;
}

/* No table holds the rows that one which ingests has rejected, so its quarantine gives them. */
static IngotError *take_mended_rows(Update *update)
{
    const Table *table = update->table;
    const IngotNode *source = table->plan->graph->nodes->pdata[0];
    g_autoptr(IngotTable) rejected = NULL;
    g_autoptr(IngotBatch) rows = NULL;
    g_autoptr(IngotBatch) records = NULL;
    g_auto(Ids) origins = {0};
    INGOT_TRY(lake_table(table->session->lake, table->quarantine, &rejected));
    if (!rejected || !update->mends ||
        !g_strcmp0(lake_table_notes(update->decision.stored)->mends,
                   update->decision.notes.mends)) {
        return NULL;
    }
    g_autoptr(IngotScan) scan = ingot_scan_new(rejected);
    ids_append(&origins, update->mends->origins.items, update->mends->origins.count);
    ids_sort(&origins);
    ingot_scan_only_origins(scan, origins.items, origins.count);
    INGOT_TRY(scan_collect(rejected, scan, &rows));
    g_auto(Ids) held = {0};
    g_autoptr(IngotBatch) once = each_record_once(rows, &held);
    INGOT_TRY(withdraw_accepted(update, &held));
    INGOT_TRY(days_conform(table->session, once, source->output, &records));
    g_autoptr(IngotTable) mended = lake_table_in_memory(table->quarantine, source->output, records);
    return ingot_batch_rows(rows) ? run_pass(update, (Pass){.origins = &origins, .rows = mended})
                                  : NULL;
}

static IngotError *take_deliveries(Update *update)
{
    Table *table = update->table;
    bool one_load = false;
    INGOT_TRY(passes_take_one_load(table, &one_load));
    INGOT_TRY(take_mended_rows(update));
    bool redefined = table->plan->mode == INGOT_TARGET_REPLACES &&
                     (update->decision.redefined || table->session->force);
    do {
        INGOT_TRY(run_pass(
            update, (Pass){.one_load = one_load && table->loads > 1, .redefined = redefined}));
        table->loads_taken += update->last->deliveries;
    } while (update->last->left_pending > 0 && table->loads_taken < table->loads);
    return NULL;
}

static IngotError *take_inputs(Update *update)
{
    g_auto(Passes) passes = {0};
    INGOT_TRY(passes_plan(update->table, &update->decision, &passes));
    if (update->decision.withdraws) {
        INGOT_TRY(withdraw_rows(update->table, &update->decision, &update->changed));
    }
    for (size_t i = 0; i < passes.list->len; i++) {
        INGOT_TRY(run_pass(update, g_array_index(passes.list, Pass, i)));
    }
    return NULL;
}

/* Finds what people have done to the table and its quarantine, which --rebuild throws away. */
static IngotError *open_kept(Update *update)
{
    const Table *table = update->table;
    Lake *lake = table->session->lake;
    g_autoptr(IngotTable) log = NULL;
    if (table->rebuild) {
        INGOT_TRY(corrections_drop(lake, table->name));
        INGOT_TRY(mends_drop(lake, table->name));
    }
    INGOT_TRY(corrections_exist(lake, table->name, &update->corrected));
    INGOT_TRY(mends_read(lake, table->name, &update->mends));
    INGOT_TRY(arrivals_find(lake, table->name, &log));
    update->logs = log || table->logs_arrivals;
    bool starts_late = update->logs && !log && !decision_is_fresh(&update->decision);
    return starts_late ? arrivals_add(lake, table->name, 0, true) : NULL;
}

static IngotError *run_passes(Update *update)
{
    int64_t next_id = 0;
    INGOT_TRY(open_kept(update));
    INGOT_TRY(update->table->ingests ? take_deliveries(update) : take_inputs(update));
    INGOT_TRY(next_row_id(update->table, &next_id));
    return update->corrected ? follow_up(update, next_id, false, true) : NULL;
}

/* A stage's new revision applies to new rows alone. */
static void tell_revisions(Table *table, Notes *notes, bool keeps_rows)
{
    g_autofree char *revised = fingerprint_revisions(table->plan, notes);
    if (revised && keeps_rows && !table->ingests) {
        table_notice(table,
                     "a new revision changes the results of %s; --force would bring its "
                     "stored rows in line",
                     revised);
    }
}

static IngotError *store_notes(Update *update)
{
    Table *table = update->table;
    Decision *decision = &update->decision;
    Lake *lake = table->session->lake;
    g_autoptr(IngotTable) staged = NULL;
    INGOT_TRY(lake_table(lake, table->name, &staged));
    Notes *notes = &decision->notes;
    const IngotValue *marks = ingot_value_get(table->entry, "watermarks");
    const IngotTable *former = decision_is_fresh(decision) ? NULL : decision->stored;
    set_tree(&notes->revisions, ingot_value_copy(lake_table_notes(former)->revisions));
    tell_revisions(table, notes,
                   former && (table->plan->mode == INGOT_TARGET_ADDS || is_kept_up(update)));
    notes_describe(table, update->last ? update->last : table->plan, notes);
    set_tree(&notes->watermarks,
             ingot_value_copy(marks ? marks : lake_table_notes(former)->watermarks));
    /* To a reader that keeps history, withdrawn rows are as those that a recompute leaves out. */
    notes->recomputed = former && !decision->withdraws ? lake_table_notes(former)->recomputed
                                                       : ingot_table_version(staged);
    if (decision->undone) {
        notes->undone = ingot_table_version(staged);
    }
    if (decision->restarted) {
        notes->restarted = ingot_table_version(staged);
    }
    notes->fresh = decision_is_fresh(decision);
    notes->rebuilt = table->rebuild;
    IngotValue *written = tree_of(&notes->also_writes, INGOT_VALUE_LIST);
    for (size_t i = 0; i < table->plan->outputs->len; i++) {
        const Output *output = table->plan->outputs->pdata[i];
        if (output != table->plan->target && !output->is_state) {
            value_append_text(written, output->name);
        }
    }
    IngotValue *counts = tree_of(&notes->counts, INGOT_VALUE_MAP);
    static const char *const COUNTS[] = {
        "read",  "written", "quarantined",  "superseded", "filtered", "rules", "files", "conserved",
        "money", "nulls",   "null_columns", "warnings",   "carried",  "added", "folded"};
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTS); i++) {
        value_set_copy(counts, COUNTS[i], ingot_value_get(table->entry, COUNTS[i]));
    }

    /* The tables beside it carry its fingerprint, so that they are saved and resumed with it. */
    Notes beside = {
        .pipeline = notes->pipeline, .written_with = (char *)table->name, .run_id = notes->run_id};
    for (size_t i = 0; i < ingot_value_count(written); i++) {
        INGOT_TRY(lake_set_notes(lake, ingot_value_text(ingot_value_item(written, i)), &beside));
    }
    if (table->quarantine_schema && update->passes > 0) {
        INGOT_TRY(lake_set_notes(lake, table->quarantine, &beside));
    }
    return lake_set_notes(lake, table->name, notes);
}

static bool can_resume(const Update *update, const Notes *saved)
{
    const Decision *decision = &update->decision;
    return saved && !build_publishes(update->table->plan) &&
           g_strcmp0(saved->fingerprint, decision->notes.fingerprint) == 0 &&
           g_strcmp0(saved->run_id, lake_table_notes(decision->stored)->run_id) != 0 &&
           saved->rebuilt == update->table->rebuild &&
           saved->accepted == decision->notes.accepted &&
           saved->fresh == decision_is_fresh(decision) && saved->load == update->table->load;
}

static IngotError *resume(Table *table, const Notes *saved)
{
    Lake *lake = table->session->lake;
    const IngotValue *counts = saved->counts;
    for (size_t i = 0; i < ingot_value_count(counts); i++) {
        value_set_copy(table->entry, ingot_value_key(counts, i), ingot_value_item(counts, i));
    }
    g_autoptr(IngotValue) beside = ingot_value_copy(saved->also_writes);
    value_append_text(beside, table->quarantine);
    for (size_t i = 0; i < ingot_value_count(beside); i++) {
        INGOT_TRY(lake_resume(lake, ingot_value_text(ingot_value_item(beside, i))));
    }
    return lake_resume(lake, table->name);
}

static void set_outcome(Table *table, const char *status, const char *how)
{
    ingot_value_set_text(table->entry, "status", status);
    ingot_value_set_text(table->entry, "how", how);
}

static const char *how_it_ran(const Update *update)
{
    const Decision *decision = &update->decision;
    if (update->table->ingests) {
        return "loaded";
    }
    if (is_kept_up(update)) {
        return "kept up";
    }
    if (build_reads_new(update->table->plan) &&
        !(decision_is_fresh(decision) && decision->stored)) {
        return "new rows";
    }
    return decision->stored ? "recomputed" : "computed";
}

static IngotError *build_table(Update *update)
{
    Table *table = update->table;
    int64_t start = g_get_monotonic_time();
    Decision *decision = &update->decision;
    bool anew = !decision->stored || table->rebuild || table->session->force;
    update->incremental.before = lake_table_notes(anew ? NULL : decision->stored);
    update->incremental.notes = &decision->notes;
    IngotError *error = decision_action(decision) == ACTION_NOTE ? NULL : run_passes(update);
    if (update->incremental.why) {
        table_notice(table, "%srecomputed, as %s", is_kept_up(update) ? "partly " : "",
                     update->incremental.why);
    } else if (decision_action(decision) == ACTION_RECOMPUTE && !is_kept_up(update)) {
        table_notice(table, "recomputed, as %s", decision_why(decision));
    }
    INGOT_TRY(error);
    INGOT_TRY(analyses_judge(table));
    INGOT_TRY(g_steal_pointer(&table->objection));
    restated_confirm(table, &update->decision);
    /* Tables downstream rely on the grain in its notes, so a new one is checked too. */
    if (update->changed || decision->redefined) {
        INGOT_TRY(grain_check(table, update->last ? update->last : table->plan));
    }
    bool did_work = update->changed || ingot_value_get_int(table->entry, "read") > 0;
    set_outcome(table, did_work ? "SUCCESS" : "SKIPPED",
                did_work ? how_it_ran(update) : "unchanged");
    if (table->plan->target) {
        INGOT_TRY(store_notes(update));
    }
    return g_get_monotonic_time() - start > SAVED_AFTER_MICROS ? lake_save(table->session->lake)
                                                               : NULL;
}

/* What changes no stored row: a description, a revision, and the files that 0.1.0 did not note. */
static IngotError *refresh_notes(Table *table, const Decision *decision)
{
    const Notes *stored = lake_table_notes(decision->stored);
    g_auto(Notes) notes = notes_copy(stored);
    tell_revisions(table, &notes, true);
    set_text(&notes.description, ingot_value_get_text(table->definition, "description"));
    set_tree(&notes.first_files, ingot_value_copy(decision->notes.first_files));
    return notes_equal(&notes, stored) ? NULL
                                       : lake_set_notes(table->session->lake, table->name, &notes);
}

static IngotError *update_table(Table *table, void (*on_start)(Table *table))
{
    g_auto(Update) update = {.table = table, .decision.reason = REASON_NOT_SELECTED};
    for (size_t i = 0; i < table->upstream->len; i++) {
        table->out_of_date |= ((Table *)table->upstream->pdata[i])->out_of_date;
    }
    if (table->is_view) {
        set_outcome(table, "SKIPPED", "view");
        return NULL;
    }
    if (table->left_out) {
        INGOT_TRY(lake_table(table->session->lake, table->name, &update.decision.stored));
        decision_describe(&update.decision, table->entry);
    } else {
        INGOT_TRY(decide(table, &update.decision));
    }
    if (decision_action(&update.decision) == ACTION_SKIP) {
        table->out_of_date |= update.decision.reason == REASON_NOT_SELECTED &&
                              (!(table->ingests || table->left_out) || !update.decision.stored);
        set_outcome(table, "SKIPPED", table->selected ? "unchanged" : "not selected");
        return table->selected && !table->left_out ? refresh_notes(table, &update.decision) : NULL;
    }
    on_start(table);
    const Notes *saved = lake_saved_notes(table->session->lake, table->name);
    if (can_resume(&update, saved)) {
        set_outcome(table, "SUCCESS", "resumed");
        return resume(table, saved);
    }
    return build_table(&update);
}

IngotError *table_run(Table *table, void (*on_start)(Table *table))
{
    Lake *lake = table->session->lake;
    IngotError *error = update_table(table, on_start);
    if (error) {
        for (size_t i = 0; table->plan && i < table->plan->outputs->len; i++) {
            Output *output = table->plan->outputs->pdata[i];
            g_clear_pointer(&output->writer, lake_writer_discard);
            lake_unstage(lake, output->name);
        }
        lake_unstage(lake, table->name);
        lake_unstage(lake, table->quarantine);
        return ingot_error_at_key(error, table->definition);
    }
    g_autoptr(IngotTable) staged = NULL;
    INGOT_TRY(lake_table(lake, table->name, &staged));
    if (staged) {
        ingot_value_set_int(table->entry, "version", ingot_table_version(staged));
        ingot_value_set_int(table->entry, "rows", (int64_t)ingot_table_rows(staged));
    }
    return NULL;
}
