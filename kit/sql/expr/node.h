/* A bound expression is a tree of nodes. Operators and functions alike are rows of the tables that
 * call.c lists, and most are one kernel over whole columns. */
#ifndef EXPR_NODE_H
#define EXPR_NODE_H

#include <ingot/autoptr.h>
#include <ingot/kit/decimal.h>
#include <ingot/kit/expr.h>
#include <ingot/kit/manual.h>
#include <ingot/kit/nested.h>
#include <ingot/kit/syntax.h>
#include <ingot/kit/time.h>
#include <string.h>

/* The rows that a node is evaluated for: a batch's, or those of `outer`, or some of them. */
typedef struct Rows {
    size_t count;
    const IngotBatch *batch;
    const struct Rows *outer;
    const uint32_t *picked;
    bool repeats; /* `picked` may have a row many times */
    /* If set, what input `key` holds in these rows. */
    const IngotColumn *column;
    size_t key;
} Rows;

typedef struct Call Call;
typedef void Kernel(Call *call);
typedef IngotError *Evaluator(const IngotExpr *expr, const Rows *rows, IngotColumn **result);

/* Prepares an argument such as a pattern: once if it is constant, else once a value and batch. */
typedef struct {
    IngotError *(*compile)(const char *text, int variant, void **compiled);
    GDestroyNotify release;
} Compiler;

enum {
    SEES_NULLS = 1 << 0, /* else a NULL argument gives NULL */
    LENIENT = 1 << 1,    /* a value that would fail gives NULL */
    /* Cheap and never fails, so it may run on rows that CASE or AND did not reach. */
    HARMLESS = 1 << 2,
    QUOTIENT = 1 << 3,    /* a division has rounded it already */
    UNTYPED = 1 << 4,     /* a bare NULL, or raise_error: it takes any type */
    KEEPS_CODES = 1 << 5, /* it is as fast on a coded column as on its dictionary */
    VOLATILE = 1 << 6,    /* it has another value each time, so each row needs its own */
    BY_CODES = 1 << 7,    /* its first operand may be a dictionary: see span_of */
    OPEN =
        1 << 9, /* PostgreSQL's literal or parameter with no type, which is read as it would be */
    FIXED = 1 << 10,     /* any other constant text of that dialect, which stays text */
    DAY_COUNT = 1 << 23, /* date - date, which beside an interval is one */
    INTERVAL_MARKS = INGOT_SYNTAX_INTERVAL_MARKS,
    RATIO = INGOT_SYNTAX_RATIO,
    MEAN = INGOT_SYNTAX_MEAN,
};

struct IngotExpr {
    IngotType type;
    uint32_t flags;
    Kernel *kernel;
    Evaluator *evaluate; /* in place of a kernel, for a node that evaluates its own arguments */
    const IngotColumn *constant;
    int digits;       /* of an int literal */
    size_t parameter; /* the number of one that is OPEN */

    const IngotExpr *const *arguments;
    size_t count;
    const size_t *inputs; /* ascending: columns, then the keys of shared values */
    size_t input_count;
    const IngotExpr *const *locals; /* the stand-ins that it gives values to */
    size_t local_count;

    /* The kernel's settings. */
    int variant;
    const void *data;
    const IngotZone *zone; /* NULL for UTC */
    const Compiler *compiler;
    size_t compiled; /* that argument's place */

    const char *name;
    const IngotValue *source;
    size_t offset;
};

typedef struct Function Function;

/* A call that is being bound. */
typedef struct {
    IngotBind *bind;
    const IngotValue *source;
    size_t offset;
    const char *name;
    const Function *function;
    const IngotExpr **arguments;
    size_t count;
    bool postgres; /* then times are in the session's zone, and text is PostgreSQL's */
} Site;

/* A signature has a letter for each argument, which is converted to suit it, then `>` and a letter
 * for the result, unless `bind` decides that.
 *
 *   a  anything    b  boolean    i  int    f  double    n  int, decimal or double
 *   s  text        p  text for `compiler`  d  date      t  timestamp
 *   x  the bytes of text or binary         h  a plain value, or the bytes of binary
 *   B  binary      A  array      M  map    C  array or map   N  either, or a struct
 *   T  as the result, an array of text
 *   ?  the rest are optional               *  the last one repeats
 *
 * Of several functions with one name, the first whose letters suit the arguments is called. */
struct Function {
    IngotManual manual;
    const char *signature;
    Kernel *kernel;
    IngotError *(*bind)(Site *site, const IngotExpr **expr);
    int variant;
    uint32_t flags;
    const Compiler *compiler;
};

typedef struct {
    const char *title;
    const Function *functions;
    size_t count;
} Family;

#define FAMILY(name, title, table) const Family name = {title, table, G_N_ELEMENTS(table)}

extern const Family expr_comparisons, expr_conditions, expr_arithmetic, expr_numbers, expr_casts,
    expr_texts, expr_letter_cases, expr_matches, expr_privacy, expr_date_parts, expr_date_steps,
    expr_intervals, expr_time_conversions, expr_number_formats, expr_codes, expr_likeness,
    expr_binary, expr_arrays, expr_maps, expr_elements, expr_json;

/* An array of arguments and its length. */
#define ARGUMENTS(...)                                                                             \
    (const IngotExpr *[]){__VA_ARGS__},                                                            \
        sizeof((const IngotExpr *[]){__VA_ARGS__}) / sizeof(IngotExpr *)

/* node.c */

/* A node like `model`, or its value if that is constant. */
const IngotExpr *expr_make(const Site *site, IngotExpr model, const IngotExpr *const *arguments,
                           size_t count);
const IngotExpr *expr_input(const Site *site, size_t key, IngotType type);
const IngotExpr *expr_constant(const Site *site, IngotColumn *value); /* consumed */
const IngotExpr *expr_integer(const Site *site, IngotType type, int64_t value);
const IngotExpr *expr_text(const Site *site, const char *text);
const IngotExpr *expr_null(const Site *site, IngotType type);
const IngotExpr *expr_untyped_null(const Site *site);
const IngotExpr *expr_retype(const Site *site, const IngotExpr *untyped, IngotType type);
const IngotExpr *expr_with_ratio(const Site *site, const IngotExpr *expr, uint32_t ratio);
/* With these of INTERVAL_MARKS and DAY_COUNT, and no others. */
const IngotExpr *expr_with_marks(const Site *site, const IngotExpr *expr, uint32_t marks);
/* A value that is computed once and used several times: build `body` on the stand-in that
 * expr_share gives, then wrap it with expr_with. */
const IngotExpr *expr_share(const Site *site, const IngotExpr *value);
const IngotExpr *expr_stand_in(const Site *site, IngotType type);
const IngotExpr *expr_with(const Site *site, const IngotExpr *value, const IngotExpr *stand_in,
                           const IngotExpr *body);
/* Why an expression that reads no column has no value, or NULL. */
IngotError *expr_constant_error(const IngotExpr *expr);
IngotError *expr_error_at(IngotError *error, const IngotExpr *expr);
bool expr_is_null(const IngotExpr *expr);
char *expr_constant_text(const IngotExpr *expr); /* NULL unless it is constant text; g_free it */

/* types.c */

bool expr_is_number(IngotType type);
IngotType expr_decimal_type(const IngotExpr *expr); /* of an int or decimal */
/* The type of a number as it is written; false if it is none. */
bool expr_number_type(const char *text, size_t length, IngotType *type);
IngotError *expr_common_type(const IngotExpr *const *exprs, size_t count, IngotType *type);
/* The same, but text beside a date is a date even if it has a time. */
IngotError *expr_compared_type(const IngotExpr *const *exprs, size_t count, IngotType *type);
/* As a cast, but text that is constant must suit the type now. */
IngotError *expr_coerce(const Site *site, const IngotExpr **expr, IngotType type);
IngotError *expr_unify(const Site *site, const IngotExpr **exprs, size_t count, IngotType *type);
bool expr_all_untyped(const IngotExpr *const *exprs, size_t count);
/* False where that letter is for another shape: text, binary, an array and so on. */
bool expr_has_shape(const IngotExpr *expr, char letter);
IngotError *expr_convert(const Site *site, const IngotExpr **expr, char letter);
IngotType expr_letter_type(char letter);
IngotError *expr_bind_zone(const Site *site, const IngotZone **zone);
/* The same, but none for a wall-clock time. */
IngotError *expr_bind_zone_of(const Site *site, IngotType type, const IngotZone **zone);

/* cast.c */

enum {
    /* A decimal too large for the type becomes one beyond its range, which still compares right. */
    CAST_SATURATES = 1 << 8,
};

IngotError *expr_cast(const Site *site, const IngotExpr **expr, IngotType type, uint32_t flags);
/* As expr_coerce, but leaves a number that is held as `type` would hold it: for a kernel's eyes. */
IngotError *expr_align(const Site *site, const IngotExpr **expr, IngotType type, uint32_t flags);

/* call.c */

IngotError *expr_call(const Site *outer, const char *name, const IngotExpr *const *arguments,
                      size_t count, const IngotExpr **expr);
/* Replaces `*expr` with the call on it and an int. */
IngotError *expr_call_with(const Site *site, const char *name, int64_t number,
                           const IngotExpr **expr);
/* As expr_call, for a name that the user typed. */
IngotError *expr_call_typed(const Site *outer, const char *name, const IngotExpr *const *arguments,
                            size_t count, const IngotExpr **expr);
bool expr_takes(const Function *function, size_t count);
char expr_letter_for(const char *signature, size_t index); /* 0 if it takes no such argument */
/* What a function with no `bind` does: a node for its kernel, here with the variant given. */
IngotError *expr_apply(const Site *site, int variant, const IngotExpr **expr);
IngotError *expr_compile_constant(const Site *site, IngotExpr *model); /* if its argument is one */
IngotError *expr_require_constant(const Site *site, size_t index);     /* and not NULL */
IngotError *expr_int_argument(const Site *site, size_t index, int64_t *value);
/* A constant argument that is one of `words`, each of which may be "several|spellings". */
IngotError *expr_word_argument(const Site *site, size_t index, const char *const *words,
                               size_t count, int *choice);

/* children.c, binary.c, json.c, arrays.c */

/* As expr_cast, where either type is such. */
IngotError *expr_cast_nested(const Site *site, const IngotExpr **expr, IngotType type,
                             uint32_t flags);
IngotError *expr_cast_binary(const Site *site, const IngotExpr **expr, IngotType type,
                             uint32_t flags);
Kernel expr_to_digits; /* of the bytes of text */
/* Binary as its bytes in a string column, for a kernel's eyes; anything else as it is. */
const IngotExpr *expr_bytes(const Site *site, const IngotExpr *value);
/* `model` has the type and the flags. */
IngotError *expr_read_json(const Site *site, const IngotExpr **expr, IngotExpr model,
                           IngotJsonRules rules);
IngotError *expr_bind_sequence(Site *site, const IngotSyntax *interval, const IngotExpr **expr);

/* digits.c */

Kernel expr_double_to_text;

/* format_string.c */

IngotError *expr_bind_format_string(Site *site, const IngotExpr **expr);

/* intervals.c */

IngotError *expr_bind_interval(const Site *site, const IngotSyntax *literal,
                               const IngotExpr **expr);
IngotError *expr_move_time(const Site *site, const IngotExpr *interval, const IngotExpr **time);

/* interval_calls.c */

/* Rounds a number of microseconds or months, and marks it. */
IngotError *expr_as_interval(const Site *site, const IngotExpr **expr, uint32_t marks);
/* The marks that the intervals share, or 0. Only NULLs and conditions may stand beside them. */
IngotError *expr_common_marks(const IngotExpr *const *exprs, size_t count, uint32_t *marks);
IngotError *expr_refuse_interval(const char *taker, const IngotExpr *expr); /* NULL if it is none */
bool expr_has_interval(const Site *site);
IngotError *expr_call_on_intervals(const Site *site, const IngotExpr **expr);
IngotError *expr_cast_interval(const Site *site, const IngotExpr **expr, IngotType type,
                               uint32_t flags);

/* membership.c */

IngotError *expr_bind_in(Site *site, const IngotExpr **expr);

/* ../postgres */

/* As expr_call_typed, with PostgreSQL's meaning. */
IngotError *postgres_bind_call(const Site *outer, const char *name,
                               const IngotExpr *const *arguments, size_t count,
                               const IngotExpr **expr);
IngotError *postgres_bind_parameter(const Site *site, const char *number, const IngotExpr **expr);
IngotError *postgres_bind_cast(const Site *site, const IngotExpr **expr, IngotType type,
                               uint32_t flags);
/* A cast from or to text. `*done` stays false where ours is the same. */
IngotError *postgres_spell(const Site *site, const IngotExpr **expr, IngotType type, uint32_t flags,
                           bool *done);
IngotType postgres_numeric_type(const IngotExpr *text); /* that holds such a constant */
/* Marks a constant text as OPEN or as FIXED. */
const IngotExpr *postgres_mark_text(const Site *site, const IngotExpr *expr, uint32_t mark);

/* evaluate.c. Results are in any form. */

IngotError *expr_evaluate(const IngotExpr *expr, const Rows *rows, IngotColumn **result);
/* A column of all the rows, which means something only where `open` is set. */
IngotError *expr_evaluate_where(const IngotExpr *expr, const Rows *rows, const uint8_t *open,
                                IngotColumn **result);
Evaluator expr_evaluate_input, expr_evaluate_with;
IngotError *expr_run_kernel(const IngotExpr *expr, IngotColumn *const *arguments, size_t rows,
                            IngotColumn **result);

/* marks.c. A mark is a byte for each row, 0 or 1. */

void expr_mark_equal(const IngotColumn *booleans, bool value, uint8_t *marks);
bool expr_may_have_nulls(const IngotColumn *column);
void expr_mark_nulls(const IngotColumn *column, uint8_t *marks);
void expr_set_nulls(IngotColumn *column, const uint8_t *marks);

#endif
