/* Passes the keys that a stage wants back to the scans, which then leave other rows out. */
#include "flow/follow.h"
#include "flow/observer.h"
#include "lake/key_set.h"
#include "pipeline/session.h"

#include <ingot/planning.h>

typedef struct {
    size_t column;
    KeySet *values;
} Wanted;

static IngotError *keep_wanted(void *context, G_GNUC_UNUSED const IngotWork *work,
                               IngotBatch **batch)
{
    const Wanted *wanted = context;
    g_autoptr(IngotBatch) all = *batch;
    const IngotColumn *values = ingot_batch_coded(all, wanted->column);
    g_autoptr(IngotBatch) keys = ingot_batch_of(&values, 1);
    ingot_autofree uint32_t *rows = key_set_find(wanted->values, keys);
    *batch = ingot_batch_take_found(all, rows);
    return NULL;
}

void node_keep_only(IngotNode *node, size_t column, const IngotColumn *values)
{
    static const Observer KEEPING = {.amend = keep_wanted};
    g_autoptr(IngotBatch) keys = ingot_batch_of(&values, 1);
    Wanted *wanted = ingot_bind_alloc(&node->bind, sizeof *wanted);
    *wanted = (Wanted){
        column, ingot_bind_keep(&node->bind, key_set_new(keys), (GDestroyNotify)key_set_free)};
    node_observe(node, &KEEPING, wanted);
}

/* True if some scan will leave rows out. The records that a stage may reject are all counted. */
static bool narrow(IngotNode *node, size_t output, const IngotColumn *values)
{
    if (output == INGOT_NO_COLUMN || !node_may_skip_rows(node) || !node->narrows ||
        node->record_needed || node->stand_in) {
        return false;
    }
    if (node->declared.scans) {
        return scans_narrow(node, output, values);
    }
    /* What a scan leaves out depends on its hidden rows too, so here it is made exact. */
    if (!node->veiled && node_input(node, 0) && node_input(node, 0)->veiled) {
        narrow(node_input(node, 0), node_passed_from(node, output, 0), values);
        node_keep_only(node, output, values);
        return true;
    }
    bool narrowed = false;
    if (node->flags & INGOT_UNITES) {
        for (size_t port = 0; port < node->inputs->len; port++) {
            narrowed |=
                narrow(node_input(node, port), node_passed_from(node, output, port), values);
        }
        return narrowed;
    }
    /* The column comes from the first input, and a join may equate it with one of the second. */
    const Declared *declared = &node->declared;
    size_t own_key = node_key_before(node, output, 0, true);
    size_t partner_key = node_equated(node, 0, own_key);
    /* Or from the second: then the first is narrowed only if its rows need a partner. */
    if (own_key == INGOT_NO_COLUMN && (declared->equated || declared->needs_partner)) {
        partner_key = node_key_before(node, output, 1, column_has_null(values));
        own_key = declared->needs_partner ? node_equated(node, 1, partner_key) : own_key;
        node->only_matches |= partner_key != INGOT_NO_COLUMN;
    }
    narrowed = narrow(node_input(node, 0), own_key, values);
    bool partners = narrow(node_input(node, 1), partner_key, values);
    /* A scan may give some of the other rows. A group that is made of them is then wrong, as is a
     * row that has lost its partner, and might make a later stage fail. */
    if ((narrowed && !node_takes_rows_singly(node, 0)) || (partners && !declared->needs_partner)) {
        node_keep_only(node, output, values);
    }
    return narrowed || partners;
}

void ingot_node_allow_narrowing(IngotNode *node)
{
    node->narrows = true;
}

void ingot_work_narrow(IngotWork *work, size_t port, size_t column, const IngotColumn *values)
{
    if (work_node(work)->narrows) {
        narrow(node_input(work_node(work), port), column, values);
    }
}
