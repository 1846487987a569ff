/* The tasks of a cluster each read an equal part of the files' bytes. Only reading from the top
 * tells a line end in quotes from one between records, so a survey first finds where to cut each
 * file that two tasks share. It splits no fields, and makes the file's hash on the way. */
#ifndef READ_CSV_SHARES_H
#define READ_CSV_SHARES_H

#include "records.h"

#include <ingot/cluster.h>

/* What one task reads of a file. */
typedef struct {
    bool is_read;
    bool is_first;
    bool is_last;
    uint64_t start; /* these three count unless it is both */
    uint64_t end;
    uint64_t lines; /* before it */
} CsvStretch;

#define CSV_WHOLE_FILE ((CsvStretch){.is_read = true, .is_first = true, .is_last = true})

void csv_survey(const IngotFiles *files, const CsvLayout *layouts, const IngotShare *share);
CsvStretch *csv_find_stretches(const IngotFiles *files, const IngotShare *share); /* for g_free */
IngotError *csv_stretch_open(CsvStretch stretch, const CsvLayout *layout, uint64_t skip,
                             CsvReader *reader); /* as csv_layout_open */
void csv_leave_tallies(const IngotFiles *files, const CsvStretch *stretches,
                       const IngotFileTally *tallies, const IngotShare *share);
IngotFileTally *csv_gather_tallies(const IngotFiles *files, const IngotShare *share); /* likewise */

#endif
