/* PostgreSQL's tokens, where they are not Spark's: names, text, parameters and operators. */
#include "parser.h"

#include <ingot/host/documents.h>

#include <string.h>

#define OPERATOR_CHARACTERS "+-*/<>=~!@#%^&|`?"

static bool starts_name(char byte)
{
    return g_ascii_isalpha(byte) || byte == '_' || byte & 0x80;
}

static const char *skip_name(const char *at, bool with_dollars)
{
    while (starts_name(*at) || g_ascii_isdigit(*at) || (with_dollars && *at == '$')) {
        at++;
    }
    return at;
}

/* The length of a $tag$ that starts here, or 0. */
static size_t tag_length(const char *at)
{
    const char *end = *at == '$' && !g_ascii_isdigit(at[1]) ? skip_name(at + 1, false) : "";
    return *end == '$' ? (size_t)(end + 1 - at) : 0;
}

static const char *skip_tagged(const char *at, size_t length)
{
    g_autofree char *tag = g_strndup(at, length);
    const char *end = strstr(at + length, tag);
    return end ? end + length : NULL;
}

/* The opening quote of a text or a name that starts here, after any E, N or U&; or NULL. */
static const char *find_quote(const char *at)
{
    char prefix = g_ascii_toupper(*at);
    if ((prefix == 'E' || prefix == 'N') && at[1] == '\'') {
        return at + 1;
    }
    at += prefix == 'U' && at[1] == '&' ? 2 : 0;
    return *at == '\'' || *at == '"' ? at : NULL;
}

const char *ingot_syntax_find_postgres_semicolon(const char *text)
{
    while (text && (text = ingot_syntax_skip_blanks(text)) && *text && *text != ';') {
        if (find_quote(text)) {
            text = lexer_skip_quoted(find_quote(text), g_ascii_toupper(*text) == 'E');
        } else if (tag_length(text)) {
            text = skip_tagged(text, tag_length(text));
        } else {
            text = starts_name(*text) ? skip_name(text, true) : text + 1;
        }
    }
    return text && *text ? text : NULL;
}

/* Takes from `least` to `most` digits, or gives 0, which no text may hold. */
static gunichar take_digits(const char **at, int base, int least, int most)
{
    gunichar value = 0;
    int seen = 0;
    for (; seen < most && g_ascii_isxdigit(**at) && g_ascii_xdigit_value(**at) < base; seen++) {
        value = value * base + g_ascii_xdigit_value(*(*at)++);
    }
    return seen < least ? 0 : value;
}

/* `at` follows the backslash. What is no character becomes a zero byte. */
static const char *read_escape(const char *at, char prefix, GString *text)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    if (prefix == 'U' ? *at != '\\' : g_ascii_toupper(*at) == 'U') {
        int digits = *at == 'U' ? 8 : *at == '+' ? 6 : 4;
        at += prefix == 'E' || *at == '+';
        gunichar character = take_digits(&at, 16, digits, digits);
        g_string_append_unichar(text, g_unichar_validate(character) ? character : 0);
    } else if (*at == 'x' && g_ascii_isxdigit(at[1])) {
        at++;
        g_string_append_c(text, (char)take_digits(&at, 16, 1, 2));
    } else if (*at >= '0' && *at <= '7') {
        g_string_append_c(text, (char)take_digits(&at, 8, 1, 3));
    } else {
        const char *letter = strchr(letters, *at);
        g_string_append_c(text, letter ? meanings[letter - letters] : *at);
        at++;
    }
    return at;
}

/* Text goes on in a further pair of quotes on a later line. */
static const char *continuation(const char *end)
{
    size_t gap = strspn(end, " \t\r\n");
    return end[-1] == '\'' && end[gap] == '\'' && memchr(end, '\n', gap) ? end + gap : NULL;
}

static const char *read_quoted(Parser *parser, const char *start, Token *token)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char prefix = g_ascii_toupper(*start);
    const char *end = NULL;
    for (const char *quote = find_quote(start); quote; quote = continuation(end)) {
        end = lexer_skip_quoted(quote, prefix == 'E');
        if (!end) {
            return lexer_fail(parser, quote,
                              ingot_error("this quote (%c) is never closed", *quote));
        }
        for (const char *at = quote + 1; at < end - 1;) {
            if (*at == '\\' && (prefix == 'E' || prefix == 'U')) {
                at = read_escape(at + 1, prefix, text);
            } else {
                g_string_append_c(text, *at);
                at += *at == *quote ? 2 : 1;
            }
        }
    }
    if (!g_utf8_validate_len(text->str, text->len, NULL)) {
        return lexer_fail(parser, start, ingot_error("an escape in this text is no character"));
    }
    token->kind = *find_quote(start) == '"' ? INGOT_TOKEN_QUOTED : INGOT_TOKEN_STRING;
    token->text = parser_copy(parser, text->str, text->len);
    return end;
}

/* An operator stops before a comment, and ends in a sign only if it has a rare character. */
static const char *skip_operator(const char *start)
{
    const char *end = start;
    bool rare = false;
    while (*end && strchr(OPERATOR_CHARACTERS, *end) && strncmp(end, "--", 2) != 0 &&
           strncmp(end, "/*", 2) != 0 && end - start < 64) {
        rare |= !strchr("+-*/<>=", *end++);
    }
    while (!rare && end - start > 1 && strchr("+-", end[-1])) {
        end--;
    }
    return end;
}

static const char *take(Parser *parser, IngotTokenKind kind, const char *start, const char *end,
                        Token *token)
{
    char *text = parser_copy(parser, start, (size_t)(end - start));
    for (char *at = text; kind == INGOT_TOKEN_WORD && *at; at++) {
        *at = g_ascii_tolower(*at);
    }
    token->kind = kind;
    token->text = text;
    return end;
}

const char *postgres_read_token(Parser *parser, const char *at, Token *token)
{
    size_t tag = tag_length(at);
    if (find_quote(at)) {
        return read_quoted(parser, at, token);
    }
    if (tag) {
        const char *end = skip_tagged(at, tag);
        return end ? take(parser, INGOT_TOKEN_STRING, at + tag, end - tag, token) + tag
                   : lexer_fail(parser, at, ingot_error("this quote ($) is never closed"));
    }
    if (*at == '$' && g_ascii_isdigit(at[1])) {
        return take(parser, INGOT_TOKEN_PARAMETER, at + 1, lexer_skip_word(at + 1), token);
    }
    if (starts_name(*at)) {
        return take(parser, INGOT_TOKEN_WORD, at, skip_name(at, true), token);
    }
    if (*at == ':' || *at == '$') {
        return take(parser, INGOT_TOKEN_SYMBOL, at, at + 1 + (at[1] == ':'), token);
    }
    const char *end = skip_operator(at);
    return end > at ? take(parser, INGOT_TOKEN_SYMBOL, at, end, token)
                    : lexer_read_token(parser, at, token);
}

IngotError *ingot_syntax_postgres_tokens(IngotSyntaxPool *pool, const char *text,
                                         const IngotToken **tokens)
{
    g_autoptr(GArray) read = g_array_new(false, false, sizeof(Token));
    g_autoptr(IngotValue) source = ingot_value_new_typed("statement", text);
    Parser parser = {pool, source, text, read, .postgres = true};
    parser_read_tokens(&parser);
    size_t bytes = read->len * sizeof(Token);
    *tokens = memcpy(ingot_syntax_pool_alloc(pool, bytes), read->data, bytes);
    return parser.error;
}
