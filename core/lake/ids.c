/* Sorted lists and hashed sets of integers. */
#include "lake/ids.h"

#ifdef INGOT_SIMD
#include <immintrin.h>
#endif

#define RADIX_BITS 11
#define FILTER_FACTOR UINT32_C(0x9E3779B1)
#define MOST_FILTER_BITS 22 /* of a filter hash pick a word; the other ten pick two bits in it */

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

static inline uint32_t filter_hash(int64_t value)
{
    return ((uint32_t)value ^ (uint32_t)((uint64_t)value >> 32)) * FILTER_FACTOR;
}

static inline uint32_t filter_mask(uint32_t hash)
{
    return UINT32_C(1) << (hash & 31) | UINT32_C(1) << (hash >> 5 & 31);
}

IdSet id_set_of(const Ids *ids)
{
    int bits = (int)g_bit_storage(ids->count + ids->count / 2 + 1024);
    int filter_bits = MIN(bits - 1, MOST_FILTER_BITS);
    IdSet set = {
        .filter = ingot_alloc_zeroed(sizeof(uint32_t) << filter_bits),
        .slots = ingot_alloc_zeroed(sizeof(uint64_t) << bits),
        .filter_shift = 32 - filter_bits,
        .slot_shift = 64 - bits,
    };
    for (size_t i = 0; i < ids->count; i++) {
        uint32_t filtered = filter_hash(ids->items[i]);
        set.filter[filtered >> set.filter_shift] |= filter_mask(filtered);
        uint64_t hash = hash_of(ids->items[i]);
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

#ifdef INGOT_SIMD
/* As the first loop of id_set_find, for `count` values in eights. */
__attribute__((target("avx2"))) static size_t sift_avx2(const IdSet *set, const int64_t *values,
                                                        size_t count, uint32_t *positions)
{
    const int *filter = (const int *)set->filter;
    const __m128i shift = _mm_cvtsi32_si128(set->filter_shift);
    const __m256i five_bits = _mm256_set1_epi32(31);
    size_t likely = 0;
    for (size_t i = 0; i < count; i += 8) {
        __m256 first = _mm256_loadu_ps((const void *)(values + i));
        __m256 second = _mm256_loadu_ps((const void *)(values + i + 4));
        __m256 halves = _mm256_xor_ps(_mm256_shuffle_ps(first, second, 0x88),
                                      _mm256_shuffle_ps(first, second, 0xdd));
        __m256i in_order = _mm256_permute4x64_epi64(_mm256_castps_si256(halves), 0xd8);
        __m256i hashes = _mm256_mullo_epi32(in_order, _mm256_set1_epi32((int)FILTER_FACTOR));
        __m256i words = _mm256_i32gather_epi32(filter, _mm256_srl_epi32(hashes, shift), 4);
        __m256i both = _mm256_and_si256(
            _mm256_srlv_epi32(words, _mm256_and_si256(hashes, five_bits)),
            _mm256_srlv_epi32(words, _mm256_and_si256(_mm256_srli_epi32(hashes, 5), five_bits)));
        int hits = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_slli_epi32(both, 31)));
        for (; hits; hits &= hits - 1) {
            positions[likely++] = (uint32_t)i + (uint32_t)__builtin_ctz((unsigned)hits);
        }
    }
    return likely;
}
#endif

size_t id_set_find(const IdSet *set, const int64_t *values, size_t count,
                   G_GNUC_UNUSED bool portable, uint32_t *positions)
{
    const IdSet own = *set;
    size_t likely = 0;
    size_t done = 0;
#ifdef INGOT_SIMD
    if (!portable && __builtin_cpu_supports("avx2")) {
        done = count / 8 * 8;
        likely = sift_avx2(set, values, done, positions);
    }
#endif
    for (; done < count; done++) {
        uint32_t hash = filter_hash(values[done]);
        positions[likely] = (uint32_t)done;
        likely += (own.filter[hash >> own.filter_shift] & filter_mask(hash)) == filter_mask(hash);
    }
    size_t found = 0;
    for (size_t i = 0; i < likely; i++) {
        uint64_t hash = hash_of(values[positions[i]]);
        positions[found] = positions[i];
        found += hash ? *slot_of(&own, hash) != 0 : own.has_zero;
    }
    return found;
}
