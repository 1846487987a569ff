#include <glib/gstdio.h>
#include <ingot/autoptr.h>
#include <ingot/kit/downloads.h>
#include <pthread.h>
#include <string.h>

typedef struct {
    char *key;
    char *folder;
    size_t plans;
} Downloads;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GList *alive;

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

static void release(void *object)
{
    Downloads *downloads = object;
    pthread_mutex_lock(&lock);
    if (--downloads->plans == 0) {
        alive = g_list_remove(alive, downloads);
        remove_folder(downloads->folder);
        g_free(downloads->folder);
        g_free(downloads->key);
        g_free(downloads);
    }
    pthread_mutex_unlock(&lock);
}

static IngotError *find_or_make(const char *key, Downloads **found)
{
    for (GList *item = alive; item; item = item->next) {
        *found = item->data;
        if (strcmp((*found)->key, key) == 0) {
            (*found)->plans++;
            return NULL;
        }
    }
    g_autoptr(GError) failure = NULL;
    char *folder = g_dir_make_tmp("ingot-downloads-XXXXXX", &failure);
    if (!folder) {
        return ingot_error_hint(ingot_error("%s", failure->message),
                                "set TMPDIR to a folder for downloads");
    }
    *found = g_memdup2(&(Downloads){g_strdup(key), folder, 1}, sizeof **found);
    alive = g_list_prepend(alive, *found);
    return NULL;
}

IngotError *ingot_downloads_bind(IngotBind *bind, const char *key, const char **folder)
{
    Downloads *downloads = NULL;
    pthread_mutex_lock(&lock);
    IngotError *error = find_or_make(key, &downloads);
    pthread_mutex_unlock(&lock);
    INGOT_TRY(error);
    *folder = downloads->folder;
    ingot_bind_keep(bind, downloads, release);
    return NULL;
}
