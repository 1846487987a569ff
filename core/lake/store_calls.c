/* What the lake asks of a folder and of an object store alike. */
#include "lake/store.h"

#include "batch/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define DOWNLOAD_STEP ((uint64_t)8 << 20)

IngotError *store_failure(IngotError *error)
{
    return error && !error_errno(error) ? error_of_system(error, EIO) : error;
}

IngotError *store_stat(const Store *store, const char *path, IngotObject *object)
{
    IngotStore *at = store_at(store, path);
    return store_failure(at->kind->stat(at, path, object));
}

IngotError *store_exists(const Store *store, const char *path, bool *exists)
{
    IngotObject object = {0};
    IngotError *error = store_stat(store, path, &object);
    *exists = object.exists;
    return error;
}

IngotError *store_has_folder(const Store *store, const char *name, bool *has)
{
    if (!store_remote(store)) {
        g_autofree char *path = store_path(store, name ? name : "");
        return file_exists(path, has);
    }
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(store_list(store, store_root(store), &names));
    *has = name ? g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL) : names->len > 0;
    return NULL;
}

IngotError *store_visit(const Store *store, const char *path, unsigned flags,
                        IngotObjectVisit visit, void *context)
{
    IngotStore *at = store_at(store, path);
    return store_failure(at->kind->list(at, path, "", flags, visit, context));
}

static IngotError *add_name(const char *name, G_GNUC_UNUSED const IngotObject *object, void *names)
{
    if (*name != '.') {
        g_ptr_array_add(names, g_strdup(name));
    }
    return NULL;
}

IngotError *store_list(const Store *store, const char *path, GPtrArray **names)
{
    *names = g_ptr_array_new_with_free_func(g_free);
    INGOT_TRY(store_visit(store, path, INGOT_LIST_NAMES, add_name, *names));
    sort_texts(*names);
    return NULL;
}

IngotError *store_read(const Store *store, const char *path, void **data, size_t *size)
{
    IngotStore *at = store_at(store, path);
    return store_failure(at->kind->load(at, path, data, size));
}

static IngotError *download(IngotStore *remote, const char *path, int descriptor, const char *copy)
{
    IngotObject object;
    INGOT_TRY(remote->kind->stat(remote, path, &object));
    ingot_autofree void *data = ingot_alloc(MIN(object.size, DOWNLOAD_STEP));
    for (uint64_t at = 0; at < object.size; at += DOWNLOAD_STEP) {
        IngotRange range = {at, MIN(object.size - at, DOWNLOAD_STEP)};
        INGOT_TRY(remote->kind->read(remote, path, object.etag, range, data));
        INGOT_TRY(file_append(descriptor, copy, data, range.size));
    }
    return object.exists ? NULL : ingot_error("it is gone");
}

IngotError *store_map(const Store *store, const char *path, GMappedFile **file)
{
    g_autoptr(GError) failure = NULL;
    IngotError *error = NULL;
    if (store_remote(store)) {
        g_autofree char *copy = g_build_filename(g_get_tmp_dir(), "ingot-XXXXXX", NULL);
        int descriptor = g_mkstemp_full(copy, O_RDWR | O_CLOEXEC, 0600);
        if (descriptor < 0) {
            return file_error("create", copy);
        }
        unlink(copy);
        error = download(store_remote(store), path, descriptor, copy);
        *file = error ? NULL : g_mapped_file_new_from_fd(descriptor, FALSE, &failure);
        close(descriptor);
    } else {
        *file = g_mapped_file_new(path, FALSE, &failure);
    }
    return failure ? ingot_error("%s", failure->message) : error;
}

IngotError *store_put(const Store *store, const char *path, const void *data, size_t size,
                      bool *created)
{
    IngotStore *at = store_at(store, path);
    return store_failure(at->kind->put(at, path, data, size, created));
}

IngotError *store_remove(const Store *store, const char *path)
{
    IngotStore *at = store_at(store, path);
    return store_failure(at->kind->remove(at, path));
}

IngotError *store_remove_all(const Store *store, const GPtrArray *paths)
{
    IngotStore *remote = store_remote(store);
    for (size_t i = 0; i < paths->len; i++) {
        IngotStore *at = store_at(store, paths->pdata[i]);
        INGOT_TRY((at == remote ? at->kind->lake->discard : at->kind->remove)(at, paths->pdata[i]));
    }
    return remote && paths->len ? remote->kind->lake->settle(remote) : NULL;
}
