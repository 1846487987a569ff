/* What the runtime asks of the part that gives `models`, `macros`, `view`, `columns`,
 * `renamed_from` and `access` their meaning, which it knows only by these hooks in its Parts. */
#ifndef PIPELINE_PROJECT_H
#define PIPELINE_PROJECT_H

#include "batch/context.h"
#include "pipeline/parts.h"
#include "pipeline/session.h"

typedef struct Project {
    IngotError *(*load)(Pipeline *pipeline);  /* once its templates are written out */
    IngotError *(*prepare)(Session *session); /* before any table is bound */
    IngotError *(*check)(const Table *table, const Build *plan);
    IngotError *(*begin)(Session *session);  /* before any table runs */
    IngotError *(*finish)(Session *session); /* once all have */
    /* The `count` of the rows that keep a check from holding, and the first as `columns` and
     * `rows`; or NULL. */
    IngotValue *(*offenders)(Session *session, const Check *check, const IngotValue *result);
    /* The digest that a value would have had before those names changed. */
    char *(*digest_before)(const IngotValue *value, const IngotValue *renamed, const Build *plan);
    /* As ingot_bind_view and ingot_bind_view_stages. */
    IngotError *(*find_view)(IngotBind *bind, const char *name, const IngotValue **view);
    IngotError *(*bind_view)(IngotBind *bind, const IngotValue *view, IngotNode **node);
    /* Of the latest version of a table that is read, and that none of the pipeline's writes. */
    IngotError *(*check_input)(const Session *session, const IngotTable *table);
    IngotError *(*planned)(Session *session); /* once all tables are bound, and selected */
    IngotError *(*guard)(IngotNode *node);    /* of a GraphHost, where the session has a viewer */
} Project;

/* Calls a hook, or gives NULL where there are none. */
#define PROJECT(hook, ...)                                                                         \
    (current_context->parts && current_context->parts->project                                     \
         ? current_context->parts->project->hook(__VA_ARGS__)                                      \
         : NULL)

#endif
