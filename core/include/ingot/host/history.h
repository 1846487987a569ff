/* A lake's history: reading it, and proving, restoring and tidying it. Not frozen. */
#ifndef INGOT_HOST_HISTORY_H
#define INGOT_HOST_HISTORY_H

#include <ingot/host.h>

INGOT_BEGIN_DECLS

/* Fails unless there is a lake in that folder, or at that URL. */
IngotError *ingot_lake_require(const char *path);
/* These move an open lake, which then takes no correction: to a tag, a commit's number or hash, or
 * a time; or to what the last failed run would have published. */
IngotError *ingot_lake_rewind(IngotLake *lake, const char *at);
IngotError *ingot_lake_show_staged(IngotLake *lake);

int64_t ingot_lake_head(const IngotLake *lake); /* commits count from 1; 0 when there is none */
/* A commit's record: `commit`, `time`, `hash`, `about`, and `tables`, a map from the name of each
 * table that got a version to its `version`, `operation`, `rows`, `inserted`, `updated` and
 * `deleted`. A run's `about` is its summary. */
IngotError *ingot_lake_read_commit(IngotLake *lake, int64_t commit, IngotValue **record);
/* Whether a parameter's name suggests a secret. Records of 0.1.0 hold some of those in clear. */
bool ingot_name_is_secret(const char *name);
/* The summary so far of a run in progress, or NULL; with `killed: true` if its process is gone. */
IngotError *ingot_lake_unfinished(IngotLake *lake, IngotValue **about);
/* The versions of a table, also a dropped one, oldest first: maps as in a record's `tables`, each
 * with its `commit`, `time`, `about` and `notes`. */
IngotError *ingot_lake_history(IngotLake *lake, const char *table, IngotValue **versions);
IngotError *ingot_lake_tags(IngotLake *lake, IngotValue **tags); /* a map from names to commits */

/* Checks every commit and file, however damaged the lake is. `*report` has `commits`, `files`,
 * `bytes`, `head` (its hash), `found` (the commit whose hash starts with `hash`, which may be NULL)
 * and `faults`, each with a `fault` and the versions that it `affects`. */
IngotError *ingot_lake_verify(IngotHost *host, const char *path, const char *hash,
                              IngotValue **report);

typedef struct {
    size_t size;
    const char *const *key; /* the columns that pair rows; the grain, or else the merge key */
    bool audit;             /* load stamps are compared too */
    /* As those of a query. They get the rows that differ, with `_change` before their columns. */
    IngotError *(*begin)(const IngotSchema *schema, void *context);
    IngotVisit visit;
    void *context;
} IngotDiffOptions;

/* Compares two tables, of any lakes; one may be NULL. `*difference` has `table`; the rows `before`,
 * `after`, `added`, `removed` and `changed`; `columns`, each name after + or -; and `totals`, each
 * with a `column` and as exact texts its sum `before` and `after`, and their `change`. */
IngotError *ingot_table_diff(IngotHost *host, const IngotTable *before, const IngotTable *after,
                             const IngotDiffOptions *options, IngotValue **difference);
/* The table of `other` that is `name` in `lake`, whatever it is called there; or NULL. */
IngotError *ingot_lake_counterpart(IngotLake *lake, const char *name, IngotLake *other,
                                   IngotTable **table);
/* A list of those differences, for each table that has one. A view that differs has only `table`,
 * and in `view` words for what became of it. */
IngotError *ingot_lake_diff(IngotLake *before, IngotLake *after, bool audit,
                            IngotValue **differences);

/* Makes a lake in a new folder or at a URL, as that at `path` is now. No run in it sends anything
 * out without `publish`. `*report` has its `commit`, the files that were `linked` and `copied`, and
 * the number of `parcels` that stay in the source's outbox. */
IngotError *ingot_lake_clone(IngotHost *host, const char *path, const char *destination,
                             IngotValue **report);
IngotError *ingot_lake_is_clone(const char *path, bool *is_clone);

/* Each of the rest waits for any other writer, and makes one commit if it changes anything. */

/* `at` is as for ingot_lake_rewind, or NULL for the latest commit. */
IngotError *ingot_lake_tag(IngotHost *host, const char *path, const char *name, const char *at);
IngotError *ingot_lake_untag(IngotHost *host, const char *path, const char *name);
/* Brings back a table, or with NULL the whole lake, as it was `at`; where that is NULL, the table's
 * `version`. `*restored` is the `tables` of the new commit's record. */
IngotError *ingot_lake_restore(IngotHost *host, const char *path, const char *table, const char *at,
                               int64_t version, IngotValue **restored);
/* Rewrites a table, or with NULL each, in full row groups with no deleted rows. `*compacted` lists
 * their `table`, `rows`, `files_before`, `files`, `bytes_before` and `bytes`. */
IngotError *ingot_lake_compact(IngotHost *host, const char *path, const char *table,
                               IngotValue **compacted);
/* `until` maps ingested tables to times. It drops their rows that were loaded by then and that all
 * downstream has consumed. `*retired` maps each table that lost some to their number. */
IngotError *ingot_lake_retire(IngotHost *host, const char *path, const IngotValue *until,
                              bool dry_run, IngotValue **retired);
/* Lets go of the versions that were replaced by that time and that nothing needs, and removes every
 * file that no version needs. `*report` has `tables`, each with `table`, `versions`, `files` and
 * `bytes`, and `postponed` if the files were left for a lake that is open. */
IngotError *ingot_lake_vacuum(IngotHost *host, const char *path, int64_t until, bool dry_run,
                              IngotValue **report);

INGOT_END_DECLS

#endif
