/* Parses the input as a statement and as an expression. What is printed must parse to the same. */
#include "fuzz.h"

#include <ingot/kit/syntax.h>

/* NULL if it does not parse. */
static char *reprint(const char *text, IngotParseGoal goal)
{
    g_autoptr(IngotValue) value = ingot_value_new_text(text);
    IngotSyntaxPool *pool = ingot_syntax_pool_new();
    const IngotSyntax *syntax = NULL;
    g_autoptr(IngotError) error = ingot_syntax_parse_in(pool, value, goal, &syntax);
    char *printed = error || ingot_syntax_has_subquery(syntax) ? NULL : ingot_syntax_print(syntax);
    ingot_syntax_pool_free(pool);
    return printed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    if (!text) {
        return 0;
    }
    g_autoptr(IngotValue) value = ingot_value_new_text(text);
    IngotSyntaxPool *pool = ingot_syntax_pool_new();
    const IngotSyntax *syntax = NULL;
    ingot_error_free(ingot_syntax_parse_in(pool, value, INGOT_PARSE_STATEMENT, &syntax));
    ingot_syntax_pool_free(pool);

    /* Printing adds brackets, so the second parse may meet the limit on nesting. */
    g_autofree char *once = reprint(text, INGOT_PARSE_EXPRESSION);
    g_autofree char *twice = once ? reprint(once, INGOT_PARSE_EXPRESSION) : NULL;
    g_assert(!twice || g_str_equal(once, twice));
    return 0;
}
