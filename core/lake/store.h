/* A lake's folder or URL, and the data files that this process has added to it. A `file` is within
 * the lake, and a `path` is whole. */
#ifndef LAKE_STORE_H
#define LAKE_STORE_H

#include "batch/hold.h"
#include "lake/files.h"

#include <ingot/store.h>

typedef struct Store Store;

Store *store_new(const char *folder);
IngotError *store_open(const char *root, Store **result); /* a folder or a URL */
void store_free(Store *store); /* removes the added files that were not kept */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)
const char *store_root(const Store *store);
/* The object store, or NULL if the lake is a folder. Borrowed, as is the one that serves a path. */
IngotStore *store_remote(const Store *store);
IngotStore *store_at(const Store *store, const char *path);
/* From now on new files go to that folder, by its absolute path, and none is synced. */
void store_divert(Store *store, const char *scratch);
bool store_is_diverted(const Store *store);
char *store_path(const Store *store, const char *file);

/* Writes a new file in `folder`; `*reference` has its `file`, `size` and `sha256`. `data`, from
 * ingot_alloc, is consumed. */
IngotError *store_add(Store *store, const char *folder, const char *suffix, void *data, size_t size,
                      IngotValue **reference);
/* The whole file, never from a cache, checked against its reference. The caller frees `*data`,
 * after an error too. */
IngotError *store_load(const Store *store, const IngotValue *reference, void **data, size_t *size);
/* Each takes a set of files, and passes over those that were there before. */
IngotError *store_sync(Store *store, GHashTable *files);
void store_keep(Store *store, GHashTable *files);

void store_adopt(Store *store, const char *file); /* as if this process had added it */
/* Writes a file for other processes to read soon, which need not outlast a power cut. */
IngotError *store_put_passing(const Store *store, const char *path, const void *data, size_t size);

GHashTable *text_set_new(void);     /* it frees its texts */
bool is_our_file(const char *name); /* by its name: one that a store may have made */

/* ---- store_calls.c: the calls of <ingot/store.h>, with errors that unless_damaged leaves ---- */

IngotError *store_failure(IngotError *error); /* marks one of an object store so; takes NULL */
IngotError *store_stat(const Store *store, const char *path, IngotObject *object);
IngotError *store_exists(const Store *store, const char *path, bool *exists);
/* A folder at the top of the lake, or with NULL the lake's own. */
IngotError *store_has_folder(const Store *store, const char *name, bool *has);
IngotError *store_visit(const Store *store, const char *path, unsigned flags,
                        IngotObjectVisit visit, void *context);
IngotError *store_list(const Store *store, const char *path,
                       GPtrArray **names); /* as folder_list */
/* `*data` is NULL if there is no such file. */
IngotError *store_read(const Store *store, const char *path, void **data, size_t *size);
IngotError *store_map(const Store *store, const char *path, GMappedFile **file);
IngotError *store_put(const Store *store, const char *path, const void *data, size_t size,
                      bool *created);
IngotError *store_remove(const Store *store, const char *path);
/* Removes data files, by their paths, side by side where that pays. */
IngotError *store_remove_all(const Store *store, const GPtrArray *paths);

#endif
