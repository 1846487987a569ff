/* Makes known which versions go, and only then removes the files that no version needs.
 *
 * In an object store a run may be at work meanwhile. The files are listed before the vacuum's
 * commit, so a run that wrote one of them was to make that same commit, and now cannot. */
#include "tidy.h"

#include "batch/internal.h"
#include "lake/state.h"

#define GRACE_VARIABLE "INGOT_STORE_GRACE"
#define GRACE_SECONDS 3600

typedef struct {
    Lake *lake;
    int64_t horizon;
    int64_t grace; /* in seconds, if it has held the horizon back */
    Release release;
    GPtrArray *doomed;
    IngotValue *tables; /* the report's rows, by folder */
} Vacuum;

static void add_to_report(Vacuum *vacuum, const char *folder, const char *key, int64_t amount)
{
    IngotValue *row = value_child(vacuum->tables, folder, INGOT_VALUE_MAP);
    if (!ingot_value_count(row)) {
        g_autofree char *name = g_strdelimit(g_strdup(folder), "/", '.');
        const char *given = commit_listing(vacuum->lake->head, name)->name;
        ingot_value_set_text(row, "table", given ? given : name);
        ingot_value_set_int(row, "versions", 0);
        ingot_value_set_int(row, "files", 0);
        ingot_value_set_int(row, "bytes", 0);
    }
    ingot_value_set_int(row, key, ingot_value_get_int(row, key) + amount);
}

/* A folder within the lake, whose files lie `depth` folders down. */
typedef struct {
    Vacuum *vacuum;
    const char *folder;
    int depth;
} Search;

static IngotError *find_doomed(Search search);

static IngotError *judge_name(const char *name, const IngotObject *object, void *context)
{
    const Search *search = context;
    Vacuum *vacuum = search->vacuum;
    g_autofree char *file = g_build_filename(search->folder, name, NULL);
    if (search->depth > 0 && strcmp(search->folder, LOG_FOLDER) != 0) {
        return is_name_part(name) ? find_doomed((Search){vacuum, file, search->depth - 1}) : NULL;
    }
    if (!is_our_file(name) || g_hash_table_contains(vacuum->release.live, name)) {
        return NULL;
    }
    char *doomed = store_path(vacuum->lake->store, file);
    g_ptr_array_add(vacuum->doomed, doomed);
    IngotObject found;
    if (!object) {
        INGOT_TRY(store_stat(vacuum->lake->store, doomed, &found));
        object = &found;
    }
    add_to_report(vacuum, search->folder, "files", 1);
    add_to_report(vacuum, search->folder, "bytes", (int64_t)object->size);
    return NULL;
}

static IngotError *find_doomed(Search search)
{
    const Store *store = search.vacuum->lake->store;
    g_autofree char *path = store_path(store, search.folder);
    return store_visit(store, path, INGOT_LIST_NAMES, judge_name, &search);
}

/* After a gap in the log, files that look like leftovers may be the newest data. */
static IngotError *check_no_gap(Lake *lake)
{
    int64_t listed = 0;
    const Commit *record = NULL;
    INGOT_TRY(log_list_head(lake->store, &listed));
    return listed > lake_head(lake) ? state_commit(lake, lake_head(lake) + 1, &record) : NULL;
}

/* In an object store a query leaves no mark, as it may have no leave to write. So every state stays
 * that a recent one may have opened. */
static IngotError *spare_queries(Vacuum *vacuum)
{
    const char *given = g_getenv(GRACE_VARIABLE);
    int64_t seconds = GRACE_SECONDS;
    if (given && *given && !g_ascii_string_to_signed(given, 10, 0, INT32_MAX, &seconds, NULL)) {
        return ingot_error_usage(ingot_error(GRACE_VARIABLE " must be a whole number of seconds"));
    }
    int64_t until = seconds ? g_get_real_time() - seconds * G_USEC_PER_SEC : INT64_MAX;
    int64_t oldest = 0;
    INGOT_TRY(commit_at_time(vacuum->lake, until, DATING_SURE, &oldest));
    if (oldest < vacuum->horizon) {
        vacuum->horizon = oldest;
        vacuum->grace = seconds;
    }
    return NULL;
}

static IngotError *plan(Vacuum *vacuum, int64_t micros)
{
    Lake *lake = vacuum->lake;
    INGOT_TRY(check_no_gap(lake));
    INGOT_TRY(commit_at_time(lake, micros, DATING_SURE, &vacuum->horizon));
    if (store_remote(lake->store)) {
        INGOT_TRY(spare_queries(vacuum));
    }
    vacuum->horizon = MAX(vacuum->horizon, lake->unrecorded_horizon);
    INGOT_TRY(release_plan(lake, vacuum->horizon, &vacuum->release));
    const IngotValue *versions = vacuum->release.versions;
    for (size_t i = 0; i < ingot_value_count(versions); i++) {
        g_autofree char *folder = table_folder(ingot_value_key(versions, i));
        add_to_report(vacuum, folder, "versions", ingot_value_int(ingot_value_item(versions, i)));
    }
    return find_doomed((Search){vacuum, "", 2});
}

static IngotError *record(const Vacuum *vacuum, const IngotValue *report)
{
    g_autoptr(IngotValue) about = lake_about_new("vacuum");
    value_set_copy(about, "removed", ingot_value_get(report, "tables"));
    INGOT_TRY(commit_killed_run(vacuum->lake));
    Commit *commit = commit_new(vacuum->lake, about);
    record_copy(&VACUUMED, &vacuum->release.vacuumed, &commit->vacuum);
    return commit_publish(vacuum->lake, commit);
}

/* Readers of the commits before `informed` may not know that the files go. */
static IngotError *remove_doomed(const Vacuum *vacuum, int64_t informed, IngotValue *report)
{
    if (vacuum->doomed->len && !lock_outwait_readers(vacuum->lake->lock_file, informed)) {
        value_set_boolean(report, "postponed", true);
        return NULL;
    }
    return store_remove_all(vacuum->lake->store, vacuum->doomed);
}

/* The mark's name gives the horizon, from which whoever opens the lake works out the record. */
static IngotError *remove_before_record(const Vacuum *vacuum, IngotValue *report)
{
    Lake *lake = vacuum->lake;
    if (vacuum->release.releases) {
        INGOT_TRY(reached_set(lake->store,
                              (Reached){.commit = lake_head(lake), .horizon = vacuum->horizon}));
        record_copy(&VACUUMED, &vacuum->release.vacuumed, &lake->unrecorded);
    }
    INGOT_TRY(remove_doomed(vacuum, lake_head(lake) + 1, report));
    IngotError *error = record(vacuum, report);
    if (ingot_value_get(report, "postponed")) {
        return ingot_error_prefix(error, "a query is still reading, so the files stay, and ");
    }
    return ingot_error_prefix(error, "%u files are removed, but ", vacuum->doomed->len);
}

static IngotError *carry_out(const Vacuum *vacuum, IngotValue *report)
{
    g_autoptr(IngotError) error = record(vacuum, report);
    if (ingot_error_is_full_disk(error) && !store_remote(vacuum->lake->store)) {
        return remove_before_record(vacuum, report);
    }
    INGOT_TRY(g_steal_pointer(&error));
    return remove_doomed(vacuum, lake_head(vacuum->lake), report);
}

static void vacuum_clear(Vacuum *vacuum)
{
    release_clear(&vacuum->release);
    ingot_value_free(vacuum->tables);
    g_ptr_array_unref(vacuum->doomed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vacuum, vacuum_clear)

IngotError *lake_vacuum(Lake *lake, int64_t micros, bool dry_run, IngotValue **report)
{
    HOLD(&lake->lock);
    INGOT_TRY(state_check_writable(lake, NULL));
    if (lake->head->number == 0) {
        return ingot_error("%s holds no commit", lake_path(lake));
    }
    g_auto(Vacuum) vacuum = {
        .lake = lake,
        .doomed = g_ptr_array_new_with_free_func(g_free),
        .tables = ingot_value_new(INGOT_VALUE_MAP),
    };
    INGOT_TRY(plan(&vacuum, micros));
    *report = ingot_value_new(INGOT_VALUE_MAP);
    if (vacuum.grace) {
        ingot_value_set_int(*report, "grace", vacuum.grace);
    }
    IngotValue *rows = value_child(*report, "tables", INGOT_VALUE_LIST);
    g_autoptr(GList) folders = NULL;
    for (size_t i = 0; i < ingot_value_count(vacuum.tables); i++) {
        folders = g_list_prepend(folders, (char *)ingot_value_key(vacuum.tables, i));
    }
    folders = g_list_sort(folders, (GCompareFunc)strcmp);
    for (const GList *folder = folders; folder; folder = folder->next) {
        ingot_value_append(rows, ingot_value_copy(ingot_value_get(vacuum.tables, folder->data)));
    }
    bool has_work = vacuum.release.releases || vacuum.doomed->len || lake->unrecorded.through;
    return has_work && !dry_run ? carry_out(&vacuum, *report) : NULL;
}
