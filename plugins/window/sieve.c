/* For top-N per group. Each partition remembers the sort words of its N best rows so far. A row
 * with a greater word than all of them cannot rank among the first N, and need not be sorted. */
#include "window.h"
#include <ingot/kit/keys.h>

struct Sieve {
    const Pass *pass;
    size_t top;
    bool dense;
    IngotKeyTable *partitions; /* NULL once memory has run short */
    uint64_t *best;            /* `top` rising words a partition */
    size_t room;
};

Sieve *sieve_new(const Plan *plan)
{
    const Pass *pass = &plan->passes[0];
    g_autofree IngotType *types = g_new(IngotType, pass->partition_keys);
    for (size_t i = 0; i < pass->partition_keys; i++) {
        types[i] =
            ingot_schema_type(ingot_working_schema(plan->working), pass->order.keys[i].column);
    }
    Sieve *sieve = g_new(Sieve, 1);
    *sieve = (Sieve){.pass = pass,
                     .top = plan->top,
                     .dense = plan->functions[0].kind == INGOT_DENSE_RANK,
                     .partitions = ingot_key_table_new(types, pass->partition_keys)};
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    if (sieve) {
        ingot_key_table_free(sieve->partitions);
        ingot_free(sieve->best);
        g_free(sieve);
    }
}

static void make_room(Sieve *sieve)
{
    size_t count = ingot_key_table_count(sieve->partitions), each = sieve->top * sizeof(uint64_t);
    size_t bytes = 2 * count * each + ingot_key_table_bytes(sieve->partitions);
    if (count <= sieve->room) {
        return;
    }
    if (bytes > ingot_memory_limit() / 16 || ingot_memory_tight(bytes)) {
        g_clear_pointer(&sieve->partitions, ingot_key_table_free);
        g_clear_pointer(&sieve->best, ingot_free);
        return;
    }
    sieve->best = ingot_realloc(sieve->best, 2 * count * each);
    memset(sieve->best + sieve->room * sieve->top, 0xff, (2 * count - sieve->room) * each);
    sieve->room = 2 * count;
}

static void find_partitions(Sieve *sieve, const IngotBatch *batch, uint32_t *ids)
{
    size_t count = sieve->pass->partition_keys;
    g_autofree const IngotColumn **columns = g_new(const IngotColumn *, count);
    for (size_t i = 0; i < count; i++) {
        columns[i] = ingot_batch_coded(batch, sieve->pass->order.keys[i].column);
    }
    ingot_key_table_add(sieve->partitions, (IngotKeys){columns, count, ingot_batch_rows(batch)},
                        ids);
    make_room(sieve);
}

static void remember(const Sieve *sieve, uint64_t *best, uint64_t word)
{
    size_t place = sieve->top - 1;
    for (size_t i = 0; sieve->dense && i < place; i++) {
        if (best[i] == word) {
            return;
        }
    }
    for (; place > 0 && best[place - 1] > word; place--) {
        best[place] = best[place - 1];
    }
    best[place] = word;
}

size_t sieve_sift(Sieve *sieve, const IngotBatch *batch, uint32_t *rows)
{
    size_t all = ingot_batch_rows(batch), count = 0, top = sieve->top;
    ingot_autofree uint32_t *ids = ingot_alloc(all * sizeof *ids);
    if (sieve->partitions) {
        find_partitions(sieve, batch, ids);
    }
    if (!sieve->partitions) {
        for (size_t row = 0; row < all; row++) {
            rows[row] = row;
        }
        return all;
    }
    IngotSortKey key = sieve->pass->order.keys[sieve->pass->partition_keys];
    ingot_autofree uint64_t *words = ingot_alloc(all * sizeof *words);
    ingot_sort_words(ingot_batch_coded(batch, key.column), key, words);
    for (size_t row = 0; row < all; row++) {
        rows[count] = row;
        count += words[row] <= sieve->best[ids[row] * top + top - 1];
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t *best = sieve->best + ids[rows[i]] * top, word = words[rows[i]];
        if (word <= best[top - 1]) {
            remember(sieve, best, word);
            rows[kept++] = rows[i];
        }
    }
    return kept;
}
