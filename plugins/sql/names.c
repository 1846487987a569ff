/* Finds what the names in an expression mean. */
#include "planner.h"

#include <ingot/sqlstate.h>
#include <string.h>

/* Each use of an alias repeats its expression, so a chain of them could double at every link. */
#define MAX_TERMS 4000000

Name *name_new(Planner *planner, const char *table, const char *name, Slot *slot)
{
    Name *entry = planner_alloc(planner, sizeof *entry);
    *entry = (Name){.table = table, .name = name, .slot = slot};
    return entry;
}

Name *name_like(Planner *planner, const char *table, const Name *name)
{
    Name *copy = name_new(planner, table, name->name, name->slot);
    copy->declared = name->declared;
    return copy;
}

IngotSyntax *name_value(Planner *planner, const Name *name)
{
    IngotSyntax *value = (IngotSyntax *)tree_value(planner, name->slot);
    value->declared = name->declared;
    return value;
}

List *name_slots(Planner *planner, const List *names)
{
    List *slots = list_new(planner);
    FOR_EACH (Name, name, names) {
        list_add(slots, name->slot);
    }
    return slots;
}

Scope *scope_new(Planner *planner, Scope *outer, List *names)
{
    Scope *scope = planner_alloc(planner, sizeof *scope);
    scope->outer = outer;
    scope->expansion = planner->expansion;
    scope->names = names ? names : list_new(planner);
    return scope;
}

static const List *names_spelt(Planner *planner, Scope *scope, const char *text)
{
    if (!scope->by_name) {
        scope->by_name = planner_table(planner, g_str_hash, g_str_equal);
        FOR_EACH (Name, name, scope->names) {
            const char *key = planner_fold(planner, name->name);
            if (!g_hash_table_contains(scope->by_name, key)) {
                g_hash_table_insert(scope->by_name, (void *)key, list_new(planner));
            }
            list_add(g_hash_table_lookup(scope->by_name, key), name);
        }
    }
    g_autofree char *key = g_utf8_casefold(text, -1);
    return g_hash_table_lookup(scope->by_name, key);
}

/* The table silver.payments also answers to `payments`. */
bool is_table_called(const char *table, const char *qualifier)
{
    g_autofree char *given = g_utf8_casefold(qualifier, -1);
    g_autofree char *own = g_utf8_casefold(table, -1);
    const char *dot = strrchr(own, '.');
    return strcmp(given, own) == 0 || (dot && strcmp(given, dot + 1) == 0);
}

static bool reaches(const char *qualifier, const Name *name)
{
    return qualifier ? name->table && is_table_called(name->table, qualifier) : !name->hidden;
}

static IngotError *ambiguity(const Name *first, const Name *second)
{
    IngotError *error =
        ingot_sql_error(INGOT_AMBIGUOUS_COLUMN, "the column \"%s\" is ambiguous", first->name);
    if (first->table && second->table && strcmp(first->table, second->table) != 0) {
        return ingot_error_hint(error, "write %s.%s or %s.%s", first->table, first->name,
                                second->table, second->name);
    }
    return ingot_error_hint(error, "give the tables or the columns different names with AS");
}

static Name *scope_find(Planner *planner, Scope *scope, const IngotSyntax *column)
{
    const List *candidates = names_spelt(planner, scope, column->text);
    Name *found = NULL;
    for (size_t i = 0; candidates && i < candidates->len; i++) {
        Name *name = candidates->pdata[i];
        if (reaches(column->qualifier, name)) {
            if (found && found->slot != name->slot) {
                planner_fail(planner, column->start, ambiguity(found, name));
            }
            found = name;
        }
    }
    return found;
}

static void add_once(List *texts, GHashTable *seen, const char *text)
{
    if (text && g_hash_table_add(seen, (void *)text)) {
        list_add(texts, text);
    }
}

static void fail_unknown(Planner *planner, const Resolver *resolver, const IngotSyntax *node)
{
    List *columns = list_new(planner);
    List *tables = list_new(planner);
    GHashTable *seen_columns = planner_table(planner, g_str_hash, g_str_equal);
    GHashTable *seen_tables = planner_table(planner, g_str_hash, g_str_equal);
    for (const Scope *scope = resolver->scope; scope; scope = scope->outer) {
        if (scope->expansion != node->expansion) {
            continue;
        }
        FOR_EACH (Name, name, scope->names) {
            add_once(columns, seen_columns, reaches(node->qualifier, name) ? name->name : NULL);
            add_once(tables, seen_tables, name->table);
        }
    }
    if (resolver->aliases && !node->qualifier) {
        g_autoptr(GList) outputs = g_hash_table_get_values(resolver->aliases);
        for (const GList *link = outputs; link; link = link->next) {
            add_once(columns, seen_columns, ((const Output *)link->data)->name);
        }
    }
    bool no_table = node->qualifier && (columns->len == 0 || !node->text);
    const char *given = no_table ? node->qualifier : node->text;
    const List *known = no_table ? tables : columns;
    IngotError *error =
        no_table ? ingot_sql_error(INGOT_UNKNOWN_TABLE, "there is no table \"%s\" in FROM", given)
        : node->qualifier
            ? ingot_sql_error(INGOT_UNKNOWN_COLUMN, "there is no column \"%s\" in %s", given,
                              node->qualifier)
            : ingot_sql_error(INGOT_UNKNOWN_COLUMN, "there is no column \"%s\"", given);
    if (known->len > 0) {
        ingot_error_suggest(error, given, (const char *const *)known->pdata, known->len);
    }
    planner_fail(planner, node->start, error);
}

/* A reader names a nested JSON field's column with dots, as `a.b`. */
static Name *scope_find_dotted(Planner *planner, Scope *scope, const IngotSyntax *column)
{
    Name *name = scope_find(planner, scope, column);
    if (name || !column->qualifier) {
        return name;
    }
    IngotSyntax dotted;
    g_autofree char *names = ingot_syntax_holder(column, &dotted);
    g_autofree char *text = g_strjoin(".", dotted.text, column->text, NULL);
    dotted.text = text;
    return scope_find_dotted(planner, scope, &dotted);
}

static const IngotSyntax *find_holder(Planner *planner, const Resolver *resolver,
                                      const IngotSyntax *column);

Name *scope_require(Planner *planner, Scope *scope, const IngotSyntax *column)
{
    Name *name = scope_find_dotted(planner, scope, column);
    if (!name && column->qualifier && find_holder(planner, &(Resolver){.scope = scope}, column)) {
        IngotError *error =
            ingot_error("%s.%s is a field, and only a whole column can be named here",
                        column->qualifier, column->text);
        planner_fail(
            planner, column->start,
            ingot_error_hint(error, "build %s anew, with named_struct", column->qualifier));
    }
    if (!name && !planner->error) {
        fail_unknown(planner, &(Resolver){.scope = scope}, column);
    }
    return name;
}

List *scope_expand(Planner *planner, Scope *scope, const IngotSyntax *star)
{
    List *reached = list_new(planner);
    FOR_EACH (Name, name, scope->names) {
        if (reaches(star->qualifier, name)) {
            list_add(reached, name_like(planner, name->table, name));
        }
    }
    if (reached->len == 0 && star->qualifier) {
        fail_unknown(planner, &(Resolver){.scope = scope}, star);
    } else if (reached->len == 0) {
        planner_fail(planner, star->start, ingot_error("* needs a table in FROM"));
    }
    Scope *among = scope_new(planner, NULL, reached);
    g_autoptr(GHashTable) excepted = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < star->count; i++) {
        g_hash_table_add(excepted, scope_require(planner, among, star->items[i]));
    }
    List *kept = list_new(planner);
    FOR_EACH (Name, name, reached) {
        if (!g_hash_table_contains(excepted, name)) {
            list_add(kept, name);
        }
    }
    return kept;
}

static bool prefers_alias(Planner *planner, const Resolver *resolver, const IngotSyntax *column)
{
    if (resolver->rule == ALIASES_FIRST) {
        return true;
    }
    const Name *input = scope_find(planner, resolver->scope, column);
    return !input || (resolver->rule == ALIASES_UNLESS_KEY &&
                      !g_hash_table_contains(resolver->keys, tree_slot(planner, input->slot)));
}

static const IngotSyntax *find_column(Planner *planner, const Resolver *resolver,
                                      const IngotSyntax *column);

/* For `a.b.c`, the value `a.b` if that may have fields; else NULL. */
static const IngotSyntax *find_holder(Planner *planner, const Resolver *resolver,
                                      const IngotSyntax *column)
{
    IngotSyntax holder;
    ingot_bind_keep(planner->bind, ingot_syntax_holder(column, &holder), g_free);
    const IngotSyntax *value = find_column(planner, resolver, &holder);
    const Slot *slot = value ? tree_as_slot(planner, value) : NULL;
    return slot && !ingot_type_is_nested(slot->type) ? NULL : value;
}

const IngotSyntax *resolve_star(Planner *planner, const Resolver *resolver, const IngotSyntax *star)
{
    FOR_EACH (Name, name, resolver->scope->names) {
        if (reaches(star->qualifier, name)) {
            return NULL;
        }
    }
    return star->qualifier ? find_holder(planner, resolver, star) : NULL;
}

static const IngotSyntax *find_column(Planner *planner, const Resolver *resolver,
                                      const IngotSyntax *column)
{
    const Output *alias =
        resolver->aliases && !column->qualifier && resolver->scope->expansion == column->expansion
            ? g_hash_table_lookup(resolver->aliases, planner_fold(planner, column->text))
            : NULL;
    if (alias && prefers_alias(planner, resolver, column)) {
        if (alias->ambiguous) {
            planner_fail(planner, column->start,
                         ingot_error("several result columns are named \"%s\"", column->text));
        }
        if (resolver->rule != ALIASES_FIRST && tree_find(planner, alias->value, is_random_call)) {
            IngotError *error = ingot_error("\"%s\" would be another uuid here", column->text);
            planner_fail(planner, column->start,
                         ingot_error_hint(error, "compute it in a subquery"));
        }
        planner->terms += alias->size;
        return alias->value;
    }
    for (Scope *scope = resolver->scope; scope; scope = scope->outer) {
        const Name *name = scope->expansion == column->expansion
                               ? scope_find_dotted(planner, scope, column)
                               : NULL;
        if (name) {
            IngotSyntax *resolved = name_value(planner, name);
            resolved->offset = resolved->start = column->start;
            resolved->end = column->end;
            return resolved;
        }
    }
    const IngotSyntax *holder = column->qualifier ? find_holder(planner, resolver, column) : NULL;
    return holder ? tree_field(planner, holder, column->text) : NULL;
}

static const IngotSyntax *resolve_column(Planner *planner, const Resolver *resolver,
                                         const IngotSyntax *column)
{
    const IngotSyntax *value = find_column(planner, resolver, column);
    if (!value) {
        fail_unknown(planner, resolver, column);
    }
    return value ? value : column;
}

static const IngotSyntax *find_window(Planner *planner, const Resolver *resolver,
                                      const IngotSyntax *window)
{
    for (size_t i = 0; resolver->windows && i < resolver->windows->count; i++) {
        const IngotSyntax *named = resolver->windows->items[i];
        if (g_ascii_strcasecmp(named->text, window->text) == 0) {
            if (named->items[0]->text) {
                planner_fail(planner, named->start,
                             ingot_error("a named window built on another is not supported"));
            }
            return named->items[0];
        }
    }
    IngotError *error =
        ingot_sql_error(INGOT_UNKNOWN_OBJECT, "there is no window \"%s\"", window->text);
    planner_fail(planner, window->start,
                 ingot_error_hint(error, "define it: WINDOW %s AS (...)", window->text));
    return window;
}

/* OVER (w ORDER BY a) adds to the window w what w lacks. */
static const IngotSyntax *inline_window(Planner *planner, const Resolver *resolver,
                                        const IngotSyntax *window)
{
    const IngotSyntax *named = find_window(planner, resolver, window);
    const IngotSyntax *order = window->items[1]->count ? window : named;
    const IngotSyntax *frame = window->items[2] ? window : named;
    if (window->items[0]->count || (order == window && named->items[1]->count) ||
        (frame == window && named->items[2])) {
        planner_fail(planner, window->start,
                     ingot_error("this overrides a part of the window \"%s\"", window->text));
    }
    IngotSyntax *whole = tree_of(planner, INGOT_SYNTAX_WINDOW, 4, named->items[0], order->items[1],
                                 frame->items[2], frame->items[3]);
    whole->flags = frame->flags;
    return whole;
}

static const IngotSyntax *resolve_part(Planner *planner, const IngotSyntax *node, void *context);

/* In struct(*), the star and the name before it give way to a pair for each column. */
static const IngotSyntax *resolve_struct(Planner *planner, Resolver *resolver,
                                         const IngotSyntax *call)
{
    List *items = list_new(planner);
    for (size_t i = 0; i < call->count; i++) {
        if (call->items[i]->kind != INGOT_SYNTAX_STAR) {
            list_add(items, resolve_part(planner, call->items[i], resolver));
            continue;
        }
        g_ptr_array_set_size(items, (int)items->len - 1);
        const List *names = scope_expand(planner, resolver->scope, call->items[i]);
        FOR_EACH (Name, name, names) {
            list_add(items, tree_literal(planner, INGOT_SYNTAX_STRING, name->name));
            list_add(items, tree_value(planner, name->slot));
        }
    }
    IngotSyntax *resolved = tree_call(planner, call->text, items);
    resolved->offset = resolved->start = call->start;
    resolved->end = call->end;
    return resolved;
}

static const IngotSyntax *resolve_part(Planner *planner, const IngotSyntax *node, void *context)
{
    Resolver resolver = *(const Resolver *)context;
    if (planner->error) {
        return node;
    }
    planner->terms++;
    if (node->kind == INGOT_SYNTAX_COLUMN) {
        return resolve_column(planner, &resolver, node);
    }
    if (node->kind == INGOT_SYNTAX_CALL && strcmp(node->text, "named_struct") == 0 &&
        !node->flags && !node->filter && !node->over) {
        return resolve_struct(planner, &resolver, node);
    }
    if (node->kind == INGOT_SYNTAX_WINDOW && node->text) {
        node = inline_window(planner, &resolver, node);
    }
    if (is_aggregate_call(planner, node) || (node->over && resolver.rule == ALIASES_FIRST)) {
        resolver.rule = ALIASES_LAST;
    }
    if (is_measure_call(planner, node)) {
        return resolve_measure(planner, &resolver, node);
    }
    if (is_aggregate_call(planner, node)) {
        forbid_summaries(planner, tree_find(planner, node, is_measure_call), "another aggregate");
    }
    return declare_type(planner, tree_map(planner, node, resolve_part, &resolver));
}

const IngotSyntax *resolve(Planner *planner, const Resolver *resolver, const IngotSyntax *typed)
{
    const IngotSyntax *resolved = resolve_part(planner, typed, (void *)resolver);
    if (planner->terms > MAX_TERMS || resolved->depth > INGOT_SYNTAX_DEPTH) {
        IngotError *error = ingot_error("this is too large once its aliases are written out");
        planner_fail(planner, typed->start, ingot_error_hint(error, "compute them in a subquery"));
    }
    return planner->error ? tree_of(planner, INGOT_SYNTAX_NULL, 0) : resolved;
}

const IngotSyntax *resolve_plain(Planner *planner, Scope *scope, const IngotSyntax *typed,
                                 const char *place)
{
    forbid_summaries(planner, typed, place);
    return resolve(planner, &(Resolver){.scope = scope}, typed);
}
