/* What each of the runtime's hooks does. */
#include "project.h"

#include "access.h"

static IngotError *load_table(const Pipeline *pipeline, const char *name, IngotValue *definition)
{
    INGOT_TRY(view_load(pipeline, name, definition));
    INGOT_TRY(columns_load(definition));
    INGOT_TRY(measures_load(pipeline, definition));
    return renames_load(definition);
}

static IngotError *load(Pipeline *pipeline)
{
    INGOT_TRY(models_load(pipeline));
    INGOT_TRY(macros_load(pipeline));
    const IngotValue *tables = ingot_value_get(pipeline->document, "tables");
    for (size_t i = 0; i < ingot_value_count(tables); i++) {
        IngotValue *definition = (IngotValue *)ingot_value_item(tables, i);
        IngotError *error = load_table(pipeline, ingot_value_key(tables, i), definition);
        if (error) {
            value_set_boolean(pipeline->broken, ingot_value_key(tables, i), true);
        }
        INGOT_TRY(mistakes_take(pipeline->mistakes,
                                ingot_error_usage(ingot_error_at_key(error, definition))));
    }
    return NULL;
}

static IngotError *prepare(Session *session)
{
    INGOT_TRY(macros_check(session));
    INGOT_TRY(renames_stage(session));
    for (size_t i = 0; i < session->tables->len; i++) {
        const Table *table = session->tables->pdata[i];
        if (table->failed) {
            continue;
        }
        INGOT_TRY(models_keep_text(table));
        columns_add_tests(table);
    }
    return NULL;
}

static IngotError *check(const Table *table, const Build *plan)
{
    if (table->is_view) {
        INGOT_TRY(ingot_error_at_key(view_check(table, plan), table->definition));
    }
    g_autoptr(IngotValue) measures = NULL;
    INGOT_TRY(measures_describe(table, plan, &measures));
    return columns_check(table, plan);
}

static IngotError *begin(Session *session)
{
    for (size_t i = 0; i < session->order->len; i++) {
        Table *table = session->order->pdata[i];
        if (table->plan && table->is_view && table->selected) {
            INGOT_TRY(ingot_error_at_key(view_replace_table(table), table->definition));
        } else if (table->plan && table->plan->target) {
            INGOT_TRY(renamed_follow(table));
        }
    }
    return NULL;
}

static IngotError *finish(Session *session)
{
    for (size_t i = 0; i < session->order->len; i++) {
        const Table *table = session->order->pdata[i];
        if (table->plan && table->selected) {
            INGOT_TRY(columns_store(table));
            INGOT_TRY(measures_store(table));
        }
    }
    INGOT_TRY(views_drop_others(session));
    return policies_finish(session);
}

const Project PROJECT_HOOKS = {
    load,           prepare,        check,     begin,     finish,
    offenders_find, renamed_digest, view_find, view_bind, prune_refuse_frozen,
    policies_plan,  guard_stage};
