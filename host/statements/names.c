/* The names in a lake besides its tables'. A view or a layer is a state with no rows, whose notes
 * declare it, so it is committed, rewound and restored as tables are. */
#include "statement.h"

#include "batch/secrets.h"

#include "batch/internal.h"
#include "lake/state.h"

#include <ingot/outside.h>
#include <ingot/sqlstate.h>

#define LAYER_STATE "layer"
#define LAYERS "metadata." /* where no table can be */

IngotError *declare_state(Lake *lake, const char *owner, const char *state,
                          const IngotValue *declared)
{
    if (!declared) {
        return own_state_drop(lake, owner, state);
    }
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    g_autoptr(IngotBatch) none = ingot_batch_new(schema, 0);
    g_autofree char *name = g_strconcat(owner, "." OWN_STATE, state, NULL);
    g_auto(Notes) notes = {.declared = ingot_value_copy(declared)};
    INGOT_TRY(own_state_write(lake, owner, state, none, true));
    return lake_set_notes(lake, name, &notes);
}

IngotError *declare_view(Lake *lake, const char *name, const IngotValue *view)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(check_table_name(name));
    INGOT_TRY(lake_table(lake, name, &table));
    if (table && view) {
        return ingot_error_hint(ingot_error("%s is a table", name), "give the view another name");
    }
    if (secrets_are_typed_in(ingot_value_get(view, "query"), true)) {
        return ingot_error_hint(
            ingot_error("the view %s holds a credential, which the lake does not record", name),
            "take it out, or make the view TEMPORARY");
    }
    return declare_state(lake, name, VIEW_STATE, view);
}

IngotError *declare_layer(Lake *lake, const char *name, const IngotValue *layer)
{
    if (!is_name_part(name)) {
        return ingot_error_hint(ingot_error("\"%s\" cannot be a layer's name", name),
                                "use letters, digits and underscores");
    }
    g_autofree char *owner = g_strconcat(LAYERS, name, NULL);
    return declare_state(lake, owner, LAYER_STATE, layer);
}

/* ---- Listing ---- */

static IngotValue *list_catalog(Lake *lake)
{
    IngotValue *catalog = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) names = lake_table_names(lake, true);
    for (char **name = names; *name; name++) {
        g_auto(GStrv) words = g_strsplit(*name, ".", 3);
        bool is_view = is_view_state(*name);
        if (!words[2] || is_view) {
            g_autofree char *own = g_strjoin(".", words[0], words[1], NULL);
            value_append_text(value_child(catalog, is_view ? "views" : "tables", INGOT_VALUE_LIST),
                              own);
            g_ptr_array_add(layers, g_strdup(words[0]));
        } else if (g_str_equal(words[2], OWN_STATE LAYER_STATE)) {
            g_ptr_array_add(layers, g_strdup(words[1]));
        }
    }
    sort_texts(layers);
    IngotValue *distinct = value_child(catalog, "layers", INGOT_VALUE_LIST);
    for (size_t i = 0; i < layers->len; i++) {
        if (!list_has_name(distinct, layers->pdata[i])) {
            value_append_text(distinct, layers->pdata[i]);
        }
    }
    return catalog;
}

IngotError *ingot_bind_catalog(IngotBind *bind, const IngotValue **catalog)
{
    const Session *session = build_of(bind)->session;
    if (session->viewer) {
        return listing_catalog(bind, catalog);
    }
    if (!session->statement) {
        return ingot_error_hint(ingot_error("a pipeline takes only queries"),
                                "run this statement with `ingot sql`");
    }
    *catalog = ingot_bind_keep(bind, list_catalog(session->lake), (GDestroyNotify)ingot_value_free);
    return NULL;
}

/* ---- Bare names ---- */

static void add_if_called(GPtrArray *found, const char *name, const char *bare)
{
    const char *dot = strchr(name, '.');
    if (dot && same_name(dot + 1, bare)) {
        g_ptr_array_add(found, g_strdup(name));
    }
}

static void find_in_lake(Lake *lake, const char *bare, GPtrArray *found)
{
    g_autoptr(IngotValue) catalog = list_catalog(lake);
    for (size_t kind = 0; kind < ingot_value_count(catalog); kind++) {
        const IngotValue *names = ingot_value_item(catalog, kind);
        for (size_t i = 0; i < ingot_value_count(names); i++) {
            add_if_called(found, ingot_value_text(ingot_value_item(names, i)), bare);
        }
    }
}

/* A pipeline that was recalled for its report has no file, but its tables say whose they are. */
static IngotError *find_in_pipeline(const Session *session, const char *bare, GPtrArray *found)
{
    const IngotValue *tables = ingot_value_get(session->pipeline->document, "tables");
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        add_if_called(found, ingot_value_key(tables, i), bare);
    }
    g_auto(GStrv) stored = lake_table_names(session->lake, false);
    for (char **name = stored; !tables && *name; name++) {
        g_autoptr(IngotTable) table = NULL;
        INGOT_TRY(lake_table(session->lake, *name, &table));
        if (g_strcmp0(lake_table_notes(table)->pipeline, session->pipeline->name) == 0) {
            add_if_called(found, *name, bare);
        }
    }
    return NULL;
}

IngotError *ingot_bind_complete_name(IngotBind *bind, const char *bare, const char **name)
{
    const Build *build = build_of(bind);
    g_autofree char *key = table_key(bare);
    g_autofree char *use = g_strconcat("the table ", key, NULL);
    if (build->replayed) {
        *name = ingot_value_get_text(ingot_value_get(build->replayed->used, "code"), use);
        return NULL;
    }
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    if (build->session->viewer) {
        find_in_lake(build->session->lake, bare, found);
        INGOT_TRY(sight_keep_visible(build->session, found));
    } else if (build->session->statement) {
        find_in_lake(build->session->lake, bare, found);
    } else if (build->session->pipeline) {
        INGOT_TRY(find_in_pipeline(build->session, bare, found));
    }
    if (found->len > 1) {
        return ingot_error_hint(
            ingot_sql_error(INGOT_AMBIGUOUS_TABLE, "the name \"%s\" is ambiguous", bare),
            "write %s or %s", (char *)found->pdata[0], (char *)found->pdata[1]);
    }
    *name = found->len ? ingot_bind_keep(bind, g_ptr_array_steal_index(found, 0), g_free) : NULL;
    if (*name) {
        ingot_bind_code(bind, use, *name);
    }
    return NULL;
}
