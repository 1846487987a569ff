/* A row group's columns, to and from chunks of packed integers. docs/lake-format.md describes the
 * encodings. Each column has a description, which goes into its segment's directory. */
#ifndef LAKE_CODEC_H
#define LAKE_CODEC_H

#include "lake/sketch.h"

#include <ingot/store.h>

/* A chunk has a checksum for each page, so that a few rows can be read alone. */
#define PAGE_BYTES 4096
/* Bits after the point in the slope of a run of integers. */
#define SLOPE_BITS 16

uint32_t page_checksum(const void *data, size_t size);

/* The one chunk of a dataset. */
typedef struct {
    char *dataset;
    IngotValue *description; /* borrowed: it is told where the chunk lands */
    uint8_t *data;
    size_t size;
    size_t count; /* of values */
    int bits;
    bool real; /* the values are doubles */
    bool deflated;
} Chunk;

void chunk_free(void *chunk);

typedef struct {
    GPtrArray *chunks; /* borrowed: encoding adds to it */
    const char *name;  /* what the names of the column's datasets start with */
    struct libdeflate_compressor *compressor;
    Sketch *sketch; /* borrowed: the column's values are added to it; may be NULL */
} Encoder;

void encoder_clear(Encoder *encoder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Encoder, encoder_clear)

/* The pieces of one column, in any forms. */
typedef struct {
    const IngotColumn *const *columns;
    size_t count;
    size_t rows;
} Pieces;

IngotValue *encode_column(Encoder *encoder, Pieces pieces);

/* For the text encoder. `values` is overwritten. */
IngotValue *encode_text(Encoder *encoder, Pieces pieces);
IngotValue *encode_integers(Encoder *encoder, const char *buffer, int64_t *values, size_t count);
/* For values that run from 0 to `kinds` - 1. */
IngotValue *encode_codes(Encoder *encoder, int64_t *codes, size_t count, size_t kinds);
IngotValue *encode_bytes(Encoder *encoder, const char *buffer, const void *bytes, size_t count);
/* Adds `valid` to the description if a row is NULL. */
void encode_validity(Encoder *encoder, const IngotColumn *flat, IngotValue *description);

/* An open segment file. */
typedef struct {
    int descriptor;
    IngotStore *remote; /* in place of that */
    uint64_t size;
    const char *path;
    const uint32_t *checksums;
} ChunkSource;

/* Fails unless the bytes match what is `expected` of them. */
IngotError *chunk_source_read(const ChunkSource *source, IngotRange range, void *data,
                              bool (*matches)(const void *data, size_t size, const void *expected),
                              const void *expected);

/* Rows `first` to `first + count` of `rows`, a rising list; without one, of the row group. */
typedef struct {
    const uint32_t *rows;
    size_t first;
    size_t count;
} Selection;

static inline size_t selection_row(Selection selection, size_t index)
{
    return selection.rows ? selection.rows[selection.first + index] : selection.first + index;
}

typedef struct Decoder Decoder;

/* Reads and checks all that the `wanted` rows need, so that decoding them cannot fail. */
IngotError *decoder_open(const ChunkSource *source, const IngotValue *description, IngotType type,
                         size_t rows, Selection wanted, Decoder **decoder);
Decoder *decoder_of_column(const IngotColumn *column);
Decoder *decoder_of_sequence(int64_t first, int64_t step);
/* `type` is the stored one, or wider. */
IngotColumn *decoder_read(const Decoder *decoder, Selection selection, IngotType type);
/* Of an int column, its values; of text that has patterns, pattern_number of each. NULL gives 0. */
void decoder_read_numbers(const Decoder *decoder, Selection selection, int64_t *numbers);
/* Whether each row is one stored integer: its value, or else its code in `*dictionary`. What a NULL
 * number has there means nothing. */
bool decoder_has_integers(const Decoder *decoder, const IngotColumn **dictionary);
void decoder_read_integers(const Decoder *decoder, Selection selection, int64_t *integers);
void decoder_free(Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

/* The least and greatest value as two rows, or NULL if they were not stored. */
IngotColumn *decode_bounds(const IngotValue *description, IngotType type);

#endif
