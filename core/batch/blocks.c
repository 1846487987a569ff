/* The columns of a batch are made and dropped by the million, in a few sizes that are too large for
 * malloc's own caches. Handing back the block that was dropped last saves its search of the free
 * lists, and finds the memory in the processor's cache. */
#include "batch/blocks.h"

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

/* AddressSanitizer must see each block's true size, and its release. */
#if defined(__SANITIZE_ADDRESS__)
#define SANITIZED true
#elif defined(__has_feature)
#define SANITIZED __has_feature(address_sanitizer)
#else
#define SANITIZED false
#endif

enum {
    LEAST_BITS = 10,
    MOST_BITS = 20,
    STEP_BITS = 4, /* 16 sizes to a doubling waste 3% on average */
    SIZES = (MOST_BITS - LEAST_BITS) << STEP_BITS,
    MOST_CACHED = 16 << 20,
};

typedef struct Block {
    struct Block *next;
} Block;

typedef struct {
    Block *first;
    size_t taken; /* and not given back here: a thread that only drops others' blocks keeps none */
} List;

typedef struct {
    List lists[SIZES];
    size_t bytes;
    bool registered;
} Cache;

static _Thread_local Cache own_cache;
static pthread_key_t at_thread_exit;

static bool is_cached(size_t size)
{
    return !SANITIZED && size >> LEAST_BITS && !(size >> MOST_BITS);
}

static int step_bits(size_t size)
{
    return 63 - __builtin_clzll(size) - STEP_BITS;
}

static List *list_of(Cache *cache, size_t size)
{
    size_t doublings = (size_t)(step_bits(size) + STEP_BITS - LEAST_BITS);
    return &cache->lists[(doublings << STEP_BITS) + (size >> step_bits(size)) % (1 << STEP_BITS)];
}

size_t block_size(size_t bytes)
{
    return is_cached(bytes) ? (bytes | (((size_t)1 << step_bits(bytes)) - 1)) : bytes;
}

static void empty(void *data)
{
    Cache *cache = data;
    for (size_t i = 0; i < SIZES; i++) {
        for (Block *block; (block = cache->lists[i].first); free(block)) {
            cache->lists[i].first = block->next;
        }
    }
    cache->bytes = 0;
}

__attribute__((constructor)) static void make_key(void)
{
    pthread_key_create(&at_thread_exit, empty);
}

void *block_take(size_t size)
{
    if (!is_cached(size)) {
        return malloc(size);
    }
    Cache *cache = &own_cache;
    List *list = list_of(cache, size);
    Block *block = list->first;
    list->taken++;
    if (!block) {
        return malloc(size);
    }
    list->first = block->next;
    cache->bytes -= size;
    return block;
}

void block_give(void *block, size_t size, size_t budget)
{
    Cache *cache = &own_cache;
    List *list = is_cached(size) ? list_of(cache, size) : NULL;
    if (!list || !list->taken) {
        free(block);
        return;
    }
    list->taken--;
    if (!cache->registered) {
        cache->registered = pthread_setspecific(at_thread_exit, cache) == 0;
    }
    /* Each thread has a cache, and none is counted against the budget. */
    if (cache->bytes + size > CLAMP(budget / 64, 1 << MOST_BITS, MOST_CACHED)) {
        empty(cache); /* or sizes that nobody asks for any more would fill it */
    }
    ((Block *)block)->next = list->first;
    list->first = block;
    cache->bytes += size;
}
