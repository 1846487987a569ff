/* What the files that read share.
 *
 * A leaf of the schema is stored as *entries*. Each has a repetition level, which says at what
 * depth of lists it starts a new element, and a definition level, which counts its ancestors,
 * itself included, that might be NULL or empty and are not. Only entries at the highest have a
 * value. */
#ifndef PARQUET_READING_H
#define PARQUET_READING_H

#include "codecs.h"
#include "spec.h"
#include "thrift.h"

#include <ingot/kit/time.h>

#define MOST_PAGE_BYTES                                                                            \
    ((size_t)256 << 20) /* also of a footer, and of a column's text in a batch */

/* How a leaf's values become a column. */
typedef enum {
    AS_BOOLEAN,
    AS_INTEGER, /* an int, a decimal or a date, from either size */
    AS_BIG_ENDIAN,
    AS_FLOATING,
    AS_TIMESTAMP,
    AS_TIME,
    AS_TEXT,
    AS_BINARY,
    AS_UUID,
    AS_NULL,
} Conversion;

typedef struct {
    ParquetField public;
    /* An entry starts one of this field's values if its levels are at most `repeats` and at least
     * `exists`. From `defined` on that is not NULL, and above it a list has elements. */
    uint32_t repeats, exists, defined;
    size_t first_leaf, leaves;
    /* Of a leaf: */
    Physical physical;
    size_t width; /* of a plain value; 0 if that varies */
    Conversion conversion;
    Unit unit;
    bool is_unsigned, is_local;
    bool is_julian;   /* its early days are in Spark's legacy calendar */
    bool is_from_utc; /* Spark says that it wrote them in that zone */
} Node;

typedef struct {
    uint64_t start, bytes, plain_bytes, entries;
    ParquetCodec codec;
    bool is_all_null;
} Chunk;

struct ParquetFile {
    int descriptor;
    IngotFile object;  /* in its place, if this has a `store` */
    uint64_t data_end; /* where the footer starts */
    const Node *root;
    GPtrArray *leaves; /* of Node */
    GArray *chunks;    /* of Chunk, by group and leaf */
    GArray *starts;    /* of uint64_t: for parquet_rows_before */
    GHashTable *properties;
    GPtrArray *blocks; /* for g_free */
    GStringChunk *texts;
};

/* footer.c */
IngotError *damaged(const char *what);
/* `ranges` is NULL for a local file. */
IngotError *read_at(const ParquetFile *file, IngotRanges *ranges, uint64_t start, size_t bytes,
                    Buffer *out);

static inline const Chunk *chunk_of(const ParquetFile *file, size_t group, size_t leaf)
{
    return &g_array_index(file->chunks, Chunk, group * file->leaves->len + leaf);
}

/* schema.c */
IngotError *schema_read(ParquetFile *file, ThriftValue elements);

/* decoding.c */
/* Levels, codes or booleans, as runs that repeat one number or pack several. */
typedef struct {
    Span rest;
    unsigned width;
    uint64_t left; /* in this run */
    uint32_t repeated;
    const uint8_t *packed; /* NULL in a run that repeats */
    uint64_t taken;        /* of those */
    bool is_legacy;        /* packed from the highest bit down */
} Runs;

Runs runs_packed(Span bytes, unsigned width);
bool runs_read(Runs *runs, uint32_t *out, size_t count);
/* Passes over so many numbers, if one run repeats `value` for all of them. */
bool runs_skip(Runs *runs, uint32_t value, size_t count);
/* Turns up to `most` values of another encoding into plain ones. */
IngotError *decode_to_plain(const Node *leaf, int64_t encoding, Span values, size_t most,
                            Buffer *plain);

/* values.c */
/* Takes `count` plain values, as the first of a column's `rows`. The others are left unset. */
IngotError *values_read(const Node *leaf, const ParquetReadOptions *options, Span *plain,
                        size_t count, size_t rows, IngotColumn **column);

/* pages.c */
/* One leaf of one row group. */
typedef struct {
    const ParquetFile *file;
    const Node *leaf;
    const Chunk *chunk;
    const ParquetReadOptions *options;
    Codecs *codecs;
    IngotRanges *ranges;     /* of an object's chunk */
    uint64_t offset, unread; /* the next page, and the entries from there on */
    Buffer stored, unpacked, decoded;
    IngotColumn *dictionary;
    size_t codes;   /* its rows, without the NULL that may have been added */
    size_t longest; /* of its texts */

    /* Of the current page: */
    size_t left; /* entries */
    Runs repetition, definition, numbers;
    bool is_coded;
    Span plain;
    Buffer ahead; /* repetition levels, from `ahead_at` on, of entries that are still to take */
    size_t ahead_at;

    /* Of the entries last read, as uint32_t. A column that is not nested keeps none. */
    Buffer repetitions, definitions;
} Cursor;

/* Loads the next page, if the last is used up and there is one. */
IngotError *cursor_fill(Cursor *cursor);
/* The leaf's values in the next rows. */
IngotError *cursor_read(Cursor *cursor, size_t rows, bool is_nested, IngotColumn **column);
void cursor_clear(Cursor *cursor);

#endif
