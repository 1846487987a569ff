/* Globs, as the option `path` takes them. */
#ifndef KIT_FILES_PATTERNS_H
#define KIT_FILES_PATTERNS_H

#include <ingot/autoptr.h>
#include <ingot/kit/files.h>

#define GLOB_WILDCARDS "*?["
#define PACKED_ENDING "(\\.(gz|zst|bz2|xz))?$" /* of a regular expression */

/* Whether a name or a pattern ends as a zip's or a tar's does. */
bool is_archive_name(const char *name, size_t length);
/* The length of the start of a glob that names the archives which it leads into, or 0. */
size_t glob_archives(const char *glob);

/* The glob's parts between slashes, with the extension made to match in any case. */
char **glob_split(const char *glob);
bool glob_part_matches(const char *part, const char *name);
/* Whether it may match files in that folder, which ends with a slash, or further down. */
bool glob_reaches(const char *glob, const char *folder);

#endif
