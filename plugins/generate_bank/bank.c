/* The list of extracts, and the spelling of their fields. */
#include "internal.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define MODIFIED ",source_modified_at"

const BankTable bank_tables[BANK_TABLES] = {
    {"branch", "branch_id,branch_name,city,state,region" MODIFIED, write_branches},
    {"product", "product_id,product_name,product_category,annual_fee" MODIFIED, write_products},
    {"customer_history",
     "customer_id,effective_from_date,full_name,address_line_1,city,state,postal_code,"
     "customer_segment,kyc_status" MODIFIED,
     write_customers},
    {"account",
     "account_id,primary_customer_id,branch_id,account_type,account_status,open_date,close_date,"
     "currency_code" MODIFIED,
     write_accounts},
    {"account_customer_history",
     "account_id,customer_id,effective_from_date,ownership_role,ownership_percent" MODIFIED,
     write_owners},
    {"transaction",
     "transaction_id,account_id,transaction_timestamp,transaction_date,transaction_type,"
     "transaction_amount,currency_code,merchant_name,merchant_category,transaction_status,"
     "arrival_timestamp" MODIFIED,
     write_transactions},
    {"transaction_line", "transaction_id,line_number,product_id,quantity,line_amount" MODIFIED,
     write_lines},
    {"daily_account_balance",
     "account_id,balance_date,currency_code,available_balance_amount,ledger_balance_amount,"
     "overdraft_limit_amount" MODIFIED,
     write_balances},
};

static char *field_start(Bank *bank)
{
    return bank->row.text + bank->row.starts[bank->row.fields];
}

static void field_end(Bank *bank, char *end)
{
    *end = ',';
    bank->row.starts[++bank->row.fields] = end + 1 - bank->row.text;
}

/* With zeros in front, to at least `least` digits. */
static char *spell(char *at, uint64_t number, int least)
{
    int digits = 1;
    for (uint64_t rest = number / 10; rest; rest /= 10) {
        digits++;
    }
    digits = MAX(digits, least);
    for (int place = digits - 1; place >= 0; place--, number /= 10) {
        at[place] = (char)('0' + number % 10);
    }
    return at + digits;
}

void put_text(Bank *bank, const char *text)
{
    field_end(bank, stpcpy(field_start(bank), text));
}

void put_format(Bank *bank, const char *format, ...)
{
    char text[48];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_text(bank, text);
}

void put_id(Bank *bank, char letter, uint64_t index, int digits)
{
    char *at = field_start(bank);
    *at = letter;
    field_end(bank, spell(at + 1, index + 1, digits));
}

void put_int(Bank *bank, uint64_t number)
{
    field_end(bank, spell(field_start(bank), number, 1));
}

void put_money(Bank *bank, int64_t cents)
{
    char *at = spell(stpcpy(field_start(bank), cents < 0 ? "-" : ""), ABS(cents) / 100, 1);
    field_end(bank, spell(stpcpy(at, "."), ABS(cents) % 100, 2));
}

void put_date(Bank *bank, int day)
{
    put_text(bank, bank->dates[day - BANK_BEGINNING]);
}

void put_time(Bank *bank, int day, int second)
{
    char *at = stpcpy(field_start(bank), bank->dates[day - BANK_BEGINNING]);
    at = spell(stpcpy(at, "T"), second / 3600, 2);
    at = spell(stpcpy(at, ":"), second / 60 % 60, 2);
    at = spell(stpcpy(at, ":"), second % 60, 2);
    field_end(bank, stpcpy(at, "+00:00"));
}

void end_row(Bank *bank, int day, int second)
{
    put_time(bank, day, second);
    bank->stopped = bank->stopped || !bank->sink(&bank->row, bank->context);
    bank->row.fields = 0;
}

static int64_t account_count(const BankSpan *span)
{
    return span->accounts ? span->accounts : MAX(span->transactions / 100, 12);
}

size_t bank_room(const BankSpan *span)
{
    return sizeof(Bank) + account_count(span) * sizeof(Account);
}

void bank_generate(const BankSpan *span, const BankTable *table, void *room, BankSink sink,
                   void *context)
{
    Bank *bank = room;
    bank->span = *span;
    bank->span.accounts = account_count(span);
    bank->sink = sink;
    bank->context = context;
    for (int day = BANK_BEGINNING; day <= span->until; day++) {
        time_t second = (time_t)(BANK_EPOCH_DAY + day) * 86400;
        struct tm civil;
        strftime(bank->dates[day - BANK_BEGINNING], sizeof *bank->dates, "%F",
                 gmtime_r(&second, &civil));
    }
    for (int64_t index = 0; index < bank->span.accounts; index++) {
        bank->accounts[index] = account_new(index);
    }
    table->write(bank);
}
