/* Follows the lineage from all that is kept from a role to all that it can read. */
#include "internal.h"

/* One role's. */
typedef struct {
    const IngotValue *document;
    const char *role;
    GHashTable *grants; /* by a table's vertex */
    IngotValue *found;  /* by readable table and protected source: the columns that carry it */
    IngotValue *paths;  /* likewise, for what no `reveal` allows: the first way there */
} Search;

/* From each vertex that is reached to the one before it. */
typedef struct {
    GHashTable *before;
    GPtrArray *reached;
    size_t sources; /* the first so many are what the start comes from, or the start itself */
} Walk;

static void grant_free(Grant *grant)
{
    grant_clear(grant);
    g_free(grant);
}

static const Grant *grant_of(const Search *search, const Vertex *table)
{
    Grant *grant = g_hash_table_lookup(search->grants, table);
    if (!grant) {
        grant = g_new(Grant, 1);
        *grant = grant_find(search->document, search->role, table->name, table->is_beside);
        grant->withheld = NULL; /* that is for a while, and no wish of the pipeline's */
        g_hash_table_insert(search->grants, (void *)table, grant);
    }
    return grant;
}

static bool is_protected(const Search *search, const Vertex *vertex)
{
    const Grant *grant = grant_of(search, vertex->table);
    return vertex->column ? grant_showing(grant, vertex->column) != COLUMN_SHOWN
                          : grant->restricts_rows;
}

static bool are_in_view(const Search *search, const GPtrArray *vertices)
{
    bool all = true;
    for (size_t i = 0; all && i < vertices->len; i++) {
        const Vertex *vertex = vertices->pdata[i];
        all = vertex->table && grant_of(search, vertex->table)->granted &&
              !is_protected(search, vertex->table) && !is_protected(search, vertex);
    }
    return all;
}

/* The role could compute it from what it reads, so whatever it carries is found in its inputs. A
 * quarantine or a history has rows that its owner does not. */
static bool shows_nothing_new(const Search *search, const Vertex *table)
{
    bool known = !table->is_beside && table->from->len && are_in_view(search, table->from);
    for (size_t i = 0; known && i < table->columns->len; i++) {
        known = are_in_view(search, ((const Vertex *)table->columns->pdata[i])->from);
    }
    return known;
}

static void reach(Walk *walk, const Vertex *vertex, const Vertex *before)
{
    if (!g_hash_table_contains(walk->before, vertex)) {
        g_hash_table_insert(walk->before, (void *)vertex, (void *)before);
        g_ptr_array_add(walk->reached, (void *)vertex);
    }
}

static void spread(Walk *walk, bool back)
{
    for (size_t i = 0; i < walk->reached->len; i++) {
        const Vertex *vertex = walk->reached->pdata[i];
        const GPtrArray *next = back ? vertex->from : vertex->to;
        for (size_t j = 0; j < next->len; j++) {
            reach(walk, next->pdata[j], vertex);
        }
    }
}

static char *path_to(const Walk *walk, const Vertex *vertex)
{
    GString *path = g_string_new(vertex->name);
    for (const Vertex *before; (before = g_hash_table_lookup(walk->before, vertex));
         vertex = before) {
        guint place = 0;
        g_ptr_array_find(walk->reached, vertex, &place);
        g_string_prepend(g_string_prepend(path, place < walk->sources ? " <- " : " -> "),
                         before->name);
    }
    return g_string_free(path, false);
}

static bool is_revealed(const Search *search, const char *table, const char *source,
                        const char *column)
{
    EACH (policy, ingot_value_get(search->document, "policies")) {
        const IngotValue *columns = get_by_name(
            get_by_name(ingot_value_get(policy_role(policy, search->role), "reveal"), table),
            source);
        if (columns && (!column || list_has_name(columns, column))) {
            return true;
        }
    }
    return false;
}

/* `column` may be NULL. Returns where its path belongs, or NULL if none is wanted. */
static IngotValue *note(const Search *search, const char *table, const Vertex *source,
                        const char *column)
{
    IngotValue *columns = value_child(value_child(search->found, table, INGOT_VALUE_MAP),
                                      source->name, INGOT_VALUE_LIST);
    if (column) {
        value_append_text(columns, column);
    }
    if (is_revealed(search, table, source->name, column)) {
        return NULL;
    }
    IngotValue *paths = value_child(search->paths, table, INGOT_VALUE_MAP);
    return ingot_value_get(paths, source->name) ? NULL : paths;
}

static void note_reached(const Search *search, const Walk *walk, const Vertex *source,
                         const Vertex *vertex)
{
    IngotValue *paths = note(search, vertex->table->name, source, vertex->column);
    if (paths) {
        g_autofree char *path = path_to(walk, vertex);
        ingot_value_set_text(paths, source->name, path);
    }
}

/* Its tables have every table's counts, every column's name, and values in errors. */
static void note_metadata(const Search *search, const Vertex *source)
{
    EACH (policy, ingot_value_get(search->document, "policies")) {
        EACH (item, ingot_value_get(policy_role(policy, search->role), "read")) {
            g_autofree char *name = table_key(ingot_value_text(item));
            bool tells = g_str_equal(name, "metadata") ||
                         (control_is_table(name) && !g_str_equal(name, MEASURES_TABLE));
            IngotValue *paths = tells ? note(search, name, source, NULL) : NULL;
            if (paths) {
                g_autofree char *path = g_strjoin(" -> ", source->name, name, NULL);
                ingot_value_set_text(paths, source->name, path);
            }
        }
    }
}

static bool comes_from(const Vertex *column, const Vertex *table)
{
    g_autoptr(GHashTable) before = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    Walk walk = {before, reached, 0};
    reach(&walk, column, NULL);
    spread(&walk, true);
    bool found = false;
    for (size_t i = 0; i < table->columns->len; i++) {
        found |= g_hash_table_contains(before, table->columns->pdata[i]);
    }
    return found;
}

/* A table that gives half of a restricted one's columns has its rows too. One that gives fewer is
 * taken to be looked up, as a calendar is. */
static void follow_back(const Search *search, const Vertex *source)
{
    g_autoptr(GHashTable) before = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    Walk walk = {before, reached, SIZE_MAX};
    reach(&walk, source, NULL);
    spread(&walk, true);
    for (size_t i = 0; i < reached->len; i++) {
        const Vertex *table = reached->pdata[i];
        if (table->table != table || !grant_of(search, table)->granted ||
            is_protected(search, table)) {
            continue;
        }
        size_t given = 0;
        for (size_t j = 0; j < source->columns->len; j++) {
            given += comes_from(source->columns->pdata[j], table);
        }
        if (given > 0 && 2 * given >= source->columns->len) {
            note_reached(search, &walk, source, table);
        }
    }
}

static void follow(const Search *search, const Vertex *source)
{
    g_autoptr(GHashTable) before = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    Walk walk = {before, reached, 0};
    reach(&walk, source, NULL);
    for (size_t i = 0; i < source->columns->len; i++) {
        reach(&walk, source->columns->pdata[i], NULL);
    }
    /* A quarantine's column is protected for its owner's sake, and `_raw_record` has all of those.
     */
    if (source->column && !source->table->is_beside) {
        spread(&walk, true);
    }
    walk.sources = reached->len;
    spread(&walk, false);
    for (size_t i = 0; i < reached->len; i++) {
        const Vertex *vertex = reached->pdata[i];
        /* A restriction of its rows does not make up for a column that has chosen them. */
        if (vertex->table && grant_of(search, vertex->table)->granted &&
            !(vertex->column && is_protected(search, vertex)) &&
            (source->column || !is_protected(search, vertex->table)) &&
            !shows_nothing_new(search, vertex->table)) {
            note_reached(search, &walk, source, vertex);
        }
    }
    if (!source->column) {
        follow_back(search, source);
    }
    note_metadata(search, source);
}

/* ---- Saying so ---- */

static void append_name(GString *line, const char *name)
{
    g_autoptr(IngotValue) text = ingot_value_new_text(name);
    g_autofree char *quoted = ingot_value_to_json(text);
    g_string_append(line,
                    g_regex_match_simple("^[\\w.]+$", name, 0, 0) ? name : g_strchomp(quoted));
}

/* All that the table carries, so that the line can take the place of an earlier one. */
static char *reveal_line(const char *table, const IngotValue *sources)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s: {", table);
    EACH (columns, sources) {
        append_name(g_string_append(line, columns_at ? ", " : ""), KEY(columns, sources));
        g_string_append(line, ": [");
        EACH (column, columns) {
            append_name(g_string_append(line, column_at ? ", " : ""), ingot_value_text(column));
        }
        g_string_append_c(line, ']');
    }
    return g_string_free(g_string_append_c(line, '}'), false);
}

static IngotError *leak_error(const Search *search, const char *table, const IngotValue *paths,
                              bool by_hand)
{
    g_autoptr(GString) ways = g_string_new(NULL);
    EACH (path, paths) {
        const char *source = KEY(path, paths);
        g_string_append_printf(ways, "%s%s%s (%s)", path_at ? " and " : "",
                               is_state(source) ? "" : "rows of ", source, ingot_value_text(path));
    }
    IngotError *error =
        ingot_error("the role %s can read %s, which %s what is kept from it: %s", search->role,
                    table, by_hand ? "would show" : "shows", ways->str);
    g_autofree char *line = reveal_line(table, ingot_value_get(search->found, table));
    return ingot_error_hint(
        error, "%sprotect it too, or if it may be seen, put this under the role's `reveal`: %s",
        by_hand
            ? "write it to a layer that the role cannot read; then in the pipeline grant it, and "
            : "",
        line);
}

static IngotError *check_role(const Session *session, const IngotValue *document,
                              const Lineage *lineage, const char *role, const char *only)
{
    g_autoptr(GHashTable) grants =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)grant_free);
    g_autoptr(IngotValue) found = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(IngotValue) tables = ingot_value_new(INGOT_VALUE_MAP);
    Search search = {document, role, grants, found, tables};
    for (size_t i = 0; i < lineage->vertices->len; i++) {
        const Vertex *vertex = lineage->vertices->pdata[i];
        if (vertex->table && is_protected(&search, vertex)) {
            follow(&search, vertex);
        }
    }
    if (only) {
        const IngotValue *paths = get_by_name(tables, only);
        return paths ? leak_error(&search, only, paths, true) : NULL;
    }
    const IngotValue *own =
        get_by_name(ingot_value_get(session->pipeline->document, "access"), role);
    EACH (paths, tables) {
        const Table *producer = plan_producer(session, KEY(paths, tables));
        if (own || producer) {
            IngotError *error = leak_error(&search, KEY(paths, tables), paths, false);
            INGOT_TRY(mistakes_take(
                session->mistakes,
                ingot_error_usage(ingot_error_at_key(error, own ? own : producer->definition))));
        }
    }
    return NULL;
}

IngotError *leaks_check(const Session *session, const IngotValue *document, const Lineage *lineage,
                        const char *only)
{
    g_autoptr(GHashTable) checked = text_set_new();
    g_autofree char *key = only ? table_key(only) : NULL;
    EACH (policy, ingot_value_get(document, "policies")) {
        const IngotValue *roles = ingot_value_get(policy, "roles");
        EACH (role, roles) {
            if (g_hash_table_add(checked, table_key(KEY(role, roles)))) {
                INGOT_TRY(check_role(session, document, lineage, KEY(role, roles), key));
            }
        }
    }
    return NULL;
}
