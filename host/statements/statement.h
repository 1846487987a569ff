/* One statement at work: stages that give rows or correct a table, or edits that move no rows. */
#ifndef HOST_STATEMENT_H
#define HOST_STATEMENT_H

#include "../internal.h"
#include "../project/access.h"

#include "pipeline/kept.h"

#include <ingot/statement.h>

/* The lake's writer, and what it has staged for one commit. */
typedef struct {
    Lake *lake;
    IngotValue *about;
    IngotValue *statements; /* those that changed something */
} Transaction;

struct IngotConnection {
    IngotHost *host;
    IngotValue *memory;
    Transaction *transaction; /* NULL outside one */
    bool failed;              /* an error has undone the transaction, and nothing has ended it */
};

typedef struct Statement {
    const IngotQueryOptions *options;
    GArray *edits;      /* of its latest binding */
    const char *text;   /* NULL for stages */
    GArray *parameters; /* their types, if it is only being described */
} Statement;

/* connection.c */
IngotError *transaction_begin(const Session *session, Transaction **transaction);
IngotError *transaction_commit(Transaction *transaction);
void transaction_free(Transaction *transaction); /* undoes what is not committed */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transaction, transaction_free)
/* The lake that its statements read, if it has one: else `*lake` stays. */
IngotError *connection_lake(const IngotConnection *connection, Lake **lake);
IngotError *connection_edit(IngotConnection *connection, const Session *session,
                            const IngotEdit *edit);
void connection_fail(IngotConnection *connection);

/* correct.c. `result` is a map for the statement's row. */
IngotError *correct_table(Build *build, IngotValue *result, bool *changed);
void describe_change(IngotValue *result, const char *name, const IngotTable *table,
                     LakeCounts counts);
/* The word for the version of a table, which may be NULL, once a statement has done that to it. */
const char *operation_on(const IngotTable *table, const char *operation);

/* names.c */
IngotError *declare_view(Lake *lake, const char *name, const IngotValue *view);
IngotError *declare_layer(Lake *lake, const char *name, const IngotValue *layer);

/* alter.c */
IngotError *alter_columns(Lake *lake, const IngotEdit *edit, IngotValue *result);
IngotError *alter_name(Lake *lake, const IngotEdit *edit, IngotValue *result);

/* files.c */
void files_forget_origins(const Build *build); /* before it runs into a table */
IngotError *files_judge_records(Build *build); /* once it has run */

#endif
