/* What a program needs to run pipelines and read lakes. <ingot/host/...> has the rest: arrow.h,
 * cluster.h, documents.h, history.h, inspect.h and trace.h. Not frozen: these may still change
 * before 1.0.
 *
 * The conventions of <ingot/plugin.h> hold, and:
 * - A host outlives all that was made with it.
 * - An option struct starts with its `size`, so that it can grow: set that to its sizeof. A zero in
 *   any other field is the default, and so is NULL for the whole.
 * - A list of texts ends with NULL, or is NULL. A returned `char *` is released with free.
 * - Times are microseconds since 1970.
 */
#ifndef INGOT_HOST_H
#define INGOT_HOST_H

#include <ingot/plugin.h>

INGOT_BEGIN_DECLS

typedef struct IngotConnection IngotConnection;
typedef struct IngotHost IngotHost;
typedef struct IngotLake IngotLake;
typedef struct IngotPipeline IngotPipeline;

/* ---- The host: where stages are found, and what they may use ---- */

IngotHost *ingot_host_new(void);
void ingot_host_free(IngotHost *host);

#define INGOT_MOST_THREADS 1024
#define INGOT_MOST_BATCH_ROWS (1 << 24)

typedef struct {
    size_t size;
    size_t threads;       /* one a core; at most INGOT_MOST_THREADS */
    size_t batch_rows;    /* about 8,192; at most INGOT_MOST_BATCH_ROWS */
    size_t memory;        /* the budget in bytes; half of what the machine allows */
    bool wire;            /* copy and check the bytes of each batch between stages */
    const char *timeline; /* a file for a run's timeline, which Perfetto opens */
} IngotHostOptions;

/* These three are for the time between other calls. */
IngotError *ingot_host_configure(IngotHost *host, const IngotHostOptions *options);
/* Stages are looked up in a pipeline's `plugins`, in these folders (the last one first), in
 * INGOT_PLUGIN_PATH, then among the shipped ones. */
void ingot_host_add_folder(IngotHost *host, const char *folder);
/* A stage that is part of the program. `stage` is copied, and needs its `size`. Its `bind` gets
 * `context` from ingot_bind_context. */
IngotError *ingot_host_add_stage(IngotHost *host, const IngotPlugin *stage, void *context);
void *ingot_bind_context(IngotBind *bind);

/* From any thread, or a signal handler: runs and queries end with an error, until `resume`. */
void ingot_host_cancel(IngotHost *host);
void ingot_host_resume(IngotHost *host);
IngotError *ingot_host_check_cancel(IngotHost *host); /* that error, or NULL */

/* ---- A lake, as of one commit. Reading it never waits for a writer. ---- */

/* A folder that is not there is an empty lake. Open it again to see later commits. */
IngotError *ingot_lake_open(IngotHost *host, const char *path, IngotLake **lake);
void ingot_lake_close(IngotLake *lake);
/* An open lake keeps its files from a vacuum. A paused one does not, and must not be read until
 * `resume` has said that no commit has followed; if one has, open it again. Any lake may be asked.
 */
void ingot_lake_pause(IngotLake *lake);
bool ingot_lake_resume(IngotLake *lake);

IngotValue *ingot_lake_tables(IngotLake *lake); /* a sorted list of their names */
/* A version of a table, or INGOT_LATEST. The error suggests the nearest name. */
IngotError *ingot_lake_table(IngotLake *lake, const char *name, int64_t version,
                             IngotTable **table);

/* ---- Pipelines ---- */

/* `path` is a file, or a folder with a pipeline.yaml. `settings` lists NAME=VALUE texts, and
 * `environment` may be NULL. */
IngotError *ingot_pipeline_load(IngotHost *host, const char *path, const char *const *settings,
                                const char *environment, IngotPipeline **pipeline);
void ingot_pipeline_free(IngotPipeline *pipeline);
const char *ingot_pipeline_name(const IngotPipeline *pipeline);
const char *ingot_pipeline_lake(const IngotPipeline *pipeline); /* its `lake`, or NULL */

/* Binds every table and check, and reads no row. The error has a line for each mistake. `*plan` has
 * `tables`, in the order of a run, each with `name`, `inputs`, `columns` (name: type) and `stages`,
 * or `as_stored` if its source is away; and `checks`, their names. */
IngotError *ingot_pipeline_check(IngotPipeline *pipeline, IngotLake *lake, IngotValue **plan);

/* What a run adds up about one table, which then runs as it is written. This struct never grows. */
typedef struct {
    const char *table;
    uint64_t rows;      /* that its sources gave */
    uint64_t bytes;     /* of those of their columns that a stage reads, and not just passes on */
    int64_t publishing; /* microseconds in its stages' `publish` */
} IngotMeter;

/* From `select` to `take_over`, and from `exclude` on, these are the flags of `ingot run`. */
typedef struct {
    size_t size;
    const char *const *select;
    const char *const *rebuild;
    const char *const *accept;
    const char *const *replace;
    const char *const *add;
    const char *const *skip;
    bool force;
    bool defer_checks;
    bool take_over;
    bool rehearsal;   /* on a scratch lake: nothing outside it is written, and no alert is sent */
    bool death_watch; /* start a shell that runs `on_failure` if this process dies in the run */
    int64_t now;      /* the clock for current_date and load stamps; the real one */
    /* Called from any thread, one at a time: `report` with a table's entry of the summary when it
     * starts and ends, and `progress` some times a second with the rows that it has read. */
    void (*report)(const IngotValue *table, void *context);
    void (*progress)(const char *table, uint64_t rows, void *context);
    void *context;
    const char *const *taps; /* TABLE:STAGE=FILE, as --tap */
    bool try_stages;         /* in a rehearsal: test outside stages against their flags */
    IngotMeter *meter;
    const char *const *exclude;
    bool dry_run;
    bool prune;
    bool publish;
    const struct IngotCluster *cluster; /* see <ingot/host/cluster.h> */
} IngotRunOptions;

/* Runs it as one commit to the lake in that folder, after any other writer. `*summary` is what
 * `ingot run --format json` prints; it is set also with an error, and NULL if the run never began.
 * `summary` may be NULL. */
IngotError *ingot_pipeline_run(IngotPipeline *pipeline, const char *lake,
                               const IngotRunOptions *options, IngotValue **summary);

/* ---- Queries ---- */

/* What lasts from one statement to the next: USE, temporary views and a transaction. It serves one
 * query at a time. From BEGIN on it is the lake's writer, and its queries see its own changes and
 * every commit. Any error undoes the transaction, and so does freeing the connection. */
IngotConnection *ingot_connection_new(IngotHost *host);
void ingot_connection_free(IngotConnection *connection);
bool ingot_connection_in_transaction(const IngotConnection *connection); /* also a failed one */

/* Ends the queries that are given it, and no others. Any thread may pull it, and it stays so. */
typedef struct IngotBrake IngotBrake;
IngotBrake *ingot_brake_new(IngotHost *host);
void ingot_brake_pull(IngotBrake *brake);
void ingot_brake_free(IngotBrake *brake);

/* Whom a query answers. It is then SQL that only reads, and only what the role's policy allows.
 * What is denied does not exist, and any other refusal is INGOT_DENIED. */
typedef struct {
    const char *role;
    const IngotValue *attributes; /* a map of texts */
    /* Whose policy governs, if the query reads an earlier state. For a lake that was rewound, the
     * default is its latest commit. */
    IngotLake *today;
    bool exports; /* the query may be stages that the caller has chosen, which write a file */
} IngotViewer;

/* A sorted list of the tables and views that the viewer may read, without what is hidden. Each has
 * `name`, `is_view`, `description`, `grain` and `columns`; and a table its `version`, its `rows`
 * unless they are restricted, and its `bytes` unless anything is. A column has `name`, `type`,
 * `description`, `tests` (in words), `references` (layer.table.column), and `not_null` and `unique`
 * where a run would fail otherwise. */
IngotError *ingot_lake_visible(IngotLake *lake, const IngotViewer *viewer, IngotValue **tables);

typedef struct {
    size_t size;
    IngotPipeline *pipeline; /* for its parameters, plugins and time zone */
    bool allow_ingested;     /* a correction may change a table that a pipeline ingests */
    /* `begin` gets the result's schema, then `visit` its batches in order, from any thread but one
     * at a time. An error from either ends the query, which returns it. */
    IngotError *(*begin)(const IngotSchema *schema, void *context);
    IngotVisit visit;
    void *context;
    uint64_t *rejected;  /* grows by the rows that its stages rejected */
    IngotValue *notices; /* a list, which grows by the texts that its stages noted */
    IngotConnection *connection;
    bool allow_files; /* SQL may read any file or URL that the process can, as FROM 'a.csv' */
    IngotBrake *brake;
    const IngotViewer *viewer;
    /* The statement follows PostgreSQL's conventions, and only reads. That and the fields after
     * it, which need it, are for its own text, not for the views and policies that it meets. */
    bool postgres;
    const char *time_zone;       /* the pipeline's, or UTC */
    const IngotBatch *arguments; /* one row: the values of $1, $2 and so on */
    /* For each argument, whether it is text whose type is open, as that of a literal is. */
    const bool *untyped;
    /* The layers in which a bare name is looked up, in turn. NULL: the only table of that name. */
    const char *const *search_path;
    /* A map of texts: `user`, `database`, `version`, and `process` for pg_backend_pid(). */
    const IngotValue *session;
    const IngotValue *settings;   /* likewise, for current_setting(name) */
    struct IngotCatalog *catalog; /* see <ingot/catalog.h> */
} IngotQueryOptions;

/* Runs one statement. Outside a transaction a correction is a commit of its own. Its result is one
 * row: table, version, inserted, updated, deleted. That of USE and the like has no columns. */
IngotError *ingot_query_sql(IngotLake *lake, const char *sql, const IngotQueryOptions *options);
/* Likewise, with the whole result in one batch, and no callback. */
IngotError *ingot_query_collect(IngotLake *lake, const char *sql, const IngotQueryOptions *options,
                                IngotBatch **rows);
/* Binds a statement, runs nothing and makes no callback. Of `arguments` only the types count, and
 * they may be too few. `*parameters` has a column for each up to the last that is given or used: of
 * the type given, or else of the one that its place calls for, or else text. */
IngotError *ingot_query_describe(IngotLake *lake, const char *sql, const IngotQueryOptions *options,
                                 IngotSchema **columns, IngotSchema **parameters);
/* `query` is a list of stages, as in a pipeline file; or SQL, and errors point to its place. */
IngotError *ingot_query_run(IngotLake *lake, const IngotValue *query,
                            const IngotQueryOptions *options);
/* Feeds one or more batches of one schema to the first in a list of stages. */
IngotError *ingot_query_feed(IngotLake *lake, const IngotBatch *const *batches, size_t count,
                             const IngotValue *stages, const IngotQueryOptions *options);

INGOT_END_DECLS

#endif
