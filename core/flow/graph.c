/* Building a graph: binding each stage, and the stages that it expands into. */
#include "flow/graph.h"

#include "batch/internal.h"
#include "flow/crash.h"
#include "flow/options.h"
#include "flow/run.h"

/* Batches are pushed through a chain by recursion, so its length has a limit. */
enum {
    LONGEST_CHAIN = 2000,
    DEEPEST_EXPANSION = 64,
};

typedef struct {
    void *object;
    void (*release)(void *);
} Kept;

static void node_free(IngotNode *node)
{
    node_run_free(node);
    for (size_t i = node->kept->len; i-- > 0;) {
        const Kept *kept = &g_array_index(node->kept, Kept, i);
        kept->release(kept->object);
    }
    for (size_t i = 0; i < node->columns->len; i++) {
        g_array_unref(g_array_index(node->columns, OutputColumn, i).sources);
    }
    g_array_unref(node->kept);
    g_array_unref(node->columns);
    g_array_unref(node->needs);
    g_clear_pointer(&node->unique, g_array_unref);
    g_ptr_array_unref(node->inputs);
    ingot_schema_unref(node->output);
    ingot_value_free(node->options);
    ingot_value_free(node->concealed);
    ingot_value_free(node->place);
    g_free(node->needed);
    g_free(node->source);
    g_free(node);
}

Graph *graph_new(PluginSet *plugins, GraphHost host)
{
    Graph *graph = g_new0(Graph, 1);
    graph->plugins = plugins;
    graph->host = host;
    graph->nodes = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    graph->order = g_ptr_array_new();
    return graph;
}

void graph_free(Graph *graph)
{
    if (graph) {
        g_ptr_array_unref(graph->order);
        g_ptr_array_unref(graph->nodes);
        g_free(graph);
    }
}

void *ingot_bind_keep(IngotBind *bind, void *object, void (*release)(void *))
{
    if (object) {
        g_array_append_vals(bind->node->kept, &(Kept){object, release}, 1);
    }
    return object;
}

void *ingot_bind_alloc(IngotBind *bind, size_t bytes)
{
    return ingot_bind_keep(bind, ingot_alloc_zeroed(bytes), ingot_free);
}

IngotNode *node_input(const IngotNode *node, size_t port)
{
    return port < node->inputs->len ? node->inputs->pdata[port] : NULL;
}

IngotError *node_error(const IngotNode *node, IngotError *error)
{
    const IngotNode *written = node->written;
    if (error && node->veiled && !error_has_stage(error)) {
        ingot_error_free(error);
        error = ingot_error_hint(ingot_error("a policy or a view failed, on values that it keeps"),
                                 "its query, run without a role, says why");
    }
    return ingot_error_at_key(error_in_stage(error, written->plugin->descriptor.name),
                              written->place);
}

void ingot_bind_connect(IngotBind *bind, size_t port, IngotNode *node)
{
    GPtrArray *inputs = bind->node->inputs;
    g_ptr_array_set_size(inputs, (int)MAX(inputs->len, port + 1));
    inputs->pdata[port] = node;
    bind->node->height = MAX(bind->node->height, node ? node->height + 1 : 0);
}

static size_t declared_ports(const IngotPlugin *descriptor)
{
    const char *names = descriptor->inputs ? descriptor->inputs : "input";
    size_t count = *names != '\0';
    for (; *names; names++) {
        count += *names == ',';
    }
    return count;
}

IngotNode *node_new(Graph *graph, const Plugin *plugin, IngotNode *const *inputs, size_t count)
{
    IngotNode *node = g_new0(IngotNode, 1);
    g_ptr_array_add(graph->nodes, node);
    node->bind.node = node;
    node->graph = graph;
    node->plugin = plugin;
    node->flags = plugin->descriptor.flags;
    node->kept = g_array_new(FALSE, FALSE, sizeof(Kept));
    node->columns = g_array_new(FALSE, TRUE, sizeof(OutputColumn));
    node->needs = g_array_new(FALSE, FALSE, sizeof(InputColumn));
    node->output = ingot_schema_new();
    node->inputs = g_ptr_array_new();
    for (size_t port = 0; port < MAX(count, declared_ports(&plugin->descriptor)); port++) {
        ingot_bind_connect(&node->bind, port, port < count ? inputs[port] : NULL);
    }
    node->estimate = node_input(node, 0) ? node_input(node, 0)->estimate : 0;
    node->plan = ingot_bind_alloc(&node->bind, plugin->descriptor.plan_size);
    return node;
}

static IngotError *check_ports(const IngotNode *node)
{
    const IngotPlugin *descriptor = &node->plugin->descriptor;
    if (!descriptor->bind) {
        return ingot_error_hint(ingot_error("this plugin has no stage"), "use its SQL functions");
    }
    if (declared_ports(descriptor) == 0 && node_input(node, 0)) {
        return ingot_error_hint(ingot_error("a source must be the first of a table's stages"),
                                "give it a table of its own, and read or join that");
    }
    if (!descriptor->inputs && descriptor->process && !node_input(node, 0)) {
        return ingot_error_hint(ingot_error("it has no rows to work on"),
                                "start with a source; `ingot plugins` lists them");
    }
    if (node->height > LONGEST_CHAIN || node->graph->nesting > DEEPEST_EXPANSION) {
        return ingot_error_hint(
            ingot_error("more than %d stages follow one another", LONGEST_CHAIN),
            "store a part of the work in a table of its own");
    }
    return NULL;
}

static IngotError *bind_node(IngotNode *node, const IngotValue *options, IngotNode **result)
{
    Graph *graph = node->graph;
    const IngotPlugin *descriptor = &node->plugin->descriptor;
    INGOT_TRY(check_ports(node));
    INGOT_TRY(options_parse(descriptor->options, options,
                            node->written == node ? &graph->host : NULL, &node->options,
                            &node->concealed));
    graph->nesting++;
    const Plugin *caller = crash_blame(node->plugin);
    IngotError *error = graph->host.guard ? graph->host.guard(node) : NULL;
    if (!error && !node->became) {
        error = descriptor->bind(&node->bind, descriptor->plan_size ? node->plan : NULL);
    }
    crash_blame(caller);
    graph->nesting--;
    INGOT_TRY(error);
    if (!node->became) {
        if (node_input(node, 0) && !descriptor->process) {
            return ingot_error("the plugin has an input but no `process`");
        }
        node_inherit(node);
    }
    *result = node->became ? node->became : node;
    return NULL;
}

IngotError *ingot_bind_stage(IngotBind *bind, const char *name, IngotValue *options,
                             IngotNode *const *inputs, size_t count, IngotNode **node)
{
    g_autoptr(IngotValue) consumed = options;
    const Plugin *plugin = NULL;
    /* A shipped stage relies on what the shipped one of that name does. */
    bool qualifies = bind->node->plugin->shipped && !g_str_has_prefix(name, INGOT_SHIPPED);
    g_autofree char *meant = g_strconcat(qualifies ? INGOT_SHIPPED : "", name, NULL);
    INGOT_TRY(plugin_set_load(bind->node->graph->plugins, meant, &plugin));
    IngotNode *added = node_new(bind->node->graph, plugin, inputs, count);
    added->written = bind->node->written;
    return bind_node(added, consumed, node);
}

void ingot_bind_become(IngotBind *bind, IngotNode *node)
{
    bind->node->became = node;
}

void ingot_bind_explain(IngotBind *bind, bool analyze)
{
    bind->node->graph->explain = true;
    bind->node->graph->analyze = analyze;
}

IngotError *graph_append(Graph *graph, const IngotValue *stage)
{
    bool is_map = ingot_value_kind(stage) == INGOT_VALUE_MAP;
    const char *name = is_map ? ingot_value_key(stage, 0) : ingot_value_text(stage);
    const IngotValue *options = is_map ? ingot_value_item(stage, 0) : NULL;
    if (!name || ingot_value_count(stage) > 1) {
        IngotError *error = ingot_error("a stage is a name, or one name with its options");
        ingot_error_hint(error, "indent the options further than the stage's name");
        return name ? ingot_error_at_key(error, ingot_value_item(stage, 1))
                    : ingot_error_at(error, stage, 0);
    }
    const IngotValue *place = is_map ? options : stage;
    const Plugin *plugin = NULL;
    INGOT_TRY(ingot_error_at_key(plugin_set_load(graph->plugins, name, &plugin), place));
    IngotNode *node = node_new(graph, plugin, &graph->last, graph->last != NULL);
    node->written = node;
    node->place = ingot_value_new(INGOT_VALUE_NULL);
    ingot_value_copy_place(node->place, place);
    if (graph->last && graph->last->flags & INGOT_SINK) {
        IngotError *error = ingot_error("no stage can follow the sink \"%s\"",
                                        graph->last->written->plugin->descriptor.name);
        return node_error(node, ingot_error_hint(error, "make the sink the last stage"));
    }
    return node_error(node, bind_node(node, options, &graph->last));
}
