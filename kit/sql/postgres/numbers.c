/* PostgreSQL's arithmetic. */
#include "postgres.h"

#include <math.h>

/* A result that is no number is an error, unless an argument was none. */
static double checked(Call *call, size_t row, double result)
{
    bool finite =
        isfinite(double_at(call, 0, row)) && isfinite(double_at(call, call->count - 1, row));
    return finite && !isfinite(result)
               ? expr_fail_as(call, row, INGOT_NUMBER_OUT_OF_RANGE, "out of range")
               : result;
}

static const struct {
    const char *name;
    double (*apply)(double);
} real_functions[] = {
    {"round", rint}, {"ceil", ceil}, {"ceiling", ceil}, {"floor", floor}, {"trunc", trunc},
    {"sqrt", sqrt},  {"exp", exp},   {"ln", log},       {"log", log10},   {"log10", log10},
    {"sin", sin},    {"cos", cos},   {"tan", tan},      {"asin", asin},   {"acos", acos},
    {"atan", atan},  {"sinh", sinh}, {"cosh", cosh},    {"tanh", tanh},
};

ROW_KERNEL(double, apply_real)
{
    return checked(call, row, real_functions[call->expr->variant].apply(double_at(call, 0, row)));
}

static IngotError *bind_real(Site *site, const IngotExpr **expr)
{
    int which = 0;
    while (strcmp(real_functions[which].name, site->name) != 0) {
        which++;
    }
    return expr_apply(site, which, expr);
}

ROW_KERNEL(double, power)
{
    return checked(call, row, pow(double_at(call, 0, row), double_at(call, 1, row)));
}

ROW_KERNEL(double, angle)
{
    return atan2(double_at(call, 0, row), double_at(call, 1, row));
}

/* With more digits on the way, log(10, 1000) is 3. */
ROW_KERNEL(double, logarithm)
{
    double base = double_at(call, 0, row);
    return checked(call, row, base ? (double)(logl(double_at(call, 1, row)) / logl(base)) : NAN);
}

/* The result is a numeric with just the places that were asked for. */
static IngotError *bind_places(Site *site, const IngotExpr **expr)
{
    int64_t places = 0;
    if (site->count > 1) {
        INGOT_TRY(expr_int_argument(site, 1, &places));
    }
    const IngotExpr *pair[] = {site->arguments[0],
                               expr_integer(site, ingot_type(INGOT_INT), places)};
    const char *body = *site->name == 'r' ? "round(a, b)" : "if(a < 0, ceil(a, b), floor(a, b))";
    INGOT_TRY(postgres_bind_body(site, body, pair, 2, expr));
    IngotType type = ingot_decimal_type_of((*expr)->type);
    if (type.id == INGOT_DOUBLE) {
        return NULL;
    }
    int scale = (int)CLAMP(places, 0, MAX(type.scale, 20));
    int precision = MIN(type.precision - type.scale + scale, INGOT_MAX_PRECISION);
    INGOT_TRY(expr_cast(site, expr, ingot_type_decimal(precision, scale), 0));
    *expr = expr_with_ratio(site, *expr, 0);
    return NULL;
}

ROW_KERNEL(int64_t, on_bits)
{
    uint64_t a = (uint64_t)int_at(call, 0, row), b = (uint64_t)int_at(call, 1, row);
    switch (call->expr->variant) {
    case '&':
        return (int64_t)(a & b);
    case '|':
        return (int64_t)(a | b);
    case '#':
        return (int64_t)(a ^ b);
    case '<':
        return (int64_t)(a << b % 64);
    default:
        return (int64_t)a >> b % 64;
    }
}

static IngotError *bind_bits(Site *site, const IngotExpr **expr)
{
    return expr_apply(site, *site->name, expr);
}

#define PI "3.141592653589793D"

/* What is computed from an int is a numeric where PostgreSQL has a double:
 * it stays exact, and is not cut off when it is divided. */
const Meaning postgres_numbers[] = {
    SQL("/", "ii", "ii", "a DIV b"),
    SQL("div", "", "nn", "_pg(numeric(a DIV b))"),
    SQL("_total", "i", "a", "_pg(numeric(a))"),
    SQL("_total", "", "a", "a"),
    SQL("@", "", "n", "abs(a)"),
    OURS("sign", "f"),
    SQL("sign", "", "n", "CAST(sign(a) AS decimal(1,0))"),
    NATIVE("round|ceil|ceiling|floor|trunc", "f", "f>f", apply_real, .bind = bind_real),
    OURS("trunc", "d"),
    NATIVE("round|trunc", "", "n?i", .bind = bind_places),
    SQL("ceil|ceiling", "", "n", "_pg(numeric(ceil(a)))"),
    SQL("floor", "", "n", "_pg(numeric(floor(a)))"),
    NATIVE("sqrt|exp|ln|log|log10|sin|cos|tan|asin|acos|atan|sinh|cosh|tanh", "", "f>f", apply_real,
           .bind = bind_real),
    NATIVE("log", "", "ff>f", .kernel = logarithm),
    NATIVE("power|pow|^", "", "ff>f", .kernel = power),
    NATIVE("atan2", "", "ff>f", .kernel = angle),
    SQL("I/", "", "f", "_pg(sqrt(a))"),
    SQL("II/", "", "f", "cbrt(a)"),
    SQL("cot", "", "f", "1 / _pg(tan(a))"),
    SQL("pi", "", "", PI),
    SQL("degrees", "", "f", "a / (" PI " / 180)"),
    SQL("radians", "", "f", "a * (" PI " / 180)"),
    SQL("_fraction_of", "", "s", "pmod(xxhash64(a), 9007199254740992) / 9007199254740992D"),
    SQL("width_bucket", "", "nnni",
        "CASE WHEN d < 1 OR _pg(b = c) THEN " FAILS(
            "width_bucket needs a count above 0, and bounds that differ") " WHEN _pg(a - b) * "
                                                                          "sign(_pg(c - b)) < 0 "
                                                                          "THEN 0 WHEN _pg(a - c) "
                                                                          "* sign(_pg(c - b)) >= 0 "
                                                                          "THEN d + 1 "
                                                                          "ELSE CAST(_pg(_pg(_pg(a "
                                                                          "- b) * d) / _pg(c - b)) "
                                                                          "AS int) + 1 END"),
    NATIVE("&|I|#|<<|>>", "", "ii>i", on_bits, .bind = bind_bits),
    SQL("~", "i", "i", "-1 - a"),
    {0},
};
