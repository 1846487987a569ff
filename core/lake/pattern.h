/* Text as a template and a number: `ACC004217` is the template `ACC000100` with 4117 added to its
 * digits. Ids, amounts and times that are still text take few templates. */
#ifndef LAKE_PATTERN_H
#define LAKE_PATTERN_H

#include "lake/codec.h"

/* Longer text is a template of its own. */
#define PATTERN_BYTES 32
#define PATTERN_DIGITS 16

/* Fills a code and a number for each row, and returns the templates, or NULL if there are too many.
 * `*greatest` has each template's greatest text. `portable` turns the vector kernels off. */
IngotColumn *pattern_split(Pieces pieces, bool portable, int64_t *codes, int64_t *numbers,
                           IngotColumn **greatest);

typedef struct Patterns Patterns;

Patterns *patterns_new(const IngotColumn *templates, bool portable);
void patterns_free(Patterns *patterns);
IngotColumn *patterns_join(const Patterns *patterns, const int64_t *codes, const int64_t *numbers,
                           size_t rows);

#endif
