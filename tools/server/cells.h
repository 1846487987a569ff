/* A column's values as the bytes that a client gets. */
#ifndef SERVER_CELLS_H
#define SERVER_CELLS_H

#include <ingot/zone.h>

#include "server/copy.h"
#include "server/types.h"

typedef struct {
    const IngotZone *zone;
    int float_digits;        /* 0 for the fewest that read back */
    const CopyOptions *copy; /* NULL outside COPY */
} Style;

/* A string column of any form. Under COPY in text or CSV it is escaped, and has no NULLs. */
IngotColumn *cells_encode(const IngotColumn *column, const Field *field, const Style *style);

/* Fails if a number does not fit the narrower type that it goes out as. */
IngotError *cells_check(const IngotColumn *column, const Field *field);

#endif
