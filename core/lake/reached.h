/* An empty file beside the log, `reached-N`, says that the lake has had N commits. Without it, the
 * files of commits that the log has lost would pass for what a killed run left behind. */
#ifndef LAKE_REACHED_H
#define LAKE_REACHED_H

#include "lake/store.h"

/* `*commit` is -1 if there is no such file. It may lag behind the log, and is never ahead. */
IngotError *reached_read(const char *root, int64_t *commit);
/* With 0, before the lake's first data file is written. */
IngotError *reached_set(const char *root, int64_t commit);

#endif
