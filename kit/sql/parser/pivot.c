/* Parses PIVOT and UNPIVOT, which follow the rows that they turn. */
#include "parser.h"

static IngotSyntax *parse_labelled(Parser *parser)
{
    IngotSyntax *item = syntax_open(parser, INGOT_SYNTAX_ITEM);
    syntax_add(parser, item, parse_expression(parser));
    item->text = parser_sees(parser, "FOR") ? NULL : parse_alias(parser);
    return syntax_close(parser, item);
}

IngotSyntax *parse_pivot(Parser *parser, const IngotSyntax *table)
{
    IngotSyntax *pivot = syntax_around(parser, INGOT_SYNTAX_PIVOT, table);
    parser_expect(parser, "PIVOT");
    parser_expect(parser, "(");
    syntax_add(parser, pivot, parse_list(parser, parse_labelled));
    parser_expect(parser, "FOR");
    syntax_add(parser, pivot, parse_column(parser));
    parser_expect(parser, "IN");
    syntax_add(parser, pivot, parse_enclosed_list(parser, parse_labelled));
    parser_expect(parser, ")");
    return syntax_close(parser, pivot);
}

/* `a` or `(a, b)`, as a LIST. */
static IngotSyntax *parse_columns(Parser *parser)
{
    if (parser_sees(parser, "(")) {
        return parse_enclosed_list(parser, parse_column);
    }
    return syntax_close(parser, syntax_around(parser, INGOT_SYNTAX_LIST, parse_column(parser)));
}

static IngotSyntax *parse_labelled_columns(Parser *parser)
{
    IngotSyntax *item = syntax_around(parser, INGOT_SYNTAX_ITEM, parse_columns(parser));
    if (parser_peek(parser, parser_sees(parser, "AS"))->kind == INGOT_TOKEN_STRING) {
        parser_accept(parser, "AS");
        item->text = parser_take(parser)->text;
    } else {
        item->text = parse_alias(parser);
    }
    return syntax_close(parser, item);
}

IngotSyntax *parse_unpivot(Parser *parser, const IngotSyntax *table)
{
    IngotSyntax *unpivot = syntax_around(parser, INGOT_SYNTAX_UNPIVOT, table);
    parser_expect(parser, "UNPIVOT");
    if (!parser_accept(parser, "EXCLUDE NULLS") && parser_accept(parser, "INCLUDE NULLS")) {
        unpivot->flags = INGOT_SYNTAX_ALL;
    }
    parser_expect(parser, "(");
    syntax_add(parser, unpivot, parse_columns(parser));
    parser_expect(parser, "FOR");
    syntax_add(parser, unpivot, parse_column(parser));
    parser_expect(parser, "IN");
    syntax_add(parser, unpivot, parse_enclosed_list(parser, parse_labelled_columns));
    parser_expect(parser, ")");
    return syntax_close(parser, unpivot);
}
