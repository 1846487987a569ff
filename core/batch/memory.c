/* The memory budget: one for the process, as the machine's memory is. */
#include "batch/blocks.h"
#include "batch/cgroup.h"
#include "batch/internal.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HEADER_BYTES = 16, /* holds the block's size, and keeps malloc's alignment */
    HUGE_PAGE = 2 << 20,
    MAPPED_FROM = 16 << 20,
};

static atomic_size_t used;
static atomic_size_t peak;
static atomic_size_t limit;

void memory_set_limit(size_t bytes)
{
    if (bytes == 0) {
        size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
        size_t allowed = cgroup_memory_limit("/");
        bytes = MIN(machine, allowed) / 2;
    }
    limit = bytes;
    /* Batches come and go by the thousand: giving each back costs a page fault a page. What malloc
     * keeps is not counted, though, so a small budget lets it keep less. */
    int mapped_from = (int)CLAMP(bytes / 128, MAPPED_FROM / 32, MAPPED_FROM);
    mallopt(M_MMAP_THRESHOLD, mapped_from);
    mallopt(M_TRIM_THRESHOLD, 4 * mapped_from);
    mallopt(M_TOP_PAD, mapped_from);
}

size_t ingot_memory_limit(void)
{
    if (limit == 0) {
        memory_set_limit(0);
    }
    return limit;
}

bool ingot_memory_tight(size_t bytes)
{
    /* The rest is for batches in flight, and for the partition that each worker has in hand. */
    return used + bytes > ingot_memory_limit() / 8 * 5;
}

size_t memory_used(void)
{
    return used;
}

size_t memory_peak(void)
{
    return peak;
}

void memory_reset_peak(void)
{
    peak = used;
}

static void prefer_huge_pages(char *start, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t before = (uintptr_t)start % page;
    madvise(start - before, bytes + before, MADV_HUGEPAGE);
}

static void *enter(char *start, size_t bytes)
{
    if (!start) {
        fatal("out of memory: the system refused %zu more bytes; the lake is unchanged. Hint: "
              "lower --memory, so that stages spill to disk sooner",
              bytes);
    }
    if (bytes >= HUGE_PAGE) {
        prefer_huge_pages(start, bytes);
    }
    memcpy(start, &bytes, sizeof bytes);
    size_t now = atomic_fetch_add_explicit(&used, bytes, memory_order_relaxed) + bytes;
    if (now > atomic_load_explicit(&peak, memory_order_relaxed)) {
        atomic_store_explicit(&peak, now, memory_order_relaxed);
    }
    return start + HEADER_BYTES;
}

static char *leave(void *block, size_t *bytes)
{
    char *start = (char *)block - HEADER_BYTES;
    memcpy(bytes, start, sizeof *bytes);
    atomic_fetch_sub_explicit(&used, *bytes, memory_order_relaxed);
    return start;
}

static size_t with_margins(size_t bytes)
{
    return block_size(MIN(bytes, SIZE_MAX / 4) + HEADER_BYTES + INGOT_PADDING);
}

void *ingot_alloc(size_t bytes)
{
    return enter(block_take(with_margins(bytes)), bytes);
}

void *ingot_alloc_zeroed(size_t bytes)
{
    return enter(calloc(1, with_margins(bytes)), bytes);
}

void *ingot_realloc(void *block, size_t bytes)
{
    size_t before;
    return enter(realloc(block ? leave(block, &before) : NULL, with_margins(bytes)), bytes);
}

void ingot_free(void *block)
{
    if (block) {
        size_t bytes;
        char *start = leave(block, &bytes);
        block_give(start, with_margins(bytes));
    }
}
