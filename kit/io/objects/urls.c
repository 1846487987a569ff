/* Calls on an object by its URL. A host's plans share one store for each bucket. */
#include <errno.h>
#include <ingot/interrupt.h>
#include <ingot/kit/objects.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define PIECE_BYTES ((size_t)1 << 20)
/* An emulator has the account before the container, and not in the host's name. */
#define AZURE_URL                                                                                  \
    "^(?:abfss://(?<container>[^@/]+)@(?<account>\\w+)[^/]*|"                                      \
    "https?://(?:(?:[\\d.]+|[\\w-]+)(?::\\d+)?/(?<account>\\w+)|(?<account>\\w+)[^/]*)"            \
    "/(?<container>[^/?]+))(?<rest>/.*)"

typedef struct {
    char *key;
    IngotStore *store; /* opened at its first use */
    size_t plans;
} Bucket;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GList *buckets;

static char *bucket_key(const char *url)
{
    const char *end = strchrnul(strstr(url, "://") + strlen("://"), '/');
    return g_strdup_printf("%p %.*s", ingot_running_host(), (int)(end - url), url);
}

static Bucket *find_bucket(const char *url)
{
    g_autofree char *key = bucket_key(url);
    for (GList *item = buckets; item; item = item->next) {
        if (g_str_equal(((Bucket *)item->data)->key, key)) {
            return item->data;
        }
    }
    return NULL;
}

static void release(void *object)
{
    Bucket *bucket = object;
    pthread_mutex_lock(&lock);
    if (--bucket->plans == 0) {
        buckets = g_list_remove(buckets, bucket);
        ingot_store_unref(bucket->store);
        g_free(bucket->key);
        g_free(bucket);
    }
    pthread_mutex_unlock(&lock);
}

/* A token would become part of a name, and be sent and shown as one. */
static IngotError *check_url(const char *url)
{
    const IngotStoreKind *kind;
    INGOT_TRY(ingot_store_kind(url, &kind));
    if (!g_regex_match_simple("[?&](sig|x-amz-\\w+)=|^\\w+://[^/]*:[^/]*@", url,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("a URL of this kind takes no credential"),
                            "leave it out, and set AZURE_STORAGE_SAS_TOKEN or the AWS_ variables");
}

/* As `${landing}/a.csv` has, where the parameter ends with one. */
static char *without_double_slashes(const char *url)
{
    g_autoptr(GRegex) slashes = g_regex_new("(?<!:)//+", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(slashes, url, -1, 0, "/", 0, NULL);
}

IngotError *ingot_url_bind(IngotBind *bind, const char **url)
{
    if (!ingot_store_is_url(*url)) {
        return NULL;
    }
    INGOT_TRY(check_url(*url));
    const char *path = *url = ingot_bind_keep(bind, without_double_slashes(*url), g_free);
    pthread_mutex_lock(&lock);
    Bucket *bucket = find_bucket(path);
    if (!bucket) {
        bucket = g_memdup2(&(Bucket){.key = bucket_key(path)}, sizeof *bucket);
        buckets = g_list_prepend(buckets, bucket);
    }
    bucket->plans++;
    pthread_mutex_unlock(&lock);
    ingot_bind_keep(bind, bucket, release);
    return NULL;
}

IngotError *ingot_url_store(const char *path, IngotStore **store)
{
    *store = NULL;
    if (!ingot_store_is_url(path)) {
        return NULL;
    }
    pthread_mutex_lock(&lock);
    Bucket *bucket = find_bucket(path);
    IngotError *error = bucket && !bucket->store ? ingot_store_open(path, &bucket->store) : NULL;
    *store = bucket ? ingot_store_ref(bucket->store) : NULL;
    pthread_mutex_unlock(&lock);
    if (bucket) {
        return error;
    }
    INGOT_TRY(check_url(path));
    return ingot_store_open(path, store);
}

/* Whether az:// stands for that account. */
static bool is_named_account(const char *account)
{
    const char *connection = g_getenv("AZURE_STORAGE_CONNECTION_STRING");
    g_autofree char *pattern =
        g_strconcat("(AccountName=|BlobEndpoint=[^;]*/)", account, "\\b", NULL);
    return connection && *connection
               ? g_regex_match_simple(pattern, connection, G_REGEX_CASELESS | G_REGEX_RAW, 0)
               : g_strcmp0(g_getenv("AZURE_STORAGE_ACCOUNT"), account) == 0;
}

char *ingot_url_plain(const char *path)
{
    if (!ingot_store_is_url(path)) {
        return g_strdup(path);
    }
    g_autofree char *url = without_double_slashes(path);
    g_autoptr(GRegex) azure = g_regex_new(AZURE_URL, G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(azure, url, 0, &match)) {
        return g_steal_pointer(&url);
    }
    g_autofree char *account = g_match_info_fetch_named(match, "account");
    g_autofree char *container = g_match_info_fetch_named(match, "container");
    g_autofree char *rest = g_match_info_fetch_named(match, "rest");
    return is_named_account(account) ? g_strconcat("az://", container, rest, NULL)
                                     : g_strconcat("abfss://", container, "@", account, rest, NULL);
}

static IngotError *add_name(const char *name, G_GNUC_UNUSED const IngotObject *object, void *names)
{
    g_ptr_array_add(names, g_strdup(name));
    return NULL;
}

IngotError *ingot_url_list(const char *folder, unsigned flags, GPtrArray **names)
{
    g_autoptr(IngotStoreRef) store = NULL;
    *names = g_ptr_array_new_with_free_func(g_free);
    INGOT_TRY(ingot_url_store(folder, &store));
    return store->kind->list(store, folder, "", flags, add_name, *names);
}

IngotError *ingot_url_stat(const char *url, IngotObject *object)
{
    g_autoptr(IngotStoreRef) store = NULL;
    INGOT_TRY(ingot_url_store(url, &store));
    return store->kind->stat(store, url, object);
}

IngotError *ingot_url_load(const char *url, char **data, size_t *size)
{
    g_autoptr(IngotStoreRef) store = NULL;
    ingot_autofree void *found = NULL;
    INGOT_TRY(ingot_url_store(url, &store));
    INGOT_TRY(store->kind->load(store, url, &found, size));
    if (!found) {
        return ingot_error("there is no %s", url);
    }
    *data = g_string_free(g_string_new_len(found, (gssize)*size), false);
    return NULL;
}

IngotError *ingot_url_put(const char *url, const void *data, size_t size, bool *created)
{
    g_autoptr(IngotStoreRef) store = NULL;
    INGOT_TRY(ingot_url_store(url, &store));
    return store->kind->put(store, url, data, size, created);
}

IngotError *ingot_url_remove(const char *url)
{
    g_autoptr(IngotStoreRef) store = NULL;
    INGOT_TRY(ingot_url_store(url, &store));
    return store->kind->remove(store, url);
}

static IngotError *send_file(const IngotStore *store, void *upload, int descriptor)
{
    ingot_autofree void *piece = ingot_alloc(PIECE_BYTES);
    for (off_t at = 0;;) {
        ssize_t got = pread(descriptor, piece, PIECE_BYTES, at);
        if (got <= 0) {
            return got ? ingot_error("cannot read its draft: %s", g_strerror(errno)) : NULL;
        }
        INGOT_TRY(store->kind->upload_write(upload, piece, (size_t)got));
        at += got;
    }
}

IngotError *ingot_url_upload(const char *url, int descriptor)
{
    g_autoptr(IngotStoreRef) store = NULL;
    void *upload;
    INGOT_TRY(ingot_url_store(url, &store));
    INGOT_TRY(store->kind->upload_start(store, url, &upload));
    IngotError *error = send_file(store, upload, descriptor);
    IngotError *unfinished = store->kind->upload_end(upload, !error);
    return error ? error : unfinished;
}
