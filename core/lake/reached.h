/* An empty file beside the log, `reached-N`, says that the lake has had N commits. Without it, the
 * files of commits that the log has lost would pass for what a killed run left behind. */
#ifndef LAKE_REACHED_H
#define LAKE_REACHED_H

#include "lake/store.h"

/* An object store cannot rename a folder, so a clone has this empty file until it is whole. */
#define UNFINISHED_MARK "clone-unfinished"

typedef struct {
    int64_t commit; /* -1 if there is no such file; it may lag behind the log, and is never ahead */
    /* With `reached-N-vacuum-H`, a vacuum found no room for its record, which would have followed
     * commit N and have had this horizon. A rename needs no room. Otherwise 0. */
    int64_t horizon;
    bool is_unfinished; /* a clone is still filling it */
} Reached;

IngotError *reached_read(const Store *store, Reached *reached);
/* With commit 0, before the lake's first data file is written. */
IngotError *reached_set(const Store *store, Reached reached);
/* Fails for a lake that has the files of tables and has lost its log, or the log's end. */
IngotError *reached_check(const Store *store);
IngotError *unfinished_clone(const Store *store); /* the error */

#endif
