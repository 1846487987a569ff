/* Groups rows and computes aggregates.
 *
 * A DISTINCT aggregate has a grouping of its own, by the keys and its arguments, whose groups are
 * fed to the main one when the input has ended. One that takes its rows in order has a queue in
 * that place. Groups leave in the order of their first rows. */
#include "groups.h"
#include "plan.h"

#include <ingot/cluster.h>
#include <ingot/kit/held.h>
#include <ingot/kit/partitions.h>
#include <ingot/kit/syntax.h>
#include <ingot/kit/working.h>
#include <ingot/planning.h>
#include <ingot/trace.h>
#include <pthread.h>

/* A column of a feed, computed only for the rows where column `filter` of that feed is true. */
typedef struct {
    const IngotExpr *expr;
    size_t filter;
} Term;

/* The distinct or the ordered arguments of one aggregate. */
typedef struct {
    Layout layout;
    IngotSchema *schema;
    size_t *terms; /* behind its columns */
    size_t filter;
    Grouping *grouping; /* or else */
    Queue *queue;
} Set;

typedef struct {
    uint64_t sequence;
    size_t rows, ticket;
} Arrival;

typedef struct {
    GArray *terms;
    IngotSchema *term_schema, *result_schema;
    IngotType *types; /* of the keys */
    bool *unwanted;
    Layout layout;
    atomic_int_least64_t folded;
    Grouping *grouping;
    Set *sets; /* of feeds 1 and up */
    pthread_mutex_t lock;
    GArray *arrivals;
    uint64_t *starts;
    IngotReorder *reorder;
    IngotSortKey *keys; /* with a sorter in place of that, if groups leave by their keys */
    IngotSorter *sorter;
    size_t places;    /* the term with those that a cluster has given the rows, or 0 */
    size_t sorting;   /* its rounds so far */
    size_t finishing; /* a set; after the last the main grouping, and after that the output */
} Shared;

static const IngotOption options[] = {
    {"by", INGOT_OPTION_LIST, INGOT_HOLDS_SQL, NULL,
     "The columns or expressions to group by, each with an optional `AS name`.", NULL},
    {"values", INGOT_OPTION_LIST, INGOT_HOLDS_SQL, NULL,
     "Aggregates, each as `function([DISTINCT] arguments) [FILTER (WHERE condition)] [AS name]`.",
     NULL},
    {0},
};

/* Evaluates on the filter's rows alone, as on others it might fail; those get NULL. */
static IngotError *evaluate_where(const IngotExpr *expr, const IngotBatch *batch,
                                  const IngotColumn *filter, IngotColumn **result)
{
    size_t total = ingot_batch_rows(batch);
    ingot_autofree uint32_t *rows = ingot_alloc(total * sizeof *rows);
    size_t count = select_true(filter, rows);
    if (count == 0) {
        *result = ingot_column_new_nulls(ingot_expr_type(expr), total);
        return NULL;
    }
    size_t input_count;
    const size_t *inputs = ingot_expr_inputs(expr, &input_count);
    g_autoptr(IngotBatch) taken = ingot_batch_new(ingot_batch_schema(batch), count);
    for (size_t i = 0; i < input_count; i++) {
        ingot_batch_set(taken, inputs[i],
                        ingot_column_take(ingot_batch_coded(batch, inputs[i]), rows, count));
    }
    g_autoptr(IngotColumn) values = NULL;
    INGOT_TRY(ingot_expr_evaluate(expr, taken, &values));
    ingot_autofree uint32_t *back =
        memset(ingot_alloc(total * sizeof *back), 0xff, total * sizeof *back);
    for (size_t i = 0; i < count; i++) {
        back[rows[i]] = i;
    }
    *result = ingot_column_take(values, back, total);
    return NULL;
}

static IngotError *evaluate_terms(const Shared *shared, const IngotBatch *batch, IngotBatch *terms)
{
    for (size_t i = 0; i < shared->terms->len; i++) {
        const Term *term = &g_array_index(shared->terms, Term, i);
        IngotColumn *column;
        INGOT_TRY(term->filter == INGOT_NO_COLUMN
                      ? ingot_expr_evaluate(term->expr, batch, &column)
                      : evaluate_where(term->expr, batch, ingot_batch_coded(terms, term->filter),
                                       &column));
        ingot_batch_set(terms, i, column);
    }
    return NULL;
}

static IngotError *add_to_set(IngotWork *work, const Set *set, const IngotBatch *terms)
{
    size_t total = ingot_batch_rows(terms);
    g_autoptr(IngotBatch) members = ingot_batch_project(terms, set->terms, set->schema);
    if (set->filter != INGOT_NO_COLUMN) {
        ingot_autofree uint32_t *rows = ingot_alloc(total * sizeof *rows);
        size_t count = select_true(ingot_batch_coded(terms, set->filter), rows);
        g_autoptr(IngotBatch) all = members;
        members = ingot_batch_take(all, rows, count);
    }
    return set->queue ? queue_add(set->queue, work, members)
                      : grouping_add(set->grouping, work, 0, members, NO_PLACE);
}

static IngotError *feed_members(IngotWork *work, const IngotBatch *groups)
{
    Shared *shared = ingot_work_shared(work);
    return grouping_add(shared->grouping, work, shared->finishing + 1, groups, NO_PLACE);
}

static IngotError *take_result(IngotWork *work, const IngotBatch *groups)
{
    Shared *shared = ingot_work_shared(work);
    if (shared->layout.gives_parts && shared->folded == -1) {
        return NULL; /* a total over no rows */
    }
    if (shared->sorter) {
        return ingot_sorter_add(shared->sorter, 0, groups);
    }
    return shared->layout.placed
               ? ingot_reorder_add(shared->reorder, ingot_work_worker(work), groups)
               : ingot_emit(work, ingot_batch_extend(groups, ingot_work_output(work)));
}

/* The place of the batch's first row. */
static uint64_t arrive(IngotWork *work, Shared *shared, size_t rows)
{
    pthread_mutex_lock(&shared->lock);
    Arrival arrival = {ingot_work_sequence(work), rows, shared->arrivals->len};
    g_array_append_val(shared->arrivals, arrival);
    pthread_mutex_unlock(&shared->lock);
    return (uint64_t)arrival.ticket << TICKET_SHIFT;
}

static int compare_arrivals(const void *a, const void *b)
{
    uint64_t first = ((const Arrival *)a)->sequence;
    uint64_t second = ((const Arrival *)b)->sequence;
    return (first > second) - (first < second);
}

/* Fills `starts`, and gives the number of rows. */
static uint64_t order_arrivals(Shared *shared)
{
    g_array_sort(shared->arrivals, compare_arrivals);
    shared->starts = ingot_alloc(shared->arrivals->len * sizeof *shared->starts);
    uint64_t rows = 0;
    for (size_t i = 0; i < shared->arrivals->len; i++) {
        const Arrival *arrival = &g_array_index(shared->arrivals, Arrival, i);
        shared->starts[arrival->ticket] = rows;
        rows += arrival->rows;
    }
    return rows;
}

static IngotError *parse_item(IngotBind *bind, const IngotValue *text, const IngotSyntax **syntax,
                              char **name)
{
    const IngotSyntax *item;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_ITEM, &item));
    if (item->kind != INGOT_SYNTAX_ITEM) {
        return ingot_error_at(ingot_error("* cannot stand here: name each column"), text, 0);
    }
    *syntax = item->items[0];
    *name = ingot_syntax_item_name(item, text);
    if (ingot_schema_find(ingot_bind_output(bind), *name) != INGOT_NO_COLUMN) {
        return ingot_error_at(ingot_error_hint(ingot_error("two columns are named \"%s\"", *name),
                                               "give one another name with AS"),
                              text, 0);
    }
    return NULL;
}

static IngotError *bind_key(IngotBind *bind, const IngotValue *text, const IngotExpr **key)
{
    const IngotSyntax *syntax = NULL;
    g_autofree char *name = NULL;
    INGOT_TRY(parse_item(bind, text, &syntax, &name));
    IngotScope scope = {.bind = bind, .schema = ingot_bind_input(bind, 0), .source = text};
    INGOT_TRY(ingot_expr_bind(&scope, syntax, key));
    ingot_expr_need(bind, 0, *key);
    size_t output = ingot_expr_output(bind, 0, *key, name);
    size_t column = ingot_expr_column(*key);
    if (column != INGOT_NO_COLUMN && ingot_bind_is_not_null(bind, 0, column)) {
        ingot_bind_set_not_null(bind, output);
    }
    return NULL;
}

static void depend_on(IngotBind *bind, size_t output, const IngotExpr *expr)
{
    size_t count = 0;
    const size_t *inputs = expr ? ingot_expr_inputs(expr, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        ingot_bind_depend(bind, output, 0, inputs[i]);
    }
}

static IngotError *compute_addend(const void *memory, size_t output, const IngotBatch *input,
                                  IngotColumn **result)
{
    const Plan *plan = memory;
    return ingot_expr_evaluate(plan->values[output - plan->key_count]->arguments[0], input, result);
}

static IngotError *bind_value(IngotBind *bind, const IngotValue *text, const IngotAggregate **value)
{
    const IngotSyntax *syntax = NULL;
    g_autofree char *name = NULL;
    INGOT_TRY(parse_item(bind, text, &syntax, &name));
    if (syntax->over) {
        return ingot_error_at(ingot_error_hint(ingot_error("OVER cannot stand in an aggregate"),
                                               "use the window stage"),
                              text, syntax->over->start);
    }
    IngotScope scope = {.bind = bind, .schema = ingot_bind_input(bind, 0), .source = text};
    INGOT_TRY(ingot_aggregate_bind(&scope, syntax, value));
    size_t output = ingot_bind_add(bind, name, (*value)->type);
    for (size_t i = 0; i < (*value)->count; i++) {
        depend_on(bind, output, (*value)->arguments[i]);
    }
    depend_on(bind, output, (*value)->filter);
    if ((*value)->kind == INGOT_SUM) {
        ingot_bind_computes(bind, output, compute_addend);
    }
    return NULL;
}

static IngotError *bind_first_place(IngotBind *bind, Plan *plan)
{
    IngotSchema *schema =
        ingot_bind_keep(bind, ingot_schema_new(), (GDestroyNotify)ingot_schema_unref);
    IngotValue *text =
        ingot_bind_keep(bind, ingot_value_new_text("min(place)"), (GDestroyNotify)ingot_value_free);
    ingot_schema_add(schema, "place", ingot_type(INGOT_INT));
    const IngotSyntax *call;
    INGOT_TRY(ingot_syntax_parse(bind, text, INGOT_PARSE_EXPRESSION, &call));
    return ingot_aggregate_bind(&(IngotScope){.bind = bind, .schema = schema, .source = text}, call,
                                &plan->first_place);
}

static void declare_sharing(IngotBind *bind, const Plan *plan)
{
    g_autofree IngotRangeKey *keys = g_new0(IngotRangeKey, plan->key_count + 1);
    IngotSharing sharing = {INGOT_SHARES_GROUPS, "a value needs all rows of its group",
                            .keys = keys, .has_parts = true};
    for (size_t i = 0; i < plan->key_count && ingot_expr_column(plan->keys[i]) != INGOT_NO_COLUMN;
         i++) {
        keys[sharing.key_count++].column = ingot_expr_column(plan->keys[i]);
    }
    for (size_t i = 0; i < plan->value_count; i++) {
        sharing.part_words += ingot_aggregate_words(plan->values[i]);
        sharing.has_parts &= ingot_aggregate_words(plan->values[i]) > 0;
    }
    ingot_bind_shares(bind, &sharing);
}

static IngotError *aggregate_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    const IngotValue *by = ingot_option(bind, "by");
    const IngotValue *values = ingot_option(bind, "values");
    plan->key_count = ingot_value_count(by);
    plan->value_count = ingot_value_count(values);
    if (plan->key_count + plan->value_count == 0) {
        return ingot_error_hint(ingot_error("there is nothing to compute"),
                                "give `by`, `values` or both");
    }
    plan->keys = ingot_bind_alloc(bind, plan->key_count * sizeof *plan->keys);
    plan->values = ingot_bind_alloc(bind, plan->value_count * sizeof *plan->values);
    g_autofree size_t *outputs = g_new(size_t, plan->key_count);
    for (size_t i = 0; i < plan->key_count; i++) {
        INGOT_TRY(bind_key(bind, ingot_value_item(by, i), &plan->keys[i]));
        outputs[i] = i;
    }
    for (size_t i = 0; i < plan->value_count; i++) {
        INGOT_TRY(bind_value(bind, ingot_value_item(values, i), &plan->values[i]));
    }
    if (plan->key_count > 0) {
        ingot_bind_set_unique(bind, outputs, plan->key_count);
    }
    ingot_bind_upkeep(bind, &aggregate_upkeep);
    ingot_bind_traces(bind, INGOT_TRACES_GROUPS);
    declare_sharing(bind, plan);
    ingot_bind_set_estimate(bind, plan->key_count ? ingot_bind_estimate(bind, 0) / 4 + 1 : 1);
    return bind_first_place(bind, plan);
}

static size_t append_term(Shared *shared, const IngotExpr *expr, size_t filter)
{
    Term term = {expr, filter};
    g_array_append_val(shared->terms, term);
    return ingot_schema_add(shared->term_schema, "term", ingot_expr_type(expr));
}

/* A plain column needs no filter, and is held once however often it is used. */
static size_t add_term(Shared *shared, const IngotExpr *expr, size_t filter)
{
    size_t column = ingot_expr_column(expr);
    for (size_t i = 0; column != INGOT_NO_COLUMN && i < shared->terms->len; i++) {
        if (ingot_expr_column(g_array_index(shared->terms, Term, i).expr) == column) {
            return i;
        }
    }
    return append_term(shared, expr, column == INGOT_NO_COLUMN ? filter : INGOT_NO_COLUMN);
}

/* Makes the measure read a feed of its own: the keys, then its arguments. */
static void add_set(IngotWork *work, Shared *shared, Measure *measure)
{
    size_t keys = shared->layout.keys;
    size_t count = keys + measure->aggregate->count;
    measure->feed = shared->layout.feeds++;
    Set *set = &shared->sets[measure->feed - 1];
    IngotType *types = g_new(IngotType, count);
    *set = (Set){{.types = types, .keys = count, .feeds = 1},
                 ingot_schema_new(),
                 g_new(size_t, count),
                 measure->filter,
                 NULL,
                 NULL};
    for (size_t i = 0; i < count; i++) {
        set->terms[i] = i < keys ? i : measure->arguments[i - keys];
        types[i] = ingot_schema_type(shared->term_schema, set->terms[i]);
        ingot_schema_add(set->schema, "member", types[i]);
    }
    for (size_t i = keys; i < count; i++) {
        measure->arguments[i - keys] = i;
    }
    measure->filter = INGOT_NO_COLUMN;
    if (measure->aggregate->distinct) {
        set->grouping = grouping_new(work, &set->layout, set->schema, feed_members);
    } else {
        set->queue = queue_new(work, measure->aggregate->order, keys, feed_members);
    }
}

static void add_measure(IngotWork *work, Shared *shared, const IngotAggregate *value, size_t output)
{
    Measure *measure = &shared->layout.measures[shared->layout.count++];
    *measure = (Measure){value, 0, g_new(size_t, value->count), INGOT_NO_COLUMN, output, 0};
    if (value->filter) {
        measure->filter = add_term(shared, value->filter, INGOT_NO_COLUMN);
    }
    for (size_t i = 0; i < value->count; i++) {
        measure->arguments[i] = add_term(shared, value->arguments[i], measure->filter);
    }
    if ((value->distinct && value->count > 0) || ingot_takes_order(value->kind)) {
        add_set(work, shared, measure);
    }
}

static bool has_role(const IngotWork *work, IngotRole role)
{
    return ingot_work_share(work) && ingot_work_share(work)->role == role;
}

/* Finds each measure's state in a part. Where those come in, they are the terms. */
static void lay_out_parts(IngotWork *work, Shared *shared)
{
    const Plan *plan = ingot_work_plan(work);
    Layout *layout = &shared->layout;
    size_t column = plan->key_count + plan->value_count;
    for (size_t i = 0, measure = 0; i < plan->value_count; i++) {
        if (ingot_work_needed(work, plan->key_count + i)) {
            layout->measures[measure++].words = column;
        }
        column += ingot_aggregate_words(plan->values[i]);
    }
    if (layout->takes_parts) {
        ingot_schema_unref(shared->term_schema);
        shared->term_schema = ingot_schema_copy(ingot_work_output(work));
        while (ingot_schema_count(shared->term_schema) < column) {
            ingot_schema_add(shared->term_schema, "word", ingot_type(INGOT_INT));
        }
    }
}

/* The output's last column. Keys come first, so the term is never 0. */
static void add_first_place(IngotWork *work, Shared *shared)
{
    const Plan *plan = ingot_work_plan(work);
    shared->places = ingot_schema_add(shared->term_schema, "term", ingot_type(INGOT_INT));
    shared->layout.measures[shared->layout.count++] =
        (Measure){plan->first_place,
                  0,
                  g_memdup2(&shared->places, sizeof shared->places),
                  INGOT_NO_COLUMN,
                  plan->key_count + plan->value_count,
                  0};
}

static IngotError *aggregate_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    bool gives_parts = has_role(work, INGOT_GIVES_PARTS);
    bool ordered = plan->key_count > 0 && !ingot_work_is_unordered(work) &&
                   !(gives_parts && ingot_work_is_by_keys(work));
    bool by_keys = ordered && ingot_work_is_by_keys(work);
    shared->keys = g_new0(IngotSortKey, plan->key_count);
    pthread_mutex_init(&shared->lock, NULL);
    shared->arrivals = g_array_new(false, false, sizeof(Arrival));
    shared->terms = g_array_new(false, false, sizeof(Term));
    shared->term_schema = ingot_schema_new();
    shared->result_schema = ingot_schema_copy(ingot_work_output(work));
    shared->types = g_new(IngotType, plan->key_count);
    shared->sets = g_new(Set, plan->value_count);
    shared->unwanted = g_new(bool, plan->key_count);
    shared->layout = (Layout){.types = shared->types,
                              .keys = plan->key_count,
                              .measures = g_new(Measure, plan->value_count + 1),
                              .feeds = 1,
                              .placed = ordered && !by_keys,
                              .unwanted = shared->unwanted,
                              .folded = &shared->folded,
                              .gives_parts = gives_parts,
                              .takes_parts = has_role(work, INGOT_TAKES_PARTS)};
    for (size_t i = 0; i < plan->key_count; i++) {
        shared->types[i] = ingot_expr_type(plan->keys[i]);
        shared->unwanted[i] = !ingot_work_needed(work, i) && !by_keys && !gives_parts;
        shared->keys[i].column = i;
        append_term(shared, plan->keys[i], INGOT_NO_COLUMN);
    }
    for (size_t i = 0; i < plan->value_count; i++) {
        if (ingot_work_needed(work, plan->key_count + i)) {
            add_measure(work, shared, plan->values[i], plan->key_count + i);
        }
    }
    lay_out_parts(work, shared);
    if (ingot_work_share(work) && ingot_work_share(work)->has_places) {
        add_first_place(work, shared);
    }
    ingot_schema_add(shared->term_schema, "_place", ingot_type(INGOT_INT));
    ingot_schema_add(shared->result_schema, "_place", ingot_type(INGOT_INT));
    if (by_keys) {
        shared->sorter = ingot_sorter_new((IngotOrder){shared->keys, plan->key_count}, 0,
                                          ingot_work_workers(work));
    }
    shared->grouping = grouping_new(work, &shared->layout, shared->result_schema, take_result);
    return NULL;
}

static IngotError *aggregate_process(IngotWork *work, const IngotBatch *batch)
{
    Shared *shared = ingot_work_shared(work);
    size_t rows = ingot_batch_rows(batch);
    bool takes_parts = shared->layout.takes_parts;
    g_autoptr(IngotBatch) terms = takes_parts ? ingot_batch_extend(batch, shared->term_schema)
                                              : ingot_batch_new(shared->term_schema, rows);
    if (!takes_parts) {
        INGOT_TRY(evaluate_terms(shared, batch, terms));
    }
    if (shared->places) {
        ingot_batch_share(terms, shared->places, batch,
                          ingot_schema_count(ingot_batch_schema(batch)) - 1);
    }
    INGOT_TRY(ingot_trace_groups(work, batch, terms));
    for (size_t i = 0; i + 1 < shared->layout.feeds; i++) {
        INGOT_TRY(add_to_set(work, &shared->sets[i], terms));
    }
    uint64_t place = shared->layout.placed ? arrive(work, shared, rows) : NO_PLACE;
    return grouping_add(shared->grouping, work, 0, terms, place);
}

static Grouping **finishing(Shared *shared)
{
    return shared->finishing + 1 < shared->layout.feeds ? &shared->sets[shared->finishing].grouping
                                                        : &shared->grouping;
}

/* In place of a set's grouping; else NULL. */
static Queue *finishing_queue(const Shared *shared)
{
    return shared->finishing + 1 < shared->layout.feeds ? shared->sets[shared->finishing].queue
                                                        : NULL;
}

static IngotError *aggregate_advance(IngotWork *work, size_t *tasks)
{
    Shared *shared = ingot_work_shared(work);
    *tasks = 0;
    if (!shared->reorder) {
        shared->reorder = ingot_reorder_new(ingot_work_workers(work), order_arrivals(shared));
    }
    if (!shared->grouping) {
        *tasks =
            shared->sorter && ++shared->sorting == 1 ? ingot_sorter_plan_parts(shared->sorter) : 0;
        return NULL;
    }
    for (; shared->grouping; shared->finishing++) {
        if (finishing_queue(shared)) {
            *tasks = queue_advance(finishing_queue(shared));
        } else {
            INGOT_TRY(grouping_advance(*finishing(shared), shared->starts, tasks));
        }
        if (*tasks > 0) {
            return NULL;
        }
        if (finishing_queue(shared)) {
            g_clear_pointer(&shared->sets[shared->finishing].queue, queue_free);
        }
        g_clear_pointer(finishing(shared), grouping_free);
    }
    if (shared->sorter) {
        *tasks = ingot_sorter_plan_runs(shared->sorter);
        return NULL;
    }
    return ingot_reorder_finish(shared->reorder, tasks);
}

static IngotError *produce_sorted(IngotWork *work, size_t task)
{
    Shared *shared = ingot_work_shared(work);
    if (shared->sorting == 0) {
        return ingot_sorter_sort_run(shared->sorter, task);
    }
    g_autoptr(IngotBatch) groups = NULL;
    INGOT_TRY(ingot_sorter_read(shared->sorter, task, &groups));
    return ingot_emit_rows(work, groups, 0, ingot_batch_rows(groups));
}

static IngotError *aggregate_produce(IngotWork *work, size_t task)
{
    Shared *shared = ingot_work_shared(work);
    if (finishing_queue(shared)) {
        return queue_produce(finishing_queue(shared), work, task);
    }
    if (shared->grouping) {
        return grouping_produce(*finishing(shared), work, task);
    }
    return shared->sorter ? produce_sorted(work, task)
                          : ingot_reorder_emit(shared->reorder, work, task);
}

static void aggregate_stop(IngotWork *work)
{
    Shared *shared = ingot_work_shared(work);
    ingot_account_folded(work, (uint64_t)MAX(shared->folded, 0));
    /* The one row of a total over none. */
    ingot_account_added(work, shared->folded == -1 && !shared->layout.gives_parts);
    grouping_free(shared->grouping);
    for (size_t i = 0; i + 1 < shared->layout.feeds; i++) {
        grouping_free(shared->sets[i].grouping);
        queue_free(shared->sets[i].queue);
        ingot_schema_unref(shared->sets[i].schema);
        g_free((IngotType *)shared->sets[i].layout.types);
        g_free(shared->sets[i].terms);
    }
    for (size_t i = 0; i < shared->layout.count; i++) {
        g_free(shared->layout.measures[i].arguments);
    }
    g_free(shared->layout.measures);
    g_free(shared->sets);
    g_free(shared->types);
    g_free(shared->unwanted);
    g_array_unref(shared->terms);
    g_array_unref(shared->arrivals);
    ingot_schema_unref(shared->term_schema);
    ingot_schema_unref(shared->result_schema);
    ingot_free(shared->starts);
    ingot_reorder_free(shared->reorder);
    ingot_sorter_free(shared->sorter);
    g_free(shared->keys);
    pthread_mutex_destroy(&shared->lock);
}

INGOT_PLUGIN(.name = "aggregate", .summary = "Groups rows and computes totals",
             .help =
                 "Gives one row for each group: the columns of `by`, then those of `values`. "
                 "NULLs form a group. Groups come in the order of their first rows, or of their "
                 "keys where they [can be kept up](incremental.md). Without "
                 "`by` there is always one row; without `values`, the distinct rows.",
             .example = "- aggregate:\n"
                        "    by: [account_id]\n"
                        "    values:\n"
                        "      - sum(amount) AS total\n"
                        "      - count(*) FILTER (WHERE amount < 0) AS debits",
             .options = options,
             .flags = INGOT_PARALLEL | INGOT_PRUNES | INGOT_OVER_ALL_ROWS | INGOT_FOLDS,
             .plan_size = sizeof(Plan), .shared_size = sizeof(Shared), .bind = aggregate_bind,
             .start = aggregate_start, .process = aggregate_process, .advance = aggregate_advance,
             .produce = aggregate_produce, .stop = aggregate_stop, .revision = 1);
