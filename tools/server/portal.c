/* A statement with its arguments, and the rows that it has still to give. */
#include "server/session.h"

Portal *portal_new(Session *session, Statement *statement, const Arguments *arguments)
{
    Portal *portal = g_rc_box_new0(Portal);
    portal->statement = statement_ref(statement);
    portal->number = session->portals_made++;
    portal->waits = session->wire.waits;
    if (arguments && arguments->values) {
        size_t count = ingot_schema_count(ingot_batch_schema(arguments->values));
        portal->arguments = (Arguments){ingot_batch_ref(arguments->values),
                                        g_memdup2(arguments->untyped, count * sizeof(bool))};
    }
    return portal;
}

static void end_query(Portal *portal)
{
    g_clear_pointer(&portal->query, query_free);
    catalog_clear(&portal->catalog);
    g_clear_pointer(&portal->state, snapshot_unref);
    g_clear_pointer(&portal->today, snapshot_unref);
    g_clear_pointer(&portal->settings, settings_unref);
    g_clear_pointer(&portal->facts, ingot_value_free);
}

static void portal_clear(void *data)
{
    Portal *portal = data;
    end_query(portal);
    statement_unref(portal->statement);
    ingot_batch_unref(portal->arguments.values);
    g_free(portal->arguments.untyped);
    g_clear_pointer(&portal->fields, g_array_unref);
    ingot_batch_unref(portal->batch);
}

Portal *portal_ref(Portal *portal)
{
    return g_rc_box_acquire(portal);
}

void portal_unref(Portal *portal)
{
    g_rc_box_release_full(portal, portal_clear);
}

IngotError *portal_find(const Session *session, const char *name, Portal **portal)
{
    *portal = g_hash_table_lookup(session->portals, name);
    return *portal
               ? NULL
               : ingot_sql_error(UNKNOWN_CURSOR, "portal or cursor \"%s\" does not exist", name);
}

IngotError *portal_check_name(const Session *session, const char *name)
{
    if (g_hash_table_contains(session->portals, name)) {
        return ingot_sql_error(DUPLICATE_CURSOR, "portal or cursor \"%s\" already exists", name);
    }
    int64_t named =
        g_hash_table_size(session->portals) - g_hash_table_contains(session->portals, "");
    if (*name && named >= session->server->limits.portals) {
        return ingot_error_hint(ingot_sql_error(PAST_LIMIT,
                                                "a connection may have %jd portals and cursors",
                                                (intmax_t)named),
                                "close some, or raise the server's --max-portals");
    }
    return NULL;
}

/* ---- Opening ---- */

IngotError *portal_start_query(Session *session, Portal *portal, bool describes)
{
    const Statement *statement = portal->statement;
    INGOT_TRY(transaction_snapshots(session, &portal->state, &portal->today));
    if (!describes) {
        INGOT_TRY(log_statement(session, statement, portal->state));
    }
    const Settings *settings = portal->settings = settings_ref(session->settings);
    portal->viewer =
        (IngotViewer){.role = ingot_value_get_text(session->user, "role"),
                      .attributes = ingot_value_get(session->user, "attributes"),
                      .today = portal->today == portal->state ? NULL : portal->today->lake};
    portal->catalog = (Catalog){.lake = portal->state->lake,
                                .viewer = &portal->viewer,
                                .facts = session->facts,
                                .settings = settings,
                                .cache = &session->objects};
    catalog_start(&portal->catalog);
    portal->facts = ingot_value_copy(session->facts);
    if (session->block != BLOCK_NONE) {
        ingot_value_set_int(portal->facts, "began", session->began);
    }
    IngotQueryOptions options = {.size = sizeof options,
                                 .viewer = &portal->viewer,
                                 .postgres = true,
                                 .time_zone = settings->zone_name,
                                 .arguments = portal->arguments.values,
                                 .untyped = portal->arguments.untyped,
                                 .search_path = (const char *const *)settings->search_path,
                                 .session = portal->facts,
                                 .settings = settings->values,
                                 .catalog = &portal->catalog.calls};
    IngotError *error = query_start(
        &session->guard, &(QueryRequest){portal->state->lake, statement->query, options, describes},
        &portal->query);
    if (!error) {
        portal->fields = fields_of(query_columns(portal->query), portal->catalog.calls.types);
        return NULL;
    }
    if (describes) { /* it will never be run, and so be logged */
        ingot_error_free(log_statement(session, statement, portal->state));
    }
    session->error_origin = g_str_equal(ingot_error_sqlstate(error), INGOT_CANCELLED)
                                ? NO_POSITION
                                : statement->position;
    return error;
}

IngotError *portal_open(Session *session, Portal *portal, bool describes)
{
    const Statement *statement = portal->statement;
    const Portal *cursor = NULL;
    switch (statement->kind) {
    case STATEMENT_QUERY:
        return portal_start_query(session, portal, describes);
    case STATEMENT_SHOW:
        INGOT_TRY(settings_show(session->settings, statement->name, &portal->batch));
        portal->fields = fields_of(ingot_batch_schema(portal->batch), NULL);
        return NULL;
    case STATEMENT_FETCH:
        cursor = g_hash_table_lookup(session->portals, statement->name);
        portal->fields = cursor ? fields_copy(cursor->fields) : NULL;
        return NULL;
    default:
        return NULL;
    }
}

/* ---- Rows ---- */

/* The query was planned under the policy of its day. */
static IngotError *check_policy(Session *session, const Portal *portal)
{
    g_autoptr(Snapshot) today = NULL;
    INGOT_TRY(snapshot_take(session->server, NULL, &session->latest, &today));
    if (today == portal->today) {
        return NULL;
    }
    g_autofree char *then = NULL;
    g_autofree char *now = NULL;
    INGOT_TRY(ingot_lake_describe_role(portal->today->lake, portal->viewer.role, &then));
    INGOT_TRY(ingot_lake_describe_role(today->lake, portal->viewer.role, &now));
    if (g_str_equal(then, now)) {
        return NULL;
    }
    return ingot_error_hint(
        ingot_sql_error(INGOT_DENIED, "the role's policy has changed since this query began"),
        "run it again");
}

/* Leaves no batch in hand after the last. */
static IngotError *refill(Session *session, Portal *portal)
{
    while (!portal->batch || portal->used == ingot_batch_rows(portal->batch)) {
        g_clear_pointer(&portal->batch, ingot_batch_unref);
        portal->used = 0;
        if (!portal->query) {
            return NULL;
        }
        INGOT_TRY(query_next(portal->query, &portal->batch));
        if (!portal->batch) {
            const IngotValue *notices = query_notices(portal->query);
            for (size_t i = 0; i < ingot_value_count(notices); i++) {
                reply_notice(session, "NOTICE", "00000",
                             ingot_value_text(ingot_value_item(notices, i)));
            }
            end_query(portal);
        }
    }
    return NULL;
}

static IngotError *pass(Session *session, Portal *portal, const GArray *fields, int64_t most,
                        int64_t *count)
{
    const Statement *statement = portal->statement;
    Style style = {session->settings->zone, session->settings->float_digits,
                   statement->kind == STATEMENT_COPY ? &statement->copy : NULL};
    if (portal->query && portal->waits != session->wire.waits) {
        INGOT_TRY(check_policy(session, portal));
        portal->waits = session->wire.waits;
    }
    for (*count = 0; *count < most;) {
        INGOT_TRY(refill(session, portal));
        if (!portal->batch) {
            return NULL;
        }
        size_t all = ingot_batch_rows(portal->batch);
        size_t rows = MIN(all - portal->used, (size_t)(most - *count));
        if (fields) {
            g_autoptr(IngotBatch) part = rows == all
                                             ? ingot_batch_ref(portal->batch)
                                             : ingot_batch_slice(portal->batch, portal->used, rows);
            INGOT_TRY(rows_send(&session->wire, fields, &style, part, portal->passed == 0));
        }
        portal->used += rows;
        portal->passed += (int64_t)rows;
        *count += (int64_t)rows;
    }
    return NULL;
}

/* After an error some rows are lost, so the portal must give no more, whatever is rolled back. */
IngotError *portal_pass(Session *session, Portal *portal, const GArray *fields, int64_t most,
                        int64_t *count)
{
    if (portal->done) {
        return ingot_sql_error(WRONG_STATE, "this portal or cursor cannot be run again");
    }
    IngotError *error = pass(session, portal, fields, most, count);
    if (error) {
        portal->done = true;
        end_query(portal);
    }
    return error;
}
