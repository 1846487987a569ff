/* write_delta: keeps a Delta table equal to the rows. It remembers nothing in the lake: each run
 * goes by what the Delta table holds, and so makes good whatever an earlier one left undone. */
#include "draft.h"

#include <ingot/hooks.h>
#include <ingot/outside.h>
#include <ingot/upkeep.h>

typedef struct {
    Draft *draft;     /* NULL in a rehearsal */
    IngotSpool *rows; /* that wait to be compared; NULL if all are new */
} Shared;

static const IngotOption OPTIONS[] = {
    {"path", INGOT_OPTION_PATH, INGOT_REQUIRED | INGOT_MAIN | INGOT_LOCATION, NULL,
     "The Delta table's folder or URL, which gets a version once the run is published", NULL},
    {"deletion_vectors", INGOT_OPTION_BOOLEAN, 0, "false",
     "Mark removed rows instead of rewriting their files. Not every reader can read that", NULL},
    {0},
};

/* Where a whole table has only gained rows since the last commit, just those are read. */
static void narrow_input(IngotBind *bind, Plan *plan)
{
    static const IngotPlugin GAINED = {.size = sizeof GAINED,
                                       .name = "read",
                                       .inputs = "",
                                       .flags = INGOT_PARALLEL,
                                       .advance = ingot_scans_advance,
                                       .produce = ingot_scans_produce};
    int64_t version = -1;
    g_autofree char *bookmark = plan->bookmark ? last_bookmark(plan->folder, &version) : NULL;
    IngotScan *scan = bookmark ? ingot_bind_scan_since(bind, bookmark) : NULL;
    if (!scan || !has_all_files(plan->folder)) {
        return;
    }
    IngotNode *node;
    IngotBind *gained = ingot_bind_helper(bind, &GAINED, NULL, NULL, &node);
    for (size_t i = 0; i < ingot_schema_count(plan->schema); i++) {
        ingot_bind_add(gained, ingot_schema_name(plan->schema, i),
                       ingot_schema_type(plan->schema, i));
    }
    ingot_bind_scan(gained, scan, NULL);
    ingot_bind_connect(bind, 0, node);
    plan->appends_to = version;
}

/* Spark's Delta takes these only under column mapping. The parts of arrays and maps have no name.
 */
static IngotError *check_names(const char *name, IngotType type)
{
    if (name && strpbrk(name, " ,;{}()=\t\n")) {
        return ingot_error_hint(
            ingot_error("Spark cannot read a Delta column or field named \"%s\"", name),
            "give it a name with no white space and none of ,;{}()= by AS or `rename`");
    }
    for (size_t i = 0; ingot_type_is_nested(type) && i < ingot_type_nesting(type)->count; i++) {
        INGOT_TRY(
            check_names(ingot_type_nesting(type)->children[i].name, ingot_type_child(type, i)));
    }
    return NULL;
}

static IngotError *write_delta_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    *plan = (Plan){
        .schema = ingot_bind_input(bind, 0),
        .owner = ingot_bind_keep(bind, g_strconcat(OWNERS, ingot_bind_owner(bind), NULL), g_free),
        .takes_over = ingot_bind_takes_over(bind),
        .is_rebuilt = ingot_bind_is_rebuilt(bind),
        .has_vectors = ingot_option_boolean(bind, "deletion_vectors"),
        .bookmark = ingot_bind_bookmark(bind),
        .appends_to = -1};
    INGOT_TRY(delta_bind_folder(bind, &plan->folder));
    INGOT_TRY(ingot_export_check(bind, plan->folder));
    for (size_t i = 0; i < ingot_schema_count(plan->schema); i++) {
        INGOT_TRY(
            check_names(ingot_schema_name(plan->schema, i), ingot_schema_type(plan->schema, i)));
    }
    if (!plan->takes_over && !plan->is_rebuilt) {
        narrow_input(bind, plan);
    }
    ingot_bind_pass_all(bind, 0);
    return NULL;
}

static IngotError *about_table(IngotWork *work, IngotError *error)
{
    const Plan *plan = ingot_work_plan(work);
    return ingot_error_prefix(error, "cannot write %s", plan->folder);
}

static IngotError *write_delta_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    if (ingot_work_is_dry_run(work)) {
        g_autoptr(DeltaSnapshot) table = NULL;
        int64_t own_version;
        return about_table(work, load_own(plan, &table, &own_version));
    }
    if (ingot_work_is_rehearsal(work)) {
        return NULL;
    }
    INGOT_TRY(about_table(work, draft_open(plan, &shared->draft)));
    shared->draft->threads = ingot_work_threads(work);
    if (shared->draft->lost_files > 0) {
        ingot_work_notice(work, "%s has lost %zu of its files: their rows are written again",
                          plan->folder, shared->draft->lost_files);
    }
    g_autoptr(GPtrArray) adds = delta_actions(shared->draft->table->adds);
    if (plan->appends_to >= 0 || adds->len == 0) {
        return NULL;
    }
    if (!plan->is_rebuilt && draft_keeps_columns(shared->draft)) {
        shared->rows = ingot_spool_new();
        return NULL;
    }
    for (guint i = 0; i < adds->len; i++) {
        draft_remove_file(shared->draft, adds->pdata[i]);
    }
    return NULL;
}

static IngotError *write_delta_process(IngotWork *work, const IngotBatch *batch)
{
    const Shared *shared = ingot_work_shared(work);
    ingot_account(work, INGOT_WRITTEN, batch, NULL, ingot_batch_rows(batch));
    if (shared->rows) {
        return ingot_spool_add(shared->rows, ingot_work_sequence(work), batch);
    }
    return shared->draft ? about_table(work, draft_add_rows(shared->draft, batch)) : NULL;
}

static IngotError *write_delta_produce(IngotWork *work, G_GNUC_UNUSED size_t task)
{
    const Shared *shared = ingot_work_shared(work);
    if (shared->rows) {
        INGOT_TRY(about_table(work, draft_mirror(work, shared->draft, shared->rows)));
    }
    return shared->draft ? about_table(work, draft_finish(shared->draft)) : NULL;
}

static void write_delta_stop(IngotWork *work)
{
    Shared *shared = ingot_work_shared(work);
    g_clear_pointer(&shared->rows, ingot_spool_free);
}

static IngotError *write_delta_publish(IngotWork *work, bool committed)
{
    Shared *shared = ingot_work_shared(work);
    g_autoptr(Draft) draft = g_steal_pointer(&shared->draft);
    return draft && committed ? about_table(work, draft_commit(draft)) : NULL;
}

INGOT_PLUGIN(.name = "write_delta", .summary = "Mirrors the rows as a Delta table",
             .help = "Each run that changes the rows adds one version, which writes the new rows "
                     "and the files that have lost some. A table that someone else has written to "
                     "is refused.",
             .example = "- write_delta: out/payments", .options = OPTIONS,
             .flags = INGOT_SINK | INGOT_BALANCED, .plan_size = sizeof(Plan),
             .shared_size = sizeof(Shared), .bind = write_delta_bind, .start = write_delta_start,
             .process = write_delta_process, .produce = write_delta_produce,
             .stop = write_delta_stop, .publish = write_delta_publish);
