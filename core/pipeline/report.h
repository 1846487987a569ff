/* A pipeline's `report`: the figures, charts and tables that it declares as SQL. */
#ifndef PIPELINE_REPORT_H
#define PIPELINE_REPORT_H

#include "pipeline/pipeline.h"

/* Fails at the first key or value of `report` that is wrong; its SQL is not looked at. */
IngotError *report_check_keys(const Pipeline *pipeline);
/* What a run's commit keeps of the pipeline, for report_recall: NULL if it declares no report. */
IngotValue *report_to_record(const Pipeline *pipeline);
/* A pipeline with no tables, but the report, parameters and time zone of a run's `about`. */
IngotError *report_recall(const IngotValue *about, Pipeline **pipeline);

/* Runs the queries, and appends to `items` for each: `type`, `title`, `description`, `unit`, `sql`,
 * `series` and `per` (column numbers), and either what report_rows sets or `error`. Returns the
 * first such error. With `quote_data` false, `error` is an outline. */
IngotError *report_evaluate(Pipeline *pipeline, Lake *lake, const Tuning *tuning, bool quote_data,
                            IngotValue *items);
/* Sets `columns` (name, type) and `rows`: lists of exact texts and nulls. */
void report_rows(const IngotBatch *batch, IngotValue *item);

#endif
