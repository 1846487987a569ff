/* Who sees what: see docs/access.md. These are the calls into ../access/, which builds on this
 * folder. */
#ifndef HOST_ACCESS_H
#define HOST_ACCESS_H

#include "pipeline/kept.h"

#include <ingot/statement.h>

/* ---- In a run ---- */

/* Checks the pipeline's `access`, and what each role of the lake would see. */
IngotError *policies_plan(Session *session);
IngotError *policies_finish(Session *session); /* stages what that has found */

/* ---- Beside runs ---- */

bool is_policies_state(const char *key);
/* Once the tables with these keys are staged as they were at that commit. */
IngotError *policies_withhold_restored(Lake *lake, const GPtrArray *keys, int64_t commit);
/* Once a statement's change is staged. They fail if it would show a role what is kept from it. */
IngotError *by_hand_written(const Build *build);
IngotError *by_hand_altered(const Session *session, const IngotEdit *edit);

/* ---- In a query ---- */

typedef struct Viewer Viewer;

/* From now on the session answers `given`, unless that is NULL. It fails for one who is refused. */
IngotError *viewer_enter(Session *session, IngotLake *lake, const IngotViewer *given,
                         Viewer **viewer);
void viewer_free(Viewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Viewer, viewer_free)

IngotError *guard_stage(IngotNode *node);
/* Takes out of a list, which owns them, the names of all that the viewer cannot see. */
IngotError *sight_keep_visible(Session *session, GPtrArray *names);
/* For a viewer, as ingot_bind_view, ingot_bind_catalog and ingot_bind_column_notes. */
IngotError *sight_find_view(IngotBind *bind, const char *name, const IngotValue **view);
IngotError *listing_catalog(IngotBind *bind, const IngotValue **catalog);
IngotError *listing_column_notes(IngotBind *bind, const char *name, const IngotValue **columns);

#endif
