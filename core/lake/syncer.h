/* Syncs large files while the run goes on. A disk keeps what it is given in a cache of its own
 * until a sync, so without this the commit would wait for the whole run's data. */
#ifndef LAKE_SYNCER_H
#define LAKE_SYNCER_H

#include <ingot/base.h>

typedef struct Syncer Syncer;

Syncer *syncer_new(void);
void syncer_free(Syncer *syncer);
/* Starts on the file unless it is busy: the next sync empties that cache just as well. */
void syncer_offer(Syncer *syncer, const char *path);
/* The first failure, at every call: the system reports it once, and a second sync would pass. */
IngotError *syncer_wait(Syncer *syncer);

#endif
