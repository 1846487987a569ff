/* PostgreSQL's patterns for times, as in to_char(x, 'YYYY-MM-DD HH24:MI'). */
#include "postgres.h"

typedef enum {
    TEXT,
    YEAR,
    MONTH,
    DAY,
    HOUR,
    HALF_HOUR, /* from 1 to 12 */
    MINUTE,
    SECOND,
    FRACTION,
    YEAR_DAY,
    MONTH_NAME,
    DAY_NAME,
    HALF,
    ZONE_HOUR,
    ZONE_MINUTE,
    /* These are only written. */
    ISO_YEAR,
    ISO_WEEK,
    ISO_DAY,
    WEEKDAY,
    YEAR_WEEK,
    MONTH_WEEK,
    QUARTER,
    CENTURY,
    JULIAN,
    DAY_SECONDS,
    OFFSET,
    ZONE,
    UNKNOWN,
    FIELDS,
} Field;

/* One that starts another comes after it. */
static const struct Mark {
    const char *spelling;
    Field field;
    int width;
} marks[] = {
    {"Y,YYY", UNKNOWN, 0},    {"YYYY", YEAR, 4},       {"YYY", YEAR, 3},
    {"YY", YEAR, 2},          {"Y", YEAR, 1},          {"IYYY", ISO_YEAR, 4},
    {"IYY", ISO_YEAR, 3},     {"IY", ISO_YEAR, 2},     {"IW", ISO_WEEK, 2},
    {"IDDD", UNKNOWN, 0},     {"ID", ISO_DAY, 1},      {"I", ISO_YEAR, 1},
    {"MONTH", MONTH_NAME, 9}, {"MON", MONTH_NAME, 3},  {"MM", MONTH, 2},
    {"MI", MINUTE, 2},        {"MS", FRACTION, 3},     {"US", FRACTION, 6},
    {"FF1", FRACTION, 1},     {"FF2", FRACTION, 2},    {"FF3", FRACTION, 3},
    {"FF4", FRACTION, 4},     {"FF5", FRACTION, 5},    {"FF6", FRACTION, 6},
    {"DAY", DAY_NAME, 9},     {"DY", DAY_NAME, 3},     {"DDD", YEAR_DAY, 3},
    {"DD", DAY, 2},           {"D", WEEKDAY, 1},       {"HH24", HOUR, 2},
    {"HH12", HALF_HOUR, 2},   {"HH", HALF_HOUR, 2},    {"SSSSS", DAY_SECONDS, 1},
    {"SSSS", DAY_SECONDS, 1}, {"SS", SECOND, 2},       {"AM", HALF, 2},
    {"PM", HALF, 2},          {"A.M.", HALF, 4},       {"P.M.", HALF, 4},
    {"WW", YEAR_WEEK, 2},     {"W", MONTH_WEEK, 1},    {"Q", QUARTER, 1},
    {"CC", CENTURY, 2},       {"J", JULIAN, 1},        {"OF", OFFSET, 0},
    {"TZH", ZONE_HOUR, 2},    {"TZM", ZONE_MINUTE, 2}, {"TZ", ZONE, 0},
    {"RM", UNKNOWN, 0},       {"FX", UNKNOWN, 0},      {"AD", UNKNOWN, 0},
    {"BC", UNKNOWN, 0},       {"A.D.", UNKNOWN, 0},    {"B.C.", UNKNOWN, 0},
};

typedef struct {
    Field field;
    int width;
    char letters[2]; /* the byte of TEXT; else the first two as typed, which give a name's case */
    bool unpadded;   /* FM */
    char ordinal;    /* the T of TH */
} Piece;

static const char *const month_names[] = {"January",   "February", "March",    "April",
                                          "May",       "June",     "July",     "August",
                                          "September", "October",  "November", "December"};
static const char *const day_names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                        "Friday", "Saturday", "Sunday"};

/* A word is in capitals or in small letters, and a name may also start with a capital. */
static bool take(const char **at, const char *word, bool is_name)
{
    size_t length = strlen(word);
    bool found = g_ascii_strncasecmp(*at, word, length) == 0;
    for (size_t i = 1; found && i < length; i++) {
        bool small = g_ascii_islower((*at)[is_name && g_ascii_isupper(**at)]);
        found = !g_ascii_isalpha(word[i]) || small == !!g_ascii_islower((*at)[i]);
    }
    *at += found ? length : 0;
    return found;
}

static void add_text(GArray *pieces, char byte)
{
    g_array_append_vals(pieces, &(Piece){TEXT, .letters = {byte}}, 1);
}

static const char *add_quoted(GArray *pieces, const char *at)
{
    for (at++; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
        add_text(pieces, *at);
    }
    return at + !!*at;
}

/* The variant is the first field that is refused. */
static IngotError *compile_pattern(const char *text, int refused, void **compiled)
{
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    for (const char *at = text; *at;) {
        Piece piece = {.unpadded = take(&at, "FM", false)};
        piece.unpadded |= take(&at, "TM", false);
        const char *start = at;
        const struct Mark *mark = marks, *end = marks + G_N_ELEMENTS(marks);
        while (mark < end &&
               !take(&at, mark->spelling, mark->field == MONTH_NAME || mark->field == DAY_NAME)) {
            mark++;
        }
        if (mark < end && mark->field >= (Field)refused) {
            return ingot_error("%s in the pattern \"%s\" is not supported", mark->spelling, text);
        }
        if (mark < end) {
            piece = (Piece){mark->field, mark->width, {start[0], start[1]}, piece.unpadded, *at};
            piece.ordinal = take(&at, "TH", false) ? piece.ordinal : '\0';
            g_array_append_val(pieces, piece);
        } else if (*at == '"') {
            at = add_quoted(pieces, at);
        } else if (*at) {
            at += at[0] == '\\' && at[1] == '"';
            add_text(pieces, *at++);
        }
    }
    *compiled = g_steal_pointer(&pieces);
    return NULL;
}

static const Compiler patterns = {compile_pattern, (GDestroyNotify)g_array_unref};

/* ---- Writing ---- */

static void put_name(Call *call, const Piece *piece, const char *name)
{
    size_t length = MIN(strlen(name), (size_t)piece->width);
    for (size_t i = 0; i < (piece->unpadded ? length : (size_t)piece->width); i++) {
        char letter = i < length ? name[i] : ' ';
        bool small = g_ascii_islower(piece->letters[i > 0 && piece->field != HALF]);
        put_character(call, small ? g_ascii_tolower(letter) : g_ascii_toupper(letter));
    }
}

static void put_number(Call *call, const Piece *piece, int value)
{
    static const char *const suffixes[][4] = {{"th", "st", "nd", "rd"}, {"TH", "ST", "ND", "RD"}};
    if (piece->field == FRACTION) {
        value /= (int)ingot_power_of_ten(6 - piece->width);
    } else if (piece->field == YEAR || piece->field == ISO_YEAR) {
        value %= (int)ingot_power_of_ten(piece->width);
    }
    PUT_FORMATTED(call, "%0*d", piece->unpadded && piece->field != FRACTION ? 0 : piece->width,
                  value);
    if (piece->ordinal) {
        put_string(call, suffixes[piece->ordinal == 'T']
                                 [value % 10 > 3 || value / 10 % 10 == 1 ? 0 : value % 10]);
    }
}

static void put_piece(Call *call, size_t row, const Piece *piece, const int *values)
{
    static const char *const halves[][2] = {{"AM", "PM"}, {"A.M.", "P.M."}};
    switch (piece->field) {
    case TEXT:
        put_bytes(call, piece->letters, 1);
        break;
    case MONTH_NAME:
        put_name(call, piece, month_names[values[MONTH] - 1]);
        break;
    case DAY_NAME:
        put_name(call, piece, day_names[values[ISO_DAY] - 1]);
        break;
    case HALF:
        put_name(call, piece, halves[piece->width > 2][values[HOUR] >= 12]);
        break;
    case OFFSET:
        postgres_put_offset(call, values[OFFSET] / 60 * 60);
        break;
    case ZONE_HOUR:
        PUT_FORMATTED(call, "%c%02d", values[OFFSET] < 0 ? '-' : '+', ABS(values[OFFSET]) / 3600);
        break;
    case ZONE:
        if (call->expr->zone) {
            expr_fail(call, row, "TZ is known only for UTC; OF gives the offset");
        } else if (!ingot_type_is_wall(type_at(call, 0))) {
            put_string(call, *piece->letters == 't' ? "utc" : "UTC");
        }
        break;
    default:
        put_number(call, piece, values[piece->field]);
    }
}

TEXT_KERNEL(write_time)
{
    const GArray *pieces = compiled_at(call, row);
    int64_t wall = wall_at(call, 0, row);
    int32_t day = ingot_time_day(wall);
    int seconds = (int)(ingot_time_of_day(wall) / INGOT_MICROS_PER_SECOND);
    int offset = (int)((wall - int_at(call, 0, row)) / INGOT_MICROS_PER_SECOND);
    int values[FIELDS] = {[HOUR] = seconds / 3600,
                          [HALF_HOUR] = (seconds / 3600 + 11) % 12 + 1,
                          [MINUTE] = seconds / 60 % 60,
                          [SECOND] = seconds % 60,
                          [FRACTION] = (int)(ingot_time_of_day(wall) % INGOT_MICROS_PER_SECOND),
                          [YEAR_DAY] = ingot_date_day_of_year(day),
                          [ZONE_MINUTE] = ABS(offset) / 60 % 60,
                          [ISO_DAY] = ingot_date_weekday(day) + 1,
                          [WEEKDAY] = ingot_date_weekday(day + 1) + 1,
                          [JULIAN] = day + 2440588,
                          [DAY_SECONDS] = seconds,
                          [OFFSET] = offset};
    ingot_date_to_civil(day, &values[YEAR], &values[MONTH], &values[DAY]);
    values[ISO_WEEK] = ingot_date_iso_week(day, &values[ISO_YEAR]);
    values[YEAR_WEEK] = (values[YEAR_DAY] + 6) / 7;
    values[MONTH_WEEK] = (values[DAY] + 6) / 7;
    values[QUARTER] = (values[MONTH] + 2) / 3;
    values[CENTURY] = (values[YEAR] + 99) / 100;
    for (size_t i = 0; pieces && i < pieces->len; i++) {
        put_piece(call, row, &g_array_index(pieces, Piece, i), values);
    }
    if (pieces && !pieces->len) {
        expr_give_null(call, row);
    }
}

/* ---- Reading ---- */

static bool read_name(Text *text, const char *const *names, size_t count, int width, int *value)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = MIN(strlen(names[i]), (size_t)width);
        if (length <= text->length && g_ascii_strncasecmp(text->bytes, names[i], length) == 0) {
            *text = text_from(*text, length);
            *value = (int)i + 1;
            return true;
        }
    }
    return false;
}

/* A number takes all its digits, unless the next field follows at once. */
static bool read_number(Text *text, const Piece *piece, bool abuts, int *value)
{
    int digits = 0;
    for (*value = 0;
         digits < (abuts ? piece->width : 9) && text->length && g_ascii_isdigit(*text->bytes);
         digits++) {
        *value = *value * 10 + (*text->bytes - '0');
        *text = text_from(*text, 1);
    }
    if (piece->field == FRACTION && digits <= piece->width) {
        *value *= (int)ingot_power_of_ten(6 - digits);
    } else if (piece->field == YEAR && piece->width < 4 && digits < 4) {
        *value += *value < 70 ? 2000 : *value < 100 ? 1900 : *value < 520 ? 2000 : 1000;
    }
    *text = text_from(*text, piece->ordinal ? MIN(2, text->length) : 0);
    return digits && (piece->field != FRACTION || digits <= piece->width) &&
           (!abuts || digits == piece->width || !text->length || !g_ascii_isalpha(*text->bytes));
}

static bool read_piece(Text *text, const Piece *piece, bool abuts, int *values)
{
    static const char *const halves[][2] = {{"AM", "PM"}, {"A.M.", "P.M."}};
    if (piece->field == TEXT) {
        bool passes = g_ascii_isalnum(*piece->letters) || !g_ascii_isalnum(*text->bytes);
        *text = text_from(*text, passes);
        return true;
    }
    while (text->length && *text->bytes == ' ') {
        *text = text_from(*text, 1);
    }
    switch (piece->field) {
    case MONTH_NAME:
        return read_name(text, month_names, 12, piece->width, &values[MONTH]);
    case DAY_NAME:
        return read_name(text, day_names, 7, piece->width, &values[DAY_NAME]);
    case HALF:
        return read_name(text, halves[piece->width > 2], 2, piece->width, &values[HALF]);
    case ZONE_HOUR:
        values[OFFSET] = text->length && *text->bytes == '-' ? -1 : 1;
        *text = text_from(*text, text->length && (*text->bytes == '-' || *text->bytes == '+'));
        G_GNUC_FALLTHROUGH;
    default:
        return read_number(text, piece, abuts, &values[piece->field]);
    }
}

/* The text may end early, and what follows the pattern is passed over. */
static bool read_time(Call *call, size_t row, IngotWrittenTime *time)
{
    const GArray *pieces = compiled_at(call, row);
    Text text = text_at(call, 0, row);
    int values[FIELDS] = {[MONTH] = 1, [DAY] = 1, [HALF_HOUR] = -1};
    bool valid = pieces != NULL;
    for (size_t i = 0; valid && i < pieces->len && text.length; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        valid = read_piece(&text, piece, i + 1 < pieces->len && piece[1].field != TEXT, values);
    }
    int hour = values[HALF_HOUR] < 0 ? values[HOUR] : values[HALF_HOUR];
    if (values[HALF_HOUR] >= 0 || values[HALF]) {
        valid = valid && hour >= 1 && hour <= 12;
        hour = hour % 12 + (values[HALF] == 2 ? 12 : 0);
    }
    valid = valid && hour < 24 && values[MINUTE] < 60 && values[SECOND] < 60 &&
            values[ZONE_HOUR] < 16 && values[ZONE_MINUTE] < 60 &&
            values[YEAR_DAY] <= 337 + ingot_month_length(values[YEAR], 2) &&
            ingot_date_from_civil(values[YEAR], values[MONTH], values[DAY], &time->day);
    if (!valid) {
        return expr_fail_as(call, row, INGOT_BAD_TIME, "the text does not fit the pattern");
    }
    time->day += values[YEAR_DAY] && values[MONTH] * values[DAY] == 1 ? values[YEAR_DAY] - 1 : 0;
    time->micros = ((hour * 60 + values[MINUTE]) * 60 + values[SECOND]) * INGOT_MICROS_PER_SECOND +
                   values[FRACTION];
    time->has_offset = values[OFFSET];
    time->offset = INGOT_MICROS_PER_SECOND * 60 * values[OFFSET] *
                   (values[ZONE_HOUR] * 60 + values[ZONE_MINUTE]);
    return true;
}

ROW_KERNEL(int32_t, read_date)
{
    IngotWrittenTime time = {0};
    return read_time(call, row, &time) ? time.day : 0;
}

ROW_KERNEL(int64_t, read_timestamp)
{
    IngotWrittenTime time = {0};
    read_time(call, row, &time);
    int64_t wall = time.day * INGOT_MICROS_PER_DAY + time.micros;
    return time.has_offset ? checked_time(call, row, wall - time.offset)
                           : time_from_wall(call, row, wall);
}

const Meaning postgres_time_formats[] = {
    NATIVE("to_char", "t", "tp>s", write_time, .variant = UNKNOWN, .compiler = &patterns),
    NATIVE("to_char", "d", "tp>s", write_time, .variant = UNKNOWN, .compiler = &patterns),
    NATIVE("to_date", "", "sp>d", read_date, .variant = ISO_YEAR, .compiler = &patterns),
    NATIVE("to_timestamp", "", "sp>t", read_timestamp, .variant = ISO_YEAR, .compiler = &patterns),
    {0},
};
