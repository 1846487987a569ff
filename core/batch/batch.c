/* Batches: shared columns under a schema. */
#include "batch/private.h"

IngotBatch *batch_allocate(const IngotSchema *schema, size_t rows, size_t carried)
{
    size_t visible = ingot_schema_count(schema);
    size_t stored = visible + 1 + carried;
    IngotBatch *batch =
        ingot_alloc_zeroed(sizeof(IngotBatch) + (stored + visible) * sizeof(IngotColumn *));
    atomic_init(&batch->references, 1);
    batch->rows = rows;
    batch->schema = ingot_schema_ref(schema);
    batch->visible = visible;
    batch->stored = stored;
    return batch;
}

static void share_slots(IngotBatch *to, size_t at, const IngotBatch *from, size_t first,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        batch_fill(to, at + i, ingot_column_ref(batch_slot(from, first + i)));
    }
}

IngotBatch *ingot_batch_new(const IngotSchema *schema, size_t rows)
{
    return batch_allocate(schema, rows, 0);
}

IngotBatch *ingot_batch_of(const IngotColumn *const *columns, size_t count)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < count; i++) {
        ingot_schema_add(schema, "key", columns[i]->type);
    }
    IngotBatch *batch = ingot_batch_new(schema, columns[0]->rows);
    for (size_t i = 0; i < count; i++) {
        ingot_batch_set(batch, i, ingot_column_ref(columns[i]));
    }
    return batch;
}

IngotBatch *ingot_batch_derive(const IngotBatch *from, const IngotSchema *schema)
{
    IngotBatch *batch = batch_allocate(schema, from->rows, batch_carried_count(from));
    share_slots(batch, batch->visible, from, from->visible, from->stored - from->visible);
    return batch;
}

IngotBatch *ingot_batch_extend(const IngotBatch *from, const IngotSchema *schema)
{
    IngotBatch *batch = ingot_batch_derive(from, schema);
    for (size_t i = 0; i < MIN(batch->visible, from->visible); i++) {
        if (ingot_type_equal(ingot_schema_type(schema, i), ingot_schema_type(from->schema, i))) {
            share_slots(batch, i, from, i, 1);
        }
    }
    return batch;
}

void ingot_batch_set(IngotBatch *batch, size_t index, IngotColumn *column)
{
    g_assert(index < batch->visible);
    batch_fill(batch, index, column);
    batch_fill(batch, batch->stored + index, NULL);
}

void ingot_batch_share(IngotBatch *batch, size_t index, const IngotBatch *from, size_t from_index)
{
    g_assert(from_index < from->visible);
    ingot_batch_set(batch, index, ingot_column_ref(batch_slot(from, from_index)));
}

IngotBatch *ingot_batch_ref(const IngotBatch *batch)
{
    if (batch) {
        atomic_fetch_add_explicit(&((IngotBatch *)batch)->references, 1, memory_order_relaxed);
    }
    return (IngotBatch *)batch;
}

void ingot_batch_unref(IngotBatch *batch)
{
    if (!batch || atomic_fetch_sub_explicit(&batch->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    for (size_t i = 0; i < batch->stored + batch->visible; i++) {
        ingot_column_unref(batch_slot(batch, i));
    }
    ingot_schema_unref(batch->schema);
    ingot_free(batch);
}

size_t ingot_batch_rows(const IngotBatch *batch)
{
    return batch->rows;
}

size_t ingot_batch_bytes(const IngotBatch *batch)
{
    size_t bytes = sizeof *batch;
    for (size_t i = 0; i < batch->stored; i++) {
        bytes += batch_slot(batch, i) ? ingot_column_bytes(batch_slot(batch, i)) : 0;
    }
    return bytes;
}

const IngotSchema *ingot_batch_schema(const IngotBatch *batch)
{
    return batch->schema;
}

/* Fills an empty slot unless another reader was first; `column` is consumed. */
static const IngotColumn *fill_once(const IngotBatch *batch, size_t slot, IngotColumn *column)
{
    IngotColumn *present = NULL;
    if (atomic_compare_exchange_strong(&((IngotBatch *)batch)->slots[slot], &present, column)) {
        return column;
    }
    ingot_column_unref(column);
    return present;
}

const IngotColumn *ingot_batch_coded(const IngotBatch *batch, size_t index)
{
    g_assert(index < batch->visible);
    const IngotColumn *column = batch_slot(batch, index);
    if (column) {
        return column;
    }
    IngotType type = ingot_schema_type(batch->schema, index);
    return fill_once(batch, index, ingot_column_new_nulls(type, batch->rows));
}

const IngotColumn *ingot_batch_column(const IngotBatch *batch, size_t index)
{
    const IngotColumn *column = ingot_batch_coded(batch, index);
    if (column->form == INGOT_FLAT) {
        return column;
    }
    const IngotColumn *flat = batch_slot(batch, batch->stored + index);
    return flat ? flat : fill_once(batch, batch->stored + index, ingot_column_flatten(column));
}

const IngotColumn *ingot_batch_origins(const IngotBatch *batch)
{
    return batch_slot(batch, batch->visible);
}

int64_t batch_origin(const IngotBatch *batch, size_t row)
{
    return ingot_batch_origins(batch) ? ingot_column_int(ingot_batch_origins(batch), row) : 0;
}

void ingot_batch_set_origins(IngotBatch *batch, IngotColumn *origins)
{
    IngotColumn *flat = origins ? ingot_column_flatten(origins) : NULL;
    ingot_column_unref(origins);
    if (flat && flat->validity) {
        IngotColumn *zeroed = ingot_column_new(flat->type, flat->rows, 0);
        for (size_t row = 0; row < flat->rows; row++) {
            ((int64_t *)zeroed->values)[row] =
                ingot_column_is_null(flat, row) ? 0 : ingot_column_int(flat, row);
        }
        ingot_column_unref(flat);
        flat = zeroed;
    }
    batch_fill(batch, batch->visible, flat);
}

IngotBatch *batch_with_carried(const IngotBatch *batch, const IngotColumn *const *columns,
                               size_t count)
{
    IngotBatch *result = batch_allocate(batch->schema, batch->rows, count);
    share_slots(result, 0, batch, 0, batch->visible + 1);
    for (size_t i = 0; i < count; i++) {
        batch_fill(result, batch->visible + 1 + i, ingot_column_ref(columns[i]));
    }
    return result;
}

size_t batch_carried_count(const IngotBatch *batch)
{
    return batch->stored - batch->visible - 1;
}

const IngotColumn *batch_carried(const IngotBatch *batch, size_t index)
{
    return index < batch_carried_count(batch) ? batch_slot(batch, batch->visible + 1 + index)
                                              : NULL;
}

IngotBatch *batch_prune(const IngotBatch *batch, const bool *needed, bool origins, bool carried)
{
    IngotBatch *pruned =
        batch_allocate(batch->schema, batch->rows, carried ? batch_carried_count(batch) : 0);
    for (size_t i = 0; i < pruned->stored; i++) {
        bool kept = i < batch->visible ? !needed || needed[i] : i > batch->visible || origins;
        share_slots(pruned, i, batch, i, kept);
    }
    return pruned;
}

IngotBatch *batch_without_large_dictionaries(const IngotBatch *batch)
{
    IngotBatch *compact = batch_prune(batch, NULL, true, true);
    for (size_t slot = 0; slot < compact->stored; slot++) {
        const IngotColumn *column = batch_slot(compact, slot);
        if (column && column->form == INGOT_CODED && column->dictionary->rows > column->rows) {
            batch_fill(compact, slot, ingot_column_flatten(column));
        }
    }
    return compact;
}

IngotError *ingot_batch_conform(const IngotBatch *batch, const IngotSchema *schema,
                                IngotBatch **conformed)
{
    if (ingot_schema_equal(batch->schema, schema)) {
        *conformed = ingot_batch_extend(batch, schema);
        return NULL;
    }
    g_autoptr(IngotBatch) result = ingot_batch_derive(batch, schema);
    for (size_t i = 0; i < result->visible; i++) {
        size_t from = ingot_schema_find(batch->schema, ingot_schema_name(schema, i));
        const IngotColumn *column = from == INGOT_NO_COLUMN ? NULL : batch_slot(batch, from);
        IngotType type = ingot_schema_type(schema, i);
        IngotType wider;
        if (!column) {
            continue;
        }
        if (!ingot_type_widen(column->type, type, &wider) || !ingot_type_equal(wider, type)) {
            return ingot_error_hint(ingot_error("column \"%s\" is %s, which does not fit %s",
                                                ingot_schema_name(schema, i),
                                                ingot_type_name(column->type),
                                                ingot_type_name(type)),
                                    "cast it first");
        }
        batch_fill(result, i, ingot_column_widen(column, type));
    }
    *conformed = g_steal_pointer(&result);
    return NULL;
}
