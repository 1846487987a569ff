/* The commands. Each is one file that ends with its descriptor:
 *
 *   COMMAND(tag, .name = "tag", .arguments = "NAME", .least = 1, .most = 1,
 *           .summary = "Pin the lake as it is now", .run = tag_run)
 */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdio.h>

#include "values.h"

typedef enum {
    FLAG_SWITCH, /* takes no value */
    FLAG_TEXT,
    FLAG_ONCE, /* a text that is refused twice, as a second might be meant to add to the first */
    FLAG_LIST, /* may be repeated */
} FlagKind;

/* A table of these ends with one whose name is NULL. */
typedef struct {
    const char *name; /* without the dashes */
    FlagKind kind;
    const char *placeholder; /* "DIR" */
    const char *help;
    char letter;
} Flag;

/* For the table of a command that calls call_load_pipeline. */
#define PIPELINE_FLAGS                                                                             \
    {"set", FLAG_LIST, "NAME=VALUE", "Set a parameter of the pipeline", 0},                        \
    {                                                                                              \
        "env", FLAG_TEXT, "NAME", "Take parameters from one of the pipeline's environments", 0     \
    }

/* And of one that calls call_viewer. */
#define VIEWER_FLAGS                                                                               \
    {"role", FLAG_ONCE, "ROLE", "See only what the pipelines' `access` lets this role see", 0},    \
    {                                                                                              \
        "attribute", FLAG_LIST, "NAME=VALUE", "With --role: an attribute of the user", 0           \
    }

typedef enum {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MSGPACK,
} Format;

/* What the user typed. */
typedef struct {
    const char *const *arguments; /* ends with NULL */
    size_t count;
    Format format;
    IngotHost *host;
    IngotHostOptions tuning; /* in force on the host */
    GHashTable *flags;
} Call;

typedef struct {
    const char *name;      /* one word, or two: "new plugin" */
    const char *arguments; /* "TABLE [FILE]"; may be NULL */
    size_t least, most;    /* how many it takes */
    const char *summary;   /* one line, capitalised, with no full stop */
    const char *help;      /* further paragraphs for --help and the manual; may be NULL */
    const Flag *flags;     /* its own; may be NULL */
    bool writes;           /* it works on the latest state alone, so --at is refused */
    /* An error is printed, and exits with status 2 if it went through ingot_error_usage, else 1. */
    IngotError *(*run)(const Call *call);
    /* Hears of a call that is refused before `run`, with what could be read of it; may be NULL. */
    void (*on_wrong_call)(const Call *call, IngotError *error);
} Command;

void command_register(const Command *command);

#define COMMAND(id, ...)                                                                           \
    __attribute__((constructor)) static void register_##id(void)                                   \
    {                                                                                              \
        static const Command command = {__VA_ARGS__};                                              \
        command_register(&command);                                                                \
    }

/* ---- Reading the call ---- */

bool call_switch(const Call *call, const char *flag);
const char *call_text(const Call *call, const char *flag);        /* NULL if not given */
const char *const *call_list(const Call *call, const char *flag); /* likewise; ends with NULL */
/* A whole number from `least` to `most`; `*number` is left alone if the flag was not given. */
IngotError *call_number(const Call *call, const char *flag, int64_t least, int64_t most,
                        int64_t *number);
/* Likewise: 512M, and 30s. */
IngotError *call_size(const Call *call, const char *flag, size_t *size);
IngotError *call_duration(const Call *call, const char *flag, int64_t *micros);

/* With --set and --env. */
IngotError *call_load_pipeline(const Call *call, const char *path, IngotPipeline **pipeline);
/* --lake, else INGOT_LAKE, the `lake` of `pipeline` (which may be NULL), or "lake". */
const char *call_lake_path(const Call *call, const IngotPipeline *pipeline);
/* Opens a lake that exists, as of --at. */
IngotError *call_open_lake(const Call *call, const IngotPipeline *pipeline, IngotLake **lake);

IngotError *call_attributes(const Call *call, IngotValue *attributes); /* adds each to that map */
/* Whom --role and --attribute name. `*viewer` stays NULL without them. */
IngotError *call_viewer(const Call *call, IngotViewer **viewer);
void call_viewer_free(IngotViewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IngotViewer, call_viewer_free)

/* From now on Ctrl-C or SIGTERM ends a run or query cleanly; a second one ends the process. */
void catch_interrupts(const Call *call);

/* ---- Printing results ---- */

typedef struct Printer Printer;

/* A table is cut to the screen only when `stream` is a terminal. JSON is an array of objects. */
Printer *printer_new(Format format, FILE *stream);
void printer_free(Printer *printer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Printer, printer_free)

/* The first two fit IngotQueryOptions, with the printer as the context. After `end` it can begin
 * again. Once a pipe is closed `add` fails, to end the query, with an error that is not printed. */
IngotError *printer_begin(const IngotSchema *schema, void *context);
IngotError *printer_add(const IngotBatch *batch, void *context);
IngotError *printer_end(Printer *printer);
IngotError *printer_print(Printer *printer, const IngotBatch *batch); /* all three */
bool error_is_closed_pipe(const IngotError *error);

/* These print one whole result to standard output, in the call's format. */
IngotError *print_batch(const Call *call, const IngotBatch *batch);
/* As ingot_batch_from_values. */
IngotError *print_values(const Call *call, const char *columns, const IngotValue *rows);

/* A document as JSON, or under --format msgpack as MessagePack. */
IngotError *print_document(const Call *call, const IngotValue *document);
/* To standard output; each line is escaped as by append_escaped. */
void print_text(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* To standard error; `error` is consumed. */
void print_notices(const IngotValue *notices); /* a list of texts, to standard error */
void print_error(IngotError *error);

/* Text that is safe for a terminal: control characters and stray bytes are escaped. */
void append_escaped(GString *out, const char *text, size_t length);

#endif
