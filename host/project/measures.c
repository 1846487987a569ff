/* `measures`. A pipeline's SQL takes them from its file. Each run also puts them into their table's
 * notes, with macros and parameters written out, for whoever has only the lake. */
#include "project.h"

#include "batch/secrets.h"
#include "lake/table.h"

#include <ingot/measures.h>

#define FORMAT "^[^#0%]*(#,##)?0(\\.0{1,18})?( ?%)?[^#0%]*$"

static IngotError *refuse_secret(const char *name)
{
    return ingot_error_hint(ingot_error("the measure %s holds a secret", name),
                            "the lake records measures: compute that part in a column");
}

/* ---- Loading ---- */

static IngotError *load_last(IngotValue *measure, const IngotValue *names)
{
    size_t count = ingot_value_kind(names) == INGOT_VALUE_LIST ? ingot_value_count(names) : 0;
    for (size_t i = 0; names && i < MAX(count, 1); i++) {
        const IngotValue *name = count ? ingot_value_item(names, i) : names;
        if (!ingot_value_text(name)) {
            return ingot_error_at_key(ingot_error("last must name a column, or list some"), names);
        }
        ingot_value_append(value_child(measure, "last", INGOT_VALUE_LIST), ingot_value_copy(name));
    }
    return NULL;
}

static IngotError *load_details(IngotValue *measure, const IngotValue *given)
{
    static const char *const KEYS[] = {"sql", "description", "format", "last", NULL};
    const IngotValue *format = ingot_value_get(given, "format");
    INGOT_TRY(ingot_value_check_keys(given, "measure key", KEYS));
    INGOT_TRY(require_kind(ingot_value_get(given, "description"), INGOT_VALUE_TEXT, "description"));
    if (format && !(ingot_value_text(format) &&
                    g_regex_match_simple(FORMAT, ingot_value_text(format), 0, 0))) {
        return ingot_error_at_key(
            ingot_error_hint(ingot_error("this is no format of a number"),
                             "write one in quotes, such as \"#,##0.00\" or \"0.0%%\""),
            format);
    }
    value_copy_keys(measure, given, "description format");
    return load_last(measure, ingot_value_get(given, "last"));
}

static IngotError *load_measure(const Pipeline *pipeline, const char *name, const IngotValue *given,
                                IngotValue *measures)
{
    bool is_short = ingot_value_text(given) != NULL;
    const IngotValue *sql = is_short ? given : ingot_value_get(given, "sql");
    g_autoptr(IngotValue) measure = ingot_value_new(INGOT_VALUE_MAP);
    if (!*name || strchr(name, '.')) {
        return ingot_error("\"%s\" cannot be a measure's name", name);
    }
    if (get_by_name(measures, name)) {
        return ingot_error("the measure \"%s\" is given twice", name);
    }
    if (ingot_value_kind(given) == INGOT_VALUE_MAP) {
        INGOT_TRY(load_details(measure, given));
    }
    if (!ingot_value_text(sql)) {
        return ingot_error_hint(ingot_error("the measure \"%s\" has no SQL", name),
                                "write it after the name, or under `sql`");
    }
    for (size_t i = 0; i < ingot_value_count(pipeline->secrets); i++) {
        g_autofree char *use = g_strdup_printf("${%s}", ingot_value_key(pipeline->secrets, i));
        if (strstr(ingot_value_text(sql), use)) {
            return refuse_secret(name);
        }
    }
    g_autofree char *filled = NULL;
    INGOT_TRY(parameters_fill(pipeline, sql, &filled));
    ingot_value_copy_place(ingot_value_set(measure, "sql", ingot_value_new_text(filled)), sql);
    ingot_value_set(measures, name, g_steal_pointer(&measure));
    return NULL;
}

/* The definition's map becomes one of measures in their long form. */
IngotError *measures_load(const Pipeline *pipeline, IngotValue *definition)
{
    const IngotValue *given = ingot_value_get(definition, "measures");
    g_autoptr(IngotValue) measures = ingot_value_new(INGOT_VALUE_MAP);
    INGOT_TRY(require_kind(given, INGOT_VALUE_MAP, "measures"));
    for (size_t i = 0; i < ingot_value_count(given); i++) {
        const IngotValue *one = ingot_value_item(given, i);
        IngotError *error = load_measure(pipeline, ingot_value_key(given, i), one, measures);
        INGOT_TRY(
            mistakes_take(pipeline->mistakes, ingot_error_usage(ingot_error_at_key(error, one))));
    }
    if (given) {
        ingot_value_set(definition, "measures", g_steal_pointer(&measures));
    }
    return NULL;
}

/* ---- Checking and storing ---- */

static IngotValue *stages_to_check(const Table *table, const IngotSchema *schema, const char *name,
                                   const IngotValue *sql)
{
    IngotValue *stages = ingot_value_new(INGOT_VALUE_LIST);
    IngotValue *none = ingot_stages_add(stages, "values");
    value_child(none, "rows", INGOT_VALUE_LIST);
    for (size_t i = 0; i < ingot_schema_count(schema); i++) {
        ingot_value_set_text(value_child(none, "columns", INGOT_VALUE_MAP),
                             ingot_schema_name(schema, i),
                             ingot_type_name(ingot_schema_type(schema, i)));
    }
    g_autofree char *full = g_strjoin(".", table->name, name, NULL);
    IngotValue *option =
        ingot_value_set(ingot_stages_add(stages, "sql"), "measure", ingot_value_new_text(full));
    ingot_value_copy_place(option, sql);
    return stages;
}

static bool holds_secret(const Build *build, const IngotValue *plain)
{
    const IngotValue *parameters = ingot_value_get(build->used, "parameters");
    bool holds = secrets_are_typed_in(plain, true);
    for (size_t i = 0; i < ingot_value_count(parameters); i++) {
        holds |= conceal_is_stand_in(ingot_value_text(ingot_value_item(parameters, i)));
    }
    return holds;
}

/* Binds it on no rows, and adds to `described` what the lake is to have of it. */
static IngotError *describe_measure(const Table *table, const Build *plan, const char *name,
                                    const IngotValue *measure, IngotValue *described)
{
    if (!plan->target && !table->is_view) {
        return ingot_error_hint(ingot_error("%s stores no table to have measures", table->name),
                                "give them to the table that is read");
    }
    const IngotSchema *schema = plan->target ? plan->target->schema : plan->graph->last->output;
    g_autoptr(IngotValue) stages =
        stages_to_check(table, schema, name, ingot_value_get(measure, "sql"));
    g_autoptr(Build) build = NULL;
    INGOT_TRY(build_query(table->session, stages, true, &build));
    const IngotValue *record = ingot_value_get(build->records, "measure");
    IngotType type = ingot_schema_type(build->graph->last->output, 0);
    if (holds_secret(build, ingot_value_get(record, "plain"))) {
        return refuse_secret(name);
    }
    if (ingot_value_get(measure, "format") && !type_is_number(type)) {
        return ingot_error_at(ingot_error("only a number has a format, and %s is of type %s", name,
                                          ingot_type_name(type)),
                              ingot_value_get(measure, "format"), 0);
    }
    IngotValue *entry =
        value_copy_keys(value_set_copy(described, name, measure), record, "plain columns");
    ingot_value_set_text(entry, "type", ingot_type_name(type));
    if (build->date_readers->len) {
        ingot_bind_time_zone(&build->graph->last->bind);
    }
    value_copy_keys(entry, build->used, "time_zone");
    return NULL;
}

IngotError *measures_describe(const Table *table, const Build *plan, IngotValue **described)
{
    const IngotValue *measures = ingot_value_get(table->definition, "measures");
    for (size_t i = 0; i < ingot_value_count(measures); i++) {
        const IngotValue *measure = ingot_value_item(measures, i);
        g_autoptr(IngotError) error =
            describe_measure(table, plan, ingot_value_key(measures, i), measure,
                             tree_of(described, INGOT_VALUE_MAP));
        /* The rows that a test gives need only the columns that it is about. */
        if (error && !value_get_boolean(table->definition, "given")) {
            ingot_error_usage(ingot_error_at(error, ingot_value_get(measure, "sql"), 0));
            INGOT_TRY(mistakes_take(table->session->mistakes, g_steal_pointer(&error)));
        }
    }
    return NULL;
}

static const IngotValue *renames_of(const IngotTable *table)
{
    return table ? ingot_value_get(table->formerly, "columns") : NULL;
}

IngotError *measures_store(const Table *table)
{
    Lake *lake = table->session->lake;
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(lake_table(lake, table->name, &stored));
    if (!stored ||
        (!ingot_value_get(table->definition, "measures") && !lake_table_notes(stored)->measures)) {
        return NULL;
    }
    g_auto(Notes) notes = notes_copy(lake_table_notes(stored));
    set_tree(&notes.measures, NULL);
    INGOT_TRY(measures_describe(table, table->plan, &notes.measures));
    for (size_t i = 0; i < ingot_value_count(notes.measures); i++) {
        ingot_value_set_int((IngotValue *)ingot_value_item(notes.measures, i), "renames",
                            (int64_t)ingot_value_count(renames_of(stored)));
    }
    return notes_equal(&notes, lake_table_notes(stored))
               ? NULL
               : lake_set_notes(lake, table->name, &notes);
}

/* ---- Reading ---- */

static const IngotTable *table_of_scan(const IngotNode *scan)
{
    const GPtrArray *inputs = build_of(&scan->bind)->inputs;
    for (size_t i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        if (input->reader == (scan->declared.screened ? scan->declared.screened : scan)) {
            return input->table;
        }
    }
    return NULL;
}

const IngotValue *ingot_node_grain(const IngotNode *scan)
{
    if (scan->declared.screened) {
        return scan->declared.grain;
    }
    const Notes *notes = lake_table_notes(table_of_scan(scan));
    return notes->corrected ? NULL : notes->grain;
}

/* What a column that had `name` after `from` of the renames is called after `to` of them. NULL if
 * another has taken its name. */
static const char *name_after(const IngotValue *renames, const char *name, size_t from, size_t to)
{
    bool back = from > to;
    while (name && from != to) {
        const IngotValue *rename = ingot_value_item(renames, back ? --from : from++);
        const char *before = ingot_value_get_text(rename, back ? "to" : "from");
        const char *after = ingot_value_get_text(rename, back ? "from" : "to");
        name = !rename                   ? name
               : same_name(name, before) ? after
               : same_name(name, after)  ? NULL
                                         : name;
    }
    return name;
}

static void follow_renames(const IngotTable *latest, const IngotTable *read,
                           const IngotValue *defined, IngotValue *renamed)
{
    const IngotValue *renames = renames_of(latest);
    const IngotValue *noted = ingot_value_get(ingot_value_item(defined, 0), "renames");
    size_t wanted = noted ? (size_t)ingot_value_int(noted) : ingot_value_count(renames);
    bool is_old =
        ingot_table_version(read) > 0 && ingot_table_version(read) < ingot_table_version(latest);
    size_t had = ingot_value_count(is_old ? renames_of(read) : renames);
    const IngotSchema *schema = ingot_table_schema(read);
    for (size_t i = 0; had != wanted && i < ingot_schema_count(schema); i++) {
        const char *name = ingot_schema_name(schema, i);
        ingot_value_set(renamed, name,
                        ingot_value_new_text(name_after(renames, name, had, wanted)));
    }
}

/* Of a table or a view that the build has bound already. */
static IngotError *find_stored(const Build *build, const char *name, IngotTable **stored)
{
    if (control_is_table(name)) {
        return NULL;
    }
    INGOT_TRY(lake_table(build->session->lake, name, stored));
    return *stored ? NULL : own_state(build->session->lake, name, VIEW_STATE, stored);
}

IngotError *ingot_bind_measures(IngotBind *bind, const char *table, const IngotNode *scan,
                                IngotMeasures *measures)
{
    const Build *build = build_of(bind);
    const Table *producer = plan_producer(build->session, table);
    g_autoptr(IngotTable) stored = NULL;
    INGOT_TRY(find_stored(build, table, &stored));
    const IngotValue *defined = lake_table_notes(stored)->measures;
    if (build->replayed) {
        defined = get_by_name(ingot_value_get(build->replayed->used, "measures"), table);
    } else if (producer && same_name(producer->name, table)) {
        defined = ingot_value_get(producer->definition, "measures");
    }
    IngotValue *renamed = ingot_value_new(INGOT_VALUE_MAP);
    const IngotTable *read = scan ? table_of_scan(scan) : NULL;
    if (stored && read) {
        follow_renames(stored, read, defined, renamed);
    }
    /* A copy, as a text learns where its macros stand. */
    measures->defined =
        ingot_bind_keep(bind, ingot_value_copy(defined), (GDestroyNotify)ingot_value_free);
    measures->renamed = ingot_bind_keep(bind, renamed, (GDestroyNotify)ingot_value_free);
    return NULL;
}

void ingot_bind_use_measure(IngotBind *bind, const char *table, const char *name,
                            const IngotValue *measure)
{
    Build *build = build_of(bind);
    const Table *producer = plan_producer(build->session, table);
    IngotValue *used = value_child(build->used, "measures", INGOT_VALUE_MAP);
    IngotValue *of_table = (IngotValue *)get_by_name(used, table);
    if (!of_table) { /* spelt as a rename will put it back */
        of_table = value_child(used, producer ? producer->name : table, INGOT_VALUE_MAP);
    }
    value_copy_keys(value_child(of_table, name, INGOT_VALUE_MAP), measure,
                    ingot_value_get(measure, "plain") ? "plain time_zone last" : "sql last");
}

void ingot_bind_record_measure(IngotBind *bind, IngotValue *record)
{
    ingot_value_set(build_of(bind)->records, "measure", record);
}

void ingot_bind_format(IngotBind *bind, const char *column, const char *format)
{
    Build *build = build_of(bind);
    if (!build->table && bind->node->written == bind->node) {
        ingot_value_set_text(value_child(build->records, "formats", INGOT_VALUE_MAP), column,
                             format);
    }
}
