/* An invented bank, and the extracts that it sends. Everything about it is a function of its size,
 * so the extracts of one span of days are those of its single days put together. */
#ifndef GENERATE_BANK_BANK_H
#define GENERATE_BANK_BANK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Days count from 2024-01-01, when the transactions begin. */
#define BANK_EPOCH_DAY 19723
#define BANK_BEGINNING (-4000) /* before anything happened */
#define BANK_LAST_DAY 9496     /* 2049-12-31 */
#define BANK_MAX_TRANSACTIONS 1000000000
#define BANK_MAX_ACCOUNTS 10000000
#define BANK_MAX_COLUMNS 12

typedef struct {
    int64_t transactions; /* in 366 days */
    int64_t accounts;     /* 0: one for every 100 of those */
    int after;            /* the rows wanted arrive after this day, */
    int until;            /* and by this one */
} BankSpan;

/* Field N is the text from starts[N] up to the comma before starts[N + 1]; an empty one is NULL.
 * No field holds a comma or a quote. */
typedef struct {
    char text[512];
    size_t starts[BANK_MAX_COLUMNS + 1];
    size_t fields;
} BankRow;

typedef bool (*BankSink)(const BankRow *row, void *context); /* false: no more */

typedef struct Bank Bank;

typedef struct {
    const char *name;
    const char *header;
    void (*write)(Bank *bank);
} BankTable;

#define BANK_TABLE_NAMES                                                                           \
    "branch|product|customer_history|account|account_customer_history|transaction|"                \
    "transaction_line|daily_account_balance"
#define BANK_TABLES 8
extern const BankTable bank_tables[BANK_TABLES]; /* in that order */

size_t bank_room(const BankSpan *span);
/* `room` is bank_room zeroed bytes to work in. */
void bank_generate(const BankSpan *span, const BankTable *table, void *room, BankSink sink,
                   void *context);

#endif
