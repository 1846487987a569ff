/* Whether the table has an entry already. Reports may repeat each other in any part, so their
 * entries are known one by one, as are those that are not booked. Like entries within one report
 * are all real, so each loaded entry stands for at most one of them. */
#include "internal.h"

#include <inttypes.h>
#include <string.h>

int64_t entry_day(const IngotBankEntry *entry)
{
    return entry->booked_on != INGOT_BANK_NO_DAY ? entry->booked_on : entry->value_on;
}

/* A report may have no balances that would tell two batches apart, so their details must. */
uint64_t digest_all_words(const Page *page, const IngotBankEntry *entry, uint64_t words)
{
    words = digest_letters(entry->bank_reference, words);
    bool has_details = page->kind != INGOT_BANK_STATEMENT && entry->details;
    return has_details ? ingot_digest(entry->details, strlen(entry->details), words) : words;
}

Traits entry_traits(const Page *page, const IngotBankEntry *entry, uint64_t words)
{
    const char *reference = entry->bank_reference;
    return (Traits){
        .day = entry_day(entry),
        .value_day = entry->value_on != INGOT_BANK_NO_DAY ? entry->value_on : entry_day(entry),
        .series = DIGEST(page->owner, page->kind, digest_letters(page->currency, 0), entry->status),
        .amount = DIGEST(HALVES(entry->amount)),
        .words = words,
        .all_words = digest_all_words(page, entry, words),
        .reference = reference ? ingot_digest(reference, strlen(reference), 0) | 1 : 0,
        .is_booked = entry->status == INGOT_BANK_BOOKED,
        .has_closing = page->closing.rank > 0,
        .found = AS_NEW};
}

/* ---- Keys ---- */

static bool is_plain(Likeness likeness)
{
    return likeness == AS_PLAIN_BOOKED || likeness == AS_PLAIN_TEXTS || likeness == AS_PLAIN_AMOUNT;
}

static Likeness vaguest(Likeness likeness)
{
    return is_plain(likeness) ? AS_PLAIN_AMOUNT : AS_AMOUNT;
}

static uint64_t name_in(const Traits *traits, Likeness likeness)
{
    switch (likeness) {
    case AS_WHOLE:
        return DIGEST(traits->reference, traits->all_words);
    case AS_BOOKED:
    case AS_REFERENCE:
    case AS_NAMED:
        return traits->reference;
    case AS_PLAIN_AMOUNT:
    case AS_AMOUNT:
        return 0;
    case AS_FIRST_OF_DAY:
        return traits->all_words;
    default:
        return traits->words;
    }
}

static Sighting sight(const Traits *traits, Likeness likeness, Fate fate)
{
    bool by_booking = likeness <= AS_PLAIN_BOOKED || likeness == AS_FIRST_OF_DAY;
    int64_t day = by_booking ? traits->day : traits->value_day;
    uint64_t key = DIGEST(likeness, traits->series, day,
                          likeness == AS_REFERENCE ? 0 : traits->amount, name_in(traits, likeness));
    return (Sighting){day, key, (uint32_t)traits->amount, fate};
}

static bool has_key(const Traits *traits, Likeness likeness)
{
    return traits->reference || likeness == AS_TEXTS || likeness == AS_AMOUNT || is_plain(likeness);
}

/* Whether it is a key of a loaded entry that is `plain`, or is not. */
static bool is_key_of(const Traits *traits, Likeness likeness, bool plain)
{
    return is_plain(likeness) == plain && has_key(traits, likeness);
}

static bool gains_name(const Traits *traits, Likeness likeness)
{
    return traits->reference && is_plain(likeness) && !traits->is_named;
}

/* ---- Pairing ---- */

typedef struct {
    Journal *journal;
    const Page *page;
    GHashTable *claims; /* counts by key, and by its complement of names; NULL for one entry */
} Pairing;

static uint32_t claims_on(const Pairing *pairing, uint64_t key)
{
    return pairing->claims ? GPOINTER_TO_UINT(g_hash_table_lookup(pairing->claims, as_key(key)))
                           : 0;
}

static void claim(const Pairing *pairing, uint64_t key)
{
    g_hash_table_insert(pairing->claims, as_key(key),
                        GUINT_TO_POINTER(claims_on(pairing, key) + 1));
}

/* NULL unless an entry with that key was loaded. */
static const Sightings *find_loaded(Journal *journal, uint64_t key)
{
    const Sightings *seen = g_hash_table_contains(journal->places, as_key(key))
                                ? journal_sightings(journal, key)
                                : NULL;
    return seen && seen->loaded > 0 ? seen : NULL;
}

static bool is_used_up(const Pairing *pairing, const Sightings *seen, uint64_t key)
{
    uint32_t used = seen->report == pairing->page->first ? seen->in_report : 0;
    return used + claims_on(pairing, key) >= seen->loaded;
}

/* A day and an amount alone raise a doubt only where one of the two has a bank reference, and no
 * balances would show that it counts twice. */
static bool is_too_vague(const Pairing *pairing, const Traits *traits, Likeness likeness,
                         const Sightings *seen)
{
    bool is_audited = traits->is_booked && traits->has_closing && seen->report->closing.rank &&
                      pairing->journal->bank->balances == BALANCES_STOP;
    return likeness == vaguest(likeness) && !traits->is_named &&
           (is_audited || is_plain(likeness) == !traits->reference);
}

static bool can_pair(const Pairing *pairing, const Traits *traits, Likeness likeness)
{
    /* Two bank references that differ are those of two entries. */
    if (!has_key(traits, likeness) ||
        (traits->reference && (likeness == AS_TEXTS || likeness == AS_AMOUNT))) {
        return false;
    }
    uint64_t key = sight(traits, likeness, LOADED).key;
    const Sightings *seen = find_loaded(pairing->journal, key);
    if (!seen || is_used_up(pairing, seen, key) || is_too_vague(pairing, traits, likeness, seen) ||
        (gains_name(traits, likeness) && seen->named + claims_on(pairing, ~key) >= seen->loaded)) {
        return false;
    }
    /* The loaded entry may stand for another of this report already, by a vaguer key. */
    key = sight(traits, vaguest(likeness), LOADED).key;
    seen = find_loaded(pairing->journal, key);
    bool is_lent = claims_on(pairing, key) > 0 ||
                   (seen && seen->borrower && seen->borrower->first == pairing->page->first);
    return !seen || !is_lent || !is_used_up(pairing, seen, key);
}

static void pair(const Pairing *pairing, Traits *traits, Likeness found)
{
    traits->found = found;
    for (Likeness at = 0; pairing->claims && at < AS_NEW; at++) {
        if (is_key_of(traits, at, is_plain(found))) {
            uint64_t key = sight(traits, at, PASSED).key;
            claim(pairing, key);
            if (gains_name(traits, at)) {
                claim(pairing, ~key);
            }
        }
    }
}

/* Proofs go first, then what an earlier report has paired, then the rest from the surest on. */
IngotError *entries_match(Journal *journal, const Page *page, Traits *const *entries, size_t count)
{
    g_autoptr(GHashTable) claims = count > 1 ? g_hash_table_new(NULL, NULL) : NULL;
    Pairing pairing = {journal, page, claims};
    for (size_t i = 0; i < count; i++) {
        Traits *traits = entries[i];
        INGOT_TRY(journal_recall(journal, MIN(traits->day, traits->value_day)));
        traits->is_named =
            traits->reference && find_loaded(journal, sight(traits, AS_NAMED, LOADED).key);
    }
    for (int step = 0; step < 2 * AS_NEW; step++) {
        Likeness likeness = step % AS_NEW;
        for (size_t i = 0; i < count; i++) {
            Traits *traits = entries[i];
            bool is_turn = (likeness == AS_WHOLE || traits->is_named) == (step < AS_NEW);
            if (is_turn && traits->found == AS_NEW && can_pair(&pairing, traits, likeness)) {
                pair(&pairing, traits, likeness);
            }
        }
    }
    return NULL;
}

/* ---- Judging ---- */

static IngotError *doubt_entry(const Page *page, const IngotBankEntry *entry, const Page *earlier,
                               const char *how)
{
    g_autofree char *amount = ingot_bank_spell(entry->amount);
    g_autofree char *other = page_describe(earlier);
    return ingot_error("%s line %" PRId64 " has an entry of %s %s like one in %s, and %s: is it "
                       "the same again, or another?",
                       page->file, entry->line, amount, page->currency, other, how);
}

static IngotError *settle_entry(Journal *journal, const Page *page, const IngotBankEntry *entry,
                                Likeness likeness, Sighting sighting, bool *is_repeat)
{
    const Sightings *seen = journal_sightings(journal, sighting.key);
    if (seen->amount == sighting.amount) {
        const char *how = entry->bank_reference && !is_plain(likeness)
                              ? "with its bank reference but other texts or days"
                              : "no bank reference to tell them apart";
        return repeats_settle(journal, page, doubt_entry(page, entry, seen->report, how),
                              is_repeat);
    }
    /* `repeats: skip` would keep the amount that the bank may have corrected. */
    if (page->add == ADD_GIVEN || journal->bank->repeats == CHOICE_LOAD) {
        return NULL;
    }
    g_autofree char *file = file_as_typed(seen->report->file);
    g_autofree char *hint =
        g_strdup_printf("if it is a correction, put it in the other's place and pass --replace %s; "
                        "add `repeats: load` if the bank gives one reference to several entries",
                        file);
    return hint_with_add(
        doubt_entry(page, entry, seen->report, "with its bank reference but another amount"), page,
        journal->bank->destination == INGOT_TO_TABLE, hint);
}

static Fate fate_of_repeat(Journal *journal, const Traits *traits, Likeness likeness)
{
    bool is_lent = traits->found != AS_WHOLE && likeness == vaguest(likeness) &&
                   find_loaded(journal, sight(traits, likeness, LOADED).key);
    return likeness == traits->found || is_lent ? BORROWED : PASSED;
}

IngotError *entries_judge(Journal *journal, const Page *page, const IngotBankEntry *entry,
                          const Traits *traits, bool *is_repeat)
{
    Likeness found = traits->found;
    *is_repeat = found == AS_WHOLE;
    if (found != AS_WHOLE && found != AS_NEW) {
        INGOT_TRY(
            settle_entry(journal, page, entry, found, sight(traits, found, LOADED), is_repeat));
    }
    for (Likeness at = 0; at < AS_NEW; at++) {
        if (!is_key_of(traits, at, *is_repeat ? is_plain(found) : !traits->reference)) {
            continue;
        }
        Fate fate = *is_repeat ? fate_of_repeat(journal, traits, at) : LOADED;
        INGOT_TRY(journal_note(journal, page, sight(traits, at, fate)));
        if (gains_name(traits, at) && find_loaded(journal, sight(traits, at, NAMED).key)) {
            INGOT_TRY(journal_note(journal, page, sight(traits, at, NAMED)));
        }
    }
    if (*is_repeat && gains_name(traits, found)) {
        INGOT_TRY(journal_note(journal, page, sight(traits, AS_NAMED, LOADED)));
    }
    return NULL;
}

/* Statements whose periods overlap start some day with the same entry. */
IngotError *entries_mark(Journal *journal, Page *page, const IngotBankEntry *entry, uint64_t words)
{
    Traits traits = entry_traits(page, entry, words);
    Sighting mark = sight(&traits, AS_FIRST_OF_DAY, LOADED);
    INGOT_TRY(journal_recall(journal, mark.day));
    const Page *other = journal_sightings(journal, mark.key)->report;
    if (other && other != page && !page->shares) {
        page->shares = other->id;
    }
    return journal_note(journal, page, mark);
}
