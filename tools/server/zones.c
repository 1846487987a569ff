#include "server/zones.h"

#include <math.h>

#include "server/server.h"

#define INTERVAL "interval "

/* [+-]H[:MM], and nothing after it. */
static bool read_minutes(const char *text, int *minutes)
{
    const char *digits = text + (*text == '+' || *text == '-');
    size_t length = strspn(digits, G_CSET_DIGITS);
    const char *rest = digits + length;
    if (length < 1 || length > 2 ||
        (*rest && (*rest != ':' || strlen(rest) != 3 || strspn(rest + 1, G_CSET_DIGITS) != 2 ||
                   rest[1] > '5'))) {
        return false;
    }
    *minutes = (int)(strtol(digits, NULL, 10) * 60 + (*rest ? strtol(rest + 1, NULL, 10) : 0)) *
               (*text == '-' ? -1 : 1);
    return true;
}

static char *offset_name(int minutes)
{
    return g_strdup_printf("%c%02d:%02d", minutes < 0 ? '-' : '+', abs(minutes) / 60,
                           abs(minutes) % 60);
}

/* The name as the system's database spells it, or else as it is. */
static char *restore_case(const char *name)
{
    const char *root = g_getenv("TZDIR") ? g_getenv("TZDIR") : "/usr/share/zoneinfo";
    g_autoptr(GString) path = g_string_new(root);
    g_auto(GStrv) parts = g_strsplit(name, "/", 3);
    for (char **part = parts; *part; part++) {
        g_autoptr(GDir) folder = g_dir_open(path->str, 0, NULL);
        const char *entry = NULL;
        while (folder && (entry = g_dir_read_name(folder)) &&
               g_ascii_strcasecmp(entry, *part) != 0) {
        }
        if (!entry) {
            return g_strdup(name);
        }
        g_string_append_printf(path, "/%s", entry);
    }
    return g_strdup(*name ? path->str + strlen(root) + 1 : name);
}

/* A number of hours, or an interval, lies east of Greenwich. Any other offset follows POSIX, and
 * lies west: +05:30, GMT+5, <-03>+03. */
char *zone_name_of(const char *given, char **shown)
{
    int minutes = 0;
    double hours = 0;
    bool is_number = ingot_parse_double(given, strlen(given), &hours) && fabs(hours) < 24 &&
                     hours * 60 == rint(hours * 60);
    if (is_number ||
        (g_str_has_prefix(given, INTERVAL) && read_minutes(given + strlen(INTERVAL), &minutes))) {
        minutes = is_number ? (int)(hours * 60) : minutes;
        char *east = offset_name(minutes);
        g_autofree char *west = offset_name(-minutes);
        int length = minutes % 60 ? 6 : 3;
        *shown = g_strdup_printf("<%.*s>%.*s", length, east, length, west);
        return east;
    }
    const char *closing = *given == '<' ? strchr(given, '>') : NULL;
    if (read_minutes(closing ? closing + 1 : given + strspn(given, G_CSET_A_2_Z G_CSET_a_2_z),
                     &minutes)) {
        *shown = g_ascii_strup(given, -1);
        return offset_name(-minutes);
    }
    *shown = g_ascii_strcasecmp(given, "UTC") == 0 ? g_strdup("UTC") : restore_case(given);
    /* The library would take the offsets that are left to lie east. */
    bool is_offset = strpbrk(given, "+-") && strpbrk(given, G_CSET_DIGITS) && !strchr(given, '/');
    return g_strdup(is_offset ? "" : *shown);
}
