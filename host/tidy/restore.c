/* Makes earlier contents the next version, together with all that says how they came about, so the
 * next run goes on from there. */
#include "tidy.h"

#include "batch/internal.h"
#include "lake/state.h"

#include "../project/access.h"
#include "../project/project.h"

/* An id that was deleted never returns, so rows that come back are written as new ones. */
static IngotError *write_again(Lake *lake, const IngotTable *then, IngotTable **restored)
{
    g_autoptr(IngotWriter) writer = NULL;
    INGOT_TRY(lake_writer_new(lake, then->name, then->schema, true, &writer));
    g_autofree size_t *index = g_new(size_t, ingot_value_count(then->index));
    for (size_t i = 0; i < ingot_value_count(then->index); i++) {
        index[i] =
            ingot_schema_find(then->schema, ingot_value_text(ingot_value_item(then->index, i)));
    }
    ingot_writer_index(writer, index, ingot_value_count(then->index));
    g_autoptr(IngotScan) scan = ingot_scan_new(then);
    INGOT_TRY(scan_read_all(scan, lake_writer_take, writer));
    g_autoptr(IngotTable) written = NULL;
    INGOT_TRY(lake_writer_finish(g_steal_pointer(&writer), "restore", NULL));
    INGOT_TRY(state_table(lake, then->name, &written));
    *restored = table_copy(written);
    return NULL;
}

/* Rows have only been added since, so the old files make the new version. */
static IngotError *reuse_files(const IngotTable *then, const IngotTable *now, IngotTable **restored)
{
    uint64_t removed = 0;
    INGOT_TRY(scan_count(now, ingot_scan_new_removed(now, then), &removed));
    IngotTable *table = *restored = table_copy(then);
    table->numbers = now->numbers;
    table_begin_version(table, "restore");
    table->numbers.rows = then->numbers.rows;
    table->numbers.deleted = (int64_t)removed;
    table->numbers.inserted = then->numbers.rows - (now->numbers.rows - (int64_t)removed);
    bool altered = then->numbers.altered != now->numbers.altered;
    if (altered) {
        table->numbers.altered = table->numbers.version;
    }
    if (removed || altered || !ingot_schema_equal(then->schema, now->schema)) {
        table->numbers.last_removal = table->numbers.version;
    }
    return NULL;
}

static IngotError *restore_rows(Lake *lake, const IngotTable *then, const IngotTable *now,
                                IngotTable **restored)
{
    if (g_strcmp0(then->stamp, now->stamp) == 0 && !now->dropped &&
        ingot_schema_equal(then->schema, now->schema)) {
        *restored = table_copy(now);
        return NULL;
    }
    uint64_t returning = 0;
    INGOT_TRY(scan_count(then, ingot_scan_new_removed(then, now), &returning));
    /* That count leaves out retired rows. They may return under their ids, since no table
     * downstream saw them go, unless some had been deleted before. */
    bool hidden = now->numbers.retired > then->numbers.retired &&
                  now->numbers.last_removal > then->numbers.version && then->numbers.rows;
    INGOT_TRY(returning || hidden ? write_again(lake, then, restored)
                                  : reuse_files(then, now, restored));
    (*restored)->numbers.retired = then->numbers.retired;
    g_free((*restored)->stamp);
    (*restored)->stamp = g_strdup(then->stamp);
    return NULL;
}

static void stage_emptied(Lake *lake, const IngotTable *table)
{
    if (table->numbers.rows || table->notes.pipeline) {
        g_autoptr(IngotTable) emptied = table_emptied(table, "restore");
        state_stage(lake, emptied);
    }
}

/* A lasting state keeps its rows, under the names that its table's columns had then. */
static IngotError *restore_names(Lake *lake, const IngotTable *now, const char *key, int64_t commit)
{
    const Entry *then = NULL;
    INGOT_TRY(state_entry(lake, key, commit, &then));
    size_t count = MIN(ingot_value_count(then->columns), ingot_schema_count(now->schema));
    for (size_t i = 0; now->formerly && i < count; i++) {
        INGOT_TRY(rename_in_one(lake, key, ingot_schema_name(now->schema, i),
                                ingot_value_get_text(ingot_value_item(then->columns, i), "name")));
    }
    return NULL;
}

/* If it did not exist then it is dropped, or with `stays` emptied. */
static IngotError *restore_table(Lake *lake, const char *key, int64_t commit, bool stays)
{
    g_autoptr(IngotTable) then = NULL;
    g_autoptr(IngotTable) now = NULL;
    g_autoptr(IngotTable) restored = NULL;
    INGOT_TRY(state_table(lake, key, &now));
    if (is_state(key) && g_str_has_prefix(strrchr(key, '.') + 1, LASTING_STATE) && !now->dropped) {
        return restore_names(lake, now, key, commit);
    }
    INGOT_TRY(state_table_at(lake, key, commit, &then));
    if (!then || then->dropped) {
        if (stays) {
            stage_emptied(lake, now);
        } else if (!now->dropped) {
            state_stage_dropped(lake, now);
        }
        return NULL;
    }
    INGOT_TRY(restore_rows(lake, then, now, &restored));
    if (restored->new_version || !notes_equal(&then->notes, &now->notes)) {
        record_copy(&NOTES, &then->notes, &restored->notes);
        state_stage(lake, restored);
    }
    return NULL;
}

/* An input whose consumed rows are its latest again has them under a new version number. */
static IngotError *renumber_input(Lake *lake, Consumed *input)
{
    g_autofree char *key = table_key(input->key);
    g_autoptr(IngotTable) latest = NULL;
    const Entry *consumed = NULL;
    int64_t commit = 0;
    INGOT_TRY(lake_table(lake, key, &latest));
    if (!latest) {
        return NULL;
    }
    INGOT_TRY(lake_version_commit(lake, key, input->version, &commit));
    INGOT_TRY(state_entry(lake, key, commit, &consumed));
    if (g_strcmp0(consumed->stamp, latest->stamp) == 0) {
        input->version = latest->numbers.version;
    }
    return NULL;
}

static IngotError *renumber_inputs(Lake *lake, const char *name)
{
    g_autoptr(IngotTable) table = NULL;
    INGOT_TRY(lake_table(lake, name, &table));
    g_auto(Notes) notes = notes_copy(lake_table_notes(table));
    for (size_t i = 0; i < notes.inputs.count; i++) {
        INGOT_TRY(renumber_input(lake, notes.inputs.items[i]));
    }
    return notes_equal(&notes, lake_table_notes(table)) ? NULL : lake_set_notes(lake, name, &notes);
}

static bool is_listed(GPtrArray *keys, const char *name)
{
    g_autofree char *key = table_key(name);
    return g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL);
}

static bool has_owner(const char *key, const GPtrArray *owners)
{
    for (size_t i = 0; i < owners->len; i++) {
        if (is_state_of(key, owners->pdata[i])) {
            return true;
        }
    }
    return false;
}

static void add_owner(GPtrArray *owners, const char *name)
{
    if (name && !is_listed(owners, name)) {
        g_ptr_array_add(owners, table_key(name));
    }
}

/* The table, and those that were written with it then or are now. One of them alone would lack
 * rows, or hold them twice, after the next run. */
static IngotError *find_owners(Lake *lake, const char *name, int64_t commit, GPtrArray *owners)
{
    const int64_t commits[] = {commit, lake_head(lake)};
    size_t known = owners->len;
    add_owner(owners, name);
    for (size_t i = known * G_N_ELEMENTS(commits); i < owners->len * G_N_ELEMENTS(commits); i++) {
        const Entry *entry = NULL;
        INGOT_TRY(state_entry(lake, owners->pdata[i / 2], commits[i % 2], &entry));
        const IngotValue *companions = entry->notes.also_writes;
        add_owner(owners, entry->notes.written_with);
        add_owner(owners, entry->notes.quarantine);
        for (size_t j = 0; j < ingot_value_count(companions); j++) {
            add_owner(owners, ingot_value_text(ingot_value_item(companions, j)));
        }
    }
    return NULL;
}

/* Whether it reads some of `undone`, and has taken nothing from any other table since `then`. */
static bool was_fed_by(const Notes *then, const Notes *now, GPtrArray *undone)
{
    bool fed = false;
    for (size_t i = 0; i < now->inputs.count; i++) {
        const Consumed *input = now->inputs.items[i];
        g_autofree char *key = table_key(input->key);
        if (has_owner(key, undone)) {
            fed = true;
        } else if (g_strcmp0(notes_consumed(then, input->key)->stamp, input->stamp) != 0) {
            return false;
        }
    }
    return fed;
}

/* Whether going back to that commit takes from a table only what it got from `undone`. */
static IngotError *can_follow(Lake *lake, const char *key, int64_t commit, GPtrArray *undone,
                              bool *follows)
{
    const Entry *then = NULL;
    const Entry *now = NULL;
    INGOT_TRY(state_entry(lake, key, commit, &then));
    INGOT_TRY(state_entry(lake, key, lake_head(lake), &now));
    *follows = was_fed_by(&then->notes, &now->notes, undone) && !now->notes.ingests &&
               (!then->name || g_strcmp0(then->notes.definition, now->notes.definition) == 0);
    if (!*follows) {
        return NULL;
    }
    g_autoptr(IngotTable) table = NULL;
    g_autoptr(IngotError) vacuumed = state_table_at(lake, key, commit, &table);
    *follows = !vacuumed;
    g_autoptr(GPtrArray) versions = NULL;
    INGOT_TRY(lake_history(lake, key, then->numbers.version, &versions));
    for (size_t i = 0; i < versions->len; i++) {
        *follows &=
            !value_has_text(((const TableVersion *)versions->pdata[i])->about, "kind", "statement");
    }
    return NULL;
}

/* Adds to `undone` every table downstream that can go back with it. */
static IngotError *find_followers(Lake *lake, int64_t commit, GPtrArray *undone)
{
    const Keyed *catalog = &lake->head->catalog;
    for (size_t known = 0; known < undone->len;) {
        known = undone->len;
        for (size_t i = 0; i < catalog->count; i++) {
            const char *key = ((const Listing *)catalog->items[i])->key;
            bool follows = false;
            if (!is_listed(undone, key)) {
                INGOT_TRY(can_follow(lake, key, commit, undone, &follows));
            }
            if (follows) {
                INGOT_TRY(find_owners(lake, key, commit, undone));
            }
        }
    }
    return NULL;
}

/* A run refuses to recompute a table with history or corrections that its inputs lack. So those
 * downstream of `owners` go back too, with the tables on the way to them. */
static IngotError *find_keepers(Lake *lake, int64_t commit, GPtrArray *owners, GPtrArray *keepers)
{
    g_autoptr(GPtrArray) undone = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < owners->len; i++) {
        add_owner(undone, owners->pdata[i]);
    }
    INGOT_TRY(find_followers(lake, commit, undone));
    const Entry *entry = NULL;
    for (size_t i = owners->len; i < undone->len; i++) {
        INGOT_TRY(state_entry(lake, undone->pdata[i], lake_head(lake), &entry));
        const Notes *notes = &entry->notes;
        if (notes->corrected ||
            (notes->irreproducible && (notes->keeps_history || notes->gathers))) {
            INGOT_TRY(find_owners(lake, undone->pdata[i], commit, keepers));
        }
    }
    for (size_t i = 0; i < keepers->len; i++) {
        INGOT_TRY(state_entry(lake, keepers->pdata[i], lake_head(lake), &entry));
        for (size_t j = 0; j < entry->notes.inputs.count; j++) {
            const char *input = ((const Consumed *)entry->notes.inputs.items[j])->key;
            if (is_listed(undone, input) && !is_listed(owners, input)) {
                INGOT_TRY(find_owners(lake, input, commit, keepers));
            }
        }
    }
    return NULL;
}

/* The last commit at which the tables were all still as they were at `commit`. */
static IngotError *find_last_alike(Lake *lake, const GPtrArray *keys, int64_t commit, int64_t *last)
{
    *last = lake_head(lake);
    for (size_t i = 0; i < keys->len; i++) {
        const Entry *entry = NULL;
        int64_t until = 0;
        INGOT_TRY(state_entry(lake, keys->pdata[i], commit, &entry));
        INGOT_TRY(lake_version_commit(lake, keys->pdata[i], entry->numbers.version, &until));
        *last = MIN(*last, until);
    }
    return NULL;
}

/* Its readers' notes, and its own, would go back to a name that the lake no longer has. */
static IngotError *refuse_former_name(Lake *lake, const char *name, int64_t commit)
{
    g_autoptr(IngotTable) now = NULL;
    const Commit *record = NULL;
    INGOT_TRY(state_table(lake, name, &now));
    INGOT_TRY(state_commit(lake, commit, &record));
    const char *former = now ? table_listing(now, record)->name : NULL;
    if (!former || same_name(former, name)) {
        return NULL;
    }
    return ingot_error_hint(ingot_error("%s was called %s then", name, former),
                            "restore the whole lake with --at, and the next run renames it again");
}

IngotError *lake_restore(Lake *lake, const char *name, int64_t commit, bool *changed)
{
    HOLD(&lake->lock);
    INGOT_TRY(state_check_writable(lake, name));
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) keepers = g_ptr_array_new_with_free_func(g_free);
    int64_t last_alike = commit;
    if (name) {
        INGOT_TRY(refuse_former_name(lake, name, commit));
        INGOT_TRY(find_owners(lake, name, commit, owners));
        INGOT_TRY(find_last_alike(lake, owners, commit, &last_alike));
        INGOT_TRY(find_keepers(lake, last_alike, owners, keepers));
    }
    const Keyed *catalog = &lake->head->catalog;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < catalog->count; i++) {
        const char *key = ((const Listing *)catalog->items[i])->key;
        bool named = !name || has_owner(key, owners);
        if ((named || has_owner(key, keepers)) && !is_policies_state(key)) {
            INGOT_TRY(
                restore_table(lake, key, named ? commit : last_alike, name && !is_state(key)));
            g_ptr_array_add(keys, (char *)key);
        }
    }
    for (size_t i = 0; i < keys->len; i++) {
        INGOT_TRY(renumber_inputs(lake, keys->pdata[i]));
    }
    *changed = g_hash_table_size(lake->staged) > 0;
    return policies_withhold_restored(lake, keys, commit);
}
