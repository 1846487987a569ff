/* A data file's rows, with the table's columns. */
#include "delta.h"

#include <ingot/kit/nested.h>

static IngotError *open_file(const char *folder, const char *path, int64_t bytes, DeltaFile *file)
{
    int64_t stated = ingot_value_get_int(file->add, "size");
    if (bytes != stated) {
        return ingot_error_hint(
            ingot_error("it has %" PRId64 " bytes, and the log says %" PRId64, bytes, stated),
            "if the table is being copied, run again; else put back a whole copy");
    }
    INGOT_TRY(delta_open_parquet(path, bytes, &file->file));
    file->deleted.rows = parquet_rows_before(file->file, parquet_groups(file->file));
    if (file->deleted.rows >> INGOT_ORIGIN_BITS) {
        return ingot_error("it has over 2^%d rows", INGOT_ORIGIN_BITS);
    }
    const IngotValue *vector = delta_get(file->add, "deletionVector");
    return vector ? delta_vector_read(folder, vector, &file->deleted) : NULL;
}

IngotError *delta_file_open(const char *folder, const DeltaField *root, const IngotValue *add,
                            DeltaFile *file)
{
    *file = (DeltaFile){root, add, .name = delta_unescape(ingot_value_get_text(add, "path"))};
    g_autofree char *path = NULL;
    int64_t bytes;
    INGOT_TRY(delta_find(folder, file->name, &path, &bytes));
    return ingot_error_prefix(open_file(folder, path, bytes, file), "%s", path);
}

void delta_file_clear(DeltaFile *file)
{
    g_clear_pointer(&file->name, g_free);
    g_clear_pointer(&file->file, parquet_close);
    delta_marks_clear(&file->deleted);
}

/* ---- Values in the table's types ---- */

/* `*place` is that among the children of `stored`, or their count for a field that came later. */
static IngotError *find_field(const ParquetField *stored, const DeltaField *field, size_t *place)
{
    bool has_ids = false;
    for (*place = 0; *place < stored->count; ++*place) {
        const ParquetField *child = stored->children[*place];
        has_ids |= child->has_id;
        if (field->is_by_id ? child->has_id && child->id == field->id
                            : g_ascii_strcasecmp(child->name, field->physical) == 0) {
            return child->fault ? ingot_error("%s", child->fault) : NULL;
        }
    }
    return !field->is_by_id || has_ids
               ? NULL
               : ingot_error("the table maps columns by id, and the file has none");
}

/* The table says which timestamps have no zone: older writers left the mark of UTC off instants. */
static IngotColumn *from_wall(const IngotColumn *column, const IngotZone *zone)
{
    g_autoptr(IngotBuilder) instants = ingot_builder_new(column->type);
    for (size_t row = 0; row < column->rows; row++) {
        if (ingot_column_is_null(column, row)) {
            ingot_builder_null(instants);
        } else {
            ingot_builder_int(instants, ingot_zone_from_wall(zone, ingot_column_int(column, row)));
        }
    }
    return ingot_builder_finish(g_steal_pointer(&instants));
}

static IngotError *conform(const IngotColumn *column, const ParquetField *stored,
                           const DeltaField *field, const IngotZone *zone, IngotColumn **result);

static IngotError *conform_nested(const IngotColumn *column, const ParquetField *stored,
                                  const DeltaField *field, const IngotZone *zone,
                                  IngotColumn **result)
{
    size_t count = field->children->len;
    g_autoptr(IngotColumn) flat = ingot_column_flatten(column);
    g_auto(IngotParts) old = ingot_nested_split(flat, INGOT_ALL_CHILDREN);
    g_auto(IngotParts)
        held = {.children = ingot_alloc_zeroed(count * sizeof(IngotColumn *)), .count = count};
    for (size_t i = 0; i < count; i++) {
        const DeltaField *child = field->children->pdata[i];
        size_t place = i;
        if (child->name) {
            INGOT_TRY(find_field(stored, child, &place));
        }
        if (place == stored->count) {
            held.children[i] = ingot_column_new_nulls(child->type, old.rows);
        } else {
            INGOT_TRY(conform(old.children[place], stored->children[place], child, zone,
                              &held.children[i]));
        }
    }
    return ingot_nested_join(
        field->type, &(IngotParts){old.rows, old.validity, old.offsets, held.children, count},
        result);
}

static IngotError *conform(const IngotColumn *column, const ParquetField *stored,
                           const DeltaField *field, const IngotZone *zone, IngotColumn **result)
{
    IngotType both;
    if (ingot_type_is_nested(field->type)) {
        if (ingot_type_nesting(column->type)->shape == ingot_type_nesting(field->type)->shape) {
            return conform_nested(column, stored, field, zone, result);
        }
    } else if (ingot_type_widen(column->type, field->type, &both) &&
               ingot_type_equal(both, field->type)) {
        g_autoptr(IngotColumn) wide = zone && !field->is_local
                                          ? ingot_column_widen_in(zone, column, both)
                                          : ingot_column_widen(column, both);
        bool moves = field->is_local && zone && !ingot_zone_is_utc(zone);
        *result = moves ? from_wall(wide, zone) : g_steal_pointer(&wide);
        return NULL;
    }
    for (size_t row = 0; row < column->rows; row++) {
        if (!ingot_column_is_null(column, row)) {
            return ingot_error("it is %s, and the table says %s", ingot_type_name(column->type),
                               ingot_type_name(field->type));
        }
    }
    *result = ingot_column_new_nulls(field->type, column->rows);
    return NULL;
}

static IngotError *partition_value(const DeltaFile *file, const DeltaField *field,
                                   const IngotZone *zone, IngotColumn **cell)
{
    const IngotValue *value =
        delta_get(ingot_value_get(file->add, "partitionValues"), field->physical);
    const char *text = value ? ingot_value_text(value) : "";
    g_autoptr(IngotBuilder) builder = ingot_builder_new(field->type);
    int64_t micros;
    bool is_zoned;
    if (text && !*text) {
        ingot_builder_null(builder);
    } else if (text && field->is_local && zone &&
               ingot_parse_timestamp(text, strlen(text), &micros, &is_zoned) && !is_zoned) {
        ingot_builder_int(builder, ingot_zone_from_wall(zone, micros));
    } else if (!text || !ingot_builder_parse(builder, text, strlen(text))) {
        return ingot_error("its partition value \"%s\" is no %s", text ? text : "",
                           ingot_type_name(field->type));
    }
    *cell = ingot_builder_finish(g_steal_pointer(&builder));
    return NULL;
}

/* ---- Reading ---- */

/* Where one of the table's columns comes from. With neither it is NULL. */
typedef struct {
    const ParquetField *stored;
    size_t read; /* its place among those that are read */
    IngotColumn *constant;
} Source;

static void source_clear(Source *source)
{
    ingot_column_unref(source->constant);
}

static IngotError *find_source(const DeltaFile *file, const DeltaField *field,
                               const IngotZone *zone, GArray *chosen, Source *source)
{
    if (field->is_partition) {
        return partition_value(file, field, zone, &source->constant);
    }
    const ParquetField *root = parquet_root(file->file);
    size_t place;
    INGOT_TRY(find_field(root, field, &place));
    if (place < root->count) {
        *source = (Source){root->children[place], chosen->len, NULL};
        g_array_append_val(chosen, place);
    }
    return NULL;
}

static IngotError *about_column(IngotError *error, const DeltaFile *file, const DeltaField *field)
{
    return ingot_error_prefix(error, "%s: column \"%s\"", file->name, field->name);
}

static IngotError *visit_rows(const DeltaFile *file, const GArray *sources, const IngotBatch *read,
                              uint64_t before, const DeltaScan *scan)
{
    size_t rows = ingot_batch_rows(read);
    if (before + rows > file->deleted.rows) {
        return ingot_error("%s has more rows than its footer says", file->name);
    }
    g_autoptr(IngotBatch) batch = ingot_batch_new(scan->schema, rows);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        const DeltaField *field = file->root->children->pdata[i];
        if (source->constant) {
            ingot_batch_set(batch, i, ingot_column_new_constant(source->constant, 0, rows));
        } else if (source->stored) {
            IngotColumn *column = NULL;
            INGOT_TRY(about_column(conform(ingot_batch_coded(read, source->read), source->stored,
                                           field, scan->zone, &column),
                                   file, field));
            ingot_batch_set(batch, i, column);
        }
    }
    return scan->visit(file, batch, before, scan->context);
}

IngotError *delta_file_read(const DeltaFile *file, size_t first, size_t end, const DeltaScan *scan)
{
    const GPtrArray *fields = file->root->children;
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) sources = g_array_new(false, true, sizeof(Source));
    g_array_set_clear_func(g_array_set_size(sources, fields->len), (GDestroyNotify)source_clear);
    for (guint i = 0; i < fields->len; i++) {
        if (!scan->is_wanted || scan->is_wanted[i]) {
            INGOT_TRY(about_column(find_source(file, fields->pdata[i], scan->zone, chosen,
                                               &g_array_index(sources, Source, i)),
                                   file, fields->pdata[i]));
        }
    }
    ParquetReadOptions options = {.truncates_nanoseconds = true};
    for (size_t group = first; group < MIN(end, parquet_groups(file->file)); group++) {
        g_autoptr(ParquetReader) reader = parquet_reader_new(
            file->file, group, (const size_t *)chosen->data, chosen->len, options);
        for (;;) {
            g_autoptr(IngotBatch) read = NULL;
            uint64_t before;
            INGOT_TRY(ingot_error_prefix(parquet_read(reader, scan->batch_rows, &read, &before),
                                         "%s", file->name));
            if (!read) {
                break;
            }
            INGOT_TRY(visit_rows(file, sources, read, before, scan));
        }
    }
    return NULL;
}
