#include "flow/pool.h"

#include "batch/context.h"
#include "flow/crash.h"

#include <pthread.h>

typedef struct {
    PoolTask task;
    void *context;
    size_t count;
    size_t next;
    size_t running;
} Tasks;

typedef struct {
    void (*job)(void *context);
    void *context;
} Job;

struct Pool {
    Context *context;
    size_t maker; /* the number that worker 0 had before: it may be a worker of another pool */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    GQueue tasks; /* those with some not yet started */
    GQueue jobs;
    size_t unfinished_jobs;
    size_t size;
    size_t hired; /* with worker 0 */
    size_t started;
    pthread_t *threads;
    bool closing;
};

static _Thread_local size_t this_worker;

size_t pool_worker(void)
{
    return this_worker;
}

/* This and the next are entered and left with the lock held. */
static void run_task(Pool *pool, Tasks *tasks)
{
    size_t task = tasks->next++;
    tasks->running++;
    if (tasks->next == tasks->count) {
        g_queue_remove(&pool->tasks, tasks);
    }
    pthread_mutex_unlock(&pool->lock);
    bool go_on = tasks->task(task, tasks->context);
    pthread_mutex_lock(&pool->lock);
    if (!go_on) {
        tasks->next = tasks->count;
        g_queue_remove(&pool->tasks, tasks);
    }
    if (--tasks->running == 0 && tasks->next == tasks->count) {
        pthread_cond_broadcast(&pool->changed);
    }
}

static void work_or_wait(Pool *pool)
{
    if (pool->tasks.head) {
        run_task(pool, pool->tasks.head->data);
    } else if (pool->jobs.head) {
        g_autofree Job *job = g_queue_pop_head(&pool->jobs);
        pthread_mutex_unlock(&pool->lock);
        job->job(job->context);
        pthread_mutex_lock(&pool->lock);
        pool->unfinished_jobs--;
        pthread_cond_broadcast(&pool->changed);
    } else {
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
}

static void *worker_main(void *context)
{
    Pool *pool = context;
    CONTEXT_ENTER(pool->context);
    void *stack = crash_enter_thread();
    pthread_mutex_lock(&pool->lock);
    this_worker = ++pool->started;
    while (!pool->closing) {
        work_or_wait(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    crash_leave_thread(stack);
    return NULL;
}

/* With the lock held. Threads start once there is work for them, which a small query never has. */
static void hire(Pool *pool, size_t more)
{
    /* Fewer threads give the same result. */
    for (; more && pool->hired < pool->size &&
           pthread_create(&pool->threads[pool->hired], NULL, worker_main, pool) == 0;
         more--) {
        pool->hired++;
    }
}

Pool *pool_new(size_t threads)
{
    Pool *pool = g_new0(Pool, 1);
    pool->context = context_ref(current_context);
    pool->maker = this_worker;
    this_worker = 0;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->size = threads ? threads : g_get_num_processors();
    pool->threads = g_new(pthread_t, pool->size);
    pool->hired = 1;
    return pool;
}

void pool_free(Pool *pool)
{
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 1; i < pool->hired; i++) {
        pthread_join(pool->threads[i], NULL);
    }
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    this_worker = pool->maker;
    context_unref(pool->context);
    g_free(pool->threads);
    g_free(pool);
}

size_t pool_size(const Pool *pool)
{
    return pool->size;
}

void pool_run(Pool *pool, size_t count, PoolTask task, void *context)
{
    Tasks tasks = {.task = task, .context = context, .count = count};
    pthread_mutex_lock(&pool->lock);
    if (count > 1) {
        hire(pool, count - 1);
        g_queue_push_tail(&pool->tasks, &tasks);
        pthread_cond_broadcast(&pool->changed);
    }
    while (tasks.next < count) {
        run_task(pool, &tasks);
    }
    while (tasks.running > 0) {
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

typedef struct {
    PoolStep step;
    void *context;
    IngotError **errors;
} Steps;

static bool take_step(size_t step, void *context)
{
    const Steps *steps = context;
    steps->errors[step] = steps->step(step, steps->context);
    return true;
}

IngotError *pool_try(Pool *pool, size_t count, PoolStep step, void *context)
{
    g_autofree IngotError **errors = g_new0(IngotError *, count + 1);
    pool_run(pool, count, take_step, &(Steps){step, context, errors});
    IngotError *first = NULL;
    for (size_t i = 0; i < count; i++) {
        first = first ? first : g_steal_pointer(&errors[i]);
        ingot_error_free(errors[i]);
    }
    return first;
}

void pool_submit(Pool *pool, void (*job)(void *context), void *context)
{
    pthread_mutex_lock(&pool->lock);
    g_queue_push_tail(&pool->jobs, g_memdup2(&(Job){job, context}, sizeof(Job)));
    pool->unfinished_jobs++;
    hire(pool, 1);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

void pool_drain(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->unfinished_jobs > 0) {
        work_or_wait(pool);
    }
    pthread_mutex_unlock(&pool->lock);
}
