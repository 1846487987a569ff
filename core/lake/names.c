/* The names of tables, which match in any letter case, and of their states. */
#include "lake/state.h"

#include <ingot/sqlstate.h>

#define NAME_BYTES 100

bool is_state(const char *name)
{
    return strchr(name, '.') != strrchr(name, '.');
}

char *owner_of(const char *key)
{
    return is_state(key) ? g_strndup(key, (size_t)(strrchr(key, '.') - key)) : g_strdup(key);
}

bool is_state_of(const char *key, const char *owner)
{
    size_t length = strlen(owner);
    return strncmp(key, owner, length) == 0 && (key[length] == '.' || key[length] == '\0');
}

bool is_name_part(const char *word)
{
    if (!*word || strlen(word) > NAME_BYTES || !g_utf8_validate(word, -1, NULL)) {
        return false;
    }
    for (; *word; word = g_utf8_next_char(word)) {
        gunichar letter = g_utf8_get_char(word);
        if (!g_unichar_isalnum(letter) && !g_unichar_ismark(letter) && letter != '_') {
            return false;
        }
    }
    return true;
}

static IngotError *check_words(const char *name, size_t most)
{
    g_auto(GStrv) words = g_strsplit(name, ".", -1);
    bool valid = g_strv_length(words) >= 2 && g_strv_length(words) <= most;
    for (size_t i = 0; valid && words[i]; i++) {
        valid = is_name_part(words[i]);
    }
    return valid ? NULL
                 : ingot_error_hint(ingot_error("\"%s\" is not a table name", name),
                                    "write layer.table, such as silver.payments, each part of up "
                                    "to %d letters, digits and underscores",
                                    NAME_BYTES);
}

IngotError *ingot_lake_check_name(const char *name)
{
    return check_words(name, 2);
}

IngotError *state_check_writable(const Lake *lake, const char *name)
{
    /* A rehearsal may stage a table, and no more. */
    if (!lake->writable && !(name && store_is_diverted(lake->store))) {
        return ingot_error("the lake at %s is open for reading only", lake_path(lake));
    }
    return name ? check_words(name, 3) : NULL;
}

IngotError *lake_unknown_table(Lake *lake, const char *name)
{
    g_auto(GStrv) names = lake_table_names(lake, false);
    return ingot_error_suggest(
        ingot_sql_error(INGOT_UNKNOWN_TABLE, "there is no table \"%s\"", name), name,
        (const char *const *)names, g_strv_length(names));
}
