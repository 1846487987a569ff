/* COPY ... TO STDOUT, with its options in brackets or in the older words. */
#include "server/reader.h"

/* `first` and the tokens after it, up to the reader's, without comments. */
static char *typed_since(const Reader *reader, const IngotToken *first)
{
    GString *typed = g_string_new(NULL);
    for (const IngotToken *token = first; token < reader->at; token++) {
        g_string_append_len(typed, reader->text + token->start,
                            (gssize)(token->end - token->start));
    }
    return g_string_free(typed, false);
}

static IngotValue *read_names(Reader *reader, const char *separator)
{
    IngotValue *names = ingot_value_new(INGOT_VALUE_LIST);
    do {
        value_append_text(names, reader_name(reader));
    } while (reader_accept(reader, separator));
    return names;
}

static void read_table(Reader *reader)
{
    const IngotToken *first = reader->at;
    ingot_value_free(read_names(reader, "."));
    g_autofree char *table = typed_since(reader, first);
    g_autofree char *columns = NULL;
    if (reader_accept(reader, "(")) {
        first = reader->at;
        ingot_value_free(read_names(reader, ","));
        columns = typed_since(reader, first);
        reader_expect(reader, ")");
    }
    reader->statement->query = g_strdup_printf("SELECT %s FROM %s", columns ? columns : "*", table);
}

static IngotValue *read_argument(Reader *reader)
{
    if (reader_accept(reader, "*")) {
        return ingot_value_new_text("*");
    }
    if (reader_accept(reader, "(")) {
        IngotValue *names = read_names(reader, ",");
        reader_expect(reader, ")");
        return names;
    }
    g_autofree char *value = token_is(reader->at, ",|)") ? NULL : reader_value(reader);
    return value ? ingot_value_new_text(value) : ingot_value_new_boolean(true);
}

static void add_option(Reader *reader, const char *name, IngotValue *value)
{
    if (ingot_value_get(reader->statement->options, name)) {
        reader_fail(reader, ingot_error("conflicting or redundant options"));
    }
    ingot_value_set(reader->statement->options, name, value);
}

static void read_old_option(Reader *reader)
{
    const IngotToken *word = reader->at;
    if (reader_accept_any(reader, "binary|csv")) {
        add_option(reader, "format", ingot_value_new_text(word->text));
    } else if (reader_accept(reader, "header")) {
        add_option(reader, "header", ingot_value_new_boolean(true));
    } else if (reader_accept(reader, "force quote")) {
        add_option(reader, "force_quote",
                   token_is(reader->at, "*") ? read_argument(reader) : read_names(reader, ","));
    } else if (reader_accept_any(reader, "delimiter|null|quote|escape|encoding")) {
        reader_accept(reader, "as");
        add_option(reader, word->text, read_argument(reader));
    } else {
        reader_fail(reader, NULL);
    }
}

static void read_options(Reader *reader)
{
    reader_accept(reader, "with");
    if (!reader_accept(reader, "(")) {
        while (reader->at < reader->end) {
            read_old_option(reader);
        }
        return;
    }
    do {
        const char *name = reader_name(reader);
        add_option(reader, name, read_argument(reader));
    } while (reader_accept(reader, ","));
    reader_expect(reader, ")");
}

void read_copy(Reader *reader)
{
    Statement *statement = reader->statement;
    statement->options = ingot_value_new(INGOT_VALUE_MAP);
    if (reader_accept(reader, "binary")) {
        ingot_value_set_text(statement->options, "format", "binary");
    }
    const IngotToken *opening = reader->at;
    if (opening + opening->span < reader->end && reader_accept(reader, "(")) {
        reader_query(reader, opening + opening->span);
        reader_expect(reader, ")");
    } else {
        read_table(reader);
    }
    if (reader_accept(reader, "from")) {
        statement->kind = STATEMENT_WRITE;
        g_free(statement->text);
        statement->text = g_strdup("COPY FROM");
        reader->at = reader->end;
        return;
    }
    reader_expect(reader, "to");
    if (reader->at->kind == INGOT_TOKEN_STRING || token_is(reader->at, "program")) {
        reader_fail(reader,
                    ingot_error_hint(
                        ingot_sql_error(INGOT_DENIED,
                                        "COPY writes no file and runs no program on the server"),
                        "use COPY TO STDOUT, or psql's \\copy"));
    }
    reader_expect(reader, "stdout");
    read_options(reader);
    if (!reader->error) {
        reader->error = copy_options(statement->options, &statement->copy);
    }
}
