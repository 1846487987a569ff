/* Replaces each call of a macro with a copy of its body, in which its arguments stand for its
 * parameters. A copy's nodes carry an `expansion` of their own, by which the planner keeps the
 * body's names and the caller's apart. */
#include "parser.h"

#include <ingot/host/documents.h>
#include <ingot/kit/aggregates.h>
#include <ingot/kit/expr.h>
#include <ingot/kit/windows.h>
#include <ingot/sqlstate.h>
#include <ingot/statement.h>
#include <string.h>

/* That macros may add to one text. An argument counts each time that it is used. */
#define MOST_TERMS 200000

typedef struct {
    IngotBind *bind;
    IngotSyntaxPool *pool;
    const IngotValue *source;
    GHashTable *macros; /* those that were parsed, by name */
    size_t terms;
    size_t added;
    size_t nesting;
    size_t start;  /* of the outermost use */
    bool checking; /* a macro by itself, with NULL for each argument */
    IngotError *error;
} Expander;

typedef struct {
    const IngotSyntax *tree;
    size_t terms;
} Argument;

typedef struct Use {
    const struct Use *outer;
    const Macro *macro;
    Argument *arguments;
    size_t base; /* the offset that stands for the start of its body */
} Use;

typedef struct {
    const Use *use; /* NULL in the text itself */
    enum {
        AS_VALUE,
        AS_TABLE,
        AS_NAME, /* where a COLUMN gives or picks a name, and is no expression */
        AS_OUTPUT,
    } role;
    bool in_query; /* of the macro's own */
} Place;

static void fail(Expander *expander, size_t offset, IngotError *error)
{
    if (expander->error) {
        ingot_error_free(error);
    } else {
        expander->error = ingot_error_at(error, expander->source, offset);
    }
}

static void *allocate(const Expander *expander, size_t bytes)
{
    return ingot_syntax_pool_alloc(expander->pool, bytes);
}

static const char *keep(const Expander *expander, char *text)
{
    return ingot_bind_keep(expander->bind, text, g_free);
}

static const Macro *find_macro(Expander *expander, const char *name)
{
    Macro *macro = g_hash_table_lookup(expander->macros, name);
    const IngotValue *definition = macro ? NULL : ingot_bind_macro(expander->bind, name);
    if (definition) {
        macro = allocate(expander, sizeof *macro);
        fail(expander, expander->start, parse_macro(expander->pool, name, definition, macro));
        g_hash_table_insert(expander->macros, (char *)name, macro);
    }
    return expander->error ? NULL : macro;
}

static bool is_function(IngotBind *bind, const char *name)
{
    static const char *const planned[] = {"approx_count_distinct",
                                          "extract",
                                          "generate_series",
                                          "grouping",
                                          "grouping_id",
                                          "percentile_cont",
                                          "percentile_disc",
                                          "range",
                                          "struct",
                                          "table_changes",
                                          "measure",
                                          NULL};
    return ingot_is_built_in(name) || ingot_window_function(name) ||
           g_strv_contains(planned, name) || ingot_bind_function(bind, name);
}

static IngotSyntax *measure(Expander *expander, IngotSyntax *node)
{
    node->depth = 1;
    for (size_t i = 0; i < node->count + 2; i++) {
        node->depth = MAX(node->depth, syntax_part(node, i) ? syntax_part(node, i)->depth + 1 : 0);
    }
    if (node->depth > INGOT_SYNTAX_DEPTH) {
        expander->nesting = SIZE_MAX / 2;
    }
    return node;
}

/* A node around `inner`, in the place of `at`. */
static IngotSyntax *wrap(Expander *expander, IngotSyntaxKind kind, const IngotSyntax *inner,
                         const IngotSyntax *at)
{
    IngotSyntax *node = allocate(expander, sizeof *node);
    *node = (IngotSyntax){kind,
                          .offset = at->start,
                          .start = at->start,
                          .end = at->end,
                          .count = kind == INGOT_SYNTAX_ALIAS ? 2 : 1,
                          .expansion = at->expansion};
    node->items = allocate(expander, 2 * sizeof *node->items);
    node->items[0] = inner;
    return measure(expander, node);
}

/* A node of a body has no extent, as that would be in another text. */
static IngotSyntax *copy_node(Expander *expander, const IngotSyntax *node, const Use *use)
{
    IngotSyntax *copy = memcpy(allocate(expander, sizeof *copy), node, sizeof *copy);
    copy->items = allocate(expander, node->count * sizeof *copy->items);
    for (size_t i = 0; i < node->count; i++) {
        copy->items[i] = node->items[i];
    }
    if (use) {
        copy->expansion = use->base;
        copy->offset += use->base;
        copy->start = copy->end = node->start + use->base;
        if (node->kind == INGOT_SYNTAX_VARIABLE) { /* so that it hides none in an argument */
            copy->text = keep(expander, g_strdup_printf("%zu%s", use->base, node->text));
        }
        bool is_random = node->kind == INGOT_SYNTAX_CALL && g_str_equal(node->text, "uuid");
        copy->micros = is_random ? (int64_t)copy->start : node->micros;
    }
    return copy;
}

static void count_terms(Expander *expander, size_t terms, const Use *use)
{
    expander->terms += terms;
    expander->added += use ? terms : 0;
    if (expander->added > MOST_TERMS || expander->nesting > INGOT_SYNTAX_DEPTH) {
        IngotError *error = ingot_error(
            "once its macros are written out, this has over %d terms or is nested over %d deep",
            MOST_TERMS, INGOT_SYNTAX_DEPTH);
        fail(expander, expander->start, ingot_error_hint(error, "compute it in steps"));
    }
}

static Place place_of_part(Place place, const IngotSyntax *node, size_t index)
{
    IngotSyntaxKind kind = node->kind;
    bool is_table = (kind == INGOT_SYNTAX_SELECT && index == INGOT_CLAUSE_FROM) ||
                    (kind == INGOT_SYNTAX_JOIN && index < 2) ||
                    (kind == INGOT_SYNTAX_MERGE && index == 1) ||
                    (index == 0 && (kind == INGOT_SYNTAX_ALIAS || kind == INGOT_SYNTAX_PIVOT ||
                                    kind == INGOT_SYNTAX_UNPIVOT));
    bool is_name =
        place.role == AS_NAME || kind == INGOT_SYNTAX_STAR || kind == INGOT_SYNTAX_UNPIVOT ||
        ((kind == INGOT_SYNTAX_ALIAS || kind == INGOT_SYNTAX_ITEM) && index == 1) ||
        (kind == INGOT_SYNTAX_JOIN && index == 3) || (kind == INGOT_SYNTAX_PIVOT && index == 2);
    bool is_output = (kind == INGOT_SYNTAX_SELECT && index == INGOT_CLAUSE_ITEMS) ||
                     (kind == INGOT_SYNTAX_LIST && place.role == AS_OUTPUT);
    place.role = is_table ? AS_TABLE : is_name ? AS_NAME : is_output ? AS_OUTPUT : AS_VALUE;
    place.in_query |= kind == INGOT_SYNTAX_QUERY;
    return place;
}

static bool has_summary(IngotBind *bind, const IngotSyntax *node)
{
    if (!node || node->kind == INGOT_SYNTAX_QUERY) {
        return false;
    }
    bool found =
        node->kind == INGOT_SYNTAX_CALL &&
        (node->over || ingot_is_aggregate(bind, node->text) || g_str_equal(node->text, "measure"));
    for (size_t i = 0; i < node->count && !found; i++) {
        found = has_summary(bind, node->items[i]);
    }
    return found;
}

static const IngotSyntax *take_argument(Expander *expander, Place place, size_t index)
{
    Argument argument = place.use->arguments[index];
    count_terms(expander, argument.terms, place.use);
    if (place.in_query && !expander->error && has_summary(expander->bind, argument.tree)) {
        IngotError *error = ingot_error("%s would compute this aggregate or window over the rows "
                                        "of its own query",
                                        place.use->macro->name);
        fail(expander, argument.tree->start,
             ingot_error_hint(error, "compute it in a subquery, and pass the column"));
    }
    return argument.tree;
}

/* What a body may not hold, as it would take its meaning from the caller, or mean nothing. */
static IngotError *check_part(const Expander *expander, const IngotSyntax *node, Place place)
{
    const Macro *macro = place.use->macro;
    bool is_name = node->kind == INGOT_SYNTAX_COLUMN || node->kind == INGOT_SYNTAX_WINDOW;
    if (is_name && node->text && !place.in_query) {
        return ingot_error_hint(ingot_error("\"%s\" is none of its parameters", node->text),
                                "a macro sees only its arguments: pass it as one");
    }
    if (node->kind == INGOT_SYNTAX_EQUAL && macro_parameter(macro, node->items[0]) != SIZE_MAX &&
        macro_parameter(macro, node->items[0]) == macro_parameter(macro, node->items[1])) {
        return ingot_error_hint(
            ingot_error("both sides are the parameter \"%s\"", node->items[0]->text),
            "put the table's name before the column, or rename the parameter");
    }
    if (expander->checking && node->kind == INGOT_SYNTAX_CALL &&
        !ingot_bind_macro(expander->bind, node->text) && !is_function(expander->bind, node->text)) {
        return ingot_sql_error(INGOT_UNKNOWN_FUNCTION, "there is no function or macro \"%s\"",
                               node->text);
    }
    return NULL;
}

static IngotError *check_call(const Macro *macro, const IngotSyntax *call, Place place)
{
    for (const Use *use = place.use; use; use = use->outer) {
        if (use->macro == macro) {
            return ingot_error_hint(ingot_error("the macro %s would use itself", macro->name),
                                    "for a query, use WITH RECURSIVE");
        }
    }
    size_t count = macro->parameters->count;
    if (call->count != count) {
        return ingot_error("the macro %s takes %zu argument%s, not %zu", macro->name, count,
                           count == 1 ? "" : "s", call->count);
    }
    if (call->flags || call->filter || call->over) {
        return ingot_error("the macro %s takes no DISTINCT, FILTER, IGNORE NULLS or OVER",
                           macro->name);
    }
    bool is_query = macro->body->kind == INGOT_SYNTAX_QUERY;
    if (is_query == (place.role == AS_TABLE)) {
        return NULL;
    }
    return is_query ? ingot_error_hint(ingot_error("the macro %s is a query", macro->name),
                                       "use it after FROM")
                    : ingot_error_hint(ingot_error("the macro %s is no query", macro->name),
                                       "use it as a value");
}

static const IngotSyntax *expand(Expander *expander, const IngotSyntax *node, Place place);

static const IngotSyntax *expand_body(Expander *expander, Use *use, const IngotSyntax *call)
{
    const Macro *macro = use->macro;
    use->base =
        ingot_bind_inlay(expander->bind, expander->source, call->start, macro->name, macro->text);
    const IngotSyntax *body = expand(expander, macro->body, (Place){.use = use});
    if (macro->body->kind == INGOT_SYNTAX_QUERY) {
        IngotSyntax *table = wrap(expander, INGOT_SYNTAX_ALIAS, body, call);
        table->text = macro->name;
        return table;
    }
    /* A column with no alias is named after the call. */
    IngotSyntax *value = copy_node(expander, body, NULL);
    value->start = call->start;
    value->end = call->end;
    return value;
}

static const IngotSyntax *expand_call(Expander *expander, const Macro *macro,
                                      const IngotSyntax *call, Place place)
{
    fail(expander, call->start, check_call(macro, call, place));
    Use use = {place.use, macro, allocate(expander, call->count * sizeof(Argument)), 0};
    for (size_t i = 0; i < call->count && !expander->error; i++) {
        const IngotSyntax *parameter = macro->parameters->items[i];
        size_t before = expander->terms;
        const IngotSyntax *tree = expand(expander, call->items[i], place_of_part(place, call, i));
        if (parameter->flags) {
            IngotSyntax *cast = wrap(expander, INGOT_SYNTAX_CAST, tree, tree);
            cast->flags = parameter->flags;
            cast->type = parameter->type;
            cast->text = keep(expander, g_strdup_printf("%s of %s", parameter->text, macro->name));
            tree = cast;
        }
        use.arguments[i] = (Argument){tree, expander->terms - before + 1};
    }
    expander->start = place.use ? expander->start : call->start;
    return expander->error ? call : expand_body(expander, &use, call);
}

static const IngotSyntax *expand_parts(Expander *expander, const IngotSyntax *node,
                                       IngotSyntax *copy, Place place)
{
    for (size_t i = 0; i < node->count; i++) {
        copy->items[i] = expand(expander, node->items[i], place_of_part(place, node, i));
    }
    copy->filter = expand(expander, node->filter, place_of_part(place, node, SIZE_MAX));
    copy->over = expand(expander, node->over, place_of_part(place, node, SIZE_MAX));
    if (place.use && place.role == AS_OUTPUT && node->kind == INGOT_SYNTAX_ITEM) {
        copy->text = keep(expander, ingot_syntax_item_name(node, place.use->macro->text));
    }
    return measure(expander, copy);
}

/* `s.a.b` as subscripts if `s` is a parameter, or else NULL. In a query `s` may be a table. */
static const IngotSyntax *as_field(Expander *expander, const IngotSyntax *column,
                                   const Macro *macro)
{
    if (!column->qualifier) {
        return macro_parameter(macro, column) == SIZE_MAX ? NULL : column;
    }
    IngotSyntax *holder = allocate(expander, sizeof *holder);
    keep(expander, ingot_syntax_holder(column, holder));
    const IngotSyntax *value = as_field(expander, holder, macro);
    if (!value) {
        return NULL;
    }
    IngotSyntax *name = copy_node(expander, column, NULL);
    name->kind = INGOT_SYNTAX_STRING;
    name->qualifier = NULL;
    IngotSyntax *field = wrap(expander, INGOT_SYNTAX_CALL, value, column);
    field->text = INGOT_SYNTAX_SUBSCRIPT;
    field->items[field->count++] = name;
    return field;
}

static const IngotSyntax *expand(Expander *expander, const IngotSyntax *node, Place place)
{
    if (!node || expander->error) {
        return node;
    }
    size_t parameter =
        place.use && place.role != AS_NAME ? macro_parameter(place.use->macro, node) : SIZE_MAX;
    if (parameter != SIZE_MAX) {
        return take_argument(expander, place, parameter);
    }
    if (place.use && !place.in_query && node->kind == INGOT_SYNTAX_COLUMN && node->qualifier) {
        const IngotSyntax *field = as_field(expander, node, place.use->macro);
        node = field ? field : node;
    }
    IngotSyntax *copy = copy_node(expander, node, place.use);
    if (place.use) {
        fail(expander, copy->start, check_part(expander, node, place));
    }
    expander->nesting++;
    count_terms(expander, 1, place.use);
    const Macro *macro = node->kind == INGOT_SYNTAX_CALL ? find_macro(expander, node->text) : NULL;
    const IngotSyntax *result = macro ? expand_call(expander, macro, copy, place)
                                      : expand_parts(expander, node, copy, place);
    expander->nesting--;
    count_terms(expander, 0, NULL);
    return result;
}

static bool calls_macro(IngotBind *bind, const IngotSyntax *node)
{
    bool found = node && node->kind == INGOT_SYNTAX_CALL && ingot_bind_macro(bind, node->text);
    for (size_t i = 0; node && i < node->count + 2 && !found; i++) {
        found = calls_macro(bind, syntax_part(node, i));
    }
    return found;
}

IngotError *apply_macros(IngotBind *bind, IngotSyntaxPool *pool, const IngotValue *text,
                         const IngotSyntax **syntax)
{
    if (!calls_macro(bind, *syntax)) {
        return NULL;
    }
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    Expander expander = {bind, pool, text, .macros = macros};
    const IngotSyntax *expanded = expand(&expander, *syntax, (Place){0});
    *syntax = expander.error ? NULL : expanded;
    return expander.error;
}

IngotError *ingot_syntax_check_macro(IngotBind *bind, const char *name)
{
    static const IngotSyntax null = {.kind = INGOT_SYNTAX_NULL, .depth = 1};
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(IngotValue) nowhere = ingot_value_new_text("");
    Expander expander = {bind, pool_of_plan(bind), nowhere, macros, .checking = true};
    Use use = {.macro = find_macro(&expander, name)};
    if (!use.macro) {
        return expander.error ? expander.error : ingot_error("there is no macro \"%s\"", name);
    }
    if (is_function(bind, name)) {
        IngotError *error = ingot_error("%s is a function already", name);
        fail(&expander, 0, ingot_error_hint(error, "give the macro another name"));
    }
    use.arguments = allocate(&expander, use.macro->parameters->count * sizeof(Argument));
    for (size_t i = 0; i < use.macro->parameters->count; i++) {
        use.arguments[i] = (Argument){&null, 1};
    }
    expand_body(&expander, &use, &null);
    return ingot_error_at_key(expander.error, use.macro->text);
}
