/* What a run owes to the outside. The rows that a stage is to publish are a parcel, which is kept
 * in the lake's outbox from before the commit until `publish` has succeeded. */
#ifndef PIPELINE_OUTBOX_H
#define PIPELINE_OUTBOX_H

#include "pipeline/session.h"

/* outbox.c, in the order of a run */

/* Publishes what earlier runs owe. A table for which that fails gets `unpublished`, and the run
 * goes on. It stops at a parcel that is damaged, or whose stage is gone. */
IngotError *outbox_catch_up(Session *session);
/* Before a build runs: gives each of its stages that publish a parcel. */
void outbox_watch(Build *build, const char *fingerprint);
IngotError *outbox_store(Session *session);
/* Calls `publish`, and sets `unpublished` where that fails. */
void outbox_publish(Table *table, bool committed);

/* parcel.c */

#define KEY_DIGITS 32

/* Whose rows a parcel holds. The texts last as long as the run. */
typedef struct {
    const char *pipeline;
    const char *run_id;
    const char *table;
    const char *stage;
    int64_t use;      /* among the table's stages of that name, from 0 */
    const char *date; /* the processing date, or NULL */
    const char *key;
} Label;

typedef struct {
    Label label;
    const IngotNode *stage;    /* as it was written */
    const IngotSchema *schema; /* of the rows; NULL where they are not kept */
    IngotValue *uses;          /* of that stage, as uses_in gave them */
    IngotSpool *rows;
    char *path;        /* once it is stored */
    GMappedFile *file; /* if it was opened */
} Parcel;

Parcel *parcel_new(const Label *label);
void parcel_free(Parcel *parcel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parcel, parcel_free)
/* Adds the rows and their origins to a digest, however they are cut into batches. */
IngotError *parcel_digest(const Parcel *parcel, GChecksum *digest, bool *all_have_origins);
IngotError *parcel_write(const Store *store, const Parcel *parcel);
IngotError *parcel_open(const Store *store, const char *path, Parcel **parcel);
/* Starts an empty graph with a source of the stored rows. */
IngotError *parcel_bind_rows(const Parcel *parcel, Graph *graph);

#endif
