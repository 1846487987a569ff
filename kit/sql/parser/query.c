/* Parses queries: WITH, SELECT, VALUES, set operations and joins. */
#include "parser.h"

#include <string.h>

static const char *const query_tails[] = {"UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER BY",
                                          "LIMIT", "OFFSET",    "FETCH",  ")",     NULL};

/* What follows an inner parenthesis tells `((SELECT 1) UNION ...)` from `((SELECT 1) + 1)`. */
bool parser_sees_query(const Parser *parser, size_t ahead)
{
    static const char *const openings[] = {"SELECT", "WITH", "VALUES (", NULL};
    while (parser_sees_at(parser, ++ahead, "(")) {
        size_t after = ahead + parser_peek(parser, ahead)->span + 1;
        if (!parser_sees_any(parser, after, query_tails)) {
            return false;
        }
    }
    return parser_sees_any(parser, ahead, openings) ||
           (parser->postgres && parser_sees_at(parser, ahead, "TABLE")) ||
           (parser_sees_at(parser, ahead, "VALUES") &&
            parser_peek(parser, ahead + 1)->kind != INGOT_TOKEN_SYMBOL);
}

IngotSyntax *parse_enclosed_query(Parser *parser)
{
    parser_expect(parser, "(");
    IngotSyntax *query = parse_query(parser);
    parser_expect(parser, ")");
    return query;
}

static IngotSyntax *parse_row(Parser *parser)
{
    if (parser_sees(parser, "(") && !parser_sees_query(parser, 0)) {
        return parse_enclosed_list(parser, parse_expression);
    }
    IngotSyntax *row = syntax_open(parser, INGOT_SYNTAX_LIST);
    syntax_add(parser, row, parse_expression(parser));
    return syntax_close(parser, row);
}

static IngotSyntax *parse_values(Parser *parser)
{
    IngotSyntax *values = syntax_open(parser, INGOT_SYNTAX_VALUES);
    parser_take(parser);
    parse_items_into(parser, values, parse_row);
    return syntax_close(parser, values);
}

IngotSyntax *parse_table_name(Parser *parser)
{
    IngotSyntax *table = syntax_open(parser, INGOT_SYNTAX_TABLE);
    postgres_skip_database(parser, 3);
    g_autoptr(GString) name = g_string_new(parse_name(parser, "a table"));
    while (parser_accept(parser, ".")) {
        g_string_append_printf(name, ".%s", parse_name(parser, "a table"));
    }
    table->text = parser_copy(parser, name->str, name->len);
    bool version = parser_accept(parser, "VERSION AS OF") ||
                   parser_accept(parser, "FOR VERSION AS OF") ||
                   parser_accept(parser, "FOR SYSTEM_VERSION AS OF");
    syntax_add(parser, table, version ? parse_level(parser, LEVEL_ADD) : NULL);
    bool time = !version && (parser_accept(parser, "TIMESTAMP AS OF") ||
                             parser_accept(parser, "FOR TIMESTAMP AS OF") ||
                             parser_accept(parser, "FOR SYSTEM_TIME AS OF"));
    syntax_add(parser, table, time ? parse_level(parser, LEVEL_ADD) : NULL);
    return syntax_close(parser, table);
}

IngotSyntax *parse_table_alias(Parser *parser, IngotSyntax *table)
{
    IngotSyntax *alias = syntax_around(parser, INGOT_SYNTAX_ALIAS, table);
    alias->text = parse_alias(parser);
    if (!alias->text) {
        return table;
    }
    syntax_add(parser, alias,
               parser_sees(parser, "(") ? parse_enclosed_list(parser, parse_column) : NULL);
    return syntax_close(parser, alias);
}

static IngotSyntax *parse_from(Parser *parser);

IngotSyntax *parse_table(Parser *parser)
{
    IngotSyntax *table;
    bool lateral = parser_accept(parser, "LATERAL");
    if (parser->postgres) {
        parser_accept(parser, "ONLY");
        postgres_skip_schema(parser);
    }
    if (lateral && !parser_sees(parser, "(") && !parser_sees_at(parser, 1, "(")) {
        parser_expected(parser, "a subquery or a table function after LATERAL");
    }
    if (parser_sees(parser, "(") && parser_sees_query(parser, 0)) {
        table = parse_enclosed_query(parser);
    } else if (parser_sees(parser, "( DESCRIBE HISTORY")) {
        parser_take(parser);
        table = parse_statement(parser);
        parser_expect(parser, ")");
    } else if (parser_accept(parser, "(")) {
        table = parse_from(parser);
        parser_expect(parser, ")");
    } else if (parser_sees(parser, "VALUES")) {
        table = parse_values(parser);
    } else if (parser->postgres && parser_sees_at(parser, 1, "(")) {
        return postgres_table_function(parser);
    } else {
        table = parser_sees_at(parser, 1, "(") ? parse_call(parser) : parse_table_or_file(parser);
    }
    return parse_table_alias(parser, table);
}

static const char *parse_join_type(Parser *parser)
{
    static const struct {
        const char *phrase, *type;
    } joins[] = {
        {"JOIN", "inner"},           {"INNER JOIN", "inner"},       {"CROSS JOIN", "cross"},
        {"LEFT JOIN", "left"},       {"LEFT OUTER JOIN", "left"},   {"RIGHT JOIN", "right"},
        {"FULL JOIN", "full"},       {"RIGHT OUTER JOIN", "right"}, {"SEMI JOIN", "semi"},
        {"FULL OUTER JOIN", "full"}, {"LEFT SEMI JOIN", "semi"},    {"ANTI JOIN", "anti"},
        {"LEFT ANTI JOIN", "anti"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(joins); i++) {
        if (parser_accept(parser, joins[i].phrase)) {
            return joins[i].type;
        }
    }
    if (parser_sees(parser, "RIGHT SEMI") || parser_sees(parser, "RIGHT ANTI")) {
        parser_unsupported(parser, "a right semi or anti join", "swap the two tables");
    }
    return NULL;
}

static IngotSyntax *open_join(Parser *parser, const IngotSyntax *left, const char *type)
{
    IngotSyntax *join = syntax_around(parser, INGOT_SYNTAX_JOIN, left);
    join->text = type;
    join->flags = parser_sees(parser, "LATERAL") ? INGOT_SYNTAX_LATERAL : 0;
    return join;
}

static IngotSyntax *parse_joins(Parser *parser, IngotSyntax *left)
{
    for (;;) {
        if (parser_sees(parser, "LATERAL VIEW")) {
            left = parse_lateral_view(parser, left);
            continue;
        }
        if (parser_sees(parser, "PIVOT")) {
            left = parse_table_alias(parser, parse_pivot(parser, left));
            continue;
        }
        if (parser_sees(parser, "UNPIVOT")) {
            left = parse_table_alias(parser, parse_unpivot(parser, left));
            continue;
        }
        size_t offset = parser_peek(parser, 0)->start;
        bool natural = parser_accept(parser, "NATURAL");
        const char *type = parse_join_type(parser);
        if (!type) {
            if (natural) {
                parser_expected(parser, "JOIN");
            }
            return left;
        }
        IngotSyntax *join = open_join(parser, left, type);
        join->offset = offset;
        join->flags |= natural ? INGOT_SYNTAX_NATURAL : 0;
        syntax_add(parser, join, parse_table(parser));
        join->flags |= postgres_is_lateral(join->items[1]) ? INGOT_SYNTAX_LATERAL : 0;
        bool on = !natural && parser_accept(parser, "ON");
        syntax_add(parser, join, on ? parse_expression(parser) : NULL);
        bool keys = !natural && !on && parser_accept(parser, "USING");
        syntax_add(parser, join, keys ? parse_enclosed_list(parser, parse_column) : NULL);
        left = syntax_close(parser, join);
    }
}

static bool sees_lateral_before_comma(const Parser *parser)
{
    static const char *const ends[] = {"LATERAL", ",", ")", "SELECT", NULL};
    size_t ahead = 0;
    while (parser_peek(parser, ahead)->kind != INGOT_TOKEN_END &&
           !parser_sees_any(parser, ahead, ends)) {
        ahead += 1 + parser_peek(parser, ahead)->span;
    }
    return parser_sees_at(parser, ahead, "LATERAL");
}

static IngotSyntax *parse_from(Parser *parser)
{
    if (!parser_descend(parser)) {
        return syntax_open(parser, INGOT_SYNTAX_LIST);
    }
    IngotSyntax *left = parse_joins(parser, parse_table(parser));
    while (parser_accept(parser, ",")) {
        left = open_join(parser, left, "cross");
        /* A comma binds more loosely than JOIN, but a lateral table stays with those it reads. */
        bool lateral = sees_lateral_before_comma(parser);
        IngotSyntax *right = parse_table(parser);
        if (postgres_is_lateral(right)) {
            left->flags = INGOT_SYNTAX_LATERAL;
            lateral = true;
        }
        syntax_add(parser, left, lateral ? right : parse_joins(parser, right));
        syntax_add(parser, left, NULL);
        syntax_add(parser, left, NULL);
        left = parse_joins(parser, syntax_close(parser, left));
    }
    parser->nesting--;
    return left;
}

static IngotSyntax *parse_named_window(Parser *parser)
{
    IngotSyntax *alias = syntax_open(parser, INGOT_SYNTAX_ALIAS);
    alias->text = parse_name(parser, "a name");
    parser_expect(parser, "AS");
    syntax_add(parser, alias, parse_window(parser));
    syntax_add(parser, alias, NULL);
    return syntax_close(parser, alias);
}

/* `(a, b)` and `()` are lists of keys, but `(a) + 1` is one key. */
static bool sees_key_list(const Parser *parser)
{
    if (!parser_sees(parser, "(") || parser_sees_query(parser, 0)) {
        return false;
    }
    size_t end = parser_peek(parser, 0)->span;
    for (size_t ahead = 1; ahead < end; ahead += 1 + parser_peek(parser, ahead)->span) {
        if (parser_sees_at(parser, ahead, ",")) {
            return true;
        }
    }
    return end == 1;
}

static IngotSyntax *parse_key_or_keys(Parser *parser)
{
    if (!sees_key_list(parser)) {
        return parse_expression(parser);
    }
    IngotSyntax *none = syntax_open(parser, INGOT_SYNTAX_LIST);
    return parser_accept(parser, "( )") ? syntax_close(parser, none)
                                        : parse_enclosed_list(parser, parse_expression);
}

static IngotSyntax *parse_rollup(Parser *parser)
{
    const char *form = parser_sees(parser, "ROLLUP (") ? "rollup"
                       : parser_sees(parser, "CUBE (") ? "cube"
                                                       : NULL;
    if (!form) {
        return parse_key_or_keys(parser);
    }
    parser_take(parser);
    IngotSyntax *keys = parse_enclosed_list(parser, parse_key_or_keys);
    keys->text = form;
    return keys;
}

static IngotSyntax *parse_group_key(Parser *parser)
{
    if (!parser_accept(parser, "GROUPING SETS")) {
        return parse_rollup(parser);
    }
    IngotSyntax *sets = parse_enclosed_list(parser, parse_rollup);
    sets->text = "sets";
    return sets;
}

static IngotSyntax *parse_group(Parser *parser)
{
    IngotSyntax *group = parse_list(parser, parse_group_key);
    for (size_t i = 0; i < group->count; i++) {
        if (group->items[i]->kind == INGOT_SYNTAX_LIST && group->items[i]->text) {
            return group;
        }
    }
    group->text = parser_accept(parser, "WITH ROLLUP") ? "rollup"
                  : parser_accept(parser, "WITH CUBE") ? "cube"
                                                       : NULL;
    return group;
}

static IngotSyntax *parse_after(Parser *parser, const char *phrase, Rule rule)
{
    return parser_accept(parser, phrase) ? rule(parser) : NULL;
}

static IngotSyntax *parse_list_after(Parser *parser, const char *phrase, Rule rule)
{
    return parser_accept(parser, phrase) ? parse_list(parser, rule) : NULL;
}

static IngotSyntax *parse_select(Parser *parser)
{
    IngotSyntax *select = syntax_open(parser, INGOT_SYNTAX_SELECT);
    parser_expect(parser, "SELECT");
    if (parser->postgres && parser_accept(parser, "DISTINCT ON")) {
        select->filter = parse_enclosed_list(parser, parse_expression);
        syntax_deepen(parser, select, select->filter);
    } else if (parser_sees(parser, "DISTINCT ON")) {
        parser_unsupported(parser, "DISTINCT ON", "use QUALIFY row_number() OVER (...) = 1");
    }
    if (parser_sees(parser, "TOP") && parser_peek(parser, 1)->kind == INGOT_TOKEN_NUMBER) {
        parser_unsupported(parser, "TOP", "end the query with LIMIT");
    }
    if (!parser_accept(parser, "ALL") && parser_accept(parser, "DISTINCT")) {
        select->flags |= INGOT_SYNTAX_DISTINCT;
    }
    syntax_add(parser, select, parse_list(parser, parse_select_item));
    syntax_add(parser, select, parse_after(parser, "FROM", parse_from));
    syntax_add(parser, select, parse_after(parser, "WHERE", parse_expression));
    if (parser_accept(parser, "GROUP BY ALL")) {
        select->flags |= INGOT_SYNTAX_ALL;
        syntax_add(parser, select, NULL);
    } else {
        syntax_add(parser, select, parse_after(parser, "GROUP BY", parse_group));
    }
    syntax_add(parser, select, parse_after(parser, "HAVING", parse_expression));
    const IngotSyntax *windows = parse_list_after(parser, "WINDOW", parse_named_window);
    const IngotSyntax *qualify = parse_after(parser, "QUALIFY", parse_expression);
    syntax_add(parser, select,
               windows ? windows : parse_list_after(parser, "WINDOW", parse_named_window));
    syntax_add(parser, select, qualify);
    return syntax_close(parser, select);
}

static IngotSyntax *parse_simple_query(Parser *parser)
{
    if (parser_sees(parser, "(")) {
        return parse_enclosed_query(parser);
    }
    if (parser->postgres && parser_accept(parser, "TABLE")) {
        const IngotSyntax *star = syntax_open(parser, INGOT_SYNTAX_STAR);
        return postgres_select(parser, star, parse_table_name(parser));
    }
    return parser_sees(parser, "VALUES") ? parse_values(parser) : parse_select(parser);
}

static const char *parse_set_operator(Parser *parser, bool intersections)
{
    if (intersections) {
        return parser_accept(parser, "INTERSECT") ? "INTERSECT" : NULL;
    }
    if (parser_accept(parser, "UNION")) {
        return "UNION";
    }
    return parser_accept(parser, "EXCEPT") || parser_accept(parser, "MINUS") ? "EXCEPT" : NULL;
}

/* INTERSECT binds tighter than UNION and EXCEPT. */
static IngotSyntax *parse_sets(Parser *parser, bool intersections)
{
    IngotSyntax *left = intersections ? parse_simple_query(parser) : parse_sets(parser, true);
    bool chained = false;
    for (;;) {
        size_t offset = parser_peek(parser, 0)->start;
        const char *name = parse_set_operator(parser, intersections);
        if (!name) {
            return left;
        }
        bool all = !parser_accept(parser, "DISTINCT") && parser_accept(parser, "ALL");
        uint32_t flags = all ? INGOT_SYNTAX_ALL : 0;
        if (parser_sees(parser, "BY NAME")) {
            parser_unsupported(parser, "BY NAME", "the union stage matches columns by name");
        }
        if (!chained || strcmp(left->text, name) != 0 || left->flags != flags) {
            left = syntax_around(parser, INGOT_SYNTAX_SET, left);
            left->text = name;
            left->flags = flags;
            left->offset = offset;
            chained = true;
        }
        syntax_add(parser, left,
                   intersections ? parse_simple_query(parser) : parse_sets(parser, true));
        syntax_close(parser, left);
    }
}

static IngotSyntax *parse_common_table(Parser *parser)
{
    IngotSyntax *alias = syntax_open(parser, INGOT_SYNTAX_ALIAS);
    alias->text = parse_name(parser, "a name");
    const IngotSyntax *columns =
        parser_sees(parser, "(") ? parse_enclosed_list(parser, parse_column) : NULL;
    const IngotSyntax *levels = parse_after(parser, "MAX RECURSION LEVEL", parse_expression);
    parser_expect(parser, "AS");
    if (parser->postgres && !parser_accept(parser, "MATERIALIZED")) {
        parser_accept(parser, "NOT MATERIALIZED");
    }
    syntax_add(parser, alias, parse_enclosed_query(parser));
    syntax_add(parser, alias, columns);
    syntax_add(parser, alias, levels);
    return syntax_close(parser, alias);
}

static IngotSyntax *parse_common_tables(Parser *parser)
{
    bool recursive = parser_accept(parser, "RECURSIVE");
    IngotSyntax *tables = parse_list(parser, parse_common_table);
    tables->flags = recursive ? INGOT_SYNTAX_RECURSIVE : 0;
    return tables;
}

IngotSyntax *parse_query(Parser *parser)
{
    IngotSyntax *query = syntax_open(parser, INGOT_SYNTAX_QUERY);
    if (!parser_descend(parser)) {
        return query;
    }
    syntax_add(parser, query, parse_after(parser, "WITH", parse_common_tables));
    syntax_add(parser, query, parse_sets(parser, false));
    syntax_add(parser, query, parse_list_after(parser, "ORDER BY", parse_sort));
    if (parser->postgres) {
        postgres_limits(parser, query);
    } else {
        bool unlimited = parser_accept(parser, "LIMIT ALL");
        syntax_add(parser, query,
                   unlimited ? NULL : parse_after(parser, "LIMIT", parse_expression));
        syntax_add(parser, query, parse_after(parser, "OFFSET", parse_expression));
    }
    parser->nesting--;
    return syntax_close(parser, query);
}
