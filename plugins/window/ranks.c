/* Functions of a row's place in its partition. */
#include "window.h"

static int64_t bucket_of(int64_t place, int64_t rows, int64_t buckets)
{
    int64_t size = rows / buckets, larger = rows % buckets;
    int64_t in_larger = larger * (size + 1);
    return 1 + (place < in_larger ? place / (size + 1) : larger + (place - in_larger) / size);
}

static IngotError *compute_ranks(void *state, const Function *function, const Span *span,
                                 G_GNUC_UNUSED const Extent *frames, IngotColumn **result)
{
    int64_t *dense_rank = state;
    *result = ingot_column_new(function->type, span->count, 0);
    int64_t *whole = (*result)->values;
    double *share = (*result)->values;
    for (size_t i = 0; i < span->count; i++) {
        Extent partition = span->partitions[i], peers = span->peers[i];
        int64_t position = span->first + (int64_t)i, rows = partition.end - partition.first;
        switch (function->kind) {
        case INGOT_ROW_NUMBER:
            whole[i] = position - partition.first + 1;
            break;
        case INGOT_RANK:
            whole[i] = peers.first - partition.first + 1;
            break;
        case INGOT_DENSE_RANK:
            *dense_rank = position == partition.first ? 1 : *dense_rank + (position == peers.first);
            whole[i] = *dense_rank;
            break;
        case INGOT_PERCENT_RANK:
            share[i] = (double)(peers.first - partition.first) / (double)MAX(rows - 1, 1);
            break;
        case INGOT_CUME_DIST:
            share[i] = (double)(peers.end - partition.first) / (double)rows;
            break;
        default:
            whole[i] = bucket_of(position - partition.first, rows, function->number);
        }
    }
    return NULL;
}

const Family ranks = {.state_size = sizeof(int64_t), .compute = compute_ranks};
