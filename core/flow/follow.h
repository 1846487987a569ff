/* Following rows, columns and keys back through the stages, by what those declared. */
#ifndef FLOW_FOLLOW_H
#define FLOW_FOLLOW_H

#include "flow/graph.h"

/* Whether the rows of that input go on to the output. Those of any other are only looked into, as
 * the right side of a join is. */
bool node_passes_rows(const IngotNode *node, size_t port);
bool node_keeps_origins(const IngotNode *node, size_t port);
/* Whether what becomes of a row of that input depends on no other row of it. */
bool node_takes_rows_singly(const IngotNode *node, size_t port);
/* Whether each of its rows is another one of its first input. */
bool node_is_balanced(const IngotNode *node);
bool node_publishes(const IngotNode *node); /* it acts once the run is committed */

const IngotNode *node_first_source(const IngotNode *node); /* back through first inputs */
/* The first node, going back from `node`, that does not work row by row on one stream. */
const IngotNode *node_stream_start(const IngotNode *node);

/* The next three give a column or INGOT_NO_COLUMN, which they also take. */

/* The column of that input whose values an output column has. */
size_t node_passed_from(const IngotNode *node, size_t output, size_t port);
/* Likewise, if the input's rows with other values there have no bearing on the output's rows with
 * those that are sought. */
size_t node_key_before(const IngotNode *node, size_t output, size_t port, bool seeks_null);
/* The column of the other input that must equal this one. */
size_t node_equated(const IngotNode *node, size_t port, size_t column);
/* Whether rows of the first input that differ in that column have no bearing on one another. */
bool node_keeps_apart(const IngotNode *node, size_t column);

typedef enum {
    FOLLOW_VALUES,
    FOLLOW_ROWS, /* through stages that repeat no row */
    FOLLOW_KEY,  /* through stages that keep its values apart */
} Following;

/* The column of `earlier`, back through first inputs, that `column` is; or INGOT_NO_COLUMN. */
size_t node_follow(const IngotNode *node, size_t column, const IngotNode *earlier, Following how);

typedef void (*SourceVisit)(const IngotNode *source, size_t column, void *context);

/* Visits each column of a source node from which the last node's `column` is computed. */
void node_visit_sources(const IngotNode *node, size_t column, SourceVisit visit, void *context);
/* Likewise, where `earlier` counts as a source. */
void node_visit_columns_of(const IngotNode *node, size_t column, const IngotNode *earlier,
                           SourceVisit visit, void *context);

/* Gives each input column by which a stage of a prepared graph picks, pairs, groups or orders rows.
 * Those that are only tested for being valid, or matched by a sink, are not among them. */
void graph_visit_choosers(const Graph *graph, SourceVisit visit, void *context);
/* In a table's lineage their sources stand under this, which is no column's name. */
#define LINEAGE_OF_ROWS ""

bool columns_have(const GArray *columns, size_t column);             /* `columns` may be NULL */
bool inputs_have(const GArray *columns, size_t port, size_t column); /* of InputColumn */

#endif
