/* A version's files, in a folder or at a URL. For a URL each is drafted locally, and uploaded.
 *
 * A store has no lock, so two runs may be writing the same version. Each removes only its own
 * files, until it has made the commit. */
#include "draft.h"

#include <fcntl.h>
#include <ingot/kit/objects.h>
#include <stdio.h>
#include <unistd.h>

IngotError *file_create(const char *path, int *descriptor)
{
    if (!ingot_store_is_url(path)) {
        *descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        return *descriptor < 0 ? ingot_system_error() : NULL;
    }
    g_autofree char *draft = g_build_filename(g_get_tmp_dir(), "ingot-delta-XXXXXX", NULL);
    *descriptor = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0600);
    if (*descriptor < 0 || unlink(draft) != 0) {
        return ingot_error_hint(ingot_system_error(), "set TMPDIR to a folder for its drafts");
    }
    return NULL;
}

IngotError *file_finish(const char *path, int descriptor)
{
    if (ingot_store_is_url(path)) {
        return ingot_url_upload(path, descriptor);
    }
    return fsync(descriptor) == 0 ? NULL : ingot_system_error();
}

IngotError *file_write(const char *path, const void *data, size_t size)
{
    if (ingot_store_is_url(path)) {
        return ingot_url_put(path, data, size, NULL);
    }
    FILE *file = fopen(path, "we");
    if (!file) {
        return ingot_system_error();
    }
    bool is_written = fwrite(data, 1, size, file) == size && !fflush(file) && !fsync(fileno(file));
    IngotError *error = is_written ? NULL : ingot_system_error();
    fclose(file);
    return error;
}

IngotError *draft_add_path(Draft *draft, const char *name, const char **path)
{
    char *own = g_build_filename(draft->plan->folder, name, NULL);
    g_hash_table_add(draft->paths, own);
    *path = own;
    g_autofree char *folder = g_path_get_dirname(own);
    return ingot_store_is_url(own) || g_mkdir_with_parents(folder, 0777) == 0
               ? NULL
               : ingot_system_error();
}

static bool is_version_file(const char *name)
{
    return g_pattern_match_simple("part-*-*.parquet", name) ||
           g_pattern_match_simple("deletion_vector_*.bin", name);
}

/* What stays after a failure does no harm, and VACUUM removes it. */
static void sweep_objects(const Draft *draft, const char *folder)
{
    g_autoptr(GPtrArray) names = NULL;
    if (draft->is_committed || g_hash_table_size(draft->paths) > 0) {
        ingot_error_free(ingot_url_list(folder, 0, &names));
    }
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (is_version_file(names->pdata[i]) &&
            g_hash_table_contains(draft->paths, path) != draft->is_committed) {
            ingot_error_free(ingot_url_remove(path));
        }
    }
}

void draft_sweep(const Draft *draft)
{
    g_autofree char *folder = g_build_filename(draft->plan->folder, draft->subfolder, NULL);
    if (ingot_store_is_url(folder)) {
        sweep_objects(draft, folder);
        return;
    }
    if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK)) {
        unlink(folder);
    }
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_version_file(name)) {
            unlink(path);
        }
    }
    rmdir(folder);
}
