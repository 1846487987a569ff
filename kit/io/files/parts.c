/* Files that are the parts of a table, as Spark and Hive write it. */
#include "listing.h"

#include <string.h>

#define DELTA_LOG "_delta_log"

size_t ingot_partitions_start(const char *path, size_t end)
{
    while (end > 0) {
        const char *slash = memrchr(path, '/', end - 1);
        size_t start = slash ? (size_t)(slash - path) + 1 : 0;
        if (!memchr(path + start, '=', end - start)) {
            break;
        }
        end = start;
    }
    return end;
}

const char *find_delta_log(const char *name)
{
    const char *log = strstr(name, DELTA_LOG "/");
    return log && (log == name || log[-1] == '/') ? log : NULL;
}

static IngotError *delta_error(const char *folder)
{
    return ingot_error_hint(
        ingot_error("%s is a Delta table, whose folder also keeps the rows that it has removed",
                    folder),
        "read it with read_delta");
}

/* One name is enough, and only an error ends a listing. */
static IngotError *stop_at_first(G_GNUC_UNUSED const char *name,
                                 G_GNUC_UNUSED const IngotObject *object, void *found)
{
    *(bool *)found = true;
    return ingot_error("found");
}

static IngotError *find_remote_log(IngotStore *store, const char *folder, bool *found)
{
    g_autofree char *log = g_build_filename(folder, DELTA_LOG, NULL);
    g_autoptr(IngotError) error = store->kind->list(store, log, "", 0, stop_at_first, found);
    return *found ? NULL : g_steal_pointer(&error);
}

IngotError *refuse_remote_delta(IngotStore *store, const char *folder)
{
    bool found = false;
    INGOT_TRY(find_remote_log(store, folder, &found));
    return found ? delta_error(folder) : NULL;
}

/* A store's failure is left to the reader, which meets it too. */
bool is_delta_table(const char *folder)
{
    if (!ingot_store_is_url(folder)) {
        g_autofree char *log = g_build_filename(folder, DELTA_LOG, NULL);
        return g_file_test(log, G_FILE_TEST_IS_DIR);
    }
    g_autoptr(IngotStoreRef) store = NULL;
    bool found = false;
    if (!strpbrk(folder, "*?")) {
        ingot_error_free(ingot_url_store(folder, &store));
    }
    if (store) {
        ingot_error_free(find_remote_log(store, folder, &found));
    }
    return found;
}

IngotError *refuse_delta(const char *folder)
{
    return is_delta_table(folder) ? delta_error(folder) : NULL;
}

/* `_SUCCESS` and `_temporary/part.parquet`, but neither `_day=1/` nor `_new.parquet`. */
static bool is_bookkeeping(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    for (char **part = parts; *part; part++) {
        if (**part == '_' && (part[1] ? !strchr(*part, '=') : !strcasestr(*part, ".parquet"))) {
            return true;
        }
    }
    return false;
}

/* `logs` has the folders in which the listing itself shows a log. */
static IngotError *check_folders(const IngotListing *listing, const char *name, GHashTable *logs,
                                 GHashTable *seen)
{
    for (const char *end = name; end; end = strchr(end + 1, '/')) {
        char *folder = g_strndup(name, end == name ? 0 : (size_t)(end - name) + 1);
        if (!g_hash_table_add(seen, folder)) {
            continue;
        }
        if (g_hash_table_contains(logs, folder)) {
            return delta_error(*folder ? folder : listing->description);
        }
        if (listing->folder) {
            g_autofree char *path = g_strconcat(listing->folder, folder, NULL);
            path[ingot_partitions_start(path, strlen(path))] = '\0';
            INGOT_TRY(refuse_delta(path));
        }
    }
    return NULL;
}

IngotError *keep_parts(IngotListing *listing, const char *path)
{
    const char *glob = listing->remote ? listing->remote->glob : path + ingot_glob_fixed(path);
    bool names_one = !strpbrk(glob, "*?[");
    bool asks_for_it = *glob == '_' || strstr(glob, "/_");
    g_autoptr(GHashTable) logs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Listed *all = (Listed *)listing->files->data;
    for (guint i = 0; i < listing->files->len; i++) {
        const char *log = find_delta_log(all[i].file.name);
        if (log) {
            g_hash_table_add(logs, g_strndup(all[i].file.name, (size_t)(log - all[i].file.name)));
        }
    }
    for (guint i = 0; !names_one && i < listing->files->len; i++) {
        if (!find_delta_log(all[i].file.name)) {
            INGOT_TRY(check_folders(listing, all[i].file.name, logs, seen));
        }
    }
    guint kept = 0;
    for (guint i = 0; i < listing->files->len; i++) {
        const char *name = all[i].file.name;
        if (!find_delta_log(name) && (asks_for_it || !is_bookkeeping(name))) {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(listing->files, kept);
    return NULL;
}
