/* Parses the statements that make, change and remove tables, views and layers. */
#include "parser.h"

static uint32_t parse_flag(Parser *parser, const char *phrase, uint32_t flag)
{
    return parser_accept(parser, phrase) ? flag : 0;
}

static bool accept_either(Parser *parser, const char *one, const char *other)
{
    return parser_accept(parser, one) || parser_accept(parser, other);
}

static IngotSyntax *parse_plain_column(Parser *parser)
{
    IngotSyntax *column = syntax_open(parser, INGOT_SYNTAX_COLUMN);
    column->text = parse_name(parser, "a column");
    return syntax_close(parser, column);
}

static IngotSyntax *parse_column_definition(Parser *parser)
{
    static const char *const constraints[] = {"NOT NULL", "PRIMARY KEY", "UNIQUE",     "DEFAULT",
                                              "CHECK",    "GENERATED",   "REFERENCES", NULL};
    IngotSyntax *column = parse_plain_column(parser);
    column->type = parse_type(parser);
    if (parser_sees_any(parser, 0, constraints)) {
        parser_unsupported(parser, "a constraint or default",
                           "a pipeline enforces rules with `grain` and `expect`");
    }
    return column;
}

static void parse_new_name(Parser *parser, IngotSyntax *node)
{
    if (!(node->flags & INGOT_SYNTAX_REPLACE)) {
        node->flags |= parse_flag(parser, "IF NOT EXISTS", INGOT_SYNTAX_IF);
    }
    syntax_add(parser, node, parse_table_name(parser));
}

static void parse_create_table(Parser *parser, IngotSyntax *node)
{
    parse_new_name(parser, node);
    bool declared = parser_sees(parser, "(");
    syntax_add(parser, node,
               declared ? parse_enclosed_list(parser, parse_column_definition) : NULL);
    parser_accept(parser, "USING DELTA");
    bool filled = parser_accept(parser, "AS");
    if (!declared && !filled) {
        parser_expected(parser, "a list of columns, or AS");
    }
    syntax_add(parser, node, filled ? parse_query(parser) : NULL);
}

static void parse_create_view(Parser *parser, IngotSyntax *node)
{
    node->kind = INGOT_SYNTAX_CREATE_VIEW;
    parse_new_name(parser, node);
    syntax_add(parser, node,
               parser_sees(parser, "(") ? parse_enclosed_list(parser, parse_plain_column) : NULL);
    parser_expect(parser, "AS");
    syntax_add(parser, node, parse_query(parser));
}

void parse_create(Parser *parser, IngotSyntax *node)
{
    node->flags = parse_flag(parser, "OR REPLACE", INGOT_SYNTAX_REPLACE);
    if (parser_accept(parser, "TABLE")) {
        parse_create_table(parser, node);
    } else if (parser_accept(parser, "VIEW")) {
        parse_create_view(parser, node);
    } else if (accept_either(parser, "TEMPORARY VIEW", "TEMP VIEW")) {
        node->flags |= INGOT_SYNTAX_TEMPORARY;
        parse_create_view(parser, node);
    } else if (!node->flags && accept_either(parser, "SCHEMA", "DATABASE")) {
        node->kind = INGOT_SYNTAX_CREATE_LAYER;
        node->flags = parse_flag(parser, "IF NOT EXISTS", INGOT_SYNTAX_IF);
        node->text = parse_name(parser, "a layer");
    } else {
        parser_expected(parser, node->flags ? "TABLE, VIEW or TEMPORARY VIEW"
                                            : "TABLE, VIEW, TEMPORARY VIEW or SCHEMA");
    }
}

void parse_drop(Parser *parser, IngotSyntax *node)
{
    if (parser_accept(parser, "VIEW")) {
        node->kind = INGOT_SYNTAX_DROP_VIEW;
    } else if (accept_either(parser, "SCHEMA", "DATABASE")) {
        node->kind = INGOT_SYNTAX_DROP_LAYER;
    } else if (!parser_accept(parser, "TABLE")) {
        parser_expected(parser, "TABLE, VIEW or SCHEMA");
    }
    node->flags = parse_flag(parser, "IF EXISTS", INGOT_SYNTAX_IF);
    if (node->kind != INGOT_SYNTAX_DROP_LAYER) {
        syntax_add(parser, node, parse_table_name(parser));
        return;
    }
    node->text = parse_name(parser, "a layer");
    if (!parser_accept(parser, "RESTRICT")) {
        node->flags |= parse_flag(parser, "CASCADE", INGOT_SYNTAX_CASCADE);
    }
}

static IngotSyntax *parse_added_column(Parser *parser)
{
    IngotSyntax *column = parse_column_definition(parser);
    if (parser_accept(parser, "AFTER")) {
        syntax_add(parser, column, parse_plain_column(parser));
    } else {
        column->flags = parse_flag(parser, "FIRST", INGOT_SYNTAX_PRECEDING);
    }
    return column;
}

static void parse_columns_into(Parser *parser, IngotSyntax *node, Rule rule)
{
    bool enclosed = parser_accept(parser, "(");
    parse_items_into(parser, node, rule);
    if (enclosed) {
        parser_expect(parser, ")");
    }
}

void parse_alter(Parser *parser, IngotSyntax *node)
{
    syntax_add(parser, node, parse_table_name(parser));
    if (accept_either(parser, "ADD COLUMN", "ADD COLUMNS")) {
        node->kind = INGOT_SYNTAX_ADD_COLUMNS;
        parse_columns_into(parser, node, parse_added_column);
    } else if (accept_either(parser, "DROP COLUMN", "DROP COLUMNS")) {
        node->kind = INGOT_SYNTAX_DROP_COLUMNS;
        node->flags = parse_flag(parser, "IF EXISTS", INGOT_SYNTAX_IF);
        parse_columns_into(parser, node, parse_plain_column);
    } else if (parser_accept(parser, "RENAME COLUMN")) {
        node->kind = INGOT_SYNTAX_RENAME_COLUMN;
        syntax_add(parser, node, parse_plain_column(parser));
        parser_expect(parser, "TO");
        syntax_add(parser, node, parse_plain_column(parser));
    } else if (parser_accept(parser, "RENAME TO")) {
        syntax_add(parser, node, parse_table_name(parser));
    } else if (parser_sees(parser, "ALTER") || parser_sees(parser, "CHANGE")) {
        parser_unsupported(parser, "changing a column",
                           "use CREATE OR REPLACE TABLE ... AS SELECT, with a CAST");
    } else {
        parser_expected(parser, "ADD COLUMN, DROP COLUMN, RENAME COLUMN or RENAME TO");
    }
}

void parse_use(Parser *parser, IngotSyntax *node)
{
    IngotTokenKind second = parser_peek(parser, 1)->kind;
    if (second == INGOT_TOKEN_WORD || second == INGOT_TOKEN_QUOTED) {
        accept_either(parser, "SCHEMA", "DATABASE");
    }
    node->text = parse_name(parser, "a layer");
}
