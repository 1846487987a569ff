/* Builds, searches and rewrites resolved expressions. Trees never change, so they share parts. */
#include "planner.h"

#include <inttypes.h>
#include <stdarg.h>

#define LABEL_BYTES 48

static size_t depth_above(const IngotSyntax *part, size_t depth)
{
    return part ? MAX(depth, part->depth + 1) : depth;
}

static IngotSyntax *measure(IngotSyntax *node)
{
    node->depth = depth_above(node->filter, depth_above(node->over, 1));
    for (size_t i = 0; i < node->count; i++) {
        node->depth = depth_above(node->items[i], node->depth);
    }
    return node;
}

static IngotSyntax *allocate(Planner *planner, IngotSyntaxKind kind, size_t count)
{
    IngotSyntax *node = planner_alloc(planner, sizeof *node + count * sizeof *node->items);
    node->kind = kind;
    node->offset = node->start = node->end = planner->offset;
    node->expansion = planner->expansion;
    node->postgres = planner->postgres && (is_comparison(kind) || kind == INGOT_SYNTAX_CAST ||
                                           kind >= INGOT_SYNTAX_QUERY);
    node->count = count;
    node->items = (const IngotSyntax **)(node + 1);
    return node;
}

IngotSyntax *tree_new(Planner *planner, IngotSyntaxKind kind, const List *items)
{
    IngotSyntax *node = allocate(planner, kind, items->len);
    for (size_t i = 0; i < node->count; i++) {
        node->items[i] = items->pdata[i];
    }
    return measure(node);
}

IngotSyntax *tree_of(Planner *planner, IngotSyntaxKind kind, size_t count, ...)
{
    IngotSyntax *node = allocate(planner, kind, count);
    va_list items;
    va_start(items, count);
    for (size_t i = 0; i < count; i++) {
        node->items[i] = va_arg(items, const IngotSyntax *);
    }
    va_end(items);
    return measure(node);
}

const IngotSyntax *tree_chain(Planner *planner, IngotSyntaxKind kind, const List *terms)
{
    return terms->len == 1 ? terms->pdata[0] : tree_new(planner, kind, terms);
}

IngotSyntax *tree_call(Planner *planner, const char *name, const List *arguments)
{
    IngotSyntax *call = tree_new(planner, INGOT_SYNTAX_CALL, arguments);
    call->text = name;
    call->postgres = planner->postgres && g_str_equal(name, "coalesce");
    return call;
}

const IngotSyntax *tree_literal(Planner *planner, IngotSyntaxKind kind, const char *text)
{
    IngotSyntax *node = tree_of(planner, kind, 0);
    node->text = text;
    return node;
}

const IngotSyntax *tree_number(Planner *planner, int64_t number)
{
    return tree_literal(planner, INGOT_SYNTAX_NUMBER,
                        planner_keep(planner, g_strdup_printf("%" PRId64, number)));
}

const IngotSyntax *tree_slot(Planner *planner, const Slot *slot)
{
    IngotSyntax *column = (IngotSyntax *)tree_literal(planner, INGOT_SYNTAX_COLUMN, slot->name);
    column->flags = slot->ratio;
    return column;
}

const IngotSyntax *tree_value(Planner *planner, const Slot *slot)
{
    return slot->untyped ? tree_of(planner, INGOT_SYNTAX_NULL, 0) : tree_slot(planner, slot);
}

const IngotSyntax *tree_cast(Planner *planner, const IngotSyntax *value, IngotType type)
{
    IngotSyntax *cast = tree_of(planner, INGOT_SYNTAX_CAST, 1, value);
    cast->type = type;
    cast->offset = cast->start = value->start;
    cast->end = value->end;
    return cast;
}

const IngotSyntax *tree_compare(Planner *planner, IngotSyntaxKind kind, const Slot *a,
                                const Slot *b)
{
    return tree_of(planner, kind, 2, tree_slot(planner, a), tree_slot(planner, b));
}

const IngotSyntax *tree_field(Planner *planner, const IngotSyntax *value, const char *name)
{
    IngotSyntax *field = tree_of(planner, INGOT_SYNTAX_CALL, 2, value,
                                 tree_literal(planner, INGOT_SYNTAX_STRING, name));
    field->text = INGOT_SYNTAX_SUBSCRIPT;
    field->offset = field->start = value->start;
    field->end = value->end;
    return field;
}

const IngotSyntax *tree_coalesce(Planner *planner, const IngotSyntax *a, const IngotSyntax *b)
{
    List *arguments = list_of(planner, a);
    list_add(arguments, b);
    return tree_call(planner, "coalesce", arguments);
}

const IngotSyntax *tree_guard(Planner *planner, const IngotSyntax *wrong, const char *sqlstate,
                              const List *parts, const IngotSyntax *value)
{
    List *texts = list_new(planner);
    const IngotSyntax *null = tree_literal(planner, INGOT_SYNTAX_STRING, "NULL");
    FOR_EACH (const IngotSyntax, part, parts) {
        const IngotSyntax *text = tree_cast(planner, part, ingot_type(INGOT_STRING));
        list_add(texts,
                 part->kind == INGOT_SYNTAX_STRING ? part : tree_coalesce(planner, text, null));
    }
    List *arguments = list_of(planner, tree_call(planner, "concat", texts));
    list_add(arguments, tree_literal(planner, INGOT_SYNTAX_STRING, sqlstate));
    const IngotSyntax *failure = tree_call(planner, "raise_error", arguments);
    const IngotSyntax *no_operand = NULL;
    return tree_of(planner, INGOT_SYNTAX_CASE, 4, no_operand, wrong, failure, value);
}

const IngotSyntax *tree_over(Planner *planner, const char *function, const List *partition,
                             const List *order)
{
    List *columns = list_new(planner);
    FOR_EACH (Slot, slot, partition) {
        list_add(columns, tree_slot(planner, slot));
    }
    const IngotSyntax *no_bound = NULL;
    IngotSyntax *call = tree_call(planner, function, list_new(planner));
    call->over =
        tree_of(planner, INGOT_SYNTAX_WINDOW, 4, tree_new(planner, INGOT_SYNTAX_LIST, columns),
                tree_new(planner, INGOT_SYNTAX_LIST, order), no_bound, no_bound);
    return measure(call);
}

static const IngotSyntax *map_part(Planner *planner, const IngotSyntax *part, Rewrite rewrite,
                                   void *context)
{
    return part && part->kind != INGOT_SYNTAX_QUERY ? rewrite(planner, part, context) : part;
}

const IngotSyntax *tree_map(Planner *planner, const IngotSyntax *node, Rewrite rewrite,
                            void *context)
{
    if (planner->error || node->depth == 1) {
        return node;
    }
    IngotSyntax *copy = allocate(planner, node->kind, node->count);
    const IngotSyntax **items = copy->items;
    *copy = *node;
    copy->items = items;
    for (size_t i = 0; i < node->count; i++) {
        items[i] = map_part(planner, node->items[i], rewrite, context);
    }
    copy->filter = map_part(planner, node->filter, rewrite, context);
    copy->over = map_part(planner, node->over, rewrite, context);
    return measure(copy);
}

static const IngotSyntax *rename_part(Planner *planner, const IngotSyntax *node, void *slots)
{
    const Slot *other = g_hash_table_lookup(slots, tree_as_slot(planner, node));
    return other ? tree_slot(planner, other) : tree_map(planner, node, rename_part, slots);
}

const IngotSyntax *tree_rename(Planner *planner, const IngotSyntax *node, GHashTable *slots)
{
    return node ? rename_part(planner, node, slots) : NULL;
}

/* Its items, then its filter and its window; each may be NULL. */
static const IngotSyntax *part_at(const IngotSyntax *node, size_t index)
{
    const IngotSyntax *part = index < node->count    ? node->items[index]
                              : index == node->count ? node->filter
                                                     : node->over;
    return part && part->kind != INGOT_SYNTAX_QUERY ? part : NULL;
}

const IngotSyntax *tree_find(Planner *planner, const IngotSyntax *node, Test test)
{
    if (!node || test(planner, node)) {
        return node;
    }
    const IngotSyntax *found = NULL;
    for (size_t i = 0; i < node->count + 2 && !found; i++) {
        found = tree_find(planner, part_at(node, i), test);
    }
    return found;
}

List *tree_items(Planner *planner, const IngotSyntax *node)
{
    List *items = list_new(planner);
    for (size_t i = 0; node && i < node->count; i++) {
        list_add(items, node->items[i]);
    }
    return items;
}

Slot *tree_as_slot(Planner *planner, const IngotSyntax *node)
{
    return node->kind == INGOT_SYNTAX_COLUMN ? g_hash_table_lookup(planner->slots, node->text)
                                             : NULL;
}

static void collect_slots(Planner *planner, const IngotSyntax *node, List *slots)
{
    Slot *slot = node ? tree_as_slot(planner, node) : NULL;
    if (slot) {
        list_add(slots, slot);
    }
    for (size_t i = 0; node && i < node->count + 2; i++) {
        collect_slots(planner, part_at(node, i), slots);
    }
}

List *tree_slots(Planner *planner, const IngotSyntax *node)
{
    List *slots = list_new(planner);
    collect_slots(planner, node, slots);
    return slots;
}

bool is_random_call(Planner *planner, const IngotSyntax *node)
{
    return node->kind == INGOT_SYNTAX_CALL && g_str_equal(node->text, "uuid") &&
           !ingot_is_overridden(planner->bind, node->text);
}

static bool varies(Planner *planner, const IngotSyntax *node)
{
    return node->kind == INGOT_SYNTAX_COLUMN || node->over || is_aggregate_call(planner, node) ||
           is_random_call(planner, node) || is_generator(planner, node) ||
           is_row_function(planner, node);
}

bool tree_is_constant(Planner *planner, const IngotSyntax *node)
{
    return !tree_find(planner, node, varies) && !ingot_syntax_has_subquery(node);
}

void tree_split(const IngotSyntax *condition, List *terms)
{
    if (condition->kind != INGOT_SYNTAX_AND) {
        list_add(terms, condition);
        return;
    }
    for (size_t i = 0; i < condition->count; i++) {
        tree_split(condition->items[i], terms);
    }
}

static guint hash_tree(const void *tree)
{
    const IngotSyntax *node = tree;
    if (!node) {
        return 0;
    }
    guint hash = node->kind + (guint)node->micros + (guint)node->months;
    for (const char *at = node->text; at && *at; at++) {
        hash = hash * 31 + (guchar)g_ascii_tolower(*at);
    }
    for (size_t i = 0; i < node->count + 2; i++) {
        hash = hash * 1000003 + hash_tree(part_at(node, i));
    }
    return hash;
}

static gboolean equal_trees(const void *a, const void *b)
{
    return ingot_syntax_equal(a, b);
}

GHashTable *tree_table(Planner *planner)
{
    return planner_table(planner, hash_tree, equal_trees);
}

/* A short name for its column in EXPLAIN and in errors. */
const char *tree_label(Planner *planner, const IngotSyntax *node)
{
    size_t length = node->end - node->start;
    if (length == 0 || length > LABEL_BYTES) {
        return node->kind == INGOT_SYNTAX_CALL ? node->text : "value";
    }
    char *label = g_strndup(ingot_value_text(planner->source) + node->start, length);
    return planner_keep(planner, g_strdelimit(label, "\r\n\t", ' '));
}
