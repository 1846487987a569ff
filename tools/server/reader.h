/* Reading one statement's tokens. The first error sticks, and from then on there are none left. */
#ifndef SERVER_READER_H
#define SERVER_READER_H

#include <ingot/kit/syntax.h>

#include "server/statement.h"

typedef struct {
    const char *text;
    const IngotToken *at, *end; /* `end` is the semicolon, or the end of the text */
    Statement *statement;
    IngotError *error;
    size_t counted_bytes;
    int64_t counted_characters;
} Reader;

/* A `phrase` is words in lower case, or symbols, with one space between them. */
bool token_is(const IngotToken *token, const char *choices); /* one of several, parted by | */
bool reader_accept(Reader *reader, const char *phrase);
bool reader_accept_any(Reader *reader, const char *choices);
void reader_expect(Reader *reader, const char *phrase);
void reader_fail(Reader *reader, IngotError *error); /* NULL for a syntax error here */

bool reader_sees_name(const Reader *reader);
const char *reader_name(Reader *reader);
char *reader_value(Reader *reader); /* a name, text or number */

/* The tokens from here to before `end` are the statement's query, unless they write. */
void reader_query(Reader *reader, const IngotToken *end);

/* Each reads what follows its first word. */
void read_copy(Reader *reader);
void read_set(Reader *reader);
void read_reset(Reader *reader);
void read_show(Reader *reader);
void read_modes(Reader *reader); /* of a transaction */

#endif
