/* Times and intervals as PostgreSQL reads them. */
#include <glib.h>
#include <ingot/kit/decimal.h>
#include <ingot/kit/time.h>
#include <string.h>

#define MINUTE (60 * INGOT_MICROS_PER_SECOND)
#define HOUR (60 * MINUTE)
#define MILLION INGOT_MICROS_PER_SECOND

typedef struct {
    const char *at, *end;
} Reader;

static bool take(Reader *reader, const char *word)
{
    size_t length = strlen(word);
    bool found = length <= (size_t)(reader->end - reader->at) &&
                 g_ascii_strncasecmp(reader->at, word, length) == 0;
    reader->at += found ? length : 0;
    return found;
}

/* Gives how many of those characters it passed. */
static size_t skip(Reader *reader, const char *characters)
{
    const char *start = reader->at;
    while (reader->at < reader->end && *reader->at && strchr(characters, *reader->at)) {
        reader->at++;
    }
    return (size_t)(reader->at - start);
}

static bool is_done(Reader *reader)
{
    skip(reader, " \t\r\n");
    return reader->at == reader->end;
}

/* Gives how many digits it read. */
static int take_digits(Reader *reader, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && reader->at < reader->end && g_ascii_isdigit(*reader->at);
         count++) {
        *value = *value * 10 + (*reader->at++ - '0');
    }
    return count;
}

static bool take_millionths(Reader *reader, IngotWide *value)
{
    const char *start = reader->at;
    size_t length = skip(reader, G_CSET_DIGITS ".");
    return length && ingot_decimal_read(start, length, ingot_type_decimal(24, 6), value);
}

/* What follows the hours and their colon. */
static bool take_minutes(Reader *reader, int64_t *micros)
{
    int minutes;
    IngotWide seconds = 0;
    bool valid = take_digits(reader, 2, &minutes) &&
                 (!take(reader, ":") || take_millionths(reader, &seconds));
    *micros = minutes * MINUTE + (int64_t)MIN(seconds, MINUTE);
    return valid && minutes < 60 && seconds <= MINUTE;
}

/* ---- Times ---- */

/* 2024-03-01, 2024/3/1, 20240301 or 3/1/2024. */
static bool take_date(Reader *reader, bool day_first, int32_t *day)
{
    int a, b, c, width = take_digits(reader, 8, &a);
    if (width == 8) {
        return ingot_date_from_civil(a / 10000, a / 100 % 100, a % 100, day);
    }
    if (!width || skip(reader, "-/.") != 1 || !take_digits(reader, 2, &b) ||
        skip(reader, "-/.") != 1) {
        return false;
    }
    if (width > 2) {
        return take_digits(reader, 2, &c) && ingot_date_from_civil(a, b, c, day);
    }
    return take_digits(reader, 4, &c) == 4 &&
           ingot_date_from_civil(c, day_first ? b : a, day_first ? a : b, day);
}

static bool take_clock(Reader *reader, int64_t *micros)
{
    int hours;
    *micros = 0;
    if (!take_digits(reader, 2, &hours)) {
        return true;
    }
    if (!take(reader, ":") || !take_minutes(reader, micros)) {
        return false;
    }
    skip(reader, " ");
    bool half = reader->end - reader->at == 2 || memchr(reader->at, ' ', reader->end - reader->at);
    bool late = half && take(reader, "PM");
    if (late || (half && take(reader, "AM"))) {
        hours = hours > 12 ? 25 : hours % 12 + 12 * late;
    }
    *micros += hours * HOUR;
    return *micros <= INGOT_MICROS_PER_DAY;
}

static bool take_offset(Reader *reader, IngotWrittenTime *time)
{
    bool west = take(reader, "-");
    time->has_offset = true;
    if (!west && !take(reader, "+")) {
        return take(reader, "Z") || take(reader, "UTC") || take(reader, "GMT");
    }
    int hours, minutes, seconds;
    bool valid = take_digits(reader, 2, &hours);
    take(reader, ":");
    take_digits(reader, 2, &minutes);
    take(reader, ":");
    take_digits(reader, 2, &seconds);
    time->offset = (west ? -1 : 1) * (hours * HOUR + minutes * MINUTE + seconds * MILLION);
    return valid && hours < 16 && minutes < 60 && seconds < 60;
}

bool ingot_parse_postgres_time(const char *text, size_t length, bool day_first,
                               IngotWrittenTime *time)
{
    Reader reader = {text, text + length};
    *time = (IngotWrittenTime){0};
    is_done(&reader);
    if (take(&reader, "epoch")) {
        time->has_offset = true;
        return is_done(&reader);
    }
    if (!take_date(&reader, day_first, &time->day)) {
        return false;
    }
    if (skip(&reader, " Tt") && !take_clock(&reader, &time->micros)) {
        return false;
    }
    return is_done(&reader) || (take_offset(&reader, time) && is_done(&reader));
}

/* ---- Intervals ---- */

static const struct Unit {
    const char *names;
    IngotInterval size;
} units[] = {
    {" millennium millennia millenniums mil mils ", {.months = 12000}},
    {" century centuries cent c ", {.months = 1200}},
    {" decade decades dec decs ", {.months = 120}},
    {" year years yr yrs y ", {.months = 12}},
    {" month months mon mons ", {.months = 1}},
    {" week weeks w ", {.days = 7}},
    {" day days d ", {.days = 1}},
    {" hour hours hr hrs h ", {.micros = HOUR}},
    {" minute minutes min mins m ", {.micros = MINUTE}},
    {" second seconds sec secs s ", {.micros = MILLION}},
    {" millisecond milliseconds msec msecs ms ", {.micros = 1000}},
    {" microsecond microseconds usec usecs us ", {.micros = 1}},
};

/* A fraction of a month becomes days, and one of a day becomes time; one of a year is rounded. */
static bool add_amount(IngotInterval *sum, IngotWide millionths, const char *name, size_t length)
{
    char word[24];
    g_snprintf(word, sizeof word, " %.*s ", (int)MIN(length, 20), name);
    for (char *at = word; *at; at++) {
        *at = g_ascii_tolower(*at);
    }
    const struct Unit *unit = units;
    while (unit < units + G_N_ELEMENTS(units) && !strstr(unit->names, word)) {
        unit++;
    }
    if (unit == units + G_N_ELEMENTS(units)) {
        return false;
    }
    int half = millionths < 0 ? -MILLION / 2 : MILLION / 2;
    IngotWide months = millionths * unit->size.months;
    IngotWide days = millionths * unit->size.days;
    days += unit->size.months == 1 ? months % MILLION * 30 : 0;
    IngotWide micros = millionths * unit->size.micros + days % MILLION * INGOT_MICROS_PER_DAY;
    months = sum->months + (months + (unit->size.months > 1 ? half : 0)) / MILLION;
    days = sum->days + days / MILLION;
    micros = sum->micros + (micros + half) / MILLION;
    *sum = (IngotInterval){(int64_t)months, (int64_t)days, (int64_t)micros};
    const IngotWide span = INGOT_LAST_DAY - INGOT_FIRST_DAY;
    return ABS(months) <= span / 28 && ABS(days) <= span &&
           ABS(micros) <= span * INGOT_MICROS_PER_DAY;
}

static bool add_named(IngotInterval *sum, IngotWide millionths, const char *name)
{
    return add_amount(sum, millionths, name, strlen(name));
}

/* P1Y2M3DT4H5M6S, after its P. */
static bool take_iso_interval(Reader *reader, IngotInterval *sum)
{
    for (bool time = false; !is_done(reader); reader->at++) {
        time |= take(reader, "T");
        int sign = take(reader, "-") ? -1 : 1;
        IngotWide amount;
        if (!take_millionths(reader, &amount) || reader->at == reader->end) {
            return false;
        }
        bool months = !time && *reader->at == 'M';
        if (!add_amount(sum, sign * amount, months ? "mon" : reader->at, months ? 3 : 1)) {
            return false;
        }
    }
    return true;
}

/* 3 days, 04:05:06, 1-6 for years and months, or a bare number: of days if a time follows. */
static bool take_term(Reader *reader, const char *bare_unit, IngotInterval *sum)
{
    IngotWide sign = take(reader, "-") ? -1 : 1, amount;
    skip(reader, "+ ");
    if (!take_millionths(reader, &amount)) {
        return false;
    }
    int months;
    int64_t micros;
    if (take(reader, ":")) {
        return take_minutes(reader, &micros) && add_named(sum, sign * amount, "hour") &&
               add_named(sum, sign * micros, "second");
    }
    if (take(reader, "-")) {
        return take_digits(reader, 2, &months) && months < 12 &&
               add_named(sum, sign * (amount * 12 + months * MILLION), "month");
    }
    if (is_done(reader)) {
        return add_named(sum, sign * amount, bare_unit);
    }
    const char *name = reader->at;
    size_t length = skip(reader, G_CSET_a_2_z G_CSET_A_2_Z);
    return length ? add_amount(sum, sign * amount, name, length)
                  : memchr(name, ':', reader->end - name) && add_named(sum, sign * amount, "day");
}

bool ingot_parse_postgres_interval(const char *text, size_t length, const char *bare_unit,
                                   IngotInterval *interval)
{
    Reader reader = {text, text + length};
    *interval = (IngotInterval){0};
    skip(&reader, " @");
    if (take(&reader, "P")) {
        return take_iso_interval(&reader, interval);
    }
    do {
        if (!take_term(&reader, bare_unit, interval)) {
            return false;
        }
        skip(&reader, " ,");
        if (take(&reader, "ago")) {
            *interval = (IngotInterval){-interval->months, -interval->days, -interval->micros};
            return is_done(&reader);
        }
    } while (!is_done(&reader));
    return true;
}
