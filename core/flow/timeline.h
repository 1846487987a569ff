/* What each thread did when, in the Trace Event format that Perfetto opens. */
#ifndef FLOW_TIMELINE_H
#define FLOW_TIMELINE_H

#include <ingot/autoptr.h>

typedef struct Timeline Timeline;

/* A NULL `path` gives a NULL timeline, which the other calls take and ignore. */
IngotError *timeline_open(const char *path, Timeline **timeline);
IngotError *timeline_close(Timeline *timeline);
/* Adds a span of the calling thread that began at `start` and ends now. */
void timeline_add(Timeline *timeline, const char *name, const char *table, int64_t start);

int64_t timeline_now(void); /* nanoseconds */

#endif
