/* Finds PostgreSQL's meaning of a call, and binds it. */
#include "../expr/bind.h"
#include "postgres.h"

static const Meaning *const tables[] = {
    postgres_numbers, postgres_times,        postgres_casts,
    postgres_arrays,  postgres_texts,        postgres_patterns,
    postgres_session, postgres_time_formats, postgres_number_formats};

static bool is_one_of(const char *name, const char *names)
{
    return ingot_manual_has_name(&(IngotManual){.names = names}, name);
}

/* The letters of `when` that it answers to. */
static const char *kinds_of(const IngotExpr *expr)
{
    static const char *const plain[] = {
        [INGOT_BOOLEAN] = ".b",  [INGOT_INT] = ".ien",  [INGOT_DOUBLE] = ".fn",
        [INGOT_DECIMAL] = ".en", [INGOT_STRING] = ".s", [INGOT_DATE] = ".d",
        [INGOT_TIMESTAMP] = ".t"};
    static const char *const shaped[] = {[INGOT_SHAPE_BINARY] = ".B",
                                         [INGOT_SHAPE_VOID] = ".",
                                         [INGOT_SHAPE_ARRAY] = ".AN",
                                         [INGOT_SHAPE_MAP] = ".N",
                                         [INGOT_SHAPE_STRUCT] = ".N"};
    return is_interval(expr)                ? ".v"
           : expr->flags & OPEN             ? ".so"
           : expr->flags & UNTYPED          ? "."
           : ingot_type_is_wall(expr->type) ? ".tw"
           : shape_of(expr)                 ? shaped[shape_of(expr)]
                                            : plain[expr->type.id];
}

static bool suits(const Meaning *meaning, const Site *site)
{
    bool suited = expr_takes(&meaning->function, site->count);
    for (size_t i = 0; suited && meaning->when[i]; i++) {
        suited = i < site->count && strchr(kinds_of(site->arguments[i]), meaning->when[i]);
    }
    return suited;
}

static const Meaning *find_meaning(const Site *site, bool *named)
{
    /* A list of names cannot hold a bar. */
    g_autofree char *name = g_strdelimit(g_strdup(site->name), "|", 'I');
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const Meaning *meaning = tables[i]; meaning->when; meaning++) {
            if (ingot_manual_has_name(&meaning->function.manual, name)) {
                *named = true;
                if (suits(meaning, site)) {
                    return meaning;
                }
            }
        }
    }
    return NULL;
}

static IngotError *no_such(const Site *site)
{
    g_autoptr(GString) types = g_string_new(NULL);
    for (size_t i = 0; i < site->count; i++) {
        const IngotExpr *argument = site->arguments[i];
        g_string_append_printf(types, "%s%s", i ? ", " : "",
                               is_interval(argument) ? "interval"
                                                     : ingot_type_name(argument->type));
    }
    return ingot_sql_error(INGOT_UNKNOWN_FUNCTION, "there is no %s %s for (%s)",
                           g_ascii_isalpha(*site->name) ? "function" : "operator", site->name,
                           types->str);
}

IngotError *postgres_refuse(Site *site, G_GNUC_UNUSED const IngotExpr **expr)
{
    return ingot_error_hint(
        ingot_sql_error(INGOT_UNSUPPORTED, "%s is not supported here", site->name), "%s",
        site->function->manual.help);
}

IngotError *postgres_bind_body(const Site *site, const char *body,
                               const IngotExpr *const *arguments, size_t count,
                               const IngotExpr **expr)
{
    g_autofree const IngotExpr **given = g_memdup2(arguments, count * sizeof *given);
    g_autofree const IngotExpr **shared = g_new(const IngotExpr *, count);
    for (size_t i = 0; i < count; i++) {
        shared[i] = expr_share(site, given[i]);
    }
    Site call = {.offset = site->offset, .arguments = shared};
    IngotScope scope = {.bind = site->bind, .source = site->source};
    g_autoptr(IngotValue) text = ingot_value_new_text(body);
    IngotSyntaxPool *pool = ingot_syntax_pool_new();
    const IngotSyntax *syntax;
    IngotError *error = ingot_syntax_parse_in(pool, text, INGOT_PARSE_EXPRESSION, &syntax);
    error = error ? error : expr_bind_syntax(&(Binder){&scope, .call = &call}, syntax, expr);
    ingot_syntax_pool_free(pool);
    for (size_t i = count; !error && i-- > 0;) {
        *expr = expr_with(site, given[i], shared[i], *expr);
    }
    return error;
}

IngotError *postgres_take_type(const Site *site, const IngotExpr **open, const IngotExpr *other)
{
    if (is_interval(other)) {
        return postgres_read_interval(site, open);
    }
    bool is_decimal = other->type.id == INGOT_DECIMAL;
    return expr_coerce(site, open, is_decimal ? postgres_numeric_type(*open) : other->type);
}

/* Among values that meet, a double makes doubles of decimals, and an interval intervals of text. */
static IngotError *meet(const Site *site)
{
    const IngotExpr *real = NULL, *interval = NULL;
    for (size_t i = 0; i < site->count; i++) {
        real = site->arguments[i]->type.id == INGOT_DOUBLE ? site->arguments[i] : real;
        interval = is_interval(site->arguments[i]) ? site->arguments[i] : interval;
    }
    for (const IngotExpr **at = site->arguments; at < site->arguments + site->count; at++) {
        if (real && (*at)->type.id == INGOT_DECIMAL) {
            INGOT_TRY(expr_cast(site, at, real->type, 0));
        } else if (interval && (*at)->flags & OPEN) {
            INGOT_TRY(postgres_read_interval(site, at));
        }
    }
    return NULL;
}

/* An operand with no type is like the other; but an interval is what is added to a timestamp, and
 * a double what scales an interval. */
static IngotError *type_operands(const Site *site)
{
    size_t open = site->arguments[1]->flags & OPEN ? 1 : 0;
    const IngotExpr **operand = &site->arguments[open], *other = site->arguments[!open];
    if (!((*operand)->flags & OPEN) || other->type.id == INGOT_STRING) {
        return NULL;
    }
    if (is_interval(other) && !strchr("+-", *site->name)) {
        return expr_coerce(site, operand, ingot_type(INGOT_DOUBLE));
    }
    if (*site->name == '+' && !expr_is_number(other->type)) {
        return other->type.id == INGOT_DATE ? expr_convert(site, operand, 'i')
                                            : postgres_read_interval(site, operand);
    }
    return postgres_take_type(site, operand, other);
}

static IngotError *bind_meaning(Site *site, const Meaning *meaning, const IngotExpr **expr)
{
    const Function *function = site->function = &meaning->function;
    for (size_t i = 0; i < site->count; i++) {
        char letter = expr_letter_for(function->signature, i);
        if (letter != 'a') {
            INGOT_TRY(expr_refuse_interval(site->name, site->arguments[i]));
            INGOT_TRY(expr_convert(site, &site->arguments[i], letter));
        }
    }
    if (meaning->body) {
        return postgres_bind_body(site, meaning->body, site->arguments, site->count, expr);
    }
    if (function->bind) {
        return function->bind(site, expr);
    }
    return function->kernel ? expr_apply(site, function->variant, expr)
                            : expr_call(site, site->name, site->arguments, site->count, expr);
}

IngotError *postgres_bind_call(const Site *outer, const char *name,
                               const IngotExpr *const *arguments, size_t count,
                               const IngotExpr **expr)
{
    g_autofree const IngotExpr **own = g_memdup2(arguments, count * sizeof *own);
    Site site = {outer->bind, outer->source, outer->offset, name, NULL, own, count, true};
    bool computes = count == 2 && is_one_of(name, "+|-|*|/|%|mod");
    if (computes) {
        INGOT_TRY(type_operands(&site));
    }
    if (computes ||
        is_one_of(name,
                  "=|<>|<|<=|>|>=|<=>|between|in|case|coalesce|nullif|greatest|least|array")) {
        INGOT_TRY(meet(&site));
    }
    bool named = false;
    const Meaning *meaning = find_meaning(&site, &named);
    if (meaning) {
        return bind_meaning(&site, meaning, expr);
    }
    if (named || !(g_ascii_isalpha(*name) || *name == '_' || ingot_is_built_in(name))) {
        return no_such(&site);
    }
    INGOT_TRY(postgres_bind_catalog(&site, expr));
    return *expr ? NULL : expr_call_typed(&site, name, own, count, expr);
}
