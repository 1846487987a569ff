/* What a table has loaded of a Delta table, and what it must do to catch up.
 *
 *   steps.c     cuts the way to the latest version into steps, one for each commit
 *   position.c  the files that the table has, and the version
 *   known.c     their rows, so that one which moves to another file stays the row that it was */
#ifndef READ_DELTA_POSITION_H
#define READ_DELTA_POSITION_H

#include "format/delta.h"

/* ---- steps.c ---- */

/* One delivery. */
typedef struct {
    int64_t version;   /* that it leads to */
    GHashTable *gone;  /* a set of files, by delta_key */
    GHashTable *added; /* `add` actions, likewise */
    bool must_add_up;  /* it is the last commit, which may be half written, and changes no data */
} Step;

/* From `files`, whose keys are those at `version`. There is at least one. */
IngotError *steps_find(GHashTable *files, int64_t version, const DeltaSnapshot *snapshot,
                       GPtrArray **result);
/* The one step in which all of them go, and all of the snapshot's come. */
GPtrArray *steps_anew(GHashTable *files, const DeltaSnapshot *snapshot);

/* ---- position.c ---- */

typedef struct {
    const IngotValue *add;
    int64_t number; /* which no other file of the table has had */
    size_t delivery;
} Load;

typedef struct {
    IngotValue *table;          /* its id, version and columns; NULL at first */
    GHashTable *files;          /* their numbers, by delta_key */
    int64_t steps, last_number; /* so far */
    int64_t whole_load; /* of a table that is overwritten: the origin below its rows'; else 0 */
    /* Of the steps that this pass takes: */
    GArray *gone;  /* the files' numbers */
    GArray *loads; /* oldest first */
    bool has_moved;
} Position;

/* It lives as long as the plan. */
IngotError *position_recall(IngotBind *bind, Position **result);
/* Whether that is another table than the one that was loaded, or an earlier version of it. */
bool position_is_foreign(const Position *position, const DeltaSnapshot *snapshot);
bool position_keeps_columns(const Position *position, const DeltaSnapshot *snapshot);
void position_take(Position *position, const DeltaSnapshot *snapshot, const Step *step,
                   size_t delivery);
IngotError *position_remember(IngotWork *work, const Position *position, int64_t whole_load);

/* ---- known.c ---- */

/* The state that has each loaded row's present file, digest and origin. */
typedef struct Known Known;

IngotError *known_open(IngotWork *work, Known **result); /* NULL in a query */
void known_free(Known *known);
void known_clear(Known *known);
/* Takes the rows of these files out. They wait to be found in others. */
IngotError *known_release(Known *known, const GArray *numbers);
/* Offers a batch of a file that has come. known_pair then marks in `found` the rows that equal
 * waiting ones, which move there. */
IngotError *known_offer(Known *known, const DeltaFile *file, int64_t number,
                        const IngotBatch *batch, uint64_t before, DeltaMarks *found);
IngotError *known_pair(Known *known);
const GArray *known_missing(const Known *known); /* the origins of those that were not found */
/* Adds new rows. `origins` is consumed. Tasks may call it side by side. */
IngotError *known_add(Known *known, size_t task, const DeltaFile *file, int64_t number,
                      const IngotBatch *batch, IngotColumn *origins, const DeltaMarks *skipped,
                      uint64_t before);

#endif
