/* Finds the plugin that serves a URL. */
#include "flow/plugins.h"

#include <ingot/store.h>

#define SCHEME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS

bool ingot_store_is_url(const char *location)
{
    size_t scheme = strspn(location, SCHEME_LETTERS);
    return scheme > 0 && g_str_has_prefix(location + scheme, "://");
}

IngotError *ingot_store_kind(const char *url, const IngotStoreKind **kind)
{
    g_autofree char *scheme = g_strndup(url, strspn(url, SCHEME_LETTERS));
    g_autofree char *name = g_strconcat("store_", strcmp(scheme, "abfss") ? scheme : "az", NULL);
    g_autoptr(PluginSet) set = plugin_set_new();
    g_auto(GStrv) names = NULL;
    const Plugin *plugin = NULL;
    INGOT_TRY(plugin_set_names(set, &names));
    if (g_strv_contains((const char *const *)names, name)) {
        INGOT_TRY(plugin_set_load(set, name, &plugin));
    }
    *kind = plugin ? plugin->descriptor.store : NULL; /* its library stays loaded */
    if (*kind) {
        return NULL;
    }
    return ingot_error_usage(ingot_error_hint(
        ingot_error("no plugin serves URLs that start with %s://", scheme),
        "s3://, az:// and abfss:// are served by a build that had libcurl and libxml2"));
}
