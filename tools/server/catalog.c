/* Answers the planner: finds its tables and functions, and turns a declaration into a query. */
#include "server/catalog_objects.h"

IngotValue *system_columns(const SystemTable *table)
{
    IngotValue *columns = ingot_value_new(INGOT_VALUE_LIST);
    g_auto(GStrv) entries = g_strsplit(table->columns, "; ", -1);
    for (char **entry = entries; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, " ", 4);
        g_auto(GStrv) names = g_strsplit(parts[0], ",", -1);
        for (char **name = names; *name; name++) {
            IngotValue *column = value_append_map(columns);
            ingot_value_set_text(column, "name", *name);
            ingot_value_set_text(column, "type", parts[1]);
            ingot_value_set_text(column, "value", parts[2] ? parts[3] : NULL);
        }
    }
    return columns;
}

static void put_column(GString *query, const IngotValue *column)
{
    static const struct {
        const char *type, *otherwise;
    } OURS[FAMILIES] = {
        [FAMILY_BOOLEAN] = {"boolean", "false"},  [FAMILY_INTEGER] = {"int", "0"},
        [FAMILY_FLOAT] = {"double", "0"},         [FAMILY_TEXT] = {"string", "NULL"},
        [FAMILY_INSTANT] = {"timestamp", "NULL"},
    };
    Field field = field_named(ingot_value_get_text(column, "type"));
    const char *value = ingot_value_get_text(column, "value");
    const char *type = OURS[field.type->family].type;
    if (field.wrapping != WRAPPING_NONE) {
        g_string_append_printf(query, "CAST(%s AS array<%s>)", value ? value : "NULL", type);
    } else {
        const char *otherwise = field.oid == OID_CHAR ? "''" : OURS[field.type->family].otherwise;
        g_string_append_printf(query, "CAST(%s AS %s)", value ? value : otherwise, type);
    }
    g_string_append_printf(query, " AS `%s`", ingot_value_get_text(column, "name"));
}

static IngotValue *define(const SystemTable *declared)
{
    IngotValue *table = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *types = value_child(table, "types", INGOT_VALUE_LIST);
    g_autoptr(IngotValue) columns = system_columns(declared);
    g_autoptr(GString) query = g_string_new(NULL);
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        put_column(g_string_append(query, i ? ", " : "SELECT "), ingot_value_item(columns, i));
        value_append_text(types, ingot_value_get_text(ingot_value_item(columns, i), "type"));
    }
    g_string_append_printf(query, " FROM %s", declared->from ? declared->from : "pg_lake_nothing");
    ingot_value_set_text(table, "name", declared->name);
    ingot_value_set_text(table, "query", query->str);
    return table;
}

/* As in PostgreSQL, a bare name is looked up in pg_catalog before any other schema. */
static IngotError *find_table(IngotCatalog *calls, const char *name, IngotValue **table,
                              IngotBatch **rows)
{
    if (!g_str_has_prefix(name, "pg_") && !g_str_has_prefix(name, "information_schema.")) {
        return NULL;
    }
    g_autofree char *full = g_strconcat(strchr(name, '.') ? "" : SYSTEM_SCHEMA ".", name, NULL);
    for (const SystemTable *declared = SYSTEM_TABLES; declared->name; declared++) {
        if (g_str_equal(declared->name, full)) {
            *table = define(declared);
            return NULL;
        }
    }
    return base_rows((Catalog *)calls, name, rows);
}

static IngotError *find_function(IngotCatalog *calls, const char *name,
                                 const IngotCatalogFunction **function)
{
    *function = function_named(name);
    return *function ? objects_need((Catalog *)calls) : NULL;
}

void catalog_start(Catalog *catalog)
{
    catalog->calls =
        (IngotCatalog){find_table, find_function, function_answer,
                       ingot_value_new(INGOT_VALUE_LIST), ingot_value_new(INGOT_VALUE_MAP)};
}

void catalog_clear(Catalog *catalog)
{
    g_clear_pointer(&catalog->calls.types, ingot_value_free);
    g_clear_pointer(&catalog->calls.casts, ingot_value_free);
    g_clear_pointer(&catalog->objects, objects_unref);
}
