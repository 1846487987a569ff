/* Writes messy extracts for the lakehouse pipeline. Every field is a function of the row's number,
 * so the same options give the same bytes, and a later day can restate any earlier row. */
#include "output.h"

#include <stdint.h>
#include <string.h>
#include <time.h>

#define YEAR_DAYS 366
#define DAY_SECONDS 86400
#define FIRST_SECOND 1704067200 /* 2024-01-01 */
#define MAX_DAY 1000
#define MAX_ROWS 1000000000
#define PICK(list, number) ((list)[(number) % G_N_ELEMENTS(list)])

typedef struct {
    gint64 rows;
    gint64 accounts;
    gint64 day;
    gint64 day_rows;
    gboolean ordered;
    char dates[YEAR_DAYS + MAX_DAY][sizeof "2024-01-01 "];
} Extracts;

typedef enum {
    INVALID_AMOUNT,
    INVALID_TIMESTAMP,
    NULL_ID,
    NULL_AMOUNT,
    NEGATIVE_AMOUNT,
    ZERO_AMOUNT,
    NULL_TIMESTAMP,
    NO_FAULT,
} Fault;

static const char *const types[] = {"debit", "debit",  "debit",  "debit",  "debit",
                                    "DEBIT", " Debit", "credit", "credit", "Credit "};
static const char *const towns[] = {"Durban", "Paarl",  "Soweto",    "Knysna",    "Pretoria",
                                    "George", "Benoni", "Cape Town", "Polokwane", "Kimberley"};
static const char *const trades[] = {
    "Grocer", "Fuel",   "Pharmacy", "Books",  "Bakery",  "Hardware", "Cinema", "Taxis", "Butchery",
    "Cafe",   "Motors", "Florist",  "Dental", "Outdoor", "Payroll",  "Rental", "Gym",   "Telecom"};
static const char *const channels[] = {"pos", "pos", "pos", "online", "online", "eft", "atm"};
static const char *const currencies[] = {"ZAR", "ZAR", "ZAR", "ZAR", "ZAR", "ZAR", "USD", "EUR"};
static const char *const first_names[] = {"ayanda", "PIETER", "Zoë",    "kagiso", " lerato",
                                          "Imran",  "anna",   "THANDI", "Sipho",  "renée"};
static const char *const last_names[] = {"dlamini", "DU TOIT", "Naidoo", "molefe ",
                                         "van wyk", "Khan",    "FORTUIN"};

/* The `draw`th random number of a row: SplitMix64's mixing function. */
static uint64_t random_of(uint64_t row, uint64_t draw)
{
    uint64_t x = (row * 16 + draw + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Each step can be undone, so no two rows share an id. */
static uint32_t scramble(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x85ebca6bU;
    x = (x ^ (x >> 13)) * 0xc2b2ae35U;
    return x ^ (x >> 16);
}

static char *put_padded(char *at, uint64_t number, int digits)
{
    for (int place = digits - 1; place >= 0; place--, number /= 10) {
        at[place] = (char)('0' + number % 10);
    }
    return at + digits;
}

static char *put_amount(char *at, uint64_t row, Fault fault)
{
    static const char *const faulty[NO_FAULT + 1] = {
        [INVALID_AMOUNT] = "unknown", [NULL_AMOUNT] = "", [ZERO_AMOUNT] = "0.00"};
    static const uint64_t ceilings[] = {10000, 50000, 50000, 500000, 2500000};
    if (faulty[fault]) {
        return stpcpy(at, faulty[fault]);
    }
    if (fault == NEGATIVE_AMOUNT) {
        *at++ = '-';
    }
    uint64_t cents = 1 + random_of(row, 0) % PICK(ceilings, random_of(row, 1));
    int digits = 1;
    for (uint64_t rest = cents / 1000; rest; rest /= 10) {
        digits++;
    }
    at = put_padded(at, cents / 100, digits);
    *at++ = '.';
    return put_padded(at, cents % 100, 2);
}

static char *put_merchant(char *at, uint64_t row)
{
    static const struct {
        const char *around, *between;
    } styles[] = {{" ", " "}, {"\"", ", "}, {"", " "}};
    size_t style = MIN(random_of(row, 2) % 50, G_N_ELEMENTS(styles) - 1);
    at = stpcpy(stpcpy(at, styles[style].around), PICK(towns, random_of(row, 3)));
    at = stpcpy(stpcpy(at, styles[style].between), PICK(trades, random_of(row, 4)));
    return stpcpy(at, styles[style].around);
}

/* The first load spreads its rows over 2024, day by day; within a day they are in no order. */
static char *put_time(char *at, const Extracts *extracts, uint64_t row, Fault fault)
{
    if (fault == NULL_TIMESTAMP || fault == INVALID_TIMESTAMP) {
        return stpcpy(at, fault == NULL_TIMESTAMP ? "" : "2024-13-45 25:61:00");
    }
    uint64_t rows = extracts->rows;
    uint64_t day =
        row < rows ? row * YEAR_DAYS / rows : YEAR_DAYS + (row - rows) / extracts->day_rows;
    uint64_t second = random_of(row, 5) % DAY_SECONDS;
    at = put_padded(stpcpy(at, extracts->dates[day]), second / 3600, 2);
    *at++ = ':';
    at = put_padded(at, second / 60 % 60, 2);
    *at++ = ':';
    return put_padded(at, second % 60, 2);
}

/* One row in 100 restates an earlier one with another amount, and one in 200 has a fault. */
static char *put_transaction(char *at, const Extracts *extracts, uint64_t row)
{
    uint64_t earlier = MIN(row, (uint64_t)extracts->rows);
    uint64_t original = earlier && random_of(row, 6) % 100 == 0 ? random_of(row, 7) % earlier : row;
    Fault fault = random_of(row, 8) % 200 == 0 ? random_of(row, 9) % NO_FAULT : NO_FAULT;
    if (fault != NULL_ID) {
        uint32_t id = original + 1;
        at = put_padded(stpcpy(at, "TXN"), extracts->ordered ? id : scramble(id), 10);
    }
    at = put_padded(stpcpy(at, ",ACC"), random_of(original, 10) % extracts->accounts, 8);
    at = put_amount(stpcpy(at, ","), row, fault);
    at = stpcpy(stpcpy(at, ","), PICK(types, random_of(original, 11)));
    at = put_merchant(stpcpy(at, ","), original);
    at = put_time(stpcpy(at, ","), extracts, original, fault);
    at = stpcpy(stpcpy(at, ","), PICK(currencies, random_of(original, 12)));
    at = stpcpy(stpcpy(at, ","), PICK(channels, random_of(original, 13)));
    return stpcpy(at, "\n");
}

static void write_transactions(FILE *file, const Extracts *extracts)
{
    uint64_t first = extracts->day ? extracts->rows + (extracts->day - 1) * extracts->day_rows : 0;
    uint64_t end = first + (extracts->day ? extracts->day_rows : extracts->rows);
    fputs("transaction_id,account_id,amount,transaction_type,merchant,timestamp,currency,channel\n",
          file);
    for (uint64_t row = first; row < end; row++) {
        char line[256];
        fwrite_unlocked(line, 1, put_transaction(line, extracts, row) - line, file);
    }
}

static void write_customer(FILE *file, uint64_t account, uint64_t version)
{
    uint64_t person = random_of(account, 14);
    uint64_t home = random_of(person, version);
    fprintf(file, "ACC%08d,%s %s,%s%d@example.com,", (int)account, PICK(first_names, person),
            PICK(last_names, person >> 8), person & 1 << 16 ? "Client" : "client", (int)account);
    if ((person >> 20) % 20) {
        fprintf(file, "010%07d", (int)((person >> 24) % 10000000));
    }
    fprintf(file, ",%d %s Road,%s,%d-%02d-%02d\n", (int)(home % 400 + 1), PICK(trades, home >> 16),
            PICK(towns, home >> 32), (int)(2005 + (person >> 40) % 19),
            (int)(1 + (person >> 48) % 12), (int)(1 + (person >> 56) % 28));
}

/* One account in 1,000 has no customer. In each extract one customer in 100 moves house. */
static void write_customers(FILE *file, const Extracts *extracts)
{
    fputs("customer_id,name,email,phone,address,city,account_open_date\n", file);
    for (gint64 account = 0; account < extracts->accounts; account++) {
        if (account % 1000 == 999) {
            continue;
        }
        if (extracts->day == 0) {
            write_customer(file, account, 0);
        }
        if (random_of(random_of(account, 15), extracts->day) % 100 == 0) {
            write_customer(file, account, extracts->day + 1);
        }
    }
}

static void write_file(const char *folder, const char *table, const Extracts *extracts,
                       void (*write_rows)(FILE *, const Extracts *))
{
    g_autofree char *path = g_strdup_printf("%s/%s_%04d.csv", folder, table, (int)extracts->day);
    FILE *file = output_open(path);
    write_rows(file, extracts);
    output_close(file, path);
}

int main(int argc, char **argv)
{
    static Extracts extracts = {.rows = 10000000, .accounts = 100000, .day_rows = 100000};
    const GOptionEntry options[] = {
        {"rows", 0, 0, G_OPTION_ARG_INT64, &extracts.rows, "Rows of the first load, to 1e9", "N"},
        {"accounts", 0, 0, G_OPTION_ARG_INT64, &extracts.accounts, "Accounts, to 1e7", "N"},
        {"day", 0, 0, G_OPTION_ARG_INT64, &extracts.day, "Write the Nth later day, to 1000", "N"},
        {"day-rows", 0, 0, G_OPTION_ARG_INT64, &extracts.day_rows, "Rows a day, to 1e6", "N"},
        {"ordered", 0, 0, G_OPTION_ARG_NONE, &extracts.ordered, "Ids in order", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FOLDER");
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2 ||
        !within(extracts.rows, 1, MAX_ROWS) || !within(extracts.accounts, 1, 10000000) ||
        !within(extracts.day, 0, MAX_DAY) || !within(extracts.day_rows, 1, MAX_ROWS / MAX_DAY)) {
        return usage(context);
    }
    for (size_t day = 0; day < G_N_ELEMENTS(extracts.dates); day++) {
        time_t second = FIRST_SECOND + (time_t)day * DAY_SECONDS;
        strftime(extracts.dates[day], sizeof extracts.dates[day], "%F ", gmtime(&second));
    }
    write_file(argv[1], "transactions", &extracts, write_transactions);
    write_file(argv[1], "customers", &extracts, write_customers);
    return 0;
}
