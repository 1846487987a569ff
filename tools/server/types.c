#include "server/types.h"

#include <ingot/catalog.h>
#include <ingot/nested.h>

/* Of each family, the first holds all of our values. */
static const WireType TYPES[] = {
    {"boolean", "bool", 16, 1000, 0, 1, FAMILY_BOOLEAN},
    {"bigint", "int8", 20, 1016, 0, 8, FAMILY_INTEGER},
    {"integer", "int4", 23, 1007, 0, 4, FAMILY_INTEGER},
    {"smallint", "int2", 21, 1005, 22, 2, FAMILY_INTEGER},
    {"oid", "oid", OID_OID, 1028, 30, 4, FAMILY_INTEGER},
    {"regproc", "regproc", 24, 1008, 0, 4, FAMILY_INTEGER},
    {"regclass", "regclass", 2205, 2210, 0, 4, FAMILY_INTEGER},
    {"regtype", "regtype", 2206, 2211, 0, 4, FAMILY_INTEGER},
    {"double precision", "float8", 701, 1022, 0, 8, FAMILY_FLOAT},
    {"real", "float4", 700, 1021, 0, 4, FAMILY_FLOAT},
    {"numeric", "numeric", OID_NUMERIC, 1231, 0, -1, FAMILY_NUMERIC},
    {"text", "text", OID_TEXT, 1009, 0, -1, FAMILY_TEXT},
    {"character varying", "varchar", OID_VARCHAR, 1015, 0, -1, FAMILY_TEXT},
    {"character", "bpchar", OID_BPCHAR, 1014, 0, -1, FAMILY_TEXT},
    {"name", "name", 19, 1003, 0, 64, FAMILY_TEXT},
    {"\"char\"", "char", OID_CHAR, 1002, 0, 1, FAMILY_TEXT},
    {"json", "json", OID_JSON, 199, 0, -1, FAMILY_TEXT},
    {"jsonb", "jsonb", OID_JSONB, 3807, 0, -1, FAMILY_TEXT},
    {"bytea", "bytea", 17, 1001, 0, -1, FAMILY_BYTES},
    {"date", "date", 1082, 1182, 0, 4, FAMILY_DATE},
    {"timestamp with time zone", "timestamptz", 1184, 1185, 0, 8, FAMILY_INSTANT},
    {"timestamp without time zone", "timestamp", 1114, 1115, 0, 8, FAMILY_WALL_TIME},
    {"interval", "interval", OID_INTERVAL, 1187, 0, 16, FAMILY_TEXT}, /* only of a parameter */
    {"uuid", "uuid", 2950, 2951, 0, 16, FAMILY_UUID},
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

const WireType *wire_type_at(size_t index)
{
    return index < G_N_ELEMENTS(TYPES) ? &TYPES[index] : NULL;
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

static bool is_list(IngotType type)
{
    return ingot_type_nesting(type)->shape == INGOT_SHAPE_ARRAY &&
           !ingot_type_is_nested(ingot_type_child(type, 0));
}

uint32_t parameter_oid(IngotType type, const char *cast)
{
    Field field = field_of(type, cast);
    return field.type->family == FAMILY_INTEGER ? field.oid : field_of(type, "_").oid;
}

static Field field_new(const WireType *type, Wrapping wrapping)
{
    const uint32_t oids[] = {type->oid, type->array_oid, type->vector_oid};
    return (Field){.type = type, .wrapping = wrapping, .oid = oids[wrapping], .modifier = -1};
}

Field field_named(const char *declared)
{
    bool is_array = *declared == '_';
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        if (g_str_has_prefix(declared + is_array, TYPES[i].short_name)) {
            const char *rest = declared + is_array + strlen(TYPES[i].short_name);
            if (!*rest || g_str_equal(rest, "vector")) {
                return field_new(&TYPES[i], *rest      ? WRAPPING_VECTOR
                                            : is_array ? WRAPPING_ARRAY
                                                       : WRAPPING_NONE);
            }
        }
    }
    return (Field){0};
}

/* The one place where a column gets its type. */
Field field_of(IngotType type, const char *declared)
{
    Field field = declared ? field_named(declared) : (Field){0};
    bool wraps = declared && (*declared == '_' || field.wrapping) && is_list(type);
    IngotType plain = wraps ? ingot_type_child(type, 0) : type;
    const WireType *own = wire_type_of(plain);
    if (!field.type || field.type->oid == OID_INTERVAL || field.type->family != own->family ||
        wraps != (field.wrapping != WRAPPING_NONE)) {
        field = field_new(own, wraps ? WRAPPING_ARRAY : WRAPPING_NONE);
    }
    field.is_stored = g_strcmp0(declared, INGOT_AS_STORED) == 0;
    field.modifier = plain.id == INGOT_DECIMAL ? (plain.precision << 16 | plain.scale) + 4 : -1;
    return field;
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

GArray *fields_of(const IngotSchema *schema, const IngotValue *declared)
{
    GArray *fields = fields_new();
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        Field field =
            field_of(ingot_schema_type(schema, i), ingot_value_text(ingot_value_item(declared, i)));
        field.name = g_strdup(ingot_schema_name(schema, i));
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

bool fields_match(const GArray *a, const GArray *b)
{
    bool match = a->len == b->len;
    for (size_t i = 0; match && i < a->len; i++) {
        const Field *one = &g_array_index(a, Field, i);
        const Field *other = &g_array_index(b, Field, i);
        match = one->oid == other->oid && g_str_equal(one->name, other->name) &&
                (one->modifier < 0 || one->modifier == other->modifier);
    }
    return match;
}
