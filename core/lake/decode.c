/* Reads a column's chunks straight from their file, checks them, and decodes the rows asked for. */
#include "lake/bits.h"
#include "lake/files.h"
#include "lake/pattern.h"
#include "lake/retype.h"

#include "batch/internal.h"

#include <libdeflate.h>

typedef struct {
    bool present;
    uint8_t *data; /* only the pages of the wanted rows are filled */
    unsigned bits;
    uint64_t base;
    uint64_t unit;
    int64_t slope;
} Integers;

struct Decoder {
    IngotType type;
    IngotColumn *whole; /* every row, where they were decoded at once */
    Integers values;    /* or the codes of text */
    Integers extra;     /* the high words of a decimal, or the numbers of templates */
    Integers valid;
    IngotColumn *dictionary;
    Patterns *patterns;
};

typedef struct {
    const ChunkSource *source;
    uint64_t address;
    size_t size;
    const uint32_t *checksums;
    uint8_t *data;
} Pages;

static bool pages_match(const void *data, size_t size, const void *expected)
{
    const uint32_t *checksum = expected;
    for (size_t at = 0; at < size; at += PAGE_BYTES, checksum++) {
        if (page_checksum((const uint8_t *)data + at, MIN(PAGE_BYTES, size - at)) !=
            GUINT32_FROM_LE(*checksum)) {
            return false;
        }
    }
    return true;
}

static IngotError *read_pages(const Pages *pages, size_t first, size_t end)
{
    size_t from = first * PAGE_BYTES;
    IngotRange range = {pages->address + from, MIN(end * PAGE_BYTES, pages->size) - from};
    return chunk_source_read(pages->source, range, pages->data + from, pages_match,
                             pages->checksums + first);
}

static IngotError *read_pages_of(const Pages *pages, Selection wanted, size_t bits)
{
    size_t done = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        size_t bit = selection_row(wanted, i) * bits;
        size_t end = (bit + bits - 1) / 8 / PAGE_BYTES + 1;
        if (end > done) {
            INGOT_TRY(read_pages(pages, MAX(done, bit / 8 / PAGE_BYTES), end));
            done = end;
        }
    }
    return NULL;
}

static IngotError *inflate(const Pages *pages, size_t size, uint8_t **data)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor) {
        fatal("out of memory");
    }
    *data = ingot_alloc(size);
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, pages->data, pages->size, *data, size, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS
               ? NULL
               : file_damaged(pages->source->path, "a chunk does not inflate");
}

/* The caller frees `*data`, after an error too. */
static IngotError *read_chunk(const ChunkSource *source, const IngotValue *description,
                              Selection wanted, uint8_t **data)
{
    size_t size = (size_t)ingot_value_get_int(description, "size");
    size_t inflated = (size_t)ingot_value_get_int(description, "inflated");
    size_t count = (size + PAGE_BYTES - 1) / PAGE_BYTES;
    ingot_autofree uint8_t *stored = ingot_alloc(size);
    Pages pages = {source, (uint64_t)ingot_value_get_int(description, "address"), size,
                   source->checksums + ingot_value_get_int(description, "page"), stored};
    if (!inflated && wanted.count < count) {
        INGOT_TRY(read_pages_of(&pages, wanted, (size_t)ingot_value_get_int(description, "bits")));
    } else {
        INGOT_TRY(read_pages(&pages, 0, count));
    }
    if (inflated) {
        return inflate(&pages, inflated, data);
    }
    *data = g_steal_pointer(&stored);
    return NULL;
}

static IngotError *integers_open(const ChunkSource *source, const IngotValue *description,
                                 Selection wanted, Integers *integers)
{
    uint64_t unit = (uint64_t)ingot_value_get_int(description, "unit");
    *integers = (Integers){
        .present = description != NULL,
        .bits = (unsigned)ingot_value_get_int(description, "bits"),
        .base = (uint64_t)ingot_value_get_int(description, "base"),
        .unit = unit ? unit : 1,
        .slope = ingot_value_get_int(description, "slope"),
    };
    return integers->bits ? read_chunk(source, description, wanted, &integers->data) : NULL;
}

static void integers_clear(Integers *integers)
{
    ingot_free(integers->data);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Integers, integers_clear)

static bool integers_constant(const Integers *integers)
{
    return !integers->bits && !integers->slope;
}

static void integers_read(const Integers *integers, Selection selection, int64_t *restrict out)
{
    const Integers own = *integers;
    if (!own.bits) {
        for (size_t i = 0; i < selection.count; i++) {
            out[i] = (int64_t)own.base;
        }
    } else if (selection.rows) {
        const uint32_t *rows = selection.rows + selection.first;
        for (size_t i = 0; i < selection.count; i++) {
            uint64_t packed = bits_at(own.data, rows[i], own.bits);
            out[i] = (int64_t)(own.base + own.unit * packed);
        }
    } else {
        bool scaled = own.unit > 1;
        bits_unpack(own.data, own.bits, selection.first, selection.count, scaled ? 0 : own.base,
                    false, out);
        for (size_t i = 0; scaled && i < selection.count; i++) {
            out[i] = (int64_t)(own.base + own.unit * (uint64_t)out[i]);
        }
    }
    for (size_t i = 0; own.slope && i < selection.count; i++) {
        int64_t rise = own.slope * (int64_t)selection_row(selection, i) >> SLOPE_BITS;
        out[i] = (int64_t)((uint64_t)out[i] + own.unit * (uint64_t)rise);
    }
}

static int64_t *integers_copy(const Integers *integers, Selection selection)
{
    int64_t *values = ingot_alloc(selection.count * sizeof(int64_t));
    integers_read(integers, selection, values);
    return values;
}

static uint8_t reversed(uint8_t bits)
{
    return (uint8_t)((bits * UINT64_C(0x80200802) & UINT64_C(0x0884422110)) *
                         UINT64_C(0x0101010101) >>
                     32);
}

static void apply_validity(const Integers *valid, Selection selection, IngotColumn *column)
{
    if (!valid->present) {
        return;
    }
    uint8_t *restrict validity = ingot_column_validity(column);
    size_t done = 0;
    /* Bits as they nearly always are differ from a column's only in their order within a byte. */
    if (valid->bits == 1 && !valid->base && !valid->slope && !selection.rows &&
        selection.first % 8 == 0) {
        for (; done + 8 <= selection.count; done += 8) {
            validity[done / 8] = reversed(valid->data[(selection.first + done) / 8]);
        }
    }
    Selection rest = {selection.rows, selection.first + done, selection.count - done};
    ingot_autofree int64_t *bits = integers_copy(valid, rest);
    for (size_t row = 0; row < rest.count; row += 8) {
        unsigned nulls = 0;
        for (size_t i = 0; i < MIN(8, rest.count - row); i++) {
            nulls |= (unsigned)!bits[row + i] << i;
        }
        validity[(done + row) / 8] = (uint8_t)~nulls;
    }
}

static IngotColumn *inline_texts(const IngotValue *list, IngotType type)
{
    IngotBuilder *texts = ingot_builder_new(type);
    for (size_t i = 0; i < ingot_value_count(list); i++) {
        ingot_builder_string(texts, ingot_value_text(ingot_value_item(list, i)));
    }
    return ingot_builder_finish(texts);
}

static IngotError *read_texts(const ChunkSource *source, const IngotValue *description,
                              IngotType type, IngotColumn **texts)
{
    if (ingot_value_kind(description) == INGOT_VALUE_LIST) {
        *texts = inline_texts(description, type);
        return NULL;
    }
    Selection all = {.count = (size_t)ingot_value_get_int(description, "count")};
    g_auto(Integers) lengths = {0};
    g_auto(Integers) valid = {0};
    g_auto(Integers) bytes = {0};
    INGOT_TRY(integers_open(source, ingot_value_get(description, "lengths"), all, &lengths));
    INGOT_TRY(integers_open(source, ingot_value_get(description, "valid"), all, &valid));
    ingot_autofree int64_t *ends = integers_copy(&lengths, all);
    for (size_t row = 1; row < all.count; row++) {
        ends[row] += ends[row - 1];
    }
    Selection every_byte = {.count = (size_t)ends[all.count - 1]};
    INGOT_TRY(integers_open(source, ingot_value_get(description, "bytes"), every_byte, &bytes));
    IngotColumn *column = ingot_column_new(type, all.count, every_byte.count);
    column->offsets[0] = 0;
    for (size_t row = 0; row < all.count; row++) {
        column->offsets[row + 1] = (uint32_t)ends[row];
    }
    if (bytes.data) {
        memcpy(column->values, bytes.data, every_byte.count);
    }
    apply_validity(&valid, all, column);
    *texts = column;
    return NULL;
}

static IngotError *open_text(const ChunkSource *source, const IngotValue *description, size_t rows,
                             Selection wanted, Decoder *self)
{
    INGOT_TRY(
        read_texts(source, ingot_value_get(description, "texts"), self->type, &self->dictionary));
    INGOT_TRY(integers_open(source, ingot_value_get(description, "codes"), wanted, &self->values));
    INGOT_TRY(integers_open(source, ingot_value_get(description, "numbers"), wanted, &self->extra));
    if (self->extra.present) {
        self->patterns = patterns_new(self->dictionary, false);
    } else if (!self->values.present) {
        self->whole = ingot_column_ref(self->dictionary);
    } else if (integers_constant(&self->values)) {
        self->whole = ingot_column_new_constant(self->dictionary, self->values.base, rows);
    }
    return NULL;
}

static IngotColumn *read_numbers(const Decoder *self, Selection selection)
{
    IngotColumn *column = ingot_column_new(self->type, selection.count, 0);
    apply_validity(&self->valid, selection, column);
    size_t width = ingot_type_width(self->type);
    if (width == sizeof(int64_t)) {
        integers_read(&self->values, selection, column->values);
        return column;
    }
    ingot_autofree int64_t *words = integers_copy(&self->values, selection);
    ingot_autofree int64_t *high =
        self->extra.present ? integers_copy(&self->extra, selection) : NULL;
    void *values = column->values;
    for (size_t row = 0; width == 1 && row < selection.count; row++) {
        ((uint8_t *)values)[row] = (uint8_t)words[row];
    }
    for (size_t row = 0; width == 4 && row < selection.count; row++) {
        ((int32_t *)values)[row] = (int32_t)words[row];
    }
    for (size_t row = 0; width == sizeof(IngotWide) && row < selection.count; row++) {
        ((IngotWide *)values)[row] =
            high ? high[row] * ((IngotWide)1 << 64) + (uint64_t)words[row] : words[row];
    }
    return column;
}

static IngotError *open_numbers(const ChunkSource *source, const IngotValue *description,
                                size_t rows, Selection wanted, Decoder *self)
{
    INGOT_TRY(integers_open(source, ingot_value_get(description, "values"), wanted, &self->values));
    INGOT_TRY(integers_open(source, ingot_value_get(description, "high"), wanted, &self->extra));
    INGOT_TRY(integers_open(source, ingot_value_get(description, "valid"), wanted, &self->valid));
    if (integers_constant(&self->values) && integers_constant(&self->extra) &&
        !self->valid.present) {
        g_autoptr(IngotColumn) only = read_numbers(self, (Selection){.count = 1});
        self->whole = ingot_column_new_constant(only, 0, rows);
    }
    return NULL;
}

IngotError *decoder_open(const ChunkSource *source, const IngotValue *description, IngotType type,
                         size_t rows, Selection wanted, Decoder **decoder)
{
    g_autoptr(Decoder) self = g_new0(Decoder, 1);
    self->type = type;
    if (ingot_value_kind(description) == INGOT_VALUE_NULL) {
        self->whole = ingot_column_new_nulls(type, rows);
    } else if (type.id == INGOT_STRING) {
        INGOT_TRY(open_text(source, description, rows, wanted, self));
    } else {
        INGOT_TRY(open_numbers(source, description, rows, wanted, self));
    }
    *decoder = g_steal_pointer(&self);
    return NULL;
}

Decoder *decoder_of_column(const IngotColumn *column)
{
    Decoder *self = g_new0(Decoder, 1);
    self->whole = ingot_column_ref(column);
    return self;
}

Decoder *decoder_of_sequence(int64_t first, int64_t step)
{
    Decoder *self = g_new0(Decoder, 1);
    self->type = ingot_type(INGOT_INT);
    self->values = (Integers){.base = (uint64_t)first, .unit = 1, .slope = step << SLOPE_BITS};
    return self;
}

static IngotColumn *read_stored(const Decoder *decoder, Selection selection)
{
    if (decoder->whole) {
        return selection.rows
                   ? ingot_column_take(decoder->whole, selection.rows + selection.first,
                                       selection.count)
                   : ingot_column_slice(decoder->whole, selection.first, selection.count);
    }
    if (!decoder->dictionary) {
        return read_numbers(decoder, selection);
    }
    ingot_autofree int64_t *codes = integers_copy(&decoder->values, selection);
    if (decoder->patterns) {
        ingot_autofree int64_t *numbers = integers_copy(&decoder->extra, selection);
        return patterns_join(decoder->patterns, codes, numbers, selection.count);
    }
    IngotColumn *column = ingot_column_new_coded(decoder->dictionary, selection.count);
    uint32_t *narrow = column->values;
    for (size_t row = 0; row < selection.count; row++) {
        narrow[row] = (uint32_t)codes[row];
    }
    return column;
}

IngotColumn *decoder_read(const Decoder *decoder, Selection selection, IngotType type)
{
    g_autoptr(IngotColumn) stored = read_stored(decoder, selection);
    return column_retype(stored, type);
}

void decoder_read_numbers(const Decoder *decoder, Selection selection, int64_t *numbers)
{
    if (decoder->patterns) {
        ingot_autofree int64_t *codes =
            integers_constant(&decoder->values) ? NULL : integers_copy(&decoder->values, selection);
        Integers own = decoder->extra;
        own.base += codes ? 0 : (uint64_t)patterns_least(decoder->patterns, decoder->values.base);
        integers_read(&own, selection, numbers);
        for (size_t row = 0; codes && row < selection.count; row++) {
            numbers[row] += patterns_least(decoder->patterns, codes[row]);
        }
    } else if (decoder->whole || decoder->valid.present) {
        g_autoptr(IngotColumn) column = read_stored(decoder, selection);
        for (size_t row = 0; row < selection.count; row++) {
            numbers[row] = ingot_column_is_null(column, row) ? 0 : ingot_column_int(column, row);
        }
    } else {
        integers_read(&decoder->values, selection, numbers);
    }
}

bool decoder_has_integers(const Decoder *decoder, const IngotColumn **dictionary)
{
    *dictionary = decoder->dictionary;
    return !decoder->whole && !decoder->extra.present;
}

void decoder_read_integers(const Decoder *decoder, Selection selection, int64_t *integers)
{
    integers_read(&decoder->values, selection, integers);
}

void decoder_free(Decoder *decoder)
{
    if (decoder) {
        ingot_column_unref(decoder->whole);
        ingot_column_unref(decoder->dictionary);
        patterns_free(decoder->patterns);
        integers_clear(&decoder->values);
        integers_clear(&decoder->extra);
        integers_clear(&decoder->valid);
        g_free(decoder);
    }
}

IngotColumn *decode_bounds(const IngotValue *description, IngotType type)
{
    const IngotValue *ends[] = {ingot_value_get(description, "min"),
                                ingot_value_get(description, "max")};
    if (!ends[0]) {
        return NULL;
    }
    IngotBuilder *bounds = ingot_builder_new(type);
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (type.id == INGOT_STRING) {
            ingot_builder_string(bounds, ingot_value_text(ends[i]));
        } else {
            ingot_builder_wide(bounds, ingot_value_int(ends[i]));
        }
    }
    return ingot_builder_finish(bounds);
}
