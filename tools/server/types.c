#include "server/types.h"

#include <ingot/nested.h>

/* Of each family, the first holds all of our values. */
static const WireType TYPES[] = {
    {"boolean", 16, 1000, 1, FAMILY_BOOLEAN},
    {"bigint", 20, 1016, 8, FAMILY_INTEGER},
    {"integer", 23, 1007, 4, FAMILY_INTEGER},
    {"smallint", 21, 1005, 2, FAMILY_INTEGER},
    {"oid", OID_OID, 1028, 4, FAMILY_INTEGER},
    {"double precision", 701, 1022, 8, FAMILY_FLOAT},
    {"real", 700, 1021, 4, FAMILY_FLOAT},
    {"numeric", 1700, 1231, -1, FAMILY_NUMERIC},
    {"text", OID_TEXT, 1009, -1, FAMILY_TEXT},
    {"character varying", 1043, 1015, -1, FAMILY_TEXT},
    {"character", OID_BPCHAR, 1014, -1, FAMILY_TEXT},
    {"name", 19, 1003, 64, FAMILY_TEXT},
    {"\"char\"", 18, 1002, 1, FAMILY_TEXT},
    {"json", OID_JSON, 199, -1, FAMILY_TEXT},
    {"jsonb", OID_JSONB, 3807, -1, FAMILY_TEXT},
    {"bytea", 17, 1001, -1, FAMILY_BYTES},
    {"date", 1082, 1182, 4, FAMILY_DATE},
    {"timestamp with time zone", 1184, 1185, 8, FAMILY_INSTANT},
    {"timestamp without time zone", 1114, 1115, 8, FAMILY_WALL_TIME},
    {"uuid", 2950, 2951, 16, FAMILY_UUID},
};

const WireType *wire_type_find(uint32_t oid)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        if (TYPES[i].oid == oid || TYPES[i].array_oid == oid) {
            return &TYPES[i];
        }
    }
    return NULL;
}

static const WireType *wire_type_of(IngotType type)
{
    static const Family FAMILY_OF[] = {
        [INGOT_BOOLEAN] = FAMILY_BOOLEAN,   [INGOT_INT] = FAMILY_INTEGER,
        [INGOT_DOUBLE] = FAMILY_FLOAT,      [INGOT_DECIMAL] = FAMILY_NUMERIC,
        [INGOT_STRING] = FAMILY_TEXT,       [INGOT_DATE] = FAMILY_DATE,
        [INGOT_TIMESTAMP] = FAMILY_INSTANT,
    };
    if (ingot_type_is_nested(type)) {
        return wire_type_find(OID_JSON);
    }
    Family family = ingot_type_is_binary(type) ? FAMILY_BYTES
                    : ingot_type_is_wall(type) ? FAMILY_WALL_TIME
                                               : FAMILY_OF[type.id];
    const WireType *found = TYPES;
    while (found->family != family) {
        found++;
    }
    return found;
}

uint32_t parameter_oid(IngotType type)
{
    if (!ingot_type_is_nested(type)) {
        return wire_type_of(type)->oid;
    }
    IngotType element = ingot_type_child(type, 0);
    bool is_list =
        ingot_type_nesting(type)->shape == INGOT_SHAPE_ARRAY && !ingot_type_is_nested(element);
    return is_list ? wire_type_of(element)->array_oid : OID_JSON;
}

static void field_clear(void *field)
{
    g_free(((Field *)field)->name);
}

static GArray *fields_new(void)
{
    GArray *fields = g_array_new(false, false, sizeof(Field));
    g_array_set_clear_func(fields, field_clear);
    return fields;
}

/* The one place where a result's column gets its type. */
GArray *fields_of(const IngotSchema *schema)
{
    GArray *fields = fields_new();
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        IngotType type = ingot_schema_type(schema, i);
        int32_t modifier = type.id == INGOT_DECIMAL ? (type.precision << 16 | type.scale) + 4 : -1;
        Field field = {g_strdup(ingot_schema_name(schema, i)), wire_type_of(type), modifier, false};
        g_array_append_val(fields, field);
    }
    return fields;
}

GArray *fields_copy(const GArray *fields)
{
    GArray *copy = fields ? fields_new() : NULL;
    for (size_t i = 0; fields && i < fields->len; i++) {
        Field field = g_array_index(fields, Field, i);
        field.name = g_strdup(field.name);
        g_array_append_val(copy, field);
    }
    return copy;
}

bool fields_match(const GArray *a, const GArray *b, bool with_modifiers)
{
    bool match = a->len == b->len;
    for (size_t i = 0; match && i < a->len; i++) {
        const Field *one = &g_array_index(a, Field, i);
        const Field *other = &g_array_index(b, Field, i);
        match = one->type == other->type && g_str_equal(one->name, other->name) &&
                (!with_modifiers || one->modifier == other->modifier);
    }
    return match;
}
