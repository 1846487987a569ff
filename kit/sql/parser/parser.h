/* What the lexer and the parts of the parser share.
 *
 * The first error sticks, and from then on the parser sees only the end of the text. So every rule
 * returns a node, every loop ends, and none has to check for failure. */
#ifndef KIT_SQL_PARSER_H
#define KIT_SQL_PARSER_H

#include <ingot/autoptr.h>
#include <ingot/kit/syntax.h>
#include <ingot/kit/time.h>
#include <ingot/nested.h>

typedef IngotToken Token;

typedef struct Lambda {
    const struct Lambda *outer;
    const IngotSyntax *variables;
    bool is_printed;
} Lambda;

typedef struct {
    IngotSyntaxPool *pool;
    const IngotValue *source;
    const char *text;
    GArray *tokens; /* the last is INGOT_TOKEN_END */
    size_t next;
    size_t nesting;
    const Lambda *lambda; /* the innermost that is open */
    bool postgres;
    const char *database; /* which may stand before a layer */
    GHashTable *notes;    /* by node */
    IngotError *error;
} Parser;

typedef enum {
    LEVEL_OR = 1,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_IS, /* PostgreSQL's, like the other four with a comment */
    LEVEL_COMPARE,
    LEVEL_TEST,  /* BETWEEN, IN and LIKE */
    LEVEL_OTHER, /* || and ~ */
    LEVEL_ADD,
    LEVEL_MULTIPLY,
    LEVEL_POWER, /* ^ */
    LEVEL_ZONE,  /* AT TIME ZONE */
    LEVEL_SIGN,
    LEVEL_PRIMARY,
} Level;

typedef struct {
    const char *spelling;
    IngotSyntaxKind kind;
    Level level;
} Operator;

typedef IngotSyntax *(*Rule)(Parser *parser);

/* lexer.c */
void parser_read_tokens(Parser *parser);
/* Each gives where the lexer goes on. */
const char *lexer_fail(Parser *parser, const char *at, IngotError *error);
const char *lexer_skip_word(const char *at);
const char *lexer_skip_quoted(const char *quote, bool escapes); /* NULL if it is never closed */
const char *lexer_read_token(Parser *parser, const char *at, Token *token);

/* postgres_lexer.c */
const char *postgres_read_token(Parser *parser, const char *at, Token *token);

/* parser.c. A `phrase` is keywords in capitals, or symbols, with one space between them. */
IngotSyntaxPool *pool_of_plan(IngotBind *bind);
IngotError *parse_text(IngotSyntaxPool *pool, const IngotValue *text, Rule rule,
                       const IngotSyntax **syntax);
char *parser_copy(Parser *parser, const char *text, size_t length);
void parser_fail_at(Parser *parser, size_t offset, IngotError *error);
void parser_expected(Parser *parser, const char *what);
void parser_unsupported(Parser *parser, const char *what, const char *hint);
void parser_too_deep(Parser *parser, size_t offset);
bool parser_descend(Parser *parser); /* pair with `nesting--` when true */
const Token *parser_peek(const Parser *parser, size_t ahead);
const Token *parser_take(Parser *parser);
size_t parser_sees_at(const Parser *parser, size_t ahead, const char *phrase); /* tokens, or 0 */
bool parser_sees(const Parser *parser, const char *phrase);
bool parser_sees_any(const Parser *parser, size_t ahead, const char *const *phrases);
bool parser_accept(Parser *parser, const char *phrase);
void parser_expect(Parser *parser, const char *phrase);
bool parser_sees_name(const Parser *parser);
const char *parse_name(Parser *parser, const char *what);
bool parser_sees_alias(const Parser *parser); /* without AS */
const char *parse_alias(Parser *parser);      /* NULL when there is none */

/* A node that starts at the next token; one that starts with `first`, its first item. */
IngotSyntax *syntax_open(Parser *parser, IngotSyntaxKind kind);
IngotSyntax *syntax_around(Parser *parser, IngotSyntaxKind kind, const IngotSyntax *first);
void syntax_add(Parser *parser, IngotSyntax *node, const IngotSyntax *item);
void syntax_deepen(Parser *parser, IngotSyntax *node, const IngotSyntax *part);
IngotSyntax *syntax_close(Parser *parser, IngotSyntax *node);
void parse_items_into(Parser *parser, IngotSyntax *node, Rule rule); /* with commas between */
IngotSyntax *parse_list(Parser *parser, Rule rule);
IngotSyntax *parse_enclosed_list(Parser *parser, Rule rule);

/* expression.c */
const Operator *operator_of_kind(IngotSyntaxKind kind);
const Operator *operator_seen(const Parser *parser);
const Operator *operator_spelt_so(const char *symbol);
IngotSyntax *parse_primary(Parser *parser);
IngotSyntax *parse_prefixed(Parser *parser, IngotSyntaxKind kind, Level level);
bool sees_predicate(const Parser *parser);
IngotSyntax *parse_predicate(Parser *parser, const IngotSyntax *left);
IngotSyntax *parse_expression(Parser *parser);
IngotSyntax *parse_level(Parser *parser, Level level);
IngotSyntax *parse_column(Parser *parser);
IngotSyntax *parse_item(Parser *parser);
IngotSyntax *parse_select_item(Parser *parser); /* which may have several names */
IngotSyntax *parse_sort(Parser *parser);
IngotType parse_type(Parser *parser);

/* several.c */
void check_repeatable(Parser *parser, const IngotSyntax *operand);
IngotSyntax *parse_row_test(Parser *parser, const IngotSyntax *row); /* IN, <, BETWEEN, ... */
bool sees_quantified(const Parser *parser);                          /* > ALL (SELECT ...) */
IngotSyntax *parse_quantified(Parser *parser, const IngotSyntax *operand);
bool sees_patterns(const Parser *parser); /* LIKE ANY (...) */
IngotSyntax *parse_patterns(Parser *parser, const IngotSyntax *text, bool negated);

/* literal.c: NULL when the next tokens are no literal. */
IngotSyntax *parse_literal(Parser *parser);

/* interval.c */
bool sees_interval(const Parser *parser);
IngotSyntax *parse_interval(Parser *parser);
/* What stands for an operation, which is closed, if it adds up literal intervals. */
IngotSyntax *settle_intervals(Parser *parser, IngotSyntax *node);

/* call.c */
IngotSyntax *parse_call(Parser *parser);
IngotSyntax *parse_window(Parser *parser);

/* macro.c */
typedef struct {
    const char *name;
    const IngotValue *text;
    /* COLUMNs. One that has a type has the flags of the CAST that its argument gets. */
    const IngotSyntax *parameters;
    const IngotSyntax *body; /* a QUERY or an expression */
} Macro;

IngotError *parse_macro(IngotSyntaxPool *pool, const char *name, const IngotValue *definition,
                        Macro *macro);
size_t macro_parameter(const Macro *macro, const IngotSyntax *node); /* its place, or SIZE_MAX */

/* expand.c */
IngotError *apply_macros(IngotBind *bind, IngotSyntaxPool *pool, const IngotValue *text,
                         const IngotSyntax **syntax);

/* nested.c */
IngotSyntax *parse_subscripts(Parser *parser, IngotSyntax *value); /* any [a] and .b after it */
bool sees_variable(const Parser *parser);
IngotSyntax *parse_variable(Parser *parser);
IngotSyntax *parse_argument(Parser *parser); /* an expression or a lambda */
void parse_struct(Parser *parser, IngotSyntax *call);
IngotSyntax *parse_lateral_view(Parser *parser, const IngotSyntax *left);

/* pivot.c */
IngotSyntax *parse_pivot(Parser *parser, const IngotSyntax *table);
IngotSyntax *parse_unpivot(Parser *parser, const IngotSyntax *table);

/* query.c */
bool parser_sees_query(const Parser *parser, size_t ahead);
IngotSyntax *parse_query(Parser *parser);
IngotSyntax *parse_enclosed_query(Parser *parser);
IngotSyntax *parse_table_name(Parser *parser);
IngotSyntax *parse_table_alias(Parser *parser, IngotSyntax *table);
IngotSyntax *parse_table(Parser *parser);

/* statement.c */
IngotSyntax *parse_statement(Parser *parser);
IngotSyntax *parse_table_or_file(Parser *parser);

/* definition.c: each fills in a statement whose opening words were taken, and may set its kind. */
void parse_create(Parser *parser, IngotSyntax *node);
void parse_drop(Parser *parser, IngotSyntax *node);
void parse_alter(Parser *parser, IngotSyntax *node);
void parse_use(Parser *parser, IngotSyntax *node);

/* postgres_expression.c */
IngotSyntax *postgres_level(Parser *parser, Level level);
IngotSyntax *postgres_call(Parser *parser, const char *name, const IngotSyntax *first);
IngotSyntax *postgres_literal(Parser *parser, IngotSyntaxKind kind, const char *text);

/* postgres_types.c */
IngotSyntax *postgres_cast(Parser *parser, const IngotSyntax *value); /* to the type that follows */
IngotSyntax *postgres_typed_literal(Parser *parser);                  /* or NULL */
IngotSyntax *postgres_interval(Parser *parser, const IngotSyntax *text);
IngotSyntax *postgres_interval_of(Parser *parser, IngotSyntax *node, IngotInterval value);

/* postgres_call.c */
void postgres_skip_schema(Parser *parser);                        /* before a function's name */
bool postgres_first_arguments(Parser *parser, IngotSyntax *call); /* false if they are plain */
IngotSyntax *postgres_finish_call(Parser *parser, IngotSyntax *call, const char *typed);

/* postgres_query.c */
/* What a tree does not tell of how a value was written. */
typedef struct {
    const char *name; /* of its column */
    bool of_type;     /* that name is only a type's, so a cast replaces it */
} Note;

Note *postgres_note(Parser *parser, const IngotSyntax *node);
IngotSyntax *postgres_name(Parser *parser, IngotSyntax *node, const char *name);
const char *postgres_own_name(Parser *parser, const IngotSyntax *node); /* or NULL */
const char *postgres_column_name(Parser *parser, const IngotSyntax *value);
void postgres_skip_database(Parser *parser, size_t parts); /* in a name of at least so many */
IngotSyntax *postgres_select(Parser *parser, const IngotSyntax *item, const IngotSyntax *from);
IngotSyntax *postgres_table_function(Parser *parser);
bool postgres_is_lateral(const IngotSyntax *table); /* even without the word */
void postgres_limits(Parser *parser, IngotSyntax *query);

/* A node's items, then its filter and its window; each may be NULL. */
static inline const IngotSyntax *syntax_part(const IngotSyntax *node, size_t index)
{
    return index < node->count    ? node->items[index]
           : index == node->count ? node->filter
                                  : node->over;
}

#endif
