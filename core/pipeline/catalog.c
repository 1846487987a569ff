/* The tables that stages read. */
#include "lake/table.h"
#include "pipeline/kept.h"
#include "pipeline/project.h"

#include <ingot/hooks.h>
#include <ingot/sqlstate.h>
#include <ingot/statement.h>
#include <inttypes.h>

bool table_ingests(const IngotTable *table)
{
    return lake_table_notes(table)->ingests;
}

/* The notes name its stages, and the last one says what it does to a table. */
bool table_is_overwritten(const Session *session, const IngotTable *table)
{
    const IngotValue *stages = lake_table_notes(table)->stages;
    const IngotValue *sink = ingot_value_item(stages, ingot_value_count(stages) - 1);
    return lake_table_notes(table)->overwritten || stage_has_flag(session, sink, INGOT_OVERWRITES);
}

IngotError *catalog_owner(Lake *lake, const IngotTable *table, IngotTable **owner,
                          bool *is_quarantine)
{
    if (lake_table_notes(table)->written_with) {
        INGOT_TRY(lake_table(lake, lake_table_notes(table)->written_with, owner));
    }
    const char *quarantine = lake_table_notes(*owner)->quarantine;
    *is_quarantine = quarantine && same_name(quarantine, ingot_table_name(table));
    return NULL;
}

bool input_is_incremental(const Input *input)
{
    return input->reading == READS_NEW || input->reading == READS_CHANGES;
}

/* What `renamed_from` has made of a name, in the pipeline or else in the lake; or NULL. */
static const char *present_name(const Session *session, char **stored, const char *name)
{
    for (size_t i = 0; i < session->tables->len; i++) {
        const Table *table = session->tables->pdata[i];
        const char *former = ingot_value_get_text(table->definition, "renamed_from");
        if (former && same_name(former, name)) {
            return table->name;
        }
    }
    for (; *stored; stored++) {
        g_autoptr(IngotTable) table = NULL;
        ingot_error_free(lake_table(session->lake, *stored, &table)); /* it serves a hint alone */
        if (table && table_was_called(table, name)) {
            break;
        }
    }
    return *stored;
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
    IngotError *error = ingot_sql_error(INGOT_UNKNOWN_TABLE, "there is no table \"%s\"", name);
    if (plan_producer(session, name)) {
        return ingot_error_hint(error, "it has never been built: put + before the name in --select "
                                       "to run what is upstream too");
    }
    const char *present = present_name(session, stored, name);
    if (present) {
        return ingot_error_usage(ingot_error_hint(error, "it was renamed to %s", present));
    }
    return ingot_error_usage(
        ingot_error_suggest(error, name, (const char *const *)names->pdata, names->len));
}

bool is_view_state(const char *name)
{
    return g_str_has_suffix(name, "." OWN_STATE VIEW_STATE);
}

IngotError *catalog_refuse_view(Lake *lake, const char *name, const char *pipeline)
{
    g_autoptr(IngotTable) view = NULL;
    INGOT_TRY(own_state(lake, name, VIEW_STATE, &view));
    if (!view ||
        (pipeline && value_has_text(lake_table_notes(view)->declared, "pipeline", pipeline))) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("%s is a view, not a table", name),
                            "only a query outside a pipeline reads one, and nothing writes it");
}

IngotError *catalog_latest(Session *session, const char *name, IngotTable **table)
{
    if (control_is_table(name)) {
        return control_table(session->lake, name, table);
    }
    g_autoptr(IngotError) misnamed = ingot_lake_check_name(name);
    *table = NULL;
    INGOT_TRY(misnamed ? NULL : lake_table(session->lake, name, table));
    if (*table) {
        return NULL;
    }
    INGOT_TRY(catalog_refuse_view(session->lake, name, NULL));
    return unknown_table(session, name);
}

IngotError *catalog_rows_of(Session *session, const Input *input, IngotTable **rows)
{
    *rows = NULL;
    if (input->is_history) {
        INGOT_TRY(arrivals_find(session->lake, input->name, rows));
    }
    return *rows ? NULL : catalog_latest(session, input->name, rows);
}

/* The planned input that a build is about to bind again: a table may be read more than once. */
static const Input *next_planned(const Build *build, const char *name)
{
    const Build *plan = build->table && !build->planning ? build->table->plan : NULL;
    size_t bound = 0;
    for (size_t i = 0; i < build->inputs->len; i++) {
        bound += same_name(((const Input *)build->inputs->pdata[i])->name, name);
    }
    for (size_t i = 0; plan && i < plan->inputs->len; i++) {
        const Input *input = plan->inputs->pdata[i];
        if (same_name(input->name, name) && bound-- == 0) {
            return input;
        }
    }
    return NULL;
}

static IngotError *from_lake(Build *build, IngotError *error)
{
    build->outside_fault |= error != NULL;
    return error;
}

/* A viewer's tables are bound by the guard, which puts the viewer aside for that. */
static IngotError *refuse_viewer(const Build *build)
{
    return build->session->viewer ? ingot_error_denied("read a table in this way") : NULL;
}

static IngotError *find_latest(Build *build, const char *name, IngotTable **table)
{
    INGOT_TRY(refuse_viewer(build));
    Table *producer = build->planning ? plan_producer(build->session, name) : NULL;
    build->reads_control_tables |= control_is_table(name);
    if (build->replayed) {
        const Consumed *read = notes_consumed(build->replayed, name);
        return read->key ? lake_table_version(build->session->lake, name, read->version, table)
                         : ingot_error("%s has no versions to go back to", name);
    }
    const Input *planned = next_planned(build, name);
    if (planned) {
        return from_lake(build, catalog_rows_of(build->session, planned, table));
    }
    if (!producer) {
        g_autoptr(IngotTable) latest = NULL;
        INGOT_TRY(from_lake(build, catalog_latest(build->session, name, &latest)));
        if (build->planning) {
            INGOT_TRY(PROJECT(check_input, build->session, latest));
        }
        *table = g_steal_pointer(&latest);
        return NULL;
    }
    INGOT_TRY(from_lake(build, plan_table(producer)));
    if (producer->failed && producer->left_out) {
        build->lacks_input = true;
        return ingot_error("%s has a mistake", producer->name);
    }
    if (!producer->left_out && !plan_schema(producer, name)) {
        IngotError *error = ingot_error("%s never writes \"%s\"", producer->name, name);
        return ingot_error_usage(ingot_error_hint(error,
                                                  "only a table with a stage that rejects rows "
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
    Input input = {g_ascii_strdown(name, -1), reading, bind->node, table, false};
    const char *own = ingot_table_name(table);
    g_ptr_array_add(build_of(bind)->inputs, g_memdup2(&input, sizeof input));
    g_free(bind->node->source);
    bind->node->source =
        same_name(own, name) ? g_strdup(own) : g_strndup(own, (size_t)(strrchr(own, '.') - own));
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
    INGOT_TRY(refuse_viewer(build));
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
    INGOT_TRY(refuse_viewer(build));
    if (micros >= build->session->now && build->table) {
        return ingot_bind_table(bind, name, INGOT_LATEST, table);
    }
    IngotError *error = lake_table_at(build->session->lake, name, micros, &found);
    return add_pinned(bind, name, error, found, table);
}

/* A tag may be removed and set anew, so its commit is part of the definition. */
static IngotError *find_tagged(Build *build, const char *name, const char *tag, IngotTable **table)
{
    const IngotValue *tags = NULL;
    INGOT_TRY(refuse_viewer(build));
    INGOT_TRY(lake_tags(build->session->lake, &tags));
    tags = build->replayed ? ingot_value_get(build->replayed->used, "tags") : tags;
    int64_t commit = ingot_value_get_int(tags, tag);
    if (!commit) {
        return suggest_key(ingot_error("there is no tag \"%s\"", tag), tag, tags);
    }
    ingot_value_set_int(value_child(build->used, "tags", INGOT_VALUE_MAP), tag, commit);
    return lake_table_at_commit(build->session->lake, name, commit, table);
}

IngotError *ingot_bind_table_tagged(IngotBind *bind, const char *name, const char *tag,
                                    const IngotTable **table)
{
    IngotTable *found = NULL;
    INGOT_TRY(from_lake(build_of(bind), find_tagged(build_of(bind), name, tag, &found)));
    *table = add_input(bind, name, READS_VERSION, found);
    return NULL;
}

static int64_t consumed_version(const Build *build, const IngotTable *input)
{
    if (build->pass.fresh || build->planning || !build->pass.before) {
        return 0;
    }
    const Consumed *consumed = notes_consumed(build->pass.before, ingot_table_name(input));
    bool same = !g_strcmp0(consumed->stamp, lake_table_stamp(input));
    return same ? ingot_table_version(input) : consumed->version;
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
    scan_only_origins_between(*scan, pass->first_origin, pass->last_origin);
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
    /* Columns may have been renamed by the commit that made the next version. */
    g_autoptr(IngotTable) renamed = version && found->formerly ? table_copy(older) : NULL;
    if (renamed && table_follow_renames(renamed, found)) {
        renamed->numbers.altered = found->numbers.altered;
        ingot_table_unref(older);
        older = g_steal_pointer(&renamed);
    }
    *consumed = ingot_bind_keep(bind, older, (GDestroyNotify)ingot_table_unref);
    return NULL;
}

/* Where a record stands in its file. */
typedef struct {
    char *file;
    char *line;         /* in words, with its sheet */
    const Notes *notes; /* of the table that is being searched */
} Place;

static IngotError *read_place(const IngotBatch *batch, void *context)
{
    Place *place = context;
    const IngotSchema *schema = ingot_batch_schema(batch);
    size_t file = ingot_schema_find(schema, place->notes->file_column);
    size_t line = ingot_schema_find(schema, place->notes->line_column);
    if (!place->file && !place->line && file != INGOT_NO_COLUMN && line != INGOT_NO_COLUMN) {
        place->file = cell_to_string(ingot_batch_coded(batch, file), 0);
        const char *name = place->notes->sheet_column;
        size_t column = name ? ingot_schema_find(schema, name) : INGOT_NO_COLUMN;
        g_autofree char *sheet =
            column == INGOT_NO_COLUMN ? NULL : cell_to_string(ingot_batch_coded(batch, column), 0);
        g_autofree char *number = cell_to_string(ingot_batch_coded(batch, line), 0);
        if (number) {
            place->line = sheet ? g_strdup_printf("sheet \"%s\" line %s", sheet, number)
                                : g_strconcat("line ", number, NULL);
        }
    }
    return NULL;
}

/* It serves messages alone, so a table that cannot be read is passed over. */
static Place find_place(Lake *lake, int64_t origin)
{
    g_auto(GStrv) names = lake_table_names(lake, false);
    Place place = {0};
    for (char **name = names; origin && *name && !place.file; name++) {
        g_autoptr(IngotTable) table = NULL;
        ingot_error_free(lake_table(lake, *name, &table));
        place.notes = lake_table_notes(table);
        if (place.notes->ingests && place.notes->file_column) {
            g_autoptr(IngotScan) scan = ingot_scan_new(table);
            ingot_scan_only_origins(scan, &origin, 1);
            ingot_error_free(scan_read_all(scan, read_place, &place));
        }
    }
    return place;
}

char *catalog_file_of(Lake *lake, int64_t origin)
{
    Place place = find_place(lake, origin);
    g_free(place.line);
    return place.file;
}

const char *ingot_work_describe_origin(IngotWork *work, int64_t origin)
{
    Build *build = build_of_work(work);
    if (build->session->viewer) {
        return "a row";
    }
    Place place = find_place(build->session->lake, origin);
    g_autofree char *file = place.file;
    g_autofree char *line = place.line;
    g_autofree char *description =
        file && line ? g_strdup_printf("%s %s", file, line)
                     : g_strdup_printf("line %" PRId64 " of its load",
                                       origin & ((INT64_C(1) << INGOT_ORIGIN_BITS) - 1));
    HOLD(&build->lock);
    return g_string_chunk_insert(build->texts, origin ? description : "a computed row");
}
