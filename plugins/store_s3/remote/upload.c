/* A large object, a part at a time. One that fits a part is a plain put. */
#include "remote.h"

#define PART_BYTES ((size_t)8 << 20)
#define PARTS_OF_A_SIZE 1000
#define MOST_PARTS 10000 /* S3's limit. As the parts grow, that is 460 GB */

static size_t part_bytes(const Upload *upload)
{
    return PART_BYTES * (1 + upload->count / PARTS_OF_A_SIZE);
}

IngotError *upload_start(IngotStore *store, const char *path, void **result)
{
    Upload *upload = *result = g_new(Upload, 1);
    *upload = (Upload){.remote = (Remote *)store,
                       .path = g_strdup(path),
                       .mark = g_uuid_string_random(),
                       .parts = g_string_new(NULL)};
    return NULL;
}

static IngotError *send_part(Upload *upload)
{
    if (upload->count == MOST_PARTS) {
        return ingot_error("%s is too large for one object", upload->path);
    }
    INGOT_TRY(upload->remote->service->send_part(upload));
    upload->count++;
    upload->size = 0;
    g_clear_pointer(&upload->data, ingot_free);
    return NULL;
}

IngotError *upload_write(void *context, const void *data, size_t size)
{
    Upload *upload = context;
    for (size_t done = 0, taken = 0; done < size; done += taken) {
        if (upload->size == part_bytes(upload)) {
            INGOT_TRY(send_part(upload));
        }
        upload->data = upload->data ? upload->data : ingot_alloc(part_bytes(upload));
        taken = MIN(size - done, part_bytes(upload) - upload->size);
        memcpy(upload->data + upload->size, (const char *)data + done, taken);
        upload->size += taken;
    }
    return NULL;
}

static IngotError *finish(Upload *upload)
{
    Remote *remote = upload->remote;
    if (upload->count == 0) {
        return objects_put(&remote->store, upload->path, upload->data, upload->size, NULL);
    }
    INGOT_TRY(send_part(upload));
    g_autoptr(IngotError) error = remote->service->join_parts(upload);
    g_auto(Request) request = {.method = "HEAD", .path = upload->path};
    if (error) { /* an earlier try may have joined them, so that they are gone */
        ingot_error_free(remote_send(remote, &request));
    }
    return g_str_equal(request.mark, upload->mark) ? NULL : g_steal_pointer(&error);
}

IngotError *upload_end(void *context, bool keep)
{
    Upload *upload = context;
    IngotError *error = keep ? finish(upload) : NULL;
    if ((error || !keep) && upload->id) {
        upload->remote->service->drop_parts(upload);
    }
    ingot_free(upload->data);
    g_string_free(upload->parts, true);
    g_free(upload->id);
    g_free(upload->mark);
    g_free(upload->path);
    g_free(upload);
    return error;
}
