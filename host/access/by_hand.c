/* A statement is held to the lineage check as a pipeline is. A table that is made by hand keeps in
 * its notes what it was made from, also where there is no policy yet. */
#include "internal.h"

static IngotError *check(const Session *session, const IngotValue *document, const char *table,
                         const IngotValue *made_from)
{
    if (!ingot_value_count(document)) {
        return NULL;
    }
    g_auto(Lineage) lineage = {0};
    INGOT_TRY(lineage_find(session, &lineage));
    lineage_add(&lineage, table, made_from);
    return ingot_error_usage(leaks_check(session, document, &lineage, table));
}

static bool add_once(IngotValue *map, const char *key, const char *name)
{
    bool is_new = !list_has_name(ingot_value_get(map, key), name);
    if (is_new) {
        value_append_text(value_child(map, key, INGOT_VALUE_LIST), name);
    }
    return is_new;
}

/* Adds another table, or a column of one, to a list in `map`. If that was made by hand it may go at
 * any time, so its own sources are added too. */
static IngotError *add_source(Lake *lake, const char *own, const char *source, IngotValue *map,
                              const char *key)
{
    g_auto(GStrv) parts = g_strsplit(source, ".", 3);
    g_autofree char *name = g_strjoin(".", parts[0], parts[1], NULL);
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(table_or_view(lake, name, &table));
    bool is_rows = !g_strcmp0(parts[2], LINEAGE_OF_ROWS); /* then only its own sources are */
    if (!table || (same_name(name, own) && (!parts[2] || same_name(parts[2], key))) ||
        (!is_rows && !add_once(map, key, source))) {
        return NULL;
    }
    const IngotValue *declared = table->notes.declared;
    EACH (further, parts[2] ? get_by_name(ingot_value_get(declared, "lineage"), parts[2])
                            : ingot_value_get(declared, "reads")) {
        add_once(map, key, ingot_value_text(further));
    }
    return NULL;
}

static IngotError *note_sources(Lake *lake, const IngotTable *table, const IngotValue *made_from)
{
    g_auto(Notes) notes = notes_copy(&table->notes);
    IngotValue *declared = tree_of(&notes.declared, INGOT_VALUE_MAP);
    IngotValue *noted = value_child(declared, "lineage", INGOT_VALUE_MAP);
    const IngotValue *columns = ingot_value_get(made_from, "lineage");
    EACH (input, ingot_value_get(made_from, "reads")) {
        g_autofree char *rows = g_strjoin(".", ingot_value_text(input), LINEAGE_OF_ROWS, NULL);
        INGOT_TRY(add_source(lake, table->name, ingot_value_text(input), declared, "reads"));
        INGOT_TRY(add_source(lake, table->name, rows, noted, LINEAGE_OF_ROWS));
    }
    EACH (sources, columns) {
        EACH (source, sources) {
            INGOT_TRY(add_source(lake, table->name, ingot_value_text(source), noted,
                                 KEY(sources, columns)));
        }
    }
    bool any = ingot_value_get(declared, "reads") || ingot_value_count(noted);
    return any && !notes_equal(&notes, &table->notes) ? lake_set_notes(lake, table->name, &notes)
                                                      : NULL;
}

IngotError *by_hand_written(const Build *build)
{
    Lake *lake = build->session->lake;
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(lake_table(lake, build->target->name, &table));
    if (!table) {
        return NULL;
    }
    g_autoptr(IngotValue) made_from = lineage_of_build(build, table->name);
    g_autoptr(IngotValue) document = NULL;
    if (!g_strcmp0(build->operation, "delete")) { /* a row that must go, such as a person's, may */
        ingot_value_set(value_child(made_from, "lineage", INGOT_VALUE_MAP), LINEAGE_OF_ROWS, NULL);
    }
    if (!table->notes.fingerprint && !is_written_beside(table)) {
        INGOT_TRY(note_sources(lake, table, made_from));
    }
    INGOT_TRY(policies_read(lake, &document));
    return check(build->session, document, table->name, made_from);
}

/* Its sources stay under the former name too, which counts for a column that takes that. */
static IngotError *move_sources(Lake *lake, const char *name, const char *from, const char *to)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(lake_table(lake, name, &table));
    const IngotValue *sources =
        get_by_name(ingot_value_get(table->notes.declared, "lineage"), from);
    if (!sources || !to) {
        return NULL;
    }
    g_auto(Notes) notes = notes_copy(&table->notes);
    value_set_copy(value_child(notes.declared, "lineage", INGOT_VALUE_MAP), to, sources);
    return lake_set_notes(lake, name, &notes);
}

IngotError *by_hand_altered(const Session *session, const IngotEdit *edit)
{
    g_autoptr(IngotValue) document = NULL;
    INGOT_TRY(policies_read(session->lake, &document));
    if (edit->kind == INGOT_EDIT_RENAME) {
        policies_move_table(document, edit->name, edit->new_name);
        INGOT_TRY(check(session, document, edit->new_name, NULL));
    }
    EACH (rename, edit->value) {
        const char *from = ingot_value_get_text(rename, "from");
        const char *to = ingot_value_get_text(rename, "to");
        policies_move_column(document, edit->name, from, to);
        INGOT_TRY(move_sources(session->lake, edit->name, from, to));
    }
    return policies_write(session->lake, document);
}
