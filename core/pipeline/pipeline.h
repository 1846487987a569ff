/* Pipeline files and runs: what host/ calls, which <ingot/host.h> explains. */
#ifndef PIPELINE_PIPELINE_H
#define PIPELINE_PIPELINE_H

#include "flow/plugins.h"
#include "lake/lake.h"
#include "pipeline/sql.h"

#include <ingot/host.h>

typedef IngotPipeline Pipeline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, ingot_pipeline_free)

/* Its own `plugins` are searched before those of `known`. */
IngotError *pipeline_load(const char *path, const char *const *settings, const char *environment,
                          PluginSet *known, Pipeline **pipeline);

/* Likewise, into one from pipeline_at, which may have a list for its `mistakes`. */
IngotError *pipeline_read(Pipeline *pipeline, const char *const *settings, PluginSet *known);

struct Session;
struct Table;
struct Graph;

/* How stages are run; a zero is the default. */
typedef struct {
    size_t threads;
    size_t batch_rows;
    bool wire;         /* copy and check the bytes at every edge */
    const char *trace; /* a file for the timeline, or NULL */
    /* May give observers to each graph of a table, before it is prepared; or is NULL. */
    IngotError *(*observe)(void *context, const struct Table *table, struct Graph *graph);
    void *context;

    /* Of a run; each may be NULL. */
    bool is_dry_run;      /* of one that would publish */
    const char *withheld; /* why it sends nothing out */
    const char *scratch;  /* the folder for the files of a dry run, which only reads the lake */
    GHashTable *changed;  /* the names of the tables that `--select changed` means */
    struct Spreader *spreader; /* see analyses.h */
    /* Once every table is built: before the checks, and after them whatever they found. */
    IngotError *(*built)(void *context, struct Session *session, IngotValue *summary);
    IngotError *(*judged)(void *context, struct Session *session, IngotValue *summary);
} Tuning;

IngotError *pipeline_schema_after(Pipeline *pipeline, Lake *lake, const char *table,
                                  size_t stage_count, IngotSchema **schema);

/* Runs it as one commit. `*summary`, the commit's `about`, is set whenever the run began, also
 * with an error. Times are microseconds.
 *
 *   kind ("run"), run_id, pipeline, user, status, started, ended, error, parameters, environment
 *   new_warnings, once it is published: table or check, event, text
 *   withheld: why nothing was sent out, and what the hooks of `tuning` add
 *   answers: the flags that answered for a file, as they were typed
 *   tables: name, status (RUNNING, SUCCESS, SKIPPED, FAILED), how (loaded, new rows, recomputed,
 *     resumed, unchanged, not selected), batch_id, load_type, sources, version, rows, read,
 *     carried, added, written, quarantined, superseded, filtered, folded, started, ended, error,
 *     notices, files, warnings (event, text), rules (name, stage, action, rows), and stages (stage,
 *     depth, in, out, written, quarantined, superseded, filtered, micros). With `conserve` also
 *     conserved (the amount's name) and money (group, read, written, quarantined, superseded,
 *     filtered). With a cluster also partitions, on_driver (what, and why) and cluster (jobs,
 *     bytes that were exchanged, micros of the tasks' CPU)
 *   checks: name, status (PASS, FAIL, WARN, SKIPPED, PENDING), values (the compared texts), and
 *     offending (count, columns, rows), which neither the commit nor an alert gets */
IngotError *pipeline_run(Pipeline *pipeline, const char *lake, const Tuning *tuning,
                         const IngotRunOptions *options, IngotValue **summary);
void pipeline_alert_unstarted(Pipeline *pipeline, IngotError *error);

#endif
