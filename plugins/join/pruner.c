/* Where one key has too many rows for memory on both sides, each piece of its build rows would meet
 * all its probe rows. Sorted by key and range, most pairs of batches can be told not to match. */
#include "join.h"

/* What some rows of one side span. */
typedef struct {
    bool any; /* of them can match */
    uint64_t least_hash, greatest_hash;
    IngotColumn *widest[MAX_BOUNDS]; /* the value that admits the most; NULL for no limit */
} Extent;

struct Pruner {
    const Plan *plan;
    IngotSpool *sorted[2];
    GArray *probes; /* an Extent for each batch */
    Extent piece;
};

static void extent_clear(void *data)
{
    Extent *extent = data;
    for (size_t i = 0; i < MAX_BOUNDS; i++) {
        g_clear_pointer(&extent->widest[i], ingot_column_unref);
    }
}

static uint64_t *hash_keys(const Operands *operands)
{
    uint64_t *hashes = ingot_alloc(operands->keys.rows * sizeof *hashes);
    ingot_keys_hash(operands->keys, hashes);
    return hashes;
}

static IngotColumn *widest_value(const Bound *bound, Side side, const IngotColumn *values,
                                 const uint32_t *rows, size_t count, bool *any)
{
    uint32_t widest = INGOT_NO_ROW;
    int wider = bound->lesser == side ? -1 : 1;
    for (size_t i = 0; i < count; i++) {
        if (ingot_column_is_null(values, rows[i])) {
            if (bound->open != NEITHER) {
                return NULL;
            }
        } else if (widest == INGOT_NO_ROW ||
                   ingot_column_compare(values, rows[i], values, widest) * wider > 0) {
            widest = rows[i];
        }
    }
    *any &= widest != INGOT_NO_ROW;
    g_autoptr(IngotColumn) value = ingot_column_take(values, &widest, 1);
    return ingot_column_flatten(value);
}

static void extent_measure(Extent *extent, const Condition *condition, Side side,
                           const Operands *operands)
{
    ingot_autofree uint64_t *hashes = hash_keys(operands);
    ingot_autofree uint32_t *rows = ingot_alloc(operands->keys.rows * sizeof *rows);
    size_t count = keep_keyed(condition, operands, rows);
    *extent = (Extent){.any = count > 0, .least_hash = UINT64_MAX};
    for (size_t i = 0; i < count; i++) {
        extent->least_hash = MIN(extent->least_hash, hashes[rows[i]]);
        extent->greatest_hash = MAX(extent->greatest_hash, hashes[rows[i]]);
    }
    for (size_t i = 0; i < condition->bound_count; i++) {
        extent->widest[i] = widest_value(&condition->bounds[i], side,
                                         operands->columns->pdata[condition->keys->len + i], rows,
                                         count, &extent->any);
    }
}

/* Adds the batch with two more columns: its keys' hashes, and its values of the first bound. */
static IngotError *add_with_order(const Condition *condition, Side side, const IngotBatch *batch,
                                  IngotSorter *sorter)
{
    g_auto(Operands) operands = {0};
    INGOT_TRY(operands_evaluate(condition, side, batch, &operands));
    g_autoptr(IngotColumn) hashes = ingot_column_new(ingot_type(INGOT_INT), operands.keys.rows, 0);
    ingot_keys_hash(operands.keys, hashes->values);
    const IngotColumn *values =
        condition->bound_count ? operands.columns->pdata[condition->keys->len] : hashes;
    g_autoptr(IngotSchema) schema = ingot_schema_copy(ingot_batch_schema(batch));
    size_t first = ingot_schema_add(schema, "hash", hashes->type);
    ingot_schema_add(schema, "bound", values->type);
    g_autoptr(IngotBatch) extended = ingot_batch_extend(batch, schema);
    ingot_batch_set(extended, first, ingot_column_ref(hashes));
    ingot_batch_set(extended, first + 1, ingot_column_ref(values));
    return ingot_sorter_add(sorter, 0, extended);
}

static IngotError *keep_part(Pruner *pruner, Side side, const IngotBatch *part)
{
    const Plan *plan = pruner->plan;
    g_autoptr(IngotBatch) batch = ingot_batch_extend(part, plan->numbered[side]);
    if (side == plan->probe) {
        g_auto(Operands) operands = {0};
        INGOT_TRY(operands_evaluate(plan->condition, side, batch, &operands));
        Extent extent;
        extent_measure(&extent, plan->condition, side, &operands);
        g_array_append_val(pruner->probes, extent);
    }
    return ingot_spool_add(pruner->sorted[side], 0, batch);
}

static IngotError *sort_side(Pruner *pruner, IngotWork *work, Side side, IngotSpool *spool)
{
    size_t first = ingot_schema_count(pruner->plan->numbered[side]);
    IngotSortKey keys[] = {{.column = first}, {.column = first + 1}};
    /* A piece and a batch of probe rows are in memory together. */
    g_autoptr(IngotSorter) sorter =
        ingot_sorter_new((IngotOrder){keys, 2}, 0, 2 * ingot_work_workers(work));
    for (size_t i = 0; i < ingot_spool_count(spool); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_take(spool, i, &batch));
        INGOT_TRY(add_with_order(pruner->plan->condition, side, batch, sorter));
    }
    size_t parts;
    INGOT_TRY(ingot_sorter_sort(sorter, &parts));
    for (size_t i = 0; i < parts && !ingot_work_cancelled(work); i++) {
        g_autoptr(IngotBatch) part = NULL;
        INGOT_TRY(ingot_sorter_read(sorter, i, &part));
        INGOT_TRY(keep_part(pruner, side, part));
    }
    return NULL;
}

IngotError *pruner_new(IngotWork *work, const Plan *plan, IngotSpool **spools, Pruner **made)
{
    g_autoptr(Pruner) pruner = g_new(Pruner, 1);
    *pruner = (Pruner){.plan = plan,
                       .sorted = {ingot_spool_new(), ingot_spool_new()},
                       .probes = g_array_new(false, false, sizeof(Extent))};
    g_array_set_clear_func(pruner->probes, extent_clear);
    for (Side side = LEFT; side <= RIGHT; side++) {
        INGOT_TRY(sort_side(pruner, work, side, spools[side]));
        spools[side] = pruner->sorted[side];
    }
    *made = g_steal_pointer(&pruner);
    return NULL;
}

void pruner_free(Pruner *pruner)
{
    ingot_spool_free(pruner->sorted[LEFT]);
    ingot_spool_free(pruner->sorted[RIGHT]);
    g_array_unref(pruner->probes);
    extent_clear(&pruner->piece);
    g_free(pruner);
}

void pruner_start_piece(Pruner *pruner, const Index *index)
{
    extent_clear(&pruner->piece);
    extent_measure(&pruner->piece, pruner->plan->condition, pruner->plan->build, &index->operands);
}

bool pruner_may_match(const Pruner *pruner, size_t batch, const uint8_t *matched)
{
    const Plan *plan = pruner->plan;
    const Extent *build = &pruner->piece, *probe = &g_array_index(pruner->probes, Extent, batch);
    if (!build->any || !probe->any || build->greatest_hash < probe->least_hash ||
        probe->greatest_hash < build->least_hash) {
        return false;
    }
    for (size_t i = 0; i < plan->condition->bound_count; i++) {
        int greater = plan->condition->bounds[i].lesser == plan->build ? 1 : -1;
        if (build->widest[i] && probe->widest[i] &&
            ingot_column_compare(build->widest[i], 0, probe->widest[i], 0) * greater > 0) {
            return false;
        }
    }
    size_t rows = ingot_spool_batch_rows(pruner->sorted[plan->probe], batch);
    return plan->type < JOIN_SEMI || memchr(matched, 0, rows);
}
