/* Statements that change a table: each is a query that ends in a sink. */
#include "planner.h"

#include <ingot/sqlstate.h>
#include <string.h>

static bool is_number(IngotType type)
{
    return type.id == INGOT_INT || type.id == INGOT_DECIMAL || type.id == INGOT_DOUBLE;
}

static bool is_time(IngotType type)
{
    return type.id == INGOT_DATE || type.id == INGOT_TIMESTAMP;
}

static void add_text(Planner *planner, List *message, char *text)
{
    list_add(message, tree_literal(planner, INGOT_SYNTAX_STRING, planner_keep(planner, text)));
}

const IngotSyntax *assigned(Planner *planner, const Name *column, const IngotSyntax *value)
{
    Slot given = type_of(planner, value);
    IngotType from = given.type;
    IngotType to = column->slot->type;
    if (is_interval(given)) {
        planner_fail(planner, value->start, ingot_interval_is_no_column());
    }
    if (given.untyped || ingot_type_equal(from, to) ||
        (ingot_type_is_text(to) && !ingot_type_number(from))) {
        return tree_cast(planner, value, to);
    }
    if (ingot_type_is_text(from) && is_time(to)) {
        from = ingot_type(INGOT_TIMESTAMP);
        value = tree_cast(planner, value, from);
    }
    bool nested = ingot_type_is_nested(from) && ingot_type_is_nested(to);
    if (!nested && !(is_number(from) && is_number(to)) && !(is_time(from) && is_time(to))) {
        IngotError *error = ingot_error("cannot store a value of type %s in \"%s\", which is %s",
                                        ingot_type_name(from), column->name, ingot_type_name(to));
        planner_fail(planner, value->start, ingot_error_hint(error, "convert it with CAST"));
    }
    IngotSyntax *stored = (IngotSyntax *)tree_cast(planner, value, to);
    IngotSyntax *back = (IngotSyntax *)tree_cast(planner, stored, from);
    stored->flags = back->flags = INGOT_SYNTAX_TRY;
    const IngotSyntax *changed =
        tree_of(planner, INGOT_SYNTAX_NOT, 1, tree_of(planner, INGOT_SYNTAX_SAME, 2, back, value));
    List *message = list_new(planner);
    add_text(planner, message,
             g_strdup_printf("\"%s\" is %s and cannot hold ", column->name, ingot_type_name(to)));
    list_add(message, value);
    add_text(planner, message, g_strdup(" exactly"));
    return tree_guard(planner, changed, INGOT_BAD_DATA, message, stored);
}

const char *target_name(Planner *planner, const IngotSyntax *target)
{
    const IngotSyntax *table = target->kind == INGOT_SYNTAX_ALIAS ? target->items[0] : target;
    if (table->items[0] || table->items[1]) {
        planner_fail(planner, table->start, ingot_error("an earlier version cannot be changed"));
    }
    planner->offset = table->start;
    const char *name = full_name(planner, table->text, table->start);
    if (!strchr(name, '.') && find_view(planner, name)) {
        planner_fail(planner, table->start,
                     ingot_error("%s is a temporary view, not a table", name));
    }
    return name;
}

static IngotNode *write_rows(Planner *planner, const char *sink, const IngotSyntax *target,
                             const char *operation, Relation rows)
{
    IngotNode *node = lower_relation(planner, rows);
    IngotValue *options = planner_options(planner);
    ingot_value_set_text(options, "table",
                         strcmp(operation, "create") == 0 ? new_name(planner, target)
                                                          : target_name(planner, target));
    ingot_value_set_text(options, "operation", operation);
    return bind_stage(planner, sink, options, node);
}

/* What each column that is given a value gets, by the column's slot. */
static GHashTable *pair_values(Planner *planner, List *target, const IngotSyntax *columns,
                               const List *values, size_t offset)
{
    GHashTable *pairs = planner_table(planner, NULL, NULL);
    size_t count = columns ? columns->count : target->len;
    if (values->len != count) {
        planner_fail(planner, offset,
                     ingot_error("there are %u values for %zu columns", values->len, count));
    }
    Scope *scope = scope_new(planner, NULL, target);
    for (size_t i = 0; i < count && !planner->error; i++) {
        Name *column =
            columns ? scope_require(planner, scope, columns->items[i]) : target->pdata[i];
        if (column && !g_hash_table_insert(pairs, column->slot,
                                           (void *)assigned(planner, column, values->pdata[i]))) {
            planner_fail(planner, columns ? columns->items[i]->start : offset,
                         ingot_error("\"%s\" is given two values", column->name));
        }
    }
    return pairs;
}

static const IngotSyntax *null_for(Planner *planner, const Name *column)
{
    return tree_cast(planner, tree_of(planner, INGOT_SYNTAX_NULL, 0), column->slot->type);
}

static void add_column(Planner *planner, Relation *rows, List *items, const char *name,
                       const IngotSyntax *value)
{
    Slot *slot = plan_hold(planner, rows->plan, items, name, value);
    list_add(rows->names, name_new(planner, NULL, name, slot));
}

/* The query's rows as rows of a table with the columns `target`. */
static Relation fit_rows(Planner *planner, List *target, const IngotSyntax *columns,
                         const IngotSyntax *query)
{
    Relation given = plan_query(planner, NULL, query);
    planner->offset = query->start;
    List *values = list_new(planner);
    FOR_EACH (Name, name, given.names) {
        list_add(values, tree_value(planner, name->slot));
    }
    GHashTable *pairs = pair_values(planner, target, columns, values, query->start);
    Relation rows = {given.plan, list_new(planner)};
    List *items = list_new(planner);
    FOR_EACH (Name, column, target) {
        const IngotSyntax *value = g_hash_table_lookup(pairs, column->slot);
        add_column(planner, &rows, items, column->name, value ? value : null_for(planner, column));
    }
    rows.plan = plan_add(planner, PLAN_EXTEND, rows.plan, items);
    return rows;
}

static IngotNode *insert(Planner *planner, const IngotSyntax *statement)
{
    const IngotSyntax *table = statement->items[0];
    target_name(planner, table);
    List *target = plan_read(planner, table, false).names;
    return write_rows(planner, statement->flags & INGOT_SYNTAX_REPLACE ? "overwrite" : "append",
                      table, "insert",
                      fit_rows(planner, target, statement->items[1], statement->items[2]));
}

static bool table_exists(Planner *planner, const char *name)
{
    const IngotTable *stored;
    g_autoptr(IngotError) absence = ingot_bind_table(planner->bind, name, INGOT_LATEST, &stored);
    return !absence;
}

IngotNode *do_nothing(Planner *planner, const char *name, const char *reason)
{
    Relation row = {plan_one_row(planner), list_new(planner)};
    List *items = list_new(planner);
    add_column(planner, &row, items, "table", tree_literal(planner, INGOT_SYNTAX_STRING, name));
    add_column(planner, &row, items, "unchanged",
               tree_literal(planner, INGOT_SYNTAX_STRING, reason));
    row.plan = plan_add(planner, PLAN_EXTEND, row.plan, items);
    return lower_relation(planner, row);
}

static Relation empty_table(Planner *planner, const IngotSyntax *columns)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < columns->count; i++) {
        const IngotSyntax *column = columns->items[i];
        if (ingot_schema_find(schema, column->text) != INGOT_NO_COLUMN) {
            planner_fail(planner, column->start,
                         ingot_error("there are two columns named \"%s\"", column->text));
        }
        ingot_schema_add(schema, column->text, column->type);
    }
    return plan_rows(planner, schema, ingot_value_new(INGOT_VALUE_LIST));
}

static IngotNode *create(Planner *planner, const IngotSyntax *statement)
{
    const IngotSyntax *table = statement->items[0];
    const IngotSyntax *columns = statement->items[1];
    const IngotSyntax *query = statement->items[2];
    const char *name = new_name(planner, table);
    if (!(statement->flags & INGOT_SYNTAX_REPLACE) && table_exists(planner, name)) {
        if (statement->flags & INGOT_SYNTAX_IF) {
            return do_nothing(planner, name, "it exists already");
        }
        planner_fail(planner, table->start,
                     ingot_error_hint(ingot_error("the table %s exists already", name),
                                      "use CREATE OR REPLACE TABLE, or INSERT INTO"));
    }
    Relation rows = columns ? empty_table(planner, columns) : plan_query(planner, NULL, query);
    if (columns && query) {
        rows = fit_rows(planner, rows.names, NULL, query);
    }
    return write_rows(planner, "overwrite", table, "create", rows);
}

static IngotNode *drop(Planner *planner, const IngotSyntax *statement)
{
    const IngotSyntax *table = statement->items[0];
    const char *name = target_name(planner, table);
    check_dropped_name(planner, statement, name);
    if (statement->flags & INGOT_SYNTAX_IF && !table_exists(planner, name) &&
        !find_view(planner, name)) {
        return do_nothing(planner, table->text, "it does not exist");
    }
    plan_read(planner, table, false);
    Relation nothing = {plan_one_row(planner), NULL};
    nothing.names = list_new(planner);
    FOR_EACH (Slot, slot, nothing.plan->slots) {
        list_add(nothing.names, name_new(planner, NULL, slot->name, slot));
    }
    return write_rows(planner, "correct", table, "drop", nothing);
}

/* UPDATE, DELETE and MERGE: rows of the target, of a source, or of both, and what to do to each. */
typedef struct {
    Site site;
    Relation target, source;
    Slot *row_id;    /* NULL in a row that the target lacks */
    Slot *in_source; /* NULL in a row that the source lacks */
    List *whens;
} Change;

static Change read_target(Planner *planner, const IngotSyntax *target)
{
    bool aliased = target->kind == INGOT_SYNTAX_ALIAS;
    target_name(planner, target);
    Change change = {.target = plan_read(planner, aliased ? target->items[0] : target, true)};
    if (!planner->error) {
        List *names = change.target.names;
        change.row_id = ((Name *)g_ptr_array_steal_index(names, names->len - 1))->slot;
    }
    change.target = aliased ? relation_alias(planner, change.target, target) : change.target;
    return change;
}

static const IngotSyntax *is_present(Planner *planner, const Slot *marker, bool present)
{
    const IngotSyntax *absent =
        tree_of(planner, INGOT_SYNTAX_IS_NULL, 1, tree_slot(planner, marker));
    return present ? tree_of(planner, INGOT_SYNTAX_NOT, 1, absent) : absent;
}

/* A clause sees only the sides that its rows have. */
static const IngotSyntax *resolve_in(Planner *planner, Change *change, const IngotSyntax *when,
                                     const IngotSyntax *typed)
{
    Scope *both = change->site.scope;
    if (when->flags != (INGOT_SYNTAX_IN_TARGET | INGOT_SYNTAX_IN_SOURCE)) {
        Relation side = when->flags == INGOT_SYNTAX_IN_TARGET ? change->target : change->source;
        change->site.scope = scope_new(planner, NULL, side.names);
    }
    change->site.joined = NULL;
    const IngotSyntax *value = site_join_subqueries(
        planner, &change->site, resolve_plain(planner, change->site.scope, typed, when->text));
    change->site.scope = both;
    return value;
}

static GHashTable *values_of(Planner *planner, Change *change, const IngotSyntax *when)
{
    List *values = list_new(planner);
    const IngotSyntax *typed = when->items[2];
    Scope *source = scope_new(planner, NULL, change->source.names);
    for (size_t i = 0; i < (typed ? typed->count : change->target.names->len); i++) {
        if (typed) {
            list_add(values, resolve_in(planner, change, when, typed->items[i]));
            continue;
        }
        planner->offset = when->start;
        const char *name = ((Name *)change->target.names->pdata[i])->name;
        list_add(values, resolve_plain(planner, source,
                                       tree_literal(planner, INGOT_SYNTAX_COLUMN, name), "MERGE"));
    }
    return pair_values(planner, change->target.names, when->items[1], values, when->start);
}

static bool does(const IngotSyntax *when, const char *action)
{
    return strcmp(when->text, action) == 0;
}

static const IngotSyntax *by_clause(Planner *planner, const IngotSyntax *clause,
                                    const List *results)
{
    List *parts = list_of(planner, clause);
    for (size_t i = 0; i < results->len; i++) {
        list_add(parts, tree_number(planner, (int64_t)i));
        list_add(parts, results->pdata[i]);
    }
    list_add(parts, NULL);
    return tree_new(planner, INGOT_SYNTAX_CASE, parts);
}

/* The rows that the sink `correct` takes. `clause` gives the number of each row's WHEN. */
static Relation changed_rows(Planner *planner, Change *change, const IngotSyntax *clause)
{
    List *pairs = list_new(planner);
    List *deletes = list_new(planner);
    FOR_EACH (const IngotSyntax, when, change->whens) {
        bool gone = does(when, "DELETE");
        list_add(pairs,
                 gone ? planner_table(planner, NULL, NULL) : values_of(planner, change, when));
        list_add(deletes, tree_literal(planner, INGOT_SYNTAX_BOOLEAN, gone ? "true" : "false"));
    }
    Relation rows = {change->site.plan, list_new(planner)};
    List *items = list_new(planner);
    FOR_EACH (Name, column, change->target.names) {
        List *results = list_new(planner);
        bool set = false;
        const IngotSyntax *stored = tree_slot(planner, column->slot);
        FOR_EACH (GHashTable, values, pairs) {
            const IngotSyntax *value = g_hash_table_lookup(values, column->slot);
            list_add(results, value ? value : stored);
            set = set || value;
        }
        add_column(planner, &rows, items, column->name,
                   set ? by_clause(planner, clause, results) : stored);
    }
    add_column(planner, &rows, items, "_row_id", tree_slot(planner, change->row_id));
    add_column(planner, &rows, items, "_delete", by_clause(planner, clause, deletes));
    rows.plan = plan_add(planner, PLAN_EXTEND, rows.plan, items);
    return rows;
}

static IngotNode *update_or_delete(Planner *planner, const IngotSyntax *statement)
{
    const IngotSyntax *when = statement->items[1];
    Change change = read_target(planner, statement->items[0]);
    if (planner->error) {
        return NULL;
    }
    change.site =
        (Site){.scope = scope_new(planner, NULL, change.target.names), .plan = change.target.plan};
    change.whens = list_of(planner, when);
    if (when->items[0]) {
        site_filter(planner, &change.site,
                    resolve_plain(planner, change.site.scope, when->items[0], "WHERE"));
    }
    return write_rows(planner, "correct", statement->items[0],
                      does(when, "DELETE") ? "delete" : "update",
                      changed_rows(planner, &change, tree_number(planner, 0)));
}

/* Names the row by the target's columns that the condition compares. */
static List *repeated_match(Planner *planner, Change *change, const IngotSyntax *on)
{
    List *used = tree_slots(planner, resolve_plain(planner, change->site.scope, on, "ON"));
    List *message = list_new(planner);
    add_text(planner, message, g_strdup("more than one source row matches the target row"));
    FOR_EACH (Name, column, change->target.names) {
        if (g_ptr_array_find(used, column->slot, NULL)) {
            add_text(planner, message,
                     g_strdup_printf("%s %s = ", message->len > 1 ? "," : " with", column->name));
            list_add(message, tree_slot(planner, column->slot));
        }
    }
    return message;
}

static const IngotSyntax *unless_matched_twice(Planner *planner, Change *change,
                                               const IngotSyntax *on, const IngotSyntax *clause)
{
    Item *matches = typed_item(
        planner, "matches",
        tree_over(planner, "count", list_of(planner, change->row_id), list_new(planner)));
    change->site.plan =
        plan_add(planner, PLAN_WINDOW, change->site.plan, list_of(planner, matches));
    const IngotSyntax *twice =
        tree_of(planner, INGOT_SYNTAX_AND, 2, is_present(planner, change->row_id, true),
                tree_of(planner, INGOT_SYNTAX_GREATER, 2, tree_slot(planner, matches->slot),
                        tree_number(planner, 1)));
    return tree_guard(planner, twice, INGOT_TOO_MANY_ROWS, repeated_match(planner, change, on),
                      clause);
}

/* The number of the first WHEN that takes the row. */
static const IngotSyntax *choose_clause(Planner *planner, Change *change)
{
    List *parts = list_of(planner, NULL);
    int64_t number = 0;
    FOR_EACH (const IngotSyntax, when, change->whens) {
        List *terms = list_of(
            planner, is_present(planner, change->row_id, when->flags & INGOT_SYNTAX_IN_TARGET));
        list_add(terms,
                 is_present(planner, change->in_source, when->flags & INGOT_SYNTAX_IN_SOURCE));
        if (when->items[0]) {
            const IngotSyntax *condition = resolve_in(planner, change, when, when->items[0]);
            check_condition(planner, condition);
            list_add(terms, condition);
        }
        list_add(parts, tree_new(planner, INGOT_SYNTAX_AND, terms));
        list_add(parts, tree_number(planner, number++));
    }
    list_add(parts, NULL);
    return tree_new(planner, INGOT_SYNTAX_CASE, parts);
}

static IngotNode *merge(Planner *planner, const IngotSyntax *statement)
{
    enum {
        TARGET = INGOT_SYNTAX_IN_TARGET,
        SOURCE = INGOT_SYNTAX_IN_SOURCE
    };
    static const JoinType joins[2][2] = {{JOIN_INNER, JOIN_RIGHT}, {JOIN_LEFT, JOIN_FULL}};
    const IngotSyntax *on = statement->items[2];
    Change change = read_target(planner, statement->items[0]);
    change.source = plan_from(planner, NULL, statement->items[1]);
    if (planner->error) {
        return NULL;
    }
    Item *marker =
        typed_item(planner, "in_source", tree_literal(planner, INGOT_SYNTAX_BOOLEAN, "true"));
    change.in_source = marker->slot;
    change.source.plan =
        plan_add(planner, PLAN_EXTEND, change.source.plan, list_of(planner, marker));
    change.whens = tree_items(planner, statement);
    g_ptr_array_remove_range(change.whens, 0, 3);
    bool target_alone = false, source_alone = false, matched = false;
    FOR_EACH (const IngotSyntax, when, change.whens) {
        target_alone |= when->flags == TARGET;
        source_alone |= when->flags == SOURCE;
        matched |= when->flags == (TARGET | SOURCE);
    }
    Relation both = relation_join(planner, NULL, joins[target_alone][source_alone], change.target,
                                  change.source, on);
    change.site = (Site){.scope = scope_new(planner, NULL, both.names), .plan = both.plan};
    const IngotSyntax *chosen = choose_clause(planner, &change);
    Item *clause = typed_item(
        planner, "clause", matched ? unless_matched_twice(planner, &change, on, chosen) : chosen);
    change.site.plan = plan_add(planner, PLAN_EXTEND, change.site.plan, list_of(planner, clause));
    site_filter(planner, &change.site, is_present(planner, clause->slot, true));
    return write_rows(planner, "correct", statement->items[0], "merge",
                      changed_rows(planner, &change, tree_slot(planner, clause->slot)));
}

IngotNode *lower_correction(Planner *planner, const IngotSyntax *statement)
{
    switch (statement->kind) {
    case INGOT_SYNTAX_CREATE:
        return create(planner, statement);
    case INGOT_SYNTAX_DROP:
        return drop(planner, statement);
    case INGOT_SYNTAX_INSERT:
        return insert(planner, statement);
    case INGOT_SYNTAX_MERGE:
        return merge(planner, statement);
    default:
        return update_or_delete(planner, statement);
    }
}
