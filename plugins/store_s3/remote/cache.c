/* An entry is a sparse copy of a file, followed by a byte for each block that is set once the block
 * is written. Writers of the same block write the same bytes, so processes need no lock. */
#include "cache.h"

#include "remote.h"

#include <dirent.h>
#include <fcntl.h>
#include <ingot/host/documents.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_BYTES ((uint64_t)4 << 30)
#define SWEEPS 8 /* while as much is written as it holds */
#define NAME_DIGITS 64

struct Cache {
    uint64_t limit;
    atomic_bool is_full; /* its disk has refused a write */
    pthread_mutex_t lock;
    bool is_sought;
    int folder;
    uint64_t allowance; /* that may be written before the next sweep */
};

typedef struct {
    char name[NAME_DIGITS + 1];
    int64_t used_at;
    uint64_t bytes;
} Entry;

IngotError *cache_new(Cache **result)
{
    static const char UNITS[] = "KMGT";
    const char *given = setting("INGOT_CACHE_SIZE");
    uint64_t limit = DEFAULT_BYTES;
    if (given && !text_matches("^(\\d{1,18}|\\d{1,6}[KMGT])$", given)) {
        return ingot_error_usage(
            ingot_error("INGOT_CACHE_SIZE must be a size such as 500M or 20G"));
    }
    if (given) {
        char *unit = NULL;
        limit = g_ascii_strtoull(given, &unit, 10);
        limit <<= *unit ? 10 * (strchr(UNITS, *unit) - UNITS + 1) : 0;
    }
    *result = g_new(Cache, 1);
    **result = (Cache){.limit = limit, .lock = PTHREAD_MUTEX_INITIALIZER, .folder = -1};
    return NULL;
}

void cache_free(Cache *cache)
{
    if (cache && cache->folder >= 0) {
        close(cache->folder);
    }
    g_free(cache);
}

static int open_private_folder(const char *parent)
{
    g_autofree char *path = g_strdup_printf("%s/ingot-cache-%u", parent, (unsigned)geteuid());
    g_mkdir_with_parents(path, 0700);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || status.st_uid != geteuid() ||
                        (status.st_mode & 077 && fchmod(folder, 0700) != 0))) {
        close(folder);
        return -1;
    }
    return folder;
}

/* It is made only once a file is read or added. */
static int folder_of(Cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    if (!cache->is_sought && cache->limit) {
        const char *given = setting("INGOT_CACHE");
        cache->folder = open_private_folder(given ? given : g_get_user_cache_dir());
        if (cache->folder < 0 && !given) {
            cache->folder = open_private_folder(g_get_tmp_dir());
        }
    }
    cache->is_sought = true;
    pthread_mutex_unlock(&cache->lock);
    return cache->folder;
}

static char *entry_name(const char *path)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
}

static int open_entry(Cache *cache, const char *path, int flags)
{
    g_autofree char *name = entry_name(path);
    int folder = folder_of(cache);
    return folder < 0 ? -1 : openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

bool cache_takes(Cache *cache, uint64_t size)
{
    return size <= cache->limit / 2 && !cache->is_full && folder_of(cache) >= 0;
}

bool cache_read(Cache *cache, const char *path, uint64_t size, IngotRange range, void *data)
{
    int entry = open_entry(cache, path, O_RDONLY);
    if (entry < 0) {
        return false;
    }
    size_t first = range.at / BLOCK_BYTES;
    size_t count = blocks_in(range.at + range.size) - first;
    g_autofree char *has = g_malloc(count + 1);
    bool is_there = pread(entry, has, count, (off_t)(size + first)) == (ssize_t)count &&
                    !memchr(has, 0, count) &&
                    pread(entry, data, range.size, (off_t)range.at) == (ssize_t)range.size;
    close(entry);
    return is_there;
}

void cache_strike(Cache *cache, const char *path, uint64_t size, bool *wanted)
{
    int entry = open_entry(cache, path, O_RDONLY);
    if (entry < 0) {
        return;
    }
    g_autofree char *has = g_malloc(blocks_in(size) + 1);
    ssize_t count = pread(entry, has, blocks_in(size), (off_t)size);
    for (ssize_t i = 0; i < count; i++) {
        wanted[i] &= !has[i];
    }
    futimens(entry, NULL);
    close(entry);
}

void cache_forget(Cache *cache, const char *path)
{
    g_autofree char *name = entry_name(path);
    if (folder_of(cache) >= 0) {
        unlinkat(cache->folder, name, 0);
    }
}

static int by_use(const void *a, const void *b)
{
    int64_t left = ((const Entry *)a)->used_at;
    int64_t right = ((const Entry *)b)->used_at;
    return (left > right) - (left < right);
}

/* Removes those that were used longest ago, until the rest take no more than `most`. */
static void sweep(int folder, uint64_t most)
{
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = own < 0 ? NULL : fdopendir(own);
    if (!listing) {
        return;
    }
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    uint64_t total = 0;
    for (const struct dirent *found; (found = readdir(listing));) {
        struct stat status;
        if (strlen(found->d_name) == NAME_DIGITS &&
            fstatat(folder, found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            Entry entry = {.used_at = status.st_mtim.tv_sec * G_USEC_PER_SEC +
                                      status.st_mtim.tv_nsec / 1000,
                           .bytes = (uint64_t)status.st_blocks * 512};
            g_strlcpy(entry.name, found->d_name, sizeof entry.name);
            g_array_append_val(entries, entry);
            total += entry.bytes;
        }
    }
    closedir(listing);
    g_array_sort(entries, by_use);
    for (size_t i = 0; i < entries->len && total > most; i++) {
        unlinkat(folder, g_array_index(entries, Entry, i).name, 0);
        total -= g_array_index(entries, Entry, i).bytes;
    }
}

static void make_room(Cache *cache, uint64_t bytes)
{
    pthread_mutex_lock(&cache->lock);
    if (bytes > cache->allowance) {
        cache->allowance = MAX(cache->limit / SWEEPS, bytes);
        sweep(cache->folder, cache->limit - MIN(cache->allowance, cache->limit));
    }
    cache->allowance -= bytes;
    pthread_mutex_unlock(&cache->lock);
}

void cache_write(Cache *cache, const char *path, uint64_t size, IngotRange range, const void *data)
{
    static const uint64_t ROUNDING = 8192; /* of the disk, for the bytes and for their marks */
    if (!cache_takes(cache, size)) {
        return;
    }
    make_room(cache, range.size + ROUNDING);
    int entry = open_entry(cache, path, O_WRONLY | O_CREAT);
    size_t count = blocks_in(range.size);
    g_autofree char *has = g_strnfill(count, 1);
    if (entry < 0 || pwrite(entry, data, range.size, (off_t)range.at) != (ssize_t)range.size ||
        pwrite(entry, has, count, (off_t)(size + range.at / BLOCK_BYTES)) != (ssize_t)count) {
        cache->is_full = true;
    }
    if (entry >= 0) {
        close(entry);
    }
}
