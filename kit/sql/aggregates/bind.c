/* Binds a call of an aggregate function: its arguments, and the type of its result. */
#include "signatures.h"

#include <ingot/autoptr.h>
#include <ingot/kit/decimal.h>
#include <ingot/kit/syntax.h>
#include <ingot/nested.h>
#include <string.h>

static IngotAggregateKind kind_of(IngotBind *bind, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    IngotAggregateKind kind = 0;
    while (kind < INGOT_PLUGIN_AGGREGATE &&
           !ingot_manual_has_name(&aggregate_signatures[kind].manual, lower)) {
        kind++;
    }
    return ingot_is_overridden(bind, lower) ? INGOT_PLUGIN_AGGREGATE : kind;
}

static IngotError *unknown_function(const char *name)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < INGOT_PLUGIN_AGGREGATE; i++) {
        const char *names = aggregate_signatures[i].manual.names;
        g_ptr_array_add(known, g_strndup(names, strcspn(names, "|")));
    }
    return ingot_error_suggest(ingot_error("\"%s\" is not an aggregate function", name), name,
                               (const char *const *)known->pdata, known->len);
}

bool ingot_is_aggregate(IngotBind *bind, const char *name)
{
    if (kind_of(bind, name) != INGOT_PLUGIN_AGGREGATE) {
        return true;
    }
    const IngotFunction *function = ingot_bind_function(bind, name);
    return function && function->update;
}

static bool is_list(IngotAggregateKind kind)
{
    return kind >= INGOT_LISTAGG && kind <= INGOT_COLLECT_SET;
}

bool ingot_aggregate_ignores_order(IngotBind *bind, const char *name)
{
    IngotAggregateKind kind = kind_of(bind, name);
    return kind != INGOT_PLUGIN_AGGREGATE && !is_list(kind);
}

/* The items that are no SORTs. */
static size_t count_arguments(const IngotSyntax *call)
{
    size_t count = 0;
    while (count < call->count && call->items[count]->kind != INGOT_SYNTAX_SORT) {
        count++;
    }
    return count;
}

static IngotError *resolve(IngotBind *bind, const IngotSyntax *call, IngotAggregate *aggregate)
{
    if (call->kind != INGOT_SYNTAX_CALL) {
        return ingot_error_hint(ingot_error("this is not a call of an aggregate function"),
                                "write one such as sum(amount); to compute with its result, add a "
                                "derive stage or use sql");
    }
    if (!ingot_is_aggregate(bind, call->text)) {
        return unknown_function(call->text);
    }
    IngotAggregateKind kind = aggregate->kind = kind_of(bind, call->text);
    aggregate->name = call->text;
    if (kind == INGOT_PLUGIN_AGGREGATE) {
        aggregate->function = ingot_bind_function(bind, call->text);
    }
    size_t count = count_arguments(call);
    if (kind == INGOT_MODE && count == 0 && call->count == 1) {
        count = 1;
    } else if (count < call->count && !is_list(kind)) {
        return ingot_error_hint(
            ingot_error("%s cannot take this ORDER BY", call->text),
            "it is for listagg(text, ...), collect_list(value), mode() and percentile_cont(p)");
    }
    if (count < aggregate_signatures[kind].least || count > aggregate_signatures[kind].most) {
        return ingot_error_hint(
            ingot_error("%s cannot take %zu argument%s", call->text, count, count == 1 ? "" : "s"),
            "write %s", aggregate_signatures[kind].manual.usage);
    }
    if (call->flags & INGOT_SYNTAX_IGNORE_NULLS) {
        return ingot_error("%s does not take IGNORE NULLS", call->text);
    }
    bool distinct =
        (call->flags & INGOT_SYNTAX_DISTINCT) && aggregate_signatures[kind].minds_repeats;
    if (is_list(kind)) {
        aggregate->skips_repeats = distinct || kind == INGOT_COLLECT_SET;
    } else if (distinct && ingot_takes_order(kind)) {
        return ingot_error("%s does not take DISTINCT", call->text);
    } else {
        aggregate->distinct = distinct;
    }
    return NULL;
}

static IngotError *bind_argument(const IngotScope *scope, const char *verb, Takes takes,
                                 const IngotSyntax *syntax, const IngotExpr **expr)
{
    INGOT_TRY(ingot_expr_bind(scope, syntax, expr));
    IngotType type = ingot_expr_type(*expr);
    bool is_time = type.id == INGOT_DATE || type.id == INGOT_TIMESTAMP;
    if (takes == TAKES_ANY || (takes == TAKES_MEASURE && is_time)) {
        return NULL;
    }
    bool number = type.id == INGOT_INT || type.id == INGOT_DECIMAL || type.id == INGOT_DOUBLE;
    bool boolean = takes == TAKES_BOOLEAN;
    bool untyped = ingot_expr_is_untyped(*expr);
    if (!untyped && !(boolean ? type.id == INGOT_BOOLEAN : number)) {
        g_autofree char *text = syntax->kind == INGOT_SYNTAX_COLUMN ? g_strdup(syntax->text)
                                                                    : ingot_syntax_print(syntax);
        IngotError *error = ingot_error("%s cannot take \"%s\": it is %s", verb, text,
                                        ingot_type_is_text(type) ? "text" : ingot_type_name(type));
        ingot_error_hint(error, "%s",
                         boolean                    ? "give a condition, such as amount > 0"
                         : ingot_type_is_text(type) ? "cast it to a decimal first"
                                                    : "give a number");
        return ingot_error_at(error, scope->source, syntax->start);
    }
    if (untyped || takes == TAKES_DOUBLE) {
        IngotTypeId id = boolean ? INGOT_BOOLEAN : takes == TAKES_DOUBLE ? INGOT_DOUBLE : INGOT_INT;
        return ingot_expr_cast(scope->bind, *expr, ingot_type(id), expr);
    }
    return NULL;
}

static IngotError *read_fraction(IngotBind *bind, const IngotExpr *expr, IngotAggregate *aggregate)
{
    int scale = INGOT_NARROW_PRECISION;
    if (ingot_expr_constant(expr)) {
        INGOT_TRY(
            ingot_expr_cast(bind, expr, ingot_type_decimal(INGOT_MAX_PRECISION, scale), &expr));
    }
    const IngotColumn *value = ingot_expr_constant(expr);
    IngotWide fraction =
        value && !ingot_column_is_null(value, 0) ? ingot_column_wide(value, 0) : -1;
    if (fraction < 0 || fraction > ingot_power_of_ten(scale)) {
        return ingot_error_hint(ingot_error("a percentile's fraction is a constant from 0 to 1"),
                                "write 0.9 for the 90th percentile");
    }
    for (; scale > 0 && fraction % 10 == 0; scale--) {
        fraction /= 10;
    }
    aggregate->fraction = (int64_t)fraction;
    aggregate->fraction_scale = scale;
    return NULL;
}

static IngotError *type_result(IngotAggregate *aggregate)
{
    g_autofree IngotType *types = g_new0(IngotType, aggregate->count + 1);
    for (size_t i = 0; i < aggregate->count; i++) {
        types[i] = ingot_expr_type(aggregate->arguments[i]);
    }
    IngotType type = types[0];
    bool decimal = type.id == INGOT_DECIMAL;
    uint32_t ratio = aggregate->count ? ingot_expr_ratio(aggregate->arguments[0]) : 0;
    switch (aggregate->kind) {
    case INGOT_PLUGIN_AGGREGATE:
        return aggregate->function->bind(types, aggregate->count, &aggregate->type);
    case INGOT_COUNT:
    case INGOT_COUNT_IF:
    case INGOT_REGR_COUNT:
        type = ingot_type(INGOT_INT);
        break;
    case INGOT_LISTAGG:
        return NULL;
    case INGOT_SUM:
        type = decimal ? ingot_decimal_sum_type(type) : type;
        break;
    case INGOT_AVG:
        if (type.id != INGOT_DOUBLE && !(ratio & INGOT_SYNTAX_MEAN)) {
            ratio = decimal ? ratio : INGOT_SYNTAX_RATIO | INGOT_SYNTAX_MEAN;
            type = ingot_decimal_average_type(type);
        }
        break;
    case INGOT_STDDEV:
    case INGOT_STDDEV_POP:
    case INGOT_VARIANCE:
    case INGOT_VAR_POP:
        type = ingot_type(INGOT_DOUBLE);
        break;
    case INGOT_MEDIAN:
    case INGOT_PERCENTILE:
        if (type.scale + aggregate->fraction_scale > INGOT_MAX_PRECISION) {
            return ingot_error_hint(ingot_error("the exact %s would need more than %d places",
                                                aggregate->name, INGOT_MAX_PRECISION),
                                    "cast the value to a double first");
        }
        type = decimal ? ingot_type_decimal(
                             MIN(type.precision + aggregate->fraction_scale, INGOT_MAX_PRECISION),
                             type.scale + aggregate->fraction_scale)
                       : ingot_type(INGOT_DOUBLE);
        break;
    default:
        break;
    }
    aggregate->type = type;
    aggregate->ratio = type.id == INGOT_DECIMAL ? ratio : 0;
    return NULL;
}

/* The result of an interval is one, though an average is held with places until it is read. */
static IngotError *mark_result(IngotAggregate *aggregate)
{
    IngotAggregateKind kind = aggregate->kind;
    uint32_t marks = 0;
    for (size_t i = 0;
         i < (kind == INGOT_PLUGIN_AGGREGATE ? aggregate->count : MIN(aggregate->count, 1)); i++) {
        marks |= ingot_expr_ratio(aggregate->arguments[i]) & INGOT_SYNTAX_INTERVAL_MARKS;
    }
    if (!marks || kind == INGOT_COUNT || kind == INGOT_LISTAGG) {
        return NULL;
    }
    if ((kind >= INGOT_STDDEV && kind <= INGOT_VAR_POP) || kind == INGOT_PLUGIN_AGGREGATE) {
        return ingot_error_hint(ingot_error("%s cannot take an interval", aggregate->name),
                                "make a number of it, as in (b - a) / INTERVAL 1 HOUR");
    }
    bool chosen = aggregate->type.id == INGOT_INT;
    aggregate->ratio = chosen ? marks : marks & (INGOT_SYNTAX_MICROS | INGOT_SYNTAX_MONTHS);
    return NULL;
}

/* Makes `count` SORTs or plain values the first arguments, and the order. */
static IngotError *bind_order(const IngotScope *scope, const IngotSyntax *const *items,
                              size_t count, const IngotExpr **arguments, IngotAggregate *aggregate)
{
    IngotSortKey *keys = ingot_bind_alloc(scope->bind, (count + 1) * sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        const IngotSyntax *item = items[i];
        if (item->kind == INGOT_SYNTAX_SORT) {
            keys[i] = (IngotSortKey){i, item->flags & INGOT_SYNTAX_DESCENDING,
                                     item->flags & INGOT_SYNTAX_NULLS_LAST};
            item = item->items[0];
        }
        INGOT_TRY(ingot_expr_bind(scope, item, &arguments[i]));
    }
    aggregate->order = (IngotOrder){keys, count};
    aggregate->count = count;
    return NULL;
}

/* Spark's second argument asks for the least of several, which it always is. */
static IngotError *bind_mode(const IngotScope *scope, const IngotSyntax *call,
                             const IngotExpr **arguments, IngotAggregate *aggregate)
{
    if (call->count > 1 && call->items[1]->kind != INGOT_SYNTAX_BOOLEAN) {
        return ingot_error("argument 2 of %s must be true or false", call->text);
    }
    INGOT_TRY(bind_order(scope, call->items, 1, arguments, aggregate));
    if (ingot_type_is_nested(ingot_expr_type(arguments[0]))) {
        ((IngotSortKey *)aggregate->order.keys)->column = aggregate->count;
        arguments[aggregate->count++] = ingot_expr_ordered(scope->bind, arguments[0]);
    }
    return NULL;
}

static IngotError *bind_collection(const IngotScope *scope, const IngotSyntax *call,
                                   const IngotExpr **arguments, IngotAggregate *aggregate)
{
    const IngotExpr *value;
    INGOT_TRY(ingot_expr_bind(scope, call->items[0], &value));
    if (ingot_expr_ratio(value) & INGOT_SYNTAX_INTERVAL_MARKS) {
        return ingot_interval_is_no_column();
    }
    arguments[aggregate->count] = ingot_expr_spelt(scope->bind, value);
    if (call->postgres && strcmp(call->text, "array_agg") == 0) {
        INGOT_TRY(ingot_expr_or_text(scope->bind, "null", &arguments[aggregate->count]));
    }
    aggregate->count++;
    aggregate->kind = INGOT_LISTAGG;
    aggregate->separator = ",";
    aggregate->separator_length = 1;
    return ingot_type_nest(INGOT_SHAPE_ARRAY, &(IngotChild){.type = ingot_expr_type(value)}, 1,
                           &aggregate->type);
}

static IngotError *bind_list(const IngotScope *scope, const IngotSyntax *call,
                             const IngotExpr **arguments, IngotAggregate *aggregate)
{
    size_t count = count_arguments(call);
    INGOT_TRY(bind_order(scope, call->items + count, call->count - count, arguments, aggregate));
    for (size_t i = 0; i < aggregate->count; i++) {
        arguments[i] = ingot_expr_ordered(scope->bind, arguments[i]);
    }
    if (aggregate->kind != INGOT_LISTAGG) {
        return bind_collection(scope, call, arguments, aggregate);
    }
    aggregate->type = ingot_type(INGOT_STRING);
    const IngotExpr *texts[2] = {NULL, NULL};
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(ingot_expr_bind(scope, call->items[i], &texts[i]));
        if (ingot_type_number(ingot_expr_type(texts[i]))) {
            return ingot_error_hint(ingot_error("%s needs text, not %s", call->text,
                                                ingot_type_name(ingot_expr_type(texts[i]))),
                                    "CAST it first, or use collect_list");
        }
        INGOT_TRY(ingot_expr_cast(scope->bind, texts[i], ingot_type(INGOT_STRING), &texts[i]));
    }
    arguments[aggregate->count++] = texts[0];
    const IngotColumn *separator = texts[1] ? ingot_expr_constant(texts[1]) : NULL;
    if (texts[1] && !separator) {
        return ingot_error("the separator of %s must be a constant", call->text);
    }
    aggregate->separator = separator && !ingot_column_is_null(separator, 0)
                               ? ingot_column_text(separator, 0, &aggregate->separator_length)
                               : "";
    return NULL;
}

static IngotError *bind_arguments(const IngotScope *scope, const IngotSyntax *call,
                                  const IngotExpr **arguments, IngotAggregate *aggregate)
{
    IngotAggregateKind kind = aggregate->kind;
    for (size_t i = 0; i < call->count; i++) {
        Takes takes = i == 0 || ingot_takes_pairs(kind) ? aggregate_signatures[kind].first
                      : ingot_is_percentile(kind)       ? TAKES_NUMBER
                                                        : TAKES_ANY;
        INGOT_TRY(bind_argument(scope, call->text, takes, call->items[i], &arguments[i]));
    }
    aggregate->count = ingot_is_percentile(kind) ? 1 : call->count;
    if (kind >= INGOT_MIN && kind <= INGOT_MAX_BY &&
        ingot_type_is_nested(ingot_expr_type(arguments[call->count - 1]))) {
        arguments[1] = ingot_expr_ordered(scope->bind, arguments[call->count - 1]);
        aggregate->count = 2;
    } else if (kind == INGOT_MEDIAN) {
        aggregate->fraction = 5;
        aggregate->fraction_scale = 1;
    } else if (ingot_is_percentile(kind)) {
        INGOT_TRY(read_fraction(scope->bind, arguments[1], aggregate));
    }
    return NULL;
}

static IngotError *bind_call(const IngotScope *scope, const IngotSyntax *call,
                             IngotAggregate *aggregate)
{
    INGOT_TRY(resolve(scope->bind, call, aggregate));
    const IngotExpr **arguments = ingot_bind_alloc(scope->bind, (call->count + 1) * sizeof(void *));
    aggregate->arguments = arguments;
    if (aggregate->kind == INGOT_MODE) {
        INGOT_TRY(bind_mode(scope, call, arguments, aggregate));
    } else if (is_list(aggregate->kind)) {
        INGOT_TRY(bind_list(scope, call, arguments, aggregate));
    } else {
        INGOT_TRY(bind_arguments(scope, call, arguments, aggregate));
    }
    if (call->filter) {
        INGOT_TRY(bind_argument(scope, "FILTER", TAKES_BOOLEAN, call->filter, &aggregate->filter));
    }
    INGOT_TRY(type_result(aggregate));
    if (call->postgres && aggregate->kind == INGOT_AVG && aggregate->type.id == INGOT_DECIMAL) {
        aggregate->type = ingot_type_decimal(INGOT_MAX_PRECISION, MAX(aggregate->type.scale, 16));
        aggregate->ratio |= INGOT_SYNTAX_MEAN;
    }
    return mark_result(aggregate);
}

IngotError *ingot_aggregate_bind(const IngotScope *scope, const IngotSyntax *call,
                                 const IngotAggregate **aggregate)
{
    IngotAggregate *bound = ingot_bind_alloc(scope->bind, sizeof *bound);
    *aggregate = bound;
    return ingot_error_at(bind_call(scope, call, bound), scope->source, call->offset);
}
