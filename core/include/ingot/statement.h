/* For a stage that answers statements, as `sql` does: the names that it may use, and the changes
 * that move no rows. Whatever these return lives as long as the plan.
 *
 * Not frozen: it may change between releases. */
#ifndef INGOT_STATEMENT_H
#define INGOT_STATEMENT_H

#include <ingot/host.h>

INGOT_BEGIN_DECLS

/* The one table or view of that name in any layer; `*name` is NULL if there is none. A pipeline
 * looks among its own tables alone, so that no other can change what it means. */
IngotError *ingot_bind_complete_name(IngotBind *bind, const char *bare, const char **name);
/* The view of that name, or NULL. Outside a pipeline it may be what INGOT_EDIT_VIEW stored. One
 * that a pipeline defines has a `name`, its `stages` and, if it may be planned as part of another
 * statement, the `text` of its query. */
IngotError *ingot_bind_view(IngotBind *bind, const char *name, const IngotValue **view);
IngotError *ingot_bind_view_stages(IngotBind *bind, const IngotValue *view, IngotNode **node);
/* By column, the `description` and `tests` that a table or view has in the lake; or NULL. */
IngotError *ingot_bind_column_notes(IngotBind *bind, const char *name, const IngotValue **columns);
/* The `signature` and `body` of the macro with that name in lower case, or NULL. */
const IngotValue *ingot_bind_macro(IngotBind *bind, const char *name);
/* With `***` for each credential in its literals and comments. Release it with g_free. */
char *ingot_mask_sql(const char *sql);
/* A macro's `body` stands in for what is at offset `use` of `text`. To ingot_error_at, the offsets
 * of `text` from the one returned on are then those of the body. */
size_t ingot_bind_inlay(IngotBind *bind, const IngotValue *text, size_t use, const char *macro,
                        const IngotValue *body);
/* Where each name of a column, or alias of one, ends in an option's SQL. A rename that changes
 * only those leaves the table as it is. */
void ingot_bind_column_names(IngotBind *bind, const char *text, const size_t *ends, size_t count);
/* What a source calls a column of its earlier loads now: another name if `renamed_from` gives one
 * that no later stage does. */
const char *ingot_bind_source_name(IngotBind *bind, const char *column);
/* That output column is computed from ingot_bind_now. */
void ingot_bind_timed(IngotBind *bind, size_t output);
/* Sorted lists of the lake's `tables`, `views` and `layers`. It fails in a pipeline. */
IngotError *ingot_bind_catalog(IngotBind *bind, const IngotValue **catalog);
/* What INGOT_EDIT_REMEMBER stored last on this connection, or NULL. */
const IngotValue *ingot_bind_memory(IngotBind *bind);
/* Whether the statement answers an IngotViewer. That changes nothing, and has these two in place of
 * metadata.tables and metadata.table_versions. */
bool ingot_bind_has_viewer(IngotBind *bind);
#define INGOT_VISIBLE_TABLES "metadata.visible_tables"
#define INGOT_VISIBLE_VERSIONS "metadata.visible_versions"
/* An attribute of that viewer. `*value` is NULL where a policy is only checked. */
IngotError *ingot_bind_attribute(IngotBind *bind, const char *name, const char **value);
/* The error for what no viewer may do, such as "read a file". */
IngotError *ingot_error_denied(const char *deed);
/* Fails unless the statement may read files that it names. */
IngotError *ingot_bind_allow_files(IngotBind *bind);

/* What a statement in PostgreSQL's dialect was given; all zeros for anything else. */
const IngotQueryOptions *ingot_bind_postgres(IngotBind *bind);
bool ingot_bind_is_postgres(IngotBind *bind, const IngotValue *text); /* it is that statement */
/* Whether it is only being described, so that its arguments have no values. */
bool ingot_bind_describes(IngotBind *bind);
/* It uses parameter `number`, from 1, as that type. The first that is not text stands. */
void ingot_bind_infer(IngotBind *bind, size_t number, IngotType type);

typedef enum {
    /* These need a connection. */
    INGOT_EDIT_BEGIN,
    INGOT_EDIT_COMMIT,
    INGOT_EDIT_ROLLBACK,
    INGOT_EDIT_REMEMBER, /* `value` */

    /* These change the lake, at `name`. */
    INGOT_EDIT_VIEW,  /* stores `value`, or with NULL removes it */
    INGOT_EDIT_LAYER, /* likewise */
    INGOT_EDIT_DROP,
    INGOT_EDIT_RENAME, /* to `new_name` */
    /* The table reads under `schema`. `value` lists the columns that lose their name: `from`, and
     * `to` unless it is dropped. */
    INGOT_EDIT_COLUMNS,
} IngotEditKind;

typedef struct {
    IngotEditKind kind;
    const char *name;
    const char *new_name;
    const IngotSchema *schema;
    const IngotValue *value;
} IngotEdit;

/* The statement makes its edits, all or none, and runs no stage. What an edit points to must live
 * as long as the plan. It fails in a pipeline. */
IngotError *ingot_bind_edit(IngotBind *bind, IngotEdit edit);

INGOT_END_DECLS

#endif
