/* The parser's entry points, its cursor over the tokens, and the making of nodes. */
#include "parser.h"

#include <ingot/sqlstate.h>
#include <ingot/statement.h>
#include <string.h>

struct IngotSyntaxPool {
    GPtrArray *blocks;
};

/* Never a name without backticks. */
static const char *const reserved[] = {
    "SELECT", "FROM", "WHERE",    "HAVING", "AND",       "OR",       "NOT",      "CASE",
    "WHEN",   "THEN", "ELSE",     "ON",     "JOIN",      "AS",       "IN",       "IS",
    "UNION",  "NULL", "DISTINCT", "EXCEPT", "INTERSECT", "ORDER BY", "GROUP BY", NULL};

/* Names, but an alias only after AS. */
static const char *const clause_words[] = {
    "LEFT",   "RIGHT",   "FULL",  "INNER",   "OUTER", "CROSS",   "SEMI",
    "ANTI",   "NATURAL", "USING", "LIMIT",   "MINUS", "QUALIFY", "OFFSET",
    "WINDOW", "SET",     "END",   "WITH",    "LIKE",  "ILIKE",   "RLIKE",
    "REGEXP", "BETWEEN", "DIV",   "LATERAL", "PIVOT", "UNPIVOT", NULL};

/* Other dialects' syntax, named as such wherever the parser stops at it. Never an alias. */
static const char *const foreign[] = {"TABLESAMPLE",
                                      "SORT BY",
                                      "CLUSTER BY",
                                      "CONNECT BY",
                                      "ASOF",
                                      "POSITIONAL",
                                      "DISTRIBUTE BY",
                                      "FETCH FIRST",
                                      "FETCH NEXT",
                                      "COLLATE",
                                      "SIMILAR TO",
                                      "AT TIME ZONE",
                                      "WITH ROLLUP",
                                      "WITH CUBE",
                                      "ISNULL",
                                      "NOTNULL",
                                      "INTO",
                                      "RETURNING",
                                      "EXCLUDE",
                                      "PARTITIONED BY",
                                      "->",
                                      "&",
                                      "|",
                                      "^",
                                      NULL};

IngotSyntaxPool *ingot_syntax_pool_new(void)
{
    IngotSyntaxPool *pool = g_new(IngotSyntaxPool, 1);
    pool->blocks = g_ptr_array_new_with_free_func(g_free);
    return pool;
}

void ingot_syntax_pool_free(IngotSyntaxPool *pool)
{
    if (pool) {
        g_ptr_array_unref(pool->blocks);
        g_free(pool);
    }
}

void *ingot_syntax_pool_alloc(IngotSyntaxPool *pool, size_t bytes)
{
    void *block = g_malloc0(MAX(bytes, 1));
    g_ptr_array_add(pool->blocks, block);
    return block;
}

char *parser_copy(Parser *parser, const char *text, size_t length)
{
    return memcpy(ingot_syntax_pool_alloc(parser->pool, length + 1), text, length);
}

const Token *parser_peek(const Parser *parser, size_t ahead)
{
    size_t last = parser->tokens->len - 1;
    size_t index = parser->error ? last : MIN(parser->next + ahead, last);
    return &g_array_index(parser->tokens, Token, index);
}

const Token *parser_take(Parser *parser)
{
    const Token *token = parser_peek(parser, 0);
    parser->next += token->kind != INGOT_TOKEN_END;
    return token;
}

size_t parser_sees_at(const Parser *parser, size_t ahead, const char *phrase)
{
    size_t count = 0;
    while (*phrase) {
        const Token *token = parser_peek(parser, ahead + count++);
        if ((token->kind != INGOT_TOKEN_WORD && token->kind != INGOT_TOKEN_SYMBOL) ||
            g_ascii_toupper(token->text[0]) != phrase[0]) {
            return 0;
        }
        size_t length = strcspn(phrase, " ");
        if (g_ascii_strncasecmp(token->text, phrase, length) != 0 || token->text[length]) {
            return 0;
        }
        phrase += length + (phrase[length] == ' ');
    }
    return count;
}

bool parser_sees(const Parser *parser, const char *phrase)
{
    return parser_sees_at(parser, 0, phrase) > 0;
}

static const char *phrase_seen(const Parser *parser, size_t ahead, const char *const *phrases)
{
    while (*phrases && !parser_sees_at(parser, ahead, *phrases)) {
        phrases++;
    }
    return *phrases;
}

bool parser_sees_any(const Parser *parser, size_t ahead, const char *const *phrases)
{
    return phrase_seen(parser, ahead, phrases) != NULL;
}

bool parser_accept(Parser *parser, const char *phrase)
{
    size_t count = parser_sees_at(parser, 0, phrase);
    parser->next += count;
    return count > 0;
}

void parser_fail_at(Parser *parser, size_t offset, IngotError *error)
{
    if (parser->error) {
        ingot_error_free(error);
    } else {
        parser->error =
            ingot_error_at(ingot_error_classify(error, INGOT_BAD_SYNTAX), parser->source, offset);
    }
}

void parser_unsupported(Parser *parser, const char *what, const char *hint)
{
    IngotError *error = ingot_sql_error(INGOT_UNSUPPORTED, "%s is not supported", what);
    parser_fail_at(parser, parser_peek(parser, 0)->start,
                   hint ? ingot_error_hint(error, "%s", hint) : error);
}

void parser_expected(Parser *parser, const char *what)
{
    const Token *token = parser_peek(parser, 0);
    const char *phrase = phrase_seen(parser, 0, foreign);
    if (phrase && !parser->postgres) {
        g_autofree char *quoted = g_strdup_printf("\"%s\"", phrase);
        parser_unsupported(parser, quoted, NULL);
    } else if (token->kind == INGOT_TOKEN_END) {
        parser_fail_at(parser, token->start, ingot_error("expected %s, but the text ends", what));
    } else {
        g_autofree char *typed = g_strndup(parser->text + token->start, token->end - token->start);
        g_autofree char *found = g_utf8_substring(typed, 0, MIN(g_utf8_strlen(typed, -1), 40));
        parser_fail_at(parser, token->start, ingot_error("expected %s, found \"%s\"", what, found));
    }
}

void parser_expect(Parser *parser, const char *phrase)
{
    if (!parser_accept(parser, phrase)) {
        g_autofree char *quoted = g_strdup_printf("\"%s\"", phrase);
        parser_expected(parser, g_ascii_isalpha(*phrase) ? phrase : quoted);
    }
}

void parser_too_deep(Parser *parser, size_t offset)
{
    IngotError *error = ingot_error("this is nested more than %d deep", INGOT_SYNTAX_DEPTH);
    ingot_error_classify(error, INGOT_TOO_COMPLEX);
    parser_fail_at(parser, offset, ingot_error_hint(error, "split it into steps"));
}

bool parser_descend(Parser *parser)
{
    if (parser->nesting >= INGOT_SYNTAX_DEPTH) {
        parser_too_deep(parser, parser_peek(parser, 0)->start);
    }
    parser->nesting += !parser->error;
    return !parser->error;
}

bool parser_sees_name(const Parser *parser)
{
    IngotTokenKind kind = parser_peek(parser, 0)->kind;
    return kind == INGOT_TOKEN_QUOTED ||
           (kind == INGOT_TOKEN_WORD && !parser_sees_any(parser, 0, reserved));
}

const char *parse_name(Parser *parser, const char *what)
{
    const Token *token = parser_peek(parser, 0);
    bool after_dot = parser->next > 0 && !parser->error && token[-1].kind == INGOT_TOKEN_SYMBOL &&
                     token[-1].text[0] == '.';
    bool is_label =
        after_dot || (parser->postgres && parser->next > 0 && !parser->error &&
                      token[-1].kind == INGOT_TOKEN_WORD && strcmp(token[-1].text, "as") == 0);
    if (!(parser_sees_name(parser) || (is_label && token->kind == INGOT_TOKEN_WORD)) ||
        !*token->text) {
        parser_expected(parser, what);
        if (token->kind == INGOT_TOKEN_WORD || token->kind == INGOT_TOKEN_STRING) {
            ingot_error_hint(parser->error, "to use it as a name, put it between %s",
                             parser->postgres ? "double quotes" : "backticks");
        }
    }
    return parser_take(parser)->text;
}

bool parser_sees_alias(const Parser *parser)
{
    return parser_sees_name(parser) && !parser_sees_any(parser, 0, clause_words) &&
           !parser_sees_any(parser, 0, foreign);
}

const char *parse_alias(Parser *parser)
{
    return parser_sees_alias(parser) || parser_accept(parser, "AS") ? parse_name(parser, "a name")
                                                                    : NULL;
}

IngotSyntax *syntax_open(Parser *parser, IngotSyntaxKind kind)
{
    IngotSyntax *node = ingot_syntax_pool_alloc(parser->pool, sizeof *node);
    node->kind = kind;
    node->offset = node->start = node->end = parser_peek(parser, 0)->start;
    node->depth = 1;
    node->postgres = parser->postgres;
    return node;
}

IngotSyntax *syntax_around(Parser *parser, IngotSyntaxKind kind, const IngotSyntax *first)
{
    IngotSyntax *node = syntax_open(parser, kind);
    node->start = first->start;
    syntax_add(parser, node, first);
    return node;
}

void syntax_deepen(Parser *parser, IngotSyntax *node, const IngotSyntax *part)
{
    node->depth = MAX(node->depth, part ? part->depth + 1 : 0);
    if (node->depth > INGOT_SYNTAX_DEPTH) {
        parser_too_deep(parser, node->offset);
    }
}

void syntax_add(Parser *parser, IngotSyntax *node, const IngotSyntax *item)
{
    size_t count = node->count;
    bool full = count == 0 || (count >= 2 && (count & (count - 1)) == 0);
    if (full) {
        const IngotSyntax **items =
            ingot_syntax_pool_alloc(parser->pool, MAX(2, 2 * count) * sizeof *items);
        for (size_t i = 0; i < count; i++) {
            items[i] = node->items[i];
        }
        node->items = items;
    }
    node->items[node->count++] = item;
    syntax_deepen(parser, node, item);
}

IngotSyntax *syntax_close(Parser *parser, IngotSyntax *node)
{
    if (!parser->error && parser->next > 0) {
        node->end = MAX(node->start, parser_peek(parser, 0)[-1].end);
    }
    return node;
}

void parse_items_into(Parser *parser, IngotSyntax *node, Rule rule)
{
    do {
        syntax_add(parser, node, rule(parser));
    } while (parser_accept(parser, ","));
}

IngotSyntax *parse_list(Parser *parser, Rule rule)
{
    IngotSyntax *list = syntax_open(parser, INGOT_SYNTAX_LIST);
    parse_items_into(parser, list, rule);
    return syntax_close(parser, list);
}

IngotSyntax *parse_enclosed_list(Parser *parser, Rule rule)
{
    parser_expect(parser, "(");
    IngotSyntax *list = parse_list(parser, rule);
    parser_expect(parser, ")");
    return list;
}

/* `parser` has its pool, its source and its dialect. */
static IngotError *parse_all(Parser parser, Rule rule, const IngotSyntax **syntax)
{
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    const IngotValue *text = parser.source;
    parser.text = ingot_value_text(text);
    parser.tokens = tokens;
    if (!parser.text) {
        IngotError *error = ingot_error("expected SQL text");
        return ingot_error_at(ingot_error_hint(error, "put the text between quotes"), text, 0);
    }
    parser_read_tokens(&parser);
    const IngotSyntax *tree = rule(&parser);
    if (parser_peek(&parser, 0)->kind != INGOT_TOKEN_END) {
        parser_expected(&parser, rule == parse_statement ? "the end of the statement"
                                                         : "the end of the expression");
    }
    *syntax = parser.error ? NULL : tree;
    return parser.error;
}

IngotError *parse_text(IngotSyntaxPool *pool, const IngotValue *text, Rule rule,
                       const IngotSyntax **syntax)
{
    return parse_all((Parser){.pool = pool, .source = text}, rule, syntax);
}

IngotError *ingot_syntax_parse_in(IngotSyntaxPool *pool, const IngotValue *text,
                                  IngotParseGoal goal, const IngotSyntax **syntax)
{
    static const Rule rules[] = {
        [INGOT_PARSE_EXPRESSION] = parse_expression,
        [INGOT_PARSE_ITEM] = parse_item,
        [INGOT_PARSE_SORT] = parse_sort,
        [INGOT_PARSE_STATEMENT] = parse_statement,
    };
    return parse_text(pool, text, rules[goal], syntax);
}

static void release_pool(void *pool)
{
    ingot_syntax_pool_free(pool);
}

IngotSyntaxPool *pool_of_plan(IngotBind *bind)
{
    return ingot_bind_keep(bind, ingot_syntax_pool_new(), release_pool);
}

static void find_column_names(const IngotSyntax *syntax, GArray *ends)
{
    if (!syntax) {
        return;
    }
    if (syntax->kind == INGOT_SYNTAX_COLUMN ||
        (syntax->kind == INGOT_SYNTAX_ITEM && syntax->text)) {
        g_array_append_vals(ends, &syntax->end, 1);
    }
    for (size_t i = 0; i < syntax->count; i++) {
        find_column_names(syntax->items[i], ends);
    }
    find_column_names(syntax->filter, ends);
    find_column_names(syntax->over, ends);
}

IngotError *ingot_syntax_parse(IngotBind *bind, const IngotValue *text, IngotParseGoal goal,
                               const IngotSyntax **syntax)
{
    IngotSyntaxPool *pool = pool_of_plan(bind);
    if (goal == INGOT_PARSE_STATEMENT && ingot_bind_is_postgres(bind, text)) {
        const char *database = ingot_value_get_text(ingot_bind_postgres(bind)->session, "database");
        g_autoptr(GHashTable) notes = g_hash_table_new(NULL, NULL);
        Parser parser = {.pool = pool,
                         .source = text,
                         .postgres = true,
                         .database = database ? database : "ingot",
                         .notes = notes};
        INGOT_TRY(parse_all(parser, parse_statement, syntax));
        return apply_macros(bind, pool, text, syntax);
    }
    INGOT_TRY(ingot_syntax_parse_in(pool, text, goal, syntax));
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(size_t));
    find_column_names(*syntax, ends);
    ingot_bind_column_names(bind, ingot_value_text(text), (const size_t *)ends->data, ends->len);
    return apply_macros(bind, pool, text, syntax);
}
