/* Spreading the passes over large tables among the tasks of a cluster. */
#ifndef CLUSTER_CLUSTER_H
#define CLUSTER_CLUSTER_H

#include "pipeline/analyses.h"

#include <ingot/host/cluster.h>

typedef struct Cluster Cluster; /* it starts with a Spreader */

IngotError *cluster_open(const IngotCluster *options, Cluster **cluster);
void cluster_close(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_close)

IngotError *cluster_do_task(PluginSet *plugins, const Tuning *tuning, const void *ticket,
                            size_t size, void (*set)(const char *name, const char *value),
                            IngotValue **manifest);

#endif
