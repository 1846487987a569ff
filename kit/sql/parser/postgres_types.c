/* PostgreSQL's names for types, in casts and before literals. */
#include "parser.h"

#include <ingot/kit/time.h>
#include <ingot/sqlstate.h>
#include <string.h>

#define PLAIN(id)                                                                                  \
    {                                                                                              \
        INGOT_##id, 0, 0                                                                           \
    }

/* Longer spellings come first. A function makes the cast where no type of ours says it all, and
 * gets the length. */
static const struct Type {
    const char *spellings;
    const char *name;
    IngotType type;
    const char *function;
} types[] = {
    {"BOOLEAN|BOOL", "bool", PLAIN(BOOLEAN), NULL},
    {"SMALLINT|INT2", "int2", PLAIN(INT), NULL},
    {"INTEGER|INT|INT4", "int4", PLAIN(INT), NULL},
    {"BIGINT|INT8", "int8", PLAIN(INT), NULL},
    {"OID", "oid", PLAIN(INT), NULL},
    {"NUMERIC|DECIMAL|DEC", "numeric", {INGOT_DECIMAL, INGOT_MAX_PRECISION, 18}, "numeric"},
    {"REAL|FLOAT4", "float4", PLAIN(DOUBLE), NULL},
    {"DOUBLE PRECISION|FLOAT8|FLOAT", "float8", PLAIN(DOUBLE), NULL},
    {"TEXT", "text", PLAIN(STRING), NULL},
    {"NAME", "name", PLAIN(STRING), NULL},
    {"UUID", "uuid", PLAIN(STRING), "_uuid"},
    {"CHARACTER VARYING|CHAR VARYING|VARCHAR", "varchar", PLAIN(STRING), "varchar"},
    {"CHARACTER|CHAR|NCHAR|BPCHAR", "bpchar", PLAIN(STRING), "bpchar"},
    {"JSON", "json", PLAIN(STRING), "json"},
    {"JSONB", "jsonb", PLAIN(STRING), "json"},
    {"BYTEA", "bytea", {INGOT_STRING, 0, INGOT_SHAPE_BINARY}, NULL},
    {"DATE", "date", PLAIN(DATE), NULL},
    {"TIMESTAMPTZ", "timestamptz", PLAIN(TIMESTAMP), NULL},
    {"TIMESTAMP", "timestamp", {INGOT_TIMESTAMP, 1, 0}, NULL},
    {"INTERVAL", "interval", {0}, "interval"},
    {"TIME|TIMETZ", "time", {0}, "time"},
    {"REGCLASS", "regclass", PLAIN(INT), "regclass"},
    {"REGTYPE", "regtype", PLAIN(INT), "regtype"},
    {"REGPROC|REGPROCEDURE", "regproc", PLAIN(INT), "regproc"},
    {"REGNAMESPACE", "regnamespace", PLAIN(INT), "regnamespace"},
    {"REGROLE", "regrole", PLAIN(INT), "regrole"},
};

typedef struct {
    const struct Type *type; /* NULL if it is none of PostgreSQL's */
    const Token *first;
    const char *sizes[2];
    size_t tokens;
} Spelling;

static size_t spelling_length(const Parser *parser, size_t ahead, const char *spellings)
{
    const Token *token = parser_peek(parser, ahead);
    for (const char *at = spellings; *at; at += *at == '|') {
        char phrase[24];
        size_t length = strcspn(at, "|");
        g_strlcpy(phrase, at, length + 1);
        if (token->kind == INGOT_TOKEN_QUOTED && g_ascii_strcasecmp(token->text, phrase) == 0) {
            return 1;
        }
        if (parser_sees_at(parser, ahead, phrase)) {
            return parser_sees_at(parser, ahead, phrase);
        }
        at += length;
    }
    return 0;
}

static Spelling type_seen(const Parser *parser)
{
    size_t ahead = parser_sees_at(parser, 0, "PG_CATALOG .");
    Spelling seen = {.first = parser_peek(parser, ahead)};
    for (size_t i = 0; i < G_N_ELEMENTS(types) && !seen.type; i++) {
        size_t length = spelling_length(parser, ahead, types[i].spellings);
        seen.type = length ? &types[i] : NULL;
        ahead += length;
    }
    if (!seen.type) {
        return seen;
    }
    for (size_t i = 0; i < 2 && parser_sees_at(parser, ahead, i ? "," : "(") &&
                       parser_peek(parser, ahead + 1)->kind == INGOT_TOKEN_NUMBER;
         i++, ahead += 2) {
        seen.sizes[i] = parser_peek(parser, ahead + 1)->text;
    }
    ahead += seen.sizes[0] && parser_sees_at(parser, ahead, ")");
    size_t zoned = parser_sees_at(parser, ahead, "WITH TIME ZONE");
    if (g_str_has_prefix(seen.type->name, "time")) {
        ahead += zoned + parser_sees_at(parser, ahead, "WITHOUT TIME ZONE");
        seen.type -= zoned && ingot_type_is_wall(seen.type->type);
    }
    seen.tokens = ahead;
    return seen;
}

/* ---- Intervals ---- */

void ingot_syntax_set_interval(IngotSyntax *node, int64_t months, int64_t days, int64_t micros)
{
    node->kind = INGOT_SYNTAX_INTERVAL;
    node->months = months;
    node->micros = days * INGOT_MICROS_PER_DAY + micros;
    node->flags = days || micros ? 0 : INGOT_SYNTAX_MONTHS;
    if (!months) {
        node->flags |= INGOT_SYNTAX_MICROS | (micros ? 0 : INGOT_SYNTAX_WHOLE_DAYS) |
                       (days ? 0 : INGOT_SYNTAX_ELAPSED);
    }
}

/* A literal holds days and time as one number, from which 1 day -1 hour could not be told again.
 * So such an interval is a call, whose parts stay apart. */
IngotSyntax *postgres_interval_of(Parser *parser, IngotSyntax *node, IngotInterval value)
{
    int64_t size = ABS(value.micros);
    bool is_opposed = value.days && value.micros && (value.days < 0) != (value.micros < 0);
    if ((value.months || value.days) && (size >= INGOT_MICROS_PER_DAY || is_opposed)) {
        g_autofree char *text = g_strdup_printf(
            "0 %jd 0 %jd 0 0 %s%jd.%06jd", (intmax_t)value.months, (intmax_t)value.days,
            value.micros < 0 ? "-" : "", (intmax_t)(size / INGOT_MICROS_PER_SECOND),
            (intmax_t)(size % INGOT_MICROS_PER_SECOND));
        g_auto(GStrv) amounts = g_strsplit(text, " ", -1);
        node->kind = INGOT_SYNTAX_CALL;
        node->text = "make_interval";
        for (char **amount = amounts; *amount; amount++) {
            syntax_add(parser, node,
                       postgres_literal(parser, INGOT_SYNTAX_NUMBER,
                                        parser_copy(parser, *amount, strlen(*amount))));
        }
        return node;
    }
    ingot_syntax_set_interval(node, value.months, value.days, value.micros);
    return node;
}

static const char *take_field(Parser *parser)
{
    static const char *const fields[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", NULL};
    return parser_sees_any(parser, 0, fields) ? parser_take(parser)->text : NULL;
}

/* In INTERVAL '90' MINUTE the field is a bare number's unit, and what is finer is cut off. */
IngotSyntax *postgres_interval(Parser *parser, const IngotSyntax *text)
{
    const char *field = take_field(parser);
    field = field && parser_accept(parser, "TO") ? take_field(parser) : field;
    const char *unit = field ? field : "second";
    IngotInterval value, size;
    if (!ingot_parse_postgres_interval(text->text, strlen(text->text), unit, &value)) {
        IngotError *error =
            ingot_sql_error(INGOT_BAD_TIME, "\"%.60s\" is not a valid interval", text->text);
        parser_fail_at(parser, text->start,
                       ingot_error_hint(error, "write it as '1 year 2 months' or '3 days 04:05'"));
        value = (IngotInterval){0};
    }
    ingot_parse_postgres_interval("1", 1, unit, &size);
    value.months -= size.months ? value.months % size.months : 0;
    value.days = size.months ? 0 : value.days;
    if (*unit != 's') {
        value.micros -= size.micros ? value.micros % size.micros : value.micros;
    }
    IngotSyntax *interval = syntax_open(parser, INGOT_SYNTAX_INTERVAL);
    interval->offset = interval->start = text->start;
    return syntax_close(parser, postgres_interval_of(parser, interval, value));
}

/* (n || ' months')::interval is n times that unit. NULL if it has another form. */
static IngotSyntax *as_multiple(Parser *parser, const IngotSyntax *value)
{
    if (value->kind != INGOT_SYNTAX_CALL || strcmp(value->text, "||") != 0 || value->count != 2 ||
        value->items[1]->kind != INGOT_SYNTAX_STRING) {
        return NULL;
    }
    const char *unit = value->items[1]->text;
    g_autofree char *one = g_strconcat("1", unit, NULL);
    IngotInterval size;
    if (unit[strspn(unit, " " G_CSET_a_2_z G_CSET_A_2_Z)] ||
        !strpbrk(unit, G_CSET_a_2_z G_CSET_A_2_Z) ||
        !ingot_parse_postgres_interval(one, strlen(one), "second", &size)) {
        return NULL;
    }
    IngotSyntax *product = syntax_around(parser, INGOT_SYNTAX_MULTIPLY,
                                         postgres_call(parser, "_amount", value->items[0]));
    syntax_add(parser, product,
               postgres_interval_of(parser, syntax_open(parser, INGOT_SYNTAX_INTERVAL), size));
    return product;
}

/* ---- Casts ---- */

static IngotSyntax *cast_to(Parser *parser, const IngotSyntax *value, IngotType type)
{
    IngotSyntax *cast = syntax_around(parser, INGOT_SYNTAX_CAST, value);
    cast->offset = value->offset;
    cast->type = type;
    return cast;
}

static bool take_array_suffix(Parser *parser)
{
    return parser_accept(parser, "[ ]") || parser_accept(parser, "ARRAY");
}

static IngotSyntax *make_cast(Parser *parser, const IngotSyntax *value, Spelling seen)
{
    IngotType type = seen.type->type;
    const char *function = seen.type->function, *size = seen.sizes[0];
    if (type.id == INGOT_DECIMAL && size) {
        g_autofree char *name =
            g_strdup_printf("decimal(%s,%s)", size, seen.sizes[1] ? seen.sizes[1] : "0");
        IngotError *error = ingot_type_parse(name, &type);
        if (error) {
            parser_fail_at(parser, seen.first->start, error);
        }
        function = NULL;
    }
    if (type.id && take_array_suffix(parser)) {
        ingot_error_free(ingot_type_nest(INGOT_SHAPE_ARRAY, &(IngotChild){.type = type}, 1, &type));
        function = NULL;
    }
    if (g_strcmp0(function, "interval") == 0 && value->kind == INGOT_SYNTAX_STRING) {
        return postgres_interval(parser, value);
    }
    IngotSyntax *multiple = g_strcmp0(function, "interval") ? NULL : as_multiple(parser, value);
    if (multiple) {
        return multiple;
    }
    if (g_strcmp0(function, "bpchar") == 0 && !size && *seen.first->text != 'b') {
        size = "1";
    }
    IngotSyntax *cast =
        function ? postgres_call(parser, function, value) : cast_to(parser, value, type);
    if (size && (function || type.id == INGOT_TIMESTAMP)) {
        cast = function ? cast : postgres_call(parser, "_to_places", cast);
        syntax_add(parser, cast, postgres_literal(parser, INGOT_SYNTAX_NUMBER, size));
    }
    return cast;
}

/* In quotes, "char" is the catalog's type of one byte. */
static const char *result_name(Spelling seen)
{
    bool is_byte = seen.first->kind == INGOT_TOKEN_QUOTED && strcmp(seen.first->text, "char") == 0;
    return is_byte ? "char" : seen.type->name;
}

static IngotSyntax *name_cast(Parser *parser, const IngotSyntax *value, Spelling seen)
{
    IngotSyntax *cast = make_cast(parser, value, seen);
    const char *own = postgres_own_name(parser, value), *name = result_name(seen);
    bool is_array = cast->kind == INGOT_SYNTAX_CAST && ingot_type_is_nested(cast->type);
    g_autofree char *declared =
        g_strconcat(is_array ? "_" : "", strcmp(name, "jsonb") ? name : "json", NULL);
    cast->declared = parser_copy(parser, declared, strlen(declared));
    *postgres_note(parser, cast) = (Note){own ? own : name, .of_type = !own};
    return syntax_close(parser, cast);
}

IngotSyntax *postgres_cast(Parser *parser, const IngotSyntax *value)
{
    Spelling seen = type_seen(parser);
    if (!seen.type) {
        parser_accept(parser, "PG_CATALOG .");
        IngotSyntax *cast = cast_to(parser, value, parse_type(parser));
        return postgres_name(parser, syntax_close(parser, cast), postgres_own_name(parser, value));
    }
    parser->next += seen.tokens;
    return name_cast(parser, value, seen);
}

IngotSyntax *postgres_typed_literal(Parser *parser)
{
    IngotTokenKind second = parser_peek(parser, 1)->kind;
    bool may_be = parser_peek(parser, 0)->kind == INGOT_TOKEN_WORD && second != INGOT_TOKEN_END;
    Spelling seen = may_be ? type_seen(parser) : (Spelling){0};
    if (!seen.type || parser_peek(parser, seen.tokens)->kind != INGOT_TOKEN_STRING) {
        return NULL;
    }
    parser->next += seen.tokens;
    IngotSyntax *literal = name_cast(parser, parse_literal(parser), seen);
    literal->start = seen.first->start;
    return literal;
}
