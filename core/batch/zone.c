/* Time zones. GLib knows them; a cache keeps it out of the loop over rows. */
#include <glib.h>
#include <ingot/text.h>
#include <ingot/zone.h>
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
    bool prefers_later;
};

/* GLib would also take a path, `localtime`, or a POSIX rule, in which IST+5:30 is west of UTC. */
static bool is_zone_name(const char *name)
{
    static const char *const with_digits[] = {"EST5EDT", "CST6CDT", "MST7MDT",
                                              "PST8PDT", "GMT0",    NULL};
    return g_ascii_isupper(*name) && !strchr(name, '.') &&
           (!strpbrk(name, "0123456789") || g_str_has_prefix(name, "Etc/") ||
            g_strv_contains(with_digits, name));
}

IngotError *ingot_zone_new(const char *name, IngotZone **zone)
{
    bool prefixed = g_ascii_strncasecmp(name, "UTC", 3) == 0 || g_str_has_prefix(name, "GMT");
    if (strcmp(name, "Z") == 0 || (prefixed && !name[3])) {
        *zone = g_new0(IngotZone, 1);
        return NULL;
    }
    const char *identifier = prefixed && strchr("+-", name[3]) ? name + 3 : name;
    bool is_offset = (*identifier == '+' || *identifier == '-') && !strchr(name, '.');
    GTimeZone *rules =
        is_offset || is_zone_name(name) ? g_time_zone_new_identifier(identifier) : NULL;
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
    /* The rules stay in GLib's cache, so a zone that was found once is never read from disk again,
     * where a failure would come too late to be reported. */
    if (zone && zone->rules) {
        g_free((void *)zone->days);
    }
    g_free(zone);
}

bool ingot_zone_is_utc(const IngotZone *zone)
{
    return !zone->rules;
}

static int64_t floor_divide(int64_t value, int64_t positive)
{
    return value / positive - (value % positive < 0);
}

static int32_t look_up_offset(GTimeZone *rules, int64_t seconds)
{
    /* GLib applies a zone's last rule up to the year 2999. The calendar repeats every 400 years. */
    const int64_t cycle = INT64_C(146097) * SECONDS_PER_DAY;
    seconds = seconds < 2 * cycle ? seconds : cycle + seconds % cycle;
    return g_time_zone_get_offset(rules,
                                  g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, seconds));
}

static int64_t offset_at(const IngotZone *zone, int64_t micros)
{
    int64_t day = floor_divide(micros, INGOT_MICROS_PER_DAY);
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
        offset = look_up_offset(zone->rules, floor_divide(micros, INGOT_MICROS_PER_SECOND));
    }
    return offset * INGOT_MICROS_PER_SECOND;
}

/* 9999-12-31 23:59:59 and 0001-01-01 stand for "never", and must not drop off the calendar. */
static int64_t shift(int64_t micros, int64_t offset)
{
    const int64_t first = INGOT_FIRST_DAY * INGOT_MICROS_PER_DAY;
    const int64_t last = (INGOT_LAST_DAY + 1) * INGOT_MICROS_PER_DAY - 1;
    int64_t moved = micros + offset;
    if (G_LIKELY(moved >= first && moved <= last) || micros < first || micros > last) {
        return moved;
    }
    return moved < first ? first : last;
}

int64_t ingot_zone_to_wall(const IngotZone *zone, int64_t micros)
{
    return zone->rules ? shift(micros, offset_at(zone, micros)) : micros;
}

int64_t ingot_zone_from_wall(const IngotZone *zone, int64_t wall)
{
    if (!zone->rules) {
        return wall;
    }
    int64_t before = offset_at(zone, wall - INGOT_MICROS_PER_DAY);
    int64_t after = offset_at(zone, wall + INGOT_MICROS_PER_DAY);
    bool only_after = before != after &&
                      (zone->prefers_later || offset_at(zone, wall - before) != before) &&
                      offset_at(zone, wall - after) == after;
    return shift(wall, -(only_after ? after : before));
}

void ingot_zone_prefer_later(IngotZone *zone)
{
    zone->prefers_later = true;
}

IngotColumn *ingot_column_widen_in(const IngotZone *zone, const IngotColumn *column,
                                   IngotType wider)
{
    if (column->type.id != INGOT_DATE || wider.id != INGOT_TIMESTAMP) {
        return ingot_column_widen(column, wider);
    }
    IngotBuilder *builder = ingot_builder_new(wider);
    for (size_t row = 0; row < column->rows; row++) {
        if (ingot_column_is_null(column, row)) {
            ingot_builder_null(builder);
        } else {
            int64_t midnight = ingot_column_int(column, row) * INGOT_MICROS_PER_DAY;
            ingot_builder_int(builder, ingot_zone_from_wall(zone, midnight));
        }
    }
    return ingot_builder_finish(builder);
}
