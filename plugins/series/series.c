/* series: numbers, dates or times from one value to another. */
#include <ingot/autoptr.h>
#include <ingot/cluster.h>
#include <ingot/kit/expr.h>
#include <ingot/kit/series.h>
#include <ingot/kit/syntax.h>
#include <string.h>

enum {
    FROM,
    TO,
    STEP,
    TERMS
};

typedef struct {
    const IngotSchema *input; /* of no columns when the stage is a source */
    bool is_source;
    IngotSeries values;
    const IngotExpr *terms[TERMS]; /* no step where it is an interval, or left out */
    const IngotSyntax *interval;
} Series;

static const IngotOption options[] = {
    {"column", INGOT_OPTION_TEXT, 0, "value", "the name of the new column", NULL},
    {"from", INGOT_OPTION_SQL, INGOT_REQUIRED, NULL,
     "the first value: a whole number, date or timestamp, plain or as an expression", NULL},
    {"to", INGOT_OPTION_SQL, INGOT_REQUIRED, NULL, "the value not to go past", NULL},
    {"step", INGOT_OPTION_SQL, 0, NULL,
     "a whole number (days, for dates and times) or an INTERVAL; by default 1, towards `to`", NULL},
    {0},
};

static IngotError *bind_term(IngotBind *bind, Series *series, size_t term)
{
    const IngotValue *text = ingot_option(bind, options[term + 1].name);
    if (!text) {
        return NULL;
    }
    const char *typed = ingot_value_text(text);
    const IngotSyntax *syntax;
    int64_t micros;
    int32_t days;
    bool zoned;
    /* As SQL, 2024-01-01 would be a subtraction. */
    if (ingot_parse_timestamp(typed, strlen(typed), &micros, &zoned)) {
        IngotSyntax *literal = ingot_bind_alloc(bind, sizeof *literal);
        bool date = ingot_parse_date(typed, strlen(typed), &days);
        *literal = (IngotSyntax){.kind = INGOT_SYNTAX_TYPED,
                                 .text = typed,
                                 .type = ingot_type(date ? INGOT_DATE : INGOT_TIMESTAMP)};
        syntax = literal;
    } else {
        INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_EXPRESSION, &syntax));
    }
    if (term == STEP && syntax->kind == INGOT_SYNTAX_INTERVAL) {
        series->interval = syntax;
        return NULL;
    }
    IngotScope scope = {.bind = bind, .schema = series->input, .source = text};
    INGOT_TRY(ingot_expr_bind(&scope, syntax, &series->terms[term]));
    if (!series->is_source) {
        ingot_expr_need(bind, 0, series->terms[term]);
    }
    return NULL;
}

static void estimate_rows(IngotBind *bind, const Series *series)
{
    const IngotColumn *from = ingot_expr_constant(series->terms[FROM]);
    const IngotColumn *to = ingot_expr_constant(series->terms[TO]);
    double rows = 100;
    if (from && to) {
        rows =
            1 + ABS((double)ingot_column_int(to, 0) - (double)ingot_column_int(from, 0)) /
                    (series->values.type.id == INGOT_TIMESTAMP ? (double)INGOT_MICROS_PER_DAY : 1);
    }
    rows *= series->is_source ? 1 : (double)ingot_bind_estimate(bind, 0);
    ingot_bind_set_estimate(bind, (uint64_t)MIN(rows, 1e15));
}

static void release_schema(void *schema)
{
    ingot_schema_unref(schema);
}

static IngotError *series_bind(IngotBind *bind, void *plan)
{
    Series *series = plan;
    series->input = ingot_bind_input(bind, 0);
    series->is_source = !series->input;
    if (series->is_source) {
        series->input = ingot_bind_keep(bind, ingot_schema_new(), release_schema);
        ingot_bind_watch(bind, "");
    } else {
        ingot_bind_pass_all(bind, 0);
        ingot_bind_flags(bind, INGOT_ROW_BY_ROW | INGOT_SPLITS, 0);
        ingot_bind_shares(bind, &(IngotSharing){.kind = INGOT_SHARES_ROWS});
    }
    for (size_t term = 0; term < TERMS; term++) {
        INGOT_TRY(bind_term(bind, series, term));
    }
    INGOT_TRY(ingot_series_bind(bind, series->terms, series->terms[STEP], series->interval,
                                &series->values));
    const char *name = ingot_option_text(bind, "column");
    if (ingot_schema_find(series->input, name) != INGOT_NO_COLUMN) {
        return ingot_error_hint(ingot_error("the input already has a column \"%s\"", name),
                                "choose another name with `column`");
    }
    ingot_bind_add(bind, name, series->values.type);
    estimate_rows(bind, series);
    return NULL;
}

static IngotError *emit_values(IngotWork *work, const IngotBatch *input, const uint32_t *rows,
                               const int64_t *values, size_t count)
{
    const Series *series = ingot_work_plan(work);
    IngotColumn *column = ingot_column_new(series->values.type, count, 0);
    for (size_t i = 0; series->values.type.id == INGOT_DATE && i < count; i++) {
        ((int32_t *)column->values)[i] = (int32_t)values[i];
    }
    if (series->values.type.id != INGOT_DATE) {
        memcpy(column->values, values, count * sizeof *values);
    }
    g_autoptr(IngotBatch) repeated = ingot_batch_take(input, rows, count);
    IngotBatch *output = ingot_batch_extend(repeated, ingot_work_output(work));
    ingot_batch_set(output, ingot_schema_count(series->input), column);
    return ingot_emit(work, output);
}

static void account(IngotWork *work, const IngotBatch *batch, uint32_t row, int64_t values)
{
    const Series *series = ingot_work_plan(work);
    if (values > 0) {
        ingot_account_split(work, (uint64_t)values);
    } else if (!series->is_source) {
        ingot_account(work, INGOT_FILTERED, batch, &row, 1);
    }
}

static IngotError *expand_rows(IngotWork *work, const IngotBatch *batch, IngotColumn *const *terms)
{
    const Series *series = ingot_work_plan(work);
    size_t size = ingot_work_batch_rows(work);
    ingot_autofree uint32_t *rows = ingot_alloc(size * sizeof *rows);
    ingot_autofree int64_t *values = ingot_alloc(size * sizeof *values);
    size_t count = 0;
    for (size_t row = 0; row < ingot_batch_rows(batch); row++) {
        if (ingot_column_is_null(terms[FROM], row) || ingot_column_is_null(terms[TO], row) ||
            (terms[STEP] && ingot_column_is_null(terms[STEP], row))) {
            account(work, batch, row, 0);
            continue;
        }
        int64_t first = ingot_column_int(terms[FROM], row), last = ingot_column_int(terms[TO], row);
        int64_t towards = first <= last ? 1 : -1;
        IngotRun run;
        int64_t index = 0;
        INGOT_TRY(ingot_run_start(&series->values, first, last,
                                  terms[STEP] ? ingot_column_int(terms[STEP], row) : towards,
                                  &run));
        for (; ingot_run_value(&series->values, &run, index, &values[count]); index++) {
            rows[count++] = (uint32_t)row;
            if (count == size) {
                INGOT_TRY(emit_values(work, batch, rows, values, count));
                count = 0;
                if (ingot_work_cancelled(work)) {
                    return NULL;
                }
            }
        }
        account(work, batch, row, index);
    }
    return count ? emit_values(work, batch, rows, values, count) : NULL;
}

static IngotError *series_process(IngotWork *work, const IngotBatch *batch)
{
    const Series *series = ingot_work_plan(work);
    IngotColumn *terms[TERMS] = {0};
    IngotError *error = NULL;
    for (size_t term = 0; term < TERMS && series->terms[term] && !error; term++) {
        error = ingot_expr_evaluate(series->terms[term], batch, &terms[term]);
    }
    error = error ? error : expand_rows(work, batch, terms);
    for (size_t term = 0; term < TERMS; term++) {
        ingot_column_unref(terms[term]);
    }
    return error;
}

static IngotError *series_produce(IngotWork *work, size_t task G_GNUC_UNUSED)
{
    const Series *series = ingot_work_plan(work);
    g_autoptr(IngotBatch) one_row = ingot_batch_new(series->input, 1);
    return series->is_source ? series_process(work, one_row) : NULL;
}

INGOT_PLUGIN(.name = "series", .summary = "Gives numbers, dates or times from one value to another",
             .help = "Both ends are included. As a table's first stage it gives one column. After "
                     "another stage it repeats each row once for each value, and `from`, `to` and "
                     "`step` may use that row's columns; a NULL among them, or a step that leads "
                     "away from `to`, gives no row.",
             .example = "- series: {column: month, from: 2024-01-01, to: current_date, "
                        "step: INTERVAL 1 MONTH}\n",
             .options = options, .inputs = "input",
             .flags = INGOT_PARALLEL | INGOT_KEEPS_ORIGINS | INGOT_PRUNES,
             .plan_size = sizeof(Series), .bind = series_bind, .process = series_process,
             .produce = series_produce);
