/* Reads the options into the schemas of log entries and versions. */
#include "scd.h"

#include <ingot/cluster.h>
#include <ingot/hooks.h>
#include <ingot/trace.h>

typedef enum {
    TYPE_0,
    TYPE_1,
    TYPE_2,
    TYPE_3,
    TYPE_6,
    UNTRACKED,
} ColumnType;

static const struct {
    const char *name;
    Effect effect;
    Source source;
    const char *prefix; /* of the column that it adds */
    Source added;
} types[] = {
    [TYPE_0] = {"0", IS_NOTHING, FROM_FIRST, NULL, 0},
    [TYPE_1] = {"1", IS_OVERWRITE, FROM_LATEST, NULL, 0},
    [TYPE_2] = {"2", IS_NEW_VERSION, FROM_VERSION, NULL, 0},
    [TYPE_3] = {"3", IS_OVERWRITE, FROM_LATEST, "previous_", FROM_PREVIOUS},
    [TYPE_6] = {"6", IS_NEW_VERSION, FROM_VERSION, "current_", FROM_LATEST},
    [UNTRACKED] = {NULL, IS_NOTHING, FROM_VERSION, NULL, 0},
};

#define DELETED_COLUMN "_scd_deleted"

/* The table's columns while they are being listed. */
typedef struct {
    IngotSchema *schema;
    GArray *fields; /* with input columns, where a plan's have an entry's */
} Table;

static void table_clear(Table *table)
{
    ingot_schema_unref(table->schema);
    g_array_unref(table->fields);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

static IngotSchema *keep_schema(IngotBind *bind, IngotSchema *schema)
{
    return ingot_bind_keep(bind, schema, (GDestroyNotify)ingot_schema_unref);
}

static IngotError *option_error(IngotBind *bind, const char *option, IngotError *error,
                                const char *hint)
{
    return ingot_error_at(ingot_error_hint(error, "%s", hint), ingot_option(bind, option), 0);
}

static IngotError *read_time(IngotBind *bind, Plan *plan)
{
    INGOT_TRY(ingot_option_column(bind, "time", &plan->time));
    const char *name = ingot_schema_name(plan->input, plan->time);
    IngotType type = ingot_schema_type(plan->input, plan->time);
    if (type.id != INGOT_DATE && type.id != INGOT_TIMESTAMP && type.id != INGOT_INT) {
        return option_error(bind, "time",
                            ingot_error("the time \"%s\" is %s", name,
                                        type.id == INGOT_STRING ? "text" : ingot_type_name(type)),
                            "cast it to a date or a timestamp first");
    }
    if (ingot_column_list_has(plan->key, plan->time)) {
        return option_error(bind, "key", ingot_error("the time \"%s\" is part of the key", name),
                            "the key is what stays the same from version to version");
    }
    return NULL;
}

static IngotError *read_type(const Plan *plan, const char *name, const char *text,
                             ColumnType *kinds)
{
    size_t column;
    INGOT_TRY(ingot_schema_require(plan->input, name, &column));
    if (column == plan->time || ingot_column_list_has(plan->key, column)) {
        return ingot_error("\"%s\" cannot have a type: it is the %s", name,
                           column == plan->time ? "time" : "key");
    }
    for (ColumnType type = TYPE_0; type < UNTRACKED; type++) {
        if (g_strcmp0(text, types[type].name) == 0) {
            kinds[column] = type;
            return NULL;
        }
    }
    return ingot_error_hint(
        ingot_error("\"%s\" cannot have type %s", name, text ? text : "null"),
        "a column's type is 0, 1, 2, 3 or 6; for type 4, name a `history` table");
}

static IngotError *read_types(IngotBind *bind, const Plan *plan, IngotColumnList order,
                              ColumnType *kinds)
{
    for (size_t i = 0; i < ingot_schema_count(plan->input); i++) {
        bool tracked = ingot_schema_name(plan->input, i)[0] != '_' && i != plan->time &&
                       !ingot_column_list_has(plan->key, i) && !ingot_column_list_has(order, i);
        kinds[i] = tracked ? TYPE_2 : UNTRACKED;
    }
    const IngotValue *given = ingot_option(bind, "columns");
    for (size_t i = 0; i < ingot_value_count(given); i++) {
        const IngotValue *item = ingot_value_item(given, i);
        INGOT_TRY(ingot_error_at(
            read_type(plan, ingot_value_key(given, i), ingot_value_text(item), kinds), item, 0));
    }
    return NULL;
}

static IngotError *add_field(Table *table, const char *name, IngotType type, Field field)
{
    if (ingot_schema_find(table->schema, name) != INGOT_NO_COLUMN ||
        g_ascii_strcasecmp(name, DELETED_COLUMN) == 0) {
        return ingot_error_hint(ingot_error("the input has a column \"%s\", which scd adds", name),
                                "rename it, or leave it out with select: [\"* EXCEPT (%s)\"]",
                                name);
    }
    ingot_schema_add(table->schema, name, type);
    g_array_append_val(table->fields, field);
    return NULL;
}

static IngotError *list_columns(IngotBind *bind, const Plan *plan, const ColumnType *kinds,
                                Table *table)
{
    const char *surrogate = ingot_option_text(bind, "surrogate");
    if (surrogate) {
        INGOT_TRY(add_field(table, surrogate, ingot_type(INGOT_INT), (Field){FROM_SURROGATE, 0}));
    }
    for (size_t i = 0; i < ingot_schema_count(plan->input); i++) {
        const char *name = ingot_schema_name(plan->input, i);
        IngotType type = ingot_schema_type(plan->input, i);
        if (i != plan->time || g_ascii_strcasecmp(name, "valid_from") != 0) {
            INGOT_TRY(add_field(table, name, type, (Field){types[kinds[i]].source, i}));
        }
        if (types[kinds[i]].prefix) {
            g_autofree char *added = g_strconcat(types[kinds[i]].prefix, name, NULL);
            INGOT_TRY(add_field(table, added, type, (Field){types[kinds[i]].added, i}));
        }
    }
    IngotType time = ingot_schema_type(plan->input, plan->time);
    INGOT_TRY(add_field(table, "valid_from", time, (Field){FROM_START, plan->time}));
    INGOT_TRY(add_field(table, "valid_to", time, (Field){FROM_END, plan->time}));
    return add_field(table, "is_current", ingot_type(INGOT_BOOLEAN), (Field){FROM_OPENNESS, 0});
}

/* Adds a column in the type that the table stores, unless it is there. Gives its index. */
static size_t add_stored(IngotBind *bind, IngotSchema *schema, const char *name)
{
    const IngotSchema *stored = ingot_bind_output(bind);
    size_t column = ingot_schema_find(schema, name);
    return column != INGOT_NO_COLUMN
               ? column
               : ingot_schema_add(schema, name,
                                  ingot_schema_type(stored, ingot_schema_find(stored, name)));
}

static void add_entry_columns(IngotBind *bind, Plan *plan, IngotColumnList list)
{
    for (size_t i = 0; i < list.count; i++) {
        size_t column = list.columns ? list.columns[i] : i;
        plan->raw[column] = add_stored(bind, plan->entry, ingot_schema_name(plan->input, column));
        plan->inputs[plan->raw[column]] = column;
    }
}

static void plan_entries(IngotBind *bind, Plan *plan, IngotColumnList order,
                         const ColumnType *kinds)
{
    size_t count = ingot_schema_count(plan->input);
    plan->entry = keep_schema(bind, ingot_schema_new());
    plan->raw = ingot_bind_alloc(bind, count * sizeof *plan->raw);
    plan->inputs = ingot_bind_alloc(bind, (count * 2 + 1) * sizeof *plan->inputs);
    plan->effects = ingot_bind_alloc(bind, count * sizeof *plan->effects);
    add_entry_columns(bind, plan, plan->key);
    add_entry_columns(bind, plan, (IngotColumnList){&plan->time, 1});
    add_entry_columns(bind, plan, order);
    plan->ranked = ingot_schema_count(plan->entry);
    add_entry_columns(bind, plan, (IngotColumnList){NULL, count});
    plan->deleted = ingot_schema_add(plan->entry, DELETED_COLUMN, ingot_type(INGOT_BOOLEAN));
    plan->inputs[plan->deleted] = INGOT_NO_COLUMN;
    plan->load = keep_schema(bind, ingot_schema_copy(plan->entry));
    for (size_t i = 0; i < count; i++) {
        IngotType type = ingot_schema_type(plan->input, i);
        plan->effects[plan->raw[i]] = types[kinds[i]].effect;
        if (!ingot_type_equal(type, ingot_schema_type(plan->entry, plan->raw[i]))) {
            plan->raw[i] = ingot_schema_add(plan->load, "_raw", type);
            plan->inputs[plan->raw[i]] = i;
        }
    }
}

static void plan_versions(IngotBind *bind, Plan *plan, const Table *table)
{
    plan->version = keep_schema(bind, ingot_schema_new());
    for (size_t i = 0; i < plan->key.count; i++) {
        add_stored(bind, plan->version, ingot_schema_name(plan->entry, i));
    }
    add_stored(bind, plan->version, "valid_from");
    if (plan->numbered) {
        add_stored(bind, plan->version, ingot_schema_name(table->schema, 0));
    }
    plan->fields = ingot_bind_alloc(bind, table->fields->len * sizeof *plan->fields);
    for (size_t i = 0; i < table->fields->len; i++) {
        Field field = g_array_index(table->fields, Field, i);
        field.entry_column =
            ingot_schema_find(plan->entry, ingot_schema_name(plan->input, field.entry_column));
        plan->fields[add_stored(bind, plan->version, ingot_schema_name(table->schema, i))] = field;
    }
    plan->result = keep_schema(bind, ingot_schema_copy(plan->version));
    ingot_schema_add(plan->result, "_targets", ingot_type(INGOT_INT));
    ingot_schema_add(plan->result, "_load", ingot_type(INGOT_INT));
    plan->registry = keep_schema(bind, ingot_schema_new());
    for (size_t i = 0; i <= plan->key.count; i++) {
        add_stored(bind, plan->registry, ingot_schema_name(plan->version, i));
    }
    ingot_schema_add(plan->registry, "_surrogate", ingot_type(INGOT_INT));
}

/* Stands for the key's names and the kinds of its types, or with `exact` the very types. */
static const char *registry_name(IngotBind *bind, const Plan *plan, bool exact)
{
    g_autoptr(GString) key = g_string_new("");
    for (size_t i = 0; i <= plan->key.count; i++) {
        IngotType type = ingot_schema_type(plan->registry, i);
        IngotType kind = type.id == INGOT_DECIMAL ? ingot_type(INGOT_INT)
                         : type.id == INGOT_DATE  ? ingot_type(INGOT_TIMESTAMP)
                                                  : type;
        g_string_append_printf(key, "%s:%s%s",
                               ingot_bind_first_name(bind, ingot_schema_name(plan->registry, i)),
                               ingot_type_name(exact ? type : kind), exact ? "," : "~");
    }
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, g_string_ascii_down(key)->str, -1);
    return ingot_bind_keep(bind, g_strdup_printf("surrogates_%.12s", digest), g_free);
}

/* A registry outlives a change of definition, so a key that is not just wider gets another. */
static IngotError *choose_registry(IngotBind *bind, Plan *plan)
{
    const IngotTable *stored;
    plan->registry_name = registry_name(bind, plan, false);
    INGOT_TRY(ingot_bind_lasting_state(bind, plan->registry_name, INGOT_LASTS_ALWAYS, &stored));
    for (size_t i = 0; stored && i <= plan->key.count; i++) {
        IngotType type = ingot_schema_type(plan->registry, i);
        IngotType wider;
        if (!ingot_type_widen(ingot_schema_type(ingot_table_schema(stored), i), type, &wider) ||
            !ingot_type_equal(wider, type)) {
            plan->registry_name = registry_name(bind, plan, true);
        }
    }
    INGOT_TRY(ingot_bind_lasting_state(bind, plan->registry_name, INGOT_LASTS_ALWAYS, &stored));
    return ingot_bind_lasting_state(bind, COUNTER_STATE, INGOT_LASTS_ALWAYS, &stored);
}

/* Spares the runtime the check of the usual grain. */
static void declare_grain(IngotBind *bind, const Plan *plan)
{
    const IngotTable *stored = ingot_bind_stored(bind);
    size_t first = plan->numbered ? plan->key.count + 1 : 0;
    size_t count = plan->numbered ? 1 : plan->key.count + !plan->history;
    g_autofree size_t *grain = g_new(size_t, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = ingot_schema_name(plan->version, first + i);
        if (stored && ingot_schema_find(ingot_table_schema(stored), name) == INGOT_NO_COLUMN) {
            return; /* it is NULL in older rows */
        }
        grain[i] = ingot_schema_find(ingot_bind_output(bind), name);
        ingot_bind_set_not_null(bind, grain[i]);
    }
    ingot_bind_set_unique(bind, grain, count);
}

static void declare_tracing(IngotBind *bind, const Plan *plan, const Table *table)
{
    ingot_bind_partition(bind, plan->key.columns, plan->key.count);
    ingot_bind_key_log(bind, CHANGES_STATE, plan->time);
    for (size_t i = 0; i < table->fields->len; i++) {
        Source source = g_array_index(table->fields, Field, i).source;
        size_t output =
            ingot_schema_find(ingot_bind_output(bind), ingot_schema_name(table->schema, i));
        if (source == FROM_FIRST || source == FROM_LATEST || source == FROM_PREVIOUS) {
            ingot_bind_from_key_log(bind, output);
        } else if (source == FROM_END) {
            ingot_bind_period_end(bind, output);
        }
    }
}

/* Versions are stored in the order of their keys. */
static void declare_sharing(IngotBind *bind, const Plan *plan)
{
    g_autofree IngotRangeKey *keys = g_new0(IngotRangeKey, plan->key.count);
    const char *why_not = plan->numbered   ? "it numbers its versions in turn"
                          : plan->snapshot ? "a snapshot is judged as a whole"
                                           : NULL;
    for (size_t i = 0; i < plan->key.count; i++) {
        keys[i].column = plan->key.columns[i];
        if (!ingot_type_equal(ingot_schema_type(plan->input, keys[i].column),
                              ingot_schema_type(plan->entry, i))) {
            why_not = "its key is stored in another type";
        }
    }
    ingot_bind_shares(bind, &(IngotSharing){INGOT_SHARES_RANGES, why_not, .keys = keys,
                                            .key_count = why_not ? 0 : plan->key.count});
}

static IngotError *read_max_deleted(IngotBind *bind, Plan *plan)
{
    plan->max_deleted = ingot_option_text(bind, "max_deleted");
    if (plan->max_deleted && !plan->snapshot) {
        return option_error(bind, "max_deleted", ingot_error("`max_deleted` is for snapshots"),
                            "add `snapshot: true`, or leave it out");
    }
    if (plan->max_deleted && !ingot_parse_limit(plan->max_deleted, 0, &(uint64_t){0})) {
        return option_error(bind, "max_deleted",
                            ingot_error("`max_deleted` cannot be \"%s\"", plan->max_deleted),
                            "write a count, or a share such as 80%");
    }
    return NULL;
}

static IngotError *read_options(IngotBind *bind, Plan *plan)
{
    INGOT_TRY(ingot_option_key(bind, "key", &plan->key));
    plan->guard = ingot_key_guard(bind, plan->key, true);
    INGOT_TRY(read_time(bind, plan));
    plan->history = ingot_option_text(bind, "history");
    plan->snapshot = ingot_option_boolean(bind, "snapshot");
    INGOT_TRY(read_max_deleted(bind, plan));
    plan->unknown = ingot_option_boolean(bind, "unknown");
    plan->numbered = ingot_option(bind, "surrogate") != NULL;
    if (plan->unknown && !plan->numbered) {
        return option_error(bind, "unknown", ingot_error("the unknown row needs a surrogate key"),
                            "name one with `surrogate`");
    }
    const IngotTable *written;
    INGOT_TRY(ingot_bind_state(bind, UNKNOWN_STATE, &written));
    plan->needs_unknown = plan->unknown && !(written && ingot_table_rows(written) > 0);
    const IngotValue *condition = ingot_option(bind, "delete_when");
    return condition ? ingot_expr_parse_condition(bind, condition, &plan->delete_when) : NULL;
}

IngotError *scd_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    plan->input = ingot_bind_input(bind, 0);
    IngotColumnList order;
    g_autofree ColumnType *kinds = g_new(ColumnType, ingot_schema_count(plan->input));
    g_auto(Table) table = {ingot_schema_new(), g_array_new(false, false, sizeof(Field))};
    INGOT_TRY(read_options(bind, plan));
    INGOT_TRY(ingot_option_key(bind, "order", &order));
    INGOT_TRY(read_types(bind, plan, order, kinds));
    INGOT_TRY(list_columns(bind, plan, kinds, &table));
    INGOT_TRY(ingot_bind_target(bind, NULL, "scd", INGOT_TARGET_ADDS, table.schema));
    if (plan->history) {
        INGOT_TRY(ingot_error_at(ingot_bind_companion(bind, plan->history, ingot_bind_output(bind)),
                                 ingot_option(bind, "history"), 0));
    }
    plan_entries(bind, plan, order, kinds);
    ingot_bind_order(bind, order.columns, order.count);
    plan_versions(bind, plan, &table);
    declare_grain(bind, plan);
    declare_tracing(bind, plan, &table);
    declare_sharing(bind, plan);
    ingot_bind_need_origins(bind);
    return plan->numbered ? choose_registry(bind, plan) : NULL;
}
