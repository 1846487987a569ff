/* A version's data files with their statistics, its deletion vectors, and the actions for both. */
#include "draft.h"

#include <math.h>
#include <unistd.h>

/* An update rewrites a file, so they are not large. */
#define FILE_ROWS ((uint64_t)1 << 20)
#define FILE_BYTES ((uint64_t)128 << 20)
#define COLUMNS_WITH_STATISTICS 32 /* Delta's default */
#define LONGEST_BOUND 64
#define LAST_CHARACTER "\xF4\x8F\xBF\xBF"
#define WIDE "{\"tightBounds\":false,"

/* ---- Statistics ---- */

/* Readers take a timestamp's bounds in milliseconds, so they are rounded outwards. */
static char *spell_time(int64_t micros, bool is_upper)
{
    int64_t rest = (micros % 1000 + 1000) % 1000;
    micros += is_upper && rest ? 1000 - rest : -rest;
    int64_t of_day = (micros % INGOT_MICROS_PER_DAY + INGOT_MICROS_PER_DAY) % INGOT_MICROS_PER_DAY;
    int32_t days = (int32_t)((micros - of_day) / INGOT_MICROS_PER_DAY);
    if (days > INGOT_LAST_DAY) {
        return g_strdup("\"9999-12-31T23:59:59.999999Z\"");
    }
    int year;
    int month;
    int day;
    int millis = (int)(of_day / 1000);
    ingot_date_to_civil(days, &year, &month, &day);
    return g_strdup_printf("\"%04d-%02d-%02dT%02d:%02d:%02d.%03dZ\"", year, month, day,
                           millis / 3600000, millis / 60000 % 60, millis / 1000 % 60,
                           millis % 1000);
}

static char *spell_value(const IngotColumn *cell)
{
    g_autoptr(IngotColumn) json = ingot_nested_spell(cell, false);
    size_t length;
    const char *text = ingot_column_text(json, 0, &length);
    return g_strndup(text, length);
}

/* A long one is cut, and an upper one then ends in the last of all characters. */
static char *spell_text(const IngotColumn *bound, bool is_upper)
{
    size_t length;
    const char *text = ingot_column_text(bound, 0, &length);
    size_t cut = MIN(length, LONGEST_BOUND);
    while (cut < length && ((text[cut] & 0xC0) == 0x80 || text[cut] == *LAST_CHARACTER)) {
        cut++;
    }
    g_autoptr(GString) start = g_string_new_len(text, (gssize)cut);
    g_string_append(start, is_upper && cut < length ? LAST_CHARACTER : "");
    IngotBuilder *builder = ingot_builder_new(bound->type);
    ingot_builder_text(builder, start->str, start->len);
    g_autoptr(IngotColumn) cell = ingot_builder_finish(builder);
    return spell_value(cell);
}

/* NULL if JSON has no such number. */
static char *spell_bound(const IngotColumn *bound, bool is_upper)
{
    if (!bound || (bound->type.id == INGOT_DOUBLE && !isfinite(ingot_column_double(bound, 0)))) {
        return NULL;
    }
    if (bound->type.id == INGOT_TIMESTAMP) {
        return spell_time(ingot_column_int(bound, 0), is_upper);
    }
    return bound->type.id == INGOT_STRING ? spell_text(bound, is_upper) : spell_value(bound);
}

static void put_member(GString *members, const char *name, const char *json)
{
    g_autoptr(IngotValue) text = ingot_value_new_text(name);
    g_autofree char *label = ingot_value_to_json(text);
    g_string_append_printf(members, "%s%s:%s", members->len ? "," : "", label, json);
}

static char *statistics(const Draft *draft)
{
    const IngotSchema *schema = draft->plan->schema;
    g_autoptr(GString) least = g_string_new(NULL);
    g_autoptr(GString) most = g_string_new(NULL);
    g_autoptr(GString) nulls = g_string_new(NULL);
    bool is_bounded = true;
    for (size_t i = 0; i < MIN(ingot_schema_count(schema), COLUMNS_WITH_STATISTICS); i++) {
        const ParquetBounds *bounds = parquet_writer_bounds(draft->writer, i);
        if (!bounds) {
            continue;
        }
        g_autofree char *count = g_strdup_printf("%" PRIu64, bounds->nulls);
        put_member(nulls, ingot_schema_name(schema, i), count);
        IngotType type = ingot_schema_type(schema, i);
        if (type.id == INGOT_BOOLEAN || ingot_type_is_binary(type) ||
            bounds->nulls == draft->rows) {
            continue;
        }
        g_autofree char *low = spell_bound(bounds->least, false);
        g_autofree char *high = spell_bound(bounds->most, true);
        is_bounded = is_bounded && low && high;
        if (low && high) {
            put_member(least, ingot_schema_name(schema, i), low);
            put_member(most, ingot_schema_name(schema, i), high);
        }
    }
    if (!is_bounded) { /* delta-rs can skip a file whose bounds leave out a column with values */
        return g_strdup_printf("{\"numRecords\":%" PRIu64 ",\"nullCount\":{%s}}", draft->rows,
                               nulls->str);
    }
    return g_strdup_printf("{\"numRecords\":%" PRIu64
                           ",\"minValues\":{%s},\"maxValues\":{%s},\"nullCount\":{%s}}",
                           draft->rows, least->str, most->str, nulls->str);
}

/* With a vector, the bounds may be those of deleted rows. Another writer's are not looked into. */
static char *widen_statistics(const DeltaFile *file)
{
    const char *old = ingot_value_get_text(file->add, "stats");
    g_autofree char *count = g_strdup_printf("\"numRecords\":%" PRIu64, file->deleted.rows);
    if (old && g_str_has_prefix(old, WIDE)) {
        return g_strdup(old);
    }
    if (old && *old == '{' && g_str_has_prefix(old + 1, count) && !strstr(old, "tightBounds")) {
        return g_strconcat(WIDE, old + 1, NULL);
    }
    return g_strconcat(WIDE, count, "}", NULL);
}

/* ---- Adding rows ---- */

static IngotError *begin_file(Draft *draft)
{
    g_autofree char *id = g_uuid_string_random();
    g_free(draft->name);
    draft->name =
        g_strdup_printf("%s/part-%05" PRIu64 "-%s.parquet", draft->subfolder, draft->files++, id);
    INGOT_TRY(draft_add_path(draft, draft->name, &draft->path));
    INGOT_TRY(file_create(draft->path, &draft->descriptor));
    draft->rows = 0;
    draft->writer =
        parquet_writer_new(draft->descriptor, draft->plan->schema,
                           (ParquetWriteOptions){PARQUET_ZSTD, .threads = draft->threads});
    return NULL;
}

static IngotError *end_file(Draft *draft)
{
    INGOT_TRY(parquet_writer_finish(draft->writer));
    INGOT_TRY(file_finish(draft->path, draft->descriptor));
    g_autofree char *stats = statistics(draft);
    IngotValue *add = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(add, "path", draft->name);
    ingot_value_set(add, "partitionValues", ingot_value_new(INGOT_VALUE_MAP));
    ingot_value_set_int(add, "size", (int64_t)parquet_writer_bytes(draft->writer));
    ingot_value_set_int(add, "modificationTime", now_millis());
    ingot_value_set(add, "dataChange", ingot_value_new_boolean(true));
    ingot_value_set_text(add, "stats", stats);
    draft_act(draft, "add", add);
    g_clear_pointer(&draft->writer, parquet_writer_free);
    close(draft->descriptor);
    draft->descriptor = -1;
    return NULL;
}

IngotError *draft_add_rows(Draft *draft, const IngotBatch *batch)
{
    if (ingot_batch_rows(batch) == 0) {
        return NULL;
    }
    if (!draft->writer) {
        INGOT_TRY(begin_file(draft));
    }
    INGOT_TRY(parquet_write(draft->writer, batch));
    draft->rows += ingot_batch_rows(batch);
    bool is_full = draft->rows >= FILE_ROWS || parquet_writer_bytes(draft->writer) >= FILE_BYTES;
    return is_full ? end_file(draft) : NULL;
}

IngotError *draft_finish(Draft *draft)
{
    if (draft->writer) {
        INGOT_TRY(end_file(draft));
    }
    g_autofree char *path = g_build_filename(draft->plan->folder, draft->subfolder, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? ingot_export_sync_folder(path) : NULL;
}

/* ---- Removing rows ---- */

void draft_remove_file(Draft *draft, const IngotValue *add)
{
    static const char *const KEPT[] = {"path", "partitionValues", "size", "deletionVector"};
    IngotValue *remove = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < G_N_ELEMENTS(KEPT); i++) {
        if (delta_get(add, KEPT[i])) {
            ingot_value_set(remove, KEPT[i], ingot_value_copy(delta_get(add, KEPT[i])));
        }
    }
    ingot_value_set_int(remove, "deletionTimestamp", now_millis());
    ingot_value_set(remove, "dataChange", ingot_value_new_boolean(true));
    ingot_value_set(remove, "extendedFileMetadata", ingot_value_new_boolean(true));
    draft_act(draft, "remove", remove);
}

static IngotError *add_with_vector(Draft *draft, const DeltaFile *file)
{
    g_autofree char *name = NULL;
    IngotValue *vector;
    g_autoptr(GByteArray) bytes =
        delta_vector_write(&file->deleted, draft->subfolder, &name, &vector);
    g_autofree char *stats = widen_statistics(file);
    IngotValue *add = ingot_value_copy(file->add);
    ingot_value_set(add, "deletionVector", vector);
    ingot_value_set(add, "dataChange", ingot_value_new_boolean(true));
    ingot_value_set_text(add, "stats", stats);
    draft_act(draft, "add", add);
    const char *path;
    INGOT_TRY(draft_add_path(draft, name, &path));
    return file_write(path, bytes->data, bytes->len);
}

static IngotError *copy_rest(const DeltaFile *file, IngotBatch *batch, uint64_t before, void *draft)
{
    g_autoptr(IngotBatch) rest = delta_marks_take(&file->deleted, false, batch, before);
    return draft_add_rows(draft, rest);
}

IngotError *draft_remove_rows(Draft *draft, const DeltaFile *file)
{
    draft_remove_file(draft, file->add);
    if (file->deleted.count == file->deleted.rows) {
        return NULL;
    }
    if (draft->plan->has_vectors) {
        return add_with_vector(draft, file);
    }
    DeltaScan scan = {draft->plan->schema, .batch_rows = BATCH_ROWS, .visit = copy_rest,
                      .context = draft};
    return delta_file_read(file, 0, SIZE_MAX, &scan);
}
