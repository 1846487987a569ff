/* Exports that are a tree of folders named `column=value`, with one file in each that is innermost.
 * Those that return a boolean set errno where they fail. */
#ifndef KIT_OUTSIDE_EXPORT_FOLDER_H
#define KIT_OUTSIDE_EXPORT_FOLDER_H

#include <glib.h>
#include <ingot/base.h>

/* These follow the name of a draft, which is then a file that only holds the lock. */
#define FOLDER_DRAFT ".new"
#define FOLDER_ASIDE ".old"

/* Fails if the tree holds anything else than such folders, and files named `part`. */
IngotError *folder_check_own(const char *folder, const char *part);
IngotError *folder_foreign(const char *path); /* that failure */
bool folder_sync(const char *folder);         /* and those in it */
/* Removes a draft, and the folders that go with it. */
void draft_remove(const char *draft);
/* Puts the draft's folder in the place of `destination`. What was there goes with the draft. */
bool folder_swap(const char *draft, const char *destination);

/* export_url.c */
/* The parts that the folder has now, and the signs of runs at work. It fails as folder_check_own
 * does. */
IngotError *url_list_parts(const char *url, const char *part, GPtrArray **names);
IngotError *url_upload_file(const char *path, const char *url);
IngotError *url_upload_folder(const char *folder, const char *url, const char *part);

#endif
