/* Loading and running pipelines. */
#include "internal.h"

#include "changed.h"
#include "cluster/cluster.h"
#include "diff.h"
#include "meter/meter.h"
#include "project/project.h"
#include "report_items.h"
#include "tap/tap.h"
#include "trial/trial.h"
#include "workspace.h"

IngotError *ingot_pipeline_load(IngotHost *host, const char *path, const char *const *settings,
                                const char *environment, IngotPipeline **pipeline)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Pipeline) loaded = NULL;
    INGOT_TRY(pipeline_load(path, settings, environment, host->plugins, &loaded));
    INGOT_TRY(ingot_error_usage(report_check_keys(loaded)));
    loaded->report = report_to_record(loaded);
    loaded->host = host;
    *pipeline = g_steal_pointer(&loaded);
    return NULL;
}

IngotError *ingot_pipeline_schema(IngotPipeline *pipeline, IngotLake *lake, const char *table,
                                  size_t stages, IngotSchema **schema)
{
    CONTEXT_ENTER(pipeline->host->context);
    return pipeline_schema_after(pipeline, lake->reader, table, stages, schema);
}

typedef struct {
    const IngotRunOptions *options;
    const Taps *taps;
} Watching;

static IngotError *observe(void *context, const Table *table, Graph *graph)
{
    const Watching *watching = context;
    IngotMeter *meter = watching->options->meter;
    if (watching->options->try_stages) {
        trial_observe(graph);
    }
    if (meter && same_name(meter->table, table->name)) {
        meter_observe(meter, graph);
    }
    return taps_observe(watching->taps, table, graph);
}

static IngotError *built(void *context, Session *session, IngotValue *summary)
{
    const Watching *watching = context;
    INGOT_TRY(changed_note_exports(session, summary));
    changed_note_out_of_date(session, summary);
    return prune_tables(session, watching->options->prune, summary);
}

static IngotError *compare(G_GNUC_UNUSED void *context, Session *session, IngotValue *summary)
{
    return diff_staged(session->pipeline->host, session,
                       value_child(summary, "differences", INGOT_VALUE_LIST));
}

/* Sets `*why` if such a run is to send nothing out. */
static IngotError *find_withheld(const char *lake, const IngotRunOptions *options, const char **why)
{
    bool is_clone = false;
    if (!options->dry_run && !options->publish) {
        INGOT_TRY(ingot_lake_is_clone(lake, &is_clone));
    }
    *why = options->dry_run ? "dry run" : is_clone ? "clone" : NULL;
    return NULL;
}

static IngotError *prepare(Pipeline *pipeline, const char *lake, const IngotRunOptions *options,
                           Tuning *tuning, Workspace **scratch)
{
    INGOT_TRY(find_withheld(lake, options, &tuning->withheld));
    INGOT_TRY(prune_check_options(options));
    if (options->dry_run && options->publish) {
        return ingot_error_usage(
            ingot_error("a dry run publishes nothing, so it takes no --publish"));
    }
    if (!options->rehearsal) {
        workspaces_sweep(g_get_tmp_dir(), DRY_RUN_PREFIX);
    }
    if (options->dry_run) {
        INGOT_TRY(ingot_error_hint(workspace_new(g_get_tmp_dir(), DRY_RUN_PREFIX, scratch),
                                   "set TMPDIR to a folder that can be written"));
        bool is_clone = false;
        INGOT_TRY(ingot_lake_is_clone(lake, &is_clone));
        tuning->is_dry_run = !is_clone && !options->rehearsal;
        tuning->scratch = (*scratch)->path;
        tuning->judged = compare;
    }
    return changed_find(pipeline, lake, options, &tuning->changed);
}

IngotError *ingot_pipeline_run(IngotPipeline *pipeline, const char *lake,
                               const IngotRunOptions *options, IngotValue **summary)
{
    CONTEXT_ENTER(pipeline->host->context);
    g_autoptr(IngotValue) unwanted = NULL;
    summary = summary ? summary : &unwanted;
    *summary = NULL;
    IngotRunOptions own;
    INGOT_TRY(options_take(options, &own, sizeof own));
    if (own.try_stages && !own.rehearsal) {
        return ingot_error_usage(ingot_error("stages are tried only in a rehearsal"));
    }
    if (pipeline->mistakes) {
        return ingot_error_usage(ingot_error("a pipeline that was only examined cannot be run"));
    }
    g_autoptr(Taps) taps = NULL;
    INGOT_TRY(taps_open(pipeline, own.taps, &taps));
    Tuning tuning = pipeline->host->tuning;
    tuning.observe = observe;
    tuning.built = built;
    tuning.context = &(Watching){&own, taps};
    g_autoptr(Workspace) scratch = NULL;
    IngotError *unprepared = prepare(pipeline, lake, &own, &tuning, &scratch);
    G_GNUC_UNUSED g_autoptr(GHashTable) changed = tuning.changed;
    g_autoptr(Cluster) cluster = NULL;
    if (!unprepared && own.cluster) {
        unprepared = cluster_open(own.cluster, &cluster);
        tuning.spreader = (Spreader *)cluster;
    }
    if (unprepared && !tuning.withheld && !own.rehearsal) {
        pipeline_alert_unstarted(pipeline, unprepared);
    }
    INGOT_TRY(unprepared);
    INGOT_TRY(pipeline_run(pipeline, lake, &tuning, &own, summary));
    return taps_save(taps);
}

bool ingot_pipeline_alert(IngotHost *host, const char *path, const char *const *settings,
                          const char *environment, const char *lake, const IngotRunOptions *options,
                          IngotError *error)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Pipeline) pipeline = pipeline_salvage(path, settings, environment);
    IngotRunOptions own;
    const char *withheld = NULL;
    lake = lake ? lake : pipeline->lake;
    ingot_error_free(options_take(options, &own, sizeof own));
    ingot_error_free(find_withheld(lake ? lake : "lake", &own, &withheld));
    if (!withheld) {
        pipeline_alert_unstarted(pipeline, error);
    }
    return ingot_value_get(pipeline->document, "on_failure") != NULL;
}

IngotError *ingot_task_run(IngotHost *host, const void *ticket, size_t size,
                           void (*set)(const char *name, const char *value), void **manifest,
                           size_t *manifest_size)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(IngotValue) left = NULL;
    INGOT_TRY(cluster_do_task(host->plugins, &host->tuning, ticket, size, set, &left));
    *manifest = ingot_value_to_msgpack(left, manifest_size);
    return NULL;
}
