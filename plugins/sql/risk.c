/* Whether an expression may fail on a row that the query, as written, keeps from it. */
#include "planner.h"

static bool is_sound_constant(Planner *planner, const IngotSyntax *node)
{
    const char *text;
    g_autoptr(IngotError) error = constant_text(planner, node, ingot_type(INGOT_STRING), &text);
    return !error;
}

static bool only_tests(const IngotSyntax *node)
{
    bool logical = node->kind >= INGOT_SYNTAX_AND && node->kind <= INGOT_SYNTAX_NOT;
    bool compares = (node->kind >= INGOT_SYNTAX_IS_NULL && node->kind <= INGOT_SYNTAX_SAME) ||
                    node->kind == INGOT_SYNTAX_BETWEEN || node->kind == INGOT_SYNTAX_IN;
    bool matches = node->kind == INGOT_SYNTAX_CALL && g_str_equal(node->text, "like") &&
                   node->count == 2 && node->items[1]->kind == INGOT_SYNTAX_STRING;
    return logical || compares || matches;
}

static bool fails_on_common_values(Planner *planner, const IngotSyntax *node)
{
    static const char *const harmless[] = {"like",  "coalesce", "substr", "substring",
                                           "upper", "lower",    "trim",   NULL};
    if (node->kind == INGOT_SYNTAX_CAST) {
        return !(node->flags & INGOT_SYNTAX_TRY) &&
               type_of(planner, node->items[0]).type.id == INGOT_STRING;
    }
    if (node->kind >= INGOT_SYNTAX_DIVIDE && node->kind <= INGOT_SYNTAX_MODULO) {
        return !tree_is_constant(planner, node->items[1]);
    }
    return node->kind == INGOT_SYNTAX_CALL && !g_strv_contains(harmless, node->text);
}

Risk risk_of(Planner *planner, const IngotSyntax *node)
{
    if (!node || node->kind == INGOT_SYNTAX_COLUMN) {
        return RISK_NONE;
    }
    Risk risk = RISK_NONE;
    if (!only_tests(node)) {
        if (tree_is_constant(planner, node)) {
            return node->count == 0 || is_sound_constant(planner, node) ? RISK_NONE : RISK_REMOTE;
        }
        risk = fails_on_common_values(planner, node) ? RISK_REAL : RISK_REMOTE;
    }
    for (size_t i = 0; i < node->count && risk != RISK_REAL; i++) {
        Risk part = risk_of(planner, node->items[i]);
        risk = MAX(risk, part);
    }
    return risk;
}
