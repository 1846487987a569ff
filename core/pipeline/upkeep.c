/* Keeps a table that is written whole up from its inputs' changes. Its graph, as bound, gives way
 * to one of twins, in which either stages fold the changes into their states, or the sink replaces
 * just the rows that differ. */
#include "pipeline/streams.h"

typedef struct {
    Build *build;
    Graph *graph;
    GPtrArray *folders; /* the nodes that keep a state */
    GHashTable *twins;
    Streams *streams; /* NULL: the states start from nothing */
} Rewrite;

static bool is_among(const IngotNode *node, void *nodes)
{
    return g_ptr_array_find(nodes, node, NULL);
}

static bool rejects(const IngotNode *node, G_GNUC_UNUSED void *context)
{
    return node->flags & INGOT_REJECTS;
}

/* A stream is run twice or in part, so it must not reject, or have a state within it. */
static bool ends_stream(const IngotNode *node, GPtrArray *folders)
{
    return stream_source(node) && !any_upstream(node, rejects, NULL) &&
           !any_upstream(node, is_among, folders);
}

static bool depends_on_tables_alone(const Build *build)
{
    for (size_t i = 0; i < build->inputs->len; i++) {
        if (!((const Input *)build->inputs->pdata[i])->reader->upkeep.scans) {
            return false;
        }
    }
    return build->target && build->mode == INGOT_TARGET_REPLACES && build->outputs->len == 1 &&
           !build->table->ingests && !build->reads_control_tables && !build->clock_readers->len &&
           !build_publishes(build);
}

static GPtrArray *find_folders(const Graph *graph)
{
    GPtrArray *folders = g_ptr_array_new();
    /* An amount that is conserved is followed through the stages as written. */
    for (size_t i = 0; i < graph->order->len && !graph->last->money; i++) {
        IngotNode *node = graph->order->pdata[i];
        if (node->upkeep.folding && node->upkeep.folding(&node->bind, node->plan) &&
            ends_stream(node_input(node, 0), folders)) {
            g_ptr_array_add(folders, node);
        }
    }
    return folders;
}

/* What a statement expands into may change with its tables, though its text is the same. */
static char *shape_digest(const Graph *graph)
{
    g_autoptr(IngotValue) shape = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < graph->order->len; i++) {
        const IngotNode *node = graph->order->pdata[i];
        ingot_value_append(shape, ingot_value_new_text(node->plugin->descriptor.name));
        ingot_value_append(shape, ingot_value_copy(node->options));
    }
    return value_digest(shape);
}

static char *state_name(const IngotNode *folder)
{
    guint place = 0;
    g_ptr_array_find(folder->graph->order, folder, &place);
    return g_strdup_printf("%s.groups_%u", build_of(&folder->bind)->table->name, place);
}

static IngotError *store_process(IngotWork *work, const IngotBatch *batch)
{
    const Output *state = *(Output *const *)ingot_work_plan(work);
    INGOT_TRY(ingot_writer_append(state->writer, ingot_work_sequence(work), batch));
    return ingot_emit(work, ingot_batch_ref(batch));
}

IngotError *ingot_bind_store(IngotBind *bind, IngotNode **node)
{
    static const IngotPlugin STORE = {.name = "store",
                                      .flags = INGOT_PARALLEL,
                                      .plan_size = sizeof(Output *),
                                      .process = store_process};
    g_autofree char *name = state_name(bind->node->original);
    Output *state = NULL;
    INGOT_TRY(build_replace_state(build_of(bind), name, (*node)->output, &state));
    ingot_bind_pass_all(ingot_bind_helper(bind, &STORE, (const void *)&state, *node, node), 0);
    return NULL;
}

/* Leaves `*result` NULL where the changes cannot be folded. */
static IngotError *fold_changes(Rewrite *rewrite, const IngotNode *folder, IngotNode **result)
{
    Streams *streams = rewrite->streams;
    g_auto(Redo) redo = {0};
    INGOT_TRY(redo_find(streams, node_input(folder, 0), false, &redo));
    if (!streams->why && (redo.change.removed || redo.origins.count) &&
        folder->upkeep.folding((IngotBind *)&folder->bind, folder->plan) != INGOT_FOLDS_CHANGES) {
        streams->why = "rows have changed that cannot be taken out of a minimum or maximum";
    }
    if (streams->why) {
        return NULL;
    }
    IngotChanges changes = {0};
    INGOT_TRY(redo_bind(streams, &redo, false, rewrite->graph, &changes.removed));
    INGOT_TRY(redo_bind(streams, &redo, true, rewrite->graph, &changes.added));
    g_autofree char *name = state_name(folder);
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(lake_table(rewrite->build->session->lake, name, &stored));
    IngotBind *bind = &node_twin(rewrite->graph, folder, NULL)->bind;
    IngotNode *state = bind_scan(bind, stored, ingot_scan_new(stored), ingot_table_rows(stored));
    state->is_state = true;
    return folder->upkeep.fold(bind, folder->plan, state, changes, result);
}

static IngotError *rewrite_node(Rewrite *rewrite, const IngotNode *node, IngotNode **twin)
{
    *twin = g_hash_table_lookup(rewrite->twins, node);
    if (!node || *twin) {
        return NULL;
    }
    bool folds = is_among(node, rewrite->folders);
    INGOT_TRY(folds && rewrite->streams ? fold_changes(rewrite, node, twin) : NULL);
    if (!*twin) {
        g_autofree IngotNode **inputs = g_new0(IngotNode *, node->inputs->len + 1);
        for (size_t port = 0; port < node->inputs->len; port++) {
            INGOT_TRY(rewrite_node(rewrite, node_input(node, port), &inputs[port]));
        }
        *twin = node_twin(rewrite->graph, node, inputs);
        INGOT_TRY(folds ? node->upkeep.fold(&(*twin)->bind, node->plan, NULL,
                                            (IngotChanges){.added = inputs[0]}, twin)
                        : NULL);
    }
    g_hash_table_insert(rewrite->twins, (void *)node, *twin);
    return NULL;
}

/* Every stored row with one of the origins goes, and every input row with one is run again. */
static IngotError *rewrite_in_place(Rewrite *rewrite)
{
    Build *build = rewrite->build;
    const IngotNode *sink = build->graph->last;
    g_auto(Redo) redo = {0};
    INGOT_TRY(redo_find(rewrite->streams, node_input(sink, 0), true, &redo));
    if (rewrite->streams->why) {
        return NULL;
    }
    IngotNode *rows = NULL;
    INGOT_TRY(redo_bind(rewrite->streams, &redo, true, rewrite->graph, &rows));
    if (!rows) {
        g_autoptr(IngotTable) none = lake_table_in_memory("none", redo.last->output, NULL);
        rows =
            bind_scan(&node_twin(rewrite->graph, sink, NULL)->bind, none, ingot_scan_new(none), 0);
    }
    rewrite->graph->last = node_twin(rewrite->graph, sink, &rows);
    INGOT_TRY(conserve_bind(build->table, rewrite->graph));
    build->target->replaces = false;
    INGOT_TRY(build_open_writers(build));
    return delete_origins(build->target->writer, &redo.origins);
}

/* Whether what the last run left to go on from is still there, and was made in the same way. */
static IngotError *can_go_on(const Build *build, const Decision *decision, bool *can)
{
    const IngotValue *before = table_note(decision->stored, "upkeep");
    const IngotValue *stamps = ingot_value_get(before, "stamps");
    g_autofree char *shape = shape_digest(build->graph);
    *can = !decision->fresh && g_strcmp0(ingot_value_get_text(before, "shape"), shape) == 0 &&
           ingot_value_int(table_note(decision->stored, "today")) ==
               ingot_value_get_int(decision->notes, "today");
    for (size_t i = 0; *can && i < ingot_value_count(stamps); i++) {
        g_autoptr(IngotTable) table = NULL;
        INGOT_TRY(lake_table(build->session->lake, ingot_value_key(stamps, i), &table));
        *can = table &&
               !g_strcmp0(lake_table_stamp(table), ingot_value_text(ingot_value_item(stamps, i)));
    }
    return NULL;
}

static IngotError *rewrite_graph(Rewrite *rewrite)
{
    if (rewrite->folders->len) {
        return rewrite_node(rewrite, rewrite->build->graph->last, &rewrite->graph->last);
    }
    return rewrite->streams && !rewrite->streams->why ? rewrite_in_place(rewrite) : NULL;
}

IngotError *upkeep_prepare(Build *build, const Decision *decision, Upkeep *upkeep)
{
    const IngotNode *sink = build->graph->last;
    upkeep->in_place = false;
    if (upkeep->way == UPKEEP_NONE || !depends_on_tables_alone(build)) {
        upkeep->way = UPKEEP_NONE;
        return NULL;
    }
    g_autoptr(GPtrArray) folders = find_folders(build->graph);
    if (!folders->len && !(sink->flags & INGOT_ROW_BY_ROW && sink->inputs->len == 1 &&
                           ends_stream(node_input(sink, 0), folders))) {
        upkeep->way = UPKEEP_NONE;
        return NULL;
    }
    bool goes_on = false;
    g_auto(Streams) streams = {0};
    INGOT_TRY(upkeep->way == UPKEEP_CHANGES ? can_go_on(build, decision, &goes_on) : NULL);
    upkeep->way = goes_on ? UPKEEP_CHANGES : UPKEEP_AFRESH;
    INGOT_TRY(goes_on ? streams_init(&streams, build) : NULL);

    g_autoptr(Graph) graph = graph_new(build->graph->plugins, build->graph->host);
    g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
    INGOT_TRY(rewrite_graph(
        &(Rewrite){build, graph, folders, twins, goes_on && !streams.why ? &streams : NULL}));
    if (streams.why) {
        g_autofree char *notice = g_strconcat("recomputed, as ", streams.why, NULL);
        build_record(build, "notices", ingot_value_new_text(notice));
        upkeep->way = UPKEEP_AFRESH;
    }
    upkeep->in_place = !folders->len && upkeep->way == UPKEEP_CHANGES;
    if (graph->last) {
        graph_prepare(graph);
        build->bound = build->graph;
        build->graph = g_steal_pointer(&graph);
    } else if (upkeep->way == UPKEEP_AFRESH) {
        upkeep->way = UPKEEP_LATER;
    }
    return NULL;
}

IngotError *upkeep_finish(Build *build, const Upkeep *upkeep, IngotValue *notes)
{
    if (build->bound) {
        graph_free(build->graph);
        build->graph = g_steal_pointer(&build->bound);
    }
    if (upkeep->way == UPKEEP_NONE) {
        return NULL;
    }
    IngotValue *note = value_child(notes, "upkeep", INGOT_VALUE_MAP);
    g_autofree char *shape = shape_digest(build->graph);
    ingot_value_set_text(note, "shape", shape);
    ingot_value_set(note, "in_place", ingot_value_new_boolean(upkeep->in_place));
    for (size_t i = 0; i < build->outputs->len; i++) {
        const char *name = ((const Output *)build->outputs->pdata[i])->name;
        g_autoptr(IngotTable) table = NULL;
        INGOT_TRY(lake_table(build->session->lake, name, &table));
        ingot_value_set_text(value_child(note, "stamps", INGOT_VALUE_MAP), name,
                             lake_table_stamp(table));
    }
    return NULL;
}

bool table_is_one_load(const IngotTable *table)
{
    return ingot_value_boolean(ingot_value_get(table_note(table, "upkeep"), "in_place"));
}
