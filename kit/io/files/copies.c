/* Finds the deliveries that start with the rows of another file, and leaves those rows out or asks.
 *
 * A file is read past its first row only if another has the same one. It is only ever judged by
 * files that are loaded: if its original is of the same run, it is left to a later pass. */
#include "content.h"
#include "deliveries.h"

#include <string.h>

/* The files that have one first row. */
typedef struct {
    uint64_t most_rows;
    GPtrArray *unread; /* deliveries, which are read only once another has their first row */
} Family;

typedef struct {
    Files *files;
    GHashTable *families; /* by that row's digest */
    GHashTable *loaded;   /* a sum's value -> Version */
    GHashTable *but_last; /* the same, without the record on its last line */
    GHashTable *pending;  /* the set of such values of this run's files */
    GHashTable *by_hash;  /* the versions that have no sum, as those of Ingot 0.1 */
    GHashTable *sizes;    /* and the set of their sizes */
} Originals;

/* The reading of one file. It may be several others in a row, as after a missed night. */
typedef struct {
    Originals *originals;
    Delivery *delivery;
    IngotRowSum all;
    IngotRowSum rest; /* since the last original */
    uint64_t limit;   /* of the rows that may still be another's */
    GPtrArray *found;
    IngotRowSum copied;
    int64_t own_place;     /* of the first row after those; 0 if there is none */
    const Version *nearly; /* all of whose records it has, but for the last line's */
    IngotRowSum until_last;
    bool has_pending;
} Search;

static void *as_key(uint64_t digest)
{
    return GSIZE_TO_POINTER(digest);
}

static void family_free(void *item)
{
    Family *family = item;
    g_ptr_array_unref(family->unread);
    g_free(family);
}

static void originals_clear(Originals *originals)
{
    g_hash_table_unref(originals->families);
    g_hash_table_unref(originals->loaded);
    g_hash_table_unref(originals->but_last);
    g_hash_table_unref(originals->pending);
    g_hash_table_unref(originals->by_hash);
    g_hash_table_unref(originals->sizes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Originals, originals_clear)

static Family *family_of(Originals *originals, uint64_t first)
{
    Family *family = g_hash_table_lookup(originals->families, as_key(first));
    if (!family) {
        family = g_new(Family, 1);
        *family = (Family){0, g_ptr_array_new()};
        g_hash_table_insert(originals->families, as_key(first), family);
    }
    return family;
}

/* The latest counts, but one whose rows are still there before one that was withdrawn. */
static void enter(GHashTable *table, const void *key, const Version *version)
{
    const Version *same = g_hash_table_lookup(table, key);
    if (!same || same->is_withdrawn || !version->is_withdrawn) {
        g_hash_table_insert(table, (void *)key, (Version *)version);
    }
}

static void add_loaded(Originals *originals, const Version *version)
{
    const IngotFileTally *tally = &version->tally;
    if (tally->sum.count == 0) {
        enter(originals->by_hash, tally->hash, version);
        g_hash_table_add(originals->sizes, as_key(version->bytes));
        return;
    }
    Family *family = family_of(originals, tally->sum.first);
    family->most_rows = MAX(family->most_rows, tally->sum.count);
    enter(originals->loaded, as_key(tally->sum.value), version);
    int64_t last_line = tally->last_line ? (int64_t)tally->last_line : INT64_MAX;
    enter(originals->but_last, as_key(row_sum_before(tally->sum, last_line).value), version);
}

static IngotError *read_pending(Originals *originals, Family *family)
{
    for (guint i = 0; i < family->unread->len; i++) {
        const Delivery *other = family->unread->pdata[i];
        IngotRowSum *rows = &other->listed->rows;
        if (rows->count == 0) {
            INGOT_TRY(row_sum_read(&originals->files->reader, &other->file, rows));
        }
        family->most_rows = MAX(family->most_rows, rows->count);
        g_hash_table_add(originals->pending, as_key(rows->value));
        /* The last row may turn out to be a total, or to be cut. */
        g_hash_table_add(originals->pending, as_key(row_sum_before(*rows, 0).value));
    }
    g_ptr_array_set_size(family->unread, 0);
    return NULL;
}

/* A name may go back to an older content of its own, but not repeat its last. */
static bool is_original(const Delivery *delivery, const Version *version)
{
    if (strcmp(version->name, delivery->file.name) == 0) {
        return delivery->verdict == FILE_NEW && version == delivery->earlier;
    }
    bool is_own = delivery->bundle && is_in_bundle(version->name, delivery->bundle);
    return !(version->is_withdrawn && (delivery->is_reloaded || is_own));
}

static bool ends_original(Search *search, const IngotRowSum *sum)
{
    const Originals *originals = search->originals;
    const Version *version = g_hash_table_lookup(originals->loaded, as_key(sum->value));
    search->has_pending |= g_hash_table_contains(originals->pending, as_key(sum->value));
    if (!version || !is_original(search->delivery, version)) {
        return false;
    }
    if (sum == &search->all) {
        g_ptr_array_set_size(search->found, 0);
    }
    g_ptr_array_add(search->found, (Version *)version);
    return true;
}

static bool see_row(uint64_t digest, int64_t place, void *context)
{
    Search *search = context;
    if (search->rest.count == 0) {
        const Family *family = g_hash_table_lookup(search->originals->families, as_key(digest));
        search->limit = MAX(search->limit, search->all.count + (family ? family->most_rows : 0));
        search->own_place = place;
        search->has_pending |= family && family->unread->len;
    }
    ingot_row_sum_add(&search->all, digest, place);
    ingot_row_sum_add(&search->rest, digest, place);
    if (ends_original(search, &search->all) || ends_original(search, &search->rest)) {
        search->copied = search->all;
        search->rest = (IngotRowSum){0};
        search->own_place = 0;
    }
    const Version *nearly =
        g_hash_table_lookup(search->originals->but_last, as_key(search->all.value));
    if (nearly && is_original(search->delivery, nearly)) {
        search->nearly = nearly;
        search->until_last = search->all;
    }
    return !search->has_pending && search->all.count <= search->limit;
}

static void set_original(Search *search, const Version *original, Extent extent)
{
    g_ptr_array_set_size(search->found, 0);
    g_ptr_array_add(search->found, (Version *)original);
    search->delivery->copied = extent;
}

/* Only its bytes show that a file goes on where another was cut off, or ends as that one does in a
 * record that is no row. */
static IngotError *match_bytes(Search *search)
{
    const Originals *originals = search->originals;
    Delivery *delivery = search->delivery;
    if (search->nearly && search->until_last.count >= search->copied.count) {
        Extent extent;
        const IngotFileTally *tally = &search->nearly->tally;
        INGOT_TRY(content_match(&delivery->file, originals->files->is_text, tally, &extent));
        if (extent == MATCH_WHOLE || (extent == MATCH_CUT && tally->last_line)) {
            set_original(search, search->nearly, extent);
            search->copied = search->until_last;
            search->own_place = extent == MATCH_CUT ? (int64_t)tally->last_line : 0;
        }
    }
    if (search->found->len == 0 &&
        g_hash_table_contains(originals->sizes, as_key(delivery->file.bytes))) {
        INGOT_TRY(ingot_file_hash(&delivery->file, &delivery->listed->content));
        const Version *same =
            g_hash_table_lookup(originals->by_hash, delivery->listed->content.hash);
        if (same && is_original(delivery, same)) {
            set_original(search, same, MATCH_WHOLE);
            search->own_place = 0;
        }
    }
    return NULL;
}

static IngotError *search_file(Search *search)
{
    Originals *originals = search->originals;
    Delivery *delivery = search->delivery;
    const IngotRowReader *reader = &originals->files->reader;
    Family *family = g_hash_table_lookup(originals->families, as_key(delivery->listed->first));
    if (family) {
        INGOT_TRY(read_pending(originals, family));
        INGOT_TRY(reader->read(reader->plan, &delivery->file, see_row, search));
    }
    delivery->copied = search->own_place ? MATCH_LINES : MATCH_WHOLE;
    INGOT_TRY(match_bytes(search));
    /* What a grown file had before is its own. */
    if (delivery->verdict == FILE_GROWN &&
        search->copied.count <= delivery->earlier->tally.sum.count) {
        g_ptr_array_set_size(search->found, 0);
    }
    return NULL;
}

/* Leaves out of the delivery what its originals have. */
static IngotError *skip_copied(const Search *search)
{
    Delivery *delivery = search->delivery;
    Version *version = &delivery->version;
    const Version *original = delivery->original;
    GString *lenders = g_string_new(version->lenders);
    for (guint i = 0; i < search->found->len; i++) {
        g_string_append_printf(lenders, "%s\n", ((const Version *)search->found->pdata[i])->name);
    }
    version->lenders =
        ingot_bind_keep(search->originals->files->bind, g_string_free(lenders, false), g_free);
    version->tally.sum = search->copied;
    delivery->is_all_copy = delivery->copied == MATCH_WHOLE;
    if (!delivery->is_all_copy) {
        delivery->file.loaded_lines = (uint64_t)search->own_place - 1;
        delivery->withdraws_original =
            delivery->copied == MATCH_CUT ? original->base + search->own_place : 0;
        return NULL;
    }
    if (original == delivery->earlier) {
        delivery_keep_as(delivery, original);
    }
    const IngotFileTally *content = &delivery->listed->content;
    INGOT_TRY(ingot_file_hash(&delivery->file, &delivery->listed->content));
    memcpy(version->tally.hash, content->hash, sizeof content->hash);
    version->tally.content_bytes = content->content_bytes;
    return NULL;
}

/* A replacement of a file whose first rows were left out as a copy's. */
static bool has_borrowed(const Delivery *delivery)
{
    return delivery->verdict == FILE_REPLACES && *delivery->earlier->lenders;
}

static IngotError *judge_own(Files *files, Delivery *delivery)
{
    if (delivery->answer == INGOT_ANSWER_SKIP) {
        return delivery_pass(delivery);
    }
    if (has_borrowed(delivery) && delivery->listed->first && !delivery->is_reloaded &&
        !delivery_answer(files, delivery->listed, INGOT_ANSWER_ADD)) {
        delivery->question = ASKS_DIVERGED;
    }
    return NULL;
}

static IngotError *judge_copy(Originals *originals, Delivery *delivery)
{
    Files *files = originals->files;
    bool is_skipped = delivery->answer == INGOT_ANSWER_SKIP;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    Search search = {.originals = originals, .delivery = delivery, .found = found};
    if (files->copies != COPIES_LOAD || has_borrowed(delivery)) {
        IngotError *unread = search_file(&search);
        INGOT_TRY(is_skipped ? ingot_only_failure(unread) : unread);
    }
    if (search.has_pending) {
        files->later = delivery;
        return NULL;
    }
    if (found->len == 0) {
        return judge_own(files, delivery);
    }
    IngotAnswer answer =
        delivery_answer(files, delivery->listed, INGOT_ANSWER_ADD | INGOT_ANSWER_SKIP);
    if (answer == INGOT_ANSWER_ADD) {
        return NULL;
    }
    delivery->original = found->pdata[found->len - 1];
    delivery->skips_by_rule = !answer && !has_borrowed(delivery);
    for (guint i = 0; !answer && i < found->len; i++) {
        if (((const Version *)found->pdata[i])->is_withdrawn) {
            delivery->original = found->pdata[i];
            delivery->question = ASKS_OLD_COPY;
            return NULL;
        }
    }
    if (delivery->skips_by_rule && files->copies != COPIES_SKIP) {
        delivery->question = ASKS_COPY;
        return NULL;
    }
    return skip_copied(&search);
}

static bool take_first(uint64_t digest, G_GNUC_UNUSED int64_t place, void *first)
{
    *(uint64_t *)first = digest;
    return false;
}

/* A damaged file has none. Its load will say why, unless it is skipped. */
static IngotError *find_firsts(const Files *files)
{
    const IngotRowReader *reader = &files->reader;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_autoptr(GArray) together = g_array_new(false, false, sizeof(IngotFile));
    for (guint i = 0; reader->read && i < files->deliveries->len; i++) {
        const Delivery *delivery = files->deliveries->pdata[i];
        Listed *listed = delivery->listed;
        if (listed->has_first || !delivery_is_read(files, delivery)) {
            continue;
        }
        if (reader->read_firsts && delivery->answer != INGOT_ANSWER_SKIP) {
            g_ptr_array_add(wanted, listed);
            g_array_append_val(together, delivery->file);
        } else {
            INGOT_TRY(ingot_only_failure(
                reader->read(reader->plan, &delivery->file, take_first, &listed->first)));
            listed->has_first = true;
        }
    }
    if (wanted->len > 0) {
        g_autofree uint64_t *firsts = g_new0(uint64_t, wanted->len);
        INGOT_TRY(ingot_only_failure(
            reader->read_firsts(reader->plan, (IngotFile *)together->data, wanted->len, firsts)));
        for (guint i = 0; i < wanted->len; i++) {
            ((Listed *)wanted->pdata[i])->first = firsts[i];
            ((Listed *)wanted->pdata[i])->has_first = true;
        }
    }
    return NULL;
}

/* The rows that a skipped copy left out would go with their original, though it still has them. */
static IngotError *find_orphans(Files *files)
{
    g_autoptr(GHashTable) replaced = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < files->deliveries->len; i++) {
        const Delivery *delivery = files->deliveries->pdata[i];
        if (delivery->version.replaces && !delivery->version.passed && !delivery->is_reloaded) {
            g_hash_table_insert(replaced, (char *)delivery->earlier->name, delivery->earlier);
        }
        if (delivery->verdict != FILE_UNCHANGED) {
            g_hash_table_add(judged, delivery->listed);
        }
    }
    for (guint i = 0; g_hash_table_size(replaced) > 0 && i < files->listing->files->len; i++) {
        Listed *listed = &g_array_index(files->listing->files, Listed, i);
        const Version *loaded = versions_loaded(files->versions, listed->file.name);
        g_auto(GStrv) lenders = g_strsplit(loaded ? loaded->lenders : "", "\n", -1);
        const Version *lender = NULL;
        for (char **name = lenders; *name && !lender; name++) {
            lender = g_hash_table_lookup(replaced, *name);
        }
        if (!lender || listed->is_recorded || g_hash_table_contains(judged, listed)) {
            continue;
        }
        Delivery *delivery;
        INGOT_TRY(delivery_add(files, listed, &delivery));
        delivery_keep_as(delivery, loaded);
        delivery->version.lenders = "";
        if (!delivery_answer(files, listed, INGOT_ANSWER_SKIP)) {
            delivery->original = lender;
            delivery->question = ASKS_ORPHANED;
        }
    }
    return NULL;
}

IngotError *find_copies(Files *files)
{
    g_auto(Originals) originals = {.files = files,
                                   .families = g_hash_table_new_full(NULL, NULL, NULL, family_free),
                                   .loaded = g_hash_table_new(NULL, NULL),
                                   .but_last = g_hash_table_new(NULL, NULL),
                                   .pending = g_hash_table_new(NULL, NULL),
                                   .by_hash = g_hash_table_new(g_str_hash, g_str_equal),
                                   .sizes = g_hash_table_new(NULL, NULL)};
    for (const Version *version = files->versions->rows;
         version < files->versions->rows + files->versions->count; version++) {
        if (!version->passed && version->tally.rows > 0) {
            add_loaded(&originals, version);
        }
    }
    if (files->versions->count > 0 || files->deliveries->len > 1) {
        INGOT_TRY(find_firsts(files));
    }
    for (guint i = 0; i < files->deliveries->len; i++) {
        Delivery *delivery = files->deliveries->pdata[i];
        if (files->later) {
            delivery_answer(files, delivery->listed, INGOT_ANSWER_ADD); /* for that pass */
        } else if (delivery_takes_load(delivery) && !delivery->question &&
                   delivery->answer != INGOT_ANSWER_ADD) {
            INGOT_TRY(judge_copy(&originals, delivery));
        }
        if (delivery_is_read(files, delivery) && delivery->listed->first) {
            g_ptr_array_add(family_of(&originals, delivery->listed->first)->unread, delivery);
        }
    }
    if (files->later) {
        delivery_answer(files, files->later->listed, INGOT_ANSWER_ADD);
    }
    return find_orphans(files);
}
