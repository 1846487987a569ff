/* write_parquet: the rows as a Parquet file, or as a folder with one for each partition. */
#include "partitions.h"

#include <ingot/kit/export.h>
#include <ingot/kit/objects.h>

static const IngotOption OPTIONS[] = {
    INGOT_EXPORT_OPTION,
    {"compression", INGOT_OPTION_CHOICE, 0, NULL, "The codec; by default `zstd`",
     "zstd|snappy|gzip|lz4|brotli|none"},
    {"partition_by", INGOT_OPTION_LIST, 0, NULL,
     "Columns whose values name folders, as in `day=2025-01-01`. `path` is then a folder", NULL},
    {0},
};

static IngotError *open_file(IngotExport *file)
{
    ParquetWriteOptions options = ((const Settings *)file->settings)->options;
    options.threads = ingot_work_threads(file->work);
    file->state = parquet_writer_new(file->descriptor, file->schema, options);
    return NULL;
}

static IngotError *write_file(IngotExport *file, const IngotBatch *batch)
{
    return batch ? parquet_write(file->state, batch) : parquet_writer_finish(file->state);
}

static IngotError *open_folder(IngotExport *file)
{
    file->state = partitions_new(file->settings, file->schema);
    return NULL;
}

static IngotError *end_folder(G_GNUC_UNUSED IngotExport *file, G_GNUC_UNUSED const IngotBatch *none)
{
    return NULL;
}

static IngotError *bind_partitions(IngotBind *bind, Settings *settings)
{
    const IngotSchema *input = ingot_bind_input(bind, 0);
    size_t count = ingot_schema_count(input);
    g_autofree bool *is_key = g_new0(bool, count);
    GStrv properties = ingot_bind_keep(bind, g_new0(char *, 2 * settings->key_count + 1),
                                       (GDestroyNotify)g_strfreev);
    settings->options.properties = (const char *const *)properties;
    for (size_t i = 0; i < settings->key_count; i++) {
        size_t key = settings->keys[i];
        IngotType type = ingot_schema_type(input, key);
        if (is_key[key] || type.id == INGOT_DOUBLE || ingot_type_number(type)) {
            return ingot_error_hint(
                ingot_error("cannot partition by \"%s\": it is %s", ingot_schema_name(input, key),
                            is_key[key] ? "named twice" : ingot_type_name(type)),
                "name columns of text, dates or exact numbers, each once");
        }
        is_key[key] = true;
        *properties++ = g_strconcat(PARQUET_FOLDER_TYPE, ingot_schema_name(input, key), NULL);
        *properties++ = g_strdup(ingot_type_name(type));
    }
    settings->stored =
        ingot_bind_keep(bind, ingot_schema_new(), (GDestroyNotify)ingot_schema_unref);
    for (size_t i = 0; i < count; i++) {
        if (!is_key[i]) {
            ingot_schema_add(settings->stored, ingot_schema_name(input, i),
                             ingot_schema_type(input, i));
        }
    }
    if (ingot_schema_count(settings->stored) == 0) {
        return ingot_error_hint(ingot_error("no column is left for the files"),
                                "partition by fewer columns");
    }
    g_autofree char *plain = ingot_url_plain(ingot_option_text(bind, "path"));
    /* So that the pipeline does not load what it writes. */
    g_autoptr(GString) sample = g_string_new(plain);
    g_string_truncate(sample, sample->len - g_str_has_suffix(plain, "/"));
    for (size_t i = 0; i < settings->key_count; i++) {
        g_string_append_printf(sample, "/%s=", ingot_schema_name(input, settings->keys[i]));
    }
    ingot_bind_flags(bind, INGOT_PARALLEL, 0);
    return ingot_bind_exports(bind, g_string_append(sample, "/" PART_NAME)->str);
}

static IngotError *write_parquet_bind(IngotBind *bind, void *plan)
{
    static const IngotExporter FILE_EXPORT = {open_file, write_file,
                                              (GDestroyNotify)parquet_writer_free, NULL};
    static const IngotExporter FOLDER_EXPORT = {open_folder, end_folder,
                                                (GDestroyNotify)partitions_free, PART_NAME};
    static const ParquetCodec CODECS[] = {PARQUET_ZSTD, PARQUET_SNAPPY, PARQUET_GZIP,
                                          PARQUET_LZ4,  PARQUET_BROTLI, PARQUET_UNCOMPRESSED};
    Settings *settings = ingot_bind_alloc(bind, sizeof *settings);
    size_t choice = ingot_option_choice(bind, "compression");
    settings->options.codec = CODECS[choice == SIZE_MAX ? 0 : choice];
    INGOT_TRY(ingot_option_columns(bind, "partition_by", &settings->keys, &settings->key_count));
    if (settings->key_count > 0) {
        INGOT_TRY(
            ingot_error_at(bind_partitions(bind, settings), ingot_option(bind, "partition_by"), 0));
    }
    return ingot_export_bind(bind, plan, settings->key_count ? &FOLDER_EXPORT : &FILE_EXPORT,
                             settings);
}

static IngotError *write_parquet_process(IngotWork *work, const IngotBatch *batch)
{
    const IngotExport *file = ingot_work_shared(work);
    if (!file->folder) {
        return ingot_export_process(work, batch);
    }
    ingot_account(work, INGOT_WRITTEN, batch, NULL, ingot_batch_rows(batch));
    return ingot_export_error(work, partitions_add(file->state, ingot_work_worker(work),
                                                   ingot_work_sequence(work), batch));
}

/* A task for each partition, and then the export's end. */
static IngotError *write_parquet_advance(IngotWork *work, size_t *tasks)
{
    const IngotExport *file = ingot_work_shared(work);
    *tasks = 0;
    if (file->folder && ingot_work_round(work) == 0) {
        INGOT_TRY(ingot_export_error(work, partitions_end(file->state)));
        *tasks = partitions_count(file->state);
    }
    return *tasks ? NULL : ingot_export_finish(work, 0);
}

static IngotError *write_parquet_produce(IngotWork *work, size_t task)
{
    const IngotExport *file = ingot_work_shared(work);
    size_t threads = ingot_work_threads(work) / partitions_count(file->state);
    return ingot_export_error(work, partitions_write(file->state, task, file->folder, threads));
}

INGOT_PLUGIN(.name = "write_parquet", .summary = "Exports the rows to a Parquet file",
             .help = "Every column keeps its type, and timestamps are marked as UTC. The file has "
                     "dictionaries, statistics and page checksums.",
             .example = "- write_parquet: out/daily.parquet", .options = OPTIONS,
             .flags = INGOT_SINK | INGOT_BALANCED, .plan_size = sizeof(IngotExportPlan),
             .shared_size = sizeof(IngotExport), .bind = write_parquet_bind,
             .start = ingot_export_start, .process = write_parquet_process,
             .advance = write_parquet_advance, .produce = write_parquet_produce,
             .publish = ingot_export_publish);
