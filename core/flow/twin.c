/* Nodes that no plugin's `bind` makes: twins of those of another graph, and helpers. */
#include "flow/graph.h"

#include "batch/internal.h"

void ingot_bind_upkeep(IngotBind *bind, const IngotUpkeep *upkeep)
{
    bind->node->upkeep = *upkeep;
}

bool ingot_bind_is_needed(const IngotBind *bind, size_t output)
{
    return (bind->node->original ? bind->node->original : bind->node)->needed[output];
}

bool ingot_bind_reads(const IngotBind *bind, size_t port, size_t column)
{
    for (size_t i = 0; i < bind->node->needs->len; i++) {
        InputColumn needed = g_array_index(bind->node->needs, InputColumn, i);
        if (needed.port == port && needed.column == column) {
            return true;
        }
    }
    return false;
}

void ingot_node_set_unordered(IngotNode *node)
{
    node->unordered = true;
}

bool ingot_work_is_unordered(const IngotWork *work)
{
    return work_node(work)->unordered;
}

IngotBind *ingot_bind_helper(IngotBind *bind, const IngotPlugin *descriptor, const void *plan,
                             IngotNode *input, IngotNode **node)
{
    Plugin *plugin = ingot_bind_alloc(bind, sizeof *plugin);
    *plugin = *bind->node->plugin;
    plugin->descriptor = *descriptor;
    *node = node_new(bind->node->graph, plugin, &input, input != NULL);
    (*node)->written = bind->node->written;
    if (plan) {
        memcpy((*node)->plan, plan, descriptor->plan_size);
    }
    return &(*node)->bind;
}

IngotNode *node_twin(Graph *graph, const IngotNode *original, IngotNode *const *inputs)
{
    IngotNode *twin = node_new(graph, original->plugin, inputs, inputs ? original->inputs->len : 0);
    twin->original = original;
    twin->written = original->written == original ? twin : original->written;
    twin->place = ingot_value_copy(original->place);
    twin->options = ingot_value_copy(original->options);
    twin->flags = original->flags;
    twin->plan = original->plan;
    twin->first_port = original->first_port;
    twin->needs_origins = original->needs_origins;
    twin->unique = original->unique ? g_array_copy(original->unique) : NULL;
    twin->source = g_strdup(original->source);
    if (!(twin->flags & INGOT_ROW_BY_ROW)) {
        twin->estimate = original->estimate;
    }
    g_array_append_vals(twin->needs, original->needs->data, original->needs->len);
    for (size_t i = 0; i < original->columns->len; i++) {
        OutputColumn column = g_array_index(original->columns, OutputColumn, i);
        column.sources = g_array_copy(column.sources);
        g_array_append_val(twin->columns, column);
    }
    ingot_schema_unref(twin->output);
    twin->output = ingot_schema_ref(original->output);
    return twin;
}
