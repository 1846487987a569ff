/* The values of a statement's parameters, from text or binary. */
#ifndef SERVER_ARGUMENTS_H
#define SERVER_ARGUMENTS_H

#include <ingot/zone.h>

#include "server/message.h"
#include "server/types.h"

/* One row, with a column for each value of a Bind. Each of `oids` is known to wire_type_find.
 * A time with no offset is in `zone`. */
IngotError *arguments_decode(const Message *bind, const uint32_t *oids, const IngotZone *zone,
                             IngotBatch **arguments);
/* A row of NULLs of those types. */
IngotBatch *arguments_blank(const uint32_t *oids, size_t count);

#endif
