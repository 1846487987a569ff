/* The one way in which a stage reads a table: a round for each of its scans. */
#include "lake/table.h"
#include "pipeline/session.h"

#include <ingot/hooks.h>

typedef struct {
    IngotScan *scan;
    const IngotColumn *const *constants;
    size_t constant_count;
    size_t parts;
} Piece;

void ingot_bind_scan(IngotBind *bind, IngotScan *scan, const IngotColumn *const *constants)
{
    GArray **pieces = &bind->node->declared.scans;
    if (!*pieces) {
        *pieces = ingot_bind_keep(bind, g_array_new(false, false, sizeof(Piece)),
                                  (GDestroyNotify)g_array_unref);
    }
    Piece piece = {.scan = scan, .constants = constants};
    while (constants && constants[piece.constant_count]) {
        piece.constant_count++;
    }
    g_array_append_val(*pieces, piece);
}

/* Of a node whose columns are those of one table; else NULL. */
static IngotScan *sole_scan(const IngotNode *node, size_t column)
{
    const GArray *pieces = node->declared.scans;
    const Piece *piece = pieces && pieces->len == 1 ? &g_array_index(pieces, Piece, 0) : NULL;
    bool is_stored = piece && !piece->constants &&
                     column < ingot_schema_count(ingot_table_schema(scan_table(piece->scan)));
    return is_stored ? piece->scan : NULL;
}

IngotScan *scans_sole(const IngotNode *node)
{
    const GArray *pieces = node->declared.scans;
    return pieces && pieces->len == 1 ? g_array_index(pieces, Piece, 0).scan : NULL;
}

bool scans_narrow(const IngotNode *node, size_t column, const IngotColumn *values)
{
    return sole_scan(node, column) && scan_hint_values(sole_scan(node, column), column, values);
}

bool ingot_node_spread(const IngotNode *node, size_t column, IngotSpread *spread)
{
    if (node->declared.spread) {
        return node->declared.spread(node, column, spread);
    }
    const IngotScan *scan = sole_scan(node, column);
    if (scan) {
        *spread = table_spread(scan_table(scan), column);
    }
    return scan != NULL;
}

static const IngotTable *whole_input(IngotBind *bind)
{
    const IngotNode *node = ingot_bind_input_node(bind, 0);
    const IngotScan *scan = node->declared.upkeep.scans ? sole_scan(node, 0) : NULL;
    return scan ? scan_table(scan) : NULL;
}

/* Retiring takes rows away and counts as no removal, so a bookmark says how far it had gone. */
static char *bookmark_of(const IngotTable *then, const IngotTable *now)
{
    return g_strdup_printf("%" G_GINT64_FORMAT " %s %" G_GINT64_FORMAT, ingot_table_version(then),
                           lake_table_stamp(then), lake_table_retired(now));
}

const char *ingot_bind_bookmark(IngotBind *bind)
{
    const IngotTable *table = whole_input(bind);
    return table ? ingot_bind_keep(bind, bookmark_of(table, table), g_free) : NULL;
}

IngotScan *ingot_bind_scan_since(IngotBind *bind, const char *bookmark)
{
    const IngotTable *now = whole_input(bind);
    int64_t version = g_ascii_strtoll(bookmark, NULL, 10);
    if (!now || version < MAX(lake_table_last_removal(now), 1) ||
        version > ingot_table_version(now)) {
        return NULL;
    }
    g_autoptr(IngotTable) then = NULL;
    g_autoptr(IngotError) vacuumed =
        lake_table_version(build_of(bind)->session->lake, ingot_table_name(now), version, &then);
    g_autofree char *found = vacuumed ? NULL : bookmark_of(then, now);
    if (g_strcmp0(found, bookmark) != 0 ||
        !ingot_schema_equal(ingot_table_schema(then), ingot_table_schema(now))) {
        return NULL;
    }
    IngotScan *scan = ingot_scan_new(now);
    ingot_scan_only_added(scan, version, ingot_table_version(now));
    return ingot_bind_keep(bind, scan, (GDestroyNotify)ingot_scan_free);
}

static Piece *piece_of(const IngotWork *work)
{
    GArray *pieces = work_node(work)->declared.scans;
    size_t round = ingot_work_round(work);
    return pieces && round < pieces->len ? &g_array_index(pieces, Piece, round) : NULL;
}

IngotError *ingot_scans_advance(IngotWork *work, size_t *tasks)
{
    Piece *piece = piece_of(work);
    *tasks = 0;
    if (!piece) {
        return NULL;
    }
    size_t width = ingot_schema_count(ingot_table_schema(scan_table(piece->scan)));
    for (size_t i = 0; !piece->constants && i < width; i++) {
        if (!ingot_work_needed(work, i)) {
            ingot_scan_skip_column(piece->scan, i);
        }
    }
    if (!ingot_work_origins_needed(work)) {
        ingot_scan_skip_origins(piece->scan);
    }
    INGOT_TRY(ingot_scan_open(piece->scan, &piece->parts));
    *tasks = MAX(piece->parts, 1); /* a round with none would be the last */
    return NULL;
}

static IngotError *emit_with_constants(const IngotBatch *batch, void *work)
{
    const Piece *piece = piece_of(work);
    IngotBatch *rows = NULL;
    INGOT_TRY(days_conform(build_of_work(work)->session, batch, ingot_work_output(work), &rows));
    size_t first = ingot_schema_count(ingot_work_output(work)) - piece->constant_count;
    for (size_t i = 0; i < piece->constant_count; i++) {
        ingot_batch_set(rows, first + i,
                        ingot_column_new_constant(piece->constants[i], 0, ingot_batch_rows(rows)));
    }
    return ingot_emit(work, rows);
}

/* Row ids for which the output has no column are carried unseen. */
static IngotError *emit_as_stored(const IngotBatch *batch, void *work)
{
    size_t width = ingot_schema_count(ingot_work_output(work));
    if (ingot_schema_count(ingot_batch_schema(batch)) <= width) {
        return ingot_emit(work, ingot_batch_ref(batch));
    }
    g_autoptr(IngotBatch) rows = ingot_batch_extend(batch, ingot_work_output(work));
    const IngotColumn *row_ids = ingot_batch_column(batch, width);
    return ingot_emit(work, batch_with_carried(rows, &row_ids, 1));
}

IngotError *ingot_scans_produce(IngotWork *work, size_t task)
{
    const Piece *piece = piece_of(work);
    if (task >= piece->parts || ingot_work_cancelled(work)) {
        return NULL;
    }
    return ingot_scan_read(piece->scan, task, ingot_work_batch_rows(work),
                           piece->constants ? emit_with_constants : emit_as_stored, work);
}

const Plugin SCAN_STAGE = {.descriptor = {.name = "scan",
                                          .inputs = "",
                                          .flags = INGOT_PARALLEL,
                                          .advance = ingot_scans_advance,
                                          .produce = ingot_scans_produce},
                           .shipped = true};

IngotNode *bind_scan(IngotBind *bind, const IngotTable *table, IngotScan *scan, uint64_t rows)
{
    IngotNode *node = NULL;
    IngotBind *source = ingot_bind_helper(bind, &SCAN_STAGE.descriptor, NULL, NULL, &node);
    bind_add_all(source, ingot_table_schema(table));
    ingot_bind_scan(source, ingot_bind_keep(source, scan, (GDestroyNotify)ingot_scan_free), NULL);
    ingot_bind_set_estimate(source, rows);
    node->source = g_strdup(ingot_table_name(table));
    return node;
}
