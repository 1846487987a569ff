/* Checks a measure's definition by itself, and puts it into the form that the lake keeps. */
#include "facts.h"

#include <ingot/host/shorthand.h>

static const IngotSyntax *without_parameters(Planner *planner, const IngotSyntax *node,
                                             void *context)
{
    if (node->kind != INGOT_SYNTAX_PARAMETER) {
        return tree_map(planner, node, without_parameters, context);
    }
    IngotType type = type_of(planner, node).type;
    const char *text = NULL;
    planner_fail(planner, 0, constant_text(planner, node, type, &text));
    if (text && type.id == INGOT_TIMESTAMP) {
        text = planner_keep(planner, g_strconcat(text, "Z", NULL));
    }
    const IngotSyntax *value =
        tree_literal(planner, text ? INGOT_SYNTAX_STRING : INGOT_SYNTAX_NULL, text);
    return text && type.id == INGOT_STRING ? value : tree_cast(planner, value, type);
}

static void record(Planner *planner, const IngotValue *measure, const List *columns)
{
    const IngotSyntax *plain = without_parameters(planner, parse_measure(planner, measure), NULL);
    IngotValue *found = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(found, "plain", planner_keep(planner, ingot_syntax_print(plain)));
    FOR_EACH (const char, column, columns) {
        value_append_text(value_child(found, "columns", INGOT_VALUE_LIST), column);
    }
    ingot_bind_record_measure(planner->bind, found);
}

IngotNode *lower_measure(Planner *planner, const char *full_name)
{
    const char *dot = strrchr(full_name, '.');
    const char *name = dot ? dot + 1 : full_name;
    const char *table = planner_keep(planner, g_strndup(full_name, dot ? dot - full_name : 0));
    Relation rows = plan_source(planner, ingot_bind_input_node(planner->bind, 0), table);
    mark_fact(planner, rows, table, NULL);
    const IngotSyntax *call = tree_call(
        planner, "measure", list_of(planner, tree_literal(planner, INGOT_SYNTAX_COLUMN, name)));
    List *clauses = list_of(planner, tree_of(planner, INGOT_SYNTAX_LIST, 1,
                                             tree_of(planner, INGOT_SYNTAX_ITEM, 1, call)));
    g_ptr_array_set_size(clauses, INGOT_CLAUSES);
    Fact *fact = rows.plan->fact;
    IngotNode *node = lower_relation(
        planner, plan_select_from(planner, NULL, rows,
                                  tree_new(planner, INGOT_SYNTAX_SELECT, clauses), NULL));
    if (!planner->error) {
        record(planner, fact_measure(planner, fact, name, &name), fact->columns_read);
    }
    return node;
}
