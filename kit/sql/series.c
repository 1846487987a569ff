/* The values of the series stage, and of sequence. */
#include <ingot/kit/series.h>
#include <ingot/kit/syntax.h>
#include <ingot/kit/time.h>

IngotError *ingot_series_bind(IngotBind *bind, const IngotExpr **ends, const IngotExpr *step,
                              const IngotSyntax *interval, IngotSeries *series)
{
    if (interval) {
        *series = (IngotSeries){.has_interval = true,
                                .months = interval->months,
                                .micros = interval->micros,
                                .drifts = interval->postgres};
    }
    INGOT_TRY(ingot_expr_common_type(ends[0], ends[1], &series->type));
    uint8_t id = series->type.id;
    if (id != INGOT_INT && id != INGOT_DATE && id != INGOT_TIMESTAMP) {
        return ingot_error("a series runs through whole numbers, dates or timestamps, not %s",
                           ingot_type_name(series->type));
    }
    if (step ? ingot_expr_type(step).id != INGOT_INT : interval && id == INGOT_INT) {
        return ingot_error("the step must be a whole number, or for dates and times an INTERVAL");
    }
    if (id == INGOT_DATE && series->micros % INGOT_MICROS_PER_DAY) {
        series->type = ingot_type(INGOT_TIMESTAMP);
    }
    for (size_t i = 0; i < 2; i++) {
        INGOT_TRY(ingot_expr_cast(bind, ends[i], series->type, &ends[i]));
    }
    if (series->type.id != INGOT_TIMESTAMP) {
        return NULL;
    }
    /* PostgreSQL's 24 hours are no day, so no zone's clock counts them. */
    bool elapses = interval && interval->postgres && interval->flags & INGOT_SYNTAX_ELAPSED;
    return ingot_zone_bind_for(bind, series->drifts, elapses ? ingot_type_wall() : series->type,
                               &series->zone);
}

static bool add_months(const IngotSeries *series, int64_t months, int64_t times, int32_t *days)
{
    for (int year, month, day; series->drifts && times > 1; times--) {
        ingot_date_to_civil(*days, &year, &month, &day);
        if (day <= 28 || !ingot_date_add_months(*days, months, days)) {
            break;
        }
    }
    return ingot_date_add_months(*days, months * times, days);
}

/* Months and whole days are counted on the wall clock, each time from the first value. */
bool ingot_run_value(const IngotSeries *series, const IngotRun *run, int64_t index, int64_t *value)
{
    IngotWide base = run->first;
    bool wall = series->type.id == INGOT_TIMESTAMP && index > 0 &&
                (run->months || run->step % INGOT_MICROS_PER_DAY == 0);
    int64_t day = wall ? INGOT_MICROS_PER_DAY : 1;
    base = wall ? ingot_zone_to_wall(series->zone, run->first) : base;
    if (run->months && index > 0) {
        int32_t start = (int32_t)ingot_floor_divide((int64_t)base, day);
        int32_t moved = start;
        if (!add_months(series, run->months, index, &moved)) {
            return false;
        }
        base += (moved - start) * day;
    }
    base += (IngotWide)run->step * index;
    if (wall && base == (int64_t)base && ingot_time_in_range((int64_t)base)) {
        base = ingot_zone_from_wall(series->zone, (int64_t)base);
    }
    *value = (int64_t)base;
    return run->rising ? base <= run->last : base >= run->last;
}

IngotError *ingot_run_start(const IngotSeries *series, int64_t first, int64_t last, int64_t count,
                            IngotRun *run)
{
    *run = (IngotRun){.first = first, .last = last};
    bool times = series->type.id == INGOT_TIMESTAMP;
    if (series->has_interval) {
        run->months = series->months;
        run->step = series->micros / (times ? 1 : INGOT_MICROS_PER_DAY);
    } else if (__builtin_mul_overflow(count, times ? INGOT_MICROS_PER_DAY : 1, &run->step)) {
        return ingot_error("the step of a series is too large");
    }
    run->rising = run->months > 0 || run->step > 0;
    if (run->rising == (run->months < 0 || run->step < 0)) {
        return ingot_error("the step of a series must be either above or below zero");
    }
    return NULL;
}
