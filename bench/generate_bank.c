/* Writes what the generate_bank stage gives as CSV files: FOLDER/TABLE/TABLE_DATE.csv. */
#include "generate_bank/bank.h"
#include "output.h"

static bool write_row(const BankRow *row, void *file)
{
    fwrite_unlocked(row->text, 1, row->starts[row->fields] - 1, file);
    return putc_unlocked('\n', file) != EOF;
}

static void write_table(const char *folder, const BankTable *table, const BankSpan *span,
                        const char *date)
{
    g_autofree char *path =
        g_strdup_printf("%s/%s/%s_%s.csv", folder, table->name, table->name, date);
    g_autofree void *room = g_malloc0(bank_room(span));
    FILE *file = output_open(path);
    fprintf(file, "%s\n", table->header);
    bank_generate(span, table, room, write_row, file);
    output_close(file, path);
}

/* The bank's number for a date, or -1. */
static int day_of(const char *date)
{
    g_autofree char *midnight = g_strconcat(date, "T00:00:00Z", NULL);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(midnight, NULL);
    return time ? (int)(g_date_time_to_unix(time) / 86400 - BANK_EPOCH_DAY) : -1;
}

int main(int argc, char **argv)
{
    BankSpan span = {.transactions = 100000};
    g_autofree char *until = NULL;
    g_autofree char *day = NULL;
    const GOptionEntry options[] = {
        {"transactions", 0, 0, G_OPTION_ARG_INT64, &span.transactions, "In a year, to 1e9", "N"},
        {"accounts", 0, 0, G_OPTION_ARG_INT64, &span.accounts, "To 1e7 (1% of those)", "N"},
        {"until", 0, 0, G_OPTION_ARG_STRING, &until, "An initial load (2024-12-31)", "DATE"},
        {"day", 0, 0, G_OPTION_ARG_STRING, &day, "Or one day, in 2024 to 2049", "DATE"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FOLDER");
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2 || (day && until)) {
        return usage(context);
    }
    const char *last_date = until ? until : "2024-12-31";
    const char *date = day ? day : last_date;
    span.until = day_of(date);
    span.after = day ? span.until - 1 : BANK_BEGINNING;
    if (!within(span.transactions, 0, BANK_MAX_TRANSACTIONS) ||
        !within(span.accounts, 0, BANK_MAX_ACCOUNTS) || !within(span.until, 0, BANK_LAST_DAY)) {
        return usage(context);
    }
    for (size_t table = 0; table < BANK_TABLES; table++) {
        write_table(argv[1], &bank_tables[table], &span, date);
    }
    return 0;
}
