/* ingot sql: statements from an argument, a file or standard input, or typed into a shell. */
#include <editline/readline.h>
#include <errno.h>
#include <ingot/kit/syntax.h>
#include <signal.h>
#include <unistd.h>

#include "command/cli.h"

#define HISTORY_LINES 1000

typedef struct {
    const Call *call;
    IngotPipeline *pipeline;
    IngotConnection *connection;
    bool postgres;
    const IngotViewer *viewer;
} Console;

/* ---- Running ---- */

static IngotError *open_lake(const Console *console, IngotLake **lake)
{
    const Call *call = console->call;
    if (!call_text(call, "at") && !call_switch(call, "staged")) {
        /* SELECT 1 needs no lake, and CREATE TABLE makes one. */
        return ingot_lake_open(call->host, call_lake_path(call, console->pipeline), lake);
    }
    INGOT_TRY(call_open_lake(call, console->pipeline, lake));
    return call_switch(call, "staged") ? ingot_lake_show_staged(*lake) : NULL;
}

/* A statement such as USE has no columns, and prints nothing. */
typedef struct {
    Printer *printer;
    bool begun;
} Result;

static IngotError *begin_result(const IngotSchema *schema, void *context)
{
    Result *result = context;
    result->begun = ingot_schema_count(schema) > 0;
    return result->begun ? printer_begin(schema, result->printer) : NULL;
}

static IngotError *add_to_result(const IngotBatch *batch, void *context)
{
    return printer_add(batch, ((Result *)context)->printer);
}

/* Each statement opens the lake anew, so it sees every commit before it. */
static IngotError *run_statement(const Console *console, const IngotValue *statement)
{
    const Call *call = console->call;
    g_autoptr(IngotLake) lake = NULL;
    INGOT_TRY(open_lake(console, &lake));
    g_autoptr(Printer) printer = printer_new(call->format, stdout);
    g_autoptr(IngotValue) notices = ingot_value_new(INGOT_VALUE_LIST);
    Result result = {.printer = printer};
    IngotQueryOptions options = {
        .size = sizeof options,
        .pipeline = console->pipeline,
        .allow_ingested = call_switch(call, "allow-ingested"),
        .begin = begin_result,
        .visit = add_to_result,
        .context = &result,
        .notices = notices,
        .connection = console->connection,
        .allow_files = true,
        .viewer = console->viewer,
        .postgres = console->postgres,
        .time_zone = call_text(call, "time-zone"),
    };
    g_autoptr(IngotError) error = ingot_query_run(lake, statement, &options);
    if (!error || error_is_closed_pipe(error)) {
        IngotError *unprinted = result.begun ? printer_end(printer) : NULL;
        print_notices(notices);
        return unprinted;
    }
    const char *path = call_lake_path(call, console->pipeline);
    g_autoptr(IngotError) absent =
        strstr(ingot_error_message(error), "no table") ? ingot_lake_require(path) : NULL;
    if (absent) {
        ingot_error_hint(error, "%s: name one with --lake or INGOT_LAKE",
                         ingot_error_message(absent));
    }
    return g_steal_pointer(&error);
}

static bool is_blank(const char *text)
{
    const char *rest = ingot_syntax_skip_blanks(text);
    return rest && !*rest;
}

static const char *find_semicolon(const Console *console, const char *text)
{
    return console->postgres ? ingot_syntax_find_postgres_semicolon(text)
                             : ingot_syntax_find_semicolon(text);
}

static IngotError *run_script(const Console *console, const char *name, const char *script)
{
    g_autoptr(IngotValue) typed = ingot_value_new_typed(name, script);
    catch_interrupts(console->call);
    for (const char *at = script; *at;) {
        const char *semicolon = find_semicolon(console, at);
        size_t length = semicolon ? (size_t)(semicolon - at) : strlen(at);
        g_autofree char *text = g_strchomp(g_strndup(at, length));
        if (!is_blank(text)) {
            size_t from = at - script;
            size_t start = ingot_syntax_skip_blanks(at)
                               ? (size_t)(ingot_syntax_skip_blanks(at) - script)
                               : from;
            g_autoptr(IngotValue) statement =
                ingot_value_cut(typed, from, start, from + strlen(text));
            INGOT_TRY(run_statement(console, statement));
        }
        at += length + !!semicolon;
    }
    return NULL;
}

static IngotError *run_file(const Console *console, const char *path)
{
    bool piped = !path || g_str_equal(path, "-");
    const char *name = piped ? "standard input" : path;
    FILE *stream = piped ? stdin : fopen(path, "re");
    g_autoptr(GString) script = g_string_new(NULL);
    char block[BUFSIZ];
    for (size_t got = 0; stream && (got = fread(block, 1, sizeof block, stream));) {
        g_string_append_len(script, block, got);
    }
    int cause = !stream || ferror(stream) ? errno : 0;
    if (stream && !piped) {
        fclose(stream);
    }
    if (cause) {
        return ingot_error_usage(ingot_error("cannot read %s: %s", name, g_strerror(cause)));
    }
    if (!g_utf8_validate_len(script->str, script->len, NULL)) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("%s is not UTF-8 text", name), "save it as UTF-8"));
    }
    return run_script(console, name,
                      script->str + (g_str_has_prefix(script->str, "\xef\xbb\xbf") ? 3 : 0));
}

/* ---- The shell ---- */

static bool is_complete(const Console *console, const char *text)
{
    for (const char *semicolon = NULL; (semicolon = find_semicolon(console, text));) {
        text = semicolon + 1;
    }
    return is_blank(text);
}

static bool asks_to_leave(const char *line)
{
    return g_regex_match_simple("^\\s*(\\\\q|\\.?quit|\\.?exit)\\s*;?\\s*$", line,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Statements may hold personal data, so the file is its owner's alone. */
static char *open_history(void)
{
    g_mkdir_with_parents(g_get_user_state_dir(), 0700);
    char *path = g_build_filename(g_get_user_state_dir(), "ingot_history", NULL);
    using_history();
    stifle_history(HISTORY_LINES);
    read_history(path);
    return path;
}

static void ignore_signal(G_GNUC_UNUSED int number)
{
}

/* Gives false at the end of the input. Ctrl-C drops what has been typed. */
static bool read_statement(const Console *console, GString *text)
{
    /* Without SA_RESTART, so that the signal ends the read. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    signal(SIGTERM, SIG_DFL);
    g_string_truncate(text, 0);
    do {
        errno = 0;
        g_autofree char *line = readline(text->len ? "  ...> " : "ingot> ");
        if (!line) {
            bool interrupted = errno == EINTR;
            g_string_truncate(text, 0);
            print_text("\n");
            return interrupted;
        }
        if (!text->len && asks_to_leave(line)) {
            return false;
        }
        g_string_append_printf(text, "%s\n", line);
    } while (!is_complete(console, text->str));
    return true;
}

static IngotError *run_shell(const Console *console)
{
    g_autofree char *history = open_history();
    print_text("End a statement with a semicolon. SHOW TABLES; lists the tables. Ctrl-D leaves.\n");
    g_autoptr(GString) text = g_string_new(NULL);
    while (read_statement(console, text)) {
        if (is_blank(text->str)) {
            continue;
        }
        add_history(g_strchomp(text->str));
        write_history(history);
        IngotError *error = run_script(console, "statement", text->str);
        if (error) {
            print_error(error);
        }
    }
    return NULL;
}

static IngotError *run_input(const Console *console, const char *file)
{
    const Call *call = console->call;
    if (call->count && !g_str_equal(call->arguments[0], "-")) {
        return run_script(console, "statement", call->arguments[0]);
    }
    return file || call->count || !isatty(STDIN_FILENO) ? run_file(console, file)
                                                        : run_shell(console);
}

static IngotError *run_sql(const Call *call)
{
    const char *file = call_text(call, "file");
    const char *pipeline_path = call_text(call, "pipeline");
    if (file && call->count) {
        return ingot_error_usage(ingot_error("give a statement or --file, not both"));
    }
    if (!pipeline_path && (call_list(call, "set") || call_text(call, "env"))) {
        return ingot_error_usage(
            ingot_error("--set and --env need --pipeline, which declares the parameters"));
    }
    const char *dialect = call_text(call, "dialect");
    bool postgres = g_strcmp0(dialect, "postgres") == 0;
    if (dialect && !postgres && !g_str_equal(dialect, "spark")) {
        return ingot_error_usage(
            ingot_error("--dialect is spark or postgres, not \"%s\"", dialect));
    }
    if (!postgres && call_text(call, "time-zone")) {
        return ingot_error_usage(ingot_error("--time-zone needs --dialect postgres"));
    }
    g_autoptr(IngotPipeline) pipeline = NULL;
    if (pipeline_path) {
        INGOT_TRY(call_load_pipeline(call, pipeline_path, &pipeline));
    }
    g_autoptr(IngotViewer) viewer = NULL;
    INGOT_TRY(call_viewer(call, &viewer));
    if (viewer && call_switch(call, "staged")) {
        return ingot_error_usage(
            ingot_error("a role sees what is published, so it takes no --staged"));
    }
    Console console = {call, pipeline, ingot_connection_new(call->host), postgres, viewer};
    g_autoptr(IngotError) error = run_input(&console, file);
    bool unfinished = ingot_connection_in_transaction(console.connection);
    ingot_connection_free(console.connection);
    if (unfinished && (!error || error_is_closed_pipe(error))) {
        return ingot_error_hint(ingot_error("the transaction had no COMMIT, so it changed nothing"),
                                "end it with COMMIT or ROLLBACK");
    }
    return g_steal_pointer(&error);
}

static const Flag FLAGS[] = {
    {"file", FLAG_TEXT, "FILE", "Read the statements from a file", 'f'},
    {"dialect", FLAG_TEXT, "NAME", "Read them as spark, the default, or as postgres", 0},
    {"time-zone", FLAG_TEXT, "ZONE", "With --dialect postgres: the session's time zone", 0},
    {"staged", FLAG_SWITCH, NULL, "Read what the last failed run would have published", 0},
    {"allow-ingested", FLAG_SWITCH, NULL, "Let a correction change a table that a pipeline ingests",
     0},
    {"pipeline", FLAG_TEXT, "PIPELINE",
     "Use this pipeline's parameters, plugins, time zone and lake", 0},
    PIPELINE_FLAGS,
    VIEWER_FLAGS,
    {0},
};

COMMAND(
    sql, .name = "sql", .arguments = "[STATEMENTS]", .most = 1,
    .summary = "Query the lake or a file, or correct the lake",
    .help =
        "Statements are separated by semicolons, and the first that fails ends the command. Each\n"
        "correction is a commit of its own, unless it stands between BEGIN and COMMIT. With no\n"
        "statement they come from standard input, which on a terminal is a shell with line\n"
        "editing and history. FROM 'a.csv' reads a file, and needs no lake.",
    .flags = FLAGS, .run = run_sql)
