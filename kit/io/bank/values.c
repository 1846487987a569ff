/* Amounts, days and names, as banks write them and as messages show them. */
#include "internal.h"

#include <inttypes.h>
#include <string.h>

#define SHOWN_PLACES 2 /* at least */
#define DAYS_IN_BANK_MONTH 30

bool ingot_bank_amount(const char *text, size_t length, IngotWide *amount)
{
    return length > 0 && *text != '-' && ingot_parse_decimal(text, length, AMOUNT_TYPE, amount);
}

char *ingot_bank_spell(IngotWide amount)
{
    g_autoptr(IngotColumn) column = ingot_column_new(SUM_TYPE, 1, 0);
    *ingot_column_wides(column) = amount;
    char buffer[INGOT_FORMAT_BYTES];
    size_t length;
    const char *text = ingot_column_format(column, 0, buffer, &length);
    for (int places = INGOT_BANK_PLACES; places > SHOWN_PLACES && text[length - 1] == '0';
         places--) {
        length--;
    }
    return g_strndup(text, length);
}

bool ingot_bank_day(int year, int month, int day, int32_t *days)
{
    if (month == 2 && day > 28 && day <= DAYS_IN_BANK_MONTH) {
        return ingot_date_from_civil(year, 2, 29, days) || ingot_date_from_civil(year, 2, 28, days);
    }
    return ingot_date_from_civil(year, month, day, days);
}

bool ingot_bank_is_reference(const char *text)
{
    static const char *const NONE[] = {"NONREF", "NOREF", "NOTPROVIDED", "NOT PROVIDED", "N/A"};
    if (!text || !text[strspn(text, "0-")]) {
        return false;
    }
    for (size_t i = 0; g_ascii_toupper(*text) == 'N' && i < G_N_ELEMENTS(NONE); i++) {
        if (g_ascii_strcasecmp(text, NONE[i]) == 0) {
            return false;
        }
    }
    return true;
}

uint64_t digest_letters(const char *text, uint64_t seed)
{
    char letters[256];
    size_t count = 0;
    for (; text && *text; text++) {
        bool is_ascii = (uint8_t)*text < 0x80;
        letters[count] = (char)(*text | (is_ascii ? 'a' - 'A' : 0)); /* digits have that bit */
        count += !is_ascii || g_ascii_isalnum(*text);
        if (count == sizeof letters) {
            seed = ingot_digest(letters, count, seed);
            count = 0;
        }
    }
    return ingot_digest(letters, count, seed);
}

char *page_describe(const Page *page)
{
    static const char *const KINDS[] = {"statement", "intraday report", "notification"};
    return g_strdup_printf("%s %s%sof %s (%s line %" PRId64 ")", KINDS[page->kind], page->statement,
                           *page->statement ? " " : "", page->account, page->file, page->line);
}

IngotError *hint_with_add(IngotError *error, const Page *page, bool offers, const char *hint)
{
    if (!offers || page->add != ADD_OFFERED) {
        return ingot_error_hint(error, "%s", hint);
    }
    g_autofree char *file = file_as_typed(page->file);
    return ingot_error_hint(error, "%s; to load this file all the same, pass --add %s", hint, file);
}
