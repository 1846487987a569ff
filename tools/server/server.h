/* What `ingot serve` was told, which all its processes share. */
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include <ingot/sqlstate.h>

#include "values.h"

/* The SQLSTATEs that only a server has use for. */
#define CONNECTION_LOST "08006"
#define PROTOCOL_VIOLATION "08P01"
#define NOT_UTF8 "22021"
#define BAD_SETTING "22023"
#define BAD_BINARY "22P03"
#define IN_TRANSACTION "25001"
#define NO_TRANSACTION "25P01"
#define FAILED_TRANSACTION "25P02"
#define IDLE_TRANSACTION "25P03"
#define UNKNOWN_STATEMENT "26000"
#define LOGIN_REFUSED "28000"
#define WRONG_PASSWORD "28P01"
#define UNKNOWN_CURSOR "34000"
#define UNKNOWN_SAVEPOINT "3B001"
#define UNKNOWN_DATABASE "3D000"
#define UNKNOWN_SCHEMA "3F000"
#define BAD_STATEMENT "42000"
#define DUPLICATE_CURSOR "42P03"
#define DUPLICATE_STATEMENT "42P05"
#define OUT_OF_MEMORY "53200"
#define TOO_MANY_CONNECTIONS "53300"
#define PAST_LIMIT "54000"
#define WRONG_STATE "55000"
#define FIXED_SETTING "55P02"
#define SHUTTING_DOWN "57P01"
#define INTERNAL_ERROR "XX000"

/* Times are in microseconds. */
typedef struct {
    int64_t connections, logins, failed_logins, statements, portals;
    int64_t login_time, lockout_time, query_time, idle_time, send_time;
    size_t message_bytes, memory_bytes;
} Limits;

typedef struct {
    IngotHost *host;
    size_t threads;
    const char *lake;
    struct Users *users;
    struct Tls *tls; /* NULL without */
    int log;
    Limits limits;
} Server;

#endif
