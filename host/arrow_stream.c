/* A query pushes its batches and Arrow's reader pulls them, so the query gets a thread, and a short
 * queue stands between the two. */
#include "arrow_array.h"
#include "internal.h"

#include <unistd.h>

#include "batch/context.h"
#include "batch/hold.h"

#include <errno.h>
#include <ingot/interrupt.h>

enum {
    MOST_QUEUED = 8,
    ASKING_MICROS = 50000,
};

typedef struct {
    IngotArrowOptions options;
    IngotLake *lake;
    char *sql;
    Context *context; /* a branch of the host's; NULL where there is no query */
    pthread_t runner;
    pid_t process;
    pthread_t opener;
    int64_t asked; /* when `give_up` last was */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    IngotSchema *schema;
    GQueue batches;
    bool cancelled;
    bool ended;
    IngotError *error;
    int code;
} Stream;

/* ---- The query's side ---- */

static IngotError *take_schema(const IngotSchema *schema, void *context)
{
    Stream *stream = context;
    HOLD(&stream->lock);
    stream->schema = ingot_schema_ref(schema);
    return NULL;
}

static IngotError *take_batch(const IngotBatch *batch, void *context)
{
    if (!arrow_batch_fits(batch)) {
        size_t rows = ingot_batch_rows(batch);
        g_autoptr(IngotBatch) front = ingot_batch_slice(batch, 0, rows / 2);
        g_autoptr(IngotBatch) back = ingot_batch_slice(batch, rows / 2, rows - rows / 2);
        INGOT_TRY(take_batch(front, context));
        return take_batch(back, context);
    }
    Stream *stream = context;
    HOLD(&stream->lock);
    while (stream->batches.length >= MOST_QUEUED && !stream->cancelled) {
        pthread_cond_wait(&stream->changed, &stream->lock);
    }
    INGOT_TRY(ingot_check_interrupt());
    g_queue_push_tail(&stream->batches, ingot_batch_ref(batch));
    pthread_cond_broadcast(&stream->changed);
    return NULL;
}

static void *run_query(void *context)
{
    Stream *stream = context;
    CONTEXT_ENTER(stream->context);
    IngotQueryOptions options = {.size = sizeof options,
                                 .pipeline = stream->options.pipeline,
                                 .allow_ingested = stream->options.allow_ingested,
                                 .allow_files = stream->options.allow_files,
                                 .viewer = stream->options.viewer,
                                 .begin = take_schema,
                                 .visit = take_batch,
                                 .context = stream};
    IngotError *error = ingot_query_sql(stream->lake, stream->sql, &options);
    g_autoptr(IngotError) interrupted = ingot_check_interrupt();
    g_clear_pointer(&stream->lake, ingot_lake_close);
    HOLD(&stream->lock);
    stream->error = error;
    stream->code = !error ? 0 : interrupted ? ECANCELED : EIO;
    stream->ended = true;
    pthread_cond_broadcast(&stream->changed);
    return NULL;
}

/* ---- The reader's side ---- */

static void cancel(Stream *stream)
{
    context_interrupt(stream->context, true);
    HOLD(&stream->lock);
    stream->cancelled = true;
    pthread_cond_broadcast(&stream->changed);
}

static void ask(Stream *stream)
{
    if (stream->options.give_up && pthread_equal(stream->opener, pthread_self()) &&
        g_get_monotonic_time() - stream->asked >= ASKING_MICROS) {
        stream->asked = g_get_monotonic_time();
        if (stream->options.give_up(stream->options.context)) {
            cancel(stream);
        }
    }
}

/* Until there is a batch, or there will be none. */
static void await(Stream *stream)
{
    for (;;) {
        ask(stream);
        HOLD(&stream->lock);
        if (stream->batches.length > 0 || stream->ended) {
            return;
        }
        hold_wait(&stream->changed, &stream->lock, ASKING_MICROS);
    }
}

static IngotBatch *next_batch(Stream *stream)
{
    await(stream);
    HOLD(&stream->lock);
    /* Not at every batch, or the two threads would wake each other for each. */
    if (stream->batches.length == MOST_QUEUED / 2) {
        pthread_cond_broadcast(&stream->changed);
    }
    return g_queue_pop_head(&stream->batches);
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *out)
{
    arrow_export_schema(((Stream *)self->private_data)->schema, out);
    return 0;
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *out)
{
    Stream *stream = self->private_data;
    g_autoptr(IngotBatch) batch = next_batch(stream);
    if (!batch) {
        *out = (struct ArrowArray){0};
        return stream->code;
    }
    arrow_export_batch(batch, out);
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *self)
{
    Stream *stream = self->private_data;
    HOLD(&stream->lock);
    return stream->error ? ingot_error_text(stream->error) : NULL;
}

static void release(struct ArrowArrayStream *self)
{
    Stream *stream = self->private_data;
    self->release = NULL;
    if (stream->process != getpid()) {
        return; /* a forked child has no such thread to wait for */
    }
    if (stream->context) {
        cancel(stream);
        pthread_join(stream->runner, NULL);
    }
    g_queue_clear_full(&stream->batches, (GDestroyNotify)ingot_batch_unref);
    ingot_lake_close(stream->lake);
    ingot_schema_unref(stream->schema);
    ingot_error_free(stream->error);
    context_unref(stream->context);
    pthread_cond_destroy(&stream->changed);
    pthread_mutex_destroy(&stream->lock);
    g_free(stream->sql);
    g_free(stream);
}

/* ---- Opening one ---- */

static Stream *stream_new(struct ArrowArrayStream *out)
{
    Stream *stream = g_new0(Stream, 1);
    stream->process = getpid();
    pthread_mutex_init(&stream->lock, NULL);
    pthread_cond_init(&stream->changed, NULL);
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, stream};
    return stream;
}

static IngotError *start(Stream *stream, const IngotArrowOptions *options)
{
    INGOT_TRY(options_take(options, &stream->options, sizeof stream->options));
    stream->opener = pthread_self();
    stream->context = context_branch(stream->lake->host->context);
    int refused = pthread_create(&stream->runner, NULL, run_query, stream);
    if (refused) {
        g_clear_pointer(&stream->context, context_unref);
        return ingot_error("cannot start a thread: %s", g_strerror(refused));
    }
    await(stream);
    HOLD(&stream->lock);
    return stream->batches.length == 0 ? g_steal_pointer(&stream->error) : NULL;
}

IngotError *ingot_query_arrow(IngotLake *lake, const char *sql, const IngotArrowOptions *options,
                              struct ArrowArrayStream *stream)
{
    Stream *own = stream_new(stream);
    own->lake = lake;
    own->sql = g_strdup(sql);
    IngotError *error = start(own, options);
    if (error) {
        release(stream);
    }
    return error;
}

void ingot_batch_arrow(const IngotBatch *batch, struct ArrowArrayStream *stream)
{
    Stream *own = stream_new(stream);
    own->schema = ingot_schema_ref(ingot_batch_schema(batch));
    own->ended = true;
    g_queue_push_tail(&own->batches, ingot_batch_ref(batch));
}
