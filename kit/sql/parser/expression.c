/* Parses expressions by precedence climbing, and select items and sort keys. */
#include "parser.h"

#include <string.h>

/* The first spelling of a kind is the one printed. */
static const Operator operators[] = {
    {"OR", INGOT_SYNTAX_OR, LEVEL_OR},
    {"AND", INGOT_SYNTAX_AND, LEVEL_AND},
    {"=", INGOT_SYNTAX_EQUAL, LEVEL_COMPARE},
    {"==", INGOT_SYNTAX_EQUAL, LEVEL_COMPARE},
    {"<>", INGOT_SYNTAX_NOT_EQUAL, LEVEL_COMPARE},
    {"!=", INGOT_SYNTAX_NOT_EQUAL, LEVEL_COMPARE},
    {"<", INGOT_SYNTAX_LESS, LEVEL_COMPARE},
    {"<=", INGOT_SYNTAX_LESS_EQUAL, LEVEL_COMPARE},
    {">", INGOT_SYNTAX_GREATER, LEVEL_COMPARE},
    {">=", INGOT_SYNTAX_GREATER_EQUAL, LEVEL_COMPARE},
    {"<=>", INGOT_SYNTAX_SAME, LEVEL_COMPARE},
    {"+", INGOT_SYNTAX_ADD, LEVEL_ADD},
    {"-", INGOT_SYNTAX_SUBTRACT, LEVEL_ADD},
    {"||", INGOT_SYNTAX_CALL, LEVEL_ADD},
    {"*", INGOT_SYNTAX_MULTIPLY, LEVEL_MULTIPLY},
    {"/", INGOT_SYNTAX_DIVIDE, LEVEL_MULTIPLY},
    {"DIV", INGOT_SYNTAX_DIV, LEVEL_MULTIPLY},
    {"%", INGOT_SYNTAX_MODULO, LEVEL_MULTIPLY},
};

const Operator *operator_of_kind(IngotSyntaxKind kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (operators[i].kind == kind && kind != INGOT_SYNTAX_CALL) {
            return &operators[i];
        }
    }
    return NULL;
}

const Operator *operator_seen(const Parser *parser)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (parser_sees(parser, operators[i].spelling)) {
            return &operators[i];
        }
    }
    return NULL;
}

const Operator *operator_spelt_so(const char *symbol)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (strcmp(operators[i].spelling, symbol) == 0) {
            return &operators[i];
        }
    }
    return NULL;
}

/* Adds the text from a < to its >. */
static void take_children(Parser *parser, GString *name)
{
    size_t open = 0;
    do {
        open += parser_sees(parser, "<") - parser_sees(parser, ">");
        const Token *token = parser_take(parser);
        g_string_append_c(name, ' ');
        g_string_append_len(name, parser->text + token->start, (gssize)(token->end - token->start));
    } while (open > 0 && parser_peek(parser, 0)->kind != INGOT_TOKEN_END);
}

IngotType parse_type(Parser *parser)
{
    const Token *first = parser_peek(parser, 0);
    if (first->kind != INGOT_TOKEN_WORD) {
        parser_expected(parser, "a type");
    }
    g_autoptr(GString) name = g_string_new(parser_take(parser)->text);
    if (g_ascii_strcasecmp(name->str, "double") == 0) {
        parser_accept(parser, "PRECISION");
    }
    size_t span = parser_sees(parser, "(") ? parser_peek(parser, 0)->span + 1 : 0;
    while (span-- > 0) {
        g_string_append(name, parser_take(parser)->text);
    }
    static const char *const nested[] = {"array", "map", "struct", NULL};
    g_autofree char *lower = g_ascii_strdown(name->str, -1);
    if (g_strv_contains(nested, lower) && parser_sees(parser, "<")) {
        take_children(parser, name);
    }
    IngotType type = ingot_type(INGOT_STRING);
    IngotError *error = ingot_type_parse(name->str, &type);
    if (error) {
        parser_fail_at(parser, first->start, error);
    }
    return type;
}

/* Reads `a.b.c`, and stops before `.*`. */
IngotSyntax *parse_column(Parser *parser)
{
    IngotSyntax *column = syntax_open(parser, INGOT_SYNTAX_COLUMN);
    g_autoptr(GString) qualifier = g_string_new(NULL);
    postgres_skip_database(parser, 4);
    column->text = parse_name(parser, "a column name");
    for (size_t dots = 0; !parser_sees(parser, ". *") && parser_accept(parser, "."); dots++) {
        if (dots == INGOT_SYNTAX_DEPTH) {
            parser_too_deep(parser, column->start);
        }
        g_string_append(qualifier, qualifier->len ? "." : "");
        g_string_append(qualifier, column->text);
        column->text = parse_name(parser, "a name");
    }
    if (qualifier->len) {
        column->qualifier = parser_copy(parser, qualifier->str, qualifier->len);
    }
    return syntax_close(parser, column);
}

static IngotSyntax *parse_case(Parser *parser)
{
    IngotSyntax *node = syntax_open(parser, INGOT_SYNTAX_CASE);
    parser_take(parser);
    syntax_add(parser, node, parser_sees(parser, "WHEN") ? NULL : parse_expression(parser));
    do {
        parser_expect(parser, "WHEN");
        syntax_add(parser, node, parse_expression(parser));
        parser_expect(parser, "THEN");
        syntax_add(parser, node, parse_expression(parser));
    } while (parser_sees(parser, "WHEN"));
    syntax_add(parser, node, parser_accept(parser, "ELSE") ? parse_expression(parser) : NULL);
    parser_expect(parser, "END");
    return syntax_close(parser, node);
}

static IngotSyntax *parse_cast(Parser *parser)
{
    IngotSyntax *cast = syntax_open(parser, INGOT_SYNTAX_CAST);
    cast->flags = parser_sees(parser, "TRY_CAST") ? INGOT_SYNTAX_TRY : 0;
    parser_take(parser);
    parser_take(parser);
    syntax_add(parser, cast, parse_expression(parser));
    parser_expect(parser, "AS");
    if (parser->postgres && !cast->flags) {
        size_t start = cast->start;
        cast = postgres_cast(parser, cast->items[0]);
        cast->start = start;
    } else {
        cast->type = parse_type(parser);
    }
    parser_expect(parser, ")");
    return syntax_close(parser, cast);
}

static IngotSyntax *parse_subquery(Parser *parser)
{
    IngotSyntax *node = syntax_open(parser, INGOT_SYNTAX_SUBQUERY);
    if (parser_accept(parser, "EXISTS")) {
        node->kind = INGOT_SYNTAX_EXISTS;
    }
    syntax_add(parser, node, parse_enclosed_query(parser));
    return syntax_close(parser, node);
}

static IngotSyntax *parse_parenthesised(Parser *parser)
{
    size_t start = parser_take(parser)->start;
    IngotSyntax *inner = parse_expression(parser);
    if (parser_sees(parser, ",")) {
        IngotSyntax *row = syntax_around(parser, INGOT_SYNTAX_LIST, inner);
        row->start = start;
        parser_take(parser);
        parse_items_into(parser, row, parse_expression);
        parser_expect(parser, ")");
        return parse_row_test(parser, syntax_close(parser, row));
    }
    parser_expect(parser, ")");
    inner->start = start;
    return syntax_close(parser, inner);
}

IngotSyntax *parse_primary(Parser *parser)
{
    static const char *const quantifiers[] = {"ANY (", "SOME (", "ALL (", NULL};
    static const char *const clocks[] = {"CURRENT_DATE", "CURRENT_TIMESTAMP", NULL};
    IngotSyntax *literal = parse_literal(parser);
    if (literal) {
        return literal;
    }
    if (parser_sees(parser, "(")) {
        return parser_sees_query(parser, 0) ? parse_subquery(parser) : parse_parenthesised(parser);
    }
    if (parser_sees(parser, "CASE")) {
        return parse_case(parser);
    }
    if (parser_sees(parser, "CAST (") || parser_sees(parser, "TRY_CAST (")) {
        return parse_cast(parser);
    }
    if (parser_sees(parser, "EXISTS (") && parser_sees_query(parser, 1)) {
        return parse_subquery(parser);
    }
    if (parser_sees_any(parser, 0, quantifiers)) {
        parser_unsupported(parser, "ANY, SOME or ALL, except between a comparison and a subquery,",
                           "for a list use IN or OR; the aggregates are bool_or and bool_and");
    }
    if (!parser_sees_name(parser)) {
        parser_expected(parser, "an expression");
    }
    bool call = parser_sees_at(parser, 1, "(") || parser_sees_any(parser, 0, clocks);
    if (call) {
        return parse_call(parser);
    }
    return sees_variable(parser) ? parse_variable(parser) : parse_column(parser);
}

IngotSyntax *parse_prefixed(Parser *parser, IngotSyntaxKind kind, Level level)
{
    IngotSyntax *node = syntax_open(parser, kind);
    parser_take(parser);
    syntax_add(parser, node, parse_level(parser, level));
    return settle_intervals(parser, syntax_close(parser, node));
}

static IngotSyntax *parse_operand(Parser *parser)
{
    if (parser_sees(parser, "NOT") || parser_sees(parser, "!")) {
        return parse_prefixed(parser, INGOT_SYNTAX_NOT, LEVEL_NOT);
    }
    if (parser_sees(parser, "-") && parser_peek(parser, 1)->kind != INGOT_TOKEN_NUMBER) {
        return parse_prefixed(parser, INGOT_SYNTAX_NEGATE, LEVEL_SIGN);
    }
    if (parser_accept(parser, "+")) {
        return parse_level(parser, LEVEL_SIGN);
    }
    IngotSyntax *operand = parse_subscripts(parser, parse_primary(parser));
    while (parser_sees(parser, "::")) {
        operand = syntax_around(parser, INGOT_SYNTAX_CAST, operand);
        parser_take(parser);
        operand->type = parse_type(parser);
        syntax_close(parser, operand);
    }
    return operand;
}

/* After IS [NOT]. True when what it read is the opposite of `node`. */
static bool parse_is(Parser *parser, IngotSyntax *node)
{
    node->kind = INGOT_SYNTAX_SAME;
    if (parser_accept(parser, "DISTINCT FROM")) {
        syntax_add(parser, node,
                   parse_level(parser, parser->postgres ? LEVEL_COMPARE : LEVEL_OTHER));
        return true;
    }
    if (parser_sees(parser, "TRUE") || parser_sees(parser, "FALSE")) {
        syntax_add(parser, node, parse_literal(parser));
    } else if (parser_accept(parser, "NULL") || parser_accept(parser, "UNKNOWN")) {
        node->kind = INGOT_SYNTAX_IS_NULL;
    } else {
        parser_expected(parser, "NULL, TRUE, FALSE or DISTINCT FROM");
    }
    return false;
}

static void parse_in(Parser *parser, IngotSyntax *node)
{
    if (parser_sees(parser, "(") && parser_sees_query(parser, 0)) {
        node->kind = INGOT_SYNTAX_IN_QUERY;
        syntax_add(parser, node, parse_enclosed_query(parser));
        return;
    }
    node->kind = INGOT_SYNTAX_IN;
    parser_expect(parser, "(");
    parse_items_into(parser, node, parse_expression);
    parser_expect(parser, ")");
}

static void parse_like(Parser *parser, IngotSyntax *node)
{
    node->text = parser_sees(parser, "LIKE")    ? "like"
                 : parser_sees(parser, "ILIKE") ? "ilike"
                                                : "rlike";
    parser_take(parser);
    syntax_add(parser, node, parse_level(parser, LEVEL_OTHER));
    if (parser_accept(parser, "ESCAPE")) {
        syntax_add(parser, node, parse_level(parser, LEVEL_OTHER));
    }
}

bool sees_predicate(const Parser *parser)
{
    static const char *const words[] = {"IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP", NULL};
    return parser_sees(parser, "IS") || parser_sees_any(parser, parser_sees(parser, "NOT"), words);
}

IngotSyntax *parse_predicate(Parser *parser, const IngotSyntax *left)
{
    IngotSyntax *node = syntax_around(parser, INGOT_SYNTAX_CALL, left);
    bool is = parser_accept(parser, "IS");
    bool negated = parser_accept(parser, "NOT");
    if (!is && sees_patterns(parser)) {
        return parse_patterns(parser, left, negated);
    }
    if (is) {
        negated ^= parse_is(parser, node);
    } else if (parser_accept(parser, "IN")) {
        parse_in(parser, node);
    } else if (parser_accept(parser, "BETWEEN")) {
        node->kind = INGOT_SYNTAX_BETWEEN;
        syntax_add(parser, node, parse_level(parser, LEVEL_OTHER));
        parser_expect(parser, "AND");
        syntax_add(parser, node, parse_level(parser, LEVEL_OTHER));
    } else {
        parse_like(parser, node);
    }
    node = syntax_close(parser, node);
    if (!negated) {
        return node;
    }
    IngotSyntax *opposite = syntax_around(parser, INGOT_SYNTAX_NOT, node);
    opposite->offset = node->offset;
    return syntax_close(parser, opposite);
}

static IngotSyntax *parse_infix(Parser *parser, const Operator *infix, const IngotSyntax *left)
{
    IngotSyntax *node = syntax_around(parser, infix->kind, left);
    node->text = infix->kind == INGOT_SYNTAX_CALL ? "concat" : NULL;
    bool chains = node->text || infix->level <= LEVEL_AND;
    do {
        parser_take(parser);
        syntax_add(parser, node, parse_level(parser, infix->level + 1));
    } while (chains && parser_sees(parser, infix->spelling));
    return settle_intervals(parser, syntax_close(parser, node));
}

static IngotSyntax *spark_level(Parser *parser, Level level)
{
    IngotSyntax *left = parse_operand(parser);
    for (;;) {
        const Operator *infix = operator_seen(parser);
        if (infix && infix->level >= level) {
            left = sees_quantified(parser) ? parse_quantified(parser, left)
                                           : parse_infix(parser, infix, left);
        } else if (level <= LEVEL_COMPARE && sees_predicate(parser)) {
            left = parse_predicate(parser, left);
        } else {
            return left;
        }
    }
}

IngotSyntax *parse_level(Parser *parser, Level level)
{
    if (!parser_descend(parser)) {
        return syntax_open(parser, INGOT_SYNTAX_NULL);
    }
    IngotSyntax *node = (parser->postgres ? postgres_level : spark_level)(parser, level);
    parser->nesting--;
    return node;
}

IngotSyntax *parse_expression(Parser *parser)
{
    return parse_level(parser, LEVEL_OR);
}

static bool sees_star(const Parser *parser)
{
    size_t ahead = 0;
    while (parser_sees_at(parser, ahead + 1, ".")) {
        ahead += 2;
    }
    return parser_sees_at(parser, ahead, "*");
}

static IngotSyntax *parse_star(Parser *parser)
{
    IngotSyntax *star = syntax_open(parser, INGOT_SYNTAX_STAR);
    if (!parser_accept(parser, "*")) {
        const IngotSyntax *table = parse_column(parser);
        g_autofree char *name = table->qualifier
                                    ? g_strjoin(".", table->qualifier, table->text, NULL)
                                    : g_strdup(table->text);
        star->qualifier = parser_copy(parser, name, strlen(name));
        parser_expect(parser, ". *");
    }
    if (parser_sees(parser, "EXCEPT (") && !parser_sees_query(parser, 1)) {
        parser_accept(parser, "EXCEPT (");
        parse_items_into(parser, star, parse_column);
        parser_expect(parser, ")");
    }
    return syntax_close(parser, star);
}

static IngotSyntax *parse_named(Parser *parser, bool in_query)
{
    if (sees_star(parser)) {
        return parse_star(parser);
    }
    IngotSyntax *item = syntax_open(parser, INGOT_SYNTAX_ITEM);
    syntax_add(parser, item, parse_expression(parser));
    if (in_query && parser_sees(parser, "AS (")) {
        parser_take(parser);
        syntax_add(parser, item, parse_enclosed_list(parser, parse_column));
    } else {
        item->text = parse_alias(parser);
    }
    if (parser->postgres && in_query && !item->text && item->count == 1) {
        item->text = postgres_column_name(parser, item->items[0]);
    }
    return syntax_close(parser, item);
}

IngotSyntax *parse_item(Parser *parser)
{
    return parse_named(parser, false);
}

IngotSyntax *parse_select_item(Parser *parser)
{
    return parse_named(parser, true);
}

IngotSyntax *parse_sort(Parser *parser)
{
    IngotSyntax *sort = syntax_open(parser, INGOT_SYNTAX_SORT);
    syntax_add(parser, sort, parse_expression(parser));
    if (!parser_accept(parser, "ASC") && parser_accept(parser, "DESC")) {
        sort->flags = INGOT_SYNTAX_DESCENDING | INGOT_SYNTAX_NULLS_LAST;
    }
    sort->flags ^= parser->postgres ? INGOT_SYNTAX_NULLS_LAST : 0; /* there NULL is the greatest */
    if (parser_accept(parser, "NULLS FIRST")) {
        sort->flags &= ~INGOT_SYNTAX_NULLS_LAST;
    } else if (parser_accept(parser, "NULLS LAST")) {
        sort->flags |= INGOT_SYNTAX_NULLS_LAST;
    }
    return syntax_close(parser, sort);
}
