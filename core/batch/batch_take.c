/* Copying rows of batches, hidden columns too. */
#include "batch/private.h"

static void fill_slot(IngotBatch *batch, size_t slot, IngotColumn *column)
{
    if (slot == batch->visible) {
        ingot_batch_set_origins(batch, column);
    } else {
        batch_fill(batch, slot, column);
    }
}

/* A carried column is often a visible one too, and is then copied once. */
static IngotColumn *taken_before(const IngotBatch *batch, const IngotBatch *taken, size_t slot)
{
    size_t twin = slot - batch->visible - 1;
    bool same = slot > batch->visible && twin < batch->visible &&
                batch_slot(batch, twin) == batch_slot(batch, slot);
    return same ? ingot_column_ref(batch_slot(taken, twin)) : NULL;
}

IngotBatch *ingot_batch_take(const IngotBatch *batch, const uint32_t *rows, size_t count)
{
    Selection selection;
    selection_init(&selection, rows, count);
    IngotBatch *taken = batch_allocate(batch->schema, count, batch_carried_count(batch));
    for (size_t slot = 0; slot < batch->stored; slot++) {
        const IngotColumn *column = batch_slot(batch, slot);
        if (column) {
            IngotColumn *twin = taken_before(batch, taken, slot);
            fill_slot(taken, slot, twin ? twin : column_select(column, &selection));
        }
    }
    selection_clear(&selection);
    return taken;
}

IngotBatch *ingot_batch_take_found(const IngotBatch *batch, uint32_t *found)
{
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        bool is_found = found[row] != INGOT_NO_ROW;
        found[count] = row;
        count += is_found;
    }
    return count < batch->rows ? ingot_batch_take(batch, found, count) : ingot_batch_ref(batch);
}

IngotBatch *ingot_batch_slice(const IngotBatch *batch, size_t first, size_t count)
{
    g_assert(first + count <= batch->rows);
    IngotBatch *slice = batch_allocate(batch->schema, count, batch_carried_count(batch));
    for (size_t slot = 0; slot < batch->stored; slot++) {
        const IngotColumn *column = batch_slot(batch, slot);
        batch_fill(slice, slot, column ? ingot_column_slice(column, first, count) : NULL);
    }
    return slice;
}

static const IngotColumn *slot_if_any(const IngotBatch *batch, size_t slot)
{
    return slot < batch->stored ? batch_slot(batch, slot) : NULL;
}

static IngotColumn *concat_slot(const IngotBatch *const *batches, size_t count, size_t slot)
{
    const IngotColumn *model = NULL;
    for (size_t i = 0; i < count && !model; i++) {
        model = slot_if_any(batches[i], slot);
    }
    if (!model) {
        return NULL;
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new_full(count, (GDestroyNotify)ingot_column_unref);
    for (size_t i = 0; i < count; i++) {
        const IngotColumn *column = slot_if_any(batches[i], slot);
        g_ptr_array_add(parts, column ? ingot_column_ref(column)
                                      : ingot_column_new_nulls(model->type, batches[i]->rows));
    }
    return ingot_column_concat((const IngotColumn *const *)parts->pdata, count);
}

IngotBatch *ingot_batch_concat(const IngotBatch *const *batches, size_t count)
{
    size_t rows = 0;
    size_t carried = 0;
    for (size_t i = 0; i < count; i++) {
        rows += batches[i]->rows;
        carried = MAX(carried, batch_carried_count(batches[i]));
    }
    IngotBatch *joined = batch_allocate(batches[0]->schema, rows, carried);
    for (size_t slot = 0; slot < joined->stored; slot++) {
        fill_slot(joined, slot, concat_slot(batches, count, slot));
    }
    return joined;
}

typedef struct {
    const IngotColumn *column; /* flat; NULL for a NULL */
    size_t row;
} Cell;

static IngotColumn *gather_text(IngotType type, const Cell *cells, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = 0;
        if (cells[i].column) {
            __builtin_prefetch(ingot_column_text(cells[i].column, cells[i].row, &length));
        }
        bytes += length;
    }
    IngotColumn *gathered = ingot_column_new(type, count, bytes);
    for (size_t i = 0; i < count; i++) {
        size_t length = 0;
        if (cells[i].column) {
            const char *text = ingot_column_text(cells[i].column, cells[i].row, &length);
            memcpy((char *)gathered->values + gathered->offsets[i], text, length);
        }
        gathered->offsets[i + 1] = gathered->offsets[i] + (uint32_t)length;
    }
    return gathered;
}

#define GATHER_AS(Type)                                                                            \
    case sizeof(Type):                                                                             \
        for (size_t i = 0; i < count; i++) {                                                       \
            ((Type *)gathered->values)[i] =                                                        \
                cells[i].column ? ((const Type *)cells[i].column->values)[cells[i].row] : 0;       \
        }                                                                                          \
        break;

static IngotColumn *gather_fixed(IngotType type, const Cell *cells, size_t count)
{
    IngotColumn *gathered = ingot_column_new(type, count, 0);
    switch (ingot_type_width(type)) {
        GATHER_AS(uint8_t)
        GATHER_AS(uint32_t)
        GATHER_AS(uint64_t)
        GATHER_AS(IngotWide)
    }
    return gathered;
}

static IngotColumn *gather_cells(const Cell *cells, size_t count)
{
    const IngotColumn *model = NULL;
    bool one_column = true;
    for (size_t i = 0; i < count; i++) {
        model = model ? model : cells[i].column;
        one_column &= cells[i].column == cells[0].column;
    }
    if (!model) {
        return NULL;
    }
    if (one_column && model->offsets && model->rows <= count) {
        IngotColumn *coded = ingot_column_new_coded(model, count);
        for (size_t i = 0; i < count; i++) {
            ((uint32_t *)coded->values)[i] = (uint32_t)cells[i].row;
        }
        return coded;
    }
    IngotColumn *gathered = model->offsets ? gather_text(model->type, cells, count)
                                           : gather_fixed(model->type, cells, count);
    for (size_t i = 0; i < count; i++) {
        if (!cells[i].column || ingot_column_is_null(cells[i].column, cells[i].row)) {
            ingot_column_set_null(gathered, i);
        }
    }
    return gathered;
}

IngotBatch *ingot_batch_gather(const IngotBatch *const *batches, const IngotRowRef *rows,
                               size_t count)
{
    const IngotBatch *widest = NULL;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].batch != INGOT_NO_ROW &&
            (!widest || batches[rows[i].batch]->stored > widest->stored)) {
            widest = batches[rows[i].batch];
        }
    }
    if (!widest) {
        return ingot_batch_new(batches[0]->schema, count);
    }
    IngotBatch *gathered = batch_allocate(widest->schema, count, batch_carried_count(widest));
    ingot_autofree Cell *cells = ingot_alloc(count * sizeof *cells);
    for (size_t slot = 0; slot < gathered->stored; slot++) {
        for (size_t i = 0; i < count; i++) {
            const IngotColumn *column =
                rows[i].batch == INGOT_NO_ROW ? NULL : slot_if_any(batches[rows[i].batch], slot);
            cells[i].row = rows[i].row;
            cells[i].column = column ? ingot_column_locate(column, &cells[i].row) : NULL;
        }
        fill_slot(gathered, slot, gather_cells(cells, count));
    }
    return gathered;
}
