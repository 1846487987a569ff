#include "query.h"

#include <ingot/kit/time.h>
#include <string.h>

static void string_free(void *text)
{
    g_string_free(text, true);
}

/* Replaces each `:name` that is outside quotes and comments, and no `::` cast. */
static IngotError *bind_names(IngotBind *bind, const IngotValue *option, Query *query)
{
    g_autoptr(GRegex) tokens =
        g_regex_new("'[^']*'|\"[^\"]*\"|--[^\n]*|/\\*.*?\\*/|(\\$\\w*\\$).*?\\1|::|"
                    "(?<![\\w\\]]):([A-Za-z_]\\w*)|(;)[\\s;]*$",
                    G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    const char *text = ingot_value_text(option);
    g_autoptr(GMatchInfo) match = NULL;
    int copied = 0;
    for (g_regex_match(tokens, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start;
        int end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if (g_match_info_get_match_count(match) <= 2) {
            continue;
        }
        g_string_append_len(query->sql, text + copied, start - copied);
        copied = end;
        if (text[start] == ':') {
            g_autofree char *name = g_match_info_fetch(match, 2);
            const IngotColumn *value;
            INGOT_TRY(
                ingot_error_at(ingot_bind_parameter(bind, name, &value), option, (size_t)start));
            g_ptr_array_add(query->parameters, ingot_column_ref(value));
            g_string_append_c(query->sql, '?');
        }
    }
    g_string_append(query->sql, text + copied);
    return NULL;
}

IngotError *query_bind(IngotBind *bind, const Database *database, Query *query)
{
    query->sql = ingot_bind_keep(bind, g_string_new(NULL), string_free);
    query->parameters =
        ingot_bind_keep(bind, g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref),
                        (GDestroyNotify)g_ptr_array_unref);
    const char *table = ingot_option_text(bind, "table");
    if (!table) {
        return bind_names(bind, ingot_option(bind, "query"), query);
    }
    g_auto(GStrv) parts = g_strsplit(table, ".", -1);
    for (char **part = parts; *part; part++) {
        g_string_append(query->sql, part == parts ? "SELECT * FROM " : ".");
        database_quote(database, query->sql, *part);
    }
    return NULL;
}

static IngotColumn *one_value(IngotTypeId type, int64_t value)
{
    IngotBuilder *builder = ingot_builder_new(ingot_type(type));
    ingot_builder_int(builder, value);
    return ingot_builder_finish(builder);
}

/* NULL where the database cannot be trusted to order the values: numbers that it holds as text. */
static IngotColumn *lower_bound(const Database *database, const Field *watermark, IngotMark floor)
{
    IngotTypeId type = watermark->type.id;
    if (floor.kind == INGOT_MARK_NUMBER) {
        bool is_number = type == INGOT_INT || type == INGOT_DECIMAL || type == INGOT_DOUBLE;
        return is_number ? one_value(INGOT_INT, floor.value) : NULL;
    }
    if (!floor.kind || ingot_time_day(floor.value) <= INGOT_FIRST_DAY) {
        return NULL;
    }
    if (type != INGOT_STRING && !database->dialect->is_loose) {
        int64_t seconds = ingot_floor_divide(floor.value, INGOT_MICROS_PER_SECOND);
        return type == INGOT_DATE ? one_value(INGOT_DATE, ingot_time_day(floor.value))
                                  : one_value(INGOT_TIMESTAMP, seconds * INGOT_MICROS_PER_SECOND);
    }
    /* As text, the day before sorts below every ISO spelling of the floor, whatever its offset. */
    g_autoptr(IngotColumn) day = one_value(INGOT_DATE, ingot_time_day(floor.value) - 1);
    char buffer[INGOT_FORMAT_BYTES];
    size_t length;
    const char *text = ingot_column_format(day, 0, buffer, &length);
    IngotBuilder *builder = ingot_builder_new(ingot_type(INGOT_STRING));
    ingot_builder_text(builder, text, length);
    return ingot_builder_finish(builder);
}

void query_narrow(Query *query, const Database *database, const Field *watermark, IngotMark floor)
{
    g_autoptr(GString) name = g_string_new("ingot_source.");
    database_quote(database, name, watermark->name);
    g_string_prepend(query->sql, "SELECT * FROM (");
    g_string_append(query->sql, "\n) ingot_source");
    IngotColumn *bound = lower_bound(database, watermark, floor);
    if (bound) {
        g_ptr_array_add(query->parameters, bound);
        g_string_append_printf(query->sql, " WHERE %s >= ? OR %s IS NULL", name->str, name->str);
    }
    g_string_append_printf(query->sql, " ORDER BY %s", name->str);
}
