/* Each commit is a step, so that a table is the same whenever the runs were made. Where the log was
 * cleaned or files were vacuumed, several are one. The last step ends at the snapshot, whatever the
 * commits have said. */
#include "position.h"

typedef struct {
    GHashTable *files; /* a set: those after the actions so far */
    Step *step;
    bool changes_data;
} Walk;

static GHashTable *by_key(GDestroyNotify release)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
}

static void step_free(Step *step)
{
    g_hash_table_unref(step->gone);
    g_hash_table_unref(step->added);
    g_free(step);
}

static Step *step_new(GPtrArray *steps)
{
    Step *step = g_new(Step, 1);
    *step = (Step){.gone = by_key(NULL), .added = by_key((GDestroyNotify)ingot_value_free)};
    g_ptr_array_add(steps, step);
    return step;
}

static bool is_empty(const Step *step)
{
    return g_hash_table_size(step->gone) + g_hash_table_size(step->added) == 0;
}

static void add_file(Walk *walk, const char *key, const IngotValue *add)
{
    if (g_hash_table_add(walk->files, g_strdup(key)) &&
        !g_hash_table_remove(walk->step->gone, key)) {
        IngotValue *kept = ingot_value_copy(add);
        ingot_value_set_text(kept, "stats", NULL);
        g_hash_table_insert(walk->step->added, g_strdup(key), kept);
    }
}

static void remove_file(Walk *walk, const char *key)
{
    if (g_hash_table_contains(walk->files, key) && !g_hash_table_remove(walk->step->added, key)) {
        g_hash_table_add(walk->step->gone, g_strdup(key));
    }
    g_hash_table_remove(walk->files, key);
}

static IngotError *follow(const char *kind, const IngotValue *action, void *context)
{
    Walk *walk = context;
    if (!g_str_equal(kind, "add") && !g_str_equal(kind, "remove")) {
        return NULL;
    }
    g_autofree char *key = delta_key(action);
    walk->changes_data |= delta_changes_data(action);
    if (g_str_equal(kind, "add")) {
        add_file(walk, key, action);
    } else {
        remove_file(walk, key);
    }
    return NULL;
}

static IngotError *find_vacuumed(const Step *step, const DeltaSnapshot *snapshot, bool *found)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, step->added);
    for (void *key, *add; !*found && g_hash_table_iter_next(&each, &key, &add);) {
        if (!g_hash_table_contains(snapshot->adds, key)) {
            g_auto(DeltaFile) file = {0};
            IngotError *error = delta_file_open(snapshot->folder, snapshot->root, add, &file);
            *found = delta_is_missing(&error);
            INGOT_TRY(error);
        }
    }
    return NULL;
}

static void reach(Walk *walk, const DeltaSnapshot *snapshot)
{
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(walk->files, NULL);
    for (const char **key = keys; *key; key++) {
        if (!g_hash_table_contains(snapshot->adds, *key)) {
            remove_file(walk, *key);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, snapshot->adds);
    for (void *key, *add; g_hash_table_iter_next(&each, &key, &add);) {
        add_file(walk, key, add);
    }
    walk->step->version = snapshot->version;
}

static void add_keys(GHashTable *set, GHashTable *files)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        g_hash_table_add(set, g_strdup(key));
    }
}

IngotError *steps_find(GHashTable *files, int64_t version, const DeltaSnapshot *snapshot,
                       GPtrArray **result)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    g_autoptr(GHashTable) present = by_key(NULL);
    add_keys(present, files);
    Walk walk = {present, step_new(steps), false};
    /* The commit that was followed last is read again: it may have been half written then. */
    int64_t next = version;
    for (; next <= snapshot->version; next++) {
        walk.changes_data &= !is_empty(walk.step);
        IngotError *error = delta_visit_commit(snapshot->folder, next, follow, &walk);
        if (delta_is_missing(&error) && next > version) {
            break;
        }
        INGOT_TRY(error);
        if (next == snapshot->version || is_empty(walk.step)) {
            continue;
        }
        bool is_vacuumed = false;
        INGOT_TRY(find_vacuumed(walk.step, snapshot, &is_vacuumed));
        if (!is_vacuumed) {
            walk.step->version = next;
            walk.step = step_new(steps);
        }
    }
    walk.step->must_add_up = version < snapshot->version && next > snapshot->version &&
                             !walk.changes_data && !is_empty(walk.step);
    reach(&walk, snapshot);
    if (is_empty(walk.step) && steps->len > 1) {
        g_ptr_array_remove(steps, walk.step);
        ((Step *)steps->pdata[steps->len - 1])->version = snapshot->version;
    }
    *result = g_steal_pointer(&steps);
    return NULL;
}

GPtrArray *steps_anew(GHashTable *files, const DeltaSnapshot *snapshot)
{
    GPtrArray *steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    g_autoptr(GHashTable) present = by_key(NULL);
    Walk walk = {present, step_new(steps), true};
    reach(&walk, snapshot);
    add_keys(walk.step->gone, files);
    return steps;
}
