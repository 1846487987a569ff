/* What a server adds to a statement in PostgreSQL's dialect: tables that tell of the lake,
 * functions on those, and types that we have not. Such a type goes by its name in pg_type: "int2",
 * "regclass", or for an array "_int2". A bare "_" is an array whose elements have a type of ours.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_CATALOG_H
#define INGOT_CATALOG_H

#include <ingot/plugin.h>

INGOT_BEGIN_DECLS

#define INGOT_CATALOG_ARGUMENTS 4
/* Our own type, of a table's column: no argument of the statement has a bearing on its digits. */
#define INGOT_AS_STORED "stored"

typedef struct {
    const char *declared; /* the type of its result, in PostgreSQL */
    IngotTypeId type;
    size_t least, most; /* arguments */
} IngotCatalogFunction;

typedef struct IngotCatalog IngotCatalog;

/* One serves one statement. */
struct IngotCatalog {
    /* Sets one of the two, if it has such a table. `*table` has the full `name`, the `types` of the
     * columns, and a `query` in our own dialect, which reads its other tables. */
    IngotError *(*table)(IngotCatalog *self, const char *name, IngotValue **table,
                         IngotBatch **rows);
    IngotError *(*function)(IngotCatalog *self, const char *name,
                            const IngotCatalogFunction **function); /* or NULL */
    /* Adds one value. Each argument is text, or NULL. Any thread may call it. */
    IngotError *(*answer)(const IngotCatalog *self, const IngotCatalogFunction *function,
                          const char *const *arguments, size_t count, IngotBuilder *result);
    /* Before `begin`, a query adds to this list the type of each column, or null for ours. */
    IngotValue *types;
    IngotValue *casts; /* and to this map, by its number, the type that a parameter is cast to */
};

INGOT_END_DECLS

#endif
