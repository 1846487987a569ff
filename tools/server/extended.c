/* The extended protocol. A prepared statement keeps its text and types, and is planned at each
 * Bind, on the commit and under the policy of that moment. */
#include "server/arguments.h"
#include "server/session.h"

typedef struct {
    Statement *statement;
    GArray *oids;
    GArray *untyped;  /* of bool: the client left it open, and it is still text */
    GArray *fields;   /* as they were at Parse */
    bool is_promised; /* the client may rely on those */
} Prepared;

static void prepared_free(Prepared *prepared)
{
    statement_unref(prepared->statement);
    g_array_unref(prepared->oids);
    g_array_unref(prepared->untyped);
    g_clear_pointer(&prepared->fields, g_array_unref);
    g_free(prepared);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prepared, prepared_free)

GHashTable *prepared_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)prepared_free);
}

static IngotError *find_prepared(const Session *session, const char *name, Prepared **prepared)
{
    *prepared = g_hash_table_lookup(session->prepared, name);
    return *prepared ? NULL
                     : ingot_sql_error(UNKNOWN_STATEMENT,
                                       "prepared statement \"%s\" does not exist", name);
}

/* ---- Parse ---- */

static void add_parameter(Prepared *prepared, uint32_t oid)
{
    bool is_open = oid == 0 || oid == OID_UNKNOWN;
    g_array_append_vals(prepared->oids, &(uint32_t){is_open ? OID_TEXT : oid}, 1);
    g_array_append_val(prepared->untyped, is_open);
}

static IngotError *take_types(Prepared *prepared, Numbers types)
{
    for (size_t i = 0; i < types.count; i++) {
        add_parameter(prepared, (uint32_t)get_int(types.bytes + 4 * i, 4));
        uint32_t oid = g_array_index(prepared->oids, uint32_t, i);
        if (!wire_type_find(oid)) {
            return ingot_error_hint(
                ingot_sql_error(INGOT_UNSUPPORTED,
                                "parameter $%zu has the type with OID %u, which is not supported",
                                i + 1, oid),
                "send it as text");
        }
    }
    return NULL;
}

static IngotError *infer(Session *session, Prepared *prepared)
{
    g_autoptr(IngotBatch) blank =
        arguments_blank((const uint32_t *)prepared->oids->data, prepared->oids->len);
    g_autoptr(Portal) portal = portal_new(session, prepared->statement,
                                          &(Arguments){blank, (bool *)prepared->untyped->data});
    INGOT_TRY(portal_start_query(session, portal, true));
    const IngotSchema *parameters = query_parameters(portal->query);
    if (ingot_schema_count(parameters) > UINT16_MAX) {
        return ingot_sql_error(PAST_LIMIT, "a statement may have at most %d parameters",
                               UINT16_MAX);
    }
    for (size_t i = 0; i < ingot_schema_count(parameters); i++) {
        if (i == prepared->oids->len) {
            add_parameter(prepared, 0);
        }
        bool *untyped = &g_array_index(prepared->untyped, bool, i);
        if (*untyped) {
            g_autofree char *number = g_strdup_printf("%zu", i + 1);
            const char *cast = ingot_value_get_text(portal->catalog.calls.casts, number);
            uint32_t oid = g_array_index(prepared->oids, uint32_t, i) =
                parameter_oid(ingot_schema_type(parameters, i), cast);
            *untyped = oid == OID_TEXT || oid == OID_JSON;
        }
    }
    if (prepared->statement->kind != STATEMENT_QUERY) {
        return NULL;
    }
    prepared->fields = g_steal_pointer(&portal->fields);
    /* The digits of a result may follow from those of an argument. */
    for (size_t i = 0; prepared->oids->len && i < prepared->fields->len; i++) {
        Field *field = &g_array_index(prepared->fields, Field, i);
        field->modifier = field->is_stored ? field->modifier : -1;
    }
    return NULL;
}

static IngotError *check_name(Session *session, const char *name)
{
    if (!*name) {
        g_hash_table_remove(session->prepared, name);
        return NULL;
    }
    if (g_hash_table_contains(session->prepared, name)) {
        return ingot_sql_error(DUPLICATE_STATEMENT, "prepared statement \"%s\" already exists",
                               name);
    }
    int64_t named =
        g_hash_table_size(session->prepared) - g_hash_table_contains(session->prepared, "");
    if (named >= session->server->limits.statements) {
        return ingot_error_hint(ingot_sql_error(PAST_LIMIT,
                                                "a connection may have %jd prepared statements",
                                                (intmax_t)named),
                                "close some, or raise the server's --max-prepared");
    }
    return NULL;
}

static IngotError *parse(Session *session, const Message *message)
{
    INGOT_TRY(check_name(session, message->name));
    g_autoptr(GPtrArray) statements = NULL;
    session->error_origin = 0;
    INGOT_TRY(statements_read(message->text, &statements));
    session->error_origin = NO_POSITION;
    if (statements->len > 1) {
        return ingot_sql_error(INGOT_BAD_SYNTAX,
                               "cannot insert multiple commands into a prepared statement");
    }
    g_autoptr(Prepared) prepared = g_new(Prepared, 1);
    *prepared =
        (Prepared){statement_ref(statements->pdata[0]), g_array_new(false, false, sizeof(uint32_t)),
                   g_array_new(false, false, sizeof(bool)), .is_promised = *message->name};
    INGOT_TRY(transaction_admit(session, prepared->statement));
    INGOT_TRY(take_types(prepared, message->types));
    if (prepared->statement->kind == STATEMENT_WRITE) { /* now, as its parameters are unknown */
        g_autoptr(Portal) portal = portal_new(session, prepared->statement, NULL);
        return execute_portal(session, portal, ALL_ROWS);
    }
    if (prepared->statement->query) {
        INGOT_TRY(infer(session, prepared));
    }
    g_hash_table_insert(session->prepared, g_strdup(message->name), g_steal_pointer(&prepared));
    wire_put_message(&session->wire, '1', NULL);
    return NULL;
}

/* ---- Bind ---- */

static IngotError *choose_formats(GArray *fields, Numbers formats)
{
    if (formats.count > 1 && formats.count != fields->len) {
        return ingot_sql_error(PROTOCOL_VIOLATION,
                               "bind message has %zu result formats but query has %u columns",
                               formats.count, fields->len);
    }
    for (size_t i = 0; i < fields->len; i++) {
        g_array_index(fields, Field, i).binary = is_binary(formats, i);
    }
    return NULL;
}

static IngotError *bind_portal(Session *session, const Message *message)
{
    Prepared *prepared = NULL;
    INGOT_TRY(find_prepared(session, message->statement, &prepared));
    INGOT_TRY(transaction_admit(session, prepared->statement));
    if (message->count != prepared->oids->len) {
        return ingot_sql_error(
            PROTOCOL_VIOLATION,
            "bind message supplies %zu parameters, but prepared statement \"%s\" requires %u",
            message->count, message->statement, prepared->oids->len);
    }
    if (!*message->name) {
        g_hash_table_remove(session->portals, "");
    }
    INGOT_TRY(portal_check_name(session, message->name));
    g_autoptr(IngotBatch) values = NULL;
    INGOT_TRY(arguments_decode(message, (const uint32_t *)prepared->oids->data,
                               session->settings->zone, &values));
    g_autoptr(Portal) portal = portal_new(session, prepared->statement,
                                          &(Arguments){values, (bool *)prepared->untyped->data});
    INGOT_TRY(portal_open(session, portal, false));
    if (prepared->fields && prepared->is_promised &&
        !fields_match(prepared->fields, portal->fields)) {
        session->error_routine =
            "RevalidateCachedQuery"; /* by which drivers know to prepare it again */
        return ingot_sql_error(INGOT_UNSUPPORTED, "cached plan must not change result type");
    }
    if (portal->fields) {
        INGOT_TRY(choose_formats(portal->fields, message->result_formats));
    }
    g_hash_table_insert(session->portals, g_strdup(message->name), g_steal_pointer(&portal));
    wire_put_message(&session->wire, '2', NULL);
    return NULL;
}

/* ---- The rest ---- */

static IngotError *describe_statement(Session *session, const char *name)
{
    Prepared *prepared = NULL;
    INGOT_TRY(find_prepared(session, name, &prepared));
    INGOT_TRY(transaction_admit(session, prepared->statement));
    g_autoptr(Portal) portal = portal_new(session, prepared->statement, NULL);
    if (!prepared->fields) {
        INGOT_TRY(portal_open(session, portal, true));
    }
    prepared->is_promised = true;
    Wire *wire = &session->wire;
    wire_begin(wire, 't');
    wire_put_int(wire, prepared->oids->len, 2);
    for (size_t i = 0; i < prepared->oids->len; i++) {
        wire_put_int(wire, g_array_index(prepared->oids, uint32_t, i), 4);
    }
    wire_end(wire);
    rows_describe(wire, prepared->fields ? prepared->fields : portal->fields);
    return NULL;
}

static IngotError *use_portal(Session *session, const Message *message)
{
    Portal *portal = NULL;
    INGOT_TRY(portal_find(session, message->name, &portal));
    INGOT_TRY(transaction_admit(session, portal->statement));
    if (message->type == 'E') {
        return execute_portal(session, portal,
                              message->most_rows > 0 ? message->most_rows : ALL_ROWS);
    }
    rows_describe(&session->wire, portal->fields);
    return NULL;
}

IngotError *extended_handle(Session *session, const Message *message)
{
    switch (message->type) {
    case 'P':
        return parse(session, message);
    case 'B':
        return bind_portal(session, message);
    case 'C':
        g_hash_table_remove(message->target == 'S' ? session->prepared : session->portals,
                            message->name);
        wire_put_message(&session->wire, '3', NULL);
        return NULL;
    default:
        return message->target == 'S' ? describe_statement(session, message->name)
                                      : use_portal(session, message);
    }
}
