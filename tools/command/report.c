/* ingot report: one page on the lake's figures, tables, quality and runs. */
#include "report/report.h"
#include "command/cli.h"

#include <errno.h>
#include <ingot/kit/objects.h>
#include <sys/stat.h>

#define DEFAULT_RUNS 60

/* A query that fails leaves its error on the page, and the first one in `*unshown`. */
static void add_declared(IngotPipeline *pipeline, IngotLake *lake, const ReportOptions *options,
                         IngotValue *list, IngotError **unshown)
{
    IngotValue *declared = value_append_map(list);
    ingot_value_set_text(declared, "name", ingot_pipeline_name(pipeline));
    g_autoptr(IngotError) error =
        ingot_pipeline_report(pipeline, lake, options->viewer, options->rows,
                              value_child(declared, "items", INGOT_VALUE_LIST));
    *unshown = *unshown ? *unshown : g_steal_pointer(&error);
}

static IngotError *gather(const Call *call, IngotLake *lake, IngotPipeline *given,
                          const ReportOptions *options, IngotValue *document, IngotError **unshown)
{
    g_autoptr(IngotValue) published = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_int(document, "written", g_get_real_time());
    value_set_boolean(document, "with_rows", options->rows);
    bool is_clone = false;
    INGOT_TRY(ingot_lake_is_clone(call_lake_path(call, given), &is_clone));
    value_set_boolean(document, "clone", is_clone);
    ingot_value_set_text(document, "role", options->viewer ? options->viewer->role : NULL);
    INGOT_TRY(report_tables(lake, options, document));
    INGOT_TRY(report_history(lake, options, document, published));
    IngotValue *pipelines = value_child(document, "pipelines", INGOT_VALUE_LIST);
    if (given) {
        add_declared(given, lake, options, pipelines, unshown);
    }
    for (size_t i = 0; !given && i < ingot_value_count(published); i++) {
        g_autoptr(IngotPipeline) recalled = NULL;
        INGOT_TRY(ingot_pipeline_recall(call->host, ingot_value_item(published, i), &recalled));
        add_declared(recalled, lake, options, pipelines, unshown);
    }
    return ingot_host_check_cancel(call->host);
}

static IngotError *check_call(const Call *call, const char *path)
{
    if (!path) {
        return ingot_error_hint(ingot_error("the report needs a file"), "add -o report.html");
    }
    /* The page takes the name by a rename, which would replace a device as well. */
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT && errno != ENOTDIR) {
        return ingot_error("cannot read %s: %s", path, g_strerror(errno));
    }
    if (exists && !S_ISREG(status.st_mode)) {
        return ingot_error_hint(ingot_error("\"%s\" is not a file", path),
                                "name one, or write -o - for standard output");
    }
    if (!call->count && (call_list(call, "set") || call_text(call, "env"))) {
        return ingot_error_hint(ingot_error("--set and --env go with a pipeline"),
                                "name it, or leave them out for the last run's parameters");
    }
    return NULL;
}

static IngotError *save(const GString *page, const char *path, bool private)
{
    if (strcmp(path, "-") == 0) {
        bool written = fwrite(page->str, 1, page->len, stdout) == page->len;
        return written ? NULL : ingot_error("cannot write the report: %s", g_strerror(errno));
    }
    if (ingot_store_is_url(path)) {
        return ingot_error_prefix(ingot_url_put(path, page->str, page->len, NULL),
                                  "cannot write the report");
    }
    g_autoptr(GError) error = NULL;
    g_file_set_contents_full(path, page->str, (gssize)page->len, G_FILE_SET_CONTENTS_CONSISTENT,
                             private ? 0660 : 0666, &error);
    return error ? ingot_error("cannot write \"%s\": %s", path, error->message) : NULL;
}

static IngotError *write_report(const Call *call)
{
    const char *path = call_text(call, "output");
    int64_t runs = DEFAULT_RUNS;
    INGOT_TRY(ingot_error_usage(check_call(call, path)));
    INGOT_TRY(call_number(call, "runs", 1, INT32_MAX, &runs));
    g_autoptr(IngotViewer) viewer = NULL;
    INGOT_TRY(call_viewer(call, &viewer));
    ReportOptions options = {.viewer = viewer,
                             .rows = call_switch(call, "rows"),
                             .runs = (size_t)runs,
                             .unfinished = !call_text(call, "at")};
    g_autoptr(IngotPipeline) pipeline = NULL;
    g_autoptr(IngotLake) lake = NULL;
    if (call->count) {
        INGOT_TRY(call_load_pipeline(call, call->arguments[0], &pipeline));
    }
    INGOT_TRY(call_open_lake(call, pipeline, &lake));
    catch_interrupts(call);
    g_autoptr(IngotValue) document = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(IngotError) unshown = NULL;
    INGOT_TRY(gather(call, lake, pipeline, &options, document, &unshown));
    g_autoptr(GString) page = report_page(document);
    INGOT_TRY(save(page, path, options.rows));
    return ingot_error_prefix(g_steal_pointer(&unshown), "the report is written, but ");
}

static const Flag FLAGS[] = {
    {"output", FLAG_TEXT, "FILE", "The page to write, or - for standard output", 'o'},
    {"rows", FLAG_SWITCH, NULL, "Add each table's first records, and the data that errors quote",
     0},
    {"runs", FLAG_TEXT, "N", "Show the last N runs (" G_STRINGIFY(DEFAULT_RUNS) " by default)", 0},
    PIPELINE_FLAGS,
    VIEWER_FLAGS,
    {0},
};

COMMAND(report, .name = "report", .arguments = "[PIPELINE]", .most = 1,
        .summary = "Write a page of the lake's figures, tables, quality and runs",
        .help = "The page is one HTML file that opens offline. Its figures and charts are those\n"
                "that the last published run declared under `report`, or those of PIPELINE.",
        .flags = FLAGS, .run = write_report)
