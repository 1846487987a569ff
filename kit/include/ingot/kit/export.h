/* Sinks that write one file, which appears whole, and only once the run is published.
 *
 * Such a stage has a `bind` that calls ingot_export_bind, and INGOT_EXPORT_STAGE in its descriptor.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_EXPORT_H
#define INGOT_KIT_EXPORT_H

#include <ingot/outside.h>

INGOT_BEGIN_DECLS

#define INGOT_EXPORT_OPTION                                                                        \
    {                                                                                              \
        "path", INGOT_OPTION_PATH, INGOT_REQUIRED | INGOT_MAIN | INGOT_LOCATION, NULL,             \
            "The file or URL, which is replaced once the run is published", NULL                   \
    }

typedef struct IngotExport IngotExport;

/* How a format fills the file. */
typedef struct {
    IngotError *(*open)(IngotExport *file);
    /* A NULL `batch` ends the file. */
    IngotError *(*write)(IngotExport *file, const IngotBatch *batch);
    void (*release)(void *state); /* unless it is NULL by then */
    /* For a format that fills a `folder` with others named `column=value`: the name of the file in
     * each. The whole is replaced at once, unless it holds anything else. */
    const char *part;
} IngotExporter;

struct IngotExport {
    IngotWork *work;
    const IngotSchema *schema;
    const void *settings; /* as given to ingot_export_bind */
    char *path;           /* of the draft, which exists and is empty */
    int descriptor;       /* likewise */
    char *folder;         /* the draft of a format with a `part`; else NULL */
    void *state;          /* the format's own */
    char *destination;
};

typedef struct {
    const IngotExporter *exporter;
    const void *settings;
    const IngotSchema *schema;
    const char *path;
    const char *drafts; /* a local folder, if `path` is a URL */
} IngotExportPlan;

/* `settings` lasts as long as the plan. */
IngotError *ingot_export_bind(IngotBind *bind, void *plan, const IngotExporter *exporter,
                              const void *settings);
/* Likewise, for a format of ingot_encode. */
IngotError *ingot_export_bind_encoded(IngotBind *bind, void *plan, IngotEncoding encoding);
/* Likewise, and the file starts with UTF-8's byte-order mark. */
IngotError *ingot_export_bind_marked(IngotBind *bind, void *plan, IngotEncoding encoding);

IngotError *ingot_export_error(IngotWork *work, IngotError *error); /* names the file in it */
IngotError *ingot_export_start(IngotWork *work);
IngotError *ingot_export_process(IngotWork *work, const IngotBatch *batch);
IngotError *ingot_export_finish(IngotWork *work, size_t task);
IngotError *ingot_export_publish(IngotWork *work, bool committed);

/* For a sink that writes its own files. The first declares `path`, and checks the input's names. */
IngotError *ingot_export_check(IngotBind *bind, const char *path);
IngotError *ingot_export_sync_folder(const char *path);
IngotError *ingot_system_error(void); /* what `errno` says */

#define INGOT_EXPORT_STAGE                                                                         \
    .flags = INGOT_SINK | INGOT_BALANCED, .plan_size = sizeof(IngotExportPlan),                    \
    .shared_size = sizeof(IngotExport), .start = ingot_export_start,                               \
    .process = ingot_export_process, .produce = ingot_export_finish,                               \
    .publish = ingot_export_publish

INGOT_END_DECLS

#endif
