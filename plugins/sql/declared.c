/* PostgreSQL has types that we have not, such as int2, regclass and int2vector. Their values are
 * ints, texts and arrays here, and a resolved expression or a name `declares` the type beside them.
 * Only the result, a cast to text, a sum and a vector's places depend on that. */
#include "planner.h"

#include <ingot/catalog.h>
#include <ingot/kit/manual.h>
#include <ingot/sqlstate.h>
#include <string.h>

static bool is_call(const IngotSyntax *node, const char *names)
{
    return node->kind == INGOT_SYNTAX_CALL &&
           ingot_manual_has_name(&(IngotManual){.names = names}, node->text);
}

static bool is_registered(const char *type)
{
    return type && g_str_has_prefix(type, "reg");
}

/* Its places count from 0, also after a cast to another array. */
static bool is_vector(const IngotSyntax *node)
{
    if (node->kind == INGOT_SYNTAX_CAST && ingot_type_is_nested(node->type) &&
        is_vector(node->items[0])) {
        return true;
    }
    return node->declared && g_str_has_suffix(node->declared, "vector");
}

static const char *array_of(Planner *planner, const char *element)
{
    return planner_keep(planner, g_strconcat("_", element, NULL));
}

const char *declared_element(Planner *planner, const char *type)
{
    if (type && g_str_has_suffix(type, "vector")) {
        return planner_keep(planner, g_strndup(type, strlen(type) - strlen("vector")));
    }
    return type && *type == '_' && type[1] ? type + 1 : NULL;
}

static IngotSyntax *call_of(Planner *planner, const char *name, const IngotSyntax *first,
                            const IngotSyntax *second)
{
    IngotSyntax *call = tree_of(planner, INGOT_SYNTAX_CALL, second ? 2 : 1, first, second);
    call->text = name;
    call->postgres = true;
    return call;
}

static const IngotSyntax *as_written(Planner *planner, const IngotSyntax *value)
{
    if (is_registered(value->declared)) {
        return call_of(planner, planner_keep(planner, g_strconcat(value->declared, "out", NULL)),
                       value, NULL);
    }
    if (value->declared && g_str_has_suffix(value->declared, "vector")) {
        return call_of(planner, "array_to_string", value,
                       tree_literal(planner, INGOT_SYNTAX_STRING, " "));
    }
    return value;
}

static IngotSyntax *moved(Planner *planner, const IngotSyntax *place, int by)
{
    IngotSyntax *sum = tree_of(planner, INGOT_SYNTAX_ADD, 2, place, tree_number(planner, by));
    sum->postgres = true;
    sum->declared = place->declared;
    return sum;
}

/* The one that these values share. A literal takes that of the others. */
static const char *shared_type(const IngotSyntax *node, size_t first, size_t step)
{
    const char *type = NULL;
    for (size_t i = first; i < node->count;
         i = i + 1 == node->count ? node->count : MIN(i + step, node->count - 1)) {
        const IngotSyntax *value = node->items[i];
        if (!value || value->kind == INGOT_SYNTAX_NULL || value->kind == INGOT_SYNTAX_STRING) {
            continue;
        }
        if (!value->declared || (type && strcmp(type, value->declared) != 0)) {
            return NULL;
        }
        type = value->declared;
    }
    return type;
}

static const char *type_of_call(Planner *planner, const IngotSyntax *call)
{
    static const struct {
        const char *names, *type;
    } fixed[] = {
        {"current_user|session_user|current_role|user|current_database|current_catalog|current_"
         "schema",
         "name"},
        {"current_schemas", "_name"},
        {"pg_backend_pid|array_lower|array_upper|array_length|array_position", "int4"},
        {"generate_subscripts[]", "_int4"},
        {"string_to_array|regexp_split_to_array", "_"},
        {"json_build_object", "json"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++) {
        if (is_call(call, fixed[i].names)) {
            return fixed[i].type;
        }
    }
    const char *first = call->count ? call->items[0]->declared : NULL;
    if (is_call(call, "min|max|nullif|first_value|last_value|lag|lead|unnest[]|_slice|_unless_"
                      "empty|array_remove")) {
        return first;
    }
    if (is_call(call, INGOT_SYNTAX_SUBSCRIPT "|" INGOT_SYNTAX_EACH)) {
        return declared_element(planner, first);
    }
    if (is_call(call, "coalesce|greatest|least")) {
        return shared_type(call, 0, 1);
    }
    if (is_call(call, "array|array_agg")) {
        return array_of(planner, is_call(call, "array") ? shared_type(call, 0, 1) : first);
    }
    IngotCatalog *catalog = ingot_bind_postgres(planner->bind)->catalog;
    const IngotCatalogFunction *function = NULL;
    planner_fail(planner, call->offset, catalog->function(catalog, call->text, &function));
    return function ? function->declared : NULL;
}

static IngotSyntax *count_from_zero(Planner *planner, IngotSyntax *call)
{
    bool takes_places = is_call(call, INGOT_SYNTAX_SUBSCRIPT "|_slice");
    bool gives_place = is_call(call, "array_lower|array_upper|array_position");
    if (takes_places || gives_place) { /* a plain array, so that this is done once */
        IngotSyntax *array =
            call_of(planner, "coalesce", call->items[0], tree_of(planner, INGOT_SYNTAX_NULL, 0));
        array->declared = array_of(planner, declared_element(planner, call->items[0]->declared));
        call->items[0] = array;
    }
    for (size_t i = 1; takes_places && i < call->count; i++) {
        call->items[i] = moved(planner, call->items[i], 1);
    }
    if (is_call(call, "generate_subscripts[]")) {
        call->text = "_vector_subscripts[]";
    }
    return gives_place ? moved(planner, call, -1) : call;
}

static bool is_date(Planner *planner, const IngotSyntax *node)
{
    const Slot *slot = tree_as_slot(planner, node);
    return (slot ? slot->type : node->type).id == INGOT_DATE || is_call(node, "current_date");
}

bool is_narrow(Planner *planner, const IngotSyntax *node)
{
    if (!node || node->kind == INGOT_SYNTAX_NULL || g_strcmp0(node->declared, "int2") == 0 ||
        g_strcmp0(node->declared, "int4") == 0 ||
        is_call(node, "length|char_length|character_length|octet_length|strpos|position|ascii") ||
        (node->kind == INGOT_SYNTAX_SUBTRACT && is_date(planner, node->items[0]))) {
        return true;
    }
    if (node->kind == INGOT_SYNTAX_NUMBER) {
        return g_ascii_string_to_signed(node->text, 10, G_MININT32, G_MAXINT32, NULL, NULL);
    }
    const Slot *slot = tree_as_slot(planner, node);
    if (slot) {
        return slot->narrow;
    }
    bool chooses = node->kind == INGOT_SYNTAX_CASE;
    bool narrow =
        chooses || node->kind == INGOT_SYNTAX_NEGATE ||
        (node->kind >= INGOT_SYNTAX_ADD && node->kind <= INGOT_SYNTAX_MODULO) ||
        is_call(node,
                "coalesce|nullif|greatest|least|abs|min|max|array|unnest[]|" INGOT_SYNTAX_SERIES);
    for (size_t i = 0; narrow && i < node->count; i++) {
        bool is_result = !chooses || (i > 0 && i % 2 == 0) || i + 1 == node->count;
        narrow = !is_result || is_narrow(planner, node->items[i]);
    }
    return narrow;
}

const IngotSyntax *declare_type(Planner *planner, const IngotSyntax *resolved)
{
    if (resolved->postgres && !planner->error && is_call(resolved, "_total") && resolved->count &&
        is_call(resolved->items[0], "sum") && is_narrow(planner, resolved->items[0]->items[0])) {
        return resolved->items[0];
    }
    bool has_type = resolved->kind >= INGOT_SYNTAX_CASE && resolved->kind <= INGOT_SYNTAX_CALL;
    if (!resolved->postgres || !has_type || planner->error ||
        !ingot_bind_postgres(planner->bind)->catalog) {
        return resolved;
    }
    IngotSyntax *node =
        planner_alloc(planner, sizeof *node + resolved->count * sizeof *node->items);
    *node = *resolved;
    node->items = (const IngotSyntax **)(node + 1);
    bool writes =
        node->kind == INGOT_SYNTAX_CAST
            ? ingot_type_is_text(node->type)
            : is_call(node,
                      "text|varchar|bpchar|concat|concat_ws|format|quote_ident|quote_literal") ||
                  (node->kind == INGOT_SYNTAX_CALL && strcmp(node->text, "||") == 0);
    for (size_t i = 0; i < node->count; i++) {
        node->items[i] = writes ? as_written(planner, resolved->items[i]) : resolved->items[i];
        if (is_call(node, "json_build_object") &&
            g_strcmp0(node->items[i]->declared, "json") == 0) {
            planner_fail(planner, node->items[i]->start,
                         ingot_sql_error(INGOT_UNSUPPORTED, "json_build_object cannot take JSON"));
        }
        node->depth = MAX(node->depth, node->items[i] ? node->items[i]->depth + 1 : 0);
    }
    if (node->kind == INGOT_SYNTAX_CAST && node->declared &&
        resolved->items[0]->kind == INGOT_SYNTAX_PARAMETER) {
        ingot_value_set_text(ingot_bind_postgres(planner->bind)->catalog->casts,
                             resolved->items[0]->text, node->declared);
    }
    if (node->kind == INGOT_SYNTAX_CASE) {
        node->declared = shared_type(node, 2, 2);
    }
    if (node->kind != INGOT_SYNTAX_CALL) {
        return node;
    }
    node->declared = node->declared ? node->declared : type_of_call(planner, node);
    return node->count && is_vector(node->items[0]) ? count_from_zero(planner, node) : node;
}

const char *shared_declaration(const Relation *arms, size_t count, size_t column)
{
    const char *type = NULL;
    for (size_t i = 0; i < count; i++) {
        const Name *name = arms[i].names->pdata[column];
        if (!name->slot->untyped &&
            (!name->declared || (type && strcmp(type, name->declared) != 0))) {
            return NULL;
        }
        type = name->declared ? name->declared : type;
    }
    return type;
}

/* A regclass goes out as the text of its name. */
Relation declare_result(Planner *planner, Relation result)
{
    const IngotCatalog *catalog = ingot_bind_postgres(planner->bind)->catalog;
    if (!catalog || planner->error || planner->explains) {
        return result;
    }
    List *items = list_new(planner);
    FOR_EACH (Name, name, result.names) {
        if (is_registered(name->declared)) {
            Item *item =
                typed_item(planner, name->name, as_written(planner, name_value(planner, name)));
            list_add(items, item);
            name->slot = item->slot;
            name->declared = NULL;
        }
        ingot_value_append(catalog->types,
                           ingot_value_new_text(name->slot->stored && !name->declared
                                                    ? INGOT_AS_STORED
                                                    : name->declared));
    }
    result.plan = plan_add(planner, PLAN_EXTEND, result.plan, items);
    return result;
}
