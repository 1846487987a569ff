/* The keys with which a pipeline is kept as a project: see docs/projects.md. Each is turned into
 * what the runtime knows, which is stages, checks, notes and staged tables. */
#ifndef HOST_PROJECT_H
#define HOST_PROJECT_H

#include "pipeline/kept.h"
#include "pipeline/project.h"

#include <ingot/statement.h>

extern const Project PROJECT_HOOKS;

/* models.c */
IngotError *models_load(Pipeline *pipeline);
/* Gives a table's query the text on record, if the two differ only as files and YAML do. */
IngotError *models_keep_text(const Table *table);
const IngotValue *query_of_stage(const IngotValue *stage); /* NULL unless it is `sql` */

/* macros.c */
IngotError *macros_load(Pipeline *pipeline);
IngotError *macros_check(Session *session);

/* views.c */
IngotError *view_load(const Pipeline *pipeline, const char *name, IngotValue *definition);
IngotError *view_check(const Table *view, const Build *plan);
IngotError *view_find(IngotBind *bind, const char *name, const IngotValue **view);
IngotError *view_bind(IngotBind *bind, const IngotValue *view, IngotNode **node);
/* A pipeline with no file, and with all that a view or a rule has `used` of its own. */
IngotError *recall_pipeline(IngotBind *bind, const IngotValue *view, Pipeline **recalled);
IngotError *view_replace_table(Table *view);
IngotError *view_store(const Table *view, const IngotValue *columns);
IngotError *view_has_changed(const Table *view, bool *changed);
IngotError *views_drop_others(const Session *session);

/* columns.c */
IngotError *columns_load(IngotValue *definition);
void columns_add_tests(const Table *table);
IngotError *columns_check(const Table *table, const Build *plan);
IngotError *columns_store(const Table *table);

/* measures.c */
IngotError *measures_load(const Pipeline *pipeline, IngotValue *definition);
/* Checks each, and gives them as the notes hold them. `*described` stays NULL if there are none. */
IngotError *measures_describe(const Table *table, const Build *plan, IngotValue **described);
IngotError *measures_store(const Table *table);

/* prune.c */
IngotError *prune_check_options(const IngotRunOptions *options);
/* Adds to the summary `reads`, the tables that the pipeline reads and does not build; and `left`,
 * its tables that it no longer defines, each with `table`, `dropped` and why it is `kept`. */
IngotError *prune_tables(const Session *session, bool drops, IngotValue *summary);
/* Fails for a table that the pipeline built and no longer defines, whose latest rows it reads. */
IngotError *prune_refuse_frozen(const Session *session, const IngotTable *table);
/* Who in another pipeline reads the table or its quarantine, in words; or NULL. */
IngotError *prune_find_foreign_reader(const Session *session, const IngotTable *table,
                                      char **reader);

/* offenders.c */
IngotValue *offenders_find(Session *session, const Check *check, const IngotValue *result);

/* renames.c */
IngotError *renames_load(const IngotValue *definition);
IngotError *renames_stage(Session *session);
/* Renames a column of a table that has `from` and lacks `to`, and of the states that copy it. */
IngotError *rename_column(Session *session, const char *table, const char *from, const char *to);

IngotError *rename_in_one(Lake *lake, const char *name, const char *from, const char *to);

/* What is staged in a reader while one of these lasts is then taken back. */
typedef struct {
    Lake *lake;
    GHashTable *staged;
} Supposition;

Supposition suppose_in(Lake *lake);
void supposition_clear(Supposition *supposition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Supposition, supposition_clear)

/* respell.c. A rename is a map: `from`, `to`, and `column` if it is one's. */
GHashTable *name_map_new(void); /* from a name's table_key to a borrowed value */
/* Each key of `names` that it meets is added to `found`, which may be NULL. */
IngotValue *respell_tables(const IngotValue *value, GHashTable *names, GHashTable *found);
char *renamed_digest(const IngotValue *value, const IngotValue *renamed, const Build *plan);
bool mentions(const IngotValue *value, const char *word); /* anywhere, in any letter case */

/* renamed.c */
/* Carries the renames in a table's notes on to its own columns, and to its digests. */
IngotError *renamed_follow(Table *table);

static inline bool has_column(const IngotSchema *schema, const char *name)
{
    return schema && ingot_schema_find(schema, name) != INGOT_NO_COLUMN;
}

#endif
