/* The control tables, metadata.*: views of the commit log, made when they are read. */
#include "pipeline/session.h"

/* Adds the rows that one table, or one commit's record, gives. */
typedef void (*FromTable)(const IngotTable *table, IngotValue *rows);
typedef void (*FromRecord)(const IngotValue *record, IngotValue *rows);

static IngotValue *add_row(IngotValue *rows, const IngotValue *from)
{
    bool is_map = ingot_value_kind(from) == INGOT_VALUE_MAP;
    return ingot_value_append(rows,
                              is_map ? ingot_value_copy(from) : ingot_value_new(INGOT_VALUE_MAP));
}

/* `pairs` is a column's name, then the key that it comes from, and so on, up to a NULL. */
static void take(IngotValue *row, const IngotValue *from, const char *const *pairs)
{
    for (; *pairs; pairs += 2) {
        value_set_copy(row, pairs[0], ingot_value_get(from, pairs[1]));
    }
}

#define TAKE(row, from, ...) take(row, from, (const char *const[]){__VA_ARGS__, NULL})

static IngotValue *name_table(IngotValue *row, const char *name)
{
    g_autofree char *layer = g_strndup(name, strcspn(name, "."));
    ingot_value_set_text(row, "table_name", name);
    ingot_value_set_text(row, "layer", layer);
    return row;
}

static void list_table(const IngotTable *table, IngotValue *rows)
{
    IngotValue *row = ingot_value_append(rows, record_pack(&NOTES, lake_table_notes(table)));
    name_table(row, ingot_table_name(table));
    ingot_value_set_int(row, "version", ingot_table_version(table));
    ingot_value_set_int(row, "rows", (int64_t)ingot_table_rows(table));
    ingot_value_set_int(row, "bytes", (int64_t)lake_table_bytes(table));
}

static void list_columns(const IngotTable *table, IngotValue *rows)
{
    const IngotSchema *schema = ingot_table_schema(table);
    const char *view = ingot_value_get_text(lake_table_notes(table)->declared, "name");
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        const IngotValue *noted =
            get_by_name(lake_table_notes(table)->columns, ingot_schema_name(schema, i));
        IngotValue *row = name_table(add_row(rows, noted), view ? view : ingot_table_name(table));
        ingot_value_set_int(row, "position", (int64_t)i + 1);
        ingot_value_set_text(row, "column_name", ingot_schema_name(schema, i));
        ingot_value_set_text(row, "type", ingot_type_name(ingot_schema_type(schema, i)));
        TAKE(row, lake_table_notes(table)->lineage, "sources", ingot_schema_name(schema, i));
    }
}

static void list_measures(const IngotTable *table, IngotValue *rows)
{
    const Notes *notes = lake_table_notes(table);
    const char *view = ingot_value_get_text(notes->declared, "name");
    for (size_t i = 0; i < ingot_value_count(notes->measures); i++) {
        IngotValue *row = name_table(add_row(rows, ingot_value_item(notes->measures, i)),
                                     view ? view : ingot_table_name(table));
        ingot_value_set_text(row, "measure_name", ingot_value_key(notes->measures, i));
    }
}

static void add_parameters(const IngotTable *table, const char *stage, const IngotValue *map,
                           IngotValue *rows)
{
    for (size_t i = 0; i < ingot_value_count(map); i++) {
        IngotValue *row = name_table(add_row(rows, NULL), ingot_table_name(table));
        ingot_value_set_text(row, "stage", stage);
        ingot_value_set_text(row, "parameter", ingot_value_key(map, i));
        TAKE(row, map, "value", ingot_value_key(map, i));
    }
}

static void list_parameters(const IngotTable *table, IngotValue *rows)
{
    const IngotValue *stages = lake_table_notes(table)->stages;
    add_parameters(table, NULL, ingot_value_get(lake_table_notes(table)->used, "parameters"), rows);
    for (size_t i = 0; i < ingot_value_count(stages); i++) {
        const IngotValue *stage = ingot_value_item(stages, i);
        add_parameters(table, ingot_value_key(stage, 0), ingot_value_item(stage, 0), rows);
    }
}

static IngotValue *add_watermark(const IngotTable *table, IngotValue *rows)
{
    IngotValue *row = name_table(add_row(rows, NULL), ingot_table_name(table));
    ingot_value_set_text(row, "run_id", lake_table_notes(table)->run_id);
    ingot_value_set_int(row, "updated_at", lake_table_notes(table)->now);
    return row;
}

static void list_watermarks(const IngotTable *table, IngotValue *rows)
{
    const Notes *notes = lake_table_notes(table);
    for (size_t i = 0; i < ingot_value_count(notes->watermarks); i++) {
        TAKE(add_watermark(table, rows), ingot_value_item(notes->watermarks, i), "source", "source",
             "watermark_column", "column", "watermark_value", "value");
    }
    for (size_t i = 0; i < notes->inputs.count; i++) {
        const Consumed *input = notes->inputs.items[i];
        IngotValue *row = add_watermark(table, rows);
        ingot_value_set_text(row, "source", input->key);
        ingot_value_set_text(row, "watermark_column", "_version");
        ingot_value_set_int(row, "watermark_value", input->version);
    }
}

static void list_versions(const IngotValue *record, IngotValue *rows)
{
    const IngotValue *tables = ingot_value_get(record, "tables");
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        const char *name = ingot_value_key(tables, i);
        if (strchr(name, '.') == strrchr(name, '.')) {
            IngotValue *row = name_table(add_row(rows, ingot_value_item(tables, i)), name);
            TAKE(row, record, "commit", "commit", "time", "time");
            TAKE(row, ingot_value_get(record, "about"), "run_id", "run_id", "user", "user");
        }
    }
}

static const IngotValue *run_of(const IngotValue *record)
{
    const IngotValue *about = ingot_value_get(record, "about");
    return value_has_text(about, "kind", "run") ? about : NULL;
}

static void take_status(IngotValue *row, const IngotValue *from, const IngotValue *run)
{
    TAKE(row, from, "status", "status", "error", "error", "started_at", "started", "ended_at",
         "ended");
    if (value_get_boolean(run, "killed") && value_has_text(row, "status", "RUNNING")) {
        ingot_value_set_text(row, "status", "FAILED");
        ingot_value_set_text(row, "error", "the run was killed");
    }
}

/* A failure to publish has a record of its own, after that of its run. */
static void take_unpublished(const IngotValue *record, IngotValue *rows)
{
    const IngotValue *about = ingot_value_get(record, "about");
    const IngotValue *tables = ingot_value_get(about, "unpublished");
    for (size_t i = 0; tables && i < ingot_value_count(rows); i++) {
        IngotValue *row = (IngotValue *)ingot_value_item(rows, i);
        const char *table = ingot_value_get_text(row, "target");
        const IngotValue *failure = table ? ingot_value_get(tables, table) : about;
        if (failure && value_has_text(row, "run_id", ingot_value_get_text(about, "run_id"))) {
            ingot_value_set_text(row, "status", "FAILED");
            TAKE(row, failure, "error", "error");
        }
    }
}

static void list_run(const IngotValue *record, IngotValue *rows)
{
    const IngotValue *run = run_of(record);
    take_unpublished(record, rows);
    if (run) {
        IngotValue *row = add_row(rows, NULL);
        TAKE(row, run, "run_id", "run_id", "pipeline", "pipeline", "environment", "environment",
             "user", "user", "parameters", "parameters", "answers", "answers");
        TAKE(row, record, "commit", "commit");
        take_status(row, run, run);
    }
}

static IngotValue *add_entry_row(IngotValue *rows, const IngotValue *from, const IngotValue *entry,
                                 const IngotValue *run)
{
    IngotValue *row = name_table(add_row(rows, from), ingot_value_get_text(entry, "name"));
    TAKE(row, run, "run_id", "run_id", "run_status", "status", "run_started_at", "started");
    TAKE(row, entry, "batch_id", "batch_id", "records_read", "read", "amount", "conserved");
    return row;
}

static void list_batches(const IngotValue *record, IngotValue *rows)
{
    take_unpublished(record, rows);
    const IngotValue *entries = ingot_value_get(run_of(record), "tables");
    for (size_t i = 0; i < ingot_value_count(entries); i++) {
        const IngotValue *entry = ingot_value_item(entries, i);
        IngotValue *row = add_entry_row(rows, NULL, entry, run_of(record));
        TAKE(row, entry, "source", "sources", "target", "name", "load_type", "load_type", "how",
             "how", "partitions", "partitions");
        ingot_value_set_int(row, "records_read", ingot_value_get_int(entry, "read"));
        ingot_value_set_int(row, "records_written", ingot_value_get_int(entry, "written"));
        ingot_value_set_int(row, "records_rejected", ingot_value_get_int(entry, "quarantined"));
        take_status(row, entry, run_of(record));
    }
}

/* A row for each item of that list in each table's entry. */
static void list_items(const IngotValue *record, const char *list, IngotValue *rows)
{
    const IngotValue *entries = ingot_value_get(run_of(record), "tables");
    for (size_t i = 0; i < ingot_value_count(entries); i++) {
        const IngotValue *entry = ingot_value_item(entries, i);
        const IngotValue *items = ingot_value_get(entry, list);
        for (size_t j = 0; j < ingot_value_count(items); j++) {
            const IngotValue *item = ingot_value_item(items, j);
            IngotValue *row = add_entry_row(rows, item, entry, run_of(record));
            ingot_value_set_int(row, "position", (int64_t)j + 1);
            TAKE(row, item, "rule", "name", "file", "name", "records_failed", "rows", "rows_in",
                 "in", "rows_out", "out", "group_key", "group");
        }
    }
}

static void list_rules(const IngotValue *record, IngotValue *rows)
{
    list_items(record, "rules", rows);
}

static void list_stages(const IngotValue *record, IngotValue *rows)
{
    list_items(record, "stages", rows);
}

static void list_money(const IngotValue *record, IngotValue *rows)
{
    list_items(record, "money", rows);
}

static void list_files(const IngotValue *record, IngotValue *rows)
{
    if (value_has_text(run_of(record), "status", "SUCCESS")) {
        list_items(record, "files", rows);
    }
}

static void list_checks(const IngotValue *record, IngotValue *rows)
{
    const IngotValue *checks = ingot_value_get(run_of(record), "checks");
    for (size_t i = 0; i < ingot_value_count(checks); i++) {
        IngotValue *row = add_row(rows, ingot_value_item(checks, i));
        TAKE(row, ingot_value_item(checks, i), "compared", "values");
        TAKE(row, run_of(record), "run_id", "run_id", "run_started_at", "started");
    }
}

static const struct {
    const char *name;
    FromTable from_table;
    FromRecord from_record;
    const char *columns;
} TABLES[] = {
    {"metadata.tables", list_table, NULL,
     "table_name, layer, version int, rows int, bytes int, description, pipeline, load_type, "
     "grain, quarantine, run_id"},
    {"metadata.columns", list_columns, NULL,
     "table_name, position int, column_name, type, sources, description, tests"},
    {"metadata.measures", list_measures, NULL,
     "table_name, measure_name, type, description, format, sql, last, columns"},
    {"metadata.table_parameters", list_parameters, NULL, "table_name, stage, parameter, value"},
    {"metadata.table_watermarks", list_watermarks, NULL,
     "table_name, source, watermark_column, watermark_value, run_id, updated_at timestamp"},
    {"metadata.table_versions", NULL, list_versions,
     "table_name, version int, time timestamp, operation, inserted int, updated int, deleted int, "
     "rows int, run_id, commit int, user"},
    {"metadata.pipeline_runs", NULL, list_run,
     "run_id, pipeline, environment, status, started_at timestamp, ended_at timestamp, user, "
     "parameters, commit int, error, answers"},
    {"metadata.batch_control", NULL, list_batches,
     "run_id, batch_id, source, target, layer, load_type, status, how, started_at timestamp, "
     "ended_at timestamp, records_read int, records_written int, records_rejected int, error, "
     "partitions int"},
    {"metadata.quality_metrics", NULL, list_rules,
     "run_id, run_started_at timestamp, batch_id, table_name, stage, rule, action, "
     "records_read int, records_failed int, run_status"},
    {"metadata.stage_ledger", NULL, list_stages,
     "run_id, run_started_at timestamp, table_name, position int, stage, rows_in int, "
     "rows_out int, written int, quarantined int, superseded int, filtered int, micros int"},
    {"metadata.money_ledger", NULL, list_money,
     "run_id, run_started_at timestamp, table_name, amount, group_key, read decimal(38,10), "
     "written decimal(38,10), quarantined decimal(38,10), superseded decimal(38,10), "
     "filtered decimal(38,10)"},
    {"metadata.source_files", NULL, list_files,
     "run_id, run_started_at timestamp, table_name, file, bytes int, hash, rows int, title_lines "
     "int"},
    {"metadata.check_results", NULL, list_checks,
     "run_id, run_started_at timestamp, name, status, compared"},
};

bool control_is_table(const char *name)
{
    return g_ascii_strncasecmp(name, "metadata.", strlen("metadata.")) == 0;
}

static IngotError *from_tables(Lake *lake, FromTable list, IngotValue *rows)
{
    g_auto(GStrv) names = lake_table_names(lake, list == list_columns || list == list_measures);
    for (char **name = names; *name; name++) {
        /* A pipeline's view has its columns and measures in the state that stands for it. */
        if (strchr(*name, '.') != strrchr(*name, '.') && !is_view_state(*name)) {
            continue;
        }
        g_autoptr(IngotTable) table = NULL;
        INGOT_TRY(lake_table(lake, *name, &table));
        list(table, rows);
    }
    return NULL;
}

static IngotError *from_records(Lake *lake, FromRecord list, IngotValue *rows)
{
    for (int64_t commit = 1; commit <= lake_head(lake); commit++) {
        g_autoptr(Commit) record = NULL;
        INGOT_TRY(lake_read_commit(lake, commit, &record));
        g_autoptr(IngotValue) described = commit_describe(record);
        list(described, rows);
    }
    IngotValue *about = NULL;
    INGOT_TRY(lake_announced(lake, &about));
    g_autoptr(IngotValue) unfinished = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set(unfinished, "about", about);
    list(unfinished, rows);
    return NULL;
}

IngotError *control_table(Lake *lake, const char *name, IngotTable **table)
{
    const char *names[G_N_ELEMENTS(TABLES)];
    for (size_t i = 0; i < G_N_ELEMENTS(TABLES); i++) {
        names[i] = TABLES[i].name;
        if (g_ascii_strcasecmp(name, TABLES[i].name) != 0) {
            continue;
        }
        g_autoptr(IngotValue) rows = ingot_value_new(INGOT_VALUE_LIST);
        INGOT_TRY(TABLES[i].from_table ? from_tables(lake, TABLES[i].from_table, rows)
                                       : from_records(lake, TABLES[i].from_record, rows));
        g_autoptr(IngotBatch) batch = ingot_batch_from_values(TABLES[i].columns, rows);
        *table = lake_table_in_memory(TABLES[i].name, ingot_batch_schema(batch), batch);
        return NULL;
    }
    return ingot_error_usage(ingot_error_suggest(ingot_error("there is no table \"%s\"", name),
                                                 name, names, G_N_ELEMENTS(names)));
}
