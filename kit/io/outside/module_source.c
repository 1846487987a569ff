/* The module is sent the files' paths. For each it writes a batch of no rows, which has its
 * columns, and then, unless it is only asked for those, its rows. Two more columns end each batch:
 * the line, and the text of a rejected record, under the name of the rule that it broke. A
 * sheet's header, and each row above it, comes as such a record too.
 *
 * Each sheet of a workbook starts with a batch of no rows. There the first of the two columns has
 * the sheet's name, and the second has a name if the sheet follows another of its file.
 *
 * The module does not look for a sheet's header. It is first asked for the --top of each sheet, and
 * from then on is sent, with each path, the lines that the kit has found there. */
#include "module_rows.h"

#include <ingot/hooks.h>
#include <ingot/kit/program.h>

#define SHEET_COLUMN "_source_sheet"
#define HASH_BUFFER_BYTES ((size_t)1 << 20)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotNames, ingot_names_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotProgram, ingot_program_free)

typedef struct {
    const IngotModuleSource *plan;
    const IngotFiles *files;
    size_t begun; /* files */
    IngotWork *work;
    IngotFileTally *tallies;
    ModuleRows *rows; /* of the current file */

    GString *lines; /* in a look for headers: of the current file */
    char *sheet_name;

    /* In a look for copies: */
    int64_t sheet;
    uint64_t seed;
    IngotRowVisit visit; /* NULL once it has seen enough */
    void *context;
    uint64_t *firsts;
} Reading;

/* `extent` is --top, --describe, --start, or NULL for all the rows. */
static IngotError *call_module(const IngotModuleSource *plan, Reading *reading, const char *extent,
                               IngotVisit visit)
{
    const IngotFiles *files = reading->files;
    if (files->count == 0) {
        return NULL;
    }
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "name", ingot_type(INGOT_STRING));
    ingot_schema_add(schema, "path", ingot_type(INGOT_STRING));
    ingot_schema_add(schema, "headers", ingot_type(INGOT_STRING));
    IngotBuilder *headers = ingot_builder_new(ingot_type(INGOT_STRING));
    IngotBuilder *names = ingot_builder_new(ingot_type(INGOT_STRING));
    IngotBuilder *paths = ingot_builder_new(ingot_type(INGOT_STRING));
    for (size_t i = 0; i < files->count; i++) {
        g_autofree char *escaped = g_uri_escape_string(files->files[i].path, "/", FALSE);
        g_autofree char *name = g_utf8_make_valid(files->files[i].name, -1);
        ingot_builder_string(names, name);
        ingot_builder_string(paths, escaped);
        const char *lines = g_hash_table_lookup(plan->headers, files->files[i].path);
        ingot_builder_string(headers, lines ? lines : "");
    }
    g_autoptr(IngotBatch) list = ingot_batch_new(schema, files->count);
    ingot_batch_set(list, 0, ingot_builder_finish(names));
    ingot_batch_set(list, 1, ingot_builder_finish(paths));
    ingot_batch_set(list, 2, ingot_builder_finish(headers));

    IngotCommand command = {
        .input = schema, .visit = visit, .context = reading, .work = reading->work};
    g_autoptr(IngotProgram) program = NULL;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)plan->arguments);
    g_strv_builder_add_many(all, extent, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(all);
    INGOT_TRY(ingot_program_start_module(plan->module, (const char *const *)arguments, command,
                                         &program));
    INGOT_TRY(ingot_program_send(program, list));
    return ingot_program_finish(program);
}

static bool starts_file(const IngotSchema *header)
{
    return !*ingot_schema_name(header, ingot_schema_count(header) - 1);
}

/* A comma stands in front of each sheet's lines. */
static IngotError *find_header(const IngotBatch *batch, void *context)
{
    Reading *reading = context;
    const IngotSchema *schema = ingot_batch_schema(batch);
    if (ingot_batch_rows(batch) == 0 && starts_file(schema)) {
        reading->begun++;
        g_string_truncate(reading->lines, 0);
    }
    const IngotFile *file = &reading->files->files[reading->begun - 1];
    if (ingot_batch_rows(batch) == 0) {
        g_free(reading->sheet_name);
        reading->sheet_name =
            g_strdup(ingot_schema_name(schema, ingot_schema_count(schema) - TRAILING_COLUMNS));
        g_string_append_c(reading->lines, ',');
    } else {
        IngotError *error = module_rows_find_header(reading->plan, file, batch, reading->lines);
        if (error && reading->plan->names_sheets) {
            return ingot_error_prefix(error, "sheet \"%s\"", reading->sheet_name);
        }
        INGOT_TRY(error);
    }
    g_hash_table_insert(reading->plan->headers, g_strdup(file->path),
                        g_strdup(reading->lines->str));
    return NULL;
}

static IngotError *find_headers(const IngotModuleSource *plan, const IngotFiles *files)
{
    g_autoptr(GArray) unseen = g_array_new(false, false, sizeof(IngotFile));
    for (size_t i = 0; plan->table.header && i < files->count; i++) {
        if (!g_hash_table_contains(plan->headers, files->files[i].path)) {
            g_array_append_val(unseen, files->files[i]);
        }
    }
    g_autoptr(GString) lines = g_string_new(NULL);
    Reading reading = {.plan = plan,
                       .files =
                           &(IngotFiles){.files = (IngotFile *)unseen->data, .count = unseen->len},
                       .lines = lines};
    IngotError *error = call_module(plan, &reading, "--top", find_header);
    if (error && reading.begun > 0) { /* some of its sheets may be missing */
        g_hash_table_remove(plan->headers, reading.files->files[reading.begun - 1].path);
    }
    g_free(reading.sheet_name);
    return error;
}

static IngotError *run_module(const IngotModuleSource *plan, Reading *reading, const char *extent,
                              IngotVisit visit)
{
    INGOT_TRY(find_headers(plan, reading->files));
    return call_module(plan, reading, extent, visit);
}

static IngotNames *names_in(const Reading *reading, const IngotSchema *header)
{
    g_auto(GStrv) names = g_new0(char *, ingot_schema_count(header));
    for (size_t i = 0; i + TRAILING_COLUMNS < ingot_schema_count(header); i++) {
        const char *given = ingot_schema_name(header, i);
        g_autofree char *tidy = ingot_name_tidy(given, strlen(given));
        bool is_taken = reading->plan->names_sheets && g_ascii_strcasecmp(tidy, SHEET_COLUMN) == 0;
        names[i] = g_strdup(is_taken ? SHEET_COLUMN "_2" : tidy);
    }
    return ingot_fields_name(reading->plan->fields, names);
}

/* ---- Looking for copies ---- */

static bool take_first(uint64_t digest, G_GNUC_UNUSED int64_t place, void *first)
{
    *(uint64_t *)first = digest;
    return false;
}

static IngotError *digest(const IngotBatch *batch, void *context)
{
    Reading *reading = context;
    if (ingot_batch_rows(batch) == 0) {
        g_autoptr(IngotNames) names = names_in(reading, ingot_batch_schema(batch));
        reading->seed = ingot_names_digest(names);
        reading->sheet = starts_file(ingot_batch_schema(batch)) ? 0 : reading->sheet + 1;
        if (reading->firsts && reading->sheet == 0) {
            reading->visit = take_first;
            reading->context = &reading->firsts[reading->begun++];
        }
    } else if (reading->visit &&
               !module_rows_visit(reading->plan->control, batch, reading->seed, reading->sheet,
                                  reading->visit, reading->context)) {
        reading->visit = NULL;
    }
    return NULL;
}

static IngotError *read_digests(void *memory, const IngotFile *file, IngotRowVisit visit,
                                void *context)
{
    const IngotModuleSource *plan = memory;
    Reading reading = {.files = &(IngotFiles){.files = file, .count = 1},
                       .plan = plan,
                       .visit = visit,
                       .context = context};
    return run_module(plan, &reading, NULL, digest);
}

/* Python takes longer to start than to open a file. */
static IngotError *read_firsts(void *memory, const IngotFile *files, size_t count, uint64_t *firsts)
{
    const IngotModuleSource *plan = memory;
    Reading reading = {.files = &(IngotFiles){.files = files, .count = count}, .plan = plan};
    reading.firsts = firsts;
    return run_module(plan, &reading, "--start", digest);
}

/* ---- Binding ---- */

static IngotError *survey(const IngotBatch *batch, void *context)
{
    Reading *reading = context;
    const IngotFiles *files = reading->files;
    const IngotSchema *header = ingot_batch_schema(batch);
    g_autoptr(IngotNames) names = names_in(reading, header);
    size_t count = ingot_names_count(names);
    reading->begun += starts_file(header);
    const char *file_name = files->files[reading->begun - 1].name;
    g_autofree char *file =
        reading->plan->names_sheets
            ? g_strdup_printf("sheet \"%s\": %s", ingot_schema_name(header, count), file_name)
            : g_strdup(file_name);
    for (size_t i = 0; count > 0 && i < files->required; i++) {
        const char *name = ingot_names_list(files->columns)[i];
        if (ingot_names_find(names, name) == INGOT_NO_COLUMN) {
            return ingot_error_suggest(ingot_error("%s has no column \"%s\"", file, name), name,
                                       ingot_names_list(names), count);
        }
    }
    for (size_t i = 0; i < count; i++) {
        ingot_fields_add(reading->plan->fields, &files->files[reading->begun - 1],
                         ingot_names_add(files->columns, ingot_names_list(names)[i]), 1);
    }
    return NULL;
}

static void pass_option(GStrvBuilder *arguments, const char *name, const IngotValue *value)
{
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        pass_option(arguments, name, ingot_value_item(value, i));
    }
    if (ingot_value_text(value)) {
        g_autofree char *argument = g_strdup_printf("--%s=%s", name, ingot_value_text(value));
        g_strv_builder_add(arguments, argument);
    }
}

static GStrv module_arguments(IngotBind *bind, const char *const *passed)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    pass_option(arguments, "columns", ingot_option(bind, "columns"));
    for (; *passed; passed++) {
        pass_option(arguments, *passed, ingot_option(bind, *passed));
    }
    return g_strv_builder_end(arguments);
}

IngotError *ingot_module_source_bind(IngotBind *bind, IngotModuleSource *plan, const char *module,
                                     const char *const *passed)
{
    INGOT_TRY(ingot_files_open(bind, INGOT_FILES_LOCAL, &plan->files));
    INGOT_TRY(ingot_fields_bind(bind, plan->files, false, &plan->fields));
    INGOT_TRY(ingot_control_bind(bind, plan->files, &plan->control));
    plan->module = module;
    plan->table =
        (IngotHeaderOptions){plan->files, plan->fields, ingot_option_boolean(bind, "header"),
                             ingot_option(bind, "skip") != NULL};
    plan->headers =
        ingot_bind_keep(bind, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                        (GDestroyNotify)g_hash_table_unref);
    plan->arguments =
        ingot_bind_keep(bind, module_arguments(bind, passed), (GDestroyNotify)g_strfreev);
    INGOT_TRY(ingot_files_choose(plan->files, (IngotRowReader){plan, read_digests, read_firsts}));
    Reading reading = {.plan = plan, .files = plan->files};
    INGOT_TRY(ingot_files_excuse(plan->files, run_module(plan, &reading, "--describe", survey)));
    size_t count = ingot_names_count(plan->files->columns);
    if (count > INGOT_MAX_COLUMNS) {
        return ingot_files_output(bind, plan->files); /* refuses them */
    }
    for (size_t i = 0; i < count; i++) {
        ingot_bind_add(bind, ingot_names_list(plan->files->columns)[i], ingot_type(INGOT_STRING));
    }
    if (plan->names_sheets) {
        if (ingot_names_find(plan->files->columns, SHEET_COLUMN) != INGOT_NO_COLUMN) {
            return ingot_error_hint(ingot_error("the column name \"" SHEET_COLUMN "\" is taken"),
                                    "leave it out of `columns`, or load into a new table");
        }
        ingot_bind_sheets(bind, ingot_bind_add(bind, SHEET_COLUMN, ingot_type(INGOT_STRING)));
    }
    ingot_bind_set_estimate(bind, plan->files->bytes / (4 * count + 1));
    return ingot_files_end_output(bind, plan->files);
}

/* ---- Reading ---- */

static IngotError *take_header(Reading *reading, const IngotSchema *header)
{
    const IngotFile *file = &reading->files->files[reading->begun - 1];
    g_autoptr(IngotNames) names = names_in(reading, header);
    g_autofree size_t *places = g_new(size_t, ingot_names_count(names));
    for (size_t i = 0; i < ingot_names_count(names); i++) {
        size_t place = ingot_names_find(reading->files->columns, ingot_names_list(names)[i]);
        if (place == INGOT_NO_COLUMN) {
            return ingot_error_hint(ingot_error("%s changed while it was read", file->name),
                                    "run again once it is whole");
        }
        places[i] = place;
    }
    return module_rows_begin(reading->rows, header, g_steal_pointer(&places),
                             ingot_names_digest(names));
}

static IngotError *begin_file(Reading *reading)
{
    const IngotFile *file = &reading->files->files[reading->begun];
    reading->rows = module_rows_new(reading->work, file, &reading->tallies[reading->begun]);
    g_autoptr(IngotStream) stream = NULL;
    INGOT_TRY(ingot_stream_open(file, NULL, &stream));
    ingot_autofree char *buffer = ingot_alloc(HASH_BUFFER_BYTES);
    for (size_t got = 1; got > 0;) {
        INGOT_TRY(ingot_stream_read(stream, buffer, HASH_BUFFER_BYTES, &got));
    }
    ingot_stream_tally(stream, &reading->tallies[reading->begun++]);
    return NULL;
}

static IngotError *end_file(Reading *reading)
{
    if (!reading->rows) {
        return NULL;
    }
    IngotError *error = module_rows_finish(reading->rows);
    g_clear_pointer(&reading->rows, module_rows_free);
    return error;
}

static IngotError *load(const IngotBatch *batch, void *context)
{
    Reading *reading = context;
    if (ingot_batch_rows(batch) > 0) {
        return module_rows_add(reading->rows, batch);
    }
    if (starts_file(ingot_batch_schema(batch))) {
        INGOT_TRY(end_file(reading));
        INGOT_TRY(begin_file(reading));
    }
    return take_header(reading, ingot_batch_schema(batch));
}

IngotError *ingot_module_source_produce(IngotWork *work, G_GNUC_UNUSED size_t task)
{
    const IngotModuleSource *plan = ingot_work_plan(work);
    g_autofree IngotFileTally *tallies = g_new0(IngotFileTally, plan->files->count);
    Reading reading = {.plan = plan, .files = plan->files, .work = work, .tallies = tallies};
    IngotError *error = run_module(plan, &reading, NULL, load);
    if (error || ingot_work_cancelled(work)) {
        module_rows_free(reading.rows);
        return error;
    }
    INGOT_TRY(end_file(&reading));
    INGOT_TRY(ingot_fields_check(work, plan->fields, tallies));
    return ingot_files_record(work, plan->files, tallies);
}
