/* Where the states of stages that fold changes are kept: a table's as tables beside it, and a
 * check's, which are one row each, in its notes. */
#include "incremental/internal.h"

#include "lake/segment.h"

typedef struct {
    const char *name;
    const Output *output; /* NULL in a check */
} Keeper;

/* After the place, among the nodes as they were bound, of the one that `bind` is a copy of. */
static const char *state_name(IngotBind *bind)
{
    const Table *table = build_of(bind)->table;
    const GPtrArray *bound = build_of(bind)->graph->order;
    guint place = 0;
    while (((const IngotNode *)bound->pdata[place])->plan != bind->node->plan) {
        place++;
    }
    return ingot_bind_keep(
        bind, g_strdup_printf("%s.groups_%u", table ? table->name : "check", place), g_free);
}

static void record_row(IngotWork *work, const char *name, const IngotBatch *row)
{
    const IngotSchema *schema = ingot_batch_schema(row);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        g_autofree char *text = cell_to_string(ingot_batch_coded(row, i), 0);
        IngotValue *cell = ingot_value_new(INGOT_VALUE_MAP);
        ingot_value_set_text(cell, "name", ingot_schema_name(schema, i));
        ingot_value_set_text(cell, "type", ingot_type_name(ingot_schema_type(schema, i)));
        ingot_value_set_text(cell, "value", text);
        ingot_work_record(work, name, cell);
    }
}

static IngotError *store_process(IngotWork *work, const IngotBatch *batch)
{
    const Keeper *store = ingot_work_plan(work);
    if (store->output) {
        INGOT_TRY(ingot_writer_append(store->output->writer, ingot_work_sequence(work), batch));
    } else {
        record_row(work, store->name, batch);
    }
    return ingot_emit(work, ingot_batch_ref(batch));
}

IngotError *state_store(IngotBind *bind, IngotNode **node)
{
    static const IngotPlugin STORE = {.name = "store",
                                      .flags = INGOT_PARALLEL,
                                      .plan_size = sizeof(Keeper),
                                      .process = store_process};
    Build *build = build_of(bind);
    const char *name = state_name(bind);
    Output *output = NULL;
    if (build->table) {
        INGOT_TRY(build_replace_state(build, name, (*node)->output, &output));
    }
    IngotBind *helper = ingot_bind_helper(bind, &STORE, &(Keeper){name, output}, *node, node);
    ingot_bind_pass_all(helper, 0);
    ingot_bind_shares(helper, &(IngotSharing){.kind = INGOT_SHARES_ROWS, .runs_once = true});
    (*node)->all_rows_needed = true;
    return NULL;
}

static IngotError *table_of_cells(const char *name, const IngotValue *cells, IngotTable **table)
{
    g_autoptr(IngotSchema) schema = NULL;
    INGOT_TRY(schema_from_value(cells, &schema));
    g_autoptr(IngotBatch) row = ingot_batch_new(schema, 1);
    for (size_t i = 0; i < ingot_value_count(cells); i++) {
        const char *text = ingot_value_get_text(ingot_value_item(cells, i), "value");
        ingot_batch_set(row, i, column_parse(ingot_schema_type(schema, i), text));
    }
    *table = lake_table_in_memory(name, schema, row);
    return NULL;
}

IngotError *state_bind(IngotBind *bind, const Notes *before, IngotNode **node)
{
    const IngotValue *note = before->upkeep;
    const Build *build = build_of(bind);
    const char *name = state_name(bind);
    g_autoptr(IngotTable) state = NULL;
    INGOT_TRY(
        build->table
            ? lake_table(build->session->lake, name, &state)
            : table_of_cells(name, ingot_value_get(ingot_value_get(note, "rows"), name), &state));
    *node = bind_scan(bind, state, ingot_scan_new(state), ingot_table_rows(state));
    return NULL;
}

IngotError *state_note(const Build *build, const Incremental *incremental)
{
    IngotValue *note = tree_of(&incremental->notes->upkeep, INGOT_VALUE_MAP);
    value_set_boolean(note, "in_place", incremental->in_place);
    if (!build->table) {
        value_set_copy(note, "rows", build->records);
    }
    for (size_t i = 0; i < build->outputs->len; i++) {
        const char *name = ((const Output *)build->outputs->pdata[i])->name;
        g_autoptr(IngotTable) table = NULL;
        INGOT_TRY(lake_table(build->session->lake, name, &table));
        ingot_value_set_text(value_child(note, "stamps", INGOT_VALUE_MAP), name,
                             lake_table_stamp(table));
    }
    return NULL;
}
