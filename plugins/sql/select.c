/* Plans one SELECT. Every clause is first resolved over the rows of FROM; then grouping, windows
 * and the select list each replace the parts that they compute with their slots. */
#include "select.h"

static Output *add_output(Planner *planner, Select *select, const char *name,
                          const IngotSyntax *value, size_t size)
{
    Output *output = planner_alloc(planner, sizeof *output);
    *output = (Output){.name = name, .value = value, .size = size, .declared = value->declared};
    list_add(select->outputs, output);
    const char *key = planner_fold(planner, name);
    Output *earlier = g_hash_table_lookup(select->resolver.aliases, key);
    if (earlier) {
        earlier->ambiguous |= !ingot_syntax_equal(earlier->value, value);
    } else {
        g_hash_table_insert(select->resolver.aliases, (void *)key, output);
    }
    return output;
}

static void add_columns(Planner *planner, Select *select, const List *names)
{
    FOR_EACH (Name, name, names) {
        add_output(planner, select, name->name, name_value(planner, name), 1);
    }
}

static void add_star(Planner *planner, Select *select, const IngotSyntax *star)
{
    const IngotSyntax *value = resolve_star(planner, &select->resolver, star);
    if (!value) {
        add_columns(planner, select, scope_expand(planner, select->site.scope, star));
        return;
    }
    IngotType type = type_ahead(planner, &select->site, value);
    const IngotNesting *nesting = ingot_type_nesting(type);
    if (nesting->shape != INGOT_SHAPE_STRUCT || star->count) {
        planner_fail(planner, star->start,
                     ingot_error("%s.* needs a struct, and takes no EXCEPT; this is %s",
                                 star->qualifier, ingot_type_name(type)));
    }
    for (size_t i = 0; i < nesting->count && !planner->error; i++) {
        const char *name = nesting->children[i].name;
        add_output(planner, select, name, tree_field(planner, value, name), 2);
    }
}

/* Each of its columns is the call, with the column's place as `micros`, and with the number of
 * columns as `months`. */
static void add_generated(Planner *planner, Select *select, const IngotSyntax *item,
                          const IngotSyntax *call, size_t size)
{
    const List *labels = generator_labels(planner, &select->site, call);
    const IngotSyntax *aliases = item->count > 1 ? item->items[1] : NULL;
    size_t given = aliases ? aliases->count : item->text ? 1 : labels->len;
    if (given != labels->len) {
        IngotError *error = ingot_error("%s has %u columns, but %zu names are given", call->text,
                                        labels->len, given);
        planner_fail(planner, call->start, ingot_error_hint(error, "write AS (a, b)"));
    }
    for (size_t i = 0; i < given && !planner->error; i++) {
        IngotSyntax *column = planner_alloc(planner, sizeof *column);
        *column = *call;
        column->micros = (int64_t)i;
        column->months = (int64_t)given;
        const char *label = item->text ? item->text : labels->pdata[i];
        const char *name = aliases ? aliases->items[i]->text : label;
        add_output(planner, select, name, column, size)->starts_generator = i == 0;
    }
}

static void resolve_items(Planner *planner, Select *select, const IngotSyntax *items)
{
    for (size_t i = 0; i < items->count && !planner->error; i++) {
        const IngotSyntax *item = items->items[i];
        planner->offset = item->start;
        if (item->kind == INGOT_SYNTAX_STAR) {
            add_star(planner, select, item);
            continue;
        }
        size_t before = planner->terms;
        const IngotSyntax *value = resolve(planner, &select->resolver, item->items[0]);
        if (!planner->error && is_generator(planner, item->items[0])) {
            add_generated(planner, select, item, value, planner->terms - before);
            continue;
        }
        if (item->count > 1) {
            planner_fail(planner, item->items[1]->start,
                         ingot_error("only explode and its kin take several names"));
        }
        bool is_measure = !planner->error && is_measure_call(planner, item->items[0]);
        const char *name =
            is_measure && !item->text
                ? select->measuring.name
                : planner_keep(planner, ingot_syntax_item_name(item, planner->source));
        Output *output = add_output(planner, select, name, value, planner->terms - before);
        output->format = is_measure ? select->measuring.format : NULL;
    }
    if (select->outputs->len == 0) {
        planner_fail(planner, items->start, ingot_error("no column is left to select"));
    }
}

/* A key of GROUP BY or ORDER BY: a whole number is a place in the select list. */
static const IngotSyntax *resolve_key(Planner *planner, Select *select, const IngotSyntax *key)
{
    gint64 place;
    if (key->kind != INGOT_SYNTAX_NUMBER || key->expansion != planner->expansion ||
        !g_ascii_string_to_signed(key->text, 10, G_MININT64, G_MAXINT64, &place, NULL)) {
        return resolve(planner, &select->resolver, key);
    }
    if (place < 1 || place > select->outputs->len) {
        planner_fail(planner, key->start,
                     ingot_error("there is no column %s: the select list has %u", key->text,
                                 select->outputs->len));
        return key;
    }
    return ((Output *)select->outputs->pdata[place - 1])->value;
}

static const IngotSyntax *resolve_group_part(Planner *planner, Select *select,
                                             const IngotSyntax *node)
{
    if (node->kind != INGOT_SYNTAX_LIST) {
        return resolve_key(planner, select, node);
    }
    List *parts = list_new(planner);
    for (size_t i = 0; i < node->count; i++) {
        list_add(parts, resolve_group_part(planner, select, node->items[i]));
    }
    IngotSyntax *resolved = tree_new(planner, INGOT_SYNTAX_LIST, parts);
    resolved->text = node->text;
    return resolved;
}

/* Gives the grouping sets, of which a plain GROUP BY is one. */
static List *resolve_group(Planner *planner, Select *select, const IngotSyntax *node)
{
    const IngotSyntax *group = node->items[INGOT_CLAUSE_GROUP];
    planner->offset = group ? group->start : node->start;
    List *sets = group ? grouping_sets(planner, resolve_group_part(planner, select, group))
                       : list_of(planner, list_new(planner));
    FOR_EACH (Output, output, select->outputs) {
        if (node->flags & INGOT_SYNTAX_ALL &&
            !tree_find(planner, output->value, is_aggregate_call) &&
            !tree_find(planner, output->value, is_window_call)) {
            list_add(sets->pdata[0], output->value);
        }
    }
    FOR_EACH (List, keys, sets) {
        FOR_EACH (const IngotSyntax, key, keys) {
            forbid_summaries(planner, key, "GROUP BY");
            g_hash_table_add(select->resolver.keys, (void *)key);
        }
    }
    return sets;
}

static void add_sort(Planner *planner, Select *select, const IngotSyntax *key, uint32_t flags)
{
    IngotSyntax *sort = tree_of(planner, INGOT_SYNTAX_SORT, 1, key);
    sort->flags = flags;
    list_add(select->order, sort);
}

/* In PostgreSQL only a name that stands alone is first of all an alias. */
static const IngotSyntax *resolve_sort_key(Planner *planner, Select *select, const IngotSyntax *key)
{
    select->resolver.rule =
        key->postgres && key->kind != INGOT_SYNTAX_COLUMN ? ALIASES_LAST : ALIASES_FIRST;
    return resolve_key(planner, select, key);
}

static void resolve_order(Planner *planner, Select *select, const IngotSyntax *order)
{
    for (size_t i = 0; order && i < order->count; i++) {
        const IngotSyntax *key = order->items[i]->items[0];
        uint32_t flags = order->items[i]->flags;
        if (order->count == 1 && key->kind == INGOT_SYNTAX_COLUMN && !key->qualifier &&
            g_ascii_strcasecmp(key->text, "all") == 0 &&
            !g_hash_table_contains(select->resolver.aliases, "all")) {
            FOR_EACH (Output, output, select->outputs) {
                add_sort(planner, select, output->value, flags);
            }
        } else {
            add_sort(planner, select, resolve_sort_key(planner, select, key), flags);
        }
    }
}

void select_rewrite(Planner *planner, Select *select, Rewrite rewrite)
{
    FOR_EACH (Output, output, select->outputs) {
        output->value = rewrite(planner, output->value, select);
    }
    select->having = select->having ? rewrite(planner, select->having, select) : NULL;
    select->qualify = select->qualify ? rewrite(planner, select->qualify, select) : NULL;
    for (size_t i = 0; i < select->order->len; i++) {
        select->order->pdata[i] = (void *)rewrite(planner, select->order->pdata[i], select);
    }
}

static bool has_aggregates(Planner *planner, const Select *select)
{
    bool found = tree_find(planner, select->qualify, is_aggregate_call);
    FOR_EACH (Output, output, select->outputs) {
        found = found || tree_find(planner, output->value, is_aggregate_call);
    }
    FOR_EACH (const IngotSyntax, sort, select->order) {
        found = found || tree_find(planner, sort, is_aggregate_call);
    }
    return found;
}

void select_begin_step(Planner *planner, Select *select)
{
    select->items = list_new(planner);
    select->computed = tree_table(planner);
}

const IngotSyntax *in_place_of(Planner *planner, const Slot *slot, const IngotSyntax *node)
{
    IngotSyntax *column = (IngotSyntax *)tree_value(planner, slot);
    column->offset = column->start = node->start;
    column->end = node->end;
    return column;
}

Slot *select_compute(Planner *planner, Select *select, const char *name, const IngotSyntax *value)
{
    Slot *slot = g_hash_table_lookup(select->computed, value);
    if (!slot) {
        const IngotSyntax *plain = site_join_subqueries(planner, &select->site, value);
        slot = plan_hold(planner, select->site.plan, select->items, name, plain);
        g_hash_table_insert(select->computed, (void *)value, slot);
    }
    return slot;
}

static void forbid_windows(Planner *planner, const IngotSyntax *node, const char *place)
{
    forbid_summaries(planner, tree_find(planner, node, is_window_call), place);
}

static const IngotSyntax *after_windows(Planner *planner, const IngotSyntax *node, void *select)
{
    if (!node->over) {
        return tree_map(planner, node, after_windows, select);
    }
    const char *place = "another window function";
    forbid_windows(planner, node->over, place);
    forbid_windows(planner, node->filter, place);
    for (size_t i = 0; i < node->count; i++) {
        forbid_windows(planner, node->items[i], place);
    }
    return in_place_of(planner, select_compute(planner, select, NULL, node), node);
}

static void end_step(Planner *planner, Select *select, PlanKind kind)
{
    select->site.plan = plan_add(planner, kind, select->site.plan, select->items);
    select->items = list_new(planner);
}

/* Plans the generator whose first column is output `first`. */
static void plan_columns(Planner *planner, Select *select, size_t first)
{
    Output **outputs = (Output **)select->outputs->pdata + first;
    List *labels = list_new(planner);
    for (int64_t i = 0; i < outputs[0]->value->months; i++) {
        list_add(labels, outputs[i]->name);
    }
    const IngotSyntax *call = site_join_subqueries(planner, &select->site, outputs[0]->value);
    const List *slots = plan_generator(planner, &select->site.plan, labels, call);
    for (size_t i = 0; i < slots->len; i++) {
        g_hash_table_insert(select->computed, (void *)outputs[i]->value, slots->pdata[i]);
    }
}

static List *plan_outputs(Planner *planner, Select *select)
{
    List *names = list_new(planner);
    select_begin_step(planner, select);
    FOR_EACH (Output, output, select->outputs) {
        if (output->starts_generator && !planner->error) {
            plan_columns(planner, select, names->len);
        }
        Slot *slot = select_compute(planner, select, output->name, output->value);
        Name *name = name_new(planner, NULL, output->name, slot);
        name->format = output->format;
        const IngotSyntax *joined = site_join_subqueries(planner, &select->site, output->value);
        name->declared = output->declared ? output->declared : joined->declared;
        list_add(names, name);
    }
    end_step(planner, select, PLAN_EXTEND);
    return names;
}

static const IngotSyntax *after_outputs(Planner *planner, const IngotSyntax *node, void *context)
{
    const Select *select = context;
    const Slot *slot = g_hash_table_lookup(select->computed, node);
    return slot && !tree_is_constant(planner, node)
               ? in_place_of(planner, slot, node)
               : tree_map(planner, node, after_outputs, context);
}

static void check_distinct_key(Planner *planner, Select *select, const IngotSyntax *key)
{
    if (!plan_covers(planner, select->site.plan, key)) {
        planner_fail(planner, key->start,
                     ingot_error("with DISTINCT, ORDER BY can use only what is selected"));
    }
}

static void plan_sort(Planner *planner, Select *select, bool distinct)
{
    Plan *sort = plan_new(planner, PLAN_SORT, NULL);
    List *keys = list_new(planner);
    FOR_EACH (const IngotSyntax, term, select->order) {
        list_add(keys, after_outputs(planner, term, select));
    }
    select_begin_step(planner, select);
    FOR_EACH (const IngotSyntax, term, keys) {
        const IngotSyntax *key = term->items[0];
        if (distinct) {
            check_distinct_key(planner, select, key);
        }
        if (tree_is_constant(planner, key)) {
            type_of(planner, key);
            continue;
        }
        IngotSyntax *held = tree_of(planner, INGOT_SYNTAX_SORT, 1,
                                    tree_slot(planner, select_compute(planner, select, NULL, key)));
        held->flags = term->flags;
        list_add(sort->terms, held);
    }
    end_step(planner, select, PLAN_EXTEND);
    if (sort->terms->len > 0) {
        list_add(sort->children, select->site.plan);
        select->site.plan = plan_finish(planner, sort);
    }
}

static Relation finish_select(Planner *planner, Select *select, bool distinct)
{
    forbid_windows(planner, select->having, "HAVING");
    site_filter(planner, &select->site, select->having);
    select->having = NULL;
    select_begin_step(planner, select);
    select_rewrite(planner, select, after_windows);
    end_step(planner, select, PLAN_WINDOW);
    site_filter(planner, &select->site, select->qualify);
    if (planner->postgres) {
        List *values = list_new(planner);
        FOR_EACH (Output, output, select->outputs) {
            list_add(values, output->value);
        }
        plan_row_functions(planner, select, list_of(planner, values));
    }
    List *names = plan_outputs(planner, select);
    if (distinct) {
        select->site.plan =
            plan_group(planner, select->site.plan, name_slots(planner, names), list_new(planner));
        select->site.joined = NULL;
    }
    plan_sort(planner, select, distinct);
    return (Relation){select->site.plan, names};
}

static Select select_from(Planner *planner, Scope *outer, Relation from)
{
    Scope *scope = scope_new(planner, outer, from.names);
    return (Select){
        .site = {.scope = scope, .plan = from.plan},
        .resolver = {.scope = scope,
                     .aliases = planner_table(planner, g_str_hash, g_str_equal),
                     .keys = tree_table(planner)},
        .outputs = list_new(planner),
        .order = list_new(planner),
    };
}

static const IngotSyntax *resolve_clause(Planner *planner, Select *select, const IngotSyntax *typed)
{
    return typed ? resolve(planner, &select->resolver, typed) : NULL;
}

Relation plan_select(Planner *planner, Scope *outer, const IngotSyntax *node,
                     const IngotSyntax *order)
{
    const IngotSyntax *from = node->items[INGOT_CLAUSE_FROM];
    Relation rows = from ? plan_from(planner, outer, from)
                         : (Relation){plan_one_row(planner), list_new(planner)};
    return plan_select_from(planner, outer, rows, node, order);
}

Relation plan_select_from(Planner *planner, Scope *outer, Relation from, const IngotSyntax *node,
                          const IngotSyntax *order)
{
    const IngotSyntax *const *clauses = node->items;
    Select select = select_from(planner, outer, from);
    select.measuring = (Measuring){.site = &select.site, .picks = list_new(planner)};
    select.resolver.measuring = &select.measuring;
    if (clauses[INGOT_CLAUSE_WHERE]) {
        site_filter(
            planner, &select.site,
            resolve_plain(planner, select.site.scope, clauses[INGOT_CLAUSE_WHERE], "WHERE"));
    }
    select.resolver.windows = clauses[INGOT_CLAUSE_WINDOWS];
    resolve_items(planner, &select, clauses[INGOT_CLAUSE_ITEMS]);
    const List *sets = resolve_group(planner, &select, node);
    bool grouped = clauses[INGOT_CLAUSE_GROUP] || g_hash_table_size(select.resolver.keys) > 0 ||
                   clauses[INGOT_CLAUSE_HAVING] || has_aggregates(planner, &select);
    select.resolver.rule = grouped ? ALIASES_UNLESS_KEY : ALIASES_LAST;
    select.having = resolve_clause(planner, &select, clauses[INGOT_CLAUSE_HAVING]);
    select.qualify = resolve_clause(planner, &select, clauses[INGOT_CLAUSE_QUALIFY]);
    resolve_order(planner, &select, order);
    planner->offset = node->start;
    if (node->filter) {
        List *keys = list_new(planner);
        for (size_t i = 0; i < node->filter->count; i++) {
            list_add(keys, resolve_sort_key(planner, &select, node->filter->items[i]));
        }
        keep_first_of_each(planner, &select, keys);
    }
    if (planner->postgres) {
        plan_row_functions(planner, &select, sets);
    }
    if (grouped || has_aggregates(planner, &select)) {
        plan_grouping(planner, &select, sets);
    }
    return finish_select(planner, &select, node->flags & INGOT_SYNTAX_DISTINCT);
}

Relation plan_order(Planner *planner, Scope *outer, Relation relation, const IngotSyntax *order)
{
    Select select = select_from(planner, outer, relation);
    add_columns(planner, &select, relation.names);
    forbid_summaries(planner, order, "this ORDER BY");
    resolve_order(planner, &select, order);
    return finish_select(planner, &select, false);
}
