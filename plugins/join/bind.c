/* Reads a join's options: its right side, condition and output, and which side to index. */
#include "join.h"

#include <ingot/cluster.h>
#include <ingot/trace.h>

#define MUCH_SMALLER 2

static IngotError *refuse(IngotBind *bind, const char *option, const char *message)
{
    return ingot_error_at(ingot_error("\"%s\" %s", option, message), ingot_option(bind, option), 0);
}

static IngotError *check_options(IngotBind *bind, JoinType type)
{
    bool on = ingot_option(bind, "on"), using = ingot_option(bind, "using");
    const struct {
        const char *option;
        bool allowed;
        const char *message;
    } rules[] = {
        {"query", !ingot_option(bind, "table"), "and \"table\" cannot both be given"},
        {"using", !on, "and \"on\" cannot both be given"},
        {"mark", type == JOIN_MARK, "needs `type: mark`"},
        {"mark_in", type == JOIN_MARK, "needs `type: mark`"},
        {"mark_in", !using, "goes with \"on\", not with \"using\""},
        {"cardinality", type < JOIN_SEMI, "does not apply: this type never repeats a row"},
        {"columns", type < JOIN_SEMI || ingot_value_count(ingot_option(bind, "columns")) == 0,
         "does not apply: this type keeps no right column"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (!rules[i].allowed && ingot_option(bind, rules[i].option)) {
            return refuse(bind, rules[i].option, rules[i].message);
        }
    }
    if (type < JOIN_CROSS && !on && ingot_value_count(ingot_option(bind, "using")) == 0) {
        return ingot_error_hint(ingot_error("nothing says which rows match"),
                                "give \"on\" or \"using\", or `type: cross` for every pair");
    }
    return NULL;
}

static IngotError *connect_right(IngotBind *bind)
{
    const IngotValue *table = ingot_option(bind, "table"), *query = ingot_option(bind, "query");
    IngotNode *node = ingot_bind_input_node(bind, RIGHT);
    if (table) {
        INGOT_TRY(ingot_bind_read(bind, table, &node));
    } else if (query) {
        IngotValue *options = ingot_value_new(INGOT_VALUE_MAP);
        ingot_value_set(options, "query", ingot_value_copy(query));
        INGOT_TRY(ingot_bind_stage(bind, "sql", options, NULL, 0, &node));
    }
    if (!node || !ingot_bind_input(bind, LEFT)) {
        return ingot_error_hint(ingot_error("a join needs two sides"),
                                "read the left before it, and give the right as \"table\" or "
                                "\"query\"");
    }
    ingot_bind_connect(bind, RIGHT, node);
    return NULL;
}

/* Reads `name` or `name AS alias`, where the name may be quoted or as it is. */
static IngotError *find_column(IngotBind *bind, Side side, const IngotValue *text, size_t *column,
                               const char **alias)
{
    const IngotSchema *schema = ingot_bind_input(bind, side);
    *column = ingot_schema_find(schema, ingot_value_text(text));
    *alias = NULL;
    if (*column != INGOT_NO_COLUMN) {
        return NULL;
    }
    const IngotSyntax *item;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_ITEM, &item));
    if (item->kind != INGOT_SYNTAX_ITEM || item->items[0]->kind != INGOT_SYNTAX_COLUMN) {
        return ingot_error_at(ingot_error("this must be a column's name"), text, 0);
    }
    *alias = item->text;
    IngotError *error = ingot_schema_require(schema, item->items[0]->text, column);
    return ingot_error_at(ingot_error_prefix(error, "on the %s", side == LEFT ? "left" : "right"),
                          text, 0);
}

static IngotValue *keep_text(IngotBind *bind, char *text)
{
    g_autofree char *owned = text;
    return ingot_bind_keep(bind, ingot_value_new_text(owned), (void (*)(void *))ingot_value_free);
}

/* `keys` has, for each side and column, its key's number plus 1, or 0. */
static IngotError *bind_using(IngotBind *bind, Plan *plan, size_t *const *keys)
{
    const IngotValue *using = ingot_option(bind, "using");
    for (size_t i = 0; i < ingot_value_count(using); i++) {
        const IngotValue *text = ingot_value_item(using, i);
        size_t column;
        const char *alias;
        for (Side side = LEFT; side <= RIGHT; side++) {
            INGOT_TRY(find_column(bind, side, text, &column, &alias));
            keys[side][column] = i + 1;
        }
        if (alias) {
            return ingot_error_hint(ingot_error_at(ingot_error("a key takes no AS"), text, 0),
                                    "join columns of different names with \"on\"");
        }
        g_autofree char *name =
            ingot_syntax_quote_name(ingot_schema_name(ingot_bind_input(bind, RIGHT), column));
        IngotValue *equality = keep_text(bind, g_strdup_printf("left.%s = right.%s", name, name));
        INGOT_TRY(ingot_error_at(condition_add(plan->condition, bind, equality), text, 0));
    }
    return NULL;
}

static void output_left(IngotBind *bind, Plan *plan, const size_t *keys)
{
    const IngotSchema *left = ingot_bind_input(bind, LEFT);
    for (size_t i = 0; i < plan->left_count; i++) {
        if (!keys[i] || !plan->keeps[RIGHT]) {
            ingot_bind_pass(bind, LEFT, i, NULL);
            plan->outputs[plan->output_count++] = (Output){LEFT, i};
            continue;
        }
        const char *name = ingot_schema_name(left, i);
        const Key *key = &g_array_index(plan->condition->keys, Key, keys[i] - 1);
        size_t output = ingot_bind_add(bind, name, ingot_expr_type(key->values[LEFT]));
        ingot_bind_depend(bind, output, LEFT, i);
        ingot_bind_depend(bind, output, RIGHT,
                          ingot_schema_find(ingot_bind_input(bind, RIGHT), name));
        plan->outputs[plan->output_count++] = (Output){NEITHER, keys[i] - 1};
    }
}

static IngotError *check_new_name(IngotBind *bind, const char *name, const char *hint)
{
    if (ingot_schema_find(ingot_bind_output(bind), name) == INGOT_NO_COLUMN) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("there would be two columns \"%s\"", name), "%s", hint);
}

static IngotError *output_right(IngotBind *bind, Plan *plan, const size_t *keys)
{
    const IngotSchema *right = ingot_bind_input(bind, RIGHT);
    const IngotValue *chosen = ingot_option(bind, "columns");
    for (size_t i = 0; i < (chosen ? ingot_value_count(chosen) : ingot_schema_count(right)); i++) {
        size_t column = i;
        const char *alias = NULL;
        if (chosen) {
            INGOT_TRY(find_column(bind, RIGHT, ingot_value_item(chosen, i), &column, &alias));
        }
        if (keys[column] && !alias) {
            continue;
        }
        const char *name = alias ? alias : ingot_schema_name(right, column);
        INGOT_TRY(check_new_name(bind, name,
                                 "list the right columns to keep in \"columns\", where AS renames "
                                 "one, or make a shared key part of \"using\""));
        ingot_bind_pass(bind, RIGHT, column, name);
        plan->outputs[plan->output_count++] = (Output){RIGHT, column};
    }
    return NULL;
}

static const char *mark_name(IngotBind *bind)
{
    return ingot_option(bind, "mark") ? ingot_option_text(bind, "mark") : "matched";
}

static IngotError *bind_columns(IngotBind *bind, Plan *plan)
{
    size_t right_count = ingot_schema_count(ingot_bind_input(bind, RIGHT));
    size_t chosen = ingot_value_count(ingot_option(bind, "columns"));
    plan->left_count = ingot_schema_count(ingot_bind_input(bind, LEFT));
    plan->outputs =
        ingot_bind_alloc(bind, (plan->left_count + right_count + chosen) * sizeof(Output));
    size_t *keys[] = {ingot_bind_alloc(bind, plan->left_count * sizeof(size_t)),
                      ingot_bind_alloc(bind, right_count * sizeof(size_t))};
    INGOT_TRY(bind_using(bind, plan, keys));
    output_left(bind, plan, keys[LEFT]);
    if (plan->type == JOIN_MARK) {
        INGOT_TRY(check_new_name(bind, mark_name(bind), "give \"mark\" another name"));
        ingot_bind_add(bind, mark_name(bind), ingot_type(INGOT_BOOLEAN));
    }
    return plan->type < JOIN_SEMI ? output_right(bind, plan, keys[RIGHT]) : NULL;
}

static IngotError *bind_mark(IngotBind *bind, const char *on, const char *name, IngotNode **node)
{
    IngotValue *options = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(options, "type", "mark");
    ingot_value_set_text(options, "on", on);
    ingot_value_set_text(options, "mark", name);
    IngotNode *inputs[] = {*node, ingot_bind_input_node(bind, RIGHT)};
    return ingot_bind_stage(bind, "join", options, inputs, 2, node);
}

/* `x IN (y...)` is true where a y equals x, and else NULL where there is a y and either is NULL.
 * Each of the three tests is a join that an index can answer. */
static IngotError *become_in(IngotBind *bind, Condition *condition)
{
    const IngotValue *text = ingot_option(bind, "mark_in");
    const IngotSyntax *equality;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_EXPRESSION, &equality));
    if (equality->kind != INGOT_SYNTAX_EQUAL) {
        return refuse(bind, "mark_in", "must be one equality");
    }
    INGOT_TRY(condition_add(condition, bind, text));
    const char *on = ingot_option(bind, "on") ? ingot_option_text(bind, "on") : "true";
    IngotNode *node = ingot_bind_input_node(bind, LEFT);
    const char *const marks[] = {"_in_first_null", "_in_second_null", "_in_equal"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *test = ingot_syntax_print(i < 2 ? equality->items[i] : equality);
        g_autofree char *both =
            g_strdup_printf("(%s\n) AND (%s)%s", on, test, i < 2 ? " IS NULL" : "");
        INGOT_TRY(bind_mark(bind, both, marks[i], &node));
    }
    g_autofree char *name = ingot_syntax_quote_name(mark_name(bind));
    g_autofree char *verdict = g_strconcat(
        "_in_equal OR CASE WHEN _in_first_null OR _in_second_null THEN NULL ELSE false END AS ",
        name, NULL);
    IngotValue *options = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *columns = ingot_value_set(options, "columns", ingot_value_new(INGOT_VALUE_LIST));
    ingot_value_append(
        columns, ingot_value_new_text("* EXCEPT (_in_first_null, _in_second_null, _in_equal)"));
    ingot_value_append(columns, ingot_value_new_text(verdict));
    INGOT_TRY(ingot_bind_stage(bind, "select", options, &node, 1, &node));
    ingot_bind_become(bind, node);
    return NULL;
}

static bool right_keys_are_unique(IngotBind *bind, const Condition *condition)
{
    g_autofree size_t *columns = g_new(size_t, condition->keys->len);
    size_t count = 0;
    for (size_t i = 0; i < condition->keys->len; i++) {
        columns[count] = ingot_expr_column(g_array_index(condition->keys, Key, i).values[RIGHT]);
        count += columns[count] != INGOT_NO_COLUMN;
    }
    return count > 0 && ingot_bind_is_unique(bind, RIGHT, columns, count);
}

static void plan_flow(IngotBind *bind, Plan *plan)
{
    const Condition *condition = plan->condition;
    uint64_t left = ingot_bind_estimate(bind, LEFT), right = ingot_bind_estimate(bind, RIGHT);
    size_t forced = ingot_option_choice(bind, "build");
    bool left_smaller = ingot_holds_left(left, right);
    bool builds_left = forced == SIZE_MAX ? left_smaller : forced == LEFT;
    plan->build = builds_left && plan->type < JOIN_SEMI ? LEFT : RIGHT;
    plan->probe = plan->build == LEFT ? RIGHT : LEFT;
    plan->sieves = plan->build == RIGHT && left_smaller && left < right / MUCH_SMALLER &&
                   condition->keys->len > 0 && !plan->keeps[RIGHT];
    ingot_bind_first(bind, plan->sieves ? LEFT : plan->build);
    plan->reads_left = ingot_bind_alloc(bind, plan->left_count * sizeof *plan->reads_left);
    for (size_t i = 0; plan->sieves && i < plan->left_count; i++) {
        plan->reads_left[i] = ingot_bind_reads(bind, LEFT, i);
    }
    if (!plan->keeps[RIGHT] && !plan->once[RIGHT]) {
        ingot_bind_flags(bind, INGOT_ROW_BY_ROW, 0);
        upkeep_declare(bind, plan);
    }
    IngotSharing sharing = {plan->build == RIGHT ? INGOT_SHARES_ROWS : INGOT_SHARES_NOTHING,
                            .why_not = "its left side is the one that is held"};
    ingot_bind_shares(bind, &sharing);
    ingot_bind_flags(bind, plan->keeps[RIGHT] ? INGOT_OVER_ALL_ROWS : 0, 0);
    ingot_bind_flags(
        bind, plan->type == JOIN_LEFT || plan->type == JOIN_MARK ? INGOT_FILTERS_NOTHING : 0, 0);
    if (!plan->keeps[RIGHT] &&
        (plan->type >= JOIN_SEMI || plan->once[LEFT] || right_keys_are_unique(bind, condition))) {
        ingot_bind_flags(bind, INGOT_BALANCED, 0);
    } else if (condition->keys->len > 0 || condition->bound_count > 1 || plan->branches) {
        ingot_bind_set_estimate(bind, MAX(left, right));
    } else {
        ingot_bind_set_estimate(bind, MIN(left, INT32_MAX) * MIN(right, INT32_MAX));
    }
}

static IngotSchema *with_numbers(IngotBind *bind, const IngotSchema *schema, size_t count)
{
    IngotSchema *numbered = ingot_schema_copy(schema);
    for (size_t i = 0; i < count; i++) {
        ingot_schema_add(numbered, "_number", ingot_type(INGOT_INT));
    }
    return ingot_bind_keep(bind, numbered, (void (*)(void *))ingot_schema_unref);
}

IngotError *join_bind(IngotBind *bind, void *state)
{
    Plan *plan = state;
    plan->type = ingot_option_choice(bind, "type");
    INGOT_TRY(check_options(bind, plan->type));
    INGOT_TRY(connect_right(bind));
    const char *cardinality = ingot_option_text(bind, "cardinality");
    plan->once[LEFT] = cardinality && g_str_has_suffix(cardinality, "_one");
    plan->once[RIGHT] = cardinality && g_str_has_prefix(cardinality, "one_");
    plan->keeps[LEFT] = plan->type == JOIN_LEFT || plan->type == JOIN_FULL;
    plan->keeps[RIGHT] = plan->type == JOIN_RIGHT || plan->type == JOIN_FULL;
    plan->condition = condition_new(bind);
    if (ingot_option(bind, "on")) {
        INGOT_TRY(condition_add(plan->condition, bind, ingot_option(bind, "on")));
    }
    if (ingot_option(bind, "mark_in")) {
        return become_in(bind, plan->condition);
    }
    if (ingot_option(bind, "on")) {
        INGOT_TRY(branches_bind(bind, plan, ingot_option(bind, "on")));
    }
    INGOT_TRY(bind_columns(bind, plan));
    plan_flow(bind, plan);
    ingot_bind_traces(bind, INGOT_TRACES_PAIRS);
    ingot_bind_pairs_once(bind, &plan->once[RIGHT]);
    plan->numbered_output = with_numbers(bind, ingot_bind_output(bind), 2);
    for (Side side = LEFT; side <= RIGHT; side++) {
        plan->numbered[side] = with_numbers(bind, ingot_bind_input(bind, side), 1);
        plan->output_order[side] = (IngotSortKey){
            .column = ingot_schema_count(ingot_bind_output(bind)) + side, .nulls_last = true};
    }
    return NULL;
}
