/* Statements that only read, and checks. */
#include "planner.h"

#include <ingot/host/shorthand.h>

static Relation describe(Planner *planner, const IngotSyntax *subject)
{
    Relation described = plan_from(planner, NULL, subject);
    forbid_intervals(planner, described.names);
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    ingot_schema_add(schema, "column_name", ingot_type(INGOT_STRING));
    ingot_schema_add(schema, "type", ingot_type(INGOT_STRING));
    const IngotValue *notes = NULL;
    if (subject->kind == INGOT_SYNTAX_TABLE && !planner->error) {
        const char *table = full_name(planner, subject->text, subject->start);
        planner_fail(planner, subject->start,
                     ingot_bind_column_notes(planner->bind, table, &notes));
    }
    if (notes) {
        ingot_schema_add(schema, "description", ingot_type(INGOT_STRING));
        ingot_schema_add(schema, "tests", ingot_type(INGOT_STRING));
    }
    IngotValue *rows = ingot_value_new(INGOT_VALUE_LIST);
    FOR_EACH (Name, name, described.names) {
        IngotValue *row = ingot_value_append(rows, ingot_value_new(INGOT_VALUE_LIST));
        ingot_value_append(row, ingot_value_new_text(name->name));
        ingot_value_append(row, ingot_value_new_text(ingot_type_name(name->slot->type)));
        for (size_t i = 2; i < ingot_schema_count(schema); i++) {
            value_append_text(row, ingot_value_get_text(get_by_name(notes, name->name),
                                                        ingot_schema_name(schema, i)));
        }
    }
    return plan_rows(planner, schema, rows);
}

static const char *sql_text(Planner *planner, const IngotSyntax *node)
{
    return planner_keep(planner, ingot_syntax_print(node));
}

static const char *sql_string(Planner *planner, const char *text)
{
    return sql_text(planner, tree_literal(planner, INGOT_SYNTAX_STRING, text));
}

/* `text` is consumed. */
static IngotNode *run_query(Planner *planner, char *text)
{
    IngotValue *options = planner_options(planner);
    ingot_value_set_text(options, "query", planner_keep(planner, text));
    return bind_stage(planner, "sql", options, NULL);
}

static IngotNode *describe_history(Planner *planner, const IngotSyntax *statement)
{
    const IngotSyntax *table = statement->items[0];
    const IngotSyntax *limit = statement->items[1];
    plan_read(planner, table, false);
    const char *rows =
        limit ? tree_number(planner, constant_count(planner, limit, "LIMIT"))->text : "ALL";
    return run_query(
        planner,
        g_strdup_printf("SELECT * EXCEPT (table_name) "
                        "FROM %s "
                        "WHERE lower(table_name) = lower(%s) "
                        "ORDER BY version DESC LIMIT %s",
                        ingot_bind_has_viewer(planner->bind) ? INGOT_VISIBLE_VERSIONS
                                                             : "metadata.table_versions",
                        sql_string(planner, full_name(planner, table->text, table->start)), rows));
}

/* As in Spark, a pattern takes * for any text and | between choices. */
static const char *name_pattern(Planner *planner, const IngotSyntax *pattern)
{
    const char *typed = NULL;
    planner_fail(planner, pattern->start,
                 constant_text(planner, pattern, ingot_type(INGOT_STRING), &typed));
    g_autofree char *escaped = g_regex_escape_string(typed ? typed : "", -1);
    g_autoptr(GString) choices = g_string_new(escaped);
    g_string_replace(choices, "\\*", ".*", 0);
    g_string_replace(choices, "%", ".*", 0);
    g_string_replace(choices, "\\|", "|", 0);
    return planner_keep(planner, g_strdup_printf("(?i)(^|\\.)(%s)$", choices->str));
}

static IngotNode *show_tables(Planner *planner, const IngotSyntax *statement)
{
    GString *query = g_string_new(NULL);
    g_string_printf(query, "SELECT table_name, version, rows FROM %s WHERE true",
                    ingot_bind_has_viewer(planner->bind) ? INGOT_VISIBLE_TABLES
                                                         : "metadata.tables");
    const char *layer = statement->text ? statement->text : layer_in_use(planner);
    if (layer) {
        g_string_append_printf(query, " AND lower(layer) = lower(%s)", sql_string(planner, layer));
    }
    if (statement->items[0]) {
        g_string_append_printf(query, " AND table_name RLIKE %s",
                               sql_string(planner, name_pattern(planner, statement->items[0])));
    }
    g_string_append(query, " ORDER BY table_name");
    return run_query(planner, g_string_free(query, FALSE));
}

/* `rows` is consumed, and those stay whose first cell fits the statement's pattern. */
static IngotNode *show_rows(Planner *planner, const IngotSyntax *statement,
                            const char *const *columns, IngotValue *rows)
{
    const char *pattern = statement->items[0] ? name_pattern(planner, statement->items[0]) : "";
    g_autoptr(IngotValue) all = rows;
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (; *columns; columns++) {
        ingot_schema_add(schema, *columns, ingot_type(INGOT_STRING));
    }
    IngotValue *shown = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(all); i++) {
        const IngotValue *row = ingot_value_item(all, i);
        if (g_regex_match_simple(pattern, ingot_value_text(ingot_value_item(row, 0)), 0, 0)) {
            ingot_value_append(shown, ingot_value_copy(row));
        }
    }
    return lower_relation(planner, plan_rows(planner, schema, shown));
}

static IngotValue *add_row(IngotValue *rows, const IngotValue *first)
{
    IngotValue *row = ingot_value_append(rows, ingot_value_new(INGOT_VALUE_LIST));
    ingot_value_append(row, ingot_value_copy(first));
    return row;
}

static void add_view(IngotValue *rows, const IngotValue *view)
{
    if (ingot_value_count(view)) {
        ingot_value_append(add_row(rows, ingot_value_get(view, "name")),
                           ingot_value_copy(ingot_value_get(view, "query")));
    }
}

static IngotNode *show_views(Planner *planner, const IngotSyntax *statement)
{
    const char *layer = statement->text ? statement->text : layer_in_use(planner);
    const IngotValue *stored = catalog_list(planner, "views");
    const IngotValue *temporary = ingot_value_get(ingot_bind_memory(planner->bind), "views");
    IngotValue *rows = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(stored); i++) {
        const char *name = ingot_value_text(ingot_value_item(stored, i));
        if (layer && !is_in_layer(name, layer)) {
            continue;
        }
        if (ingot_bind_has_viewer(planner->bind)) { /* its text may name what is hidden */
            ingot_value_append(add_row(rows, ingot_value_item(stored, i)), NULL);
        } else {
            add_view(rows, find_view(planner, name));
        }
    }
    for (size_t i = 0; i < ingot_value_count(temporary); i++) {
        add_view(rows, ingot_value_item(temporary, i));
    }
    return show_rows(planner, statement, (const char *const[]){"view_name", "query", NULL}, rows);
}

static IngotNode *show_layers(Planner *planner, const IngotSyntax *statement)
{
    const IngotValue *layers = catalog_list(planner, "layers");
    IngotValue *rows = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(layers); i++) {
        add_row(rows, ingot_value_item(layers, i));
    }
    return show_rows(planner, statement, (const char *const[]){"layer", NULL}, rows);
}

static bool leaves_lake(const IngotSyntax *statement)
{
    switch (statement->kind) {
    case INGOT_SYNTAX_QUERY:
    case INGOT_SYNTAX_EXPLAIN:
    case INGOT_SYNTAX_DESCRIBE:
    case INGOT_SYNTAX_HISTORY:
    case INGOT_SYNTAX_SHOW:
    case INGOT_SYNTAX_SHOW_VIEWS:
    case INGOT_SYNTAX_SHOW_LAYERS:
    case INGOT_SYNTAX_USE:
        return true;
    case INGOT_SYNTAX_CREATE_VIEW:
        return statement->flags & INGOT_SYNTAX_TEMPORARY;
    case INGOT_SYNTAX_DROP_VIEW: /* which the runtime refuses for one in the lake */
        return !strchr(statement->items[0]->text, '.');
    default:
        return false;
    }
}

static IngotNode *lower_query(Planner *planner, const IngotSyntax *query)
{
    Relation result = plan_query(planner, NULL, query);
    if (query->postgres) {
        result = declare_result(planner, with_intervals_as_text(planner, result));
    }
    planner->postgres = false; /* the optimiser moves the terms of both dialects */
    return lower_in_order(planner, result,
                          planner->planning == INGOT_PLAN_FREELY ? ORDER_STABLE : ORDER_AS_WRITTEN);
}

IngotNode *lower_statement(Planner *planner, const IngotSyntax *statement)
{
    planner->offset = statement->start;
    /* Before any name is looked up, so that the answer is the same for each. */
    if (ingot_bind_has_viewer(planner->bind) && !leaves_lake(statement)) {
        planner_fail(planner, statement->start, ingot_error_denied("change the lake"));
        return NULL;
    }
    planner->postgres = statement->postgres;
    switch (statement->kind) {
    case INGOT_SYNTAX_QUERY:
        return lower_query(planner, statement);
    case INGOT_SYNTAX_EXPLAIN:
        ingot_bind_explain(planner->bind, statement->flags & INGOT_SYNTAX_ANALYZE);
        planner->explains = planner->estimates = true;
        return lower_statement(planner, statement->items[0]);
    case INGOT_SYNTAX_DESCRIBE:
        return lower_relation(planner, describe(planner, statement->items[0]));
    case INGOT_SYNTAX_HISTORY:
        return describe_history(planner, statement);
    case INGOT_SYNTAX_SHOW:
        return show_tables(planner, statement);
    case INGOT_SYNTAX_SHOW_VIEWS:
        return show_views(planner, statement);
    case INGOT_SYNTAX_SHOW_LAYERS:
        return show_layers(planner, statement);
    case INGOT_SYNTAX_BEGIN:
        return lower_edit(planner, (IngotEdit){.kind = INGOT_EDIT_BEGIN});
    case INGOT_SYNTAX_COMMIT:
        return lower_edit(planner, (IngotEdit){.kind = INGOT_EDIT_COMMIT});
    case INGOT_SYNTAX_ROLLBACK:
        return lower_edit(planner, (IngotEdit){.kind = INGOT_EDIT_ROLLBACK});
    case INGOT_SYNTAX_USE:
    case INGOT_SYNTAX_CREATE_LAYER:
    case INGOT_SYNTAX_DROP_LAYER:
        return lower_layer(planner, statement);
    case INGOT_SYNTAX_CREATE_VIEW:
        return lower_create_view(planner, statement);
    case INGOT_SYNTAX_DROP_VIEW:
        return lower_drop_view(planner, statement);
    case INGOT_SYNTAX_ADD_COLUMNS:
    case INGOT_SYNTAX_DROP_COLUMNS:
    case INGOT_SYNTAX_RENAME_COLUMN:
    case INGOT_SYNTAX_RENAME_TABLE:
        return lower_alter(planner, statement);
    default:
        return lower_correction(planner, statement);
    }
}

static void add_compared(Planner *planner, const IngotSyntax *node, List *items)
{
    bool logical = node->kind >= INGOT_SYNTAX_AND && node->kind <= INGOT_SYNTAX_NOT;
    bool compares = (node->kind >= INGOT_SYNTAX_IS_NULL && node->kind <= INGOT_SYNTAX_SAME) ||
                    node->kind == INGOT_SYNTAX_BETWEEN || node->kind == INGOT_SYNTAX_IN;
    for (size_t i = 0; i < node->count; i++) {
        if (logical) {
            add_compared(planner, node->items[i], items);
        } else if (compares) {
            list_add(items, tree_of(planner, INGOT_SYNTAX_ITEM, 1, node->items[i]));
        }
    }
}

IngotNode *lower_check(Planner *planner, const IngotSyntax *condition)
{
    IngotSyntax *verdict = tree_of(planner, INGOT_SYNTAX_ITEM, 1, condition);
    verdict->text = "passed";
    planner->planning = INGOT_PLAN_FOR_UPKEEP;
    List *items = list_of(planner, verdict);
    add_compared(planner, condition, items);
    List *clauses = list_of(planner, tree_new(planner, INGOT_SYNTAX_LIST, items));
    g_ptr_array_set_size(clauses, INGOT_CLAUSES);
    forbid_summaries(planner, condition, "a check, outside a subquery");
    Relation row = plan_query(planner, NULL, tree_new(planner, INGOT_SYNTAX_SELECT, clauses));
    if (!planner->error) {
        planner->offset = condition->start;
        check_condition(planner, tree_slot(planner, ((Name *)row.names->pdata[0])->slot));
    }
    return lower_relation(planner, row);
}

/* `(SELECT count(*) FROM ...)` as `SELECT * FROM ...`; NULL for anything else. */
static const IngotSyntax *counted_rows(Planner *planner, const IngotSyntax *value)
{
    const IngotSyntax *query = value->kind == INGOT_SYNTAX_SUBQUERY ? value->items[0] : NULL;
    const IngotSyntax *select = query ? query->items[1] : NULL;
    if (!select || select->kind != INGOT_SYNTAX_SELECT || select->items[INGOT_CLAUSE_GROUP] ||
        select->items[INGOT_CLAUSE_HAVING]) {
        return NULL;
    }
    const IngotSyntax *item = select->items[INGOT_CLAUSE_ITEMS]->items[0];
    const IngotSyntax *call = item->kind == INGOT_SYNTAX_ITEM ? item->items[0] : item;
    if (call->kind != INGOT_SYNTAX_CALL || !g_str_equal(call->text, "count") || call->count ||
        call->filter || call->over) {
        return NULL;
    }
    planner->expansion = query->expansion;
    IngotSyntax *all = tree_new(planner, INGOT_SYNTAX_SELECT, tree_items(planner, select));
    all->items[INGOT_CLAUSE_ITEMS] =
        tree_of(planner, INGOT_SYNTAX_LIST, 1, tree_of(planner, INGOT_SYNTAX_STAR, 0));
    IngotSyntax *rows = tree_new(planner, INGOT_SYNTAX_QUERY, tree_items(planner, query));
    rows->items[1] = all;
    return rows;
}

IngotNode *lower_offenders(Planner *planner, const IngotSyntax *condition)
{
    const IngotSyntax *rows = NULL;
    IngotSyntaxKind kind = condition->kind;
    bool caps = kind == INGOT_SYNTAX_LESS || kind == INGOT_SYNTAX_LESS_EQUAL;
    if (kind == INGOT_SYNTAX_NOT && condition->items[0]->kind == INGOT_SYNTAX_EXISTS) {
        rows = condition->items[0]->items[0];
    } else if (caps || kind == INGOT_SYNTAX_EQUAL) {
        const IngotSyntax *limit = condition->items[1];
        if (limit->kind == INGOT_SYNTAX_NUMBER && (caps || g_str_equal(limit->text, "0"))) {
            rows = counted_rows(planner, condition->items[0]);
        }
    }
    if (!rows) {
        planner_fail(planner, condition->start, ingot_error("this condition forbids no rows"));
        return NULL;
    }
    return lower_relation(planner, plan_query(planner, NULL, rows));
}
