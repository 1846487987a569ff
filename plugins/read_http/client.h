/* Requests with retries, through libcurl. Credentials go to one origin alone, and into no error. */
#ifndef READ_HTTP_CLIENT_H
#define READ_HTTP_CLIENT_H

#include <ingot/autoptr.h>
#include <stdio.h>

typedef struct {
    int64_t timeout; /* seconds, for a whole response */
    int64_t retries;
} HttpLimits;

typedef struct HttpClient HttpClient;

/* `url` sets the origin. The client lives as long as the plan. */
IngotError *http_client_bind(IngotBind *bind, const char *url, HttpLimits limits,
                             HttpClient **result);
/* These are sent to the origin, and to no other. With a NULL `value` nothing is. */
IngotError *http_set_header(HttpClient *client, const char *name, const char *value);
void http_set_parameter(HttpClient *client, const char *name, const char *value);

/* Writes the body to the file `path`. Errors call it `name`. */
IngotError *http_get(HttpClient *client, const char *url, const char *name, const char *path);
/* Sends a form, follows no redirect, and keeps the reply in memory, also that of a failure. */
IngotError *http_post(HttpClient *client, const char *url, const char *name, const char *form,
                      GString *reply);
/* While this is set, status 500 is an answer, and is not tried again. */
void http_set_probing(HttpClient *client, bool is_probing);
/* Of the last response. */
long http_status(const HttpClient *client);
const GPtrArray *http_headers(const HttpClient *client);        /* each as `name:value` */
char *http_header(const HttpClient *client, const char *name);  /* repeats joined; "" if none */
char *http_resolve(const HttpClient *client, const char *link); /* NULL if it is no URL */

/* `url` with that parameter in its query, or with a NULL `value` without it. */
char *url_with(const char *url, const char *name, const char *value);
char *url_parameter(const char *url, const char *name); /* NULL if it has none */
/* `url` without its login and query, where secrets are kept. */
char *url_shown(const char *url);

#endif
