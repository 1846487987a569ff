/* What the lake keeps about how a table was built, for control tables, reports and traces. */
#include "pipeline/session.h"

static void add_source(const IngotNode *source, size_t column, void *list)
{
    const char *table = source->source ? source->source : source->plugin->descriptor.name;
    g_autofree char *name = g_strjoin(".", table, ingot_schema_name(source->output, column), NULL);
    for (size_t i = 0; i < ingot_value_count(list); i++) {
        if (strcmp(ingot_value_text(ingot_value_item(list, i)), name) == 0) {
            return;
        }
    }
    ingot_value_append(list, ingot_value_new_text(name));
}

void notes_describe(const Table *table, const Build *build, IngotValue *notes)
{
    const Session *session = table->session;
    g_autoptr(IngotValue) definition = graph_definition(build->graph);
    ingot_value_set_text(notes, "pipeline", session->pipeline->name);
    ingot_value_set_text(notes, "run_id", session->run_id);
    ingot_value_set_text(notes, "description",
                         ingot_value_get_text(table->definition, "description"));
    ingot_value_set_text(notes, "load_type", table->plan->operation);
    ingot_value_set(notes, "ingests", ingot_value_new_boolean(table->ingests));
    if (build_has(table->plan, INGOT_KEEPS_HISTORY)) {
        ingot_value_set(notes, "keeps_history", ingot_value_new_boolean(true));
    }
    ingot_value_set_int(notes, "load", table->load);
    ingot_value_set_text(notes, "quarantine", table->quarantine_schema ? table->quarantine : NULL);
    ingot_value_set(notes, "stages", ingot_value_copy(ingot_value_get(definition, "stages")));
    ingot_value_set(notes, "plugins", ingot_value_copy(ingot_value_get(definition, "plugins")));
    ingot_value_set(notes, "used", ingot_value_copy(table->plan->used));
    ingot_value_set_int(notes, "now", session->now);
    const IngotValue *parameters = ingot_value_get(table->plan->used, "parameters");
    for (size_t i = 0; i < ingot_value_count(parameters); i++) {
        const char *name = ingot_value_key(parameters, i);
        const IngotColumn *value = g_hash_table_lookup(session->pipeline->typed, name);
        ingot_value_set_text(value_child(notes, "parameter_types", INGOT_VALUE_MAP), name,
                             ingot_type_name(value->type));
    }

    const IngotSchema *schema = build->graph->last->output;
    g_autoptr(GArray) grain = NULL;
    ingot_error_free(grain_bind(table, build, &grain));
    for (size_t i = 0; i < grain->len; i++) {
        const char *name = ingot_schema_name(schema, g_array_index(grain, size_t, i));
        ingot_value_append(value_child(notes, "grain", INGOT_VALUE_LIST),
                           ingot_value_new_text(name));
    }
    IngotValue *lineage = value_child(notes, "lineage", INGOT_VALUE_MAP);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        graph_visit_sources(build->graph, i, add_source,
                            value_child(lineage, ingot_schema_name(schema, i), INGOT_VALUE_LIST));
    }
}
