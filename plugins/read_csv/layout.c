#include "layout.h"

#include "reader.h"
#include "records.h"

#include <ingot/autoptr.h>
#include <inttypes.h>
#include <string.h>

#define SAMPLE_BYTES ((size_t)32 << 10)
#define WIDE_SAMPLE_BYTES ((size_t)1 << 20)

/* A record that is not blank. */
typedef struct {
    const char *text;
    size_t length;
    int64_t line;
    int64_t next_line;
    size_t fields;
    size_t extent;
    size_t decimal_commas; /* delimiters that are a comma between digits */
    size_t spaced;         /* and those with a space after them */
} Row;

/* The start of a file, split at one delimiter. */
typedef struct {
    CsvDialect dialect;
    GString *plain; /* the text, where the dialect is not */
    IngotSample *records;
    Row rows[INGOT_SAMPLE_RECORDS];
    size_t count;
    IngotHeader header;
    bool has_control; /* a declared header record or trailer, which is not among the rows */
} Sample;

static void sample_free(Sample *sample)
{
    g_string_free(sample->plain, true);
    ingot_sample_free(sample->records);
    g_free(sample);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

static char *field_name(CsvField field)
{
    g_autofree char *value = g_malloc(field.length + 1);
    return ingot_name_tidy(value, csv_field_copy(field, value));
}

static Row describe(const char *text, const CsvIndex *index, const CsvRecord *record, int64_t line)
{
    Row row = {.text = text + record->start,
               .length = record[1].start - record->start,
               .line = line + record->line,
               .next_line = line + record[1].line,
               .fields = csv_field_count(record),
               .extent = csv_extent(text, index, record)};
    for (size_t place = 0; place + 1 < row.extent; place++) {
        const char *end = text + index->ends[record->first + place];
        row.decimal_commas +=
            *end == ',' && end > row.text && g_ascii_isdigit(end[-1]) && g_ascii_isdigit(end[1]);
        row.spaced += end[1] == ' ';
    }
    return row;
}

/* False once the sample is full. `room` has the record's fields. */
static bool add_record(Sample *sample, const char *text, const CsvIndex *index,
                       const CsvRecord *record, const IngotRecord *fields, GArray *room)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t place = 0; index->irregular && place < fields->count; place++) {
        CsvField field = csv_field(text, index, record, place);
        if (field.doubled) {
            char *name = field_name(field);
            g_ptr_array_add(names, name);
            g_array_index(room, IngotField, place) = (IngotField){name, strlen(name), 0, NULL};
        }
    }
    sample->rows[sample->count++] = describe(text, index, record, fields->line - record->line);
    return ingot_sample_add(sample->records, fields);
}

static void split_sample(const CsvOptions *options, const char *text, size_t length, int64_t line,
                         Sample *sample)
{
    g_auto(CsvIndex) index = {0};
    g_autoptr(GArray) room = g_array_new(false, false, sizeof(IngotField));
    bool follows_gap = false;
    do {
        csv_scanner()->index(text, length, sample->dialect.delimiter, 1, &index);
        const CsvRecord *next = &index.records[index.count];
        for (const CsvRecord *each = index.records; each < next; each++) {
            IngotRecord record = csv_record(text, &index, each, NULL, line + each->line, room);
            record.follows_gap = follows_gap;
            record.width = options->pads && options->table.header ? SIZE_MAX : record.width;
            follows_gap = record.count == 0;
            if (record.count > 0 && ingot_control_claims(options->control, &record)) {
                sample->has_control = true;
            } else if (record.count > 0 && !add_record(sample, text, &index, each, &record, room)) {
                return;
            }
        }
        text += next->start;
        length -= next->start;
        line += next->line;
    } while (index.count > 0);
}

static Sample *sample_new(const CsvOptions *options, char delimiter, const char *text,
                          size_t length, int64_t line)
{
    Sample *sample = g_new0(Sample, 1);
    sample->dialect = options->dialect;
    sample->dialect.delimiter = delimiter;
    sample->plain = g_string_new(NULL);
    sample->records = ingot_sample_new(&options->table);
    if (!csv_dialect_is_plain(sample->dialect)) {
        uint64_t lines;
        csv_dialect_rewrite(sample->dialect, text, length, sample->plain, &lines);
        text = sample->plain->str;
        length = sample->plain->len;
    }
    split_sample(options, text, length, line, sample);
    if (sample->count > 0) {
        sample->header = ingot_sample_choose(sample->records);
    }
    return sample;
}

/* How much of the sample its delimiter splits into a table, unless there is a surer sign. */
static uint64_t merit_of(const Sample *sample, const CsvOptions *options)
{
    const IngotHeader *header = &sample->header;
    const Row *row = &sample->rows[header->index];
    size_t splits = (options->table.header ? row->extent : row->fields) - 1;
    size_t sure = 2 * splits - MIN(splits, row->decimal_commas) - (row->decimal_commas > 0);
    return (header->fitting * 4 + 1) * sure + ((uint64_t)header->is_typed << 31) +
           ((uint64_t)sample->has_control << 32) + ((uint64_t)header->matches << 40);
}

static bool is_named(const Sample *sample, const CsvOptions *options)
{
    return sample->header.matches > 0 && sample->header.matches == options->table.files->required;
}

static Sample *judge_delimiters(const CsvOptions *options, char given, const char *text,
                                size_t length, int64_t line)
{
    const char only[] = {given, '\0'};
    Sample *best = NULL;
    for (const char *delimiter = given ? only : CSV_DELIMITERS; *delimiter; delimiter++) {
        Sample *sample = sample_new(options, *delimiter, text, length, line);
        bool is_all_delimiters = sample->count == 0 && !memchr(text, '"', length);
        bool is_sure = is_all_delimiters || is_named(sample, options);
        if (is_sure || !best || best->count == 0 ||
            (sample->count > 0 && merit_of(sample, options) > merit_of(best, options))) {
            g_clear_pointer(&best, sample_free);
            best = sample;
        } else {
            sample_free(sample);
        }
        if (is_sure) {
            break;
        }
    }
    return best;
}

/* Excel's first line `sep=;`. Returns the bytes in it, or 0. */
static size_t take_sep_line(const CsvText *rest, char *given)
{
    uint64_t lines = 1;
    size_t length = ingot_lines_span(rest->bytes, rest->length, &lines);
    size_t at = length > 0 && rest->bytes[0] == '"';
    if (length < at + 6 || g_ascii_strncasecmp(rest->bytes + at, "sep=", 4) != 0) {
        return 0;
    }
    char delimiter = rest->bytes[at + 4];
    if (delimiter != '\t' && (!g_ascii_ispunct(delimiter) || delimiter == '"')) {
        return 0;
    }
    *given = *given ? *given : delimiter;
    return length;
}

/* Takes ever more of the file until the sample is enough to judge by. */
static IngotError *take_sample(CsvReader *reader, const CsvOptions *options, Sample **sample,
                               uint64_t *lines_before)
{
    const CsvText *rest = &reader->rest;
    for (size_t bytes = SAMPLE_BYTES;; bytes = MIN(bytes * 4, INGOT_MAX_RECORD_BYTES)) {
        INGOT_TRY(csv_reader_peek(reader, bytes));
        uint64_t lines = UINT64_MAX;
        size_t whole = ingot_lines_span(rest->bytes, rest->length, &lines);
        INGOT_TRY(csv_check_text(reader->file, rest->bytes, whole, reader->lines));
        char delimiter = options->dialect.delimiter;
        size_t start = take_sep_line(rest, &delimiter);
        *lines_before = reader->lines + (start > 0);
        g_clear_pointer(sample, sample_free);
        *sample = judge_delimiters(options, delimiter, rest->bytes + start, whole - start,
                                   (int64_t)*lines_before + 1);
        size_t enough = bytes >= WIDE_SAMPLE_BYTES ? 1 : INGOT_SAMPLE_RECORDS / 2;
        if (reader->drained || (*sample)->count >= enough || is_named(*sample, options)) {
            return NULL;
        }
        if (bytes == INGOT_MAX_RECORD_BYTES) {
            return ingot_error_long_record(reader->file->name, *lines_before + 1);
        }
    }
}

static bool is_control_record(const IngotControl *control, const char *text, const CsvIndex *index,
                              const CsvRecord *record)
{
    g_autoptr(GArray) room = g_array_new(false, false, sizeof(IngotField));
    IngotRecord fields = csv_record(text, index, record, NULL, 0, room);
    return ingot_control_claims(control, &fields);
}

/* Widens the layout, up to `most`, to the last field that any record fills. That tells a column
 * with no name from a trailing delimiter, and may take the whole file. */
static IngotError *widen_to_filled(CsvLayout *layout, size_t most)
{
    const IngotControl *control = layout->options->control;
    g_auto(CsvReader) reader = {0};
    g_auto(CsvIndex) index = {0};
    CsvText text = {0};
    IngotError *error = csv_layout_open(layout, layout->skip, &reader);
    while (!error && layout->width < most && !csv_reader_ended(&reader)) {
        text.length = 0;
        error = csv_reader_next(&reader, SAMPLE_BYTES, &text);
        for (size_t at = 0; !error && at < text.length; at += index.records[index.count].start) {
            csv_scanner()->index(text.bytes + at, text.length - at, layout->dialect.delimiter, 256,
                                 &index);
            for (size_t i = 0; i < index.count; i++) {
                size_t extent = csv_extent(text.bytes + at, &index, &index.records[i]);
                if (extent > layout->width && extent <= most &&
                    !is_control_record(control, text.bytes + at, &index, &index.records[i])) {
                    layout->width = extent;
                }
            }
        }
    }
    ingot_free(text.bytes);
    return error;
}

static IngotNames *name_fields(const IngotFiles *files, const Row *header, const CsvLayout *layout)
{
    g_auto(CsvIndex) index = {0};
    if (header) {
        csv_scanner()->index(header->text, header->length, layout->dialect.delimiter, 1, &index);
    }
    g_auto(GStrv) given = g_new0(char *, layout->width + 1);
    for (size_t place = 0; place < layout->width; place++) {
        given[place] =
            header
                ? field_name(csv_field(header->text, &index, index.records, place))
                : g_strdup(place < files->required ? ingot_names_list(files->columns)[place] : "");
    }
    return ingot_fields_name(layout->options->table.fields, given);
}

static IngotError *check_shape(const IngotFiles *files, const IngotFile *file, const Row *row,
                               const CsvOptions *options)
{
    bool header = options->table.header;
    uint64_t line = (uint64_t)row->line;
    if (memchr(row->text, '\0', row->length) && header) {
        return ingot_error_encoding(file->name, line, files->encoding);
    }
    if (row->fields > INGOT_MAX_COLUMNS) {
        return ingot_error_hint(ingot_error("%s line %" PRIu64 " has over %d columns", file->name,
                                            line, INGOT_MAX_COLUMNS),
                                "check `delimiter`, and the file's line ends");
    }
    if (!header && !options->pads && row->fields < files->required) {
        return ingot_error_hint(ingot_error("%s has %zu columns, and `columns` names %zu",
                                            file->name, row->fields, files->required),
                                "check `columns` and `delimiter`");
    }
    return NULL;
}

static IngotError *check_required(const IngotFiles *files, const IngotFile *file,
                                  const IngotNames *names, uint64_t line)
{
    for (size_t i = 0; i < files->required; i++) {
        const char *name = ingot_names_list(files->columns)[i];
        if (ingot_names_find(names, name) == INGOT_NO_COLUMN) {
            return ingot_error_suggest(
                ingot_error("%s has no column \"%s\" in its header on line %" PRIu64, file->name,
                            name, line),
                name, ingot_names_list(names), ingot_names_count(names));
        }
    }
    return NULL;
}

void csv_layout_prepare(CsvLayout *layout, IngotFields *fields)
{
    IngotNames *columns = layout->options->table.files->columns;
    layout->columns = g_new(size_t, layout->width);
    for (size_t place = 0; place < layout->width; place++) {
        layout->columns[place] = ingot_names_add(columns, ingot_names_list(layout->names)[place]);
        ingot_fields_add(fields, layout->file, layout->columns[place], 1);
    }
    g_auto(CsvIndex) index = {0};
    g_autoptr(GArray) room = g_array_new(false, false, sizeof(IngotField));
    const CsvLine *line = &layout->header;
    IngotRecord header;
    if (line->text) {
        csv_scanner()->index(line->text, line->length, layout->dialect.delimiter, 1, &index);
        header = csv_record(line->text, &index, index.records, layout, line->line, room);
    }
    IngotRereading rereading = {layout->file, csv_read_again, layout};
    layout->postings = ingot_postings_new(layout->options->control, &rereading,
                                          line->text ? &header : NULL, layout->width);
    for (guint i = 0; i < layout->above->len; i++) {
        line = &g_array_index(layout->above, CsvLine, i);
        csv_scanner()->index(line->text, line->length, layout->dialect.delimiter, 1, &index);
        IngotRecord above = csv_record(line->text, &index, index.records, NULL, line->line, room);
        ingot_postings_add_above(layout->postings, &above);
    }
}

static CsvLine line_of(const Row *row)
{
    return (CsvLine){memcpy(ingot_alloc(row->length), row->text, row->length), row->length,
                     row->line, false};
}

void csv_layout_clear(CsvLayout *layout)
{
    for (guint i = 0; layout->above && i < layout->above->len; i++) {
        ingot_free(g_array_index(layout->above, CsvLine, i).text);
    }
    g_clear_pointer(&layout->above, g_array_unref);
    ingot_free(layout->header.text);
    ingot_postings_free(layout->postings);
    ingot_names_free(layout->names);
    g_free(layout->columns);
}

static void take_header(CsvLayout *layout, const Sample *sample)
{
    const Row *header = &sample->rows[sample->header.index];
    layout->skip = (uint64_t)header->next_line - 1;
    layout->header = line_of(header);
    for (size_t i = 0; i < sample->header.index; i++) {
        CsvLine line = line_of(&sample->rows[i]);
        line.is_title = !ingot_sample_is_record(sample->records, i);
        layout->title_lines += line.is_title;
        g_array_append_val(layout->above, line);
    }
}

/* As in `id, payee, amount`: after every delimiter of the header, and in its rows too. */
static bool is_spaced(const Sample *sample)
{
    const Row *header = &sample->rows[sample->header.index];
    size_t spaced = 0;
    for (const Row *row = header + 1; row < sample->rows + sample->count; row++) {
        spaced += row->spaced;
    }
    return spaced > 0 && header->spaced > 0 && header->spaced + 1 == header->extent;
}

IngotError *csv_find_layout(const IngotFile *file, const CsvOptions *options, CsvLayout *layout)
{
    const IngotFiles *files = options->table.files;
    bool has_header = options->table.header;
    g_auto(CsvReader) reader = {0};
    g_autoptr(Sample) sample = NULL;
    *layout = (CsvLayout){
        .file = file, .options = options, .above = g_array_new(false, false, sizeof(CsvLine))};
    INGOT_TRY(csv_reader_open(&reader, file, files->encoding, options->skip));
    INGOT_TRY(take_sample(&reader, options, &sample, &layout->skip));
    layout->dialect = sample->dialect;
    if (sample->count == 0) {
        return NULL;
    }
    const Row *row = &sample->rows[sample->header.index];
    INGOT_TRY(check_shape(files, file, row, options));
    INGOT_TRY(ingot_sample_check(sample->records, file));
    layout->dialect.is_spaced = has_header && is_spaced(sample);
    size_t most = row->fields;
    if (has_header) {
        take_header(layout, sample);
    }
    for (size_t i = 0; !has_header && options->pads && i < sample->count; i++) {
        most = CLAMP(sample->rows[i].fields, most, INGOT_MAX_COLUMNS);
    }
    size_t named = layout->width = has_header ? row->extent : MAX(row->extent, files->required);
    if (layout->width < most) {
        INGOT_TRY(widen_to_filled(layout, most));
    }
    layout->least = has_header ? named : layout->width;
    if (options->pads) {
        layout->least = 1;
    }
    layout->names = name_fields(files, has_header ? row : NULL, layout);
    layout->seed = ingot_names_digest(layout->names);
    return check_required(files, file, layout->names, (uint64_t)row->line);
}
