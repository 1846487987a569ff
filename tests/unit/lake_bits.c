/* Bit packing and sets of ids against plain models, in both of their kernels. */
#include "lake/bits.h"
#include "lake/ids.h"
#include "unit.h"

#include <ingot/autoptr.h>

static void check_width(GRand *random, unsigned bits, size_t count)
{
    const int64_t base = bits == 64 ? 0 : -12345;
    g_autofree int64_t *values = g_new(int64_t, count);
    g_autofree uint8_t *expected = g_malloc0(count * bits / 8 + 1);
    Bounds bounds = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < count; i++) {
        uint64_t packed = ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> (64 - bits);
        values[i] = (int64_t)packed + base;
        bounds = (Bounds){MIN(bounds.least, values[i]), MAX(bounds.greatest, values[i])};
        for (size_t bit = 0, at = i * bits; bit < bits; bit++, at++) {
            expected[at / 8] |= (uint8_t)((packed >> (bits - 1 - bit) & 1) << (7 - at % 8));
        }
    }
    ingot_autofree uint8_t *data = ingot_alloc(count * bits / 8 + 1);
    bits_pack(values, count, base, bits, data);
    CU_ASSERT(memcmp(data, expected, (count * bits + 7) / 8) == 0);
    for (int portable = 0; portable < 2; portable++) {
        size_t first = (size_t)g_rand_int_range(random, 0, (int32_t)count / 4 + 1);
        g_autofree int64_t *back = g_new(int64_t, count - first);
        bits_unpack(data, bits, first, count - first, (uint64_t)base, portable, back);
        CU_ASSERT(memcmp(back, values + first, (count - first) * sizeof *back) == 0);
        Bounds found = bits_bounds(values, count, portable);
        CU_ASSERT(found.least == bounds.least && found.greatest == bounds.greatest);
    }
}

UNIT_TEST(lake_bits, every_width_comes_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (unsigned bits = 1; bits <= 64; bits = bits == MAX_PACKED_BITS ? 64 : bits + 1) {
        for (size_t count = 1; count < 400; count += 1 + count / 2) {
            check_width(random, bits, count);
        }
    }
}

UNIT_TEST(lake_bits, a_set_finds_what_a_search_finds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(12);
    enum {
        COUNT = 5003
    };
    g_autofree int64_t *values = g_new(int64_t, COUNT);
    g_auto(Ids) members = {0};
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (int64_t)g_rand_int_range(random, 0, 999) << g_rand_int_range(random, 0, 50);
        ids_append(&members, &values[i], i % 7 == 0);
    }
    ids_sort(&members);
    IdSet set = id_set_of(&members);
    g_autofree uint32_t *positions = g_new(uint32_t, COUNT);
    for (int portable = 0; portable < 2; portable++) {
        size_t found = id_set_find(&set, values, COUNT, portable, positions);
        size_t next = 0;
        for (size_t i = 0; i < COUNT; i++) {
            if (ids_between(&members, values[i], values[i]).count) {
                CU_ASSERT(next < found && positions[next] == i);
                next++;
            }
        }
        CU_ASSERT(next == found);
    }
    id_set_clear(&set);
}
