/* Whole scans for one column, for the origins, or for a count. */
#include "lake/table.h"

IngotError *scan_column(const IngotTable *table, IngotScan *scan, size_t column, IngotVisit visit,
                        void *context)
{
    for (size_t i = 0; i < ingot_schema_count(ingot_table_schema(table)); i++) {
        if (i != column) {
            ingot_scan_skip_column(scan, i);
        }
    }
    IngotError *error = scan_read_all(scan, visit, context);
    ingot_scan_free(scan);
    return error;
}

static IngotError *add_origins(const IngotBatch *batch, void *ids)
{
    const IngotColumn *origins = ingot_batch_origins(batch);
    ids_append(ids, origins ? origins->values : &(int64_t){0}, origins ? origins->rows : 1);
    return NULL;
}

IngotError *scan_origins(const IngotTable *table, IngotScan *scan, Ids *origins)
{
    return scan_column(table, scan, INGOT_NO_COLUMN, add_origins, origins);
}

static IngotError *count_rows(const IngotBatch *batch, void *count)
{
    *(uint64_t *)count += ingot_batch_rows(batch);
    return NULL;
}

IngotError *scan_count(const IngotTable *table, IngotScan *scan, uint64_t *count)
{
    ingot_scan_skip_origins(scan);
    return scan_column(table, scan, INGOT_NO_COLUMN, count_rows, count);
}
