/* Reads and appends commit records. */
#include "lake/log.h"

#include "batch/internal.h"
#include "batch/secrets.h"
#include "lake/reached.h"

#include <ingot/nested.h>

#define COMMIT_SUFFIX ".commit"

static const uint8_t seal_header[] = {0xC4, DIGEST_BYTES}; /* MessagePack's `bin 8` */

struct Draft {
    GByteArray *bytes;
    char *path; /* NULL for an object store */
};

static IngotError *check_seal(const char *path, const uint8_t *data, size_t *size, Digest *digest)
{
    if (*size <= SEAL_BYTES) {
        return file_damaged(path, "it was cut short");
    }
    *size -= SEAL_BYTES;
    *digest = digest_of(data, *size);
    const uint8_t *seal = data + *size;
    if (memcmp(seal, seal_header, sizeof seal_header) != 0 ||
        memcmp(seal + sizeof seal_header, digest->bytes, DIGEST_BYTES) != 0) {
        return file_damaged(path, "it does not match its SHA-256");
    }
    return NULL;
}

IngotError *sealed_load(const Store *store, const char *path, void **data, size_t *size)
{
    INGOT_TRY(store_read(store, path, data, size));
    return *data ? check_seal(path, *data, size, &(Digest){0}) : file_missing(path);
}

static IngotError *read_if_there(const Store *store, const char *path, IngotValue **document)
{
    ingot_autofree void *data = NULL;
    size_t size = 0;
    Digest digest = {0};
    INGOT_TRY(store_read(store, path, &data, &size));
    if (!data) {
        return NULL;
    }
    INGOT_TRY(check_seal(path, data, &size, &digest));
    g_autoptr(IngotValue) read = NULL;
    INGOT_TRY(ingot_error_prefix(value_unpack(data, size, &read), "%s", path));
    int64_t format = ingot_value_get_int(read, "format");
    if (format > LAKE_FORMAT) {
        return ingot_error_hint(ingot_error("%s has lake format %" G_GINT64_FORMAT
                                            ", and this Ingot reads up to format %d",
                                            path, format, LAKE_FORMAT),
                                "use a newer Ingot");
    }
    if (format < 1) {
        return file_damaged(path, "it names no format");
    }
    ingot_value_set_text(read, "hash", digest.text);
    *document = g_steal_pointer(&read);
    return NULL;
}

IngotError *sealed_read(const Store *store, const char *path, IngotValue **document)
{
    INGOT_TRY(read_if_there(store, path, document));
    return *document ? NULL : file_missing(path);
}

IngotError *sealed_read_optional(const Store *store, const char *name, IngotValue **document)
{
    g_autofree char *path = log_file(store, name);
    return read_if_there(store, path, document);
}

char *log_file(const Store *store, const char *name)
{
    return g_build_filename(store_root(store), LOG_FOLDER, name, NULL);
}

char *log_commit_file(const Store *store, int64_t commit)
{
    g_autofree char *name = g_strdup_printf("%010" G_GINT64_FORMAT COMMIT_SUFFIX, commit);
    return log_file(store, name);
}

static bool has_nested_column(const IngotValue *entry)
{
    const IngotValue *columns = ingot_value_get(entry, "columns");
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        const char *type = ingot_value_get_text(ingot_value_item(columns, i), "type");
        if (type && (strchr(type, '<') || g_str_equal(type, "binary"))) {
            return true;
        }
    }
    return false;
}

/* A record has the lowest format whose readers take it rightly. */
static int64_t format_of(const IngotValue *document)
{
    const IngotValue *tables = ingot_value_get(document, "tables");
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        const IngotValue *entry = ingot_value_item(tables, i);
        if (ingot_value_get_int(entry, "altered") || has_nested_column(entry)) {
            return 2;
        }
    }
    return 1;
}

IngotError *draft_write(const Store *store, IngotValue *document, bool sync, Draft **draft)
{
    ingot_value_set_int(document, "format", format_of(document));
    secrets_mask_record(document);
    *draft = g_new0(Draft, 1);
    GByteArray *bytes = (*draft)->bytes = g_bytes_unref_to_array(value_pack(document));
    Digest digest = digest_of(bytes->data, bytes->len);
    g_byte_array_append(bytes, seal_header, sizeof seal_header);
    g_byte_array_append(bytes, digest.bytes, DIGEST_BYTES);
    ingot_value_set_text(document, "hash", digest.text);
    if (store_remote(store)) {
        return NULL;
    }
    g_autofree char *folder = store_path(store, LOG_FOLDER);
    const char *path = (*draft)->path = file_unique_name(folder, ".tmp");
    INGOT_TRY(file_create(path, bytes->data, bytes->len));
    return sync ? file_sync(path) : NULL;
}

void draft_free(Draft *draft)
{
    if (draft->path) {
        ingot_error_free(file_remove(draft->path)); /* a vacuum gets what stays */
    }
    g_byte_array_unref(draft->bytes);
    g_free(draft->path);
    g_free(draft);
}

IngotError *draft_rename(const Store *store, const Draft *draft, const char *name)
{
    g_autofree char *path = log_file(store, name);
    return draft->path ? file_rename(draft->path, path)
                       : store_put(store, path, draft->bytes->data, draft->bytes->len, NULL);
}

IngotError *log_read(const Store *store, int64_t number, Commit **commit)
{
    g_autofree char *path = log_commit_file(store, number);
    g_autoptr(IngotValue) document = NULL;
    INGOT_TRY(sealed_read(store, path, &document));
    if (ingot_value_get_int(document, "commit") != number) {
        return file_damaged(path, "it holds another commit");
    }
    record_unpack(&COMMIT, document, *commit = g_new0(Commit, 1));
    return NULL;
}

IngotError *log_list_head(const Store *store, int64_t *head)
{
    g_autofree char *folder = store_path(store, LOG_FOLDER);
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(store_list(store, folder, &names));
    *head = 0;
    for (size_t i = 0; i < names->len; i++) {
        char *end = NULL;
        int64_t commit = g_ascii_strtoll(names->pdata[i], &end, 10);
        *head = strcmp(end, COMMIT_SUFFIX) == 0 ? MAX(*head, commit) : *head;
    }
    return NULL;
}

/* The latest record has a second name, which saves listing the log and shows when the last commit
 * was removed. It is set after the commit, so it may lag. */
IngotError *log_find_head(const Store *store, int64_t *head)
{
    g_autoptr(IngotValue) latest = NULL;
    INGOT_TRY(sealed_read_optional(store, LOG_LATEST, &latest));
    if (!latest) {
        return log_list_head(store, head);
    }
    for (*head = ingot_value_get_int(latest, "commit");; ++*head) {
        g_autofree char *next = log_commit_file(store, *head + 1);
        bool exists = false;
        INGOT_TRY(store_exists(store, next, &exists));
        if (!exists) {
            return NULL;
        }
    }
}

IngotError *log_ends_with(const Store *store, const Commit *commit, bool *ends)
{
    g_autofree char *next = log_commit_file(store, commit->number + 1);
    bool goes_on = false;
    INGOT_TRY(store_exists(store, next, &goes_on));
    *ends = false;
    if (goes_on || commit->number == 0) {
        return NULL;
    }
    /* Another lake may have been put in this one's place. */
    g_autofree char *path = log_commit_file(store, commit->number);
    IngotStore *at = store_at(store, path);
    IngotObject record;
    char seal[DIGEST_BYTES];
    char hash[2 * DIGEST_BYTES + 1] = "";
    INGOT_TRY(store_stat(store, path, &record));
    if (record.size < sizeof seal) {
        return NULL;
    }
    INGOT_TRY(
        at->kind->read(at, path, NULL, (IngotRange){record.size - sizeof seal, sizeof seal}, seal));
    ingot_binary_encode(seal, sizeof seal, hash);
    *ends = g_ascii_strcasecmp(hash, commit->hash) == 0;
    return NULL;
}

IngotError *log_name_latest(const Store *store, int64_t commit)
{
    g_autofree char *path = log_commit_file(store, commit);
    g_autofree char *latest = log_file(store, LOG_LATEST);
    if (!store_remote(store)) {
        return file_link(path, latest);
    }
    ingot_autofree void *data = NULL;
    size_t size = 0;
    INGOT_TRY(sealed_load(store, path, &data, &size));
    return store_put(store, latest, data, size + SEAL_BYTES, NULL);
}

/* The first commit may have been cut off before it got its second name. From the next one on, that
 * name is always there, so its absence shows that files were removed. */
static IngotError *name_first_commit(const Store *store)
{
    g_autofree char *latest = log_file(store, LOG_LATEST);
    bool exists = false;
    INGOT_TRY(store_exists(store, latest, &exists));
    return exists ? NULL : log_name_latest(store, 1);
}

static IngotError *link_commit(const Store *store, const Draft *draft, int64_t commit, bool *stands)
{
    g_autofree char *path = log_commit_file(store, commit);
    g_autofree char *folder = store_path(store, LOG_FOLDER);
    if (commit == 1) {
        INGOT_TRY(file_sync(store_root(store)));
        INGOT_TRY(folder_sync_name(store_root(store)));
    } else if (commit == 2) {
        INGOT_TRY(file_sync(folder));
    }
    INGOT_TRY(file_link(draft->path, path));
    *stands = true;
    return ingot_error_hint(file_sync(folder),
                            "commit %" G_GINT64_FORMAT " stands, but a power cut may undo it",
                            commit);
}

/* A writer that loses must not try the next number: a vacuum may have taken its files. */
static IngotError *put_commit(const Store *store, const Draft *draft, int64_t commit, bool *stands)
{
    g_autofree char *path = log_commit_file(store, commit);
    INGOT_TRY(
        ingot_error_hint(store_put(store, path, draft->bytes->data, draft->bytes->len, stands),
                         "`ingot history` shows what was committed"));
    if (*stands) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("another writer has made commit %" G_GINT64_FORMAT
                                        " of %s first, so this one has changed nothing",
                                        commit, store_root(store)),
                            "run it again");
}

IngotError *log_append(const Store *store, const Draft *draft, int64_t commit, bool *stands)
{
    *stands = false;
    if (commit == 2) {
        INGOT_TRY(name_first_commit(store));
    }
    INGOT_TRY((draft->path ? link_commit : put_commit)(store, draft, commit, stands));
    /* Both may lag behind the log. */
    ingot_error_free(draft_rename(store, draft, LOG_LATEST));
    ingot_error_free(reached_set(store, (Reached){.commit = commit}));
    return NULL;
}
