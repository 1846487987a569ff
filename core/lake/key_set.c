#include "lake/key_set.h"

#include "lake/segment.h"

struct KeySet {
    IngotBatch *keys;
    uint32_t *slots; /* a row, or INGOT_NO_ROW */
    size_t mask;
};

static int64_t *hash_rows(const IngotBatch *keys)
{
    size_t count = ingot_schema_count(ingot_batch_schema(keys));
    g_autofree const IngotColumn **columns = g_new(const IngotColumn *, count);
    for (size_t i = 0; i < count; i++) {
        columns[i] = ingot_batch_coded(keys, i);
    }
    int64_t *hashes = ingot_alloc_zeroed(ingot_batch_rows(keys) * sizeof *hashes);
    key_hashes(columns, count, hashes);
    return hashes;
}

static bool rows_equal(const IngotBatch *a, size_t a_row, const IngotBatch *b, size_t b_row)
{
    for (size_t i = 0; i < ingot_schema_count(ingot_batch_schema(a)); i++) {
        if (ingot_column_compare(ingot_batch_coded(a, i), a_row, ingot_batch_coded(b, i), b_row)) {
            return false;
        }
    }
    return true;
}

/* The slot of the equal row, or the empty one where it would be. */
static uint32_t *find_slot(const KeySet *set, const IngotBatch *keys, size_t row, int64_t hash)
{
    size_t slot = (size_t)hash & set->mask;
    while (set->slots[slot] != INGOT_NO_ROW &&
           !rows_equal(set->keys, set->slots[slot], keys, row)) {
        slot = (slot + 1) & set->mask;
    }
    return &set->slots[slot];
}

KeySet *key_set_new(const IngotBatch *keys)
{
    size_t rows = ingot_batch_rows(keys);
    size_t size = (size_t)4 << g_bit_storage(rows);
    KeySet *set = g_new(KeySet, 1);
    *set = (KeySet){ingot_batch_ref(keys), ingot_alloc(size * sizeof(uint32_t)), size - 1};
    memset(set->slots, 0xff, size * sizeof(uint32_t));
    ingot_autofree int64_t *hashes = hash_rows(keys);
    for (size_t row = rows; row-- > 0;) {
        *find_slot(set, keys, row, hashes[row]) = (uint32_t)row;
    }
    return set;
}

void key_set_free(KeySet *set)
{
    ingot_batch_unref(set->keys);
    ingot_free(set->slots);
    g_free(set);
}

uint32_t *key_set_find(const KeySet *set, const IngotBatch *keys)
{
    ingot_autofree int64_t *hashes = hash_rows(keys);
    uint32_t *found = ingot_alloc(ingot_batch_rows(keys) * sizeof *found);
    for (size_t row = 0; row < ingot_batch_rows(keys); row++) {
        found[row] = *find_slot(set, keys, row, hashes[row]);
    }
    return found;
}
