/* The thin layer between the lake and the system's file calls. */
#include "lake/files.h"

#include "batch/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <ingot/sqlstate.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#define RESTORE_HINT "put it back from a copy; `ingot verify` lists the versions that need it"

static void write_hex(const uint8_t *bytes, size_t count, char *text)
{
    for (size_t i = 0; i < count; i++) {
        text[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        text[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    text[2 * count] = '\0';
}

Digest digest_of(const void *data, size_t size)
{
    Digest digest;
    if (!SHA256(data, size, digest.bytes)) {
        fatal("cannot compute SHA-256");
    }
    write_hex(digest.bytes, DIGEST_BYTES, digest.text);
    return digest;
}

IngotError *file_missing(const char *path)
{
    return ingot_error_hint(ingot_error("%s is missing", path), RESTORE_HINT);
}

IngotError *file_damaged(const char *path, const char *how)
{
    return ingot_error_hint(ingot_sql_error(INGOT_DAMAGED, "%s is damaged: %s", path, how),
                            RESTORE_HINT);
}

IngotError *unless_damaged(IngotError *error)
{
    if (error_errno(error)) {
        return error;
    }
    ingot_error_free(error);
    return NULL;
}

/* `*descriptor` is -1 if there is no such file. */
static IngotError *open_to_read(const char *path, int *descriptor, uint64_t *size)
{
    struct stat status;
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0) {
        return errno == ENOENT || errno == ENOTDIR ? NULL : file_error("read", path);
    }
    if (fstat(*descriptor, &status) != 0) {
        IngotError *error = file_error("read", path);
        close(*descriptor);
        *descriptor = -1;
        return error;
    }
    *size = (uint64_t)status.st_size;
    return NULL;
}

IngotError *file_open(const char *path, uint64_t size, int *descriptor)
{
    uint64_t found = 0;
    INGOT_TRY(open_to_read(path, descriptor, &found));
    if (*descriptor < 0) {
        return file_missing(path);
    }
    if (found != size) {
        close(*descriptor);
        *descriptor = -1;
        return file_damaged(path, found < size ? "it was cut short" : "it has grown");
    }
    return NULL;
}

IngotError *file_read_at(int descriptor, const char *path, void *data, size_t size, uint64_t at)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(descriptor, (char *)data + done, size - done, (off_t)(at + done));
        if (count == 0) {
            return file_damaged(path, "it was cut short");
        }
        if (count < 0 && errno != EINTR) {
            return file_error("read", path);
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return NULL;
}

IngotError *file_load(const char *path, void **data, size_t *size)
{
    int descriptor = -1;
    uint64_t found = 0;
    *data = NULL;
    INGOT_TRY(open_to_read(path, &descriptor, &found));
    if (descriptor < 0) {
        return NULL;
    }
    ingot_autofree void *bytes = ingot_alloc(found);
    IngotError *error = file_read_at(descriptor, path, bytes, found, 0);
    close(descriptor);
    INGOT_TRY(error);
    *data = g_steal_pointer(&bytes);
    *size = found;
    return NULL;
}

IngotError *file_append(int descriptor, const char *path, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)data + done, size - done);
        if (count < 0 && errno != EINTR) {
            return file_error("write", path);
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return NULL;
}

IngotError *file_create(const char *path, const void *data, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0660);
    if (descriptor < 0) {
        return file_error("write", path);
    }
    IngotError *error = file_append(descriptor, path, data, size);
    /* The disk starts now, so that the commit's sync finds little left to do. */
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (close(descriptor) != 0 && !error) {
        error = file_error("write", path);
    }
    if (error) {
        unlink(path);
    }
    return error;
}

IngotError *file_sync(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return file_error("sync", path);
    }
    IngotError *error = fsync(descriptor) == 0 ? NULL : file_error("sync", path);
    close(descriptor);
    return error;
}

IngotError *folder_sync_name(const char *path)
{
    g_autofree char *parent = g_build_filename(path, "..", NULL);
    IngotError *error = file_sync(parent);
    if (!error || error_errno(error) != EACCES) {
        return error;
    }
    /* A parent that cannot be read, as with mode 0711, is synced with its whole file system. */
    ingot_error_free(error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return file_error("sync", path);
    }
    error = syncfs(descriptor) == 0 ? NULL : file_error("sync", path);
    close(descriptor);
    return error;
}

static IngotError *in_doubt(const IngotError *failure)
{
    return ingot_error_hint(
        ingot_error("%s; it may be there all the same", ingot_error_message(failure)),
        "`ingot history` shows what was committed");
}

IngotError *file_link(const char *from, const char *to)
{
    if (link(from, to) == 0) {
        return NULL;
    }
    g_autoptr(IngotError) failure = file_error("create", to);
    struct stat source;
    struct stat target;
    if (stat(from, &source) != 0) {
        return in_doubt(failure);
    }
    if (stat(to, &target) != 0) {
        return errno == ENOENT ? g_steal_pointer(&failure) : in_doubt(failure);
    }
    return source.st_ino == target.st_ino ? NULL : g_steal_pointer(&failure);
}

IngotError *file_rename(const char *from, const char *to)
{
    if (rename(from, to) == 0) {
        return NULL;
    }
    g_autoptr(IngotError) failure = file_error("replace", to);
    struct stat status;
    bool moved = stat(from, &status) != 0 && errno == ENOENT && stat(to, &status) == 0;
    return moved ? NULL : g_steal_pointer(&failure);
}

IngotError *file_remove(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT ? NULL : file_error("remove", path);
}

IngotError *folder_create(const char *path)
{
    return g_mkdir_with_parents(path, 0770) == 0 ? NULL : file_error("create", path);
}

char *file_unique_name(const char *folder, const char *suffix)
{
    uint8_t random[16];
    char text[2 * sizeof random + 1];
    if (getentropy(random, sizeof random) != 0) {
        fatal("cannot get random bytes: %s", g_strerror(errno));
    }
    write_hex(random, sizeof random, text);
    return g_strconcat(folder, *folder ? "/" : "", text, suffix, NULL);
}
