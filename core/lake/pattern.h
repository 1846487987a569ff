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

/* The digits of a text as one number, or 0 if it would be a template of its own. */
int64_t pattern_number(const char *text, size_t length);

typedef struct Patterns Patterns;

Patterns *patterns_new(const IngotColumn *templates, bool portable);
void patterns_free(Patterns *patterns);
int64_t patterns_least(const Patterns *patterns, size_t code); /* that template's number */
IngotColumn *patterns_join(const Patterns *patterns, const int64_t *codes, const int64_t *numbers,
                           size_t rows);

#endif
