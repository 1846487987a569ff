/* Runs that are not in the log: the one at work, and the tables that failed ones left to resume. */
#include "lake/state.h"

#include "batch/internal.h"

#define RUNNING_FILE "running.run"

IngotError *lake_announce(Lake *lake, const IngotValue *about)
{
    HOLD(&lake->lock);
    if (!lake->writable) {
        return NULL;
    }
    g_autoptr(IngotValue) running = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_int(running, "commit", lake_head(lake) + 1);
    value_set_copy(running, "about", about);
    g_autoptr(Draft) draft = NULL;
    INGOT_TRY(draft_write(lake->store, running, false, &draft));
    return draft_rename(lake->store, draft, RUNNING_FILE);
}

void end_announcement(Lake *lake)
{
    g_autofree char *path = log_file(lake->store, RUNNING_FILE);
    ingot_error_free(
        store_remove(lake->store, path)); /* the commit that it names exists, so it may stay */
}

static IngotError *read_announcement(Lake *lake, bool alive, IngotValue **about)
{
    g_autofree char *path = log_file(lake->store, RUNNING_FILE);
    g_autoptr(IngotValue) running = NULL;
    *about = NULL;
    /* It is never synced, so a power cut may leave anything of it. */
    INGOT_TRY(unless_damaged(sealed_read(lake->store, path, &running)));
    if (!running) {
        return NULL;
    }
    if (!alive) {
        INGOT_TRY(lock_sees_writer(lake->store, lake->lock_file, &alive));
    }
    g_autofree char *commit = log_commit_file(lake->store, ingot_value_get_int(running, "commit"));
    bool ended = false;
    INGOT_TRY(store_exists(lake->store, commit, &ended));
    *about = ended ? NULL : ingot_value_copy(ingot_value_get(running, "about"));
    if (*about && !alive) {
        value_set_boolean(*about, "killed", true);
    }
    return NULL;
}

IngotError *lake_announced(Lake *lake, IngotValue **about)
{
    HOLD(&lake->lock);
    *about = NULL;
    return lake->view == lake->head ? read_announcement(lake, lake->writable, about) : NULL;
}

IngotError *commit_killed_run(Lake *lake)
{
    g_autoptr(IngotValue) about = NULL;
    INGOT_TRY(read_announcement(lake, false, &about));
    return about ? commit_publish(lake, commit_new(lake, about)) : NULL;
}

IngotError *saved_read(const Store *store, Saved *saved)
{
    g_autoptr(IngotValue) document = NULL;
    INGOT_TRY(sealed_read_optional(store, SAVED_FILE, &document));
    record_unpack(&SAVED, document, saved);
    return NULL;
}

/* With no lock, a run may have saved files that a vacuum had just listed as leftovers. They are
 * there when the next run looks, and may be gone when it commits. */
bool saved_is_ended_by(const Store *store, const Saved *saved, const Commit *commit)
{
    return store_remote(store) && commit->number > saved->head &&
           value_has_text(commit->about, "kind", "vacuum");
}

IngotError *saved_recall(Lake *lake, Saved *saved)
{
    INGOT_TRY(saved_read(lake->store, saved));
    if (saved->after != lake->head->last.tables) {
        saved_clear(saved);
    }
    for (int64_t number = lake->head->number;
         store_remote(lake->store) && saved->tables.count && number > saved->head; number--) {
        const Commit *commit = NULL;
        INGOT_TRY(store_failure(state_commit(lake, number, &commit)));
        if (saved_is_ended_by(lake->store, saved, commit)) {
            saved_clear(saved);
        }
    }
    return NULL;
}

/* What earlier runs saved and this one has not got to is still worth resuming. */
static void add_earlier(const Lake *lake, Keyed *tables)
{
    g_autoptr(GHashTable) owners = text_set_new();
    for (size_t i = 0; i < tables->count; i++) {
        g_hash_table_add(owners, owner_of(((const Entry *)tables->items[i])->key));
    }
    for (size_t i = 0; i < lake->saved.tables.count; i++) {
        const Entry *earlier = lake->saved.tables.items[i];
        g_autofree char *owner = owner_of(earlier->key);
        if (!g_hash_table_contains(owners, owner)) {
            Entry *entry = keyed_add(tables, &ENTRY, earlier->key);
            record_copy(&ENTRY, earlier, entry);
            entry->earlier = true;
        }
    }
}

/* Adds their files to the set, and syncs them. */
static IngotError *sync_entries(Lake *lake, const Keyed *tables, GHashTable *files)
{
    for (size_t i = 0; i < tables->count; i++) {
        INGOT_TRY(add_entry_files(lake->store, tables->items[i], files));
    }
    return store_sync(lake->store, files);
}

IngotError *lake_save(Lake *lake)
{
    HOLD(&lake->lock);
    INGOT_TRY(lake_check_reads(lake));
    if (!lake->writable || (!g_hash_table_size(lake->staged) && !lake->saved.tables.count)) {
        return NULL;
    }
    g_auto(Saved) saved = {.after = lake->head->last.tables,
                           .head = store_remote(lake->store) ? lake->head->number : 0,
                           .next_load = MAX(lake->next_load, lake->saved.next_load)};
    add_staged_entries(lake, &saved.tables);
    g_autoptr(GHashTable) files = text_set_new();
    INGOT_TRY(sync_entries(lake, &saved.tables, files));
    add_earlier(lake, &saved.tables);
    g_autoptr(IngotValue) document = record_pack(&SAVED, &saved);
    g_autoptr(Draft) draft = NULL;
    INGOT_TRY(draft_write(lake->store, document, true, &draft));
    store_keep(lake->store, files); /* first, as for a commit */
    return draft_rename(lake->store, draft, SAVED_FILE);
}

/* Reads the files that a saved table has and its committed version has not. */
static IngotError *check_saved_files(Lake *lake, const Entry *entry)
{
    const Entry *committed = NULL;
    g_autoptr(GHashTable) older = text_set_new();
    g_autoptr(IngotValue) files = NULL;
    INGOT_TRY(state_entry(lake, entry->key, lake_head(lake), &committed));
    if (committed->name) {
        INGOT_TRY(add_entry_files(lake->store, committed, older));
    }
    INGOT_TRY(entry_files(lake->store, entry, &files));
    for (size_t i = 0; i < ingot_value_count(files); i++) {
        const IngotValue *file = ingot_value_item(files, i);
        ingot_autofree void *data = NULL;
        size_t size = 0;
        if (!g_hash_table_contains(older, ingot_value_get_text(file, "file"))) {
            INGOT_TRY(store_load(lake->store, file, &data, &size));
        }
    }
    return NULL;
}

/* No backup need have them, so files that cannot be read are built again rather than published. */
static void forget_if_damaged(Lake *lake)
{
    for (size_t i = 0; i < lake->saved.tables.count; i++) {
        g_autoptr(IngotError) damage = check_saved_files(lake, lake->saved.tables.items[i]);
        if (damage) {
            saved_clear(&lake->saved);
        }
    }
}

const Notes *lake_saved_notes(Lake *lake, const char *name)
{
    HOLD(&lake->lock);
    if (!lake->saved_is_checked) {
        lake->saved_is_checked = true;
        forget_if_damaged(lake);
    }
    g_autofree char *key = table_key(name);
    const Entry *entry = entry_among(&lake->saved.tables, key);
    /* Without new notes the table was saved halfway through its build. */
    return entry->new_notes ? &entry->notes : NULL;
}

static IngotError *stage_entry(Lake *lake, const Entry *entry)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(table_from_entry(lake->store, lake->segments, entry, &table));
    table->new_version = entry->new_version;
    table->new_notes = entry->new_notes;
    state_stage(lake, table);
    return NULL;
}

IngotError *lake_resume(Lake *lake, const char *name)
{
    HOLD(&lake->lock);
    g_autofree char *owner = table_key(name);
    for (size_t i = 0; i < lake->saved.tables.count; i++) {
        const Entry *entry = lake->saved.tables.items[i];
        if (is_state_of(entry->key, owner)) {
            INGOT_TRY(stage_entry(lake, entry));
            lake->next_load = MAX(lake->next_load, lake->saved.next_load);
        }
    }
    return NULL;
}

IngotError *lake_show_saved(Lake *lake)
{
    HOLD(&lake->lock);
    g_auto(Saved) saved = {0};
    if (lake->view == lake->head) {
        INGOT_TRY(saved_recall(lake, &saved));
    }
    for (size_t i = 0; i < saved.tables.count; i++) {
        const Entry *entry = saved.tables.items[i];
        if (!entry->earlier) {
            INGOT_TRY(stage_entry(lake, entry));
        }
    }
    return g_hash_table_size(lake->staged)
               ? NULL
               : ingot_error_hint(ingot_error("nothing is staged in %s", lake_path(lake)),
                                  "only a run that failed leaves its tables staged");
}

IngotError *lake_share(Lake *lake, IngotValue **shared)
{
    HOLD(&lake->lock);
    g_auto(Saved) staged = {.head = lake->head->number};
    add_staged_entries(lake, &staged.tables);
    g_autoptr(GHashTable) files = text_set_new();
    INGOT_TRY(sync_entries(lake, &staged.tables, files));
    const char *root = lake_path(lake);
    g_autofree char *path =
        store_remote(lake->store) ? g_strdup(root) : g_canonicalize_filename(root, NULL);
    *shared = record_pack(&SAVED, &staged);
    ingot_value_set_text(*shared, "path", path);
    return NULL;
}

IngotError *lake_join(IngotValue *shared, Lake **lake)
{
    g_auto(Saved) staged = {0};
    g_autoptr(Lake) joined = NULL;
    record_unpack(&SAVED, shared, &staged);
    INGOT_TRY(lake_open(ingot_value_get_text(shared, "path"), LAKE_READ, &joined));
    if (lake_head(joined) != staged.head) {
        return ingot_error("%s is not the lake that the driver has", lake_path(joined));
    }
    joined->writable = true;
    for (size_t i = 0; i < staged.tables.count; i++) {
        INGOT_TRY(stage_entry(joined, staged.tables.items[i]));
    }
    *lake = g_steal_pointer(&joined);
    return NULL;
}
