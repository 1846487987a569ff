/* SET, RESET and SHOW, and the modes of a transaction. */
#include "server/reader.h"

static char *read_setting(Reader *reader)
{
    static const char *const SPELLINGS[][2] = {
        {"time zone", "timezone"},
        {"transaction isolation level", "transaction_isolation"},
        {"session authorization", "session_authorization"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++) {
        if (reader_accept(reader, SPELLINGS[i][0])) {
            return g_strdup(SPELLINGS[i][1]);
        }
    }
    GString *name = g_string_new(reader_name(reader));
    while (reader_accept(reader, ".")) {
        g_string_append_printf(name, ".%s", reader_name(reader));
    }
    return g_string_free(g_string_ascii_down(name), false);
}

/* Every transaction only reads, and none waits, so the level is all that is kept. */
void read_modes(Reader *reader)
{
    static const char *const LEVELS[] = {"serializable", "repeatable read", "read committed",
                                         "read uncommitted", NULL};
    for (; reader->at < reader->end; reader_accept(reader, ",")) {
        if (reader_accept(reader, "isolation level")) {
            const char *const *level = LEVELS;
            while (*level && !reader_accept(reader, *level)) {
                level++;
            }
            g_free(reader->statement->value);
            reader->statement->value = g_strdup(*level);
            if (!*level) {
                reader_fail(reader, NULL);
            }
        } else if (!reader_accept(reader, "read only") && !reader_accept(reader, "read write")) {
            reader_accept(reader, "not");
            reader_expect(reader, "deferrable");
        }
    }
}

/* In a path, each value is one name, whatever it holds. */
static char *read_values(Reader *reader, bool is_path)
{
    GString *joined = g_string_new(NULL);
    do {
        g_autofree char *given = reader_value(reader);
        g_autoptr(GString) value = g_string_new(given);
        bool quoted = is_path && (!*given || given[strspn(given, G_CSET_a_2_z G_CSET_DIGITS "_")]);
        if (quoted) {
            g_string_replace(value, "\"", "\"\"", 0);
        }
        g_string_append_printf(joined, quoted ? "%s\"%s\"" : "%s%s", joined->len ? ", " : "",
                               value->str);
    } while (reader_accept(reader, ","));
    return g_string_free(joined, false);
}

static void read_assignment(Reader *reader)
{
    Statement *statement = reader->statement;
    bool is_spelt_out = token_is(reader->at, "time|session|role|schema|names");
    statement->name = reader_accept(reader, "schema")  ? g_strdup("search_path")
                      : reader_accept(reader, "names") ? g_strdup("client_encoding")
                                                       : read_setting(reader);
    if (!reader_accept_any(reader, "to|=") && !is_spelt_out) {
        reader_fail(reader, NULL);
    }
    bool is_zone = g_str_equal(statement->name, "timezone");
    if (reader_accept(reader, "default") || (is_zone && reader_accept(reader, "local"))) {
        return;
    }
    if (is_zone && reader_accept(reader, "interval")) {
        g_autofree char *offset = reader_value(reader);
        statement->value = g_strconcat("interval ", offset, NULL);
        reader_accept(reader, "hour to minute");
        return;
    }
    statement->value = read_values(reader, g_str_equal(statement->name, "search_path"));
}

void read_set(Reader *reader)
{
    Statement *statement = reader->statement;
    statement->local = reader_accept(reader, "local");
    if (token_is(reader->at, "session") &&
        !token_is(reader->at + 1, "authorization|characteristics")) {
        reader->at++;
    }
    bool is_default = reader_accept(reader, "session characteristics as transaction");
    if (is_default || reader_accept(reader, "transaction")) {
        statement->name =
            g_strdup(is_default ? "default_transaction_isolation" : "transaction_isolation");
        read_modes(reader);
        statement->kind = statement->value ? STATEMENT_SET : STATEMENT_NOTHING;
    } else {
        read_assignment(reader);
    }
    statement->local |= g_str_has_prefix(statement->name, "transaction_");
}

void read_reset(Reader *reader)
{
    reader->statement->name = reader_accept(reader, "all") ? NULL : read_setting(reader);
}

void read_show(Reader *reader)
{
    if (!token_is(reader->at, "tables|views|schemas|databases|layers|columns")) {
        read_reset(reader);
        return;
    }
    reader->statement->kind = STATEMENT_QUERY;
    reader->statement->tag = "SELECT";
    reader->at--;
    reader_query(reader, reader->end);
}
