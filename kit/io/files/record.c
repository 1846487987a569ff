/* Once the files are read: what only their rows can settle, and the record of the load. */
#include "content.h"
#include "unpacking.h"

#include <ingot/hooks.h>
#include <string.h>

#define LAST_PLACE ((INT64_C(1) << INGOT_ORIGIN_BITS) - 1)

typedef struct {
    IngotRowSum sum;
    uint64_t lines;
} Start;

static bool add_to_start(uint64_t digest, int64_t place, void *context)
{
    Start *start = context;
    if ((uint64_t)place <= start->lines) {
        ingot_row_sum_add(&start->sum, digest, place);
    }
    return (uint64_t)place < start->lines;
}

static IngotError *take_tally(const Files *files, Delivery *delivery, IngotFileTally read)
{
    IngotFileTally *tally = &delivery->version.tally;
    delivery->has_rows = read.rows > read.rejected;
    /* A total that was left out of the digest is no longer at the end, and a copy has it too. */
    if (read.sum.count > 0 && tally->sum.count > 0 && tally->sum.count < tally->rows) {
        Start start = {.lines = delivery->file.loaded_lines};
        INGOT_TRY(files->reader.read(files->reader.plan, &delivery->file, add_to_start, &start));
        tally->sum = start.sum;
    }
    read.rows += tally->rows;
    /* Without the digest of what a grown file had, there is none of the whole. */
    bool is_known = tally->sum.count > 0 || delivery->file.loaded_lines == 0;
    ingot_row_sum_join(&tally->sum, &read.sum);
    read.sum = is_known ? tally->sum : (IngotRowSum){0};
    *tally = read;
    return files->reader.read == read_lines && files->destination == INGOT_TO_TABLE
               ? row_sum_read(&files->reader, &delivery->file, &tally->sum)
               : NULL;
}

static IngotError *take_tallies(IngotWork *work, const Files *files, const IngotFileTally *tallies)
{
    for (size_t i = 0; i < files->taken; i++) {
        Delivery *delivery = files->deliveries->pdata[i];
        if (delivery_is_read(files, delivery)) {
            INGOT_TRY(take_tally(files, delivery, *tallies++));
        }
        if (delivery_takes_load(delivery)) {
            delivery->version.base = file_base(work, &delivery->file);
            delivery->version.begins = delivery->verdict == FILE_NEW;
        }
    }
    return NULL;
}

static const Version *latest_with_rows(const GPtrArray *versions)
{
    for (guint i = versions->len; i-- > 0;) {
        const Version *version = versions->pdata[i];
        if (version->tally.rows > 0) {
            return version;
        }
    }
    return NULL;
}

static bool has_same_rows(const Version *a, const Version *b)
{
    return (*a->tally.hash && strcmp(a->tally.hash, b->tally.hash) == 0) ||
           (a->tally.sum.count > 0 && a->tally.sum.value == b->tally.sum.value);
}

static Question settle_question(IngotWork *work, const Files *files, const Delivery *delivery,
                                const Version *latest)
{
    if (delivery->question || !latest) {
        return delivery->question;
    }
    if (delivery->verdict == FILE_REPLACES && delivery->withdraws_own && !delivery->has_rows &&
        !delivery->answer) {
        return ASKS_EMPTIED;
    }
    bool returns = delivery->skips_by_rule && files->copies == COPIES_SKIP &&
                   !has_same_rows(delivery->original, latest);
    return returns && ingot_work_feeds_updates(work) ? ASKS_RETURN : ASKS_NOTHING;
}

static void settle_questions(IngotWork *work, const Files *files)
{
    g_autoptr(GPtrArray) arrived = g_ptr_array_new();
    g_ptr_array_extend(arrived, files->versions->deliveries, NULL, NULL);
    for (guint i = 0; i < files->deliveries->len; i++) {
        Delivery *delivery = files->deliveries->pdata[i];
        const Version *latest = i < files->taken ? latest_with_rows(arrived) : NULL;
        delivery->question = settle_question(work, files, delivery, latest);
        guint place;
        if (delivery->verdict == FILE_NEW) {
            if (delivery->version.tally.rows > 0) {
                g_ptr_array_add(arrived, &delivery->version);
            }
        } else if (delivery_takes_load(delivery) &&
                   g_ptr_array_find(arrived, delivery->earlier, &place)) {
            arrived->pdata[place] = &delivery->version;
        }
    }
}

static void alert(IngotWork *work, const char *cause, const IngotFile *file, const char *stamp,
                  const char *text)
{
    g_autofree char *event = g_strjoin(" ", cause, file->name, stamp, NULL);
    ingot_work_alert(work, event, "%s %s", file->name, text);
}

static void tell_waiting(IngotWork *work, const Files *files)
{
    const Listed *listed = files->waiting;
    g_autoptr(GString) text = g_string_new("waits for the next run, as ");
    if (listed->job_sign) {
        g_string_append_printf(text, "%s shows a job that has not ended", listed->job_sign);
    } else if (listed->writing == WRITING_GOES_ON) {
        g_string_append(text, "it is being written");
    } else if (listed->file.bytes == 0 && !listing_lacks_marker(files->listing, listed)) {
        g_string_append(text, "it has zero bytes");
    } else {
        bool has_one = g_hash_table_contains(files->listing->markers, arrival_name(listed));
        g_string_append_printf(text, "%s%s is %s", arrival_name(listed), files->listing->marker,
                               has_one ? "older than it" : "not there");
    }
    if (files->held_back > 0) {
        g_string_append_printf(text, "; it holds back %zu later file%s", files->held_back,
                               files->held_back > 1 ? "s" : "");
    }
    alert(work, "waiting", &listed->file, NULL, text->str);
}

static void tell(IngotWork *work, const Delivery *delivery)
{
    const IngotFile *file = &delivery->file;
    if (delivery->verdict == FILE_GONE) {
        ingot_work_notice(work, "%s is gone, and its rows %s", file->name,
                          delivery->version.passed ? "stay" : "are withdrawn");
        return;
    }
    if (delivery->original) {
        g_autofree char *text =
            g_strdup_printf(delivery->copied == MATCH_WHOLE
                                ? "is skipped, as a copy of %s"
                                : "starts with the rows of %s, and only the rest is loaded",
                            delivery->original == delivery->earlier ? "its last content"
                                                                    : delivery->original->name);
        alert(work, "copy", file, file->stamp, text);
    }
    if (delivery->withdraws_original) {
        ingot_work_notice(work, "%s goes on where %s was cut, and replaces its last record",
                          file->name, delivery->original->name);
    }
    if (delivery->verdict == FILE_PASSED) {
        ingot_work_notice(work, "%s is skipped for as long as it has this content", file->name);
    } else if (file->bytes == 0 && delivery->verdict != FILE_UNCHANGED) {
        alert(work, "empty", file, file->stamp, "has zero bytes");
    }
    if (delivery->withdraws_own && !delivery->bundle) {
        ingot_work_notice(work,
                          delivery->verdict == FILE_GROWN
                              ? "%s has grown, and its last record, which was cut, is replaced"
                              : "%s takes the place of the rows that it had",
                          file->name);
    } else if (delivery->verdict == FILE_GROWN && !file->base) {
        ingot_work_notice(work, "%s has grown, and the rest counts as arriving now", file->name);
    }
}

static IngotError *withdraw(IngotWork *work, int64_t first, const char *name)
{
    return first ? ingot_work_withdraw(work, first, first | LAST_PLACE, name) : NULL;
}

static void record_file(IngotWork *work, const Delivery *delivery)
{
    const IngotFileTally *tally = &delivery->version.tally;
    uint64_t before = delivery->verdict == FILE_GROWN ? delivery->earlier->tally.rows : 0;
    IngotValue *item = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set_text(item, "name", delivery->file.name);
    ingot_value_set_int(item, "bytes", (int64_t)delivery->file.bytes);
    ingot_value_set_text(item, "hash", tally->hash);
    ingot_value_set_int(item, "rows", (int64_t)(tally->rows - before));
    ingot_value_set_int(item, "title_lines",
                        delivery->verdict == FILE_GROWN ? 0 : (int64_t)tally->title_lines);
    ingot_work_record(work, "files", item);
}

IngotError *ingot_files_record(IngotWork *work, const IngotFiles *public_files,
                               const IngotFileTally *tallies)
{
    const Files *files = (const Files *)public_files;
    /* Not when binding, so that the tables downstream can still be selected and run. */
    if (files->listing->lacks_folder) {
        return ingot_error_hint(ingot_error("there is no folder %s", files->listing->folder),
                                "check the path; on a day with no files, leave the folder empty");
    }
    INGOT_TRY(take_tallies(work, files, tallies));
    settle_questions(work, files);
    INGOT_TRY(ask_questions(files));
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    for (size_t i = 0; i < files->taken; i++) {
        Delivery *delivery = files->deliveries->pdata[i];
        INGOT_TRY(withdraw(work, delivery->withdraws_own, delivery->file.name));
        INGOT_TRY(withdraw(work, delivery->withdraws_original, delivery->file.name));
        tell(work, delivery);
        delivery->listed->is_recorded = true;
        if (delivery_takes_load(delivery) && !delivery->is_all_copy) {
            record_file(work, delivery);
        }
        g_ptr_array_add(versions, &delivery->version);
    }
    INGOT_TRY(archives_record(work, files->listing));
    files->listing->has_recorded = true;
    if (files->waiting && files->taken == files->deliveries->len) {
        tell_waiting(work, files);
    }
    if (files->destination == INGOT_TO_MIRROR && files->listing->files->len == 0) {
        ingot_work_alert(work, "no file", "no file matches %s, so the table stays as it is",
                         files->listing->description);
    }
    /* Files with no rows empty their mirror. */
    if (files->destination == INGOT_TO_MIRROR && public_files->count > 0) {
        ingot_work_set_whole(work);
    }
    return versions_store(work, versions, public_files->columns);
}
