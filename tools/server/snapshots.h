/* The states of the lake that a connection reads. One is opened again only after a commit. */
#ifndef SERVER_SNAPSHOTS_H
#define SERVER_SNAPSHOTS_H

#include "server/server.h"

#define LATEST_DATABASE "ingot"

/* While it has users, no vacuum removes its files. */
typedef struct {
    IngotLake *lake;
    size_t users;
    bool is_cached;
} Snapshot;

/* The lake as it is now, or as of a `tag`. `*cache` starts as NULL. */
IngotError *snapshot_take(const Server *server, const char *tag, Snapshot **cache,
                          Snapshot **snapshot);
Snapshot *snapshot_ref(Snapshot *snapshot);
void snapshot_unref(Snapshot *snapshot); /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_unref)
void snapshot_forget(Snapshot **cache);

#endif
