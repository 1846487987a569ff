/* The lake's policies: where they are kept, what they grant, and how they follow names. */
#include "internal.h"

#define OWNER "metadata.access" /* where no table can be */
#define STATE "policies"

IngotError *table_or_view(Lake *lake, const char *name, IngotTable **table)
{
    *table = NULL;
    if (is_state(name)) {
        return NULL;
    }
    INGOT_TRY(lake_table(lake, name, table));
    return *table ? NULL : own_state(lake, name, VIEW_STATE, table);
}

char *shown_name(const IngotTable *table)
{
    const char *name = table->name;
    return is_state(name) ? g_strndup(name, (size_t)(strrchr(name, '.') - name)) : g_strdup(name);
}

bool is_view_by_hand(const IngotTable *table)
{
    return is_view_state(table->name) && !ingot_value_get(table->notes.declared, "pipeline");
}

bool is_written_beside(const IngotTable *table)
{
    return table->notes.written_with != NULL;
}

/* ---- In the lake ---- */

bool is_policies_state(const char *key)
{
    return g_str_equal(key, OWNER "." OWN_STATE STATE);
}

IngotError *policies_state(Lake *lake, IngotTable **state)
{
    return own_state(lake, OWNER, STATE, state);
}

IngotError *policies_read(Lake *lake, IngotValue **document)
{
    g_autoptr(IngotTable) state = NULL;
    INGOT_TRY(policies_state(lake, &state));
    *document = state ? ingot_value_copy(state->notes.declared) : ingot_value_new(INGOT_VALUE_MAP);
    return NULL;
}

IngotError *policies_write(Lake *lake, const IngotValue *document)
{
    g_autoptr(IngotTable) state = NULL;
    INGOT_TRY(policies_state(lake, &state));
    bool any = ingot_value_count(ingot_value_get(document, "policies")) > 0;
    if (any ? state && notes_equal(&state->notes, &(Notes){.declared = (IngotValue *)document})
            : !state) {
        return NULL;
    }
    return declare_state(lake, OWNER, STATE, any ? document : NULL);
}

/* ---- Grants ---- */

const IngotValue *policy_role(const IngotValue *policy, const char *role)
{
    return get_by_name(ingot_value_get(policy, "roles"), role);
}

static bool means(const IngotValue *policy, const char *written, const char *table)
{
    const char *present = ingot_value_text(get_by_name(ingot_value_get(policy, "tables"), written));
    return present && same_name(present, table);
}

static bool is_of_layer(const char *table, const char *layer)
{
    g_autofree char *own = g_strndup(table, strcspn(table, "."));
    return same_name(own, layer);
}

Grant grant_find(const IngotValue *document, const char *role, const char *table, bool is_beside)
{
    Grant grant = {.rules = g_ptr_array_new(),
                   .withheld = get_by_name(ingot_value_get(document, "withheld"), table)};
    EACH (policy, ingot_value_get(document, "policies")) {
        EACH (item, ingot_value_get(policy_role(policy, role), "read")) {
            const char *name = ingot_value_text(item);
            grant.granted |= means(policy, name, table) || (!is_beside && is_of_layer(table, name));
        }
        const IngotValue *rules = ingot_value_get(policy_role(policy, role), "rules");
        EACH (rule, rules) {
            if (means(policy, KEY(rule, rules), table)) {
                g_ptr_array_add(grant.rules, rule);
                grant.restricts_rows |= ingot_value_get(rule, "rows") != NULL;
            }
        }
    }
    grant.granted &= ingot_value_kind(grant.withheld) != INGOT_VALUE_BOOLEAN;
    return grant;
}

void grant_clear(Grant *grant)
{
    g_clear_pointer(&grant->rules, g_ptr_array_unref);
}

const char *rule_column(const IngotValue *rule, const char *written)
{
    return ingot_value_text(get_by_name(ingot_value_get(rule, "names"), written));
}

static bool is_column(const IngotValue *rule, const char *written, const char *column)
{
    const char *present = rule_column(rule, written);
    return present && same_name(present, column);
}

Showing grant_showing(const Grant *grant, const char *column)
{
    if (!column || list_has_name(grant->withheld, column)) {
        return COLUMN_HIDDEN;
    }
    size_t masks = 0;
    for (size_t i = 0; i < grant->rules->len; i++) {
        const IngotValue *rule = grant->rules->pdata[i];
        const IngotValue *masked = ingot_value_get(rule, "mask");
        EACH (name, ingot_value_get(rule, "hide")) {
            if (is_column(rule, ingot_value_text(name), column)) {
                return COLUMN_HIDDEN;
            }
        }
        EACH (mask, masked) {
            masks += is_column(rule, KEY(mask, masked), column);
        }
    }
    /* Of two pipelines' masks, each may show what the other keeps. */
    return masks > 1 ? COLUMN_HIDDEN : masks ? COLUMN_MASKED : COLUMN_SHOWN;
}

/* ---- Renames ---- */

static void replace_name(IngotValue *names, const char *from, const char *to)
{
    EACH (name, names) {
        if (ingot_value_text(name) && same_name(ingot_value_text(name), from)) {
            g_autofree char *key = g_strdup(KEY(name, names));
            ingot_value_set_text(names, key, to);
        }
    }
}

void policies_move_table(IngotValue *document, const char *from, const char *to)
{
    EACH (policy, ingot_value_get(document, "policies")) {
        replace_name(value_child(policy, "tables", INGOT_VALUE_MAP), from, to);
    }
    const IngotValue *withheld = get_by_name(ingot_value_get(document, "withheld"), from);
    if (withheld) {
        g_autofree char *key = table_key(to);
        value_set_copy(value_child(document, "withheld", INGOT_VALUE_MAP), key, withheld);
    }
}

/* Those of every role for that table. */
static GPtrArray *rules_of(const IngotValue *document, const char *table)
{
    GPtrArray *found = g_ptr_array_new();
    EACH (policy, ingot_value_get(document, "policies")) {
        EACH (role, ingot_value_get(policy, "roles")) {
            const IngotValue *rules = ingot_value_get(role, "rules");
            EACH (rule, rules) {
                if (means(policy, KEY(rule, rules), table)) {
                    g_ptr_array_add(found, rule);
                }
            }
        }
    }
    return found;
}

void policies_move_column(IngotValue *document, const char *table, const char *from, const char *to)
{
    g_autoptr(GPtrArray) rules = rules_of(document, table);
    for (size_t i = 0; i < rules->len; i++) {
        replace_name(value_child(rules->pdata[i], "names", INGOT_VALUE_MAP), from, to);
    }
    const IngotValue *withheld = get_by_name(ingot_value_get(document, "withheld"), table);
    if (to && list_has_name(withheld, from)) {
        value_append_text((IngotValue *)withheld, to);
    }
}

static void follow_columns(IngotValue *rule, const IngotValue *renames)
{
    for (size_t i = (size_t)ingot_value_get_int(rule, "renames"); i < ingot_value_count(renames);
         i++) {
        const IngotValue *rename = ingot_value_item(renames, i);
        replace_name(value_child(rule, "names", INGOT_VALUE_MAP),
                     ingot_value_get_text(rename, "from"), ingot_value_get_text(rename, "to"));
    }
    ingot_value_set_int(rule, "renames", (int64_t)ingot_value_count(renames));
}

IngotError *policies_follow_columns(IngotValue *document, Lake *lake)
{
    EACH (policy, ingot_value_get(document, "policies")) {
        EACH (name, ingot_value_get(policy, "tables")) {
            g_autoptr(IngotTable) table = NULL;
            g_autoptr(GPtrArray) rules = rules_of(document, ingot_value_text(name));
            INGOT_TRY(lake_table(lake, ingot_value_text(name), &table));
            for (size_t i = 0; table && i < rules->len; i++) {
                follow_columns(rules->pdata[i], ingot_value_get(table->formerly, "columns"));
            }
        }
    }
    return NULL;
}

/* ---- Restores ---- */

static size_t count_renames(const Entry *entry)
{
    return ingot_value_count(entry->renames) +
           ingot_value_count(ingot_value_get(entry->formerly, "columns"));
}

/* The policies were not written for what comes back, nor for names that are taken back. */
static void withhold_restored(IngotValue *withheld, const IngotTable *restored, const Entry *before,
                              const Entry *then)
{
    g_autofree char *name = shown_name(restored);
    g_autofree char *key = table_key(name);
    if (before->dropped || (before->notes.written_with && !is_written_beside(restored)) ||
        (then->name && (then->numbers.altered != before->numbers.altered ||
                        count_renames(then) > count_renames(before)))) {
        value_set_boolean(withheld, key, true);
    }
    g_autoptr(IngotValue) known = ingot_value_new(INGOT_VALUE_LIST);
    EACH (column, before->columns) {
        value_append_text(known, ingot_value_get_text(column, "name"));
    }
    for (size_t i = 0;
         !value_get_boolean(withheld, key) && i < ingot_schema_count(restored->schema); i++) {
        if (!list_has_name(known, ingot_schema_name(restored->schema, i))) {
            value_append_text(value_child(withheld, key, INGOT_VALUE_LIST),
                              ingot_schema_name(restored->schema, i));
        }
    }
}

IngotError *policies_withhold_restored(Lake *lake, const GPtrArray *keys, int64_t commit)
{
    g_autoptr(IngotValue) document = NULL;
    INGOT_TRY(policies_read(lake, &document));
    for (size_t i = 0; ingot_value_count(document) && i < keys->len; i++) {
        const char *key = keys->pdata[i];
        const IngotTable *restored = g_hash_table_lookup(lake->staged, key);
        if (!restored || restored->dropped || (is_state(key) && !is_view_state(key)) ||
            is_view_by_hand(restored)) {
            continue;
        }
        const Entry *before = NULL;
        const Entry *then = NULL;
        INGOT_TRY(state_entry(lake, key, lake_head(lake), &before));
        INGOT_TRY(state_entry(lake, key, commit, &then));
        withhold_restored(value_child(document, "withheld", INGOT_VALUE_MAP), restored, before,
                          then);
    }
    return policies_write(lake, document);
}
