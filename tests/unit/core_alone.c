/* The core, given no analysis. */
#include "unit.h"

#include "batch/context.h"
#include "pipeline/parts.h"
#include "pipeline/pipeline.h"

#define SUMS                                                                                       \
    "tables:\n"                                                                                    \
    "  bronze.t: {stages: [read_csv: in*.csv, cast: {columns: {x: int}}, append]}\n"               \
    "  gold.t:\n"                                                                                  \
    "    stages: [read: bronze.t, aggregate: {values: [sum(x) AS x]}, overwrite]\n"

static IngotError *run(const char *definition, const char *file, const char *rows,
                       IngotValue **summary)
{
    static const Parts NONE;
    g_autoptr(Context) context = context_new(&NONE);
    CONTEXT_ENTER(context);
    g_autofree char *stages = g_build_filename(g_getenv("BUILD"), "stages", ".libs", NULL);
    g_autoptr(PluginSet) plugins = plugin_set_new();
    g_autoptr(Pipeline) pipeline = NULL;
    plugin_set_search_first(plugins, (const char *[]){stages, NULL});
    CU_ASSERT(g_file_set_contents("p.yaml", definition, -1, NULL));
    CU_ASSERT(g_file_set_contents(file, rows, -1, NULL));
    INGOT_TRY(pipeline_load("p.yaml", NULL, NULL, plugins, &pipeline));
    return pipeline_run(pipeline, "lake", &(Tuning){0}, &(IngotRunOptions){0}, summary);
}

UNIT_TEST(core_alone, recomputes_and_refuses_to_conserve)
{
    g_autoptr(IngotValue) first = NULL;
    g_autoptr(IngotValue) second = NULL;
    g_autoptr(IngotValue) third = NULL;
    ASSERT_OK(run(SUMS, "in1.csv", "x\n1\n2\n4\n", &first));
    ASSERT_OK(run(SUMS, "in2.csv", "x\n8\n", &second));
    const IngotValue *gold = ingot_value_item(ingot_value_get(second, "tables"), 1);
    CU_ASSERT_STRING_EQUAL(ingot_value_get_text(gold, "how"), "recomputed");
    CU_ASSERT_EQUAL(ingot_value_get_int(gold, "read"), 4);
    CU_ASSERT_EQUAL(ingot_value_get_int(gold, "written"), 1);
    ASSERT_FAILS(run(SUMS "    conserve: {sum: x}\n", "in3.csv", "x\n16\n", &third),
                 "cannot check `conserve`");
}
