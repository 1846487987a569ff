/* Checks the hash chain, and every file that a version still needs. */
#include "tidy.h"

#include "batch/internal.h"
#include "lake/state.h"

#include <ingot/interrupt.h>
#include <unistd.h>

/* A data file, and the versions of its table that need it. */
typedef struct {
    IngotValue *reference;
    char *table;
    int64_t first_version;
    int64_t last_version;
    size_t size; /* these two once it is read */
    IngotError *fault;
} Need;

typedef struct {
    Store *store;
    IngotValue *report;
    Vacuumed vacuumed;
    Commit *later; /* the one checked last, or an empty one; the log is walked backwards */
    GTree *needs;
    GPtrArray *in_order; /* the needs, while their files are read */
} Check;

static void need_free(void *data)
{
    Need *need = data;
    ingot_value_free(need->reference);
    g_free(need->table);
    g_free(need);
}

static void add_fault(Check *check, IngotError *error, const char *affects)
{
    IngotValue *faults = value_child(check->report, "faults", INGOT_VALUE_LIST);
    if (error) {
        IngotValue *fault = ingot_value_append(faults, ingot_value_new(INGOT_VALUE_MAP));
        ingot_value_set_text(fault, "fault", ingot_error_message(error));
        ingot_value_set_text(fault, "affects", affects);
        ingot_error_free(error);
    }
}

static void add_need(Check *check, const IngotValue *reference, const char *table, int64_t version)
{
    const char *file = ingot_value_get_text(reference, "file");
    Need *need = g_tree_lookup(check->needs, file);
    if (!need) {
        need = g_new(Need, 1);
        *need = (Need){ingot_value_copy(reference), g_strdup(table), version, version, 0, NULL};
        g_tree_insert(check->needs, g_strdup(file), need);
    }
    need->first_version = MIN(need->first_version, version);
    need->last_version = MAX(need->last_version, version);
}

static void add_needs(Check *check, const Entry *entry, const char *prefix)
{
    g_autofree char *table = g_strconcat(prefix, entry->name, NULL);
    int64_t version = entry->numbers.version;
    g_autoptr(IngotValue) files = NULL;
    g_autoptr(IngotError) unlisted = entry_files(check->store, entry, &files);
    if (error_errno(unlisted)) { /* a second reading may succeed, and its files be left out */
        add_fault(check, g_steal_pointer(&unlisted), table);
    } else if (unlisted) {
        add_need(check, entry->layout_file, table, version);
    }
    for (size_t i = 0; i < ingot_value_count(files); i++) {
        add_need(check, ingot_value_item(files, i), table, version);
    }
}

/* The versions that a commit made, as far as the catalog of a later one tells. */
static char *versions_of_commit(const Check *check, int64_t commit)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "commit %" G_GINT64_FORMAT, commit);
    for (size_t i = 0; i < check->later->catalog.count; i++) {
        const Listing *listing = check->later->catalog.items[i];
        if (listing->commit == commit) {
            g_string_append_printf(text, "; %s version %" G_GINT64_FORMAT, listing->name,
                                   listing->version);
        }
    }
    return g_string_free(text, false);
}

static IngotError *check_link(const Check *check, const Commit *record, const Commit *latest)
{
    bool broken = (check->later->number == record->number + 1 &&
                   g_strcmp0(check->later->previous, record->hash) != 0) ||
                  (latest->number == record->number && g_strcmp0(latest->hash, record->hash) != 0);
    g_autofree char *path = log_commit_file(check->store, record->number);
    return broken ? ingot_error("%s is not the commit that the log goes on from", path) : NULL;
}

/* Each entry of the commit after `record` goes on from a version that `record` lists. */
static void check_versions(Check *check, const Commit *record)
{
    for (size_t i = 0; i < check->later->tables.count; i++) {
        const Entry *entry = check->later->tables.items[i];
        const IngotValue *names = ingot_value_get(entry->formerly, "tables");
        const IngotValue *former = ingot_value_item(names, ingot_value_count(names) - 1);
        int64_t listed = commit_listing(record, entry->key)->version;
        if (former && listed < ingot_value_get_int(former, "first")) {
            g_autofree char *key = table_key(ingot_value_get_text(former, "name"));
            listed = MAX(listed, commit_listing(record, key)->version);
        }
        if (entry->numbers.version > listed + 1) {
            add_fault(check,
                      ingot_error("the log lacks version %" G_GINT64_FORMAT " of %s", listed + 1,
                                  entry->name),
                      entry->name);
        }
    }
}

static void check_commit(Check *check, int64_t commit, const Commit *latest, const char *wanted)
{
    Commit *record = NULL;
    IngotError *error = log_read(check->store, commit, &record);
    error = error ? error : check_link(check, record, latest);
    g_autofree char *affects = error ? versions_of_commit(check, commit) : NULL;
    bool is_sound = !error;
    add_fault(check, error, affects);
    if (!record) {
        return;
    }
    if (is_sound && check->later->number == commit + 1) {
        check_versions(check, record);
    }
    const char *hash = record->hash;
    if (check->later->number == 0) {
        ingot_value_set_text(check->report, "head", hash);
    }
    if (wanted && g_ascii_strncasecmp(hash, wanted, strlen(wanted)) == 0) {
        ingot_value_set_int(check->report, "found", commit);
    }
    if (!check->vacuumed.through) {
        record_copy(&VACUUMED, &record->vacuum, &check->vacuumed);
    }
    for (size_t i = 0; i < record->tables.count; i++) {
        const Entry *entry = record->tables.items[i];
        if (!is_vacuumed(&check->vacuumed, entry->key, commit)) {
            add_needs(check, entry, "");
        }
    }
    commit_free(check->later);
    check->later = record;
}

static gboolean list_need(G_GNUC_UNUSED void *file, void *need, void *needs)
{
    g_ptr_array_add(needs, need);
    return false;
}

static bool check_file(size_t index, void *context)
{
    const Check *check = context;
    Need *need = check->in_order->pdata[index];
    ingot_autofree void *data = NULL;
    need->fault = store_load(check->store, need->reference, &data, &need->size);
    g_autoptr(IngotError) interrupt = ingot_check_interrupt();
    return !interrupt;
}

static char *versions_of_need(const Need *need)
{
    return need->first_version == need->last_version
               ? g_strdup_printf("%s version %" G_GINT64_FORMAT, need->table, need->first_version)
               : g_strdup_printf("%s versions %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                                 need->table, need->first_version, need->last_version);
}

static IngotError *check_files(Check *check)
{
    g_autoptr(GPtrArray) needs = check->in_order = g_ptr_array_new();
    g_autoptr(Pool) pool = pool_for_files(store_remote(check->store) != NULL);
    g_tree_foreach(check->needs, list_need, needs);
    pool_run(pool, needs->len, check_file, check);
    int64_t bytes = 0;
    for (size_t i = 0; i < needs->len; i++) {
        Need *need = needs->pdata[i];
        g_autofree char *affects = versions_of_need(need);
        add_fault(check, g_steal_pointer(&need->fault), affects);
        bytes += (int64_t)need->size;
    }
    ingot_value_set_int(check->report, "bytes", bytes);
    return ingot_check_interrupt();
}

/* It is empty if the file is not there, or is at fault. */
static Commit *read_latest(Check *check)
{
    g_autoptr(IngotValue) document = NULL;
    add_fault(check, sealed_read_optional(check->store, LOG_LATEST, &document), "opening the lake");
    Commit *latest = g_new0(Commit, 1);
    record_unpack(&COMMIT, document, latest);
    return latest;
}

/* The files of the versions that such a vacuum has let go of are not missed. */
static void heed_unrecorded_vacuum(Check *check)
{
    g_autoptr(Lake) lake = NULL;
    add_fault(check, lake_open(store_root(check->store), LAKE_READ, &lake), "the last vacuum");
    if (lake) {
        record_copy(&VACUUMED, &lake->unrecorded, &check->vacuumed);
    }
}

static IngotError *check_lake(Check *check, const char *wanted)
{
    g_autoptr(Commit) latest = read_latest(check);
    g_auto(Saved) saved = {0};
    add_fault(check, saved_read(check->store, &saved), "what a failed run staged");
    Reached reached;
    INGOT_TRY(reached_read(check->store, &reached));
    if (reached.is_unfinished) {
        return unfinished_clone(check->store);
    }
    int64_t head = 0;
    INGOT_TRY(log_list_head(check->store, &head));
    head = MAX(head, latest->number);
    if (head == 0) {
        INGOT_TRY(reached_check(check->store));
        return ingot_error("%s holds no commit", store_root(check->store));
    }
    head = MAX(head, reached.commit);
    if (reached.horizon) {
        heed_unrecorded_vacuum(check);
    }
    g_autofree char *second_name = log_file(check->store, LOG_LATEST);
    bool is_named = false;
    INGOT_TRY(store_exists(check->store, second_name, &is_named));
    if (head > 1 && !is_named) {
        add_fault(check, ingot_error("%s is missing", second_name), "whether the log is complete");
    }
    for (int64_t commit = head; commit > 0; commit--) {
        check_commit(check, commit, latest, wanted);
        if ((commit == head && saved.after != check->later->last.tables) ||
            saved_is_ended_by(check->store, &saved, check->later)) {
            saved_clear(&saved);
        }
    }
    for (size_t i = 0; i < saved.tables.count; i++) {
        add_needs(check, saved.tables.items[i], "staged ");
    }
    INGOT_TRY(check_files(check));
    ingot_value_set_int(check->report, "commits", head);
    ingot_value_set_int(check->report, "files", g_tree_nnodes(check->needs));
    return NULL;
}

static int compare_files(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return strcmp(a, b);
}

IngotError *lake_verify(const char *path, const char *hash, IngotValue **report)
{
    g_autoptr(Store) store = NULL;
    *report = ingot_value_new(INGOT_VALUE_MAP);
    INGOT_TRY(store_open(path, &store));
    ingot_value_set_int(*report, "bytes", 0);
    Check check = {.store = store,
                   .report = *report,
                   .later = g_new0(Commit, 1),
                   .needs = g_tree_new_full(compare_files, NULL, g_free, need_free)};
    int lock = -1;
    IngotError *error = lock_for_reading(check.store, &lock);
    if (!error) {
        error = check_lake(&check, hash);
    }
    if (lock >= 0) {
        close(lock);
    }
    g_tree_unref(check.needs);
    record_clear(&VACUUMED, &check.vacuumed);
    commit_free(check.later);
    return error;
}
