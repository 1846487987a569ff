/* Finding and loading plugins. */
#include "flow/plugins.h"

#include "batch/internal.h"
#include "batch/paths.h"

#include <dlfcn.h>
#include <pthread.h>

#define BUILT_IN "(built in)"

typedef struct {
    Plugin plugin;
    char *digest;
} Loaded;

struct PluginSet {
    pthread_mutex_t lock;
    GPtrArray *folders; /* ends with NULL */
    GHashTable *loaded;
};

static char *installed_folder;

/* The loader may have found the library by a relative path, which holds only until the working
 * folder changes. */
__attribute__((constructor)) static void find_installed_folder(void)
{
    Dl_info library;
    dladdr("an address in libingot", &library);
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    g_autofree char *stages = g_build_filename(folder, "ingot", NULL);
    installed_folder = g_canonicalize_filename(stages, NULL);
}

const char *plugin_installed_folder(void)
{
    return installed_folder;
}

/* Libraries stay loaded: what they registered with GLib or a driver manager may outlive a set. */
static void loaded_free(Loaded *loaded)
{
    g_free(loaded->plugin.path);
    g_free(loaded->digest);
    g_free(loaded);
}

void plugin_set_search_first(PluginSet *set, const char *const *folders)
{
    for (int place = 0; *folders; folders++) {
        /* An empty entry must not mean the working folder. */
        if (**folders) {
            g_ptr_array_insert(set->folders, place++, g_canonicalize_filename(*folders, NULL));
        }
    }
}

static PluginSet *empty_set(void)
{
    PluginSet *set = g_new0(PluginSet, 1);
    pthread_mutex_init(&set->lock, NULL);
    set->loaded =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)loaded_free);
    set->folders = g_ptr_array_new_with_free_func(g_free);
    return set;
}

PluginSet *plugin_set_new(void)
{
    PluginSet *set = empty_set();
    const char *path = g_getenv("INGOT_PLUGIN_PATH");
    g_auto(GStrv) from_environment = g_strsplit(path ? path : "", ":", -1);
    plugin_set_search_first(set, (const char *const *)from_environment);
    g_ptr_array_add(set->folders, g_strdup(plugin_installed_folder()));
    g_ptr_array_add(set->folders, NULL);
    return set;
}

void plugin_set_free(PluginSet *set)
{
    if (set) {
        g_hash_table_unref(set->loaded);
        g_ptr_array_unref(set->folders);
        pthread_mutex_destroy(&set->lock);
        g_free(set);
    }
}

static IngotError *names_in(char *const *folders, size_t count, GStrv *result)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GPtrArray) files = NULL;
        INGOT_TRY(folder_list(folders[i], &files));
        for (size_t j = 0; j < files->len; j++) {
            const char *file = files->pdata[j];
            g_autofree char *name =
                g_str_has_suffix(file, ".so") ? g_strndup(file, strlen(file) - 3) : NULL;
            if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
                g_ptr_array_add(names, g_steal_pointer(&name));
            }
        }
    }
    sort_texts(names);
    g_ptr_array_add(names, NULL);
    *result = (GStrv)g_ptr_array_steal(names, NULL);
    return NULL;
}

IngotError *plugin_set_names(PluginSet *set, GStrv *names)
{
    return names_in((char *const *)set->folders->pdata, set->folders->len - 1, names);
}

static IngotError *check_descriptor(const IngotPlugin *descriptor, const char *name,
                                    const char *path)
{
    if (!descriptor) {
        return ingot_error_hint(
            ingot_error("%s is no Ingot plugin: it does not export ingot_plugin", path),
            "define its descriptor with INGOT_PLUGIN(...)");
    }
    if (descriptor->abi_version > INGOT_ABI_VERSION) {
        return ingot_error_hint(ingot_error("%s was built for plugin ABI %u, and this Ingot has %d",
                                            path, descriptor->abi_version, INGOT_ABI_VERSION),
                                "upgrade Ingot, or rebuild the plugin against this one");
    }
    size_t first_size = offsetof(IngotPlugin, functions) + sizeof(void *);
    if (descriptor->abi_version == 0 || descriptor->size < first_size ||
        descriptor->size > sizeof(IngotPlugin)) {
        return ingot_error_hint(ingot_error("the descriptor of %s matches no plugin ABI", path),
                                "define it with INGOT_PLUGIN(...), and rebuild the plugin");
    }
    if (g_strcmp0(descriptor->name, name) != 0) {
        return ingot_error_hint(
            ingot_error("%s calls itself \"%s\"", path, descriptor->name ? descriptor->name : ""),
            "give the file and its descriptor's .name the same name");
    }
    return NULL;
}

static Loaded *enter(PluginSet *set, const char *key, const IngotPlugin *descriptor,
                     const char *path, bool shipped)
{
    Loaded *loaded = g_new0(Loaded, 1);
    memcpy(&loaded->plugin.descriptor, descriptor, descriptor->size);
    loaded->plugin.path = g_strdup(path);
    loaded->plugin.shipped = shipped;
    g_hash_table_replace(set->loaded, g_strdup(key), loaded);
    return loaded;
}

void plugin_set_add(PluginSet *set, const IngotPlugin *descriptor, void *context)
{
    IngotPlugin sized = *descriptor;
    sized.size = sizeof sized;
    HOLD(&set->lock);
    enter(set, sized.name, &sized, BUILT_IN, true)->plugin.context = context;
}

PluginSet *plugin_set_copy(PluginSet *set)
{
    PluginSet *copy = empty_set();
    for (guint i = 0; i < set->folders->len; i++) {
        g_ptr_array_add(copy->folders, g_strdup(set->folders->pdata[i]));
    }
    HOLD(&set->lock);
    g_autoptr(GList) loaded = g_hash_table_get_values(set->loaded);
    for (const GList *item = loaded; item; item = item->next) {
        const Plugin *plugin = item->data;
        if (g_str_equal(plugin->path, BUILT_IN)) {
            plugin_set_add(copy, &plugin->descriptor, plugin->context);
        }
    }
    return copy;
}

IngotValue *plugin_set_describe(PluginSet *set)
{
    IngotValue *described = ingot_value_new(INGOT_VALUE_MAP);
    for (guint i = 0; i + 1 < set->folders->len; i++) {
        value_append_text(value_child(described, "folders", INGOT_VALUE_LIST),
                          set->folders->pdata[i]);
    }
    HOLD(&set->lock);
    IngotValue *files = value_child(described, "files", INGOT_VALUE_LIST);
    g_autoptr(GList) loaded = g_hash_table_get_values(set->loaded);
    for (const GList *item = loaded; item; item = item->next) {
        const Plugin *plugin = item->data;
        if (!g_str_equal(plugin->path, BUILT_IN)) {
            value_append_text(files, plugin->path);
        }
    }
    return described;
}

static IngotError *digest_code(const char *path, char **digest)
{
    g_autofree char *code = NULL;
    size_t length = 0;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &code, &length, &failure)) {
        return ingot_error("%s", failure->message);
    }
    *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)code, length);
    return NULL;
}

/* The name that the kernel has now for the file which is mapped at an address, or NULL. */
static char *mapped_file(uintptr_t address)
{
    g_autofree char *maps = NULL;
    g_file_get_contents("/proc/self/maps", &maps, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(maps ? maps : "", "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        char *dash = NULL;
        if (g_ascii_strtoull(*line, &dash, 16) <= address &&
            address < g_ascii_strtoull(dash + 1, NULL, 16)) {
            return g_strdup(strchr(*line, '/'));
        }
    }
    return NULL;
}

IngotError *library_check_file(const void *inside, const char *path)
{
    g_autofree char *mapped = mapped_file((uintptr_t)inside);
    struct stat was;
    struct stat is;
    if (mapped && (g_str_has_suffix(mapped, " (deleted)") ||
                   (stat(mapped, &was) == 0 && stat(path, &is) == 0 && was.st_ino != is.st_ino))) {
        return ingot_error_hint(ingot_error("%s was replaced after this process loaded it", path),
                                "start the program again, as it still has the old code");
    }
    return NULL;
}

static const char *unqualified(const char *name)
{
    return g_str_has_prefix(name, INGOT_SHIPPED) ? name + strlen(INGOT_SHIPPED) : name;
}

static IngotError *open_file(PluginSet *set, const char *name, const char *path, bool shipped,
                             Loaded **loaded)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *cause = dlerror();
        return ingot_error_hint(ingot_error("cannot load the plugin %s", cause),
                                strstr(cause, "undefined symbol")
                                    ? "link the library that defines it; a name that starts with "
                                      "ingot_ needs the kit, or a newer Ingot"
                                    : "rebuild it for this machine, with the libraries it needs");
    }
    const IngotPlugin *descriptor = dlsym(library, "ingot_plugin");
    INGOT_TRY(check_descriptor(descriptor, unqualified(name), path));
    g_autofree char *digest = NULL;
    if (!shipped) {
        INGOT_TRY(digest_code(path, &digest));
        INGOT_TRY(library_check_file(descriptor, path));
    }
    *loaded = enter(set, name, descriptor, path, shipped);
    (*loaded)->digest = g_steal_pointer(&digest);
    return NULL;
}

static IngotError *find(PluginSet *set, const char *name, Loaded **loaded)
{
    char **folders = (char **)set->folders->pdata;
    size_t count = set->folders->len - 1;
    const char *bare = unqualified(name);
    size_t first = bare == name ? 0 : count - 1; /* the installed folder is the last */
    g_autofree char *searched = g_strjoinv(", ", folders);
    for (size_t i = 0; i < count && !strchr(name, '/'); i++) {
        size_t folder = (first + i) % count;
        g_autofree char *path = g_strdup_printf("%s/%s.so", folders[folder], bare);
        bool exists = false;
        INGOT_TRY(file_exists(path, &exists));
        if (exists) {
            return ingot_error_prefix(open_file(set, name, path, folder == count - 1, loaded),
                                      "stage \"%s\" (searched %s)", bare, searched);
        }
    }
    g_auto(GStrv) names = NULL;
    INGOT_TRY(plugin_set_names(set, &names));
    IngotError *error = ingot_error("unknown stage \"%s\": no %s.so in %s", bare, bare, searched);
    return ingot_error_suggest(error, bare, (const char *const *)names, g_strv_length(names));
}

IngotError *plugin_set_load(PluginSet *set, const char *name, const Plugin **plugin)
{
    HOLD(&set->lock);
    Loaded *loaded = g_hash_table_lookup(set->loaded, name);
    IngotError *error = loaded ? NULL : find(set, name, &loaded);
    *plugin = loaded ? &loaded->plugin : NULL;
    return ingot_error_usage(error);
}

static const IngotFunction *function_of(PluginSet *set, const char *file, const char *name,
                                        const Plugin **plugin)
{
    g_autoptr(IngotError) error = plugin_set_load(set, file, plugin);
    const IngotFunction *function = error ? NULL : (*plugin)->descriptor.functions;
    while (function && function->name && g_ascii_strcasecmp(function->name, name) != 0) {
        function++;
    }
    return function && function->name ? function : NULL;
}

IngotError *plugin_set_function(PluginSet *set, const char *name, const IngotFunction **function,
                                const Plugin **plugin)
{
    g_auto(GStrv) files = NULL;
    *function = NULL;
    INGOT_TRY(names_in((char *const *)set->folders->pdata, set->folders->len - 2, &files));
    for (char **file = files; *file; file++) {
        const Plugin *other = NULL;
        const IngotFunction *found = function_of(set, *file, name, &other);
        if (found && *function) {
            return ingot_error_hint(ingot_error("%s and %s both have a function \"%s\"",
                                                (*plugin)->path, other->path, name),
                                    "rename one, or take its plugin off the search path");
        }
        if (found) {
            *function = found;
            *plugin = other;
        }
    }
    /* Loading every installed stage would be slow, so one is tried there: the namesake. */
    g_autofree char *namesake = g_ascii_strdown(name, -1);
    *function = *function ? *function : function_of(set, namesake, name, plugin);
    return NULL;
}

const char *plugin_digest(const Plugin *plugin)
{
    Loaded *loaded = (Loaded *)plugin;
    /* No upgrade may change a fingerprint, so this is the text that format 1 began with. */
    if (plugin->shipped || plugin->descriptor.revision > 0) {
        return "0.1.0";
    }
    return loaded->digest;
}
