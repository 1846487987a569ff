/* What the lake's tests share. Each suite runs in an empty folder. */
#ifndef LAKE_SUPPORT_H
#define LAKE_SUPPORT_H

#include "lake/lake.h"
#include "unit.h"

static inline IngotError *collect_rows(const IngotBatch *batch, void *batches)
{
    g_ptr_array_add(batches, ingot_batch_ref(batch));
    return NULL;
}

/* Every row of an unopened scan, or NULL if there is none. */
static inline IngotBatch *read_scan(IngotScan *scan, size_t batch_rows)
{
    g_autoptr(GPtrArray) batches =
        g_ptr_array_new_with_free_func((GDestroyNotify)ingot_batch_unref);
    size_t parts = 0;
    CU_ASSERT(unit_succeeded(ingot_scan_open(scan, &parts)));
    for (size_t part = 0; part < parts; part++) {
        CU_ASSERT(unit_succeeded(ingot_scan_read(scan, part, batch_rows, collect_rows, batches)));
    }
    return batches->len
               ? ingot_batch_concat((const IngotBatch *const *)batches->pdata, batches->len)
               : NULL;
}

static inline bool same_cells(const IngotColumn *a, const IngotColumn *b)
{
    bool same = a->rows == b->rows && ingot_type_equal(a->type, b->type);
    for (size_t row = 0; same && row < a->rows; row++) {
        same = ingot_column_compare(a, row, b, row) == 0;
    }
    return same;
}

#endif
