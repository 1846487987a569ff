/* PostgreSQL's times and intervals. */
#include "postgres.h"

#include <inttypes.h>

#define SECOND INGOT_MICROS_PER_SECOND

/* ---- Intervals ---- */

/* One number holds both, so each 24 hours of it must be a day. */
static bool is_even(int64_t days, int64_t micros)
{
    return ABS(micros) < INGOT_MICROS_PER_DAY && (!days || !micros || (days < 0) == (micros < 0));
}

static bool check_parts(Call *call, size_t row, int64_t days, int64_t micros)
{
    if (is_even(days, micros)) {
        return true;
    }
    expr_fail(call, row, "this interval's time must be under 24 hours, with the sign of its days");
    ingot_error_hint(call->error,
                     "keep the two apart, as in t + d * interval '1 day' + h * interval '1 hour'");
    return false;
}

ROW_KERNEL(int64_t, time_beside_days)
{
    int64_t micros = int_at(call, 1, row);
    return check_parts(call, row, int_at(call, 0, row), micros) ? micros : 0;
}

ROW_KERNEL(int64_t, read_interval)
{
    Text text = text_at(call, 0, row);
    IngotInterval value;
    if (!ingot_parse_postgres_interval(text.bytes, text.length, "second", &value)) {
        return expr_fail_as(call, row, INGOT_BAD_TIME, "not a valid interval");
    }
    if (value.months) {
        expr_fail(call, row, "only a constant interval may have months");
        ingot_error_hint(call->error, "write n * interval '1 month'");
        return 0;
    }
    check_parts(call, row, value.days, value.micros);
    return value.days * INGOT_MICROS_PER_DAY + value.micros;
}

IngotError *postgres_read_interval(const Site *site, const IngotExpr **expr)
{
    g_autofree char *text = expr_constant_text(*expr);
    IngotInterval value = {0};
    IngotSyntax literal = {.flags = INGOT_SYNTAX_MICROS};
    bool is_read = !text || ingot_parse_postgres_interval(text, strlen(text), "second", &value);
    if ((*expr)->constant && is_read && (!value.days || is_even(value.days, value.micros))) {
        ingot_syntax_set_interval(&literal, value.months, value.days, value.micros);
        INGOT_TRY(expr_bind_interval(site, &literal, expr));
        *expr = text ? *expr : expr_null(site, (*expr)->type);
    } else {
        IngotExpr model = {
            .type = ingot_type(INGOT_INT), .kernel = read_interval, .name = "interval"};
        *expr = expr_make(site, model, expr, 1);
    }
    return expr_as_interval(site, expr, literal.flags);
}

static IngotError *bind_interval(Site *site, const IngotExpr **expr)
{
    *expr = site->arguments[0];
    return postgres_read_interval(site, expr);
}

/* Its months, days and microseconds. */
static IngotError *split_interval(const Site *site, const IngotExpr *interval,
                                  const IngotExpr **parts)
{
    const IngotExpr *amount = expr_with_marks(site, interval, 0);
    INGOT_TRY(postgres_bind_body(site, "a * 0", &amount, 1, &parts[0]));
    parts[1] = parts[2] = parts[0];
    if (!(interval->flags & INGOT_SYNTAX_MICROS)) {
        parts[0] = amount;
    } else if (interval->flags & INGOT_SYNTAX_ELAPSED &&
               !(interval->flags & INGOT_SYNTAX_WHOLE_DAYS)) {
        parts[2] = amount;
    } else {
        parts[1] = parts[2] = amount;
        INGOT_TRY(expr_call_with(site, "div", INGOT_MICROS_PER_DAY, &parts[1]));
        INGOT_TRY(expr_call_with(site, "%", INGOT_MICROS_PER_DAY, &parts[2]));
    }
    return NULL;
}

void postgres_drop_zeros(Call *call)
{
    while (!call->error && call->text[call->length - 1] == '0') {
        call->length--;
    }
    call->length -= !call->error && call->text[call->length - 1] == '.';
}

void postgres_put_offset(Call *call, int seconds)
{
    PUT_FORMATTED(call, "%c%02d", seconds < 0 ? '-' : '+', ABS(seconds) / 3600);
    for (int rest = ABS(seconds) % 3600; rest; rest = rest % 60 * 60) {
        PUT_FORMATTED(call, ":%02d", rest / 60);
    }
}

TEXT_KERNEL(write_interval)
{
    static const char *const units[] = {"year", "mon", "day"};
    int64_t months = int_at(call, 0, row), micros = int_at(call, 2, row);
    int64_t amounts[] = {months / 12, months % 12, int_at(call, 1, row)};
    const char *gap = "";
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (amounts[i]) {
            PUT_FORMATTED(call, "%s%" PRId64 " %s%s", gap, amounts[i], units[i],
                          amounts[i] == 1 ? "" : "s");
            gap = " ";
        }
    }
    if (micros || !*gap) {
        int64_t seconds = ABS(micros / SECOND);
        PUT_FORMATTED(call, "%s%s%02" PRId64 ":%02d:%02d.%06d", gap, micros < 0 ? "-" : "",
                      seconds / 3600, (int)(seconds / 60 % 60), (int)(seconds % 60),
                      (int)ABS(micros % SECOND));
        postgres_drop_zeros(call);
    }
}

IngotError *postgres_write_interval(const Site *site, const IngotExpr **expr)
{
    const IngotExpr *shared = expr_share(site, *expr), *parts[3];
    INGOT_TRY(split_interval(site, shared, parts));
    IngotExpr model = {.type = ingot_type(INGOT_STRING), .kernel = write_interval};
    *expr = expr_with(site, *expr, shared, expr_make(site, model, parts, 3));
    return NULL;
}

/* Hours stay hours. A fraction of a month would be days, which cannot stand beside months. */
static IngotError *bind_scaled(Site *site, const IngotExpr **expr)
{
    const IngotExpr **interval = &site->arguments[!is_interval(site->arguments[0])];
    uint32_t marks = (*interval)->flags & INTERVAL_MARKS;
    bool months = !(marks & INGOT_SYNTAX_MICROS);
    *interval = months ? expr_with_marks(site, *interval, 0) : *interval;
    INGOT_TRY(expr_call(site, site->name, site->arguments, 2, expr));
    if (months && (*expr)->type.id != INGOT_INT) {
        INGOT_TRY(postgres_bind_body(
            site,
            "if(a <> round(a), " FAILS("an interval cannot have a fraction of a month") ", a)",
            expr, 1, expr));
    }
    marks &= months ? INGOT_SYNTAX_MONTHS : INGOT_SYNTAX_ELAPSED;
    return expr_as_interval(site, expr, marks | ((*expr)->flags & INTERVAL_MARKS));
}

/* The time that has passed, whatever the clocks did. */
static IngotError *bind_difference(Site *site, const IngotExpr **expr)
{
    IngotType type;
    INGOT_TRY(expr_unify(site, site->arguments, 2, &type));
    INGOT_TRY(
        postgres_bind_body(site, "unix_micros(a) - unix_micros(b)", site->arguments, 2, expr));
    return expr_as_interval(site, expr, INGOT_SYNTAX_MICROS);
}

/* ---- Fields ---- */

/* The variant picks the months, days or microseconds. Days are borrowed from the earlier month. */
ROW_KERNEL(int64_t, age_part)
{
    int64_t late = wall_at(call, 0, row), early = wall_at(call, 1, row),
            sign = late < early ? -1 : 1;
    int64_t ends[] = {MIN(late, early), MAX(late, early)};
    int years[2], months[2], days[2];
    for (size_t i = 0; i < 2; i++) {
        ingot_date_to_civil(ingot_time_day(ends[i]), &years[i], &months[i], &days[i]);
    }
    int64_t parts[] = {(years[1] - years[0]) * 12 + months[1] - months[0], days[1] - days[0],
                       ingot_time_of_day(ends[1]) - ingot_time_of_day(ends[0])};
    if (parts[2] < 0) {
        parts[2] += INGOT_MICROS_PER_DAY;
        parts[1]--;
    }
    if (parts[1] < 0) {
        parts[1] += ingot_month_length(years[0], months[0]);
        parts[0]--;
    }
    return sign * parts[call->expr->variant];
}

static IngotError *split_age(const Site *site, const IngotExpr **parts)
{
    static const Function age = {.signature = "tt>i", .kernel = age_part};
    Site ends = *site;
    ends.function = &age;
    ends.arguments++;
    ends.count--;
    for (size_t i = 0; i < 2; i++) {
        INGOT_TRY(expr_refuse_interval("age", ends.arguments[i]));
        INGOT_TRY(expr_convert(&ends, &ends.arguments[i], 't'));
    }
    for (int i = 0; i < 3; i++) {
        INGOT_TRY(expr_apply(&ends, i, &parts[i]));
    }
    return NULL;
}

#define OFFSET "(unix_seconds(CAST(a AS wall_timestamp)) - unix_seconds(a))"

/* An interval has a months, b days and c microseconds. */
static const struct {
    const char *names, *of_time, *of_interval;
    int scale;
} fields[] = {
    {"epoch", "unix_micros(a) * 0.000001",
     "a DIV 12 * 31557600 + a % 12 * 2592000 + b * 86400 + c * 0.000001", 6},
    {"microseconds|microsecond|us", "date_part('second', a) * 1000000", "c % 60000000", 0},
    {"milliseconds|millisecond|ms", "date_part('second', a) * 1000", "c % 60000000 * 0.001", 3},
    {"second|seconds|sec|secs|s", "date_part('second', a)", "c % 60000000 * 0.000001", 6},
    {"minute|minutes|min|mins|m", "minute(a)", "c DIV 60000000 % 60", 0},
    {"hour|hours|hr|hrs|h", "hour(a)", "c DIV 3600000000", 0},
    {"day|days|d", "day(a)", "b", 0},
    {"month|months|mon|mons", "month(a)", "a % 12", 0},
    {"quarter|qtr", "quarter(a)", "a % 12 DIV 3 + 1", 0},
    {"year|years|yr|yrs|y", "year(a)", "a DIV 12", 0},
    {"decade|decades", "year(a) DIV 10", "a DIV 120", 0},
    {"century|centuries", "(year(a) + 99) DIV 100", "a DIV 1200", 0},
    {"millennium|millennia", "(year(a) + 999) DIV 1000", "a DIV 12000", 0},
    {"week|weeks|w", "weekofyear(a)", NULL, 0},
    {"dow", "dayofweek(a) - 1", NULL, 0},
    {"isodow", "dayofweek_iso(a)", NULL, 0},
    {"doy", "dayofyear(a)", NULL, 0},
    {"isoyear", "yearofweek(a)", NULL, 0},
    {"timezone", OFFSET, NULL, 0},
    {"timezone_hour", OFFSET " DIV 3600", NULL, 0},
    {"timezone_minute", OFFSET " DIV 60 % 60", NULL, 0},
};

/* With three arguments it is a field of the age between the last two. */
static IngotError *bind_field(Site *site, const IngotExpr **expr)
{
    const char *names[G_N_ELEMENTS(fields)];
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        names[i] = fields[i].names;
    }
    int field;
    INGOT_TRY(expr_word_argument(site, 0, names, G_N_ELEMENTS(names), &field));
    const IngotExpr *parts[3] = {site->arguments[1]};
    bool of_interval = site->count > 2 || is_interval(parts[0]);
    const char *body = of_interval ? fields[field].of_interval : fields[field].of_time;
    int scale = fields[field].scale;
    if (!body) {
        return ingot_error("an interval has no field %.*s", (int)strcspn(names[field], "|"),
                           names[field]);
    }
    const IngotExpr *shared = expr_share(site, site->arguments[1]);
    if (of_interval) {
        INGOT_TRY(site->count > 2 ? split_age(site, parts) : split_interval(site, shared, parts));
    } else if (shared->type.id == INGOT_DATE && field == 0) {
        body = "unix_date(a) * 86400";
        scale = 0;
    }
    INGOT_TRY(postgres_bind_body(site, body, parts, of_interval ? 3 : 1, expr));
    if (of_interval && site->count == 2) {
        *expr = expr_with(site, site->arguments[1], shared, *expr);
    }
    return expr_cast(site, expr,
                     *site->name == '_' ? ingot_type_decimal(INGOT_NARROW_PRECISION, scale)
                                        : ingot_type(INGOT_DOUBLE),
                     0);
}

/* ---- Zones ---- */

/* An abbreviation is a fixed offset, and a number counts westward, as in POSIX. */
static IngotError *compile_zone(const char *text, G_GNUC_UNUSED int variant, void **compiled)
{
    static const char *const abbreviations[][2] = {
        {"WET", "UTC"},  {"CET", "+01"}, {"MET", "+01"}, {"CEST", "+02"}, {"EET", "+02"},
        {"EEST", "+03"}, {"BST", "+01"}, {"JST", "+09"}, {"EST", "-05"},  {"EDT", "-04"},
        {"CST", "-06"},  {"CDT", "-05"}, {"MST", "-07"}, {"MDT", "-06"},  {"PST", "-08"},
        {"PDT", "-07"},  {"GMT", "UTC"}};
    g_autoptr(GString) name = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(abbreviations); i++) {
        if (g_ascii_strcasecmp(text, abbreviations[i][0]) == 0) {
            g_string_assign(name, abbreviations[i][1]);
        }
    }
    size_t sign = strcspn(text, "+-");
    if (text[sign] && !strchr(text, '/') && g_ascii_isdigit(text[sign + 1])) {
        int hours = (int)MIN(g_ascii_strtoull(text + sign + 1, NULL, 10), 99);
        g_string_printf(name, "%c%02d%s", text[sign] == '+' ? '-' : '+', hours,
                        text + sign + 1 + strspn(text + sign + 1, G_CSET_DIGITS));
    }
    IngotZone *zone = NULL;
    INGOT_TRY(ingot_zone_new(name->str, &zone));
    ingot_zone_prefer_later(zone);
    *compiled = zone;
    return NULL;
}

static const Compiler zones = {compile_zone, (GDestroyNotify)ingot_zone_free};

ROW_KERNEL(int64_t, change_clock)
{
    const IngotZone *zone = compiled_at(call, row);
    bool to_wall = ingot_type_is_wall(call->expr->type);
    return zone ? (to_wall ? ingot_zone_to_wall : ingot_zone_from_wall)(zone, int_at(call, 1, row))
                : 0;
}

/* An instant becomes a wall-clock time, and the other way round. */
static IngotError *bind_at_zone(Site *site, const IngotExpr **expr)
{
    bool from_wall = ingot_type_is_wall(site->arguments[1]->type);
    IngotExpr model = {.type = from_wall ? ingot_type(INGOT_TIMESTAMP) : ingot_type_wall(),
                       .kernel = change_clock,
                       .compiler = &zones};
    INGOT_TRY(expr_compile_constant(site, &model));
    *expr = expr_make(site, model, site->arguments, 2);
    return NULL;
}

#define NOW "coalesce(timestamp_micros(CAST(_pg(_began()) AS int)), now())"
#define WALL(x) "CAST(" x " AS wall_timestamp)"

const Meaning postgres_times[] = {
    NATIVE("*|/", "vn", "aa", .bind = bind_scaled),
    NATIVE("*", "nv", "aa", .bind = bind_scaled),
    NATIVE("-", "tt", "aa", .bind = bind_difference),
    NATIVE("-", "td", "aa", .bind = bind_difference),
    NATIVE("-", "dt", "aa", .bind = bind_difference),
    OURS("-|*|/", ""),
    SQL("interval", "v", "a", "a"),
    NATIVE("interval", "", "s", .bind = bind_interval),
    NATIVE("days_and_microseconds", "", "ii>i", .kernel = time_beside_days),
    SQL("_amount", "n", "a", "a"),
    SQL("_amount", "", "s", "CAST(a AS decimal(24,6))"),
    SQL("date_bin", "o", "saa", "_pg(date_bin(_pg(`interval`(a)), b, c))"),
    SQL("date_bin", "v", "att",
        "timestampadd('microsecond', -pmod(CAST(_pg(_extract('epoch', _pg(b - c))) * 1000000 AS "
        "int), "
        "if(a > INTERVAL 0 SECONDS, CAST(_pg(_extract('epoch', a)) * 1000000 AS int), " FAILS(
            "date_bin needs a stride above 0") ")), b)"),
    NATIVE("_extract|date_part", "", "sa?a", .bind = bind_field),
    REFUSED("age", "",
            "it has both months and days: take a field, as in extract(year FROM age(a, b))"),
    NATIVE("timezone", "", "st", .bind = bind_at_zone),
    SQL("date_trunc", "", "sts",
        "_pg(timezone(c, date_trunc(a, _pg(timezone(c, CAST(b AS timestamp))))))"),
    OURS("date_trunc", ""),
    SQL("_to_places", "", "ti",
        "timestampadd('microsecond', CAST(round(unix_micros(a), b - 6) AS int) - unix_micros(a), "
        "a)"),
    SQL("statement_timestamp|clock_timestamp", "", "", "now()"),
    SQL("now|current_timestamp|transaction_timestamp", "", "", NOW),
    SQL("current_timestamp", "", "i", "_pg(_to_places(" NOW ", a))"),
    SQL("localtimestamp", "", "", WALL(NOW)),
    SQL("localtimestamp", "", "i", "_pg(_to_places(" WALL(NOW) ", a))"),
    SQL("current_date|curdate", "", "", "CAST(" NOW " AS date)"),
    SQL("to_timestamp", "", "n", "timestamp(round(a, 6))"),
    SQL("make_timestamptz", "", "iiiiin", "make_timestamp(a, b, c, d, e, f)"),
    SQL("make_timestamptz", "", "iiiiins",
        "_pg(timezone(g, _pg(make_timestamp(a, b, c, d, e, f))))"),
    SQL("make_timestamp", "", "iiiiin",
        "if(d NOT BETWEEN 0 AND 23 OR e NOT BETWEEN 0 AND 59 OR f NOT BETWEEN 0 AND 60, " FAILS(
            "no such time") ", make_date(a, b, c) + make_interval(0, 0, 0, 0, d, e, f))"),
    SQL("isfinite", "", "t", "a = a"),
    {0},
};
