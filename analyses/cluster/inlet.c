/* Reads lanes of an exchange, in the order that their rows had. */
#include "cluster/internal.h"
#include "lake/codec.h"

enum {
    STEP_ROWS = 65536,
    STEP_BYTES = 16 << 20,
};

typedef struct {
    StandIn stand_in;
    Depot depot;
    GPtrArray *paths;
    GArray *pieces;
    GArray *steps; /* the first piece of each, and then their number */
    IngotSchema *schema;
    bool shows_places;
} Inlet;

IngotValue *exchange_lane(const IngotValue *exchange, size_t lane)
{
    IngotValue *chosen = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t task = 0; task < ingot_value_count(exchange); task++) {
        const IngotValue *left = ingot_value_item(exchange, task);
        const IngotValue *lanes = ingot_value_get(left, "lanes");
        g_autoptr(IngotValue) item = ingot_value_new(INGOT_VALUE_MAP);
        for (size_t i = 0; i < ingot_value_count(lanes); i++) {
            const char *pieces = ingot_value_text(ingot_value_item(lanes, i));
            if (*pieces && (lane == ALL_LANES || lane == i)) {
                value_append_text(value_child(item, "lanes", INGOT_VALUE_LIST), pieces);
            }
        }
        if (ingot_value_count(item)) {
            value_set_copy(item, "files", ingot_value_get(left, "files"));
            ingot_value_append(chosen, g_steal_pointer(&item));
        }
    }
    return chosen;
}

uint64_t exchange_total(const IngotValue *exchange, const char *key)
{
    uint64_t total = 0;
    for (size_t task = 0; task < ingot_value_count(exchange); task++) {
        total += (uint64_t)ingot_value_get_int(ingot_value_item(exchange, task), key);
    }
    return total;
}

static IngotError *unpack(const Piece *piece, const char *data, const char *path,
                          IngotBatch **batch)
{
    if (page_checksum(data, piece->size) != piece->checksum) {
        return ingot_error_hint(ingot_error("%s is not as a task wrote it", path), "run again");
    }
    size_t size = piece->size - piece->carried * sizeof(uint32_t);
    g_autoptr(IngotBatch) bare = NULL;
    INGOT_TRY(ingot_batch_unpack(memcpy(ingot_alloc(size), data, size), size, &bare));

    size_t count = piece->carried + (piece->kind == PIECE_NUMBERED);
    g_autofree const IngotColumn **carried = g_new(const IngotColumn *, count + 1);
    for (size_t i = 0; i < piece->carried; i++) {
        uint32_t twin;
        memcpy(&twin, data + size + i * sizeof twin, sizeof twin);
        carried[i] = twin ? ingot_batch_coded(bare, twin - 1) : batch_carried(bare, i);
    }
    g_autoptr(IngotColumn) places = NULL;
    if (piece->kind == PIECE_NUMBERED) {
        const int64_t *numbers = ingot_column_ints(batch_carried(bare, piece->carried));
        carried[piece->carried] = places = ingot_column_new(ingot_type(INGOT_INT), piece->rows, 0);
        for (size_t row = 0; row < piece->rows; row++) {
            ((int64_t *)places->values)[row] = (int64_t)(piece->chunk << ROW_BITS) + numbers[row];
        }
    }
    *batch = batch_with_carried(bare, carried, count);
    return NULL;
}

static int by_file(const void *a, const void *b)
{
    const Piece *left = *(const Piece *const *)a;
    const Piece *right = *(const Piece *const *)b;
    if (left->file != right->file) {
        return left->file < right->file ? -1 : 1;
    }
    return (left->offset > right->offset) - (left->offset < right->offset);
}

/* Those that lie side by side come with one request. */
static IngotError *fetch(const Inlet *inlet, const Piece *pieces, size_t count,
                         IngotBatch **batches)
{
    g_autofree const Piece **sorted = g_new(const Piece *, count);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &pieces[i];
    }
    qsort((void *)sorted, count, sizeof *sorted, by_file);
    for (size_t first = 0, end = 0; first < count; first = end) {
        IngotRange range = {sorted[first]->offset, 0};
        while (end < count && sorted[end]->file == sorted[first]->file &&
               sorted[end]->offset == range.at + range.size) {
            range.size += sorted[end++]->size;
        }
        const char *path = inlet->paths->pdata[sorted[first]->file];
        IngotStore *store = store_at(inlet->depot.store, path);
        ingot_autofree char *data = ingot_alloc(range.size);
        INGOT_TRY(store_failure(store->kind->read(store, path, NULL, range, data)));
        for (size_t i = first; i < end; i++) {
            INGOT_TRY(unpack(sorted[i], data + (sorted[i]->offset - range.at), path,
                             &batches[sorted[i] - pieces]));
        }
    }
    return NULL;
}

/* The rows of one chunk up to the place `last`, back in their order and without their places; the
 * others are `*rest`. Those that share a place came from one task, and stay as they are. */
static IngotBatch *put_back(const GPtrArray *placed, uint64_t last, IngotBatch **rest)
{
    const uint64_t mask = ((uint64_t)1 << ROW_BITS) - 1;
    g_autoptr(GPtrArray) bare = batches_new();
    g_autoptr(GPtrArray) places =
        g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
    size_t total = 0;
    size_t span = 0;
    for (size_t i = 0; i < placed->len; i++) {
        size_t kept = batch_carried_count(placed->pdata[i]) - 1;
        g_autofree const IngotColumn **carried = g_new(const IngotColumn *, kept + 1);
        for (size_t j = 0; j <= kept; j++) {
            carried[j] = batch_carried(placed->pdata[i], j);
        }
        IngotColumn *flat = ingot_column_flatten(carried[kept]);
        g_ptr_array_add(places, flat);
        for (size_t row = 0; row < flat->rows; row++) {
            span = MAX(span, (((const uint64_t *)flat->values)[row] & mask) + 1);
        }
        total += flat->rows;
        g_ptr_array_add(bare, batch_with_carried(placed->pdata[i], carried, kept));
    }
    ingot_autofree uint32_t *starts = ingot_alloc_zeroed((span + 1) * sizeof *starts);
    for (size_t i = 0; i < places->len; i++) {
        const IngotColumn *flat = places->pdata[i];
        for (size_t row = 0; row < flat->rows; row++) {
            starts[(((const uint64_t *)flat->values)[row] & mask) + 1]++;
        }
    }
    for (size_t place = 1; place <= span; place++) {
        starts[place] += starts[place - 1];
    }
    size_t ready = starts[MIN((last & mask) + 1, span)];
    ingot_autofree IngotRowRef *rows = ingot_alloc(total * sizeof *rows);
    for (uint32_t i = 0; i < places->len; i++) {
        const IngotColumn *flat = places->pdata[i];
        for (uint32_t row = 0; row < flat->rows; row++) {
            rows[starts[((const uint64_t *)flat->values)[row] & mask]++] = (IngotRowRef){i, row};
        }
    }
    if (ready < total) {
        *rest = ingot_batch_gather((const IngotBatch *const *)placed->pdata, rows + ready,
                                   total - ready);
    }
    return ingot_batch_gather((const IngotBatch *const *)bare->pdata, rows, ready);
}

static IngotBatch *with_places_shown(const Inlet *inlet, const IngotBatch *batch)
{
    IngotBatch *shown = ingot_batch_extend(batch, inlet->schema);
    ingot_batch_set(shown, ingot_schema_count(inlet->schema) - 1,
                    ingot_column_ref(batch_carried(batch, batch_carried_count(batch) - 1)));
    return shown;
}

static IngotError *visit_in_batches(const IngotBatch *chunk, size_t batch_rows, IngotVisit visit,
                                    void *context)
{
    size_t rows = ingot_batch_rows(chunk);
    if (rows <= 2 * batch_rows) {
        return visit(chunk, context);
    }
    for (size_t first = 0; first < rows; first += batch_rows) {
        g_autoptr(IngotBatch) slice =
            ingot_batch_slice(chunk, first, MIN(batch_rows, rows - first));
        INGOT_TRY(visit(slice, context));
    }
    return NULL;
}

static bool is_enough(size_t rows, size_t bytes)
{
    return rows >= STEP_ROWS || bytes >= STEP_BYTES;
}

/* Sets the first few `batches`, and `*fetched` to their number. */
static IngotError *fetch_some(const Inlet *inlet, const Piece *pieces, size_t count,
                              IngotBatch **batches, size_t *fetched)
{
    *fetched = 0;
    for (size_t rows = 0, bytes = 0; *fetched < count && !is_enough(rows, bytes); ++*fetched) {
        rows += pieces[*fetched].rows;
        bytes += pieces[*fetched].size;
    }
    return fetch(inlet, pieces, *fetched, batches);
}

/* A join may have made a chunk of any size, so one is put back as its pieces come. */
static IngotError *read_step(void *context, size_t step, size_t batch_rows, IngotVisit visit,
                             void *visit_context)
{
    const Inlet *inlet = context;
    const size_t *bounds = &g_array_index(inlet->steps, size_t, step);
    const Piece *pieces = &g_array_index(inlet->pieces, Piece, bounds[0]);
    size_t count = bounds[1] - bounds[0];
    g_autoptr(GPtrArray) held = batches_new();
    g_autoptr(GPtrArray) placed = batches_new();
    g_ptr_array_set_size(held, (int)count);
    IngotBatch **batches = (IngotBatch **)held->pdata;
    for (size_t i = 0, fetched = 0; i < count; i++, fetched--) {
        if (fetched == 0) {
            INGOT_TRY(fetch_some(inlet, pieces + i, count - i, batches + i, &fetched));
        }
        g_autoptr(IngotBatch) rows = g_steal_pointer(&batches[i]);
        if (pieces[i].kind == PIECE_PLACED) {
            g_ptr_array_add(placed, g_steal_pointer(&rows));
            bool goes_on = i + 1 < count && pieces[i + 1].chunk == pieces[i].chunk;
            if (goes_on && fetched > 1) {
                continue;
            }
            IngotBatch *rest = NULL;
            rows = put_back(placed, goes_on ? pieces[i + 1].least_place : UINT64_MAX, &rest);
            g_ptr_array_set_size(placed, 0);
            if (rest) {
                g_ptr_array_add(placed, rest);
            }
        }
        g_autoptr(IngotBatch) shown = inlet->shows_places ? with_places_shown(inlet, rows) : NULL;
        INGOT_TRY(visit_in_batches(shown ? shown : rows, batch_rows, visit, visit_context));
    }
    return NULL;
}

static int by_place(const void *a, const void *b)
{
    const Piece *left = a;
    const Piece *right = b;
    if (left->lane != right->lane) {
        return left->lane < right->lane ? -1 : 1;
    }
    if (left->chunk != right->chunk) {
        return left->chunk < right->chunk ? -1 : 1;
    }
    return (left->least_place > right->least_place) - (left->least_place < right->least_place);
}

static void add_pieces(Inlet *inlet, const IngotValue *left)
{
    const IngotValue *lanes = ingot_value_get(left, "lanes");
    const IngotValue *files = ingot_value_get(left, "files");
    for (size_t i = 0; i < ingot_value_count(lanes); i++) {
        size_t size = 0;
        ingot_autofree Piece *pieces = ingot_value_to_bytes(ingot_value_item(lanes, i), &size);
        for (size_t j = 0; j < size / sizeof *pieces; j++) {
            pieces[j].file += inlet->paths->len;
            g_array_append_val(inlet->pieces, pieces[j]);
        }
    }
    for (size_t i = 0; i < ingot_value_count(files); i++) {
        g_ptr_array_add(inlet->paths,
                        depot_path(inlet->depot, ingot_value_text(ingot_value_item(files, i))));
    }
}

static void find_steps(Inlet *inlet)
{
    const Piece *pieces = (const Piece *)inlet->pieces->data;
    size_t count = inlet->pieces->len;
    for (size_t i = 0, rows = 0, bytes = 0; i < count; i++) {
        if (i == 0 || (is_enough(rows, bytes) && pieces[i].chunk != pieces[i - 1].chunk)) {
            g_array_append_val(inlet->steps, i);
            rows = bytes = 0;
        }
        rows += pieces[i].rows;
        bytes += pieces[i].size;
    }
    inlet->stand_in.steps = inlet->steps->len;
    g_array_append_val(inlet->steps, count);
}

static Inlet *inlet_new(Depot depot, IngotValue *consumed)
{
    g_autoptr(IngotValue) lane = consumed;
    Inlet *inlet = g_new(Inlet, 1);
    *inlet = (Inlet){.stand_in = {.read = read_step, .context = inlet},
                     .depot = depot,
                     .paths = g_ptr_array_new_with_free_func(g_free),
                     .pieces = g_array_new(false, false, sizeof(Piece)),
                     .steps = g_array_new(false, false, sizeof(size_t))};
    for (size_t i = 0; i < ingot_value_count(lane); i++) {
        add_pieces(inlet, ingot_value_item(lane, i));
    }
    g_array_sort(inlet->pieces, by_place); /* stable */
    find_steps(inlet);
    return inlet;
}

static void inlet_free(Inlet *inlet)
{
    g_ptr_array_unref(inlet->paths);
    g_array_unref(inlet->pieces);
    g_array_unref(inlet->steps);
    ingot_schema_unref(inlet->schema);
    g_free(inlet);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inlet, inlet_free)

void node_read_from(IngotNode *node, Depot depot, IngotValue *lane, const IngotNode *parts_of,
                    bool shows_places)
{
    Inlet *inlet = ingot_bind_keep(&node->bind, inlet_new(depot, lane), (GDestroyNotify)inlet_free);
    size_t words = parts_of ? parts_of->declared.sharing.part_words : 0;
    inlet->schema = schema_with_ints((parts_of ? parts_of : node)->output, words + shows_places);
    inlet->shows_places = shows_places;
    inlet->stand_in.schema = inlet->schema;
    node->stand_in = &inlet->stand_in;
}

IngotError *exchange_read(Depot depot, const IngotValue *exchange, IngotVisit visit, void *context)
{
    g_autoptr(Inlet) inlet = inlet_new(depot, exchange_lane(exchange, ALL_LANES));
    for (size_t step = 0; step < inlet->stand_in.steps; step++) {
        INGOT_TRY(read_step(inlet, step, STEP_ROWS, visit, context));
    }
    return NULL;
}
