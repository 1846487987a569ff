/* Runs whose large tables are spread over a cluster. A scheduler is a program at the other end of
 * a socket, which has each task's ticket given to ingot_task_run. python/ingot/cluster.py has what
 * the two say to each other. Not frozen. */
#ifndef INGOT_HOST_CLUSTER_H
#define INGOT_HOST_CLUSTER_H

#include <ingot/host.h>

INGOT_BEGIN_DECLS

#define INGOT_MOST_PARTITIONS 512

/* This struct never grows. */
typedef struct IngotCluster {
    int socket;        /* connected; the caller closes it after the run */
    size_t partitions; /* 0: INGOT_PARTITIONS, or by the rows and the scheduler's slots */
} IngotCluster;

/* Does one task, in a process of its own. `set` is to put a variable, such as a key, into that
 * one's environment. The manifest tells of a stage's error too, and is released with free. */
IngotError *ingot_task_run(IngotHost *host, const void *ticket, size_t size,
                           void (*set)(const char *name, const char *value), void **manifest,
                           size_t *manifest_size);

INGOT_END_DECLS

#endif
