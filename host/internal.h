/* What stands behind the handles of <ingot/host.h>. */
#ifndef HOST_INTERNAL_H
#define HOST_INTERNAL_H

#include "batch/context.h"
#include "pipeline/file.h"

#include <ingot/host/history.h>
#include <ingot/host/inspect.h>
#include <ingot/host/trace.h>

struct IngotHost {
    atomic_uint references; /* the caller's, and one for each lake, which a stream may keep open */
    Context *context;       /* each public function that does any work enters it */
    PluginSet *plugins;
    Tuning tuning;
};

struct IngotLake {
    IngotHost *host;
    Lake *reader;
    const char *read_only; /* the flag that moved it from the latest commit, or NULL */
};

/* Copies a caller's struct, which starts with its size and may be NULL, into one of ours. */
IngotError *options_take(const void *given, void *ours, size_t size);
/* The pipeline's, which may be NULL, or else the host's. */
PluginSet *host_plugins(const IngotHost *host, const IngotPipeline *pipeline);
/* The latest version of a table that exists. */
IngotError *require_table(Lake *lake, const char *name, IngotTable **table);
/* Stages a state with no rows whose notes have `declared`, or with NULL drops it. */
IngotError *declare_state(Lake *lake, const char *owner, const char *state,
                          const IngotValue *declared);
/* Binds every table that it can, with no server, and lists the `mistakes` of the others. */
struct Session *check_tables_offline(Pipeline *pipeline, Lake *lake);
IngotValue *shipped_sql_engine(SqlKind kind, const IngotValue *text);

/* `given` is what a commit keeps of the stages. With `parameters`, an array of types to fill in, it
 * only binds them and calls `begin`. */
IngotError *statement_run(IngotLake *lake, PluginSet *plugins, const IngotValue *stages,
                          const IngotValue *given, const IngotQueryOptions *options,
                          GArray *parameters);
/* Each makes that callback, if there is one. */
IngotError *query_begin(const IngotQueryOptions *options, const IngotSchema *schema);
IngotError *query_visit(const IngotQueryOptions *options, const IngotBatch *batch);

#endif
