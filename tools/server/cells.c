#include "server/cells.h"

#include <float.h>
#include <ingot/nested.h>
#include <math.h>

#include "server/arrays.h"
#include "server/digits.h"
#include "server/wire.h"

enum {
    MOST_CELL_BYTES = 48,
    NUMERIC_BASE = 10000,
    NUMERIC_NEGATIVE = 0x4000,
};

typedef struct {
    const IngotColumn *column; /* flat */
    const Field *field;
    const Style *style;
} Source;

/* Writes one value, and returns its end. */
typedef char *(*Put)(char *at, const Source *source, size_t row);

#define VALUE(Type) (((const Type *)source->column->values)[row])

/* ---- Text ---- */

static char *boolean_text(char *at, const Source *source, size_t row)
{
    *at = VALUE(uint8_t) ? 't' : 'f';
    return at + 1;
}

/* Also a decimal of up to 18 digits. */
static char *integer_text(char *at, const Source *source, size_t row)
{
    int64_t value = VALUE(int64_t);
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    int scale = source->column->type.scale;
    *at = '-';
    at += value < 0;
    return scale ? put_with_point(at, magnitude, scale) : put_digits(at, magnitude, 1);
}

static char *wide_text(char *at, const Source *source, size_t row)
{
    char buffer[INGOT_FORMAT_BYTES];
    size_t length = 0;
    const char *text = ingot_column_format(source->column, row, buffer, &length);
    return mempcpy(at, text, length);
}

static char *float_text(char *at, const Source *source, size_t row)
{
    return put_double(at, VALUE(double), source->style->float_digits);
}

/* With the fewest digits that read back, which below six need no exponent either. */
static char *real_text(char *at, const Source *source, size_t row)
{
    float value = (float)VALUE(double);
    for (int digits = FLT_DIG;; digits++) {
        char *end = put_double(at, value, digits);
        *end = '\0';
        if (digits == FLT_DECIMAL_DIG || (float)g_ascii_strtod(at, NULL) == value) {
            return end;
        }
    }
}

static char *put_pair(char *at, char before, int64_t number)
{
    at[0] = before;
    at[1] = (char)('0' + number / 10);
    at[2] = (char)('0' + number % 10);
    return at + 3;
}

/* The year 0 is 1 BC. */
static char *put_day(char *at, int32_t days)
{
    int year;
    int month;
    int day;
    ingot_date_to_civil(days, &year, &month, &day);
    return put_pair(put_pair(put_digits(at, MAX(year, 1), 4), '-', month), '-', day);
}

static char *date_text(char *at, const Source *source, size_t row)
{
    return put_day(at, VALUE(int32_t));
}

/* A zone stops at the calendar's ends, past which PostgreSQL goes on. */
static int64_t offset_at(const IngotZone *zone, int64_t micros)
{
    int64_t inside = CLAMP(micros, (INGOT_FIRST_DAY + 1) * INGOT_MICROS_PER_DAY,
                           INGOT_LAST_DAY * INGOT_MICROS_PER_DAY);
    return ingot_zone_to_wall(zone, inside) - inside;
}

static char *put_wall_time(char *at, int64_t wall)
{
    int64_t days = wall / INGOT_MICROS_PER_DAY - (wall % INGOT_MICROS_PER_DAY < 0);
    int64_t micros = wall - days * INGOT_MICROS_PER_DAY;
    int64_t seconds = micros / INGOT_MICROS_PER_SECOND;
    at = put_pair(put_day(at, (int32_t)days), ' ', seconds / 3600);
    at = put_pair(put_pair(at, ':', seconds / 60 % 60), ':', seconds % 60);
    if (micros % INGOT_MICROS_PER_SECOND) {
        *at = '.';
        for (at = put_digits(at + 1, micros % INGOT_MICROS_PER_SECOND, 6); at[-1] == '0';) {
            at--;
        }
    }
    return at;
}

static char *wall_text(char *at, const Source *source, size_t row)
{
    return put_wall_time(at, VALUE(int64_t));
}

static char *instant_text(char *at, const Source *source, size_t row)
{
    int64_t offset = offset_at(source->style->zone, VALUE(int64_t));
    int64_t wall = VALUE(int64_t) + offset;
    int64_t seconds = ABS(offset) / INGOT_MICROS_PER_SECOND;
    at = put_pair(put_wall_time(at, wall), offset < 0 ? '-' : '+', seconds / 3600);
    at = seconds % 3600 ? put_pair(at, ':', seconds / 60 % 60) : at;
    at = seconds % 60 ? put_pair(at, ':', seconds % 60) : at;
    return wall < INGOT_FIRST_DAY * INGOT_MICROS_PER_DAY ? g_stpcpy(at, " BC") : at;
}

static char *bytes_text(char *at, const Source *source, size_t row)
{
    size_t length = 0;
    const char *digits = ingot_column_text(source->column, row, &length);
    *at++ = '\\';
    *at++ = 'x';
    for (size_t i = 0; i < length; i++) {
        at[i] = (char)(digits[i] | 0x20); /* lower case */
    }
    return at + length;
}

/* ---- Binary ---- */

static char *boolean_binary(char *at, const Source *source, size_t row)
{
    return put_int(at, VALUE(uint8_t), 1);
}

static char *integer_binary(char *at, const Source *source, size_t row)
{
    int size = source->field->type->size;
    return size == 8 ? put_int(at, VALUE(int64_t), 8) : put_int(at, VALUE(int64_t), size);
}

static char *float_binary(char *at, const Source *source, size_t row)
{
    int64_t bits;
    memcpy(&bits, &VALUE(double), sizeof bits);
    return put_int(at, bits, 8);
}

static char *real_binary(char *at, const Source *source, size_t row)
{
    float value = (float)VALUE(double);
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return put_int(at, bits, 4);
}

/* A "char" is one byte, even if it is empty. */
static char *char_binary(char *at, const Source *source, size_t row)
{
    size_t length = 0;
    const char *text = ingot_column_text(source->column, row, &length);
    return put_int(at, length ? *text : 0, 1);
}

/* Groups of four digits, counted from the point, without those at either end that are zero. */
static char *numeric_binary(char *at, const Source *source, size_t row)
{
    static const int64_t POWERS[] = {1, 10, 100, 1000};
    IngotWide value = ingot_column_wide(source->column, row);
    IngotWide rest = value < 0 ? -value : value;
    int scale = source->column->type.scale;
    int64_t groups[INGOT_MAX_PRECISION / 4 + 2];
    int count = 0;
    for (int64_t base = scale % 4 ? POWERS[scale % 4] : NUMERIC_BASE; rest; base = NUMERIC_BASE) {
        IngotWide higher = rest >> 63 ? rest / base : (int64_t)rest / base;
        int64_t group = (int64_t)(rest - higher * base);
        groups[count] = count || scale % 4 == 0 ? group : group * POWERS[4 - scale % 4];
        count++;
        rest = higher;
    }
    int last = 0;
    while (last < count && groups[last] == 0) {
        last++;
    }
    at = put_int(put_int(at, count - last, 2), count ? count - 1 - (scale + 3) / 4 : 0, 2);
    at = put_int(put_int(at, value < 0 ? NUMERIC_NEGATIVE : 0, 2), scale, 2);
    while (count-- > last) {
        at = put_int(at, groups[count], 2);
    }
    return at;
}

static char *date_binary(char *at, const Source *source, size_t row)
{
    return put_int(at, VALUE(int32_t) - DAYS_TO_2000, 4);
}

static char *timestamp_binary(char *at, const Source *source, size_t row)
{
    return put_int(at, VALUE(int64_t) - DAYS_TO_2000 * INGOT_MICROS_PER_DAY, 8);
}

static char *bytes_binary(char *at, const Source *source, size_t row)
{
    size_t length = 0;
    const char *digits = ingot_column_text(source->column, row, &length);
    ingot_binary_decode(digits, length, at);
    return at + length / 2;
}

/* ---- Columns ---- */

/* NULL for text, which goes out as it is. */
static Put choose(const Source *source)
{
    static const Put PUTS[FAMILIES][2] = {
        [FAMILY_BOOLEAN] = {boolean_text, boolean_binary},
        [FAMILY_INTEGER] = {integer_text, integer_binary},
        [FAMILY_FLOAT] = {float_text, float_binary},
        [FAMILY_NUMERIC] = {integer_text, numeric_binary},
        [FAMILY_BYTES] = {bytes_text, bytes_binary},
        [FAMILY_DATE] = {date_text, date_binary},
        [FAMILY_INSTANT] = {instant_text, timestamp_binary},
        [FAMILY_WALL_TIME] = {wall_text, timestamp_binary},
    };
    const WireType *type = source->field->type;
    bool binary = source->field->binary;
    if (type->family == FAMILY_FLOAT && type->size == 4) {
        return binary ? real_binary : real_text;
    }
    if (type->oid == OID_CHAR && binary) {
        return char_binary;
    }
    Put put = PUTS[type->family][binary];
    return put == integer_text && ingot_type_width(source->column->type) > 8 ? wide_text : put;
}

static IngotColumn *spell(const Source *source)
{
    const IngotColumn *column = source->column;
    Put put = choose(source);
    if (!put) {
        return ingot_column_ref(column);
    }
    size_t rows = column->rows;
    size_t room =
        rows * MOST_CELL_BYTES + (column->type.id == INGOT_STRING ? column->offsets[rows] : 0);
    IngotColumn *cells = ingot_column_new(ingot_type(INGOT_STRING), rows, room);
    const uint8_t *validity = column->validity;
    if (validity) {
        memcpy(ingot_column_validity(cells), validity, (rows + 7) / 8);
    }
    char *start = cells->values;
    char *at = start;
    cells->offsets[0] = 0;
    for (size_t row = 0; row < rows; row++) {
        at = !validity || ingot_bit(validity, row) ? put(at, source, row) : at;
        cells->offsets[row + 1] = (uint32_t)(at - start);
    }
    return cells;
}

static IngotColumn *spell_arrays(Source source)
{
    g_auto(IngotParts) parts = ingot_nested_split(source.column, 0);
    source.column = parts.children[0];
    g_autoptr(IngotColumn) elements = spell(&source);
    return arrays_join(&parts, elements, source.field);
}

static IngotColumn *encode_flat(const IngotColumn *column, const Field *field, const Style *style)
{
    Source source = {column, field, style};
    g_autoptr(IngotColumn) cells = field->wrapping ? spell_arrays(source) : spell(&source);
    return style->copy && !field->binary ? copy_escape(style->copy, field->name, cells)
                                         : g_steal_pointer(&cells);
}

IngotColumn *cells_encode(const IngotColumn *column, const Field *field, const Style *style)
{
    if (column->form == INGOT_FLAT || column->dictionary->rows > column->rows) {
        g_autoptr(IngotColumn) flat = ingot_column_flatten(column);
        return encode_flat(flat, field, style);
    }
    g_autoptr(IngotColumn) dictionary = encode_flat(column->dictionary, field, style);
    if (column->form == INGOT_CONSTANT) {
        return ingot_column_new_constant(dictionary, 0, column->rows);
    }
    IngotColumn *cells = ingot_column_new_coded(dictionary, column->rows);
    memcpy(cells->values, column->values, column->rows * sizeof(uint32_t));
    return cells;
}

static bool fits(const IngotColumn *numbers, size_t row, const WireType *type)
{
    if (type->family == FAMILY_FLOAT) {
        double value = ingot_column_double(numbers, row);
        return !isfinite(value) || value == 0 || (isfinite((float)value) && (float)value != 0);
    }
    int64_t least = type->oid == OID_OID ? 0 : -(INT64_C(1) << (8 * type->size - 1));
    int64_t value = ingot_column_int(numbers, row);
    return value >= least && value < least + (INT64_C(1) << (8 * type->size));
}

IngotError *cells_check(const IngotColumn *column, const Field *field)
{
    const WireType *type = field->type;
    if ((type->family != FAMILY_INTEGER && type->family != FAMILY_FLOAT) || type->size == 8) {
        return NULL;
    }
    g_autoptr(IngotColumn) flat = ingot_column_flatten(column);
    g_auto(IngotParts) parts = field->wrapping ? ingot_nested_split(flat, 0) : (IngotParts){0};
    const IngotColumn *numbers = field->wrapping ? parts.children[0] : flat;
    for (size_t row = 0; row < numbers->rows; row++) {
        if (!ingot_column_is_null(numbers, row) && !fits(numbers, row, type)) {
            return ingot_error_hint(ingot_sql_error(INGOT_NUMBER_OUT_OF_RANGE,
                                                    "%s out of range in the column \"%s\"",
                                                    type->name, field->name),
                                    "cast it to a wider type");
        }
    }
    return NULL;
}
