/* Making and freeing the state of a run, a check or a statement. */
#include "pipeline/analyses.h"
#include "pipeline/project.h"

static void table_free(Table *table)
{
    build_free(table->plan);
    analyses_forget(table);
    g_ptr_array_unref(table->publishers);
    g_ptr_array_unref(table->superseded);
    ingot_error_free(table->unpublished);
    g_ptr_array_unref(table->upstream);
    g_ptr_array_unref(table->readers);
    ingot_schema_unref(table->quarantine_schema);
    ingot_value_free(table->entry);
    ingot_error_free(table->error);
    ingot_error_free(table->objection);
    g_free(table->batch_id);
    g_free(table->quarantine);
    ingot_value_free(table->source_renames);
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
    session->tests = ingot_value_new(INGOT_VALUE_MAP);
    session->offenders = ingot_value_new(INGOT_VALUE_MAP);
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
    g_clear_pointer(&session->mistakes, g_ptr_array_unref);
    g_array_unref(session->checks);
    g_array_unref(session->file_uses);
    g_hash_table_unref(session->producers);
    g_clear_pointer(&session->consumers, g_hash_table_unref);
    g_ptr_array_unref(session->binding);
    g_ptr_array_unref(session->order);
    g_ptr_array_unref(session->tables);
    ingot_value_free(session->policies);
    ingot_value_free(session->digests);
    ingot_value_free(session->tests);
    ingot_value_free(session->offenders);
    pthread_mutex_destroy(&session->lock);
    g_free(session->run_id);
    g_free(session);
}

bool stage_has_flag(const Session *session, const IngotValue *stage, uint32_t flag)
{
    const Plugin *plugin = NULL;
    if (*stage_name(stage)) {
        ingot_error_free(plugin_set_load(session->plugins, stage_name(stage), &plugin));
    }
    return plugin && plugin->descriptor.flags & flag;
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

char *value_digest_before(const IngotValue *value, const IngotValue *renamed, const Build *plan)
{
    return renamed ? PROJECT(digest_before, value, renamed, plan) : value_digest(value);
}
