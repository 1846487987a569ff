/* The tables that stages read. */
#include "lake/table.h"
#include "pipeline/session.h"

#include <inttypes.h>

const IngotValue *table_note(const IngotTable *table, const char *key)
{
    return table ? ingot_value_get(lake_table_notes(table), key) : NULL;
}

bool table_is(const IngotTable *table, const char *note)
{
    return ingot_value_boolean(table_note(table, note));
}

bool table_ingests(const IngotTable *table)
{
    return table_is(table, "ingests");
}

bool input_is_incremental(const Input *input)
{
    return input->reading == READS_NEW || input->reading == READS_CHANGES;
}

static IngotError *unknown_table(const Session *session, const char *name)
{
    g_auto(GStrv) stored = lake_table_names(session->lake, false);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < session->tables->len; i++) {
        g_ptr_array_add(names, (char *)((Table *)session->tables->pdata[i])->name);
    }
    for (char **known = stored; *known; known++) {
        if (!plan_producer(session, *known)) {
            g_ptr_array_add(names, *known);
        }
    }
    IngotError *error = ingot_error("there is no table \"%s\"", name);
    if (plan_producer(session, name)) {
        return ingot_error_hint(error, "it has never been built: put + before the name in --select "
                                       "to run what is upstream too");
    }
    return error_usage(
        ingot_error_suggest(error, name, (const char *const *)names->pdata, names->len));
}

IngotError *catalog_latest(Session *session, const char *name, IngotTable **table)
{
    if (control_is_table(name)) {
        return control_table(session->lake, name, table);
    }
    g_autoptr(IngotError) misnamed = lake_check_name(name);
    *table = NULL;
    INGOT_TRY(misnamed ? NULL : lake_table(session->lake, name, table));
    return *table ? NULL : unknown_table(session, name);
}

static IngotError *from_lake(Build *build, IngotError *error)
{
    build->outside_fault |= error != NULL;
    return error;
}

static IngotError *find_latest(Build *build, const char *name, IngotTable **table)
{
    Table *producer = build->planning ? plan_producer(build->session, name) : NULL;
    build->reads_control_tables |= control_is_table(name);
    if (build->versions) {
        const IngotValue *read = get_by_name(build->versions, name);
        return read ? lake_table_version(build->session->lake, name,
                                         ingot_value_get_int(read, "version"), table)
                    : ingot_error("%s has no versions to go back to", name);
    }
    if (!producer) {
        return from_lake(build, catalog_latest(build->session, name, table));
    }
    INGOT_TRY(from_lake(build, plan_table(producer)));
    if (!producer->left_out && !plan_schema(producer, name)) {
        IngotError *error = ingot_error("%s never writes \"%s\"", producer->name, name);
        return error_usage(ingot_error_hint(error, "only a table with a stage that rejects rows "
                                                   "has a quarantine"));
    }
    if (build->table && !g_ptr_array_find(build->table->upstream, producer, NULL)) {
        g_ptr_array_add(build->table->upstream, producer);
    }
    g_autoptr(IngotTable) stored = NULL;
    build->provisional |= producer->left_out || producer->plan->provisional;
    if (producer->left_out) {
        INGOT_TRY(from_lake(build, lake_table(build->session->lake, name, &stored)));
        build->lacks_input |= !stored;
        INGOT_TRY(stored ? NULL : from_lake(build, unknown_table(build->session, name)));
    }
    *table = lake_table_in_memory(
        name, stored ? ingot_table_schema(stored) : plan_schema(producer, name), NULL);
    return NULL;
}

/* `table` is consumed. */
static const IngotTable *add_input(IngotBind *bind, const char *name, Reading reading,
                                   IngotTable *table)
{
    Input input = {g_ascii_strdown(name, -1), reading, bind->node, table};
    g_ptr_array_add(build_of(bind)->inputs, g_memdup2(&input, sizeof input));
    g_free(bind->node->source);
    bind->node->source = g_strdup(ingot_table_name(table));
    return table;
}

/* An old version that is not there yet may be made by the run that is being planned. */
static IngotError *add_pinned(IngotBind *bind, const char *name, IngotError *missing,
                              IngotTable *found, const IngotTable **table)
{
    Build *build = build_of(bind);
    g_autoptr(IngotError) error = missing;
    Table *producer = build->planning ? plan_producer(build->session, name) : NULL;
    if (error && !(producer && producer == build->table)) {
        g_autoptr(IngotTable) latest = NULL;
        INGOT_TRY(find_latest(build, name, &latest));
        found = producer ? g_steal_pointer(&latest) : NULL;
    }
    if (!found) {
        return from_lake(build, g_steal_pointer(&error));
    }
    *table = add_input(bind, name, error ? READS_ALL : READS_VERSION, found);
    return NULL;
}

IngotError *ingot_bind_table(IngotBind *bind, const char *name, int64_t version,
                             const IngotTable **table)
{
    Build *build = build_of(bind);
    IngotTable *found = NULL;
    if (version != INGOT_LATEST) {
        IngotError *error = lake_table_version(build->session->lake, name, version, &found);
        return add_pinned(bind, name, error, found, table);
    }
    INGOT_TRY(find_latest(build, name, &found));
    *table = add_input(bind, name, READS_ALL, found);
    return NULL;
}

IngotError *ingot_bind_table_at(IngotBind *bind, const char *name, int64_t micros,
                                const IngotTable **table)
{
    Build *build = build_of(bind);
    IngotTable *found = NULL;
    if (micros >= build->session->now && build->table) {
        return ingot_bind_table(bind, name, INGOT_LATEST, table);
    }
    IngotError *error = lake_table_at(build->session->lake, name, micros, &found);
    return add_pinned(bind, name, error, found, table);
}

static int64_t consumed_version(const Build *build, const IngotTable *input)
{
    const IngotValue *consumed = get_by_name(build->pass.consumed, ingot_table_name(input));
    if (build->pass.fresh || build->planning || !consumed) {
        return 0;
    }
    bool same = value_has_text(consumed, "stamp", lake_table_stamp(input));
    return same ? ingot_table_version(input) : ingot_value_get_int(consumed, "version");
}

IngotError *ingot_bind_new_rows(IngotBind *bind, const char *name, const IngotTable **table,
                                IngotScan **scan)
{
    Build *build = build_of(bind);
    const Pass *pass = &build->pass;
    IngotTable *found = NULL;
    INGOT_TRY(find_latest(build, name, &found));
    *table = add_input(bind, name, READS_NEW, found);
    *scan = ingot_bind_keep(bind, ingot_scan_new(found), (GDestroyNotify)ingot_scan_free);
    int64_t consumed = consumed_version(build, found);
    int64_t version = ingot_table_version(found);
    if (pass->origins) {
        ingot_scan_only_origins(*scan, pass->origins->items, pass->origins->count);
    } else if (pass->through > 0) {
        ingot_scan_only_added(*scan, pass->after, pass->through);
    } else if (consumed > 0 && (consumed == version || !table_is_one_load(found))) {
        ingot_scan_only_added(*scan, consumed, version);
    }
    return NULL;
}

IngotError *ingot_bind_changes(IngotBind *bind, const char *name, const IngotTable **consumed,
                               const IngotTable **latest)
{
    Build *build = build_of(bind);
    IngotTable *found = NULL;
    INGOT_TRY(find_latest(build, name, &found));
    *latest = add_input(bind, name, READS_CHANGES, found);
    int64_t version = consumed_version(build, found);
    IngotTable *older =
        version ? NULL : lake_table_in_memory(name, ingot_table_schema(found), NULL);
    if (!older) {
        INGOT_TRY(
            from_lake(build, lake_table_version(build->session->lake, name, version, &older)));
    }
    *consumed = ingot_bind_keep(bind, older, (GDestroyNotify)ingot_table_unref);
    return NULL;
}

static IngotError *describe_row(const IngotBatch *batch, void *context)
{
    char **description = context;
    const IngotSchema *schema = ingot_batch_schema(batch);
    size_t file = ingot_schema_find(schema, "_source_file");
    size_t line = ingot_schema_find(schema, "_source_line");
    if (!*description && file != INGOT_NO_COLUMN && line != INGOT_NO_COLUMN) {
        g_autofree char *name = cell_to_string(ingot_batch_coded(batch, file), 0);
        g_autofree char *number = cell_to_string(ingot_batch_coded(batch, line), 0);
        *description = name && number ? g_strdup_printf("%s line %s", name, number) : NULL;
    }
    return NULL;
}

static IngotError *find_origin(Lake *lake, const char *name, int64_t origin, char **description)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(lake_table(lake, name, &table));
    if (!table_ingests(table)) {
        return NULL;
    }
    g_autoptr(IngotScan) scan = ingot_scan_new(table);
    ingot_scan_only_origins(scan, &origin, 1);
    return scan_read_all(scan, describe_row, description);
}

const char *ingot_work_describe_origin(IngotWork *work, int64_t origin)
{
    Build *build = build_of_work(work);
    g_auto(GStrv) names = lake_table_names(build->session->lake, false);
    g_autofree char *description = origin ? NULL : g_strdup("a computed row");
    for (char **name = names; *name && !description; name++) {
        ingot_error_free(find_origin(build->session->lake, *name, origin, &description));
    }
    if (!description) {
        int64_t place = origin & ((INT64_C(1) << INGOT_ORIGIN_BITS) - 1);
        description = g_strdup_printf("line %" PRId64 " of its load", place);
    }
    pthread_mutex_lock(&build->lock);
    const char *kept = g_string_chunk_insert(build->texts, description);
    pthread_mutex_unlock(&build->lock);
    return kept;
}
