/* Deletion vectors: a Roaring bitmap of a file's rows, in the log as Z85 or in a file. */
#include "../../read_parquet/format/bytes.h"
#include "delta.h"

#include <libdeflate.h>

#define MAGIC 1681511377
#define WITHOUT_RUNS 12346
#define WITH_RUNS 12347
#define BLOCK_ROWS 65536 /* of one container */
#define MOST_LISTED 4096 /* a container with more is a bitmap */
#define MOST_ROWS ((uint64_t)1 << 30)
#define MOST_BYTES ((int64_t)256 << 20)
#define UUID_BYTES 16
#define UUID_DIGITS 20

static const char Z85[] =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

void delta_mark(DeltaMarks *marks, uint64_t row)
{
    if (!marks->bits) {
        marks->bits = ingot_alloc_zeroed(marks->rows / 8 + 1);
    }
    marks->count += !ingot_bit(marks->bits, row);
    marks->bits[row / 8] |= (uint8_t)(1U << row % 8);
}

void delta_marks_clear(DeltaMarks *marks)
{
    g_clear_pointer(&marks->bits, ingot_free);
}

IngotBatch *delta_marks_take(const DeltaMarks *marks, bool marked, const IngotBatch *batch,
                             uint64_t before)
{
    if (marks->count == 0 && !marked) {
        return ingot_batch_ref(batch);
    }
    size_t rows = ingot_batch_rows(batch);
    ingot_autofree uint32_t *chosen = ingot_alloc(rows * sizeof *chosen);
    size_t count = 0;
    for (uint32_t row = 0; row < rows; row++) {
        chosen[count] = row;
        count += delta_is_marked(marks, before + row) == marked;
    }
    return ingot_batch_take(batch, chosen, count);
}

static char *vector_name(const char *subfolder, size_t length, const uint8_t *uuid)
{
    GString *name = g_string_new_len(subfolder, (gssize)length);
    g_string_append(name, length ? "/deletion_vector_" : "deletion_vector_");
    for (size_t i = 0; i < UUID_BYTES; i++) {
        g_string_append_printf(name, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", uuid[i]);
    }
    return g_string_free(g_string_append(name, ".bin"), false);
}

/* ---- Reading ---- */

static bool z85_decode(const char *text, Buffer *out)
{
    buffer_reset(out, 0);
    while (*text) {
        uint64_t word = 0;
        for (int i = 0; i < 5; i++) {
            const char *digit = *text ? strchr(Z85, *text++) : NULL;
            if (!digit) {
                return false;
            }
            word = word * 85 + (uint64_t)(digit - Z85);
        }
        buffer_add(out, &(uint32_t){GUINT32_TO_BE((uint32_t)word)}, sizeof(uint32_t));
    }
    return true;
}

static uint32_t half_at(Span span, size_t index)
{
    return span.at[2 * index] | (uint32_t)span.at[2 * index + 1] << 8;
}

/* Rows must rise, so the work is bounded by the file's. */
typedef struct {
    DeltaMarks *marks;
    uint64_t next;
} Marking;

static bool mark_run(Marking *marking, uint64_t first, uint64_t count)
{
    if (first < marking->next || first + count > marking->marks->rows) {
        return false;
    }
    for (marking->next = first; marking->next < first + count; marking->next++) {
        delta_mark(marking->marks, marking->next);
    }
    return true;
}

static bool read_container(Span *span, uint64_t base, size_t count, bool has_runs, Marking *marking)
{
    Span part;
    bool fits;
    if (has_runs) {
        fits = span_take(span, 2, &part) && span_take(span, (uint64_t)4 * half_at(part, 0), &part);
        for (size_t i = 0; fits && i < span_size(part) / 2; i += 2) {
            fits = mark_run(marking, base + half_at(part, i), half_at(part, i + 1) + 1);
        }
    } else if (count <= MOST_LISTED) {
        fits = span_take(span, 2 * count, &part);
        for (size_t i = 0; fits && i < count; i++) {
            fits = mark_run(marking, base + half_at(part, i), 1);
        }
    } else {
        fits = span_take(span, BLOCK_ROWS / 8, &part);
        for (size_t i = 0; fits && i < BLOCK_ROWS; i++) {
            fits = !ingot_bit(part.at, i) || mark_run(marking, base + i, 1);
        }
    }
    return fits;
}

/* A file has too few rows for a second bucket of 32 bits. */
static bool read_bitmap(Span span, DeltaMarks *marks)
{
    Span part;
    if (!span_take(&span, 12, &part) || load32(part.at) != MAGIC) {
        return false;
    }
    uint64_t buckets = load64(part.at + 4);
    if (buckets != 1 || !span_take(&span, 8, &part) || load32(part.at) != 0) {
        return buckets == 0;
    }
    bool has_runs = half_at(part, 2) == WITH_RUNS;
    uint64_t count = half_at(part, 3) + 1;
    if (!has_runs) {
        if (load32(part.at + 4) != WITHOUT_RUNS || !span_take(&span, 4, &part)) {
            return false;
        }
        count = load32(part.at);
    }
    Span runs;
    Span heads;
    bool fits = span_take(&span, has_runs ? (count + 7) / 8 : 0, &runs) &&
                span_take(&span, 4 * count, &heads) &&
                span_take(&span, has_runs && count < 4 ? 0 : 4 * count, &part); /* offsets */
    Marking marking = {marks, 0};
    for (size_t i = 0; fits && i < count; i++) {
        fits = read_container(&span, (uint64_t)half_at(heads, 2 * i) * BLOCK_ROWS,
                              half_at(heads, 2 * i + 1) + 1, has_runs && ingot_bit(runs.at, i),
                              &marking);
    }
    return fits;
}

static IngotError *read_range(const char *path, IngotRange range, void *data)
{
    g_autoptr(IngotStoreRef) store = NULL;
    INGOT_TRY(ingot_store_is_url(path) ? ingot_url_store(path, &store)
                                       : ingot_store_open(path, &store));
    return ingot_failure(store->kind->read(store, path, NULL, range, data));
}

/* Its size comes before the bitmap, and its checksum after. */
static IngotError *read_stored(const char *path, int64_t offset, size_t size, DeltaMarks *marks,
                               bool *fits)
{
    ingot_autofree uint8_t *data = ingot_alloc(size + 8);
    uint8_t format = 0;
    INGOT_TRY(read_range(path, (IngotRange){0, 1}, &format));
    INGOT_TRY(read_range(path, (IngotRange){(uint64_t)offset, size + 8}, data));
    *fits = format == 1 && GUINT32_FROM_BE(load32(data)) == size &&
            GUINT32_FROM_BE(load32(data + 4 + size)) == libdeflate_crc32(0, data + 4, size) &&
            read_bitmap((Span){data + 4, data + 4 + size}, marks);
    return NULL;
}

/* NULL if it names no file. */
static char *stored_name(const char *storage, const char *place)
{
    g_auto(Buffer) uuid = {0};
    size_t length = strlen(place);
    if (!g_strcmp0(storage, "u") && length >= UUID_DIGITS &&
        z85_decode(place + length - UUID_DIGITS, &uuid)) {
        return vector_name(place, length - UUID_DIGITS, uuid.data);
    }
    return g_strcmp0(storage, "p") ? NULL : delta_unescape(place);
}

IngotError *delta_vector_read(const char *folder, const IngotValue *vector, DeltaMarks *marks)
{
    const char *storage = ingot_value_get_text(vector, "storageType");
    const char *place = ingot_value_get_text(vector, "pathOrInlineDv");
    int64_t size = ingot_value_get_int(vector, "sizeInBytes");
    if (marks->rows > MOST_ROWS || size > MOST_BYTES) {
        return ingot_error("its deletion vector has over 256 MiB, or is for over %" PRIu64 " rows",
                           MOST_ROWS);
    }
    g_autofree char *name = place && size > 0 ? stored_name(storage, place) : NULL;
    g_autofree char *path = NULL;
    g_auto(Buffer) bytes = {0};
    bool fits;
    if (name) {
        int64_t room;
        INGOT_TRY(delta_find(folder, name, &path, &room));
        int64_t offset = delta_get(vector, "offset") ? ingot_value_get_int(vector, "offset") : 1;
        fits = offset >= 0 && offset <= room - size - 8;
        if (fits) {
            INGOT_TRY(read_stored(path, offset, (size_t)size, marks, &fits));
        }
    } else {
        fits = place && !g_strcmp0(storage, "i") && z85_decode(place, &bytes) &&
               read_bitmap(buffer_span(&bytes), marks);
    }
    if (!fits || marks->count != (uint64_t)ingot_value_get_int(vector, "cardinality")) {
        return ingot_error_hint(
            ingot_error("its deletion vector in %s is damaged", name ? name : "the log"),
            "put back a whole copy of the table");
    }
    return NULL;
}

/* ---- Writing ---- */

static void put(GByteArray *out, uint64_t number, guint bytes)
{
    g_byte_array_append(out, (const guint8 *)&number, bytes);
}

/* Gives the number of its rows. */
static size_t put_container(GByteArray *out, const DeltaMarks *marks, uint64_t base)
{
    guint start = out->len;
    size_t rows = MIN(BLOCK_ROWS, marks->rows - base);
    for (size_t row = 0; row < rows; row++) {
        if (delta_is_marked(marks, base + row)) {
            put(out, row, 2);
        }
    }
    size_t count = (out->len - start) / 2;
    if (count > MOST_LISTED) {
        g_byte_array_set_size(out, start + BLOCK_ROWS / 8);
        memcpy(memset(out->data + start, 0, BLOCK_ROWS / 8), marks->bits + base / 8,
               (rows + 7) / 8);
    }
    return count;
}

static void put_bitmap(GByteArray *out, const DeltaMarks *marks)
{
    g_autoptr(GByteArray) heads = g_byte_array_new();
    g_autoptr(GByteArray) containers = g_byte_array_new();
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
    for (uint64_t base = 0; base < marks->rows; base += BLOCK_ROWS) {
        guint start = containers->len;
        size_t count = put_container(containers, marks, base);
        if (count > 0) {
            put(heads, base / BLOCK_ROWS, 2);
            put(heads, count - 1, 2);
            g_array_append_val(starts, start);
        }
    }
    put(out, MAGIC, 4);
    put(out, 1, 8); /* one bucket, */
    put(out, 0, 4); /* of the lowest rows */
    put(out, WITHOUT_RUNS, 4);
    put(out, starts->len, 4);
    g_byte_array_append(out, heads->data, heads->len);
    for (guint i = 0; i < starts->len; i++) {
        put(out, 8 + 8 * starts->len + g_array_index(starts, guint, i), 4);
    }
    g_byte_array_append(out, containers->data, containers->len);
}

GByteArray *delta_vector_write(const DeltaMarks *marks, const char *subfolder, char **name,
                               IngotValue **vector)
{
    g_autoptr(GByteArray) bitmap = g_byte_array_new();
    put_bitmap(bitmap, marks);
    GByteArray *file = g_byte_array_new();
    put(file, 1, 1);
    put(file, GUINT32_TO_BE(bitmap->len), 4);
    g_byte_array_append(file, bitmap->data, bitmap->len);
    uint32_t checksum = libdeflate_crc32(0, bitmap->data, bitmap->len);
    put(file, GUINT32_TO_BE(checksum), 4);

    uint32_t uuid[UUID_BYTES / 4];
    char digits[UUID_DIGITS + 1] = "";
    for (size_t i = 0; i < G_N_ELEMENTS(uuid); i++) {
        uint32_t word = g_random_int();
        uuid[i] = GUINT32_TO_BE(word);
        for (size_t j = 5; j-- > 0; word /= 85) {
            digits[5 * i + j] = Z85[word % 85];
        }
    }
    *name = vector_name(subfolder, strlen(subfolder), (const uint8_t *)uuid);
    g_autofree char *place = g_strconcat(subfolder, digits, NULL);
    *vector = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(*vector, "storageType", "u");
    ingot_value_set_text(*vector, "pathOrInlineDv", place);
    ingot_value_set_int(*vector, "offset", 1);
    ingot_value_set_int(*vector, "sizeInBytes", bitmap->len);
    ingot_value_set_int(*vector, "cardinality", (int64_t)marks->count);
    return file;
}
