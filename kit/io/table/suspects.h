/* What reconcile.c finds, and verdicts.c goes by. */
#ifndef KIT_TABLE_SUSPECTS_H
#define KIT_TABLE_SUSPECTS_H

#include "ledger.h"

typedef struct {
    int64_t line, place;
    Look look;
    char *label;      /* NULL if it has only figures */
    bool starts_run;  /* a run is suspects with no row between them */
    bool follows_gap; /* or a header, or it is the first record */
    bool precedes_gap;
    Proof proof;
    bool is_slight;    /* it has no label, and only single digits, which agree by chance */
    bool is_dated;     /* it lacks only the key */
    bool is_entry;     /* its run balances the one row above it, as in a journal */
    bool is_row;       /* by the running balance */
    bool may_be_total; /* though it looks only possible */
    bool may_be_row;   /* its proof is one that a posting may have, and nothing bears it out */
    bool spans_file;   /* by all the rows above it, which chance seldom does */

    /* For a message: */
    char *figure; /* one that did not reconcile, as it is spelt */
    IngotWide sum;
    bool is_above_rows;
} Suspect;

/* `odd` rows lack an anchor, and are no suspects. */
void give_verdicts(IngotPostings *postings, Suspect *suspects, size_t count, uint64_t rows,
                   size_t odd);

#endif
