/* Turns periods into rows, and compares them with the stored ones. */
#include "scd.h"

/* The latest of a key's entries whose value is not its latest. */
static uint32_t previous_entry(const Timeline *timeline, uint32_t key, const IngotColumn *column)
{
    size_t latest = timeline->starts[key + 1].changes - 1;
    for (size_t i = latest; i-- > timeline->starts[key].changes;) {
        if (ingot_column_compare(column, timeline->changes[i], column, timeline->changes[latest])) {
            return timeline->changes[i];
        }
    }
    return INGOT_NO_ROW;
}

static IngotColumn *take_values(const Timeline *timeline, Source source, const IngotColumn *column)
{
    ingot_autofree uint32_t *rows = ingot_alloc(timeline->period_count * sizeof *rows);
    for (size_t i = 0; i < timeline->period_count; i++) {
        const Period *period = &timeline->periods[i];
        const KeyStart *start = &timeline->starts[period->key];
        if (source == FROM_VERSION) {
            rows[i] = period->entry;
        } else if (i > start->periods) {
            rows[i] = rows[i - 1];
        } else if (source == FROM_PREVIOUS) {
            rows[i] = previous_entry(timeline, period->key, column);
        } else {
            rows[i] =
                timeline->changes[source == FROM_FIRST ? start->changes : start[1].changes - 1];
        }
    }
    return ingot_column_take(column, rows, timeline->period_count);
}

static IngotColumn *period_column(const Timeline *timeline, Source source, IngotType type)
{
    IngotBuilder *builder = ingot_builder_new(type);
    for (size_t i = 0; i < timeline->period_count; i++) {
        const Period *period = &timeline->periods[i];
        if (source == FROM_END && period->open) {
            ingot_builder_null(builder);
        } else {
            ingot_builder_int(builder, source == FROM_START ? period->start
                                       : source == FROM_END ? period->end
                                                            : period->open);
        }
    }
    return ingot_builder_finish(builder);
}

/* A row for each period, as yet without surrogates and targets. */
static IngotBatch *versions_new(const Timeline *timeline)
{
    const Plan *plan = timeline->plan;
    IngotBatch *batch = ingot_batch_new(plan->result, timeline->period_count);
    for (size_t i = 0; i < ingot_schema_count(plan->version); i++) {
        Field field = plan->fields[i];
        if (field.source < FROM_START) {
            const IngotColumn *column = ingot_batch_coded(timeline->entries, field.entry_column);
            ingot_batch_set(batch, i, take_values(timeline, field.source, column));
        } else if (field.source != FROM_SURROGATE) {
            IngotType type = ingot_schema_type(plan->version, i);
            ingot_batch_set(batch, i, period_column(timeline, field.source, type));
        }
    }
    const IngotColumn *origins = ingot_batch_origins(timeline->entries);
    if (origins) {
        ingot_batch_set_origins(batch, take_values(timeline, FROM_VERSION, origins));
    }
    return batch;
}

/* For each stored row, the version that takes its place, or INGOT_NO_ROW. */
static void match_stored(const Timeline *timeline, const IngotBatch *versions, uint32_t **matches)
{
    const IngotBatch *batches[] = {versions, timeline->stored[VERSIONS],
                                   timeline->stored[REGISTRY]};
    uint32_t *ids[G_N_ELEMENTS(batches)] = {0};
    ingot_number_keys(batches, 1, batches[2] ? 3 : 2, timeline->plan->key.count + 1, ids);
    ingot_free(ids[0]);
    matches[VERSIONS] = ids[1];
    matches[REGISTRY] = ids[2];
    size_t count = timeline->stored[CURRENT] ? ingot_batch_rows(timeline->stored[CURRENT]) : 0;
    matches[CURRENT] = ingot_alloc(count * sizeof(uint32_t));
    for (size_t row = 0; row < count; row++) {
        uint32_t key = timeline->stored_keys[CURRENT][row];
        size_t end = key == INGOT_NO_ROW ? 0 : timeline->starts[key + 1].periods;
        bool open = end && timeline->periods[end - 1].key == key && timeline->periods[end - 1].open;
        matches[CURRENT][row] = open ? end - 1 : INGOT_NO_ROW;
    }
}

static bool is_stored_as(const Timeline *timeline, const IngotBatch *versions, size_t version,
                         const IngotBatch *stored, size_t row)
{
    const Plan *plan = timeline->plan;
    return ingot_origin_at(ingot_batch_origins(versions), version) ==
               ingot_origin_at(ingot_batch_origins(stored), row) &&
           !ingot_rows_compare(versions, version, stored, row, plan->key.count,
                               ingot_schema_count(plan->version));
}

/* Deletes what a table holds in excess, and notes in `targets` the versions that it lacks. */
static void compare_table(const Timeline *timeline, const IngotBatch *versions, Target target,
                          const uint32_t *matches, IngotWriter *writer, int64_t *targets)
{
    for (size_t i = 0; i < timeline->period_count; i++) {
        targets[i] |= (target == VERSIONS || timeline->periods[i].open) << target;
    }
    const IngotBatch *stored = timeline->stored[target];
    const IngotColumn *starts = ingot_batch_coded(stored, timeline->plan->key.count);
    size_t count = ingot_batch_rows(stored);
    ingot_autofree uint32_t *gone = ingot_alloc(count * sizeof *gone);
    ingot_autofree uint32_t *replaced = ingot_alloc(count * sizeof *replaced);
    size_t gone_count = 0;
    size_t replaced_count = 0;
    for (size_t row = 0; row < count; row++) {
        if (timeline->stored_keys[target][row] == INGOT_NO_ROW ||
            ingot_column_is_null(starts, row)) {
            continue; /* another key's, or the unknown row */
        }
        if (matches[row] == INGOT_NO_ROW || !(targets[matches[row]] >> target & 1)) {
            gone[gone_count++] = row;
        } else if (is_stored_as(timeline, versions, matches[row], stored, row)) {
            targets[matches[row]] &= ~(1 << target);
        } else {
            replaced[replaced_count++] = row;
        }
    }
    ingot_delete_matched(writer, stored, gone, gone_count, false);
    ingot_delete_matched(writer, stored, replaced, replaced_count, true);
}

IngotError *versions_update(IngotWork *work, const IngotBatch *const *sides)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    g_auto(Timeline) timeline = {0};
    INGOT_TRY(timeline_build(&timeline, work, sides));
    size_t count = timeline.period_count;
    g_autoptr(IngotBatch) versions = versions_new(&timeline);
    IngotColumn *target_column = ingot_column_new(ingot_type(INGOT_INT), count, 0);
    int64_t *targets = memset(target_column->values, 0, count * sizeof *targets);
    uint32_t *matches[TARGETS] = {0};
    match_stored(&timeline, versions, matches);
    if (plan->numbered) {
        ingot_batch_set(versions, plan->key.count + 1,
                        surrogates_recall(&timeline, versions, matches, targets));
    }
    for (Target target = VERSIONS; target < TARGETS; target++) {
        if (target != REGISTRY && shared->writers[target]) {
            compare_table(&timeline, versions, target, matches[target], shared->writers[target],
                          targets);
        }
        ingot_free(matches[target]);
    }
    ingot_batch_set(versions, ingot_schema_count(plan->version), target_column);
    ingot_autofree uint32_t *rows = ingot_alloc(count * sizeof *rows);
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++) {
        rows[wanted] = i;
        wanted += targets[i] != 0;
    }
    g_autoptr(IngotBatch) results = ingot_batch_take(versions, rows, wanted);
    return wanted ? ingot_sorter_add(shared->sorter, 0, results) : NULL;
}
