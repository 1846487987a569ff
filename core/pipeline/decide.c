/* Fingerprints: whether a table is skipped, takes its inputs' new rows, or is recomputed. */
#include "pipeline/session.h"

/* What a table is built from now, beside what it was built from. */
typedef struct {
    Table *table;
    const Build *plan;
    Decision *decision;
    const IngotValue *before; /* the stored notes */
    bool irreproducible;      /* after this run, its inputs could not give its rows again */
} Comparison;

void decision_clear(Decision *decision)
{
    ingot_table_unref(decision->stored);
    ingot_value_free(decision->notes);
    ids_clear(&decision->withdrawn);
}

static size_t count_incremental(const Build *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->inputs->len; i++) {
        count += input_is_incremental(plan->inputs->pdata[i]);
    }
    return count;
}

static bool reads_new(const Build *plan)
{
    return count_incremental(plan) > 0;
}

/* Such a table adds to itself from whole inputs, as a daily snapshot does. */
static bool accumulates(const Build *plan)
{
    return plan->target && plan->mode == INGOT_TARGET_ADDS && !reads_new(plan);
}

/* Such a table gathers its inputs' rows by key, and is no snapshot of a day. */
static bool gathers(const Build *plan)
{
    return accumulates(plan) && plan->graph->last->unique && !plan->date_readers->len &&
           !plan->clock_readers->len;
}

/* Whether a node is part of a stage that only judges rows, such as a rule's subquery. */
static bool serves_rule(const Build *plan, const IngotNode *node)
{
    for (size_t i = 0; i < plan->graph->order->len; i++) {
        const IngotNode *other = plan->graph->order->pdata[i];
        if (other->written == node->written && other->flags & INGOT_REJECTS &&
            !(other->flags & INGOT_SINK)) {
            return true;
        }
    }
    return false;
}

static bool any_reader(const Build *plan, const GPtrArray *readers, bool in_rule)
{
    for (size_t i = 0; i < readers->len; i++) {
        if (serves_rule(plan, readers->pdata[i]) == in_rule) {
            return true;
        }
    }
    return false;
}

IngotError *fingerprint_inputs(const Build *plan, IngotValue *notes)
{
    Session *session = plan->session;
    IngotValue *inputs = value_child(notes, "inputs", INGOT_VALUE_MAP);
    g_autoptr(IngotValue) all = ingot_value_new(INGOT_VALUE_LIST);
    for (size_t i = 0; i < plan->inputs->len; i++) {
        const Input *input = plan->inputs->pdata[i];
        g_autoptr(IngotTable) latest = NULL;
        if (control_is_table(input->name)) {
            continue;
        }
        if (input->reading != READS_VERSION) {
            INGOT_TRY(lake_table(session->lake, input->name, &latest));
        }
        const IngotTable *table = latest ? latest : input->table;
        value_append_text(all, lake_table_stamp(table));
        if (latest || !ingot_value_get(inputs, input->name)) {
            IngotValue *entry = value_child(inputs, input->name, INGOT_VALUE_MAP);
            ingot_value_set_int(entry, "version", ingot_table_version(table));
            ingot_value_set_text(entry, "stamp", lake_table_stamp(table));
        }
    }
    /* Where stored rows stay, the time is a load stamp unless a rule reads it. */
    bool keeps_rows = plan->target && (plan->mode == INGOT_TARGET_ADDS || reads_new(plan) ||
                                       build_has(plan, INGOT_INGESTS));
    if (plan->date_readers->len || any_reader(plan, plan->clock_readers, true)) {
        ingot_value_set_int(notes, "today", session_today(session));
    }
    bool unknowable = plan->reads_control_tables || (plan->clock_readers->len && !keeps_rows) ||
                      (build_has(plan, INGOT_INGESTS) && !plan->watched);
    value_append_text(all, unknowable ? session->run_id : NULL);
    value_append_text(all, plan->watched ? plan->watched->str : NULL);
    ingot_value_append(all, ingot_value_copy(ingot_value_get(notes, "today")));
    ingot_value_append(all, graph_definition(plan->graph));
    ingot_value_append(all, ingot_value_copy(plan->used));
    ingot_value_append(all, ingot_value_copy(ingot_value_get(notes, "definition")));
    g_autofree char *fingerprint = value_digest(all);
    ingot_value_set_text(notes, "fingerprint", fingerprint);
    return NULL;
}

static char *definition_digest(const Table *table)
{
    static const char *const KEYS[] = {"grain", "quarantine", "conserve"};
    g_autoptr(IngotValue) definition = graph_definition(table->plan->graph);
    IngotValue *used = value_set_copy(definition, "used", table->plan->used);
    if (accumulates(table->plan) && !table->plan->graph->last->unique) {
        ingot_value_set(used, "parameters", NULL); /* a new date is the next snapshot */
    }
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        value_set_copy(definition, KEYS[i], ingot_value_get(table->definition, KEYS[i]));
    }
    return value_digest(definition);
}

static bool differs(const IngotValue *before, const IngotValue *now, const char *key)
{
    return !value_has_text(before, key, ingot_value_get_text(now, key));
}

/* Whether the table was recomputed or restored since: its rows are then no news, but a new past. */
static IngotError *was_rewritten(Lake *lake, const char *name, int64_t since, bool *rewritten)
{
    g_autoptr(IngotValue) versions = NULL;
    INGOT_TRY(lake_history(lake, name, since, &versions));
    for (size_t i = 0; i < ingot_value_count(versions); i++) {
        const char *operation = ingot_value_get_text(ingot_value_item(versions, i), "operation");
        *rewritten |= !g_strcmp0(operation, "recompute") || !g_strcmp0(operation, "restore");
    }
    return NULL;
}

/* What a recompute would throw away, or NULL. */
static const char *find_loss(const IngotValue *notes)
{
    if (!ingot_value_get(notes, "fingerprint")) {
        return "it was made by hand";
    }
    if (value_get_boolean(notes, "corrected")) {
        return "it was corrected by hand";
    }
    if (value_get_boolean(notes, "ingests")) {
        return "it holds ingested rows";
    }
    return value_get_boolean(notes, "irreproducible")
               ? "it holds history that its inputs no longer have"
               : NULL;
}

static int64_t last_removal(const IngotTable *table)
{
    return table_is_one_load(table) ? ingot_table_version(table) : lake_table_last_removal(table);
}

static IngotError *compare_stream(Comparison *comparison, const Input *input,
                                  const IngotTable *latest, const IngotValue *consumed)
{
    int64_t version = ingot_value_get_int(consumed, "version");
    if (last_removal(latest) <= version && ingot_table_version(latest) >= version) {
        return NULL;
    }
    bool rewritten = false;
    bool applies =
        input->reading == READS_CHANGES || build_has(comparison->plan, INGOT_KEEPS_HISTORY);
    if (input->reading == READS_NEW && applies) {
        rewritten = ingot_value_int(table_note(latest, "recomputed")) > version ||
                    lake_table_undone(latest) > version;
        INGOT_TRY(was_rewritten(comparison->plan->session->lake, input->name, version, &rewritten));
    }
    if (!applies && !table_is_one_load(latest) && !find_loss(comparison->before) &&
        count_incremental(comparison->plan) == 1) {
        INGOT_TRY(withdraw_find(comparison->table, input, latest, comparison->decision));
    }
    if (applies && !rewritten) {
        if (input->reading == READS_NEW) {
            INGOT_TRY(restated_find(comparison->table, input, latest, comparison->decision));
        }
        comparison->irreproducible |= !comparison->decision->restated;
    } else if (!comparison->decision->withdraws) {
        comparison->decision->why = "an input that it reads with rows: new has lost rows";
    }
    return NULL;
}

static IngotError *compare_input(Comparison *comparison, const Input *input)
{
    Decision *decision = comparison->decision;
    const IngotValue *consumed =
        ingot_value_get(ingot_value_get(comparison->before, "inputs"), input->name);
    const IngotValue *now =
        ingot_value_get(ingot_value_get(decision->notes, "inputs"), input->name);
    g_autoptr(IngotTable) latest = NULL;
    if (input->reading == READS_VERSION || !differs(consumed, now, "stamp")) {
        return NULL;
    }
    INGOT_TRY(catalog_latest(comparison->plan->session, input->name, &latest));
    int64_t version = ingot_value_get_int(consumed, "version");
    bool lost_rows = last_removal(latest) > version;
    bool undone = lost_rows && lake_table_undone(latest) > version;
    decision->undone |= undone;
    if (input_is_incremental(input)) {
        return compare_stream(comparison, input, latest, consumed);
    }
    if (undone && gathers(comparison->plan)) {
        decision->why = "a restore has taken rows from a table that it reads";
    } else if (!decision->reads_new) {
        comparison->irreproducible |= accumulates(comparison->plan) && lost_rows;
    } else if (serves_rule(comparison->plan, input->reader)) {
        decision->judge_again = true;
    } else if (!value_get_boolean(comparison->before, "irreproducible")) {
        decision->why = "a table that it reads whole has changed";
    }
    return NULL;
}

static IngotError *compare_inputs(Comparison *comparison)
{
    const Build *plan = comparison->plan;
    Decision *decision = comparison->decision;
    for (size_t i = 0; i < plan->inputs->len; i++) {
        INGOT_TRY(compare_input(comparison, plan->inputs->pdata[i]));
    }
    comparison->irreproducible |= accumulates(plan) && !plan->graph->last->unique;
    if (decision->reads_new && differs(comparison->before, decision->notes, "today")) {
        decision->judge_again = true;
        if (any_reader(plan, plan->date_readers, false)) {
            decision->why = "it depends on today's date";
        }
    }
    return NULL;
}

/* Rejected rows are found again by their origins, which only an ingested table holds once each. */
static IngotError *settle_judging(Comparison *comparison)
{
    Decision *decision = comparison->decision;
    Lake *lake = comparison->plan->session->lake;
    g_autoptr(IngotTable) quarantine = NULL;
    INGOT_TRY(lake_table(lake, comparison->table->quarantine, &quarantine));
    decision->judge_again &= quarantine && ingot_table_rows(quarantine) > 0;
    for (size_t i = 0; decision->judge_again && i < comparison->plan->inputs->len; i++) {
        const Input *input = comparison->plan->inputs->pdata[i];
        g_autoptr(IngotTable) latest = NULL;
        INGOT_TRY(input_is_incremental(input) ? lake_table(lake, input->name, &latest) : NULL);
        if (latest && !table_ingests(latest)) {
            decision->why = "its rejected rows are to be judged again";
        }
    }
    return NULL;
}

/* Notes which retired rows the table has done without, and refuses to lose others. */
static IngotError *refuse_retired(const Comparison *comparison)
{
    const Table *table = comparison->table;
    for (size_t i = 0; i < table->plan->inputs->len; i++) {
        const Input *input = table->plan->inputs->pdata[i];
        g_autoptr(IngotTable) latest = NULL;
        if (input->reading == READS_VERSION || control_is_table(input->name)) {
            continue;
        }
        INGOT_TRY(catalog_latest(table->session, input->name, &latest));
        bool needs_all = comparison->decision->fresh || input->reading == READS_ALL;
        int64_t missed =
            ingot_value_get_int(ingot_value_get(comparison->before, "missed"), input->name);
        int64_t misses = needs_all ? lake_table_retired(latest) : missed;
        const IngotValue *consumed =
            ingot_value_get(ingot_value_get(comparison->before, "inputs"), input->name);
        if (!needs_all && ingot_value_get_int(consumed, "version") < lake_table_retired(latest)) {
            return ingot_error_hint(
                ingot_error("%s has still to consume rows of %s that were retired", table->name,
                            input->name),
                "restore a later version of %s, or an earlier one of %s", table->name, input->name);
        }
        if (misses > missed && !table->rebuild) {
            return ingot_error_hint(
                ingot_error("%s cannot be %scomputed: old rows of %s were retired", table->name,
                            comparison->decision->stored ? "re" : "", input->name),
                "to build it from the rows that are left, pass --rebuild %s", table->name);
        }
        IngotValue *notes = comparison->decision->notes;
        if (misses > ingot_value_get_int(ingot_value_get(notes, "missed"), input->name)) {
            ingot_value_set_int(value_child(notes, "missed", INGOT_VALUE_MAP), input->name, misses);
        }
    }
    return NULL;
}

static IngotError *refuse_loss(const Comparison *comparison)
{
    const char *name = comparison->table->name;
    const char *loss = find_loss(comparison->before);
    if (!loss) {
        return NULL;
    }
    bool history = value_get_boolean(comparison->before, "irreproducible");
    return ingot_error_hint(
        ingot_error("%s would be recomputed, as %s, but %s", name, comparison->decision->why, loss),
        "to throw that away, pass --rebuild %s; its old versions stay%s", name,
        history ? ". To undo a load and keep it, use `ingot restore --at` on the whole lake" : "");
}

static IngotError *find_lost_companion(const Comparison *comparison, bool *lost)
{
    const IngotValue *names = ingot_value_get(comparison->before, "also_writes");
    for (size_t i = 0; i < ingot_value_count(names); i++) {
        g_autoptr(IngotTable) companion = NULL;
        INGOT_TRY(lake_table(comparison->plan->session->lake,
                             ingot_value_text(ingot_value_item(names, i)), &companion));
        *lost |= !table_note(companion, "written_with");
    }
    return NULL;
}

static IngotError *choose(Comparison *comparison)
{
    const Table *table = comparison->table;
    Decision *decision = comparison->decision;
    bool forced = table->session->force && table->selected;
    if (!decision->stored || table->rebuild) {
        decision->fresh = true;
        return NULL;
    }
    bool lost = false;
    INGOT_TRY(find_lost_companion(comparison, &lost));
    decision->up_to_date =
        !forced && !lost && !differs(comparison->before, decision->notes, "fingerprint");
    bool was_ingested = value_get_boolean(comparison->before, "ingests");
    if (decision->up_to_date || !table->selected || (table->ingests && was_ingested)) {
        return NULL;
    }
    if (forced || differs(comparison->before, decision->notes, "definition")) {
        decision->why = forced ? "--force asks" : "its definition changed";
    } else if (lost) {
        decision->why = "a table that is written with it was dropped";
    } else {
        INGOT_TRY(compare_inputs(comparison));
        INGOT_TRY(settle_judging(comparison));
    }
    decision->fresh = decision->why != NULL;
    decision->withdraws &= !decision->fresh;
    return decision->fresh ? refuse_loss(comparison) : NULL;
}

IngotError *decide(Table *table, Decision *decision)
{
    const Build *plan = table->plan;
    INGOT_TRY(lake_table(table->session->lake, table->name, &decision->stored));
    g_autofree char *definition = definition_digest(table);
    decision->notes = ingot_value_new(INGOT_VALUE_MAP);
    decision->reads_new = reads_new(plan);
    ingot_value_set_text(decision->notes, "definition", definition);
    INGOT_TRY(fingerprint_inputs(plan, decision->notes));

    if (gathers(plan)) {
        value_set_boolean(decision->notes, "gathers", true);
    }
    if (decision->stored && lake_table_undone(decision->stored)) {
        ingot_value_set_int(decision->notes, "undone", lake_table_undone(decision->stored));
    }

    /* A table that was restored to version 0 has nothing to go on from, or to lose. */
    if (decision->stored && !lake_table_notes(decision->stored) &&
        ingot_table_rows(decision->stored) == 0) {
        g_clear_pointer(&decision->stored, ingot_table_unref);
    }
    Comparison comparison = {table, plan, decision,
                             decision->stored ? lake_table_notes(decision->stored) : NULL, false};
    INGOT_TRY(choose(&comparison));
    if (table->selected && !decision->up_to_date) {
        INGOT_TRY(refuse_retired(&comparison));
    }
    bool keeps_rows = !decision->fresh && plan->mode == INGOT_TARGET_ADDS;
    const IngotValue *kept = keeps_rows ? comparison.before : NULL;
    value_set_copy(decision->notes, "corrected", ingot_value_get(kept, "corrected"));
    value_set_boolean(decision->notes, "irreproducible",
                      (keeps_rows && comparison.irreproducible) ||
                          value_get_boolean(kept, "irreproducible"));
    return NULL;
}
