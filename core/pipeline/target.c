/* The tables that stages write, and how their schemas may change. */
#include "lake/retype.h"
#include "pipeline/kept.h"

void output_free(Output *output)
{
    g_clear_pointer(&output->writer, lake_writer_discard);
    ingot_schema_unref(output->schema);
    g_free(output->name);
    g_free(output);
}

G_GNUC_PRINTF(2, 3) static void notify(Build *build, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (build) {
        build_record(build, "notices", ingot_value_new_text(text));
    }
}

static IngotError *refuse_type(const IngotTable *stored, size_t column, IngotType type,
                               const char *why)
{
    const IngotSchema *schema = ingot_table_schema(stored);
    const char *was = ingot_type_name(ingot_schema_type(schema, column));
    IngotError *error = ingot_error("column \"%s\" of %s is %s, and the new rows have %s%s",
                                    ingot_schema_name(schema, column), ingot_table_name(stored),
                                    was, ingot_type_name(type), why);
    return ingot_error_hint(error,
                            "cast it to %s, give it another name, or start the table "
                            "anew with --rebuild %s",
                            was, ingot_table_name(stored));
}

/* The type of a stored column once it has rows of another `type` too. */
static IngotError *evolve_type(const IngotTable *stored, size_t column, IngotType type,
                               bool retypes, const Build *build, IngotType *evolved)
{
    IngotType was = ingot_schema_type(ingot_table_schema(stored), column);
    bool widens = ingot_type_widen(was, type, evolved);
    /* The lake knows no zone: to it, a date starts at midnight in UTC. */
    bool moves_days =
        widens && evolved->id == INGOT_TIMESTAMP && build && !session_is_in_utc(build->session);
    bool holds_both = widens && !moves_days;
    bool fits = false;
    bool is_wider = widens && ingot_type_equal(*evolved, type);
    /* Without its cast, the 007 that was stored as 7 would come as other text. */
    bool lost_cast = build && build->pass.redefined && was.id != type.id && type.id == INGOT_STRING;
    if (is_wider ? moves_days : retypes && !lost_cast) {
        INGOT_TRY(table_column_fits(stored, column, type, &fits));
    }
    if (fits) {
        *evolved = type;
    } else if (!holds_both) {
        return refuse_type(stored, column, type,
                           moves_days ? ", which mix only where `time_zone` is UTC" : "");
    }
    return NULL;
}

IngotError *schema_evolve(const IngotTable *stored, const IngotSchema *given, bool retypes,
                          Build *build, IngotSchema **evolved)
{
    const IngotSchema *old = stored ? ingot_table_schema(stored) : given;
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < ingot_schema_count(old); i++) {
        const char *name = ingot_schema_name(old, i);
        size_t match = ingot_schema_find(given, name);
        IngotType was = ingot_schema_type(old, i);
        IngotType type = match == INGOT_NO_COLUMN ? was : ingot_schema_type(given, match);
        IngotType wider = was;
        if (!ingot_type_equal(was, type)) {
            INGOT_TRY(evolve_type(stored, i, type, retypes, build, &wider));
        }
        if (!ingot_type_equal(was, wider)) {
            notify(build, "column %s widened from %s to %s", name, ingot_type_name(was),
                   ingot_type_name(wider));
        }
        ingot_schema_add(schema, name, wider);
    }
    for (size_t i = 0; i < ingot_schema_count(given); i++) {
        const char *name = ingot_schema_name(given, i);
        if (ingot_schema_find(old, name) == INGOT_NO_COLUMN) {
            ingot_schema_add(schema, name, ingot_schema_type(given, i));
            notify(build, "column %s added; it is NULL in older rows", name);
        }
    }
    *evolved = g_steal_pointer(&schema);
    return NULL;
}

static IngotError *check_names(const IngotSchema *schema)
{
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        if (ingot_schema_find(schema, ingot_schema_name(schema, i)) != i) {
            return ingot_error_hint(
                ingot_error("two columns are named \"%s\"", ingot_schema_name(schema, i)),
                "rename one with AS, or leave it out");
        }
        if (ingot_type_is_wall(ingot_schema_type(schema, i))) {
            return ingot_error("\"%s\" is a time with no zone, which a table cannot hold",
                               ingot_schema_name(schema, i));
        }
    }
    return ingot_schema_count(schema) ? NULL : ingot_error("a table needs at least one column");
}

static Output *find_output(const Build *build, const char *name)
{
    for (size_t i = 0; i < build->outputs->len; i++) {
        Output *output = build->outputs->pdata[i];
        if (same_name(output->name, name)) {
            return output;
        }
    }
    return NULL;
}

static IngotError *add_output(Build *build, const char *name, const IngotSchema *schema,
                              bool replaces, bool is_state, Output **added)
{
    g_autoptr(IngotTable) stored = NULL;
    Output output = {.replaces = replaces, .is_state = is_state};
    INGOT_TRY(check_names(schema));
    INGOT_TRY(catalog_refuse_view(build->session->lake, name,
                                  build->table ? build->session->pipeline->name : NULL));
    if (find_output(build, name)) {
        return ingot_error_hint(ingot_error("%s is written twice", name), "choose another name");
    }
    if (!replaces && is_state) {
        INGOT_TRY(days_start(build->session, name, schema));
    }
    if (!replaces) {
        INGOT_TRY(lake_table(build->session->lake, name, &stored));
    }
    /* A sender's types are no pipeline's choice, and its table cannot be recomputed. */
    bool retypes = stored && build->table && table_ingests(stored);
    INGOT_TRY(schema_evolve(stored, schema, retypes, is_state ? NULL : build, &output.schema));
    output.name = g_strdup(name);
    *added = g_memdup2(&output, sizeof output);
    g_ptr_array_add(build->outputs, *added);
    return NULL;
}

IngotError *build_replace_state(Build *build, const char *name, const IngotSchema *schema,
                                Output **state)
{
    return add_output(build, name, schema, true, true, state);
}

/* A stage that keeps history derives it from its own log, and so would undo a correction. */
static IngotError *refuse_history(Lake *lake, const IngotTable *table)
{
    g_autoptr(IngotTable) owner = NULL;
    bool is_quarantine = false;
    INGOT_TRY(catalog_owner(lake, table, &owner, &is_quarantine));
    if (!lake_table_notes(owner ? owner : table)->keeps_history || is_quarantine) {
        return NULL;
    }
    return ingot_error_hint(
        ingot_error(
            "%s follows from the changes that it was given, so the next run would undo this",
            ingot_table_name(table)),
        "load a row with the same key and time, which replaces the earlier one, or correct its "
        "input and run with --rebuild %s",
        ingot_table_name(owner ? owner : table));
}

IngotError *refuse_ingested(const Session *session, const IngotTable *table)
{
    if (!table_ingests(table) || session->allow_ingested) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("%s holds records as they arrived: it is the audit trail",
                                        ingot_table_name(table)),
                            "correct a table downstream of it, or pass --allow-ingested");
}

static IngotError *check_target(const Build *build, const char *name, IngotTargetMode mode)
{
    const Session *session = build->session;
    if (name && session->tables->len > 0) {
        return ingot_error_hint(ingot_error("a pipeline writes only its own tables, not %s", name),
                                "make corrections with `ingot sql`");
    }
    if (!name) {
        return build->table ? NULL : ingot_error("it has no table to write");
    }
    INGOT_TRY(check_table_name(name));
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(lake_table(session->lake, name, &stored));
    INGOT_TRY(refuse_ingested(session, stored));
    return mode == INGOT_TARGET_DROPS ? NULL : refuse_history(session->lake, stored);
}

IngotError *ingot_bind_target(IngotBind *bind, const char *name, const char *operation,
                              IngotTargetMode mode, const IngotSchema *schema)
{
    Build *build = build_of(bind);
    INGOT_TRY(check_target(build, name, mode));
    name = name ? name : build->table->name;
    g_autoptr(IngotTable) dropped = NULL;
    if (mode == INGOT_TARGET_DROPS) {
        INGOT_TRY(catalog_latest(build->session, name, &dropped));
        schema = ingot_table_schema(dropped);
    }
    bool replaces = mode != INGOT_TARGET_ADDS || build->pass.first;
    INGOT_TRY(add_output(build, name, schema, replaces, false, &build->target));
    build->mode = mode;
    build->operation = g_strdup(operation);
    const IngotSchema *stored = build->target->schema;
    const IngotSchema *input = ingot_bind_input(bind, 0);
    for (size_t i = 0; i < ingot_schema_count(stored); i++) {
        const char *column = ingot_schema_name(stored, i);
        size_t output = ingot_bind_add(bind, column, ingot_schema_type(stored, i));
        if (input && ingot_schema_find(input, column) != INGOT_NO_COLUMN) {
            ingot_bind_depend(bind, output, 0, ingot_schema_find(input, column));
        }
    }
    return NULL;
}

IngotError *ingot_bind_companion(IngotBind *bind, const char *name, const IngotSchema *schema)
{
    Build *build = build_of(bind);
    Output *output = NULL;
    INGOT_TRY(check_table_name(name));
    Table *producer = plan_producer(build->session, name);
    if (producer && (producer != build->table || same_name(name, producer->quarantine))) {
        return ingot_error_hint(ingot_error("%s is written twice", name), "choose another name");
    }
    return add_output(build, name, schema, build->pass.first, false, &output);
}

const IngotTable *ingot_bind_stored(IngotBind *bind)
{
    const Build *build = build_of(bind);
    IngotTable *table = NULL;
    if (build->table && !build->pass.first) {
        /* Damage is reported when the sink declares the table. */
        ingot_error_free(lake_table(build->session->lake, build->table->name, &table));
    }
    return ingot_bind_keep(bind, table, (GDestroyNotify)ingot_table_unref);
}

static bool is_emptied(const Build *build, const char *state)
{
    return build->pass.first && !g_str_has_prefix(state, LASTING_STATE) &&
           !g_str_has_prefix(state, OWN_STATE);
}

IngotError *own_state(Lake *lake, const char *table, const char *name, IngotTable **state)
{
    g_autofree char *full_name = g_strconcat(table, "." OWN_STATE, name, NULL);
    return lake_table(lake, full_name, state);
}

IngotError *own_state_writer(Lake *lake, const char *table, const char *name,
                             const IngotSchema *schema, bool replace, IngotWriter **writer)
{
    g_autofree char *full_name = g_strconcat(table, "." OWN_STATE, name, NULL);
    return lake_writer_new(lake, full_name, schema, replace, writer);
}

IngotError *own_state_write(Lake *lake, const char *table, const char *name, const IngotBatch *rows,
                            bool replace)
{
    g_autoptr(IngotWriter) writer = NULL;
    INGOT_TRY(own_state_writer(lake, table, name, ingot_batch_schema(rows), replace, &writer));
    INGOT_TRY(ingot_writer_append(writer, 0, rows));
    return lake_writer_finish(g_steal_pointer(&writer), "state", NULL);
}

IngotError *own_state_drop(Lake *lake, const char *table, const char *name)
{
    g_autofree char *full_name = g_strconcat(table, "." OWN_STATE, name, NULL);
    return lake_drop(lake, full_name);
}

IngotError *own_states_read(Lake *lake, const char *name, IngotBatch **rows)
{
    g_auto(GStrv) names = lake_table_names(lake, false);
    g_autoptr(GPtrArray) batches = batches_new();
    for (char **table = names; *table; table++) {
        g_autoptr(IngotTable) state = NULL;
        IngotBatch *read = NULL;
        INGOT_TRY(own_state(lake, *table, name, &state));
        if (state) {
            INGOT_TRY(ingot_table_read(state, &read));
            g_ptr_array_add(batches, read);
        }
    }
    *rows = batches_join(batches);
    return NULL;
}

static IngotError *open_writer(const Build *build, Output *output)
{
    return output->writer ? NULL
                          : lake_writer_new(build->session->lake, output->name, output->schema,
                                            output->replaces, &output->writer);
}

IngotError *build_open_writers(Build *build)
{
    for (size_t i = 0; i < build->outputs->len && build->mode != INGOT_TARGET_DROPS; i++) {
        INGOT_TRY(open_writer(build, build->outputs->pdata[i]));
    }
    return NULL;
}

IngotWriter *ingot_work_writer(IngotWork *work)
{
    const Build *build = build_of_work(work);
    return build->target ? build->target->writer : NULL;
}

IngotError *ingot_work_companion(IngotWork *work, const char *name, IngotWriter **writer)
{
    Build *build = build_of_work(work);
    pthread_mutex_lock(&build->lock);
    const Output *output = find_output(build, name);
    pthread_mutex_unlock(&build->lock);
    *writer = output ? output->writer : NULL;
    return output ? NULL : ingot_error("%s was not declared with ingot_bind_companion", name);
}

IngotError *build_open_state(Build *build, const char *name, const IngotSchema *schema,
                             bool replaces, IngotWriter **writer)
{
    Output *output = find_output(build, name);
    if (!output) {
        INGOT_TRY(add_output(build, name, schema, replaces, true, &output));
    }
    INGOT_TRY(open_writer(build, output));
    *writer = output->writer;
    return NULL;
}

static IngotError *empty_unwritten_states(Build *build)
{
    Lake *lake = build->session->lake;
    g_auto(GStrv) names = lake_state_names(lake, build->table->name);
    for (char **name = names; *name; name++) {
        g_autoptr(IngotTable) state = NULL;
        Output *output = NULL;
        if (is_emptied(build, strrchr(*name, '.') + 1) && !find_output(build, *name)) {
            INGOT_TRY(lake_table(lake, *name, &state));
            INGOT_TRY(add_output(build, *name, ingot_table_schema(state), true, true, &output));
            INGOT_TRY(open_writer(build, output));
        }
    }
    return NULL;
}

typedef struct {
    const Build *build;
    bool keep_target;
    atomic_bool changed;
} Finishing;

static IngotError *finish_writer(size_t index, void *context)
{
    Finishing *finishing = context;
    const Build *build = finishing->build;
    Output *output = build->outputs->pdata[index];
    bool changed = false;
    if (output->is_state || finishing->keep_target) {
        INGOT_TRY(lake_writer_finish(g_steal_pointer(&output->writer),
                                     build->operation ? build->operation : "state", &changed));
    }
    g_clear_pointer(&output->writer, lake_writer_discard);
    if (changed && !output->is_state) {
        finishing->changed = true;
    }
    return NULL;
}

IngotError *build_finish_writers(Build *build, bool keep_target, bool *changed)
{
    if (build->mode == INGOT_TARGET_DROPS) {
        *changed = true;
        return lake_drop(build->session->lake, build->target->name);
    }
    if (build->pass.first) {
        INGOT_TRY(empty_unwritten_states(build));
    }
    Finishing finishing = {build, keep_target, *changed};
    IngotError *error =
        pool_try(build->session->pool, build->outputs->len, finish_writer, &finishing);
    *changed = finishing.changed;
    return error;
}
