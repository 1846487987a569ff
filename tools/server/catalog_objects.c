/* The schemas, relations, keys and types that a user is told of, each with its oid. */
#include <ingot/host/history.h>

#include "server/catalog_objects.h"
#include "server/snapshots.h"

enum {
    FIRST_VIEW_OID = 12000,
    FIRST_FUNCTION_OID = 7000,
};

/* While they are made. */
typedef struct {
    Objects *objects;
    GHashTable *oids;  /* those that are taken */
    GHashTable *names; /* of keys, with their schemas */
} Maker;

/* ---- Look-ups ---- */

const Type *type_by_oid(const Objects *objects, uint32_t oid)
{
    for (size_t i = 0; i < objects->types->len; i++) {
        if (g_array_index(objects->types, Type, i).oid == oid) {
            return &g_array_index(objects->types, Type, i);
        }
    }
    return NULL;
}

static char *key_of(const char *schema, const char *name)
{
    g_autofree char *full = g_strjoin(".", schema, name, NULL);
    return table_key(full);
}

const Relation *relation_named(const Objects *objects, const char *schema, const char *name)
{
    g_autofree char *key = key_of(schema, name);
    return g_hash_table_lookup(objects->by_name, key);
}

const Named *named_find(const GArray *list, const char *name, uint32_t oid)
{
    for (size_t i = 0; i < list->len; i++) {
        const Named *named = &g_array_index(list, Named, i);
        if (name ? same_name(named->name, name) : named->oid == oid) {
            return named;
        }
    }
    return NULL;
}

int attribute_number(const Relation *relation, const char *name)
{
    for (int number = 1; number <= (int)relation->attributes->len; number++) {
        if (same_name(attribute_at(relation, number)->name, name)) {
            return number;
        }
    }
    return 0;
}

/* ---- Names and oids ---- */

static const char *keep(Maker *maker, const char *text)
{
    return text ? g_string_chunk_insert(maker->objects->texts, text) : NULL;
}

static const char *keep_joined(Maker *maker, const char *first, const char *second)
{
    g_autofree char *text = g_strconcat(first, second, NULL);
    return keep(maker, text);
}

/* A digest of its name, so it is the same at any commit and tells of no other object. Of two with
 * one digest the later moves on. It stays below 2^31, as some drivers hold it in an int. */
static uint32_t new_oid(Maker *maker, const char *kind, const char *name)
{
    g_autofree char *key = key_of(kind, name);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    digest[8] = '\0';
    uint32_t oid = FIRST_OWN_OID + g_ascii_strtoull(digest, NULL, 16) % 2000000000;
    while (!g_hash_table_add(maker->oids, GUINT_TO_POINTER(oid))) {
        oid++;
    }
    return oid;
}

static Named add_named(Maker *maker, GArray *list, uint32_t oid, const char *name)
{
    Named named = {oid, keep(maker, name)};
    g_array_append_val(list, named);
    return named;
}

/* ---- Types ---- */

/* Drivers tell an array by the names of these. */
static uint32_t add_readers(Maker *maker, const char *type)
{
    GArray *functions = maker->objects->functions;
    uint32_t input = FIRST_FUNCTION_OID + functions->len;
    add_named(maker, functions, input, keep_joined(maker, type, "_in"));
    add_named(maker, functions, input + 1, keep_joined(maker, type, "_recv"));
    return input;
}

static void add_types(Maker *maker)
{
    static const char CATEGORIES[FAMILIES] = {
        [FAMILY_BOOLEAN] = 'B',   [FAMILY_INTEGER] = 'N', [FAMILY_FLOAT] = 'N',
        [FAMILY_NUMERIC] = 'N',   [FAMILY_TEXT] = 'S',    [FAMILY_BYTES] = 'U',
        [FAMILY_DATE] = 'D',      [FAMILY_INSTANT] = 'D', [FAMILY_UUID] = 'U',
        [FAMILY_WALL_TIME] = 'D',
    };
    uint32_t array_input = add_readers(maker, "array");
    const WireType *wire;
    for (size_t i = 0; (wire = wire_type_at(i)); i++) {
        bool is_json = wire->oid == OID_JSON || wire->oid == OID_JSONB;
        Type types[3] = {
            {wire->oid, 0, wire->array_oid, wire->short_name, wire->name, wire->size,
             is_json                     ? 'U'
             : wire->oid == OID_INTERVAL ? 'T'
                                         : CATEGORIES[wire->family],
             add_readers(maker, wire->short_name)},
            {wire->array_oid, wire->oid, 0, keep_joined(maker, "_", wire->short_name),
             keep_joined(maker, wire->name, "[]"), -1, 'A', array_input},
        };
        if (wire->vector_oid) {
            const char *name = keep_joined(maker, wire->short_name, "vector");
            types[2] = (Type){wire->vector_oid,        wire->oid, 0, name, name, -1, 'A',
                              add_readers(maker, name)};
        }
        g_array_append_vals(maker->objects->types, types, wire->vector_oid ? 3 : 2);
    }
}

/* ---- Relations ---- */

static void relation_free(void *data)
{
    Relation *relation = data;
    g_array_unref(relation->attributes);
    g_ptr_array_unref(relation->keys);
    g_free(relation);
}

/* With no `oid` it gets one. */
static Relation *add_relation(Maker *maker, const char *full_name, char kind, uint32_t oid)
{
    Objects *objects = maker->objects;
    g_auto(GStrv) parts = g_strsplit(full_name, ".", 2);
    const Named *schema = named_find(objects->schemas, parts[0], 0);
    Relation *relation = g_new(Relation, 1);
    *relation = (Relation){
        .oid = oid ? oid : new_oid(maker, "relation", full_name),
        .schema = schema ? *schema
                         : add_named(maker, objects->schemas, new_oid(maker, "schema", parts[0]),
                                     parts[0]),
        .name = keep(maker, parts[1]),
        .kind = kind,
        .rows = -1,
        .attributes = g_array_new(false, false, sizeof(Attribute)),
        .keys = g_ptr_array_new(),
    };
    g_ptr_array_add(objects->relations, relation);
    g_hash_table_insert(objects->by_oid, GUINT_TO_POINTER(relation->oid), relation);
    g_hash_table_insert(objects->by_name, table_key(full_name), relation);
    return relation;
}

static void add_attribute(Maker *maker, Relation *relation, const IngotValue *column, Field field)
{
    Attribute attribute = {keep(maker, ingot_value_get_text(column, "name")),
                           keep(maker, ingot_value_get_text(column, "description")),
                           type_by_oid(maker->objects, field.oid), field.modifier,
                           value_get_boolean(column, "not_null")};
    g_array_append_val(relation->attributes, attribute);
}

static void add_system_table(Maker *maker, const SystemTable *table)
{
    Relation *relation =
        add_relation(maker, table->name, table->oid < FIRST_VIEW_OID ? 'r' : 'v', table->oid);
    g_autoptr(IngotValue) columns = system_columns(table);
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        const IngotValue *column = ingot_value_item(columns, i);
        add_attribute(maker, relation, column, field_named(ingot_value_get_text(column, "type")));
    }
}

static IngotError *add_table(Maker *maker, const IngotValue *table)
{
    Relation *relation = add_relation(maker, ingot_value_get_text(table, "name"),
                                      value_get_boolean(table, "is_view") ? 'v' : 'r', 0);
    relation->description = keep(maker, ingot_value_get_text(table, "description"));
    relation->rows = ingot_value_get(table, "rows") ? ingot_value_get_int(table, "rows") : -1;
    relation->bytes = ingot_value_get_int(table, "bytes");
    const IngotValue *columns = ingot_value_get(table, "columns");
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        const IngotValue *column = ingot_value_item(columns, i);
        IngotType type;
        INGOT_TRY(ingot_type_parse(ingot_value_get_text(column, "type"), &type));
        add_attribute(maker, relation, column, field_of(type, NULL));
    }
    return NULL;
}

/* ---- Keys ---- */

static void key_free(void *key)
{
    g_array_unref(((Key *)key)->columns);
    g_free(key);
}

/* Named as PostgreSQL would, with a number if the schema has that name. `columns` is consumed. */
static Key *add_key(Maker *maker, Relation *table, char kind, GArray *columns)
{
    const char *first = attribute_at(table, g_array_index(columns, int, 0))->name;
    g_autofree char *stem = kind == 'p'
                                ? g_strdup_printf("%s.%s_pkey", table->schema.name, table->name)
                                : g_strdup_printf("%s.%s_%s_%s", table->schema.name, table->name,
                                                  first, kind == 'f' ? "fkey" : "key");
    g_autoptr(GString) name = g_string_new(stem);
    for (int number = 1;; number++) {
        char *folded = table_key(name->str);
        bool is_relation = g_hash_table_contains(maker->objects->by_name, folded);
        if (g_hash_table_add(maker->names, folded) && !is_relation) {
            break;
        }
        g_string_printf(name, "%s%d", stem, number);
    }
    Key *key = g_new(Key, 1);
    *key = (Key){new_oid(maker, "key", name->str), kind, keep(maker, strchr(name->str, '.') + 1),
                 table, .columns = columns};
    g_ptr_array_add(table->keys, key);
    g_ptr_array_add(maker->objects->keys, key);
    g_hash_table_insert(maker->objects->keys_by_oid, GUINT_TO_POINTER(key->oid), key);
    if (kind == 'f') {
        return key;
    }
    /* Drivers find a unique key by its index. */
    Relation *index = add_relation(maker, name->str, 'i', 0);
    index->rows = table->rows;
    g_ptr_array_add(index->keys, key);
    for (size_t i = 0; i < columns->len; i++) {
        Attribute attribute = *attribute_at(table, g_array_index(columns, int, i));
        attribute.description = NULL;
        attribute.not_null = false;
        g_array_append_val(index->attributes, attribute);
    }
    key->index = index;
    return key;
}

static GArray *one_column(int number)
{
    return g_array_append_val(g_array_new(false, false, sizeof number), number);
}

/* That of the key on just that column, or NULL. */
static const Relation *unique_index(const Relation *table, int number)
{
    for (size_t i = 0; i < table->keys->len; i++) {
        const Key *key = table->keys->pdata[i];
        if (key->kind != 'f' && key->columns->len == 1 &&
            g_array_index(key->columns, int, 0) == number) {
            return key->index;
        }
    }
    return NULL;
}

static void add_unique_keys(Maker *maker, Relation *relation, const IngotValue *table)
{
    const IngotValue *grain = ingot_value_get(table, "grain");
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int));
    for (size_t i = 0; i < ingot_value_count(grain); i++) {
        int number = attribute_number(relation, ingot_value_text(ingot_value_item(grain, i)));
        if (number) {
            g_array_append_val(numbers, number);
            g_array_index(relation->attributes, Attribute, number - 1).not_null = true;
        }
    }
    if (numbers->len && numbers->len == ingot_value_count(grain)) {
        add_key(maker, relation, 'p', g_steal_pointer(&numbers));
    }
    const IngotValue *columns = ingot_value_get(table, "columns");
    for (int number = 1; number <= (int)ingot_value_count(columns); number++) {
        if (value_get_boolean(ingot_value_item(columns, number - 1), "unique") &&
            !unique_index(relation, number)) {
            add_key(maker, relation, 'u', one_column(number));
        }
    }
}

static void add_foreign_keys(Maker *maker, Relation *relation, const IngotValue *table)
{
    const IngotValue *columns = ingot_value_get(table, "columns");
    for (int number = 1; number <= (int)ingot_value_count(columns); number++) {
        const char *target =
            ingot_value_get_text(ingot_value_item(columns, number - 1), "references");
        g_auto(GStrv) parts = target ? g_strsplit(target, ".", 3) : NULL;
        Relation *parent =
            parts ? (Relation *)relation_named(maker->objects, parts[0], parts[1]) : NULL;
        int parent_column = parent ? attribute_number(parent, parts[2]) : 0;
        if (parent_column) {
            Key *key = add_key(maker, relation, 'f', one_column(number));
            key->parent = parent;
            key->parent_column = parent_column;
            key->index = unique_index(parent, parent_column);
            relation->is_linked = parent->is_linked = true;
        }
    }
}

/* ---- All of them ---- */

static void objects_clear(void *data)
{
    Objects *objects = data;
    g_string_chunk_free(objects->texts);
    g_array_unref(objects->schemas);
    g_array_unref(objects->databases);
    g_array_unref(objects->functions);
    g_array_unref(objects->types);
    g_ptr_array_unref(objects->relations);
    g_ptr_array_unref(objects->keys);
    g_hash_table_unref(objects->by_oid);
    g_hash_table_unref(objects->keys_by_oid);
    g_hash_table_unref(objects->by_name);
    g_hash_table_unref(objects->batches);
}

void objects_unref(Objects *objects)
{
    if (objects) {
        g_atomic_rc_box_release_full(objects, objects_clear);
    }
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Objects, objects_unref)

static Objects *objects_new(void)
{
    Objects *objects = g_atomic_rc_box_new(Objects);
    *objects = (Objects){
        .texts = g_string_chunk_new(4096),
        .schemas = g_array_new(false, false, sizeof(Named)),
        .databases = g_array_new(false, false, sizeof(Named)),
        .functions = g_array_new(false, false, sizeof(Named)),
        .types = g_array_new(false, false, sizeof(Type)),
        .relations = g_ptr_array_new_with_free_func(relation_free),
        .keys = g_ptr_array_new_with_free_func(key_free),
        .by_oid = g_hash_table_new(NULL, NULL),
        .keys_by_oid = g_hash_table_new(NULL, NULL),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .batches = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ingot_batch_unref),
    };
    return objects;
}

static IngotError *add_lake(Maker *maker, const IngotValue *tables)
{
    GPtrArray *relations = maker->objects->relations;
    size_t first = relations->len;
    size_t count = ingot_value_count(tables);
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(add_table(maker, ingot_value_item(tables, i)));
    }
    for (size_t i = 0; i < count; i++) {
        add_unique_keys(maker, relations->pdata[first + i], ingot_value_item(tables, i));
    }
    for (size_t i = 0; i < count; i++) {
        add_foreign_keys(maker, relations->pdata[first + i], ingot_value_item(tables, i));
    }
    return NULL;
}

static IngotError *add_all(Objects *objects, const IngotValue *tables, const IngotValue *tags)
{
    g_autoptr(GHashTable) oids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Maker *maker = &(Maker){objects, oids, names};
    add_types(maker);
    add_named(maker, objects->schemas, 11, SYSTEM_SCHEMA);
    add_named(maker, objects->schemas, 13000, "information_schema");
    for (const SystemTable *table = SYSTEM_TABLES; table->name; table++) {
        if (table->oid) {
            add_system_table(maker, table);
        }
    }
    add_named(maker, objects->databases, new_oid(maker, "database", LATEST_DATABASE),
              LATEST_DATABASE);
    for (size_t i = 0; i < ingot_value_count(tags); i++) {
        const char *tag = ingot_value_key(tags, i);
        if (!g_str_equal(tag, LATEST_DATABASE)) {
            add_named(maker, objects->databases, new_oid(maker, "database", tag), tag);
        }
    }
    return add_lake(maker, tables);
}

IngotError *objects_need(Catalog *catalog)
{
    if (catalog->objects) {
        return NULL;
    }
    IngotLake *today = catalog->viewer->today ? catalog->viewer->today : catalog->lake;
    const Objects *cached = *catalog->cache;
    if (!cached || cached->commit != ingot_lake_head(catalog->lake) ||
        cached->policy_commit != ingot_lake_head(today)) {
        g_clear_pointer(catalog->cache, objects_unref);
        g_autoptr(IngotValue) tables = NULL;
        g_autoptr(IngotValue) tags = NULL;
        g_autoptr(Objects) objects = objects_new();
        INGOT_TRY(ingot_lake_visible(catalog->lake, catalog->viewer, &tables));
        INGOT_TRY(ingot_lake_tags(today, &tags));
        INGOT_TRY(add_all(objects, tables, tags));
        objects->commit = ingot_lake_head(catalog->lake);
        objects->policy_commit = ingot_lake_head(today);
        *catalog->cache = g_steal_pointer(&objects);
    }
    catalog->objects = g_atomic_rc_box_acquire(*catalog->cache);
    return NULL;
}
