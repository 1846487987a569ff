/* Reads memory limits from both versions of Linux's control groups. */
#include "batch/cgroup.h"

#include <glib.h>
#include <stdint.h>

static const struct {
    const char *line; /* of proc/self/cgroup, up to the group's path */
    const char *folder;
    const char *file;
} VERSIONS[] = {
    {":memory:", "sys/fs/cgroup/memory", "memory.limit_in_bytes"},
    {"0::", "sys/fs/cgroup", "memory.max"},
};

static size_t read_limit(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !g_ascii_isdigit(*text)) {
        return SIZE_MAX;
    }
    return g_ascii_strtoull(text, NULL, 10);
}

size_t cgroup_memory_limit(const char *root)
{
    g_autofree char *listing = g_build_filename(root, "proc/self/cgroup", NULL);
    g_autofree char *groups = NULL;
    size_t least = SIZE_MAX;
    g_file_get_contents(listing, &groups, NULL, NULL);
    for (size_t i = 0; groups && i < G_N_ELEMENTS(VERSIONS); i++) {
        const char *line = strstr(groups, VERSIONS[i].line);
        const char *start = line ? line + strlen(VERSIONS[i].line) : "";
        g_autofree char *group = g_strndup(start, strcspn(start, "\n"));
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            g_autofree char *path =
                g_build_filename(root, VERSIONS[i].folder, group, VERSIONS[i].file, NULL);
            size_t allowed = read_limit(path);
            least = MIN(least, allowed);
        }
    }
    return least;
}
