#include "content.h"

#include <string.h>

#define PIECE_BYTES ((size_t)256 << 10)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(XXH3_state_t, XXH3_freeState)

IngotError *ingot_file_hash(const IngotFile *file, IngotFileTally *content)
{
    if (*content->hash) {
        return NULL;
    }
    g_autoptr(IngotStream) stream = NULL;
    INGOT_TRY(ingot_stream_open(file, NULL, &stream));
    ingot_autofree char *buffer = ingot_alloc(PIECE_BYTES);
    for (size_t got = 1; got > 0;) {
        INGOT_TRY(ingot_stream_read(stream, buffer, PIECE_BYTES, &got));
    }
    ingot_stream_tally(stream, content);
    return NULL;
}

/* Whether the first or last byte that is not 0, as half of UTF-16's are, ends a line. */
static bool is_line_end(const char *text, size_t length, bool last)
{
    for (size_t i = 0; i < length; i++) {
        char byte = text[last ? length - 1 - i : i];
        if (byte) {
            return byte == '\n' || byte == '\r';
        }
    }
    return false;
}

IngotError *content_match(const IngotFile *file, bool is_text, const IngotFileTally *other,
                          Extent *extent)
{
    g_autoptr(IngotStream) stream = NULL;
    g_autoptr(XXH3_state_t) state = XXH3_createState();
    ingot_autofree char *buffer = ingot_alloc(PIECE_BYTES);
    XXH3_128bits_reset(state);
    INGOT_TRY(ingot_stream_open(file, NULL, &stream));
    bool line_ended = true;
    size_t got = 0;
    size_t taken = 0;
    uint64_t left = other->content_bytes;
    /* It reads on until it has seen what follows the other's length. */
    do {
        INGOT_TRY(ingot_stream_read(stream, buffer, PIECE_BYTES, &got));
        taken = MIN(got, left);
        left -= taken;
        XXH3_128bits_update(state, buffer, taken);
        line_ended = taken ? is_line_end(buffer, taken, true) : line_ended;
    } while (got > 0 && taken == got);
    char hash[INGOT_HASH_BYTES];
    hash_spell(state, hash);
    if (strcmp(hash, other->hash) != 0 || (got > 0 && !is_text)) {
        *extent = MATCH_NONE;
    } else if (got == 0) {
        *extent = MATCH_WHOLE;
    } else if (other->last_line == INGOT_WHOLE_RECORDS) {
        *extent = MATCH_LINES;
    } else {
        *extent =
            line_ended || is_line_end(buffer + taken, got - taken, false) ? MATCH_LINES : MATCH_CUT;
    }
    return NULL;
}
