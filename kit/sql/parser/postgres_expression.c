/* PostgreSQL's operators, with its precedence, and the values that only it has. */
#include "parser.h"

#include <string.h>

typedef struct {
    Operator sign; /* with no level, there is none */
    size_t tokens;
} Infix;

IngotSyntax *postgres_call(Parser *parser, const char *name, const IngotSyntax *first)
{
    IngotSyntax *call = syntax_around(parser, INGOT_SYNTAX_CALL, first);
    call->text = name;
    call->offset = first->offset;
    return syntax_close(parser, call);
}

IngotSyntax *postgres_literal(Parser *parser, IngotSyntaxKind kind, const char *text)
{
    IngotSyntax *node = syntax_open(parser, kind);
    node->text = text;
    return node;
}

static bool is_operator(const Token *token)
{
    return token->kind == INGOT_TOKEN_SYMBOL && !strchr("()[],.;:$", *token->text);
}

/* One that Spark has is a kind of node, and any other is a call of its symbol. */
static Operator operator_spelt(const char *symbol)
{
    const Operator *ours = operator_spelt_so(symbol);
    if (ours && ours->kind != INGOT_SYNTAX_CALL && strcmp(symbol, "==") != 0) {
        return *ours;
    }
    return (Operator){symbol, INGOT_SYNTAX_CALL, strcmp(symbol, "^") ? LEVEL_OTHER : LEVEL_POWER};
}

static Infix infix_seen(const Parser *parser)
{
    static const struct {
        const char *phrase, *symbol;
    } words[] = {
        {"LIKE", "~~"},        {"NOT LIKE", "!~~"},        {"ILIKE", "~~*"},
        {"NOT ILIKE", "!~~*"}, {"SIMILAR TO", "_similar"}, {"NOT SIMILAR TO", "!_similar"}};
    if (is_operator(parser_peek(parser, 0))) {
        return (Infix){operator_spelt(parser_peek(parser, 0)->text), 1};
    }
    size_t before = MAX(parser_sees_at(parser, 0, "OPERATOR ("),
                        parser_sees_at(parser, 0, "OPERATOR ( PG_CATALOG ."));
    if (before && is_operator(parser_peek(parser, before)) &&
        parser_sees_at(parser, before + 1, ")")) {
        Infix infix = {operator_spelt(parser_peek(parser, before)->text), before + 2};
        infix.sign.level = LEVEL_OTHER;
        return infix;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        size_t tokens = parser_sees_at(parser, 0, words[i].phrase);
        if (tokens) {
            return (Infix){{words[i].symbol, INGOT_SYNTAX_CALL, LEVEL_TEST}, tokens};
        }
    }
    const Operator *word = operator_seen(parser);
    return word ? (Infix){*word, 1} : (Infix){0};
}

static IngotSyntax *negate(Parser *parser, const IngotSyntax *node)
{
    IngotSyntax *opposite = syntax_around(parser, INGOT_SYNTAX_NOT, node);
    opposite->offset = node->offset;
    return syntax_close(parser, opposite);
}

/* `a op ANY (array)`, at ANY. A list that is written out becomes IN, which scans understand. */
static IngotSyntax *parse_any(Parser *parser, Operator sign, const IngotSyntax *left)
{
    bool all = parser_sees(parser, "ALL");
    IngotSyntax *node = postgres_call(parser, all ? "_all" : INGOT_SYNTAX_ANY, left);
    parser->next += 2;
    const IngotSyntax *array = parse_expression(parser);
    parser_expect(parser, ")");
    if (array->kind == INGOT_SYNTAX_CALL && strcmp(array->text, "array") == 0 && array->count &&
        sign.kind == (all ? INGOT_SYNTAX_NOT_EQUAL : INGOT_SYNTAX_EQUAL)) {
        node->kind = INGOT_SYNTAX_IN;
        node->text = NULL;
        for (size_t i = 0; i < array->count; i++) {
            syntax_add(parser, node, array->items[i]);
        }
        return all ? negate(parser, syntax_close(parser, node)) : syntax_close(parser, node);
    }
    const Operator *own = operator_of_kind(sign.kind);
    syntax_add(parser, node, array);
    syntax_add(parser, node,
               postgres_literal(parser, INGOT_SYNTAX_STRING, own ? own->spelling : sign.spelling));
    return syntax_close(parser, node);
}

static IngotSyntax *parse_infix(Parser *parser, Infix infix, const IngotSyntax *left)
{
    static const char *const quantifiers[] = {"ANY (", "SOME (", "ALL (", NULL};
    Operator sign = infix.sign;
    IngotSyntax *node = syntax_around(parser, sign.kind, left);
    parser->next += infix.tokens;
    if (sign.level > LEVEL_AND && parser_sees_any(parser, 0, quantifiers)) {
        return parse_any(parser, sign, left);
    }
    syntax_add(parser, node, parse_level(parser, sign.level + 1));
    bool chains = sign.level <= LEVEL_AND || strcmp(sign.spelling, "||") == 0;
    while (chains && parser_accept(parser, sign.spelling)) {
        syntax_add(parser, node, parse_level(parser, sign.level + 1));
    }
    if (sign.level == LEVEL_TEST && parser_accept(parser, "ESCAPE")) {
        syntax_add(parser, node, parse_level(parser, LEVEL_OTHER));
    }
    if (sign.kind != INGOT_SYNTAX_CALL) {
        return settle_intervals(parser, syntax_close(parser, node));
    }
    bool negated = *sign.spelling == '!' && sign.spelling[1];
    node->text = sign.spelling + negated;
    node->text = strcmp(node->text, "~~") == 0 ? "like" : node->text; /* as the planner knows it */
    return negated ? negate(parser, syntax_close(parser, node)) : syntax_close(parser, node);
}

/* ---- Operands ---- */

/* ARRAY(query) is (SELECT array_agg(element) FROM (query) AS array(element)). */
static IngotSyntax *parse_array_query(Parser *parser)
{
    IngotSyntax *element = postgres_literal(parser, INGOT_SYNTAX_COLUMN, "element");
    IngotSyntax *rows = syntax_around(parser, INGOT_SYNTAX_ALIAS, parse_enclosed_query(parser));
    rows->text = "array";
    syntax_add(parser, rows, syntax_around(parser, INGOT_SYNTAX_LIST, element));
    IngotSyntax *item =
        syntax_around(parser, INGOT_SYNTAX_ITEM, postgres_call(parser, "array_agg", element));
    item->text = "array";
    IngotSyntax *query = syntax_open(parser, INGOT_SYNTAX_QUERY);
    for (size_t i = 0; i < 5; i++) {
        syntax_add(parser, query, i == 1 ? postgres_select(parser, item, rows) : NULL);
    }
    return syntax_around(parser, INGOT_SYNTAX_SUBQUERY, query);
}

static IngotSyntax *parse_array(Parser *parser)
{
    IngotSyntax *array = postgres_literal(parser, INGOT_SYNTAX_CALL, "array");
    size_t start = parser_take(parser)->start;
    if (parser_sees(parser, "(")) {
        array = parse_array_query(parser);
    } else if (!parser_accept(parser, "[ ]")) {
        parser_take(parser);
        parse_items_into(parser, array, parse_expression);
        parser_expect(parser, "]");
    }
    array->offset = array->start = start;
    return postgres_name(parser, syntax_close(parser, array), "array");
}

static IngotSyntax *parse_value(Parser *parser)
{
    static const char *const bare[] = {
        "CURRENT_USER",   "SESSION_USER",   "CURRENT_ROLE", "USER",      "CURRENT_CATALOG",
        "CURRENT_SCHEMA", "LOCALTIMESTAMP", "CURRENT_TIME", "LOCALTIME", NULL};
    if (parser_sees(parser, "ARRAY [") ||
        (parser_sees(parser, "ARRAY (") && parser_sees_query(parser, 1))) {
        return parse_array(parser);
    }
    if (parser_peek(parser, 1)->kind == INGOT_TOKEN_STRING &&
        (parser_sees(parser, "X") || parser_sees(parser, "B"))) {
        parser_unsupported(parser, "a string of bits", "write bytes as '\\x0aff'::bytea");
    }
    IngotSyntax *typed = postgres_typed_literal(parser);
    if (typed) {
        return typed;
    }
    parser->next += parser_sees(parser, "ROW (");
    postgres_skip_schema(parser);
    bool is_bare = parser_sees_any(parser, 0, bare) && !parser_sees_at(parser, 1, ".");
    return is_bare ? parse_call(parser) : parse_primary(parser);
}

/* After a "[": a place, or a slice whose ends may be left out. */
static void parse_places(Parser *parser, IngotSyntax *node)
{
    syntax_add(parser, node,
               parser_sees(parser, ":") ? postgres_literal(parser, INGOT_SYNTAX_NUMBER, "1")
                                        : parse_expression(parser));
    if (parser_accept(parser, ":")) {
        node->text = "_slice";
        if (!parser_sees(parser, "]")) {
            syntax_add(parser, node, parse_expression(parser));
        }
    }
    parser_expect(parser, "]");
}

static IngotSyntax *parse_postfixed(Parser *parser)
{
    IngotSyntax *value = parse_value(parser);
    for (;;) {
        if (parser_accept(parser, "::")) {
            value = postgres_cast(parser, value);
        } else if (parser_accept(parser, "[")) {
            const char *name = postgres_own_name(parser, value);
            value =
                postgres_name(parser, postgres_call(parser, INGOT_SYNTAX_SUBSCRIPT, value), name);
            parse_places(parser, value);
        } else if (!parser_sees(parser, ". *") && parser_accept(parser, ".")) {
            IngotSyntax *field = postgres_literal(parser, INGOT_SYNTAX_STRING, NULL);
            field->text = parse_name(parser, "a field");
            field->postgres = false;
            value = postgres_call(parser, INGOT_SYNTAX_SUBSCRIPT, value);
            syntax_add(parser, postgres_name(parser, value, field->text), field);
        } else {
            return value;
        }
        syntax_close(parser, value);
    }
}

static IngotSyntax *parse_operand(Parser *parser)
{
    bool is_number = parser_peek(parser, 1)->kind == INGOT_TOKEN_NUMBER;
    if (parser_sees(parser, "NOT")) {
        return parse_prefixed(parser, INGOT_SYNTAX_NOT, LEVEL_NOT);
    }
    if (parser_sees(parser, "-")) {
        return is_number && !parser_sees_at(parser, 2, "::")
                   ? parse_literal(parser)
                   : parse_prefixed(parser, INGOT_SYNTAX_NEGATE, LEVEL_SIGN);
    }
    if (parser_accept(parser, "+")) {
        return parse_level(parser, LEVEL_SIGN);
    }
    const Token *token = parser_peek(parser, 0);
    if (!is_operator(token) || operator_spelt(token->text).level != LEVEL_OTHER) {
        return parse_postfixed(parser);
    }
    IngotSyntax *call = parse_prefixed(parser, INGOT_SYNTAX_CALL, LEVEL_ADD);
    call->text = token->text;
    return call;
}

/* ---- What follows one ---- */

static void parse_collation(Parser *parser)
{
    static const char *const known[] = {"default", "C", "POSIX", "ucs_basic", NULL};
    parser_accept(parser, "PG_CATALOG .");
    if (!g_strv_contains(known, parser_peek(parser, 0)->text)) {
        parser_unsupported(parser, "this collation", "text is ordered by code point, as in \"C\"");
    }
    parser_take(parser);
}

/* NULL if nothing follows that binds at least as tightly as `level`. */
static IngotSyntax *parse_suffix(Parser *parser, IngotSyntax *left, Level level)
{
    Infix infix = infix_seen(parser);
    if (infix.sign.level >= level) {
        return sees_quantified(parser) ? parse_quantified(parser, left)
                                       : parse_infix(parser, infix, left);
    }
    if (level <= (parser_sees(parser, "IS") ? LEVEL_IS : LEVEL_TEST) && sees_predicate(parser)) {
        return parse_predicate(parser, left);
    }
    if (level <= LEVEL_IS && (parser_sees(parser, "ISNULL") || parser_sees(parser, "NOTNULL"))) {
        IngotSyntax *test = syntax_around(parser, INGOT_SYNTAX_IS_NULL, left);
        return *parser_take(parser)->text == 'n' ? negate(parser, test)
                                                 : syntax_close(parser, test);
    }
    if (level <= LEVEL_ZONE && parser_accept(parser, "AT TIME ZONE")) {
        IngotSyntax *call = postgres_call(parser, "timezone", parse_level(parser, LEVEL_SIGN));
        syntax_add(parser, call, left);
        call->start = left->start;
        return postgres_name(parser, call, call->text);
    }
    if (parser_accept(parser, "COLLATE")) {
        parse_collation(parser);
        return left;
    }
    return NULL;
}

IngotSyntax *postgres_level(Parser *parser, Level level)
{
    IngotSyntax *left = parse_operand(parser);
    for (IngotSyntax *longer; (longer = parse_suffix(parser, left, level));) {
        left = longer;
    }
    return left;
}
