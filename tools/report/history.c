/* What the report takes from the commit log: runs, and the versions of tables. */
#include "report/report.h"

enum {
    MOST_LISTED = 200
}; /* of a table's files or groups of money in one run */

static void copy_list(IngotValue *into, const IngotValue *from, const char *list, const char *keys,
                      size_t most)
{
    const IngotValue *items = ingot_value_get(from, list);
    IngotValue *copies = value_child(into, list, INGOT_VALUE_LIST);
    for (size_t i = 0; i < MIN(ingot_value_count(items), most); i++) {
        value_copy_keys(value_append_map(copies), ingot_value_item(items, i), keys);
    }
    if (ingot_value_count(items) > most) {
        g_autofree char *key = g_strconcat("more_", list, NULL);
        ingot_value_set_int(into, key, (int64_t)(ingot_value_count(items) - most));
    }
}

static void copy_status(IngotValue *into, const IngotValue *from, bool killed, bool rows)
{
    value_copy_keys(into, from, "status started ended");
    const char *error = ingot_value_get_text(from, "error");
    const char *outline = ingot_value_get_text(from, "error_outline");
    if (killed && value_has_text(from, "status", "RUNNING")) {
        ingot_value_set_text(into, "status", "FAILED");
        ingot_value_set_text(into, "error", "the run was killed");
    } else if (error) {
        ingot_value_set_text(into, "error", rows ? error : outline ? outline : "…");
    }
}

/* A group of which nothing was kept may be named by a stray field of a bad record. */
static void withhold_groups(const IngotValue *money)
{
    for (size_t i = 0; i < ingot_value_count(money); i++) {
        IngotValue *group = (IngotValue *)ingot_value_item(money, i);
        g_autofree char *kept = g_strconcat("0", ingot_value_get_text(group, "written"),
                                            ingot_value_get_text(group, "superseded"), NULL);
        if (!strpbrk(kept, "123456789") && g_strcmp0(ingot_value_get_text(group, "group"), "")) {
            ingot_value_set_text(group, "group", "…");
        }
    }
}

static void withhold_secrets(IngotValue *parameters)
{
    for (size_t i = 0; i < ingot_value_count(parameters); i++) {
        const char *name = ingot_value_key(parameters, i);
        if (ingot_name_is_secret(name)) {
            ingot_value_set_text(parameters, name, "***");
        }
    }
}

static void add_run(IngotValue *runs, const IngotValue *record, bool rows)
{
    const IngotValue *about = ingot_value_get(record, "about");
    bool killed = value_get_boolean(about, "killed");
    IngotValue *run = value_copy_keys(value_append_map(runs), record, "commit");
    value_copy_keys(run, about, "run_id pipeline environment user parameters");
    withhold_secrets(value_child(run, "parameters", INGOT_VALUE_MAP));
    copy_status(run, about, killed, rows);
    copy_list(run, about, "checks", rows ? "name status values" : "name status", SIZE_MAX);
    const IngotValue *entries = ingot_value_get(about, "tables");
    IngotValue *tables = value_child(run, "tables", INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_value_count(entries); i++) {
        const IngotValue *entry = ingot_value_item(entries, i);
        IngotValue *table = value_append_map(tables);
        value_copy_keys(table, entry,
                        "name how sources read carried added written quarantined superseded "
                        "filtered folded conserved nulls null_columns");
        copy_status(table, entry, killed, rows);
        copy_list(table, entry, "rules", "name stage action rows", SIZE_MAX);
        copy_list(table, entry, "stages", "stage in out written micros", SIZE_MAX);
        copy_list(table, entry, "money", "group read written quarantined superseded filtered",
                  MOST_LISTED);
        copy_list(table, entry, "warnings", "text", MOST_LISTED);
        copy_list(table, entry, "files", "name bytes rows hash", MOST_LISTED);
        if (rows) {
            value_copy_keys(table, entry, "notices");
        } else {
            withhold_groups(ingot_value_get(table, "money"));
        }
    }
}

static void add_versions(IngotValue *versions, const IngotValue *record)
{
    const IngotValue *tables = ingot_value_get(record, "tables");
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        IngotValue *version = value_copy_keys(value_append_map(versions), record, "commit time");
        ingot_value_set_text(version, "table", ingot_value_key(tables, i));
        value_copy_keys(version, ingot_value_get(record, "about"), "user kind restored_commit");
        value_copy_keys(version, ingot_value_item(tables, i),
                        "version operation rows inserted updated deleted");
    }
}

static bool has_every_pipeline(const IngotValue *found, const IngotValue *tables)
{
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        const char *name = ingot_value_get_text(ingot_value_item(tables, i), "pipeline");
        if (name && !ingot_value_get(found, name)) {
            return false;
        }
    }
    return true;
}

static bool is_run(const IngotValue *about)
{
    return value_has_text(about, "kind", "run") && ingot_value_get_text(about, "pipeline");
}

static bool leaves_checks_pending(const IngotValue *about)
{
    const IngotValue *checks = ingot_value_get(about, "checks");
    for (size_t i = 0; i < ingot_value_count(checks); i++) {
        if (value_has_text(ingot_value_item(checks, i), "status", "PENDING")) {
            return true;
        }
    }
    return false;
}

static bool changes_rows_by_hand(const IngotValue *about)
{
    return value_has_text(about, "kind", "statement") || value_has_text(about, "kind", "restore") ||
           value_has_text(about, "kind", "retire");
}

static IngotError *add_unfinished(IngotLake *lake, IngotValue *runs, bool rows)
{
    IngotValue *about = NULL;
    INGOT_TRY(ingot_lake_unfinished(lake, &about));
    g_autoptr(IngotValue) record = ingot_value_new(INGOT_VALUE_MAP);
    if (is_run(ingot_value_set(record, "about", about))) {
        add_run(runs, record, rows);
    }
    return NULL;
}

/* For a viewer, whose page takes from the log only the last commit and what the runs declared. */
static IngotError *find_published(IngotLake *lake, IngotValue *document, IngotValue *published)
{
    for (int64_t commit = ingot_lake_head(lake); commit > 0; commit--) {
        g_autoptr(IngotValue) record = NULL;
        INGOT_TRY(ingot_lake_read_commit(lake, commit, &record));
        const IngotValue *about = ingot_value_get(record, "about");
        if (commit == ingot_lake_head(lake)) {
            value_copy_keys(value_child(document, "head", INGOT_VALUE_MAP), record,
                            "commit time hash");
        }
        if (is_run(about) && value_has_text(about, "status", "SUCCESS") &&
            !ingot_value_get(published, ingot_value_get_text(about, "pipeline"))) {
            value_set_copy(published, ingot_value_get_text(about, "pipeline"), about);
        }
    }
    return NULL;
}

IngotError *report_history(IngotLake *lake, const ReportOptions *options, IngotValue *document,
                           IngotValue *published)
{
    IngotValue *runs = value_child(document, "runs", INGOT_VALUE_LIST);
    IngotValue *versions = value_child(document, "versions", INGOT_VALUE_LIST);
    IngotValue *changes = value_child(document, "changes", INGOT_VALUE_LIST);
    IngotValue *last_published = value_child(document, "last_published", INGOT_VALUE_LIST);
    /* By pipeline: the commit of its last published run that left no check pending. */
    IngotValue *judged = value_child(document, "judged", INGOT_VALUE_MAP);
    bool found_all = false;
    if (options->viewer) {
        return find_published(lake, document, published);
    }
    if (options->unfinished) {
        INGOT_TRY(add_unfinished(lake, runs, options->rows));
    }
    for (int64_t commit = ingot_lake_head(lake); commit > 0; commit--) {
        bool listed = ingot_value_count(runs) < options->runs;
        g_autoptr(IngotValue) record = NULL;
        INGOT_TRY(ingot_lake_read_commit(lake, commit, &record));
        if (commit == ingot_lake_head(lake)) {
            value_copy_keys(value_child(document, "head", INGOT_VALUE_MAP), record,
                            "commit time hash");
        }
        const IngotValue *about = ingot_value_get(record, "about");
        const char *pipeline = ingot_value_get_text(about, "pipeline");
        bool is_published = is_run(about) && value_has_text(about, "status", "SUCCESS");
        if (is_published && !ingot_value_get(published, pipeline)) {
            value_set_copy(published, pipeline, about);
            IngotValue *last = value_copy_keys(value_append_map(last_published), record, "commit");
            copy_list(value_copy_keys(last, about, "pipeline"), about, "checks", "name status",
                      SIZE_MAX);
        }
        if (is_published && !ingot_value_get(judged, pipeline) && !leaves_checks_pending(about)) {
            ingot_value_set_int(judged, pipeline, commit);
            found_all = has_every_pipeline(judged, ingot_value_get(document, "tables"));
        }
        if (!found_all && changes_rows_by_hand(about)) {
            add_versions(changes, record);
        }
        if (listed) {
            add_versions(versions, record);
            ingot_value_set_int(document, "first_commit", commit);
        }
        if (listed && is_run(about)) {
            add_run(runs, record, options->rows);
        }
        if (!listed && found_all) {
            break;
        }
    }
    return NULL;
}
