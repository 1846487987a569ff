/* The server's log: one JSON object a line, from any of its processes. */
#ifndef SERVER_LOG_H
#define SERVER_LOG_H

#include "server/server.h"

IngotError *log_open(const char *path, int *log);  /* standard error for NULL */
IngotValue *log_entry(const char *event);          /* with the time, for the caller to add to */
IngotError *log_write(int log, IngotValue *entry); /* consumed */

#endif
