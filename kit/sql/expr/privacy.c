/* Masks and hashes, and who is asking. */
#include "kernel.h"

#include <ingot/statement.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD, EVP_MD_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MAC, EVP_MAC_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MAC_CTX, EVP_MAC_CTX_free)

#define DEFAULT_KEY_VARIABLE "INGOT_HASH_KEY"

/* The places of mask's arguments. */
enum {
    CAPITAL = 1,
    SMALL,
    DIGIT,
    OTHER,
    MASK_ARGUMENTS,
};

/* Letters with no case count as small ones: a name in Chinese must not show through. */
static size_t kind_of(gunichar character)
{
    if (g_unichar_isalpha(character)) {
        return g_unichar_isupper(character) || g_unichar_istitle(character) ? CAPITAL : SMALL;
    }
    return g_unichar_isdigit(character) ? DIGIT : g_unichar_ismark(character) ? SMALL : OTHER;
}

TEXT_KERNEL(mask)
{
    if (null_at(call, 0, row)) {
        expr_give_null(call, row);
        return;
    }
    Text text = text_at(call, 0, row);
    for (const char *at = text.bytes; at < text.bytes + text.length; at = g_utf8_next_char(at)) {
        size_t kind = kind_of(g_utf8_get_char(at));
        put_text(call, null_at(call, kind, row) ? (Text){at, (size_t)(g_utf8_next_char(at) - at)}
                                                : text_at(call, kind, row));
    }
}

static IngotError *bind_mask(Site *site, const IngotExpr **expr)
{
    const IngotExpr *all[MASK_ARGUMENTS] = {[CAPITAL] = expr_text(site, "X"),
                                            [SMALL] = expr_text(site, "x"),
                                            [DIGIT] = expr_text(site, "n"),
                                            [OTHER] = expr_null(site, ingot_type(INGOT_STRING))};
    Site full = *site;
    full.arguments = memcpy(all, site->arguments, site->count * sizeof *all);
    full.count = MASK_ARGUMENTS;
    return expr_apply(&full, 0, expr);
}

static void put_hexadecimal(Call *call, const unsigned char *bytes, size_t count)
{
    char *to = reserve(call, 2 * count);
    if (to) {
        write_hexadecimal(to, bytes, count, "0123456789abcdef");
        call->length += 2 * count;
    }
}

static IngotError *crypto_failure(const Call *call)
{
    return ingot_error("OpenSSL could not compute %s", call->expr->name);
}

TEXT_KERNEL(digest_each)
{
    Text text = text_at(call, 0, row);
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned count;
    if (EVP_DigestInit_ex2(call->scratch, NULL, NULL) &&
        EVP_DigestUpdate(call->scratch, text.bytes, text.length) &&
        EVP_DigestFinal_ex(call->scratch, bytes, &count)) {
        put_hexadecimal(call, bytes, count);
    } else {
        call->error = crypto_failure(call);
    }
}

enum {
    MD5_BITS = 128,
    SHA1_BITS = 160,
};

/* The variant is the digest's length in bits. */
static void digest(Call *call)
{
    int bits = call->expr->variant;
    g_autofree char *sha = g_strdup_printf("SHA%d", bits == SHA1_BITS ? 1 : bits);
    g_autoptr(EVP_MD) method = EVP_MD_fetch(NULL, bits == MD5_BITS ? "MD5" : sha, NULL);
    g_autoptr(EVP_MD_CTX) context = call->scratch = EVP_MD_CTX_new();
    if (method && context && EVP_DigestInit_ex2(context, method, NULL)) {
        digest_each(call);
    } else {
        call->error = crypto_failure(call);
    }
}

static IngotError *bind_sha2(Site *site, const IngotExpr **expr)
{
    int64_t bits;
    INGOT_TRY(expr_int_argument(site, 1, &bits));
    bits = bits ? bits : 256;
    if (bits != 224 && bits != 256 && bits != 384 && bits != 512) {
        return expr_error_at(ingot_error("sha2 has 224, 256, 384 or 512 bits"), site->arguments[1]);
    }
    return expr_apply(site, (int)bits, expr);
}

TEXT_KERNEL(authenticate_each)
{
    Text text = text_at(call, 0, row);
    unsigned char bytes[EVP_MAX_MD_SIZE];
    size_t count;
    if (EVP_MAC_init(call->scratch, NULL, 0, NULL) &&
        EVP_MAC_update(call->scratch, (const unsigned char *)text.bytes, text.length) &&
        EVP_MAC_final(call->scratch, bytes, &count, sizeof bytes)) {
        put_hexadecimal(call, bytes, count);
    } else {
        call->error = crypto_failure(call);
    }
}

/* The key is the node's data and no operand, so no error can show it. */
static void authenticate(Call *call)
{
    const char *key = call->expr->data;
    const OSSL_PARAM settings[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6),
                                   OSSL_PARAM_END};
    g_autoptr(EVP_MAC) method = EVP_MAC_fetch(NULL, "HMAC", NULL);
    g_autoptr(EVP_MAC_CTX) context = call->scratch = method ? EVP_MAC_CTX_new(method) : NULL;
    if (context && EVP_MAC_init(context, (const unsigned char *)key, strlen(key), settings)) {
        authenticate_each(call);
    } else {
        call->error = crypto_failure(call);
    }
}

static IngotError *bind_keyed_hash(Site *site, const IngotExpr **expr)
{
    g_autofree char *variable =
        site->count > 1 ? expr_constant_text(site->arguments[1]) : g_strdup(DEFAULT_KEY_VARIABLE);
    if (!variable) {
        return expr_error_at(ingot_error("keyed_hash takes the name of an environment variable, "
                                         "in quotes"),
                             site->arguments[1]);
    }
    const char *key;
    INGOT_TRY(ingot_bind_secret(site->bind, variable, &key));
    IngotExpr model = {.type = ingot_type(INGOT_STRING), .kernel = authenticate, .data = key};
    *expr = expr_make(site, model, site->arguments, 1);
    return NULL;
}

static IngotError *bind_user_attribute(Site *site, const IngotExpr **expr)
{
    g_autofree char *name = expr_constant_text(site->arguments[0]);
    if (!name) {
        return expr_error_at(ingot_error("user_attribute takes an attribute's name, in quotes"),
                             site->arguments[0]);
    }
    const char *value;
    INGOT_TRY(ingot_bind_attribute(site->bind, name, &value));
    *expr = value ? expr_text(site, value) : expr_null(site, ingot_type(INGOT_STRING));
    return NULL;
}

static const Function functions[] = {
    {{"mask", "mask(text[, capital, small, digit, other])",
      "Replaces capitals by `X`, all other letters by `x` and digits by `n`, or by the texts "
      "given. NULL keeps that kind of character."},
     "s?ssss>s",
     mask,
     bind_mask,
     .flags = SEES_NULLS},
    {{"keyed_hash", "keyed_hash(text[, 'VARIABLE'])",
      "HMAC-SHA-256 in hexadecimal, with the key in that environment variable, "
      "`" DEFAULT_KEY_VARIABLE "` by default. Use it for personal data: a plain hash of a phone "
      "number is undone by trying them all."},
     "x?s",
     .bind = bind_keyed_hash},
    {{"user_attribute", "user_attribute('name')",
      "That attribute of the user who is asking, as text: for the policies under `access`."},
     "s",
     .bind = bind_user_attribute},
    {{"sha2", "sha2(text or binary, bits)", "SHA-2 of 224, 256, 384 or 512 bits, in hexadecimal."},
     "xi>s",
     digest,
     .bind = bind_sha2},
    {{"sha1|sha", "sha1(text or binary)", "SHA-1 in hexadecimal."},
     "x>s",
     digest,
     .variant = SHA1_BITS},
    {{"md5", "md5(text or binary)", "MD5 in hexadecimal."}, "x>s", digest, .variant = MD5_BITS},
};

FAMILY(expr_privacy, "Masks and hashes", functions);
