/* Takes dates and times apart, and puts them together. */
#include "kernel.h"

enum {
    YEAR,
    MONTH,
    DAY,
};

ROW_KERNEL(int64_t, civil_part)
{
    int parts[3];
    ingot_date_to_civil(date_at(call, 0, row), &parts[YEAR], &parts[MONTH], &parts[DAY]);
    return parts[call->expr->variant];
}

ROW_KERNEL(int64_t, quarter)
{
    int year, month, day;
    ingot_date_to_civil(date_at(call, 0, row), &year, &month, &day);
    return (month + 2) / 3;
}

enum {
    MONDAY_IS_0,
    MONDAY_IS_1,
    SUNDAY_IS_1,
};

ROW_KERNEL(int64_t, day_of_week)
{
    int weekday = ingot_date_weekday(date_at(call, 0, row)), style = call->expr->variant;
    return style == SUNDAY_IS_1 ? (weekday + 1) % 7 + 1 : weekday + style;
}

ROW_KERNEL(int64_t, day_of_year)
{
    return ingot_date_day_of_year(date_at(call, 0, row));
}

/* The variant asks for the week's year instead. */
ROW_KERNEL(int64_t, iso_week)
{
    int year, week = ingot_date_iso_week(date_at(call, 0, row), &year);
    return call->expr->variant ? year : week;
}

/* The variant is the unit in seconds. */
ROW_KERNEL(int64_t, clock_part)
{
    int seconds = (int)(ingot_time_of_day(wall_at(call, 0, row)) / INGOT_MICROS_PER_SECOND);
    return seconds / call->expr->variant % 60;
}

ROW_KERNEL(int64_t, exact_second)
{
    return ingot_time_of_day(wall_at(call, 0, row)) % (60 * INGOT_MICROS_PER_SECOND);
}

static IngotError *bind_date_part(Site *site, const IngotExpr **expr)
{
    /* Each starts with the name of its function. */
    static const char *const fields[] = {
        "second|seconds|sec|secs|s",
        "minute|minutes|min|mins|m",
        "hour|hours|hr|hrs|h",
        "day|days|d",
        "dayofweek|dow",
        "dayofweek_iso|dow_iso|isodow",
        "dayofyear|doy",
        "weekofyear|week|weeks|w",
        "month|months|mon|mons",
        "quarter|qtr",
        "year|years|yr|yrs|y",
        "yearofweek",
        "unix_seconds|epoch",
    };
    if (site->arguments[1]->flags & DAY_COUNT) {
        return expr_call_on_intervals(site, expr);
    }
    int field;
    INGOT_TRY(expr_word_argument(site, 0, fields, G_N_ELEMENTS(fields), &field));
    if (field > 0) {
        char *name = g_strndup(fields[field], strcspn(fields[field], "|"));
        return expr_call(site, ingot_bind_keep(site->bind, name, g_free), site->arguments + 1, 1,
                         expr);
    }
    IngotExpr model = {.type = ingot_type_decimal(8, 6), .kernel = exact_second};
    INGOT_TRY(expr_convert(site, &site->arguments[1], 't'));
    INGOT_TRY(expr_bind_zone_of(site, site->arguments[1]->type, &model.zone));
    *expr = expr_make(site, model, site->arguments + 1, 1);
    return NULL;
}

static IngotError *bind_name(Site *site, const IngotExpr **expr)
{
    const IngotExpr *pattern = expr_text(site, site->function->variant == DAY ? "EEE" : "MMM");
    return expr_call(site, "date_format", ARGUMENTS(site->arguments[0], pattern), expr);
}

static inline int field_at(const Call *call, size_t index, size_t row)
{
    return (int)CLAMP(int_at(call, index, row), -1, 10000);
}

ROW_KERNEL(int32_t, make_date)
{
    int32_t days;
    bool valid = ingot_date_from_civil(field_at(call, YEAR, row), field_at(call, MONTH, row),
                                       field_at(call, DAY, row), &days);
    return valid ? days : expr_fail(call, row, "no such date");
}

ROW_KERNEL(int64_t, make_timestamp)
{
    int64_t hour = field_at(call, 3, row), minute = field_at(call, 4, row);
    int64_t micros = int_at(call, 5, row);
    if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 ||
        micros > 60 * INGOT_MICROS_PER_SECOND) {
        return expr_fail(call, row, "no such time");
    }
    micros += (hour * 60 + minute) * 60 * INGOT_MICROS_PER_SECOND;
    return time_from_wall(call, row, make_date_row(call, row) * INGOT_MICROS_PER_DAY + micros);
}

static IngotError *bind_make_timestamp(Site *site, const IngotExpr **expr)
{
    INGOT_TRY(expr_coerce(site, &site->arguments[5], ingot_type_decimal(16, 6)));
    return expr_apply(site, 0, expr);
}

static IngotError *bind_today(Site *site, const IngotExpr **expr)
{
    *expr = expr_integer(site, ingot_type(INGOT_DATE), ingot_bind_today(site->bind));
    return NULL;
}

static IngotError *bind_now(Site *site, const IngotExpr **expr)
{
    *expr = expr_integer(site, ingot_type(INGOT_TIMESTAMP), ingot_bind_now(site->bind));
    return NULL;
}

static const Function functions[] = {
    {{"current_date|curdate", "current_date",
      "The day on which the run started, in the pipeline's time zone."},
     "",
     .bind = bind_today},
    {{"current_timestamp|now", "current_timestamp",
      "The time at which the run started. A table that uses it is never up to date."},
     "",
     .bind = bind_now},
    {{"year", "year(date)", "1 to 9999."}, "d>i", civil_part, .variant = YEAR},
    {{"quarter", "quarter(date)", "1 to 4."}, "d>i", .kernel = quarter},
    {{"month", "month(date)", "1 to 12."}, "d>i", civil_part, .variant = MONTH},
    {{"day|dayofmonth", "day(date)", "1 to 31."}, "d>i", civil_part, .variant = DAY},
    {{"dayofyear", "dayofyear(date)", "1 to 366."}, "d>i", .kernel = day_of_year},
    {{"dayofweek", "dayofweek(date)", "1 for Sunday to 7 for Saturday."},
     "d>i",
     day_of_week,
     .variant = SUNDAY_IS_1},
    {{"dayofweek_iso", "dayofweek_iso(date)", "1 for Monday to 7 for Sunday."},
     "d>i",
     day_of_week,
     .variant = MONDAY_IS_1},
    {{"weekday", "weekday(date)", "0 for Monday to 6 for Sunday."},
     "d>i",
     day_of_week,
     .variant = MONDAY_IS_0},
    {{"weekofyear", "weekofyear(date)", "The ISO week, 1 to 53."},
     "d>i",
     iso_week,
     .variant = false},
    {{"yearofweek", "yearofweek(date)", "The year that the ISO week belongs to."},
     "d>i",
     iso_week,
     .variant = true},
    {{"dayname", "dayname(date)", "`Mon` to `Sun`."}, "d", .bind = bind_name, .variant = DAY},
    {{"monthname", "monthname(date)", "`Jan` to `Dec`."}, "d", .bind = bind_name, .variant = MONTH},
    {{"hour", "hour(timestamp)", "0 to 23."}, "t>i", clock_part, .variant = 3600},
    {{"minute", "minute(timestamp)", "0 to 59."}, "t>i", clock_part, .variant = 60},
    {{"second", "second(timestamp)", "0 to 59."}, "t>i", clock_part, .variant = 1},
    {{"date_part|datepart", "date_part('field', x), extract(field FROM x)",
      "One of year, yearofweek, quarter, month, week, day, dow, dow_iso, doy, hour, minute, second "
      "(with its fraction) and epoch."},
     "sa",
     .bind = bind_date_part},
    {{"make_date", "make_date(year, month, day)", "That date."}, "iii>d", .kernel = make_date},
    {{"make_timestamp", "make_timestamp(year, month, day, hour, minute, second)",
      "That time in the pipeline's time zone."},
     "iiiiin>t",
     make_timestamp,
     .bind = bind_make_timestamp},
};

FAMILY(expr_date_parts, "Parts of dates and times", functions);
