/* Parses a macro's definition. */
#include "parser.h"

#include <ingot/host/documents.h>
#include <ingot/host/shorthand.h>

static IngotSyntax *parse_parameter(Parser *parser)
{
    IngotSyntax *parameter = syntax_open(parser, INGOT_SYNTAX_COLUMN);
    parameter->text = parse_name(parser, "a parameter's name");
    if (parser_peek(parser, 0)->kind == INGOT_TOKEN_WORD) {
        bool sized = parser_sees_at(parser, 1, "(");
        parameter->type = parse_type(parser);
        parameter->flags = INGOT_SYNTAX_ARGUMENT;
        parameter->flags |= parameter->type.id == INGOT_DECIMAL && !sized ? INGOT_SYNTAX_ALL : 0;
    }
    return parameter;
}

static IngotSyntax *parse_signature(Parser *parser)
{
    parse_name(parser, "a name");
    IngotSyntax *list = parser_accept(parser, "( )") ? syntax_open(parser, INGOT_SYNTAX_LIST)
                                                     : parse_enclosed_list(parser, parse_parameter);
    Macro macro = {.parameters = list};
    for (size_t i = 0; i < list->count && !parser->error; i++) {
        if (macro_parameter(&macro, list->items[i]) != i) {
            parser_fail_at(parser, 0,
                           ingot_error("two parameters are named \"%s\"", list->items[i]->text));
        }
    }
    return list;
}

/* `(SELECT ...)` is one value, but `(SELECT ...) UNION ...` is a query. */
static IngotSyntax *parse_body(Parser *parser)
{
    static const char *const openings[] = {"SELECT", "WITH", "VALUES (", NULL};
    static const char *const sets[] = {"UNION", "INTERSECT", "EXCEPT", "MINUS", NULL};
    bool is_query = parser_sees_any(parser, 0, openings) ||
                    (parser_sees(parser, "(") &&
                     parser_sees_any(parser, parser_peek(parser, 0)->span + 1, sets));
    IngotSyntax *body = is_query ? parse_query(parser) : parse_expression(parser);
    parser_accept(parser, ";");
    return body;
}

IngotError *parse_macro(IngotSyntaxPool *pool, const char *name, const IngotValue *definition,
                        Macro *macro)
{
    *macro = (Macro){.name = name, .text = ingot_value_get(definition, "body")};
    IngotError *error = parse_text(pool, ingot_value_get(definition, "signature"), parse_signature,
                                   &macro->parameters);
    error = error ? error : parse_text(pool, macro->text, parse_body, &macro->body);
    return ingot_error_at_key(ingot_error_prefix(error, "in the macro %s", name), macro->text);
}

size_t macro_parameter(const Macro *macro, const IngotSyntax *node)
{
    bool is_bare = node->kind == INGOT_SYNTAX_COLUMN && !node->qualifier;
    for (size_t i = 0; is_bare && i < macro->parameters->count; i++) {
        if (same_name(macro->parameters->items[i]->text, node->text)) {
            return i;
        }
    }
    return SIZE_MAX;
}
