/* Turns the `columns` option into functions and the passes that compute them. */
#include "window.h"

#include <ingot/trace.h>

/* A sieve keeps this many words a partition at most. */
#define MAX_SIFTED_TOP 256

static IngotError *fault(const IngotScope *scope, const IngotSyntax *syntax, IngotError *error)
{
    return ingot_error_at(error, scope->source, syntax->offset);
}

static IngotError *bind_constant(const IngotScope *scope, const IngotSyntax *call, size_t argument,
                                 IngotTypeId type, int64_t *value)
{
    const IngotExpr *expr;
    INGOT_TRY(ingot_expr_bind(scope, call->items[argument], &expr));
    const IngotColumn *constant = ingot_expr_constant(expr);
    if (!constant || constant->type.id != type || ingot_column_is_null(constant, 0)) {
        return fault(scope, call->items[argument],
                     ingot_error("argument %zu of %s must be a constant %s", argument + 1,
                                 call->text, ingot_type_name(ingot_type(type))));
    }
    *value = ingot_column_int(constant, 0);
    return NULL;
}

static IngotError *bind_number(const IngotScope *scope, const IngotSyntax *call, Function *function)
{
    size_t argument = function->kind == INGOT_NTILE ? 0 : 1;
    function->number = 1;
    if (call->count <= argument) {
        return NULL;
    }
    if (function->kind == INGOT_FIRST_VALUE || function->kind == INGOT_LAST_VALUE) {
        int64_t ignore = 0;
        INGOT_TRY(bind_constant(scope, call, argument, INGOT_BOOLEAN, &ignore));
        function->ignore_nulls |= ignore;
        return NULL;
    }
    INGOT_TRY(bind_constant(scope, call, argument, INGOT_INT, &function->number));
    if (function->kind == INGOT_LAG || function->kind == INGOT_LEAD) {
        if (function->number < 0) {
            function->kind = function->kind == INGOT_LAG ? INGOT_LEAD : INGOT_LAG;
            function->number = -MAX(function->number, -INT64_MAX);
        }
    } else if (function->number < 1) {
        return fault(scope, call->items[argument],
                     ingot_error("%s needs a number above 0", call->text));
    }
    return NULL;
}

static void add_input(Plan *plan, Function *function, const IngotExpr *expr, size_t guard)
{
    function->inputs[function->input_count++] = ingot_working_compute(plan->working, expr, guard);
}

static IngotError *bind_value(Plan *plan, const IngotScope *scope, const IngotSyntax *call,
                              Function *function)
{
    const IngotExpr *values[2];
    size_t count = call->count == 3 ? 2 : 1;
    INGOT_TRY(ingot_expr_bind(scope, call->items[0], &values[0]));
    function->type = ingot_expr_type(values[0]);
    if (count == 2) {
        INGOT_TRY(ingot_expr_bind(scope, call->items[2], &values[1]));
        INGOT_TRY(fault(scope, call->items[2],
                        ingot_expr_common_type(values[0], values[1], &function->type)));
    }
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(fault(scope, call,
                        ingot_expr_cast(scope->bind, values[i], function->type, &values[i])));
        add_input(plan, function, values[i], INGOT_NO_COLUMN);
    }
    return NULL;
}

static IngotError *bind_own(Plan *plan, const IngotScope *scope, const IngotSyntax *call,
                            const IngotWindowFunction *known, Function *function)
{
    if (call->count < known->fewest_arguments || call->count > known->most_arguments) {
        return ingot_error_hint(
            fault(scope, call, ingot_error("wrong number of arguments for %s", call->text)),
            "write %s", known->manual.usage);
    }
    if (call->filter || (call->flags & INGOT_SYNTAX_DISTINCT)) {
        return fault(scope, call, ingot_error("%s takes neither DISTINCT nor FILTER", call->text));
    }
    function->kind = known->kind;
    INGOT_TRY(bind_number(scope, call, function));
    if (known->kind >= INGOT_LAG) {
        return bind_value(plan, scope, call, function);
    }
    bool share = known->kind == INGOT_PERCENT_RANK || known->kind == INGOT_CUME_DIST;
    function->type = ingot_type(share ? INGOT_DOUBLE : INGOT_INT);
    return NULL;
}

static IngotError *bind_aggregate(Plan *plan, const IngotScope *scope, const IngotSyntax *call,
                                  Function *function)
{
    IngotSyntax *bare = ingot_bind_alloc(scope->bind, sizeof *bare);
    *bare = *call;
    bare->over = NULL;
    INGOT_TRY(ingot_aggregate_bind(scope, bare, &function->aggregate));
    const IngotAggregate *aggregate = function->aggregate;
    function->kind = INGOT_WINDOW_AGGREGATE;
    function->type = aggregate->type;
    size_t filter = aggregate->filter
                        ? ingot_working_compute(plan->working, aggregate->filter, INGOT_NO_COLUMN)
                        : INGOT_NO_COLUMN;
    for (size_t i = 0; i < aggregate->count; i++) {
        add_input(plan, function, aggregate->arguments[i], filter);
    }
    if (aggregate->filter) {
        function->inputs[function->input_count++] = filter;
    }
    return NULL;
}

static IngotError *unknown_function(const IngotScope *scope, const IngotSyntax *call)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const IngotManual *(*const manuals[])(size_t) = {ingot_window_manual, ingot_aggregate_manual};
    for (size_t kind = 0; kind < G_N_ELEMENTS(manuals); kind++) {
        for (size_t i = 0; manuals[kind](i); i++) {
            const char *name = manuals[kind](i)->names;
            g_ptr_array_add(names, g_strndup(name, strcspn(name, "|")));
        }
    }
    return ingot_error_suggest(
        fault(scope, call, ingot_error("\"%s\" is no window function or aggregate", call->text)),
        call->text, (const char *const *)names->pdata, names->len);
}

static IngotError *find_pass(Plan *plan, const IngotScope *scope, const IngotSyntax *over,
                             size_t *index)
{
    const IngotSyntax *partition = over->items[0], *order = over->items[1];
    for (*index = 0; *index < plan->pass_count; ++*index) {
        const IngotSyntax *other = plan->passes[*index].over;
        if (ingot_syntax_equal(other->items[0], partition) &&
            ingot_syntax_equal(other->items[1], order)) {
            return NULL;
        }
    }
    size_t count = partition->count + order->count;
    IngotSortKey *keys = ingot_bind_alloc(scope->bind, (count + 3) * sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        const IngotSyntax *key =
            i < partition->count ? partition->items[i] : order->items[i - partition->count];
        INGOT_TRY(ingot_working_key(plan->working, scope, key, &keys[i]));
    }
    keys[count].column = INGOT_BY_ORIGIN;
    plan->passes[plan->pass_count++] =
        (Pass){over, {keys, count + 1}, partition->count, order->count};
    return NULL;
}

static IngotError *bind_over(Plan *plan, const IngotScope *scope, const IngotSyntax *call,
                             Function *function)
{
    if (call->over->text) {
        return ingot_error_hint(
            fault(scope, call->over, ingot_error("there is no window \"%s\"", call->over->text)),
            "write it out, as in OVER (PARTITION BY account ORDER BY day)");
    }
    INGOT_TRY(find_pass(plan, scope, call->over, &function->pass));
    const Pass *pass = &plan->passes[function->pass];
    IngotType key_type = {0};
    if (pass->order_keys == 1) {
        key_type = ingot_schema_type(ingot_working_schema(plan->working),
                                     pass->order.keys[pass->partition_keys].column);
    }
    INGOT_TRY(frame_bind(scope, call->over, key_type, function));
    if (family_of(function) == &totals &&
        (function->start.kind != EDGE_PARTITION || function->end.kind != EDGE_PARTITION)) {
        return ingot_error_hint(
            fault(scope, call,
                  ingot_error("%s%s is not supported over a moving frame", call->text,
                              call->flags & INGOT_SYNTAX_DISTINCT ? "(DISTINCT ...)"
                              : function->aggregate->kind == INGOT_LISTAGG &&
                                      function->aggregate->order.count
                                  ? " WITHIN GROUP"
                                  : "")),
            "leave out ORDER BY and the frame, to cover the whole partition");
    }
    return NULL;
}

static IngotError *bind_call(Plan *plan, const IngotScope *scope, const IngotSyntax *call,
                             Function *function)
{
    const IngotWindowFunction *known = ingot_window_function(call->text);
    function->inputs = ingot_bind_alloc(scope->bind, (call->count + 1) * sizeof(size_t));
    function->ignore_nulls = call->flags & INGOT_SYNTAX_IGNORE_NULLS;
    if (known) {
        INGOT_TRY(bind_own(plan, scope, call, known, function));
    } else if (ingot_is_aggregate(scope->bind, call->text)) {
        INGOT_TRY(bind_aggregate(plan, scope, call, function));
    } else {
        return unknown_function(scope, call);
    }
    if (function->ignore_nulls && family_of(function) != &offsets) {
        return fault(scope, call, ingot_error("%s does not take IGNORE NULLS", call->text));
    }
    return bind_over(plan, scope, call, function);
}

static IngotError *bind_column(IngotBind *bind, Plan *plan, const IngotValue *text,
                               Function *function)
{
    IngotScope scope = ingot_expr_scope(bind, text);
    const IngotSyntax *item;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_ITEM, &item));
    const IngotSyntax *call = item->kind == INGOT_SYNTAX_ITEM ? item->items[0] : item;
    if (call->kind != INGOT_SYNTAX_CALL || !call->over) {
        return ingot_error_hint(fault(&scope, call, ingot_error("this is no call with OVER")),
                                "write one call a column, as in `sum(amount) OVER (ORDER BY day) "
                                "AS balance`, and compute the rest with `derive`");
    }
    INGOT_TRY(bind_call(plan, &scope, call, function));
    g_autofree char *name = ingot_syntax_item_name(item, text);
    if (ingot_schema_find(ingot_bind_output(bind), name) != INGOT_NO_COLUMN) {
        return ingot_error_hint(
            fault(&scope, call, ingot_error("there is a column \"%s\" already", name)),
            "give this one another name with AS");
    }
    size_t output = ingot_bind_add(bind, name, function->type);
    for (size_t i = 0; i < function->input_count; i++) {
        if (function->inputs[i] < ingot_schema_count(scope.schema)) {
            ingot_bind_depend(bind, output, 0, function->inputs[i]);
        }
    }
    function->column = ingot_working_add(plan->working, function->type);
    return NULL;
}

/* Only the first pass gets the rows in input order, so the others settle ties by a record of it. */
static void record_input_order(Plan *plan)
{
    plan->input_order = ingot_working_add(plan->working, ingot_type(INGOT_INT));
    ingot_working_add(plan->working, ingot_type(INGOT_INT));
    for (size_t i = 0; i + 1 < plan->pass_count; i++) {
        IngotOrder *order = &plan->passes[i].order;
        IngotSortKey *keys = (IngotSortKey *)order->keys;
        keys[order->count++].column = plan->input_order;
        keys[order->count++].column = plan->input_order + 1;
    }
}

static IngotError *bind_top(IngotBind *bind, Plan *plan)
{
    const IngotValue *top = ingot_option(bind, "top");
    plan->top = top ? MAX(ingot_value_int(top), 0) : -1;
    if (top && plan->functions[0].kind > INGOT_DENSE_RANK) {
        return ingot_error_at(
            ingot_error("\"top\" needs row_number, rank or dense_rank as the first column"), top,
            0);
    }
    plan->sifts = plan->top > 0 && plan->top <= MAX_SIFTED_TOP && plan->pass_count == 1 &&
                  plan->passes[0].order_keys > 0;
    for (size_t i = 0; i < plan->function_count; i++) {
        plan->sifts &= plan->functions[i].kind <= INGOT_DENSE_RANK;
    }
    return NULL;
}

static bool partitions_by(const Pass *pass, size_t column)
{
    for (size_t i = 0; i < pass->partition_keys; i++) {
        if (pass->order.keys[i].column == column) {
            return true;
        }
    }
    return false;
}

/* The rows leave in the order of the first of the passes. */
static void declare_sharing(IngotBind *bind, const Plan *plan)
{
    IngotOrder order = {plan->passes[0].order.keys, plan->passes[0].partition_keys};
    for (size_t key = order.count; key-- > 0;) {
        for (size_t i = 0; i < plan->pass_count; i++) {
            order.count =
                partitions_by(&plan->passes[i], order.keys[key].column) ? order.count : key;
        }
    }
    ingot_bind_shares_order(bind, order, "no column is in every PARTITION BY");
}

static void declare_tracing(IngotBind *bind, const Plan *plan)
{
    ingot_bind_traces(bind, INGOT_TRACES_RANGES);
    for (size_t column = 0; column < ingot_schema_count(ingot_bind_input(bind, 0)); column++) {
        bool in_all = true;
        for (size_t i = 0; i < plan->pass_count; i++) {
            in_all &= partitions_by(&plan->passes[i], column);
        }
        ingot_bind_partition(bind, &column, in_all);
    }
}

IngotError *window_bind(IngotBind *bind, void *state)
{
    Plan *plan = state;
    const IngotValue *columns = ingot_option(bind, "columns");
    size_t count = ingot_value_count(columns);
    if (count == 0) {
        return ingot_error_at(ingot_error("\"columns\" is empty"), columns, 0);
    }
    plan->working = ingot_working_new(bind);
    plan->functions = ingot_bind_alloc(bind, count * sizeof(Function));
    plan->function_count = count;
    plan->passes = ingot_bind_alloc(bind, count * sizeof(Pass));
    ingot_bind_pass_all(bind, 0);
    ingot_bind_need_origins(bind);
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(bind_column(bind, plan, ingot_value_item(columns, i), &plan->functions[i]));
    }
    if (plan->pass_count > 1) {
        record_input_order(plan);
    }
    declare_tracing(bind, plan);
    declare_sharing(bind, plan);
    return bind_top(bind, plan);
}
