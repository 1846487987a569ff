/* read_parquet: the rows of new Parquet files. A first round of tasks reads their row groups, and a
 * second hashes each local file, which also shows that it has not changed meanwhile. An object is
 * read on the condition of its entity tag, and is not fetched again for a hash. */
#include "source.h"

#include <ingot/hooks.h>
#include <ingot/kit/time.h>
#include <ingot/kit/turns.h>
#include <pthread.h>
#include <string.h>

#define TASK_ROWS                                                                                  \
    65536 /* smaller groups share a task, so that they share a row group in the lake */

/* A file is open from its first group's start to its last one's end. */
typedef struct {
    Opened *opened;
    size_t groups_done;
    IngotFileTally content;
} Progress;

typedef struct {
    pthread_mutex_t lock;
    Progress *files;
    IngotTurns *tallies;
} Shared;

static const IngotOption OPTIONS[] = {
    INGOT_PATH_OPTION,
    {"columns", INGOT_OPTION_LIST, 0, NULL, "The columns that each file must have; others are kept",
     NULL},
    {"ignore", INGOT_OPTION_LIST, 0, NULL,
     "Columns to leave out, such as those of a type that Ingot lacks", NULL},
    {"nanoseconds", INGOT_OPTION_CHOICE, 0, NULL,
     "What becomes of a timestamp that is finer than a microsecond. By default the run stops",
     "refuse|truncate"},
    INGOT_FIELD_OPTIONS,
    INGOT_CONTROL_FILE_OPTION,
    INGOT_DELIVERY_OPTIONS,
    {0},
};

/* ---- Binding ---- */

static GArray *keep_array(IngotBind *bind, size_t item_bytes)
{
    return ingot_bind_keep(bind, g_array_new(false, true, (guint)item_bytes),
                           (GDestroyNotify)g_array_unref);
}

static IngotError *read_options(IngotBind *bind, Plan *plan)
{
    plan->ignored = ingot_bind_keep(bind, ingot_names_new(), (GDestroyNotify)ingot_names_free);
    const IngotValue *ignored = ingot_option(bind, "ignore");
    for (size_t i = 0; i < ingot_value_count(ignored); i++) {
        ingot_names_add(plan->ignored, ingot_value_text(ingot_value_item(ignored, i)));
    }
    g_autofree char *path = ingot_file_without_query(ingot_option_text(bind, "path"));
    size_t end = ingot_glob_fixed(path);
    size_t start = ingot_partitions_start(path, end);
    plan->folder = ingot_bind_keep(bind, g_strndup(path + start, end - start), g_free);
    plan->is_recorded = ingot_bind_destination(bind) != INGOT_TO_NO_TABLE;
    plan->keeps_digests = ingot_bind_destination(bind) == INGOT_TO_TABLE;
    plan->options.truncates_nanoseconds =
        g_strcmp0(ingot_option_text(bind, "nanoseconds"), "truncate") == 0;
    return ingot_zone_bind(bind, &plan->options.zone);
}

/* Notes each file's columns, and cuts the row groups into tasks. */
static IngotError *survey(Plan *plan, uint64_t *rows)
{
    uint64_t task_rows = TASK_ROWS;
    for (size_t i = 0; i < plan->files->count; i++) {
        g_autoptr(Opened) opened = NULL;
        INGOT_TRY(opened_new(plan, &plan->files->files[i], &opened));
        INGOT_TRY(types_add(plan, &plan->files->files[i], opened));
        size_t groups = parquet_groups(opened->file);
        g_array_append_val(plan->groups, groups);
        for (size_t group = 0; group < groups; group++) {
            if (task_rows >= TASK_ROWS) {
                g_array_append_vals(plan->tasks, &(Task){i, group, 0}, 1);
                task_rows = 0;
            }
            g_array_index(plan->tasks, Task, plan->tasks->len - 1).count++;
            task_rows += parquet_rows_before(opened->file, group + 1) -
                         parquet_rows_before(opened->file, group);
        }
        *rows += parquet_rows_before(opened->file, groups);
    }
    return NULL;
}

static IngotError *read_parquet_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    INGOT_TRY(ingot_files_open(bind, INGOT_FILES_TYPED | INGOT_FILES_PARTS, &plan->files));
    INGOT_TRY(ingot_fields_bind(bind, plan->files, false, &plan->fields));
    INGOT_TRY(ingot_control_bind(bind, plan->files, &plan->control));
    INGOT_TRY(read_options(bind, plan));
    INGOT_TRY(ingot_files_choose(plan->files, (IngotRowReader){plan, digests_read, NULL}));
    plan->types = keep_array(bind, sizeof(Known));
    plan->groups = keep_array(bind, sizeof(size_t));
    plan->tasks = keep_array(bind, sizeof(Task));
    uint64_t rows = 0;
    INGOT_TRY(types_recall(bind, plan));
    INGOT_TRY(ingot_files_excuse(plan->files, survey(plan, &rows)));
    size_t count = ingot_names_count(plan->files->columns);
    if (count > INGOT_MAX_COLUMNS) {
        return ingot_files_output(bind, plan->files); /* refuses them */
    }
    g_array_set_size(plan->types, (guint)count);
    for (size_t i = 0; i < count; i++) {
        Known *known = &g_array_index(plan->types, Known, i);
        *known = known->type.id ? *known : (Known){ingot_type(INGOT_STRING), true};
        ingot_bind_add(bind, ingot_names_list(plan->files->columns)[i], known->type);
    }
    plan->is_summed = ingot_bind_alloc(bind, count + 1);
    const IngotValue *sums = ingot_value_get(ingot_option(bind, "control_file"), "sums");
    for (size_t i = 0; i < ingot_value_count(sums); i++) {
        plan->is_summed[MIN(ingot_names_find(plan->files->columns, ingot_value_key(sums, i)),
                            count)] = true;
    }
    ingot_bind_set_estimate(bind, rows);
    return ingot_files_end_output(bind, plan->files);
}

/* ---- Reading a row group ---- */

typedef struct {
    IngotWork *work;
    const Plan *plan;
    const IngotFile *file;
    const Opened *opened;
    GArray *outputs; /* of size_t: for each column that is read, and then for each folder */
    Digests *digests;
    IngotTotals *totals;
    IngotFileTally tally;
} Reading;

static void reading_clear(Reading *reading)
{
    g_array_unref(reading->outputs);
    g_clear_pointer(&reading->digests, digests_free);
    g_clear_pointer(&reading->totals, ingot_totals_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static IngotError *changed(const IngotFile *file)
{
    return ingot_error_hint(ingot_error("%s changed while it was being read", file->name),
                            "run again once it has been written");
}

static bool is_used(const Reading *reading, size_t output)
{
    return ingot_work_needed(reading->work, output) || reading->plan->is_summed[output];
}

/* A digest is of all the columns. */
static IngotError *choose_columns(Reading *reading, GArray *chosen)
{
    const GArray *stored = reading->opened->stored;
    for (size_t i = 0; i < ingot_names_count(reading->opened->names); i++) {
        size_t output = ingot_names_find(reading->plan->files->columns,
                                         ingot_names_list(reading->opened->names)[i]);
        if (output == INGOT_NO_COLUMN) {
            return changed(reading->file);
        }
        if (i >= stored->len) {
            g_array_append_val(reading->outputs, output);
        } else if (reading->digests || is_used(reading, output)) {
            g_array_append_val(reading->outputs, output);
            g_array_append_val(chosen, g_array_index(stored, size_t, i));
        }
    }
    return NULL;
}

static void add_totals(const Reading *reading, const IngotBatch *batch, const int64_t *lines)
{
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(IngotField));
    for (guint i = 0; i < reading->plan->types->len; i++) {
        if (reading->plan->is_summed[i]) {
            g_array_append_vals(fields, &(IngotField){.column = i}, 1);
        }
    }
    g_autofree char *buffers = g_malloc_n(fields->len, INGOT_FORMAT_BYTES);
    IngotField *field = (IngotField *)fields->data;
    for (size_t row = 0; row < ingot_batch_rows(batch); row++) {
        for (guint i = 0; i < fields->len; i++) {
            field[i].text = ingot_column_format(ingot_batch_coded(batch, field[i].column), row,
                                                buffers + i * INGOT_FORMAT_BYTES, &field[i].length);
            field[i].length = field[i].text ? field[i].length : 0;
        }
        ingot_totals_add(
            reading->totals,
            &(IngotRecord){field, fields->len, lines[row], lines[row], SIZE_MAX, false}, NULL);
    }
}

static IngotError *set_columns(const Reading *reading, const IngotBatch *read, IngotBatch *result)
{
    const IngotSchema *schema = ingot_batch_schema(result);
    size_t count = ingot_schema_count(ingot_batch_schema(read));
    for (guint i = 0; i < reading->outputs->len; i++) {
        size_t output = g_array_index(reading->outputs, size_t, i);
        if (!is_used(reading, output)) {
            continue;
        }
        g_autoptr(IngotColumn) given =
            i < count ? ingot_column_ref(ingot_batch_coded(read, i))
                      : ingot_column_new_constant(reading->opened->constants->pdata[i - count], 0,
                                                  ingot_batch_rows(read));
        IngotColumn *column = NULL;
        INGOT_TRY(ingot_error_prefix(column_conform(reading->plan->options.zone, given,
                                                    ingot_schema_type(schema, output), &column),
                                     "%s: column \"%s\"", reading->file->name,
                                     ingot_schema_name(schema, output)));
        ingot_batch_set(result, output, column);
    }
    return NULL;
}

static IngotError *emit_rows(Reading *reading, const IngotBatch *read, uint64_t before)
{
    size_t rows = ingot_batch_rows(read);
    g_autoptr(IngotBatch) result = ingot_batch_new(ingot_work_output(reading->work), rows);
    INGOT_TRY(set_columns(reading, read, result));
    ingot_autofree int64_t *lines = ingot_alloc(rows * sizeof *lines);
    for (size_t row = 0; row < rows; row++) {
        lines[row] = (int64_t)(before + row + 1);
    }
    ingot_batch_set_file(reading->work, result, reading->file, lines, lines);
    if (reading->totals) {
        add_totals(reading, result, lines);
    }
    size_t loaded = CLAMP(reading->file->loaded_lines, before, before + rows) - before;
    const uint64_t *digests = reading->digests ? digests_of(reading->digests, read) : NULL;
    for (size_t row = loaded; digests && row < rows; row++) {
        ingot_row_sum_add(&reading->tally.sum, digests[row], lines[row]);
    }
    reading->tally.rows += rows - loaded;
    return ingot_emit(reading->work, loaded ? ingot_batch_slice(result, loaded, rows - loaded)
                                            : g_steal_pointer(&result));
}

static IngotError *read_group(IngotWork *work, size_t file, const Opened *opened, size_t group)
{
    const Plan *plan = ingot_work_plan(work);
    g_auto(Reading) reading = {work,
                               plan,
                               &plan->files->files[file],
                               opened,
                               g_array_new(false, false, sizeof(size_t)),
                               .digests = plan->keeps_digests ? digests_new(opened) : NULL,
                               .totals = ingot_control_is_declared(plan->control)
                                             ? ingot_totals_new(plan->control)
                                             : NULL};
    if (parquet_groups(opened->file) != g_array_index(plan->groups, size_t, file)) {
        return changed(reading.file);
    }
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(size_t));
    INGOT_TRY(choose_columns(&reading, chosen));
    g_autoptr(ParquetReader) reader = parquet_reader_new(
        opened->file, group, (const size_t *)chosen->data, chosen->len, plan->options);
    while (!ingot_work_cancelled(work)) {
        g_autoptr(IngotBatch) batch = NULL;
        uint64_t before;
        INGOT_TRY(about_file(reading.file,
                             parquet_read(reader, ingot_work_batch_rows(work), &batch, &before)));
        if (!batch) {
            break;
        }
        INGOT_TRY(emit_rows(&reading, batch, before));
    }
    ingot_turns_add(((Shared *)ingot_work_shared(work))->tallies, file, &reading.tally,
                    reading.totals);
    return NULL;
}

/* ---- Tasks ---- */

static IngotError *open_and_read(IngotWork *work, size_t file, size_t group)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    Progress *progress = &shared->files[file];
    pthread_mutex_lock(&shared->lock);
    IngotError *error =
        progress->opened ? NULL : opened_new(plan, &plan->files->files[file], &progress->opened);
    pthread_mutex_unlock(&shared->lock);
    INGOT_TRY(error);
    INGOT_TRY(read_group(work, file, progress->opened, group));
    pthread_mutex_lock(&shared->lock);
    if (++progress->groups_done == g_array_index(plan->groups, size_t, file)) {
        g_clear_pointer(&progress->opened, opened_free);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

/* The survey also had the files that are only looked at for their columns. */
static IngotError *read_task(IngotWork *work, Task task)
{
    const Plan *plan = ingot_work_plan(work);
    while (task.count > 0 && task.file < plan->files->count && !ingot_work_cancelled(work)) {
        if (task.group == g_array_index(plan->groups, size_t, task.file)) {
            task = (Task){task.file + 1, 0, task.count};
            continue;
        }
        INGOT_TRY(open_and_read(work, task.file, task.group++));
        task.count--;
    }
    return NULL;
}

static IngotError *read_parquet_produce(IngotWork *work, size_t task)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    if (ingot_work_round(work) == 0) {
        return task < plan->tasks->len ? read_task(work, g_array_index(plan->tasks, Task, task))
                                       : NULL;
    }
    const IngotFile *file = &plan->files->files[task];
    return file->store ? NULL : ingot_file_hash(file, &shared->files[task].content);
}

static IngotError *record(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    const IngotFileTally *read;
    INGOT_TRY(ingot_turns_finish(shared->tallies, &read));
    g_autofree IngotFileTally *tallies = g_new(IngotFileTally, plan->files->count);
    for (size_t i = 0; i < plan->files->count; i++) {
        tallies[i] = shared->files[i].content;
        tallies[i].rows = read[i].rows;
        tallies[i].sum = read[i].sum;
    }
    INGOT_TRY(ingot_fields_check(work, plan->fields, tallies));
    if (plan->files->count > 0) {
        INGOT_TRY(types_remember(work, plan));
    }
    return ingot_files_record(work, plan->files, tallies);
}

static IngotError *read_parquet_advance(IngotWork *work, size_t *tasks)
{
    const Plan *plan = ingot_work_plan(work);
    *tasks = 0;
    if (ingot_work_cancelled(work)) {
        return NULL;
    }
    if (ingot_work_round(work) == 0) {
        *tasks = MAX(plan->tasks->len, 1);
    } else if (ingot_work_round(work) == 1 && plan->is_recorded) {
        *tasks = plan->files->count;
    }
    return *tasks ? NULL : record(work);
}

static IngotError *read_parquet_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    pthread_mutex_init(&shared->lock, NULL);
    shared->files = g_new0(Progress, plan->files->count);
    shared->tallies = ingot_turns_new(plan->files, plan->control);
    return NULL;
}

static void read_parquet_stop(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    for (size_t i = 0; i < plan->files->count; i++) {
        opened_free(shared->files[i].opened);
    }
    g_free(shared->files);
    ingot_turns_free(shared->tallies);
    pthread_mutex_destroy(&shared->lock);
}

INGOT_PLUGIN(.name = "read_parquet", .summary = "Reads the rows of new Parquet files",
             .help = "Columns keep their types, and a folder such as `day=2025-01-01` gives one "
                     "more. Adds `_source_file`, and the row's number as `_source_line`. Loaded "
                     "files are skipped.",
             .example = "- read_parquet: landing/payments*.parquet", .options = OPTIONS,
             .inputs = "", .flags = INGOT_INGESTS | INGOT_PARALLEL, .plan_size = sizeof(Plan),
             .shared_size = sizeof(Shared), .bind = read_parquet_bind, .start = read_parquet_start,
             .advance = read_parquet_advance, .produce = read_parquet_produce,
             .stop = read_parquet_stop, .revision = 1);
