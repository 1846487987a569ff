/* CAST, by Spark's ANSI rules. */
#include "kernel.h"

#include <ingot/sqlstate.h>
#include <math.h>

static Text trimmed_at(const Call *call, size_t row)
{
    Text text = text_at(call, 0, row);
    while (text.length && (uint8_t)text.bytes[0] <= ' ') {
        text = text_from(text, 1);
    }
    while (text.length && (uint8_t)text.bytes[text.length - 1] <= ' ') {
        text.length--;
    }
    return text;
}

static int unreadable(Call *call, size_t row)
{
    static const char *const hints[] = {
        [INGOT_DATE] = "to_date takes a pattern, and try_cast gives NULL for such values",
        [INGOT_TIMESTAMP] = "to_timestamp takes a pattern, and try_cast gives NULL for such values",
    };
    IngotType type = call->expr->type;
    expr_fail_as(call, row, hints[type.id] ? INGOT_BAD_TIME : INGOT_BAD_TEXT, "not a valid %s",
                 ingot_type_name(type));
    ingot_error_hint(call->error, "%s",
                     hints[type.id] ? hints[type.id] : "try_cast gives NULL for such values");
    return 0;
}

ROW_KERNEL(uint8_t, text_to_boolean)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    Text text = trimmed_at(call, row);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (text.length == strlen(words[i]) &&
            g_ascii_strncasecmp(text.bytes, words[i], text.length) == 0) {
            return i % 2;
        }
    }
    return unreadable(call, row);
}

ROW_KERNEL(int64_t, text_to_int)
{
    Text text = trimmed_at(call, row);
    int64_t value;
    return ingot_parse_int(text.bytes, text.length, &value) ? value : unreadable(call, row);
}

ROW_KERNEL(double, text_to_double)
{
    Text text = trimmed_at(call, row);
    double value;
    return ingot_parse_double(text.bytes, text.length, &value) ? value : unreadable(call, row);
}

EXACT_KERNEL(text_to_decimal)
{
    Text text = trimmed_at(call, row);
    IngotType type = call->expr->type;
    IngotWide value;
    bool valid = ingot_parse_decimal(text.bytes, text.length, type, &value) ||
                 ingot_decimal_read(text.bytes, text.length, type, &value);
    return valid ? value : unreadable(call, row);
}

/* What Spark reads beyond the plain spellings. */
static const char loose_time[] = "yyyy[-M[-d[[ ]['T']H[:m[:s[.SSSSSSSSS]]][[ ]X][ 'UTC']]]]";

ROW_KERNEL(int32_t, text_to_date)
{
    Text text = trimmed_at(call, row);
    int32_t days;
    int64_t micros;
    bool zoned;
    bool valid =
        ingot_parse_date(text.bytes, text.length, &days) ||
        ingot_pattern_parse(call->expr->data, text.bytes, text.length, 0, &micros, &zoned, &days);
    return valid ? days : unreadable(call, row);
}

ROW_KERNEL(int64_t, text_to_timestamp)
{
    Text text = trimmed_at(call, row);
    int64_t micros;
    bool zoned;
    if (!ingot_parse_timestamp(text.bytes, text.length, &micros, &zoned) &&
        !ingot_pattern_parse(call->expr->data, text.bytes, text.length, 0, &micros, &zoned, NULL)) {
        return unreadable(call, row);
    }
    return zoned || text.bytes[text.length - 1] == 'C' ? micros : time_from_wall(call, row, micros);
}

TEXT_KERNEL(value_to_text)
{
    char buffer[INGOT_FORMAT_BYTES];
    size_t length;
    const char *text = ingot_column_format(call->operands[0].column, row, buffer, &length);
    put_bytes(call, text, length);
}

ROW_KERNEL(int64_t, timestamp_to_wall)
{
    return checked_time(call, row, wall_at(call, 0, row));
}

ROW_KERNEL(int64_t, wall_to_timestamp)
{
    return time_from_wall(call, row, int_at(call, 0, row));
}

ROW_KERNEL(int32_t, timestamp_to_date)
{
    return checked_date(call, row, ingot_time_day(wall_at(call, 0, row)));
}

ROW_KERNEL(int64_t, date_to_timestamp)
{
    return time_from_wall(call, row, date_at(call, 0, row) * INGOT_MICROS_PER_DAY);
}

static IngotWide rescaled(Call *call, size_t row, IngotWide value, int scale,
                          IngotRounding rounding)
{
    IngotType type = ingot_decimal_type_of(call->expr->type);
    IngotWide result;
    if (ingot_decimal_rescale(value, scale, rounding, type, &result)) {
        return result;
    }
    if (call->expr->flags & CAST_SATURATES) {
        return ingot_power_of_ten(type.precision) * (value < 0 ? -1 : 1);
    }
    return expr_overflow(call, row);
}

EXACT_KERNEL(exact_to_exact)
{
    return rescaled(call, row, wide_at(call, 0, row), type_at(call, 0).scale,
                    call->expr->type.id == INGOT_INT ? INGOT_ROUND_DOWN : INGOT_ROUND_HALF_UP);
}

/* For a type that holds every value. Unsigned, as a NULL row may hold anything. */
static void widen_decimal(Call *call)
{
    __extension__ typedef unsigned __int128 Bits;
    IngotType from = type_at(call, 0), to = call->expr->type;
    Bits factor = (Bits)ingot_power_of_ten(to.scale - from.scale);
    const int64_t *restrict narrow = call->operands[0].values;
    void *restrict values = expr_start_result(call);
    size_t rows = call->rows;
    if (!is_wide(to)) {
        for (size_t row = 0; row < rows; row++) {
            ((uint64_t *)values)[row] = (uint64_t)narrow[row] * (uint64_t)factor;
        }
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        ((Bits *)values)[row] = (Bits)wide_at(call, 0, row) * factor;
    }
}

EXACT_KERNEL(boolean_to_exact)
{
    return rescaled(call, row, VALUE_AT(uint8_t, call, 0, row), 0, INGOT_ROUND_DOWN);
}

EXACT_KERNEL(timestamp_to_exact)
{
    return rescaled(call, row, int_at(call, 0, row), 6,
                    call->expr->type.id == INGOT_INT ? INGOT_ROUND_FLOOR : INGOT_ROUND_HALF_UP);
}

bool expr_double_digits(const Call *call, size_t row, IngotType type, IngotWide *unscaled)
{
    char buffer[INGOT_FORMAT_BYTES];
    size_t length;
    const char *text = ingot_column_format(call->operands[0].column, row, buffer, &length);
    return ingot_decimal_read(text, length, type, unscaled);
}

EXACT_KERNEL(double_to_decimal)
{
    IngotWide value;
    return expr_double_digits(call, row, call->expr->type, &value) ? value
                                                                   : expr_overflow(call, row);
}

ROW_KERNEL(int64_t, double_to_int)
{
    double value = double_at(call, 0, row);
    return value >= -0x1p63 && value < 0x1p63 ? (int64_t)value : expr_overflow(call, row);
}

ROW_KERNEL(double, int_to_double)
{
    return (double)int_at(call, 0, row);
}

ROW_KERNEL(double, decimal_to_double)
{
    return ingot_decimal_to_double(wide_at(call, 0, row), type_at(call, 0).scale);
}

ROW_KERNEL(double, boolean_to_double)
{
    return VALUE_AT(uint8_t, call, 0, row);
}

ROW_KERNEL(double, timestamp_to_double)
{
    return ingot_decimal_to_double(int_at(call, 0, row), 6);
}

ROW_KERNEL(uint8_t, exact_to_boolean)
{
    return wide_at(call, 0, row) != 0;
}

ROW_KERNEL(uint8_t, double_to_boolean)
{
    return double_at(call, 0, row) != 0;
}

ROW_KERNEL(int64_t, exact_to_timestamp)
{
    IngotWide micros;
    bool fits = ingot_decimal_rescale(wide_at(call, 0, row), type_at(call, 0).scale,
                                      INGOT_ROUND_DOWN, ingot_type_decimal(18, 6), &micros);
    return fits ? checked_time(call, row, micros) : expr_overflow(call, row);
}

ROW_KERNEL(int64_t, double_to_timestamp)
{
    double micros = round(double_at(call, 0, row) * 1e6);
    return fabs(micros) < 1e18 ? checked_time(call, row, (int64_t)micros)
                               : expr_overflow(call, row);
}

/* From, then to. Every type can become text. */
static Kernel *const kernels[INGOT_TIMESTAMP + 1][INGOT_TIMESTAMP + 1] = {
    [INGOT_BOOLEAN] = {[INGOT_INT] = boolean_to_exact,
                       [INGOT_DOUBLE] = boolean_to_double,
                       [INGOT_DECIMAL] = boolean_to_exact},
    [INGOT_INT] = {[INGOT_BOOLEAN] = exact_to_boolean,
                   [INGOT_DOUBLE] = int_to_double,
                   [INGOT_DECIMAL] = exact_to_exact,
                   [INGOT_TIMESTAMP] = exact_to_timestamp},
    [INGOT_DOUBLE] = {[INGOT_BOOLEAN] = double_to_boolean,
                      [INGOT_INT] = double_to_int,
                      [INGOT_DECIMAL] = double_to_decimal,
                      [INGOT_STRING] = expr_double_to_text,
                      [INGOT_TIMESTAMP] = double_to_timestamp},
    [INGOT_DECIMAL] = {[INGOT_BOOLEAN] = exact_to_boolean,
                       [INGOT_INT] = exact_to_exact,
                       [INGOT_DOUBLE] = decimal_to_double,
                       [INGOT_DECIMAL] = exact_to_exact,
                       [INGOT_TIMESTAMP] = exact_to_timestamp},
    [INGOT_STRING] = {[INGOT_BOOLEAN] = text_to_boolean,
                      [INGOT_INT] = text_to_int,
                      [INGOT_DOUBLE] = text_to_double,
                      [INGOT_DECIMAL] = text_to_decimal,
                      [INGOT_DATE] = text_to_date,
                      [INGOT_TIMESTAMP] = text_to_timestamp},
    [INGOT_DATE] = {[INGOT_TIMESTAMP] = date_to_timestamp},
    [INGOT_TIMESTAMP] = {[INGOT_INT] = timestamp_to_exact,
                         [INGOT_DOUBLE] = timestamp_to_double,
                         [INGOT_DECIMAL] = timestamp_to_exact,
                         [INGOT_DATE] = timestamp_to_date,
                         [INGOT_TIMESTAMP] = timestamp_to_wall},
};

static bool holds_every(IngotType from, IngotType to)
{
    from = ingot_decimal_type_of(from);
    return to.id == INGOT_DECIMAL && to.scale >= from.scale &&
           to.precision - to.scale >= from.precision - from.scale;
}

static IngotError *prepare(const Site *site, const IngotExpr **expr, IngotExpr *model)
{
    IngotType from = (*expr)->type;
    if (from.id == INGOT_TIMESTAMP && model->type.id == INGOT_TIMESTAMP) {
        /* Only PostgreSQL's dialect has both kinds, whatever text they meet in. */
        model->kernel = ingot_type_is_wall(from) ? wall_to_timestamp : timestamp_to_wall;
        return expr_bind_zone(&(Site){.bind = site->bind, .postgres = true}, &model->zone);
    }
    if (from.id == INGOT_TIMESTAMP || model->type.id == INGOT_TIMESTAMP) {
        INGOT_TRY(
            expr_bind_zone_of(site, from.id == INGOT_TIMESTAMP ? from : model->type, &model->zone));
    }
    if (model->kernel == text_to_date || model->kernel == text_to_timestamp) {
        IngotPattern *pattern = NULL;
        INGOT_TRY(ingot_pattern_new(loose_time, &pattern));
        model->data = ingot_bind_keep(site->bind, pattern, (GDestroyNotify)ingot_pattern_free);
    } else if (model->kernel == value_to_text && model->zone) {
        IngotExpr wall = *model;
        wall.type = from;
        wall.kernel = timestamp_to_wall;
        *expr = expr_make(site, wall, expr, 1);
    } else if (model->kernel == exact_to_exact && holds_every(from, model->type)) {
        model->kernel = widen_decimal;
        model->flags |= HARMLESS;
    } else if (model->kernel == int_to_double) {
        model->flags |= HARMLESS;
    }
    return NULL;
}

IngotError *expr_cast(const Site *site, const IngotExpr **expr, IngotType type, uint32_t flags)
{
    IngotType from = (*expr)->type;
    if ((*expr)->flags & UNTYPED) {
        *expr = expr_retype(site, *expr, type);
        return NULL;
    }
    if (ingot_type_equal(from, type)) {
        /* What was cast is no literal any more, and counts with all the digits of an int. */
        *expr = (*expr)->digits ? expr_constant(site, ingot_column_ref((*expr)->constant)) : *expr;
        return NULL;
    }
    if (site->postgres || (*expr)->flags & OPEN) {
        bool done = false;
        INGOT_TRY(postgres_spell(site, expr, type, flags, &done));
        if (done) {
            return NULL;
        }
    }
    if (ingot_type_is_nested(from) || ingot_type_is_nested(type)) {
        return expr_cast_nested(site, expr, type, flags);
    }
    if (ingot_type_is_binary(from) || ingot_type_is_binary(type)) {
        return expr_cast_binary(site, expr, type, flags);
    }
    IngotExpr model = {.type = type, .flags = flags, .name = "cast"};
    model.kernel = kernels[from.id][type.id];
    if (!model.kernel && type.id == INGOT_STRING) {
        model.kernel = value_to_text;
    }
    if (!model.kernel) {
        IngotError *error = ingot_sql_error(INGOT_CANNOT_CAST, "cannot cast %s to %s",
                                            ingot_type_name(from), ingot_type_name(type));
        return from.id == INGOT_DATE || type.id == INGOT_DATE
                   ? ingot_error_hint(error, "use to_date or date_format with a pattern")
                   : error;
    }
    INGOT_TRY(prepare(site, expr, &model));
    *expr = expr_make(site, model, expr, 1);
    return NULL;
}

IngotError *expr_align(const Site *site, const IngotExpr **expr, IngotType type, uint32_t flags)
{
    IngotType from = (*expr)->type;
    if (type.id != INGOT_DECIMAL || (from.id != INGOT_INT && from.id != INGOT_DECIMAL)) {
        return expr_coerce(site, expr, type);
    }
    bool same = from.scale == type.scale && is_wide(from) == is_wide(type);
    return same ? NULL : expr_cast(site, expr, type, flags);
}

IngotError *ingot_expr_cast(IngotBind *bind, const IngotExpr *expr, IngotType type,
                            const IngotExpr **cast)
{
    Site site = {.bind = bind, .source = expr->source, .offset = expr->offset};
    *cast = expr;
    bool measures = expr->flags & INTERVAL_MARKS && type.id != INGOT_INT;
    INGOT_TRY(
        expr_error_at((measures ? expr_cast_interval : expr_cast)(&site, cast, type, 0), expr));
    return expr_constant_error(*cast);
}

static IngotError *bind_cast(Site *site, const IngotExpr **expr)
{
    *expr = site->arguments[0];
    return expr_cast(site, expr, ingot_type(site->function->variant), site->function->flags);
}

/* The parser gives a real one its own kind of node. */
static IngotError *bind_misspelt_cast(Site *site, const IngotExpr **expr G_GNUC_UNUSED)
{
    return ingot_error_hint(ingot_error("%s needs a type", site->name), "write %s(x AS type)",
                            site->name);
}

static IngotError *bind_typeof(Site *site, const IngotExpr **expr)
{
    const IngotExpr *value = site->arguments[0];
    *expr = expr_text(site, value->flags & UNTYPED ? "void" : ingot_type_name(value->type));
    return NULL;
}

static const Function functions[] = {
    {{"cast", "CAST(x AS type), x::type",
      "Converts, or fails. Text is trimmed first. A decimal is rounded half away from zero, and an "
      "int is cut toward zero. A timestamp as a number is seconds since 1970."},
     "?a*",
     .bind = bind_misspelt_cast},
    {{"try_cast", "try_cast(x AS type)", "As CAST, with NULL for a value that would fail."},
     "?a*",
     .bind = bind_misspelt_cast},
    {{"string", "string(x)", "CAST to string."}, "a", .bind = bind_cast, .variant = INGOT_STRING},
    {{"int|bigint", "int(x)", "CAST to int."}, "a", .bind = bind_cast, .variant = INGOT_INT},
    {{"double", "double(x)", "CAST to double."}, "a", .bind = bind_cast, .variant = INGOT_DOUBLE},
    {{"boolean", "boolean(x)",
      "CAST to boolean: from `true`, `t`, `yes`, `y`, `1`, and their opposites."},
     "a",
     .bind = bind_cast,
     .variant = INGOT_BOOLEAN},
    {{"date|to_date", "date(x)", "CAST to date."}, "a", .bind = bind_cast, .variant = INGOT_DATE},
    {{"timestamp|to_timestamp", "timestamp(x)", "CAST to timestamp."},
     "a",
     .bind = bind_cast,
     .variant = INGOT_TIMESTAMP},
    {{"try_to_date", "try_to_date(x)", "try_cast to date."},
     "a",
     .bind = bind_cast,
     .variant = INGOT_DATE,
     .flags = LENIENT},
    {{"try_to_timestamp", "try_to_timestamp(x)", "try_cast to timestamp."},
     "a",
     .bind = bind_cast,
     .variant = INGOT_TIMESTAMP,
     .flags = LENIENT},
    {{"typeof", "typeof(x)", "The name of its type."}, "a", .bind = bind_typeof},
};

FAMILY(expr_casts, "Casts", functions);
