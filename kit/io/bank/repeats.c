/* Whether the table has a page already. A statement is known as a whole: its balances show that two
 * like entries in it, or in it and the next, are both real. */
#include "internal.h"

/* The ways in which the index finds a page that was loaded. */
typedef enum {
    BY_HEAD,
    BY_ALL,
    BY_FIGURES_AND_NAME,
    BY_FIGURES_AND_WORDS,
    BY_PERIOD_AND_NAME,
    BY_CLOSING,
    WAYS,
    BY_TITLE = WAYS, /* the first page of the last report */
} Way;

static uint64_t balance_key(const Page *page, IngotWide amount)
{
    return DIGEST(BY_CLOSING, page->owner, digest_letters(page->currency, 0), page->day,
                  HALVES(amount));
}

static uint64_t key_of(const Page *page, Way way)
{
    /* A statement that is made again is the same. A report is then another. */
    uint64_t name = DIGEST(page->title, MAX(page->page, 1),
                           page->kind == INGOT_BANK_STATEMENT ? 0 : page->created);
    switch (way) {
    case BY_HEAD:
        return page->head;
    case BY_ALL:
        return DIGEST(way, page->figures, name, page->words);
    case BY_FIGURES_AND_NAME:
        return DIGEST(way, page->figures, name);
    case BY_FIGURES_AND_WORDS:
        return DIGEST(way, page->figures, page->words);
    case BY_PERIOD_AND_NAME:
        return DIGEST(way, page->head, page->opening.day, page->day, name);
    case BY_CLOSING:
        return balance_key(page, page->closing.amount);
    default:
        return DIGEST(way, page->title);
    }
}

static Page *find(const Journal *journal, const Page *page, Way way)
{
    return g_hash_table_lookup(journal->index, as_key(key_of(page, way)));
}

/* Files load by name, so page 10 may come before page 2. */
bool repeats_continues(const Journal *journal, const Page *first, int64_t last_page,
                       const Page *page)
{
    bool is_late =
        page->created && page->created == first->created && !repeats_may_have(journal, page);
    return page->is_part && page->title == first->title && (page->page > last_page || is_late);
}

void repeats_join_report(Journal *journal, Page *page)
{
    page->first = page;
    if (!page->is_part || page->kind == INGOT_BANK_STATEMENT) {
        return;
    }
    Page *first = find(journal, page, BY_TITLE);
    if (first && repeats_continues(journal, first, first->last_page, page)) {
        page->first = first;
    }
    page->first->last_page = MAX(page->first->last_page, page->page);
    g_hash_table_insert(journal->index, as_key(key_of(page, BY_TITLE)), page->first);
}

void repeats_index(Journal *journal, Page *page)
{
    Way last = page->kind == INGOT_BANK_STATEMENT ? WAYS - 1 : BY_ALL;
    for (Way way = 0; !page->is_repeat && way <= last; way++) {
        g_hash_table_insert(journal->index, as_key(key_of(page, way)), page);
    }
}

bool repeats_may_have(const Journal *journal, const Page *page)
{
    return find(journal, page, BY_HEAD) != NULL;
}

bool repeats_has_original(const Journal *journal, const Page *page)
{
    return find(journal, page, BY_ALL) || find(journal, page, BY_FIGURES_AND_NAME) ||
           find(journal, page, BY_FIGURES_AND_WORDS) || find(journal, page, BY_PERIOD_AND_NAME);
}

IngotError *repeats_settle(const Journal *journal, const Page *page, IngotError *doubt,
                           bool *is_repeat)
{
    const Bank *bank = journal->bank;
    if (page->add != ADD_GIVEN && bank->repeats == CHOICE_ASK) {
        /* A mirror would ask again at each change. */
        return hint_with_add(doubt, page, bank->destination == INGOT_TO_TABLE,
                             "add `repeats: skip` if the bank sends entries again, as cumulative "
                             "reports do, or `repeats: load` if it sends each once");
    }
    ingot_error_free(doubt);
    *is_repeat = page->add != ADD_GIVEN && bank->repeats == CHOICE_SKIP;
    return NULL;
}

/* Whether a statement with the figures of a loaded one could be a later one of that day. */
static bool could_follow(const Journal *journal, const Page *page)
{
    return page->is_part || !page->opening.rank ||
           g_hash_table_contains(journal->index, as_key(balance_key(page, page->opening.amount)));
}

IngotError *repeats_judge_page(Journal *journal, Page *page, const Page *whole)
{
    if (page->kind != INGOT_BANK_STATEMENT) {
        /* With no time of its own, only its entries can tell. */
        page->is_repeat = page->created && page->add != ADD_GIVEN && find(journal, whole, BY_ALL);
        return NULL;
    }
    const Page *like = find(journal, whole, BY_FIGURES_AND_NAME);
    like = like ? like : find(journal, whole, BY_FIGURES_AND_WORDS);
    if (like && whole->is_part && like->title == whole->title && like->page != whole->page &&
        like->is_part) {
        like = NULL; /* another page of the same statement */
    }
    bool is_repeat = like != NULL;
    if (like && whole->entries > 0 && !find(journal, whole, BY_ALL) &&
        could_follow(journal, whole)) {
        g_autofree char *own = page_describe(page);
        g_autofree char *other = page_describe(like);
        INGOT_TRY(repeats_settle(
            journal, page,
            ingot_error("%s has the days, amounts and balances of %s: is it the same "
                        "again, or the next?",
                        own, other),
            &is_repeat));
    }
    const Page *rival = like ? NULL : find(journal, whole, BY_PERIOD_AND_NAME);
    page->rival = rival && rival->entries > 0 && whole->entries > 0 ? rival->id : 0;
    page->is_repeat = is_repeat;
    return NULL;
}
