/* Opens the pipeline and the lake that a call names, and reads whom it is for. */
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

IngotError *call_attributes(const Call *call, IngotValue *attributes)
{
    for (const char *const *given = call_list(call, "attribute"); given && *given; given++) {
        g_auto(GStrv) parts = g_strsplit(*given, "=", 2);
        if (!g_regex_match_simple("^[^=]*[^= ]=", *given, G_REGEX_RAW, 0) ||
            get_by_name(attributes, parts[0])) {
            return ingot_error_usage(ingot_error(
                "--attribute must be NAME=VALUE, once for each name, not \"%s\"", *given));
        }
        ingot_value_set_text(attributes, parts[0], parts[1]);
    }
    return NULL;
}

IngotError *call_viewer(const Call *call, IngotViewer **viewer)
{
    if (!call_text(call, "role")) {
        return call_list(call, "attribute")
                   ? ingot_error_usage(ingot_error("--attribute goes with --role"))
                   : NULL;
    }
    IngotValue *attributes = ingot_value_new(INGOT_VALUE_MAP);
    *viewer = g_new(IngotViewer, 1);
    **viewer = (IngotViewer){.role = call_text(call, "role"), .attributes = attributes};
    return call_attributes(call, attributes);
}

void call_viewer_free(IngotViewer *viewer)
{
    ingot_value_free((IngotValue *)viewer->attributes);
    g_free(viewer);
}
