/* Parses numbers, text, dates and parameters. */
#include "parser.h"

#include <ingot/sqlstate.h>
#include <string.h>

/* The decimal with the digits of 1.5E5 or 0.050; false if there is none. */
static bool type_digits(const char *digits, IngotType *type)
{
    size_t end = strcspn(digits, "eE"), point = MIN(strcspn(digits, "."), end);
    int64_t exponent = digits[end] ? g_ascii_strtoll(digits + end + 1, NULL, 10) : 0;
    int64_t scale = (int64_t)(end - point - (point < end)) - CLAMP(exponent, INT32_MIN, INT32_MAX);
    size_t first = strspn(digits, "-0.");
    int64_t count = MAX((int64_t)(end - first - (first < point && point < end)), 1);
    int64_t precision = scale < 0 ? count - scale : MAX(count, scale);
    *type = ingot_type_decimal((int)precision, (int)MAX(scale, 0));
    return precision <= INGOT_MAX_PRECISION;
}

static IngotSyntax *parse_number(Parser *parser)
{
    IngotSyntax *number = syntax_open(parser, INGOT_SYNTAX_NUMBER);
    bool negative = parser_accept(parser, "-");
    const char *typed = parser_take(parser)->text;
    size_t length = strlen(typed);
    while (g_ascii_isalpha(typed[length - 1])) {
        length--;
    }
    g_autofree char *suffix = g_ascii_strup(typed + length, -1);
    g_autofree char *digits = g_strdup_printf("%s%.*s", negative ? "-" : "", (int)length, typed);
    char *end;
    g_ascii_strtod(digits, &end);
    static const char *const suffixes[] = {"", "L", "S", "Y", "BD", "D", "F", NULL};
    if (*end || strpbrk(digits, "xX") || !g_strv_contains(suffixes, suffix)) {
        parser_fail_at(parser, number->start,
                       ingot_error_hint(ingot_error("\"%s\" is not a number", typed),
                                        "a name that starts with a digit needs backticks"));
    }
    number->text = parser_copy(parser, digits, strlen(digits));
    syntax_close(parser, number);
    IngotType type = ingot_type(INGOT_DOUBLE);
    IngotType exact;
    bool is_numeric = parser->postgres && strpbrk(digits, "eE") && type_digits(digits, &exact);
    if (*suffix == 'B' || is_numeric) {
        number->kind = INGOT_SYNTAX_STRING; /* so that it is never a double on the way */
        if (!type_digits(digits, &type)) {
            parser_fail_at(
                parser, number->start,
                ingot_sql_error(INGOT_NUMBER_OUT_OF_RANGE,
                                "the number %.60s is out of range: a decimal has at most %d digits",
                                typed, INGOT_MAX_PRECISION));
        }
    } else if (*suffix != 'D' && *suffix != 'F') {
        return number;
    }
    IngotSyntax *cast = syntax_around(parser, INGOT_SYNTAX_CAST, number);
    cast->type = type;
    cast->offset = number->offset;
    return syntax_close(parser, cast);
}

static IngotSyntax *take_as(Parser *parser, IngotSyntaxKind kind)
{
    IngotSyntax *node = syntax_open(parser, kind);
    node->text = parser_take(parser)->text;
    return syntax_close(parser, node);
}

static IngotSyntax *parse_bytes(Parser *parser)
{
    IngotSyntax *node = take_as(parser, INGOT_SYNTAX_TYPED);
    const char *typed = parser_take(parser)->text;
    if (typed[strspn(typed, "0123456789abcdefABCDEF")]) {
        parser_fail_at(parser, node->start, ingot_error("X'...' takes hexadecimal digits"));
    }
    g_autofree char *digits = g_strconcat(strlen(typed) % 2 ? "0" : "", typed, NULL);
    node->type = ingot_type_numbered(INGOT_SHAPE_BINARY);
    node->text = parser_copy(parser, digits, strlen(digits));
    return syntax_close(parser, node);
}

static IngotSyntax *parse_word_literal(Parser *parser)
{
    IngotTokenKind second = parser_peek(parser, 1)->kind;
    bool date = parser_sees(parser, "DATE");
    bool truth = parser_sees(parser, "TRUE");
    IngotSyntax *node = NULL;
    if (parser_sees(parser, "NULL")) {
        node = take_as(parser, INGOT_SYNTAX_NULL);
        node->text = NULL;
    } else if (truth || parser_sees(parser, "FALSE")) {
        node = take_as(parser, INGOT_SYNTAX_BOOLEAN);
        node->text = truth ? "true" : "false";
    } else if (second == INGOT_TOKEN_STRING && (date || parser_sees(parser, "TIMESTAMP"))) {
        node = take_as(parser, INGOT_SYNTAX_TYPED);
        node->type = ingot_type(date ? INGOT_DATE : INGOT_TIMESTAMP);
        node->text = parser_take(parser)->text;
        syntax_close(parser, node);
    } else if (second == INGOT_TOKEN_STRING && parser_sees(parser, "X")) {
        node = parse_bytes(parser);
    } else if (sees_interval(parser)) {
        node = parse_interval(parser);
    }
    return node;
}

IngotSyntax *parse_literal(Parser *parser)
{
    switch (parser_peek(parser, 0)->kind) {
    case INGOT_TOKEN_NUMBER:
        return parse_number(parser);
    case INGOT_TOKEN_STRING:
        return take_as(parser, INGOT_SYNTAX_STRING);
    case INGOT_TOKEN_PARAMETER:
        return take_as(parser, INGOT_SYNTAX_PARAMETER);
    case INGOT_TOKEN_WORD:
        return parse_word_literal(parser);
    default:
        return parser_sees(parser, "-") && parser_peek(parser, 1)->kind == INGOT_TOKEN_NUMBER
                   ? parse_number(parser)
                   : NULL;
    }
}
