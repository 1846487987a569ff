/* Memory has two limits. A query is stopped once the process holds more than its cap. One that
 * takes twice as much before that is seen is refused it by the system, which ends the connection.
 */
#include "server/guard.h"

#include <malloc.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    THREAD_BYTES = 32 << 20, /* its stack and malloc's reserve, which are mapped and not used */
    IDLE_BYTES = 16 << 20,
    LAST_WORDS_SECONDS = 5,
};

static const char *const DOMAINS[] = {"GLib", "Ingot"};
static const char NO_MEMORY[] = "out of memory";

int signals_open(void)
{
    static const int HEEDED[] = {SIGTERM, SIGINT, SIGCHLD, CANCEL_SIGNAL};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(HEEDED); i++) {
        sigaddset(&set, HEEDED[i]);
    }
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

int signals_next(int signals)
{
    struct signalfd_siginfo signal;
    return read(signals, &signal, sizeof signal) == sizeof signal ? (int)signal.ssi_signo : 0;
}

/* ---- Memory ---- */

typedef struct {
    size_t held, mapped; /* of the process's own, without files */
} Usage;

static Usage usage(void)
{
    size_t resident = 0;
    size_t shared = 0;
    size_t data = 0;
    g_autofree char *text = NULL;
    if (g_file_get_contents("/proc/self/statm", &text, NULL, NULL)) {
        sscanf(text, "%*u %zu %zu %*u %*u %zu", &resident, &shared, &data);
    }
    return (Usage){(resident - shared) * getpagesize(), data * getpagesize()};
}

static void limit_mappings(rlim_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) == 0) {
        limit.rlim_cur = MIN(bytes, limit.rlim_max);
        setrlimit(RLIMIT_DATA, &limit);
    }
}

static void allow_queries(Guard *guard, size_t count)
{
    const Server *server = guard->server;
    guard->most_queries = count;
    limit_mappings(guard->first_bytes + 2 * server->limits.memory_bytes +
                   count * server->threads * THREAD_BYTES);
}

void guard_count_queries(Guard *guard, int change)
{
    guard->queries += change;
    if (guard->queries > guard->most_queries) {
        allow_queries(guard, guard->queries);
    }
}

void guard_release_memory(Guard *guard)
{
    guard->has_grown = false;
    malloc_trim(0);
}

static IngotError *out_of_memory(const Guard *guard)
{
    size_t megabytes = guard->server->limits.memory_bytes >> 20;
    return ingot_error_hint(
        ingot_sql_error(OUT_OF_MEMORY, "out of memory: a connection may use %zu MB", megabytes),
        "ask for less at once, or raise the server's --query-memory");
}

void guard_give_up(Guard *guard)
{
    const char *fault = guard->fault;
    limit_mappings(RLIM_INFINITY);
    IngotError *error =
        !fault ? ingot_sql_error(INGOT_CANCELLED, "a query does not stop, so its connection ends")
        : fault == NO_MEMORY ? out_of_memory(guard)
                             : ingot_error("%s", fault);
    guard->give_up(error, guard->context);
}

/* GLib and the library end the process once this returns, so it does not. */
static void on_fault(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                     const char *message, void *context)
{
    Guard *guard = context;
    guard->fault = strstr(message, NO_MEMORY) || strstr(message, "allocate") ? NO_MEMORY : message;
    if (pthread_equal(guard->thread, pthread_self())) {
        guard_give_up(guard);
    }
    kill(getpid(), CANCEL_SIGNAL);
    sleep(LAST_WORDS_SECONDS);
    _exit(1);
}

/* ---- Watching ---- */

void guard_start(Guard *guard)
{
    guard->thread = pthread_self();
    guard->deadline = NEVER;
    guard->first_bytes = usage().mapped;
    allow_queries(guard, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(DOMAINS); i++) {
        guard->handlers[i] =
            g_log_set_handler(DOMAINS[i], G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fault, guard);
    }
}

void guard_stop(Guard *guard)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DOMAINS); i++) {
        g_log_remove_handler(DOMAINS[i], guard->handlers[i]);
    }
    limit_mappings(RLIM_INFINITY);
}

IngotError *guard_end(Guard *guard, IngotError *error)
{
    guard->ending |= error != NULL;
    return error;
}

static IngotError *take_signals(Guard *guard)
{
    for (int signal; (signal = signals_next(guard->signals));) {
        if (signal == SIGTERM || signal == SIGINT) {
            return guard_end(guard, ingot_sql_error(SHUTTING_DOWN, "the server is shutting down"));
        }
        guard->cancelled |= signal == CANCEL_SIGNAL;
    }
    if (guard->fault) {
        guard_give_up(guard);
    }
    return NULL;
}

IngotError *guard_wait(Guard *guard, short events, int64_t deadline, bool *ready)
{
    *ready = false;
    for (int64_t left; !*ready && (left = deadline - g_get_monotonic_time()) > 0;) {
        struct pollfd watched[] = {{guard->socket, events, 0}, {guard->signals, POLLIN, 0}};
        poll(watched, G_N_ELEMENTS(watched), (int)MIN(left / 1000 + 1, INT_MAX));
        if (watched[1].revents) {
            INGOT_TRY(take_signals(guard));
        }
        *ready = watched[0].revents;
    }
    return NULL;
}

static IngotError *look(Guard *guard)
{
    INGOT_TRY(take_signals(guard));
    if (poll(&(struct pollfd){guard->socket, POLLRDHUP, 0}, 1, 0) > 0) {
        return guard_end(guard, ingot_sql_error(CONNECTION_LOST, "the client has gone"));
    }
    size_t cap = guard->server->limits.memory_bytes;
    size_t held = usage().held;
    if (held > cap) {
        guard_release_memory(guard);
        held = usage().held;
    }
    guard->has_grown |= held > IDLE_BYTES;
    return held > cap ? out_of_memory(guard) : NULL;
}

IngotError *guard_check(Guard *guard)
{
    int64_t now = g_get_monotonic_time();
    if (now >= guard->next_look) {
        guard->next_look = now + GUARD_MICROS;
        INGOT_TRY(look(guard));
    }
    if (guard->cancelled) {
        guard->cancelled = false;
        return ingot_sql_error(INGOT_CANCELLED, "canceling statement due to user request");
    }
    return now < guard->deadline
               ? NULL
               : ingot_sql_error(INGOT_CANCELLED, "canceling statement due to statement timeout");
}
