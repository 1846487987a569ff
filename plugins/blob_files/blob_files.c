/* blob_files: lists and fetches the blobs of an Azure container for the stages that read files. */
#include <errno.h>
#include <glib/gstdio.h>
#include <ingot/autoptr.h>
#include <ingot/kit/downloads.h>
#include <ingot/kit/files.h>
#include <ingot/store.h>
#include <string.h>

#define TOKEN_VARIABLE "AZURE_STORAGE_SAS_TOKEN"
#define STEP_BYTES ((uint64_t)16 << 20)

/* Azure puts the account in the host's name, and an emulator puts it before the container. */
#define URL_PARTS                                                                                  \
    "^(https?://(?>(?:[\\d.]+|[\\w-]+|\\[[^]/]*\\])(?::\\d+)?/[^/]+|[^/]+)/[^/]+)/(.+)$"
/* The token ends the URL, or was part of a parameter and has the rest of the path after it. */
#define TOKEN_PARTS "^(.*?)\\?([a-z]+=(?:.*?sig=[^&]*?(?:=|%3[Dd])(?=[&/]|$))?[^/]*)(/.*)?$"
#define AZURE_HOST                                                                                 \
    "^https://\\w+\\.blob\\.core\\.(windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)/|"       \
    "^https?://(127\\.0\\.0\\.1|localhost)(:\\d+)?/"

typedef struct {
    IngotFileProvider provider;
    IngotBind *bind;
    IngotStore *store;
    const char *container; /* its URL */
    const char *token;
    const char *folder; /* the glob's fixed one */
    const char *downloads;
} Plan;

typedef struct {
    const Plan *plan;
    IngotListing *listing;
} Listed;

static const IngotOption options[] = {
    {"path", INGOT_OPTION_TEXT, INGOT_REQUIRED | INGOT_MAIN | INGOT_LOCATION, NULL,
     "The container's URL, a glob, and a SAS token", NULL},
    {0},
};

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

static IngotError *bind_url(IngotBind *bind, Plan *plan)
{
    const char *path = ingot_option_text(bind, "path");
    g_auto(GStrv) signed_parts = split(TOKEN_PARTS, path);
    if (signed_parts) {
        path = keep(bind, g_strconcat(signed_parts[1], signed_parts[3], NULL));
        plan->token = keep(bind, g_strdup(signed_parts[2]));
    } else {
        const char *token =
            g_regex_match_simple(AZURE_HOST, path, 0, 0) ? g_getenv(TOKEN_VARIABLE) : NULL;
        plan->token = token ? token + (*token == '?') : "";
    }
    g_auto(GStrv) parts = split(URL_PARTS, path);
    char *glob = parts ? keep(bind, g_uri_unescape_string(parts[2], NULL)) : NULL;
    if (!glob || strchr(parts[1], '@')) {
        return ingot_error_hint(
            ingot_error("the URL in `path` names no files of a container"),
            "write https://ACCOUNT.blob.core.windows.net/CONTAINER/*.csv?TOKEN");
    }
    plan->provider.description = path;
    plan->container = keep(bind, g_strdup(parts[1]));
    plan->folder = keep(bind, g_strndup(glob, ingot_glob_fixed(glob)));
    plan->provider.glob = glob + ingot_glob_fixed(glob);
    return NULL;
}

static IngotError *add_blob(const char *name, const IngotObject *blob, void *context)
{
    const Listed *listed = context;
    if (ingot_listing_wants(listed->listing, listed->plan->provider.glob, name)) {
        ingot_listing_add(listed->listing, name, blob->size, blob->etag, blob->modified);
    }
    return NULL;
}

static IngotError *list_blobs(void *context, IngotListing *listing)
{
    const Plan *plan = context;
    g_autofree char *folder = g_strjoin("/", plan->container, plan->folder, NULL);
    /* The extension matches in any letter case, so it is no part of the start. */
    g_autofree char *start = g_strndup(plan->provider.glob, strcspn(plan->provider.glob, "*?[."));
    return ingot_error_hint(plan->store->kind->list(plan->store, folder, start, INGOT_LIST_DEEP,
                                                    add_blob, &(Listed){plan, listing}),
                            "`path` takes the URL of an Azure Blob container");
}

static bool has_copy(const IngotFile *file, const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 && (uint64_t)status.st_size == file->bytes;
}

static IngotError *unwritten(const char *path)
{
    return ingot_error_hint(ingot_error("cannot write %s: %s", path, g_strerror(errno)),
                            "set TMPDIR to a folder with room for downloads");
}

static IngotError *download(const Plan *plan, const char *url, const IngotFile *file, FILE *copy,
                            const char *path)
{
    ingot_autofree void *data = ingot_alloc(MIN(file->bytes, STEP_BYTES));
    for (uint64_t at = 0; at < file->bytes; at += STEP_BYTES) {
        IngotRange range = {at, MIN(file->bytes - at, STEP_BYTES)};
        INGOT_TRY(plan->store->kind->read(plan->store, url, file->stamp, range, data));
        if (fwrite(data, 1, range.size, copy) != range.size) {
            return unwritten(path);
        }
    }
    return NULL;
}

static IngotError *fetch_blob(void *context, const IngotFile *file, const char **path)
{
    const Plan *plan = context;
    g_autofree char *name = g_strconcat(plan->folder, file->name, NULL);
    g_autofree char *version = g_strjoin("\n", name, file->stamp, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, version, -1);
    *path = keep(plan->bind, g_build_filename(plan->downloads, digest, NULL));
    if (has_copy(file, *path)) {
        return NULL;
    }
    g_autofree char *url = g_strjoin("/", plan->container, name, NULL);
    FILE *copy = fopen(*path, "wbe");
    g_autoptr(IngotError) error = copy ? download(plan, url, file, copy, *path) : unwritten(*path);
    if (copy && fclose(copy) != 0 && !error) {
        error = unwritten(*path);
    }
    if (error) {
        g_unlink(*path);
    }
    return g_steal_pointer(&error);
}

static IngotError *blob_files_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    plan->bind = bind;
    INGOT_TRY(bind_url(bind, plan));
    const IngotStoreKind *azure = NULL;
    g_autofree char *location = g_strjoin("?", plan->container, plan->token, NULL);
    INGOT_TRY(ingot_store_kind("az://", &azure));
    INGOT_TRY(azure->open(location, &plan->store));
    ingot_bind_keep(bind, plan->store, (GDestroyNotify)ingot_store_unref);
    INGOT_TRY(ingot_downloads_bind(bind, plan->provider.description, &plan->downloads));
    plan->provider.context = plan;
    plan->provider.list = list_blobs;
    plan->provider.fetch = fetch_blob;
    ingot_files_provide(&plan->provider);
    return NULL;
}

static IngotError *blob_files_produce(IngotWork *work, size_t task)
{
    (void)work, (void)task;
    return ingot_error_hint(ingot_error("it reads no rows itself"),
                            "give the URL to read_csv or read_json as `path`");
}

INGOT_PLUGIN(
        .name = INGOT_FILE_PROVIDER, .summary = "Lets `path` be the URL of an Azure Blob container",
        .help = "A pipeline never names it: `read_csv` and `read_json` load it when their "
                "`path` is a URL. The SAS token is the URL's query, or is taken from "
                "`" TOKEN_VARIABLE "`.",
        .example = "- read_csv: {path: \"https://ACCOUNT.blob.core.windows.net/landing/*.csv\"}",
        .options = options, .inputs = "", .flags = INGOT_INGESTS, .plan_size = sizeof(Plan),
        .bind = blob_files_bind, .produce = blob_files_produce);
