/* Replaces the table with the rows in which a column is not NULL. */
#include <ingot/plugin.h>

typedef struct {
    size_t input;
} Plan;

static const IngotOption OPTIONS[] = {
    {"column", INGOT_OPTION_TEXT, INGOT_REQUIRED | INGOT_MAIN, .help = "The column to be filled"},
    {0},
};

static IngotError *bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    INGOT_TRY(ingot_option_column(bind, "column", &plan->input));
    ingot_bind_need_origins(bind);
    return ingot_bind_target(bind, NULL, "NAME", INGOT_TARGET_REPLACES, ingot_bind_input(bind, 0));
}

static IngotError *process(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    const IngotColumn *column = ingot_batch_column(batch, plan->input);
    uint32_t *kept = ingot_alloc(2 * column->rows * sizeof *kept);
    uint32_t *dropped = kept + column->rows;
    size_t kept_count = 0;
    size_t dropped_count = 0;
    for (uint32_t row = 0; row < column->rows; row++) {
        if (ingot_column_is_null(column, row)) {
            dropped[dropped_count++] = row;
        } else {
            kept[kept_count++] = row;
        }
    }
    /* The run fails unless the ledger hears of every row. */
    ingot_account(work, INGOT_WRITTEN, batch, kept, kept_count);
    ingot_account(work, INGOT_FILTERED, batch, dropped, dropped_count);
    IngotBatch *rows = ingot_batch_take(batch, kept, kept_count);
    IngotError *error =
        ingot_writer_append(ingot_work_writer(work), ingot_work_sequence(work), rows);
    ingot_batch_unref(rows);
    ingot_free(kept);
    return error;
}

INGOT_PLUGIN(.name = "NAME", .summary = "Stores the rows in which a column is filled",
             .options = OPTIONS, .example = "- NAME: merchant", .plan_size = sizeof(Plan),
             .flags = INGOT_SINK | INGOT_PARALLEL | INGOT_BALANCED, .bind = bind,
             .process = process);
