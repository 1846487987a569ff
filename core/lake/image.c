/* A segment's HDF5 file, and the lock around every call to HDF5. */
#include "lake/image.h"

#include <hdf5.h>
#include <pthread.h>

struct Image {
    hid_t file;
    hid_t links;
    void *data;
    bool failed;
};

static pthread_mutex_t library = PTHREAD_MUTEX_INITIALIZER;

void hdf5_lock(void)
{
    pthread_mutex_lock(&library);
    /* At exit HDF5 would close again a file that it failed to close, and crash. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void hdf5_unlock(void)
{
    pthread_mutex_unlock(&library);
}

/* HDF5's memory driver gets its buffer here, and so leaves it to us when the file is closed. */
static void *grow(void *data, size_t size, G_GNUC_UNUSED H5FD_file_image_op_t operation,
                  void *image)
{
    return ((Image *)image)->data = ingot_realloc(data, size);
}

static herr_t keep(G_GNUC_UNUSED void *data, G_GNUC_UNUSED H5FD_file_image_op_t operation,
                   G_GNUC_UNUSED void *image)
{
    return 0;
}

static void *share(void *image)
{
    return image;
}

static herr_t let_go(G_GNUC_UNUSED void *image)
{
    return 0;
}

static int64_t checked(Image *image, int64_t result)
{
    image->failed |= result < 0;
    return result;
}

Image *image_new(size_t expected_bytes)
{
    Image *image = g_new0(Image, 1);
    H5FD_file_image_callbacks_t callbacks = {.image_realloc = grow,
                                             .image_free = keep,
                                             .udata_copy = share,
                                             .udata_free = let_go,
                                             .udata = image};
    hdf5_lock();
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    checked(image, H5Pset_fapl_core(access, expected_bytes, false));
    checked(image, H5Pset_file_image_callbacks(access, &callbacks));
    checked(image, H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    /* HDF5 first tries to open the name, so it is one that cannot exist. */
    image->file = checked(image, H5Fcreate("/dev/null/image", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    H5Pclose(access);
    image->links = H5Pcreate(H5P_LINK_CREATE);
    checked(image, H5Pset_create_intermediate_group(image->links, 1));
    return image;
}

static hid_t chunk_type(Image *image, const Chunk *chunk, hid_t creation)
{
    if (chunk->real) {
        return H5Tcopy(H5T_IEEE_F64BE);
    }
    hid_t type = H5Tcopy(chunk->bits <= 8    ? H5T_STD_U8BE
                         : chunk->bits <= 16 ? H5T_STD_U16BE
                         : chunk->bits <= 32 ? H5T_STD_U32BE
                                             : H5T_STD_U64BE);
    if (H5Tget_precision(type) != (size_t)chunk->bits) {
        checked(image, H5Tset_precision(type, (size_t)chunk->bits));
        checked(image, H5Pset_nbit(creation));
    }
    return type;
}

uint64_t image_add(Image *image, const char *group, const Chunk *chunk)
{
    if (image->failed) {
        return 0;
    }
    g_autofree char *name = g_strconcat(group ? group : "", "/", chunk->dataset, NULL);
    hsize_t count = chunk->count;
    hid_t space = H5Screate_simple(1, &count, NULL);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    checked(image, H5Pset_chunk(creation, 1, &count));
    checked(image, H5Pset_obj_track_times(creation, false));
    hid_t type = chunk_type(image, chunk, creation);
    if (chunk->deflated) {
        checked(image, H5Pset_deflate(creation, 1));
    }
    hid_t dataset = H5Dcreate2(image->file, name, type, space, image->links, creation, H5P_DEFAULT);
    hsize_t start = 0;
    hsize_t size = 0;
    haddr_t address = 0;
    unsigned skipped = 0;
    checked(image, H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &start, chunk->size, chunk->data));
    checked(image, H5Dget_chunk_info_by_coord(dataset, &start, &skipped, &address, &size));
    checked(image, H5Dclose(dataset));
    H5Tclose(type);
    H5Pclose(creation);
    H5Sclose(space);
    return address;
}

IngotError *image_finish(Image *image, void **data, size_t *size)
{
    g_autofree Image *self = image;
    H5Pclose(self->links);
    checked(self, H5Fflush(self->file, H5F_SCOPE_LOCAL));
    *size = (size_t)checked(self, H5Fget_file_image(self->file, NULL, 0));
    checked(self, H5Fclose(self->file));
    hdf5_unlock();
    if (self->failed) {
        ingot_free(self->data);
        return ingot_error("HDF5 could not build a segment");
    }
    *data = self->data;
    return NULL;
}
