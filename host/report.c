/* Running the queries that a pipeline declares under `report`. */
#include "internal.h"
#include "report_items.h"

#include "lake/segment.h"
#include "project/access.h"

enum {
    MOST_FIGURE_ROWS = 500,
    MOST_ROWS = 20000,
};

void ingot_value_add_rows(IngotValue *map, const IngotBatch *batch)
{
    const IngotSchema *schema = ingot_batch_schema(batch);
    ingot_value_set(map, "columns", schema_to_value(schema));
    IngotValue *rows = value_child(map, "rows", INGOT_VALUE_LIST);
    for (size_t row = 0; row < ingot_batch_rows(batch); row++) {
        IngotValue *cells = ingot_value_append(rows, ingot_value_new(INGOT_VALUE_LIST));
        for (size_t i = 0; i < ingot_schema_count(schema); i++) {
            g_autofree char *text = cell_to_string(ingot_batch_coded(batch, i), row);
            value_append_text(cells, text);
        }
    }
}

typedef struct {
    const ReportItem *item;
    IngotValue *shown;
} Result;

static IngotError *add_rows(const IngotBatch *batch, void *context)
{
    const Result *result = context;
    size_t most = g_str_equal(result->item->what, "figure") ? MOST_FIGURE_ROWS : MOST_ROWS;
    size_t held = ingot_value_count(ingot_value_get(result->shown, "rows"));
    if (held + ingot_batch_rows(batch) > most) {
        IngotError *error = ingot_error("the result has over %zu rows", most);
        return ingot_error_hint(error, "group them, or add a LIMIT");
    }
    ingot_value_add_rows(result->shown, batch);
    return NULL;
}

static bool can_be_bound(Session *session, const ReportItem *item)
{
    g_autoptr(IngotValue) shown = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(Build) build = NULL;
    g_autoptr(IngotError) error = report_bind(session, item, false, shown, &build);
    return !error;
}

static IngotError *run_item(Session *session, const ReportItem *item, IngotValue *shown)
{
    g_autoptr(Build) build = NULL;
    INGOT_TRY(report_bind(session, item, false, shown, &build));
    g_autoptr(IngotBatch) none = ingot_batch_new(build->graph->last->output, 0);
    ingot_value_add_rows(shown, none);
    value_copy_keys(shown, build->records, "formats");
    return build_run(build, add_rows, &(Result){item, shown});
}

IngotError *ingot_pipeline_recall(IngotHost *host, const IngotValue *about,
                                  IngotPipeline **pipeline)
{
    CONTEXT_ENTER(host->context);
    INGOT_TRY(report_recall(about, pipeline));
    (*pipeline)->host = host;
    (*pipeline)->plugins = plugin_set_copy(host->plugins);
    return NULL;
}

IngotError *ingot_pipeline_report(IngotPipeline *pipeline, IngotLake *lake,
                                  const IngotViewer *viewer, bool quote_data, IngotValue *items)
{
    CONTEXT_ENTER(pipeline->host->context);
    const Tuning *tuning = &lake->host->tuning;
    g_autoptr(Session) session = session_new(pipeline, lake->reader, tuning);
    g_autoptr(GArray) declared = report_items(pipeline);
    IngotError *first = NULL;
    g_autoptr(Viewer) entered = NULL;
    INGOT_TRY(viewer_enter(session, lake, viewer, &entered));
    session->pool = pool_new(tuning->threads);
    for (size_t i = 0; i < declared->len; i++) {
        const ReportItem *item = &g_array_index(declared, ReportItem, i);
        if (viewer && !can_be_bound(session, item)) {
            continue;
        }
        IngotValue *shown = value_append_map(items);
        g_autoptr(IngotError) error =
            ingot_error_at_key(run_item(session, item, shown), item->given);
        if (error) {
            g_autofree char *outline = pipeline_outline_error(pipeline, error);
            ingot_value_set_text(shown, "error", quote_data ? ingot_error_text(error) : outline);
            ingot_value_set(shown, "rows", ingot_value_new(INGOT_VALUE_LIST));
        }
        if (error && !first) {
            first = ingot_error("\"%s\" is not shown: %s", item->title, ingot_error_text(error));
        }
    }
    return first;
}
