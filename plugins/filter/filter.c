/* Keeps the rows for which a condition is true. */
#include <ingot/autoptr.h>
#include <ingot/kit/expr.h>
#include <ingot/kit/held.h>
#include <ingot/kit/rows.h>
#include <ingot/kit/syntax.h>
#include <ingot/upkeep.h>

typedef struct {
    const IngotExpr *condition;
} Filter;

static const IngotOption options[] = {
    {"condition", INGOT_OPTION_SQL, INGOT_REQUIRED | INGOT_MAIN,
     .help = "What must be true of a row to keep it."},
    {0},
};

static IngotError *become_query(IngotBind *bind, const IngotValue *condition)
{
    g_autofree char *query =
        g_strconcat("SELECT * FROM input WHERE ", ingot_value_text(condition), NULL);
    IngotNode *node = ingot_bind_input_node(bind, 0);
    INGOT_TRY(ingot_error_at(ingot_bind_query(bind, query, &node), condition, 0));
    ingot_bind_become(bind, node);
    return NULL;
}

static IngotError *compare_process(IngotWork *work, const IngotBatch *batch)
{
    const Filter *both = ingot_work_plan(work);
    size_t total = ingot_batch_rows(batch);
    ingot_autofree uint8_t *kept = ingot_alloc(total);
    ingot_autofree uint8_t *was_kept = ingot_alloc(total);
    INGOT_TRY(ingot_expr_test(both[0].condition, batch, kept));
    INGOT_TRY(ingot_expr_test(both[1].condition, batch, was_kept));
    if (memcmp(kept, was_kept, total) == 0) {
        return NULL;
    }
    IngotBuilder *origins = ingot_builder_new(ingot_type(INGOT_INT));
    for (size_t row = 0; row < total; row++) {
        if (kept[row] != was_kept[row]) {
            ingot_builder_int(origins, ingot_origin_at(ingot_batch_origins(batch), row));
        }
    }
    IngotBatch *found = ingot_batch_new(ingot_work_output(work), ingot_builder_peek(origins)->rows);
    ingot_batch_set(found, 0, ingot_builder_finish(origins));
    return ingot_emit(work, found);
}

static IngotError *differing(IngotBind *bind, const void *plan, const void *earlier,
                             IngotNode **origins)
{
    static const IngotPlugin comparing = {.name = "compare",
                                          .flags = INGOT_PARALLEL | INGOT_PRUNES,
                                          .plan_size = 2 * sizeof(Filter),
                                          .process = compare_process};
    const Filter both[] = {*(const Filter *)plan, *(const Filter *)earlier};
    IngotBind *helper =
        ingot_bind_helper(bind, &comparing, both, ingot_bind_input_node(bind, 0), origins);
    ingot_expr_need(helper, 0, both[0].condition);
    ingot_expr_need(helper, 0, both[1].condition);
    ingot_bind_need_origins(helper);
    ingot_bind_add(helper, "origin", ingot_type(INGOT_INT));
    return NULL;
}

static IngotError *filter_bind(IngotBind *bind, void *plan)
{
    Filter *filter = plan;
    const IngotValue *text = ingot_option(bind, "condition");
    const IngotSyntax *syntax;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_EXPRESSION, &syntax));
    if (ingot_syntax_has_subquery(syntax)) {
        return become_query(bind, text);
    }
    IngotScope scope = ingot_expr_scope(bind, text);
    INGOT_TRY(ingot_expr_bind_condition(&scope, syntax, &filter->condition));
    ingot_expr_need(bind, 0, filter->condition);
    ingot_bind_pass_all(bind, 0);
    ingot_bind_upkeep(bind, &(IngotUpkeep){.differing = differing});
    ingot_bind_set_estimate(bind, (ingot_bind_estimate(bind, 0) + 1) / 2);
    return NULL;
}

static IngotError *filter_process(IngotWork *work, const IngotBatch *batch)
{
    const Filter *filter = ingot_work_plan(work);
    size_t total = ingot_batch_rows(batch);
    ingot_autofree uint8_t *kept = ingot_alloc(total);
    INGOT_TRY(ingot_expr_test(filter->condition, batch, kept));
    if (memchr(kept, 1, total)) {
        ingot_autofree uint32_t *rows = ingot_alloc(total * sizeof *rows);
        ingot_account(work, INGOT_FILTERED, batch, rows,
                      ingot_rows_marked(kept, total, false, rows));
        return ingot_emit_marked(work, batch, kept);
    }
    ingot_account(work, INGOT_FILTERED, batch, NULL, total);
    return NULL;
}

INGOT_PLUGIN(.name = "filter", .summary = "Keeps the rows for which a condition is true",
             .help =
                 "A row for which the condition is false or NULL is counted as filtered. To keep "
                 "such rows in the quarantine, use `expect`. The condition may hold subqueries.",
             .example = "- filter: amount > 0 AND currency IN ('EUR', 'USD')", .options = options,
             .flags = INGOT_ROW_STAGE, .plan_size = sizeof(Filter), .bind = filter_bind,
             .process = filter_process);
