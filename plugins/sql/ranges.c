/* Finds in a scan's conditions the ranges by which it may skip row groups. */
#include "planner.h"

typedef struct {
    const IngotSyntax *column, *low, *high;
} Range;

static Range range_of(Planner *planner, const IngotSyntax *term)
{
    if (term->kind == INGOT_SYNTAX_BETWEEN) {
        return (Range){term->items[0], term->items[1], term->items[2]};
    }
    if (term->kind == INGOT_SYNTAX_IN && term->count == 2) {
        return (Range){term->items[0], term->items[1], term->items[1]};
    }
    const Slot *slot = term->kind == INGOT_SYNTAX_IN ? tree_as_slot(planner, term->items[0]) : NULL;
    if (slot) {
        List *values = list_new(planner);
        for (size_t i = 1; i < term->count; i++) {
            list_add(values, tree_cast(planner, term->items[i], slot->type));
        }
        return (Range){term->items[0], tree_call(planner, "least", values),
                       tree_call(planner, "greatest", values)};
    }
    bool below = term->kind == INGOT_SYNTAX_LESS || term->kind == INGOT_SYNTAX_LESS_EQUAL;
    bool above = term->kind == INGOT_SYNTAX_GREATER || term->kind == INGOT_SYNTAX_GREATER_EQUAL;
    if (!below && !above && term->kind != INGOT_SYNTAX_EQUAL) {
        return (Range){0};
    }
    bool mirrored = !tree_as_slot(planner, term->items[0]);
    const IngotSyntax *bound = term->items[!mirrored];
    return (Range){term->items[mirrored], (mirrored ? above : below) ? NULL : bound,
                   (mirrored ? below : above) ? NULL : bound};
}

/* A cast to the column's type moves a bound at most to a neighbouring value, and both ends are
 * included, so no row is lost. That holds neither for doubles nor for other values made text. */
static bool casts_safely(Planner *planner, const Slot *column, const IngotSyntax *term)
{
    for (size_t i = 0; i < term->count; i++) {
        uint8_t type = type_of(planner, term->items[i]).type.id;
        if (type == INGOT_DOUBLE || (column->type.id == INGOT_STRING && type != INGOT_STRING)) {
            return false;
        }
    }
    return true;
}

static bool set_bound(Planner *planner, IngotValue *range, const char *key,
                      const IngotSyntax *bound, IngotType type)
{
    const char *text = NULL;
    /* A bound that varies, or that the column cannot hold, is simply no hint. */
    if (bound) {
        ingot_error_free(constant_text(planner, bound, type, &text));
    }
    if (text) {
        ingot_value_set_text(range, key, text);
    }
    return text != NULL;
}

IngotValue *ranges_of(Planner *planner, const Plan *source, const List *terms)
{
    IngotValue *ranges = ingot_value_new(INGOT_VALUE_LIST);
    FOR_EACH (const IngotSyntax, term, terms) {
        Range found = range_of(planner, term);
        Slot *slot = found.column ? tree_as_slot(planner, found.column) : NULL;
        guint column;
        if (!slot || !g_ptr_array_find(source->slots, slot, &column) ||
            !casts_safely(planner, slot, term)) {
            continue;
        }
        g_autoptr(IngotValue) range = ingot_value_new(INGOT_VALUE_MAP);
        ingot_value_set_text(range, "column",
                             ingot_schema_name(ingot_node_schema(source->node), column));
        bool low = set_bound(planner, range, "low", found.low, slot->type);
        bool high = set_bound(planner, range, "high", found.high, slot->type);
        if (low || high) {
            ingot_value_append(ranges, g_steal_pointer(&range));
        }
    }
    return ranges;
}
