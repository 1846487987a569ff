#include "patterns.h"

#include <fnmatch.h>
#include <string.h>

static bool has_ending(const char *name, size_t length, const char *const *endings)
{
    for (; *endings; endings++) {
        size_t size = strlen(*endings);
        if (length >= size && g_ascii_strncasecmp(name + length - size, *endings, size) == 0) {
            return true;
        }
    }
    return false;
}

bool is_archive_name(const char *name, size_t length)
{
    static const char *const ENDINGS[] = {".zip",     ".tar",    ".tar.gz", ".tar.zst",
                                          ".tar.bz2", ".tar.xz", ".tgz",    ".tzst",
                                          ".tbz2",    ".txz",    NULL};
    return has_ending(name, length, ENDINGS);
}

size_t glob_archives(const char *glob)
{
    for (const char *slash = strchr(glob, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (slash[1] && is_archive_name(glob, (size_t)(slash - glob))) {
            return (size_t)(slash - glob);
        }
    }
    return 0;
}

size_t ingot_glob_fixed(const char *glob)
{
    size_t archives = glob_archives(glob);
    size_t length = MIN(strcspn(glob, GLOB_WILDCARDS), archives ? archives : SIZE_MAX);
    while (length > 0 && glob[length - 1] != '/') {
        length--;
    }
    return length;
}

/* The pattern's `.csv` or `.csv.gz`, or its end. */
static const char *find_extension(const char *pattern)
{
    static const char *const PACKINGS[] = {".gz", ".zst", ".bz2", ".xz", NULL};
    const char *dot = strrchr(pattern, '.');
    if (dot && has_ending(dot, strlen(dot), PACKINGS)) {
        const char *before = memrchr(pattern, '.', (size_t)(dot - pattern));
        dot = before ? before : dot;
    }
    return dot && !strpbrk(dot, "[]") ? dot : pattern + strlen(pattern);
}

char **glob_split(const char *glob)
{
    const char *slash = strrchr(glob, '/');
    const char *extension = find_extension(slash ? slash + 1 : glob);
    g_autoptr(GString) pattern = g_string_new_len(glob, extension - glob);
    for (const char *at = extension; *at; at++) {
        if (g_ascii_isalpha(*at)) {
            g_string_append_printf(pattern, "[%c%c]", g_ascii_tolower(*at), g_ascii_toupper(*at));
        } else {
            g_string_append_c(pattern, *at);
        }
    }
    g_string_append(pattern, strcmp(slash ? slash + 1 : glob, "**") == 0 ? "/*" : "");
    return g_strsplit(pattern->str, "/", -1);
}

/* Brackets also match themselves, as in `Bank [A]`, but for those that glob_split has added. */
bool glob_part_matches(const char *part, const char *name)
{
    if (g_str_has_prefix(name, "~$") && *part != '~') {
        return false; /* Excel's lock on a workbook that is open */
    }
    if (fnmatch(part, name, FNM_PERIOD | FNM_NOESCAPE) == 0) {
        return true;
    }
    if (!strchr(name, '[')) {
        return false;
    }
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *at = part; *at; at++) {
        bool is_typed = *at == '[' && !(g_ascii_islower(at[1]) && at[2] == g_ascii_toupper(at[1]));
        g_string_append_len(literal, is_typed ? "[[]" : at, is_typed ? 3 : 1);
    }
    return fnmatch(literal->str, name, FNM_PERIOD | FNM_NOESCAPE) == 0;
}

static bool parts_match(char **parts, char **names)
{
    if (!*parts || !*names) {
        return !*parts && !*names;
    }
    if (strcmp(*parts, "**") == 0) {
        return parts_match(parts + 1, names) || (**names != '.' && parts_match(parts, names + 1));
    }
    return glob_part_matches(*parts, *names) && parts_match(parts + 1, names + 1);
}

bool glob_reaches(const char *glob, const char *folder)
{
    g_auto(GStrv) parts = glob_split(glob);
    g_auto(GStrv) names = g_strsplit(folder, "/", -1);
    for (size_t i = 0; names[i + 1] && !g_str_equal(parts[i], "**"); i++) {
        if (!parts[i + 1] || !glob_part_matches(parts[i], names[i])) {
            return false;
        }
    }
    return true;
}

bool ingot_glob_matches(const char *glob, const char *name)
{
    g_auto(GStrv) parts = glob_split(glob);
    g_auto(GStrv) names = g_strsplit(name, "/", -1);
    return parts_match(parts, names);
}
