/* A store: a folder or a bucket, as objects that are written whole. A plugin `store_SCHEME` serves
 * the URLs of that scheme.
 *
 *     INGOT_TRY(ingot_store_open("s3://bucket/landing", &store));
 *     INGOT_TRY(store->kind->stat(store, "s3://bucket/landing/a.csv", &object));
 *
 * Each call takes a whole path or URL, in which nothing is escaped, and is safe from any thread. A
 * failure never passes for a missing object. What may pass is tried again.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_STORE_H
#define INGOT_STORE_H

#include <ingot/base.h>

INGOT_BEGIN_DECLS

#define INGOT_ETAG_BYTES 128

typedef struct {
    bool exists;
    bool is_folder;
    uint64_t size;
    int64_t modified;            /* microseconds since 1970, by the store's clock */
    char etag[INGOT_ETAG_BYTES]; /* changes with the object; without quotes */
} IngotObject;

typedef struct {
    uint64_t at;
    uint64_t size;
} IngotRange;

enum {
    INGOT_LIST_DEEP = 1 << 0,  /* the objects in its folders too, in place of those folders */
    INGOT_LIST_NAMES = 1 << 1, /* `object` may be NULL, where that spares work */
};

/* `name` is the path within the listed folder. */
typedef IngotError *(*IngotObjectVisit)(const char *name, const IngotObject *object, void *context);

/* The start of each kind's own state. */
typedef struct {
    const struct IngotStoreKind *kind;
    int references;
} IngotStore;

/* What stands in for a file system's page cache, syncs and locks, under a lake. The files that
 * these add and read never change, and no name is used twice. */
typedef struct {
    /* These two may return before they are done. `data`, from ingot_alloc, is consumed. */
    IngotError *(*add)(IngotStore *store, const char *path, void *data, size_t size,
                       const char *sha256);
    IngotError *(*discard)(IngotStore *store, const char *path);
    /* Waits for those. It gives their first failure, at every call. */
    IngotError *(*settle)(IngotStore *store);

    /* Starts to fetch ranges of a file of that size, in any order, into the cache. */
    void (*expect)(IngotStore *store, const char *path, uint64_t size, const IngotRange *ranges,
                   size_t count);
    /* The caller checks the bytes. If they are wrong it asks for `fresh` ones, from the store. */
    IngotError *(*read)(IngotStore *store, const char *path, uint64_t size, IngotRange range,
                        bool fresh, void *data);

    /* Waits for another writer, saying so. A writer that stalls loses its turn and is not told, so
     * a turn only spares wasted work. This fails if the store ignores the condition of a `put`. */
    IngotError *(*take_turn)(IngotStore *store, const char *path);
    void (*end_turn)(IngotStore *store);                                         /* if it has one */
    IngotError *(*sees_writer)(IngotStore *store, const char *path, bool *seen); /* another one */
} IngotLakeCalls;

typedef struct IngotStoreKind {
    /* It serves the location's whole bucket. It sends no request, and gives one reference. */
    IngotError *(*open)(const char *location, IngotStore **store);
    void (*close)(IngotStore *store);

    IngotError *(*stat)(IngotStore *store, const char *path, IngotObject *object);
    /* Visits what is in the folder and begins with `start`, in any order. A missing folder is
     * empty, and a local one leaves out hidden names. */
    IngotError *(*list)(IngotStore *store, const char *folder, const char *start, unsigned flags,
                        IngotObjectVisit visit, void *context);
    /* Fails unless the object has that range, and that `etag` if one is given. */
    IngotError *(*read)(IngotStore *store, const char *path, const char *etag, IngotRange range,
                        void *data);
    /* The whole object, for ingot_free. `*data` is NULL if there is none. */
    IngotError *(*load)(IngotStore *store, const char *path, void **data, size_t *size);

    /* With `created` it replaces nothing, and that tells whether the object is this call's: one
     * with the same bytes may pass for it. After an error the object may be there, or yet come. */
    IngotError *(*put)(IngotStore *store, const char *path, const void *data, size_t size,
                       bool *created);
    IngotError *(*remove)(IngotStore *store, const char *path); /* a missing one too */

    /* A `put` of any size in bounded memory, from one thread at a time. Nothing shows before its
     * end, which frees the upload, and without `keep` gives it up and cannot fail. */
    IngotError *(*upload_start)(IngotStore *store, const char *path, void **upload);
    IngotError *(*upload_write)(void *upload, const void *data, size_t size);
    IngotError *(*upload_end)(void *upload, bool keep);

    const IngotLakeCalls *lake; /* NULL for a folder */
} IngotStoreKind;

bool ingot_store_is_url(const char *location);
/* The kind that serves a URL, from INGOT_PLUGIN_PATH or the installed plugins. */
IngotError *ingot_store_kind(const char *url, const IngotStoreKind **kind);
IngotError *ingot_store_open(const char *location, IngotStore **store); /* a folder or a URL */
IngotStore *ingot_store_ref(IngotStore *store);                         /* both take NULL */
void ingot_store_unref(IngotStore *store);

INGOT_END_DECLS

#endif
