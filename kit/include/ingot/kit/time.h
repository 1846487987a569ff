/* Calendar arithmetic and Spark's date patterns, on the wall-clock times of <ingot/zone.h>.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_TIME_H
#define INGOT_KIT_TIME_H

#include <ingot/plugin.h>
#include <ingot/zone.h>

INGOT_BEGIN_DECLS

/* The pipeline's time zone, which lives as long as the plan. */
IngotError *ingot_zone_bind(IngotBind *bind, const IngotZone **zone);
/* The zone in which values of `type` are counted: none for a wall-clock time, and with `postgres`
 * the session's. */
IngotError *ingot_zone_bind_for(IngotBind *bind, bool postgres, IngotType type,
                                const IngotZone **zone);
const char *ingot_session_zone(IngotBind *bind);

static inline int64_t ingot_floor_divide(int64_t value, int64_t positive)
{
    return value / positive - (value % positive < 0);
}

static inline int32_t ingot_time_day(int64_t wall)
{
    return (int32_t)ingot_floor_divide(wall, INGOT_MICROS_PER_DAY);
}

static inline int64_t ingot_time_of_day(int64_t wall)
{
    return wall - ingot_time_day(wall) * INGOT_MICROS_PER_DAY;
}

static inline bool ingot_time_in_range(int64_t micros)
{
    return micros >= INGOT_FIRST_DAY * INGOT_MICROS_PER_DAY &&
           micros < (INGOT_LAST_DAY + 1) * INGOT_MICROS_PER_DAY;
}

/* For a time that its offset has moved out of the years 1 to 9999, as <ingot/zone.h> does. */
static inline int64_t ingot_time_clamp(int64_t micros)
{
    if (ingot_time_in_range(micros)) {
        return micros;
    }
    return micros < 0 ? INGOT_FIRST_DAY * INGOT_MICROS_PER_DAY
                      : (INGOT_LAST_DAY + 1) * INGOT_MICROS_PER_DAY - 1;
}

/* Monday is 0. */
static inline int ingot_date_weekday(int32_t days)
{
    return (days % 7 + 10) % 7;
}

int ingot_month_length(int year, int month);
int ingot_date_day_of_year(int32_t days);
int ingot_date_iso_week(int32_t days, int *year); /* and the year that the week belongs to */
/* A day that the month lacks becomes its last. False outside the years 1 to 9999. */
bool ingot_date_add_months(int32_t days, int64_t months, int32_t *result);

/* Such as dd/MM/yyyy HH:mm. Workers may share one. */
typedef struct IngotPattern IngotPattern;

IngotError *ingot_pattern_new(const char *text, IngotPattern **pattern);
void ingot_pattern_free(IngotPattern *pattern);

/* Reads all of `text`, as ingot_parse_timestamp does: an offset is applied and sets `zoned`, and
 * without one the result is the wall-clock time. `day`, which may be NULL, gets the date as it was
 * written. A two-digit year falls in the hundred years from `century_from`. */
bool ingot_pattern_parse(const IngotPattern *pattern, const char *text, size_t length,
                         int century_from, int64_t *micros, bool *zoned, int32_t *day);

/* Writes a wall-clock time that is `offset` seconds ahead of UTC, and returns the length. `text`
 * has room for ingot_pattern_bytes. */
size_t ingot_pattern_format(const IngotPattern *pattern, int64_t wall, int offset, char *text);
size_t ingot_pattern_bytes(const IngotPattern *pattern);

typedef struct {
    int32_t day;
    int64_t micros, offset; /* into that day; and ahead of UTC */
    bool has_offset;
} IngotWrittenTime;

typedef struct {
    int64_t months, days, micros;
} IngotInterval;

/* As PostgreSQL reads them. In an interval, a last number with no unit has `bare_unit`. */
bool ingot_parse_postgres_time(const char *text, size_t length, bool day_first,
                               IngotWrittenTime *time);
bool ingot_parse_postgres_interval(const char *text, size_t length, const char *bare_unit,
                                   IngotInterval *interval);

/* A whole number of s, m, h, d or w, or of the words that they start. Without one, of seconds. */
bool ingot_parse_duration(const char *text, int64_t *micros);

INGOT_END_DECLS

#endif
