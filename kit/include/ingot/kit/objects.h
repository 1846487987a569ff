/* Files at a URL, such as s3://bucket/landing/a.csv, over <ingot/store.h>.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_OBJECTS_H
#define INGOT_KIT_OBJECTS_H

#include <ingot/kit/files.h>
#include <ingot/store.h>

INGOT_BEGIN_DECLS

typedef IngotStore IngotStoreRef;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotStoreRef, ingot_store_unref)

/* Checks and tidies a URL, and has its bucket's connections and credentials shared for as long as
 * the plan lasts. It needs no credential, and does nothing for a local path. */
IngotError *ingot_url_bind(IngotBind *bind, const char **url);
/* A reference to the store of a URL. NULL for a local path. */
IngotError *ingot_url_store(const char *path, IngotStore **store);
/* One spelling for the URLs that name one object. A local path stays. For g_free. */
char *ingot_url_plain(const char *path);

/* The names of the objects in a folder; with INGOT_LIST_DEEP, also in its folders. */
IngotError *ingot_url_list(const char *folder, unsigned flags, GPtrArray **names);
IngotError *ingot_url_stat(const char *url, IngotObject *object);
/* The whole object and a zero byte, for g_free. A missing one is an error. */
IngotError *ingot_url_load(const char *url, char **data, size_t *size);
/* These replace the object at once. The first two are the store's calls of their names. */
IngotError *ingot_url_put(const char *url, const void *data, size_t size, bool *created);
IngotError *ingot_url_remove(const char *url);
IngotError *ingot_url_upload(const char *url, int descriptor); /* that file, from its start */

/* ---- Reading a file that has a `store`, mostly forwards, in few requests ---- */

typedef struct IngotRanges IngotRanges;

/* Nothing past `end` is fetched unless it is asked for. With `reads_ahead`, as much as has been
 * read is fetched ahead on other threads, up to 24 MB. `file` outlasts it. */
IngotRanges *ingot_ranges_new(const IngotFile *file, uint64_t end, bool reads_ahead);
/* Fails unless the file has that range, and is as it was listed. */
IngotError *ingot_ranges_read(IngotRanges *ranges, IngotRange range, void *data);
void ingot_ranges_free(IngotRanges *ranges);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotRanges, ingot_ranges_free)

INGOT_END_DECLS

#endif
