/* A condition with `a = b OR c = d` in it has no one key. It becomes a condition for each side of
 * the OR, with the rest of the condition, and without the pairs that an earlier one finds. */
#include "join.h"

#define MAX_BRANCHES 64

/* A node at the place of `like`, for errors. `second` may be NULL. */
static const IngotSyntax *node_new(IngotBind *bind, const IngotSyntax *like, IngotSyntaxKind kind,
                                   const IngotSyntax *first, const IngotSyntax *second)
{
    IngotSyntax *node = ingot_bind_alloc(bind, sizeof *node);
    *node = *like;
    node->kind = kind;
    node->count = second ? 2 : 1;
    node->items = ingot_bind_alloc(bind, 2 * sizeof *node->items);
    node->items[0] = (IngotSyntax *)first;
    node->items[1] = (IngotSyntax *)second;
    return node;
}

const IngotSyntax *compare_item(IngotBind *bind, const IngotSyntax *syntax, IngotSyntaxKind kind,
                                size_t item)
{
    return node_new(bind, syntax, kind, syntax->items[0], syntax->items[item]);
}

/* Lists the operands of a chain of AND or OR; `a IN (b, c)` is one of OR. */
static void flatten(IngotBind *bind, const IngotSyntax *syntax, IngotSyntaxKind kind,
                    GPtrArray *operands)
{
    if (syntax->kind == kind) {
        for (size_t i = 0; i < syntax->count; i++) {
            flatten(bind, syntax->items[i], kind, operands);
        }
    } else if (syntax->kind == INGOT_SYNTAX_IN && kind == INGOT_SYNTAX_OR) {
        for (size_t i = 1; i < syntax->count; i++) {
            g_ptr_array_add(operands, (void *)compare_item(bind, syntax, INGOT_SYNTAX_EQUAL, i));
        }
    } else {
        g_ptr_array_add(operands, (void *)syntax);
    }
}

/* Whether one has a key, and an index finds the pairs of each. */
static bool are_indexed(IngotBind *bind, const IngotValue *text, const GPtrArray *ways)
{
    bool keyed = false;
    for (size_t i = 0; i < ways->len; i++) {
        Condition *alone = condition_new(bind);
        g_autoptr(IngotError) error = condition_add_syntax(alone, bind, text, ways->pdata[i]);
        if (error || (alone->keys->len == 0 && alone->residuals->len > 0)) {
            return false;
        }
        keyed |= alone->keys->len > 0;
    }
    return keyed;
}

static const IngotSyntax *is_not_true(IngotBind *bind, const IngotSyntax *condition)
{
    IngotSyntax *truth = ingot_bind_alloc(bind, sizeof *truth);
    *truth = (IngotSyntax){.kind = INGOT_SYNTAX_BOOLEAN, .text = "true"};
    return node_new(bind, condition, INGOT_SYNTAX_NOT,
                    node_new(bind, condition, INGOT_SYNTAX_SAME, condition, truth), NULL);
}

/* `conjuncts` are the condition's others. */
static IngotError *bind_ways(IngotBind *bind, Plan *plan, const IngotValue *text,
                             GPtrArray *conjuncts, const GPtrArray *ways)
{
    plan->branches = ingot_bind_alloc(bind, ways->len * sizeof(Condition *));
    for (size_t i = 0; i < ways->len; i++) {
        g_ptr_array_add(conjuncts, ways->pdata[i]);
        IngotSyntax all = {
            .kind = INGOT_SYNTAX_AND, .count = conjuncts->len, .items = (void *)conjuncts->pdata};
        plan->branches[plan->branch_count++] = condition_new(bind);
        INGOT_TRY(condition_add_syntax(plan->branches[i], bind, text, &all));
        g_ptr_array_remove_index(conjuncts, conjuncts->len - 1);
        /* Where any match will do, finding one twice does no harm. */
        if (plan->type < JOIN_SEMI) {
            g_ptr_array_add(conjuncts, (void *)is_not_true(bind, ways->pdata[i]));
        }
    }
    return NULL;
}

IngotError *branches_bind(IngotBind *bind, Plan *plan, const IngotValue *text)
{
    if (plan->condition->residuals->len == 0) {
        return NULL;
    }
    const IngotSyntax *syntax;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_EXPRESSION, &syntax));
    g_autoptr(GPtrArray) conjuncts = g_ptr_array_new();
    flatten(bind, syntax, INGOT_SYNTAX_AND, conjuncts);
    for (guint i = 0; i < conjuncts->len; i++) {
        g_autoptr(GPtrArray) ways = g_ptr_array_new();
        flatten(bind, conjuncts->pdata[i], INGOT_SYNTAX_OR, ways);
        if (ways->len > 1 && ways->len <= MAX_BRANCHES && are_indexed(bind, text, ways)) {
            g_ptr_array_remove_index(conjuncts, i);
            return bind_ways(bind, plan, text, conjuncts, ways);
        }
    }
    return NULL;
}
