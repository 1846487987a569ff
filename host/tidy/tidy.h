/* Proving, repairing and tidying a lake: what no run needs. Whatever changes it needs a writer. */
#ifndef HOST_TIDY_TIDY_H
#define HOST_TIDY_TIDY_H

#include "flow/pool.h"
#include "lake/lake.h"

/* For tasks that each hold a whole file, and in an object store mostly wait for it. */
Pool *pool_for_files(bool is_remote);

/* Checks every commit and file, however damaged the lake is. `*report` has `commits`, `files`,
 * `bytes`, `head` (its hash), `found` (the commit whose hash starts with `hash`, which may be NULL)
 * and `faults`, each with a `fault` and the versions that it `affects`. */
IngotError *lake_verify(const char *path, const char *hash, IngotValue **report);

/* Stages an ingested table without the rows that were loaded up to that time and that every table
 * downstream has consumed. Those tables see no removal. */
IngotError *lake_retire(Lake *lake, const char *name, int64_t micros, bool dry_run, int64_t *rows);

/* Lets go of the versions that were replaced by that time and that nothing needs, in a commit, and
 * removes every file that no version needs. `*report` has `tables`, each with `table`, `versions`,
 * `files` and `bytes`, `postponed` if the files were left for a reader, and `grace`, in seconds, if
 * versions were kept for readers that it cannot see. */
IngotError *lake_vacuum(Lake *lake, int64_t micros, bool dry_run, IngotValue **report);

/* Stages a table with its states and quarantine, or with NULL every table, as of that commit.
 * Tables downstream that no run could recompute go back with it. */
IngotError *lake_restore(Lake *lake, const char *name, int64_t commit, bool *changed);

#endif
