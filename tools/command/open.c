/* Opens the pipeline and the lake that a call names. */
#include "command/cli.h"

IngotError *call_load_pipeline(const Call *call, const char *path, IngotPipeline **pipeline)
{
    return ingot_pipeline_load(call->host, path, call_list(call, "set"), call_text(call, "env"),
                               pipeline);
}

const char *call_lake_path(const Call *call, const IngotPipeline *pipeline)
{
    const char *path = call_text(call, "lake");
    if (!path && pipeline) {
        path = ingot_pipeline_lake(pipeline);
    }
    return path ? path : "lake";
}

IngotError *call_open_lake(const Call *call, const IngotPipeline *pipeline, IngotLake **lake)
{
    const char *path = call_lake_path(call, pipeline);
    g_autoptr(IngotLake) opened = NULL;
    INGOT_TRY(ingot_lake_open(call->host, path, &opened));
    if (ingot_lake_head(opened) == 0) {
        INGOT_TRY(ingot_lake_require(path));
    }
    *lake = g_steal_pointer(&opened);
    const char *at = call_text(call, "at");
    return at ? ingot_lake_rewind(*lake, at) : NULL;
}
