/* Puts other names into a definition, only where they are sure to name a table or a column. What is
 * missed makes a table count as redefined, but a word that is wrongly taken would hide an edit. */
#include "project.h"

#define SKIP_STRINGS "(?:'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\")(*SKIP)(*FAIL)|"

/* The options whose texts, or whose keys, are columns' names. */
#define NAMING_OPTIONS                                                                             \
    "^(key|order|using|columns|as|adds|formats|currency|aliases|optional|ignore|time|surrogate|"   \
    "watermark|position|mark|column|file_time)$"

GHashTable *name_map_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static const char *other_name(GHashTable *names, const char *text, size_t length)
{
    g_autofree char *word = g_strndup(text, length);
    g_autofree char *key = table_key(word);
    return g_hash_table_lookup(names, key);
}

static bool has_word(const char *text, const char *word)
{
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    g_autofree char *pattern = g_strdup_printf("(?<!\\w)%s(?!\\w)", escaped);
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

bool mentions(const IngotValue *value, const char *word)
{
    bool found = has_word(ingot_value_text(value), word);
    for (size_t i = 0; !found && i < ingot_value_count(value); i++) {
        found =
            has_word(ingot_value_key(value, i), word) || mentions(ingot_value_item(value, i), word);
    }
    return found;
}

/* ---- Tables ---- */

typedef struct {
    GHashTable *names;
    GHashTable *found;
} TableNames;

static gboolean put_table(const GMatchInfo *match, GString *result, void *context)
{
    const TableNames *tables = context;
    g_autofree char *name = g_match_info_fetch(match, 0);
    size_t length = strlen(name);
    if (!other_name(tables->names, name, length)) {
        length = strcspn(name, "."); /* a bare name may qualify a column */
    }
    const char *other = other_name(tables->names, name, length);
    if (other && tables->found) {
        g_hash_table_add(tables->found, table_key(name));
    }
    g_string_append_printf(result, "%s%s", other ? other : "", other ? name + length : name);
    return false;
}

static char *tables_in_text(const GRegex *regex, TableNames *tables, const char *text)
{
    char *result = g_regex_replace_eval(regex, text, -1, 0, 0, put_table, tables, NULL);
    return result ? result : g_strdup(text);
}

static IngotValue *tables_in(const GRegex *regex, TableNames *tables, const IngotValue *value)
{
    IngotValueKind kind = ingot_value_kind(value);
    if (kind == INGOT_VALUE_TEXT) {
        g_autofree char *text = tables_in_text(regex, tables, ingot_value_text(value));
        return ingot_value_new_text(text);
    }
    IngotValue *result = ingot_value_count(value) ? ingot_value_new(kind) : ingot_value_copy(value);
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        IngotValue *item = tables_in(regex, tables, ingot_value_item(value, i));
        if (kind == INGOT_VALUE_LIST) {
            ingot_value_append(result, item);
        } else {
            g_autofree char *key = tables_in_text(regex, tables, ingot_value_key(value, i));
            ingot_value_set(result, key, item);
        }
    }
    return result;
}

IngotValue *respell_tables(const IngotValue *value, GHashTable *names, GHashTable *found)
{
    g_autoptr(GRegex) regex = g_regex_new(
        SKIP_STRINGS "(?<![\\w.])\\w+\\.\\w+|\\b(?:from|join|table)\\s+`?\\K\\w++(?![.(])",
        G_REGEX_CASELESS, 0, NULL);
    return tables_in(regex, &(TableNames){names, found}, value);
}

/* ---- Columns ---- */

typedef struct {
    GHashTable *names;
    const Build *plan;
} ColumnNames;

/* The length of the name that ends at `*end`, which moves back past what closes it. */
static size_t name_before(const char *text, size_t *end)
{
    while (*end > 0 && strchr(") \t\r\n", text[*end - 1])) {
        --*end;
    }
    bool quoted = *end > 0 && text[*end - 1] == '`';
    size_t start = *end -= quoted;
    while (start > 0 && (quoted ? text[start - 1] != '`'
                                : g_ascii_isalnum(text[start - 1]) || text[start - 1] == '_' ||
                                      text[start - 1] & 0x80)) {
        start--;
    }
    return *end - start;
}

/* `a AS a` is what is left of `a AS b`. */
static char *without_idle_alias(const char *text, const char *name)
{
    g_autofree char *word = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strdup_printf(SKIP_STRINGS "(?<!\\w)(`?%s`?)\\s+(?i:AS)\\s+\\1(?!\\w)", word);
    g_autoptr(GRegex) idle = g_regex_new(pattern, 0, 0, NULL);
    char *plain = g_regex_replace(idle, text, -1, 0, "\\1", 0, NULL);
    return plain ? plain : g_strdup(text);
}

static char *columns_in_sql(GHashTable *names, const char *text, const GArray *ends)
{
    g_autoptr(GString) respelt = g_string_new(NULL);
    g_autoptr(GString) rest = g_string_new(NULL);
    size_t done = 0;
    for (size_t i = 0; i < ends->len; i++) {
        size_t end = g_array_index(ends, size_t, i);
        size_t length = name_before(text, &end);
        const char *other = other_name(names, text + end - length, length);
        if (other && end - length >= done) {
            g_string_append_printf(respelt, "%.*s%s", (int)(end - length - done), text + done,
                                   other);
            g_string_append_printf(rest, "%.*s ", (int)(end - length - done), text + done);
            done = end;
        }
    }
    g_string_append(rest, text + done);
    char *result = g_strconcat(respelt->str, text + done, NULL);
    g_autoptr(GList) keys = g_hash_table_get_keys(names);
    for (const GList *key = keys; key; key = key->next) {
        const char *other = g_hash_table_lookup(names, key->data);
        /* Strings may define columns by both names, as those of a struct or a PIVOT do. */
        if (has_word(rest->str, key->data) && has_word(rest->str, other)) {
            g_free(result);
            return g_strdup(text);
        }
        g_autofree char *aliased = result;
        result = without_idle_alias(aliased, other);
    }
    return result;
}

static const char *whole_name(const ColumnNames *columns, const char *text, bool is_name)
{
    const char *other = is_name ? other_name(columns->names, text, strlen(text)) : NULL;
    return other ? other : text;
}

/* With `is_name`, a text that is no SQL names a column, and so do a map's keys. */
static IngotValue *columns_in_option(const ColumnNames *columns, const char *stage,
                                     const IngotValue *value, bool is_name)
{
    IngotValueKind kind = ingot_value_kind(value);
    if (kind == INGOT_VALUE_TEXT) {
        const char *text = ingot_value_text(value);
        const GArray *ends = build_column_names(columns->plan, stage, text);
        g_autofree char *sql = ends ? columns_in_sql(columns->names, text, ends) : NULL;
        return ingot_value_new_text(sql ? sql : whole_name(columns, text, is_name));
    }
    IngotValue *result = ingot_value_count(value) ? ingot_value_new(kind) : ingot_value_copy(value);
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        IngotValue *item = columns_in_option(columns, stage, ingot_value_item(value, i),
                                             is_name && kind == INGOT_VALUE_LIST);
        if (kind == INGOT_VALUE_LIST) {
            ingot_value_append(result, item);
        } else {
            ingot_value_set(result, whole_name(columns, ingot_value_key(value, i), is_name), item);
        }
    }
    return result;
}

static void respell_key(const ColumnNames *columns, const char *stage, IngotValue *map,
                        const char *key, bool is_name)
{
    if (ingot_value_get(map, key)) {
        ingot_value_set(map, key,
                        columns_in_option(columns, stage, ingot_value_get(map, key), is_name));
    }
}

static void columns_in_stage(const ColumnNames *columns, const IngotValue *stage)
{
    IngotValue *options = (IngotValue *)ingot_value_item(stage, 0);
    for (size_t i = 0; ingot_value_key(options, i); i++) {
        g_autofree char *option = g_strdup(ingot_value_key(options, i));
        respell_key(columns, stage_name(stage), options, option,
                    g_regex_match_simple(NAMING_OPTIONS, option, 0, 0));
    }
}

/* `measures` holds them by table, and then by name. */
static void columns_in_measures(const ColumnNames *columns, const IngotValue *measures)
{
    for (size_t i = 0; i < ingot_value_count(measures); i++) {
        for (size_t j = 0; j < ingot_value_count(ingot_value_item(measures, i)); j++) {
            IngotValue *measure = (IngotValue *)ingot_value_item(ingot_value_item(measures, i), j);
            respell_key(columns, "sql", measure, "sql", false);
            respell_key(columns, "", measure, "last", true);
        }
    }
}

/* Changes each definition that `value` is or holds, a view's too. */
static void columns_in(const ColumnNames *columns, IngotValue *value)
{
    const IngotValue *stages = ingot_value_get(value, "stages");
    columns_in_measures(columns, ingot_value_get(value, "measures"));
    if (ingot_value_kind(stages) == INGOT_VALUE_LIST) {
        for (size_t i = 0; i < ingot_value_count(stages); i++) {
            columns_in_stage(columns, ingot_value_item(stages, i));
        }
        IngotValue *conserve = (IngotValue *)ingot_value_get(value, "conserve");
        respell_key(columns, "sql", value, "text", false);
        respell_key(columns, "", value, "grain", true);
        respell_key(columns, "", conserve, "sum", true);
        respell_key(columns, "", conserve, "by", true);
    }
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        if (ingot_value_item(value, i) != stages) {
            columns_in(columns, (IngotValue *)ingot_value_item(value, i));
        }
    }
}

char *renamed_digest(const IngotValue *value, const IngotValue *renamed, const Build *plan)
{
    g_autoptr(GHashTable) tables = name_map_new();
    g_autoptr(GHashTable) columns = name_map_new();
    for (size_t i = 0; i < ingot_value_count(renamed); i++) {
        const IngotValue *rename = ingot_value_item(renamed, i);
        GHashTable *names = value_get_boolean(rename, "column") ? columns : tables;
        const char *from = ingot_value_get_text(rename, "from");
        const char *first = other_name(names, from, strlen(from));
        g_hash_table_insert(names, table_key(ingot_value_get_text(rename, "to")),
                            (char *)(first ? first : from));
    }
    g_autoptr(IngotValue) copy = ingot_value_copy(value);
    if (g_hash_table_size(columns)) {
        columns_in(&(ColumnNames){columns, plan}, copy);
    }
    g_autoptr(IngotValue) before = respell_tables(copy, tables, NULL);
    return value_digest(before);
}
