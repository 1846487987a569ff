#include "source.h"

#include <ingot/kit/nested.h>
#include <ingot/kit/time.h>
#include <inttypes.h>
#include <string.h>

#define TYPES_STATE "types"

IngotError *about_file(const IngotFile *file, IngotError *error)
{
    return ingot_error_prefix(error, "%s", file->name);
}

/* ---- One file's columns ---- */

void opened_free(Opened *opened)
{
    if (opened) {
        parquet_close(opened->file);
        ingot_names_free(opened->names);
        g_array_unref(opened->stored);
        g_ptr_array_unref(opened->constants);
        g_free(opened);
    }
}

/* It has a type only if it would be spelt the same again, so that 007 stays text. */
static IngotColumn *parse_exactly(const char *value, IngotType type, bool is_declared)
{
    IngotBuilder *builder = ingot_builder_new(type);
    bool fits = value && ingot_builder_parse(builder, value, strlen(value));
    if (!fits) {
        ingot_builder_null(builder);
    }
    g_autoptr(IngotColumn) column = ingot_builder_finish(builder);
    char buffer[INGOT_FORMAT_BYTES];
    size_t length = 0;
    const char *again = ingot_column_format(column, 0, buffer, &length);
    fits = fits && (is_declared || (length == strlen(value) && memcmp(again, value, length) == 0));
    return fits || !value ? g_steal_pointer(&column) : NULL;
}

static IngotColumn *folder_value(const ParquetFile *file, const char *name, const char *value)
{
    g_autofree char *key = g_strconcat(PARQUET_FOLDER_TYPE, name, NULL);
    const char *declared = parquet_property(file, key);
    IngotType type;
    g_autoptr(IngotError) unknown = ingot_type_parse(declared ? declared : "", &type);
    IngotColumn *column = unknown ? NULL : parse_exactly(value, type, true);
    static const IngotTypeId GUESSES[] = {INGOT_INT, INGOT_DATE, INGOT_STRING};
    for (size_t i = value ? 0 : 2; !column; i++) {
        column = parse_exactly(value, ingot_type(GUESSES[i]), GUESSES[i] == INGOT_STRING);
    }
    return column;
}

/* All the folders in its name, and those that the fixed folder ends with. What the file itself
 * stores counts first, and then the innermost folder. */
static void add_folders(const Plan *plan, const IngotFile *file, Opened *opened, GPtrArray *names)
{
    g_autoptr(GString) path = g_string_new(plan->folder);
    g_string_append(path, file->name);
    g_auto(GStrv) parts = g_strsplit(path->str, "/", -1);
    IngotNames *taken = ingot_names_new();
    for (guint i = 0; i < names->len; i++) {
        ingot_names_add(taken, names->pdata[i]);
    }
    for (guint i = g_strv_length(parts) - 1; i-- > 0;) {
        g_autofree char *name = NULL;
        g_autofree char *value = NULL;
        if (parquet_folder_parse(parts[i], &name, &value) &&
            ingot_names_find(taken, name) == INGOT_NO_COLUMN &&
            ingot_names_find(plan->ignored, name) == INGOT_NO_COLUMN) {
            ingot_names_add(taken, name);
            g_ptr_array_insert(names, (int)opened->stored->len,
                               ingot_name_tidy(name, strlen(name)));
            g_ptr_array_insert(opened->constants, 0, folder_value(opened->file, name, value));
        }
    }
    ingot_names_free(taken);
}

IngotError *opened_new(const Plan *plan, const IngotFile *file, Opened **result)
{
    g_autoptr(Opened) opened = g_new(Opened, 1);
    *opened =
        (Opened){.stored = g_array_new(false, false, sizeof(size_t)),
                 .constants = g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref)};
    INGOT_TRY(about_file(file, parquet_open(file, &opened->file)));
    const ParquetField *root = parquet_root(opened->file);
    if (root->count > INGOT_MAX_COLUMNS) {
        return ingot_error("%s has over %d columns", file->name, INGOT_MAX_COLUMNS);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < root->count; i++) {
        const ParquetField *field = root->children[i];
        if (ingot_names_find(plan->ignored, field->name) != INGOT_NO_COLUMN) {
            continue;
        }
        if (field->fault) {
            return ingot_error_hint(
                ingot_error("%s: column \"%s\": %s", file->name, field->name, field->fault),
                "leave it out with `ignore`");
        }
        g_array_append_val(opened->stored, i);
        g_ptr_array_add(names, ingot_name_tidy(field->name, strlen(field->name)));
    }
    add_folders(plan, file, opened, names);
    g_ptr_array_add(names, NULL);
    opened->names = ingot_fields_name(plan->fields, (char **)names->pdata);
    *result = g_steal_pointer(&opened);
    return NULL;
}

/* ---- Types from file to file ---- */

static bool merge(IngotType a, IngotType b, IngotType *both);

/* Structs have the fields of both. */
static bool merge_nested(IngotType a, IngotType b, IngotType *both)
{
    const IngotNesting *first = ingot_type_nesting(a);
    const IngotNesting *second = ingot_type_nesting(b);
    if (first->shape != second->shape) {
        return false;
    }
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(IngotChild));
    g_array_append_vals(all, first->children, (guint)first->count);
    for (size_t i = 0; i < second->count; i++) {
        size_t match = first->shape == INGOT_SHAPE_STRUCT ? 0 : i;
        while (first->shape == INGOT_SHAPE_STRUCT && match < first->count &&
               g_ascii_strcasecmp(first->children[match].name, second->children[i].name) != 0) {
            match++;
        }
        if (match == first->count) {
            g_array_append_val(all, second->children[i]);
        } else if (!merge(first->children[match].type, second->children[i].type,
                          &g_array_index(all, IngotChild, match).type)) {
            return false;
        }
    }
    g_autoptr(IngotError) error =
        ingot_type_nest(first->shape, (IngotChild *)all->data, all->len, both);
    return !error;
}

static bool merge(IngotType a, IngotType b, IngotType *both)
{
    if (ingot_type_is_void(a) || ingot_type_is_void(b)) {
        *both = ingot_type_is_void(a) ? b : a;
        return true;
    }
    if (MIN(a.id, b.id) == INGOT_INT && MAX(a.id, b.id) == INGOT_DOUBLE) {
        *both = ingot_type(INGOT_DOUBLE);
        return true;
    }
    return ingot_type_widen(a, b, both) || (ingot_type_is_nested(a) && merge_nested(a, b, both));
}

static Known *known_of(const Plan *plan, const char *name)
{
    size_t place = ingot_names_add(plan->files->columns, name);
    g_array_set_size(plan->types, (guint)ingot_names_count(plan->files->columns));
    return &g_array_index(plan->types, Known, place);
}

static IngotError *settle(Known *known, const char *name, Known given, bool is_folder)
{
    IngotType both;
    if (!known->type.id || (known->is_open && !given.is_open)) {
        *known = given;
    } else if (given.is_open) {
        return NULL;
    } else if (merge(known->type, given.type, &both)) {
        known->type = both;
    } else if (is_folder) {
        known->type = ingot_type(INGOT_STRING);
    } else {
        return ingot_error_hint(ingot_error("column \"%s\" is %s, but %s in earlier files", name,
                                            ingot_type_name(given.type),
                                            ingot_type_name(known->type)),
                                "narrow `path` to files of one kind");
    }
    return NULL;
}

IngotError *types_add(Plan *plan, const IngotFile *file, const Opened *opened)
{
    size_t count = ingot_names_count(opened->names);
    const char *const *names = ingot_names_list(opened->names);
    for (size_t i = 0; i < plan->files->required; i++) {
        const char *name = ingot_names_list(plan->files->columns)[i];
        if (ingot_names_find(opened->names, name) == INGOT_NO_COLUMN) {
            return ingot_error_suggest(ingot_error("%s has no column \"%s\"", file->name, name),
                                       name, names, count);
        }
    }
    for (size_t i = 0; i < count; i++) {
        Known given;
        if (i < opened->stored->len) {
            size_t place = g_array_index(opened->stored, size_t, i);
            given = (Known){parquet_root(opened->file)->children[place]->type,
                            parquet_is_all_null(opened->file, place)};
        } else {
            const IngotColumn *value = opened->constants->pdata[i - opened->stored->len];
            given = (Known){value->type, ingot_column_is_null(value, 0)};
        }
        INGOT_TRY(about_file(
            file, settle(known_of(plan, names[i]), names[i], given, i >= opened->stored->len)));
        ingot_fields_add(plan->fields, file, ingot_names_find(plan->files->columns, names[i]), 1);
    }
    return NULL;
}

IngotError *types_recall(IngotBind *bind, Plan *plan)
{
    const IngotTable *state = NULL;
    INGOT_TRY(ingot_bind_state(bind, TYPES_STATE, &state));
    if (!state) {
        return NULL;
    }
    g_autoptr(IngotBatch) rows = NULL;
    INGOT_TRY(ingot_table_read(state, &rows));
    size_t open = ingot_schema_find(ingot_batch_schema(rows), "open"); /* 0.1.0 has none */
    for (size_t row = 0; row < ingot_batch_rows(rows); row++) {
        g_autofree char *name = ingot_cell_text(rows, 0, row);
        g_autofree char *type = ingot_cell_text(rows, 1, row);
        Known *known = known_of(plan, name);
        INGOT_TRY(ingot_type_parse(type, &known->type));
        known->is_open =
            open != INGOT_NO_COLUMN && ingot_column_int(ingot_batch_coded(rows, open), row);
    }
    return NULL;
}

IngotError *types_remember(IngotWork *work, const Plan *plan)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "name", ingot_type(INGOT_STRING));
    ingot_schema_add(schema, "type", ingot_type(INGOT_STRING));
    ingot_schema_add(schema, "open", ingot_type(INGOT_BOOLEAN));
    IngotWriter *writer = NULL;
    INGOT_TRY(ingot_work_state(work, TYPES_STATE, schema, &writer));
    if (!writer) {
        return NULL;
    }
    IngotBuilder *names = ingot_builder_new(ingot_type(INGOT_STRING));
    IngotBuilder *types = ingot_builder_new(ingot_type(INGOT_STRING));
    IngotBuilder *open = ingot_builder_new(ingot_type(INGOT_BOOLEAN));
    for (guint i = 0; i < plan->types->len; i++) {
        const Known *known = &g_array_index(plan->types, Known, i);
        ingot_builder_string(names, ingot_names_list(plan->files->columns)[i]);
        ingot_builder_string(types, ingot_type_name(known->type));
        ingot_builder_int(open, known->is_open);
    }
    g_autoptr(IngotBatch) rows = ingot_batch_new(schema, plan->types->len);
    ingot_batch_set(rows, 0, ingot_builder_finish(names));
    ingot_batch_set(rows, 1, ingot_builder_finish(types));
    ingot_batch_set(rows, 2, ingot_builder_finish(open));
    ingot_writer_clear(writer);
    return ingot_writer_append(writer, 0, rows);
}

/* ---- Values in the settled type ---- */

static IngotError *ints_as_doubles(const IngotColumn *column, IngotColumn **result)
{
    g_autoptr(IngotColumn) doubles = ingot_column_widen(column, ingot_type(INGOT_DOUBLE));
    for (size_t row = 0; row < column->rows; row++) {
        int64_t value = ingot_column_int(column, row);
        if (!ingot_column_is_null(column, row) && !ingot_int_is_double(value)) {
            return ingot_error_hint(
                ingot_error("it is double in other files, and no double holds %" PRId64, value),
                "narrow `path` to files of one kind");
        }
    }
    *result = g_steal_pointer(&doubles);
    return NULL;
}

static IngotError *conform_nested(const IngotZone *zone, const IngotColumn *column, IngotType type,
                                  IngotColumn **result)
{
    const IngotNesting *had = ingot_type_nesting(column->type);
    const IngotNesting *wanted = ingot_type_nesting(type);
    g_autoptr(IngotColumn) flat = ingot_column_flatten(column);
    g_auto(IngotParts) old = ingot_nested_split(flat, INGOT_ALL_CHILDREN);
    g_auto(IngotParts)
        held = {.children = ingot_alloc_zeroed(wanted->count * sizeof(IngotColumn *)),
                .count = wanted->count};
    for (size_t i = 0; i < wanted->count; i++) {
        size_t match = old.offsets ? i : 0;
        while (!old.offsets && match < had->count &&
               g_ascii_strcasecmp(had->children[match].name, wanted->children[i].name) != 0) {
            match++;
        }
        if (match == had->count) {
            held.children[i] = ingot_column_new_nulls(ingot_type_child(type, i), old.rows);
        } else {
            INGOT_TRY(column_conform(zone, old.children[match], ingot_type_child(type, i),
                                     &held.children[i]));
        }
    }
    return ingot_nested_join(
        type, &(IngotParts){old.rows, old.validity, old.offsets, held.children, held.count},
        result);
}

static IngotColumn *as_text(const IngotColumn *column)
{
    IngotBuilder *builder = ingot_builder_new(ingot_type(INGOT_STRING));
    char buffer[INGOT_FORMAT_BYTES];
    size_t length = 0;
    const char *text = ingot_column_format(column, 0, buffer, &length);
    ingot_builder_text(builder, text, length);
    g_autoptr(IngotColumn) cell = ingot_builder_finish(builder);
    return ingot_column_new_constant(cell, 0, column->rows);
}

IngotError *column_conform(const IngotZone *zone, const IngotColumn *column, IngotType type,
                           IngotColumn **result)
{
    IngotType both;
    if (ingot_type_widen(column->type, type, &both) && ingot_type_equal(both, type)) {
        *result = ingot_column_widen_in(zone, column, type);
        return NULL;
    }
    size_t nulls = 0;
    while (nulls < column->rows && ingot_column_is_null(column, nulls)) {
        nulls++;
    }
    if (nulls == column->rows) {
        *result = ingot_column_new_nulls(type, nulls);
        return NULL;
    }
    if (merge(type, column->type, &both) && ingot_type_equal(both, type)) {
        return type.id == INGOT_DOUBLE ? ints_as_doubles(column, result)
                                       : conform_nested(zone, column, type, result);
    }
    if (column->form == INGOT_CONSTANT && ingot_type_is_text(type)) { /* a folder's */
        *result = as_text(column);
        return NULL;
    }
    return ingot_error_hint(ingot_error("it has values of type %s, which its footer did not show",
                                        ingot_type_name(column->type)),
                            "run again once the file is whole");
}
