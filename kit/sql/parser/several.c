/* Tests of several things at once, which become plain ones: `(a, b) < (c, d)`,
 * `(a, b) IN ((1, 2), ...)`, `a > ALL (SELECT ...)` and `a LIKE ANY (...)`. */
#include "parser.h"

#define TERMS_FOR_A_BYTE 4

static const char *const quantifiers[] = {"ANY (", "SOME (", "ALL (", NULL};

static size_t count_terms(const IngotSyntax *node)
{
    size_t terms = node ? 1 + count_terms(node->filter) + count_terms(node->over) : 0;
    for (size_t i = 0; node && i < node->count; i++) {
        terms += count_terms(node->items[i]);
    }
    return terms;
}

/* The operand is repeated, so one such test inside another multiplies its size. */
void check_repeatable(Parser *parser, const IngotSyntax *operand)
{
    if (!parser->error &&
        count_terms(operand) > TERMS_FOR_A_BYTE * (operand->end - operand->start)) {
        IngotError *error = ingot_error("this is too large once its own tests are written out");
        parser_fail_at(parser, operand->start, ingot_error_hint(error, "compute it in a subquery"));
    }
}

static IngotSyntax *pair(Parser *parser, IngotSyntaxKind kind, const IngotSyntax *a,
                         const IngotSyntax *b)
{
    IngotSyntax *node = syntax_around(parser, kind, a);
    node->offset = b->start;
    syntax_add(parser, node, b);
    return syntax_close(parser, node);
}

static IngotSyntax *negate_if(Parser *parser, bool negated, IngotSyntax *node)
{
    return negated ? syntax_close(parser, syntax_around(parser, INGOT_SYNTAX_NOT, node)) : node;
}

/* Adds to an AND or OR, which is `term` alone until there is a second. */
static IngotSyntax *chain(Parser *parser, IngotSyntaxKind kind, IngotSyntax *all, size_t count,
                          IngotSyntax *term)
{
    if (count < 2) {
        return count == 0 ? term : pair(parser, kind, all, term);
    }
    syntax_add(parser, all, term);
    return all;
}

/* The row that `row` is compared with, and after an error `row` itself. */
static const IngotSyntax *parse_other_row(Parser *parser, const IngotSyntax *row)
{
    size_t start = parser_peek(parser, 0)->start;
    parser->next += parser->postgres && parser_sees(parser, "ROW (");
    if (!parser_sees(parser, "(") || parser_sees_query(parser, 0)) {
        parser_expected(parser, "a row of values, as in (1, 2)");
    }
    IngotSyntax *other = parse_enclosed_list(parser, parse_expression);
    other->start = start;
    if (other->count != row->count) {
        parser_fail_at(parser, start,
                       ingot_error("this row has %zu values, but the first has %zu", other->count,
                                   row->count));
    }
    return parser->error ? row : syntax_close(parser, other);
}

/* As in Spark, rows compare as they sort: a NULL equals a NULL, and is below any other value.
 * In PostgreSQL a NULL that is reached makes the result NULL. */
static IngotSyntax *rows_equal(Parser *parser, IngotSyntaxKind kind, const IngotSyntax *a,
                               const IngotSyntax *b)
{
    IngotSyntax *all = NULL;
    for (size_t i = 0; i < a->count; i++) {
        all = chain(parser, INGOT_SYNTAX_AND, all, i, pair(parser, kind, a->items[i], b->items[i]));
    }
    return all;
}

/* The first values that differ decide. */
static IngotSyntax *row_below(Parser *parser, const IngotSyntax *a, const IngotSyntax *b,
                              bool or_equal)
{
    check_repeatable(parser, a);
    check_repeatable(parser, b);
    IngotSyntax *cases = syntax_open(parser, INGOT_SYNTAX_CASE);
    cases->offset = cases->start = MIN(a->start, b->start);
    syntax_add(parser, cases, NULL);
    for (size_t i = 0; i < a->count; i++) {
        const IngotSyntax *low = a->items[i];
        const IngotSyntax *high = b->items[i];
        IngotSyntax *below =
            pair(parser, INGOT_SYNTAX_CALL, pair(parser, INGOT_SYNTAX_LESS, low, high),
                 syntax_around(parser, INGOT_SYNTAX_IS_NULL, low));
        below->text = "coalesce";
        IngotSyntax *ties = pair(parser, INGOT_SYNTAX_SAME, low, high);
        if (parser->postgres) {
            ties = pair(parser, INGOT_SYNTAX_SAME, pair(parser, INGOT_SYNTAX_EQUAL, low, high),
                        postgres_literal(parser, INGOT_SYNTAX_BOOLEAN, "true"));
        }
        syntax_add(parser, cases, negate_if(parser, true, ties));
        syntax_add(parser, cases, parser->postgres ? below->items[0] : below);
    }
    IngotSyntax *tie = syntax_open(parser, INGOT_SYNTAX_BOOLEAN);
    tie->text = or_equal ? "true" : "false";
    syntax_add(parser, cases, tie);
    return syntax_close(parser, cases);
}

static IngotSyntax *parse_row_comparison(Parser *parser, IngotSyntaxKind kind,
                                         const IngotSyntax *row)
{
    const IngotSyntax *other = parse_other_row(parser, row);
    IngotSyntaxKind each =
        parser->postgres && kind != INGOT_SYNTAX_SAME ? INGOT_SYNTAX_EQUAL : INGOT_SYNTAX_SAME;
    switch (kind) {
    case INGOT_SYNTAX_LESS:
    case INGOT_SYNTAX_LESS_EQUAL:
        return row_below(parser, row, other, kind == INGOT_SYNTAX_LESS_EQUAL);
    case INGOT_SYNTAX_GREATER:
    case INGOT_SYNTAX_GREATER_EQUAL:
        return row_below(parser, other, row, kind == INGOT_SYNTAX_GREATER_EQUAL);
    default:
        return negate_if(parser, kind == INGOT_SYNTAX_NOT_EQUAL,
                         rows_equal(parser, each, row, other));
    }
}

static IngotSyntax *parse_row_in(Parser *parser, const IngotSyntax *row)
{
    if (parser_sees(parser, "(") && parser_sees_query(parser, 0)) {
        return pair(parser, INGOT_SYNTAX_IN_QUERY, row, parse_enclosed_query(parser));
    }
    check_repeatable(parser, row);
    parser_expect(parser, "(");
    IngotSyntax *any = NULL;
    for (size_t i = 0; i == 0 || parser_accept(parser, ","); i++) {
        any = chain(parser, INGOT_SYNTAX_OR, any, i,
                    parse_row_comparison(parser, INGOT_SYNTAX_EQUAL, row));
    }
    parser_expect(parser, ")");
    return any;
}

static IngotSyntax *parse_row_predicate(Parser *parser, const IngotSyntax *row)
{
    if (parser_accept(parser, "IS DISTINCT FROM")) {
        return negate_if(parser, true, parse_row_comparison(parser, INGOT_SYNTAX_SAME, row));
    }
    if (parser_accept(parser, "IS NOT DISTINCT FROM")) {
        return parse_row_comparison(parser, INGOT_SYNTAX_SAME, row);
    }
    bool negated = parser_accept(parser, "NOT");
    if (parser_accept(parser, "BETWEEN")) {
        const IngotSyntax *low = parse_row_comparison(parser, INGOT_SYNTAX_GREATER_EQUAL, row);
        parser_expect(parser, "AND");
        const IngotSyntax *high = parse_row_comparison(parser, INGOT_SYNTAX_LESS_EQUAL, row);
        return negate_if(parser, negated, pair(parser, INGOT_SYNTAX_AND, low, high));
    }
    if (!parser_accept(parser, "IN")) {
        parser_unsupported(parser, "a row of several values, except in a comparison or before IN,",
                           "to count pairs, write count(DISTINCT struct(a, b))");
    }
    return negate_if(parser, negated, parse_row_in(parser, row));
}

static bool sees_comparison(const Parser *parser)
{
    return operator_seen(parser) && operator_seen(parser)->level == LEVEL_COMPARE;
}

IngotSyntax *parse_row_test(Parser *parser, const IngotSyntax *row)
{
    IngotSyntax *test;
    if (sees_quantified(parser)) {
        test = parse_quantified(parser, row);
    } else if (sees_comparison(parser)) {
        IngotSyntaxKind kind = operator_seen(parser)->kind;
        parser_take(parser);
        test = parse_row_comparison(parser, kind, row);
    } else {
        test = parse_row_predicate(parser, row);
    }
    test->start = row->start;
    if (parser->postgres) {
        postgres_name(parser, test, "?column?"); /* though it may be a CASE */
    }
    return syntax_close(parser, test);
}

bool sees_quantified(const Parser *parser)
{
    return parser_sees_any(parser, 1, quantifiers) && sees_comparison(parser) &&
           !parser_sees(parser, "<=>") && parser_sees_query(parser, 2);
}

IngotSyntax *parse_quantified(Parser *parser, const IngotSyntax *operand)
{
    static const IngotSyntaxKind opposites[] = {
        [INGOT_SYNTAX_EQUAL] = INGOT_SYNTAX_NOT_EQUAL,
        [INGOT_SYNTAX_NOT_EQUAL] = INGOT_SYNTAX_EQUAL,
        [INGOT_SYNTAX_LESS] = INGOT_SYNTAX_GREATER_EQUAL,
        [INGOT_SYNTAX_LESS_EQUAL] = INGOT_SYNTAX_GREATER,
        [INGOT_SYNTAX_GREATER] = INGOT_SYNTAX_LESS_EQUAL,
        [INGOT_SYNTAX_GREATER_EQUAL] = INGOT_SYNTAX_LESS,
    };
    bool all = parser_sees_at(parser, 1, "ALL");
    IngotSyntaxKind kind = operator_seen(parser)->kind;
    kind = all ? opposites[kind] : kind;
    IngotSyntax *any = syntax_around(parser, INGOT_SYNTAX_IN_QUERY, operand);
    any->text = kind == INGOT_SYNTAX_EQUAL ? NULL : operator_of_kind(kind)->spelling;
    if (any->text && operand->kind == INGOT_SYNTAX_LIST) {
        parser_unsupported(parser, "a row with ANY or ALL, except in = ANY and <> ALL,",
                           "compare the rows inside EXISTS");
    }
    parser_take(parser);
    parser_take(parser);
    syntax_add(parser, any, parse_enclosed_query(parser));
    return negate_if(parser, all, syntax_close(parser, any));
}

bool sees_patterns(const Parser *parser)
{
    return (parser_sees(parser, "LIKE") || parser_sees(parser, "ILIKE")) &&
           parser_sees_any(parser, 1, quantifiers);
}

/* As in Spark, NOT goes with each pattern: NOT LIKE ANY is true if one of them does not fit. */
IngotSyntax *parse_patterns(Parser *parser, const IngotSyntax *text, bool negated)
{
    check_repeatable(parser, text);
    const char *function = parser_sees(parser, "LIKE") ? "like" : "ilike";
    parser_take(parser);
    IngotSyntaxKind kind = parser_sees(parser, "ALL") ? INGOT_SYNTAX_AND : INGOT_SYNTAX_OR;
    parser_take(parser);
    parser_take(parser);
    IngotSyntax *all = NULL;
    for (size_t i = 0; i == 0 || parser_accept(parser, ","); i++) {
        IngotSyntax *call = pair(parser, INGOT_SYNTAX_CALL, text, parse_expression(parser));
        call->text = function;
        all = chain(parser, kind, all, i, negate_if(parser, negated, call));
    }
    parser_expect(parser, ")");
    return syntax_close(parser, all);
}
