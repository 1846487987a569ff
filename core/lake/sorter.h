/* Turns the batches of tasks that run side by side into row groups in the order of their sequence
 * numbers. Groups are written as they fill, and only their list is sorted at the end. */
#ifndef LAKE_SORTER_H
#define LAKE_SORTER_H

#include "lake/table.h"

typedef struct Sorter Sorter;

Sorter *sorter_new(Packer *packer); /* consumed */
void sorter_free(Sorter *sorter);
IngotError *sorter_add(Sorter *sorter, uint64_t sequence, IngotBatch *batch); /* consumed */
/* Writes the rest, and adds to `parts` each group's segment, number and rows. */
IngotError *sorter_finish(Sorter *sorter, GArray *parts);

#endif
