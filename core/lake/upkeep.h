/* Proving, repairing and tidying a lake. All but lake_verify and lake_tags need a writer. */
#ifndef LAKE_UPKEEP_H
#define LAKE_UPKEEP_H

#include "lake/lake.h"

/* Stages the table in full row groups with no deleted rows; its version stays. */
IngotError *lake_compact(Lake *lake, const char *name, bool *rewritten);

#endif
