#include "server/scram.h"

#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

enum {
    KEY_BYTES = SHA256_DIGEST_LENGTH,
    SALT_BYTES = 16,
    RANDOM_BYTES = 24,
    ITERATIONS = 4096,
};

#define VERIFIER_START SCRAM "$4096:"
#define BOUND_HEADER "p=tls-server-end-point,,"

typedef struct {
    uint8_t salt[SALT_BYTES], stored_key[KEY_BYTES], server_key[KEY_BYTES];
} Verifier;

static void require(bool done)
{
    if (!done) {
        g_log("Ingot", G_LOG_LEVEL_ERROR, "OpenSSL cannot make a key");
    }
}

static void sign(const void *key, size_t length, const char *text, uint8_t signature[KEY_BYTES])
{
    require(
        HMAC(EVP_sha256(), key, (int)length, (const uint8_t *)text, strlen(text), signature, NULL));
}

static bool decode(const char *base64, uint8_t *bytes, size_t count)
{
    size_t length = 0;
    g_autofree uint8_t *decoded = g_base64_decode(base64, &length);
    if (length == count) {
        memcpy(bytes, decoded, count);
    }
    return length == count;
}

char *scram_random_text(void)
{
    uint8_t bytes[RANDOM_BYTES];
    require(RAND_bytes(bytes, sizeof bytes) == 1);
    return g_base64_encode(bytes, sizeof bytes);
}

/* ---- Verifiers ---- */

static void add_verifier(IngotValue *list, const Verifier *verifier)
{
    g_autofree char *salt = g_base64_encode(verifier->salt, SALT_BYTES);
    g_autofree char *stored_key = g_base64_encode(verifier->stored_key, KEY_BYTES);
    g_autofree char *server_key = g_base64_encode(verifier->server_key, KEY_BYTES);
    g_autofree char *text =
        g_strdup_printf(VERIFIER_START "%s$%s:%s", salt, stored_key, server_key);
    value_append_text(list, text);
}

static bool read_verifier(const IngotValue *list, size_t index, Verifier *verifier)
{
    const char *text = ingot_value_text(ingot_value_item(list, index));
    if (!text || !g_str_has_prefix(text, VERIFIER_START)) {
        return false;
    }
    g_auto(GStrv) parts = g_strsplit_set(text + strlen(VERIFIER_START), "$:", -1);
    return g_strv_length(parts) == 3 && decode(parts[0], verifier->salt, SALT_BYTES) &&
           decode(parts[1], verifier->stored_key, KEY_BYTES) &&
           decode(parts[2], verifier->server_key, KEY_BYTES);
}

bool scram_verifiers_are_valid(const IngotValue *verifiers)
{
    Verifier verifier;
    size_t count = ingot_value_count(verifiers);
    return count <= 2 && read_verifier(verifiers, 0, &verifier) &&
           read_verifier(verifiers, count - 1, &verifier);
}

static void add_password(IngotValue *list, Verifier verifier, const char *password)
{
    uint8_t salted[KEY_BYTES];
    uint8_t client_key[KEY_BYTES];
    require(PKCS5_PBKDF2_HMAC(password, -1, verifier.salt, SALT_BYTES, ITERATIONS, EVP_sha256(),
                              KEY_BYTES, salted));
    sign(salted, KEY_BYTES, "Client Key", client_key);
    sign(salted, KEY_BYTES, "Server Key", verifier.server_key);
    require(SHA256(client_key, KEY_BYTES, verifier.stored_key));
    add_verifier(list, &verifier);
}

/* The mapping of SASLprep (RFC 4013), from the tables C.1.2 and B.1 of RFC 3454. */
static char *prepare(const char *password)
{
    static const char SPACES[] = "\u00A0\u1680\u202F\u205F\u3000";
    static const char UNSEEN[] = "\u00AD\u034F\u1806\u180B\u180C\u180D\u200C\u200D\u2060\uFEFF";
    g_autoptr(GString) mapped = g_string_new(NULL);
    for (const char *at = password; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_utf8_strchr(SPACES, -1, character) || (character >= 0x2000 && character <= 0x200B)) {
            g_string_append_c(mapped, ' ');
        } else if (!g_utf8_strchr(UNSEEN, -1, character) &&
                   (character < 0xFE00 || character > 0xFE0F)) {
            g_string_append_unichar(mapped, character);
        }
    }
    return g_utf8_normalize(mapped->str, -1, G_NORMALIZE_NFKC);
}

/* A client uses the password as typed if SASLprep forbids one of its characters, and some always
 * do. Both spellings are let in, under one salt. */
IngotValue *scram_verifiers(const char *password)
{
    IngotValue *list = ingot_value_new(INGOT_VALUE_LIST);
    Verifier verifier = {0};
    require(RAND_bytes(verifier.salt, SALT_BYTES) == 1);
    g_autofree char *prepared = g_utf8_validate(password, -1, NULL) ? prepare(password) : NULL;
    if (prepared && *prepared && !g_str_equal(prepared, password)) {
        add_password(list, verifier, prepared);
    }
    add_password(list, verifier, password);
    return list;
}

IngotValue *scram_decoy(const char *secret, const char *name)
{
    IngotValue *list = ingot_value_new(INGOT_VALUE_LIST);
    Verifier verifier = {0};
    uint8_t signature[KEY_BYTES];
    sign(secret, strlen(secret), name, signature);
    memcpy(verifier.salt, signature, SALT_BYTES);
    add_verifier(list, &verifier);
    return list;
}

/* ---- The exchange ---- */

static IngotError *malformed(void)
{
    return ingot_sql_error(PROTOCOL_VIOLATION, "malformed SCRAM message");
}

/* The header that the client must have sent. With `y` it could bind, but saw no offer. */
static IngotError *choose_header(const Scram *scram, const char *mechanism, const char *first,
                                 const char **header)
{
    bool bound = scram->binding && g_str_equal(mechanism, SCRAM_PLUS);
    if (!bound && !g_str_equal(mechanism, SCRAM)) {
        return ingot_sql_error(PROTOCOL_VIOLATION,
                               "the client chose a SASL mechanism that was not offered");
    }
    if (*first == 'y' && scram->binding) {
        return ingot_sql_error(LOGIN_REFUSED,
                               "the offer of channel binding did not reach the client");
    }
    *header = bound ? BOUND_HEADER : *first == 'y' ? "y,," : "n,,";
    return g_str_has_prefix(first, *header) ? NULL : malformed();
}

IngotError *scram_challenge(Scram *scram, const char *mechanism, const char *first, char **answer)
{
    const char *header = "";
    INGOT_TRY(choose_header(scram, mechanism, first, &header));
    const char *bare = first + strlen(header);
    g_auto(GStrv) parts = g_strsplit(bare, ",", 3);
    if (!g_str_has_prefix(bare, "n=") || !parts[1] || !g_str_has_prefix(parts[1], "r=") ||
        !parts[1][2]) {
        return malformed();
    }
    g_autoptr(GString) binding = g_string_new(header);
    if (g_str_equal(header, BOUND_HEADER)) {
        g_string_append_len(binding, g_bytes_get_data(scram->binding, NULL),
                            (gssize)g_bytes_get_size(scram->binding));
    }
    Verifier verifier = {0};
    read_verifier(scram->verifiers, 0, &verifier);
    g_autofree char *channel = g_base64_encode((const uint8_t *)binding->str, binding->len);
    g_autofree char *salt = g_base64_encode(verifier.salt, SALT_BYTES);
    g_autofree char *nonce = scram_random_text();
    *answer = g_strdup_printf("%s%s,s=%s,i=%d", parts[1], nonce, salt, ITERATIONS);
    scram->expected = g_strdup_printf("c=%s,%s%s,", channel, parts[1], nonce);
    scram->transcript = g_strdup_printf("%s,%s", bare, *answer);
    return NULL;
}

IngotError *scram_judge(const Scram *scram, const char *last, char **answer)
{
    const char *ending = strrchr(last, ',');
    uint8_t proof[KEY_BYTES];
    if (!ending || !g_str_has_prefix(ending, ",p=") || !decode(ending + 3, proof, KEY_BYTES)) {
        return malformed();
    }
    if (!g_str_has_prefix(last, scram->expected)) {
        return ingot_sql_error(LOGIN_REFUSED, "the SCRAM channel binding or nonce does not match");
    }
    g_autofree char *transcript =
        g_strdup_printf("%s,%.*s", scram->transcript, (int)(ending - last), last);
    Verifier verifier;
    for (size_t i = 0; !*answer && read_verifier(scram->verifiers, i, &verifier); i++) {
        uint8_t key[KEY_BYTES];
        uint8_t hash[KEY_BYTES];
        sign(verifier.stored_key, KEY_BYTES, transcript, key);
        for (size_t at = 0; at < KEY_BYTES; at++) {
            key[at] ^= proof[at];
        }
        require(SHA256(key, KEY_BYTES, hash));
        if (CRYPTO_memcmp(hash, verifier.stored_key, KEY_BYTES) == 0) {
            sign(verifier.server_key, KEY_BYTES, transcript, hash);
            g_autofree char *signature = g_base64_encode(hash, KEY_BYTES);
            *answer = g_strconcat("v=", signature, NULL);
        }
    }
    return NULL;
}

void scram_clear(Scram *scram)
{
    g_free(scram->expected);
    g_free(scram->transcript);
}
