/* Parses intervals. Sums of literals are worked out here, so that a frame or a series can take one.
 */
#include "parser.h"

#include <ingot/text.h>
#include <string.h>

typedef struct {
    const char *name;
    int64_t months, micros;
    /* As a field of DAY TO SECOND and the like: what it stays below, and the sign before it. */
    int below;
    char before;
} Unit;

static const Unit units[] = {
    {"year", .months = 12, .below = INT_MAX},
    {"quarter", .months = 3},
    {"month", .months = 1, .below = 12, .before = '-'},
    {"week", .micros = 7 * INGOT_MICROS_PER_DAY},
    {"day", .micros = INGOT_MICROS_PER_DAY, .below = INT_MAX},
    {"hour", .micros = 3600 * INGOT_MICROS_PER_SECOND, .below = 24, .before = ' '},
    {"minute", .micros = 60 * INGOT_MICROS_PER_SECOND, .below = 60, .before = ':'},
    {"second", .micros = INGOT_MICROS_PER_SECOND, .below = 60, .before = ':'},
    {"millisecond", .micros = 1000},
    {"microsecond", .micros = 1},
};

#define CALENDAR_DAYS ((int64_t)INGOT_LAST_DAY - INGOT_FIRST_DAY)
#define MOST_MONTHS (CALENDAR_DAYS / 28)
#define MOST_MICROS (CALENDAR_DAYS * INGOT_MICROS_PER_DAY)

static const Unit *find_unit(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        size_t length = strlen(units[i].name);
        if (g_ascii_strncasecmp(word, units[i].name, length) == 0 &&
            (!word[length] || g_ascii_strcasecmp(word + length, "s") == 0)) {
            return &units[i];
        }
    }
    return NULL;
}

/* False unless the amount comes to whole months or microseconds, within the calendar's span. */
static bool add_amount(IngotSyntax *interval, const char *amount, int sign, const Unit *unit)
{
    const int64_t million = 1000000;
    IngotWide millionths;
    if (!unit ||
        !ingot_parse_decimal(amount, strlen(amount), ingot_type_decimal(24, 6), &millionths)) {
        return false;
    }
    IngotWide size = unit->months ? unit->months : unit->micros;
    IngotWide limit = unit->months ? MOST_MONTHS : MOST_MICROS;
    int64_t *field = unit->months ? &interval->months : &interval->micros;
    if (ABS(millionths) / million > limit / size || millionths * size % million != 0) {
        return false;
    }
    IngotWide total = *field + sign * millionths * size / million;
    *field = (int64_t)total;
    return ABS(total) <= limit;
}

static bool add_spelt_amounts(IngotSyntax *interval, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    const char *amount = NULL;
    bool any = false;
    for (char **word = words; *word; word++) {
        if (!**word) {
            continue;
        }
        if (amount && !add_amount(interval, amount, 1, find_unit(*word))) {
            return false;
        }
        amount = amount ? NULL : *word;
        any = true;
    }
    return any && !amount;
}

/* Reads `1 02:30` from DAY to MINUTE, `1-6` from YEAR to MONTH, and the like. */
static bool add_fields(IngotSyntax *interval, const char *text, int sign, const Unit *first,
                       const Unit *last)
{
    if (!first || !last || !first->below || first >= last || !last->before ||
        !first->months != !last->months) {
        return false;
    }
    sign = *text == '-' ? -sign : sign;
    text += *text == '-' || *text == '+';
    for (const Unit *unit = first; unit <= last; unit++) {
        if (!unit->below) {
            continue;
        }
        if (unit > first && *text++ != unit->before) {
            return false;
        }
        bool seconds = unit->micros == INGOT_MICROS_PER_SECOND;
        g_autofree char *amount =
            g_strndup(text, strspn(text, seconds ? G_CSET_DIGITS "." : G_CSET_DIGITS));
        text += strlen(amount);
        if ((unit > first && g_ascii_strtoll(amount, NULL, 10) >= unit->below) ||
            !add_amount(interval, amount, sign, unit)) {
            return false;
        }
    }
    return !*text;
}

static bool sees_amount_and_unit(const Parser *parser, size_t ahead)
{
    ahead += parser_sees_at(parser, ahead, "-") || parser_sees_at(parser, ahead, "+");
    IngotTokenKind kind = parser_peek(parser, ahead)->kind;
    const Token *unit = parser_peek(parser, ahead + 1);
    return (kind == INGOT_TOKEN_NUMBER || kind == INGOT_TOKEN_STRING) &&
           unit->kind == INGOT_TOKEN_WORD && find_unit(unit->text);
}

bool sees_interval(const Parser *parser)
{
    IngotTokenKind second = parser_peek(parser, 1)->kind;
    return parser_sees(parser, "INTERVAL") &&
           (second == INGOT_TOKEN_STRING || second == INGOT_TOKEN_NUMBER ||
            second == INGOT_TOKEN_PARAMETER || sees_amount_and_unit(parser, 1));
}

static void fail_form(Parser *parser, const IngotSyntax *interval)
{
    parser_fail_at(parser, interval->start,
                   ingot_error_hint(ingot_error("this form of interval is not supported"),
                                    "write it as INTERVAL 1 DAY 12 HOURS or INTERVAL '1 12:00' DAY "
                                    "TO MINUTE, of up to 10,000 years"));
}

IngotSyntax *parse_interval(Parser *parser)
{
    IngotSyntax *interval = syntax_open(parser, INGOT_SYNTAX_INTERVAL);
    parser_take(parser);
    bool valid =
        sees_amount_and_unit(parser, 0) || add_spelt_amounts(interval, parser_take(parser)->text);
    while (valid && sees_amount_and_unit(parser, 0)) {
        int sign = parser_accept(parser, "-") ? -1 : 1;
        parser_accept(parser, "+");
        const char *amount = parser_take(parser)->text;
        const Unit *unit = find_unit(parser_take(parser)->text);
        valid = parser_accept(parser, "TO")
                    ? add_fields(interval, amount, sign, unit, find_unit(parser_take(parser)->text))
                    : add_amount(interval, amount, sign, unit);
    }
    if (!valid) {
        fail_form(parser, interval);
    }
    return syntax_close(parser, interval);
}

IngotSyntax *settle_intervals(Parser *parser, IngotSyntax *node)
{
    bool sums = node->kind == INGOT_SYNTAX_ADD || node->kind == INGOT_SYNTAX_SUBTRACT ||
                node->kind == INGOT_SYNTAX_NEGATE;
    for (size_t i = 0; sums && i < node->count; i++) {
        sums = !parser->error && node->items[i]->kind == INGOT_SYNTAX_INTERVAL;
    }
    if (!sums) {
        return node;
    }
    IngotSyntax *sum = syntax_open(parser, INGOT_SYNTAX_INTERVAL);
    sum->offset = node->offset;
    sum->start = node->start;
    sum->end = node->end;
    sum->postgres = node->items[0]->postgres;
    int64_t days = 0;
    for (size_t i = 0; i < node->count; i++) {
        int sign = node->kind != INGOT_SYNTAX_ADD && i + 1 == node->count ? -1 : 1;
        sum->months += sign * node->items[i]->months;
        sum->micros += sign * node->items[i]->micros;
        if (!(node->items[i]->flags & INGOT_SYNTAX_ELAPSED)) {
            days += sign * node->items[i]->micros / INGOT_MICROS_PER_DAY;
        }
    }
    if (ABS(sum->months) > MOST_MONTHS || ABS(sum->micros) > MOST_MICROS) {
        fail_form(parser, sum);
    }
    if (sum->postgres) {
        IngotInterval value = {sum->months, days, sum->micros - days * INGOT_MICROS_PER_DAY};
        sum->months = sum->micros = 0;
        return postgres_interval_of(parser, sum, value);
    }
    sum->flags = node->items[0]->flags & node->items[node->count - 1]->flags;
    return sum;
}
