/* `include`: the top-level keys of other files, merged into the pipeline's. */
#include "pipeline/file.h"

#include <fnmatch.h>

enum {
    DEEPEST_FOLDER = 16 /* a link may lead back up */
};

static const char *const TOP_LEVEL[] = {
    "pipeline",   "description", "params",   "environments", "lake",   "time_zone",  "plugins",
    "include",    "lists",       "for_each", "tables",       "checks", "on_failure", "on_warning",
    "on_success", "report",      "models",   "macros",       "access", NULL,
};

IngotError *require_kind(const IngotValue *value, IngotValueKind kind, const char *what)
{
    if (ingot_value_kind(value) == kind || ingot_value_kind(value) == INGOT_VALUE_NULL) {
        return NULL;
    }
    const char *shape = kind == INGOT_VALUE_MAP    ? "a map"
                        : kind == INGOT_VALUE_LIST ? "a list"
                                                   : "one value";
    const char *hint = kind == INGOT_VALUE_MAP    ? "write `name: value` lines below it"
                       : kind == INGOT_VALUE_LIST ? "start each item with `- `"
                                                  : "put text that has \": \" in quotes";
    return ingot_error_at_key(
        ingot_error_hint(ingot_error("%s must be %s", what, shape), "%s", hint), value);
}

IngotError *merge_entries(IngotValue *into, const IngotValue *from, const char *what)
{
    INGOT_TRY(require_kind(from, INGOT_VALUE_MAP, what));
    for (size_t i = 0; i < ingot_value_count(from); i++) {
        const char *key = ingot_value_key(from, i);
        if (ingot_value_get(into, key)) {
            IngotError *error = ingot_error("\"%s\" is given twice in %s", key, what);
            return ingot_error_at_key(ingot_error_hint(error, "remove or rename one of them"),
                                      ingot_value_item(from, i));
        }
        value_set_copy(into, key, ingot_value_item(from, i));
    }
    return NULL;
}

IngotError *merge_key(IngotValue *document, const char *key, const IngotValue *value)
{
    IngotValue *present = (IngotValue *)ingot_value_get(document, key);
    if (ingot_value_kind(present) == INGOT_VALUE_NULL) {
        value_set_copy(document, key, value);
        return NULL;
    }
    if (ingot_value_kind(present) == INGOT_VALUE_MAP) {
        return merge_entries(present, value, key);
    }
    if (ingot_value_kind(present) != INGOT_VALUE_LIST || g_strv_contains(ALERTS, key)) {
        IngotError *error = ingot_error("\"%s\" is given in another file too", key);
        return ingot_error_at_key(ingot_error_hint(error, "keep one of them"), value);
    }
    INGOT_TRY(require_kind(value, INGOT_VALUE_LIST, key));
    for (size_t i = 0; i < ingot_value_count(value); i++) {
        ingot_value_append(present, ingot_value_copy(ingot_value_item(value, i)));
    }
    return NULL;
}

static void add_matches(const char *path, char **parts, int depth, GPtrArray *found)
{
    if (!*parts) {
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_suffix(path, "~")) {
            g_ptr_array_add(found, g_strdup(path));
        }
        return;
    }
    bool any_folders = g_str_equal(*parts, "**") && parts[1];
    if (any_folders || !strpbrk(*parts, "*?[")) {
        g_autofree char *next = g_build_filename(path, any_folders ? NULL : *parts, NULL);
        add_matches(next, parts + 1, depth, found);
    }
    bool lists = strpbrk(*parts, "*?[") && depth < DEEPEST_FOLDER;
    g_autoptr(GDir) folder = lists ? g_dir_open(*path ? path : ".", 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *next = g_build_filename(path, name, NULL);
        if (fnmatch(*parts, name, FNM_PERIOD) == 0) {
            add_matches(next, parts + !any_folders, depth + 1, found);
        }
    }
}

GPtrArray *files_matching(const char *folder, const char *glob)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) parts = g_strsplit(glob, "/", -1);
    add_matches(*glob == '/' ? "/" : g_str_equal(folder, ".") ? "" : folder, parts, 0, found);
    sort_texts(found);
    return found;
}

static IngotError *read_file(Pipeline *pipeline, const char *path, GHashTable *seen);

static IngotError *read_included(Pipeline *pipeline, const char *path, const IngotValue *name,
                                 GHashTable *seen)
{
    INGOT_TRY(require_kind(name, INGOT_VALUE_TEXT, "an included file"));
    const char *text = ingot_value_text(name) ? ingot_value_text(name) : "";
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *included = g_path_is_absolute(text) || strcmp(folder, ".") == 0
                                    ? g_strdup(text)
                                    : g_build_filename(folder, text, NULL);
    if (!strpbrk(text, "*?[") || g_file_test(included, G_FILE_TEST_EXISTS)) {
        return ingot_error_at(read_file(pipeline, included, seen), name, 0);
    }
    g_autoptr(GPtrArray) files = files_matching(folder, text);
    if (files->len == 0) {
        IngotError *error = ingot_error("no file matches %s", included);
        return ingot_error_at(ingot_error_hint(error, "check the path"), name, 0);
    }
    for (size_t i = 0; i < files->len; i++) {
        g_autofree char *known = g_canonicalize_filename(files->pdata[i], NULL);
        if (!g_hash_table_contains(seen, known)) {
            INGOT_TRY(ingot_error_at(read_file(pipeline, files->pdata[i], seen), name, 0));
        }
    }
    return NULL;
}

static IngotError *read_file(Pipeline *pipeline, const char *path, GHashTable *seen)
{
    if (!g_hash_table_add(seen, g_canonicalize_filename(path, NULL))) {
        return ingot_error_hint(ingot_error("%s is included twice", path), "include it once");
    }
    g_autoptr(IngotValue) file = NULL;
    g_autofree char *text = NULL;
    INGOT_TRY(yaml_read_with_text(path, &file, &text));
    INGOT_TRY(mistakes_of_keys(pipeline->mistakes, file, "top-level key", TOP_LEVEL));
    ingot_value_set_text(pipeline->texts, path, text);
    for (size_t i = 0; i < ingot_value_count(file); i++) {
        const IngotValue *value = ingot_value_item(file, i);
        if (strcmp(ingot_value_key(file, i), "include") != 0) {
            INGOT_TRY(merge_key(pipeline->document, ingot_value_key(file, i), value));
            continue;
        }
        if (ingot_value_text(value)) {
            INGOT_TRY(read_included(pipeline, path, value, seen));
        }
        for (size_t j = 0; j < ingot_value_count(value); j++) {
            INGOT_TRY(read_included(pipeline, path, ingot_value_item(value, j), seen));
        }
    }
    return NULL;
}

IngotError *include_read(Pipeline *pipeline)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return read_file(pipeline, pipeline->path, seen);
}
