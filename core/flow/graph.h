/* The bound stages of one table or query, and running them. It knows nothing of the lake: the
 * parts of the plugin interface that do are in core/pipeline, which is the graph's host. */
#ifndef FLOW_GRAPH_H
#define FLOW_GRAPH_H

#include "flow/plugins.h"
#include "flow/pool.h"
#include "flow/timeline.h"

#include <ingot/cluster.h>
#include <ingot/interrupt.h>
#include <ingot/planning.h>
#include <ingot/trace.h>
#include <ingot/upkeep.h>
#include <stdatomic.h>

typedef struct {
    void *context;
    /* Replaces each `${name}` in an option's text; NULL leaves them. */
    IngotError *(*fill)(void *context, const IngotValue *text, char **filled);
    /* Likewise, with stand-ins for secrets; NULL if there are none. */
    IngotError *(*conceal)(void *context, const char *option, const IngotValue *text,
                           char **filled);
    /* Sees each stage before it is bound, and may refuse it or have it become another; or NULL. */
    IngotError *(*guard)(IngotNode *node);
} GraphHost;

typedef struct {
    Pool *pool;
    size_t batch_rows; /* 0: the default */
    bool wire;
    Timeline *timeline;
    const char *label;      /* for the timeline */
    int64_t origin_base;    /* for sources that ingest */
    bool discards_rejected; /* such rows are only counted */
    IngotVisit visit;       /* gets the last stage's batches, in order; may be NULL */
    void *visit_context;
    atomic_uint_least64_t *rows_read; /* grows as sources emit; may be NULL */
} GraphRun;

typedef struct {
    uint64_t in; /* on the first port */
    uint64_t out;
    uint64_t split;    /* rows that became one or more, */
    uint64_t made;     /* and how many those are */
    uint64_t added;    /* see ingot_account_added */
    uint64_t left_out; /* of its output by an observer, and so among the filtered */
    uint64_t folded;
    uint64_t quarantined;
    uint64_t fates[INGOT_WRITTEN + 1];
    int64_t nanos; /* on all threads, without the stages after it */
} Ledger;

/* What became of the rows on their way to a node: `read`, `carried` and `added` equal the rest. */
typedef struct {
    uint64_t read;
    uint64_t carried; /* from a state, and so counted by an earlier run */
    uint64_t added;
    uint64_t folded;
    uint64_t quarantined;
    uint64_t fates[INGOT_WRITTEN + 1];
} Balance;

typedef struct {
    size_t port;
    size_t column;
} InputColumn;

typedef struct {
    GArray *sources; /* of InputColumn */
    bool passed;     /* it is its one source, unchanged */
    bool not_null;
    bool timed; /* see ingot_bind_timed */
} OutputColumn;

typedef struct {
    size_t first;
    size_t second;
} Equated; /* a column of each input */

/* What a stage declared for traces, upkeep and clusters. A list may be NULL. */
typedef struct {
    IngotTracing how; /* or 0 */
    bool *pairs_once;
    GArray *computes;  /* an IngotCompute, or NULL, for each of the first outputs */
    GArray *partition; /* of input columns */
    GArray *order;     /* likewise; NULL unless it keeps one row of a key */
    GArray *equated;
    bool needs_partner;
    GArray *scans; /* of a source; the host knows of what */
    const char *key_log;
    size_t time;
    GArray *logged_columns;
    GArray *period_ends;
    IngotUpkeep upkeep;
    IngotSharing sharing;
    const IngotNode *body; /* see ingot_bind_body */
    /* Of a node that stands for a scan, before a viewer: what a planner may know of it. */
    const IngotNode *screened;
    const IngotValue *grain;
    bool (*spread)(const IngotNode *node, size_t column, IngotSpread *spread);
} Declared;

/* The rows that a node has emitted elsewhere, so that neither it nor its inputs run. */
typedef struct {
    const IngotSchema *schema;
    size_t steps; /* which may be read side by side */
    IngotError *(*read)(void *context, size_t step, size_t batch_rows, IngotVisit visit,
                        void *visit_context);
    void *context;
} StandIn;

typedef struct Graph Graph;

struct IngotBind {
    IngotNode *node;
};

struct IngotNode {
    IngotBind bind;
    Graph *graph;
    const Plugin *plugin;
    IngotNode *written; /* the stage in the pipeline file that this one is, or is part of */
    IngotValue *place;
    IngotValue *options;
    IngotValue *concealed; /* those of them that hold a secret, with its stand-in; or NULL */
    uint32_t flags;
    size_t height; /* nodes on the longest path from a source */

    /* What binding declared */
    void *plan;
    GArray *kept;
    GPtrArray *inputs; /* an unconnected port is NULL */
    size_t first_port;
    IngotSchema *output;
    GArray *columns; /* of OutputColumn */
    GArray *needs;   /* of InputColumn */
    bool needs_origins;
    GArray *unique; /* output columns, or NULL */
    uint64_t estimate;
    IngotNode *became;
    char *source; /* the table that it reads, set by the host */
    /* It has rows that the query's viewer may not see, so no plan, error or notice tells of it. */
    bool veiled;
    Declared declared;

    /* What the stages after it need */
    size_t consumers;
    bool origins_needed;
    bool record_needed;
    bool captures_record;
    const IngotNode *record; /* of a rejecting stage: the one whose output is the record as read */
    const IngotNode *repeater; /* and the last since then that may make several rows of one, */
    const IngotNode *splitter; /* and the last that splits them: see flow/parts.c */
    bool counts_loads;         /* it is some stage's `repeater` */
    size_t record_width;       /* above 0 if it is some stage's `splitter` */
    GArray *parts;             /* its columns that tell the rows of one record apart, or NULL */
    bool *needed;
    bool all_rows_needed; /* however few the later stages want */
    bool only_matches;    /* see ingot_work_wants_matches */
    bool narrows;         /* see ingot_node_allow_narrowing */
    bool unordered;
    bool by_keys;

    GArray *observers; /* see flow/observer.h; NULL if it has none */
    /* On a cluster */
    const StandIn *stand_in;
    const IngotShare *share;
    bool carries_place;    /* the last hidden column of its rows is one more, and must stay */
    atomic_bool remembers; /* it has opened a state, or put something on record */

    struct NodeRun *run;
};

struct Graph {
    PluginSet *plugins;
    GraphHost host;
    GPtrArray *nodes; /* all that were bound */
    GPtrArray *order; /* those that run, each after its inputs */
    IngotNode *last;
    size_t nesting;
    bool explain;
    bool analyze;
    GraphRun settings;
    IngotWork *caller; /* the stage whose body this is, or NULL */
    uint64_t tasks;
    atomic_int_least64_t last_origin;
};

Graph *graph_new(PluginSet *plugins, GraphHost host);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* Binds one item of a table's `stages`, fed by the one before. */
IngotError *graph_append(Graph *graph, const IngotValue *stage);
/* After the last stage: works out which nodes run, and which columns each must make. */
void graph_prepare(Graph *graph);
IngotError *graph_run(Graph *graph, const GraphRun *settings);
/* Tells the stages that ran whether the run was committed. */
IngotError *graph_publish(Graph *graph, bool committed);

/* A node with no columns yet, for which the plugin has not been called. */
IngotNode *node_new(Graph *graph, const Plugin *plugin, IngotNode *const *inputs, size_t count);
/* A node that does the work of one of another graph, which must outlive it, on other inputs of the
 * same schemas. They share one plan. `inputs` has one for each port, or is NULL. */
IngotNode *node_copy(Graph *graph, const IngotNode *original, IngotNode *const *inputs);
IngotNode *node_input(const IngotNode *node, size_t port); /* NULL: unconnected */
bool node_is_unique(const IngotNode *node, const size_t *columns, size_t count);
/* What is rejected, ingested or observed must not depend on what a later stage wants. */
bool node_may_skip_rows(const IngotNode *node);
Ledger node_ledger(const IngotNode *node);
/* Of the rows of its first source, or of all that a union takes. Tables that are only joined or
 * looked up show in their nodes' ledgers. */
Balance node_balance(const IngotNode *node, bool (*is_state)(const IngotNode *source));
/* Adds the stage's name and place. */
IngotError *node_error(const IngotNode *node, IngotError *error);

enum {
    REJECTED_REASON,
    REJECTED_RULES,
    REJECTED_RAW,
    REJECTED_PART,
    REJECTED_EXTRA_COLUMNS
};

/* A node's rejected rows, or NULL: the record's columns, then those above. */
IngotSpool *node_rejected(const IngotNode *node);
/* How many rows broke each rule: rule: {action, rows}. NULL if there is none. */
const IngotValue *node_rules(const IngotNode *node);
/* How many records of a load were read where some stage could have rejected them. */
uint64_t graph_records_of_load(const Graph *graph, int64_t load);
uint64_t node_rows_of_load(const IngotNode *node, int64_t load); /* that a `repeater` emitted */
/* All those counts of a node that has run, for the same node of another process to add. */
IngotValue *node_leave_counts(const IngotNode *node);
void node_adopt_counts(IngotNode *node, const IngotValue *counts);
IngotError *node_adopt_rejected(const IngotBatch *rows, void *node); /* an IngotVisit */

IngotNode *work_node(const IngotWork *work);

IngotValue *node_options_concealed(const IngotNode *node);
/* The stages as written, with all that decides their results: options and plugin digests. */
IngotValue *graph_definition(const Graph *graph);
/* Each running node's counts, from the source on: the `stages` of a run's summary. */
IngotValue *graph_ledger(const Graph *graph);
/* One row of text for each node, as a tree; with its counts once it has run. */
IngotBatch *graph_describe(const Graph *graph);

#endif
