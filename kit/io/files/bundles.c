/* A bundle is an archive, or the folder of a partition. Its writer may give the files other names
 * each time, so where loaded ones have gone from it, it is the bundle that was rewritten.
 *
 * Each new file is paired with a gone one, whose place it may take. A gone file gets a delivery
 * too, right behind its successor's, so that one pass records both and nobody is asked again. */
#include "deliveries.h"

#include <string.h>

#define GONE_STAMP "gone"
#define FIXED_FOLDER "."

typedef struct {
    char *name;
    const GArray *members; /* NULL for a partition */
    GQueue gone;           /* of Version, in the order of arrival */
    size_t newcomers;
    IngotAnswer answer; /* by a flag */
} Bundle;

typedef struct {
    Files *files;
    GHashTable *archives;
    GHashTable *by_name; /* the bundles that have lost a file */
    GPtrArray *all;
} Bundles;

static void bundles_clear(Bundles *bundles)
{
    for (guint i = 0; i < bundles->all->len; i++) {
        g_queue_clear(&((Bundle *)bundles->all->pdata[i])->gone);
    }
    g_ptr_array_unref(bundles->all);
    g_hash_table_unref(bundles->by_name);
    g_hash_table_unref(bundles->archives);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bundles, bundles_clear)

bool is_in_bundle(const char *name, const char *bundle)
{
    return g_str_equal(bundle, FIXED_FOLDER)
               ? !strchr(name, '/')
               : g_str_has_prefix(name, bundle) && name[strlen(bundle)] == '/';
}

/* Spark puts its job's UUID after `part-00000-`, also in a table that has no partitions. */
static bool is_spark_part(const char *file)
{
    const char *slash = strrchr(file, '/');
    const char *name = slash ? slash + 1 : file;
    return ingot_glob_matches("part-[0-9]*-*-*-*-*-*", name);
}

/* NULL if the file is in none. */
static char *bundle_name(const Bundles *bundles, const char *file)
{
    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *start = g_strndup(file, (size_t)(slash - file));
        if (g_hash_table_contains(bundles->archives, start)) {
            return g_steal_pointer(&start);
        }
    }
    /* The glob's fixed folder is in no name, and may be another one in each run. */
    g_autofree char *folder = g_path_get_dirname(file);
    return strchr(folder, '=') || is_spark_part(file) ? g_steal_pointer(&folder) : NULL;
}

static void add_gone(Bundles *bundles, Version *version)
{
    Files *files = bundles->files;
    g_autofree char *name = bundle_name(bundles, version->name);
    if (!name) {
        return;
    }
    const GArray *members = g_hash_table_lookup(bundles->archives, name);
    bool waits = files->waiting && strcmp(name, arrival_name(files->waiting)) >= 0;
    if (members &&
        (waits || !ingot_glob_matches(files->listing->members, version->name + strlen(name) + 1))) {
        return;
    }
    Bundle *bundle = g_hash_table_lookup(bundles->by_name, name);
    if (!bundle) {
        bundle = g_new(Bundle, 1);
        *bundle = (Bundle){ingot_bind_keep(files->bind, g_steal_pointer(&name), g_free),
                           .members = members};
        g_ptr_array_add(bundles->all, bundle);
        g_hash_table_insert(bundles->by_name, bundle->name, bundle);
    }
    g_queue_push_tail(&bundle->gone, version);
}

static void find_gone(Bundles *bundles)
{
    const Versions *versions = bundles->files->versions;
    const GArray *listed = bundles->files->listing->files;
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < listed->len; i++) {
        g_hash_table_add(present, (char *)g_array_index(listed, Listed, i).file.name);
    }
    for (guint i = 0; i < versions->deliveries->len; i++) {
        Version *version = versions->deliveries->pdata[i];
        if (version->tally.rows > 0 && !g_hash_table_contains(present, version->name) &&
            version == versions_loaded(versions, version->name) &&
            !g_str_equal(versions_seen(versions, version->name)->stamp, GONE_STAMP)) {
            add_gone(bundles, version);
        }
    }
}

/* The bundle that has lost a file, and in which this one is new; or NULL. */
static Bundle *bundle_joined(const Bundles *bundles, const Delivery *delivery)
{
    if (delivery->verdict != FILE_NEW || delivery->answer == INGOT_ANSWER_SKIP ||
        (delivery->earlier && delivery->earlier->tally.rows > 0)) {
        return NULL;
    }
    g_autofree char *name = bundle_name(bundles, delivery->file.name);
    return name ? g_hash_table_lookup(bundles->by_name, name) : NULL;
}

/* `rewritten: replace` is not enough for a partition, whose old files may just have been tidied
 * away, nor for an archive with nothing left. */
static IngotAnswer decide(const Files *files, const Bundle *bundle)
{
    if (bundle->answer) {
        return bundle->answer;
    }
    if (files->rewritten == REWRITTEN_REPLACE && bundle->members && bundle->members->len > 0) {
        return INGOT_ANSWER_REPLACE;
    }
    return files->rewritten == REWRITTEN_ADD ? INGOT_ANSWER_ADD : INGOT_ANSWER_NONE;
}

/* For the bundle's next gone file. A successor withdraws the rows itself. */
static void add_departure(Files *files, Bundle *bundle, bool has_successor)
{
    Version *gone = g_queue_pop_head(&bundle->gone);
    Delivery *delivery = g_new(Delivery, 1);
    g_ptr_array_add(files->deliveries, delivery);
    IngotAnswer answer = decide(files, bundle);
    bool replaces = answer == INGOT_ANSWER_REPLACE;
    *delivery = (Delivery){
        .listed = ingot_bind_alloc(files->bind, sizeof(Listed)),
        .file = {.name = gone->name},
        .verdict = FILE_GONE,
        .answer = bundle->answer,
        .bundle = bundle->name,
        .earlier = gone,
        .version = {
            .name = gone->name, .stamp = GONE_STAMP, .replaces = replaces, .passed = !replaces}};
    delivery->listed->file = delivery->file;
    if (!answer && bundle->gone.length == 0) {
        delivery->question = bundle->members ? ASKS_ARCHIVE : ASKS_PARTITION;
    } else if (replaces && !has_successor) {
        version_withdraw(gone);
        delivery->withdraws_own = gone->base + 1;
        delivery->question = gone->base && !gone->scattered ? ASKS_NOTHING : ASKS_UNPLACED;
    }
}

static IngotError *add_newcomer(Files *files, Bundle *bundle, Delivery *delivery)
{
    IngotAnswer answer = decide(files, bundle);
    bool has_predecessor = bundle->gone.length > 0;
    delivery->bundle = bundle->name;
    delivery->answer = bundle->answer;
    if (!answer) {
        delivery->answer = INGOT_ANSWER_ADD; /* the run stops, so it needs no search for copies */
    } else if (answer == INGOT_ANSWER_REPLACE && has_predecessor) {
        delivery->earlier = g_queue_peek_head(&bundle->gone);
        INGOT_TRY(delivery_replace(files, delivery));
    }
    if (has_predecessor) {
        add_departure(files, bundle, true);
    }
    bundle->newcomers--;
    while (bundle->newcomers == 0 && bundle->gone.length > 0) {
        add_departure(files, bundle, false);
    }
    return NULL;
}

/* A flag may name the bundle, or one of its new files. */
static void take_answers(const Bundles *bundles)
{
    Files *files = bundles->files;
    for (guint i = 0; i < files->deliveries->len; i++) {
        const Delivery *delivery = files->deliveries->pdata[i];
        Bundle *bundle = bundle_joined(bundles, delivery);
        if (bundle) {
            IngotAnswer own =
                delivery_answer(files, delivery->listed, INGOT_ANSWER_REPLACE | INGOT_ANSWER_ADD);
            bundle->answer = bundle->answer ? bundle->answer : own;
            bundle->newcomers++;
        }
    }
    for (guint i = 0; i < bundles->all->len; i++) {
        Bundle *bundle = bundles->all->pdata[i];
        if (!bundle->answer && (bundle->members || bundle->newcomers > 0)) {
            bundle->answer = answer_for(files, bundle->name, ANY_ANSWER);
        }
    }
}

IngotError *judge_bundles(Files *files)
{
    g_auto(Bundles) bundles = {files, g_hash_table_new(g_str_hash, g_str_equal),
                               g_hash_table_new(g_str_hash, g_str_equal),
                               g_ptr_array_new_with_free_func(g_free)};
    archives_add_known(files->listing, bundles.archives);
    find_gone(&bundles);
    if (bundles.all->len == 0) {
        return NULL;
    }
    take_answers(&bundles);
    g_autoptr(GPtrArray) judged = files->deliveries;
    files->deliveries = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < judged->len; i++) {
        Delivery *delivery = g_steal_pointer(&judged->pdata[i]);
        Bundle *bundle = bundle_joined(&bundles, delivery);
        g_ptr_array_add(files->deliveries, delivery);
        if (bundle) {
            INGOT_TRY(add_newcomer(files, bundle, delivery));
        }
    }
    /* An archive that has only lost members has changed too, but a partition was just tidied. */
    for (guint i = 0; i < bundles.all->len; i++) {
        Bundle *bundle = bundles.all->pdata[i];
        while (bundle->members && bundle->gone.length > 0) {
            add_departure(files, bundle, false);
        }
    }
    return NULL;
}
