/* The report: a document of what a lake holds and how it came to, and the page that shows it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "batch/internal.h"
#include "pipeline/report.h"

typedef struct {
    Tuning tuning;
    bool rows;       /* records may be shown, and texts that quote them */
    size_t runs;     /* how many of the latest */
    bool unfinished; /* also a run that is going on, or was killed since the last commit */
} ReportOptions;

/* Each of these sets its keys of `document` from the lake. */
/* `tables`, with their notes, columns and NULLs. */
IngotError *report_tables(Lake *lake, const ReportOptions *options, IngotValue *document);
/* `runs` and `versions`, newest first, and `head`. Needs `tables`. `published` gets the `about` of
 * the last published run of each pipeline, by name. */
IngotError *report_history(Lake *lake, const ReportOptions *options, IngotValue *document,
                           IngotValue *published);
/* Copies those that `from` has of `keys`, which are parted by spaces. Nothing reaches the page that
 * is not named, so what the log may come to hold does not leak. */
IngotValue *copy_keys(IngotValue *into, const IngotValue *from, const char *keys);
IngotValue *append_map(IngotValue *list);

GString *report_page(const IngotValue *document);

#endif
