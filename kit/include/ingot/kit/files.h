/* The files that a source reads: which are new, their bytes as text, and the record of the load.
 *
 * A source calls ingot_files_bind, adds the names in each file to `columns`, and calls
 * ingot_files_output. It then reads the files in order, and calls ingot_files_record once.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_FILES_H
#define INGOT_KIT_FILES_H

#include <ingot/autoptr.h>
#include <ingot/kit/names.h>
#include <ingot/store.h>

INGOT_BEGIN_DECLS

/* The most bytes in a record, and so in a field. */
#define INGOT_MAX_RECORD_BYTES ((size_t)16 << 20)
#define INGOT_HASH_BYTES 33 /* XXH3's 128 bits in hex, terminated */

/* Entries for a source's table of options. */
#define INGOT_PATH_OPTION                                                                          \
    {                                                                                              \
        "path", INGOT_OPTION_PATH, INGOT_REQUIRED | INGOT_MAIN | INGOT_LOCATION, NULL,             \
            "A file, or a glob with `*`, `?`, `[a-z]` or `**`; it may lead into a zip or a tar, "  \
            "and be in S3 or Azure Blob",                                                          \
            NULL                                                                                   \
    }
#define INGOT_ENCODING_OPTION                                                                      \
    {                                                                                              \
        "encoding", INGOT_OPTION_TEXT, 0, "UTF-8",                                                 \
            "The text's encoding, as iconv names it: `cp1252`, `UTF-16`", NULL                     \
    }
/* For any file source. docs/deliveries.md has the rules. */
/* clang-format off */
#define INGOT_DELIVERY_OPTIONS                                                                     \
    {"rewritten", INGOT_OPTION_CHOICE, 0, NULL,                                                    \
     "Other content under a loaded name takes the place of its rows, or is the next extract. By "  \
     "default the run stops to ask", "replace|add"},                                               \
    {"copies", INGOT_OPTION_CHOICE, 0, NULL,                                                       \
     "What becomes of a loaded file's rows under another name. By default the run stops to ask",   \
     "load|skip"},                                                                                 \
    {"take", INGOT_OPTION_CHOICE, 0, NULL,                                                         \
     "Where the table is overwritten: several files are its parts, or snapshots of which the "     \
     "last by name counts", "all|latest"},                                                         \
    {"done", INGOT_OPTION_TEXT, 0, NULL,                                                           \
     "A file waits for a marker with its name and this ending, such as `.done`", NULL},            \
    {"quiet", INGOT_OPTION_TEXT, 0, NULL,                                                          \
     "How long a remote file, or another user's, must have been unchanged: `2s` by default",       \
     NULL},                                                                                        \
    {"file_time", INGOT_OPTION_TEXT, 0, NULL,                                                      \
     "A column to add, with the time of each row's file as it was first loaded. It rises from "    \
     "file to file", NULL}
/* clang-format on */

typedef struct {
    const char *name;  /* below the glob's fixed folder */
    const char *path;  /* where it can be opened */
    const char *stamp; /* changes when the content does: a time, or first an entity tag */
    uint64_t bytes;
    bool fetched;          /* `path` is a private copy: downloaded, or unpacked */
    uint64_t loaded_lines; /* these places were loaded before, and are passed over */
    /* For ingot_batch_set_file: */
    int64_t base; /* of the origins of the earlier load that it goes on from or replaces, or 0 */
    size_t index; /* among this run's deliveries */
    int64_t time; /* for the option `file_time`; 0 without it */
    const struct IngotUnpacker *unpacker; /* for ingot_stream_open, if a text needs one */
    IngotStore *store;                    /* if `path` is a URL: see <ingot/kit/objects.h> */
} IngotFile;

/* A digest of some rows in their order, by which a copy is known whatever its bytes. It is stored,
 * so a source must give a row the same digest in every release. */
typedef struct {
    uint64_t count;
    uint64_t value;
    uint64_t first; /* row's digest */
    uint64_t last;
    int64_t last_place;
} IngotRowSum;

uint64_t ingot_digest(const void *data, size_t size, uint64_t seed);
void ingot_row_sum_add(IngotRowSum *sum, uint64_t digest, int64_t place);
void ingot_row_sum_join(IngotRowSum *sum, const IngotRowSum *later);

#define INGOT_WHOLE_RECORDS INT64_MAX

/* What reading a file found. */
typedef struct {
    char hash[INGOT_HASH_BYTES]; /* of the content, once it is unpacked */
    uint64_t content_bytes;
    uint64_t lines;
    uint64_t rows; /* rejected ones too */
    uint64_t rejected;
    /* Of those rows, but for any at the end that are rejected, as a total is. A source with no
     * IngotRowReader leaves it empty. */
    IngotRowSum sum;
    /* Where the text ends in the middle of a line: the line on which that last record starts. If
     * the file grows, it is read again from there. 0 where places are not lines, and
     * INGOT_WHOLE_RECORDS if the source knows that the last is whole, with a line end or none. */
    uint64_t last_line;
    uint64_t title_lines; /* above the header, and in no quarantine */
} IngotFileTally;

typedef struct {
    const IngotFile *files; /* those with something to load, by name */
    size_t count;
    uint64_t bytes;
    /* Those that the `columns` option requires, then those of earlier loads. */
    IngotNames *columns;
    size_t required;
    const char *encoding;
    bool unfinished; /* the one file must wait, and is only looked at for its columns */
} IngotFiles;

enum {
    INGOT_FILES_TEXT = 1 << 0,  /* files may grow by lines, and the stage has `encoding` */
    INGOT_FILES_TYPED = 1 << 1, /* the columns have their types from the files */
    /* They may be a table's parts, as Spark writes them. Its `_SUCCESS` and `_temporary/` are
     * passed over, and a Delta table is refused. */
    INGOT_FILES_PARTS = 1 << 2,
    INGOT_FILES_LOCAL = 1 << 3, /* each `path` must be a local one, so objects are downloaded */
};

/* Reads the options `path` and `columns` (a list), which the stage must declare. */
IngotError *ingot_files_bind(IngotBind *bind, uint32_t flags, IngotFiles **files);

/* Returns false once it has seen enough. */
typedef bool (*IngotRowVisit)(uint64_t digest, int64_t place, void *context);

/* Reads rows for their digests alone. Titles and declared control records are no rows. */
typedef struct {
    void *plan;
    IngotError *(*read)(void *plan, const IngotFile *file, IngotRowVisit visit, void *context);
    /* May be NULL: sets each file's first digest, faster than `read` would. */
    IngotError *(*read_firsts)(void *plan, const IngotFile *files, size_t count, uint64_t *firsts);
} IngotRowReader;

/* The two halves of ingot_files_bind, which takes each line of a text for a row. Between them a
 * source binds what its `reader` needs; only the second finds the files. */
IngotError *ingot_files_open(IngotBind *bind, uint32_t flags, IngotFiles **files);
IngotError *ingot_files_choose(IngotFiles *files, IngotRowReader reader);

/* For a cluster: why its tasks cannot read these files, or NULL; and the brief from which
 * ingot_files_choose then takes them. */
const char *ingot_files_why_not_shared(const IngotFiles *files);
IngotValue *ingot_files_brief(const IngotFiles *files);
/* Returns an error that came of looking at the files for their columns, unless they are
 * `unfinished`: then it is freed. */
IngotError *ingot_files_excuse(const IngotFiles *files, IngotError *error);
/* Returns `error`, marked as a fault of the pipeline file: other errors of a source's `bind` are
 * taken to be its input's. */
IngotError *ingot_source_option_error(IngotBind *bind, IngotError *error);
/* Adds the names of the option `columns` to `names`, which is empty. */
IngotError *ingot_source_columns_option(IngotBind *bind, IngotNames *names);
/* The environment variable that `option` names; NULL if it names none. Unlike ingot_bind_secret's,
 * it is no part of the table's fingerprint. */
IngotError *ingot_source_credential(const IngotValue *option, const char **secret);
/* True in a check, if `columns` or earlier loads give the source's columns. It then asks no server.
 */
bool ingot_source_is_spared(IngotBind *bind);
/* Adds `columns` as text, then calls ingot_files_end_output. */
IngotError *ingot_files_output(IngotBind *bind, IngotFiles *files);
/* Adds the `file_time` and source columns. `count` may fall, as some files are only looked at for
 * their columns. */
IngotError *ingot_files_end_output(IngotBind *bind, IngotFiles *files);
/* Sets those columns, and the origins. `lines` and `places` have one for each row. A place is above
 * 0 and rises through the file: it is the line, unless a line can hold several records. */
void ingot_batch_set_file(IngotWork *work, IngotBatch *batch, const IngotFile *file,
                          const int64_t *lines, const int64_t *places);
/* Adds `_source_file` and `_source_line` to the output. */
void ingot_bind_source_columns(IngotBind *bind);
bool ingot_is_source_column(const char *name);
/* Sets those two, the batch's last columns. `lines` has one for each row. */
void ingot_batch_set_source(IngotBatch *batch, const char *name, const int64_t *lines);
/* The file beside that one which the option `control_file` names, ready to be opened. */
IngotError *ingot_files_find_control(const IngotFiles *files, const IngotFile *file,
                                     IngotFile *control);
/* Marks the files as loaded, or fails with a question about one. `tallies` has one for each. */
IngotError *ingot_files_record(IngotWork *work, const IngotFiles *files,
                               const IngotFileTally *tallies);

/* ---- A file's content ---- */

typedef struct IngotStream IngotStream;

/* Packing is undone. With an `encoding` the content is converted to UTF-8, and bytes that don't fit
 * are an error; with NULL it comes as it is. */
IngotError *ingot_stream_open(const IngotFile *file, const char *encoding, IngotStream **stream);
/* Fills `buffer` but for up to 3 bytes, unless the content ends; `*got` is 0 at the end. `room` is
 * at least 4. */
IngotError *ingot_stream_read(IngotStream *stream, char *buffer, size_t room, size_t *got);
/* Whether it gives the file's bytes as they are. Such a one can be set to give just those from
 * `first` to before `end`, and then has no hash. */
bool ingot_stream_is_plain(const IngotStream *stream);
IngotError *ingot_stream_narrow(IngotStream *stream, uint64_t first, uint64_t end);
/* Sets the hash and size of the content so far. */
void ingot_stream_tally(const IngotStream *stream, IngotFileTally *tally);
void ingot_stream_close(IngotStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotStream, ingot_stream_close)
/* Sets the hash and size of the whole content, unless `content` has a hash already. */
IngotError *ingot_file_hash(const IngotFile *file, IngotFileTally *content);

/* A cell as text, which is empty for NULL. For g_free. */
char *ingot_cell_text(const IngotBatch *batch, size_t column, size_t row);

/* The length of the longest start of `text` that is UTF-8. */
size_t ingot_utf8_prefix(const char *text, size_t length);
size_t ingot_byte_order_mark(const char *text, size_t length); /* its length, or 0 */
/* The bytes in up to `*lines` lines, which end with LF, CRLF or CR; `*lines` becomes how many whole
 * ones there were. */
size_t ingot_lines_span(const char *text, size_t length, uint64_t *lines);
/* The errors for bytes that don't fit, and for a record past INGOT_MAX_RECORD_BYTES. */
IngotError *ingot_error_encoding(const char *name, uint64_t line, const char *encoding);
IngotError *ingot_error_long_record(const char *name, uint64_t line);

/* ---- Globs ---- */

/* The length of a glob's fixed folder, with its last slash. An archive is no part of it. */
size_t ingot_glob_fixed(const char *glob);
/* Where the folders named `column=value` start, with which a path's first `end` bytes end. */
size_t ingot_partitions_start(const char *path, size_t end);
/* Whether a name below the fixed folder matches the rest of a glob. */
bool ingot_glob_matches(const char *glob, const char *name);

/* ---- Choosing a reader ---- */

/* A URL without its query, or a path as it is. Release it with g_free. */
char *ingot_file_without_query(const char *path);
/* The stage that reads a file of that name: read_csv, unless its ending says otherwise. */
const char *ingot_file_reader(const char *path);
/* Whether its ending says HTML, or XML that no stage reads. */
bool ingot_file_is_markup(const char *path);

INGOT_END_DECLS

#endif
