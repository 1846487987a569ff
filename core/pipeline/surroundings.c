/* What a stage may ask of its run: parameters, the clock, keys and functions. What it takes becomes
 * part of its table's fingerprint. */
#include "batch/secrets.h"
#include "pipeline/session.h"

#include <ingot/measures.h>
#include <ingot/sqlstate.h>
#include <ingot/statement.h>
#include <ingot/zone.h>

const char *session_time_zone(const Session *session)
{
    const Pipeline *pipeline = session->pipeline;
    return pipeline && pipeline->time_zone ? pipeline->time_zone : "UTC";
}

bool session_is_in_utc(const Session *session)
{
    IngotZone *zone = NULL;
    ingot_error_free(ingot_zone_new(session_time_zone(session), &zone)); /* checked at loading */
    bool is_utc = !zone || ingot_zone_is_utc(zone);
    ingot_zone_free(zone);
    return is_utc;
}

/* `convert` is ingot_zone_to_wall or ingot_zone_from_wall. */
static int64_t in_time_zone(const char *name, int64_t (*convert)(const IngotZone *, int64_t),
                            int64_t micros)
{
    IngotZone *zone = NULL;
    ingot_error_free(ingot_zone_new(name, &zone)); /* checked at loading */
    micros = zone ? convert(zone, micros) : micros;
    ingot_zone_free(zone);
    return micros;
}

static int32_t today_in(const Session *session, const char *zone)
{
    int64_t wall = in_time_zone(zone, ingot_zone_to_wall, session->now);
    return (int32_t)(wall / INGOT_MICROS_PER_DAY - (wall % INGOT_MICROS_PER_DAY < 0));
}

int32_t session_today(const Session *session)
{
    return today_in(session, session_time_zone(session));
}

const char *session_date(const Session *session)
{
    return ingot_value_get_text(session->pipeline->parameters, PROCESSING_DATE);
}

static void note_use(Build *build, const char *group, const char *name, const char *value)
{
    ingot_value_set_text(value_child(build->used, group, INGOT_VALUE_MAP), name, value);
}

IngotColumn *column_parse(IngotType type, const char *text)
{
    IngotBuilder *builder = ingot_builder_new(type);
    if (!text || !ingot_builder_parse(builder, text, strlen(text))) {
        ingot_builder_null(builder);
    }
    return ingot_builder_finish(builder);
}

/* A timestamp that was typed with no offset is in the pipeline's time zone, as a literal is. */
static void apply_time_zone(IngotBind *bind, const char *text, const IngotColumn **value)
{
    int64_t wall = 0;
    bool zoned = false;
    ingot_parse_timestamp(text, strlen(text), &wall, &zoned);
    int64_t micros = zoned ? wall
                           : in_time_zone(session_time_zone(build_of(bind)->session),
                                          ingot_zone_from_wall, wall);
    if (micros != wall) {
        ingot_bind_time_zone(bind);
        IngotBuilder *cell = ingot_builder_new((*value)->type);
        ingot_builder_int(cell, micros);
        *value =
            ingot_bind_keep(bind, ingot_builder_finish(cell), (GDestroyNotify)ingot_column_unref);
    }
}

/* Whether a stage computes a value of each new row, and neither drops nor judges any. */
static bool computes_on_new_rows(const Build *build, const IngotNode *node)
{
    const IngotNode *source = node;
    while (node_input(source, 0) && source->flags & INGOT_KEEPS_ORIGINS) {
        source = node_input(source, 0);
    }
    for (size_t i = 0; i < build->inputs->len; i++) {
        const Input *input = build->inputs->pdata[i];
        if (input->reader == source && input->reading == READS_NEW) {
            return node->flags & INGOT_FILTERS_NOTHING && !(node->written->flags & INGOT_REJECTS) &&
                   (node->written->flags & INGOT_FILTERS_NOTHING ||
                    !(node->written->flags & INGOT_ROW_BY_ROW));
        }
    }
    return false;
}

/* A value keeps the date of the load that brought its row. */
static void give_processing_date(IngotBind *bind, const IngotColumn **value)
{
    Build *build = build_of(bind);
    bool of_load = computes_on_new_rows(build, bind->node);
    g_ptr_array_add(of_load ? build->load_dated : build->run_dated, bind->node);
    if (of_load && build->pass.date) {
        *value = ingot_bind_keep(bind, column_parse((*value)->type, build->pass.date),
                                 (GDestroyNotify)ingot_column_unref);
    }
}

IngotError *ingot_bind_parameter(IngotBind *bind, const char *name, const IngotColumn **value)
{
    Build *build = build_of(bind);
    const Pipeline *pipeline = build->session->pipeline;
    *value = pipeline ? g_hash_table_lookup(pipeline->typed, name) : NULL;
    if (!*value) {
        return parameter_unknown(pipeline, name);
    }
    const char *text = ingot_value_get_text(pipeline->parameters, name);
    if ((*value)->type.id == INGOT_TIMESTAMP) {
        apply_time_zone(bind, text, value);
    }
    text = conceal_value(build->session, name);
    if ((*value)->type.id == INGOT_DATE || (*value)->type.id == INGOT_TIMESTAMP) {
        rule_reads_date(bind);
    }
    if ((*value)->type.id == INGOT_DATE && strcmp(name, PROCESSING_DATE) == 0) {
        give_processing_date(bind, value);
    }
    note_use(build, "parameters", name, text);
    note_use(build, "parameter_types", name, ingot_type_name(ingot_type((*value)->type.id)));
    const char *earlier = ingot_value_get_text(build->pass.dates, name);
    if ((*value)->type.id == INGOT_DATE && earlier && strcmp(earlier, text) != 0) {
        g_ptr_array_add(build->moved, bind->node);
        if (build->binds_earlier) {
            *value = ingot_bind_keep(bind, column_parse((*value)->type, earlier),
                                     (GDestroyNotify)ingot_column_unref);
        }
    }
    return NULL;
}

const char *ingot_bind_in_zone(IngotBind *bind, const char *zone)
{
    Build *build = build_of(bind);
    const char *outer = build->time_zone;
    build->time_zone = zone;
    return outer;
}

const char *ingot_bind_time_zone(IngotBind *bind)
{
    Build *build = build_of(bind);
    if (build->time_zone) {
        return build->time_zone;
    }
    ingot_value_set_text(build->used, "time_zone", session_time_zone(build->session));
    return session_time_zone(build->session);
}

int64_t ingot_bind_now(IngotBind *bind)
{
    rule_reads_date(bind);
    g_ptr_array_add(build_of(bind)->clock_readers, bind->node);
    return build_of(bind)->session->now;
}

void ingot_bind_timed(IngotBind *bind, size_t output)
{
    g_array_index(bind->node->columns, OutputColumn, output).timed = true;
}

int32_t ingot_bind_today(IngotBind *bind)
{
    Build *build = build_of(bind);
    rule_reads_date(bind);
    g_ptr_array_add(build->date_readers, bind->node);
    return build->time_zone ? today_in(build->session, build->time_zone)
                            : session_today(build->session);
}

bool ingot_bind_has_viewer(IngotBind *bind)
{
    return build_of(bind)->session->viewer != NULL;
}

IngotError *ingot_error_denied(const char *deed)
{
    return ingot_sql_error(INGOT_DENIED, "permission denied: a role may not %s", deed);
}

IngotError *ingot_bind_attribute(IngotBind *bind, const char *name, const char **value)
{
    Build *build = build_of(bind);
    if (!build->session->attributes) {
        return ingot_error_hint(ingot_error("there is no user here to have attributes"),
                                "they serve `access`, and queries with --role");
    }
    *value = ingot_value_text(get_by_name(build->session->attributes, name));
    note_use(build, "attributes", name, "");
    return *value || build->planning ? NULL : ingot_error("the user has no attribute \"%s\"", name);
}

IngotError *ingot_bind_secret(IngotBind *bind, const char *variable, const char **secret)
{
    Build *build = build_of(bind);
    Session *session = build->session;
    if (session->viewer) {
        return ingot_error_denied("use a key");
    }
    *secret = g_getenv(variable);
    if (!*secret || !**secret) {
        return ingot_error_hint(ingot_error("the environment variable %s is not set", variable),
                                "export it with the key");
    }
    HOLD(&session->lock);
    if (build->planning && !ingot_value_get(session->digests, variable)) {
        g_autofree char *text = secrets_digest(variable, *secret);
        ingot_value_set_text(session->digests, variable, text);
    }
    note_use(build, "keys", variable, ingot_value_get_text(session->digests, variable));
    return NULL;
}

const IngotFunction *ingot_bind_function(IngotBind *bind, const char *name)
{
    Build *build = build_of(bind);
    const Plugin *plugin = NULL;
    const IngotFunction *function = NULL;
    IngotError *error = plugin_set_function(build->session->plugins, name, &function, &plugin);
    if (!error && function) {
        note_use(build, "functions", function->name, plugin_digest(plugin));
        error = files_of_plugin(build, plugin);
    }
    if (error) {
        ingot_error_free(build->refusal);
        build->refusal = node_error(bind->node, error);
    }
    return function;
}

void ingot_bind_watch(IngotBind *bind, const char *description)
{
    Build *build = build_of(bind);
    build->watched = build->watched ? build->watched : g_string_new(NULL);
    g_string_append_printf(build->watched, "%s\n", description);
}

const IngotValue *ingot_bind_brief(IngotBind *bind)
{
    const Table *table = build_of(bind)->table;
    return table ? table->brief : NULL;
}

const char *ingot_bind_run_id(const IngotBind *bind)
{
    return build_of(bind)->session->run_id;
}

const char *ingot_bind_batch_id(const IngotBind *bind)
{
    const Build *build = build_of(bind);
    return build->table ? build->table->batch_id : build->session->run_id;
}

int64_t ingot_bind_run_time(const IngotBind *bind)
{
    return build_of(bind)->session->now;
}
