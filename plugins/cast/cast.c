/* cast: gives columns their types, and rejects the rows with a value that does not fit. */
#include "cast.h"
#include "doubts.h"

#include <ingot/cluster.h>
#include <ingot/trace.h>

typedef struct {
    Remembered *remembered; /* for each cast */
} Local;

typedef struct {
    Doubts **doubts; /* for each cast; NULL where none can arise */
    Sightings *sightings;
} Shared;

static const IngotOption options[] = {
    {"columns", INGOT_OPTION_MAP, INGOT_REQUIRED, NULL, "Each column's type", NULL},
    {"decimal_mark", INGOT_OPTION_CHOICE, 0, NULL,
     "The mark before the decimals. Without it, a value such as 1.000 stops the run", ".|,"},
    {"date_order", INGOT_OPTION_CHOICE, 0, NULL,
     "The order of day, month and year. Without it, a value such as 03/04/2024 stops the run",
     INGOT_DATE_ORDERS},
    {"formats", INGOT_OPTION_MAP, 0, NULL,
     "A pattern, such as `dd/MM/yyyy HH:mm`, for each date or timestamp column that needs one",
     NULL},
    {"century_from", INGOT_OPTION_INT, 0, G_STRINGIFY(INGOT_CENTURY_FROM),
     "Two-digit years fall in the hundred years from this one", NULL},
    {"nulls", INGOT_OPTION_ANY, 0, NULL,
     "A list of the words that stand for NULL in a column of any type but string, in place of "
     "`NULL` and `\\N`",
     NULL},
    {"currency", INGOT_OPTION_MAP, 0, NULL,
     "For an amount that comes in several currencies: a new column to keep each value's in, or "
     "`drop`. Without it, a second currency stops the run",
     NULL},
    {0},
};

static IngotError *cast_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    shared->sightings = sightings_new();
    shared->doubts = g_new0(Doubts *, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        const Cast *cast = &plan->casts[i];
        ingot_work_warn(work, cast->rule, 0);
        /* A trace sees a few rows of a file that its run has settled. */
        if (!cast->spelling.decimal_mark && doubts_arise(cast->type) && !ingot_work_traced(work)) {
            shared->doubts[i] = doubts_new();
        }
    }
    return NULL;
}

static IngotError *ambiguous(IngotWork *work, const Cast *cast, const IngotBatch *batch, size_t row)
{
    g_autofree char *value = show(batch, cast->column, row);
    g_autofree char *line = show_line(ingot_work_plan(work), batch, row);
    g_autofree char *place = show_place(work, line, origin_of(batch, row));
    IngotError *error =
        ingot_error("\"%s\" in column \"%s\"%s can be read as more than one %s", value,
                    ingot_schema_name(ingot_batch_schema(batch), cast->column), place,
                    is_time(cast->type) ? "date" : "number");
    ingot_error_hint(error, is_time(cast->type) ? "set `date_order` to dmy, mdy or ymd"
                                                : "set `decimal_mark` to \".\" or \",\"");
    return ingot_error_at(error, cast->source, 0);
}

typedef struct {
    IngotWork *work;
    const Cast *cast;
    const IngotBatch *batch;
} Reading;

static IngotError *describe_doubt(size_t row, void *context)
{
    const Reading *reading = context;
    return ambiguous(reading->work, reading->cast, reading->batch, row);
}

static void note_doubts(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    const IngotColumn *files =
        plan->has_places ? ingot_batch_coded(batch, plan->file_column) : NULL;
    for (size_t i = 0; i < plan->count; i++) {
        if (shared->doubts[i]) {
            doubts_add(shared->doubts[i], ingot_work_sequence(work),
                       ingot_batch_column(batch, plan->casts[i].column), files, describe_doubt,
                       &(Reading){work, &plan->casts[i], batch});
        }
    }
}

static bool came_typed(const IngotSchema *input, size_t column)
{
    return column < ingot_schema_count(input) &&
           ingot_schema_type(input, column).id != INGOT_STRING;
}

/* So that a rejected row's amount counts in the ledger. The quarantine gets the record as read. */
static IngotBatch *with_text_converted(const IngotBatch *input, const IngotBatch *output)
{
    const IngotSchema *before = ingot_batch_schema(input);
    const IngotSchema *after = ingot_batch_schema(output);
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < ingot_schema_count(after); i++) {
        ingot_schema_add(schema, ingot_schema_name(after, i),
                         ingot_schema_type(came_typed(before, i) ? before : after, i));
    }
    IngotBatch *mixed = ingot_batch_derive(input, schema);
    for (size_t i = 0; i < ingot_schema_count(after); i++) {
        ingot_batch_share(mixed, i, came_typed(before, i) ? input : output, i);
    }
    return mixed;
}

/* Marks the rows with a value that failed; NULL if there are none. */
static uint8_t *find_failures(const Plan *plan, const Converted *converted, size_t rows)
{
    uint8_t *failed = NULL;
    for (size_t i = 0; i < plan->count; i++) {
        const uint8_t *readings = converted[i].readings;
        if (readings && !failed) {
            failed = ingot_alloc_zeroed(rows);
        }
        for (size_t row = 0; readings && row < rows; row++) {
            failed[row] |= readings[row];
        }
    }
    return failed;
}

/* Rejects the rows with a failed value, and leaves the others in `*output`. */
static IngotError *reject_failures(IngotWork *work, const IngotBatch *batch,
                                   const Converted *converted, const uint8_t *failed,
                                   IngotBatch **output)
{
    const Plan *plan = ingot_work_plan(work);
    size_t rows = ingot_batch_rows(batch);
    ingot_autofree uint32_t *kept = ingot_alloc(2 * rows * sizeof(uint32_t));
    uint32_t *rejected = kept + rows;
    size_t kept_count = 0;
    size_t rejected_count = 0;
    g_autoptr(IngotBuilder) rules = ingot_builder_new(ingot_type(INGOT_STRING));
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t row = 0; row < rows; row++) {
        if (!failed[row]) {
            kept[kept_count++] = (uint32_t)row;
            continue;
        }
        g_string_truncate(names, 0);
        for (size_t i = 0; i < plan->count; i++) {
            uint8_t reading = converted[i].readings ? converted[i].readings[row] : 0;
            if (reading == INGOT_READ_AMBIGUOUS) {
                return ambiguous(work, &plan->casts[i], batch, row);
            }
            if (reading == INGOT_READ_INVALID) {
                g_string_append(g_string_append_c(names, ','), plan->casts[i].rule);
            }
        }
        ingot_builder_text(rules, names->str + 1, names->len - 1);
        rejected[rejected_count++] = (uint32_t)row;
    }
    if (rejected_count == 0) {
        return NULL;
    }
    g_autoptr(IngotBatch) all = *output;
    *output = ingot_batch_take(all, kept, kept_count);
    g_autoptr(IngotColumn) reasons = ingot_builder_finish(g_steal_pointer(&rules));
    g_autoptr(IngotBatch) read = with_text_converted(batch, all);
    return ingot_reject(work, read, rejected, rejected_count, reasons);
}

static IngotError *cast_process(IngotWork *work, const IngotBatch *batch)
{
    const Plan *plan = ingot_work_plan(work);
    Local *local = ingot_work_local(work);
    if (!local->remembered) {
        local->remembered = g_new0(Remembered, plan->count);
    }
    g_autofree Converted *converted = g_new0(Converted, plan->count);
    g_autoptr(IngotBatch) output = ingot_batch_extend(batch, ingot_work_output(work));
    note_doubts(work, batch);
    for (size_t i = 0; i < plan->count; i++) {
        converted[i] = convert(&plan->casts[i], batch, &local->remembered[i]);
        ingot_batch_set(output, plan->casts[i].column, ingot_column_ref(converted[i].values));
        if (plan->casts[i].currency_output != INGOT_NO_COLUMN) {
            ingot_batch_set(output, plan->casts[i].currency_output,
                            converted_currencies(&converted[i]));
        }
    }
    ingot_autofree uint8_t *failed = find_failures(plan, converted, ingot_batch_rows(batch));
    sightings_add(((Shared *)ingot_work_shared(work))->sightings, work, batch, converted, failed);
    IngotError *error = failed ? reject_failures(work, batch, converted, failed, &output) : NULL;
    for (size_t i = 0; i < plan->count; i++) {
        converted_clear(&converted[i]);
    }
    return error ? error : ingot_emit(work, g_steal_pointer(&output));
}

static void leave(const Plan *plan, const Shared *shared, IngotValue *leaves)
{
    IngotValue *doubts = ingot_value_set(leaves, "doubts", ingot_value_new(INGOT_VALUE_LIST));
    for (size_t i = 0; i < plan->count; i++) {
        ingot_value_append(doubts, shared->doubts[i] ? doubts_leave(shared->doubts[i])
                                                     : ingot_value_new(INGOT_VALUE_NULL));
    }
    ingot_value_set(leaves, "sightings", sightings_leave(shared->sightings));
}

static void gather(const Plan *plan, Shared *shared, size_t task, const IngotValue *left)
{
    for (size_t i = 0; i < plan->count; i++) {
        doubts_gather(shared->doubts[i], task,
                      ingot_value_item(ingot_value_get(left, "doubts"), i));
    }
    sightings_gather(shared->sightings, task, ingot_value_get(left, "sightings"));
}

static IngotError *cast_advance(IngotWork *work, size_t *tasks)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    *tasks = 0;
    const IngotShare *share = ingot_work_share(work);
    if (share && share->role == INGOT_WORKS) {
        leave(plan, shared, share->leaves);
        return NULL;
    }
    for (size_t task = 0; share && task < share->count; task++) {
        gather(plan, shared, task, ingot_value_item(share->found, task));
    }
    for (size_t i = 0; i < plan->count; i++) {
        if (shared->doubts[i]) {
            INGOT_TRY(doubts_settle(shared->doubts[i]));
        }
    }
    return ingot_work_traced(work) ? NULL : sightings_settle(shared->sightings, work);
}

static void cast_stop(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    for (size_t i = 0; i < plan->count; i++) {
        doubts_free(shared->doubts[i]);
    }
    g_free(shared->doubts);
    sightings_free(shared->sightings);
    for (size_t worker = 0; worker < ingot_work_workers(work); worker++) {
        Local *local = ingot_work_local_of(work, worker);
        for (size_t i = 0; local->remembered && i < plan->count; i++) {
            ingot_column_unref(local->remembered[i].dictionary);
            converted_clear(&local->remembered[i].entries);
        }
        g_free(local->remembered);
    }
}

INGOT_PLUGIN(.name = "cast", .summary = "Gives columns their types",
             .help = "Reads amounts and dates as banks spell them: `1.234,50`, `(85.00)`, "
                     "`3.00 CR`, `31 Jan 2024`. A value that does not fit its type without "
                     "rounding is rejected as `invalid_<column>`, and blank text is NULL. A value "
                     "that can mean two things stops the run until `decimal_mark` or `date_order` "
                     "is set, and so does a column with two currencies until `currency` is.",
             .example = "- cast: {columns: {amount: \"decimal(12,2)\", paid_on: date}, "
                        "date_order: dmy}",
             .options = options,
             .flags = INGOT_PARALLEL | INGOT_BALANCED | INGOT_KEEPS_ORIGINS | INGOT_REJECTS |
                      INGOT_PRUNES | INGOT_ROW_BY_ROW,
             .plan_size = sizeof(Plan), .shared_size = sizeof(Shared), .local_size = sizeof(Local),
             .bind = cast_bind, .start = cast_start, .process = cast_process,
             .advance = cast_advance, .stop = cast_stop, .revision = 1);
