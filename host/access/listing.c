/* What a viewer is told of the lake's tables, which is all that SHOW and DESCRIBE give it. */
#include "internal.h"

static IngotError *shows_plainly(Session *session, const char *target, bool *shows)
{
    g_auto(GStrv) parts = g_strsplit(target, ".", 3);
    g_auto(Sight) sight = {0};
    if (g_strv_length(parts) == 3) {
        g_autofree char *table = g_strjoin(".", parts[0], parts[1], NULL);
        INGOT_TRY(sight_find(session, table, &sight));
    }
    *shows = sight.table && !sight.unfit && sight_showing(&sight, parts[2]) == COLUMN_SHOWN;
    return NULL;
}

/* The notes have them in words: "not_null, values [a, b], references gold.store.id". Such values
 * may be those of hidden rows. */
static IngotError *add_tests(Session *session, const Sight *sight, const char *tests,
                             IngotValue *column)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?:^|, )references ([^\\]]+)$", tests, 0, 0);
    g_autoptr(GString) words = g_string_new(parts[0]);
    const char *values = strstr(words->str, "values [");
    if (values && sight->grant.restricts_rows) {
        g_string_truncate(words,
                          values == words->str ? 0 : (size_t)(values - words->str) - strlen(", "));
    }
    bool refers = false;
    if (parts[0] && parts[1]) {
        INGOT_TRY(shows_plainly(session, parts[1], &refers));
    }
    if (refers) {
        ingot_value_set_text(column, "references", parts[1]);
        g_string_append_printf(words, "%sreferences %s", words->len ? ", " : "", parts[1]);
    }
    if (words->len) {
        ingot_value_set_text(column, "tests", words->str);
    }
    return NULL;
}

/* These two come first among its tests. */
static void add_guarantees(const IngotValue *noted, IngotValue *column)
{
    static const char *const TESTS[] = {"not_null", "unique"};
    const char *rest = ingot_value_get_text(noted, "tests");
    for (size_t i = 0; i < G_N_ELEMENTS(TESTS); i++) {
        if (g_str_has_prefix(rest, TESTS[i])) {
            value_set_boolean(column, TESTS[i],
                              !list_has_name(ingot_value_get(noted, "warns"), TESTS[i]));
            rest += strlen(TESTS[i]);
            rest += strspn(rest, ", ");
        }
    }
}

static IngotError *describe(Session *session, const Sight *sight, IngotValue *shown)
{
    const Notes *notes = &sight->table->notes;
    g_autofree char *name = shown_name(sight->table);
    ingot_value_set_text(shown, "name", name);
    value_set_boolean(shown, "is_view", sight->is_view);
    ingot_value_set_text(shown, "description", notes->description);
    if (!sight->is_view) {
        ingot_value_set_int(shown, "version", sight->table->numbers.version);
    }
    if (!sight->is_view && !sight->grant.restricts_rows) {
        ingot_value_set_int(shown, "rows", sight->table->numbers.rows);
    }
    if (!sight->is_view && !sight->grant.rules->len && !ingot_value_count(sight->grant.withheld)) {
        ingot_value_set_int(shown, "bytes", (int64_t)lake_table_bytes(sight->table));
    }
    bool has_grain = notes->grain != NULL;
    EACH (column, notes->grain) {
        has_grain &= sight_showing(sight, ingot_value_text(column)) == COLUMN_SHOWN;
    }
    value_set_copy(shown, "grain", has_grain ? notes->grain : NULL);
    IngotValue *columns = value_child(shown, "columns", INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_schema_count(sight->schema); i++) {
        const char *own = ingot_schema_name(sight->schema, i);
        const IngotValue *noted = get_by_name(notes->columns, own);
        Showing showing = sight_showing(sight, own);
        if (showing == COLUMN_HIDDEN) {
            continue;
        }
        IngotValue *column = value_append_map(columns);
        ingot_value_set_text(column, "name", own);
        ingot_value_set_text(column, "type", ingot_type_name(ingot_schema_type(sight->schema, i)));
        value_copy_keys(column, noted, "description");
        if (showing == COLUMN_SHOWN && ingot_value_get_text(noted, "tests")) {
            INGOT_TRY(add_tests(session, sight, ingot_value_get_text(noted, "tests"), column));
            add_guarantees(noted, column);
        }
    }
    return NULL;
}

/* Adds to a list what it has to say of one table or view. */
typedef IngotError *(*Lister)(Session *session, const Sight *sight, IngotValue *list);

static IngotError *list_each(Session *session, Lister lister, IngotValue **list)
{
    g_autoptr(GPtrArray) names = NULL;
    g_autoptr(IngotValue) listed = ingot_value_new(INGOT_VALUE_LIST);
    INGOT_TRY(sight_list(session, &names));
    for (size_t i = 0; i < names->len; i++) {
        g_auto(Sight) sight = {0};
        INGOT_TRY(sight_find(session, names->pdata[i], &sight));
        INGOT_TRY(lister(session, &sight, listed));
    }
    *list = g_steal_pointer(&listed);
    return NULL;
}

static IngotError *list_description(Session *session, const Sight *sight, IngotValue *list)
{
    return describe(session, sight, value_append_map(list));
}

IngotError *ingot_lake_visible(IngotLake *lake, const IngotViewer *viewer, IngotValue **tables)
{
    CONTEXT_ENTER(lake->host->context);
    g_autoptr(Session) session = session_new(NULL, lake->reader, &lake->host->tuning);
    g_autoptr(Viewer) entered = NULL;
    session->plugins = lake->host->plugins;
    INGOT_TRY(viewer_enter(session, lake, viewer ? viewer : &(IngotViewer){0}, &entered));
    return list_each(session, list_description, tables);
}

IngotError *ingot_lake_describe_role(IngotLake *lake, const char *role, char **text)
{
    CONTEXT_ENTER(lake->host->context);
    g_autoptr(IngotValue) document = NULL;
    INGOT_TRY(policies_read(lake->reader, &document));
    g_autoptr(IngotValue) parts = ingot_value_new(INGOT_VALUE_LIST);
    EACH (policy, ingot_value_get(document, "policies")) {
        if (policy_role(policy, role)) {
            ingot_value_append(parts, ingot_value_copy(policy_role(policy, role)));
        }
    }
    *text = ingot_value_to_json(parts);
    return NULL;
}

IngotError *listing_column_notes(IngotBind *bind, const char *name, const IngotValue **columns)
{
    Session *session = build_of(bind)->session;
    g_auto(Sight) sight = {0};
    g_autoptr(IngotValue) shown = ingot_value_new(INGOT_VALUE_MAP);
    INGOT_TRY(sight_find(session, name, &sight));
    if (sight.table) {
        INGOT_TRY(describe(session, &sight, shown));
    }
    IngotValue *notes = NULL;
    EACH (column, ingot_value_get(shown, "columns")) {
        if (ingot_value_get(column, "description") || ingot_value_get(column, "tests")) {
            value_set_copy(tree_of(&notes, INGOT_VALUE_MAP), ingot_value_get_text(column, "name"),
                           column);
        }
    }
    *columns = ingot_bind_keep(bind, notes, (GDestroyNotify)ingot_value_free);
    return NULL;
}

static IngotError *list_name(G_GNUC_UNUSED Session *session, const Sight *sight, IngotValue *list)
{
    g_autofree char *name = shown_name(sight->table);
    IngotValue *item = value_append_map(list);
    ingot_value_set_text(item, "name", name);
    value_set_boolean(item, "is_view", sight->is_view);
    return NULL;
}

IngotError *listing_catalog(IngotBind *bind, const IngotValue **catalog)
{
    g_autoptr(IngotValue) tables = NULL;
    INGOT_TRY(list_each(build_of(bind)->session, list_name, &tables));
    IngotValue *names =
        ingot_bind_keep(bind, ingot_value_new(INGOT_VALUE_MAP), (GDestroyNotify)ingot_value_free);
    IngotValue *layers = value_child(names, "layers", INGOT_VALUE_LIST);
    EACH (table, tables) {
        const char *name = ingot_value_get_text(table, "name");
        g_autofree char *layer = g_strndup(name, strcspn(name, "."));
        value_append_text(value_child(names,
                                      value_get_boolean(table, "is_view") ? "views" : "tables",
                                      INGOT_VALUE_LIST),
                          name);
        if (!list_has_name(layers, layer)) {
            value_append_text(layers, layer);
        }
    }
    *catalog = names;
    return NULL;
}

/* ---- In place of the control tables ---- */

static IngotError *list_table(Session *session, const Sight *sight, IngotValue *rows)
{
    if (sight->is_view) {
        return NULL;
    }
    IngotValue *row = value_append_map(rows);
    g_autofree char *layer = g_strndup(sight->table->name, strcspn(sight->table->name, "."));
    ingot_value_set_text(row, "table_name", sight->table->name);
    ingot_value_set_text(row, "layer", layer);
    return describe(session, sight, row);
}

/* Even the count of updates may tell of a hidden column. */
static IngotError *list_versions(Session *session, const Sight *sight, IngotValue *rows)
{
    if (sight->is_view) {
        return NULL;
    }
    g_autoptr(GPtrArray) versions = NULL;
    g_auto(Ancestry) ancestry = {.lake = session->viewer->today, .now = sight->now};
    INGOT_TRY(lake_history(session->lake, sight->table->name, 0, &versions));
    for (size_t i = versions->len; i-- > 0;) {
        const TableVersion *version = versions->pdata[i];
        const Entry *entry = &version->entry;
        bool found = false;
        INGOT_TRY(
            ancestry_seek(&ancestry, entry->name, entry->numbers.version, entry->formerly, &found));
        if (found) {
            g_autoptr(IngotValue) counts = record_pack(&ENTRY_COUNTS, entry);
            IngotValue *row = value_copy_keys(
                value_append_map(rows), counts,
                sight->grant.rules->len ? "version"
                                        : "version operation inserted updated deleted rows");
            ingot_value_set_text(row, "table_name", sight->table->name);
            ingot_value_set_int(row, "time", version->time);
        }
    }
    return NULL;
}

static IngotError *list_measures(G_GNUC_UNUSED Session *session, const Sight *sight,
                                 IngotValue *rows)
{
    const IngotValue *measures = sight->table->notes.measures;
    g_autofree char *name = shown_name(sight->table);
    EACH (measure, measures) {
        bool shown = true;
        EACH (column, ingot_value_get(measure, "columns")) {
            shown &= sight_showing(sight, ingot_value_text(column)) != COLUMN_HIDDEN;
        }
        if (shown) {
            IngotValue *row = ingot_value_append(rows, ingot_value_copy(measure));
            ingot_value_set_text(row, "table_name", name);
            ingot_value_set_text(row, "measure_name", KEY(measure, measures));
        }
    }
    return NULL;
}

IngotError *listing_table(Session *session, const char *name, IngotTable **table)
{
    static const struct {
        const char *name;
        Lister lister;
        const char *columns;
    } TABLES[] = {
        {INGOT_VISIBLE_TABLES, list_table, "table_name, layer, version int, rows int, description"},
        {MEASURES_TABLE, list_measures,
         "table_name, measure_name, type, description, format, sql, last, columns"},
        {INGOT_VISIBLE_VERSIONS, list_versions,
         "table_name, version int, time timestamp, operation, inserted int, updated int, deleted "
         "int, rows int"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TABLES); i++) {
        if (same_name(name, TABLES[i].name)) {
            g_autoptr(IngotValue) rows = NULL;
            INGOT_TRY(list_each(session, TABLES[i].lister, &rows));
            g_autoptr(IngotBatch) batch = ingot_batch_from_values(TABLES[i].columns, rows);
            *table = lake_table_in_memory(TABLES[i].name, ingot_batch_schema(batch), batch);
        }
    }
    return NULL;
}
