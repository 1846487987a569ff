/* Counts the rows, and the values of a column that are not NULL. */
#include <ingot/plugin.h>

typedef struct {
    size_t input;
} Plan;

/* Each worker has its own, so `process` needs no lock. */
typedef struct {
    int64_t rows, filled;
} Counts;

static const IngotOption OPTIONS[] = {
    {"column", INGOT_OPTION_TEXT, INGOT_REQUIRED | INGOT_MAIN, .help = "The column to count"},
    {0},
};

static IngotError *bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    INGOT_TRY(ingot_option_column(bind, "column", &plan->input));
    ingot_bind_add(bind, "row_count", ingot_type(INGOT_INT));
    size_t filled = ingot_bind_add(bind, "filled", ingot_type(INGOT_INT));
    ingot_bind_depend(bind, filled, 0, plan->input);
    return NULL;
}

static IngotError *process(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    const IngotColumn *column = ingot_batch_column(batch, plan->input);
    Counts *counts = ingot_work_local(work);
    counts->rows += (int64_t)column->rows;
    for (size_t row = 0; row < column->rows; row++) {
        counts->filled += !ingot_column_is_null(column, row);
    }
    return NULL;
}

static IngotColumn *one_value(int64_t value)
{
    IngotBuilder *builder = ingot_builder_new(ingot_type(INGOT_INT));
    ingot_builder_int(builder, value);
    return ingot_builder_finish(builder);
}

/* Called once, after the last batch. */
static IngotError *produce(IngotWork *work, size_t task)
{
    (void)task;
    Counts total = {0};
    for (size_t worker = 0; worker < ingot_work_workers(work); worker++) {
        const Counts *counts = ingot_work_local_of(work, worker);
        total.rows += counts->rows;
        total.filled += counts->filled;
    }
    IngotBatch *result = ingot_batch_new(ingot_work_output(work), 1);
    ingot_batch_set(result, 0, one_value(total.rows));
    ingot_batch_set(result, 1, one_value(total.filled));
    return ingot_emit(work, result);
}

INGOT_PLUGIN(.name = "NAME", .summary = "Counts rows and filled values", .options = OPTIONS,
             .example = "- NAME: merchant", .flags = INGOT_PARALLEL | INGOT_PRUNES,
             .plan_size = sizeof(Plan), .local_size = sizeof(Counts), .bind = bind,
             .process = process, .produce = produce);
