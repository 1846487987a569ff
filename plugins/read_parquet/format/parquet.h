/* The Parquet format, for the stages that read or write it. It knows files, columns and batches,
 * and nothing of pipelines. ../rules.am says how a plugin links it.
 *
 *   reading   footer.c, schema.c → reader.c → pages.c → decoding.c, values.c
 *   writing   writer.c → shred.c → chunk.c → dictionary.c, encoding.c
 *   both      thrift.c, codecs.c
 *
 * Errors do not name the file: the caller does. */
#ifndef PARQUET_H
#define PARQUET_H

#include <ingot/autoptr.h>
#include <ingot/kit/faults.h>
#include <ingot/kit/objects.h>
#include <ingot/nested.h>

/* ---- A file's footer ---- */

/* A column, or a part of a nested one. */
typedef struct ParquetField {
    const char *name; /* as the file spells it */
    bool has_id;
    int32_t id;
    IngotType type;
    const char *fault; /* why it has no `type` and cannot be read, or NULL */
    /* As the type's children, whichever layout the file has for lists and maps. */
    const struct ParquetField *const *children;
    size_t count;
} ParquetField;

/* Workers may share one. */
typedef struct ParquetFile ParquetFile;

IngotError *parquet_open(const IngotFile *source, ParquetFile **result);
void parquet_close(ParquetFile *file);

const ParquetField *parquet_root(const ParquetFile *file); /* its children are the columns */
size_t parquet_groups(const ParquetFile *file);
/* The rows before that row group; with the number of groups, all of them. */
uint64_t parquet_rows_before(const ParquetFile *file, size_t group);
/* Whether the footer shows that the column holds nothing but NULL. */
bool parquet_is_all_null(const ParquetFile *file, size_t column);
const char *parquet_property(const ParquetFile *file, const char *key); /* or NULL */

/* ---- Reading a row group ---- */

typedef struct {
    const IngotZone *zone; /* of timestamps that have none; NULL is UTC */
    bool truncates_nanoseconds;
} ParquetReadOptions;

typedef struct ParquetReader ParquetReader;

/* `columns` are places among the root's children, with no `fault`. No other is read. */
ParquetReader *parquet_reader_new(const ParquetFile *file, size_t group, const size_t *columns,
                                  size_t count, ParquetReadOptions options);
/* The next rows, at most `most`, or NULL after the last. The batch has those columns in that order.
 * `*before` is the number of the file's rows that precede it. */
IngotError *parquet_read(ParquetReader *reader, size_t most, IngotBatch **batch, uint64_t *before);
void parquet_reader_free(ParquetReader *reader);

/* ---- Writing a file ---- */

/* By their numbers in the format. */
typedef enum {
    PARQUET_UNCOMPRESSED,
    PARQUET_SNAPPY,
    PARQUET_GZIP,
    PARQUET_LZO, /* refused */
    PARQUET_BROTLI,
    PARQUET_HADOOP_LZ4, /* only read */
    PARQUET_ZSTD,
    PARQUET_LZ4,
} ParquetCodec;

typedef struct {
    ParquetCodec codec;
    size_t threads; /* that it may start to encode row groups; below 2, the caller's does that */
    const char *const *properties; /* keys and values in turn, and then NULL; may be NULL */
    bool has_int32;                /* a decimal(9,0) stands for a plain integer of 32 bits */
} ParquetWriteOptions;

/* Of a column that is not nested. The bounds have one row. They are NULL if it holds no value, or a
 * NaN. */
typedef struct {
    uint64_t nulls;
    IngotColumn *least, *most;
    bool has_nan;
} ParquetBounds;

typedef struct ParquetWriter ParquetWriter;

/* `descriptor` is an empty file, which the caller syncs and closes. Its bytes do not depend on the
 * number of threads. */
ParquetWriter *parquet_writer_new(int descriptor, const IngotSchema *schema,
                                  ParquetWriteOptions options);
IngotError *parquet_write(ParquetWriter *writer, const IngotBatch *batch);
IngotError *parquet_writer_finish(ParquetWriter *writer);
uint64_t parquet_writer_bytes(const ParquetWriter *writer); /* in the file so far */
/* Once it is finished; NULL for a nested column. */
const ParquetBounds *parquet_writer_bounds(const ParquetWriter *writer, size_t column);
void parquet_writer_free(ParquetWriter *writer);

/* ---- Hive's folders, such as day=2025-01-01 ---- */

/* Adds that folder's name and a slash. */
void parquet_folder_spell(GString *path, const char *name, const IngotColumn *column, size_t row);
/* False for any other folder. Both results are for g_free, and `*value` is NULL for a NULL. */
bool parquet_folder_parse(const char *folder, char **name, char **value);
/* Followed by a column's name: the property in which write_parquet gives such a column's type. */
#define PARQUET_FOLDER_TYPE "ingot.partition."

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParquetFile, parquet_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParquetReader, parquet_reader_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParquetWriter, parquet_writer_free)

#endif
