/* From a connection's first byte until it is ready for a query. */
#include <openssl/rand.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/log.h"
#include "server/scram.h"
#include "server/session.h"
#include "server/words.h"

#define EXTENSION "_pq_."

enum {
    LONGEST_PACKET = 10000,
    AUTHENTICATED = 0,
    SASL_OFFER = 10,
    SASL_CHALLENGE,
    SASL_OUTCOME,
};

/* ---- Starting up ---- */

static IngotError *answer_request(Session *session, bool with_tls)
{
    Wire *wire = &session->wire;
    /* Someone in between could have put them there, to pass for the client's under TLS. */
    if (wire_has_input(wire)) {
        return ingot_sql_error(PROTOCOL_VIOLATION,
                               "received unencrypted data after a request for encryption");
    }
    *wire_reserve(wire, 1) = with_tls ? 'S' : 'N';
    INGOT_TRY(wire_flush(wire));
    return with_tls ? wire_start_tls(wire, session->server->tls) : NULL;
}

static IngotError *read_startup(Session *session, Startup *startup)
{
    for (bool asked[2] = {false, false};;) {
        const char *body = NULL;
        size_t length = 0;
        startup_clear(startup);
        INGOT_TRY(wire_read_packet(&session->wire, LONGEST_PACKET, &body, &length));
        INGOT_TRY(startup_parse(body, length, startup));
        bool for_tls = startup->code == TLS_REQUEST;
        if (!for_tls && startup->code != GSS_REQUEST) {
            return NULL;
        }
        if (asked[for_tls] || session->wire.tls) {
            return ingot_sql_error(PROTOCOL_VIOLATION, "encryption was asked for twice");
        }
        asked[for_tls] = true;
        INGOT_TRY(answer_request(session, for_tls && session->server->tls));
    }
}

static void negotiate_version(Wire *wire, const Startup *startup)
{
    g_autoptr(GPtrArray) extensions = g_ptr_array_new();
    for (size_t i = 0; i < ingot_value_count(startup->parameters); i++) {
        if (g_str_has_prefix(ingot_value_key(startup->parameters, i), EXTENSION)) {
            g_ptr_array_add(extensions, (char *)ingot_value_key(startup->parameters, i));
        }
    }
    if (startup->code == PROTOCOL_3 && !extensions->len) {
        return;
    }
    wire_begin(wire, 'v');
    wire_put_int(wire, PROTOCOL_3, 4);
    wire_put_int(wire, extensions->len, 4);
    for (size_t i = 0; i < extensions->len; i++) {
        wire_put_text(wire, extensions->pdata[i]);
    }
    wire_end(wire);
}

static Verdict plead(const Session *session, const Plea *plea)
{
    int channel = session->arrival->channel;
    Verdict verdict = VERDICT_FULL;
    if (send(channel, plea, sizeof *plea, MSG_NOSIGNAL) == sizeof *plea) {
        recv(channel, &verdict, sizeof verdict, 0);
    }
    return verdict;
}

/* ---- The password ---- */

static void put_step(Wire *wire, int step, const char *bytes, size_t length)
{
    wire_begin(wire, 'R');
    wire_put_int(wire, step, 4);
    g_string_append_len(wire->out, bytes, (gssize)length);
    wire_end(wire);
}

static IngotError *read_response(Wire *wire, Datum *body)
{
    char type = 0;
    INGOT_TRY(wire_flush(wire));
    INGOT_TRY(wire_read_message(wire, LONGEST_PACKET, &type, &body->bytes, &body->length));
    return type == 'p' ? NULL : ingot_sql_error(PROTOCOL_VIOLATION, "expected a SASL response");
}

/* `*outcome` stays NULL if the password is wrong. */
static IngotError *exchange(Session *session, const IngotValue *verifiers, char **outcome)
{
    static const char BOTH[] = SCRAM_PLUS "\0" SCRAM "\0";
    Wire *wire = &session->wire;
    g_auto(Scram) scram = {.verifiers = verifiers,
                           .binding = wire->tls ? session->server->tls->binding : NULL};
    size_t skipped = scram.binding ? 0 : sizeof SCRAM_PLUS;
    put_step(wire, SASL_OFFER, BOTH + skipped, sizeof BOTH - skipped);
    Datum body = {0};
    g_auto(Message) initial = {0};
    INGOT_TRY(read_response(wire, &body));
    INGOT_TRY(message_parse('p', body.bytes, body.length, &initial));
    g_autofree char *first = g_strndup(initial.values->bytes, initial.values->length);
    g_autofree char *challenge = NULL;
    INGOT_TRY(scram_challenge(&scram, initial.name, first ? first : "", &challenge));
    put_step(wire, SASL_CHALLENGE, challenge, strlen(challenge));
    INGOT_TRY(read_response(wire, &body));
    g_autofree char *last = g_strndup(body.bytes, body.length);
    return scram_judge(&scram, last, outcome);
}

/* The cause names the server's files, so only the log has it. */
static IngotError *find_user(Session *session, const IngotValue **file, const IngotValue **user)
{
    g_autoptr(IngotError) cause = users_read(session->server->users, file);
    if (cause) {
        IngotValue *entry = session_entry(session, "error");
        ingot_value_set_text(entry, "message", ingot_error_text(cause));
        ingot_error_free(log_write(session->server->log, entry));
        return ingot_sql_error(LOGIN_REFUSED, "the server cannot use its file of users");
    }
    *user = ingot_value_get(ingot_value_get(*file, "users"),
                            ingot_value_get_text(session->facts, "user"));
    return NULL;
}

static IngotError *refusal(Verdict verdict, const char *name)
{
    switch (verdict) {
    case VERDICT_ADMITTED:
        return NULL;
    case VERDICT_LOCKED_OUT:
        return ingot_error_hint(
            ingot_sql_error(LOGIN_REFUSED, "too many failed logins for user \"%s\"", name),
            "try again later");
    case VERDICT_FULL:
        return ingot_sql_error(TOO_MANY_CONNECTIONS, "sorry, too many clients already");
    default:
        return ingot_sql_error(WRONG_PASSWORD, "password authentication failed for user \"%s\"",
                               name);
    }
}

static IngotError *authenticate(Session *session, const char *name, Plea *plea, IngotValue **proven)
{
    const IngotValue *file = NULL;
    const IngotValue *user = NULL;
    INGOT_TRY(find_user(session, &file, &user));
    g_autoptr(IngotValue) decoy = scram_decoy(ingot_value_get_text(file, "secret"), name);
    g_autofree char *outcome = NULL;
    INGOT_TRY(exchange(session, user ? ingot_value_get(user, "verifiers") : decoy, &outcome));
    plea->kind = user && outcome ? PLEA_PROVEN : PLEA_UNPROVEN;
    g_strlcpy(plea->user, name, sizeof plea->user);
    if (RAND_bytes((uint8_t *)&plea->key, sizeof plea->key) != 1) {
        return ingot_error("cannot make a key: %s", tls_failure());
    }
    INGOT_TRY(refusal(plead(session, plea), name));
    put_step(&session->wire, SASL_OUTCOME, outcome, strlen(outcome));
    put_step(&session->wire, AUTHENTICATED, "", 0);
    *proven = ingot_value_copy(user);
    return NULL;
}

IngotError *login_still_holds(Session *session)
{
    const IngotValue *file = NULL;
    const IngotValue *user = NULL;
    INGOT_TRY(guard_end(&session->guard, find_user(session, &file, &user)));
    g_autofree char *then = ingot_value_to_json(session->user);
    g_autofree char *now = ingot_value_to_json(user);
    if (g_str_equal(then, now)) {
        return NULL;
    }
    IngotError *error =
        ingot_sql_error(LOGIN_REFUSED, "user \"%s\" has been %s",
                        ingot_value_get_text(session->facts, "user"), user ? "changed" : "removed");
    return guard_end(&session->guard, user ? ingot_error_hint(error, "connect again") : error);
}

/* ---- The session ---- */

static IngotError *take_settings(Session *session, const IngotValue *parameters)
{
    g_autoptr(Settings) settings =
        settings_new(&session->server->limits, ingot_value_get_text(session->facts, "user"));
    for (size_t i = 0; i < ingot_value_count(parameters); i++) {
        const char *name = ingot_value_key(parameters, i);
        const char *value = ingot_value_text(ingot_value_item(parameters, i));
        bool replicates = false;
        if (g_str_equal(name, "replication") && (!read_boolean(value, &replicates) || replicates)) {
            return ingot_sql_error(INGOT_UNSUPPORTED, "replication is not supported");
        }
        if (word_index(name, "user|database|replication") < 0 &&
            !g_str_has_prefix(name, EXTENSION)) {
            INGOT_TRY(settings_set(&settings, NULL, name, value));
        }
    }
    transactions_start(session, settings);
    return NULL;
}

static IngotError *log_login(Session *session, const IngotValue *user)
{
    g_autoptr(Snapshot) state = NULL;
    g_autoptr(Snapshot) today = NULL;
    INGOT_TRY(transaction_snapshots(session, &state, &today));
    IngotValue *entry = value_copy_keys(session_entry(session, "login"), user, "role");
    ingot_value_set_int(entry, "commit", ingot_lake_head(state->lake));
    value_set_boolean(entry, "tls", session->wire.tls);
    return log_write(session->server->log, entry);
}

IngotError *login(Session *session)
{
    g_auto(Startup) startup = {0};
    INGOT_TRY(read_startup(session, &startup));
    Plea plea = {.kind = PLEA_CANCEL, .process = startup.process, .key = startup.key};
    if (startup.code == CANCEL_REQUEST) { /* most clients send it in clear */
        plead(session, &plea);
        return NULL;
    }
    const char *name = ingot_value_get_text(startup.parameters, "user");
    const char *database = ingot_value_get_text(startup.parameters, "database");
    if (!name || !*name) {
        return ingot_sql_error(LOGIN_REFUSED, "the startup packet names no user");
    }
    ingot_value_set_text(session->facts, "user", name);
    ingot_value_set_text(session->facts, "database",
                         database && *database ? database : LATEST_DATABASE);
    ingot_value_set_text(session->facts, "version",
                         "PostgreSQL " SERVER_VERSION " (Ingot " PACKAGE_VERSION ")");
    ingot_value_set_int(session->facts, "process", getpid());
    if (session->server->tls && !session->wire.tls) {
        return ingot_error_hint(ingot_sql_error(LOGIN_REFUSED, "this server requires TLS"),
                                "connect with sslmode=verify-full");
    }
    negotiate_version(&session->wire, &startup);
    g_autoptr(IngotValue) user = NULL;
    INGOT_TRY(authenticate(session, name, &plea, &user));
    INGOT_TRY(take_settings(session, startup.parameters));
    INGOT_TRY(log_login(session, user));
    session->user = g_steal_pointer(&user);
    wire_begin(&session->wire, 'K');
    wire_put_int(&session->wire, getpid(), 4);
    wire_put_int(&session->wire, plea.key, 4);
    wire_end(&session->wire);
    return reply_ready(session);
}
