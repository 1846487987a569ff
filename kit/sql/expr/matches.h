/* What the regular expressions of both dialects share. */
#ifndef EXPR_MATCHES_H
#define EXPR_MATCHES_H

#include "nested.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* `pattern` is `text` as PCRE has it. */
IngotError *regex_compile(const char *text, const GString *pattern, uint32_t options,
                          void **compiled);
uint32_t regex_group_count(const pcre2_code *code);
bool regex_search(Call *call, size_t row, size_t start);
void regex_put_group(Call *call, size_t row, int64_t group);
size_t regex_next_start(Call *call, Text text);

/* These find each match with a function like regex_search. */
typedef bool RegexSearch(Call *call, size_t row, size_t start);
int64_t regex_count_matches(Call *call, size_t row, RegexSearch *search);
void regex_replace_matches(Call *call, size_t row, RegexSearch *search,
                           void (*put)(Call *call, size_t row), bool every);

#endif
