/* For the files of this folder.
 *
 *   spread.c     the driver: cuts a pass into jobs, and runs what is left
 *   rules.c      what may be spread, by what the stages declared
 *   jobs.c       runs one job, and in the end adopts what its tasks left
 *   scheduler.c  has the tasks of a job done
 *   ticket.c     what a task needs to bind the same pass
 *   task.c       a task: runs some of the nodes, and leaves a manifest
 *   outlet.c     rows on their way to the next job,
 *   inlet.c      and from there
 *
 * Between jobs the rows of a node lie in lanes, one for each task, and the lanes in turn hold them
 * in the order of a local run. A stage that needs a key's rows together gets them by hash, with
 * their places, and its own go back to those places, a group to that of its first row. One that
 * sorts gets them by range. */
#ifndef CLUSTER_INTERNAL_H
#define CLUSTER_INTERNAL_H

#include "cluster/cluster.h"

/* ---- Exchanges: rows in files of the lake's store, as MessagePack ---- */

/* The files of one pass. Their names start with the token, and a vacuum takes any that stay. */
typedef struct {
    Store *store;
    const char *folder;
    const char *token;
} Depot;

typedef enum {
    ROUTE_KEEP, /* in the task's own lane */
    ROUTE_HASH,
    ROUTE_RANGE,
    ROUTE_BACK, /* to their places */
} Routing;

typedef struct {
    Routing routing;
    const GArray *keys; /* of IngotRangeKey; those that ROUTE_KEEP takes samples of, or NULL */
    bool gives_places;
    const IngotBatch *splitters; /* the keys at which each lane but the first starts */
} Route;

/* A place is a chunk above a row of it, and a chunk is a task above its rank in that task. */
#define ROW_BITS 20
#define RANK_BITS 32

typedef enum {
    PIECE_PLAIN,
    PIECE_NUMBERED, /* it carries its rows' numbers in their chunk */
    PIECE_PLACED,   /* it carries their places */
} PieceKind;

/* The rows of one chunk for one lane: a batch, and then a uint32_t for each carried column, which
 * is 1 + the visible column that it is the same as, or 0. */
typedef struct {
    uint64_t chunk;
    uint64_t least_place; /* if it is placed */
    uint64_t offset;
    uint64_t size;
    uint32_t lane;
    uint32_t file;
    uint32_t rows;
    uint32_t carried;
    uint32_t checksum;
    uint32_t kind;
} Piece;

/* outlet.c. An exchange is a list of what the outlet of each task left: `files`, `lanes` (the
 * Pieces of each), `rows`, `bytes` and `samples`. */
typedef struct Outlet Outlet;

Outlet *outlet_new(Depot depot, Route route, size_t task, size_t count, size_t workers);
void outlet_free(Outlet *outlet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outlet, outlet_free)
IngotError *outlet_add(Outlet *outlet, size_t worker, uint64_t sequence, const IngotBatch *batch);
IngotError *outlet_finish(Outlet *outlet, IngotValue **left);
char *depot_path(Depot depot,
                 const char *name); /* without one, of the file that shows it is open */

/* ranges.c */
IngotValue *value_of_batch(const IngotBatch *batch);
IngotError *value_to_batch(const IngotValue *value, IngotBatch **batch);
IngotBatch *key_columns(const IngotBatch *batch, const GArray *keys); /* those columns alone */
IngotBatch *batch_thinned(const IngotBatch *batch, size_t most);
IngotError *splitters_find(const IngotValue *exchange, const GArray *keys, IngotBatch **splitters);
size_t splitters_lane(const IngotBatch *splitters, const GArray *keys, const IngotBatch *rows,
                      size_t row);

/* inlet.c */
#define ALL_LANES SIZE_MAX

IngotValue *exchange_lane(const IngotValue *exchange, size_t lane); /* for an inlet */
uint64_t exchange_total(const IngotValue *exchange, const char *key);
/* `lane` is consumed, and the stand-in lasts as long as the node. It may show the rows' places as a
 * last column. */
void node_read_from(IngotNode *node, Depot depot, IngotValue *lane, const IngotNode *parts_of,
                    bool shows_places);
IngotError *exchange_read(Depot depot, const IngotValue *exchange, IngotVisit visit, void *context);

/* ---- Tasks ---- */

struct Cluster {
    Spreader spreader;
    int socket;
    size_t partitions;
    uint64_t least_rows; /* that are worth a job */
    pthread_mutex_t lock;
};

/* scheduler.c */
IngotError *scheduler_slots(Cluster *cluster, size_t *slots);
/* Each task's ticket is `common`, and then its item of `own`. */
IngotError *scheduler_run(Cluster *cluster, const Build *build, GBytes *common,
                          const IngotValue *own, IngotValue **manifests);

/* ticket.c */
typedef struct {
    Pipeline *pipeline;
    Lake *lake;
    Session *session;
    Notes notes[3];
    struct Mends *mends;
    Build *build;
} Bound;

IngotError *ticket_write(const Build *build, const Incremental *incremental, Depot depot,
                         GBytes **common);
/* Fails unless the pass comes out as the driver has it. `common` must outlive it. */
IngotError *ticket_bind(IngotValue *common, PluginSet *plugins, const Tuning *tuning, Bound *bound);
void bound_clear(Bound *bound);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bound, bound_clear)
bool build_has_url(const Build *build);     /* for its lake or its source */
int64_t node_number(const IngotNode *node); /* by which a ticket names it */

/* ---- The driver ---- */

/* The rows that a node has emitted in some job. */
typedef struct {
    IngotValue *exchange;
    Routing routing;
    IngotNode *taker; /* that they have their places for, or are the parts of; or NULL */
    bool are_parts;
} Result;

typedef struct {
    Cluster *cluster;
    Build *build;
    const Incremental *incremental;
    Depot depot;
    size_t count; /* of the tasks in each job; 0 before the first */
    GBytes *common;
    GHashTable *results; /* by node */
    IngotValue *survey;  /* for the next job's source, or NULL */
    IngotValue *done;    /* for each job, its manifests */
    GString *on_driver;
    bool refused; /* by a task, so that the driver must do it all */
} Spread;

/* rules.c */
IngotSharingKind node_sharing(const IngotNode *node); /* never INGOT_SHARES_AS_FLAGGED */
uint64_t source_rows(const IngotNode *source);
bool node_gives_parts(const IngotNode *node);
IngotSchema *schema_with_ints(const IngotSchema *schema, size_t count); /* at its end */
bool groups_go_by_keys(const IngotNode *node);                          /* or may */
bool has_each_key_once(const IngotNode *node);                          /* in its input */
bool joins_by_hash(const Spread *spread, const IngotNode *node);
/* Each gives why it must stay on the driver, or NULL. */
const char *why_not_pass(const Build *build);
const char *why_not_node(const Spread *spread, const IngotNode *node);

/* jobs.c */
typedef struct {
    IngotNode *last;
    IngotRole role; /* of that one */
    Route route;
    IngotNode *taker;
    bool of_parts; /* they are what it routes */
} Job;

/* Runs the nodes up to `last` that have no result yet, and gives that one its own. */
IngotError *job_run(Spread *spread, Job job);
const Result *result_of(const Spread *spread, const IngotNode *node); /* or NULL */
/* Before the driver runs the graph, and after. */
void jobs_stand_in(const Spread *spread);
IngotError *jobs_adopt(const Spread *spread);

IngotError *spread_run(Spreader *spreader, Build *build, const Incremental *incremental);

#endif
