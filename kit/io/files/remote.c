/* Lists the objects that a URL matches, and makes them readable. */
#include "listing.h"

#include "patterns.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <ingot/interrupt.h>
#include <ingot/kit/downloads.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

/* A file is opened several times in a run, so a small one is worth a copy. */
#define SMALL_BYTES ((uint64_t)1 << 20)
#define MOST_COPIED_BYTES ((uint64_t)256 << 20)
#define COPIES_AT_ONCE 8

/* Azure puts the account in the host's name, and an emulator puts it before the container. */
#define URL_PARTS                                                                                  \
    "^(https?://(?>(?:[\\d.]+|[\\w-]+|\\[[^]/]*\\])(?::\\d+)?/[^/]+|[^/]+)/[^/]+)/(.+)$"
/* The token ends the URL, or was part of a parameter and has the rest of the path after it. */
#define TOKEN_PARTS "^(.*?)\\?([a-z]+=(?:.*?sig=[^&]*?(?:=|%3[Dd])(?=[&/]|$))?[^/]*)(/.*)?$"
#define AZURE_HOST                                                                                 \
    "^https://\\w+\\.blob\\.core\\.(windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)/|"       \
    "^https?://(127\\.0\\.0\\.1|localhost)(:\\d+)?/"

static char *keep(IngotBind *bind, char *text)
{
    return ingot_bind_keep(bind, text, g_free);
}

/* The pattern's groups, from 1, or NULL. */
static char **split(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

char *ingot_file_without_query(const char *path)
{
    g_auto(GStrv) parts = ingot_store_is_url(path) ? split(TOKEN_PARTS, path) : NULL;
    return parts ? g_strconcat(parts[1], parts[3], NULL) : g_strdup(path);
}

static void set_glob(IngotBind *bind, Remote *remote, const char *bucket, const char *glob)
{
    size_t fixed = ingot_glob_fixed(glob);
    remote->folder = keep(bind, g_strdup_printf("%s/%.*s", bucket, (int)fixed, glob));
    remote->glob = keep(bind, g_strdup(glob + fixed));
}

/* An Azure container's own URL, whose query is its only credential. */
static IngotError *open_container(IngotBind *bind, const char *path, Remote *remote)
{
    const char *token = NULL;
    g_auto(GStrv) signed_parts = split(TOKEN_PARTS, path);
    if (signed_parts) {
        path = keep(bind, ingot_file_without_query(path));
        token = signed_parts[2];
    } else if (g_regex_match_simple(AZURE_HOST, path, 0, 0)) {
        token = g_getenv("AZURE_STORAGE_SAS_TOKEN");
    }
    g_auto(GStrv) parts = split(URL_PARTS, path);
    g_autofree char *glob = parts ? g_uri_unescape_string(parts[2], NULL) : NULL;
    if (!glob || strchr(parts[1], '@')) {
        return ingot_error_hint(
            ingot_error("the URL in `path` names no files of a container"),
            "write https://ACCOUNT.blob.core.windows.net/CONTAINER/*.csv?TOKEN");
    }
    remote->description = path;
    remote->is_container = true;
    set_glob(bind, remote, parts[1], glob);
    const IngotStoreKind *azure = NULL;
    g_autofree char *location =
        g_strconcat(parts[1], "?", token ? token + (*token == '?') : "", NULL);
    INGOT_TRY(ingot_store_kind("az://", &azure));
    return azure->open(location, &remote->store);
}

static IngotError *open_bucket(IngotBind *bind, const char *path, Remote *remote)
{
    INGOT_TRY(ingot_url_bind(bind, &path));
    g_auto(GStrv) parts = split("(?s)^(\\w+://[^/]+)/(.*[^/])\\z", path);
    if (!parts) {
        return ingot_error_hint(ingot_error("%s is a folder", path),
                                "add the files to read in it, such as /*.csv");
    }
    remote->description = path;
    set_glob(bind, remote, parts[1], parts[2]);
    return ingot_url_store(path, &remote->store);
}

IngotError *remote_bind(IngotBind *bind, const char *path, Remote **result)
{
    Remote *remote = ingot_bind_keep(bind, g_new0(Remote, 1), g_free);
    bool is_container = g_str_has_prefix(path, "http://") || g_str_has_prefix(path, "https://");
    INGOT_TRY(ingot_error_prefix((is_container ? open_container : open_bucket)(bind, path, remote),
                                 "cannot read a URL"));
    ingot_bind_keep(bind, remote->store, (GDestroyNotify)ingot_store_unref);
    *result = remote;
    return NULL;
}

/* ---- Listing ---- */

/* S3's tag is a digest, so only the time tells that the same bytes were sent again. */
static IngotError *add_object(const char *name, const IngotObject *object, void *context)
{
    IngotListing *listing = context;
    jobs_note(listing, listing->remote->folder, name, object->modified);
    if (!object->is_folder && listing_wants(listing, listing->remote->glob, name)) {
        g_autofree char *stamp =
            listing->remote->is_container
                ? g_strdup(object->etag)
                : g_strdup_printf("%s %" PRId64, object->etag, object->modified);
        listing_add(listing, (Listed){.file = {.name = name, .stamp = stamp, .bytes = object->size},
                                      .modified = object->modified});
    }
    return NULL;
}

IngotError *remote_list(IngotListing *listing)
{
    const Remote *remote = listing->remote;
    /* The extension matches in any letter case, so it is no part of the start. */
    g_autofree char *start = g_strndup(remote->glob, strcspn(remote->glob, GLOB_WILDCARDS "."));
    bool is_deep = strchr(remote->glob, '/') || g_str_equal(remote->glob, "**");
    IngotError *error = remote->store->kind->list(
        remote->store, remote->folder, start, is_deep ? INGOT_LIST_DEEP : 0, add_object, listing);
    if (error && remote->is_container) {
        return ingot_error_hint(error, "`path` takes the URL of an Azure Blob container");
    }
    if (error || !listing->has_parts || !strpbrk(remote->glob, GLOB_WILDCARDS)) {
        return error;
    }
    g_autofree char *table =
        g_strndup(remote->folder, ingot_partitions_start(remote->folder, strlen(remote->folder)));
    return refuse_remote_delta(remote->store, table);
}

/* ---- Copies ---- */

static IngotError *unwritten(const char *path)
{
    return ingot_failure(
        ingot_error_hint(ingot_error("cannot write %s: %s", path, g_strerror(errno)),
                         "set TMPDIR to a folder with room for downloads"));
}

static IngotError *copy_object(const IngotFile *file, FILE *copy, const char *path)
{
    g_autoptr(IngotRanges) ranges = ingot_ranges_new(file, file->bytes, file->bytes > SMALL_BYTES);
    ingot_autofree void *data = ingot_alloc(MIN(file->bytes, SMALL_BYTES));
    for (uint64_t at = 0; at < file->bytes; at += SMALL_BYTES) {
        IngotRange range = {at, MIN(file->bytes - at, SMALL_BYTES)};
        INGOT_TRY(ingot_ranges_read(ranges, range, data));
        if (fwrite(data, 1, range.size, copy) != range.size) {
            return unwritten(path);
        }
    }
    return NULL;
}

/* Under another name first, as two tables may be reading the same files. */
static IngotError *download(const IngotFile *file, const char *path)
{
    g_autofree char *draft = g_strdup_printf("%s-%p", path, (const void *)file);
    FILE *copy = fopen(draft, "wbe");
    if (!copy) {
        return unwritten(path);
    }
    IngotError *error = copy_object(file, copy, path);
    bool is_closed = fclose(copy) == 0;
    if (!error && (!is_closed || g_rename(draft, path) != 0)) {
        error = unwritten(path);
    }
    g_unlink(draft);
    return error;
}

static IngotError *copy_path(IngotListing *listing, const IngotFile *file, const char **path)
{
    Remote *remote = listing->remote;
    if (!remote->downloads) {
        INGOT_TRY(ingot_downloads_bind(listing->bind, remote->description, &remote->downloads));
    }
    g_autofree char *version = g_strjoin("\n", file->path, file->stamp, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, version, -1);
    g_autofree char *own = g_build_filename(remote->downloads, digest, NULL);
    *path = g_string_chunk_insert_const(listing->texts, own);
    return NULL;
}

static IngotError *use_copy(IngotListing *listing, IngotFile *file, bool may_download)
{
    const char *path = NULL;
    INGOT_TRY(copy_path(listing, file, &path));
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (!may_download) {
            return NULL;
        }
        INGOT_TRY(download(file, path));
        listing->downloaded_bytes += file->bytes;
    }
    file->path = path;
    file->store = NULL;
    file->fetched = true;
    return NULL;
}

static void set_url(IngotListing *listing, IngotFile *file)
{
    g_autofree char *url = g_strconcat(listing->remote->folder, file->name, NULL);
    file->path = g_string_chunk_insert_const(listing->texts, url);
    file->store = listing->remote->store;
}

const char *remote_original(IngotListing *listing, const IngotFile *copy)
{
    if (!listing->remote || !listing->remote->downloads) {
        return NULL;
    }
    IngotFile original = *copy;
    const char *path = NULL;
    set_url(listing, &original);
    ingot_error_free(copy_path(listing, &original, &path));
    return g_strcmp0(path, copy->path) == 0 ? original.path : NULL;
}

static bool is_worth_copy(const IngotListing *listing, const IngotFile *file)
{
    return file->bytes <= SMALL_BYTES && listing->downloaded_bytes < MOST_COPIED_BYTES;
}

IngotError *remote_download(IngotListing *listing, IngotFile *file)
{
    return file->store ? use_copy(listing, file, true) : NULL;
}

IngotError *remote_fetch(IngotListing *listing, IngotFile *file)
{
    set_url(listing, file);
    return use_copy(listing, file,
                    listing->needs_local || is_archive_name(file->name, strlen(file->name)) ||
                        is_worth_copy(listing, file));
}

typedef struct {
    IngotFile file;
    const char *path; /* of its copy */
} Wanted;

typedef struct {
    GArray *wanted;
    atomic_size_t next;
} Ahead;

static void download_some(void *argument)
{
    Ahead *ahead = argument;
    for (size_t i; (i = ahead->next++) < ahead->wanted->len;) {
        const Wanted *wanted = &g_array_index(ahead->wanted, Wanted, i);
        g_autoptr(IngotError) error = ingot_check_interrupt();
        error = error ? error : download(&wanted->file, wanted->path);
        if (error) {
            ahead->next = ahead->wanted->len;
        }
    }
}

void remote_fetch_ahead(IngotListing *listing, const GPtrArray *files)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Wanted));
    for (guint i = 0; listing->remote && i < files->len; i++) {
        const Listed *listed = files->pdata[i];
        Wanted wanted = {.file = listed->file};
        if (listed->archive || !is_worth_copy(listing, &wanted.file)) {
            continue;
        }
        set_url(listing, &wanted.file);
        ingot_error_free(copy_path(listing, &wanted.file, &wanted.path));
        if (wanted.path && !g_file_test(wanted.path, G_FILE_TEST_EXISTS)) {
            listing->downloaded_bytes += wanted.file.bytes;
            g_array_append_val(all, wanted);
        }
    }
    Ahead ahead = {.wanted = all};
    IngotThread *threads[COPIES_AT_ONCE] = {0};
    for (size_t i = 0; i < MIN(all->len, COPIES_AT_ONCE); i++) {
        threads[i] = ingot_thread_start(download_some, &ahead);
    }
    for (size_t i = 0; i < COPIES_AT_ONCE; i++) {
        ingot_thread_join(threads[i]);
    }
}
