#include "server/query.h"

enum {
    MOST_QUEUED = 4,
    MOST_QUEUED_BYTES = 4 << 20,
    PATIENCE_MICROS = 10 * G_USEC_PER_SEC,
};

struct Query {
    Guard *guard;
    QueryRequest request;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    IngotSchema *columns, *parameters;
    GQueue batches;
    size_t bytes;
    bool stopped, ended;
    IngotError *error;
};

/* ---- The query's thread ---- */

static void tell_and_unlock(Query *query)
{
    pthread_mutex_unlock(&query->lock);
    pthread_cond_broadcast(&query->changed);
}

static IngotError *take_columns(const IngotSchema *schema, void *context)
{
    Query *query = context;
    pthread_mutex_lock(&query->lock);
    query->columns = ingot_schema_ref(schema);
    tell_and_unlock(query);
    return NULL;
}

static IngotError *take_batch(const IngotBatch *batch, void *context)
{
    Query *query = context;
    pthread_mutex_lock(&query->lock);
    while (!query->stopped &&
           (query->batches.length >= MOST_QUEUED || query->bytes >= MOST_QUEUED_BYTES)) {
        pthread_cond_wait(&query->changed, &query->lock);
    }
    bool stopped = query->stopped;
    g_queue_push_tail(&query->batches, ingot_batch_ref(batch));
    query->bytes += ingot_batch_bytes(batch);
    tell_and_unlock(query);
    return stopped ? ingot_error("its portal is closed") : NULL;
}

static void *run(void *context)
{
    Query *query = context;
    const QueryRequest *request = &query->request;
    IngotSchema *columns = NULL;
    IngotError *error = request->describes
                            ? ingot_query_describe(request->lake, request->sql, &request->options,
                                                   &columns, &query->parameters)
                            : ingot_query_sql(request->lake, request->sql, &request->options);
    pthread_mutex_lock(&query->lock);
    if (columns) {
        query->columns = columns;
    }
    query->error = ingot_error_classify(error, query->columns ? INGOT_BAD_DATA : BAD_STATEMENT);
    query->ended = true;
    tell_and_unlock(query);
    return NULL;
}

/* ---- The connection's thread ---- */

typedef bool (*Condition)(const Query *query);

static bool has_ended(const Query *query)
{
    return query->ended;
}

static bool is_bound(const Query *query)
{
    return query->columns || query->ended;
}

static bool has_news(const Query *query)
{
    return query->batches.length || query->ended;
}

static bool wait_for(Query *query, Condition condition, int64_t micros)
{
    int64_t until = g_get_monotonic_time() + micros;
    struct timespec time = {until / G_USEC_PER_SEC, until % G_USEC_PER_SEC * 1000};
    pthread_mutex_lock(&query->lock);
    while (!condition(query) &&
           pthread_cond_clockwait(&query->changed, &query->lock, CLOCK_MONOTONIC, &time) == 0) {
    }
    bool met = condition(query);
    pthread_mutex_unlock(&query->lock);
    return met;
}

static IngotError *watch_until(Query *query, Condition condition)
{
    do {
        INGOT_TRY(guard_check(query->guard));
    } while (!wait_for(query, condition, GUARD_MICROS));
    return NULL;
}

IngotError *query_start(Guard *guard, const QueryRequest *request, Query **query)
{
    Query *self = *query = g_new(Query, 1);
    *self = (Query){guard, *request, .lock = PTHREAD_MUTEX_INITIALIZER,
                    .changed = PTHREAD_COND_INITIALIZER};
    IngotQueryOptions *options = &self->request.options;
    options->begin = take_columns;
    options->visit = take_batch;
    options->context = self;
    options->notices = ingot_value_new(INGOT_VALUE_LIST);
    options->brake = ingot_brake_new(guard->server->host);
    guard_count_queries(guard, 1);
    int refused = pthread_create(&self->thread, NULL, run, self);
    if (refused) {
        return ingot_sql_error(OUT_OF_MEMORY, "cannot start a thread: %s", g_strerror(refused));
    }
    self->has_thread = true;
    INGOT_TRY(watch_until(self, is_bound));
    if (!self->columns) {
        return g_steal_pointer(&self->error);
    }
    return ingot_schema_count(self->columns) > INT16_MAX
               ? ingot_sql_error(PAST_LIMIT, "a result may have at most %d columns", INT16_MAX)
               : NULL;
}

const IngotSchema *query_columns(const Query *query)
{
    return query->columns;
}

const IngotSchema *query_parameters(const Query *query)
{
    return query->parameters;
}

IngotError *query_next(Query *query, IngotBatch **batch)
{
    INGOT_TRY(watch_until(query, has_news));
    pthread_mutex_lock(&query->lock);
    *batch = g_queue_pop_head(&query->batches);
    query->bytes -= *batch ? MIN(query->bytes, ingot_batch_bytes(*batch)) : 0;
    tell_and_unlock(query);
    return *batch ? NULL : g_steal_pointer(&query->error);
}

const IngotValue *query_notices(const Query *query)
{
    return query->request.options.notices;
}

void query_free(Query *query)
{
    Guard *guard = query->guard;
    if (query->has_thread) {
        ingot_brake_pull(query->request.options.brake);
        pthread_mutex_lock(&query->lock);
        query->stopped = true;
        tell_and_unlock(query);
        for (int64_t waited = 0; !wait_for(query, has_ended, GUARD_MICROS);
             waited += GUARD_MICROS) {
            if (guard->fault || waited > PATIENCE_MICROS) {
                guard_give_up(guard);
            }
        }
        pthread_join(query->thread, NULL);
    }
    guard_count_queries(guard, -1);
    g_queue_clear_full(&query->batches, (GDestroyNotify)ingot_batch_unref);
    ingot_brake_free(query->request.options.brake);
    ingot_value_free(query->request.options.notices);
    ingot_schema_unref(query->columns);
    ingot_schema_unref(query->parameters);
    ingot_error_free(query->error);
    pthread_cond_destroy(&query->changed);
    pthread_mutex_destroy(&query->lock);
    g_free(query);
}
