/* Lists and sets of integers whose size depends on the data: row ids, origins, key hashes. */
#ifndef LAKE_IDS_H
#define LAKE_IDS_H

#include <ingot/autoptr.h>

typedef struct {
    int64_t *items;
    size_t count;
    size_t room; /* 0 in a slice, which owns nothing */
} Ids;

void ids_clear(Ids *ids);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ids, ids_clear)
int64_t *ids_extend(Ids *ids, size_t count); /* the new items, to fill */
void ids_append(Ids *ids, const int64_t *items, size_t count);
void ids_sort(Ids *ids); /* of items that are not negative; drops repeats */

/* These take sorted lists. */
Ids ids_between(const Ids *ids, int64_t first, int64_t last); /* a slice */
void ids_merge(Ids *ids, const Ids *more);
void ids_subtract(Ids *ids, const Ids *others);

/* Made for look-ups that nearly all miss: a Bloom filter that stays in cache answers most of them.
 */
typedef struct {
    uint32_t *filter;
    uint64_t *slots; /* a hash, or 0 */
    int filter_shift;
    int slot_shift;
    bool has_zero;
} IdSet;

IdSet id_set_of(const Ids *ids);
void id_set_clear(IdSet *set);
/* Writes the positions of the `values` that are in the set, and returns their number. */
size_t id_set_find(const IdSet *set, const int64_t *values, size_t count, bool portable,
                   uint32_t *positions);

#endif
