/* What the lake keeps about how a table was built, for control tables, reports and traces. */
#include "pipeline/kept.h"

#include <ingot/hooks.h>

static void add_source(const IngotNode *source, size_t column, void *list)
{
    const char *table = source->source ? source->source : source->plugin->descriptor.name;
    g_autofree char *name = g_strjoin(".", table, ingot_schema_name(source->output, column), NULL);
    for (size_t i = 0; i < ingot_value_count(list); i++) {
        if (strcmp(ingot_value_text(ingot_value_item(list, i)), name) == 0) {
            return;
        }
    }
    value_append_text(list, name);
}

static void add_chooser(const IngotNode *node, size_t column, void *lineage)
{
    node_visit_sources(node, column, add_source,
                       value_child(lineage, LINEAGE_OF_ROWS, INGOT_VALUE_LIST));
}

typedef struct {
    Lake *lake;
    bool any;
    bool all;
} Timing;

static void see_timing(const IngotNode *source, size_t column, void *context)
{
    Timing *timing = context;
    g_autoptr(IngotTable) table = NULL;
    ingot_error_free(source->source ? lake_table(timing->lake, source->source, &table) : NULL);
    timing->any = true;
    timing->all &= list_has_name(lake_table_notes(table)->run_times,
                                 ingot_schema_name(source->output, column));
}

static void see_clock(const IngotNode *node, size_t column, void *timing)
{
    ((Timing *)timing)->any |= g_array_index(node->columns, OutputColumn, column).timed;
}

/* The timestamps that come from the clock alone, in this table or upstream. */
static void note_run_times(const Build *plan, Notes *notes)
{
    const IngotNode *sink = plan->graph->last;
    for (size_t i = 0; i < ingot_schema_count(sink->output); i++) {
        Timing timing = {plan->session->lake, false, true};
        if (ingot_schema_type(sink->output, i).id != INGOT_TIMESTAMP) {
            continue;
        }
        node_visit_sources(sink, i, see_timing, &timing);
        for (size_t j = 0; j < plan->clock_readers->len; j++) {
            node_visit_columns_of(sink, i, plan->clock_readers->pdata[j], see_clock, &timing);
        }
        if (timing.any && timing.all) {
            value_append_text(tree_of(&notes->run_times, INGOT_VALUE_LIST),
                              ingot_schema_name(sink->output, i));
        }
    }
}

void notes_describe(const Table *table, const Build *build, Notes *notes)
{
    const Session *session = table->session;
    g_autoptr(IngotValue) definition = graph_definition(build->graph);
    set_text(&notes->pipeline, session->pipeline->name);
    set_text(&notes->run_id, session->run_id);
    set_text(&notes->description, ingot_value_get_text(table->definition, "description"));
    set_text(&notes->load_type, table->plan->operation);
    set_text(&notes->file_column, table->plan->file_column);
    set_text(&notes->line_column, table->plan->line_column);
    set_text(&notes->sheet_column, table->plan->sheet_column);
    notes->ingests = table->ingests;
    notes->keeps_history = build_has(table->plan, INGOT_KEEPS_HISTORY);
    notes->overwritten = table->plan->mode == INGOT_TARGET_REPLACES;
    notes->over_all_rows = table->over_all_rows != NULL;
    notes->load = table->load;
    notes->loads = (int64_t)table->loads;
    notes->next_load = lake_reserve_loads(session->lake, 0);
    set_tree(&notes->load_stamps, stamp_columns(build, false));
    note_run_times(table->plan, notes);
    set_text(&notes->quarantine, table->quarantine_schema ? table->quarantine : NULL);
    set_tree(&notes->stages, ingot_value_copy(ingot_value_get(definition, "stages")));
    set_tree(&notes->plugins, ingot_value_copy(ingot_value_get(definition, "plugins")));
    set_tree(&notes->used, ingot_value_copy(table->plan->used));
    conceal_notes(session, notes);
    set_tree(&notes->files, ingot_value_copy(table->plan->files));
    notes->now = session->now;
    const IngotValue *parameters = ingot_value_get(table->plan->used, "parameters");
    for (size_t i = 0; i < ingot_value_count(parameters); i++) {
        const char *name = ingot_value_key(parameters, i);
        const IngotColumn *value = g_hash_table_lookup(session->pipeline->typed, name);
        ingot_value_set_text(tree_of(&notes->parameter_types, INGOT_VALUE_MAP), name,
                             ingot_type_name(value->type));
    }

    const IngotSchema *schema = build->graph->last->output;
    g_autoptr(GArray) grain = NULL;
    ingot_error_free(grain_bind(table, build, &grain));
    for (size_t i = 0; i < grain->len; i++) {
        const char *name = ingot_schema_name(schema, g_array_index(grain, size_t, i));
        value_append_text(tree_of(&notes->grain, INGOT_VALUE_LIST), name);
    }
    IngotValue *lineage = tree_of(&notes->lineage, INGOT_VALUE_MAP);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        node_visit_sources(build->graph->last, i, add_source,
                           value_child(lineage, ingot_schema_name(schema, i), INGOT_VALUE_LIST));
    }
    graph_visit_choosers(build->graph, add_chooser, lineage);
}

/* `sources` are as add_source lists them. */
static bool any_spells_numbers(const Session *session, const IngotValue *sources, GHashTable *seen)
{
    for (size_t i = 0; i < ingot_value_count(sources); i++) {
        const char *source = ingot_value_text(ingot_value_item(sources, i));
        if (!g_hash_table_add(seen, g_strdup(source))) {
            continue;
        }
        g_auto(GStrv) parts = g_strsplit(source, ".", 3);
        g_autofree char *name = g_strjoin(".", parts[0], parts[1], NULL);
        g_autoptr(IngotTable) table = NULL;
        const Plugin *stage = NULL;
        /* A lake that cannot be read fails the run by itself. */
        ingot_error_free(parts[2] ? lake_table(session->lake, name, &table) : NULL);
        ingot_error_free(table ? NULL : plugin_set_load(session->plugins, parts[0], &stage));
        if (table ? any_spells_numbers(
                        session, get_by_name(lake_table_notes(table)->lineage, parts[2]), seen)
                  : stage && stage->descriptor.flags & INGOT_SPELLS_NUMBERS) {
            return true;
        }
    }
    return false;
}

bool ingot_bind_has_spelt_numbers(IngotBind *bind, size_t column)
{
    g_autoptr(IngotValue) sources = ingot_value_new(INGOT_VALUE_LIST);
    node_visit_sources(node_input(bind->node, 0), column, add_source, sources);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return any_spells_numbers(build_of(bind)->session, sources, seen);
}
