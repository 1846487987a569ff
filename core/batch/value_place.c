/* Where a value was typed, for errors. */
#include "batch/private.h"

enum {
    EXCERPT_REACH = 60,
    INLAY_BITS = 32, /* the bits of an offset above these count inlays */
};

struct ValueSource {
    char *name;
    char *text;
    size_t length;
    bool quoted;
    atomic_uint references;
    char *folder; /* absolute, if the name is another process's; else NULL */
};

ValueSource *value_source_new(const char *name, const char *text, bool quoted)
{
    ValueSource *source = g_new(ValueSource, 1);
    *source = (ValueSource){g_strdup(name), g_strdup(text), strlen(text), quoted, 1, NULL};
    return source;
}

static ValueSource *value_source_ref(ValueSource *source)
{
    if (source) {
        source->references++;
    }
    return source;
}

void value_source_unref(ValueSource *source)
{
    if (source && --source->references == 0) {
        g_free(source->name);
        g_free(source->folder);
        g_free(source->text);
        g_free(source);
    }
}

void value_set_place(IngotValue *value, ValueSource *source, size_t offset, size_t key_offset)
{
    ValueSource *former = value->source;
    value->source = value_source_ref(source);
    value->offset = offset;
    value->key_offset = key_offset;
    value_source_unref(former);
}

void ingot_value_copy_place(IngotValue *value, const IngotValue *from)
{
    if (from) {
        value_set_place(value, from->source, from->offset, from->key_offset);
    }
}

IngotValue *ingot_value_new_typed(const char *name, const char *text)
{
    g_autoptr(ValueSource) source = value_source_new(name, text, true);
    IngotValue *value = ingot_value_new_text(text);
    value_set_place(value, source, 0, 0);
    return value;
}

IngotValue *ingot_value_cut(const IngotValue *typed, size_t from, size_t start, size_t to)
{
    g_autofree char *text = g_strndup(typed->text + from, to - from);
    IngotValue *value = ingot_value_new_text(text);
    value_set_place(value, typed->source, typed->offset + from, typed->offset + start);
    return value;
}

static char *folder_of(const ValueSource *source)
{
    if (source && source->folder) {
        return g_strdup(source->folder);
    }
    g_autofree char *folder = g_path_get_dirname(source ? source->name : ".");
    return g_canonicalize_filename(folder, NULL);
}

char *ingot_value_path(const IngotValue *value, const char *path)
{
    if (strstr(path, "://")) {
        return g_strdup(path);
    }
    g_autofree char *folder = folder_of(value ? value->source : NULL);
    return g_canonicalize_filename(path, folder);
}

static void list_places(const IngotValue *value, GPtrArray *sources, IngotValue *offsets)
{
    guint source = sources->len;
    if (!g_ptr_array_find(sources, value->source, &source)) {
        g_ptr_array_add(sources, value->source);
    }
    ingot_value_append(offsets, ingot_value_new_int(source));
    ingot_value_append(offsets, ingot_value_new_int((int64_t)value->offset));
    ingot_value_append(offsets, ingot_value_new_int((int64_t)value->key_offset));
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        list_places(value->items->pdata[i], sources, offsets);
    }
}

IngotValue *value_places(const IngotValue *value)
{
    IngotValue *places = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    list_places(value, sources, value_child(places, "offsets", INGOT_VALUE_LIST));
    for (size_t i = 0; i < sources->len; i++) {
        const ValueSource *source = sources->pdata[i];
        IngotValue *item = value_append_map(value_child(places, "sources", INGOT_VALUE_LIST));
        if (source) {
            g_autofree char *folder = folder_of(source);
            ingot_value_set_text(item, "name", source->name);
            ingot_value_set_text(item, "text", source->text);
            ingot_value_set_text(item, "folder", folder);
            value_set_boolean(item, "quoted", source->quoted);
        }
    }
    return places;
}

static void give_places(IngotValue *value, const GPtrArray *sources, const IngotValue *offsets,
                        size_t *next)
{
    size_t place[3];
    for (size_t i = 0; i < G_N_ELEMENTS(place); i++) {
        place[i] = (size_t)ingot_value_int(ingot_value_item(offsets, (*next)++));
    }
    value_set_place(value, sources->pdata[place[0]], place[1], place[2]);
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        give_places(value->items->pdata[i], sources, offsets, next);
    }
}

void value_set_places(IngotValue *value, const IngotValue *places)
{
    const IngotValue *listed = ingot_value_get(places, "sources");
    g_autoptr(GPtrArray) sources =
        g_ptr_array_new_with_free_func((GDestroyNotify)value_source_unref);
    for (size_t i = 0; i < ingot_value_count(listed); i++) {
        const IngotValue *item = ingot_value_item(listed, i);
        ValueSource *source = NULL;
        if (ingot_value_count(item)) {
            source = value_source_new(ingot_value_get_text(item, "name"),
                                      ingot_value_get_text(item, "text"),
                                      value_get_boolean(item, "quoted"));
            source->folder = g_strdup(ingot_value_get_text(item, "folder"));
        }
        g_ptr_array_add(sources, source);
    }
    give_places(value, sources, ingot_value_get(places, "offsets"), &(size_t){0});
}

static char *excerpt_around(const char *line, const char *at)
{
    const char *start = at - line > EXCERPT_REACH ? at - EXCERPT_REACH : line;
    while (start < at && (*start & 0xC0) == 0x80) {
        start++;
    }
    size_t after = MIN(strcspn(at, "\r\n"), EXCERPT_REACH);
    g_autofree char *shown = g_strndup(start, (size_t)(at - start) + after);
    return g_strdup_printf("  %s\n  %*s^", g_strdelimit(shown, "\t", ' '),
                           (int)g_utf8_strlen(start, at - start), "");
}

typedef struct {
    const char *line;
    const char *at;
    int number;
    int column;
} Position;

static Position position_in(const ValueSource *source, size_t offset)
{
    const char *at = source->text + MIN(offset, source->length);
    const char *line = source->text;
    int number = 1;
    for (const char *next; (next = memchr(line, '\n', (size_t)(at - line))); line = next + 1) {
        number++;
    }
    return (Position){line, at, number, (int)g_utf8_strlen(line, at - line) + 1};
}

static IngotError *place_at(IngotError *error, const ValueSource *source, size_t offset)
{
    Position found = position_in(source, offset);
    g_autofree char *excerpt = source->quoted ? excerpt_around(found.line, found.at) : NULL;
    error_at_character(error, source->name,
                       g_utf8_strlen(source->text, found.at - source->text) + 1);
    return error_place(error, source->name, found.number, found.column, excerpt);
}

/* YAML drops indentation, quotes and escapes from a scalar, so the two texts are walked together.
 * Text that was filled in matches nothing, and then the place is where they parted. */
static size_t source_offset(const IngotValue *value, size_t offset)
{
    const char *typed = value->source->text;
    size_t at = MIN(value->offset, value->source->length);
    if (!value->text || value->source->quoted) {
        return at + (value->text ? offset : 0);
    }
    size_t length = strlen(value->text);
    for (size_t i = 0; i <= offset && i < length; i++) {
        char wanted = value->text[i];
        if (g_ascii_isspace(wanted)) {
            continue;
        }
        while (typed[at] && typed[at] != wanted && strchr(" \t\r\n\\'\"", typed[at])) {
            at++;
        }
        if (typed[at] != wanted || i == offset) {
            break;
        }
        at++;
    }
    return at;
}

size_t value_inlay(IngotValue *text, Inlay inlay)
{
    text->inlays = text->inlays ? text->inlays : g_array_new(false, false, sizeof inlay);
    return (size_t)g_array_append_val(text->inlays, inlay)->len << INLAY_BITS;
}

static const Inlay *inlay_at(const IngotValue *text, size_t offset)
{
    size_t number = offset >> INLAY_BITS;
    return number && text->inlays && number <= text->inlays->len
               ? &g_array_index(text->inlays, Inlay, number - 1)
               : NULL;
}

static void name_use(IngotError *error, const IngotValue *text, const Inlay *inlay)
{
    const Inlay *outer = inlay_at(text, inlay->use);
    const IngotValue *user = outer ? outer->body : text->source ? text : inlay->stage;
    if (!user || !user->source) {
        ingot_error_prefix(error, "in the macro %s", inlay->macro);
        return;
    }
    Position use = position_in(user->source, source_offset(user, (uint32_t)inlay->use));
    ingot_error_prefix(error, "in the macro %s, used at %s:%d:%d", inlay->macro, user->source->name,
                       use.number, use.column);
}

IngotError *ingot_error_at(IngotError *error, const IngotValue *value, size_t offset)
{
    if (!error || !value || error_has_place(error)) {
        return error;
    }
    const Inlay *inlay = inlay_at(value, offset);
    if (!inlay) {
        return value->source ? place_at(error, value->source, source_offset(value, offset)) : error;
    }
    if (!inlay->body->source) {
        return ingot_error_at(error, value, inlay->use);
    }
    for (const Inlay *use = inlay; use; use = inlay_at(value, use->use)) {
        name_use(error, value, use);
    }
    return ingot_error_at(error, inlay->body, (uint32_t)offset);
}

IngotError *ingot_error_at_key(IngotError *error, const IngotValue *value)
{
    if (!error || !value || !value->source) {
        return error;
    }
    return place_at(error, value->source, value->key_offset);
}
