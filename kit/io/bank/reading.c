/* One reading of a file: what its parser finds is summed up in pages, and in a load becomes rows.
 *
 * No row is held back. Where a page starts as a loaded one does, the file is read once more, ahead,
 * to see how it ends. */
#include "internal.h"

#include <inttypes.h>
#include <string.h>

#define MOST_CURRENCIES 256 /* under one header */

/* A page whose end has not come yet. */
typedef struct {
    Page *page;
    guint index; /* among the file's */
    bool is_judged;
    int64_t first_day; /* of its entries */
    int64_t last_day;
    guint judged; /* of its entries, singly */
} OpenPage;

struct IngotBankReading {
    const Bank *bank;
    const IngotFile *file;
    IngotFileTally tally;
    int64_t after;   /* places up to this were loaded before */
    bool has_enough; /* and the error that is returned only ends the parsing */
    GStringChunk *texts;
    Accounts *accounts; /* NULL in a look for copies */

    const IngotBankHeader *header;
    bool is_left_out;
    bool has_entry;
    GArray *open;
    guint pages;

    IngotRowVisit visit; /* in a look for copies */
    void *context;
    GPtrArray *found; /* in a look ahead: the pages */

    Journal *journal; /* in a load */
    Rows *rows;
    size_t index; /* of the file */
    int64_t base;
    Add add;
    uint64_t repeated;
    bool repeats_statement;
    uint64_t pending_skipped;
    uint64_t reports_skipped;
};

static void page_free(void *data)
{
    Page *page = data;
    if (page && page->traits) {
        g_array_unref(page->traits);
    }
    g_free(page);
}

static void reading_clear(IngotBankReading *reading)
{
    for (guint i = 0; i < reading->open->len; i++) {
        page_free(g_array_index(reading->open, OpenPage, i).page);
    }
    g_array_unref(reading->open);
    g_clear_pointer(&reading->rows, rows_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IngotBankReading, reading_clear)

static IngotError *parse(IngotBankReading *reading)
{
    const Bank *bank = reading->bank;
    reading->open = g_array_new(false, false, sizeof(OpenPage));
    IngotError *error = bank->parser(reading, reading->file, bank->encoding, &reading->tally);
    if (reading->has_enough) {
        g_clear_pointer(&error, ingot_error_free);
    }
    return error;
}

static IngotError *stop_if(IngotBankReading *reading, bool has_enough)
{
    reading->has_enough = has_enough;
    return has_enough ? ingot_error("enough was read") : NULL;
}

static uint64_t title_of(const Page *page, uint64_t owner)
{
    return DIGEST(owner, digest_letters(page->currency, 0), page->kind, page->number,
                  digest_letters(page->number ? NULL : page->statement, 0));
}

/* To the rules for copies of files, a page is two rows. The first is soon read. They depend on
 * nothing but the file, and so not on the page's `owner`. */
static IngotError *add_digest(IngotBankReading *reading, const Page *page, uint64_t content)
{
    int64_t place = reading->header->place;
    uint64_t digest = DIGEST(title_of(page, digest_account(page->account, page->currency)),
                             page->is_part ? page->page : 0,
                             page->kind == INGOT_BANK_STATEMENT ? 0 : page->created, content);
    ingot_row_sum_add(&reading->tally.sum, digest, place);
    return stop_if(reading, reading->visit && !reading->visit(digest, place, reading->context));
}

/* ---- Pages ---- */

static Page *page_new(const IngotBankReading *reading, const char *currency)
{
    const IngotBankHeader *header = reading->header;
    GStringChunk *texts = reading->texts;
    Page *page = g_new(Page, 1);
    *page = (Page){.file = reading->file->name,
                   .account = g_string_chunk_insert_const(texts, header->account),
                   .currency = g_string_chunk_insert_const(texts, currency),
                   .statement = g_string_chunk_insert(texts, header->statement),
                   .line = header->line,
                   .origin = reading->base + header->place,
                   .kind = header->kind,
                   .number = header->number,
                   .page = header->page,
                   .created = header->created,
                   .is_part = header->is_part,
                   .is_message_page = header->is_message_page,
                   .opening.day = INGOT_BANK_NO_DAY,
                   .closing.day = INGOT_BANK_NO_DAY,
                   .run = reading->bank->run,
                   .owner = digest_account(header->account, currency),
                   .add = reading->add,
                   .replaces = reading->file->base && reading->after == 0};
    page->id = DIGEST(page->run, page->origin, reading->pages);
    return page;
}

static IngotError *find_page(IngotBankReading *reading, const char *currency, OpenPage **result)
{
    GArray *open = reading->open;
    guint at = 0;
    while (at < open->len &&
           strcmp(g_array_index(open, OpenPage, at).page->currency, currency) != 0) {
        at++;
    }
    if (at == open->len) {
        Page *page = page_new(reading, currency);
        OpenPage added = {page, reading->pages++, .first_day = INT64_MAX,
                          .last_day = INGOT_BANK_NO_DAY};
        g_array_append_val(open, added);
        if (reading->accounts) {
            INGOT_TRY(accounts_resolve(reading->accounts, reading->bank, page));
        }
        page->title = title_of(page, page->owner);
    }
    *result = &g_array_index(open, OpenPage, at);
    if (open->len > MOST_CURRENCIES) {
        return ingot_error("%s line %" PRId64 " starts a statement in over %d currencies",
                           reading->file->name, reading->header->line, MOST_CURRENCIES);
    }
    return NULL;
}

static IngotError *has_changed(const IngotBankReading *reading)
{
    return ingot_error("%s changed while it was being read", reading->file->name);
}

/* What the reading of a file for a load has in common with a look ahead. */
static IngotBankReading reading_of(const Journal *journal, size_t index)
{
    const Bank *bank = journal->bank;
    const IngotFile *file = &bank->files->files[index];
    return (IngotBankReading){bank,
                              file,
                              .after = (int64_t)file->loaded_lines,
                              .texts = journal->texts,
                              .accounts = journal->accounts,
                              .index = index,
                              .add = bank->adds[index]};
}

static IngotError *read_ahead(Journal *journal, size_t index)
{
    if (journal->ahead[index]) {
        return NULL;
    }
    g_auto(IngotBankReading) ahead = reading_of(journal, index);
    ahead.found = journal->ahead[index] = g_ptr_array_new_with_free_func(page_free);
    return parse(&ahead);
}

/* The page as it will be at its end, or NULL if no look ahead has found it. */
static Page *find_whole(const IngotBankReading *reading, const OpenPage *open)
{
    const GPtrArray *pages = reading->journal->ahead[reading->index];
    return pages && open->index < pages->len ? pages->pdata[open->index] : NULL;
}

static IngotError *look_ahead(IngotBankReading *reading, const OpenPage *open, Page **whole)
{
    INGOT_TRY(read_ahead(reading->journal, reading->index));
    *whole = find_whole(reading, open);
    return *whole ? NULL : has_changed(reading);
}

/* Before its first entry, or at its end if it has none. */
static IngotError *judge_page(IngotBankReading *reading, OpenPage *open, bool is_whole)
{
    Page *page = open->page;
    open->is_judged = true;
    page->head =
        page->kind == INGOT_BANK_STATEMENT
            ? DIGEST(page->owner, digest_letters(page->currency, 0), HALVES(page->opening.amount))
            : DIGEST(page->title, page->page, page->created);
    if (!reading->journal) {
        return NULL;
    }
    repeats_join_report(reading->journal, page);
    if (!repeats_may_have(reading->journal, page)) {
        return NULL;
    }
    if (is_whole) {
        return repeats_judge_page(reading->journal, page, page);
    }
    Page *whole = NULL;
    INGOT_TRY(look_ahead(reading, open, &whole));
    return repeats_judge_page(reading->journal, page, whole);
}

static IngotError *end_page(IngotBankReading *reading, OpenPage *open)
{
    Page *page = open->page;
    page->day = page->closing.day != INGOT_BANK_NO_DAY ? page->closing.day
                                                       : MAX(page->opening.day, open->last_day);
    page->first_day = MIN(open->first_day, page->day);
    page->goes_on = reading->header->goes_on;
    uint64_t figures =
        DIGEST(page->figures, digest_letters(page->currency, 0), page->kind, page->day,
               HALVES(page->opening.amount), HALVES(page->closing.amount));
    page->figures = DIGEST(figures, page->owner);
    if (!open->is_judged) {
        INGOT_TRY(judge_page(reading, open, true));
    }
    INGOT_TRY(add_digest(reading, page, DIGEST(figures, page->words)));
    if (reading->journal) {
        journal_add(reading->journal, page);
    } else if (reading->found) {
        g_ptr_array_add(reading->found, page);
    } else {
        g_free(page);
    }
    open->page = NULL;
    return NULL;
}

IngotError *ingot_bank_begin(IngotBankReading *reading, const IngotBankHeader *header)
{
    reading->header = header;
    reading->has_entry = false;
    reading->is_left_out =
        header->kind != INGOT_BANK_STATEMENT && reading->bank->intraday == CHOICE_SKIP;
    return stop_if(reading, reading->journal && ingot_work_cancelled(reading->journal->work));
}

IngotError *ingot_bank_balance(IngotBankReading *reading, IngotBankEnd end, const char *currency,
                               IngotBankBalance balance)
{
    if (reading->is_left_out || reading->header->place <= reading->after) {
        return NULL;
    }
    OpenPage *open;
    INGOT_TRY(find_page(reading, currency, &open));
    IngotBankBalance *own = end == INGOT_BANK_OPENING ? &open->page->opening : &open->page->closing;
    if (balance.rank > 0 && balance.rank >= own->rank) {
        *own = balance;
    }
    return NULL;
}

IngotError *ingot_bank_end(IngotBankReading *reading, const char *fault)
{
    OpenPage *open;
    if (fault && !reading->is_left_out && reading->header->place > reading->after) {
        if (reading->open->len == 0) {
            INGOT_TRY(find_page(reading, "", &open));
        }
        g_array_index(reading->open, OpenPage, 0).page->fault =
            g_string_chunk_insert(reading->texts, fault);
    }
    for (guint i = 0; i < reading->open->len; i++) {
        INGOT_TRY(end_page(reading, &g_array_index(reading->open, OpenPage, i)));
    }
    g_array_set_size(reading->open, 0);
    return NULL;
}

/* ---- Entries ---- */

static IngotError *ask_pending(const Page *page, const IngotBankEntry *entry)
{
    g_autofree char *amount = ingot_bank_spell(entry->amount);
    return ingot_error_hint(
        ingot_error("%s line %" PRId64 " has a pending entry of %s %s, which may come again once "
                    "it is booked",
                    page->file, entry->line, amount, page->currency),
        "add `pending: skip`, or `pending: load` and tell such rows by their `status`");
}

static bool is_judged_singly(const Bank *bank, const Page *page, const IngotBankEntry *entry)
{
    return entry->has_amount &&
           (entry->status == INGOT_BANK_BOOKED ? page->kind != INGOT_BANK_STATEMENT
                                               : bank->pending == CHOICE_LOAD);
}

/* Adds the pages of this one's report that the run has yet to load, up to another report. */
static IngotError *add_later_pages(IngotBankReading *reading, const OpenPage *open,
                                   GPtrArray *pages)
{
    Journal *journal = reading->journal;
    const Page *first = open->page->first;
    int64_t last_page = first->last_page;
    g_autoptr(GHashTable) heads = g_hash_table_new(NULL, NULL);
    g_hash_table_add(heads, as_key(open->page->head));
    guint at = open->index + 1;
    for (size_t file = reading->index; file < reading->bank->files->count; file++, at = 0) {
        INGOT_TRY(read_ahead(journal, file));
        for (; at < journal->ahead[file]->len; at++) {
            Page *page = journal->ahead[file]->pdata[at];
            if (!pages_are_one_series(page, first)) {
                continue;
            }
            if (!repeats_continues(journal, first, last_page, page) ||
                !g_hash_table_add(heads, as_key(page->head))) {
                return NULL;
            }
            last_page = MAX(last_page, page->page);
            if (page->traits) {
                g_ptr_array_add(pages, page);
            }
        }
    }
    return NULL;
}

/* A later entry may have a better claim to the loaded one, so a doubt has all the rest of the
 * report paired. */
static IngotError *pair_rest(IngotBankReading *reading, const OpenPage *open, Page *whole)
{
    g_autoptr(GPtrArray) pages = g_ptr_array_new();
    g_ptr_array_add(pages, whole);
    if (whole->is_part && whole->kind != INGOT_BANK_STATEMENT) {
        INGOT_TRY(add_later_pages(reading, open, pages));
    }
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    for (guint i = 0; i < pages->len; i++) {
        Page *page = pages->pdata[i];
        page->is_paired = true;
        for (guint at = i == 0 ? open->judged : 0; at < page->traits->len; at++) {
            g_ptr_array_add(rest, &g_array_index(page->traits, Traits, at));
        }
    }
    return entries_match(reading->journal, open->page, (Traits **)rest->pdata, rest->len);
}

static IngotError *judge_entry(IngotBankReading *reading, const OpenPage *open,
                               const IngotBankEntry *entry, uint64_t words, bool *is_repeat)
{
    Page *whole = find_whole(reading, open);
    if (!whole || !whole->is_paired) {
        Traits traits = entry_traits(open->page, entry, words);
        INGOT_TRY(entries_match(reading->journal, open->page, (Traits *[]){&traits}, 1));
        if (traits.found == AS_WHOLE || traits.found == AS_NEW) {
            return entries_judge(reading->journal, open->page, entry, &traits, is_repeat);
        }
        INGOT_TRY(look_ahead(reading, open, &whole));
    }
    if (!whole->traits || open->judged >= whole->traits->len) {
        return has_changed(reading);
    }
    if (!whole->is_paired) {
        INGOT_TRY(pair_rest(reading, open, whole));
    }
    return entries_judge(reading->journal, open->page, entry,
                         &g_array_index(whole->traits, Traits, open->judged), is_repeat);
}

static IngotError *load_entry(IngotBankReading *reading, OpenPage *open,
                              const IngotBankEntry *entry, uint64_t words, bool starts_day)
{
    Page *page = open->page;
    bool is_booked = entry->status == INGOT_BANK_BOOKED;
    if (!is_booked && reading->bank->pending == CHOICE_ASK) {
        return ask_pending(page, entry);
    }
    if (!is_booked && reading->bank->pending == CHOICE_SKIP) {
        reading->pending_skipped++;
        return NULL;
    }
    bool is_repeat = page->is_repeat;
    if (!is_repeat && is_judged_singly(reading->bank, page, entry)) {
        INGOT_TRY(judge_entry(reading, open, entry, words, &is_repeat));
        open->judged++;
    } else if (!is_repeat && starts_day) {
        INGOT_TRY(entries_mark(reading->journal, page, entry, words));
    }
    if (is_repeat) {
        reading->repeated++;
        reading->repeats_statement |= page->is_repeat && page->kind == INGOT_BANK_STATEMENT;
        return NULL;
    }
    page->new_sum += is_booked ? entry->amount : 0;
    page->rows++;
    reading->tally.rows++;
    if (!entry->has_amount || entry->has_bad_date) {
        reading->tally.rejected++;
        return rows_reject(reading->rows, reading->header, entry);
    }
    INGOT_TRY(rows_add(reading->rows, reading->header, entry));
    return stop_if(reading, ingot_work_cancelled(reading->journal->work));
}

/* Without the bank's reference, which also stands in for a missing one of the customer. */
static uint64_t digest_words(const IngotBankEntry *entry)
{
    bool stands_in = g_strcmp0(entry->reference, entry->bank_reference) == 0;
    uint64_t digest = digest_letters(stands_in ? NULL : entry->reference, 0);
    digest = digest_letters(entry->counterparty, digest);
    digest = digest_letters(entry->counterparty_account, digest);
    return digest_letters(entry->description, digest);
}

IngotError *ingot_bank_entry(IngotBankReading *reading, const IngotBankEntry *entry)
{
    if (reading->is_left_out || entry->place <= reading->after) {
        reading->reports_skipped += entry->place > reading->after;
        return NULL;
    }
    OpenPage *open;
    INGOT_TRY(find_page(reading, entry->currency, &open));
    Page *page = open->page;
    if (!open->is_judged) {
        INGOT_TRY(judge_page(reading, open, false));
    }
    int64_t day = entry_day(entry);
    uint64_t figures = DIGEST(day, entry->status, HALVES(entry->amount));
    uint64_t words = digest_words(entry);
    uint64_t all_words = digest_all_words(page, entry, words);
    if (!reading->has_entry) {
        reading->has_entry = true;
        INGOT_TRY(
            add_digest(reading, page, DIGEST(HALVES(page->opening.amount), figures, all_words)));
    }
    bool is_booked = entry->status == INGOT_BANK_BOOKED;
    bool starts_day = is_booked && (day < open->first_day || day > open->last_day);
    if (is_booked || page->kind != INGOT_BANK_STATEMENT) {
        /* Sums, so that the order of the entries makes no difference. */
        page->figures += figures;
        page->words += all_words;
        page->entries++;
    }
    if (is_booked) {
        page->sum += entry->amount;
        page->bad_line = page->bad_line || entry->has_amount ? page->bad_line : entry->line;
        open->first_day = MIN(open->first_day, day);
        open->last_day = MAX(open->last_day, day);
    }
    if (reading->found && is_judged_singly(reading->bank, page, entry)) {
        Traits traits = entry_traits(page, entry, words);
        page->traits = page->traits ? page->traits : g_array_new(false, false, sizeof traits);
        g_array_append_val(page->traits, traits);
    }
    return reading->journal ? load_entry(reading, open, entry, words, starts_day) : NULL;
}

/* ---- Files ---- */

IngotError *read_digests(void *bank, const IngotFile *file, IngotRowVisit visit, void *context)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_auto(IngotBankReading)
        reading = {bank, file, .texts = texts, .visit = visit, .context = context};
    return parse(&reading);
}

static void tell_left_out(const IngotBankReading *reading, uint64_t count, const char *which,
                          bool is_unusual)
{
    if (count == 0) {
        return;
    }
    g_autofree char *text = g_strdup_printf("%s: left out %" PRIu64 " %s %s", reading->file->name,
                                            count, count > 1 ? "entries" : "entry", which);
    if (is_unusual) {
        ingot_work_alert(reading->journal->work, reading->tally.hash, "%s", text);
    } else {
        ingot_work_notice(reading->journal->work, "%s", text);
    }
}

IngotError *load_file(Journal *journal, size_t index, int64_t base, IngotFileTally *tally)
{
    g_auto(IngotBankReading) reading = reading_of(journal, index);
    reading.journal = journal;
    reading.rows = rows_new(journal->work, reading.file);
    reading.base = base;
    INGOT_TRY(parse(&reading));
    g_clear_pointer(&journal->ahead[index], g_ptr_array_unref);
    INGOT_TRY(rows_flush(reading.rows));
    tell_left_out(&reading, reading.repeated, "that had come before", reading.repeats_statement);
    tell_left_out(&reading, reading.pending_skipped, "not yet booked", false);
    tell_left_out(&reading, reading.reports_skipped, "of intraday reports or notifications", false);
    *tally = reading.tally;
    return NULL;
}
