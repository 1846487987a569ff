#include "unit.h"

#include <malloc.h>

enum {
    BLOCKS = 8,
    BLOCK_BYTES = 32 << 10,
};

static void *make_blocks(void *data)
{
    void **blocks = data;
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = ingot_alloc(BLOCK_BYTES);
    }
    return NULL;
}

/* As a server's connection drops what its queries made. */
UNIT_TEST(blocks, a_thread_keeps_none_that_only_others_ask_for)
{
    void *blocks[BLOCKS];
    size_t before = mallinfo2().uordblks;
    g_thread_join(g_thread_new("maker", make_blocks, (void *)blocks));
    for (size_t i = 0; i < BLOCKS; i++) {
        ingot_free(blocks[i]);
    }
    CU_ASSERT(mallinfo2().uordblks < before + BLOCK_BYTES);
}
