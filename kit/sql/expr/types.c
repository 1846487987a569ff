/* Which types go together, and the conversions that need no CAST. */
#include "node.h"

#include <ingot/sqlstate.h>

bool expr_is_number(IngotType type)
{
    return type.id == INGOT_INT || type.id == INGOT_DECIMAL || type.id == INGOT_DOUBLE;
}

static bool is_time(IngotType type)
{
    return type.id == INGOT_DATE || type.id == INGOT_TIMESTAMP;
}

/* Text that is constant takes the type of what it meets, as does NULL. */
static bool is_pliable(const IngotExpr *expr)
{
    return (expr->constant && ingot_type_is_text(expr->type) && !(expr->flags & FIXED)) ||
           expr->flags & UNTYPED;
}

IngotType expr_decimal_type(const IngotExpr *expr)
{
    return expr->digits ? ingot_type_decimal(expr->digits, 0) : ingot_decimal_type_of(expr->type);
}

bool expr_number_type(const char *text, size_t length, IngotType *type)
{
    int64_t integer;
    double real;
    if (ingot_parse_int(text, length, &integer)) {
        *type = ingot_type(INGOT_INT);
        return true;
    }
    size_t whole = 0, places = 0;
    bool fraction = false;
    for (size_t i = length && (*text == '-' || *text == '+'); i < length; i++) {
        if (text[i] == '.' && !fraction) {
            fraction = true;
        } else if (g_ascii_isdigit(text[i])) {
            places += fraction;
            whole += !fraction && (whole || text[i] != '0');
        } else {
            *type = ingot_type(INGOT_DOUBLE);
            return ingot_parse_double(text, length, &real);
        }
    }
    *type = ingot_type_decimal(MAX((int)(whole + places), 1), (int)places);
    return length && whole + places <= INGOT_MAX_PRECISION;
}

/* What constant text is beside a value of type `other`, without losing any of it. */
static IngotType pliable_type(const IngotExpr *expr, IngotType other)
{
    if (expr->flags & OPEN) {
        return other.id == INGOT_DECIMAL ? postgres_numeric_type(expr) : other;
    }
    g_autofree char *text = expr_constant_text(expr);
    if (!text) {
        return other;
    }
    g_strstrip(text);
    if (other.id == INGOT_DATE && strchr(text, ':')) {
        return ingot_type(INGOT_TIMESTAMP);
    }
    IngotType type;
    if (!expr_is_number(other) || !expr_number_type(text, strlen(text), &type)) {
        return other;
    }
    bool digits = type.id == INGOT_INT && other.id == INGOT_DECIMAL;
    return digits ? ingot_type_decimal((int)MIN(strlen(text), 20), 0) : type;
}

static bool merge_types(IngotType a, IngotType b, IngotType *type);

static bool merge_children(IngotType a, IngotType b, IngotType *type)
{
    if (ingot_type_is_void(a) || ingot_type_is_void(b)) {
        *type = ingot_type_is_void(a) ? b : a;
        return true;
    }
    return merge_types(a, b, type) &&
           (type->id != INGOT_DOUBLE || (a.id != INGOT_DECIMAL && b.id != INGOT_DECIMAL));
}

/* Fields go by their places, so a name that both have must be in one place. */
static bool is_misplaced(const IngotNesting *a, const IngotNesting *b, size_t field)
{
    const char *name = b->children[field].name;
    if (!name || g_ascii_strcasecmp(a->children[field].name, name) == 0) {
        return false;
    }
    for (size_t i = 0; i < a->count; i++) {
        if (g_ascii_strcasecmp(a->children[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool merge_nestings(const IngotNesting *a, const IngotNesting *b, IngotType *type)
{
    if (a->shape != b->shape || a->count != b->count) {
        return false;
    }
    g_autofree IngotChild *children = g_memdup2(a->children, a->count * sizeof *children);
    for (size_t i = 0; i < a->count; i++) {
        if (is_misplaced(a, b, i) ||
            !merge_children(children[i].type, b->children[i].type, &children[i].type)) {
            return false;
        }
    }
    g_autoptr(IngotError) error = ingot_type_nest(a->shape, children, a->count, type);
    return !error;
}

static bool merge_types(IngotType a, IngotType b, IngotType *type)
{
    if (ingot_type_is_nested(a) && !ingot_type_equal(a, b)) {
        return merge_nestings(ingot_type_nesting(a), ingot_type_nesting(b), type);
    }
    if (expr_is_number(a) && expr_is_number(b)) {
        bool real = a.id == INGOT_DOUBLE || b.id == INGOT_DOUBLE;
        bool whole = a.id == INGOT_INT && b.id == INGOT_INT;
        *type = real ? ingot_type(INGOT_DOUBLE) : whole ? a : ingot_decimal_common_type(a, b);
        return true;
    }
    *type = (a.id == INGOT_DATE || ingot_type_is_wall(a)) && b.id == INGOT_TIMESTAMP ? b : a;
    return ingot_type_equal(a, b) || (is_time(a) && is_time(b));
}

static IngotError *mismatch(const IngotExpr *at, IngotType a, IngotType b)
{
    IngotError *error = ingot_sql_error(INGOT_WRONG_TYPE, "cannot combine %s and %s",
                                        ingot_type_name(a), ingot_type_name(b));
    if ((a.id == INGOT_DOUBLE || b.id == INGOT_DOUBLE) &&
        (a.id == INGOT_DECIMAL || b.id == INGOT_DECIMAL)) {
        ingot_error_hint(error, "a decimal never becomes a double by itself: CAST the double to a "
                                "decimal, or the decimal to a double");
    }
    return expr_error_at(ingot_error_hint(error, "CAST one to the type of the other"), at);
}

static bool any_of_type(const IngotExpr *const *exprs, size_t count, IngotTypeId id)
{
    for (size_t i = 0; i < count; i++) {
        if (exprs[i]->type.id == id) {
            return true;
        }
    }
    return false;
}

IngotError *expr_common_type(const IngotExpr *const *exprs, size_t count, IngotType *type)
{
    uint32_t marks;
    INGOT_TRY(expr_common_marks(exprs, count, &marks));
    bool decimal = any_of_type(exprs, count, INGOT_DECIMAL), found = false;
    IngotType common = ingot_type(INGOT_STRING);
    for (size_t i = 0; i < count; i++) {
        const IngotExpr *expr = exprs[i];
        if (!is_pliable(expr)) {
            IngotType own = decimal && expr->digits ? expr_decimal_type(expr) : expr->type;
            IngotType before = found ? common : own;
            if (!merge_types(before, own, &common)) {
                return mismatch(expr, before, expr->type);
            }
            found = true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (is_pliable(exprs[i])) {
            merge_types(common, pliable_type(exprs[i], common), &common);
        }
    }
    for (size_t i = 0; i < count && common.id == INGOT_DOUBLE; i++) {
        if (exprs[i]->type.id == INGOT_DECIMAL && exprs[i]->input_count &&
            !(exprs[i]->flags & RATIO)) {
            return mismatch(exprs[i], exprs[i]->type, common);
        }
    }
    *type = common;
    return NULL;
}

IngotError *expr_compared_type(const IngotExpr *const *exprs, size_t count, IngotType *type)
{
    INGOT_TRY(expr_common_type(exprs, count, type));
    if (type->id == INGOT_TIMESTAMP && !any_of_type(exprs, count, INGOT_TIMESTAMP)) {
        *type = ingot_type(INGOT_DATE);
    }
    return NULL;
}

IngotError *ingot_expr_common_type(const IngotExpr *a, const IngotExpr *b, IngotType *type)
{
    return expr_common_type(ARGUMENTS(a, b), type);
}

IngotError *expr_coerce(const Site *site, const IngotExpr **expr, IngotType type)
{
    bool pliable = (*expr)->constant && is_pliable(*expr);
    Site at = {.bind = site->bind,
               .source = (*expr)->source,
               .offset = (*expr)->offset,
               .postgres = site->postgres};
    INGOT_TRY(expr_cast(&at, expr, type, 0));
    return pliable ? expr_constant_error(*expr) : NULL;
}

IngotError *expr_unify(const Site *site, const IngotExpr **exprs, size_t count, IngotType *type)
{
    INGOT_TRY(expr_common_type(exprs, count, type));
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(expr_coerce(site, &exprs[i], *type));
    }
    return NULL;
}

bool expr_all_untyped(const IngotExpr *const *exprs, size_t count)
{
    while (count && exprs[count - 1]->constant && exprs[count - 1]->flags & UNTYPED) {
        count--;
    }
    return !count;
}

#define TYPE(id) (1U << (id))
#define NUMBERS (TYPE(INGOT_INT) | TYPE(INGOT_DECIMAL) | TYPE(INGOT_DOUBLE))
#define TIMES (TYPE(INGOT_DATE) | TYPE(INGOT_TIMESTAMP) | TYPE(INGOT_STRING))
#define PLAIN (TYPE(INGOT_TIMESTAMP + 1) - 1)
#define SHAPE(name) TYPE(INGOT_TIMESTAMP + INGOT_SHAPE_##name)

static const struct Letter {
    char letter;
    IngotTypeId type;
    unsigned accepts;
    const char *noun;
} letters[] = {
    {'b', INGOT_BOOLEAN, TYPE(INGOT_BOOLEAN), "a condition"},
    {'i', INGOT_INT, TYPE(INGOT_INT) | TYPE(INGOT_DECIMAL), "a whole number"},
    {'f', INGOT_DOUBLE, NUMBERS, "a number"},
    {'n', INGOT_INT, NUMBERS, "a number"},
    {'d', INGOT_DATE, TIMES, "a date"},
    {'t', INGOT_TIMESTAMP, TIMES, "a timestamp"},
    {'a', INGOT_STRING, ~0U, "a value"},
    {'x', INGOT_STRING, PLAIN | SHAPE(BINARY), "text or binary"},
    {'h', INGOT_STRING, PLAIN | SHAPE(BINARY), "plain values"},
    {'B', INGOT_STRING, SHAPE(BINARY), "binary"},
    {'A', INGOT_STRING, SHAPE(ARRAY), "an array"},
    {'M', INGOT_STRING, SHAPE(MAP), "a map"},
    {'C', INGOT_STRING, SHAPE(ARRAY) | SHAPE(MAP), "an array or a map"},
    {'N', INGOT_STRING, SHAPE(ARRAY) | SHAPE(MAP) | SHAPE(STRUCT), "an array, a map or a struct"},
    {'s', INGOT_STRING, PLAIN, "text"},
};

static const struct Letter *find_letter(char letter)
{
    const struct Letter *found = letters;
    while (found->letter != letter && found->letter != 's') {
        found++;
    }
    return found;
}

IngotType expr_letter_type(char letter)
{
    return letter == 'B' ? ingot_type_numbered(INGOT_SHAPE_BINARY)
                         : ingot_type(find_letter(letter)->type);
}

static unsigned bit_of(IngotType type)
{
    IngotShape shape = ingot_type_nesting(type)->shape;
    return TYPE(shape == INGOT_SHAPE_PLAIN ? type.id : INGOT_TIMESTAMP + shape);
}

bool expr_has_shape(const IngotExpr *expr, char letter)
{
    unsigned accepts = find_letter(letter)->accepts;
    return (accepts & PLAIN ? accepts | PLAIN : accepts) & bit_of(expr->type) ||
           expr->flags & UNTYPED || (letter == 'B' && is_pliable(expr));
}

/* A bare NULL where an array or a map is wanted is one of nothing. */
static IngotError *convert_nested(const Site *site, const IngotExpr **expr, char letter)
{
    IngotType type = (*expr)->type;
    if ((*expr)->flags & UNTYPED) {
        INGOT_TRY(ingot_type_parse(letter == 'M' ? "map<void,void>" : "array<void>", &type));
    }
    return expr_cast(site, expr, type, 0);
}

IngotError *expr_convert(const Site *site, const IngotExpr **expr, char letter)
{
    const struct Letter *wanted = find_letter(letter);
    IngotType given = (*expr)->type, type = expr_letter_type(letter);
    bool accepted = wanted->accepts & bit_of(given) && !(letter == 'i' && given.scale);
    if (!accepted && !(is_pliable(*expr) && expr_has_shape(*expr, letter))) {
        const char *quote = g_ascii_isalpha(*site->name) ? "" : "\"";
        IngotError *error =
            ingot_sql_error(INGOT_UNKNOWN_FUNCTION, "%s%s%s needs %s, not %s", quote, site->name,
                            quote, wanted->noun, ingot_type_name(given));
        return expr_error_at(
            ingot_error_hint(error, letter == 'b' ? "compare it with a value" : "CAST it first"),
            *expr);
    }
    if (letter == 'a' || (letter == 'n' && accepted) ||
        (letter == 't' && ingot_type_is_wall(given))) {
        return NULL;
    }
    if (letter == 'h' || (letter == 'x' && ingot_type_is_binary(given))) {
        *expr = expr_bytes(site, *expr);
        return NULL;
    }
    if (strchr("AMCN", letter)) {
        return convert_nested(site, expr, letter);
    }
    if (letter == 'n' && (*expr)->flags & OPEN) {
        return expr_coerce(site, expr, postgres_numeric_type(*expr));
    }
    return expr_coerce(site, expr, letter == 'n' ? pliable_type(*expr, type) : type);
}

IngotError *expr_bind_zone(const Site *site, const IngotZone **zone)
{
    return expr_bind_zone_of(site, ingot_type(INGOT_TIMESTAMP), zone);
}

IngotError *expr_bind_zone_of(const Site *site, IngotType type, const IngotZone **zone)
{
    INGOT_TRY(ingot_zone_bind_for(site->bind, site->postgres, type, zone));
    *zone = ingot_zone_is_utc(*zone) ? NULL : *zone;
    return NULL;
}
