/* A client's SQL, split into statements. The server reads those about the session, and leaves each
 * query in them to the library. */
#ifndef SERVER_STATEMENT_H
#define SERVER_STATEMENT_H

#include "server/copy.h"

#define STATEMENT_SOURCE "statement" /* what an error calls the text that it points into */
#define NO_POSITION (-1)
#define ALL_ROWS INT64_MAX

typedef enum {
    STATEMENT_EMPTY,
    STATEMENT_QUERY,
    STATEMENT_COPY,
    STATEMENT_WRITE,
    STATEMENT_NOTHING, /* there is nothing here for it to do */
    STATEMENT_BEGIN,
    STATEMENT_COMMIT,
    STATEMENT_ROLLBACK,
    STATEMENT_ROLLBACK_TO,
    STATEMENT_SAVEPOINT,
    STATEMENT_RELEASE,
    STATEMENT_SET, /* and RESET */
    STATEMENT_SHOW,
    STATEMENT_DISCARD,
    STATEMENT_DEALLOCATE,
    STATEMENT_DECLARE,
    STATEMENT_FETCH,
    STATEMENT_MOVE,
    STATEMENT_CLOSE,
} StatementKind;

typedef enum {
    GO_FORWARD,  /* over `count` rows, each of which is fetched */
    GO_RELATIVE, /* likewise, and only the last is */
    GO_ABSOLUTE, /* to that row, from 1 */
} Direction;

typedef struct {
    StatementKind kind;
    const char *tag;  /* that tells the client it is done */
    char *text;       /* for the log */
    char *query;      /* or NULL */
    int64_t position; /* how many characters come before that in the client's message */
    char *name;       /* of a setting, savepoint, statement or cursor; NULL for ALL */
    char *value;      /* of the setting; NULL for DEFAULT */
    bool local, chain, hold, binary;
    Direction direction;
    int64_t count; /* negative to go back */
    IngotValue *options;
    CopyOptions copy;
} Statement;

/* A list of those that are not empty, or else of one that is. */
IngotError *statements_read(const char *text, GPtrArray **statements);
Statement *statement_ref(Statement *statement);
void statement_unref(Statement *statement);

#endif
