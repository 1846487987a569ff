/* append: adds every row to the table. */
#include <ingot/kit/sink.h>

static IngotError *append_bind(IngotBind *bind, void *plan)
{
    (void)plan;
    return ingot_sink_bind(bind, "append", INGOT_TARGET_ADDS);
}

INGOT_PLUGIN(.name = "append", .summary = "Add the rows to the table",
             .help = "New columns and lossless widening are taken and reported. A stored column "
                     "that the rows lack is NULL in them.",
             .example = "- append", .options = ingot_sink_options,
             .flags = INGOT_PARALLEL | INGOT_BALANCED | INGOT_SINK | INGOT_ROW_BY_ROW,
             .bind = append_bind, .process = ingot_sink_process);
