/* Every operation on a local lake's files. Errors name the file, and nothing is held open. */
#ifndef LAKE_FILES_H
#define LAKE_FILES_H

#include "batch/paths.h"

#define DIGEST_BYTES 32

typedef struct {
    uint8_t bytes[DIGEST_BYTES];
    char text[2 * DIGEST_BYTES + 1];
} Digest;

Digest digest_of(const void *data, size_t size); /* SHA-256 */

IngotError *file_missing(const char *path);
IngotError *file_damaged(const char *path, const char *how);
/* For a file that the lake can do without: drops an error that says it is missing or damaged. One
 * that only says it could not be read stays. */
IngotError *unless_damaged(IngotError *error);

/* Fails unless the file has `size` bytes. */
IngotError *file_open(const char *path, uint64_t size, int *descriptor);
IngotError *file_read_at(int descriptor, const char *path, void *data, size_t size, uint64_t at);
/* `*data` is released with ingot_free, and is NULL if there is no such file. */
IngotError *file_load(const char *path, void **data, size_t *size);

/* Writes a file under a new name; after a failure there is none. */
IngotError *file_create(const char *path, const void *data, size_t size);
IngotError *file_append(int descriptor, const char *path, const void *data, size_t size);
IngotError *file_sync(const char *path);        /* or a folder */
IngotError *folder_sync_name(const char *path); /* in the folder above it */
/* On NFS these two may report a failure after they have succeeded (link(2), BUGS), so they then
 * look. After an error it is still possible that `to` is there, or is about to be. */
IngotError *file_link(const char *from, const char *to); /* never replaces `to` */
IngotError *file_rename(const char *from, const char *to);
IngotError *file_remove(const char *path);

IngotError *folder_create(const char *path); /* with its parents */

/* `folder`/, 32 random hexadecimal digits, `suffix`. */
char *file_unique_name(const char *folder, const char *suffix);

#endif
