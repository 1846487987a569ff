/* A segment: one immutable HDF5 file of row groups, with a directory of them. */
#ifndef LAKE_SEGMENT_H
#define LAKE_SEGMENT_H

#include "lake/codec.h"
#include "lake/store.h"

/* The int columns that a row group stores after the table's own. */
typedef enum {
    HIDDEN_ORIGIN,
    HIDDEN_ROW_ID,  /* NULL until the row is compacted: the ids of new rows run on from the first */
    HIDDEN_VERSION, /* likewise: new rows share one */
    HIDDEN_KEY_HASH, /* NULL without an index */
    HIDDEN_COUNT,
} Hidden;

IngotSchema *schema_with_hidden(const IngotSchema *schema);
IngotValue *schema_to_value(const IngotSchema *schema);
IngotError *schema_from_value(const IngotValue *columns, IngotSchema **schema);

typedef struct {
    IngotValue *reference; /* as the log has it: file, size, sha256, rows, directory */
    char *path;
    IngotStore *remote; /* NULL for a local file */
    pthread_mutex_t lock;
    /* Set by segment_load. */
    struct Directory *directory;
    IngotValue *index; /* the names of the columns of its key hashes, or NULL */
    IngotSchema *schema;
    uint32_t *checksums;
} Segment;

Segment *segment_new(const Store *store, const IngotValue *reference);
void segment_locate(Segment *segment, const Store *store); /* once it has its reference */
Segment *segment_ref(Segment *segment);
void segment_unref(Segment *segment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Segment, segment_unref)

const char *segment_file(const Segment *segment);
IngotError *segment_load(Segment *segment);
IngotError *segment_open(Segment *segment, ChunkSource *source); /* loads it too */
void chunk_source_close(ChunkSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChunkSource, chunk_source_close)
/* These tell an object store what is about to be read, so that it can join the ranges and fetch
 * them meanwhile: what segment_load needs, and a list of IngotRange. */
void segment_expect_directory(Segment *segment);
void segment_expect(const Segment *segment, const GArray *ranges);
void description_add_chunks(const IngotValue *description, GArray *ranges); /* of a column */
/* Of a loaded segment. Columns count on into the hidden ones. */
size_t segment_groups(const Segment *segment);
size_t segment_group_rows(const Segment *segment, size_t group);
const IngotValue *segment_column(const Segment *segment, size_t group, size_t column);
Sketch segment_sketch(const Segment *segment, size_t column);

/* Turns row groups into segments. Any thread may add; each encodes and writes for itself. */
typedef struct Packer Packer;

size_t packer_segment_bytes(void); /* at which a segment is full */
/* `index` names the columns of the key hash, and may be NULL. */
Packer *packer_new(Store *store, const char *folder, const IngotSchema *schema,
                   const IngotValue *index);
void packer_free(Packer *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packer, packer_free)
/* Makes one row group of `batches`, which have the schema with the hidden columns. `*segment` is
 * a new reference, which can be read after packer_flush. */
IngotError *packer_add(Packer *packer, const GPtrArray *batches, Segment **segment, size_t *group);
IngotError *packer_flush(Packer *packer);

/* A hash of each row of `columns` that never changes between releases, from 0 to 2^32 - 1. */
void key_hashes(const IngotColumn *const *columns, size_t count, int64_t *hashes);

#endif
