/* Parts a task's rows into lanes, and writes them to files in which each lane is one stretch. */
#include "cluster/internal.h"
#include "lake/segment.h"

enum {
    PIECE_ROWS = 1024, /* fewer cost much for their number, so small batches are joined first */
    MOST_JOINED_ROWS = 65536,
    MOST_JOINED_BYTES = 16 << 20,
    FILE_BYTES = 16 << 20,
    SAMPLES_OF_CHUNK = 16,
    SAMPLES_OF_TASK = 256,
};

/* Batches that follow one another, and become one chunk. */
typedef struct {
    GPtrArray *batches;
    GArray *twins; /* as after a Piece's batch, and the same for all */
    uint64_t sequence;
    size_t rows;
    size_t bytes;
} Heap;

typedef struct {
    Piece piece; /* unless it is placed, its chunk is known at the end */
    uint64_t sequence;
    uint64_t number; /* of its chunk, as they were made */
    void *block;     /* until it is written */
} Made;

struct Outlet {
    Depot depot;
    Route route;
    size_t task;
    size_t count;
    size_t workers;
    Heap *heaps;
    atomic_uint_least64_t chunks;

    pthread_mutex_t lock;
    GArray *waiting; /* of Made */
    size_t waiting_bytes;
    GArray *written;
    IngotValue *files;
    GPtrArray *samples;
};

char *depot_path(Depot depot, const char *name)
{
    g_autofree char *file =
        g_strconcat(depot.folder, "/", depot.token, name ? name : depot.token, ".tmp", NULL);
    return store_path(depot.store, file);
}

static void made_clear(void *made)
{
    ingot_free(((Made *)made)->block);
}

static GArray *made_list(void)
{
    GArray *list = g_array_new(false, false, sizeof(Made));
    g_array_set_clear_func(list, made_clear);
    return list;
}

Outlet *outlet_new(Depot depot, Route route, size_t task, size_t count, size_t workers)
{
    Outlet *outlet = g_new(Outlet, 1);
    *outlet = (Outlet){depot,
                       route,
                       task,
                       count,
                       workers,
                       g_new0(Heap, workers),
                       .waiting = made_list(),
                       .written = made_list(),
                       .files = ingot_value_new(INGOT_VALUE_LIST),
                       .samples = batches_new()};
    for (size_t i = 0; i < workers; i++) {
        outlet->heaps[i] =
            (Heap){.batches = batches_new(), .twins = g_array_new(false, false, sizeof(uint32_t))};
    }
    pthread_mutex_init(&outlet->lock, NULL);
    return outlet;
}

void outlet_free(Outlet *outlet)
{
    for (size_t i = 0; i < outlet->workers; i++) {
        g_ptr_array_unref(outlet->heaps[i].batches);
        g_array_unref(outlet->heaps[i].twins);
    }
    g_free(outlet->heaps);
    g_array_unref(outlet->waiting);
    g_array_unref(outlet->written);
    ingot_value_free(outlet->files);
    g_ptr_array_unref(outlet->samples);
    pthread_mutex_destroy(&outlet->lock);
    g_free(outlet);
}

static int by_arrival(const void *a, const void *b)
{
    const Made *left = a;
    const Made *right = b;
    if (left->sequence != right->sequence) {
        return left->sequence < right->sequence ? -1 : 1;
    }
    return (left->number > right->number) - (left->number < right->number);
}

static int by_lane(const void *a, const void *b)
{
    int sign = (int)((const Made *)a)->piece.lane - (int)((const Made *)b)->piece.lane;
    return sign ? sign : by_arrival(a, b);
}

/* Writes the pieces that wait, if they have so many bytes. */
static IngotError *write_waiting(Outlet *outlet, size_t least)
{
    g_autoptr(GArray) pieces = NULL;
    g_autofree char *name = NULL;
    uint32_t file = 0;
    size_t size = 0;
    {
        HOLD(&outlet->lock);
        if (outlet->waiting_bytes < least) {
            return NULL;
        }
        pieces = outlet->waiting;
        size = outlet->waiting_bytes;
        outlet->waiting = made_list();
        outlet->waiting_bytes = 0;
        name = file_unique_name("", "");
        name[strlen(outlet->depot.token)] = '\0';
        file = (uint32_t)ingot_value_count(outlet->files);
        value_append_text(outlet->files, name);
    }
    g_array_sort(pieces, by_lane);
    ingot_autofree char *data = ingot_alloc(size);
    for (size_t i = 0, offset = 0; i < pieces->len; i++) {
        Made *made = &g_array_index(pieces, Made, i);
        made->piece.file = file;
        made->piece.offset = offset;
        memcpy(data + offset, made->block, made->piece.size);
        offset += made->piece.size;
        g_clear_pointer(&made->block, ingot_free);
    }
    g_autofree char *path = depot_path(outlet->depot, name);
    INGOT_TRY(store_put_passing(outlet->depot.store, path, data, size));
    HOLD(&outlet->lock);
    g_array_append_vals(outlet->written, pieces->data, pieces->len);
    return NULL;
}

static void add_piece(Outlet *outlet, const Heap *heap, Made made, const IngotBatch *rows)
{
    size_t size = 0;
    size_t tail = heap->twins->len * sizeof(uint32_t);
    void *block = ingot_batch_pack(rows, &size);
    made.block = tail ? ingot_realloc(block, size + tail) : block;
    if (tail) {
        memcpy((char *)made.block + size, heap->twins->data, tail);
    }
    made.piece.size = size + tail;
    made.piece.rows = (uint32_t)ingot_batch_rows(rows);
    made.piece.carried = heap->twins->len;
    made.piece.checksum = page_checksum(made.block, made.piece.size);
    HOLD(&outlet->lock);
    g_array_append_val(outlet->waiting, made);
    outlet->waiting_bytes += made.piece.size;
}

static IngotBatch *with_numbers(const IngotBatch *batch, const uint32_t *rows)
{
    size_t count = batch_carried_count(batch);
    g_autofree const IngotColumn **carried = g_new(const IngotColumn *, count + 1);
    g_autoptr(IngotColumn) numbers =
        ingot_column_new(ingot_type(INGOT_INT), ingot_batch_rows(batch), 0);
    for (size_t row = 0; row < numbers->rows; row++) {
        ((int64_t *)numbers->values)[row] = rows[row];
    }
    for (size_t i = 0; i <= count; i++) {
        carried[i] = i < count ? batch_carried(batch, i) : numbers;
    }
    return batch_with_carried(batch, carried, count + 1);
}

static int64_t *find_lanes(const Outlet *outlet, const IngotBatch *chunk)
{
    const Route *route = &outlet->route;
    size_t rows = ingot_batch_rows(chunk);
    int64_t *lanes = ingot_alloc(rows * sizeof *lanes);
    g_autoptr(IngotBatch) keys = key_columns(chunk, route->keys);
    if (route->routing == ROUTE_RANGE) {
        for (size_t row = 0; row < rows; row++) {
            lanes[row] = (int64_t)splitters_lane(route->splitters, route->keys, keys, row);
        }
        return lanes;
    }
    g_autofree const IngotColumn **columns = g_new(const IngotColumn *, route->keys->len);
    for (size_t i = 0; i < route->keys->len; i++) {
        columns[i] = ingot_batch_coded(keys, i);
    }
    key_hashes(columns, route->keys->len, lanes);
    for (size_t row = 0; row < rows; row++) {
        lanes[row] = (int64_t)((uint64_t)lanes[row] * outlet->count >> 32);
    }
    return lanes;
}

static void scatter(Outlet *outlet, const Heap *heap, Made made, const IngotBatch *chunk)
{
    size_t total = ingot_batch_rows(chunk);
    ingot_autofree int64_t *lanes = find_lanes(outlet, chunk);
    ingot_autofree uint32_t *rows = ingot_alloc(total * sizeof *rows);
    g_autofree size_t *ends = g_new0(size_t, outlet->count + 1);
    for (size_t row = 0; row < total; row++) {
        ends[lanes[row] + 1]++;
    }
    for (size_t lane = 1; lane < outlet->count; lane++) {
        ends[lane] += ends[lane - 1];
    }
    for (size_t row = 0; row < total; row++) {
        rows[ends[lanes[row]]++] = (uint32_t)row;
    }
    made.piece.kind = outlet->route.gives_places ? PIECE_NUMBERED : PIECE_PLAIN;
    for (size_t lane = 0, first = 0; lane < outlet->count; first = ends[lane++]) {
        if (ends[lane] > first) {
            g_autoptr(IngotBatch) taken = ingot_batch_take(chunk, rows + first, ends[lane] - first);
            g_autoptr(IngotBatch) numbered =
                outlet->route.gives_places ? with_numbers(taken, rows + first) : NULL;
            made.piece.lane = (uint32_t)lane;
            add_piece(outlet, heap, made, numbered ? numbered : taken);
        }
    }
}

static IngotError *send_back(Outlet *outlet, const Heap *heap, Made made, const IngotBatch *rows)
{
    size_t carried = batch_carried_count(rows);
    const IngotColumn *coded = carried ? batch_carried(rows, carried - 1) : NULL;
    if (!coded || coded->type.id != INGOT_INT) {
        return ingot_error_hint(
            ingot_error("its rows have lost their places"),
            "make the output of a stage with INGOT_KEEPS_ORIGINS by derive, extend or take");
    }
    g_autoptr(IngotColumn) flat = ingot_column_flatten(coded);
    const uint64_t *places = flat->values;
    made.piece.kind = PIECE_PLACED;
    for (size_t first = 0, end = 0; first < flat->rows; first = end) {
        made.piece.chunk = places[first] >> ROW_BITS;
        made.piece.lane = (uint32_t)(made.piece.chunk >> RANK_BITS);
        made.piece.least_place = places[first];
        for (; end < flat->rows && places[end] >> ROW_BITS == made.piece.chunk; end++) {
            made.piece.least_place = MIN(made.piece.least_place, places[end]);
        }
        g_autoptr(IngotBatch) run = end - first == flat->rows
                                        ? ingot_batch_ref(rows)
                                        : ingot_batch_slice(rows, first, end - first);
        add_piece(outlet, heap, made, run);
    }
    return NULL;
}

static void take_samples(Outlet *outlet, const IngotBatch *chunk)
{
    g_autoptr(IngotBatch) keys = key_columns(chunk, outlet->route.keys);
    IngotBatch *samples = batch_thinned(keys, SAMPLES_OF_CHUNK);
    HOLD(&outlet->lock);
    g_ptr_array_add(outlet->samples, samples);
}

static IngotError *end_chunk(Outlet *outlet, Heap *heap)
{
    if (heap->rows == 0) {
        return NULL;
    }
    g_autoptr(IngotBatch) chunk = heap->batches->len == 1 ? ingot_batch_ref(heap->batches->pdata[0])
                                                          : batches_join(heap->batches);
    g_ptr_array_set_size(heap->batches, 0);
    heap->rows = heap->bytes = 0;
    Made made = {.piece.lane = (uint32_t)outlet->task,
                 .sequence = heap->sequence,
                 .number = outlet->chunks++};
    if (outlet->route.routing == ROUTE_BACK) {
        INGOT_TRY(send_back(outlet, heap, made, chunk));
    } else if (outlet->route.routing != ROUTE_KEEP) {
        scatter(outlet, heap, made, chunk);
    } else {
        add_piece(outlet, heap, made, chunk);
        if (outlet->route.keys) {
            take_samples(outlet, chunk);
        }
    }
    return write_waiting(outlet, MIN(FILE_BYTES, ingot_memory_limit() / 16 + 1));
}

static bool is_twin(const IngotColumn *a, const IngotColumn *b)
{
    return a == b || (a && b && a->form == b->form && a->rows == b->rows &&
                      ingot_type_equal(a->type, b->type) && a->values == b->values &&
                      a->offsets == b->offsets && a->validity == b->validity &&
                      is_twin(a->dictionary, b->dictionary));
}

/* A record as it was read has many of the columns that its row still has. */
static IngotBatch *without_twins(const IngotBatch *batch, GArray *twins)
{
    size_t count = batch_carried_count(batch);
    size_t width = ingot_schema_count(ingot_batch_schema(batch));
    g_autofree const IngotColumn **carried = g_new(const IngotColumn *, count + 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t twin = 0;
        carried[i] = batch_carried(batch, i);
        for (size_t j = 0; carried[i] && j < width; j++) {
            if (is_twin(carried[i], ingot_batch_coded(batch, j))) {
                twin = (uint32_t)j + 1;
                carried[i] = NULL;
            }
        }
        g_array_append_val(twins, twin);
    }
    return batch_with_carried(batch, carried, count);
}

static size_t rows_in_chunk(const Outlet *outlet)
{
    switch (outlet->route.routing) {
    case ROUTE_BACK:
        return 1;
    case ROUTE_KEEP:
        return PIECE_ROWS;
    default:
        return MIN(PIECE_ROWS * outlet->count, MOST_JOINED_ROWS);
    }
}

static IngotError *heap_add(Outlet *outlet, Heap *heap, uint64_t sequence, const IngotBatch *batch)
{
    g_autoptr(GArray) twins = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(IngotBatch) bare = without_twins(batch, twins);
    bool follows =
        sequence >> INGOT_SEQUENCE_BITS == heap->sequence >> INGOT_SEQUENCE_BITS &&
        twins->len == heap->twins->len &&
        (!twins->len || !memcmp(twins->data, heap->twins->data, twins->len * sizeof(uint32_t)));
    if (!follows) {
        INGOT_TRY(end_chunk(outlet, heap));
        g_array_append_vals(g_array_set_size(heap->twins, 0), twins->data, twins->len);
    }
    heap->sequence = sequence;
    heap->rows += ingot_batch_rows(bare);
    heap->bytes += ingot_batch_bytes(bare);
    g_ptr_array_add(heap->batches, g_steal_pointer(&bare));
    return heap->rows >= rows_in_chunk(outlet) || heap->bytes >= MOST_JOINED_BYTES
               ? end_chunk(outlet, heap)
               : NULL;
}

IngotError *outlet_add(Outlet *outlet, size_t worker, uint64_t sequence, const IngotBatch *batch)
{
    size_t rows = ingot_batch_rows(batch);
    if (rows <= MOST_JOINED_ROWS) {
        return heap_add(outlet, &outlet->heaps[worker], sequence, batch);
    }
    for (size_t first = 0; first < rows; first += MOST_JOINED_ROWS) {
        g_autoptr(IngotBatch) slice =
            ingot_batch_slice(batch, first, MIN(MOST_JOINED_ROWS, rows - first));
        INGOT_TRY(heap_add(outlet, &outlet->heaps[worker], sequence, slice));
    }
    return NULL;
}

static void rank_chunks(Outlet *outlet)
{
    Made *made = (Made *)outlet->written->data;
    uint64_t chunk = (uint64_t)outlet->task << RANK_BITS;
    g_array_sort(outlet->written, by_arrival);
    for (size_t i = 0; i < outlet->written->len; i++) {
        chunk += i > 0 && made[i].number != made[i - 1].number;
        made[i].piece.chunk = chunk;
    }
}

IngotError *outlet_finish(Outlet *outlet, IngotValue **left)
{
    for (size_t i = 0; i < outlet->workers; i++) {
        INGOT_TRY(end_chunk(outlet, &outlet->heaps[i]));
    }
    INGOT_TRY(write_waiting(outlet, 1));
    if (outlet->route.routing != ROUTE_BACK) {
        rank_chunks(outlet);
    }
    g_array_sort(outlet->written, by_lane);

    *left = ingot_value_new(INGOT_VALUE_MAP);
    IngotValue *lanes = value_child(*left, "lanes", INGOT_VALUE_LIST);
    const Made *made = (const Made *)outlet->written->data;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    uint64_t rows = 0;
    uint64_t bytes = 0;
    for (size_t lane = 0, i = 0; lane < outlet->count; lane++) {
        for (g_array_set_size(pieces, 0); i < outlet->written->len && made[i].piece.lane == lane;
             i++) {
            g_array_append_val(pieces, made[i].piece);
            rows += made[i].piece.rows;
            bytes += made[i].piece.size;
        }
        ingot_value_append(lanes, ingot_value_of_bytes(pieces->data, pieces->len * sizeof(Piece)));
    }
    value_set_copy(*left, "files", outlet->files);
    ingot_value_set_int(*left, "rows", (int64_t)rows);
    ingot_value_set_int(*left, "bytes", (int64_t)bytes);
    g_autoptr(IngotBatch) samples = batches_join(outlet->samples);
    if (samples) {
        g_autoptr(IngotBatch) few = batch_thinned(samples, SAMPLES_OF_TASK);
        ingot_value_set(*left, "samples", value_of_batch(few));
    }
    return NULL;
}
