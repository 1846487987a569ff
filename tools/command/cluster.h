/* The scheduler of `ingot run --cluster`: the Python module, in a process of its own. */
#ifndef COMMAND_CLUSTER_H
#define COMMAND_CLUSTER_H

#include "command/cli.h"

#include <ingot/host/cluster.h>

typedef struct {
    IngotCluster cluster;
    GPid process;
} Scheduler;

IngotError *scheduler_start(const Call *call, Scheduler **scheduler); /* it stays NULL if unasked */
void scheduler_stop(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_stop)

#endif
