/* Reads a file as pieces of whole records. */
#ifndef READ_CSV_READER_H
#define READ_CSV_READER_H

#include "dialect.h"
#include "scan.h"

#include <ingot/kit/files.h>

typedef struct {
    char *bytes;
    size_t length;
    size_t room;
} CsvText;

/* Makes room for `more` bytes after the text. */
void csv_text_reserve(CsvText *text, size_t more);

typedef struct {
    const IngotFile *file;
    const char *encoding;
    CsvDialect dialect; /* for csv_reader_next */
    IngotStream *stream;
    CsvText rest;   /* read, and not yet given out */
    uint64_t lines; /* given out or skipped */
    bool drained;   /* the stream has ended */
} CsvReader;

/* Opens the file after its byte-order mark and `skip` lines. Close it after an error too. */
IngotError *csv_reader_open(CsvReader *reader, const IngotFile *file, const char *encoding,
                            uint64_t skip);
/* Reads on until `rest` holds `bytes` or all that is left, with a line end at the very end. */
IngotError *csv_reader_peek(CsvReader *reader, size_t bytes);
/* Adds about `bytes` of whole records to `text`: at least one, unless the file has ended. */
IngotError *csv_reader_next(CsvReader *reader, size_t bytes, CsvText *text);
/* Whether the next few kilobytes hold no value, as where only empty rows are left. */
IngotError *csv_reader_sees_nothing(CsvReader *reader, bool *nothing);
void csv_reader_close(CsvReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvReader, csv_reader_close)

static inline bool csv_reader_ended(const CsvReader *reader)
{
    return reader->drained && reader->rest.length == 0;
}

/* The error for bytes that are not UTF-8 in text that starts after `lines` lines, if any. */
IngotError *csv_check_text(const IngotFile *file, const char *text, size_t length, uint64_t lines);

#endif
