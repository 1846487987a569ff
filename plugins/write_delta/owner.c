/* Whose a Delta table is. Each of our commits has a transaction with its own version. */
#include "draft.h"

#define ELSEWHERE "move that folder away, or name another"

static IngotError *check_empty(const char *folder)
{
    const char *const own[] = {LOCK, DELTA_LOG, "version-0", "lost+found", NULL};
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(delta_names(folder, &names));
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (*name != '.' && !g_strv_contains(own, name)) {
            return ingot_error("it is no Delta table, and holds %s", name);
        }
    }
    return NULL;
}

typedef struct {
    const char *effect; /* NULL for OPTIMIZE and VACUUM */
    char operation[64];
} Change;

static IngotError *find_change(const char *kind, const IngotValue *action, void *context)
{
    Change *change = context;
    if (g_str_equal(kind, "commitInfo")) {
        const char *operation = ingot_value_get_text(action, "operation");
        if (operation && g_str_is_ascii(operation)) {
            g_snprintf(change->operation, sizeof change->operation, " (%.60s)", operation);
        }
    } else if (g_str_equal(kind, "add") || g_str_equal(kind, "remove")) {
        change->effect = delta_changes_data(action) ? "changes rows" : change->effect;
    } else if (!change->effect) {
        change->effect = g_str_equal(kind, "metaData")   ? "changes the schema or a property"
                         : g_str_equal(kind, "protocol") ? "changes the protocol"
                                                         : "has an action of its own";
    }
    return NULL;
}

static IngotError *check_later_commits(const DeltaSnapshot *table, int64_t own_version)
{
    for (int64_t version = own_version + 1; version <= table->version; version++) {
        Change change = {0};
        IngotError *error = delta_visit_commit(table->folder, version, find_change, &change);
        if (delta_is_missing(&error)) {
            change.effect = "is no longer in the log";
        }
        INGOT_TRY(error);
        if (change.effect) {
            return ingot_error_hint(ingot_error("someone else has written its version %" PRId64
                                                "%s, which %s",
                                                version, change.operation, change.effect),
                                    "pass --take-over to make its rows this pipeline's again");
        }
    }
    return NULL;
}

/* What another writer has asked of all writers, and Ingot does not do; or NULL. */
static const char *find_demand(const DeltaSnapshot *table)
{
    static const char *const KEPT[] = {"deletionVectors", "appendOnly", "invariants", NULL};
    const IngotValue *features = ingot_value_get(table->protocol, "writerFeatures");
    for (size_t i = 0; i < ingot_value_count(features); i++) {
        const char *feature = ingot_value_text(ingot_value_item(features, i));
        if (feature && !g_strv_contains(KEPT, feature)) {
            return feature;
        }
    }
    int64_t version = ingot_value_get_int(table->protocol, "minWriterVersion");
    if (version > 2 && version != 7) {
        return "a later writer version";
    }
    if (ingot_value_count(ingot_value_get(table->metadata, "partitionColumns")) > 0) {
        return "partitions";
    }
    if (strstr(ingot_value_get_text(table->metadata, "schemaString"), "delta.invariants")) {
        return "invariants";
    }
    const char *only_appends =
        ingot_value_get_text(ingot_value_get(table->metadata, "configuration"), "delta.appendOnly");
    return only_appends && g_ascii_strcasecmp(only_appends, "true") == 0 ? "appendOnly" : NULL;
}

IngotError *load_own(const Plan *plan, DeltaSnapshot **table, int64_t *own_version)
{
    *own_version = -1;
    INGOT_TRY(delta_snapshot_load(plan->folder, true, table));
    if ((*table)->version < 0) {
        return ingot_error_hint(check_empty(plan->folder), ELSEWHERE);
    }
    const char *owner = NULL;
    g_autoptr(GPtrArray) transactions = delta_actions((*table)->transactions);
    for (guint i = 0; i < transactions->len; i++) {
        const char *id = ingot_value_get_text(transactions->pdata[i], "appId");
        int64_t version = ingot_value_get_int(transactions->pdata[i], "version");
        if (g_str_has_prefix(id, OWNERS) && version > *own_version &&
            version <= (*table)->version) {
            owner = id;
            *own_version = version;
        }
    }
    if (!owner) {
        return ingot_error_hint(ingot_error("it is another program's table"), ELSEWHERE);
    }
    const char *demand = find_demand(*table);
    if (demand) {
        return ingot_error_hint(
            ingot_error("someone else has made it need %s, which Ingot does not write", demand),
            ELSEWHERE);
    }
    if (plan->takes_over) {
        return NULL;
    }
    if (!g_str_equal(owner, plan->owner)) {
        return ingot_error_hint(
            ingot_error("it belongs to the pipeline %s", owner + strlen(OWNERS)),
            "pass --take-over if this one is to write it from now on");
    }
    return check_later_commits(*table, *own_version);
}
