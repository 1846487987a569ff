/* Copying rows of columns: take, slice, flatten and concat. */
#include "batch/private.h"

enum {
    SHORTEST_MEAN_RUN = 16,
    SHORT_TEXT = 32, /* copied as one block, into the padding if need be */
};

void selection_init(Selection *selection, const uint32_t *rows, size_t count)
{
    uint32_t breaks = 0;
    uint32_t nulls = count && rows[0] == INGOT_NO_ROW;
    for (size_t i = 1; i < count; i++) {
        breaks += rows[i] != rows[i - 1] + 1;
        nulls |= rows[i] == INGOT_NO_ROW;
    }
    *selection = (Selection){.rows = rows, .count = count, .has_nulls = nulls};
    if (nulls || ((size_t)breaks + 1) * SHORTEST_MEAN_RUN > count) {
        return;
    }
    uint32_t *starts = ingot_alloc(((size_t)breaks + 2) * sizeof *starts);
    size_t runs = 1;
    starts[0] = 0;
    for (size_t i = 1; runs <= breaks; i++) {
        starts[runs] = (uint32_t)i;
        runs += rows[i] != rows[i - 1] + 1;
    }
    starts[runs] = (uint32_t)count;
    selection->run_starts = starts;
    selection->runs = runs;
}

void selection_clear(Selection *selection)
{
    ingot_free(selection->run_starts);
}

static void copy_validity(IngotColumn *to, size_t at, const IngotColumn *from, size_t first,
                          size_t count)
{
    for (size_t i = 0; from->validity && i < count; i++) {
        size_t row = first + i;
        if ((row & 7) == 0 && from->validity[row >> 3] == 0xff) {
            i += 7;
        } else if (!ingot_bit(from->validity, row)) {
            ingot_column_set_null(to, at + i);
        }
    }
}

static size_t stored_width(const IngotColumn *column)
{
    return column->form == INGOT_CODED ? sizeof(uint32_t) : ingot_type_width(column->type);
}

/* Between two flat columns, or the codes of two coded ones. */
static void copy_run(IngotColumn *to, size_t at, const IngotColumn *from, size_t first,
                     size_t count)
{
    copy_validity(to, at, from, first, count);
    if (!from->offsets) {
        size_t width = stored_width(from);
        memcpy((char *)to->values + at * width, (char *)from->values + first * width,
               count * width);
        return;
    }
    const uint32_t *restrict source = from->offsets + first;
    uint32_t *restrict target = to->offsets + at;
    uint32_t shift = target[0] - source[0];
    memcpy((char *)to->values + target[0], (char *)from->values + source[0],
           source[count] - source[0]);
    for (size_t i = 1; i <= count; i++) {
        target[i] = source[i] + shift;
    }
}

static size_t run_bytes(const IngotColumn *column, size_t first, size_t count)
{
    return column->offsets ? column->offsets[first + count] - column->offsets[first] : 0;
}

static IngotColumn *new_like(const IngotColumn *column, size_t rows, size_t text_bytes)
{
    return column->form == INGOT_CODED ? ingot_column_new_coded(column->dictionary, rows)
                                       : ingot_column_new(column->type, rows, text_bytes);
}

static IngotColumn *take_runs(const IngotColumn *column, const Selection *selection)
{
    const uint32_t *starts = selection->run_starts;
    size_t bytes = 0;
    for (size_t i = 0; i < selection->runs; i++) {
        bytes += run_bytes(column, selection->rows[starts[i]], starts[i + 1] - starts[i]);
    }
    IngotColumn *taken = new_like(column, selection->count, bytes);
    for (size_t i = 0; i < selection->runs; i++) {
        copy_run(taken, starts[i], column, selection->rows[starts[i]], starts[i + 1] - starts[i]);
    }
    return taken;
}

static IngotColumn *take_text(const IngotColumn *column, const uint32_t *rows, size_t count)
{
    const uint32_t *offsets = column->offsets;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += rows[i] == INGOT_NO_ROW ? 0 : offsets[rows[i] + 1] - offsets[rows[i]];
    }
    IngotColumn *taken = ingot_column_new(column->type, count, bytes);
    uint32_t *ends = taken->offsets + 1;
    const char *source = column->values;
    char *target = taken->values;
    uint32_t end = 0;
    for (size_t i = 0; i < count; i++) {
        if (rows[i] != INGOT_NO_ROW) {
            uint32_t start = offsets[rows[i]];
            uint32_t length = offsets[rows[i] + 1] - start;
            if (length <= SHORT_TEXT) {
                memcpy(target + end, source + start, SHORT_TEXT);
            } else {
                memcpy(target + end, source + start, length);
            }
            end += length;
        }
        ends[i] = end;
    }
    return taken;
}

#define TAKE_AS(Type)                                                                              \
    case sizeof(Type): {                                                                           \
        const Type *restrict source = column->values;                                              \
        Type *restrict target = taken->values;                                                     \
        for (size_t i = 0; i < count; i++) {                                                       \
            target[i] = rows[i] == INGOT_NO_ROW ? 0 : source[rows[i]];                             \
        }                                                                                          \
        break;                                                                                     \
    }

static IngotColumn *take_fixed(const IngotColumn *column, const uint32_t *rows, size_t count)
{
    IngotColumn *taken = new_like(column, count, 0);
    switch (stored_width(column)) {
        TAKE_AS(uint8_t)
        TAKE_AS(uint32_t)
        TAKE_AS(uint64_t)
        TAKE_AS(IngotWide)
    }
    return taken;
}

/* The dictionary may have no NULL to point at, so the result is flat or has a new one. */
static IngotColumn *take_coded_with_nulls(const IngotColumn *column, const Selection *selection)
{
    const IngotColumn *dictionary = column->dictionary;
    bool stays_coded = dictionary->rows < selection->count / 4;
    ingot_autofree uint32_t *codes = ingot_alloc(selection->count * sizeof *codes);
    uint32_t null_code = stays_coded ? (uint32_t)dictionary->rows : INGOT_NO_ROW;
    for (size_t i = 0; i < selection->count; i++) {
        size_t row = selection->rows[i];
        codes[i] = null_code;
        if (row != INGOT_NO_ROW) {
            ingot_column_locate(column, &row);
            codes[i] = (uint32_t)row;
        }
    }
    if (!stays_coded) {
        return ingot_column_take(dictionary, codes, selection->count);
    }
    g_autoptr(IngotColumn) null = ingot_column_new_nulls(column->type, 1);
    g_autoptr(IngotColumn) extended =
        ingot_column_concat((const IngotColumn *[]){dictionary, null}, 2);
    IngotColumn *taken = ingot_column_new_coded(extended, selection->count);
    memcpy(taken->values, codes, selection->count * sizeof *codes);
    return taken;
}

IngotColumn *column_select(const IngotColumn *column, const Selection *selection)
{
    const uint32_t *rows = selection->rows;
    size_t count = selection->count;
    if (column->form == INGOT_CONSTANT &&
        (!selection->has_nulls || ingot_column_is_null(column, 0))) {
        return ingot_column_new_constant(column, 0, count);
    }
    if (column->form != INGOT_FLAT && selection->has_nulls) {
        return take_coded_with_nulls(column, selection);
    }
    if (selection->runs == 1) {
        return ingot_column_slice(column, rows[0], count);
    }
    if (selection->runs) {
        return take_runs(column, selection);
    }
    IngotColumn *taken = (column->offsets ? take_text : take_fixed)(column, rows, count);
    for (size_t i = 0; (column->validity || selection->has_nulls) && i < count; i++) {
        if (rows[i] == INGOT_NO_ROW ||
            (column->validity && !ingot_bit(column->validity, rows[i]))) {
            ingot_column_set_null(taken, i);
        }
    }
    return taken;
}

IngotColumn *ingot_column_take(const IngotColumn *column, const uint32_t *rows, size_t count)
{
    Selection selection;
    selection_init(&selection, rows, count);
    IngotColumn *taken = column_select(column, &selection);
    selection_clear(&selection);
    return taken;
}

IngotColumn *ingot_column_slice(const IngotColumn *column, size_t first, size_t count)
{
    if (count == column->rows && !((const ColumnBox *)column)->growing) {
        return ingot_column_ref(column);
    }
    if (column->form == INGOT_CONSTANT) {
        return ingot_column_new_constant(column, 0, count);
    }
    IngotColumn *slice = new_like(column, count, run_bytes(column, first, count));
    copy_run(slice, 0, column, first, count);
    return slice;
}

IngotColumn *ingot_column_flatten(const IngotColumn *column)
{
    if (column->form == INGOT_FLAT) {
        return ingot_column_slice(column, 0, column->rows);
    }
    ingot_autofree uint32_t *zeros =
        column->form == INGOT_CONSTANT ? ingot_alloc_zeroed(column->rows * sizeof *zeros) : NULL;
    Selection codes = {.rows = zeros ? zeros : column->values, .count = column->rows};
    return column_select(column->dictionary, &codes);
}

static IngotColumn *concat_flat(const IngotColumn *const *columns, size_t count, size_t rows)
{
    g_autoptr(GPtrArray) flat = g_ptr_array_new_full(count, (GDestroyNotify)ingot_column_unref);
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(flat, ingot_column_flatten(columns[i]));
        bytes += run_bytes(flat->pdata[i], 0, columns[i]->rows);
    }
    IngotColumn *joined = ingot_column_new(columns[0]->type, rows, bytes);
    for (size_t i = 0, at = 0; i < count; at += columns[i++]->rows) {
        copy_run(joined, at, flat->pdata[i], 0, columns[i]->rows);
    }
    return joined;
}

static bool starts_dictionary(const IngotColumn *const *columns, size_t i)
{
    return i == 0 || columns[i]->dictionary != columns[i - 1]->dictionary;
}

static IngotColumn *concat_coded(const IngotColumn *const *columns, size_t count, size_t rows)
{
    g_autofree const IngotColumn **dictionaries = g_new(const IngotColumn *, count);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (starts_dictionary(columns, i)) {
            dictionaries[distinct++] = columns[i]->dictionary;
        }
    }
    g_autoptr(IngotColumn) dictionary = ingot_column_concat(dictionaries, distinct);
    IngotColumn *joined = ingot_column_new_coded(dictionary, rows);
    uint32_t *target = joined->values;
    uint32_t base = 0;
    for (size_t i = 0; i < count; target += columns[i++]->rows) {
        const uint32_t *codes = columns[i]->form == INGOT_CODED ? columns[i]->values : NULL;
        base += i > 0 && starts_dictionary(columns, i) ? columns[i - 1]->dictionary->rows : 0;
        for (size_t row = 0, end = columns[i]->rows; row < end; row++) {
            target[row] = base + (codes ? codes[row] : 0);
        }
    }
    return joined;
}

/* 0.0 and -0.0 are equal, but are not one value. */
static bool same_constant(const IngotColumn *a, const IngotColumn *b)
{
    return ingot_column_compare(a, 0, b, 0) == 0 &&
           (a->type.id != INGOT_DOUBLE || ingot_column_int(a, 0) == ingot_column_int(b, 0));
}

IngotColumn *ingot_column_concat(const IngotColumn *const *columns, size_t count)
{
    if (count == 1) {
        return ingot_column_ref(columns[0]);
    }
    size_t rows = 0;
    size_t further_entries = 0;
    bool coded = true;
    bool constant = true;
    for (size_t i = 0; i < count; i++) {
        rows += columns[i]->rows;
        coded = coded && columns[i]->form != INGOT_FLAT;
        constant =
            constant && columns[i]->form == INGOT_CONSTANT && same_constant(columns[0], columns[i]);
        if (coded && i > 0 && starts_dictionary(columns, i)) {
            further_entries += columns[i]->dictionary->rows + columns[i - 1]->dictionary->rows;
        }
    }
    if (constant) {
        return ingot_column_new_constant(columns[0], 0, rows);
    }
    return (coded && further_entries <= rows / 2 ? concat_coded : concat_flat)(columns, count,
                                                                               rows);
}
