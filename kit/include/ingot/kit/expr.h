/* SQL expressions, bound to a schema and evaluated a column at a time.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_EXPR_H
#define INGOT_KIT_EXPR_H

#include <ingot/plugin.h>

INGOT_BEGIN_DECLS

/* The most bytes that a function makes of one value. */
#define INGOT_LONGEST_TEXT (INT64_C(1) << 28)

typedef struct IngotSyntax IngotSyntax; /* a parsed expression: see <ingot/kit/syntax.h> */

/* Read-only, so workers share it. It lives as long as the stage's plan. */
typedef struct IngotExpr IngotExpr;

/* What the names in an expression mean. */
typedef struct {
    IngotBind *bind;
    const IngotSchema *schema;
    const char *const *qualifiers; /* each column's table, as in `left.id`; may be NULL */
    const IngotValue *source; /* the parsed text, for places; it must live as long as the plan */
} IngotScope;

IngotScope ingot_expr_scope(IngotBind *bind,
                            const IngotValue *text); /* the first input's columns */

IngotError *ingot_expr_bind(const IngotScope *scope, const IngotSyntax *syntax,
                            const IngotExpr **expr);
/* As ingot_expr_bind, which refuses an interval unless the syntax has its marks. */
IngotError *ingot_expr_bind_any(const IngotScope *scope, const IngotSyntax *syntax,
                                const IngotExpr **expr);
IngotError *ingot_interval_is_no_column(void); /* that refusal */
/* As ingot_expr_bind, for a boolean. */
IngotError *ingot_expr_bind_condition(const IngotScope *scope, const IngotSyntax *syntax,
                                      const IngotExpr **expr);
/* As ingot_expr_bind, in a schema where a column hides earlier ones of its name. */
IngotError *ingot_expr_bind_latest(const IngotScope *scope, const IngotSyntax *syntax,
                                   const IngotExpr **expr);
/* Parses and binds an option's text against the stage's first input. */
IngotError *ingot_expr_parse(IngotBind *bind, const IngotValue *text, const IngotExpr **expr);
/* As ingot_expr_parse, for a boolean whose columns the stage needs. */
IngotError *ingot_expr_parse_condition(IngotBind *bind, const IngotValue *text,
                                       const IngotExpr **expr);

IngotType ingot_expr_type(const IngotExpr *expr);
/* True for a bare NULL, which takes any type and is a string until then. */
bool ingot_expr_is_untyped(const IngotExpr *expr);
/* Whether it has another value each time, as with uuid(). */
bool ingot_expr_is_random(const IngotExpr *expr);
/* Which of INGOT_SYNTAX_RATIO, _MEAN and _INTERVAL_MARKS a column that holds its values has. */
uint32_t ingot_expr_ratio(const IngotExpr *expr);
/* The column that the expression is, or INGOT_NO_COLUMN if it computes anything. */
size_t ingot_expr_column(const IngotExpr *expr);
/* Its value as a one-row column if it reads no column, else NULL. */
const IngotColumn *ingot_expr_constant(const IngotExpr *expr);
/* The columns that it reads. */
const size_t *ingot_expr_inputs(const IngotExpr *expr, size_t *count);

bool ingot_is_built_in(const char *name); /* a scalar function or an aggregate */
/* Whether a plugin's function stands in for a built-in one of that name, which is then noted. */
bool ingot_is_overridden(IngotBind *bind, const char *name);

/* The type in which two expressions are compared, or put in one column. */
IngotError *ingot_expr_common_type(const IngotExpr *a, const IngotExpr *b, IngotType *type);
/* As CAST. */
IngotError *ingot_expr_cast(IngotBind *bind, const IngotExpr *expr, IngotType type,
                            const IngotExpr **cast);

/* The expression itself, or for an array, map or struct, text that sorts as its values do. */
const IngotExpr *ingot_expr_ordered(IngotBind *bind, const IngotExpr *expr);
/* Its values as ingot_nested_spell gives them. */
const IngotExpr *ingot_expr_spelt(IngotBind *bind, const IngotExpr *expr);
/* Makes text have `text` in place of NULL. */
IngotError *ingot_expr_or_text(IngotBind *bind, const char *text, const IngotExpr **expr);

/* For an expression over input `port`: the stage needs its columns, or adds it as an output. */
void ingot_expr_need(IngotBind *bind, size_t port, const IngotExpr *expr);
size_t ingot_expr_output(IngotBind *bind, size_t port, const IngotExpr *expr, const char *name);

/* The result may be in any form. */
IngotError *ingot_expr_evaluate(const IngotExpr *expr, const IngotBatch *batch,
                                IngotColumn **result);
/* Fills `rows`, which has room for the batch's, with those where a condition is true. */
IngotError *ingot_expr_select(const IngotExpr *expr, const IngotBatch *batch, uint32_t *rows,
                              size_t *count);
/* Fills `marks`, a block from ingot_alloc with a byte a row: 1 where a condition is true, else 0.
 */
IngotError *ingot_expr_test(const IngotExpr *expr, const IngotBatch *batch, uint8_t *marks);

INGOT_END_DECLS

#endif
