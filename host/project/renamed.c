/* A table whose text has changed only by a rename is not redefined. That is so if the digests in
 * its notes are those of today's definition with the former names put back. */
#include "project.h"

/* A mend names the column of the rejected row that it changes. */
static IngotError *rename_in_mends(const Table *table, const char *from, const char *to)
{
    g_autoptr(IngotTable) state = NULL;
    g_autoptr(IngotBatch) rows = NULL;
    INGOT_TRY(mends_find(table->session->lake, table->name, &state));
    if (!state) {
        return NULL;
    }
    INGOT_TRY(ingot_table_read(state, &rows));
    size_t column = ingot_schema_find(ingot_batch_schema(rows), "column");
    g_autoptr(IngotBuilder) names = ingot_builder_new(ingot_type(INGOT_STRING));
    bool any = false;
    for (size_t row = 0; row < ingot_batch_rows(rows); row++) {
        g_autofree char *name = cell_to_string(ingot_batch_coded(rows, column), row);
        if (name && same_name(name, from)) {
            any = ingot_builder_parse(names, to, strlen(to));
        } else {
            ingot_builder_copy(names, ingot_batch_coded(rows, column), row);
        }
    }
    g_autoptr(IngotBatch) renamed = ingot_batch_extend(rows, ingot_batch_schema(rows));
    ingot_batch_set(renamed, column, ingot_builder_finish(g_steal_pointer(&names)));
    return any ? own_state_write(table->session->lake, table->name, "mends", renamed, true) : NULL;
}

/* Into each table that it writes, where its stages now give the new name in place of the old. */
static IngotError *carry_column(const Table *table, const char *from, const char *to)
{
    for (size_t i = 0; i < table->plan->outputs->len; i++) {
        const Output *output = table->plan->outputs->pdata[i];
        if (!output->is_state && has_column(output->schema, to) &&
            !has_column(output->schema, from)) {
            INGOT_TRY(rename_column(table->session, output->name, from, to));
        }
    }
    if (has_column(table->quarantine_schema, to) && !has_column(table->quarantine_schema, from)) {
        INGOT_TRY(rename_column(table->session, table->quarantine, from, to));
        return rename_in_mends(table, from, to);
    }
    return NULL;
}

static bool reads_column(const Build *plan, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < plan->inputs->len; i++) {
        found |=
            has_column(ingot_table_schema(((const Input *)plan->inputs->pdata[i])->table), name);
    }
    return found;
}

/* Whether the stages have a choice between two columns, or two fields, of these names. */
static bool has_both(const Build *plan, const char *from, const char *to)
{
    bool both = reads_column(plan, from) && reads_column(plan, to);
    for (size_t i = 0; !both && i < plan->graph->nodes->len; i++) {
        const IngotSchema *schema = ((const IngotNode *)plan->graph->nodes->pdata[i])->output;
        both = has_column(schema, from) && has_column(schema, to);
        for (size_t j = 0; !both && schema && j < ingot_schema_count(schema); j++) {
            g_autoptr(IngotValue) type =
                ingot_value_new_text(strchr(ingot_type_name(ingot_schema_type(schema, j)), '<'));
            both = ingot_value_text(type) && mentions(type, to);
        }
    }
    return both;
}

/* Adds the last part of a table's names, if the stages call it by that alone. */
static void add_bare_name(const Build *plan, const IngotValue *rename, IngotValue *renames)
{
    const char *bare = strchr(ingot_value_get_text(rename, "to"), '.') + 1;
    g_autofree char *use = g_strconcat("the table ", bare, NULL);
    if (get_by_name(ingot_value_get(plan->used, "code"), use)) {
        IngotValue *added = value_append_map(renames);
        ingot_value_set_text(added, "from", strchr(ingot_value_get_text(rename, "from"), '.') + 1);
        ingot_value_set_text(added, "to", bare);
    }
}

/* Those that can be undone in its text. */
static IngotValue *undoable(const Build *plan, const IngotValue *renamed)
{
    IngotValue *renames = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(renamed); i++) {
        const IngotValue *rename = ingot_value_item(renamed, i);
        if (!value_get_boolean(rename, "column")) {
            add_bare_name(plan, rename, renames);
        } else if (has_both(plan, ingot_value_get_text(rename, "from"),
                            ingot_value_get_text(rename, "to"))) {
            continue;
        }
        ingot_value_append(renames, ingot_value_copy(rename));
    }
    return renames;
}

static IngotError *make_digests(const Table *table, const Notes *before, const IngotValue *renames,
                                Notes *notes)
{
    table->plan->renamed = renames;
    fingerprint_definition(table, before, notes);
    IngotError *error = fingerprint_inputs(table->plan, notes);
    table->plan->renamed = NULL;
    return error;
}

static IngotError *renew_digests(const Table *table, const IngotValue *renames, Notes *notes)
{
    g_auto(Notes) then = {0};
    g_auto(Notes) now = {0};
    INGOT_TRY(make_digests(table, notes, renames, &then));
    INGOT_TRY(make_digests(table, notes, NULL, &now));
    if (g_strcmp0(notes->definition, then.definition) != 0 &&
        g_strcmp0(notes->definition, now.definition) != 0) {
        return NULL;
    }
    set_text(&notes->definition, now.definition);
    if (g_strcmp0(notes->fingerprint, then.fingerprint) == 0) {
        set_text(&notes->fingerprint, now.fingerprint);
    }
    notes_describe(table, table->plan, &now);
    set_tree(&notes->stages, g_steal_pointer(&now.stages));
    set_tree(&notes->lineage, g_steal_pointer(&now.lineage));
    value_copy_keys(tree_of(&notes->used, INGOT_VALUE_MAP), now.used, "views macros measures code");
    notes->masked |= now.masked;
    return NULL;
}

static bool has_all_columns(const IngotSchema *stored, const IngotSchema *planned)
{
    bool all = true;
    for (size_t i = 0; i < ingot_schema_count(planned); i++) {
        all &= has_column(stored, ingot_schema_name(planned, i));
    }
    return all;
}

static void tell_user(Table *table, const IngotValue *renamed)
{
    for (size_t i = 0; i < ingot_value_count(renamed); i++) {
        const IngotValue *rename = ingot_value_item(renamed, i);
        const char *from = ingot_value_get_text(rename, "from");
        if (value_get_boolean(rename, "own") && value_get_boolean(rename, "column")) {
            table_notice(table, "column %s renamed to %s", from,
                         ingot_value_get_text(rename, "to"));
        } else if (value_get_boolean(rename, "own")) {
            table_notice(table, "renamed from %s", from);
        }
    }
}

IngotError *renamed_follow(Table *table)
{
    Lake *lake = table->session->lake;
    g_autoptr(IngotTable) before = NULL;
    INGOT_TRY(lake_table(lake, table->name, &before));
    const IngotValue *renamed = lake_table_notes(before)->renamed;
    if (!renamed ||
        (!table->selected && !table->is_renamed &&
         g_strcmp0(lake_table_notes(before)->pipeline, table->session->pipeline->name) != 0)) {
        return NULL;
    }
    bool of_columns = false;
    for (size_t i = 0; i < ingot_value_count(renamed); i++) {
        const IngotValue *rename = ingot_value_item(renamed, i);
        if (value_get_boolean(rename, "column")) {
            of_columns = true;
            INGOT_TRY(carry_column(table, ingot_value_get_text(rename, "from"),
                                   ingot_value_get_text(rename, "to")));
        }
    }
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(lake_table(lake, table->name, &stored));
    g_auto(Notes) notes = notes_copy(lake_table_notes(stored));
    tell_user(table, notes.renamed);
    set_tree(&notes.renamed, NULL);
    g_autoptr(IngotValue) renames = undoable(table->plan, renamed);
    if (of_columns && !table->ingests &&
        !has_all_columns(ingot_table_schema(stored), table->plan->target->schema)) {
        /* The same text gives other columns now, as a NATURAL JOIN may. */
        set_text(&notes.definition, "renamed");
        set_text(&notes.fingerprint, "renamed");
    }
    INGOT_TRY(renew_digests(table, renames, &notes));
    /* The states of an upkeep have columns of their own, so only a table's name may change. */
    for (size_t i = 0; notes.upkeep && !of_columns && i < ingot_value_count(renames); i++) {
        ingot_value_append(value_child(notes.upkeep, "renamed", INGOT_VALUE_LIST),
                           ingot_value_copy(ingot_value_item(renames, i)));
    }
    return lake_set_notes(lake, table->name, &notes);
}
