#include "lake/key_set.h"

#include "batch/internal.h"
#include "lake/segment.h"

#define MOST_SPREAD 16 /* of whole numbers that are looked up directly, as times their count */

struct KeySet {
    IngotBatch *keys;
    uint32_t *slots; /* a row, or INGOT_NO_ROW */
    size_t mask;
    uint32_t *direct; /* for whole numbers that lie close: likewise, from `least` on; or NULL */
    uint64_t least, span;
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

/* NULL unless the keys are one column of whole numbers, with none missing. */
static const uint64_t *plain_numbers(const IngotBatch *keys)
{
    const IngotColumn *column =
        ingot_schema_count(ingot_batch_schema(keys)) == 1 ? ingot_batch_coded(keys, 0) : NULL;
    bool is_plain = column && column->type.id == INGOT_INT && column->form == INGOT_FLAT &&
                    !column_has_null(column);
    return is_plain ? column->values : NULL;
}

static void index_directly(KeySet *set, const uint64_t *numbers, size_t rows)
{
    uint64_t least = UINT64_MAX, greatest = 0;
    for (size_t row = 0; row < rows; row++) {
        least = MIN(least, numbers[row]);
        greatest = MAX(greatest, numbers[row]);
    }
    if (rows == 0 || (greatest - least) / MOST_SPREAD > rows) {
        return;
    }
    set->least = least;
    set->span = greatest - least + 1;
    set->direct = ingot_alloc(set->span * sizeof *set->direct);
    memset(set->direct, 0xff, set->span * sizeof *set->direct);
    for (size_t row = rows; row-- > 0;) {
        set->direct[numbers[row] - least] = (uint32_t)row;
    }
}

KeySet *key_set_new(const IngotBatch *keys)
{
    size_t rows = ingot_batch_rows(keys);
    size_t size = (size_t)4 << g_bit_storage(rows);
    KeySet *set = g_new(KeySet, 1);
    *set = (KeySet){.keys = ingot_batch_ref(keys),
                    .slots = ingot_alloc(size * sizeof(uint32_t)),
                    .mask = size - 1};
    memset(set->slots, 0xff, size * sizeof(uint32_t));
    ingot_autofree int64_t *hashes = hash_rows(keys);
    for (size_t row = rows; row-- > 0;) {
        *find_slot(set, keys, row, hashes[row]) = (uint32_t)row;
    }
    if (plain_numbers(keys)) {
        index_directly(set, plain_numbers(keys), rows);
    }
    return set;
}

void key_set_free(KeySet *set)
{
    ingot_batch_unref(set->keys);
    ingot_free(set->slots);
    ingot_free(set->direct);
    g_free(set);
}

uint32_t *key_set_find(const KeySet *set, const IngotBatch *keys)
{
    size_t rows = ingot_batch_rows(keys);
    uint32_t *found = ingot_alloc(rows * sizeof *found);
    const uint64_t *numbers = set->direct ? plain_numbers(keys) : NULL;
    if (numbers) {
        for (size_t row = 0; row < rows; row++) {
            uint64_t place = numbers[row] - set->least;
            found[row] = place < set->span ? set->direct[place] : INGOT_NO_ROW;
        }
        return found;
    }
    ingot_autofree int64_t *hashes = hash_rows(keys);
    for (size_t row = 0; row < rows; row++) {
        found[row] = *find_slot(set, keys, row, hashes[row]);
    }
    return found;
}
