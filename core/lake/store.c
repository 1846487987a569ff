/* Tracks new data files until a commit makes them durable, or nothing wants them. */
#include "lake/store.h"

#include "lake/folder.h"
#include "lake/syncer.h"

#include <ingot/host/documents.h>

#define SYNCED_EARLY_FROM (1 << 20)

struct Store {
    char *root;
    char *scratch; /* or NULL */
    IngotStore *local;
    IngotStore *remote;
    Syncer *syncer;
    pthread_mutex_t lock;
    GHashTable *added;
};

GHashTable *text_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Store *store_new(const char *folder)
{
    Store *store = g_new0(Store, 1);
    store->root = g_strdup(folder);
    store->local = folder_store_new();
    store->added = text_set_new();
    store->syncer = syncer_new();
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

IngotError *store_open(const char *root, Store **result)
{
    g_autoptr(Store) store = store_new(root);
    if (ingot_store_is_url(root)) {
        for (size_t end = strlen(root); root[end - 1] == '/' && root[end - 2] != ':'; end--) {
            store->root[end - 1] = '\0';
        }
        /* First, as that refuses a URL with a login and does not repeat it. */
        INGOT_TRY(ingot_store_open(root, &store->remote));
        const char *rest = strstr(root, "://") + strlen("://");
        if (g_regex_match_simple("[?#]|//.|(^|/)\\.\\.?(/|$)", rest, G_REGEX_RAW, 0)) {
            return ingot_error_usage(ingot_error_hint(
                ingot_error("%.*s cannot be a lake", (int)strcspn(root, "?#"), root),
                "write a plain path with no query; credentials come from the environment"));
        }
    } else if (g_regex_match_simple("^\\w+:/", root, G_REGEX_RAW, 0)) {
        /* Libraries for paths, such as Python's, make that of a URL. */
        return ingot_error_usage(
            ingot_error_hint(ingot_error("the lake's name is like a URL that has lost a slash"),
                             "write %.*s://BUCKET/PREFIX, or start a folder's name with ./",
                             (int)strcspn(root, ":"), root));
    }
    *result = g_steal_pointer(&store);
    return NULL;
}

void store_free(Store *store)
{
    syncer_free(store->syncer);
    g_autofree const char **files = (void *)g_hash_table_get_keys_as_array(store->added, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; files[i]; i++) {
        g_ptr_array_add(paths, store_path(store, files[i]));
    }
    ingot_error_free(store_remove_all(store, paths)); /* a vacuum gets what stays */
    if (store->remote) {
        store->remote->kind->lake->end_turn(store->remote);
    }
    ingot_store_unref(store->remote);
    ingot_store_unref(store->local);
    g_hash_table_unref(store->added);
    pthread_mutex_destroy(&store->lock);
    g_free(store->scratch);
    g_free(store->root);
    g_free(store);
}

const char *store_root(const Store *store)
{
    return store->root;
}

IngotStore *store_remote(const Store *store)
{
    return store->remote;
}

IngotStore *store_at(const Store *store, const char *path)
{
    return store->remote && ingot_store_is_url(path) ? store->remote : store->local;
}

void store_divert(Store *store, const char *scratch)
{
    store->scratch = g_strdup(scratch);
}

bool store_is_diverted(const Store *store)
{
    return store->scratch != NULL;
}

char *store_path(const Store *store, const char *file)
{
    bool is_diverted = store->scratch && g_str_has_prefix(file, store->scratch);
    return is_diverted ? g_strdup(file) : g_build_filename(store->root, file, NULL);
}

static IngotError *write_local(Store *store, const char *path, void *consumed, size_t size)
{
    ingot_autofree void *data = consumed;
    g_autofree char *parent = g_path_get_dirname(path);
    INGOT_TRY(folder_create(parent));
    INGOT_TRY(file_create(path, data, size));
    if (size >= SYNCED_EARLY_FROM && !store->scratch) {
        syncer_offer(store->syncer, path);
    }
    return NULL;
}

IngotError *store_add(Store *store, const char *folder, const char *suffix, void *data, size_t size,
                      IngotValue **reference)
{
    g_autofree char *file = file_unique_name(store->scratch ? store->scratch : folder, suffix);
    g_autofree char *path = store_path(store, file);
    Digest digest = digest_of(data, size);
    IngotStore *at = store_at(store, path);
    if (at == store->remote) {
        INGOT_TRY(store_failure(at->kind->lake->add(at, path, data, size, digest.text)));
    } else {
        INGOT_TRY(write_local(store, path, data, size));
    }
    *reference = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(*reference, "file", file);
    ingot_value_set_int(*reference, "size", (int64_t)size);
    ingot_value_set_text(*reference, "sha256", digest.text);
    HOLD(&store->lock);
    g_hash_table_add(store->added, g_steal_pointer(&file));
    return NULL;
}

IngotError *store_load(const Store *store, const IngotValue *reference, void **data, size_t *size)
{
    g_autofree char *path = store_path(store, ingot_value_get_text(reference, "file"));
    INGOT_TRY(store_read(store, path, data, size));
    if (!*data) {
        return file_missing(path);
    }
    Digest digest = digest_of(*data, *size);
    return g_strcmp0(digest.text, ingot_value_get_text(reference, "sha256")) == 0
               ? NULL
               : file_damaged(path, "its SHA-256 is not the one in the log");
}

static bool is_added(Store *store, const char *file)
{
    HOLD(&store->lock);
    return g_hash_table_contains(store->added, file);
}

IngotError *store_sync(Store *store, GHashTable *files)
{
    g_autoptr(GHashTable) due = text_set_new();
    g_autofree const char **names = (void *)g_hash_table_get_keys_as_array(files, NULL);
    for (size_t i = 0; names[i]; i++) {
        /* With every folder above it: a killed run may have made one and never synced it. */
        char *name = is_added(store, names[i]) ? g_strdup(names[i]) : NULL;
        while (name && !g_hash_table_contains(due, name)) {
            g_hash_table_add(due, name);
            name = g_path_get_dirname(name);
        }
        g_free(name);
    }
    if (g_hash_table_size(due) == 0) {
        return NULL;
    }
    if (store->remote) {
        return store_failure(store->remote->kind->lake->settle(store->remote));
    }
    INGOT_TRY(syncer_wait(store->syncer));
    g_autofree const char **entries = (void *)g_hash_table_get_keys_as_array(due, NULL);
    for (size_t i = 0; entries[i]; i++) {
        g_autofree char *path = store_path(store, entries[i]);
        INGOT_TRY(file_sync(path));
    }
    return NULL;
}

void store_keep(Store *store, GHashTable *files)
{
    g_autofree const char **names = (void *)g_hash_table_get_keys_as_array(files, NULL);
    HOLD(&store->lock);
    for (size_t i = 0; names[i]; i++) {
        g_hash_table_remove(store->added, names[i]);
    }
}

void store_adopt(Store *store, const char *file)
{
    HOLD(&store->lock);
    g_hash_table_add(store->added, g_strdup(file));
}

IngotError *store_put_passing(const Store *store, const char *path, const void *data, size_t size)
{
    if (store->remote) {
        return store_put(store, path, data, size, NULL);
    }
    g_autofree char *parent = g_path_get_dirname(path);
    INGOT_TRY(folder_create(parent));
    g_autoptr(GError) failure = NULL;
    g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0660, &failure);
    return failure ? ingot_error("%s", failure->message) : NULL;
}

#define NAME_DIGITS 32

bool is_our_file(const char *name)
{
    static const char *const suffixes[] = {".h5", ".layout", ".tmp", NULL};
    return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
           g_strv_contains(suffixes, name + NAME_DIGITS);
}
