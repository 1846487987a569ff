/* Publishes what is staged: its files are synced, and then one record makes them all visible. */
#include "lake/state.h"

#include "batch/internal.h"

IngotValue *lake_about_new(const char *kind)
{
    IngotValue *about = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(about, "kind", kind);
    ingot_value_set_text(about, "status", "SUCCESS");
    ingot_value_set_text(about, "user", g_get_user_name());
    return about;
}

void add_staged_entries(Lake *lake, Keyed *tables)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(lake->staged), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        Entry *entry = keyed_add(tables, &ENTRY, key->data);
        table_to_entry(g_hash_table_lookup(lake->staged, key->data), entry);
        entry->previous = commit_listing(lake->head, key->data)->commit;
    }
}

IngotError *add_entry_files(const Store *store, const Entry *entry, GHashTable *files)
{
    g_autoptr(IngotValue) references = NULL;
    INGOT_TRY(entry_files(store, entry, &references));
    for (size_t i = 0; i < ingot_value_count(references); i++) {
        const char *file = ingot_value_get_text(ingot_value_item(references, i), "file");
        g_hash_table_add(files, g_strdup(file));
    }
    return NULL;
}

Commit *commit_new(const Lake *lake, const IngotValue *about)
{
    const Commit *head = lake->head;
    Commit *commit = g_new0(Commit, 1);
    commit->number = head->number + 1;
    commit->time = g_get_real_time();
    commit->previous = g_strdup(head->hash);
    commit->about = about ? ingot_value_copy(about) : ingot_value_new(INGOT_VALUE_MAP);
    commit->next_load = head->next_load;
    record_copy(&LATEST, &head->last, &commit->last);
    record_copy(&VACUUMED, &lake->unrecorded, &commit->vacuum);
    for (size_t i = 0; i < head->catalog.count; i++) {
        const Listing *listed = head->catalog.items[i];
        Listing *listing = keyed_add(&commit->catalog, &LISTING, listed->key);
        *listing = (Listing){listing->key, g_strdup(listed->name), listed->version, listed->commit,
                             listed->dropped};
    }
    return commit;
}

/* Every commit says where the latest of each kind is, so nobody searches the log. */
static void point_to(Commit *commit, const Commit *head)
{
    Latest *last = &commit->last;
    last->tables = commit->tables.count ? commit->number : last->tables;
    last->tags = commit->tags ? commit->number : last->tags;
    last->vacuum = commit->vacuum.through ? commit->number : last->vacuum;
    last->clock_back = commit->time < head->time ? commit->number : last->clock_back;
    const char *pipeline = ingot_value_get_text(commit->about, "pipeline");
    if (pipeline && value_has_text(commit->about, "kind", "run") &&
        value_has_text(commit->about, "status", "SUCCESS")) {
        ingot_value_set_int(tree_of(&last->runs, INGOT_VALUE_MAP), pipeline, commit->number);
    }
    for (size_t i = 0; i < commit->tables.count; i++) {
        const Entry *entry = commit->tables.items[i];
        Listing *listing = keyed_add(&commit->catalog, &LISTING, entry->key);
        set_text(&listing->name, entry->name);
        listing->version = entry->numbers.version;
        listing->commit = commit->number;
        listing->dropped = entry->dropped;
    }
}

static void forget_saved(Lake *lake)
{
    g_autofree char *path = log_file(lake->store, SAVED_FILE);
    ingot_error_free(
        store_remove(lake->store, path)); /* it no longer matches the log, so it may stay */
    saved_clear(&lake->saved);
}

IngotError *commit_publish(Lake *lake, Commit *commit)
{
    HOLD(&lake->lock);
    g_autoptr(Commit) own = commit;
    INGOT_TRY(state_check_writable(lake, NULL));
    point_to(commit, lake->head);
    g_autoptr(GHashTable) files = text_set_new();
    for (size_t i = 0; i < commit->tables.count; i++) {
        INGOT_TRY(add_entry_files(lake->store, commit->tables.items[i], files));
        commit->next_load = lake->next_load;
    }
    INGOT_TRY(store_sync(lake->store, files));
    g_autoptr(IngotValue) document = record_pack(&COMMIT, commit);
    g_autoptr(Draft) draft = NULL;
    INGOT_TRY(draft_write(lake->store, document, true, &draft));
    /* Readers may see the commit even if its link fails, so only a vacuum may remove these now. */
    store_keep(lake->store, files);
    bool stands = false;
    IngotError *error = log_append(lake->store, draft, commit->number, &stands);
    if (!stands) {
        return error;
    }
    record_unpack(&COMMIT, document, commit); /* as it was written: masked, and with its hash */
    record_clear(&VACUUMED, &lake->unrecorded);
    lake->head = g_steal_pointer(&own);
    g_hash_table_insert(lake->records, GSIZE_TO_POINTER(commit->number), commit);
    state_set_view(lake, commit);
    g_hash_table_remove_all(lake->staged);
    end_announcement(lake);
    if (commit->tables.count) {
        forget_saved(lake);
    }
    return error;
}

IngotError *lake_commit(Lake *lake, const IngotValue *about)
{
    HOLD(&lake->lock);
    INGOT_TRY(lake_check_reads(lake));
    Commit *commit = commit_new(lake, about);
    add_staged_entries(lake, &commit->tables);
    return commit_publish(lake, commit);
}

IngotError *lake_commit_failure(Lake *lake, const IngotValue *about)
{
    HOLD(&lake->lock);
    g_autoptr(IngotError) unsaved = lake_save(lake);
    INGOT_TRY(commit_publish(lake, commit_new(lake, about)));
    return g_steal_pointer(&unsaved);
}
