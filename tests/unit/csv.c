/* The CSV scanners against a model that reads a byte at a time. */
#include "read_csv/scan.c" // NOLINT(bugprone-suspicious-include): a plugin exports nothing
#include "unit.h"

#define MOST_BYTES 700

typedef struct {
    uint32_t ends[MOST_BYTES];
    CsvRecord records[MOST_BYTES + 1];
    size_t count;
} Model;

static void run_model(const char *text, size_t length, char delimiter, Model *model)
{
    enum {
        START,
        PLAIN,
        QUOTED,
        CLOSED
    } state = START;
    uint32_t fields = 0;
    uint32_t lines = 0;
    model->count = 0;
    model->records[0] = (CsvRecord){0};
    for (uint32_t at = 0; at < length; at++) {
        char byte = text[at];
        uint32_t end = at;
        bool line_end = byte == '\n' || byte == '\r';
        at += byte == '\r' && at + 1 < length && text[at + 1] == '\n';
        lines += line_end;
        if (state == QUOTED) {
            state = byte == '"' ? CLOSED : QUOTED;
        } else if (line_end || byte == delimiter) {
            model->ends[fields++] = end;
            state = START;
            if (line_end) {
                model->records[++model->count] = (CsvRecord){at + 1, fields, lines};
            }
        } else if (byte == '"' && state != PLAIN) {
            state = QUOTED;
        } else if (state != START || (byte != ' ' && byte != '\t')) {
            state = PLAIN;
        }
    }
}

static void check_scanner(const CsvScanner *scanner, const char *text, size_t length,
                          char delimiter, const Model *model)
{
    const CsvRecord *last = &model->records[model->count];
    uint64_t lines;
    CU_ASSERT_EQUAL_FATAL(scanner->cut(text, length, delimiter, &lines), last->start);
    CU_ASSERT_EQUAL_FATAL(lines, last->line);
    CsvIndex index = {0};
    scanner->index(text, length, delimiter, MOST_BYTES, &index);
    CU_ASSERT_EQUAL_FATAL(index.count, model->count);
    CU_ASSERT(memcmp(index.records, model->records, (index.count + 1) * sizeof(CsvRecord)) == 0);
    CU_ASSERT(last->first == 0 ||
              memcmp(index.ends, model->ends, last->first * sizeof(uint32_t)) == 0);
    for (size_t i = 0; !index.irregular && i < index.count; i++) {
        for (size_t place = 0; place < csv_field_count(&index.records[i]); place++) {
            CsvField field = csv_field(text, &index, &index.records[i], place);
            CU_ASSERT(!field.doubled && !field.stray && (index.quotes || !field.quoted));
        }
    }
    csv_index_clear(&index);
}

UNIT_TEST(csv, scanners_agree_with_the_model)
{
    static const char *const pieces[] = {"abc", "1",  ",", "\n", "\r\n", ",\"x,\ny\",",
                                         "\t",  "\r", " ", "\"", "\"\"", "é"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree Model *model = g_new(Model, 1);
    char text[MOST_BYTES + 2 * INGOT_PADDING] = {0};
    for (int round = 0; round < 5000; round++) {
        int kinds = g_rand_int_range(random, 4, G_N_ELEMENTS(pieces) + 1);
        for (size_t at = 0; at < MOST_BYTES + INGOT_PADDING;) {
            at = g_stpcpy(text + at, pieces[g_rand_int_range(random, 0, kinds)]) - text;
        }
        size_t length = g_rand_int_range(random, 0, MOST_BYTES);
        char delimiter = round % 4 ? ',' : '\t';
        run_model(text, length, delimiter, model);
        check_scanner(&csv_portable_scanner, text, length, delimiter, model);
        check_scanner(csv_scanner(), text, length, delimiter, model);
    }
}
