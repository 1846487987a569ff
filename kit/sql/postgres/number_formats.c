/* PostgreSQL's patterns for numbers, as in to_char(x, 'FM9,999.00'). */
#include "../expr/digits.h"
#include "postgres.h"

#include <math.h>

/* Bytes that UTF-8 never uses. */
#define MINUS '\xFE'  /* MI */
#define EITHER '\xFF' /* SG */

typedef struct {
    int whole, places;
    int first_zero, last_zero; /* digits from the one, and up to the other, are always written */
    bool unpadded;             /* FM */
    enum {
        USUAL,
        BEFORE,
        AFTER,
        BRACKETS,
        PLACED
    } sign;
    char slots[]; /* 9 for a digit, the point, commas, those two signs, and text */
} Format;

static bool take(const char **at, const char *word)
{
    bool found = g_ascii_strncasecmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static IngotError *compile_format(const char *text, G_GNUC_UNUSED int variant, void **compiled)
{
    g_autofree Format *format = g_malloc0(sizeof *format + strlen(text) + 1);
    format->first_zero = INT_MAX;
    bool point = false;
    char *slot = format->slots;
    for (const char *at = text; *at;) {
        int digits = format->whole + format->places;
        if (*at == '9' || *at == '0') {
            format->first_zero =
                *at == '0' && !point ? MIN(format->first_zero, digits) : format->first_zero;
            format->last_zero = *at++ == '0' ? digits + 1 : format->last_zero;
            ++*(point ? &format->places : &format->whole);
            *slot++ = '9';
        } else if (!point && (take(&at, ".") || take(&at, "D"))) {
            point = true;
            *slot++ = '.';
        } else if (take(&at, "FM")) {
            format->unpadded = true;
        } else if (take(&at, "MI") || take(&at, "SG")) {
            *slot++ = g_ascii_toupper(at[-1]) == 'I' ? MINUS : EITHER;
            format->sign = PLACED;
        } else if (take(&at, "S")) {
            format->sign = digits ? AFTER : BEFORE;
        } else if (take(&at, "PR")) {
            format->sign = BRACKETS;
        } else if (take(&at, "G")) {
            *slot++ = ',';
        } else if (g_ascii_isalpha(*at) || strchr("\"\\.", *at)) {
            return ingot_error_hint(
                ingot_error("\"%s\" in the format \"%s\" is not supported", at, text),
                "use 9, 0, the point, commas, D, G, S, MI, SG, PR and FM, and join text with ||");
        } else {
            *slot++ = *at++;
        }
    }
    *compiled = g_steal_pointer(&format);
    return NULL;
}

static const Compiler formats = {compile_format, g_free};

typedef struct {
    const Format *format;
    Digits number;
    bool fits;
    int next, first, end; /* among the format's digits: the next, and those that are written */
    bool begun;
} Writing;

/* The sign stands right before the first digit or the point. */
static void begin(Call *call, Writing *writing)
{
    static const char *const signs[][2] = {[USUAL] = {" ", "-"},
                                           [BEFORE] = {"+", "-"},
                                           [AFTER] = {"", ""},
                                           [BRACKETS] = {" ", "<"},
                                           [PLACED] = {"", ""}};
    const char *sign = signs[writing->format->sign][writing->number.negative];
    if (!writing->begun && !(*sign == ' ' && writing->format->unpadded)) {
        put_string(call, sign);
    }
    writing->begun = true;
}

static void put_slot(Call *call, Writing *writing, char slot)
{
    const Format *format = writing->format;
    const char *blank = format->unpadded ? "" : " ";
    bool negative = writing->number.negative;
    int place = slot == '9' ? writing->next++ : 0;
    if (slot == MINUS || slot == EITHER) {
        put_string(call, negative ? "-" : slot == MINUS ? blank : "+");
    } else if ((slot == '9' && place < writing->first) || (slot == ',' && !writing->begun)) {
        put_string(call, blank);
    } else if (slot == '9' && place < writing->end) {
        begin(call, writing);
        put_character(call, writing->fits ? digit_in(&writing->number,
                                                     place - format->whole + writing->number.point)
                                          : '#');
    } else if (slot == '.' && (format->places || format->unpadded)) {
        begin(call, writing);
        put_character(call, '.');
    } else if (slot != '9' && slot != '.') {
        put_bytes(call, &slot, 1);
    }
    if (slot == '9' && writing->next == format->whole + format->places) {
        put_string(call, format->sign == AFTER      ? (negative ? "-" : "+")
                         : format->sign != BRACKETS ? ""
                         : negative                 ? ">"
                                                    : blank);
    }
}

TEXT_KERNEL(write_number)
{
    const Format *format = compiled_at(call, row);
    if (!format || (type_at(call, 0).id == INGOT_DOUBLE && !isfinite(double_at(call, 0, row)))) {
        expr_fail(call, row, "not a finite number");
        return;
    }
    Writing writing = {format, digits_at(call, row), .end = format->whole + format->places};
    Digits *number = &writing.number;
    digits_round(number, number->point + format->places);
    number->negative &= number->count > 0 || type_at(call, 0).id == INGOT_DOUBLE;
    writing.fits = MAX(number->point, 1) <= format->whole || (number->point <= 0 && format->places);
    if (writing.fits && format->unpadded) {
        writing.end = MAX(format->whole + MAX(number->count - number->point, 0), format->last_zero);
    }
    if (writing.fits) {
        int least = writing.end == format->whole; /* a lone 0 */
        writing.first = MIN(format->whole - MAX(number->point, least), format->first_zero);
    }
    for (const char *slot = format->slots; *slot; slot++) {
        put_slot(call, &writing, *slot);
    }
}

const Meaning postgres_number_formats[] = {
    NATIVE("to_char", "", "np>s", write_number, .compiler = &formats),
    REFUSED("to_number", "",
            "take out what is no digit with translate, and cast the rest to numeric"),
    {0},
};
