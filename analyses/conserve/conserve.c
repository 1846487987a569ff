/* A table's `conserve`: the amount that must balance, and its groups. */
#include "conserve/conserve.h"

#include "conserve/internal.h"

/* An empty map, as a template's default, conserves nothing. */
static const IngotValue *declaration(const Table *table)
{
    const IngotValue *conserve = ingot_value_get(table->definition, "conserve");
    return ingot_value_text(conserve) || ingot_value_count(conserve) ? conserve : NULL;
}

static Money *money_of(Table *table)
{
    if (!table->findings) {
        table->findings = money_new();
    }
    return table->findings;
}

static void conserve_forget(Table *table)
{
    money_free(g_steal_pointer(&table->findings));
}

static IngotError *conserve_observe(Table *table, Graph *graph)
{
    static const char *const KEYS[] = {"sum", "by", NULL};
    const IngotValue *conserve = declaration(table);
    if (!conserve || !(graph->last->flags & INGOT_SINK)) {
        return NULL;
    }
    g_autoptr(GArray) sum = NULL;
    g_autoptr(GArray) by = NULL;
    INGOT_TRY(ingot_value_check_keys(conserve, "conserve key", KEYS));
    INGOT_TRY(
        find_columns(ingot_value_get(conserve, "sum"), "conserve", graph->last->output, &sum));
    INGOT_TRY(find_columns(ingot_value_get(conserve, "by"), "conserve", graph->last->output, &by));
    if (sum->len != 1) {
        IngotError *error = ingot_error("conserve takes one amount");
        return ingot_error_at_key(ingot_error_hint(error, "write {sum: amount, by: [currency]}"),
                                  conserve);
    }
    size_t amount = g_array_index(sum, size_t, 0);
    return ingot_error_at_key(
        route_find(graph, money_of(table), amount, (size_t *)by->data, by->len), conserve);
}

static IngotError *conserve_judge(Table *table)
{
    const IngotValue *conserve = declaration(table);
    if (!conserve) {
        return NULL;
    }
    const IngotValue *sum = ingot_value_get(conserve, "sum");
    const char *amount = ingot_value_text(ingot_value_count(sum) ? ingot_value_item(sum, 0) : sum);
    ingot_value_set_text(table->entry, "conserved", amount);
    ingot_value_set(table->entry, "money", money_describe(money_of(table)));
    return ingot_error_at_key(
        ingot_error_prefix(money_check(money_of(table), amount), "%s", table->name), conserve);
}

static IngotValue *conserve_leave(const Table *table)
{
    return table->findings ? money_leave(table->findings) : NULL;
}

static void conserve_adopt(Table *table, const IngotValue *findings)
{
    money_adopt(money_of(table), findings);
}

const Judge CONSERVE = {conserve_observe, conserve_judge, conserve_forget, conserve_leave,
                        conserve_adopt};
