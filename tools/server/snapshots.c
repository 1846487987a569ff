#include "server/snapshots.h"

static void settle(Snapshot *snapshot)
{
    if (snapshot->users == 0 && snapshot->is_cached) {
        ingot_lake_pause(snapshot->lake);
    } else if (snapshot->users == 0) {
        ingot_lake_close(snapshot->lake);
        g_free(snapshot);
    }
}

Snapshot *snapshot_ref(Snapshot *snapshot)
{
    snapshot->users++;
    return snapshot;
}

void snapshot_unref(Snapshot *snapshot)
{
    if (snapshot) {
        snapshot->users--;
        settle(snapshot);
    }
}

void snapshot_forget(Snapshot **cache)
{
    if (*cache) {
        (*cache)->is_cached = false;
        settle(g_steal_pointer(cache));
    }
}

/* A rewind would also take a commit's number or a time. */
static IngotError *rewind_to_tag(IngotLake *lake, const char *tag)
{
    g_autoptr(IngotValue) tags = NULL;
    INGOT_TRY(ingot_lake_tags(lake, &tags));
    if (!ingot_value_get(tags, tag)) {
        return ingot_error_hint(
            ingot_sql_error(UNKNOWN_DATABASE, "database \"%s\" does not exist", tag),
            "connect to \"" LATEST_DATABASE "\" for the latest state, or name a tag");
    }
    return ingot_lake_rewind(lake, tag);
}

IngotError *snapshot_take(const Server *server, const char *tag, Snapshot **cache,
                          Snapshot **snapshot)
{
    if (!*cache || !ingot_lake_resume((*cache)->lake)) {
        snapshot_forget(cache);
        g_autoptr(IngotLake) lake = NULL;
        INGOT_TRY(ingot_error_classify(ingot_lake_require(server->lake), INGOT_SYSTEM_ERROR));
        INGOT_TRY(ingot_lake_open(server->host, server->lake, &lake));
        if (tag) {
            INGOT_TRY(rewind_to_tag(lake, tag));
        }
        *cache = g_new(Snapshot, 1);
        **cache = (Snapshot){.lake = g_steal_pointer(&lake), .is_cached = true};
    }
    *snapshot = snapshot_ref(*cache);
    return NULL;
}
