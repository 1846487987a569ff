#include "reader.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#define SKIP_BYTES ((size_t)16 << 10)
/* Room for the stream's longest character, and for a last line end. */
#define SPARE_BYTES 8

void csv_text_reserve(CsvText *text, size_t more)
{
    if (text->length + more > text->room || !text->bytes) {
        text->room = MAX(text->length + more, text->room + text->room / 2);
        text->bytes = ingot_realloc(text->bytes, text->room);
    }
}

IngotError *csv_check_text(const IngotFile *file, const char *text, size_t length, uint64_t lines)
{
    size_t valid = ingot_utf8_prefix(text, length);
    if (valid == length) {
        return NULL;
    }
    uint64_t before = UINT64_MAX;
    ingot_lines_span(text, valid, &before);
    return ingot_error_encoding(file->name, lines + before + 1, "UTF-8");
}

/* Reads until what follows `start` in `text` is `bytes` long. */
static IngotError *fill(CsvReader *reader, CsvText *text, size_t start, size_t bytes)
{
    while (!reader->drained && text->length - start < bytes) {
        size_t wanted = MAX(bytes - (text->length - start), SPARE_BYTES - 1);
        csv_text_reserve(text, wanted + 1);
        size_t got;
        INGOT_TRY(ingot_stream_read(reader->stream, text->bytes + text->length, wanted, &got));
        text->length += got;
        reader->drained = got == 0;
        if (got == 0 && text->length > start && text->bytes[text->length - 1] != '\n') {
            text->bytes[text->length++] = '\n';
        }
    }
    return NULL;
}

/* A last CR may be half of a CRLF. */
static size_t settled_length(const char *text, size_t length)
{
    return length - (length > 0 && text[length - 1] == '\r');
}

IngotError *csv_reader_peek(CsvReader *reader, size_t bytes)
{
    return fill(reader, &reader->rest, 0, bytes);
}

IngotError *csv_reader_sees_nothing(CsvReader *reader, bool *nothing)
{
    INGOT_TRY(csv_reader_peek(reader, SKIP_BYTES));
    *nothing =
        csv_is_all_filler(reader->rest.bytes, reader->rest.length, reader->dialect.delimiter);
    return NULL;
}

static void drop(CsvText *text, size_t bytes)
{
    text->length -= bytes;
    memmove(text->bytes, text->bytes + bytes, text->length);
}

static IngotError *skip_lines(CsvReader *reader, uint64_t skip)
{
    CsvText *rest = &reader->rest;
    while (reader->lines < skip && !csv_reader_ended(reader)) {
        INGOT_TRY(csv_reader_peek(reader, SKIP_BYTES));
        uint64_t lines = skip - reader->lines;
        size_t settled = settled_length(rest->bytes, rest->length);
        size_t span = ingot_lines_span(rest->bytes, settled, &lines);
        /* Of a line that is still going on, a byte stays to show that it has begun. */
        drop(rest, lines > 0 ? span : settled - 1);
        reader->lines += lines;
    }
    return NULL;
}

static bool is_utf8(const char *encoding)
{
    return g_ascii_strcasecmp(encoding, "UTF-8") == 0 || g_ascii_strcasecmp(encoding, "UTF8") == 0;
}

/* Many banks send a web page under this name, and its lines would pass for rows. */
static IngotError *refuse_web_page(CsvReader *reader)
{
    const char *name = reader->file->name;
    if (!g_regex_match_simple("\\.xls$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        return NULL;
    }
    INGOT_TRY(csv_reader_peek(reader, SKIP_BYTES));
    g_autofree char *start = g_strndup(reader->rest.bytes, reader->rest.length);
    if (!start || !g_regex_match_simple("^\\s*<[A-Za-z!?]", start, G_REGEX_RAW, 0)) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("%s is an HTML page or XML, not a workbook or CSV", name),
                            "open it in a spreadsheet, and save it as .xlsx or CSV");
}

IngotError *csv_reader_open(CsvReader *reader, const IngotFile *file, const char *encoding,
                            uint64_t skip)
{
    *reader = (CsvReader){.file = file, .encoding = encoding};
    /* UTF-8 is checked piece by piece instead, on all cores. */
    INGOT_TRY(ingot_stream_open(file, is_utf8(encoding) ? NULL : encoding, &reader->stream));
    INGOT_TRY(csv_reader_peek(reader, SPARE_BYTES));
    drop(&reader->rest, ingot_byte_order_mark(reader->rest.bytes, reader->rest.length));
    INGOT_TRY(refuse_web_page(reader));
    return skip_lines(reader, skip);
}

void csv_reader_close(CsvReader *reader)
{
    ingot_stream_close(reader->stream);
    ingot_free(reader->rest.bytes);
    *reader = (CsvReader){0};
}

static void append(CsvText *text, const char *bytes, size_t length)
{
    csv_text_reserve(text, length);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

/* Leaves the whole records from `start` on in `text`, and returns whether there are any. */
static bool cut(CsvReader *reader, CsvText *text, size_t start)
{
    const char *piece = text->bytes + start;
    size_t length = text->length - start;
    size_t settled = settled_length(piece, length);
    g_autoptr(GString) plain = csv_dialect_is_plain(reader->dialect) ? NULL : g_string_new(NULL);
    uint64_t lines;
    size_t whole = plain ? csv_dialect_rewrite(reader->dialect, piece, settled, plain, &lines)
                         : csv_scanner()->cut(piece, settled, reader->dialect.delimiter, &lines);
    if (whole == 0) {
        return false;
    }
    append(&reader->rest, piece + whole, length - whole);
    reader->lines += lines;
    text->length = plain ? start : start + whole;
    if (plain) {
        append(text, plain->str, plain->len);
    }
    return true;
}

IngotError *csv_reader_next(CsvReader *reader, size_t bytes, CsvText *text)
{
    size_t start = text->length;
    append(text, reader->rest.bytes, reader->rest.length);
    reader->rest.length = 0;
    for (;; bytes = MIN(bytes * 2, INGOT_MAX_RECORD_BYTES)) {
        INGOT_TRY(fill(reader, text, start, bytes));
        size_t length = text->length - start;
        if (length == 0 || cut(reader, text, start)) {
            return NULL;
        }
        if (reader->drained) {
            return ingot_error_hint(
                ingot_error("%s ends inside a quote, in the record that starts on line %" PRIu64,
                            reader->file->name, reader->lines + 1),
                "the file may have been cut off: get a whole copy. If each line is a record, set "
                "`multiline: false`; if a backslash escapes quotes, `escape: '\\'`");
        }
        if (length >= INGOT_MAX_RECORD_BYTES) {
            return ingot_error_long_record(reader->file->name, reader->lines + 1);
        }
    }
}
