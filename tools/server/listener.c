#include "server/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/guard.h"
#include "server/log.h"

enum {
    PARTING_MILLISECONDS = 5000,
    PAUSE_MICROS = 10000,
    QUIET_SECONDS = 120, /* before TCP asks whether a client is still there */
};

typedef struct {
    pid_t process;
    int channel; /* -1 once it has had its answer */
    bool admitted, killed;
    int32_t key;
    char address[INET6_ADDRSTRLEN];
} Child;

typedef struct {
    const Server *server;
    int socket, signals;
    GArray *children; /* oldest first */
    GHashTable *lockouts;
} Listener;

/* ---- The socket ---- */

static void set_option(int socket, int level, int option, int value)
{
    setsockopt(socket, level, option, &value, sizeof value);
}

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET) {
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    }
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static IngotError *listen_at(const Server *server, const char *address,
                             const struct addrinfo *place, int *listening)
{
    if (!server->tls && !is_loopback(place->ai_addr)) {
        return ingot_error_usage(
            ingot_error_hint(ingot_error("%s is not loopback, so it needs TLS", address),
                             "give --tls-cert and --tls-key"));
    }
    *listening = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    set_option(*listening, SOL_SOCKET, SO_REUSEADDR, true);
    if (*listening < 0 || bind(*listening, place->ai_addr, place->ai_addrlen) != 0 ||
        listen(*listening, SOMAXCONN) != 0) {
        return ingot_error("cannot listen on %s: %s", address, g_strerror(errno));
    }
    return NULL;
}

IngotError *listener_open(const Server *server, const char *address, int *socket, char **bound)
{
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL)) {
        return ingot_error_usage(
            ingot_error("--listen must be HOST:PORT, such as 127.0.0.1:5433, not \"%s\"", address));
    }
    size_t bracket = *address == '[' && colon[-1] == ']';
    g_autofree char *host = g_strndup(address + bracket, colon - address - 2 * bracket);
    struct addrinfo *places = NULL;
    int failure =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places);
    if (failure) {
        return ingot_error_usage(
            ingot_error("cannot listen on %s: %s", address, gai_strerror(failure)));
    }
    IngotError *error = listen_at(server, address, places, socket);
    freeaddrinfo(places);
    INGOT_TRY(error);
    struct sockaddr_storage own;
    socklen_t length = sizeof own;
    char name[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getsockname(*socket, (struct sockaddr *)&own, &length);
    getnameinfo((struct sockaddr *)&own, length, name, sizeof name, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    *bound = g_strdup_printf(strchr(name, ':') ? "[%s]:%s" : "%s:%s", name, port);
    return NULL;
}

/* ---- Children ---- */

static Child *child_at(const Listener *listener, size_t index)
{
    return &g_array_index(listener->children, Child, index);
}

static void note(const Listener *listener, const char *event, const Child *child,
                 const char *message)
{
    IngotValue *entry = log_entry(event);
    ingot_value_set_int(entry, "connection", child->process);
    ingot_value_set_text(entry, "address", child->address);
    ingot_value_set_text(entry, "message", message);
    ingot_error_free(log_write(listener->server->log, entry));
}

static void close_channel(Child *child)
{
    if (child->channel >= 0) {
        close(child->channel);
        child->channel = -1;
    }
}

static void kill_child(const Listener *listener, Child *child, const char *why)
{
    kill(child->process, SIGKILL);
    child->killed = true;
    close_channel(child);
    note(listener, "dropped", child, why);
}

static void reap(Listener *listener, int flags)
{
    int status = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, flags)) > 0;) {
        for (size_t i = listener->children->len; i-- > 0;) {
            Child *child = child_at(listener, i);
            if (child->process != ended) {
                continue;
            }
            if (status && !child->killed) {
                note(listener, "crash", child,
                     WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status))
                                         : "it ended with an error");
            }
            close_channel(child);
            g_array_remove_index(listener->children, i);
        }
    }
}

/* Those that have not logged in have places of their own. When these run out, the address that has
 * most of them loses its oldest, so a client that logs in promptly always gets through. */
static void make_room(const Listener *listener)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    Child *victim = NULL;
    size_t most = 0;
    int64_t waiting = 0;
    for (size_t i = listener->children->len; i-- > 0;) {
        Child *child = child_at(listener, i);
        if (child->channel >= 0) {
            size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, child->address)) + 1;
            g_hash_table_insert(counts, child->address, GSIZE_TO_POINTER(count));
            victim = count >= most ? child : victim;
            most = MAX(most, count);
            waiting++;
        }
    }
    if (victim && waiting >= listener->server->limits.logins) {
        kill_child(listener, victim, "too many connections have not logged in");
    }
}

/* True in the new process. */
static bool take_connection(Listener *listener, Arrival *arrival)
{
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    int socket =
        accept4(listener->socket, (struct sockaddr *)&peer, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        g_usleep(errno == EAGAIN || errno == ECONNABORTED ? 0 : PAUSE_MICROS);
        return false;
    }
    make_room(listener);
    Child child = {.process = -1};
    getnameinfo((struct sockaddr *)&peer, length, child.address, sizeof child.address, NULL, 0,
                NI_NUMERICHOST);
    int ends[] = {-1, -1};
    pid_t parent = getpid();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        child.process = fork();
    }
    child.channel = ends[0];
    if (child.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent) {
            raise(SIGTERM);
        }
        close_channel(&child);
        set_option(socket, IPPROTO_TCP, TCP_NODELAY, true);
        set_option(socket, SOL_SOCKET, SO_KEEPALIVE, true);
        set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, QUIET_SECONDS);
        *arrival = (Arrival){socket, ends[1], listener->signals, ""};
        memcpy(arrival->address, child.address, sizeof child.address);
        return true;
    }
    if (child.process < 0) {
        note(listener, "dropped", &child, g_strerror(errno));
        close_channel(&child);
    } else {
        g_array_append_val(listener->children, child);
    }
    close(ends[1]);
    close(socket);
    return false;
}

static Verdict judge(const Listener *listener, const Child *asker, const Plea *plea)
{
    int64_t admitted = 0;
    for (size_t i = 0; i < listener->children->len; i++) {
        const Child *child = child_at(listener, i);
        admitted += child->admitted;
        if (plea->kind == PLEA_CANCEL && child->admitted && child->process == plea->process &&
            child->key == plea->key) {
            kill(child->process, CANCEL_SIGNAL);
        }
    }
    if (plea->kind == PLEA_CANCEL) {
        return VERDICT_DENIED;
    }
    const Limits *limits = &listener->server->limits;
    Verdict verdict = lockouts_judge(listener->lockouts, limits, asker->address, plea);
    return verdict == VERDICT_ADMITTED && admitted >= limits->connections ? VERDICT_FULL : verdict;
}

static void answer(const Listener *listener, Child *child)
{
    Plea plea;
    if (recv(child->channel, &plea, sizeof plea, MSG_DONTWAIT) == sizeof plea) {
        Verdict verdict = judge(listener, child, &plea);
        child->admitted = verdict == VERDICT_ADMITTED;
        child->key = plea.key;
        send(child->channel, &verdict, sizeof verdict, MSG_DONTWAIT | MSG_NOSIGNAL);
    }
    close_channel(child);
}

/* ---- The loop ---- */

/* True if a connection waits. */
static bool await_work(Listener *listener)
{
    g_autofree struct pollfd *watched = g_new(struct pollfd, listener->children->len + 2);
    size_t count = 0;
    watched[count++] = (struct pollfd){listener->socket, POLLIN, 0};
    watched[count++] = (struct pollfd){listener->signals, POLLIN, 0};
    for (size_t i = 0; i < listener->children->len; i++) {
        if (child_at(listener, i)->channel >= 0) {
            watched[count++] = (struct pollfd){child_at(listener, i)->channel, POLLIN, 0};
        }
    }
    poll(watched, count, -1);
    for (size_t i = 0, next = 2; i < listener->children->len; i++) {
        if (child_at(listener, i)->channel >= 0 && watched[next++].revents) {
            answer(listener, child_at(listener, i));
        }
    }
    return watched[0].revents;
}

static bool is_stopped(Listener *listener)
{
    bool stopped = false;
    for (int signal; (signal = signals_next(listener->signals));) {
        stopped |= signal == SIGTERM || signal == SIGINT;
    }
    reap(listener, WNOHANG);
    return stopped;
}

/* A second signal does not wait for them. */
static void end_children(Listener *listener)
{
    for (size_t i = 0; i < listener->children->len; i++) {
        kill(child_at(listener, i)->process, SIGTERM);
    }
    while (listener->children->len &&
           poll(&(struct pollfd){listener->signals, POLLIN, 0}, 1, PARTING_MILLISECONDS) &&
           !is_stopped(listener)) {
    }
    for (size_t i = 0; i < listener->children->len; i++) {
        kill_child(listener, child_at(listener, i), "it did not stop when it was told to");
    }
    reap(listener, listener->children->len ? 0 : WNOHANG);
}

bool listener_run(const Server *server, int socket, int signals, Arrival *arrival)
{
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(Child));
    g_autoptr(GHashTable) lockouts = lockouts_new();
    Listener listener = {server, socket, signals, children, lockouts};
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, none would be heard of */
    bool is_child = false;
    while (!is_child && !is_stopped(&listener)) {
        is_child = await_work(&listener) && take_connection(&listener, arrival);
    }
    close(socket);
    for (size_t i = 0; i < children->len; i++) {
        close_channel(child_at(&listener, i));
    }
    if (!is_child) {
        end_children(&listener);
    }
    return is_child;
}
