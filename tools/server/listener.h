/* Takes connections, and makes a process for each. */
#ifndef SERVER_LISTENER_H
#define SERVER_LISTENER_H

#include "server/gate.h"

/* `address` is HOST:PORT. `*bound` is that in numbers, with the port that 0 became. */
IngotError *listener_open(const Server *server, const char *address, int *socket, char **bound);
/* Returns true in each new process; and false once the server has been stopped, and none is left.
 * `signals` is from signals_open. It closes the socket. */
bool listener_run(const Server *server, int socket, int signals, Arrival *arrival);

#endif
