/* The tables that a server adds to a statement in PostgreSQL's dialect. */
#include "planner.h"

#include <ingot/catalog.h>
#include <ingot/host/shorthand.h>
#include <ingot/upkeep.h>

typedef struct {
    const IngotBatch *rows;
} Given;

static IngotError *count_slices(IngotWork *work, size_t *tasks)
{
    size_t rows = ingot_batch_rows(((const Given *)ingot_work_plan(work))->rows);
    size_t size = ingot_work_batch_rows(work);
    *tasks = ingot_work_round(work) ? 0 : (rows + size - 1) / size;
    return NULL;
}

static IngotError *give_slice(IngotWork *work, size_t task)
{
    const IngotBatch *rows = ((const Given *)ingot_work_plan(work))->rows;
    size_t size = ingot_work_batch_rows(work), first = task * size;
    return ingot_emit(work,
                      ingot_batch_slice(rows, first, MIN(size, ingot_batch_rows(rows) - first)));
}

static Relation plan_given(Planner *planner, const IngotBatch *rows, const char *name)
{
    static const IngotPlugin giver = {.name = "catalog",
                                      .inputs = "",
                                      .flags = INGOT_PARALLEL,
                                      .plan_size = sizeof(Given),
                                      .advance = count_slices,
                                      .produce = give_slice};
    IngotNode *node = NULL;
    IngotBind *helper = ingot_bind_helper(planner->bind, &giver, &(Given){rows}, NULL, &node);
    bind_add_all(helper, ingot_batch_schema(rows));
    ingot_bind_set_estimate(helper, ingot_batch_rows(rows));
    return plan_source(planner, node, name);
}

static Relation plan_defined(Planner *planner, const IngotValue *table)
{
    const IngotValue *source = planner->source;
    size_t offset = planner->offset;
    bool was_in_catalog = planner->in_catalog;
    planner->source = ingot_value_get(table, "query");
    planner->in_catalog = true;
    const IngotSyntax *query = NULL;
    planner_fail(
        planner, 0,
        ingot_syntax_parse_in(planner->pool, planner->source, INGOT_PARSE_STATEMENT, &query));
    Relation rows = query ? plan_query(planner, NULL, query) : plan_source(planner, NULL, NULL);
    planner->in_catalog = was_in_catalog;
    planner->source = source;
    planner->offset = offset;
    for (size_t i = 0; i < rows.names->len; i++) {
        Name *name = rows.names->pdata[i];
        name->table = ingot_value_get_text(table, "name");
        name->declared = ingot_value_text(ingot_value_item(ingot_value_get(table, "types"), i));
    }
    return rows;
}

bool plan_catalog(Planner *planner, const IngotSyntax *table, Relation *rows)
{
    IngotCatalog *catalog = ingot_bind_postgres(planner->bind)->catalog;
    if (!catalog || planner->error || !(table->postgres || planner->in_catalog)) {
        return false;
    }
    IngotValue *defined = NULL;
    IngotBatch *given = NULL;
    planner_fail(planner, table->start, catalog->table(catalog, table->text, &defined, &given));
    if (defined) {
        list_add(planner->values, defined);
        *rows = plan_defined(planner, defined);
    } else if (given) {
        *rows = plan_given(planner,
                           ingot_bind_keep(planner->bind, given, (GDestroyNotify)ingot_batch_unref),
                           table->text);
    }
    return defined || given;
}
