/* Leaves out early the rows that can match nothing. The keys of the side that comes first go to the
 * other side's scans. A left side that is much the smaller comes first even where the right is
 * indexed: it waits, and only the right rows that have its keys are held. */
#include "join.h"

void narrow_other(IngotWork *work, Side side, IngotKeys keys)
{
    const Plan *plan = ingot_work_plan(work);
    Side other = side == LEFT ? RIGHT : LEFT;
    bool needs_unmatched = other == LEFT && plan->type > JOIN_SEMI;
    if (needs_unmatched ||
        (plan->keeps[other] && !(other == LEFT && ingot_work_wants_matches(work)))) {
        return;
    }
    for (size_t i = 0; i < keys.count; i++) {
        const Key *key = &g_array_index(plan->condition->keys, Key, i);
        ingot_work_narrow(work, other, ingot_expr_column(key->values[other]), keys.columns[i]);
    }
}

IngotError *sieve_new(IngotWork *work, IngotSpool *left, IngotKeyTable **sieve)
{
    const Plan *plan = ingot_work_plan(work);
    g_autoptr(GPtrArray) batches =
        g_ptr_array_new_with_free_func((GDestroyNotify)ingot_batch_unref);
    g_ptr_array_add(batches, ingot_batch_new(plan->numbered[LEFT], 0));
    for (size_t i = 0; i < ingot_spool_count(left); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_get(left, i, &batch));
        IngotBatch *read = ingot_batch_new(plan->numbered[LEFT], ingot_batch_rows(batch));
        for (size_t column = 0; column < plan->left_count; column++) {
            if (plan->reads_left[column]) {
                ingot_batch_share(read, column, batch, column);
            }
        }
        g_ptr_array_add(batches, read);
    }
    g_autoptr(IngotBatch) rows =
        ingot_batch_concat((const IngotBatch *const *)batches->pdata, batches->len);
    g_auto(Operands) operands = {0};
    INGOT_TRY(operands_evaluate(plan->condition, LEFT, rows, &operands));
    g_auto(Keyed) keyed = keyed_new(plan->condition, &operands);
    ingot_autofree uint32_t *ids = ingot_alloc(keyed.keys.rows * sizeof *ids);
    *sieve = ingot_key_table_of(keyed.keys, ids);
    narrow_other(work, LEFT, keyed.keys);
    return NULL;
}

IngotError *sieve_sift(const Plan *plan, const IngotKeyTable *sieve, IngotBatch **batch)
{
    g_auto(Operands) operands = {0};
    INGOT_TRY(operands_evaluate(plan->condition, RIGHT, *batch, &operands));
    ingot_autofree uint32_t *rows = ingot_alloc(operands.keys.rows * sizeof *rows);
    ingot_key_table_find(sieve, operands.keys, rows);
    g_autoptr(IngotBatch) all = *batch;
    *batch = ingot_batch_take_found(all, rows);
    return NULL;
}
