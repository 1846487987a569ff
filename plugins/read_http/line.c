#include "line.h"

#include <string.h>

#define LONGEST_BACKOFF_MICROS (30 * G_USEC_PER_SEC)

/* A proxy's headers and those of a 100 Continue come first, each after a status line. */
static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    GPtrArray *received = context;
    g_autofree char *line = g_strndup(bytes, size * count);
    char *colon = strchr(line, ':');
    if (g_str_has_prefix(line, "HTTP/")) {
        g_ptr_array_set_size(received, 0);
    } else if ((*line == ' ' || *line == '\t') && received->len > 0) {
        g_autofree char *start = received->pdata[received->len - 1];
        received->pdata[received->len - 1] = g_strjoin(" ", start, g_strstrip(line), NULL);
    } else if (colon) {
        g_strstrip(colon + 1);
        g_ptr_array_add(received, g_steal_pointer(&line));
    }
    return size * count;
}

Line line_open(int64_t connect_seconds)
{
    Line line = {curl_easy_init(), g_ptr_array_new_with_free_func(g_free)};
    curl_easy_setopt(line.curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(line.curl, CURLOPT_USERAGENT, "ingot/" PACKAGE_VERSION);
    curl_easy_setopt(line.curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(line.curl, CURLOPT_HEADERDATA, line.received);
    curl_easy_setopt(line.curl, CURLOPT_CONNECTTIMEOUT, (long)connect_seconds);
    return line;
}

void line_close(Line *line)
{
    curl_easy_cleanup(line->curl);
    g_ptr_array_unref(line->received);
}

long line_status(const Line *line)
{
    long status = 0;
    curl_easy_getinfo(line->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

char *line_header(const Line *line, const char *name)
{
    GString *values = g_string_new(NULL);
    size_t length = strlen(name);
    for (guint i = 0; i < line->received->len; i++) {
        const char *header = line->received->pdata[i];
        if (g_ascii_strncasecmp(header, name, length) == 0 && header[length] == ':') {
            g_string_append_printf(values, "%s%s", values->len ? ", " : "", header + length + 1);
        }
    }
    return g_string_free(values, false);
}

int64_t line_retry_after(const Line *line)
{
    curl_off_t asked = 0;
    curl_easy_getinfo(line->curl, CURLINFO_RETRY_AFTER, &asked);
    return asked;
}

bool failure_may_pass(CURLcode code, long status)
{
    switch (code) {
    case CURLE_OK:
        return status == 408 || status == 429 || (status >= 500 && status != 501);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return true;
    default:
        return false;
    }
}

int64_t line_backoff(const Line *line, int64_t first, int64_t tries)
{
    int64_t backoff = MIN(first << MIN(tries - 1, 10), LONGEST_BACKOFF_MICROS);
    return MAX(backoff, MIN(line_retry_after(line), LONGEST_WAIT_SECONDS) * G_USEC_PER_SEC);
}
