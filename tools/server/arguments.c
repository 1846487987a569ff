#include "server/arguments.h"

#include <ingot/kit/nested.h>

#include "server/scalars.h"

#define SPACES " \t\n\r\v\f"

static IngotError *too_deep(void)
{
    return ingot_sql_error(INGOT_UNSUPPORTED,
                           "an array may have only one dimension, which starts at 1");
}

static IngotError *split_binary(Datum array, Encoding *encoding, GArray *elements)
{
    Scanner scanner = {array.bytes, array.length, NULL};
    int64_t dimensions = scan_int(&scanner, 4);
    scan_int(&scanner, 4); /* whether any is NULL */
    uint32_t oid = (uint32_t)scan_int(&scanner, 4);
    int64_t count = dimensions ? scan_int(&scanner, 4) : 0;
    int64_t first = dimensions ? scan_int(&scanner, 4) : 1;
    if (!scanner.error && (dimensions > 1 || first != 1)) {
        return too_deep();
    }
    for (int64_t i = 0; i < count && !scanner.error; i++) {
        Datum element = scan_datum(&scanner);
        g_array_append_val(elements, element);
    }
    bool is_whole = !scanner.error && !scanner.left && dimensions >= 0 && count >= 0 &&
                    oid == encoding->type->oid;
    return is_whole ? NULL
                    : ingot_sql_error(BAD_BINARY, "incorrect binary data format for an array of %s",
                                      encoding->type->name);
}

/* Undoes an element's quotes and escapes in place, and gives what follows it; NULL if it is none.
 */
static char *read_element(char *at, Datum *element)
{
    bool quoted = *at == '"';
    bool plain = !quoted;
    char *start = at;
    char *to = at;
    char *end = at; /* spaces after it are no part of it */
    for (at += quoted; *at && !strchr(quoted ? "\"" : "\",{}", *at); at++) {
        bool escaped = *at == '\\' && at[1];
        plain &= !escaped;
        at += escaped;
        *to++ = *at;
        end = quoted || escaped || !strchr(SPACES, *at) ? to : end;
    }
    bool is_null = plain && end - start == 4 && g_ascii_strncasecmp(start, "NULL", 4) == 0;
    *element = (Datum){is_null ? NULL : start, end - start};
    return !*at || (plain && end == start) ? NULL : at + quoted;
}

static IngotError *split_text(char *text, GArray *elements)
{
    char *at = g_strstrip(text);
    if (*at == '[' || (*at == '{' && at[1 + strspn(at + 1, SPACES)] == '{')) {
        return too_deep();
    }
    if (*at == '{' && g_str_equal(at + 1 + strspn(at + 1, SPACES), "}")) {
        return NULL;
    }
    for (char before = '{'; at && *at == before; before = ',') {
        Datum element;
        at = read_element(at + 1 + strspn(at + 1, SPACES), &element);
        at = at ? at + strspn(at, SPACES) : NULL;
        g_array_append_val(elements, element);
    }
    return at && elements->len && g_str_equal(at, "}")
               ? NULL
               : ingot_sql_error(INGOT_BAD_TEXT, "malformed array literal");
}

static IngotError *decode_array(Encoding *encoding, Datum array, IngotColumn **column)
{
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(Datum));
    g_autofree char *text = encoding->binary ? NULL : g_strndup(array.bytes, array.length);
    if (text && strlen(text) != array.length) {
        return ingot_sql_error(NOT_UTF8, "text cannot hold a zero byte");
    }
    if (array.bytes) {
        INGOT_TRY(text ? split_text(text, elements) : split_binary(array, encoding, elements));
    }
    g_autoptr(IngotColumn) children = NULL;
    INGOT_TRY(scalars_decode(encoding, (const Datum *)elements->data, elements->len, &children));
    IngotType type;
    INGOT_TRY(ingot_type_nest(INGOT_SHAPE_ARRAY, &(IngotChild){.type = children->type}, 1, &type));
    uint8_t validity[INGOT_PADDING] = {array.bytes != NULL};
    IngotParts parts = {1, validity, (uint32_t[]){0, elements->len}, &children, 1};
    return ingot_nested_join(type, &parts, column);
}

IngotError *arguments_decode(const Message *bind, const uint32_t *oids, const IngotZone *zone,
                             IngotBatch **arguments)
{
    g_autoptr(GPtrArray) columns =
        g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < bind->count; i++) {
        Encoding encoding = {wire_type_find(oids[i]), is_binary(bind->formats, i), zone};
        IngotColumn *column = NULL;
        g_autofree char *name = g_strdup_printf("$%zu", i + 1);
        IngotError *error = oids[i] == encoding.type->oid
                                ? scalars_decode(&encoding, &bind->values[i], 1, &column)
                                : decode_array(&encoding, bind->values[i], &column);
        if (error) {
            return ingot_error_prefix(error, "parameter %s", name);
        }
        g_ptr_array_add(columns, column);
        g_autofree char *marked =
            g_strconcat(name, oids[i] == OID_INTERVAL ? "::interval" : "", NULL);
        ingot_schema_add(schema, marked, column->type);
    }
    *arguments = ingot_batch_new(schema, 1);
    for (size_t i = 0; i < bind->count; i++) {
        ingot_batch_set(*arguments, i, ingot_column_ref(columns->pdata[i]));
    }
    return NULL;
}

IngotBatch *arguments_blank(const uint32_t *oids, size_t count)
{
    g_autofree Datum *nulls = g_new0(Datum, count);
    IngotBatch *arguments = NULL;
    ingot_error_free(
        arguments_decode(&(Message){.values = nulls, .count = count}, oids, NULL, &arguments));
    return arguments;
}
