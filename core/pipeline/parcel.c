/* A parcel's file is a stream of MessagePack: its label, a batch with no rows that gives the
 * columns, the rows, and last the XXH3 of all that. */
#include "pipeline/outbox.h"

#include <ingot/outside.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

typedef struct {
    uint8_t tag;
    XXH64_canonical_t hash;
} Seal;

static Seal seal_of(XXH64_hash_t hash)
{
    Seal seal = {.tag = 0xcf}; /* `uint 64` */
    XXH64_canonicalFromHash(&seal.hash, hash);
    return seal;
}

Parcel *parcel_new(const Label *label)
{
    Parcel *parcel = g_new0(Parcel, 1);
    parcel->label = *label;
    parcel->rows = ingot_spool_new();
    return parcel;
}

void parcel_free(Parcel *parcel)
{
    ingot_spool_free(parcel->rows);
    g_clear_pointer(&parcel->file, g_mapped_file_unref);
    ingot_value_free(parcel->uses);
    g_free(parcel->path);
    g_free(parcel);
}

static void digest_cell(GChecksum *digest, const IngotColumn *column, size_t row)
{
    char buffer[INGOT_FORMAT_BYTES];
    size_t length = 0;
    const char *text = column ? ingot_column_format(column, row, buffer, &length) : NULL;
    uint32_t mark = GUINT32_TO_LE(text ? (uint32_t)length : UINT32_MAX);
    g_checksum_update(digest, (const guchar *)&mark, sizeof mark);
    if (text) {
        g_checksum_update(digest, (const guchar *)text, (gssize)length);
    }
}

IngotError *parcel_digest(const Parcel *parcel, GChecksum *digest, bool *all_have_origins)
{
    *all_have_origins = true;
    for (size_t i = 0; i < ingot_spool_count(parcel->rows); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_get(parcel->rows, i, &batch));
        const IngotColumn *origins = ingot_batch_origins(batch);
        for (size_t row = 0; row < ingot_batch_rows(batch); row++) {
            *all_have_origins &= origins && ingot_column_int(origins, row) != 0;
            digest_cell(digest, origins, row);
            for (size_t column = 0; column < ingot_schema_count(parcel->schema); column++) {
                digest_cell(digest, ingot_batch_coded(batch, column), row);
            }
        }
    }
    return NULL;
}

/* ---- Writing ---- */

static GBytes *pack_label(const Parcel *parcel)
{
    const Label *label = &parcel->label;
    g_autoptr(IngotValue) map = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(map, "pipeline", label->pipeline);
    ingot_value_set_text(map, "run_id", label->run_id);
    ingot_value_set_text(map, "table", label->table);
    ingot_value_set_text(map, "stage", label->stage);
    ingot_value_set_int(map, "use", label->use);
    value_set_copy(map, "uses", parcel->uses);
    ingot_value_set_text(map, "date", label->date);
    ingot_value_set_text(map, "key", label->key);
    return value_pack(map);
}

typedef struct {
    XXH3_state_t hash;
    const IngotStoreKind *kind;
    void *upload;
} Stream;

static IngotError *write_bytes(Stream *stream, const void *bytes, size_t size)
{
    XXH3_64bits_update(&stream->hash, bytes, size);
    return stream->kind->upload_write(stream->upload, bytes, size);
}

static IngotError *write_batch(Stream *stream, IngotBatch *consumed)
{
    size_t size = 0;
    ingot_autofree void *bytes = ingot_batch_pack(consumed, &size);
    ingot_batch_unref(consumed);
    return write_bytes(stream, bytes, size);
}

static IngotError *write_stream(const Parcel *parcel, const IngotStoreKind *kind, void *upload)
{
    Stream stream = {.kind = kind, .upload = upload};
    g_autoptr(GBytes) label = pack_label(parcel);
    XXH3_64bits_reset(&stream.hash);
    INGOT_TRY(write_bytes(&stream, g_bytes_get_data(label, NULL), g_bytes_get_size(label)));
    INGOT_TRY(write_batch(&stream, ingot_batch_new(parcel->schema, 0)));
    for (size_t i = 0; i < ingot_spool_count(parcel->rows); i++) {
        IngotBatch *batch = NULL;
        INGOT_TRY(ingot_spool_take(parcel->rows, i, &batch));
        INGOT_TRY(write_batch(&stream, batch));
    }
    Seal seal = seal_of(XXH3_64bits_digest(&stream.hash));
    return write_bytes(&stream, &seal, sizeof seal);
}

IngotError *parcel_write(const Store *store, const Parcel *parcel)
{
    IngotStore *at = store_at(store, parcel->path);
    void *upload = NULL;
    INGOT_TRY(at->kind->upload_start(at, parcel->path, &upload));
    IngotError *error = write_stream(parcel, at->kind, upload);
    IngotError *unended = at->kind->upload_end(upload, !error);
    return error ? error : unended;
}

/* ---- Reading ---- */

/* What is left to read of a file, up to its seal. */
typedef struct {
    const char *next;
    size_t left;
} Rest;

static Rest contents_of(GMappedFile *file)
{
    size_t size = g_mapped_file_get_length(file);
    return (Rest){g_mapped_file_get_contents(file), size - MIN(size, sizeof(Seal))};
}

/* Passes one document, and with `batch` unpacks it. */
static IngotError *read_document(Rest *rest, IngotBatch **batch)
{
    const char *start = rest->next;
    size_t length = 0;
    INGOT_TRY(document_check(start, rest->left, &length));
    *rest = (Rest){start + length, rest->left - length};
    return batch ? ingot_batch_unpack(memcpy(ingot_alloc(length), start, length), length, batch)
                 : NULL;
}

IngotError *parcel_open(const Store *store, const char *path, Parcel **parcel)
{
    g_autoptr(GMappedFile) file = NULL;
    INGOT_TRY(store_map(store, path, &file));
    Rest all = contents_of(file);
    Seal seal = seal_of(XXH3_64bits(all.next, all.left));
    if (all.left == 0 || memcmp(all.next + all.left, &seal, sizeof seal) != 0) {
        return ingot_error("it is damaged");
    }
    g_autoptr(IngotValue) map = NULL;
    INGOT_TRY(value_unpack(all.next, all.left, &map));
    *parcel = parcel_new(&(Label){.pipeline = intern(ingot_value_get_text(map, "pipeline")),
                                  .run_id = intern(ingot_value_get_text(map, "run_id")),
                                  .table = intern(ingot_value_get_text(map, "table")),
                                  .stage = intern(ingot_value_get_text(map, "stage")),
                                  .use = ingot_value_get_int(map, "use"),
                                  .date = intern(ingot_value_get_text(map, "date")),
                                  .key = intern(ingot_value_get_text(map, "key"))});
    (*parcel)->uses = ingot_value_copy(ingot_value_get(map, "uses"));
    (*parcel)->path = g_strdup(path);
    (*parcel)->file = g_steal_pointer(&file);
    return NULL;
}

static IngotError *emit_rows(IngotWork *work, G_GNUC_UNUSED size_t task)
{
    for (Rest rest = *(const Rest *)ingot_work_plan(work); rest.left > 0;) {
        IngotBatch *batch = NULL;
        INGOT_TRY(read_document(&rest, &batch));
        INGOT_TRY(ingot_emit(work, batch));
    }
    return NULL;
}

IngotError *parcel_bind_rows(const Parcel *parcel, Graph *graph)
{
    static const Plugin SOURCE = {.descriptor = {.name = "outbox",
                                                 .inputs = "",
                                                 .plan_size = sizeof(Rest),
                                                 .produce = emit_rows},
                                  .path = "the outbox",
                                  .shipped = true};
    IngotNode *node = graph->last = node_new(graph, &SOURCE, NULL, 0);
    node->written = node;
    Rest *rest = node->plan;
    *rest = contents_of(parcel->file);
    g_autoptr(IngotBatch) none = NULL;
    INGOT_TRY(read_document(rest, NULL));
    INGOT_TRY(read_document(rest, &none));
    bind_add_all(&node->bind, ingot_batch_schema(none));
    return NULL;
}
