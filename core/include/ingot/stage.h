/* A stage: its descriptor, and what it may ask of the runtime while it binds and while it works.
 *
 * Frozen: it only grows. */
#ifndef INGOT_STAGE_H
#define INGOT_STAGE_H

#include <ingot/batch.h>
#include <ingot/table.h>
#include <ingot/value.h>

INGOT_BEGIN_DECLS

#define INGOT_ABI_VERSION 1

typedef struct IngotBind IngotBind;
typedef struct IngotWork IngotWork;

typedef enum {
    INGOT_OPTION_TEXT,
    INGOT_OPTION_INT,
    INGOT_OPTION_BOOLEAN,
    INGOT_OPTION_CHOICE, /* one of `choices`, in any letter case; read back as spelt there */
    INGOT_OPTION_PATH,   /* read back absolute: relative to the pipeline file; a URL stays as is */
    INGOT_OPTION_SQL,    /* text in which `${name}` is refused: SQL takes `:name` */
    INGOT_OPTION_LIST,   /* of text; a single text is read back as a list of one */
    INGOT_OPTION_MAP,    /* of text */
    INGOT_OPTION_ANY,    /* the stage checks it */
} IngotOptionType;

enum {
    INGOT_REQUIRED = 1 << 0,
    /* Takes the stage's whole value when that is no map, as in `filter: amount > 0`. A map option
     * takes every key that names no other option. */
    INGOT_MAIN = 1 << 1,
    INGOT_HOLDS_SQL = 1 << 2, /* a list or map whose texts are as INGOT_OPTION_SQL */
    /* Says where the rows are, not what they become, so a change recomputes nothing. */
    INGOT_LOCATION = 1 << 3,
};

/* A table of these ends with one whose name is NULL. This struct never grows. */
typedef struct {
    const char *name;
    IngotOptionType type;
    uint32_t flags;
    const char *fallback; /* the default, as it would be typed */
    const char *help;
    const char *choices; /* "all|new|changes" */
} IngotOption;

/* A SQL function. A table of these ends with one whose name is NULL. This struct never grows. */
typedef struct {
    const char *name;
    const char *usage; /* "luhn_valid(text)" */
    const char *help;
    IngotError *(*bind)(const IngotType *arguments, size_t count, IngotType *result);
    /* A scalar function adds one value to `result` for each row of its flat arguments. */
    IngotError *(*evaluate)(const IngotColumn *const *arguments, size_t count, size_t rows,
                            IngotBuilder *result);
    /* An aggregate keeps this many bytes a group: zeroed at first, movable, and with no pointers.
     * `update` sees every row, NULLs too; `finish` adds one value. */
    size_t state_size;
    IngotError *(*update)(void *state, const IngotColumn *const *arguments, size_t row);
    IngotError *(*combine)(void *state, const void *other);
    IngotError *(*finish)(const void *state, IngotBuilder *result);
} IngotFunction;

enum {
    /* `process` and `produce` may run on several workers at once. Without it the stage has one
     * worker, and gets its batches in order. */
    INGOT_PARALLEL = 1 << 0,
    /* Every row of the first input is emitted once, written, rejected or dropped; the runtime
     * fails the run where the counts differ. */
    INGOT_BALANCED = 1 << 1,
    /* Output rows are made from the first input's with derive, extend or take. */
    INGOT_KEEPS_ORIGINS = 1 << 2,
    INGOT_REJECTS = 1 << 3, /* it has a `rejected` port */
    /* It reads only the input columns named by ingot_bind_need and those behind output columns
     * that are needed. The others may arrive as NULLs. */
    INGOT_PRUNES = 1 << 4,
    INGOT_INGESTS = 1 << 5, /* a source of rows from outside the lake */
    INGOT_SINK = 1 << 6,    /* it ends a table's stages, and emits nothing */
    /* What becomes of a row of the first input depends on no other row of it. */
    INGOT_ROW_BY_ROW = 1 << 7,
    INGOT_UNITES = 1 << 8, /* the rows of every input pass to the output, with their origins */
    /* A sink that keeps what its input has since replaced, so that a recompute could lose rows. */
    INGOT_KEEPS_HISTORY = 1 << 9,
    INGOT_OVERWRITES = 1 << 10, /* a sink that keeps no stored row */
    /* Its result is over all rows of its input, whichever load brought them. A stage with neither
     * this nor INGOT_ROW_BY_ROW gets the new rows one load at a time. */
    INGOT_OVER_ALL_ROWS = 1 << 11,
    /* It drops no row of its first input, but for those that it rejects or supersedes. */
    INGOT_FILTERS_NOTHING = 1 << 12,
    INGOT_PUBLISHES_NOTHING = 1 << 13, /* for ingot_bind_flags: this use has no need of `publish` */
    /* As INGOT_BALANCED, for a stage that makes several rows of one: see ingot_account_split. */
    INGOT_SPLITS = 1 << 14,
    /* A source that gives typed numbers as text, with a point whatever the sender's country. */
    INGOT_SPELLS_NUMBERS = 1 << 15,
    /* It makes one row of several, and counts the others: see ingot_account_folded. */
    INGOT_FOLDS = 1 << 16,
};

/* The runtime calls, in this order:
 *
 *   bind                   maybe more than once, on a new plan; no side effect
 *   start
 *   for each input:        `process` for each batch, then rounds
 *   with no input:         rounds
 *   stop                   always, if `start` was reached
 *   publish                once the run is committed
 *
 * A round is one call of `advance`, which gives a number of tasks, and a call of `produce` for
 * each, in parallel and started in order. Rounds go on until `advance` gives none. A stage with
 * `produce` alone gets one task after its last input. `process` and `produce` may emit. What
 * leaves a stage is ordered by task, and must not depend on the number of workers. */
typedef struct {
    uint32_t size; /* these two are filled by INGOT_PLUGIN */
    uint32_t abi_version;
    const char *name; /* the file is NAME.so */
    const char *summary;
    const char *help;    /* Markdown, for the reference */
    const char *example; /* lines of a table's `stages` */
    const IngotOption *options;
    /* Port names, "left,right", which may be left unconnected. NULL is one port, "input", that
     * must be connected if the stage has `process`; "" is a source. */
    const char *inputs;
    uint32_t flags;
    /* The runtime allocates these, zeroed: the plan, the state that workers share, and each
     * worker's own. */
    size_t plan_size;
    size_t shared_size;
    size_t local_size;
    IngotError *(*bind)(IngotBind *bind, void *plan); /* NULL in a plugin of functions alone */
    IngotError *(*start)(IngotWork *work);
    IngotError *(*process)(IngotWork *work, const IngotBatch *batch);
    IngotError *(*advance)(IngotWork *work, size_t *tasks);
    IngotError *(*produce)(IngotWork *work, size_t task);
    void (*stop)(IngotWork *work); /* releases what the shared and every local state hold */
    /* For a stage that writes outside the lake: called after `stop`, with the shared state, and
     * with `committed` false when the run failed. Until it has succeeded, each later run binds the
     * stage again, gives it the same rows and calls this: see ingot_work_publish_key. */
    IngotError *(*publish)(IngotWork *work, bool committed);
    const IngotFunction *functions;
    /* Rises when the same input would give other rows. Stored rows stay, and a run says once which
     * tables --force would bring in line. While it is 0, each new build of a plugin that is not
     * shipped recomputes its tables. */
    uint32_t revision;
    const struct IngotStoreKind *store; /* of a plugin that serves URLs: see <ingot/store.h> */
} IngotPlugin;

INGOT_EXPORT extern const IngotPlugin ingot_plugin;

/* Defines the plugin's one exported symbol: INGOT_PLUGIN(.name = "fee", .bind = fee_bind);
 * C++20 takes the fields in the order above. */
#define INGOT_PLUGIN(...)                                                                          \
    const IngotPlugin ingot_plugin = {                                                             \
        .size = sizeof(IngotPlugin), .abi_version = INGOT_ABI_VERSION, __VA_ARGS__}

/* ---- Binding. Whatever these return lives as long as the plan. ---- */

/* The option as given, else its default, else NULL. */
const IngotValue *ingot_option(IngotBind *bind, const char *name);
const char *ingot_option_text(IngotBind *bind, const char *name);
int64_t ingot_option_int(IngotBind *bind, const char *name);
bool ingot_option_boolean(IngotBind *bind, const char *name);
size_t ingot_option_choice(IngotBind *bind, const char *name); /* its place, or SIZE_MAX */
/* The input column that a text option names, or those of a list option; each is then needed. */
IngotError *ingot_option_column(IngotBind *bind, const char *name, size_t *column);
IngotError *ingot_option_columns(IngotBind *bind, const char *name, const size_t **columns,
                                 size_t *count);

void *ingot_bind_alloc(IngotBind *bind, size_t bytes); /* zeroed */
/* Returns `object`, and releases it with the plan. */
void *ingot_bind_keep(IngotBind *bind, void *object, void (*release)(void *));

size_t ingot_bind_input_count(const IngotBind *bind);
const IngotSchema *ingot_bind_input(const IngotBind *bind, size_t port); /* NULL: unconnected */
const IngotSchema *ingot_bind_output(const IngotBind *bind);

/* The output starts with no columns. Each of these adds one and gives its index. */
size_t ingot_bind_add(IngotBind *bind, const char *name, IngotType type);
/* An input column's values, unchanged; `name` may be NULL to keep it. */
size_t ingot_bind_pass(IngotBind *bind, size_t port, size_t column, const char *name);
void ingot_bind_pass_all(IngotBind *bind, size_t port);
/* Output column `output` is computed from that input column. */
void ingot_bind_depend(IngotBind *bind, size_t output, size_t port, size_t column);
/* The stage reads that input column, whichever of its outputs are needed. */
void ingot_bind_need(IngotBind *bind, size_t port, size_t column);
void ingot_bind_need_origins(IngotBind *bind); /* it settles ties by arrival, or stores origins */

/* Changes the descriptor's flags for this use of the stage. */
void ingot_bind_flags(IngotBind *bind, uint32_t set, uint32_t clear);
/* Takes that input whole before the others, which come in the order of their ports. */
void ingot_bind_first(IngotBind *bind, size_t port);

/* No two output rows agree in these columns. A balanced stage that passes them on keeps this. */
void ingot_bind_set_unique(IngotBind *bind, const size_t *columns, size_t count);
bool ingot_bind_is_unique(const IngotBind *bind, size_t port, const size_t *columns, size_t count);
/* That output column holds no NULL. A balanced stage that passes it on keeps this too. */
void ingot_bind_set_not_null(IngotBind *bind, size_t output);
bool ingot_bind_is_not_null(const IngotBind *bind, size_t port, size_t column);
/* A guess at the rows; the first input's by default. */
void ingot_bind_set_estimate(IngotBind *bind, uint64_t rows);
uint64_t ingot_bind_estimate(const IngotBind *bind, size_t port);

/* A stage that is bound. One that feeds several others runs once, into a spool. */
typedef struct IngotNode IngotNode;

IngotNode *ingot_bind_input_node(IngotBind *bind, size_t port); /* borrowed; NULL: unconnected */
/* Binds another stage; `options` is consumed, and may be NULL. `*node` is borrowed. A node that
 * ends up feeding nothing never runs. */
IngotError *ingot_bind_stage(IngotBind *bind, const char *name, IngotValue *options,
                             IngotNode *const *inputs, size_t count, IngotNode **node);
/* Feeds a port from `node`; a port past the last is added. */
void ingot_bind_connect(IngotBind *bind, size_t port, IngotNode *node);
/* This stage is replaced by the graph that ends in `node`, and never runs itself. */
void ingot_bind_become(IngotBind *bind, IngotNode *node);
const IngotSchema *ingot_node_schema(const IngotNode *node);
uint64_t ingot_node_estimate(const IngotNode *node);

/* The graph is described instead of run, or with `analyze` run and then described. */
void ingot_bind_explain(IngotBind *bind, bool analyze);

/* Each of the following becomes part of the table's fingerprint. */
IngotError *ingot_bind_parameter(IngotBind *bind, const char *name, const IngotColumn **value);
const char *ingot_bind_time_zone(IngotBind *bind);
int64_t ingot_bind_now(IngotBind *bind);   /* the run's start: the table is never up to date */
int32_t ingot_bind_today(IngotBind *bind); /* in the pipeline's time zone */
/* An environment variable on which results depend; only a slow digest of it is stored. */
IngotError *ingot_bind_secret(IngotBind *bind, const char *variable, const char **secret);
const IngotFunction *ingot_bind_function(IngotBind *bind, const char *name); /* NULL: none */
/* A file on which results depend, by its absolute path. One that an INGOT_OPTION_PATH of a
 * transform names counts unasked, unless the option is an INGOT_LOCATION. */
IngotError *ingot_bind_file(IngotBind *bind, const char *path);
/* Describes what an outside source holds now, such as file names, sizes and times. The table is
 * skipped while that stays the same. A source that never calls this is asked on every run. */
void ingot_bind_watch(IngotBind *bind, const char *description);

/* Load stamps, which are no part of the fingerprint. */
const char *ingot_bind_run_id(const IngotBind *bind);
const char *ingot_bind_batch_id(const IngotBind *bind); /* silver-20241231 */
int64_t ingot_bind_run_time(const IngotBind *bind);

#define INGOT_LATEST (-1)

/* A table to read: its version `version`, or the one that this run leaves. Until that exists it is
 * an empty table with the right schema, and the stage is bound again before it runs. */
IngotError *ingot_bind_table(IngotBind *bind, const char *name, int64_t version,
                             const IngotTable **table);
IngotError *ingot_bind_table_at(IngotBind *bind, const char *name, int64_t micros,
                                const IngotTable **table);
/* A scan of the rows that the table being built has still to consume. */
IngotError *ingot_bind_new_rows(IngotBind *bind, const char *name, const IngotTable **table,
                                IngotScan **scan);
/* The version that the table being built consumed last, which is empty at first, and the latest. */
IngotError *ingot_bind_changes(IngotBind *bind, const char *name, const IngotTable **consumed,
                               const IngotTable **latest);

typedef enum {
    INGOT_TARGET_ADDS,     /* keeps stored rows, so the schema may only gain columns or widen */
    INGOT_TARGET_REPLACES, /* starts empty, with the schema as given */
    INGOT_TARGET_DROPS,    /* removes the table */
} IngotTargetMode;

/* A sink declares the table that it writes: the one being built, or in a statement `name`. The
 * stored schema becomes the stage's output schema. `operation` is the word in its history. */
IngotError *ingot_bind_target(IngotBind *bind, const char *name, const char *operation,
                              IngotTargetMode mode, const IngotSchema *schema);
/* What the table being built holds now; NULL if it was never written. */
const IngotTable *ingot_bind_stored(IngotBind *bind);

/* A small table of this use of the stage, committed with the one being built: a running total, the
 * files loaded. It is NULL until written, and again whenever the stage gets its rows from the
 * start: in a recompute, or from an input that is read whole. */
IngotError *ingot_bind_state(IngotBind *bind, const char *name, const IngotTable **state);

typedef enum {
    /* It lasts as long as the table's stored rows. So does any state of a source or a sink. */
    INGOT_LASTS_WITH_TABLE = 1,
    /* It outlasts a recompute and a restore: for numbers that must never be given out twice. The
     * lake stores it as kept_NAME, and any state of such a name lasts as long. */
    INGOT_LASTS_ALWAYS,
} IngotLifetime;

/* As ingot_bind_state, for one that lasts longer. */
IngotError *ingot_bind_lasting_state(IngotBind *bind, const char *name, IngotLifetime lifetime,
                                     const IngotTable **state);

/* A sink declares a further public table that it writes, which keeps its rows as the first does. */
IngotError *ingot_bind_companion(IngotBind *bind, const char *name, const IngotSchema *schema);

/* ---- Working ---- */

const void *ingot_work_plan(const IngotWork *work);
void *ingot_work_shared(const IngotWork *work);
void *ingot_work_local(const IngotWork *work);
size_t ingot_work_workers(const IngotWork *work);
size_t ingot_work_worker(const IngotWork *work);
void *ingot_work_local_of(const IngotWork *work, size_t worker); /* once that worker is idle */

/* In `process` the batch's port; in a round the port that has just ended. */
size_t ingot_work_port(const IngotWork *work);
/* Rounds since that port ended, from 0. */
size_t ingot_work_round(const IngotWork *work);
/* Rises with the order of the batches, over all ports and then the stage's own tasks. */
uint64_t ingot_work_sequence(const IngotWork *work);
size_t ingot_work_batch_rows(const IngotWork *work); /* the size to aim for; none is too large */
const IngotSchema *ingot_work_output(const IngotWork *work);
bool ingot_work_needed(const IngotWork *work, size_t output); /* else it may be left unset */
bool ingot_work_origins_needed(const IngotWork *work);
/* True once the run has failed or was interrupted, or no more rows are wanted. */
bool ingot_work_cancelled(const IngotWork *work);
/* The stage wants no more rows on this port. Sources stop early unless rows must be counted. */
void ingot_work_enough(IngotWork *work);

/* The batch without the hidden columns that no later stage needs: for a stage that has rejected
 * what it will, and is about to hold on to the rest. */
IngotBatch *ingot_work_trim(const IngotWork *work, const IngotBatch *batch);

/* Pushes a batch through the stages that follow, on this thread. `batch` is consumed. */
IngotError *ingot_emit(IngotWork *work, IngotBatch *batch);

typedef enum {
    INGOT_FILTERED,
    INGOT_SUPERSEDED,
    INGOT_WRITTEN, /* by a sink, to its table or elsewhere */
} IngotFate;

/* Enters in the ledger what became of rows of the first input; NULL `rows` means all of them. */
void ingot_account(IngotWork *work, IngotFate fate, const IngotBatch *batch, const uint32_t *rows,
                   size_t count);
/* With INGOT_SPLITS: one row of the first input becomes that many, which the stage emits now or
 * later. A row that becomes none must be rejected or accounted for. */
void ingot_account_split(IngotWork *work, uint64_t rows);
/* With INGOT_FOLDS: so many rows of the first input went into groups that other rows had begun. */
void ingot_account_folded(IngotWork *work, uint64_t rows);
/* Sends rows of the first input to the quarantine; a source passes rows of its own output. `rules`
 * is a string column of `count` rows: each row's failed rules, in order, joined by commas. */
IngotError *ingot_reject(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                         size_t count, const IngotColumn *rules);
/* As ingot_reject, for rows that failed one rule. */
IngotError *ingot_reject_for(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                             size_t count, const char *rule);
/* As ingot_reject_for, for a record that could not be split: `row` is one row of the source's
 * output with what is known of it, and `raw` its text, which goes to `_raw_record`. */
IngotError *ingot_reject_raw(IngotWork *work, const IngotBatch *row, const char *raw, size_t length,
                             const char *rule);
/* Counts rows that broke a rule which only warns. 0 rows enters any rule in the quality metrics. */
void ingot_work_warn(IngotWork *work, const char *rule, uint64_t rows);
/* Tells the user, and the run's record, something such as "a.csv was rewritten". */
void ingot_work_notice(IngotWork *work, const char *format, ...) INGOT_PRINTF(2, 3);
/* Adds `item`, which is consumed, to a list in the table's commit: "files", "watermarks". */
void ingot_work_record(IngotWork *work, const char *list, IngotValue *item);
/* Where an origin came from, such as "a.csv line 7", for an error. It lives as long as `work`. */
const char *ingot_work_describe_origin(IngotWork *work, int64_t origin);

/* A parallel source that ingests sets origins itself: this, plus a place that is above 0 and rises
 * with arrival. The runtime numbers the rows of a serial one. */
int64_t ingot_work_origin_base(const IngotWork *work);

/* Writers are borrowed. A state's schema may gain columns or widen, like a table's. */
IngotWriter *ingot_work_writer(IngotWork *work);
IngotError *ingot_work_state(IngotWork *work, const char *name, const IngotSchema *schema,
                             IngotWriter **writer);
IngotError *ingot_work_companion(IngotWork *work, const char *name, IngotWriter **writer);

/* In `publish`: 32 hex digits that are the same whenever these rows are sent again, after a failure
 * or in a recompute, so that the receiver can drop the repeat. */
const char *ingot_work_publish_key(IngotWork *work);

INGOT_END_DECLS

#endif
