/* The next version of a Delta table, while it is made:
 *
 *   write_delta.c  the stage, which decides how much of its input it needs
 *   compare.c      finds the rows that the table lacks, and those that it has too many
 *   data.c         writes data files and deletion vectors
 *   files.c        puts files in a folder or a store, and sweeps them up
 *   owner.c        whether the table is ours to write
 *   commit.c       the table's lock, and the commit
 *   checkpoint.c   checkpoints */
#ifndef WRITE_DELTA_DRAFT_H
#define WRITE_DELTA_DRAFT_H

#include "../read_delta/format/delta.h"

#include <errno.h>
#include <ingot/kit/export.h>

#define OWNERS "ingot:" /* and what ingot_bind_owner gives */
#define LOCK "_ingot.lock"
#define BATCH_ROWS 8192

typedef struct {
    const char *folder;
    const IngotSchema *schema;
    const char *owner; /* the pipeline's id in the table's transactions */
    bool takes_over, is_rebuilt, has_vectors;
    const char *bookmark; /* of the input, or NULL */
    int64_t appends_to;   /* the version that the input is to be added to; -1 if it is all rows */
} Plan;

typedef struct {
    const Plan *plan;
    size_t threads;
    int lock;
    DeltaSnapshot *table;
    int64_t own_version; /* the last that Ingot wrote; -1 if there is none */
    char *subfolder;     /* which has all the files of this version */
    size_t lost_files;   /* that the log has, and the folder does not */
    GHashTable *paths;   /* of the files that it has begun */
    bool is_committed;
    IngotValue *metadata; /* the next version's */
    DeltaField *root;     /* and its columns */
    GString *actions;
    /* The data file that is being written: */
    ParquetWriter *writer;
    int descriptor;
    char *name;
    const char *path;
    uint64_t rows, files;
} Draft;

static inline int64_t now_millis(void)
{
    return g_get_real_time() / 1000;
}

/* owner.c: loads the table, unless it is not this plan's to write. `*own_version` is as above. */
IngotError *load_own(const Plan *plan, DeltaSnapshot **table, int64_t *own_version);

/* commit.c */
/* The bookmark in the last commit that Ingot made, for g_free; NULL if none is found. */
char *last_bookmark(const char *folder, int64_t *version);
/* Whether each file is there, with its size. */
bool has_all_files(const char *folder);
IngotError *draft_open(const Plan *plan, Draft **result);
/* Whether the table's files can stay: each of its columns is one of the next version's. */
bool draft_keeps_columns(const Draft *draft);
void draft_act(Draft *draft, const char *kind, IngotValue *action); /* consumed */
IngotError *draft_commit(Draft *draft);
void draft_free(Draft *draft); /* with its files, unless it is committed */

/* files.c */
IngotError *file_create(const char *path, int *descriptor);
IngotError *file_finish(const char *path, int descriptor); /* syncs or uploads it */
/* Gives a new file of this version its path, which lasts as long as the draft, and its folder. */
IngotError *draft_add_path(Draft *draft, const char *name, const char **path);
/* Removes the files of this version that no commit will name. */
void draft_sweep(const Draft *draft);
/* Writes a file, whole and synced. */
IngotError *file_write(const char *path, const void *data, size_t size);

/* data.c */
IngotError *draft_add_rows(Draft *draft, const IngotBatch *batch);
void draft_remove_file(Draft *draft, const IngotValue *add);
/* Of that file, the rows that are `deleted` go, by a vector or a rewrite. */
IngotError *draft_remove_rows(Draft *draft, const DeltaFile *file);
IngotError *draft_finish(Draft *draft);

/* compare.c: makes the table's rows those of `rows`, and leaves in place those that it has. */
IngotError *draft_mirror(IngotWork *work, Draft *draft, IngotSpool *rows);

/* checkpoint.c */
IngotError *checkpoint_write(const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

#endif
