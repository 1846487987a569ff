/* The insides of values, columns and batches, for the files of this folder. */
#ifndef BATCH_PRIVATE_H
#define BATCH_PRIVATE_H

#include "batch/internal.h"

#include <stdatomic.h>

struct IngotValue {
    IngotValueKind kind;
    char *text;
    char *key; /* as an item of a map */
    GPtrArray *items;
    GHashTable *by_key; /* of a large map: key to index + 1 */
    ValueSource *source;
    size_t offset;
    size_t key_offset;
    GArray *inlays; /* of Inlay, or NULL; a copy has none */
};

typedef struct {
    IngotColumn column;
    atomic_uint references;
    bool owns_validity;
    bool owns_buffers; /* else they follow this struct, or lie in `owner` */
    bool growing;      /* still a builder's, so never shared */
    void *owner;
    GDestroyNotify release;
} ColumnBox;

/* A column with `bytes` of room for its buffers, at which `values` points. */
IngotColumn *column_allocate(IngotType type, size_t rows, size_t bytes);

/* Ends the process if one column cannot hold that much text. */
void column_check_text_size(size_t bytes);

static inline size_t validity_bytes(size_t rows)
{
    return (rows + 7) / 8;
}

/* Rows to take, studied once for all the columns of a batch. */
typedef struct {
    const uint32_t *rows;
    size_t count;
    bool has_nulls;
    uint32_t *run_starts; /* when the rows are mostly consecutive: runs + 1 indexes into `rows` */
    size_t runs;
} Selection;

void selection_init(Selection *selection, const uint32_t *rows, size_t count);
void selection_clear(Selection *selection);
IngotColumn *column_select(const IngotColumn *column, const Selection *selection);

/* Slots hold the schema's columns, the origins, the carried columns, then the flat twin of each
 * of the schema's. An empty slot is all NULL. Readers fill some late, hence the atomics. */
struct IngotBatch {
    atomic_uint references;
    size_t rows;
    IngotSchema *schema;
    size_t visible;
    size_t stored; /* visible + 1 + carried */
    _Atomic(IngotColumn *) slots[];
};

IngotBatch *batch_allocate(const IngotSchema *schema, size_t rows, size_t carried);

/* A dictionary that is larger than its column would be written again with every batch. */
IngotBatch *batch_without_large_dictionaries(const IngotBatch *batch);

static inline IngotColumn *batch_slot(const IngotBatch *batch, size_t slot)
{
    return atomic_load_explicit(&((IngotBatch *)batch)->slots[slot], memory_order_acquire);
}

/* While the batch is still one thread's; `column` is consumed. */
static inline void batch_fill(IngotBatch *batch, size_t slot, IngotColumn *column)
{
    ingot_column_unref(batch_slot(batch, slot));
    atomic_store_explicit(&batch->slots[slot], column, memory_order_relaxed);
}

/* Before error_place: the same place, for ingot_error_describe. */
IngotError *error_at_character(IngotError *error, const char *source, size_t character);

#endif
