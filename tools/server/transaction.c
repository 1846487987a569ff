/* Nothing is written, so a transaction is the commit that it reads, its portals, and its SETs. */
#include "server/session.h"

#define ISOLATION "transaction_isolation"

typedef struct {
    char *name;
    Settings *settings, *lasting;
    uint64_t portals_made;
} Savepoint;

static void savepoint_clear(void *data)
{
    Savepoint *savepoint = data;
    g_free(savepoint->name);
    settings_unref(savepoint->settings);
    settings_unref(savepoint->lasting);
}

static void save(Session *session, const char *name)
{
    Savepoint savepoint = {g_strdup(name), settings_ref(session->settings),
                           settings_ref(session->lasting), session->portals_made};
    g_array_append_val(session->savepoints, savepoint);
}

void transactions_start(Session *session, Settings *initial)
{
    settings_assign(&session->initial, initial);
    settings_assign(&session->settings, initial);
    settings_assign(&session->lasting, initial);
    session->savepoints = g_array_new(false, false, sizeof(Savepoint));
    g_array_set_clear_func(session->savepoints, savepoint_clear);
    save(session, NULL);
}

void transactions_stop(Session *session)
{
    g_hash_table_remove_all(session->portals);
    g_clear_pointer(&session->savepoints, g_array_unref);
    snapshot_unref(session->pinned);
    snapshot_forget(&session->latest);
    snapshot_forget(&session->tagged);
    settings_unref(session->initial);
    settings_unref(session->settings);
    settings_unref(session->lasting);
    settings_unref(session->reported);
}

IngotError *transaction_snapshots(Session *session, Snapshot **state, Snapshot **today)
{
    const char *database = ingot_value_get_text(session->facts, "database");
    if (session->pinned) {
        *state = snapshot_ref(session->pinned);
    } else if (!g_str_equal(database, LATEST_DATABASE)) {
        INGOT_TRY(snapshot_take(session->server, database, &session->tagged, state));
    }
    INGOT_TRY(snapshot_take(session->server, NULL, &session->latest, today));
    if (!*state) {
        *state = snapshot_ref(*today);
    }
    if (session->block != BLOCK_NONE && !session->pinned) {
        session->pinned = snapshot_ref(*state);
    }
    return NULL;
}

IngotError *transaction_admit(Session *session, const Statement *statement)
{
    session->guard.deadline = g_get_monotonic_time() + session->settings->query_time;
    INGOT_TRY(login_still_holds(session));
    StatementKind kind = statement->kind;
    bool recovers = kind == STATEMENT_COMMIT || kind == STATEMENT_ROLLBACK ||
                    kind == STATEMENT_ROLLBACK_TO || kind == STATEMENT_EMPTY;
    if (session->block == BLOCK_FAILED && !recovers) {
        return ingot_sql_error(
            FAILED_TRANSACTION,
            "current transaction is aborted, commands ignored until end of transaction block");
    }
    return NULL;
}

/* ---- Ending ---- */

static gboolean is_later(G_GNUC_UNUSED void *name, void *portal, void *savepoint)
{
    return ((const Portal *)portal)->number >= ((const Savepoint *)savepoint)->portals_made;
}

static gboolean is_unheld(G_GNUC_UNUSED void *name, void *portal, G_GNUC_UNUSED void *context)
{
    return !((const Portal *)portal)->hold;
}

static void roll_back_to(Session *session, size_t index)
{
    Savepoint *savepoint = &g_array_index(session->savepoints, Savepoint, index);
    settings_assign(&session->settings, savepoint->settings);
    settings_assign(&session->lasting, savepoint->lasting);
    g_hash_table_foreach_remove(session->portals, is_later, savepoint);
    g_array_set_size(session->savepoints, index + 1);
}

static void finish(Session *session, bool commits)
{
    if (!commits) {
        roll_back_to(session, 0);
    }
    g_hash_table_foreach_remove(session->portals, is_unheld, NULL);
    g_clear_pointer(&session->pinned, snapshot_unref);
    settings_assign(&session->settings, session->lasting);
    session->block = BLOCK_NONE;
    g_array_set_size(session->savepoints, 0);
    save(session, NULL);
}

void transaction_fail(Session *session)
{
    if (session->block == BLOCK_NONE) {
        finish(session, false);
    } else {
        session->block = BLOCK_FAILED;
    }
}

void transaction_sync(Session *session)
{
    if (session->block == BLOCK_NONE) {
        finish(session, true);
    }
}

/* ---- Statements ---- */

static IngotError *begin(Session *session, const char *isolation)
{
    if (session->block == BLOCK_OPEN) {
        reply_notice(session, "WARNING", IN_TRANSACTION,
                     "there is already a transaction in progress");
    } else {
        session->began = g_get_real_time();
    }
    session->block = BLOCK_OPEN;
    return isolation ? settings_set(&session->settings, NULL, ISOLATION, isolation) : NULL;
}

static IngotError *end(Session *session, const Statement *statement, const char **tag)
{
    if (session->block == BLOCK_NONE) {
        reply_notice(session, "WARNING", NO_TRANSACTION, "there is no transaction in progress");
    }
    bool commits = statement->kind == STATEMENT_COMMIT && session->block != BLOCK_FAILED;
    *tag = commits ? "COMMIT" : "ROLLBACK";
    g_autoptr(Settings) former = settings_ref(session->settings);
    finish(session, commits);
    return statement->chain ? begin(session, ingot_value_get_text(former->values, ISOLATION))
                            : NULL;
}

static IngotError *return_to_savepoint(Session *session, const Statement *statement)
{
    size_t index = session->savepoints->len - 1;
    while (index && !g_str_equal(g_array_index(session->savepoints, Savepoint, index).name,
                                 statement->name)) {
        index--;
    }
    if (!index) {
        return ingot_sql_error(UNKNOWN_SAVEPOINT, "savepoint \"%s\" does not exist",
                               statement->name);
    }
    if (statement->kind == STATEMENT_RELEASE) {
        g_array_set_size(session->savepoints, index);
    } else {
        roll_back_to(session, index);
        session->block = BLOCK_OPEN;
    }
    return NULL;
}

IngotError *transaction_control(Session *session, const Statement *statement, const char **tag)
{
    if (session->block == BLOCK_NONE && (statement->name || statement->chain)) {
        return ingot_sql_error(NO_TRANSACTION, "%s can only be used in transaction blocks",
                               statement->chain ? "AND CHAIN" : "a savepoint");
    }
    switch (statement->kind) {
    case STATEMENT_BEGIN:
        return begin(session, statement->value);
    case STATEMENT_COMMIT:
    case STATEMENT_ROLLBACK:
        return end(session, statement, tag);
    case STATEMENT_SAVEPOINT:
        save(session, statement->name);
        return NULL;
    default:
        return return_to_savepoint(session, statement);
    }
}

IngotError *transaction_set(Session *session, const Statement *statement)
{
    if (!statement->name) {
        settings_assign(&session->settings, session->initial);
        settings_assign(&session->lasting, session->initial);
        return NULL;
    }
    bool is_shared = session->settings == session->lasting;
    INGOT_TRY(
        settings_set(&session->settings, session->initial, statement->name, statement->value));
    if (statement->local) {
        return NULL;
    }
    if (is_shared) {
        settings_assign(&session->lasting, session->settings);
        return NULL;
    }
    return settings_set(&session->lasting, session->initial, statement->name, statement->value);
}
