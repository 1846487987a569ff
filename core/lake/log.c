/* Reads and appends commit records. */
#include "lake/log.h"

#include "batch/internal.h"
#include "batch/secrets.h"
#include "lake/reached.h"

#include <ingot/nested.h>
#include <unistd.h>

#define COMMIT_SUFFIX ".commit"
#define SEAL_BYTES (2 + DIGEST_BYTES)

static const uint8_t seal_header[] = {0xC4, DIGEST_BYTES}; /* MessagePack's `bin 8` */

IngotError *sealed_load(const char *path, void **data, size_t *size, Digest *digest)
{
    INGOT_TRY(file_load(path, data, size));
    if (*size <= SEAL_BYTES) {
        return file_damaged(path, "it was cut short");
    }
    *size -= SEAL_BYTES;
    *digest = digest_of(*data, *size);
    const uint8_t *seal = (const uint8_t *)*data + *size;
    if (memcmp(seal, seal_header, sizeof seal_header) != 0 ||
        memcmp(seal + sizeof seal_header, digest->bytes, DIGEST_BYTES) != 0) {
        return file_damaged(path, "it does not match its SHA-256");
    }
    return NULL;
}

IngotError *sealed_read(const char *path, IngotValue **document)
{
    ingot_autofree void *data = NULL;
    size_t size = 0;
    Digest digest = {0};
    INGOT_TRY(sealed_load(path, &data, &size, &digest));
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

IngotError *sealed_read_optional(const Store *store, const char *name, IngotValue **document)
{
    g_autofree char *path = log_file(store, name);
    bool exists = false;
    INGOT_TRY(file_exists(path, &exists));
    g_autoptr(IngotError) error = exists ? sealed_read(path, document) : NULL;
    INGOT_TRY(error ? file_exists(path, &exists) : NULL); /* the writer may have just removed it */
    return exists ? g_steal_pointer(&error) : NULL;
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
    g_autofree char *folder = store_path(store, LOG_FOLDER);
    *draft = file_unique_name(folder, ".tmp");
    ingot_value_set_int(document, "format", format_of(document));
    secrets_mask_record(document);
    g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(value_pack(document));
    Digest digest = digest_of(bytes->data, bytes->len);
    g_byte_array_append(bytes, seal_header, sizeof seal_header);
    g_byte_array_append(bytes, digest.bytes, DIGEST_BYTES);
    ingot_value_set_text(document, "hash", digest.text);
    INGOT_TRY(file_create(*draft, bytes->data, bytes->len));
    return sync ? file_sync(*draft) : NULL;
}

void draft_free(Draft *draft)
{
    ingot_error_free(file_remove(draft)); /* a vacuum gets what stays */
    g_free(draft);
}

IngotError *draft_rename(const Store *store, const Draft *draft, const char *name)
{
    g_autofree char *path = log_file(store, name);
    return file_rename(draft, path);
}

IngotError *log_read(const Store *store, int64_t number, Commit **commit)
{
    g_autofree char *path = log_commit_file(store, number);
    g_autoptr(IngotValue) document = NULL;
    INGOT_TRY(sealed_read(path, &document));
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
    INGOT_TRY(folder_list(folder, &names));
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
        INGOT_TRY(file_exists(next, &exists));
        if (!exists) {
            return NULL;
        }
    }
}

IngotError *log_ends_with(const Store *store, const Commit *commit, bool *ends)
{
    g_autofree char *next = log_commit_file(store, commit->number + 1);
    bool goes_on = false;
    INGOT_TRY(file_exists(next, &goes_on));
    *ends = false;
    if (goes_on || commit->number == 0) {
        return NULL;
    }
    /* Another lake may have been put in this one's place. */
    g_autofree char *path = log_commit_file(store, commit->number);
    struct stat status;
    int descriptor = -1;
    char seal[DIGEST_BYTES];
    char hash[2 * DIGEST_BYTES + 1] = "";
    INGOT_TRY(file_status(path, &status));
    INGOT_TRY(file_open(path, status.st_size, &descriptor));
    IngotError *error =
        file_read_at(descriptor, path, seal, sizeof seal, status.st_size - sizeof seal);
    close(descriptor);
    INGOT_TRY(error);
    ingot_binary_encode(seal, sizeof seal, hash);
    *ends = g_ascii_strcasecmp(hash, commit->hash) == 0;
    return NULL;
}

/* The first commit may have been cut off before it got its second name. From the next one on, that
 * name is always there, so its absence shows that files were removed. */
static IngotError *name_first_commit(const Store *store)
{
    g_autofree char *folder = store_path(store, LOG_FOLDER);
    g_autofree char *first = log_commit_file(store, 1);
    g_autofree char *latest = log_file(store, LOG_LATEST);
    bool exists = false;
    INGOT_TRY(file_exists(latest, &exists));
    INGOT_TRY(exists ? NULL : file_link(first, latest));
    return file_sync(folder);
}

IngotError *log_append(const Store *store, const Draft *draft, int64_t commit, bool *stands)
{
    g_autofree char *path = log_commit_file(store, commit);
    g_autofree char *folder = store_path(store, LOG_FOLDER);
    *stands = false;
    if (commit == 1) {
        INGOT_TRY(file_sync(store_root(store)));
        INGOT_TRY(folder_sync_name(store_root(store)));
    } else if (commit == 2) {
        INGOT_TRY(name_first_commit(store));
    }
    INGOT_TRY(file_link(draft, path));
    *stands = true;
    INGOT_TRY(ingot_error_hint(file_sync(folder),
                               "commit %" G_GINT64_FORMAT " stands, but a power cut may undo it",
                               commit));
    /* Both may lag behind the log. */
    ingot_error_free(draft_rename(store, draft, LOG_LATEST));
    ingot_error_free(reached_set(store_root(store), (Reached){.commit = commit}));
    return NULL;
}
