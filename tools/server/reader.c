#include "server/reader.h"

#include "server/words.h"

#define WRITES                                                                                     \
    "insert|update|delete|merge|truncate|create|drop|alter|comment|grant|revoke|vacuum|analyze|"   \
    "analyse|reindex|cluster|refresh|reassign|import|security|lock|notify|optimize|restore"

bool token_is(const IngotToken *token, const char *choices)
{
    return (token->kind == INGOT_TOKEN_WORD || token->kind == INGOT_TOKEN_SYMBOL) &&
           word_index(token->text, choices) >= 0;
}

bool reader_accept(Reader *reader, const char *phrase)
{
    const IngotToken *token = reader->at;
    for (; *phrase; token++) {
        size_t length = strcspn(phrase, " ");
        bool is_plain = token->kind == INGOT_TOKEN_WORD || token->kind == INGOT_TOKEN_SYMBOL;
        if (token == reader->end || !is_plain || strncmp(token->text, phrase, length) != 0 ||
            token->text[length]) {
            return false;
        }
        phrase += length + (phrase[length] == ' ');
    }
    reader->at = token;
    return true;
}

bool reader_accept_any(Reader *reader, const char *choices)
{
    bool seen = reader->at < reader->end && token_is(reader->at, choices);
    reader->at += seen;
    return seen;
}

void reader_expect(Reader *reader, const char *phrase)
{
    if (!reader_accept(reader, phrase)) {
        reader_fail(reader, NULL);
    }
}

void reader_fail(Reader *reader, IngotError *error)
{
    const IngotToken *token = reader->at;
    if (reader->error) {
        ingot_error_free(error);
        return;
    }
    if (!error && token->kind == INGOT_TOKEN_END) {
        error = ingot_error("syntax error at end of input");
    } else if (!error) {
        error = ingot_error("syntax error at or near \"%.*s\"",
                            (int)MIN(token->end - token->start, 60), reader->text + token->start);
    }
    g_autoptr(IngotValue) source = ingot_value_new_typed(STATEMENT_SOURCE, reader->text);
    reader->error =
        ingot_error_at(ingot_error_classify(error, INGOT_BAD_SYNTAX), source, token->start);
    reader->at = reader->end;
}

bool reader_sees_name(const Reader *reader)
{
    return reader->at->kind == INGOT_TOKEN_WORD ||
           (reader->at->kind == INGOT_TOKEN_QUOTED && *reader->at->text);
}

const char *reader_name(Reader *reader)
{
    if (!reader_sees_name(reader)) {
        reader_fail(reader, NULL);
        return "";
    }
    return reader->at++->text;
}

char *reader_value(Reader *reader)
{
    const IngotToken *sign = reader->at;
    bool is_signed = reader_accept_any(reader, "+|-");
    if (reader->at->kind == INGOT_TOKEN_NUMBER) {
        return g_strconcat(token_is(sign, "-") ? "-" : "", reader->at++->text, NULL);
    }
    if (is_signed) {
        reader_fail(reader, NULL);
    }
    return g_strdup(reader->at->kind == INGOT_TOKEN_STRING ? reader->at++->text
                                                           : reader_name(reader));
}

/* The word that makes it a write, or NULL. The library refuses any that is missed here. */
static const IngotToken *find_write(const IngotToken *first, const IngotToken *end)
{
    if (token_is(first, WRITES)) {
        return first;
    }
    bool may_nest = token_is(first, "with|explain");
    for (const IngotToken *token = first + 1; token + 1 < end; token++) {
        if (token->kind != INGOT_TOKEN_WORD) {
            continue;
        }
        bool starts = may_nest && token_is(token, "insert|update|delete|merge") &&
                      token_is(token - 1, "(|)|explain|analyze|verbose") &&
                      token[1].kind != INGOT_TOKEN_SYMBOL;
        if (starts || (g_str_equal(token->text, "into") && !token_is(token - 1, "as|.")) ||
            (g_str_equal(token->text, "for") && token_is(token + 1, "update|share"))) {
            return token;
        }
    }
    return NULL;
}

void reader_query(Reader *reader, const IngotToken *end)
{
    Statement *statement = reader->statement;
    const IngotToken *first = reader->at;
    if (first >= end) {
        reader_fail(reader, NULL);
        return;
    }
    const IngotToken *write = find_write(first, end);
    if (write) {
        /* The rest is not logged: it may be ALTER USER with a password. */
        statement->kind = STATEMENT_WRITE;
        g_free(statement->text);
        statement->text = g_ascii_strup(token_is(write, "into")  ? "select into"
                                        : token_is(write, "for") ? "select for update"
                                                                 : write->text,
                                        -1);
    } else {
        reader->counted_characters += g_utf8_strlen(reader->text + reader->counted_bytes,
                                                    (gssize)(first->start - reader->counted_bytes));
        reader->counted_bytes = first->start;
        statement->position = reader->counted_characters;
        statement->query = g_strndup(reader->text + first->start, end[-1].end - first->start);
    }
    reader->at = end;
}
