/* The pipeline's time zone, and arithmetic on the calendar. */
#include <glib.h>
#include <ingot/kit/time.h>
#include <ingot/statement.h>

IngotError *ingot_zone_bind(IngotBind *bind, const IngotZone **zone)
{
    return ingot_zone_bind_for(bind, false, ingot_type(INGOT_TIMESTAMP), zone);
}

const char *ingot_session_zone(IngotBind *bind)
{
    const char *given = ingot_bind_postgres(bind)->time_zone;
    return given ? given : ingot_bind_time_zone(bind);
}

IngotError *ingot_zone_bind_for(IngotBind *bind, bool postgres, IngotType type,
                                const IngotZone **zone)
{
    const char *name = postgres ? ingot_session_zone(bind) : ingot_bind_time_zone(bind);
    IngotZone *made = NULL;
    INGOT_TRY(ingot_zone_new(ingot_type_is_wall(type) ? "UTC" : name, &made));
    if (postgres) {
        ingot_zone_prefer_later(made);
    }
    *zone = ingot_bind_keep(bind, made, (GDestroyNotify)ingot_zone_free);
    return NULL;
}

int ingot_month_length(int year, int month)
{
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return lengths[month - 1] + (month == 2 && leap);
}

int ingot_date_day_of_year(int32_t days)
{
    int year, month, day;
    int32_t first = days;
    ingot_date_to_civil(days, &year, &month, &day);
    ingot_date_from_civil(year, 1, 1, &first);
    return days - first + 1;
}

int ingot_date_iso_week(int32_t days, int *year)
{
    int32_t thursday = days - ingot_date_weekday(days) + 3;
    int month, day;
    ingot_date_to_civil(thursday, year, &month, &day);
    return (ingot_date_day_of_year(thursday) + 6) / 7;
}

bool ingot_date_add_months(int32_t days, int64_t months, int32_t *result)
{
    int year, month, day;
    ingot_date_to_civil(days, &year, &month, &day);
    int64_t total = year * 12 + month - 1 + CLAMP(months, INT32_MIN, INT32_MAX);
    if (total < 12 || total >= 10000 * 12) {
        return false;
    }
    year = (int)(total / 12);
    month = (int)(total % 12) + 1;
    return ingot_date_from_civil(year, month, MIN(day, ingot_month_length(year, month)), result);
}
