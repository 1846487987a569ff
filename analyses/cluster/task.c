/* A task: it runs some nodes of a pass on its share of the rows. It only adds files, under names
 * that are new, so it may be killed or run twice: the driver adopts one manifest. */
#include "batch/context.h"
#include "cluster/internal.h"
#include "lake/table.h"
#include "pipeline/parts.h"

#include <sys/resource.h>

typedef struct {
    Build *build;
    Depot depot;
    const IngotValue *job;
    size_t index;
    size_t count;
    GPtrArray *ran; /* the nodes that it answers for */
    IngotValue *manifest;
} Duty;

static IngotNode *node_at(const Duty *duty, const IngotValue *map, const char *key)
{
    return ingot_value_get(map, key)
               ? duty->build->graph->order->pdata[ingot_value_get_int(map, key)]
               : NULL;
}

static IngotShare *give_share(const Duty *duty, IngotNode *node, IngotRole role)
{
    IngotShare *share = ingot_bind_alloc(&node->bind, sizeof *share);
    *share = (IngotShare){.role = role, .index = duty->index, .count = duty->count};
    share->leaves = ingot_bind_keep(&node->bind, ingot_value_new(INGOT_VALUE_MAP),
                                    (GDestroyNotify)ingot_value_free);
    node->share = share;
    return share;
}

static void open_inlets(const Duty *duty)
{
    const IngotValue *inlets = ingot_value_get(duty->job, "inlets");
    for (size_t i = 0; i < ingot_value_count(inlets); i++) {
        const IngotValue *inlet = ingot_value_item(inlets, i);
        IngotNode *taker = node_at(duty, inlet, "taker");
        bool are_parts = value_get_boolean(inlet, "are_parts");
        bool shows_places = value_get_boolean(inlet, "shows_places");
        node_read_from(node_at(duty, inlet, "node"), duty->depot,
                       ingot_value_copy(ingot_value_get(inlet, "lane")), are_parts ? taker : NULL,
                       shows_places);
        if (are_parts || shows_places) {
            give_share(duty, taker, are_parts ? INGOT_TAKES_PARTS : INGOT_WORKS)->has_places =
                shows_places;
        } else if (taker) {
            taker->carries_place = true;
        }
    }
}

static void widen(IngotNode *node, size_t ints)
{
    ingot_bind_keep(&node->bind, node->output, (GDestroyNotify)ingot_schema_unref);
    node->output = schema_with_ints(node->output, ints);
    node->needed = g_renew(bool, node->needed, ingot_schema_count(node->output) + 1);
    memset(node->needed + node->columns->len, true, ints);
}

static void widen_to_parts(IngotNode *node)
{
    widen(node, node->declared.sharing.part_words);
    for (size_t i = 0; node->unique && i < node->unique->len; i++) {
        node->needed[g_array_index(node->unique, size_t, i)] = true;
    }
}

/* The nodes along the first inputs have a share of the rows. */
static void share_stream(const Duty *duty, IngotNode *last)
{
    IngotRole role = (IngotRole)ingot_value_get_int(duty->job, "role");
    if (role == INGOT_GIVES_PARTS) {
        widen_to_parts(last);
    }
    for (IngotNode *node = last; node && !node->stand_in; node = node_input(node, 0)) {
        g_ptr_array_add(duty->ran, node);
        if (!node->share) {
            give_share(duty, node, node == last ? role : INGOT_WORKS)->found =
                node_input(node, 0) ? NULL : ingot_value_get(duty->job, "survey");
        }
        if (scans_sole(node)) {
            scan_share(scans_sole(node), duty->index, duty->count);
        }
    }
}

typedef struct {
    Outlet *outlet;
    const IngotSchema *groups; /* if the rows are those, and then their places; else NULL */
} Exit;

/* A group may carry itself as its record. */
static IngotBatch *with_places_hidden(const IngotBatch *batch, const IngotSchema *groups)
{
    size_t width = ingot_schema_count(groups);
    size_t count = MIN(batch_carried_count(batch), width);
    g_autofree const IngotColumn **carried = g_new(const IngotColumn *, count + 1);
    for (size_t i = 0; i <= count; i++) {
        carried[i] = i < count ? batch_carried(batch, i) : ingot_batch_coded(batch, width);
    }
    g_autoptr(IngotBatch) bare = ingot_batch_extend(batch, groups);
    return batch_with_carried(bare, carried, count + 1);
}

static IngotError *send_rows(IngotWork *work, const IngotBatch *batch)
{
    const Exit *plan = ingot_work_plan(work);
    g_autoptr(IngotBatch) placed = plan->groups ? with_places_hidden(batch, plan->groups) : NULL;
    return outlet_add(plan->outlet, ingot_work_worker(work), ingot_work_sequence(work),
                      placed ? placed : batch);
}

static IngotError *run_into_outlet(const Duty *duty, IngotNode *last)
{
    static const IngotPlugin EXIT = {.name = "exchange",
                                     .flags = INGOT_PARALLEL,
                                     .plan_size = sizeof(Exit),
                                     .process = send_rows};
    size_t size = 0;
    ingot_autofree void *given = ingot_value_to_bytes(ingot_value_get(duty->job, "keys"), &size);
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(IngotRangeKey));
    g_array_append_vals(keys, given, (guint)(size / sizeof(IngotRangeKey)));
    g_autoptr(IngotBatch) splitters = NULL;
    if (ingot_value_get(duty->job, "splitters")) {
        INGOT_TRY(value_to_batch(ingot_value_get(duty->job, "splitters"), &splitters));
    }
    Route route = {(Routing)ingot_value_get_int(duty->job, "routing"), keys->len ? keys : NULL,
                   value_get_boolean(duty->job, "gives_places"), splitters};
    g_autoptr(Outlet) outlet = outlet_new(duty->depot, route, duty->index, duty->count,
                                          pool_size(duty->build->session->pool));

    Exit plan = {outlet, NULL};
    if (last->share && last->share->has_places) {
        plan.groups = last->output;
        widen(last, 1);
    }
    Graph *graph = duty->build->graph;
    ingot_bind_helper(&last->bind, &EXIT, &plan, last, &graph->last);
    graph->last->consumers = 1;
    g_ptr_array_add(graph->order, graph->last);
    INGOT_TRY(build_run_graph(duty->build, graph, NULL, NULL));
    IngotValue *left = NULL;
    INGOT_TRY(outlet_finish(outlet, &left));
    ingot_value_set(duty->manifest, "rows", left);
    return NULL;
}

static IngotError *leave_rejected(const Duty *duty, const IngotNode *node, IngotValue *into)
{
    IngotSpool *spool = node_rejected(node);
    g_autoptr(Outlet) outlet =
        outlet_new(duty->depot, (Route){.routing = node->carries_place ? ROUTE_BACK : ROUTE_KEEP},
                   duty->index, duty->count, 1);
    ingot_spool_sort(spool);
    for (size_t i = 0; i < ingot_spool_count(spool); i++) {
        g_autoptr(IngotBatch) batch = NULL;
        INGOT_TRY(ingot_spool_take(spool, i, &batch));
        INGOT_TRY(outlet_add(outlet, 0, i, batch));
    }
    IngotValue *left = NULL;
    INGOT_TRY(outlet_finish(outlet, &left));
    ingot_value_set(into, "rejected", left);
    return NULL;
}

/* Every task runs a second input whole, and the first tells of it. */
static IngotError *leave_nodes(const Duty *duty)
{
    const GPtrArray *order = duty->build->graph->order;
    for (size_t i = 0; i < order->len; i++) {
        const IngotNode *node = order->pdata[i];
        bool has_share = g_ptr_array_find(duty->ran, node, NULL);
        if (node->remembers && !(has_share && node->declared.sharing.kind)) {
            g_autoptr(IngotError) refusal =
                ingot_error("%s keeps a state or a record", node->plugin->descriptor.name);
            ingot_value_set(duty->manifest, "refusal", ingot_value_of_error(refusal));
        }
        if (!node->needed || (!has_share && duty->index > 0)) {
            continue;
        }
        g_autofree char *key = g_strdup_printf("%zu", i);
        IngotValue *left = ingot_value_set(value_child(duty->manifest, "nodes", INGOT_VALUE_MAP),
                                           key, node_leave_counts(node));
        if (has_share) {
            value_set_copy(left, "leaves", node->share->leaves);
        }
        if (node_rejected(node)) {
            INGOT_TRY(leave_rejected(duty, node, left));
        }
    }
    return NULL;
}

static IngotError *leave_removed(const Duty *duty, const IngotWriter *writer, bool replaced,
                                 IngotValue *into)
{
    g_auto(Ids) ids = {0};
    lake_writer_removed(writer, replaced, &ids);
    if (ids.count == 0) {
        return NULL;
    }
    g_autoptr(IngotColumn) column = ingot_column_new(ingot_type(INGOT_INT), ids.count, 0);
    memcpy(column->values, ids.items, ids.count * sizeof *ids.items);
    g_autoptr(IngotBatch) batch = ingot_batch_of((const IngotColumn *const *)&column, 1);
    g_autoptr(Outlet) outlet = outlet_new(duty->depot, (Route){0}, duty->index, duty->count, 1);
    IngotValue *left = NULL;
    INGOT_TRY(outlet_add(outlet, 0, 0, batch));
    INGOT_TRY(outlet_finish(outlet, &left));
    ingot_value_set(into, replaced ? "replaced" : "deleted", left);
    return NULL;
}

static IngotError *leave_outputs(const Duty *duty)
{
    const GPtrArray *outputs = duty->build->outputs;
    for (size_t i = 0; i < outputs->len; i++) {
        const Output *output = outputs->pdata[i];
        IngotValue *item = value_child(value_child(duty->manifest, "outputs", INGOT_VALUE_MAP),
                                       output->name, INGOT_VALUE_MAP);
        IngotValue *written = NULL;
        value_set_boolean(item, "replaces", output->replaces);
        INGOT_TRY(lake_writer_leave(output->writer, &written));
        ingot_value_set(item, "written", written);
        INGOT_TRY(leave_removed(duty, output->writer, false, item));
        INGOT_TRY(leave_removed(duty, output->writer, true, item));
    }
    return NULL;
}

static IngotError *do_duty(const Duty *duty)
{
    Build *build = duty->build;
    IngotNode *last = node_at(duty, duty->job, "last");
    open_inlets(duty);
    share_stream(duty, last);
    last->consumers = 1;
    build->graph->last = last;
    INGOT_TRY(last->flags & INGOT_SINK ? build_run_graph(build, build->graph, NULL, NULL)
                                       : run_into_outlet(duty, last));
    INGOT_TRY(leave_nodes(duty));
    const Judge *judge = current_context->parts->judge;
    ingot_value_set(duty->manifest, "findings", judge ? judge->leave(build->table) : NULL);
    value_set_copy(duty->manifest, "records", build->records);
    return leave_outputs(duty);
}

static int64_t cpu_micros(void)
{
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    return (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * G_USEC_PER_SEC + used.ru_utime.tv_usec +
           used.ru_stime.tv_usec;
}

IngotError *cluster_do_task(PluginSet *plugins, const Tuning *tuning, const void *ticket,
                            size_t size, void (*set)(const char *name, const char *value),
                            IngotValue **manifest)
{
    g_autoptr(IngotValue) common = NULL;
    g_autoptr(IngotValue) job = NULL;
    size_t length = 0;
    INGOT_TRY(document_check(ticket, size, &length));
    INGOT_TRY(value_unpack(ticket, length, &common));
    INGOT_TRY(value_unpack((const char *)ticket + length, size - length, &job));
    if (!value_has_text(job, "version", PACKAGE_VERSION)) {
        return ingot_error("this is no ticket for Ingot " PACKAGE_VERSION);
    }

    const IngotValue *variables = ingot_value_get(common, "variables");
    for (size_t i = 0; i < ingot_value_count(variables); i++) {
        set(ingot_value_key(variables, i), ingot_value_text(ingot_value_item(variables, i)));
    }
    *manifest = ingot_value_new(INGOT_VALUE_MAP);
    g_auto(Bound) bound = {0};
    g_autoptr(IngotError) refusal = ticket_bind(common, plugins, tuning, &bound);
    if (refusal) {
        ingot_value_set(*manifest, "refusal", ingot_value_of_error(refusal));
        return NULL;
    }
    g_autoptr(GPtrArray) ran = g_ptr_array_new();
    Duty duty = {bound.build,
                 {lake_store(bound.lake), ingot_value_get_text(common, "folder"),
                  ingot_value_get_text(common, "token")},
                 job,
                 (size_t)ingot_value_get_int(job, "index"),
                 (size_t)ingot_value_get_int(job, "count"),
                 ran,
                 *manifest};
    g_autoptr(IngotError) error = do_duty(&duty);
    ingot_value_set(*manifest, "error", ingot_value_of_error(error));
    ingot_value_set_int(*manifest, "micros", cpu_micros());
    return NULL;
}
