/* Opens a file, and checks where its footer says that the rows are. */
#include "reading.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TAIL_BYTES (sizeof(uint32_t) + MAGIC_BYTES)
#define USUAL_FOOTER_BYTES ((uint64_t)64 << 10)
#define MOST_ROWS ((UINT64_C(1) << INGOT_ORIGIN_BITS) - 1)

IngotError *damaged(const char *what)
{
    return ingot_error_hint(ingot_error("it is damaged: %s", what), "get a whole copy");
}

static IngotError *encrypted(void)
{
    return ingot_error_hint(ingot_error("it is encrypted, by Parquet's modular encryption"),
                            "have it sent without");
}

IngotError *read_at(const ParquetFile *file, IngotRanges *ranges, uint64_t start, size_t bytes,
                    Buffer *out)
{
    char *to = buffer_reset(out, bytes);
    if (ranges) {
        return ingot_ranges_read(ranges, (IngotRange){start, bytes}, to);
    }
    for (size_t got = 0; got < bytes;) {
        ssize_t more = pread(file->descriptor, to + got, bytes - got, (off_t)(start + got));
        if (more < 0 && errno != EINTR) {
            return ingot_failure(ingot_error("%s", g_strerror(errno)));
        }
        if (more == 0) {
            return damaged("it was cut while it was read");
        }
        got += (size_t)MAX(more, 0);
    }
    return NULL;
}

/* `*unclaimed` is what the earlier chunks have left of the file, so no byte is read many times. */
static IngotError *add_chunk(ParquetFile *file, const ThriftStruct *stated, const Node *leaf,
                             uint64_t rows, uint64_t *unclaimed)
{
    if (span_size(stated->field[CHUNK_FILE].bytes) > 0) {
        return ingot_error_hint(ingot_error("it only describes other files"), "read those");
    }
    ThriftStruct meta = thrift_open(stated->field[CHUNK_META]);
    uint64_t codec = (uint64_t)meta.field[META_CODEC].number;
    if (codec == PARQUET_LZO || codec > PARQUET_LZ4) {
        return ingot_error_hint(ingot_error("it is compressed with %s",
                                            codec == PARQUET_LZO ? "LZO" : "an unknown codec"),
                                "have it written with zstd or snappy");
    }
    Chunk chunk = {.start = (uint64_t)meta.field[META_DATA_START].number,
                   .bytes = (uint64_t)meta.field[META_BYTES].number,
                   .plain_bytes = (uint64_t)meta.field[META_PLAIN_BYTES].number,
                   .entries = (uint64_t)meta.field[META_ENTRIES].number,
                   .codec = (ParquetCodec)codec};
    /* Some writers give 0 for a page that there is not. */
    uint64_t dictionary = (uint64_t)meta.field[META_DICTIONARY_START].number;
    if (dictionary >= MAGIC_BYTES && (dictionary < chunk.start || chunk.start == 0)) {
        chunk.start = dictionary;
    }
    ThriftValue nulls = thrift_open(meta.field[META_STATISTICS]).field[STATISTICS_NULLS];
    chunk.is_all_null = rows == 0 || (nulls.type && (uint64_t)nulls.number == chunk.entries);
    if (meta.field[META_TYPE].number != leaf->physical || chunk.start > file->data_end ||
        chunk.bytes > *unclaimed || chunk.entries < rows ||
        (leaf->repeats == 0 && chunk.entries != rows)) {
        return ingot_error_prefix(damaged("the footer's figures do not agree"), "column \"%s\"",
                                  leaf->public.name);
    }
    *unclaimed -= chunk.bytes;
    g_array_append_val(file->chunks, chunk);
    return NULL;
}

static IngotError *add_groups(ParquetFile *file, ThriftValue groups, uint64_t stated_rows)
{
    uint64_t all_rows = 0;
    uint64_t unclaimed = file->data_end;
    g_array_append_val(file->starts, all_rows);
    for (ThriftStruct group, chunk; thrift_next(&groups, &group);) {
        uint64_t rows = (uint64_t)group.field[GROUP_ROWS].number;
        if (rows > MOST_ROWS - all_rows || (rows > 0 && file->leaves->len == 0)) {
            return damaged("a row group has too many rows");
        }
        for (guint i = 0; i < file->leaves->len; i++) {
            if (!thrift_next(&group.field[GROUP_CHUNKS], &chunk)) {
                return damaged("a row group lacks a column");
            }
            INGOT_TRY(add_chunk(file, &chunk, file->leaves->pdata[i], rows, &unclaimed));
        }
        all_rows += rows;
        g_array_append_val(file->starts, all_rows);
    }
    /* Some writers leave the total at 0. */
    return stated_rows && stated_rows != all_rows ? damaged("its row groups do not add up") : NULL;
}

static IngotError *read_footer(ParquetFile *file, Buffer *footer)
{
    struct stat status;
    uint64_t size = file->object.bytes;
    g_autoptr(IngotRanges) ranges = NULL;
    if (file->object.store) {
        /* One request then mostly brings the footer with its length. */
        ranges = ingot_ranges_new(&file->object, size, false);
        INGOT_TRY(
            read_at(file, ranges, size - MIN(size, USUAL_FOOTER_BYTES), MIN(size, 1), footer));
    } else if (file->descriptor >= 0 && fstat(file->descriptor, &status) == 0) {
        size = (uint64_t)status.st_size;
    } else {
        return ingot_error("%s", g_strerror(errno));
    }
    bool has_tail = size >= MAGIC_BYTES + TAIL_BYTES;
    INGOT_TRY(
        read_at(file, ranges, has_tail ? size - TAIL_BYTES : 0, has_tail ? TAIL_BYTES : 0, footer));
    const uint8_t *magic = footer->data + sizeof(uint32_t);
    if (has_tail && memcmp(magic, ENCRYPTED_MAGIC, MAGIC_BYTES) == 0) {
        return encrypted();
    }
    if (!has_tail || memcmp(magic, MAGIC, MAGIC_BYTES) != 0) {
        return ingot_error_hint(ingot_error("it is no Parquet file, or its end is missing"),
                                "get a whole copy, or narrow `path`");
    }
    size_t bytes = load32(footer->data);
    if (bytes > size - MAGIC_BYTES - TAIL_BYTES || bytes > MOST_PAGE_BYTES) {
        return damaged("its footer is too long");
    }
    file->data_end = size - TAIL_BYTES - bytes;
    return read_at(file, ranges, file->data_end, bytes, footer);
}

/* As Spark decides it, which also compares the versions as text. */
static void mark_calendars(const ParquetFile *file)
{
    const char *version = parquet_property(file, SPARK_VERSION);
    static const char *const UTC[] = {"UTC", "Etc/UTC", "GMT", NULL};
    const char *zone = parquet_property(file, "org.apache.spark.timeZone");
    for (guint i = 0; version && i < file->leaves->len; i++) {
        Node *leaf = file->leaves->pdata[i];
        bool is_int96 = leaf->physical == TYPE_INT96;
        leaf->is_from_utc = zone && g_strv_contains(UTC, zone);
        leaf->is_julian = strcmp(version, is_int96 ? "3.1.0" : "3.0.0") < 0 ||
                          parquet_property(file, is_int96 ? "org.apache.spark.legacyINT96"
                                                          : "org.apache.spark.legacyDateTime");
    }
}

IngotError *parquet_open(const IngotFile *source, ParquetFile **result)
{
    g_autoptr(ParquetFile) file = g_new(ParquetFile, 1);
    *file = (ParquetFile){.leaves = g_ptr_array_new(),
                          .chunks = g_array_new(false, false, sizeof(Chunk)),
                          .starts = g_array_new(false, false, sizeof(uint64_t)),
                          .properties = g_hash_table_new(g_str_hash, g_str_equal),
                          .blocks = g_ptr_array_new_with_free_func(g_free),
                          .texts = g_string_chunk_new(1024)};
    file->object = (IngotFile){.path = g_string_chunk_insert(file->texts, source->path),
                               .stamp = source->stamp,
                               .bytes = source->bytes,
                               .store = ingot_store_ref(source->store)};
    file->descriptor = source->store ? -1 : open(source->path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor >= 0) {
        INGOT_TRY(ingot_file_check_listed(source, file->descriptor));
    }
    g_auto(Buffer) bytes = {0};
    INGOT_TRY(read_footer(file, &bytes));
    Span span = buffer_span(&bytes);
    ThriftStruct footer;
    if (!thrift_read(&span, &footer) || footer.field[FILE_GROUPS].type != THRIFT_LIST) {
        return damaged("its footer cannot be read");
    }
    if (footer.field[FILE_ENCRYPTION].type) {
        return encrypted();
    }
    INGOT_TRY(schema_read(file, footer.field[FILE_SCHEMA]));
    INGOT_TRY(
        add_groups(file, footer.field[FILE_GROUPS], (uint64_t)footer.field[FILE_ROWS].number));
    for (ThriftStruct pair; thrift_next(&footer.field[FILE_PROPERTIES], &pair);) {
        g_hash_table_insert(file->properties,
                            (char *)thrift_text(pair.field[PROPERTY_KEY], file->texts),
                            (char *)thrift_text(pair.field[PROPERTY_VALUE], file->texts));
    }
    mark_calendars(file);
    *result = g_steal_pointer(&file);
    return NULL;
}

void parquet_close(ParquetFile *file)
{
    if (!file) {
        return;
    }
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    ingot_store_unref(file->object.store);
    g_ptr_array_unref(file->leaves);
    g_array_unref(file->chunks);
    g_array_unref(file->starts);
    g_hash_table_unref(file->properties);
    g_ptr_array_unref(file->blocks);
    g_string_chunk_free(file->texts);
    g_free(file);
}

const ParquetField *parquet_root(const ParquetFile *file)
{
    return &file->root->public;
}

size_t parquet_groups(const ParquetFile *file)
{
    return file->starts->len - 1;
}

uint64_t parquet_rows_before(const ParquetFile *file, size_t group)
{
    return g_array_index(file->starts, uint64_t, group);
}

bool parquet_is_all_null(const ParquetFile *file, size_t column)
{
    const Node *node = (const Node *)file->root->public.children[column];
    bool is_leaf = node->public.count == 0 && node->leaves == 1;
    for (size_t group = 0; group < parquet_groups(file); group++) {
        if (!is_leaf || (node->conversion != AS_NULL &&
                         !chunk_of(file, group, node->first_leaf)->is_all_null)) {
            return false;
        }
    }
    return true;
}

const char *parquet_property(const ParquetFile *file, const char *key)
{
    return g_hash_table_lookup(file->properties, key);
}
