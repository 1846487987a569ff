/* Time zones and the calendar. GLib knows the zones; a cache keeps it out of the loop over rows. */
#include <glib.h>
#include <ingot/kit/time.h>
#include <stdatomic.h>
#include <string.h>

enum {
    SECONDS_PER_DAY = 86400,
    CACHED_DAYS = 1 << 14,
};

struct IngotZone {
    GTimeZone *rules; /* NULL for UTC */
    /* For days on which the clocks stay as they are: the day's key above its offset. */
    _Atomic uint64_t *days;
};

IngotError *ingot_zone_new(const char *name, IngotZone **zone)
{
    bool prefixed = g_ascii_strncasecmp(name, "UTC", 3) == 0 || g_str_has_prefix(name, "GMT");
    if (strcmp(name, "Z") == 0 || (prefixed && !name[3])) {
        *zone = g_new0(IngotZone, 1);
        return NULL;
    }
    /* GLib would read UTC+2 as POSIX does, two hours west, and a path or `localtime` as a file. */
    const char *identifier = prefixed && strchr("+-", name[3]) ? name + 3 : name;
    bool is_name = (g_ascii_isupper(*name) || *name == '+' || *name == '-') && !strchr(name, '.');
    GTimeZone *rules = is_name ? g_time_zone_new_identifier(identifier) : NULL;
    if (!rules) {
        return ingot_error_hint(ingot_error("unknown time zone \"%s\"", name),
                                "use a name such as Europe/Berlin, or an offset such as +05:30");
    }
    *zone = g_new0(IngotZone, 1);
    (*zone)->rules = rules;
    (*zone)->days = g_malloc0_n(CACHED_DAYS, sizeof *(*zone)->days);
    return NULL;
}

void ingot_zone_free(IngotZone *zone)
{
    if (zone && zone->rules) {
        g_time_zone_unref(zone->rules);
        g_free((void *)zone->days);
    }
    g_free(zone);
}

IngotError *ingot_zone_bind(IngotBind *bind, const IngotZone **zone)
{
    IngotZone *made = NULL;
    INGOT_TRY(ingot_zone_new(ingot_bind_time_zone(bind), &made));
    *zone = ingot_bind_keep(bind, made, (GDestroyNotify)ingot_zone_free);
    return NULL;
}

bool ingot_zone_is_utc(const IngotZone *zone)
{
    return !zone->rules;
}

static int32_t look_up_offset(GTimeZone *rules, int64_t seconds)
{
    return g_time_zone_get_offset(rules,
                                  g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, seconds));
}

static int64_t offset_at(const IngotZone *zone, int64_t micros)
{
    int64_t day = ingot_time_day(micros);
    uint32_t key = (uint32_t)(day + INT32_MAX);
    _Atomic uint64_t *slot = &zone->days[key % CACHED_DAYS];
    uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed);
    if (entry >> 32 == key) {
        return (int32_t)entry * INGOT_MICROS_PER_SECOND;
    }
    int32_t offset = look_up_offset(zone->rules, day * SECONDS_PER_DAY);
    if (offset == look_up_offset(zone->rules, (day + 1) * SECONDS_PER_DAY - 1)) {
        atomic_store_explicit(slot, (uint64_t)key << 32 | (uint32_t)offset, memory_order_relaxed);
    } else {
        offset = look_up_offset(zone->rules, ingot_floor_divide(micros, INGOT_MICROS_PER_SECOND));
    }
    return offset * INGOT_MICROS_PER_SECOND;
}

int64_t ingot_zone_to_wall(const IngotZone *zone, int64_t micros)
{
    return zone->rules ? micros + offset_at(zone, micros) : micros;
}

int64_t ingot_zone_from_wall(const IngotZone *zone, int64_t wall)
{
    if (!zone->rules) {
        return wall;
    }
    int64_t before = offset_at(zone, wall - INGOT_MICROS_PER_DAY);
    int64_t after = offset_at(zone, wall + INGOT_MICROS_PER_DAY);
    bool only_after = before != after && offset_at(zone, wall - before) != before &&
                      offset_at(zone, wall - after) == after;
    return wall - (only_after ? after : before);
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
