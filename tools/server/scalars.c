#include "server/scalars.h"

#include <ingot/kit/decimal.h>
#include <ingot/nested.h>
#include <math.h>

#include "server/words.h"

enum {
    UUID_BYTES = 16,
    DATE_LENGTH = 10,
    LONGEST_SHOWN = 60,
};

/* One value. `text` is NULL in binary, where the datum has the type's size if that is fixed. */
typedef struct {
    const Encoding *encoding;
    Datum datum;
    char *text; /* without the spaces around it */
    IngotBuilder *builder;
} Scalar;

static IngotError *invalid(const Scalar *scalar)
{
    const WireType *type = scalar->encoding->type;
    if (!scalar->text) {
        return ingot_sql_error(BAD_BINARY, "incorrect binary data format for type %s", type->name);
    }
    bool is_time = type->family >= FAMILY_DATE && type->family <= FAMILY_WALL_TIME;
    return ingot_sql_error(is_time ? INGOT_BAD_TIME : INGOT_BAD_TEXT,
                           "invalid input syntax for type %s: \"%.*s\"", type->name, LONGEST_SHOWN,
                           scalar->text);
}

static IngotError *out_of_range(const Scalar *scalar)
{
    return ingot_sql_error(INGOT_NUMBER_OUT_OF_RANGE, "the value is out of range for type %s",
                           scalar->encoding->type->name);
}

static int64_t bits_of(const Scalar *scalar)
{
    return get_int(scalar->datum.bytes, scalar->datum.length);
}

static IngotError *add_boolean(const Scalar *scalar)
{
    bool truth = !scalar->text && bits_of(scalar);
    if (scalar->text && !read_boolean(scalar->text, &truth)) {
        return invalid(scalar);
    }
    ingot_builder_int(scalar->builder, truth);
    return NULL;
}

/* ---- Numbers ---- */

static IngotError *add_integer(const Scalar *scalar)
{
    const WireType *type = scalar->encoding->type;
    int64_t most = INT64_MAX >> (64 - 8 * type->size);
    int64_t value = scalar->text ? 0 : bits_of(scalar);
    g_autoptr(GError) failure = NULL;
    if (scalar->text &&
        !g_ascii_string_to_signed(scalar->text, 10, -most - 1,
                                  type->oid == OID_OID ? UINT32_MAX : most, &value, &failure)) {
        return failure->code == G_NUMBER_PARSER_ERROR_OUT_OF_BOUNDS ? out_of_range(scalar)
                                                                    : invalid(scalar);
    }
    ingot_builder_int(scalar->builder, type->oid == OID_OID ? (uint32_t)value : value);
    return NULL;
}

static IngotError *add_float(const Scalar *scalar)
{
    bool narrow = scalar->encoding->type->size == sizeof(float);
    double value = 0;
    float single = 0;
    if (scalar->text && !ingot_parse_double(scalar->text, strlen(scalar->text), &value)) {
        return invalid(scalar);
    }
    if (scalar->text) {
        single = narrow ? strtof(scalar->text, NULL) : 0;
    } else if (narrow) {
        memcpy(&single, &(int32_t){(int32_t)bits_of(scalar)}, sizeof single);
    } else {
        memcpy(&value, &(int64_t){bits_of(scalar)}, sizeof value);
    }
    if (scalar->text && isinf(single) && !isinf(value)) {
        return out_of_range(scalar);
    }
    ingot_builder_double(scalar->builder, narrow ? single : value);
    return NULL;
}

static IngotError *too_many_digits(void)
{
    return ingot_sql_error(INGOT_NUMBER_OUT_OF_RANGE,
                           "a numeric must be a finite number of at most %d digits",
                           INGOT_MAX_PRECISION);
}

/* Numerics are gathered as text, until all have said how many digits they need. */
static IngotError *add_numeric(const Scalar *scalar)
{
    if (scalar->text) {
        double rough = 0;
        if (!ingot_parse_double(scalar->text, strlen(scalar->text), &rough)) {
            return invalid(scalar);
        }
        ingot_builder_string(scalar->builder, scalar->text);
        return isfinite(rough) ? NULL : too_many_digits();
    }
    Scanner scanner = {scalar->datum.bytes, scalar->datum.length, NULL};
    int64_t count = scan_int(&scanner, 2);
    int64_t weight = scan_int(&scanner, 2);
    int64_t sign = (uint16_t)scan_int(&scanner, 2);
    int64_t scale = (uint16_t)scan_int(&scanner, 2);
    if (scanner.error || (int64_t)scanner.left != 2 * count) {
        return invalid(scalar);
    }
    if ((sign && sign != 0x4000) || weight > INGOT_MAX_PRECISION / 4 ||
        scale > INGOT_MAX_PRECISION) {
        return too_many_digits();
    }
    g_autoptr(GString) text = g_string_new(sign ? "-" : "");
    for (int64_t place = MAX(weight, 0); - 4 * place < scale + 4; place--) {
        int64_t index = weight - place;
        int64_t group = index >= 0 && index < count ? get_int(scanner.at + 2 * index, 2) : 0;
        if (group < 0 || group > 9999) {
            return invalid(scalar);
        }
        g_string_append_printf(text, place == -1 ? ".%04d" : "%04d", (int)group);
    }
    ingot_builder_text(scalar->builder, text->str, text->len - (4 - scale % 4) % 4);
    return NULL;
}

static IngotError *fit_numerics(const IngotColumn *texts, IngotColumn **column)
{
    int64_t whole = 0;
    int64_t scale = 0;
    for (size_t row = 0; row < texts->rows; row++) {
        g_autofree char *text = cell_to_string(texts, row);
        const char *at = text ? text + strspn(text, "+-0") : "";
        int64_t digits = (int64_t)strspn(at, G_CSET_DIGITS);
        int64_t places = at[digits] == '.' ? (int64_t)strspn(at + digits + 1, G_CSET_DIGITS) : 0;
        const char *mark = strpbrk(at, "eE");
        int64_t exponent = mark ? g_ascii_strtoll(mark + 1, NULL, 10) : 0;
        exponent = CLAMP(exponent, INT16_MIN, INT16_MAX);
        whole = MAX(whole, digits + exponent);
        scale = MAX(scale, places - exponent);
    }
    if (whole + scale > INGOT_MAX_PRECISION) {
        return too_many_digits();
    }
    IngotType type = ingot_type_decimal((int)MAX(whole + scale, 1), (int)scale);
    g_autoptr(IngotBuilder) builder = ingot_builder_new(type);
    for (size_t row = 0; row < texts->rows; row++) {
        size_t length = 0;
        const char *text = ingot_column_text(texts, row, &length);
        IngotWide value = 0;
        if (ingot_column_is_null(texts, row)) {
            ingot_builder_null(builder);
        } else if (ingot_decimal_read(text, length, type, &value)) {
            ingot_builder_wide(builder, value);
        } else {
            return too_many_digits();
        }
    }
    *column = ingot_builder_finish(g_steal_pointer(&builder));
    return NULL;
}

/* ---- Times ---- */

static IngotError *off_calendar(void)
{
    return ingot_sql_error(INGOT_TIME_OUT_OF_RANGE,
                           "a date or time must be in the years 1 to 9999");
}

/* What PostgreSQL has and we lack: infinity, BC, and years of five digits. */
static IngotError *invalid_time(const Scalar *scalar)
{
    const char *text = scalar->text;
    bool beyond = word_index(text, "infinity|+infinity|-infinity") >= 0 || strstr(text, " BC") ||
                  (strspn(text, G_CSET_DIGITS) > 4 && text[strspn(text, G_CSET_DIGITS)] == '-');
    return beyond ? off_calendar() : invalid(scalar);
}

/* JDBC sends a date with its zone's offset. */
static IngotError *add_date(const Scalar *scalar)
{
    const char *text = scalar->text;
    int32_t day = 0;
    if (text && (strlen(text) < DATE_LENGTH || !ingot_parse_date(text, DATE_LENGTH, &day) ||
                 text[DATE_LENGTH + strspn(text + DATE_LENGTH, " TZ:.+-" G_CSET_DIGITS)] ||
                 g_ascii_isdigit(text[DATE_LENGTH]))) {
        return invalid_time(scalar);
    }
    int64_t days = text ? day : bits_of(scalar) + DAYS_TO_2000;
    if (days < INGOT_FIRST_DAY || days > INGOT_LAST_DAY) {
        return off_calendar();
    }
    ingot_builder_int(scalar->builder, days);
    return NULL;
}

/* Takes the offset off the end of a time. It may have seconds, as those before 1900 do. */
static bool cut_offset(char *text, int64_t *micros)
{
    char *mark = strlen(text) > DATE_LENGTH ? strpbrk(text + DATE_LENGTH, "+-Z") : NULL;
    if (!mark) {
        return false;
    }
    const char *at = mark + 1;
    int64_t seconds = 0;
    for (int unit = 3600; *mark != 'Z' && unit && g_ascii_isdigit(at[0]) && g_ascii_isdigit(at[1]);
         unit /= 60) {
        seconds += unit * ((at[0] - '0') * 10 + at[1] - '0');
        at += at[2] == ':' ? 3 : 2;
    }
    if (*at || (*mark != 'Z' && at == mark + 1)) {
        return false;
    }
    *micros = (*mark == '-' ? -seconds : seconds) * INGOT_MICROS_PER_SECOND;
    mark[mark[-1] == ' ' ? -1 : 0] = '\0';
    return true;
}

/* The type without a zone ignores an offset, and the other reads a time without one in the
 * session's. */
static IngotError *add_timestamp(const Scalar *scalar)
{
    bool is_wall = scalar->encoding->type->family == FAMILY_WALL_TIME;
    bool is_local = false;
    IngotWide micros =
        scalar->text ? 0 : (IngotWide)bits_of(scalar) + DAYS_TO_2000 * INGOT_MICROS_PER_DAY;
    if (scalar->text) {
        g_autofree char *text = g_strdup(scalar->text);
        int64_t offset = 0;
        int64_t wall = 0;
        is_local = !cut_offset(text, &offset) && !is_wall;
        if (!ingot_parse_timestamp(text, strlen(text), &wall, NULL)) {
            return invalid_time(scalar);
        }
        micros = is_wall ? wall : wall - offset;
    }
    if (micros < INGOT_FIRST_DAY * INGOT_MICROS_PER_DAY ||
        micros >= (INGOT_LAST_DAY + 1) * INGOT_MICROS_PER_DAY) {
        return off_calendar();
    }
    ingot_builder_int(scalar->builder,
                      is_local ? ingot_zone_from_wall(scalar->encoding->zone, (int64_t)micros)
                               : (int64_t)micros);
    return NULL;
}

/* ---- Text and bytes ---- */

static IngotError *check_utf8(Datum datum)
{
    return g_utf8_validate_len(datum.bytes, datum.length, NULL)
               ? NULL
               : ingot_sql_error(NOT_UTF8, "invalid byte sequence for encoding \"UTF8\"");
}

/* As text, which the dialect reads. */
static IngotError *add_binary_interval(const Scalar *scalar)
{
    Scanner scanner = {scalar->datum.bytes, scalar->datum.length, NULL};
    intmax_t micros = scan_int(&scanner, 8);
    intmax_t days = scan_int(&scanner, 4);
    intmax_t months = scan_int(&scanner, 4);
    g_autofree char *text = g_strdup_printf("%jd mons %jd days %jd us", months, days, micros);
    ingot_builder_string(scalar->builder, text);
    return scanner.error || scanner.left ? invalid(scalar) : NULL;
}

static IngotError *add_text(const Scalar *scalar)
{
    uint32_t oid = scalar->encoding->type->oid;
    Datum datum = scalar->datum;
    if (oid == OID_INTERVAL && !scalar->text) {
        return add_binary_interval(scalar);
    }
    if (oid == OID_JSONB && !scalar->text) {
        if (!datum.length || *datum.bytes != 1) { /* the format's version */
            return invalid(scalar);
        }
        datum = (Datum){datum.bytes + 1, datum.length - 1};
    }
    while (oid == OID_BPCHAR && datum.length && datum.bytes[datum.length - 1] == ' ') {
        datum.length--;
    }
    INGOT_TRY(check_utf8(datum));
    ingot_builder_text(scalar->builder, datum.bytes, datum.length);
    return NULL;
}

static bool read_hex(const char *text, const char *skipped, GString *bytes)
{
    for (const char *at = text; *(at += strspn(at, skipped)); at += 2) {
        if (!g_ascii_isxdigit(at[0]) || !g_ascii_isxdigit(at[1])) {
            return false;
        }
        g_string_append_c(bytes,
                          (char)(g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1])));
    }
    return true;
}

/* \x and hexadecimal, or else bytes with \\ and \123 among them. */
static bool read_bytea(const char *text, GString *bytes)
{
    if (g_str_has_prefix(text, "\\x")) {
        return read_hex(text + 2, " \t\r\n", bytes);
    }
    for (const char *at = text; *at;) {
        if (*at != '\\' || at[1] == '\\') {
            g_string_append_c(bytes, *at);
            at += *at == '\\' ? 2 : 1;
        } else if (at[1] <= '3' && strspn(at + 1, "01234567") >= 3) {
            g_string_append_c(bytes, (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7)));
            at += 4;
        } else {
            return false;
        }
    }
    return true;
}

static IngotError *add_bytes(const Scalar *scalar)
{
    g_autoptr(GString) given = g_string_new_len(scalar->datum.bytes, (gssize)scalar->datum.length);
    g_autoptr(GString) read = g_string_new(NULL);
    if (scalar->text && !read_bytea(given->str, read)) {
        return invalid(scalar);
    }
    const GString *bytes = scalar->text ? read : given;
    g_autofree char *digits = g_malloc(2 * bytes->len + 1);
    ingot_binary_encode(bytes->str, bytes->len, digits);
    ingot_builder_text(scalar->builder, digits, 2 * bytes->len);
    return NULL;
}

static IngotError *add_uuid(const Scalar *scalar)
{
    g_autoptr(GString) bytes = g_string_new_len(scalar->datum.bytes, scalar->text ? 0 : UUID_BYTES);
    if (scalar->text && (!read_hex(scalar->text, "-{}", bytes) || bytes->len != UUID_BYTES)) {
        return invalid(scalar);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < UUID_BYTES; i++) {
        g_string_append_printf(text, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x",
                               (uint8_t)bytes->str[i]);
    }
    ingot_builder_string(scalar->builder, text->str);
    return NULL;
}

/* ---- Columns ---- */

static const struct {
    IngotType type;
    IngotError *(*add)(const Scalar *scalar);
} READERS[FAMILIES] = {
    [FAMILY_BOOLEAN] = {{.id = INGOT_BOOLEAN}, add_boolean},
    [FAMILY_INTEGER] = {{.id = INGOT_INT}, add_integer},
    [FAMILY_FLOAT] = {{.id = INGOT_DOUBLE}, add_float},
    [FAMILY_NUMERIC] = {{.id = INGOT_STRING}, add_numeric},
    [FAMILY_TEXT] = {{.id = INGOT_STRING}, add_text},
    [FAMILY_BYTES] = {{.id = INGOT_STRING, .scale = INGOT_SHAPE_BINARY}, add_bytes},
    [FAMILY_DATE] = {{.id = INGOT_DATE}, add_date},
    [FAMILY_INSTANT] = {{.id = INGOT_TIMESTAMP}, add_timestamp},
    [FAMILY_WALL_TIME] = {{.id = INGOT_TIMESTAMP, .precision = 1}, add_timestamp},
    [FAMILY_UUID] = {{.id = INGOT_STRING}, add_uuid},
};

static IngotError *add(const Encoding *encoding, Datum datum, IngotBuilder *builder)
{
    const WireType *type = encoding->type;
    if (!datum.bytes) {
        ingot_builder_null(builder);
        return NULL;
    }
    if (!encoding->binary) {
        INGOT_TRY(check_utf8(datum));
    }
    g_autofree char *text =
        encoding->binary ? NULL : g_strstrip(g_strndup(datum.bytes, datum.length));
    Scalar scalar = {encoding, datum, text, builder};
    bool is_sized = encoding->binary && type->size > 0 && type->family != FAMILY_TEXT;
    return is_sized && datum.length != (size_t)type->size ? invalid(&scalar)
                                                          : READERS[type->family].add(&scalar);
}

IngotError *scalars_decode(const Encoding *encoding, const Datum *values, size_t count,
                           IngotColumn **column)
{
    g_autoptr(IngotBuilder) builder = ingot_builder_new(READERS[encoding->type->family].type);
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(add(encoding, values[i], builder));
    }
    if (encoding->type->family == FAMILY_NUMERIC) {
        return fit_numerics(ingot_builder_peek(builder), column);
    }
    *column = ingot_builder_finish(g_steal_pointer(&builder));
    return NULL;
}
