/* Reads a segment's directory, which says where every chunk is. */
#include "lake/segment.h"

#include "batch/internal.h"
#include "batch/objects.h"

#include <stdatomic.h>
#include <unistd.h>
#include <xxhash.h>

/* A search by key opens every segment for one column, so a column's description is made into a
 * value when it is first asked for. */
typedef struct Directory {
    void *packed;
    msgpack_unpacked objects;
    const msgpack_object *groups;
    size_t width;                   /* with the hidden columns */
    _Atomic(IngotValue *) *columns; /* by group, then column */
} Directory;

static void directory_free(Directory *directory)
{
    for (size_t i = 0; i < object_count(directory->groups) * directory->width; i++) {
        ingot_value_free(directory->columns[i]);
    }
    g_free((void *)directory->columns);
    msgpack_unpacked_destroy(&directory->objects);
    ingot_free(directory->packed);
    g_free(directory);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Directory, directory_free)

IngotSchema *schema_with_hidden(const IngotSchema *schema)
{
    static const char *const names[] = {"(origin)", "(row id)", "(version)", "(key hash)"};
    IngotSchema *stored = ingot_schema_copy(schema);
    for (size_t i = 0; i < HIDDEN_COUNT; i++) {
        ingot_schema_add(stored, names[i], ingot_type(INGOT_INT));
    }
    return stored;
}

IngotValue *schema_to_value(const IngotSchema *schema)
{
    IngotValue *columns = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        IngotValue *column = value_append_map(columns);
        ingot_value_set_text(column, "name", ingot_schema_name(schema, i));
        ingot_value_set_text(column, "type", ingot_type_name(ingot_schema_type(schema, i)));
    }
    return columns;
}

IngotError *schema_from_value(const IngotValue *columns, IngotSchema **schema)
{
    g_autoptr(IngotSchema) read = ingot_schema_new();
    for (size_t i = 0; i < ingot_value_count(columns); i++) {
        const IngotValue *column = ingot_value_item(columns, i);
        IngotType type;
        INGOT_TRY(ingot_type_parse(ingot_value_get_text(column, "type"), &type));
        ingot_schema_add(read, ingot_value_get_text(column, "name"), type);
    }
    *schema = g_steal_pointer(&read);
    return NULL;
}

Segment *segment_new(const Store *store, const IngotValue *reference)
{
    Segment *segment = g_atomic_rc_box_new0(Segment);
    pthread_mutex_init(&segment->lock, NULL);
    if (reference) {
        segment->reference = ingot_value_copy(reference);
        segment_locate(segment, store);
    }
    return segment;
}

void segment_locate(Segment *segment, const Store *store)
{
    segment->path = store_path(store, segment_file(segment));
    if (store_at(store, segment->path) == store_remote(store)) {
        segment->remote = ingot_store_ref(store_remote(store));
    }
}

Segment *segment_ref(Segment *segment)
{
    return segment ? g_atomic_rc_box_acquire(segment) : NULL;
}

static void segment_clear(void *data)
{
    Segment *segment = data;
    ingot_value_free(segment->reference);
    g_clear_pointer(&segment->directory, directory_free);
    ingot_value_free(segment->index);
    ingot_schema_unref(segment->schema);
    ingot_free(segment->checksums);
    pthread_mutex_destroy(&segment->lock);
    ingot_store_unref(segment->remote);
    g_free(segment->path);
}

void segment_unref(Segment *segment)
{
    if (segment) {
        g_atomic_rc_box_release_full(segment, segment_clear);
    }
}

const char *segment_file(const Segment *segment)
{
    return ingot_value_get_text(segment->reference, "file");
}

IngotError *chunk_source_read(const ChunkSource *source, IngotRange range, void *data,
                              bool (*matches)(const void *data, size_t size, const void *expected),
                              const void *expected)
{
    IngotStore *remote = source->remote;
    /* What is wrong in a cache may be right in the store. */
    for (int tries = 0; tries < (remote ? 2 : 1); tries++) {
        if (remote) {
            INGOT_TRY(store_failure(remote->kind->lake->read(remote, source->path, source->size,
                                                             range, tries > 0, data)));
        } else {
            INGOT_TRY(file_read_at(source->descriptor, source->path, data, range.size, range.at));
        }
        if (matches(data, range.size, expected)) {
            return NULL;
        }
    }
    return file_damaged(source->path, "a checksum does not match");
}

static IngotRange range_of(const IngotValue *extent)
{
    return (IngotRange){(uint64_t)ingot_value_get_int(extent, "address"),
                        (uint64_t)ingot_value_get_int(extent, "size")};
}

static bool extent_matches(const void *data, size_t size, const void *extent)
{
    return !size || XXH3_64bits(data, size) == (uint64_t)ingot_value_get_int(extent, "xxh3");
}

/* `extent` has an address, a size and a hash. The caller frees `*data`, after an error too. */
static IngotError *read_extent(const ChunkSource *source, const IngotValue *extent, void **data)
{
    *data = ingot_alloc(range_of(extent).size);
    return chunk_source_read(source, range_of(extent), *data, extent_matches, extent);
}

static IngotError *read_directory(Segment *segment, const ChunkSource *source)
{
    const IngotValue *extent = ingot_value_get(segment->reference, "directory");
    ingot_autofree void *checksums = NULL;
    g_autoptr(Directory) directory = g_new0(Directory, 1);
    INGOT_TRY(read_extent(source, extent, &directory->packed));
    INGOT_TRY(objects_unpack(directory->packed, (size_t)ingot_value_get_int(extent, "size"),
                             &directory->objects));
    const msgpack_object *root = &directory->objects.data;
    g_autoptr(IngotValue) pages = value_from_object(object_get(root, "checksums"));
    g_autoptr(IngotValue) columns = value_from_object(object_get(root, "columns"));
    INGOT_TRY(read_extent(source, pages, &checksums));
    INGOT_TRY(schema_from_value(columns, &segment->schema));
    directory->groups = object_get(root, "groups");
    directory->width = ingot_schema_count(segment->schema) + HIDDEN_COUNT;
    directory->columns =
        g_new0(_Atomic(IngotValue *), object_count(directory->groups) * directory->width);
    segment->index = value_from_object(object_get(root, "index"));
    segment->checksums = g_steal_pointer(&checksums);
    segment->directory = g_steal_pointer(&directory);
    return NULL;
}

static uint64_t size_of(const Segment *segment)
{
    return (uint64_t)ingot_value_get_int(segment->reference, "size");
}

static bool is_loaded(Segment *segment)
{
    HOLD(&segment->lock);
    return segment->directory != NULL;
}

void segment_expect_directory(Segment *segment)
{
    if (!segment || !segment->remote || is_loaded(segment)) {
        return;
    }
    /* The checksums lie just before it. */
    IngotRange range = range_of(ingot_value_get(segment->reference, "directory"));
    uint64_t before = MIN(range.at, 2 * sizeof(uint32_t) * (size_of(segment) / PAGE_BYTES));
    range = (IngotRange){range.at - before, range.size + before};
    segment->remote->kind->lake->expect(segment->remote, segment->path, size_of(segment), &range,
                                        1);
}

void segment_expect(const Segment *segment, const GArray *ranges)
{
    segment->remote->kind->lake->expect(segment->remote, segment->path, size_of(segment),
                                        (const IngotRange *)ranges->data, ranges->len);
}

void description_add_chunks(const IngotValue *description, GArray *ranges)
{
    if (ingot_value_kind(description) != INGOT_VALUE_MAP) {
        return;
    }
    IngotRange range = range_of(description);
    g_array_append_vals(ranges, &range, range.size > 0);
    for (size_t i = 0; i < ingot_value_count(description); i++) {
        description_add_chunks(ingot_value_item(description, i), ranges);
    }
}

IngotError *segment_open(Segment *segment, ChunkSource *source)
{
    source->size = size_of(segment);
    source->remote = segment->remote;
    if (segment->remote) {
        segment_expect_directory(segment);
    } else {
        INGOT_TRY(file_open(segment->path, source->size, &source->descriptor));
    }
    source->path = segment->path;
    HOLD(&segment->lock);
    if (!segment->directory) {
        INGOT_TRY(read_directory(segment, source));
    }
    source->checksums = segment->checksums;
    return NULL;
}

void chunk_source_close(ChunkSource *source)
{
    if (source->path && !source->remote) {
        close(source->descriptor);
    }
    source->path = NULL;
}

IngotError *segment_load(Segment *segment)
{
    g_auto(ChunkSource) source = {0};
    return is_loaded(segment) ? NULL : segment_open(segment, &source);
}

size_t segment_groups(const Segment *segment)
{
    return object_count(segment->directory->groups);
}

size_t segment_group_rows(const Segment *segment, size_t group)
{
    g_autoptr(IngotValue) rows =
        value_from_object(object_get(object_item(segment->directory->groups, group), "rows"));
    return (size_t)ingot_value_int(rows);
}

const IngotValue *segment_column(const Segment *segment, size_t group, size_t column)
{
    const Directory *directory = segment->directory;
    if (group >= segment_groups(segment) || column >= directory->width) {
        return NULL;
    }
    _Atomic(IngotValue *) *place = &directory->columns[group * directory->width + column];
    if (!*place) {
        const msgpack_object *columns =
            object_get(object_item(directory->groups, group), "columns");
        IngotValue *made = value_from_object(object_item(columns, column));
        IngotValue *none = NULL;
        if (!atomic_compare_exchange_strong(place, &none, made)) {
            ingot_value_free(made);
        }
    }
    return *place;
}

Sketch segment_sketch(const Segment *segment, size_t column)
{
    const msgpack_object *sketches = object_get(&segment->directory->objects.data, "sketches");
    g_autoptr(IngotValue) hashes = value_from_object(object_item(sketches, column));
    return sketch_from_value(hashes);
}
