/* A run: plan, build each table once those that it reads are built, check, commit. */
#include "batch/secrets.h"
#include "pipeline/outbox.h"
#include "pipeline/project.h"

#include <ingot/hooks.h>
#include <ingot/outside.h>

enum {
    PROGRESS_MICROS = 100000,
    ALWAYS_ANNOUNCED = 64, /* tables */
    ANNOUNCING_SHARE = 20, /* with more, one part in so many of the time goes into that */
};

typedef struct Run {
    Session *session;
    const Tuning *tuning;
    const IngotRunOptions *options;
    Deliveries *deliveries;
    IngotValue *summary;
    pthread_mutex_t lock; /* for the summary, the callbacks and the tables' `waiting_for` */
    pthread_cond_t ended;
    bool building;
    bool unannounced; /* a table has started since the run was last announced */
    int64_t announce_from;
} Run;

/* The one gate for all that leaves a run: what stages publish, earlier parcels, and alerts. */
static bool publishes(const Run *run)
{
    return !run->options->rehearsal && !run->tuning->withheld;
}

bool ingot_work_is_rehearsal(const IngotWork *work)
{
    const Run *run = build_of_work(work)->session->run;
    return run && !publishes(run);
}

bool ingot_work_is_dry_run(const IngotWork *work)
{
    const Run *run = build_of_work(work)->session->run;
    return run && run->tuning->is_dry_run;
}

/* With the lock held: the summary gets a copy, as the table's thread goes on changing its own. */
static void show_entry(Run *run, const Table *table)
{
    IngotValue *shown = table->shown;
    for (size_t i = 0; i < ingot_value_count(table->entry); i++) {
        value_set_copy(shown, ingot_value_key(table->entry, i), ingot_value_item(table->entry, i));
    }
    if (run->options->report) {
        run->options->report(shown, run->options->context);
    }
}

/* With the lock held. An announcement lists every table, so there cannot be one for each. */
static void announce(Run *run)
{
    int64_t start = g_get_monotonic_time();
    if (!run->unannounced || start < run->announce_from) {
        return;
    }
    /* Readers only lose sight of the run if this fails, and the commit will fail likewise. */
    ingot_error_free(lake_announce(run->session->lake, run->summary));
    run->unannounced = false;
    if (run->session->order->len > ALWAYS_ANNOUNCED) {
        run->announce_from = start + ANNOUNCING_SHARE * (g_get_monotonic_time() - start);
    }
}

static void table_started(Table *table)
{
    Run *run = table->session->run;
    table->started = true;
    ingot_value_set_text(table->entry, "status", "RUNNING");
    HOLD(&run->lock);
    show_entry(run, table);
    run->unannounced = true;
    announce(run);
}

static void table_job(void *context)
{
    Table *table = context;
    Run *run = table->session->run;
    int64_t start = timeline_now();
    ingot_value_set_int(table->entry, "started", g_get_real_time());
    table->error = ingot_check_interrupt();
    table->error = table->error ? table->error : conceal_old_notes(table);
    table->error = table->error ? table->error : table_run(table, table_started);
    ingot_value_set_int(table->entry, "ended", g_get_real_time());
    timeline_add(table->session->timeline, table->name, "table", start);
    if (table->error) {
        ingot_value_set_text(table->entry, "status", "FAILED");
        summary_note_error(run->session, table->entry, table->error);
    }
    HOLD(&run->lock);
    show_entry(run, table);
    for (size_t i = 0; !table->error && i < table->readers->len; i++) {
        Table *reader = table->readers->pdata[i];
        if (--reader->waiting_for == 0) {
            pool_submit(run->session->pool, table_job, reader);
        }
    }
}

static void *show_progress(void *context)
{
    Run *run = context;
    HOLD(&run->lock);
    while (run->building) {
        hold_wait(&run->ended, &run->lock, PROGRESS_MICROS);
        announce(run);
        for (size_t i = 0; run->options->progress && i < run->session->order->len; i++) {
            Table *table = run->session->order->pdata[i];
            run->options->progress(table->name, table->rows_read, run->options->context);
        }
    }
    return NULL;
}

/* Tables that do not depend on a failed one are still built, for the next run to resume from. */
static IngotError *build_tables(Run *run)
{
    const GPtrArray *order = run->session->order;
    pthread_t ticker;
    run->building = true;
    bool ticking = (run->options->progress || order->len > ALWAYS_ANNOUNCED) &&
                   pthread_create(&ticker, NULL, show_progress, run) == 0;
    pthread_mutex_lock(&run->lock);
    for (size_t i = 0; i < order->len; i++) {
        Table *table = order->pdata[i];
        table->waiting_for = table->upstream->len;
        if (table->waiting_for == 0) {
            pool_submit(run->session->pool, table_job, table);
        }
    }
    pthread_mutex_unlock(&run->lock);
    pool_drain(run->session->pool);
    pthread_mutex_lock(&run->lock);
    run->building = false;
    pthread_cond_signal(&run->ended);
    pthread_mutex_unlock(&run->lock);
    if (ticking) {
        pthread_join(ticker, NULL);
    }
    for (size_t i = 0; i < order->len; i++) {
        INGOT_TRY(g_steal_pointer(&((Table *)order->pdata[i])->error));
    }
    return NULL;
}

static IngotValue *new_entry(const Table *table)
{
    IngotValue *entry = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(entry, "name", table->name);
    ingot_value_set_text(entry, "status", table->failed ? "FAILED" : "SKIPPED");
    ingot_value_set_text(entry, "batch_id", table->batch_id);
    ingot_value_set_text(entry, "load_type", table->plan ? table->plan->operation : NULL);
    IngotValue *sources = value_child(entry, "sources", INGOT_VALUE_LIST);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; table->plan && i < table->plan->graph->order->len; i++) {
        const IngotNode *node = table->plan->graph->order->pdata[i];
        const char *source =
            node->flags & INGOT_INGESTS ? node->plugin->descriptor.name : node->source;
        if (source && g_hash_table_add(seen, (char *)source)) {
            value_append_text(sources, source);
        }
    }
    return entry;
}

static IngotError *plan_once(Run *run, Pipeline *pipeline, Lake *lake, GHashTable *wanted)
{
    g_clear_pointer(&run->summary, ingot_value_free);
    /* It outlasts this binding, which reuses what its sources downloaded. */
    g_autoptr(Session) earlier = run->session;
    Session *session = run->session = session_new(pipeline, lake, run->tuning);
    session->run = run;
    session->deliveries = run->deliveries;
    session->force = run->options->force;
    session->take_over = run->options->take_over;
    session->rebuild = run->options->rebuild;
    session->accept = run->options->accept;
    session->wanted = wanted;
    session->now = run->options->now ? run->options->now : session->now;
    run->summary = summary_new(session);
    if (run->tuning->withheld) {
        ingot_value_set_text(run->summary, "withheld", run->tuning->withheld);
    }
    /* Before a source is contacted with the wrong environment's parameters. */
    if (!run->options->take_over) {
        INGOT_TRY(owners_check_environment(session));
    }
    INGOT_TRY(plan_tables(session));
    return select_tables(session, run->options);
}

/* What --select takes in depends on the plan, so the first leaves every source out. */
static IngotError *plan_selection(Run *run, Pipeline *pipeline, Lake *lake)
{
    bool selects = select_is_partial(run->options);
    g_autoptr(GHashTable) wanted = selects ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    do {
        INGOT_TRY(plan_once(run, pipeline, lake, wanted));
    } while (select_wants_more(run->session));
    for (size_t i = 0; i < run->session->order->len; i++) {
        Table *table = run->session->order->pdata[i];
        g_autoptr(IngotError) unbound = g_steal_pointer(&table->error);
        table->failed = unbound && table->selected;
        if (table->failed) {
            return g_steal_pointer(&unbound);
        }
    }
    INGOT_TRY(deliveries_check_answers(run->deliveries, run->summary));
    INGOT_TRY(checks_plan(run->session));
    return PROJECT(planned, run->session);
}

static IngotError *plan(Run *run, Pipeline *pipeline, Lake *lake)
{
    IngotError *error = plan_selection(run, pipeline, lake);
    Session *session = run->session;
    session->wanted = NULL;
    /* That a table is another pipeline's may be the very reason why it cannot be bound. */
    IngotError *foreign = run->options->take_over ? NULL : owners_check_tables(session);
    if (foreign) {
        ingot_error_free(error);
        error = foreign;
    }
    const GPtrArray *tables = error ? session->tables : session->order;
    for (size_t i = 0; i < tables->len; i++) {
        Table *table = tables->pdata[i];
        table->entry = new_entry(table);
        table->shown = ingot_value_append(value_child(run->summary, "tables", INGOT_VALUE_LIST),
                                          ingot_value_copy(table->entry));
    }
    return error;
}

static IngotError *judge(Run *run)
{
    Session *session = run->session;
    const Tuning *tuning = run->tuning;
    if (tuning->built) {
        INGOT_TRY(tuning->built(tuning->context, session, run->summary));
    }
    IngotError *failure = checks_run(session, run->options->defer_checks,
                                     value_child(run->summary, "checks", INGOT_VALUE_LIST));
    g_autoptr(IngotError) error =
        tuning->judged ? tuning->judged(tuning->context, session, run->summary) : NULL;
    return failure ? failure : g_steal_pointer(&error);
}

static IngotError *execute(Run *run)
{
    Session *session = run->session;
    session->first_load = lake_reserve_loads(session->lake, 0);
    /* Numbered here, not as they start, so that arrival does not depend on the threads. */
    for (size_t i = 0; i < session->order->len; i++) {
        Table *table = session->order->pdata[i];
        table->loads =
            table->ingests ? MAX(table->plan->deliveries + table->plan->left_pending, 1) : 0;
        table->load = table->loads ? lake_reserve_loads(session->lake, (int64_t)table->loads) : 0;
    }
    session->pool = pool_new(session->tuning.threads);
    const char *folder = run->tuning->scratch ? run->tuning->scratch : lake_path(session->lake);
    spool_set_folder(ingot_store_is_url(folder) ? NULL : folder);
    IngotError *error = publishes(run) ? outbox_catch_up(session) : NULL;
    error = error ? error : PROJECT(begin, session);
    error = error ? error : build_tables(run);
    error = error ? error : PROJECT(finish, session);
    if (!error) {
        error = judge(run);
    }
    if (!error && publishes(run)) {
        error = outbox_store(session);
    }
    spool_set_folder(NULL);
    return error ? error : ingot_check_interrupt();
}

/* The commit holds the pipeline's text too, unless the run had nothing to do. */
static IngotValue *commit_about(const Run *run)
{
    const Pipeline *pipeline = run->session->pipeline;
    IngotValue *about = ingot_value_copy(run->summary);
    const IngotValue *tables = ingot_value_get(about, "tables");
    for (size_t i = 0; i < ingot_value_count(tables) && !ingot_value_get(about, "text"); i++) {
        if (!value_has_text(ingot_value_item(tables, i), "status", "SKIPPED")) {
            value_set_copy(about, "text", pipeline->texts);
        }
    }
    return about;
}

static IngotError *commit(Run *run)
{
    Session *session = run->session;
    g_autoptr(IngotValue) standing = NULL;
    INGOT_TRY(owners_claim(session));
    INGOT_TRY(warnings_compare(session, run->summary, &standing));
    g_autoptr(IngotValue) about = commit_about(run);
    ingot_value_set(about, "standing_warnings", g_steal_pointer(&standing));
    value_set_copy(about, "report", session->pipeline->report);
    int64_t head = lake_head(session->lake);
    int64_t start = timeline_now();
    IngotError *error = lake_commit(session->lake, about);
    timeline_add(session->timeline, "commit", "lake", start);
    if (lake_head(session->lake) == head) {
        ingot_value_set(run->summary, "new_warnings", NULL); /* the next run has them as news */
    }
    return error;
}

static IngotError *record(Run *run, IngotError *error)
{
    summary_end(run->session, run->summary, error);
    if (run->tuning->scratch) {
        return error ? error : lake_check_reads(run->session->lake);
    }
    if (error) {
        g_autoptr(IngotValue) about = commit_about(run);
        ingot_error_free(lake_commit_failure(run->session->lake, about));
        return error;
    }
    error = commit(run);
    summary_end(run->session, run->summary, error);
    return error;
}

/* The run's own record says that it succeeded, so a second one names the tables that still owe. */
static void record_unpublished(const Run *run, IngotError *error)
{
    const Session *session = run->session;
    g_autoptr(IngotValue) about = session_about(session, "publish");
    ingot_value_set_text(about, "pipeline", session->pipeline->name);
    summary_end(session, about, error);
    for (size_t i = 0; i < session->order->len; i++) {
        const Table *table = session->order->pdata[i];
        if (table->unpublished) {
            IngotValue *failures = value_child(about, "unpublished", INGOT_VALUE_MAP);
            summary_note_error(session, value_child(failures, table->name, INGOT_VALUE_MAP),
                               table->unpublished);
        }
    }
    secrets_mask_about(about);
    ingot_error_free(lake_commit_failure(session->lake, about));
}

static IngotError *publish(const Run *run, bool committed)
{
    Table *first = NULL;
    for (size_t i = 0; i < run->session->order->len; i++) {
        Table *table = run->session->order->pdata[i];
        outbox_publish(table, committed);
        first = first || !table->unpublished ? first : table;
    }
    if (!first) {
        return NULL;
    }
    ingot_error_prefix(first->unpublished,
                       committed ? "the lake is committed, but" : "after the run");
    if (committed) {
        record_unpublished(run, first->unpublished);
    }
    return g_steal_pointer(&first->unpublished);
}

static IngotError *run_in(Run *run, Pipeline *pipeline, const char *path, Lake **lake)
{
    const char *scratch = run->tuning->scratch;
    bool exists = true;
    if (!scratch) {
        INGOT_TRY(lake_exists(path, NULL, &exists));
    }
    /* A pipeline that cannot start leaves no new lake behind. */
    if (!exists) {
        INGOT_TRY(lake_open(path, LAKE_READ, lake));
        INGOT_TRY(plan(run, pipeline, *lake));
    }
    /* That trial outlasts the real binding, which reuses what its sources downloaded. */
    g_autoptr(Lake) trial_lake = g_steal_pointer(lake);
    g_autoptr(Session) trial = g_steal_pointer(&run->session);
    INGOT_TRY(lake_open(path, scratch ? LAKE_READ : LAKE_WRITE, lake));
    if (scratch) {
        lake_rehearse(*lake, scratch);
    }
    IngotError *error = plan(run, pipeline, *lake);
    g_clear_pointer(&trial, session_free);
    if (error) {
        return ingot_error_is_usage(error) ? error : record(run, error);
    }
    INGOT_TRY(timeline_open(run->tuning->trace, &run->session->timeline));
    error = record(run, execute(run));
    g_autoptr(IngotError) unpublished = publish(run, !error && publishes(run));
    g_autoptr(IngotError) untraced = timeline_close(run->session->timeline);
    return error ? error : unpublished ? g_steal_pointer(&unpublished) : g_steal_pointer(&untraced);
}

IngotError *pipeline_run(Pipeline *pipeline, const char *lake, const Tuning *tuning,
                         const IngotRunOptions *options, IngotValue **summary)
{
    g_autoptr(Deliveries) deliveries = deliveries_new(options);
    Run run = {.tuning = tuning, .options = options, .deliveries = deliveries};
    pthread_mutex_init(&run.lock, NULL);
    pthread_cond_init(&run.ended, NULL);
    DeathWatch *watch = options->death_watch && publishes(&run) ? death_watch_new(pipeline) : NULL;
    Lake *opened = NULL;
    IngotError *error = run_in(&run, pipeline, lake, &opened);
    bool began = run.session && run.session->pool;
    if (!run.session) {
        ingot_value_free(run.summary);
        run.summary = summary_of_failure(pipeline, error);
    } else if (error) {
        summary_end(run.session, run.summary, error);
    }
    g_autoptr(IngotValue) offenders = run.session ? g_steal_pointer(&run.session->offenders) : NULL;
    session_free(run.session);
    g_clear_pointer(&opened, lake_close);
    death_watch_free(watch);
    secrets_mask_about(run.summary);
    if (publishes(&run)) {
        alerts_send(pipeline, run.summary);
    }
    checks_add_offenders(run.summary, offenders);
    *summary = began ? g_steal_pointer(&run.summary) : NULL;
    ingot_value_free(run.summary);
    pthread_cond_destroy(&run.ended);
    pthread_mutex_destroy(&run.lock);
    return error;
}
