/* Reads the options into a cast for each column. */
#include "cast.h"

#include <ingot/cluster.h>
#include <ingot/hooks.h>
#include <ingot/trace.h>

static IngotError *bind_spelling(IngotBind *bind, IngotSpelling *spelling)
{
    const char *mark = ingot_option_text(bind, "decimal_mark");
    size_t order = ingot_option_choice(bind, "date_order");
    int64_t century_from = ingot_option_int(bind, "century_from");
    if (century_from < 1 || century_from > 9900) {
        return ingot_error_at(ingot_error("`century_from` must be a year from 1 to 9900"),
                              ingot_option(bind, "century_from"), 0);
    }
    *spelling = (IngotSpelling){.decimal_mark = mark ? *mark : '\0',
                                .date_order = (IngotDateOrder)MIN(order, INGOT_ANY_ORDER),
                                .century_from = (int)century_from};
    return NULL;
}

static IngotError *bind_nulls(IngotBind *bind, const char *const **nulls)
{
    const IngotValue *given = ingot_option(bind, "nulls");
    if (!given) {
        return NULL;
    }
    bool is_list = ingot_value_kind(given) == INGOT_VALUE_LIST;
    size_t count = is_list ? ingot_value_count(given) : 1;
    const char **words = ingot_bind_alloc(bind, (count + 1) * sizeof *words);
    for (size_t i = 0; i < count; i++) {
        const IngotValue *item = is_list ? ingot_value_item(given, i) : given;
        /* To YAML, a NULL without quotes is no text. */
        words[i] = ingot_value_kind(item) == INGOT_VALUE_NULL ? "NULL" : ingot_value_text(item);
        if (!words[i]) {
            return ingot_error_at(ingot_error("`nulls` lists words, as in [NULL, N/A]"), item, 0);
        }
    }
    *nulls = words;
    return NULL;
}

static IngotError *bind_cast(IngotBind *bind, const char *name, Cast *cast)
{
    const IngotSchema *input = ingot_bind_input(bind, 0);
    INGOT_TRY(ingot_schema_require(input, name, &cast->column));
    const char *type = ingot_value_text(cast->source);
    INGOT_TRY(ingot_type_parse(type ? type : "", &cast->type));
    IngotType from = ingot_schema_type(input, cast->column);
    bool texts = ingot_type_is_text(from) || ingot_type_is_text(cast->type);
    bool same_shape = ingot_type_nesting(from)->shape == ingot_type_nesting(cast->type)->shape;
    bool digits_to_date = from.id == INGOT_INT && is_time(cast->type);
    if (!texts && (!same_shape || (!digits_to_date && is_time(from) != is_time(cast->type)))) {
        return ingot_error("cannot cast \"%s\" from %s to %s", name, ingot_type_name(from),
                           ingot_type_name(cast->type));
    }
    if (from.id != INGOT_STRING) {
        cast->spelling.decimal_mark = '.';
    }
    cast->spelling.any_point =
        cast->spelling.decimal_mark == ',' && ingot_bind_has_spelt_numbers(bind, cast->column);
    if (cast->type.id == INGOT_TIMESTAMP || ingot_type_is_nested(cast->type)) {
        const IngotZone *zone;
        INGOT_TRY(ingot_zone_bind(bind, &zone));
        cast->spelling.zone = ingot_zone_is_utc(zone) ? NULL : zone;
    }
    /* Rules are listed with commas between them. */
    char *rule = g_strconcat("invalid_", ingot_schema_name(input, cast->column), NULL);
    cast->rule = ingot_bind_keep(bind, g_strdelimit(rule, ",", '_'), g_free);
    ingot_bind_need(bind, 0, cast->column);
    return NULL;
}

static IngotError *bind_format(IngotBind *bind, Cast *const *by_column, const char *name,
                               const char *text)
{
    size_t column;
    INGOT_TRY(ingot_schema_require(ingot_bind_input(bind, 0), name, &column));
    Cast *cast = by_column[column];
    if (!cast || !is_time(cast->type)) {
        return ingot_error_hint(ingot_error("\"%s\" has a format, but is no date or time", name),
                                "make it a date or a timestamp under `columns`");
    }
    IngotPattern *pattern;
    INGOT_TRY(ingot_pattern_new(text ? text : "", &pattern));
    ingot_bind_keep(bind, pattern, (GDestroyNotify)ingot_pattern_free);
    if (!is_time(ingot_schema_type(ingot_bind_input(bind, 0), column))) {
        cast->spelling.pattern = pattern;
    }
    return NULL;
}

static IngotError *bind_currency(IngotBind *bind, Cast *const *by_column, const char *name,
                                 const char *kept_in)
{
    size_t column;
    INGOT_TRY(ingot_schema_require(ingot_bind_input(bind, 0), name, &column));
    Cast *cast = by_column[column];
    if (!cast || is_time(cast->type) || cast->type.id == INGOT_STRING ||
        cast->type.id == INGOT_BOOLEAN) {
        return ingot_error_hint(ingot_error("\"%s\" has a currency, but is no number", name),
                                "make it a decimal under `columns`");
    }
    if (cast->any_currency || !kept_in || !*kept_in) {
        return ingot_error("the currency of \"%s\" takes one new column's name, or `drop`", name);
    }
    cast->any_currency = true;
    if (g_ascii_strcasecmp(kept_in, "drop") == 0) {
        return NULL;
    }
    if (ingot_schema_find(ingot_bind_output(bind), kept_in) != INGOT_NO_COLUMN) {
        return ingot_error_hint(ingot_error("there is a column \"%s\" already", kept_in),
                                "give the currency a new one, or `drop` it if that one has it");
    }
    cast->currency_output = ingot_bind_add(bind, kept_in, ingot_type(INGOT_STRING));
    ingot_bind_depend(bind, cast->currency_output, 0, column);
    return NULL;
}

static IngotError *bind_currencies(IngotBind *bind, Plan *plan, Cast *const *by_column)
{
    const IngotValue *given = ingot_option(bind, "currency");
    for (size_t i = 0; i < ingot_value_count(given); i++) {
        const IngotValue *item = ingot_value_item(given, i);
        INGOT_TRY(ingot_error_at(
            bind_currency(bind, by_column, ingot_value_key(given, i), ingot_value_text(item)), item,
            0));
    }
    return ingot_bind_lasting_state(bind, CURRENCIES_STATE, INGOT_LASTS_WITH_TABLE, &plan->state);
}

static void bind_places(IngotBind *bind, Plan *plan)
{
    plan->file_column = ingot_schema_find(ingot_bind_input(bind, 0), "_source_file");
    plan->line_column = ingot_schema_find(ingot_bind_input(bind, 0), "_source_line");
    plan->has_places = plan->file_column != INGOT_NO_COLUMN && plan->line_column != INGOT_NO_COLUMN;
    if (plan->has_places) {
        ingot_bind_need(bind, 0, plan->file_column);
        ingot_bind_need(bind, 0, plan->line_column);
    } else {
        ingot_bind_need_origins(bind);
    }
    plan->sheet_column = ingot_schema_find(ingot_bind_input(bind, 0), "_source_sheet");
    if (plan->has_places && plan->sheet_column != INGOT_NO_COLUMN) {
        ingot_bind_need(bind, 0, plan->sheet_column);
    }
}

static IngotError *compute(const void *memory, size_t output, const IngotBatch *input,
                           IngotColumn **result)
{
    const Cast *cast = ((const Plan *)memory)->casts;
    while (cast->column != output) {
        cast++;
    }
    Converted converted = convert_flat(cast, ingot_batch_column(input, output));
    *result = ingot_column_ref(converted.values);
    converted_clear(&converted);
    return NULL;
}

IngotError *cast_bind(IngotBind *bind, void *memory)
{
    ingot_bind_shares(bind, &(IngotSharing){.kind = INGOT_SHARES_ROWS, .ends = true});
    Plan *plan = memory;
    const IngotSchema *input = ingot_bind_input(bind, 0);
    const IngotValue *columns = ingot_option(bind, "columns");
    const IngotValue *formats = ingot_option(bind, "formats");
    IngotSpelling spelling = {0};
    INGOT_TRY(bind_spelling(bind, &spelling));
    const char *const *nulls = NULL;
    INGOT_TRY(bind_nulls(bind, &nulls));
    plan->count = ingot_value_count(columns);
    plan->casts = ingot_bind_alloc(bind, plan->count * sizeof(Cast));
    Cast **by_column = ingot_bind_alloc(bind, ingot_schema_count(input) * sizeof(Cast *));
    for (size_t i = 0; i < plan->count; i++) {
        Cast *cast = &plan->casts[i];
        const char *name = ingot_value_key(columns, i);
        *cast = (Cast){.spelling = spelling,
                       .nulls = nulls,
                       .source = ingot_value_item(columns, i),
                       .currency_output = INGOT_NO_COLUMN};
        INGOT_TRY(ingot_error_at(bind_cast(bind, name, cast), cast->source, 0));
        if (by_column[cast->column]) {
            return ingot_error_at(ingot_error("\"%s\" is cast twice", name), cast->source, 0);
        }
        by_column[cast->column] = cast;
    }
    for (size_t i = 0; i < ingot_value_count(formats); i++) {
        const IngotValue *format = ingot_value_item(formats, i);
        INGOT_TRY(ingot_error_at(
            bind_format(bind, by_column, ingot_value_key(formats, i), ingot_value_text(format)),
            format, 0));
    }
    for (size_t i = 0; i < ingot_schema_count(input); i++) {
        if (by_column[i]) {
            ingot_bind_add(bind, ingot_schema_name(input, i), by_column[i]->type);
            ingot_bind_depend(bind, i, 0, i);
            ingot_bind_computes(bind, i, compute);
        } else {
            ingot_bind_pass(bind, 0, i, NULL);
        }
    }
    bind_places(bind, plan);
    return bind_currencies(bind, plan, by_column);
}
