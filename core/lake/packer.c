/* Encodes row groups on the threads that bring them, and writes a segment whenever one is full. */
#include "lake/image.h"
#include "lake/segment.h"

#include "batch/internal.h"

#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define SEGMENT_BYTES ((size_t)8 << 20)
#define DATASET_OVERHEAD 512
#define NAME_BYTES 40

typedef struct {
    IngotValue *description;
    GPtrArray *chunks;
    Sketch *sketches; /* of the table's own columns */
} Group;

/* A segment that is not written yet. */
typedef struct {
    Segment *segment;
    GPtrArray *groups;
    size_t bytes;
    size_t rows;
} Draft;

struct Packer {
    Store *store;
    char *folder;
    IngotSchema *schema;
    IngotValue *index;
    pthread_mutex_t lock;
    Draft draft;
};

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash ^ hash >> 32) * UINT64_C(0xC2B2AE3D27D4EB4F);
}

static inline uint64_t cell_hash(const IngotColumn *column, size_t row)
{
    if (ingot_column_is_null(column, row)) {
        return UINT64_C(0x165667B19E3779F9);
    }
    if (column->type.id == INGOT_STRING) {
        size_t length = 0;
        const char *text = ingot_column_text(column, row, &length);
        return XXH3_64bits(text, length);
    }
    if (column->type.id == INGOT_DOUBLE) {
        double value = ingot_column_double(column, row);
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        return value == 0 || isnan(value) ? 0 : bits;
    }
    return (uint64_t)ingot_column_wide(column, row);
}

void key_hashes(const IngotColumn *const *columns, size_t count, int64_t *hashes)
{
    if (count == 1 && columns[0]->form == INGOT_CODED &&
        columns[0]->dictionary->rows < columns[0]->rows) {
        const IngotColumn *dictionary = columns[0]->dictionary;
        const uint32_t *codes = columns[0]->values;
        ingot_autofree int64_t *known = ingot_alloc(dictionary->rows * sizeof *known);
        key_hashes(&dictionary, 1, known);
        for (size_t row = 0; row < columns[0]->rows; row++) {
            hashes[row] = known[codes[row]];
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const IngotColumn column = *columns[i];
        int shift = i + 1 == count ? 32 : 0;
        for (size_t row = 0; row < column.rows; row++) {
            uint64_t hash = mix(i ? (uint64_t)hashes[row] : 0, cell_hash(&column, row));
            hashes[row] = (int64_t)(hash >> shift);
        }
    }
}

static void group_free(void *data)
{
    Group *group = data;
    g_ptr_array_unref(group->chunks);
    ingot_value_free(group->description);
    ingot_free(group->sketches);
    g_free(group);
}

static void draft_clear(Draft *draft)
{
    g_clear_pointer(&draft->segment, segment_unref);
    g_clear_pointer(&draft->groups, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

Packer *packer_new(Store *store, const char *folder, const IngotSchema *schema,
                   const IngotValue *index)
{
    Packer *packer = g_new0(Packer, 1);
    packer->store = store;
    packer->folder = g_strdup(folder);
    packer->schema = ingot_schema_ref(schema);
    packer->index = ingot_value_count(index) ? ingot_value_copy(index) : NULL;
    pthread_mutex_init(&packer->lock, NULL);
    return packer;
}

void packer_free(Packer *packer)
{
    if (packer) {
        draft_clear(&packer->draft);
        pthread_mutex_destroy(&packer->lock);
        ingot_value_free(packer->index);
        ingot_schema_unref(packer->schema);
        g_free(packer->folder);
        g_free(packer);
    }
}

static IngotValue *encode_key_hashes(const Packer *packer, Encoder *encoder,
                                     const GPtrArray *batches, size_t rows)
{
    size_t count = ingot_value_count(packer->index);
    g_autofree const IngotColumn **keys = g_new(const IngotColumn *, count);
    ingot_autofree int64_t *hashes = ingot_alloc(rows * sizeof(int64_t));
    for (size_t i = 0, done = 0; i < batches->len; i++) {
        for (size_t key = 0; key < count; key++) {
            const char *name = ingot_value_text(ingot_value_item(packer->index, key));
            keys[key] =
                ingot_batch_coded(batches->pdata[i], ingot_schema_find(packer->schema, name));
        }
        key_hashes(keys, count, hashes + done);
        done += ingot_batch_rows(batches->pdata[i]);
    }
    IngotValue *description = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set(description, "values", encode_integers(encoder, "values", hashes, rows));
    return description;
}

static Group *encode_group(const Packer *packer, const GPtrArray *batches, size_t rows)
{
    size_t own = ingot_schema_count(packer->schema);
    Group *group = g_new(Group, 1);
    *group = (Group){ingot_value_new(INGOT_VALUE_MAP), g_ptr_array_new_with_free_func(chunk_free),
                     ingot_alloc_zeroed(own * sizeof(Sketch))};
    ingot_value_set_int(group->description, "rows", (int64_t)rows);
    IngotValue *columns = value_child(group->description, "columns", INGOT_VALUE_LIST);
    const IngotSchema *stored = ingot_batch_schema(batches->pdata[0]);
    g_autofree const IngotColumn **pieces = g_new(const IngotColumn *, batches->len);
    g_auto(Encoder) encoder = {.chunks = group->chunks};
    for (size_t column = 0; column < ingot_schema_count(stored); column++) {
        char name[NAME_BYTES];
        g_snprintf(name, sizeof name, "%zu_%s", column, ingot_schema_name(stored, column));
        encoder.name = g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
        for (size_t i = 0; i < batches->len; i++) {
            pieces[i] = ingot_batch_coded(batches->pdata[i], column);
        }
        encoder.sketch = column < own ? &group->sketches[column] : NULL;
        bool hashed = packer->index && column == own + HIDDEN_KEY_HASH;
        ingot_value_append(columns,
                           hashed ? encode_key_hashes(packer, &encoder, batches, rows)
                                  : encode_column(&encoder, (Pieces){pieces, batches->len, rows}));
    }
    return group;
}

/* Adds the group's chunks to the image, and the checksums of their pages to `checksums`. */
static void place_group(Image *image, Group *group, size_t number, GArray *checksums)
{
    g_autofree char *name = g_strdup_printf("%zu", number);
    for (size_t i = 0; i < group->chunks->len; i++) {
        const Chunk *chunk = group->chunks->pdata[i];
        ingot_value_set_text(chunk->description, "dataset", chunk->dataset);
        ingot_value_set_int(chunk->description, "address", (int64_t)image_add(image, name, chunk));
        ingot_value_set_int(chunk->description, "size", (int64_t)chunk->size);
        ingot_value_set_int(chunk->description, "page", checksums->len);
        for (size_t at = 0; at < chunk->size; at += PAGE_BYTES) {
            uint32_t checksum = page_checksum(chunk->data + at, MIN(PAGE_BYTES, chunk->size - at));
            checksum = GUINT32_TO_LE(checksum);
            g_array_append_val(checksums, checksum);
        }
    }
    g_ptr_array_set_size(group->chunks, 0);
}

static IngotValue *place_extent(Image *image, const char *name, const void *data, size_t size)
{
    IngotValue *extent = ingot_value_new(INGOT_VALUE_MAP);
    if (size) {
        Chunk chunk = {
            .dataset = (char *)name, .data = (void *)data, .size = size, .count = size, .bits = 8};
        ingot_value_set_int(extent, "address", (int64_t)image_add(image, NULL, &chunk));
        ingot_value_set_int(extent, "size", (int64_t)size);
        ingot_value_set_int(extent, "xxh3", (int64_t)XXH3_64bits(data, size));
    }
    return extent;
}

static IngotValue *merge_sketches(const GPtrArray *groups, size_t columns)
{
    IngotValue *sketches = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t column = 0; column < columns; column++) {
        Sketch all = {0};
        for (size_t i = 0; i < groups->len; i++) {
            sketch_merge(&all, &((const Group *)groups->pdata[i])->sketches[column]);
        }
        ingot_value_append(sketches, sketch_to_value(&all));
    }
    return sketches;
}

static IngotError *write_draft(const Packer *packer, Draft *draft)
{
    g_autoptr(IngotValue) directory = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set(directory, "columns", schema_to_value(packer->schema));
    if (packer->index) {
        ingot_value_set(directory, "index", ingot_value_copy(packer->index));
    }
    ingot_value_set(directory, "sketches",
                    merge_sketches(draft->groups, ingot_schema_count(packer->schema)));
    IngotValue *groups = value_child(directory, "groups", INGOT_VALUE_LIST);
    g_autoptr(GArray) checksums = g_array_new(false, false, sizeof(uint32_t));
    Image *image = image_new(draft->bytes + draft->bytes / 256 + 16384);
    for (size_t i = 0; i < draft->groups->len; i++) {
        Group *group = draft->groups->pdata[i];
        place_group(image, group, i, checksums);
        ingot_value_append(groups, g_steal_pointer(&group->description));
    }
    ingot_value_set(
        directory, "checksums",
        place_extent(image, "checksums", checksums->data, checksums->len * sizeof(uint32_t)));
    g_autoptr(GBytes) packed = value_pack(directory);
    g_autoptr(IngotValue) extent =
        place_extent(image, "directory", g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    ingot_autofree void *data = NULL;
    size_t size = 0;
    Segment *segment = draft->segment;
    INGOT_TRY(image_finish(image, &data, &size));
    INGOT_TRY(store_add(packer->store, packer->folder, ".h5", g_steal_pointer(&data), size,
                        &segment->reference));
    ingot_value_set_int(segment->reference, "rows", (int64_t)draft->rows);
    ingot_value_set(segment->reference, "directory", g_steal_pointer(&extent));
    segment_locate(segment, packer->store);
    return NULL;
}

size_t packer_segment_bytes(void)
{
    return CLAMP(ingot_memory_limit() / 32, SEGMENT_BYTES / 8, SEGMENT_BYTES);
}

IngotError *packer_add(Packer *packer, const GPtrArray *batches, Segment **segment, size_t *group)
{
    size_t rows = 0;
    for (size_t i = 0; i < batches->len; i++) {
        rows += ingot_batch_rows(batches->pdata[i]);
    }
    Group *encoded = encode_group(packer, batches, rows);
    g_auto(Draft) full = {0};
    pthread_mutex_lock(&packer->lock);
    Draft *draft = &packer->draft;
    if (!draft->segment) {
        draft->segment = segment_new(packer->store, NULL);
        draft->groups = g_ptr_array_new_with_free_func(group_free);
    }
    *segment = segment_ref(draft->segment);
    *group = draft->groups->len;
    g_ptr_array_add(draft->groups, encoded);
    draft->rows += rows;
    draft->bytes += ingot_schema_count(packer->schema) * DATASET_OVERHEAD;
    for (size_t i = 0; i < encoded->chunks->len; i++) {
        draft->bytes += ((Chunk *)encoded->chunks->pdata[i])->size + DATASET_OVERHEAD;
    }
    if (draft->bytes >= packer_segment_bytes()) {
        full = *draft;
        *draft = (Draft){0};
    }
    pthread_mutex_unlock(&packer->lock);
    return full.segment ? write_draft(packer, &full) : NULL;
}

IngotError *packer_flush(Packer *packer)
{
    g_auto(Draft) last = packer->draft;
    packer->draft = (Draft){0};
    return last.segment ? write_draft(packer, &last) : NULL;
}
