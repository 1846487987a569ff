/* What a stage remembers from run to run: which state is whose, and how long it lasts. */
#include "pipeline/kept.h"

#include <ingot/hooks.h>

/* A state as one use of a stage means it. */
typedef struct {
    const IngotNode *node;
    const char *name;        /* as the stage gives it */
    const char *shared_name; /* in full, for the first use that has such a state */
    const char *own_name;    /* and for this one */
    bool follows_input;
    bool is_emptied;
} State;

static bool gets_new_rows(const Build *build, const IngotNode *node)
{
    for (size_t i = 0; node && i < build->inputs->len; i++) {
        const Input *input = build->inputs->pdata[i];
        if (input->reader == node && input_is_incremental(input)) {
            return true;
        }
    }
    for (size_t port = 0; node && port < node->inputs->len; port++) {
        if (gets_new_rows(build, node_input(node, port))) {
            return true;
        }
    }
    return false;
}

/* To a daily snapshot, the same rows are another day's. */
static bool gets_rows_again(const Build *build, const IngotNode *node)
{
    const Table *table = build->table;
    if (build->planning || !table->plan) {
        return false;
    }
    return table->ingests ? table->plan->mode == INGOT_TARGET_REPLACES
                          : !build_takes_snapshots(table->plan) && !gets_new_rows(build, node);
}

/* `lifetime` is 0 by default, and `use` counts from 1. */
static State describe_state(Build *build, const IngotNode *node, const char *name,
                            IngotLifetime lifetime, size_t use)
{
    bool is_marked = g_str_has_prefix(name, LASTING_STATE);
    bool lasts = is_marked || lifetime == INGOT_LASTS_ALWAYS;
    g_autofree char *shared =
        g_strconcat(build->table->name, ".", lasts && !is_marked ? LASTING_STATE : "", name, NULL);
    g_autofree char *own = use > 1 ? g_strdup_printf("%s_use%zu", shared, use) : g_strdup(shared);
    bool follows = !lasts && !lifetime && node_input(node, 0) && !(node->flags & INGOT_SINK);
    return (State){node,
                   g_string_chunk_insert_const(build->texts, name),
                   g_string_chunk_insert_const(build->texts, shared),
                   g_string_chunk_insert_const(build->texts, own),
                   follows,
                   !lasts && (build->pass.first || (follows && gets_rows_again(build, node)))};
}

/* The node may be a copy of one that was bound, with the same plan. Without a state of its own,
 * `*others` counts the other uses that have one of that name. */
static const State *find_state(const Build *build, const IngotNode *node, const char *name,
                               size_t *others)
{
    *others = 0;
    for (size_t i = 0; i < build->states->len; i++) {
        const State *state = build->states->pdata[i];
        if (same_name(state->name, name) && state->node->plan == node->plan) {
            return state;
        }
        *others += same_name(state->name, name);
    }
    return NULL;
}

/* A state that was not asked for in `bind` goes by its stage's place among the uses. */
static State state_at_work(Build *build, const IngotNode *node, const char *name)
{
    size_t others = 0;
    const State *declared = find_state(build, node, name, &others);
    if (declared) {
        return *declared;
    }
    const GPtrArray *nodes = (build->bound ? build->bound : build->graph)->nodes;
    size_t earlier = 0;
    for (size_t i = 0; i < nodes->len; i++) {
        const IngotNode *other = nodes->pdata[i];
        if (other->plan == node->plan) {
            node = other;
            break;
        }
        earlier += other->plugin == node->plugin;
    }
    return describe_state(build, node, name, 0, MAX(others, earlier) + 1);
}

/* Until a table of 0.1.0 is built again, the uses of a stage have one state between them. */
static IngotError *read_state(const Build *build, const State *state, IngotTable **table)
{
    Lake *lake = build->session->lake;
    g_autoptr(IngotTable) owner = NULL;
    INGOT_TRY(lake_table(lake, state->own_name, table));
    if (*table || state->own_name == state->shared_name) {
        return NULL;
    }
    INGOT_TRY(lake_table_committed(lake, build->table->name, &owner));
    return owner && lake_table_notes(owner)->next_load
               ? NULL
               : lake_table_committed(lake, state->shared_name, table);
}

/* Gives a use its own copy of a state that it had shared. */
static IngotError *unshare_state(const Build *build, const State *state)
{
    g_autoptr(IngotTable) table = NULL;
    if (state->is_emptied || state->own_name == state->shared_name) {
        return NULL;
    }
    INGOT_TRY(read_state(build, state, &table));
    if (!table || same_name(ingot_table_name(table), state->own_name)) {
        return NULL;
    }
    g_autoptr(IngotWriter) writer = NULL;
    g_autoptr(IngotBatch) rows = NULL;
    INGOT_TRY(ingot_table_read(table, &rows));
    INGOT_TRY(lake_writer_new(build->session->lake, state->own_name, ingot_table_schema(table),
                              true, &writer));
    INGOT_TRY(ingot_writer_append(writer, 0, rows));
    return lake_writer_finish(g_steal_pointer(&writer), "state", NULL);
}

IngotError *states_unshare(const Build *build)
{
    for (size_t i = 0; i < build->states->len; i++) {
        INGOT_TRY(unshare_state(build, build->states->pdata[i]));
    }
    return NULL;
}

bool states_follow_input(const Build *build)
{
    for (size_t i = 0; i < build->states->len; i++) {
        if (((const State *)build->states->pdata[i])->follows_input) {
            return true;
        }
    }
    return false;
}

/* Like can only be compared with like: the notes have no credentials. */
static IngotValue *masked_uses(const Build *plan, const IngotValue *stages, const char *name)
{
    g_autoptr(IngotValue) masked = ingot_value_copy(stages);
    conceal_stages(plan->session, masked);
    return uses_of(masked, name);
}

IngotError *states_check_places(const Build *plan, const Notes *before)
{
    for (size_t i = 0; plan->mode == INGOT_TARGET_ADDS && i < plan->states->len; i++) {
        const Plugin *plugin = ((const State *)plan->states->pdata[i])->node->plugin;
        const char *name = plugin->descriptor.name;
        if (plugin->shipped) {
            continue;
        }
        g_autoptr(IngotValue) definition = graph_definition(plan->graph);
        g_autoptr(IngotValue) then = masked_uses(plan, before->stages, name);
        g_autoptr(IngotValue) now = masked_uses(plan, ingot_value_get(definition, "stages"), name);
        if (uses_have_moved(then, now)) {
            return ingot_error_hint(
                ingot_error("the uses of %s have changed places, so one would get another's state",
                            name),
                "keep each in its place and add new ones after them, or pass --rebuild %s",
                plan->table->name);
        }
    }
    return NULL;
}

IngotError *ingot_bind_lasting_state(IngotBind *bind, const char *name, IngotLifetime lifetime,
                                     const IngotTable **state)
{
    Build *build = build_of(bind);
    *state = NULL;
    if (!build->table) {
        return NULL;
    }
    size_t others = 0;
    const State *found = find_state(build, bind->node, name, &others);
    State meant = found ? *found : describe_state(build, bind->node, name, lifetime, others + 1);
    if (!found) {
        g_ptr_array_add(build->states, g_memdup2(&meant, sizeof meant));
    }
    IngotTable *table = NULL;
    if (!meant.is_emptied) {
        INGOT_TRY(read_state(build, &meant, &table));
    }
    *state = ingot_bind_keep(bind, table, (GDestroyNotify)ingot_table_unref);
    return NULL;
}

IngotError *ingot_bind_state(IngotBind *bind, const char *name, const IngotTable **state)
{
    return ingot_bind_lasting_state(bind, name, 0, state);
}

IngotError *ingot_work_state(IngotWork *work, const char *name, const IngotSchema *schema,
                             IngotWriter **writer)
{
    Build *build = build_of_work(work);
    *writer = NULL;
    if (!build->table) {
        return NULL;
    }
    work_node(work)->remembers = true;
    HOLD(&build->lock);
    State state = state_at_work(build, work_node(work), name);
    IngotError *error = unshare_state(build, &state);
    if (!error) {
        error = build_open_state(build, state.own_name, schema, state.is_emptied, writer);
    }
    return error;
}

bool ingot_work_keeps(IngotWork *work, int64_t origin)
{
    const Build *build = build_of_work(work);
    for (size_t i = 0; i < build->withdrawals->len; i++) {
        OriginRange withdrawn = g_array_index(build->withdrawals, OriginRange, i);
        if (origin >= withdrawn.first && origin <= withdrawn.last) {
            return false;
        }
    }
    return build->target && !build->target->replaces;
}

IngotError *ingot_work_published_state(IngotWork *work, const char *name, IngotTable **state)
{
    Build *build = build_of_work(work);
    pthread_mutex_lock(&build->lock);
    State meant = state_at_work(build, work_node(work), name);
    pthread_mutex_unlock(&build->lock);
    return lake_table_committed(build->session->lake, meant.own_name, state);
}

void ingot_work_object(IngotWork *work, IngotError *objection)
{
    Table *table = build_of_work(work)->table;
    work_node(work)->remembers = true;
    ingot_error_free(table->objection);
    table->objection = node_error(work_node(work), objection);
}
