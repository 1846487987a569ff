/* Dates and times to and from text, numbers and other time zones. */
#include "kernel.h"

enum {
    SPARK_CENTURY = 2000
};

#define DEFAULT_PATTERN "yyyy-MM-dd HH:mm:ss"

static IngotError *compile_pattern(const char *text, int variant G_GNUC_UNUSED, void **compiled)
{
    IngotPattern *pattern = NULL;
    IngotError *error = ingot_pattern_new(text, &pattern);
    *compiled = pattern;
    return error;
}

static IngotError *compile_zone(const char *text, int variant G_GNUC_UNUSED, void **compiled)
{
    IngotZone *zone = NULL;
    IngotError *error = ingot_zone_new(text, &zone);
    *compiled = zone;
    return error;
}

static const Compiler patterns = {compile_pattern, (GDestroyNotify)ingot_pattern_free};
static const Compiler zones = {compile_zone, (GDestroyNotify)ingot_zone_free};

static bool read_time(Call *call, size_t row, int64_t *micros, bool *zoned, int32_t *day)
{
    const IngotPattern *pattern = compiled_at(call, row);
    Text text = text_at(call, 0, row);
    if (pattern &&
        ingot_pattern_parse(pattern, text.bytes, text.length, SPARK_CENTURY, micros, zoned, day)) {
        return true;
    }
    expr_fail(call, row, "the text does not fit the pattern");
    ingot_error_hint(call->error, "try_to_date and try_to_timestamp give NULL for such text");
    return false;
}

ROW_KERNEL(int32_t, parse_date)
{
    int64_t micros;
    bool zoned;
    int32_t day;
    return read_time(call, row, &micros, &zoned, &day) ? day : 0;
}

ROW_KERNEL(int64_t, parse_timestamp)
{
    int64_t micros;
    bool zoned;
    if (!read_time(call, row, &micros, &zoned, NULL)) {
        return 0;
    }
    return zoned ? micros : time_from_wall(call, row, micros);
}

/* A value that is a date or a time already needs no pattern. */
static IngotError *bind_parse(Site *site, const IngotExpr **expr)
{
    IngotTypeId given = site->arguments[0]->type.id;
    if (given == INGOT_DATE || given == INGOT_TIMESTAMP) {
        *expr = site->arguments[0];
        return expr_convert(site, expr, site->function->kernel == parse_date ? 'd' : 't');
    }
    INGOT_TRY(expr_convert(site, &site->arguments[0], 's'));
    return expr_apply(site, 0, expr);
}

TEXT_KERNEL(format_time)
{
    const IngotPattern *pattern = compiled_at(call, row);
    char *to = pattern ? reserve(call, ingot_pattern_bytes(pattern)) : NULL;
    if (to) {
        int64_t wall = wall_at(call, 0, row);
        int offset = (int)((wall - int_at(call, 0, row)) / INGOT_MICROS_PER_SECOND);
        call->length += ingot_pattern_format(pattern, wall, offset, to);
    }
}

/* The variant is the unit in microseconds. */
ROW_KERNEL(int64_t, count_from_epoch)
{
    return ingot_floor_divide(int_at(call, 0, row), call->expr->variant);
}

ROW_KERNEL(int64_t, time_from_epoch)
{
    return checked_time(call, row, (IngotWide)int_at(call, 0, row) * call->expr->variant);
}

ROW_KERNEL(int64_t, days_from_epoch)
{
    return date_at(call, 0, row);
}

ROW_KERNEL(int32_t, date_from_epoch)
{
    return checked_date(call, row, int_at(call, 0, row));
}

static IngotError *bind_timestamp_seconds(Site *site, const IngotExpr **expr)
{
    return expr_call(site, "timestamp", site->arguments, 1, expr);
}

static IngotError *bind_unix_timestamp(Site *site, const IngotExpr **expr)
{
    INGOT_TRY(
        expr_call(site, site->count ? "to_timestamp" : "now", site->arguments, site->count, expr));
    return expr_call(site, "unix_seconds", expr, 1, expr);
}

static IngotError *bind_from_unixtime(Site *site, const IngotExpr **expr)
{
    const IngotExpr *pattern =
        site->count > 1 ? site->arguments[1] : expr_text(site, DEFAULT_PATTERN);
    INGOT_TRY(bind_timestamp_seconds(site, expr));
    return expr_call(site, "date_format", ARGUMENTS(*expr, pattern), expr);
}

enum {
    FROM_UTC,
    TO_UTC,
};

ROW_KERNEL(int64_t, shift_zone)
{
    const IngotZone *zone = compiled_at(call, row);
    int64_t micros = int_at(call, 0, row);
    if (!zone) {
        return 0;
    }
    return checked_time(call, row,
                        call->expr->variant == TO_UTC ? ingot_zone_from_wall(zone, micros)
                                                      : ingot_zone_to_wall(zone, micros));
}

static const IngotExpr *own_zone(const Site *site)
{
    return expr_text(site,
                     (site->postgres ? ingot_session_zone : ingot_bind_time_zone)(site->bind));
}

static IngotError *bind_own_zone(Site *site, const IngotExpr **expr)
{
    *expr = own_zone(site);
    return NULL;
}

static IngotError *bind_convert_timezone(Site *site, const IngotExpr **expr)
{
    const IngotExpr *own = own_zone(site);
    const IngotExpr *route[] = {own, site->count > 2 ? site->arguments[0] : own,
                                site->arguments[site->count - 2], own};
    *expr = site->arguments[site->count - 1];
    for (size_t i = site->count > 2 ? 0 : 2; i < G_N_ELEMENTS(route); i++) {
        INGOT_TRY(expr_call(site, i % 2 ? "to_utc_timestamp" : "from_utc_timestamp",
                            ARGUMENTS(*expr, route[i]), expr));
    }
    return NULL;
}

#define PARSE(signature, kernel, how)                                                              \
    signature, kernel, bind_parse, .flags = how, .compiler = &patterns

static const Function functions[] = {
    {{"to_date", "to_date(text, pattern)",
      "Reads a date by a [pattern](expressions.md#date-patterns)."},
     PARSE("ap>d", parse_date, 0)},
    {{"to_timestamp", "to_timestamp(text, pattern)", "Reads a time by a pattern."},
     PARSE("ap>t", parse_timestamp, 0)},
    {{"try_to_date", "try_to_date(text, pattern)",
      "As to_date, with NULL for text that does not fit."},
     PARSE("ap>d", parse_date, LENIENT)},
    {{"try_to_timestamp", "try_to_timestamp(text, pattern)", "As to_timestamp, likewise."},
     PARSE("ap>t", parse_timestamp, LENIENT)},
    {{"date_format", "date_format(timestamp, pattern)", "Writes a date or time by a pattern."},
     "tp>s",
     format_time,
     .compiler = &patterns},
    {{"unix_timestamp|to_unix_timestamp", "unix_timestamp([x[, pattern]])",
      "The seconds from 1970 to that time, or to the run's start."},
     "?as",
     .bind = bind_unix_timestamp},
    {{"from_unixtime", "from_unixtime(seconds[, pattern])",
      "That time as text, `" DEFAULT_PATTERN "` by default."},
     "n?s",
     .bind = bind_from_unixtime},
    {{"unix_date", "unix_date(date)", "Days since 1970."}, "d>i", .kernel = days_from_epoch},
    {{"unix_seconds", "unix_seconds(timestamp)", "Whole seconds since 1970."},
     "t>i",
     count_from_epoch,
     .variant = 1000000},
    {{"unix_millis", "unix_millis(timestamp)", "Whole milliseconds since 1970."},
     "t>i",
     count_from_epoch,
     .variant = 1000},
    {{"unix_micros", "unix_micros(timestamp)", "Microseconds since 1970."},
     "t>i",
     count_from_epoch,
     .variant = 1},
    {{"date_from_unix_date", "date_from_unix_date(n)",
      "The date `n` days after the start of 1970."},
     "i>d",
     .kernel = date_from_epoch},
    {{"timestamp_seconds", "timestamp_seconds(n)", "The time `n` seconds after it."},
     "n",
     .bind = bind_timestamp_seconds},
    {{"timestamp_millis", "timestamp_millis(n)", "The time `n` milliseconds after it."},
     "i>t",
     time_from_epoch,
     .variant = 1000},
    {{"timestamp_micros", "timestamp_micros(n)", "The time `n` microseconds after it."},
     "i>t",
     time_from_epoch,
     .variant = 1},
    {{"current_timezone", "current_timezone()", "The pipeline's time zone."},
     "",
     .bind = bind_own_zone},
    {{"from_utc_timestamp", "from_utc_timestamp(timestamp, zone)",
      "Adds the zone's offset: from a time in UTC to what its clocks showed."},
     "tp>t",
     shift_zone,
     .variant = FROM_UTC,
     .compiler = &zones},
    {{"to_utc_timestamp", "to_utc_timestamp(timestamp, zone)",
      "Takes the offset away: from what its clocks showed to UTC."},
     "tp>t",
     shift_zone,
     .variant = TO_UTC,
     .compiler = &zones},
    {{"convert_timezone", "convert_timezone([from, ]to, timestamp)",
      "What the clocks in `to` showed when those in `from`, or the pipeline's, showed this."},
     "sa?a",
     .bind = bind_convert_timezone},
};

FAMILY(expr_time_conversions, "Date patterns and time zones", functions);
