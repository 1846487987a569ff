#include "shares.h"

#define LEAST_STEP ((uint64_t)4 << 10)
#define MOST_STEP ((uint64_t)256 << 10)

/* Where a task's stretch of a file starts. */
typedef struct {
    uint64_t task;
    uint64_t offset;
    uint64_t lines;
} Cut;

/* By its place in all the files together. */
static size_t task_of(const IngotFiles *files, const IngotShare *share, uint64_t byte)
{
    return byte / (files->bytes / share->count + 1);
}

static IngotError *find_cuts(const IngotFiles *files, const IngotShare *share, uint64_t before,
                             CsvReader *reader, GArray *cuts)
{
    CsvText text = {0};
    IngotError *error = NULL;
    bool has_record = false;
    while (!error && !csv_reader_ended(reader)) {
        IngotFileTally read = {0};
        ingot_stream_tally(reader->stream, &read);
        uint64_t offset = read.content_bytes - reader->rest.length;
        Cut cut = {task_of(files, share, before + offset), offset, reader->lines};
        /* The first record must be in the first stretch, and the last in the last. */
        has_record |= !csv_is_all_filler(text.bytes, text.length, reader->dialect.delimiter);
        if (cuts->len == 0) {
            g_array_append_val(cuts, cut);
        } else if (has_record && cut.task > g_array_index(cuts, Cut, cuts->len - 1).task) {
            bool sees_nothing = false;
            error = csv_reader_sees_nothing(reader, &sees_nothing);
            g_array_append_vals(cuts, &cut, !sees_nothing && !reader->drained);
        }
        text.length = 0;
        error = error ? error
                      : csv_reader_next(
                            reader, CLAMP(files->bytes / share->count / 16, LEAST_STEP, MOST_STEP),
                            &text);
    }
    ingot_free(text.bytes);
    return error;
}

/* NULL for a file that one task must read whole. That one then also tells of any fault in it. */
static IngotValue *survey_file(const IngotFiles *files, const IngotShare *share,
                               const CsvLayout *layout, uint64_t before)
{
    g_auto(CsvReader) reader = {0};
    g_autoptr(GArray) cuts = g_array_new(false, false, sizeof(Cut));
    g_autoptr(IngotError) error =
        csv_layout_open(layout, MAX(layout->skip, layout->file->loaded_lines), &reader);
    if (!error && ingot_stream_is_plain(reader.stream) && csv_dialect_is_plain(reader.dialect)) {
        error = find_cuts(files, share, before, &reader, cuts);
    }
    if (error || cuts->len < 2) {
        return NULL;
    }
    IngotFileTally content = {0};
    ingot_stream_tally(reader.stream, &content);
    IngotValue *survey = ingot_value_new(INGOT_VALUE_MAP);
    ingot_value_set(survey, "cuts", ingot_value_of_bytes(cuts->data, cuts->len * sizeof(Cut)));
    ingot_value_set_text(survey, "hash", content.hash);
    return survey;
}

void csv_survey(const IngotFiles *files, const CsvLayout *layouts, const IngotShare *share)
{
    uint64_t before = 0;
    for (size_t i = 0; i < files->count; before += files->files[i++].bytes) {
        const IngotFile *file = &files->files[i];
        if (task_of(files, share, before) == share->index &&
            task_of(files, share, before + file->bytes) > share->index) {
            ingot_value_set(share->leaves, file->name,
                            survey_file(files, share, &layouts[i], before));
        }
    }
}

static const IngotValue *survey_of(const IngotFiles *files, const IngotShare *share, size_t file,
                                   uint64_t before)
{
    return ingot_value_get(ingot_value_item(share->found, task_of(files, share, before)),
                           files->files[file].name);
}

CsvStretch *csv_find_stretches(const IngotFiles *files, const IngotShare *share)
{
    CsvStretch *stretches = g_new0(CsvStretch, files->count + 1);
    uint64_t before = 0;
    for (size_t i = 0; i < files->count; before += files->files[i++].bytes) {
        size_t size = 0;
        ingot_autofree Cut *cuts = ingot_value_to_bytes(
            ingot_value_get(survey_of(files, share, i, before), "cuts"), &size);
        size_t count = size / sizeof *cuts;
        if (count == 0 && task_of(files, share, before) == share->index) {
            stretches[i] = CSV_WHOLE_FILE;
        }
        for (size_t j = 0; j < count; j++) {
            if (cuts[j].task == share->index) {
                bool is_last = j + 1 == count;
                stretches[i] = (CsvStretch){true,
                                            j == 0,
                                            is_last,
                                            cuts[j].offset,
                                            is_last ? files->files[i].bytes : cuts[j + 1].offset,
                                            cuts[j].lines};
            }
        }
    }
    return stretches;
}

IngotError *csv_stretch_open(CsvStretch stretch, const CsvLayout *layout, uint64_t skip,
                             CsvReader *reader)
{
    if (stretch.is_first && stretch.is_last) {
        return csv_layout_open(layout, skip, reader);
    }
    INGOT_TRY(csv_layout_open(layout, 0, reader));
    reader->rest.length = 0;
    reader->drained = false;
    reader->lines = stretch.lines;
    return ingot_stream_narrow(reader->stream, stretch.start, stretch.end);
}

void csv_leave_tallies(const IngotFiles *files, const CsvStretch *stretches,
                       const IngotFileTally *tallies, const IngotShare *share)
{
    uint64_t before = 0;
    for (size_t i = 0; i < files->count; before += files->files[i++].bytes) {
        IngotFileTally tally = tallies[i];
        const char *hash = ingot_value_get_text(survey_of(files, share, i, before), "hash");
        if (hash) {
            g_strlcpy(tally.hash, hash, sizeof tally.hash);
        }
        if (stretches[i].is_read) {
            ingot_value_set(share->leaves, files->files[i].name,
                            ingot_value_of_bytes(&tally, sizeof tally));
        }
    }
}

IngotFileTally *csv_gather_tallies(const IngotFiles *files, const IngotShare *share)
{
    IngotFileTally *tallies = g_new0(IngotFileTally, files->count + 1);
    for (size_t task = 0; task < share->count; task++) {
        for (size_t i = 0; i < files->count; i++) {
            const IngotValue *left =
                ingot_value_get(ingot_value_item(share->found, task), files->files[i].name);
            if (!left) {
                continue;
            }
            /* What is not added up is known at the file's end. */
            ingot_autofree IngotFileTally *later = ingot_value_to_bytes(left, &(size_t){0});
            ingot_row_sum_join(&tallies[i].sum, &later->sum);
            later->sum = tallies[i].sum;
            later->rows += tallies[i].rows;
            later->rejected += tallies[i].rejected;
            tallies[i] = *later;
        }
    }
    return tallies;
}
