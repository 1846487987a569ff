/* PostgreSQL's casts, and its spellings of values as text. */
#include "../expr/digits.h"
#include "postgres.h"

#include <ingot/statement.h>
#include <math.h>

enum {
    NUMERIC_PLACES = 18, /* of a numeric whose values have no scale in common */
};

const IngotExpr *postgres_mark_text(const Site *site, const IngotExpr *expr, uint32_t mark)
{
    if (!expr->constant || !ingot_type_is_text(expr->type) || expr->flags & UNTYPED) {
        return expr;
    }
    IngotExpr *marked = ingot_bind_alloc(site->bind, sizeof *marked);
    *marked = *expr;
    marked->flags = (expr->flags & ~(uint32_t)(OPEN | FIXED)) | mark;
    marked->parameter = 0;
    return marked;
}

IngotType postgres_numeric_type(const IngotExpr *text)
{
    g_autofree char *digits = expr_constant_text(text);
    IngotType type = ingot_type_decimal(1, 0);
    if (digits && (!expr_number_type(g_strstrip(digits), strlen(g_strstrip(digits)), &type) ||
                   type.id == INGOT_DOUBLE)) {
        return ingot_type_decimal(INGOT_MAX_PRECISION, NUMERIC_PLACES);
    }
    return type.id == INGOT_INT ? ingot_type_decimal((int)MIN(strlen(digits), 20), 0) : type;
}

/* ---- Reading ---- */

ROW_KERNEL(uint8_t, read_boolean)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    Text text = text_at(call, 0, row);
    for (size_t i = 0; text.length && i < G_N_ELEMENTS(words); i++) {
        if (text.length <= strlen(words[i]) && (text.length > 1 || *words[i] != 'o') &&
            g_ascii_strncasecmp(text.bytes, words[i], text.length) == 0) {
            return i % 2;
        }
    }
    return expr_fail_as(call, row, INGOT_BAD_TEXT, "not a valid boolean");
}

static bool read_time(Call *call, size_t row, IngotWrittenTime *time)
{
    Text text = text_at(call, 0, row);
    bool day_first = call->expr->variant;
    return ingot_parse_postgres_time(text.bytes, text.length, day_first, time) ||
           expr_fail_as(call, row, INGOT_BAD_TIME, "not a valid %s",
                        call->expr->type.id == INGOT_DATE ? "date" : "timestamp");
}

ROW_KERNEL(int32_t, read_date)
{
    IngotWrittenTime time;
    return read_time(call, row, &time) ? time.day : 0;
}

/* A timestamp with no zone passes over an offset. */
ROW_KERNEL(int64_t, read_timestamp)
{
    IngotWrittenTime time;
    if (!read_time(call, row, &time)) {
        return 0;
    }
    int64_t wall = time.day * INGOT_MICROS_PER_DAY + time.micros;
    if (time.has_offset && !ingot_type_is_wall(call->expr->type)) {
        return checked_time(call, row, wall - time.offset);
    }
    return time_from_wall(call, row, wall);
}

static IngotError *read_text(const Site *site, const IngotExpr **expr, IngotExpr model, bool *done)
{
    static Kernel *const kernels[INGOT_TIMESTAMP + 1] = {[INGOT_BOOLEAN] = read_boolean,
                                                         [INGOT_DATE] = read_date,
                                                         [INGOT_TIMESTAMP] = read_timestamp};
    IngotShape shape = ingot_type_nesting(model.type)->shape;
    model.kernel = kernels[model.type.id];
    model.variant = g_strcmp0(postgres_setting(site->bind, "DateStyle"), "ISO, DMY") == 0;
    *done = model.kernel || shape == INGOT_SHAPE_ARRAY || shape == INGOT_SHAPE_BINARY;
    if (shape == INGOT_SHAPE_ARRAY) {
        INGOT_TRY(postgres_read_array(site, expr));
        return expr_cast(site, expr, model.type, model.flags);
    }
    if (shape == INGOT_SHAPE_BINARY) {
        return postgres_bind_body(
            site,
            "CASE WHEN NOT contains(a, r'\\') THEN encode(a, 'UTF-8') "
            "WHEN a NOT RLIKE r'^\\\\x(\\p{XDigit}{2})*+$' THEN " FAILS(
                "write bytes as \\\\x and pairs of hexadecimal digits") " ELSE unhex(substr(a, 3)) "
                                                                        "END",
            expr, 1, expr);
    }
    if (model.type.id == INGOT_BOOLEAN) {
        INGOT_TRY(expr_call(site, "btrim", expr, 1, expr));
    } else if (model.type.id == INGOT_TIMESTAMP) {
        INGOT_TRY(expr_bind_zone_of(site, model.type, &model.zone));
    }
    *expr = model.kernel ? expr_make(site, model, expr, 1) : *expr;
    return NULL;
}

/* ---- Writing ---- */

TEXT_KERNEL(write_double)
{
    double value = double_at(call, 0, row);
    if (!isfinite(value)) {
        put_string(call, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return;
    }
    Digits number = digits_at(call, row);
    bool plain = number.point > -4 && number.point <= 15;
    int point = plain ? number.point : 1;
    put_string(call, signbit(value) ? "-" : "");
    for (int place = MIN(point - 1, 0); place < MAX(number.count, point); place++) {
        put_string(call, place == point ? "." : "");
        put_character(call, digit_in(&number, place));
    }
    if (!plain) {
        PUT_FORMATTED(call, "e%+03d", number.point - 1);
    }
}

TEXT_KERNEL(write_timestamp)
{
    int64_t wall = wall_at(call, 0, row), micros = ingot_time_of_day(wall);
    int year, month, day, seconds = (int)(micros / INGOT_MICROS_PER_SECOND);
    ingot_date_to_civil(ingot_time_day(wall), &year, &month, &day);
    PUT_FORMATTED(call, "%04d-%02d-%02d %02d:%02d:%02d.%06d", year, month, day, seconds / 3600,
                  seconds / 60 % 60, seconds % 60, (int)(micros % INGOT_MICROS_PER_SECOND));
    postgres_drop_zeros(call);
    if (!ingot_type_is_wall(type_at(call, 0))) {
        postgres_put_offset(call, (int)((wall - int_at(call, 0, row)) / INGOT_MICROS_PER_SECOND));
    }
}

static IngotError *write_text(const Site *site, const IngotExpr **expr, IngotExpr model, bool *done)
{
    IngotType from = (*expr)->type;
    IngotShape shape = shape_of(*expr);
    *done = shape || from.id == INGOT_DOUBLE || from.id == INGOT_TIMESTAMP;
    if (shape) {
        const char *body =
            shape == INGOT_SHAPE_BINARY ? "r'\\x' || lower(hex(a))"
            : shape == INGOT_SHAPE_ARRAY
                ? "'{' || array_join(transform(a, x -> _pg(_element(x))), ',', 'NULL') || '}'"
                : "to_json(a)";
        return postgres_bind_body(site, body, expr, 1, expr);
    }
    if (from.id == INGOT_TIMESTAMP) {
        INGOT_TRY(expr_bind_zone_of(site, from, &model.zone));
    }
    model.kernel = from.id == INGOT_DOUBLE ? write_double : write_timestamp;
    *expr = *done ? expr_make(site, model, expr, 1) : *expr;
    return NULL;
}

IngotError *postgres_output(const Site *site, const IngotExpr **expr)
{
    if ((*expr)->type.id == INGOT_BOOLEAN) {
        return postgres_bind_body(site, "CASE WHEN a THEN 't' WHEN NOT a THEN 'f' END", expr, 1,
                                  expr);
    }
    return postgres_bind_cast(site, expr, ingot_type(INGOT_STRING), 0);
}

IngotError *postgres_spell(const Site *site, const IngotExpr **expr, IngotType type, uint32_t flags,
                           bool *done)
{
    Site own = *site;
    own.postgres = true;
    IngotExpr model = {.type = type, .flags = flags & LENIENT, .name = "cast"};
    if ((*expr)->parameter && ingot_bind_describes(site->bind)) {
        ingot_bind_infer(site->bind, (*expr)->parameter, type);
        *expr = expr_is_number(type) ? expr_text(site, "1") : *expr; /* which suits any count */
    }
    if (ingot_type_is_text((*expr)->type)) {
        return read_text(&own, expr, model, done);
    }
    return ingot_type_is_text(type) ? write_text(&own, expr, model, done) : NULL;
}

/* ---- Casts that are written out ---- */

EXACT_KERNEL(double_to_numeric)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.15g", double_at(call, 0, row));
    IngotWide value;
    return ingot_decimal_read(text, strlen(text), call->expr->type, &value)
               ? value
               : expr_overflow(call, row);
}

IngotError *postgres_bind_cast(const Site *site, const IngotExpr **expr, IngotType type,
                               uint32_t flags)
{
    IngotType from = (*expr)->type;
    if (is_interval(*expr) && ingot_type_is_text(type)) {
        return postgres_write_interval(site, expr);
    }
    if (is_interval(*expr) || (expr_is_number(from) && type.id == INGOT_TIMESTAMP) ||
        (from.id == INGOT_TIMESTAMP && expr_is_number(type))) {
        IngotError *error = ingot_sql_error(
            INGOT_CANNOT_CAST, "cannot cast %s to %s",
            is_interval(*expr) ? "an interval" : ingot_type_name(from), ingot_type_name(type));
        return ingot_error_hint(error, "use extract(epoch FROM x) or to_timestamp(seconds)");
    }
    if (type.id == INGOT_INT && (from.id == INGOT_DECIMAL || from.id == INGOT_DOUBLE)) {
        INGOT_TRY(postgres_bind_call(site, "round", expr, 1, expr));
    } else if (type.id == INGOT_DECIMAL && from.id == INGOT_DOUBLE) {
        IngotExpr model = {
            .type = type, .flags = flags, .kernel = double_to_numeric, .name = "cast"};
        *expr = expr_make(site, model, expr, 1);
    }
    INGOT_TRY(expr_cast(site, expr, type, flags));
    *expr = expr_with_marks(site, *expr, 0);
    return NULL;
}

static IngotError *bind_numeric(Site *site, const IngotExpr **expr)
{
    *expr = site->arguments[0];
    if (!is_interval(*expr) &&
        ((*expr)->type.id == INGOT_INT || (*expr)->type.id == INGOT_DECIMAL)) {
        return expr_cast(site, expr, expr_decimal_type(*expr), 0);
    }
    if ((*expr)->constant && ingot_type_is_text((*expr)->type)) {
        return expr_cast(site, expr, postgres_numeric_type(*expr), 0);
    }
    INGOT_TRY(
        postgres_bind_cast(site, expr, ingot_type_decimal(INGOT_MAX_PRECISION, NUMERIC_PLACES), 0));
    *expr = expr_with_ratio(site, *expr, MEAN);
    return NULL;
}

static IngotError *bind_output(Site *site, const IngotExpr **expr)
{
    *expr = site->arguments[0];
    return postgres_output(site, expr);
}

static IngotError *bind_json_object(Site *site, const IngotExpr **expr)
{
    if (site->count % 2) {
        return ingot_error("json_build_object takes a key and a value in turn");
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_ptr_array_add(parts, (void *)expr_text(site, "{"));
    for (size_t i = 0; i < site->count; i++) {
        const IngotExpr *part = site->arguments[i];
        INGOT_TRY(expr_refuse_interval(site->name, part));
        if (i % 2 == 0) {
            INGOT_TRY(postgres_bind_body(
                site, "coalesce(_pg(text(a)), " FAILS("a key must not be NULL") ")",
                &site->arguments[i], 1, &part));
        }
        part = ingot_expr_spelt(site->bind, part);
        INGOT_TRY(ingot_expr_or_text(site->bind, "null", &part));
        g_ptr_array_add(parts, (void *)expr_text(site, i % 2 ? " : " : i ? ", " : ""));
        g_ptr_array_add(parts, (void *)part);
    }
    g_ptr_array_add(parts, (void *)expr_text(site, "}"));
    return expr_call(site, "concat", (const IngotExpr *const *)parts->pdata, parts->len, expr);
}

#define AS(type) "_pg(CAST(a AS " type "))"

const Meaning postgres_casts[] = {
    NATIVE("numeric", "", "a", .bind = bind_numeric),
    NATIVE("_output", "", "a", .bind = bind_output),
    SQL("text|varchar", "", "a", AS("string")),
    SQL("varchar", "", "ai", "left(" AS("string") ", b)"),
    /* No text is padded, so none may need it. */
    SQL("bpchar", "", "a", "rtrim(" AS("string") ")"),
    SQL("bpchar", "", "ai", "_pg(_filling(rtrim(left(" AS("string") ", b)), b))"),
    SQL("_filling", "", "si",
        "if(b > 1 AND length(a) < b, " FAILS(
            "char(n) does not pad here: cast to varchar(n), or use rpad") ", a)"),
    SQL("_uuid", "", "s", "_pg(_grouped(lower(translate(a, '-{}', ''))))"),
    SQL("_grouped", "", "s",
        "if(a NOT RLIKE r'^\\p{XDigit}{32}\\z', " FAILS(
            "not a valid uuid") ", regexp_replace(a, '^(.{8})(.{4})(.{4})(.{4})', "
                                "'$1-$2-$3-$4-'))"),
    SQL("int2|int4|int8", "", "a", AS("int")),
    SQL("float4|float8", "", "a", AS("double")),
    SQL("bool", "", "a", AS("boolean")),
    SQL("json", "N", "a", "to_json(a)"),
    SQL("json", "", "s", "a"),
    NATIVE("json_build_object", "", "?a*", .bind = bind_json_object),
    REFUSED("to_json", "", "cast an array, a map or a struct to json"),
    REFUSED("time|current_time|localtime", "",
            "there is no time of day: use to_char(x, 'HH24:MI:SS')"),
    {0},
};
