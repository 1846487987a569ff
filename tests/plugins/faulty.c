/* A stage that goes wrong in the way that its option names. */
#include <ingot/plugin.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *fault;
    volatile int *nowhere;
} Plan;

static const IngotOption OPTIONS[] = {
    {"fault", INGOT_OPTION_TEXT, INGOT_REQUIRED | INGOT_MAIN, .help = "What to get wrong"},
    {0},
};

static bool is(const Plan *plan, const char *fault)
{
    return strcmp(plan->fault, fault) == 0;
}

static IngotError *bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    plan->fault = ingot_option_text(bind, "fault");
    if (is(plan, "crash_in_bind")) {
        *plan->nowhere = 1;
    }
    size_t column = 0;
    INGOT_TRY(is(plan, "option") ? ingot_option_column(bind, "unlisted", &column) : NULL);
    ingot_bind_pass_all(bind, 0);
    ingot_bind_add(bind, "extra", ingot_type(INGOT_STRING));
    return NULL;
}

static IngotColumn *extra_column(const Plan *plan, size_t rows)
{
    if (is(plan, "type")) {
        return ingot_column_new_nulls(ingot_type(INGOT_INT), rows);
    }
    rows += is(plan, "length");
    IngotColumn *text = ingot_column_new(ingot_type(INGOT_STRING), rows, rows);
    memset(text->values, is(plan, "encoding") ? 0xff : 'x', rows);
    for (uint32_t row = 0; row <= rows; row++) {
        text->offsets[row] = row;
    }
    text->offsets[1] += is(plan, "offsets") ? 1000000 : 0;
    if (!is(plan, "codes")) {
        return text;
    }
    IngotColumn *coded = ingot_column_new_coded(text, rows);
    memset(coded->values, 0x7f, rows * sizeof(uint32_t));
    ingot_column_unref(text);
    return coded;
}

static IngotError *process(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    if (is(plan, "crash")) {
        *plan->nowhere = 1;
    }
    if (is(plan, "abort")) {
        abort();
    }
    if (is(plan, "exit")) {
        exit(0);
    }
    if (is(plan, "unsized")) {
        *(volatile int *)ingot_work_shared(work) = 1;
    }
    if (is(plan, "loss")) {
        return NULL;
    }
    if (is(plan, "schema")) {
        return ingot_emit(work, ingot_batch_ref(batch));
    }
    IngotBatch *result = ingot_batch_extend(batch, ingot_work_output(work));
    ingot_batch_set(result, 1, extra_column(plan, ingot_batch_rows(batch)));
    return ingot_emit(work, result);
}

INGOT_PLUGIN(.name = "faulty", .summary = "Goes wrong", .options = OPTIONS,
             .flags = INGOT_BALANCED | INGOT_KEEPS_ORIGINS, .plan_size = sizeof(Plan), .bind = bind,
             .process = process);
