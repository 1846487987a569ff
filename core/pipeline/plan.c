/* Binding every table before any row moves, which also finds their order. */
#include "pipeline/project.h"

#include <ingot/host/inspect.h>

enum {
    LONGEST_UPSTREAM = 500
}; /* binding recurses through it */

static char *make_batch_id(const Session *session, const char *table)
{
    const IngotColumn *given = g_hash_table_lookup(session->pipeline->typed, PROCESSING_DATE);
    bool dated = given && given->type.id == INGOT_DATE;
    int year;
    int month;
    int day;
    ingot_date_to_civil(dated ? (int32_t)ingot_column_int(given, 0) : session_today(session), &year,
                        &month, &day);
    return g_strdup_printf("%.*s-%04d%02d%02d", (int)strcspn(table, "."), table, year, month, day);
}

static IngotError *claim_name(Table *table, const char *name)
{
    g_autofree char *folded = table_key(name);
    const Table *other = g_hash_table_lookup(table->session->producers, folded);
    if (other) {
        IngotError *error = ingot_error("%s is also written by %s", name, other->name);
        ingot_error_hint(error, "give each table and each quarantine a name of its own");
        return ingot_error_usage(ingot_error_at_key(error, table->definition));
    }
    g_hash_table_insert(table->session->producers, g_steal_pointer(&folded), table);
    return NULL;
}

static bool is_listed(const Table *table, const char *const *names)
{
    while (names && *names && !same_name(*names, table->name)) {
        names++;
    }
    return names && *names;
}

/* A sink declares its companions only when it binds, but names them among its options. */
static void claim_companions(Table *table)
{
    const IngotValue *stages = ingot_value_get(table->definition, "stages");
    const IngotValue *sink = ingot_value_item(stages, ingot_value_count(stages) - 1);
    const IngotValue *options = ingot_value_item(sink, 0);
    for (size_t i = 0; ingot_value_count(stages) > 1 && i < ingot_value_count(options); i++) {
        g_autofree char *text = NULL;
        g_autoptr(IngotError) unfilled =
            parameters_fill(table->session->pipeline, ingot_value_item(options, i), &text);
        if (!unfilled && *text && !plan_producer(table->session, text)) {
            g_hash_table_insert(table->session->producers, table_key(text), table);
        }
    }
}

static IngotError *add_tables(Session *session)
{
    const IngotValue *tables = ingot_value_get(session->pipeline->document, "tables");
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        Table *table = g_new0(Table, 1);
        g_ptr_array_add(session->tables, table);
        table->session = session;
        table->name = ingot_value_key(tables, i);
        table->definition = ingot_value_item(tables, i);
        const char *quarantine = ingot_value_get_text(table->definition, "quarantine");
        table->quarantine =
            quarantine ? g_strdup(quarantine) : g_strconcat(table->name, "_quarantine", NULL);
        table->is_view = value_get_boolean(table->definition, "view");
        table->batch_id = make_batch_id(session, table->name);
        table->upstream = g_ptr_array_new();
        table->readers = g_ptr_array_new();
        table->superseded = g_ptr_array_new_with_free_func(g_free);
        table->publishers = g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
        table->rebuild = is_listed(table, session->rebuild);
        table->accept = is_listed(table, session->accept);
        IngotError *taken = claim_name(table, table->name);
        taken = taken ? taken : claim_name(table, table->quarantine);
        table->left_out = table->failed =
            session->mistakes && (taken || ingot_value_get(session->pipeline->broken, table->name));
        INGOT_TRY(mistakes_take(session->mistakes, taken));
    }
    for (size_t i = 0; i < session->tables->len; i++) {
        claim_companions(session->tables->pdata[i]);
    }
    return NULL;
}

Table *plan_producer(const Session *session, const char *name)
{
    g_autofree char *folded = table_key(name);
    return g_hash_table_lookup(session->producers, folded);
}

const IngotSchema *plan_schema(const Table *producer, const char *name)
{
    for (size_t i = 0; i < producer->plan->outputs->len; i++) {
        const Output *output = producer->plan->outputs->pdata[i];
        if (same_name(output->name, name)) {
            return output->schema;
        }
    }
    return same_name(producer->quarantine, name) ? producer->quarantine_schema : NULL;
}

static IngotError *cycle_error(const Table *table)
{
    const GPtrArray *binding = table->session->binding;
    g_autoptr(GString) cycle = g_string_new(NULL);
    for (size_t i = 0; i < binding->len; i++) {
        if (cycle->len || binding->pdata[i] == table) {
            g_string_append_printf(cycle, "%s reads ", ((Table *)binding->pdata[i])->name);
        }
    }
    return ingot_error_usage(
        ingot_error_hint(ingot_error("the tables form a cycle: %s%s", cycle->str, table->name),
                         "a table cannot depend on itself; move the shared part to a new table"));
}

static IngotError *check_plan(const Table *table, const Build *plan)
{
    const IngotNode *last = plan->graph->last;
    if (!(last->flags & INGOT_SINK) || plan->graph->explain) {
        IngotError *error = ingot_error("the stages of %s do not end in a sink", table->name);
        return node_error(last,
                          ingot_error_hint(error, "add one; `ingot plugins` lists the sinks"));
    }
    const IngotValue *given_grain = ingot_value_get(table->definition, "grain");
    if (given_grain && !plan->target) {
        IngotError *error = ingot_error("%s stores no table to check a grain on", table->name);
        return ingot_error_at_key(ingot_error_hint(error, "give it to the table that is read"),
                                  given_grain);
    }
    for (size_t i = 0; !plan->target && i < plan->inputs->len; i++) {
        const Input *input = plan->inputs->pdata[i];
        if (input_is_incremental(input)) {
            IngotError *error =
                ingot_error("%s stores no table, so it cannot tell which rows of %s are new",
                            table->name, input->name);
            return node_error(last, ingot_error_hint(error, "read all rows, or filter them"));
        }
    }
    g_autoptr(GArray) grain = NULL;
    INGOT_TRY(grain_bind(table, plan, &grain));
    return rejections_check_limits(table);
}

/* A source that is not shipped has no way to say that it is. */
static bool source_is_away(const Build *plan)
{
    const IngotNode *source = plan->graph->nodes->len ? plan->graph->nodes->pdata[0] : NULL;
    return plan->source_is_away ||
           (source && !source->plugin->shipped && plan->outside_fault && !plan->graph->last);
}

/* A derived table is planned as if it were new, as its definition alone must give its schema. */
static IngotError *bind_plan(Table *table)
{
    Session *session = table->session;
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(lake_table(session->lake, table->name, &stored));
    bool fresh = table->rebuild || !table_ingests(stored);
    const IngotValue *stages = ingot_value_get(table->definition, "stages");
    g_autoptr(Build) plan = build_new(session, table, true, (Pass){.fresh = fresh, .first = fresh});
    IngotError *error = build_bind(plan, stages, SIZE_MAX);
    if (error && session->mistakes && (plan->lacks_input || (stored && source_is_away(plan)))) {
        ingot_error_free(error);
        table->left_out = true;
        table->failed = plan->lacks_input; /* by the mistake of another */
        return NULL;
    }
    if (error && plan->provisional && !session->mistakes) {
        table->left_out = table->out_of_date = true;
        table->error = error; /* which counts only if the table is selected in the end */
        return NULL;
    }
    INGOT_TRY(error);
    INGOT_TRY(ingot_error_usage(PROJECT(check, table, plan)));
    if (table->is_view) {
        table->plan = g_steal_pointer(&plan);
        return NULL;
    }
    INGOT_TRY(ingot_error_usage(check_plan(table, plan)));
    table->ingests = build_has(plan, INGOT_INGESTS);
    table->quarantine_schema = quarantine_schema(plan->graph);
    table->plan = g_steal_pointer(&plan);
    return ingot_error_usage(chain_plan(table));
}

/* A source lists its files, or asks its server, when it is bound. */
static bool has_unwanted_source(const Table *table)
{
    const Session *session = table->session;
    if (!session->wanted || g_hash_table_contains(session->wanted, table->name)) {
        return false;
    }
    const IngotValue *first = ingot_value_item(ingot_value_get(table->definition, "stages"), 0);
    return stage_has_flag(session, first, INGOT_INGESTS);
}

IngotError *plan_table(Table *table)
{
    Session *session = table->session;
    if (table->plan || table->left_out) {
        return NULL;
    }
    if (table->is_binding) {
        return cycle_error(table);
    }
    if (session->binding->len == LONGEST_UPSTREAM) {
        return ingot_error_usage(ingot_error_hint(
            ingot_error("over %d tables read one another in a chain", LONGEST_UPSTREAM),
            "define each table after those that it reads"));
    }
    table->is_binding = true;
    g_ptr_array_add(session->binding, table);
    table->left_out = has_unwanted_source(table);
    IngotError *error = table->left_out ? NULL : bind_plan(table);
    g_ptr_array_remove_index(session->binding, session->binding->len - 1);
    table->is_binding = false;
    table->failed = error || (table->failed && table->left_out);
    table->left_out |= error && session->mistakes;
    if (!table->failed) {
        g_ptr_array_add(session->order, table);
        for (size_t i = 0; i < table->upstream->len; i++) {
            g_ptr_array_add(((Table *)table->upstream->pdata[i])->readers, table);
        }
    }
    return mistakes_take(session->mistakes, error);
}

IngotError *plan_tables(Session *session)
{
    INGOT_TRY(mistakes_take(session->mistakes, ingot_error_usage(alerts_check(session->pipeline))));
    INGOT_TRY(add_tables(session));
    INGOT_TRY(PROJECT(prepare, session));
    for (size_t i = 0; i < session->tables->len; i++) {
        INGOT_TRY(plan_table(session->tables->pdata[i]));
    }
    return NULL;
}

IngotError *plan_alone(Session *session, const char *name, Table **table)
{
    INGOT_TRY(add_tables(session));
    *table = plan_producer(session, name);
    for (size_t i = 0; i < session->tables->len; i++) {
        Table *other = session->tables->pdata[i];
        other->left_out = other != *table && !other->is_view;
    }
    return NULL;
}

IngotError *pipeline_schema_after(Pipeline *pipeline, Lake *lake, const char *table,
                                  size_t stage_count, IngotSchema **schema)
{
    g_autoptr(Session) session = session_new(pipeline, lake, NULL);
    session->offline = true;
    INGOT_TRY(add_tables(session));
    Table *found = plan_producer(session, table);
    INGOT_TRY(found ? NULL : ingot_pipeline_unknown_table(pipeline, table));
    g_autoptr(Build) build = build_new(session, found, true, (Pass){.fresh = true, .first = true});
    INGOT_TRY(build_bind(build, ingot_value_get(found->definition, "stages"), stage_count));
    *schema = ingot_schema_ref(build->graph->last->output);
    return NULL;
}
