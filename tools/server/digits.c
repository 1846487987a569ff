#include "server/digits.h"

#include <float.h>
#include <math.h>

__extension__ typedef unsigned __int128 Unsigned128;

/* `digits` times ten to the `exponent`. */
typedef struct {
    uint64_t digits;
    int exponent;
} Scientific;

static int count_digits(uint64_t number)
{
    int count = 1;
    for (; number >= 10000; number /= 10000) {
        count += 4;
    }
    return count + (number >= 10) + (number >= 100) + (number >= 1000);
}

char *put_digits(char *at, uint64_t number, int least)
{
    int count = count_digits(number);
    char *end = at + MAX(count, least);
    for (char *digit = end; digit > at; number /= 10) {
        *--digit = (char)('0' + number % 10);
    }
    return end;
}

/* From 1e-10 to 1e15, the value and the points halfway to its neighbours can be scaled to 18 digits
 * exactly in 128 bits. Digits are then dropped while a number is left between those points. */
static bool shorten_exactly(double value, Scientific *shortest)
{
    int binary = 0;
    uint64_t mantissa = (uint64_t)(frexp(value, &binary) * 0x1p53);
    int scale = 17 - (int)floor((binary - 1) * (G_LN2 / G_LN10));
    if (scale < 3 || scale > 27) {
        return false;
    }
    uint64_t fives = (uint64_t)(ingot_power_of_ten(scale) >> scale);
    int shift = 55 - binary - scale;
    Unsigned128 exact = (Unsigned128)(4 * mantissa) * fives;
    uint64_t below = (exact - (mantissa == UINT64_C(1) << 52 ? fives : 2 * fives)) >> shift;
    uint64_t most = (exact + 2 * fives - 1) >> shift;
    uint64_t unit = 1;
    for (; most / 10 > below / 10; most /= 10, below /= 10, unit *= 10) {
        scale--;
    }
    uint64_t digits = (uint64_t)(exact >> shift) / unit;
    Unsigned128 twice_rest = 2 * (exact - ((Unsigned128)(digits * unit) << shift));
    digits += twice_rest + (digits & 1) > (Unsigned128)unit << shift;
    *shortest = (Scientific){CLAMP(digits, below + 1, most), -scale};
    return true;
}

static Scientific shorten_by_trial(double value, int count, int most)
{
    char text[DOUBLE_BYTES];
    do {
        g_snprintf(text, sizeof text, "%.*e", count - 1, value);
    } while (g_ascii_strtod(text, NULL) != value && ++count <= most);
    Scientific found = {0, 1};
    const char *at = text;
    for (; *at != 'e'; at++) {
        if (g_ascii_isdigit(*at)) {
            found = (Scientific){found.digits * 10 + (*at - '0'), found.exponent - 1};
        }
    }
    found.exponent += (int)g_ascii_strtoll(at + 1, NULL, 10);
    for (; found.digits % 10 == 0; found.digits /= 10) {
        found.exponent++;
    }
    return found;
}

char *put_with_point(char *at, uint64_t digits, int places)
{
    char *end = put_digits(at, digits, places + 1);
    memmove(end - places + 1, end - places, places);
    end[-places] = '.';
    return end + (places > 0);
}

char *put_double(char *at, double value, int digits)
{
    if (isnan(value)) {
        return g_stpcpy(at, "NaN");
    }
    *at = '-';
    at += !!signbit(value);
    value = fabs(value);
    if (isinf(value) || value == 0) {
        return g_stpcpy(at, value == 0 ? "0" : "Infinity");
    }
    Scientific number;
    if (digits) {
        number = shorten_by_trial(value, digits, digits);
    } else if (!shorten_exactly(value, &number)) {
        number = shorten_by_trial(value, value < DBL_MIN ? 1 : DBL_DIG, DBL_DECIMAL_DIG);
    }
    int magnitude = number.exponent + count_digits(number.digits) - 1;
    if (magnitude < -4 || magnitude >= (digits ? digits : DBL_DIG)) {
        at = put_with_point(at, number.digits, magnitude - number.exponent);
        return put_digits(g_stpcpy(at, magnitude < 0 ? "e-" : "e+"), abs(magnitude), 2);
    }
    return number.exponent < 0
               ? put_with_point(at, number.digits, -number.exponent)
               : put_digits(at, number.digits * (uint64_t)ingot_power_of_ten(number.exponent), 1);
}
