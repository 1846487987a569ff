/* Files that a statement reads by itself: it has no quarantine, and makes no load of them. */
#include "statement.h"

#include "batch/internal.h"

IngotError *ingot_bind_allow_files(IngotBind *bind)
{
    const Statement *statement = build_of(bind)->session->statement;
    if (ingot_bind_has_viewer(bind)) {
        return ingot_error_denied("read a file");
    }
    if (!statement) {
        return ingot_error_hint(
            ingot_error("a pipeline's SQL reads only tables, so that it can be run again"),
            "load the file into a table of its own, and read that");
    }
    if (!statement->options->allow_files) {
        return ingot_error_hint(ingot_error("this query may not read files"),
                                "set allow_files, if its text can be trusted with them");
    }
    return NULL;
}

static IngotError *strip_origins(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const IngotWork *work,
                                 IngotBatch **batch)
{
    g_autoptr(IngotBatch) numbered = *batch;
    *batch = ingot_batch_extend(numbered, ingot_batch_schema(numbered));
    ingot_batch_set_origins(*batch,
                            column_of_int(ingot_type(INGOT_INT), 0, ingot_batch_rows(numbered)));
    return NULL;
}

/* A trace or a withdrawal would take their numbers for those of a run's loads. */
void files_forget_origins(const Build *build)
{
    static const Observer STRIPPING = {.amend = strip_origins};
    for (size_t i = 0; i < build->graph->order->len; i++) {
        IngotNode *node = build->graph->order->pdata[i];
        if (node->flags & INGOT_INGESTS) {
            node_observe(node, &STRIPPING, NULL);
        }
    }
}

static bool finds_no_record(const Build *build, const char *name)
{
    for (size_t i = 0; i < build->rules->len; i++) {
        const Rule *rule = &g_array_index(build->rules, Rule, i);
        if (rule->kind == RULE_FINDS_NO_RECORD && g_str_equal(rule->name, name)) {
            return true;
        }
    }
    return false;
}

static char *cell_named(const IngotBatch *rows, const char *name, size_t row)
{
    size_t column = name ? ingot_schema_find(ingot_batch_schema(rows), name) : INGOT_NO_COLUMN;
    return column == INGOT_NO_COLUMN ? g_strdup("?")
                                     : cell_to_string(ingot_batch_coded(rows, column), row);
}

/* The first rejected row of each rule stands for the others. */
static IngotError *judge_rejected(Build *build, const IngotNode *node, const IngotBatch *rows,
                                  GHashTable *told)
{
    const IngotColumn *reasons =
        ingot_batch_coded(rows, ingot_schema_count(node->output) + REJECTED_REASON);
    for (size_t row = 0; row < ingot_batch_rows(rows); row++) {
        char *rule = cell_to_string(reasons, row);
        if (!g_hash_table_add(told, rule)) {
            continue;
        }
        g_autofree char *file = cell_named(rows, build->file_column, row);
        g_autofree char *line = cell_named(rows, build->line_column, row);
        int64_t count = ingot_value_get_int(ingot_value_get(node_rules(node), rule), "rows");
        g_autofree char *place =
            count > 1 ? g_strdup_printf("%s line %s, and %jd more", file, line, (intmax_t)count - 1)
                      : g_strdup_printf("%s line %s", file, line);
        if (!finds_no_record(build, rule)) {
            return ingot_error_hint(ingot_error("a record cannot be read (%s): %s", rule, place),
                                    "mend the file, or load it with a pipeline, which "
                                    "quarantines such records");
        }
        g_autofree char *text = g_strdup_printf("left out as no record (%s): %s", rule, place);
        build_record(build, "notices", ingot_value_new_text(text));
    }
    return NULL;
}

/* Whoever lists a source among the stages has asked for its rejections; a statement's author has
 * not, and would take the result for the whole file's. */
IngotError *files_judge_records(Build *build)
{
    for (size_t i = 0; i < build->graph->order->len; i++) {
        const IngotNode *node = build->graph->order->pdata[i];
        IngotSpool *spool = node_rejected(node);
        if (!spool || !(node->flags & INGOT_INGESTS) || node->written == node) {
            continue;
        }
        g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        ingot_spool_sort(spool);
        for (size_t j = 0; j < ingot_spool_count(spool); j++) {
            g_autoptr(IngotBatch) rows = NULL;
            INGOT_TRY(ingot_spool_take(spool, j, &rows));
            INGOT_TRY(judge_rejected(build, node, rows, told));
        }
    }
    return NULL;
}
