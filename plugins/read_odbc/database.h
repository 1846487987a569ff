/* A connection through unixODBC, a statement on it, and the statement's rows as text. */
#ifndef READ_ODBC_DATABASE_H
#define READ_ODBC_DATABASE_H

#include <ingot/autoptr.h>
#include <sql.h>
#include <sqlext.h>

/* What a driver needs to be told, and what it gets wrong. */
typedef struct {
    const char *name;     /* as SQL_DBMS_NAME gives it */
    const char *settings; /* go after the connection string, unless that has them */
    const char *setup;    /* a statement to run first, or NULL */
    bool is_loose;        /* any column may hold any value, and times are text */
} Dialect;

typedef struct {
    const char *connection;
    const char *password; /* or NULL */
    int64_t timeout;
    const Dialect *dialect; /* NULL until the first connection has found it */
} Login;

typedef struct {
    const Login *login;
    const Dialect *dialect;
    SQLHENV environment;
    SQLHDBC connection;
    SQLHSTMT statement;
    GPtrArray *bound; /* the parameters' buffers */
} Database;

/* `*result` is set after an error too. */
IngotError *database_open(const Login *login, Database **result);
void database_close(Database *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_close)

/* The error, if any, of a call on the statement. */
IngotError *database_check(const Database *database, SQLRETURN status);
/* Adds `name` as an identifier. */
void database_quote(const Database *database, GString *sql, const char *name);
/* `parameters` holds a one-row column for each `?`. */
IngotError *database_prepare(Database *database, const char *sql, const GPtrArray *parameters);

typedef struct {
    char *name; /* as the database spells it */
    IngotType type;
    bool is_wide; /* it is fetched as UTF-16 */
    bool is_utc;  /* a timestamp that is no local time */
    size_t bytes; /* the most that a value takes as text; 0 is no bound */
} Field;

/* The statement's columns, as an array of Field. */
IngotError *database_describe(const Database *database, GArray **fields);

typedef struct Fetcher Fetcher;

/* After the statement was executed. `*result` is set after an error too. */
IngotError *fetcher_new(Database *database, const GArray *fields, Fetcher **result);
void fetcher_free(Fetcher *fetcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fetcher, fetcher_free)
/* Fills `columns` with up to `most` rows as text. `*rows` is 0 at the end, and they are not set. */
IngotError *fetcher_next(Fetcher *fetcher, size_t most, IngotColumn **columns, size_t *rows);

#endif
