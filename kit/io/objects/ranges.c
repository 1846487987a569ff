/* An object's bytes, a piece at a time. Reading ahead starts slowly, so that a look at a header
 * costs one small request. */
#include <ingot/interrupt.h>
#include <ingot/kit/faults.h>
#include <ingot/kit/objects.h>
#include <string.h>

#define FIRST_PIECE_BYTES ((uint64_t)256 << 10)
#define LONE_PIECE_BYTES ((uint64_t)2 << 20) /* without reading ahead */
#define MOST_PIECE_BYTES ((uint64_t)4 << 20)
#define MOST_PIECES 6

typedef struct {
    const IngotRanges *ranges;
    IngotRange range;
    char *data;
    IngotThread *thread; /* that fetches it */
    bool is_fetched;
    IngotError *error;
} Piece;

struct IngotRanges {
    const IngotFile *file;
    char *etag;
    uint64_t end;
    bool reads_ahead;
    GQueue pieces;        /* with no gaps */
    uint64_t start, next; /* of the pieces since the last jump: where they began, and end */
};

IngotRanges *ingot_ranges_new(const IngotFile *file, uint64_t end, bool reads_ahead)
{
    IngotRanges *ranges = g_new(IngotRanges, 1);
    *ranges =
        (IngotRanges){file, file->stamp ? g_strndup(file->stamp, strcspn(file->stamp, " ")) : NULL,
                      MIN(end, file->bytes), .reads_ahead = reads_ahead};
    return ranges;
}

static void fetch(void *argument)
{
    Piece *piece = argument;
    const IngotFile *file = piece->ranges->file;
    piece->error = file->store->kind->read(file->store, file->path, piece->ranges->etag,
                                           piece->range, piece->data);
    piece->is_fetched = true;
}

static void piece_free(void *object)
{
    Piece *piece = object;
    ingot_thread_join(piece->thread);
    ingot_error_free(piece->error);
    ingot_free(piece->data);
    g_free(piece);
}

void ingot_ranges_free(IngotRanges *ranges)
{
    if (ranges) {
        g_queue_clear_full(&ranges->pieces, piece_free);
        g_free(ranges->etag);
        g_free(ranges);
    }
}

static Piece *add_piece(IngotRanges *ranges, uint64_t end)
{
    uint64_t size = ranges->reads_ahead
                        ? CLAMP(ranges->next - ranges->start, FIRST_PIECE_BYTES, MOST_PIECE_BYTES)
                        : LONE_PIECE_BYTES;
    Piece *piece = g_new(Piece, 1);
    *piece = (Piece){ranges, .range = {ranges->next, MIN(size, end - ranges->next)}};
    piece->data = ingot_alloc(piece->range.size);
    ranges->next += piece->range.size;
    g_queue_push_tail(&ranges->pieces, piece);
    return piece;
}

/* Makes the piece that has the start of `range` the first. */
static Piece *move_to(IngotRanges *ranges, IngotRange range)
{
    Piece *first;
    while ((first = g_queue_peek_head(&ranges->pieces)) &&
           (range.at < first->range.at || range.at - first->range.at >= first->range.size)) {
        piece_free(g_queue_pop_head(&ranges->pieces));
    }
    if (!first) {
        ranges->start = range.at == ranges->next ? ranges->start : range.at;
        ranges->next = range.at;
        first = add_piece(ranges, MAX(ranges->end, range.at + range.size));
    }
    while (ranges->reads_ahead && ranges->pieces.length < MOST_PIECES &&
           ranges->next < ranges->end &&
           ranges->next - first->range.at <= first->range.at - ranges->start) {
        Piece *piece = add_piece(ranges, ranges->end);
        piece->thread = ingot_thread_start(fetch, piece);
    }
    return first;
}

IngotError *ingot_ranges_read(IngotRanges *ranges, IngotRange range, void *data)
{
    if (range.at > ranges->file->bytes || range.size > ranges->file->bytes - range.at) {
        return ingot_error("%s ends too soon", ranges->file->path);
    }
    for (char *to = data; range.size > 0;) {
        Piece *piece = move_to(ranges, range);
        ingot_thread_join(g_steal_pointer(&piece->thread));
        if (!piece->is_fetched) {
            fetch(piece);
        }
        if (piece->error) {
            piece->is_fetched = false;
            return ingot_failure(g_steal_pointer(&piece->error));
        }
        uint64_t skipped = range.at - piece->range.at;
        uint64_t taken = MIN(range.size, piece->range.size - skipped);
        to = mempcpy(to, piece->data + skipped, taken);
        range = (IngotRange){range.at + taken, range.size - taken};
    }
    return NULL;
}
