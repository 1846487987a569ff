/* Tells which folders a job is still writing. Spark shows a table's parts one by one, as does an
 * export to a store. Both keep a folder of drafts meanwhile, and end with a `_SUCCESS`. */
#include "listing.h"
#include "patterns.h"

#include <string.h>

#define WHOLE "_SUCCESS"
#define STAGING ".spark-staging"

typedef struct {
    const char *sign;     /* the path that shows it at work, or NULL */
    int64_t worked, done; /* microseconds; -1 for never */
} Job;

static const char *fixed_folder(const IngotListing *listing)
{
    return listing->remote ? listing->remote->folder : listing->folder;
}

static bool is_draft_folder(const char *name, size_t length)
{
    return (length == strlen("_temporary") && g_str_has_prefix(name, "_temporary")) ||
           g_str_has_prefix(name, "__magic") || g_str_has_prefix(name, STAGING);
}

bool is_job_sign(const char *name)
{
    return g_str_equal(name, WHOLE) || is_draft_folder(name, strcspn(name, "/"));
}

void jobs_note(IngotListing *listing, const char *folder, const char *name, int64_t modified)
{
    const char *sign = name;
    while (!is_job_sign(sign)) {
        sign = strchr(sign, '/');
        if (!sign++) {
            return;
        }
    }
    g_autofree char *below = g_strndup(name, (size_t)(sign - name));
    if (*below && !glob_reaches(listing->remote->glob, below)) {
        return;
    }
    g_autofree char *key = g_strconcat(folder, below, NULL);
    Job *job = g_hash_table_lookup(listing->jobs, key);
    if (!job) {
        job = g_memdup2(&(Job){NULL, -1, -1}, sizeof *job);
        g_hash_table_insert(listing->jobs, g_strdup(key), job);
    }
    if (g_str_equal(sign, WHOLE)) {
        job->done = modified;
    } else if (modified > job->worked) {
        g_autofree char *path = g_strdup_printf("%s%.*s", key, (int)strcspn(sign, "/"), sign);
        job->sign = g_string_chunk_insert_const(listing->texts, path);
        job->worked = modified;
    }
}

/* ---- The folders that a listing does not show whole ---- */

typedef struct {
    IngotListing *listing;
    const char *folder;
} Look;

static IngotError *note_object(const char *name, const IngotObject *object, void *context)
{
    const Look *look = context;
    if (is_job_sign(name)) {
        jobs_note(look->listing, look->folder, name, object->modified);
    }
    return NULL;
}

static IngotError *look_into(IngotListing *listing, const char *folder)
{
    if (!listing->remote) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        /* One above the files need not be ours to list. */
        ingot_error_free(listing_read_folder(listing, folder, names));
        return NULL;
    }
    IngotStore *store = listing->remote->store;
    Look look = {listing, folder};
    INGOT_TRY(store->kind->list(store, folder, "_", INGOT_LIST_DEEP, note_object, &look));
    return store->kind->list(store, folder, STAGING, INGOT_LIST_DEEP, note_object, &look);
}

/* The fixed folder may be a partition of the job's. */
static IngotError *look_above(IngotListing *listing)
{
    const char *fixed = fixed_folder(listing);
    for (size_t end = ingot_partitions_start(fixed, strlen(fixed));;
         end += strcspn(fixed + end, "/") + 1) {
        g_autofree char *folder = g_strndup(fixed, end);
        INGOT_TRY(look_into(listing, folder));
        if (!fixed[end]) {
            return NULL;
        }
    }
}

/* ---- Judging ---- */

static bool is_at_work(const Job *job)
{
    return job->worked > job->done;
}

/* The outermost that holds the file, or NULL. */
static Job *job_of(const IngotListing *listing, const Listed *listed, bool must_be_at_work)
{
    g_autofree char *path = g_strconcat(fixed_folder(listing), listed->file.name, NULL);
    for (const char *end = path; end; end = strchr(end, '/') ? strchr(end, '/') + 1 : NULL) {
        g_autofree char *folder = g_strndup(path, (size_t)(end - path));
        Job *job = g_hash_table_lookup(listing->jobs, folder);
        if (job && (is_at_work(job) || !must_be_at_work)) {
            return job;
        }
    }
    return NULL;
}

static void mark_changes(IngotListing *listing, const IngotListing *one, const IngotListing *other)
{
    for (guint i = 0; i < one->files->len; i++) {
        const Listed *listed = &g_array_index(one->files, Listed, i);
        Job *job = listing_has_same(other, listed) ? NULL : job_of(listing, listed, false);
        if (job && !is_at_work(job)) {
            *job = (Job){g_string_chunk_insert_const(listing->texts, listed->file.name), 0, -1};
        }
    }
}

static bool has_parts(const IngotListing *listing)
{
    bool found = listing->has_parts;
    for (guint i = 0; !found && i < listing->files->len; i++) {
        const char *name = g_array_index(listing->files, Listed, i).file.name;
        found = g_str_has_prefix(name, "part-") || strstr(name, "/part-");
    }
    return found;
}

IngotError *find_jobs(IngotListing *listing)
{
    if (!has_parts(listing)) {
        return NULL;
    }
    INGOT_TRY(look_above(listing));
    if (g_hash_table_size(listing->jobs) == 0) {
        return NULL;
    }
    /* A job may have ended between the look at its files and that at its signs. */
    g_autoptr(IngotListing) later = NULL;
    INGOT_TRY(listing_again(listing, &later));
    mark_changes(listing, listing, later);
    mark_changes(listing, later, listing);
    GHashTableIter each;
    g_hash_table_iter_init(&each, listing->jobs);
    for (void *job; g_hash_table_iter_next(&each, NULL, &job);) {
        listing->job_sign = is_at_work(job) ? ((Job *)job)->sign : listing->job_sign;
    }
    for (guint i = 0; listing->job_sign && i < listing->files->len; i++) {
        Listed *listed = &g_array_index(listing->files, Listed, i);
        const Job *job = job_of(listing, listed, true);
        listed->job_sign = job ? job->sign : NULL;
    }
    return NULL;
}
