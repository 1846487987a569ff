/* Each column is encoded whole. The rows' sizes follow from that, and so does each cell's place. */
#include "server/rows.h"

enum {
    STRETCH_BYTES = 128 << 10,    /* of rows that are filled together, within a core's cache */
    MOST_BATCH_BYTES = 512 << 20, /* escapes may double it, and lengths have 31 bits */
};

/* With no flags and no extension. Clients expect it in the first row's message. */
static const char SIGNATURE[19] = "PGCOPY\n\377\r\n";

typedef struct {
    IngotColumn **cells;
    size_t count;
    char type;
    char delimiter; /* 0 if each cell has its length before it */
    bool is_signed;
} Weave;

void rows_describe(Wire *wire, const GArray *fields)
{
    wire_begin(wire, fields ? 'T' : 'n');
    if (fields) {
        wire_put_int(wire, fields->len, 2);
    }
    for (size_t i = 0; fields && i < fields->len; i++) {
        const Field *field = &g_array_index(fields, Field, i);
        wire_put_text(wire, field->name);
        wire_put_int(wire, 0, 6); /* it names no table or column */
        wire_put_int(wire, field->oid, 4);
        wire_put_int(wire, field->wrapping ? -1 : field->type->size, 2);
        wire_put_int(wire, field->modifier, 4);
        wire_put_int(wire, field->binary, 2);
    }
    wire_end(wire);
}

static void measure(const Weave *weave, size_t rows, size_t *sizes)
{
    size_t frame = weave->delimiter ? 5 + weave->count : 7 + 4 * weave->count;
    for (size_t row = 0; row < rows; row++) {
        sizes[row] = frame + (row == 0 && weave->is_signed ? sizeof SIGNATURE : 0);
    }
    for (size_t i = 0; i < weave->count; i++) {
        const IngotColumn *cells = weave->cells[i];
        for (size_t row = 0; row < rows; row++) {
            size_t length = 0;
            ingot_column_text(cells, row, &length);
            sizes[row] += ingot_column_is_null(cells, row) ? 0 : length;
        }
    }
}

/* `ends` has where each row's next cell goes. */
static void fill(const IngotColumn *cells, char delimiter, size_t first, size_t last, char **ends)
{
    const IngotColumn column = *cells; /* so that no write can be taken to change it */
    for (size_t row = first; row < last; row++) {
        size_t length = 0;
        const char *text = ingot_column_text(&column, row, &length);
        if (delimiter) {
            char *end = mempcpy(ends[row], text, length);
            *end = delimiter;
            ends[row] = end + 1;
        } else if (ingot_column_is_null(&column, row)) {
            ends[row] = put_int(ends[row], -1, 4);
        } else {
            ends[row] = mempcpy(put_int(ends[row], (int64_t)length, 4), text, length);
        }
    }
}

static IngotError *send_woven(Wire *wire, const Weave *weave, size_t rows)
{
    g_autofree size_t *sizes = g_new(size_t, rows);
    g_autofree char **ends = g_new(char *, rows);
    measure(weave, rows, sizes);
    for (size_t first = 0, last = 0; first < rows; first = last) {
        size_t bytes = 0;
        while (last < rows && bytes < STRETCH_BYTES) {
            bytes += sizes[last++];
        }
        char *start = wire_reserve(wire, bytes);
        for (size_t row = first; row < last; start += sizes[row++]) {
            char *at = put_int(put_int(start, weave->type, 1), (int64_t)sizes[row] - 1, 4);
            at = row == 0 && weave->is_signed ? mempcpy(at, SIGNATURE, sizeof SIGNATURE) : at;
            ends[row] = weave->delimiter ? at : put_int(at, (int64_t)weave->count, 2);
        }
        for (size_t i = 0; i < weave->count; i++) {
            fill(weave->cells[i],
                 weave->delimiter && i + 1 == weave->count ? '\n' : weave->delimiter, first, last,
                 ends);
        }
        INGOT_TRY(wire_flush_if_full(wire));
        if (last < rows) {
            INGOT_TRY(guard_check(wire->guard));
        }
    }
    return NULL;
}

static GPtrArray *columns_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
}

static IngotError *send_halves(Wire *wire, const GArray *fields, const Style *style,
                               const IngotBatch *batch, bool first)
{
    size_t rows = ingot_batch_rows(batch);
    if (rows == 1) {
        return ingot_sql_error(PAST_LIMIT, "a row of over %d MB cannot be sent",
                               MOST_BATCH_BYTES >> 20);
    }
    g_autoptr(IngotBatch) front = ingot_batch_slice(batch, 0, rows / 2);
    INGOT_TRY(rows_send(wire, fields, style, front, first));
    g_autoptr(IngotBatch) back = ingot_batch_slice(batch, rows / 2, rows - rows / 2);
    return rows_send(wire, fields, style, back, false);
}

IngotError *rows_send(Wire *wire, const GArray *fields, const Style *style, const IngotBatch *batch,
                      bool first)
{
    if (ingot_batch_bytes(batch) > MOST_BATCH_BYTES) {
        return send_halves(wire, fields, style, batch, first);
    }
    g_autoptr(GPtrArray) cells = columns_new();
    for (size_t i = 0; i < fields->len; i++) {
        const Field *field = &g_array_index(fields, Field, i);
        INGOT_TRY(cells_check(ingot_batch_coded(batch, i), field));
        g_ptr_array_add(cells, cells_encode(ingot_batch_coded(batch, i), field, style));
    }
    const CopyOptions *copy = style->copy;
    bool binary = copy && copy->format == COPY_BINARY;
    Weave weave = {(IngotColumn **)cells->pdata, cells->len, copy ? 'd' : 'D',
                   copy && !binary ? copy->delimiter : 0, binary && first};
    return send_woven(wire, &weave, ingot_batch_rows(batch));
}

/* ---- COPY ---- */

static IngotError *send_header(Wire *wire, const GArray *fields, const CopyOptions *options)
{
    g_autoptr(GPtrArray) cells = columns_new();
    for (size_t i = 0; i < fields->len; i++) {
        g_autoptr(IngotBuilder) name = ingot_builder_new(ingot_type(INGOT_STRING));
        ingot_builder_string(name, g_array_index(fields, Field, i).name);
        g_ptr_array_add(cells, copy_escape(options, NULL, ingot_builder_peek(name)));
    }
    return send_woven(
        wire, &(Weave){(IngotColumn **)cells->pdata, cells->len, 'd', options->delimiter, false},
        1);
}

IngotError *rows_begin_copy(Wire *wire, GArray *fields, const CopyOptions *options)
{
    for (size_t i = 0; i < ingot_value_count(options->forced); i++) {
        const char *name = ingot_value_text(ingot_value_item(options->forced, i));
        bool found = false;
        for (size_t j = 0; !found && j < fields->len; j++) {
            found = same_name(g_array_index(fields, Field, j).name, name);
        }
        if (!found) {
            return ingot_sql_error(INGOT_UNKNOWN_COLUMN, "FORCE_QUOTE column \"%s\" is not copied",
                                   name);
        }
    }
    bool binary = options->format == COPY_BINARY;
    wire_begin(wire, 'H');
    wire_put_int(wire, binary, 1);
    wire_put_int(wire, fields->len, 2);
    for (size_t i = 0; i < fields->len; i++) {
        g_array_index(fields, Field, i).binary = binary;
        wire_put_int(wire, binary, 2);
    }
    wire_end(wire);
    return options->header ? send_header(wire, fields, options) : NULL;
}

void rows_end_copy(Wire *wire, const CopyOptions *options, bool was_empty)
{
    if (options->format == COPY_BINARY) {
        wire_begin(wire, 'd');
        g_string_append_len(wire->out, SIGNATURE, was_empty ? sizeof SIGNATURE : 0);
        wire_put_int(wire, -1, 2);
        wire_end(wire);
    }
    wire_put_message(wire, 'c', NULL);
}
