#include "lake/mask.h"

#define PAGE_WORDS (MASK_PAGE_IDS / 64)

void mask_clear(Mask *mask)
{
    for (size_t page = 0; page < mask->page_count; page++) {
        ingot_free(mask->pages[page]);
    }
    ingot_free((void *)mask->pages);
    *mask = (Mask){0};
}

bool mask_add(Mask *mask, int64_t id)
{
    size_t page = (size_t)id / MASK_PAGE_IDS;
    if (page >= mask->page_count) {
        size_t count = MAX(page + 1, 2 * mask->page_count);
        mask->pages = ingot_realloc((void *)mask->pages, count * sizeof *mask->pages);
        while (mask->page_count < count) {
            mask->pages[mask->page_count++] = NULL;
        }
    }
    if (!mask->pages[page]) {
        mask->pages[page] = ingot_alloc_zeroed(PAGE_WORDS * sizeof(uint64_t));
    }
    uint64_t *word = &mask->pages[page][(size_t)id / 64 % PAGE_WORDS];
    uint64_t bit = UINT64_C(1) << id % 64;
    bool is_new = !(*word & bit);
    *word |= bit;
    mask->count += is_new;
    return is_new;
}

void mask_list(const Mask *mask, int64_t first, int64_t last, Ids *ids)
{
    size_t end = MIN((size_t)last / 64 + 1, mask->page_count * PAGE_WORDS);
    for (size_t word = (size_t)first / 64; word < end; word++) {
        const uint64_t *page = mask->pages[word / PAGE_WORDS];
        if (!page) {
            word |= PAGE_WORDS - 1;
            continue;
        }
        for (uint64_t bits = page[word % PAGE_WORDS]; bits; bits &= bits - 1) {
            int64_t id = (int64_t)word * 64 + __builtin_ctzll(bits);
            if (id >= first && id <= last) {
                *ids_extend(ids, 1) = id;
            }
        }
    }
}
