#include "lake/folder.h"

#include "batch/internal.h"
#include "lake/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A file under another name until it is whole. */
typedef struct {
    char *path;
    char *draft;
    int descriptor;
} Upload;

static IngotObject object_of(const struct stat *status)
{
    IngotObject object = {
        .exists = status->st_mode != 0,
        .is_folder = S_ISDIR(status->st_mode),
        .size = (uint64_t)status->st_size,
        .modified = status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000,
    };
    g_snprintf(object.etag, sizeof object.etag, "%jx-%jx-%jx.%lx", (uintmax_t)status->st_ino,
               (uintmax_t)status->st_size, (uintmax_t)status->st_mtim.tv_sec,
               status->st_mtim.tv_nsec);
    return object;
}

static IngotError *stat_file(G_GNUC_UNUSED IngotStore *store, const char *path, IngotObject *object)
{
    struct stat status;
    IngotError *error = file_status(path, &status);
    *object = object_of(&status);
    return error;
}

static IngotError *list_within(const char *top, const char *inside, const char *start,
                               unsigned flags, IngotObjectVisit visit, void *context)
{
    g_autofree char *folder = g_build_filename(top, inside, NULL);
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(folder_list(folder, &names));
    for (size_t i = 0; i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], start)) {
            continue;
        }
        if (flags == INGOT_LIST_NAMES) {
            INGOT_TRY(visit(names->pdata[i], NULL, context));
            continue;
        }
        g_autofree char *name = g_build_filename(inside, names->pdata[i], NULL);
        g_autofree char *path = g_build_filename(top, name, NULL);
        IngotObject object;
        INGOT_TRY(stat_file(NULL, path, &object));
        if (object.is_folder && flags & INGOT_LIST_DEEP) {
            if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK)) { /* which may lead in a circle */
                INGOT_TRY(list_within(top, name, "", flags, visit, context));
            }
        } else if (object.exists) {
            INGOT_TRY(visit(name, &object, context));
        }
    }
    return NULL;
}

static IngotError *list_files(G_GNUC_UNUSED IngotStore *store, const char *folder,
                              const char *start, unsigned flags, IngotObjectVisit visit,
                              void *context)
{
    return list_within(folder, "", start, flags, visit, context);
}

static IngotError *read_file(G_GNUC_UNUSED IngotStore *store, const char *path, const char *etag,
                             IngotRange range, void *data)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return file_error("read", path);
    }
    struct stat status;
    g_autoptr(IngotError) error = file_read_at(descriptor, path, data, range.size, range.at);
    IngotError *unknown = fstat(descriptor, &status) == 0 ? NULL : file_error("read", path);
    close(descriptor);
    INGOT_TRY(unknown);
    if (etag && strcmp(etag, object_of(&status).etag) != 0) {
        return ingot_error_hint(ingot_error("%s changed after it was listed", path), "run again");
    }
    return g_steal_pointer(&error);
}

static IngotError *load_file(G_GNUC_UNUSED IngotStore *store, const char *path, void **data,
                             size_t *size)
{
    return file_load(path, data, size);
}

static IngotError *remove_file(G_GNUC_UNUSED IngotStore *store, const char *path)
{
    return file_remove(path);
}

static void upload_free(Upload *upload)
{
    if (upload->descriptor >= 0) {
        close(upload->descriptor);
    }
    unlink(upload->draft);
    g_free(upload->draft);
    g_free(upload->path);
    g_free(upload);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upload, upload_free)

static IngotError *upload_start(G_GNUC_UNUSED IngotStore *store, const char *path, void **result)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *ending = file_unique_name("", ".draft");
    INGOT_TRY(folder_create(folder));
    g_autoptr(Upload) upload = g_new(Upload, 1);
    *upload = (Upload){g_strdup(path), g_strconcat(path, ".", ending, NULL), -1};
    upload->descriptor = open(upload->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0660);
    if (upload->descriptor < 0) {
        return file_error("write", path);
    }
    *result = g_steal_pointer(&upload);
    return NULL;
}

static IngotError *upload_write(void *context, const void *data, size_t size)
{
    const Upload *upload = context;
    return file_append(upload->descriptor, upload->path, data, size);
}

static IngotError *upload_name(const Upload *upload, bool *created)
{
    g_autofree char *folder = g_path_get_dirname(upload->path);
    if (fsync(upload->descriptor) != 0) {
        return file_error("sync", upload->path);
    }
    g_autoptr(IngotError) error = (created ? file_link : file_rename)(upload->draft, upload->path);
    if (created) {
        *created = !error;
    }
    if (created && error_errno(error) == EEXIST) {
        return NULL;
    }
    return error ? g_steal_pointer(&error) : file_sync(folder);
}

static IngotError *upload_end(void *context, bool keep)
{
    g_autoptr(Upload) upload = context;
    return keep ? upload_name(upload, NULL) : NULL;
}

static IngotError *put_file(IngotStore *store, const char *path, const void *data, size_t size,
                            bool *created)
{
    g_autoptr(Upload) upload = NULL;
    INGOT_TRY(upload_start(store, path, (void **)&upload));
    INGOT_TRY(upload_write(upload, data, size));
    return upload_name(upload, created);
}

static void folder_close(IngotStore *store)
{
    g_free(store);
}

IngotStore *folder_store_new(void)
{
    static const IngotStoreKind FOLDER = {
        .close = folder_close,
        .stat = stat_file,
        .list = list_files,
        .read = read_file,
        .load = load_file,
        .put = put_file,
        .remove = remove_file,
        .upload_start = upload_start,
        .upload_write = upload_write,
        .upload_end = upload_end,
    };
    return g_memdup2(&(IngotStore){&FOLDER, 1}, sizeof(IngotStore));
}

IngotError *ingot_store_open(const char *location, IngotStore **store)
{
    if (!ingot_store_is_url(location)) {
        *store = folder_store_new();
        return NULL;
    }
    const IngotStoreKind *kind = NULL;
    INGOT_TRY(ingot_store_kind(location, &kind));
    return kind->open(location, store);
}

IngotStore *ingot_store_ref(IngotStore *store)
{
    if (store) {
        g_atomic_int_inc(&store->references);
    }
    return store;
}

void ingot_store_unref(IngotStore *store)
{
    if (store && g_atomic_int_dec_and_test(&store->references)) {
        store->kind->close(store);
    }
}
