/* Tells a lake that has lost commits from one whose last run was cut off. */
#include "lake/reached.h"

#include "batch/internal.h"
#include "lake/state.h"

#define PREFIX "reached-"

static char *mark_path(const char *root, int64_t commit)
{
    return g_strdup_printf("%s/" PREFIX "%" G_GINT64_FORMAT, root, commit);
}

/* A copy that is brought up to date again and again gathers several, and the highest counts. */
IngotError *reached_read(const char *root, int64_t *commit)
{
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(folder_list(root, &names));
    *commit = -1;
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        gint64 number = 0;
        if (g_str_has_prefix(name, PREFIX) &&
            g_ascii_string_to_signed(name + strlen(PREFIX), 10, 0, INT64_MAX, &number, NULL)) {
            *commit = MAX(*commit, number);
        }
    }
    return NULL;
}

IngotError *reached_set(const char *root, int64_t commit)
{
    int64_t earlier = 0;
    INGOT_TRY(reached_read(root, &earlier));
    g_autofree char *from = mark_path(root, earlier);
    g_autofree char *to = mark_path(root, commit);
    if (earlier != commit) {
        INGOT_TRY(earlier < 0 ? file_create(to, "", 0) : file_rename(from, to));
    }
    return commit == 0 ? file_sync(root) : NULL;
}

static bool holds_data_file(const char *folder, int depth)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (depth ? is_name_part(name) && holds_data_file(path, depth - 1) : is_our_file(name)) {
            return true;
        }
    }
    return false;
}

static IngotError *lost_all(const Store *store)
{
    g_autofree char *log = store_path(store, LOG_FOLDER);
    g_autofree char *latest = log_file(store, LOG_LATEST);
    return ingot_error_hint(ingot_error("%s is missing, but the lake holds the files of tables",
                                        g_file_test(log, G_FILE_TEST_EXISTS) ? latest : log),
                            "put the log back from a copy; to start anew, move %s away",
                            store_root(store));
}

/* A writer makes the mark, then data files, then a commit, and then moves the mark. They are read
 * in an order that no writer at work can make look like a loss. */
static IngotError *check_log(const Store *store)
{
    const char *root = store_root(store);
    int64_t reached = 0;
    INGOT_TRY(holds_data_file(root, 2) ? reached_read(root, &reached) : NULL);
    g_autofree char *last =
        reached > 0 ? log_commit_file(store, reached) : log_file(store, LOG_LATEST);
    bool whole = reached == 0;
    INGOT_TRY(whole ? NULL : file_exists(last, &whole));
    int64_t head = 0;
    INGOT_TRY(whole ? NULL : log_list_head(store, &head));
    if (whole || (head > 0 && reached < 0)) {
        return NULL;
    }
    if (head == 0) {
        return lost_all(store);
    }
    g_autofree char *mark = mark_path(root, reached);
    return ingot_error_hint(
        ingot_error("%s is missing: the log has lost its newest commits", last),
        "put the log back from a copy; to give up what came after commit %" G_GINT64_FORMAT
        ", remove %s",
        head, mark);
}

IngotError *lake_check_log(const char *path)
{
    Store *store = store_new(path);
    IngotError *error = check_log(store);
    store_free(store);
    return error;
}
