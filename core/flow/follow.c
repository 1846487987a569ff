#include "flow/follow.h"

bool columns_have(const GArray *columns, size_t column)
{
    for (size_t i = 0; columns && i < columns->len; i++) {
        if (g_array_index(columns, size_t, i) == column) {
            return true;
        }
    }
    return false;
}

bool inputs_have(const GArray *columns, size_t port, size_t column)
{
    for (size_t i = 0; i < columns->len; i++) {
        InputColumn item = g_array_index(columns, InputColumn, i);
        if (item.port == port && item.column == column) {
            return true;
        }
    }
    return false;
}

static bool unites(const IngotNode *node)
{
    return node->flags & INGOT_UNITES;
}

bool node_passes_rows(const IngotNode *node, size_t port)
{
    return port == 0 || unites(node);
}

bool node_keeps_origins(const IngotNode *node, size_t port)
{
    return unites(node) || (port == 0 && node->flags & INGOT_KEEPS_ORIGINS);
}

bool node_takes_rows_singly(const IngotNode *node, size_t port)
{
    return unites(node) || (port == 0 && node->flags & INGOT_ROW_BY_ROW);
}

bool node_is_balanced(const IngotNode *node)
{
    return node->flags & INGOT_BALANCED && !unites(node);
}

bool node_publishes(const IngotNode *node)
{
    return node->plugin->descriptor.publish && !(node->flags & INGOT_PUBLISHES_NOTHING);
}

const IngotNode *node_first_source(const IngotNode *node)
{
    while (node_input(node, 0)) {
        node = node_input(node, 0);
    }
    return node;
}

const IngotNode *node_stream_start(const IngotNode *node)
{
    while (node && !unites(node) && node_takes_rows_singly(node, 0) &&
           node_keeps_origins(node, 0)) {
        node = node_input(node, 0);
    }
    return node;
}

size_t node_passed_from(const IngotNode *node, size_t output, size_t port)
{
    if (output == INGOT_NO_COLUMN) {
        return INGOT_NO_COLUMN;
    }
    const OutputColumn *column = &g_array_index(node->columns, OutputColumn, output);
    /* A sink stores what it is given, at most in a wider type. */
    bool same = column->passed || (node->flags & INGOT_SINK && column->sources->len == 1);
    for (size_t i = 0; (same || unites(node)) && i < column->sources->len; i++) {
        InputColumn source = g_array_index(column->sources, InputColumn, i);
        if (source.port == port &&
            (same ||
             ingot_type_equal(ingot_schema_type(node_input(node, port)->output, source.column),
                              ingot_schema_type(node->output, output)))) {
            return source.column;
        }
    }
    return INGOT_NO_COLUMN;
}

size_t node_equated(const IngotNode *node, size_t port, size_t column)
{
    const GArray *pairs = node->declared.equated;
    for (size_t i = 0; pairs && i < pairs->len; i++) {
        Equated pair = g_array_index(pairs, Equated, i);
        if ((port == 0 ? pair.first : pair.second) == column) {
            return port == 0 ? pair.second : pair.first;
        }
    }
    return INGOT_NO_COLUMN;
}

bool node_keeps_apart(const IngotNode *node, size_t column)
{
    const GArray *group = node->declared.how == INGOT_TRACES_GROUPS ? node->unique : NULL;
    bool apart = node_takes_rows_singly(node, 0) || columns_have(node->declared.partition, column);
    for (size_t i = 0; group && i < group->len; i++) {
        apart |= node_passed_from(node, g_array_index(group, size_t, i), 0) == column;
    }
    return apart;
}

size_t node_key_before(const IngotNode *node, size_t output, size_t port, bool seeks_null)
{
    size_t column = node_passed_from(node, output, port);
    bool apart = port == 0 ? node_keeps_apart(node, column) : node_takes_rows_singly(node, port);
    /* A row whose partner is left out may come through with NULLs in the partner's place. */
    bool pairs = node->declared.how == INGOT_TRACES_PAIRS || node->declared.equated;
    return apart || (pairs && !seeks_null) ? column : INGOT_NO_COLUMN;
}

size_t node_follow(const IngotNode *node, size_t column, const IngotNode *earlier, Following how)
{
    for (; node != earlier; node = node_input(node, 0)) {
        if (how == FOLLOW_ROWS ? !node_is_balanced(node) : unites(node)) {
            return INGOT_NO_COLUMN;
        }
        column = how == FOLLOW_KEY ? node_key_before(node, column, 0, true)
                                   : node_passed_from(node, column, 0);
    }
    return column;
}

typedef struct {
    GHashTable *seen;
    const IngotNode *earlier;
    SourceVisit visit;
    void *context;
} Ascent;

static void visit_sources(const IngotNode *node, size_t column, const Ascent *ascent)
{
    const OutputColumn *output = &g_array_index(node->columns, OutputColumn, column);
    if (!g_hash_table_add(ascent->seen, (void *)output)) {
        return;
    }
    if (node == ascent->earlier || (!node_input(node, 0) && output->sources->len == 0)) {
        ascent->visit(node, column, ascent->context);
        return;
    }
    for (size_t i = 0; i < output->sources->len; i++) {
        InputColumn source = g_array_index(output->sources, InputColumn, i);
        visit_sources(node_input(node, source.port), source.column, ascent);
    }
}

void node_visit_columns_of(const IngotNode *node, size_t column, const IngotNode *earlier,
                           SourceVisit visit, void *context)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    visit_sources(node, column, &(Ascent){seen, earlier, visit, context});
}

void node_visit_sources(const IngotNode *node, size_t column, SourceVisit visit, void *context)
{
    node_visit_columns_of(node, column, NULL, visit, context);
}

void graph_visit_choosers(const Graph *graph, SourceVisit visit, void *context)
{
    for (size_t i = 0; i < graph->order->len; i++) {
        const IngotNode *node = graph->order->pdata[i];
        uint32_t flags = node->plugin->descriptor.flags;
        bool validates = flags & INGOT_REJECTS && flags & INGOT_ROW_BY_ROW;
        for (size_t j = 0; !validates && !(flags & INGOT_SINK) && j < node->needs->len; j++) {
            InputColumn needed = g_array_index(node->needs, InputColumn, j);
            visit(node_input(node, needed.port), needed.column, context);
        }
    }
}
