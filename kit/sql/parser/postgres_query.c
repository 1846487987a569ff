/* What only PostgreSQL's queries have, and the names that it gives their columns. */
#include "parser.h"

#include <string.h>

Note *postgres_note(Parser *parser, const IngotSyntax *node)
{
    Note *note = g_hash_table_lookup(parser->notes, node);
    if (!note) {
        note = ingot_syntax_pool_alloc(parser->pool, sizeof *note);
        g_hash_table_insert(parser->notes, (void *)node, note);
    }
    return note;
}

IngotSyntax *postgres_name(Parser *parser, IngotSyntax *node, const char *name)
{
    postgres_note(parser, node)->name = name;
    return node;
}

static const char *first_column_name(const IngotSyntax *query)
{
    while (query->count > 1 && query->kind != INGOT_SYNTAX_SELECT &&
           query->kind != INGOT_SYNTAX_VALUES) {
        query = query->items[query->kind == INGOT_SYNTAX_QUERY];
    }
    return query->kind == INGOT_SYNTAX_SELECT ? query->items[INGOT_CLAUSE_ITEMS]->items[0]->text
                                              : "column1";
}

const char *postgres_own_name(Parser *parser, const IngotSyntax *node)
{
    const Note *note = node && !parser->error ? postgres_note(parser, node) : NULL;
    if (!note || note->name) {
        return note && !note->of_type ? note->name : NULL;
    }
    switch (node->kind) {
    case INGOT_SYNTAX_COLUMN:
        return node->text;
    case INGOT_SYNTAX_CASE:
        return postgres_own_name(parser, node->items[node->count - 1]);
    case INGOT_SYNTAX_EXISTS:
        return "exists";
    case INGOT_SYNTAX_SUBQUERY:
        return first_column_name(node->items[0]);
    default:
        return NULL;
    }
}

const char *postgres_column_name(Parser *parser, const IngotSyntax *value)
{
    const char *own = postgres_own_name(parser, value);
    own = own ? own : postgres_note(parser, value)->name;
    return own ? own : value->kind == INGOT_SYNTAX_CASE ? "case" : "?column?";
}

void postgres_skip_database(Parser *parser, size_t parts)
{
    bool found = parser->postgres && g_strcmp0(parser_peek(parser, 0)->text, parser->database) == 0;
    for (size_t i = 1; found && i < parts; i++) {
        found = parser_sees_at(parser, 2 * i - 1, ".");
    }
    parser->next += found ? 2 : 0;
}

IngotSyntax *postgres_select(Parser *parser, const IngotSyntax *item, const IngotSyntax *from)
{
    IngotSyntax *select =
        syntax_around(parser, INGOT_SYNTAX_SELECT, syntax_around(parser, INGOT_SYNTAX_LIST, item));
    for (IngotClause clause = INGOT_CLAUSE_FROM; clause < INGOT_CLAUSES; clause++) {
        syntax_add(parser, select, clause == INGOT_CLAUSE_FROM ? from : NULL);
    }
    return syntax_close(parser, select);
}

/* ---- Functions in FROM ---- */

/* What Spark calls it. With ORDINALITY its rows are pairs. */
static IngotSyntax *as_generator(Parser *parser, const IngotSyntax *array, bool numbered)
{
    if (numbered) {
        return postgres_call(parser, "inline", postgres_call(parser, "_numbered", array));
    }
    if (strcmp(array->text, INGOT_SYNTAX_SERIES) != 0) {
        return postgres_call(parser, *array->text == '_' ? "inline" : "explode", array);
    }
    IngotSyntax *series = syntax_open(parser, INGOT_SYNTAX_CALL);
    *series = *array;
    series->text = "generate_series";
    return series;
}

/* A function's one column is named after its alias, or else after the function. */
IngotSyntax *postgres_table_function(Parser *parser)
{
    IngotSyntax *call = parse_call(parser);
    if (parser->error || strcmp(call->text, INGOT_SYNTAX_EACH) != 0) {
        return parse_table_alias(parser, call);
    }
    const char *name = postgres_own_name(parser, call);
    bool numbered = parser_accept(parser, "WITH ORDINALITY");
    IngotSyntax *table = parse_table_alias(parser, as_generator(parser, call->items[0], numbered));
    if (table->kind != INGOT_SYNTAX_ALIAS) {
        table = syntax_around(parser, INGOT_SYNTAX_ALIAS, table);
        table->text = name;
        syntax_add(parser, table, NULL);
    }
    if (!table->items[1] && *name != '_') {
        table->items[1] = syntax_around(parser, INGOT_SYNTAX_LIST,
                                        postgres_literal(parser, INGOT_SYNTAX_COLUMN, table->text));
    }
    return table;
}

static bool has_column(const IngotSyntax *node)
{
    bool found = node && node->kind == INGOT_SYNTAX_COLUMN;
    for (size_t i = 0; node && i < node->count && !found; i++) {
        found = has_column(node->items[i]);
    }
    return found;
}

bool postgres_is_lateral(const IngotSyntax *table)
{
    const IngotSyntax *call = table->kind == INGOT_SYNTAX_ALIAS ? table->items[0] : table;
    return call->postgres && call->kind == INGOT_SYNTAX_CALL &&
           strcmp(call->text, "table_changes") != 0 && has_column(call);
}

/* ---- LIMIT ---- */

static IngotSyntax *as_count(Parser *parser, const IngotSyntax *value)
{
    IngotSyntax *cast = syntax_around(parser, INGOT_SYNTAX_CAST, value);
    cast->type = ingot_type(INGOT_INT);
    return syntax_close(parser, cast);
}

static bool take_rows(Parser *parser)
{
    return parser_accept(parser, "ROWS") || parser_accept(parser, "ROW");
}

static IngotSyntax *parse_fetch(Parser *parser)
{
    IngotSyntax *count = postgres_literal(parser, INGOT_SYNTAX_NUMBER, "1");
    if (!take_rows(parser)) {
        count = as_count(parser, parse_expression(parser));
        take_rows(parser);
    }
    if (parser_sees(parser, "WITH TIES")) {
        parser_unsupported(parser, "WITH TIES", "use QUALIFY rank() OVER (...) <= n");
    }
    parser_expect(parser, "ONLY");
    return count;
}

void postgres_limits(Parser *parser, IngotSyntax *query)
{
    const IngotSyntax *rows = NULL, *skip = NULL;
    for (int clause = 0; clause < 2; clause++) {
        if (!skip && parser_accept(parser, "OFFSET")) {
            skip = as_count(parser, parse_expression(parser));
            take_rows(parser);
        } else if (!rows && parser_accept(parser, "LIMIT")) {
            rows = parser_accept(parser, "ALL") ? NULL : as_count(parser, parse_expression(parser));
        } else if (!rows &&
                   (parser_accept(parser, "FETCH FIRST") || parser_accept(parser, "FETCH NEXT"))) {
            rows = parse_fetch(parser);
        }
    }
    syntax_add(parser, query, rows);
    syntax_add(parser, query, skip);
}
