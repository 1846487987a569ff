/* One role's `rows`, `hide` and `mask` for one table: binding them, and noting what they need. */
#include "internal.h"

#include "batch/secrets.h"

IngotError *bind_own_query(IngotBind *bind, const char *query, IngotNode **node)
{
    IngotValue *options = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(options, "query", query);
    IngotNode *input = *node;
    return ingot_bind_stage(bind, INGOT_SHIPPED "sql", options, &input, 1, node);
}

IngotError *rule_bind(IngotBind *bind, const char *table, const IngotValue *condition,
                      const char *items, IngotNode **node)
{
    g_autofree char *alias = ingot_sql_name(strchr(table, '.') + 1);
    /* The new line ends any comment. */
    g_autofree char *query =
        g_strdup_printf("SELECT *%s FROM input AS %s WHERE (%s\n)", items, alias,
                        condition ? ingot_value_text(condition) : "true");
    return bind_own_query(bind, query, node);
}

bool names_word(const IngotValue *value, const char *word)
{
    g_autofree char *text = ingot_value_to_json(value);
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    g_autofree char *pattern = g_strdup_printf("(?<!\\w)%s(?!\\w)", escaped);
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

typedef struct {
    Build *build;
    const char *table;
    const char *written; /* the rule's name for it */
    IngotValue *rule;
    IngotNode *read;
    IngotNode *named; /* its columns, and again under the former names that the rule may use */
} Binding;

static IngotError *add_former_name(const Binding *binding, const char *former, const char *present)
{
    size_t column = present ? ingot_schema_find(binding->read->output, present) : INGOT_NO_COLUMN;
    if (column == INGOT_NO_COLUMN || same_name(former, present) ||
        !names_word(binding->rule, former)) {
        return NULL;
    }
    if (!has_column(binding->named->output, former)) {
        screen_pass(binding->named, column, former, PASS_AS_IT_IS);
    } else if (has_column(binding->read->output, former) && !names_word(binding->rule, present)) {
        return ingot_error_hint(
            ingot_error("\"%s\" of %s was renamed to \"%s\", and another column has its name now",
                        former, binding->table, present),
            "name \"%s\" in its place, or beside it", present);
    }
    return NULL;
}

static IngotError *name_columns(Binding *binding, const IngotValue *earlier)
{
    binding->named = screen_new(&binding->read->bind, binding->read);
    for (size_t i = 0; i < ingot_schema_count(binding->read->output); i++) {
        screen_pass(binding->named, i, NULL, PASS_AS_IT_IS);
    }
    const Table *producer = plan_producer(binding->build->session, binding->table);
    const IngotValue *columns = producer ? ingot_value_get(producer->definition, "columns") : NULL;
    EACH (column, columns) {
        if (ingot_value_get_text(column, "renamed_from")) {
            INGOT_TRY(add_former_name(binding, ingot_value_get_text(column, "renamed_from"),
                                      KEY(column, columns)));
        }
    }
    const IngotValue *names = ingot_value_get(earlier, "names");
    EACH (name, names) {
        INGOT_TRY(add_former_name(binding, KEY(name, names), ingot_value_text(name)));
    }
    return NULL;
}

static void note_name(const Binding *binding, size_t column)
{
    ingot_value_set_text(
        value_child(binding->rule, "names", INGOT_VALUE_MAP),
        ingot_schema_name(binding->named->output, column),
        ingot_schema_name(binding->read->output, node_passed_from(binding->named, column, 0)));
}

static IngotError *require_column(const Binding *binding, const char *name, size_t *column)
{
    INGOT_TRY(ingot_error_prefix(ingot_schema_require(binding->named->output, name, column), "%s",
                                 binding->table));
    note_name(binding, *column);
    return NULL;
}

static bool stands_in_for(IngotType mask, IngotType column)
{
    bool exact = mask.id == INGOT_INT || mask.id == INGOT_DECIMAL;
    return ingot_type_equal(mask, column) ||
           (exact && (column.id == INGOT_DECIMAL || column.id == INGOT_DOUBLE));
}

/* Binds it behind `*node`, whose last column it becomes. */
static IngotError *bind_mask(const Binding *binding, const char *name, const char *text,
                             IngotNode **node)
{
    size_t column = 0;
    INGOT_TRY(require_column(binding, name, &column));
    if (!text || g_regex_match_simple("^\\s*null\\s*$", text, G_REGEX_CASELESS, 0)) {
        return NULL;
    }
    size_t place = ingot_schema_count((*node)->output);
    g_autofree char *item = g_strdup_printf(", (%s\n) AS `#%zu`", text, place);
    IngotError *error = rule_bind(&binding->read->bind, binding->written, NULL, item, node);
    if (error && !strpbrk(text, "'(")) {
        ingot_error_hint(error, "a mask is SQL, so a text has quotes inside YAML's: \"'***'\"");
    }
    INGOT_TRY(error);
    IngotType type = ingot_schema_type(binding->named->output, column);
    IngotType given = ingot_schema_type((*node)->output, place);
    if (!stands_in_for(given, type)) {
        return ingot_error_hint(ingot_error("\"%s\" is %s, but its mask is %s", name,
                                            ingot_type_name(type), ingot_type_name(given)),
                                "cast the mask, write NULL, or hide the column");
    }
    return NULL;
}

/* The graph then ends in the masks, so that it needs only the columns that the rule names. */
static IngotError *bind_parts(const Binding *binding)
{
    const IngotValue *rows = ingot_value_get(binding->rule, "rows");
    const IngotValue *masks = ingot_value_get(binding->rule, "mask");
    IngotNode *node = binding->named;
    EACH (name, ingot_value_get(binding->rule, "hide")) {
        INGOT_TRY(
            ingot_error_at(require_column(binding, ingot_value_text(name), &(size_t){0}), name, 0));
    }
    if (rows) {
        INGOT_TRY(ingot_error_at(rule_bind(&binding->read->bind, binding->written, rows, "", &node),
                                 rows, 0));
    }
    EACH (mask, masks) {
        INGOT_TRY(ingot_error_at_key(
            bind_mask(binding, KEY(mask, masks), ingot_value_text(mask), &node), mask));
    }
    IngotNode *last = binding->build->graph->last = screen_new(&binding->read->bind, node);
    for (size_t i = ingot_schema_count(binding->named->output);
         i < ingot_schema_count(node->output); i++) {
        screen_pass(last, i, NULL, PASS_AS_IT_IS);
    }
    graph_prepare(binding->build->graph);
    return g_steal_pointer(&binding->build->refusal);
}

/* A subquery whose table has lost a column might take that name for one of the row, and hold. */
static void note_needs(const Binding *binding, size_t first_input)
{
    for (size_t i = 0; i < ingot_schema_count(binding->named->output); i++) {
        if (binding->named->needed && binding->named->needed[i]) {
            note_name(binding, i);
        }
    }
    for (size_t i = first_input; i < binding->build->inputs->len; i++) {
        const Input *input = binding->build->inputs->pdata[i];
        IngotValue *columns = value_child(value_child(binding->rule, "needs", INGOT_VALUE_MAP),
                                          input->name, INGOT_VALUE_LIST);
        for (size_t j = 0; input->reader->needed && j < ingot_schema_count(input->table->schema);
             j++) {
            if (input->reader->needed[j]) {
                value_append_text(columns, ingot_schema_name(input->table->schema, j));
            }
        }
    }
    const GPtrArray *order = binding->build->graph->order;
    for (size_t i = 0; i < order->len; i++) {
        if (g_str_equal(((const IngotNode *)order->pdata[i])->plugin->descriptor.name, "window")) {
            value_set_boolean(binding->rule, "whole", true);
        }
    }
}

static IngotError *note_used(const Binding *binding)
{
    const Pipeline *pipeline = binding->build->session->pipeline;
    IngotValue *used =
        value_copy_keys(value_child(binding->rule, "used", INGOT_VALUE_MAP), binding->build->used,
                        "parameters macros views code attributes");
    ingot_value_set_text(used, "time_zone", pipeline->time_zone);
    const IngotValue *parameters = ingot_value_get(used, "parameters");
    bool secret = secrets_are_typed_in(binding->rule, true);
    EACH (parameter, parameters) {
        const IngotColumn *value = g_hash_table_lookup(pipeline->typed, KEY(parameter, parameters));
        ingot_value_set_text(value_child(binding->rule, "parameter_types", INGOT_VALUE_MAP),
                             KEY(parameter, parameters), ingot_type_name(value->type));
        secret |= conceal_is_stand_in(ingot_value_text(parameter));
    }
    if (secret || ingot_value_get(binding->build->used, "functions")) {
        return ingot_error_hint(
            ingot_error("a policy is applied from the lake alone, so it cannot use %s",
                        secret ? "a secret" : "a plugin's function"),
            "compute a column with that, and name the column here");
    }
    return NULL;
}

static IngotError *bind_rule(Binding *binding, const IngotValue *earlier)
{
    Build *build = binding->build;
    g_autoptr(IngotValue) stages = ingot_value_new(INGOT_VALUE_LIST);
    ingot_value_set_text(ingot_stages_add(stages, "read"), "table", binding->table);
    build->graph->host.fill = NULL;
    INGOT_TRY(graph_append(build->graph, ingot_value_item(stages, 0)));
    binding->read = build->graph->last;
    size_t first_input = build->inputs->len;
    set_tree(&build->used, ingot_value_new(INGOT_VALUE_MAP)); /* a view keeps its own */
    INGOT_TRY(name_columns(binding, earlier));
    INGOT_TRY(bind_parts(binding));
    note_needs(binding, first_input);
    return note_used(binding);
}

/* The rows that a test gives need only the columns that it is about. */
static bool reads_given_rows(const Build *build)
{
    bool any = false;
    for (size_t i = 0; i < build->inputs->len; i++) {
        const Input *input = build->inputs->pdata[i];
        const Table *producer = plan_producer(build->session, input->name);
        any |= producer && value_get_boolean(producer->definition, "given");
    }
    return any;
}

IngotError *rule_compile(Session *session, const char *table, const char *written,
                         const IngotValue *earlier, IngotValue *rule)
{
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(table_or_view(session->lake, table, &stored));
    if (stored && is_view_by_hand(stored)) {
        return ingot_error_hint(ingot_error("%s is a view that was made by hand", table),
                                "restrict the tables that it reads, which restricts it too");
    }
    g_autoptr(IngotValue) no_attributes = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(Build) build = build_new(session, NULL, true, (Pass){0});
    session->attributes = no_attributes;
    g_autoptr(IngotError) error = bind_rule(
        &(Binding){.build = build, .table = table, .written = written, .rule = rule}, earlier);
    session->attributes = NULL;
    if (stored) {
        ingot_value_set_int(
            rule, "renames",
            (int64_t)ingot_value_count(ingot_value_get(stored->formerly, "columns")));
    }
    if (error && (build->lacks_input || reads_given_rows(build))) {
        value_set_boolean(rule, "unchecked", true);
        return NULL;
    }
    return g_steal_pointer(&error);
}
