/* An export to a URL is drafted in a private local folder, and uploaded when it is published. */
#include "export_folder.h"

#include <fcntl.h>
#include <ingot/kit/export.h>
#include <ingot/kit/objects.h>
#include <string.h>
#include <unistd.h>

/* A store cannot swap folders. So as in Spark's, the first is there only while the folder is whole,
 * and a run keeps a sign in the second while it is not. Readers go by both: see files/jobs.c. */
#define WHOLE "_SUCCESS"
#define AT_WORK "_temporary/ingot-"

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
        } else if (!is_part(name, part) && !g_str_has_prefix(name, AT_WORK)) {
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

static IngotError *remove_in(const char *url, const char *name)
{
    g_autofree char *path = g_build_filename(url, name, NULL);
    return ingot_url_remove(path);
}

static IngotError *mark(const char *url, const char *name)
{
    g_autofree char *path = g_build_filename(url, name, NULL);
    return ingot_url_put(path, "", 0, NULL);
}

/* Other signs are those of runs that were killed, or that will find theirs gone. */
static IngotError *begin_folder(const char *url, const char *part, const char *sign)
{
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(url_list_parts(url, part, &names));
    INGOT_TRY(mark(url, sign));
    INGOT_TRY(remove_in(url, WHOLE));
    for (guint i = 0; i < names->len; i++) {
        if (g_str_has_prefix(names->pdata[i], AT_WORK)) {
            INGOT_TRY(remove_in(url, names->pdata[i]));
        }
    }
    return NULL;
}

static bool is_alone(const GPtrArray *names, const char *sign)
{
    size_t signs = 0;
    for (guint i = 0; i < names->len; i++) {
        signs += g_str_has_prefix(names->pdata[i], AT_WORK);
    }
    return signs == 1 &&
           g_ptr_array_find_with_equal_func((GPtrArray *)names, sign, g_str_equal, NULL);
}

IngotError *url_upload_folder(const char *folder, const char *url, const char *part)
{
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *sign = g_strconcat(AT_WORK, id, NULL);
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(begin_folder(url, part, sign));
    INGOT_TRY(upload_tree(folder, url));
    INGOT_TRY(url_list_parts(url, part, &names));
    if (!is_alone(names, sign)) {
        INGOT_TRY(mark(url, sign));
        INGOT_TRY(remove_in(url, WHOLE));
        return ingot_error_hint(ingot_error("another run has written to it meanwhile"),
                                "run again, as it may hold files of both");
    }
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *own = g_build_filename(folder, names->pdata[i], NULL);
        if (is_part(names->pdata[i], part) && !g_file_test(own, G_FILE_TEST_EXISTS)) {
            INGOT_TRY(remove_in(url, names->pdata[i]));
        }
    }
    INGOT_TRY(mark(url, WHOLE));
    return remove_in(url, sign);
}
