/* A pipeline's `access`: checks it, and makes of it the policy that its run commits. */
#include "internal.h"

/* The pipeline's own policy in the making. */
typedef struct {
    Session *session;
    const IngotValue *access;
    const IngotValue *earlier; /* the one that it has committed, or NULL */
    IngotValue *policy;
    GPtrArray *known; /* the tables and views of the pipeline and the lake */
} Making;

static GPtrArray *list_known(const Session *session)
{
    GPtrArray *known = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < session->tables->len; i++) {
        g_ptr_array_add(known, g_strdup(((const Table *)session->tables->pdata[i])->name));
    }
    g_auto(GStrv) stored = lake_table_names(session->lake, true);
    for (char **name = stored; *name; name++) {
        g_autofree char *owner = owner_of(*name);
        if ((!is_state(*name) || is_view_state(*name)) && !plan_producer(session, owner)) {
            g_ptr_array_add(known, g_steal_pointer(&owner));
        }
    }
    return known;
}

static bool exists(const Making *making, const char *name)
{
    bool found = strchr(name, '.') && plan_producer(making->session, name);
    for (size_t i = 0; !found && i < making->known->len; i++) {
        found = same_name(making->known->pdata[i], name);
    }
    return found;
}

static IngotError *check_layer(const Making *making, const char *layer)
{
    g_autoptr(IngotValue) layers = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < making->known->len; i++) {
        const char *name = making->known->pdata[i];
        g_autofree char *own = g_strndup(name, strcspn(name, "."));
        ingot_value_set(layers, own, NULL);
    }
    return get_by_name(layers, layer) || same_name(layer, "metadata")
               ? NULL
               : suggest_key(ingot_error("there is no layer \"%s\"", layer), layer, layers);
}

/* What a rename has made of a name, or NULL. */
static const char *renamed_to(const Making *making, const char *written)
{
    for (size_t i = 0; i < making->session->tables->len; i++) {
        const Table *table = making->session->tables->pdata[i];
        const char *former = ingot_value_get_text(table->definition, "renamed_from");
        if (former && same_name(former, written)) {
            return table->name;
        }
    }
    const char *present =
        ingot_value_text(get_by_name(ingot_value_get(making->earlier, "tables"), written));
    return present && !same_name(present, written) && exists(making, present) ? present : NULL;
}

static IngotError *find_table(const Making *making, const char *written, const char **present)
{
    const char *renamed = renamed_to(making, written);
    *present = exists(making, written) ? written : renamed;
    if (control_is_table(written)) {
        g_autoptr(IngotTable) table = NULL;
        g_autoptr(Lake) empty = lake_in_memory();
        INGOT_TRY(control_table(empty, written, &table));
        *present = written;
    }
    if (!*present) {
        return ingot_error_suggest(ingot_error("there is no table \"%s\"", written), written,
                                   (const char *const *)making->known->pdata, making->known->len);
    }
    if (renamed && renamed != *present && !names_word(making->access, renamed)) {
        return ingot_error_hint(
            ingot_error("%s was renamed to %s, and another table has its name now", written,
                        renamed),
            "name %s in its place, or beside it", renamed);
    }
    ingot_value_set_text(value_child(making->policy, "tables", INGOT_VALUE_MAP), written, *present);
    return NULL;
}

/* Adds to `list` a name, or each in a list of them. */
static IngotError *read_names(const IngotValue *given, const char *what, IngotValue *list)
{
    if (ingot_value_text(given)) {
        ingot_value_append(list, ingot_value_copy(given));
        return NULL;
    }
    INGOT_TRY(require_kind(given, INGOT_VALUE_LIST, what));
    EACH (name, given) {
        if (!ingot_value_text(name)) {
            return ingot_error_at(ingot_error("%s must list names", what), name, 0);
        }
        ingot_value_append(list, ingot_value_copy(name));
    }
    return NULL;
}

static IngotError *read_grants(const Making *making, const IngotValue *given, IngotValue *list)
{
    INGOT_TRY(read_names(given, "read", list));
    EACH (item, list) {
        const char *name = ingot_value_text(item);
        IngotError *error = strchr(name, '.') ? find_table(making, name, &(const char *){NULL})
                                              : check_layer(making, name);
        INGOT_TRY(ingot_error_at(error, item, 0));
    }
    return NULL;
}

static IngotError *read_part(const char *key, const IngotValue *given, IngotValue *rule)
{
    if (ingot_value_get(rule, key)) {
        return ingot_error("this table is given twice under %s", key);
    }
    if (g_str_equal(key, "hide")) {
        return read_names(given, key, value_child(rule, key, INGOT_VALUE_LIST));
    }
    if (g_str_equal(key, "rows") && !ingot_value_text(given)) {
        return ingot_error_hint(ingot_error("rows must be a condition"), "put it in quotes");
    }
    if (g_str_equal(key, "mask")) {
        INGOT_TRY(require_kind(given, INGOT_VALUE_MAP, "a table's mask"));
        EACH (mask, given) {
            INGOT_TRY(require_kind(mask, INGOT_VALUE_TEXT, "a mask"));
        }
    }
    value_set_copy(rule, key, given);
    return NULL;
}

/* Puts together what `rows`, `hide` and `mask` say of each table. */
static IngotError *read_rules(const IngotValue *given, IngotValue *rules)
{
    static const char *const PARTS[] = {"rows", "hide", "mask"};
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        const IngotValue *tables = ingot_value_get(given, PARTS[i]);
        INGOT_TRY(require_kind(tables, INGOT_VALUE_MAP, PARTS[i]));
        EACH (part, tables) {
            g_autofree char *key = table_key(KEY(part, tables));
            IngotValue *rule = value_child(rules, key, INGOT_VALUE_MAP);
            ingot_value_copy_place(rule, part);
            INGOT_TRY(ingot_error_at_key(read_part(PARTS[i], part, rule), part));
        }
    }
    return NULL;
}

static IngotError *read_reveals(const Making *making, const IngotValue *given, IngotValue *reveals)
{
    INGOT_TRY(require_kind(given, INGOT_VALUE_MAP, "reveal"));
    EACH (sources, given) {
        const char *table = NULL;
        INGOT_TRY(require_kind(sources, INGOT_VALUE_MAP, "what a table reveals"));
        if (same_name(KEY(sources, given), "metadata")) {
            table = "metadata";
        } else {
            INGOT_TRY(ingot_error_at_key(find_table(making, KEY(sources, given), &table), sources));
        }
        IngotValue *reveal = value_child(reveals, table, INGOT_VALUE_MAP);
        EACH (columns, sources) {
            g_auto(GStrv) parts = g_strsplit(KEY(columns, sources), ".", 3);
            g_autofree char *written = g_strjoin(".", parts[0], parts[0] ? parts[1] : NULL, NULL);
            const char *present = NULL;
            INGOT_TRY(ingot_error_at_key(find_table(making, written, &present), columns));
            g_autofree char *source = g_strjoin(".", present, parts[2], NULL);
            INGOT_TRY(read_names(columns, "reveal", value_child(reveal, source, INGOT_VALUE_LIST)));
        }
    }
    return NULL;
}

static IngotError *add_rule(const Making *making, const char *role, const char *written,
                            IngotValue *rule, IngotValue *attributes)
{
    const char *table = NULL;
    INGOT_TRY(find_table(making, written, &table));
    if (control_is_table(table)) {
        return ingot_error("%s is granted whole, or not at all", table);
    }
    const IngotValue *earlier =
        ingot_value_get(ingot_value_get(policy_role(making->earlier, role), "rules"), written);
    INGOT_TRY(rule_compile(making->session, table, written, earlier, rule));
    ingot_value_set_text(rule, "table", written);
    const IngotValue *used = ingot_value_get(ingot_value_get(rule, "used"), "attributes");
    EACH (attribute, used) {
        value_append_text(attributes, KEY(attribute, used));
    }
    return NULL;
}

static IngotError *take(const Making *making, IngotError *error, const IngotValue *place)
{
    return mistakes_take(making->session->mistakes,
                         ingot_error_usage(ingot_error_at_key(error, place)));
}

static IngotError *add_role(const Making *making, const char *name, const IngotValue *given)
{
    static const char *const KEYS[] = {"read", "rows", "hide", "mask", "reveal", NULL};
    if (policy_role(making->policy, name)) {
        return ingot_error("the role %s is given twice", name);
    }
    INGOT_TRY(require_kind(given, INGOT_VALUE_MAP, "a role"));
    INGOT_TRY(ingot_value_check_keys(given, "role key", KEYS));
    IngotValue *role =
        value_child(value_child(making->policy, "roles", INGOT_VALUE_MAP), name, INGOT_VALUE_MAP);
    IngotValue *rules = value_child(role, "rules", INGOT_VALUE_MAP);
    IngotValue *attributes = value_child(role, "attributes", INGOT_VALUE_LIST);
    INGOT_TRY(take(making,
                   read_grants(making, ingot_value_get(given, "read"),
                               value_child(role, "read", INGOT_VALUE_LIST)),
                   given));
    INGOT_TRY(take(making,
                   read_reveals(making, ingot_value_get(given, "reveal"),
                                value_child(role, "reveal", INGOT_VALUE_MAP)),
                   given));
    INGOT_TRY(read_rules(given, rules));
    EACH (rule, rules) {
        INGOT_TRY(take(making, add_rule(making, name, KEY(rule, rules), rule, attributes), rule));
    }
    return NULL;
}

/* ---- The lake's document ---- */

static IngotError *follow_renames(const Session *session, IngotValue *document)
{
    for (size_t i = 0; i < session->tables->len; i++) {
        const Table *table = session->tables->pdata[i];
        const char *names[] = {table->name, table->quarantine};
        for (size_t j = 0; table->is_renamed && j < G_N_ELEMENTS(names); j++) {
            g_autoptr(IngotTable) committed = NULL;
            INGOT_TRY(lake_table_committed(session->lake, names[j], &committed));
            if (committed && !same_name(committed->name, names[j])) {
                policies_move_table(document, committed->name, names[j]);
            }
        }
    }
    return policies_follow_columns(document, session->lake);
}

static bool is_named(const IngotValue *policy, const char *table)
{
    EACH (name, ingot_value_get(policy, "tables")) {
        if (same_name(ingot_value_text(name), table)) {
            return true;
        }
    }
    return false;
}

static const char *pipeline_of(const IngotTable *table)
{
    return is_view_state(table->name) ? ingot_value_get_text(table->notes.declared, "pipeline")
                                      : table->notes.pipeline;
}

/* What is to be kept back of a stored table after this run, or NULL. A table or a column leaves the
 * pipeline together with its rules, but may stay in the lake. */
static IngotValue *still_withheld(const Making *making, const IngotTable *stored, const char *name,
                                  const IngotValue *before)
{
    const Session *session = making->session;
    const Table *producer = plan_producer(session, name);
    if (producer ? producer->selected || !session->run : is_named(making->policy, name)) {
        return NULL;
    }
    if (!producer && !g_strcmp0(pipeline_of(stored), session->pipeline->name)) {
        return ingot_value_new_boolean(true);
    }
    IngotValue *withheld = ingot_value_copy(before);
    if (!producer || !producer->plan || ingot_value_kind(before) == INGOT_VALUE_BOOLEAN) {
        return withheld;
    }
    const IngotSchema *planned =
        producer->is_view ? producer->plan->graph->last->output : plan_schema(producer, name);
    for (size_t i = 0; i < ingot_schema_count(stored->schema); i++) {
        const char *column = ingot_schema_name(stored->schema, i);
        if (!has_column(planned, column) && !list_has_name(withheld, column)) {
            value_append_text(tree_of(&withheld, INGOT_VALUE_LIST), column);
        }
    }
    return withheld;
}

/* Sets `withheld`, and adds to `owners` the other pipelines that go on having tables. */
static IngotError *review_tables(const Making *making, IngotValue *document, IngotValue *owners)
{
    g_autoptr(IngotValue) before = ingot_value_copy(ingot_value_get(document, "withheld"));
    IngotValue *withheld = ingot_value_set(document, "withheld", ingot_value_new(INGOT_VALUE_MAP));
    g_auto(GStrv) names = lake_table_names(making->session->lake, true);
    for (char **name = names; *name; name++) {
        g_autoptr(IngotTable) stored = NULL;
        if (is_state(*name) && !is_view_state(*name)) {
            continue;
        }
        INGOT_TRY(lake_table(making->session->lake, *name, &stored));
        g_autofree char *shown = shown_name(stored);
        g_autofree char *key = table_key(shown);
        IngotValue *kept = still_withheld(making, stored, key, ingot_value_get(before, key));
        if (kept) {
            ingot_value_set(withheld, key, kept);
        }
        if (pipeline_of(stored) && !plan_producer(making->session, key)) {
            ingot_value_set(owners, pipeline_of(stored), NULL);
        }
    }
    return NULL;
}

/* A pipeline whose every table is taken over will not run again, to take its grants back. */
static void put_in_place(const Making *making, IngotValue *document, const IngotValue *owners)
{
    const Session *session = making->session;
    const IngotValue *stored = ingot_value_get(document, "policies");
    IngotValue *policies = ingot_value_new(INGOT_VALUE_MAP);
    EACH (policy, stored) {
        const char *name = KEY(policy, stored);
        if (!g_str_equal(name, session->pipeline->name) &&
            (!session->take_over || ingot_value_get(owners, name))) {
            value_set_copy(policies, name, policy);
        }
    }
    if (ingot_value_count(making->access)) {
        value_set_copy(policies, session->pipeline->name, making->policy);
    }
    ingot_value_set(document, "policies", policies);
}

IngotError *policies_plan(Session *session)
{
    const IngotValue *access = ingot_value_get(session->pipeline->document, "access");
    g_autoptr(IngotValue) document = NULL;
    INGOT_TRY(ingot_error_usage(require_kind(access, INGOT_VALUE_MAP, "access")));
    INGOT_TRY(policies_read(session->lake, &document));
    if (!ingot_value_count(access) && !ingot_value_count(document)) {
        return NULL;
    }
    INGOT_TRY(follow_renames(session, document));
    g_autoptr(IngotValue) policy = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(GPtrArray) known = list_known(session);
    Making making = {
        session, access,
        ingot_value_get(ingot_value_get(document, "policies"), session->pipeline->name), policy,
        known};
    guint mistakes = session->mistakes ? session->mistakes->len : 0;
    EACH (role, access) {
        INGOT_TRY(take(&making, add_role(&making, KEY(role, access), role), role));
    }
    if (session->mistakes && session->mistakes->len > mistakes) {
        return NULL; /* what would leak without a rule is no news */
    }
    g_autoptr(IngotValue) owners = ingot_value_new(INGOT_VALUE_MAP);
    INGOT_TRY(review_tables(&making, document, owners));
    put_in_place(&making, document, owners);
    g_auto(Lineage) lineage = {0};
    INGOT_TRY(lineage_find(session, &lineage));
    INGOT_TRY(leaks_check(session, document, &lineage, NULL));
    set_tree(&session->policies, g_steal_pointer(&document));
    return NULL;
}

IngotError *policies_finish(Session *session)
{
    if (!session->policies) {
        return NULL;
    }
    /* Renames have since been carried on to the tables downstream. */
    INGOT_TRY(policies_follow_columns(session->policies, session->lake));
    return policies_write(session->lake, session->policies);
}
