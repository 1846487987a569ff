#include "records.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define STEP_BYTES ((size_t)16 << 10)
#define STEP_RECORDS 64
#define COPIED_BYTES 32 /* at once, as a text may be read past its end */

IngotRecord csv_record(const char *text, const CsvIndex *index, const CsvRecord *record,
                       const CsvLayout *layout, int64_t line, GArray *room)
{
    size_t count = csv_extent(text, index, record);
    g_array_set_size(room, (guint)count);
    IngotField *fields = (IngotField *)room->data;
    for (size_t place = 0; place < count; place++) {
        CsvField field = csv_field(text, index, record, place);
        bool has_name = layout && place < layout->width;
        bool has_column = has_name && layout->columns;
        fields[place] = (IngotField){field.text, field.length,
                                     has_column ? layout->columns[place] : INGOT_NO_COLUMN,
                                     has_name ? ingot_names_list(layout->names)[place] : NULL};
    }
    /* Names that a trailing delimiter adds may be left out. */
    bool is_whole = layout && csv_field_count(record) >= layout->least;
    size_t width = is_whole ? MAX(layout->width, csv_field_count(record)) : csv_field_count(record);
    return (IngotRecord){fields, count, line, line, .width = width};
}

uint64_t csv_digest_fields(const IngotRecord *record, const CsvLayout *layout, GString *room)
{
    g_string_truncate(room, 0);
    for (size_t i = 0; i < record->count; i++) {
        g_string_append_len(room, record->fields[i].text, (gssize)record->fields[i].length);
        g_string_append_c(room, ',');
    }
    return XXH3_64bits_withSeed(room->str, room->len - (room->len > 0), layout->seed);
}

uint64_t csv_digest_regular(const char *text, const CsvIndex *index, const CsvRecord *record,
                            const CsvLayout *layout, bool has_quote, GString *room)
{
    const uint32_t *ends = index->ends + record->first;
    size_t count = csv_field_count(record);
    uint32_t start = record->start;
    size_t length = ends[count - 1] - start;
    if (layout->dialect.delimiter == ',' && !has_quote) {
        return XXH3_64bits_withSeed(text + start, length, layout->seed);
    }
    g_string_set_size(room, length + COPIED_BYTES);
    char *out = room->str;
    for (size_t place = 0; place < count; start = ends[place++] + 1) {
        uint32_t quoted = text[start] == '"';
        size_t bytes = ends[place] - start - 2 * quoted;
        for (size_t at = 0; at < bytes; at += COPIED_BYTES) {
            memcpy(out + at, text + start + quoted + at, COPIED_BYTES);
        }
        out += bytes;
        *out++ = ',';
    }
    return XXH3_64bits_withSeed(room->str, (size_t)(out - 1 - room->str), layout->seed);
}

/* False once the visitor has seen enough. */
static bool visit_text(const CsvText *text, int64_t line, const CsvLayout *layout,
                       bool *follows_gap, IngotRecordVisit visit, void *context)
{
    g_auto(CsvIndex) index = {0};
    g_autoptr(GArray) room = g_array_new(false, false, sizeof(IngotField));
    for (size_t at = 0; at < text->length; at += index.records[index.count].start) {
        const char *start = text->bytes + at;
        csv_scanner()->index(start, text->length - at, layout->dialect.delimiter, STEP_RECORDS,
                             &index);
        for (const CsvRecord *each = index.records; each < index.records + index.count; each++) {
            IngotRecord record = csv_record(start, &index, each, layout, line + each->line, room);
            record.follows_gap = *follows_gap;
            *follows_gap = record.count == 0;
            if (record.count > 0 && !visit(&record, context)) {
                return false;
            }
        }
        line += index.records[index.count].line;
    }
    return true;
}

IngotError *csv_layout_open(const CsvLayout *layout, uint64_t skip, CsvReader *reader)
{
    INGOT_TRY(csv_reader_open(reader, layout->file, layout->options->table.files->encoding, skip));
    reader->dialect = layout->dialect;
    return NULL;
}

IngotError *csv_read_again(G_GNUC_UNUSED const IngotFile *file, void *layout,
                           IngotRecordVisit visit, void *context)
{
    g_auto(CsvReader) reader = {0};
    CsvText text = {0};
    bool follows_gap = false;
    IngotError *error = csv_layout_open(layout, ((const CsvLayout *)layout)->skip, &reader);
    for (bool going = true; going && !error && !csv_reader_ended(&reader);) {
        int64_t line = (int64_t)reader.lines + 1;
        text.length = 0;
        error = csv_reader_next(&reader, STEP_BYTES, &text);
        going = !error && visit_text(&text, line, layout, &follows_gap, visit, context);
    }
    ingot_free(text.bytes);
    return error;
}
