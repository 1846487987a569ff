/* PostgreSQL's spellings of calls, and the calls that stand for others. */
#include "parser.h"

#include <ingot/kit/manual.h>
#include <string.h>

static bool is_one_of(const char *name, const char *names)
{
    return ingot_manual_has_name(&(IngotManual){.names = names}, name);
}

static bool is_call(const IngotSyntax *node, const char *names)
{
    return node->kind == INGOT_SYNTAX_CALL && node->text && is_one_of(node->text, names);
}

void postgres_skip_schema(Parser *parser)
{
    if (parser_sees_at(parser, 3, "(") && !parser_accept(parser, "PG_CATALOG .")) {
        parser_accept(parser, "INFORMATION_SCHEMA .");
    }
}

/* ---- Arguments ---- */

static const IngotSyntax *parse_after(Parser *parser, const char *word)
{
    return parser_accept(parser, word) ? parse_expression(parser) : NULL;
}

static void add_if_any(Parser *parser, IngotSyntax *call, const IngotSyntax *argument)
{
    if (argument) {
        syntax_add(parser, call, argument);
    }
}

static void parse_trim(Parser *parser, IngotSyntax *call)
{
    call->text = parser_accept(parser, "LEADING")    ? "ltrim"
                 : parser_accept(parser, "TRAILING") ? "rtrim"
                                                     : "btrim";
    parser_accept(parser, "BOTH");
    const IngotSyntax *first = parser_sees(parser, "FROM") ? NULL : parse_expression(parser);
    add_if_any(parser, call, parse_after(parser, "FROM"));
    add_if_any(parser, call, first);
}

/* Of substring and overlay. */
static void parse_cut(Parser *parser, IngotSyntax *call)
{
    syntax_add(parser, call, parse_expression(parser));
    add_if_any(parser, call, parse_after(parser, "PLACING"));
    const IngotSyntax *length = parse_after(parser, "FOR"), *start = parse_after(parser, "FROM");
    length = length ? length : parse_after(parser, "FOR");
    add_if_any(parser, call,
               start || !length ? start : postgres_literal(parser, INGOT_SYNTAX_NUMBER, "1"));
    add_if_any(parser, call, length);
}

/* make_interval(days => 3) */
static void parse_named_amounts(Parser *parser, IngotSyntax *call)
{
    static const char *const names[] = {"YEARS =>", "MONTHS =>", "WEEKS =>", "DAYS =>",
                                        "HOURS =>", "MINS =>",   "SECS =>"};
    const IngotSyntax *amounts[G_N_ELEMENTS(names)] = {NULL};
    do {
        size_t i = 0;
        while (i < G_N_ELEMENTS(names) && (amounts[i] || !parser_accept(parser, names[i]))) {
            i++;
        }
        if (i == G_N_ELEMENTS(names)) {
            parser_expected(parser, "years, months, weeks, days, hours, mins or secs, and =>");
            return;
        }
        amounts[i] = parse_expression(parser);
    } while (parser_accept(parser, ","));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        syntax_add(parser, call,
                   amounts[i] ? amounts[i] : postgres_literal(parser, INGOT_SYNTAX_NUMBER, "0"));
    }
}

bool postgres_first_arguments(Parser *parser, IngotSyntax *call)
{
    if (is_call(call, "trim")) {
        parse_trim(parser, call);
    } else if (is_call(call, "substring|overlay")) {
        parse_cut(parser, call);
    } else if (is_call(call, "extract")) {
        syntax_add(parser, call,
                   postgres_literal(parser, INGOT_SYNTAX_STRING, parser_take(parser)->text));
        parser_expect(parser, "FROM");
        syntax_add(parser, call, parse_expression(parser));
        call->text = "_extract"; /* which is printed as a plain call */
    } else if (is_call(call, "make_interval") && parser_sees_at(parser, 1, "=>")) {
        parse_named_amounts(parser, call);
    }
    return call->count > 0;
}

/* ---- Calls that stand for others ---- */

/* A sum of bigints is a numeric, so that dividing it cuts nothing off. The planner
 * undoes this for smaller integers. */
static IngotSyntax *as_total(Parser *parser, IngotSyntax *call)
{
    return postgres_call(parser, "_total", call);
}

/* DISTINCT sorts, and an array of no rows is NULL. */
static IngotSyntax *as_list(Parser *parser, IngotSyntax *call)
{
    if (call->flags & INGOT_SYNTAX_DISTINCT &&
        call->items[call->count - 1]->kind != INGOT_SYNTAX_SORT) {
        check_repeatable(parser, call->items[0]);
        IngotSyntax *sort = syntax_around(parser, INGOT_SYNTAX_SORT, call->items[0]);
        sort->flags = INGOT_SYNTAX_NULLS_LAST;
        syntax_add(parser, call, sort);
    }
    return is_call(call, "array_agg") ? postgres_call(parser, "_unless_empty", call) : call;
}

static IngotSyntax *as_rows(Parser *parser, IngotSyntax *call)
{
    if (is_call(call, "generate_series") && call->count == 3 &&
        call->items[2]->kind == INGOT_SYNTAX_STRING) {
        call->items[2] = postgres_interval(parser, call->items[2]);
    }
    g_autofree char *name = g_strconcat(call->text, "[]", NULL);
    call->text = parser_copy(parser, name, strlen(name));
    return postgres_call(parser, INGOT_SYNTAX_EACH, call);
}

/* An age has both months and days, so it is no value; its fields are. */
static IngotSyntax *as_field(Parser *parser, IngotSyntax *call)
{
    const IngotSyntax *age = call->items[call->count - 1];
    if (call->count == 2 && is_call(age, "age") && age->count > 0) {
        call->items[1] = age->count > 1
                             ? age->items[0]
                             : postgres_literal(parser, INGOT_SYNTAX_CALL, "current_date");
        syntax_add(parser, call, age->items[age->count - 1]);
    }
    return call;
}

static IngotSyntax *as_grouping(G_GNUC_UNUSED Parser *parser, IngotSyntax *call)
{
    call->text = "grouping_id";
    return call;
}

static IngotSyntax *as_random(Parser *parser, IngotSyntax *call)
{
    bool is_number = is_call(call, "random");
    call->text = "uuid";
    call->micros = (int64_t)call->start;
    return is_number ? postgres_call(parser, "_fraction_of", call) : call;
}

IngotSyntax *postgres_finish_call(Parser *parser, IngotSyntax *call, const char *typed)
{
    static const struct {
        const char *names;
        bool has_arguments;
        IngotSyntax *(*rewrite)(Parser *parser, IngotSyntax *call);
    } rewrites[] = {
        {"sum", true, as_total},
        {"array_agg|string_agg", true, as_list},
        {"unnest|generate_series|generate_subscripts|_pg_expandarray|pg_partition_ancestors|regexp_"
         "split_to_table|"
         "string_to_table|regexp_matches|pg_partition_ancestors",
         true, as_rows},
        {"extract|date_part", true, as_field},
        {"grouping", true, as_grouping},
        {"random|gen_random_uuid", false, as_random},
    };
    const char *name = strcmp(typed, "trim") == 0 ? call->text : typed;
    if (strcmp(typed, "measure") == 0 && call->count == 1 &&
        call->items[0]->kind == INGOT_SYNTAX_COLUMN) {
        name = call->items[0]->text;
    }
    if (strcmp(typed, INGOT_SYNTAX_EACH) == 0) {
        parser_fail_at(parser, call->start, ingot_error("unknown function \"%s\"", typed));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites) && !parser->error; i++) {
        if (is_one_of(typed, rewrites[i].names) && rewrites[i].has_arguments == (call->count > 0)) {
            call = rewrites[i].rewrite(parser, call);
        }
    }
    return postgres_name(parser, call, name);
}
