/* Short forms of what the runtime does most with values. */
#include "batch/internal.h"

IngotValue *value_append_map(IngotValue *list)
{
    return ingot_value_append(list, ingot_value_new(INGOT_VALUE_MAP));
}

void value_append_text(IngotValue *list, const char *text)
{
    ingot_value_append(list, ingot_value_new_text(text));
}

IngotValue *value_set_copy(IngotValue *map, const char *key, const IngotValue *item)
{
    return ingot_value_set(map, key, ingot_value_copy(item));
}

void value_set_boolean(IngotValue *map, const char *key, bool truth)
{
    ingot_value_set(map, key, ingot_value_new_boolean(truth));
}

bool value_get_boolean(const IngotValue *map, const char *key)
{
    return ingot_value_boolean(ingot_value_get(map, key));
}

bool value_has_text(const IngotValue *map, const char *key, const char *text)
{
    return g_strcmp0(ingot_value_get_text(map, key), text) == 0;
}

IngotValue *value_copy_keys(IngotValue *into, const IngotValue *from, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    for (char **name = names; *name; name++) {
        if (ingot_value_kind(ingot_value_get(from, *name)) != INGOT_VALUE_NULL) {
            value_set_copy(into, *name, ingot_value_get(from, *name));
        }
    }
    return into;
}

IngotError *suggest_key(IngotError *error, const char *given, const IngotValue *map)
{
    g_autofree const char **keys = g_new(const char *, ingot_value_count(map));
    for (size_t i = 0; i < ingot_value_count(map); i++) {
        keys[i] = ingot_value_key(map, i);
    }
    return ingot_error_suggest(error, given, keys, ingot_value_count(map));
}
