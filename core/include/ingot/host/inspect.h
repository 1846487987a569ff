/* For tools that describe, test and measure stages, pipelines and tables. Not frozen. */
#ifndef INGOT_HOST_INSPECT_H
#define INGOT_HOST_INSPECT_H

#include <ingot/host.h>

INGOT_BEGIN_DECLS

/* The stages that the host finds, or with a `pipeline`, which may be NULL, that it does: a sorted
 * list of their names; and one's descriptor and file, both borrowed. `path` may be NULL. */
IngotError *ingot_host_stages(IngotHost *host, const IngotPipeline *pipeline, IngotValue **names);
IngotError *ingot_host_stage(IngotHost *host, const IngotPipeline *pipeline, const char *name,
                             const IngotPlugin **stage, const char **path);
const char *ingot_host_shipped_folder(const IngotHost *host);

/* The budget, and the bytes that count against it: now, and the most since the last reset. */
size_t ingot_host_memory_limit(IngotHost *host);
size_t ingot_host_memory_used(IngotHost *host);
size_t ingot_host_memory_peak(IngotHost *host);
void ingot_host_reset_peak(IngotHost *host);

/* Its `name`, `version`, `rows` and `bytes`; the columns of its `index`; and of a pipeline's table
 * `pipeline`, `description`, `grain`, `load_type`, `stages`, `inputs` (their names), `lineage`
 * (each column's sources), `columns` (each one's `description` and `tests`, if it has any), `sql`
 * (the query that it starts with), `views` (the names of those that it reads), `quarantine`,
 * `written_with` and `corrected`. */
IngotValue *ingot_table_describe(const IngotTable *table);
/* A list of the pipelines' views, each with its `schema` and those of the keys above that do not
 * tell of stored rows or `inputs`. */
IngotError *ingot_lake_describe_views(IngotLake *lake, IngotValue **views);

/* What the lake's policies say of a role, as a text that is good only for comparing. */
IngotError *ingot_lake_describe_role(IngotLake *lake, const char *role, char **text);

/* As ingot_pipeline_load, but it goes on past what mistakes it can, for ingot_pipeline_check to
 * list with the others. Such a pipeline is not run. */
IngotError *ingot_pipeline_examine(IngotHost *host, const char *path, const char *const *settings,
                                   const char *environment, IngotPipeline **pipeline);
/* As ingot_pipeline_check, passing over the sources that fail. */
IngotError *ingot_pipeline_mistakes(IngotPipeline *pipeline, IngotLake *lake);

/* A table's definition, borrowed, with templates written out; or NULL. A test may change it. */
IngotValue *ingot_pipeline_table(const IngotPipeline *pipeline, const char *name);
/* The error for a name that it has not, which suggests the nearest. */
IngotError *ingot_pipeline_unknown_table(const IngotPipeline *pipeline, const char *name);
/* Reads "TABLE:STAGE", where "STAGE#2" is the second of that name. `*table` is borrowed, and
 * `*place` counts from 0. */
IngotError *ingot_pipeline_find_stage(const IngotPipeline *pipeline, const char *edge,
                                      const char **table, size_t *place);
/* The output of a table's first `stages` stages. */
IngotError *ingot_pipeline_schema(IngotPipeline *pipeline, IngotLake *lake, const char *table,
                                  size_t stages, IngotSchema **schema);

/* Tells `on_failure` of an error that kept a pipeline from being loaded or run. The arguments are
 * those of ingot_pipeline_load and ingot_pipeline_run, however wrong, and `lake` may be NULL for
 * the pipeline's own. False if the file gives no such command. */
bool ingot_pipeline_alert(IngotHost *host, const char *path, const char *const *settings,
                          const char *environment, const char *lake, const IngotRunOptions *options,
                          IngotError *error);

/* A pipeline with no tables, but the `report`, parameters and time zone of a run's `about`. */
IngotError *ingot_pipeline_recall(IngotHost *host, const IngotValue *about,
                                  IngotPipeline **pipeline);
/* Runs the queries of its `report`, and appends to `items` for each: `type`, `title`,
 * `description`, `unit`, `sql`, `series` and `per` (column numbers), and either what
 * ingot_value_add_rows sets or `error`, which holds data only with `quote_data`. Returns the first
 * such error. For a `viewer`, which may be NULL, those that it cannot run are left out. */
IngotError *ingot_pipeline_report(IngotPipeline *pipeline, IngotLake *lake,
                                  const IngotViewer *viewer, bool quote_data, IngotValue *items);

INGOT_END_DECLS

#endif
