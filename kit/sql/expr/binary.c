/* Bytes, which a column holds as hexadecimal digits. */
#include "kernel.h"

#include <ingot/sqlstate.h>

static void put_digits(Call *call, Text bytes)
{
    char *to = reserve(call, 2 * bytes.length);
    if (to) {
        ingot_binary_encode(bytes.bytes, bytes.length, to);
        call->length += 2 * bytes.length;
    }
}

TEXT_KERNEL(to_digits)
{
    put_digits(call, text_at(call, 0, row));
}

void expr_to_digits(Call *call)
{
    to_digits(call);
}

static bool is_utf8(Text text)
{
    /* GLib stops at a zero byte, which is text like any other here. */
    const char *stop;
    while (!g_utf8_validate_len(text.bytes, text.length, &stop) && !*stop) {
        text = text_from(text, (size_t)(stop + 1 - text.bytes));
    }
    return stop == text.bytes + text.length;
}

/* The variant is whether they must be text. */
TEXT_KERNEL(from_digits)
{
    Text digits = text_at(call, 0, row);
    Text bytes = {reserve(call, digits.length / 2), digits.length / 2};
    if (bytes.bytes) {
        ingot_binary_decode(digits.bytes, digits.length, (char *)bytes.bytes);
        if (call->expr->variant && !is_utf8(bytes)) {
            expr_fail(call, row, "the bytes are not UTF-8");
            ingot_error_hint(call->error, "use decode, hex or base64");
        } else {
            call->length += bytes.length;
        }
    }
}

const IngotExpr *expr_bytes(const Site *site, const IngotExpr *value)
{
    IngotExpr model = {.type = ingot_type(INGOT_STRING), .kernel = from_digits};
    return ingot_type_is_binary(value->type) ? expr_make(site, model, &value, 1) : value;
}

IngotError *expr_cast_binary(const Site *site, const IngotExpr **expr, IngotType type,
                             uint32_t flags)
{
    bool decodes = ingot_type_is_text(type);
    if (!decodes && !ingot_type_is_text((*expr)->type)) {
        return ingot_sql_error(INGOT_CANNOT_CAST, "cannot cast %s to %s",
                               ingot_type_name((*expr)->type), ingot_type_name(type));
    }
    IngotExpr model = {.type = type,
                       .flags = flags,
                       .kernel = decodes ? from_digits : to_digits,
                       .variant = true,
                       .name = "cast"};
    *expr = expr_make(site, model, expr, 1);
    return NULL;
}

TEXT_KERNEL(unhex)
{
    Text text = text_at(call, 0, row);
    put_bytes(call, "0", text.length % 2);
    char *to = reserve(call, text.length);
    for (size_t i = 0; to && i < text.length; i++, call->length++) {
        bool valid = g_ascii_isxdigit(text.bytes[i]);
        to[i] = valid ? g_ascii_toupper(text.bytes[i]) : '0';
        if (!valid) {
            expr_give_null(call, row);
        }
    }
}

/* Unlike GLib's, it needs no padding and notices what is no Base64. */
TEXT_KERNEL(unbase64)
{
    static const char alphabet[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/";
    Text text = text_at(call, 0, row);
    uint32_t bits = 0, held = 0;
    bool valid = true, ended = false;
    for (size_t i = 0; i < text.length && valid; i++) {
        const char *digit = memchr(alphabet, text.bytes[i], sizeof alphabet - 1);
        ended |= text.bytes[i] == '=';
        valid = digit ? !ended : text.bytes[i] == '=' || g_ascii_isspace(text.bytes[i]);
        bits = digit ? bits << 6 | (uint32_t)(digit - alphabet) : bits;
        held += digit ? 6 : 0;
        if (held >= 8) {
            held -= 8;
            put_digits(call, (Text){&(char){(char)(bits >> held)}, 1});
        }
    }
    if (!valid || held == 6) {
        expr_fail(call, row, "not Base64");
    }
}

/* The character sets of Spark. Its UTF-16 and UTF-32 are big-endian unless a mark says not. */
enum {
    UTF_16,
    UTF_32,
};

static const char *const charsets[] = {"utf-16",   "utf-32",   "utf-8",     "us-ascii",
                                       "utf-16be", "utf-16le", "iso-8859-1"};

static const char *charset_for(const Call *call, Text bytes)
{
    int charset = call->expr->variant;
    bool marked = bytes.length >= 2 && (memcmp(bytes.bytes, "\xFF\xFE", 2) == 0 ||
                                        memcmp(bytes.bytes, "\xFE\xFF", 2) == 0);
    return charset == UTF_32              ? "utf-32be"
           : charset == UTF_16 && !marked ? "utf-16be"
                                          : charsets[charset];
}

TEXT_KERNEL(encode)
{
    Text text = text_at(call, 0, row), bytes;
    g_autofree char *converted =
        g_convert(text.bytes, (gssize)text.length, charset_for(call, (Text){0}), "utf-8", NULL,
                  &bytes.length, NULL);
    if (!converted) {
        expr_fail(call, row, "the character set lacks a character");
        return;
    }
    bytes.bytes = converted;
    put_bytes(call, "FEFF", call->expr->variant == UTF_16 && text.length ? 4 : 0);
    put_digits(call, bytes);
}

TEXT_KERNEL(decode)
{
    Text digits = text_at(call, 0, row);
    Text bytes = {reserve(call, digits.length / 2), digits.length / 2};
    if (!bytes.bytes) {
        return;
    }
    ingot_binary_decode(digits.bytes, digits.length, (char *)bytes.bytes);
    size_t length;
    g_autofree char *text = g_convert(bytes.bytes, (gssize)bytes.length, "utf-8",
                                      charset_for(call, bytes), NULL, &length, NULL);
    if (text && is_utf8((Text){text, length})) {
        put_bytes(call, text, length);
    } else {
        expr_fail(call, row, "the bytes are no text in that character set");
    }
}

static IngotError *bind_charset(Site *site, const IngotExpr **expr)
{
    if (site->count > 2) {
        return ingot_error_hint(ingot_error("decode takes bytes and a character set"),
                                "to choose among values, use CASE");
    }
    int charset;
    INGOT_TRY(
        expr_convert(site, &site->arguments[0], site->function->kernel == decode ? 'B' : 's'));
    INGOT_TRY(expr_convert(site, &site->arguments[1], 's'));
    INGOT_TRY(expr_word_argument(site, 1, charsets, G_N_ELEMENTS(charsets), &charset));
    return expr_apply(site, charset, expr);
}

ROW_KERNEL(int64_t, count_bytes)
{
    return (int64_t)text_at(call, 0, row).length / 2;
}

TEXT_KERNEL(join_bytes)
{
    for (size_t i = 0; i < call->count; i++) {
        put_text(call, text_at(call, i, row));
    }
}

TEXT_KERNEL(cut_bytes)
{
    Text digits = text_at(call, 0, row);
    IngotWide size = digits.length / 2, place = int_at(call, 1, row);
    IngotWide start = place < 0 ? size + place : MAX(place - 1, 0);
    IngotWide end = call->count > 2 ? MIN(start + int_at(call, 2, row), size) : size;
    start = MAX(start, 0);
    if (start < end) {
        put_text(call, (Text){digits.bytes + 2 * (size_t)start, 2 * (size_t)(end - start)});
    }
}

static const Function functions[] = {
    {{"unhex", "unhex(text)", "The bytes with those digits; NULL if they are not hexadecimal."},
     "s>B",
     .kernel = unhex},
    {{"unbase64", "unbase64(text)", "The bytes of Base64."}, "s>B", .kernel = unbase64},
    {{"encode", "encode(text, 'character set')",
      "Its bytes in UTF-8, ISO-8859-1, US-ASCII, UTF-16, UTF-16BE, UTF-16LE or UTF-32."},
     "aa>B",
     encode,
     .bind = bind_charset},
    {{"decode", "decode(binary, 'character set')", "The text of such bytes."},
     "aa*>s",
     decode,
     .bind = bind_charset},
    {{"length|len", "length(binary)", "Its bytes."}, "B>i", .kernel = count_bytes},
    {{"concat", "concat(binary, ...)", "Their bytes in turn."}, "B*>B", .kernel = join_bytes},
    {{"substr|substring", "substr(binary, start[, length])", "As for text, in bytes."},
     "Bi?i>B",
     .kernel = cut_bytes},
};

FAMILY(expr_binary, "Binary", functions);
