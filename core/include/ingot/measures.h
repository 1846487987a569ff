/* For a stage that answers MEASURE(name), as `sql` does. Whatever these return lives as long as the
 * plan.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_MEASURES_H
#define INGOT_MEASURES_H

#include <ingot/plugin.h>

INGOT_BEGIN_DECLS

typedef struct {
    /* By name, a map with the `sql`, and maybe a `format` and the list `last`. One from
     * the lake also has what ingot_bind_record_measure got, and the `time_zone` if it minds one. */
    const IngotValue *defined;
    /* What they call a column that the scan has by another name; null if they cannot mean it. */
    const IngotValue *renamed;
} IngotMeasures;

/* Those of a table that `scan` reads, or with no scan those of a view. */
IngotError *ingot_bind_measures(IngotBind *bind, const char *table, const IngotNode *scan,
                                IngotMeasures *measures);
/* Makes a measure part of the definition of the table that is being built. */
void ingot_bind_use_measure(IngotBind *bind, const char *table, const char *name,
                            const IngotValue *measure);
/* After checking one: its `plain` SQL, with no macro or parameter, and all the `columns` that it
 * reads. `record` is consumed. */
void ingot_bind_record_measure(IngotBind *bind, IngotValue *record);
/* A column of the result is a measure with that format. */
void ingot_bind_format(IngotBind *bind, const char *column, const char *format);

/* The names of the columns that are sure to tell apart the rows of a scanned table, or NULL. */
const IngotValue *ingot_node_grain(const IngotNode *scan);

/* Until it is called again, expressions are bound in that time zone; with NULL, in the usual one.
 * Gives what it was last called with. */
const char *ingot_bind_in_zone(IngotBind *bind, const char *zone);
/* The SQL function, of a zone's name and a value, by which a query asks its stages for that. */
#define INGOT_IN_ZONE "_in_zone"

INGOT_END_DECLS

#endif
