/* Delta Lake's format, by its PROTOCOL.md, for read_delta and write_delta. `folder` is always the
 * table's, and errors name the file that is at fault. */
#ifndef DELTA_H
#define DELTA_H

#include "../../read_parquet/format/parquet.h"

#include <ingot/host/documents.h>
#include <inttypes.h>

#define DELTA_LOG "_delta_log"
#define DELTA_MAPPING "delta.columnMapping."
#define DELTA_VERSION "%020" PRId64

/* ---- files.c ---- */

/* The option `path`, as an absolute path or a URL with no slash at its end. */
IngotError *delta_bind_folder(IngotBind *bind, const char **folder);
/* A path of the log, which is a URI, as a file's name. For g_free; NULL unless it is valid. */
char *delta_unescape(const char *uri);
/* The path of a regular file, which must be inside the table even when links are followed. */
IngotError *delta_find(const char *folder, const char *name, char **path, int64_t *bytes);
/* Whether the error, which may be NULL, says that a file is not there. Then it is cleared. */
bool delta_is_missing(IngotError **error);
IngotError *delta_open_parquet(const char *path, int64_t bytes, ParquetFile **file);
/* What is in a folder, which may be missing. */
IngotError *delta_names(const char *folder, GPtrArray **names);

/* ---- json.c ---- */

/* Numbers that are no ints become text. Text with a zero byte becomes an empty list. */
IngotError *delta_parse(const char *json, size_t length, IngotValue **value);
/* That member, unless it is missing or null: a checkpoint spells out what a commit leaves out. */
const IngotValue *delta_get(const IngotValue *map, const char *key);

/* ---- log.c ---- */

typedef struct {
    int64_t version;    /* the latest; -1 if there is none */
    int64_t checkpoint; /* the latest whole one; likewise */
    GPtrArray *parts;   /* its files' names */
} DeltaListing;

IngotError *delta_list(const char *folder, DeltaListing *listing);
void delta_listing_clear(DeltaListing *listing);

/* `kind` is such as "add". */
typedef IngotError *(*DeltaVisit)(const char *kind, const IngotValue *action, void *context);

char *delta_commit_path(const char *folder, int64_t version);
IngotError *delta_visit_commit(const char *folder, int64_t version, DeltaVisit visit,
                               void *context);
IngotError *delta_visit_checkpoint(const char *folder, const DeltaListing *listing,
                                   bool wants_removes, DeltaVisit visit, void *context);

/* ---- schema.c ---- */

typedef struct DeltaField {
    char *name;
    char *physical; /* in data files and partition values */
    int64_t id;     /* under column mapping; else 0 */
    bool is_by_id;  /* data files know it by that instead */
    IngotType type;
    bool is_local;       /* it is a timestamp with no zone */
    bool has_times;      /* it holds timestamps of either kind */
    bool is_partition;   /* data files need not have it */
    GPtrArray *children; /* as the type's */
} DeltaField;

/* The root's children are the columns. */
IngotError *delta_schema_read(const IngotValue *metadata, bool may_map, DeltaField **root);
void delta_field_free(DeltaField *field);
char *delta_schema_spell(const IngotSchema *schema); /* a `schemaString` */

/* ---- snapshot.c ---- */

/* A table as of its latest version. Actions are as the log has them. */
typedef struct {
    char *folder;
    int64_t version, checkpoint; /* as in DeltaListing */
    IngotValue *protocol, *metadata;
    DeltaField *root;
    GHashTable *adds;         /* by delta_key */
    GHashTable *removes;      /* likewise */
    GHashTable *transactions; /* by application */
    bool is_whole;            /* else it has no `removes`, and no statistics */
} DeltaSnapshot;

/* Fails for a feature that reading lacks. Where there is no table, the version is -1. */
IngotError *delta_snapshot_load(const char *folder, bool is_whole, DeltaSnapshot **result);
void delta_snapshot_free(DeltaSnapshot *snapshot);
bool delta_has_feature(const DeltaSnapshot *snapshot, const char *feature); /* for readers */
/* Of an `add` or `remove`: its file and deletion vector. For g_free. */
char *delta_key(const IngotValue *action);
bool delta_changes_data(const IngotValue *action); /* as those of OPTIMIZE do not */
/* For g_ptr_array_sort: actions by their files' times, and then their names. */
int delta_by_age(const void *a, const void *b);
GPtrArray *delta_actions(GHashTable *actions); /* borrowed, and in that order */

/* ---- vectors.c ---- */

/* Some of a file's rows. */
typedef struct {
    uint64_t rows, count;
    uint8_t *bits; /* NULL while there is none */
} DeltaMarks;

static inline bool delta_is_marked(const DeltaMarks *marks, uint64_t row)
{
    return marks->bits && ingot_bit(marks->bits, row);
}

void delta_mark(DeltaMarks *marks, uint64_t row);
void delta_marks_clear(DeltaMarks *marks);
/* Those rows of a batch that are marked, or are not. `before` rows precede it. */
IngotBatch *delta_marks_take(const DeltaMarks *marks, bool marked, const IngotBatch *batch,
                             uint64_t before);

/* Marks the rows of a `deletionVector`. */
IngotError *delta_vector_read(const char *folder, const IngotValue *vector, DeltaMarks *marks);
/* A vector's file: its content, its name in the table, and its `deletionVector`. */
GByteArray *delta_vector_write(const DeltaMarks *marks, const char *subfolder, char **name,
                               IngotValue **vector);

/* ---- rows.c ---- */

/* The data file of an `add`. */
typedef struct {
    const DeltaField *root;
    const IngotValue *add;
    char *name;
    ParquetFile *file;
    DeltaMarks deleted;
} DeltaFile;

IngotError *delta_file_open(const char *folder, const DeltaField *root, const IngotValue *add,
                            DeltaFile *file);
void delta_file_clear(DeltaFile *file);

typedef struct {
    const IngotSchema *schema; /* of the batches, which start with the table's columns */
    const bool *is_wanted;     /* for each of those; NULL for all */
    const IngotZone *zone;     /* of timestamps that have none */
    size_t batch_rows;
    /* Gets deleted rows too, and may set further columns. */
    IngotError *(*visit)(const DeltaFile *file, IngotBatch *batch, uint64_t before, void *context);
    void *context;
} DeltaScan;

/* Reads the row groups from `first` to before `end`, or to the last. */
IngotError *delta_file_read(const DeltaFile *file, size_t first, size_t end, const DeltaScan *scan);

/* ---- digests.c ---- */

__extension__ typedef unsigned __int128 DeltaDigest;

/* What stands for each row's values in the columns of `root`, with which the batch starts. A column
 * that is NULL makes no difference. For ingot_free. */
DeltaDigest *delta_digests(const DeltaField *root, const IngotBatch *batch);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeltaListing, delta_listing_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeltaMarks, delta_marks_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeltaFile, delta_file_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeltaField, delta_field_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeltaSnapshot, delta_snapshot_free)

#endif
