/* What a session tells its client, and the log, besides rows. */
#include <ingot/statement.h>
#include <unistd.h>

#include "server/log.h"
#include "server/session.h"

IngotValue *session_entry(const Session *session, const char *event)
{
    IngotValue *entry = log_entry(event);
    ingot_value_set_int(entry, "connection", getpid());
    ingot_value_set_text(entry, "address", session->arrival->address);
    return value_copy_keys(entry, session->facts, "user database");
}

/* Before it runs, so that no row leaves unrecorded. */
IngotError *log_statement(const Session *session, const Statement *statement, const Snapshot *read)
{
    IngotValue *entry = session_entry(session, "statement");
    if (read) {
        ingot_value_set_int(entry, "commit", ingot_lake_head(read->lake));
    }
    g_autofree char *masked = ingot_mask_sql(statement->text);
    ingot_value_set_text(entry, "sql", masked);
    return log_write(session->server->log, entry);
}

static void put_field(Wire *wire, char code, const char *text)
{
    if (text) {
        wire_put_int(wire, code, 1);
        wire_put_text(wire, text);
    }
}

static void begin_report(Wire *wire, char type, const char *level, const char *sqlstate,
                         const char *message)
{
    wire_begin(wire, type);
    put_field(wire, 'S', level);
    put_field(wire, 'V', level);
    put_field(wire, 'C', sqlstate);
    put_field(wire, 'M', message);
}

static void end_report(Wire *wire)
{
    wire_put_int(wire, 0, 1);
    wire_end(wire);
}

void reply_notice(Session *session, const char *level, const char *sqlstate, const char *message)
{
    if (settings_want(session->settings, level)) {
        begin_report(&session->wire, 'N', level, sqlstate, message);
        end_report(&session->wire);
    }
}

/* A message about a statement may quote its text or its rows, so the log gets only its class. */
static void log_error(const Session *session, const char *sqlstate, const char *message)
{
    IngotValue *entry = session_entry(session, session->user ? "error" : "refused");
    ingot_value_set_text(entry, "sqlstate", sqlstate);
    if (session->guard.ending || *sqlstate == '5' || *sqlstate == 'X') {
        ingot_value_set_text(entry, "message", message);
    }
    ingot_error_free(log_write(session->server->log, entry));
}

/* Such an error names the server's files, or its bucket. */
static bool is_for_operator(const char *sqlstate)
{
    return g_str_has_prefix(sqlstate, "58") || g_str_has_prefix(sqlstate, "XX") ||
           g_str_equal(sqlstate, INGOT_DISK_FULL);
}

void reply_error(Session *session, IngotError *error)
{
    g_autoptr(IngotError) consumed = ingot_error_classify(error, INTERNAL_ERROR);
    g_autoptr(IngotValue) parts = ingot_error_describe(error);
    const char *message = ingot_value_get_text(parts, "message");
    log_error(session, ingot_error_sqlstate(error), message);
    const char *hint = ingot_value_get_text(parts, "hint");
    if (is_for_operator(ingot_error_sqlstate(error))) {
        message = "the server has met a fault";
        hint = "its log has the cause";
    }
    Wire *wire = &session->wire;
    begin_report(wire, 'E', session->guard.ending ? "FATAL" : "ERROR", ingot_error_sqlstate(error),
                 message);
    put_field(wire, 'H', hint);
    if (session->error_origin != NO_POSITION && value_has_text(parts, "source", STATEMENT_SOURCE)) {
        g_autofree char *position = g_strdup_printf(
            "%jd", (intmax_t)(session->error_origin + ingot_value_get_int(parts, "character")));
        put_field(wire, 'P', position);
    }
    put_field(wire, 'R', session->error_routine);
    end_report(wire);
    session->error_origin = NO_POSITION;
    session->error_routine = NULL;
    ingot_error_free(wire_flush(wire));
}

static void report_settings(Session *session)
{
    const IngotValue *values = session->settings->values;
    for (size_t i = 0; i < ingot_value_count(values); i++) {
        const char *name = ingot_value_key(values, i);
        const char *value = ingot_value_text(ingot_value_item(values, i));
        if (!(session->reported && value_has_text(session->reported->values, name, value)) &&
            setting_is_reported(name)) {
            wire_begin(&session->wire, 'S');
            wire_put_text(&session->wire, name);
            wire_put_text(&session->wire, value);
            wire_end(&session->wire);
        }
    }
    settings_assign(&session->reported, session->settings);
}

IngotError *reply_ready(Session *session)
{
    if (session->reported != session->settings) {
        report_settings(session);
    }
    wire_begin(&session->wire, 'Z');
    wire_put_int(&session->wire, session->block, 1);
    wire_end(&session->wire);
    return wire_flush(&session->wire);
}
