/* One table of groups, with an accumulator for each measure. */
#include "groups.h"

#include <ingot/kit/rows.h>
#include <string.h>

/* What a group's own small block takes besides its content: padding and headers. */
#define BLOCK_OVERHEAD (INGOT_PADDING + 32)

static void count_folded(const Groups *groups, int64_t rows)
{
    if (groups->layout->folded) {
        *groups->layout->folded += rows;
    }
}

static void grow(Groups *groups)
{
    size_t count = ingot_key_table_count(groups->table);
    if (groups->layout->placed && count > groups->capacity) {
        groups->capacity = MAX(count, groups->capacity * 2);
        groups->places = ingot_realloc(groups->places, groups->capacity * sizeof(uint64_t));
    }
    for (size_t id = groups->count; groups->places && id < count; id++) {
        groups->places[id] = NO_PLACE;
    }
    for (size_t i = 0; i < groups->layout->count; i++) {
        ingot_accumulator_grow(groups->accumulators[i], count);
    }
    count_folded(groups, -(int64_t)(count - groups->count));
    groups->count = count;
}

Groups *groups_new(const Layout *layout)
{
    Groups *groups = g_new0(Groups, 1);
    groups->layout = layout;
    groups->table = ingot_key_table_new(layout->types, layout->keys);
    groups->accumulators = g_new(IngotAccumulator *, layout->count);
    for (size_t i = 0; i < layout->count; i++) {
        groups->accumulators[i] = ingot_accumulator_new(layout->measures[i].aggregate);
    }
    if (layout->keys == 0) { /* there is one group, even with no rows */
        uint32_t id;
        ingot_key_table_add(groups->table, (IngotKeys){NULL, 0, 1}, &id);
        grow(groups);
    }
    return groups;
}

void groups_free(Groups *groups)
{
    if (!groups) {
        return;
    }
    for (size_t i = 0; i < groups->layout->count; i++) {
        ingot_accumulator_free(groups->accumulators[i]);
    }
    ingot_key_table_free(groups->table);
    ingot_free(groups->places);
    g_free(groups->accumulators);
    g_free(groups);
}

size_t groups_bytes(const Groups *groups)
{
    size_t bytes = ingot_key_table_bytes(groups->table) + groups->capacity * sizeof(uint64_t);
    for (size_t i = 0; i < groups->layout->count; i++) {
        IngotAggregateKind kind = groups->layout->measures[i].aggregate->kind;
        bool keeps_values = ingot_is_percentile(kind);
        bytes += groups->count * MAX(ingot_accumulator_width(groups->accumulators[i]), 32) +
                 (keeps_values ? groups->rows * 12 + groups->count * BLOCK_OVERHEAD : 0);
    }
    return bytes + groups->list_bytes + groups->text_bytes / MAX(groups->rows, 1) * groups->count;
}

size_t select_true(const IngotColumn *column, uint32_t *rows)
{
    ingot_autofree uint8_t *marks = ingot_alloc(column->rows);
    ingot_mark_true(column, marks);
    return ingot_rows_marked(marks, column->rows, true, rows);
}

static size_t kept_text_bytes(const IngotAggregate *aggregate, const IngotColumn *const *arguments)
{
    size_t bytes = 0;
    bool keeps = (aggregate->kind >= INGOT_MIN && aggregate->kind <= INGOT_MAX_BY) ||
                 aggregate->kind == INGOT_MODE || aggregate->kind == INGOT_LISTAGG;
    for (size_t i = 0; keeps && i < aggregate->count; i++) {
        const IngotColumn *flat =
            arguments[i]->form == INGOT_FLAT ? arguments[i] : arguments[i]->dictionary;
        if (flat->offsets && flat->rows > 0) {
            bytes += (flat->offsets[flat->rows] / flat->rows + BLOCK_OVERHEAD) * arguments[i]->rows;
        }
    }
    return bytes;
}

static IngotError *update(Groups *groups, size_t feed, const IngotBatch *batch, const uint32_t *ids)
{
    size_t total = ingot_batch_rows(batch);
    ingot_autofree uint32_t *selected = ingot_alloc(total * sizeof *selected);
    size_t selected_by = INGOT_NO_COLUMN;
    size_t count = 0;
    groups->rows += total;
    count_folded(groups, feed == 0 ? (int64_t)total : 0);
    for (size_t i = 0; i < groups->layout->count; i++) {
        const Measure *measure = &groups->layout->measures[i];
        if (measure->feed != feed) {
            continue;
        }
        if (groups->layout->takes_parts && measure->words) {
            INGOT_TRY(ingot_accumulator_take(groups->accumulators[i], batch, measure->words, ids));
            continue;
        }
        bool filtered = measure->filter != INGOT_NO_COLUMN;
        if (filtered && measure->filter != selected_by) {
            selected_by = measure->filter;
            count = select_true(ingot_batch_coded(batch, selected_by), selected);
        }
        g_autofree const IngotColumn **room = g_new(const IngotColumn *, measure->aggregate->count);
        ingot_keys_of(batch, measure->arguments, measure->aggregate->count, room);
        bool lists = measure->aggregate->kind == INGOT_LISTAGG;
        *(lists ? &groups->list_bytes : &groups->text_bytes) +=
            kept_text_bytes(measure->aggregate, room);
        INGOT_TRY(ingot_accumulator_update(groups->accumulators[i], room, ids,
                                           filtered ? selected : NULL, filtered ? count : total));
    }
    return NULL;
}

static uint32_t *number_rows(Groups *groups, const IngotBatch *batch, bool adding)
{
    g_autofree const IngotColumn **room = g_new(const IngotColumn *, groups->layout->keys);
    IngotKeys keys = ingot_keys_of(batch, NULL, groups->layout->keys, room);
    uint32_t *ids = ingot_alloc(keys.rows * sizeof *ids);
    if (adding) {
        ingot_key_table_add(groups->table, keys, ids);
        grow(groups);
    } else {
        ingot_key_table_find(groups->table, keys, ids);
    }
    return ids;
}

IngotError *groups_add(Groups *groups, size_t feed, const IngotBatch *batch, uint64_t place)
{
    if (groups->layout->keys == 0) {
        return update(groups, feed, batch, NULL);
    }
    size_t next = groups->count;
    ingot_autofree uint32_t *ids = number_rows(groups, batch, true);
    for (size_t row = 0; place != NO_PLACE && next < groups->count; row++) {
        groups->places[next] = place + row;
        next += ids[row] == next;
    }
    return update(groups, feed, batch, ids);
}

/* Gives the rows that have a group, whose ids move to the front, and the others as `strangers`. */
static IngotBatch *set_strangers_aside(const IngotBatch *batch, uint32_t *ids,
                                       IngotBatch **strangers)
{
    size_t total = ingot_batch_rows(batch);
    ingot_autofree uint32_t *known = ingot_alloc(total * sizeof *known);
    ingot_autofree uint32_t *unknown = ingot_alloc(total * sizeof *unknown);
    size_t count = 0;
    for (size_t row = 0; row < total; row++) {
        unknown[row - count] = known[count] = row;
        ids[count] = ids[row];
        count += ids[row] != INGOT_NO_ROW;
    }
    *strangers = ingot_batch_take(batch, unknown, total - count);
    return ingot_batch_take(batch, known, count);
}

IngotError *groups_add_placed(Groups *groups, size_t feed, const IngotBatch *batch,
                              const uint64_t *starts, IngotBatch **strangers)
{
    ingot_autofree uint32_t *ids = number_rows(groups, batch, !strangers);
    g_autoptr(IngotBatch) known =
        strangers ? set_strangers_aside(batch, ids, strangers) : ingot_batch_ref(batch);
    if (groups->layout->placed && feed == 0) {
        size_t last = ingot_schema_count(ingot_batch_schema(known)) - 1;
        const IngotColumn *places = ingot_batch_column(known, last);
        for (size_t row = 0; row < places->rows; row++) {
            uint64_t place = place_resolve(starts, ((const uint64_t *)places->values)[row]);
            groups->places[ids[row]] = MIN(groups->places[ids[row]], place);
        }
    }
    return update(groups, feed, known, ids);
}

void groups_resolve(Groups *groups, const uint64_t *starts)
{
    for (size_t id = 0; groups->places && id < groups->count; id++) {
        groups->places[id] = place_resolve(starts, groups->places[id]);
    }
}

IngotBatch *groups_keys(const Groups *groups, const uint32_t *ids, size_t count)
{
    g_autoptr(IngotSchema) schema = ingot_schema_new();
    for (size_t i = 0; i < groups->layout->keys; i++) {
        ingot_schema_add(schema, "key", groups->layout->types[i]);
    }
    IngotBatch *batch = ingot_batch_new(schema, count);
    for (size_t i = 0; i < groups->layout->keys; i++) {
        ingot_batch_set(batch, i, ingot_key_table_column(groups->table, i, ids, count));
    }
    return batch;
}

IngotError *groups_combine(Groups *groups, const Groups *other, const uint32_t *ids, size_t count)
{
    g_autoptr(IngotBatch) keys = groups_keys(other, ids, count);
    ingot_autofree uint32_t *to = number_rows(groups, keys, true);
    count_folded(groups, (int64_t)count);
    for (size_t i = 0; groups->places && i < count; i++) {
        groups->places[to[i]] = MIN(groups->places[to[i]], other->places[ids[i]]);
    }
    for (size_t i = 0; i < groups->layout->count; i++) {
        INGOT_TRY(ingot_accumulator_combine(groups->accumulators[i], to, other->accumulators[i],
                                            ids, count));
    }
    return NULL;
}

IngotError *groups_finish(Groups *groups, size_t first, size_t count, const IngotSchema *schema,
                          IngotBatch **batch)
{
    const Layout *layout = groups->layout;
    ingot_autofree uint32_t *ids = ingot_alloc(count * sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        ids[i] = first + i;
    }
    g_autoptr(IngotBatch) result = ingot_batch_new(schema, count);
    for (size_t i = 0; i < layout->keys; i++) {
        if (!layout->unwanted || !layout->unwanted[i]) {
            ingot_batch_set(result, i, ingot_key_table_column(groups->table, i, ids, count));
        }
    }
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->gives_parts) {
            ingot_accumulator_give(groups->accumulators[i], first, result,
                                   layout->measures[i].words);
            continue;
        }
        size_t output = layout->measures[i].output;
        IngotColumn *column;
        INGOT_TRY(ingot_error_prefix(
            ingot_accumulator_finish(groups->accumulators[i], first, count, &column),
            "%s: ", ingot_schema_name(schema, output)));
        ingot_batch_set(result, output, column);
    }
    if (layout->placed) {
        IngotColumn *places = ingot_column_new(ingot_type(INGOT_INT), count, 0);
        memcpy(places->values, groups->places + first, count * sizeof(uint64_t));
        ingot_batch_set(result, ingot_schema_count(schema) - 1, places);
    }
    *batch = g_steal_pointer(&result);
    return NULL;
}
