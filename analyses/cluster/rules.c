/* What tasks may do, by what the stages declared. In any doubt it is the driver's work. */
#include "cluster/internal.h"
#include "lake/table.h"

/* A second input with so many times the rows that are worth a job is parted, not repeated. */
#define PARTED_FROM 8

IngotSharingKind node_sharing(const IngotNode *node)
{
    const IngotPlugin *descriptor = &node->plugin->descriptor;
    if (node->declared.sharing.kind != INGOT_SHARES_AS_FLAGGED) {
        return node->declared.sharing.kind;
    }
    bool has_rounds = descriptor->advance || descriptor->produce;
    bool shares = node_input(node, 0) ? node->flags & INGOT_ROW_BY_ROW && !has_rounds
                                      : scans_sole(node) != NULL;
    return shares ? INGOT_SHARES_ROWS : INGOT_SHARES_NOTHING;
}

uint64_t source_rows(const IngotNode *source)
{
    return scans_sole(source) ? scan_rows_at_most(scans_sole(source)) : source->estimate;
}

/* An observer would take parts for rows. */
bool node_gives_parts(const IngotNode *node)
{
    return node->declared.sharing.has_parts && !node->observers;
}

IngotSchema *schema_with_ints(const IngotSchema *schema, size_t count)
{
    IngotSchema *wider = ingot_schema_copy(schema);
    for (size_t i = 0; i < count; i++) {
        ingot_schema_add(wider, "word", ingot_type(INGOT_INT));
    }
    return wider;
}

bool groups_go_by_keys(const IngotNode *node)
{
    return node->unique && (node->unordered || node->by_keys);
}

bool has_each_key_once(const IngotNode *node)
{
    const GArray *key = node->declared.partition;
    return node_is_unique(node_input(node, 0), (const size_t *)key->data, key->len);
}

static bool can_carry_places(const IngotNode *node)
{
    return node_keeps_origins(node, 0) && !node->captures_record && !node->record_width &&
           !(node->flags & INGOT_SINK);
}

/* Of a second input that works row by row on one stream; else 0. */
static uint64_t stream_rows(const Spread *spread, const IngotNode *node)
{
    const Result *result = result_of(spread, node);
    if (node->consumers > 1) {
        return 0;
    }
    if (result) {
        return exchange_total(result->exchange, "rows");
    }
    if (node_sharing(node) != INGOT_SHARES_ROWS || node_input(node, 1) ||
        why_not_node(spread, node)) {
        return 0;
    }
    return node_input(node, 0) ? stream_rows(spread, node_input(node, 0))
           : scans_sole(node)  ? source_rows(node)
                               : 0;
}

bool joins_by_hash(const Spread *spread, const IngotNode *node)
{
    return node->declared.equated && node->inputs->len == 2 && node_input(node, 1) &&
           can_carry_places(node) &&
           stream_rows(spread, node_input(node, 1)) > PARTED_FROM * spread->cluster->least_rows;
}

/* Whether each task may run it whole, to the same rows and with nothing else to show for it.
 * `uses` counts for each node the consumers that were met. */
static bool can_repeat(const Spread *spread, const IngotNode *node, GHashTable *uses)
{
    if (!node || result_of(spread, node)) {
        return true;
    }
    size_t met = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, node));
    g_hash_table_insert(uses, (void *)node, GSIZE_TO_POINTER(met + 1));
    const Declared *declared = &node->declared;
    bool can = (node->plugin->shipped || node_sharing(node) != INGOT_SHARES_NOTHING) &&
               !(node->flags & (INGOT_REJECTS | INGOT_INGESTS)) && !node->all_rows_needed &&
               !declared->body && !declared->sharing.runs_once && !declared->sharing.ends;
    for (size_t port = 0; can && !met && port < node->inputs->len; port++) {
        can = can_repeat(spread, node_input(node, port), uses);
    }
    return can;
}

static gboolean has_other_consumer(void *node, void *met, G_GNUC_UNUSED void *context)
{
    return ((const IngotNode *)node)->consumers != GPOINTER_TO_SIZE(met);
}

static const char *why_not_sides(const Spread *spread, const IngotNode *node)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    for (size_t port = 1; port < node->inputs->len; port++) {
        if (node_input(node, port) && !(node->flags & INGOT_ROW_BY_ROW)) {
            return "it must know which rows of its second input were used";
        }
        if (!joins_by_hash(spread, node) && !can_repeat(spread, node_input(node, port), uses)) {
            return "its second input cannot be run by each task";
        }
    }
    return g_hash_table_find(uses, has_other_consumer, NULL)
               ? "its second input serves another stage too"
               : NULL;
}

const char *why_not_node(const Spread *spread, const IngotNode *node)
{
    const IngotSharing *sharing = &node->declared.sharing;
    const char *why_not = sharing->why_not ? sharing->why_not : "it cannot share its work";
    IngotSharingKind kind = node_sharing(node);
    if (kind == INGOT_SHARES_NOTHING || node->flags & INGOT_UNITES ||
        (node->inputs->len > 1 && node_input(node, 1) && kind != INGOT_SHARES_ROWS)) {
        return why_not;
    }
    switch (kind) {
    case INGOT_SHARES_KEYS:
        return node->declared.partition && node->declared.partition->len &&
                       (has_each_key_once(node) || can_carry_places(node))
                   ? NULL
                   : why_not;
    case INGOT_SHARES_RANGES:
        /* The places that keep its rejected rows in order must not go on to another stage. */
        return sharing->key_count && (node->flags & INGOT_SINK || !(node->flags & INGOT_REJECTS))
                   ? NULL
                   : why_not;
    case INGOT_SHARES_GROUPS:
        if (node_gives_parts(node) || sharing->key_count) {
            return NULL;
        }
        return sharing->has_parts ? "an amount is followed through it" : why_not;
    default:
        return why_not_sides(spread, node);
    }
}

const char *why_not_pass(const Build *build)
{
    for (size_t i = 0; i < build->graph->nodes->len; i++) {
        const char *path = ((const IngotNode *)build->graph->nodes->pdata[i])->plugin->path;
        if (path && !g_path_is_absolute(path)) {
            return "a stage is part of the program";
        }
    }
    if (store_is_diverted(lake_store(build->session->lake))) {
        return "this is a dry run";
    }
    if (build_publishes(build) || !build->target) {
        return "it writes outside the lake";
    }
    if (build->pass.origins || build->pass.rows) {
        return "it judges rows again";
    }
    return build->reads_control_tables ? "it reads the control tables" : build->as_written;
}
