/* Computes on the children of a nested value as on any columns, and puts the results together:
 * that is a lambda, a cast, its text, and the key by which it sorts. */
#include "nested.h"

#include <ingot/kit/sort.h>
#include <ingot/sqlstate.h>

const IngotExpr *expr_child(const Site *site, const IngotExpr *value, size_t index)
{
    IngotType type = ingot_type_nesting(value->type)->children[index].type;
    return ingot_type_is_void(type) ? expr_untyped_null(site) : expr_stand_in(site, type);
}

IngotType expr_child_type(const IngotExpr *expr)
{
    return expr->flags & UNTYPED ? ingot_type_numbered(INGOT_SHAPE_VOID) : expr->type;
}

IngotError *expr_array_type(IngotType element, IngotType *type)
{
    return ingot_type_nest(INGOT_SHAPE_ARRAY, &(IngotChild){.type = element}, 1, type);
}

static Rows with_local(const Rows *outer, const IngotExpr *local, const IngotColumn *column)
{
    bool read = local && !local->constant;
    return (Rows){.count = outer->count,
                  .outer = outer,
                  .column = read ? column : NULL,
                  .key = read ? local->inputs[0] : 0};
}

/* The place of the struct's field with that name, or `otherwise`. The name may be NULL. */
static size_t place_of(const IngotNesting *nesting, const char *name, size_t otherwise)
{
    for (size_t i = 0; name && nesting->shape == INGOT_SHAPE_STRUCT && i < nesting->count; i++) {
        if (g_ascii_strcasecmp(nesting->children[i].name, name) == 0) {
            return i;
        }
    }
    return otherwise;
}

/* Where child `index` of `from` goes in a value of that type. */
static size_t new_place(IngotType type, const IngotNesting *from, size_t index)
{
    return place_of(ingot_type_nesting(type), from->children[index].name, index);
}

/* The arguments are a value and a body for each child. The locals are the children, and then maybe
 * the element's place. With a punctuation as `data`, the result is text. */
static IngotError *evaluate_children(const IngotExpr *expr, const Rows *rows, IngotColumn **result)
{
    g_autoptr(IngotColumn) value = NULL;
    INGOT_TRY(expr_evaluate(expr->arguments[0], rows, &value));
    g_auto(IngotParts) parts = ingot_nested_split(value, INGOT_ALL_CHILDREN);
    size_t count = parts.children[0]->rows;
    ingot_autofree uint32_t *owners = parts.offsets ? ingot_alloc(count * sizeof *owners) : NULL;
    g_autoptr(IngotColumn) places = ingot_column_new(ingot_type(INGOT_INT), count, 0);
    for (size_t row = 0; owners && row < parts.rows; row++) {
        for (size_t at = parts.offsets[row]; at < parts.offsets[row + 1]; at++) {
            owners[at] = (uint32_t)row;
            ((int64_t *)places->values)[at] = (int64_t)(at - parts.offsets[row]);
        }
    }
    Rows elements = {.count = count, .outer = rows, .picked = owners, .repeats = true};
    Rows placed = with_local(
        &elements, expr->local_count > parts.count ? expr->locals[parts.count] : NULL, places);
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func((GDestroyNotify)ingot_column_unref);
    for (size_t i = 0; i < parts.count; i++) {
        g_ptr_array_add(given, g_steal_pointer(&parts.children[i]));
    }
    for (size_t i = 0; i < parts.count; i++) {
        size_t place = new_place(expr->type, ingot_type_nesting(value->type), i);
        Rows inner = with_local(&placed, expr->locals[i], given->pdata[i]);
        INGOT_TRY(expr_evaluate(expr->arguments[1 + i], &inner, &parts.children[place]));
    }
    return expr_error_at(expr->data
                             ? ingot_nested_weave(expr->type, ingot_type_nesting(value->type),
                                                  &parts, expr->data, result)
                             : ingot_nested_join(expr->type, &parts, result),
                         expr);
}

IngotError *expr_transform(const Site *site, const IngotExpr *array, const IngotExpr *element,
                           const IngotExpr *place, const IngotExpr *body, const IngotExpr **expr)
{
    const IngotExpr **locals = ingot_bind_alloc(site->bind, 2 * sizeof *locals);
    locals[0] = element;
    locals[1] = place;
    IngotExpr model = {
        .evaluate = evaluate_children, .locals = locals, .local_count = place ? 2 : 1};
    INGOT_TRY(expr_array_type(expr_child_type(body), &model.type));
    *expr = expr_make(site, model, ARGUMENTS(array, body));
    return NULL;
}

/* Turns `*child`, which is child `index` of a `nesting`, into what `model` has in its place. */
typedef IngotError *Change(const Site *site, const IngotExpr *model, const IngotNesting *nesting,
                           size_t index, const IngotExpr **child);

static IngotError *change_children(const Site *site, const IngotExpr **expr, IngotExpr model,
                                   Change *change)
{
    const IngotNesting *nesting = ingot_type_nesting((*expr)->type);
    const IngotExpr **locals = ingot_bind_alloc(site->bind, nesting->count * sizeof *locals);
    g_autofree const IngotExpr **arguments = g_new(const IngotExpr *, nesting->count + 1);
    arguments[0] = *expr;
    for (size_t i = 0; i < nesting->count; i++) {
        arguments[1 + i] = locals[i] = expr_child(site, *expr, i);
        INGOT_TRY(change(site, &model, nesting, i, &arguments[1 + i]));
    }
    model.evaluate = evaluate_children;
    model.locals = locals;
    model.local_count = nesting->count;
    *expr = expr_make(site, model, arguments, nesting->count + 1);
    return NULL;
}

/* ---- Casts ---- */

TEXT_KERNEL(to_void)
{
    expr_fail(call, row, "void holds only NULL");
}

static IngotError *cast_child(const Site *site, const IngotExpr *model, const IngotNesting *nesting,
                              size_t index, const IngotExpr **child)
{
    size_t place = new_place(model->type, nesting, index);
    IngotType type = ingot_type_nesting(model->type)->children[place].type;
    if (!ingot_type_is_void(type)) {
        return expr_cast(site, child, type, model->flags & LENIENT);
    }
    IngotExpr nothing = {
        .type = ingot_type(INGOT_STRING), .flags = model->flags, .kernel = to_void, .name = "cast"};
    *child = expr_make(site, nothing, child, 1);
    return NULL;
}

static IngotError *show_child(const Site *site, const IngotExpr *model,
                              const IngotNesting *nesting G_GNUC_UNUSED, size_t index G_GNUC_UNUSED,
                              const IngotExpr **child)
{
    return expr_cast(site, child, ingot_type(INGOT_STRING), model->flags & LENIENT);
}

/* Fields go by name if all can, and else by place, unless that gives one another's name. */
static IngotError *check_fields(IngotType from, IngotType to)
{
    const IngotNesting *given = ingot_type_nesting(from);
    const char *moved = NULL;
    bool all_named = true;
    for (size_t i = 0; i < given->count; i++) {
        size_t place = place_of(ingot_type_nesting(to), given->children[i].name, SIZE_MAX);
        all_named &= place != SIZE_MAX;
        moved = place != SIZE_MAX && place != i ? given->children[i].name : moved;
    }
    if (all_named || !moved) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("%s cannot become %s: \"%s\" would land on another field",
                                        ingot_type_name(from), ingot_type_name(to), moved),
                            "give both the same names, with named_struct");
}

IngotError *expr_cast_nested(const Site *site, const IngotExpr **expr, IngotType type,
                             uint32_t flags)
{
    static const IngotPunctuation shown = {"[]{}", ", ", " -> ", "null", false, false};
    const IngotNesting *from = ingot_type_nesting((*expr)->type), *to = ingot_type_nesting(type);
    IngotExpr model = {.type = type, .flags = flags & LENIENT, .name = "cast"};
    if (ingot_type_is_text((*expr)->type)) {
        return expr_read_json(site, expr, model, INGOT_JSON_FOREIGN);
    }
    if (ingot_type_is_text(type)) {
        model.data = &shown;
        return change_children(site, expr, model, show_child);
    }
    if (from->shape != to->shape || from->count != to->count) {
        return ingot_sql_error(INGOT_CANNOT_CAST, "cannot cast %s to %s",
                               ingot_type_name((*expr)->type), ingot_type_name(type));
    }
    INGOT_TRY(check_fields((*expr)->type, type));
    return change_children(site, expr, model, cast_child);
}

IngotError *expr_unify_child(const Site *site, const IngotExpr **value, size_t index,
                             const IngotExpr **other)
{
    const IngotNesting *nesting = ingot_type_nesting((*value)->type);
    g_autofree IngotChild *children =
        g_memdup2(nesting->children, nesting->count * sizeof *children);
    IngotType type;
    INGOT_TRY(expr_compared_type(ARGUMENTS(expr_child(site, *value, index), *other), &type));
    INGOT_TRY(expr_coerce(site, other, type));
    children[index].type = type;
    INGOT_TRY(ingot_type_nest(nesting->shape, children, nesting->count, &type));
    return expr_cast(site, value, type, 0);
}

/* ---- JSON ---- */

static void spell(Call *call)
{
    expr_give_column(call, ingot_nested_spell(call->operands[0].column, call->expr->variant));
}

static const IngotExpr *spelt(const Site *site, const IngotExpr *value, bool as_key)
{
    IngotExpr model = {.type = ingot_type(INGOT_STRING), .kernel = spell, .variant = as_key};
    return expr_make(site, model, &value, 1);
}

const IngotExpr *ingot_expr_spelt(IngotBind *bind, const IngotExpr *expr)
{
    return spelt(&(Site){.bind = bind, .source = expr->source, .offset = expr->offset}, expr,
                 false);
}

/* Spark writes three places, and so do we unless that would lose some. */
static IngotError *format_time(const Site *site, const IngotExpr **time)
{
    const IngotExpr *text, *zeros = expr_text(site, "(\\.\\d{3})000");
    INGOT_TRY(expr_call(site, "date_format",
                        ARGUMENTS(*time, expr_text(site, "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX")),
                        &text));
    return expr_call(site, "regexp_replace", ARGUMENTS(text, zeros, expr_text(site, "$1")), time);
}

static IngotError *json_child(const Site *site, const IngotExpr *model G_GNUC_UNUSED,
                              const IngotNesting *nesting, size_t index, const IngotExpr **child)
{
    if (ingot_type_is_nested((*child)->type)) {
        return expr_to_json(site, child);
    }
    if ((*child)->type.id == INGOT_TIMESTAMP) {
        INGOT_TRY(format_time(site, child));
    } else if (ingot_type_is_binary((*child)->type)) {
        INGOT_TRY(expr_call(site, "base64", child, 1, child));
        INGOT_TRY(expr_call(site, "replace", ARGUMENTS(*child, expr_text(site, "\r\n")), child));
    }
    *child = spelt(site, *child, nesting->shape == INGOT_SHAPE_MAP && index == 0);
    return NULL;
}

IngotError *expr_to_json(const Site *site, const IngotExpr **expr)
{
    static const IngotPunctuation json = {"[]{}", ",", ":", "null", true, true};
    return change_children(site, expr, (IngotExpr){.type = ingot_type(INGOT_STRING), .data = &json},
                           json_child);
}

/* ---- Order. In a key a NULL is 0, a value starts with 1, and an end is a dot, below both. ---- */

TEXT_KERNEL(text_key)
{
    Text text = text_at(call, 0, row);
    char *to = reserve(call, 2 * text.length + 2);
    if (to) {
        *to = '1';
        ingot_binary_encode(text.bytes, text.length, to + 1);
        to[2 * text.length + 1] = '.';
        call->length += 2 * text.length + 2;
    }
}

TEXT_KERNEL(number_key)
{
    const IngotColumn *column = call->operands[0].column;
    IngotWide value = column->type.id == INGOT_DOUBLE
                          ? ingot_sort_word_of_double(double_at(call, 0, row))
                          : ingot_column_wide(column, row);
    uint64_t words[] = {GUINT64_TO_BE((uint64_t)(value >> 64) ^ (UINT64_C(1) << 63)),
                        GUINT64_TO_BE((uint64_t)value)};
    char key[1 + 2 * sizeof words] = "1";
    ingot_binary_encode((const char *)words, sizeof words, key + 1);
    put_bytes(call, key, sizeof key);
}

static IngotError *key_child(const Site *site, const IngotExpr *model G_GNUC_UNUSED,
                             const IngotNesting *nesting G_GNUC_UNUSED, size_t index G_GNUC_UNUSED,
                             const IngotExpr **child)
{
    IngotExpr key = {.type = ingot_type(INGOT_STRING),
                     .kernel = (*child)->type.id == INGOT_STRING ? text_key : number_key};
    *child = ingot_type_is_nested((*child)->type) ? ingot_expr_ordered(site->bind, *child)
                                                  : expr_make(site, key, child, 1);
    return NULL;
}

const IngotExpr *ingot_expr_ordered(IngotBind *bind, const IngotExpr *expr)
{
    static const IngotPunctuation key = {"1.1.", "", "", "0", false, false};
    Site site = {.bind = bind, .source = expr->source, .offset = expr->offset, .name = "sorting"};
    if (ingot_type_is_nested(expr->type)) {
        change_children(&site, &expr, (IngotExpr){.type = ingot_type(INGOT_STRING), .data = &key},
                        key_child);
    }
    return expr;
}
