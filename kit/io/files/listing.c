/* Lists a folder, or has remote.c list a URL. A file is absent only if the system says so: a
 * mirror would lose the rows of one that an error had hidden. */
#include "listing.h"

#include "patterns.h"

#include <dirent.h>
#include <errno.h>
#include <ingot/hooks.h>
#include <string.h>

#define NANOS INT64_C(1000000000)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* The name of the file that this one is the marker of, or NULL. */
static char *marked_name(const IngotListing *listing, const char *name)
{
    bool marks = listing->marker && g_str_has_suffix(name, listing->marker);
    return marks ? g_strndup(name, strlen(name) - strlen(listing->marker)) : NULL;
}

bool listing_wants(const IngotListing *listing, const char *glob, const char *name)
{
    g_autofree char *marked = marked_name(listing, name);
    const char *meant = marked ? marked : name;
    return ingot_glob_matches(glob, meant) || is_control_file(listing, name) ||
           (listing->has_parts && find_delta_log(name)) ||
           (listing->archives_glob && ingot_glob_matches(listing->archives_glob, meant));
}

void listing_add(IngotListing *listing, Listed listed)
{
    char *marked = marked_name(listing, listed.file.name);
    if (is_control_file(listing, listed.file.name)) {
        control_file_add(listing, listed);
        if (!marked) {
            return;
        }
    }
    if (marked) {
        g_hash_table_insert(listing->markers, marked, g_memdup2(&listed.modified, sizeof(int64_t)));
        return;
    }
    listed.file.name = g_string_chunk_insert(listing->texts, listed.file.name);
    listed.file.stamp = g_string_chunk_insert(listing->texts, listed.file.stamp);
    g_array_append_val(listing->files, listed);
}

bool listing_lacks_marker(const IngotListing *listing, const Listed *listed)
{
    const int64_t *marked = g_hash_table_lookup(listing->markers, arrival_name(listed));
    return listing->marker && (!marked || *marked < listed->modified);
}

char *file_stamp(const struct stat *status)
{
    return g_strdup_printf("%lld.%09ld", (long long)status->st_mtim.tv_sec,
                           status->st_mtim.tv_nsec);
}

static bool means_absent(int code)
{
    return code == ENOENT || code == ENOTDIR;
}

/* `st_mode` is 0 where there is nothing. */
static IngotError *look_at(const char *path, bool follows_link, struct stat *status)
{
    if ((follows_link ? stat(path, status) : lstat(path, status)) == 0) {
        return NULL;
    }
    *status = (struct stat){0};
    return means_absent(errno) ? NULL : ingot_error("cannot read %s: %s", path, g_strerror(errno));
}

static int64_t modified_at(const struct stat *status)
{
    return status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
}

static IngotError *add_local(IngotListing *listing, const char *name)
{
    g_autofree char *path = g_strconcat(listing->folder, name, NULL);
    struct stat status;
    INGOT_TRY(look_at(path, true, &status));
    if (!status.st_mode) {
        INGOT_TRY(look_at(path, false, &status));
        return status.st_mode ? ingot_error("cannot read %s: %s", path, g_strerror(ENOENT)) : NULL;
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
    listing_add(listing,
                (Listed){.file = {.name = name, .stamp = stamp, .bytes = (uint64_t)status.st_size},
                         .modified = modified_at(&status),
                         .changed = status.st_ctim.tv_sec * NANOS + status.st_ctim.tv_nsec});
    return NULL;
}

static IngotError *read_folder(const char *folder, GPtrArray *names)
{
    g_autoptr(DIR) entries = opendir(*folder ? folder : ".");
    if (!entries && means_absent(errno)) {
        return NULL;
    }
    while (entries) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry) {
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            g_ptr_array_add(names, g_strdup(entry->d_name));
        }
    }
    return errno ? ingot_error("cannot list %s: %s", folder, g_strerror(errno)) : NULL;
}

IngotError *listing_read_folder(IngotListing *listing, const char *folder, GPtrArray *names)
{
    INGOT_TRY(read_folder(folder, names));
    for (guint i = 0; i < names->len; i++) {
        if (is_job_sign(names->pdata[i])) {
            g_autofree char *path = g_strconcat(folder, names->pdata[i], NULL);
            struct stat status;
            INGOT_TRY(look_at(path, false, &status));
            jobs_note(listing, folder, names->pdata[i], modified_at(&status));
        }
    }
    return NULL;
}

/* Adds what `parts` match in `below`, which is empty or ends with a slash. */
static IngotError *walk(IngotListing *listing, const char *below, char **parts)
{
    g_autofree char *folder = g_strconcat(listing->folder, below, NULL);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    INGOT_TRY(listing_read_folder(listing, folder, entries));
    bool deep = strcmp(*parts, "**") == 0;
    if (deep && entries->len > 0) {
        INGOT_TRY(walk(listing, below, parts + 1));
    }
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        g_autofree char *marked = parts[1] ? NULL : marked_name(listing, entry);
        if (!glob_part_matches(*parts, marked ? marked : entry) &&
            (parts[1] || !is_control_file(listing, entry))) {
            continue;
        }
        g_autofree char *name = g_strconcat(below, entry, parts[1] ? "/" : "", NULL);
        g_autofree char *path = g_strconcat(folder, entry, NULL);
        struct stat status = {0};
        if (deep) {
            INGOT_TRY(look_at(path, false, &status));
        }
        if (!parts[1]) {
            INGOT_TRY(add_local(listing, name));
        } else if (!S_ISLNK(status.st_mode)) {
            INGOT_TRY(walk(listing, name, deep ? parts : parts + 1));
        }
    }
    return NULL;
}

/* As ingot_glob_fixed, where a folder that is really named `Exports [2024]` is no pattern. */
static IngotError *find_fixed(const char *path, size_t *fixed)
{
    *fixed = ingot_glob_fixed(path);
    for (const char *slash; (slash = strchr(path + *fixed, '/'));) {
        g_autofree char *folder = g_strndup(path, (size_t)(slash - path));
        struct stat status;
        INGOT_TRY(look_at(folder, true, &status));
        if (!S_ISDIR(status.st_mode)) {
            break;
        }
        *fixed = (size_t)(slash - path) + 1;
    }
    return NULL;
}

static void find_archives_glob(IngotListing *listing, const char *glob)
{
    size_t length = glob_archives(glob);
    if (length > 0) {
        listing->archives_glob = g_string_chunk_insert_len(listing->texts, glob, (gssize)length);
        listing->members = g_string_chunk_insert(listing->texts, glob + length + 1);
    }
}

static IngotError *list_local(IngotListing *listing, const char *path)
{
    struct stat named;
    INGOT_TRY(look_at(path, true, &named));
    if (S_ISDIR(named.st_mode)) {
        if (listing->has_parts) {
            INGOT_TRY(refuse_delta(path));
        }
        return ingot_error_hint(ingot_error("%s is a folder", path),
                                "add the files to read in it, such as %s",
                                listing->has_parts ? "/**/*.parquet" : "/*.csv");
    }
    size_t fixed;
    struct stat folder;
    INGOT_TRY(find_fixed(path, &fixed));
    listing->folder = g_string_chunk_insert_len(listing->texts, path, (gssize)fixed);
    INGOT_TRY(look_at(fixed ? listing->folder : ".", true, &folder));
    listing->lacks_folder = !S_ISDIR(folder.st_mode);
    if (!path[fixed]) {
        return NULL;
    }
    if (strpbrk(path + fixed, GLOB_WILDCARDS) && named.st_mode) {
        g_autofree char *marker = g_strconcat(path + fixed, listing->marker, NULL);
        INGOT_TRY(add_local(listing, path + fixed));
        return listing->marker ? add_local(listing, marker) : NULL;
    }
    find_archives_glob(listing, path + fixed);
    if (listing->archives_glob) {
        g_auto(GStrv) archives = glob_split(listing->archives_glob);
        INGOT_TRY(walk(listing, "", archives));
    }
    g_auto(GStrv) parts = glob_split(path + fixed); /* a folder may be named like an archive */
    return walk(listing, "", parts);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const Listed *)a)->file.name, ((const Listed *)b)->file.name);
}

/* Two `**` can reach one file by several routes. */
void listing_sort(IngotListing *listing)
{
    GArray *files = listing->files;
    g_array_sort(files, compare_names);
    Listed *all = (Listed *)files->data;
    guint kept = 0;
    for (guint i = 0; i < files->len; i++) {
        if (kept == 0 || compare_names(&all[kept - 1], &all[i]) != 0) {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(files, kept);
}

static IngotError *list(IngotListing *listing, const char *path)
{
    const Remote *remote = listing->remote;
    if (remote) {
        find_archives_glob(listing, remote->glob);
    }
    INGOT_TRY(remote ? remote_list(listing) : list_local(listing, path));
    listing_sort(listing);
    listing->description =
        g_string_chunk_insert(listing->texts, remote ? remote->description : path);
    return NULL;
}

static void *listing_new(void)
{
    IngotListing *listing = g_new0(IngotListing, 1);
    listing->files = g_array_new(false, false, sizeof(Listed));
    listing->markers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    listing->controls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    listing->jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    listing->archives = g_ptr_array_new_with_free_func(archive_free);
    listing->copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    listing->texts = g_string_chunk_new(4096);
    return listing;
}

void listing_free(IngotListing *listing)
{
    g_hash_table_unref(listing->jobs);
    g_array_unref(listing->files);
    g_hash_table_unref(listing->markers);
    g_hash_table_unref(listing->controls);
    g_ptr_array_unref(listing->archives);
    g_hash_table_unref(listing->copies);
    g_string_chunk_free(listing->texts);
    g_free(listing);
}

IngotError *listing_bind(IngotBind *bind, const char *path, const char *marker, bool is_spared,
                         bool has_parts, IngotListing **result)
{
    IngotListing *listing = *result =
        ingot_bind_run_memory(bind, listing_new, (GDestroyNotify)listing_free);
    listing->bind = bind;
    listing->holds_copies = false;
    listing->has_parts = has_parts;
    listing->marker = marker ? g_string_chunk_insert_const(listing->texts, marker) : NULL;
    const char *ending = ingot_value_get_text(ingot_option(bind, "control_file"), "ending");
    listing->control_ending =
        ending && *ending ? g_string_chunk_insert_const(listing->texts, ending) : NULL;
    if (ingot_store_is_url(path)) {
        if (is_spared) {
            listing->description = g_string_chunk_insert(listing->texts, path);
            return NULL;
        }
        INGOT_TRY(remote_bind(bind, path, &listing->remote));
    }
    if (listing->description) {
        return NULL;
    }
    INGOT_TRY(list(listing, path));
    IngotError *error = strpbrk(listing->description, GLOB_WILDCARDS) ? find_jobs(listing) : NULL;
    if (error) {
        listing->description = NULL; /* so that no later binding goes on from it */
    }
    return error;
}

IngotError *listing_again(const IngotListing *listing, IngotListing **result)
{
    IngotListing *later = *result = listing_new();
    later->marker = listing->marker;
    later->control_ending = listing->control_ending;
    later->has_parts = listing->has_parts;
    later->remote = listing->remote;
    return list(later, listing->description);
}

bool listing_has_same(const IngotListing *listing, const Listed *listed)
{
    guint place;
    if (!g_array_binary_search(listing->files, listed, compare_names, &place)) {
        return false;
    }
    const Listed *own = &g_array_index(listing->files, Listed, place);
    return own->file.bytes == listed->file.bytes && own->changed == listed->changed &&
           g_str_equal(own->file.stamp, listed->file.stamp);
}

IngotError *listing_look_again(IngotListing *listing, const GPtrArray *files)
{
    g_autoptr(IngotListing) later = NULL;
    INGOT_TRY(listing_again(listing, &later));
    for (guint i = 0; i < files->len; i++) {
        Listed *listed = files->pdata[i];
        listed->writing = listing_has_same(later, listed) ? listed->writing : WRITING_GOES_ON;
    }
    return NULL;
}

IngotError *listing_fetch(IngotListing *listing, IngotFile *file)
{
    if (listing->remote) {
        return remote_fetch(listing, file);
    }
    g_autofree char *path = g_strconcat(listing->folder, file->name, NULL);
    file->path = g_string_chunk_insert_const(listing->texts, path);
    return NULL;
}

IngotError *listing_fetch_listed(IngotListing *listing, const Listed *listed, IngotFile *file)
{
    *file = listed->file;
    return listed->archive ? archive_fetch(listing, listed->archive, file)
                           : listing_fetch(listing, file);
}
