/* Time zones. A wall-clock time is held like a timestamp: microseconds since 1970-01-01 00:00 on
 * that clock. One that a zone would move out of the years 1 to 9999 stops at their end.
 *
 * Frozen: it only grows. */
#ifndef INGOT_ZONE_H
#define INGOT_ZONE_H

#include <ingot/column.h>

INGOT_BEGIN_DECLS

/* Workers may share one. */
typedef struct IngotZone IngotZone;

/* UTC, Europe/Berlin, +05:30 or UTC+2. */
IngotError *ingot_zone_new(const char *name, IngotZone **zone);
void ingot_zone_free(IngotZone *zone);

bool ingot_zone_is_utc(const IngotZone *zone);
int64_t ingot_zone_to_wall(const IngotZone *zone, int64_t micros);
/* A time that the clocks skipped moves forward by the length of the gap, and one that they showed
 * twice is the earlier. */
int64_t ingot_zone_from_wall(const IngotZone *zone, int64_t wall);
/* From now on it is the later, as in PostgreSQL. */
void ingot_zone_prefer_later(IngotZone *zone);

/* As ingot_column_widen, but a date becomes the start of its day in `zone`. */
IngotColumn *ingot_column_widen_in(const IngotZone *zone, const IngotColumn *column,
                                   IngotType wider);

INGOT_END_DECLS

#endif
