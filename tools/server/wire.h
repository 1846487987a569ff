/* A connection's bytes, in clear or under TLS. An error from here ends the connection. */
#ifndef SERVER_WIRE_H
#define SERVER_WIRE_H

#include "server/guard.h"
#include "server/tls.h"

typedef struct {
    Guard *guard;
    SSL *tls;
    GString *in, *out;
    size_t taken;   /* of `in` */
    size_t whole;   /* of `out`: the bytes of its finished messages */
    bool broken;    /* nothing more can be sent */
    uint64_t waits; /* for the client, so far */
    /* Reading fails with this error at that time. */
    int64_t deadline;
    const char *late_state, *late_message;
} Wire;

Wire wire_new(Guard *guard);
void wire_clear(Wire *wire);
IngotError *wire_start_tls(Wire *wire, const Tls *tls);

bool wire_has_input(const Wire *wire); /* that has been received */
/* A packet is a length and a body, and a message is a type and a packet. The body lasts until the
 * next read. */
IngotError *wire_read_packet(Wire *wire, size_t most, const char **body, size_t *length);
IngotError *wire_read_message(Wire *wire, size_t most, char *type, const char **body,
                              size_t *length);

void wire_begin(Wire *wire, char type);
void wire_put_int(Wire *wire, int64_t number, size_t bytes);
void wire_put_text(Wire *wire, const char *text); /* with its zero byte */
void wire_end(Wire *wire);
void wire_put_message(Wire *wire, char type, const char *text); /* of one text, or none */
char *wire_reserve(Wire *wire, size_t bytes);                   /* room for whole messages */

IngotError *wire_flush(Wire *wire);
IngotError *wire_flush_if_full(Wire *wire);

/* In network order. */
static inline char *put_int(char *at, int64_t number, size_t bytes)
{
    uint64_t swapped = GUINT64_TO_BE(number);
    memcpy(at, (const char *)(&swapped + 1) - bytes, bytes);
    return at + bytes;
}

#endif
