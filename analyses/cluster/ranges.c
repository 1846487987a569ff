/* Parting rows by the order of their keys, into lanes of about equal length. */
#include "cluster/internal.h"

IngotValue *value_of_batch(const IngotBatch *batch)
{
    size_t size = 0;
    ingot_autofree void *block = ingot_batch_pack(batch, &size);
    return ingot_value_of_bytes(block, size);
}

IngotError *value_to_batch(const IngotValue *value, IngotBatch **batch)
{
    size_t size = 0;
    void *block = ingot_value_to_bytes(value, &size);
    return ingot_batch_unpack(block, size, batch);
}

IngotBatch *key_columns(const IngotBatch *batch, const GArray *keys)
{
    g_autofree const IngotColumn **columns = g_new(const IngotColumn *, keys->len);
    for (size_t i = 0; i < keys->len; i++) {
        columns[i] = ingot_batch_coded(batch, g_array_index(keys, IngotRangeKey, i).column);
    }
    return ingot_batch_of(columns, keys->len);
}

IngotBatch *batch_thinned(const IngotBatch *batch, size_t most)
{
    size_t total = ingot_batch_rows(batch);
    size_t count = MIN(total, most);
    ingot_autofree uint32_t *rows = ingot_alloc(count * sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        rows[i] = (uint32_t)((2 * i + 1) * total / (2 * count));
    }
    g_autoptr(IngotBatch) taken = ingot_batch_take(batch, rows, count);
    IngotBatch *thinned = ingot_batch_new(ingot_batch_schema(batch), count);
    for (size_t i = 0; i < ingot_schema_count(ingot_batch_schema(batch)); i++) {
        ingot_batch_set(thinned, i, ingot_column_flatten(ingot_batch_coded(taken, i)));
    }
    return thinned;
}

static int compare(const GArray *keys, const IngotBatch *a, size_t a_row, const IngotBatch *b,
                   size_t b_row)
{
    for (size_t i = 0; i < keys->len; i++) {
        const IngotColumn *left = ingot_batch_coded(a, i);
        const IngotColumn *right = ingot_batch_coded(b, i);
        int sign = ingot_column_compare(left, a_row, right, b_row);
        if (sign) {
            IngotRangeKey key = g_array_index(keys, IngotRangeKey, i);
            bool has_null = ingot_column_is_null(left, a_row) || ingot_column_is_null(right, b_row);
            return (has_null ? key.nulls_last : key.descending) ? -sign : sign;
        }
    }
    return 0;
}

typedef struct {
    IngotRowRef row;
    double weight; /* the rows that it stands for */
} Sample;

typedef struct {
    const GArray *keys;
    const GPtrArray *batches;
} Sampled;

static int by_keys(const void *a, const void *b, void *context)
{
    const Sampled *sampled = context;
    IngotRowRef left = ((const Sample *)a)->row;
    IngotRowRef right = ((const Sample *)b)->row;
    return compare(sampled->keys, sampled->batches->pdata[left.batch], left.row,
                   sampled->batches->pdata[right.batch], right.row);
}

IngotError *splitters_find(const IngotValue *exchange, const GArray *keys, IngotBatch **splitters)
{
    g_autoptr(GPtrArray) batches = batches_new();
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(Sample));
    size_t count = ingot_value_count(exchange);
    for (size_t task = 0; task < count; task++) {
        const IngotValue *left = ingot_value_item(exchange, task);
        IngotBatch *batch = NULL;
        if (!ingot_value_get(left, "samples")) {
            continue;
        }
        INGOT_TRY(value_to_batch(ingot_value_get(left, "samples"), &batch));
        double weight = (double)ingot_value_get_int(left, "rows") / (double)ingot_batch_rows(batch);
        for (uint32_t row = 0; row < ingot_batch_rows(batch); row++) {
            g_array_append_vals(samples, &(Sample){{batches->len, row}, weight}, 1);
        }
        g_ptr_array_add(batches, batch);
    }
    g_array_sort_with_data(samples, by_keys, &(Sampled){keys, batches});

    g_autofree IngotRowRef *chosen = g_new(IngotRowRef, count);
    double in_lane = (double)exchange_total(exchange, "rows") / (double)count;
    double passed = 0;
    size_t found = 0;
    for (size_t i = 0; i < samples->len && found + 1 < count; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        if (passed >= in_lane * (double)(found + 1)) {
            chosen[found++] = sample->row;
        }
        passed += sample->weight;
    }
    *splitters = ingot_batch_gather((const IngotBatch *const *)batches->pdata, chosen, found);
    return NULL;
}

size_t splitters_lane(const IngotBatch *splitters, const GArray *keys, const IngotBatch *rows,
                      size_t row)
{
    size_t low = 0;
    for (size_t high = ingot_batch_rows(splitters); low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(keys, splitters, middle, rows, row) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
