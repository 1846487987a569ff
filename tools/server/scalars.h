/* Values of one of PostgreSQL's types, as a column of ours. */
#ifndef SERVER_SCALARS_H
#define SERVER_SCALARS_H

#include <ingot/zone.h>

#include "server/message.h"
#include "server/types.h"

typedef struct {
    const WireType *type;
    bool binary;
    const IngotZone *zone;
} Encoding;

/* A numeric column gets the digits that its values need. */
IngotError *scalars_decode(const Encoding *encoding, const Datum *values, size_t count,
                           IngotColumn **column);

#endif
