/* COPY's options, and its text and CSV. */
#ifndef SERVER_COPY_H
#define SERVER_COPY_H

#include "server/server.h"

typedef enum {
    COPY_TEXT,
    COPY_CSV,
    COPY_BINARY,
} CopyFormat;

typedef struct {
    CopyFormat format;
    bool header;
    char delimiter, quote, escape;
    const char *null;
    const IngotValue *forced; /* a list of the columns that are always quoted, or the text `*` */
} CopyOptions;

/* `given` maps names in lower case to texts, nulls and lists, and must outlive the options. */
IngotError *copy_options(const IngotValue *given, CopyOptions *options);
/* A flat string column, escaped or quoted. `name` is its column's, or NULL in the header. */
IngotColumn *copy_escape(const CopyOptions *options, const char *name, const IngotColumn *cells);

#endif
