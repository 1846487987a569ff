/* What a run does with each listed file. The rules are those of docs/deliveries.md:
 *
 *   judge.c    compares a file with what its name had, and holds back those that must wait
 *   bundles.c  finds the archives and partitions that were rewritten under other names
 *   copies.c   compares it with what other names had
 *   mirror.c   takes the place of both for a table that is overwritten
 *   record.c   stops at an open question, or takes rows back, and stores the versions
 *
 * All but the last work while the source binds, and change nothing. */
#ifndef KIT_FILES_DELIVERIES_H
#define KIT_FILES_DELIVERIES_H

#include "versions.h"

#include <ingot/hooks.h>
#include <ingot/outside.h>

#define ANY_ANSWER (INGOT_ANSWER_REPLACE | INGOT_ANSWER_ADD | INGOT_ANSWER_SKIP)

/* In the order of their options' choices. */
typedef enum {
    REWRITTEN_REPLACE,
    REWRITTEN_ADD,
    REWRITTEN_ASK
} Rewritten;

typedef enum {
    COPIES_LOAD,
    COPIES_SKIP,
    COPIES_ASK
} Copies;

typedef enum {
    TAKE_ALL,
    TAKE_LATEST,
    TAKE_ASK
} Take;

typedef enum {
    FILE_NEW,
    FILE_GROWN,
    FILE_REPLACES,
    FILE_UNCHANGED, /* but for its time */
    FILE_PASSED,    /* over, by --skip */
    FILE_GONE,      /* from a bundle that was rewritten */
} Verdict;

typedef enum {
    ASKS_NOTHING,
    ASKS_REWRITTEN,
    ASKS_ARCHIVE,   /* it has lost a loaded member */
    ASKS_PARTITION, /* it has lost a loaded file, and has a new one */
    ASKS_COPY,
    ASKS_OLD_COPY, /* of rows that were withdrawn */
    ASKS_DIVERGED, /* it was a copy, and is none now */
    ASKS_ORPHANED, /* it was a copy of a file that is being replaced */
    ASKS_RETURN,   /* to an older content, above a table that updates rows */
    ASKS_EMPTIED,
    ASKS_UNPLACED,
} Question;

/* A listed file that is not as it was last seen. */
typedef struct {
    Listed *listed;
    IngotFile file;
    Verdict verdict;
    IngotAnswer answer;
    Question question;
    const char *bundle;      /* the rewritten one that it is of, or NULL */
    bool is_reloaded;        /* as it was, by --replace */
    Version *earlier;        /* the last that was loaded under its name or in its place, or NULL */
    const Version *original; /* that it is a copy of, or NULL */
    Extent copied;
    bool skips_by_rule;    /* and by no answer */
    bool is_all_copy;      /* and skipped, so there is nothing to read */
    bool has_rows;         /* that its source has not rejected, once it is read */
    int64_t withdraws_own; /* stored rows go from this origin to the end of its load; or 0 */
    int64_t withdraws_original;
    Version version; /* to store; until the file is read, its tally is of what is passed over */
} Delivery;

typedef struct {
    IngotFiles public;
    IngotBind *bind;
    IngotDestination destination;
    bool is_text;
    bool is_typed;
    bool needs_local;
    bool has_parts;
    IngotRowReader reader;
    Rewritten rewritten;
    Copies copies;
    Take take;
    int64_t quiet;
    const char *time_column;

    IngotListing *listing;
    Versions *versions;
    GPtrArray *deliveries; /* by name */
    const Delivery *later; /* the first of those that must be left to another pass, or NULL */
    size_t taken;          /* by this binding */
    GArray *read;          /* of IngotFile: behind `public.files` */
    size_t read_count;     /* of those; the others are only looked at for their columns */
    const Listed *waiting; /* the first that must, or NULL */
    size_t held_back;      /* by that one */
    bool asks_take;
} Files;

/* judge.c */
IngotError *judge_files(Files *files);
bool is_as_seen(const Files *files, const Listed *listed);
/* Adds a delivery with the verdict FILE_UNCHANGED, or else FILE_NEW. */
IngotError *delivery_add(Files *files, Listed *listed, Delivery **result);
/* Takes the Listed from the first that must wait out of `changed`. */
IngotError *hold_back(Files *files, GPtrArray *changed);
/* For a name below the fixed folder. */
IngotAnswer answer_for(Files *files, const char *name, uint32_t fitting);
IngotAnswer delivery_answer(Files *files, const Listed *listed, uint32_t fitting);
/* Sets the verdict FILE_PASSED. */
IngotError *delivery_pass(Delivery *delivery);
/* Sets the verdict FILE_REPLACES, of `earlier`. */
IngotError *delivery_replace(Files *files, Delivery *delivery);
/* These set the verdicts FILE_NEW and FILE_UNCHANGED. */
void delivery_renew(Delivery *delivery);
void delivery_keep_as(Delivery *delivery, const Version *same);
bool delivery_takes_load(const Delivery *delivery);
bool delivery_is_read(const Files *files, const Delivery *delivery);

/* bundles.c */
IngotError *judge_bundles(Files *files);
bool is_in_bundle(const char *name, const char *bundle);

/* copies.c */
IngotError *find_copies(Files *files);

/* mirror.c */
IngotError *judge_mirror(Files *files);

/* places.c */
/* Finds the base of a loaded file whose version has none, if it had a load to itself. */
IngotError *find_base(IngotBind *bind, Listed *listed);

/* questions.c */
char *file_as_typed(const char *name); /* as a shell takes it */
/* The error for the first open question, if there is one. */
IngotError *ask_questions(const Files *files);

#endif
