/* Most buffers are cells of one width that differ in a few bytes alone: codes, amounts, times, ids
 * with a prefix. The first cell is kept whole, and of each the bytes that vary. That costs about
 * as much as a copy. Every load and store here relies on the padding of ingot_alloc. */
#include "batch/squeeze.h"

#include "batch/private.h"

#include <ingot/autoptr.h>

typedef uint8_t Cell __attribute__((vector_size(16)));

typedef struct {
    Cell first;
    uint8_t from;
    uint8_t kept;
} CellsHead;

typedef struct {
    size_t rows;
    uint32_t text_bytes;
    IngotType type;
    uint8_t form;
    bool present;
    bool has_validity;
    bool same_lengths;
} ColumnHead;

typedef struct {
    size_t rows;
    size_t carried;
} BatchHead;

static inline Cell cell_at(const char *bytes)
{
    Cell cell;
    memcpy(&cell, bytes, sizeof cell);
    return cell;
}

static void put(char **out, const void *bytes, size_t count)
{
    *out = mempcpy(*out, bytes, count);
}

static void get(const char **in, void *bytes, size_t count)
{
    memcpy(bytes, *in, count);
    *in += count;
}

static CellsHead find_varying(const char *cells, size_t count, size_t width)
{
    CellsHead head = {.first = cell_at(cells), .kept = width};
    Cell varying = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        varying |= cell_at(cells + i * width) ^ head.first;
    }
    for (; head.kept && !varying[head.from]; head.kept--) {
        head.from++;
    }
    while (head.kept && !varying[head.from + head.kept - 1]) {
        head.kept--;
    }
    return head;
}

static void put_cells(char **out, const char *cells, size_t count, size_t width)
{
    if (width > sizeof(Cell)) {
        put(out, cells, count * width);
        return;
    }
    const CellsHead head = find_varying(cells, count, width);
    put(out, &head, sizeof head);
    char *to = *out;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * head.kept, cells + i * width + head.from, sizeof(Cell));
    }
    *out += count * head.kept;
}

static void get_cells(const char **in, char *cells, size_t count, size_t width)
{
    if (width > sizeof(Cell)) {
        get(in, cells, count * width);
        return;
    }
    CellsHead head;
    get(in, &head, sizeof head);
    const Cell places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Cell kept = (Cell)(places - head.from < head.kept);
    const Cell fixed = head.first & ~kept;
    const char *from = *in - head.from;
    const size_t step = head.kept;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        Cell cell = (cell_at(from + i * step) & kept) | fixed;
        memcpy(cells + i * width, &cell, sizeof cell);
    }
    *in += count * step;
}

static bool has_same_lengths(const IngotColumn *texts)
{
    const uint32_t *offsets = texts->offsets;
    uint32_t differences = 0;
    for (size_t row = 0; row < texts->rows; row++) {
        differences |= (offsets[row + 1] - offsets[row]) ^ offsets[1];
    }
    return texts->rows > 0 && differences == 0;
}

static void put_texts(char **out, const IngotColumn *texts, const ColumnHead *head)
{
    size_t rows = head->rows;
    const uint32_t *offsets = texts->offsets;
    if (head->same_lengths) {
        put_cells(out, texts->values, rows, offsets[1]);
        return;
    }
    ingot_autofree uint32_t *lengths = ingot_alloc(rows * sizeof *lengths);
    for (size_t row = 0; row < rows; row++) {
        lengths[row] = offsets[row + 1] - offsets[row];
    }
    put_cells(out, (const char *)lengths, rows, sizeof *lengths);
    put(out, texts->values, head->text_bytes);
}

static void get_texts(const char **in, IngotColumn *texts, const ColumnHead *head)
{
    size_t rows = head->rows;
    uint32_t *offsets = texts->offsets;
    if (head->same_lengths) {
        uint32_t length = head->text_bytes / rows;
        for (uint32_t row = 0; row <= rows; row++) {
            offsets[row] = row * length;
        }
        get_cells(in, texts->values, rows, length);
        return;
    }
    get_cells(in, (char *)(offsets + 1), rows, sizeof *offsets);
    for (size_t row = 0; row < rows; row++) {
        offsets[row + 1] += offsets[row];
    }
    get(in, texts->values, head->text_bytes);
}

static void put_column(char **out, const IngotColumn *column)
{
    ColumnHead head = {.present = column != NULL};
    if (column) {
        head.rows = column->rows;
        head.type = column->type;
        head.form = column->form;
    }
    bool flat = column && column->form == INGOT_FLAT;
    head.has_validity = flat && column->validity;
    if (flat && column->offsets) {
        head.text_bytes = column->offsets[column->rows];
        head.same_lengths = has_same_lengths(column);
    }
    put(out, &head, sizeof head);
    if (head.has_validity) {
        put(out, column->validity, validity_bytes(head.rows));
    }
    if (flat && column->offsets) {
        put_texts(out, column, &head);
    } else if (flat) {
        put_cells(out, column->values, head.rows, ingot_type_width(head.type));
    } else if (column) {
        put_column(out, column->dictionary);
        put_cells(out, column->values, head.form == INGOT_CODED ? head.rows : 0, sizeof(uint32_t));
    }
}

static IngotColumn *get_column(const char **in)
{
    ColumnHead head;
    get(in, &head, sizeof head);
    if (!head.present) {
        return NULL;
    }
    if (head.form != INGOT_FLAT) {
        size_t codes = head.form == INGOT_CODED ? head.rows : 0;
        IngotColumn *column = column_allocate(head.type, head.rows, codes * sizeof(uint32_t));
        column->form = head.form;
        column->dictionary = get_column(in);
        get_cells(in, column->values, codes, sizeof(uint32_t));
        return column;
    }
    IngotColumn *column = ingot_column_new(head.type, head.rows, head.text_bytes);
    if (head.has_validity) {
        get(in, ingot_column_validity(column), validity_bytes(head.rows));
    }
    if (column->offsets) {
        get_texts(in, column, &head);
    } else {
        get_cells(in, column->values, head.rows, ingot_type_width(head.type));
    }
    return column;
}

void *batch_squeeze(const IngotBatch *batch, size_t *bytes)
{
    g_autoptr(IngotBatch) compact = batch_without_large_dictionaries(batch);
    size_t heads = compact->stored * 2 * (sizeof(ColumnHead) + sizeof(CellsHead));
    char *block = ingot_alloc(sizeof(BatchHead) + heads + ingot_batch_bytes(compact));
    char *out = block;
    put(&out, &(BatchHead){compact->rows, batch_carried_count(compact)}, sizeof(BatchHead));
    for (size_t slot = 0; slot < compact->stored; slot++) {
        put_column(&out, batch_slot(compact, slot));
    }
    *bytes = (size_t)(out - block);
    return block;
}

IngotBatch *batch_unsqueeze(const void *block, const IngotSchema *schema)
{
    const char *in = block;
    BatchHead head;
    get(&in, &head, sizeof head);
    IngotBatch *batch = batch_allocate(schema, head.rows, head.carried);
    for (size_t slot = 0; slot < batch->stored; slot++) {
        batch_fill(batch, slot, get_column(&in));
    }
    return batch;
}
