/* Parses statements: queries, table history, and corrections. */
#include "parser.h"

#include <ingot/sqlstate.h>

static IngotSyntax *parse_bare_statement(Parser *parser);

static IngotSyntax *parse_file_option(Parser *parser)
{
    IngotSyntax *option = syntax_open(parser, INGOT_SYNTAX_ITEM);
    option->text = parser_peek(parser, 0)->kind == INGOT_TOKEN_STRING
                       ? parser_take(parser)->text
                       : parse_name(parser, "an option");
    parser_expect(parser, "=");
    syntax_add(parser, option, parse_expression(parser));
    return syntax_close(parser, option);
}

/* Double quotes here are most likely another dialect's name, and get the error for that. */
IngotSyntax *parse_table_or_file(Parser *parser)
{
    const Token *token = parser_peek(parser, 0);
    if (token->kind != INGOT_TOKEN_STRING || parser->text[token->start] == '"') {
        return parse_table_name(parser);
    }
    IngotSyntax *file = syntax_open(parser, INGOT_SYNTAX_FILE);
    file->text = parser_take(parser)->text;
    if (parser_accept(parser, "WITH (")) {
        parse_items_into(parser, file, parse_file_option);
        parser_expect(parser, ")");
    }
    return syntax_close(parser, file);
}

static void parse_explain(Parser *parser, IngotSyntax *node)
{
    node->flags = parser_accept(parser, "ANALYZE") ? INGOT_SYNTAX_ANALYZE : 0;
    if (parser_sees(parser, "VERBOSE") ||
        (parser->postgres && parser_sees(parser, "(") && !parser_sees_query(parser, 0))) {
        parser_unsupported(parser, "an option of EXPLAIN", "write EXPLAIN and the query");
    }
    if (parser_sees(parser, "EXPLAIN")) {
        parser_expected(parser, "a query");
    }
    syntax_add(parser, node, parse_bare_statement(parser));
}

static void parse_describe(Parser *parser, IngotSyntax *node)
{
    if (!parser_sees(parser, "HISTORY .") && parser_accept(parser, "HISTORY")) {
        node->kind = INGOT_SYNTAX_HISTORY;
        syntax_add(parser, node, parse_table_name(parser));
        syntax_add(parser, node, parser_accept(parser, "LIMIT") ? parse_expression(parser) : NULL);
    } else if (parser_accept(parser, "QUERY") || parser_sees(parser, "SELECT") ||
               parser_sees(parser, "WITH")) {
        syntax_add(parser, node, parse_query(parser));
    } else {
        parser_accept(parser, "TABLE");
        if (parser_sees(parser, "EXTENDED") || parser_sees(parser, "DETAIL")) {
            parser_unsupported(parser, "this form of DESCRIBE", "query metadata.tables");
        }
        syntax_add(parser, node, parse_table_or_file(parser));
    }
}

static void parse_show(Parser *parser, IngotSyntax *node)
{
    if (node->kind != INGOT_SYNTAX_SHOW_LAYERS &&
        (parser_accept(parser, "IN") || parser_accept(parser, "FROM"))) {
        node->text = parse_name(parser, "a layer");
    }
    syntax_add(parser, node, parser_accept(parser, "LIKE") ? parse_expression(parser) : NULL);
}

static void parse_transaction(Parser *parser, G_GNUC_UNUSED IngotSyntax *node)
{
    if (!parser_accept(parser, "TRANSACTION")) {
        parser_accept(parser, "WORK");
    }
}

static void parse_insert(Parser *parser, IngotSyntax *node)
{
    if (parser_accept(parser, "OVERWRITE")) {
        node->flags = INGOT_SYNTAX_REPLACE;
    } else {
        parser_expect(parser, "INTO");
    }
    parser_accept(parser, "TABLE");
    syntax_add(parser, node, parse_table_name(parser));
    bool listed = parser_sees(parser, "(") && !parser_sees_query(parser, 0);
    syntax_add(parser, node, listed ? parse_enclosed_list(parser, parse_column) : NULL);
    syntax_add(parser, node, parse_query(parser));
}

static IngotSyntax *open_when(Parser *parser, const char *action, uint32_t flags)
{
    IngotSyntax *when = syntax_open(parser, INGOT_SYNTAX_WHEN);
    when->text = action;
    when->flags = flags;
    for (int i = 0; i < 3; i++) {
        syntax_add(parser, when, NULL);
    }
    return when;
}

static void set_item(Parser *parser, IngotSyntax *node, size_t index, const IngotSyntax *item)
{
    node->items[index] = item;
    syntax_deepen(parser, node, item);
}

static void parse_assignments(Parser *parser, IngotSyntax *when)
{
    IngotSyntax *columns = syntax_open(parser, INGOT_SYNTAX_LIST);
    IngotSyntax *values = syntax_open(parser, INGOT_SYNTAX_LIST);
    parser_expect(parser, "SET");
    do {
        syntax_add(parser, columns, parse_column(parser));
        parser_expect(parser, "=");
        syntax_add(parser, values, parse_expression(parser));
    } while (parser_accept(parser, ","));
    set_item(parser, when, 1, columns);
    set_item(parser, when, 2, values);
}

static void parse_change(Parser *parser, IngotSyntax *node, bool update)
{
    syntax_add(parser, node, parse_table_alias(parser, parse_table_name(parser)));
    IngotSyntax *when = open_when(parser, update ? "UPDATE" : "DELETE", INGOT_SYNTAX_IN_TARGET);
    if (update) {
        parse_assignments(parser, when);
    }
    if (parser_sees(parser, "FROM") || parser_sees(parser, "USING")) {
        parser_unsupported(parser, "a second table here", "use MERGE INTO");
    }
    if (parser_accept(parser, "WHERE")) {
        set_item(parser, when, 0, parse_expression(parser));
    }
    syntax_add(parser, node, syntax_close(parser, when));
}

static void parse_update(Parser *parser, IngotSyntax *node)
{
    parse_change(parser, node, true);
}

static void parse_delete(Parser *parser, IngotSyntax *node)
{
    parse_change(parser, node, false);
}

static void parse_truncate(Parser *parser, IngotSyntax *node)
{
    syntax_add(parser, node, parse_table_name(parser));
    syntax_add(parser, node,
               syntax_close(parser, open_when(parser, "DELETE", INGOT_SYNTAX_IN_TARGET)));
}

static void parse_merge_insert(Parser *parser, IngotSyntax *when)
{
    parser_expect(parser, "INSERT");
    when->text = "INSERT";
    if (parser_accept(parser, "*")) {
        return;
    }
    if (parser_sees(parser, "(")) {
        set_item(parser, when, 1, parse_enclosed_list(parser, parse_column));
    }
    parser_expect(parser, "VALUES");
    set_item(parser, when, 2, parse_enclosed_list(parser, parse_expression));
}

static IngotSyntax *parse_when(Parser *parser)
{
    IngotSyntax *when = open_when(parser, "UPDATE", INGOT_SYNTAX_IN_TARGET);
    parser_expect(parser, "WHEN");
    if (parser_accept(parser, "MATCHED")) {
        when->flags |= INGOT_SYNTAX_IN_SOURCE;
    } else if (!parser_accept(parser, "NOT MATCHED BY SOURCE")) {
        parser_expect(parser, "NOT MATCHED");
        parser_accept(parser, "BY TARGET");
        when->flags = INGOT_SYNTAX_IN_SOURCE;
    }
    if (parser_accept(parser, "AND")) {
        set_item(parser, when, 0, parse_expression(parser));
    }
    parser_expect(parser, "THEN");
    if (when->flags == INGOT_SYNTAX_IN_SOURCE) {
        parse_merge_insert(parser, when);
    } else if (parser_accept(parser, "DELETE")) {
        when->text = "DELETE";
    } else if (!parser_accept(parser, "UPDATE")) {
        parser_expected(parser, "UPDATE or DELETE");
    } else if (!(when->flags & INGOT_SYNTAX_IN_SOURCE) || !parser_accept(parser, "SET *")) {
        parse_assignments(parser, when);
    }
    return syntax_close(parser, when);
}

static void parse_merge(Parser *parser, IngotSyntax *node)
{
    syntax_add(parser, node, parse_table_alias(parser, parse_table_name(parser)));
    parser_expect(parser, "USING");
    syntax_add(parser, node, parse_table(parser));
    parser_expect(parser, "ON");
    syntax_add(parser, node, parse_expression(parser));
    do {
        syntax_add(parser, node, parse_when(parser));
    } while (parser_sees(parser, "WHEN"));
}

static const struct {
    const char *opening;
    IngotSyntaxKind kind;
    void (*parse)(Parser *parser, IngotSyntax *node);
} statements[] = {
    {"EXPLAIN", INGOT_SYNTAX_EXPLAIN, parse_explain},
    {"DESCRIBE", INGOT_SYNTAX_DESCRIBE, parse_describe},
    {"DESC", INGOT_SYNTAX_DESCRIBE, parse_describe},
    {"SHOW TABLES", INGOT_SYNTAX_SHOW, parse_show},
    {"SHOW VIEWS", INGOT_SYNTAX_SHOW_VIEWS, parse_show},
    {"SHOW SCHEMAS", INGOT_SYNTAX_SHOW_LAYERS, parse_show},
    {"SHOW DATABASES", INGOT_SYNTAX_SHOW_LAYERS, parse_show},
    {"CREATE", INGOT_SYNTAX_CREATE, parse_create},
    {"DROP", INGOT_SYNTAX_DROP, parse_drop},
    {"ALTER TABLE", INGOT_SYNTAX_RENAME_TABLE, parse_alter},
    {"USE", INGOT_SYNTAX_USE, parse_use},
    {"BEGIN", INGOT_SYNTAX_BEGIN, parse_transaction},
    {"START TRANSACTION", INGOT_SYNTAX_BEGIN, parse_transaction},
    {"COMMIT", INGOT_SYNTAX_COMMIT, parse_transaction},
    {"ROLLBACK", INGOT_SYNTAX_ROLLBACK, parse_transaction},
    {"INSERT", INGOT_SYNTAX_INSERT, parse_insert},
    {"UPDATE", INGOT_SYNTAX_CHANGE, parse_update},
    {"DELETE FROM", INGOT_SYNTAX_CHANGE, parse_delete},
    {"TRUNCATE TABLE", INGOT_SYNTAX_CHANGE, parse_truncate},
    {"MERGE INTO", INGOT_SYNTAX_MERGE, parse_merge},
};

static const struct {
    const char *opening, *hint;
} foreign_statements[] = {
    {"ALTER VIEW", "use CREATE OR REPLACE VIEW"},
    {"SHOW COLUMNS", "use DESCRIBE"},
    {"OPTIMIZE", "run `ingot compact`"},
    {"VACUUM", "run `ingot vacuum`"},
    {"RESTORE", "run `ingot restore`"},
    {"COPY", "load files with a pipeline, and write them with `ingot export`"},
    {"SAVEPOINT", NULL},
    {"SET", NULL},
    {"GRANT", NULL},
    {"CACHE", NULL},
};

static void refuse_statement(Parser *parser)
{
    const char *openings[G_N_ELEMENTS(statements) + 2] = {"SELECT", "WITH"};
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        openings[i + 2] = statements[i].opening;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_statements); i++) {
        if (parser_sees(parser, foreign_statements[i].opening)) {
            parser_unsupported(parser, foreign_statements[i].opening, foreign_statements[i].hint);
        }
    }
    if (!parser->error) {
        const char *given = parser_peek(parser, 0)->text;
        parser_expected(parser, "a statement");
        ingot_error_suggest(parser->error, given, openings, G_N_ELEMENTS(openings));
    }
}

static IngotSyntax *parse_bare_statement(Parser *parser)
{
    static const char *const queries[] = {"SELECT", "WITH", "VALUES", "(", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        if (parser_sees(parser, statements[i].opening)) {
            IngotSyntax *node = syntax_open(parser, statements[i].kind);
            if (parser->postgres && node->kind > INGOT_SYNTAX_USE) {
                IngotError *error =
                    ingot_sql_error(INGOT_READ_ONLY, "PostgreSQL's dialect only reads");
                parser_fail_at(
                    parser, node->start,
                    ingot_error_hint(error, "change the lake with `ingot sql` in its own dialect"));
            }
            parser_accept(parser, statements[i].opening);
            statements[i].parse(parser, node);
            return syntax_close(parser, node);
        }
    }
    if (!parser_sees_any(parser, 0, queries) &&
        !(parser->postgres && parser_sees(parser, "TABLE"))) {
        refuse_statement(parser);
    }
    return parse_query(parser);
}

IngotSyntax *parse_statement(Parser *parser)
{
    IngotSyntax *statement = parse_bare_statement(parser);
    parser_accept(parser, ";");
    return statement;
}
