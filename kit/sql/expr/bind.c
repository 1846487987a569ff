/* Turns a syntax tree into nodes: names become columns, and operators become calls. */
#include "bind.h"

#include <ingot/measures.h>
#include <ingot/sqlstate.h>

static const char *const operators[] = {
    [INGOT_SYNTAX_AND] = "and",       [INGOT_SYNTAX_OR] = "or",
    [INGOT_SYNTAX_NOT] = "not",       [INGOT_SYNTAX_NEGATE] = "negative",
    [INGOT_SYNTAX_EQUAL] = "=",       [INGOT_SYNTAX_IS_NULL] = "isnull",
    [INGOT_SYNTAX_NOT_EQUAL] = "<>",  [INGOT_SYNTAX_LESS] = "<",
    [INGOT_SYNTAX_LESS_EQUAL] = "<=", [INGOT_SYNTAX_GREATER] = ">",
    [INGOT_SYNTAX_SAME] = "<=>",      [INGOT_SYNTAX_GREATER_EQUAL] = ">=",
    [INGOT_SYNTAX_ADD] = "+",         [INGOT_SYNTAX_SUBTRACT] = "-",
    [INGOT_SYNTAX_MULTIPLY] = "*",    [INGOT_SYNTAX_DIVIDE] = "/",
    [INGOT_SYNTAX_DIV] = "div",       [INGOT_SYNTAX_MODULO] = "%",
    [INGOT_SYNTAX_IN] = "in",         [INGOT_SYNTAX_BETWEEN] = "between",
};

static bool same_name(const char *a, const char *b)
{
    while (*a && g_ascii_tolower(*a) == g_ascii_tolower(*b)) {
        a++;
        b++;
    }
    if (!(*a & *b & 0x80)) {
        return *a == *b;
    }
    while ((*a & 0xC0) == 0x80) {
        a--;
        b--;
    }
    g_autofree char *left = g_utf8_casefold(a, -1);
    g_autofree char *right = g_utf8_casefold(b, -1);
    return strcmp(left, right) == 0;
}

static const char *qualifier_of(const IngotScope *scope, size_t column)
{
    return scope->qualifiers ? scope->qualifiers[column] : NULL;
}

static IngotError *unknown_column(const IngotScope *scope, const IngotSyntax *syntax)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < ingot_schema_count(scope->schema); i++) {
        const char *name = ingot_schema_name(scope->schema, i), *table = qualifier_of(scope, i);
        g_ptr_array_add(names, syntax->qualifier && table ? g_strconcat(table, ".", name, NULL)
                                                          : g_strdup(name));
    }
    g_autofree char *given = syntax->qualifier
                                 ? g_strconcat(syntax->qualifier, ".", syntax->text, NULL)
                                 : g_strdup(syntax->text);
    return ingot_error_suggest(
        ingot_sql_error(INGOT_UNKNOWN_COLUMN, "unknown column \"%s\"", given), given,
        (const char *const *)names->pdata, names->len);
}

static IngotError *find_column(const Binder *binder, const char *qualifier, const char *name,
                               size_t *column)
{
    const IngotScope *scope = binder->scope;
    *column = ingot_schema_find(scope->schema, name);
    if (!qualifier && !scope->qualifiers && !binder->latest) {
        return NULL;
    }
    size_t first = *column;
    *column = INGOT_NO_COLUMN;
    for (size_t i = first; i < ingot_schema_count(scope->schema); i++) {
        const char *table = qualifier_of(scope, i);
        if (!same_name(ingot_schema_name(scope->schema, i), name) ||
            (qualifier && !(table && same_name(table, qualifier)))) {
            continue;
        }
        if (*column != INGOT_NO_COLUMN && !binder->latest) {
            return ingot_error_hint(
                ingot_sql_error(INGOT_AMBIGUOUS_COLUMN, "the column \"%s\" is ambiguous", name),
                "name its table too, as in %s.%s", table ? table : "t", name);
        }
        *column = i;
    }
    return NULL;
}

/* A column, or a field of one. `*expr` is NULL if it is neither. */
static IngotError *find_value(const Binder *binder, const Site *site, const IngotSyntax *syntax,
                              const IngotExpr **expr)
{
    size_t column;
    INGOT_TRY(find_column(binder, syntax->qualifier, syntax->text, &column));
    if (column == INGOT_NO_COLUMN && syntax->qualifier) {
        /* Nested JSON fields are columns with dots in their names. */
        g_autofree char *dotted = g_strconcat(syntax->qualifier, ".", syntax->text, NULL);
        INGOT_TRY(find_column(binder, NULL, dotted, &column));
    }
    *expr = NULL;
    if (column != INGOT_NO_COLUMN) {
        *expr = expr_input(site, column, ingot_schema_type(binder->scope->schema, column));
        *expr = expr_with_ratio(site, *expr, syntax->flags & (RATIO | MEAN));
    } else if (syntax->qualifier) {
        IngotSyntax holder;
        const IngotExpr *value;
        g_autofree char *names = ingot_syntax_holder(syntax, &holder);
        INGOT_TRY(find_value(binder, site, &holder, &value));
        if (value && ingot_type_is_nested(value->type)) {
            return expr_call(site, INGOT_SYNTAX_SUBSCRIPT,
                             ARGUMENTS(value, expr_text(site, syntax->text)), expr);
        }
    }
    return NULL;
}

static IngotError *bind_column(const Binder *binder, const Site *site, const IngotSyntax *syntax,
                               const IngotExpr **expr)
{
    if (binder->call) {
        *expr = binder->call->arguments[*syntax->text - 'a'];
        return NULL;
    }
    INGOT_TRY(find_value(binder, site, syntax, expr));
    return *expr ? NULL : unknown_column(binder->scope, syntax);
}

static IngotError *bind_typed(const Site *site, const IngotSyntax *syntax, const IngotExpr **expr)
{
    *expr = expr_text(site, syntax->text);
    return ingot_type_is_binary(syntax->type) ? expr_call(site, "unhex", expr, 1, expr)
                                              : expr_coerce(site, expr, syntax->type);
}

static IngotError *bind_number(const Site *site, const char *text, const IngotExpr **expr)
{
    IngotType type;
    if (!expr_number_type(text, strlen(text), &type)) {
        return ingot_error("the number %.60s is out of range: a decimal has at most %d digits",
                           text, INGOT_MAX_PRECISION);
    }
    *expr = expr_text(site, text);
    INGOT_TRY(expr_coerce(site, expr, type));
    if (type.id == INGOT_INT) {
        IngotExpr *literal = ingot_bind_alloc(site->bind, sizeof *literal);
        *literal = **expr;
        literal->digits = MAX((int)strlen(text + strspn(text, "+-0")), 1);
        *expr = literal;
    }
    return NULL;
}

static IngotError *bind_parameter(const Site *site, const char *name, const IngotExpr **expr)
{
    const IngotColumn *value;
    INGOT_TRY(ingot_bind_parameter(site->bind, name, &value));
    *expr = expr_constant(site, ingot_column_ref(value));
    return NULL;
}

static IngotError *call_as_typed(const Binder *binder, const Site *site, const IngotSyntax *syntax,
                                 const char *name, const IngotExpr *const *arguments, size_t count,
                                 const IngotExpr **expr)
{
    if (syntax->postgres) {
        return postgres_bind_call(site, name, arguments, count, expr);
    }
    return (binder->call ? expr_call : expr_call_typed)(site, name, arguments, count, expr);
}

static IngotError *bind_call(const Binder *binder, const Site *site, const char *name,
                             const IngotSyntax *syntax, const IngotExpr **expr)
{
    g_autofree const IngotExpr **arguments = g_new(const IngotExpr *, syntax->count);
    Site named = {site->bind, site->source, site->offset, name, NULL, arguments, 0, site->postgres};
    for (; named.count < syntax->count; named.count++) {
        const IngotSyntax *item = syntax->items[named.count];
        if (item->kind == INGOT_SYNTAX_LAMBDA) {
            return expr_bind_lambda_call(binder, &named, syntax, expr);
        }
        if (item->kind == INGOT_SYNTAX_INTERVAL && named.count == 2 && syntax->count == 3 &&
            strcmp(name, "sequence") == 0) {
            return expr_bind_sequence(&named, item, expr);
        }
        INGOT_TRY(expr_bind_syntax(binder, item, &arguments[named.count]));
    }
    return call_as_typed(binder, site, syntax, name, arguments, syntax->count, expr);
}

static IngotError *bind_function(const Binder *binder, const Site *site, const IngotSyntax *syntax,
                                 const IngotExpr **expr)
{
    if (syntax->over) {
        return ingot_error_hint(ingot_error("%s with OVER cannot be used here", syntax->text),
                                "compute it first, in a window stage or a query");
    }
    if (g_str_equal(syntax->text, INGOT_IN_ZONE) && syntax->count == 2 &&
        syntax->items[0]->kind == INGOT_SYNTAX_STRING) {
        const char *outer = ingot_bind_in_zone(site->bind, syntax->items[0]->text);
        IngotError *error = expr_bind_syntax(binder, syntax->items[1], expr);
        ingot_bind_in_zone(site->bind, outer);
        return error;
    }
    char *name = ingot_bind_keep(site->bind, g_strdup(syntax->text), g_free);
    INGOT_TRY(bind_call(binder, site, name, syntax, expr));
    if (syntax->filter || syntax->flags & (INGOT_SYNTAX_DISTINCT | INGOT_SYNTAX_IGNORE_NULLS)) {
        return ingot_error("%s is no aggregate, so it takes no DISTINCT, FILTER or IGNORE NULLS",
                           name);
    }
    return NULL;
}

static IngotError *bind_case(const Binder *binder, const Site *site, const IngotSyntax *syntax,
                             const IngotExpr **expr)
{
    const IngotExpr *operand = NULL, *stand_in = NULL;
    if (syntax->items[0]) {
        INGOT_TRY(expr_bind_syntax(binder, syntax->items[0], &operand));
        stand_in = expr_share(site, operand);
    }
    size_t count = syntax->count - 1 - !syntax->items[syntax->count - 1];
    g_autofree const IngotExpr **parts = g_new(const IngotExpr *, count);
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(expr_bind_syntax(binder, syntax->items[i + 1], &parts[i]));
        if (operand && i % 2 == 0 && i + 1 < count) {
            INGOT_TRY(
                call_as_typed(binder, site, syntax, "=", ARGUMENTS(stand_in, parts[i]), &parts[i]));
        }
    }
    INGOT_TRY(call_as_typed(binder, site, syntax, "case", parts, count, expr));
    *expr = expr_with(site, operand, stand_in, *expr);
    return NULL;
}

static IngotError *bind_operator(const Binder *binder, const Site *site, const IngotSyntax *syntax,
                                 const IngotExpr **expr)
{
    if (syntax->kind >= G_N_ELEMENTS(operators) || !operators[syntax->kind]) {
        return ingot_error(ingot_syntax_has_subquery(syntax) ? "a subquery cannot be used here"
                                                             : "a single value is needed here");
    }
    if (expr_moves_by_parts(binder, syntax)) {
        return expr_bind_move_by_parts(binder, *site, syntax, expr);
    }
    return bind_call(binder, site, operators[syntax->kind], syntax, expr);
}

/* Too many digits before the point fail with the row that has them, as in any cast. */
static bool fits_parameter(const IngotExpr *argument, const IngotSyntax *cast)
{
    IngotType given = argument->type, wanted = cast->type;
    bool is_exact = given.id == INGOT_INT || given.id == INGOT_DECIMAL;
    bool is_time = wanted.id == INGOT_DATE || wanted.id == INGOT_TIMESTAMP;
    if (wanted.id == INGOT_DECIMAL) {
        return is_exact && (cast->flags & INGOT_SYNTAX_ALL || given.scale <= wanted.scale);
    }
    return given.id == wanted.id || (wanted.id == INGOT_DOUBLE && is_exact) ||
           (is_time && (given.id == INGOT_DATE || cast->items[0]->kind == INGOT_SYNTAX_STRING));
}

static IngotError *bind_argument(const Site *site, const IngotSyntax *cast, const IngotExpr **expr)
{
    bool any_decimal = cast->flags & INGOT_SYNTAX_ALL;
    if (!ingot_expr_is_untyped(*expr) && !fits_parameter(*expr, cast)) {
        IngotError *error = ingot_error("%s must be of type %s, but this is of type %s", cast->text,
                                        any_decimal ? "decimal" : ingot_type_name(cast->type),
                                        ingot_type_name((*expr)->type));
        return ingot_error_hint(error, "cast it");
    }
    if (any_decimal) {
        return NULL;
    }
    INGOT_TRY(expr_cast(site, expr, cast->type, 0));
    *expr = expr_with_ratio(site, *expr, 0);
    return NULL;
}

static IngotError *bind_cast(const Binder *binder, const Site *site, const IngotSyntax *syntax,
                             const IngotExpr **expr)
{
    uint32_t flags = syntax->flags & INGOT_SYNTAX_TRY ? LENIENT : 0;
    INGOT_TRY(expr_bind_syntax(binder, syntax->items[0], expr));
    if (syntax->flags & INGOT_SYNTAX_ARGUMENT) {
        return bind_argument(site, syntax, expr);
    }
    if ((*expr)->flags & INTERVAL_MARKS && !syntax->postgres) {
        return expr_cast_interval(site, expr, syntax->type, flags);
    }
    INGOT_TRY((syntax->postgres ? postgres_bind_cast : expr_cast)(site, expr, syntax->type, flags));
    *expr = expr_with_ratio(site, *expr, 0);
    return NULL;
}

static IngotError *bind_kind(const Binder *binder, const Site *site, const IngotSyntax *syntax,
                             const IngotExpr **expr)
{
    switch (syntax->kind) {
    case INGOT_SYNTAX_NULL:
        *expr = expr_untyped_null(site);
        return NULL;
    case INGOT_SYNTAX_BOOLEAN:
        *expr = expr_integer(site, ingot_type(INGOT_BOOLEAN), *syntax->text == 't');
        return NULL;
    case INGOT_SYNTAX_STRING:
        *expr = expr_text(site, syntax->text);
        *expr = syntax->postgres ? postgres_mark_text(site, *expr, OPEN) : *expr;
        return NULL;
    case INGOT_SYNTAX_TYPED:
        return bind_typed(site, syntax, expr);
    case INGOT_SYNTAX_VARIABLE:
        return expr_bind_variable(binder, syntax, expr);
    case INGOT_SYNTAX_NUMBER:
        return bind_number(site, syntax->text, expr);
    case INGOT_SYNTAX_PARAMETER:
        return (syntax->postgres ? postgres_bind_parameter : bind_parameter)(site, syntax->text,
                                                                             expr);
    case INGOT_SYNTAX_COLUMN:
        return bind_column(binder, site, syntax, expr);
    case INGOT_SYNTAX_CASE:
        return bind_case(binder, site, syntax, expr);
    case INGOT_SYNTAX_CALL:
        return bind_function(binder, site, syntax, expr);
    case INGOT_SYNTAX_CAST:
        return bind_cast(binder, site, syntax, expr);
    case INGOT_SYNTAX_SORT:
        return ingot_error("only listagg, collect_list and mode take an ORDER BY");
    case INGOT_SYNTAX_INTERVAL:
        return expr_bind_interval(site, syntax, expr);
    default:
        return bind_operator(binder, site, syntax, expr);
    }
}

IngotError *expr_bind_syntax(const Binder *binder, const IngotSyntax *syntax,
                             const IngotExpr **expr)
{
    const IngotScope *scope = binder->scope;
    Site site = {.bind = scope->bind,
                 .source = scope->source,
                 .offset = binder->call ? binder->call->offset : syntax->offset,
                 .postgres = syntax->postgres || binder->call};
    IngotError *error = bind_kind(binder, &site, syntax, expr);
    if (!error && syntax->postgres && syntax->kind > INGOT_SYNTAX_PARAMETER) {
        *expr = postgres_mark_text(&site, *expr, FIXED);
    }
    if (!error && syntax->flags & INTERVAL_MARKS) {
        error = expr_as_interval(&site, expr, syntax->flags & INTERVAL_MARKS);
    }
    return error ? ingot_error_at(error, scope->source, site.offset) : NULL;
}

IngotError *ingot_expr_bind_any(const IngotScope *scope, const IngotSyntax *syntax,
                                const IngotExpr **expr)
{
    INGOT_TRY(expr_bind_syntax(&(Binder){.scope = scope}, syntax, expr));
    return expr_constant_error(*expr);
}

static IngotError *bind_value(const Binder *binder, const IngotSyntax *syntax,
                              const IngotExpr **expr)
{
    INGOT_TRY(expr_bind_syntax(binder, syntax, expr));
    if ((*expr)->flags & INTERVAL_MARKS && !(syntax->flags & INTERVAL_MARKS)) {
        return ingot_error_at(ingot_interval_is_no_column(), binder->scope->source, syntax->offset);
    }
    return expr_constant_error(*expr);
}

IngotError *ingot_expr_bind(const IngotScope *scope, const IngotSyntax *syntax,
                            const IngotExpr **expr)
{
    return bind_value(&(Binder){.scope = scope}, syntax, expr);
}

IngotError *ingot_expr_bind_latest(const IngotScope *scope, const IngotSyntax *syntax,
                                   const IngotExpr **expr)
{
    return bind_value(&(Binder){.scope = scope, .latest = true}, syntax, expr);
}

IngotError *ingot_expr_bind_condition(const IngotScope *scope, const IngotSyntax *syntax,
                                      const IngotExpr **expr)
{
    INGOT_TRY(ingot_expr_bind(scope, syntax, expr));
    if ((*expr)->type.id != INGOT_BOOLEAN && !ingot_expr_is_untyped(*expr)) {
        IngotError *error =
            ingot_sql_error(INGOT_WRONG_TYPE, "a condition is needed here, not a value of type %s",
                            ingot_type_name((*expr)->type));
        return expr_error_at(ingot_error_hint(error, "compare it with a value"), *expr);
    }
    return ingot_expr_cast(scope->bind, *expr, ingot_type(INGOT_BOOLEAN), expr);
}

IngotScope ingot_expr_scope(IngotBind *bind, const IngotValue *text)
{
    const IngotSchema *input = ingot_bind_input_count(bind) ? ingot_bind_input(bind, 0) : NULL;
    if (!input) {
        input = ingot_bind_keep(bind, ingot_schema_new(), (GDestroyNotify)ingot_schema_unref);
    }
    return (IngotScope){.bind = bind, .schema = input, .source = text};
}

IngotError *ingot_expr_parse(IngotBind *bind, const IngotValue *text, const IngotExpr **expr)
{
    const IngotSyntax *syntax;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_EXPRESSION, &syntax));
    IngotScope scope = ingot_expr_scope(bind, text);
    return ingot_expr_bind(&scope, syntax, expr);
}

IngotError *ingot_expr_parse_condition(IngotBind *bind, const IngotValue *text,
                                       const IngotExpr **expr)
{
    const IngotSyntax *syntax;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_EXPRESSION, &syntax));
    IngotScope scope = ingot_expr_scope(bind, text);
    INGOT_TRY(ingot_expr_bind_condition(&scope, syntax, expr));
    ingot_expr_need(bind, 0, *expr);
    return NULL;
}
