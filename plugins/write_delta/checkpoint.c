/* A classic checkpoint: a row for each action that still counts, in the column of its kind. */
#include "draft.h"

#include <ingot/kit/nested.h>
#include <stdio.h>
#include <unistd.h>

/* Delta's default, for which VACUUM spares a removed file. */
#define TOMBSTONE_MILLIS (7 * INGOT_MICROS_PER_DAY / 1000)
#define ACTIONS_AT_ONCE 256

#define INT32 "decimal(9,0)"
#define TEXTS "map<string,string>"
#define FILE_FIELDS                                                                                \
    "path:string,partitionValues:" TEXTS ",size:int,dataChange:boolean,"                           \
    "deletionVector:struct<storageType:string,pathOrInlineDv:string,offset:" INT32                 \
    ",sizeInBytes:" INT32 ",cardinality:int>"

enum {
    PROTOCOL,
    METADATA,
    TRANSACTION,
    ADD,
    REMOVE,
    KINDS
};

static const struct {
    const char *name, *type;
} COLUMNS[KINDS] = {
    {"protocol", "struct<minReaderVersion:" INT32 ",minWriterVersion:" INT32
                 ",readerFeatures:array<string>,writerFeatures:array<string>>"},
    {"metaData", "struct<id:string,name:string,description:string,"
                 "format:struct<provider:string,options:" TEXTS ">,schemaString:string,"
                 "partitionColumns:array<string>,createdTime:int,configuration:" TEXTS ">"},
    {"txn", "struct<appId:string,version:int,lastUpdated:int>"},
    {"add", "struct<" FILE_FIELDS ",modificationTime:int,stats:string,tags:" TEXTS ">"},
    {"remove", "struct<" FILE_FIELDS ",deletionTimestamp:int,extendedFileMetadata:boolean>"}};

typedef struct {
    IngotSchema *schema;
    ParquetWriter *writer;
    size_t count;
} Checkpoint;

static IngotError *put_actions(Checkpoint *checkpoint, size_t kind, void *const *actions,
                               size_t count)
{
    g_autoptr(IngotNestedReader) reader = ingot_nested_reader_new(INGOT_JSON_FOREIGN, NULL);
    for (size_t done = 0; done < count;) {
        size_t rows = MIN(count - done, ACTIONS_AT_ONCE);
        g_autoptr(IngotBuilder) cells =
            ingot_builder_new(ingot_schema_type(checkpoint->schema, kind));
        for (size_t end = done + rows; done < end; done++) {
            g_autofree char *json = ingot_value_to_json(actions[done]);
            if (!ingot_nested_read(reader, json, strlen(json), cells)) {
                return ingot_error("its log has a `%s` that is not valid", COLUMNS[kind].name);
            }
        }
        g_autoptr(IngotBatch) batch = ingot_batch_new(checkpoint->schema, rows);
        ingot_batch_set(batch, kind, ingot_builder_finish(g_steal_pointer(&cells)));
        INGOT_TRY(parquet_write(checkpoint->writer, batch));
    }
    checkpoint->count += count;
    return NULL;
}

static IngotError *put_table(Checkpoint *checkpoint, const DeltaSnapshot *table)
{
    g_autoptr(GPtrArray) transactions = delta_actions(table->transactions);
    g_autoptr(GPtrArray) adds = delta_actions(table->adds);
    g_autoptr(GPtrArray) removes = delta_actions(table->removes);
    int64_t expired = now_millis() - TOMBSTONE_MILLIS;
    for (guint i = removes->len; i-- > 0;) {
        if (ingot_value_get_int(removes->pdata[i], "deletionTimestamp") < expired) {
            g_ptr_array_remove_index_fast(removes, i);
        }
    }
    INGOT_TRY(put_actions(checkpoint, PROTOCOL, (void *[]){table->protocol}, 1));
    INGOT_TRY(put_actions(checkpoint, METADATA, (void *[]){table->metadata}, 1));
    INGOT_TRY(put_actions(checkpoint, TRANSACTION, transactions->pdata, transactions->len));
    INGOT_TRY(put_actions(checkpoint, ADD, adds->pdata, adds->len));
    INGOT_TRY(put_actions(checkpoint, REMOVE, removes->pdata, removes->len));
    return parquet_writer_finish(checkpoint->writer);
}

static IngotError *write_file(const DeltaSnapshot *table, const char *path, size_t *count)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < KINDS; i++) {
        IngotType type;
        INGOT_TRY(ingot_type_parse(COLUMNS[i].type, &type));
        ingot_schema_add(schema, COLUMNS[i].name, type);
    }
    int descriptor;
    INGOT_TRY(file_create(path, &descriptor));
    g_autoptr(ParquetWriter) writer = parquet_writer_new(
        descriptor, schema, (ParquetWriteOptions){PARQUET_ZSTD, .has_int32 = true});
    Checkpoint checkpoint = {schema, writer, 0};
    IngotError *error = put_table(&checkpoint, table);
    error = error ? error : file_finish(path, descriptor);
    close(descriptor);
    *count = checkpoint.count;
    return error;
}

IngotError *checkpoint_write(const char *folder)
{
    g_autoptr(DeltaSnapshot) table = NULL;
    INGOT_TRY(delta_snapshot_load(folder, true, &table));
    g_autofree char *log = g_build_filename(folder, DELTA_LOG, NULL);
    g_autofree char *hidden = g_build_filename(log, ".ingot-checkpoint", NULL);
    g_autofree char *last = g_build_filename(log, "_last_checkpoint", NULL);
    g_autofree char *path =
        g_strdup_printf("%s/" DELTA_VERSION ".checkpoint.parquet", log, table->version);
    size_t count = 0;
    bool is_local = !ingot_store_is_url(folder); /* an object shows whole by itself */
    if (is_local) {
        unlink(hidden);
    }
    INGOT_TRY(write_file(table, is_local ? hidden : path, &count));
    if (is_local) {
        INGOT_TRY(rename(hidden, path) == 0 ? ingot_export_sync_folder(log) : ingot_system_error());
    }
    g_autofree char *pointer =
        g_strdup_printf("{\"version\":%" PRId64 ",\"size\":%zu}\n", table->version, count);
    INGOT_TRY(file_write(is_local ? hidden : last, pointer, strlen(pointer)));
    return !is_local || rename(hidden, last) == 0 ? NULL : ingot_system_error();
}
