/* ingot diff: what differs between two versions of a table, or between two lakes. */
#include "command/differences.h"

#include <ingot/store.h>

static bool is_lake(const char *path)
{
    g_autofree char *log = g_build_filename(path, "log", NULL);
    return ingot_store_is_url(path) || g_file_test(log, G_FILE_TEST_IS_DIR);
}

/* `state` is one of the call's lake, another lake's folder, or NULL for the lake as it is. */
static IngotError *open_state(const Call *call, const char *state, IngotLake **lake)
{
    g_autoptr(IngotLake) own = NULL;
    g_autoptr(IngotError) error = call_open_lake(call, NULL, &own);
    if (!error && state) {
        error = ingot_lake_rewind(own, state);
    }
    if (error && state && is_lake(state)) {
        INGOT_TRY(ingot_lake_open(call->host, state, lake));
        return ingot_lake_head(*lake) ? NULL : ingot_lake_require(state);
    }
    *lake = g_steal_pointer(&own);
    return g_steal_pointer(&error);
}

static IngotError *diff_lakes(const Call *call)
{
    if (call_text(call, "key")) {
        return ingot_error_usage(ingot_error("--key goes with a table"));
    }
    g_autoptr(IngotLake) before = NULL;
    g_autoptr(IngotLake) after = NULL;
    g_autoptr(IngotValue) differences = NULL;
    INGOT_TRY(open_state(call, call->arguments[0], &before));
    INGOT_TRY(open_state(call, call->arguments[1], &after));
    INGOT_TRY(ingot_lake_diff(before, after, call_switch(call, "audit"), &differences));
    return print_differences(call, differences);
}

/* The lake stays open, so that no vacuum takes the table's files. */
typedef struct {
    IngotLake *lake;
    IngotTable *table; /* NULL if that state has none */
} Side;

static void side_clear(Side *side)
{
    ingot_table_unref(side->table);
    ingot_lake_close(side->lake);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static IngotError *open_side(const Call *call, const char *given, Side *side)
{
    const char *name = call->arguments[0];
    int64_t version = INGOT_LATEST;
    bool is_version = given && ingot_parse_int(given, strlen(given), &version);
    if (is_version && version < 0) {
        return ingot_error_usage(ingot_error("\"%s\" is not a version number", given));
    }
    INGOT_TRY(open_state(call, is_version ? NULL : given, &side->lake));
    return is_version ? ingot_lake_table(side->lake, name, version, &side->table) : NULL;
}

/* The name is that of the first of these lakes that has it; on either side it may be another. */
static IngotError *find_tables(const Call *call, Side *before, Side *after)
{
    const char *name = call->arguments[0];
    g_autoptr(IngotLake) present = NULL;
    g_autoptr(IngotError) no_lake = call_open_lake(call, NULL, &present);
    IngotLake *lakes[] = {after->lake, before->lake, present};
    Side *sides[] = {before, after};
    for (size_t i = 0; i < G_N_ELEMENTS(lakes) && lakes[i]; i++) {
        g_autoptr(IngotValue) names = ingot_lake_tables(lakes[i]);
        if (!list_has_name(names, name)) {
            continue;
        }
        for (size_t j = 0; j < G_N_ELEMENTS(sides); j++) {
            if (!sides[j]->table) {
                INGOT_TRY(ingot_lake_counterpart(lakes[i], name, sides[j]->lake, &sides[j]->table));
            }
        }
        break;
    }
    return NULL;
}

static IngotError *diff_table(const Call *call)
{
    g_auto(Side) before = {0};
    g_auto(Side) after = {0};
    INGOT_TRY(open_side(call, call->arguments[1], &before));
    INGOT_TRY(open_side(call, call->arguments[2], &after));
    INGOT_TRY(find_tables(call, &before, &after));
    if (!before.table && !after.table) {
        return ingot_lake_table(after.lake, call->arguments[0], INGOT_LATEST, &after.table);
    }
    g_auto(GStrv) key = call_text(call, "key") ? g_strsplit(call_text(call, "key"), ",", -1) : NULL;
    for (char **name = key; name && *name; name++) {
        g_strstrip(*name);
    }
    g_autoptr(Printer) printer =
        call_switch(call, "totals") ? NULL : printer_new(call->format, stdout);
    IngotDiffOptions options = {.size = sizeof options,
                                .key = (const char *const *)key,
                                .audit = call_switch(call, "audit"),
                                .begin = printer ? printer_begin : NULL,
                                .visit = printer ? printer_add : NULL,
                                .context = printer};
    g_autoptr(IngotValue) difference = NULL;
    INGOT_TRY(ingot_table_diff(call->host, before.table, after.table, &options, &difference));
    if (printer) {
        INGOT_TRY(printer_end(printer));
        if (call->format != FORMAT_TABLE) {
            return NULL;
        }
        print_text("\n");
    }
    return print_difference(call, difference);
}

/* Of two arguments the first is a table if it has the form of one, and is no tag or lake. */
static bool names_table(const Call *call)
{
    g_autoptr(IngotError) misnamed = ingot_lake_check_name(call->arguments[0]);
    if (call->count != 2 || misnamed) {
        return call->count == 3;
    }
    g_autoptr(IngotLake) lake = NULL;
    g_autoptr(IngotError) no_state = open_state(call, call->arguments[0], &lake);
    return no_state != NULL;
}

static IngotError *diff(const Call *call)
{
    catch_interrupts(call);
    return names_table(call) ? diff_table(call) : diff_lakes(call);
}

static const Flag FLAGS[] = {
    {"key", FLAG_TEXT, "COLUMNS", "Pair rows by these columns, not by the grain or merge key", 0},
    {"totals", FLAG_SWITCH, NULL, "Print the counts and the change in each total alone", 0},
    {"audit", FLAG_SWITCH, NULL, "Compare the load stamps too", 0},
    {0},
};

COMMAND(
    diff, .name = "diff", .arguments = "[TABLE] FROM [TO]", .least = 1, .most = 3,
    .summary = "Show what differs between two versions of a table, or two lakes",
    .help =
        "FROM and TO are each a tag, a commit, a time or another lake's folder; after a table,\n"
        "a number is its version. TO is by default the lake as it is.\n"
        "\n"
        "A changed row is shown `before` and `after`. Without a key, rows are only `added`\n"
        "or `removed`. The totals follow the rows; in the other formats ask for them with\n"
        "`--totals`. With no table it gives the counts and totals of each that differs.",
    .flags = FLAGS, .run = diff)
