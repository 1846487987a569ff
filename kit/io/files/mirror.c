/* A table that is overwritten from files holds all of them. If one has changed, come or gone, all
 * are read again. */
#include "deliveries.h"

#include <string.h>

static const char *names_digest(Files *files, const GPtrArray *taken)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < taken->len; i++) {
        const char *name = ((const Listed *)taken->pdata[i])->file.name;
        g_checksum_update(sum, (const guchar *)name, (gssize)strlen(name) + 1);
    }
    return ingot_bind_keep(files->bind, g_strndup(g_checksum_get_string(sum), 32), g_free);
}

static const char *last_mirror(const Versions *versions)
{
    return versions->count ? versions->rows[versions->count - 1].mirror : "";
}

/* Whether the table was last made of just these names. */
static bool holds_names(Files *files, const GPtrArray *taken, const char *digest)
{
    const Versions *versions = files->versions;
    const char *last = last_mirror(versions);
    if (*last) {
        return strcmp(last, digest) == 0;
    }
    /* It was not made as a mirror, so only its size can tell. */
    const IngotTable *stored = ingot_bind_stored(files->bind);
    uint64_t rows = 0;
    for (guint i = 0; i < taken->len; i++) {
        const Version *loaded =
            versions_loaded(versions, ((const Listed *)taken->pdata[i])->file.name);
        if (!loaded || loaded->scattered) {
            return false;
        }
        rows += loaded->tally.rows;
    }
    return stored && ingot_table_rows(stored) == rows;
}

static IngotError *add_all(Files *files, const GPtrArray *listed, bool *all_unchanged)
{
    for (guint i = 0; i < listed->len; i++) {
        Delivery *delivery;
        INGOT_TRY(delivery_add(files, listed->pdata[i], &delivery));
        *all_unchanged &= delivery->verdict == FILE_UNCHANGED && !delivery->version.passed;
    }
    return NULL;
}

/* In place of the deliveries from `first` on. */
static IngotError *read_again(Files *files, const GPtrArray *taken, guint first)
{
    bool unused = false;
    g_ptr_array_set_size(files->deliveries, (int)first);
    INGOT_TRY(add_all(files, taken, &unused));
    for (guint i = first; i < files->deliveries->len; i++) {
        Delivery *delivery = files->deliveries->pdata[i];
        int64_t time = delivery->version.time;
        delivery_renew(delivery);
        delivery->version.time = time;
    }
    return NULL;
}

/* A file that was skipped is as if it were not there, for as long as it has that content. */
static IngotError *leave_out_skipped(Files *files, GPtrArray *kept)
{
    for (guint i = 0; i < files->listing->files->len; i++) {
        Listed *listed = &g_array_index(files->listing->files, Listed, i);
        const Version *seen = versions_seen(files->versions, listed->file.name);
        if (delivery_answer(files, listed, INGOT_ANSWER_SKIP)) {
            Delivery *delivery;
            INGOT_TRY(ingot_only_failure(delivery_add(files, listed, &delivery)));
            delivery->answer = INGOT_ANSWER_SKIP;
            INGOT_TRY(delivery_pass(delivery));
        } else if (!is_as_seen(files, listed) || !seen->passed) {
            g_ptr_array_add(kept, listed);
        }
    }
    return NULL;
}

/* Without even a header, it is more likely a failed transfer than an empty part or table. */
static const Listed *find_emptied(const Files *files, const GPtrArray *taken)
{
    uint64_t bytes = 0;
    for (guint i = 0; i < taken->len; i++) {
        const Listed *listed = taken->pdata[i];
        const Version *loaded = versions_loaded(files->versions, listed->file.name);
        if (listed->file.bytes == 0 && loaded && loaded->tally.rows > 0) {
            return listed;
        }
        bytes += listed->file.bytes;
    }
    return taken->len > 0 && bytes == 0 ? taken->pdata[0] : NULL;
}

/* Each archive is one snapshot. Only where `path` names a single archive are its members. */
static guint start_of_latest(const IngotListing *listing, const GPtrArray *taken)
{
    guint start = taken->len - 1;
    const Archive *archive = ((const Listed *)taken->pdata[start])->archive;
    while (archive && strpbrk(listing->archives_glob, "*?[") && start > 0 &&
           ((const Listed *)taken->pdata[start - 1])->archive == archive) {
        start--;
    }
    return start;
}

IngotError *judge_mirror(Files *files)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    files->rewritten = REWRITTEN_REPLACE;
    INGOT_TRY(leave_out_skipped(files, taken));
    guint skipped = files->deliveries->len;
    files->asks_take = taken->len > 1 && files->take == TAKE_ASK;
    if (files->take == TAKE_LATEST && taken->len > 1) {
        g_ptr_array_remove_range(taken, 0, start_of_latest(files->listing, taken));
    }
    bool is_asked_for = ingot_bind_is_redefined(files->bind);
    for (guint i = 0; i < taken->len; i++) {
        is_asked_for |= delivery_answer(files, taken->pdata[i], INGOT_ANSWER_REPLACE) != 0;
        /* A job may so far only have removed files, so that none of its own is there to wait. */
        Listed *listed = taken->pdata[i];
        if (files->take != TAKE_LATEST) {
            listed->job_sign = files->listing->job_sign;
        }
        if (listed->job_sign || !is_as_seen(files, listed)) {
            g_ptr_array_add(changed, listed);
        }
    }
    INGOT_TRY(hold_back(files, changed));
    files->waiting = files->waiting ? files->waiting : find_emptied(files, taken);
    files->held_back = 0;
    const char *digest = last_mirror(files->versions);
    if (!files->waiting && taken->len > 0) {
        digest = names_digest(files, taken);
        bool is_current = !is_asked_for && holds_names(files, taken, digest);
        remote_fetch_ahead(files->listing, changed);
        INGOT_TRY(add_all(files, changed, &is_current));
        if (!is_current) {
            INGOT_TRY(read_again(files, taken, skipped));
        }
    }
    for (guint i = 0; i < files->deliveries->len; i++) {
        ((Delivery *)files->deliveries->pdata[i])->version.mirror = digest;
    }
    return NULL;
}
