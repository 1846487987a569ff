/* Reads the input as one thing that a client may send, which its first byte names: a message's
 * type, 0 for a startup packet, or 1 for both SCRAM messages. A Query's statements are read too,
 * and a Bind's values as each type. */
#include "fuzz.h"

#include "server/arguments.h"
#include "server/cells.h"
#include "server/scram.h"
#include "server/settings.h"
#include "server/statement.h"

enum {
    LAST_OID = 4000,
    MOST_VALUES = 4,
};

static const Limits LIMITS = {.query_time = G_TIME_SPAN_HOUR, .idle_time = G_TIME_SPAN_HOUR};

static void try_setting(const char *name, const char *value)
{
    g_autoptr(Settings) settings = settings_new(&LIMITS, "ann");
    g_autoptr(Settings) initial = settings_ref(settings);
    ingot_error_free(settings_set(&settings, initial, name, value));
}

static void try_statements(const char *text)
{
    g_autoptr(GPtrArray) statements = NULL;
    g_autoptr(IngotError) error = statements_read(text, &statements);
    for (size_t i = 0; !error && i < statements->len; i++) {
        const Statement *statement = statements->pdata[i];
        if (statement->kind == STATEMENT_SET && statement->name) {
            try_setting(statement->name, statement->value);
        }
    }
}

/* What goes out in binary must come in again as the same value. */
static void check_round_trip(const IngotBatch *arguments, const IngotZone *zone)
{
    g_autoptr(GArray) fields = fields_of(ingot_batch_schema(arguments), NULL);
    Field *field = &g_array_index(fields, Field, 0);
    const IngotColumn *column = ingot_batch_column(arguments, 0);
    ingot_column_unref(cells_encode(column, field, &(Style){.zone = zone}));
    field->binary = true;
    g_autoptr(IngotColumn) cells = cells_encode(column, field, &(Style){.zone = zone});
    if (field->type->oid == OID_JSON || ingot_column_is_null(cells, 0)) {
        return;
    }
    Datum sent;
    sent.bytes = ingot_column_text(cells, 0, &sent.length);
    g_autoptr(IngotBatch) back = NULL;
    Message bind = {.formats = {"\0\1", 1}, .values = &sent, .count = 1};
    g_autoptr(IngotError) error = arguments_decode(&bind, &field->type->oid, zone, &back);
    g_assert(!error);
    g_autofree char *before = cell_to_string(column, 0);
    g_autofree char *after = cell_to_string(ingot_batch_column(back, 0), 0);
    g_assert(g_strcmp0(before, after) == 0);
}

static void try_values(Message bind)
{
    static GArray *oids;
    if (!oids) {
        oids = g_array_new(false, false, sizeof(uint32_t));
        for (uint32_t oid = 1; oid < LAST_OID; oid++) {
            g_array_append_vals(oids, &oid, wire_type_find(oid) != NULL);
        }
    }
    g_autoptr(Settings) settings = settings_new(&LIMITS, "ann");
    for (size_t left = MIN(bind.count, MOST_VALUES); left; left--, bind.values++) {
        bind.count = 1;
        for (size_t i = 0; i < oids->len; i++) {
            g_autoptr(IngotBatch) arguments = NULL;
            g_autoptr(IngotError) error = arguments_decode(&bind, &g_array_index(oids, uint32_t, i),
                                                           settings->zone, &arguments);
            if (!error) {
                check_round_trip(arguments, settings->zone);
            }
        }
    }
}

static void try_startup(const char *body, size_t length)
{
    g_auto(Startup) startup = {0};
    g_autoptr(IngotError) error = startup_parse(body, length, &startup);
    for (size_t i = 0; !error && i < ingot_value_count(startup.parameters); i++) {
        try_setting(ingot_value_key(startup.parameters, i),
                    ingot_value_text(ingot_value_item(startup.parameters, i)));
    }
}

/* The first line is the first message, and the rest ends the last. No proof may pass. */
static void try_scram(const char *body, size_t length)
{
    g_autofree char *first = g_strndup(body, length);
    char *rest = first + strcspn(first, "\n");
    rest += *rest ? (*rest = '\0', 1) : 0;
    g_autoptr(IngotValue) decoy = scram_decoy("secret", "ann");
    g_autoptr(GBytes) binding = *first == 'p' ? g_bytes_new_static("hash", 4) : NULL;
    g_auto(Scram) scram = {.verifiers = decoy, .binding = binding};
    g_autofree char *challenge = NULL;
    g_autoptr(IngotError) error =
        scram_challenge(&scram, binding ? SCRAM_PLUS : SCRAM, first, &challenge);
    g_autofree char *last = g_strconcat(error ? "" : scram.expected, rest, NULL);
    g_autofree char *outcome = NULL;
    ingot_error_free(error ? NULL : scram_judge(&scram, last, &outcome));
    g_assert(!outcome);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    const char *body = (const char *)data + 1;
    if (data[0] <= 1) {
        (data[0] ? try_scram : try_startup)(body, size - 1);
        return 0;
    }
    g_auto(Message) message = {0};
    g_autoptr(IngotError) error = message_parse((char)data[0], body, size - 1, &message);
    if (!error && message.text) {
        try_statements(message.text);
    } else if (!error && message.type == 'B') {
        try_values(message);
    }
    return 0;
}
