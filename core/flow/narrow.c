/* Follows a key back through the stages that keep its values apart, so that scans can leave out
 * the rows of other values. */
#include "batch/internal.h"
#include "flow/run.h"
#include "flow/witness.h"

static const IngotNode *as_bound(const IngotNode *node)
{
    return node->original ? node->original : node;
}

void ingot_bind_equate(IngotBind *bind, size_t first_column, size_t second_column)
{
    IngotNode *node = bind->node;
    if (!node->equated) {
        node->equated = ingot_bind_keep(bind, g_array_new(FALSE, FALSE, sizeof(Equated)),
                                        (GDestroyNotify)g_array_unref);
    }
    g_array_append_vals(node->equated, &(Equated){first_column, second_column}, 1);
}

size_t node_equated(const IngotNode *node, size_t first_column)
{
    const GArray *pairs = as_bound(node)->equated;
    for (size_t i = 0; pairs && i < pairs->len; i++) {
        if (g_array_index(pairs, Equated, i).first == first_column) {
            return g_array_index(pairs, Equated, i).second;
        }
    }
    return INGOT_NO_COLUMN;
}

bool node_keeps_apart(const IngotNode *node, size_t column)
{
    const Tracing *tracing = node_tracing(as_bound(node));
    bool apart = node->flags & INGOT_ROW_BY_ROW;
    for (size_t i = 0; tracing->partition && i < tracing->partition->len; i++) {
        apart |= g_array_index(tracing->partition, size_t, i) == column;
    }
    for (size_t i = 0; tracing->how == INGOT_TRACES_GROUPS && node->unique && i < node->unique->len;
         i++) {
        apart |= node_passed_from(node, g_array_index(node->unique, size_t, i), 0) == column;
    }
    return apart && !(node->flags & INGOT_UNITES);
}

size_t node_key_before(const IngotNode *node, size_t output)
{
    size_t column = node_passed_from(node, output, 0);
    return column != INGOT_NO_COLUMN && node_keeps_apart(node, column) ? column : INGOT_NO_COLUMN;
}

static void narrow(IngotNode *node, size_t output, const IngotColumn *values)
{
    if (output == INGOT_NO_COLUMN || !node_may_skip_rows(node)) {
        return;
    }
    if (node->narrow) {
        node->narrow(node->plan, output, values);
        return;
    }
    size_t first = node_key_before(node, output);
    size_t second = node_passed_from(node, output, 1);
    if (first != INGOT_NO_COLUMN) {
        narrow(node_input(node, 0), first, values);
        narrow(node_input(node, 1), node_equated(node, first), values);
    } else if (second != INGOT_NO_COLUMN && as_bound(node)->equated && !column_has_null(values)) {
        /* A row whose partner is left out has a NULL there, which is not wanted either. */
        node->run->wants_matches = true;
        narrow(node_input(node, 1), second, values);
    }
}

bool ingot_work_can_narrow(const IngotWork *work)
{
    return work->node->graph->narrows;
}

void ingot_work_narrow(IngotWork *work, size_t port, size_t column, const IngotColumn *values)
{
    narrow(node_input(work->node, port), column, values);
}

bool ingot_work_wants_matches(const IngotWork *work)
{
    return work->node->run->wants_matches;
}
