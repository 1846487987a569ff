/* Every stage of a viewer's query is bound through here. A `read` becomes the table's scan, its
 * rules and a screen. All but the screen are veiled, so the viewer's own stages meet only what may
 * be seen, and the planner takes the whole for a table. */
#include "internal.h"

#include <ingot/measures.h>

/* Stands in for a count that would tell of hidden rows. A large one is the safer guess for a join.
 */
#define SOME_ROWS UINT64_C(1000000)
#define MORE_IN_A_FACT 10

/* The columns as stored and as masked go by names that no rule can have meant. */
#define STORED "#%zu"
#define MASKED "#%zu masked"

typedef struct {
    IngotBind *bind;
    Session *session;
    const Viewer *viewer;
    const Sight *sight;
    IngotNode *read;
    GPtrArray *today; /* for each column of `read` but those of a change feed: its name, or NULL */
    IngotNode *last;
} Guarded;

static IngotError *no_such_table(Session *session, const char *name)
{
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(sight_list(session, &names));
    return ingot_error_usage(
        ingot_error_suggest(ingot_sql_error(INGOT_UNKNOWN_TABLE, "there is no table \"%s\"", name),
                            name, (const char *const *)names->pdata, names->len));
}

/* In place of an error, which is consumed, that might name what is hidden. */
static IngotError *cannot_apply(const Guarded *guarded, IngotError *error)
{
    ingot_error_free(error);
    return ingot_error_hint(
        ingot_sql_error(INGOT_DENIED,
                        "permission denied: the policy of the role %s does not fit %s",
                        guarded->viewer->given->role, ingot_option_text(guarded->bind, "table")),
        "something that it needs is missing from that version, the lake, the environment or the "
        "user's attributes");
}

static IngotError *bind_read(Guarded *guarded, const IngotValue *ranges)
{
    IngotValue *options = ingot_value_copy(guarded->bind->node->options);
    value_set_copy(options, "ranges", ranges);
    INGOT_TRY(ingot_bind_stage(guarded->bind, "read", options, NULL, 0, &guarded->read));
    ingot_node_allow_narrowing(guarded->read);
    return NULL;
}

/* ---- Which column is which ---- */

static void name_as(Guarded *guarded, const Ancestry *ancestry, const IngotSchema *schema)
{
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        g_ptr_array_add(guarded->today,
                        g_strdup(ancestry_name(ancestry, ingot_schema_name(schema, i))));
    }
}

static bool is_in_use(const Guarded *guarded, const char *column)
{
    for (size_t i = 0; i < guarded->sight->grant.rules->len; i++) {
        EACH (name, ingot_value_get(guarded->sight->grant.rules->pdata[i], "names")) {
            if (same_name(ingot_value_text(name), column)) {
                return true;
            }
        }
    }
    return false;
}

/* A change feed matches its versions' columns by name. One that was another column in some version
 * is dropped; so is one that a rule would meet as NULL. */
static void keep_alike(Guarded *guarded, const Ancestry *ancestry, const IngotTable *version)
{
    for (size_t i = 0; i < guarded->today->len; i++) {
        const char *column = ingot_schema_name(guarded->read->output, i);
        const char *today = guarded->today->pdata[i];
        if (today && (has_column(version->schema, column)
                          ? g_strcmp0(today, ancestry_name(ancestry, column)) != 0
                          : is_in_use(guarded, today))) {
            g_free(g_steal_pointer(&guarded->today->pdata[i]));
        }
    }
}

/* The read has bound its versions from input `first` on: the one whose columns it gives, then any
 * of a change feed, oldest first. */
static IngotError *name_columns(Guarded *guarded, size_t first)
{
    const Sight *sight = guarded->sight;
    const GPtrArray *inputs = build_of(guarded->bind)->inputs;
    const IngotTable *shown = sight->is_view ? NULL : ((const Input *)inputs->pdata[first])->table;
    if (!shown || shown->numbers.version == 0) {
        name_as(guarded, &(Ancestry){.now = sight->now, .names = sight->names},
                shown ? shown->schema : guarded->read->output);
        return NULL;
    }
    g_auto(Ancestry) ancestry = {.lake = guarded->viewer->today, .now = sight->now};
    for (size_t i = inputs->len; i > first; i--) {
        const IngotTable *version =
            i == inputs->len ? shown : ((const Input *)inputs->pdata[i])->table;
        bool found = true;
        if (version->numbers.rows || version == shown) {
            INGOT_TRY(ancestry_seek(&ancestry, version->name, version->numbers.version,
                                    version->formerly, &found));
        }
        if (!found) {
            return ingot_sql_error(
                INGOT_DENIED,
                "permission denied: version %jd is of an earlier table than today's %s",
                (intmax_t)version->numbers.version, sight->table->name);
        }
        if (i == inputs->len) {
            name_as(guarded, &ancestry, shown->schema);
        } else if (version->numbers.rows) {
            keep_alike(guarded, &ancestry, version);
        }
    }
    return NULL;
}

static Showing showing(const Guarded *guarded, size_t column)
{
    return column < guarded->today->len
               ? grant_showing(&guarded->sight->grant, guarded->today->pdata[column])
               : COLUMN_SHOWN;
}

static size_t find_today(const Guarded *guarded, const char *name)
{
    for (size_t i = 0; i < guarded->today->len; i++) {
        if (guarded->today->pdata[i] && same_name(guarded->today->pdata[i], name)) {
            return i;
        }
    }
    return INGOT_NO_COLUMN;
}

/* ---- Ranges ---- */

/* The planner's hints, but for those on masks: the bounds of row groups are the stored values'. */
static IngotValue *usable_ranges(const Guarded *guarded)
{
    const GPtrArray *rules = guarded->sight->grant.rules;
    bool whole = guarded->sight->is_view;
    for (size_t i = 0; i < rules->len; i++) {
        whole |= value_get_boolean(rules->pdata[i], "whole");
    }
    IngotValue *usable = ingot_value_new(INGOT_VALUE_LIST);
    EACH (range, whole ? NULL : ingot_option(guarded->bind, "ranges")) {
        size_t column =
            ingot_schema_find(guarded->read->output, ingot_value_get_text(range, "column"));
        if (column < guarded->today->len && showing(guarded, column) == COLUMN_SHOWN) {
            ingot_value_append(usable, ingot_value_copy(range));
        }
    }
    return usable;
}

static void add_bound(Pipeline *holder, GString *condition, const IngotSchema *schema,
                      const IngotValue *range, bool high)
{
    const char *column = ingot_value_get_text(range, "column");
    const char *text = ingot_value_get_text(range, high ? "high" : "low");
    g_autoptr(IngotColumn) bound =
        column_parse(ingot_schema_type(schema, ingot_schema_find(schema, column)), text);
    if (!ingot_column_is_null(bound, 0)) {
        char *name = g_strdup_printf("bound%zu", ingot_value_count(holder->parameters));
        g_autofree char *quoted = ingot_sql_name(column);
        g_string_append_printf(condition, " AND %s %s :%s", quoted, high ? "<=" : ">=", name);
        ingot_value_set_text(holder->parameters, name, text);
        g_hash_table_insert(holder->typed, name, g_steal_pointer(&bound));
    }
}

/* Which row groups a hint skips depends on their hidden rows too. So that no error of the viewer's
 * can show that, all rows outside the ranges go. */
static IngotError *keep_in_ranges(Guarded *guarded, const IngotValue *ranges)
{
    Pipeline *holder =
        ingot_bind_keep(guarded->bind, pipeline_new(), (GDestroyNotify)ingot_pipeline_free);
    g_autoptr(GString) condition = g_string_new("true");
    EACH (range, ranges) {
        add_bound(holder, condition, guarded->read->output, range, false);
        add_bound(holder, condition, guarded->read->output, range, true);
    }
    IngotValue *options = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(options, "condition", condition->str);
    guarded->session->pipeline = holder;
    INGOT_TRY(
        ingot_bind_stage(guarded->bind, "filter", options, &guarded->read, 1, &guarded->last));
    ingot_node_allow_narrowing(guarded->last);
    return NULL;
}

/* ---- Rules ---- */

/* The stored columns and the masks so far, then the stored ones under the names that a rule knows.
 */
static void name_for_rule(Guarded *guarded, const IngotValue *rule)
{
    const IngotSchema *schema = guarded->last->output;
    const IngotValue *names = ingot_value_get(rule, "names");
    IngotNode *named = screen_new(guarded->bind, guarded->last);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        g_autofree char *stored = g_strdup_printf(STORED, i);
        if (i < ingot_schema_count(guarded->read->output)) {
            screen_pass(named, i, stored, PASS_AS_IT_IS);
        } else if (g_str_has_prefix(ingot_schema_name(schema, i), "#")) {
            screen_pass(named, i, NULL, PASS_AS_IT_IS);
        }
    }
    EACH (name, names) {
        size_t column = find_today(guarded, ingot_value_text(name));
        if (column != INGOT_NO_COLUMN) {
            screen_pass(named, column, KEY(name, names), PASS_AS_IT_IS);
        }
    }
    for (size_t i = 0; i < guarded->today->len; i++) {
        if (guarded->today->pdata[i] && !get_by_name(names, guarded->today->pdata[i])) {
            screen_pass(named, i, guarded->today->pdata[i], PASS_AS_IT_IS);
        }
    }
    guarded->last = named;
}

static IngotError *apply_rule(Guarded *guarded, const IngotValue *rule)
{
    const IngotValue *masks = ingot_value_get(rule, "mask");
    g_autoptr(GString) items = g_string_new(NULL);
    EACH (mask, masks) {
        size_t column = find_today(guarded, rule_column(rule, KEY(mask, masks)));
        if (column != INGOT_NO_COLUMN && showing(guarded, column) == COLUMN_MASKED) {
            g_string_append_printf(
                items, ", CAST((%s\n) AS %s) AS `" MASKED "`",
                ingot_value_text(mask) ? ingot_value_text(mask) : "NULL",
                ingot_type_name(ingot_schema_type(guarded->read->output, column)), column);
        }
    }
    if (!items->len && !ingot_value_get(rule, "rows")) {
        return NULL;
    }
    name_for_rule(guarded, rule);
    INGOT_TRY(recall_pipeline(guarded->bind, rule, &guarded->session->pipeline));
    return rule_bind(guarded->bind, ingot_value_get_text(rule, "table"),
                     ingot_value_get(rule, "rows"), items->str, &guarded->last);
}

/* ---- What is shown ---- */

static void show_columns(Guarded *guarded)
{
    const Sight *sight = guarded->sight;
    const IngotSchema *stored = guarded->read->output;
    Passing passing = sight->is_view                ? PASS_COMPUTED
                      : sight->grant.restricts_rows ? PASS_USED_VALUES
                                                    : PASS_AS_IT_IS;
    IngotNode *screen = screen_new(guarded->bind, guarded->last);
    for (size_t i = 0; i < ingot_schema_count(stored); i++) {
        g_autofree char *masked = g_strdup_printf(MASKED, i);
        Showing how = showing(guarded, i);
        if (how == COLUMN_SHOWN) {
            screen_pass(screen, i, ingot_schema_name(stored, i), passing);
        } else if (how == COLUMN_MASKED) {
            screen_pass(screen, ingot_schema_find(guarded->last->output, masked),
                        ingot_schema_name(stored, i), PASS_COMPUTED);
        }
    }
    guarded->last = screen;
}

static bool is_change_feed(const Guarded *guarded)
{
    return ingot_schema_count(guarded->read->output) > guarded->today->len;
}

/* A delete and an insert that look alike would tell of a change in what is hidden, so they cancel.
 * The rest are sorted, as such a change also moves a row. */
static IngotError *show_net_changes(Guarded *guarded)
{
    const IngotSchema *schema = guarded->last->output;
    g_autoptr(GString) row = g_string_new("_version");
    for (size_t i = 0; i + 2 < ingot_schema_count(schema); i++) {
        g_autofree char *name = ingot_sql_name(ingot_schema_name(schema, i));
        g_string_append_printf(row, ", %s", name);
    }
    g_autofree char *query = g_strdup_printf(
        "SELECT * FROM input QUALIFY row_number() OVER (PARTITION BY %s, _change_type ORDER BY "
        "_version) <= if(_change_type = 'insert', 1, -1) * sum(if(_change_type = 'insert', 1, -1)) "
        "OVER (PARTITION BY %s) ORDER BY _version, _change_type, %s",
        row->str, row->str, row->str);
    INGOT_TRY(bind_own_query(guarded->bind, query, &guarded->last));
    guarded->last = screen_new(guarded->bind, guarded->last);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        screen_pass(guarded->last, i, NULL, PASS_COMPUTED);
    }
    return NULL;
}

static bool is_shown(const Guarded *guarded, const char *column)
{
    size_t place = ingot_schema_find(guarded->read->output, column);
    return place != INGOT_NO_COLUMN && showing(guarded, place) == COLUMN_SHOWN;
}

static const IngotValue *shown_grain(const Guarded *guarded)
{
    const IngotValue *grain = ingot_node_grain(guarded->read);
    bool shown = !guarded->sight->is_view && !is_change_feed(guarded);
    EACH (column, grain) {
        shown &= is_shown(guarded, ingot_value_text(column));
    }
    return shown ? grain : NULL;
}

/* By what the pipeline declares: a table with references or measures is larger than those that it
 * is joined to. */
static uint64_t guess_rows(const Guarded *guarded)
{
    const Notes *notes = &guarded->sight->table->notes;
    bool refers = false;
    EACH (column, notes->columns) {
        const char *tests = ingot_value_get_text(column, "tests");
        refers |=
            tests && strstr(tests, "references ") && is_shown(guarded, KEY(column, notes->columns));
    }
    return SOME_ROWS * (refers ? MORE_IN_A_FACT : 1) * (notes->measures ? MORE_IN_A_FACT : 1);
}

/* Has the last screen stand for the table, and veils the nodes before it. */
static void pose_as_table(const Guarded *guarded, size_t first_node)
{
    const Sight *sight = guarded->sight;
    IngotNode *screen = guarded->last;
    for (size_t i = first_node; i < screen->graph->nodes->len; i++) {
        IngotNode *node = screen->graph->nodes->pdata[i];
        node->veiled = node != screen;
    }
    screen->options = ingot_value_copy(guarded->bind->node->options);
    screen->source = shown_name(sight->table);
    screen->estimate = sight->is_view || sight->grant.restricts_rows ? guess_rows(guarded)
                                                                     : guarded->read->estimate;
    screen_stand_for(screen, guarded->read, shown_grain(guarded));
}

static bool shows_all(const Guarded *guarded)
{
    bool all = !guarded->sight->is_view && !guarded->sight->grant.restricts_rows;
    for (size_t i = 0; all && i < guarded->today->len; i++) {
        all = showing(guarded, i) == COLUMN_SHOWN;
    }
    return all;
}

/* With the viewer put aside. It changes the session's pipeline and lake. */
static IngotError *bind_guarded(Guarded *guarded)
{
    IngotBind *bind = guarded->bind;
    const Sight *sight = guarded->sight;
    const GPtrArray *nodes = bind->node->graph->nodes;
    size_t first_node = nodes->len;
    size_t first_input = build_of(bind)->inputs->len;
    IngotError *error = bind_read(guarded, NULL);
    /* A view's own stages have a node before they can fail. */
    INGOT_TRY(error && sight->is_view && nodes->len > first_node + 1 ? cannot_apply(guarded, error)
                                                                     : error);
    INGOT_TRY(name_columns(guarded, first_input));
    g_autoptr(IngotValue) ranges = usable_ranges(guarded);
    if (ingot_value_count(ranges)) {
        INGOT_TRY(bind_read(guarded, ranges));
    }
    guarded->last = guarded->read;
    if (shows_all(guarded)) {
        return NULL;
    }
    if (ingot_value_count(ranges) && sight->grant.restricts_rows) {
        INGOT_TRY(keep_in_ranges(guarded, ranges));
    }
    guarded->session->lake = guarded->viewer->today;
    for (size_t i = 0; i < sight->grant.rules->len; i++) {
        error = apply_rule(guarded, sight->grant.rules->pdata[i]);
        if (error || build_of(bind)->refusal) {
            g_clear_pointer(&build_of(bind)->refusal, ingot_error_free);
            return cannot_apply(guarded, error);
        }
    }
    show_columns(guarded);
    if (is_change_feed(guarded)) {
        INGOT_TRY(show_net_changes(guarded));
    }
    pose_as_table(guarded, first_node);
    return NULL;
}

static IngotError *bind_granted(Guarded *guarded)
{
    Session *session = guarded->session;
    Build *build = build_of(guarded->bind);
    Viewer *viewer = g_steal_pointer(&session->viewer);
    struct Statement *statement = g_steal_pointer(&session->statement);
    Pipeline *pipeline = g_steal_pointer(&session->pipeline);
    Lake *lake = session->lake;
    const char *zone = g_steal_pointer(&build->time_zone);
    IngotValue *records = build->records;
    build->records = ingot_value_new(INGOT_VALUE_MAP);
    IngotError *error = guarded->sight ? bind_guarded(guarded) : bind_read(guarded, NULL);
    set_tree(&build->records, records);
    build->time_zone = zone;
    session->lake = lake;
    session->pipeline = pipeline;
    session->statement = statement;
    session->viewer = viewer;
    ingot_bind_become(guarded->bind, guarded->last ? guarded->last : guarded->read);
    return error;
}

static IngotError *guard_control(Guarded *guarded, const char *name)
{
    IngotBind *bind = guarded->bind;
    g_auto(Grant) grant =
        grant_find(guarded->viewer->document, guarded->viewer->given->role, name, false);
    bool granted = grant.granted || same_name(name, INGOT_VISIBLE_TABLES) ||
                   same_name(name, INGOT_VISIBLE_VERSIONS);
    if (!granted || ingot_option(bind, "version") || ingot_option(bind, "at") ||
        ingot_option(bind, "tag") || ingot_option(bind, "from")) {
        return no_such_table(guarded->session, name);
    }
    g_autoptr(IngotTable) own = NULL;
    INGOT_TRY(listing_table(guarded->session, name, &own));
    if (!own) {
        return bind_granted(guarded);
    }
    ingot_bind_become(bind, bind_scan(bind, own, ingot_scan_new(own), ingot_table_rows(own)));
    return NULL;
}

static IngotError *guard_read(IngotBind *bind)
{
    Session *session = build_of(bind)->session;
    const char *name = ingot_option_text(bind, "table");
    g_autoptr(GPtrArray) today = g_ptr_array_new_with_free_func(g_free);
    Guarded guarded = {.bind = bind, .session = session, .viewer = session->viewer, .today = today};
    if (ingot_option_boolean(bind, "row_ids")) {
        return ingot_error_denied("read the ids of rows");
    }
    if (control_is_table(name) && !is_state(name)) {
        return guard_control(&guarded, name);
    }
    g_auto(Sight) sight = {0};
    INGOT_TRY(sight_find(session, name, &sight));
    guarded.sight = &sight;
    if (!sight.table) {
        return no_such_table(session, name);
    }
    return sight.unfit ? cannot_apply(&guarded, NULL) : bind_granted(&guarded);
}

IngotError *guard_stage(IngotNode *node)
{
    const Viewer *viewer = build_of(&node->bind)->session->viewer;
    if (!node->plugin->shipped || node->flags & INGOT_INGESTS ||
        (node->flags & INGOT_SINK && !viewer->given->exports)) {
        return ingot_error_denied("run this stage");
    }
    if (!g_str_equal(node->plugin->descriptor.name, "read")) {
        return NULL;
    }
    return ingot_error_at(guard_read(&node->bind), ingot_option(&node->bind, "table"), 0);
}
