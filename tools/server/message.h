/* What a client sends, taken apart. All of it points into the message's body. */
#ifndef SERVER_MESSAGE_H
#define SERVER_MESSAGE_H

#include "server/server.h"

enum {
    PROTOCOL_3 = 3 << 16,
    CANCEL_REQUEST = 1234 << 16 | 5678,
    TLS_REQUEST,
    GSS_REQUEST,
};

/* A signed number of 1 to 8 bytes, in network order. */
static inline int64_t get_int(const char *at, size_t bytes)
{
    uint64_t number = *at & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < bytes; i++) {
        number = number << 8 | (uint8_t)at[i];
    }
    return (int64_t)number;
}

typedef struct {
    const char *bytes; /* NULL for a NULL */
    size_t length;
} Datum;

/* Once something is missing or wrong it has an `error`, and gives zeros and empty texts. */
typedef struct {
    const char *at;
    size_t left;
    const char *error;
} Scanner;

int64_t scan_int(Scanner *scanner, size_t bytes);
Datum scan_datum(Scanner *scanner); /* a length and that many bytes */

typedef struct {
    uint32_t code;          /* a request, or the protocol's version */
    int32_t process, key;   /* to cancel */
    IngotValue *parameters; /* a map, with what `options` sets */
} Startup;

IngotError *startup_parse(const char *body, size_t length, Startup *startup);
void startup_clear(Startup *startup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Startup, startup_clear)

typedef struct {
    const char *bytes;
    size_t count;
} Numbers;

/* Whether a list of format codes, which may have none or one for all, makes that item binary. */
bool is_binary(Numbers formats, size_t index);

typedef struct {
    char type;
    char target;           /* of Describe and Close: 'S' or 'P' */
    const char *name;      /* of the statement or portal that it is about, or a SASL mechanism */
    const char *statement; /* that Bind binds */
    const char *text;      /* SQL */
    Numbers types;         /* of Parse, four bytes each */
    Numbers formats, result_formats;
    Datum *values; /* of Bind; or the first SASL response */
    size_t count;
    int32_t most_rows;
} Message;

IngotError *message_parse(char type, const char *body, size_t length, Message *message);
void message_clear(Message *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Message, message_clear)

#endif
