/* What the files behind control.h share. */
#ifndef KIT_CONTROL_DECLARED_H
#define KIT_CONTROL_DECLARED_H

#include <ingot/autoptr.h>
#include <ingot/kit/control.h>

/* Where figures are stated. */
typedef enum {
    HEADER_RECORD,
    TRAILER,
    CONTROL_FILE,
    STATEMENTS,
} Statement;

/* A field, by its place from 1 or by its name. */
typedef struct {
    size_t place;
    const char *name;
} FieldRef;

typedef struct {
    const char *column;
    FieldRef field;
} Summed;

typedef struct {
    bool declared;
    bool denied;        /* by `none` */
    const char *starts; /* the label; may be NULL */
    FieldRef label;
    bool has_count;
    FieldRef count;
    int64_t count_extra;
    Summed *sums;
    size_t sum_count;
    int64_t implied_decimals;
    const char *ending; /* of a control file */
} Declaration;

/* The option `totals`. */
typedef enum {
    TOTALS_CHECKED,
    TOTALS_UNCHECKED,
    TOTALS_NONE,
} TotalsOption;

struct IngotControl {
    const IngotFiles *files;
    TotalsOption totals;
    Declaration declarations[STATEMENTS];
};

typedef struct {
    const char *option;
    const char *noun;
    const char *rule; /* for one that is not declared */
} Wording;

extern const Wording WORDINGS[STATEMENTS];

/* options.c */
const IngotField *field_find(const IngotControl *control, const IngotRecord *record,
                             FieldRef ref); /* or NULL */
bool has_label(const IngotControl *control, Statement statement, const IngotRecord *record);
bool is_no_record(const char *rule);

/* figures.c */

/* A reader does not know the decimal mark, so a value is read under both. */
enum {
    POINT,
    COMMA,
    MARKS
};

#define FIGURE_SCALE 18
#define FIGURE_ONE ((IngotWide)1000000000000000000)

typedef struct {
    bool blank;
    bool reads[MARKS];
    IngotWide values[MARKS];
} Figure;

typedef struct {
    IngotWide values[MARKS];
    uint64_t unread[MARKS]; /* values that are no number under that mark, or overflow the sum */
} Sum;

typedef enum {
    KIND_BLANK,
    KIND_FIGURE,
    KIND_DATE,
    KIND_TEXT,
} Kind;

Figure figure_read(const char *text, size_t length);
bool figure_is_number(Figure figure);
IngotWide figure_value(Figure figure); /* under the point, if it can be read so */
bool figures_agree(IngotWide sum, IngotWide stated);
Kind kind_of(IngotField field, Figure figure);
bool is_compact_date(IngotField field); /* as 20240131, which is a figure too */
bool has_digit(IngotField field);
bool has_mark(IngotField field); /* a point or a comma */
void sum_add(Sum *sum, Figure figure);
void sum_merge(Sum *sum, const Sum *part);
size_t sum_mark(const Sum *sum); /* under which most values are numbers */
bool sum_equals(const Sum *sum, Figure figure);
char *figure_spell(IngotWide value, int least_decimals);

/* guess.c */

typedef enum {
    LABEL_NONE,
    LABEL_TYPE, /* a record type, which may as well be a key */
    LABEL_TOTAL,
    LABEL_NAME,
} Label;

Label label_of(IngotField field, unsigned ends);        /* in a record at those ends of its file */
bool has_only_single_digits(const IngotRecord *record); /* and gaps */

#endif
