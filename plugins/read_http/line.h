/* One connection's worth of libcurl, and what is tried again: for every plugin that speaks HTTP. */
#ifndef READ_HTTP_LINE_H
#define READ_HTTP_LINE_H

#include <curl/curl.h>
#include <ingot/autoptr.h>

#define LONGEST_WAIT_SECONDS 300

typedef struct {
    CURL *curl;          /* it follows no redirect */
    GPtrArray *received; /* the last response's headers, each as `name:value` */
} Line;

Line line_open(int64_t connect_seconds); /* after curl_global_init */
void line_close(Line *line);

/* Of the last response. */
long line_status(const Line *line);
char *line_header(const Line *line, const char *name); /* repeats joined; "" if none */
int64_t line_retry_after(const Line *line);            /* seconds, or 0 */

bool failure_may_pass(CURLcode code, long status);
/* Microseconds to wait after that many tries: they double from `first`, or the server has asked. */
int64_t line_backoff(const Line *line, int64_t first, int64_t tries);

#endif
