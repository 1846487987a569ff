#include "server/arrays.h"

#include "server/wire.h"

static void put_element(GString *out, const char *text, size_t length)
{
    bool is_quoted = length == 0 || (length == 4 && g_ascii_strncasecmp(text, "NULL", 4) == 0);
    for (size_t i = 0; i < length; i++) {
        is_quoted |= strchr("{},\"\\ \t\n\r\v\f", text[i]) != NULL;
    }
    g_string_append(out, is_quoted ? "\"" : "");
    for (size_t i = 0; i < length; i++) {
        g_string_append(out, text[i] == '"' || text[i] == '\\' ? "\\" : "");
        g_string_append_c(out, text[i]);
    }
    g_string_append(out, is_quoted ? "\"" : "");
}

static void put_text(GString *out, const IngotColumn *elements, size_t first, size_t end,
                     const Field *field)
{
    bool is_vector = field->wrapping == WRAPPING_VECTOR;
    g_string_append(out, is_vector ? "" : "{");
    for (size_t i = first; i < end; i++) {
        size_t length = 0;
        const char *text = ingot_column_text(elements, i, &length);
        g_string_append(out, i == first ? "" : is_vector ? " " : ",");
        if (ingot_column_is_null(elements, i)) {
            g_string_append(out, "NULL");
        } else {
            put_element(out, text, length);
        }
    }
    g_string_append(out, is_vector ? "" : "}");
}

static void put_word(GString *out, int64_t number)
{
    char bytes[4];
    put_int(bytes, number, sizeof bytes);
    g_string_append_len(out, bytes, sizeof bytes);
}

/* An empty array has no dimension, but a vector always has one. */
static void put_binary(GString *out, const IngotColumn *elements, size_t first, size_t end,
                       const Field *field)
{
    bool is_vector = field->wrapping == WRAPPING_VECTOR;
    bool has_nulls = false;
    for (size_t i = first; i < end; i++) {
        has_nulls |= ingot_column_is_null(elements, i);
    }
    put_word(out, end > first || is_vector);
    put_word(out, has_nulls);
    put_word(out, field->type->oid);
    if (end > first || is_vector) {
        put_word(out, (int64_t)(end - first));
        put_word(out, !is_vector);
    }
    for (size_t i = first; i < end; i++) {
        size_t length = 0;
        const char *bytes = ingot_column_text(elements, i, &length);
        bool is_null = ingot_column_is_null(elements, i);
        put_word(out, is_null ? -1 : (int64_t)length);
        g_string_append_len(out, bytes, is_null ? 0 : (gssize)length);
    }
}

IngotColumn *arrays_join(const IngotParts *parts, const IngotColumn *elements, const Field *field)
{
    IngotBuilder *cells = ingot_builder_new(ingot_type(INGOT_STRING));
    g_autoptr(GString) cell = g_string_new(NULL);
    for (size_t row = 0; row < parts->rows; row++) {
        if (parts->validity && !ingot_bit(parts->validity, row)) {
            ingot_builder_null(cells);
            continue;
        }
        g_string_truncate(cell, 0);
        (field->binary ? put_binary : put_text)(cell, elements, parts->offsets[row],
                                                parts->offsets[row + 1], field);
        ingot_builder_text(cells, cell->str, cell->len);
    }
    return ingot_builder_finish(cells);
}
