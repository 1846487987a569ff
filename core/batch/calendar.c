/* Days since 1970 to and from the Gregorian calendar. Years are counted from March, which puts the
 * leap day last, and months then have a linear formula. */
#include "batch/internal.h"

enum {
    DAYS_IN_400_YEARS = 146097,
    DAYS_IN_4_YEARS = 1461,
    MARCH_OF_YEAR_0_TO_1970 = 719468,
};

bool ingot_date_from_civil(int year, int month, int day, int32_t *days)
{
    static const uint8_t LENGTHS[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1) {
        return false;
    }
    if (day > LENGTHS[month - 1] &&
        !(month == 2 && day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0))) {
        return false;
    }
    unsigned years = (unsigned)(year - (month < 3));
    unsigned months = (unsigned)(month < 3 ? month + 9 : month - 3);
    unsigned before = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5;
    *days = (int32_t)before + day - 1 - MARCH_OF_YEAR_0_TO_1970;
    return true;
}

void ingot_date_to_civil(int32_t days, int *year, int *month, int *day)
{
    uint32_t quarter_days = ((uint32_t)days + MARCH_OF_YEAR_0_TO_1970) * 4 + 3;
    uint32_t centuries = quarter_days / DAYS_IN_400_YEARS;
    uint32_t in_century = quarter_days % DAYS_IN_400_YEARS | 3;
    uint32_t in_year = in_century % DAYS_IN_4_YEARS / 4;
    uint32_t months = (5 * in_year + 2) / 153;
    *day = (int)(in_year - (153 * months + 2) / 5 + 1);
    *month = (int)(months < 10 ? months + 3 : months - 9);
    *year = (int)(centuries * 100 + in_century / DAYS_IN_4_YEARS) + (*month < 3);
}
