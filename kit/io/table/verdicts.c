/* Says which suspects are totals, and which are in doubt.
 *
 * A suspect that does not reconcile is in doubt where it stands at the edge of a block and every
 * other row has its anchor. Elsewhere it is a *stray*, and strays show that this file's rows need
 * none. A figure may reconcile by chance too, so among strays that takes more. */
#include "suspects.h"

#include <inttypes.h>

typedef struct {
    size_t count, reconciled;
    bool starts_block, ends_block;
    bool has_bare; /* one that neither reconciles nor has a label */
} Run;

typedef struct {
    GHashTable *labels; /* the first words of those that reconcile */
    size_t reconciled, strays;
    size_t possible, possible_strays; /* suspects of that kind which turned out to be rows */
    bool is_closed; /* the last row has a total below it, as it has where there are subtotals */
} Habits;

static Run run_from(const Suspect *first, const Suspect *end)
{
    Run run = {0};
    for (const Suspect *each = first; each < end && (each == first || !each->starts_run); each++) {
        run.count++;
        run.reconciled += each->proof || each->may_be_row;
        run.starts_block |= each->follows_gap;
        run.ends_block |= each->precedes_gap;
        run.has_bare |= !each->proof && !each->label;
    }
    return run;
}

static char *first_word(const char *label)
{
    return g_strndup(label, strcspn(label, " :"));
}

static bool stands_out(const Suspect *suspect, const Run *run)
{
    bool is_apart = run->starts_block && run->ends_block;
    bool is_among_rows =
        run->count > 1 &&
        (run->has_bare || (!run->reconciled && !is_apart && suspect->look != LOOKS_LABELLED));
    return (run->starts_block || run->ends_block) && !is_among_rows;
}

static Verdict verdict_on(const Suspect *suspect, const Run *run, const Habits *habits)
{
    if (suspect->is_row) {
        return IS_POSTING;
    }
    if (suspect->proof) {
        bool is_usual = habits->reconciled >
                        habits->strays + (suspect->look == LOOKS_POSSIBLE ? habits->possible : 0);
        bool is_total = stands_out(suspect, run) ? is_usual || suspect->spans_file
                                                 : is_usual && habits->is_closed;
        return is_total || suspect->look == LOOKS_TOTAL ? IS_RECONCILED : IS_POSTING;
    }
    g_autofree char *word = suspect->label ? first_word(suspect->label) : NULL;
    bool is_like_others = word && habits->is_closed && habits->reconciled >= habits->strays &&
                          g_hash_table_contains(habits->labels, word);
    bool is_alone = habits->strays == 0 && stands_out(suspect, run);
    bool is_likely = suspect->look != LOOKS_POSSIBLE ||
                     ((suspect->may_be_total || suspect->may_be_row) && !habits->possible_strays);
    return suspect->look == LOOKS_TOTAL || (is_likely && (is_like_others || is_alone)) ? IS_IN_DOUBT
                                                                                       : IS_POSTING;
}

/* One entry may be chance. More are a journal, whose lines are rows whatever else they equal.
 * Returns those lines. */
static size_t find_journal(Suspect *suspects, const Suspect *end)
{
    size_t entries = 0;
    size_t lines = 0;
    for (const Suspect *each = suspects; each < end; each++) {
        entries += each->is_entry && each->starts_run;
    }
    for (Suspect *each = suspects; entries > 1 && each < end; each++) {
        each->proof = each->is_entry ? PROOF_NONE : each->proof;
        lines += each->is_entry;
    }
    return lines;
}

/* An offset or an echo stands only on a label, beside a better proof, or below a file's one row. */
static void drop_weak_proofs(Suspect *suspects, const Suspect *end, uint64_t rows)
{
    bool is_borne_out = rows == 1;
    for (const Suspect *each = suspects; each < end; each++) {
        is_borne_out |= each->proof >= PROOF_PART;
    }
    Run run = {0};
    for (Suspect *each = suspects; each < end; each++) {
        run = each->starts_run ? run_from(each, end) : run;
        each->may_be_row = each->proof && each->proof < PROOF_PART && each->look < LOOKS_LABELLED &&
                           (!is_borne_out || (each->is_above_rows && run.count == 1));
        each->may_be_row |= each->proof && each->is_slight;
        each->proof = each->may_be_row ? PROOF_NONE : each->proof;
    }
}

static void learn_habits(Habits *habits, const Suspect *suspects, const Suspect *end)
{
    Run run = {0};
    for (const Suspect *each = suspects; each < end; each++) {
        run = each->starts_run ? run_from(each, end) : run;
        bool is_possible = each->look == LOOKS_POSSIBLE;
        bool is_stray = each->look != LOOKS_TOTAL && !each->may_be_row && !stands_out(each, &run);
        if (each->proof) {
            habits->reconciled++;
            if (each->label) {
                g_hash_table_add(habits->labels, first_word(each->label));
            }
        } else if (is_possible) {
            habits->possible++;
            habits->possible_strays += is_stray;
        } else {
            habits->strays += is_stray;
        }
        habits->is_closed |= run.ends_block && stands_out(each, &run) && !each->is_above_rows &&
                             (each->proof || !is_possible);
    }
}

static int decimals_of(const char *figure)
{
    const char *mark = NULL;
    for (const char *at = figure; (at = strpbrk(at, ".,")); at++) {
        mark = at;
    }
    return mark ? (int)MIN(strspn(mark + 1, G_CSET_DIGITS), 2) : 0;
}

/* `opening` may be NULL. */
static char *describe_doubt(const Suspect *suspect, const Suspect *opening)
{
    g_autofree char *sum = figure_spell(suspect->sum, decimals_of(suspect->figure));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "line %" PRId64, suspect->line);
    if (suspect->label) {
        g_string_append_printf(text, ", \"%s\",", suspect->label);
    }
    g_string_append_printf(text, " looks like a total or a balance of %s, but ", suspect->figure);
    if (suspect->may_be_row || suspect->is_entry) {
        g_string_append(text, "may as well be a posting");
    } else {
        g_string_append_printf(text, "the rows add up to %s", sum);
    }
    if (opening) {
        g_string_append_printf(text, ", after %s on line %" PRId64, opening->figure, opening->line);
    }
    return g_string_free(text, false);
}

void give_verdicts(IngotPostings *postings, Suspect *suspects, size_t count, uint64_t rows,
                   size_t odd)
{
    g_clear_pointer(&postings->verdicts, g_hash_table_unref);
    g_clear_pointer(&postings->doubt, g_free);
    postings->verdicts = g_hash_table_new(NULL, NULL);
    if (count == 0) {
        return;
    }
    const Suspect *end = suspects + count;
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Habits habits = {.labels = labels, .strays = odd + find_journal(suspects, suspects + count)};
    drop_weak_proofs(suspects, end, rows);
    learn_habits(&habits, suspects, end);
    const Suspect *opening = NULL;
    const Suspect *closing = NULL;
    Run run = {0};
    for (const Suspect *each = suspects; each < end; each++) {
        run = each->starts_run ? run_from(each, end) : run;
        Verdict verdict = verdict_on(each, &run, &habits);
        g_hash_table_insert(postings->verdicts, GSIZE_TO_POINTER(each->place),
                            GINT_TO_POINTER(verdict));
        bool is_new = (uint64_t)each->place > postings->rereading.file->loaded_lines;
        if (verdict == IS_IN_DOUBT && is_new && !closing) {
            opening = each->is_above_rows && !opening ? each : opening;
            closing = each->is_above_rows ? NULL : each;
        }
    }
    if (closing || opening) {
        postings->doubt =
            closing ? describe_doubt(closing, opening) : describe_doubt(opening, NULL);
    }
}
