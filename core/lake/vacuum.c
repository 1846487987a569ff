/* Decides which versions go, records that in the log, and only then removes files. */
#include "lake/state.h"

#include "batch/internal.h"

#include <sys/stat.h>

#define NAME_DIGITS 32

/* What the walk back through the log knows of a table. */
typedef struct {
    int64_t later_commit; /* of the entry met last, or 0 */
    int64_t later_version;
    int64_t needed_from; /* the oldest version that a table downstream has consumed */
    bool had_files;      /* these two are about `later_version` */
    bool keeps_files;
} Trail;

typedef struct {
    Lake *lake;
    int64_t horizon; /* the oldest commit that stays whole */
    const IngotValue *tags;
    const IngotValue *earlier; /* what the last vacuum recorded */
    IngotValue *record;
    bool releases;
    GHashTable *trails;
    GHashTable *live;
    GPtrArray *doomed;
    IngotValue *tables; /* the report's rows, by folder */
} Vacuum;

static void add_to_report(Vacuum *vacuum, const char *folder, const char *key, int64_t amount)
{
    IngotValue *row = value_child(vacuum->tables, folder, INGOT_VALUE_MAP);
    if (!ingot_value_count(row)) {
        g_autofree char *name = g_strdelimit(g_strdup(folder), "/", '.');
        const char *given = ingot_value_get_text(record_listing(vacuum->lake->head, name), "name");
        ingot_value_set_text(row, "table", given ? given : name);
        ingot_value_set_int(row, "versions", 0);
        ingot_value_set_int(row, "files", 0);
        ingot_value_set_int(row, "bytes", 0);
    }
    ingot_value_set_int(row, key, ingot_value_get_int(row, key) + amount);
}

static Trail *trail_of(Vacuum *vacuum, const char *name)
{
    g_autofree char *key = table_key(name);
    Trail *trail = g_hash_table_lookup(vacuum->trails, key);
    if (!trail) {
        trail = g_new0(Trail, 1);
        trail->needed_from = INT64_MAX;
        g_hash_table_insert(vacuum->trails, g_steal_pointer(&key), trail);
    }
    return trail;
}

static void note_consumed(Vacuum *vacuum, const IngotValue *entry)
{
    const IngotValue *inputs = ingot_value_get(ingot_value_get(entry, "notes"), "inputs");
    for (size_t i = 0; i < ingot_value_count(inputs); i++) {
        const IngotValue *version = ingot_value_get(ingot_value_item(inputs, i), "version");
        if (version) {
            Trail *trail = trail_of(vacuum, ingot_value_key(inputs, i));
            trail->needed_from = MIN(trail->needed_from, ingot_value_int(version));
        }
    }
}

static IngotError *note_present(Vacuum *vacuum)
{
    Lake *lake = vacuum->lake;
    const IngotValue *catalog = ingot_value_get(lake->head, "catalog");
    for (size_t i = 0; i < ingot_value_count(catalog); i++) {
        const IngotValue *entry = NULL;
        INGOT_TRY(state_entry(lake, ingot_value_key(catalog, i), lake_head(lake), &entry));
        note_consumed(vacuum, entry);
    }
    const IngotValue *saved = ingot_value_get(lake->saved, "tables");
    for (size_t i = 0; i < ingot_value_count(saved); i++) {
        note_consumed(vacuum, ingot_value_item(saved, i));
        /* If its files cannot be listed it will not be resumed either. */
        ingot_error_free(add_entry_files(lake->store, ingot_value_item(saved, i), vacuum->live));
    }
    return NULL;
}

static bool is_needed(const Vacuum *vacuum, const Trail *trail, int64_t commit, int64_t version)
{
    for (size_t i = 0; i < ingot_value_count(vacuum->tags); i++) {
        int64_t tagged = ingot_value_int(ingot_value_item(vacuum->tags, i));
        if (commit <= tagged && tagged < trail->later_commit) {
            return true;
        }
    }
    return !trail->later_commit || trail->later_commit > vacuum->horizon ||
           (version >= trail->needed_from && version != trail->later_version);
}

static IngotError *judge_entry(Vacuum *vacuum, const char *key, const IngotValue *entry,
                               int64_t commit)
{
    Trail *trail = trail_of(vacuum, key);
    int64_t version = ingot_value_get_int(entry, "version");
    bool present = !is_vacuumed(vacuum->earlier, key, commit);
    bool kept = present && is_needed(vacuum, trail, commit, version);
    bool same = version == trail->later_version;
    trail->had_files = present || (same && trail->had_files);
    trail->keeps_files = kept || (same && trail->keeps_files);
    trail->later_commit = commit;
    trail->later_version = version;
    vacuum->releases |= present && !kept;
    if (ingot_value_boolean(ingot_value_get(entry, "new_version")) && trail->had_files &&
        !trail->keeps_files && !is_state(key)) {
        g_autofree char *folder = table_folder(key);
        add_to_report(vacuum, folder, "versions", 1);
    }
    if (kept && commit <= ingot_value_get_int(vacuum->record, "through")) {
        IngotValue *all = value_child(vacuum->record, "kept", INGOT_VALUE_MAP);
        ingot_value_append(value_child(all, key, INGOT_VALUE_LIST), ingot_value_new_int(commit));
    }
    return kept ? add_entry_files(vacuum->lake->store, entry, vacuum->live) : NULL;
}

static IngotError *judge_log(Vacuum *vacuum)
{
    /* After a gap in the log, files that look like leftovers may be the newest data. */
    int64_t head = 0;
    INGOT_TRY(log_list_head(vacuum->lake->store, &head));
    for (int64_t commit = head; commit > 0; commit--) {
        g_autoptr(IngotValue) record = NULL;
        INGOT_TRY(log_read(vacuum->lake->store, commit, &record));
        const IngotValue *entries = ingot_value_get(record, "tables");
        for (size_t i = 0; i < ingot_value_count(entries); i++) {
            INGOT_TRY(judge_entry(vacuum, ingot_value_key(entries, i), ingot_value_item(entries, i),
                                  commit));
        }
    }
    return NULL;
}

bool is_our_file(const char *name)
{
    static const char *const suffixes[] = {".h5", ".layout", ".tmp", NULL};
    return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
           g_strv_contains(suffixes, name + NAME_DIGITS);
}

/* Looks `depth` folders down from `folder`. Files are compared by their path within the lake. */
static IngotError *find_doomed(Vacuum *vacuum, const char *folder, int depth)
{
    g_autofree char *path = store_path(vacuum->lake->store, folder);
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(folder_list(path, &names));
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *file = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *found = store_path(vacuum->lake->store, file);
        struct stat status;
        if (is_our_file(names->pdata[i]) && !g_hash_table_contains(vacuum->live, file) &&
            (depth == 0 || strcmp(folder, LOG_FOLDER) == 0) && stat(found, &status) == 0) {
            add_to_report(vacuum, folder, "files", 1);
            add_to_report(vacuum, folder, "bytes", status.st_size);
            g_ptr_array_add(vacuum->doomed, g_steal_pointer(&found));
        } else if (depth > 0 && is_name_part(names->pdata[i]) &&
                   g_file_test(found, G_FILE_TEST_IS_DIR)) {
            INGOT_TRY(find_doomed(vacuum, file, depth - 1));
        }
    }
    return NULL;
}

static IngotError *plan(Vacuum *vacuum, int64_t micros)
{
    const IngotValue *last = NULL;
    INGOT_TRY(state_marked(vacuum->lake, "vacuum", &last));
    INGOT_TRY(lake_tags(vacuum->lake, &vacuum->tags));
    INGOT_TRY(commit_at_time(vacuum->lake, micros, &vacuum->horizon));
    vacuum->earlier = ingot_value_get(last, "vacuum");
    int64_t through = ingot_value_get_int(vacuum->earlier, "through");
    ingot_value_set_int(vacuum->record, "through", MAX(through, vacuum->horizon));
    INGOT_TRY(note_present(vacuum));
    INGOT_TRY(judge_log(vacuum));
    return find_doomed(vacuum, "", 2);
}

static IngotError *carry_out(Vacuum *vacuum, IngotValue *report)
{
    Lake *lake = vacuum->lake;
    g_autoptr(IngotValue) about = lake_about_new("vacuum");
    ingot_value_set(about, "removed", ingot_value_copy(ingot_value_get(report, "tables")));
    INGOT_TRY(commit_record(lake, about, "vacuum", g_steal_pointer(&vacuum->record)));
    if (vacuum->doomed->len && !lock_outwait_readers(lake->lock_file, lake_head(lake))) {
        ingot_value_set(report, "postponed", ingot_value_new_boolean(true));
        return NULL;
    }
    for (size_t i = 0; i < vacuum->doomed->len; i++) {
        INGOT_TRY(file_remove(vacuum->doomed->pdata[i]));
    }
    return NULL;
}

static void vacuum_clear(Vacuum *vacuum)
{
    ingot_value_free(vacuum->record);
    ingot_value_free(vacuum->tables);
    g_hash_table_unref(vacuum->trails);
    g_hash_table_unref(vacuum->live);
    g_ptr_array_unref(vacuum->doomed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vacuum, vacuum_clear)

IngotError *lake_vacuum(Lake *lake, int64_t micros, bool dry_run, IngotValue **report)
{
    HOLD(&lake->lock);
    INGOT_TRY(state_check_writable(lake, NULL));
    if (!lake->head) {
        return ingot_error("%s holds no commit", lake_path(lake));
    }
    g_auto(Vacuum) vacuum = {
        .lake = lake,
        .record = ingot_value_new(INGOT_VALUE_MAP),
        .trails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .live = text_set_new(),
        .doomed = g_ptr_array_new_with_free_func(g_free),
        .tables = ingot_value_new(INGOT_VALUE_MAP),
    };
    INGOT_TRY(plan(&vacuum, micros));
    *report = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *rows = value_child(*report, "tables", INGOT_VALUE_LIST);
    g_autoptr(GList) folders = NULL;
    for (size_t i = 0; i < ingot_value_count(vacuum.tables); i++) {
        folders = g_list_prepend(folders, (char *)ingot_value_key(vacuum.tables, i));
    }
    folders = g_list_sort(folders, (GCompareFunc)strcmp);
    for (const GList *folder = folders; folder; folder = folder->next) {
        ingot_value_append(rows, ingot_value_copy(ingot_value_get(vacuum.tables, folder->data)));
    }
    return dry_run || !(vacuum.releases || vacuum.doomed->len) ? NULL : carry_out(&vacuum, *report);
}
