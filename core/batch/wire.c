/* A batch as one MessagePack document, in which each buffer is a `bin`:
 *
 *   {rows, columns: [{name, type, BUFFERS}], origins: {type, BUFFERS}, carried: [{type, BUFFERS}]}
 *
 * BUFFERS is `validity`, `offsets` and `values` for a flat column; `constant: {BUFFERS}`; or
 * `codes` and `dictionary: {rows, BUFFERS}`; and nothing for a column of NULLs. A filler `bin`
 * before each buffer aligns it, so that unpacking copies nothing. */
#include "batch/private.h"

#include <msgpack.h>

enum {
    ALIGNMENT = 16
};

typedef struct {
    msgpack_packer packer;
    char *data; /* NULL while only measuring */
    size_t size;
} Output;

static int output_write(void *context, const char *bytes, size_t length)
{
    Output *output = context;
    if (output->data && length) {
        memcpy(output->data + output->size, bytes, length);
    }
    output->size += length;
    return 0;
}

static void put_text(Output *output, const char *text)
{
    msgpack_pack_str_with_body(&output->packer, text, strlen(text));
}

/* Two entries of a map. */
static void put_buffer(Output *output, const char *name, const void *bytes, size_t length)
{
    static const char ZEROS[ALIGNMENT] = {0};
    put_text(output, (char[]){'_', name[0], name[3], '\0'});
    size_t bin_header = length > UINT16_MAX ? 5 : length > UINT8_MAX ? 3 : 2;
    size_t start = output->size + 2 + 1 + strlen(name) + bin_header;
    msgpack_pack_bin_with_body(&output->packer, ZEROS, -start % ALIGNMENT);
    put_text(output, name);
    msgpack_pack_bin_with_body(&output->packer, bytes, length);
}

static size_t entry_count(const IngotColumn *column)
{
    if (column->form == INGOT_FLAT) {
        return 2 * (1 + (size_t) !!column->validity + !!column->offsets);
    }
    return column->form == INGOT_CODED ? 3 : 1;
}

static void put_buffers(Output *output, const IngotColumn *column)
{
    size_t rows = column->rows;
    if (column->form != INGOT_FLAT) {
        if (column->form == INGOT_CODED) {
            put_buffer(output, "codes", column->values, rows * sizeof(uint32_t));
        }
        put_text(output, column->form == INGOT_CODED ? "dictionary" : "constant");
        msgpack_pack_map(&output->packer, 1 + entry_count(column->dictionary));
        put_text(output, "rows");
        msgpack_pack_uint64(&output->packer, column->dictionary->rows);
        put_buffers(output, column->dictionary);
        return;
    }
    if (column->validity) {
        put_buffer(output, "validity", column->validity, validity_bytes(rows));
    }
    if (column->offsets) {
        put_buffer(output, "offsets", column->offsets, (rows + 1) * sizeof(uint32_t));
    }
    put_buffer(output, "values", column->values,
               column->offsets ? column->offsets[rows] : rows * ingot_type_width(column->type));
}

static void put_slot(Output *output, const IngotBatch *batch, size_t slot)
{
    const IngotColumn *column = batch_slot(batch, slot);
    bool named = slot < batch->visible;
    if (!column && !named) {
        msgpack_pack_nil(&output->packer);
        return;
    }
    msgpack_pack_map(&output->packer, 1 + named + (column ? entry_count(column) : 0));
    if (named) {
        put_text(output, "name");
        put_text(output, ingot_schema_name(batch->schema, slot));
    }
    put_text(output, "type");
    put_text(output,
             ingot_type_name(named ? ingot_schema_type(batch->schema, slot) : column->type));
    if (column) {
        put_buffers(output, column);
    }
}

static void put_batch(Output *output, const IngotBatch *batch)
{
    msgpack_packer_init(&output->packer, output, output_write);
    msgpack_pack_map(&output->packer, 4);
    put_text(output, "rows");
    msgpack_pack_uint64(&output->packer, batch->rows);
    put_text(output, "columns");
    msgpack_pack_array(&output->packer, batch->visible);
    for (size_t slot = 0; slot < batch->stored; slot++) {
        if (slot == batch->visible) {
            put_text(output, "origins");
        }
        put_slot(output, batch, slot);
        if (slot == batch->visible) {
            put_text(output, "carried");
            msgpack_pack_array(&output->packer, batch_carried_count(batch));
        }
    }
}

void *ingot_batch_pack(const IngotBatch *batch, size_t *bytes)
{
    g_autoptr(IngotBatch) compact = batch_without_large_dictionaries(batch);
    Output output = {.data = NULL};
    put_batch(&output, compact);
    *bytes = output.size;
    output = (Output){.data = ingot_alloc(*bytes)};
    put_batch(&output, compact);
    return output.data;
}

/* The packed block, and copies of the buffers in it that were not aligned. */
typedef struct {
    GPtrArray *blocks;
} Packed;

static void packed_clear(void *packed)
{
    g_ptr_array_unref(((Packed *)packed)->blocks);
}

static const msgpack_object *entry(const msgpack_object *map, const char *key,
                                   msgpack_object_type type)
{
    for (size_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_STR && pair->key.via.str.size == strlen(key) &&
            memcmp(pair->key.via.str.ptr, key, strlen(key)) == 0) {
            return pair->val.type == type ? &pair->val : NULL;
        }
    }
    return NULL;
}

static IngotError *get_rows(const msgpack_object *map, size_t *rows)
{
    const msgpack_object *count = entry(map, "rows", MSGPACK_OBJECT_POSITIVE_INTEGER);
    if (!count || count->via.u64 > INT32_MAX) {
        return ingot_error("\"rows\" is missing, or is no count below 2^31");
    }
    *rows = count->via.u64;
    return NULL;
}

static IngotError *get_text(const msgpack_object *map, const char *key, char **text)
{
    const msgpack_object *found = entry(map, key, MSGPACK_OBJECT_STR);
    if (!found || !g_utf8_validate_len(found->via.str.ptr, found->via.str.size, NULL)) {
        return ingot_error("a column has no \"%s\"", key);
    }
    *text = g_strndup(found->via.str.size ? found->via.str.ptr : "", found->via.str.size);
    return NULL;
}

static IngotError *get_type(const msgpack_object *map, IngotType *type)
{
    g_autofree char *name = NULL;
    INGOT_TRY(get_text(map, "type", &name));
    return ingot_type_parse(name, type);
}

static IngotError *get_buffer(Packed *packed, const msgpack_object *map, const char *key,
                              size_t bytes, void **buffer)
{
    const msgpack_object *bin = entry(map, key, MSGPACK_OBJECT_BIN);
    if (!bin || bin->via.bin.size < bytes) {
        return ingot_error("\"%s\" is not a bin of %zu bytes", key, bytes);
    }
    *buffer = (void *)bin->via.bin.ptr;
    if (bytes == 0) {
        *buffer = packed->blocks->pdata[0];
    } else if ((uintptr_t)*buffer % ALIGNMENT) {
        *buffer = memcpy(ingot_alloc(bytes), *buffer, bytes);
        g_ptr_array_add(packed->blocks, *buffer);
    }
    return NULL;
}

static IngotError *get_flat(Packed *packed, const msgpack_object *map, IngotType type, size_t rows,
                            IngotColumn **result)
{
    g_autoptr(IngotColumn) column = column_new_view(type, rows, packed, packed_clear);
    size_t bytes = rows * ingot_type_width(type);
    void *buffer;
    if (entry(map, "validity", MSGPACK_OBJECT_BIN)) {
        INGOT_TRY(get_buffer(packed, map, "validity", validity_bytes(rows), &buffer));
        column->validity = buffer;
    }
    if (type.id == INGOT_STRING) {
        INGOT_TRY(get_buffer(packed, map, "offsets", (rows + 1) * sizeof(uint32_t), &buffer));
        column->offsets = buffer;
        bytes = column->offsets[rows];
    }
    INGOT_TRY(get_buffer(packed, map, "values", bytes, &column->values));
    *result = g_steal_pointer(&column);
    return NULL;
}

static IngotError *get_column(Packed *packed, const msgpack_object *map, size_t rows,
                              IngotColumn **result)
{
    IngotType type;
    INGOT_TRY(get_type(map, &type));
    const msgpack_object *constant = entry(map, "constant", MSGPACK_OBJECT_MAP);
    const msgpack_object *dictionary = entry(map, "dictionary", MSGPACK_OBJECT_MAP);
    g_autoptr(IngotColumn) column = NULL;
    if (constant || dictionary) {
        size_t entries = 1;
        column = column_new_view(type, rows, packed, packed_clear);
        column->form = constant ? INGOT_CONSTANT : INGOT_CODED;
        if (!constant) {
            INGOT_TRY(get_rows(dictionary, &entries));
            INGOT_TRY(get_buffer(packed, map, "codes", rows * sizeof(uint32_t), &column->values));
        }
        INGOT_TRY(
            get_flat(packed, constant ? constant : dictionary, type, entries, &column->dictionary));
    } else if (map->via.map.size > 1 + (size_t) !!entry(map, "name", MSGPACK_OBJECT_STR)) {
        INGOT_TRY(get_flat(packed, map, type, rows, &column));
    }
    if (column) {
        INGOT_TRY(column_check(column, true));
    }
    *result = g_steal_pointer(&column);
    return NULL;
}

static IngotError *get_schema(const msgpack_object_array *columns, IngotSchema *schema)
{
    for (size_t i = 0; i < columns->size; i++) {
        g_autofree char *name = NULL;
        IngotType type;
        INGOT_TRY(get_text(&columns->ptr[i], "name", &name));
        INGOT_TRY(get_type(&columns->ptr[i], &type));
        ingot_schema_add(schema, name, type);
    }
    return NULL;
}

static IngotError *get_batch(Packed *packed, const msgpack_object *map, IngotBatch **result)
{
    const msgpack_object *columns = entry(map, "columns", MSGPACK_OBJECT_ARRAY);
    const msgpack_object *carried = entry(map, "carried", MSGPACK_OBJECT_ARRAY);
    size_t rows = 0;
    INGOT_TRY(get_rows(map, &rows));
    if (!columns) {
        return ingot_error("\"columns\" is missing");
    }
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    INGOT_TRY(get_schema(&columns->via.array, schema));
    g_autoptr(IngotBatch) batch =
        batch_allocate(schema, rows, carried ? carried->via.array.size : 0);
    for (size_t slot = 0; slot < batch->stored; slot++) {
        const msgpack_object *object = slot < batch->visible ? &columns->via.array.ptr[slot]
                                       : slot == batch->visible
                                           ? entry(map, "origins", MSGPACK_OBJECT_MAP)
                                           : &carried->via.array.ptr[slot - batch->visible - 1];
        IngotColumn *column = NULL;
        if (object && object->type != MSGPACK_OBJECT_NIL) {
            INGOT_TRY(ingot_error_prefix(get_column(packed, object, rows, &column), "column \"%s\"",
                                         slot < batch->visible ? ingot_schema_name(schema, slot)
                                                               : "(hidden)"));
        }
        batch_fill(batch, slot, column);
    }
    INGOT_TRY(batch_check_shape(batch, schema));
    ingot_batch_set_origins(batch, ingot_column_ref(ingot_batch_origins(batch)));
    *result = g_steal_pointer(&batch);
    return NULL;
}

IngotError *ingot_batch_unpack(void *block, size_t bytes, IngotBatch **batch)
{
    Packed *packed = g_atomic_rc_box_new0(Packed);
    *packed = (Packed){g_ptr_array_new_with_free_func(ingot_free)};
    g_ptr_array_add(packed->blocks, block);
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    IngotError *error = document_check(block, bytes, NULL);
    if (!error) {
        error = msgpack_unpack_next(&unpacked, block, bytes, NULL) > 0
                    ? get_batch(packed, &unpacked.data, batch)
                    : ingot_error("it is not MessagePack");
    }
    msgpack_unpacked_destroy(&unpacked);
    g_atomic_rc_box_release_full(packed, packed_clear);
    return ingot_error_prefix(error, "malformed batch");
}
