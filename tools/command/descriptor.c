/* A plugin's descriptor as a document, and as Markdown. */
#include "command/descriptor.h"

static const char *const TYPE_NAMES[] = {
    [INGOT_OPTION_TEXT] = "text",       [INGOT_OPTION_INT] = "int",
    [INGOT_OPTION_BOOLEAN] = "boolean", [INGOT_OPTION_CHOICE] = "choice",
    [INGOT_OPTION_PATH] = "path",       [INGOT_OPTION_SQL] = "SQL",
    [INGOT_OPTION_LIST] = "list",       [INGOT_OPTION_MAP] = "map",
    [INGOT_OPTION_ANY] = "any",
};

IngotError *load_descriptors(IngotHost *host, const IngotPipeline *pipeline, GPtrArray *plugins)
{
    g_autoptr(IngotValue) names = NULL;
    INGOT_TRY(ingot_host_stages(host, pipeline, &names));
    for (size_t i = 0; i < ingot_value_count(names); i++) {
        const char *name = ingot_value_text(ingot_value_item(names, i));
        const IngotPlugin *plugin = NULL;
        IngotError *error = ingot_host_stage(host, pipeline, name, &plugin, NULL);
        if (error) {
            print_error(error);
        } else {
            g_ptr_array_add(plugins, (gpointer)plugin);
        }
    }
    size_t broken = ingot_value_count(names) - plugins->len;
    return broken ? ingot_error("%zu of the plugins could not be loaded", broken) : NULL;
}

static const char *kind_of(const IngotPlugin *plugin)
{
    if (!plugin->bind) {
        return plugin->store ? "store" : "functions";
    }
    if (plugin->flags & INGOT_SINK) {
        return "sink";
    }
    return plugin->inputs && !*plugin->inputs ? "source" : "transform";
}

static void set_list(IngotValue *map, const char *key, const char *text, const char *separator)
{
    IngotValue *list = ingot_value_set(map, key, ingot_value_new(INGOT_VALUE_LIST));
    g_auto(GStrv) items = g_strsplit(text, separator, -1);
    for (char **item = items; *item; item++) {
        value_append_text(list, g_strstrip(*item));
    }
}

static IngotValue *option_to_value(const IngotOption *option)
{
    IngotValue *value = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(value, "name", option->name);
    ingot_value_set_text(value, "type", TYPE_NAMES[MIN(option->type, INGOT_OPTION_ANY)]);
    value_set_boolean(value, "required", option->flags & INGOT_REQUIRED);
    value_set_boolean(value, "main", option->flags & INGOT_MAIN);
    ingot_value_set_text(value, "default", option->fallback);
    ingot_value_set_text(value, "help", option->help);
    set_list(value, "choices", option->choices ? option->choices : "", "|");
    return value;
}

IngotValue *descriptor_to_value(const IngotPlugin *plugin)
{
    IngotValue *value = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(value, "name", plugin->name);
    ingot_value_set_text(value, "kind", kind_of(plugin));
    ingot_value_set_text(value, "summary", plugin->summary);
    ingot_value_set_text(value, "help", plugin->help);
    ingot_value_set_text(value, "example", plugin->example);
    set_list(value, "inputs", !plugin->bind ? "" : plugin->inputs ? plugin->inputs : "input", ",");
    set_list(value, "outputs", !plugin->bind || plugin->flags & INGOT_SINK ? "" : "output", ",");
    if (plugin->flags & INGOT_REJECTS) {
        value_append_text(value_child(value, "outputs", INGOT_VALUE_LIST), "rejected");
    }
    IngotValue *options = value_child(value, "options", INGOT_VALUE_LIST);
    for (const IngotOption *option = plugin->options; option && option->name; option++) {
        ingot_value_append(options, option_to_value(option));
    }
    IngotValue *functions = value_child(value, "functions", INGOT_VALUE_LIST);
    for (const IngotFunction *function = plugin->functions; function && function->name;
         function++) {
        IngotValue *entry = value_append_map(functions);
        ingot_value_set_text(entry, "usage", function->usage ? function->usage : function->name);
        ingot_value_set_text(entry, "kind", function->evaluate ? "scalar" : "aggregate");
        ingot_value_set_text(entry, "help", function->help);
    }
    return value;
}

static void append_names(GString *out, const IngotValue *names)
{
    for (size_t i = 0; i < ingot_value_count(names); i++) {
        g_string_append_printf(out, "%s`%s`", i ? ", " : "",
                               ingot_value_text(ingot_value_item(names, i)));
    }
    g_string_append(out, ingot_value_count(names) ? "" : "none");
}

void append_markdown_cell(GString *out, const char *quote, const char *text)
{
    g_autoptr(GString) cell = g_string_new(text);
    g_string_replace(cell, "|", "\\|", 0);
    g_string_replace(cell, "\n", " ", 0);
    quote = cell->len ? quote : "";
    g_string_append_printf(out, " %s%s%s |", quote, cell->str, quote);
}

static void append_option(GString *out, const IngotValue *option)
{
    const IngotValue *choices = ingot_value_get(option, "choices");
    g_autoptr(GString) type = g_string_new(NULL);
    if (ingot_value_count(choices)) {
        append_names(type, choices);
    } else {
        g_string_append(type, ingot_value_get_text(option, "type"));
    }
    g_string_append(type, value_get_boolean(option, "main") ? " (main)" : "");
    bool required = value_get_boolean(option, "required");
    g_string_append_c(out, '|');
    append_markdown_cell(out, "`", ingot_value_get_text(option, "name"));
    append_markdown_cell(out, "", type->str);
    append_markdown_cell(out, required ? "" : "`",
                         required ? "required" : ingot_value_get_text(option, "default"));
    append_markdown_cell(out, "", ingot_value_get_text(option, "help"));
    g_string_append_c(out, '\n');
}

static void append_paragraph(GString *out, const char *before, const char *text, const char *after)
{
    if (text) {
        g_autofree char *trimmed = g_strchomp(g_strdup(text));
        g_string_append_printf(out, "\n%s%s%s\n", before, trimmed, after);
    }
}

void descriptor_to_markdown(const IngotPlugin *plugin, GString *out)
{
    g_autoptr(IngotValue) value = descriptor_to_value(plugin);
    g_string_append_printf(out, "## %s\n", plugin->name);
    append_paragraph(out, "", plugin->summary,
                     plugin->summary && g_str_has_suffix(plugin->summary, ".") ? "" : ".");
    append_paragraph(out, "", plugin->help, "");
    if (plugin->bind) {
        g_string_append(out, "\nPorts in: ");
        append_names(out, ingot_value_get(value, "inputs"));
        g_string_append(out, ". Ports out: ");
        append_names(out, ingot_value_get(value, "outputs"));
        g_string_append(out, ".\n");
    }
    const IngotValue *options = ingot_value_get(value, "options");
    for (size_t i = 0; i < ingot_value_count(options); i++) {
        g_string_append(out,
                        i ? "" : "\n| Option | Type | Default | Meaning |\n|---|---|---|---|\n");
        append_option(out, ingot_value_item(options, i));
    }
    const IngotValue *functions = ingot_value_get(value, "functions");
    for (size_t i = 0; i < ingot_value_count(functions); i++) {
        const IngotValue *function = ingot_value_item(functions, i);
        g_string_append(out, i ? "|" : "\n| SQL function | Kind | Meaning |\n|---|---|---|\n|");
        append_markdown_cell(out, "`", ingot_value_get_text(function, "usage"));
        append_markdown_cell(out, "", ingot_value_get_text(function, "kind"));
        append_markdown_cell(out, "", ingot_value_get_text(function, "help"));
        g_string_append_c(out, '\n');
    }
    append_paragraph(out, "```yaml\n", plugin->example, "\n```");
}
