/* Results as an aligned table, CSV, JSON or MessagePack. */
#include <errno.h>
#include <math.h>

#include "cli/cli.h"
#include "cli/grid.h"

static const char CLOSED_PIPE[] = "the output was closed";

struct Printer {
    Format format;
    FILE *stream;
    const char *null_text;
    size_t screen;
    GString *out;
    bool closed;
    IngotSchema *schema; /* NULL between results */
    uint64_t rows;
    Grid *grid;
};

Printer *printer_new(Format format, FILE *stream)
{
    Printer *printer = g_new(Printer, 1);
    *printer = (Printer){
        .format = format,
        .stream = stream,
        .null_text = "NULL",
        .screen = terminal_width(fileno(stream)),
        .out = g_string_new(NULL),
    };
    return printer;
}

static void forget_result(Printer *printer)
{
    g_clear_pointer(&printer->schema, ingot_schema_unref);
    g_clear_pointer(&printer->grid, grid_free);
    printer->rows = 0;
}

void printer_free(Printer *printer)
{
    forget_result(printer);
    g_string_free(printer->out, TRUE);
    g_free(printer);
}

bool error_is_closed_pipe(const IngotError *error)
{
    return error && g_str_equal(ingot_error_message(error), CLOSED_PIPE);
}

static IngotError *flush(Printer *printer)
{
    size_t length = printer->out->len;
    bool written =
        printer->closed || (fwrite(printer->out->str, 1, length, printer->stream) == length &&
                            fflush(printer->stream) == 0);
    int cause = errno;
    g_string_truncate(printer->out, 0);
    if (!written && cause != EPIPE) {
        return ingot_error("cannot write the output: %s", g_strerror(cause));
    }
    printer->closed |= !written;
    return NULL;
}

void append_csv_field(GString *out, const char *text, size_t length, bool quoted)
{
    bool plain = !quoted && length > 0; /* an empty field is NULL */
    for (size_t i = 0; i < length; i++) {
        plain &= text[i] != ',' && text[i] != '"' && text[i] != '\n' && text[i] != '\r';
    }
    if (plain) {
        g_string_append_len(out, text, length);
        return;
    }
    g_string_append_c(out, '"');
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"') {
            g_string_append_c(out, '"');
        }
        g_string_append_c(out, text[i]);
    }
    g_string_append_c(out, '"');
}

static void append_csv_row(GString *out, const IngotBatch *batch, size_t row)
{
    for (size_t i = 0; i < ingot_schema_count(ingot_batch_schema(batch)); i++) {
        char buffer[INGOT_FORMAT_BYTES];
        size_t length = 0;
        const char *text = ingot_column_format(ingot_batch_coded(batch, i), row, buffer, &length);
        if (i) {
            g_string_append_c(out, ',');
        }
        if (text) {
            append_csv_field(out, text, length, false);
        }
    }
    g_string_append_c(out, '\n');
}

static void append_json_string(GString *out, const char *text, size_t length)
{
    g_string_append_c(out, '"');
    for (size_t i = 0; i < length; i++) {
        unsigned char c = text[i];
        if (c == '"' || c == '\\') {
            g_string_append_c(out, '\\');
        }
        if (c < ' ') {
            g_string_append_printf(out, "\\u%04x", c);
        } else {
            g_string_append_c(out, c);
        }
    }
    g_string_append_c(out, '"');
}

static bool is_bare_in_json(const IngotColumn *column, size_t row)
{
    IngotTypeId id = column->type.id;
    return id == INGOT_DOUBLE ? isfinite(ingot_column_double(column, row))
                              : id == INGOT_BOOLEAN || id == INGOT_INT || id == INGOT_DECIMAL;
}

static void append_json_row(GString *out, const IngotBatch *batch, size_t row)
{
    const IngotSchema *schema = ingot_batch_schema(batch);
    g_string_append_c(out, '{');
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        const IngotColumn *column = ingot_batch_coded(batch, i);
        char buffer[INGOT_FORMAT_BYTES];
        size_t length = 0;
        const char *text = ingot_column_format(column, row, buffer, &length);
        g_string_append(out, i ? "," : "");
        append_json_string(out, ingot_schema_name(schema, i), strlen(ingot_schema_name(schema, i)));
        g_string_append_c(out, ':');
        if (!text) {
            g_string_append(out, "null");
        } else if (is_bare_in_json(column, row)) {
            g_string_append_len(out, text, length);
        } else {
            append_json_string(out, text, length);
        }
    }
    g_string_append_c(out, '}');
}

static void append_packed(GString *out, const IngotBatch *batch)
{
    const IngotSchema *schema = ingot_batch_schema(batch);
    g_autoptr(IngotBatch) visible = ingot_batch_new(schema, ingot_batch_rows(batch));
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        ingot_batch_set(visible, i, ingot_column_ref(ingot_batch_column(batch, i)));
    }
    size_t bytes = 0;
    ingot_autofree char *block = ingot_batch_pack(visible, &bytes);
    g_string_append_len(out, block, bytes);
}

IngotError *printer_begin(const IngotSchema *schema, void *context)
{
    Printer *printer = context;
    forget_result(printer);
    printer->schema = ingot_schema_ref(schema);
    switch (printer->format) {
    case FORMAT_TABLE:
        printer->grid = grid_new(schema, printer->null_text, printer->screen);
        break;
    case FORMAT_CSV:
        for (size_t i = 0; i < ingot_schema_count(schema); i++) {
            const char *name = ingot_schema_name(schema, i);
            g_string_append(printer->out, i ? "," : "");
            append_csv_field(printer->out, name, strlen(name), false);
        }
        g_string_append_c(printer->out, '\n');
        break;
    case FORMAT_JSON:
        g_string_append_c(printer->out, '[');
        break;
    case FORMAT_MSGPACK:
        if (printer->screen) {
            return error_usage(ingot_error_hint(ingot_error("MessagePack is not for a terminal"),
                                                "send it to a file or a pipe"));
        }
    }
    return NULL;
}

static IngotError *add_rows(Printer *printer, const IngotBatch *batch)
{
    size_t rows = ingot_batch_rows(batch);
    switch (printer->format) {
    case FORMAT_TABLE:
        grid_add(printer->grid, batch, printer->out);
        break;
    case FORMAT_CSV:
        for (size_t row = 0; row < rows; row++) {
            append_csv_row(printer->out, batch, row);
        }
        break;
    case FORMAT_JSON:
        for (size_t row = 0; row < rows; row++) {
            g_string_append(printer->out, printer->rows + row ? ",\n" : "\n");
            append_json_row(printer->out, batch, row);
        }
        break;
    case FORMAT_MSGPACK:
        if (rows) {
            append_packed(printer->out, batch);
        }
    }
    printer->rows += rows;
    return flush(printer);
}

IngotError *printer_add(const IngotBatch *batch, void *context)
{
    Printer *printer = context;
    INGOT_TRY(add_rows(printer, batch));
    return printer->closed ? ingot_error("%s", CLOSED_PIPE) : NULL;
}

IngotError *printer_end(Printer *printer)
{
    if (!printer->schema) {
        return NULL;
    }
    if (printer->format == FORMAT_TABLE) {
        grid_end(printer->grid, printer->out);
    } else if (printer->format == FORMAT_JSON) {
        g_string_append(printer->out, printer->rows ? "\n]\n" : "]\n");
    } else if (printer->format == FORMAT_MSGPACK && !printer->rows) {
        g_autoptr(IngotBatch) columns_alone = ingot_batch_new(printer->schema, 0);
        append_packed(printer->out, columns_alone);
    }
    forget_result(printer);
    return flush(printer);
}

IngotError *printer_print(Printer *printer, const IngotBatch *batch)
{
    INGOT_TRY(printer_begin(ingot_batch_schema(batch), printer));
    INGOT_TRY(add_rows(printer, batch));
    return printer_end(printer);
}

IngotError *print_batch(const Call *call, const IngotBatch *batch)
{
    g_autoptr(Printer) printer = printer_new(call->format, stdout);
    return printer_print(printer, batch);
}

IngotError *print_query(const Call *call, Lake *lake, const char *statement)
{
    g_autoptr(Printer) printer = printer_new(call->format, stdout);
    QueryOptions options = {
        .tuning = call->tuning, .begin = printer_begin, .visit = printer_add, .context = printer};
    g_autoptr(IngotError) error = query_run_sql(lake, statement, &options);
    return error && !error_is_closed_pipe(error) ? g_steal_pointer(&error) : printer_end(printer);
}

IngotError *print_values(const Call *call, const char *columns, const IngotValue *rows)
{
    g_autoptr(IngotBatch) batch = batch_from_values(columns, rows);
    /* A command's own report is never cut, and its gaps are not data. */
    g_autoptr(Printer) printer = printer_new(call->format, stdout);
    printer->null_text = "";
    printer->screen = call->format == FORMAT_TABLE ? 0 : printer->screen;
    return printer_print(printer, batch);
}

IngotError *print_document(const Call *call, const IngotValue *document)
{
    g_autoptr(Printer) printer = printer_new(call->format, stdout);
    if (call->format == FORMAT_MSGPACK) {
        g_autoptr(GBytes) packed = value_pack(document);
        g_string_append_len(printer->out, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    } else {
        g_autofree char *json = value_to_json(document);
        g_string_printf(printer->out, "%s\n", g_strchomp(json));
    }
    return flush(printer);
}

static void write_lines(FILE *stream, const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    while (*text) {
        size_t length = strcspn(text, "\n\t");
        append_escaped(safe, text, length);
        text += length;
        if (*text) {
            g_string_append_c(safe, *text++);
        }
    }
    fputs(safe->str, stream);
}

void print_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_lines(stdout, text);
}

void print_error(IngotError *error)
{
    g_autofree char *text = g_strconcat(ingot_error_text(error), "\n", NULL);
    fflush(stdout);
    write_lines(stderr, text);
    ingot_error_free(error);
}
