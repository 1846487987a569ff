/* Reads and writes the names of objects, as SQL has them. */
#include <ingot/kit/syntax.h>

#include "server/catalog_objects.h"
#include "server/words.h"

bool read_oid(const char *text, uint32_t *oid)
{
    guint64 number = 0;
    bool is_oid = g_ascii_isdigit(*text) &&
                  g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &number, NULL);
    *oid = (uint32_t)number;
    return is_oid;
}

/* Those between its dots, last first; none if it is no name. */
static GPtrArray *name_parts(const char *text)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    IngotSyntaxPool *pool = ingot_syntax_pool_new();
    const IngotToken *token = NULL;
    g_autoptr(IngotError) error = ingot_syntax_postgres_tokens(pool, text, &token);
    bool ended = false;
    for (; !error && (token->kind == INGOT_TOKEN_WORD || token->kind == INGOT_TOKEN_QUOTED);
         token += 2) {
        g_ptr_array_insert(parts, 0, g_strdup(token->text));
        ended = token[1].kind == INGOT_TOKEN_END;
        if (token[1].kind != INGOT_TOKEN_SYMBOL || *token[1].text != '.') {
            break;
        }
    }
    g_ptr_array_set_size(parts, ended ? (int)parts->len : 0);
    ingot_syntax_pool_free(pool);
    return parts;
}

char *last_name(const char *text)
{
    g_autoptr(GPtrArray) parts = name_parts(text);
    return parts->len ? g_strdup(parts->pdata[0]) : NULL;
}

static const Relation *find_on_path(const Catalog *catalog, const char *name)
{
    const Relation *found = relation_named(catalog->objects, SYSTEM_SCHEMA, name);
    for (char **schema = catalog->settings->search_path; !found && schema && *schema; schema++) {
        found = relation_named(catalog->objects, *schema, name);
    }
    return found;
}

bool is_on_path(const Catalog *catalog, const Relation *relation)
{
    return find_on_path(catalog, relation->name) == relation;
}

/* With no search path, a bare name means the one table of that name. */
static IngotError *find_bare(const Catalog *catalog, const char *name, const Relation **relation)
{
    const GArray *schemas = catalog->objects->schemas;
    *relation = find_on_path(catalog, name);
    if (*relation || catalog->settings->search_path) {
        return NULL;
    }
    for (size_t i = SYSTEM_SCHEMAS; i < schemas->len; i++) {
        const Relation *found =
            relation_named(catalog->objects, g_array_index(schemas, Named, i).name, name);
        if (found && *relation) {
            return ingot_error_hint(
                ingot_sql_error(INGOT_AMBIGUOUS_TABLE, "the name \"%s\" is ambiguous", name),
                "write %s.%s or %s.%s", (*relation)->schema.name, name, found->schema.name, name);
        }
        *relation = found ? found : *relation;
    }
    return NULL;
}

IngotError *find_relation(const Catalog *catalog, const char *text, const Relation **relation)
{
    uint32_t oid;
    if (read_oid(text, &oid)) {
        *relation = g_hash_table_lookup(catalog->objects->by_oid, GUINT_TO_POINTER(oid));
        return NULL;
    }
    g_autoptr(GPtrArray) parts = name_parts(text);
    char **names = (char **)parts->pdata;
    if (parts->len == 1) {
        return find_bare(catalog, names[0], relation);
    }
    bool is_here = parts->len == 2 ||
                   (parts->len == 3 && value_has_text(catalog->facts, "database", names[2]));
    *relation = is_here ? relation_named(catalog->objects, names[1], names[0]) : NULL;
    return NULL;
}

const Type *find_type(const Objects *objects, const char *text)
{
    static const char *const SYNONYMS[][2] = {
        {"int", "int4"}, {"decimal", "numeric"}, {"float", "float8"}, {"char", "bpchar"}};
    uint32_t oid;
    if (read_oid(text, &oid)) {
        return type_by_oid(objects, oid);
    }
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) pieces =
        g_regex_split_simple("^pg_catalog\\.| *\\([0-9, ]*\\)|\\[]$", lower, 0, 0);
    g_autofree char *joined = g_strjoinv("", pieces);
    const char *name = joined;
    for (size_t i = 0; i < G_N_ELEMENTS(SYNONYMS); i++) {
        name = g_str_equal(name, SYNONYMS[i][0]) ? SYNONYMS[i][1] : name;
    }
    g_autofree char *bare = last_name(name);
    for (size_t i = 0; i < objects->types->len; i++) {
        const Type *type = &g_array_index(objects->types, Type, i);
        if (g_strcmp0(type->name, bare) == 0 || g_str_equal(type->spelt, name)) {
            return g_str_has_suffix(text, "[]") ? type_by_oid(objects, type->array) : type;
        }
    }
    return NULL;
}

void put_name(GString *out, const char *name)
{
    if (!g_ascii_isdigit(*name) && !name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_")] &&
        word_index(name, INGOT_POSTGRES_KEYWORDS) < 0) {
        g_string_append(out, name);
        return;
    }
    g_autoptr(GString) quoted = g_string_new(name);
    g_string_replace(quoted, "\"", "\"\"", 0);
    g_string_append_printf(out, "\"%s\"", quoted->str);
}

/* With no `catalog` it always has its schema. */
void put_relation(GString *out, const Catalog *catalog, const Relation *relation)
{
    if (!catalog || !is_on_path(catalog, relation)) {
        put_name(out, relation->schema.name);
        g_string_append_c(out, '.');
    }
    put_name(out, relation->name);
}
