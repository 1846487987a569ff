/* How much memory the process's control groups allow it. */
#ifndef BATCH_CGROUP_H
#define BATCH_CGROUP_H

#include <stddef.h>

/* The least limit of its group and those above it, or SIZE_MAX. `root` holds proc/ and sys/. */
size_t cgroup_memory_limit(const char *root);

#endif
