/* The steps that only PostgreSQL's dialect needs. Its other differences are in the parser's trees.
 */
#include "select.h"

#include <ingot/host/shorthand.h>
#include <ingot/sqlstate.h>
#include <string.h>

static IngotSyntax *call_of(Planner *planner, const char *name, const IngotSyntax *a,
                            const IngotSyntax *b)
{
    IngotSyntax *call = tree_of(planner, INGOT_SYNTAX_CALL, b ? 2 : 1, a, b);
    call->text = name;
    return call;
}

const char *name_on_path(Planner *planner, const char *bare, size_t offset)
{
    const char *const *path = ingot_bind_postgres(planner->bind)->search_path;
    const IngotValue *known[] = {catalog_list(planner, "tables"), catalog_list(planner, "views")};
    for (; *path; path++) {
        const char *name = planner_keep(planner, g_strjoin(".", *path, bare, NULL));
        if (list_has_name(known[0], name) || list_has_name(known[1], name) ||
            same_name(*path, "metadata")) {
            return name;
        }
    }
    planner_fail(
        planner, offset,
        ingot_error_hint(ingot_sql_error(INGOT_UNKNOWN_TABLE,
                                         "there is no table \"%s\" on the search path", bare),
                         "put its layer before it"));
    return bare;
}

Relation with_intervals_as_text(Planner *planner, Relation result)
{
    List *items = list_new(planner);
    FOR_EACH (Name, name, result.names) {
        if (is_interval(*name->slot)) {
            Item *text = typed_item(
                planner, name->name,
                tree_cast(planner, tree_slot(planner, name->slot), ingot_type(INGOT_STRING)));
            list_add(items, text);
            name->slot = text->slot;
        }
    }
    return (Relation){plan_add(planner, PLAN_EXTEND, result.plan, items), result.names};
}

/* ---- Comparisons ---- */

static bool is_instant(IngotType type)
{
    return type.id == INGOT_TIMESTAMP && !ingot_type_is_wall(type);
}

static const IngotSyntax *cast_to(Planner *planner, const IngotSyntax *value, IngotType type)
{
    IngotSyntax *cast = (IngotSyntax *)tree_cast(planner, value, type);
    cast->postgres = true;
    return cast;
}

/* A date meets an instant on the session's clock, and a double makes doubles of decimals. Where
 * the instants are constant they are cast, so that a scan can still skip by the date. */
static const IngotSyntax *with_casts(Planner *planner, const IngotSyntax *comparison)
{
    g_autofree IngotType *types = g_new(IngotType, comparison->count);
    bool has_date = false, has_instant = false, has_double = false, instants_vary = false;
    for (size_t i = 0; i < comparison->count; i++) {
        const IngotSyntax *item = comparison->items[i];
        const Slot *slot = tree_as_slot(planner, item);
        Slot own = slot                                ? *slot
                   : item->kind == INGOT_SYNTAX_STRING ? (Slot){0}
                                                       : type_of(planner, item);
        if (is_interval(own)) {
            return comparison;
        }
        types[i] = own.type;
        has_date |= own.type.id == INGOT_DATE;
        has_double |= own.type.id == INGOT_DOUBLE;
        has_instant |= is_instant(own.type);
        instants_vary |= is_instant(own.type) && !tree_is_constant(planner, item);
    }
    List *items = tree_items(planner, comparison);
    for (size_t i = 0; i < items->len; i++) {
        if (has_date && has_instant &&
            (instants_vary ? types[i].id == INGOT_DATE : is_instant(types[i]))) {
            items->pdata[i] = (void *)cast_to(planner, items->pdata[i], ingot_type_wall());
        } else if (has_double && types[i].id == INGOT_DECIMAL) {
            items->pdata[i] = (void *)cast_to(planner, items->pdata[i], ingot_type(INGOT_DOUBLE));
        }
    }
    IngotSyntax *plain = tree_new(planner, comparison->kind, items);
    plain->postgres = false;
    plain->offset = comparison->offset;
    plain->start = comparison->start;
    plain->end = comparison->end;
    return plain;
}

bool is_comparison(IngotSyntaxKind kind)
{
    return (kind >= INGOT_SYNTAX_EQUAL && kind <= INGOT_SYNTAX_SAME) ||
           kind == INGOT_SYNTAX_BETWEEN || kind == INGOT_SYNTAX_IN;
}

static bool is_unsettled(G_GNUC_UNUSED Planner *planner, const IngotSyntax *node)
{
    return node->postgres && is_comparison(node->kind);
}

static const IngotSyntax *settle_part(Planner *planner, const IngotSyntax *node, void *context)
{
    if (is_unsettled(planner, node)) {
        return with_casts(planner, node);
    }
    bool logical = node->kind >= INGOT_SYNTAX_AND && node->kind <= INGOT_SYNTAX_NOT;
    return logical && tree_find(planner, node, is_unsettled)
               ? tree_map(planner, node, settle_part, context)
               : node;
}

const IngotSyntax *settle_comparisons(Planner *planner, const IngotSyntax *condition)
{
    return planner->error ? condition : settle_part(planner, condition, NULL);
}

/* ---- Functions that give rows ---- */

bool is_row_function(G_GNUC_UNUSED Planner *planner, const IngotSyntax *node)
{
    return node->kind == INGOT_SYNTAX_CALL && node->postgres && node->count == 1 &&
           strcmp(node->text, INGOT_SYNTAX_EACH) == 0;
}

static void collect_calls(Planner *planner, const IngotSyntax *node, GHashTable *seen, List *calls)
{
    if (is_row_function(planner, node) && g_hash_table_insert(seen, (void *)node, NULL)) {
        list_add(calls, node);
    }
    for (size_t i = 0; i < node->count && !is_row_function(planner, node); i++) {
        if (node->items[i] && node->items[i]->kind != INGOT_SYNTAX_QUERY) {
            collect_calls(planner, node->items[i], seen, calls);
        }
    }
}

static const IngotSyntax *plan_one_call(Planner *planner, Site *site, const IngotSyntax *array)
{
    if (g_strcmp0(array->text, INGOT_SYNTAX_SERIES) != 0 || array->count < 2 || array->count > 3) {
        const List *slots = plan_generator(planner, &site->plan, list_of(planner, "element"),
                                           call_of(planner, "explode", array, NULL));
        return slots->len ? tree_slot(planner, slots->pdata[0]) : array;
    }
    List *terms = tree_items(planner, array);
    if (terms->len == 2) {
        list_add(terms, tree_number(planner, 1));
    }
    return tree_slot(planner, plan_series(planner, &site->plan, "generate_series", terms));
}

/* Several go in step, and one that has run out gives NULLs. */
static void plan_in_step(Planner *planner, Site *site, List *arrays)
{
    List *items = list_new(planner), *sizes = list_new(planner);
    for (size_t i = 0; i < arrays->len; i++) {
        arrays->pdata[i] = (void *)tree_slot(
            planner, plan_hold(planner, site->plan, items, NULL, arrays->pdata[i]));
        list_add(sizes, call_of(planner, "size", arrays->pdata[i], NULL));
    }
    site->plan = plan_add(planner, PLAN_EXTEND, site->plan, items);
    List *terms = list_of(planner, tree_number(planner, 1));
    list_add(terms, tree_call(planner, "greatest", sizes));
    list_add(terms, tree_number(planner, 1));
    const IngotSyntax *place =
        tree_slot(planner, plan_series(planner, &site->plan, "place", terms));
    for (size_t i = 0; i < arrays->len; i++) {
        arrays->pdata[i] = call_of(planner, "try_element_at", arrays->pdata[i], place);
    }
}

static const IngotSyntax *after_rows(Planner *planner, const IngotSyntax *node, void *context)
{
    const IngotSyntax *value = is_row_function(planner, node)
                                   ? g_hash_table_lookup(((Select *)context)->computed, node)
                                   : NULL;
    return value ? value : tree_map(planner, node, after_rows, context);
}

void plan_row_functions(Planner *planner, Select *select, const List *lists)
{
    List *calls = list_new(planner), *values = list_new(planner);
    select_begin_step(planner, select);
    FOR_EACH (List, list, lists) {
        FOR_EACH (const IngotSyntax, value, list) {
            collect_calls(planner, value, select->computed, calls);
        }
    }
    FOR_EACH (const IngotSyntax, call, calls) {
        list_add(values, site_join_subqueries(planner, &select->site, call->items[0]));
    }
    if (calls->len == 0 || planner->error) {
        return;
    }
    if (calls->len == 1) {
        values->pdata[0] = (void *)plan_one_call(planner, &select->site, values->pdata[0]);
    } else {
        plan_in_step(planner, &select->site, values);
    }
    for (size_t i = 0; i < calls->len; i++) {
        g_hash_table_insert(select->computed, calls->pdata[i], values->pdata[i]);
    }
    select_rewrite(planner, select, after_rows);
    FOR_EACH (List, list, lists) {
        for (size_t i = 0; i < list->len; i++) {
            list->pdata[i] = (void *)after_rows(planner, list->pdata[i], select);
        }
    }
}

/* ---- DISTINCT ON ---- */

void keep_first_of_each(Planner *planner, Select *select, const List *keys)
{
    if (select->qualify) {
        planner_fail(planner, select->qualify->start,
                     ingot_error("DISTINCT ON and QUALIFY cannot stand in one SELECT"));
    }
    const IngotSyntax *no_bound = NULL;
    IngotSyntax *place = tree_call(planner, "row_number", list_new(planner));
    place->over =
        tree_of(planner, INGOT_SYNTAX_WINDOW, 4, tree_new(planner, INGOT_SYNTAX_LIST, keys),
                tree_new(planner, INGOT_SYNTAX_LIST, select->order), no_bound, no_bound);
    place->depth = place->over->depth + 1;
    select->qualify = tree_of(planner, INGOT_SYNTAX_EQUAL, 2, place, tree_number(planner, 1));
}
