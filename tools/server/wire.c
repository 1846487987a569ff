#include "server/wire.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "server/message.h"

enum {
    READ_BYTES = 16 << 10,
    FULL_BYTES = 64 << 10,
    KEPT_BYTES = 1 << 20,
};

Wire wire_new(Guard *guard)
{
    return (Wire){
        .guard = guard, .in = g_string_new(NULL), .out = g_string_new(NULL), .deadline = NEVER};
}

void wire_clear(Wire *wire)
{
    if (wire->tls && !wire->broken) {
        SSL_shutdown(wire->tls);
    }
    SSL_free(wire->tls);
    g_string_free(wire->in, true);
    g_string_free(wire->out, true);
}

static IngotError *lost(Wire *wire, const char *why)
{
    wire->broken = true;
    return guard_end(wire->guard, ingot_sql_error(CONNECTION_LOST, "%s", why));
}

/* What to wait for before trying again a call that gave `result`; 0 if that is no use. */
static short awaited(const Wire *wire, ssize_t result, short in_clear)
{
    if (!wire->tls) {
        return result < 0 && (errno == EAGAIN || errno == EINTR) ? in_clear : 0;
    }
    int cause = SSL_get_error(wire->tls, (int)result);
    return cause == SSL_ERROR_WANT_READ ? POLLIN : cause == SSL_ERROR_WANT_WRITE ? POLLOUT : 0;
}

static void drop_front(GString **buffer, size_t count)
{
    g_string_erase(*buffer, 0, (gssize)count);
    if ((*buffer)->len == 0 && (*buffer)->allocated_len > KEPT_BYTES) {
        g_string_free(*buffer, true);
        *buffer = g_string_new(NULL);
    }
}

/* ---- Reading ---- */

static IngotError *await_input(Wire *wire, short events)
{
    bool ready = false;
    INGOT_TRY(guard_wait(wire->guard, events, wire->deadline, &ready));
    wire->waits++;
    wire->guard->cancelled = false; /* there was nothing to cancel */
    return ready ? NULL
                 : guard_end(wire->guard,
                             ingot_sql_error(wire->late_state, "%s", wire->late_message));
}

IngotError *wire_start_tls(Wire *wire, const Tls *tls)
{
    wire->tls = SSL_new(tls->context);
    if (!wire->tls || !SSL_set_fd(wire->tls, wire->guard->socket)) {
        return lost(wire, tls_failure());
    }
    wire->broken = true;
    for (int result; (result = SSL_accept(wire->tls)) != 1;) {
        short events = awaited(wire, result, 0);
        if (!events) {
            return ingot_error_prefix(lost(wire, tls_failure()), "the TLS handshake failed");
        }
        INGOT_TRY(await_input(wire, events));
    }
    wire->broken = false;
    return NULL;
}

bool wire_has_input(const Wire *wire)
{
    return wire->in->len > wire->taken || (wire->tls && SSL_pending(wire->tls));
}

/* Memory follows what has arrived, not what a length claims. */
static IngotError *receive(Wire *wire, size_t count)
{
    short events = POLLIN;
    while (wire->in->len - wire->taken < count) {
        drop_front(&wire->in, wire->taken);
        wire->taken = 0;
        if (!wire->tls || !SSL_pending(wire->tls)) {
            INGOT_TRY(await_input(wire, events));
        }
        size_t had = wire->in->len;
        char *room = g_string_set_size(wire->in, had + READ_BYTES)->str + had;
        ssize_t got = wire->tls ? SSL_read(wire->tls, room, READ_BYTES)
                                : recv(wire->guard->socket, room, READ_BYTES, 0);
        events = got > 0 ? POLLIN : awaited(wire, got, POLLIN);
        g_string_truncate(wire->in, had + MAX(got, 0));
        if (!events) {
            return lost(wire, "the client has gone");
        }
    }
    return NULL;
}

IngotError *wire_read_packet(Wire *wire, size_t most, const char **body, size_t *length)
{
    INGOT_TRY(receive(wire, 4));
    int64_t stated = get_int(wire->in->str + wire->taken, 4);
    if (stated < 4) {
        return guard_end(wire->guard,
                         ingot_sql_error(PROTOCOL_VIOLATION, "invalid message length"));
    }
    if ((size_t)stated > most) {
        return guard_end(wire->guard,
                         ingot_sql_error(PROTOCOL_VIOLATION,
                                         "a message of %jd bytes is over the limit of %zu",
                                         (intmax_t)stated, most));
    }
    INGOT_TRY(receive(wire, stated));
    *body = wire->in->str + wire->taken + 4;
    *length = stated - 4;
    wire->taken += stated;
    return NULL;
}

IngotError *wire_read_message(Wire *wire, size_t most, char *type, const char **body,
                              size_t *length)
{
    INGOT_TRY(receive(wire, 1));
    *type = wire->in->str[wire->taken++];
    return wire_read_packet(wire, most, body, length);
}

/* ---- Writing ---- */

void wire_begin(Wire *wire, char type)
{
    g_string_truncate(wire->out, wire->whole);
    g_string_append_c(wire->out, type);
    wire_put_int(wire, 0, 4);
}

void wire_put_int(Wire *wire, int64_t number, size_t bytes)
{
    size_t had = wire->out->len;
    put_int(g_string_set_size(wire->out, had + bytes)->str + had, number, bytes);
}

void wire_put_text(Wire *wire, const char *text)
{
    g_string_append_len(wire->out, text, (gssize)strlen(text) + 1);
}

void wire_end(Wire *wire)
{
    put_int(wire->out->str + wire->whole + 1, (int64_t)(wire->out->len - wire->whole - 1), 4);
    wire->whole = wire->out->len;
}

void wire_put_message(Wire *wire, char type, const char *text)
{
    wire_begin(wire, type);
    if (text) {
        wire_put_text(wire, text);
    }
    wire_end(wire);
}

char *wire_reserve(Wire *wire, size_t bytes)
{
    g_string_set_size(wire->out, wire->whole + bytes);
    wire->whole += bytes;
    return wire->out->str + wire->whole - bytes;
}

static IngotError *send_all(Wire *wire)
{
    Guard *guard = wire->guard;
    for (size_t done = 0; done < wire->whole;) {
        const char *bytes = wire->out->str + done;
        int count = (int)MIN(wire->whole - done, KEPT_BYTES);
        ssize_t sent = wire->tls ? SSL_write(wire->tls, bytes, count)
                                 : send(guard->socket, bytes, count, MSG_NOSIGNAL);
        if (sent > 0) {
            done += sent;
            continue;
        }
        short events = awaited(wire, sent, POLLOUT);
        if (!events || guard->ending) {
            return lost(wire, "the client has gone");
        }
        bool ready = false;
        INGOT_TRY(guard_wait(guard, events,
                             g_get_monotonic_time() + guard->server->limits.send_time, &ready));
        if (!ready) {
            return lost(wire, "the client does not read what it asked for");
        }
    }
    return NULL;
}

IngotError *wire_flush(Wire *wire)
{
    bool was_broken = wire->broken;
    wire->broken = true; /* a message may be cut short */
    IngotError *error = was_broken ? lost(wire, "the client has gone") : send_all(wire);
    wire->broken = error != NULL;
    drop_front(&wire->out, wire->out->len);
    wire->whole = 0;
    return error;
}

IngotError *wire_flush_if_full(Wire *wire)
{
    return wire->whole < FULL_BYTES ? NULL : wire_flush(wire);
}
