/* The server's certificate. */
#ifndef SERVER_TLS_H
#define SERVER_TLS_H

#include <openssl/ssl.h>

#include "server/server.h"

typedef struct Tls {
    SSL_CTX *context;
    GBytes *binding; /* tls-server-end-point (RFC 5929); NULL if its signature names no hash */
} Tls;

IngotError *tls_new(const char *certificate, const char *key, Tls **tls);
void tls_free(Tls *tls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tls, tls_free)

const char *tls_failure(void); /* why OpenSSL's last call failed */

#endif
