/* The keys that a scan looks for, and the tests that drop other rows before they are decoded. */
#ifndef LAKE_KEY_HINT_H
#define LAKE_KEY_HINT_H

#include "lake/range.h"

typedef struct KeyHint KeyHint;

KeyHint *key_hint_new(const size_t *columns, size_t count);
void key_hint_free(KeyHint *hint);
bool key_hint_is_on(const KeyHint *hint, const size_t *columns, size_t count);
/* `keys` has a column for each of the hint's; `indexed` says that the table has an index on them.
 * When memory is short the hint is given up, and all rows pass. */
void key_hint_add(KeyHint *hint, const IngotColumn *const *keys, bool indexed);

/* These come after the last key. */
void key_hint_seal(KeyHint *hint);
IngotError *key_hint_filter(const KeyHint *hint, Reader *reader);
/* The column that it reads first in a loaded part, or INGOT_NO_COLUMN if none of its keys is there.
 */
size_t key_hint_first_column(const KeyHint *hint, const IngotTable *table, const Part *part);

#endif
