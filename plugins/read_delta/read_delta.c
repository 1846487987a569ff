/* read_delta: a Delta table, and then its changes. */
#include "position.h"

#include <ingot/hooks.h>
#include <ingot/kit/files.h>
#include <ingot/kit/time.h>
#include <ingot/outside.h>

/* Each task opens its file again. */
#define MOST_TASKS_OF_FILE 32

G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotNames, ingot_names_free)

/* A run sees one version, and works out the way there once, however often it binds. */
typedef struct {
    DeltaSnapshot *snapshot;
    GPtrArray *steps;
    int64_t steps_before; /* that the position had taken then */
} Memory;

typedef struct {
    const DeltaSnapshot *snapshot;
    const char *name; /* of its folder */
    const IngotZone *zone;
    Position *position;
    bool is_mirror, asks, has_news;
    bool replaces; /* no stored row stays, even if it comes again */
    bool must_add_up;
} Plan;

typedef struct {
    size_t load, first_group, end_group;
} Task;

typedef struct {
    int64_t first_origin;
    DeltaMarks skipped; /* if the file was compared: the rows that are deleted, or are not new */
} Loading;

typedef struct {
    GArray *tasks;
    Loading *loadings; /* for each load */
    bool *is_wanted;   /* for each column */
    Known *known;      /* NULL unless rows are to be remembered */
} Shared;

static const IngotOption OPTIONS[] = {
    {"path", INGOT_OPTION_PATH, INGOT_REQUIRED | INGOT_MAIN | INGOT_LOCATION, NULL,
     "The table's folder or URL, which holds `_delta_log`", NULL},
    {0},
};

/* ---- Binding ---- */

static void *memory_new(void)
{
    return g_new0(Memory, 1);
}

static void memory_free(void *data)
{
    Memory *memory = data;
    delta_snapshot_free(memory->snapshot);
    g_clear_pointer(&memory->steps, g_ptr_array_unref);
    g_free(memory);
}

static IngotError *find_snapshot(IngotBind *bind, const char *folder, Plan *plan, Memory **result)
{
    Memory *memory = ingot_bind_run_memory(bind, memory_new, memory_free);
    if (memory->snapshot && !g_str_equal(memory->snapshot->folder, folder)) {
        memory =
            ingot_bind_keep(bind, memory_new(), memory_free); /* a second source of one table */
    }
    *result = memory;
    if (!memory->snapshot) {
        INGOT_TRY(delta_snapshot_load(folder, false, &memory->snapshot));
    }
    plan->snapshot = memory->snapshot;
    if (plan->snapshot->version < 0) {
        return ingot_bind_away(
            bind, ingot_error_hint(ingot_error("there is no Delta table at %s", folder),
                                   "name the folder that holds " DELTA_LOG));
    }
    return NULL;
}

static void bind_output(IngotBind *bind, const DeltaField *root)
{
    g_autoptr(IngotNames) names = ingot_names_new();
    for (guint i = 0; i < root->children->len; i++) {
        const DeltaField *field = root->children->pdata[i];
        g_autofree char *name = ingot_name_tidy(field->name, strlen(field->name));
        g_autofree char *by_place = g_strdup_printf("c%u", i + 1);
        size_t place = ingot_names_add_another(names, *name ? name : by_place);
        ingot_bind_add(bind, ingot_names_list(names)[place], field->type);
    }
    ingot_bind_source_columns(bind);
}

/* Gives the place among the memory's steps of the next to take. */
static IngotError *find_steps(Memory *memory, const Position *position, bool anew, size_t *first)
{
    int64_t taken = position->steps - memory->steps_before;
    if (memory->steps && !anew && taken > 0 && taken < memory->steps->len) {
        *first = (size_t)taken;
        return NULL;
    }
    g_clear_pointer(&memory->steps, g_ptr_array_unref);
    memory->steps_before = position->steps;
    if (anew) {
        memory->steps = steps_anew(position->files, memory->snapshot);
        return NULL;
    }
    return steps_find(position->files, ingot_value_get_int(position->table, "version"),
                      memory->snapshot, &memory->steps);
}

static bool only_appends(const Step *step)
{
    return g_hash_table_size(step->gone) == 0 && !step->must_add_up;
}

/* Rows must be stored before they can go, so a step that removes files starts a pass. */
static IngotError *take_steps(IngotBind *bind, Plan *plan, Memory *memory, bool anew)
{
    size_t first = 0;
    INGOT_TRY(find_steps(memory, plan->position, anew, &first));
    GPtrArray *all =
        ingot_bind_keep(bind, g_ptr_array_ref(memory->steps), (GDestroyNotify)g_ptr_array_unref);
    Step **steps = (Step **)all->pdata + first;
    size_t pending = all->len - first;
    size_t ready = 1;
    while (ready < pending && only_appends(steps[ready])) {
        ready++;
    }
    plan->must_add_up = steps[0]->must_add_up && !plan->is_mirror;
    size_t count = ingot_bind_deliveries(bind, pending, ready);
    for (size_t i = 0; i < count; i++) {
        position_take(plan->position, plan->snapshot, steps[i], i);
    }
    return NULL;
}

static bool has_other_files(const Position *position, const DeltaSnapshot *snapshot)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, snapshot->adds);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        if (!g_hash_table_contains(position->files, key)) {
            return true;
        }
    }
    return g_hash_table_size(position->files) != g_hash_table_size(snapshot->adds);
}

static IngotError *bind_changes(IngotBind *bind, Plan *plan, Memory *memory)
{
    const DeltaSnapshot *snapshot = plan->snapshot;
    INGOT_TRY(position_recall(bind, &plan->position));
    Position *position = plan->position;
    bool is_foreign = position_is_foreign(position, snapshot);
    bool is_asked_for = ingot_bind_answer(bind, plan->name, snapshot->folder, INGOT_ANSWER_REPLACE);
    plan->is_mirror = ingot_bind_destination(bind) == INGOT_TO_MIRROR;
    plan->asks = is_foreign && !is_asked_for && !plan->is_mirror;
    plan->replaces = is_foreign || is_asked_for || plan->is_mirror != (position->whole_load > 0);
    plan->has_news =
        plan->replaces || !position->table || !position_keeps_columns(position, snapshot) ||
        (plan->is_mirror && (ingot_bind_is_redefined(bind) || has_other_files(position, snapshot)));
    position->has_moved = plan->has_news;
    if (plan->has_news || !plan->is_mirror) {
        return take_steps(bind, plan, memory, plan->has_news);
    }
    return NULL;
}

static bool is_same_folder(const char *folder, const char *other)
{
    return g_str_equal(folder, other);
}

static IngotError *read_delta_bind(IngotBind *bind, void *room)
{
    Plan *plan = room;
    Memory *memory;
    const char *folder;
    INGOT_TRY(ingot_source_option_error(bind, delta_bind_folder(bind, &folder)));
    g_autofree char *plain = ingot_url_plain(folder);
    INGOT_TRY(ingot_bind_loads(bind, plain, is_same_folder));
    INGOT_TRY(find_snapshot(bind, folder, plan, &memory));
    plan->name = ingot_bind_keep(bind, g_path_get_basename(folder), g_free);
    if (plan->snapshot->root->has_times) {
        INGOT_TRY(ingot_zone_bind(bind, &plan->zone));
    }
    bind_output(bind, plan->snapshot->root);
    return bind_changes(bind, plan, memory);
}

/* ---- Before the rows ---- */

static const Load *load_at(const Plan *plan, size_t load)
{
    return &g_array_index(plan->position->loads, Load, load);
}

static IngotError *open_load(const Plan *plan, size_t load, DeltaFile *file)
{
    return delta_file_open(plan->snapshot->folder, plan->snapshot->root, load_at(plan, load)->add,
                           file);
}

typedef struct {
    IngotWork *work;
    Known *known;
    int64_t number; /* of the file */
    Loading *loading;
    size_t task;
} Reading;

static IngotError *offer_rows(const DeltaFile *file, IngotBatch *batch, uint64_t before,
                              void *context)
{
    const Reading *reading = context;
    return known_offer(reading->known, file, reading->number, batch, before,
                       &reading->loading->skipped);
}

/* Rows that the table has from a file that has gone are not loaded again. */
static IngotError *offer_file(IngotWork *work, const DeltaFile *file, size_t load)
{
    const Plan *plan = ingot_work_plan(work);
    const Shared *shared = ingot_work_shared(work);
    Reading reading = {work, shared->known, load_at(plan, load)->number, &shared->loadings[load],
                       0};
    DeltaMarks *skipped = &reading.loading->skipped;
    skipped->rows = file->deleted.rows;
    DeltaScan scan = {ingot_work_output(work),     NULL,       plan->zone,
                      ingot_work_batch_rows(work), offer_rows, &reading};
    INGOT_TRY(delta_file_read(file, 0, SIZE_MAX, &scan));
    for (uint64_t row = 0; file->deleted.count > 0 && row < skipped->rows; row++) {
        if (delta_is_marked(&file->deleted, row)) {
            delta_mark(skipped, row);
        }
    }
    return NULL;
}

static const DeltaMarks *skipped_rows(const Loading *loading, const DeltaFile *file)
{
    return loading->skipped.count > 0 ? &loading->skipped : &file->deleted;
}

static void add_tasks(IngotWork *work, const DeltaFile *file, size_t load, uint64_t rows)
{
    Shared *shared = ingot_work_shared(work);
    size_t groups = parquet_groups(file->file);
    size_t step = groups / MOST_TASKS_OF_FILE + 1;
    for (Task task = {load, 0, step}; task.first_group < groups; task.end_group += step) {
        g_array_append_val(shared->tasks, task);
        task.first_group = task.end_group;
    }
    IngotValue *item = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(item, "name", file->name);
    ingot_value_set_int(item, "bytes", ingot_value_get_int(file->add, "size"));
    ingot_value_set_int(item, "rows", (int64_t)rows);
    ingot_work_record(work, "files", item);
}

static IngotError *plan_tasks(IngotWork *work, const Plan *plan, Shared *shared)
{
    int64_t rows = 0; /* of the delivery so far */
    for (size_t load = 0; load < plan->position->loads->len; load++) {
        size_t delivery = load_at(plan, load)->delivery;
        Loading *loading = &shared->loadings[load];
        g_auto(DeltaFile) file = {0};
        INGOT_TRY(open_load(plan, load, &file));
        if (load > 0 && delivery != load_at(plan, load - 1)->delivery) {
            rows = 0;
        }
        loading->first_origin =
            ingot_work_origin_base(work) + ((int64_t)delivery << INGOT_ORIGIN_BITS) + rows + 1;
        rows += (int64_t)file.deleted.rows;
        if (rows >> INGOT_ORIGIN_BITS) {
            return ingot_error("%s has over 2^%d rows to load", plan->name, INGOT_ORIGIN_BITS);
        }
        uint64_t new_rows = file.deleted.rows - skipped_rows(loading, &file)->count;
        if (new_rows > 0) {
            add_tasks(work, &file, load, new_rows);
        }
    }
    return NULL;
}

static IngotError *withdraw(IngotWork *work, const Plan *plan, const Shared *shared)
{
    const GArray *missing = known_missing(shared->known);
    if (plan->must_add_up && (missing->len > 0 || shared->tasks->len > 0)) {
        return ingot_error_hint(
            ingot_error("version %" PRId64 " of %s says that it changes no data, and its rows "
                        "differ from those before",
                        plan->snapshot->version, plan->snapshot->folder),
            "if its commit is being written, run again. If it is whole, pass --replace %s",
            plan->name);
    }
    int64_t whole = plan->position->whole_load;
    g_autoptr(IngotError) error =
        whole ? ingot_work_withdraw(work, whole + 1, whole + ((int64_t)1 << INGOT_ORIGIN_BITS) - 1,
                                    plan->name)
              : ingot_work_withdraw_rows(work, (const int64_t *)missing->data, missing->len,
                                         plan->name);
    if (error) { /* its hint is for files */
        return ingot_error_hint(
            ingot_error("%s has lost or changed rows, but %s", plan->snapshot->folder,
                        ingot_error_message(error)),
            "load it with `overwrite`, or with `append` into a table that is not retired");
    }
    return NULL;
}

static IngotError *read_delta_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    guint columns = plan->snapshot->root->children->len;
    *shared = (Shared){g_array_new(false, false, sizeof(Task)),
                       g_new0(Loading, plan->position->loads->len), g_new(bool, columns), NULL};
    for (guint i = 0; i < columns; i++) {
        shared->is_wanted[i] = ingot_work_needed(work, i);
    }
    return NULL;
}

/* A table that is overwritten gets all rows each time, and need not know them. */
static IngotError *prepare(IngotWork *work, const Plan *plan, Shared *shared)
{
    if (plan->position->has_moved) {
        INGOT_TRY(known_open(work, &shared->known));
    }
    if (shared->known && plan->is_mirror) {
        known_clear(shared->known);
        g_clear_pointer(&shared->known, known_free);
    }
    if (shared->known) {
        INGOT_TRY(known_release(shared->known, plan->position->gone));
        bool compares = !plan->replaces && plan->position->gone->len > 0;
        for (size_t load = 0;
             compares && load < plan->position->loads->len && load_at(plan, load)->delivery == 0;
             load++) {
            g_auto(DeltaFile) file = {0};
            INGOT_TRY(open_load(plan, load, &file));
            INGOT_TRY(offer_file(work, &file, load));
        }
        INGOT_TRY(known_pair(shared->known));
    }
    return plan_tasks(work, plan, shared);
}

static IngotError *read_delta_advance(IngotWork *work, size_t *tasks)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    *tasks = 0;
    if (plan->asks) {
        return ingot_error_hint(
            ingot_error("%s is another table than the one that was loaded, or an older copy of it",
                        plan->snapshot->folder),
            "pass --replace %s to have its rows take the place of the loaded ones", plan->name);
    }
    if (ingot_work_round(work) == 0) {
        INGOT_TRY(prepare(work, plan, shared));
        *tasks = shared->tasks->len;
    }
    if (*tasks > 0 || ingot_work_cancelled(work)) {
        return NULL;
    }
    if (shared->known) {
        INGOT_TRY(withdraw(work, plan, shared));
    } else if (plan->is_mirror && plan->has_news) {
        ingot_work_set_whole(work);
    }
    return position_remember(work, plan->position,
                             plan->is_mirror ? ingot_work_origin_base(work) : 0);
}

/* ---- Rows ---- */

static IngotError *emit_rows(const DeltaFile *file, IngotBatch *batch, uint64_t before,
                             void *context)
{
    const Reading *reading = context;
    const DeltaMarks *skipped = skipped_rows(reading->loading, file);
    size_t rows = ingot_batch_rows(batch);
    ingot_autofree int64_t *lines = ingot_alloc(rows * sizeof *lines);
    g_autoptr(IngotColumn) origins = ingot_column_new(ingot_type(INGOT_INT), rows, 0);
    int64_t *values = ingot_column_ints(origins);
    for (size_t row = 0; row < rows; row++) {
        lines[row] = (int64_t)(before + row + 1);
        values[row] = reading->loading->first_origin + (int64_t)(before + row);
    }
    if (reading->known) {
        INGOT_TRY(known_add(reading->known, reading->task, file, reading->number, batch,
                            ingot_column_ref(origins), skipped, before));
    }
    ingot_batch_set_source(batch, file->name, lines);
    ingot_batch_set_origins(batch, g_steal_pointer(&origins));
    return ingot_emit(reading->work, delta_marks_take(skipped, false, batch, before));
}

static IngotError *read_delta_produce(IngotWork *work, size_t index)
{
    const Plan *plan = ingot_work_plan(work);
    const Shared *shared = ingot_work_shared(work);
    Task task = g_array_index(shared->tasks, Task, index);
    g_auto(DeltaFile) file = {0};
    INGOT_TRY(open_load(plan, task.load, &file));
    Reading reading = {work, shared->known, load_at(plan, task.load)->number,
                       &shared->loadings[task.load], index};
    DeltaScan scan = {ingot_work_output(work),
                      shared->known ? NULL : shared->is_wanted,
                      plan->zone,
                      ingot_work_batch_rows(work),
                      emit_rows,
                      &reading};
    for (size_t group = task.first_group; group < task.end_group && !ingot_work_cancelled(work);
         group++) {
        INGOT_TRY(delta_file_read(&file, group, group + 1, &scan));
    }
    return NULL;
}

static void read_delta_stop(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    for (guint i = 0; i < plan->position->loads->len; i++) {
        delta_marks_clear(&shared->loadings[i].skipped);
    }
    g_array_unref(shared->tasks);
    g_free(shared->loadings);
    g_free(shared->is_wanted);
    known_free(shared->known);
}

INGOT_PLUGIN(.name = "read_delta", .summary = "Reads a Delta table, and then its changes",
             .help = "With `append` or `overwrite` the table follows the Delta table: new rows are "
                     "loaded, and removed ones are withdrawn. Adds the data file as "
                     "`_source_file`, and the row's number in it as `_source_line`.",
             .example = "- read_delta: /mnt/lake/payments", .options = OPTIONS, .inputs = "",
             .flags = INGOT_INGESTS | INGOT_PARALLEL, .plan_size = sizeof(Plan),
             .shared_size = sizeof(Shared), .bind = read_delta_bind, .start = read_delta_start,
             .advance = read_delta_advance, .produce = read_delta_produce, .stop = read_delta_stop,
             .revision = 1);
