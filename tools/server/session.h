/* The state of one connection, which has a process to itself. */
#ifndef SERVER_SESSION_H
#define SERVER_SESSION_H

#include "server/catalog.h"
#include "server/gate.h"
#include "server/message.h"
#include "server/query.h"
#include "server/rows.h"
#include "server/settings.h"
#include "server/snapshots.h"
#include "server/statement.h"

/* As ReadyForQuery tells of it. */
typedef enum {
    BLOCK_NONE = 'I',
    BLOCK_OPEN = 'T',
    BLOCK_FAILED = 'E',
} Block;

typedef struct {
    const Server *server;
    const Arrival *arrival;
    Guard guard;
    Wire wire;

    IngotValue *facts;         /* `user`, `database`, `version` and `process` */
    IngotValue *user;          /* as the file had them at login; NULL before */
    Snapshot *latest, *tagged; /* caches */
    Objects *objects;          /* likewise, for the catalog */

    Block block;
    int64_t began;      /* the block's `now()` */
    Snapshot *pinned;   /* by the block's first query */
    GArray *savepoints; /* the first has no name, and is where the transaction began */
    /* Those at login, those in force, the same without SET LOCAL, and those that the client knows.
     */
    Settings *initial, *settings, *lasting, *reported;

    GHashTable *prepared, *portals; /* by name; cursors are portals */
    uint64_t portals_made;

    /* Of the error on its way to the client. */
    int64_t error_origin; /* the characters before the text that it points into, or NO_POSITION */
    const char *error_routine;
} Session;

/* connection.c */
void connection_serve(const Server *server, const Arrival *arrival);

/* login.c. It leaves `user` NULL after a request to cancel. */
IngotError *login(Session *session);
IngotError *login_still_holds(Session *session);

/* replies.c */
void reply_error(Session *session, IngotError *error); /* consumed; it is logged too */
void reply_notice(Session *session, const char *level, const char *sqlstate, const char *message);
IngotError *reply_ready(Session *session);
IngotValue *session_entry(const Session *session, const char *event); /* for the log */
IngotError *log_statement(const Session *session, const Statement *statement, const Snapshot *read);

/* transaction.c */
void transactions_start(Session *session, Settings *initial);
void transactions_stop(Session *session);
/* What a statement reads, and the latest state, whose policy governs it. */
IngotError *transaction_snapshots(Session *session, Snapshot **state, Snapshot **today);
/* Before each step of a statement: starts its clock, and fails if it may not run. */
IngotError *transaction_admit(Session *session, const Statement *statement);
IngotError *transaction_control(Session *session, const Statement *statement, const char **tag);
IngotError *transaction_set(Session *session, const Statement *statement);
/* After an error, and at the end of a Query or a Sync, which end a transaction that has no BEGIN.
 */
void transaction_fail(Session *session);
void transaction_sync(Session *session);

/* portal.c: a statement with its arguments, and the rows that it has still to give. */
typedef struct {
    IngotBatch *values;
    bool *untyped;
} Arguments;

typedef struct {
    Statement *statement;
    Arguments arguments;
    GArray *fields; /* NULL if it gives no rows */
    uint64_t number;
    uint64_t waits; /* the wire's, when its policy was last seen to stand */
    bool hold, done;
    int64_t passed;    /* rows */
    int64_t owed;      /* by a FETCH that was suspended */
    IngotBatch *batch; /* in hand, of which `used` rows are gone */
    size_t used;
    /* Until the last row: the query, and what it points to. */
    Query *query;
    Snapshot *state, *today;
    Settings *settings;
    IngotValue *facts; /* the session's, and when its transaction `began` */
    IngotViewer viewer;
    Catalog catalog;
} Portal;

Portal *portal_new(Session *session, Statement *statement, const Arguments *arguments);
Portal *portal_ref(Portal *portal);
void portal_unref(Portal *portal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Portal, portal_unref)
IngotError *portal_start_query(Session *session, Portal *portal, bool describes);
/* Starts whatever gives rows, and sets `fields`. */
IngotError *portal_open(Session *session, Portal *portal, bool describes);
IngotError *portal_find(const Session *session, const char *name, Portal **portal);
IngotError *portal_check_name(const Session *session, const char *name); /* that it may be added */
/* Takes up to `most` rows, and sends them as `fields`, unless that is NULL. */
IngotError *portal_pass(Session *session, Portal *portal, const GArray *fields, int64_t most,
                        int64_t *count);

/* execute.c. It stops after `most` rows. */
IngotError *execute_portal(Session *session, Portal *portal, int64_t most);
IngotError *execute_text(Session *session, const char *text);

/* extended.c: Parse, Bind, Describe, Execute and Close. */
GHashTable *prepared_table_new(void);
IngotError *extended_handle(Session *session, const Message *message);

#endif
