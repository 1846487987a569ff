/* The commit log: a numbered file for each commit, each naming the hash of the one before. */
#ifndef LAKE_LOG_H
#define LAKE_LOG_H

#include "lake/records.h"
#include "lake/store.h"

#define LAKE_FORMAT 2 /* the highest that is read */
#define LOG_FOLDER "log"
#define LOCK_FILE "writer.lock"
#define LOG_LATEST "latest.commit"
#define SEAL_BYTES (2 + DIGEST_BYTES)

/* A sealed file is a MessagePack map followed by its SHA-256; reading adds that as `hash`. */
IngotError *sealed_read(const Store *store, const char *path, IngotValue **document);
/* The map's bytes, which the seal follows. The caller frees `*data`, after an error too. */
IngotError *sealed_load(const Store *store, const char *path, void **data, size_t *size);
/* Of a file in the log's folder; `*document` stays NULL if there is none. */
IngotError *sealed_read_optional(const Store *store, const char *name, IngotValue **document);

/* A sealed file that has no name yet. In a folder it has a temporary one until it is freed. */
typedef struct Draft Draft;

/* Sets the document's `hash`. */
IngotError *draft_write(const Store *store, IngotValue *document, bool sync, Draft **draft);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)
/* Replaces `name` in the log's folder at one stroke. */
IngotError *draft_rename(const Store *store, const Draft *draft, const char *name);

char *log_file(const Store *store, const char *name);
char *log_commit_file(const Store *store, int64_t commit);
IngotError *log_read(const Store *store, int64_t number, Commit **commit);
IngotError *log_find_head(const Store *store, int64_t *head);
IngotError *log_list_head(const Store *store, int64_t *head); /* by listing every file */
/* It reads only the record's seal. */
IngotError *log_ends_with(const Store *store, const Commit *commit, bool *ends);
IngotError *log_name_latest(const Store *store, int64_t commit); /* where nothing has that name */
/* `*stands` tells whether the commit is known to stand, after an error too. */
IngotError *log_append(const Store *store, const Draft *draft, int64_t commit, bool *stands);

#endif
