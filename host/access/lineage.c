/* What comes from what, over the whole lake: tables from tables, columns from columns, and a table
 * from the columns that choose its rows. It errs on the side of more, where the lineage in a
 * table's notes has only what its stages declare. */
#include "internal.h"

#define LOADED "%s as %s loads it"

static void vertex_free(Vertex *vertex)
{
    g_ptr_array_unref(vertex->from);
    g_ptr_array_unref(vertex->to);
    g_ptr_array_unref(vertex->columns);
    g_free(vertex->name);
    g_free(vertex);
}

void lineage_clear(Lineage *lineage)
{
    g_clear_pointer(&lineage->by_name, g_hash_table_unref);
    g_clear_pointer(&lineage->vertices, g_ptr_array_unref);
}

static Vertex *vertex_of(Lineage *lineage, const char *name)
{
    g_autofree char *key = table_key(name);
    Vertex *vertex = g_hash_table_lookup(lineage->by_name, key);
    if (!vertex) {
        vertex = g_new(Vertex, 1);
        *vertex = (Vertex){.name = g_steal_pointer(&key),
                           .from = g_ptr_array_new(),
                           .to = g_ptr_array_new(),
                           .columns = g_ptr_array_new()};
        g_hash_table_insert(lineage->by_name, vertex->name, vertex);
        g_ptr_array_add(lineage->vertices, vertex);
    }
    return vertex;
}

static Vertex *column_of(Lineage *lineage, Vertex *table, const char *column)
{
    if (g_str_equal(column, LINEAGE_OF_ROWS)) {
        return table;
    }
    g_autofree char *name = g_strjoin(".", table->name, column, NULL);
    return vertex_of(lineage, name);
}

static void join(Vertex *from, Vertex *to)
{
    if (from != to) {
        g_ptr_array_add(from->to, to);
        g_ptr_array_add(to->from, from);
    }
}

static void join_all(const GPtrArray *from, Vertex *to)
{
    for (size_t i = 0; i < from->len; i++) {
        join(from->pdata[i], to);
    }
}

/* `schema` may be NULL, and so has no columns. */
static Vertex *add_table(Lineage *lineage, const char *name, const IngotSchema *schema)
{
    Vertex *table = vertex_of(lineage, name);
    table->table = table;
    for (size_t i = 0; schema && i < ingot_schema_count(schema); i++) {
        Vertex *column = column_of(lineage, table, ingot_schema_name(schema, i));
        if (!column->table) {
            column->table = table;
            column->column = column->name + strlen(table->name) + 1;
            g_ptr_array_add(table->columns, column);
        }
    }
    return table;
}

void lineage_add(Lineage *lineage, const char *table, const IngotValue *made_from)
{
    Vertex *own = vertex_of(lineage, table);
    const IngotValue *columns = ingot_value_get(made_from, "lineage");
    EACH (input, ingot_value_get(made_from, "reads")) {
        join(vertex_of(lineage, ingot_value_text(input)), own);
    }
    EACH (sources, columns) {
        EACH (source, sources) {
            join(vertex_of(lineage, ingot_value_text(source)),
                 column_of(lineage, own, KEY(sources, columns)));
        }
    }
}

/* ---- From bound stages ---- */

typedef struct {
    const char *table;
    GHashTable *seen;
    IngotValue *sources;
} Ascent;

/* A program may put any of its input in any column, whatever the stage that runs it declares. */
static bool is_opaque(const IngotNode *node, const OutputColumn *output)
{
    bool is_known_sink = node->flags & INGOT_SINK && node->plugin->shipped;
    return !(node->flags & INGOT_PRUNES) && !is_known_sink &&
           (!output->sources->len || node->plugin->descriptor.flags & INGOT_INGESTS);
}

static void ascend(const Ascent *ascent, const IngotNode *node, size_t column)
{
    const OutputColumn *output = &g_array_index(node->columns, OutputColumn, column);
    const char *name = ingot_schema_name(node->output, column);
    if (!g_hash_table_add(ascent->seen, (void *)output)) {
        return;
    }
    if (node->source || (node->flags & INGOT_INGESTS && !node_input(node, 0))) {
        g_autofree char *source = node->source ? g_strjoin(".", node->source, name, NULL)
                                               : g_strdup_printf(LOADED, name, ascent->table);
        value_append_text(ascent->sources, source);
    }
    for (size_t i = 0; i < output->sources->len; i++) {
        InputColumn source = g_array_index(output->sources, InputColumn, i);
        ascend(ascent, node_input(node, source.port), source.column);
    }
    for (size_t port = 0; is_opaque(node, output) && port < node->inputs->len; port++) {
        for (size_t i = 0; node_input(node, port) && i < node_input(node, port)->columns->len;
             i++) {
            ascend(ascent, node_input(node, port), i);
        }
    }
}

static void ascend_from_chooser(const IngotNode *node, size_t column, void *ascent)
{
    ascend(ascent, node, column);
}

static void add_views_used(IngotValue *reads, const IngotValue *used)
{
    const IngotValue *views = ingot_value_get(used, "views");
    EACH (view, views) {
        value_append_text(reads, KEY(view, views));
    }
}

IngotValue *lineage_of_build(const Build *build, const char *table)
{
    IngotValue *made_from = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *reads = value_child(made_from, "reads", INGOT_VALUE_LIST);
    IngotValue *columns = value_child(made_from, "lineage", INGOT_VALUE_MAP);
    for (size_t i = 0; i < build->inputs->len; i++) {
        value_append_text(reads, ((const Input *)build->inputs->pdata[i])->name);
    }
    add_views_used(reads, build->used);
    const IngotNode *last = build->graph->last;
    for (size_t i = 0; i < ingot_schema_count(last->output); i++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        ascend(
            &(Ascent){table, seen,
                      value_child(columns, ingot_schema_name(last->output, i), INGOT_VALUE_LIST)},
            last, i);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    graph_visit_choosers(
        build->graph, ascend_from_chooser,
        &(Ascent){table, seen, value_child(columns, LINEAGE_OF_ROWS, INGOT_VALUE_LIST)});
    return made_from;
}

/* ---- From a table's notes ---- */

/* Whether a stage on record may leave a column's sources out, or with `any` also add to them. */
static bool has_opaque_stage(const Session *session, const IngotValue *stages, bool any)
{
    bool found = false;
    for (size_t i = 1; i < ingot_value_count(stages); i++) {
        const Plugin *plugin = NULL;
        ingot_error_free(
            plugin_set_load(session->plugins, stage_name(ingot_value_item(stages, i)), &plugin));
        const IngotPlugin *stage = plugin ? &plugin->descriptor : NULL;
        found |= any ? stage && stage->flags & INGOT_INGESTS
                     : !stage || (stage->process && !(stage->flags & (INGOT_PRUNES | INGOT_SINK)));
    }
    return found;
}

static void add_noted(const Session *session, Lineage *lineage, Vertex *table,
                      const IngotTable *stored)
{
    const Notes *notes = &stored->notes;
    g_autoptr(IngotValue) made_from = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *reads = value_child(made_from, "reads", INGOT_VALUE_LIST);
    for (size_t i = 0; i < notes->inputs.count; i++) {
        value_append_text(reads, ((const Consumed *)notes->inputs.items[i])->key);
    }
    add_views_used(reads, notes->used ? notes->used : ingot_value_get(notes->declared, "used"));
    lineage_add(lineage, table->name, made_from);
    lineage_add(lineage, table->name, notes->declared);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    EACH (sources, notes->lineage) {
        EACH (source, sources) {
            /* A source's column is noted after the stage's name, and a table's after the table's.
             */
            g_auto(GStrv) parts = g_strsplit(ingot_value_text(source), ".", 3);
            g_autofree char *input = g_strjoin(".", parts[0], parts[1], NULL);
            g_autofree char *loaded =
                g_strdup_printf(LOADED, strchr(ingot_value_text(source), '.') + 1, table->name);
            bool is_read = parts[2] && vertex_of(lineage, input)->table;
            g_ptr_array_add(all, vertex_of(lineage, is_read ? ingot_value_text(source) : loaded));
            join(all->pdata[all->len - 1], column_of(lineage, table, KEY(sources, notes->lineage)));
            if (is_read) {
                join(vertex_of(lineage, input), table);
            }
        }
    }
    EACH (input, reads) {
        g_ptr_array_extend(all, vertex_of(lineage, ingot_value_text(input))->columns, NULL, NULL);
    }
    bool mixes = has_opaque_stage(session, notes->stages, true);
    bool omits = has_opaque_stage(session, notes->stages, false);
    for (size_t i = 0; i < table->columns->len; i++) {
        Vertex *column = table->columns->pdata[i];
        if ((mixes || (omits && !column->from->len)) &&
            !list_has_name(notes->load_stamps, column->column)) {
            join_all(all, column);
        }
    }
}

/* ---- Quarantines and companions ---- */

/* Its columns have the names that they had at some stage of its owner. */
static void add_beside(Lineage *lineage, Vertex *table, Vertex *owner)
{
    table->is_beside = true;
    join(owner, table);
    for (size_t i = 0; i < table->columns->len; i++) {
        Vertex *column = table->columns->pdata[i];
        bool is_raw =
            g_str_equal(column->column, "_raw_record") || g_str_equal(column->column, PART_COLUMN);
        if (!is_raw && quarantine_adds_column(column->column)) {
            continue;
        }
        g_autofree char *loaded = g_strdup_printf(LOADED, column->column, owner->name);
        g_autoptr(GPtrArray) namesakes = g_ptr_array_new();
        for (size_t j = 0; j <= owner->from->len; j++) {
            Vertex *namesake = column_of(
                lineage, j < owner->from->len ? owner->from->pdata[j] : owner, column->column);
            if (namesake->table) {
                g_ptr_array_add(namesakes, namesake);
            }
        }
        if (vertex_of(lineage, loaded)->to->len) {
            g_ptr_array_add(namesakes, vertex_of(lineage, loaded));
        }
        join_all(namesakes->len && !is_raw ? namesakes : owner->columns, column);
    }
}

/* ---- All of it ---- */

/* Whether the stored table will not stay as it is. A check takes every table for selected. */
static bool is_replaced(const Session *session, const char *name)
{
    const Table *producer = plan_producer(session, name);
    return producer && producer->plan && (producer->selected || !session->run);
}

static IngotError *list_stored(const Session *session, GPtrArray *tables)
{
    g_auto(GStrv) names = lake_table_names(session->lake, true);
    for (char **name = names; *name; name++) {
        g_autofree char *owner = owner_of(*name);
        g_autoptr(IngotTable) table = NULL;
        if (!is_state(*name) || is_view_state(*name)) {
            INGOT_TRY(lake_table(session->lake, *name, &table));
        }
        if (table && !is_view_by_hand(table) &&
            (is_written_beside(table) || !is_replaced(session, owner))) {
            g_ptr_array_add(tables, g_steal_pointer(&table));
        }
    }
    return NULL;
}

/* `owners` gets the vertex of the table that each is written beside. */
static void add_planned(Lineage *lineage, const Table *table, GHashTable *owners)
{
    const Build *plan = table->plan;
    if (!plan || (!plan->target && !table->is_view)) {
        return;
    }
    Vertex *own = add_table(lineage, table->name, plan->graph->last->output);
    g_autoptr(IngotValue) made_from = lineage_of_build(plan, table->name);
    lineage_add(lineage, table->name, made_from);
    if (table->quarantine_schema) {
        g_hash_table_insert(owners, add_table(lineage, table->quarantine, table->quarantine_schema),
                            own);
    }
    for (size_t i = 0; i < plan->outputs->len; i++) {
        const Output *output = plan->outputs->pdata[i];
        if (output != plan->target && !output->is_state) {
            g_hash_table_insert(owners, add_table(lineage, output->name, output->schema), own);
        }
    }
}

IngotError *lineage_find(const Session *session, Lineage *lineage)
{
    lineage->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    lineage->vertices = g_ptr_array_new_with_free_func((GDestroyNotify)vertex_free);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) stored = g_ptr_array_new_with_free_func((GDestroyNotify)ingot_table_unref);
    g_autoptr(GPtrArray) vertices = g_ptr_array_new();
    INGOT_TRY(list_stored(session, stored));
    for (size_t i = 0; i < session->order->len; i++) {
        add_planned(lineage, session->order->pdata[i], owners);
    }
    for (size_t i = 0; i < stored->len; i++) {
        const IngotTable *table = stored->pdata[i];
        g_autofree char *name = shown_name(table);
        g_ptr_array_add(vertices, add_table(lineage, name, table->schema));
        if (is_written_beside(table)) {
            g_hash_table_insert(owners, vertices->pdata[i],
                                vertex_of(lineage, table->notes.written_with));
        }
    }
    for (size_t i = 0; i < stored->len; i++) {
        add_noted(session, lineage, vertices->pdata[i], stored->pdata[i]);
    }
    for (size_t i = 0; i < lineage->vertices->len; i++) {
        Vertex *owner = g_hash_table_lookup(owners, lineage->vertices->pdata[i]);
        if (owner) {
            add_beside(lineage, lineage->vertices->pdata[i], owner);
        }
    }
    return NULL;
}
