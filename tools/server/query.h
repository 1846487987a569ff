/* A query at work. The library pushes its rows and a client pulls them, so it has a thread, which
 * waits while a few batches lie untaken. The connection's thread watches over it meanwhile. */
#ifndef SERVER_QUERY_H
#define SERVER_QUERY_H

#include "server/guard.h"

typedef struct Query Query;

/* All that it points to must outlive the query. */
typedef struct {
    IngotLake *lake;
    const char *sql;
    IngotQueryOptions options; /* without callbacks */
    bool describes;            /* and runs nothing */
} QueryRequest;

/* Returns once the query is bound. `*query` is set after an error too. */
IngotError *query_start(Guard *guard, const QueryRequest *request, Query **query);
const IngotSchema *query_columns(const Query *query);
const IngotSchema *query_parameters(const Query *query);  /* of one that describes */
IngotError *query_next(Query *query, IngotBatch **batch); /* NULL at the end */
const IngotValue *query_notices(const Query *query);      /* once that has come */
void query_free(Query *query);                            /* stops it */

#endif
