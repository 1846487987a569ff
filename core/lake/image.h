/* An HDF5 file, built in memory. HDF5 never touches the disk and never parses a stored byte, so
 * neither a failed write nor a damaged file can reach it. */
#ifndef LAKE_IMAGE_H
#define LAKE_IMAGE_H

#include "lake/codec.h"

/* Held around every call to HDF5. */
void hdf5_lock(void);
void hdf5_unlock(void);

typedef struct Image Image;

/* One thread at a time has an image: this waits for another's image_finish. A failure is reported
 * by image_finish. */
Image *image_new(size_t expected_bytes);
/* Adds the chunk's dataset to `group`, or to the root if that is NULL, and gives its address. */
uint64_t image_add(Image *image, const char *group, const Chunk *chunk);
/* `image` is consumed; `*data` is released with ingot_free. */
IngotError *image_finish(Image *image, void **data, size_t *size);

#endif
