/* What the files of the catalog share. */
#ifndef SERVER_CATALOG_OBJECTS_H
#define SERVER_CATALOG_OBJECTS_H

#include "server/catalog.h"
#include "server/types.h"

#define SYSTEM_SCHEMA "pg_catalog"
#define SYSTEM_SCHEMAS 2    /* it and information_schema come first */
#define FIRST_OWN_OID 16384 /* PostgreSQL's own are below it */
#define OWNER_OID 10        /* the user's own role, which is the only one */
#define NO_VIEW_TEXT "-- A view's query is not shown." /* it may name what is hidden */

/* catalog_tables.c */

typedef struct {
    const char *name;
    uint32_t oid;
    const char *from; /* NULL if it has no rows */
    /* Entries such as "a,b int4 = expression", parted by semicolons. With no expression a column is
     * 0, false or an empty "char", and of any other type NULL. */
    const char *columns;
} SystemTable;

extern const SystemTable SYSTEM_TABLES[]; /* ends with an empty one */

/* A list of maps, each with a `name`, a `type` and maybe a `value`. */
IngotValue *system_columns(const SystemTable *table);

/* catalog_objects.c. Relations and keys are in the order of their tables' names. */

typedef struct {
    uint32_t oid;
    const char *name;
} Named;

typedef struct {
    uint32_t oid, element, array;
    const char *name, *spelt; /* "int8" and "bigint" */
    int size;
    char category;
    uint32_t input; /* the function that reads its text; the next oid reads its binary form */
} Type;

typedef struct {
    const char *name, *description;
    const Type *type;
    int32_t modifier;
    bool not_null;
} Attribute;

typedef struct Key Key;

typedef struct {
    uint32_t oid;
    Named schema;
    const char *name, *description;
    char kind;           /* r, v or i */
    int64_t rows, bytes; /* -1 and 0 where they are not the user's to know */
    GArray *attributes;
    GPtrArray *keys; /* of a table; an index has the one that it stands for */
    bool is_linked;  /* by a foreign key, in either direction */
} Relation;

struct Key {
    uint32_t oid;
    char kind; /* p, u or f */
    const char *name;
    const Relation *table, *index; /* a foreign key has its parent's index, if there is one */
    GArray *columns;               /* ints, from 1 */
    const Relation *parent;
    int parent_column;
};

struct Objects {
    int64_t commit, policy_commit;
    GStringChunk *texts;
    GArray *schemas, *databases, *functions; /* of Named */
    GArray *types;
    GPtrArray *relations, *keys;
    GHashTable *by_oid, *keys_by_oid, *by_name;
    GHashTable *batches; /* of the base tables that have been asked for */
};

IngotError *objects_need(Catalog *catalog);
const Type *type_by_oid(const Objects *objects, uint32_t oid); /* NULL if none, like the next two */
const Relation *relation_named(const Objects *objects, const char *schema, const char *name);
const Named *named_find(const GArray *list, const char *name, uint32_t oid); /* by oid if no name */

static inline const Attribute *attribute_at(const Relation *relation, int number)
{
    return &g_array_index(relation->attributes, Attribute, number - 1);
}

int attribute_number(const Relation *relation, const char *name); /* 0 if it has none such */

/* catalog_base.c. NULL if there is no such base table. */
IngotError *base_rows(Catalog *catalog, const char *name, IngotBatch **rows);

/* catalog_names.c. Each `text` is an oid's digits, or a name as it would be typed. */
bool read_oid(const char *text, uint32_t *oid);
IngotError *find_relation(const Catalog *catalog, const char *text, const Relation **relation);
const Type *find_type(const Objects *objects, const char *text);
char *last_name(const char *text); /* without its schema and quotes; NULL if it is no name */
bool is_on_path(const Catalog *catalog, const Relation *relation);
void put_name(GString *out, const char *name);
void put_relation(GString *out, const Catalog *catalog, const Relation *relation);

/* catalog_functions.c */
const IngotCatalogFunction *function_named(const char *name);
IngotError *function_answer(const IngotCatalog *calls, const IngotCatalogFunction *function,
                            const char *const *arguments, size_t count, IngotBuilder *result);

#endif
