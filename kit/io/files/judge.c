/* Compares each file with what its name had, and holds back those that must wait. */
#include "content.h"
#include "deliveries.h"

#include <ingot/hooks.h>
#include <string.h>

bool is_as_seen(const Files *files, const Listed *listed)
{
    const Version *seen = versions_seen(files->versions, listed->file.name);
    return seen && seen->bytes == listed->file.bytes && seen->changed == listed->changed &&
           strcmp(seen->stamp, listed->file.stamp) == 0;
}

IngotAnswer answer_for(Files *files, const char *name, uint32_t fitting)
{
    const char *folder = files->listing->folder;
    g_autofree char *path = folder ? g_strconcat(folder, name, NULL) : NULL;
    return ingot_bind_answer(files->bind, name, path, fitting);
}

/* An answer for an archive is one for each of its members. */
IngotAnswer delivery_answer(Files *files, const Listed *listed, uint32_t fitting)
{
    IngotAnswer own = answer_for(files, listed->file.name, fitting);
    return own || !listed->archive ? own : answer_for(files, arrival_name(listed), fitting);
}

bool delivery_takes_load(const Delivery *delivery)
{
    return delivery->verdict == FILE_NEW || delivery->verdict == FILE_GROWN ||
           delivery->verdict == FILE_REPLACES;
}

/* No bytes are no workbook, but they are a text with no records. */
bool delivery_is_read(const Files *files, const Delivery *delivery)
{
    return delivery_takes_load(delivery) && !delivery->is_all_copy &&
           (delivery->file.bytes > 0 || files->is_text || files->destination == INGOT_TO_NO_TABLE);
}

IngotError *delivery_pass(Delivery *delivery)
{
    /* A damaged file has no hash, and is remembered by its time alone. */
    INGOT_TRY(ingot_only_failure(ingot_file_hash(&delivery->file, &delivery->listed->content)));
    delivery->verdict = FILE_PASSED;
    delivery->version.tally = delivery->listed->content;
    delivery->version.passed = true;
    delivery->question = ASKS_NOTHING;
    delivery->withdraws_own = 0;
    return NULL;
}

/* An object that was read in parts has no hash. It is known by its entity tag, or by its rows. */
static IngotError *match_unhashed(const Files *files, const IngotFile *file, Listed *listed,
                                  const Version *loaded)
{
    const IngotRowSum *had = &loaded->tally.sum;
    bool is_same = files->listing->remote && loaded->bytes == listed->file.bytes &&
                   strncmp(loaded->stamp, file->stamp, strcspn(file->stamp, " ") + 1) == 0;
    if (!is_same && had->count > 0) {
        IngotRowSum has;
        INGOT_TRY(row_sum_read(&files->reader, file, &has));
        is_same = has.count == had->count && has.value == had->value;
    }
    listed->own = is_same ? MATCH_WHOLE : MATCH_NONE;
    return NULL;
}

/* Finds the version that has the file's very content: the one that was loaded or passed over. */
static IngotError *find_same(const Files *files, const IngotFile *file, Listed *listed,
                             const Version **same)
{
    const Version *seen = versions_seen(files->versions, file->name);
    if (seen && seen->passed && seen->bytes == listed->file.bytes) {
        INGOT_TRY(ingot_only_failure(ingot_file_hash(file, &listed->content)));
        if (strcmp(listed->content.hash, seen->tally.hash) == 0) {
            *same = seen;
            return NULL;
        }
    }
    const Version *loaded = versions_loaded(files->versions, file->name);
    if (loaded && !listed->is_matched) {
        bool is_unhashed = !*loaded->tally.hash && loaded->bytes > 0;
        INGOT_TRY(is_unhashed ? match_unhashed(files, file, listed, loaded)
                              : content_match(file, files->is_text, &loaded->tally, &listed->own));
        listed->is_matched = true;
    }
    *same = listed->own == MATCH_WHOLE ? loaded : NULL;
    return NULL;
}

/* Where each extract comes under the same name, a new time says that one has come. */
static bool was_sent_again(const Files *files, const Listed *listed, const Version *same)
{
    return files->rewritten == REWRITTEN_ADD && !same->passed && same->tally.rows > 0 &&
           strcmp(versions_seen(files->versions, same->name)->stamp, listed->file.stamp) != 0;
}

static void describe(Version *version, const Listed *listed)
{
    version->name = listed->file.name;
    version->stamp = listed->file.stamp;
    version->bytes = listed->file.bytes;
    version->changed = listed->changed;
}

void delivery_keep_as(Delivery *delivery, const Version *same)
{
    delivery->verdict = FILE_UNCHANGED;
    delivery->version = *same;
    delivery->version.begins = delivery->version.replaces = false;
    describe(&delivery->version, delivery->listed);
}

void delivery_renew(Delivery *delivery)
{
    delivery->verdict = FILE_NEW;
    delivery->version = (Version){0};
    describe(&delivery->version, delivery->listed);
}

IngotError *delivery_add(Files *files, Listed *listed, Delivery **result)
{
    Delivery *delivery = *result = g_new0(Delivery, 1);
    g_ptr_array_add(files->deliveries, delivery);
    delivery->listed = listed;
    delivery->earlier = versions_loaded(files->versions, listed->file.name);
    describe(&delivery->version, listed);
    INGOT_TRY(listing_locate(files->listing, listed, &delivery->file));
    const Version *same = NULL;
    INGOT_TRY(find_same(files, &delivery->file, listed, &same));
    if (same && !was_sent_again(files, listed, same)) {
        delivery_keep_as(delivery, same);
    }
    return NULL;
}

/* A file whose folder was copied needs no new marker, and nor does one that is to be skipped. */
static IngotError *needs_marker(Files *files, Listed *listed, bool *needs)
{
    const Version *seen = versions_seen(files->versions, listed->file.name);
    const Version *same = NULL;
    *needs = listing_lacks_marker(files->listing, listed);
    if (*needs && seen && seen->bytes == listed->file.bytes) {
        IngotFile file;
        g_autoptr(IngotError) unread = listing_locate(files->listing, listed, &file);
        if (unread && !file.path) {
            return g_steal_pointer(&unread);
        }
        /* What cannot be read is not yet whole. */
        INGOT_TRY(ingot_only_failure(unread ? g_steal_pointer(&unread)
                                            : find_same(files, &file, listed, &same)));
        *needs = !same || was_sent_again(files, listed, same);
    }
    if (*needs && files->destination != INGOT_TO_MIRROR) {
        *needs = !delivery_answer(files, listed, INGOT_ANSWER_SKIP);
    }
    return NULL;
}

IngotError *hold_back(Files *files, GPtrArray *changed)
{
    if (!ingot_bind_may_wait(files->bind)) {
        return NULL;
    }
    INGOT_TRY(find_writers(files->listing, changed, files->quiet));
    for (guint i = 0; i < changed->len; i++) {
        Listed *listed = changed->pdata[i];
        bool waits = listed->writing == WRITING_GOES_ON || listed->job_sign;
        if (!waits) {
            INGOT_TRY(needs_marker(files, listed, &waits));
        }
        if (waits) {
            files->waiting = listed;
            files->held_back = changed->len - i - 1;
            g_ptr_array_set_size(changed, (int)i);
        }
    }
    return NULL;
}

/* The delivery takes the earlier one's place in the order of arrival, if that can be found. */
static IngotError *take_place(Files *files, Delivery *delivery, Verdict verdict)
{
    const Version *earlier = delivery->earlier;
    if (!earlier->base && !earlier->scattered && earlier->tally.rows > 0) {
        INGOT_TRY(find_base(files->bind, delivery->listed));
    }
    delivery->verdict = verdict;
    delivery->file.base = earlier->base ? earlier->base : delivery->listed->base;
    delivery->version.scattered =
        earlier->scattered || (!delivery->file.base && earlier->tally.rows > 0);
    return NULL;
}

IngotError *delivery_replace(Files *files, Delivery *delivery)
{
    INGOT_TRY(take_place(files, delivery, FILE_REPLACES));
    delivery->version.replaces = true;
    version_withdraw(delivery->earlier);
    if (delivery->version.scattered) {
        delivery->question = ASKS_UNPLACED;
    } else if (delivery->earlier->tally.rows > 0) {
        delivery->withdraws_own = delivery->file.base + 1;
    }
    return NULL;
}

static IngotError *load_rest(Files *files, Delivery *delivery)
{
    const Version *earlier = delivery->earlier;
    const IngotFileTally *before = &earlier->tally;
    bool is_cut = delivery->listed->own == MATCH_CUT;
    /* Where its last record starts is not known, or it was never read. */
    if ((is_cut && (!before->last_line || !earlier->base)) || before->rows == 0) {
        return delivery_replace(files, delivery);
    }
    INGOT_TRY(take_place(files, delivery, FILE_GROWN));
    delivery->version.lenders = earlier->lenders;
    delivery->version.tally.rows = before->rows;
    delivery->version.tally.sum =
        row_sum_before(before->sum, is_cut ? (int64_t)before->last_line : INT64_MAX);
    delivery->file.loaded_lines = is_cut ? before->last_line - 1 : before->lines;
    delivery->withdraws_own = is_cut ? delivery->file.base + (int64_t)before->last_line : 0;
    return NULL;
}

/* For a name that has brought rows, and whose content has changed or was sent again. */
static IngotError *judge_loaded_name(Files *files, Delivery *delivery)
{
    bool adds = files->rewritten == REWRITTEN_ADD;
    delivery->answer = delivery_answer(files, delivery->listed, ANY_ANSWER);
    if (delivery->answer == INGOT_ANSWER_REPLACE) {
        return delivery_replace(files, delivery);
    }
    if (adds || delivery->answer == INGOT_ANSWER_ADD) {
        return NULL;
    }
    if (delivery->answer == INGOT_ANSWER_SKIP) {
        INGOT_TRY(delivery_pass(delivery));
    } else if (delivery->listed->own != MATCH_NONE) {
        INGOT_TRY(load_rest(files, delivery));
    } else if (files->rewritten == REWRITTEN_REPLACE) {
        INGOT_TRY(delivery_replace(files, delivery));
    } else {
        delivery->question = ASKS_REWRITTEN;
    }
    return NULL;
}

/* A loaded file can be read again, as after a change of options, and a skipped one after all. */
static IngotAnswer second_thought(Files *files, const Listed *listed)
{
    const Version *seen = versions_seen(files->versions, listed->file.name);
    if (!seen || listed->is_recorded) {
        return INGOT_ANSWER_NONE;
    }
    bool was_skipped = seen->passed || (*seen->lenders && seen->tally.rows == 0);
    return delivery_answer(files, listed,
                           INGOT_ANSWER_REPLACE | (was_skipped ? INGOT_ANSWER_ADD : 0));
}

static IngotError *judge(Files *files, Listed *listed)
{
    Delivery *delivery;
    IngotError *error = delivery_add(files, listed, &delivery);
    if (error && delivery->file.path && delivery_answer(files, listed, INGOT_ANSWER_SKIP)) {
        INGOT_TRY(ingot_only_failure(error));
        delivery->answer = INGOT_ANSWER_SKIP;
        return delivery_pass(delivery);
    }
    if (error || (delivery->verdict == FILE_UNCHANGED && !second_thought(files, listed))) {
        return error;
    }
    delivery->is_reloaded = delivery->verdict == FILE_UNCHANGED && !delivery->version.passed;
    delivery_renew(delivery);
    const Version *earlier = delivery->earlier;
    if (earlier && (earlier->tally.rows > 0 || *earlier->lenders)) {
        return judge_loaded_name(files, delivery);
    }
    delivery->answer = delivery_answer(files, listed, INGOT_ANSWER_SKIP);
    /* A file that came empty has kept its place. */
    bool fills = earlier && earlier->base && files->rewritten != REWRITTEN_ADD;
    return fills ? delivery_replace(files, delivery) : NULL;
}

IngotError *judge_files(Files *files)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (guint i = 0; i < files->listing->files->len; i++) {
        Listed *listed = &g_array_index(files->listing->files, Listed, i);
        if (!is_as_seen(files, listed) || second_thought(files, listed)) {
            g_ptr_array_add(changed, listed);
        }
    }
    INGOT_TRY(hold_back(files, changed));
    remote_fetch_ahead(files->listing, changed);
    for (guint i = 0; i < changed->len; i++) {
        INGOT_TRY(judge(files, changed->pdata[i]));
    }
    if (files->destination != INGOT_TO_TABLE) {
        return NULL;
    }
    INGOT_TRY(judge_bundles(files));
    return files->deliveries->len > 0 ? find_copies(files) : NULL;
}
