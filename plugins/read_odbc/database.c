#include "database.h"

#include <string.h>

#define LOGIN_SECONDS 30
#define LONGEST_BOUNDED 4000 /* characters; drivers give more for a column with no bound */
#define WIDEST_PLAIN 64      /* a number or time, as text */

/* Left alone, both drivers hold the whole result in memory. PostgreSQL's would also give booleans
 * as text, claim six decimals for a numeric that has no scale, and drop the offsets of times. */
static const Dialect DIALECTS[] = {
    {"PostgreSQL",
     "UseDeclareFetch=1;Fetch=10000;BoolsAsChar=0;NumericAs=-1;LFConversion=0;Protocol=7.4-1",
     "SET TIME ZONE 'UTC'", false},
    {"SQLite", "StepAPI=1", NULL, true},
    {NULL, "", NULL, false},
};

static IngotError *diagnose(const Database *database, SQLSMALLINT type, SQLHANDLE handle)
{
    g_autoptr(GString) text = g_string_new(NULL);
    SQLCHAR state[SQL_SQLSTATE_SIZE + 1];
    SQLCHAR message[2 * SQL_MAX_MESSAGE_LENGTH];
    SQLINTEGER native;
    SQLSMALLINT length;
    for (SQLSMALLINT i = 1; i <= 3; i++) {
        if (SQL_SUCCEEDED(
                SQLGetDiagRec(type, handle, i, state, &native, message, sizeof message, &length))) {
            g_string_append_printf(text, "%s%s (%s)", text->len ? "; " : "",
                                   g_strchomp((char *)message), state);
        }
    }
    if (database->login->password) {
        g_string_replace(text, database->login->password, "***", 0);
    }
    return ingot_error("%s",
                       text->len ? g_strdelimit(text->str, "\n\t", ' ') : "the driver failed");
}

IngotError *database_check(const Database *database, SQLRETURN status)
{
    return SQL_SUCCEEDED(status) || status == SQL_NO_DATA
               ? NULL
               : diagnose(database, SQL_HANDLE_STMT, database->statement);
}

static char *connection_string(const Login *login, const char *settings)
{
    GString *text = g_string_new(login->connection);
    g_autofree char *given = g_ascii_strdown(login->connection, -1);
    g_auto(GStrv) defaults = g_strsplit(settings, ";", -1);
    g_string_truncate(text, text->len - g_str_has_suffix(text->str, ";"));
    for (char **setting = defaults; *setting; setting++) {
        g_autofree char *key = g_ascii_strdown(*setting, (gssize)strcspn(*setting, "=") + 1);
        if (!strstr(given, key)) {
            g_string_append_printf(text, ";%s", *setting);
        }
    }
    if (login->password) {
        g_autoptr(GString) escaped = g_string_new(login->password);
        g_string_replace(escaped, "}", "}}", 0);
        g_string_append_printf(text, ";PWD={%s}", escaped->str);
    }
    return g_string_free(text, false);
}

static IngotError *connect_with(const Database *database, const char *settings)
{
    g_autofree char *text = connection_string(database->login, settings);
    if (SQL_SUCCEEDED(SQLDriverConnect(database->connection, NULL, (SQLCHAR *)text, SQL_NTS, NULL,
                                       0, NULL, SQL_DRIVER_NOPROMPT))) {
        return NULL;
    }
    IngotError *error = diagnose(database, SQL_HANDLE_DBC, database->connection);
    return ingot_error_hint(ingot_error_prefix(error, "cannot connect"),
                            "check `connection` and `password_from`; `odbcinst -q -d` lists the "
                            "drivers");
}

/* Settings are read on connecting, and only a connection tells whose settings apply. */
static IngotError *connect_as_dialect(Database *database)
{
    database->dialect = database->login->dialect;
    if (!database->dialect) {
        INGOT_TRY(connect_with(database, ""));
        char name[64] = "";
        SQLGetInfo(database->connection, SQL_DBMS_NAME, name, sizeof name, NULL);
        database->dialect = DIALECTS;
        while (database->dialect->name && strcmp(database->dialect->name, name) != 0) {
            database->dialect++;
        }
        if (!database->dialect->name) {
            return NULL;
        }
        SQLDisconnect(database->connection);
    }
    return connect_with(database, database->dialect->settings);
}

IngotError *database_open(const Login *login, Database **result)
{
    Database *database = *result = g_new0(Database, 1);
    database->login = login;
    database->bound = g_ptr_array_new_with_free_func(g_free);
    SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &database->environment);
    SQLSetEnvAttr(database->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
    SQLAllocHandle(SQL_HANDLE_DBC, database->environment, &database->connection);
    SQLSetConnectAttr(database->connection, SQL_ATTR_LOGIN_TIMEOUT, (SQLPOINTER)LOGIN_SECONDS, 0);
    INGOT_TRY(connect_as_dialect(database));
    if (!SQL_SUCCEEDED(
            SQLAllocHandle(SQL_HANDLE_STMT, database->connection, &database->statement))) {
        return diagnose(database, SQL_HANDLE_DBC, database->connection);
    }
    if (database->dialect->setup) {
        INGOT_TRY(
            database_check(database, SQLExecDirect(database->statement,
                                                   (SQLCHAR *)database->dialect->setup, SQL_NTS)));
    }
    /* Nothing is ever committed. */
    SQLSetConnectAttr(database->connection, SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF, 0);
    SQLSetStmtAttr(database->statement, SQL_ATTR_QUERY_TIMEOUT, (SQLPOINTER)login->timeout, 0);
    return NULL;
}

void database_close(Database *database)
{
    if (database->statement) {
        SQLFreeHandle(SQL_HANDLE_STMT, database->statement);
        SQLEndTran(SQL_HANDLE_DBC, database->connection, SQL_ROLLBACK);
    }
    SQLDisconnect(database->connection);
    SQLFreeHandle(SQL_HANDLE_DBC, database->connection);
    SQLFreeHandle(SQL_HANDLE_ENV, database->environment);
    g_ptr_array_unref(database->bound);
    g_free(database);
}

void database_quote(const Database *database, GString *sql, const char *name)
{
    char quote[8] = "\"";
    SQLGetInfo(database->connection, SQL_IDENTIFIER_QUOTE_CHAR, quote, sizeof quote, NULL);
    char mark = *quote == '`' ? '`' : '"';
    g_string_append_c(sql, mark);
    for (; *name; name++) {
        g_string_append_len(sql, (char[]){*name, mark}, *name == mark ? 2 : 1);
    }
    g_string_append_c(sql, mark);
}

static void *keep_bound(Database *database, const void *value, size_t bytes)
{
    void *copy = memcpy(g_malloc0(bytes + 1), value, bytes);
    g_ptr_array_add(database->bound, copy);
    return copy;
}

static SQLRETURN bind_parameter(Database *database, SQLUSMALLINT number, const IngotColumn *value)
{
    static const SQLSMALLINT TYPES[] = {[INGOT_BOOLEAN] = SQL_BIT,
                                        [INGOT_INT] = SQL_BIGINT,
                                        [INGOT_DOUBLE] = SQL_DOUBLE,
                                        [INGOT_DECIMAL] = SQL_DECIMAL,
                                        [INGOT_STRING] = SQL_VARCHAR,
                                        [INGOT_DATE] = SQL_TYPE_DATE,
                                        [INGOT_TIMESTAMP] = SQL_TYPE_TIMESTAMP};
    IngotType type = value->type;
    if (type.id == INGOT_INT || type.id == INGOT_BOOLEAN) {
        int64_t whole = ingot_column_int(value, 0);
        return SQLBindParameter(database->statement, number, SQL_PARAM_INPUT, SQL_C_SBIGINT,
                                TYPES[type.id], 0, 0, keep_bound(database, &whole, sizeof whole), 0,
                                NULL);
    }
    char buffer[INGOT_FORMAT_BYTES];
    size_t length;
    const char *text = ingot_column_format(value, 0, buffer, &length);
    size_t size = type.id == INGOT_DECIMAL ? type.precision : MAX(length, 1);
    size_t whole_seconds = strlen("2024-03-01 09:15:00.");
    size_t digits =
        type.id == INGOT_TIMESTAMP && length > whole_seconds ? length - whole_seconds : type.scale;
    return SQLBindParameter(database->statement, number, SQL_PARAM_INPUT, SQL_C_CHAR,
                            TYPES[type.id], size, (SQLSMALLINT)digits,
                            keep_bound(database, text, length), (SQLLEN)length + 1,
                            keep_bound(database, &(SQLLEN){(SQLLEN)length}, sizeof(SQLLEN)));
}

IngotError *database_prepare(Database *database, const char *sql, const GPtrArray *parameters)
{
    for (guint i = 0; i < parameters->len; i++) {
        INGOT_TRY(database_check(database, bind_parameter(database, i + 1, parameters->pdata[i])));
    }
    return database_check(database, SQLPrepare(database->statement, (SQLCHAR *)sql, SQL_NTS));
}

static SQLLEN attribute(const Database *database, SQLUSMALLINT column, SQLUSMALLINT which)
{
    SQLLEN value = 0;
    SQLColAttribute(database->statement, column, which, NULL, 0, NULL, &value);
    return value;
}

/* Whatever has no exact type of ours stays text. */
static IngotType type_of(SQLSMALLINT type, SQLULEN size, SQLSMALLINT scale, bool is_unsigned)
{
    switch (type) {
    case SQL_BIT:
        return ingot_type(INGOT_BOOLEAN);
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
        return ingot_type(INGOT_INT);
    case SQL_BIGINT:
        return is_unsigned ? ingot_type_decimal(20, 0) : ingot_type(INGOT_INT);
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
        return ingot_type(INGOT_DOUBLE);
    case SQL_DECIMAL:
    case SQL_NUMERIC:
        return size > 0 && size <= INGOT_MAX_PRECISION && scale >= 0 && (SQLULEN)scale <= size
                   ? ingot_type_decimal((int)size, scale)
                   : ingot_type(INGOT_STRING);
    case SQL_TYPE_DATE:
        return ingot_type(INGOT_DATE);
    case SQL_TYPE_TIMESTAMP:
        return ingot_type(INGOT_TIMESTAMP);
    default:
        return ingot_type(INGOT_STRING);
    }
}

static IngotError *describe(const Database *database, SQLUSMALLINT column, Field *field)
{
    char name[1024] = "";
    char type_name[128] = "";
    SQLSMALLINT length;
    SQLSMALLINT type;
    SQLSMALLINT scale;
    SQLSMALLINT nullable;
    SQLULEN size;
    INGOT_TRY(database_check(database, SQLDescribeCol(database->statement, column, (SQLCHAR *)name,
                                                      sizeof name, &length, &type, &size, &scale,
                                                      &nullable)));
    SQLColAttribute(database->statement, column, SQL_DESC_TYPE_NAME, type_name, sizeof type_name,
                    &length, NULL);
    bool is_loose = database->dialect->is_loose;
    field->name = g_utf8_make_valid(name, -1);
    field->type =
        type_of(type, size, scale, !is_loose && attribute(database, column, SQL_DESC_UNSIGNED));
    /* Drivers call some exact types doubles: PostgreSQL's `money`, SQLite's `numeric`. */
    if (field->type.id == INGOT_DOUBLE &&
        g_regex_match_simple("^(money|numeric|decimal)", type_name, G_REGEX_CASELESS | G_REGEX_RAW,
                             0)) {
        field->type = ingot_type(INGOT_STRING);
    }
    field->is_wide = type == SQL_WCHAR || type == SQL_WVARCHAR || type == SQL_WLONGVARCHAR;
    field->is_utc = strcmp(type_name, "timestamptz") == 0;
    bool is_long = type == SQL_LONGVARCHAR || type == SQL_WLONGVARCHAR || type == SQL_LONGVARBINARY;
    if (field->type.id != INGOT_STRING) {
        field->bytes = WIDEST_PLAIN;
    } else if (!is_long && size > 0 && size <= LONGEST_BOUNDED) {
        field->bytes = 4 * size + WIDEST_PLAIN;
    }
    return NULL;
}

static void field_clear(void *field)
{
    g_free(((Field *)field)->name);
}

IngotError *database_describe(const Database *database, GArray **fields)
{
    SQLSMALLINT count = 0;
    INGOT_TRY(database_check(database, SQLNumResultCols(database->statement, &count)));
    if (count <= 0) {
        return ingot_error_hint(ingot_error("the query gives no columns"), "write one SELECT");
    }
    g_autoptr(GArray) found = g_array_new(false, true, sizeof(Field));
    g_array_set_clear_func(found, field_clear);
    g_array_set_size(found, (guint)count);
    for (guint i = 0; i < found->len; i++) {
        INGOT_TRY(describe(database, i + 1, &g_array_index(found, Field, i)));
    }
    *fields = g_steal_pointer(&found);
    return NULL;
}
