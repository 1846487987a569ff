/* Errors: a message, with the place, the stage and a hint added on its way up. */
#include "batch/context.h"
#include "batch/internal.h"
#include "batch/outline.h"
#include "batch/private.h"
#include "batch/secrets.h"

#include <errno.h>
#include <ingot/cluster.h>
#include <ingot/sqlstate.h>
#include <stdlib.h>

enum {
    MOST_NAMES_LISTED = 12,
    MOST_NAMES_OFFERED = 200,
    LONGEST_NAME_COMPARED = 128,
};

struct IngotError {
    char *message;
    char *hint;
    char *stage;
    char *place;
    char *source;
    size_t character; /* in the source, from 1 */
    char *excerpt;
    char *text;
    char *format; /* of the message, with those of its prefixes */
    char *hint_format;
    bool usage;
    char sqlstate[sizeof INGOT_BAD_DATA];
    int code;         /* errno */
    Context *context; /* whose secrets it must not show, wherever and whenever it is read */
};

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_logv("Ingot", G_LOG_LEVEL_ERROR, format, arguments);
    va_end(arguments);
    abort();
}

IngotError *ingot_error(const char *format, ...)
{
    IngotError *error = g_new0(IngotError, 1);
    error->context = context_ref(current_context);
    va_list arguments;
    va_start(arguments, format);
    error->message = g_strdup_vprintf(format, arguments);
    error->format = g_strdup(format);
    va_end(arguments);
    return error;
}

IngotError *ingot_error_hint(IngotError *error, const char *format, ...)
{
    if (error && !error->hint) {
        va_list arguments;
        va_start(arguments, format);
        error->hint = g_strdup_vprintf(format, arguments);
        error->hint_format = g_strdup(format);
        va_end(arguments);
    }
    return error;
}

IngotError *ingot_error_prefix(IngotError *error, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *prefix = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        g_autofree char *message = error->message;
        bool separated = g_str_has_suffix(prefix, " ");
        error->message = g_strconcat(prefix, separated ? "" : ": ", message, NULL);
        g_autofree char *inner = error->format;
        error->format = g_strconcat(format, separated ? "" : ": ", inner, NULL);
    }
    return error;
}

/* Edits, with a swap of neighbours as one, and letter case ignored. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strlen(a);
    size_t b_length = strlen(b);
    if (a_length >= LONGEST_NAME_COMPARED || b_length >= LONGEST_NAME_COMPARED) {
        return SIZE_MAX;
    }
    size_t rows[3][LONGEST_NAME_COMPARED];
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            if (i == 0) {
                row[j] = j;
                continue;
            }
            size_t change = above[j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            row[j] = MIN(change, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

IngotError *ingot_error_suggest(IngotError *error, const char *given, const char *const *names,
                                size_t count)
{
    const char *nearest = NULL;
    size_t least = strlen(given) / 3 + 1 + (strlen(given) == 2);
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(given, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    if (nearest) {
        return ingot_error_hint(error, "did you mean \"%s\"?", nearest);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, MOST_NAMES_LISTED); i++) {
        g_string_append_printf(list, "%s%s", i ? ", " : "", names[i]);
    }
    if (count > MOST_NAMES_LISTED) {
        g_string_append_printf(list, " and %zu more", count - MOST_NAMES_LISTED);
    }
    /* The first few of hundreds are no help. */
    return count && count <= MOST_NAMES_OFFERED
               ? ingot_error_hint(error, "choose from %s", list->str)
               : error;
}

IngotError *ingot_error_usage(IngotError *error)
{
    if (error) {
        error->usage = true;
    }
    return error;
}

bool ingot_error_is_usage(const IngotError *error)
{
    return error->usage;
}

IngotError *ingot_error_classify(IngotError *error, const char *sqlstate)
{
    if (error && !*error->sqlstate) {
        g_strlcpy(error->sqlstate, sqlstate, sizeof error->sqlstate);
    }
    return error;
}

const char *ingot_error_sqlstate(const IngotError *error)
{
    return error->sqlstate;
}

IngotError *error_of_system(IngotError *error, int code)
{
    error->code = code;
    return ingot_error_classify(error, code == ENOSPC ? INGOT_DISK_FULL : INGOT_SYSTEM_ERROR);
}

int error_errno(const IngotError *error)
{
    return error ? error->code : 0;
}

IngotError *error_in_stage(IngotError *error, const char *stage)
{
    if (error && !error->stage) {
        error->stage = g_strdup(stage);
    }
    return error;
}

bool error_has_stage(const IngotError *error)
{
    return error->stage != NULL;
}

bool error_has_place(const IngotError *error)
{
    return error->place != NULL;
}

IngotError *error_place(IngotError *error, const char *file, int line, int column,
                        const char *excerpt)
{
    if (error && !error->place) {
        error->place = g_strdup_printf("%s:%d:%d", file, line, column);
        error->excerpt = g_strdup(excerpt);
    }
    return error;
}

IngotError *error_at_character(IngotError *error, const char *source, size_t character)
{
    if (!error->place) {
        error->source = g_strdup(source);
        error->character = character;
    }
    return error;
}

const char *ingot_error_message(const IngotError *error)
{
    return error->message;
}

static GString *begin_text(const IngotError *error)
{
    GString *text = g_string_new(NULL);
    if (error->place) {
        g_string_append_printf(text, "%s: ", error->place);
    }
    if (error->stage && *error->stage) {
        g_string_append_printf(text, "%s: ", error->stage);
    }
    return text;
}

static GString *begin_hint(GString *text)
{
    return g_string_append(text, g_str_has_suffix(text->str, "?") ? " Hint: " : ". Hint: ");
}

static char *mask(const IngotError *error, const char *text)
{
    CONTEXT_ENTER(error->context ? error->context : current_context);
    return secrets_mask(text);
}

char *error_outline(const IngotError *error, const char *known)
{
    g_autoptr(GString) text = begin_text(error);
    append_outline(text, error->format, error->message, known);
    if (error->hint) {
        append_outline(begin_hint(text), error->hint_format, error->hint, known);
    }
    return mask(error, text->str);
}

static void set_masked(IngotValue *map, const char *key, const IngotError *error, const char *text)
{
    g_autofree char *masked = text ? mask(error, text) : NULL;
    g_autofree char *valid = text ? g_utf8_make_valid(masked, -1) : NULL;
    ingot_value_set_text(map, key, valid);
}

IngotValue *ingot_error_describe(const IngotError *error)
{
    IngotValue *parts = ingot_value_new(INGOT_VALUE_MAP);
    set_masked(parts, "message", error, error->message);
    set_masked(parts, "hint", error, error->hint);
    ingot_value_set_text(parts, "source", error->source);
    ingot_value_set_int(parts, "character", (int64_t)error->character);
    return parts;
}

const char *ingot_error_text(IngotError *error)
{
    g_autoptr(GString) text = begin_text(error);
    g_string_append(text, error->message);
    if (error->hint) {
        g_string_append(begin_hint(text), error->hint);
    }
    if (error->excerpt) {
        g_string_append_printf(text, "\n%s", error->excerpt);
    }
    /* Messages quote data, which must not steer a terminal. */
    for (char *at = text->str; *at; at++) {
        if (g_ascii_iscntrl(*at) && *at != '\n' && *at != '\t') {
            *at = '?';
        }
    }
    g_free(error->text);
    g_autofree char *masked = mask(error, text->str);
    error->text = g_utf8_make_valid(masked, -1);
    return error->text;
}

static const size_t TEXTS[] = {offsetof(IngotError, message), offsetof(IngotError, hint),
                               offsetof(IngotError, stage),   offsetof(IngotError, place),
                               offsetof(IngotError, source),  offsetof(IngotError, excerpt),
                               offsetof(IngotError, format),  offsetof(IngotError, hint_format)};

IngotValue *ingot_value_of_error(const IngotError *error)
{
    if (!error) {
        return NULL;
    }
    IngotValue *value = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *texts = value_child(value, "texts", INGOT_VALUE_LIST);
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        value_append_text(texts, G_STRUCT_MEMBER(char *, error, TEXTS[i]));
    }
    ingot_value_set_int(value, "character", (int64_t)error->character);
    ingot_value_set_int(value, "code", error->code);
    ingot_value_set_text(value, "sqlstate", error->sqlstate);
    value_set_boolean(value, "usage", error->usage);
    return value;
}

IngotError *ingot_value_to_error(const IngotValue *value)
{
    const IngotValue *texts = ingot_value_get(value, "texts");
    if (!texts) {
        return NULL;
    }
    IngotError *error = g_new0(IngotError, 1);
    error->context = context_ref(current_context);
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        G_STRUCT_MEMBER(char *, error, TEXTS[i]) =
            g_strdup(ingot_value_text(ingot_value_item(texts, i)));
    }
    error->character = (size_t)ingot_value_get_int(value, "character");
    error->code = (int)ingot_value_get_int(value, "code");
    error->usage = value_get_boolean(value, "usage");
    return ingot_error_classify(error, ingot_value_get_text(value, "sqlstate"));
}

void ingot_error_free(IngotError *error)
{
    if (!error) {
        return;
    }
    context_unref(error->context);
    g_free(error->message);
    g_free(error->hint);
    g_free(error->format);
    g_free(error->hint_format);
    g_free(error->stage);
    g_free(error->place);
    g_free(error->source);
    g_free(error->excerpt);
    g_free(error->text);
    g_free(error);
}
