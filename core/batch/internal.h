/* What the rest of the runtime, but no plugin, may do with errors, values, memory and batches. */
#ifndef BATCH_INTERNAL_H
#define BATCH_INTERNAL_H

#include "batch/hold.h"

#include <ingot/autoptr.h>
#include <ingot/host/documents.h>
#include <ingot/host/shorthand.h>

/* For a state that no caller can handle. It logs an error in GLib's domain "Ingot", and aborts. */
G_NORETURN void fatal(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Marks a call that the system failed, with its errno. Any other error has 0, as has NULL. */
IngotError *error_of_system(IngotError *error, int code);
int error_errno(const IngotError *error);
/* The first stage and the first place stand. `excerpt`, which may be NULL, is printed below. */
IngotError *error_in_stage(IngotError *error, const char *stage);
bool error_has_stage(const IngotError *error);
bool error_has_place(const IngotError *error);
IngotError *error_place(IngotError *error, const char *file, int line, int column,
                        const char *excerpt);

/* The text that values were read from. */
typedef struct ValueSource ValueSource;

/* With `quoted`, errors show the line and a caret: for text that is in no file. */
ValueSource *value_source_new(const char *name, const char *text, bool quoted);
void value_source_unref(ValueSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueSource, value_source_unref)
/* `offset` and `key_offset` are where the value and, in a map, its key start in the source. */
void value_set_place(IngotValue *value, ValueSource *source, size_t offset, size_t key_offset);
/* The places in a tree, for another process to give to its copy. */
IngotValue *value_places(const IngotValue *value);
void value_set_places(IngotValue *value, const IngotValue *places);
/* A macro's body that stands in for part of a text. All of it is borrowed. */
typedef struct {
    const char *macro;
    const IngotValue *body;
    size_t use;
    const IngotValue *stage; /* for its place, if the text has none */
} Inlay;

size_t value_inlay(IngotValue *text, Inlay inlay); /* as ingot_bind_inlay */
/* Takes true, false, yes, no, on and off, in any letter case. */
bool value_parse_boolean(const IngotValue *value, bool *truth);

/* Moves the contents to a new value, and leaves a null in their place. */
IngotValue *value_take(IngotValue *value);
GBytes *value_pack(const IngotValue *value); /* as MessagePack */
IngotError *value_unpack(const void *data, size_t size, IngotValue **value);

/* Checks that `data` starts with one whole MessagePack document of bounded depth, whose counts its
 * bytes can hold, before msgpack-c reserves memory for them. `length` may be NULL. */
IngotError *document_check(const void *data, size_t size, size_t *length);

/* Of the current context. */
void memory_set_limit(size_t bytes); /* 0: a share of what the machine or its cgroup allows */
size_t memory_used(void);
size_t memory_peak(void);
void memory_reset_peak(void);
void spool_set_folder(const char *folder); /* the temporary folder by default */

/* A flat or coded column over buffers inside `owner`, an atomic GLib box, which it keeps alive. */
IngotColumn *column_new_view(IngotType type, size_t rows, void *owner, GDestroyNotify release);
/* The checks that hold for any column: a form, offsets that rise, codes inside the dictionary; with
 * `values` also UTF-8 text and numbers within their type. */
IngotError *column_check(const IngotColumn *column, bool values);
IngotError *batch_check(const IngotBatch *batch, const IngotSchema *schema, bool values);
/* The two halves of batch_check. Columns shared with `known`, which may be NULL, are passed over.
 */
IngotError *batch_check_shape(const IngotBatch *batch, const IngotSchema *schema);
IngotError *batch_check_new_columns(const IngotBatch *batch, const IngotBatch *known, bool values);
/* A constant column; a NULL `text` gives NULLs. */
IngotColumn *column_of_text(const char *text, size_t rows);
IngotColumn *column_of_int(IngotType type, int64_t value, size_t rows);
bool type_is_number(IngotType type);
/* Whether `to` is text, or nested, and spells each value of `from` as that does. */
bool type_keeps_spelling(IngotType from, IngotType to);
bool type_converts(IngotType from, IngotType to); /* by ingot_column_widen */
bool column_has_null(const IngotColumn *column);
void sort_texts(GPtrArray *texts);
const char *intern(const char *text); /* lives as long as the current context */
bool is_utf8(const char *text, size_t length);
int64_t batch_origin(const IngotBatch *batch, size_t row); /* 0 if it has none */

/* The same rows with `count` hidden columns after the origins; a NULL item is an unset one. */
IngotBatch *batch_with_carried(const IngotBatch *batch, const IngotColumn *const *columns,
                               size_t count);
size_t batch_carried_count(const IngotBatch *batch);
const IngotColumn *batch_carried(const IngotBatch *batch, size_t index); /* may be NULL */
/* The same rows without the columns that are not `needed`, nor the hidden ones unless asked. */
IngotBatch *batch_prune(const IngotBatch *batch, const bool *needed, bool origins, bool carried);

#endif
