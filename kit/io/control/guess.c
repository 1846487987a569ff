/* Tells a header record or a trailer that nobody has declared from a first or last row.
 *
 * No one sign is proof: Trailer is a product, 3 follows 1 and 2, and a field may be empty. So the
 * record gets points for its label, for each way in which it is unlike the rows, and for each digit
 * of a figure that is their count or a sum. */
#include "declared.h"

#include <ingot/hooks.h>
#include <inttypes.h>

enum {
    ENOUGH = 4,
    MOST_FOR_A_SIGN = ENOUGH - 1,
    MOST_FOR_GAPS = 2,
    FOR_A_STRAY_FIGURE = 2,
    BEYOND_CHANCE = 3, /* addends, and digits in one of them */
    LONGEST_LABEL = 20,
    LONGEST_TYPE = 3,
    MOST_COUNTED_BESIDES = 3, /* the record itself, the one at the other end, and the names */
};

static const struct {
    Label label;
    unsigned ends;
    const char *words;
} LABELS[] = {
    {LABEL_NAME, INGOT_FIRST_RECORD, " HEADER HDR FILEHEADER HEADERRECORD FHDR BOF "},
    {LABEL_NAME, INGOT_LAST_RECORD,
     " TRAILER TRL TLR TRLR FILETRAILER TRAILERRECORD FOOTER FTR EOF ENDOFFILE "},
    {LABEL_TOTAL, INGOT_FIRST_RECORD | INGOT_LAST_RECORD,
     " TOTAL TOTALS SUBTOTAL GRANDTOTAL SUM SUMME GESAMT TOTAAL TOTALE COUNT RECORDS RECORDCOUNT "
     "ROWCOUNT TOTALRECORDS CONTROL CONTROLTOTAL CTL CTRL "},
    {LABEL_TYPE, INGOT_FIRST_RECORD, " H HD FH HEAD START 0 00 000 "},
    {LABEL_TYPE, INGOT_LAST_RECORD, " T TR FT F Z ZZ ZZZ END TRAIL 9 99 999 "},
};

/* What the other records hold in one column, and what the suspect does. */
typedef struct {
    uint64_t filled, figures, addends; /* of which the last are not 0 */
    Sum sum;
    double magnitude; /* the figures added up without their signs */
    Kind kind;
    Figure figure;
    int digits;         /* of a figure, until one has BEYOND_CHANCE */
    bool is_date;       /* the suspect's field is one */
    bool has_neighbour; /* a figure near the suspect's, as where rows are numbered */
} Column;

typedef struct {
    const IngotControl *control;
    const IngotRecord *suspect;
    unsigned ends;
    Label label;
    size_t label_place; /* among its fields */
    bool in_capitals;   /* as no other record's field in that place is */
    size_t texts;       /* fields of the suspect, besides a label */
    Column *columns;
    size_t width;
    uint64_t rows;
    char *type; /* the first field of all other records, while that is the same */
    bool types_vary;
    bool types_are_keys; /* a first field such as 0 or H makes no header record */
    bool passed_a_type;
    bool cleared;
} Inquiry;

static void inquiry_clear(Inquiry *inquiry)
{
    g_free(inquiry->columns);
    g_free(inquiry->type);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, inquiry_clear)

static bool has_lower_case(IngotField field)
{
    for (size_t i = 0; i < field.length; i++) {
        if (g_ascii_islower(field.text[i])) {
            return true;
        }
    }
    return false;
}

static bool is_word_in_capitals(IngotField field)
{
    size_t capitals = 0;
    for (size_t i = 0; i < field.length; i++) {
        capitals += g_ascii_isupper(field.text[i]);
    }
    return capitals > 2 && capitals + 2 > field.length && !has_lower_case(field);
}

bool has_only_single_digits(const IngotRecord *record)
{
    for (size_t i = 0; i < record->count; i++) {
        IngotField field = ingot_field_trim(record->fields[i]);
        if (field.length > 1 || (field.length == 1 && !has_digit(field))) {
            return false;
        }
    }
    return true;
}

Label label_of(IngotField field, unsigned ends)
{
    char word[LONGEST_LABEL + 3] = " ";
    size_t length = 1;
    /* As in TRAILER000002. */
    while (field.length > LONGEST_TYPE && g_ascii_isalpha(field.text[LONGEST_TYPE - 1]) &&
           g_ascii_isdigit(field.text[field.length - 1])) {
        field.length--;
    }
    for (size_t i = 0; field.length <= LONGEST_LABEL && i < field.length; i++) {
        if (!strchr(" _:#*", field.text[i])) {
            word[length++] = g_ascii_toupper(field.text[i]);
        }
    }
    word[length] = ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++) {
        if (LABELS[i].ends & ends && strstr(LABELS[i].words, word)) {
            return LABELS[i].label == LABEL_TYPE && has_lower_case(field) ? LABEL_NONE
                                                                          : LABELS[i].label;
        }
    }
    return LABEL_NONE;
}

static void describe_suspect(Inquiry *inquiry)
{
    const IngotRecord *suspect = inquiry->suspect;
    inquiry->label = label_of(ingot_field_trim(suspect->fields[0]), inquiry->ends);
    for (size_t i = 1; i < suspect->count && inquiry->label <= LABEL_TYPE; i++) {
        Label label = label_of(ingot_field_trim(suspect->fields[i]), inquiry->ends);
        if (label > LABEL_TYPE) {
            inquiry->label = label;
            inquiry->label_place = i;
        }
    }
    inquiry->in_capitals = !has_lower_case(suspect->fields[inquiry->label_place]);
    for (size_t i = 0; i < suspect->count; i++) {
        IngotField field = suspect->fields[i];
        if (field.column < inquiry->width) {
            Column *column = &inquiry->columns[field.column];
            bool is_label = i == inquiry->label_place && inquiry->label;
            column->figure = figure_read(field.text, field.length);
            column->kind = is_label ? KIND_TEXT : kind_of(field, column->figure);
            column->is_date = column->kind == KIND_DATE || is_compact_date(field);
            inquiry->texts += i != inquiry->label_place && column->kind == KIND_TEXT;
        }
    }
}

static double size_of(Figure figure)
{
    return ABS((double)figure_value(figure)) / (double)FIGURE_ONE;
}

/* Without the zeros at its end, which round amounts share by chance. */
static int digits_of(IngotWide value)
{
    int digits = 0;
    for (; value != 0; value /= 10) {
        digits += digits > 0 || value % 10 != 0;
    }
    return digits;
}

static void see_field(Inquiry *inquiry, IngotField field)
{
    Column *column = &inquiry->columns[field.column];
    Figure figure = figure_read(field.text, field.length);
    column->filled += !figure.blank;
    sum_add(&column->sum, figure);
    /* With no label, and a date where the rows have theirs, it is one of them. */
    inquiry->cleared |= !inquiry->label && column->is_date &&
                        (is_compact_date(field) || kind_of(field, figure) == KIND_DATE);
    if (figure_is_number(figure)) {
        double own = size_of(column->figure);
        column->figures++;
        column->addends += figure_value(figure) != 0;
        if (column->digits < BEYOND_CHANCE) {
            column->digits = digits_of(figure_value(figure));
        }
        column->magnitude += size_of(figure);
        column->has_neighbour |= ABS(size_of(figure) - own) <= own / 2;
    }
}

static void see_type(Inquiry *inquiry, IngotField field)
{
    if (!inquiry->type) {
        inquiry->type = g_strndup(field.length ? field.text : "", field.length);
    }
    inquiry->types_vary |=
        field.length != strlen(inquiry->type) ||
        (field.length > 0 && memcmp(field.text, inquiry->type, field.length) != 0);
}

/* Points for gaps where every row has a value, and for figures where none has one. */
static int weigh_shape(const Inquiry *inquiry)
{
    int gaps = 0;
    bool strays = false;
    for (const Column *column = inquiry->columns; column < inquiry->columns + inquiry->width;
         column++) {
        gaps += column->kind == KIND_BLANK && column->filled == inquiry->rows;
        strays |= column->kind == KIND_FIGURE && column->figures == 0;
    }
    IngotField first = inquiry->suspect->fields[0];
    bool other_type = inquiry->label && inquiry->label_place == 0 && inquiry->rows > 1 &&
                      !inquiry->types_vary &&
                      (first.length != strlen(inquiry->type) ||
                       memcmp(first.text, inquiry->type, first.length) != 0);
    if (inquiry->rows < (inquiry->label ? 1 : 2)) {
        return 0;
    }
    bool is_paired = other_type && inquiry->passed_a_type; /* H, D, D, T */
    return MIN(gaps, MOST_FOR_GAPS) + strays * FOR_A_STRAY_FIGURE + other_type + is_paired;
}

/* A row is cleared after a few others, so an ordinary file is not read twice. */
static bool is_still_suspect(const Inquiry *inquiry)
{
    bool may_be_sum = false;
    for (const Column *column = inquiry->columns; column < inquiry->columns + inquiry->width;
         column++) {
        may_be_sum |= column->kind == KIND_FIGURE && column->addends > 0 &&
                      size_of(column->figure) * 1.001 >= column->magnitude;
    }
    return inquiry->label > LABEL_TYPE || inquiry->rows < 2 || may_be_sum ||
           weigh_shape(inquiry) > 0;
}

static bool see_record(const IngotRecord *record, void *context)
{
    Inquiry *inquiry = context;
    bool follows = inquiry->ends == INGOT_LAST_RECORD && record->place > inquiry->suspect->place;
    if (record->count == 0 || follows || record->place == inquiry->suspect->place ||
        ingot_control_claims(inquiry->control, record)) {
        return true;
    }
    Label label = label_of(ingot_field_trim(record->fields[0]), ~inquiry->ends);
    bool may_be_key = label == LABEL_TYPE && (inquiry->types_vary || inquiry->types_are_keys);
    if (label && !may_be_key) {
        inquiry->passed_a_type |= label == LABEL_TYPE;
        return true; /* not a row, but the record at the other end */
    }
    inquiry->rows++;
    see_type(inquiry, record->fields[0]);
    if (inquiry->label_place < record->count) {
        inquiry->in_capitals &= !is_word_in_capitals(record->fields[inquiry->label_place]);
    }
    for (size_t i = 0; i < record->count; i++) {
        if (record->fields[i].column < inquiry->width) {
            see_field(inquiry, record->fields[i]);
        }
    }
    inquiry->cleared |= !is_still_suspect(inquiry);
    return !inquiry->cleared;
}

static int weigh_count(const Inquiry *inquiry, const Column *own)
{
    IngotWide besides = figure_value(own->figure) - (IngotWide)inquiry->rows * FIGURE_ONE;
    if (own->has_neighbour || inquiry->rows == 0) {
        return besides == 0 && inquiry->rows > 1;
    }
    bool counts =
        besides >= 0 && besides <= MOST_COUNTED_BESIDES * FIGURE_ONE && besides % FIGURE_ONE == 0;
    if (besides > 0 && inquiry->rows < 10 && !inquiry->label) {
        return 0;
    }
    return counts ? MIN(g_snprintf(NULL, 0, "%" PRIu64, inquiry->rows), MOST_FOR_A_SIGN) : 0;
}

/* A running balance is the sum of another column, so that counts only for a stray figure. */
static int weigh_sum(const Inquiry *inquiry, const Column *own)
{
    int best = 0;
    for (const Column *column = inquiry->columns; column < inquiry->columns + inquiry->width;
         column++) {
        bool may_add = column == own || own->figures == 0 || inquiry->label > LABEL_TYPE;
        if (may_add && column->addends >= (inquiry->label ? 1 : 2) &&
            sum_equals(&column->sum, own->figure)) {
            int digits = MIN(digits_of(figure_value(own->figure)), MOST_FOR_A_SIGN);
            best = MAX(best, (int)MIN((uint64_t)digits, MAX(column->addends - 1, 1)));
        }
    }
    return best;
}

static int weigh_figures(const Inquiry *inquiry)
{
    int count = 0;
    int sum = 0;
    for (const Column *own = inquiry->columns; own < inquiry->columns + inquiry->width; own++) {
        if (own->kind == KIND_FIGURE) {
            int as_sum = weigh_sum(inquiry, own);
            sum = MAX(sum, as_sum);
            count = MAX(count, as_sum ? 0 : weigh_count(inquiry, own));
        }
    }
    return count + sum + (count && sum && (inquiry->label || inquiry->rows > 2));
}

/* Under a label in any language: the sum of a column, where chance would not give it, or a word
 * that every row has is missing. */
static bool is_bare_sum(const Inquiry *inquiry)
{
    bool has_sum = false;
    bool is_beyond_chance = false;
    bool lacks_words = false;
    for (const Column *column = inquiry->columns; column < inquiry->columns + inquiry->width;
         column++) {
        bool is_sum = column->addends > 1 && sum_equals(&column->sum, column->figure);
        has_sum |= is_sum;
        is_beyond_chance |=
            is_sum && column->addends >= BEYOND_CHANCE && column->digits >= BEYOND_CHANCE;
        lacks_words |=
            column->kind == KIND_BLANK && column->filled == inquiry->rows && column->figures == 0;
    }
    return (is_beyond_chance || (has_sum && lacks_words)) &&
           !has_digit(inquiry->suspect->fields[0]);
}

/* 0 and 9 are keys more often than types, and single digits agree by chance. So unless the rows
 * share a type, it takes a word, or longer figures that count or sum several rows. */
static bool is_likely_chance(const Inquiry *inquiry, int figures)
{
    bool has_types = !inquiry->types_vary && (inquiry->rows > 1 || inquiry->passed_a_type);
    if (!inquiry->label) {
        return has_only_single_digits(inquiry->suspect);
    }
    return inquiry->label == LABEL_TYPE && has_digit(inquiry->suspect->fields[0]) && !has_types &&
           (figures == 0 || inquiry->rows < 2 || has_only_single_digits(inquiry->suspect));
}

static bool gives_itself_away(const Inquiry *inquiry)
{
    int figures = weigh_figures(inquiry);
    int points = figures + weigh_shape(inquiry) - (int)inquiry->texts;
    if (is_likely_chance(inquiry, figures)) {
        return false;
    }
    switch (inquiry->label) {
    case LABEL_NAME:
        /* A memo may say TRAILER, so away from the first field it takes a second sign. */
        return points + (inquiry->in_capitals ? ENOUGH - (inquiry->label_place > 0) : ENOUGH / 2) >=
               ENOUGH;
    case LABEL_TOTAL:
        return figures > 0 && points + MOST_FOR_A_SIGN >= ENOUGH;
    case LABEL_TYPE:
        return points + 1 >= ENOUGH;
    default:
        return (figures > 0 && points >= ENOUGH) || is_bare_sum(inquiry);
    }
}

static IngotError *inquire(const IngotControl *control, const IngotRereading *rereading,
                           const IngotRecord *record, unsigned end, bool types_are_keys,
                           bool *is_no_row)
{
    size_t width = ingot_names_count(control->files->columns);
    g_auto(Inquiry) inquiry = {.control = control,
                               .suspect = record,
                               .ends = end,
                               .columns = g_new0(Column, width),
                               .width = width,
                               .types_are_keys = types_are_keys};
    describe_suspect(&inquiry);
    bool is_total = inquiry.label == LABEL_NONE || inquiry.label == LABEL_TOTAL;
    if ((inquiry.label || inquiry.texts == 0) && !(is_total && control->totals == TOTALS_NONE)) {
        INGOT_TRY(rereading->read(rereading->file, rereading->source, see_record, &inquiry));
        *is_no_row = !inquiry.cleared && gives_itself_away(&inquiry);
    }
    if (!*is_no_row && !inquiry.cleared && inquiry.passed_a_type && inquiry.types_vary) {
        return inquire(control, rereading, record, end, true, is_no_row);
    }
    return NULL;
}

IngotError *ingot_control_guess(const IngotControl *control, IngotWork *work,
                                const IngotRereading *rereading, const IngotRecord *record,
                                unsigned ends, const char **rule)
{
    for (Statement statement = 0; statement < CONTROL_FILE && !*rule; statement++) {
        const Declaration *declaration = &control->declarations[statement];
        const Wording *wording = &WORDINGS[statement];
        unsigned end = statement == TRAILER ? INGOT_LAST_RECORD : INGOT_FIRST_RECORD;
        bool is_no_row = false;
        if (ends & end && record->count > 0 && !declaration->declared && !declaration->denied &&
            !ingot_control_claims(control, record)) {
            INGOT_TRY(inquire(control, rereading, record, end, false, &is_no_row));
        }
        if (is_no_row) {
            *rule = wording->rule;
            ingot_work_alert(
                work, wording->rule,
                "%s line %" PRId64
                " looks like a %s, and is quarantined: declare it with `%s` to have its figures "
                "checked. If it is a row, set `%s: none` and pass --replace %s",
                rereading->file->name, record->line, wording->noun, wording->option,
                wording->option, rereading->file->name);
        }
    }
    return NULL;
}
