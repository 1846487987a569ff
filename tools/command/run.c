/* ingot run: progress on standard error, then the summary on standard output. */
#include <unistd.h>

#include "command/cluster.h"
#include "command/differences.h"
#include "command/grid.h"

#define MOST_NAMED 20

typedef struct {
    size_t screen;  /* 0 when standard error is no terminal */
    GTree *running; /* table -> rows read */
} Progress;

static void clear_status_line(const Progress *progress)
{
    if (progress->screen) {
        fputs("\r\033[K", stderr);
    }
}

static gboolean describe_running(gpointer table, gpointer rows, gpointer context)
{
    GString *line = context;
    g_string_append_printf(line, "%s%s: %zu rows", line->len ? ", " : "", (const char *)table,
                           GPOINTER_TO_SIZE(rows));
    return FALSE;
}

static void draw_status_line(const Progress *progress)
{
    if (progress->screen > 1) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_tree_foreach(progress->running, describe_running, line);
        cut_to_width(line, progress->screen - 1);
        fprintf(stderr, "\r%s\033[K", line->str);
    }
}

static void show_progress(const char *table, uint64_t rows, void *context)
{
    Progress *progress = context;
    if (g_tree_lookup_extended(progress->running, table, NULL, NULL)) {
        g_tree_insert(progress->running, g_strdup(table), GSIZE_TO_POINTER(rows));
        draw_status_line(progress);
    }
}

static const char *outcome(const IngotValue *table)
{
    const char *how = ingot_value_get_text(table, "how");
    return value_has_text(table, "status", "FAILED") ? "failed" : how ? how : "not run";
}

static void show_table(const IngotValue *table, void *context)
{
    Progress *progress = context;
    const char *name = ingot_value_get_text(table, "name");
    clear_status_line(progress);
    if (value_has_text(table, "status", "RUNNING")) {
        g_tree_insert(progress->running, g_strdup(name), NULL);
    } else {
        g_tree_remove(progress->running, name);
    }
    if (!progress->screen && !value_has_text(table, "status", "SKIPPED")) {
        fprintf(stderr, "%s: %s\n", name,
                value_has_text(table, "status", "RUNNING") ? "started" : outcome(table));
    }
    draw_status_line(progress);
}

static void set_seconds(IngotValue *row, const IngotValue *entry)
{
    int64_t micros = ingot_value_get_int(entry, "ended") - ingot_value_get_int(entry, "started");
    g_autofree char *text = g_strdup_printf("%.2f", (double)MAX(micros, 0) / 1e6);
    ingot_value_set_text(row, "seconds", text);
}

/* Rounded down, so that 100.00 means that every row passed. */
static void set_pass_rate(IngotValue *row, const IngotValue *table)
{
    int64_t read = ingot_value_get_int(table, "read");
    if (read > 0) {
        int64_t passed = MAX(read - ingot_value_get_int(table, "quarantined"), 0);
        int hundredths = (int)(passed * 10000 / read);
        g_autofree char *text = g_strdup_printf("%d.%02d", hundredths / 100, hundredths % 100);
        ingot_value_set_text(row, "pass_rate", text);
    }
}

/* A count that few tables have gets a column if one does. CSV always has the same columns. */
static const char *if_counted(const Call *call, const IngotValue *tables, const char *column)
{
    g_autofree char *key = g_strndup(column, strcspn(column, " "));
    for (size_t i = 0; call->format == FORMAT_TABLE && i < ingot_value_count(tables); i++) {
        if (ingot_value_get_int(ingot_value_item(tables, i), key)) {
            return column;
        }
    }
    return "";
}

static IngotError *print_tables(const Call *call, const IngotValue *tables)
{
    g_autoptr(IngotValue) rows = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        const IngotValue *table = ingot_value_item(tables, i);
        IngotValue *row = ingot_value_append(rows, ingot_value_copy(table));
        ingot_value_set_text(row, "table", ingot_value_get_text(table, "name"));
        ingot_value_set_text(row, "status", outcome(table));
        set_pass_rate(row, table);
        set_seconds(row, table);
    }
    if (call_switch(call, "explain")) {
        return print_values(call, "table, decision, reason, status, version int, read int", rows);
    }
    g_autofree char *columns = g_strconcat(
        "table, status, version int, read int, ", if_counted(call, tables, "carried int, "),
        if_counted(call, tables, "added int, "),
        "written int, quarantined int, superseded int, filtered int, ",
        if_counted(call, tables, "folded int, "), if_counted(call, tables, "partitions int, "),
        "pass_rate decimal(5,2), seconds decimal(12,2)", NULL);
    return print_values(call, columns, rows);
}

static IngotError *print_money(const Call *call, const IngotValue *tables)
{
    g_autoptr(IngotValue) rows = ingot_value_new(INGOT_VALUE_LIST);
    int scale = 0;
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        const IngotValue *table = ingot_value_item(tables, i);
        const IngotValue *groups = ingot_value_get(table, "money");
        for (size_t j = 0; j < ingot_value_count(groups); j++) {
            IngotValue *row =
                ingot_value_append(rows, ingot_value_copy(ingot_value_item(groups, j)));
            ingot_value_set_text(row, "table", ingot_value_get_text(table, "name"));
            ingot_value_set_text(row, "amount", ingot_value_get_text(table, "conserved"));
            const char *point = strchr(ingot_value_get_text(row, "read"), '.');
            scale = MAX(scale, point ? (int)strlen(point + 1) : 0);
        }
    }
    if (ingot_value_count(rows) == 0) {
        return NULL;
    }
    const char *type = ingot_type_name(ingot_type_decimal(INGOT_MAX_PRECISION, scale));
    g_autofree char *columns = g_strdup_printf(
        "table, amount, group, read %s, written %s, quarantined %s, superseded %s, filtered %s",
        type, type, type, type, type);
    print_text("\n");
    return print_values(call, columns, rows);
}

static void add_line(GString *out, const char *label, const char *subject, const char *detail)
{
    g_autofree char *line = g_strconcat(label, "  ", subject, *detail ? ": " : "", detail, NULL);
    append_escaped(out, line, strlen(line));
    g_string_append_c(out, '\n');
}

static void describe_notices(const IngotValue *table, GString *out)
{
    const char *name = ingot_value_get_text(table, "name");
    const IngotValue *notices = ingot_value_get(table, "notices");
    for (size_t i = 0; i < ingot_value_count(notices); i++) {
        add_line(out, "NOTE", name, ingot_value_text(ingot_value_item(notices, i)));
    }
    const IngotValue *warnings = ingot_value_get(table, "warnings");
    for (size_t i = 0; i < ingot_value_count(warnings); i++) {
        add_line(out, "WARN", name, ingot_value_get_text(ingot_value_item(warnings, i), "text"));
    }
    const IngotValue *rules = ingot_value_get(table, "rules");
    for (size_t i = 0; i < ingot_value_count(rules); i++) {
        const IngotValue *rule = ingot_value_item(rules, i);
        int64_t rows = ingot_value_get_int(rule, "rows");
        if (rows && value_has_text(rule, "action", "warn")) {
            g_autofree char *detail =
                g_strdup_printf("%jd %s broke %s", (intmax_t)rows, rows == 1 ? "row" : "rows",
                                ingot_value_get_text(rule, "name"));
            add_line(out, "WARN", name, detail);
        }
    }
}

static void describe_check(const IngotValue *check, GString *out)
{
    g_autofree char *compared = ingot_value_to_cell(ingot_value_get(check, "values"));
    add_line(out, ingot_value_get_text(check, "status"), ingot_value_get_text(check, "name"),
             compared ? compared : "");
    const IngotValue *offending = ingot_value_get(check, "offending");
    const IngotValue *columns = ingot_value_get(offending, "columns");
    const IngotValue *rows = ingot_value_get(offending, "rows");
    for (size_t i = 0; i < ingot_value_count(rows); i++) {
        g_autoptr(GString) row = g_string_new(NULL);
        for (size_t j = 0; j < ingot_value_count(columns); j++) {
            const char *cell = ingot_value_text(ingot_value_item(ingot_value_item(rows, i), j));
            g_string_append_printf(row, "%s%s = %s", j ? ", " : "",
                                   ingot_value_get_text(ingot_value_item(columns, j), "name"),
                                   cell ? cell : "NULL");
        }
        add_line(out, "    ", row->str, "");
    }
    int64_t more = ingot_value_get_int(offending, "count") - (int64_t)ingot_value_count(rows);
    if (more > 0) {
        g_string_append_printf(out, "      and %jd more\n", (intmax_t)more);
    }
}

static void describe_left(const IngotValue *summary, GString *out)
{
    const IngotValue *left = ingot_value_get(summary, "left");
    bool published = value_has_text(summary, "status", "SUCCESS") &&
                     !value_has_text(summary, "withheld", "dry run");
    for (size_t i = 0; i < ingot_value_count(left); i++) {
        const IngotValue *entry = ingot_value_item(left, i);
        const char *kept = ingot_value_get_text(entry, "kept");
        const char *fate = kept ? "--prune keeps it, as " : "--prune drops it";
        if (value_get_boolean(entry, "dropped")) {
            fate = published ? "it is dropped, and its history stays" : "it would be dropped";
        }
        g_autofree char *detail = g_strconcat("no longer in the pipeline; ", fate, kept, NULL);
        add_line(out, "NOTE", ingot_value_get_text(entry, "table"), detail);
    }
}

static void describe_out_of_date(const IngotValue *summary, GString *out)
{
    const IngotValue *names = ingot_value_get(summary, "out_of_date");
    size_t count = ingot_value_count(names);
    g_autoptr(GString) listed = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++) {
        g_string_append_printf(listed, "%s%s", i ? "," : "",
                               ingot_value_text(ingot_value_item(names, i)));
    }
    if (count > MOST_NAMED) {
        g_string_append_printf(listed, " and %zu more", count - MOST_NAMED);
    }
    if (count) {
        add_line(out, "NOTE", "out of date until a run selects them", listed->str);
    }
}

/* A line for each reason, with the tables that have it. */
static void describe_on_driver(const IngotValue *tables, GString *out)
{
    g_autoptr(IngotValue) reasons = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        const IngotValue *table = ingot_value_item(tables, i);
        const char *why = ingot_value_get_text(table, "on_driver");
        if (why) {
            g_autofree char *key =
                g_strconcat(ingot_value_get_int(table, "partitions") > 1 ? "partly " : "",
                            "on the driver: ", why, NULL);
            value_append_text(value_child(reasons, key, INGOT_VALUE_LIST),
                              ingot_value_get_text(table, "name"));
        }
    }
    for (size_t i = 0; i < ingot_value_count(reasons); i++) {
        g_autofree char *names = ingot_value_to_cell(ingot_value_item(reasons, i));
        add_line(out, "NOTE", names, ingot_value_key(reasons, i));
    }
}

static void describe_withheld(const IngotValue *summary, GString *out)
{
    if (value_has_text(summary, "withheld", "dry run")) {
        add_line(out, "NOTE", "a dry run", "the lake is as it was, and nothing was sent");
    } else if (value_has_text(summary, "withheld", "clone")) {
        add_line(out, "NOTE", "the lake is a clone",
                 "no export or alert is sent without --publish");
    }
}

static IngotError *print_summary(const Call *call, const IngotValue *summary)
{
    if (call->format == FORMAT_JSON || call->format == FORMAT_MSGPACK) {
        return print_document(call, summary);
    }
    const IngotValue *tables = ingot_value_get(summary, "tables");
    const IngotValue *checks = ingot_value_get(summary, "checks");
    const IngotValue *differences = ingot_value_get(summary, "differences");
    /* CSV has room for one table. */
    bool explains = call->format == FORMAT_CSV && call_switch(call, "explain");
    if (call->format == FORMAT_TABLE || !differences || explains) {
        INGOT_TRY(print_tables(call, tables));
    }
    if (call->format == FORMAT_TABLE) {
        INGOT_TRY(print_money(call, tables));
        print_text("%s", differences ? "\n" : "");
    }
    if (differences && !explains) {
        INGOT_TRY(print_differences(call, differences));
    }
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        describe_notices(ingot_value_item(tables, i), lines);
    }
    describe_on_driver(tables, lines);
    describe_left(summary, lines);
    describe_out_of_date(summary, lines);
    for (size_t i = 0; i < ingot_value_count(checks); i++) {
        describe_check(ingot_value_item(checks, i), lines);
    }
    describe_withheld(summary, lines);
    if (call->format == FORMAT_CSV) {
        fputs(lines->str, stderr);
    } else if (lines->len) {
        print_text("\n%s", lines->str);
    }
    return NULL;
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer context)
{
    return strcmp(a, b);
}

/* The value of an unknown flag passes for an argument, so the pipeline may be any of them. */
static void alert_unstarted(const Call *call, IngotError *error)
{
    const char *lake = call_text(call, "lake") ? call_text(call, "lake") : g_getenv("INGOT_LAKE");
    IngotRunOptions options = {.size = sizeof options,
                               .dry_run = call_switch(call, "dry-run"),
                               .publish = call_switch(call, "publish")};
    for (size_t i = 0; i < call->count; i++) {
        if (ingot_pipeline_alert(call->host, call->arguments[i], call_list(call, "set"),
                                 call_text(call, "env"), lake && *lake ? lake : NULL, &options,
                                 error)) {
            return;
        }
    }
}

static IngotError *run_pipeline(const Call *call)
{
    g_autoptr(IngotPipeline) pipeline = NULL;
    g_autoptr(Scheduler) scheduler = NULL;
    IngotError *unloaded = call_load_pipeline(call, call->arguments[0], &pipeline);
    unloaded = unloaded ? unloaded : scheduler_start(call, &scheduler);
    if (unloaded) {
        alert_unstarted(call, unloaded);
        return unloaded;
    }

    bool quiet = call_switch(call, "quiet");
    g_autoptr(GTree) running = g_tree_new_full(compare_names, NULL, g_free, NULL);
    Progress progress = {quiet ? 0 : terminal_width(STDERR_FILENO), running};
    IngotRunOptions options = {
        .size = sizeof options,
        .select = call_list(call, "select"),
        .exclude = call_list(call, "exclude"),
        .rebuild = call_list(call, "rebuild"),
        .accept = call_list(call, "accept"),
        .replace = call_list(call, "replace"),
        .add = call_list(call, "add"),
        .skip = call_list(call, "skip"),
        .taps = call_list(call, "tap"),
        .force = call_switch(call, "force"),
        .defer_checks = call_switch(call, "defer-checks"),
        .take_over = call_switch(call, "take-over"),
        .dry_run = call_switch(call, "dry-run"),
        .prune = call_switch(call, "prune"),
        .publish = call_switch(call, "publish"),
        .death_watch = true,
        .cluster = scheduler ? &scheduler->cluster : NULL,
        .report = quiet ? NULL : show_table,
        .progress = progress.screen ? show_progress : NULL,
        .context = &progress,
    };
    IngotHostOptions tuning = call->tuning;
    tuning.timeline = call_text(call, "trace");
    INGOT_TRY(ingot_host_configure(call->host, &tuning));

    catch_interrupts(call);
    g_autoptr(IngotValue) summary = NULL;
    IngotError *failure =
        ingot_pipeline_run(pipeline, call_lake_path(call, pipeline), &options, &summary);
    clear_status_line(&progress);
    g_autoptr(IngotError) unprinted = summary && !quiet ? print_summary(call, summary) : NULL;
    return failure ? failure : g_steal_pointer(&unprinted);
}

static const Flag FLAGS[] = {
    PIPELINE_FLAGS,
    {"select", FLAG_LIST, "TABLE",
     "Run this table, layer, tag:NAME or `changed`; +NAME adds upstream, NAME+ downstream", 0},
    {"exclude", FLAG_LIST, "TABLE", "Leave these out, named as for --select", 0},
    {"dry-run", FLAG_SWITCH, NULL, "Build and check, show what would change, and publish nothing",
     0},
    {"prune", FLAG_SWITCH, NULL, "Drop the tables that have left the pipeline", 0},
    {"publish", FLAG_SWITCH, NULL, "Send exports and alerts although the lake is a clone", 0},
    {"defer-checks", FLAG_SWITCH, NULL,
     "Leave pending the checks that --select keeps from being judged", 0},
    {"force", FLAG_SWITCH, NULL, "Recompute derived tables even if nothing has changed", 0},
    {"rebuild", FLAG_LIST, "TABLE", "Allow what this table has stored to be thrown away", 0},
    {"accept", FLAG_LIST, "TABLE",
     "Take this table's new definition from now on, and keep its rows", 0},
    {"take-over", FLAG_SWITCH, NULL,
     "Change the pipeline's --env, or take another pipeline's tables", 0},
    {"replace", FLAG_LIST, "FILE", "This rewritten file takes the place of its loaded rows", 0},
    {"add", FLAG_LIST, "FILE", "Load all of this rewritten or copied file as a new delivery", 0},
    {"skip", FLAG_LIST, "FILE", "Do not load this file; of a copy, load only the rest", 0},
    {"cluster", FLAG_TEXT, "MASTER", "Spread large tables over Spark, or over `processes`", 0},
    {"partitions", FLAG_TEXT, "N", "With --cluster: the tasks that share a large table", 0},
    {"explain", FLAG_SWITCH, NULL,
     "Print each table's decision and its reason, in place of its counts", 0},
    {"trace", FLAG_TEXT, "FILE", "Write a timeline that Perfetto opens", 0},
    {"tap", FLAG_LIST, "TABLE:STAGE=FILE", "Record the rows that leave a stage", 0},
    {"quiet", FLAG_SWITCH, NULL, "Print errors alone", 'q'},
    {0},
};

COMMAND(
    run, .name = "run", .arguments = "PIPELINE", .least = 1, .most = 1,
    .summary = "Run a pipeline as one commit",
    .help =
        "PIPELINE is a file, or a folder with a pipeline.yaml. Tables that are up to date are\n"
        "skipped. Nothing is published unless every check passes. Ctrl-C ends the run cleanly,\n"
        "and the next one resumes it.",
    .flags = FLAGS, .writes = true, .run = run_pipeline, .on_wrong_call = alert_unstarted)
