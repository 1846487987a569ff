/* Makes intervals, and moves times by them. One of months, or one of days and time, is an int with
 * marks that say which. One with both is no value: it can only stand beside the time that it moves.
 */
#include "bind.h"

typedef enum {
    MONTHS,
    DAYS,
    MICROS,
    PARTS,
} Part;

/* The arguments of make_interval. The variant of a maker is the first that it takes. */
static const struct {
    Part part;
    int64_t size;
} fields[] = {
    {MONTHS, 12},
    {MONTHS, 1},
    {DAYS, 7},
    {DAYS, 1},
    {MICROS, 3600 * INGOT_MICROS_PER_SECOND},
    {MICROS, 60 * INGOT_MICROS_PER_SECOND},
    {MICROS, INGOT_MICROS_PER_SECOND},
};

static IngotError *mixed_interval(void)
{
    return ingot_error_hint(ingot_error("an interval with both months and days or time can only "
                                        "be added to a date or timestamp, or taken from one"),
                            "keep the two apart, as in d + INTERVAL 1 MONTH + INTERVAL 1 DAY");
}

static bool is_zero(const IngotExpr *expr)
{
    return expr->constant && expr->type.id == INGOT_INT && !expr_is_null(expr) &&
           ingot_column_int(expr->constant, 0) == 0;
}

static IngotError *add_to(const Site *site, const IngotExpr *amount, const IngotExpr **sum)
{
    if (*sum) {
        return expr_call(site, "+", ARGUMENTS(*sum, amount), sum);
    }
    *sum = amount;
    return NULL;
}

/* A part that is written as 0 stays NULL, so that a date stays a date. */
static IngotError *add_field(const Site *site, const IngotExpr *amount, size_t field,
                             const IngotExpr **parts)
{
    if (is_zero(amount)) {
        return NULL;
    }
    bool seconds = field + 1 == G_N_ELEMENTS(fields);
    INGOT_TRY(expr_convert(site, &amount, seconds ? 'n' : 'i'));
    if (seconds) {
        INGOT_TRY(expr_coerce(site, &amount, ingot_type_decimal(18, 6)));
    }
    INGOT_TRY(expr_call_with(site, "*", fields[field].size, &amount));
    INGOT_TRY(expr_cast(site, &amount, ingot_type(INGOT_INT), 0));
    return add_to(site, amount, &parts[fields[field].part]);
}

static IngotError *bind_maker(Site *site, const IngotExpr **expr)
{
    const IngotExpr *parts[PARTS] = {NULL};
    size_t first = site->function->variant;
    for (size_t i = 0; i < site->count; i++) {
        INGOT_TRY(add_field(site, site->arguments[i], first + i, parts));
    }
    uint32_t marks = site->function->flags;
    marks &= parts[MONTHS] ? INGOT_SYNTAX_MONTHS : INTERVAL_MARKS;
    marks &= parts[DAYS] ? ~INGOT_SYNTAX_MONTHS : INTERVAL_MARKS;
    marks &= parts[MICROS] ? ~(INGOT_SYNTAX_MONTHS | INGOT_SYNTAX_WHOLE_DAYS) : INTERVAL_MARKS;
    if (!marks) {
        return mixed_interval();
    }
    if (site->postgres && parts[DAYS]) {
        marks &= ~(uint32_t)INGOT_SYNTAX_ELAPSED;
        if (parts[MICROS]) {
            INGOT_TRY(
                postgres_bind_call(site, "days_and_microseconds", &parts[DAYS], 2, &parts[MICROS]));
        }
    }
    if (parts[DAYS]) {
        INGOT_TRY(expr_call_with(site, "*", INGOT_MICROS_PER_DAY, &parts[DAYS]));
    }
    *expr = expr_integer(site, ingot_type(INGOT_INT), 0);
    for (Part part = 0; part < PARTS; part++) {
        if (parts[part]) {
            INGOT_TRY(add_to(site, parts[part], expr));
        }
    }
    return expr_as_interval(site, expr, marks);
}

static const Function makers[] = {
    {{"make_interval", "make_interval([years, months, weeks, days, hours, minutes, seconds])",
      "An interval. What is left out at the end is 0."},
     "?iiiiiin>i",
     .bind = bind_maker,
     .flags = INTERVAL_MARKS},
    {{"make_ym_interval", "make_ym_interval([years, months])", "Likewise."},
     "?ii>i",
     .bind = bind_maker,
     .flags = INGOT_SYNTAX_MONTHS},
    {{"make_dt_interval", "make_dt_interval([days, hours, minutes, seconds])", "Likewise."},
     "?iiin>i",
     .bind = bind_maker,
     .variant = 3,
     .flags = INGOT_SYNTAX_MICROS},
};

FAMILY(expr_intervals, "Intervals", makers);

IngotError *expr_bind_interval(const Site *site, const IngotSyntax *literal, const IngotExpr **expr)
{
    if (literal->months && literal->micros) {
        return mixed_interval();
    }
    uint32_t marks = literal->micros ? 0 : INGOT_SYNTAX_MONTHS;
    if (!literal->months) {
        marks |= INGOT_SYNTAX_MICROS | INGOT_SYNTAX_WRITTEN;
        marks |= literal->micros % INGOT_MICROS_PER_DAY ? 0 : INGOT_SYNTAX_WHOLE_DAYS;
    }
    *expr = expr_integer(site, ingot_type(INGOT_INT), literal->months + literal->micros);
    return expr_as_interval(site, expr, marks);
}

static IngotError *move_time(const Site *outer, Part part, const IngotExpr *steps,
                             const IngotExpr **time)
{
    static const char *const units[PARTS] = {"month", "day", "microsecond"};
    Site site = *outer;
    site.name = "an interval";
    if (site.postgres && (*time)->type.id == INGOT_DATE) {
        INGOT_TRY(expr_cast(&site, time, ingot_type_wall(), 0));
    }
    if ((*time)->type.id != INGOT_DATE) {
        INGOT_TRY(expr_convert(&site, time, 't'));
    } else if (part != MICROS) {
        return expr_call(&site, part == MONTHS ? "add_months" : "date_add", ARGUMENTS(*time, steps),
                         time);
    }
    return expr_call(&site, "timestampadd", ARGUMENTS(expr_text(&site, units[part]), steps, *time),
                     time);
}

IngotError *expr_move_time(const Site *site, const IngotExpr *interval, const IngotExpr **time)
{
    const IngotExpr *amount = expr_with_marks(site, interval, 0);
    if (!(interval->flags & INGOT_SYNTAX_MICROS)) {
        return move_time(site, MONTHS, amount, time);
    }
    if (site->postgres && interval->flags & INGOT_SYNTAX_ELAPSED &&
        !(interval->flags & INGOT_SYNTAX_WHOLE_DAYS)) {
        return move_time(site, MICROS, amount, time);
    }
    const IngotExpr *micros = expr_share(site, amount), *days = micros, *rest = micros;
    bool whole = interval->flags & INGOT_SYNTAX_WHOLE_DAYS;
    INGOT_TRY(expr_call_with(site, "div", INGOT_MICROS_PER_DAY, &days));
    if (whole || !is_zero(days)) {
        INGOT_TRY(move_time(site, DAYS, days, time));
    }
    if (!whole) {
        INGOT_TRY(expr_call_with(site, "%", INGOT_MICROS_PER_DAY, &rest));
        INGOT_TRY(move_time(site, MICROS, rest, time));
    }
    *time = expr_with(site, amount, micros, *time);
    return NULL;
}

/* A literal or a call of make_interval with any parts, perhaps negated or multiplied. */
typedef struct {
    const IngotSyntax *amounts;
    const IngotSyntax *factor;
    bool negative;
} Mixed;

static bool may_be_mixed(const Binder *binder, const IngotSyntax *syntax)
{
    if (syntax->kind == INGOT_SYNTAX_INTERVAL) {
        return syntax->months && syntax->micros;
    }
    return syntax->kind == INGOT_SYNTAX_CALL && !syntax->flags && !syntax->filter &&
           !syntax->over && ingot_manual_has_name(&makers[0].manual, syntax->text) &&
           syntax->count <= G_N_ELEMENTS(fields) &&
           !ingot_bind_function(binder->scope->bind, syntax->text);
}

static bool read_mixed(const Binder *binder, const IngotSyntax *syntax, Mixed *mixed)
{
    *mixed = (Mixed){.negative = syntax->kind == INGOT_SYNTAX_NEGATE};
    mixed->amounts = syntax = mixed->negative ? syntax->items[0] : syntax;
    if (syntax->kind == INGOT_SYNTAX_MULTIPLY) {
        bool second = may_be_mixed(binder, syntax->items[1]);
        mixed->amounts = syntax->items[second];
        mixed->factor = syntax->items[!second];
    }
    return may_be_mixed(binder, mixed->amounts);
}

/* The time that `syntax` moves, or NULL. */
static const IngotSyntax *read_move(const Binder *binder, const IngotSyntax *syntax, Mixed *mixed)
{
    bool adds = syntax->kind == INGOT_SYNTAX_ADD, subtracts = syntax->kind == INGOT_SYNTAX_SUBTRACT;
    if ((adds || subtracts) && read_mixed(binder, syntax->items[1], mixed)) {
        mixed->negative ^= subtracts;
        return syntax->items[0];
    }
    return adds && read_mixed(binder, syntax->items[0], mixed) ? syntax->items[1] : NULL;
}

bool expr_moves_by_parts(const Binder *binder, const IngotSyntax *syntax)
{
    return read_move(binder, syntax, &(Mixed){0}) != NULL;
}

static IngotError *bind_parts(const Binder *binder, const Site *site, const IngotSyntax *amounts,
                              const IngotExpr **parts)
{
    const int64_t literal[PARTS] = {amounts->months, amounts->micros / INGOT_MICROS_PER_DAY,
                                    amounts->micros % INGOT_MICROS_PER_DAY};
    for (Part part = 0; part < PARTS; part++) {
        parts[part] =
            literal[part] ? expr_integer(site, ingot_type(INGOT_INT), literal[part]) : NULL;
    }
    for (size_t i = 0; i < amounts->count; i++) {
        const IngotExpr *amount;
        INGOT_TRY(expr_bind_syntax(binder, amounts->items[i], &amount));
        INGOT_TRY(expr_refuse_interval(site->name, amount));
        INGOT_TRY(add_field(site, amount, i, parts));
    }
    if (!parts[MONTHS] && !parts[DAYS] && !parts[MICROS]) {
        parts[DAYS] = expr_integer(site, ingot_type(INGOT_INT), 0);
    }
    return NULL;
}

IngotError *expr_bind_move_by_parts(const Binder *binder, Site site, const IngotSyntax *syntax,
                                    const IngotExpr **expr)
{
    site.name = "an interval of several parts";
    Mixed mixed = {0};
    INGOT_TRY(expr_bind_syntax(binder, read_move(binder, syntax, &mixed), expr));
    INGOT_TRY(expr_refuse_interval(site.name, *expr));
    const IngotExpr *factor = expr_integer(&site, ingot_type(INGOT_INT), 1), *parts[PARTS];
    if (mixed.factor) {
        INGOT_TRY(expr_bind_syntax(binder, mixed.factor, &factor));
        INGOT_TRY(expr_refuse_interval(site.name, factor));
        INGOT_TRY(expr_convert(&site, &factor, 'i'));
    }
    if (mixed.negative) {
        INGOT_TRY(expr_call(&site, "negative", ARGUMENTS(factor), &factor));
    }
    INGOT_TRY(bind_parts(binder, &site, mixed.amounts, parts));
    const IngotExpr *times = expr_share(&site, factor);
    for (Part part = 0; part < PARTS; part++) {
        if (parts[part]) {
            INGOT_TRY(expr_call(&site, "*", ARGUMENTS(parts[part], times), &parts[part]));
            INGOT_TRY(move_time(&site, part, parts[part], expr));
        }
    }
    *expr = expr_with(&site, factor, times, *expr);
    return NULL;
}
