/* What the files behind lake.h share. */
#ifndef LAKE_STATE_H
#define LAKE_STATE_H

#include "lake/lake.h"
#include "lake/locks.h"
#include "lake/log.h"
#include "lake/reached.h"
#include "lake/table.h"

#define SAVED_FILE "saved.run"

/* Tables are keyed by their name in lower case. */
struct Lake {
    Store *store;
    bool writable;
    int lock_file;        /* may be -1 */
    pthread_mutex_t lock; /* recursive */
    const Commit *head;   /* the last one; commit 0 is empty */
    const Commit *view;   /* the one that is read: the head, unless rewound */
    GHashTable *records;
    GHashTable *segments;
    GHashTable *committed; /* the tables of `view` that were asked for */
    GHashTable *staged;
    GHashTable *states; /* by owner: the keys of all that it may have; NULL until it is needed */
    Saved saved;        /* by the last runs, if they failed */
    bool saved_is_checked;
    int64_t next_load;
    char *unread;        /* the first failure to read a commit or a layout */
    Vacuumed unrecorded; /* by a vacuum that had no room for its commit */
    int64_t unrecorded_horizon;
};

bool is_name_part(const char *word);
bool is_state(const char *name);
char *owner_of(const char *key); /* the key of a state's table, or a table's own */
bool is_state_of(const char *key, const char *owner); /* or the owner itself */

Lake *lake_in_memory(void); /* with no commit, to stage tables in */

/* The commit stays in memory until the lake is closed. */
IngotError *state_commit(Lake *lake, int64_t number, const Commit **commit);
IngotError *state_vacuumed(Lake *lake, const Vacuumed **vacuumed);
void state_set_view(Lake *lake, const Commit *commit);

/* A table's latest entry as of a commit, which is empty if it had none; and the table that it
 * describes, or NULL. */
IngotError *state_entry(Lake *lake, const char *key, int64_t commit, const Entry **entry);
IngotError *state_table_at(Lake *lake, const char *key, int64_t commit, IngotTable **table);
/* As lake_table, and a dropped table too. */
IngotError *state_table(Lake *lake, const char *name, IngotTable **table);
IngotError *state_check_writable(const Lake *lake, const char *name);
void state_stage(Lake *lake, const IngotTable *table);
/* The next version, with no rows and no notes. */
IngotTable *table_emptied(const IngotTable *table, const char *operation);
void state_stage_dropped(Lake *lake, const IngotTable *table);
/* Whether that commit's entry of a table has lost its files. */
bool is_vacuumed(const Vacuumed *vacuumed, const char *key, int64_t commit);

/* commit.c */
void add_staged_entries(Lake *lake, Keyed *tables);
IngotError *add_entry_files(const Store *store, const Entry *entry, GHashTable *files);
/* The commit after the head, to which the caller may add tables, tags or a vacuum. */
Commit *commit_new(const Lake *lake, const IngotValue *about);
IngotError *commit_publish(Lake *lake, Commit *commit); /* consumed */

/* runs.c */
IngotError *saved_read(const Store *store, Saved *saved); /* whatever it came after */
IngotError *saved_recall(Lake *lake, Saved *saved);       /* it stays empty if it is out of date */
bool saved_is_ended_by(const Store *store, const Saved *saved, const Commit *commit);
IngotError *commit_killed_run(Lake *lake);
void end_announcement(Lake *lake);

/* history.c: the last commit up to `high` whose time, or with `key` whose version of that table, is
 * at most `limit`. */
IngotError *search_commits(Lake *lake, const char *key, int64_t limit, int64_t high,
                           int64_t *commit);

/* A table's place in that commit's catalog, under the name that it had then. */
const Listing *table_listing(const IngotTable *table, const Commit *commit);

/* times.c */
typedef enum {
    DATING_LIKELY, /* for reading */
    DATING_SURE,   /* for removing: where dates disagree, the earliest commit that it may be */
} Dating;

/* The last commit at or before that time, or 0. */
IngotError *commit_at_time(Lake *lake, int64_t micros, Dating dating, int64_t *commit);

/* release.c */
typedef struct {
    Vacuumed vacuumed;
    GHashTable *live;     /* the names, without their folders, of the files that stay */
    IngotValue *versions; /* how many go, by table */
    bool releases;        /* any entry */
} Release;

/* What a vacuum lets go of, if `horizon` is the oldest commit that stays whole. */
IngotError *release_plan(Lake *lake, int64_t horizon, Release *release);
void release_clear(Release *release);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Release, release_clear)

/* Sets `unrecorded`, if the mark tells of a vacuum that the log lacks. */
IngotError *vacuum_recall(Lake *lake, Reached reached);

#endif
