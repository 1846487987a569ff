/* Where a table's files are. Whoever wrote its log must not get us to read any other. */
#include "delta.h"

#include <errno.h>
#include <sys/stat.h>

#define MISSING_FILE "58P01"

IngotError *delta_bind_folder(IngotBind *bind, const char **folder)
{
    const char *path = ingot_option_text(bind, "path");
    INGOT_TRY(ingot_error_at(ingot_url_bind(bind, &path), ingot_option(bind, "path"), 0));
    char *own = ingot_store_is_url(path) ? g_strdup(path) : g_canonicalize_filename(path, NULL);
    for (char *end = strchr(own, '\0'); end - 1 > own && end[-1] == '/';) {
        *--end = '\0';
    }
    *folder = ingot_bind_keep(bind, own, g_free);
    return NULL;
}

IngotError *delta_names(const char *folder, GPtrArray **names)
{
    if (ingot_store_is_url(folder)) {
        return ingot_url_list(folder, 0, names);
    }
    *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &failure);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_ptr_array_add(*names, g_strdup(name));
    }
    return entries || failure->code == G_FILE_ERROR_NOENT ? NULL
                                                          : ingot_error("%s", failure->message);
}

IngotError *delta_open_parquet(const char *path, int64_t bytes, ParquetFile **file)
{
    g_autoptr(IngotStoreRef) store = NULL;
    INGOT_TRY(ingot_url_store(path, &store));
    return parquet_open(&(IngotFile){.path = path, .bytes = (uint64_t)bytes, .store = store}, file);
}

char *delta_unescape(const char *uri)
{
    if (uri && g_str_has_prefix(uri, "file:/")) {
        uri += strlen(g_str_has_prefix(uri, "file:///") ? "file://" : "file:");
    }
    g_autofree char *name = g_uri_unescape_string(uri, NULL);
    return name && *name && g_utf8_validate(name, -1, NULL) ? g_steal_pointer(&name) : NULL;
}

static bool is_inside(const char *folder, const char *path)
{
    return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

static IngotError *outside(const char *folder, const char *name)
{
    int shown = (int)strcspn(name, "?"); /* a URL's query may be a secret */
    return ingot_error_hint(
        ingot_error("%s names the file %.*s, which is outside it", folder, shown, name),
        "read a deep copy of a table that shares files, as a shallow clone does");
}

static IngotError *missing(const char *path)
{
    return ingot_error_hint(
        ingot_sql_error(MISSING_FILE, "cannot read %s: %s", path, g_strerror(ENOENT)),
        "if the table is being copied, run again; else put that file back");
}

bool delta_is_missing(IngotError **error)
{
    if (!*error || !g_str_equal(ingot_error_sqlstate(*error), MISSING_FILE)) {
        return false;
    }
    g_clear_pointer(error, ingot_error_free);
    return true;
}

static IngotError *find_object(const char *folder, const char *name, char **path, int64_t *bytes)
{
    const char *inside = is_inside(folder, name) ? name + strlen(folder) + 1 : name;
    if (g_regex_match_simple("^/|://|(^|/)\\.\\.?(/|$)", inside, G_REGEX_RAW, 0)) {
        return outside(folder, name);
    }
    g_autofree char *url = g_strconcat(folder, "/", inside, NULL);
    IngotObject object;
    INGOT_TRY(ingot_failure(ingot_url_stat(url, &object)));
    if (!object.exists) {
        return missing(url);
    }
    *path = g_steal_pointer(&url);
    *bytes = (int64_t)object.size;
    return NULL;
}

IngotError *delta_find(const char *folder, const char *name, char **path, int64_t *bytes)
{
    if (ingot_store_is_url(folder)) {
        return find_object(folder, name, path, bytes);
    }
    g_autofree char *root = realpath(folder, NULL);
    g_autofree char *spelt = g_canonicalize_filename(name, folder);
    if (root && (strstr(name, "://") || !(is_inside(folder, spelt) || is_inside(root, spelt)))) {
        return outside(folder, name);
    }
    g_autofree char *real = root ? realpath(spelt, NULL) : NULL;
    struct stat status;
    if (!real || stat(real, &status) != 0) {
        return errno == ENOENT
                   ? missing(spelt)
                   : ingot_failure(ingot_error("cannot read %s: %s", spelt, g_strerror(errno)));
    }
    if (!is_inside(root, real)) {
        return outside(folder, name);
    }
    if (!S_ISREG(status.st_mode)) {
        return ingot_error("%s is not a regular file", spelt);
    }
    *path = g_steal_pointer(&real);
    *bytes = status.st_size;
    return NULL;
}
