/* ingot vacuum: removes old versions and leftovers, and retires old ingested rows. */
#include "command/cli.h"

#define MAX_SECONDS (INT64_C(1000) * 366 * 86400)

/* The time that long ago; for 0, one that every commit is older than. */
static IngotError *time_ago(const char *flag, const char *duration, int64_t *micros)
{
    static const struct {
        const char *letter;
        const char *word;
        int64_t seconds;
    } UNITS[] = {{"s", "seconds", 1},  {"m", "minutes", 60},      {"h", "hours", 3600},
                 {"d", "days", 86400}, {"w", "weeks", 7 * 86400}, {"y", "years", 366 * 86400}};
    char *unit = NULL;
    int64_t count = g_ascii_isdigit(*duration) ? g_ascii_strtoll(duration, &unit, 10) : -1;
    for (size_t i = 0; unit && i < G_N_ELEMENTS(UNITS); i++) {
        const char *name = unit + strspn(unit, " ");
        bool named = strcmp(name, UNITS[i].letter) == 0 ||
                     (strlen(name) >= 3 && g_str_has_prefix(UNITS[i].word, name));
        if ((named || (count == 0 && !*unit)) && count <= MAX_SECONDS / UNITS[i].seconds) {
            *micros =
                count ? g_get_real_time() - count * UNITS[i].seconds * G_USEC_PER_SEC : INT64_MAX;
            return NULL;
        }
    }
    return ingot_error_usage(
        ingot_error_hint(ingot_error("--%s: \"%s\" is no duration", flag, duration),
                         "give a number and s, m, h, d, w or y, such as 30d"));
}

static IngotError *read_request(const char *request, IngotValue *until)
{
    g_auto(GStrv) sides = g_strsplit(request, "=", 2);
    if (g_strv_length(sides) != 2) {
        return ingot_error_usage(
            ingot_error("--retire takes TABLE=AGE, such as bronze.payments=7y"));
    }
    int64_t micros = 0;
    INGOT_TRY(time_ago("retire", sides[1], &micros));
    ingot_value_set_int(until, sides[0], micros);
    return NULL;
}

static IngotError *retire_rows(const Call *call, bool dry_run)
{
    if (!call_list(call, "retire")) {
        return NULL;
    }
    g_autoptr(IngotValue) until = ingot_value_new(INGOT_VALUE_MAP);
    for (const char *const *request = call_list(call, "retire"); *request; request++) {
        INGOT_TRY(read_request(*request, until));
    }
    g_autoptr(IngotValue) retired = NULL;
    INGOT_TRY(ingot_lake_retire(call->host, call_lake_path(call, NULL), until, dry_run, &retired));
    for (size_t i = 0; i < ingot_value_count(retired); i++) {
        fprintf(stderr, "%s: %s rows %s retired\n", ingot_value_key(retired, i),
                ingot_value_text(ingot_value_item(retired, i)), dry_run ? "would be" : "are");
    }
    return NULL;
}

static IngotError *vacuum_lake(const Call *call)
{
    if (!call_text(call, "keep")) {
        return ingot_error_usage(ingot_error_hint(ingot_error("vacuum needs --keep"),
                                                  "--keep 30d leaves the last 30 days readable"));
    }
    bool dry_run = call_switch(call, "dry-run");
    int64_t micros = 0;
    g_autoptr(IngotValue) report = NULL;
    INGOT_TRY(time_ago("keep", call_text(call, "keep"), &micros));
    /* Retiring needs room, which the vacuum may make for the next try. */
    g_autoptr(IngotError) unretired = retire_rows(call, dry_run);
    if (unretired && !ingot_error_is_full_disk(unretired)) {
        return g_steal_pointer(&unretired);
    }
    INGOT_TRY(ingot_lake_vacuum(call->host, call_lake_path(call, NULL), micros, dry_run, &report));
    INGOT_TRY(print_values(call, "table, versions int, files int, bytes int",
                           ingot_value_get(report, "tables")));
    if (ingot_value_get(report, "grace")) {
        fprintf(stderr,
                "a query may be reading, so the versions of the last %s s stay until a later "
                "vacuum; INGOT_STORE_GRACE=0 removes them now\n",
                ingot_value_get_text(report, "grace"));
    }
    if (dry_run) {
        fputs("a dry run: nothing was removed\n", stderr);
    } else if (ingot_value_get(report, "postponed")) {
        fputs("an earlier query is still reading, so the files stay until the next vacuum\n",
              stderr);
    }
    return ingot_error_prefix(g_steal_pointer(&unretired), "no row is retired");
}

static const Flag FLAGS[] = {
    {"keep", FLAG_TEXT, "DURATION", "Keep every state of the lake this far back: 12h, 30d, 7y, 0",
     0},
    {"retire", FLAG_LIST, "TABLE=AGE", "First drop an ingested table's rows loaded before then", 0},
    {"dry-run", FLAG_SWITCH, NULL, "Show what would go, and remove nothing", 0},
    {0},
};

COMMAND(vacuum, .name = "vacuum", .summary = "Remove old versions and leftover files",
        .help =
            "A version stays if it is tagged, or if a table downstream has still to consume it.\n"
            "The log is never cut, so the history stays listed and `ingot verify` still proves it.",
        .flags = FLAGS, .writes = true, .run = vacuum_lake)
