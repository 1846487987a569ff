/* The default memory budget follows the machine and the process's control groups. */
#include "unit.h"

#include "batch/cgroup.h"
#include "batch/internal.h"

#include <unistd.h>

static void put(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    CU_ASSERT(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

UNIT_TEST(cgroup, the_least_limit_on_the_way_up_counts)
{
    CU_ASSERT_EQUAL(cgroup_memory_limit("none"), SIZE_MAX);

    put("v2/proc/self/cgroup", "0::/jobs/nightly\n");
    put("v2/sys/fs/cgroup/jobs/nightly/memory.max", "max\n");
    put("v2/sys/fs/cgroup/jobs/memory.max", "3000\n");
    put("v2/sys/fs/cgroup/other/memory.max", "1000\n");
    CU_ASSERT_EQUAL(cgroup_memory_limit("v2"), 3000);

    /* A container sees its own group at the top, whatever its path. */
    put("v1/proc/self/cgroup", "5:cpu:/other\n4:memory:/jobs/nightly\n0::/\n");
    put("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
    CU_ASSERT_EQUAL(cgroup_memory_limit("v1"), 5000);
    put("v1/sys/fs/cgroup/memory/jobs/nightly/memory.limit_in_bytes", "2000\n");
    CU_ASSERT_EQUAL(cgroup_memory_limit("v1"), 2000);
}

UNIT_TEST(cgroup, the_default_budget_is_a_share)
{
    memory_set_limit(0);
    CU_ASSERT(ingot_memory_limit() > 0);
    CU_ASSERT(ingot_memory_limit() <= cgroup_memory_limit("/") / 2);
    CU_ASSERT(ingot_memory_limit() <=
              (size_t)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2));
}
