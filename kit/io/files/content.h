/* Compares a file with others of which only digests are left. */
#ifndef KIT_FILES_CONTENT_H
#define KIT_FILES_CONTENT_H

#include "listing.h"

/* content.c */
/* How much of the file is the content of `other`. Only a text can start with another. */
IngotError *content_match(const IngotFile *file, bool is_text, const IngotFileTally *other,
                          Extent *extent);

/* row_sums.c */
/* Without its last row, if that lies at `place` or later. */
IngotRowSum row_sum_before(IngotRowSum sum, int64_t place);
IngotError *row_sum_read(const IngotRowReader *reader, const IngotFile *file, IngotRowSum *sum);
/* The `read` of an IngotRowReader whose plan is the IngotFiles. */
IngotError *read_lines(void *files, const IngotFile *file, IngotRowVisit visit, void *context);

#endif
