/* The functions that read the catalog. As PostgreSQL's do, they fail for a name that nothing has,
 * and give NULL for such an oid. */
#include "server/catalog_objects.h"
#include "server/words.h"

typedef struct Function Function;

typedef struct {
    const Catalog *catalog;
    const Objects *objects;
    const Function *function;
    const char *const *arguments;
    size_t count;
    IngotBuilder *result; /* NULL is added if nothing is */
} Question;

struct Function {
    IngotCatalogFunction outline;
    const char *names;
    IngotError *(*answer)(const Question *question);
    const char *detail; /* a constant's value, or a kind of object */
    bool is_lenient;    /* an unknown name gives NULL */
};

static IngotError *give_number(const Question *question, int64_t number)
{
    ingot_builder_int(question->result, number);
    return NULL;
}

static IngotError *give_text(const Question *question, const char *text)
{
    ingot_builder_string(question->result, text);
    return NULL;
}

static IngotError *constant(const Question *question)
{
    const char *value = question->function->detail;
    if (value) {
        ingot_builder_parse(question->result, value, strlen(value));
    }
    return NULL;
}

static int64_t number_at(const Question *question, size_t index, int64_t otherwise)
{
    const char *text = index < question->count ? question->arguments[index] : NULL;
    return text ? g_ascii_strtoll(text, NULL, 10) : otherwise;
}

/* ---- Objects by name or oid ---- */

static IngotError *no_such(const Question *question, const char *kind, const char *text)
{
    static const char *const STATES[] = {INGOT_UNKNOWN_TABLE, INGOT_UNKNOWN_COLUMN,
                                         INGOT_UNKNOWN_FUNCTION, UNKNOWN_DATABASE, UNKNOWN_SCHEMA};
    if (question->function->is_lenient || read_oid(text, &(uint32_t){0})) {
        return NULL;
    }
    int state = word_index(kind, "relation|column|function|database|schema");
    return ingot_sql_error(state < 0 ? INGOT_UNKNOWN_OBJECT : STATES[state],
                           "%s \"%.200s\" does not exist", kind, text);
}

static IngotError *relation_at(const Question *question, size_t index, const Relation **relation)
{
    INGOT_TRY(find_relation(question->catalog, question->arguments[index], relation));
    return *relation ? NULL : no_such(question, "relation", question->arguments[index]);
}

/* A role, function, database or schema. `*found` has no name if there is none. */
static IngotError *named_at(const Question *question, size_t index, const char *kind, Named *found)
{
    const Objects *objects = question->objects;
    const char *text = question->arguments[index];
    Named user = {OWNER_OID, ingot_value_get_text(question->catalog->facts, "user")};
    const GArray *lists[] = {&(GArray){(char *)&user, 1}, objects->functions, objects->databases,
                             objects->schemas};
    const GArray *list = lists[word_index(kind, "role|function|database|schema")];
    uint32_t oid;
    const Named *named = named_find(list, text, 0);
    if (!named) {
        g_autofree char *name = read_oid(text, &oid) ? NULL : last_name(text);
        named = named_find(list, name, oid);
    }
    *found = named ? *named : (Named){0};
    return named ? NULL : no_such(question, kind, text);
}

/* The casts to regclass and its kin, which take any oid. */
static IngotError *to_oid(const Question *question)
{
    const char *kind = question->function->detail;
    const char *text = question->arguments[0];
    uint32_t oid;
    if (read_oid(text, &oid)) {
        return give_number(question, oid);
    }
    if (g_str_equal(kind, "relation")) {
        const Relation *relation = NULL;
        INGOT_TRY(relation_at(question, 0, &relation));
        return relation ? give_number(question, relation->oid) : NULL;
    }
    if (g_str_equal(kind, "type")) {
        const Type *type = find_type(question->objects, text);
        return type ? give_number(question, type->oid) : no_such(question, kind, text);
    }
    Named named;
    INGOT_TRY(named_at(question, 0, kind, &named));
    return named.name ? give_number(question, named.oid) : NULL;
}

/* And from those to text. */
static IngotError *to_name(const Question *question)
{
    const char *kind = question->function->detail;
    const char *text = question->arguments[0];
    g_autoptr(GString) name = g_string_new(NULL);
    if (g_str_equal(kind, "relation")) {
        const Relation *relation = NULL;
        INGOT_TRY(relation_at(question, 0, &relation));
        if (relation) {
            put_relation(name, question->catalog, relation);
        }
    } else if (g_str_equal(kind, "type")) {
        const Type *type = find_type(question->objects, text);
        g_string_append(name, type ? type->spelt : "");
    } else {
        Named named;
        INGOT_TRY(named_at(question, 0, kind, &named));
        if (named.name) {
            put_name(name, named.name);
        }
    }
    return give_text(question, name->len ? name->str : g_str_equal(text, "0") ? "-" : text);
}

static IngotError *user_name(const Question *question)
{
    int64_t oid = number_at(question, 0, 0);
    char unknown[INGOT_FORMAT_BYTES];
    g_snprintf(unknown, sizeof unknown, "unknown (OID=%jd)", (intmax_t)oid);
    return give_text(question, oid == OWNER_OID
                                   ? ingot_value_get_text(question->catalog->facts, "user")
                                   : unknown);
}

static IngotError *format_type(const Question *question)
{
    int64_t oid = number_at(question, 0, 0);
    const Type *type = type_by_oid(question->objects, (uint32_t)oid);
    int modifier = (int)number_at(question, 1, -1);
    if (!type) {
        return give_text(question, oid ? "???" : "-");
    }
    uint32_t plain = type->element ? type->element : type->oid;
    if (modifier < 4 || (plain != OID_NUMERIC && plain != OID_VARCHAR && plain != OID_BPCHAR)) {
        return give_text(question, type->spelt);
    }
    char text[INGOT_FORMAT_BYTES];
    const char *brackets = type->element ? "[]" : "";
    if (plain == OID_NUMERIC) {
        g_snprintf(text, sizeof text, "numeric(%d,%d)%s", (modifier - 4) >> 16,
                   (modifier - 4) & 0xFFFF, brackets);
    } else {
        g_snprintf(text, sizeof text, "%s(%d)%s", type_by_oid(question->objects, plain)->spelt,
                   modifier - 4, brackets);
    }
    return give_text(question, text);
}

/* ---- Relations ---- */

/* With no search path every layer is searched. */
static IngotError *is_visible(const Question *question)
{
    const Relation *relation = NULL;
    INGOT_TRY(relation_at(question, 0, &relation));
    if (!relation) {
        return NULL;
    }
    bool is_searched = !question->catalog->settings->search_path && relation->oid >= FIRST_OWN_OID;
    return give_number(question, is_searched || is_on_path(question->catalog, relation));
}

static IngotError *description(const Question *question)
{
    const Relation *relation = NULL;
    INGOT_TRY(relation_at(question, 0, &relation));
    bool of_class = question->count < 2 || g_str_equal(question->arguments[1], "pg_class");
    return give_text(question, relation && of_class ? relation->description : NULL);
}

static IngotError *column_description(const Question *question)
{
    const Relation *relation = NULL;
    INGOT_TRY(relation_at(question, 0, &relation));
    int64_t number = number_at(question, 1, 0);
    if (!relation || number < 0 || number > relation->attributes->len) {
        return NULL;
    }
    return give_text(question, number ? attribute_at(relation, (int)number)->description
                                      : relation->description);
}

static IngotError *relation_size(const Question *question)
{
    const Relation *relation = NULL;
    INGOT_TRY(relation_at(question, 0, &relation));
    return relation ? give_number(question, relation->bytes) : NULL;
}

/* Only that of the state which the statement reads is known. */
static IngotError *database_size(const Question *question)
{
    Named database;
    INGOT_TRY(named_at(question, 0, "database", &database));
    if (!database.name || !value_has_text(question->catalog->facts, "database", database.name)) {
        return NULL;
    }
    int64_t bytes = 0;
    for (size_t i = 0; i < question->objects->relations->len; i++) {
        bytes += ((const Relation *)question->objects->relations->pdata[i])->bytes;
    }
    return give_number(question, bytes);
}

/* In the first unit that needs fewer than 10,240, rounded half away from zero. */
static IngotError *pretty_size(const Question *question)
{
    static const char *const UNITS[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    int64_t bytes = number_at(question, 0, 0);
    int64_t amount = bytes;
    size_t unit = 0;
    for (; (amount >= 10240 || amount <= -10240) && unit + 1 < G_N_ELEMENTS(UNITS); unit++) {
        int64_t halves = bytes / (INT64_C(512) << (10 * unit));
        amount = (halves + (halves < 0 ? -1 : 1)) / 2;
    }
    char text[INGOT_FORMAT_BYTES];
    g_snprintf(text, sizeof text, "%jd %s", (intmax_t)amount, UNITS[unit]);
    return give_text(question, text);
}

/* ---- Definitions ---- */

static void put_columns(GString *out, const Key *key)
{
    for (size_t i = 0; i < key->columns->len; i++) {
        put_name(g_string_append(out, i ? ", " : " ("),
                 attribute_at(key->table, g_array_index(key->columns, int, i))->name);
    }
    g_string_append_c(out, ')');
}

static IngotError *key_definition(const Question *question)
{
    const Key *key = g_hash_table_lookup(question->objects->keys_by_oid,
                                         GUINT_TO_POINTER(number_at(question, 0, 0)));
    if (!key) {
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(key->parent        ? "FOREIGN KEY"
                                           : key->kind == 'p' ? "PRIMARY KEY"
                                                              : "UNIQUE");
    put_columns(text, key);
    if (key->parent) {
        put_relation(g_string_append(text, " REFERENCES "), question->catalog, key->parent);
        put_name(g_string_append_c(text, '('), attribute_at(key->parent, key->parent_column)->name);
        g_string_append_c(text, ')');
    }
    return give_text(question, text->str);
}

/* Or with a number, the name of that column. */
static IngotError *index_definition(const Question *question)
{
    const Relation *index = NULL;
    INGOT_TRY(relation_at(question, 0, &index));
    if (!index || index->kind != 'i') {
        return NULL;
    }
    int64_t number = number_at(question, 1, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    if (number == 0) {
        const Key *key = index->keys->pdata[0];
        put_name(g_string_append(text, "CREATE UNIQUE INDEX "), index->name);
        put_relation(g_string_append(text, " ON "), NULL, key->table);
        put_columns(g_string_append(text, " USING btree"), key);
    } else if (number > 0 && number <= index->attributes->len) {
        put_name(text, attribute_at(index, (int)number)->name);
    }
    return give_text(question, text->str);
}

static IngotError *view_definition(const Question *question)
{
    const Relation *view = NULL;
    INGOT_TRY(relation_at(question, 0, &view));
    return give_text(question, view && view->kind == 'v' ? NO_VIEW_TEXT : NULL);
}

/* ---- Privileges ---- */

static IngotError *check_column(const Question *question, const Relation *relation, bool *exists)
{
    const char *text = question->arguments[question->count - 2];
    uint32_t number;
    *exists = read_oid(text, &number) ? number >= 1 && number <= relation->attributes->len
                                      : attribute_number(relation, text) > 0;
    return *exists ? NULL : no_such(question, "column", text);
}

/* ([user,] object, [column,] privileges). What the user is told of, they may read and no more. */
static IngotError *has_privilege(const Question *question)
{
    const char *kind = question->function->detail;
    size_t object = question->count - question->function->outline.least;
    Named named = {0};
    if (object > 0) {
        INGOT_TRY(named_at(question, 0, "role", &named));
    }
    bool exists = false;
    if (word_index(kind, "relation|column") < 0) {
        INGOT_TRY(named_at(question, object, kind, &named));
        exists = named.name != NULL;
    } else {
        const Relation *relation = NULL;
        INGOT_TRY(relation_at(question, object, &relation));
        exists = relation != NULL;
        if (relation && g_str_equal(kind, "column")) {
            INGOT_TRY(check_column(question, relation, &exists));
        }
    }
    bool has = false;
    g_auto(GStrv) wanted = g_strsplit(question->arguments[question->count - 1], ",", -1);
    for (char **word = wanted; *word; word++) {
        has |= word_index(g_strstrip(*word), "select|usage|connect|execute|member") >= 0;
    }
    return exists ? give_number(question, has) : NULL;
}

#define TEXT(least, most)                                                                          \
    {                                                                                              \
        NULL, INGOT_STRING, least, most                                                            \
    }
#define TRUTH(least, most)                                                                         \
    {                                                                                              \
        NULL, INGOT_BOOLEAN, least, most                                                           \
    }
#define NUMBER(declared, least, most)                                                              \
    {                                                                                              \
        declared, INGOT_INT, least, most                                                           \
    }
#define NAME(least, most)                                                                          \
    {                                                                                              \
        "name", INGOT_STRING, least, most                                                          \
    }
#define REGISTERED(type, kind)                                                                     \
    {NUMBER(type, 1, 1), type, to_oid, kind, false},                                               \
        {NUMBER(type, 1, 1), "to_" type, to_oid, kind, true},                                      \
    {                                                                                              \
        TEXT(1, 1), type "out", to_name, kind, false                                               \
    }

static const Function FUNCTIONS[] = {
    REGISTERED("regclass", "relation"),
    REGISTERED("regtype", "type"),
    REGISTERED("regproc", "function"),
    REGISTERED("regnamespace", "schema"),
    REGISTERED("regrole", "role"),
    {NAME(1, 1), "pg_get_userbyid", .answer = user_name},
    {TEXT(2, 2), "format_type", .answer = format_type},
    {TRUTH(1, 1), "pg_table_is_visible", .answer = is_visible},
    {TEXT(1, 2), "obj_description", .answer = description},
    {TEXT(2, 2), "col_description", .answer = column_description},
    {NUMBER(NULL, 1, 2), "pg_total_relation_size|pg_table_size|pg_relation_size",
     .answer = relation_size},
    {NUMBER(NULL, 1, 1), "pg_database_size", .answer = database_size},
    {TEXT(1, 1), "pg_size_pretty", .answer = pretty_size},
    {TEXT(1, 2), "pg_get_constraintdef", .answer = key_definition},
    {TEXT(1, 3), "pg_get_indexdef", .answer = index_definition},
    {TEXT(1, 2), "pg_get_viewdef", .answer = view_definition},
    {TRUTH(2, 3), "has_table_privilege|has_any_column_privilege", has_privilege,
     .detail = "relation"},
    {TRUTH(3, 4), "has_column_privilege", has_privilege, .detail = "column"},
    {TRUTH(2, 3), "has_schema_privilege", has_privilege, .detail = "schema"},
    {TRUTH(2, 3), "has_database_privilege", has_privilege, .detail = "database"},
    {TRUTH(2, 3), "has_function_privilege", has_privilege, .detail = "function"},
    {TRUTH(2, 3), "pg_has_role", has_privilege, .detail = "role"},

    /* These are the same for all that a lake has. */
    {TRUTH(1, 1), "pg_type_is_visible|pg_function_is_visible|pg_collation_is_visible", constant,
     .detail = "true"},
    {TRUTH(0, 1), "pg_is_in_recovery|pg_is_other_temp_schema|pg_relation_is_publishable", constant,
     .detail = "false"},
    {NUMBER("oid", 0, 0), "pg_my_temp_schema", constant, .detail = "0"},
    {NUMBER(NULL, 1, 1), "pg_indexes_size", constant, .detail = "0"},
    {NAME(0, 1), "pg_encoding_to_char|getdatabaseencoding", constant, .detail = "UTF8"},
    {TEXT(1, 1), "pg_tablespace_location", constant, .detail = ""},
    {TEXT(1, 3),
     "pg_get_expr|pg_get_serial_sequence|pg_get_partkeydef|pg_get_ruledef|pg_get_triggerdef|"
     "pg_get_statisticsobjdef_columns|pg_get_functiondef|pg_get_function_result|"
     "pg_get_function_arguments|pg_get_function_identity_arguments|shobj_description",
     .answer = constant},
};

const IngotCatalogFunction *function_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
        if (strstr(FUNCTIONS[i].names, name) && word_index(name, FUNCTIONS[i].names) >= 0) {
            return &FUNCTIONS[i].outline;
        }
    }
    return NULL;
}

IngotError *function_answer(const IngotCatalog *calls, const IngotCatalogFunction *function,
                            const char *const *arguments, size_t count, IngotBuilder *result)
{
    const Catalog *catalog = (const Catalog *)calls;
    Question question = {catalog, catalog->objects, (const Function *)function, arguments, count,
                         result};
    size_t rows = ingot_builder_peek(result)->rows;
    size_t needed = question.function->answer == format_type ? 1 : count;
    size_t given = 0;
    while (given < needed && arguments[given]) {
        given++;
    }
    if (given == needed) {
        INGOT_TRY(question.function->answer(&question));
    }
    if (ingot_builder_peek(result)->rows == rows) {
        ingot_builder_null(result);
    }
    return NULL;
}
