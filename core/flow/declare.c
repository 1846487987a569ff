/* What a stage declares for traces, upkeep and clusters, for whoever looks. */
#include "flow/follow.h"

static GArray *list_of(IngotBind *bind, GArray **list, size_t width)
{
    if (!*list) {
        *list =
            ingot_bind_keep(bind, g_array_new(FALSE, TRUE, width), (GDestroyNotify)g_array_unref);
    }
    return *list;
}

static void add_columns(IngotBind *bind, GArray **list, const size_t *columns, size_t count)
{
    g_array_append_vals(list_of(bind, list, sizeof *columns), columns, count);
}

void ingot_bind_traces(IngotBind *bind, IngotTracing how)
{
    bind->node->declared.how = how;
}

void ingot_bind_pairs_once(IngotBind *bind, bool *once)
{
    bind->node->declared.pairs_once = once;
}

void ingot_bind_computes(IngotBind *bind, size_t output, IngotCompute compute)
{
    GArray *computes = list_of(bind, &bind->node->declared.computes, sizeof compute);
    g_array_set_size(computes, MAX(computes->len, output + 1));
    g_array_index(computes, IngotCompute, output) = compute;
}

void ingot_bind_partition(IngotBind *bind, const size_t *columns, size_t count)
{
    add_columns(bind, &bind->node->declared.partition, columns, count);
}

void ingot_bind_order(IngotBind *bind, const size_t *columns, size_t count)
{
    add_columns(bind, &bind->node->declared.order, columns, count);
}

void ingot_bind_key_log(IngotBind *bind, const char *state, size_t time)
{
    bind->node->declared.key_log = ingot_bind_keep(bind, g_strdup(state), g_free);
    bind->node->declared.time = time;
}

void ingot_bind_from_key_log(IngotBind *bind, size_t output)
{
    add_columns(bind, &bind->node->declared.logged_columns, &output, 1);
}

void ingot_bind_period_end(IngotBind *bind, size_t output)
{
    add_columns(bind, &bind->node->declared.period_ends, &output, 1);
}

void ingot_bind_equate(IngotBind *bind, size_t first_column, size_t second_column)
{
    g_array_append_vals(list_of(bind, &bind->node->declared.equated, sizeof(Equated)),
                        &(Equated){first_column, second_column}, 1);
}

void ingot_bind_needs_partner(IngotBind *bind)
{
    bind->node->declared.needs_partner = true;
}

void ingot_bind_upkeep(IngotBind *bind, const IngotUpkeep *upkeep)
{
    bind->node->declared.upkeep = *upkeep;
}

void ingot_bind_shares(IngotBind *bind, const IngotSharing *sharing)
{
    IngotSharing *own = &bind->node->declared.sharing;
    *own = *sharing;
    own->keys = ingot_bind_keep(
        bind, g_memdup2(sharing->keys, sharing->key_count * sizeof *sharing->keys), g_free);
}

bool ingot_bind_is_needed(const IngotBind *bind, size_t output)
{
    return bind->node->needed[output];
}

bool ingot_bind_reads(const IngotBind *bind, size_t port, size_t column)
{
    return inputs_have(bind->node->needs, port, column);
}

void ingot_node_set_unordered(IngotNode *node)
{
    node->unordered = true;
}

bool ingot_work_is_unordered(const IngotWork *work)
{
    return work_node(work)->unordered;
}

void ingot_node_set_by_keys(IngotNode *node)
{
    node->by_keys = true;
}

bool ingot_work_is_by_keys(const IngotWork *work)
{
    return work_node(work)->by_keys;
}

IngotBind *ingot_node_bind(IngotNode *node)
{
    return &node->bind;
}

bool ingot_work_wants_matches(const IngotWork *work)
{
    return work_node(work)->only_matches;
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
