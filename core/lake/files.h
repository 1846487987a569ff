/* Every operation on the lake's files. Errors name the file, and nothing is held open. */
#ifndef LAKE_FILES_H
#define LAKE_FILES_H

#include <ingot/autoptr.h>

#define DIGEST_BYTES 32

typedef struct {
    uint8_t bytes[DIGEST_BYTES];
    char text[2 * DIGEST_BYTES + 1];
} Digest;

Digest digest_of(const void *data, size_t size); /* SHA-256 */

/* The error for a failed call, from errno. */
IngotError *file_error(const char *action, const char *path);
IngotError *file_damaged(const char *path, const char *how);

IngotError *file_exists(const char *path, bool *exists);
/* Fails unless the file has `size` bytes. */
IngotError *file_open(const char *path, uint64_t size, int *descriptor);
IngotError *file_read_at(int descriptor, const char *path, void *data, size_t size, uint64_t at);
/* `*data` is released with ingot_free. */
IngotError *file_load(const char *path, void **data, size_t *size);

/* Writes a file under a new name; after a failure there is none. */
IngotError *file_create(const char *path, const void *data, size_t size);
IngotError *file_sync(const char *path);                 /* or a folder */
IngotError *file_link(const char *from, const char *to); /* never replaces `to` */
IngotError *file_rename(const char *from, const char *to);
IngotError *file_remove(const char *path);

IngotError *folder_create(const char *path); /* with its parents */
/* Sorted; a missing folder is empty. */
IngotError *folder_list(const char *path, GPtrArray **names);

/* `folder`/, 32 random hexadecimal digits, `suffix`. */
char *file_unique_name(const char *folder, const char *suffix);

#endif
