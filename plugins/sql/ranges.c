/* Finds in a scan's conditions the ranges by which it may skip row groups. */
#include "planner.h"

typedef struct {
    const IngotSyntax *column, *low, *high;
} Range;

static bool is_never_null(const IngotSyntax *node)
{
    return node->kind >= INGOT_SYNTAX_BOOLEAN && node->kind <= INGOT_SYNTAX_TYPED;
}

/* `a = ANY (array)` */
static Range range_of_any(Planner *planner, const IngotSyntax *term)
{
    const Slot *slot = tree_as_slot(planner, term->items[0]);
    IngotType given = type_of(planner, term->items[1]).type, type;
    IngotType element = ingot_type_is_nested(given) ? ingot_type_child(given, 0) : given;
    g_autoptr(IngotError) unfit =
        slot ? ingot_type_nest(INGOT_SHAPE_ARRAY, &(IngotChild){.type = slot->type}, 1, &type)
             : NULL;
    if (!slot || unfit || element.id == INGOT_DOUBLE || g_strcmp0(term->items[2]->text, "=") != 0) {
        return (Range){0};
    }
    IngotSyntax *array = (IngotSyntax *)tree_cast(planner, term->items[1], type);
    array->postgres = true;
    return (Range){term->items[0], tree_call(planner, "array_min", list_of(planner, array)),
                   tree_call(planner, "array_max", list_of(planner, array))};
}

static Range range_of(Planner *planner, const IngotSyntax *term)
{
    if (term->kind == INGOT_SYNTAX_CALL && term->postgres && term->count == 3 &&
        g_str_equal(term->text, INGOT_SYNTAX_ANY)) {
        return range_of_any(planner, term);
    }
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
    bool equal = term->kind == INGOT_SYNTAX_EQUAL ||
                 (term->kind == INGOT_SYNTAX_SAME && is_never_null(term->items[1]));
    if (!below && !above && !equal) {
        return (Range){0};
    }
    bool mirrored = !tree_as_slot(planner, term->items[0]);
    const IngotSyntax *bound = term->items[!mirrored];
    return (Range){term->items[mirrored], (mirrored ? above : below) ? NULL : bound,
                   (mirrored ? below : above) ? NULL : bound};
}

/* A cast to the column's type moves a bound at most to a neighbouring value, and both ends are
 * included, so no row is lost. That holds neither for doubles nor for other values made text, and
 * the bounds of a nested column are those of its text. */
static bool casts_safely(Planner *planner, const Slot *column, const IngotSyntax *term)
{
    for (size_t i = 0; i < term->count; i++) {
        uint8_t type = type_of(planner, term->items[i]).type.id;
        if (type == INGOT_DOUBLE || ingot_type_is_nested(column->type) ||
            (column->type.id == INGOT_STRING && type != INGOT_STRING)) {
            return false;
        }
    }
    return true;
}

/* The least or the greatest value that `term` lets the column have; NULL if it sets none. */
static const IngotSyntax *bound_of(Planner *planner, const IngotSyntax *term, const Slot *column,
                                   bool high)
{
    bool either = term->kind == INGOT_SYNTAX_OR;
    if (!either && term->kind != INGOT_SYNTAX_AND) {
        Range found = range_of(planner, term);
        const IngotSyntax *bound = high ? found.high : found.low;
        bool usable = bound && tree_as_slot(planner, found.column) == column &&
                      tree_is_constant(planner, bound) && casts_safely(planner, column, term);
        return usable ? tree_cast(planner, bound, column->type) : NULL;
    }
    List *bounds = list_new(planner);
    for (size_t i = 0; i < term->count; i++) {
        const IngotSyntax *bound = bound_of(planner, term->items[i], column, high);
        if (bound) {
            list_add(bounds, bound);
        } else if (either) {
            return NULL;
        }
    }
    if (bounds->len < 2) {
        return bounds->len ? bounds->pdata[0] : NULL;
    }
    return tree_call(planner, either == high ? "greatest" : "least", bounds);
}

bool number_bound(Planner *planner, const IngotSyntax *term, const Slot *column, bool high,
                  double *bound)
{
    const IngotSyntax *found = bound_of(planner, term, column, high);
    g_autoptr(IngotColumn) cell = NULL;
    g_autoptr(IngotError) unfit = found ? constant_cell(planner, found, column->type, &cell) : NULL;
    if (!found || unfit || ingot_column_is_null(cell, 0)) {
        return false;
    }
    *bound = (double)ingot_column_wide(cell, 0);
    return true;
}

static bool set_bound(Planner *planner, IngotValue *range, const char *key,
                      const IngotSyntax *bound, IngotType type)
{
    const char *text = NULL;
    /* A bound that the column cannot hold is simply no hint. */
    if (bound) {
        ingot_error_free(constant_text(planner, bound, type, &text));
    }
    if (text) {
        ingot_value_set_text(range, key, text);
    }
    return text != NULL;
}

static void add_range(Planner *planner, IngotValue *ranges, const IngotSyntax *term,
                      const Slot *slot, const char *stored)
{
    g_autoptr(IngotValue) range = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(range, "column", stored);
    bool low = set_bound(planner, range, "low", bound_of(planner, term, slot, false), slot->type);
    bool high = set_bound(planner, range, "high", bound_of(planner, term, slot, true), slot->type);
    if (low || high) {
        ingot_value_append(ranges, g_steal_pointer(&range));
    }
}

IngotValue *ranges_of(Planner *planner, const Plan *source, const List *terms)
{
    IngotValue *ranges = ingot_value_new(INGOT_VALUE_LIST);
    if (terms->len == 0) {
        return ranges;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const IngotSyntax *all = tree_chain(planner, INGOT_SYNTAX_AND, terms);
    const List *slots = tree_slots(planner, all);
    FOR_EACH (Slot, slot, slots) {
        guint column;
        if (g_hash_table_add(seen, slot) && g_ptr_array_find(source->slots, slot, &column)) {
            add_range(planner, ranges, all, slot,
                      ingot_schema_name(ingot_node_schema(source->node), column));
        }
    }
    return ranges;
}
