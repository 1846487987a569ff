/* The writer's lock, and the marks that readers leave for a vacuum. */
#include "lake/locks.h"

#include "lake/log.h"

#include <errno.h>
#include <fcntl.h>
#include <ingot/interrupt.h>
#include <stdio.h>

#define PATIENCE_MICROS (3 * G_USEC_PER_SEC)
#define POLL_MICROS 10000

/* A `count` of 0 runs to the end. */
static int lock_bytes(int lock, int command, short type, int64_t first, int64_t count)
{
    struct flock bytes = {.l_type = type, .l_start = first, .l_len = count};
    return fcntl(lock, command, &bytes) == 0 ? bytes.l_type : -1;
}

IngotError *lock_for_writing(const Store *store, int *lock)
{
    g_autofree char *folder = store_path(store, LOG_FOLDER);
    g_autofree char *path = log_file(store, LOCK_FILE);
    IngotStore *remote = store_remote(store);
    if (remote) {
        return remote->kind->lake->take_turn(remote, path);
    }
    INGOT_TRY(folder_create(folder));
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0660);
    if (*lock < 0) {
        return file_error("write", path);
    }
    /* The system's own wait could not be cancelled. */
    for (bool told = false; lock_bytes(*lock, F_OFD_SETLK, F_WRLCK, 0, 1) < 0; told = true) {
        if (errno != EAGAIN && errno != EACCES) {
            return file_error("lock", path);
        }
        if (!told) {
            fprintf(stderr, "waiting for another writer to finish with %s\n", store_root(store));
        }
        INGOT_TRY(ingot_check_interrupt());
        g_usleep(POLL_MICROS);
    }
    return NULL;
}

IngotError *lock_for_reading(const Store *store, int *lock)
{
    if (store_remote(store)) {
        return NULL;
    }
    g_autofree char *path = log_file(store, LOCK_FILE);
    *lock = open(path, O_RDONLY | O_CLOEXEC);
    if (*lock < 0) {
        return errno == ENOENT || errno == EACCES ? NULL : file_error("read", path);
    }
    lock_bytes(*lock, F_OFD_SETLK, F_RDLCK, 1, 0);
    return NULL;
}

void lock_narrow(int lock, int64_t commit)
{
    if (lock >= 0 && commit > 1) {
        lock_bytes(lock, F_OFD_SETLK, F_UNLCK, 1, commit - 1);
    }
}

IngotError *lock_sees_writer(const Store *store, int lock, bool *seen)
{
    IngotStore *remote = store_remote(store);
    g_autofree char *path = log_file(store, LOCK_FILE);
    *seen = lock >= 0 && lock_bytes(lock, F_OFD_GETLK, F_RDLCK, 0, 1) == F_WRLCK;
    return remote ? remote->kind->lake->sees_writer(remote, path, seen) : NULL;
}

bool lock_outwait_readers(int lock, int64_t commit)
{
    for (int waited = 0; waited < PATIENCE_MICROS; waited += POLL_MICROS) {
        if (commit <= 1 || lock_bytes(lock, F_OFD_GETLK, F_WRLCK, 1, commit - 1) != F_RDLCK) {
            return true;
        }
        g_usleep(POLL_MICROS);
    }
    return false;
}
