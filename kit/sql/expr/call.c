/* Finds a function by its name, ours or a plugin's, and fits the arguments to it. */
#include "kernel.h"

#include <ingot/sqlstate.h>
#include <ingot/statement.h>

static const Family *const families[] = {
    &expr_comparisons, &expr_conditions,     &expr_arithmetic,   &expr_numbers,
    &expr_casts,       &expr_texts,          &expr_letter_cases, &expr_matches,
    &expr_likeness,    &expr_number_formats, &expr_privacy,      &expr_codes,
    &expr_date_parts,  &expr_date_steps,     &expr_intervals,    &expr_time_conversions,
    &expr_binary,      &expr_arrays,         &expr_maps,         &expr_elements,
    &expr_json,
};

static const Function *function_at(size_t index, const char **family)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); index -= families[i++]->count) {
        if (index < families[i]->count) {
            *family = families[i]->title;
            return &families[i]->functions[index];
        }
    }
    return NULL;
}

const IngotManual *ingot_scalar_manual(size_t index, const char **family)
{
    const Function *function = function_at(index, family);
    return function ? &function->manual : NULL;
}

char expr_letter_for(const char *signature, size_t index)
{
    for (const char *at = signature; *at && *at != '>'; at++) {
        if (*at == '*') {
            return at[-1];
        }
        if (*at != '?' && index-- == 0) {
            return *at;
        }
    }
    return 0;
}

bool expr_takes(const Function *function, size_t count)
{
    return count >= strcspn(function->signature, "?*>") &&
           (!count || expr_letter_for(function->signature, count - 1));
}

static bool suits(const Function *function, const IngotExpr *const *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!expr_has_shape(arguments[i], expr_letter_for(function->signature, i))) {
            return false;
        }
    }
    return true;
}

/* Of the functions with that name, one that takes such arguments, or so many, or else the first. */
static const Function *find_function(const char *name, const IngotExpr *const *arguments,
                                     size_t count)
{
    const Function *named = NULL, *function;
    const char *family;
    for (size_t i = 0; (function = function_at(i, &family)); i++) {
        if (ingot_manual_has_name(&function->manual, name)) {
            if (expr_takes(function, count) && suits(function, arguments, count)) {
                return function;
            }
            named = named && (expr_takes(named, count) || !expr_takes(function, count)) ? named
                                                                                        : function;
        }
    }
    return named;
}

static IngotError *suggest_spelling(IngotError *error, const char *given, const char *spellings)
{
    g_auto(GStrv) names = g_strsplit(spellings, "|", -1);
    return ingot_error_suggest(error, given, (const char *const *)names, g_strv_length(names));
}

static bool is_operator(const IngotManual *manual)
{
    g_autofree char *call =
        g_strdup_printf("%.*s(", (int)strcspn(manual->names, "|"), manual->names);
    return !strchr(manual->names, '|') && !strstr(manual->usage, call);
}

static bool is_listed(const IngotManual *(*manual_at)(size_t), const char *name, GString *names)
{
    for (size_t i = 0; manual_at(i); i++) {
        if (ingot_manual_has_name(manual_at(i), name)) {
            return true;
        }
        if (g_ascii_isalpha(*manual_at(i)->names) && !is_operator(manual_at(i))) {
            g_string_append_printf(names, "|%s", manual_at(i)->names);
        }
    }
    return false;
}

static const IngotManual *scalar_manual(size_t index)
{
    const char *family;
    return ingot_scalar_manual(index, &family);
}

/* Functions of Spark that are often pasted in, and what stands in for them. */
static const struct {
    const char *names, *hint;
} foreign_functions[] = {
    {"json_tuple|json_extract", "use get_json_object or from_json"},
    {"unnest", "use explode"},
    {"current_user|is_member|is_account_group_member", "in `access`, use user_attribute('name')"},
    {"monotonically_increasing_id", "use row_number(), or the `surrogate` of scd"},
};

static IngotError *unknown_function(const char *name, bool plugin_aggregate)
{
    g_autoptr(GString) names = g_string_new(NULL);
    is_listed(scalar_manual, name, names);
    if (is_listed(ingot_window_manual, name, names)) {
        return ingot_error_hint(ingot_error("%s needs OVER", name),
                                "write %s(...) OVER (...) in a window stage or a query", name);
    }
    if (is_listed(ingot_aggregate_manual, name, names) || plugin_aggregate) {
        return ingot_error_hint(
            ingot_sql_error(INGOT_NOT_GROUPED, "the aggregate %s cannot be used here", name),
            "compute it first, in an aggregate stage or a query");
    }
    IngotError *error = ingot_sql_error(INGOT_UNKNOWN_FUNCTION, "unknown function \"%s\"", name);
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_functions); i++) {
        if (ingot_manual_has_name(&(IngotManual){.names = foreign_functions[i].names}, name)) {
            return ingot_error_hint(error, "%s", foreign_functions[i].hint);
        }
    }
    return ingot_error_hint(suggest_spelling(error, name, names->str + 1),
                            "docs/functions.md lists them");
}

static void run_plugin_function(Call *call)
{
    const IngotFunction *function = call->expr->data;
    g_autoptr(GPtrArray) arguments =
        g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
    for (size_t i = 0; i < call->count; i++) {
        const Operand *operand = &call->operands[i];
        g_autoptr(IngotColumn) full =
            operand->mask ? ingot_column_ref(operand->column)
                          : ingot_column_new_constant(operand->column, 0, call->rows);
        g_ptr_array_add(arguments, ingot_column_flatten(full));
    }
    IngotBuilder *result = ingot_builder_new(call->expr->type);
    call->error = function->evaluate((const IngotColumn *const *)arguments->pdata, call->count,
                                     call->rows, result);
    call->result = ingot_builder_finish(result);
    if (!call->error && call->result->rows != call->rows) {
        call->error = ingot_error("the function %s gave %zu values for %zu rows", function->name,
                                  call->result->rows, call->rows);
    }
}

static IngotError *bind_plugin_function(const Site *site, const IngotExpr **expr)
{
    const IngotFunction *function = ingot_bind_function(site->bind, site->name);
    if (!function || !function->evaluate) {
        return unknown_function(site->name, function);
    }
    g_autofree IngotType *types = g_new(IngotType, site->count + 1);
    for (size_t i = 0; i < site->count; i++) {
        types[i] = site->arguments[i]->type;
    }
    IngotExpr model = {.flags = SEES_NULLS, .kernel = run_plugin_function, .data = function};
    INGOT_TRY(ingot_error_hint(function->bind(types, site->count, &model.type), "write %s",
                               function->usage ? function->usage : function->name));
    *expr = expr_make(site, model, site->arguments, site->count);
    return NULL;
}

IngotError *expr_compile_constant(const Site *site, IngotExpr *model)
{
    const IngotExpr *argument = site->arguments[model->compiled];
    if (!argument->constant || expr_is_null(argument)) {
        return NULL;
    }
    Text text;
    text.bytes = ingot_column_text(argument->constant, 0, &text.length);
    void *compiled = NULL;
    INGOT_TRY(
        expr_error_at(expr_compile(model->compiler, text, model->variant, &compiled), argument));
    model->data = ingot_bind_keep(site->bind, compiled, model->compiler->release);
    return NULL;
}

/* A function counts wall-clock times in no zone, and gives such, unless an instant is among them.
 */
static IngotError *bind_clock(const Site *site, IngotExpr *model)
{
    IngotType clock = {0};
    for (size_t i = 0; i < site->count; i++) {
        IngotType type = site->arguments[i]->type;
        if (type.id == INGOT_TIMESTAMP && (!clock.id || ingot_type_is_wall(clock))) {
            clock = type;
        }
    }
    for (size_t i = 0; i < site->count; i++) {
        if (ingot_type_is_wall(site->arguments[i]->type)) {
            INGOT_TRY(expr_cast(site, &site->arguments[i], clock, 0));
        }
    }
    model->type = model->type.id == clock.id ? clock : model->type;
    return expr_bind_zone_of(site, clock, &model->zone);
}

IngotError *expr_apply(const Site *site, int variant, const IngotExpr **expr)
{
    const Function *function = site->function;
    const char *signature = function->signature;
    IngotExpr model = {.type = expr_letter_type(signature[strlen(signature) - 1]),
                       .flags = function->flags,
                       .kernel = function->kernel,
                       .variant = variant,
                       .compiler = function->compiler};
    if (g_str_has_suffix(signature, ">T")) {
        INGOT_TRY(ingot_type_parse("array<string>", &model.type));
    }
    if (strchr(signature, 't')) {
        INGOT_TRY(bind_clock(site, &model));
    }
    if (model.compiler) {
        model.compiled = strcspn(signature, "p");
        INGOT_TRY(expr_compile_constant(site, &model));
    }
    *expr = expr_make(site, model, site->arguments, site->count);
    return NULL;
}

/* With no `function` it is a plugin's. */
static IngotError *call_function(const Site *outer, const char *name, const Function *function,
                                 const IngotExpr *const *arguments, size_t count,
                                 const IngotExpr **expr)
{
    g_autofree const IngotExpr **own = g_memdup2(arguments, count * sizeof *own);
    Site site = {outer->bind, outer->source, outer->offset, name,
                 function,    own,           count,         outer->postgres};
    if (function && !expr_takes(function, count)) {
        return ingot_error_hint(ingot_sql_error(INGOT_UNKNOWN_FUNCTION,
                                                "%s does not take %zu argument%s", name, count,
                                                count == 1 ? "" : "s"),
                                "write %s", function->manual.usage);
    }
    if (expr_has_interval(&site) && (function || ingot_bind_function(site.bind, name))) {
        return expr_call_on_intervals(&site, expr);
    }
    if (!function) {
        return bind_plugin_function(&site, expr);
    }
    for (size_t i = 0; i < count; i++) {
        INGOT_TRY(expr_convert(&site, &own[i], expr_letter_for(function->signature, i)));
    }
    return function->bind ? function->bind(&site, expr)
                          : expr_apply(&site, function->variant, expr);
}

IngotError *expr_call(const Site *outer, const char *name, const IngotExpr *const *arguments,
                      size_t count, const IngotExpr **expr)
{
    return call_function(outer, name, find_function(name, arguments, count), arguments, count,
                         expr);
}

IngotError *expr_call_with(const Site *site, const char *name, int64_t number,
                           const IngotExpr **expr)
{
    return expr_call(site, name,
                     ARGUMENTS(*expr, expr_integer(site, ingot_type(INGOT_INT), number)), expr);
}

IngotError *expr_call_typed(const Site *outer, const char *name, const IngotExpr *const *arguments,
                            size_t count, const IngotExpr **expr)
{
    const Function *function =
        ingot_is_overridden(outer->bind, name) ? NULL : find_function(name, arguments, count);
    return call_function(outer, name, function, arguments, count, expr);
}

IngotError *expr_require_constant(const Site *site, size_t index)
{
    const IngotExpr *argument = site->arguments[index];
    if (argument->constant && !expr_is_null(argument)) {
        return NULL;
    }
    return expr_error_at(
        ingot_error("argument %zu of %s must be a constant, and not NULL", index + 1, site->name),
        argument);
}

IngotError *expr_int_argument(const Site *site, size_t index, int64_t *value)
{
    INGOT_TRY(expr_require_constant(site, index));
    *value = ingot_column_int(site->arguments[index]->constant, 0);
    return NULL;
}

IngotError *expr_word_argument(const Site *site, size_t index, const char *const *words,
                               size_t count, int *choice)
{
    *choice = 0;
    if (site->arguments[index]->parameter && ingot_bind_describes(site->bind)) {
        return NULL;
    }
    INGOT_TRY(expr_require_constant(site, index));
    g_autofree char *given = expr_constant_text(site->arguments[index]);
    g_autofree char *word = g_ascii_strdown(given, -1);
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (ingot_manual_has_name(&(IngotManual){.names = words[i]}, word)) {
            *choice = (int)i;
            return NULL;
        }
        g_string_append_printf(known, "|%.*s", (int)strcspn(words[i], "|"), words[i]);
    }
    IngotError *error = ingot_error("%s does not know \"%s\"", site->name, given);
    return expr_error_at(suggest_spelling(error, word, known->str + 1), site->arguments[index]);
}
