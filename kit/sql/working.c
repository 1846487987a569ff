#include <ingot/autoptr.h>
#include <ingot/cluster.h>
#include <ingot/kit/syntax.h>
#include <ingot/kit/working.h>
#include <string.h>

typedef struct {
    const IngotExpr *expr;
    size_t column, guard;
} Computed;

struct IngotWorking {
    IngotBind *bind;
    IngotSchema *schema;
    GArray *computed;
};

static void working_free(void *data)
{
    IngotWorking *working = data;
    ingot_schema_unref(working->schema);
    g_array_unref(working->computed);
    g_free(working);
}

IngotWorking *ingot_working_new(IngotBind *bind)
{
    IngotWorking *working = g_new(IngotWorking, 1);
    *working = (IngotWorking){bind, ingot_schema_copy(ingot_bind_input(bind, 0)),
                              g_array_new(false, false, sizeof(Computed))};
    return ingot_bind_keep(bind, working, working_free);
}

const IngotSchema *ingot_working_schema(const IngotWorking *working)
{
    return working->schema;
}

size_t ingot_working_add(IngotWorking *working, IngotType type)
{
    g_autofree char *name = g_strdup_printf("_working_%zu", ingot_schema_count(working->schema));
    return ingot_schema_add(working->schema, name, type);
}

size_t ingot_working_compute(IngotWorking *working, const IngotExpr *expr, size_t guard)
{
    ingot_expr_need(working->bind, 0, expr);
    if (guard == INGOT_NO_COLUMN && ingot_expr_column(expr) != INGOT_NO_COLUMN) {
        return ingot_expr_column(expr);
    }
    Computed computed = {expr, ingot_working_add(working, ingot_expr_type(expr)), guard};
    g_array_append_val(working->computed, computed);
    return computed.column;
}

IngotError *ingot_working_key(IngotWorking *working, const IngotScope *scope,
                              const IngotSyntax *syntax, IngotSortKey *key)
{
    bool directed = syntax->kind == INGOT_SYNTAX_SORT;
    const IngotExpr *expr;
    INGOT_TRY(ingot_expr_bind(scope, directed ? syntax->items[0] : syntax, &expr));
    if (directed) {
        expr = ingot_expr_ordered(scope->bind, expr);
    }
    *key = (IngotSortKey){.column = ingot_working_compute(working, expr, INGOT_NO_COLUMN),
                          .descending = directed && (syntax->flags & INGOT_SYNTAX_DESCENDING),
                          .nulls_last = directed && (syntax->flags & INGOT_SYNTAX_NULLS_LAST)};
    return NULL;
}

static IngotError *evaluate_guarded(const IngotExpr *expr, const IngotBatch *batch,
                                    const IngotColumn *guard, IngotColumn **result)
{
    ingot_autofree uint32_t *rows = ingot_alloc(guard->rows * sizeof *rows);
    size_t count = 0;
    for (size_t row = 0; row < guard->rows; row++) {
        rows[count] = row;
        count += ingot_is_true(guard, row);
    }
    return ingot_evaluate_rows(expr, batch, rows, count, result);
}

IngotError *ingot_working_evaluate(const IngotWorking *working, const IngotBatch *batch,
                                   IngotBatch **extended)
{
    g_autoptr(IngotBatch) result = ingot_batch_extend(batch, working->schema);
    for (size_t i = 0; i < working->computed->len; i++) {
        const Computed *computed = &g_array_index(working->computed, Computed, i);
        IngotColumn *column;
        INGOT_TRY(computed->guard == INGOT_NO_COLUMN
                      ? ingot_expr_evaluate(computed->expr, batch, &column)
                      : evaluate_guarded(computed->expr, batch,
                                         ingot_batch_coded(result, computed->guard), &column));
        ingot_batch_set(result, computed->column, column);
    }
    *extended = g_steal_pointer(&result);
    return NULL;
}

IngotError *ingot_evaluate_rows(const IngotExpr *expr, const IngotBatch *batch,
                                const uint32_t *rows, size_t count, IngotColumn **result)
{
    size_t all = ingot_batch_rows(batch), input_count;
    if (count == 0) {
        *result = ingot_column_new_nulls(ingot_expr_type(expr), all);
        return NULL;
    }
    if (count == all) {
        return ingot_expr_evaluate(expr, batch, result);
    }
    g_autoptr(IngotBatch) chosen = ingot_batch_new(ingot_batch_schema(batch), count);
    const size_t *inputs = ingot_expr_inputs(expr, &input_count);
    for (size_t i = 0; i < input_count; i++) {
        ingot_batch_set(chosen, inputs[i],
                        ingot_column_take(ingot_batch_coded(batch, inputs[i]), rows, count));
    }
    g_autoptr(IngotColumn) values = NULL;
    INGOT_TRY(ingot_expr_evaluate(expr, chosen, &values));
    ingot_autofree uint32_t *places = ingot_alloc(all * sizeof *places);
    memset(places, 0xff, all * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[rows[i]] = i;
    }
    *result = ingot_column_take(values, places, all);
    return NULL;
}

IngotError *ingot_emit_rows(IngotWork *work, const IngotBatch *batch, size_t first, size_t count)
{
    g_autoptr(IngotBatch) output = ingot_batch_extend(batch, ingot_work_output(work));
    size_t size = ingot_work_batch_rows(work);
    if (count > 0 && count <= size && count == ingot_batch_rows(batch)) {
        return ingot_emit(work, g_steal_pointer(&output));
    }
    for (size_t done = 0; done < count; done += size) {
        INGOT_TRY(
            ingot_emit(work, ingot_batch_slice(output, first + done, MIN(size, count - done))));
    }
    return NULL;
}

IngotBatch *ingot_keep_rows(IngotWork *work, const IngotBatch *batch, const uint32_t *rows,
                            size_t count)
{
    size_t all = ingot_batch_rows(batch);
    if (count == all) {
        return ingot_batch_ref(batch);
    }
    ingot_autofree uint32_t *dropped = ingot_alloc(all * sizeof *dropped);
    for (size_t row = 0, kept = 0; row < all; row++) {
        dropped[row - kept] = row;
        kept += kept < count && rows[kept] == row;
    }
    ingot_account(work, INGOT_FILTERED, batch, dropped, all - count);
    return ingot_batch_take(batch, rows, count);
}

void ingot_drop_outside(IngotWork *work, const IngotBatch *batch, size_t first, size_t count)
{
    size_t outside = ingot_batch_rows(batch) - count;
    ingot_autofree uint32_t *rows = ingot_alloc(outside * sizeof *rows);
    for (size_t i = 0; i < outside; i++) {
        rows[i] = i < first ? i : i + count;
    }
    ingot_account(work, INGOT_FILTERED, batch, rows, outside);
}

IngotError *ingot_bind_read(IngotBind *bind, const IngotValue *table, IngotNode **node)
{
    IngotValue *options = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set(options, "table", ingot_value_copy(table));
    return ingot_bind_stage(bind, "ingot.read", options, NULL, 0, node);
}

void ingot_bind_shares_order(IngotBind *bind, IngotOrder order, const char *why_not)
{
    g_autofree IngotRangeKey *keys = g_new(IngotRangeKey, order.count + 1);
    size_t width = ingot_schema_count(ingot_bind_input(bind, 0));
    size_t count = 0;
    for (; count < order.count && order.keys[count].column < width; count++) {
        IngotSortKey key = order.keys[count];
        keys[count] = (IngotRangeKey){key.column, key.descending, key.nulls_last};
    }
    ingot_bind_shares(
        bind, &(IngotSharing){INGOT_SHARES_RANGES, why_not, .keys = keys, .key_count = count});
}
