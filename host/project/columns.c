/* `columns`: each test becomes a check that wants no rows, and descriptions go into the notes. */
#include "project.h"

#include "access.h"

static const char *const TESTS[] = {"not_null", "unique", "values", "references"};

/* Of `not_null` and `unique`, which may name an action in place of `true`. */
static bool is_action(const IngotValue *value)
{
    const char *text = ingot_value_text(value);
    return text && (same_name(text, "warn") || same_name(text, "fail"));
}

static IngotError *check_test(const char *test, const IngotValue *given)
{
    if (g_str_equal(test, "references")) {
        const char *text = ingot_value_text(given);
        return text && g_regex_match_simple("^[^.]+\\.[^.]+\\..", text, 0, 0)
                   ? NULL
                   : ingot_error("references must be layer.table.column");
    }
    if (!g_str_equal(test, "values")) {
        return is_action(given) || value_parse_boolean(given, &(bool){false})
                   ? NULL
                   : ingot_error("%s must be true, false or warn", test);
    }
    bool any = false;
    for (size_t i = 0; i < ingot_value_count(given); i++) {
        INGOT_TRY(require_kind(ingot_value_item(given, i), INGOT_VALUE_TEXT, "each of the values"));
        any |= ingot_value_text(ingot_value_item(given, i)) != NULL;
    }
    return any && ingot_value_kind(given) == INGOT_VALUE_LIST
               ? NULL
               : ingot_error_hint(ingot_error("values must list some"), "write [a, b]");
}

static IngotError *check_column(const IngotValue *column)
{
    static const char *const KEYS[] = {"description", "not_null", "unique",       "values",
                                       "references",  "action",   "renamed_from", NULL};
    if (ingot_value_text(column)) {
        return NULL; /* its description */
    }
    INGOT_TRY(ingot_value_check_keys(column, "column key", KEYS));
    INGOT_TRY(
        require_kind(ingot_value_get(column, "description"), INGOT_VALUE_TEXT, "description"));
    const IngotValue *action = ingot_value_get(column, "action");
    if (action && !is_action(action)) {
        return ingot_error_at(ingot_error("action must be fail or warn"), action, 0);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(TESTS); i++) {
        const IngotValue *given = ingot_value_get(column, TESTS[i]);
        if (given) {
            INGOT_TRY(ingot_error_at_key(check_test(TESTS[i], given), given));
        }
    }
    return NULL;
}

IngotError *columns_load(IngotValue *definition)
{
    const IngotValue *columns = ingot_value_get(definition, "columns");
    INGOT_TRY(require_kind(columns, INGOT_VALUE_MAP, "columns"));
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        const IngotValue *column = ingot_value_item(columns, i);
        if (get_by_name(columns, ingot_value_key(columns, i)) != column) {
            return ingot_error_at_key(
                ingot_error("the column \"%s\" is given twice", ingot_value_key(columns, i)),
                column);
        }
        INGOT_TRY(check_column(column));
    }
    return NULL;
}

/* ---- Tests ---- */

static const IngotValue *test_of(const IngotValue *column, const char *test)
{
    const IngotValue *given = ingot_value_get(column, test);
    bool wanted = true;
    value_parse_boolean(given, &wanted);
    return wanted ? given : NULL;
}

static char *quoted_values(const IngotValue *values)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < ingot_value_count(values); i++) {
        if (ingot_value_text(ingot_value_item(values, i))) {
            g_autoptr(GString) text = g_string_new(ingot_value_text(ingot_value_item(values, i)));
            g_string_replace(text, "\\", "\\\\", 0);
            g_string_replace(text, "'", "''", 0);
            g_string_append_printf(list, "%s'%s'", list->len ? ", " : "", text->str);
        }
    }
    return g_string_free(list, false);
}

/* Each is of a form that is kept up from its tables' changes. Only `not_null` minds a NULL. */
static char *offenders_query(const char *name, const char *column_name, const char *test,
                             const IngotValue *given)
{
    g_autofree char *table = ingot_sql_table_name(name);
    g_autofree char *column = ingot_sql_name(column_name);
    if (g_str_equal(test, "not_null")) {
        return g_strdup_printf("SELECT * FROM %s WHERE %s IS NULL", table, column);
    }
    if (g_str_equal(test, "unique")) {
        return g_strdup_printf("SELECT %s, count(*) AS _rows FROM %s WHERE %s IS NOT NULL "
                               "GROUP BY 1 HAVING count(*) > 1",
                               column, table, column);
    }
    if (g_str_equal(test, "values")) {
        g_autofree char *values = quoted_values(given);
        return g_strdup_printf("SELECT * FROM %s WHERE %s NOT IN (%s)", table, column, values);
    }
    g_auto(GStrv) parts = g_strsplit(ingot_value_text(given), ".", 3);
    g_autofree char *parent_name = g_strjoin(".", parts[0], parts[1], NULL);
    g_autofree char *parent = ingot_sql_table_name(parent_name);
    g_autofree char *key = ingot_sql_name(parts[2]);
    g_autofree char *alias = ingot_sql_name(parent_name);
    return g_strdup_printf("SELECT * FROM %s AS child ANTI JOIN %s AS %s ON child.%s = %s.%s "
                           "WHERE child.%s IS NOT NULL",
                           table, parent, alias, column, alias, key, column);
}

static const IngotValue *action_of(const IngotValue *column, const char *test)
{
    const IngotValue *given = test_of(column, test);
    return is_action(given) ? given : ingot_value_get(column, "action");
}

void columns_add_tests(const Table *table)
{
    const IngotValue *columns = ingot_value_get(table->definition, "columns");
    for (size_t i = 0; i < ingot_value_count(columns) * G_N_ELEMENTS(TESTS); i++) {
        const char *column_name = ingot_value_key(columns, i / G_N_ELEMENTS(TESTS));
        const char *test = TESTS[i % G_N_ELEMENTS(TESTS)];
        const IngotValue *column = ingot_value_get(columns, column_name);
        const IngotValue *given = test_of(column, test);
        if (!given) {
            continue;
        }
        g_autofree char *name = g_strdup_printf("%s.%s %s", table->name, column_name, test);
        g_autofree char *query = offenders_query(table->name, column_name, test, given);
        IngotValue *check = value_child(table->session->tests, name, INGOT_VALUE_MAP);
        ingot_value_copy_place(check, given);
        ingot_value_copy_place(ingot_value_set(check, "no_rows", ingot_value_new_text(query)),
                               given);
        value_set_copy(check, "action", action_of(column, test));
    }
}

static bool has_tests(const IngotValue *column)
{
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(TESTS); i++) {
        any |= test_of(column, TESTS[i]) != NULL;
    }
    return any;
}

static IngotError *check_bound(const Table *table, const Build *plan, const char *name,
                               const IngotValue *column)
{
    const IngotSchema *schema = plan->graph->last->output;
    const char *former = ingot_value_get_text(column, "renamed_from");
    if (!plan->target && !table->is_view) {
        return ingot_error_hint(ingot_error("%s stores no table to have columns", table->name),
                                "give them to the table that is read");
    }
    if (former && has_column(schema, former)) {
        return ingot_error_hint(
            ingot_error("%s has both \"%s\" and \"%s\", which is renamed from it", table->name,
                        former, name),
            "have its stages give the new name alone, or remove renamed_from");
    }
    /* A source may bring a column later. */
    if (build_has(plan, INGOT_INGESTS) && !has_tests(column)) {
        return NULL;
    }
    return error_in_stage(ingot_schema_require(schema, name, &(size_t){0}), "columns");
}

IngotError *columns_check(const Table *table, const Build *plan)
{
    const IngotValue *columns = ingot_value_get(table->definition, "columns");
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        const IngotValue *column = ingot_value_item(columns, i);
        INGOT_TRY(ingot_error_at_key(check_bound(table, plan, ingot_value_key(columns, i), column),
                                     column));
    }
    return NULL;
}

/* ---- Descriptions ---- */

static const char *own_description(const Table *table, const char *name)
{
    const IngotValue *column = get_by_name(ingot_value_get(table->definition, "columns"), name);
    return ingot_value_text(column) ? ingot_value_text(column)
                                    : ingot_value_get_text(column, "description");
}

typedef struct {
    const IngotNode *node;
    size_t column;
} Origin;

/* Where the values of a table's column were last read or computed. */
static Origin origin_of(const Table *table, const char *name)
{
    const IngotNode *last = table->plan->graph->last;
    Origin origin = {table->is_view ? last : node_input(last, 0), INGOT_NO_COLUMN};
    origin.column = origin.node ? ingot_schema_find(origin.node->output, name) : INGOT_NO_COLUMN;
    while (origin.column != INGOT_NO_COLUMN) {
        const OutputColumn *column =
            &g_array_index(origin.node->columns, OutputColumn, origin.column);
        if (!column->passed) {
            break;
        }
        InputColumn from = g_array_index(column->sources, InputColumn, 0);
        origin = (Origin){node_input(origin.node, from.port), from.column};
    }
    return origin;
}

static bool is_read(Origin origin)
{
    return origin.column != INGOT_NO_COLUMN && origin.node->source;
}

/* A view's stages are its reader's too. So the reader has the view's column where both were read
 * from the same one, or were made under one name by the same stage with the same options. */
static bool is_same(Origin a, Origin b)
{
    if (a.column != b.column || a.column == INGOT_NO_COLUMN || a.node->plugin != b.node->plugin) {
        return false;
    }
    if (is_read(a) && is_read(b)) {
        return same_name(a.node->source, b.node->source);
    }
    g_autofree char *first = value_digest(a.node->options);
    g_autofree char *second = value_digest(b.node->options);
    return g_str_equal(first, second);
}

static IngotError *noted_description(Lake *lake, const char *table, const char *column, char **text)
{
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(lake_table(lake, table, &stored));
    *text = g_strdup(ingot_value_get_text(get_by_name(lake_table_notes(stored)->columns, column),
                                          "description"));
    return NULL;
}

static IngotError *find_description(const Table *table, const char *name, char **text)
{
    *text = g_strdup(own_description(table, name));
    Origin origin = origin_of(table, name);
    for (size_t i = 0; !*text && i < table->upstream->len; i++) {
        const Table *view = table->upstream->pdata[i];
        const IngotValue *columns =
            view->is_view ? ingot_value_get(view->definition, "columns") : NULL;
        for (size_t j = 0; !*text && j < ingot_value_count(columns); j++) {
            if (is_same(origin, origin_of(view, ingot_value_key(columns, j)))) {
                *text = g_strdup(own_description(view, ingot_value_key(columns, j)));
            }
        }
    }
    if (*text || !is_read(origin)) {
        return NULL;
    }
    return noted_description(table->session->lake, origin.node->source,
                             ingot_schema_name(origin.node->output, origin.column), text);
}

static char *tests_in_words(const IngotValue *column)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(TESTS); i++) {
        const IngotValue *given = test_of(column, TESTS[i]);
        g_autofree char *detail = ingot_value_to_cell(given);
        if (given) {
            g_string_append_printf(words, "%s%s", words->len ? ", " : "", TESTS[i]);
        }
        if (ingot_value_count(given)) {
            g_string_append_printf(words, " [%s]", detail);
        } else if (given && g_str_equal(TESTS[i], "references")) {
            g_string_append_printf(words, " %s", detail);
        }
    }
    return words->len ? g_strdup(words->str) : NULL;
}

static void note_warnings(IngotValue *noted, const IngotValue *column)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TESTS); i++) {
        const char *action = ingot_value_text(action_of(column, TESTS[i]));
        if (test_of(column, TESTS[i]) && action && same_name(action, "warn")) {
            value_append_text(value_child(noted, "warns", INGOT_VALUE_LIST), TESTS[i]);
        }
    }
}

IngotError *columns_store(const Table *table)
{
    Lake *lake = table->session->lake;
    const IngotSchema *schema = table->plan->graph->last->output;
    g_autoptr(IngotValue) columns = NULL;
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        const char *name = ingot_schema_name(schema, i);
        g_autofree char *description = NULL;
        const IngotValue *given = get_by_name(ingot_value_get(table->definition, "columns"), name);
        g_autofree char *tests = tests_in_words(given);
        INGOT_TRY(find_description(table, name, &description));
        if (description || tests) {
            IngotValue *column =
                value_child(tree_of(&columns, INGOT_VALUE_MAP), name, INGOT_VALUE_MAP);
            ingot_value_set_text(column, "description", description);
            ingot_value_set_text(column, "tests", tests);
            note_warnings(column, given);
        }
    }
    if (table->is_view) {
        return view_store(table, columns);
    }
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(lake_table(lake, table->name, &stored));
    if (!stored || (!columns && !lake_table_notes(stored)->columns)) {
        return NULL;
    }
    g_auto(Notes) notes = notes_copy(lake_table_notes(stored));
    set_tree(&notes.columns, g_steal_pointer(&columns));
    return notes_equal(&notes, lake_table_notes(stored))
               ? NULL
               : lake_set_notes(lake, table->name, &notes);
}

IngotError *ingot_bind_column_notes(IngotBind *bind, const char *name, const IngotValue **columns)
{
    if (ingot_bind_has_viewer(bind)) {
        return listing_column_notes(bind, name, columns);
    }
    Lake *lake = build_of(bind)->session->lake;
    IngotTable *table = NULL;
    INGOT_TRY(lake_table(lake, name, &table));
    if (!table) {
        INGOT_TRY(own_state(lake, name, VIEW_STATE, &table));
    }
    *columns =
        lake_table_notes(ingot_bind_keep(bind, table, (GDestroyNotify)ingot_table_unref))->columns;
    return NULL;
}
