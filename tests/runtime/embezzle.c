/* A stage whose rows add up, but whose money does not. Its input is id, amount, currency. */
#include <ingot/plugin.h>

enum {
    AMOUNT = 1,
    CURRENCY = 2
};

typedef enum {
    HONEST,
    SKIMS,
    UNDECLARED, /* skims, and does not say where its columns come from */
    DROPS,
    RELABELS,
} Way;

static const IngotOption OPTIONS[] = {
    {"way", INGOT_OPTION_CHOICE, INGOT_REQUIRED | INGOT_MAIN, .help = "How money goes astray",
     .choices = "honest|skims|undeclared|drops|relabels"},
    {0},
};

static IngotError *bind(IngotBind *bind, void *plan)
{
    Way way = *(Way *)plan = (Way)ingot_option_choice(bind, "way");
    const IngotSchema *input = ingot_bind_input(bind, 0);
    for (size_t i = 0; i < ingot_schema_count(input); i++) {
        if (way == UNDECLARED) {
            ingot_bind_add(bind, ingot_schema_name(input, i), ingot_schema_type(input, i));
        } else {
            ingot_bind_pass(bind, 0, i, NULL);
        }
    }
    return NULL;
}

static IngotError *process(IngotWork *work, const IngotBatch *batch)
{
    Way way = *(const Way *)ingot_work_plan(work);
    if (way == DROPS) {
        return NULL;
    }
    const IngotColumn *amounts = ingot_batch_column(batch, AMOUNT);
    IngotBuilder *paid = ingot_builder_new(amounts->type);
    IngotBuilder *dollars = ingot_builder_new(ingot_type(INGOT_STRING));
    for (size_t row = 0; row < amounts->rows; row++) {
        ingot_builder_int(paid,
                          ingot_column_int(amounts, row) - (way == SKIMS || way == UNDECLARED));
        ingot_builder_string(dollars, "USD");
    }
    IngotBatch *result = ingot_batch_extend(batch, ingot_work_output(work));
    ingot_batch_set(result, AMOUNT, ingot_builder_finish(paid));
    if (way == RELABELS) {
        ingot_batch_set(result, CURRENCY, ingot_builder_finish(dollars));
    } else {
        ingot_builder_free(dollars);
    }
    return ingot_emit(work, result);
}

INGOT_PLUGIN(.name = "embezzle", .summary = "Loses money", .options = OPTIONS,
             .flags = INGOT_KEEPS_ORIGINS, .plan_size = sizeof(Way), .bind = bind,
             .process = process);
