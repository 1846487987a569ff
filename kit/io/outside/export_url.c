/* An export to a URL is drafted in a private local folder, and uploaded when it is published. */
#include "export_folder.h"

#include <fcntl.h>
#include <ingot/kit/export.h>
#include <ingot/kit/objects.h>
#include <string.h>
#include <unistd.h>

/* A store cannot swap folders. As for Spark, this is there only while the folder is whole. */
#define WHOLE "_SUCCESS"

static bool is_part(const char *name, const char *part)
{
    size_t folders = strrchr(name, '/') ? (size_t)(strrchr(name, '/') - name) + 1 : 0;
    return ingot_partitions_start(name, folders) == 0 && g_str_equal(name + folders, part);
}

IngotError *url_list_parts(const char *url, const char *part, GPtrArray **names)
{
    INGOT_TRY(ingot_url_list(url, INGOT_LIST_DEEP, names));
    for (guint i = (*names)->len; i-- > 0;) {
        const char *name = (*names)->pdata[i];
        if (g_str_equal(name, WHOLE)) {
            g_ptr_array_remove_index_fast(*names, i);
        } else if (!is_part(name, part)) {
            return folder_foreign(name);
        }
    }
    return NULL;
}

IngotError *url_upload_file(const char *path, const char *url)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return ingot_system_error();
    }
    IngotError *error = ingot_url_upload(url, descriptor);
    close(descriptor);
    return error;
}

/* Not by a store's listing, which leaves out a folder whose column starts with a dot. */
static IngotError *upload_tree(const char *path, const char *url)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return url_upload_file(path, url);
    }
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    if (!entries) {
        return ingot_system_error();
    }
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *from = g_build_filename(path, name, NULL);
        g_autofree char *to = g_build_filename(url, name, NULL);
        INGOT_TRY(upload_tree(from, to));
    }
    return NULL;
}

IngotError *url_upload_folder(const char *folder, const char *url, const char *part)
{
    g_autoptr(GPtrArray) old = NULL;
    g_autofree char *marker = g_build_filename(url, WHOLE, NULL);
    INGOT_TRY(url_list_parts(url, part, &old));
    INGOT_TRY(ingot_url_remove(marker));
    INGOT_TRY(upload_tree(folder, url));
    for (guint i = 0; i < old->len; i++) {
        g_autofree char *own = g_build_filename(folder, old->pdata[i], NULL);
        g_autofree char *stale = g_build_filename(url, old->pdata[i], NULL);
        if (!g_file_test(own, G_FILE_TEST_EXISTS)) {
            INGOT_TRY(ingot_url_remove(stale));
        }
    }
    return ingot_url_put(marker, "", 0, NULL);
}
