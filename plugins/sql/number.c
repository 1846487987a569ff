/* A step that gives each row a number which rises with its place, without holding any back. */
#include "planner.h"

#include <ingot/cluster.h>
#include <ingot/kit/rows.h>
#include <ingot/upkeep.h>

#define ROW_BITS 32
#define NUMBER_DIGITS 30 /* for a batch's sequence above a row */

Slot *place_slot(Planner *planner)
{
    return slot_new(planner, "place", ingot_type_decimal(NUMBER_DIGITS, 0));
}

Slot *plan_number(Planner *planner, Plan **plan)
{
    Slot *number = place_slot(planner);
    *plan =
        plan_add(planner, PLAN_NUMBER, *plan, list_of(planner, item_new(planner, number, NULL)));
    return number;
}

static IngotError *number_process(IngotWork *work, const IngotBatch *batch)
{
    const IngotSchema *output = ingot_work_output(work);
    size_t last = ingot_schema_count(output) - 1;
    IngotColumn *column =
        ingot_column_new(ingot_schema_type(output, last), ingot_batch_rows(batch), 0);
    IngotWide *numbers = ingot_column_wides(column), first = (IngotWide)ingot_work_sequence(work)
                                                             << ROW_BITS;
    for (size_t row = 0; row < column->rows; row++) {
        numbers[row] = first + row;
    }
    IngotBatch *numbered = ingot_batch_extend(batch, output);
    ingot_batch_set(numbered, last, column);
    return ingot_emit(work, numbered);
}

IngotNode *lower_number(Planner *planner, const Plan *plan, IngotNode *input)
{
    static const IngotPlugin numbering = {
        .name = "number", .flags = INGOT_ROW_STAGE, .process = number_process};
    const Slot *number = ((const Item *)plan->items->pdata[0])->slot;
    IngotNode *node = NULL;
    IngotBind *helper = ingot_bind_helper(planner->bind, &numbering, NULL, input, &node);
    ingot_bind_pass_all(helper, 0);
    ingot_bind_add(helper, number->name, number->type);
    ingot_node_allow_narrowing(node);
    ingot_bind_shares(helper, &(IngotSharing){INGOT_SHARES_NOTHING,
                                              "the query numbers its rows to keep their order",
                                              .runs_once = true});
    return node;
}
