/* With no `decimal_mark`, 1.500 in a type with room for its decimals may still be 1500. It stands
 * if other values of its column and file show that the mark is a point, and none that it is not. */
#ifndef DOUBTS_H
#define DOUBTS_H

#include <ingot/kit/spelling.h>

/* What one column has shown, by file. Workers may add at once. */
typedef struct Doubts Doubts;

/* The error for a row of the batch that is being added. */
typedef IngotError *(*DescribeDoubt)(size_t row, void *context);

bool doubts_arise(IngotType type);
Doubts *doubts_new(void);
void doubts_free(Doubts *doubts);
/* `files`, which may be NULL, names each row's file. */
void doubts_add(Doubts *doubts, uint64_t sequence, const IngotColumn *texts,
                const IngotColumn *files, DescribeDoubt describe, void *context);
/* What a task of a cluster has seen, and adding that; the tasks come in order. */
IngotValue *doubts_leave(const Doubts *doubts);
void doubts_gather(Doubts *doubts, size_t task, const IngotValue *left);
/* After the last add: the error for the first value that nothing settles. */
IngotError *doubts_settle(Doubts *doubts);

#endif
