/* Splits SQL text into tokens. */
#include "parser.h"

#include <string.h>

/* Longer ones come first. */
static const char *const symbols[] = {"<=>", "<=", ">=", "<>", "!=", "==", "||", "::", "->", "(",
                                      ")",   ",",  ".",  ";",  "+",  "-",  "*",  "/",  "%",  "=",
                                      "<",   ">",  "!",  "[",  "]",  ":",  "&",  "|",  "^"};

/* A script is split before its text is checked. */
static gunichar character_at(const char *at)
{
    gunichar character = g_utf8_get_char_validated(at, -1);
    return g_unichar_validate(character) ? character : 0;
}

static bool is_space(const char *at)
{
    gunichar character = character_at(at);
    return g_unichar_isspace(character) || character == 0xFEFF;
}

static bool is_word_part(const char *at)
{
    gunichar character = character_at(at);
    return character == '_' || g_unichar_isalnum(character) || g_unichar_ismark(character);
}

const char *lexer_skip_word(const char *at)
{
    while (is_word_part(at)) {
        at = g_utf8_next_char(at);
    }
    return at;
}

const char *lexer_fail(Parser *parser, const char *at, IngotError *error)
{
    parser_fail_at(parser, at - parser->text, error);
    return at + strlen(at);
}

static const char *skip_comment(const char *start)
{
    size_t open = 0;
    for (const char *at = start; *at; at++) {
        if (at[0] == '/' && at[1] == '*') {
            open++;
            at++;
        } else if (at[0] == '*' && at[1] == '/') {
            at++;
            if (--open == 0) {
                return at + 1;
            }
        }
    }
    return NULL;
}

static bool opens_comment(const char *at)
{
    return at[0] == '/' && at[1] == '*';
}

/* It stops at a comment that is never closed. */
static const char *skip_blanks(const char *at)
{
    for (;;) {
        const char *after_comment = opens_comment(at) ? skip_comment(at) : NULL;
        if (after_comment) {
            at = after_comment;
        } else if (is_space(at)) {
            at = g_utf8_next_char(at);
        } else if (at[0] == '-' && at[1] == '-') {
            at += strcspn(at, "\r\n");
        } else {
            return at;
        }
    }
}

/* The opening quote of a text or a name that starts here, or NULL. */
static const char *find_quote(const char *at, bool *escapes)
{
    bool raw = g_ascii_tolower(*at) == 'r' && (at[1] == '\'' || at[1] == '"');
    *escapes = *at == '\'' || *at == '"';
    return raw || *escapes || *at == '`' ? at + raw : NULL;
}

/* What follows the closing quote, or NULL. */
const char *lexer_skip_quoted(const char *quote, bool escapes)
{
    const char *at = quote + 1;
    while (*at && (*at != *quote || at[1] == *quote)) {
        at += *at == *quote || (escapes && *at == '\\' && at[1]) ? 2 : 1;
    }
    return *at ? at + 1 : NULL;
}

const char *ingot_syntax_skip_blanks(const char *text)
{
    text = skip_blanks(text);
    return opens_comment(text) ? NULL : text;
}

const char *ingot_syntax_find_semicolon(const char *text)
{
    while (text && (text = ingot_syntax_skip_blanks(text)) && *text && *text != ';') {
        bool escapes = false;
        const char *quote = find_quote(text, &escapes);
        text = quote ? lexer_skip_quoted(quote, escapes) : MAX(lexer_skip_word(text), text + 1);
    }
    return text && *text ? text : NULL;
}

static const char *read_code_point(Parser *parser, const char *at, GString *text)
{
    int digits = at[1] == 'u' ? 4 : 8;
    gunichar character = 0;
    int seen = 0;
    for (; seen < digits && g_ascii_isxdigit(at[2 + seen]); seen++) {
        character = character * 16 + g_ascii_xdigit_value(at[2 + seen]);
    }
    if (seen < digits || character == 0 || !g_unichar_validate(character)) {
        return lexer_fail(
            parser, at,
            ingot_error_hint(ingot_error("this escape is no Unicode character"),
                             "write \\u00E9 or \\U0001F600, or \\\\ for a backslash"));
    }
    g_string_append_unichar(text, character);
    return at + 2 + digits;
}

/* An unknown escape keeps its backslash, so that '\d' and '\%' reach a pattern whole. */
static const char *read_escape(Parser *parser, const char *at, GString *text)
{
    static const char letters[] = "nrtb\\'\"";
    static const char meanings[] = "\n\r\t\b\\'\"";
    if (at[1] == 'u' || at[1] == 'U') {
        return read_code_point(parser, at, text);
    }
    const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
    g_string_append_c(text, letter ? meanings[letter - letters] : '\\');
    return at + (letter ? 2 : 1);
}

static const char *read_quoted(Parser *parser, const char *start, bool escapes, Token *token)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char quote = *start;
    const char *end = lexer_skip_quoted(start, escapes);
    if (!end) {
        return lexer_fail(parser, start, ingot_error("this quote (%c) is never closed", quote));
    }
    for (const char *at = start + 1; at < end - 1;) {
        if (escapes && *at == '\\') {
            at = read_escape(parser, at, text);
        } else {
            g_string_append_c(text, *at);
            at += *at == quote ? 2 : 1;
        }
    }
    token->kind = quote == '`' ? INGOT_TOKEN_QUOTED : INGOT_TOKEN_STRING;
    token->text = parser_copy(parser, text->str, text->len);
    return end;
}

static const char *skip_digits(const char *at)
{
    return at + strspn(at, "0123456789");
}

/* Letters that follow stay in the token, for the parser to judge as a suffix. */
static const char *skip_number(const char *at)
{
    at = skip_digits(at);
    if (*at == '.') {
        at = skip_digits(at + 1);
    }
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        if (g_ascii_isdigit(*exponent)) {
            at = skip_digits(exponent);
        }
    }
    return lexer_skip_word(at);
}

static const char *read_symbol(Parser *parser, const char *at, Token *token)
{
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        size_t length = strlen(symbols[i]);
        if (strncmp(at, symbols[i], length) == 0) {
            token->kind = INGOT_TOKEN_SYMBOL;
            token->text = symbols[i];
            return at + length;
        }
    }
    int length = g_utf8_next_char(at) - at;
    IngotError *error = ingot_error("unexpected character \"%.*s\"", length, at);
    GUnicodeType type = g_unichar_type(g_utf8_get_char(at));
    if (type == G_UNICODE_INITIAL_PUNCTUATION || type == G_UNICODE_FINAL_PUNCTUATION) {
        ingot_error_hint(error, "put text between straight quotes: 'text'");
    } else if (*at == '@') {
        ingot_error_hint(error, "for an earlier version write VERSION AS OF 3");
    } else if (*at == '$' || *at == '?') {
        ingot_error_hint(error, "a parameter is written :name");
    }
    return lexer_fail(parser, at, error);
}

const char *lexer_read_token(Parser *parser, const char *at, Token *token)
{
    const char *end;
    bool escapes = false;
    const char *quote = find_quote(at, &escapes);
    if (quote) {
        return read_quoted(parser, quote, escapes, token);
    }
    if (opens_comment(at)) {
        return lexer_fail(parser, at, ingot_error("this comment is never closed"));
    }
    if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
        token->kind = INGOT_TOKEN_NUMBER;
        end = skip_number(at);
    } else if (is_word_part(at)) {
        token->kind = INGOT_TOKEN_WORD;
        end = lexer_skip_word(at);
    } else if (*at == ':' && is_word_part(at + 1)) {
        token->kind = INGOT_TOKEN_PARAMETER;
        end = lexer_skip_word(++at);
    } else {
        return read_symbol(parser, at, token);
    }
    token->text = parser_copy(parser, at, end - at);
    return end;
}

static void pair_parentheses(Parser *parser, GArray *open, const Token *token)
{
    size_t index = parser->tokens->len;
    if (token->text[0] == '(') {
        g_array_append_val(open, index);
        if (open->len > INGOT_SYNTAX_DEPTH) {
            parser_too_deep(parser, token->start);
        }
    } else if (token->text[0] == ')' && open->len > 0) {
        size_t opening = g_array_index(open, size_t, open->len - 1);
        g_array_set_size(open, open->len - 1);
        g_array_index(parser->tokens, Token, opening).span = index - opening;
    }
}

void parser_read_tokens(Parser *parser)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(size_t));
    const char *at = parser->text;
    const char *invalid;
    if (!g_utf8_validate(at, -1, &invalid)) {
        at = lexer_fail(parser, invalid, ingot_error("the SQL text is not UTF-8"));
    }
    size_t last = 0;
    while (*(at = skip_blanks(at)) && !parser->error) {
        Token token = {.start = at - parser->text, .text = ""};
        at = (parser->postgres ? postgres_read_token : lexer_read_token)(parser, at, &token);
        last = token.end = at - parser->text;
        if (token.kind == INGOT_TOKEN_SYMBOL) {
            pair_parentheses(parser, open, &token);
        }
        g_array_append_val(parser->tokens, token);
    }
    Token end = {.kind = INGOT_TOKEN_END, .text = "", .start = last, .end = last};
    g_array_append_val(parser->tokens, end);
}
