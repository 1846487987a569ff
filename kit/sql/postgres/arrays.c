/* PostgreSQL's arrays, of one dimension, whose places count from 1. */
#include "postgres.h"

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && g_ascii_isspace(*at)) {
        at++;
    }
    return at;
}

/* Gives what follows it, or NULL. */
static const char *add_element(const char *at, const char *end, GString *element,
                               IngotBuilder *elements)
{
    bool quoted = at < end && *at == '"', escaped = false;
    size_t length = 0; /* without the spaces at its end */
    g_string_truncate(element, 0);
    for (at += quoted; at < end && (quoted ? *at != '"' : !strchr(",{}\"", *at)); at++) {
        bool escapes = *at == '\\' && at + 1 < end;
        at += escapes;
        escaped |= escapes;
        g_string_append_c(element, *at);
        length = quoted || escapes || !g_ascii_isspace(*at) ? element->len : length;
    }
    if (!quoted && !escaped && length == 4 && g_ascii_strncasecmp(element->str, "null", 4) == 0) {
        ingot_builder_null(elements);
    } else {
        ingot_builder_text(elements, element->str, length);
    }
    return at < end && (quoted || length) ? skip_spaces(at + quoted, end) : NULL;
}

/* {a,"b c",NULL} */
static void add_elements(Call *call, size_t row, IngotBuilder *elements)
{
    Text text = text_at(call, 0, row);
    const char *end = text.bytes + text.length, *at = skip_spaces(text.bytes, end);
    at = at < end && *at == '{' ? skip_spaces(at + 1, end) : NULL;
    for (bool more = at && at < end && *at != '}'; more;) {
        at = add_element(at, end, call->scratch, elements);
        more = at && at < end && *at == ',';
        at = more ? skip_spaces(at + 1, end) : at;
    }
    if (!at || at == end || *at != '}' || skip_spaces(at + 1, end) != end) {
        expr_fail_as(call, row, INGOT_BAD_TEXT, "not a valid array of one dimension");
    }
}

static void read_array(Call *call)
{
    g_autoptr(GString) element = call->scratch = g_string_new(NULL);
    expr_give_pieces(call, add_elements);
    call->scratch = NULL;
}

IngotError *postgres_read_array(const Site *site, const IngotExpr **expr)
{
    IngotExpr model = {.kernel = read_array, .name = "cast"};
    INGOT_TRY(expr_array_type(ingot_type(INGOT_STRING), &model.type));
    *expr = expr_make(site, model, expr, 1);
    return NULL;
}

/* ---- ANY and ALL ---- */

/* Constant elements go into the hash table of IN. */
static IngotError *bind_member(const Site *site, const IngotExpr *value, const IngotExpr *array,
                               const IngotExpr **expr)
{
    g_auto(IngotParts) parts = ingot_nested_split(array->constant, 0);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(arguments, (void *)value);
    for (uint32_t i = 0; i < parts.children[0]->rows; i++) {
        g_ptr_array_add(arguments,
                        (void *)expr_constant(site, ingot_column_take(parts.children[0], &i, 1)));
    }
    *expr = expr_integer(site, ingot_type(INGOT_BOOLEAN), false);
    return arguments->len == 1
               ? NULL
               : postgres_bind_call(site, "in", (const IngotExpr *const *)arguments->pdata,
                                    arguments->len, expr);
}

static IngotError *type_open_array(const Site *site, const IngotExpr **array, IngotType element)
{
    IngotType type;
    INGOT_TRY(expr_array_type(element.id == INGOT_DECIMAL
                                  ? ingot_type_decimal(INGOT_MAX_PRECISION, MAX(element.scale, 12))
                                  : element,
                              &type));
    return expr_coerce(site, array, type);
}

/* The third argument names the operator. ALL is true unless ANY of the opposite is. */
static IngotError *bind_any(Site *site, const IngotExpr **expr)
{
    const IngotExpr *value = site->arguments[0], *array = site->arguments[1], *test;
    INGOT_TRY(expr_require_constant(site, 2));
    const char *name = ingot_bind_keep(site->bind, expr_constant_text(site->arguments[2]), g_free);
    bool all = site->function->variant, negated = *name == '!';
    if (array->flags & (OPEN | UNTYPED)) {
        INGOT_TRY(type_open_array(site, &array, value->type));
    }
    INGOT_TRY(expr_convert(&(Site){site->bind, .name = all ? "ALL" : "ANY"}, &array, 'A'));
    bool has_type = !ingot_type_is_void(ingot_type_nesting(array->type)->children[0].type);
    if (array->constant && !expr_is_null(array) && has_type &&
        strcmp(name, all ? "<>" : "=") == 0) {
        INGOT_TRY(bind_member(site, value, array, expr));
    } else {
        const IngotExpr *shared = expr_share(site, value), *element = expr_child(site, array, 0);
        INGOT_TRY(postgres_bind_call(site, name + negated, ARGUMENTS(shared, element), &test));
        INGOT_TRY(expr_convert(site, &test, 'b'));
        INGOT_TRY(expr_transform(site, array, element, NULL, test, expr));
        const IngotExpr *wanted = expr_integer(site, ingot_type(INGOT_BOOLEAN), all == negated);
        INGOT_TRY(expr_call(site, "array_contains", ARGUMENTS(*expr, wanted), expr));
        *expr = expr_with(site, value, shared, *expr);
    }
    return all ? expr_call(site, "not", expr, 1, expr) : NULL;
}

/* Beside an array, what has no type is one. */
static IngotError *bind_typed_pair(Site *site, const IngotExpr **expr)
{
    size_t open = shape_of(site->arguments[0]) == INGOT_SHAPE_ARRAY;
    INGOT_TRY(postgres_take_type(site, &site->arguments[open], site->arguments[!open]));
    return postgres_bind_call(site, site->name, site->arguments, 2, expr);
}

#define ALONE(x) "coalesce(" x ", array())"
#define PAIRS "array_cat|@>|<@|&&"

const Meaning postgres_arrays[] = {
    NATIVE(INGOT_SYNTAX_ANY, "", "aas", .bind = bind_any, .variant = false),
    NATIVE("_all", "", "aas", .bind = bind_any, .variant = true),
    REFUSED("array", "A", "an array has one dimension"),
    OURS("array", ""),
    SQL("[]", "Ao", "Ai", "get(a, b - 1)"),
    SQL("[]", "An", "An", "get(a, _pg(CAST(b AS int)) - 1)"),
    OURS("[]", ""),
    SQL("_slice", "", "Ai", "_pg(_slice(a, b, size(a)))"),
    SQL("_slice", "", "Aii", "slice(a, if(b < 1, 1, b), greatest(c - if(b < 1, 1, b) + 1, c * 0))"),
    SQL("array_length|array_upper", "", "Ai", "if(b = 1, nullif(size(a), 0), NULL)"),
    SQL("array_lower", "", "Ai", "if(b = 1 AND size(a) > 0, 1, NULL)"),
    SQL("array_ndims", "", "A", "if(size(a) > 0, 1, NULL)"),
    NATIVE(PAIRS, "Ao", "aa", .bind = bind_typed_pair),
    NATIVE(PAIRS, "oA", "aa", .bind = bind_typed_pair),
    SQL("array_cat", "AA", "AA", "coalesce(a || b, a, b)"),
    SQL("array_cat", "A", "Aa", "if(b IS NULL AND typeof(b) = 'void', a, _pg(array_append(a, b)))"),
    SQL("array_cat|array_prepend", "", "aA",
        "coalesce(array_append(slice(b, 1, 0), a) || b, array_append(" ALONE("b") ", a))"),
    SQL("array_append", "", "Aa", "array_append(" ALONE("a") ", b)"),
    SQL("array_remove", "", "Aa", "filter(a, x -> NOT x <=> b)"),
    SQL("array_position", "", "Aa", "nullif(array_position(transform(a, x -> x <=> b), true), 0)"),
    SQL("@>", "", "AA", "size(array_except(b, array_compact(a))) = 0"),
    SQL("<@", "", "AA", "size(array_except(a, array_compact(b))) = 0"),
    SQL("&&", "", "AA", "arrays_overlap(array_compact(a), array_compact(b))"),
    SQL("array_to_string", "", "As", "array_join(transform(a, x -> _pg(_output(x))), b)"),
    SQL("array_to_string", "", "Ass",
        "array_join(transform(a, x -> coalesce(_pg(_output(x)), c)), b)"),
    SQL("string_to_array|string_to_table[]", "", "ss",
        "CASE WHEN a = '' THEN array() WHEN b = '' AND a IS NOT NULL THEN array(a) "
        "ELSE split(a, coalesce(regexp_replace(b, r'\\W', r'\\\\$0'), '')) END"),
    SQL("_element", "", "a", "_pg(_quoted_element(_pg(_output(a))))"),
    SQL("_quoted_element", "", "s",
        "if(a RLIKE r'(?i)^(null)?\\z|[\\s{},\"\\\\]', '\"' || regexp_replace(a, r'[\"\\\\]', "
        "r'\\\\$0') || '\"', a)"),
    SQL("_unless_empty", "", "A", "if(size(a) > 0, a, NULL)"),

    /* The rows of functions that give several. */
    REFUSED(INGOT_SYNTAX_EACH, "",
            "a function that gives rows stands in FROM or in the select list"),
    SQL("unnest[]", "", "A", "a"),
    SQL(INGOT_SYNTAX_SERIES, "", "ii", "if(a > b, array(), sequence(a, b, 1))"),
    SQL(INGOT_SYNTAX_SERIES, "", "iii", "if((b - a) * sign(c) < 0, array(), sequence(a, b, c))"),
    SQL("generate_subscripts[]", "", "Ai", "if(b = 1, transform(a, (x, i) -> i + 1), NULL)"),
    SQL("_vector_subscripts[]", "", "Ai", "if(b = 1, transform(a, (x, i) -> i), NULL)"),
    SQL("pg_partition_ancestors[]", "", "i", "slice(array(a), 1, 0)"), /* no table is a partition */
    SQL("_pg_expandarray[]", "", "A", "transform(a, (x, i) -> named_struct('x', x, 'n', i + 1))"),
    SQL("pg_partition_ancestors[]", "", "a", "CAST(array() AS array<int>)"), /* no table has any */
    SQL("_numbered", "", "A",
        "transform(a, (x, i) -> named_struct('value', x, 'ordinality', i + 1))"),
    {0},
};
