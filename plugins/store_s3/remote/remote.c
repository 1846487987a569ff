/* Opens a store with the user's settings, and puts its calls together. */
#include "remote.h"

#include <curl/curl.h>
#include <ingot/host/documents.h>
#include <libxml/parser.h>
#include <openssl/hmac.h>

#define MOST_OF_A_SETTING 86400

const char *setting(const char *variable)
{
    const char *text = g_getenv(variable);
    return text && *text ? text : NULL;
}

bool text_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

IngotError *check_endpoint(const char *url, const char *what)
{
    if (text_matches("^https?://[\\w.:\\[\\]-]+(/[\\w.~%$/-]*)?$", url)) {
        return NULL;
    }
    return ingot_error_usage(ingot_error_hint(ingot_error("%s gives no plain HTTP URL", what),
                                              "write https://HOST:PORT, with no login or query"));
}

char *url_root(const char *url)
{
    const char *host = strstr(url, "://") + strlen("://");
    return g_strndup(url, (size_t)(host - url) + strcspn(host, "/"));
}

char *url_escape(const char *text)
{
    return g_uri_escape_string(text, NULL, false);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* No name that is sent is the start of another, so this orders them by name. */
void sort_headers(GPtrArray *headers)
{
    g_ptr_array_sort(headers, by_text);
}

void hmac_sha256(const void *key, size_t size, const char *text, uint8_t *digest)
{
    HMAC(EVP_sha256(), key, (int)size, (const uint8_t *)text, strlen(text), digest, NULL);
}

void wait_a_while(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t micros)
{
    int64_t end = g_get_real_time() + micros;
    struct timespec until = {.tv_sec = end / G_USEC_PER_SEC,
                             .tv_nsec = end % G_USEC_PER_SEC * 1000};
    pthread_cond_timedwait(condition, mutex, &until);
}

const char *remote_key(const Remote *remote, const char *path)
{
    if (!g_str_has_prefix(path, remote->root)) {
        return NULL;
    }
    const char *rest = path + strlen(remote->root);
    return *rest == '/' ? rest + 1 : *rest ? NULL : rest;
}

static IngotError *read_number(const char *variable, int64_t *number)
{
    if (!setting(variable) ||
        g_ascii_string_to_signed(setting(variable), 10, 1, MOST_OF_A_SETTING, number, NULL)) {
        return NULL;
    }
    return ingot_error_usage(
        ingot_error("%s must be a whole number from 1 to %d", variable, MOST_OF_A_SETTING));
}

static void remote_close(IngotStore *store)
{
    Remote *remote = (Remote *)store;
    lease_end(store);
    transfers_close(remote);
    remote_close_lines(remote);
    curl_global_cleanup();
    remote->service->free_account(remote->account);
    pthread_mutex_destroy(&remote->lock);
    g_free(remote->root);
    g_free(remote->url);
    g_free(remote->authorities);
    g_free(remote);
}

IngotError *remote_new(const Service *service, void *account, const char *root, const char *url,
                       Remote **result)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    xmlInitParser();
    Remote *remote = g_new(Remote, 1);
    *remote = (Remote){.store = {&REMOTE, 1},
                       .service = service,
                       .account = account,
                       .root = g_strdup(root),
                       .url = g_strdup(url),
                       .timeout_seconds = 30,
                       .most_tries = 10,
                       .lease_seconds = 20,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    IngotError *error = transfers_open(remote);
    error = error ? error : read_number("INGOT_STORE_TIMEOUT", &remote->timeout_seconds);
    error = error ? error : read_number("INGOT_STORE_TRIES", &remote->most_tries);
    error = error ? error : read_number("INGOT_STORE_LEASE", &remote->lease_seconds);
    if (error) {
        remote_close(&remote->store);
        return error;
    }
    *result = remote;
    return NULL;
}

static IngotError *load_once_added(IngotStore *store, const char *path, void **data, size_t *size)
{
    INGOT_TRY(transfers_await((Remote *)store, path));
    return objects_load(store, path, data, size);
}

static const IngotLakeCalls LAKE_CALLS = {
    .add = transfers_add,
    .discard = transfers_discard,
    .settle = transfers_settle,
    .expect = transfers_expect,
    .read = transfers_read,
    .take_turn = lease_take,
    .end_turn = lease_end,
    .sees_writer = lease_sees_writer,
};

const IngotStoreKind REMOTE = {
    .open = service_open,
    .close = remote_close,
    .stat = objects_stat,
    .list = objects_list,
    .read = objects_read,
    .load = load_once_added,
    .put = objects_put,
    .remove = objects_remove,
    .upload_start = upload_start,
    .upload_write = upload_write,
    .upload_end = upload_end,
    .lake = &LAKE_CALLS,
};
