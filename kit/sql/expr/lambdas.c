/* Binds a call with a lambda. Each is transform, and then a look at what that gives. */
#include "bind.h"
#include "nested.h"

IngotError *expr_bind_variable(const Binder *binder, const IngotSyntax *syntax,
                               const IngotExpr **expr)
{
    for (; binder->lambda; binder = binder->outer) {
        for (size_t i = 1; i < binder->lambda->count; i++) {
            if (ingot_syntax_equal(binder->lambda->items[i], syntax)) {
                *expr = binder->variables[i - 1];
                return NULL;
            }
        }
    }
    return ingot_error("a lambda's variable cannot be used in a subquery, aggregate or window");
}

static IngotError *use_marks(const Site *site, const IngotExpr *array, const IngotExpr **expr)
{
    if (strcmp(site->name, "filter") == 0) {
        *expr = expr_filter(site, array, *expr);
        return NULL;
    }
    bool any = strcmp(site->name, "exists") == 0;
    INGOT_TRY(expr_call(site, "array_contains",
                        ARGUMENTS(*expr, expr_integer(site, ingot_type(INGOT_BOOLEAN), any)),
                        expr));
    return any ? NULL : expr_call(site, "not", expr, 1, expr);
}

IngotError *expr_bind_lambda_call(const Binder *binder, const Site *site, const IngotSyntax *call,
                                  const IngotExpr **expr)
{
    static const char *const names[] = {"transform", "filter", "exists", "forall", NULL};
    const IngotSyntax *lambda = call->items[call->count - 1];
    if (!g_strv_contains(names, site->name) || call->count != 2 || lambda->count > 3) {
        return ingot_error_hint(
            ingot_error("%s does not take this lambda", site->name),
            "transform, filter, exists and forall take an array, and x -> ... or (x, i) -> ...");
    }
    const IngotExpr *value, *body;
    INGOT_TRY(expr_bind_syntax(binder, call->items[0], &value));
    INGOT_TRY(expr_convert(site, &value, 'A'));
    const IngotExpr *array = expr_share(site, value), *element = expr_child(site, array, 0);
    const IngotExpr *place = lambda->count > 2 ? expr_stand_in(site, ingot_type(INGOT_INT)) : NULL;
    Binder inner = {binder->scope, binder->latest, binder, lambda, {element, place}, binder->call};
    INGOT_TRY(expr_bind_syntax(&inner, lambda->items[0], &body));
    INGOT_TRY(expr_refuse_interval(site->name, body));
    bool tests = strcmp(site->name, "transform") != 0;
    if (tests) {
        INGOT_TRY(expr_convert(site, &body, 'b'));
    }
    INGOT_TRY(expr_transform(site, array, element, place, body, expr));
    if (tests) {
        INGOT_TRY(use_marks(site, array, expr));
    }
    *expr = expr_with(site, value, array, *expr);
    return NULL;
}
