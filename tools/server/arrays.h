/* PostgreSQL's arrays in a result. */
#ifndef SERVER_ARRAYS_H
#define SERVER_ARRAYS_H

#include <ingot/nested.h>

#include "server/types.h"

/* A cell for each row of `parts`, whose `elements` are already in the field's format. */
IngotColumn *arrays_join(const IngotParts *parts, const IngotColumn *elements, const Field *field);

#endif
