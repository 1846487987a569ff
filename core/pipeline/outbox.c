/* Publishing at least once. A parcel's file is named for the commit that is to make it owed, and
 * removing the file is the receipt: if that is lost, the rows are only sent again. */
#include "pipeline/outbox.h"

#include <inttypes.h>

static char *outbox_folder(const Session *session)
{
    return g_build_filename(lake_path(session->lake), "log", "outbox", NULL);
}

/* Each run writes such an export again, which settles what it owed for its date. */
static bool is_export(const Table *table)
{
    return table->plan && !table->plan->target && !table->ingests;
}

static Parcel *parcel_of(const Build *build, const IngotNode *stage)
{
    for (size_t i = 0; i < build->parcels->len; i++) {
        Parcel *parcel = build->parcels->pdata[i];
        if (parcel->stage == stage) {
            return parcel;
        }
    }
    return NULL;
}

const char *ingot_work_publish_key(IngotWork *work)
{
    Build *build = build_of_work(work);
    const Parcel *parcel = parcel_of(build, work_node(work)->written);
    if (parcel) {
        return parcel->label.key;
    }
    /* A query is never sent again. */
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, build->session->run_id, -1);
    return g_string_chunk_insert_len(build->texts, digest, KEY_DIGITS);
}

/* ---- Packing ---- */

static int64_t use_of(const IngotNode *stage)
{
    int64_t use = 0;
    for (IngotNode **node = (IngotNode **)stage->graph->nodes->pdata; *node != stage; node++) {
        use += (*node)->written == *node &&
               g_str_equal((*node)->plugin->descriptor.name, stage->plugin->descriptor.name);
    }
    return use;
}

void outbox_watch(Build *build, const char *fingerprint)
{
    static const Observer COLLECTOR = {.emit = spool_emitted};
    const Session *session = build->session;
    for (size_t i = 0; i < build->graph->order->len; i++) {
        IngotNode *node = build->graph->order->pdata[i];
        IngotNode *stage = node->written;
        if (!node_publishes(node) || parcel_of(build, stage)) {
            continue;
        }
        /* The fingerprint stands in for the key until the rows are known. */
        Parcel *parcel =
            parcel_new(&(Label){session->pipeline->name, session->run_id, build->table->name,
                                stage->plugin->descriptor.name, use_of(stage),
                                session_date(session), intern(fingerprint)});
        parcel->stage = stage;
        parcel->uses = uses_in(build, parcel->label.stage);
        g_ptr_array_add(build->parcels,
                        ingot_bind_keep(&stage->bind, parcel, (GDestroyNotify)parcel_free));
        while (node && node->written == stage) {
            node = node_input(node, 0);
        }
        if (node && (parcel->label.date || !is_export(build->table))) {
            parcel->schema = node->output;
            node_observe(node, &COLLECTOR, parcel->rows);
        }
    }
}

/* New rows are known by what they are and where they came from, so that a recompute gives the same
 * keys. Any others are known by all that they were computed from, as equal rows may be news. */
static IngotError *make_key(const Build *build, size_t pass, Parcel *parcel)
{
    Label *label = &parcel->label;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    bool by_rows = false;
    if (parcel->schema && build->target &&
        (build->table->ingests || build_reads(build, READS_NEW)) &&
        !build_reads(build, READS_CHANGES)) {
        INGOT_TRY(parcel_digest(parcel, digest, &by_rows));
    }
    g_autofree char *whose =
        g_strdup_printf("%s %s %s %" PRId64 " %s %zu %s", label->pipeline, label->table,
                        label->stage, label->use, by_rows ? "" : label->key, by_rows ? 0 : pass,
                        label->date && !build->target ? label->date : "");
    g_checksum_update(digest, (const guchar *)whose, -1);
    g_autofree char *key = g_strndup(g_checksum_get_string(digest), KEY_DIGITS);
    label->key = intern(key);
    return NULL;
}

static IngotError *store_parcel(Session *session, Parcel *parcel, size_t *stored)
{
    g_autofree char *folder = outbox_folder(session);
    const Store *store = lake_store(session->lake);
    /* With no lock, two runs may be about to make the same commit. */
    g_autofree char *own = store_remote(store) ? g_strconcat("-", session->run_id, NULL) : NULL;
    parcel->path = g_strdup_printf("%s/%010" PRId64 "-%06zu%s.msgpack", folder,
                                   lake_head(session->lake) + 1, ++*stored, own ? own : "");
    return parcel_write(store, parcel);
}

IngotError *outbox_store(Session *session)
{
    size_t stored = 0;
    for (size_t i = 0; i < session->order->len; i++) {
        const GPtrArray *builds = ((Table *)session->order->pdata[i])->publishers;
        for (size_t pass = 0; pass < builds->len; pass++) {
            const Build *build = builds->pdata[pass];
            for (size_t j = 0; j < build->parcels->len; j++) {
                Parcel *parcel = build->parcels->pdata[j];
                ingot_spool_sort(parcel->rows);
                INGOT_TRY(make_key(build, pass, parcel));
                if (parcel->schema) {
                    INGOT_TRY(store_parcel(session, parcel, &stored));
                }
            }
        }
    }
    g_autofree char *folder = outbox_folder(session);
    g_autofree char *log = g_path_get_dirname(folder);
    return stored > 0 && !store_remote(lake_store(session->lake)) ? file_sync(log) : NULL;
}

/* ---- Publishing ---- */

static IngotError *publish_build(Build *build)
{
    INGOT_TRY(graph_publish(build->graph, true));
    for (size_t i = 0; i < build->parcels->len; i++) {
        const Parcel *parcel = build->parcels->pdata[i];
        if (parcel->path) {
            INGOT_TRY(store_remove(lake_store(build->session->lake), parcel->path));
        }
    }
    return NULL;
}

/* A table's parcels go in their order, so all wait behind one that has failed. */
void outbox_publish(Table *table, bool committed)
{
    for (size_t i = 0; committed && i < table->superseded->len; i++) {
        /* Else it is sent again. */
        ingot_error_free(
            store_remove(lake_store(table->session->lake), table->superseded->pdata[i]));
    }
    for (size_t i = 0; i < table->publishers->len; i++) {
        Build *build = table->publishers->pdata[i];
        g_autoptr(IngotError) error = committed && !table->unpublished
                                          ? publish_build(build)
                                          : graph_publish(build->graph, false);
        table->unpublished = table->unpublished ? table->unpublished : g_steal_pointer(&error);
    }
}

/* ---- Publishing again ---- */

static const char *parameter_then(void *context, const char *name)
{
    const Build *build = context;
    return build->pass.date && g_str_equal(name, PROCESSING_DATE)
               ? build->pass.date
               : ingot_value_get_text(build->session->pipeline->parameters, name);
}

static IngotError *fill_as_then(void *context, const IngotValue *text, char **filled)
{
    const Build *build = context;
    return parameters_fill_with(build->session->pipeline, text, parameter_then, context, filled);
}

static const IngotValue *written_stage(const Table *table, const Label *label)
{
    const IngotValue *stages = table ? ingot_value_get(table->definition, "stages") : NULL;
    int64_t use = 0;
    for (size_t i = 0; i < ingot_value_count(stages); i++) {
        const IngotValue *stage = ingot_value_item(stages, i);
        const char *name = stage_name(stage);
        name += g_str_has_prefix(name, INGOT_SHIPPED) ? strlen(INGOT_SHIPPED) : 0;
        if (!g_strcmp0(name, label->stage) && use++ == label->use) {
            return stage;
        }
    }
    return NULL;
}

/* The stage has today's options, which may be what mends it, and the date of its own run. Whatever
 * it emits, rejects or writes to the lake was committed then, and is now thrown away. */
static IngotError *send_again(Table *table, const IngotValue *stage, Parcel *parcel)
{
    g_autoptr(Build) build =
        build_new(table->session, table, false, (Pass){.date = parcel->label.date});
    Graph *graph = build->graph;
    graph->host.fill = fill_as_then;
    INGOT_TRY(parcel_bind_rows(parcel, graph));
    guint place = graph->nodes->len;
    INGOT_TRY(graph_append(graph, stage));
    parcel->stage = graph->nodes->pdata[place];
    g_ptr_array_add(build->parcels, parcel);
    graph_prepare(graph);
    IngotError *error = build_run(build, NULL, NULL);
    g_clear_pointer(&table->objection, ingot_error_free);
    if (error) {
        ingot_error_free(graph_publish(graph, false));
        return error;
    }
    return publish_build(build);
}

static IngotError *was_committed(Lake *lake, int64_t commit, const char *run_id, bool *was)
{
    g_autoptr(Commit) record = NULL;
    if (commit <= lake_head(lake)) {
        INGOT_TRY(lake_read_commit(lake, commit, &record));
    }
    const IngotValue *about = record ? record->about : NULL;
    *was = value_has_text(about, "run_id", run_id) && value_has_text(about, "status", "SUCCESS");
    return NULL;
}

static IngotError *about_parcel(IngotError *error, const char *path)
{
    return ingot_error_hint(ingot_error_prefix(error, "cannot publish %s", path),
                            "each run tries again; to give those rows up, remove that file");
}

static IngotError *settle(Session *session, const char *path, int64_t commit)
{
    g_autoptr(Parcel) parcel = NULL;
    const Store *store = lake_store(session->lake);
    bool is_owed = false;
    if (store_remote(store) && commit > lake_head(session->lake)) {
        return NULL; /* its run may have stalled, and yet win that commit */
    }
    if (!g_str_has_suffix(path, ".draft")) {
        INGOT_TRY(parcel_open(store, path, &parcel));
        INGOT_TRY(was_committed(session->lake, commit, parcel->label.run_id, &is_owed));
    }
    if (!is_owed) {
        return store_remove(store, path);
    }
    const Label *label = &parcel->label;
    Table *table = plan_producer(session, label->table);
    const IngotValue *stage = written_stage(table, label);
    /* A table has one owner, but any pipeline may give that name to an export. */
    bool is_heir = table && (session->take_over || (table->plan && table->plan->target));
    if (g_strcmp0(label->pipeline, session->pipeline->name) != 0 && !is_heir) {
        return NULL;
    }
    if (!stage) {
        return ingot_error("the pipeline no longer has %s in %s", label->stage, label->table);
    }
    if (!table->selected || !table->plan || table->unpublished) {
        return NULL;
    }
    if (is_export(table) && !g_strcmp0(label->date, session_date(session))) {
        g_ptr_array_add(table->superseded, g_strdup(path));
        return NULL;
    }
    g_autoptr(IngotValue) uses = uses_in(table->plan, label->stage);
    if (uses_have_moved(parcel->uses, uses)) {
        return ingot_error("the uses of %s in %s have changed places: put them back for one run",
                           label->stage, label->table);
    }
    table->unpublished = about_parcel(send_again(table, stage, parcel), path);
    if (!table->unpublished) {
        table_notice(table, "%s has published what the run %s still owed", label->stage,
                     label->run_id);
    }
    return NULL;
}

IngotError *outbox_catch_up(Session *session)
{
    g_autofree char *folder = outbox_folder(session);
    g_autoptr(GPtrArray) names = NULL;
    INGOT_TRY(store_list(lake_store(session->lake), folder, &names));
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        int64_t commit = g_ascii_strtoll(names->pdata[i], NULL, 10);
        if (commit > 0) {
            INGOT_TRY(about_parcel(settle(session, path, commit), path));
        }
    }
    return NULL;
}
