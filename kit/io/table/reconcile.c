/* Reads a file that has a suspect, and notes where each stands among the rows. */
#include "pass.h"

#include <inttypes.h>

#define MOST_STRAYS 100 /* more, and rows without an anchor are this file's habit */
#define MOST_WAITING 16
#define LONGEST_LABEL 60
#define LEAST_IN_SENTENCE 4 /* words */

/* The figure that a message should show comes first: one that is no sum, under amounts. */
static void describe(const Pass *pass, const IngotRecord *record, Suspect *suspect, Waiting *own)
{
    const Ledger *ledger = &pass->ledger;
    int best = -1;
    for (size_t place = 0; place < ledger->shape->width && own->count < MOST_AMOUNTS; place++) {
        IngotField field = field_at(record, place);
        Figure figure;
        if (states_figure(ledger->shape, record, place, &figure)) {
            Stated stated = ledger_state(ledger, record, place, figure);
            int rank = (stated.column < MOST_AMOUNTS) + 2 * (stated.value != 0) +
                       !ledger_prove_sum(ledger, &pass->since[SINCE_TOTAL], stated) +
                       has_mark(field);
            own->figures[own->count++] = rank > best ? own->figures[0] : stated;
            if (rank > best) {
                best = rank;
                own->figures[0] = stated;
                own->may_be_count = !has_mark(field) && suspect->look > LOOKS_FULL;
                g_free(suspect->figure);
                suspect->figure = g_utf8_make_valid(field.text, (gssize)field.length);
            }
        } else if (!suspect->label && kind_of(field, figure) == KIND_TEXT) {
            suspect->label =
                g_utf8_make_valid(field.text, (gssize)MIN(field.length, LONGEST_LABEL));
        }
    }
}

/* False if it is a row after all. */
static bool see_suspect(Pass *pass, const IngotRecord *record, Look look)
{
    Ledger *ledger = &pass->ledger;
    Suspect added = {.line = record->line,
                     .place = record->place,
                     .look = look,
                     .is_dated = look == LOOKS_POSSIBLE && has_date(ledger->shape, record),
                     .starts_run = !pass->is_in_run,
                     .follows_gap = pass->follows_gap,
                     .is_above_rows = ledger->now.rows == pass->since[SINCE_TOTAL].rows};
    bool follows_opener = pass->is_in_run && waiting_at(pass, pass->waiting->len - 1)->opens_block;
    Waiting own = {.index = pass->suspects->len,
                   .amounts = ledger_read(ledger, record),
                   .opens_block = pass->follows_gap || follows_opener};
    describe(pass, record, &added, &own);
    added.is_slight = has_only_single_digits(record);
    /* `n/a,5.00` is a posting with a poor date, unless a lost row would make it a total. */
    if (look == LOOKS_FULL) {
        const Sums *since = &pass->since[SINCE_TOTAL];
        added.look = LOOKS_POSSIBLE;
        added.may_be_total =
            ledger->now.rows > since->rows + 1 && !ledger_exceeds(ledger, since, own.figures[0]);
    }
    g_array_append_val(pass->suspects, added);
    if (!pass->is_in_run) {
        look_forward(pass);
    }
    look_back(pass, record, &own);
    note_sum(pass, &own, &pass->since[SINCE_TOTAL]);
    bool is_reconciled = suspect_at(pass, own.index)->proof != PROOF_NONE;
    /* Only the first may yet turn out to be an opening balance. */
    if (added.is_dated && !is_reconciled && (ledger->now.rows > 0 || own.index > 0)) {
        g_array_set_size(pass->suspects, (guint)own.index);
        pass->keyless++;
        return false;
    }
    for (size_t i = 0; !is_reconciled && i < own.count; i++) {
        ledger_add_loose(ledger, own.figures[i]);
    }
    pass->passed |= 1U << SINCE_SUSPECT | (unsigned)is_reconciled << SINCE_TOTAL;
    own.sums = ledger->now;
    if (pass->waiting->len == MOST_WAITING) {
        g_array_remove_index(pass->waiting, MOST_WAITING / 2); /* the file's first ones stay */
    }
    g_array_append_val(pass->waiting, own);
    pass->is_in_run = true;
    return true;
}

static void see_row(Pass *pass, const IngotRecord *record)
{
    Ledger *ledger = &pass->ledger;
    for (Span span = 0; pass->passed && span < SPANS; span++) {
        if (pass->passed >> span & 1) {
            pass->since[span] = ledger->now;
        }
    }
    if (pass->passed & ~(1U << SINCE_SUSPECT)) {
        ledger_restart(ledger);
    }
    /* Between two rows, they show that a row need not have an anchor. */
    pass->odd += pass->passed || ledger->now.rows == 0 ? 0 : pass->sequels;
    ledger_add_row(ledger, record);
    for (size_t i = 0; pass->is_in_run && i < pass->waiting->len; i++) {
        if (waiting_at(pass, i)->sums.rows + 1 == ledger->now.rows) {
            waiting_at(pass, i)->next = ledger->last;
        }
    }
    pass->passed = 0;
    pass->sequels = 0;
    pass->run = (Amounts){0};
    pass->footer = 0;
    pass->is_in_run = false;
}

static void see_gap(Pass *pass)
{
    if (pass->is_in_run) {
        suspect_at(pass, pass->suspects->len - 1)->precedes_gap = true;
    } else {
        look_forward(pass);
    }
    pass->passed |= 1U << SINCE_GAP;
    pass->follows_gap = true;
}

static bool is_given_up(const Pass *pass)
{
    return pass->odd + pass->keyless + pass->suspects->len > 2 * pass->reconciled + MOST_STRAYS;
}

static bool has_sentence(const IngotRecord *record)
{
    size_t words = 0;
    for (size_t place = 0; place < record->count && words < LEAST_IN_SENTENCE; place++) {
        IngotField field = field_at(record, place);
        words = 1;
        for (size_t i = 0; i < field.length; i++) {
            words += field.text[i] == ' ';
        }
    }
    return words >= LEAST_IN_SENTENCE;
}

/* The look that the rows above it give to a record. */
static Look look_in_place(const Pass *pass, const IngotRecord *record, Look look)
{
    const Ledger *ledger = &pass->ledger;
    if (look < LOOKS_WORDY || look == LOOKS_TOTAL) {
        return look;
    }
    if (pass->names_line && fits(ledger->shape, record) && look != LOOKS_WORDY) {
        return LOOKS_TOTAL;
    }
    Amounts own = ledger_read(ledger, record);
    if (ledger_goes_on(ledger, &ledger->last, &own)) {
        return LOOKS_POSTING;
    }
    for (size_t i = 0; look == LOOKS_WORDY && i < ledger->count; i++) {
        Stated stated = {own.values[i], i};
        if (stated.value != 0 &&
            ledger_prove_sum(ledger, &pass->since[SINCE_START], stated) == PROOF_WHOLE) {
            return LOOKS_POSSIBLE;
        }
    }
    return look;
}

static bool see_record(const IngotRecord *record, void *context)
{
    Pass *pass = context;
    const IngotPostings *postings = pass->postings;
    const Shape *shape = &postings->shape;
    if (ingot_control_claims(postings->control, record)) {
        return true;
    }
    Look look = look_in_place(pass, record, look_of(shape, record));
    bool is_header = heading_of(postings, record) != NO_HEADER;
    bool is_apart =
        pass->follows_gap || pass->is_in_run || (record->follows_gap && shape->heeds_gaps);
    if (is_header || look == LOOKS_NOTE || (record->follows_gap && shape->heeds_gaps)) {
        see_gap(pass);
    }
    if (is_header) {
        pass->passed |= 1U << SINCE_HEADER;
        pass->names_line = 0;
    } else if (is_apart && pass->ledger.now.rows > 0 && names_columns(shape, record, look)) {
        pass->names_line = record->line;
        pass->footer = pass->footer ? pass->footer : record->place;
    } else if (look == LOOKS_SEQUEL) {
        pass->sequels++;
        if (!pass->footer && !pass->odd && (is_apart || has_sentence(record))) {
            pass->footer = record->place;
        }
    } else if (look >= LOOKS_POSSIBLE && see_suspect(pass, record, look)) {
        pass->follows_gap = false;
    } else if (look != LOOKS_NOTE) {
        see_row(pass, record);
        pass->odd += look == LOOKS_ODD || look == LOOKS_WORDY;
        pass->follows_gap = false;
        pass->has_other_table = pass->names_line && fits(shape, record) &&
                                (uint64_t)record->place > postings->rereading.file->loaded_lines;
    }
    return !pass->has_other_table && !is_given_up(pass) && !ingot_work_cancelled(pass->work);
}

static void suspect_clear(void *memory)
{
    Suspect *suspect = memory;
    g_free(suspect->label);
    g_free(suspect->figure);
}

static IngotError *reconcile_under(IngotPostings *postings, IngotWork *work, Notation notation)
{
    const IngotRereading *rereading = &postings->rereading;
    g_autoptr(GArray) suspects = g_array_new(false, false, sizeof(Suspect));
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(Waiting));
    g_array_set_clear_func(suspects, suspect_clear);
    Pass pass = {.postings = postings,
                 .work = work,
                 .follows_gap = true,
                 .suspects = suspects,
                 .waiting = waiting};
    ledger_open(&pass.ledger, &postings->shape, notation);
    INGOT_TRY(rereading->read(rereading->file, rereading->source, see_record, &pass));
    if (pass.has_other_table) {
        return ingot_error_hint(
            ingot_error("%s has a second table below its rows, from line %" PRId64,
                        rereading->file->name, pass.names_line),
            "cut the file there; or set `totals: none` to load its lines as rows, and filter them "
            "out");
    }
    see_gap(&pass);
    bool is_whole = !is_given_up(&pass) && !ingot_work_cancelled(work);
    postings->footer = is_whole && pass.footer ? pass.footer : INT64_MAX;
    give_verdicts(postings, (Suspect *)suspects->data, is_whole ? suspects->len : 0,
                  pass.ledger.now.rows, pass.odd);
    return NULL;
}

/* 500 and 1.000 add up to 1.500 under a decimal comma alone, and D may be a debit or a mere code.
 */
IngotError *reconcile(IngotPostings *postings, IngotWork *work)
{
    const Shape *shape = &postings->shape;
    bool has_signs = shape->sign != INGOT_NO_COLUMN;
    size_t last_mark = shape->mark_is_sure ? shape->mark : COMMA;
    for (size_t mark = shape->mark; mark <= last_mark; mark++) {
        for (int signs = 0; signs <= has_signs; signs++) {
            INGOT_TRY(reconcile_under(postings, work, (Notation){mark, signs}));
            if (!postings->doubt) {
                return NULL;
            }
        }
    }
    /* The message goes by the likeliest. */
    if (last_mark != shape->mark) {
        return reconcile_under(postings, work, (Notation){shape->mark, has_signs});
    }
    return NULL;
}
