/* What can go wrong in reading a file, other than its content.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_KIT_FAULTS_H
#define INGOT_KIT_FAULTS_H

#include <ingot/kit/files.h>
#include <ingot/sqlstate.h>

INGOT_BEGIN_DECLS

/* Marks an error, which may be NULL, as a failure of a store or a disk. The next try may succeed,
 * so nothing may be concluded from it about the file. */
IngotError *ingot_failure(IngotError *error);
/* Returns such a failure, and frees any other error. */
IngotError *ingot_only_failure(IngotError *error);

/* Fails if the open file is not the one that was listed, as after its folder was swapped. */
IngotError *ingot_file_check_listed(const IngotFile *file, int descriptor);

INGOT_END_DECLS

#endif
