/* Puts a test's rows in the place of a table's source. */
#ifndef CLI_GIVEN_H
#define CLI_GIVEN_H

#include "cli/cli.h"

/* A table's definition, by its name in any letter case, or NULL. */
const IngotValue *find_definition(const Pipeline *pipeline, const char *table);

/* `loads` is a test's list of loads, of which the one at `load` is about to run. */
IngotError *give_rows(Pipeline *pipeline, Lake *lake, const IngotValue *loads, size_t load);

#endif
