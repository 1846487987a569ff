/* pg_catalog and information_schema. They are made from the list of what the user may see, and from
 * nothing else of the lake but its tags. */
#ifndef SERVER_CATALOG_H
#define SERVER_CATALOG_H

#include <ingot/catalog.h>

#include "server/settings.h"

typedef struct Objects Objects;

/* One statement's. All that it points to must outlive it. */
typedef struct {
    IngotCatalog calls;
    IngotLake *lake;
    const IngotViewer *viewer;
    const IngotValue *facts;
    const Settings *settings;
    Objects **cache;  /* the connection's, which serves until the next commit */
    Objects *objects; /* NULL until the statement needs them */
} Catalog;

void catalog_start(Catalog *catalog); /* once the fields between the first and last are set */
void catalog_clear(Catalog *catalog);
void objects_unref(Objects *objects); /* takes NULL */

#endif
