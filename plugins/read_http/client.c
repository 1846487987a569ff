#include "client.h"

#include "line.h"

#include <errno.h>
#include <ingot/interrupt.h>
#include <inttypes.h>
#include <string.h>

#define MOST_REDIRECTS 10
#define MOST_BODY_BYTES ((uint64_t)1 << 30)
#define FIRST_WAIT_MICROS (G_USEC_PER_SEC / 4)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

struct HttpClient {
    Line line;
    HttpLimits limits;
    char *origin;
    GHashTable *headers;
    GHashTable *parameters;
    char *url;        /* the last that was asked for */
    const char *form; /* of a POST, which also has `reply` */
    GString *reply;
    bool is_probing;
    FILE *body;
    uint64_t body_bytes;
};

static char *url_part(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(url, which, &part, which == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    char *copy = g_strdup(part);
    curl_free(part);
    return copy;
}

/* Scheme, host and port, by the parser that makes the request. NULL unless it is HTTP. */
static char *origin_of(const char *text)
{
    g_autoptr(CURLU) url = curl_url();
    if (curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK) {
        return NULL;
    }
    g_autofree char *scheme = url_part(url, CURLUPART_SCHEME);
    g_autofree char *host = url_part(url, CURLUPART_HOST);
    g_autofree char *port = url_part(url, CURLUPART_PORT);
    if (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0) {
        return NULL;
    }
    g_autofree char *origin = g_strjoin(":", scheme, host, port, NULL);
    return g_ascii_strdown(origin, -1);
}

char *url_shown(const char *url)
{
    g_autoptr(GRegex) secrets = g_regex_new("(?<=://)[^/?]*@|[?#].*", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(secrets, url, -1, 0, "", 0, NULL);
}

char *url_with(const char *url, const char *name, const char *value)
{
    g_autofree char *whole = g_strndup(url, strcspn(url, "#"));
    size_t base = strcspn(whole, "?");
    GString *result = g_string_new_len(whole, (gssize)base);
    g_auto(GStrv) pairs = g_strsplit(whole + base + (whole[base] == '?'), "&", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_autofree char *key = g_uri_unescape_segment(*pair, *pair + strcspn(*pair, "="), NULL);
        if (**pair && g_strcmp0(key, name) != 0) {
            g_string_append_printf(result, "%c%s", result->len == base ? '?' : '&', *pair);
        }
    }
    if (value) {
        g_string_append_c(result, result->len == base ? '?' : '&');
        g_string_append_uri_escaped(result, name, "$", false);
        g_string_append_c(result, '=');
        g_string_append_uri_escaped(result, value, NULL, false);
    }
    return g_string_free(result, false);
}

char *url_parameter(const char *url, const char *name)
{
    const char *query = url + strcspn(url, "?#");
    g_autofree char *pairs = g_strndup(query, strcspn(query, "#"));
    g_auto(GStrv) list = g_strsplit(pairs + (*pairs == '?'), "&", -1);
    for (char **pair = list; *pair; pair++) {
        const char *equals = *pair + strcspn(*pair, "=");
        g_autofree char *key = g_uri_unescape_segment(*pair, equals, NULL);
        if (*equals && g_strcmp0(key, name) == 0) {
            return g_uri_unescape_string(equals + 1, NULL);
        }
    }
    return NULL;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    HttpClient *client = context;
    client->body_bytes += count;
    bool fits = client->body_bytes <= MOST_BODY_BYTES;
    if (fits && client->reply) {
        g_string_append_len(client->reply, bytes, (gssize)count);
        return count;
    }
    return fits ? fwrite(bytes, size, count, client->body) : 0;
}

static int on_progress(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)context, (void)to_get, (void)got, (void)to_send, (void)sent;
    g_autoptr(IngotError) interrupt = ingot_check_interrupt();
    return interrupt != NULL;
}

static void client_free(void *object)
{
    HttpClient *client = object;
    line_close(&client->line);
    curl_global_cleanup();
    g_hash_table_unref(client->headers);
    g_hash_table_unref(client->parameters);
    g_free(client->origin);
    g_free(client->url);
    g_free(client);
}

IngotError *http_client_bind(IngotBind *bind, const char *url, HttpLimits limits,
                             HttpClient **result)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    HttpClient *client = *result = ingot_bind_keep(bind, g_new0(HttpClient, 1), client_free);
    client->limits = limits;
    client->origin = origin_of(url);
    client->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    client->parameters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    client->line = line_open(limits.timeout);
    CURL *curl = client->line.curl;
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, client);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)limits.timeout);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    if (!client->origin) {
        g_autofree char *shown = url_shown(url);
        return ingot_error_hint(ingot_error("\"%s\" is no HTTP URL", shown),
                                "start it with https://, and write a space as %%20");
    }
    return NULL;
}

IngotError *http_set_header(HttpClient *client, const char *name, const char *value)
{
    if (!g_regex_match_simple("^[\\w.-]+\\z", name, G_REGEX_RAW, 0) ||
        (value && strpbrk(value, "\r\n"))) {
        return ingot_error_hint(ingot_error("the header \"%s\" cannot be sent", name),
                                "use a plain name, and a value with no line end");
    }
    g_hash_table_insert(client->headers, g_ascii_strdown(name, -1),
                        g_strconcat(name, ": ", value, NULL));
    return NULL;
}

void http_set_parameter(HttpClient *client, const char *name, const char *value)
{
    g_hash_table_insert(client->parameters, g_strdup(name), g_strdup(value));
}

long http_status(const HttpClient *client)
{
    return line_status(&client->line);
}

void http_set_probing(HttpClient *client, bool is_probing)
{
    client->is_probing = is_probing;
}

const GPtrArray *http_headers(const HttpClient *client)
{
    return client->line.received;
}

char *http_header(const HttpClient *client, const char *name)
{
    return line_header(&client->line, name);
}

char *http_resolve(const HttpClient *client, const char *link)
{
    g_autoptr(CURLU) url = curl_url();
    curl_url_set(url, CURLUPART_URL, client->url, 0);
    return curl_url_set(url, CURLUPART_URL, link, CURLU_ALLOW_SPACE) == CURLUE_OK
               ? url_part(url, CURLUPART_URL)
               : NULL;
}

static bool is_at_origin(const HttpClient *client)
{
    g_autofree char *origin = origin_of(client->url);
    return g_strcmp0(origin, client->origin) == 0;
}

/* A server may copy a secret parameter into a link, so it is taken out of those that lead away. */
static CURLcode request(HttpClient *client)
{
    bool trusted = is_at_origin(client);
    g_autofree char *url = g_strdup(client->url);
    struct curl_slist *headers = NULL;
    GHashTableIter items;
    void *name;
    void *value;
    for (g_hash_table_iter_init(&items, client->parameters);
         g_hash_table_iter_next(&items, &name, &value);) {
        g_autofree char *former = url;
        url = url_with(former, name, trusted ? value : NULL);
    }
    for (g_hash_table_iter_init(&items, client->headers);
         trusted && g_hash_table_iter_next(&items, &name, &value);) {
        headers = curl_slist_append(headers, value);
    }
    curl_easy_setopt(client->line.curl, CURLOPT_URL, url);
    curl_easy_setopt(client->line.curl, CURLOPT_HTTPHEADER, headers);
    if (client->form) {
        curl_easy_setopt(client->line.curl, CURLOPT_POSTFIELDS, client->form);
        g_string_truncate(client->reply, 0);
    } else {
        curl_easy_setopt(client->line.curl, CURLOPT_HTTPGET, 1L);
    }
    client->body_bytes = 0;
    CURLcode code = curl_easy_perform(client->line.curl);
    curl_slist_free_all(headers);
    return code;
}

static IngotError *request_into(HttpClient *client, const char *name, const char *path,
                                CURLcode *code)
{
    g_autofree char *origin = origin_of(client->url);
    if (!origin ||
        (g_str_has_prefix(client->origin, "https") && !g_str_has_prefix(origin, "https"))) {
        return ingot_error("%s leads to a URL that is not %s", name, origin ? "HTTPS" : "HTTP");
    }
    client->body = path ? fopen(path, "wbe") : NULL;
    *code = client->body || !path ? request(client) : CURLE_WRITE_ERROR;
    if (path && (!client->body || (ferror(client->body) | fclose(client->body)))) {
        return ingot_error_hint(ingot_error("cannot write %s: %s", path, g_strerror(errno)),
                                "set TMPDIR to a folder with room for downloads");
    }
    if (client->body_bytes > MOST_BODY_BYTES) {
        return ingot_error_hint(ingot_error("%s is over 1 GiB", name), "ask for it in pages");
    }
    return ingot_check_interrupt();
}

/* The body is left out, as servers echo what they were sent. */
static IngotError *failure(const HttpClient *client, const char *name, CURLcode code, int64_t tries)
{
    long status = http_status(client);
    g_autofree char *cause =
        code ? g_strdup(curl_easy_strerror(code)) : g_strdup_printf("HTTP status %ld", status);
    IngotError *error =
        tries > 1 ? ingot_error("cannot get %s in %" PRId64 " tries: %s", name, tries, cause)
                  : ingot_error("cannot get %s: %s", name, cause);
    if (!is_at_origin(client)) {
        ingot_error_hint(error, "it leads to another host, which is sent no credentials");
    }
    return failure_may_pass(code, status) ? ingot_error_hint(error, "run again later") : error;
}

static IngotError *wait_to_retry(const HttpClient *client, const char *name, int64_t tries)
{
    int64_t asked = line_retry_after(&client->line);
    if (asked > LONGEST_WAIT_SECONDS) {
        return ingot_error_hint(
            ingot_error("cannot get %s: the server asks to wait %" PRId64 " s", name, asked),
            "run again then");
    }
    int64_t end = g_get_monotonic_time() + line_backoff(&client->line, FIRST_WAIT_MICROS, tries);
    while (g_get_monotonic_time() < end) {
        INGOT_TRY(ingot_check_interrupt());
        g_usleep(G_USEC_PER_SEC / 20);
    }
    return NULL;
}

IngotError *http_get(HttpClient *client, const char *url, const char *name, const char *path)
{
    g_free(client->url);
    client->url = g_strdup(url);
    for (int64_t tries = 1, redirects = 0;;) {
        CURLcode code = CURLE_OK;
        INGOT_TRY(request_into(client, name, path, &code));
        long status = http_status(client);
        char *moved = NULL;
        if (!client->form) {
            curl_easy_getinfo(client->line.curl, CURLINFO_REDIRECT_URL, &moved);
        }
        if (code == CURLE_OK && (status == 200 || status == 203 || status == 204)) {
            return NULL;
        }
        if (code == CURLE_OK && moved && redirects++ < MOST_REDIRECTS) {
            g_free(client->url);
            client->url = g_strdup(moved);
        } else if (failure_may_pass(code, status) && tries <= client->limits.retries &&
                   !(client->is_probing && status == 500)) {
            INGOT_TRY(wait_to_retry(client, name, tries++));
        } else {
            return failure(client, name, moved ? CURLE_TOO_MANY_REDIRECTS : code, tries);
        }
    }
}

IngotError *http_post(HttpClient *client, const char *url, const char *name, const char *form,
                      GString *reply)
{
    if (!g_str_has_prefix(client->origin, "https")) {
        curl_easy_setopt(client->line.curl, CURLOPT_PROXY, ""); /* which would see the secret */
    }
    client->form = form;
    client->reply = reply;
    IngotError *error = http_get(client, url, name, NULL);
    client->form = NULL;
    client->reply = NULL;
    return error;
}
