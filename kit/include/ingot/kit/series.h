/* Whole numbers, dates or times from one value to another.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_SERIES_H
#define INGOT_KIT_SERIES_H

#include <ingot/kit/expr.h>
#include <ingot/zone.h>

INGOT_BEGIN_DECLS

typedef struct {
    IngotType type;
    bool has_interval;
    bool drifts; /* as in PostgreSQL, a day that a short month has cut back stays so */
    int64_t months, micros;
    const IngotZone *zone;
} IngotSeries;

/* Casts the two `ends` to the type of the values. `step`, `interval` or both are NULL. */
IngotError *ingot_series_bind(IngotBind *bind, const IngotExpr **ends, const IngotExpr *step,
                              const IngotSyntax *interval, IngotSeries *series);

/* The values for one pair of ends. `step` is in the type's own unit: 1, a day or a microsecond. */
typedef struct {
    int64_t first, last, months, step;
    bool rising;
} IngotRun;

/* `count` is the step, in days for a time, unless the series has an interval. */
IngotError *ingot_run_start(const IngotSeries *series, int64_t first, int64_t last, int64_t count,
                            IngotRun *run);
/* False past the last. */
bool ingot_run_value(const IngotSeries *series, const IngotRun *run, int64_t index, int64_t *value);

INGOT_END_DECLS

#endif
