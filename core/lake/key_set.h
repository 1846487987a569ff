/* A set of rows, in which NULL equals NULL. */
#ifndef LAKE_KEY_SET_H
#define LAKE_KEY_SET_H

#include <ingot/autoptr.h>

typedef struct KeySet KeySet;

KeySet *key_set_new(const IngotBatch *keys);
void key_set_free(KeySet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeySet, key_set_free)
/* For each row of `keys` the set's first row that equals it, or INGOT_NO_ROW; to ingot_free. */
uint32_t *key_set_find(const KeySet *set, const IngotBatch *keys);

#endif
