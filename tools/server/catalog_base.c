/* The few tables that the system's are queries of. */
#include "server/catalog_objects.h"

/* A cell is read as its column's type says. */
typedef struct {
    int64_t number;
    const char *text;
} Cell;

#define NUMBER(value)                                                                              \
    {                                                                                              \
        (int64_t)(value), NULL                                                                     \
    }
#define TEXT(value)                                                                                \
    {                                                                                              \
        0, (value)                                                                                 \
    }
#define LETTER(value)                                                                              \
    {                                                                                              \
        0, (char[])                                                                                \
        {                                                                                          \
            (value), '\0'                                                                          \
        }                                                                                          \
    }
#define ADD_ROW(builders, ...) add_row(builders, (const Cell[]){__VA_ARGS__})

static void add_row(GPtrArray *builders, const Cell *cells)
{
    for (size_t i = 0; i < builders->len; i++) {
        IngotBuilder *builder = builders->pdata[i];
        if (ingot_builder_peek(builder)->type.id == INGOT_STRING) {
            ingot_builder_string(builder, cells[i].text);
        } else {
            ingot_builder_int(builder, cells[i].number);
        }
    }
}

static void add_names(GPtrArray *rows, const GArray *list)
{
    for (size_t i = 0; i < list->len; i++) {
        const Named *named = &g_array_index(list, Named, i);
        ADD_ROW(rows, NUMBER(named->oid), TEXT(named->name));
    }
}

static void add_schemas(GPtrArray *rows, const Catalog *catalog)
{
    add_names(rows, catalog->objects->schemas);
}

static void add_databases(GPtrArray *rows, const Catalog *catalog)
{
    add_names(rows, catalog->objects->databases);
}

static void add_functions(GPtrArray *rows, const Catalog *catalog)
{
    add_names(rows, catalog->objects->functions);
}

static void add_types(GPtrArray *rows, const Catalog *catalog)
{
    for (size_t i = 0; i < catalog->objects->types->len; i++) {
        const Type *type = &g_array_index(catalog->objects->types, Type, i);
        ADD_ROW(rows, NUMBER(type->oid), TEXT(type->name), NUMBER(type->size),
                LETTER(type->category), NUMBER(type->element), NUMBER(type->array),
                NUMBER(type->input));
    }
}

static void add_relations(GPtrArray *rows, const Catalog *catalog)
{
    for (size_t i = 0; i < catalog->objects->relations->len; i++) {
        const Relation *relation = catalog->objects->relations->pdata[i];
        const Key *first =
            relation->keys->len ? relation->keys->pdata[0] : NULL; /* unique ones are */
        ADD_ROW(rows, NUMBER(relation->oid), NUMBER(relation->schema.oid),
                TEXT(relation->schema.name), TEXT(relation->name), LETTER(relation->kind),
                NUMBER(relation->attributes->len), NUMBER(relation->rows), NUMBER(relation->bytes),
                TEXT(relation->description),
                NUMBER(first && first->kind != 'f' && relation->kind != 'i'),
                NUMBER(relation->is_linked));
    }
}

static void add_columns(GPtrArray *rows, const Catalog *catalog)
{
    for (size_t i = 0; i < catalog->objects->relations->len; i++) {
        const Relation *relation = catalog->objects->relations->pdata[i];
        for (int number = 1; number <= (int)relation->attributes->len; number++) {
            const Attribute *column = attribute_at(relation, number);
            const Type *type = column->type;
            ADD_ROW(rows, NUMBER(relation->oid), TEXT(relation->schema.name), TEXT(relation->name),
                    LETTER(relation->kind), NUMBER(number), TEXT(column->name), NUMBER(type->oid),
                    TEXT(type->name), TEXT(type->spelt), NUMBER(type->size),
                    NUMBER(column->modifier), NUMBER(column->not_null), TEXT(column->description));
        }
    }
}

/* A row for each column of a key. The target of a unique key is that key itself. */
static void add_key(GPtrArray *rows, const Key *key)
{
    const Relation *table = key->table;
    const Relation *target = key->parent ? key->parent : table;
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (size_t i = 0; i < key->columns->len; i++) {
        g_string_append_printf(numbers, "%c%d", i ? ',' : '[', g_array_index(key->columns, int, i));
    }
    g_string_append_c(numbers, ']');
    for (size_t i = 0; i < key->columns->len; i++) {
        int number = g_array_index(key->columns, int, i);
        ADD_ROW(rows, NUMBER(key->oid), TEXT(key->name), LETTER(key->kind),
                NUMBER(table->schema.oid), TEXT(table->schema.name), NUMBER(table->oid),
                TEXT(table->name), TEXT(numbers->str), NUMBER(i + 1),
                TEXT(attribute_at(table, number)->name), NUMBER(key->index ? key->index->oid : 0),
                TEXT(key->index ? key->index->name : NULL),
                NUMBER(key->parent ? key->parent->oid : 0), NUMBER(key->parent_column),
                TEXT(target->schema.name), TEXT(target->name),
                TEXT(attribute_at(target, key->parent ? key->parent_column : number)->name));
    }
}

static void add_keys(GPtrArray *rows, const Catalog *catalog)
{
    for (size_t i = 0; i < catalog->objects->keys->len; i++) {
        add_key(rows, catalog->objects->keys->pdata[i]);
    }
}

static void add_settings(GPtrArray *rows, const Catalog *catalog)
{
    const IngotValue *values = catalog->settings->values;
    for (size_t i = 0; i < ingot_value_count(values); i++) {
        ADD_ROW(rows, TEXT(ingot_value_key(values, i)),
                TEXT(ingot_value_text(ingot_value_item(values, i))));
    }
}

typedef struct {
    const char *name, *columns;
    void (*add)(GPtrArray *rows, const Catalog *catalog);
    bool of_objects; /* and so is kept with them */
} Base;

static const Base BASES[] = {
    {"pg_lake_schemas", "id int, name", add_schemas, true},
    {"pg_lake_databases", "id int, name", add_databases, true},
    {"pg_lake_functions", "id int, name", add_functions, true},
    {"pg_lake_types", "id int, name, size int, category, element int, array_id int, input int",
     add_types, true},
    {"pg_lake_relations",
     "id int, layer_id int, layer, name, kind, width int, tuples int, bytes int, description, "
     "has_index boolean, is_linked boolean",
     add_relations, true},
    {"pg_lake_columns",
     "relation_id int, layer, relation, kind, place int, name, type_id int, type_name, spelt, "
     "size int, modifier int, not_null boolean, description",
     add_columns, true},
    {"pg_lake_keys",
     "id int, name, kind, layer_id int, layer, relation_id int, relation, numbers array<int>, "
     "place int, attribute, index_id int, index_name, parent_id int, parent_number int, "
     "target_layer, target, target_attribute",
     add_keys, true},
    {"pg_lake_settings", "name, setting", add_settings, false},
    {"pg_lake_nothing", "nothing", NULL, false},
};

static IngotBatch *make_rows(const Catalog *catalog, const Base *base)
{
    g_autoptr(IngotBatch) none = ingot_batch_from_values(base->columns, NULL);
    const IngotSchema *schema = ingot_batch_schema(none);
    g_autoptr(GPtrArray) builders = g_ptr_array_new();
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        g_ptr_array_add(builders, ingot_builder_new(ingot_schema_type(schema, i)));
    }
    if (base->add) {
        base->add(builders, catalog);
    }
    IngotBatch *rows = ingot_batch_new(schema, ingot_builder_peek(builders->pdata[0])->rows);
    for (size_t i = 0; i < builders->len; i++) {
        ingot_batch_set(rows, i, ingot_builder_finish(builders->pdata[i]));
    }
    return rows;
}

IngotError *base_rows(Catalog *catalog, const char *name, IngotBatch **rows)
{
    const Base *base = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(BASES); i++) {
        base = g_str_equal(BASES[i].name, name) ? &BASES[i] : base;
    }
    if (!base || !base->of_objects) {
        *rows = base ? make_rows(catalog, base) : NULL;
        return NULL;
    }
    INGOT_TRY(objects_need(catalog));
    GHashTable *batches = catalog->objects->batches;
    if (!g_hash_table_contains(batches, base)) {
        g_hash_table_insert(batches, (void *)base, make_rows(catalog, base));
    }
    *rows = ingot_batch_ref(g_hash_table_lookup(batches, base));
    return NULL;
}
