/* read: a table's rows, its new rows, or its changes. */
#include <ingot/autoptr.h>
#include <ingot/upkeep.h>

typedef enum {
    ROWS_ALL,
    ROWS_NEW,
    ROWS_CHANGES
} Rows;

/* A scan, and with `rows: changes` what its rows are. */
typedef struct {
    IngotScan *scan;
    IngotColumn *change_type;
    IngotColumn *version;
} Piece;

typedef struct {
    GArray *pieces;
    size_t width; /* of the table */
    bool changes;
} Plan;

typedef struct {
    size_t next; /* piece; each is one round */
} Shared;

static const IngotOption OPTIONS[] = {
    {"table", INGOT_OPTION_TEXT, INGOT_REQUIRED | INGOT_MAIN, NULL, "The table, as layer.name",
     NULL},
    {"rows", INGOT_OPTION_CHOICE, 0, "all",
     "Every row, those added since the version last consumed, or the inserts and deletes since",
     "all|new|changes"},
    {"version", INGOT_OPTION_INT, 0, NULL, "Read this version; 0 is the empty table", NULL},
    {"at", INGOT_OPTION_TEXT, 0, NULL, "Read the version that held at this time (UTC)", NULL},
    {"from", INGOT_OPTION_INT, 0, NULL, "With `rows: changes`, the first version", NULL},
    {"to", INGOT_OPTION_INT, 0, NULL, "With `from`, the last version; the latest by default", NULL},
    {"row_ids", INGOT_OPTION_BOOLEAN, 0, "false", "Add each row's `_row_id`", NULL},
    {"ranges", INGOT_OPTION_ANY, 0, NULL,
     "A list of {column, low, high}: row groups outside them may be skipped", NULL},
    {0},
};

static IngotColumn *keep_cell(IngotBind *bind, IngotType type, const char *text)
{
    g_autoptr(IngotBuilder) builder = ingot_builder_new(type);
    if (!text || !ingot_builder_parse(builder, text, strlen(text))) {
        return NULL;
    }
    return ingot_bind_keep(bind, ingot_builder_finish(g_steal_pointer(&builder)),
                           (GDestroyNotify)ingot_column_unref);
}

static IngotScan *keep_scan(IngotBind *bind, IngotScan *scan)
{
    return ingot_bind_keep(bind, scan, (GDestroyNotify)ingot_scan_free);
}

static IngotError *hint_ranges(IngotBind *bind, const IngotSchema *schema, IngotScan *scan)
{
    const IngotValue *ranges = ingot_option(bind, "ranges");
    for (size_t i = 0; i < ingot_value_count(ranges); i++) {
        const IngotValue *range = ingot_value_item(ranges, i);
        const char *name = ingot_value_get_text(range, "column");
        size_t column = 0;
        INGOT_TRY(
            ingot_error_at(ingot_schema_require(schema, name ? name : "", &column), range, 0));
        IngotType type = ingot_schema_type(schema, column);
        ingot_scan_hint_range(scan, column,
                              keep_cell(bind, type, ingot_value_get_text(range, "low")),
                              keep_cell(bind, type, ingot_value_get_text(range, "high")));
    }
    return NULL;
}

static IngotError *find_table(IngotBind *bind, const IngotTable **table)
{
    const char *name = ingot_option_text(bind, "table");
    const char *at = ingot_option_text(bind, "at");
    const char *pin = ingot_option(bind, "to") ? "to" : "version";
    int64_t micros = 0;
    if (at && !ingot_parse_timestamp(at, strlen(at), &micros, NULL)) {
        return ingot_error_hint(ingot_error("\"%s\" is no time", at), "write 2024-03-01 09:15:00");
    }
    if (ingot_option_int(bind, pin) < 0 || ingot_option_int(bind, "from") < 0) {
        return ingot_error("versions count from 1, and 0 is the empty table");
    }
    if (at) {
        return ingot_bind_table_at(bind, name, micros, table);
    }
    return ingot_bind_table(
        bind, name, ingot_option(bind, pin) ? ingot_option_int(bind, pin) : INGOT_LATEST, table);
}

static void add_changes(IngotBind *bind, Plan *plan, const IngotTable *older,
                        const IngotTable *newer)
{
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, ingot_table_version(newer));
    IngotColumn *version = keep_cell(bind, ingot_type(INGOT_INT), number);
    IngotType text = ingot_type(INGOT_STRING);
    if (ingot_table_rows(older) > 0) {
        Piece removed = {keep_scan(bind, ingot_scan_new_removed(older, newer)),
                         keep_cell(bind, text, "delete"), version};
        g_array_append_val(plan->pieces, removed);
    }
    Piece added = {keep_scan(bind, ingot_scan_new(newer)), keep_cell(bind, text, "insert"),
                   version};
    ingot_scan_only_added(added.scan, ingot_table_version(older), ingot_table_version(newer));
    g_array_append_val(plan->pieces, added);
}

static IngotError *bind_changes(IngotBind *bind, Plan *plan, const IngotTable **table)
{
    const char *name = ingot_option_text(bind, "table");
    const IngotTable *older = NULL;
    if (!ingot_option(bind, "from")) {
        INGOT_TRY(ingot_bind_changes(bind, name, &older, table));
        add_changes(bind, plan, older, *table);
        return NULL;
    }
    INGOT_TRY(find_table(bind, table));
    int64_t first = MAX(ingot_option_int(bind, "from"), 1);
    for (int64_t version = first - 1; version <= ingot_table_version(*table); version++) {
        const IngotTable *newer = NULL;
        INGOT_TRY(ingot_bind_table(bind, name, version, &newer));
        if (older) {
            add_changes(bind, plan, older, newer);
        }
        older = newer;
    }
    return NULL;
}

static IngotError *bind_rows(IngotBind *bind, Plan *plan, const IngotTable **table)
{
    Rows rows = (Rows)ingot_option_choice(bind, "rows");
    if (rows != ROWS_ALL && (ingot_option(bind, "version") || ingot_option(bind, "at"))) {
        return ingot_error_hint(ingot_error("an old version is read whole"), "leave out `rows`");
    }
    plan->changes = rows == ROWS_CHANGES;
    if (plan->changes) {
        return bind_changes(bind, plan, table);
    }
    Piece piece = {0};
    if (rows == ROWS_NEW) {
        INGOT_TRY(ingot_bind_new_rows(bind, ingot_option_text(bind, "table"), table, &piece.scan));
    } else {
        INGOT_TRY(find_table(bind, table));
        piece.scan = keep_scan(bind, ingot_scan_new(*table));
        bool pinned =
            ingot_option(bind, "version") || ingot_option(bind, "at") || ingot_option(bind, "to");
        ingot_bind_upkeep(
            bind, &(IngotUpkeep){.scans = !pinned && !ingot_option_boolean(bind, "row_ids")});
    }
    if (ingot_option_boolean(bind, "row_ids")) {
        ingot_scan_add_row_ids(piece.scan);
    }
    g_array_append_val(plan->pieces, piece);
    return hint_ranges(bind, ingot_table_schema(*table), piece.scan);
}

static IngotError *read_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    plan->pieces = ingot_bind_keep(bind, g_array_new(FALSE, FALSE, sizeof(Piece)),
                                   (GDestroyNotify)g_array_unref);
    const IngotTable *table = NULL;
    INGOT_TRY(ingot_error_at(bind_rows(bind, plan, &table), ingot_option(bind, "table"), 0));
    const IngotSchema *schema = ingot_table_schema(table);
    plan->width = ingot_schema_count(schema);
    for (size_t i = 0; i < plan->width; i++) {
        ingot_bind_add(bind, ingot_schema_name(schema, i), ingot_schema_type(schema, i));
    }
    if (plan->changes) {
        ingot_bind_add(bind, "_change_type", ingot_type(INGOT_STRING));
        ingot_bind_add(bind, "_version", ingot_type(INGOT_INT));
    } else if (ingot_option_boolean(bind, "row_ids")) {
        ingot_bind_add(bind, "_row_id", ingot_type(INGOT_INT));
    }
    ingot_bind_set_estimate(bind, ingot_table_rows(table));
    return NULL;
}

static const Piece *current_piece(const IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    return &g_array_index(plan->pieces, Piece, ((Shared *)ingot_work_shared(work))->next - 1);
}

static IngotError *read_advance(IngotWork *work, size_t *tasks)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    for (*tasks = 0; *tasks == 0 && shared->next < plan->pieces->len;) {
        shared->next++;
        IngotScan *scan = current_piece(work)->scan;
        /* Changes span versions, whose columns may differ. */
        for (size_t i = 0; !plan->changes && i < plan->width; i++) {
            if (!ingot_work_needed(work, i)) {
                ingot_scan_skip_column(scan, i);
            }
        }
        if (!ingot_work_origins_needed(work)) {
            ingot_scan_skip_origins(scan);
        }
        INGOT_TRY(ingot_scan_open(scan, tasks));
    }
    return NULL;
}

static IngotError *emit_rows(const IngotBatch *batch, void *context)
{
    IngotWork *work = context;
    const Plan *plan = ingot_work_plan(work);
    if (!plan->changes) {
        return ingot_emit(work, ingot_batch_ref(batch));
    }
    IngotBatch *changes = NULL;
    size_t rows = ingot_batch_rows(batch);
    INGOT_TRY(ingot_batch_conform(batch, ingot_work_output(work), &changes));
    const Piece *piece = current_piece(work);
    ingot_batch_set(changes, plan->width, ingot_column_new_constant(piece->change_type, 0, rows));
    ingot_batch_set(changes, plan->width + 1, ingot_column_new_constant(piece->version, 0, rows));
    return ingot_emit(work, changes);
}

static IngotError *read_produce(IngotWork *work, size_t task)
{
    if (ingot_work_cancelled(work)) {
        return NULL;
    }
    return ingot_scan_read(current_piece(work)->scan, task, ingot_work_batch_rows(work), emit_rows,
                           work);
}

INGOT_PLUGIN(.name = "read", .summary = "Read a table of the lake",
             .help =
                 "With `rows: changes` each row gains `_change_type` (`insert` or `delete`) and "
                 "`_version`. An update is the old row's delete, then the new row's insert.",
             .example = "- read: {table: bronze.payments, rows: new}", .options = OPTIONS,
             .inputs = "", .flags = INGOT_PARALLEL, .plan_size = sizeof(Plan),
             .shared_size = sizeof(Shared), .bind = read_bind, .advance = read_advance,
             .produce = read_produce);
