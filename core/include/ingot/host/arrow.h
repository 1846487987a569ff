/* Results through the Arrow C stream interface. Not frozen. */
#ifndef INGOT_HOST_ARROW_H
#define INGOT_HOST_ARROW_H

#include <ingot/host.h>

INGOT_BEGIN_DECLS

/* Arrow's ABI, under the guards that its specification asks every producer to use. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

typedef struct {
    size_t size;
    IngotPipeline
        *pipeline; /* these two as in IngotQueryOptions; the pipeline outlives the stream */
    bool allow_ingested;
    /* Asked 20 times a second while the thread that opened the stream waits for it or reads it, and
     * on that thread. True cancels the query. */
    bool (*give_up)(void *context);
    void *context;
    bool allow_files;          /* these two as in IngotQueryOptions */
    const IngotViewer *viewer; /* it is needed only until the stream is opened */
} IngotArrowOptions;

/* Starts one statement on threads of its own, and returns once it has its first rows, has ended or
 * has failed. From then on it keeps a few batches ahead of the reader. A later error comes from
 * `get_next`, as EIO or ECANCELED. Releasing the stream cancels the query, and no other.
 * `lake` is consumed, also with an error. The stream may outlive the host, and its arrays both. */
IngotError *ingot_query_arrow(IngotLake *lake, const char *sql, const IngotArrowOptions *options,
                              struct ArrowArrayStream *stream);
/* A stream of that one batch. */
void ingot_batch_arrow(const IngotBatch *batch, struct ArrowArrayStream *stream);

INGOT_END_DECLS

#endif
