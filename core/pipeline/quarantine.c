/* A table's quarantine: each rejected record as it was read, and why. */
#include "pipeline/changes.h"

enum {
    JOINED_ROWS = 4096,
    JOINED_BYTES = 1 << 20,
};

/* In the order of a node's rejected rows, then those that are the same for all of them. */
static const char *const ADDED[] = {"_rejection_reason", "_failed_rules", "_raw_record",
                                    PART_COLUMN,         "_rejected_by",  "_rejected_run_id",
                                    "_rejected_at"};
enum {
    ADDED_STAGE = REJECTED_EXTRA_COLUMNS,
    ADDED_RUN,
    ADDED_TIME
};

bool quarantine_adds_column(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ADDED); i++) {
        if (g_ascii_strcasecmp(name, ADDED[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* Records from two points of one table may give a name two types, or repeat it. */
static char *name_in(const IngotSchema *schema, const IngotSchema *record, size_t column)
{
    const char *name = ingot_schema_name(record, column);
    size_t found = ingot_schema_find(schema, name);
    bool clashes =
        quarantine_adds_column(name) || ingot_schema_find(record, name) != column ||
        (found != INGOT_NO_COLUMN &&
         !ingot_type_equal(ingot_schema_type(schema, found), ingot_schema_type(record, column)));
    return clashes ? g_strdup_printf("%s_%zu_%s", name, column + 1,
                                     ingot_type_name(ingot_schema_type(record, column)))
                   : g_strdup(name);
}

IngotSchema *quarantine_schema(const Graph *graph)
{
    IngotSchema *schema = NULL;
    bool has_raw = false;
    bool has_part = false;
    for (size_t i = 0; i < graph->order->len; i++) {
        const IngotNode *node = graph->order->pdata[i];
        if (!node->record) {
            continue;
        }
        schema = schema ? schema : ingot_schema_new();
        has_raw |= node->record == node;
        has_part |= node->splitter != NULL;
        for (size_t j = 0; j < ingot_schema_count(node->record->output); j++) {
            g_autofree char *name = name_in(schema, node->record->output, j);
            if (ingot_schema_find(schema, name) == INGOT_NO_COLUMN) {
                ingot_schema_add(schema, name, ingot_schema_type(node->record->output, j));
            }
        }
    }
    for (size_t i = 0; schema && i < G_N_ELEMENTS(ADDED); i++) {
        if ((i != REJECTED_RAW || has_raw) && (i != REJECTED_PART || has_part)) {
            ingot_schema_add(schema, ADDED[i],
                             ingot_type(i == ADDED_TIME ? INGOT_TIMESTAMP : INGOT_STRING));
        }
    }
    return schema;
}

/* Most of a spool's batches hold a few rows, which would each cost as much as thousands. */
static IngotError *take_joined(IngotSpool *spool, size_t *next, IngotBatch **joined)
{
    g_autoptr(GPtrArray) batches = batches_new();
    for (size_t rows = 0, bytes = 0;
         rows < JOINED_ROWS && bytes < JOINED_BYTES && *next < ingot_spool_count(spool); ++*next) {
        IngotBatch *batch = NULL;
        INGOT_TRY(ingot_spool_take(spool, *next, &batch));
        g_ptr_array_add(batches, batch);
        rows += ingot_batch_rows(batch);
        bytes += ingot_batch_bytes(batch);
    }
    *joined = batches_join(batches);
    return NULL;
}

static IngotError *write_rejected(const Build *build, const IngotNode *node,
                                  const IngotSchema *schema, IngotWriter *writer, uint64_t task)
{
    const IngotSchema *record = node->record->output;
    size_t width = ingot_schema_count(record);
    g_autoptr(IngotSchema) named = ingot_schema_new();
    for (size_t i = 0; i < width; i++) {
        g_autofree char *name = name_in(schema, record, i);
        ingot_schema_add(named, name, ingot_schema_type(record, i));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ADDED); i++) {
        ingot_schema_add(named, ADDED[i],
                         ingot_type(i == ADDED_TIME ? INGOT_TIMESTAMP : INGOT_STRING));
    }
    IngotSpool *spool = node_rejected(node);
    ingot_spool_sort(spool);
    for (size_t i = 0; i < ingot_spool_count(spool);) {
        g_autoptr(IngotBatch) rejected = NULL;
        INGOT_TRY(take_joined(spool, &i, &rejected));
        g_autoptr(IngotBatch) batch = ingot_batch_extend(rejected, named);
        size_t rows = ingot_batch_rows(batch);
        rejections_count(build, node, batch, ingot_batch_coded(batch, width + REJECTED_RULES));
        ingot_batch_set(batch, width + ADDED_STAGE,
                        column_of_text(node->written->plugin->descriptor.name, rows));
        ingot_batch_set(batch, width + ADDED_RUN, column_of_text(build->session->run_id, rows));
        ingot_batch_set(batch, width + ADDED_TIME,
                        column_of_int(ingot_type(INGOT_TIMESTAMP), build->session->now, rows));
        g_autoptr(IngotBatch) conformed = NULL;
        INGOT_TRY(days_conform(build->session, batch, ingot_writer_schema(writer), &conformed));
        INGOT_TRY(ingot_writer_append(writer, task << INGOT_SEQUENCE_BITS | i, conformed));
    }
    return NULL;
}

static IngotError *delete_judged_again(const Pass *pass, IngotWriter *writer)
{
    Ids origins = ids_between(pass->origins, pass->first_origin,
                              pass->last_origin ? pass->last_origin : INT64_MAX);
    return delete_origins(writer, &origins);
}

IngotError *quarantine_write(Build *build, bool replace)
{
    Lake *lake = build->session->lake;
    const Graph *graph = build->graph;
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(lake_table(lake, build->table->quarantine, &stored));
    g_autoptr(IngotSchema) given = quarantine_schema(graph);
    if (!given && !(stored && (replace || build->pass.origins))) {
        return NULL;
    }
    INGOT_TRY(catalog_refuse_view(lake, build->table->quarantine, NULL));
    given = given ? given : ingot_schema_ref(ingot_table_schema(stored));
    if (stored && ingot_table_rows(stored) == 0) {
        replace = !ingot_schema_equal(ingot_table_schema(stored), given);
    }
    g_autoptr(IngotSchema) schema = NULL;
    INGOT_TRY(schema_evolve(replace ? NULL : stored, given, true, NULL, &schema));
    if (!replace) {
        INGOT_TRY(days_start(build->session, build->table->quarantine, schema));
    }
    g_autoptr(IngotWriter) writer = NULL;
    INGOT_TRY(lake_writer_new(lake, build->table->quarantine, schema, replace, &writer));
    INGOT_TRY(build->pass.origins ? delete_judged_again(&build->pass, writer)
                                  : loads_withdraw(build, writer));
    for (size_t i = 0; i < graph->order->len; i++) {
        const IngotNode *node = graph->order->pdata[i];
        if (node_rejected(node)) {
            INGOT_TRY(write_rejected(build, node, given, writer, i));
        }
    }
    return lake_writer_finish(g_steal_pointer(&writer), "quarantine", NULL);
}
