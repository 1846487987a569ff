#include "server/reader.h"

/* ---- Transactions ---- */

static void read_begin(Reader *reader)
{
    reader_accept_any(reader, "work|transaction");
    read_modes(reader);
}

static void read_name(Reader *reader)
{
    reader->statement->name = g_strdup(reader_name(reader));
}

/* `optional` may itself be the name. */
static void skip_before_name(Reader *reader, const char *optional)
{
    if (reader->at + 1 < reader->end) {
        reader_accept_any(reader, optional);
    }
}

static void read_savepoint(Reader *reader)
{
    skip_before_name(reader, "savepoint");
    read_name(reader);
}

static void read_end(Reader *reader)
{
    Statement *statement = reader->statement;
    reader_accept_any(reader, "work|transaction");
    if (statement->kind == STATEMENT_ROLLBACK && reader_accept(reader, "to")) {
        statement->kind = STATEMENT_ROLLBACK_TO;
        read_savepoint(reader);
    } else if (!reader_accept(reader, "and no chain")) {
        statement->chain = reader_accept(reader, "and chain");
    }
}

/* ---- Cursors ---- */

static void read_declare(Reader *reader)
{
    Statement *statement = reader->statement;
    read_name(reader);
    for (bool more = true; more;) {
        bool binary = reader_accept(reader, "binary");
        statement->binary |= binary;
        more = binary || reader_accept_any(reader, "asensitive|insensitive") ||
               reader_accept(reader, "no scroll");
    }
    if (token_is(reader->at, "scroll")) {
        reader_fail(reader, ingot_sql_error(INGOT_UNSUPPORTED, "a cursor can only go forward"));
    }
    reader_expect(reader, "cursor");
    statement->hold = !reader_accept(reader, "without hold") && reader_accept(reader, "with hold");
    reader_expect(reader, "for");
    const IngotToken *end = reader->end;
    bool has_ending = end - reader->at > 3 && token_is(end - 3, "for") &&
                      token_is(end - 2, "read") && token_is(end - 1, "only");
    reader_query(reader, has_ending ? end - 3 : end);
    reader->at = end;
}

static int64_t read_count(Reader *reader)
{
    int64_t count = 1;
    if (reader_accept(reader, "all")) {
        return ALL_ROWS;
    }
    if (reader->at->kind == INGOT_TOKEN_NUMBER || token_is(reader->at, "+|-")) {
        g_autofree char *number = reader_value(reader);
        if (!g_ascii_string_to_signed(number, 10, -ALL_ROWS, ALL_ROWS, &count, NULL)) {
            reader_fail(reader, ingot_error("%.60s is no count of rows", number));
        }
    }
    return count;
}

static void read_fetch(Reader *reader)
{
    Statement *statement = reader->statement;
    const IngotToken *word = reader->at;
    skip_before_name(reader, "next|prior|first|last|absolute|relative|forward|backward");
    bool has_word = reader->at > word;
    statement->direction = has_word && token_is(word, "first|absolute") ? GO_ABSOLUTE
                           : has_word && token_is(word, "relative")     ? GO_RELATIVE
                                                                        : GO_FORWARD;
    statement->count =
        read_count(reader) * (has_word && token_is(word, "prior|last|backward") ? -1 : 1);
    reader_accept_any(reader, "from|in");
    read_name(reader);
}

/* ---- The rest ---- */

static void read_name_or_all(Reader *reader)
{
    Statement *statement = reader->statement;
    bool closes = statement->kind == STATEMENT_CLOSE;
    if (!closes) {
        skip_before_name(reader, "prepare");
    }
    if (reader_accept(reader, "all")) {
        statement->tag = closes ? "CLOSE CURSOR ALL" : "DEALLOCATE ALL";
    } else {
        read_name(reader);
    }
}

static void read_unsupported(Reader *reader)
{
    g_autofree char *word = g_ascii_strup((--reader->at)->text, -1);
    reader_fail(reader, ingot_sql_error(INGOT_UNSUPPORTED, "%s is not supported", word));
}

static void read_query(Reader *reader)
{
    reader_query(reader, reader->end);
}

static const struct {
    const char *start;
    StatementKind kind;
    const char *tag;
    void (*read)(Reader *reader);
} FORMS[] = {
    {"begin", STATEMENT_BEGIN, "BEGIN", read_begin},
    {"start transaction", STATEMENT_BEGIN, "START TRANSACTION", read_modes},
    {"commit", STATEMENT_COMMIT, "COMMIT", read_end},
    {"end", STATEMENT_COMMIT, "COMMIT", read_end},
    {"rollback", STATEMENT_ROLLBACK, "ROLLBACK", read_end},
    {"abort", STATEMENT_ROLLBACK, "ROLLBACK", read_end},
    {"savepoint", STATEMENT_SAVEPOINT, "SAVEPOINT", read_name},
    {"release", STATEMENT_RELEASE, "RELEASE", read_savepoint},
    {"set", STATEMENT_SET, "SET", read_set},
    {"reset", STATEMENT_SET, "RESET", read_reset},
    {"show", STATEMENT_SHOW, "SHOW", read_show},
    {"copy", STATEMENT_COPY, "COPY", read_copy},
    {"declare", STATEMENT_DECLARE, "DECLARE CURSOR", read_declare},
    {"fetch", STATEMENT_FETCH, "FETCH", read_fetch},
    {"move", STATEMENT_MOVE, "MOVE", read_fetch},
    {"close", STATEMENT_CLOSE, "CLOSE CURSOR", read_name_or_all},
    {"deallocate", STATEMENT_DEALLOCATE, "DEALLOCATE", read_name_or_all},
    {"discard all", STATEMENT_DISCARD, "DISCARD ALL", NULL},
    {"discard plans", STATEMENT_NOTHING, "DISCARD PLANS", NULL},
    {"discard sequences", STATEMENT_NOTHING, "DISCARD SEQUENCES", NULL},
    {"discard temp", STATEMENT_NOTHING, "DISCARD TEMP", NULL},
    {"discard temporary", STATEMENT_NOTHING, "DISCARD TEMP", NULL},
    {"unlisten *", STATEMENT_NOTHING, "UNLISTEN", NULL},
    {"listen", .read = read_unsupported},
    {"prepare", .read = read_unsupported},
    {"execute", .read = read_unsupported},
    {"call", .read = read_unsupported},
    {"do", .read = read_unsupported},
    {"", STATEMENT_QUERY, "SELECT", read_query},
};

static void statement_clear(void *data)
{
    Statement *statement = data;
    g_free(statement->text);
    g_free(statement->query);
    g_free(statement->name);
    g_free(statement->value);
    ingot_value_free(statement->options);
}

Statement *statement_ref(Statement *statement)
{
    return g_rc_box_acquire(statement);
}

void statement_unref(Statement *statement)
{
    g_rc_box_release_full(statement, statement_clear);
}

/* As typed, but that a text in dollar quotes or with a backslash becomes an E'' text. Only then
 * does ingot_mask_sql see where each ends. */
static char *text_for_log(const Reader *reader)
{
    GString *text = g_string_new(NULL);
    size_t copied = reader->at->start;
    for (const IngotToken *token = reader->at; token < reader->end; token++) {
        char first = reader->text[token->start];
        if (token->kind == INGOT_TOKEN_STRING &&
            (first == '$' || (first == '\'' && strchr(token->text, '\\')))) {
            g_string_append_len(text, reader->text + copied, (gssize)(token->start - copied));
            g_string_append(text, "E'");
            for (const char *at = token->text; *at; at++) {
                g_string_append_len(text, (char[]){*at, *at}, strchr("\\'", *at) ? 2 : 1);
            }
            g_string_append_c(text, '\'');
            copied = token->end;
        }
    }
    g_string_append_len(text, reader->text + copied, (gssize)(reader->end[-1].end - copied));
    return g_string_free(text, false);
}

static Statement *read_statement(Reader *reader)
{
    Statement *statement = reader->statement = g_rc_box_new0(Statement);
    statement->text = text_for_log(reader);
    statement->position = NO_POSITION;
    size_t form = 0;
    while (!reader_accept(reader, FORMS[form].start)) {
        form++;
    }
    statement->kind = FORMS[form].kind;
    statement->tag = FORMS[form].tag;
    if (FORMS[form].read) {
        FORMS[form].read(reader);
    }
    if (reader->at < reader->end) {
        reader_fail(reader, NULL);
    }
    return statement;
}

IngotError *statements_read(const char *text, GPtrArray **statements)
{
    *statements = g_ptr_array_new_with_free_func((GDestroyNotify)statement_unref);
    IngotSyntaxPool *pool = ingot_syntax_pool_new();
    Reader reader = {.text = text};
    reader.error = ingot_syntax_postgres_tokens(pool, text, &reader.at);
    while (!reader.error && reader.at->kind != INGOT_TOKEN_END) {
        reader.end = reader.at;
        while (reader.end->kind != INGOT_TOKEN_END &&
               !(reader.end->kind == INGOT_TOKEN_SYMBOL && *reader.end->text == ';')) {
            reader.end++;
        }
        if (reader.at < reader.end) {
            g_ptr_array_add(*statements, read_statement(&reader));
        }
        reader.at = reader.end + (reader.end->kind != INGOT_TOKEN_END);
    }
    ingot_syntax_pool_free(pool);
    if ((*statements)->len == 0) {
        g_ptr_array_add(*statements, g_rc_box_new0(Statement));
    }
    return ingot_error_classify(reader.error, INGOT_BAD_SYNTAX);
}
