/* Tells a lake that has lost commits from one whose last run was cut off. */
#include "lake/reached.h"

#include "batch/internal.h"
#include "lake/state.h"

#define PREFIX "reached-"
#define VACUUM_INFIX "-vacuum-"

static char *mark_path(const char *root, Reached mark)
{
    GString *path = g_string_new(root);
    g_string_append_printf(path, "/" PREFIX "%" G_GINT64_FORMAT, mark.commit);
    if (mark.horizon) {
        g_string_append_printf(path, VACUUM_INFIX "%" G_GINT64_FORMAT, mark.horizon);
    }
    return g_string_free(path, false);
}

static bool parse_mark(const char *name, Reached *mark)
{
    if (!g_str_has_prefix(name, PREFIX) || !g_ascii_isdigit(name[strlen(PREFIX)])) {
        return false;
    }
    char *rest = NULL;
    *mark = (Reached){.commit = g_ascii_strtoll(name + strlen(PREFIX), &rest, 10)};
    if (g_str_has_prefix(rest, VACUUM_INFIX)) {
        mark->horizon = g_ascii_strtoll(rest + strlen(VACUUM_INFIX), &rest, 10);
    }
    return *rest == '\0';
}

/* A copy that is brought up to date again and again gathers several, and the highest counts. */
IngotError *reached_read(const Store *store, Reached *reached)
{
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(store_list(store, store_root(store), &names));
    *reached = (Reached){.commit = -1};
    for (size_t i = 0; i < names->len; i++) {
        Reached mark;
        if (parse_mark(names->pdata[i], &mark) &&
            (mark.commit > reached->commit ||
             (mark.commit == reached->commit && mark.horizon > reached->horizon))) {
            *reached = mark;
        }
    }
    reached->is_unfinished =
        g_ptr_array_find_with_equal_func(names, UNFINISHED_MARK, g_str_equal, NULL);
    return NULL;
}

IngotError *reached_set(const Store *store, Reached reached)
{
    Reached earlier;
    INGOT_TRY(reached_read(store, &earlier));
    const char *root = store_root(store);
    g_autofree char *from = mark_path(root, earlier);
    g_autofree char *to = mark_path(root, reached);
    if (store_remote(store)) {
        if (earlier.commit >= reached.commit) { /* a writer that stalled has been overtaken */
            return NULL;
        }
        INGOT_TRY(store_put(store, to, "", 0, NULL));
        return earlier.commit < 0 ? NULL : store_remove(store, from);
    }
    if (strcmp(from, to) != 0) {
        INGOT_TRY(earlier.commit < 0 ? file_create(to, "", 0) : file_rename(from, to));
    }
    /* Files are made after the first mark, and removed after a vacuum's. */
    return reached.commit == 0 || reached.horizon ? file_sync(root) : NULL;
}

IngotError *unfinished_clone(const Store *store)
{
    return ingot_error_hint(ingot_error("%s is a clone that is not finished", store_root(store)),
                            "run the same `ingot clone` again");
}

/* Looks `depth` folders down. */
static IngotError *find_data_file(const Store *store, const char *folder, int depth, bool *found)
{
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(store_list(store, folder, &names));
    for (size_t i = 0; i < names->len && !*found; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (depth == 0) {
            *found = is_our_file(names->pdata[i]);
        } else if (is_name_part(names->pdata[i])) {
            INGOT_TRY(find_data_file(store, path, depth - 1, found));
        }
    }
    return NULL;
}

/* `*missing` is the file of the log that the mark promises, or NULL if that is there. */
static IngotError *find_missing(const Store *store, Reached *reached, char **missing)
{
    g_clear_pointer(missing, g_free);
    INGOT_TRY(reached_read(store, reached));
    if (reached->is_unfinished) {
        return unfinished_clone(store);
    }
    if (reached->commit == 0) {
        return NULL;
    }
    g_autofree char *last =
        reached->commit > 0 ? log_commit_file(store, reached->commit) : log_file(store, LOG_LATEST);
    bool exists = false;
    INGOT_TRY(store_exists(store, last, &exists));
    *missing = exists ? NULL : g_steal_pointer(&last);
    return NULL;
}

static IngotError *lost_all(const Store *store)
{
    g_autofree char *log = store_path(store, LOG_FOLDER);
    g_autofree char *latest = log_file(store, LOG_LATEST);
    bool has_folder = false;
    INGOT_TRY(store_has_folder(store, LOG_FOLDER, &has_folder));
    return ingot_error_hint(ingot_error("%s is missing, but the lake holds the files of tables",
                                        has_folder ? latest : log),
                            "put the log back from a copy; to start anew, move %s away",
                            store_root(store));
}

IngotError *reached_check(const Store *store)
{
    Reached reached;
    g_autofree char *missing = NULL;
    INGOT_TRY(find_missing(store, &reached, &missing));
    if (!missing) {
        return NULL;
    }
    /* A writer makes the mark, then data files, then a commit, and then moves the mark. So that no
     * writer at work can look like a loss, the mark is read again after the data files. */
    bool has_data = false;
    INGOT_TRY(find_data_file(store, store_root(store), 2, &has_data));
    INGOT_TRY(find_missing(store, &reached, &missing));
    if (!has_data || !missing) {
        return NULL;
    }
    int64_t head = 0;
    INGOT_TRY(log_list_head(store, &head));
    if (head == 0) {
        return lost_all(store);
    }
    if (reached.commit < 0) {
        return NULL;
    }
    g_autofree char *mark = mark_path(store_root(store), reached);
    return ingot_error_hint(
        ingot_error("%s is missing: the log has lost its newest commits", missing),
        "put the log back from a copy; to give up what came after commit %" G_GINT64_FORMAT
        ", remove %s",
        head, mark);
}

IngotError *lake_exists(const char *path, const char *inside, bool *exists)
{
    g_autoptr(Store) store = NULL;
    INGOT_TRY(store_open(path, &store));
    INGOT_TRY(store_has_folder(store, inside, exists));
    return *exists ? NULL : reached_check(store);
}
