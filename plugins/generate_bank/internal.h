/* What the generator's tables share. */
#ifndef GENERATE_BANK_INTERNAL_H
#define GENERATE_BANK_INTERNAL_H

#include "bank.h"

#include <glib.h>

#define YEAR_DAYS 366
#define NEVER (BANK_LAST_DAY + 1)
#define PRODUCTS 12
#define PICK(list, number) ((list)[(number) % G_N_ELEMENTS(list)])

/* What happens to an account's ownership on its `event` day. */
typedef enum {
    STORY_NONE,
    STORY_ALWAYS_JOINT,
    STORY_PARTNER_JOINS,
    STORY_PARTNER_LEAVES,
    STORY_HANDED_OVER,
} Story;

typedef struct {
    int32_t opened;
    int32_t event;
    int32_t closed;
    int32_t last_used;
    Story story;
    bool in_euros;
    bool touched; /* by a booking of the day being written */
    int64_t balance;
} Account;

struct Bank {
    BankSpan span;
    BankSink sink;
    void *context;
    bool stopped;
    BankRow row;
    char dates[NEVER - BANK_BEGINNING][sizeof "2024-01-01"];
    Account accounts[];
};

/* Random numbers: a stream for each thing, which does not depend on what was drawn before it. */
typedef enum {
    DICE_BRANCH,
    DICE_CUSTOMER,
    DICE_CUSTOMER_YEAR,
    DICE_ACCOUNT_LIFE,
    DICE_ACCOUNT_TERMS,
    DICE_TRANSACTION,
    DICE_MERCHANT,
    DICE_LINES,
    DICE_FATE,
} DiceKind;

typedef struct {
    uint64_t state;
} Dice;

static inline Dice dice_for(DiceKind kind, uint64_t number)
{
    return (Dice){(number << 4 | kind) * UINT64_C(0xd1342543de82ef95)};
}

/* From 0 to `sides` - 1, by SplitMix64. */
static inline int32_t roll(Dice *dice, int64_t sides)
{
    uint64_t x = dice->state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return (int32_t)(((x >> 32) * (uint64_t)sides) >> 32);
}

#define ROLL_ONE_OF(dice, list) ((list)[roll(dice, G_N_ELEMENTS(list))])

static inline bool arrives(const Bank *bank, int day)
{
    return day > bank->span.after && day <= bank->span.until && !bank->stopped;
}

static inline const char *currency_of(const Account *account)
{
    return account->in_euros ? "EUR" : "USD";
}

/* Each adds a field to the row. */
void put_text(Bank *bank, const char *text);
void put_format(Bank *bank, const char *format, ...) G_GNUC_PRINTF(2, 3);
void put_id(Bank *bank, char letter, uint64_t index, int digits); /* index 0 is A0001 */
void put_int(Bank *bank, uint64_t number);
void put_money(Bank *bank, int64_t cents);
void put_date(Bank *bank, int day);
void put_time(Bank *bank, int day, int second);
/* Adds source_modified_at, and hands the row on. */
void end_row(Bank *bank, int day, int second);

#define put_account(bank, index) put_id(bank, 'A', index, 8)
#define put_product(bank, index) put_id(bank, 'P', index, 2)

Account account_new(int64_t index);

void write_branches(Bank *bank);
void write_products(Bank *bank);
void write_customers(Bank *bank);
void write_accounts(Bank *bank);
void write_owners(Bank *bank);
void write_transactions(Bank *bank);
void write_lines(Bank *bank);
void write_balances(Bank *bank);

#endif
