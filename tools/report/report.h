/* The report: a document of what a lake holds and how it came to, and the page that shows it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "values.h"

typedef struct {
    bool rows;       /* records may be shown, and texts that quote them */
    size_t runs;     /* how many of the latest */
    bool unfinished; /* also a run that is going on, or was killed since the last commit */
    const IngotViewer *viewer; /* who gets its own tables and figures, and no runs; or NULL */
} ReportOptions;

/* Each of these sets its keys of `document` from the lake. Nothing reaches the page that they do
 * not name, so what the log may come to hold does not leak. */
/* `tables`, with their notes, columns, NULLs and rejections, and `views`. */
IngotError *report_tables(IngotLake *lake, const ReportOptions *options, IngotValue *document);
/* `runs` and `versions`, newest first, and `head`; each pipeline's `last_published` run, and the
 * `changes` that were made by hand since. Needs `tables`. `published` gets the `about` of those
 * runs, by the pipeline's name. */
IngotError *report_history(IngotLake *lake, const ReportOptions *options, IngotValue *document,
                           IngotValue *published);

GString *report_page(const IngotValue *document);

#endif
