/* Locks on the bytes of one empty file, which end with their process. The writer holds byte 0.
 * A reader shares the bytes from its commit's number on, so that a vacuum can see it.
 *
 * In an object store that file is a lease, which ends when the Store is freed. Readers leave no
 * mark there, and `lock` is -1. */
#ifndef LAKE_LOCKS_H
#define LAKE_LOCKS_H

#include "lake/store.h"

/* Waits for another writer, saying so. The caller closes `*lock`, after an error too. */
IngotError *lock_for_writing(const Store *store, int *lock);
/* Never waits, and gives -1 where the reader has no lock file. It covers every commit until it is
 * narrowed. */
IngotError *lock_for_reading(const Store *store, int *lock);
void lock_narrow(int lock, int64_t commit);

/* One other than the holder. */
IngotError *lock_sees_writer(const Store *store, int lock, bool *seen);
/* Waits a little for the readers of earlier commits; false if one is still there. */
bool lock_outwait_readers(int lock, int64_t commit);

#endif
