/* Finds the separators of CSV text that lie outside quotes, 64 bytes at a time.
 *
 * A quote opens a field only at its start, spaces aside; elsewhere it is a character. Every text
 * starts at the start of a record, and may be read for 64 bytes past its end. */
#ifndef READ_CSV_SCAN_H
#define READ_CSV_SCAN_H

#include <glib.h>
#include <ingot/base.h>

typedef struct {
    uint32_t start;
    uint32_t first; /* the place in `ends` of its first field's end */
    uint32_t line;  /* line ends between the text's start and its own */
} CsvRecord;

typedef struct {
    uint32_t *ends;
    CsvRecord *records; /* `count` + 1: the last is where the next would start */
    size_t count;
    bool quotes;    /* there are some */
    bool irregular; /* some are doubled, stray or padded */
    size_t ends_room;
    size_t records_room;
} CsvIndex;

typedef struct {
    /* The bytes in the text's whole records, and the line ends in those. */
    size_t (*cut)(const char *text, size_t length, char delimiter, uint64_t *lines);
    /* Indexes whole records, and stops soon after it has `wanted`. */
    void (*index)(const char *text, size_t length, char delimiter, size_t wanted, CsvIndex *index);
} CsvScanner;

const CsvScanner *csv_scanner(void); /* the fastest on this machine */
extern const CsvScanner csv_portable_scanner;

void csv_index_clear(CsvIndex *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvIndex, csv_index_clear)

static inline size_t csv_field_count(const CsvRecord *record)
{
    return record[1].first - record->first;
}

static inline bool csv_is_padding(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* What a record with nothing in any field is made of. */
static inline bool csv_is_filler(char byte, char delimiter)
{
    return csv_is_padding(byte) || byte == '\r' || byte == '\n' || byte == '"' || byte == '\x1A' ||
           byte == delimiter;
}

static inline bool csv_is_all_filler(const char *text, size_t length, char delimiter)
{
    size_t at = 0;
    while (at < length && csv_is_filler(text[at], delimiter)) {
        at++;
    }
    return at == length;
}

typedef struct {
    const char *text;
    size_t length;
    bool quoted;  /* `text` is what stood between the quotes */
    bool doubled; /* and has quotes, each written twice */
    bool stray;   /* it opened with a quote, went on after the closing one, and is given whole */
} CsvField;

CsvField csv_field(const char *text, const CsvIndex *index, const CsvRecord *record, size_t place);
bool csv_field_is_blank(CsvField field);
/* Writes the value, which is no longer than the field, and returns its length. */
size_t csv_field_copy(CsvField field, char *value);
/* The number of fields up to the last that is not blank. */
size_t csv_extent(const char *text, const CsvIndex *index, const CsvRecord *record);

#endif
