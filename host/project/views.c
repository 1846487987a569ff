/* `view: true`. Such a table is planned like any other, but never runs: its readers bind its
 * stages again. The lake keeps it as it does a view that was made by hand, with what it used. */
#include "project.h"

#include "access.h"

enum {
    MOST_READS = 2000 /* a view that reads another twice doubles them */
};

IngotError *view_load(const Pipeline *pipeline, const char *name, IngotValue *definition)
{
    static const char *const OF_STORED[] = {"grain", "quarantine", "max_rejected", "warn_rejected",
                                            "conserve"};
    const IngotValue *given = ingot_value_get(definition, "view");
    g_autofree char *filled = NULL;
    bool is_view = false;
    if (ingot_value_kind(given) == INGOT_VALUE_NULL) {
        return NULL;
    }
    INGOT_TRY(parameters_fill(pipeline, given, &filled));
    g_autoptr(IngotValue) answer = ingot_value_new_text(filled);
    if (!value_parse_boolean(answer, &is_view)) {
        return ingot_error_at(ingot_error("view must be true or false"), given, 0);
    }
    value_set_boolean(definition, "view", is_view);
    for (size_t i = 0; is_view && i < G_N_ELEMENTS(OF_STORED); i++) {
        if (ingot_value_get(definition, OF_STORED[i])) {
            IngotError *error = ingot_error("%s is a view, which has no %s", name, OF_STORED[i]);
            ingot_error_hint(error, "test its rows under `columns` or `checks`");
            return ingot_error_at_key(error, ingot_value_get(definition, OF_STORED[i]));
        }
    }
    /* A closing `overwrite` may stay, so that one line makes a table a view. */
    const IngotValue *stages = ingot_value_get(definition, "stages");
    size_t count = ingot_value_count(stages);
    if (is_view && count > 1 &&
        g_str_equal(stage_name(ingot_value_item(stages, count - 1)), "overwrite")) {
        IngotValue *others = ingot_value_new(INGOT_VALUE_LIST);
        for (size_t i = 0; i + 1 < count; i++) {
            ingot_value_append(others, ingot_value_copy(ingot_value_item(stages, i)));
        }
        ingot_value_set(definition, "stages", others);
    }
    return NULL;
}

static const char *unfit_for_view(const Build *plan, const IngotNode *node)
{
    for (size_t i = 0; i < plan->inputs->len; i++) {
        const Input *input = plan->inputs->pdata[i];
        if (input->reader == node && input_is_incremental(input)) {
            return "tell which rows are new";
        }
    }
    return node->flags & INGOT_INGESTS   ? "load rows from outside the lake"
           : node->flags & INGOT_REJECTS ? "reject rows"
           : node->flags & INGOT_SINK    ? "have a sink"
           : plan->graph->explain        ? "be an EXPLAIN"
           : !node->plugin->shipped      ? "run a stage of your own"
                                         : NULL;
}

IngotError *view_check(const Table *view, const Build *plan)
{
    for (size_t i = 0; i < plan->graph->order->len; i++) {
        const IngotNode *node = plan->graph->order->pdata[i];
        if (unfit_for_view(plan, node)) {
            IngotError *error = ingot_error("%s is a view, so it cannot %s", view->name,
                                            unfit_for_view(plan, node));
            return node_error(node, ingot_error_hint(error, "make it a table"));
        }
    }
    const IngotSchema *schema = plan->graph->last->output;
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        if (ingot_schema_find(schema, ingot_schema_name(schema, i)) != i) {
            return ingot_error_hint(
                ingot_error("two columns are named \"%s\"", ingot_schema_name(schema, i)),
                "rename one with AS, or leave it out");
        }
    }
    return NULL;
}

/* ---- Reading one ---- */

/* Whether what is on record of its stages has a mask in place of some option. */
static bool has_secret(const Table *view)
{
    const GPtrArray *nodes = view->plan->graph->nodes;
    for (size_t i = 0; i < nodes->len; i++) {
        const IngotNode *node = nodes->pdata[i];
        if (node->written == node && node->concealed) {
            return true;
        }
    }
    return false;
}

/* Each stage's options with their secrets, for binding alone. */
static IngotValue *real_options(const Table *view)
{
    IngotValue *options = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < view->plan->graph->nodes->len; i++) {
        const IngotNode *node = view->plan->graph->nodes->pdata[i];
        if (node->written == node) {
            ingot_value_append(options, ingot_value_copy(node->options));
        }
    }
    return options;
}

static IngotValue *describe_view(const Table *view)
{
    IngotValue *described = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(IngotValue) definition = graph_definition(view->plan->graph);
    const IngotValue *written = ingot_value_get(view->definition, "stages");
    ingot_value_set_text(described, "name", view->name);
    value_copy_keys(described, definition, "stages");
    if (has_secret(view)) {
        value_set_boolean(described, "masked", true);
    }
    if (ingot_value_count(written) == 1 && query_of_stage(ingot_value_item(written, 0))) {
        value_set_copy(described, "text", query_of_stage(ingot_value_item(written, 0)));
    }
    return described;
}

static IngotError *use_view(Build *build, Table *view, IngotValue **described)
{
    if (build->planning) {
        IngotError *error = plan_table(view);
        build->outside_fault |= error != NULL;
        INGOT_TRY(error);
        if (build->table && !g_ptr_array_find(build->table->upstream, view, NULL)) {
            g_ptr_array_add(build->table->upstream, view);
        }
    }
    if (!view->plan) {
        build->provisional = build->lacks_input = true;
        return ingot_error_hint(
            ingot_error("the view %s reads a table that is not built as it needs", view->name),
            "put + before the name in --select to run what is upstream too");
    }
    *described = describe_view(view);
    return NULL;
}

/* A pipeline reads its own views alone. Its report has no file, and finds them in the lake. */
static IngotError *find_stored(IngotBind *bind, const char *name, const IngotValue **view)
{
    const Session *session = build_of(bind)->session;
    IngotTable *state = NULL;
    if (session->statement || (!session->tables->len && !build_of(bind)->replayed)) {
        INGOT_TRY(own_state(session->lake, name, VIEW_STATE, &state));
    }
    ingot_bind_keep(bind, state, (GDestroyNotify)ingot_table_unref);
    const IngotValue *declared = lake_table_notes(state)->declared;
    *view = session->statement || ingot_value_get(declared, "stages") ? declared : NULL;
    return NULL;
}

IngotError *view_find(IngotBind *bind, const char *name, const IngotValue **view)
{
    Build *build = build_of(bind);
    if (build->session->viewer) {
        return sight_find_view(bind, name, view);
    }
    const Pipeline *pipeline = build->session->pipeline;
    g_autofree char *key = table_key(name);
    Table *producer = g_hash_table_lookup(build->session->producers, key);
    const IngotValue *recalled = build->replayed ? build->replayed->used
                                 : pipeline      ? pipeline->document
                                                 : NULL;
    IngotValue *own = ingot_value_copy(ingot_value_get(ingot_value_get(recalled, "views"), key));
    bool is_defined = producer && producer->is_view && same_name(producer->name, name);
    if (is_defined) {
        INGOT_TRY(use_view(build, producer, &own));
    }
    if (!own) {
        return find_stored(bind, name, view);
    }
    ingot_bind_keep(bind, own, (GDestroyNotify)ingot_value_free);
    if (++build->view_reads > MOST_READS) {
        return ingot_error_hint(ingot_error("this reads views over %d times", MOST_READS),
                                "make some of them tables");
    }
    value_set_copy(value_child(build->used, "views", INGOT_VALUE_MAP), key, own);
    if (is_defined && has_secret(producer)) {
        ingot_value_set(own, "real_options", real_options(producer));
    }
    *view = own;
    return NULL;
}

static IngotError *bind_stages(IngotBind *bind, const IngotValue *view, IngotNode **node)
{
    const IngotValue *stages = ingot_value_get(view, "stages");
    const IngotValue *real = ingot_value_get(view, "real_options");
    if (value_get_boolean(view, "masked") && !real) {
        return ingot_error_hint(ingot_error("the view %s holds a secret, which is not on record",
                                            ingot_value_get_text(view, "name")),
                                "read it in its pipeline, or make it a table");
    }
    const GPtrArray *nodes = bind->node->graph->nodes;
    IngotNode *last = NULL;
    for (size_t i = 0; i < ingot_value_count(stages); i++) {
        const IngotValue *stage = ingot_value_item(stages, i);
        const IngotValue *recorded = ingot_value_item(stage, 0);
        IngotNode *input = last;
        size_t added = nodes->len;
        INGOT_TRY(ingot_bind_stage(bind, stage_name(stage),
                                   ingot_value_copy(real ? ingot_value_item(real, i) : recorded),
                                   &input, i > 0, &last));
        if (real) { /* the reader's digests get the stand-ins */
            ((IngotNode *)nodes->pdata[added])->concealed = ingot_value_copy(recorded);
        }
    }
    *node = last;
    return NULL;
}

IngotError *recall_pipeline(IngotBind *bind, const IngotValue *view, Pipeline **recalled)
{
    const IngotValue *used = ingot_value_get(view, "used");
    Pipeline *pipeline = *recalled =
        ingot_bind_keep(bind, pipeline_new(), (GDestroyNotify)ingot_pipeline_free);
    pipeline->time_zone = g_strdup(ingot_value_get_text(used, "time_zone"));
    value_copy_keys(pipeline->document, used, "macros views");
    IngotValue *tables = value_child(pipeline->document, "tables", INGOT_VALUE_MAP);
    const IngotValue *bare_names = ingot_value_get(used, "code");
    for (size_t i = 0; i < ingot_value_count(bare_names); i++) {
        ingot_value_set(tables, ingot_value_text(ingot_value_item(bare_names, i)), NULL);
    }
    return parameters_recall(pipeline, ingot_value_get(view, "parameter_types"),
                             ingot_value_get(used, "parameters"));
}

IngotError *view_bind(IngotBind *bind, const IngotValue *view, IngotNode **node)
{
    if (!ingot_value_get(view, "pipeline") || value_get_boolean(view, "masked")) {
        return bind_stages(bind, view, node);
    }
    /* Only a query reads a stored one, and no other thread has that query's session yet. */
    Session *session = build_of(bind)->session;
    Pipeline *recalled = NULL;
    INGOT_TRY(recall_pipeline(bind, view, &recalled));
    Pipeline *pipeline = g_steal_pointer(&session->pipeline);
    struct Statement *statement = g_steal_pointer(&session->statement);
    session->pipeline = recalled;
    IngotError *error = bind_stages(bind, view, node);
    session->pipeline = pipeline;
    session->statement = statement;
    return ingot_error_prefix(error, "in the view %s", ingot_value_get_text(view, "name"));
}

/* ---- In the lake ---- */

IngotError *view_replace_table(Table *view)
{
    const Session *session = view->session;
    g_autoptr(IngotTable) stored = NULL;
    g_autoptr(IngotTable) other = NULL;
    INGOT_TRY(lake_table(session->lake, view->name, &stored));
    INGOT_TRY(own_state(session->lake, view->name, VIEW_STATE, &other));
    const Notes *notes = lake_table_notes(stored);
    const char *owner = stored
                            ? notes->pipeline
                            : ingot_value_get_text(lake_table_notes(other)->declared, "pipeline");
    if ((other || owner) && g_strcmp0(owner, session->pipeline->name) != 0 && !session->take_over) {
        return ingot_error_hint(
            ingot_error("the lake has a %s that this pipeline did not make", view->name),
            "give the view another name, or pass --take-over");
    }
    if (!stored) {
        return NULL;
    }
    g_autofree char *reader = NULL;
    INGOT_TRY(prune_find_foreign_reader(session, stored, &reader));
    if (reader) {
        return ingot_error_hint(
            ingot_error(
                "%s would become a view, which other pipelines cannot read, but %s reads it",
                view->name, reader),
            "keep it a table, or first run that reader's pipeline without it. DROP TABLE drops it "
            "all the same");
    }
    if (!view->rebuild &&
        (!notes->fingerprint || notes->ingests || notes->corrected || notes->patched ||
         notes->accepted || notes->irreproducible || notes->keeps_history || notes->missed)) {
        return ingot_error_hint(
            ingot_error(
                "%s would become a view, but it holds rows that its inputs may not give again",
                view->name),
            "to throw them away, pass --rebuild %s; its old versions stay", view->name);
    }
    table_notice(view, "it is a view now, so its table was dropped; old versions stay");
    if (notes->quarantine) {
        INGOT_TRY(lake_drop(session->lake, notes->quarantine));
    }
    return lake_drop(session->lake, view->name);
}

/* It tells of a change in a credential too, which the stages on record do not. */
static char *digest_view(const Table *view)
{
    g_autoptr(IngotValue) definition = graph_definition(view->plan->graph);
    ingot_value_set(definition, "plugins", NULL);
    value_set_copy(definition, "used", view->plan->used);
    return value_digest(definition);
}

IngotError *view_store(const Table *view, const IngotValue *columns)
{
    Lake *lake = view->session->lake;
    g_auto(Notes) all = {0};
    notes_describe(view, view->plan, &all);
    g_auto(Notes) notes = {.declared = ingot_value_new(INGOT_VALUE_MAP),
                           .description = g_strdup(all.description),
                           .lineage = ingot_value_copy(all.lineage),
                           .columns = ingot_value_copy(columns)};
    INGOT_TRY(measures_describe(view, view->plan, &notes.measures));
    g_autoptr(IngotValue) packed = record_pack(&NOTES, &all);
    value_copy_keys(notes.declared, packed, "pipeline stages used parameter_types");
    ingot_value_set_text(notes.declared, "name", view->name);
    g_autofree char *digest = digest_view(view);
    ingot_value_set_text(notes.declared, "definition", digest);
    if (has_secret(view) || all.masked) {
        value_set_boolean(notes.declared, "masked", true);
    }
    value_set_copy(notes.declared, "query", query_of_stage(ingot_value_item(all.stages, 0)));

    const IngotSchema *schema = view->plan->graph->last->output;
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(own_state(lake, view->name, VIEW_STATE, &stored));
    if (stored && notes_equal(&notes, lake_table_notes(stored)) &&
        ingot_schema_equal(schema, ingot_table_schema(stored))) {
        return NULL;
    }
    g_autoptr(IngotBatch) none = ingot_batch_new(schema, 0);
    g_autofree char *state = g_strconcat(view->name, "." OWN_STATE VIEW_STATE, NULL);
    INGOT_TRY(own_state_write(lake, view->name, VIEW_STATE, none, true));
    return lake_set_notes(lake, state, &notes);
}

IngotError *view_has_changed(const Table *view, bool *changed)
{
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(own_state(view->session->lake, view->name, VIEW_STATE, &stored));
    g_autofree char *digest = digest_view(view);
    *changed = !value_has_text(lake_table_notes(stored)->declared, "definition", digest);
    return NULL;
}

/* One that has left the pipeline holds nothing to lose. One that is to be a table stays until that
 * is built. */
IngotError *views_drop_others(const Session *session)
{
    g_auto(GStrv) names = lake_table_names(session->lake, true);
    for (char **name = names; *name; name++) {
        if (!is_view_state(*name)) {
            continue;
        }
        g_autofree char *owner = g_strndup(*name, (size_t)(strrchr(*name, '.') - *name));
        const Table *producer = plan_producer(session, owner);
        g_autoptr(IngotTable) state = NULL;
        INGOT_TRY(lake_table(session->lake, *name, &state));
        if (value_has_text(lake_table_notes(state)->declared, "pipeline",
                           session->pipeline->name) &&
            (!producer || (!producer->is_view && producer->selected))) {
            INGOT_TRY(lake_drop(session->lake, *name));
        }
    }
    return NULL;
}
