/* The parts of a source of bank statements:
 *
 *   source.c   binds, and has each file read
 *   reading.c  takes what a parser finds, and sums it up in pages
 *   accounts.c tells which spellings are one account
 *   repeats.c  tells which pages the table has already
 *   entries.c  and which entries of reports
 *   rows.c     makes rows of the others
 *   order.c    once all files are read, puts each account's pages in order, old and new
 *   audit.c    checks them
 *   journal.c  remembers the pages from run to run */
#ifndef KIT_BANK_INTERNAL_H
#define KIT_BANK_INTERNAL_H

#include "../files/deliveries.h"

#include <ingot/autoptr.h>
#include <ingot/hooks.h>
#include <ingot/kit/bank.h>

#define AMOUNT_TYPE ingot_type_decimal(18 + INGOT_BANK_PLACES, INGOT_BANK_PLACES)
#define SUM_TYPE ingot_type_decimal(INGOT_MAX_PRECISION, INGOT_BANK_PLACES)

/* In the order of their options' choices. */
typedef enum {
    CHOICE_LOAD,
    CHOICE_SKIP,
    CHOICE_ASK
} Choice;

typedef enum {
    BALANCES_STOP,
    BALANCES_WARN,
    BALANCES_IGNORE
} Balances;

typedef enum {
    ACCOUNTS_SAME,
    ACCOUNTS_DIFFERENT,
    ACCOUNTS_ASK
} PartOfIban;

/* What --add can do for a file. */
typedef enum {
    ADD_OFFERED,
    ADD_GIVEN,
    ADD_UNAVAILABLE, /* in a query, or where it has answered a question about the delivery */
} Add;

typedef struct {
    IngotFiles *files;
    IngotBankParser parser;
    const char *encoding;
    Choice pending;
    Choice intraday;
    Choice repeats;
    PartOfIban accounts;
    Balances balances;
    IngotDestination destination;
    uint64_t run;
    Add *adds; /* for each file */
    const IngotTable *pages;
    const IngotTable *entries;
    const IngotTable *accepted;
} Bank;

/* The figures of one header in one currency. Digests are stored, so they must never change. */
typedef struct Page {
    const char *file;
    const char *account;
    const char *currency;
    const char *statement;
    const char *fault; /* or NULL */
    int64_t line;
    int64_t origin;
    int64_t kind;
    int64_t number;
    int64_t page;
    int64_t created;
    int64_t is_part;
    int64_t goes_on;
    int64_t is_message_page;
    IngotBankBalance opening; /* its rank is 0 if there is none */
    IngotBankBalance closing;
    IngotWide sum;     /* of the booked entries */
    IngotWide new_sum; /* of those that are no repeats */
    int64_t first_day; /* of its booked entries, or else as `day` */
    int64_t day;       /* on which it ends */
    int64_t entries;
    int64_t rows;
    int64_t bad_line; /* of the first entry with no amount, or 0 */

    uint64_t id;
    uint64_t run;
    uint64_t owner;   /* a digest of the account, however it is spelt */
    uint64_t title;   /* of that, the currency, the kind, and the number or else the name */
    uint64_t head;    /* of what a repeat has the same even before its first entry */
    uint64_t figures; /* of the balances, and the entries' days and amounts */
    uint64_t words;   /* of the entries' texts */
    uint64_t rival;   /* the id of a statement of which this is another version, or 0 */
    uint64_t shares;  /* the id of one that starts a day with the same entry, or 0 */
    int64_t is_repeat;
    int64_t add;
    int64_t replaces; /* true if its file took the place of another content */

    /* Not stored: */
    struct Page *first; /* of its report */
    int64_t last_page;  /* of the report that it is the first of */
    int64_t first_part; /* of joined parts: the lowest page number */
    int64_t lacks;      /* and one that is missing between them, or 0 */
    GArray *traits;     /* in a look ahead: of the entries that are judged singly, or NULL */
    bool is_paired;     /* and those that are not yet judged have their `found` */
} Page;

/* How often some entry has come, by one of the keys that it is known by. */
typedef struct {
    const Page *report;   /* the first page of the last report that had it */
    const Page *borrower; /* the last page that left it out */
    uint32_t amount;      /* of the first that was loaded */
    uint32_t in_report;
    uint32_t most; /* in one report, up to one that was borrowed */
    uint32_t loaded;
    uint32_t named; /* of those, the ones that have gained a bank reference since */
} Sightings;

typedef enum {
    LOADED,
    BORROWED, /* left out, because one with this key was loaded */
    PASSED,   /* left out because of another of its keys */
    NAMED,    /* one with this key has gained a bank reference */
} Fate;

typedef struct {
    int64_t day;
    uint64_t key;
    uint32_t amount; /* a digest */
    Fate fate;
} Sighting;

/* The keys that an entry is known by, so that it is found again with a part of it changed; the
 * surest first. All but AS_REFERENCE have the amount. A key is that of a loaded entry either with a
 * bank reference, or with none: a plain one. */
typedef enum {
    AS_WHOLE,        /* the only proof that it is the same */
    AS_BOOKED,       /* its day and bank reference */
    AS_PLAIN_BOOKED, /* its day and texts */
    AS_PLAIN_TEXTS,  /* its value date and texts */
    AS_TEXTS,        /* likewise */
    AS_REFERENCE,    /* its value date and bank reference */
    AS_PLAIN_AMOUNT, /* its value date */
    AS_AMOUNT,       /* likewise */
    AS_NEW,
    AS_NAMED,        /* it was left out as a plain one that had gained this reference */
    AS_FIRST_OF_DAY, /* of a statement */
} Likeness;

/* What the keys of an entry are made of, mostly as digests. */
typedef struct {
    int64_t day, value_day;
    uint64_t series, amount, words, all_words;
    uint64_t reference; /* 0 if it has none */
    bool is_booked;
    bool has_closing; /* its page has that balance */
    /* From entries_match: */
    bool is_named;
    Likeness found;
} Traits;

typedef struct Accounts Accounts;

enum {
    SIGHTING_FIELDS = 5
};

typedef struct {
    const Bank *bank;
    IngotWork *work;
    GPtrArray *pages; /* in the order of arrival */
    guint stored;     /* of those */
    bool has_withdrawn;
    GStringChunk *texts;
    Accounts *accounts;
    GPtrArray **ahead; /* for each file: the pages that a look ahead has found, or NULL */
    GHashTable *by_id;
    GHashTable *index;  /* of repeats.c */
    GHashTable *places; /* an entry's key -> its place in `sightings`, plus 1 */
    GArray *sightings;
    int64_t recalled_from; /* the stored entries from this day on are among those */
    IngotBuilder *noted[SIGHTING_FIELDS];
    IngotWriter *entries;
} Journal;

static inline void *as_key(uint64_t digest)
{
    return GSIZE_TO_POINTER(digest);
}

/* A digest of some numbers. */
#define DIGEST(...)                                                                                \
    ingot_digest((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}), 0)
#define HALVES(wide) (uint64_t)(wide), (uint64_t)((wide) >> 64)

/* values.c */
uint64_t digest_letters(const char *text, uint64_t seed); /* not ASCII's case, spaces or marks */
char *page_describe(const Page *page);                    /* "statement 5 of NL12 (a.sta line 1)" */
/* Adds the hint, and after it that of --add if it `offers` that and the file can take it. */
IngotError *hint_with_add(IngotError *error, const Page *page, bool offers, const char *hint);

/* accounts.c */
uint64_t digest_account(const char *account, const char *currency); /* of one spelling */
Accounts *accounts_new(void);
void accounts_free(Accounts *accounts);
void accounts_add(Accounts *accounts, const Page *page);
/* Gives a new page, whose `owner` is its own spelling's, that of a known account that it is. */
IngotError *accounts_resolve(Accounts *accounts, const Bank *bank, Page *page);

/* journal.c */
IngotError *journal_bind(IngotBind *bind, Bank *bank);
/* `withdrawn` is a set of the origin bases whose pages are gone; NULL stands for all. */
IngotError *journal_open(Journal *journal, GHashTable *withdrawn);
void journal_clear(Journal *journal);
void journal_add(Journal *journal, Page *page); /* consumed */
/* Makes sure that the stored entries of that day and later ones are known. */
IngotError *journal_recall(Journal *journal, int64_t day);
Sightings *journal_sightings(Journal *journal, uint64_t key); /* until the next call */
IngotError *journal_note(Journal *journal, const Page *page, Sighting sighting);
IngotError *journal_store(Journal *journal);
/* The keys of the objections that the user has accepted, as sets. */
IngotError *journal_read_accepted(const Journal *journal, GHashTable *keys);
IngotError *journal_store_accepted(const Journal *journal, GHashTable *keys);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Journal, journal_clear)

/* repeats.c */
/* Whether the page is another of the report that has `first`, and pages up to `last_page`. */
bool repeats_continues(const Journal *journal, const Page *first, int64_t last_page,
                       const Page *page);
/* Sets the page's `first`, before any of its entries. */
void repeats_join_report(Journal *journal, Page *page);
void repeats_index(Journal *journal, Page *page); /* once it is whole */
bool repeats_may_have(const Journal *journal, const Page *page);
/* For a repeat: whether the table has it still, or another version of it. */
bool repeats_has_original(const Journal *journal, const Page *page);
/* Sets `is_repeat` or `rival`, by `whole`, which is the page as it will be at its end. */
IngotError *repeats_judge_page(Journal *journal, Page *page, const Page *whole);
/* Takes the user's answer to a question that is `doubt`, which is consumed; or else asks it. */
IngotError *repeats_settle(const Journal *journal, const Page *page, IngotError *doubt,
                           bool *is_repeat);

/* entries.c. `words` is a digest of an entry's texts, without the bank's reference. */
Traits entry_traits(const Page *page, const IngotBankEntry *entry, uint64_t words);
/* Pairs the next entries of the page's report with loaded ones, one for one. */
IngotError *entries_match(Journal *journal, const Page *page, Traits *const *entries, size_t count);
/* For each entry in turn, once it is matched. */
IngotError *entries_judge(Journal *journal, const Page *page, const IngotBankEntry *entry,
                          const Traits *traits, bool *is_repeat);
/* For a statement's first entry of a day. */
IngotError *entries_mark(Journal *journal, Page *page, const IngotBankEntry *entry, uint64_t words);
uint64_t digest_all_words(const Page *page, const IngotBankEntry *entry, uint64_t words);
int64_t entry_day(const IngotBankEntry *entry);

/* rows.c */
typedef struct Rows Rows;

void rows_bind(IngotBind *bind, IngotNames *names);
Rows *rows_new(IngotWork *work, const IngotFile *file);
IngotError *rows_add(Rows *rows, const IngotBankHeader *header, const IngotBankEntry *entry);
IngotError *rows_reject(Rows *rows, const IngotBankHeader *header, const IngotBankEntry *entry);
IngotError *rows_flush(Rows *rows);
void rows_free(Rows *rows);

/* reading.c */
IngotError *read_digests(void *bank, const IngotFile *file, IngotRowVisit visit, void *context);
IngotError *load_file(Journal *journal, size_t index, int64_t base, IngotFileTally *tally);

/* audit.c */
IngotError *audit_journal(Journal *journal);

/* order.c */
/* Of the pages that are no repeats, in the order of their accounts, currencies, kinds and time.
 * Parts that do not add up by themselves are joined in new pages, which `made` gets. */
GPtrArray *order_pages(const GPtrArray *pages, GPtrArray *made);
bool page_adds_up(const Page *page);
bool pages_are_one_series(const Page *a, const Page *b);
/* What it opens or closes at: as stated, or else as its entries give it. */
IngotWide page_opens_at(const Page *page);
IngotWide page_closes_at(const Page *page);

#endif
