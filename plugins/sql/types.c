/* Checks resolved expressions with the binders that the stages use. The trees still have their
 * offsets, so errors point into the statement. */
#include "planner.h"

#include <ingot/kit/aggregates.h>

bool is_positional(const IngotSyntax *call)
{
    static const char *const names[] = {"first", "first_value", "any_value",
                                        "last",  "last_value",  NULL};
    return g_strv_contains(names, call->text);
}

bool is_aggregate_call(Planner *planner, const IngotSyntax *node)
{
    return node->kind == INGOT_SYNTAX_CALL && !node->over &&
           (is_positional(node) || is_grouping_call(node) || is_measure_call(planner, node) ||
            ingot_is_aggregate(planner->bind, node->text));
}

bool is_window_call(Planner *planner G_GNUC_UNUSED, const IngotSyntax *node)
{
    return node->over != NULL;
}

void forbid_summaries(Planner *planner, const IngotSyntax *node, const char *place)
{
    const IngotSyntax *window = tree_find(planner, node, is_window_call);
    const IngotSyntax *call = window ? window : tree_find(planner, node, is_aggregate_call);
    if (call) {
        IngotError *error = ingot_error("the %s function %s cannot be used in %s",
                                        window ? "window" : "aggregate", call->text, place);
        planner_fail(planner, call->start,
                     ingot_error_hint(error, "filter on it with %s, or compute it in a subquery",
                                      window ? "QUALIFY" : "HAVING"));
    }
}

static void release_schema(void *schema)
{
    ingot_schema_unref(schema);
}

static IngotScope scope_of(Planner *planner, const IngotSyntax *node, bool labelled)
{
    IngotSchema *schema = ingot_bind_keep(planner->bind, ingot_schema_new(), release_schema);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const List *slots = tree_slots(planner, node);
    const char **names = planner_alloc(planner, slots->len * sizeof *names);
    FOR_EACH (Slot, slot, slots) {
        if (g_hash_table_add(seen, slot)) {
            const char *name = labelled ? slot->label : slot->name;
            names[ingot_schema_add(schema, name, slot->type)] = slot->name;
        }
    }
    return (IngotScope){planner->bind, schema, names, planner->source};
}

/* Errors show a column's name, so that becomes the user's, and the unique one its qualifier. */
static const IngotSyntax *with_labels(Planner *planner, const IngotSyntax *node, void *context)
{
    const Slot *slot = tree_as_slot(planner, node);
    if (!slot) {
        return tree_map(planner, node, with_labels, context);
    }
    IngotSyntax *column = planner_alloc(planner, sizeof *column);
    *column = *node;
    column->qualifier = slot->name;
    column->text = slot->label;
    return column;
}

static IngotError *bind_scalar(Planner *planner, const IngotSyntax *node, Slot *result)
{
    IngotScope scope = scope_of(planner, node, true);
    const IngotExpr *expr;
    INGOT_TRY(ingot_expr_bind_any(&scope, with_labels(planner, node, NULL), &expr));
    result->type = ingot_expr_type(expr);
    result->untyped = ingot_expr_is_untyped(expr);
    result->ratio = ingot_expr_ratio(expr);
    return NULL;
}

static IngotError *bind_aggregate(Planner *planner, const IngotSyntax *call, Slot *result)
{
    IngotScope scope = scope_of(planner, call, true);
    const IngotAggregate *aggregate;
    INGOT_TRY(ingot_aggregate_bind(&scope, with_labels(planner, call, NULL), &aggregate));
    result->type = aggregate->type;
    result->ratio = aggregate->ratio;
    return NULL;
}

/* Only the window stage knows its functions, so it is bound on no rows and asked. */
static void bind_window(Planner *planner, const IngotSyntax *call, Slot *result)
{
    const IngotSyntax *partition = call->over->items[0];
    const IngotSyntax *order = call->over->items[1];
    for (size_t i = 0; i < call->count && call->items[i]->kind != INGOT_SYNTAX_SORT; i++) {
        Slot argument = type_of(planner, call->items[i]);
        result->ratio = i == 0 ? argument.ratio : result->ratio; /* lag and the like pass it on */
        if (i == 2 && !argument.untyped) {
            result->ratio &= argument.ratio | ~(uint32_t)INGOT_SYNTAX_INTERVAL_MARKS;
        }
    }
    for (size_t i = 0; i < partition->count + order->count; i++) {
        type_of(planner, i < partition->count ? partition->items[i]
                                              : order->items[i - partition->count]->items[0]);
    }
    for (size_t i = 2; call->over->flags & INGOT_SYNTAX_RANGE && order->count && i < 4; i++) {
        const IngotSyntax *bound = call->over->items[i];
        if (bound && bound->count && bound->items[0] &&
            is_interval(type_of(planner, order->items[0]->items[0]))) {
            planner_fail(planner, bound->start,
                         ingot_error_hint(ingot_error("RANGE has no distances between intervals"),
                                          "order by a number, such as x / INTERVAL 1 HOUR"));
        }
    }
    if (ingot_is_aggregate(planner->bind, call->text)) {
        planner_fail(planner, call->start, bind_aggregate(planner, call, result));
    }
    g_autoptr(IngotSchema) schema = ingot_schema_copy(scope_of(planner, call, false).schema);
    ingot_schema_add(schema, slot_new(planner, "row", result->type)->name, result->type);
    size_t offset = planner->offset;
    planner->offset = call->start;
    Relation empty = plan_rows(planner, schema, ingot_value_new(INGOT_VALUE_LIST));
    IngotValue *options = planner_options(planner);
    g_autofree char *text = ingot_syntax_print(call);
    ingot_value_set_text(options, "columns", text);
    IngotNode *node = bind_stage(planner, "window", options, empty.plan->node);
    planner->offset = offset;
    if (node) {
        result->type = ingot_schema_type(ingot_node_schema(node), ingot_schema_count(schema));
    }
}

Slot type_of(Planner *planner, const IngotSyntax *node)
{
    Slot result = {.type = ingot_type(INGOT_STRING)};
    if (planner->error) {
        return result;
    }
    if (node->over) {
        bind_window(planner, node, &result);
    } else {
        planner_fail(planner, node->offset,
                     is_aggregate_call(planner, node) ? bind_aggregate(planner, node, &result)
                                                      : bind_scalar(planner, node, &result));
    }
    return result;
}

bool is_interval(Slot slot)
{
    return slot.ratio & INGOT_SYNTAX_INTERVAL_MARKS;
}

void forbid_intervals(Planner *planner, const List *names)
{
    FOR_EACH (Name, name, names) {
        if (is_interval(*name->slot)) {
            planner_fail(planner, name->slot->offset,
                         ingot_error_prefix(ingot_interval_is_no_column(), "%s: ", name->name));
        }
    }
}

/* A stage takes an interval only if it is marked as one that the query keeps track of. */
static const IngotSyntax *marked(Planner *planner, const IngotSyntax *value, Slot result)
{
    if (!is_interval(result)) {
        return value;
    }
    IngotSyntax *copy = planner_alloc(planner, sizeof *copy);
    *copy = *value;
    copy->flags |= result.ratio & INGOT_SYNTAX_INTERVAL_MARKS;
    return copy;
}

/* For the arguments and keys of an aggregate or window call. */
static const IngotSyntax *mark_part(Planner *planner, const IngotSyntax *part, void *context)
{
    if (part->kind == INGOT_SYNTAX_COLUMN || part->kind == INGOT_SYNTAX_BOUND) {
        return part;
    }
    return part->kind >= INGOT_SYNTAX_LIST && part->kind <= INGOT_SYNTAX_WINDOW
               ? tree_map(planner, part, mark_part, context)
               : marked(planner, part, type_of(planner, part));
}

static const IngotSyntax *without_summaries(Planner *planner, const IngotSyntax *node,
                                            void *context)
{
    const IngotSyntax *plain = tree_map(planner, node, without_summaries, context);
    if (!node->over && !is_aggregate_call(planner, node)) {
        return plain;
    }
    IngotType type = is_grouping_call(node)               ? ingot_type(INGOT_INT)
                     : is_positional(node) && node->count ? type_of(planner, plain->items[0]).type
                                                          : type_of(planner, plain).type;
    return tree_slot(planner, slot_new(planner, node->text, type));
}

IngotType type_ahead(Planner *planner, const Site *site, const IngotSyntax *node)
{
    Site trial = {.scope = site->scope, .plan = site->plan};
    node = site_join_subqueries(planner, &trial, node);
    return type_of(planner, without_summaries(planner, node, NULL)).type;
}

Item *typed_item(Planner *planner, const char *name, const IngotSyntax *value)
{
    bool summary = value->over || is_aggregate_call(planner, value);
    const IngotSyntax *held = summary ? tree_map(planner, value, mark_part, NULL) : value;
    Slot result = type_of(planner, held);
    Slot *slot = slot_new(planner, name ? name : tree_label(planner, value), result.type);
    slot->offset = value->start;
    slot->untyped = result.untyped;
    slot->ratio = result.ratio;
    slot->narrow = planner->postgres && is_narrow(planner, value);
    bool is_given = value->kind == INGOT_SYNTAX_STRING || value->kind == INGOT_SYNTAX_PARAMETER;
    slot->open = is_given && value->postgres && ingot_type_is_text(result.type) ? value : NULL;
    return item_new(planner, slot, summary ? held : marked(planner, value, result));
}

void check_condition(Planner *planner, const IngotSyntax *node)
{
    Slot result = type_of(planner, node);
    if (result.type.id != INGOT_BOOLEAN && !result.untyped) {
        IngotError *error = ingot_error("a condition must be true or false, but this is of type %s",
                                        ingot_type_name(result.type));
        planner_fail(planner, node->start, ingot_error_hint(error, "compare it with a value"));
    }
}

IngotError *constant_cell(Planner *planner, const IngotSyntax *node, IngotType type,
                          IngotColumn **cell)
{
    if (!tree_is_constant(planner, node)) {
        return ingot_error("this must be a constant");
    }
    IngotScope scope = scope_of(planner, node, false);
    const IngotExpr *expr;
    INGOT_TRY(ingot_expr_bind(&scope, tree_cast(planner, node, type), &expr));
    g_autoptr(IngotBatch) row = ingot_batch_new(scope.schema, 1);
    return ingot_expr_evaluate(expr, row, cell);
}

IngotError *constant_text(Planner *planner, const IngotSyntax *node, IngotType type,
                          const char **text)
{
    *text = NULL;
    if (planner->error) {
        return NULL;
    }
    g_autoptr(IngotColumn) value = NULL;
    INGOT_TRY(constant_cell(planner, node, type, &value));
    char buffer[INGOT_FORMAT_BYTES];
    size_t length;
    const char *plain = ingot_column_format(value, 0, buffer, &length);
    *text = plain ? planner_keep(planner, g_strndup(plain, length)) : NULL;
    return NULL;
}

int64_t constant_count(Planner *planner, const IngotSyntax *typed, const char *what)
{
    const char *text = NULL;
    if (tree_is_constant(planner, typed) && type_of(planner, typed).type.id == INGOT_INT &&
        !is_interval(type_of(planner, typed))) {
        planner_fail(planner, typed->start,
                     constant_text(planner, typed, ingot_type(INGOT_INT), &text));
    }
    if (!text || *text == '-') {
        planner_fail(planner, typed->start,
                     ingot_error("%s must be a constant whole number, 0 or more", what));
        return 0;
    }
    return g_ascii_strtoll(text, NULL, 10);
}
