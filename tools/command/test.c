/* ingot test: runs the test files kept beside a pipeline, each test in a scratch lake. */
#include <errno.h>
#include <unistd.h>

#include "command/given.h"
#include "command/rows.h"
#include "command/scratch.h"

#define LOAD_KEYS                                                                                  \
    "given", "files", "params", "now", "expect", "rejected", "fails", "role", "attributes", "denied"
#define LAKE ".lake"

/* One test at one tuning. The working folder is its scratch folder. */
typedef struct {
    const char *pipeline;
    const IngotValue *test;
    const IngotValue *loads;
    IngotHost *host;
    bool tries_stages;
    const IngotViewer *viewer; /* of the call, for a test that names none; or NULL */
} Trial;

/* ---- Reading a test ---- */

static IngotError *check_maps(const IngotValue *owner)
{
    static const char *const MAPS[] = {"given",  "files",    "params",
                                       "expect", "rejected", "attributes"};
    for (size_t i = 0; i < G_N_ELEMENTS(MAPS); i++) {
        const IngotValue *map = ingot_value_get(owner, MAPS[i]);
        if (map && ingot_value_kind(map) != INGOT_VALUE_MAP) {
            return ingot_error_at(ingot_error("%s must be a map", MAPS[i]), map, 0);
        }
    }
    return NULL;
}

static IngotError *read_loads(const IngotValue *test, IngotValue **loads)
{
    static const char *const ALONE[] = {LOAD_KEYS, "env", "select", "loads", NULL};
    static const char *const WITH_LOADS[] = {"loads", "params",     "env", "select",
                                             "role",  "attributes", NULL};
    static const char *const OF_A_LOAD[] = {LOAD_KEYS, NULL};
    const IngotValue *listed = ingot_value_get(test, "loads");
    INGOT_TRY(ingot_value_check_keys(test, listed ? "multi-load test key" : "test key",
                                     listed ? WITH_LOADS : ALONE));
    INGOT_TRY(check_maps(test));
    *loads = ingot_value_new(INGOT_VALUE_LIST);
    bool asserts = false;
    for (size_t i = 0; i < (listed ? ingot_value_count(listed) : 1); i++) {
        const IngotValue *load = listed ? ingot_value_item(listed, i) : test;
        INGOT_TRY(ingot_value_check_keys(load, "load key", listed ? OF_A_LOAD : ALONE));
        INGOT_TRY(check_maps(load));
        asserts |= ingot_value_count(ingot_value_get(load, "expect")) ||
                   ingot_value_count(ingot_value_get(load, "rejected")) ||
                   ingot_value_get_text(load, "fails") ||
                   ingot_value_count(ingot_value_get(load, "denied"));
        const IngotValue *denied = ingot_value_get(load, "denied");
        if (denied && ingot_value_kind(denied) != INGOT_VALUE_LIST) {
            return ingot_error_at(ingot_error("denied must be a list"), denied, 0);
        }
        ingot_value_append(*loads, ingot_value_copy(load));
    }
    return asserts ? NULL
                   : ingot_error_at_key(ingot_error_hint(ingot_error("this test expects nothing"),
                                                         "give it `expect`, `rejected` or `fails`"),
                                        test);
}

static void add_settings(GStrvBuilder *settings, const IngotValue *parameters,
                         const IngotValue *overriding)
{
    for (size_t i = 0; i < ingot_value_count(parameters); i++) {
        const char *name = ingot_value_key(parameters, i);
        if (!ingot_value_get(overriding, name)) {
            g_autofree char *setting =
                g_strconcat(name, "=", ingot_value_get_text(parameters, name), NULL);
            g_strv_builder_add(settings, setting);
        }
    }
}

/* Who reads what a load expects. It has no role if that is whoever keeps the lake. */
static IngotViewer viewer_of(const Trial *trial, const IngotValue *load)
{
    IngotViewer viewer = trial->viewer ? *trial->viewer : (IngotViewer){0};
    const IngotValue *owners[] = {trial->test, load};
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++) {
        if (ingot_value_get_text(owners[i], "role")) {
            viewer.role = ingot_value_get_text(owners[i], "role");
        }
        if (ingot_value_get(owners[i], "attributes")) {
            viewer.attributes = ingot_value_get(owners[i], "attributes");
        }
    }
    return viewer;
}

/* What to run; NULL is the whole pipeline. */
static GStrv selection(const Trial *trial, const IngotPipeline *pipeline)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    const IngotValue *select = ingot_value_get(trial->test, "select");
    for (size_t i = 0; select && i < MAX(ingot_value_count(select), 1); i++) {
        const char *name =
            ingot_value_text(ingot_value_count(select) ? ingot_value_item(select, i) : select);
        g_strv_builder_add(names, name ? name : "");
    }
    for (size_t i = 0; !select && i < ingot_value_count(trial->loads); i++) {
        const IngotValue *load = ingot_value_item(trial->loads, i);
        const IngotValue *maps[] = {ingot_value_get(load, "expect"),
                                    ingot_value_get(load, "rejected")};
        /* A policy may read any table. */
        if (ingot_value_get(load, "fails") || viewer_of(trial, load).role) {
            return NULL;
        }
        for (size_t m = 0; m < G_N_ELEMENTS(maps); m++) {
            for (size_t j = 0; j < ingot_value_count(maps[m]); j++) {
                if (!ingot_pipeline_table(pipeline, ingot_value_key(maps[m], j))) {
                    return NULL;
                }
                g_autofree char *with_upstream =
                    g_strconcat("+", ingot_value_key(maps[m], j), NULL);
                g_strv_builder_add(names, with_upstream);
            }
        }
    }
    return g_strv_builder_end(names);
}

/* ---- One load ---- */

static IngotError *write_given_file(const char *name, const IngotValue *content)
{
    g_autofree char *here = g_canonicalize_filename(".", NULL);
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    if (!g_str_has_prefix(path, here) || path[strlen(here)] != '/') {
        return ingot_error("\"%s\" is outside the test's folder", name);
    }
    const char *text = ingot_value_text(content);
    if (text || ingot_value_kind(content) == INGOT_VALUE_NULL) {
        return write_file_in(".", name, text ? text : "", text ? strlen(text) : 0);
    }
    if (!ingot_value_get_text(content, "copy")) {
        return ingot_error("a file is its text, or {copy: PATH}");
    }
    g_autofree char *from = ingot_value_path(content, ingot_value_get_text(content, "copy"));
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(from, &bytes, &length, NULL)) {
        return ingot_error("cannot read %s", from);
    }
    return write_file_in(".", name, bytes, length);
}

static IngotError *set_scene(const IngotValue *load, IngotRunOptions *options)
{
    const IngotValue *files = ingot_value_get(load, "files");
    for (size_t i = 0; i < ingot_value_count(files); i++) {
        const IngotValue *content = ingot_value_item(files, i);
        INGOT_TRY(
            ingot_error_at_key(write_given_file(ingot_value_key(files, i), content), content));
    }
    const char *now = ingot_value_get_text(load, "now");
    bool zoned = false;
    if (now && !ingot_parse_timestamp(now, strlen(now), &options->now, &zoned)) {
        return ingot_error_at(ingot_error("now must be a time such as 2024-03-01 09:15"),
                              ingot_value_get(load, "now"), 0);
    }
    return NULL;
}

static IngotError *load_pipeline(const Trial *trial, const IngotValue *load, bool examines,
                                 IngotPipeline **pipeline)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_settings(builder, ingot_value_get(trial->test, "params"), ingot_value_get(load, "params"));
    add_settings(builder, ingot_value_get(load, "params"), NULL);
    g_auto(GStrv) settings = g_strv_builder_end(builder);
    return (examines ? ingot_pipeline_examine : ingot_pipeline_load)(
        trial->host, trial->pipeline, (const char *const *)settings,
        ingot_value_get_text(trial->test, "env"), pipeline);
}

static IngotError *judge_outcome(const IngotValue *load, IngotError *failure)
{
    const IngotValue *fails = ingot_value_get(load, "fails");
    const char *wanted = ingot_value_text(fails);
    if (!wanted) {
        return failure ? ingot_error("the run failed: %s", ingot_error_text(failure)) : NULL;
    }
    if (failure && strstr(ingot_error_text(failure), wanted)) {
        return NULL;
    }
    return ingot_error_at(ingot_error("expected a failure with \"%s\", but %s%s", wanted,
                                      failure ? "got: " : "the run succeeded",
                                      failure ? ingot_error_text(failure) : ""),
                          fails, 0);
}

/* `subject` is a query, or the name of what to read whole. */
static IngotError *query_rows(const IngotQueryOptions *options, IngotLake *lake,
                              const char *subject, IngotBatch **rows)
{
    g_autofree char *query =
        g_strconcat(strpbrk(subject, " \n") ? "" : "SELECT * FROM ", subject, NULL);
    return ingot_query_collect(lake, query, options, rows);
}

/* `*rows` stays NULL for a table of the pipeline that was never written. */
static IngotError *fetch_rows(const IngotQueryOptions *options, IngotLake *lake,
                              const char *subject, bool rejected, IngotBatch **rows)
{
    const IngotValue *definition = ingot_pipeline_table(options->pipeline, subject);
    if (!definition && rejected) {
        return ingot_error("the pipeline has no such table");
    }
    if (!rejected && (!definition || options->viewer || value_get_boolean(definition, "view"))) {
        return query_rows(options, lake, subject, rows);
    }
    const char *quarantine = ingot_value_get_text(definition, "quarantine");
    g_autofree char *name = rejected && quarantine
                                ? g_strdup(quarantine)
                                : g_strconcat(subject, rejected ? "_quarantine" : "", NULL);
    g_autoptr(IngotValue) written = ingot_lake_tables(lake);
    if (!list_has_name(written, name)) {
        return NULL;
    }
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(ingot_lake_table(lake, name, INGOT_LATEST, &table));
    return ingot_table_read(table, rows);
}

static IngotError *judge_rows(const Trial *trial, IngotPipeline *pipeline, const IngotValue *load,
                              bool rejected)
{
    const IngotValue *expectations = ingot_value_get(load, rejected ? "rejected" : "expect");
    IngotViewer viewer = viewer_of(trial, load);
    IngotQueryOptions options = {
        .size = sizeof options, .pipeline = pipeline, .viewer = viewer.role ? &viewer : NULL};
    g_autoptr(IngotLake) lake = NULL;
    INGOT_TRY(ingot_lake_open(trial->host, LAKE, &lake));
    for (size_t i = 0; i < ingot_value_count(expectations); i++) {
        const char *subject = ingot_value_key(expectations, i);
        const IngotValue *expected = ingot_value_item(expectations, i);
        bool ordered =
            g_regex_match_simple("\\border\\s+by\\b([^()]++|(\\((?:[^()]++|(?2))*\\)))*+$", subject,
                                 G_REGEX_CASELESS, 0);
        g_autoptr(IngotBatch) rows = NULL;
        IngotError *error = fetch_rows(&options, lake, subject, rejected, &rows);
        error = error ? error : rows_compare(expected, rows, ordered);
        INGOT_TRY(ingot_error_at_key(
            ingot_error_prefix(error, "%s%s: ", rejected ? "rejected by " : "", subject),
            expected));
    }
    return NULL;
}

/* Each must work without the role, so that a slip of the pen passes no test. */
static IngotError *judge_denied(const Trial *trial, IngotPipeline *pipeline, const IngotValue *load)
{
    const IngotValue *denied = ingot_value_get(load, "denied");
    IngotViewer viewer = viewer_of(trial, load);
    for (size_t i = 0; i < ingot_value_count(denied); i++) {
        const IngotValue *item = ingot_value_item(denied, i);
        const char *subject = ingot_value_text(item);
        if (!subject || !viewer.role) {
            return ingot_error_at(ingot_error("denied lists tables and queries, for a `role`"),
                                  item, 0);
        }
        IngotQueryOptions options = {.size = sizeof options, .pipeline = pipeline};
        g_autoptr(IngotLake) lake = NULL;
        g_autoptr(IngotBatch) all = NULL;
        g_autoptr(IngotBatch) seen = NULL;
        INGOT_TRY(ingot_lake_open(trial->host, LAKE, &lake));
        INGOT_TRY(ingot_error_at(
            ingot_error_prefix(query_rows(&options, lake, subject, &all), "even without a role"),
            item, 0));
        options.viewer = &viewer;
        g_autoptr(IngotError) refusal = query_rows(&options, lake, subject, &seen);
        if (!refusal) {
            return ingot_error_at(ingot_error("the role %s can read %s", viewer.role, subject),
                                  item, 0);
        }
    }
    return NULL;
}

/* Where the pipeline file is at fault, all its mistakes are shown in place of the first. */
static IngotError *judge_run(const Trial *trial, size_t index, IngotError *failure)
{
    const IngotValue *load = ingot_value_item(trial->loads, index);
    if (!failure || !ingot_error_is_usage(failure) || ingot_value_get(load, "fails")) {
        return judge_outcome(load, failure);
    }
    g_autoptr(IngotLake) lake = NULL;
    g_autoptr(IngotPipeline) pipeline = NULL;
    INGOT_TRY(ingot_lake_open(trial->host, LAKE, &lake));
    g_autoptr(IngotError) all = load_pipeline(trial, load, true, &pipeline);
    if (!all) {
        ingot_error_free(give_rows(trial->host, pipeline, lake, trial->loads, index));
        all = ingot_pipeline_mistakes(pipeline, lake);
    }
    return judge_outcome(load, all ? all : failure);
}

static IngotError *run_load(const Trial *trial, size_t index)
{
    const IngotValue *load = ingot_value_item(trial->loads, index);
    IngotRunOptions options = {
        .size = sizeof options, .rehearsal = true, .try_stages = trial->tries_stages};
    INGOT_TRY(set_scene(load, &options));
    g_autoptr(IngotPipeline) pipeline = NULL;
    g_autoptr(IngotError) failure = load_pipeline(trial, load, false, &pipeline);
    if (failure) {
        return judge_run(trial, index, failure);
    }
    g_autoptr(IngotLake) before = NULL;
    INGOT_TRY(ingot_lake_open(trial->host, LAKE, &before));
    INGOT_TRY(give_rows(trial->host, pipeline, before, trial->loads, index));
    g_auto(GStrv) select = selection(trial, pipeline);
    options.select = (const char *const *)select;
    options.defer_checks = true; /* a test of some tables is no test of the others */
    g_autoptr(IngotValue) summary = NULL;
    failure = ingot_pipeline_run(pipeline, LAKE, &options, &summary);
    INGOT_TRY(judge_run(trial, index, failure));
    INGOT_TRY(judge_rows(trial, pipeline, load, false));
    INGOT_TRY(judge_denied(trial, pipeline, load));
    return judge_rows(trial, pipeline, load, true);
}

/* ---- Tests and files ---- */

static IngotError *run_trial(const Trial *trial, size_t *load)
{
    g_autofree char *home = g_get_current_dir();
    g_autoptr(Scratch) scratch = NULL;
    INGOT_TRY(scratch_new(&scratch));
    IngotError *error =
        chdir(scratch) ? ingot_error("cannot enter %s: %s", scratch, g_strerror(errno)) : NULL;
    for (*load = 0; !error && *load < ingot_value_count(trial->loads); ++*load) {
        error = run_load(trial, *load);
    }
    if (chdir(home) != 0) {
        fprintf(stderr, "ingot: cannot return to %s: %s\n", home, g_strerror(errno));
        _exit(1);
    }
    return error;
}

/* What went wrong, or NULL. */
static char *run_test(const Call *call, const char *pipeline, const IngotValue *test)
{
    g_autoptr(IngotValue) loads = NULL;
    g_autoptr(IngotError) error = read_loads(test, &loads);
    g_autoptr(IngotViewer) viewer = NULL;
    error = error ? error : call_viewer(call, &viewer);
    size_t memory = call->tuning.memory;
    const IngotHostOptions tunings[] = {
        call->tuning,
        {sizeof *tunings, .threads = 1, .batch_rows = 7, .memory = memory},
        {sizeof *tunings, .threads = 4, .batch_rows = 2, .memory = memory, .wire = true}};
    g_autoptr(GString) where = g_string_new(NULL);
    for (size_t i = 0; !error && i < G_N_ELEMENTS(tunings); i++) {
        size_t load = 0;
        error = ingot_host_configure(call->host, &tunings[i]);
        error = error
                    ? error
                    : run_trial(&(Trial){pipeline, test, loads, call->host, i == 0, viewer}, &load);
        if (error && ingot_value_count(loads) > 1) {
            g_string_append_printf(where, "in load %zu:\n", load);
        }
        if (error && i > 0) {
            g_string_append_printf(where, "only with --threads %zu --batch-rows %zu%s:\n",
                                   tunings[i].threads, tunings[i].batch_rows,
                                   tunings[i].wire ? " --wire" : "");
        }
    }
    return error ? g_strconcat(where->str, ingot_error_text(error), NULL) : NULL;
}

static void print_result(const IngotValue *result)
{
    print_text("%s  %s: %s\n", ingot_value_get_text(result, "status"),
               ingot_value_get_text(result, "file"), ingot_value_get_text(result, "test"));
    const char *failure = ingot_value_get_text(result, "failure");
    g_auto(GStrv) lines = g_strsplit(failure ? failure : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        print_text("      %s\n", *line);
    }
    fflush(stdout);
}

static IngotError *run_test_file(const Call *call, const char *pipeline, const char *path,
                                 IngotValue *results)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *file = g_path_get_basename(path);
    g_autoptr(IngotValue) tests = NULL;
    INGOT_TRY(ingot_error_usage(ingot_yaml_read(absolute, &tests)));
    if (ingot_value_kind(tests) != INGOT_VALUE_MAP) {
        return ingot_error_usage(ingot_error("%s must be a map from names to tests", path));
    }
    const char *only = call_text(call, "only");
    for (size_t i = 0; i < ingot_value_count(tests); i++) {
        if (only && !strstr(ingot_value_key(tests, i), only)) {
            continue;
        }
        g_autofree char *failure = run_test(call, pipeline, ingot_value_item(tests, i));
        INGOT_TRY(ingot_host_check_cancel(call->host));
        IngotValue *result = value_append_map(results);
        ingot_value_set_text(result, "status", failure ? "FAIL" : "PASS");
        ingot_value_set_text(result, "file", file);
        ingot_value_set_text(result, "test", ingot_value_key(tests, i));
        ingot_value_set_text(result, "failure", failure);
        if (call->format == FORMAT_TABLE) {
            print_result(result);
        }
    }
    return NULL;
}

static IngotError *find_test_files(const char *folder, GPtrArray *files)
{
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(list_folder(folder, &names));
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_str_has_suffix(name, ".yaml") || g_str_has_suffix(name, ".yml")) {
            g_ptr_array_add(files, g_build_filename(folder, name, NULL));
        }
    }
    return NULL;
}

static IngotError *conclude(const Call *call, const IngotValue *results)
{
    size_t count = ingot_value_count(results);
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        failed += ingot_value_get_text(ingot_value_item(results, i), "failure") != NULL;
    }
    if (call->format != FORMAT_TABLE) {
        INGOT_TRY(print_values(call, "status, file, test, failure", results));
    } else if (!failed) {
        print_text("%zu passed\n", count);
    }
    return failed ? ingot_error("%zu passed, %zu failed", count - failed, failed) : NULL;
}

static IngotError *test_pipeline(const Call *call)
{
    const char *given = call->arguments[0];
    if (!g_file_test(given, G_FILE_TEST_EXISTS)) {
        return ingot_error_usage(ingot_error("there is no pipeline at \"%s\"", given));
    }
    g_autofree char *pipeline = g_canonicalize_filename(given, NULL);
    g_autofree char *beside =
        g_file_test(given, G_FILE_TEST_IS_DIR) ? g_strdup(given) : g_path_get_dirname(given);
    g_autofree char *folder = g_build_filename(beside, "tests", NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 1; i < call->count; i++) {
        g_ptr_array_add(files, g_strdup(call->arguments[i]));
    }
    if (!files->len) {
        INGOT_TRY(find_test_files(folder, files));
    }
    catch_interrupts(call);
    g_autoptr(IngotValue) results = ingot_value_new(INGOT_VALUE_LIST);
    for (guint i = 0; i < files->len; i++) {
        INGOT_TRY(run_test_file(call, pipeline, files->pdata[i], results));
    }
    if (!ingot_value_count(results)) {
        return ingot_error_usage(ingot_error_hint(ingot_error("no test was found"),
                                                  "tests are kept in %s/*.yaml", folder));
    }
    return conclude(call, results);
}

static const Flag FLAGS[] = {
    {"only", FLAG_TEXT, "TEXT", "Run the tests whose name holds this text", 0},
    VIEWER_FLAGS,
    {0},
};

COMMAND(
    test, .name = "test", .arguments = "PIPELINE [FILE]...", .least = 1, .most = SIZE_MAX,
    .summary = "Run a pipeline's tests",
    .help =
        "The test files are `tests/*.yaml` beside the pipeline, unless some are named. Each test\n"
        "runs in a scratch lake, at several batch sizes and thread counts. Stages of your\n"
        "own are also tried against each flag that they declare.",
    .flags = FLAGS, .writes = true, .run = test_pipeline)
