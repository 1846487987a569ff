/* What every stage of a run shares, and may ask for: parameters, the clock, keys, functions. */
#include "pipeline/session.h"
#include "lake/upkeep.h"

#include <ingot/zone.h>
#include <openssl/evp.h>

enum {
    DIGEST_ROUNDS = 50000
}; /* a short key must not be guessable from the lake */

static void table_free(Table *table)
{
    build_free(table->plan);
    money_free(table->money);
    g_ptr_array_unref(table->publishers);
    g_ptr_array_unref(table->upstream);
    ingot_schema_unref(table->quarantine_schema);
    ingot_value_free(table->entry);
    ingot_error_free(table->error);
    g_free(table->batch_id);
    g_free(table->quarantine);
    g_free(table);
}

static void check_clear(void *item)
{
    Check *check = item;
    build_free(check->plan);
    ingot_value_free(check->stages);
}

Session *session_new(Pipeline *pipeline, Lake *lake, const Tuning *tuning)
{
    Session *session = g_new0(Session, 1);
    session->pipeline = pipeline;
    session->plugins = pipeline ? pipeline->plugins : NULL;
    session->lake = lake;
    session->tuning = tuning ? *tuning : (Tuning){0};
    session->run_id = g_uuid_string_random();
    session->now = g_get_real_time();
    session->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    session->order = g_ptr_array_new();
    session->binding = g_ptr_array_new();
    session->producers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    session->checks = g_array_new(FALSE, TRUE, sizeof(Check));
    g_array_set_clear_func(session->checks, check_clear);
    session->file_uses = g_array_new(FALSE, FALSE, sizeof(FileUse));
    session->digests = ingot_value_new(INGOT_VALUE_MAP);
    pthread_mutex_init(&session->lock, NULL);
    return session;
}

void session_free(Session *session)
{
    if (!session) {
        return;
    }
    pool_free(session->pool);
    g_array_unref(session->checks);
    g_array_unref(session->file_uses);
    g_hash_table_unref(session->producers);
    g_ptr_array_unref(session->binding);
    g_ptr_array_unref(session->order);
    g_ptr_array_unref(session->tables);
    ingot_value_free(session->digests);
    pthread_mutex_destroy(&session->lock);
    g_free(session->run_id);
    g_free(session);
}

static const char *session_time_zone(const Session *session)
{
    const Pipeline *pipeline = session->pipeline;
    return pipeline && pipeline->time_zone ? pipeline->time_zone : "UTC";
}

/* `convert` is ingot_zone_to_wall or ingot_zone_from_wall. */
static int64_t in_time_zone(const Session *session, int64_t (*convert)(const IngotZone *, int64_t),
                            int64_t micros)
{
    IngotZone *zone = NULL;
    ingot_error_free(ingot_zone_new(session_time_zone(session), &zone)); /* checked at loading */
    micros = zone ? convert(zone, micros) : micros;
    ingot_zone_free(zone);
    return micros;
}

int32_t session_today(const Session *session)
{
    int64_t wall = in_time_zone(session, ingot_zone_to_wall, session->now);
    return (int32_t)(wall / INGOT_MICROS_PER_DAY - (wall % INGOT_MICROS_PER_DAY < 0));
}

IngotValue *session_about(const Session *session, const char *kind)
{
    IngotValue *about = lake_about_new(kind);
    ingot_value_set_text(about, "run_id", session->run_id);
    ingot_value_set_text(about, "status", "RUNNING");
    ingot_value_set_int(about, "started", g_get_real_time());
    return about;
}

char *value_digest(const IngotValue *value)
{
    g_autoptr(GBytes) packed = value_pack(value);
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, packed);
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
    int64_t micros =
        zoned ? wall : in_time_zone(build_of(bind)->session, ingot_zone_from_wall, wall);
    if (micros != wall) {
        ingot_bind_time_zone(bind);
        IngotBuilder *cell = ingot_builder_new((*value)->type);
        ingot_builder_int(cell, micros);
        *value =
            ingot_bind_keep(bind, ingot_builder_finish(cell), (GDestroyNotify)ingot_column_unref);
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

const char *ingot_bind_time_zone(IngotBind *bind)
{
    Build *build = build_of(bind);
    ingot_value_set_text(build->used, "time_zone", session_time_zone(build->session));
    return session_time_zone(build->session);
}

int64_t ingot_bind_now(IngotBind *bind)
{
    g_ptr_array_add(build_of(bind)->clock_readers, bind->node);
    return build_of(bind)->session->now;
}

int32_t ingot_bind_today(IngotBind *bind)
{
    g_ptr_array_add(build_of(bind)->date_readers, bind->node);
    return session_today(build_of(bind)->session);
}

IngotError *ingot_bind_secret(IngotBind *bind, const char *variable, const char **secret)
{
    Build *build = build_of(bind);
    Session *session = build->session;
    *secret = g_getenv(variable);
    if (!*secret || !**secret) {
        return ingot_error_hint(ingot_error("the environment variable %s is not set", variable),
                                "export it with the key");
    }
    pthread_mutex_lock(&session->lock);
    if (build->planning && !ingot_value_get(session->digests, variable)) {
        unsigned char digest[12];
        PKCS5_PBKDF2_HMAC(*secret, -1, (const unsigned char *)variable, (int)strlen(variable),
                          DIGEST_ROUNDS, EVP_sha256(), sizeof digest, digest);
        g_autofree char *text = g_base64_encode(digest, sizeof digest);
        ingot_value_set_text(session->digests, variable, text);
    }
    note_use(build, "keys", variable, ingot_value_get_text(session->digests, variable));
    pthread_mutex_unlock(&session->lock);
    return NULL;
}

const IngotFunction *ingot_bind_function(IngotBind *bind, const char *name)
{
    Build *build = build_of(bind);
    const Plugin *plugin = NULL;
    const IngotFunction *function = plugin_set_function(build->session->plugins, name, &plugin);
    if (function) {
        note_use(build, "functions", function->name,
                 plugin_set_digest(build->session->plugins, plugin));
    }
    return function;
}

void ingot_bind_watch(IngotBind *bind, const char *description)
{
    Build *build = build_of(bind);
    build->watched = build->watched ? build->watched : g_string_new(NULL);
    g_string_append_printf(build->watched, "%s\n", description);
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
