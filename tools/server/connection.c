/* A connection's life: its login, then one message after another. */
#include <poll.h>
#include <unistd.h>

#include "server/log.h"
#include "server/session.h"

static IngotError *handle(Session *session, char type, const char *body, size_t length)
{
    g_auto(Message) message = {0};
    INGOT_TRY(message_parse(type, body, length, &message));
    switch (type) {
    case 'Q':
        return execute_text(session, message.text);
    case 'F':
        return ingot_sql_error(INGOT_UNSUPPORTED, "function calls by OID are not supported");
    case 'H':
        return wire_flush(&session->wire);
    case 'S':
    case 'c': /* these three are the rest of a COPY FROM that was refused */
    case 'd':
    case 'f':
        return NULL;
    default:
        INGOT_TRY(extended_handle(session, &message));
        return wire_flush_if_full(&session->wire);
    }
}

/* A transaction or a portal keeps files from a vacuum, so with one a client may not idle for long.
 */
static IngotError *await_message(Session *session, char *type, const char **body, size_t *length)
{
    Wire *wire = &session->wire;
    Guard *guard = &session->guard;
    int64_t now = g_get_monotonic_time();
    bool holds = session->block != BLOCK_NONE || g_hash_table_size(session->portals);
    wire->deadline = holds ? now + session->settings->idle_time : NEVER;
    if (guard->has_grown && !wire_has_input(wire)) {
        bool is_busy = false;
        INGOT_TRY(guard_wait(guard, POLLIN, MIN(now + G_USEC_PER_SEC, wire->deadline), &is_busy));
        if (!is_busy) {
            guard_release_memory(guard);
        }
    }
    INGOT_TRY(wire_read_message(wire, session->server->limits.message_bytes, type, body, length));
    if (!*type || !strchr("QPBDECHSXFcdf", *type)) {
        return ingot_sql_error(PROTOCOL_VIOLATION, "invalid frontend message type %d",
                               (uint8_t)*type);
    }
    return NULL;
}

/* Until the client says goodbye, or an error ends it. */
static IngotError *converse(Session *session)
{
    session->wire.late_state = IDLE_TRANSACTION;
    session->wire.late_message = "terminating connection due to idle-in-transaction timeout";
    for (bool skips = false;;) {
        char type = 0;
        const char *body = NULL;
        size_t length = 0;
        INGOT_TRY(await_message(session, &type, &body, &length));
        if (type == 'X') {
            return NULL;
        }
        if (skips && type != 'S') {
            continue;
        }
        IngotError *error = handle(session, type, body, length);
        if (error && session->guard.ending) {
            return error;
        }
        bool is_last = strchr("QSF", type);
        skips = error && !is_last;
        if (error) {
            reply_error(session, error);
            transaction_fail(session);
        }
        if (is_last) {
            transaction_sync(session);
            INGOT_TRY(reply_ready(session));
        }
    }
}

static void give_up(IngotError *error, void *context)
{
    Session *session = context;
    session->wire.out = g_string_new(NULL); /* it may be the old one that could not grow */
    session->wire.whole = 0;
    reply_error(session, guard_end(&session->guard, error));
    _exit(0);
}

static IngotError *serve(Session *session)
{
    Wire *wire = &session->wire;
    wire->deadline = g_get_monotonic_time() + session->server->limits.login_time;
    wire->late_state = INGOT_CANCELLED;
    wire->late_message = "canceling authentication due to timeout";
    INGOT_TRY(login(session));
    return session->user ? converse(session) : NULL;
}

void connection_serve(const Server *server, const Arrival *arrival)
{
    Session session = {
        .server = server,
        .arrival = arrival,
        .guard = {.server = server,
                  .signals = arrival->signals,
                  .socket = arrival->socket,
                  .give_up = give_up,
                  .context = &session},
        .wire = wire_new(&session.guard),
        .facts = ingot_value_new(INGOT_VALUE_MAP),
        .block = BLOCK_NONE,
        .prepared = prepared_table_new(),
        .portals =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)portal_unref),
        .error_origin = NO_POSITION,
    };
    guard_start(&session.guard);
    IngotError *error = guard_end(&session.guard, serve(&session));
    if (error) {
        reply_error(&session, error);
    }
    if (session.user) {
        ingot_error_free(log_write(server->log, session_entry(&session, "logout")));
    }
    wire_clear(&session.wire);
    transactions_stop(&session);
    guard_stop(&session.guard);
    close(arrival->socket);
    close(arrival->channel);
    g_hash_table_unref(session.portals);
    g_hash_table_unref(session.prepared);
    objects_unref(session.objects);
    ingot_value_free(session.facts);
    ingot_value_free(session.user);
}
