/* Tells which files are still being written. */
#include "listing.h"

#include <errno.h>
#include <fcntl.h>
#include <ingot/interrupt.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>
#include <unistd.h>

#define NAP_MICROS 50000
#define ZFS_MAGIC 0x2FC12FC1

/* A lease knows nothing of writers on other machines. */
static bool is_on_local_disk(int descriptor)
{
    static const uint32_t LOCAL[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC,
                                     TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                     ZFS_MAGIC};
    struct statfs system = {0};
    (void)fstatfs(descriptor, &system);
    for (size_t i = 0; i < G_N_ELEMENTS(LOCAL); i++) {
        if ((uint32_t)system.f_type == LOCAL[i]) {
            return true;
        }
    }
    return false;
}

/* The kernel refuses a read lease on a file that is open for writing. A writer who comes while it
 * is held would kill us with SIGIO, so a signal that is ignored is asked for instead. */
static Writing ask_for_lease(const IngotListing *listing, const Listed *listed)
{
    g_autofree char *path = g_strconcat(listing->folder, listed->file.name, NULL);
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return WRITING_UNKNOWN;
    }
    Writing writing = WRITING_UNKNOWN;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
        is_on_local_disk(descriptor) && fcntl(descriptor, F_SETSIG, SIGURG) == 0) {
        if (fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0) {
            fcntl(descriptor, F_SETLEASE, F_UNLCK);
            /* Its writer may have finished since it was listed. */
            bool as_listed =
                fstat(descriptor, &status) == 0 && (uint64_t)status.st_size == listed->file.bytes;
            writing = as_listed ? WRITING_DONE : WRITING_GOES_ON;
        } else if (errno == EAGAIN) {
            writing = WRITING_GOES_ON;
        }
    }
    close(descriptor);
    return writing;
}

/* A server gives its times in whole seconds. */
static int64_t last_change(const Listed *listed)
{
    return listed->changed ? listed->changed / 1000 : listed->modified + G_USEC_PER_SEC;
}

static IngotError *sleep_for(int64_t micros)
{
    int64_t end = g_get_monotonic_time() + micros;
    for (int64_t left = micros; left > 0; left = end - g_get_monotonic_time()) {
        INGOT_TRY(ingot_check_interrupt());
        g_usleep((gulong)MIN(left, NAP_MICROS));
    }
    return NULL;
}

IngotError *find_writers(IngotListing *listing, const GPtrArray *files, int64_t quiet)
{
    g_autoptr(GPtrArray) watched = g_ptr_array_new();
    int64_t wait = 0;
    for (guint i = 0; i < files->len; i++) {
        Listed *listed = files->pdata[i];
        if (listed->writing == WRITING_UNKNOWN && !listing->remote) {
            listed->writing = ask_for_lease(listing, listed);
        }
        if (listed->writing != WRITING_UNKNOWN) {
            continue;
        }
        listed->writing = WRITING_DONE;
        /* Where there are markers, they tell. Another machine's clock may be ahead of ours. */
        int64_t left = quiet - MAX(g_get_real_time() - last_change(listed), 0);
        if (!listing->marker && left > 0) {
            g_ptr_array_add(watched, listed);
            wait = MAX(wait, left);
        }
    }
    INGOT_TRY(sleep_for(wait));
    return watched->len > 0 ? listing_look_again(listing, watched) : NULL;
}
