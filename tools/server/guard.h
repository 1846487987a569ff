/* Watches a connection's process: signals, a statement's time, and memory. */
#ifndef SERVER_GUARD_H
#define SERVER_GUARD_H

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "server/server.h"

#define CANCEL_SIGNAL SIGUSR1
#define NEVER INT64_MAX
#define GUARD_MICROS 20000 /* between two looks at a statement */

typedef struct {
    const Server *server;
    int signals, socket;
    pthread_t thread;
    bool cancelled;
    bool ending;      /* the next error is the connection's last */
    bool has_grown;   /* it may have memory to give back */
    int64_t deadline; /* the statement's, on the monotonic clock */
    int64_t next_look;
    unsigned handlers[2];
    size_t first_bytes, queries, most_queries;
    _Atomic(const char *) fault; /* why a thread cannot go on */
    /* Tells the client and ends the process, when nothing can be unwound. */
    void (*give_up)(IngotError *error, void *context);
    void *context;
} Guard;

/* Blocks the signals that the server heeds, in this thread and later ones, and gives a descriptor
 * to read them from. In a forked process it gives that process's own. */
int signals_open(void);
int signals_next(int signals); /* 0 for none */

/* The fields up to `socket`, and the last two, are the caller's to set. */
void guard_start(Guard *guard);
void guard_stop(Guard *guard);
IngotError *guard_end(Guard *guard, IngotError *error); /* makes it the last, and returns it */

/* Until the socket has one of poll's `events`, or the deadline passes. */
IngotError *guard_wait(Guard *guard, short events, int64_t deadline, bool *ready);
IngotError *guard_check(Guard *guard); /* fails if the statement is to stop */
void guard_give_up(Guard *guard);      /* on a `fault`, or a query that does not stop */

void guard_count_queries(Guard *guard, int change);
void guard_release_memory(Guard *guard);

#endif
