/* Preloaded into `ingot` by the fault tests. It counts large allocations, and the calls that change
 * or sync a file under FAULT_ROOT, and makes one of them go wrong. It skips the syncs themselves.
 *
 *   FAULT=fail:N     call N fails
 *   FAULT=sync:N     the Nth sync of a segment fails
 *   FAULT=full:N     from call N on there is no space
 *   FAULT=memory:N   allocation N fails
 *   FAULT_JOURNAL    a folder for `calls`, a line for each call, and a link to each file created */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LARGE_BYTES 65536

/* A sanitizer's version of the function is the next one, so it still sees every call. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static _Atomic(void *) next;                                                               \
        if (!atomic_load(&next)) {                                                                 \
            atomic_store(&next, dlsym(RTLD_NEXT, #name));                                          \
        }                                                                                          \
        (__typeof__(&name))atomic_load(&next);                                                     \
    })

static const char *root;
static char kind[16];
static long chosen;
static int folder = -1;
static int journal = -1;
static atomic_long calls;
static atomic_long segment_syncs;
static atomic_long allocations;

__attribute__((constructor)) static void start(void)
{
    const char *fault = getenv("FAULT");
    const char *colon = fault ? strchr(fault, ':') : NULL;
    if (colon) {
        snprintf(kind, sizeof kind, "%.*s", (int)(colon - fault), fault);
        chosen = strtol(colon + 1, NULL, 10);
    }
    const char *path = getenv("FAULT_JOURNAL");
    if (path) {
        folder = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
        journal =
            openat(folder, "calls", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    }
    root = getenv("FAULT_ROOT");
}

static void note(const char *call, const char *path, const char *source)
{
    char line[2 * PATH_MAX + 32];
    int length = snprintf(line, sizeof line, "%s\t%s\t%s\n", call, path, source);
    if (journal >= 0) {
        syscall(SYS_write, journal, line, (size_t)length);
    }
}

static bool is_watched(const char *path)
{
    return root && strncmp(path, root, strlen(root)) == 0;
}

static bool fails(const char *call, const char *path, const char *source)
{
    if (!is_watched(path)) {
        return false;
    }
    long number = ++calls;
    bool full = strcmp(kind, "full") == 0 && number >= chosen && strcmp(call, "remove") != 0;
    bool counted = strcmp(kind, "sync") == 0 && strcmp(call, "sync") == 0 && strstr(path, ".h5");
    bool failing = full || (strcmp(kind, "fail") == 0 && number == chosen) ||
                   (counted && ++segment_syncs == chosen);
    note(failing ? "fault" : call, path, source);
    errno = full ? ENOSPC : failing ? EIO : errno;
    return failing;
}

static const char *path_of(int descriptor, char path[PATH_MAX])
{
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(name, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
    return path;
}

int open(const char *file, int oflag, ...)
{
    va_list rest;
    va_start(rest, oflag);
    mode_t mode = oflag & O_CREAT || (oflag & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    bool creates = oflag & O_CREAT && is_watched(file) && access(file, F_OK) != 0;
    if (creates && fails("create", file, "")) {
        return -1;
    }
    int descriptor = NEXT(open)(file, oflag, mode);
    if (creates && folder >= 0) {
        syscall(SYS_linkat, AT_FDCWD, file, folder, strrchr(file, '/') + 1, 0);
    }
    return descriptor;
}

/* A write that fails gets halfway. */
ssize_t write(int fd, const void *buf, size_t n)
{
    char path[PATH_MAX];
    if (root && fails("write", path_of(fd, path), "")) {
        syscall(SYS_write, fd, buf, n / 2);
        return -1;
    }
    return NEXT(write)(fd, buf, n);
}

int fsync(int fd)
{
    char path[PATH_MAX];
    return fails("sync", path_of(fd, path), "") ? -1 : 0;
}

int link(const char *from, const char *to)
{
    return fails("link", to, from) ? -1 : NEXT(link)(from, to);
}

int rename(const char *old, const char *new)
{
    return fails("rename", new, old) ? -1 : NEXT(rename)(old, new);
}

int mkdir(const char *path, mode_t mode)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%s", path);
    bool creates = access(path, F_OK) != 0 && access(dirname(parent), F_OK) == 0;
    return creates && fails("mkdir", path, "") ? -1 : NEXT(mkdir)(path, mode);
}

int unlink(const char *name)
{
    return access(name, F_OK) == 0 && fails("remove", name, "") ? -1 : NEXT(unlink)(name);
}

static bool runs_out(size_t size)
{
    if (size < LARGE_BYTES || strcmp(kind, "memory") != 0) {
        return false;
    }
    bool failing = ++allocations == chosen;
    note(failing ? "fault" : "allocate", "", "");
    errno = failing ? ENOMEM : errno;
    return failing;
}

void *malloc(size_t size)
{
    return runs_out(size) ? NULL : NEXT(malloc)(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return runs_out(nmemb * size) ? NULL : NEXT(calloc)(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return runs_out(size) ? NULL : NEXT(realloc)(ptr, size);
}
