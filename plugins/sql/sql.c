/* sql: plans a statement into other stages, and is replaced by them. */
#include "planner.h"

static const IngotOption options[] = {
    {"query", INGOT_OPTION_SQL, INGOT_MAIN, NULL, "the query", NULL},
    {"check", INGOT_OPTION_SQL, 0, NULL,
     "instead of a query, a condition: the one row has its result, then the values it compared",
     NULL},
    {"offenders", INGOT_OPTION_SQL, 0, NULL,
     "instead, a condition such as `NOT EXISTS (...)`: gives the rows that it forbids", NULL},
    {"macro", INGOT_OPTION_TEXT, 0, NULL, "a macro of the pipeline, which is checked first", NULL},
    {"measure", INGOT_OPTION_TEXT, 0, NULL,
     "instead, a measure as `layer.table.name`, which is checked and computed on the input", NULL},
    {0},
};

static IngotError *become(Planner *planner, IngotNode *node)
{
    if (!planner->error) {
        ingot_bind_become(planner->bind, node);
    }
    return g_steal_pointer(&planner->error);
}

static IngotError *sql_bind(IngotBind *bind, void *plan G_GNUC_UNUSED)
{
    const IngotValue *query = ingot_option(bind, "query");
    const IngotValue *check = ingot_option(bind, "check");
    const IngotValue *offenders = ingot_option(bind, "offenders");
    const IngotValue *measure = ingot_option(bind, "measure");
    if (!!query + !!check + !!offenders + !!measure != 1) {
        return ingot_error("give either `query` or `check`");
    }
    if (measure) {
        Planner *planner = planner_new(bind, measure);
        return become(planner, lower_measure(planner, ingot_option_text(bind, "measure")));
    }
    if (ingot_option(bind, "macro")) {
        INGOT_TRY(ingot_syntax_check_macro(bind, ingot_option_text(bind, "macro")));
    }
    const IngotValue *text = query ? query : check ? check : offenders;
    const IngotSyntax *syntax;
    INGOT_TRY(ingot_syntax_parse(bind, text, query ? INGOT_PARSE_STATEMENT : INGOT_PARSE_EXPRESSION,
                                 &syntax));
    Planner *planner = planner_new(bind, text);
    IngotNode *node = query   ? lower_statement(planner, syntax)
                      : check ? lower_check(planner, syntax)
                              : lower_offenders(planner, syntax);
    return become(planner, node);
}

INGOT_PLUGIN(.name = "sql", .summary = "Runs a SQL query",
             .help = "As a table's first stage it reads the tables that the query names. After "
                     "another stage, that stage's rows are the table `input`. The query is planned "
                     "into `read`, `filter`, `join`, `aggregate` and the other stages; `EXPLAIN` "
                     "shows them. `:name` is the value of a parameter.",
             .example = "- sql: |\n"
                        "    SELECT paid_on, sum(amount) AS total\n"
                        "    FROM silver.payments\n"
                        "    GROUP BY paid_on\n",
             .options = options, .bind = sql_bind, .revision = 1);
