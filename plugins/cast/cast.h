/* The parts of the cast stage. */
#ifndef CAST_CAST_H
#define CAST_CAST_H

#include <ingot/autoptr.h>
#include <ingot/kit/nested.h>
#include <ingot/kit/spelling.h>

#define CURRENCIES_STATE "currencies"

typedef struct {
    size_t column;
    IngotType type;
    IngotSpelling spelling;
    const char *const *nulls; /* NULL for the usual words */
    const char *rule;
    const IngotValue *source;
    bool any_currency;      /* `currency` names it */
    size_t currency_output; /* or INGOT_NO_COLUMN */
} Cast;

typedef struct {
    Cast *casts;
    size_t count;
    bool has_places; /* the input says where each row came from */
    size_t file_column;
    size_t line_column;
    size_t sheet_column; /* or INGOT_NO_COLUMN */
    const IngotTable *state;
} Plan;

static inline bool is_time(IngotType type)
{
    return type.id == INGOT_DATE || type.id == INGOT_TIMESTAMP;
}

/* plan.c */
IngotError *cast_bind(IngotBind *bind, void *memory);

/* convert.c */

/* A column's values; how each was read, if any failed; and their currencies, if any has one. */
typedef struct {
    IngotColumn *values;
    uint8_t *readings;
    IngotCurrency *currencies;
} Converted;

/* Batches often share a dictionary, so the last one is kept with its values. */
typedef struct {
    IngotColumn *dictionary;
    Converted entries;
} Remembered;

Converted convert_flat(const Cast *cast, const IngotColumn *column);
Converted convert(const Cast *cast, const IngotBatch *batch, Remembered *remembered);
IngotColumn *converted_currencies(const Converted *converted);
void converted_clear(Converted *converted);
/* A cell, for a message. */
char *show(const IngotBatch *batch, size_t column, size_t row);
/* "a.csv line 7", or NULL if the input does not say. */
char *show_line(const Plan *plan, const IngotBatch *batch, size_t row);
/* " at " and that `line`, or else where the origin is; or nothing. */
char *show_place(IngotWork *work, const char *line, int64_t origin);
int64_t origin_of(const IngotBatch *batch, size_t row);

/* currencies.c */

/* Where each currency was first met. Workers may add at once. */
typedef struct Sightings Sightings;

Sightings *sightings_new(void);
void sightings_free(Sightings *sightings);
/* `converted` has an item for each cast. Rows marked in `failed`, which may be NULL, don't count.
 */
void sightings_add(Sightings *sightings, IngotWork *work, const IngotBatch *batch,
                   const Converted *converted, const uint8_t *failed);
/* As doubts_leave and doubts_gather. */
IngotValue *sightings_leave(const Sightings *sightings);
void sightings_gather(Sightings *sightings, size_t task, const IngotValue *left);
/* After the last add: fails if a column has two currencies, and stores them for later loads. */
IngotError *sightings_settle(Sightings *sightings, IngotWork *work);

#endif
