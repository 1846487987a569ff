/* Finds what a name in FROM stands for: a table, a view or a file. */
#include "planner.h"

#include <ingot/host/shorthand.h>
#include <ingot/kit/files.h>
#include <ingot/sqlstate.h>
#include <string.h>

const char *layer_in_use(Planner *planner)
{
    return ingot_value_get_text(ingot_bind_memory(planner->bind), "layer");
}

static const char *in_layer(Planner *planner, const char *layer, const char *name)
{
    return planner_keep(planner, g_strjoin(".", layer, name, NULL));
}

static const char *complete(Planner *planner, const char *bare, size_t offset)
{
    if (find_view(planner, bare)) {
        return bare;
    }
    if (layer_in_use(planner)) {
        return in_layer(planner, layer_in_use(planner), bare);
    }
    if (planner->postgres && ingot_bind_postgres(planner->bind)->search_path) {
        return name_on_path(planner, bare, offset);
    }
    const char *name = NULL;
    planner_fail(planner, offset, ingot_bind_complete_name(planner->bind, bare, &name));
    return name ? name : bare;
}

const char *full_name(Planner *planner, const char *name, size_t offset)
{
    if (strchr(name, '.')) {
        return name;
    }
    const View *view = planner->view;
    const char *key = planner_fold(planner, name);
    const char *meant = view ? ingot_value_get_text(view->names, key) : NULL;
    meant = meant ? meant : complete(planner, name, offset);
    if (view && view->found) {
        ingot_value_set_text(view->found, key, meant);
    }
    return meant;
}

const char *new_name(Planner *planner, const IngotSyntax *table)
{
    if (table->items[0] || table->items[1]) {
        planner_fail(planner, table->start, ingot_error("an earlier version cannot be changed"));
    }
    planner->offset = table->start;
    const char *layer = layer_in_use(planner);
    return strchr(table->text, '.') ? table->text
                                    : in_layer(planner, layer ? layer : "default", table->text);
}

void check_dropped_name(Planner *planner, const IngotSyntax *statement, const char *name)
{
    const IngotSyntax *table = statement->items[0];
    if (statement->flags & INGOT_SYNTAX_IF && strchr(name, '.') &&
        !same_name(name, new_name(planner, table))) {
        IngotError *error = ingot_error("\"%s\" means %s here, but %s to CREATE", table->text, name,
                                        new_name(planner, table));
        planner_fail(planner, table->start,
                     ingot_error_hint(error, "write the layer, or choose one with USE"));
    }
}

Relation read_with(Planner *planner, const char *table, IngotValue *options)
{
    ingot_value_set_text(options, "table", table);
    Relation relation = plan_stage(planner, "read", options, table);
    relation.plan->options = options;
    FOR_EACH (Name, name, relation.names) {
        name->slot->stored = true;
    }
    return relation;
}

const char *required_text(Planner *planner, const IngotSyntax *node, IngotTypeId type)
{
    const char *text;
    planner_fail(planner, node->start, constant_text(planner, node, ingot_type(type), &text));
    if (!text) {
        planner_fail(planner, node->start, ingot_error("this must not be NULL"));
    }
    return text ? text : "";
}

/* No tag is all digits, so such text is a number, as in Spark. */
static void pin_version(Planner *planner, const IngotSyntax *version, IngotValue *options)
{
    if (!tree_is_constant(planner, version) || type_of(planner, version).type.id != INGOT_STRING) {
        ingot_value_set_int(options, "version", constant_count(planner, version, "a version"));
        return;
    }
    const char *text = required_text(planner, version, INGOT_STRING);
    bool is_number = *text && !text[strspn(text, G_CSET_DIGITS)];
    ingot_value_set_text(options, is_number ? "version" : "tag", text);
}

Relation plan_read(Planner *planner, const IngotSyntax *table, bool row_ids)
{
    IngotValue *options = planner_options(planner);
    if (table->items[0]) {
        pin_version(planner, table->items[0], options);
    }
    if (table->items[1]) {
        g_autofree char *time =
            g_strconcat(required_text(planner, table->items[1], INGOT_TIMESTAMP), "Z", NULL);
        ingot_value_set_text(options, "at", time);
    }
    if (row_ids) {
        ingot_value_set_text(options, "row_ids", "true");
    }
    planner->offset = table->start;
    return read_with(planner, full_name(planner, table->text, table->start), options);
}

Relation plan_named(Planner *planner, const IngotSyntax *table, const List *others)
{
    Relation system;
    if (plan_catalog(planner, table, &system)) {
        return system;
    }
    const char *name = full_name(planner, table->text, table->start);
    const IngotValue *view = find_view(planner, name);
    if (view) {
        Relation rows = plan_view(planner, view, table);
        rows.plan->alias = name;
        if (ingot_value_get(view, "stages")) {
            mark_fact(planner, rows, name, NULL);
        }
        return rows;
    }
    if (!strchr(name, '.') && others->len > 0) {
        planner_fail(planner, table->start,
                     ingot_error_suggest(
                         ingot_sql_error(INGOT_UNKNOWN_TABLE, "there is no table \"%s\"", name),
                         name, (const char *const *)others->pdata, others->len));
    }
    Relation rows = plan_read(planner, table, false);
    mark_fact(planner, rows, name, rows.plan->node);
    return rows;
}

static bool mentions(Planner *planner, const char *word)
{
    g_autofree char *text = g_ascii_strdown(ingot_value_text(planner->source), -1);
    return strstr(text, word) != NULL;
}

Relation plan_file(Planner *planner, const IngotSyntax *file)
{
    planner_fail(planner, file->start, ingot_bind_allow_files(planner->bind));
    IngotValue *options = planner_options(planner);
    for (size_t i = 0; i < file->count; i++) {
        const IngotSyntax *option = file->items[i];
        ingot_value_set_text(options, planner_fold(planner, option->text),
                             required_text(planner, option->items[0], INGOT_STRING));
    }
    ingot_value_set_text(options, "path", file->text);
    g_autofree char *path = ingot_file_without_query(file->text);
    if (ingot_file_is_markup(file->text)) {
        planner_fail(planner, file->start,
                     ingot_error_hint(ingot_error("no stage reads XML or HTML"),
                                      "convert it to CSV or JSON first"));
    }
    char *stem = g_path_get_basename(path);
    stem[strcspn(stem, ".")] = '\0';
    planner->offset = file->start;
    const char *reader =
        ingot_value_get(options, "copybook") ? "read_fixed" : ingot_file_reader(file->text);
    Relation read = plan_stage(planner, reader, options, planner_keep(planner, stem));
    /* `*` is the file's own columns, so those that say where a record stands come only by name. */
    Relation rows = {read.plan, list_new(planner)};
    FOR_EACH (Name, name, read.names) {
        if (!ingot_is_source_column(name->name) || mentions(planner, name->name)) {
            list_add(rows.names, name);
        }
    }
    return rows.names->len ? rows : read; /* an empty file has no others */
}
