/* PostgreSQL's functions of text and bytes. */
#include "postgres.h"

#define LONGEST_CHAIN 100 /* of arrays, each of which makes the expression deeper */

enum {
    LOWER,
    UPPER,
    CAPITALS,
};

/* A character at a time, so ß stays as it is. */
TEXT_KERNEL(change_case)
{
    Text text = text_at(call, 0, row);
    int style = call->expr->variant;
    bool upper = style != LOWER;
    char *to = reserve(call, 2 * text.length), *start = to;
    for (const char *at = text.bytes; to && at < text.bytes + text.length;
         at = g_utf8_next_char(at)) {
        if (*at & 0x80) {
            to += g_unichar_to_utf8(
                (upper ? g_unichar_toupper : g_unichar_tolower)(g_utf8_get_char(at)), to);
        } else {
            *to++ = upper ? g_ascii_toupper(*at) : g_ascii_tolower(*at);
        }
        upper = style == CAPITALS ? !g_unichar_isalnum(g_utf8_get_char(at)) : upper;
    }
    call->length += (size_t)(to - start);
}

TEXT_KERNEL(from_code_point)
{
    int64_t code = int_at(call, 0, row);
    if (code > 0 && code <= UINT32_MAX && g_unichar_validate((gunichar)code)) {
        put_character(call, (gunichar)code);
    } else {
        expr_fail(call, row, "no character has that number");
    }
}

static IngotError *bind_joined(Site *site, const IngotExpr **expr)
{
    g_autofree const IngotExpr **texts = g_new(const IngotExpr *, site->count + 1);
    texts[0] = expr_text(site, "");
    for (size_t i = 0; i < site->count; i++) {
        texts[i + 1] = site->arguments[i];
        INGOT_TRY(postgres_output(site, &texts[i + 1]));
    }
    size_t separated = strcmp(site->name, "concat_ws") == 0;
    return expr_call(site, "concat_ws", texts + separated, site->count + 1 - separated, expr);
}

static IngotError *join_pair(const Site *site, const IngotExpr *next, const IngotExpr **joined)
{
    bool of_arrays = shape_of(*joined) == INGOT_SHAPE_ARRAY || shape_of(next) == INGOT_SHAPE_ARRAY;
    return postgres_bind_call(site, of_arrays ? "array_cat" : "||", ARGUMENTS(*joined, next),
                              joined);
}

static IngotError *bind_chain(Site *site, const IngotExpr **expr)
{
    bool binary = true, has_array = false;
    for (size_t i = 0; i < site->count; i++) {
        const IngotExpr *part = site->arguments[i];
        has_array |= shape_of(part) == INGOT_SHAPE_ARRAY;
        binary &= ingot_type_is_binary(part->type) || (i && part->flags & OPEN);
    }
    if (has_array && site->count > LONGEST_CHAIN) {
        return ingot_sql_error(INGOT_TOO_COMPLEX, "|| joins at most %d arrays at once",
                               LONGEST_CHAIN);
    }
    if (has_array) {
        *expr = site->arguments[0];
        for (size_t i = 1; i < site->count; i++) {
            INGOT_TRY(join_pair(site, site->arguments[i], expr));
        }
        return NULL;
    }
    for (size_t i = 0; i < site->count; i++) {
        INGOT_TRY(
            postgres_bind_cast(site, &site->arguments[i], expr_letter_type(binary ? 'B' : 's'), 0));
    }
    return expr_call(site, "concat", site->arguments, site->count, expr);
}

/* Each %s, %I or %L takes the next argument, or as %2$s that one. */
static IngotError *bind_format(Site *site, const IngotExpr **expr)
{
    static const char letters[] = "sIL";
    static const char *const writers[] = {"_output", "quote_ident", "quote_nullable"};
    if (expr_is_null(site->arguments[0])) {
        *expr = site->arguments[0];
        return NULL;
    }
    INGOT_TRY(expr_require_constant(site, 0));
    g_autofree char *format = expr_constant_text(site->arguments[0]);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    size_t next = 1;
    for (char *at = format; *at;) {
        size_t plain = at[0] == '%' && at[1] == '%' ? 1 : strcspn(at, "%");
        g_autofree char *text = g_strndup(at, plain);
        const IngotExpr *part = expr_text(site, text);
        at += *at == '%' ? 1 + plain : plain;
        if (!plain) {
            next = at[strspn(at, G_CSET_DIGITS)] == '$' ? g_ascii_strtoull(at, &at, 10) : next;
            const char *letter = strchr(letters, at[*at == '$']);
            if (!letter || !*letter || next < 1 || next >= site->count) {
                return ingot_error(
                    "format takes %%s, %%I and %%L with no width, and an argument for each");
            }
            at += 1 + (*at == '$');
            INGOT_TRY(postgres_bind_call(site, writers[letter - letters], &site->arguments[next++],
                                         1, &part));
        }
        g_ptr_array_add(parts, (void *)part);
    }
    g_ptr_array_insert(parts, 0, (void *)expr_text(site, ""));
    return expr_call(site, "concat_ws", (const IngotExpr *const *)parts->pdata, parts->len, expr);
}

#define FROM_ONE "if(b < 1, 1, b)"

const Meaning postgres_texts[] = {
    NATIVE("II", "", "aa*", .bind = bind_chain),
    NATIVE("concat|concat_ws", "", "a*", .bind = bind_joined),
    NATIVE("format", "", "s?a*", .bind = bind_format),
    NATIVE("lower", "", "s>s", change_case, .variant = LOWER),
    NATIVE("upper", "", "s>s", change_case, .variant = UPPER),
    NATIVE("initcap", "", "s>s", change_case, .variant = CAPITALS),
    NATIVE("chr", "", "i>s", .kernel = from_code_point),
    SQL("ltrim", "", "ss", "ltrim(b, a)"),
    SQL("rtrim", "", "ss", "rtrim(b, a)"),
    OURS("ltrim|rtrim", ""),
    SQL("substring", ".s", "ss", "_pg(_first_group(a, b))"),
    SQL("substring|substr", "", "ai", "substr(a, " FROM_ONE ")"),
    SQL("substring|substr", "", "aii",
        "substr(a, " FROM_ONE ", if(c < 0, " FAILS(
            "a substring cannot have a negative length") ", c) + b - " FROM_ONE ")"),
    SQL("overlay", "", "ssi", "_pg(overlay(a, b, c, length(b)))"),
    SQL("overlay", "", "ssii", "_pg(substr(a, 1, c - 1)) || b || _pg(substr(a, c + d))"),
    SQL("left", "", "si", "left(a, if(b < 0, length(a) + b, b))"),
    SQL("right", "", "si", "right(a, if(b < 0, length(a) + b, b))"),
    SQL("strpos", "", "ss", "instr(a, b)"),
    SQL("starts_with|^@", "", "ss", "startswith(a, b)"),
    SQL("bit_length", "", "x", "8 * octet_length(a)"),
    SQL("to_hex", "", "i", "lower(hex(a))"),
    SQL("quote_ident", "", "s",
        "if(a RLIKE r'^(?!(" INGOT_POSTGRES_KEYWORDS
        ")\\z)[a-z_][a-z0-9_]*\\z', a, '\"' || replace(a, '\"', '\"\"') || '\"')"),
    SQL("quote_literal", "", "s",
        "if(contains(a, r'\\'), 'E', '') || \"'\" || replace(replace(a, r'\\', r'\\\\'), \"'\", "
        "\"''\") || \"'\""),
    SQL("quote_nullable", "", "s", "coalesce(_pg(quote_literal(a)), 'NULL')"),
    SQL("encode", "", "Bs",
        "CASE lower(b) WHEN 'hex' THEN lower(hex(a)) WHEN 'base64' THEN replace(base64(a), '\\r') "
        "ELSE " FAILS("encode takes hex or base64") " END"),
    SQL("decode", "", "ss",
        "CASE lower(b) WHEN 'hex' THEN CAST(r'\\x' || a AS binary) WHEN 'base64' THEN unbase64(a) "
        "ELSE " FAILS("decode takes hex or base64") " END"),
    SQL("convert_to", "", "ss", "encode(a, replace(upper(b), 'UTF8', 'UTF-8'))"),
    SQL("convert_from", "", "Bs", "decode(a, replace(upper(b), 'UTF8', 'UTF-8'))"),
    SQL("sha256", "", "B", "unhex(sha2(a, 256))"),
    SQL("sha512", "", "B", "unhex(sha2(a, 512))"),
    {0},
};
