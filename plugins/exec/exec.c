/* exec: any program as a source, a transform or a sink. */
#include "rejects.h"
#include "scripts.h"

#include <ingot/autoptr.h>
#include <ingot/cluster.h>
#include <ingot/hooks.h>
#include <ingot/kit/program.h>

/* An interpreter pays for each column of each batch, so it is sent several as one. */
enum {
    JOINED_BATCHES = 4,
    JOINED_BYTES = 2 << 20,
};

typedef struct {
    IngotCommand command;
    bool sink;
    bool rejects;
    bool keeps_columns; /* so rows that do not come back were filtered, not summed up */
} Plan;

typedef struct {
    IngotProgram *program;
    IngotBatch *unsent[JOINED_BATCHES];
    size_t unsent_count;
    size_t unsent_bytes;
    Rejects *rejects; /* NULL without that option */
    uint64_t rows_in, rows_out;
    IngotSpool *rows; /* a sink's, until the run is published */
} Shared;

static const IngotOption OPTIONS[] = {
    {"command", INGOT_OPTION_LIST, INGOT_REQUIRED | INGOT_MAIN, NULL,
     "The program and its arguments. It runs in the pipeline file's folder, with no shell", NULL},
    {"columns", INGOT_OPTION_MAP, 0, NULL,
     "The columns that it writes, with their types; by default those of its input", NULL},
    {"adds", INGOT_OPTION_MAP, 0, NULL, "The columns that it writes besides those of its input",
     NULL},
    {"coded", INGOT_OPTION_BOOLEAN, 0, "false",
     "It takes constant and dictionary-coded columns, as the Python module does. That is faster",
     NULL},
    {"rejects", INGOT_OPTION_BOOLEAN, 0, NULL, "It may send rows of its input to the quarantine",
     NULL},
    {"sink", INGOT_OPTION_BOOLEAN, 0, "false",
     "It writes no rows, and runs only once the run is published", NULL},
    {0},
};

static IngotError *declare(IngotBind *bind, const IngotValue *columns)
{
    const IngotSchema *input = ingot_bind_input(bind, 0);
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        const char *name = ingot_value_key(columns, i);
        const IngotValue *item = ingot_value_item(columns, i);
        IngotType type;
        INGOT_TRY(ingot_error_at(ingot_type_parse(ingot_value_text(item), &type), item, 0));
        if (ingot_schema_find(ingot_bind_output(bind), name) != INGOT_NO_COLUMN) {
            IngotError *error = ingot_error("there is a column \"%s\" already", name);
            ingot_error_hint(error, "to change a column's type, list them all in `columns`");
            return ingot_error_at(error, item, 0);
        }
        size_t output = ingot_bind_add(bind, name, type);
        for (size_t from = 0; input && from < ingot_schema_count(input); from++) {
            ingot_bind_depend(bind, output, 0, from);
        }
    }
    return NULL;
}

/* The program may change any value, so nothing known of an input column holds for the output. */
static void declare_input(IngotBind *bind, const IngotSchema *input)
{
    for (size_t i = 0; i < ingot_schema_count(input); i++) {
        ingot_bind_add(bind, ingot_schema_name(input, i), ingot_schema_type(input, i));
        ingot_bind_depend(bind, i, 0, i);
    }
}

/* One line a column: its type, a space and its name. */
static char *list_columns(const IngotSchema *schema)
{
    GString *lines = g_string_new(NULL);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        g_string_append_printf(lines, "%s%s %s", i ? "\n" : "",
                               ingot_type_name(ingot_schema_type(schema, i)),
                               ingot_schema_name(schema, i));
    }
    return g_string_free(lines, FALSE);
}

static IngotError *check_options(IngotBind *bind, const Plan *plan)
{
    bool source = !ingot_bind_input(bind, 0);
    bool columns = ingot_value_count(ingot_option(bind, "columns"));
    bool adds = ingot_value_count(ingot_option(bind, "adds"));
    if (ingot_value_count(ingot_option(bind, "command")) == 0) {
        return ingot_error_hint(ingot_error("the command is empty"), "write [program, argument]");
    }
    if (columns + adds + plan->sink > 1) {
        return ingot_error("only one of `columns`, `adds` and `sink` may be given");
    }
    if (plan->rejects && (source || plan->sink)) {
        return ingot_error("`rejects` is for a program that both reads and writes rows");
    }
    if (source && !columns) {
        return ingot_error_hint(ingot_error("a program with no input must declare its columns"),
                                "add `columns: {name: type}`, or a stage before it");
    }
    return NULL;
}

static IngotError *exec_bind(IngotBind *bind, void *memory)
{
    ingot_bind_shares(
        bind, &(IngotSharing){INGOT_SHARES_NOTHING, "it runs a program", .runs_once = true});
    Plan *plan = memory;
    const IngotSchema *input = ingot_bind_input(bind, 0);
    const IngotValue *words = ingot_option(bind, "command");
    plan->sink = ingot_option_boolean(bind, "sink");
    plan->rejects = ingot_option_boolean(bind, "rejects");
    ingot_bind_flags(bind, 0, INGOT_INGESTS); /* until it is known to be a source */
    INGOT_TRY(check_options(bind, plan));
    if (ingot_value_count(ingot_option(bind, "columns")) == 0) {
        declare_input(bind, input);
        plan->keeps_columns = true;
    }
    INGOT_TRY(declare(bind, ingot_option(bind, "columns")));
    INGOT_TRY(declare(bind, ingot_option(bind, "adds")));

    const char **arguments =
        ingot_bind_alloc(bind, (ingot_value_count(words) + 1) * sizeof *arguments);
    for (size_t i = 0; i < ingot_value_count(words); i++) {
        arguments[i] = ingot_value_text(ingot_value_item(words, i));
    }
    plan->command = (IngotCommand){.arguments = arguments,
                                   .folder = ingot_bind_folder(bind),
                                   .input = plan->rejects ? rejects_bind(bind, input) : input,
                                   .coded = ingot_option_boolean(bind, "coded")};
    if (plan->sink) {
        ingot_bind_flags(bind, INGOT_SINK | INGOT_BALANCED, 0);
        return NULL;
    }
    ingot_bind_flags(bind, INGOT_PUBLISHES_NOTHING, 0);
    plan->command.columns = ingot_bind_keep(bind, list_columns(ingot_bind_output(bind)), g_free);
    plan->command.origins = true;
    if (input) {
        INGOT_TRY(watch_scripts(bind, &plan->command));
    } else {
        ingot_bind_flags(bind, INGOT_INGESTS, 0);
    }
    return NULL;
}

static IngotError *check_columns(const IngotSchema *written, const IngotSchema *declared)
{
    for (size_t i = 0; i < ingot_schema_count(written); i++) {
        const char *name = ingot_schema_name(written, i);
        if (ingot_schema_find(written, name) != i) {
            return ingot_error("the program wrote the column \"%s\" twice", name);
        }
        if (ingot_schema_find(declared, name) == INGOT_NO_COLUMN) {
            return ingot_error_hint(ingot_error("the program wrote a column \"%s\"", name),
                                    "declare it in `adds` or `columns`");
        }
    }
    for (size_t i = 0; i < ingot_schema_count(declared); i++) {
        const char *name = ingot_schema_name(declared, i);
        if (ingot_schema_find(written, name) == INGOT_NO_COLUMN) {
            return ingot_error_hint(ingot_error("the program wrote no column \"%s\"", name),
                                    "list those that it writes in `columns`");
        }
    }
    return NULL;
}

static IngotError *emit(const IngotBatch *batch, void *work)
{
    const Plan *plan = ingot_work_plan(work);
    const IngotSchema *output = ingot_work_output(work);
    size_t rows = ingot_batch_rows(batch);
    if (rows == 0) {
        return NULL;
    }
    Shared *shared = ingot_work_shared(work);
    if (shared->rejects && is_rejection(batch)) {
        return rejects_note(shared->rejects, batch);
    }
    if (!ingot_schema_equal(ingot_batch_schema(batch), output)) {
        INGOT_TRY(check_columns(ingot_batch_schema(batch), output));
    }
    g_autoptr(IngotBatch) conformed = NULL;
    INGOT_TRY(ingot_work_conform(work, batch, output, &conformed));
    /* Of the hidden columns a program may only hand back the origins. */
    IngotBatch *result = ingot_batch_new(output, rows);
    for (size_t i = 0; i < ingot_schema_count(output); i++) {
        ingot_batch_share(result, i, conformed, i);
    }
    if (plan->command.input) {
        ingot_batch_set_origins(result, ingot_column_ref(ingot_batch_origins(batch)));
    }
    shared->rows_out += rows;
    return ingot_emit(work, result);
}

static IngotError *launch(IngotWork *work, IngotVisit visit)
{
    IngotCommand command = ((const Plan *)ingot_work_plan(work))->command;
    command.visit = visit;
    command.publish_key = visit ? NULL : ingot_work_publish_key(work);
    command.context = command.work = work;
    return ingot_error_hint(
        ingot_program_start(command, &((Shared *)ingot_work_shared(work))->program),
        "`command` is a list of words, the first a program on PATH or a path such as ./fee.py");
}

static IngotError *exec_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    if (plan->sink) {
        shared->rows = ingot_spool_new();
        return NULL;
    }
    shared->rejects = plan->rejects ? rejects_new(plan->command.input) : NULL;
    return launch(work, emit);
}

static void drop_unsent(Shared *shared)
{
    while (shared->unsent_count > 0) {
        ingot_batch_unref(shared->unsent[--shared->unsent_count]);
    }
    shared->unsent_bytes = 0;
}

static IngotError *send_unsent(Shared *shared)
{
    if (shared->unsent_count == 0) {
        return NULL;
    }
    g_autoptr(IngotBatch) joined =
        ingot_batch_concat((const IngotBatch *const *)shared->unsent, shared->unsent_count);
    drop_unsent(shared);
    if (shared->rejects) {
        INGOT_TRY(rejects_number(shared->rejects, &joined));
    }
    return ingot_program_send(shared->program, joined);
}

static IngotError *exec_process(IngotWork *work, const IngotBatch *batch)
{
    Shared *shared = ingot_work_shared(work);
    if (!shared->rows) {
        shared->rows_in += ingot_batch_rows(batch);
        shared->unsent[shared->unsent_count++] = ingot_batch_ref(batch);
        shared->unsent_bytes += ingot_batch_bytes(batch);
        bool full = shared->unsent_count == JOINED_BATCHES || shared->unsent_bytes >= JOINED_BYTES;
        return full ? send_unsent(shared) : NULL;
    }
    ingot_account(work, INGOT_WRITTEN, batch, NULL, ingot_batch_rows(batch));
    return ingot_spool_add(shared->rows, ingot_work_sequence(work), batch);
}

static IngotError *exec_produce(IngotWork *work, G_GNUC_UNUSED size_t task)
{
    Shared *shared = ingot_work_shared(work);
    const Plan *plan = ingot_work_plan(work);
    if (plan->sink) {
        return NULL;
    }
    INGOT_TRY(send_unsent(shared));
    INGOT_TRY(ingot_program_finish(shared->program));
    uint64_t rejected = 0;
    if (shared->rejects) {
        INGOT_TRY(rejects_finish(shared->rejects, work, &rejected));
    }
    uint64_t known = shared->rows_out + rejected;
    if (plan->keeps_columns && shared->rows_in > known && !ingot_work_cancelled(work)) {
        ingot_account(work, INGOT_FILTERED, NULL, NULL, shared->rows_in - known);
    }
    return NULL;
}

static void exec_stop(IngotWork *work)
{
    Shared *shared = ingot_work_shared(work);
    drop_unsent(shared);
    g_clear_pointer(&shared->rejects, rejects_free);
    g_clear_pointer(&shared->program, ingot_program_free);
}

static IngotError *hand_over(IngotWork *work, IngotSpool *rows)
{
    Shared *shared = ingot_work_shared(work);
    INGOT_TRY(launch(work, NULL));
    for (size_t i = 0; i < ingot_spool_count(rows); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_take(rows, i, &batch));
        INGOT_TRY(ingot_program_send(shared->program, batch));
    }
    return ingot_program_finish(shared->program);
}

static IngotError *exec_publish(IngotWork *work, bool committed)
{
    g_autoptr(IngotSpool) rows = ((Shared *)ingot_work_shared(work))->rows;
    IngotError *error = rows && committed ? hand_over(work, rows) : NULL;
    exec_stop(work);
    return error;
}

INGOT_PLUGIN(.name = "exec", .summary = "Runs a program as a source, a transform or a sink",
             .help = "The program reads and writes MessagePack batches on its standard streams; "
                     "the Python module `ingot` does that for it. With no stage before it, it is a "
                     "source. It must read all its input and end with status 0.",
             .example = "- exec: {command: [python3, fee.py], adds: {fee: \"decimal(12,2)\"}}",
             .options = OPTIONS, .inputs = "input", .flags = INGOT_INGESTS,
             .plan_size = sizeof(Plan), .shared_size = sizeof(Shared), .bind = exec_bind,
             .start = exec_start, .process = exec_process, .produce = exec_produce,
             .stop = exec_stop, .publish = exec_publish);
