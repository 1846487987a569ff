/* Sends one request until it is answered. Errors hold nothing of a URL, a header or a body but the
 * service's code word, as servers echo what they were sent. */
#include "remote.h"

#include "../../read_http/line.h"

#include <ingot/interrupt.h>
#include <inttypes.h>
#include <libxml/parser.h>

#define FIRST_WAIT_MICROS (G_USEC_PER_SEC / 20)
#define GRACE_MICROS G_USEC_PER_SEC
#define POLL_MILLIS 50
#define TRIES_TO_CONNECT 4 /* to an endpoint that has never answered, and may be misspelt */
#define MOST_ERROR_BYTES (64 << 10)
#define BUFFER_BYTES (256L << 10)

typedef struct {
    Line line;
    CURLM *multi; /* holds the connection, and lets a transfer be watched */
    /* Of the try at work. */
    Request *request;
    size_t sent;
    size_t received;
    size_t room; /* in the request's reply */
} Connection;

static _Thread_local const atomic_bool *stop_of_thread;

void request_clear(Request *request)
{
    g_clear_pointer(&request->reply, ingot_free);
    g_clear_pointer(&request->document, xmlFreeDoc);
    request->reply_size = 0;
}

/* ---- Giving up ---- */

void remote_work_until(const atomic_bool *stop)
{
    stop_of_thread = stop;
}

IngotError *remote_check_stop(Remote *remote)
{
    if (stop_of_thread) {
        return *stop_of_thread ? ingot_error("the store is closed") : NULL;
    }
    g_autoptr(IngotError) interrupt = ingot_check_interrupt();
    int64_t now = g_get_monotonic_time();
    int64_t since = 0;
    if (!interrupt) {
        remote->interrupted_at = 0;
    } else if (!atomic_compare_exchange_strong(&remote->interrupted_at, &since, now) &&
               now - since > GRACE_MICROS) {
        return g_steal_pointer(&interrupt);
    }
    return NULL;
}

IngotError *remote_pause(Remote *remote, int64_t micros)
{
    for (int64_t left = micros; left > 0; left -= POLL_MILLIS * INT64_C(1000)) {
        INGOT_TRY(ingot_check_interrupt());
        INGOT_TRY(remote_check_stop(remote));
        g_usleep((gulong)MIN(left, POLL_MILLIS * INT64_C(1000)));
    }
    return NULL;
}

/* ---- Connections ---- */

static bool is_success(long status)
{
    return status >= 200 && status < 300;
}

static size_t on_body(char *bytes, G_GNUC_UNUSED size_t one, size_t count, void *context)
{
    Connection *connection = context;
    Request *request = connection->request;
    bool is_wanted = is_success(line_status(&connection->line));
    if (is_wanted && request->into) {
        if (count > request->range.size - connection->received) {
            return 0;
        }
        memcpy((char *)request->into + connection->received, bytes, count);
    } else if (is_wanted || connection->received < MOST_ERROR_BYTES) {
        if (request->reply_size + count > connection->room) {
            curl_off_t stated = 0;
            curl_easy_getinfo(connection->line.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &stated);
            size_t needed = request->reply_size + count;
            connection->room = MAX(needed, MIN((size_t)stated, 2 * needed + (16 << 20)));
            request->reply = ingot_realloc(request->reply, connection->room);
        }
        memcpy(request->reply + request->reply_size, bytes, count);
        request->reply_size += count;
    }
    connection->received += count;
    return count;
}

static size_t on_send(char *bytes, size_t size, size_t count, void *context)
{
    Connection *connection = context;
    size_t taken = MIN(size * count, connection->request->size - connection->sent);
    if (taken) {
        memcpy(bytes, (const char *)connection->request->body + connection->sent, taken);
    }
    connection->sent += taken;
    return taken;
}

/* libcurl sends a request again by itself when a kept connection turns out to be closed. */
static int on_rewind(void *context, curl_off_t to, G_GNUC_UNUSED int whence)
{
    ((Connection *)context)->sent = (size_t)to;
    return CURL_SEEKFUNC_OK;
}

static Connection *take_connection(Remote *remote)
{
    pthread_mutex_lock(&remote->lock);
    Connection *connection = remote->lines ? remote->lines->data : NULL;
    remote->lines = g_slist_remove(remote->lines, connection);
    pthread_mutex_unlock(&remote->lock);
    if (connection) {
        return connection;
    }
    connection = g_new(Connection, 1);
    *connection =
        (Connection){.line = line_open(remote->timeout_seconds), .multi = curl_multi_init()};
    CURL *curl = connection->line.curl;
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, connection);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_send);
    curl_easy_setopt(curl, CURLOPT_READDATA, connection);
    curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, on_rewind);
    curl_easy_setopt(curl, CURLOPT_SEEKDATA, connection);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L); /* `..` may be a part of a key */
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    if (remote->authorities) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, remote->authorities);
    }
    if (!g_str_has_prefix(remote->url, "https")) {
        curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* which would see the tokens */
    }
    return connection;
}

static void connection_free(void *object)
{
    Connection *connection = object;
    line_close(&connection->line);
    curl_multi_cleanup(connection->multi);
    g_free(connection);
}

void remote_close_lines(Remote *remote)
{
    g_slist_free_full(remote->lines, connection_free);
}

/* ---- One try ---- */

static curl_off_t bytes_moved(CURL *curl)
{
    curl_off_t up = 0;
    curl_off_t down = 0;
    curl_easy_getinfo(curl, CURLINFO_SIZE_UPLOAD_T, &up);
    curl_easy_getinfo(curl, CURLINFO_SIZE_DOWNLOAD_T, &down);
    return up + down;
}

static IngotError *watch_transfer(Remote *remote, const Connection *connection, CURLcode *code)
{
    curl_off_t moved = 0;
    for (int64_t moved_at = g_get_monotonic_time();;) {
        int count = 0;
        curl_multi_perform(connection->multi, &count);
        const CURLMsg *ended = curl_multi_info_read(connection->multi, &count);
        if (ended) {
            *code = ended->data.result;
            return NULL;
        }
        if (bytes_moved(connection->line.curl) != moved) {
            moved = bytes_moved(connection->line.curl);
            moved_at = g_get_monotonic_time();
        } else if (g_get_monotonic_time() - moved_at > remote->timeout_seconds * G_USEC_PER_SEC) {
            *code = CURLE_OPERATION_TIMEDOUT;
            return NULL;
        }
        INGOT_TRY(remote_check_stop(remote));
        curl_multi_poll(connection->multi, NULL, 0, POLL_MILLIS, NULL);
    }
}

/* Gives the URL, and the headers. */
static IngotError *sign(Remote *remote, const Request *request, char **url, GPtrArray *headers)
{
    const char *key = remote_key(remote, request->path);
    if (!key || (!*key && !request->is_of_bucket)) {
        return ingot_error("%s names no object of %s", request->path, remote->root);
    }
    g_autofree char *escaped = g_uri_escape_string(request->is_of_bucket ? "" : key, "/", false);
    const char *host = strstr(remote->url, "://") + strlen("://");
    const char *bucket = host + strcspn(host, "/");
    g_autofree char *resource = g_strconcat(bucket, *escaped || !*bucket ? "/" : "", escaped, NULL);
    g_autoptr(GString) query = g_string_new(request->query);
    g_ptr_array_add(headers, g_strdup_printf("host:%.*s", (int)(bucket - host), host));
    for (size_t i = 0; i < G_N_ELEMENTS(request->headers); i++) {
        if (request->headers[i]) {
            g_ptr_array_add(headers, g_strdup(request->headers[i]));
        }
    }
    INGOT_TRY(remote->service->sign(remote, &(Signing){request, resource, query, headers}));
    for (size_t i = 0; i < headers->len; i++) {
        if (strpbrk(headers->pdata[i], "\r\n")) {
            return ingot_error("a credential for %s has a line end in it", remote->root);
        }
    }
    *url = g_strdup_printf("%.*s%s%s%s", (int)(bucket - remote->url), remote->url, resource,
                           query->len ? "?" : "", query->str);
    return NULL;
}

static IngotError *transfer(Remote *remote, Connection *connection, Request *request,
                            CURLcode *code)
{
    g_autofree char *url = NULL;
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    INGOT_TRY(remote_check_stop(remote));
    INGOT_TRY(sign(remote, request, &url, headers));
    struct curl_slist *list = curl_slist_append(NULL, "Expect:"); /* which costs a round trip */
    for (size_t i = 0; i < headers->len; i++) {
        list = curl_slist_append(list, headers->pdata[i]);
    }
    CURL *curl = connection->line.curl;
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    if (*request->method == 'P') {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)request->size);
    } else if (g_str_equal(request->method, "HEAD")) {
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
    *connection = (Connection){.line = connection->line, connection->multi, request};
    g_ptr_array_set_size(connection->line.received, 0);
    curl_multi_add_handle(connection->multi, curl);
    IngotError *error = watch_transfer(remote, connection, code);
    curl_multi_remove_handle(connection->multi, curl);
    curl_slist_free_all(list);
    return error;
}

/* ---- The answer ---- */

bool xml_is(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && g_str_equal((const char *)node->name, name);
}

const xmlNode *xml_child(const xmlNode *parent, const char *name)
{
    const xmlNode *child = parent ? parent->children : NULL;
    while (child && !xml_is(child, name)) {
        child = child->next;
    }
    return child;
}

char *xml_text(const xmlNode *parent, const char *name)
{
    const xmlNode *child = xml_child(parent, name);
    GString *text = g_string_new(NULL);
    for (const xmlNode *piece = child ? child->children : NULL; piece; piece = piece->next) {
        if (piece->type == XML_TEXT_NODE) {
            g_string_append(text, (const char *)piece->content);
        }
    }
    return g_string_free(text, false);
}

void object_set_etag(IngotObject *object, const char *etag)
{
    etag += *etag == '"';
    g_snprintf(object->etag, sizeof object->etag, "%.*s", (int)strcspn(etag, "\"\r\n"), etag);
}

static int64_t header_time(const Line *line, const char *name)
{
    g_autofree char *text = line_header(line, name);
    int64_t seconds = curl_getdate(text, NULL);
    return MAX(seconds, 0) * G_USEC_PER_SEC;
}

static void read_headers(const Remote *remote, const Line *line, Request *request)
{
    g_autofree char *length = line_header(line, "content-length");
    g_autofree char *etag = line_header(line, "etag");
    g_autofree char *mark = line_header(line, remote->service->mark_header);
    request->status = line_status(line);
    request->date = header_time(line, "date");
    request->object = (IngotObject){.exists = is_success(request->status),
                                    .size = g_ascii_strtoull(length, NULL, 10),
                                    .modified = header_time(line, "last-modified")};
    object_set_etag(&request->object, etag);
    g_strlcpy(request->mark, mark, sizeof request->mark);
}

/* False if a success lacks the XML that it should have: S3 sends some errors under status 200. */
static bool read_xml(const Line *line, Request *request)
{
    if (is_success(request->status) && !request->answer) {
        return true;
    }
    request->document =
        xmlReadMemory(request->reply, (int)MIN(request->reply_size, INT_MAX), NULL, NULL,
                      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlNode *root = xmlDocGetRootElement(request->document);
    g_autofree char *code = root ? xml_text(root, "Code") : line_header(line, "x-ms-error-code");
    if (strlen(code) < sizeof request->code && !code[strspn(code, G_CSET_a_2_z G_CSET_A_2_Z)]) {
        g_strlcpy(request->code, code, sizeof request->code);
    }
    return !is_success(request->status) || (root && xml_is(root, request->answer));
}

static bool is_the_range(const Connection *connection, const Request *request)
{
    g_autofree char *given = line_header(&connection->line, "content-range");
    g_autofree char *start = g_strdup_printf("bytes %" PRIu64 "-", request->range.at);
    return connection->received == request->range.size &&
           (request->status == 206 ? g_str_has_prefix(given, start) : request->range.at == 0);
}

/* Why the try has failed, or NULL. */
static char *judge(Remote *remote, const Connection *connection, CURLcode code, bool *may_pass)
{
    Request *request = connection->request;
    if (code != CURLE_OK) {
        *may_pass = failure_may_pass(code, 0);
        return g_strdup(code == CURLE_WRITE_ERROR ? "the store ignores the range that is asked for"
                                                  : curl_easy_strerror(code));
    }
    remote->has_answered = true;
    read_headers(remote, &connection->line, request);
    if (!read_xml(&connection->line, request)) {
        *may_pass = true;
        return g_strdup_printf("the answer is no %s", request->answer);
    }
    if (is_success(request->status)) {
        return request->into && !is_the_range(connection, request) ? g_strdup("it was cut short")
                                                                   : NULL;
    }
    /* S3 gives the first under status 400, and the others where two requests meet. */
    static const char *const PASSING[] = {"RequestTimeout", "ConditionalRequestConflict",
                                          "OperationAborted", NULL};
    *may_pass = failure_may_pass(code, request->status) || g_strv_contains(PASSING, request->code);
    return g_strdup_printf(*request->code ? "HTTP status %ld (%s)" : "HTTP status %ld",
                           request->status, request->code);
}

static bool is_refusal(const Request *request)
{
    /* S3 gives these under status 400, the last two for a bucket of another region. */
    static const char *const CODES[] = {"ExpiredToken",
                                        "InvalidToken",
                                        "TokenRefreshRequired",
                                        "AuthorizationHeaderMalformed",
                                        "IllegalLocationConstraintException",
                                        NULL};
    return request->status == 401 || request->status == 403 ||
           g_strv_contains(CODES, request->code) ||
           (request->status == 400 && g_str_equal(request->method, "HEAD")); /* it has no code */
}

static IngotError *failure(const Remote *remote, const Request *request, const char *cause,
                           bool may_pass)
{
    const char *action = request->is_of_bucket     ? "list"
                         : *request->method == 'P' ? "write"
                         : *request->method == 'D' ? "remove"
                                                   : "get";
    IngotError *error = request->tries > 1
                            ? ingot_error("cannot %s %s in %" PRId64 " tries: %s", action,
                                          request->path, request->tries, cause)
                            : ingot_error("cannot %s %s: %s", action, request->path, cause);
    if (is_refusal(request)) {
        return ingot_error_hint(error, "%s", remote->access_hint);
    }
    if (request->status / 100 == 3) {
        return ingot_error_hint(error,
                                "no redirect is followed: set the bucket's own region or endpoint");
    }
    if (!remote->has_answered) {
        return ingot_error_hint(error, "see that %s is the store's address", remote->url);
    }
    return may_pass ? ingot_error_hint(error, "run again later") : error;
}

static IngotError *send_on(Remote *remote, Connection *connection, Request *request)
{
    bool is_renewed = false;
    for (request->tries = 1;; request->tries++) {
        int64_t began = g_get_monotonic_time();
        CURLcode code = CURLE_OK;
        bool may_pass = false;
        request_clear(request);
        request->status = 0;
        *request->code = '\0';
        INGOT_TRY(transfer(remote, connection, request, &code));
        g_autofree char *cause = judge(remote, connection, code, &may_pass);
        if (!may_pass) {
            remote->is_down = false;
        }
        if (!cause) {
            return NULL;
        }
        if (is_refusal(request) && !is_renewed && command_was_refused(began)) {
            is_renewed = true;
            continue;
        }
        int64_t most = remote->is_down        ? 1
                       : remote->has_answered ? remote->most_tries
                                              : MIN(remote->most_tries, TRIES_TO_CONNECT);
        if (!may_pass || request->tries >= most) {
            remote->is_down = may_pass;
            return failure(remote, request, cause, may_pass);
        }
        /* By chance, so that threads that were throttled together do not come back together. */
        int64_t first = FIRST_WAIT_MICROS / 2 + began % FIRST_WAIT_MICROS;
        INGOT_TRY(remote_pause(remote, line_backoff(&connection->line, first, request->tries)));
    }
}

IngotError *remote_send(Remote *remote, Request *request)
{
    Connection *connection = take_connection(remote);
    IngotError *error = send_on(remote, connection, request);
    pthread_mutex_lock(&remote->lock);
    remote->lines = g_slist_prepend(remote->lines, connection);
    pthread_mutex_unlock(&remote->lock);
    return error;
}

IngotError *remote_send_if_there(Remote *remote, Request *request)
{
    g_autoptr(IngotError) error = remote_send(remote, request);
    bool is_missing = request->status == 404 && !g_str_equal(request->code, "NoSuchBucket") &&
                      !g_str_equal(request->code, "ContainerNotFound");
    return is_missing ? NULL : g_steal_pointer(&error);
}
