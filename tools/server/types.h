/* PostgreSQL's types, and which of them a column goes out as. */
#ifndef SERVER_TYPES_H
#define SERVER_TYPES_H

#include "server/server.h"

/* The types of a family differ only in their size. */
typedef enum {
    FAMILY_BOOLEAN,
    FAMILY_INTEGER,
    FAMILY_FLOAT,
    FAMILY_NUMERIC,
    FAMILY_TEXT,
    FAMILY_BYTES,
    FAMILY_DATE,
    FAMILY_INSTANT,
    FAMILY_WALL_TIME,
    FAMILY_UUID,
    FAMILIES,
} Family;

enum {
    OID_CHAR = 18,
    OID_TEXT = 25,
    OID_OID = 26,
    OID_JSON = 114,
    OID_UNKNOWN = 705,
    OID_BPCHAR = 1042,
    OID_INTERVAL = 1186,
    OID_VARCHAR = 1043,
    OID_NUMERIC = 1700,
    OID_JSONB = 3802,
};

#define DAYS_TO_2000 10957 /* from 1970: PostgreSQL counts from there */

typedef struct {
    const char *name, *short_name; /* "bigint" and "int8" */
    uint32_t oid, array_oid, vector_oid;
    int16_t size; /* -1 if it varies */
    Family family;
} WireType;

/* That type, or that array's elements; NULL if it is none of ours. */
const WireType *wire_type_find(uint32_t oid);
const WireType *wire_type_at(size_t index);               /* NULL after the last */
uint32_t parameter_oid(IngotType type, const char *cast); /* as for field_of */

typedef enum {
    WRAPPING_NONE,
    WRAPPING_ARRAY,
    WRAPPING_VECTOR, /* the catalog's array that counts from 0, and is written "1 2" */
} Wrapping;

/* A column of a result. */
typedef struct {
    char *name;
    const WireType *type; /* or that of its elements */
    Wrapping wrapping;
    uint32_t oid;
    int32_t modifier;
    bool binary, is_stored;
} Field;

/* These have no name. `declared` is a type as <ingot/catalog.h> has it, and for the second may be
 * NULL, or one that does not suit. */
Field field_named(const char *declared); /* with no `type` if there is none such */
Field field_of(IngotType type, const char *declared);

GArray *fields_of(const IngotSchema *schema, const IngotValue *declared); /* in text */
GArray *fields_copy(const GArray *fields);                                /* takes NULL */
bool fields_match(const GArray *a, const GArray *b); /* in each modifier that `a` has, too */

#endif
