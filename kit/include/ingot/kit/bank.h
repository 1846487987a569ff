/* A source of bank statements. The plugin parses its format, and the kit does the rest: the
 * columns, the entries that come twice, and the balances. docs/bank-formats.md has the rules.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_BANK_H
#define INGOT_KIT_BANK_H

#include <ingot/kit/files.h>

INGOT_BEGIN_DECLS

/* Entries for the table of options, which must also have `path` and `encoding`. */
/* clang-format off */
#define INGOT_BANK_OPTIONS                                                                         \
    {"pending", INGOT_OPTION_CHOICE, 0, NULL,                                                      \
     "What becomes of entries that are not booked. By default the run stops to ask", "load|skip"}, \
    {"intraday", INGOT_OPTION_CHOICE, 0, NULL,                                                     \
     "What becomes of intraday reports and notifications. By default they are loaded, and the "    \
     "run stops if their account has another kind too", "load|skip"},                                \
    {"repeats", INGOT_OPTION_CHOICE, 0, NULL,                                                      \
     "What becomes of entries that look like loaded ones, where nothing proves them the same. By " \
     "default the run stops to ask", "load|skip"},                                                 \
    {"accounts", INGOT_OPTION_CHOICE, 0, NULL,                                                     \
     "What an IBAN and a number that is only a part of it are. By default the run stops to ask",   \
     "same|different"},                                                                            \
    {"balances", INGOT_OPTION_CHOICE, 0, "stop",                                                   \
     "What to do where a statement does not add up, or does not open where the last one closed",   \
     "stop|warn|ignore"},                                                                          \
    INGOT_DELIVERY_OPTIONS
/* clang-format on */

#define INGOT_BANK_NO_DAY INT32_MIN
#define INGOT_BANK_PLACES 5 /* of every amount: the most that ISO 20022 allows */

/* Takes a plain number with no sign. */
bool ingot_bank_amount(const char *text, size_t length, IngotWide *amount);
char *ingot_bank_spell(IngotWide amount); /* for a message; release it with g_free */
/* As ingot_date_from_civil. Banks that count 30 days to a month end February on its 30th. */
bool ingot_bank_day(int year, int month, int day, int32_t *days);
/* False for no text, and for words such as NONREF that say there is none. */
bool ingot_bank_is_reference(const char *text);

typedef enum {
    INGOT_BANK_STATEMENT,
    INGOT_BANK_INTRADAY,
    INGOT_BANK_NOTIFICATION,
} IngotBankKind;

/* Of a statement or a report, or of one of its pages. Texts are UTF-8; unknown numbers are 0. */
typedef struct {
    IngotBankKind kind;
    int64_t line;
    int64_t place; /* as in ingot_batch_set_file */
    const char *account;
    const char *statement;
    const char *message;
    int64_t number;
    int64_t page;
    int64_t created;      /* rises with the time at which it was made */
    bool is_part;         /* of several pages, which may share their balances */
    bool goes_on;         /* on a further page. It may be set until the end */
    bool is_message_page; /* the pages are those of a message, which may have other statements */
} IngotBankHeader;

typedef struct {
    IngotWide amount;
    int64_t day;
    int64_t rank;       /* 0 for none. Of several in one currency, the last of the highest counts */
    int64_t is_interim; /* true between two pages, or within a day */
} IngotBankBalance;

typedef enum {
    INGOT_BANK_OPENING,
    INGOT_BANK_CLOSING,
} IngotBankEnd;

typedef enum {
    INGOT_BANK_BOOKED,
    INGOT_BANK_PENDING,
    INGOT_BANK_INFORMATION,
} IngotBankStatus;

/* A text that is NULL or empty is NULL in its column. */
typedef struct {
    int64_t line;
    int64_t place;
    int32_t booked_on;
    int32_t value_on;
    bool has_amount;
    IngotWide amount; /* below 0 for a debit */
    IngotBankStatus status;
    bool is_reversal;
    const char *currency;
    const char *reference;
    const char *bank_reference;
    const char *counterparty;
    const char *counterparty_account;
    const char *counterparty_bank;
    const char *description;
    const char *code;
    const char *note;
    const char *details;
    /* One with a bad date, or with no amount, is quarantined with this text. */
    bool has_bad_date;
    const char *raw;
} IngotBankEntry;

/* One reading of a file. For each header, a parser calls `begin`, then `balance` and `entry` in the
 * file's order, then `end`. The header lasts until then. It returns any error of theirs at once. */
typedef struct IngotBankReading IngotBankReading;

IngotError *ingot_bank_begin(IngotBankReading *reading, const IngotBankHeader *header);
IngotError *ingot_bank_balance(IngotBankReading *reading, IngotBankEnd end, const char *currency,
                               IngotBankBalance balance);
IngotError *ingot_bank_entry(IngotBankReading *reading, const IngotBankEntry *entry);
/* `fault` is NULL, or says what else does not add up: "states 3 debits, but has 2". */
IngotError *ingot_bank_end(IngotBankReading *reading, const char *fault);

/* Sets the tally's hash and size, and its lines if the file may grow. */
typedef IngotError *(*IngotBankParser)(IngotBankReading *reading, const IngotFile *file,
                                       const char *encoding, IngotFileTally *tally);

/* The stage's `bind` and `produce`. Its plan is one pointer; `flags` are ingot_files_open's. */
IngotError *ingot_bank_bind(IngotBind *bind, void *plan, uint32_t flags, IngotBankParser parser);
IngotError *ingot_bank_produce(IngotWork *work, size_t task);

INGOT_END_DECLS

#endif
