/* Reads one leaf of a row group a page at a time, and its entries a batch at a time. */
#include "reading.h"

#include <libdeflate.h>

#define USUAL_HEADER_BYTES ((size_t)512)
#define MOST_HEADER_BYTES ((size_t)16 << 20)
#define LEVELS_AHEAD ((size_t)8192)
#define MOST_ENTRIES ((size_t)1 << 24) /* in a batch */
#define MOST_CODES (1 << 25)

void cursor_clear(Cursor *cursor)
{
    Buffer *buffers[] = {&cursor->stored, &cursor->unpacked,    &cursor->decoded,
                         &cursor->ahead,  &cursor->repetitions, &cursor->definitions};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++) {
        buffer_clear(buffers[i]);
    }
    g_clear_pointer(&cursor->ranges, ingot_ranges_free);
    g_clear_pointer(&cursor->dictionary, ingot_column_unref);
}

/* ---- Loading a page ---- */

/* Only the footer bounds it, as old writers left a dictionary's header out of a chunk's size. */
static IngotError *read_header(Cursor *cursor, ThriftStruct *header)
{
    uint64_t rest = cursor->file->data_end - cursor->offset;
    if (cursor->file->object.store && !cursor->ranges) {
        uint64_t end = cursor->chunk->start + cursor->chunk->bytes + USUAL_HEADER_BYTES;
        cursor->ranges = ingot_ranges_new(&cursor->file->object, end, false);
    }
    for (size_t bytes = USUAL_HEADER_BYTES;; bytes *= 8) {
        INGOT_TRY(read_at(cursor->file, cursor->ranges, cursor->offset, MIN(bytes, rest),
                          &cursor->decoded));
        Span span = buffer_span(&cursor->decoded);
        if (thrift_read(&span, header) && header->field[PAGE_BYTES].type) {
            cursor->offset += (size_t)(span.at - cursor->decoded.data);
            return NULL;
        }
        if (bytes >= MIN(rest, MOST_HEADER_BYTES)) {
            return damaged("a page's header cannot be read");
        }
    }
}

static IngotError *read_body(Cursor *cursor, const ThriftStruct *header)
{
    uint64_t bytes = (uint64_t)header->field[PAGE_BYTES].number;
    if (bytes > cursor->file->data_end - cursor->offset) {
        return damaged("a page runs past the end");
    }
    if (MAX(bytes, (uint64_t)header->field[PAGE_PLAIN_BYTES].number) > MOST_PAGE_BYTES) {
        return ingot_error_hint(ingot_error("a page is over %zu MiB", MOST_PAGE_BYTES >> 20),
                                "get a whole copy, or have it written with smaller pages");
    }
    INGOT_TRY(read_at(cursor->file, cursor->ranges, cursor->offset, bytes, &cursor->stored));
    cursor->offset += bytes;
    ThriftValue crc = header->field[PAGE_CRC];
    return crc.type && libdeflate_crc32(0, cursor->stored.data, bytes) != (uint32_t)crc.number
               ? damaged("a page's checksum is wrong")
               : NULL;
}

static IngotError *unpack(Cursor *cursor, Span *bytes, size_t size)
{
    if (cursor->chunk->codec == PARQUET_UNCOMPRESSED) {
        return NULL;
    }
    if (size == 0) {
        bytes->end = bytes->at;
        return NULL;
    }
    if (!codecs_unpack(cursor->codecs, cursor->chunk->codec, *bytes, size, &cursor->unpacked)) {
        return damaged("a page cannot be decompressed");
    }
    *bytes = buffer_span(&cursor->unpacked);
    return NULL;
}

static IngotError *load_dictionary(Cursor *cursor, const ThriftStruct *page, size_t size)
{
    Span bytes = buffer_span(&cursor->stored);
    uint64_t count = (uint64_t)page->field[V1_ENTRIES].number;
    int64_t encoding = page->field[V1_ENCODING].number;
    if (cursor->dictionary || count > MOST_CODES ||
        (encoding != PLAIN && encoding != PLAIN_DICTIONARY)) {
        return damaged("a dictionary is not valid");
    }
    INGOT_TRY(unpack(cursor, &bytes, size));
    INGOT_TRY(
        values_read(cursor->leaf, cursor->options, &bytes, count, count, &cursor->dictionary));
    cursor->codes = count;
    const uint32_t *offsets = cursor->dictionary->offsets;
    for (size_t i = 0; offsets && i < count; i++) {
        cursor->longest = MAX(cursor->longest, offsets[i + 1] - offsets[i]);
    }
    return NULL;
}

static IngotError *start_values(Cursor *cursor, int64_t encoding, Span bytes)
{
    cursor->is_coded = encoding == PLAIN_DICTIONARY || encoding == RLE_DICTIONARY;
    cursor->plain = bytes;
    cursor->numbers = (Runs){.width = 1};
    /* A page of NULLs may have no bytes at all. */
    if (cursor->is_coded) {
        cursor->numbers.width = bytes.at < bytes.end ? *bytes.at++ : 0;
        cursor->numbers.rest = bytes;
        return cursor->numbers.width > 32 ? damaged("a page's codes are too wide") : NULL;
    }
    if (cursor->leaf->physical == TYPE_BOOLEAN) {
        if (encoding == PLAIN) {
            cursor->numbers = runs_packed(bytes, 1);
        } else if (encoding == RLE && span_take_sized(&bytes, &cursor->plain)) {
            cursor->numbers.rest = cursor->plain;
        }
    } else if (encoding != PLAIN) {
        INGOT_TRY(decode_to_plain(cursor->leaf, encoding, bytes, cursor->left, &cursor->decoded));
        cursor->plain = buffer_span(&cursor->decoded);
    }
    return NULL;
}

static bool take_levels(Span *bytes, int64_t encoding, uint32_t most, size_t entries, Runs *runs)
{
    Span levels;
    *runs = (Runs){.width = bit_width(most)};
    if (most == 0 || encoding == RLE) {
        return most == 0 || span_take_sized(bytes, &runs->rest);
    }
    if (encoding != BIT_PACKED || !span_take(bytes, (entries * runs->width + 7) / 8, &levels)) {
        return false;
    }
    *runs = runs_packed(levels, runs->width);
    runs->is_legacy = true;
    return true;
}

static IngotError *bad_levels(void)
{
    return damaged("a page's levels are not valid");
}

static IngotError *load_v1(Cursor *cursor, const ThriftValue *field, size_t size)
{
    Span bytes = buffer_span(&cursor->stored);
    INGOT_TRY(unpack(cursor, &bytes, size));
    if (!take_levels(&bytes, field[V1_REPETITION_ENCODING].number, cursor->leaf->repeats,
                     cursor->left, &cursor->repetition) ||
        !take_levels(&bytes, field[V1_DEFINITION_ENCODING].number, cursor->leaf->defined,
                     cursor->left, &cursor->definition)) {
        return bad_levels();
    }
    return start_values(cursor, field[V1_ENCODING].number, bytes);
}

static IngotError *load_v2(Cursor *cursor, const ThriftValue *field, size_t size)
{
    Span bytes = buffer_span(&cursor->stored);
    cursor->repetition = (Runs){.width = bit_width(cursor->leaf->repeats)};
    cursor->definition = (Runs){.width = bit_width(cursor->leaf->defined)};
    if (!span_take(&bytes, (uint64_t)field[V2_REPETITION_BYTES].number, &cursor->repetition.rest) ||
        !span_take(&bytes, (uint64_t)field[V2_DEFINITION_BYTES].number, &cursor->definition.rest) ||
        cursor->stored.size - span_size(bytes) > size) {
        return bad_levels();
    }
    if (field[V2_IS_COMPRESSED].type != THRIFT_FALSE) {
        INGOT_TRY(unpack(cursor, &bytes, size - (cursor->stored.size - span_size(bytes))));
    }
    return start_values(cursor, field[V2_ENCODING].number, bytes);
}

static IngotError *load_page(Cursor *cursor)
{
    ThriftStruct header;
    INGOT_TRY(read_header(cursor, &header));
    INGOT_TRY(read_body(cursor, &header));
    size_t size = (size_t)header.field[PAGE_PLAIN_BYTES].number;
    int64_t type = header.field[PAGE_TYPE].number;
    if (type == DICTIONARY_PAGE) {
        ThriftStruct page = thrift_open(header.field[PAGE_DICTIONARY]);
        return load_dictionary(cursor, &page, size);
    }
    if (type == INDEX_PAGE) {
        return NULL;
    }
    /* To pass over a page would give its rows the values of the next chunk. */
    ThriftStruct page = thrift_open(header.field[type == DATA_PAGE ? PAGE_V1 : PAGE_V2]);
    uint64_t entries = (uint64_t)page.field[V1_ENTRIES].number;
    if (!page.field[V1_ENTRIES].type || entries > MIN(cursor->unread, INT32_MAX)) {
        return damaged("a page is of no known kind, or has too many values");
    }
    cursor->left = entries;
    cursor->unread -= entries;
    if (entries == 0) {
        return NULL;
    }
    return type == DATA_PAGE ? load_v1(cursor, page.field, size)
                             : load_v2(cursor, page.field, size);
}

IngotError *cursor_fill(Cursor *cursor)
{
    while (cursor->left == 0 && cursor->unread > 0) {
        if (cursor->offset - cursor->chunk->start > cursor->chunk->bytes) {
            return damaged("its pages have too few values");
        }
        INGOT_TRY(load_page(cursor));
    }
    return NULL;
}

/* ---- Taking entries from it ---- */

/* Which rows of a part of a column have the page's next `count` values. */
typedef struct {
    size_t rows, count;
    uint8_t *is_set; /* a byte a row; NULL if all have */
} Presence;

static inline __attribute__((always_inline)) void spread_values(char *values, size_t width,
                                                                Presence presence, int filler)
{
    for (size_t row = presence.rows, from = presence.count; row-- > from;) {
        if (presence.is_set[row]) {
            memcpy(values + row * width, values + --from * width, width);
        } else {
            memset(values + row * width, filler, width);
        }
    }
}

/* Moves a column's first values to their rows. */
static void spread(IngotColumn *column, Presence presence)
{
    size_t width = ingot_type_width(column->type);
    if (width == sizeof(int64_t)) {
        spread_values(column->values, sizeof(int64_t), presence, 0);
    } else if (width) {
        spread_values(column->values, width, presence, 0);
    }
    for (size_t row = presence.rows, from = presence.count; !width && row > from; row--) {
        column->offsets[row] = column->offsets[from];
        from -= presence.is_set[row - 1];
    }
    uint8_t *validity = ingot_column_validity(column);
    for (size_t row = 0; row < presence.rows; row += 8) {
        uint64_t lowest_bits = load64(presence.is_set + row) & UINT64_C(0x0101010101010101);
        validity[row / 8] = (uint8_t)(lowest_bits * UINT64_C(0x0102040810204080) >> 56);
    }
}

static IngotError *read_numbers(Cursor *cursor, uint32_t *numbers, size_t count, size_t limit)
{
    if (!runs_read(&cursor->numbers, numbers, count)) {
        return damaged("a page has too few values");
    }
    uint32_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        outside |= numbers[i] >= (uint32_t)limit;
    }
    return outside ? damaged("a code is not in its dictionary") : NULL;
}

/* Text stays coded, and shares the dictionary. */
static IngotError *read_coded(Cursor *cursor, Presence presence, IngotColumn **column)
{
    if (presence.is_set && cursor->dictionary->offsets && !cursor->dictionary->validity) {
        g_autoptr(IngotColumn) old = cursor->dictionary;
        g_autoptr(IngotColumn) null = ingot_column_new_nulls(old->type, 1);
        g_autoptr(IngotColumn) both = ingot_column_concat((const IngotColumn *[]){old, null}, 2);
        cursor->dictionary = ingot_column_flatten(both);
    }
    g_autoptr(IngotColumn) coded = ingot_column_new_coded(cursor->dictionary, presence.rows);
    uint32_t *codes = coded->values;
    INGOT_TRY(read_numbers(cursor, codes, presence.count, cursor->codes));
    if (presence.is_set) {
        spread_values(coded->values, sizeof *codes, presence, 0xFF); /* INGOT_NO_ROW */
    }
    if (!cursor->dictionary->offsets) {
        *column = ingot_column_take(cursor->dictionary, codes, presence.rows);
        return NULL;
    }
    for (size_t row = 0; presence.is_set && row < presence.rows; row++) {
        codes[row] = MIN(codes[row], (uint32_t)cursor->codes);
    }
    *column = g_steal_pointer(&coded);
    return NULL;
}

static IngotError *read_values(Cursor *cursor, Presence presence, IngotColumn **column)
{
    if (presence.count == 0) {
        *column = ingot_column_new_nulls(cursor->leaf->public.type, presence.rows);
        return NULL;
    }
    if (cursor->is_coded) {
        return cursor->dictionary ? read_coded(cursor, presence, column)
                                  : damaged("a dictionary is missing");
    }
    if (cursor->leaf->conversion == AS_BOOLEAN) {
        ingot_autofree uint32_t *bits = ingot_alloc(presence.count * sizeof *bits);
        INGOT_TRY(read_numbers(cursor, bits, presence.count, 2));
        *column = ingot_column_new(ingot_type(INGOT_BOOLEAN), presence.rows, 0);
        uint8_t *booleans = (*column)->values;
        for (size_t i = 0; i < presence.count; i++) {
            booleans[i] = (uint8_t)bits[i];
        }
    } else {
        INGOT_TRY(values_read(cursor->leaf, cursor->options, &cursor->plain, presence.count,
                              presence.rows, column));
    }
    if (presence.is_set) {
        spread(*column, presence);
    }
    return NULL;
}

static IngotError *read_entries(Cursor *cursor, size_t entries, bool is_nested,
                                IngotColumn **column)
{
    uint32_t defined = cursor->leaf->defined;
    uint32_t exists = cursor->leaf->exists;
    cursor->left -= entries;
    if (!is_nested && (defined == 0 || runs_skip(&cursor->definition, defined, entries))) {
        return read_values(cursor, (Presence){entries, entries, NULL}, column);
    }
    uint32_t *levels = buffer_extend(&cursor->definitions, entries * sizeof *levels);
    if (defined == 0) {
        memset(levels, 0, entries * sizeof *levels);
    } else if (!runs_read(&cursor->definition, levels, entries)) {
        return bad_levels();
    }
    ingot_autofree uint8_t *is_set = ingot_alloc(entries);
    size_t rows = 0;
    size_t count = 0;
    bool is_too_high = false;
    for (size_t i = 0; i < entries; i++) {
        is_set[rows] = levels[i] == defined;
        rows += levels[i] >= exists;
        count += levels[i] == defined;
        is_too_high |= levels[i] > defined;
    }
    memset(is_set + rows, 1, sizeof(uint64_t));
    return is_too_high
               ? bad_levels()
               : read_values(cursor, (Presence){rows, count, count < rows ? is_set : NULL}, column);
}

/* How many of the page's next entries belong to the `*rows` still wanted, or to the one before. */
static IngotError *count_entries(Cursor *cursor, size_t *rows, size_t *entries)
{
    if (cursor->leaf->repeats == 0) {
        *entries = MIN(*rows, cursor->left);
        *rows -= *entries;
        return NULL;
    }
    if (cursor->ahead_at * sizeof(uint32_t) == cursor->ahead.size) {
        size_t count = MIN(cursor->left, LEVELS_AHEAD);
        cursor->ahead_at = 0;
        if (!runs_read(&cursor->repetition, buffer_reset(&cursor->ahead, count * sizeof(uint32_t)),
                       count)) {
            return bad_levels();
        }
    }
    const uint32_t *levels = (const uint32_t *)cursor->ahead.data + cursor->ahead_at;
    size_t ready = cursor->ahead.size / sizeof *levels - cursor->ahead_at;
    size_t count = 0;
    for (; count < ready && (levels[count] > 0 || *rows > 0); count++) {
        if (levels[count] > (cursor->repetitions.size + count ? cursor->leaf->repeats : 0)) {
            return bad_levels();
        }
        *rows -= levels[count] == 0;
    }
    buffer_add(&cursor->repetitions, levels, count * sizeof *levels);
    cursor->ahead_at += count;
    *entries = count;
    return NULL;
}

static size_t text_bytes(const Cursor *cursor, const IngotColumn *part)
{
    size_t bytes = part->offsets ? part->offsets[part->rows] : 0;
    if (part->form != INGOT_CODED || cursor->longest <= MOST_PAGE_BYTES / MOST_ENTRIES) {
        return bytes;
    }
    const uint32_t *codes = part->values;
    for (size_t row = 0; row < part->rows; row++) {
        bytes += part->dictionary->offsets[codes[row] + 1] - part->dictionary->offsets[codes[row]];
    }
    return bytes;
}

IngotError *cursor_read(Cursor *cursor, size_t rows, bool is_nested, IngotColumn **column)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
    cursor->repetitions.size = cursor->definitions.size = 0;
    for (size_t all = 0, bytes = 0; rows > 0 || cursor->leaf->repeats > 0;) {
        size_t entries = 0;
        INGOT_TRY(cursor_fill(cursor));
        INGOT_TRY(count_entries(cursor, &rows, &entries));
        if (entries == 0) {
            break;
        }
        IngotColumn *part = NULL;
        INGOT_TRY(read_entries(cursor, entries, is_nested, &part));
        g_ptr_array_add(parts, part);
        all += entries;
        bytes += is_nested || part->form == INGOT_FLAT ? text_bytes(cursor, part) : 0;
        if (all > MOST_ENTRIES || bytes > MOST_PAGE_BYTES) {
            return ingot_error_hint(ingot_error("one batch holds over %zu values or %zu MiB",
                                                MOST_ENTRIES, MOST_PAGE_BYTES >> 20),
                                    "lower --batch-rows, or leave the column out with `ignore`");
        }
    }
    if (rows > 0) {
        return damaged("it has fewer rows than its row group");
    }
    *column = parts->len == 1 ? ingot_column_ref(parts->pdata[0])
                              : ingot_column_concat((const IngotColumn **)parts->pdata, parts->len);
    return NULL;
}
