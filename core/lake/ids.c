/* Sorted lists and hashed sets of integers. */
#include "lake/ids.h"

#define RADIX_BITS 11
#define FILTER_BITS_PER_SLOT 4 /* as a power of two */

void ids_clear(Ids *ids)
{
    ingot_free(ids->items);
    *ids = (Ids){0};
}

int64_t *ids_extend(Ids *ids, size_t count)
{
    if (ids->count + count >= ids->room) {
        ids->room = MAX(ids->count + count + 1, 2 * ids->room);
        ids->items = ingot_realloc(ids->items, ids->room * sizeof(int64_t));
    }
    ids->count += count;
    return ids->items + ids->count - count;
}

void ids_append(Ids *ids, const int64_t *items, size_t count)
{
    if (count) {
        memcpy(ids_extend(ids, count), items, count * sizeof(int64_t));
    }
}

static void radix_pass(Ids *ids, int shift)
{
    const int64_t mask = (1 << RADIX_BITS) - 1;
    size_t starts[(1 << RADIX_BITS) + 1] = {0};
    for (size_t i = 0; i < ids->count; i++) {
        starts[(ids->items[i] >> shift & mask) + 1]++;
    }
    for (size_t digit = 1; digit < G_N_ELEMENTS(starts); digit++) {
        starts[digit] += starts[digit - 1];
    }
    Ids sorted = {0};
    ids_extend(&sorted, ids->count);
    for (size_t i = 0; i < ids->count; i++) {
        sorted.items[starts[ids->items[i] >> shift & mask]++] = ids->items[i];
    }
    ids_clear(ids);
    *ids = sorted;
}

void ids_sort(Ids *ids)
{
    int64_t used = 0;
    bool sorted = true;
    for (size_t i = 0; i < ids->count; i++) {
        used |= ids->items[i];
        sorted &= i == 0 || ids->items[i - 1] <= ids->items[i];
    }
    for (int shift = 0; !sorted && shift < 64 && used >> shift; shift += RADIX_BITS) {
        radix_pass(ids, shift);
    }
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        if (kept == 0 || ids->items[kept - 1] != ids->items[i]) {
            ids->items[kept++] = ids->items[i];
        }
    }
    ids->count = kept;
}

/* How many items are below `value`, or with `equal` not above it. */
static size_t count_below(const Ids *ids, int64_t value, bool equal)
{
    size_t low = 0;
    for (size_t high = ids->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ids->items[middle] < value || (equal && ids->items[middle] == value)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

Ids ids_between(const Ids *ids, int64_t first, int64_t last)
{
    size_t start = count_below(ids, first, false);
    size_t end = count_below(ids, last, true);
    return start < end ? (Ids){ids->items + start, end - start, 0} : (Ids){0};
}

void ids_merge(Ids *ids, const Ids *more)
{
    size_t own = ids->count;
    ids_extend(ids, more->count);
    for (size_t other = more->count; other > 0;) {
        int64_t *to = &ids->items[own + other - 1];
        *to = own && ids->items[own - 1] > more->items[other - 1] ? ids->items[--own]
                                                                  : more->items[--other];
    }
}

void ids_subtract(Ids *ids, const Ids *others)
{
    size_t kept = 0;
    for (size_t i = 0, other = 0; i < ids->count; i++) {
        while (other < others->count && others->items[other] < ids->items[i]) {
            other++;
        }
        if (other == others->count || others->items[other] != ids->items[i]) {
            ids->items[kept++] = ids->items[i];
        }
    }
    ids->count = kept;
}

/* One to one, so a set holds hashes alone. */
static inline uint64_t hash_of(int64_t value)
{
    return (uint64_t)value * UINT64_C(0x9E3779B97F4A7C15);
}

/* The slot that holds the hash, or the empty one where it belongs. */
static inline uint64_t *slot_of(const IdSet *set, uint64_t hash)
{
    size_t slot = hash >> set->slot_shift;
    while (set->slots[slot] && set->slots[slot] != hash) {
        slot = (slot + 1) & UINT64_MAX >> set->slot_shift;
    }
    return &set->slots[slot];
}

IdSet id_set_of(const Ids *ids)
{
    int bits = (int)g_bit_storage(ids->count + ids->count / 2 + 1024);
    IdSet set = {
        .filter = ingot_alloc_zeroed(((size_t)1 << (bits + FILTER_BITS_PER_SLOT)) / 8),
        .slots = ingot_alloc_zeroed(sizeof(uint64_t) << bits),
        .filter_shift = 64 - bits - FILTER_BITS_PER_SLOT,
        .slot_shift = 64 - bits,
    };
    for (size_t i = 0; i < ids->count; i++) {
        uint64_t hash = hash_of(ids->items[i]);
        size_t bit = hash >> set.filter_shift;
        set.filter[bit / 8] |= (uint8_t)(1 << bit % 8);
        *slot_of(&set, hash) = hash;
        set.has_zero |= hash == 0;
    }
    return set;
}

void id_set_clear(IdSet *set)
{
    ingot_free(set->filter);
    ingot_free(set->slots);
}

size_t id_set_find(const IdSet *set, const int64_t *values, size_t count, uint32_t *positions)
{
    const IdSet own = *set;
    size_t likely = 0;
    for (size_t i = 0; i < count; i++) {
        positions[likely] = (uint32_t)i;
        likely += ingot_bit(own.filter, hash_of(values[i]) >> own.filter_shift);
    }
    size_t found = 0;
    for (size_t i = 0; i < likely; i++) {
        uint64_t hash = hash_of(values[positions[i]]);
        positions[found] = positions[i];
        found += hash ? *slot_of(&own, hash) != 0 : own.has_zero;
    }
    return found;
}
