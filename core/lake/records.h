/* What the log holds. docs/lake-format.md describes it as it is stored. */
#ifndef LAKE_RECORDS_H
#define LAKE_RECORDS_H

#include "lake/record.h"

/* The version of an input that a table was last built from. A vacuum keeps it. */
typedef struct {
    char *key; /* its name */
    int64_t version;
    char *stamp;
} Consumed;

/* How a table was built. A table that was made by hand has none of it. */
typedef struct {
    char *pipeline;
    char *environment; /* empty for none; NULL in a lake of 0.1.0 */
    char *run_id;
    char *written_with; /* of a quarantine or companion, which has no more: the table it is for */

    /* Of a state that stands for a view, a layer or the policies, which has no more. A table that
     * was made by hand has here what it was made from. */
    IngotValue *declared;

    /* What its rows depend on */
    char *definition;        /* a digest of its stages and of what they used */
    char *fingerprint;       /* and of that with all the rest */
    Keyed inputs;            /* of Consumed */
    char *mends;             /* the stamp of the state that holds them */
    int64_t today;           /* if it reads the date */
    char *first_date;        /* the processing date that its definition's digest was made with */
    IngotValue *files;       /* by name: a digest of each file that its stages depend on */
    IngotValue *first_files; /* of a table of 0.1.0: those as first seen */
    IngotValue *revisions;   /* by stage */
    IngotValue *renamed;     /* names that have changed since those digests were made */

    /* What a recompute would lose */
    bool ingests;
    bool corrected;      /* by hand, with no record of it */
    bool patched;        /* by hand, on record */
    bool accepted;       /* it has rows of an earlier definition */
    bool irreproducible; /* or some that its inputs no longer give */
    IngotValue *missed;  /* by input: the last retired version that it has done without */

    /* What its stages do */
    bool keeps_history;
    bool overwritten;
    bool over_all_rows;
    bool gathers; /* its inputs' rows by key */
    char *description;
    char *load_type;
    char *quarantine;
    char *file_column; /* these three say where an ingested record stood */
    char *line_column;
    char *sheet_column;
    IngotValue *also_writes; /* these four list names */
    IngotValue *grain;
    IngotValue *load_stamps;
    IngotValue *run_times;
    IngotValue *stages;
    IngotValue *plugins;
    IngotValue *used; /* parameters, the time zone, keys and functions */
    bool masked;      /* `stages` or `used` lack a credential, so they cannot be run */
    IngotValue *parameter_types;
    IngotValue *lineage;  /* by column */
    IngotValue *columns;  /* likewise: its description and tests */
    IngotValue *measures; /* by name */

    /* The run that built it last */
    int64_t now;
    int64_t load; /* the first number that it had for deliveries, and how many */
    int64_t loads;
    int64_t next_load;
    bool fresh;         /* it went on from nothing */
    bool rebuilt;       /* by --rebuild */
    int64_t recomputed; /* the last version that was no sequel to the one before */
    int64_t undone;     /* and that followed from a restore or a withdrawal */
    int64_t restarted;  /* and from a drop or --rebuild, of it or of a table upstream */
    IngotValue *watermarks;
    IngotValue *counts; /* for the summary of a run that resumes it */
    IngotValue *upkeep; /* what analyses/incremental goes on from */
} Notes;

/* What an entry says besides names, columns and files. */
typedef struct {
    int64_t version;
    int64_t rows;
    int64_t inserted;
    int64_t updated;
    int64_t deleted;
    int64_t last_removal;
    int64_t next_row_id;
    int64_t retired; /* the last version whose rows were retired, or 0 */
    int64_t altered; /* and that renamed or dropped columns of the rows that stayed */
} TableNumbers;

/* A table as one commit left it. */
typedef struct {
    char *key; /* its name in lower case */
    char *name;
    char *operation;
    char *stamp;
    TableNumbers numbers;
    int64_t previous; /* the commit with its entry before this one, or 0 */
    bool new_version; /* else only its notes or its files changed */
    bool new_notes;
    bool dropped;
    bool earlier; /* it was saved by a failed run before the last */
    IngotValue *columns;
    IngotValue *index;
    IngotValue *renames;
    IngotValue *formerly;
    IngotValue *layout; /* or else: */
    IngotValue *layout_file;
    Notes notes;
} Entry;

/* Where a table's latest entry is. */
typedef struct {
    char *key;
    char *name;
    int64_t version;
    int64_t commit;
    bool dropped;
} Listing;

/* The entries up to commit `through` have lost their files, but for those that are `kept`. */
typedef struct {
    int64_t through;
    IngotValue *kept; /* by table: a list of commits */
} Vacuumed;

/* The latest commit of each kind, or 0. */
typedef struct {
    int64_t tables;
    int64_t tags;
    int64_t vacuum;
    int64_t clock_back; /* that is dated before its predecessor */
    IngotValue *runs;   /* by pipeline: its last that was published */
} Latest;

/* Each has all that is needed to open the lake as it then was. */
typedef struct {
    int64_t number;
    int64_t time;
    char *hash;     /* its own, which is not stored in it */
    char *previous; /* commit's */
    IngotValue *about;
    int64_t next_load;
    Latest last;
    Keyed catalog; /* of Listing: every table */
    Keyed tables;  /* of Entry: those that it changed */
    IngotValue *tags;
    Vacuumed vacuum;
} Commit;

/* The tables that failed runs have left to resume from. */
typedef struct {
    int64_t after; /* the last commit that had published any */
    int64_t head;  /* in an object store: the last commit that its writer knew */
    int64_t next_load;
    Keyed tables; /* of Entry */
} Saved;

extern const Shape CONSUMED, NOTES, ENTRY, LISTING, VACUUMED, LATEST, COMMIT, SAVED;
/* An entry's version, operation, rows, inserted, updated and deleted: for packing alone. */
extern const Shape ENTRY_COUNTS;

Notes notes_copy(const Notes *notes);
Notes notes_masked(const Notes *notes);           /* a copy as the log would hold it */
bool notes_equal(const Notes *a, const Notes *b); /* in the log */
void notes_clear(Notes *notes);
void saved_clear(Saved *saved);
void commit_free(Commit *commit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Notes, notes_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Saved, saved_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Commit, commit_free)

/* These never give NULL: what is not there is empty, with 0 for its version. */
const Listing *commit_listing(const Commit *commit, const char *key);
const Entry *entry_among(const Keyed *tables, const char *key);
const Consumed *notes_consumed(const Notes *notes, const char *table); /* in any letter case */

#endif
