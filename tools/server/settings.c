/* A value that would change results is either heeded or refused. */
#include "server/settings.h"

#include <math.h>

#include "server/words.h"
#include "server/zones.h"

#define LEVELS "debug5|debug4|debug3|debug2|debug1|debug|log|info|notice|warning|error"
#define ISOLATIONS "read uncommitted|read committed|repeatable read|serializable"
#define DEFAULT_PATH "\"$user\", public"

typedef struct Setting Setting;

typedef struct {
    const Setting *setting;
    const Settings *settings;
    const char *given;
} Change;

/* Gives the value as it is shown, or NULL if it is refused. */
typedef char *(*Check)(const Change *change);

struct Setting {
    const char *name, *initial;
    Check check; /* NULL if it is fixed */
    const char *choices;
    bool reported;
};

/* ---- Checks ---- */

static char *any_text(const Change *change)
{
    return g_strdup(change->given);
}

static char *a_choice(const Change *change)
{
    return word_index(change->given, change->setting->choices) < 0
               ? NULL
               : g_ascii_strdown(change->given, -1);
}

/* Each choice leaves it as it is. */
static char *a_synonym(const Change *change)
{
    return word_index(change->given, change->setting->choices) < 0
               ? NULL
               : g_strdup(change->setting->initial);
}

static char *a_boolean(const Change *change)
{
    bool truth = false;
    return read_boolean(change->given, &truth) ? g_strdup(truth ? "on" : "off") : NULL;
}

static char *own_user(const Change *change)
{
    const char *user = ingot_value_get_text(change->settings->values, "session_authorization");
    bool is_none = g_strcmp0(change->given, change->setting->initial) == 0;
    return is_none || g_str_equal(change->given, user) ? g_strdup(change->given) : NULL;
}

/* SQL_ASCII asks for no conversion. Only a name's letters and digits count: asyncpg quotes it. */
static char *an_encoding(const Change *change)
{
    g_auto(GStrv) pieces = g_regex_split_simple("[^A-Za-z0-9]", change->given, 0, 0);
    g_autofree char *name = g_strjoinv("", pieces);
    Change plain = {change->setting, change->settings, name};
    return word_index(name, "SQLASCII") == 0 ? g_strdup("SQL_ASCII") : a_synonym(&plain);
}

/* Dates are always written as ISO has them. The order is for reading 01/02/2024. */
static char *a_date_style(const Change *change)
{
    static const char *const ORDERS[] = {"MDY", "DMY", "YMD"};
    const char *order =
        ingot_value_get_text(change->settings->values, "DateStyle") + strlen("ISO, ");
    g_auto(GStrv) words = g_strsplit_set(change->given, ", ", -1);
    for (char **word = words; *word; word++) {
        int found = word_index(*word, "MDY|DMY|YMD|US|European|ISO|");
        if (found < 0) {
            return NULL;
        }
        order = found < 5 ? ORDERS[found % 3] : order;
    }
    return g_strconcat("ISO, ", order, NULL);
}

static char *a_digit_count(const Change *change)
{
    int64_t count = 0;
    return g_ascii_string_to_signed(change->given, 10, -15, 3, &count, NULL)
               ? g_strdup_printf("%d", (int)count)
               : NULL;
}

static char *a_zone(const Change *change)
{
    g_autofree char *shown = NULL;
    g_autofree char *name = zone_name_of(change->given, &shown);
    IngotZone *zone = NULL;
    g_autoptr(IngotError) error = ingot_zone_new(name, &zone);
    ingot_zone_free(zone);
    return error ? NULL : g_steal_pointer(&shown);
}

/* Names parted by commas, in lower case unless they are quoted; NULL if it is no such list. */
static GStrv split_path(const char *path, const char *user)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *at = path + strspn(path, " "); *at; at += strspn(at, " ")) {
        g_autoptr(GString) name = g_string_new(NULL);
        bool quoted = *at == '"';
        for (at += quoted; *at && (quoted ? *at != '"' || at[1] == '"' : !strchr(", ", *at));
             at++) {
            at += quoted && *at == '"';
            g_string_append_c(name, quoted ? *at : g_ascii_tolower(*at));
        }
        if (quoted ? !*at : !name->len) {
            return NULL;
        }
        at += quoted + strspn(at + quoted, " ");
        if (*at && *at++ != ',') {
            return NULL;
        }
        g_strv_builder_add(names, g_str_equal(name->str, "$user") ? user : name->str);
    }
    return g_strv_builder_end(names);
}

static char *a_path(const Change *change)
{
    g_auto(GStrv) names = split_path(change->given, "");
    return names ? g_strdup(change->given) : NULL;
}

static const struct {
    const char *name;
    int64_t micros;
} UNITS[] = {{"d", G_TIME_SPAN_DAY},          {"h", G_TIME_SPAN_HOUR},
             {"min", G_TIME_SPAN_MINUTE},     {"s", G_TIME_SPAN_SECOND},
             {"ms", G_TIME_SPAN_MILLISECOND}, {"us", 1}};

/* Negative if it is no time. */
static double read_time(const char *text)
{
    char *unit = NULL;
    double count = g_ascii_strtod(text, &unit);
    for (size_t i = 0; unit > text && i < G_N_ELEMENTS(UNITS); i++) {
        if (g_str_equal(*unit ? unit + strspn(unit, " ") : "ms", UNITS[i].name)) {
            return count >= 0 ? ceil(count * (double)UNITS[i].micros) : -1;
        }
    }
    return -1;
}

/* 0 is no limit of the session's own. */
static char *time_within(double micros, int64_t limit)
{
    if (micros < 0) {
        return NULL;
    }
    int64_t time = micros == 0 || micros > (double)limit ? limit : (int64_t)micros;
    size_t unit = 0;
    while (time % UNITS[unit].micros) {
        unit++;
    }
    return g_strdup_printf("%jd%s", (intmax_t)(time / UNITS[unit].micros), UNITS[unit].name);
}

static char *a_query_time(const Change *change)
{
    return time_within(read_time(change->given), change->settings->limits->query_time);
}

static char *an_idle_time(const Change *change)
{
    return time_within(read_time(change->given), change->settings->limits->idle_time);
}

#define ONLY_ON "on|true|yes|1"
#define ON_ANYWAY ONLY_ON "|off|false|no|0"

static const Setting SETTINGS[] = {
    {"application_name", "", any_text, .reported = true},
    {"bytea_output", "hex", a_synonym, .choices = "hex"},
    {"client_encoding", "UTF8", an_encoding, UTF8_NAMES, .reported = true},
    {"client_min_messages", "notice", a_choice, .choices = LEVELS},
    {"DateStyle", "ISO, MDY", a_date_style, "ISO", .reported = true},
    {"default_transaction_deferrable", "off", .check = a_boolean},
    {"default_transaction_isolation", "repeatable read", a_choice, .choices = ISOLATIONS},
    {"default_transaction_read_only", "on", a_synonym, ON_ANYWAY, .reported = true},
    {"extra_float_digits", "1", .check = a_digit_count},
    {"idle_in_transaction_session_timeout", "0", .check = an_idle_time},
    {"in_hot_standby", "off", .reported = true},
    {"integer_datetimes", "on", .reported = true},
    {"IntervalStyle", "postgres", a_synonym, "postgres", .reported = true},
    {"is_superuser", "off", .reported = true},
    {"lc_collate", .initial = "C"},
    {"lc_ctype", .initial = "C.UTF-8"},
    {"lc_messages", "C", a_synonym, .choices = "C|POSIX|C.UTF-8|en_US.UTF-8"},
    {"lc_monetary", "C", a_synonym, .choices = "C|POSIX|C.UTF-8"},
    {"lc_numeric", "C", a_synonym, .choices = "C|POSIX|C.UTF-8"},
    {"lc_time", "C", a_synonym, .choices = "C|POSIX|C.UTF-8"},
    {"max_identifier_length", .initial = "63"},
    {"max_index_keys", .initial = "32"},
    {"role", "none", .check = own_user},
    {"row_security", "on", a_synonym, .choices = ONLY_ON},
    {"search_path", DEFAULT_PATH, .check = a_path},
    {"server_encoding", "UTF8", .reported = true},
    {"server_version", SERVER_VERSION " (Ingot " PACKAGE_VERSION ")", .reported = true},
    {"server_version_num", .initial = "150000"},
    {"session_authorization", NULL, own_user, .reported = true},
    {"standard_conforming_strings", "on", a_synonym, ONLY_ON, .reported = true},
    {"statement_timeout", "0", .check = a_query_time},
    {"TimeZone", "UTC", a_zone, .reported = true},
    {"transaction_deferrable", "off", .check = a_boolean},
    {"transaction_isolation", "repeatable read", a_choice, .choices = ISOLATIONS},
    {"transaction_read_only", "on", a_synonym, .choices = ON_ANYWAY},
    /* Tools set these, which have no bearing on a result. */
    {"check_function_bodies", "on", .check = a_boolean},
    {"enable_seqscan", "on", .check = a_boolean},
    {"escape_string_warning", "on", .check = a_boolean},
    {"geqo", "on", .check = a_boolean},
    {"jit", "off", .check = a_boolean},
    {"lock_timeout", "0", .check = any_text},
    {"synchronize_seqscans", "off", .check = a_boolean},
    {"synchronous_commit", "on", .check = any_text},
    {"work_mem", "4MB", .check = any_text},
};

/* ---- Sets of them ---- */

static void settings_clear(void *data)
{
    Settings *settings = data;
    ingot_value_free(settings->values);
    g_free(settings->zone_name);
    ingot_zone_free(settings->zone);
    g_strfreev(settings->search_path);
}

Settings *settings_ref(Settings *settings)
{
    return g_rc_box_acquire(settings);
}

void settings_unref(Settings *settings)
{
    if (settings) {
        g_rc_box_release_full(settings, settings_clear);
    }
}

void settings_assign(Settings **variable, Settings *settings)
{
    Settings *former = *variable;
    *variable = settings_ref(settings);
    settings_unref(former);
}

static Settings *settings_of(IngotValue *values, const Limits *limits)
{
    Settings *settings = g_rc_box_new0(Settings);
    *settings = (Settings){.values = values, .limits = limits};
    g_autofree char *shown = NULL;
    settings->zone_name = zone_name_of(ingot_value_get_text(values, "TimeZone"), &shown);
    ingot_error_free(ingot_zone_new(settings->zone_name, &settings->zone)); /* it was checked */
    ingot_zone_prefer_later(settings->zone);
    if (!value_has_text(values, "search_path", DEFAULT_PATH)) {
        settings->search_path = split_path(ingot_value_get_text(values, "search_path"),
                                           ingot_value_get_text(values, "session_authorization"));
    }
    int extra = (int)ingot_value_get_int(values, "extra_float_digits");
    settings->float_digits = extra > 0 ? 0 : MAX(15 + extra, 1);
    settings->query_time = (int64_t)read_time(ingot_value_get_text(values, "statement_timeout"));
    settings->idle_time =
        (int64_t)read_time(ingot_value_get_text(values, "idle_in_transaction_session_timeout"));
    return settings;
}

Settings *settings_new(const Limits *limits, const char *user)
{
    IngotValue *values = ingot_value_new(INGOT_VALUE_MAP);
    for (const Setting *setting = SETTINGS; setting < SETTINGS + G_N_ELEMENTS(SETTINGS);
         setting++) {
        bool is_limit = setting->check == a_query_time || setting->check == an_idle_time;
        g_autofree char *limit =
            is_limit ? setting->check(&(Change){setting, &(Settings){.limits = limits}, "0"})
                     : NULL;
        ingot_value_set_text(values, setting->name,
                             limit              ? limit
                             : setting->initial ? setting->initial
                                                : user);
    }
    return settings_of(values, limits);
}

static IngotError *find(const char *name, const Setting **setting)
{
    for (*setting = SETTINGS; *setting < SETTINGS + G_N_ELEMENTS(SETTINGS); ++*setting) {
        if (g_ascii_strcasecmp((*setting)->name, name) == 0) {
            return NULL;
        }
    }
    return ingot_error_hint(
        ingot_sql_error(INGOT_UNKNOWN_OBJECT, "unrecognized configuration parameter \"%s\"", name),
        "SHOW ALL lists them");
}

bool setting_is_reported(const char *name)
{
    const Setting *setting = NULL;
    g_autoptr(IngotError) unknown = find(name, &setting);
    return !unknown && setting->reported;
}

static IngotError *refuse(const Setting *setting, const char *value)
{
    if (setting->check == own_user) {
        return ingot_sql_error(INGOT_DENIED, "permission denied to set %s \"%s\"", setting->name,
                               value);
    }
    IngotError *error = ingot_sql_error(BAD_SETTING, "invalid value for parameter \"%s\": \"%s\"",
                                        setting->name, value);
    return setting->choices ? ingot_error_hint(error, "this server takes %s", setting->choices)
                            : error;
}

IngotError *settings_set(Settings **settings, const Settings *initial, const char *name,
                         const char *value)
{
    const Setting *setting = NULL;
    INGOT_TRY(find(name, &setting));
    if (!setting->check) {
        return ingot_sql_error(FIXED_SETTING, "parameter \"%s\" cannot be changed", setting->name);
    }
    value = value ? value : ingot_value_get_text(initial->values, setting->name);
    g_autofree char *shown = setting->check(&(Change){setting, *settings, value});
    if (!shown) {
        return refuse(setting, value);
    }
    if (value_has_text((*settings)->values, setting->name, shown)) {
        return NULL;
    }
    g_autoptr(Settings) former = *settings;
    IngotValue *values = ingot_value_copy(former->values);
    ingot_value_set_text(values, setting->name, shown);
    if (g_str_equal(setting->name, "default_transaction_isolation")) {
        ingot_value_set_text(values, "transaction_isolation", shown);
    }
    *settings = settings_of(values, former->limits);
    return NULL;
}

IngotError *settings_show(const Settings *settings, const char *name, IngotBatch **rows)
{
    g_autoptr(IngotValue) list = ingot_value_new(INGOT_VALUE_LIST);
    const Setting *setting = NULL;
    if (name) {
        INGOT_TRY(find(name, &setting));
        ingot_value_append(list, ingot_value_copy(settings->values));
    }
    for (size_t i = 0; !name && i < ingot_value_count(settings->values); i++) {
        IngotValue *row = value_append_map(list);
        ingot_value_set_text(row, "name", ingot_value_key(settings->values, i));
        value_set_copy(row, "setting", ingot_value_item(settings->values, i));
    }
    *rows = ingot_batch_from_values(name ? setting->name : "name, setting, description", list);
    return NULL;
}

bool settings_want(const Settings *settings, const char *level)
{
    return word_index(level, LEVELS) >=
           word_index(ingot_value_get_text(settings->values, "client_min_messages"), LEVELS);
}
