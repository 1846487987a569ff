/* The lake: a log of commits over immutable table segments. Every call is safe from any thread. */
#ifndef LAKE_LAKE_H
#define LAKE_LAKE_H

#include "lake/ids.h"
#include "lake/records.h"
#include "lake/store.h"
#include <ingot/host/documents.h>
#include <ingot/host/shorthand.h>

/* A lake as of one commit, with the changes that its writer has staged on top.
 *
 * A table is named `layer.table`, in any letter case. A stage's state is the table
 * `layer.table.state`, which listings leave out. */
typedef struct Lake Lake;

/* How the format marks the name of a state that no recompute or restore takes back. */
#define LASTING_STATE "kept_"

typedef enum {
    LAKE_READ,  /* never waits or writes; a missing folder is an empty lake */
    LAKE_WRITE, /* creates the folder, and waits for another writer, saying so */
    LAKE_TIDY,  /* the same, but opening writes no byte, so it works on a full disk */
} LakeAccess;

IngotError *lake_open(const char *path, LakeAccess access, Lake **lake);
/* Lets a reader stage tables, in files in that folder. It announces, saves and commits nothing. */
void lake_rehearse(Lake *lake, const char *scratch);
void lake_close(Lake *lake); /* removes files that were neither committed nor saved */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lake, lake_close)

/* What another process needs to open the lake as it is staged now. That one may add files, and
 * must commit nothing. */
IngotError *lake_share(Lake *lake, IngotValue **shared);
IngotError *lake_join(IngotValue *shared, Lake **lake); /* takes its trees */

/* A reader gives up its lock, and takes it again. It may go on only if it is still the `latest`. */
void lake_pause(Lake *lake);
IngotError *lake_unpause(Lake *lake, bool *latest);

/* Fails once a commit or a layout could not be read. A caller may have taken that for a table or a
 * version that is not there, so nothing is published or saved from then on. */
IngotError *lake_check_reads(Lake *lake);

/* Whether there is anything at a lake's path, or with `inside` that folder in it. It fails where
 * that is lost and the files of tables are there. */
IngotError *lake_exists(const char *path, const char *inside, bool *exists);

const char *lake_path(const Lake *lake);
Store *lake_store(const Lake *lake);
int64_t lake_head(const Lake *lake); /* commits count from 1; 0 when there is none */

/* Moves a reader to an earlier state: a tag, a commit's number or hash, or a time. */
IngotError *lake_rewind(Lake *lake, const char *at);
/* The commit that lake_rewind would move to. */
IngotError *lake_find_commit(Lake *lake, const char *at, int64_t *commit);
/* Moves a reader to what the last failed run would have published. */
IngotError *lake_show_saved(Lake *lake);

GStrv lake_table_names(Lake *lake, bool with_states);         /* sorted */
GStrv lake_state_names(Lake *lake, const char *table);        /* likewise */
IngotError *lake_unknown_table(Lake *lake, const char *name); /* suggests the nearest */
/* The latest version, staged or committed; `*table` is NULL if there is none. */
IngotError *lake_table(Lake *lake, const char *name, IngotTable **table);
IngotError *lake_table_committed(Lake *lake, const char *name, IngotTable **table); /* or NULL */
IngotError *lake_table_version(Lake *lake, const char *name, int64_t version, IngotTable **table);
IngotError *lake_table_at(Lake *lake, const char *name, int64_t micros, IngotTable **table);
IngotError *lake_table_at_commit(Lake *lake, const char *name, int64_t commit, IngotTable **table);
/* A table that is in no lake, at version 0; `rows` may be NULL. */
IngotTable *lake_table_in_memory(const char *name, const IngotSchema *schema,
                                 const IngotBatch *rows);

/* Differs between any two versions, staged ones too; compaction keeps it. */
const char *lake_table_stamp(const IngotTable *table);
/* The latest version that deleted or replaced rows, or 0. */
int64_t lake_table_last_removal(const IngotTable *table);
/* The latest version that a restore made, or that the note `undone` says followed from one. */
int64_t lake_table_undone(const IngotTable *table);
/* The id that its next row will get; 0 for NULL. */
int64_t lake_table_next_id(const IngotTable *table);
/* The word for its new version, or NULL if none is staged. */
const char *lake_table_staged_operation(const IngotTable *table);
/* The last version whose rows were retired, or 0. */
int64_t lake_table_retired(const IngotTable *table);
uint64_t lake_table_bytes(const IngotTable *table);
size_t lake_table_files(const IngotTable *table);
/* What lake_set_notes stored with it; they are empty if nothing was, or if `table` is NULL. */
const Notes *lake_table_notes(const IngotTable *table);
/* The names of the columns that it is indexed by, or NULL. */
const IngotValue *lake_table_index(const IngotTable *table);

typedef struct {
    int64_t inserted;
    int64_t updated;
    int64_t deleted;
} LakeCounts;

/* What its version changed, staged or committed. */
LakeCounts lake_table_counts(const IngotTable *table);

/* Starts on the latest version, which reads under `schema` from now on; with `replace`, on an empty
 * table. However often a table is written before a commit, that is one version. */
IngotError *lake_writer_new(Lake *lake, const char *name, const IngotSchema *schema, bool replace,
                            IngotWriter **writer);
/* Stages the writer's changes, if it has any, and compacts the table where that is due. A table
 * that is new, or has a new schema, has changed. The writer is consumed. */
IngotError *lake_writer_finish(IngotWriter *writer, const char *operation, bool *changed);
IngotError *lake_writer_take(const IngotBatch *batch,
                             void *writer); /* an IngotVisit that appends */
void lake_writer_discard(IngotWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotWriter, lake_writer_discard)
uint64_t lake_writer_nulls(const IngotWriter *writer, size_t column); /* appended so far */

/* For the writer of another process, on the same version, to adopt: it ends this one's rows, and
 * gives up their `files`. Adopted rows come first, in the order of the calls. */
IngotError *lake_writer_leave(IngotWriter *writer, IngotValue **left);
IngotError *lake_writer_adopt(IngotWriter *writer, const IngotValue *left);
void lake_writer_removed(const IngotWriter *writer, bool replaced, Ids *row_ids); /* not among it */

/* Stages a copy of the notes. They stay with the table until they are set again, and make no
 * version. */
IngotError *lake_set_notes(Lake *lake, const char *name, const Notes *notes);
IngotError *lake_drop(Lake *lake, const char *name); /* with its states; history stays */
/* Stages the table in full row groups with no deleted rows; its version stays. */
IngotError *lake_compact(Lake *lake, const char *name, bool *rewritten);
/* Takes back what is staged for a table and its states. */
void lake_unstage(Lake *lake, const char *name);

/* The first of `count` new load numbers, for origins. They count from 1, and are used up by the
 * next commit that publishes a table. */
int64_t lake_reserve_loads(Lake *lake, int64_t count);

/* The last commit from before that load. */
IngotError *lake_load_commit(Lake *lake, int64_t load, int64_t *commit);
/* The last commit at which that version was the table's latest. */
IngotError *lake_version_commit(Lake *lake, const char *name, int64_t version, int64_t *commit);

/* A borrowed map from names to commits, or NULL. */
IngotError *lake_tags(Lake *lake, const IngotValue **tags);
/* Each is a commit of its own. */
IngotError *lake_tag(Lake *lake, const char *name, int64_t commit);
IngotError *lake_untag(Lake *lake, const char *name);

/* The `about` of a commit that is no run: its `kind`, `status` and `user`. */
IngotValue *lake_about_new(const char *kind);
/* Syncs what is staged and publishes it as one commit, with `about` in its record. */
IngotError *lake_commit(Lake *lake, const IngotValue *about);
/* Publishes `about` alone, and saves what is staged for the next run to resume from. */
IngotError *lake_commit_failure(Lake *lake, const IngotValue *about);
/* Saves what is staged so far, so that a killed run resumes too. */
IngotError *lake_save(Lake *lake);
/* The notes saved with a table by a failed run, or NULL. Any later commit that publishes a table
 * ends what was saved. */
const Notes *lake_saved_notes(Lake *lake, const char *name);
/* Stages a table, with its states, as it was saved; nothing happens if it was not. */
IngotError *lake_resume(Lake *lake, const char *name);

/* Shows a run in progress to readers; each call replaces `about`, and a commit ends it. If the
 * writer dies, the next one commits that `about` with `killed: true`. */
IngotError *lake_announce(Lake *lake, const IngotValue *about);
/* The announced run, or NULL; with `killed: true` if its writer is gone. */
IngotError *lake_announced(Lake *lake, IngotValue **about);

IngotError *lake_read_commit(Lake *lake, int64_t number, Commit **commit);
/* As ingot_lake_read_commit gives it. */
IngotValue *commit_describe(const Commit *commit);
/* The `about` of a pipeline's last published run, borrowed until the lake is closed, or NULL. */
IngotError *lake_last_run(Lake *lake, const char *pipeline, const IngotValue **about);

/* A version of a table, with the commit that made it. */
typedef struct {
    int64_t commit;
    int64_t time;
    char *hash;
    IngotValue *about;
    Entry entry;
} TableVersion;

/* A table's versions after `since`, oldest first, as a list of those. */
IngotError *lake_history(Lake *lake, const char *name, int64_t since, GPtrArray **versions);

#endif
