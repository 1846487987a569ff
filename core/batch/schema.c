/* Names and types of columns. */
#include "batch/private.h"

#include <ingot/sqlstate.h>

typedef struct {
    char *name;
    IngotType type;
} Field;

struct IngotSchema {
    atomic_uint references;
    GArray *fields;
    GHashTable *by_name; /* folded name to index + 1 */
};

static char *fold(const char *name)
{
    return g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL) ? g_ascii_strdown(name, -1)
                                                                    : g_utf8_casefold(name, -1);
}

IngotSchema *ingot_schema_new(void)
{
    IngotSchema *schema = g_new(IngotSchema, 1);
    *schema = (IngotSchema){1, g_array_new(FALSE, FALSE, sizeof(Field)),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return schema;
}

size_t ingot_schema_add(IngotSchema *schema, const char *name, IngotType type)
{
    Field field = {g_strdup(name), type};
    g_array_append_val(schema->fields, field);
    g_autofree char *folded = fold(name);
    if (!g_hash_table_contains(schema->by_name, folded)) {
        g_hash_table_insert(schema->by_name, g_steal_pointer(&folded),
                            GSIZE_TO_POINTER(schema->fields->len));
    }
    return schema->fields->len - 1;
}

IngotSchema *ingot_schema_copy(const IngotSchema *schema)
{
    IngotSchema *copy = ingot_schema_new();
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        ingot_schema_add(copy, ingot_schema_name(schema, i), ingot_schema_type(schema, i));
    }
    return copy;
}

IngotSchema *ingot_schema_ref(const IngotSchema *schema)
{
    if (schema) {
        ((IngotSchema *)schema)->references++;
    }
    return (IngotSchema *)schema;
}

void ingot_schema_unref(IngotSchema *schema)
{
    if (!schema || --schema->references > 0) {
        return;
    }
    for (size_t i = 0; i < schema->fields->len; i++) {
        g_free(g_array_index(schema->fields, Field, i).name);
    }
    g_array_unref(schema->fields);
    g_hash_table_unref(schema->by_name);
    g_free(schema);
}

size_t ingot_schema_count(const IngotSchema *schema)
{
    return schema->fields->len;
}

static const Field *field_at(const IngotSchema *schema, size_t column)
{
    g_assert(column < schema->fields->len);
    return &g_array_index(schema->fields, Field, column);
}

const char *ingot_schema_name(const IngotSchema *schema, size_t column)
{
    return field_at(schema, column)->name;
}

IngotType ingot_schema_type(const IngotSchema *schema, size_t column)
{
    return field_at(schema, column)->type;
}

bool ingot_schema_equal(const IngotSchema *a, const IngotSchema *b)
{
    if (a->fields->len != b->fields->len) {
        return false;
    }
    for (size_t i = 0; a != b && i < a->fields->len; i++) {
        if (strcmp(ingot_schema_name(a, i), ingot_schema_name(b, i)) != 0 ||
            !ingot_type_equal(ingot_schema_type(a, i), ingot_schema_type(b, i))) {
            return false;
        }
    }
    return true;
}

size_t ingot_schema_find(const IngotSchema *schema, const char *name)
{
    g_autofree char *folded = fold(name);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(schema->by_name, folded)) - 1;
}

IngotError *ingot_schema_require(const IngotSchema *schema, const char *name, size_t *column)
{
    *column = ingot_schema_find(schema, name);
    if (*column != INGOT_NO_COLUMN) {
        return NULL;
    }
    size_t count = ingot_schema_count(schema);
    g_autofree const char **names = g_new(const char *, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = ingot_schema_name(schema, i);
    }
    IngotError *error = ingot_sql_error(INGOT_UNKNOWN_COLUMN, "unknown column \"%s\"", name);
    /* Load stamps come last, so it has nothing else. */
    if (count > 0 && names[0][0] == '_' && names[count - 1][0] == '_') {
        ingot_error_hint(
            error,
            "the source has given no columns yet, as it is empty: list them in its `columns`");
    }
    return ingot_error_suggest(error, name, names, count);
}
