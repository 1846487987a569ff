/* The generators' files. A failure ends the program. */
#ifndef BENCH_OUTPUT_H
#define BENCH_OUTPUT_H

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

static inline void output_require(gboolean done, const char *path)
{
    if (!done) {
        g_printerr("cannot write %s: %s\n", path, g_strerror(errno));
        exit(1);
    }
}

/* One at a time. */
static inline FILE *output_open(const char *path)
{
    static char buffer[1 << 20];
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "w") : NULL;
    output_require(file != NULL, path);
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    return file;
}

static inline void output_close(FILE *file, const char *path)
{
    output_require(!ferror(file) && fclose(file) == 0, path);
}

static inline int usage(GOptionContext *context)
{
    g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);
    g_printerr("%s", help);
    return 2;
}

static inline gboolean within(gint64 number, gint64 low, gint64 high)
{
    return number >= low && number <= high;
}

#endif
