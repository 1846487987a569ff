/* Blocks of a lake's files, in a folder of the user's own that processes share. It promises nothing
 * of the bytes: the lake checks each page that it reads, wherever from. Nothing here fails. */
#ifndef STORE_CACHE_H
#define STORE_CACHE_H

#include <ingot/autoptr.h>
#include <ingot/store.h>

#define BLOCK_BYTES ((uint64_t)64 << 10)

typedef struct Cache Cache;

static inline size_t blocks_in(uint64_t bytes)
{
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
}

IngotError *cache_new(Cache **result); /* fails for a wrong setting */
void cache_free(Cache *cache);

/* A file is given by its path and its size. */
bool cache_takes(Cache *cache, uint64_t size);
bool cache_read(Cache *cache, const char *path, uint64_t size, IngotRange range, void *data);
/* The range is of whole blocks, or ends with the file. */
void cache_write(Cache *cache, const char *path, uint64_t size, IngotRange range, const void *data);
/* Clears `wanted` for each block that it has, and counts the file as used. */
void cache_strike(Cache *cache, const char *path, uint64_t size, bool *wanted);
void cache_forget(Cache *cache, const char *path);

#endif
