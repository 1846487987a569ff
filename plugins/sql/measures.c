/* Writes MEASURE(name) out as the aggregates of its definition, on its own table's columns.
 *
 * Each gets a FILTER for the rows that count: not those that an outer join pads, one copy of those
 * that a join repeats, and for a balance those of the last day. The last two compare a column with
 * its least or greatest value in the row's group. Those values are *picks*: windows below the
 * aggregate, which each grouping set partitions by its own keys. */
#include "facts.h"
#include "select.h"

#include <ingot/host/shorthand.h>
#include <ingot/kit/aggregates.h>

#define MOST_USES 1000 /* of other measures by one */

typedef struct Definition {
    const struct Definition *outer; /* the one that uses it */
    const char *name;
    const IngotValue *measure;
    const IngotSyntax *counts; /* the condition on its rows; may be NULL */
} Definition;

typedef struct {
    Measuring *select;
    const Route *route;
    const Definition *definition; /* being written out */
    size_t uses, depth;
} Writer;

bool is_measure_call(Planner *planner, const IngotSyntax *node)
{
    return node->kind == INGOT_SYNTAX_CALL && g_str_equal(node->text, "measure") &&
           !ingot_bind_function(planner->bind, node->text);
}

/* ---- The rows that count ---- */

static const IngotSyntax *both(Planner *planner, const IngotSyntax *a, const IngotSyntax *b)
{
    return a && b ? tree_of(planner, INGOT_SYNTAX_AND, 2, a, b) : a ? a : b;
}

static IngotSyntax *filtered_by(Planner *planner, const IngotSyntax *call,
                                const IngotSyntax *filter)
{
    IngotSyntax *copy = planner_alloc(planner, sizeof *copy);
    *copy = *call;
    copy->filter = filter;
    copy->depth = MAX(copy->depth, filter ? filter->depth + 1 : 0);
    return copy;
}

/* Narrows `counts` to the rows with the `extreme` value among their group's with the same `per`. */
static const IngotSyntax *pick(Planner *planner, Measuring *select, const char *extreme,
                               const Slot *value, const List *per, const IngotSyntax *counts)
{
    IngotSyntax *call = filtered_by(
        planner, tree_call(planner, extreme, list_of(planner, tree_slot(planner, value))), counts);
    call->over = tree_over(planner, extreme, per, list_new(planner))->over;
    call->depth = MAX(call->depth, call->over->depth + 1);
    const Slot *picked = NULL;
    FOR_EACH (Item, item, select->picks) {
        picked = ingot_syntax_equal(item->value, call) ? item->slot : picked;
    }
    if (!picked) {
        Slot *slot =
            slot_new(planner, planner_keep(planner, g_strjoin("_", extreme, value->label, NULL)),
                     value->type);
        slot->ratio = value->ratio;
        list_add(select->picks, item_new(planner, slot, call));
        picked = slot;
    }
    return both(planner, counts, tree_compare(planner, INGOT_SYNTAX_SAME, value, picked));
}

static const IngotSyntax *each_row_once(Planner *planner, Measuring *select, const Route *route,
                                        const IngotSyntax *counts)
{
    const Slot *present = route_presence(planner, route);
    counts = both(planner, present ? tree_slot(planner, present) : NULL, counts);
    if (!route_may_repeat(planner, route)) {
        return counts;
    }
    List *row = list_of(planner, route_number(planner, route));
    if (!select->place) {
        select->place = place_slot(planner);
    }
    return pick(planner, select, "min", select->place, row, counts);
}

static Plan *in_order_of(Planner *planner, Plan *rows, const Slot *place)
{
    Plan *sort = plan_new(planner, PLAN_SORT, rows);
    list_add(sort->terms, tree_of(planner, INGOT_SYNTAX_SORT, 1, tree_slot(planner, place)));
    return plan_finish(planner, sort);
}

void plan_picks(Planner *planner, Plan *aggregate, const Measuring *select)
{
    List *keys = list_new(planner);
    List *computed = list_new(planner);
    for (size_t i = 0; i < aggregate->keys->len; i++) {
        Item *key = aggregate->keys->pdata[i];
        if (tree_as_slot(planner, key->value) != key->slot) {
            list_add(computed, key);
            aggregate->keys->pdata[i] = item_new(planner, key->slot, tree_slot(planner, key->slot));
        }
        list_add(keys, key->slot);
    }
    Plan *rows = plan_add(planner, PLAN_EXTEND, plan_child(aggregate, 0), computed);
    bool shows_order = false; /* as listagg does, and a window moves rows */
    FOR_EACH (Item, item, aggregate->items) {
        shows_order |= !ingot_aggregate_ignores_order(planner->bind, item->value->text);
    }
    Slot *place = select->place ? select->place : place_slot(planner);
    if (select->place || shows_order) {
        rows =
            plan_add(planner, PLAN_NUMBER, rows, list_of(planner, item_new(planner, place, NULL)));
    }
    FOR_EACH (Item, item, select->picks) {
        rows = plan_add(planner, PLAN_WINDOW, rows,
                        list_of(planner, partitioned(planner, item, keys)));
    }
    aggregate->children->pdata[0] = shows_order ? in_order_of(planner, rows, place) : rows;
}

/* ---- Definitions ---- */

static Slot *carry(Planner *planner, const Writer *writer, Slot *slot)
{
    const Fact *fact = writer->route->plan->fact;
    FOR_EACH (Name, name, fact->scope->names) {
        if (name->slot == slot && !g_ptr_array_find(fact->columns_read, name->name, NULL)) {
            list_add(fact->columns_read, name->name);
        }
    }
    return route_carry(planner, writer->route, slot);
}

static const IngotSyntax *carry_part(Planner *planner, const IngotSyntax *node, void *writer)
{
    Slot *slot = tree_as_slot(planner, node);
    if (!slot) {
        return tree_map(planner, node, carry_part, writer);
    }
    IngotSyntax *column = planner_alloc(planner, sizeof *column);
    *column = *node;
    column->text = carry(planner, writer, slot)->name;
    return column;
}

/* A definition from the lake may be of a pipeline in another time zone than the statement. */
static const IngotSyntax *in_own_zone(Planner *planner, const IngotSyntax *node, void *context)
{
    const Writer *writer = context;
    const char *zone = ingot_value_get_text(writer->definition->measure, "time_zone");
    if (node->kind == INGOT_SYNTAX_SORT) {
        return tree_map(planner, node, in_own_zone, context);
    }
    if (!zone || node->kind <= INGOT_SYNTAX_STRING || node->kind == INGOT_SYNTAX_COLUMN ||
        is_aggregate_call(planner, node)) {
        return node;
    }
    List *arguments = list_of(planner, tree_literal(planner, INGOT_SYNTAX_STRING, zone));
    list_add(arguments, node);
    return tree_call(planner, INGOT_IN_ZONE, arguments);
}

/* An aggregate, or a FILTER, on the table's own columns. */
static const IngotSyntax *on_rows(Planner *planner, Writer *writer, const IngotSyntax *typed)
{
    Resolver resolver = {.scope = writer->route->plan->fact->scope};
    return carry_part(planner, resolve(planner, &resolver, typed), writer);
}

static const IngotSyntax *last_rows(Planner *planner, const Writer *writer,
                                    const IngotSyntax *counts)
{
    const IngotValue *names = ingot_value_get(writer->definition->measure, "last");
    const IngotValue *source = planner->source;
    for (size_t i = 0; i < ingot_value_count(names) && !planner->error; i++) {
        planner->source = ingot_value_item(names, i);
        const Name *name = scope_require(
            planner, writer->route->plan->fact->scope,
            tree_literal(planner, INGOT_SYNTAX_COLUMN, ingot_value_text(planner->source)));
        if (name) {
            counts = pick(planner, writer->select, "max", carry(planner, writer, name->slot),
                          list_new(planner), counts);
        }
    }
    planner->source = source;
    return counts;
}

static const IngotSyntax *write_out(Planner *planner, Writer *writer, const IngotSyntax *call,
                                    const IngotSyntax *counts);

static const IngotSyntax *write_aggregate(Planner *planner, Writer *writer, const IngotSyntax *call)
{
    for (size_t i = 0; i < call->count; i++) {
        forbid_summaries(planner, call->items[i], "another aggregate");
    }
    forbid_summaries(planner, call->filter, "FILTER");
    call = tree_map(planner, on_rows(planner, writer, call), in_own_zone, writer);
    return filtered_by(planner, call, both(planner, writer->definition->counts, call->filter));
}

static const IngotSyntax *write_inner(Planner *planner, Writer *writer, const IngotSyntax *call)
{
    const IngotSyntax *filter = call->filter;
    if (filter) {
        forbid_summaries(planner, filter, "FILTER");
        filter = in_own_zone(planner, on_rows(planner, writer, filter), writer);
        check_condition(planner, filter);
    }
    return write_out(planner, writer, call, both(planner, writer->definition->counts, filter));
}

static const IngotSyntax *write_part(Planner *planner, const IngotSyntax *node, void *context)
{
    Writer *writer = context;
    if (node->kind == INGOT_SYNTAX_COLUMN) {
        bool is_measure = get_by_name(writer->route->plan->fact->measures, node->text) != NULL;
        IngotError *error = ingot_error("\"%s\" is in no aggregate", node->text);
        planner_fail(
            planner, node->start,
            ingot_error_hint(error, "write %s(%s)", is_measure ? "MEASURE" : "sum", node->text));
    }
    if (++writer->depth > INGOT_SYNTAX_DEPTH || writer->uses > MOST_USES) {
        planner_fail(planner, node->start,
                     ingot_error("this uses measures over %d times, or is nested over %d deep",
                                 MOST_USES, INGOT_SYNTAX_DEPTH));
    }
    const IngotSyntax *result =
        planner->error                     ? node
        : is_measure_call(planner, node)   ? write_inner(planner, writer, node)
        : is_aggregate_call(planner, node) ? write_aggregate(planner, writer, node)
                                           : tree_map(planner, node, write_part, writer);
    writer->depth--;
    return result;
}

static bool looks_beyond_group(Planner *planner G_GNUC_UNUSED, const IngotSyntax *node)
{
    return node->over || is_grouping_call(node) || node->kind == INGOT_SYNTAX_SUBQUERY ||
           node->kind == INGOT_SYNTAX_EXISTS || node->kind == INGOT_SYNTAX_IN_QUERY;
}

/* Each aggregate gives way to a slot of its type. */
static const IngotSyntax *as_grouped(Planner *planner, const IngotSyntax *node, void *context)
{
    if (!is_aggregate_call(planner, node)) {
        return tree_map(planner, node, as_grouped, context);
    }
    const IngotSyntax *value = is_positional(node) && node->count ? node->items[0] : node;
    return in_place_of(planner, typed_item(planner, node->text, value)->slot, node);
}

const IngotSyntax *parse_measure(Planner *planner, const IngotValue *measure)
{
    const IngotValue *plain = ingot_value_get(measure, "plain");
    const IngotSyntax *typed = NULL;
    planner_fail(planner, 0,
                 plain ? ingot_syntax_parse_in(planner->pool, plain, INGOT_PARSE_EXPRESSION, &typed)
                       : ingot_syntax_parse(planner->bind, ingot_value_get(measure, "sql"),
                                            INGOT_PARSE_EXPRESSION, &typed));
    return typed ? typed : tree_of(planner, INGOT_SYNTAX_NULL, 0);
}

/* While the planner's source is its text, so that a mistake is shown there. */
static const IngotSyntax *write_definition(Planner *planner, Writer *writer, Definition *definition)
{
    const IngotSyntax *typed = parse_measure(planner, definition->measure);
    const IngotSyntax *beyond = tree_find(planner, typed, looks_beyond_group);
    if (beyond) {
        IngotError *error = ingot_error("a measure can have no window, subquery or grouping()");
        planner_fail(planner, beyond->start,
                     ingot_error_hint(error, "put that into the query, or into a view's column"));
    }
    writer->definition = definition;
    definition->counts = last_rows(planner, writer, definition->counts);
    const IngotSyntax *value = in_own_zone(planner, write_part(planner, typed, writer), writer);
    writer->definition = definition->outer;
    if (!tree_find(planner, value, is_aggregate_call)) {
        planner_fail(planner, typed->start, ingot_error("a measure needs an aggregate"));
    }
    type_of(planner, as_grouped(planner, value, NULL));
    return value;
}

static const IngotSyntax *moved_to(Planner *planner, const IngotSyntax *node, void *context)
{
    const IngotSyntax *call = context;
    IngotSyntax *moved = planner_alloc(planner, sizeof *moved);
    *moved = *tree_map(planner, node, moved_to, context);
    moved->offset = moved->start = call->start;
    moved->end = call->end;
    return moved;
}

static bool is_well_formed(Planner *planner, const IngotSyntax *call)
{
    if (call->over) {
        planner_fail(planner, call->start,
                     ingot_error_hint(ingot_error("MEASURE takes no OVER"),
                                      "write sum(MEASURE(name)) OVER (...), after GROUP BY"));
    }
    if (call->count != 1 || call->items[0]->kind != INGOT_SYNTAX_COLUMN || call->flags) {
        planner_fail(planner, call->start, ingot_error("expected MEASURE(name)"));
    }
    return !planner->error;
}

static void check_cycle(Planner *planner, const Definition *definition, const IngotSyntax *call)
{
    for (const Definition *user = definition->outer; user; user = user->outer) {
        if (user->measure == definition->measure) {
            planner_fail(planner, call->start,
                         ingot_error("the measure %s would use itself", definition->name));
        }
    }
}

static const IngotSyntax *write_out(Planner *planner, Writer *writer, const IngotSyntax *call,
                                    const IngotSyntax *counts)
{
    if (!is_well_formed(planner, call)) {
        return call;
    }
    const IngotSyntax *name = call->items[0];
    Fact *fact = writer->route->plan->fact;
    Definition definition = {.outer = writer->definition, .counts = counts};
    definition.measure = fact_measure(planner, fact, name->text, &definition.name);
    if (!definition.measure || (definition.outer && name->qualifier)) {
        IngotError *error =
            name->qualifier ? ingot_error("a measure uses those of its own table, by name alone")
                            : ingot_error("there is no measure \"%s\"", name->text);
        planner_fail(planner, name->start, suggest_key(error, name->text, fact->measures));
    }
    check_cycle(planner, &definition, call);
    if (planner->error) {
        return call;
    }
    writer->uses++;
    ingot_bind_use_measure(planner->bind, fact->table, definition.name, definition.measure);
    const IngotValue *source = planner->source;
    const IngotValue *plain = ingot_value_get(definition.measure, "plain");
    size_t expansion = planner->expansion;
    planner->source = plain ? plain : ingot_value_get(definition.measure, "sql");
    planner->expansion = planner->offset = 0;
    const IngotSyntax *value = write_definition(planner, writer, &definition);
    planner->source = source;
    planner->expansion = expansion;
    planner->offset = call->start;
    if (planner->error && plain) { /* a stored text has no place */
        ingot_error_prefix(planner->error, "in the measure %s: ", definition.name);
        ingot_error_at(planner->error, source, call->start);
    }
    if (!definition.outer) {
        writer->select->name = definition.name;
        writer->select->format = ingot_value_get_text(definition.measure, "format");
    }
    return moved_to(planner, value, (void *)call);
}

/* ---- In a query ---- */

static void fail_unknown(Planner *planner, const IngotSyntax *name, const List *routes)
{
    List *known = list_new(planner);
    FOR_EACH (Route, route, routes) {
        const IngotValue *measures = route->plan->fact->measures;
        for (size_t i = 0; i < ingot_value_count(measures); i++) {
            list_add(known, ingot_value_key(measures, i));
        }
    }
    IngotError *error = ingot_error("there is no measure \"%s\" in %s", name->text,
                                    name->qualifier ? name->qualifier : "the tables of FROM");
    planner_fail(planner, name->start,
                 known->len ? ingot_error_suggest(error, name->text,
                                                  (const char *const *)known->pdata, known->len)
                            : ingot_error_hint(error, "metadata.measures lists them"));
}

static void fail_ambiguous(Planner *planner, const IngotSyntax *name, const Route *first,
                           const Route *second)
{
    IngotError *error = ingot_error("the measure \"%s\" is ambiguous", name->text);
    planner_fail(planner, name->start,
                 same_name(first->alias, second->alias)
                     ? ingot_error_hint(error, "name its table in this FROM, with an alias")
                     : ingot_error_hint(error, "write MEASURE(%s.%s) or MEASURE(%s.%s)",
                                        first->alias, name->text, second->alias, name->text));
}

static const Route *find_route(Planner *planner, Plan *rows, const IngotSyntax *name)
{
    const List *routes = routes_to_facts(planner, rows);
    List *named = list_new(planner);
    const Route *found = NULL;
    FOR_EACH (Route, route, routes) {
        const char *spelt;
        if (name->qualifier && !is_table_called(route->alias, name->qualifier)) {
            continue;
        }
        list_add(named, route);
        if (!fact_measure(planner, route->plan->fact, name->text, &spelt)) {
            continue;
        }
        if (found && !found->is_broken && !route->is_broken) {
            fail_ambiguous(planner, name, found, route);
        }
        found = found && !found->is_broken ? found : route;
    }
    if (!found) {
        fail_unknown(planner, name, named);
    } else if (found->is_broken) {
        IngotError *error = ingot_error("the measure \"%s\" needs the rows of %s, which GROUP BY, "
                                        "DISTINCT or a set operation has replaced",
                                        name->text, found->plan->fact->table);
        planner_fail(planner, name->start,
                     ingot_error_hint(error, "use it in the query that reads the table"));
    }
    return planner->error ? NULL : found;
}

const IngotSyntax *resolve_measure(Planner *planner, const Resolver *resolver,
                                   const IngotSyntax *call)
{
    Measuring *select = resolver->measuring;
    forbid_summaries(planner, call->filter, "FILTER");
    const IngotSyntax *filter = call->filter ? resolve(planner, resolver, call->filter) : NULL;
    if (!select) { /* PIVOT is asking for the columns that it names */
        return filter ? filter : tree_of(planner, INGOT_SYNTAX_NULL, 0);
    }
    planner->offset = call->start;
    if (filter) {
        forbid_summaries(planner, filter, "FILTER");
        filter = site_join_subqueries(planner, select->site, filter);
        check_condition(planner, filter);
    }
    const Route *route = is_well_formed(planner, call)
                             ? find_route(planner, select->site->plan, call->items[0])
                             : NULL;
    if (!route) {
        return call;
    }
    Writer writer = {.select = select, .route = route};
    return write_out(planner, &writer, call, each_row_once(planner, select, route, filter));
}
