/* ingot serve: answers PostgreSQL's clients. */
#include <errno.h>
#include <unistd.h>

#include "command/cli.h"
#include "command/process.h"
#include "server/listener.h"
#include "server/log.h"
#include "server/session.h"

#define DEFAULT_ADDRESS "127.0.0.1:5433"

enum {
    MOST_OF_ANYTHING = 1000000,
    LEAST_MEMORY = 32 << 20,
    MOST_MESSAGE_BYTES = 1 << 30,
};

static IngotError *read_limits(const Call *call, Limits *limits)
{
    *limits = (Limits){.connections = 200,
                       .logins = 200,
                       .failed_logins = 10,
                       .statements = 1000,
                       .portals = 64,
                       .login_time = 10 * G_TIME_SPAN_SECOND,
                       .lockout_time = G_TIME_SPAN_MINUTE,
                       .query_time = 10 * G_TIME_SPAN_MINUTE,
                       .idle_time = 5 * G_TIME_SPAN_MINUTE,
                       .send_time = G_TIME_SPAN_MINUTE,
                       .message_bytes = 16 << 20,
                       .memory_bytes = (size_t)2 << 30};
    INGOT_TRY(call_number(call, "max-connections", 1, MOST_OF_ANYTHING, &limits->connections));
    INGOT_TRY(call_number(call, "max-logins", 1, MOST_OF_ANYTHING, &limits->logins));
    INGOT_TRY(call_number(call, "max-failed-logins", 1, MOST_OF_ANYTHING, &limits->failed_logins));
    INGOT_TRY(call_number(call, "max-prepared", 1, MOST_OF_ANYTHING, &limits->statements));
    INGOT_TRY(call_number(call, "max-portals", 1, MOST_OF_ANYTHING, &limits->portals));
    INGOT_TRY(call_duration(call, "login-timeout", &limits->login_time));
    INGOT_TRY(call_duration(call, "lockout", &limits->lockout_time));
    INGOT_TRY(call_duration(call, "query-timeout", &limits->query_time));
    INGOT_TRY(call_duration(call, "idle-timeout", &limits->idle_time));
    INGOT_TRY(call_duration(call, "send-timeout", &limits->send_time));
    INGOT_TRY(call_size(call, "max-message", &limits->message_bytes));
    INGOT_TRY(call_size(call, "query-memory", &limits->memory_bytes));
    if (limits->message_bytes > MOST_MESSAGE_BYTES) {
        return ingot_error("--max-message must be at most 1G");
    }
    return limits->memory_bytes < LEAST_MEMORY ? ingot_error("--query-memory must be at least 32M")
                                               : NULL;
}

/* Stages spill well before the cap would stop them. */
static IngotError *fit_budget(const Call *call, const Limits *limits)
{
    IngotHostOptions tuning = call->tuning;
    tuning.memory = MIN(ingot_host_memory_limit(call->host), limits->memory_bytes / 2);
    process_tune_malloc(tuning.memory);
    return ingot_host_configure(call->host, &tuning);
}

static void note(const Server *server, const char *event, const char *address)
{
    IngotValue *entry = log_entry(event);
    ingot_value_set_text(entry, "address", address);
    ingot_error_free(log_write(server->log, entry));
}

static IngotError *listen_and_serve(const Server *server, const char *address)
{
    int socket = -1;
    g_autofree char *bound = NULL;
    INGOT_TRY(listener_open(server, address, &socket, &bound));
    int signals = signals_open();
    if (signals < 0) {
        return ingot_error("cannot watch for signals: %s", g_strerror(errno));
    }
    note(server, "start", bound);
    print_text("listening on %s\n", bound);
    fflush(stdout);
    Arrival arrival;
    if (listener_run(server, socket, signals, &arrival)) {
        connection_serve(server, &arrival);
    } else {
        note(server, "stop", bound);
    }
    close(signals);
    return NULL;
}

static IngotError *serve(const Call *call)
{
    const char *path = call_text(call, "users");
    const char *certificate = call_text(call, "tls-cert");
    const char *key = call_text(call, "tls-key");
    if (!path) {
        return ingot_error_usage(ingot_error_hint(ingot_error("serve needs --users"),
                                                  "`ingot user add` makes that file"));
    }
    if (call_text(call, "at")) {
        return ingot_error_usage(ingot_error_hint(ingot_error("serve takes no --at"),
                                                  "a client names a tag as its database"));
    }
    if (!certificate != !key) {
        return ingot_error_usage(ingot_error("--tls-cert and --tls-key go together"));
    }
    g_autoptr(Users) users = users_new(path, call_lake_path(call, NULL));
    Server server = {.host = call->host,
                     .threads =
                         call->tuning.threads ? call->tuning.threads : g_get_num_processors(),
                     .lake = call_lake_path(call, NULL),
                     .users = users};
    const IngotValue *file = NULL;
    g_autoptr(Tls) tls = NULL;
    INGOT_TRY(ingot_error_usage(read_limits(call, &server.limits)));
    INGOT_TRY(fit_budget(call, &server.limits));
    INGOT_TRY(ingot_lake_require(server.lake));
    INGOT_TRY(users_read(users, &file));
    if (certificate) {
        INGOT_TRY(tls_new(certificate, key, &tls));
    }
    server.tls = tls;
    INGOT_TRY(log_open(call_text(call, "log"), &server.log));
    return listen_and_serve(&server, call_text(call, "listen") ? call_text(call, "listen")
                                                               : DEFAULT_ADDRESS);
}

static const Flag FLAGS[] = {
    {"users", FLAG_TEXT, "FILE", "The file that `ingot user` keeps", 0},
    {"listen", FLAG_TEXT, "HOST:PORT", "Where to listen (default: " DEFAULT_ADDRESS ")", 0},
    {"tls-cert", FLAG_TEXT, "FILE",
     "The certificate and its chain, as PEM; clients must then use TLS", 0},
    {"tls-key", FLAG_TEXT, "FILE", "Its private key", 0},
    {"log", FLAG_TEXT, "FILE", "Append the log to a file (default: standard error)", 0},
    {"max-connections", FLAG_TEXT, "N", "Connections that are logged in (default: 200)", 0},
    {"max-logins", FLAG_TEXT, "N", "Connections that are not yet (default: 200)", 0},
    {"login-timeout", FLAG_TEXT, "DURATION", "Time to log in (default: 10s)", 0},
    {"max-failed-logins", FLAG_TEXT, "N",
     "Wrong passwords for a user from an address (default: 10)", 0},
    {"lockout", FLAG_TEXT, "DURATION", "How long those count after the last (default: 1m)", 0},
    {"max-message", FLAG_TEXT, "SIZE", "A client's longest message (default: 16M)", 0},
    {"max-prepared", FLAG_TEXT, "N", "A connection's prepared statements (default: 1000)", 0},
    {"max-portals", FLAG_TEXT, "N", "A connection's portals and cursors (default: 64)", 0},
    {"query-timeout", FLAG_TEXT, "DURATION", "A statement's time (default: 10m)", 0},
    {"query-memory", FLAG_TEXT, "SIZE", "The memory of a connection's queries (default: 2G)", 0},
    {"idle-timeout", FLAG_TEXT, "DURATION",
     "Silence with a transaction or cursor open (default: 5m)", 0},
    {"send-timeout", FLAG_TEXT, "DURATION",
     "How long a client may leave its rows unread (default: 1m)", 0},
    {0},
};

COMMAND(
    serve, .name = "serve", .summary = "Serve the lake to PostgreSQL's clients, to read",
    .help =
        "The database `ingot` is the latest state, and any other name is a tag. Each user sees\n"
        "what their role allows. An address that is not loopback needs TLS. SIGTERM or Ctrl-C\n"
        "stops the server.",
    .flags = FLAGS, .run = serve)
