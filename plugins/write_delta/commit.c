/* A version's files are written to a folder of its own, and count once its commit is in the log.
 * So the folder of the version after the last holds only what a failed run has left. */
#include "draft.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define SUBFOLDER "version-%" PRId64
#define BOOKMARK "ingotBookmark"
#define MOST_COMMITS_BACK 100
#define CHECKPOINT_INTERVAL 10

/* ---- The table as it is ---- */

static IngotError *find_bookmark(const char *kind, const IngotValue *action, void *context)
{
    char **bookmark = context;
    if (!*bookmark && g_str_equal(kind, "commitInfo")) {
        *bookmark = g_strdup(ingot_value_get_text(action, BOOKMARK));
    }
    return NULL;
}

char *last_bookmark(const char *folder, int64_t *version)
{
    g_auto(DeltaListing) listing = {0};
    g_autoptr(IngotError) error = delta_list(folder, &listing);
    char *bookmark = NULL;
    for (int64_t back = 0; !error && !bookmark && back < MOST_COMMITS_BACK; back++) {
        *version = listing.version - back;
        error = delta_visit_commit(folder, *version, find_bookmark, &bookmark);
    }
    return bookmark;
}

static IngotError *find_lost(const DeltaSnapshot *table, const IngotValue *add, bool *is_lost)
{
    g_auto(DeltaFile) file = {0};
    g_autofree char *name = delta_unescape(ingot_value_get_text(add, "path"));
    g_autofree char *path = NULL;
    int64_t bytes = 0;
    IngotError *error = delta_find(table->folder, name, &path, &bytes);
    if (!error && delta_get(add, "deletionVector")) {
        error = delta_file_open(table->folder, table->root, add, &file);
    }
    *is_lost = error || bytes != ingot_value_get_int(add, "size");
    return ingot_only_failure(error);
}

bool has_all_files(const char *folder)
{
    g_autoptr(DeltaSnapshot) table = NULL;
    g_autoptr(IngotError) error = delta_snapshot_load(folder, false, &table);
    if (error) {
        return false;
    }
    g_autoptr(GPtrArray) adds = delta_actions(table->adds);
    bool is_lost = false;
    for (guint i = 0; !is_lost && i < adds->len; i++) {
        error = find_lost(table, adds->pdata[i], &is_lost);
    }
    return !is_lost;
}

/* The comparison then finds that the table lacks their rows. */
static IngotError *remove_lost_files(Draft *draft)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, draft->table->adds);
    for (void *add; g_hash_table_iter_next(&each, NULL, &add);) {
        bool is_lost;
        INGOT_TRY(find_lost(draft->table, add, &is_lost));
        if (is_lost) {
            draft_remove_file(draft, add);
            g_hash_table_iter_remove(&each);
            draft->lost_files++;
        }
    }
    return NULL;
}

static IngotError *take_lock(Draft *draft, const char *path)
{
    if (g_mkdir_with_parents(draft->plan->folder, 0777) != 0) {
        return ingot_system_error();
    }
    draft->lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (draft->lock >= 0 && flock(draft->lock, LOCK_EX | LOCK_NB) == 0) {
        return NULL;
    }
    return errno == EWOULDBLOCK
               ? ingot_error_hint(ingot_error("another stage or run is writing it"),
                                  "give each export a folder of its own")
               : ingot_system_error();
}

static IngotError *claim_folder(Draft *draft, const char *lock)
{
    bool had_lock = g_file_test(lock, G_FILE_TEST_EXISTS);
    INGOT_TRY(take_lock(draft, lock));
    IngotError *refusal = load_own(draft->plan, &draft->table, &draft->own_version);
    if (refusal && !had_lock) {
        unlink(lock); /* another's folder stays as it was */
    }
    return refusal;
}

/* All rests on the commit's condition, so the lock's name only serves to test that. */
static IngotError *claim_objects(Draft *draft, const char *lock)
{
    INGOT_TRY(load_own(draft->plan, &draft->table, &draft->own_version));
    bool created = true;
    for (int tries = 0; created && tries < 2; tries++) {
        g_autofree char *unique = g_uuid_string_random();
        INGOT_TRY(ingot_url_put(lock, unique, strlen(unique), &created));
    }
    return created ? ingot_error_hint(ingot_error("its store ignores the condition of a put"),
                                      "use one that honours If-None-Match")
                   : NULL;
}

/* ---- The draft ---- */

static IngotValue *parse_own(const char *json)
{
    IngotValue *value = NULL;
    ingot_error_free(delta_parse(json, strlen(json), &value));
    return value;
}

static IngotValue *next_metadata(const Draft *draft)
{
    IngotValue *metadata = ingot_value_copy(draft->table->metadata);
    if (!metadata) {
        g_autofree char *id = g_uuid_string_random();
        metadata = parse_own("{\"format\":{\"provider\":\"parquet\",\"options\":{}},"
                             "\"partitionColumns\":[],\"configuration\":{}}");
        ingot_value_set_text(metadata, "id", id);
        ingot_value_set_int(metadata, "createdTime", now_millis());
    }
    g_autofree char *schema = delta_schema_spell(draft->plan->schema);
    ingot_value_set_text(metadata, "schemaString", schema);
    if (draft->plan->has_vectors) {
        const IngotValue *had = delta_get(metadata, "configuration");
        IngotValue *settings = had ? ingot_value_copy(had) : ingot_value_new(INGOT_VALUE_MAP);
        ingot_value_set_text(settings, "delta.enableDeletionVectors", "true");
        ingot_value_set(metadata, "configuration", settings);
    }
    return metadata;
}

IngotError *draft_open(const Plan *plan, Draft **result)
{
    g_autoptr(Draft) draft = g_new(Draft, 1);
    *draft = (Draft){plan,
                     .lock = -1,
                     .own_version = -1,
                     .actions = g_string_new(NULL),
                     .descriptor = -1,
                     .paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autofree char *lock = g_build_filename(plan->folder, LOCK, NULL);
    INGOT_TRY((ingot_store_is_url(lock) ? claim_objects : claim_folder)(draft, lock));
    if (plan->appends_to >= 0 && plan->appends_to != draft->own_version) {
        return ingot_error_hint(ingot_error("it has changed during the run"), "run again");
    }
    if (plan->appends_to < 0) {
        INGOT_TRY(remove_lost_files(draft));
    }
    draft->subfolder = g_strdup_printf(SUBFOLDER, draft->table->version + 1);
    draft_sweep(draft);
    draft->metadata = next_metadata(draft);
    INGOT_TRY(delta_schema_read(draft->metadata, false, &draft->root));
    *result = g_steal_pointer(&draft);
    return NULL;
}

void draft_free(Draft *draft)
{
    if (!draft) {
        return;
    }
    parquet_writer_free(draft->writer);
    if (draft->descriptor >= 0) {
        close(draft->descriptor);
    }
    if (draft->subfolder && !draft->is_committed) {
        draft_sweep(draft);
    }
    if (draft->lock >= 0) {
        close(draft->lock);
    }
    delta_snapshot_free(draft->table);
    delta_field_free(draft->root);
    ingot_value_free(draft->metadata);
    g_string_free(draft->actions, true);
    g_hash_table_unref(draft->paths);
    g_free(draft->subfolder);
    g_free(draft->name);
    g_free(draft);
}

bool draft_keeps_columns(const Draft *draft)
{
    const DeltaField *old = draft->table->root;
    for (guint i = 0; old && i < old->children->len; i++) {
        const DeltaField *had = old->children->pdata[i];
        size_t place = ingot_schema_find(draft->plan->schema, had->name);
        const DeltaField *has =
            place == INGOT_NO_COLUMN ? NULL : draft->root->children->pdata[place];
        if (!has || !g_str_equal(has->name, had->name) || !ingot_type_equal(has->type, had->type)) {
            return false;
        }
    }
    return true;
}

/* ---- The commit ---- */

static void put_action(GString *lines, const char *kind, IngotValue *action)
{
    g_autofree char *json = ingot_value_to_json(action);
    g_string_append_printf(lines, "{\"%s\":%s}\n", kind, json);
    ingot_value_free(action);
}

void draft_act(Draft *draft, const char *kind, IngotValue *action)
{
    put_action(draft->actions, kind, action);
}

static void put_definition(GString *lines, const Draft *draft)
{
    const DeltaSnapshot *table = draft->table;
    bool raises = draft->plan->has_vectors && !delta_has_feature(table, "deletionVectors");
    if (raises) {
        put_action(lines, "protocol",
                   parse_own("{\"minReaderVersion\":3,\"minWriterVersion\":7,"
                             "\"readerFeatures\":[\"deletionVectors\"],"
                             "\"writerFeatures\":[\"deletionVectors\"]}"));
    } else if (!table->protocol) {
        put_action(lines, "protocol", parse_own("{\"minReaderVersion\":1,\"minWriterVersion\":1}"));
    }
    if (raises || g_strcmp0(ingot_value_get_text(table->metadata, "schemaString"),
                            ingot_value_get_text(draft->metadata, "schemaString")) != 0) {
        put_action(lines, "metaData", ingot_value_copy(draft->metadata));
    }
}

static void put_signature(GString *lines, const Draft *draft)
{
    IngotValue *about = parse_own("{\"operation\":\"WRITE\",\"operationParameters\":{},"
                                  "\"engineInfo\":\"ingot/" PACKAGE_VERSION "\"}");
    ingot_value_set_int(about, "timestamp", now_millis());
    ingot_value_set_text(about, BOOKMARK, draft->plan->bookmark ? draft->plan->bookmark : "");
    put_action(lines, "commitInfo", about);
    IngotValue *transaction = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(transaction, "appId", draft->plan->owner);
    ingot_value_set_int(transaction, "version", draft->table->version + 1);
    put_action(lines, "txn", transaction);
}

/* NFS and some others can only link. */
static bool put_if_absent(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) {
        return true;
    }
    if ((errno != EINVAL && errno != ENOSYS) || link(from, to) != 0) {
        return false;
    }
    unlink(from);
    return true;
}

static IngotError *overtaken(int64_t version)
{
    return ingot_error("someone else has written its version %" PRId64 " during the run", version);
}

static IngotError *put_commit(Draft *draft, const GString *lines)
{
    int64_t version = draft->table->version + 1;
    g_autofree char *path = delta_commit_path(draft->plan->folder, version);
    bool created = false;
    draft->is_committed = true; /* a put that fails may yet arrive */
    INGOT_TRY(ingot_url_put(path, lines->str, lines->len, &created));
    draft->is_committed = created;
    if (!created) {
        return overtaken(version);
    }
    draft_sweep(draft);
    return NULL;
}

static IngotError *write_commit(Draft *draft, const GString *lines)
{
    const char *folder = draft->plan->folder;
    int64_t version = draft->table->version + 1;
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *log = g_build_filename(folder, DELTA_LOG, NULL);
    g_autofree char *hidden = g_build_filename(log, ".ingot-commit", NULL);
    g_autofree char *path = delta_commit_path(folder, version);
    if (g_mkdir_with_parents(log, 0777) != 0) {
        return ingot_system_error();
    }
    unlink(hidden); /* after a kill it may still be a link to the last commit */
    INGOT_TRY(file_write(hidden, lines->str, lines->len));
    INGOT_TRY(ingot_export_sync_folder(folder));
    if (version == 0) {
        INGOT_TRY(ingot_export_sync_folder(parent));
    }
    /* Even if it fails: on NFS it may have succeeded all the same. */
    draft->is_committed = true;
    if (put_if_absent(hidden, path)) {
        return ingot_export_sync_folder(log);
    }
    IngotError *error = errno == EEXIST ? overtaken(version) : ingot_system_error();
    unlink(hidden);
    return error;
}

/* A new owner signs the table even if no row changes. */
static bool changes_owner(const Draft *draft)
{
    const IngotValue *last = g_hash_table_lookup(draft->table->transactions, draft->plan->owner);
    return !last || ingot_value_get_int(last, "version") !=
                        (draft->plan->takes_over ? draft->table->version : draft->own_version);
}

IngotError *draft_commit(Draft *draft)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    put_signature(lines, draft);
    size_t signature = lines->len;
    put_definition(lines, draft);
    g_string_append_len(lines, draft->actions->str, (gssize)draft->actions->len);
    if (lines->len > signature || changes_owner(draft)) {
        INGOT_TRY(
            (ingot_store_is_url(draft->plan->folder) ? put_commit : write_commit)(draft, lines));
    }
    /* Also without a commit, since a kill may have come between the two. */
    int64_t version = draft->table->version + draft->is_committed;
    return version - MAX(draft->table->checkpoint, 0) >= CHECKPOINT_INTERVAL
               ? checkpoint_write(draft->plan->folder)
               : NULL;
}
