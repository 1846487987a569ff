#include "pipeline/analyses.h"

#include "batch/context.h"
#include "pipeline/parts.h"

static const Judge *judge(void)
{
    return current_context->parts->judge;
}

static const Rewriter *rewriter(void)
{
    return current_context->parts->rewriter;
}

IngotError *analyses_run(Build *build, const Incremental *incremental)
{
    Spreader *spreader = build->session->tuning.spreader;
    return spreader ? spreader->run(spreader, build, incremental) : build_run(build, NULL, NULL);
}

IngotError *analyses_observe(Table *table, Graph *graph)
{
    const Tuning *tuning = &table->session->tuning;
    if (tuning->observe) {
        INGOT_TRY(tuning->observe(tuning->context, table, graph));
    }
    if (judge()) {
        return judge()->observe(table, graph);
    }
    const IngotValue *conserve = ingot_value_get(table->definition, "conserve");
    if (ingot_value_text(conserve) || ingot_value_count(conserve)) {
        return ingot_error_at_key(ingot_error("this build of Ingot cannot check `conserve`"),
                                  conserve);
    }
    return NULL;
}

IngotError *analyses_judge(Table *table)
{
    return judge() ? judge()->check(table) : NULL;
}

void analyses_forget(Table *table)
{
    if (table->findings) {
        judge()->forget(table);
    }
}

Pass incremental_pass(const Incremental *incremental, Pass pass)
{
    pass.dates = ingot_value_get(incremental->before->used, "parameters");
    return pass;
}

IngotError *incremental_prepare(Build *build, Incremental *incremental)
{
    if (!rewriter()) {
        incremental->way = INCREMENTAL_NONE;
        return NULL;
    }
    if (build->as_written) {
        incremental->way = INCREMENTAL_NONE;
        incremental->why = incremental->before->upkeep ? build->as_written : NULL;
    }
    Graph *rewritten = NULL;
    INGOT_TRY(rewriter()->rewrite(build, incremental, &rewritten));
    if (rewritten) {
        build->bound = build->graph;
        build->graph = rewritten;
    }
    return NULL;
}

IngotError *ingot_bind_store(IngotBind *bind, IngotNode **node)
{
    return rewriter()->store(bind, node);
}

/* What fails on changes or on a state's parts need not fail on the rows themselves, as a sum that
 * overflows on the way. So the stages as written have the last word. */
bool incremental_gives_way(Incremental *incremental)
{
    g_autoptr(IngotError) interrupted = ingot_check_interrupt();
    bool gives_way = incremental->way < INCREMENTAL_LATER && !interrupted;
    incremental->way =
        incremental->way == INCREMENTAL_CHANGES ? INCREMENTAL_AFRESH : INCREMENTAL_NONE;
    return gives_way;
}

IngotError *incremental_finish(Build *build, const Incremental *incremental)
{
    if (build->bound) {
        graph_free(build->graph);
        build->graph = g_steal_pointer(&build->bound);
    }
    return incremental->way == INCREMENTAL_NONE ? NULL : rewriter()->note(build, incremental);
}

bool table_is_one_load(const IngotTable *table)
{
    return value_get_boolean(lake_table_notes(table)->upkeep, "in_place");
}
