/* Transactions, their lines and the balances that they make. Transactions are numbered in the order
 * of their arrival, and are booked on that day. */
#include "internal.h"

#define REVERSAL_DAYS 3
#define CLOSING_TIME (86400 - 1)

typedef struct {
    const char *name;
    int sign;
    int most_cents;
    bool has_lines;
} Kind;

static const Kind card = {"CARD_PURCHASE", -1, 16000, true};
static const Kind debit = {"ACH_DEBIT", -1, 60000, true};
static const Kind cash = {"ATM_WITHDRAWAL", -1, 30000, false};
static const Kind deposit = {"DIRECT_DEPOSIT", 1, 200000, false};
static const Kind transfer_in = {"TRANSFER", 1, 90000, false};
static const Kind transfer_out = {"TRANSFER", -1, 90000, false};
static const Kind *const kinds[] = {&card,  &card, &card,    &card,        &card,
                                    &debit, &cash, &deposit, &transfer_in, &transfer_out};

typedef struct {
    int64_t number;
    int64_t account;
    const Kind *kind;
    int64_t cents;
    int day, arrival, second;
} Transaction;

typedef enum {
    FATE_GARBLED, /* sent once more, with an amount that is no number */
    FATE_REPEATED,
    FATE_REVERSED,
    FATE_ORDINARY,
} Fate;

static Fate fate_of(int64_t number)
{
    Dice dice = dice_for(DICE_FATE, number);
    int32_t lot = roll(&dice, 250);
    return lot < 7 ? (Fate)MIN(lot, FATE_REVERSED) : FATE_ORDINARY;
}

/* One in 25 arrives up to five days after its date. */
static Transaction transaction_of(const Bank *bank, int64_t number, int arrival)
{
    Dice dice = dice_for(DICE_TRANSACTION, number);
    Transaction transaction = {.number = number, .arrival = arrival};
    transaction.day = arrival - (roll(&dice, 25) == 0 ? 1 + roll(&dice, 5) : 0);
    transaction.second = roll(&dice, CLOSING_TIME - 60);
    transaction.kind = ROLL_ONE_OF(&dice, kinds);
    transaction.cents = transaction.kind->sign * (100 + roll(&dice, transaction.kind->most_cents));
    const Account *account = NULL;
    do {
        transaction.account = roll(&dice, bank->span.accounts);
        account = &bank->accounts[transaction.account];
    } while (transaction.day < account->opened || transaction.day > account->last_used);
    return transaction;
}

typedef void (*Book)(Bank *bank, const Transaction *transaction, bool reversal);

static int64_t first_of_day(const Bank *bank, int day)
{
    return MAX(day, 0) * bank->span.transactions / YEAR_DAYS;
}

/* The day's new transactions, then its reversals. */
static void book_day(Bank *bank, int day, Book book)
{
    for (int64_t number = first_of_day(bank, day); number < first_of_day(bank, day + 1); number++) {
        Transaction transaction = transaction_of(bank, number, day);
        book(bank, &transaction, false);
    }
    int then = day - REVERSAL_DAYS;
    for (int64_t number = first_of_day(bank, then); number < first_of_day(bank, then + 1);
         number++) {
        if (fate_of(number) == FATE_REVERSED) {
            Transaction transaction = transaction_of(bank, number, then);
            book(bank, &transaction, true);
        }
    }
}

static void book_span(Bank *bank, Book book)
{
    for (int day = MAX(bank->span.after + 1, 0); arrives(bank, day); day++) {
        book_day(bank, day, book);
    }
}

static void write_record(Bank *bank, const Transaction *transaction, bool reversal, bool garbled)
{
    static const struct {
        const char *name, *category;
    } merchants[] = {
        {"Corner Market", "GROCERY"}, {"Green Basket", "GROCERY"}, {"Route 9 Fuel", "FUEL"},
        {"Noodle House", "DINING"},   {"Café Lumen", "DINING"},    {"City Power", "UTILITIES"},
        {"Skyway Air", "TRAVEL"},     {"Elm Pharmacy", "HEALTH"},  {"Page One Books", "RETAIL"},
    };
    Dice dice = dice_for(DICE_MERCHANT, transaction->number);
    int32_t merchant = roll(&dice, G_N_ELEMENTS(merchants));
    int arrival_second = transaction->second + roll(&dice, 60);
    put_id(bank, 'T', transaction->number, 11);
    put_account(bank, transaction->account);
    put_time(bank, transaction->day, transaction->second);
    put_date(bank, transaction->day);
    put_text(bank, transaction->kind->name);
    if (garbled) {
        put_text(bank, "pending");
    } else {
        put_money(bank, transaction->cents);
    }
    put_text(bank, currency_of(&bank->accounts[transaction->account]));
    put_text(bank, transaction->kind->has_lines ? merchants[merchant].name : "");
    put_text(bank, transaction->kind->has_lines ? merchants[merchant].category : "");
    put_text(bank, reversal ? "REVERSED" : "POSTED");
    put_time(bank, transaction->arrival, arrival_second);
    end_row(bank, transaction->arrival + (reversal ? REVERSAL_DAYS : 0), arrival_second);
}

static void book_records(Bank *bank, const Transaction *transaction, bool reversal)
{
    Fate fate = fate_of(transaction->number);
    write_record(bank, transaction, reversal, false);
    if (fate == FATE_GARBLED || fate == FATE_REPEATED) {
        write_record(bank, transaction, reversal, fate == FATE_GARBLED);
    }
}

void write_transactions(Bank *bank)
{
    book_span(bank, book_records);
}

/* An account keeps to a few products. The last line takes what is left of the amount. */
static void book_lines(Bank *bank, const Transaction *transaction, bool reversal)
{
    static const int line_counts[] = {1, 1, 1, 1, 2, 3};
    if (reversal || !transaction->kind->has_lines) {
        return;
    }
    Dice dice = dice_for(DICE_LINES, transaction->number);
    int lines = ROLL_ONE_OF(&dice, line_counts);
    int64_t left = transaction->cents;
    for (int line = 1; line <= lines; line++) {
        int64_t cents = line == lines ? left : left * (20 + roll(&dice, 60)) / 100;
        left -= cents;
        put_id(bank, 'T', transaction->number, 11);
        put_int(bank, line);
        put_product(bank,
                    (transaction->account + roll(&dice, 1 + transaction->account % 5)) % PRODUCTS);
        put_int(bank, 1 + roll(&dice, 3));
        put_money(bank, cents);
        end_row(bank, transaction->arrival, CLOSING_TIME);
    }
}

void write_lines(Bank *bank)
{
    book_span(bank, book_lines);
}

static void book_balance(Bank *bank, const Transaction *transaction, bool reversal)
{
    Account *account = &bank->accounts[transaction->account];
    account->balance += reversal ? -transaction->cents : transaction->cents;
    account->touched = true;
}

/* Accounts start at nothing, and have a balance row for each day on which something was booked. */
void write_balances(Bank *bank)
{
    for (int day = 0; day <= bank->span.until && !bank->stopped; day++) {
        book_day(bank, day, book_balance);
        for (int64_t index = 0; index < bank->span.accounts; index++) {
            Account *account = &bank->accounts[index];
            if (account->touched && arrives(bank, day)) {
                int64_t overdraft_limit = index % 4 * 50000;
                put_account(bank, index);
                put_date(bank, day);
                put_text(bank, currency_of(account));
                put_money(bank, account->balance + overdraft_limit);
                put_money(bank, account->balance);
                put_money(bank, overdraft_limit);
                end_row(bank, day, CLOSING_TIME);
            }
            account->touched = false;
        }
    }
}
