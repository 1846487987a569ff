/* Secrets in the lake's records. Every text of an `about` or of a table's notes loses the
 * credentials that are typed in it, so a new key is safe unless it is named here. */
#include "batch/private.h"
#include "batch/secrets.h"

/* These match the keys that lead to a text. Names and rows have to stay as they are. */
#define IN_NOTES "^(/checks/notes|/declared)?/"
#define KEPT                                                                                       \
    IN_NOTES "(pipeline|upkeep|renamed|lineage|grain|load_stamps|run_times|\\w+_column)(/|$)|"     \
             "^/declared/(names|gives|columns)"
/* Which of a stage's options are no SQL is known to pipeline/conceal.c, which has masked those. */
#define SQL                                                                                        \
    IN_NOTES                                                                                       \
    "(stages/(?![^/]+/command$)|used/(views|macros)/|(used/)?measures/|query$|policies/)|"         \
    "^/report/(?!.+/.+/(description|unit)$)"

/* Messages are searched for the values of secret parameters too. Any other text may equal one by
 * chance, and has it masked where it was filled in. Lists are passed through, and all below a place
 * counts. */
static const char *const MESSAGES_OF_ABOUT[] = {
    "error",
    "error_outline",
    "text",
    "statement",
    "new_warnings/event",
    "new_warnings/text",
    "checks/values",
    "tables/error",
    "tables/error_outline",
    "tables/notices",
    "tables/warnings",
    "tables/files/name",
    "tables/watermarks/source",
};
static const char *const MESSAGES_OF_NOTES[] = {
    "watermarks/source",
    "counts/files/name",
    "counts/warnings",
};

static void mask_messages(IngotValue *value, const char *place)
{
    if (value->kind == INGOT_VALUE_TEXT && !*place) {
        g_autofree char *clear = value->text;
        value->text = secrets_mask(clear);
    }
    size_t length = strcspn(place, "/");
    const char *below = place + length + (place[length] == '/');
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        IngotValue *item = value->items->pdata[i];
        if (value->kind == INGOT_VALUE_LIST || !*place) {
            mask_messages(item, place);
        } else if (!strncmp(item->key, place, length) && !item->key[length]) {
            mask_messages(item, below);
        }
    }
}

/* Whether it changed anything. */
static bool mask_texts(IngotValue *value, GString *place)
{
    if (value->kind == INGOT_VALUE_TEXT) {
        return strpbrk(value->text, "=@") && secrets_are_typed_in(value, false) &&
               !g_regex_match_simple(KEPT, place->str, G_REGEX_RAW, 0) &&
               secrets_mask_tree(value, g_regex_match_simple(SQL, place->str, G_REGEX_RAW, 0));
    }
    bool changed = false;
    size_t length = place->len;
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        IngotValue *item = value->items->pdata[i];
        if (value->kind == INGOT_VALUE_MAP) {
            g_string_append(g_string_append_c(place, '/'), item->key);
        }
        changed |= mask_texts(item, place);
        g_string_truncate(place, length);
    }
    return changed;
}

static bool mask_key(IngotValue *map, const char *key)
{
    IngotValue *value = (IngotValue *)ingot_value_get(map, key);
    g_autoptr(GString) place = g_string_append(g_string_new("/"), key);
    return value && mask_texts(value, place);
}

void secrets_mask_notes(IngotValue *notes)
{
    for (size_t i = 0; notes && i < G_N_ELEMENTS(MESSAGES_OF_NOTES); i++) {
        mask_messages(notes, MESSAGES_OF_NOTES[i]);
    }
    for (size_t i = 0; i < ingot_value_count(notes); i++) {
        const char *key = ingot_value_key(notes, i);
        if (!mask_key(notes, key)) {
            continue;
        }
        if (g_str_equal(key, "declared")) {
            ingot_value_set(notes->items->pdata[i], "masked", ingot_value_new_boolean(true));
        } else if (g_str_equal(key, "stages") || g_str_equal(key, "used")) {
            ingot_value_set(notes, "masked", ingot_value_new_boolean(true));
        }
    }
}

void secrets_mask_about(IngotValue *about)
{
    for (size_t i = 0; about && i < G_N_ELEMENTS(MESSAGES_OF_ABOUT); i++) {
        mask_messages(about, MESSAGES_OF_ABOUT[i]);
    }
    for (size_t i = 0; i < ingot_value_count(about); i++) {
        mask_key(about, ingot_value_key(about, i));
    }
}

void secrets_mask_record(IngotValue *record)
{
    secrets_mask_about((IngotValue *)ingot_value_get(record, "about"));
    const IngotValue *tables = ingot_value_get(record, "tables");
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        secrets_mask_notes((IngotValue *)ingot_value_get(ingot_value_item(tables, i), "notes"));
    }
}
