/* Plain values as a column, each checked against its type. */
#include "reading.h"

#include <ingot/kit/decimal.h>
#include <ingot/kit/files.h>
#include <inttypes.h>
#include <math.h>

#define JULIAN_1970 2440588
#define EXACT_POWERS 22 /* of ten, that a double holds */
#define SHORT_TEXT 16

static IngotError *too_few(void)
{
    return damaged("a page has too few values");
}

#define MEND_OR_IGNORE "have it mended, or leave the column out with `ignore`"

static IngotError *too_many_digits(IngotType type)
{
    return ingot_error_hint(ingot_error("a value does not fit %s", ingot_type_name(type)),
                            MEND_OR_IGNORE);
}

static bool take_value(const Node *leaf, Span *plain, Span *value)
{
    return leaf->width ? span_take(plain, leaf->width, value) : span_take_sized(plain, value);
}

static bool all_within(const int64_t *values, size_t count, int64_t least, int64_t most)
{
    uint64_t outside = 0; /* its highest bit */
    for (size_t i = 0; i < count; i++) {
        outside |= ((uint64_t)values[i] - (uint64_t)least) | ((uint64_t)most - (uint64_t)values[i]);
    }
    return outside >> 63 == 0;
}

/* ---- Numbers ---- */

static void load_integers(const Node *leaf, const uint8_t *from, size_t count, int64_t *to)
{
    if (leaf->width == sizeof *to) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
    int64_t mask = leaf->is_unsigned ? (int64_t)UINT32_MAX : -1;
    for (size_t i = 0; i < count; i++) {
        to[i] = (int32_t)load32(from + 4 * i) & mask;
    }
}

static bool read_integers(const Node *leaf, const uint8_t *from, size_t count, IngotColumn *column)
{
    IngotType type = column->type;
    int64_t *values = column->values;
    load_integers(leaf, from, count, values);
    if (type.precision > INGOT_NARROW_PRECISION) {
        for (size_t i = count; i-- > 0;) {
            IngotWide wide = leaf->is_unsigned ? (IngotWide)(uint64_t)values[i] : values[i];
            memcpy(values + 2 * i, &wide, sizeof wide);
        }
        return true;
    }
    int64_t most = (int64_t)ingot_power_of_ten(type.precision) - 1;
    return type.id == INGOT_INT || all_within(values, count, -most, most);
}

static IngotError *read_big_endian(const Node *leaf, Span *plain, size_t count, IngotColumn *column)
{
    IngotWide limit = ingot_power_of_ten(column->type.precision);
    bool is_wide = column->type.precision > INGOT_NARROW_PRECISION;
    for (size_t i = 0; i < count; i++) {
        Span bytes;
        if (!take_value(leaf, plain, &bytes) || bytes.at == bytes.end) {
            return too_few();
        }
        while (span_size(bytes) > sizeof(IngotWide) &&
               *bytes.at == (bytes.at[1] < 0x80 ? 0 : 0xFF)) {
            bytes.at++;
        }
        if (span_size(bytes) > sizeof(IngotWide)) {
            return too_many_digits(column->type);
        }
        IngotWide high = (int64_t)GUINT64_FROM_BE(load64(bytes.at));
        IngotWide value = (high * ((IngotWide)1 << 64) + GUINT64_FROM_BE(load64(bytes.at + 8))) >>
                          8 * (sizeof(IngotWide) - span_size(bytes));
        if (value >= limit || value <= -limit) {
            return too_many_digits(column->type);
        }
        if (is_wide) {
            ((IngotWide *)column->values)[i] = value;
        } else {
            ((int64_t *)column->values)[i] = (int64_t)value;
        }
    }
    return NULL;
}

static double round_to_digits(double value, int digits, int exponent)
{
    static const double POWERS[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int places = digits - 1 - exponent;
    if (abs(places) <= EXACT_POWERS) {
        double power = POWERS[abs(places)];
        return places < 0 ? rint(value / power) * power : rint(value * power) / power;
    }
    char format[] = {'%', '.', (char)('0' + digits - 1), 'e', '\0'};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL);
}

/* Itself if it is an amount with up to two places, which only quarters are. Otherwise the shortest
 * decimal that stands for it: 0.1, not 0.10000000149. */
static double widen_float(float value)
{
    if (!isfinite(value) || (fabsf(value) < 1e15F && truncf(value * 4) == value * 4)) {
        return value;
    }
    int exponent = (int)floor(log10(fabs((double)value)));
    for (int digits = isnormal(value) ? FLT_DIG : 1; digits <= FLT_DECIMAL_DIG; digits++) {
        double rounded = round_to_digits(value, digits, exponent);
        if ((float)rounded == value) {
            return rounded;
        }
    }
    return value;
}

static double widen_half(unsigned bits)
{
    int exponent = (int)(bits >> 10 & 31);
    int fraction = (int)(bits & 1023);
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) {
        size = fraction ? NAN : INFINITY;
    }
    return bits & 0x8000 ? -size : size;
}

static void read_floating(const uint8_t *from, size_t width, size_t count, double *to)
{
    if (width == sizeof *to) {
        memcpy(to, from, count * sizeof *to);
    }
    for (size_t i = 0; width == sizeof(float) && i < count; i++) {
        float value;
        to[i] = widen_float(*(float *)memcpy(&value, from + i * width, sizeof value));
    }
    for (size_t i = 0; width == 2 && i < count; i++) {
        to[i] = widen_half(load32(from + i * width) & 0xFFFF);
    }
}

/* ---- Times ---- */

/* From these days on Spark's two calendars agree: 1582-10-15, and for instants 1900-01-01. */
#define FIRST_SHARED_DATE (-141427)
#define FIRST_SHARED_INSTANT (-25567 * INGOT_MICROS_PER_DAY)
#define JULIAN_MARCH_OF_0 (-719470)
#define DAYS_IN_JULIAN_CENTURY 36525
#define DAYS_IN_400_YEARS 146097

/* How far a day of the legacy calendar is ahead of ours with the same year, month and day. */
static int64_t julian_lead(int64_t day)
{
    int64_t century = MAX(day - JULIAN_MARCH_OF_0, 0) / DAYS_IN_JULIAN_CENTURY;
    return day < FIRST_SHARED_DATE ? century - century / 4 - 2 : 0;
}

static IngotError *outside_years(const char *what, int64_t days)
{
    int64_t cycles = ingot_floor_divide(days, DAYS_IN_400_YEARS);
    int year, month, day;
    ingot_date_to_civil((int32_t)(days - cycles * DAYS_IN_400_YEARS), &year, &month, &day);
    return ingot_error_hint(ingot_error("%s %04" PRId64 "-%02d-%02d is outside the years 1 to 9999",
                                        what, year + 400 * cycles, month, day),
                            MEND_OR_IGNORE);
}

static IngotError *read_dates(const Node *leaf, const uint8_t *from, size_t count, int32_t *days)
{
    memcpy(days, from, count * sizeof *days);
    for (size_t i = 0; leaf->is_julian && i < count; i++) {
        days[i] -= (int32_t)julian_lead(days[i]);
    }
    int outside = 0;
    for (size_t i = 0; i < count; i++) {
        outside |= (days[i] < INGOT_FIRST_DAY) | (days[i] > INGOT_LAST_DAY);
    }
    while (outside && *days >= INGOT_FIRST_DAY && *days <= INGOT_LAST_DAY) {
        days++;
    }
    return outside ? outside_years("the date", *days) : NULL;
}

/* Of a stored timestamp, however far off. */
static int64_t stored_day(const Node *leaf, const uint8_t *from)
{
    int64_t ticks = (int64_t)load64(from);
    if (leaf->physical != TYPE_INT96) {
        return ingot_floor_divide(ticks, 86400 * (int64_t)ingot_power_of_ten(3 * (int)leaf->unit));
    }
    /* Spark's microseconds from the first Julian day wrap around, and so must these. */
    uint64_t day = (uint64_t)((int64_t)(int32_t)load32(from + 8) - JULIAN_1970);
    uint64_t micros = day * INGOT_MICROS_PER_DAY + (uint64_t)(ticks / 1000);
    return ingot_floor_divide((int64_t)micros, INGOT_MICROS_PER_DAY);
}

/* In any zone but UTC, early instants also differ by offsets that only Java's tables have. */
static IngotError *rebase_instants(const Node *leaf, int64_t *instants, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (instants[i] < FIRST_SHARED_INSTANT && !leaf->is_from_utc) {
            return ingot_error_hint(
                ingot_error("it has a timestamp before 1900 in Spark's legacy calendar, and the "
                            "file does not say that it was written in UTC"),
                "have it written with Spark's datetimeRebaseModeInWrite and "
                "int96RebaseModeInWrite set to CORRECTED");
        }
        instants[i] -= julian_lead(ingot_floor_divide(instants[i], INGOT_MICROS_PER_DAY)) *
                       INGOT_MICROS_PER_DAY;
    }
    return NULL;
}

static IngotError *read_timestamps(const Node *leaf, const ParquetReadOptions *options,
                                   const uint8_t *from, size_t count, int64_t *to)
{
    const int64_t first = INGOT_FIRST_DAY * INGOT_MICROS_PER_DAY;
    const int64_t last = (INGOT_LAST_DAY + 1) * INGOT_MICROS_PER_DAY - 1;
    bool has_nanos = false;
    if (leaf->unit == MICROS) {
        memcpy(to, from, count * sizeof *to);
    }
    /* What is far out of range is clamped to a value that still is, and cannot overflow. */
    for (size_t i = 0; leaf->unit == MILLIS && i < count; i++) {
        int64_t millis = (int64_t)load64(from + i * sizeof millis);
        to[i] = CLAMP(millis, first / 100, last / 100) * 1000;
    }
    for (size_t i = 0; leaf->unit == NANOS && i < count; i++) {
        const uint8_t *value = from + i * leaf->width;
        int64_t nanos = (int64_t)load64(value);
        int64_t day = leaf->physical == TYPE_INT96 ? (int64_t)load32(value + 8) - JULIAN_1970 : 0;
        has_nanos |= nanos % 1000 != 0;
        to[i] =
            MIN(day, 2 * INGOT_LAST_DAY) * INGOT_MICROS_PER_DAY + ingot_floor_divide(nanos, 1000);
    }
    if (leaf->is_julian && !leaf->is_local) {
        INGOT_TRY(rebase_instants(leaf, to, count));
    }
    if (!all_within(to, count, first, last)) {
        size_t at = 0;
        while (to[at] >= first && to[at] <= last) {
            at++;
        }
        return outside_years("a timestamp on", stored_day(leaf, from + at * leaf->width));
    }
    if (has_nanos && !options->truncates_nanoseconds) {
        return ingot_error_hint(ingot_error("a timestamp has nanoseconds, which would be lost"),
                                "to keep whole microseconds, set `nanoseconds: truncate`");
    }
    bool moves = leaf->is_local && options->zone && !ingot_zone_is_utc(options->zone);
    for (size_t i = 0; moves && i < count; i++) {
        to[i] = ingot_zone_from_wall(options->zone, to[i]);
    }
    return NULL;
}

static IngotError *read_times(const Node *leaf, const uint8_t *from, size_t count,
                              IngotColumn *column)
{
    int digits = 3 * (int)leaf->unit;
    int64_t second = (int64_t)ingot_power_of_ten(digits);
    for (size_t i = 0; i < count; i++) {
        int64_t time;
        load_integers(leaf, from + i * leaf->width, 1, &time);
        if (time < 0 || time > 86400 * second) {
            return damaged("a time is outside the day");
        }
        int seconds = (int)(time / second);
        int length = g_snprintf((char *)column->values + column->offsets[i], INGOT_PADDING,
                                "%02d:%02d:%02d.%0*" PRId64, seconds / 3600, seconds / 60 % 60,
                                seconds % 60, digits, time % second);
        column->offsets[i + 1] = column->offsets[i] + (uint32_t)length;
    }
    return NULL;
}

/* ---- Text ---- */

static void read_uuids(const uint8_t *from, size_t count, IngotColumn *column)
{
    static const size_t PARTS[] = {4, 2, 2, 2, 6};
    char *to = column->values;
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part < G_N_ELEMENTS(PARTS); part++) {
            *to = '-';
            to += part > 0;
            for (const uint8_t *end = from + PARTS[part]; from < end; from++) {
                *to++ = "0123456789abcdef"[*from >> 4];
                *to++ = "0123456789abcdef"[*from & 15];
            }
        }
        column->offsets[i + 1] = (uint32_t)(to - (char *)column->values);
    }
}

static bool is_all_utf8(const IngotColumn *column, size_t count)
{
    const char *text = column->values;
    size_t bytes = column->offsets[count];
    uint8_t seen = 0;
    for (size_t i = 0; i < bytes; i++) {
        seen |= (uint8_t)text[i];
    }
    for (size_t i = 0; seen >= 0x80 && i < count; i++) {
        if (column->offsets[i] < bytes && (text[column->offsets[i]] & 0xC0) == 0x80) {
            return false; /* it starts inside a character */
        }
    }
    return seen < 0x80 || ingot_utf8_prefix(text, bytes) == bytes;
}

static IngotError *read_strings(const Node *leaf, Span *plain, size_t count, size_t rows,
                                IngotColumn **result)
{
    Span rest = *plain;
    Span value;
    for (size_t i = 0; i < count; i++) {
        if (!take_value(leaf, &rest, &value)) {
            return too_few();
        }
    }
    size_t head = leaf->width ? 0 : sizeof(uint32_t);
    size_t bytes = (size_t)(rest.at - plain->at) - count * head;
    bool is_binary = leaf->conversion == AS_BINARY;
    IngotColumn *column = *result = ingot_column_new(leaf->public.type, rows, bytes << is_binary);
    const uint8_t *from = plain->at;
    char *to = column->values;
    uint32_t *offsets = column->offsets;
    for (size_t i = 0, end = 0; i < count; i++) {
        size_t length = head ? load32(from) : leaf->width;
        from += head;
        if (is_binary) {
            ingot_binary_encode((const char *)from, length, to + end);
        } else if (length <= SHORT_TEXT) {
            memcpy(to + end, from, SHORT_TEXT);
        } else {
            memcpy(to + end, from, length);
        }
        from += length;
        end += length << is_binary;
        offsets[i + 1] = (uint32_t)end;
    }
    *plain = rest;
    return is_binary || is_all_utf8(column, count)
               ? NULL
               : ingot_error_hint(ingot_error("its text is not UTF-8"),
                                  "have it written as binary, or leave it out with `ignore`");
}

/* `*column` may be set even if this fails. */
static IngotError *convert(const Node *leaf, const ParquetReadOptions *options, Span *plain,
                           size_t count, size_t rows, IngotColumn **column)
{
    IngotType type = leaf->public.type;
    if (leaf->conversion == AS_TEXT || leaf->conversion == AS_BINARY) {
        return read_strings(leaf, plain, count, rows, column);
    }
    *column = ingot_column_new(type, rows, count * sizeof "01234567-0123-0123-0123-0123456789ab");
    if (leaf->conversion == AS_BIG_ENDIAN) {
        return read_big_endian(leaf, plain, count, *column);
    }
    Span bytes;
    if (!span_take(plain, leaf->width ? count * leaf->width : (count + 7) / 8, &bytes)) {
        return too_few();
    }
    switch (leaf->conversion) {
    case AS_BOOLEAN: /* of a dictionary */
        for (size_t i = 0; i < count; i++) {
            ((uint8_t *)(*column)->values)[i] = ingot_bit(bytes.at, i);
        }
        return NULL;
    case AS_INTEGER:
        if (type.id == INGOT_DATE) {
            return read_dates(leaf, bytes.at, count, (*column)->values);
        }
        return read_integers(leaf, bytes.at, count, *column) ? NULL : too_many_digits(type);
    case AS_FLOATING:
        read_floating(bytes.at, leaf->width, count, (*column)->values);
        return NULL;
    case AS_TIMESTAMP:
        return read_timestamps(leaf, options, bytes.at, count, (*column)->values);
    case AS_TIME:
        return read_times(leaf, bytes.at, count, *column);
    case AS_UUID:
        read_uuids(bytes.at, count, *column);
        return NULL;
    default:
        return count ? damaged("a column of NULLs has values") : NULL;
    }
}

IngotError *values_read(const Node *leaf, const ParquetReadOptions *options, Span *plain,
                        size_t count, size_t rows, IngotColumn **column)
{
    /* Before any memory is set aside for them. */
    size_t least = leaf->width ? leaf->width : sizeof(uint32_t);
    if (count >
        (leaf->physical == TYPE_BOOLEAN ? span_size(*plain) * 8 : span_size(*plain) / least)) {
        return too_few();
    }
    *column = NULL;
    IngotError *error = convert(leaf, options, plain, count, rows, column);
    if (error) {
        g_clear_pointer(column, ingot_column_unref);
    }
    return error;
}
