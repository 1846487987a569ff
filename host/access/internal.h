/* The lake keeps all policies in one document:
 *
 *   policies: by pipeline
 *     tables: by each table's name as it is written there, the one that it has now
 *     roles: by name, with `read` and `reveal` as they are written, the `attributes` that a user
 *         needs, and by table its
 *       rules: `table`, `rows`, `hide` and `mask` as written, and what they have `used` of the
 * pipeline names: by each column that they name, what it is called now; null once it is dropped
 *         renames: how many of those in the table's `formerly` that allows for
 *         needs: by each table that a subquery reads, its columns there
 *         whole: a mask looks at other rows, so none may be skipped
 *         unchecked: the run could not bind it, for want of a table or of a test's column
 *   withheld: by table, what no run has judged: a list of columns, or true for all of it */
#ifndef HOST_ACCESS_INTERNAL_H
#define HOST_ACCESS_INTERNAL_H

#include "../project/access.h"

#include "../internal.h"
#include "../project/project.h"
#include "flow/follow.h"
#include "lake/state.h"

#include <ingot/sqlstate.h>

#define EACH(item, list)                                                                           \
    for (size_t item##_at = 0; item##_at < ingot_value_count(list); item##_at++)                   \
        for (IngotValue *item = (IngotValue *)ingot_value_item(list, item##_at); item; item = NULL)
#define KEY(item, map) ingot_value_key(map, item##_at)

/* ---- policies.c ---- */

/* A table, or else the state that stands for a view; or NULL. */
IngotError *table_or_view(Lake *lake, const char *name, IngotTable **table);
char *shown_name(const IngotTable *table);     /* of one of those */
bool is_view_by_hand(const IngotTable *table); /* likewise */
bool is_written_beside(const IngotTable *table);

IngotError *policies_state(Lake *lake, IngotTable **state);   /* its notes declare the document */
IngotError *policies_read(Lake *lake, IngotValue **document); /* a copy, or an empty one */
IngotError *policies_write(Lake *lake, const IngotValue *document);
/* Each follows a rename. `to` is NULL for a column that is dropped. */
void policies_move_table(IngotValue *document, const char *from, const char *to);
void policies_move_column(IngotValue *document, const char *table, const char *from,
                          const char *to);
IngotError *policies_follow_columns(IngotValue *document, Lake *lake); /* by `renamed_from` */

/* What all policies together say of one role and table. */
typedef struct {
    bool granted;
    bool restricts_rows;
    GPtrArray *rules;
    const IngotValue *withheld;
} Grant;

typedef enum {
    COLUMN_SHOWN,
    COLUMN_MASKED,
    COLUMN_HIDDEN,
} Showing;

/* `is_beside`: it is a quarantine or a companion. */
Grant grant_find(const IngotValue *document, const char *role, const char *table, bool is_beside);
void grant_clear(Grant *grant);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grant, grant_clear)
Showing grant_showing(const Grant *grant, const char *column); /* by today's name, or NULL */
const IngotValue *policy_role(const IngotValue *policy, const char *role);
const char *rule_column(const IngotValue *rule, const char *written); /* its name now, or NULL */

/* ---- rules.c ---- */

/* Checks the rule that a pipeline has written for a table, and adds what the lake keeps with it.
 * `earlier` is the one that was committed, or NULL. */
IngotError *rule_compile(Session *session, const char *table, const char *written,
                         const IngotValue *earlier, IngotValue *rule);
bool names_word(const IngotValue *value, const char *word); /* in a key or a text */
/* Behind `*node`, and by the shipped `sql` whatever plugins a project has. */
IngotError *bind_own_query(IngotBind *bind, const char *query, IngotNode **node);
/* Binds a query of the rows of `*node` that the rule lets through, with these further `items`. */
IngotError *rule_bind(IngotBind *bind, const char *table, const IngotValue *condition,
                      const char *items, IngotNode **node);

/* ---- lineage.c ---- */

/* A table, a column of one, or a column as a source gives it. */
typedef struct Vertex {
    char *name;           /* in lower case */
    struct Vertex *table; /* itself for a table; NULL for what is not in the lake or the pipeline */
    const char *column;   /* the end of `name`, or NULL */
    bool is_beside;
    GPtrArray *from, *to, *columns;
} Vertex;

typedef struct {
    GHashTable *by_name;
    GPtrArray *vertices;
} Lineage;

/* Of the lake, as the session's pipeline would leave it. */
IngotError *lineage_find(const Session *session, Lineage *lineage);
void lineage_clear(Lineage *lineage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lineage, lineage_clear)
/* The tables that a build `reads`, and as `lineage` each column's sources. */
IngotValue *lineage_of_build(const Build *build, const char *table);
void lineage_add(Lineage *lineage, const char *table, const IngotValue *made_from);

/* ---- leaks.c ---- */

/* Finds what reaches a role that is to be kept from it: in the table `only`, which a statement has
 * changed, or with NULL in all that concerns the session's pipeline. */
IngotError *leaks_check(const Session *session, const IngotValue *document, const Lineage *lineage,
                        const char *only);

/* ---- ancestry.c ---- */

/* Goes back through the earlier states of one of today's tables. */
typedef struct {
    Lake *lake;
    const IngotTable *now;
    const Entry *entry; /* where it stands; NULL at first */
    int64_t commit;
    IngotValue *names; /* by a column's name there, today's */
    bool ended;
} Ancestry;

/* Whether it comes to that state, which is no later than the last one sought. */
IngotError *ancestry_seek(Ancestry *ancestry, const char *name, int64_t version,
                          const IngotValue *formerly, bool *found);
const char *ancestry_name(const Ancestry *ancestry, const char *column); /* today's, or NULL */
void ancestry_clear(Ancestry *ancestry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ancestry, ancestry_clear)

/* ---- sight.c ---- */

struct Viewer {
    const IngotViewer *given;
    Lake *today;
    Lake *opened; /* for that, or NULL */
    IngotTable *state;
    const IngotValue *document;
    IngotValue *attributes;
    GHashTable *views; /* of those made by hand that were tried: the schema, or NULL if it failed */
};

/* A table or view, as the viewer finds it by a name. */
typedef struct {
    IngotTable *table; /* in the lake that is read; NULL if it is missing or denied */
    IngotTable *now;   /* the same in today's */
    Grant grant;
    IngotValue *names; /* by each column of `table` that is still there, its name today */
    const IngotSchema *schema;
    bool is_view;
    bool unfit; /* its rules name what is no longer there */
} Sight;

IngotError *sight_find(Session *session, const char *name, Sight *sight);
void sight_clear(Sight *sight);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sight, sight_clear)
Showing sight_showing(const Sight *sight, const char *column);
IngotError *sight_list(Session *session, GPtrArray **names); /* sorted */

/* ---- listing.c ---- */

#define MEASURES_TABLE "metadata.measures"

/* That and INGOT_VISIBLE_TABLES and the like, with what the viewer may see; `*table` stays NULL for
 * any other name. */
IngotError *listing_table(Session *session, const char *name, IngotTable **table);

/* ---- screen.c ---- */

typedef enum {
    PASS_AS_IT_IS,
    PASS_USED_VALUES, /* without the entries of its dictionary that no row has */
    PASS_COMPUTED,    /* with no dictionary, and nothing under its NULLs */
} Passing;

/* A node that has no columns yet, to pass on some of the input's, and no origins. It goes by the
 * name of the stage that `bind` is of. */
IngotNode *screen_new(IngotBind *bind, IngotNode *input);
void screen_pass(IngotNode *screen, size_t column, const char *name, Passing passing);
/* Lets the planner know the `grain`, which may be NULL, and the statistics of those columns of
 * `scan` that pass as they are. The others get a guess. */
void screen_stand_for(IngotNode *screen, const IngotNode *scan, const IngotValue *grain);

#endif
