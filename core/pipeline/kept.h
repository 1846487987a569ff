/* What the runtime keeps beside a table, in states of its own that outlast a recompute. */
#ifndef PIPELINE_KEPT_H
#define PIPELINE_KEPT_H

#include "pipeline/changes.h"

/* target.c */

/* The build's writer of a state, by its full name. The caller holds the build's lock. */
IngotError *build_open_state(Build *build, const char *name, const IngotSchema *schema,
                             bool replaces, IngotWriter **writer);

/* `*state` is NULL if it was never written. */
IngotError *own_state(Lake *lake, const char *table, const char *name, IngotTable **state);
IngotError *own_state_writer(Lake *lake, const char *table, const char *name,
                             const IngotSchema *schema, bool replace, IngotWriter **writer);
IngotError *own_state_write(Lake *lake, const char *table, const char *name, const IngotBatch *rows,
                            bool replace);
IngotError *own_state_drop(Lake *lake, const char *table, const char *name);
/* The rows of every table's state of that name, or NULL. */
IngotError *own_states_read(Lake *lake, const char *name, IngotBatch **rows);

/* arrivals.c */

IngotError *arrivals_find(Lake *lake, const char *table, IngotTable **log);
/* Logs the table's rows with ids from `first_id` on. */
IngotError *arrivals_add(Lake *lake, const char *name, int64_t first_id, bool replace);
/* Takes out the rows with these origins, and all that have one of the keys. */
IngotError *arrivals_forget(Lake *lake, const char *name, const Ids *origins,
                            const IngotBatch *keys);

/* corrections.c */

typedef enum {
    CORRECTION_UPDATE,
    CORRECTION_DELETE,
    CORRECTION_INSERT,
} CorrectionKind;

/* One row that a statement changed. */
typedef struct {
    IngotRowRef was; /* of an insertion: as `is` */
    IngotRowRef is;  /* of a deletion: the row as the source sent it last */
    CorrectionKind kind;
    size_t width;      /* the columns that there were then */
    int64_t next_load; /* and the first load that came after it */
    bool waiting;      /* a recompute has still to come to its row */
    bool ended;        /* the source has won */
    bool told;         /* and a run has said so */
    size_t first;      /* of those that stood on its key when it was typed, from 1; 0 until a run */
} Correction;

/* A table's corrections, in the order in which they were typed. */
typedef struct {
    IngotSchema *schema; /* CORRECTION_COLUMNS of its own, then all that the table ever had */
    GPtrArray *batches;
    GArray *items;
} Corrections;

enum {
    CORRECTION_COLUMNS = 7
};

void corrections_clear(Corrections *corrections);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Corrections, corrections_clear)
IngotError *corrections_exist(Lake *lake, const char *table, bool *exist);
IngotError *corrections_drop(Lake *lake, const char *table);
/* As days_start, for those of a table that is to have `schema`. */
IngotError *corrections_start_days(const Session *session, const char *table,
                                   const IngotSchema *schema);
IngotError *corrections_read(Lake *lake, const IngotTable *table, Corrections *corrections);
IngotError *corrections_write(Lake *lake, const char *table, const Corrections *corrections);
/* The columns of `schema` that have these names. */
IngotSchema *columns_named_in(const IngotSchema *schema, const IngotValue *names);
/* Puts on record what a statement did to a table that a pipeline builds. */
IngotError *corrections_add(Lake *lake, const IngotTable *before, const IngotTable *after,
                            Notes *notes);

/* patch.c */

typedef struct {
    Table *table;
    const Build *build; /* that has just run, or the plan */
    int64_t first_id;   /* rows from this id on have just come from the source */
    bool anew;          /* they are the first of a recompute */
    bool last;          /* no more will come in this run */
    bool redefined;
} Patching;

/* Applies the table's corrections to those rows, and ends the ones that the source has overtaken.
 */
IngotError *patch_rows(const Patching *patching, bool *changed);

/* stamps.c */

/* The names of the columns that may differ when the source sends a row again as it was. */
IngotValue *stamp_columns(const Build *build, bool and_looked_up);

/* mends.c */

/* A cell of a rejected row that was changed by hand, or with no `column` the row's dismissal.
 * That of one part of a record is of PART_COLUMN, and has the part as `was`. */
typedef struct {
    int64_t origin;
    const char *column;
    const char *was;
    const char *is;
    const char *by;
    int64_t at;
} Mend;

typedef struct Mends {
    GArray *items; /* by origin, then as typed; none is of a row that was since withdrawn */
    Ids origins;
    IdSet set;
    GStringChunk *texts;
} Mends;

void mends_free(Mends *mends);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mends, mends_free)
IngotError *mends_find(Lake *lake, const char *table, IngotTable **state);
IngotError *mends_drop(Lake *lake, const char *table);
/* Those of one table, or with NULL of all. `*mends` is NULL if there are none. */
IngotError *mends_read(Lake *lake, const char *table, Mends **result);
const Mend *mends_of(const Mends *mends, int64_t origin, size_t *count);
/* Sets `_mend`, `_mended_by` and `_mended_at` in a map; a second mend is added to the first. */
void mend_describe(const Mend *mend, IngotValue *row);
#define MEND_COLUMNS "_mend, _mended_by, _mended_at timestamp"
bool mend_dismisses(const Mend *mend); /* the record, or a part of it */
/* Has the graph leave out the dismissed parts, and with `at_sources` read the mended records in
 * place of the stored ones. */
void mends_attach(const Mends *mends, Graph *graph, bool at_sources);
/* Puts on record what a statement did to the quarantine of `owner`. */
IngotError *mends_add(Session *session, const IngotTable *owner, const IngotTable *before,
                      const IngotTable *after);

/* loads.c */

/* Every withdrawal in the lake, as the columns first, last and load, that of its run; or NULL. */
IngotError *loads_withdrawn(Lake *lake, IngotBatch **rows);
IngotError *loads_note_withdrawals(const Build *build);

#endif
