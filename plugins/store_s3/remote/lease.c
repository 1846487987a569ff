/* Writers take turns by an object that its holder rewrites every few seconds. No result depends on
 * it: of two that both take themselves for the holder, one loses the commit. */
#include "remote.h"

#include <inttypes.h>
#include <stdio.h>

#define RENEWALS 4 /* in the time that a lease lasts */
#define FIRST_POLL_MICROS (G_USEC_PER_SEC / 20)
#define LONGEST_POLL_MICROS G_USEC_PER_SEC
#define PROBES 3

typedef struct Lease {
    Remote *remote;
    char *path;
    char *holder;
    int64_t writes;
    int64_t renewed_at; /* monotonic; 0 while it is another's */
    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock;
    pthread_cond_t ending;
    atomic_bool is_ending;
} Lease;

static int64_t duration(const Remote *remote)
{
    return remote->lease_seconds * G_USEC_PER_SEC;
}

/* Each write has other bytes, and so another tag. */
static IngotError *write_lease(Lease *lease, bool *created)
{
    int64_t began = g_get_monotonic_time();
    g_autofree char *text = g_strdup_printf("%s %" PRId64 "\n", lease->holder, ++lease->writes);
    INGOT_TRY(objects_put(&lease->remote->store, lease->path, text, strlen(text), created));
    if (!created || *created) {
        lease->renewed_at = began;
    }
    return NULL;
}

static IngotError *check_holder(Lease *lease, bool *is_anothers)
{
    ingot_autofree void *text = NULL;
    size_t size = 0;
    size_t length = strlen(lease->holder);
    INGOT_TRY(objects_load(&lease->remote->store, lease->path, &text, &size));
    *is_anothers = text && (size < length || memcmp(text, lease->holder, length) != 0);
    return NULL;
}

static IngotError *renew(Lease *lease)
{
    bool is_anothers = false;
    INGOT_TRY(check_holder(lease, &is_anothers));
    if (is_anothers) {
        lease->renewed_at = 0;
        return NULL;
    }
    return write_lease(lease, NULL);
}

static void *keep_renewing(void *context)
{
    Lease *lease = context;
    remote_work_until(&lease->is_ending);
    while (!lease->is_ending && lease->renewed_at) {
        pthread_mutex_lock(&lease->lock);
        if (!lease->is_ending) {
            wait_a_while(&lease->ending, &lease->lock, duration(lease->remote) / RENEWALS);
        }
        pthread_mutex_unlock(&lease->lock);
        if (!lease->is_ending) {
            ingot_error_free(renew(lease));
        }
    }
    return NULL;
}

/* By the store's own clock, of which both times are. */
static bool has_lapsed(const Remote *remote, const Request *found)
{
    return found->object.modified && found->date - found->object.modified > duration(remote);
}

/* Until the object is gone. One that does not change for long enough has lapsed too, whatever the
 * store's clock says. */
static IngotError *outwait(Remote *remote, const char *path, bool *told)
{
    IngotObject seen = {0};
    int64_t seen_at = g_get_monotonic_time();
    for (int64_t poll = FIRST_POLL_MICROS;; poll = MIN(2 * poll, LONGEST_POLL_MICROS)) {
        g_auto(Request) found = {.method = "HEAD", .path = path};
        INGOT_TRY(remote_send_if_there(remote, &found));
        if (!found.object.exists) {
            return remote_pause(remote, FIRST_POLL_MICROS);
        }
        if (!g_str_equal(seen.etag, found.object.etag)) {
            seen = found.object;
            seen_at = g_get_monotonic_time();
        }
        if (has_lapsed(remote, &found) || g_get_monotonic_time() - seen_at > duration(remote)) {
            return objects_remove(&remote->store, path);
        }
        if (!*told) {
            const char *log = g_strrstr(path, "/log/");
            fprintf(stderr, "waiting for another writer to finish with %.*s\n",
                    (int)(log ? (size_t)(log - path) : strlen(path)), path);
            *told = true;
        }
        INGOT_TRY(remote_pause(remote, poll));
    }
}

/* More than once, as another writer may have just removed the object. */
static IngotError *probe_condition(Lease *lease)
{
    for (int i = 0; i < PROBES; i++) {
        bool created = false;
        INGOT_TRY(write_lease(lease, &created));
        if (!created) {
            return NULL;
        }
    }
    return ingot_error_hint(
        ingot_error("%s ignores the condition of a put, so one writer could overwrite another's "
                    "commit; nothing was written",
                    lease->remote->root),
        "use a store that honours If-None-Match, and no proxy that drops it");
}

IngotError *lease_take(IngotStore *store, const char *path)
{
    Remote *remote = (Remote *)store;
    Lease *lease = remote->lease = g_new(Lease, 1);
    *lease = (Lease){.remote = remote,
                     .path = g_strdup(path),
                     .holder = g_uuid_string_random(),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .ending = PTHREAD_COND_INITIALIZER};
    bool created = false;
    INGOT_TRY(write_lease(lease, &created));
    for (bool told = false; !created;) {
        INGOT_TRY(outwait(remote, path, &told));
        INGOT_TRY(write_lease(lease, &created));
    }
    INGOT_TRY(probe_condition(lease));
    lease->has_thread = pthread_create(&lease->thread, NULL, keep_renewing, lease) == 0;
    return NULL;
}

static IngotError *give_back(Lease *lease)
{
    bool is_anothers = lease->renewed_at == 0;
    lease->remote->interrupted_at = 0; /* this is worth a moment of its own */
    if (!is_anothers && g_get_monotonic_time() - lease->renewed_at > duration(lease->remote) / 2) {
        INGOT_TRY(check_holder(lease, &is_anothers));
    }
    return is_anothers ? NULL : objects_remove(&lease->remote->store, lease->path);
}

void lease_end(IngotStore *store)
{
    Lease *lease = g_steal_pointer(&((Remote *)store)->lease);
    if (!lease) {
        return;
    }
    pthread_mutex_lock(&lease->lock);
    lease->is_ending = true;
    pthread_cond_signal(&lease->ending);
    pthread_mutex_unlock(&lease->lock);
    if (lease->has_thread) {
        pthread_join(lease->thread, NULL);
    }
    ingot_error_free(give_back(lease)); /* else it lapses */
    g_free(lease->holder);
    g_free(lease->path);
    g_free(lease);
}

IngotError *lease_sees_writer(IngotStore *store, const char *path, bool *seen)
{
    Remote *remote = (Remote *)store;
    g_auto(Request) found = {.method = "HEAD", .path = path};
    if (!remote->lease) {
        INGOT_TRY(remote_send_if_there(remote, &found));
    }
    *seen = found.object.exists && !has_lapsed(remote, &found);
    return NULL;
}
