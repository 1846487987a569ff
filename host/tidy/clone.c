/* A second lake with the same history. Commits and data files never change, so the two share them
 * by hard links where they can; whatever does change is made anew, or left out. */
#include "tidy.h"

#include "../internal.h"
#include "../workspace.h"

#include "batch/objects.h"
#include "lake/state.h"

#include <errno.h>
#include <fcntl.h>
#include <ingot/interrupt.h>
#include <unistd.h>

#define CLONE_MARK LOG_FOLDER "/clone"
#define ACCESS_BITS 07777

typedef struct {
    Lake *lake;
    Store *to;        /* a folder gets its name only once it is whole */
    GHashTable *made; /* files and folders, also by a try that was cut off */
    IngotValue *due;  /* the references of the data files that are still to be copied */
    _Atomic(IngotError *) failure; /* the first in copying those */
    int64_t linked;
    int64_t copied;
} Clone;

IngotError *ingot_lake_is_clone(const char *path, bool *is_clone)
{
    g_autoptr(Store) store = NULL;
    INGOT_TRY(store_open(path, &store));
    g_autofree char *mark = store_path(store, CLONE_MARK);
    return store_exists(store, mark, is_clone);
}

/* Nobody may read the copy who could not read the original. */
static IngotError *copy_access(const char *from, const char *to, mode_t own)
{
    if (ingot_store_is_url(from)) {
        return NULL; /* the copy stays its owner's alone */
    }
    struct stat status;
    INGOT_TRY(file_status(from, &status));
    mode_t kept = chown(to, (uid_t)-1, status.st_gid) == 0 ? ACCESS_BITS : S_IRWXU | S_IRWXO;
    /* A share may give all its files one mode, and refuse any change. */
    bool is_set = chmod(to, (status.st_mode & kept) | own) == 0;
    return is_set || errno == EPERM || errno == ENOTSUP ? NULL : file_error("write", to);
}

static IngotError *add_folder_of(Clone *clone, const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    if (g_str_equal(folder, ".") || !g_hash_table_add(clone->made, g_strdup(folder))) {
        return NULL;
    }
    INGOT_TRY(add_folder_of(clone, folder));
    g_autofree char *from = store_path(clone->lake->store, folder);
    g_autofree char *to = store_path(clone->to, folder);
    INGOT_TRY(folder_create(to));
    return copy_access(from, to, S_IRWXU);
}

/* Makes the file's folder, and gives it a second name there if that can be done. */
static IngotError *link_file(Clone *clone, const char *file, bool *is_linked)
{
    INGOT_TRY(ingot_check_interrupt());
    if (store_remote(clone->to)) {
        return NULL;
    }
    INGOT_TRY(add_folder_of(clone, file));
    g_autofree char *from = store_path(clone->lake->store, file);
    g_autofree char *to = store_path(clone->to, file);
    /* It fails on another file system, one with no links, or another user's file. */
    *is_linked =
        !ingot_store_is_url(from) && linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0;
    clone->linked += *is_linked;
    return NULL;
}

static IngotError *write_copy(const Clone *clone, const char *file, const void *data, size_t size)
{
    g_autofree char *from = store_path(clone->lake->store, file);
    g_autofree char *to = store_path(clone->to, file);
    INGOT_TRY(file_remove(to)); /* on NFS the link may be there all the same */
    INGOT_TRY(file_create(to, data, size));
    return copy_access(from, to, S_IRUSR);
}

static IngotError *add_data_file(Clone *clone, const IngotValue *reference)
{
    const char *file = ingot_value_get_text(reference, "file");
    if (!g_hash_table_add(clone->made, g_strdup(file))) {
        return NULL;
    }
    if (strstr(file, "..")) {
        return ingot_error("the log names a file outside the lake: %s", file);
    }
    bool is_linked = false;
    INGOT_TRY(link_file(clone, file, &is_linked));
    if (!is_linked) {
        ingot_value_append(clone->due, ingot_value_copy(reference));
        clone->copied++;
    }
    return NULL;
}

static IngotError *copy_data_file(const Clone *clone, const IngotValue *reference)
{
    const char *file = ingot_value_get_text(reference, "file");
    ingot_autofree void *data = NULL;
    size_t size = 0;
    INGOT_TRY(ingot_check_interrupt());
    INGOT_TRY(store_load(clone->lake->store, reference, &data, &size));
    IngotStore *remote = store_remote(clone->to);
    g_autofree char *to = store_path(clone->to, file);
    return remote ? remote->kind->lake->add(remote, to, g_steal_pointer(&data), size,
                                            ingot_value_get_text(reference, "sha256"))
                  : write_copy(clone, file, data, size);
}

static bool copy_one(size_t index, void *context)
{
    Clone *clone = context;
    IngotError *error = copy_data_file(clone, ingot_value_item(clone->due, index));
    IngotError *none = NULL;
    if (error && !atomic_compare_exchange_strong(&clone->failure, &none, error)) {
        ingot_error_free(error);
    }
    return !error;
}

/* They may follow their commits, as nobody opens a clone before it is whole. */
static IngotError *copy_data_files(Clone *clone)
{
    g_autoptr(Pool) pool = pool_for_files(store_remote(clone->lake->store) != NULL);
    pool_run(pool, ingot_value_count(clone->due), copy_one, clone);
    INGOT_TRY(clone->failure);
    IngotStore *remote = store_remote(clone->to);
    return remote ? remote->kind->lake->settle(remote) : NULL;
}

static IngotError *add_entry(Clone *clone, const msgpack_object *packed)
{
    g_autoptr(IngotValue) layout = value_from_object(object_get(packed, "layout"));
    g_autoptr(IngotValue) layout_file = value_from_object(object_get(packed, "layout_file"));
    g_autoptr(IngotValue) files = NULL;
    Entry entry = {.layout = layout, .layout_file = layout_file};
    INGOT_TRY(entry_files(clone->lake->store, &entry, &files));
    for (size_t i = 0; i < ingot_value_count(files); i++) {
        INGOT_TRY(add_data_file(clone, ingot_value_item(files, i)));
    }
    return NULL;
}

static IngotError *of_another_lake(const Clone *clone)
{
    return ingot_error_hint(
        ingot_error("%s holds a part of another lake's clone", store_root(clone->to)),
        "finish that one, or remove it");
}

static IngotError *add_record(Clone *clone, const char *file, const void *data, size_t size)
{
    bool is_there = false;
    INGOT_TRY(link_file(clone, file, &is_there));
    if (is_there) {
        return NULL;
    }
    clone->copied += !g_hash_table_contains(clone->made, file);
    if (!store_remote(clone->to)) {
        return write_copy(clone, file, data, size);
    }
    g_autofree char *to = store_path(clone->to, file);
    INGOT_TRY(store_put(clone->to, to, data, size, &is_there));
    return is_there ? NULL : of_another_lake(clone);
}

/* The log says which files count, and not the folders, in which a run may be at work. To unpack the
 * whole of a record would take several times as long as to link its files. */
static IngotError *add_commit(Clone *clone, int64_t number, const Vacuumed *vacuumed)
{
    g_autofree char *path = log_commit_file(clone->lake->store, number);
    ingot_autofree void *data = NULL;
    size_t size = 0;
    g_auto(msgpack_unpacked) record = {0};
    INGOT_TRY(sealed_load(clone->lake->store, path, &data, &size));
    INGOT_TRY(objects_unpack(data, size, &record));
    const msgpack_object *tables = object_get(&record.data, "tables");
    for (size_t i = 0; tables && tables->type == MSGPACK_OBJECT_MAP && i < tables->via.map.size;
         i++) {
        g_autoptr(IngotValue) key = value_from_object(&tables->via.map.ptr[i].key);
        if (!is_vacuumed(vacuumed, ingot_value_text(key), number)) {
            INGOT_TRY(add_entry(clone, &tables->via.map.ptr[i].val));
        }
    }
    g_autofree char *file = g_build_filename(LOG_FOLDER, strrchr(path, '/'), NULL);
    return add_record(clone, file, data, size + SEAL_BYTES);
}

static IngotError *add_empty_file(Clone *clone, const char *file)
{
    g_autofree char *path = store_path(clone->to, file);
    if (store_remote(clone->to)) {
        return store_put(clone->to, path, "", 0, NULL);
    }
    INGOT_TRY(add_folder_of(clone, file));
    return file_create(path, "", 0);
}

static IngotError *fill(Clone *clone)
{
    Lake *lake = clone->lake;
    const Vacuumed *vacuumed = NULL;
    INGOT_TRY(state_vacuumed(lake, &vacuumed));
    INGOT_TRY(add_empty_file(clone, CLONE_MARK));
    for (int64_t commit = 1; commit <= lake_head(lake); commit++) {
        INGOT_TRY(add_commit(clone, commit, vacuumed));
    }
    INGOT_TRY(copy_data_files(clone));
    INGOT_TRY(log_name_latest(clone->to, lake_head(lake)));
    return reached_set(clone->to,
                       (Reached){.commit = lake_head(lake), .horizon = lake->unrecorded_horizon});
}

/* ---- To a folder ---- */

/* With every link resolved, as far as it exists. */
static char *resolve(const char *path)
{
    char *real = realpath(path, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (real || g_str_equal(parent, path)) {
        return real ? real : g_strdup(path);
    }
    g_autofree char *real_parent = resolve(parent);
    return g_canonicalize_filename(strrchr(path, '/') ? strrchr(path, '/') + 1 : path, real_parent);
}

static IngotError *check_outside(const char *source, const char *given, const char *real)
{
    g_autofree char *real_source = ingot_store_is_url(source) ? g_strdup(source) : resolve(source);
    g_autofree char *inside = g_build_filename(real_source, "/", NULL);
    if (g_str_has_prefix(real, inside)) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("\"%s\" is inside the lake \"%s\"", given, source),
                             "name a folder beside it"));
    }
    return NULL;
}

static IngotError *exists_already(const char *destination)
{
    return ingot_error_usage(
        ingot_error_hint(ingot_error("\"%s\" exists", destination), "name a new folder"));
}

static IngotError *clone_to_folder(Clone *clone, const char *destination)
{
    g_autofree char *real = resolve(destination);
    struct stat status;
    if (lstat(real, &status) == 0) {
        return exists_already(destination);
    }
    INGOT_TRY(check_outside(lake_path(clone->lake), destination, real));
    g_autofree char *parent = g_path_get_dirname(real);
    g_autoptr(Workspace) draft = NULL;
    INGOT_TRY(folder_create(parent));
    workspaces_sweep(parent, ".ingot-clone-");
    INGOT_TRY(workspace_new(parent, ".ingot-clone-", &draft));
    g_autoptr(Store) to = clone->to = store_new(draft->path);
    INGOT_TRY(add_empty_file(clone, LOG_FOLDER "/" LOCK_FILE));
    INGOT_TRY(fill(clone));
    INGOT_TRY(copy_access(lake_path(clone->lake), draft->path, S_IRWXU));
    /* One sync, where one for each folder would take longer than all the links. */
    if (syncfs(draft->lock) != 0) {
        return file_error("sync", destination);
    }
    INGOT_TRY(file_rename(draft->path, real));
    return folder_sync_name(real);
}

/* ---- To an object store ---- */

static IngotError *note_made(const char *name, G_GNUC_UNUSED const IngotObject *object, void *made)
{
    if (strcmp(name, LOG_FOLDER "/" LOCK_FILE) != 0) {
        g_hash_table_add(made, g_strdup(name));
    }
    return NULL;
}

/* It must be empty, or hold what an earlier try has left. */
static IngotError *find_made(Clone *clone)
{
    const char *root = store_root(clone->to);
    g_hash_table_remove_all(clone->made);
    INGOT_TRY(store_visit(clone->to, root, INGOT_LIST_DEEP, note_made, clone->made));
    if (g_hash_table_size(clone->made) && !g_hash_table_contains(clone->made, UNFINISHED_MARK)) {
        return exists_already(root);
    }
    int64_t head = 0;
    INGOT_TRY(log_list_head(clone->to, &head));
    return head > lake_head(clone->lake) ? of_another_lake(clone) : NULL;
}

static IngotError *clone_to_url(Clone *clone, const char *destination)
{
    g_autoptr(Store) to = NULL;
    int lock = -1;
    INGOT_TRY(store_open(destination, &to));
    clone->to = to;
    INGOT_TRY(check_outside(lake_path(clone->lake), destination, store_root(to)));
    INGOT_TRY(find_made(clone));
    INGOT_TRY(lock_for_writing(to, &lock));
    INGOT_TRY(find_made(clone)); /* again, as it may have waited */
    INGOT_TRY(add_empty_file(clone, UNFINISHED_MARK));
    INGOT_TRY(fill(clone));
    g_autofree char *mark = store_path(to, UNFINISHED_MARK);
    return store_remove(to, mark);
}

IngotError *ingot_lake_clone(IngotHost *host, const char *path, const char *destination,
                             IngotValue **report)
{
    CONTEXT_ENTER(host->context);
    INGOT_TRY(ingot_lake_require(path));
    /* For as long as this reader is open, no vacuum removes a local file of its commit. */
    g_autoptr(Lake) lake = NULL;
    INGOT_TRY(lake_open(path, LAKE_READ, &lake));
    if (lake_head(lake) == 0) {
        return ingot_error("%s holds no commit", path);
    }
    g_autofree char *outbox = log_file(lake->store, "outbox");
    g_autoptr(GPtrArray) parcels = NULL;
    g_autoptr(GHashTable) made = text_set_new();
    g_autoptr(IngotValue) due = ingot_value_new(INGOT_VALUE_LIST);
    Clone clone = {.lake = lake, .made = made, .due = due};
    INGOT_TRY(store_list(lake->store, outbox, &parcels));
    INGOT_TRY(
        (ingot_store_is_url(destination) ? clone_to_url : clone_to_folder)(&clone, destination));
    *report = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_int(*report, "commit", lake_head(lake));
    ingot_value_set_int(*report, "linked", clone.linked);
    ingot_value_set_int(*report, "copied", clone.copied);
    ingot_value_set_int(*report, "parcels", parcels->len);
    return NULL;
}
