/* Carries out a statement, for a Query or an Execute. */
#include "server/session.h"

/* What the client is told once it has run. */
typedef struct {
    const char *tag;
    int64_t rows; /* negative if the tag has no count */
    bool suspended;
} Outcome;

static IngotError *give_rows(Session *session, Portal *portal, int64_t most, Outcome *outcome)
{
    INGOT_TRY(portal_pass(session, portal, portal->fields, most, &outcome->rows));
    outcome->suspended = outcome->rows == most;
    return NULL;
}

static IngotError *copy(Session *session, Portal *portal, Outcome *outcome)
{
    g_autoptr(Portal) source = portal_new(session, portal->statement, &portal->arguments);
    const CopyOptions *options = &portal->statement->copy;
    INGOT_TRY(portal_start_query(session, source, false));
    INGOT_TRY(rows_begin_copy(&session->wire, source->fields, options));
    INGOT_TRY(give_rows(session, source, ALL_ROWS, outcome));
    rows_end_copy(&session->wire, options, outcome->rows == 0);
    return NULL;
}

/* ---- Cursors ---- */

static IngotError *declare(Session *session, const Portal *portal)
{
    Statement *statement = portal->statement;
    if (session->block == BLOCK_NONE && !statement->hold) {
        return ingot_sql_error(NO_TRANSACTION,
                               "DECLARE CURSOR can only be used in transaction blocks");
    }
    INGOT_TRY(portal_check_name(session, statement->name));
    g_autoptr(Portal) cursor = portal_new(session, statement, &portal->arguments);
    INGOT_TRY(portal_start_query(session, cursor, false));
    cursor->hold = statement->hold;
    for (size_t i = 0; i < cursor->fields->len; i++) {
        g_array_index(cursor->fields, Field, i).binary = statement->binary;
    }
    g_hash_table_insert(session->portals, g_strdup(statement->name), g_steal_pointer(&cursor));
    return NULL;
}

/* Passes the rows before those that are asked for, and sets how many those are. */
static IngotError *seek(Session *session, Portal *portal, Portal *cursor)
{
    const Statement *statement = portal->statement;
    int64_t count = statement->count;
    int64_t distance =
        statement->direction == GO_ABSOLUTE && count >= 0 ? count - cursor->passed : count;
    if (distance < 0 || (distance == 0 && cursor->passed)) {
        return ingot_sql_error(WRONG_STATE, "cursor can only scan forward");
    }
    portal->owed = statement->direction == GO_FORWARD ? distance : MIN(distance, 1);
    int64_t skipped = 0;
    return portal_pass(session, cursor, NULL, distance - portal->owed, &skipped);
}

static IngotError *fetch(Session *session, Portal *portal, int64_t most, Outcome *outcome)
{
    bool moves = portal->statement->kind == STATEMENT_MOVE;
    Portal *cursor = NULL;
    INGOT_TRY(portal_find(session, portal->statement->name, &cursor));
    bool is_same =
        moves || (portal->fields && cursor->fields && fields_match(portal->fields, cursor->fields));
    if (!cursor->fields || cursor->statement->kind == STATEMENT_FETCH || !is_same) {
        return ingot_sql_error(WRONG_STATE,
                               "cursor \"%s\" does not have the rows that are asked for",
                               portal->statement->name);
    }
    if (!portal->owed) {
        INGOT_TRY(seek(session, portal, cursor));
    }
    INGOT_TRY(portal_pass(session, cursor, portal->fields,
                          moves ? portal->owed : MIN(portal->owed, most), &outcome->rows));
    portal->owed -= outcome->rows;
    outcome->suspended = portal->owed && outcome->rows == most;
    return NULL;
}

static IngotError *close_cursors(Session *session, const char *name)
{
    Portal *cursor = NULL;
    if (!name) {
        g_hash_table_remove_all(session->portals);
        return NULL;
    }
    INGOT_TRY(portal_find(session, name, &cursor));
    g_hash_table_remove(session->portals, name);
    return NULL;
}

/* ---- The rest ---- */

static gboolean is_named(void *name, G_GNUC_UNUSED void *prepared, G_GNUC_UNUSED void *context)
{
    return *(const char *)name;
}

static IngotError *deallocate(Session *session, const char *name)
{
    if (!name) {
        g_hash_table_foreach_remove(session->prepared, is_named, NULL);
    } else if (!g_hash_table_remove(session->prepared, name)) {
        return ingot_sql_error(UNKNOWN_STATEMENT, "prepared statement \"%s\" does not exist", name);
    }
    return NULL;
}

static IngotError *discard(Session *session, const Statement *statement)
{
    if (session->block != BLOCK_NONE) {
        return ingot_sql_error(IN_TRANSACTION, "DISCARD ALL cannot run inside a transaction block");
    }
    INGOT_TRY(close_cursors(session, NULL));
    INGOT_TRY(deallocate(session, NULL));
    INGOT_TRY(transaction_set(session, statement));
    transaction_sync(session);
    return NULL;
}

static IngotError *carry_out(Session *session, Portal *portal, int64_t most, Outcome *outcome)
{
    const Statement *statement = portal->statement;
    switch (statement->kind) {
    case STATEMENT_SHOW:
        INGOT_TRY(give_rows(session, portal, most, outcome));
        outcome->rows = -1;
        return NULL;
    case STATEMENT_COPY:
        return copy(session, portal, outcome);
    case STATEMENT_WRITE:
        return ingot_error_hint(ingot_sql_error(INGOT_READ_ONLY,
                                                "cannot execute %s in a read-only transaction",
                                                statement->text),
                                "this server only reads");
    case STATEMENT_NOTHING:
        return NULL;
    case STATEMENT_SET:
        return transaction_set(session, statement);
    case STATEMENT_DISCARD:
        return discard(session, statement);
    case STATEMENT_DEALLOCATE:
        return deallocate(session, statement->name);
    case STATEMENT_DECLARE:
        return declare(session, portal);
    case STATEMENT_FETCH:
    case STATEMENT_MOVE:
        return fetch(session, portal, most, outcome);
    case STATEMENT_CLOSE:
        return close_cursors(session, statement->name);
    default:
        return transaction_control(session, statement, &outcome->tag);
    }
}

static IngotError *run_once(Session *session, Portal *portal, int64_t most, Outcome *outcome)
{
    const Statement *statement = portal->statement;
    if (portal->done) {
        return ingot_sql_error(WRONG_STATE, "this portal cannot be run again");
    }
    if (statement->kind != STATEMENT_COPY &&
        statement->kind != STATEMENT_DECLARE) { /* as they start */
        INGOT_TRY(log_statement(session, statement, session->pinned));
    }
    IngotError *error = carry_out(session, portal, most, outcome);
    portal->done = !outcome->suspended;
    return error;
}

IngotError *execute_portal(Session *session, Portal *portal, int64_t most)
{
    g_autoptr(Portal) held = portal_ref(portal); /* it may close itself */
    const Statement *statement = portal->statement;
    Outcome outcome = {statement->tag, -1, false};
    if (statement->kind == STATEMENT_EMPTY) {
        wire_put_message(&session->wire, 'I', NULL);
        return NULL;
    }
    if (statement->query && portal->fields) { /* a query, or a cursor */
        outcome.tag = "SELECT";
        INGOT_TRY(give_rows(session, portal, most, &outcome));
    } else {
        INGOT_TRY(run_once(session, portal, most, &outcome));
    }
    g_autofree char *tag = outcome.rows < 0
                               ? g_strdup(outcome.tag)
                               : g_strdup_printf("%s %jd", outcome.tag, (intmax_t)outcome.rows);
    wire_put_message(&session->wire, outcome.suspended ? 's' : 'C', outcome.suspended ? NULL : tag);
    return NULL;
}

IngotError *execute_text(Session *session, const char *text)
{
    g_hash_table_remove(session->prepared, "");
    g_hash_table_remove(session->portals, "");
    g_autoptr(GPtrArray) statements = NULL;
    session->error_origin = 0;
    INGOT_TRY(statements_read(text, &statements));
    session->error_origin = NO_POSITION;
    for (size_t i = 0; i < statements->len; i++) {
        Statement *statement = statements->pdata[i];
        INGOT_TRY(transaction_admit(session, statement));
        INGOT_TRY(guard_check(&session->guard));
        if (statement->local && session->block == BLOCK_NONE && statements->len == 1) {
            reply_notice(session, "WARNING", NO_TRANSACTION,
                         "this SET has an effect only in a transaction block");
        }
        g_autoptr(Portal) portal = portal_new(session, statement, NULL);
        INGOT_TRY(portal_open(session, portal, false));
        if (portal->fields) {
            rows_describe(&session->wire, portal->fields);
        }
        INGOT_TRY(execute_portal(session, portal, ALL_ROWS));
        INGOT_TRY(wire_flush_if_full(&session->wire));
    }
    return NULL;
}
