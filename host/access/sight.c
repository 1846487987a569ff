/* The viewer of a query, and what it finds under a name. */
#include "internal.h"

static IngotError *check_user(const Viewer *viewer)
{
    const char *name = viewer->given->role ? viewer->given->role : "";
    bool known = false;
    EACH (policy, ingot_value_get(viewer->document, "policies")) {
        const IngotValue *role = policy_role(policy, name);
        known |= role != NULL;
        EACH (attribute, ingot_value_get(role, "attributes")) {
            if (!ingot_value_text(get_by_name(viewer->attributes, ingot_value_text(attribute)))) {
                return ingot_error_hint(
                    ingot_sql_error(INGOT_DENIED,
                                    "permission denied: the role %s needs the attribute \"%s\"",
                                    name, ingot_value_text(attribute)),
                    "give the user --attribute %s=VALUE", ingot_value_text(attribute));
            }
        }
    }
    if (!known || ingot_value_get(viewer->document, "masked")) {
        return ingot_error_hint(
            ingot_sql_error(INGOT_DENIED, "permission denied: the lake has no role \"%s\"", name),
            "define it under `access` in a pipeline, and run that");
    }
    return NULL;
}

IngotError *viewer_enter(Session *session, IngotLake *lake, const IngotViewer *given,
                         Viewer **viewer)
{
    if (!given) {
        return NULL;
    }
    Viewer *own = *viewer = g_new0(Viewer, 1);
    own->given = given;
    own->attributes =
        given->attributes ? ingot_value_copy(given->attributes) : ingot_value_new(INGOT_VALUE_MAP);
    own->views =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ingot_schema_unref);
    IngotLake *today = given->today ? given->today : lake;
    if (today->read_only) {
        INGOT_TRY(lake_open(lake_path(today->reader), LAKE_READ, &own->opened));
    }
    own->today = own->opened ? own->opened : today->reader;
    INGOT_TRY(policies_state(own->today, &own->state));
    own->document = lake_table_notes(own->state)->declared;
    session->viewer = own;
    session->attributes = own->attributes;
    return check_user(own);
}

void viewer_free(Viewer *viewer)
{
    g_hash_table_unref(viewer->views);
    ingot_value_free(viewer->attributes);
    ingot_table_unref(viewer->state);
    lake_close(viewer->opened);
    g_free(viewer);
}

/* ---- Finding a table ---- */

/* Sets `now` and `names` if the table has become that one of today's, which may be NULL. */
static IngotError *try_successor(const Viewer *viewer, Sight *sight, const IngotTable *now)
{
    const IngotTable *then = sight->table;
    g_auto(Ancestry) ancestry = {.lake = viewer->today, .now = now, .ended = !now};
    bool found = false;
    INGOT_TRY(ancestry_seek(&ancestry, then->name, then->numbers.version, then->formerly, &found));
    if (found) {
        sight->now = ingot_table_ref(now);
        sight->names = g_steal_pointer(&ancestry.names);
    }
    return NULL;
}

static IngotError *find_successor(const Viewer *viewer, Sight *sight)
{
    g_autoptr(IngotTable) namesake = NULL;
    INGOT_TRY(lake_table(viewer->today, sight->table->name, &namesake));
    INGOT_TRY(try_successor(viewer, sight, namesake));
    g_auto(GStrv) names = sight->now ? NULL : lake_table_names(viewer->today, false);
    for (char **name = names; name && *name && !sight->now; name++) {
        g_autoptr(IngotTable) other = NULL;
        INGOT_TRY(lake_table(viewer->today, *name, &other));
        if (table_was_called(other, sight->table->name)) {
            INGOT_TRY(try_successor(viewer, sight, other));
        }
    }
    return NULL;
}

static bool has_all(const IngotTable *table, const IngotValue *columns)
{
    bool all = table != NULL;
    EACH (column, columns) {
        all =
            all && ingot_value_text(column) && has_column(table->schema, ingot_value_text(column));
    }
    return all;
}

static IngotError *check_fit(const Viewer *viewer, Sight *sight, const IngotValue *rule)
{
    const IngotValue *needs = ingot_value_get(rule, "needs");
    sight->unfit |=
        ingot_value_get(rule, "unchecked") || !has_all(sight->now, ingot_value_get(rule, "names"));
    EACH (columns, needs) {
        g_autoptr(IngotTable) table = NULL;
        INGOT_TRY(lake_table(viewer->today, KEY(columns, needs), &table));
        sight->unfit |= !has_all(table, columns) && !control_is_table(KEY(columns, needs));
    }
    return NULL;
}

/* One that was made by hand is the viewer's own query. It exists if the viewer can run that. */
static const IngotSchema *try_view(Session *session, const Sight *sight)
{
    GHashTable *tried = session->viewer->views;
    g_autofree char *name = shown_name(sight->table);
    if (!g_hash_table_contains(tried, name)) {
        g_hash_table_insert(tried, g_strdup(name), ingot_schema_new()); /* for the trial to find */
        g_autofree char *quoted = ingot_sql_table_name(name);
        g_autofree char *query = g_strconcat("SELECT * FROM ", quoted, NULL);
        g_autoptr(IngotValue) text = ingot_value_new_text(query);
        g_autoptr(IngotValue) stages = sql_stages(SQL_STATEMENT, text);
        g_autoptr(Build) build = NULL;
        struct Statement *statement = g_steal_pointer(&session->statement); /* and its dialect */
        g_autoptr(IngotError) error = build_query(session, stages, false, &build);
        session->statement = statement;
        g_hash_table_insert(tried, g_strdup(name),
                            error ? NULL : ingot_schema_ref(build->graph->last->output));
    }
    return g_hash_table_lookup(tried, name);
}

static IngotError *look(Session *session, Sight *sight)
{
    const Viewer *viewer = session->viewer;
    INGOT_TRY(find_successor(viewer, sight));
    if (!sight->now) {
        return NULL;
    }
    g_autofree char *name = shown_name(sight->now);
    sight->is_view = is_view_state(sight->table->name);
    sight->grant =
        grant_find(viewer->document, viewer->given->role, name, is_written_beside(sight->now));
    if (!sight->grant.granted || is_view_by_hand(sight->table) != is_view_by_hand(sight->now)) {
        return NULL;
    }
    if (is_view_by_hand(sight->table)) {
        sight->schema = sight->grant.rules->len ? NULL : try_view(session, sight);
        return NULL;
    }
    sight->schema = sight->table->schema;
    for (size_t i = 0; i < sight->grant.rules->len; i++) {
        INGOT_TRY(check_fit(viewer, sight, sight->grant.rules->pdata[i]));
    }
    return NULL;
}

IngotError *sight_find(Session *session, const char *name, Sight *sight)
{
    g_autoptr(IngotError) misnamed = ingot_lake_check_name(name);
    if (!misnamed) {
        INGOT_TRY(table_or_view(session->lake, name, &sight->table));
    }
    if (sight->table) {
        INGOT_TRY(look(session, sight));
    }
    if (!sight->schema) {
        g_clear_pointer(&sight->table, ingot_table_unref);
    }
    return NULL;
}

void sight_clear(Sight *sight)
{
    ingot_table_unref(sight->table);
    ingot_table_unref(sight->now);
    ingot_value_free(sight->names);
    grant_clear(&sight->grant);
}

Showing sight_showing(const Sight *sight, const char *column)
{
    if (!has_column(sight->schema, column)) {
        return COLUMN_HIDDEN;
    }
    if (is_view_by_hand(sight->table)) {
        return COLUMN_SHOWN;
    }
    return grant_showing(
        &sight->grant,
        ancestry_name(&(Ancestry){.now = sight->now, .names = sight->names}, column));
}

/* A pipeline's view is not found here: the guard reads it as it does a table. */
IngotError *sight_find_view(IngotBind *bind, const char *name, const IngotValue **view)
{
    Session *session = build_of(bind)->session;
    g_autoptr(IngotTable) state = NULL;
    g_auto(Sight) sight = {0};
    INGOT_TRY(own_state(session->lake, name, VIEW_STATE, &state));
    if (state && is_view_by_hand(state)) {
        INGOT_TRY(sight_find(session, name, &sight));
    }
    *view = lake_table_notes(ingot_bind_keep(bind, ingot_table_ref(sight.table),
                                             (GDestroyNotify)ingot_table_unref))
                ->declared;
    return NULL;
}

IngotError *sight_keep_visible(Session *session, GPtrArray *names)
{
    for (guint i = names->len; i-- > 0;) {
        g_auto(Sight) sight = {0};
        INGOT_TRY(sight_find(session, names->pdata[i], &sight));
        if (!sight.table || sight.unfit) {
            g_ptr_array_remove_index(names, i);
        }
    }
    return NULL;
}

IngotError *sight_list(Session *session, GPtrArray **names)
{
    g_auto(GStrv) stored = lake_table_names(session->lake, true);
    *names = g_ptr_array_new_with_free_func(g_free);
    for (char **name = stored; *name; name++) {
        if (!is_state(*name)) {
            g_ptr_array_add(*names, g_strdup(*name));
        } else if (is_view_state(*name)) {
            g_ptr_array_add(*names, g_strndup(*name, (size_t)(strrchr(*name, '.') - *name)));
        }
    }
    return sight_keep_visible(session, *names);
}
