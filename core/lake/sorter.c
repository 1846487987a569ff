/* Nothing says when a task ends, except that its thread brings another's rows. What an ended task
 * leaves is joined to what its neighbours left, until that is worth a row group. */
#include "lake/sorter.h"

#define WAITING_BYTES ((size_t)32 << 20)

typedef struct {
    uint64_t sequence;
    uint64_t call;
} Place;

/* Rows that no others can come between: in a pile, or once packed in a part. */
typedef struct {
    Place place;
    uint64_t last_sequence;
    bool is_tail; /* its task began in another run, so it cannot follow the task before */
    pthread_t thread;
    Pile pile;
    Part part;
} Run;

struct Sorter {
    Packer *packer;
    pthread_mutex_t lock;
    uint64_t calls;
    GPtrArray *runs;    /* owns them all */
    GPtrArray *open;    /* the latest of each thread */
    GHashTable *starts; /* ended runs that wait, by their first task */
    GHashTable *ends;   /* and by their last */
    size_t waiting_bytes;
};

static void *task_key(uint64_t sequence, int step)
{
    return GSIZE_TO_POINTER((sequence >> INGOT_SEQUENCE_BITS) + (uint64_t)step);
}

static void run_free(void *data)
{
    Run *run = data;
    pile_clear(&run->pile);
    segment_unref(run->part.segment);
    g_free(run);
}

Sorter *sorter_new(Packer *packer)
{
    Sorter *sorter = g_new0(Sorter, 1);
    sorter->packer = packer;
    sorter->runs = g_ptr_array_new_with_free_func(run_free);
    sorter->open = g_ptr_array_new();
    sorter->starts = g_hash_table_new(NULL, NULL);
    sorter->ends = g_hash_table_new(NULL, NULL);
    pthread_mutex_init(&sorter->lock, NULL);
    return sorter;
}

void sorter_free(Sorter *sorter)
{
    if (sorter) {
        g_ptr_array_unref(sorter->runs);
        g_ptr_array_unref(sorter->open);
        g_hash_table_unref(sorter->starts);
        g_hash_table_unref(sorter->ends);
        packer_free(sorter->packer);
        pthread_mutex_destroy(&sorter->lock);
        g_free(sorter);
    }
}

static void run_join(Run *run, Run *next)
{
    g_ptr_array_extend_and_steal(run->pile.batches, next->pile.batches);
    run->pile.rows += next->pile.rows;
    run->pile.bytes += next->pile.bytes;
    run->last_sequence = next->last_sequence;
    next->pile = (Pile){0};
}

static Run *stop_waiting(Sorter *sorter, Run *run)
{
    if (run) {
        g_hash_table_remove(sorter->starts, task_key(run->place.sequence, 0));
        g_hash_table_remove(sorter->ends, task_key(run->last_sequence, 0));
        sorter->waiting_bytes -= run->pile.bytes;
    }
    return run;
}

/* Returns a run for the caller to pack, or NULL. */
static Run *end_run(Sorter *sorter, Run *run)
{
    Run *before = g_hash_table_lookup(sorter->ends, task_key(run->place.sequence, -1));
    if (before && !run->is_tail) {
        stop_waiting(sorter, before);
        run_join(before, run);
        run = before;
    }
    Run *after = g_hash_table_lookup(sorter->starts, task_key(run->last_sequence, 1));
    if (after && !after->is_tail) {
        stop_waiting(sorter, after);
        run_join(run, after);
    }
    size_t allowed = CLAMP(ingot_memory_limit() / 16, WAITING_BYTES / 8, WAITING_BYTES);
    if (pile_is_full(&run->pile, 0.5) || sorter->waiting_bytes + run->pile.bytes > allowed) {
        return run;
    }
    if (!g_hash_table_contains(sorter->starts, task_key(run->place.sequence, 0)) &&
        !g_hash_table_contains(sorter->ends, task_key(run->last_sequence, 0))) {
        g_hash_table_insert(sorter->starts, task_key(run->place.sequence, 0), run);
        g_hash_table_insert(sorter->ends, task_key(run->last_sequence, 0), run);
    }
    sorter->waiting_bytes += run->pile.bytes;
    return NULL;
}

static Run *start_run(Sorter *sorter, Place place)
{
    Run *run = g_new0(Run, 1);
    run->place = place;
    run->thread = pthread_self();
    g_ptr_array_add(sorter->runs, run);
    return run;
}

/* Moves a group's worth from the front of a long run to a new one; a fair tail stays. */
static Run *split_run(Sorter *sorter, Run *run)
{
    Run *front = start_run(sorter, run->place);
    g_auto(Pile) whole = run->pile;
    run->pile = (Pile){0};
    run->place.call = sorter->calls++;
    run->is_tail = true;
    for (size_t i = 0; i < whole.batches->len; i++) {
        bool stays = i + 1 == whole.batches->len || pile_is_full(&front->pile, 1);
        pile_add(stays ? &run->pile : &front->pile, ingot_batch_ref(whole.batches->pdata[i]));
    }
    return front;
}

/* The open run that the batch continues, or NULL. The thread's earlier one goes to `*ended`. */
static Run *find_run(Sorter *sorter, uint64_t sequence, Run **ended)
{
    Run *found = NULL;
    for (guint i = sorter->open->len; i-- > 0;) {
        Run *run = sorter->open->pdata[i];
        if (!found && task_key(run->last_sequence, 0) == task_key(sequence, 0) &&
            run->last_sequence <= sequence) {
            found = run;
        } else if (!*ended && pthread_equal(run->thread, pthread_self())) {
            *ended = g_ptr_array_remove_index_fast(sorter->open, i);
        }
    }
    return found;
}

IngotError *sorter_add(Sorter *sorter, uint64_t sequence, IngotBatch *batch)
{
    Run *due[2] = {NULL, NULL};
    pthread_mutex_lock(&sorter->lock);
    Run *run = find_run(sorter, sequence, &due[0]);
    if (due[0]) {
        due[0] = end_run(sorter, due[0]);
    }
    if (!run) {
        run = start_run(sorter, (Place){sequence, sorter->calls++});
        g_ptr_array_add(sorter->open, run);
    }
    run->thread = pthread_self();
    run->last_sequence = sequence;
    pile_add(&run->pile, batch);
    if (run->pile.batches->len > 1 && pile_is_full(&run->pile, 1.5)) {
        due[1] = split_run(sorter, run);
    }
    pthread_mutex_unlock(&sorter->lock);
    for (size_t i = 0; i < G_N_ELEMENTS(due); i++) {
        if (due[i]) {
            INGOT_TRY(pile_pack(&due[i]->pile, sorter->packer, &due[i]->part));
        }
    }
    return NULL;
}

static int compare_runs(const void *a, const void *b)
{
    Place left = (*(Run *const *)a)->place;
    Place right = (*(Run *const *)b)->place;
    return left.sequence != right.sequence ? (left.sequence > right.sequence ? 1 : -1)
                                           : (left.call > right.call) - (left.call < right.call);
}

IngotError *sorter_finish(Sorter *sorter, GArray *parts)
{
    GPtrArray *runs = sorter->runs;
    g_ptr_array_sort(runs, compare_runs);
    Run *growing = NULL;
    for (size_t i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->pile.rows && growing && !pile_is_full(&growing->pile, 0.75)) {
            run_join(growing, run);
        } else if (run->pile.rows || run->part.segment) {
            growing = run->pile.rows ? run : NULL;
        }
    }
    for (size_t i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->pile.rows) {
            INGOT_TRY(pile_pack(&run->pile, sorter->packer, &run->part));
        }
        if (run->part.segment) {
            segment_ref(run->part.segment);
            g_array_append_val(parts, run->part);
        }
    }
    return packer_flush(sorter->packer);
}
