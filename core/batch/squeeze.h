/* A batch as a spool puts it away: private to this process, and about half the size. */
#ifndef BATCH_SQUEEZE_H
#define BATCH_SQUEEZE_H

#include <ingot/batch.h>

/* A block to release with ingot_free. It has more room than the `bytes` that are used. */
void *batch_squeeze(const IngotBatch *batch, size_t *bytes);
/* `block` comes from ingot_alloc, and starts with what batch_squeeze made of a batch of `schema`.
 */
IngotBatch *batch_unsqueeze(const void *block, const IngotSchema *schema);

#endif
