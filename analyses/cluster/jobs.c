/* A job is one task for each lane. What its tasks left is adopted only once the whole pass has
 * run, so that until then the driver can still do it all itself. */
#include "batch/context.h"
#include "cluster/internal.h"
#include "lake/segment.h"
#include "pipeline/kept.h"
#include "pipeline/parts.h"

const Result *result_of(const Spread *spread, const IngotNode *node)
{
    return g_hash_table_lookup(spread->results, node);
}

/* What each task left under a key, and further keys up to a NULL. */
static G_GNUC_NULL_TERMINATED IngotValue *of_each(const IngotValue *manifests, ...)
{
    IngotValue *list = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t task = 0; task < ingot_value_count(manifests); task++) {
        const IngotValue *found = ingot_value_item(manifests, task);
        va_list keys;
        va_start(keys, manifests);
        for (const char *key; (key = va_arg(keys, const char *));) {
            found = ingot_value_get(found, key);
        }
        va_end(keys);
        ingot_value_append(list,
                           found ? ingot_value_copy(found) : ingot_value_new(INGOT_VALUE_NULL));
    }
    return list;
}

/* `lane` is the task's own along the first inputs. A second one is read whole, unless by hash. */
static void list_inlets(const Spread *spread, const IngotNode *node, size_t task, size_t lane,
                        GHashTable *seen, IngotValue *inlets)
{
    if (!node || !g_hash_table_add(seen, (void *)node)) {
        return;
    }
    const Result *result = result_of(spread, node);
    for (size_t port = 0; !result && port < node->inputs->len; port++) {
        list_inlets(spread, node_input(node, port), task, port ? ALL_LANES : lane, seen, inlets);
    }
    if (result) {
        IngotValue *inlet = value_append_map(inlets);
        ingot_value_set_int(inlet, "node", node_number(node));
        ingot_value_set(
            inlet, "lane",
            exchange_lane(result->exchange, result->routing == ROUTE_HASH ? task : lane));
        value_set_boolean(inlet, "are_parts", result->are_parts);
        if (result->taker) {
            ingot_value_set_int(inlet, "taker", node_number(result->taker));
            value_set_boolean(inlet, "shows_places",
                              result->routing == ROUTE_HASH &&
                                  node_sharing(result->taker) == INGOT_SHARES_GROUPS);
        }
    }
}

static void describe_task(const Spread *spread, Job job, size_t task, IngotValue *own)
{
    const Route *route = &job.route;
    ingot_value_set_text(own, "version", PACKAGE_VERSION);
    ingot_value_set_int(own, "index", (int64_t)task);
    ingot_value_set_int(own, "count", (int64_t)spread->count);
    ingot_value_set_int(own, "last", node_number(job.last));
    ingot_value_set_int(own, "role", job.role);
    ingot_value_set_int(own, "routing", route->routing);
    value_set_boolean(own, "gives_places", route->gives_places);
    value_set_copy(own, "survey", spread->survey);
    if (route->keys) {
        ingot_value_set(
            own, "keys",
            ingot_value_of_bytes(route->keys->data, route->keys->len * sizeof(IngotRangeKey)));
    }
    if (route->splitters) {
        ingot_value_set(own, "splitters", value_of_batch(route->splitters));
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    list_inlets(spread, job.last, task, task, seen, value_child(own, "inlets", INGOT_VALUE_LIST));
}

/* The files are the driver's from now on, which removes them unless they are committed. */
static void take_files(const Spread *spread, const IngotValue *manifest)
{
    const IngotValue *outputs = ingot_value_get(manifest, "outputs");
    for (size_t i = 0; i < ingot_value_count(outputs); i++) {
        const IngotValue *files =
            ingot_value_get(ingot_value_get(ingot_value_item(outputs, i), "written"), "files");
        for (size_t j = 0; j < ingot_value_count(files); j++) {
            store_adopt(spread->depot.store, ingot_value_text(ingot_value_item(files, j)));
        }
    }
}

static void add_to(IngotValue *map, const char *key, uint64_t amount)
{
    ingot_value_set_int(map, key, ingot_value_get_int(map, key) + (int64_t)amount);
}

static IngotError *judge_manifests(Spread *spread, const IngotValue *manifests)
{
    const IngotValue *error = NULL;
    const IngotValue *refusal = NULL;
    for (size_t task = spread->count; task-- > 0;) {
        const IngotValue *manifest = ingot_value_item(manifests, task);
        take_files(spread, manifest);
        error = ingot_value_count(ingot_value_get(manifest, "error"))
                    ? ingot_value_get(manifest, "error")
                    : error;
        refusal =
            ingot_value_get(manifest, "refusal") ? ingot_value_get(manifest, "refusal") : refusal;
    }
    spread->refused = refusal != NULL;
    return ingot_value_to_error(refusal ? refusal : error);
}

IngotError *job_run(Spread *spread, Job job)
{
    g_autoptr(IngotValue) own = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t task = 0; task < spread->count; task++) {
        describe_task(spread, job, task, value_append_map(own));
    }
    g_autoptr(IngotValue) manifests = NULL;
    INGOT_TRY(scheduler_run(spread->cluster, spread->build, spread->common, own, &manifests));
    INGOT_TRY(judge_manifests(spread, manifests));

    g_autoptr(IngotValue) exchange = of_each(manifests, "rows", NULL);
    IngotValue *costs = value_child(spread->build->table->entry, "cluster", INGOT_VALUE_MAP);
    add_to(costs, "jobs", 1);
    add_to(costs, "bytes", exchange_total(exchange, "bytes"));
    add_to(costs, "micros", exchange_total(manifests, "micros"));
    if (job.role == INGOT_SURVEYS) {
        g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, node_number(job.last));
        set_tree(&spread->survey, of_each(manifests, "nodes", key, "leaves", NULL));
        return NULL;
    }
    /* Parts stand in for the input of the node that takes them. */
    bool gives_parts = job.role == INGOT_GIVES_PARTS;
    Result result = {g_steal_pointer(&exchange), job.route.routing, job.taker, job.of_parts};
    g_hash_table_insert(spread->results, gives_parts ? node_input(job.last, 0) : job.last,
                        g_memdup2(&result, sizeof result));
    ingot_value_append(spread->done, g_steal_pointer(&manifests));
    return NULL;
}

static IngotShare *give_share(const Spread *spread, IngotNode *node, IngotRole role)
{
    IngotShare *share = ingot_bind_alloc(&node->bind, sizeof *share);
    *share = (IngotShare){.role = role, .count = spread->count};
    node->share = share;
    return share;
}

/* The first task of a job tells of all its nodes. */
static const IngotValue *nodes_of(const IngotValue *manifests)
{
    return ingot_value_get(ingot_value_item(manifests, 0), "nodes");
}

static IngotNode *node_of_key(const Spread *spread, const char *key)
{
    return spread->build->graph->order->pdata[g_ascii_strtoull(key, NULL, 10)];
}

void jobs_stand_in(const Spread *spread)
{
    const GPtrArray *order = spread->build->graph->order;
    for (size_t i = 0; i < order->len; i++) {
        const Result *result = result_of(spread, order->pdata[i]);
        if (result) {
            node_read_from(order->pdata[i], spread->depot,
                           exchange_lane(result->exchange, ALL_LANES),
                           result->are_parts ? result->taker : NULL, false);
        }
        if (result && result->are_parts) {
            give_share(spread, result->taker, INGOT_TAKES_PARTS);
        }
    }
    for (size_t job = 0; job < ingot_value_count(spread->done); job++) {
        const IngotValue *manifests = ingot_value_item(spread->done, job);
        const IngotValue *nodes = nodes_of(manifests);
        for (size_t i = 0; i < ingot_value_count(nodes); i++) {
            const char *key = ingot_value_key(nodes, i);
            IngotNode *node = node_of_key(spread, key);
            if (node->declared.sharing.ends &&
                ingot_value_get(ingot_value_item(nodes, i), "leaves")) {
                give_share(spread, node, INGOT_ENDS)->found =
                    ingot_bind_keep(&node->bind, of_each(manifests, "nodes", key, "leaves", NULL),
                                    (GDestroyNotify)ingot_value_free);
            }
        }
    }
}

static IngotError *adopt_node(const Spread *spread, const IngotValue *manifests, const char *key)
{
    IngotNode *node = node_of_key(spread, key);
    for (size_t task = 0; task < spread->count; task++) {
        const IngotValue *counts =
            ingot_value_get(ingot_value_get(ingot_value_item(manifests, task), "nodes"), key);
        if (counts) {
            node_adopt_counts(node, counts);
        }
    }
    g_autoptr(IngotValue) rejected = of_each(manifests, "nodes", key, "rejected", NULL);
    return exchange_read(spread->depot, rejected, node_adopt_rejected, node);
}

typedef struct {
    IngotWriter *writer;
    bool replaced;
} Removal;

static IngotError *remove_rows(const IngotBatch *row_ids, void *context)
{
    const Removal *removal = context;
    ingot_writer_delete(removal->writer, ingot_column_ints(ingot_batch_column(row_ids, 0)),
                        ingot_batch_rows(row_ids), removal->replaced);
    return NULL;
}

static IngotError *adopt_output(const Spread *spread, const char *name, const IngotValue *left)
{
    const IngotValue *written = ingot_value_get(left, "written");
    g_autoptr(IngotSchema) schema = NULL;
    IngotWriter *writer = NULL;
    INGOT_TRY(schema_from_value(ingot_value_get(written, "columns"), &schema));
    INGOT_TRY(build_open_state(spread->build, name, schema, value_get_boolean(left, "replaces"),
                               &writer));
    for (int replaced = 0; replaced < 2; replaced++) {
        const IngotValue *removed = ingot_value_get(left, replaced ? "replaced" : "deleted");
        g_autoptr(IngotValue) exchange = ingot_value_new(INGOT_VALUE_LIST);
        if (removed) {
            ingot_value_append(exchange, ingot_value_copy(removed));
        }
        INGOT_TRY(
            exchange_read(spread->depot, exchange, remove_rows, &(Removal){writer, replaced}));
    }
    return lake_writer_adopt(writer, written);
}

static IngotError *adopt_manifest(const Spread *spread, const IngotValue *manifest)
{
    const IngotValue *findings = ingot_value_get(manifest, "findings");
    if (ingot_value_count(findings)) {
        current_context->parts->judge->adopt(spread->build->table, findings);
    }
    const IngotValue *records = ingot_value_get(manifest, "records");
    for (size_t i = 0; i < ingot_value_count(records); i++) {
        const IngotValue *items = ingot_value_item(records, i);
        for (size_t j = 0; j < ingot_value_count(items); j++) {
            build_record(spread->build, ingot_value_key(records, i),
                         ingot_value_copy(ingot_value_item(items, j)));
        }
    }
    const IngotValue *outputs = ingot_value_get(manifest, "outputs");
    for (size_t i = 0; i < ingot_value_count(outputs); i++) {
        INGOT_TRY(adopt_output(spread, ingot_value_key(outputs, i), ingot_value_item(outputs, i)));
    }
    return NULL;
}

IngotError *jobs_adopt(const Spread *spread)
{
    for (size_t job = 0; job < ingot_value_count(spread->done); job++) {
        const IngotValue *manifests = ingot_value_item(spread->done, job);
        const IngotValue *nodes = nodes_of(manifests);
        for (size_t i = 0; i < ingot_value_count(nodes); i++) {
            INGOT_TRY(adopt_node(spread, manifests, ingot_value_key(nodes, i)));
        }
        for (size_t task = 0; task < spread->count; task++) {
            INGOT_TRY(adopt_manifest(spread, ingot_value_item(manifests, task)));
        }
    }
    return NULL;
}
