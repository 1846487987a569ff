/* Finding and loading plugins. */
#ifndef FLOW_PLUGINS_H
#define FLOW_PLUGINS_H

#include <ingot/autoptr.h>
#include <ingot/host/documents.h>

typedef struct {
    IngotPlugin descriptor; /* a copy, zero past the size that the plugin was built with */
    char *path;
    void *context; /* of a stage that is part of the program */
    bool shipped;  /* from the installed folder; what other plugins emit is checked in depth */
} Plugin;

/* The folders to search, and the plugins loaded from them. Any thread may use it. */
typedef struct PluginSet PluginSet;

/* Searches INGOT_PLUGIN_PATH, then the installed folder. */
PluginSet *plugin_set_new(void);
void plugin_set_free(PluginSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PluginSet, plugin_set_free)

/* With the same folders, and the same stages of the program. */
PluginSet *plugin_set_copy(PluginSet *set);
void plugin_set_search_first(PluginSet *set, const char *const *folders); /* before it is used */

IngotError *plugin_set_load(PluginSet *set, const char *name, const Plugin **plugin);
/* A stage that is part of the program; `descriptor` is copied. */
void plugin_set_add(PluginSet *set, const IngotPlugin *descriptor, void *context);
IngotError *plugin_set_names(PluginSet *set,
                             GStrv *names); /* of every .so in the folders, sorted */
/* Its `folders`, and the `files` that it has loaded from them. */
IngotValue *plugin_set_describe(PluginSet *set);
/* The SQL function of any plugin in the folders, or NULL. It fails if two have one of that name. */
IngotError *plugin_set_function(PluginSet *set, const char *name, const IngotFunction **function,
                                const Plugin **plugin);
/* Changes with the code of an outside plugin, unless that has a `revision`. */
const char *plugin_digest(const Plugin *plugin);

/* The folder of the shipped stages, found from where libingot is. */
const char *plugin_installed_folder(void);
/* A library stays loaded, so its file's digest may no longer be that of the code which runs. This
 * then fails. `inside` is any address in it. */
IngotError *library_check_file(const void *inside, const char *path);

#endif
