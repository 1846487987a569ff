/* Delta's types and ours. */
#include "delta.h"

#include <ingot/kit/names.h>

/* The first name of each of our types is the one that is written. */
static const struct {
    const char *name;
    IngotType type;
} PRIMITIVES[] = {{"string", {.id = INGOT_STRING}},
                  {"void", {.id = INGOT_STRING}},
                  {"binary", {.id = INGOT_STRING, .scale = INGOT_SHAPE_BINARY}},
                  {"boolean", {.id = INGOT_BOOLEAN}},
                  {"long", {.id = INGOT_INT}},
                  {"integer", {.id = INGOT_INT}},
                  {"short", {.id = INGOT_INT}},
                  {"byte", {.id = INGOT_INT}},
                  {"double", {.id = INGOT_DOUBLE}},
                  {"float", {.id = INGOT_DOUBLE}},
                  {"date", {.id = INGOT_DATE}},
                  {"timestamp", {.id = INGOT_TIMESTAMP}},
                  {"timestamp_ntz", {.id = INGOT_TIMESTAMP}}};

/* The members that give the types of an array's and a map's children. */
static const char *const ELEMENT[] = {"elementType", NULL};
static const char *const PAIR[] = {"keyType", "valueType", NULL};

typedef enum {
    UNMAPPED,
    BY_NAME,
    BY_ID
} Mapping;

static DeltaField *field_new(void)
{
    DeltaField *field = g_new0(DeltaField, 1);
    field->children = g_ptr_array_new_with_free_func((GDestroyNotify)delta_field_free);
    return field;
}

void delta_field_free(DeltaField *field)
{
    if (field) {
        g_free(field->name);
        g_free(field->physical);
        g_ptr_array_unref(field->children);
        g_free(field);
    }
}

/* ---- Reading ---- */

static IngotError *read_primitive(DeltaField *field, const char *name)
{
    field->is_local = g_str_equal(name, "timestamp_ntz");
    for (size_t i = 0; i < G_N_ELEMENTS(PRIMITIVES); i++) {
        if (g_str_equal(name, PRIMITIVES[i].name)) {
            field->type = PRIMITIVES[i].type;
            return NULL;
        }
    }
    return g_str_has_prefix(name, "decimal(") ? ingot_type_parse(name, &field->type)
                                              : ingot_error("Ingot has no type for \"%s\"", name);
}

static IngotError *read_type(DeltaField *field, const IngotValue *type, Mapping mapping);

static IngotError *read_child(DeltaField *parent, const IngotValue *type, Mapping mapping,
                              DeltaField **child)
{
    g_ptr_array_add(parent->children, *child = field_new());
    INGOT_TRY(read_type(*child, type, mapping));
    parent->has_times |= (*child)->has_times || (*child)->type.id == INGOT_TIMESTAMP;
    return NULL;
}

static IngotError *read_fields(DeltaField *parent, const IngotValue *fields, Mapping mapping)
{
    if (ingot_value_count(fields) == 0 || ingot_value_count(fields) > INGOT_MAX_COLUMNS) {
        return ingot_error("it has no fields, or over %d", INGOT_MAX_COLUMNS);
    }
    for (size_t i = 0; i < ingot_value_count(fields); i++) {
        const IngotValue *field = ingot_value_item(fields, i);
        const IngotValue *about = ingot_value_get(field, "metadata");
        const char *name = ingot_value_get_text(field, "name");
        const char *physical =
            mapping ? ingot_value_get_text(about, DELTA_MAPPING "physicalName") : name;
        if (!name || !physical || (mapping == BY_ID && !delta_get(about, DELTA_MAPPING "id"))) {
            return ingot_error("a field lacks its name, or its column mapping");
        }
        DeltaField *child;
        INGOT_TRY(ingot_error_prefix(
            read_child(parent, ingot_value_get(field, "type"), mapping, &child), "\"%s\"", name));
        child->name = g_strdup(name);
        child->physical = g_strdup(physical);
        child->id = mapping ? ingot_value_get_int(about, DELTA_MAPPING "id") : 0;
        child->is_by_id = mapping == BY_ID;
    }
    return NULL;
}

static IngotError *read_type(DeltaField *field, const IngotValue *type, Mapping mapping)
{
    const char *name = ingot_value_get_text(type, "type");
    IngotShape shape = INGOT_SHAPE_STRUCT;
    if (!g_strcmp0(name, "struct")) {
        INGOT_TRY(read_fields(field, ingot_value_get(type, "fields"), mapping));
    } else if (!g_strcmp0(name, "array") || !g_strcmp0(name, "map")) {
        shape = g_str_equal(name, "map") ? INGOT_SHAPE_MAP : INGOT_SHAPE_ARRAY;
        for (const char *const *key = shape == INGOT_SHAPE_MAP ? PAIR : ELEMENT; *key; key++) {
            DeltaField *child;
            INGOT_TRY(read_child(field, ingot_value_get(type, *key), mapping, &child));
        }
    } else {
        name = name ? name : ingot_value_text(type);
        return read_primitive(field, name ? name : "");
    }
    g_autofree IngotChild *children = g_new(IngotChild, field->children->len);
    for (guint i = 0; i < field->children->len; i++) {
        const DeltaField *child = field->children->pdata[i];
        children[i] = (IngotChild){.type = child->type, .name = child->name};
    }
    return ingot_type_nest(shape, children, field->children->len, &field->type);
}

static IngotError *mark_partition(DeltaField *root, const char *name)
{
    for (guint i = 0; name && i < root->children->len; i++) {
        DeltaField *column = root->children->pdata[i];
        if (g_ascii_strcasecmp(column->name, name) == 0) {
            column->is_partition = true;
            /* Writers do not agree on how to spell binary there. */
            return ingot_type_number(column->type)
                       ? ingot_error("Ingot cannot read partitions by \"%s\", which is %s", name,
                                     ingot_type_name(column->type))
                       : NULL;
        }
    }
    return ingot_error("it lacks a column by which it is partitioned");
}

IngotError *delta_schema_read(const IngotValue *metadata, bool may_map, DeltaField **root)
{
    const char *json = ingot_value_get_text(metadata, "schemaString");
    const char *mode =
        ingot_value_get_text(ingot_value_get(metadata, "configuration"), DELTA_MAPPING "mode");
    Mapping mapping = UNMAPPED;
    if (may_map && mode && g_ascii_strcasecmp(mode, "none") != 0) {
        mapping = g_ascii_strcasecmp(mode, "id") == 0 ? BY_ID : BY_NAME;
        if (mapping == BY_NAME && g_ascii_strcasecmp(mode, "name") != 0) {
            return ingot_error("Ingot lacks the column mapping \"%s\"", mode);
        }
    }
    g_autoptr(IngotValue) schema = NULL;
    INGOT_TRY(delta_parse(json ? json : "", json ? strlen(json) : 0, &schema));
    g_autoptr(DeltaField) result = field_new();
    INGOT_TRY(read_fields(result, ingot_value_get(schema, "fields"), mapping));
    const IngotValue *partitions = ingot_value_get(metadata, "partitionColumns");
    for (size_t i = 0; i < ingot_value_count(partitions); i++) {
        INGOT_TRY(mark_partition(result, ingot_value_text(ingot_value_item(partitions, i))));
    }
    *root = g_steal_pointer(&result);
    return NULL;
}

/* ---- Writing ---- */

static IngotValue *spell_type(IngotType type);

static IngotValue *struct_new(IngotValue **fields)
{
    IngotValue *result = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(result, "type", "struct");
    *fields = ingot_value_set(result, "fields", ingot_value_new(INGOT_VALUE_LIST));
    return result;
}

static void spell_field(IngotValue *fields, const char *name, IngotType type)
{
    IngotValue *field = ingot_value_append(fields, ingot_value_new(INGOT_VALUE_MAP));
    ingot_value_set_text(field, "name", name);
    ingot_value_set(field, "type", spell_type(type));
    ingot_value_set(field, "nullable", ingot_value_new_boolean(true));
    ingot_value_set(field, "metadata", ingot_value_new(INGOT_VALUE_MAP));
}

static IngotValue *spell_type(IngotType type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PRIMITIVES); i++) {
        if (ingot_type_equal(type, PRIMITIVES[i].type)) {
            return ingot_value_new_text(PRIMITIVES[i].name);
        }
    }
    if (type.id == INGOT_DECIMAL) {
        return ingot_value_new_text(ingot_type_name(type));
    }
    const IngotNesting *nesting = ingot_type_nesting(type);
    if (nesting->shape == INGOT_SHAPE_STRUCT) {
        IngotValue *fields;
        IngotValue *result = struct_new(&fields);
        for (size_t i = 0; i < nesting->count; i++) {
            spell_field(fields, nesting->children[i].name, ingot_type_child(type, i));
        }
        return result;
    }
    bool is_map = nesting->shape == INGOT_SHAPE_MAP;
    const char *const *keys = is_map ? PAIR : ELEMENT;
    IngotValue *result = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(result, "type", is_map ? "map" : "array");
    for (size_t i = 0; keys[i]; i++) {
        ingot_value_set(result, keys[i], spell_type(ingot_type_child(type, i)));
    }
    ingot_value_set(result, is_map ? "valueContainsNull" : "containsNull",
                    ingot_value_new_boolean(true));
    return result;
}

char *delta_schema_spell(const IngotSchema *schema)
{
    IngotValue *fields;
    g_autoptr(IngotValue) root = struct_new(&fields);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        spell_field(fields, ingot_schema_name(schema, i), ingot_schema_type(schema, i));
    }
    return ingot_value_to_json(root);
}
