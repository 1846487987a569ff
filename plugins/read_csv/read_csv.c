/* read_csv: the records of delimited text files, as text.
 *
 * Tasks take turns to read the next few megabytes and find where the last whole record in them
 * ends. That step is quick, and is all that quotes, line numbers, hashes, gzip and iconv need done
 * in order. Splitting, and every later stage, then runs on all cores. */
#include "reader.h"
#include "records.h"
#include "shares.h"
#include "split.h"

#include <ingot/autoptr.h>
#include <ingot/kit/turns.h>
#include <inttypes.h>
#include <string.h>

/* Read at once, so that hashing and cutting find it in the cache. */
#define STEP_BYTES ((size_t)256 << 10)

typedef struct {
    IngotFiles *files;
    IngotFields *fields;
    const IngotControl *control;
    CsvOptions options;
    CsvLayout *layouts;
} Plan;

typedef struct {
    IngotTurns *turns;
    CsvReader reader;      /* for the task whose turn it is */
    bool awaits_first;     /* record of its file, as only empty rows have come */
    CsvStretch *stretches; /* of each file, in a cluster's task; else NULL */
} Shared;

typedef struct {
    CsvText text;
    GArray *pieces; /* of the task */
    CsvSplitter *splitter;
} Local;

static const IngotOption options[] = {
    INGOT_PATH_OPTION,
    {"columns", INGOT_OPTION_LIST, 0, NULL,
     "The names that the header must have; other columns are kept. Without a header, the names of "
     "the first columns",
     NULL},
    {"delimiter", INGOT_OPTION_TEXT, 0, NULL,
     "One character, or `tab`. By default a comma, semicolon, tab or bar, whichever the file has",
     NULL},
    {"skip", INGOT_OPTION_INT, 0, NULL,
     "Lines to pass over at the top. By default the header is found below any title rows", NULL},
    {"header", INGOT_OPTION_BOOLEAN, 0, "true", "Whether the files have a row of names", NULL},
    {"escape", INGOT_OPTION_TEXT, 0, NULL,
     "The character, such as a backslash, that makes text of a quote, a delimiter, a line end or "
     "itself. With `none`, a backslash before a quote does not stop the run",
     NULL},
    {"multiline", INGOT_OPTION_BOOLEAN, 0, NULL,
     "Whether a quoted field may have line ends. By default it may, but the run stops if its lines "
     "look like records",
     NULL},
    {"short_rows", INGOT_OPTION_CHOICE, 0, NULL,
     "A record that ends early is quarantined, as by default, or has NULL for the fields that it "
     "lacks",
     "reject|pad"},
    INGOT_TOTALS_OPTION,
    INGOT_ENCODING_OPTION,
    INGOT_FIELD_OPTIONS,
    INGOT_CONTROL_RECORD_OPTIONS,
    INGOT_CONTROL_FILE_OPTION,
    INGOT_DELIVERY_OPTIONS,
    {0},
};

static IngotError *read_options(IngotBind *bind, CsvOptions *csv)
{
    const char *delimiter = ingot_option_text(bind, "delimiter");
    if (delimiter && (g_ascii_strcasecmp(delimiter, "tab") == 0 || strcmp(delimiter, "\\t") == 0)) {
        delimiter = "\t";
    }
    if (delimiter && (strlen(delimiter) != 1 || strchr("\"\r\n", *delimiter))) {
        IngotError *error = ingot_error("\"%s\" cannot be a delimiter", delimiter);
        return ingot_error_at(ingot_error_hint(error, "give one ASCII character, or tab"),
                              ingot_option(bind, "delimiter"), 0);
    }
    if (ingot_option_int(bind, "skip") < 0) {
        return ingot_error_at(ingot_error("`skip` cannot be negative"), ingot_option(bind, "skip"),
                              0);
    }
    const char *escape = ingot_option_text(bind, "escape");
    bool has_escape = escape && strcmp(escape, "none") != 0 && strcmp(escape, "\"") != 0;
    if (has_escape && (strlen(escape) != 1 || !g_ascii_ispunct(*escape) ||
                       strchr(delimiter ? delimiter : CSV_DELIMITERS, *escape))) {
        IngotError *error = ingot_error("\"%s\" cannot be an escape", escape);
        return ingot_error_at(ingot_error_hint(error, "give one sign, such as '\\', or none"),
                              ingot_option(bind, "escape"), 0);
    }
    bool multiline_given = ingot_option(bind, "multiline") != NULL;
    *csv = (CsvOptions){
        .table = {.header = ingot_option_boolean(bind, "header"),
                  .skip_given = ingot_option(bind, "skip") != NULL},
        .dialect = {.delimiter = delimiter ? *delimiter : '\0',
                    .escape = has_escape ? *escape : '\0',
                    .is_line_each = multiline_given && !ingot_option_boolean(bind, "multiline")},
        .skip = (uint64_t)ingot_option_int(bind, "skip"),
        .escape_given = escape != NULL,
        .multiline_given = multiline_given,
        .pads = ingot_option_choice(bind, "short_rows") == 1};
    return NULL;
}

typedef struct {
    const IngotControl *control;
    const CsvLayout *layout;
    GString *room;
    IngotRowVisit visit;
    void *context;
} Digesting;

static bool digest_record(const IngotRecord *record, void *context)
{
    const Digesting *digesting = context;
    return ingot_control_claims(digesting->control, record) ||
           digesting->visit(csv_digest_fields(record, digesting->layout, digesting->room),
                            record->place, digesting->context);
}

static IngotError *read_digests(void *memory, const IngotFile *file, IngotRowVisit visit,
                                void *context)
{
    const Plan *plan = memory;
    g_auto(CsvLayout) layout = {0};
    g_autoptr(GString) room = g_string_new(NULL);
    INGOT_TRY(csv_find_layout(file, &plan->options, &layout));
    Digesting digesting = {plan->control, &layout, room, visit, context};
    return csv_read_again(file, &layout, digest_record, &digesting);
}

static IngotValue *brief(const void *plan)
{
    return ingot_files_brief(((const Plan *)plan)->files);
}

static void declare_sharing(IngotBind *bind, const Plan *plan)
{
    const char *why_not = ingot_control_is_declared(plan->control)
                              ? "control figures are of whole files"
                              : ingot_files_why_not_shared(plan->files);
    ingot_bind_shares(bind,
                      &(IngotSharing){why_not ? INGOT_SHARES_NOTHING : INGOT_SHARES_ROWS, why_not,
                                      .surveys = true, .ends = true, .brief = brief});
}

static IngotError *read_csv_bind(IngotBind *bind, void *memory)
{
    Plan *plan = memory;
    INGOT_TRY(ingot_source_option_error(bind, read_options(bind, &plan->options)));
    INGOT_TRY(ingot_files_open(bind, INGOT_FILES_TEXT, &plan->files));
    INGOT_TRY(ingot_fields_bind(bind, plan->files, false, &plan->fields));
    INGOT_TRY(ingot_control_bind(bind, plan->files, &plan->control));
    plan->options.table.files = plan->files;
    plan->options.table.fields = plan->fields;
    plan->options.control = plan->control;
    INGOT_TRY(
        ingot_files_choose(plan->files, (IngotRowReader){.plan = plan, .read = read_digests}));
    plan->layouts = ingot_bind_alloc(bind, plan->files->count * sizeof(CsvLayout));
    for (size_t i = 0; i < plan->files->count; i++) {
        const IngotFile *file = &plan->files->files[i];
        CsvLayout *layout =
            ingot_bind_keep(bind, &plan->layouts[i], (GDestroyNotify)csv_layout_clear);
        IngotError *error = csv_find_layout(file, &plan->options, layout);
        if (!error) {
            csv_layout_prepare(layout, plan->fields);
        }
        INGOT_TRY(ingot_files_excuse(plan->files, error));
    }
    declare_sharing(bind, plan);
    return ingot_files_output(bind, plan->files);
}

static IngotError *read_csv_start(IngotWork *work)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    shared->turns = ingot_turns_new(plan->files, plan->control);
    const IngotShare *share = ingot_work_share(work);
    if (share && share->role == INGOT_WORKS) {
        shared->stretches = csv_find_stretches(plan->files, share);
    }
    return NULL;
}

static IngotError *record_files(IngotWork *work, const IngotFileTally *tallies)
{
    const Plan *plan = ingot_work_plan(work);
    INGOT_TRY(ingot_fields_check(work, plan->fields, tallies));
    return ingot_files_record(work, plan->files, tallies);
}

static IngotError *read_csv_advance(IngotWork *work, size_t *tasks)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    const IngotShare *share = ingot_work_share(work);
    *tasks = 0;
    if (share && share->role == INGOT_SURVEYS) {
        csv_survey(plan->files, plan->layouts, share);
        return NULL;
    }
    if (share && share->role == INGOT_ENDS) {
        g_autofree IngotFileTally *gathered = csv_gather_tallies(plan->files, share);
        return record_files(work, gathered);
    }
    *tasks = ingot_turns_advance(shared->turns, work);
    if (*tasks > 0 || ingot_work_cancelled(work)) {
        return NULL;
    }
    const IngotFileTally *tallies;
    INGOT_TRY(ingot_turns_finish(shared->turns, &tallies));
    if (share) {
        csv_leave_tallies(plan->files, shared->stretches, tallies, share);
        return NULL;
    }
    return record_files(work, tallies);
}

/* Control figures are of the whole file, and a header record may stand above the names. */
static uint64_t lines_to_skip(const Plan *plan, const IngotFile *file, const CsvLayout *layout)
{
    if (!ingot_control_is_declared(plan->control)) {
        return MAX(layout->skip, file->loaded_lines);
    }
    return ingot_control_has_header_record(plan->control) ? 0 : layout->skip;
}

/* Adds the file's next records to the task's text, and a piece that lacks only their address. */
static IngotError *read_piece(IngotWork *work, size_t index, IngotFileTally *tally, size_t *bytes,
                              bool *ended)
{
    const Plan *plan = ingot_work_plan(work);
    Local *local = ingot_work_local(work);
    Shared *shared = ingot_work_shared(work);
    CsvStretch stretch = shared->stretches ? shared->stretches[index] : CSV_WHOLE_FILE;
    if (!stretch.is_read) {
        *ended = true;
        return NULL;
    }
    CsvReader *reader = &shared->reader;
    const IngotFile *file = &plan->files->files[index];
    const CsvLayout *layout = &plan->layouts[index];
    CsvText *text = &local->text;
    if (!text->room) {
        csv_text_reserve(text, MIN(plan->files->bytes, ingot_turn_bytes()) + 2 * STEP_BYTES);
    }
    g_array_set_size(local->pieces, local->pieces->len + 1);
    CsvPiece *piece = &g_array_index(local->pieces, CsvPiece, local->pieces->len - 1);
    *piece = (CsvPiece){.file = file, .layout = layout};
    if (!reader->stream) {
        uint64_t skip = lines_to_skip(plan, file, layout);
        INGOT_TRY(csv_stretch_open(stretch, layout, skip, reader));
        piece->starts_load = stretch.is_first && file->loaded_lines == 0;
        shared->awaits_first = stretch.is_first && skip <= layout->skip;
    }
    piece->ends = shared->awaits_first ? INGOT_FIRST_RECORD : 0;
    piece->first_line = (int64_t)reader->lines + 1;
    size_t start = text->length;
    /* The last record must be in the last piece, whatever empty rows follow it. */
    for (bool goes_on = true; goes_on && !csv_reader_ended(reader);) {
        INGOT_TRY(csv_reader_next(reader, MIN(STEP_BYTES, ingot_turn_bytes()), text));
        if (text->length >= ingot_turn_bytes()) {
            INGOT_TRY(csv_reader_sees_nothing(reader, &goes_on));
            goes_on &= text->length < 2 * INGOT_MOST_TURN_BYTES;
        }
    }
    piece->length = text->length - start;
    shared->awaits_first &=
        csv_is_all_filler(text->bytes + start, piece->length, layout->dialect.delimiter);
    *bytes += piece->length;
    *ended = csv_reader_ended(reader);
    if (*ended && stretch.is_last) {
        tally->title_lines = layout->title_lines;
        ingot_stream_tally(reader->stream, tally);
        tally->lines = reader->lines;
        piece->last_line = &tally->last_line;
        piece->ends |= INGOT_LAST_RECORD;
    }
    if (*ended) {
        csv_reader_close(reader);
    }
    return NULL;
}

static IngotError *split_piece(IngotWork *work, CsvPiece *piece)
{
    const Plan *plan = ingot_work_plan(work);
    Shared *shared = ingot_work_shared(work);
    size_t file = (size_t)(piece->file - plan->files->files);
    g_autoptr(IngotTotals) totals =
        ingot_control_is_declared(plan->control) ? ingot_totals_new(plan->control) : NULL;
    piece->totals = totals;
    IngotFileTally read = {0};
    INGOT_TRY(csv_split(((Local *)ingot_work_local(work))->splitter, work, piece, &read));
    ingot_turns_add(shared->turns, file, &read, totals);
    return NULL;
}

static IngotError *read_csv_produce(IngotWork *work, size_t task)
{
    Local *local = ingot_work_local(work);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(CsvPiece));
    local->text.length = 0;
    local->pieces = pieces;
    INGOT_TRY(ingot_turns_take(((Shared *)ingot_work_shared(work))->turns, work, task, read_piece));
    if (!local->splitter) {
        local->splitter = csv_splitter_new(work);
    }
    csv_splitter_restart(local->splitter);
    char *text = local->text.bytes;
    for (guint i = 0; i < pieces->len; i++) {
        CsvPiece *piece = &g_array_index(pieces, CsvPiece, i);
        piece->text = text;
        text += piece->length;
        INGOT_TRY(split_piece(work, piece));
    }
    return NULL;
}

static void read_csv_stop(IngotWork *work)
{
    Shared *shared = ingot_work_shared(work);
    for (size_t worker = 0; worker < ingot_work_workers(work); worker++) {
        Local *local = ingot_work_local_of(work, worker);
        ingot_free(local->text.bytes);
        csv_splitter_free(local->splitter);
    }
    csv_reader_close(&shared->reader);
    ingot_turns_free(shared->turns);
    g_free(shared->stretches);
}

INGOT_PLUGIN(.name = "read_csv", .summary = "Reads the new records of delimited text files",
             .help = "Every field is text as it arrived, and an unquoted empty one is NULL. Adds "
                     "`_source_file` and `_source_line`. The delimiter and the header are found in "
                     "each file, and columns are matched by name. A record with too few or too "
                     "many fields is quarantined as its raw line. Loaded files are skipped, and "
                     "one that has grown gives only the rest. Packing is undone.",
             .example = "- read_csv: {path: landing/payments*.csv, columns: [id, amount, paid_on]}",
             .options = options, .inputs = "",
             .flags = INGOT_PARALLEL | INGOT_INGESTS | INGOT_REJECTS, .plan_size = sizeof(Plan),
             .shared_size = sizeof(Shared), .local_size = sizeof(Local), .bind = read_csv_bind,
             .start = read_csv_start, .advance = read_csv_advance, .produce = read_csv_produce,
             .stop = read_csv_stop, .revision = 1);
