/* Opens a lake, finds its latest tables, and stages changes to them. */
#include "lake/state.h"

#include "batch/internal.h"

#include <unistd.h>

static IngotError *note_unread(Lake *lake, IngotError *error)
{
    HOLD(&lake->lock);
    if (error && !lake->unread) {
        lake->unread = g_strdup(ingot_error_text(error));
    }
    return error;
}

IngotError *lake_check_reads(Lake *lake)
{
    HOLD(&lake->lock);
    return lake->unread ? ingot_error("%s", lake->unread) : NULL;
}

IngotError *lake_read_commit(Lake *lake, int64_t number, Commit **commit)
{
    return note_unread(lake, log_read(lake->store, number, commit));
}

IngotError *state_commit(Lake *lake, int64_t number, const Commit **commit)
{
    static const Commit NONE;
    HOLD(&lake->lock);
    Commit *found = g_hash_table_lookup(lake->records, GSIZE_TO_POINTER(number));
    if (!found && number) {
        INGOT_TRY(lake_read_commit(lake, number, &found));
        g_hash_table_insert(lake->records, GSIZE_TO_POINTER(number), found);
    }
    *commit = found ? found : &NONE;
    return NULL;
}

IngotError *state_vacuumed(Lake *lake, const Vacuumed **vacuumed)
{
    HOLD(&lake->lock);
    const Commit *last = NULL;
    INGOT_TRY(state_commit(lake, lake->head->last.vacuum, &last));
    *vacuumed = lake->unrecorded.through ? &lake->unrecorded : &last->vacuum;
    return NULL;
}

void state_set_view(Lake *lake, const Commit *commit)
{
    lake->view = commit;
    g_hash_table_remove_all(lake->committed);
    g_clear_pointer(&lake->states, g_hash_table_unref);
}

static GHashTable *tables_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)ingot_table_unref);
}

static Lake *lake_new(Store *store)
{
    Lake *lake = g_new0(Lake, 1);
    lake->store = store;
    lake->lock_file = -1;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lake->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    lake->records = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)commit_free);
    lake->segments =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)segment_unref);
    lake->committed = tables_new();
    lake->staged = tables_new();
    return lake;
}

Lake *lake_in_memory(void)
{
    Lake *lake = lake_new(store_new(""));
    ingot_error_free(state_commit(lake, 0, &lake->head));
    lake->view = lake->head;
    return lake;
}

/* Commits what the last writer could not. */
static IngotError *catch_up(Lake *lake)
{
    if (lake->head->number == 0) {
        INGOT_TRY(reached_set(lake->store, (Reached){0}));
    }
    INGOT_TRY(commit_killed_run(lake));
    g_autoptr(IngotValue) about = lake_about_new("vacuum");
    return lake->unrecorded.through ? commit_publish(lake, commit_new(lake, about)) : NULL;
}

IngotError *lake_open(const char *path, LakeAccess access, Lake **lake)
{
    Store *store = NULL;
    INGOT_TRY(store_open(path, &store));
    g_autoptr(Lake) self = lake_new(store);
    INGOT_TRY(reached_check(store));
    self->writable = access != LAKE_READ;
    INGOT_TRY(
        (self->writable ? lock_for_writing : lock_for_reading)(self->store, &self->lock_file));
    /* In this order a vacuum either sees the lock, or is seen in the mark or in the log. */
    Reached reached;
    INGOT_TRY(reached_read(store, &reached));
    if (reached.is_unfinished) { /* it was begun while this one waited */
        return unfinished_clone(store);
    }
    int64_t head = 0;
    INGOT_TRY(log_find_head(self->store, &head));
    INGOT_TRY(state_commit(self, head, &self->head));
    self->view = self->head;
    self->next_load = MAX(self->head->next_load, 1);
    lock_narrow(self->lock_file, head);
    INGOT_TRY(vacuum_recall(self, reached));
    if (self->writable) {
        /* What cannot be resumed is built again. */
        INGOT_TRY(unless_damaged(saved_recall(self, &self->saved)));
    }
    if (access == LAKE_WRITE) {
        INGOT_TRY(catch_up(self));
    }
    *lake = g_steal_pointer(&self);
    return NULL;
}

void lake_pause(Lake *lake)
{
    if (lake->lock_file >= 0) {
        close(lake->lock_file);
        lake->lock_file = -1;
    }
}

IngotError *lake_unpause(Lake *lake, bool *latest)
{
    HOLD(&lake->lock);
    *latest = false;
    /* In the order of lake_open. */
    if (lake->lock_file < 0) {
        INGOT_TRY(lock_for_reading(lake->store, &lake->lock_file));
        lock_narrow(lake->lock_file, lake->head->number);
    }
    Reached reached = {.horizon = lake->unrecorded_horizon};
    if (!store_remote(lake->store)) { /* where no vacuum goes without its commit */
        INGOT_TRY(reached_read(lake->store, &reached));
    }
    if (lake->unread || reached.horizon != lake->unrecorded_horizon) {
        return NULL;
    }
    return log_ends_with(lake->store, lake->head, latest);
}

void lake_rehearse(Lake *lake, const char *scratch)
{
    store_divert(lake->store, scratch);
}

void lake_close(Lake *lake)
{
    if (!lake) {
        return;
    }
    g_clear_pointer(&lake->states, g_hash_table_unref);
    g_hash_table_unref(lake->staged);
    g_hash_table_unref(lake->committed);
    g_hash_table_unref(lake->segments);
    g_hash_table_unref(lake->records);
    saved_clear(&lake->saved);
    record_clear(&VACUUMED, &lake->unrecorded);
    g_free(lake->unread);
    store_free(lake->store);
    if (lake->lock_file >= 0) {
        close(lake->lock_file);
    }
    pthread_mutex_destroy(&lake->lock);
    g_free(lake);
}

const char *lake_path(const Lake *lake)
{
    return store_root(lake->store);
}

Store *lake_store(const Lake *lake)
{
    return lake->store;
}

int64_t lake_head(const Lake *lake)
{
    return lake->view->number;
}

static int compare_names(const void *a, const void *b)
{
    return g_ascii_strcasecmp(*(char *const *)a, *(char *const *)b);
}

static void list_name(GPtrArray *names, const char *name, bool dropped, bool with_states)
{
    if (!dropped && (with_states || !is_state(name))) {
        g_ptr_array_add(names, g_strdup(name));
    }
}

static GStrv sorted_names(GPtrArray *names)
{
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

GStrv lake_table_names(Lake *lake, bool with_states)
{
    HOLD(&lake->lock);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < lake->view->catalog.count; i++) {
        const Listing *listing = lake->view->catalog.items[i];
        if (!g_hash_table_contains(lake->staged, listing->key)) {
            list_name(names, listing->name, listing->dropped, with_states);
        }
    }
    g_autoptr(GList) staged = g_hash_table_get_values(lake->staged);
    for (const GList *item = staged; item; item = item->next) {
        const IngotTable *table = item->data;
        list_name(names, table->name, table->dropped, with_states);
    }
    return sorted_names(names);
}

static void index_state(Lake *lake, const char *key)
{
    if (!lake->states || !is_state(key)) {
        return;
    }
    g_autofree char *owner = owner_of(key);
    GHashTable *keys = g_hash_table_lookup(lake->states, owner);
    if (!keys) {
        keys = text_set_new();
        g_hash_table_insert(lake->states, g_steal_pointer(&owner), keys);
    }
    g_hash_table_add(keys, g_strdup(key));
}

static void index_states(Lake *lake)
{
    lake->states =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    for (size_t i = 0; i < lake->view->catalog.count; i++) {
        index_state(lake, ((const Listing *)lake->view->catalog.items[i])->key);
    }
    g_autoptr(GList) staged = g_hash_table_get_keys(lake->staged);
    for (const GList *key = staged; key; key = key->next) {
        index_state(lake, key->data);
    }
}

GStrv lake_state_names(Lake *lake, const char *table)
{
    HOLD(&lake->lock);
    if (!lake->states) {
        index_states(lake);
    }
    g_autofree char *owner = table_key(table);
    GHashTable *known = g_hash_table_lookup(lake->states, owner);
    g_autoptr(GList) keys = known ? g_hash_table_get_keys(known) : NULL;
    GPtrArray *names = g_ptr_array_new();
    for (const GList *key = keys; key; key = key->next) {
        const IngotTable *staged = g_hash_table_lookup(lake->staged, key->data);
        const Listing *listing = commit_listing(lake->view, key->data);
        if (staged) {
            list_name(names, staged->name, staged->dropped, true);
        } else if (listing->name) {
            list_name(names, listing->name, listing->dropped, true);
        }
    }
    return sorted_names(names);
}

bool is_vacuumed(const Vacuumed *vacuumed, const char *key, int64_t commit)
{
    const IngotValue *kept = ingot_value_get(vacuumed->kept, key);
    for (size_t i = 0; i < ingot_value_count(kept); i++) {
        if (ingot_value_int(ingot_value_item(kept, i)) == commit) {
            return false;
        }
    }
    return commit <= vacuumed->through;
}

IngotError *state_entry(Lake *lake, const char *key, int64_t commit, const Entry **entry)
{
    const Commit *holder = NULL;
    INGOT_TRY(state_commit(lake, commit, &holder));
    INGOT_TRY(state_commit(lake, commit_listing(holder, key)->commit, &holder));
    *entry = entry_among(&holder->tables, key);
    return NULL;
}

/* Compaction and notes give a version more than one entry, and a vacuum may keep any of them. */
static IngotError *find_kept(Lake *lake, const Entry *entry, int64_t commit, const Entry **kept)
{
    const Vacuumed *vacuumed = NULL;
    *kept = entry;
    if (commit == commit_listing(lake->head, entry->key)->commit) {
        return NULL;
    }
    INGOT_TRY(state_vacuumed(lake, &vacuumed));
    if (!is_vacuumed(vacuumed, entry->key, commit)) {
        return NULL;
    }
    const IngotValue *commits = ingot_value_get(vacuumed->kept, entry->key);
    for (size_t i = 0; i < ingot_value_count(commits); i++) {
        INGOT_TRY(
            state_entry(lake, entry->key, ingot_value_int(ingot_value_item(commits, i)), kept));
        if ((*kept)->numbers.version == entry->numbers.version) {
            return NULL;
        }
    }
    return ingot_error_hint(ingot_error("version %" G_GINT64_FORMAT
                                        " of %s was removed by a vacuum",
                                        entry->numbers.version, entry->name),
                            "a tag, or a longer --keep, holds on to a version");
}

IngotError *state_table_at(Lake *lake, const char *key, int64_t commit, IngotTable **table)
{
    HOLD(&lake->lock);
    const Commit *then = NULL;
    const Entry *entry = NULL;
    const Entry *kept = NULL;
    INGOT_TRY(state_commit(lake, commit, &then));
    INGOT_TRY(state_entry(lake, key, commit, &entry));
    *table = NULL;
    if (!entry->name) {
        return NULL;
    }
    INGOT_TRY(find_kept(lake, entry, commit_listing(then, key)->commit, &kept));
    INGOT_TRY(note_unread(lake, table_from_entry(lake->store, lake->segments, kept, table)));
    if (kept != entry) {
        record_copy(&NOTES, &entry->notes, &(*table)->notes);
    }
    return NULL;
}

IngotError *state_table(Lake *lake, const char *name, IngotTable **table)
{
    HOLD(&lake->lock);
    g_autofree char *key = table_key(name);
    IngotTable *found = g_hash_table_lookup(lake->staged, key);
    found = found ? found : g_hash_table_lookup(lake->committed, key);
    if (!found && commit_listing(lake->view, key)->commit) {
        INGOT_TRY(state_table_at(lake, key, lake_head(lake), &found));
        g_hash_table_insert(lake->committed, g_steal_pointer(&key), found);
    }
    *table = ingot_table_ref(found);
    return NULL;
}

IngotError *lake_table(Lake *lake, const char *name, IngotTable **table)
{
    INGOT_TRY(state_table(lake, name, table));
    if (*table && (*table)->dropped) {
        g_clear_pointer(table, ingot_table_unref);
    }
    return NULL;
}

IngotError *lake_table_committed(Lake *lake, const char *name, IngotTable **table)
{
    g_autoptr(IngotTable) latest = NULL;
    INGOT_TRY(state_table(lake, name, &latest));
    const char *key = latest ? table_listing(latest, lake->view)->key : NULL;
    *table = NULL;
    if (key) {
        INGOT_TRY(state_table_at(lake, key, lake_head(lake), table));
    }
    if (*table && (*table)->dropped) {
        g_clear_pointer(table, ingot_table_unref);
    }
    return NULL;
}

void state_stage(Lake *lake, const IngotTable *table)
{
    HOLD(&lake->lock);
    char *key = table_key(table->name);
    index_state(lake, key);
    g_hash_table_insert(lake->staged, key, ingot_table_ref(table));
}

IngotError *lake_set_notes(Lake *lake, const char *name, const Notes *notes)
{
    g_autoptr(IngotTable) table = NULL;
    HOLD(&lake->lock);
    INGOT_TRY(state_check_writable(lake, name));
    INGOT_TRY(lake_table(lake, name, &table));
    if (!table) {
        return ingot_error("there is no table %s", name);
    }
    g_autoptr(IngotTable) noted = table_copy(table);
    notes_clear(&noted->notes);
    noted->notes = notes_masked(notes); /* the run itself can read them, in `metadata` */
    noted->new_notes = true;
    state_stage(lake, noted);
    return NULL;
}

IngotError *lake_compact(Lake *lake, const char *name, bool *rewritten)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(state_check_writable(lake, name));
    INGOT_TRY(lake_table_version(lake, name, INGOT_LATEST, &table));
    g_autoptr(IngotTable) compacted = table_copy(table);
    INGOT_TRY(table_compact_fully(compacted, lake->store, rewritten));
    if (*rewritten) {
        state_stage(lake, compacted);
    }
    return NULL;
}

IngotTable *table_emptied(const IngotTable *table, const char *operation)
{
    IngotTable *emptied = table_copy(table);
    table_begin_version(emptied, operation);
    emptied->numbers.deleted += emptied->numbers.rows;
    emptied->numbers.last_removal = emptied->numbers.version;
    emptied->numbers.retired = 0;
    table_remove_rows(emptied);
    notes_clear(&emptied->notes);
    g_clear_pointer(&emptied->index, ingot_value_free);
    return emptied;
}

void state_stage_dropped(Lake *lake, const IngotTable *table)
{
    g_autoptr(IngotTable) dropped = table_emptied(table, "drop");
    dropped->dropped = true;
    state_stage(lake, dropped);
}

static IngotError *drop_one(Lake *lake, const char *name)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(lake_table(lake, name, &table));
    if (table) {
        state_stage_dropped(lake, table);
    }
    return NULL;
}

IngotError *lake_drop(Lake *lake, const char *name)
{
    HOLD(&lake->lock);
    INGOT_TRY(state_check_writable(lake, name));
    g_auto(GStrv) states = lake_state_names(lake, name);
    for (char **state = states; *state; state++) {
        INGOT_TRY(drop_one(lake, *state));
    }
    return drop_one(lake, name);
}

static gboolean belongs_to(void *key, G_GNUC_UNUSED void *table, void *owner)
{
    return is_state_of(key, owner);
}

void lake_unstage(Lake *lake, const char *name)
{
    HOLD(&lake->lock);
    g_autofree char *owner = table_key(name);
    g_hash_table_foreach_remove(lake->staged, belongs_to, owner);
}

int64_t lake_reserve_loads(Lake *lake, int64_t count)
{
    HOLD(&lake->lock);
    lake->next_load += count;
    return lake->next_load - count;
}
