/* A date that becomes a timestamp starts its day in the pipeline's time zone. The lake knows no
 * zone, and reads a stored date as midnight in UTC, so what a table keeps beside its rows is
 * rewritten. */
#include "lake/table.h"
#include "pipeline/session.h"

#include <ingot/hooks.h>
#include <ingot/zone.h>

/* The place in `to` of the timestamp that this column becomes, or INGOT_NO_COLUMN. */
static size_t find_timestamp(const IngotSchema *from, size_t column, const IngotSchema *to)
{
    if (ingot_schema_type(from, column).id != INGOT_DATE) {
        return INGOT_NO_COLUMN;
    }
    size_t place = ingot_schema_find(to, ingot_schema_name(from, column));
    bool widens = place != INGOT_NO_COLUMN && ingot_schema_type(to, place).id == INGOT_TIMESTAMP;
    return widens ? place : INGOT_NO_COLUMN;
}

IngotError *days_conform(const Session *session, const IngotBatch *batch, const IngotSchema *schema,
                         IngotBatch **conformed)
{
    INGOT_TRY(ingot_batch_conform(batch, schema, conformed));
    const IngotSchema *from = ingot_batch_schema(batch);
    for (size_t i = 0; i < ingot_schema_count(from); i++) {
        size_t place = find_timestamp(from, i, schema);
        if (place != INGOT_NO_COLUMN) {
            IngotZone *zone = NULL;
            INGOT_TRY(ingot_zone_new(session_time_zone(session), &zone));
            ingot_batch_set(*conformed, place,
                            ingot_column_widen_in(zone, ingot_batch_coded(batch, i),
                                                  ingot_type(INGOT_TIMESTAMP)));
            ingot_zone_free(zone);
        }
    }
    return NULL;
}

IngotError *ingot_work_conform(IngotWork *work, const IngotBatch *batch, const IngotSchema *schema,
                               IngotBatch **conformed)
{
    return days_conform(build_of_work(work)->session, batch, schema, conformed);
}

typedef struct {
    const Session *session;
    IngotWriter *writer;
    uint64_t sequence;
} Rewriting;

static IngotError *rewrite(const IngotBatch *batch, void *context)
{
    Rewriting *rewriting = context;
    g_autoptr(IngotBatch) rows = NULL;
    INGOT_TRY(
        days_conform(rewriting->session, batch, ingot_writer_schema(rewriting->writer), &rows));
    return ingot_writer_append(rewriting->writer, rewriting->sequence++, rows);
}

IngotError *days_start(const Session *session, const char *name, const IngotSchema *schema)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(lake_table(session->lake, name, &table));
    if (!table) {
        return NULL;
    }
    const IngotSchema *stored = ingot_table_schema(table);
    g_autoptr(IngotSchema) widened = ingot_schema_new();
    for (size_t i = 0; i < ingot_schema_count(stored); i++) {
        bool stays = find_timestamp(stored, i, schema) == INGOT_NO_COLUMN;
        ingot_schema_add(widened, ingot_schema_name(stored, i),
                         stays ? ingot_schema_type(stored, i) : ingot_type(INGOT_TIMESTAMP));
    }
    if (ingot_schema_equal(stored, widened) || session_is_in_utc(session)) {
        return NULL;
    }
    g_autoptr(IngotWriter) writer = NULL;
    g_autoptr(IngotScan) scan = ingot_scan_new(table);
    INGOT_TRY(lake_writer_new(session->lake, name, widened, false, &writer));
    ingot_writer_clear(writer);
    INGOT_TRY(scan_read_all(scan, rewrite, &(Rewriting){session, writer, 0}));
    return lake_writer_finish(g_steal_pointer(&writer), "widen", NULL);
}
