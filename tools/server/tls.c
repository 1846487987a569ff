#include "server/tls.h"

#include <openssl/err.h>
#include <unistd.h>

#include "server/users.h"

const char *tls_failure(void)
{
    unsigned long code = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return reason ? reason : "no reason is given";
}

static GBytes *binding_of(X509 *certificate)
{
    int hash = NID_undef;
    X509_get_signature_info(certificate, &hash, NULL, NULL, NULL);
    const EVP_MD *digest =
        EVP_get_digestbynid(hash == NID_md5 || hash == NID_sha1 ? NID_sha256 : hash);
    uint8_t bytes[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    return digest && X509_digest(certificate, digest, bytes, &length) ? g_bytes_new(bytes, length)
                                                                      : NULL;
}

IngotError *tls_new(const char *certificate, const char *key, Tls **tls)
{
    int descriptor = -1;
    INGOT_TRY(open_private(key, &descriptor));
    close(descriptor);
    *tls = g_new0(Tls, 1);
    SSL_CTX *context = (*tls)->context = SSL_CTX_new(TLS_server_method());
    if (!context) {
        return ingot_error("cannot set up TLS: %s", tls_failure());
    }
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    /* No session is resumed: libpq cannot, and each process would have its own. */
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET |
                                     SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
    if (SSL_CTX_use_certificate_chain_file(context, certificate) != 1) {
        return ingot_error("cannot use the certificate %s: %s", certificate, tls_failure());
    }
    if (SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1) {
        return ingot_error("cannot use the key %s: %s", key, tls_failure());
    }
    (*tls)->binding = binding_of(SSL_CTX_get0_certificate(context));
    return NULL;
}

void tls_free(Tls *tls)
{
    SSL_CTX_free(tls->context);
    g_bytes_unref(tls->binding);
    g_free(tls);
}
