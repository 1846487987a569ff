/* A stage that passes on some columns, and nothing that their rows do not show. */
#include "internal.h"

/* In a column that is no key. With few, a join is not taken to lose rows, and so is not held. */
#define SOME_VALUES 100

typedef struct {
    GArray *passing; /* for each output column */
} Screen;

/* Expressions are computed on whole dictionaries, and the order of one may show in a result. */
static IngotColumn *with_used_values(const IngotColumn *column)
{
    if (column->form != INGOT_CODED) {
        return ingot_column_ref(column);
    }
    if (column->dictionary->rows > column->rows) {
        return ingot_column_flatten(column);
    }
    const uint32_t *codes = column->values;
    ingot_autofree uint32_t *places =
        ingot_alloc_zeroed(column->dictionary->rows * sizeof *places); /* from 1 */
    ingot_autofree uint32_t *used = ingot_alloc(column->dictionary->rows * sizeof *used);
    uint32_t count = 0;
    for (size_t row = 0; row < column->rows; row++) {
        if (!places[codes[row]]) {
            used[count++] = codes[row];
            places[codes[row]] = count;
        }
    }
    g_autoptr(IngotColumn) dictionary = ingot_column_take(column->dictionary, used, count);
    IngotColumn *coded = ingot_column_new_coded(dictionary, column->rows);
    uint32_t *new_codes = coded->values;
    for (size_t row = 0; row < column->rows; row++) {
        new_codes[row] = places[codes[row]] - 1;
    }
    return coded;
}

/* A kernel that makes a value NULL may leave it in the buffer, which binary formats give out. */
static IngotColumn *computed_anew(const IngotColumn *column)
{
    if (column->form == INGOT_CONSTANT) {
        return ingot_column_is_null(column, 0) ? ingot_column_new_nulls(column->type, column->rows)
                                               : ingot_column_ref(column);
    }
    g_autoptr(IngotColumn) flat = ingot_column_flatten(column);
    if (!column_has_null(flat)) {
        return g_steal_pointer(&flat);
    }
    ingot_autofree uint32_t *rows = ingot_alloc(flat->rows * sizeof *rows);
    for (uint32_t row = 0; row < flat->rows; row++) {
        rows[row] = ingot_bit(flat->validity, row) ? row : INGOT_NO_ROW;
    }
    return ingot_column_take(flat, rows, flat->rows);
}

static IngotError *screen_process(IngotWork *work, const IngotBatch *batch)
{
    static IngotColumn *(*const PASS[])(const IngotColumn *) = {[PASS_AS_IT_IS] = ingot_column_ref,
                                                                [PASS_USED_VALUES] =
                                                                    with_used_values,
                                                                [PASS_COMPUTED] = computed_anew};
    const Screen *screen = ingot_work_plan(work);
    IngotBatch *shown = ingot_batch_new(ingot_work_output(work), ingot_batch_rows(batch));
    for (size_t i = 0; i < screen->passing->len; i++) {
        if (ingot_work_needed(work, i)) {
            const IngotColumn *column =
                ingot_batch_coded(batch, node_passed_from(work_node(work), i, 0));
            ingot_batch_set(shown, i, PASS[g_array_index(screen->passing, Passing, i)](column));
        }
    }
    return ingot_emit(work, shown);
}

IngotNode *screen_new(IngotBind *bind, IngotNode *input)
{
    IngotPlugin descriptor = {.name = bind->node->plugin->descriptor.name,
                              .options = bind->node->plugin->descriptor.options,
                              .flags = INGOT_PARALLEL | INGOT_PRUNES | INGOT_ROW_BY_ROW,
                              .plan_size = sizeof(Screen),
                              .process = screen_process};
    Screen screen = {ingot_bind_keep(bind, g_array_new(false, false, sizeof(Passing)),
                                     (GDestroyNotify)g_array_unref)};
    IngotNode *node = NULL;
    ingot_bind_helper(bind, &descriptor, &screen, input, &node);
    ingot_node_allow_narrowing(node);
    return node;
}

void screen_pass(IngotNode *screen, size_t column, const char *name, Passing passing)
{
    ingot_bind_pass(&screen->bind, 0, column, name);
    g_array_append_val(((Screen *)screen->plan)->passing, passing);
}

static bool screen_spread(const IngotNode *node, size_t column, IngotSpread *spread)
{
    const IngotNode *scan = node->declared.screened;
    const IngotValue *grain = node->declared.grain;
    const char *name = ingot_schema_name(node->output, column);
    if (g_array_index(((Screen *)node->plan)->passing, Passing, column) == PASS_AS_IT_IS) {
        return ingot_node_spread(scan, ingot_schema_find(scan->output, name), spread);
    }
    bool is_key = ingot_value_count(grain) == 1 && list_has_name(grain, name);
    *spread = (IngotSpread){.distinct = is_key ? (double)node->estimate : SOME_VALUES};
    return true;
}

void screen_stand_for(IngotNode *screen, const IngotNode *scan, const IngotValue *grain)
{
    screen->declared.screened = scan;
    screen->declared.grain = grain;
    screen->declared.spread = screen_spread;
}
