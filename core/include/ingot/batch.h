/* Schemas, and the batches of rows that pass between stages.
 *
 * Frozen: it only grows. */
#ifndef INGOT_BATCH_H
#define INGOT_BATCH_H

#include <ingot/column.h>

INGOT_BEGIN_DECLS

#define INGOT_NO_COLUMN SIZE_MAX

typedef struct IngotSchema IngotSchema;

IngotSchema *ingot_schema_new(void);
size_t ingot_schema_add(IngotSchema *schema, const char *name, IngotType type); /* its index */
IngotSchema *ingot_schema_copy(const IngotSchema *schema);
IngotSchema *ingot_schema_ref(const IngotSchema *schema);
void ingot_schema_unref(IngotSchema *schema);

size_t ingot_schema_count(const IngotSchema *schema);
const char *ingot_schema_name(const IngotSchema *schema, size_t column);
IngotType ingot_schema_type(const IngotSchema *schema, size_t column);
bool ingot_schema_equal(const IngotSchema *a, const IngotSchema *b);
/* The first column of that name in any letter case, or INGOT_NO_COLUMN. */
size_t ingot_schema_find(const IngotSchema *schema, const char *name);
/* As ingot_schema_find; the error suggests the nearest name. */
IngotError *ingot_schema_require(const IngotSchema *schema, const char *name, size_t *column);

/* Besides its schema's columns a batch has hidden ones, which the runtime gives a meaning: each
 * row's origin, and the record as it was read while a later stage may still reject it. They follow
 * the rows through derive, take, slice, concat, pack and spools. */
typedef struct IngotBatch IngotBatch;

/* New rows with no origin. A column that is never set is all NULL. */
IngotBatch *ingot_batch_new(const IngotSchema *schema, size_t rows);
/* Likewise of these columns, which are borrowed and all named "key". There is at least one. */
IngotBatch *ingot_batch_of(const IngotColumn *const *columns, size_t count);
/* The same rows as `from` under another schema: only the hidden columns are set. */
IngotBatch *ingot_batch_derive(const IngotBatch *from, const IngotSchema *schema);
/* As ingot_batch_derive, and shares each column whose place and type are the same in both. */
IngotBatch *ingot_batch_extend(const IngotBatch *from, const IngotSchema *schema);
void ingot_batch_set(IngotBatch *batch, size_t index, IngotColumn *column); /* consumed */
void ingot_batch_share(IngotBatch *batch, size_t index, const IngotBatch *from, size_t from_index);

IngotBatch *ingot_batch_ref(const IngotBatch *batch);
void ingot_batch_unref(IngotBatch *batch);

size_t ingot_batch_rows(const IngotBatch *batch);
size_t ingot_batch_bytes(const IngotBatch *batch);
const IngotSchema *ingot_batch_schema(const IngotBatch *batch);
/* Flat; a coded column is expanded at the first call and stays so beside its coded form. */
const IngotColumn *ingot_batch_column(const IngotBatch *batch, size_t index);
/* In whatever form it has. */
const IngotColumn *ingot_batch_coded(const IngotBatch *batch, size_t index);

/* An origin is the id of the ingested row that a row came from, and sorts in order of arrival: the
 * number of its load above INGOT_ORIGIN_BITS bits for its place in that load. 0 is no origin. */
#define INGOT_ORIGIN_BITS 36
/* A flat int column with no NULLs; NULL when no row has an origin. */
const IngotColumn *ingot_batch_origins(const IngotBatch *batch);
void ingot_batch_set_origins(IngotBatch *batch, IngotColumn *origins); /* consumed; may be NULL */

/* `rows` may repeat, and may hold INGOT_NO_ROW. */
IngotBatch *ingot_batch_take(const IngotBatch *batch, const uint32_t *rows, size_t count);
/* The rows for which a look-up has not given INGOT_NO_ROW. `found` is overwritten. */
IngotBatch *ingot_batch_take_found(const IngotBatch *batch, uint32_t *found);
IngotBatch *ingot_batch_slice(const IngotBatch *batch, size_t first, size_t count);
IngotBatch *ingot_batch_concat(const IngotBatch *const *batches, size_t count); /* at least one */

typedef struct {
    uint32_t batch; /* INGOT_NO_ROW for a row of NULLs */
    uint32_t row;
} IngotRowRef;

/* Rows picked from several batches of one schema; `batches` holds at least one. */
IngotBatch *ingot_batch_gather(const IngotBatch *const *batches, const IngotRowRef *rows,
                               size_t count);
/* The rows under `schema`, matched by name: widened where it is wider, NULL where it has more. */
IngotError *ingot_batch_conform(const IngotBatch *batch, const IngotSchema *schema,
                                IngotBatch **conformed);

/* The batch as one MessagePack document, in a block to release with ingot_free. */
void *ingot_batch_pack(const IngotBatch *batch, size_t *bytes);
/* Checks and unpacks the document that starts `block`, a block from ingot_alloc that is consumed:
 * the columns point into it. */
IngotError *ingot_batch_unpack(void *block, size_t bytes, IngotBatch **batch);

INGOT_END_DECLS

#endif
