/* Proving a lake, and the commits that are no run: tags, restores, compaction and vacuums. */
#include "tidy.h"

#include "../internal.h"
#include "../workspace.h"

#define FILES_AT_ONCE 8
#define BUDGET_FOR_A_FILE ((size_t)32 << 20)

Pool *pool_for_files(bool is_remote)
{
    size_t most = CLAMP(ingot_memory_limit() / BUDGET_FOR_A_FILE, 1, FILES_AT_ONCE);
    return pool_new(is_remote ? most : 1);
}

static IngotError *require_folder(const char *path, const char *inside)
{
    bool exists = false;
    INGOT_TRY(lake_exists(path, inside, &exists));
    if (exists) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("there is no lake at \"%s\"", path),
                            "name one with --lake or INGOT_LAKE, or make it with `ingot run`");
}

IngotError *ingot_lake_require(const char *path)
{
    return require_folder(path, NULL);
}

static IngotError *open_writer(const char *path, LakeAccess access, Lake **lake)
{
    /* It would leave its lock in a folder that is no lake. */
    INGOT_TRY(require_folder(path, "log"));
    return lake_open(path, access, lake);
}

IngotError *ingot_lake_verify(IngotHost *host, const char *path, const char *hash,
                              IngotValue **report)
{
    CONTEXT_ENTER(host->context);
    return lake_verify(path, hash, report);
}

IngotError *ingot_lake_tag(IngotHost *host, const char *path, const char *name, const char *at)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Lake) lake = NULL;
    INGOT_TRY(open_writer(path, LAKE_WRITE, &lake));
    int64_t commit = lake_head(lake);
    if (at) {
        INGOT_TRY(lake_find_commit(lake, at, &commit));
    }
    return lake_tag(lake, name, commit);
}

IngotError *ingot_lake_untag(IngotHost *host, const char *path, const char *name)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Lake) lake = NULL;
    INGOT_TRY(open_writer(path, LAKE_WRITE, &lake));
    return lake_untag(lake, name);
}

static IngotError *find_state(Lake *lake, const char *name, const char *at, int64_t version,
                              int64_t *commit)
{
    g_autoptr(IngotTable) table = NULL;
    if (name) {
        INGOT_TRY(ingot_error_usage(ingot_lake_check_name(name)));
        INGOT_TRY(lake_table_version(lake, name, INGOT_LATEST, &table)); /* it may be dropped */
    }
    if (at) {
        return lake_find_commit(lake, at, commit);
    }
    if (!table) {
        return ingot_error_usage(ingot_error("a version needs a table"));
    }
    if (version < 0 || version > ingot_table_version(table)) {
        return ingot_error_usage(
            ingot_error("--version must be a whole number from 0 to %jd, not \"%jd\"",
                        (intmax_t)ingot_table_version(table), (intmax_t)version));
    }
    return lake_version_commit(lake, name, version, commit);
}

IngotError *ingot_lake_restore(IngotHost *host, const char *path, const char *table, const char *at,
                               int64_t version, IngotValue **restored)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Lake) lake = NULL;
    int64_t commit = 0;
    bool changed = false;
    INGOT_TRY(open_writer(path, LAKE_WRITE, &lake));
    INGOT_TRY(find_state(lake, table, at, version, &commit));
    INGOT_TRY(lake_restore(lake, table, commit, &changed));
    g_autoptr(IngotValue) record = ingot_value_new(INGOT_VALUE_MAP);
    if (changed) {
        g_autoptr(IngotValue) about = lake_about_new("restore");
        ingot_value_set_text(about, "table", table);
        ingot_value_set_int(about, "restored_commit", commit);
        INGOT_TRY(lake_commit(lake, about));
        g_autoptr(Commit) made = NULL;
        INGOT_TRY(lake_read_commit(lake, lake_head(lake), &made));
        set_tree(&record, commit_describe(made));
    }
    *restored = ingot_value_copy(value_child(record, "tables", INGOT_VALUE_MAP));
    return NULL;
}

static IngotError *compact_table(Lake *lake, const char *name, IngotValue *rows, bool *any)
{
    g_autoptr(IngotTable) before = NULL;
    g_autoptr(IngotTable) after = NULL;
    bool rewritten = false;
    INGOT_TRY(require_table(lake, name, &before));
    INGOT_TRY(lake_compact(lake, name, &rewritten));
    INGOT_TRY(require_table(lake, name, &after));
    *any |= rewritten;
    g_autoptr(IngotError) is_state = ingot_lake_check_name(name);
    if (rewritten && !is_state) {
        IngotValue *row = value_append_map(rows);
        ingot_value_set_text(row, "table", ingot_table_name(after));
        ingot_value_set_int(row, "rows", ingot_table_rows(after));
        ingot_value_set_int(row, "files_before", lake_table_files(before));
        ingot_value_set_int(row, "files", lake_table_files(after));
        ingot_value_set_int(row, "bytes_before", lake_table_bytes(before));
        ingot_value_set_int(row, "bytes", lake_table_bytes(after));
    }
    return NULL;
}

IngotError *ingot_lake_compact(IngotHost *host, const char *path, const char *table,
                               IngotValue **compacted)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Lake) lake = NULL;
    INGOT_TRY(open_writer(path, LAKE_WRITE, &lake));
    g_autoptr(IngotValue) about = lake_about_new("compact");
    IngotValue *rows = value_child(about, "compacted", INGOT_VALUE_LIST);
    g_auto(GStrv) names = table ? lake_state_names(lake, table) : lake_table_names(lake, true);
    bool any = false;
    if (table) {
        INGOT_TRY(compact_table(lake, table, rows, &any));
    }
    for (char **name = names; *name; name++) {
        INGOT_TRY(compact_table(lake, *name, rows, &any));
    }
    if (any) {
        INGOT_TRY(lake_commit(lake, about));
    }
    *compacted = ingot_value_copy(rows);
    return NULL;
}

IngotError *ingot_lake_retire(IngotHost *host, const char *path, const IngotValue *until,
                              bool dry_run, IngotValue **retired)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Lake) lake = NULL;
    INGOT_TRY(open_writer(path, LAKE_WRITE, &lake));
    g_autoptr(IngotValue) about = lake_about_new("retire");
    IngotValue *counts = value_child(about, "retired", INGOT_VALUE_MAP);
    for (size_t i = 0; i < ingot_value_count(until); i++) {
        const char *name = ingot_value_key(until, i);
        g_autoptr(IngotTable) table = NULL;
        int64_t rows = 0;
        INGOT_TRY(require_table(lake, name, &table));
        INGOT_TRY(lake_retire(lake, name, ingot_value_get_int(until, name), dry_run, &rows));
        if (rows) {
            ingot_value_set_int(counts, ingot_table_name(table), rows);
        }
    }
    if (ingot_value_count(counts) && !dry_run) {
        INGOT_TRY(lake_commit(lake, about));
    }
    *retired = ingot_value_copy(counts);
    return NULL;
}

IngotError *ingot_lake_vacuum(IngotHost *host, const char *path, int64_t until, bool dry_run,
                              IngotValue **report)
{
    CONTEXT_ENTER(host->context);
    g_autoptr(Lake) lake = NULL;
    INGOT_TRY(open_writer(path, LAKE_TIDY, &lake));
    if (!dry_run) {
        workspaces_sweep(g_get_tmp_dir(), DRY_RUN_PREFIX);
    }
    return lake_vacuum(lake, until, dry_run, report);
}
