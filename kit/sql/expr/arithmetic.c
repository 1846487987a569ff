/* The arithmetic operators. Decimals of up to 18 digits share the ints' kernels. */
#include "kernel.h"

#include <math.h>

typedef enum {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    QUOTIENT_ONLY,
    REMAINDER,
    POSITIVE_REMAINDER,
} Operation;

enum {
    MEAN_PLACES =
        14, /* for arithmetic on a mean that would have the fewest, which hide a small rate */
};

/* A step stores its result, and gives a negative number if that overflowed. */
static inline int64_t add_step(int64_t a, int64_t b, int64_t *sum)
{
    *sum = (int64_t)((uint64_t)a + (uint64_t)b);
    return (a ^ *sum) & (b ^ *sum);
}

static inline int64_t subtract_step(int64_t a, int64_t b, int64_t *difference)
{
    *difference = (int64_t)((uint64_t)a - (uint64_t)b);
    return (a ^ b) & (a ^ *difference);
}

static inline int64_t multiply_step(int64_t a, int64_t b, int64_t *product)
{
    return -(int64_t)__builtin_mul_overflow(a, b, product);
}

static inline bool is_too_wide(IngotWide value)
{
    const IngotWide root = (IngotWide)UINT64_C(10000000000000000000), limit = root * root;
    return (value >= limit) | (value <= -limit);
}

static inline int64_t add_wide_step(IngotWide a, IngotWide b, IngotWide *sum)
{
    return -(int64_t)(__builtin_add_overflow(a, b, sum) || is_too_wide(*sum));
}

static inline int64_t subtract_wide_step(IngotWide a, IngotWide b, IngotWide *difference)
{
    return -(int64_t)(__builtin_sub_overflow(a, b, difference) || is_too_wide(*difference));
}

/* The first pass does not look at NULLs. Only if it overflows does a second find out where. */
#define CHECKED_KERNEL(name, Type, step)                                                           \
    static void name(Call *call)                                                                   \
    {                                                                                              \
        Type *restrict values = expr_start_result(call);                                           \
        int64_t overflow = 0;                                                                      \
        FOR_EACH_PAIR(Type, call, overflow |= step(a, b, &values[row]));                           \
        for (size_t row = 0; overflow < 0 && row < call->rows && !call->error; row++) {            \
            Type a = VALUE_AT(Type, call, 0, row), b = VALUE_AT(Type, call, 1, row);               \
            if (step(a, b, &values[row]) < 0) {                                                    \
                values[row] = is_live(call, row) ? expr_overflow(call, row) : 0;                   \
            }                                                                                      \
        }                                                                                          \
    }

CHECKED_KERNEL(add_ints, int64_t, add_step)
CHECKED_KERNEL(subtract_ints, int64_t, subtract_step)
CHECKED_KERNEL(multiply_ints, int64_t, multiply_step)
CHECKED_KERNEL(add_wides, IngotWide, add_wide_step)
CHECKED_KERNEL(subtract_wides, IngotWide, subtract_wide_step)

#define PLAIN_KERNEL(name, Type, Result, value)                                                    \
    static void name(Call *call)                                                                   \
    {                                                                                              \
        Result *restrict values = expr_start_result(call);                                         \
        FOR_EACH_PAIR(Type, call, values[row] = (value));                                          \
    }

PLAIN_KERNEL(add_doubles, double, double, a + b)
PLAIN_KERNEL(subtract_doubles, double, double, a - b)
PLAIN_KERNEL(multiply_doubles, double, double, (a) * (b))
PLAIN_KERNEL(multiply_into_wide, int64_t, IngotWide, (IngotWide)(a) * (b))

static int division_by_zero(Call *call, size_t row)
{
    expr_fail_as(call, row, INGOT_DIVISION_BY_ZERO, "division by zero");
    ingot_error_hint(call->error, "try_divide(a, b) gives NULL instead, as does a divisor of "
                                  "nullif(b, 0)");
    return 0;
}

ROW_KERNEL(double, divide_doubles)
{
    double a = double_at(call, 0, row), b = double_at(call, 1, row);
    if (b == 0) {
        return division_by_zero(call, row);
    }
    if (call->expr->variant == DIVIDE) {
        return a / b;
    }
    double rest = fmod(a, b);
    return call->expr->variant == POSITIVE_REMAINDER && rest < 0 ? fmod(rest + b, b) : rest;
}

ROW_KERNEL(int64_t, divide_ints)
{
    int64_t a = int_at(call, 0, row), b = int_at(call, 1, row);
    if (b == 0) {
        return division_by_zero(call, row);
    }
    if (call->expr->variant == QUOTIENT_ONLY) {
        return a == INT64_MIN && b == -1 ? expr_overflow(call, row) : a / b;
    }
    int64_t rest = b == -1 ? 0 : a % b;
    return call->expr->variant == POSITIVE_REMAINDER && rest < 0 && b > 0 ? rest + b : rest;
}

/* Any operation on any ints and decimals. */
EXACT_KERNEL(compute_decimals)
{
    IngotWide a = wide_at(call, 0, row), b = wide_at(call, 1, row), result;
    int a_scale = type_at(call, 0).scale, b_scale = type_at(call, 1).scale;
    IngotType type = ingot_decimal_type_of(call->expr->type);
    Operation operation = call->expr->variant;
    if (operation >= DIVIDE && b == 0) {
        return division_by_zero(call, row);
    }
    bool fits = true;
    if (operation <= SUBTRACT) {
        fits = ingot_decimal_add(a, a_scale, operation == ADD ? b : -b, b_scale, type, &result);
    } else if (operation == MULTIPLY) {
        fits = ingot_decimal_multiply(a, a_scale, b, b_scale, type, &result);
    } else if (operation <= QUOTIENT_ONLY) {
        IngotRounding rounding = operation == DIVIDE ? INGOT_ROUND_HALF_UP : INGOT_ROUND_DOWN;
        fits = ingot_decimal_divide(a, a_scale, b, b_scale, rounding, type, &result);
    } else {
        result = ingot_decimal_remainder(a, a_scale, b, b_scale);
        if (operation == POSITIVE_REMAINDER && result < 0 && b > 0) {
            fits = ingot_decimal_add(result, type.scale, b, b_scale, type, &result);
        }
    }
    return fits ? result : expr_overflow(call, row);
}

/* A product that keeps all its places. The values of wide types mostly fit a word. */
EXACT_KERNEL(multiply_wides)
{
    IngotWide a = wide_at(call, 0, row), b = wide_at(call, 1, row);
    return a == (int64_t)a && b == (int64_t)b ? (IngotWide)(int64_t)a * (int64_t)b
                                              : compute_decimals_row(call, row);
}

static Kernel *const int_kernels[] = {add_ints,    subtract_ints, multiply_ints, NULL,
                                      divide_ints, divide_ints,   divide_ints};
static Kernel *const double_kernels[] = {
    add_doubles, subtract_doubles, multiply_doubles, divide_doubles,
    NULL,        divide_doubles,   divide_doubles};

static IngotError *plan_sum(Site *site, IngotType a, IngotType b, IngotExpr *model)
{
    IngotType type = model->type = ingot_decimal_add_type(a, b, !(model->flags & QUOTIENT));
    bool roomy = type.precision < INGOT_MAX_PRECISION;
    if (roomy || (a.scale == type.scale && b.scale == type.scale)) {
        Kernel *wide = model->variant == ADD ? add_wides : subtract_wides;
        model->kernel = is_wide(type) ? wide : int_kernels[model->variant];
        model->flags |= roomy ? HARMLESS : 0;
        INGOT_TRY(expr_align(site, &site->arguments[0], type, 0));
        INGOT_TRY(expr_align(site, &site->arguments[1], type, 0));
    }
    return NULL;
}

static IngotError *plan_product(const Site *site, IngotType a, IngotType b, IngotExpr *model)
{
    IngotType type = model->type = ingot_decimal_multiply_type(a, b, !(model->flags & QUOTIENT));
    if (type.scale > INGOT_MAX_PRECISION) {
        return ingot_error_hint(ingot_error("%s times %s has more than %d decimal places",
                                            ingot_type_name(a), ingot_type_name(b),
                                            INGOT_MAX_PRECISION),
                                "a product is never rounded silently: round an operand first");
    }
    bool narrow = !is_wide(site->arguments[0]->type) && !is_wide(site->arguments[1]->type);
    if (narrow && type.scale == a.scale + b.scale) {
        model->kernel = is_wide(type) ? multiply_into_wide : multiply_ints;
        model->flags |= HARMLESS;
    } else if (!(model->flags & QUOTIENT)) {
        model->kernel = multiply_wides;
    }
    return NULL;
}

static IngotError *plan_decimals(Site *site, IngotExpr *model)
{
    IngotType a = expr_decimal_type(site->arguments[0]), b = expr_decimal_type(site->arguments[1]);
    model->kernel = compute_decimals;
    model->flags |=
        (site->arguments[0]->flags | site->arguments[1]->flags) & (QUOTIENT | MEAN) ? QUOTIENT : 0;
    int scale = MAX(a.scale, b.scale), whole = b.precision - b.scale;
    switch (model->variant) {
    case ADD:
    case SUBTRACT:
        return plan_sum(site, a, b, model);
    case MULTIPLY:
        return plan_product(site, a, b, model);
    case DIVIDE:
        model->type = ingot_decimal_divide_type(a, b);
        model->flags |= QUOTIENT;
        return NULL;
    case QUOTIENT_ONLY:
        model->type = ingot_type(INGOT_INT);
        model->flags &= ~(uint32_t)QUOTIENT;
        return NULL;
    default:
        whole = model->variant == REMAINDER ? MIN(whole, a.precision - a.scale) : whole;
        model->type = ingot_type_decimal(CLAMP(whole + scale, 1, INGOT_MAX_PRECISION), scale);
        return NULL;
    }
}

/* PostgreSQL's quotients have 16 digits or more, and so has arithmetic on them. */
static void keep_places(IngotExpr *model)
{
    IngotType type = model->type;
    bool roomy = type.precision < INGOT_MAX_PRECISION && type.precision - type.scale <= 18;
    model->type = ingot_type_decimal(INGOT_MAX_PRECISION, MAX(type.scale, roomy ? 20 : 16));
    model->flags |= MEAN;
}

static IngotError *bind_operation(Site *site, const IngotExpr **expr)
{
    const IngotExpr **pair = site->arguments;
    Operation operation = site->function->variant;
    IngotExpr model = {.flags = site->function->flags, .variant = (int)operation};
    INGOT_TRY(expr_common_type(pair, 2, &model.type));
    if (model.type.id == INGOT_DOUBLE) {
        model.kernel = double_kernels[operation];
        if (!model.kernel) {
            return ingot_error_hint(ingot_error("div needs ints or decimals, not doubles"),
                                    "write CAST(a / b AS int)");
        }
        model.flags |= operation < DIVIDE ? HARMLESS : 0;
        INGOT_TRY(expr_unify(site, pair, 2, &model.type));
    } else if (model.type.id == INGOT_INT && operation != DIVIDE) {
        model.kernel = int_kernels[operation];
    } else {
        model.flags |= model.type.id == INGOT_INT ? RATIO : 0;
        INGOT_TRY(plan_decimals(site, &model));
        if (site->postgres && model.flags & QUOTIENT && operation <= DIVIDE &&
            model.kernel == compute_decimals) {
            keep_places(&model);
        } else if ((pair[0]->flags | pair[1]->flags) & MEAN && model.kernel == compute_decimals &&
                   model.type.precision == INGOT_MAX_PRECISION &&
                   model.type.scale == INGOT_FEWEST_PLACES) {
            model.type.scale = MEAN_PLACES;
        }
    }
    *expr = expr_make(site, model, pair, 2);
    return NULL;
}

/* + and - also count days. */
static IngotError *bind_sum(Site *site, const IngotExpr **expr)
{
    const IngotExpr *a = site->arguments[0], *b = site->arguments[1];
    bool adds = site->function->variant == ADD;
    if (a->type.id == INGOT_TIMESTAMP || b->type.id == INGOT_TIMESTAMP) {
        if (adds || expr_is_number(a->type) || expr_is_number(b->type)) {
            return ingot_error_hint(
                ingot_error("\"%s\" moves a timestamp only by an interval", site->name),
                "write t %s INTERVAL 1 DAY", site->name);
        }
        INGOT_TRY(expr_call(site, "timestampdiff", ARGUMENTS(expr_text(site, "microsecond"), b, a),
                            expr));
        return expr_as_interval(site, expr, INGOT_SYNTAX_MICROS);
    }
    if (a->type.id == INGOT_DATE && (adds || expr_is_number(b->type) || b->flags & UNTYPED)) {
        return expr_call(site, adds ? "date_add" : "date_sub", ARGUMENTS(a, b), expr);
    }
    if (a->type.id == INGOT_DATE || b->type.id == INGOT_DATE) {
        if (adds) {
            return expr_call(site, "date_add", ARGUMENTS(b, a), expr);
        }
        INGOT_TRY(expr_call(site, "datediff", ARGUMENTS(a, b), expr));
        *expr = expr_with_marks(site, *expr, DAY_COUNT);
        return NULL;
    }
    INGOT_TRY(expr_convert(site, &site->arguments[0], 'n'));
    INGOT_TRY(expr_convert(site, &site->arguments[1], 'n'));
    return bind_operation(site, expr);
}

#define OPERATION(which, how) "nn", .bind = bind_operation, .variant = which, .flags = how

static const Function functions[] = {
    {{"+", "a + b", "The sum. A date plus an int is that many days later."},
     "aa",
     .bind = bind_sum,
     .variant = ADD},
    {{"-", "a - b",
      "The difference. Between two dates it is an int, in days; between timestamps, an interval."},
     "aa",
     .bind = bind_sum,
     .variant = SUBTRACT},
    {{"*", "a * b", "The product."}, OPERATION(MULTIPLY, 0)},
    {{"/", "a / b",
      "The quotient. Of ints or decimals it is a decimal, rounded half away from zero."},
     OPERATION(DIVIDE, 0)},
    {{"div", "a DIV b", "The quotient as an int, cut toward zero."}, OPERATION(QUOTIENT_ONLY, 0)},
    {{"%|mod", "a % b", "The remainder, with the sign of `a`."}, OPERATION(REMAINDER, 0)},
    {{"pmod", "pmod(a, b)", "The remainder, which is not negative if `b` is positive."},
     OPERATION(POSITIVE_REMAINDER, 0)},
    {{"try_add", "try_add(a, b)", "`a + b`, or NULL on overflow."}, OPERATION(ADD, LENIENT)},
    {{"try_subtract", "try_subtract(a, b)", "`a - b`, or NULL on overflow."},
     OPERATION(SUBTRACT, LENIENT)},
    {{"try_multiply", "try_multiply(a, b)", "`a * b`, or NULL on overflow."},
     OPERATION(MULTIPLY, LENIENT)},
    {{"try_divide", "try_divide(a, b)", "`a / b`, or NULL on overflow or if `b` is zero."},
     OPERATION(DIVIDE, LENIENT)},
    {{"try_mod", "try_mod(a, b)", "`a % b`, or NULL if `b` is zero."},
     OPERATION(REMAINDER, LENIENT)},
};

FAMILY(expr_arithmetic, "Arithmetic", functions);
