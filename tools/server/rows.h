/* A result as messages: its description and its rows, or the stream of a COPY. */
#ifndef SERVER_ROWS_H
#define SERVER_ROWS_H

#include "server/cells.h"
#include "server/wire.h"

void rows_describe(Wire *wire, const GArray *fields); /* NULL where there are no rows */
/* `first` tells a COPY in binary to put its signature before these rows. */
IngotError *rows_send(Wire *wire, const GArray *fields, const Style *style, const IngotBatch *batch,
                      bool first);

IngotError *rows_begin_copy(Wire *wire, GArray *fields, const CopyOptions *options);
void rows_end_copy(Wire *wire, const CopyOptions *options, bool was_empty);

#endif
