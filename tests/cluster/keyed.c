/* An outside stage that works row by row, and adds the length of a key from the environment. */
#include <ingot/plugin.h>
#include <string.h>

static IngotError *keyed_bind(IngotBind *bind, void *plan)
{
    ingot_bind_pass_all(bind, 0);
    ingot_bind_add(bind, "key_length", ingot_type(INGOT_INT));
    return ingot_bind_secret(bind, "CLUSTER_KEY", plan);
}

static IngotError *keyed_process(IngotWork *work, const IngotBatch *batch)
{
    const IngotSchema *output = ingot_work_output(work);
    IngotColumn *lengths = ingot_column_new(ingot_type(INGOT_INT), ingot_batch_rows(batch), 0);
    for (size_t row = 0; row < lengths->rows; row++) {
        ingot_column_ints(lengths)[row] =
            (int64_t)strlen(*(const char *const *)ingot_work_plan(work));
    }
    IngotBatch *extended = ingot_batch_extend(batch, output);
    ingot_batch_set(extended, ingot_schema_count(output) - 1, lengths);
    return ingot_emit(work, extended);
}

INGOT_PLUGIN(.name = "keyed", .flags = INGOT_BALANCED | INGOT_KEEPS_ORIGINS | INGOT_ROW_BY_ROW,
             .plan_size = sizeof(char *), .bind = keyed_bind, .process = keyed_process);
