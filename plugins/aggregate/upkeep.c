/* Keeps an aggregate up from the changes of its input. The state has a row for each group: its keys
 * and its parts, which are counts, sums and extremes, and so can be combined with those of other
 * rows. Groups leave in the order of their keys, as the order of first rows is not kept. */
#include "plan.h"

#include <ingot/autoptr.h>
#include <ingot/cluster.h>
#include <ingot/kit/chain.h>
#include <ingot/kit/syntax.h>

#define ROWS_PART 0 /* count(*) */

/* How a value follows from the parts. */
typedef struct {
    size_t part;  /* INGOT_NO_COLUMN if it is not needed */
    size_t count; /* of a sum: the part that counts its values, or its NULLs */
    bool counts_nulls;
} Recipe;

typedef struct {
    const Plan *plan;
    Recipe *recipes;
} Finish;

typedef struct {
    IngotBind *bind;
    Finish finish;
    GPtrArray *arguments; /* computed once, however many parts read them */
    GPtrArray *calls;     /* of the parts */
    GPtrArray *combiners; /* the call that combines each part's column */
} Parts;

static void parts_clear(Parts *parts)
{
    g_ptr_array_unref(parts->arguments);
    g_ptr_array_unref(parts->calls);
    g_ptr_array_unref(parts->combiners);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

static bool is_sum(const IngotAggregate *value)
{
    return value->kind == INGOT_SUM || value->kind == INGOT_AVG;
}

static IngotFolding folding_of(const IngotAggregate *value)
{
    switch (value->kind) {
    case INGOT_COUNT:
    case INGOT_COUNT_IF:
    case INGOT_SUM:
    case INGOT_AVG:
        /* A double that is added and taken away again does not leave the sum as it was. */
        return value->distinct || value->type.id == INGOT_DOUBLE ? INGOT_FOLDS_NOTHING
                                                                 : INGOT_FOLDS_CHANGES;
    case INGOT_MIN:
    case INGOT_MAX:
    case INGOT_MIN_BY:
    case INGOT_MAX_BY:
    case INGOT_BOOL_AND:
    case INGOT_BOOL_OR:
        return INGOT_FOLDS_ADDED;
    default:
        return INGOT_FOLDS_NOTHING;
    }
}

static IngotFolding folding(IngotBind *bind, const void *memory)
{
    const Plan *plan = memory;
    IngotFolding least = INGOT_FOLDS_CHANGES;
    bool any = false; /* else the state would only be a copy of the distinct rows */
    for (size_t i = 0; i < plan->value_count; i++) {
        if (ingot_bind_is_needed(bind, plan->key_count + i)) {
            least = MIN(least, folding_of(plan->values[i]));
            any = true;
        }
    }
    if (least == INGOT_FOLDS_ADDED && plan->key_count) {
        return INGOT_FOLDS_GROUPS;
    }
    return any ? least : INGOT_FOLDS_NOTHING;
}

/* The place of `text`, which is consumed; it is added unless it is there. */
static size_t place_of(GPtrArray *texts, char *text)
{
    guint place = texts->len;
    if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &place)) {
        g_free(text);
    } else {
        g_ptr_array_add(texts, text);
    }
    return place;
}

/* `rank` is a further part for the combining function to take, or INGOT_NO_COLUMN. */
static size_t add_ranked_part(Parts *parts, char *call, const char *function, size_t rank)
{
    size_t part = place_of(parts->calls, call);
    if (part == parts->combiners->len) {
        g_ptr_array_add(parts->combiners,
                        rank == INGOT_NO_COLUMN
                            ? g_strdup_printf("%s(part_%zu)", function, part)
                            : g_strdup_printf("%s(part_%zu, part_%zu)", function, part, rank));
    }
    return part;
}

static size_t add_part(Parts *parts, char *call, const char *function)
{
    return add_ranked_part(parts, call, function, INGOT_NO_COLUMN);
}

static size_t add_extreme_by(Parts *parts, const IngotAggregate *value, const IngotSyntax *call)
{
    IngotSyntax rank = *call;
    rank.text = value->kind == INGOT_MIN_BY ? "min" : "max";
    rank.items++;
    rank.count = 1;
    size_t part = add_part(parts, ingot_syntax_print(&rank), rank.text);
    return add_ranked_part(parts, ingot_syntax_print(call), value->name, part);
}

/* Without a filter it counts the NULLs, which costs next to nothing where there are none. */
static Recipe add_sum(Parts *parts, IngotSyntax call)
{
    Recipe recipe = {.counts_nulls = !call.filter};
    if (call.filter) {
        call.text = "sum";
        recipe.part = add_part(parts, ingot_syntax_print(&call), "sum");
        call.text = "count";
        recipe.count = add_part(parts, ingot_syntax_print(&call), "sum");
        return recipe;
    }
    size_t argument = place_of(parts->arguments, ingot_syntax_print(call.items[0]));
    recipe.part = add_part(parts, g_strdup_printf("sum(_argument_%zu)", argument), "sum");
    recipe.count = add_part(
        parts, g_strdup_printf("count(*) FILTER (WHERE _argument_%zu IS NULL)", argument), "sum");
    return recipe;
}

static IngotError *parse_item(IngotBind *bind, const char *list, size_t index,
                              const IngotSyntax **syntax)
{
    const IngotValue *text = ingot_value_item(ingot_option(bind, list), index);
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_ITEM, syntax));
    *syntax = (*syntax)->items[0];
    return NULL;
}

static IngotError *find_parts(Parts *parts)
{
    const Plan *plan = parts->finish.plan;
    add_part(parts, g_strdup("count(*)"), "sum");
    for (size_t i = 0; i < plan->value_count; i++) {
        const IngotAggregate *value = plan->values[i];
        Recipe *recipe = &parts->finish.recipes[i];
        const IngotSyntax *call = NULL;
        INGOT_TRY(parse_item(parts->bind, "values", i, &call));
        if (!ingot_bind_is_needed(parts->bind, plan->key_count + i)) {
            recipe->part = INGOT_NO_COLUMN;
        } else if (is_sum(value)) {
            *recipe = add_sum(parts, *call);
        } else if (value->kind == INGOT_MIN_BY || value->kind == INGOT_MAX_BY) {
            recipe->part = add_extreme_by(parts, value, call);
        } else {
            recipe->part = add_part(parts, ingot_syntax_print(call),
                                    folding_of(value) == INGOT_FOLDS_ADDED ? value->name : "sum");
        }
    }
    return NULL;
}

/* The groups are sorted in the end. */
static IngotError *bind_grouping(IngotBind *bind, const IngotValue *options, IngotNode **node)
{
    INGOT_TRY(ingot_bind_after(bind, "aggregate", options, node));
    ingot_node_set_unordered(*node);
    return NULL;
}

/* Adds each key's expression to a list of options, as `prefix` and its number. */
static IngotError *add_keys(const Parts *parts, IngotValue *options, const char *list,
                            const char *prefix)
{
    for (size_t i = 0; i < parts->finish.plan->key_count; i++) {
        const IngotSyntax *key = NULL;
        INGOT_TRY(parse_item(parts->bind, "by", i, &key));
        g_autofree char *text = ingot_syntax_print(key);
        ingot_options_add(options, list, "%s AS %s%zu", text, prefix, i);
    }
    return NULL;
}

/* Replaces rows of the input with their groups' keys and parts. */
static IngotError *bind_parts(const Parts *parts, IngotNode **node)
{
    g_autoptr(IngotValue) arguments = ingot_value_new(INGOT_VALUE_MAP);
    g_autoptr(IngotValue) grouping = ingot_value_new(INGOT_VALUE_MAP);
    ingot_options_add(arguments, "columns", "*");
    for (size_t i = 0; i < parts->arguments->len; i++) {
        ingot_options_add(arguments, "columns", "%s AS _argument_%zu",
                          (const char *)parts->arguments->pdata[i], i);
    }
    INGOT_TRY(add_keys(parts, grouping, "by", "key_"));
    for (size_t i = 0; i < parts->calls->len; i++) {
        ingot_options_add(grouping, "values", "%s AS part_%zu",
                          (const char *)parts->calls->pdata[i], i);
    }
    INGOT_TRY(ingot_bind_after(parts->bind, "select", arguments, node));
    return bind_grouping(parts->bind, grouping, node);
}

/* Each part, with `sign` before it, in the type that it has in the state. */
static IngotError *bind_as_state(const Parts *parts, const IngotSchema *state, const char *sign,
                                 IngotNode **node)
{
    size_t keys = parts->finish.plan->key_count;
    g_autoptr(IngotValue) options = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < ingot_schema_count(state); i++) {
        const char *name = ingot_schema_name(state, i);
        ingot_options_add(options, "columns", "CAST(%s%s AS %s) AS %s", i < keys ? "" : sign, name,
                          ingot_type_name(ingot_schema_type(state, i)), name);
    }
    return ingot_bind_after(parts->bind, "select", options, node);
}

static IngotError *bind_combined(const Parts *parts, IngotNode *state, IngotChanges changes,
                                 IngotNode **node)
{
    IngotBind *bind = parts->bind;
    const IngotSchema *schema = ingot_node_schema(state);
    size_t keys = parts->finish.plan->key_count;
    if (changes.removed) {
        INGOT_TRY(bind_parts(parts, &changes.removed));
        INGOT_TRY(bind_as_state(parts, schema, "-", &changes.removed));
    }
    INGOT_TRY(changes.added ? bind_parts(parts, &changes.added) : NULL);
    INGOT_TRY(
        ingot_bind_union(bind, (IngotNode *[]){state, changes.removed, changes.added}, 3, node));
    g_autoptr(IngotValue) options = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < keys; i++) {
        ingot_options_add(options, "by", "key_%zu", i);
    }
    for (size_t i = 0; i < parts->combiners->len; i++) {
        ingot_options_add(options, "values", "%s AS part_%zu",
                          (const char *)parts->combiners->pdata[i], i);
    }
    INGOT_TRY(bind_grouping(bind, options, node));
    if (keys && changes.removed) {
        INGOT_TRY(ingot_bind_filter(bind, "part_" G_STRINGIFY(ROWS_PART) " > 0", node));
    }
    return bind_as_state(parts, schema, "", node);
}

/* Keeps the rows whose keys, in columns named `prefix` and a number, are among `groups` or not. */
static IngotError *bind_among(const Parts *parts, const char *type, const char *prefix,
                              IngotNode *groups, IngotNode **node)
{
    g_autoptr(GString) on = g_string_new(NULL);
    for (size_t i = 0; i < parts->finish.plan->key_count; i++) {
        g_string_append_printf(on, "%sleft.%s%zu <=> right.key_%zu", i ? " AND " : "", prefix, i,
                               i);
    }
    IngotValue *options = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(options, "type", type);
    ingot_value_set_text(options, "on", on->str);
    return ingot_bind_stage(parts->bind, "join", options, (IngotNode *[]){*node, groups}, 2, node);
}

/* No row can be taken out of an extreme, so the groups that lost one are made anew. */
static IngotError *bind_regrouped(const Parts *parts, IngotNode *state, IngotChanges changes,
                                  IngotNode **node)
{
    IngotBind *bind = parts->bind;
    IngotNode *groups = changes.removed;
    g_autoptr(IngotValue) distinct = ingot_value_new(INGOT_VALUE_MAP);
    INGOT_TRY(add_keys(parts, distinct, "by", "key_"));
    INGOT_TRY(bind_grouping(bind, distinct, &groups));

    IngotNode *both[] = {NULL, changes.all};
    INGOT_TRY(bind_combined(parts, state, (IngotChanges){.added = changes.added}, &both[0]));
    INGOT_TRY(bind_among(parts, "anti", "key_", groups, &both[0]));

    g_autoptr(IngotValue) keyed = ingot_value_new(INGOT_VALUE_MAP);
    ingot_options_add(keyed, "columns", "*");
    INGOT_TRY(add_keys(parts, keyed, "columns", "_key_"));
    INGOT_TRY(ingot_bind_after(bind, "select", keyed, &both[1]));
    INGOT_TRY(bind_among(parts, "semi", "_key_", groups, &both[1]));
    INGOT_TRY(bind_parts(parts, &both[1]));
    INGOT_TRY(bind_as_state(parts, ingot_node_schema(state), "", &both[1]));
    return ingot_bind_union(bind, both, 2, node);
}

static IngotError *finish_sum(const Finish *finish, size_t value, const IngotBatch *groups,
                              IngotColumn **result)
{
    const IngotAggregate *aggregate = finish->plan->values[value];
    Recipe recipe = finish->recipes[value];
    size_t keys = finish->plan->key_count;
    const IngotColumn *sums = ingot_batch_column(groups, keys + recipe.part);
    const int64_t *rows = ingot_batch_column(groups, keys + ROWS_PART)->values;
    const int64_t *counts = ingot_batch_column(groups, keys + recipe.count)->values;
    g_autoptr(IngotBuilder) builder = ingot_builder_new(aggregate->type);
    for (size_t i = 0; i < sums->rows; i++) {
        IngotSum sum = {.low = ingot_column_wide(sums, i),
                        .values = recipe.counts_nulls ? rows[i] - counts[i] : counts[i]};
        INGOT_TRY(ingot_sum_finish(aggregate, &sum, builder));
    }
    *result = ingot_builder_finish(g_steal_pointer(&builder));
    return NULL;
}

static IngotError *finish_process(IngotWork *work, const IngotBatch *groups)
{
    const Finish *finish = ingot_work_plan(work);
    size_t keys = finish->plan->key_count;
    g_autoptr(IngotBatch) batch = ingot_batch_derive(groups, ingot_work_output(work));
    for (size_t i = 0; i < keys; i++) {
        ingot_batch_share(batch, i, groups, i);
    }
    for (size_t i = 0; i < finish->plan->value_count; i++) {
        size_t part = finish->recipes[i].part;
        IngotColumn *column = NULL;
        if (part != INGOT_NO_COLUMN && is_sum(finish->plan->values[i])) {
            INGOT_TRY(finish_sum(finish, i, groups, &column));
            ingot_batch_set(batch, keys + i, column);
        } else if (part != INGOT_NO_COLUMN) {
            ingot_batch_share(batch, keys + i, groups, keys + part);
        }
    }
    return ingot_emit(work, g_steal_pointer(&batch));
}

static IngotError *fold(IngotBind *bind, const void *memory, IngotNode *state, IngotChanges changes,
                        IngotNode **result)
{
    static const IngotPlugin finishing = {.name = "totals",
                                          .flags = INGOT_PARALLEL,
                                          .plan_size = sizeof(Finish),
                                          .process = finish_process};
    const Plan *plan = memory;
    g_auto(Parts) parts = {bind,
                           {plan, ingot_bind_alloc(bind, plan->value_count * sizeof(Recipe))},
                           g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func(g_free)};
    IngotNode *node = changes.added;
    INGOT_TRY(find_parts(&parts));
    INGOT_TRY(state ? (changes.all ? bind_regrouped : bind_combined)(&parts, state, changes, &node)
                    : bind_parts(&parts, &node));
    g_autoptr(IngotValue) order = ingot_value_new(INGOT_VALUE_MAP);
    for (size_t i = 0; i < plan->key_count; i++) {
        ingot_options_add(order, "by", "key_%zu", i);
    }
    INGOT_TRY(plan->key_count ? ingot_bind_after(bind, "sort", order, &node) : NULL);
    INGOT_TRY(ingot_bind_store(bind, &node));
    IngotBind *last = ingot_bind_helper(bind, &finishing, &parts.finish, node, result);
    ingot_bind_shares(last, &(IngotSharing){.kind = INGOT_SHARES_ROWS});
    const IngotSchema *output = ingot_bind_output(bind);
    for (size_t i = 0; i < ingot_schema_count(output); i++) {
        ingot_bind_add(last, ingot_schema_name(output, i), ingot_schema_type(output, i));
    }
    return NULL;
}

const IngotUpkeep aggregate_upkeep = {.folding = folding, .fold = fold};
