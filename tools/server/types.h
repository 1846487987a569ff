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
    OID_TEXT = 25,
    OID_OID = 26,
    OID_JSON = 114,
    OID_UNKNOWN = 705,
    OID_BPCHAR = 1042,
    OID_JSONB = 3802,
};

#define DAYS_TO_2000 10957 /* from 1970: PostgreSQL counts from there */

typedef struct {
    const char *name;
    uint32_t oid, array_oid;
    int16_t size; /* -1 if it varies */
    Family family;
} WireType;

/* That type, or that array's elements; NULL if it is none of ours. */
const WireType *wire_type_find(uint32_t oid);
uint32_t parameter_oid(IngotType type);

/* A column of a result. */
typedef struct {
    char *name;
    const WireType *type;
    int32_t modifier;
    bool binary;
} Field;

GArray *fields_of(const IngotSchema *schema); /* in text */
GArray *fields_copy(const GArray *fields);    /* takes NULL */
bool fields_match(const GArray *a, const GArray *b, bool with_modifiers);

#endif
