/* Working columns: values that a stage computes beside its input's, such as sort keys, and drops
 * before it emits.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_WORKING_H
#define INGOT_KIT_WORKING_H

#include <ingot/kit/expr.h>
#include <ingot/kit/sort.h>

INGOT_BEGIN_DECLS

typedef struct IngotWorking IngotWorking;

/* Starts with the first input's columns, and lives as long as the plan. */
IngotWorking *ingot_working_new(IngotBind *bind);
const IngotSchema *ingot_working_schema(const IngotWorking *working);

/* Each gives a column's index. This one the stage fills itself. */
size_t ingot_working_add(IngotWorking *working, IngotType type);
/* The values of `expr`, whose inputs are then needed. It is NULL, and not evaluated, where the
 * earlier column `guard` is not true; INGOT_NO_COLUMN is no guard. */
size_t ingot_working_compute(IngotWorking *working, const IngotExpr *expr, size_t guard);
/* The key for a SORT, or for a bare expression in ascending order. */
IngotError *ingot_working_key(IngotWorking *working, const IngotScope *scope,
                              const IngotSyntax *syntax, IngotSortKey *key);

/* An input batch with the computed columns, for the caller to finish. */
IngotError *ingot_working_evaluate(const IngotWorking *working, const IngotBatch *batch,
                                   IngotBatch **extended);

static inline bool ingot_is_true(const IngotColumn *condition, size_t row)
{
    return !ingot_column_is_null(condition, row) && ingot_column_int(condition, row);
}

/* As ingot_expr_evaluate, for the rising `rows` alone: the others are NULL. */
IngotError *ingot_evaluate_rows(const IngotExpr *expr, const IngotBatch *batch,
                                const uint32_t *rows, size_t count, IngotColumn **result);
/* Emits `count` rows from `first` in batches of the usual size, with the columns that the stage's
 * output starts with. */
IngotError *ingot_emit_rows(IngotWork *work, const IngotBatch *batch, size_t first, size_t count);
/* The rising `rows` of a batch of the first input; the others are accounted as filtered. */
IngotBatch *ingot_keep_rows(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                            size_t count);
/* Accounts as filtered all but `count` rows from `first`. */
void ingot_drop_outside(IngotWork *work, const IngotBatch *batch, size_t first, size_t count);

/* The stage needs all rows that agree in these keys, and gives its own in their order. A cluster
 * parts them by the first few that are columns of the input; with none it gives `why_not`. */
void ingot_bind_shares_order(IngotBind *bind, IngotOrder order, const char *why_not);

/* Binds `read` of the table that a text value names. `*node` is borrowed. */
IngotError *ingot_bind_read(IngotBind *bind, const IngotValue *table, IngotNode **node);

INGOT_END_DECLS

#endif
