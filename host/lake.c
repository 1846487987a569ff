/* Reading a lake: its tables and its history. */
#include "internal.h"

#include "batch/secrets.h"
#include "lake/segment.h"
#include "pipeline/session.h"

IngotError *ingot_lake_open(IngotHost *host, const char *path, IngotLake **lake)
{
    CONTEXT_ENTER(host->context);
    Lake *reader = NULL;
    INGOT_TRY(lake_open(path, LAKE_READ, &reader));
    host->references++;
    *lake = g_new(IngotLake, 1);
    **lake = (IngotLake){.host = host, .reader = reader};
    return NULL;
}

void ingot_lake_close(IngotLake *lake)
{
    if (lake) {
        lake_close(lake->reader);
        ingot_host_free(lake->host);
        g_free(lake);
    }
}

void ingot_lake_pause(IngotLake *lake)
{
    lake_pause(lake->reader);
}

bool ingot_lake_resume(IngotLake *lake)
{
    CONTEXT_ENTER(lake->host->context);
    bool latest = false;
    ingot_error_free(lake_unpause(lake->reader, &latest)); /* opening it again tells of that */
    return latest;
}

IngotError *ingot_lake_rewind(IngotLake *lake, const char *at)
{
    CONTEXT_ENTER(lake->host->context);
    lake->read_only = "--at";
    return lake_rewind(lake->reader, at);
}

IngotError *ingot_lake_show_staged(IngotLake *lake)
{
    CONTEXT_ENTER(lake->host->context);
    lake->read_only = lake->read_only ? lake->read_only : "--staged";
    return lake_show_saved(lake->reader);
}

/* ---- Tables ---- */

IngotValue *ingot_lake_tables(IngotLake *lake)
{
    g_auto(GStrv) names = lake_table_names(lake->reader, false);
    IngotValue *list = ingot_value_new(INGOT_VALUE_LIST);
    for (char **name = names; *name; name++) {
        value_append_text(list, *name);
    }
    return list;
}

IngotError *require_table(Lake *lake, const char *name, IngotTable **table)
{
    INGOT_TRY(lake_table(lake, name, table));
    return *table ? NULL : ingot_error_usage(lake_unknown_table(lake, name));
}

IngotError *ingot_lake_table(IngotLake *lake, const char *name, int64_t version, IngotTable **table)
{
    CONTEXT_ENTER(lake->host->context);
    return version == INGOT_LATEST ? require_table(lake->reader, name, table)
                                   : lake_table_version(lake->reader, name, version, table);
}

static void describe_stages(IngotValue *shown, const IngotValue *stages, const IngotValue *used)
{
    const IngotValue *first = ingot_value_get(ingot_value_item(stages, 0), "sql");
    const IngotValue *views = ingot_value_get(used, "views");
    if (first) {
        value_set_copy(shown, "sql", ingot_value_get(first, "query"));
    }
    for (size_t i = 0; i < ingot_value_count(views); i++) {
        value_append_text(value_child(shown, "views", INGOT_VALUE_LIST),
                          ingot_value_get_text(ingot_value_item(views, i), "name"));
    }
}

IngotValue *ingot_table_describe(const IngotTable *table)
{
    g_auto(Notes) masked = notes_masked(lake_table_notes(table)); /* 0.1.0 did not mask them */
    const Notes *notes = &masked;
    IngotValue *shown = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(shown, "name", ingot_table_name(table));
    ingot_value_set_int(shown, "version", ingot_table_version(table));
    ingot_value_set_int(shown, "rows", (int64_t)ingot_table_rows(table));
    ingot_value_set_int(shown, "bytes", (int64_t)lake_table_bytes(table));
    value_set_copy(shown, "index", lake_table_index(table));
    g_autoptr(IngotValue) packed = record_pack(&NOTES, notes);
    value_copy_keys(shown, packed,
                    "description grain pipeline load_type stages lineage quarantine written_with "
                    "corrected columns");
    describe_stages(shown, notes->stages, notes->used);
    IngotValue *inputs = value_child(shown, "inputs", INGOT_VALUE_LIST);
    for (size_t i = 0; i < notes->inputs.count; i++) {
        value_append_text(inputs, ((const Consumed *)notes->inputs.items[i])->key);
    }
    return shown;
}

IngotError *ingot_lake_describe_views(IngotLake *lake, IngotValue **views)
{
    CONTEXT_ENTER(lake->host->context);
    g_auto(GStrv) names = lake_table_names(lake->reader, true);
    g_autoptr(IngotValue) list = ingot_value_new(INGOT_VALUE_LIST);
    for (char **name = names; *name; name++) {
        g_autoptr(IngotTable) state = NULL;
        if (is_view_state(*name)) {
            INGOT_TRY(lake_table(lake->reader, *name, &state));
        }
        const IngotValue *declared = lake_table_notes(state)->declared;
        if (!ingot_value_get(declared, "pipeline")) {
            continue;
        }
        g_autoptr(IngotValue) notes = record_pack(&NOTES, lake_table_notes(state));
        IngotValue *view =
            value_copy_keys(value_append_map(list), declared, "name pipeline stages");
        value_copy_keys(view, notes, "description lineage columns");
        describe_stages(view, ingot_value_get(declared, "stages"),
                        ingot_value_get(declared, "used"));
        ingot_value_set(view, "schema", schema_to_value(ingot_table_schema(state)));
    }
    *views = g_steal_pointer(&list);
    return NULL;
}

/* ---- History ---- */

bool ingot_name_is_secret(const char *name)
{
    return secrets_kind_by_name(name) != SECRET_NONE;
}

int64_t ingot_lake_head(const IngotLake *lake)
{
    return lake_head(lake->reader);
}

IngotError *ingot_lake_read_commit(IngotLake *lake, int64_t commit, IngotValue **record)
{
    CONTEXT_ENTER(lake->host->context);
    if (commit < 1 || commit > lake_head(lake->reader)) {
        return ingot_error_usage(ingot_error("the lake has no commit %jd: its last is %jd",
                                             (intmax_t)commit, (intmax_t)lake_head(lake->reader)));
    }
    g_autoptr(Commit) read = NULL;
    INGOT_TRY(lake_read_commit(lake->reader, commit, &read));
    *record = commit_describe(read);
    return NULL;
}

IngotError *ingot_lake_unfinished(IngotLake *lake, IngotValue **about)
{
    CONTEXT_ENTER(lake->host->context);
    return lake_announced(lake->reader, about);
}

IngotError *ingot_lake_history(IngotLake *lake, const char *table, IngotValue **versions)
{
    CONTEXT_ENTER(lake->host->context);
    /* A dropped table has a history too, so it is looked for only when there is none. */
    g_autoptr(GPtrArray) found = NULL;
    g_autoptr(IngotError) error = lake_history(lake->reader, table, 0, &found);
    if (found->len == 0) {
        g_autoptr(IngotTable) latest = NULL;
        INGOT_TRY(require_table(lake->reader, table, &latest));
    }
    INGOT_TRY(g_steal_pointer(&error));
    *versions = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < found->len; i++) {
        TableVersion *version = found->pdata[i];
        IngotValue *shown =
            ingot_value_append(*versions, record_pack(&ENTRY_COUNTS, &version->entry));
        ingot_value_set_int(shown, "commit", version->commit);
        ingot_value_set_int(shown, "time", version->time);
        ingot_value_set_text(shown, "hash", version->hash);
        ingot_value_set(shown, "about", g_steal_pointer(&version->about));
        ingot_value_set(shown, "notes", record_pack(&NOTES, &version->entry.notes));
    }
    return NULL;
}

IngotError *ingot_lake_tags(IngotLake *lake, IngotValue **tags)
{
    CONTEXT_ENTER(lake->host->context);
    const IngotValue *known = NULL;
    INGOT_TRY(lake_tags(lake->reader, &known));
    *tags = known ? ingot_value_copy(known) : ingot_value_new(INGOT_VALUE_MAP);
    return NULL;
}
