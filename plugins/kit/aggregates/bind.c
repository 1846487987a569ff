/* The aggregate functions' names, arguments and result types. */
#include <ingot/autoptr.h>
#include <ingot/kit/aggregates.h>
#include <ingot/kit/syntax.h>
#include <string.h>

static const IngotAggregateName names[] = {
    {"count", INGOT_COUNT, "count(* | value, ...)", "The rows, or those with no NULL argument."},
    {"count_if", INGOT_COUNT_IF, "count_if(condition)", "The rows where the condition is true."},
    {"sum", INGOT_SUM, "sum(number)", "The total; a decimal gains ten digits."},
    {"avg", INGOT_AVG, "avg(number)",
     "The mean; of ints or decimals a decimal with four more places, rounded half away from zero."},
    {"mean", INGOT_AVG, "mean(number)", "As avg."},
    {"min", INGOT_MIN, "min(value)", "The least value."},
    {"max", INGOT_MAX, "max(value)", "The greatest value."},
    {"min_by", INGOT_MIN_BY, "min_by(value, rank)",
     "The value where rank is least; of several, the least."},
    {"max_by", INGOT_MAX_BY, "max_by(value, rank)",
     "The value where rank is greatest; of several, the greatest."},
    {"bool_and", INGOT_BOOL_AND, "bool_and(condition)", "True if none is false."},
    {"every", INGOT_BOOL_AND, "every(condition)", "As bool_and."},
    {"bool_or", INGOT_BOOL_OR, "bool_or(condition)", "True if any is true."},
    {"stddev", INGOT_STDDEV, "stddev(number)", "The standard deviation of a sample, as a double."},
    {"stddev_samp", INGOT_STDDEV, "stddev_samp(number)", "As stddev."},
    {"stddev_pop", INGOT_STDDEV_POP, "stddev_pop(number)",
     "The standard deviation of a population."},
    {"variance", INGOT_VARIANCE, "variance(number)", "The variance of a sample, as a double."},
    {"var_samp", INGOT_VARIANCE, "var_samp(number)", "As variance."},
    {"var_pop", INGOT_VAR_POP, "var_pop(number)", "The variance of a population."},
    {"median", INGOT_MEDIAN, "median(number)", "As percentile(number, 0.5)."},
    {"percentile", INGOT_PERCENTILE, "percentile(number, fraction)",
     "The value that far through the sorted values, interpolated: for decimals exact, with as many "
     "more places as the fraction has, else a double."},
    {0},
};

typedef enum {
    TAKES_ANY,
    TAKES_BOOLEAN,
    TAKES_NUMBER,
    TAKES_DOUBLE, /* a number, which is cast */
} Takes;

static const struct {
    size_t least, most;
    Takes first;
    bool minds_repeats;
} signatures[] = {
    [INGOT_COUNT] = {0, SIZE_MAX, TAKES_ANY, true},
    [INGOT_COUNT_IF] = {1, 1, TAKES_BOOLEAN, true},
    [INGOT_SUM] = {1, 1, TAKES_NUMBER, true},
    [INGOT_AVG] = {1, 1, TAKES_NUMBER, true},
    [INGOT_MIN] = {1, 1, TAKES_ANY, false},
    [INGOT_MAX] = {1, 1, TAKES_ANY, false},
    [INGOT_MIN_BY] = {2, 2, TAKES_ANY, false},
    [INGOT_MAX_BY] = {2, 2, TAKES_ANY, false},
    [INGOT_BOOL_AND] = {1, 1, TAKES_BOOLEAN, false},
    [INGOT_BOOL_OR] = {1, 1, TAKES_BOOLEAN, false},
    [INGOT_STDDEV] = {1, 1, TAKES_DOUBLE, true},
    [INGOT_STDDEV_POP] = {1, 1, TAKES_DOUBLE, true},
    [INGOT_VARIANCE] = {1, 1, TAKES_DOUBLE, true},
    [INGOT_VAR_POP] = {1, 1, TAKES_DOUBLE, true},
    [INGOT_MEDIAN] = {1, 1, TAKES_NUMBER, true},
    [INGOT_PERCENTILE] = {2, 2, TAKES_NUMBER, true},
    [INGOT_PLUGIN_AGGREGATE] = {0, SIZE_MAX, TAKES_ANY, true},
};

const IngotAggregateName *ingot_aggregate_names(void)
{
    return names;
}

static const IngotAggregateName *find_name(const char *name)
{
    for (const IngotAggregateName *entry = names; entry->name; entry++) {
        if (g_ascii_strcasecmp(entry->name, name) == 0) {
            return entry;
        }
    }
    return NULL;
}

bool ingot_is_aggregate(IngotBind *bind, const char *name)
{
    if (find_name(name)) {
        return true;
    }
    const IngotFunction *function = ingot_bind_function(bind, name);
    return function && function->update;
}

static IngotError *resolve(IngotBind *bind, const IngotSyntax *call, IngotAggregate *aggregate)
{
    if (call->kind != INGOT_SYNTAX_CALL) {
        return ingot_error_hint(ingot_error("this is not a call of an aggregate function"),
                                "write one such as sum(amount); to compute with its result, add a "
                                "derive stage or use sql");
    }
    if (!ingot_is_aggregate(bind, call->text)) {
        const char *known[G_N_ELEMENTS(names) - 1];
        for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
            known[i] = names[i].name;
        }
        return ingot_error_suggest(ingot_error("\"%s\" is not an aggregate function", call->text),
                                   call->text, known, G_N_ELEMENTS(known));
    }
    const IngotAggregateName *entry = find_name(call->text);
    aggregate->name = call->text;
    aggregate->kind = entry ? entry->kind : INGOT_PLUGIN_AGGREGATE;
    aggregate->function = entry ? NULL : ingot_bind_function(bind, call->text);
    if (entry && (call->count < signatures[entry->kind].least ||
                  call->count > signatures[entry->kind].most)) {
        return ingot_error_hint(ingot_error("%s cannot take %zu argument%s", call->text,
                                            call->count, call->count == 1 ? "" : "s"),
                                "write %s", entry->usage);
    }
    if (call->flags & INGOT_SYNTAX_IGNORE_NULLS) {
        return ingot_error("%s does not take IGNORE NULLS", call->text);
    }
    aggregate->distinct =
        (call->flags & INGOT_SYNTAX_DISTINCT) && signatures[aggregate->kind].minds_repeats;
    return NULL;
}

static IngotError *bind_argument(const IngotScope *scope, const char *verb, Takes takes,
                                 const IngotSyntax *syntax, const IngotExpr **expr)
{
    INGOT_TRY(ingot_expr_bind(scope, syntax, expr));
    if (takes == TAKES_ANY) {
        return NULL;
    }
    IngotType type = ingot_expr_type(*expr);
    bool number = type.id == INGOT_INT || type.id == INGOT_DECIMAL || type.id == INGOT_DOUBLE;
    bool boolean = takes == TAKES_BOOLEAN;
    bool untyped = ingot_expr_is_untyped(*expr);
    if (!untyped && !(boolean ? type.id == INGOT_BOOLEAN : number)) {
        g_autofree char *text = syntax->kind == INGOT_SYNTAX_COLUMN ? g_strdup(syntax->text)
                                                                    : ingot_syntax_print(syntax);
        IngotError *error = ingot_error("%s cannot take \"%s\": it is %s", verb, text,
                                        type.id == INGOT_STRING ? "text" : ingot_type_name(type));
        ingot_error_hint(error, "%s",
                         boolean                   ? "give a condition, such as amount > 0"
                         : type.id == INGOT_STRING ? "cast it to a decimal first"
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

static IngotType decimal_with_more(IngotType type, int digits, int places)
{
    return ingot_type_decimal(MIN(type.precision + digits, INGOT_MAX_PRECISION),
                              MIN(type.scale + places, INGOT_MAX_PRECISION));
}

static IngotError *type_result(IngotAggregate *aggregate)
{
    g_autofree IngotType *types = g_new0(IngotType, aggregate->count + 1);
    for (size_t i = 0; i < aggregate->count; i++) {
        types[i] = ingot_expr_type(aggregate->arguments[i]);
    }
    IngotType type = types[0];
    bool decimal = type.id == INGOT_DECIMAL;
    switch (aggregate->kind) {
    case INGOT_PLUGIN_AGGREGATE:
        return aggregate->function->bind(types, aggregate->count, &aggregate->type);
    case INGOT_COUNT:
    case INGOT_COUNT_IF:
        type = ingot_type(INGOT_INT);
        break;
    case INGOT_SUM:
        type = decimal ? decimal_with_more(type, 10, 0) : type;
        break;
    case INGOT_AVG:
        if (type.id != INGOT_DOUBLE) {
            type = decimal_with_more(decimal ? type : ingot_type_decimal(20, 0), 4, 4);
        }
        break;
    case INGOT_MEDIAN:
    case INGOT_PERCENTILE:
        if (type.scale + aggregate->fraction_scale > INGOT_MAX_PRECISION) {
            return ingot_error_hint(ingot_error("the exact %s would need more than %d places",
                                                aggregate->name, INGOT_MAX_PRECISION),
                                    "cast the value to a double first");
        }
        type = decimal
                   ? decimal_with_more(type, aggregate->fraction_scale, aggregate->fraction_scale)
                   : ingot_type(INGOT_DOUBLE);
        break;
    default:
        break;
    }
    aggregate->type = type;
    return NULL;
}

static IngotError *bind_call(const IngotScope *scope, const IngotSyntax *call,
                             IngotAggregate *aggregate)
{
    INGOT_TRY(resolve(scope->bind, call, aggregate));
    const IngotExpr **arguments = ingot_bind_alloc(scope->bind, (call->count + 1) * sizeof(void *));
    for (size_t i = 0; i < call->count; i++) {
        Takes takes = i == 0 || aggregate->kind == INGOT_PERCENTILE
                          ? signatures[aggregate->kind].first
                          : TAKES_ANY;
        INGOT_TRY(bind_argument(scope, call->text, takes, call->items[i], &arguments[i]));
    }
    aggregate->arguments = arguments;
    aggregate->count = call->count;
    if (aggregate->kind == INGOT_MEDIAN) {
        aggregate->fraction = 5;
        aggregate->fraction_scale = 1;
    } else if (aggregate->kind == INGOT_PERCENTILE) {
        INGOT_TRY(read_fraction(scope->bind, arguments[--aggregate->count], aggregate));
    }
    if (call->filter) {
        INGOT_TRY(bind_argument(scope, "FILTER", TAKES_BOOLEAN, call->filter, &aggregate->filter));
    }
    return type_result(aggregate);
}

IngotError *ingot_aggregate_bind(const IngotScope *scope, const IngotSyntax *call,
                                 const IngotAggregate **aggregate)
{
    IngotAggregate *bound = ingot_bind_alloc(scope->bind, sizeof *bound);
    *aggregate = bound;
    return ingot_error_at(bind_call(scope, call, bound), scope->source, call->offset);
}
