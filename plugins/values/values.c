/* values: rows that are written out in the pipeline file or the query. */
#include <ingot/autoptr.h>
#include <string.h>

typedef struct {
    IngotBatch *rows;
} Values;

static const IngotOption options[] = {
    {"columns", INGOT_OPTION_MAP, INGOT_REQUIRED, NULL, "each column's name and type", NULL},
    {"rows", INGOT_OPTION_ANY, 0, NULL, "a list of rows, each a list of plain values or null",
     NULL},
    {"ingest", INGOT_OPTION_BOOLEAN, 0, "false",
     "treat the rows as new arrivals from outside the lake", NULL},
    {0},
};

static IngotError *add_columns(IngotBind *bind, const IngotValue *columns)
{
    if (ingot_value_count(columns) == 0) {
        return ingot_error_at(ingot_error("there must be at least one column"), columns, 0);
    }
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        const IngotValue *name = ingot_value_item(columns, i);
        IngotType type;
        INGOT_TRY(ingot_error_at(ingot_type_parse(ingot_value_text(name), &type), name, 0));
        ingot_bind_add(bind, ingot_value_key(columns, i), type);
    }
    return NULL;
}

static IngotError *check_shape(const IngotValue *rows, size_t width)
{
    if (rows && ingot_value_kind(rows) != INGOT_VALUE_LIST) {
        return ingot_error_at(ingot_error("`rows` must be a list of rows"), rows, 0);
    }
    for (size_t i = 0; i < ingot_value_count(rows); i++) {
        const IngotValue *row = ingot_value_item(rows, i);
        if (ingot_value_kind(row) != INGOT_VALUE_LIST || ingot_value_count(row) != width) {
            return ingot_error_at(
                ingot_error("row %zu must be a list of %zu values, one for each column", i + 1,
                            width),
                row, 0);
        }
    }
    return NULL;
}

static IngotError *read_column(const IngotValue *rows, IngotBatch *batch, size_t column)
{
    const IngotSchema *schema = ingot_batch_schema(batch);
    IngotType type = ingot_schema_type(schema, column);
    g_autoptr(IngotBuilder) builder = ingot_builder_new(type);
    for (size_t row = 0; row < ingot_value_count(rows); row++) {
        const IngotValue *cell = ingot_value_item(ingot_value_item(rows, row), column);
        const char *text = ingot_value_text(cell);
        if (ingot_value_kind(cell) == INGOT_VALUE_NULL) {
            ingot_builder_null(builder);
        } else if (!text || !ingot_builder_parse(builder, text, strlen(text))) {
            return ingot_error_at(ingot_error("row %zu: \"%s\" is %s and cannot hold \"%s\"",
                                              row + 1, ingot_schema_name(schema, column),
                                              ingot_type_name(type), text ? text : "a list or map"),
                                  cell, 0);
        }
    }
    ingot_batch_set(batch, column, ingot_builder_finish(g_steal_pointer(&builder)));
    return NULL;
}

static void release_batch(void *batch)
{
    ingot_batch_unref(batch);
}

static IngotError *values_bind(IngotBind *bind, void *plan)
{
    Values *values = plan;
    const IngotValue *rows = ingot_option(bind, "rows");
    INGOT_TRY(add_columns(bind, ingot_option(bind, "columns")));
    const IngotSchema *schema = ingot_bind_output(bind);
    INGOT_TRY(check_shape(rows, ingot_schema_count(schema)));
    values->rows =
        ingot_bind_keep(bind, ingot_batch_new(schema, ingot_value_count(rows)), release_batch);
    for (size_t column = 0; column < ingot_schema_count(schema); column++) {
        INGOT_TRY(read_column(rows, values->rows, column));
    }
    ingot_bind_set_estimate(bind, ingot_value_count(rows));
    ingot_bind_watch(bind, "");
    if (ingot_option_boolean(bind, "ingest")) {
        ingot_bind_flags(bind, INGOT_INGESTS, 0);
    }
    return NULL;
}

static IngotError *values_produce(IngotWork *work, size_t task G_GNUC_UNUSED)
{
    const Values *values = ingot_work_plan(work);
    size_t rows = ingot_batch_rows(values->rows);
    size_t size = ingot_work_batch_rows(work);
    for (size_t first = 0; first < rows; first += size) {
        INGOT_TRY(
            ingot_emit(work, ingot_batch_slice(values->rows, first, MIN(size, rows - first))));
    }
    return NULL;
}

INGOT_PLUGIN(.name = "values", .summary = "Gives rows that are written out in its options",
             .help = "For small reference tables. Values are in their plain spelling, as results "
                     "are printed, and are never rounded; `null` is NULL.",
             .example = "- values:\n"
                        "    columns: {currency: string, rate: \"decimal(9,4)\"}\n"
                        "    rows: [[EUR, 1], [USD, 0.9231]]\n",
             .options = options, .inputs = "", .plan_size = sizeof(Values), .bind = values_bind,
             .produce = values_produce);
