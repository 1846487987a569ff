/* Words that PostgreSQL takes in any letter case. */
#ifndef SERVER_WORDS_H
#define SERVER_WORDS_H

#include <glib.h>
#include <stdbool.h>

#define UTF8_NAMES "UTF8|UTF-8|UNICODE"

/* Its place among `choices`, which are parted by |, or -1. */
static inline int word_index(const char *word, const char *choices)
{
    size_t wanted = strlen(word);
    for (int index = 0;; index++) {
        size_t length = strcspn(choices, "|");
        if (length == wanted && g_ascii_strncasecmp(word, choices, length) == 0) {
            return index;
        }
        if (!choices[length]) {
            return -1;
        }
        choices += length + 1;
    }
}

static inline bool read_boolean(const char *word, bool *truth)
{
    *truth = word_index(word, "true|t|yes|y|on|1") >= 0;
    return *truth || word_index(word, "false|f|no|n|off|0") >= 0;
}

#endif
