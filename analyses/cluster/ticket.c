/* All that a task needs to bind a pass as the driver has. It holds secrets, so it is never stored.
 */
#include "cluster/internal.h"
#include "lake/table.h"
#include "pipeline/kept.h"

int64_t node_number(const IngotNode *node)
{
    guint number = 0;
    g_ptr_array_find(node->graph->order, node, &number);
    return number;
}

bool build_has_url(const Build *build)
{
    const IngotNode *source = node_first_source(build->graph->last);
    const char *path = ingot_value_get_text(source->options, "path");
    return store_remote(lake_store(build->session->lake)) ||
           (source->flags & INGOT_INGESTS && path && ingot_store_is_url(path));
}

static void describe_node(const IngotNode *node, IngotValue *into)
{
    ingot_value_set_text(into, "name", node->plugin->descriptor.name);
    ingot_value_set_text(into, "code", plugin_digest(node->plugin));
    value_set_copy(into, "options", node->options);
    ingot_value_set(into, "columns", schema_to_value(node->output));
    ingot_value_set(into, "needed", ingot_value_of_bytes(node->needed, node->columns->len));
    int64_t numbers[] = {node->flags,
                         (int64_t)node->first_port,
                         node_sharing(node),
                         node->unordered,
                         node->by_keys,
                         node->origins_needed,
                         node->record_needed,
                         node->observers ? node->observers->len : 0,
                         node_input(node, 0) ? 0 : (int64_t)source_rows(node)};
    ingot_value_set(into, "numbers", ingot_value_of_bytes(numbers, sizeof numbers));
    IngotValue *inputs = value_child(into, "inputs", INGOT_VALUE_LIST);
    for (size_t port = 0; port < node->inputs->len; port++) {
        ingot_value_append(
            inputs,
            ingot_value_new_int(node_input(node, port) ? node_number(node_input(node, port)) : -1));
    }
}

/* Two processes that agree in this make the same rows of the same rows. */
static char *signature_of(const Build *build)
{
    g_autoptr(IngotValue) all = ingot_value_new(INGOT_VALUE_LIST);
    value_append_text(all, PACKAGE_VERSION);
    ingot_value_append(all, ingot_value_copy(build->used));
    for (size_t i = 0; i < build->graph->order->len; i++) {
        describe_node(build->graph->order->pdata[i], value_append_map(all));
    }
    for (size_t i = 0; i < build->inputs->len; i++) {
        const IngotTable *table = ((const Input *)build->inputs->pdata[i])->table;
        value_append_text(all, ingot_table_name(table));
        value_append_text(all, ingot_table_rows(table) ? lake_table_stamp(table) : NULL);
    }
    for (size_t i = 0; i < build->outputs->len; i++) {
        const Output *output = build->outputs->pdata[i];
        ingot_value_set(value_append_map(all), output->name, schema_to_value(output->schema));
        ingot_value_append(all, ingot_value_new_boolean(output->replaces));
    }
    return value_digest(all);
}

/* ---- The pipeline, as it was loaded ---- */

static void write_pipeline(const Pipeline *pipeline, IngotValue *into)
{
    ingot_value_set_text(into, "path", pipeline->path);
    ingot_value_set_text(into, "name", pipeline->name);
    ingot_value_set_text(into, "time_zone", pipeline->time_zone);
    ingot_value_set_text(into, "environment", pipeline->environment);
    value_set_copy(into, "document", pipeline->document);
    ingot_value_set(into, "places", value_places(pipeline->document));
    value_set_copy(into, "parameters", pipeline->parameters);
    value_set_copy(into, "secrets", pipeline->secrets);
    for (size_t i = 0; i < ingot_value_count(pipeline->parameters); i++) {
        const char *name = ingot_value_key(pipeline->parameters, i);
        const IngotColumn *typed = g_hash_table_lookup(pipeline->typed, name);
        if (typed) {
            g_autoptr(IngotBatch) cell = ingot_batch_of(&typed, 1);
            ingot_value_set(value_child(into, "typed", INGOT_VALUE_MAP), name,
                            value_of_batch(cell));
        }
    }
}

static IngotValue *copy_of(const IngotValue *map, const char *key)
{
    const IngotValue *item = ingot_value_get(map, key);
    return ingot_value_kind(item) == INGOT_VALUE_NULL ? NULL : ingot_value_copy(item);
}

static IngotError *read_pipeline(const IngotValue *from, Pipeline *pipeline)
{
    pipeline->path = g_strdup(ingot_value_get_text(from, "path"));
    pipeline->name = g_strdup(ingot_value_get_text(from, "name"));
    pipeline->time_zone = g_strdup(ingot_value_get_text(from, "time_zone"));
    pipeline->environment = g_strdup(ingot_value_get_text(from, "environment"));
    value_set_places(set_tree(&pipeline->document, copy_of(from, "document")),
                     ingot_value_get(from, "places"));
    set_tree(&pipeline->parameters, copy_of(from, "parameters"));
    set_tree(&pipeline->secrets, copy_of(from, "secrets"));
    const IngotValue *typed = ingot_value_get(from, "typed");
    for (size_t i = 0; i < ingot_value_count(typed); i++) {
        g_autoptr(IngotBatch) cell = NULL;
        INGOT_TRY(value_to_batch(ingot_value_item(typed, i), &cell));
        g_hash_table_insert(pipeline->typed, g_strdup(ingot_value_key(typed, i)),
                            ingot_column_ref(ingot_batch_column(cell, 0)));
    }
    return NULL;
}

/* ---- The table and its pass ---- */

static void write_table(const Build *build, IngotValue *into)
{
    const Table *table = build->table;
    ingot_value_set_text(into, "name", table->name);
    ingot_value_set_text(into, "batch_id", table->batch_id);
    ingot_value_set_int(into, "load", table->load + (int64_t)table->loads_taken);
    value_set_boolean(into, "rebuild", table->rebuild);
    value_set_boolean(into, "has_mends", build->mends);
    value_set_copy(into, "source_renames", table->source_renames);
    value_set_copy(into, "files", table->plan->files);
    IngotValue *histories = value_child(into, "histories", INGOT_VALUE_LIST);
    for (size_t i = 0; i < table->plan->inputs->len; i++) {
        ingot_value_append(
            histories,
            ingot_value_new_boolean(((const Input *)table->plan->inputs->pdata[i])->is_history));
    }
    for (size_t i = 0; i < build->graph->order->len; i++) {
        const IngotNode *node = build->graph->order->pdata[i];
        if (node->declared.sharing.brief) {
            ingot_value_set(into, "brief", node->declared.sharing.brief(node->plan));
        }
    }
}

static IngotError *read_table(const IngotValue *from, Session *session, Table **result)
{
    INGOT_TRY(plan_alone(session, ingot_value_get_text(from, "name"), result));
    Table *table = *result;
    set_text(&table->batch_id, ingot_value_get_text(from, "batch_id"));
    table->load = ingot_value_get_int(from, "load");
    table->rebuild = value_get_boolean(from, "rebuild");
    table->source_renames = copy_of(from, "source_renames");
    table->brief = ingot_value_get(from, "brief");
    INGOT_TRY(plan_table(table));
    INGOT_TRY(g_steal_pointer(&table->error));
    for (size_t i = 0; i < table->plan->inputs->len; i++) {
        ((Input *)table->plan->inputs->pdata[i])->is_history =
            ingot_value_boolean(ingot_value_item(ingot_value_get(from, "histories"), i));
    }
    /* Here there may be more, as libraries that were shipped are not the system's. */
    const IngotValue *files = ingot_value_get(from, "files");
    for (size_t i = 0; i < ingot_value_count(files); i++) {
        const char *name = ingot_value_key(files, i);
        if (!value_has_text(table->plan->files, name, ingot_value_get_text(files, name))) {
            return ingot_error("%s is missing or differs", name);
        }
    }
    set_tree(&table->plan->files, ingot_value_copy(files));
    return NULL;
}

static void write_pass(const Build *build, const Incremental *incremental, IngotValue *into)
{
    const Pass *pass = &build->pass;
    const Notes *notes[] = {pass->before, incremental->before, incremental->notes};
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++) {
        ingot_value_append(value_child(into, "notes", INGOT_VALUE_LIST),
                           notes[i] ? record_pack(&NOTES, notes[i])
                                    : ingot_value_new(INGOT_VALUE_NULL));
    }
    Pass numbers = *pass;
    numbers.before = NULL;
    numbers.dates = NULL;
    numbers.date = NULL;
    ingot_value_set(into, "numbers", ingot_value_of_bytes(&numbers, sizeof numbers));
    value_set_copy(into, "dates", pass->dates);
    ingot_value_set_text(into, "date", pass->date);
    ingot_value_set_int(into, "way", build->bound ? incremental->way : INCREMENTAL_NONE);
}

static IngotError *bind_pass(const IngotValue *from, Table *table, Bound *bound)
{
    const IngotValue *notes = ingot_value_get(from, "notes");
    bool has_before = ingot_value_kind(ingot_value_item(notes, 0)) == INGOT_VALUE_MAP;
    for (size_t i = 0; i < G_N_ELEMENTS(bound->notes); i++) {
        record_unpack(&NOTES, (IngotValue *)ingot_value_item(notes, i), &bound->notes[i]);
    }
    ingot_autofree Pass *pass =
        ingot_value_to_bytes(ingot_value_get(from, "numbers"), &(size_t){0});
    pass->before = has_before ? &bound->notes[0] : NULL;
    pass->dates = ingot_value_get(from, "dates");
    pass->date = ingot_value_get_text(from, "date");

    Build *build = bound->build = build_new(bound->session, table, false, *pass);
    build->mends = bound->mends;
    INGOT_TRY(build_bind(build, ingot_value_get(table->definition, "stages"), SIZE_MAX));
    Incremental incremental = {.way = (IncrementalWay)ingot_value_get_int(from, "way"),
                               .before = &bound->notes[1],
                               .notes = &bound->notes[2]};
    INGOT_TRY(incremental_prepare(build, &incremental));

    /* The driver has what binding has deleted and put on record. */
    for (size_t i = 0; i < build->outputs->len; i++) {
        g_clear_pointer(&((Output *)build->outputs->pdata[i])->writer, lake_writer_discard);
    }
    set_tree(&build->records, ingot_value_new(INGOT_VALUE_MAP));
    return build_open_writers(build);
}

/* ---- The whole ---- */

/* The keys that its stages asked for, and what opens an object store. */
static void write_variables(const Build *build, IngotValue *into)
{
    const IngotValue *keys = ingot_value_get(build->used, "keys");
    bool is_remote = build_has_url(build);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (ingot_value_get(keys, *name) ||
            (is_remote &&
             g_regex_match_simple("^(INGOT_)?(AWS|AZURE)_|^INGOT_STORE_", *name, G_REGEX_RAW, 0))) {
            ingot_value_set_text(into, *name, g_getenv(*name));
        }
    }
}

IngotError *ticket_write(const Build *build, const Incremental *incremental, Depot depot,
                         GBytes **common)
{
    Session *session = build->session;
    IngotValue *lake = NULL;
    INGOT_TRY(lake_share(session->lake, &lake));
    g_autoptr(IngotValue) ticket = ingot_value_new(INGOT_VALUE_MAP);
    g_autofree char *signature = signature_of(build);
    ingot_value_set(ticket, "lake", lake);
    ingot_value_set_text(ticket, "signature", signature);
    ingot_value_set_text(ticket, "folder", depot.folder);
    ingot_value_set_text(ticket, "token", depot.token);
    write_variables(build, value_child(ticket, "variables", INGOT_VALUE_MAP));
    write_pipeline(session->pipeline, value_child(ticket, "pipeline", INGOT_VALUE_MAP));
    write_table(build, value_child(ticket, "table", INGOT_VALUE_MAP));
    write_pass(build, incremental, value_child(ticket, "pass", INGOT_VALUE_MAP));
    ingot_value_set_text(ticket, "run_id", session->run_id);
    ingot_value_set_int(ticket, "now", session->now);
    ingot_value_set_int(ticket, "batch_rows", (int64_t)session->tuning.batch_rows);
    value_set_boolean(ticket, "wire", session->tuning.wire);
    value_set_boolean(ticket, "force", session->force);
    HOLD(&session->lock);
    value_set_copy(ticket, "digests", session->digests);
    *common = value_pack(ticket);
    return NULL;
}

static IngotError *open_lake(IngotValue *common, Lake **lake)
{
    INGOT_TRY(lake_join(value_child(common, "lake", INGOT_VALUE_MAP), lake));
    Depot depot = {lake_store(*lake), ingot_value_get_text(common, "folder"),
                   ingot_value_get_text(common, "token")};
    g_autofree char *path = depot_path(depot, NULL);
    bool is_open = false;
    INGOT_TRY(store_exists(depot.store, path, &is_open));
    return is_open ? NULL : ingot_error("%s is not the lake that the driver has", lake_path(*lake));
}

IngotError *ticket_bind(IngotValue *common, PluginSet *plugins, const Tuning *tuning, Bound *bound)
{
    INGOT_TRY(open_lake(common, &bound->lake));
    bound->pipeline = pipeline_new();
    bound->pipeline->plugins = plugin_set_copy(plugins);
    INGOT_TRY(read_pipeline(ingot_value_get(common, "pipeline"), bound->pipeline));

    Session *session = bound->session = session_new(bound->pipeline, bound->lake, tuning);
    set_text(&session->run_id, ingot_value_get_text(common, "run_id"));
    set_tree(&session->digests, copy_of(common, "digests"));
    session->now = ingot_value_get_int(common, "now");
    session->tuning.batch_rows = (size_t)ingot_value_get_int(common, "batch_rows");
    session->tuning.wire = value_get_boolean(common, "wire");
    session->force = value_get_boolean(common, "force");
    session->pool = pool_new(tuning->threads);

    Table *table = NULL;
    INGOT_TRY(read_table(ingot_value_get(common, "table"), session, &table));
    if (value_get_boolean(ingot_value_get(common, "table"), "has_mends")) {
        INGOT_TRY(mends_read(bound->lake, table->name, &bound->mends));
    }
    INGOT_TRY(bind_pass(ingot_value_get(common, "pass"), table, bound));
    g_autofree char *signature = signature_of(bound->build);
    return value_has_text(common, "signature", signature)
               ? NULL
               : ingot_error("its stages came out otherwise than on the driver");
}

void bound_clear(Bound *bound)
{
    build_free(bound->build);
    session_free(bound->session);
    mends_free(bound->mends);
    for (size_t i = 0; i < G_N_ELEMENTS(bound->notes); i++) {
        notes_clear(&bound->notes[i]);
    }
    lake_close(bound->lake);
    ingot_pipeline_free(bound->pipeline);
}
