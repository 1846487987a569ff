/* The driver's side of a pass. It follows each large source along the first inputs, for as far as
 * the stages can share their work, and ends a job wherever rows must change lanes. It then runs the
 * graph itself, with what the jobs have made standing in for their nodes. */
#include "cluster/internal.h"
#include "lake/table.h"

#define ROWS_IN_A_TASK 125000 /* at least, unless the partitions are given */
#define TOKEN_DIGITS 16

/* The rows of a node on their way through the jobs. */
typedef struct {
    Spread *spread;
    GArray *range;  /* the IngotRangeKeys that part the lanes, of the node's columns; or empty */
    bool has_ended; /* the rest is the driver's */
} Stream;

static void leave_on_driver(Spread *spread, const IngotNode *node, const char *why)
{
    g_autofree char *text =
        node ? g_strdup_printf("%s: %s", node->plugin->descriptor.name, why) : g_strdup(why);
    if (!strstr(spread->on_driver->str, text)) {
        g_string_append_printf(spread->on_driver, "%s%s", spread->on_driver->len ? "; " : "", text);
    }
}

/* The one node that takes its rows, if that is on its first port. */
static IngotNode *next_node(const IngotNode *node)
{
    const GPtrArray *order = node->graph->order;
    for (size_t i = 0; node->consumers == 1 && i < order->len; i++) {
        if (node_input(order->pdata[i], 0) == node) {
            return order->pdata[i];
        }
    }
    return NULL;
}

static GArray *keys_new(void)
{
    return g_array_new(false, true, sizeof(IngotRangeKey));
}

static void keys_add(GArray *keys, size_t column)
{
    g_array_index(g_array_set_size(keys, keys->len + 1), IngotRangeKey, keys->len - 1).column =
        column;
}

static GArray *keys_of_columns(const GArray *columns)
{
    GArray *keys = keys_new();
    for (size_t i = 0; i < columns->len; i++) {
        keys_add(keys, g_array_index(columns, size_t, i));
    }
    return keys;
}

/* Rows that agree in a key are then in one lane. */
static bool range_is_within(const GArray *range, const GArray *key)
{
    bool is = range->len > 0;
    for (size_t i = 0; i < range->len; i++) {
        is &= columns_have(key, g_array_index(range, IngotRangeKey, i).column);
    }
    return is;
}

/* And the lanes are then in the order of the keys. */
static bool range_starts(const GArray *range, const GArray *keys)
{
    bool does = range->len > 0 && range->len <= keys->len;
    for (size_t i = 0; does && i < range->len; i++) {
        IngotRangeKey had = g_array_index(range, IngotRangeKey, i);
        IngotRangeKey key = g_array_index(keys, IngotRangeKey, i);
        does = had.column == key.column && had.descending == key.descending &&
               had.nulls_last == key.nulls_last;
    }
    return does;
}

static void pass_range(GArray *range, const IngotNode *node)
{
    for (size_t i = 0; i < range->len; i++) {
        IngotRangeKey *key = &g_array_index(range, IngotRangeKey, i);
        size_t output = 0;
        while (output < node->columns->len && node_passed_from(node, output, 0) != key->column) {
            output++;
        }
        key->column = output;
        if (output == node->columns->len) {
            g_array_set_size(range, 0);
        }
    }
}

static IngotError *run_by_hash(Spread *spread, IngotNode *node, const GArray *keys, bool of_parts)
{
    INGOT_TRY(job_run(spread, (Job){node_input(node, 0),
                                    INGOT_WORKS,
                                    {ROUTE_HASH, keys, .gives_places = true},
                                    .taker = node,
                                    .of_parts = of_parts}));
    return job_run(spread, (Job){node, INGOT_WORKS, .route.routing = ROUTE_BACK});
}

static IngotError *join_by_hash(Spread *spread, IngotNode *node)
{
    g_autoptr(GArray) first = keys_new();
    g_autoptr(GArray) second = keys_new();
    for (size_t i = 0; i < node->declared.equated->len; i++) {
        keys_add(first, g_array_index(node->declared.equated, Equated, i).first);
        keys_add(second, g_array_index(node->declared.equated, Equated, i).second);
    }
    INGOT_TRY(
        job_run(spread, (Job){node_input(node, 1), INGOT_WORKS, .route = {ROUTE_HASH, second}}));
    return run_by_hash(spread, node, first, false);
}

static bool are_few(const Spread *spread, const IngotNode *node)
{
    return exchange_total(result_of(spread, node)->exchange, "rows") < spread->cluster->least_rows;
}

/* Of rows that were kept with samples, for the node that takes them. */
static IngotError *part_by_range(Stream *stream, IngotNode *node, const GArray *keys, bool of_parts)
{
    IngotNode *input = node_input(node, 0);
    stream->has_ended = are_few(stream->spread, input);
    if (stream->has_ended) {
        return NULL;
    }
    g_autoptr(IngotBatch) splitters = NULL;
    INGOT_TRY(splitters_find(result_of(stream->spread, input)->exchange, keys, &splitters));
    g_array_append_vals(g_array_set_size(stream->range, 0), keys->data, keys->len);
    bool rejects = node->flags & INGOT_REJECTS;
    return job_run(stream->spread, (Job){input,
                                         INGOT_WORKS,
                                         {ROUTE_RANGE, keys, rejects, splitters},
                                         rejects || of_parts ? node : NULL,
                                         of_parts});
}

static GArray *declared_keys(const IngotNode *node)
{
    const IngotSharing *sharing = &node->declared.sharing;
    return g_array_append_vals(keys_new(), sharing->keys, (guint)sharing->key_count);
}

static IngotError *enter_in_order(Stream *stream, IngotNode *node)
{
    g_autoptr(GArray) keys = declared_keys(node);
    if (range_starts(stream->range, keys)) {
        return NULL;
    }
    INGOT_TRY(job_run(stream->spread, (Job){node_input(node, 0), INGOT_WORKS, .route.keys = keys}));
    return part_by_range(stream, node, keys, false);
}

static IngotError *run_in_parts(Stream *stream, IngotNode *node)
{
    g_autoptr(GArray) keys = node->unique ? keys_of_columns(node->unique) : NULL;
    bool by_range = groups_go_by_keys(node);
    INGOT_TRY(
        job_run(stream->spread, (Job){node, INGOT_GIVES_PARTS, .route.keys = by_range ? keys : NULL,
                                      .taker = node, .of_parts = true}));
    if (by_range) {
        return part_by_range(stream, node, keys, true);
    }
    stream->has_ended = !keys || are_few(stream->spread, node_input(node, 0));
    pass_range(stream->range, node);
    return stream->has_ended ? NULL : run_by_hash(stream->spread, node, keys, true);
}

/* Runs the jobs that must end before the node, and those that it needs to itself. */
static IngotError *enter(Stream *stream, IngotNode *node)
{
    IngotSharingKind kind = node_sharing(node);
    if (kind == INGOT_SHARES_GROUPS && node_gives_parts(node)) {
        return run_in_parts(stream, node);
    }
    if (kind == INGOT_SHARES_GROUPS && !groups_go_by_keys(node)) {
        g_autoptr(GArray) keys = declared_keys(node);
        INGOT_TRY(run_by_hash(stream->spread, node, keys, false));
    } else if (kind == INGOT_SHARES_GROUPS || kind == INGOT_SHARES_RANGES) {
        INGOT_TRY(enter_in_order(stream, node));
    } else if (kind == INGOT_SHARES_ROWS && joins_by_hash(stream->spread, node)) {
        INGOT_TRY(join_by_hash(stream->spread, node));
    } else if (kind == INGOT_SHARES_KEYS && !has_each_key_once(node) &&
               !range_is_within(stream->range, node->declared.partition)) {
        g_autoptr(GArray) keys = keys_of_columns(node->declared.partition);
        INGOT_TRY(run_by_hash(stream->spread, node, keys, false));
    }
    pass_range(stream->range, node);
    return NULL;
}

static IngotError *begin(Spread *spread, uint64_t rows)
{
    size_t slots = 0;
    INGOT_TRY(scheduler_slots(spread->cluster, &slots));
    size_t fitting = MAX(MIN(rows / ROWS_IN_A_TASK, MIN(slots, INGOT_MOST_PARTITIONS)), 2);
    spread->count = spread->cluster->partitions ? spread->cluster->partitions : fitting;
    g_autofree char *path = depot_path(spread->depot, NULL);
    INGOT_TRY(store_put_passing(spread->depot.store, path, "", 0));
    return ticket_write(spread->build, spread->incremental, spread->depot, &spread->common);
}

static IngotError *run_stream(Spread *spread, IngotNode *source, IngotNode *end, bool *has_ended)
{
    g_autoptr(GArray) range = keys_new();
    Stream stream = {spread, range, false};
    if (source->declared.sharing.surveys) {
        INGOT_TRY(job_run(spread, (Job){.last = source, .role = INGOT_SURVEYS}));
    }
    for (IngotNode *node = source; node != end && !stream.has_ended;) {
        node = next_node(node);
        INGOT_TRY(enter(&stream, node));
    }
    *has_ended = stream.has_ended;
    return stream.has_ended || result_of(spread, end)
               ? NULL
               : job_run(spread, (Job){.last = end, .role = INGOT_WORKS});
}

static IngotError *spread_source(Spread *spread, IngotNode *source, uint64_t most_rows)
{
    IngotNode *end = NULL;
    IngotNode *node = source;
    const char *why = NULL;
    /* Rows that only pass through tasks on their way to the driver cost more than they save. */
    bool pays = false;
    for (; node && !(why = why_not_node(spread, node)); node = next_node(node)) {
        end = node;
        pays |= node->flags & INGOT_SINK || node_sharing(node) != INGOT_SHARES_ROWS;
    }
    bool has_ended = false;
    if (pays && !spread->count) {
        INGOT_TRY(begin(spread, most_rows));
    }
    if (pays) {
        INGOT_TRY(run_stream(spread, source, end, &has_ended));
    }
    if (!has_ended && why) {
        leave_on_driver(spread, node, why);
    } else if (!has_ended && end->consumers > 1) {
        leave_on_driver(spread, end, "several stages take its rows");
    }
    return NULL;
}

static bool is_large(const Spread *spread, const IngotNode *node)
{
    return !node_input(node, 0) && source_rows(node) >= spread->cluster->least_rows;
}

static IngotError *run_jobs(Spread *spread)
{
    const GPtrArray *order = spread->build->graph->order;
    uint64_t most_rows = 0;
    for (size_t i = 0; i < order->len; i++) {
        most_rows = is_large(spread, order->pdata[i]) ? MAX(most_rows, source_rows(order->pdata[i]))
                                                      : most_rows;
    }
    const char *why = most_rows ? why_not_pass(spread->build) : "it reads few rows";
    /* Each task binds every stage, and only a source that shares can spare it asking outside. */
    const IngotNode *source = node_first_source(spread->build->graph->last);
    if (!why && source->flags & INGOT_INGESTS && why_not_node(spread, source)) {
        leave_on_driver(spread, source, why_not_node(spread, source));
        return NULL;
    }
    /* Second inputs come later in the order, and must be there first. */
    for (size_t i = order->len; !why && i-- > 0;) {
        if (is_large(spread, order->pdata[i])) {
            INGOT_TRY(spread_source(spread, order->pdata[i], most_rows));
        }
    }
    if (why || (!spread->count && !spread->on_driver->len)) {
        leave_on_driver(spread, NULL, why ? why : "its first input has few rows");
    }
    return NULL;
}

static IngotError *run_rest(Spread *spread, IngotError *consumed)
{
    g_autoptr(IngotError) failure = consumed;
    Build *build = spread->build;
    if (spread->refused) {
        g_autofree char *why =
            g_strconcat("a task could not do its part: ", ingot_error_text(failure), NULL);
        g_string_truncate(spread->on_driver, 0);
        leave_on_driver(spread, NULL, why);
        return build_run_graph(build, build->graph, NULL, NULL);
    }
    jobs_stand_in(spread);
    /* The stages of the jobs that ended may have an error that would have come first. */
    if (failure) {
        node_read_from(build->graph->last, spread->depot, NULL, NULL, false);
    }
    INGOT_TRY(build_run_graph(build, build->graph, NULL, NULL));
    return failure ? g_steal_pointer(&failure) : jobs_adopt(spread);
}

typedef struct {
    const char *folder;
    GPtrArray *paths;
} Leftovers;

static IngotError *add_leftover(const char *name, G_GNUC_UNUSED const IngotObject *object,
                                void *context)
{
    const Leftovers *leftovers = context;
    g_ptr_array_add(leftovers->paths, g_build_filename(leftovers->folder, name, NULL));
    return NULL;
}

/* By their names, so that those of lost attempts go too. A vacuum gets any that stay. */
static void remove_exchanges(Depot depot)
{
    g_autofree char *folder = store_path(depot.store, depot.folder);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    IngotStore *store = store_at(depot.store, folder);
    ingot_error_free(store->kind->list(store, folder, depot.token, INGOT_LIST_NAMES, add_leftover,
                                       &(Leftovers){folder, paths}));
    ingot_error_free(store_remove_all(depot.store, paths));
}

static void note_in_summary(const Spread *spread)
{
    IngotValue *entry = spread->build->table->entry;
    int64_t partitions = spread->count && !spread->refused ? (int64_t)spread->count : 1;
    int64_t before = ingot_value_get_int(entry, "partitions");
    if (partitions > before || (partitions == before && spread->on_driver->len)) {
        ingot_value_set_int(entry, "partitions", partitions);
        ingot_value_set_text(entry, "on_driver",
                             spread->on_driver->len ? spread->on_driver->str : NULL);
    }
}

static void result_free(void *result)
{
    ingot_value_free(((Result *)result)->exchange);
    g_free(result);
}

IngotError *spread_run(Spreader *spreader, Build *build, const Incremental *incremental)
{
    INGOT_TRY(states_unshare(build));
    INGOT_TRY(build_open_writers(build));
    g_autofree char *folder = table_folder(build->table->name);
    g_autofree char *token = file_unique_name("", "");
    token[TOKEN_DIGITS] = '\0';
    g_autoptr(GHashTable) results = g_hash_table_new_full(NULL, NULL, NULL, result_free);
    g_autoptr(IngotValue) done = ingot_value_new(INGOT_VALUE_LIST);
    g_autoptr(GString) on_driver = g_string_new(NULL);
    Spread spread = {(Cluster *)spreader,   build,
                     incremental,           {lake_store(build->session->lake), folder, token},
                     .results = results,    .done = done,
                     .on_driver = on_driver};

    IngotError *error = run_rest(&spread, run_jobs(&spread));
    note_in_summary(&spread);
    if (spread.count) {
        remove_exchanges(spread.depot);
    }
    g_clear_pointer(&spread.common, g_bytes_unref);
    ingot_value_free(spread.survey);
    return error;
}
