/* The names of types, and which type holds which. */
#include "batch/nested.h"

#include <stdatomic.h>
#include <stdio.h>

enum {
    INT_DIGITS = 19
};

#define WALL_NAME "wall_timestamp"

/* Each type's own name comes first. */
static const struct {
    const char *name;
    IngotTypeId id;
} NAMES[] = {
    {"boolean", INGOT_BOOLEAN},     {"int", INGOT_INT},       {"double", INGOT_DOUBLE},
    {"decimal", INGOT_DECIMAL},     {"string", INGOT_STRING}, {"date", INGOT_DATE},
    {"timestamp", INGOT_TIMESTAMP}, {"bool", INGOT_BOOLEAN},  {"integer", INGOT_INT},
    {"bigint", INGOT_INT},          {"long", INGOT_INT},      {"smallint", INGOT_INT},
    {"tinyint", INGOT_INT},         {"float", INGOT_DOUBLE},  {"real", INGOT_DOUBLE},
    {"numeric", INGOT_DECIMAL},     {"dec", INGOT_DECIMAL},   {"text", INGOT_STRING},
    {"varchar", INGOT_STRING},      {"char", INGOT_STRING},   {"datetime", INGOT_TIMESTAMP},
};

/* Every edge names its types, so each decimal's name is spelt once. */
static const char *decimal_name(IngotType type)
{
    static _Atomic(const char *) spelt[INGOT_MAX_PRECISION + 1][INGOT_MAX_PRECISION + 1];
    if (MAX(type.precision, type.scale) > INGOT_MAX_PRECISION) {
        return "unknown";
    }
    if (!spelt[type.precision][type.scale]) {
        char *name = g_strdup_printf("decimal(%d,%d)", type.precision, type.scale);
        const char *none = NULL;
        if (!atomic_compare_exchange_strong(&spelt[type.precision][type.scale], &none, name)) {
            g_free(name);
        }
    }
    return spelt[type.precision][type.scale];
}

const char *ingot_type_name(IngotType type)
{
    if (type.id == INGOT_DECIMAL) {
        return decimal_name(type);
    }
    if (type.id == INGOT_STRING) {
        return ingot_type_nesting(type)->name;
    }
    if (ingot_type_is_wall(type)) {
        return WALL_NAME;
    }
    return type.id >= INGOT_BOOLEAN && type.id <= INGOT_TIMESTAMP ? NAMES[type.id - 1].name
                                                                  : "unknown";
}

/* Reads "", "(12)" or "(12,2)"; false for anything else. */
static bool parse_arguments(const char *text, int64_t *first, int64_t *second)
{
    size_t length = strlen(text);
    if (length == 0) {
        return true;
    }
    if (text[0] != '(' || text[length - 1] != ')') {
        return false;
    }
    const char *end = text + length - 1;
    const char *comma = strchr(text, ',');
    return ingot_parse_int(text + 1, (size_t)((comma ? comma : end) - text - 1), first) &&
           (!comma || ingot_parse_int(comma + 1, (size_t)(end - comma - 1), second));
}

static IngotError *parse_decimal(const char *text, const char *arguments, IngotType *type)
{
    int64_t precision = 10;
    int64_t scale = 0;
    if (!parse_arguments(arguments, &precision, &scale)) {
        return ingot_error_hint(ingot_error("\"%s\" is no type", text),
                                "write \"decimal(12,2)\", in quotes inside { } or [ ]");
    }
    if (precision < 1 || precision > INGOT_MAX_PRECISION || scale < 0 || scale > precision) {
        return ingot_error_hint(ingot_error("\"%s\" is out of range", text),
                                "a decimal has 1 to 38 digits, and no more places than digits");
    }
    *type = ingot_type_decimal((int)precision, (int)scale);
    return NULL;
}

IngotError *ingot_type_parse(const char *text, IngotType *type)
{
    if (names_nested_type(text)) {
        return nested_type_parse(text, type);
    }
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) words = g_strsplit(lower, " ", -1);
    g_autofree char *joined = g_strjoinv("", words);
    if (strcmp(joined, "binary") == 0) {
        *type = ingot_type_numbered(INGOT_SHAPE_BINARY);
        return NULL;
    }
    if (strcmp(joined, WALL_NAME) == 0) {
        *type = ingot_type_wall();
        return NULL;
    }
    const char *arguments = strchrnul(joined, '(');
    g_autofree char *name = g_strndup(joined, (size_t)(arguments - joined));
    const char *names[INGOT_TIMESTAMP];
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        int64_t ignored = 0;
        if (i < G_N_ELEMENTS(names)) {
            names[i] = NAMES[i].name;
        }
        if (strcmp(name, NAMES[i].name) != 0) {
            continue;
        }
        if (NAMES[i].id == INGOT_DECIMAL) {
            return parse_decimal(text, arguments, type);
        }
        if (!*arguments ||
            (NAMES[i].id == INGOT_STRING && parse_arguments(arguments, &ignored, &ignored))) {
            *type = ingot_type(NAMES[i].id);
            return NULL;
        }
    }
    return ingot_error_suggest(ingot_error("unknown type \"%s\"", text), name, names,
                               G_N_ELEMENTS(names));
}

static IngotType as_decimal(IngotType type)
{
    return type.id == INGOT_INT ? ingot_type_decimal(INT_DIGITS, 0) : type;
}

bool ingot_type_widen(IngotType a, IngotType b, IngotType *wider)
{
    if (ingot_type_equal(a, b)) {
        *wider = a;
        return true;
    }
    if (MIN(a.id, b.id) == INGOT_DATE && MAX(a.id, b.id) == INGOT_TIMESTAMP) {
        *wider = ingot_type(INGOT_TIMESTAMP);
        return true;
    }
    a = as_decimal(a);
    b = as_decimal(b);
    int scale = MAX(a.scale, b.scale);
    int precision = MAX(a.precision - a.scale, b.precision - b.scale) + scale;
    if (a.id != INGOT_DECIMAL || b.id != INGOT_DECIMAL || precision > INGOT_MAX_PRECISION) {
        return false;
    }
    *wider = ingot_type_decimal(precision, scale);
    return true;
}

/* Whether `to` is `from`, but for giving types to its void parts. */
static bool fills_voids(IngotType from, IngotType to)
{
    if (!ingot_type_is_nested(from) || !ingot_type_is_nested(to)) {
        return ingot_type_is_void(from) || ingot_type_equal(from, to);
    }
    const IngotNesting *had = ingot_type_nesting(from);
    const IngotNesting *has = ingot_type_nesting(to);
    bool fills = had->shape == has->shape && had->count == has->count;
    for (size_t i = 0; fills && i < had->count; i++) {
        fills = g_strcmp0(had->children[i].name, has->children[i].name) == 0 &&
                fills_voids(had->children[i].type, has->children[i].type);
    }
    return fills;
}

bool type_keeps_spelling(IngotType from, IngotType to)
{
    if (from.id == INGOT_INT || from.id == INGOT_DATE) {
        return ingot_type_is_text(to);
    }
    return ingot_type_is_nested(from) && fills_voids(from, to);
}

bool type_converts(IngotType from, IngotType to)
{
    switch (to.id) {
    case INGOT_DOUBLE:
        return from.id == INGOT_INT;
    case INGOT_DECIMAL:
        return (from.id == INGOT_INT || from.id == INGOT_DECIMAL) && to.scale >= from.scale;
    case INGOT_TIMESTAMP:
        return from.id == INGOT_DATE;
    default:
        return type_keeps_spelling(from, to);
    }
}

#define E18 ((IngotWide)1000000000000000000)
#define SIX_FROM(power)                                                                            \
    (power), (power)*10, (power)*100, (power)*1000, (power)*10000, (power)*100000

IngotWide ingot_power_of_ten(int exponent)
{
    static const IngotWide POWERS[] = {
        SIX_FROM((IngotWide)1),
        SIX_FROM((IngotWide)1000000),
        SIX_FROM((IngotWide)1000000000000),
        SIX_FROM(E18),
        SIX_FROM(E18 * 1000000),
        SIX_FROM(E18 * 1000000000000),
        E18 * E18,
        E18 * E18 * 10,
        E18 * E18 * 100,
    };
    return POWERS[exponent];
}

bool type_is_number(IngotType type)
{
    return type.id == INGOT_INT || type.id == INGOT_DECIMAL || type.id == INGOT_DOUBLE;
}
