/* The state of a run, a check or a statement, for the files of this folder. */
#ifndef PIPELINE_SESSION_H
#define PIPELINE_SESSION_H

#include "flow/follow.h"
#include "flow/observer.h"
#include "lake/ids.h"
#include "pipeline/file.h"

#include <pthread.h>

/* The parameter that dates a run. */
#define PROCESSING_DATE "processing_date"
/* What --select calls the tables that are defined otherwise than in the lake. */
#define SELECT_CHANGED "changed"
/* The column of a quarantine that tells which of a record's rows was rejected. */
#define PART_COLUMN "_rejected_part"
/* States whose names start so are the runtime's, and outlast a recompute. */
#define OWN_STATE "runtime_"
/* The one whose presence makes a name a view's. */
#define VIEW_STATE "view"

typedef struct Session Session;
typedef struct Table Table;
typedef struct Deliveries Deliveries;

typedef enum {
    READS_ALL,
    READS_NEW,
    READS_CHANGES,
    READS_VERSION
} Reading;

/* A table that some stage reads. */
typedef struct {
    char *name;
    Reading reading;
    const IngotNode *reader;
    IngotTable *table;
    bool is_history; /* the sink wants every row that it ever held: see arrivals.c */
} Input;

/* A table that a sink writes: its target, a companion, or a stage's state. */
typedef struct {
    char *name;
    IngotSchema *schema;
    bool replaces;
    bool is_state;
    IngotWriter *writer;
} Output;

/* Which rows `rows: new` gives in one pass over a table's stages. */
typedef struct {
    bool fresh;              /* nothing that is stored counts */
    bool first;              /* the first pass since that was decided, which empties the table */
    const Notes *before;     /* the stored notes; may be NULL in a pass that is fresh */
    const IngotValue *dates; /* the parameters that it was last built with */
    int64_t after;           /* with `through` above 0: these versions of the one such input */
    int64_t through;
    int64_t first_origin; /* with `last_origin` above 0: the rows of these loads alone */
    int64_t last_origin;
    const char *date;       /* the processing date of those loads, or NULL for the run's */
    bool one_load;          /* a source that ingests takes a single delivery */
    bool redefined;         /* or forced */
    bool arrives;           /* no run has published them */
    const Ids *origins;     /* rejected rows to judge again, or NULL */
    const IngotTable *rows; /* those themselves, in place of a source that ingests */
} Pass;

typedef struct {
    int64_t first;
    int64_t last;
} OriginRange;

/* From the mildest on. */
typedef enum {
    RULE_FINDS_NO_RECORD, /* but a title or a total */
    RULE_WAITS,           /* for another table or a date */
    RULE_JUDGES,
} RuleKind;

/* A rule by which a stage rejects rows. */
typedef struct {
    const IngotNode *node;
    const char *name;
    size_t first_need; /* among the node's */
    RuleKind kind;
} Rule;

/* One binding of a table's, a check's or a statement's stages. */
typedef struct {
    Session *session;
    Table *table; /* NULL unless it builds a pipeline's table */
    bool planning;
    Pass pass;
    const Notes *replayed;     /* in a trace: its inputs are read as the latest */
    const struct Mends *mends; /* to lay over its rows, or NULL */
    Graph *graph;
    Graph *bound;           /* the stages as they were bound, while `graph` is a rewritten one */
    const char *as_written; /* why it may not be rewritten, or NULL */
    GPtrArray *inputs;
    GPtrArray *outputs;
    Output *target; /* one of `outputs`, or NULL */
    IngotTargetMode mode;
    char *operation;
    IngotValue *used;    /* parameters, the time zone, keys and functions: part of the definition */
    IngotValue *files;   /* see files.c */
    GPtrArray *states;   /* that its stages asked for: see memories.c */
    GPtrArray *parcels;  /* of the stages that publish: see outbox.c */
    IngotError *refusal; /* of a call that cannot return an error */
    GString *watched;    /* NULL unless a source described what it holds */
    GPtrArray *date_readers;   /* nodes that asked for today's date */
    GPtrArray *clock_readers;  /* and for the time */
    GPtrArray *moved;          /* and for a date parameter that is no longer as in `pass.dates` */
    GPtrArray *load_dated;     /* and for the processing date, to compute a value of a new row */
    GPtrArray *run_dated;      /* or for any other use */
    const IngotValue *renamed; /* while set, its digests are those from before these renames */
    GHashTable *column_names;  /* see ingot_bind_column_names */
    bool binds_earlier;        /* such a parameter is given as it was */
    bool reads_control_tables;
    bool provisional;        /* it goes by the stored columns of a table that is left out */
    bool lacks_input;        /* binding failed at a table that is left out, and was never built */
    bool source_is_away;     /* or at a source that cannot reach what it reads */
    bool outside_fault;      /* a binding error came from data, not from the pipeline file */
    bool is_whole;           /* its source has emitted all that it holds */
    const char *file_column; /* and has these for where a record stands, or NULL */
    const char *line_column;
    const char *sheet_column;
    const char *time_zone; /* see ingot_bind_in_zone */
    size_t view_reads;
    size_t deliveries;   /* that its source takes */
    size_t left_pending; /* and that it leaves for another pass */
    GArray *withdrawals;
    GArray *rules;
    GTree *rejected; /* by load */
    pthread_mutex_t lock;
    IngotValue *records; /* lists that stages added: notices, files, watermarks */
    GStringChunk *texts;
} Build;

struct Table {
    Session *session;
    const char *name;
    const IngotValue *definition;
    char *quarantine;
    char *batch_id;
    bool is_view;
    bool is_binding;
    bool is_renamed;            /* it or a column, by this run, whether it is selected or not */
    const IngotValue *brief;    /* see ingot_bind_brief */
    IngotValue *source_renames; /* see ingot_bind_source_name; may be NULL */
    Build *plan;                /* NULL if it is left out */
    bool left_out; /* of the plan, as it would contact a source, or cannot be bound without one */
    IngotSchema *quarantine_schema; /* NULL when no stage rejects */
    GPtrArray *upstream;
    GPtrArray *readers; /* the tables that have it among those */
    bool ingests;
    const IngotNode *over_all_rows; /* a stage for which it is recomputed whole, or NULL */
    bool load_by_load;              /* its stages get one load at a time */
    bool logs_arrivals;             /* a history downstream needs that */
    int64_t load; /* the first of the numbers that this run has for its deliveries */
    size_t loads; /* how many they are */
    size_t loads_taken;
    bool selected;
    bool rebuild;
    bool accept;
    bool
        out_of_date; /* it is not selected, or reads such a table, and a full run would change it */
    bool started;    /* its stages were run, or their work resumed */
    bool failed;
    size_t waiting_for;
    atomic_uint_least64_t rows_read;
    void *findings;          /* of its observers: see analyses.h */
    IngotError *objection;   /* of its sink, to what the last pass left */
    GPtrArray *publishers;   /* builds with stages that act once the run is committed */
    GPtrArray *superseded;   /* paths of parcels that those make needless */
    IngotError *unpublished; /* the first failure of a `publish` */
    IngotValue *entry;       /* in the summary; its own thread's until it is reported */
    IngotValue *shown;       /* the summary's copy of that */
    IngotError *error;
};

typedef struct {
    const char *name;
    const IngotValue *given;
    const IngotValue *condition;
    bool wants_no_rows; /* `condition` is a query */
    bool warns;
    IngotValue *stages;
    Build *plan;
} Check;

/* A glob that a stage loads, or without `matches` a file that one writes. */
typedef struct {
    const char *path;
    bool (*matches)(const char *glob, const char *path);
} FileUse;

struct Session {
    Pipeline *pipeline; /* may be NULL in a statement */
    PluginSet *plugins;
    Lake *lake;
    Tuning tuning;
    Pool *pool;
    Timeline *timeline;
    char *run_id;
    int64_t now;
    bool force;
    bool take_over;
    const char *const *rebuild;
    const char *const *accept;
    GHashTable *wanted; /* with --select: the names of the tables that may contact their sources */
    bool allow_ingested;
    bool offline;        /* see ingot_bind_is_offline */
    GPtrArray *mistakes; /* the errors that planning went on past; NULL if the first is to end it */
    int64_t first_load;  /* of this run */
    struct Run *run;     /* NULL unless it is one */
    struct Statement *statement;  /* likewise */
    struct Viewer *viewer;        /* whom it answers, or NULL; NULL too while a policy is bound */
    const IngotValue *attributes; /* that viewer's, or NULL */
    IngotValue *policies;         /* that the run is to commit, or NULL */
    Deliveries *deliveries;       /* the run's */
    GPtrArray *tables;            /* as written */
    GPtrArray *order;             /* each after those that it reads */
    GPtrArray *binding;           /* those being bound, outermost first */
    GHashTable *producers;        /* lower-case name of a table, its quarantine or a companion */
    GHashTable *consumers; /* for renames: by table, the names of those built from it; or NULL */
    GArray *checks;
    IngotValue *tests;     /* of columns, as further `checks` of the file */
    IngotValue *offenders; /* by check. They are data, and for the caller alone */
    GArray *file_uses;
    pthread_mutex_t lock;
    IngotValue *digests; /* of secrets, which are slow to make */
};

/* session.c */
Session *session_new(Pipeline *pipeline, Lake *lake, const Tuning *tuning);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)
/* By its descriptor. If it has none, binding will say so. */
bool stage_has_flag(const Session *session, const IngotValue *stage, uint32_t flag);
/* The start of a commit's `about`. */
IngotValue *session_about(const Session *session, const char *kind);
char *value_digest(const IngotValue *value);
/* As it was before those renames, which may be NULL. */
char *value_digest_before(const IngotValue *value, const IngotValue *renamed, const Build *plan);

/* project.c: what that stage gave to ingot_bind_column_names for a text, sorted; or NULL. */
const GArray *build_column_names(const Build *plan, const char *stage, const char *text);

/* surroundings.c */
const char *session_time_zone(const Session *session);
bool session_is_in_utc(const Session *session);
int32_t session_today(const Session *session);
const char *session_date(const Session *session);            /* the processing date, or NULL */
IngotColumn *column_parse(IngotType type, const char *text); /* one cell; NULL unless it parses */

/* build.c */
Build *build_new(Session *session, Table *table, bool planning, Pass pass);
/* One with no stages, for the same pass and outputs. What is written through it is thrown away. */
Build *build_aside(const Build *build);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)
IngotError *build_bind(Build *build, const IngotValue *stages, size_t count);
/* A new build of stages that make no table of the pipeline, and in which `${` is plain text. */
IngotError *build_query(Session *session, const IngotValue *stages, bool planning, Build **build);
IngotError *build_run(Build *build, IngotVisit visit, void *context);
/* Runs another graph with the build's settings. */
IngotError *build_run_graph(const Build *build, Graph *graph, IngotVisit visit, void *context);
IngotError *build_collect(Build *build, IngotBatch **rows);
Build *build_of(const IngotBind *bind);
Build *build_of_work(const IngotWork *work);
void build_record(Build *build, const char *list, IngotValue *item);
/* Adds a warning to a table's `records` or to its entry in the summary. */
void warning_add(IngotValue *entry, const char *event, const char *text);
bool build_has(const Build *build, uint32_t flag);     /* some stage that runs has it */
bool build_reads(const Build *build, Reading reading); /* some table so */
bool build_reads_new(const Build *build);              /* with `rows: new` or `changes` */
const Input *build_sole_stream(const Build *build); /* NULL unless one table is read so, as `new` */
bool build_accumulates(const Build *build);         /* it adds to its table from whole inputs */
bool build_takes_snapshots(const Build *build);     /* and by no key, as a daily snapshot does */
bool build_is_dated(const Build *build);  /* it reads the clock, or the date of its run or loads */
bool build_publishes(const Build *build); /* some stage acts once the run is committed */

/* catalog.c */
IngotError *catalog_latest(Session *session, const char *name, IngotTable **table);
bool is_view_state(const char *name); /* by its full name */
/* A view that `pipeline`, which may be NULL, has defined may become one of its tables. */
IngotError *catalog_refuse_view(Lake *lake, const char *name, const char *pipeline);
/* The table from which an input's rows come: its latest version, or the log of its arrivals. */
IngotError *catalog_rows_of(Session *session, const Input *input, IngotTable **rows);
/* The table that a quarantine or a companion is written with; else `*owner` stays NULL. */
IngotError *catalog_owner(Lake *lake, const IngotTable *table, IngotTable **owner,
                          bool *is_quarantine);
char *catalog_file_of(Lake *lake, int64_t origin);                          /* or NULL */
bool table_is_overwritten(const Session *session, const IngotTable *table); /* it may be NULL */
bool table_ingests(const IngotTable *table);
bool input_is_incremental(const Input *input);

/* days.c */
IngotError *days_conform(const Session *session, const IngotBatch *batch, const IngotSchema *schema,
                         IngotBatch **conformed); /* as ingot_work_conform */
/* Rewrites the table, if there is one, so that its dates are timestamps where `schema` has those.
 */
IngotError *days_start(const Session *session, const char *name, const IngotSchema *schema);

/* target.c */
void output_free(Output *output);
IngotError *refuse_ingested(const Session *session, const IngotTable *table); /* it may be NULL */
/* `stored`, which may be NULL, with the columns of `given` added or widened; those changes go to
 * the build's notices if `build` is not NULL. With `retypes` a column also takes any other type
 * that changes none of its values. */
IngotError *schema_evolve(const IngotTable *stored, const IngotSchema *given, bool retypes,
                          Build *build, IngotSchema **evolved);
/* Adds a state that starts empty, by its full name. */
IngotError *build_replace_state(Build *build, const char *name, const IngotSchema *schema,
                                Output **state);
IngotError *build_open_writers(Build *build);
/* Stages what the build wrote; with `keep_target` false, only its states. */
IngotError *build_finish_writers(Build *build, bool keep_target, bool *changed);

/* memories.c */
/* Whether a stage's state sums up the rows that it was given, so that none may come twice. */
bool states_follow_input(const Build *build);
IngotError *states_check_places(const Build *plan, const Notes *before); /* if it goes on */
IngotError *states_unshare(const Build *build);                          /* before it runs */

/* uses.c: each gives a digest of the options of each use of that stage. */
IngotValue *uses_of(const IngotValue *stages, const char *name); /* as the notes list them */
IngotValue *uses_in(const Build *build, const char *name);
bool uses_have_moved(const IngotValue *before, const IngotValue *now);

/* files.c */
/* Adds the files that the stages' options name, and their plugins' libraries. */
IngotError *files_of_stages(Build *plan);
IngotError *files_of_plugin(Build *plan, const Plugin *plugin);
const IngotValue *files_of_build(const Build *build); /* by name: a digest of each */

/* plan.c */
IngotError *plan_tables(Session *session);
IngotError *plan_table(Table *table);
/* Gives that table, for plan_table to bind on the others as they are stored. */
IngotError *plan_alone(Session *session, const char *name, Table **table);
Table *plan_producer(const Session *session, const char *name); /* NULL: no table of the pipeline */
const IngotSchema *plan_schema(const Table *producer, const char *name);

/* select.c */
IngotError *select_tables(Session *session, const IngotRunOptions *options);
/* Whether the options leave some table out, or may. */
bool select_is_partial(const IngotRunOptions *options);
/* Adds to `wanted` the selected tables whose sources were left out; false if there are none. */
bool select_wants_more(Session *session);
/* The pipeline's tables that a check reads; if it could not be bound, those that it names. */
GPtrArray *select_read_by(const Check *check);
/* What --select lacks for these tables to be up to date, parted by commas. */
char *select_missing(const Session *session, const GPtrArray *tables);

/* chains.c */
IngotError *chain_plan(Table *table);
/* Whether a source's rows reach `node` each by itself. */
bool feeds_sink(const IngotNode *node, const IngotNode *reader);
bool history_is_dated_by_clock(const Build *plan);
/* The columns of `schema` by which the sink ranks the rows of a key. */
GArray *sink_order_in(const IngotNode *sink, const IngotSchema *schema);

/* fingerprint.c */
void fingerprint_definition(const Table *table, const Notes *before, Notes *notes);
/* What a build's results depend on now, besides its definition. */
IngotError *fingerprint_inputs(const Build *plan, Notes *notes);
/* Raises the notes' `revisions` to the stages' own, and names those that had risen, or gives NULL.
 */
char *fingerprint_revisions(const Build *plan, Notes *notes);
/* Whether a node is part of a stage that only judges rows, such as a rule's subquery. */
bool serves_rule(const Build *plan, const IngotNode *node);
bool any_reader(const Build *plan, const GPtrArray *readers, bool in_rule);
const char *used_date(const IngotValue *used); /* the processing date among its `parameters` */

/* decide.c */
typedef enum {
    ACTION_SKIP,
    ACTION_NOTE,  /* its rows stay, under a new fingerprint */
    ACTION_GO_ON, /* from what is stored */
    ACTION_START, /* from nothing */
    ACTION_RECOMPUTE,
} Action;

typedef enum {
    REASON_NOT_SELECTED,
    REASON_UP_TO_DATE,
    REASON_ACCEPTED_AS_IT_IS,
    REASON_SOURCE_HAS_NEWS,
    REASON_INPUT_CHANGED,
    REASON_NEVER_BUILT,
    REASON_REBUILD,
    REASON_FORCE,
    REASON_REDEFINED,
    REASON_COMPANION_DROPPED,
    REASON_OVER_ALL_ROWS,
    REASON_STREAM_LOST_ROWS,
    REASON_LOAD_UNDONE,
    REASON_EARLIER_LOAD_GREW,
    REASON_WHOLE_INPUT_CHANGED,
    REASON_NEW_DAY,
    REASON_DATE_MOVED,
    REASON_REJECTED_ROWS,
} Reason;

typedef struct {
    Reason reason;
    IngotTable *stored;
    Notes notes;             /* those that the table will have */
    GString *changed_inputs; /* their names, or NULL */
    bool redefined;
    bool judge_again;
    Ids rejected;   /* the records that are then read once more */
    bool undone;    /* an input has lost rows by a restore, or as a file was withdrawn */
    bool restarted; /* it starts from nothing, or a table upstream has since its last run */
    bool withdraws; /* it first loses the rows with the `withdrawn` origins */
    Ids withdrawn;
    bool restated; /* each row that its input has lost has a successor: see restated.c */
} Decision;

IngotError *decide(Table *table, Decision *decision);
Action decision_action(const Decision *decision);
const char *decision_why(const Decision *decision);
/* Sets `decision` and `reason` in a table's entry of the summary. */
void decision_describe(const Decision *decision, IngotValue *entry);
bool decision_is_fresh(const Decision *decision); /* nothing that is stored counts */
void decision_clear(Decision *decision);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decision, decision_clear)

/* passes.c */
typedef struct {
    GArray *list; /* of Pass, which may point to the origins below */
    Ids unseen;
} Passes;

IngotError *passes_plan(const Table *table, const Decision *decision, Passes *passes);
void passes_clear(Passes *passes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Passes, passes_clear)
/* Whether a table that ingests takes its deliveries one by one. */
IngotError *passes_take_one_load(const Table *table, bool *does);

/* withdraw.c */
/* Sets `withdraws` if the rows that the input has lost can be taken out of the table. */
IngotError *withdraw_find(const Table *table, const Input *input, const IngotTable *latest,
                          Decision *decision);
IngotError *withdraw_rows(const Table *table, const Decision *decision, bool *changed);

/* rejudge.c */
/* The rows that a table has from records of which it has rejected others. */
typedef struct {
    Ids origins;
    bool
        corrected; /* by hand, in a table with no key: only a recompute lays that over them again */
} Accepted;

static inline void accepted_clear(Accepted *accepted)
{
    ids_clear(&accepted->origins);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Accepted, accepted_clear)

/* The rejected records that the inputs hold, and whether their origins are enough to find all. */
IngotError *rejudge_find_records(const Table *table, Ids *records, bool *findable);
IngotError *rejudge_find_accepted(const Table *table, const IngotTable *stored, const Ids *records,
                                  Accepted *accepted);
/* Has the table lose those rows before the stages give them again. */
void rejudge_withdraw(const Table *table, const Accepted *accepted, bool mended,
                      Decision *decision);

/* loads.c */
/* Deletes the rows that the build's source has withdrawn. */
IngotError *loads_withdraw(const Build *build, IngotWriter *writer);

/* restated.c */
IngotError *restated_find(const Table *table, const Input *input, const IngotTable *latest,
                          const Consumed *consumed, bool *restated);
/* After the run: a successor that was dropped, or lost to an older row, has replaced nothing. */
void restated_confirm(const Table *table, Decision *decision);

/* analyses.c */
/* A table that was kept up in place is read with `rows: new` as if it had been overwritten. */
bool table_is_one_load(const IngotTable *table);

/* scan.c */
extern const Plugin SCAN_STAGE; /* it has no `bind` */
/* A source of about `rows` rows. `scan`, which is consumed, is one of `table`. */
IngotNode *bind_scan(IngotBind *bind, const IngotTable *table, IngotScan *scan, uint64_t rows);
IngotScan *scans_sole(const IngotNode *node); /* NULL unless it has just one */
bool scans_narrow(const IngotNode *node, size_t column, const IngotColumn *values);

/* narrow.c */

/* Before it runs: the node emits only its rows that have one of the values in that column. */
void node_keep_only(IngotNode *node, size_t column, const IngotColumn *values);

/* notes.c */
void notes_describe(const Table *table, const Build *build, Notes *notes);

/* quarantine.c */
IngotSchema *quarantine_schema(const Graph *graph);
IngotError *quarantine_write(Build *build, bool replace);
bool quarantine_adds_column(const char *name);

/* rejections.c */
void rule_reads_date(IngotBind *bind);
IngotError *rejections_check_limits(const Table *table);
GTree *rejections_new(void);
void rejections_count(const Build *build, const IngotNode *node, const IngotBatch *rows,
                      const IngotColumn *rules);
/* Fails or warns for the loads from `first_new_load` on. */
IngotError *rejections_judge(const Build *build, int64_t first_new_load);

/* grain.c */
/* The columns that a table's key, such as `grain`, names: one, a list, or none. */
IngotError *find_columns(const IngotValue *names, const char *key, const IngotSchema *schema,
                         GArray **columns);
IngotError *grain_bind(const Table *table, const Build *build, GArray **columns);
/* Whether the sink's rows each come from another row of `source`, the table that its stages start
 * from, and these columns of theirs hold its grain. */
bool grain_is_inherited(const IngotNode *sink, const GArray *columns, const IngotTable *source);
IngotError *grain_check(const Table *table, const Build *build);
IngotError *grain_check_correction(Session *session, const IngotValue *grain,
                                   const IngotTable *corrected);

/* table.c */
G_GNUC_PRINTF(2, 3) void table_notice(Table *table, const char *format, ...);
IngotError *table_run(Table *table, void (*on_start)(Table *table));

/* tally.c */
/* The rows that a build's sources read, and that it rejected. */
void tally_rows(const Build *build, uint64_t *read, uint64_t *rejected);
void tally_add(IngotValue *entry, const Build *build);

/* checks.c */
IngotError *checks_plan(Session *session);
void checks_add_offenders(IngotValue *summary, const IngotValue *offenders);
IngotError *checks_run(Session *session, bool defer, IngotValue *results);

/* control.c */
bool control_is_table(const char *name);
IngotError *control_table(Lake *lake, const char *name, IngotTable **table);

/* conceal.c */
/* A parameter's value; for a secret the mask and a digest, which tell only whether it changed. */
const char *conceal_value(Session *session, const char *name);
/* For a GraphHost. */
IngotError *conceal_fill(void *build, const char *option, const IngotValue *text, char **filled);
/* Notes of 0.1.0 hold secrets in clear, and digests of them. Stages them in today's form, so that
 * the table is not taken for redefined. */
IngotError *conceal_old_notes(Table *table);
/* Masks the credentials that are typed in stages as they are recorded, and says if there were any.
 * Digests are made before, so that they see a change. */
bool conceal_stages(const Session *session, IngotValue *stages);
void conceal_notes(const Session *session, Notes *notes); /* its own, and its views' */

/* owners.c */
/* These fail unless the lake has the pipeline in this environment, and its tables as its own. */
IngotError *owners_check_environment(const Session *session);
IngotError *owners_check_tables(const Session *session);
IngotError *owners_claim(const Session *session); /* stages notes that say so */

/* summary.c */
/* As error_outline, where the pipeline's own words are no data. */
char *pipeline_outline_error(const Pipeline *pipeline, const IngotError *error);
IngotValue *summary_new(const Session *session);
void summary_note_error(const Session *session, IngotValue *entry, IngotError *error);
void summary_end(const Session *session, IngotValue *summary, IngotError *error);
IngotValue *summary_of_failure(Pipeline *pipeline, IngotError *error); /* of no run that began */

/* warnings.c */
/* Adds `new_warnings` to the summary. `*standing` is for the commit's `standing_warnings`. */
IngotError *warnings_compare(const Session *session, IngotValue *summary, IngotValue **standing);

/* deliveries.c */
Deliveries *deliveries_new(const IngotRunOptions *options);
void deliveries_free(Deliveries *deliveries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deliveries, deliveries_free)
/* Once the tables are bound: fails if an answer fits no question, and lists them in `summary`. */
IngotError *deliveries_check_answers(const Deliveries *deliveries, IngotValue *summary);

/* alert.c */
IngotError *alerts_check(const Pipeline *pipeline);
void alerts_send(const Pipeline *pipeline, const IngotValue *summary);
/* Sends `on_failure` if this process dies before the watch is freed. It may be NULL. */
typedef struct DeathWatch DeathWatch;
DeathWatch *death_watch_new(Pipeline *pipeline);
void death_watch_free(DeathWatch *watch);

#endif
