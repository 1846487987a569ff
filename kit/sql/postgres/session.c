/* What the caller gives a statement: its arguments, and the facts of its session. */
#include "postgres.h"

#include <ingot/statement.h>

#define MOST_PARAMETERS 65535

/* While a statement is described, a value is NULL, or as a number 1, which suits any count. */
static IngotError *stand_for(const Site *site, IngotType type, const IngotExpr **expr)
{
    *expr = expr_is_number(type) ? expr_text(site, "0") : expr_null(site, type);
    if (expr_is_number(type) && (type.id != INGOT_DECIMAL || type.precision > type.scale)) {
        *expr = expr_text(site, "1");
    }
    return expr_cast(site, expr, type, 0);
}

IngotError *postgres_bind_parameter(const Site *site, const char *number, const IngotExpr **expr)
{
    const IngotQueryOptions *query = ingot_bind_postgres(site->bind);
    const IngotSchema *types = query->arguments ? ingot_batch_schema(query->arguments) : NULL;
    size_t given = types ? ingot_schema_count(types) : 0;
    bool describes = ingot_bind_describes(site->bind);
    size_t most = describes                                     ? MOST_PARAMETERS
                  : given && ingot_batch_rows(query->arguments) ? given
                                                                : 0;
    guint64 place;
    if (!most || !g_ascii_string_to_unsigned(number, 10, 1, most, &place, NULL)) {
        return ingot_sql_error(INGOT_UNKNOWN_OBJECT, "there is no parameter $%s", number);
    }
    IngotType type =
        place <= given ? ingot_schema_type(types, place - 1) : ingot_type(INGOT_STRING);
    bool open = place > given || (query->untyped && query->untyped[place - 1]);
    if (describes) {
        ingot_bind_infer(site->bind, place, type);
        INGOT_TRY(stand_for(site, type, expr));
    } else {
        const uint32_t first = 0;
        *expr = expr_constant(
            site, ingot_column_take(ingot_batch_column(query->arguments, place - 1), &first, 1));
    }
    if (place <= given && g_str_has_suffix(ingot_schema_name(types, place - 1), "::interval")) {
        return postgres_read_interval(site, expr);
    }
    *expr = postgres_mark_text(site, *expr, open ? OPEN : FIXED);
    if ((*expr)->flags & OPEN) {
        ((IngotExpr *)*expr)->parameter = place;
    }
    return NULL;
}

static const IngotExpr *text_or_null(const Site *site, const char *text)
{
    return text ? expr_text(site, text) : expr_null(site, ingot_type(INGOT_STRING));
}

static const struct {
    const char *key, *otherwise;
} facts[] = {{"user", NULL},
             {"database", "ingot"},
             {"version", "PostgreSQL 15.0 (Ingot)"},
             {"process", NULL},
             {"began", NULL}};

static IngotError *bind_fact(Site *site, const IngotExpr **expr)
{
    size_t fact = (size_t)site->function->variant;
    const char *given =
        ingot_value_get_text(ingot_bind_postgres(site->bind)->session, facts[fact].key);
    *expr = text_or_null(site, given ? given : facts[fact].otherwise);
    return NULL;
}

static IngotError *bind_search_path(Site *site, const IngotExpr **expr)
{
    static const char *const usual[] = {"public", NULL};
    const char *const *path = ingot_bind_postgres(site->bind)->search_path;
    g_autoptr(GPtrArray) layers = g_ptr_array_new();
    for (path = path ? path : usual; *path; path++) {
        g_ptr_array_add(layers, (void *)expr_text(site, *path));
    }
    INGOT_TRY(expr_call(site, "array", (const IngotExpr *const *)layers->pdata, layers->len, expr));
    return postgres_bind_body(site, "CAST(a AS array<string>)", expr, 1, expr);
}

const char *postgres_setting(IngotBind *bind, const char *name)
{
    const IngotValue *settings = ingot_bind_postgres(bind)->settings;
    for (size_t i = 0; i < ingot_value_count(settings); i++) {
        if (g_ascii_strcasecmp(ingot_value_key(settings, i), name) == 0) {
            return ingot_value_text(ingot_value_item(settings, i));
        }
    }
    return g_ascii_strcasecmp(name, "TimeZone") == 0 ? ingot_session_zone(bind) : NULL;
}

static IngotError *bind_setting(Site *site, const IngotExpr **expr)
{
    if (!site->arguments[0]->constant) {
        return expr_require_constant(site, 0);
    }
    g_autofree char *name = expr_constant_text(site->arguments[0]);
    const char *value = name ? postgres_setting(site->bind, name) : NULL;
    int64_t may_lack = false;
    if (name && site->count > 1) {
        INGOT_TRY(expr_int_argument(site, 1, &may_lack));
    }
    *expr = text_or_null(site, value);
    return value || !name || may_lack
               ? NULL
               : ingot_sql_error(INGOT_UNKNOWN_OBJECT, "there is no setting \"%s\"", name);
}

/* Drivers call it to make sure of a value. To change one is the session's business. */
static IngotError *bind_set_config(Site *site, const IngotExpr **expr)
{
    INGOT_TRY(expr_require_constant(site, 0));
    g_autofree char *name = expr_constant_text(site->arguments[0]);
    g_autofree char *wanted = expr_constant_text(site->arguments[1]);
    *expr = site->arguments[1];
    if (wanted ? g_strcmp0(wanted, postgres_setting(site->bind, name)) == 0
               : ingot_bind_describes(site->bind)) {
        return NULL;
    }
    return ingot_error_hint(
        ingot_sql_error(INGOT_UNSUPPORTED, "set_config cannot change a setting"), "use SET");
}

const Meaning postgres_session[] = {
    NATIVE("current_user|session_user|current_role|user", "", "", .bind = bind_fact, .variant = 0),
    NATIVE("current_database|current_catalog", "", "", .bind = bind_fact, .variant = 1),
    NATIVE("version", "", "", .bind = bind_fact, .variant = 2),
    NATIVE("_process", "", "", .bind = bind_fact, .variant = 3),
    NATIVE("_began", "", "", .bind = bind_fact, .variant = 4),
    SQL("pg_backend_pid", "", "", "CAST(_pg(_process()) AS int)"),
    NATIVE("_search_path", "", "", .bind = bind_search_path),
    SQL("current_schema", "", "", "get(_pg(_search_path()), 0)"),
    SQL("current_schemas", "", "b",
        "if(a, array_union(array('pg_catalog'), _pg(_search_path())), _pg(_search_path()))"),
    NATIVE("current_setting", "", "s?b", .bind = bind_setting),
    NATIVE("set_config", "", "ssb", .bind = bind_set_config),
    SQL("pg_advisory_unlock_all", "", "", "''"), /* pools call it; none can be held */
    {0},
};
