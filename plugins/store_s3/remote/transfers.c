/* Moves a lake's files to and from the store on a few threads, while the run goes on. */
#include "cache.h"
#include "remote.h"

#define THREADS 8
#define MOST_BYTES_TO_ADD ((size_t)64 << 20)
#define WHOLE_BYTES ((uint64_t)2 << 20) /* a file of up to this is fetched whole */
#define GAP_BLOCKS 16                   /* to fetch these costs less than another request */
#define MOST_BLOCKS 256                 /* in one request */
#define WAIT_MICROS (G_USEC_PER_SEC / 20)

typedef enum {
    ADD,
    DISCARD,
    FETCH,
} Task;

typedef struct {
    Task task;
    char *path;
    uint64_t size;    /* of the file */
    IngotRange range; /* to fetch */
    void *data;       /* to add */
    char *sha256;
    bool is_started;
} Job;

typedef struct Transfers {
    Remote *remote;
    Cache *cache;
    pthread_mutex_t lock;
    pthread_cond_t queued;
    pthread_cond_t ended;
    GQueue changes; /* jobs that have not started; these go first */
    GQueue fetches;
    GHashTable *by_path; /* a list of the jobs that have not ended */
    size_t changing;     /* of those, the changes, and their bytes */
    size_t bytes;
    char *failure;    /* the first of a change */
    GHashTable *lost; /* the paths that were not added */
    pthread_t threads[THREADS];
    size_t thread_count;
    size_t idle;
    atomic_bool is_closing;
} Transfers;

static Transfers *lock_transfers(IngotStore *store)
{
    Transfers *self = ((Remote *)store)->transfers;
    pthread_mutex_lock(&self->lock);
    return self;
}

static void unlock_transfers(Transfers **self)
{
    pthread_mutex_unlock(&(*self)->lock);
}

/* To the end of the block. Whatever takes `self` is called with the lock. */
#define LOCKED(self, store)                                                                        \
    __attribute__((cleanup(unlock_transfers))) Transfers *self = lock_transfers(store)

/* ---- Jobs ---- */

static GQueue *queue_of(Transfers *self, const Job *job)
{
    return job->task == FETCH ? &self->fetches : &self->changes;
}

/* One of that task; if it is a fetch, one that has some of that range. */
static Job *find_job(Transfers *self, const char *path, Task task, IngotRange range)
{
    const GPtrArray *jobs = g_hash_table_lookup(self->by_path, path);
    for (size_t i = 0; jobs && i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        if (job->task == task && (task != FETCH || (job->range.at < range.at + range.size &&
                                                    range.at < job->range.at + job->range.size))) {
            return job;
        }
    }
    return NULL;
}

static void end_job(Transfers *self, Job *job)
{
    GPtrArray *jobs = g_hash_table_lookup(self->by_path, job->path);
    g_ptr_array_remove(jobs, job);
    if (jobs->len == 0) {
        g_hash_table_remove(self->by_path, job->path);
    }
    self->changing -= job->task != FETCH;
    self->bytes -= job->task == ADD ? job->size : 0;
    pthread_cond_broadcast(&self->ended);
    ingot_free(job->data);
    g_free(job->sha256);
    g_free(job->path);
    g_free(job);
}

/* Without the lock. */
static IngotError *perform(const Transfers *self, const Job *job)
{
    IngotStore *store = &self->remote->store;
    if (job->task == DISCARD) {
        cache_forget(self->cache, job->path);
        return objects_remove(store, job->path);
    }
    if (job->task == ADD) {
        g_auto(Request) request = put_request(self->remote, job->path, job->data, job->size);
        request.sha256 = job->sha256;
        return remote_send(self->remote, &request);
    }
    g_autofree void *data = g_malloc(job->range.size);
    INGOT_TRY(objects_read(store, job->path, NULL, job->range, data));
    cache_write(self->cache, job->path, job->size, job->range, data);
    return NULL;
}

/* A fetch that fails is forgotten: whoever needs its bytes asks again, and gets the error. */
static void run_job(Transfers *self, Job *job)
{
    g_queue_remove(queue_of(self, job), job);
    job->is_started = true;
    bool is_in_vain = self->failure && (job->task == ADD || self->remote->is_down);
    pthread_mutex_unlock(&self->lock);
    g_autoptr(IngotError) error = is_in_vain ? NULL : perform(self, job);
    pthread_mutex_lock(&self->lock);
    if (error && job->task != FETCH && !self->failure) {
        self->failure = g_strdup(ingot_error_text(error));
    }
    if (job->task == ADD && (error || is_in_vain)) {
        g_hash_table_add(self->lost, g_strdup(job->path));
    }
    end_job(self, job);
}

static Job *next_job(Transfers *self)
{
    return g_queue_peek_head(self->changes.length ? &self->changes : &self->fetches);
}

static void *work(void *context)
{
    LOCKED(self, context);
    remote_work_until(&self->is_closing);
    while (!self->is_closing) {
        if (next_job(self)) {
            run_job(self, next_job(self));
        } else {
            self->idle++;
            pthread_cond_wait(&self->queued, &self->lock);
            self->idle--;
        }
    }
    return NULL;
}

static void queue_job(Transfers *self, const char *path, Job given)
{
    Job *job = g_memdup2(&given, sizeof given);
    job->path = g_strdup(path);
    if (!g_hash_table_contains(self->by_path, path)) {
        g_hash_table_insert(self->by_path, g_strdup(path), g_ptr_array_new());
    }
    g_ptr_array_add(g_hash_table_lookup(self->by_path, path), job);
    g_queue_push_tail(queue_of(self, job), job);
    self->changing += job->task != FETCH;
    self->bytes += job->task == ADD ? job->size : 0;
    if (self->changes.length + self->fetches.length > self->idle && self->thread_count < THREADS) {
        self->thread_count +=
            pthread_create(&self->threads[self->thread_count], NULL, work, self->remote) == 0;
    }
    pthread_cond_signal(&self->queued);
    if (self->thread_count == 0) {
        run_job(self, job);
    }
}

static IngotError *await_an_end(Transfers *self)
{
    wait_a_while(&self->ended, &self->lock, WAIT_MICROS);
    return remote_check_stop(self->remote);
}

static IngotError *first_failure(const Transfers *self)
{
    return self->failure ? ingot_error("%s", self->failure) : NULL;
}

static IngotError *await_added(Transfers *self, const char *path)
{
    while (find_job(self, path, ADD, (IngotRange){0})) {
        INGOT_TRY(await_an_end(self));
    }
    return NULL;
}

IngotError *transfers_open(Remote *remote)
{
    Transfers *self = remote->transfers = g_new(Transfers, 1);
    *self = (Transfers){.remote = remote,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .queued = PTHREAD_COND_INITIALIZER,
                        .ended = PTHREAD_COND_INITIALIZER,
                        .lost = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                         (GDestroyNotify)g_ptr_array_unref)};
    return cache_new(&self->cache);
}

void transfers_close(Remote *remote)
{
    Transfers *self = lock_transfers(&remote->store);
    self->is_closing = true;
    pthread_cond_broadcast(&self->queued);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->thread_count; i++) {
        pthread_join(self->threads[i], NULL);
    }
    for (Job *job; (job = next_job(self));) {
        g_queue_pop_head(queue_of(self, job));
        end_job(self, job);
    }
    g_hash_table_unref(self->by_path);
    g_hash_table_unref(self->lost);
    cache_free(self->cache);
    g_free(self->failure);
    g_free(self);
}

/* ---- Changes ---- */

IngotError *transfers_add(IngotStore *store, const char *path, void *data, size_t size,
                          const char *sha256)
{
    ingot_autofree void *own = data;
    cache_write(((Remote *)store)->transfers->cache, path, size, (IngotRange){0, size}, data);
    LOCKED(self, store);
    while (self->bytes && self->bytes + size > MIN(MOST_BYTES_TO_ADD, ingot_memory_limit() / 8)) {
        INGOT_TRY(await_an_end(self));
    }
    INGOT_TRY(first_failure(self));
    queue_job(self, path,
              (Job){ADD, .size = size, .data = g_steal_pointer(&own), .sha256 = g_strdup(sha256)});
    return NULL;
}

IngotError *transfers_discard(IngotStore *store, const char *path)
{
    LOCKED(self, store);
    Job *adding = find_job(self, path, ADD, (IngotRange){0});
    if (adding && !adding->is_started) {
        g_queue_remove(&self->changes, adding);
        end_job(self, adding);
    }
    INGOT_TRY(await_added(self, path));
    queue_job(self, path, (Job){.task = DISCARD});
    return NULL;
}

IngotError *transfers_settle(IngotStore *store)
{
    LOCKED(self, store);
    while (self->changing) {
        INGOT_TRY(await_an_end(self));
    }
    return first_failure(self);
}

IngotError *transfers_await(Remote *remote, const char *path)
{
    LOCKED(self, &remote->store);
    INGOT_TRY(await_added(self, path));
    return g_hash_table_contains(self->lost, path) ? first_failure(self) : NULL;
}

/* ---- Reading ---- */

static void mark_blocks(bool *blocks, uint64_t size, IngotRange range, bool value)
{
    for (size_t i = range.at / BLOCK_BYTES; i < blocks_in(MIN(range.at + range.size, size)); i++) {
        blocks[i] = value;
    }
}

/* Queues the blocks that are neither in the cache nor on their way. */
static void fetch(Transfers *self, const char *path, uint64_t size, const IngotRange *ranges,
                  size_t count)
{
    size_t blocks = blocks_in(size);
    g_autofree bool *wanted = g_new0(bool, blocks + 1);
    for (size_t i = 0; i < count; i++) {
        mark_blocks(wanted, size, size <= WHOLE_BYTES ? (IngotRange){0, size} : ranges[i], true);
    }
    cache_strike(self->cache, path, size, wanted);
    const GPtrArray *jobs = g_hash_table_lookup(self->by_path, path);
    for (size_t i = 0; jobs && i < jobs->len; i++) {
        const Job *job = jobs->pdata[i];
        mark_blocks(wanted, size, job->task == FETCH ? job->range : (IngotRange){0, size}, false);
    }
    for (size_t first = 0; first < blocks; first++) {
        if (!wanted[first]) {
            continue;
        }
        size_t last = first;
        for (size_t i = first; i < MIN(blocks, first + MOST_BLOCKS) && i <= last + GAP_BLOCKS;
             i++) {
            last = wanted[i] ? i : last;
        }
        IngotRange range = {first * BLOCK_BYTES,
                            MIN((last + 1) * BLOCK_BYTES, size) - first * BLOCK_BYTES};
        queue_job(self, path, (Job){FETCH, .size = size, .range = range});
        first = last;
    }
}

void transfers_expect(IngotStore *store, const char *path, uint64_t size, const IngotRange *ranges,
                      size_t count)
{
    LOCKED(self, store);
    if (cache_takes(self->cache, size)) {
        fetch(self, path, size, ranges, count);
    }
}

/* A reader waits behind no other fetch: it does its own, unless that has started. */
static IngotError *fetch_now(IngotStore *store, const char *path, uint64_t size, IngotRange range)
{
    LOCKED(self, store);
    fetch(self, path, size, &range, 1);
    for (Job *job; (job = find_job(self, path, FETCH, range));) {
        if (job->is_started) {
            INGOT_TRY(await_an_end(self));
        } else {
            run_job(self, job);
        }
    }
    return NULL;
}

IngotError *transfers_read(IngotStore *store, const char *path, uint64_t size, IngotRange range,
                           bool fresh, void *data)
{
    Remote *remote = (Remote *)store;
    Cache *cache = remote->transfers->cache;
    if (fresh) {
        cache_forget(cache, path);
    } else if (range.size == 0 || cache_read(cache, path, size, range, data)) {
        return NULL;
    }
    INGOT_TRY(transfers_await(remote, path));
    if (!fresh && cache_takes(cache, size)) {
        INGOT_TRY(fetch_now(store, path, size, range));
        if (cache_read(cache, path, size, range, data)) {
            return NULL;
        }
    }
    return ingot_error_hint(objects_read(store, path, NULL, range, data),
                            "if a vacuum ran meanwhile, run again; else run `ingot verify`");
}
