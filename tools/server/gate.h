/* What a connection's process asks the listener, once, over their private channel. The listener
 * alone keeps count, so that no crash leaves a lock or a number wrong. */
#ifndef SERVER_GATE_H
#define SERVER_GATE_H

#include <netinet/in.h>

#include "server/users.h"

typedef enum {
    PLEA_PROVEN,
    PLEA_UNPROVEN, /* the password was wrong */
    PLEA_CANCEL,
} PleaKind;

typedef struct {
    PleaKind kind;
    int32_t process; /* to cancel */
    int32_t key;     /* its own, or that one's */
    char user[LONGEST_USER_NAME + 1];
} Plea;

typedef enum {
    VERDICT_DENIED,
    VERDICT_ADMITTED,
    VERDICT_LOCKED_OUT,
    VERDICT_FULL,
} Verdict;

/* What a connection's process starts with. */
typedef struct {
    int socket, channel, signals;
    char address[INET6_ADDRSTRLEN];
} Arrival;

/* Failed logins, by address and user, and by address alone. */
GHashTable *lockouts_new(void);
Verdict lockouts_judge(GHashTable *lockouts, const Limits *limits, const char *address,
                       const Plea *plea);

#endif
