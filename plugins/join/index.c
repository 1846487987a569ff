/* The build side: its rows grouped by key, and within a group arranged for searches by range. */
#include "join.h"

#define SIGN (UINT64_C(1) << 63)

/* Words fall where the build side's value is the greater, so that every bound reads the same. */
static IngotSortKey direction(const Plan *plan, size_t bound)
{
    return (IngotSortKey){.descending = plan->condition->bounds[bound].lesser != plan->build,
                          .nulls_last = true};
}

/* Text and wide decimals fit no word, and other values may leave none free to mean "open". */
static bool needs_ranks(const Plan *plan, const Bound *bound, const IngotColumn *values,
                        const uint64_t *words)
{
    size_t width = ingot_type_width(values->type);
    bool needed = width == 0 || width > sizeof *words;
    for (size_t row = 0; bound->open != NEITHER && row < values->rows && !needed; row++) {
        needed = bound->open == plan->build ? words[row] == 0 : ingot_column_is_null(values, row);
    }
    return needed;
}

/* Then a build value's word is its rank, from 1. */
static IngotColumn *rank_values(const IngotColumn *values, IngotSortKey key, uint64_t *words)
{
    g_autoptr(IngotBatch) batch = ingot_batch_of(&values, 1);
    ingot_autofree uint32_t *order = ingot_alloc(values->rows * sizeof *order);
    ingot_sort_rows(batch, (IngotOrder){&key, 1}, order);
    size_t present = 0;
    for (size_t i = 0; i < values->rows; i++) {
        words[order[i]] = i + 1;
        present += !ingot_column_is_null(values, order[i]);
    }
    return ingot_column_take(values, order, present);
}

/* And a probe value's word is the number of build values that it admits. */
static uint64_t count_admitted(const IngotColumn *ranked, bool descending, bool strict,
                               const IngotColumn *values, size_t row)
{
    size_t low = 0, high = ranked->rows;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int sign = ingot_column_compare(ranked, middle, values, row);
        if (sign == 0 ? !strict : (sign < 0) != descending) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Folds NULLs and strictness into one side's words; a row that can match nothing loses its group.
 * A NULL that faces an open side matches that side's NULLs alone.
 * Strictness moves the words of the open side, if any, so that none meets the word of "open". */
static void settle_words(const Plan *plan, const Bound *bound, Side side, bool ranked,
                         const IngotColumn *values, uint64_t *words, uint32_t *groups)
{
    bool builds = side == plan->build;
    bool moves =
        bound->strict && !ranked && (bound->open == NEITHER ? builds : bound->open == side);
    uint64_t widest = builds ? 0 : UINT64_MAX;
    if (!moves && values->form == INGOT_FLAT && !values->validity) {
        return;
    }
    for (size_t row = 0; row < values->rows; row++) {
        if (ingot_column_is_null(values, row)) {
            words[row] = bound->open == side ? widest : ~widest;
            groups[row] = bound->open == NEITHER ? INGOT_NO_ROW : groups[row];
        } else if (moves) {
            groups[row] = words[row] == ~widest ? INGOT_NO_ROW : groups[row];
            words[row] = builds ? words[row] + 1 : words[row] - 1;
        }
    }
}

static void number_groups(const Condition *condition, Index *index, uint32_t *groups)
{
    Keyed keyed = index->keyed = keyed_new(condition, &index->operands);
    index->groups = ingot_key_table_of(keyed.keys, groups);
    for (size_t row = index->count, i = keyed.keys.rows; row > i; row--) {
        groups[row - 1] = i > 0 && keyed.rows[i - 1] == row - 1 ? groups[--i] : INGOT_NO_ROW;
    }
}

/* Lists each group's rows, in the given order or else in their own. */
static void list_members(Index *index, const uint32_t *groups, const uint32_t *order)
{
    size_t group_count = ingot_key_table_count(index->groups);
    index->starts = ingot_alloc_zeroed((group_count + 2) * sizeof *index->starts);
    for (size_t row = 0; row < index->count; row++) {
        if (groups[row] != INGOT_NO_ROW) {
            index->starts[groups[row] + 2]++;
        }
    }
    index->unique = true;
    for (size_t group = 0; group < group_count; group++) {
        index->unique &= index->starts[group + 2] == 1;
        index->largest_group = MAX(index->largest_group, index->starts[group + 2]);
        index->starts[group + 2] += index->starts[group + 1];
    }
    index->members = ingot_alloc(index->starts[group_count + 1] * sizeof *index->members);
    for (size_t i = 0; i < index->count; i++) {
        uint32_t row = order ? order[i] : i;
        if (groups[row] != INGOT_NO_ROW) {
            index->members[index->starts[groups[row] + 1]++] = row;
        }
    }
}

static void fill_entries(Entry *entries, const uint32_t *rows, size_t count, const uint64_t *first,
                         const uint64_t *second)
{
    for (size_t place = 1; place <= count; place++) {
        uint32_t row = rows[place - 1];
        Entry entry = {{first[row], second[row]}, second[row], second[row], row};
        if (place > 1) {
            entry.least_so_far = MIN(entry.least_so_far, entries[place - 2].least_so_far);
        }
        for (size_t step = 1; step < (place & -place); step *= 2) {
            entry.least_nearby = MIN(entry.least_nearby, entries[place - step - 1].least_nearby);
        }
        entries[place - 1] = entry;
    }
}

static void index_ranges(const Plan *plan, Index *index, uint32_t *groups)
{
    const Condition *condition = plan->condition;
    size_t count = index->count;
    ingot_autofree uint64_t *words = ingot_alloc_zeroed(MAX_BOUNDS * count * sizeof *words);
    for (size_t i = 0; i < condition->bound_count; i++) {
        IngotColumn *values = index->operands.columns->pdata[condition->keys->len + i];
        ingot_sort_words(values, direction(plan, i), words + i * count);
        if (needs_ranks(plan, &condition->bounds[i], values, words + i * count)) {
            index->ranked[i] = rank_values(values, direction(plan, i), words + i * count);
        }
        settle_words(plan, &condition->bounds[i], plan->build, index->ranked[i], values,
                     words + i * count, groups);
    }
    g_autoptr(IngotColumn) first_words = ingot_column_new(ingot_type(INGOT_INT), count, 0);
    for (size_t row = 0; row < count; row++) {
        ((uint64_t *)first_words->values)[row] = words[row] ^ SIGN;
    }
    g_autoptr(IngotBatch) batch = ingot_batch_of((const IngotColumn *[]){first_words}, 1);
    ingot_autofree uint32_t *order = ingot_alloc(count * sizeof *order);
    ingot_sort_rows(batch, (IngotOrder){&(IngotSortKey){0}, 1}, order);
    list_members(index, groups, order);
    index->entries = ingot_alloc(count * sizeof *index->entries);
    for (size_t group = 0, all = ingot_key_table_count(index->groups); group < all; group++) {
        size_t start = index->starts[group];
        fill_entries(index->entries + start, index->members + start,
                     index->starts[group + 1] - start, words, words + count);
    }
}

IngotError *index_new(const Plan *plan, IngotBatch *rows, Index **built)
{
    g_autoptr(IngotBatch) batch = rows;
    g_autoptr(Index) index = g_new0(Index, 1);
    index->count = ingot_batch_rows(batch);
    INGOT_TRY(operands_evaluate(plan->condition, plan->build, batch, &index->operands));
    ingot_autofree uint32_t *groups = ingot_alloc(index->count * sizeof *groups);
    number_groups(plan->condition, index, groups);
    if (plan->condition->bound_count > 0) {
        index_ranges(plan, index, groups);
    } else {
        list_members(index, groups, NULL);
    }
    if (plan->build == LEFT || plan->keeps[plan->build] || plan->once[plan->build]) {
        index->matched = ingot_alloc_zeroed(index->count);
    }
    g_autoptr(IngotBatch) nulls = ingot_batch_take(batch, &(uint32_t){INGOT_NO_ROW}, 1);
    index->rows =
        ingot_batch_concat((const IngotBatch *[]){batch, nulls}, 1 + plan->keeps[plan->probe]);
    *built = g_steal_pointer(&index);
    return NULL;
}

void index_free(Index *index)
{
    ingot_batch_unref(index->rows);
    operands_clear(&index->operands);
    keyed_clear(&index->keyed);
    ingot_key_table_free(index->groups);
    ingot_free(index->starts);
    ingot_free(index->members);
    ingot_free(index->entries);
    for (size_t i = 0; i < MAX_BOUNDS; i++) {
        ingot_column_unref(index->ranked[i]);
    }
    ingot_free((void *)index->matched);
    g_free(index);
}

void index_locate(const Plan *plan, const Index *index, const Operands *operands, uint32_t *groups,
                  uint64_t *words)
{
    const Condition *condition = plan->condition;
    size_t all = operands->keys.rows;
    ingot_key_table_find(index->groups, operands->keys, groups);
    for (size_t row = 0, passed = 0; operands->count < all && row < all; row++) {
        bool passes = passed < operands->count && operands->rows[passed] == row;
        groups[row] = passes ? groups[row] : INGOT_NO_ROW;
        passed += passes;
    }
    for (size_t i = 0; i < condition->bound_count; i++, words += all) {
        const IngotColumn *values = operands->columns->pdata[condition->keys->len + i];
        const Bound *bound = &condition->bounds[i];
        IngotSortKey key = direction(plan, i);
        if (!index->ranked[i]) {
            ingot_sort_words(values, key, words);
        }
        for (size_t row = 0; index->ranked[i] && row < all; row++) {
            words[row] =
                count_admitted(index->ranked[i], key.descending, bound->strict, values, row);
        }
        settle_words(plan, bound, plan->probe, index->ranked[i], values, words, groups);
    }
}

RangeScan index_scan(const Index *index, uint32_t group, uint64_t first_word, uint64_t second_word)
{
    const Entry *entries = index->entries + index->starts[group];
    size_t place = 0;
    for (size_t count = index->starts[group + 1] - index->starts[group]; count > 0; count /= 2) {
        size_t half = count / 2;
        place += entries[place + half].words[0] <= first_word ? count - half : 0;
    }
    return (RangeScan){entries, place, second_word};
}

uint32_t range_scan_next(RangeScan *scan)
{
    while (scan->place > 0) {
        const Entry *entry = &scan->entries[scan->place - 1];
        if (entry->least_so_far > scan->word) {
            break;
        }
        scan->place -= entry->least_nearby > scan->word ? scan->place & -scan->place : 1;
        if (entry->words[1] <= scan->word) {
            return entry->row;
        }
    }
    return INGOT_NO_ROW;
}
