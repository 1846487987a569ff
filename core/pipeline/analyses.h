/* What the runtime asks of the analyses, which it knows only by the hooks in its Parts. Without
 * them, tables are recomputed and `conserve` is refused. */
#ifndef PIPELINE_ANALYSES_H
#define PIPELINE_ANALYSES_H

#include "pipeline/session.h"

/* The ways to compute a table that is written whole, or a check, in the order of trying. */
typedef enum {
    INCREMENTAL_CHANGES, /* the inputs' changes are applied */
    INCREMENTAL_AFRESH,  /* it is computed whole, with states to apply later changes to */
    INCREMENTAL_LATER,   /* it is computed as written, and needs no state */
    INCREMENTAL_NONE,
} IncrementalWay;

typedef struct {
    IncrementalWay way;
    const Notes *before; /* the notes of the last build; empty if they do not count */
    Notes *notes;        /* of this one, with its inputs */
    const char *why;     /* the changes were not applied this time, or not to every state */
    bool in_place;       /* the table keeps those of its rows that are the same */
} Incremental;

typedef struct Judge {
    /* Gives observers to a graph of the table, before it is prepared. What they find in all its
     * passes is in `table->findings`, until `forget` frees it. `check` may then fail the table. */
    IngotError *(*observe)(Table *table, Graph *graph);
    IngotError *(*check)(Table *table);
    void (*forget)(Table *table);
    /* The findings, or NULL, for the same table of another process to add to its own. */
    IngotValue *(*leave)(const Table *table);
    void (*adopt)(Table *table, const IngotValue *findings);
} Judge;

typedef struct Rewriter {
    /* May give a prepared graph to run in place of the build's, in the first way that applies from
     * `way` on. `store` is ingot_bind_store in such a graph. `note` adds to the notes what the
     * next build goes on from, once the writers are finished. */
    IngotError *(*rewrite)(Build *build, Incremental *incremental, Graph **graph);
    IngotError *(*store)(IngotBind *bind, IngotNode **node);
    IngotError *(*note)(const Build *build, const Incremental *incremental);
} Rewriter;

/* The start of what runs a table's passes in place of build_run. */
typedef struct Spreader {
    IngotError *(*run)(struct Spreader *spreader, Build *build, const Incremental *incremental);
} Spreader;

IngotError *analyses_run(Build *build, const Incremental *incremental);
IngotError *analyses_observe(Table *table, Graph *graph);
IngotError *analyses_judge(Table *table);
void analyses_forget(Table *table);

/* What a pass needs of `before`. */
Pass incremental_pass(const Incremental *incremental, Pass pass);
IngotError *incremental_prepare(Build *build, Incremental *incremental);
/* After an error: whether there is another way to try, on a new build. */
bool incremental_gives_way(Incremental *incremental);
IngotError *incremental_finish(Build *build, const Incremental *incremental);

#endif
