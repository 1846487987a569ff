/* What SET changes and SHOW shows. A set of settings never changes, so a savepoint just keeps one.
 */
#ifndef SERVER_SETTINGS_H
#define SERVER_SETTINGS_H

#include <ingot/zone.h>

#include "server/server.h"

#define SERVER_VERSION "15.0"

typedef struct {
    IngotValue *values; /* a map of texts, as they are shown */
    const Limits *limits;
    /* What follows from them. */
    char *zone_name;
    IngotZone *zone;
    GStrv search_path; /* NULL until it is set */
    int float_digits;  /* 0 for the fewest that read back */
    int64_t query_time, idle_time;
} Settings;

Settings *settings_new(const Limits *limits, const char *user);
Settings *settings_ref(Settings *settings);
void settings_unref(Settings *settings); /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_unref)
void settings_assign(Settings **variable, Settings *settings);

/* Replaces `*settings` with a changed set. A NULL `value` stands for that of `initial`. */
IngotError *settings_set(Settings **settings, const Settings *initial, const char *name,
                         const char *value);
/* The rows of SHOW, or with NULL of SHOW ALL. */
IngotError *settings_show(const Settings *settings, const char *name, IngotBatch **rows);
bool setting_is_reported(const char *name);                      /* a client hears of its changes */
bool settings_want(const Settings *settings, const char *level); /* a NOTICE, or a WARNING */

#endif
