/* Replays the log, from its last checkpoint on. */
#include "delta.h"

/* A column of variants is refused by its type. */
static const char *const FEATURES[] = {
    "columnMapping",       "deletionVectors", "timestampNtz",        "v2Checkpoint",
    "vacuumProtocolCheck", "variantType",     "variantType-preview", NULL};

char *delta_key(const IngotValue *action)
{
    g_autofree char *name = delta_unescape(ingot_value_get_text(action, "path"));
    const IngotValue *vector = delta_get(action, "deletionVector");
    if (!vector) {
        return g_steal_pointer(&name);
    }
    const char *place = ingot_value_get_text(vector, "pathOrInlineDv");
    return g_strdup_printf("%s\n%s@%" PRId64, name, place ? place : "",
                           ingot_value_get_int(vector, "offset"));
}

bool delta_changes_data(const IngotValue *action)
{
    return g_strcmp0(ingot_value_get_text(action, "dataChange"), "false") != 0;
}

static void keep_file(DeltaSnapshot *snapshot, bool is_added, const IngotValue *action)
{
    g_autofree char *key = delta_key(action);
    g_hash_table_remove(is_added ? snapshot->removes : snapshot->adds, key);
    if (!is_added && !snapshot->is_whole) {
        return;
    }
    IngotValue *kept = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < ingot_value_count(action); i++) {
        const char *member = ingot_value_key(action, i);
        if (delta_get(action, member) && !g_str_has_suffix(member, "_parsed") &&
            (snapshot->is_whole || !g_str_equal(member, "stats"))) {
            ingot_value_set(kept, member, ingot_value_copy(ingot_value_item(action, i)));
        }
    }
    g_hash_table_replace(is_added ? snapshot->adds : snapshot->removes, g_steal_pointer(&key),
                         kept);
}

static IngotError *apply(const char *kind, const IngotValue *action, void *context)
{
    DeltaSnapshot *snapshot = context;
    if (g_str_equal(kind, "add") || g_str_equal(kind, "remove")) {
        keep_file(snapshot, g_str_equal(kind, "add"), action);
    } else if (g_str_equal(kind, "protocol") || g_str_equal(kind, "metaData")) {
        IngotValue **kept =
            g_str_equal(kind, "protocol") ? &snapshot->protocol : &snapshot->metadata;
        ingot_value_free(*kept);
        *kept = ingot_value_copy(action);
    } else if (g_str_equal(kind, "txn") && ingot_value_get_text(action, "appId")) {
        g_hash_table_replace(snapshot->transactions,
                             g_strdup(ingot_value_get_text(action, "appId")),
                             ingot_value_copy(action));
    }
    return NULL;
}

bool delta_has_feature(const DeltaSnapshot *snapshot, const char *feature)
{
    const IngotValue *features = ingot_value_get(snapshot->protocol, "readerFeatures");
    for (size_t i = 0; i < ingot_value_count(features); i++) {
        if (!g_strcmp0(ingot_value_text(ingot_value_item(features, i)), feature)) {
            return true;
        }
    }
    return false;
}

/* A file that is there twice, as with two deletion vectors, would give its rows twice. */
static IngotError *check_files(const DeltaSnapshot *snapshot)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) adds = delta_actions(snapshot->adds);
    for (guint i = 0; i < adds->len; i++) {
        g_autofree char *name = delta_unescape(ingot_value_get_text(adds->pdata[i], "path"));
        g_autofree char *whole = g_path_is_absolute(name) || ingot_store_is_url(name)
                                     ? g_strdup(name)
                                     : g_build_filename(snapshot->folder, name, NULL);
        if (!g_hash_table_add(seen, g_canonicalize_filename(whole, "/"))) {
            return ingot_error("its log has the file %s twice", name);
        }
    }
    return NULL;
}

static IngotError *understand(DeltaSnapshot *snapshot)
{
    int64_t needed = ingot_value_get_int(snapshot->protocol, "minReaderVersion");
    if (needed < 1 || !ingot_value_get_text(snapshot->metadata, "id")) {
        return ingot_error("its log lacks a valid `%s`", needed < 1 ? "protocol" : "metaData");
    }
    if (needed > 3) {
        return ingot_error("it needs reader version %" PRId64 ", and Ingot has 3", needed);
    }
    const IngotValue *features = ingot_value_get(snapshot->protocol, "readerFeatures");
    for (size_t i = 0; i < ingot_value_count(features); i++) {
        const char *feature = ingot_value_text(ingot_value_item(features, i));
        if (!feature || !g_strv_contains(FEATURES, feature)) {
            return ingot_error_hint(
                ingot_error("it needs the feature \"%s\", which Ingot lacks",
                            feature ? feature : ""),
                "have its owner drop that feature, or copy it to a table without");
        }
    }
    const char *format =
        ingot_value_get_text(ingot_value_get(snapshot->metadata, "format"), "provider");
    if (format && !g_str_equal(format, "parquet")) {
        return ingot_error("its files have the format \"%s\", which Ingot lacks", format);
    }
    bool may_map = needed == 2 || delta_has_feature(snapshot, "columnMapping");
    INGOT_TRY(ingot_error_prefix(delta_schema_read(snapshot->metadata, may_map, &snapshot->root),
                                 "its schema"));
    return check_files(snapshot);
}

static GHashTable *actions_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ingot_value_free);
}

IngotError *delta_snapshot_load(const char *folder, bool is_whole, DeltaSnapshot **result)
{
    g_auto(DeltaListing) listing = {0};
    INGOT_TRY(delta_list(folder, &listing));
    g_autoptr(DeltaSnapshot) snapshot = g_new(DeltaSnapshot, 1);
    *snapshot = (DeltaSnapshot){g_strdup(folder),         listing.version,
                                listing.checkpoint,       .adds = actions_new(),
                                .removes = actions_new(), .transactions = actions_new(),
                                .is_whole = is_whole};
    INGOT_TRY(delta_visit_checkpoint(folder, &listing, is_whole, apply, snapshot));
    for (int64_t version = listing.checkpoint + 1; version <= listing.version; version++) {
        INGOT_TRY(delta_visit_commit(folder, version, apply, snapshot));
    }
    if (snapshot->version >= 0) {
        INGOT_TRY(ingot_error_prefix(understand(snapshot), "%s, version %" PRId64, folder,
                                     snapshot->version));
    }
    *result = g_steal_pointer(&snapshot);
    return NULL;
}

void delta_snapshot_free(DeltaSnapshot *snapshot)
{
    if (snapshot) {
        g_free(snapshot->folder);
        ingot_value_free(snapshot->protocol);
        ingot_value_free(snapshot->metadata);
        delta_field_free(snapshot->root);
        g_hash_table_unref(snapshot->adds);
        g_hash_table_unref(snapshot->removes);
        g_hash_table_unref(snapshot->transactions);
        g_free(snapshot);
    }
}

int delta_by_age(const void *a, const void *b)
{
    const IngotValue *left = *(const IngotValue *const *)a;
    const IngotValue *right = *(const IngotValue *const *)b;
    int64_t first = ingot_value_get_int(left, "modificationTime");
    int64_t second = ingot_value_get_int(right, "modificationTime");
    if (first != second) {
        return first < second ? -1 : 1;
    }
    return g_strcmp0(ingot_value_get_text(left, "path"), ingot_value_get_text(right, "path"));
}

GPtrArray *delta_actions(GHashTable *actions)
{
    GPtrArray *all = g_ptr_array_sized_new(g_hash_table_size(actions));
    GHashTableIter each;
    g_hash_table_iter_init(&each, actions);
    for (void *action; g_hash_table_iter_next(&each, NULL, &action);) {
        g_ptr_array_add(all, action);
    }
    g_ptr_array_sort(all, delta_by_age);
    return all;
}
