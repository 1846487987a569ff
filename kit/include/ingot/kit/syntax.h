/* SQL text as a tree, and back.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_SYNTAX_H
#define INGOT_KIT_SYNTAX_H

#include <ingot/plugin.h>

INGOT_BEGIN_DECLS

/* No parsed tree is deeper, so code may recurse over one. Chains of AND, OR, || and UNION are one
 * node, however long. */
#define INGOT_SYNTAX_DEPTH 1000

/* Each comment gives the fields that are set; [a, b] are the items, and `a?` may be NULL. */
typedef enum {
    INGOT_SYNTAX_NULL,
    INGOT_SYNTAX_BOOLEAN, /* text: "true" or "false" */
    /* text: 12, -12, 1.50, .5 or 1e-3. A minus sign before a number is part of it. */
    INGOT_SYNTAX_NUMBER,
    INGOT_SYNTAX_STRING,    /* text, with its escapes undone */
    INGOT_SYNTAX_TYPED,     /* DATE '2024-03-01', TIMESTAMP '...' or X'0F': type, text */
    INGOT_SYNTAX_INTERVAL,  /* months, micros: a day is 24 hours */
    INGOT_SYNTAX_PARAMETER, /* :text, or in PostgreSQL's dialect $text */
    INGOT_SYNTAX_COLUMN,    /* text; qualifier? is all before its last dot */

    INGOT_SYNTAX_AND, /* two or more items */
    INGOT_SYNTAX_OR,
    /* [a]. Also wraps the positive form for IS NOT, NOT IN, NOT BETWEEN and NOT LIKE. */
    INGOT_SYNTAX_NOT,
    INGOT_SYNTAX_NEGATE,  /* [a] */
    INGOT_SYNTAX_IS_NULL, /* [a] */

    /* [a, b] */
    INGOT_SYNTAX_EQUAL,
    INGOT_SYNTAX_NOT_EQUAL,
    INGOT_SYNTAX_LESS,
    INGOT_SYNTAX_LESS_EQUAL,
    INGOT_SYNTAX_GREATER,
    INGOT_SYNTAX_GREATER_EQUAL,
    INGOT_SYNTAX_SAME, /* <=>, IS NOT DISTINCT FROM, and IS TRUE as `a <=> true` */
    INGOT_SYNTAX_ADD,
    INGOT_SYNTAX_SUBTRACT,
    INGOT_SYNTAX_MULTIPLY,
    INGOT_SYNTAX_DIVIDE,
    INGOT_SYNTAX_DIV,
    INGOT_SYNTAX_MODULO,

    INGOT_SYNTAX_BETWEEN, /* [a, low, high] */
    INGOT_SYNTAX_IN,      /* [a, value...] */
    /* [operand?, when, then, when, then, ..., else?]: the first and last are always there. */
    INGOT_SYNTAX_CASE,
    INGOT_SYNTAX_CAST, /* [a], type, INGOT_SYNTAX_TRY; also a::type */
    /* text in lower case, [argument...], filter?, over?, INGOT_SYNTAX_DISTINCT and _IGNORE_NULLS.
     * count(*) has no arguments. Special spellings become plain calls:
     *   a || b || c                    concat(a, b, c)
     *   a LIKE b ESCAPE c              like(a, b, c); likewise ilike, and rlike for REGEXP too
     *   extract(year FROM a)           date_part('year', a)
     *   trim(LEADING c FROM a)         ltrim(c, a); likewise rtrim. BOTH is btrim(a, c)
     *   substring(a FROM b FOR c)      substring(a, b, c)
     *   position(a IN b)               position(a, b)
     *   current_date                   current_date(); likewise current_timestamp
     *   timestampdiff(day, a, b)       timestampdiff('day', a, b); likewise timestampadd, and
     *                                  datediff, date_diff, dateadd and date_add with a unit
     *   percentile_cont(p) WITHIN GROUP (ORDER BY a)       percentile(a, p)
     *   approx_count_distinct(a)       count(DISTINCT a)
     *   struct(a, b AS c)              named_struct('a', a, 'c', b)
     *   a[b], f(a).b                   INGOT_SYNTAX_SUBSCRIPT of a and b, or of f(a) and 'b'
     * The SORTs of WITHIN GROUP, or of an ORDER BY among the arguments, are its last items. */
    INGOT_SYNTAX_CALL,
    INGOT_SYNTAX_SUBQUERY, /* [query] */
    INGOT_SYNTAX_EXISTS,   /* [query] */
    /* [a, query]. With a text of <>, <, <=, > or >= it is `a text ANY (query)`; ALL becomes NOT and
     * ANY of the opposite. */
    INGOT_SYNTAX_IN_QUERY,

    INGOT_SYNTAX_LIST,
    INGOT_SYNTAX_ITEM, /* [expression], text? is its alias; or [expression, LIST of COLUMNs] */
    INGOT_SYNTAX_STAR, /* qualifier?, [the COLUMNs after EXCEPT...] */
    INGOT_SYNTAX_SORT, /* [expression], INGOT_SYNTAX_DESCENDING and _NULLS_LAST */
    /* [LIST of partition expressions, LIST of SORTs, start BOUND?, end BOUND?], INGOT_SYNTAX_RANGE.
     * Both bounds are there or neither is. text? names a window of the WINDOW clause. */
    INGOT_SYNTAX_WINDOW,
    /* INGOT_SYNTAX_PRECEDING or _FOLLOWING with [distance?], NULL for UNBOUNDED; neither flag is
     * CURRENT ROW. */
    INGOT_SYNTAX_BOUND,

    /* Queries */
    /* [LIST of ALIASes?, body, LIST of SORTs?, limit?, offset?]. The first LIST may have
     * INGOT_SYNTAX_RECURSIVE, and its ALIASes have a third item: the most levels? */
    INGOT_SYNTAX_QUERY,
    /* Items by IngotClause, INGOT_SYNTAX_DISTINCT, _ALL for GROUP BY ALL; filter? is the LIST of
     * DISTINCT ON. */
    INGOT_SYNTAX_SELECT,
    INGOT_SYNTAX_VALUES, /* [LIST of expressions...] */
    INGOT_SYNTAX_SET,    /* text: UNION, INTERSECT or EXCEPT; [body...], INGOT_SYNTAX_ALL */
    INGOT_SYNTAX_TABLE,  /* text: layer.table; [version?, timestamp?] */
    INGOT_SYNTAX_FILE,   /* text is its path; [ITEM...] are its reader's options */
    /* text: inner, left, right, full, cross, semi or anti; [left, right, on?, LIST of COLUMNs?],
     * INGOT_SYNTAX_NATURAL or _LATERAL */
    INGOT_SYNTAX_JOIN,
    INGOT_SYNTAX_ALIAS, /* text; [QUERY, VALUES, TABLE, CALL or WINDOW, LIST of COLUMNs?] */

    /* Statements */
    INGOT_SYNTAX_EXPLAIN,     /* [statement], INGOT_SYNTAX_ANALYZE */
    INGOT_SYNTAX_DESCRIBE,    /* [TABLE or QUERY] */
    INGOT_SYNTAX_HISTORY,     /* [TABLE, limit?] */
    INGOT_SYNTAX_SHOW,        /* text? is a layer; [pattern?] */
    INGOT_SYNTAX_SHOW_VIEWS,  /* likewise */
    INGOT_SYNTAX_SHOW_LAYERS, /* [pattern?] */
    INGOT_SYNTAX_BEGIN,
    INGOT_SYNTAX_COMMIT,
    INGOT_SYNTAX_ROLLBACK,
    INGOT_SYNTAX_USE,          /* text is a layer */
    INGOT_SYNTAX_CREATE_LAYER, /* text, INGOT_SYNTAX_IF */
    INGOT_SYNTAX_DROP_LAYER,   /* text, INGOT_SYNTAX_IF and _CASCADE */
    /* [TABLE, LIST of COLUMNs?, QUERY], INGOT_SYNTAX_REPLACE, _IF and _TEMPORARY */
    INGOT_SYNTAX_CREATE_VIEW,
    INGOT_SYNTAX_DROP_VIEW, /* [TABLE], INGOT_SYNTAX_IF */
    /* [TABLE, COLUMN...]. Each has a type, and INGOT_SYNTAX_PRECEDING for FIRST or [COLUMN] for
     * AFTER. */
    INGOT_SYNTAX_ADD_COLUMNS,
    INGOT_SYNTAX_DROP_COLUMNS,  /* [TABLE, COLUMN...], INGOT_SYNTAX_IF */
    INGOT_SYNTAX_RENAME_COLUMN, /* [TABLE, COLUMN, COLUMN] */
    INGOT_SYNTAX_RENAME_TABLE,  /* [TABLE, TABLE] */
    /* [TABLE, LIST of COLUMNs with types?, QUERY?], INGOT_SYNTAX_REPLACE and _IF */
    INGOT_SYNTAX_CREATE,
    INGOT_SYNTAX_DROP,   /* [TABLE], INGOT_SYNTAX_IF */
    INGOT_SYNTAX_INSERT, /* [TABLE, LIST of COLUMNs?, QUERY], INGOT_SYNTAX_REPLACE */
    INGOT_SYNTAX_CHANGE, /* UPDATE or DELETE: [TABLE or ALIAS, WHEN] */
    INGOT_SYNTAX_MERGE,  /* [TABLE or ALIAS, source, on, WHEN...] */
    /* text: UPDATE, DELETE or INSERT; [condition?, LIST of COLUMNs?, LIST of values?], where no
     * values mean `*`; INGOT_SYNTAX_IN_TARGET and _IN_SOURCE say which rows it takes. */
    INGOT_SYNTAX_WHEN,

    INGOT_SYNTAX_PIVOT, /* in FROM: [rows, LIST of ITEMs, COLUMN, LIST of ITEMs for its values] */
    /* In FROM: [rows, LIST of COLUMNs for the values, COLUMN for the names, LIST of ITEMs, each a
     * LIST of COLUMNs], INGOT_SYNTAX_ALL for INCLUDE NULLS */
    INGOT_SYNTAX_UNPIVOT,

    INGOT_SYNTAX_LAMBDA,   /* an argument: [body, VARIABLE...] */
    INGOT_SYNTAX_VARIABLE, /* text */
} IngotSyntaxKind;

#define INGOT_SYNTAX_SUBSCRIPT "[]"
/* Calls in PostgreSQL's dialect. There a function that gives rows is INGOT_SYNTAX_EACH of the array
 * of those, whose function has [] after its name. */
#define INGOT_SYNTAX_ANY "_any" /* a = ANY (array): [a, array, '='] */
#define INGOT_SYNTAX_EACH "_each"
#define INGOT_SYNTAX_SERIES "generate_series[]"

typedef enum {
    INGOT_CLAUSE_ITEMS, /* LIST of ITEMs and STARs; each other clause may be NULL */
    INGOT_CLAUSE_FROM,
    INGOT_CLAUSE_WHERE,
    /* A LIST of keys and further such LISTs, each with a text? of rollup, cube or sets. */
    INGOT_CLAUSE_GROUP,
    INGOT_CLAUSE_HAVING,
    INGOT_CLAUSE_WINDOWS, /* LIST of ALIASes */
    INGOT_CLAUSE_QUALIFY,
    INGOT_CLAUSES,
} IngotClause;

enum {
    INGOT_SYNTAX_DISTINCT = 1 << 0,
    INGOT_SYNTAX_IGNORE_NULLS = 1 << 1,
    INGOT_SYNTAX_TRY = 1 << 2,
    INGOT_SYNTAX_DESCENDING = 1 << 3,
    INGOT_SYNTAX_NULLS_LAST = 1 << 4, /* as typed, or else set when descending */
    INGOT_SYNTAX_RANGE = 1 << 5,
    INGOT_SYNTAX_PRECEDING = 1 << 6,
    INGOT_SYNTAX_FOLLOWING = 1 << 7,
    INGOT_SYNTAX_ALL = 1 << 8,
    INGOT_SYNTAX_NATURAL = 1 << 9,
    INGOT_SYNTAX_ANALYZE = 1 << 10,
    INGOT_SYNTAX_REPLACE = 1 << 11,
    INGOT_SYNTAX_IF = 1 << 12, /* IF EXISTS, IF NOT EXISTS */
    INGOT_SYNTAX_IN_TARGET = 1 << 13,
    INGOT_SYNTAX_IN_SOURCE = 1 << 14,
    /* What a query knows of a decimal COLUMN, and passes to its stages as _ratio(a) and _mean(a).
     */
    INGOT_SYNTAX_RATIO = 1 << 28, /* a quotient or average of ints, which may meet a double */
    INGOT_SYNTAX_MEAN = 1 << 29,  /* of an average of ints: arithmetic on it may give up places */
    /* A query holds an interval as a number, which it passes on as _interval(a, marks). Several
     * intervals in one column have the marks that they share. */
    INGOT_SYNTAX_MICROS = 1 << 24,
    INGOT_SYNTAX_MONTHS = 1 << 25,
    INGOT_SYNTAX_WHOLE_DAYS = 1 << 26,
    INGOT_SYNTAX_WRITTEN = 1 << 27, /* its last unit may be other than the second */
    /* Its meaning in PostgreSQL's dialect: hours that are no days, however many. */
    INGOT_SYNTAX_ELAPSED = INGOT_SYNTAX_WRITTEN,
    INGOT_SYNTAX_INTERVAL_MARKS = 15 << 24,
    INGOT_SYNTAX_LATERAL = 1 << 15,
    INGOT_SYNTAX_RECURSIVE = 1 << 16,
    INGOT_SYNTAX_CASCADE = 1 << 17,
    INGOT_SYNTAX_TEMPORARY = 1 << 18,
    /* A CAST of a macro's argument, which may only widen it; text names the parameter. With
     * INGOT_SYNTAX_ALL any int or decimal stays as it is. */
    INGOT_SYNTAX_ARGUMENT = 1 << 19,
};

typedef struct IngotSyntax IngotSyntax;

struct IngotSyntax {
    IngotSyntaxKind kind;
    uint32_t flags;
    /* Bytes into the text: where an error points, such as the operator, and the node's extent. */
    size_t offset, start, end;
    const char *text;
    const char *qualifier;
    IngotType type;
    int64_t months, micros;
    size_t count;
    const IngotSyntax **items;
    const IngotSyntax *filter;
    const IngotSyntax *over; /* a WINDOW */
    size_t depth;
    /* Which use of a macro it comes from, or 0. A name means only what the same one defines. */
    size_t expansion;
    /* It has PostgreSQL's meaning, in the session's time zone. Each part says so for itself, and
     * where that matters is printed as _pg(a). */
    bool postgres;
    const char *declared; /* its type in PostgreSQL, as <ingot/catalog.h> names them; or NULL */
};

typedef enum {
    INGOT_PARSE_EXPRESSION,
    INGOT_PARSE_ITEM,      /* gives an ITEM or a STAR */
    INGOT_PARSE_SORT,      /* gives a SORT */
    INGOT_PARSE_STATEMENT, /* gives a QUERY or a statement; a final semicolon is allowed */
} IngotParseGoal;

/* Parses all of a text value, and applies the pipeline's macros. The tree lives as long as the
 * plan. A query's own statement is read in the dialect that the query asks for. */
IngotError *ingot_syntax_parse(IngotBind *bind, const IngotValue *text, IngotParseGoal goal,
                               const IngotSyntax **syntax);
/* Finds what is wrong with a macro whatever its arguments are. */
IngotError *ingot_syntax_check_macro(IngotBind *bind, const char *name);

/* For splitting a script without parsing it. The first passes over white space and comments, and
 * gives NULL inside one that is not closed. The second finds the semicolon that ends the first
 * statement, or gives NULL. */
const char *ingot_syntax_skip_blanks(const char *text);
const char *ingot_syntax_find_semicolon(const char *text);
const char *ingot_syntax_find_postgres_semicolon(const char *text);

/* Owns trees outside a plan. */
typedef struct IngotSyntaxPool IngotSyntaxPool;

IngotSyntaxPool *ingot_syntax_pool_new(void);
void ingot_syntax_pool_free(IngotSyntaxPool *pool);
void *ingot_syntax_pool_alloc(IngotSyntaxPool *pool, size_t bytes); /* zeroed */
IngotError *ingot_syntax_parse_in(IngotSyntaxPool *pool, const IngotValue *text,
                                  IngotParseGoal goal, const IngotSyntax **syntax);

typedef enum {
    INGOT_TOKEN_END,
    INGOT_TOKEN_WORD,   /* in PostgreSQL's dialect, in lower case */
    INGOT_TOKEN_QUOTED, /* a name in backticks, or there in double quotes */
    INGOT_TOKEN_NUMBER,
    INGOT_TOKEN_STRING,
    INGOT_TOKEN_PARAMETER,
    INGOT_TOKEN_SYMBOL,
} IngotTokenKind;

typedef struct {
    IngotTokenKind kind;
    const char *text; /* without its quotes and escapes */
    size_t start, end;
    size_t span; /* for "(": how many tokens ahead its ")" is */
} IngotToken;

/* All but those that PostgreSQL calls unreserved. */
#define INGOT_POSTGRES_KEYWORDS                                                                    \
    "all|analyse|analyze|and|any|array|as|asc|asymmetric|authorization|between|bigint|binary|"     \
    "bit|boolean|both|case|cast|char|character|check|coalesce|collate|collation|column|"           \
    "concurrently|constraint|create|cross|current_catalog|current_date|current_role|current_"      \
    "schema|"                                                                                      \
    "current_time|current_timestamp|current_user|dec|decimal|default|deferrable|desc|distinct|do|" \
    "else|end|except|exists|extract|false|fetch|float|for|foreign|freeze|from|full|grant|"         \
    "greatest|group|grouping|having|ilike|in|initially|inner|inout|int|integer|intersect|"         \
    "interval|into|is|isnull|join|lateral|leading|least|left|like|limit|localtime|"                \
    "localtimestamp|national|natural|nchar|none|normalize|not|notnull|null|nullif|numeric|"        \
    "offset|on|only|or|order|out|outer|overlaps|overlay|placing|position|precision|primary|"       \
    "real|references|returning|right|row|select|session_user|setof|similar|smallint|some|"         \
    "substring|symmetric|table|tablesample|then|time|timestamp|to|trailing|treat|trim|true|"       \
    "union|unique|user|using|values|varchar|variadic|verbose|when|where|window|with|"              \
    "xmlattributes|xmlconcat|xmlelement|xmlexists|xmlforest|xmlnamespaces|xmlparse|xmlpi|xmlroot|" \
    "xmlserialize|xmltable"

/* The tokens of text in PostgreSQL's dialect, up to an INGOT_TOKEN_END. The pool owns them. */
IngotError *ingot_syntax_postgres_tokens(IngotSyntaxPool *pool, const char *text,
                                         const IngotToken **tokens);

/* An expression without subqueries, an ITEM, a STAR or a SORT, as text that parses to the same
 * tree. Release this and the next two with g_free. */
char *ingot_syntax_print(const IngotSyntax *syntax);
char *ingot_syntax_quote_name(const char *name);
/* The name of an ITEM's column: its alias, the column that it is, or else its text as typed. */
char *ingot_syntax_item_name(const IngotSyntax *item, const IngotValue *text);

/* Makes `node` PostgreSQL's interval with those parts, and marks it unless it has both kinds. */
void ingot_syntax_set_interval(IngotSyntax *node, int64_t months, int64_t days, int64_t micros);

bool ingot_syntax_has_subquery(const IngotSyntax *syntax);
bool ingot_syntax_reads_clock(const IngotSyntax *syntax);
bool ingot_syntax_is_subscript(const IngotSyntax *syntax);
/* For a COLUMN `a.b.c` that may be a field: makes `holder` the COLUMN `a.b`, and gives the block
 * that holds its names, to release with g_free. */
char *ingot_syntax_holder(const IngotSyntax *column, IngotSyntax *holder);
/* The same tree, places aside, with names matched in any letter case. Either may be NULL. */
bool ingot_syntax_equal(const IngotSyntax *a, const IngotSyntax *b);

INGOT_END_DECLS

#endif
