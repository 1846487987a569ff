/* A set of row ids, a bit for each, so that deleting all of a large table takes little memory. */
#ifndef LAKE_MASK_H
#define LAKE_MASK_H

#include "lake/ids.h"

#define MASK_PAGE_IDS 65536

typedef struct {
    uint64_t **pages; /* NULL where no id is in the set */
    size_t page_count;
    size_t count;
} Mask;

void mask_clear(Mask *mask);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mask, mask_clear)
bool mask_add(Mask *mask, int64_t id); /* which is not negative; false if it was there */
/* Appends those from `first` to `last`, in order. */
void mask_list(const Mask *mask, int64_t first, int64_t last, Ids *ids);

#endif
