/* The SQL parser and printer. */
#include "unit.h"

#include <ingot/kit/syntax.h>

static IngotError *reprint(const char *text, IngotParseGoal goal, char **printed)
{
    g_autoptr(IngotValue) value = ingot_value_new_text(text);
    IngotSyntaxPool *pool = ingot_syntax_pool_new();
    const IngotSyntax *tree;
    IngotError *error = ingot_syntax_parse_in(pool, value, goal, &tree);
    if (!error && printed) {
        *printed = ingot_syntax_print(tree);
    }
    ingot_syntax_pool_free(pool);
    return error;
}

UNIT_TEST(syntax, printed_text_parses_to_itself)
{
    static const char *const cases[][2] = {
        {"1 - (2 - 3) * -4 - 5", "1 - (2 - 3) * -4 - 5"},
        {"(1 - 2) - (3 - 4)", "1 - 2 - (3 - 4)"},
        {"not a = 1 or b and (c or d)", "NOT `a` = 1 OR `b` AND (`c` OR `d`)"},
        {"t.order is not null as `a``b`", "NOT `t`.`order` IS NULL AS `a``b`"},
        {"a is distinct from b", "NOT `a` <=> `b`"},
        {"'it''s' || \"\\\\\" || r'\\n'", "concat('it''s', '\\\\', '\\\\n')"},
        {"- -a::numeric(5, 2)", "-(-(CAST(`a` AS decimal(5,2))))"},
        {"date + interval '1' year 36 hours",
         "`date` + INTERVAL 12 MONTHS 129600000000 MICROSECONDS"},
        {"trim(leading '0' from a) not like 'x%'", "NOT like(ltrim('0', `a`), 'x%')"},
        {"case a when 1 then 2 end /* a /* b */ */ x -- c", "CASE `a` WHEN 1 THEN 2 END AS `x`"},
        {"COUNT(*) filter (where a) over (order by b desc nulls first rows 2 preceding)",
         "count(*) FILTER (WHERE `a`) OVER (ORDER BY `b` DESC NULLS FIRST "
         "ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)"},
        {"t.* except (a, b)", "`t`.* EXCEPT (`a`, `b`)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (size_t given = 0; given < 2; given++) {
            g_autofree char *printed = NULL;
            ASSERT_OK(reprint(cases[i][given], INGOT_PARSE_ITEM, &printed));
            CU_ASSERT_STRING_EQUAL(printed, cases[i][1]);
        }
    }
}

static IngotError *parse_repeated(const char *start, const char *part, const char *end)
{
    g_autoptr(GString) text = g_string_new(start);
    for (int i = 0; i < 100000; i++) {
        g_string_append(text, part);
    }
    g_string_append(text, end);
    return reprint(text->str, INGOT_PARSE_STATEMENT, NULL);
}

UNIT_TEST(syntax, deep_nesting_is_refused)
{
    static const char *const parts[] = {"(",    "NOT ",       "- ",
                                        "+ ",   "1 + ",       "(SELECT ",
                                        "abs(", "CASE WHEN ", "1 UNION SELECT 1 EXCEPT SELECT "};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        ASSERT_FAILS(parse_repeated("SELECT ", parts[i], "1"), "nested more than 1000 deep");
    }
    ASSERT_FAILS(parse_repeated("SELECT 1 FROM ", "a.b, ", "a.b"), "nested more than 1000 deep");
}

UNIT_TEST(syntax, long_chains_are_flat)
{
    ASSERT_OK(parse_repeated("SELECT ", "a OR ", "a"));
    ASSERT_OK(parse_repeated("SELECT ", "a || ", "a"));
    ASSERT_OK(parse_repeated("SELECT 1 ", "UNION SELECT 1 ", ""));
}
