/* A source with one row for each day of a period. */
#include <ingot/autoptr.h>
#include <ingot/kit/time.h>

typedef struct {
    int32_t first, last;
    int fiscal_start; /* a month */
    bool unknown;
} Plan;

/* In the order in which add_day fills them. */
static const struct {
    const char *name;
    IngotTypeId type;
} columns[] = {
    {"date_key", INGOT_INT},
    {"date", INGOT_DATE},
    {"year", INGOT_INT},
    {"quarter", INGOT_INT},
    {"month", INGOT_INT},
    {"month_name", INGOT_STRING},
    {"year_month", INGOT_STRING},
    {"day", INGOT_INT},
    {"day_of_week", INGOT_INT},
    {"day_name", INGOT_STRING},
    {"day_of_year", INGOT_INT},
    {"iso_year", INGOT_INT},
    {"iso_week", INGOT_INT},
    {"is_weekend", INGOT_BOOLEAN},
    {"month_start", INGOT_DATE},
    {"month_end", INGOT_DATE},
    {"is_month_end", INGOT_BOOLEAN},
    {"fiscal_year", INGOT_INT},
    {"fiscal_quarter", INGOT_INT},
};

static const char *const month_names[] = {"January",   "February", "March",    "April",
                                          "May",       "June",     "July",     "August",
                                          "September", "October",  "November", "December"};
static const char *const day_names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                        "Friday", "Saturday", "Sunday"};

static const IngotOption options[] = {
    {"from", INGOT_OPTION_TEXT, INGOT_REQUIRED, .help = "The first date"},
    {"to", INGOT_OPTION_TEXT, INGOT_REQUIRED, .help = "The last date, included"},
    {"fiscal_year_start", INGOT_OPTION_INT, .fallback = "1",
     .help = "The month in which the fiscal year starts. It is named for the year of its end"},
    {"unknown", INGOT_OPTION_BOOLEAN, .fallback = "false",
     .help = "Adds a first row with `date_key` -1 and nothing else, for facts with no match"},
    {0},
};

static void add_day(const Plan *plan, int32_t date, IngotBuilder *const *next)
{
    int year, month, day, iso_year;
    ingot_date_to_civil(date, &year, &month, &day);
    int iso_week = ingot_date_iso_week(date, &iso_year), weekday = ingot_date_weekday(date);
    int length = ingot_month_length(year, month);
    char year_month[INGOT_FORMAT_BYTES];
    g_snprintf(year_month, sizeof year_month, "%04d-%02d", year, month);
    ingot_builder_int(*next++, year * 10000 + month * 100 + day);
    ingot_builder_int(*next++, date);
    ingot_builder_int(*next++, year);
    ingot_builder_int(*next++, (month + 2) / 3);
    ingot_builder_int(*next++, month);
    ingot_builder_string(*next++, month_names[month - 1]);
    ingot_builder_string(*next++, year_month);
    ingot_builder_int(*next++, day);
    ingot_builder_int(*next++, weekday + 1);
    ingot_builder_string(*next++, day_names[weekday]);
    ingot_builder_int(*next++, ingot_date_day_of_year(date));
    ingot_builder_int(*next++, iso_year);
    ingot_builder_int(*next++, iso_week);
    ingot_builder_int(*next++, weekday >= 5);
    ingot_builder_int(*next++, date - day + 1);
    ingot_builder_int(*next++, date - day + length);
    ingot_builder_int(*next++, day == length);
    ingot_builder_int(*next++, year + (plan->fiscal_start > 1 && month >= plan->fiscal_start));
    ingot_builder_int(*next, (month + 12 - plan->fiscal_start) % 12 / 3 + 1);
}

static IngotError *read_date(IngotBind *bind, const char *option, int32_t *date)
{
    const char *text = ingot_option_text(bind, option);
    if (ingot_parse_date(text, strlen(text), date)) {
        return NULL;
    }
    return ingot_error_hint(
        ingot_error_at(ingot_error("\"%s\" is no date", text), ingot_option(bind, option), 0),
        "write it as 2024-03-01");
}

static IngotError *date_dimension_bind(IngotBind *bind, void *state)
{
    Plan *plan = state;
    INGOT_TRY(read_date(bind, "from", &plan->first));
    INGOT_TRY(read_date(bind, "to", &plan->last));
    if (plan->last < plan->first) {
        return ingot_error_at(ingot_error("\"to\" is before \"from\""), ingot_option(bind, "to"),
                              0);
    }
    int64_t month = ingot_option_int(bind, "fiscal_year_start");
    if (month < 1 || month > 12) {
        return ingot_error_at(ingot_error("\"fiscal_year_start\" must be a month from 1 to 12"),
                              ingot_option(bind, "fiscal_year_start"), 0);
    }
    plan->fiscal_start = (int)month;
    plan->unknown = ingot_option_boolean(bind, "unknown");
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        ingot_bind_add(bind, columns[i].name, ingot_type(columns[i].type));
    }
    ingot_bind_set_unique(bind, &(size_t){0}, 1);
    ingot_bind_set_not_null(bind, 0);
    ingot_bind_set_estimate(bind, plan->last - plan->first + 1);
    return NULL;
}

static IngotBatch *make_days(IngotWork *work, int32_t first, size_t count)
{
    IngotBuilder *builders[G_N_ELEMENTS(columns)];
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        builders[i] = ingot_builder_new(ingot_type(columns[i].type));
    }
    for (size_t i = 0; i < count; i++) {
        add_day(ingot_work_plan(work), first + (int32_t)i, builders);
    }
    IngotBatch *batch = ingot_batch_new(ingot_work_output(work), count);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        ingot_batch_set(batch, i, ingot_builder_finish(builders[i]));
    }
    return batch;
}

static IngotError *date_dimension_produce(IngotWork *work, G_GNUC_UNUSED size_t task)
{
    const Plan *plan = ingot_work_plan(work);
    if (plan->unknown) {
        IngotBatch *batch = ingot_batch_new(ingot_work_output(work), 1);
        IngotColumn *key = ingot_column_new(ingot_type(INGOT_INT), 1, 0);
        *(int64_t *)key->values = -1;
        ingot_batch_set(batch, 0, key);
        INGOT_TRY(ingot_emit(work, batch));
    }
    int64_t size = (int64_t)ingot_work_batch_rows(work);
    for (int64_t first = plan->first; first <= plan->last; first += size) {
        INGOT_TRY(ingot_emit(work, make_days(work, first, MIN(size, plan->last - first + 1))));
    }
    return NULL;
}

INGOT_PLUGIN(
        .name = "date_dimension", .summary = "Makes a calendar, one row a day",
        .help =
            "The columns are `date_key` (20240301), `date`, `year`, `quarter`, `month`, "
            "`month_name`, `year_month` (2024-03), `day`, `day_of_week` (Monday is 1), `day_name`, "
            "`day_of_year`, `iso_year`, `iso_week`, `is_weekend`, `month_start`, `month_end`, "
            "`is_month_end`, `fiscal_year` and `fiscal_quarter`.",
        .example = "- date_dimension: {from: 2020-01-01, to: 2030-12-31, fiscal_year_start: 4}",
        .options = options, .inputs = "", .plan_size = sizeof(Plan), .bind = date_dimension_bind,
        .produce = date_dimension_produce);
