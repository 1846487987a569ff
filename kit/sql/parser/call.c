/* Parses function calls, with their special spellings, and windows. */
#include "parser.h"

#include <string.h>

static const char *lower_case(Parser *parser, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return parser_copy(parser, lower, strlen(lower));
}

static void parse_extract(Parser *parser, IngotSyntax *call)
{
    IngotSyntax *field = syntax_open(parser, INGOT_SYNTAX_STRING);
    field->text = lower_case(parser, parser_take(parser)->text);
    syntax_add(parser, call, syntax_close(parser, field));
    parser_expect(parser, "FROM");
    syntax_add(parser, call, parse_expression(parser));
    call->text = "date_part";
}

static void parse_trim(Parser *parser, IngotSyntax *call)
{
    const char *side = parser_accept(parser, "LEADING")    ? "ltrim"
                       : parser_accept(parser, "TRAILING") ? "rtrim"
                       : parser_accept(parser, "BOTH")     ? "btrim"
                                                           : NULL;
    const IngotSyntax *first = parser_sees(parser, "FROM") ? NULL : parse_expression(parser);
    if (first) {
        syntax_add(parser, call, first);
    }
    if (!side && !parser_sees(parser, "FROM")) {
        return;
    }
    parser_expect(parser, "FROM");
    call->text = side ? side : "btrim";
    syntax_add(parser, call, parse_expression(parser));
    if (first && call->text[0] == 'b') {
        call->items[0] = call->items[1];
        call->items[1] = first;
    }
}

static void parse_substring(Parser *parser, IngotSyntax *call)
{
    syntax_add(parser, call, parse_expression(parser));
    if (parser_accept(parser, "FROM")) {
        syntax_add(parser, call, parse_expression(parser));
        if (parser_accept(parser, "FOR")) {
            syntax_add(parser, call, parse_expression(parser));
        }
    }
}

static void parse_position(Parser *parser, IngotSyntax *call)
{
    syntax_add(parser, call, parse_level(parser, LEVEL_OTHER));
    if (parser_accept(parser, "IN")) {
        syntax_add(parser, call, parse_expression(parser));
    }
}

static void parse_plain_argument(Parser *parser, IngotSyntax *call)
{
    if (strcmp(call->text, "count") == 0 && parser_sees(parser, "* )")) {
        parser_take(parser);
        return;
    }
    if (parser_accept(parser, "DISTINCT")) {
        call->flags |= INGOT_SYNTAX_DISTINCT;
    } else {
        parser_accept(parser, "ALL");
    }
    syntax_add(parser, call, parse_expression(parser));
}

static void parse_arguments(Parser *parser, IngotSyntax *call)
{
    static const struct {
        const char *name;
        void (*parse)(Parser *parser, IngotSyntax *call);
    } spellings[] = {
        {"extract", parse_extract},   {"trim", parse_trim},         {"substring", parse_substring},
        {"substr", parse_substring},  {"position", parse_position}, {"struct", parse_struct},
        {NULL, parse_plain_argument},
    };
    size_t i = 0;
    while (spellings[i].name && strcmp(spellings[i].name, call->text) != 0) {
        i++;
    }
    if (!parser->postgres || !postgres_first_arguments(parser, call)) {
        spellings[i].parse(parser, call);
    }
    while (parser_accept(parser, ",")) {
        syntax_add(parser, call, parse_argument(parser));
    }
    if (parser_accept(parser, "ORDER BY")) {
        parse_items_into(parser, call, parse_sort);
    }
}

/* In timestampdiff(day, a, b), `day` is no column. */
static void quote_unit(Parser *parser, IngotSyntax *call)
{
    static const char *const names[] = {"timestampdiff", "timestampadd", "datediff", "date_diff",
                                        "dateadd",       "date_add",     NULL};
    if (call->count == 3 && g_strv_contains(names, call->text) &&
        call->items[0]->kind == INGOT_SYNTAX_COLUMN && !call->items[0]->qualifier) {
        IngotSyntax *unit = syntax_open(parser, INGOT_SYNTAX_STRING);
        *unit = *call->items[0];
        unit->kind = INGOT_SYNTAX_STRING;
        unit->text = lower_case(parser, unit->text);
        call->items[0] = unit;
    }
}

static void parse_within_group(Parser *parser, IngotSyntax *call)
{
    if (call->count && call->items[call->count - 1]->kind == INGOT_SYNTAX_SORT) {
        parser_unsupported(parser, "WITHIN GROUP after an ORDER BY", "give the order once");
    }
    parser_expect(parser, "WITHIN GROUP ( ORDER BY");
    bool discrete = strcmp(call->text, "percentile_disc") == 0;
    if ((!discrete && strcmp(call->text, "percentile_cont") != 0) || call->count != 1) {
        parse_items_into(parser, call, parse_sort);
        parser_expect(parser, ")");
        return;
    }
    const IngotSyntax *value = parse_expression(parser);
    if (!parser_accept(parser, "ASC") && parser_sees(parser, "DESC")) {
        parser_unsupported(parser, "a descending percentile", "ask for 1 - p instead");
    }
    parser_expect(parser, ")");
    syntax_add(parser, call, call->items[0]);
    syntax_deepen(parser, call, value);
    call->items[0] = value;
    call->text = discrete ? "percentile_approx" : "percentile";
}

static void parse_null_treatment(Parser *parser, IngotSyntax *call)
{
    if (!parser_accept(parser, "RESPECT NULLS") && parser_accept(parser, "IGNORE NULLS")) {
        call->flags |= INGOT_SYNTAX_IGNORE_NULLS;
    }
}

static IngotSyntax *parse_bound(Parser *parser)
{
    IngotSyntax *bound = syntax_open(parser, INGOT_SYNTAX_BOUND);
    if (parser_accept(parser, "CURRENT ROW")) {
        syntax_add(parser, bound, NULL);
        return syntax_close(parser, bound);
    }
    syntax_add(parser, bound,
               parser_accept(parser, "UNBOUNDED") ? NULL : parse_level(parser, LEVEL_ADD));
    if (parser_accept(parser, "PRECEDING")) {
        bound->flags = INGOT_SYNTAX_PRECEDING;
    } else if (parser_accept(parser, "FOLLOWING")) {
        bound->flags = INGOT_SYNTAX_FOLLOWING;
    } else {
        parser_expected(parser, "PRECEDING or FOLLOWING");
    }
    return syntax_close(parser, bound);
}

static void parse_frame(Parser *parser, IngotSyntax *window)
{
    IngotSyntax *start = NULL;
    IngotSyntax *end = NULL;
    if (parser_sees(parser, "GROUPS")) {
        parser_unsupported(parser, "a GROUPS frame", "use ROWS or RANGE");
    }
    if (parser_accept(parser, "RANGE")) {
        window->flags = INGOT_SYNTAX_RANGE;
    }
    if (window->flags || parser_accept(parser, "ROWS")) {
        bool between = parser_accept(parser, "BETWEEN");
        start = parse_bound(parser);
        if (between) {
            parser_expect(parser, "AND");
            end = parse_bound(parser);
        } else {
            end = syntax_open(parser, INGOT_SYNTAX_BOUND);
            syntax_add(parser, end, NULL);
        }
    }
    syntax_add(parser, window, start);
    syntax_add(parser, window, end);
}

static IngotSyntax *parse_list_after(Parser *parser, bool present, Rule rule)
{
    return present ? parse_list(parser, rule) : syntax_open(parser, INGOT_SYNTAX_LIST);
}

IngotSyntax *parse_window(Parser *parser)
{
    static const char *const openings[] = {"PARTITION BY", "ROWS", "RANGE", "GROUPS", NULL};
    IngotSyntax *window = syntax_open(parser, INGOT_SYNTAX_WINDOW);
    bool enclosed = parser_accept(parser, "(");
    if (!enclosed || (parser_sees_name(parser) && !parser_sees_any(parser, 0, openings))) {
        window->text = parse_name(parser, "a window");
    }
    bool partitioned = enclosed && parser_accept(parser, "PARTITION BY");
    syntax_add(parser, window, parse_list_after(parser, partitioned, parse_expression));
    bool ordered = enclosed && parser_accept(parser, "ORDER BY");
    syntax_add(parser, window, parse_list_after(parser, ordered, parse_sort));
    if (enclosed) {
        parse_frame(parser, window);
        parser_expect(parser, ")");
    } else {
        syntax_add(parser, window, NULL);
        syntax_add(parser, window, NULL);
    }
    return syntax_close(parser, window);
}

/* _ratio(a), _mean(a), _interval(a, marks) and _pg(a) are `a` itself, marked. NULL for any other
 * call. */
static IngotSyntax *as_marked(Parser *parser, const IngotSyntax *call)
{
    uint32_t flag = 0;
    if (call->count == 1 && call->items[0]->kind == INGOT_SYNTAX_COLUMN) {
        flag = strcmp(call->text, "_ratio") == 0  ? INGOT_SYNTAX_RATIO
               : strcmp(call->text, "_mean") == 0 ? INGOT_SYNTAX_MEAN
                                                  : 0;
    } else if (call->count == 2 && strcmp(call->text, "_interval") == 0 &&
               call->items[0]->kind != INGOT_SYNTAX_SORT &&
               call->items[1]->kind == INGOT_SYNTAX_NUMBER) {
        flag = (uint32_t)g_ascii_strtoull(call->items[1]->text, NULL, 10) * INGOT_SYNTAX_MICROS &
               INGOT_SYNTAX_INTERVAL_MARKS;
    }
    bool postgres = call->count == 1 && strcmp(call->text, "_pg") == 0 &&
                    call->items[0]->kind != INGOT_SYNTAX_SORT;
    if (parser->postgres || (!flag && !postgres)) {
        return NULL;
    }
    IngotSyntax *column = syntax_open(parser, INGOT_SYNTAX_COLUMN);
    *column = *call->items[0];
    column->flags |= flag;
    column->postgres |= postgres;
    column->start = call->start;
    return syntax_close(parser, column);
}

static IngotSyntax *finish_call(Parser *parser, IngotSyntax *call, const char *typed)
{
    syntax_close(parser, call);
    return parser->postgres ? postgres_finish_call(parser, call, typed) : call;
}

IngotSyntax *parse_call(Parser *parser)
{
    IngotSyntax *call = syntax_open(parser, INGOT_SYNTAX_CALL);
    call->text = lower_case(parser, parse_name(parser, "a function"));
    const char *typed = call->text;
    if (!parser_accept(parser, "(")) {
        return finish_call(parser, call, typed);
    }
    if (!parser_sees(parser, ")")) {
        parse_arguments(parser, call);
    }
    parse_null_treatment(parser, call);
    parser_expect(parser, ")");
    IngotSyntax *column = as_marked(parser, call);
    if (column) {
        return column;
    }
    quote_unit(parser, call);
    if (strcmp(call->text, "uuid") == 0) {
        call->micros = (int64_t)call->start; /* so that no two calls are equal */
    }
    if (strcmp(call->text, "approx_count_distinct") == 0 && call->count > 0) {
        call->text = "count";
        call->count = 1; /* the count is exact, whatever error is allowed */
        call->flags |= INGOT_SYNTAX_DISTINCT;
    }
    if (parser_sees(parser, "WITHIN GROUP")) {
        parse_within_group(parser, call);
    }
    if (parser_accept(parser, "FILTER (")) {
        parser_expect(parser, "WHERE");
        call->filter = parse_expression(parser);
        parser_expect(parser, ")");
    }
    parse_null_treatment(parser, call);
    if (parser_accept(parser, "OVER")) {
        call->over = parse_window(parser);
    }
    syntax_deepen(parser, call, call->filter);
    syntax_deepen(parser, call, call->over);
    return finish_call(parser, call, typed);
}
