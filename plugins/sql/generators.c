/* explode and its kin, which repeat a row for each element of an array or map. */
#include "planner.h"

#include <ingot/kit/nested.h>
#include <string.h>

bool is_generator(Planner *planner, const IngotSyntax *node)
{
    static const char *const names[] = {
        "explode", "explode_outer", "posexplode", "posexplode_outer",
        "inline",  "inline_outer",  NULL};
    return node->kind == INGOT_SYNTAX_CALL && g_strv_contains(names, node->text) &&
           !ingot_is_overridden(planner->bind, node->text);
}

static bool has_position(const IngotSyntax *call)
{
    return g_str_has_prefix(call->text, "pos");
}

static bool spreads_fields(const IngotSyntax *call)
{
    return g_str_has_prefix(call->text, "inline");
}

/* Its values are never all held. */
static bool is_series(Planner *planner, const IngotSyntax *call)
{
    const IngotSyntax *value = call->items[0];
    return strcmp(call->text, "explode") == 0 && value->kind == INGOT_SYNTAX_CALL &&
           strcmp(value->text, "sequence") == 0 && value->count >= 2 && value->count <= 3 &&
           !value->flags && !value->filter && !value->over &&
           !ingot_is_overridden(planner->bind, value->text);
}

static bool check_call(Planner *planner, const IngotSyntax *call)
{
    if (call->count != 1 || call->flags || call->filter || call->over) {
        planner_fail(planner, call->start, ingot_error("expected %s(array or map)", call->text));
    }
    return !planner->error;
}

/* The type whose children are the new columns, but for the position. */
static IngotType holder_of(Planner *planner, const IngotSyntax *call, IngotType type)
{
    IngotShape shape = ingot_type_nesting(type)->shape;
    if (!spreads_fields(call) && (shape == INGOT_SHAPE_ARRAY || shape == INGOT_SHAPE_MAP)) {
        return type;
    }
    if (spreads_fields(call) && shape == INGOT_SHAPE_ARRAY &&
        ingot_type_nesting(ingot_type_child(type, 0))->shape == INGOT_SHAPE_STRUCT) {
        return ingot_type_child(type, 0);
    }
    IngotError *error = ingot_error(
        "%s needs %s, not %s", call->text,
        spreads_fields(call) ? "an array of structs" : "an array or a map", ingot_type_name(type));
    planner_fail(planner, call->start,
                 ingot_type_is_text(type) ? ingot_error_hint(error, "use from_json or split first")
                                          : error);
    return ingot_type(INGOT_STRING);
}

List *generator_labels(Planner *planner, const Site *site, const IngotSyntax *call)
{
    List *labels = has_position(call) ? list_of(planner, "pos") : list_new(planner);
    if (!check_call(planner, call) || is_series(planner, call)) {
        return list_of(planner, "col");
    }
    IngotType holder = holder_of(planner, call, type_ahead(planner, site, call->items[0]));
    for (size_t i = 0; i < ingot_type_nesting(holder)->count; i++) {
        list_add(labels, ingot_child_name(holder, i));
    }
    return labels;
}

List *plan_generator(Planner *planner, Plan **plan, const List *labels, const IngotSyntax *call)
{
    planner->offset = call->start;
    if (planner->error) {
        return list_new(planner);
    }
    if (is_series(planner, call)) {
        return list_of(planner, plan_series(planner, plan, labels->pdata[0],
                                            tree_items(planner, call->items[0])));
    }
    IngotType holder = holder_of(planner, call, type_of(planner, call->items[0]).type);
    Plan *series = plan_new(planner, PLAN_SERIES, *plan);
    List *slots = list_new(planner);
    for (size_t i = 0, first = has_position(call); i < labels->len && !planner->error; i++) {
        IngotType type = i < first ? ingot_type(INGOT_INT) : ingot_type_child(holder, i - first);
        list_add(slots, slot_new(planner, labels->pdata[i], type));
        list_add(series->items, item_new(planner, slots->pdata[i], NULL));
    }
    list_add(series->terms, call);
    *plan = plan_finish(planner, series);
    return slots;
}

Relation plan_generated(Planner *planner, Site site, const IngotSyntax *typed)
{
    const IngotSyntax *call = resolve_plain(planner, site.scope, typed, "FROM");
    call = site_join_subqueries(planner, &site, call);
    List *names = list_new(planner);
    if (!planner->error) {
        const List *slots =
            plan_generator(planner, &site.plan, generator_labels(planner, &site, call), call);
        FOR_EACH (Slot, slot, slots) {
            Name *name = name_new(planner, NULL, slot->label, slot);
            slot->narrow =
                planner->postgres && slots->len == 1 && is_narrow(planner, call->items[0]);
            name->declared =
                slots->len == 1 ? declared_element(planner, call->items[0]->declared) : NULL;
            list_add(names, name);
        }
    }
    return (Relation){site.plan, names};
}

void generator_options(const Plan *plan, IngotValue *options)
{
    const IngotSyntax *call = plan->terms->pdata[0];
    g_autofree char *value = ingot_syntax_print(call->items[0]);
    ingot_value_set_text(options, "column", value);
    ingot_value_set_text(options, "fields", spreads_fields(call) ? "true" : "false");
    ingot_value_set_text(options, "outer",
                         g_str_has_suffix(call->text, "_outer") ? "true" : "false");
    ingot_value_set_text(options, "keep", "true");
    IngotValue *names = ingot_value_set(options, "as", ingot_value_new(INGOT_VALUE_LIST));
    FOR_EACH (Item, item, plan->items) {
        if (has_position(call) && item == plan->items->pdata[0]) {
            ingot_value_set_text(options, "position", item->slot->name);
        } else {
            ingot_value_append(names, ingot_value_new_text(item->slot->name));
        }
    }
}
