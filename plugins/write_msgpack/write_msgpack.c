/* write_msgpack: the rows as a file of MessagePack batches. */
#include <ingot/kit/export.h>

static const IngotOption OPTIONS[] = {INGOT_EXPORT_OPTION, {0}};

static IngotError *write_msgpack_bind(IngotBind *bind, void *plan)
{
    return ingot_export_bind_encoded(bind, plan, (IngotEncoding){.format = INGOT_MSGPACK});
}

INGOT_PLUGIN(.name = "write_msgpack",
             .summary = "Exports the rows to a file of MessagePack batches",
             .help = "The batches are those that `exec` speaks, and the Python module reads.",
             .example = "- write_msgpack: out/daily.msgpack", .options = OPTIONS,
             .bind = write_msgpack_bind, INGOT_EXPORT_STAGE);
