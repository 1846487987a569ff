/* cast: gives columns their types, and rejects the rows with a value that does not fit. */
#include "doubts.h"

#include <ingot/autoptr.h>
#include <ingot/trace.h>
#include <string.h>

#define SHOWN_BYTES 255

typedef struct {
    size_t column;
    IngotType type;
    IngotSpelling spelling;
    const char *rule;
    const IngotValue *source;
} Cast;

typedef struct {
    Cast *casts;
    size_t count;
    bool has_places; /* the input says where each row came from */
    size_t file_column;
    size_t line_column;
} Plan;

/* A column's values, and how each was read if any failed. */
typedef struct {
    IngotColumn *values;
    uint8_t *readings;
} Converted;

/* Batches often share a dictionary, so the last one is kept with its values. */
typedef struct {
    IngotColumn *dictionary;
    Converted entries;
} Remembered;

typedef struct {
    Remembered *remembered; /* for each cast */
} Local;

typedef struct {
    Doubts **doubts; /* for each cast; NULL where none can arise */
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
    {0},
};

static bool is_time(IngotType type)
{
    return type.id == INGOT_DATE || type.id == INGOT_TIMESTAMP;
}

static void converted_clear(Converted *converted)
{
    ingot_column_unref(converted->values);
    ingot_free(converted->readings);
}

/* Typed values go by way of their plain text, so that they meet the same tests as any other. */
static IngotColumn *as_text(const IngotColumn *column, IngotType target)
{
    if (column->type.id == INGOT_STRING) {
        return ingot_column_ref(column);
    }
    IngotBuilder *builder = ingot_builder_new(ingot_type(INGOT_STRING));
    bool as_digit = column->type.id == INGOT_BOOLEAN && target.id != INGOT_STRING;
    for (size_t row = 0; row < column->rows; row++) {
        char buffer[INGOT_FORMAT_BYTES];
        size_t length;
        const char *text = ingot_column_format(column, row, buffer, &length);
        if (!text) {
            ingot_builder_null(builder);
        } else if (as_digit) {
            ingot_builder_text(builder, ingot_column_int(column, row) ? "1" : "0", 1);
        } else {
            ingot_builder_text(builder, text, length);
        }
    }
    return ingot_builder_finish(builder);
}

static Converted convert_flat(const Cast *cast, const IngotColumn *column)
{
    Converted converted = {0};
    IngotType wider;
    if (!is_time(cast->type) && ingot_type_widen(column->type, cast->type, &wider) &&
        ingot_type_equal(wider, cast->type)) {
        converted.values = ingot_column_widen(column, cast->type);
        return converted;
    }
    g_autoptr(IngotColumn) texts = as_text(column, cast->type);
    converted.values =
        cast->type.id == INGOT_STRING
            ? ingot_column_ref(texts)
            : ingot_read_column(&cast->spelling, cast->type, texts, &converted.readings);
    return converted;
}

static Converted convert(const Cast *cast, const IngotBatch *batch, Remembered *remembered)
{
    const IngotColumn *column = ingot_batch_coded(batch, cast->column);
    if (ingot_type_equal(column->type, cast->type)) {
        return (Converted){.values = ingot_column_ref(column)};
    }
    if (column->form == INGOT_FLAT || column->dictionary->rows > 4 * column->rows) {
        return convert_flat(cast, ingot_batch_column(batch, cast->column));
    }
    if (remembered->dictionary != column->dictionary) {
        ingot_column_unref(remembered->dictionary);
        converted_clear(&remembered->entries);
        remembered->dictionary = ingot_column_ref(column->dictionary);
        remembered->entries = convert_flat(cast, column->dictionary);
    }
    const Converted *entries = &remembered->entries;
    Converted converted = {
        .values = column->form == INGOT_CODED
                      ? ingot_column_take(entries->values, column->values, column->rows)
                      : ingot_column_new_constant(entries->values, 0, column->rows)};
    if (entries->readings) {
        converted.readings = ingot_alloc(column->rows);
        for (size_t row = 0; row < column->rows; row++) {
            size_t entry = row;
            ingot_column_locate(column, &entry);
            converted.readings[row] = entries->readings[entry];
        }
    }
    return converted;
}

static IngotError *bind_spelling(IngotBind *bind, IngotSpelling *spelling)
{
    const char *mark = ingot_option_text(bind, "decimal_mark");
    size_t order = ingot_option_choice(bind, "date_order");
    int64_t century_from = ingot_option_int(bind, "century_from");
    if (century_from < 1 || century_from > 9900) {
        return ingot_error_at(ingot_error("`century_from` must be a year from 1 to 9900"),
                              ingot_option(bind, "century_from"), 0);
    }
    *spelling = (IngotSpelling){.decimal_mark = mark ? *mark : '\0',
                                .date_order = (IngotDateOrder)MIN(order, INGOT_ANY_ORDER),
                                .century_from = (int)century_from};
    return NULL;
}

static IngotError *bind_cast(IngotBind *bind, const char *name, Cast *cast)
{
    const IngotSchema *input = ingot_bind_input(bind, 0);
    INGOT_TRY(ingot_schema_require(input, name, &cast->column));
    const char *type = ingot_value_text(cast->source);
    INGOT_TRY(ingot_type_parse(type ? type : "", &cast->type));
    IngotType from = ingot_schema_type(input, cast->column);
    bool texts = from.id == INGOT_STRING || cast->type.id == INGOT_STRING;
    bool digits_to_date = from.id == INGOT_INT && is_time(cast->type);
    if (!texts && !digits_to_date && is_time(from) != is_time(cast->type)) {
        return ingot_error("cannot cast \"%s\" from %s to %s", name, ingot_type_name(from),
                           ingot_type_name(cast->type));
    }
    if (from.id != INGOT_STRING) {
        cast->spelling.decimal_mark = '.';
    }
    if (cast->type.id == INGOT_TIMESTAMP) {
        const IngotZone *zone;
        INGOT_TRY(ingot_zone_bind(bind, &zone));
        cast->spelling.zone = ingot_zone_is_utc(zone) ? NULL : zone;
    }
    /* Rules are listed with commas between them. */
    char *rule = g_strconcat("invalid_", ingot_schema_name(input, cast->column), NULL);
    cast->rule = ingot_bind_keep(bind, g_strdelimit(rule, ",", '_'), g_free);
    ingot_bind_need(bind, 0, cast->column);
    return NULL;
}

static IngotError *bind_format(IngotBind *bind, Cast *const *by_column, const char *name,
                               const char *text)
{
    size_t column;
    INGOT_TRY(ingot_schema_require(ingot_bind_input(bind, 0), name, &column));
    Cast *cast = by_column[column];
    if (!cast || !is_time(cast->type)) {
        return ingot_error_hint(ingot_error("\"%s\" has a format, but is no date or time", name),
                                "make it a date or a timestamp under `columns`");
    }
    IngotPattern *pattern;
    INGOT_TRY(ingot_pattern_new(text ? text : "", &pattern));
    ingot_bind_keep(bind, pattern, (GDestroyNotify)ingot_pattern_free);
    if (!is_time(ingot_schema_type(ingot_bind_input(bind, 0), column))) {
        cast->spelling.pattern = pattern;
    }
    return NULL;
}

static void bind_places(IngotBind *bind, Plan *plan)
{
    plan->file_column = ingot_schema_find(ingot_bind_input(bind, 0), "_source_file");
    plan->line_column = ingot_schema_find(ingot_bind_input(bind, 0), "_source_line");
    plan->has_places = plan->file_column != INGOT_NO_COLUMN && plan->line_column != INGOT_NO_COLUMN;
    if (plan->has_places) {
        ingot_bind_need(bind, 0, plan->file_column);
        ingot_bind_need(bind, 0, plan->line_column);
    } else {
        ingot_bind_need_origins(bind);
    }
}

static IngotError *compute(const void *memory, size_t output, const IngotBatch *input,
                           IngotColumn **result)
{
    const Cast *cast = ((const Plan *)memory)->casts;
    while (cast->column != output) {
        cast++;
    }
    Converted converted = convert_flat(cast, ingot_batch_column(input, output));
    ingot_free(converted.readings);
    *result = converted.values;
    return NULL;
}

static IngotError *cast_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    const IngotSchema *input = ingot_bind_input(bind, 0);
    const IngotValue *columns = ingot_option(bind, "columns");
    const IngotValue *formats = ingot_option(bind, "formats");
    IngotSpelling spelling = {0};
    INGOT_TRY(bind_spelling(bind, &spelling));
    plan->count = ingot_value_count(columns);
    plan->casts = ingot_bind_alloc(bind, plan->count * sizeof(Cast));
    Cast **by_column = ingot_bind_alloc(bind, ingot_schema_count(input) * sizeof(Cast *));
    for (size_t i = 0; i < plan->count; i++) {
        Cast *cast = &plan->casts[i];
        const char *name = ingot_value_key(columns, i);
        *cast = (Cast){.spelling = spelling, .source = ingot_value_item(columns, i)};
        INGOT_TRY(ingot_error_at(bind_cast(bind, name, cast), cast->source, 0));
        if (by_column[cast->column]) {
            return ingot_error_at(ingot_error("\"%s\" is cast twice", name), cast->source, 0);
        }
        by_column[cast->column] = cast;
    }
    for (size_t i = 0; i < ingot_value_count(formats); i++) {
        const IngotValue *format = ingot_value_item(formats, i);
        INGOT_TRY(ingot_error_at(
            bind_format(bind, by_column, ingot_value_key(formats, i), ingot_value_text(format)),
            format, 0));
    }
    for (size_t i = 0; i < ingot_schema_count(input); i++) {
        if (by_column[i]) {
            ingot_bind_add(bind, ingot_schema_name(input, i), by_column[i]->type);
            ingot_bind_depend(bind, i, 0, i);
            ingot_bind_computes(bind, i, compute);
        } else {
            ingot_bind_pass(bind, 0, i, NULL);
        }
    }
    bind_places(bind, plan);
    return NULL;
}

static IngotError *cast_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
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

static char *show(const IngotBatch *batch, size_t column, size_t row)
{
    char buffer[INGOT_FORMAT_BYTES];
    size_t length = 0;
    const char *text = ingot_column_format(ingot_batch_coded(batch, column), row, buffer, &length);
    return g_utf8_make_valid(text ? text : "", (gssize)MIN(length, SHOWN_BYTES));
}

/* " at a.csv line 7", or nothing. The runtime finds an origin only once its table is written. */
static char *show_place(IngotWork *work, const IngotBatch *batch, size_t row)
{
    const Plan *plan = ingot_work_plan(work);
    if (plan->has_places) {
        g_autofree char *file = show(batch, plan->file_column, row);
        g_autofree char *line = show(batch, plan->line_column, row);
        return g_strconcat(" at ", file, " line ", line, NULL);
    }
    const IngotColumn *origins = ingot_batch_origins(batch);
    int64_t origin = origins ? ingot_column_int(origins, row) : 0;
    return origin ? g_strconcat(" at ", ingot_work_describe_origin(work, origin), NULL)
                  : g_strdup("");
}

static IngotError *ambiguous(IngotWork *work, const Cast *cast, const IngotBatch *batch, size_t row)
{
    g_autofree char *value = show(batch, cast->column, row);
    g_autofree char *place = show_place(work, batch, row);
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

/* So that a rejected row's amount counts in the ledger. The quarantine gets the record as read. */
static IngotBatch *with_text_converted(const IngotBatch *input, const IngotBatch *output)
{
    const IngotSchema *before = ingot_batch_schema(input);
    size_t count = ingot_schema_count(before);
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < count; i++) {
        bool is_text = ingot_schema_type(before, i).id == INGOT_STRING;
        ingot_schema_add(schema, ingot_schema_name(before, i),
                         ingot_schema_type(is_text ? ingot_batch_schema(output) : before, i));
    }
    IngotBatch *mixed = ingot_batch_extend(input, schema);
    for (size_t i = 0; i < count; i++) {
        if (ingot_schema_type(before, i).id == INGOT_STRING) {
            ingot_batch_share(mixed, i, output, i);
        }
    }
    return mixed;
}

/* Rejects the rows with a failed value, and leaves the others in `*output`. */
static IngotError *reject_failures(IngotWork *work, const IngotBatch *batch,
                                   const Converted *converted, IngotBatch **output)
{
    const Plan *plan = ingot_work_plan(work);
    size_t rows = ingot_batch_rows(batch);
    ingot_autofree uint8_t *failed = ingot_alloc_zeroed(rows);
    for (size_t i = 0; i < plan->count; i++) {
        const uint8_t *readings = converted[i].readings;
        for (size_t row = 0; readings && row < rows; row++) {
            failed[row] |= readings[row];
        }
    }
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
    bool failures = false;
    note_doubts(work, batch);
    for (size_t i = 0; i < plan->count; i++) {
        converted[i] = convert(&plan->casts[i], batch, &local->remembered[i]);
        ingot_batch_set(output, plan->casts[i].column, ingot_column_ref(converted[i].values));
        failures |= converted[i].readings != NULL;
    }
    IngotError *error = failures ? reject_failures(work, batch, converted, &output) : NULL;
    for (size_t i = 0; i < plan->count; i++) {
        converted_clear(&converted[i]);
    }
    return error ? error : ingot_emit(work, g_steal_pointer(&output));
}

static IngotError *cast_advance(IngotWork *work, size_t *tasks)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    *tasks = 0;
    for (size_t i = 0; i < plan->count; i++) {
        INGOT_TRY(shared->doubts[i] ? doubts_settle(shared->doubts[i]) : NULL);
    }
    return NULL;
}

static void cast_stop(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    for (size_t i = 0; i < plan->count; i++) {
        doubts_free(shared->doubts[i]);
    }
    g_free(shared->doubts);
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
                     "is set.",
             .example = "- cast: {columns: {amount: \"decimal(12,2)\", paid_on: date}, "
                        "date_order: dmy}",
             .options = options,
             .flags = INGOT_PARALLEL | INGOT_BALANCED | INGOT_KEEPS_ORIGINS | INGOT_REJECTS |
                      INGOT_PRUNES | INGOT_ROW_BY_ROW,
             .plan_size = sizeof(Plan), .shared_size = sizeof(Shared), .local_size = sizeof(Local),
             .bind = cast_bind, .start = cast_start, .process = cast_process,
             .advance = cast_advance, .stop = cast_stop);
