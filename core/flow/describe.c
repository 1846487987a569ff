/* A graph in words and numbers: for fingerprints, run summaries and EXPLAIN. */
#include "flow/options.h"

#include "batch/internal.h"
#include "flow/follow.h"

#include <inttypes.h>

IngotValue *node_options_concealed(const IngotNode *node)
{
    IngotValue *options = ingot_value_copy(node->options);
    for (size_t i = 0; node->graph->host.conceal && i < ingot_value_count(node->concealed); i++) {
        value_set_copy(options, ingot_value_key(node->concealed, i),
                       ingot_value_item(node->concealed, i));
    }
    return options;
}

IngotValue *graph_definition(const Graph *graph)
{
    IngotValue *definition = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *stages = value_child(definition, "stages", INGOT_VALUE_LIST);
    IngotValue *plugins = value_child(definition, "plugins", INGOT_VALUE_MAP);
    for (size_t i = 0; i < graph->nodes->len; i++) {
        const IngotNode *node = graph->nodes->pdata[i];
        const IngotPlugin *descriptor = &node->plugin->descriptor;
        /* What a shipped stage expands into can change with the sizes of tables. */
        if (node->written == node || !node->plugin->shipped) {
            ingot_value_set_text(plugins, descriptor->name, plugin_digest(node->plugin));
        }
        if (node->written != node) {
            continue;
        }
        IngotValue *stage = value_append_map(stages);
        IngotValue *options = value_child(stage, descriptor->name, INGOT_VALUE_MAP);
        g_autoptr(IngotValue) all = node_options_concealed(node);
        for (size_t j = 0; j < ingot_value_count(all); j++) {
            const char *name = ingot_value_key(all, j);
            if (!(options_find(descriptor->options, name)->flags & INGOT_LOCATION)) {
                value_set_copy(options, name, ingot_value_item(all, j));
            }
        }
    }
    return definition;
}

IngotValue *graph_ledger(const Graph *graph)
{
    IngotValue *stages = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < graph->order->len; i++) {
        const IngotNode *node = graph->order->pdata[i];
        Ledger ledger = node_ledger(node);
        IngotValue *stage = value_append_map(stages);
        ingot_value_set_text(stage, "stage", node->plugin->descriptor.name);
        ingot_value_set_int(stage, "depth", node->written != node);
        ingot_value_set_int(stage, "in", (int64_t)ledger.in);
        ingot_value_set_int(stage, "out", (int64_t)ledger.out);
        ingot_value_set_int(stage, "written", (int64_t)ledger.fates[INGOT_WRITTEN]);
        ingot_value_set_int(stage, "quarantined", (int64_t)ledger.quarantined);
        ingot_value_set_int(stage, "superseded", (int64_t)ledger.fates[INGOT_SUPERSEDED]);
        ingot_value_set_int(stage, "filtered", (int64_t)ledger.fates[INGOT_FILTERED]);
        ingot_value_set_int(stage, "micros", ledger.nanos / 1000);
    }
    return stages;
}

static void append_value(GString *line, const IngotValue *value)
{
    bool is_map = ingot_value_kind(value) == INGOT_VALUE_MAP;
    if (!is_map && ingot_value_kind(value) != INGOT_VALUE_LIST) {
        g_string_append(line, ingot_value_text(value) ? ingot_value_text(value) : "null");
        return;
    }
    g_string_append_c(line, is_map ? '{' : '[');
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        g_string_append(line, i ? ", " : "");
        if (is_map) {
            g_string_append_printf(line, "%s: ", ingot_value_key(value, i));
        }
        append_value(line, ingot_value_item(value, i));
    }
    g_string_append_c(line, is_map ? '}' : ']');
}

static void append_options(GString *line, const IngotNode *node)
{
    for (size_t i = 0; i < ingot_value_count(node->options); i++) {
        const char *name = ingot_value_key(node->options, i);
        const IngotValue *value = ingot_value_item(node->options, i);
        const char *fallback = options_find(node->plugin->descriptor.options, name)->fallback;
        if (!fallback || g_strcmp0(fallback, ingot_value_text(value)) != 0) {
            g_string_append_printf(line, " %s=", name);
            append_value(line, value);
        }
    }
    if (node->source) {
        const char *separator = "";
        g_string_append(line, " columns=[");
        for (size_t i = 0; i < ingot_schema_count(node->output); i++) {
            if (node->needed[i]) {
                g_string_append_printf(line, "%s%s", separator, ingot_schema_name(node->output, i));
                separator = ", ";
            }
        }
        g_string_append_c(line, ']');
    }
    const char *names = node->plugin->descriptor.inputs;
    g_auto(GStrv) ports = g_strsplit(names ? names : "", ",", -1);
    if (g_strv_length(ports) > MAX(node->first_port, 1) && !node_passes_rows(node, 1)) {
        g_string_append_printf(line, " first=%s", g_strstrip(ports[node->first_port]));
    }
}

static void describe(const IngotNode *node, int depth, GHashTable *seen, IngotBuilder *lines)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%*s%s", depth * 2, "", node->plugin->descriptor.name);
    bool first_time = g_hash_table_add(seen, (void *)node);
    append_options(line, node);
    g_string_append_printf(line, " estimate=%" PRIu64, node->estimate);
    if (!first_time) {
        g_string_append(line, "  (as above)");
    } else if (node->run) {
        Ledger ledger = node_ledger(node);
        g_string_append_printf(line, "  (%" PRIu64 " rows, %.1f ms)",
                               ledger.out + ledger.fates[INGOT_WRITTEN],
                               (double)ledger.nanos / 1e6);
    }
    ingot_builder_string(lines, line->str);
    for (size_t port = 0; first_time && port < node->inputs->len; port++) {
        if (node_input(node, port) && !node_input(node, port)->veiled) {
            describe(node_input(node, port), depth + 1, seen, lines);
        }
    }
    if (first_time && node->declared.body) {
        describe(node->declared.body, depth + 1, seen, lines);
    }
}

IngotBatch *graph_describe(const Graph *graph)
{
    IngotBuilder *lines = ingot_builder_new(ingot_type(INGOT_STRING));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    describe(graph->last, 0, seen, lines);
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "plan", ingot_type(INGOT_STRING));
    IngotBatch *batch = ingot_batch_new(schema, ingot_builder_peek(lines)->rows);
    ingot_batch_set(batch, 0, ingot_builder_finish(lines));
    return batch;
}
