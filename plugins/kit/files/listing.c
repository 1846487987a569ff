#include "listing.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#define WILDCARDS "*?["

/* Handed from a provider's `bind` to the call that bound it. */
static _Thread_local const IngotFileProvider *offered;

void ingot_files_provide(const IngotFileProvider *provider)
{
    offered = provider;
}

size_t ingot_glob_fixed(const char *glob)
{
    size_t length = strcspn(glob, WILDCARDS);
    while (length > 0 && glob[length - 1] != '/') {
        length--;
    }
    return length;
}

/* The pattern's `.csv` or `.csv.gz`, or its end. */
static const char *find_extension(const char *pattern)
{
    const char *dot = strrchr(pattern, '.');
    if (dot && g_ascii_strcasecmp(dot, ".gz") == 0) {
        const char *before = memrchr(pattern, '.', (size_t)(dot - pattern));
        dot = before ? before : dot;
    }
    return dot && !strpbrk(dot, "[]") ? dot : pattern + strlen(pattern);
}

/* The glob's parts between slashes, with the extension made to match in any case. */
static char **split_glob(const char *glob)
{
    const char *slash = strrchr(glob, '/');
    const char *extension = find_extension(slash ? slash + 1 : glob);
    g_autoptr(GString) pattern = g_string_new_len(glob, extension - glob);
    for (const char *at = extension; *at; at++) {
        if (g_ascii_isalpha(*at)) {
            g_string_append_printf(pattern, "[%c%c]", g_ascii_tolower(*at), g_ascii_toupper(*at));
        } else {
            g_string_append_c(pattern, *at);
        }
    }
    g_string_append(pattern, strcmp(slash ? slash + 1 : glob, "**") == 0 ? "/*" : "");
    return g_strsplit(pattern->str, "/", -1);
}

/* Brackets also match themselves, as in `Bank [A]`, but for those that split_glob has added. */
static bool part_matches(const char *part, const char *name)
{
    if (fnmatch(part, name, FNM_PERIOD | FNM_NOESCAPE) == 0) {
        return true;
    }
    if (!strchr(name, '[')) {
        return false;
    }
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *at = part; *at; at++) {
        bool is_typed = *at == '[' && !(g_ascii_islower(at[1]) && at[2] == g_ascii_toupper(at[1]));
        g_string_append_len(literal, is_typed ? "[[]" : at, is_typed ? 3 : 1);
    }
    return fnmatch(literal->str, name, FNM_PERIOD | FNM_NOESCAPE) == 0;
}

static bool parts_match(char **parts, char **names)
{
    if (!*parts || !*names) {
        return !*parts && !*names;
    }
    if (strcmp(*parts, "**") == 0) {
        return parts_match(parts + 1, names) || (**names != '.' && parts_match(parts, names + 1));
    }
    return part_matches(*parts, *names) && parts_match(parts + 1, names + 1);
}

bool ingot_glob_matches(const char *glob, const char *name)
{
    g_auto(GStrv) parts = split_glob(glob);
    g_auto(GStrv) names = g_strsplit(name, "/", -1);
    return parts_match(parts, names);
}

void ingot_listing_add(IngotListing *listing, const char *name, uint64_t bytes, const char *stamp)
{
    IngotFile file = {.name = g_string_chunk_insert(listing->texts, name),
                      .stamp = g_string_chunk_insert(listing->texts, stamp),
                      .bytes = bytes};
    g_array_append_val(listing->files, file);
}

char *file_stamp(const struct stat *status)
{
    return g_strdup_printf("%lld.%09ld", (long long)status->st_mtim.tv_sec,
                           status->st_mtim.tv_nsec);
}

static IngotError *add_local(IngotListing *listing, const char *name)
{
    g_autofree char *path = g_strconcat(listing->folder, name, NULL);
    struct stat status;
    if (stat(path, &status) != 0) {
        return ingot_error("cannot read %s: %s", path, g_strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) {
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        return ingot_error_hint(ingot_error("%s is not an ordinary file", path),
                                "save what it gives to a file first");
    }
    if (!g_utf8_validate(name, -1, NULL)) {
        g_autofree char *shown = g_utf8_make_valid(path, -1);
        return ingot_error_hint(ingot_error("the name of %s is not UTF-8", shown), "rename it");
    }
    g_autofree char *stamp = file_stamp(&status);
    ingot_listing_add(listing, name, (uint64_t)status.st_size, stamp);
    return NULL;
}

/* Adds what `parts` match in `below`, which is empty or ends with a slash. */
static IngotError *walk(IngotListing *listing, const char *below, char **parts)
{
    g_autofree char *folder = g_strconcat(listing->folder, below, NULL);
    g_autoptr(GDir) entries = g_dir_open(*folder ? folder : ".", 0, NULL);
    if (!entries) {
        return errno == ENOENT || errno == ENOTDIR
                   ? NULL
                   : ingot_error("cannot list %s: %s", folder, g_strerror(errno));
    }
    bool deep = strcmp(*parts, "**") == 0;
    if (deep) {
        INGOT_TRY(walk(listing, below, parts + 1));
    }
    for (const char *entry; (entry = g_dir_read_name(entries));) {
        if (!part_matches(*parts, entry)) {
            continue;
        }
        g_autofree char *name = g_strconcat(below, entry, parts[1] ? "/" : "", NULL);
        g_autofree char *path = g_strconcat(folder, entry, NULL);
        if (!parts[1]) {
            INGOT_TRY(add_local(listing, name));
        } else if (!deep || !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            INGOT_TRY(walk(listing, name, deep ? parts : parts + 1));
        }
    }
    return NULL;
}

/* As ingot_glob_fixed, where a folder that is really named `Exports [2024]` is no pattern. */
static size_t local_fixed(const char *path)
{
    size_t fixed = ingot_glob_fixed(path);
    for (const char *slash; (slash = strchr(path + fixed, '/'));) {
        g_autofree char *folder = g_strndup(path, (size_t)(slash - path));
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
            break;
        }
        fixed = (size_t)(slash - path) + 1;
    }
    return fixed;
}

static IngotError *list_local(IngotListing *listing, const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return ingot_error_hint(ingot_error("%s is a folder", path),
                                "add the files to read in it, such as /*.csv");
    }
    size_t fixed = local_fixed(path);
    listing->folder = g_string_chunk_insert_len(listing->texts, path, (gssize)fixed);
    listing->description = path;
    listing->lacks_folder = fixed > 0 && !g_file_test(listing->folder, G_FILE_TEST_IS_DIR);
    if (!path[fixed]) {
        return NULL;
    }
    if (strpbrk(path + fixed, WILDCARDS) && g_file_test(path, G_FILE_TEST_EXISTS)) {
        return add_local(listing, path + fixed);
    }
    g_auto(GStrv) parts = split_glob(path + fixed);
    return walk(listing, "", parts);
}

static IngotError *list_remote(IngotBind *bind, IngotListing *listing)
{
    IngotValue *options = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set(options, "path", ingot_value_copy(ingot_option(bind, "path")));
    IngotNode *node;
    offered = NULL;
    INGOT_TRY(ingot_error_prefix(
        ingot_bind_stage(bind, INGOT_FILE_PROVIDER, options, NULL, 0, &node), "cannot read a URL"));
    listing->provider = offered;
    if (!listing->provider) {
        return ingot_error("the plugin " INGOT_FILE_PROVIDER " provides no files");
    }
    listing->description = listing->provider->description;
    return listing->provider->list(listing->provider->context, listing);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const IngotFile *)a)->name, ((const IngotFile *)b)->name);
}

/* Two `**` can reach one file by several routes. */
static void sort_distinct(GArray *files)
{
    g_array_sort(files, compare_names);
    IngotFile *all = (IngotFile *)files->data;
    guint kept = 0;
    for (guint i = 0; i < files->len; i++) {
        if (kept == 0 || compare_names(&all[kept - 1], &all[i]) != 0) {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(files, kept);
}

static void listing_free(void *object)
{
    IngotListing *listing = object;
    g_array_unref(listing->files);
    g_string_chunk_free(listing->texts);
    g_free(listing);
}

IngotError *listing_bind(IngotBind *bind, const char *path, IngotListing **listing)
{
    IngotListing *made = ingot_bind_keep(bind, g_new0(IngotListing, 1), listing_free);
    made->files = g_array_new(false, false, sizeof(IngotFile));
    made->texts = g_string_chunk_new(4096);
    *listing = made;
    bool remote = g_uri_peek_scheme(path) && strstr(path, "://");
    INGOT_TRY(remote ? list_remote(bind, made) : list_local(made, path));
    sort_distinct(made->files);
    return NULL;
}

IngotError *listing_locate(IngotListing *listing, IngotFile *file)
{
    if (listing->provider) {
        file->fetched = true;
        return listing->provider->fetch(listing->provider->context, file, &file->path);
    }
    g_autofree char *path = g_strconcat(listing->folder, file->name, NULL);
    file->path = g_string_chunk_insert(listing->texts, path);
    return NULL;
}
